"""Counts past 64 bits, and censuses that are refused or cut short."""

from functools import cache
from math import comb
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

import basinet
from basinet import Network, TooLargeError
from basinet.dynamics import limits
from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.model.state_space import StateSpace
from basinet.runtime.deadline import OutOfTimeError
from basinet.schedules.census.exact import class_sizes, cost_plan
from basinet.schedules.census.exact.class_solver import ClassSolver
from basinet.schedules.census.exact.totals import CensusTotals
from basinet.schedules.census.sampled.pipeline import SampledPipeline
from basinet.schedules.interaction_graph import InteractionGraph

from strategies import random_multi_valued, random_network

RING = {"a": "!c", "b": "!a", "c": "!b"}


@cache
def ordered_partitions(genes):
    return sum(comb(genes, k) * ordered_partitions(genes - k) for k in range(1, genes + 1)) or 1


def test_a_sparse_20_gene_model_counts_past_64_bits():
    cascade = {"t0": "a", "t1": "t0", "t2": "!t1"}
    network = Network(RING | cascade | {f"k{i}": str(i % 2) for i in range(14)})
    result = basinet.census(network)
    assert result.totals == (2_677_687_796_244_384_203_115, 7 * 2**3, 7 * 2**3)
    assert result.totals.schedules == ordered_partitions(20)
    # Only schedules with the ring in one block have two cycles, and it then counts as one gene.
    assert result.by_cycle_count[2].counts.schedules == ordered_partitions(18)
    weighted = sum(found.counts.schedules * found.basin.mean for found in result.attractors)
    assert weighted / result.totals.schedules == pytest.approx(2**20, rel=1e-12)
    kept = [cycle.schedules for cycle in basinet.orders(network).cycles]
    assert kept == [cycle.identical.schedules for cycle in result.survival]


@pytest.mark.slow
def test_single_classes_past_64_bits_agree_both_ways(monkeypatch):
    leaves = {f"leaf{i}": "hub" for i in range(10)}
    network = Network({"hub": "!hub"} | leaves | {f"k{i}": "0" for i in range(10)})
    by_trees = basinet.census(network)
    assert by_trees.totals == (ordered_partitions(21), 2**10, 2**10)
    assert max(found.counts.schedules for found in by_trees.attractors) > 2**64
    assert by_trees.survival[0].identical.schedules == basinet.orders(network).cycles[0].schedules
    monkeypatch.setattr(class_sizes, "FEWEST_HANGING", 99)
    assert basinet.census(network).attractors == by_trees.attractors


def crowded(size):
    rules = {f"g{i}": " & ".join(f"g{(i + k) % size}" for k in (1, 2, 3, 5)) for i in range(size)}
    return Network(rules)


@pytest.mark.parametrize(
    ("size", "message"),
    [
        (40, r"40 free genes.*classes.*limited to 22"),
        (2000, r"2,000 free genes and \d\.\de6053 schedules"),
    ],
)
def test_a_census_too_large_is_refused_with_its_size(size, message):
    with pytest.raises(TooLargeError, match=message):
        basinet.census(crowded(size), exact=True)


def test_exact_lifts_the_limit_on_time(monkeypatch):
    monkeypatch.setattr(cost_plan, "MOST_WORK", 0)
    assert "--exact" in basinet.census(Network(RING)).reason
    assert basinet.census(Network(RING), exact=True).totals == (13, 7, 7)


def test_exact_does_not_lift_the_limit_on_memory(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=10**9))
    with pytest.raises(TooLargeError, match=r"GB of memory, and 1\.0 GB are free"):
        basinet.census(crowded(14), exact=True)


def test_too_many_attractors_are_refused(monkeypatch, mammalian):
    monkeypatch.setattr(limits, "MOST_STATES_LISTED", 1000)
    with pytest.raises(TooLargeError, match="too many to list"):
        basinet.census(mammalian, exact=True)


def test_too_many_cycles_are_foreseen_before_any_shard_is_solved(monkeypatch):
    monkeypatch.setattr(CensusTotals, "add", None)
    ring = Network({f"g{at}": f"g{(at + 1) % 16}" for at in range(16)})  # 3 ** 16 states
    monkeypatch.setattr(SampledPipeline, "count", lambda self, brief: None)
    assert "a list is limited to 8,388,608" in basinet.census(ring).reason


@pytest.mark.parametrize(("draw", "genes"), [(random_network, 6), (random_multi_valued, 4)])
def test_no_cycle_has_more_classes_than_its_bound(draw, genes):
    slack = []
    for network in (draw(seed, genes)[0] for seed in range(30)):
        space, graph = StateSpace(network), InteractionGraph(network)
        for cycle in () if graph.held else basinet.census(network, jobs=1).limit_cycles:
            states = np.array(list(map(space.number, cycle.states)), np.uint32)
            cycles = PackedCycles(states, np.array([0, len(states)], np.uint32))
            (most,) = ClassSolver(space, graph, 0).most_classes_with(cycles)
            slack.append(most - cycle.counts.classes)
    assert min(slack) == 0


def test_a_census_cut_short_says_what_it_covers(monkeypatch, mammalian):
    add = CensusTotals.add

    def add_and_run_out(totals, summary):
        add(totals, summary)
        raise OutOfTimeError

    monkeypatch.setattr(CensusTotals, "add", add_and_run_out)
    result = basinet.census(mammalian)
    assert result.certainty == "partial"
    assert 0 < result.totals.schedules < result.schedule_count == 102_247_563
    assert str(result).startswith("Partial: time ran out")
    assert "exact" not in str(result)


@pytest.mark.parametrize("analysis", [basinet.census, basinet.attractors, basinet.orders])
def test_no_time_at_all_gives_an_empty_partial_result(analysis, mammalian):
    result = analysis(mammalian, timeout=1e-9)
    assert result.to_dict()["certainty"] == "partial"
    assert str(result).startswith("Partial")
    assert result.to_frame().empty
