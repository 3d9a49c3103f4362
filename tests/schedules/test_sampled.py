"""Models beyond an exact census: sampled schedules, and orderings decided by a solver."""

import random
from collections import Counter

import pytest
from hypothesis import given

import basinet
from basinet import Network
from basinet.schedules.census.sampled import pipeline, versus_parallel
from basinet.schedules.census.sampled.result import SampledSurvival
from basinet.schedules.orders import order_counting
from basinet.schedules.random_schedules import draw_schedule
from basinet.statistics import Share
from basinet.views.text.plain_answers import findings_of
from basinet.views.text.sampled_census import best_survival

import oracles
from strategies import (
    multi_valued_networks,
    networks,
    random_multi_valued,
    random_network,
    random_schedule,
)
from support import titled


def test_schedules_are_drawn_uniformly():
    drawn = Counter(draw_schedule("abcd", 0, number).blocks for number in range(30_000))
    assert drawn.keys() == set(oracles.schedules(list("abcd")))
    assert sum((hits - 400) ** 2 / 400 for hits in drawn.values()) < 110  # 99.6% for 74 degrees


@pytest.mark.slow
def test_intervals_cover_the_exact_census_at_their_rate():
    covered = []
    for seed in range(50):
        network, _ = random_network(seed, 6)
        markers = network.free[:2]
        exact = basinet.census(network, markers=markers)
        sample = basinet.census(network, markers=markers, samples=100, seed=seed)
        assert (sample.certainty, sample.lower_bound) == ("sampled", False)
        pairs = [(exact.by_cycle_count[key].counts, s) for key, s in sample.by_cycle_count.items()]
        pairs += [
            (exact.by_cycle_length[key].counts, s) for key, s in sample.by_cycle_length.items()
        ]
        for truth, estimate in zip(exact.survival, sample.survival, strict=True):
            assert truth.states == estimate.states
            strengths = ("identical", "same_genes", "same_order")
            pairs += [(getattr(truth, name), getattr(estimate, name)) for name in strengths]
        for counts, estimate in pairs:
            if 0 < (share := counts.schedules / exact.totals.schedules) < 1:
                covered.append(estimate.low <= share <= estimate.high)
            else:
                assert estimate.share == share
    assert len(covered) > 100
    assert 0.9 < sum(covered) / len(covered) < 0.995


@given(multi_valued_networks(4, 3, 2))
def test_a_sample_on_levels_is_that_of_the_twin(pair):
    network, model = pair
    result = basinet.census(network, samples=4, jobs=1)
    maps = (oracles.step_map(model, draw_schedule(model.free, 0, at).blocks) for at in range(4))
    runs = [[cycle for cycle in oracles.basins(one) if len(cycle) > 1] for one in maps]
    counts = Counter(map(len, runs))
    assert result.by_cycle_count == {key: Share.of(hits, 4) for key, hits in counts.items()}

    def signature(cycle):
        return oracles.oscillating(model, cycle), [model.values(cycle[0])[g] for g in inputs]

    inputs = model.inputs()
    for cycle in result.survival:
        alike = sum(signature(cycle.states) in map(signature, run) for run in runs)
        assert cycle.identical == Share.of(sum(cycle.states in run for run in runs), 4)
        assert cycle.same_genes == Share.of(alike, 4)
        assert set(cycle.oscillating) == oracles.oscillating(model, cycle.states)


def test_the_schedules_near_the_parallel_one_are_reported_apart(mammalian):
    result = basinet.census(mammalian, samples=5)
    assert (result.parallel.cycle_count, result.parallel.lengths) == (1, (7,))
    assert len(result.one_gene_moved) == 18
    for move in result.one_gene_moved:
        blocks = [move.gene, "*"][:: 1 if move.moved == "first" else -1]
        cycles = [
            a for a in basinet.attractors(mammalian, schedule=blocks).attractors if a.length > 1
        ]
        assert move.lengths == tuple(sorted({cycle.length for cycle in cycles}))
        assert move.identical == sum(c.states == result.survival[0].states for c in cycles)


@pytest.mark.parametrize(("draw", "genes"), [(random_network, 6), (random_multi_valued, 4)])
def test_moves_that_share_a_search_are_those_of_the_twin(draw, genes):
    for seed in range(25):
        network, model = draw(seed, genes)
        result = basinet.census(network, samples=1, jobs=1)
        for move in result.one_gene_moved:
            blocks = [[move.gene], [gene for gene in model.free if gene != move.gene]]
            step = oracles.step_map(model, blocks[:: 1 if move.moved == "first" else -1])
            cycles = [cycle for cycle in oracles.basins(step) if len(cycle) > 1]
            assert move.cycle_count == len(cycles)
            assert move.lengths == tuple(sorted(set(map(len, cycles))))
            assert move.identical == sum(one.states in cycles for one in result.survival)


