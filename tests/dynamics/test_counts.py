"""Attractors that are too many to list are counted, or bounded."""

import random
from itertools import pairwise

import pytest

import basinet
from basinet import Network
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.model.update_scheme import read_scheme

from strategies import random_network


def switches(number):
    return Network({f"g{at}": f"!g{at ^ 1}" for at in range(2 * number)})


def modules(seed):
    rng, rules = random.Random(seed), {}
    for module in "abc":
        genes = [f"{module}{at}" for at in range(4)]
        forms = ("{}", "!{}", "{} & !{}", "{} | {}", "{} ^ {}")
        rules |= {gene: rng.choice(forms).format(*rng.sample(genes, 2)) for gene in genes}
    return Network(rules)


@pytest.mark.parametrize("schedule", ["parallel", "async"])
def test_a_count_agrees_with_the_whole_list(schedule):
    counted = 0
    for seed in range(20):
        network = modules(seed) if seed % 4 else random_network(seed, 8)[0]
        whole = len(basinet.attractors(network, schedule=schedule).attractors)
        start = {network.free[0]: 0} if seed % 10 == 0 else None
        method = "sat" if schedule == "parallel" else "auto"
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("basinet.dynamics.attractor_search._QUICKER_THAN_SAT", 0)
            cut = basinet.attractors(
                network, schedule=schedule, method=method, limit=1, start=start
            )
        if start:
            whole = len(basinet.attractors(network, schedule=schedule, start=start).attractors)
        assert cut.at_least <= whole
        assert cut.attractor_count in (None, whole)
        counted += cut.certainty == "partial" and cut.attractor_count == whole
    assert counted >= 7


def test_independent_switches_are_counted_exactly():
    parallel = basinet.attractors(switches(40), limit=10)
    assert parallel.attractor_count == 2**40 + (4**40 - 2**40) // 2
    found = basinet.attractors(switches(40), schedule="async")
    assert (found.certainty, found.attractor_count) == ("partial", 2**40)
    assert len(found.attractors) == 100
    assert "exactly 1,099,511,627,776 attractors" in " ".join(str(found).split())


@pytest.mark.parametrize("schedule", ["parallel", "async"])
def test_mutants_of_a_wild_type_with_too_many_attractors_have_short_lists(schedule, monkeypatch):
    monkeypatch.setattr("basinet.mutants.cycle_solver.MOST_STATES", 6000)
    monkeypatch.setattr("basinet.mutants.screen._MOST_SETS", 300)
    found = basinet.screen(switches(15), schedule=schedule, genes="g0")
    assert len(found.wild_type.attractors) > 100
    assert [(len(one.attractors), one.cut_by) for one in found.mutants] == [(100, "attractors")] * 2


def test_a_rule_written_case_by_case_makes_few_gates():
    genes = "abcdefg"
    rows = [row for row in range(128) if row & 1 and row & 6 and not row & 64]
    cases = (" & ".join("!" * (~row >> at & 1) + g for at, g in enumerate(genes)) for row in rows)
    others = {gene: f"!{before}" for before, gene in pairwise(genes)}
    long, short = (Network({"a": a, **others}) for a in (" | ".join(cases), "a & (b | c) & !g"))
    assert len(StepCircuit.of(long, read_scheme(long, "parallel")).gates) <= 4
    assert basinet.attractors(long).attractors == basinet.attractors(short).attractors
