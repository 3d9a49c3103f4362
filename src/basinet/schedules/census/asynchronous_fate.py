"""Whether a limit cycle's genes come to rest when genes update one at a time, in any order.

Every deterministic schedule can keep a wave running round a positive loop, so a census alone cannot
tell a switch from an oscillator.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from operator import or_
from typing import NamedTuple

from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.model.network import Network
from basinet.model.rules.algebra import truth_columns
from basinet.model.state_space import StateSpace
from basinet.model.update_scheme import read_schedule
from basinet.runtime.deadline import OutOfTimeError, OutOfWorkError
from basinet.schedules.census.cycle_signatures import oscillating_genes

_MOST_BITS, _MOST_STATE_UPDATES = 20, 1 << 33
_MOST_REGULATORS_SIGNED = 16


class AsynchronousFate(NamedTuple):
    """Where asynchronous updating leads from a cycle's states.

    `only_fixed_points` is None if that was not decided. `resting` are the genes that oscillate in
    the cycle, and are proven to be constant on every asynchronous attractor that it leads to.
    """

    only_fixed_points: bool | None
    resting: tuple[str, ...]


def asynchronous_fates(
    network: Network, cycles: PackedCycles, *, search: bool = True
) -> Iterator[AsynchronousFate]:
    """The fate of each cycle.

    Without `search`, or in a large model, only the signs of loops are used.
    """
    if not cycles.number:
        return
    space, candidates = StateSpace(network), set(network.free)
    lasting: dict[str, bytes] | None = None
    with suppress(OutOfWorkError, OutOfTimeError):
        candidates = _below_negative_loops(network)
        if search and candidates and len(space.lowest_first) <= _MOST_BITS:
            graph = _AsynchronousGraph(space)
            lasting = {gene: graph.leading_to_oscillation(gene) for gene in candidates}
    for index, genes in enumerate(oscillating_genes(space, cycles)):
        moving = candidates
        if lasting is not None:
            numbers = [divmod(state, 8) for state in cycles.at(index).ravel().tolist()]
            moving = {
                g for g in candidates if any(lasting[g][at] >> bit & 1 for at, bit in numbers)
            }
        resting = tuple(gene for gene in genes if gene not in moving)
        yield AsynchronousFate(None if moving and lasting is None else not moving, resting)


def _below_negative_loops(network: Network) -> set[str]:
    """The genes on a negative loop or downstream of one. By Thomas's rule, all others settle.

    Richard (2010) proves it for any number of levels.
    """
    targets: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)
    for gene in network.free:
        regulators = network.rules[gene].regulators if gene in network.rules else ()
        signs = dict.fromkeys(regulators, 0)  # Either sign is the safe guess, and needs no solver.
        if sum(map(network.max_level, regulators)) <= _MOST_REGULATORS_SIGNED:
            signs = network.effective_regulators(gene)
        for regulator, sign in signs.items():
            targets[regulator] += [(gene, one) for one in ((sign,) if sign else (1, -1))]
    found: set[str] = set()
    for gene in set(_loop_entries(network, targets)):
        if gene not in found and (gene, -1) in (reached := _signed_reach(gene, targets)):
            found |= {name for name, _ in reached}
    return found


def _loop_entries(network: Network, targets: dict[str, list[tuple[str, int]]]) -> Iterator[str]:
    """At least one gene of each loop: those that a depth-first search comes back to."""
    done: set[str] = set()
    for root in network.free:
        path = {} if root in done else {root: iter(targets[root])}
        while path:
            gene = next(reversed(path))
            target, _ = next(path[gene], (None, 0))
            if target is None:
                done.add(path.popitem()[0])
            elif target in path:
                yield target
            elif target not in done:
                path[target] = iter(targets[target])


def _signed_reach(gene: str, targets: dict[str, list[tuple[str, int]]]) -> set[tuple[str, int]]:
    """The end and the sign of every walk from this gene."""
    reached, waiting = {(gene, 1)}, [(gene, 1)]
    while waiting:
        source, so_far = waiting.pop()
        new = {(target, so_far * sign) for target, sign in targets[source]} - reached
        reached |= new
        waiting += new
    return reached


class _AsynchronousGraph:
    """The asynchronous state graph. A set of states is an integer, with a bit for each.

    Updating a gene flips one of its bits. No possible state leads to an impossible one, so those
    do no harm.
    """

    def __init__(self, space: StateSpace) -> None:
        self._space, self._all = space, (1 << space.size) - 1
        self._updates_left = _MOST_STATE_UPDATES // max(space.size, 1 << 14)
        step = StepCircuit.of(space.network, read_schedule(space.network, "parallel"))
        on = list(truth_columns(step.variables))
        next_on, _ = step.certain(on, [self._all ^ states for states in on])
        self._on = {1 << at: states for at, states in enumerate(on)}
        self._flips = {1 << at: (on[at] ^ next_on[at]) & self._all for at in range(step.variables)}

    def leading_to_oscillation(self, gene: str) -> bytes:
        """The states that can reach an attractor on which this gene changes, a bit each."""
        changing = reduce(or_, (self._flips[1 << at] for at in self._space.positions(gene)))
        at_rest = self._all ^ self._ancestors(changing)
        never_at_rest = self._all ^ self._ancestors(at_rest)
        return self._ancestors(never_at_rest).to_bytes(self._space.size // 8 + 1, "little")

    def _ancestors(self, states: int) -> int:
        before = 0
        while states not in (before, self._all):
            before = states
            self._updates_left -= len(self._flips)
            if self._updates_left < 0:
                raise OutOfWorkError
            for bit, flips in self._flips.items():
                high = states & self._on[bit]
                states |= flips & (high >> bit | (states ^ high) << bit)
        return states
