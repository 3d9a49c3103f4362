import random

import pytest
from hypothesis import given

import basinet
from basinet.dynamics.exhaustive import one_schedule

import oracles
from strategies import networks, random_network, random_schedule
from support import CASES

PARALLEL = "1000001110 1010000110 1011000100 1011100100 1001100000 1000100011 1000101011"
FIGURE_6 = {
    "(CycD,Rb,E2F,CycA,p27,Cdc20,Cdh1,UbcH10,CycB)(CycE)": (
        "1000001110 1011000110 1011000100 1011100100 1000100000 1000100011 1000101011"
    ),
    "(CycD,Rb,CycE,CycA,p27,Cdc20,Cdh1,UbcH10,CycB)(E2F)": (
        "1000100000 1000100011 1000101011 1010001110 1011000110 1011000100 1001100100"
    ),
    "(CycA,p27,Cdc20,Cdh1,UbcH10,CycB)(Rb,E2F)(CycE)(CycD)": (
        "1000100000 1000100011 1000101011 1011001110 1011000110 1011000100 1000100100"
    ),
}


def found(network, **options):
    return {" ".join(a.states): a.basin for a in basinet.attractors(network, **options).attractors}


def shapes(network, **options):
    return sorted((a.length, a.basin) for a in basinet.attractors(network, **options).attractors)


@given(networks(8, 7, 5, 3, 1, 0))
def test_attractors_equal_the_twin(pair):
    network, model = pair
    schedule = random_schedule(random.Random(network.digest), model.free)
    result = basinet.attractors(network, schedule=schedule)
    expected = oracles.basins(oracles.step_map(model, schedule))
    assert [(a.states, a.basin) for a in result.attractors] == list(expected.items())
    assert result.state_count == len(model.states())


def test_a_table_filled_by_several_tasks(monkeypatch):
    network, model = random_network(1, 13)
    monkeypatch.setattr(one_schedule, "_GATE_STATES_PER_TASK", 1)
    expected = oracles.basins(oracles.step_map(model, [model.free]))
    assert found(network) == {" ".join(cycle): size for cycle, size in expected.items()}


@pytest.mark.parametrize("model", ["mammalian", "mammalian-threshold"])
@pytest.mark.parametrize(("schedule", "cycle"), [("parallel", PARALLEL), *FIGURE_6.items()])
def test_the_7_cycles(model, schedule, cycle):
    assert found(basinet.load(model), schedule=schedule) == {"0100010100": 512, cycle: 512}


def test_figures_7_and_8(mammalian):
    seven = "(CycD,Rb,Cdc20,Cdh1,CycA)(p27,UbcH10,CycB)(E2F)(CycE)"
    eight = "(CycD,p27,Cdc20,Cdh1,UbcH10,CycB)(E2F)(CycE)(Rb,CycA)"
    assert shapes(mammalian, schedule=seven) == [(1, 148), (4, 512), (8, 364)]
    assert shapes(mammalian, schedule=eight) == [(1, 214), (2, 86), (6, 212), (6, 512)]


def test_the_yeasts():
    budding, fission = basinet.load("budding-yeast"), basinet.load("fission-yeast")
    assert shapes(budding) == [(1, size) for size in (1, 7, 7, 9, 109, 151, 1764)]
    assert shapes(fission) == [(1, 2)] * 9 + [(1, 18), (1, 18), (1, 762), (3, 208)]


def test_arabidopsis():
    network = basinet.load("arabidopsis")
    assert [length for length, _ in shapes(network)] == [1] * 6 + [2] * 7
    schedule = "(EMF1,TFL1)(LFY,AP1,CAL)(LUG,UFO,BFU)(AG,AP3,PI)(SUP)"
    assert shapes(network, schedule=schedule) == [(1, n) for n in (64, 192, 256, 448, 1344, 1792)]


@pytest.mark.parametrize(
    ("case", "fix", "expected"),
    [
        ("constant_in_middle", None, {"0110": 16}),
        ("oscillator_readout", None, {"0001 0100 0110 0011": 16}),
        ("word_constants", None, {"101": 8}),
        ("double_knockout", "KinA=0,KinB=0", {"000": 2}),
    ],
)
def test_cases_that_other_tools_got_wrong(case, fix, expected):
    assert found(basinet.load(CASES / f"{case}.bnet"), fix=fix) == expected


def test_many_regulators_and_many_inputs():
    assert shapes(basinet.load(CASES / "hub_24_regulators.bnet")) == [(1, 2**25)] * 2
    assert shapes(basinet.load(CASES / "many_inputs.bnet")) == [(1, 2)] * 2048


def test_too_many_genes_are_refused_until_clamped():
    network = basinet.Network({"out": " & ".join(f"in{i}" for i in range(40))})
    with pytest.raises(basinet.TooLargeError, match="40 of them inputs"):
        basinet.attractors(network, method="exhaustive")
    cut = basinet.attractors(network)
    assert (cut.certainty, cut.at_least, len(cut.attractors)) == ("partial", 2**40, 1000)
    assert "--inputs" in str(cut)
    assert found(network, inputs=1) == {"1" * 41: 2}
