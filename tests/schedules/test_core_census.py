"""The census of the core, against a walk over every schedule and the census of all genes."""

import random
import warnings
from collections import Counter
from itertools import product
from operator import mul

import numpy as np
import pytest
from hypothesis import given, settings

import basinet
from basinet import Network
from basinet.dynamics.every_schedule.possibilities import every_schedule
from basinet.runtime.deadline import OutOfTimeError
from basinet.schedules import counting
from basinet.schedules.census import pipeline
from basinet.schedules.census.exact import class_sizes, core_pipeline
from basinet.schedules.census.exact.totals import CensusTotals
from basinet.schedules.census.sampled import pipeline as sampled
from basinet.schedules.counting import schedule_count

import oracles
from strategies import multi_valued_networks, networks
from support import reference

RING = {"a": "!c", "b": "!a", "c": "!b"}


@pytest.fixture(autouse=True, scope="module")
def few_samples():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sampled, "_SAMPLES", 8)
        patch.setattr(sampled, "_SAMPLES_IF_LARGE", 8)
        yield


def layered(seed):
    """A few genes in loops, below constants and inputs and above followers, some with levels."""
    rng = random.Random(seed)

    def rule(names):
        picked = rng.sample(names, min(len(names), rng.randint(1, 3)))
        terms = [rng.choice(["", "!"]) + name for name in picked]
        return "".join(term + rng.choice([" & ", " | "]) for term in terms)[:-3]

    loop = [f"g{at}" for at in range(rng.randint(2, 4))]
    rules = {"k": rng.choice(["0", "1", "k"])} | {gene: rule([*loop, *loop, "k"]) for gene in loop}
    rules |= {f"f{at}": None for at in range(rng.randint(1, 3))}
    for at, gene in enumerate(rules):
        if gene not in loop and gene != "k":
            rules[gene] = rule(list(rules)[1 : at + (rng.random() < 0.15)])
    for gene in rng.sample(list(rules), rng.randint(0, 2)):
        rules[gene] = {1: rules[gene], 2: rule(loop)}
    return Network(rules)


def on_core(result, states):
    """A cycle's steps, on the genes that are not followers."""
    kept = [at for at, gene in enumerate(result.genes) if gene not in result.core.followers]
    states = ["".join(state[at] for at in kept) for state in states]
    return frozenset(zip(states, states[1:] + states[:1], strict=True))


def check_against_whole(core, whole):
    assert (core.certainty, core.totals.schedules) == ("exact", whole.totals.schedules)
    assert core.fixed_point_count == whole.fixed_point_count
    assert core.distinct_limit_cycles in (None, whole.distinct_limit_cycles)
    for name in ("by_cycle_count", "by_cycle_length"):
        ours, theirs = getattr(core, name), getattr(whole, name)
        assert [(n, row.counts.schedules) for n, row in ours.items()] == [
            (n, row.counts.schedules) for n, row in theirs.items()
        ]
    assert core.every_schedule.genes == whole.every_schedule.genes
    for ours, theirs in zip(core.frozen, whole.frozen, strict=True):
        assert ours.inputs == theirs.inputs
        assert ours.genes.items() <= theirs.genes.items()
        doubtful = core.core.followers if core.core and core.network.free_inputs else ()
        assert theirs.genes.keys() - ours.genes.keys() <= set(doubtful)
    if core.core:
        check_cycles(core, whole)


def check_cycles(core, whole):
    assert core.totals[1:] == (None, None)
    merged, by_states = Counter(), {one.states: one for one in whole.attractors}
    for one in whole.attractors:
        merged[on_core(core, one.states)] += one.counts.schedules
    assert {on_core(core, one.states): one.counted.schedules for one in core.attractors} == merged
    assert [one.states for one in core.attractors] == [
        states for states in by_states if states in {one.states for one in core.attractors}
    ]
    for one in core.attractors:
        assert one.counts is None or one.counts.schedules == by_states[one.states].counts.schedules
        assert (one.basin, one.asynchronous) == (None, by_states[one.states].asynchronous)
    for ours, theirs in zip(core.survival, whole.survival, strict=True):
        for name in ("states", "has_order", "single_flips", "asynchronous"):
            assert getattr(ours, name) == getattr(theirs, name)
        assert ours.counted.identical.schedules == merged[on_core(core, ours.states)]
        assert ours.counted.same_genes.schedules >= 1
        for name in ("identical", "same_genes", "same_order"):
            if (counts := getattr(ours, name)) is not None:
                assert counts.schedules == getattr(theirs, name).schedules
        assert (ours.same_order is None) == (theirs.same_order is None)
        assert (ours.identical is None) == (ours.sampled is not None)
        assert ours.variant_count in (None, theirs.variant_count)


