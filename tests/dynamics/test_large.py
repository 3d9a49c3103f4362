"""The methods for large models, made to take on small ones, and then on some that are large."""

import json
import random

import numpy as np
import pytest
from hypothesis import given

import basinet
from basinet import Network
from basinet.cli.main import main
from basinet.dynamics import attractor_search
from basinet.dynamics.exhaustive import functional_graph, one_schedule
from basinet.dynamics.exhaustive.successor_table_kernels import walk_table
from basinet.dynamics.sat import attractor_collector, cnf, unrolling
from basinet.solvers import paths

import oracles
from strategies import networks, random_network, random_schedule
from support import CASES, reference


def states(result):
    return [attractor.states for attractor in result.attractors]


def by_the_solver_alone(patch):
    patch.setattr(attractor_search, "_QUICKER_THAN_SAT", 0)
    patch.setattr(unrolling, "_FIRST_DEPTH", 2)
    patch.setattr(attractor_collector.AttractorCollector, "explore_widely", lambda _: None)
    patch.setattr(attractor_collector, "_QUICK_STEPS", 0)
    patch.setattr(attractor_collector, "_NEIGHBOURS_PER_ROUND", 0)


def shift_register(size):
    rules = {f"x{i}": f"x{i - 1}" for i in range(1, size)}
    return Network({"x0": f"x{size - 1} ^ x{size - 4}", **rules})


def random_wiring(seed, size, inputs=3):
    rng = random.Random(seed)
    genes = [f"g{index}" for index in range(size)]
    templates = ("{} & {} | !{}", "maj({}, !{}, {})", "{} & !({} ^ {})", "{} | {} & !{}")
    return Network({g: rng.choice(templates).format(*rng.sample(genes, inputs)) for g in genes})


@pytest.mark.parametrize("seed", range(40))
def test_lemmas_hide_no_attractor(seed, monkeypatch):
    network = random_wiring(seed, 12)
    expected = states(basinet.attractors(network, method="exhaustive"))
    by_the_solver_alone(monkeypatch)
    for name, value in (("_CONFLICTS_PER_RESTART", 1 + seed % 6), ("_CONFLICTS_PER_SWEEP", 7)):
        monkeypatch.setattr(paths, name, value)
    monkeypatch.setattr(paths, "_FIRST_ROOM", 1)
    assert states(basinet.attractors(network, method="sat")) == expected


@given(networks(8, 6, 4, 1, 0))
def test_sat_equals_the_twin(pair):
    network, model = pair
    rng = random.Random(network.digest)
    schedule = random_schedule(rng, model.free)
    with pytest.MonkeyPatch.context() as patch:
        by_the_solver_alone(patch)
        patch.setattr(cnf, "_MOST_LEAVES", rng.choice((2, 3, 8)))
        patch.setattr(cnf, "_MOST_CLAUSES", rng.choice((4, 64)))
        result = basinet.attractors(network, schedule=schedule, method="sat")
    assert states(result) == list(oracles.basins(oracles.step_map(model, schedule)))
    assert (result.certainty, result.attractors[0].basin) == ("exact", None)


@pytest.mark.parametrize("seed", range(12))
def test_merging_tabulating_and_sat_agree_on_larger_networks(seed, monkeypatch):
    network = random_wiring(seed, 18) if seed % 2 else random_network(seed, 19)[0]
    schedule = random_schedule(random.Random(seed), network.free) if seed % 3 == 0 else "parallel"
    monkeypatch.setattr(one_schedule, "_ALWAYS_TABULATED", 1 << 12)
    monkeypatch.setattr(one_schedule, "_GATE_STATES_PER_TASK", 1 << 25)
    monkeypatch.setattr(one_schedule, "_SMALL_IMAGE", 10)
    merged = basinet.attractors(network, schedule=schedule)
    assert sum(attractor.basin for attractor in merged.attractors) == merged.state_count
    monkeypatch.setattr(one_schedule, "_ALWAYS_TABULATED", 1 << 30)
    assert basinet.attractors(network, schedule=schedule).attractors == merged.attractors
    monkeypatch.setattr(attractor_search, "_QUICKER_THAN_SAT", 0)
    assert states(basinet.attractors(network, schedule=schedule, method="sat")) == states(merged)


