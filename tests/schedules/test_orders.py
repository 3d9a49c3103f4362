import random
from math import comb

import pytest
from hypothesis import given, settings

import basinet
from basinet.schedules.orders import order_counting

import oracles
from strategies import multi_valued_networks, networks, random_schedule


@settings(max_examples=300)
@given(networks(5, 4, 3, 1) | multi_valued_networks(4, 3, 2))
@pytest.mark.slow
def test_orders_equal_a_walk_over_every_schedule(pair):
    network, model = pair
    rng = random.Random(network.digest)
    schedule = rng.choice([[model.free], random_schedule(rng, model.free)])
    result = basinet.orders(network, schedule=schedule)
    attractors = oracles.basins(oracles.step_map(model, schedule))
    assert [cycle.states for cycle in result.cycles] == [c for c in attractors if len(c) > 1]
    for cycle in result.cycles:
        pairs = {(pair.regulator, pair.target): set(pair.allowed) for pair in cycle.pairs}
        assert (cycle.schedules, pairs) == oracles.orders(model, cycle.states)


@pytest.mark.parametrize("model", ["mammalian", "fission-yeast", "arabidopsis"])
def test_orders_agree_with_the_census(model):
    network = basinet.load(model)
    for found in basinet.census(network).limit_cycles[::97]:
        cycles = basinet.orders(network, schedule=found.example_schedule).cycles
        assert {c.states: c.schedules for c in cycles}[found.states] == found.counts.schedules


def test_work_split_into_runs_gives_the_same_answer(monkeypatch, mammalian):
    expected = basinet.orders(mammalian)
    monkeypatch.setattr(order_counting, "_BLOCKS_PER_CALL", 5)
    assert basinet.orders(mammalian) == expected
    assert expected.cycles[0].schedules == 1076


def test_a_long_cascade_is_counted_past_the_census_limit():
    chain = {"g0": "!g0"} | {f"g{i}": f"g{i - 1}" for i in range(1, 12)}
    network = basinet.Network(chain | {f"k{i}": "1" for i in range(12)})
    (cycle,) = basinet.orders(network).cycles
    assert {pair.allowed for pair in cycle.pairs} == {("same", "after")}
    # Cut the cascade into k blocks; each constant then joins a block or opens one.
    by_blocks = {k: comb(11, k - 1) for k in range(1, 13)}
    for _ in range(12):
        by_blocks = {k: k * (by_blocks.get(k, 0) + by_blocks.get(k - 1, 0)) for k in range(1, 25)}
    assert cycle.schedules == sum(by_blocks.values()) > 2**64


def test_too_much_work_leaves_the_count_open_and_the_pairs_decided(monkeypatch, mammalian):
    (counted,) = basinet.orders(mammalian).cycles
    monkeypatch.setattr(order_counting, "MOST_BLOCKS", 3)
    (decided,) = basinet.orders(mammalian).cycles
    assert (decided.schedules, decided.pairs) == (None, counted.pairs)


def test_a_limit_on_cycles_makes_the_result_partial():
    network = basinet.load("arabidopsis")
    few, every = basinet.orders(network, limit=2), basinet.orders(network, limit=7)
    assert (few.certainty, every.certainty) == ("partial", "exact")
    assert few.cycles == every.cycles[:2]
