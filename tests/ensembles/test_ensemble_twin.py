"""Ensembles against an enumeration of every network."""

import random
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import product
from math import prod

import pytest

import basinet
from basinet.runtime.run import Run
from basinet.wiring.ensemble import extra_attractors
from basinet.wiring.ensemble.family_rows import SearchSpace
from basinet.wiring.sampling import network_sampler

import oracles
from strategies import random_network, random_schedule

SEEDS = range(60)


@cache
def case(seed):
    rng = random.Random(seed)
    network, model = random_network(seed, 3)
    schedule = random_schedule(rng, model.free) if seed % 2 else [model.free]
    keep = rng.sample(model.free, rng.choice((0, 0, 1)))
    weight = rng.choice((1, 1, 2))
    bounds = {
        "max_regulators": rng.choice((1, 2, 3)) if weight == 1 else 2,
        "max_weight": weight,
        "max_threshold": rng.choice((0, 1)),
        "tie": rng.choice(("off", "on", "keep")),
    }
    extra = rng.random() < 0.15
    rewired = [gene for gene in model.free if gene not in keep]
    options = {"schedule": schedule, "keep": keep, "allow_extra": extra, **bounds}
    return network, options, oracles.Wirings(model, schedule, rewired, bounds, allow_extra=extra)


def attractors_of(listed, twin):
    """Those of a network in JSON, from its matrix alone wherever that has a row."""
    model, rules = twin.model, {}
    for gene, row, threshold in zip(
        model.genes, listed["weights"], listed["thresholds"], strict=True
    ):
        if row is not None:
            weights = dict(zip(model.genes, row, strict=True))
            rules[gene] = oracles.threshold_rule(gene, weights, threshold, twin.bounds["tie"])
    unclamped = replace(model, rules=model.rules | rules, fixed={})
    return list(oracles.basins(oracles.step_map(unclamped, [list(model.fixed), *twin.schedule])))


def check_networks(result, twin):
    fields = result.to_dict()
    assert fields["networks"]
    sparsest = [fields["sparsest"]] if result.sparsest else []
    for listed in fields["networks"] + fields["counterexamples"] + sparsest:
        found = attractors_of(listed, twin)
        assert (
            set(found) >= set(twin.targets)
            if result.options["allow_extra"]
            else found == twin.targets
        )


def misses(result, twin):
    """For each interval, whether it misses the true share."""
    for edge in result.edges:
        at = twin.model.free.index(edge.regulator)

        @cache
        def effective(row, edge=edge):
            return edge.regulator in twin.with_rows([edge.target], [row]).signs(edge.target)

        for estimate, wanted in (
            (edge.present, lambda row, at=at: row[at] != 0),
            (edge.inhibit, lambda row, at=at: row[at] < 0),
            (edge.activate, lambda row, at=at: row[at] > 0),
            (edge.effective, effective),
        ):
            if 0 < (truth := twin.share(edge.target, wanted)) < 1:
                yield not estimate.low <= truth <= estimate.high
            else:
                assert estimate.share == truth


@pytest.mark.parametrize("seed", SEEDS)
def test_everything_that_is_proven(seed):
    network, options, twin = case(seed)
    result = basinet.ensemble(network, size=2, sparsest=True, **options)
    counts = [sum(map(len, kinds)) for kinds in twin.kinds]
    assert list(result.row_counts.values()) == counts
    assert result.exists == bool(twin.valid)
    assert list(result.conflicts) == [g for g, n in zip(twin.rewired, counts, strict=True) if not n]
    assert str(result)
    if not twin.valid:
        assert (result.certainty, result.size) == ("exact", 0)
        return
    check_networks(result, twin)
    assert (result.sparsest.edges, result.sparsest.proven) == (twin.fewest_edges, True)
    for edge in result.edges:
        at = twin.model.free.index(edge.regulator)
        assert edge.mandatory == (twin.share(edge.target, lambda row, at=at: row[at] != 0) == 1)
        rows = [row for kind in twin.kinds[twin.rewired.index(edge.target)] for row in kind]
        if edge.mandatory:
            assert (edge.forced_by == "transitions") == all(row[at] for row in rows)
        else:
            lacking = result.counterexample(edge.regulator, edge.target)
            assert edge.regulator not in lacking.rules[edge.target].regulators


def in_every_network(twin):
    """The extra attractors that no change of one row breaks, nor therefore any of several."""
    first = [kinds[0][0] for kinds in twin.kinds]
    common = set(twin.attractors(first)) - set(twin.targets)
    for at, kinds in enumerate(twin.kinds):
        for row, *_ in kinds:
            common &= set(twin.attractors([*first[:at], row, *first[at + 1 :]]))
    return common