def test_searches_that_cannot_finish_are_brief_and_say_so(monkeypatch):
    limits, search = [], versus_parallel.search
    monkeypatch.setattr(versus_parallel, "search", lambda *a: limits.append(a[1]) or search(*a))
    monkeypatch.setattr(
        pipeline, "PARALLEL_LIMITS", pipeline.PARALLEL_LIMITS._replace(attractors=900)
    )
    result = basinet.census(Network({f"g{i}": f"!g{i}" for i in range(14)}), samples=8, jobs=1)
    assert limits.count(versus_parallel.BRIEF_LIMITS) == 8 + 14
    assert (result.incomplete, len(result.survival), result.parallel.lower_bound) == (8, 100, True)
    assert all(cycle.identical.share == 1 for cycle in result.survival)
    assert "at least 900 limit cycles" in str(result)
    caveat = "Only 100 of the 900 parallel cycles found"
    assert caveat in " ".join(str(result).split())
    assert caveat in next(findings_of("census", result)).answer
    assert "Moves that change" not in str(result)


def test_a_large_model_is_sampled_and_says_why(monkeypatch):
    monkeypatch.setattr(pipeline, "_SAMPLES_IF_LARGE", 20)
    fan = {f"f{i}": "a" for i in range(40)}
    latch = {"latch": " & ".join(["latch", *fan])}  # It is a loop, so all that it reads is core.
    network = Network({"a": "!c", "b": "!a", "c": "!b", **fan, **latch})
    one, two = (basinet.census(network, jobs=jobs, markers="a,c,b") for jobs in (1, 2))
    assert one.to_dict() == two.to_dict()
    assert (one.certainty, one.samples, one.parallel.lengths) == ("sampled", 20, (2, 6))
    assert one.survival[0].same_genes.share == 1
    assert "limited to 22 free genes" in str(one)
    assert "almost sequential" in str(one)


def test_the_best_survival_is_the_best_at_each_strength():
    def cycle(identical, same_genes):
        shares = Share.of(identical, 200), Share.of(same_genes, 200)
        return SampledSurvival(("0", "1"), *shares, None, None, ("x",))

    sentence = best_survival([cycle(0, 200), cycle(2, 100)], 2)
    assert "survives unchanged under 1.0% (0.3-3.6) of schedules" in sentence
    assert "oscillate under at least 98.1%" in sentence
    assert "unchanged under at most 1.9% of schedules" in best_survival([cycle(0, 9)], 1)


def test_an_incomplete_search_is_a_lower_bound(monkeypatch):
    for name in ("_LIMITS", "BRIEF_LIMITS"):
        monkeypatch.setattr(versus_parallel, name, versus_parallel._LIMITS._replace(attractors=3))
    result = basinet.census(Network({f"g{i}": f"!g{i}" for i in range(5)}), samples=10)
    assert (result.to_dict()["lower_bound"], result.incomplete) == (True, 10)
    assert result.survival[0].identical.share == 1
    assert "lower bounds" in str(result)


@given(networks(5, 4, 3) | multi_valued_networks(4, 3))
def test_the_solver_decides_orderings_as_the_twin_does(pair):
    network, model = pair
    schedule = random_schedule(random.Random(network.digest), model.free)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(order_counting, "MOST_BLOCKS", -1)
        result = basinet.orders(network, schedule=schedule)
    for cycle in result.cycles[:3]:
        count, pairs = oracles.orders(model, cycle.states)
        assert {(p.regulator, p.target): set(p.allowed) for p in cycle.pairs} == pairs
        assert cycle.schedules in (None, count)


def test_orders_of_large_models(mammalian):
    constants = {f"k{i}": "0" for i in range(300)}
    (cycle,) = basinet.orders(Network({"a": "!b", "b": "a", **constants})).cycles
    # The two must share a block, and so count as one gene.
    assert cycle.schedules == basinet.orders(Network({"a": "0", **constants})).schedule_count
    chain = {f"f{i}": f"f{i - 1}" if i else "CycB" for i in range(60)}
    result = basinet.orders(Network({**mammalian.rules, **chain}))
    allowed = {(p.regulator, p.target): p.allowed for p in result.cycles[0].pairs}
    assert (result.certainty, result.cycles[0].schedules) == ("exact", None)
    assert (allowed["CycB", "Cdc20"], allowed["f3", "f4"]) == (("same",), ("same", "after"))
    assert "not counted" in str(result)


def test_the_count_at_which_a_search_stopped_reads_as_a_bound():
    rules = {"X": "!X", "Y": "X", **{f"m{at}": f"m{at} & !(X ^ Y)" for at in range(13)}}
    found = basinet.census(basinet.Network(rules), samples=10)
    assert found.open_counts == {5000}
    assert "at least 5,000" in str(titled(found, "By number of limit cycles").rows)