@pytest.mark.parametrize("seeds", [range(first, first + 30) for first in range(0, 120, 30)])
def test_the_core_agrees_with_the_census_of_all_genes(seeds, monkeypatch):
    kinds = Counter()
    for seed in seeds:
        network, rng = layered(seed), random.Random(seed)
        markers = rng.sample(network.genes, rng.choice([0, 0, 1, 3]))
        whole = basinet.census(network, markers=markers)
        monkeypatch.setattr(class_sizes, "FEWEST_HANGING", rng.choice([0, 10]))
        check_against_whole(core := basinet.census(network, markers=markers, core=True), whole)
        str(core), core.to_dict(), list(core.table_rows())
        kinds.update(followed=any(one.in_core for one in core.attractors))
    assert kinds["followed"] > 3


@settings(max_examples=60)
@given(networks(4, 3, 2) | multi_valued_networks(3, 4, 2))
def test_the_core_agrees_with_a_walk_over_every_schedule(pair):
    network, model = pair
    result, runs = basinet.census(network, core=True), oracles.Census(model).in_unit(0)
    lengths = [[len(cycle) for cycle in run if len(cycle) > 1] for run in runs]
    by_count, by_length = result.by_cycle_count.items(), result.by_cycle_length.items()
    assert {n: row.counts.schedules for n, row in by_count} == Counter(map(len, lengths))
    assert {n: row.counts.schedules for n, row in by_length} == Counter(
        length for run in lengths for length in set(run)
    )
    for found in result.attractors:
        assert found.states in oracles.basins(
            oracles.step_map(model, found.example_schedule.blocks)
        )


@given(networks(7, 6, 5, 4, 1, 0) | multi_valued_networks(5, 4, 3))
def test_the_solver_over_every_schedule_agrees_with_the_census(pair):
    network, model = pair
    proven, counted = every_schedule(network), basinet.census(network).every_schedule
    assert (counted.limit_cycle, counted.genes) == (proven.limit_cycle, proven.genes)
    assert (counted.example is not None) == counted.limit_cycle
    if example := counted.example:
        states, blocks = example.states, example.schedule.blocks
        assert [model.step(state, blocks) for state in states] == [*states[1:], states[0]]
        assert len(blocks) <= len(proven.example.schedule.blocks)


def test_a_gene_with_memory_is_no_follower():
    rules = {"x": "!x", "graded": {2: "x"}, "latch": "latch | x & y", "y": "x", "copy": "graded>=2"}
    result = basinet.census(Network(rules), core=True)
    assert (result.core.followers, result.core.constants) == (("copy",), ())
    assert min(result.by_cycle_count) == 2  # `graded` swings either below level 1 or above it.
    narrowed = basinet.census(Network(rules).fix(graded=(1, 2)), core=True)
    assert narrowed.core.followers == ("graded", "copy")


def test_hundreds_of_other_genes_are_placed_exactly():
    others = {f"f{at}": f"f{at - 1}" if at else "a" for at in range(150)}
    result = basinet.census(Network(RING | others | {f"k{at}": "1" for at in range(150)}))
    assert (result.certainty, result.core.genes) == ("exact", ("a", "b", "c"))
    assert result.totals == (schedule_count(303), None, None)
    # Only schedules with the ring in one block have two cycles, and it then counts as one gene.
    assert result.by_cycle_count[2].counts.schedules == schedule_count(301)
    (cycle, _) = result.to_dict()["survival"]
    assert cycle["identical"] is None
    assert cycle["in_core"]["identical"]["schedules"] == schedule_count(301)
    assert "in the 3 genes of the core" in result.page().finding


@pytest.mark.parametrize("groups", [[3], [2, 3]])
def test_moments_past_64_bits_are_restored(groups):
    size, genes = 19, 60
    free = {modulus: [] for modulus in counting.moduli(size, genes)}
    assert len(free) > 1
    for modulus, group in product(free, groups):
        moments = np.array([counting.greatest_moments(group, genes)], np.uint64)
        free[modulus].append(counting.placements_from(moments, size, modulus))
    placements = list(zip(*free.values(), strict=True))
    (moments,) = counting.interleave(placements, size - sum(groups), size, genes, 1).tolist()
    assert tuple(moments) == counting.greatest_moments(size, genes)
    assert sum(
        map(mul, moments, counting.moment_weights(size, genes), strict=False)
    ) == schedule_count(genes)


