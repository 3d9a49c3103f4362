"""What a census says of asynchronous updating."""

from hypothesis import given

import basinet
from basinet import Network
from basinet.dynamics.attractor_search import LIMITS, find_attractors
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.model.state_space import StateSpace
from basinet.model.update_scheme import read_schedule
from basinet.schedules.census.asynchronous_fate import asynchronous_fates
from basinet.views.text.plain_answers import findings_of

import oracles
from strategies import multi_valued_networks, networks
from support import CASES


def _reached(model, states):
    seen, pending = set(states), list(states)
    while pending:
        state = pending.pop()
        new = {model.step(state, [[gene]]) for gene in model.free} - seen
        seen |= new
        pending += new
    return seen


@given(networks(5, 4, 3) | multi_valued_networks(4, 3, 2))
def test_the_genes_that_come_to_rest_are_those_of_the_twin(pair):
    network, model = pair
    step = StepCircuit.of(network, read_schedule(network, "parallel"))
    packed = find_attractors(step, LIMITS).cycles.limit_cycles()
    cycles = StateSpace(network).texts(packed)
    attractors = oracles.asynchronous_attractors(model)
    searched, by_signs = (
        asynchronous_fates(network, packed, search=search) for search in (True, False)
    )
    for cycle, found, proven in zip(cycles, searched, by_signs, strict=True):
        reached = _reached(model, cycle)
        moving = {
            g for one in attractors if one <= reached for g in oracles.oscillating(model, one)
        }
        assert found.only_fixed_points == (not moving)
        assert set(found.resting) == oracles.oscillating(model, cycle) - moving
        assert proven.only_fixed_points in (None, found.only_fixed_points)
        assert set(proven.resting) <= set(found.resting)


def test_a_switch_is_called_one_before_any_share():
    ring = Network(
        {f"g{at}": f"g{(at + 1) % 8}" for at in range(8)} | {f"f{at}": "g0" for at in range(30)}
    )
    for result in (
        basinet.census(basinet.load(CASES / "switch_ring.bnet")),
        basinet.census(ring, samples=3),
    ):
        (finding,) = findings_of("census", result)
        first = finding.answer.split(":")[0]
        assert "is a bistable switch" in first
        assert first.endswith("exist only under deterministic updating")
        assert all(c["asynchronous"]["only_fixed_points"] for c in result.to_dict()["survival"])


def test_a_switch_beside_an_oscillator_is_told_from_it():
    result = basinet.census(Network({"a": "b", "b": "a", "x": "!x"}))
    assert {cycle.asynchronous for cycle in result.survival} == {(False, ()), (False, ("a", "b"))}
    assert "the oscillation of a, b exists only under deterministic" in result.page().finding


def test_genes_that_come_to_rest_get_one_verdict_and_like_cycles_one_row():
    gate = " & ".join(f"I{at}" for at in range(22))
    network = Network({"A": f"!C & {gate}", "B": "A", "C": "B", "X": "!Y", "Y": "!X"})
    result = basinet.census(network, samples=2)
    page = result.page()
    assert "the oscillation of X, Y exists only under deterministic" in page.finding
    assert "not known whether genes other than those that come to rest" in page.parts[0]
    (row,) = page.parts[1].rows
    assert f"(each of {len(result.survival):,})" in row[0]