def test_a_hash_table_that_fills_up_loses_nothing(monkeypatch):
    network = random_wiring(1, 20)
    expected = basinet.attractors(network).attractors
    monkeypatch.setattr(one_schedule, "_steps_to_merge", lambda _: 1)
    monkeypatch.setattr(one_schedule, "_MOST_SLOTS", one_schedule._FEWEST_SLOTS)
    assert basinet.attractors(network).attractors == expected


def test_a_permutation_has_every_state_on_a_cycle():
    found = basinet.attractors(shift_register(17)).attractors
    assert [(a.length, a.basin) for a in found] == [(1, 1), (2**17 - 1, 2**17 - 1)]
    assert found[1].states[:2] == ("0" * 16 + "1", "1" + "0" * 16)


@pytest.mark.parametrize("seed", range(20))
def test_a_walk_that_keeps_only_the_end_of_a_long_path(seed):
    rng = np.random.default_rng(seed)
    table = np.where(rng.random(400) < 0.9, rng.permutation(400), rng.integers(400, size=400))
    expected, found = (
        oracles.basins(dict(enumerate(table.tolist()))),
        functional_graph.room_for(400),
    )
    cycles, sizes = functional_graph.trimmed(found, walk_table(table.astype(np.uint32), found, 8))
    assert sorted(sizes) == sorted(expected.values())
    listed = {frozenset(cycles.at(at).tolist()): size for at, size in enumerate(sizes)}
    assert {frozenset(c): n for c, n in expected.items() if len(c) <= 8}.items() <= listed.items()


def test_genes_that_only_follow_cost_nothing_and_keep_basins_exact(mammalian):
    followers = {f"f{i}": f"!f{i - 1}" if i else "CycB" for i in range(90)}
    network = Network({**followers, **mammalian.rules})
    result = basinet.attractors(network)
    assert [(a.length, a.basin) for a in result.attractors] == [(1, 2**99), (7, 2**99)]
    for attractor in result.attractors:
        assert basinet.simulate(network, start=attractor.states[0]).states == attractor.states


def test_independent_copies_multiply_their_attractors(mammalian):
    rules = {
        f"{gene}_{copy}": " ".join(
            f"{word}_{copy}" if word in mammalian.genes else word
            for word in str(rule).replace("!", "! ").replace("(", "( ").replace(")", " )").split()
        )
        for copy in range(4)
        for gene, rule in mammalian.rules.items()
    }
    result = basinet.attractors(Network(rules), samples=40_000)
    assert (result.method, result.certainty) == ("sat", "sampled")
    assert [a.length for a in result.attractors] == [1] + [7] * ((8**4 - 1) // 7)
    assert result.attractors[0].share.low < 1 / 16 < result.attractors[0].share.high
    assert sum(a.share.share for a in result.attractors) == pytest.approx(1)


def test_sampled_basins_cover_the_counted_ones():
    covered = []
    for seed in range(60):
        network = random_wiring(seed, 12)
        counted = basinet.attractors(network).attractors
        sampled = basinet.attractors(network, method="sat", samples=2000, seed=seed).attractors
        covered += [
            s.share.low <= c.basin / 4096 <= s.share.high
            for c, s in zip(counted, sampled, strict=True)
        ]
    assert 0.91 < sum(covered) / len(covered) < 0.99


@pytest.mark.parametrize("method", ["exhaustive", "sat"])
def test_a_cut_list_never_looks_whole(method, capsys, monkeypatch):
    monkeypatch.setattr(attractor_search, "_QUICKER_THAN_SAT", 0)
    arguments = ["attractors", str(CASES / "many_inputs.bnet"), "--method", method, "--json"]
    assert main([*arguments, "--limit", "2047"]) == 3
    cut = json.loads(capsys.readouterr().out)
    assert (cut["certainty"], len(cut["attractors"]), cut["at_least"]) == ("partial", 2047, 2048)
    assert main([*arguments, "--limit", "2048"]) == 0


def test_a_cycle_too_long_to_follow_gives_a_partial_result():
    result = basinet.attractors(shift_register(41))
    assert (result.certainty, result.to_dict()["cut_by"]) == ("partial", "cycle_length")


@pytest.mark.parametrize(("model", "count"), [("070", 16), ("018", 1), ("050", 8), ("075", 1)])
@pytest.mark.filterwarnings("ignore::basinet.ModelWarning")
def test_published_models(model, count):
    network = basinet.load(reference(f"data/collection/{model}.bnet"))
    assert basinet.attractors(network, inputs=0, method="sat").attractor_count == count