def test_a_proof_of_no_cycle_makes_any_census_exact(monkeypatch):
    monkeypatch.setattr(core_pipeline, "MOST_FIXED_POINTS", 50)
    result = basinet.census(Network({f"g{at}": f"g{at} & in{at}" for at in range(40)}))
    assert (result.certainty, result.fixed_point_count) == ("exact", 3**40)
    assert result.by_cycle_count[0].counts.schedules == schedule_count(80)
    assert (len(result.attractors), result.frozen) == (50, ())
    assert result.every_schedule.genes["g0"] == ((True, True), False)
    assert "50 are listed" in str(result)


def test_fixed_points_that_were_cut_short_make_the_census_partial(monkeypatch):
    def run_out(*_):
        raise OutOfTimeError

    monkeypatch.setattr(core_pipeline, "fixed_points", run_out)
    result = basinet.census(Network({"a": "a", "b": "a"}), core=True)
    assert (result.certainty, result.fixed_point_count, result.caveat) == ("partial", None, None)
    assert "no limit cycle under any of the 3 schedules (exact)" in result.page().finding


def test_the_core_stands_in_when_time_runs_out_on_the_whole(monkeypatch):
    network, add = Network(RING | {f"f{at}": "a & b" for at in range(6)}), CensusTotals.add

    def add_only_to_the_core(totals, summary):
        if summary.rows > 7:
            raise OutOfTimeError
        add(totals, summary)

    monkeypatch.setattr(pipeline, "_QUICK_WORK", 0)
    monkeypatch.setattr(CensusTotals, "add", add_only_to_the_core)
    result = basinet.census(network, timeout=500)
    assert (result.certainty, result.core.genes) == ("exact", ("a", "b", "c"))
    insisting = basinet.census(network, timeout=500, exact=True)
    assert (insisting.certainty, insisting.every_schedule.limit_cycle) == ("partial", True)


def test_the_core_resumes_from_a_checkpoint(mammalian, tmp_path):
    network = Network({**mammalian.rules, "out": "CycB & !Rb"}).fix(CycD=1)
    expected = basinet.census(network, core=True).to_dict()
    for _ in range(2):
        assert basinet.census(network, core=True, checkpoint=tmp_path).to_dict() == expected
        assert list(tmp_path.glob("core-*.npz"))
        min(tmp_path.glob("*.npz")).unlink()
    whole = basinet.census(network, checkpoint=tmp_path)
    assert whole.to_dict() == basinet.census(network).to_dict()


def test_a_timeout_in_the_sample_keeps_the_proofs(monkeypatch):
    def run_out(_):
        raise OutOfTimeError

    monkeypatch.setattr(sampled.SampledPipeline, "draw", run_out)
    result = basinet.census(Network(RING), samples=5)
    assert (result.certainty, result.every_schedule.limit_cycle) == ("partial", True)
    assert "can oscillate" in result.page().finding


def test_a_sample_that_misses_a_rare_cycle_does_not_deny_it():
    ring = {f"g{at}": f"g{(at + 1) % 7} & !g{at} & !g{(at + 2) % 7}" for at in range(7)}
    result = basinet.census(Network(ring), samples=2)
    assert (result.by_cycle_length, result.every_schedule.limit_cycle) == ({}, True)
    finding = result.page().finding
    assert "can oscillate" in finding.split(":")[0]
    assert "the sample missed them" in finding
    assert "0.0%" not in finding
    assert result.to_dict()["caveat"].startswith("Some schedules do have a limit cycle")


@pytest.mark.slow
@pytest.mark.parametrize("number", ["148", "276"])
def test_published_models_with_rare_cycles(number, monkeypatch):
    monkeypatch.setattr(sampled.SampledPipeline, "count", lambda self, brief: self.draw())
    with warnings.catch_warnings(action="ignore"):
        network = basinet.load(reference(f"data/collection/{number}.bnet"))
    result = basinet.census(network, inputs=1, samples=2)
    assert result.parallel.cycle_count == 0
    assert "can oscillate" in result.page().finding.split(":")[0]
    assert "0.0%" not in str(result)
    example = result.every_schedule.example
    assert len(example.schedule.blocks) == 2
    assert f"--start {example.states[0]}" in str(result)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("inputs", "has_cycle", "numbers"),
    [
        (1, True, "014 148 174 182 192 196 238 276 281"),
        (1, False, "034 038 194 284"),
        (0, True, "003 023 040 054 072 094 096 104 132 142"),
        (0, False, "014 034 038 144 178 196"),
    ],
)
def test_published_models_under_every_schedule(inputs, has_cycle, numbers):
    for number in numbers.split():
        with warnings.catch_warnings(action="ignore"):
            network = basinet.load(reference(f"data/collection/{number}.bnet"))
        found = every_schedule(network.fix(dict.fromkeys(network.inputs, inputs)))
        assert found.limit_cycle is has_cycle, number
        assert not has_cycle or len(found.example.schedule.blocks) <= 2, number
