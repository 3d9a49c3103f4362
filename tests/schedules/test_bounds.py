"""A sampled census whose searches are incomplete: right where it can be, and else a bound."""

import pytest

import basinet
from basinet import Network
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.model.attractor import Cycle
from basinet.model.state_space import StateSpace
from basinet.model.update_scheme import read_schedule
from basinet.schedules.census.sampled import versus_parallel
from basinet.schedules.random_schedules import draw_schedule
from basinet.statistics import Share
from basinet.views.text.words import percent_interval

import oracles
from strategies import random_multi_valued, random_network
from support import CASES, reference


def test_a_cycle_is_looked_for_under_its_own_inputs():
    result = basinet.census(basinet.load(CASES / "gated_cycle.bnet"), samples=20)
    assert result.incomplete == 20
    assert [cycle.same_genes.share for cycle in result.survival] == [1]
    assert {(move.same_genes, move.undecided) for move in result.one_gene_moved} == {(1, 0)}


def _survivors(model, blocks, cycles, markers):
    """By brute force, whether each cycle has its like in genes, and in the markers' order."""
    inputs = model.inputs()

    def setting(cycle):
        return [model.values(cycle[0])[gene] for gene in inputs]

    found = [cycle for cycle in oracles.basins(oracles.step_map(model, blocks)) if len(cycle) > 1]
    for cycle in cycles:
        rivals = [other for other in found if setting(other) == setting(cycle)]
        genes = oracles.oscillating(model, cycle)
        yield (
            any(oracles.oscillating(model, other) == genes for other in rivals),
            any(oracles.switches_on_in_order(model, other, markers) for other in rivals),
        )


@pytest.mark.parametrize(("draw", "genes"), [(random_network, 7), (random_multi_valued, 5)])
@pytest.mark.slow
def test_survival_is_that_of_brute_force_when_only_searches_by_inputs_finish(
    draw, genes, monkeypatch
):
    search = versus_parallel.search

    def cut_short(step, limits):
        found = search(step, limits)
        if limits is versus_parallel.PARALLEL_LIMITS:
            return found
        return found._replace(cycles=found.cycles.joined([], step.variables), cut_by="attractors")

    monkeypatch.setattr(versus_parallel, "search", cut_short)
    seen = set()
    for seed in range(60):
        network, model = draw(seed, genes)
        if not network.free_inputs:
            continue
        markers = [gene for gene in model.free if 0 in model.levels(gene)][:2]
        result = basinet.census(network, markers=markers, samples=6, jobs=1)
        cycles = [cycle.states for cycle in result.survival]
        drawn = (draw_schedule(network.free, 0, number).blocks for number in range(6))
        truths = [list(_survivors(model, blocks, cycles, markers)) for blocks in drawn]
        for at, cycle in enumerate(result.survival):
            hits = [sum(truth[at][strength] for truth in truths) for strength in (0, 1)]
            assert [cycle.same_genes, cycle.same_order] == [Share.of(n, 6) for n in hits]
            seen.update(hits)
        for move in result.one_gene_moved:
            blocks = [[move.gene], [gene for gene in network.free if gene != move.gene]]
            truth = _survivors(
                model, blocks[:: 1 if move.moved == "first" else -1], cycles, markers
            )
            assert (move.same_genes, move.undecided) == (sum(alike for alike, _ in truth), 0)
    assert {0, 3, 6} <= seen


def test_what_stays_undecided_is_a_bound(monkeypatch):
    for name in ("_LIMITS", "BRIEF_LIMITS"):
        monkeypatch.setattr(versus_parallel, name, versus_parallel._LIMITS._replace(attractors=1))
    network = Network({"a": "b", "b": "a", "m": "m & n", "n": "n & m"})
    result = basinet.census(network, samples=30)
    assert all(cycle.same_genes.share < cycle.same_genes.high == 1 for cycle in result.survival)
    assert all(cycle.identical.high < 1 for cycle in result.survival)
    assert result.by_cycle_length[2].high == 1
    assert result.by_cycle_count[0].low == 0
    assert all(move.undecided for move in result.one_gene_moved if move.gene in "ab")
    assert "It has a limit cycle under at least" in str(result)
    assert "at most" in str(result)


@pytest.mark.parametrize(
    ("share", "text"),
    [
        ((0.17, 0.148, 1), "at least 14.8%"),
        ((0.83, 0, 0.852), "at most 85.2%"),
        ((0, 0, 1), "not known"),
        ((1, 0.98, 1), "at least 98.0%"),
        ((1, 0.99996, 1), "at least 99.996%"),
        ((0, 0, 0.02), "at most 2.0%"),
        ((0.0002, 0.00004, 0.0011), "0.020% (0.004-0.110)"),
    ],
)
def test_a_bound_is_shown_with_one_end(share, text):
    assert percent_interval(Share(*share)) == text


@pytest.mark.filterwarnings("ignore::basinet.ModelWarning")
@pytest.mark.slow
def test_survival_among_many_inputs_is_that_with_the_inputs_clamped():
    network = basinet.load(reference("data/collection/244.bnet"), bitwise=True)
    schedule = draw_schedule(network.free, 0, 0)
    step = StepCircuit.of(network, read_schedule(network, "parallel"))
    parallel = versus_parallel.search(
        step, versus_parallel.PARALLEL_LIMITS._replace(attractors=40_000)
    )
    cycles = StateSpace(network).texts(parallel.cycles.limit_cycles())
    comparer = versus_parallel.ScheduleComparer(network, (), parallel.cycles.limit_cycles(), False)
    outcome = comparer.solve(schedule, versus_parallel.BRIEF_LIMITS)
    assert not outcome.complete
    assert not outcome.undecided(outcome.same_genes, len(cycles)).any()
    for at in range(0, len(cycles), len(cycles) // 40):
        pattern = Cycle(cycles[at]).pattern
        fix = {gene: int(pattern[network.place(gene)]) for gene in network.inputs}
        blocks = [block for one in schedule.blocks if (block := [g for g in one if g not in fix])]
        found = basinet.attractors(network, fix=fix, schedule=blocks, method="sat").attractors
        alike = any(one.pattern.replace("1", "0") == pattern.replace("1", "0") for one in found)
        assert alike == (at in outcome.same_genes)
