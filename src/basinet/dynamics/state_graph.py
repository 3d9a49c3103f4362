"""States and their successors, few enough to draw."""

from typing import NamedTuple

import numpy as np

from basinet.dynamics.circuit.simulator import CircuitSimulator
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.model.network import Network
from basinet.model.state_space import StateSpace
from basinet.model.update_scheme import Schedule
from basinet.runtime.arrays import U32
from basinet.runtime.deadline import check_cancelled

MOST_STATES = 4096
_STARTS = (256, 64, 16)


class StateGraph(NamedTuple):
    """Every state, or else those on the way from so many random `starts`."""

    successors: dict[str, str]
    starts: int | None


def state_graph(network: Network, schedule: Schedule, seed: int) -> StateGraph | None:
    """The graph of the schedule's step, or None if even a few trajectories are too long."""
    space = StateSpace(network)
    simulator = CircuitSimulator(StepCircuit.of(network, schedule))
    if network.state_count <= MOST_STATES:
        everything = space.possible_numbers()[:, None]
        return StateGraph(_followed(space, simulator, everything), None)
    for starts in _STARTS:
        states = simulator.random_states(starts, np.random.default_rng(seed))
        if successors := _followed(space, simulator, states):
            return StateGraph(successors, starts)
    return None


def _followed(space: StateSpace, simulator: CircuitSimulator, states: U32) -> dict[str, str]:
    """The successor of every state that these lead to, or nothing if those are too many."""

    def texts(rows: U32) -> tuple[str, ...]:
        return space.texts((rows, np.array([0, len(rows)], np.uint32)))[0]

    successors: dict[str, str] = {}
    while len(states):
        check_cancelled()
        following = simulator.advance(states)
        successors.update(zip(texts(states), reached := texts(following), strict=True))
        if len(successors) > MOST_STATES:
            return {}
        states = following[[state not in successors for state in reached]]
    return successors