def test_extra_attractors_are_removed_or_shown_to_be_unavoidable(monkeypatch):
    monkeypatch.setattr(extra_attractors, "_COMPARED", 2)  # The rows must then do the rest.
    monkeypatch.setattr(extra_attractors, "_MOST_IDLE_MOVES", 10)
    outcomes = set()
    for network, options, twin in map(case, SEEDS):
        if options["allow_extra"] or not all(twin.kinds):
            continue
        family = basinet.ensemble(network, size=1, **options | {"allow_extra": True}).family
        with Run(jobs=1):
            space = SearchSpace(family, 1, allow_extra=False)
            extra = extra_attractors.ExtraAttractors(space, space.filter, 1)
            cycle, rows = extra.unavoidable(), extra.removed(space.random_network(), 0)
        assert (cycle and cycle.states) in (in_every_network(twin) or {None})
        assert (rows is not None) == bool(twin.valid)
        assert rows is None or twin.attractors(rows.tolist()) == twin.targets
        outcomes.add((cycle is None, rows is None))
    assert outcomes >= {(True, False), (False, True)}


def tables_within_bounds(twin, gene):
    """Every row within the bounds, with the value that it gives the gene in each state."""
    bounds, model = twin.bounds, twin.model
    weights = range(-bounds["max_weight"], bounds["max_weight"] + 1)
    thresholds = range(-bounds["max_threshold"], bounds["max_threshold"] + 1)
    for row in product(*[weights] * len(model.free), thresholds):
        if sum(map(bool, row[:-1])) <= bounds["max_regulators"]:
            rule = twin.rule(gene, row)
            yield row, {state: rule(model.values(state)) for state in model.states()}


@pytest.mark.parametrize("seed", SEEDS)
def test_the_edges_that_fixed_points_force_and_the_class_of_the_model(seed):
    network, options, twin = case(seed)
    result, model = basinet.ensemble(network, size=2, **options), twin.model
    tables = {gene: list(tables_within_bounds(twin, gene)) for gene in twin.rewired}
    fixed = [cycle[0] for cycle in twin.targets if len(cycle) == 1]
    for edge in result.edges:
        forced = all(
            row[model.free.index(edge.regulator)]
            for row, table in tables[edge.target]
            if all(table[state] == model.values(state)[edge.target] for state in fixed)
        )
        assert edge.by_fixed_points == forced
    outside = [
        gene
        for gene in twin.rewired
        if {s: model.values(model.step(s, [[gene]]))[gene] for s in model.states()}
        not in [table for _, table in tables[gene]]
    ]
    expected = {"in_class": not outside, "genes_outside": outside, "has_targets": True}
    assert result.to_dict()["model"] == expected


def test_the_cases_show_every_outcome():
    outcomes, scopes = Counter(), set()
    for network, options, _ in map(case, SEEDS):
        result = basinet.ensemble(network, size=2, **options)
        outcomes.update(edge.forced_by for edge in result.edges)
        scopes.update((result.membership.in_class, e.by_fixed_points) for e in result.edges)
        outcomes.update(name for name in ("conflicts", "unavoidable") if getattr(result, name))
    assert set(outcomes) == {None, "transitions", "no_other_attractors", "conflicts", "unavoidable"}
    assert scopes == set(product((True, False), repeat=2))


@pytest.mark.slow
def test_intervals_cover_the_true_shares_and_counts():
    missed, counts_missed = [], []
    for seed in SEEDS:
        network, options, twin = case(seed)
        if twin.valid:
            result = basinet.ensemble(network, size=2000, seed=seed, **options)
            missed += misses(result, twin)
            _, low, high = result.network_count
            counts_missed.append(not low <= twin.count <= high)
    assert 0.02 < sum(missed) / len(missed) < 0.08
    assert sum(counts_missed) <= 0.15 * len(counts_missed)


@pytest.mark.slow
def test_chains_give_valid_networks_in_the_right_shares(monkeypatch):
    monkeypatch.setattr(network_sampler.NetworkSampler, "_starving", lambda *_: True)
    monkeypatch.setattr(network_sampler, "_MOST_SWEEPS", 2)
    monkeypatch.setattr(network_sampler, "_FIRST_BATCH", 2)
    missed = []
    for seed in SEEDS:
        network, options, twin = case(seed)
        plenty = twin.count > 0.2 * prod(sum(map(len, kinds)) for kinds in twin.kinds) > 100
        if plenty and not options["allow_extra"]:
            result = basinet.ensemble(network, size=160, **options)
            assert (result.guarantee, result.size) == ("chain", 160)
            check_networks(result, twin)
            missed += misses(result, twin)
    assert len(missed) > 100
    assert sum(missed) / len(missed) < 0.1


@pytest.mark.parametrize("seed", SEEDS[:20])
def test_the_bees_find_valid_networks(seed):
    network, options, twin = case(seed)
    result = basinet.ensemble(network, size=3, method="bees", maxi=1000, patience=5, **options)
    # The bees' half steps and uncapped rows may give networks where the twin has none.
    if twin.valid or result.exists:
        assert (result.certainty, result.size) == ("sampled", 3)
        check_networks(result, twin)
    else:
        assert (result.exists, result.certainty, result.size) == (False, "exact", 0)
