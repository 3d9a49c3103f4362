"""The constraints that a cycle puts on the order of updates.

Along a cycle every regulator's value is known both before and after it updates. Whether a gene
takes the right value at every step therefore depends only on which regulators update before it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from basinet.errors import TooLargeError
from basinet.model.network import Network
from basinet.model.rules.algebra import Bits, truth_columns
from basinet.model.rules.levels import bit

MOST_GENES = 24


class OrderConstraint(NamedTuple):
    """What a cycle asks of one gene's place in the schedule.

    Bit s of `allowed` tells whether exactly the `regulators` picked by s may update before it.
    """

    gene: str
    regulators: tuple[str, ...]
    allowed: int


Steps = frozenset[tuple[tuple[str, ...], tuple[str, ...]]]
"""The distinct steps of a cycle, as the levels of a gene and then of all that its rule reads."""


def steps_seen_by(network: Network, gene: str, states: Sequence[str]) -> Steps:
    """All that the constraint on a gene depends on. Many cycles look alike to it."""
    places = list(map(network.place, (gene, *network.rules[gene].regulators)))
    local = [tuple(map(state.__getitem__, places)) for state in states]
    return frozenset(zip(local, [*local[1:], local[0]], strict=True))


def order_constraint(
    network: Network, gene: str, regulators: Sequence[str], seen: Steps
) -> OrderConstraint:
    """The constraint on `gene`, naming only those of its `regulators` whose place matters."""
    read = gene, *network.rules[gene].regulators
    steps = [
        (dict(zip(read, map(int, now), strict=True)), dict(zip(read, map(int, then), strict=True)))
        for now, then in seen
    ]
    changing = [name for name in regulators if any(now[name] != then[name] for now, then in steps)]
    if len(changing) > MOST_GENES:
        raise TooLargeError(
            f"{len(changing)} regulators of {gene} oscillate, and the limit is {MOST_GENES}. "
            "Clamp some with --fix"
        )
    allowed = _allowed(network, gene, changing, steps)
    columns = enumerate(truth_columns(len(changing)))
    mattering = [changing[at] for at, on in columns if (allowed ^ allowed << (1 << at)) & on]
    return OrderConstraint(gene, tuple(mattering), _allowed(network, gene, mattering, steps))


_Step = tuple[dict[str, int], dict[str, int]]


def _allowed(network: Network, gene: str, regulators: Sequence[str], steps: Sequence[_Step]) -> int:
    """Try every set of earlier regulators at once, a bit each."""
    bits = Bits(1 << len(regulators))
    allowed = bits.true
    for now, then in steps:
        values = {name: bits.true if on else 0 for name, on in network.as_bits(now).items()}
        for name, updated in zip(regulators, truth_columns(len(regulators)), strict=True):
            if now[name] != then[name]:  # by one level
                values[bit(name, max(now[name], then[name]))] ^= updated
        network.update(bits, values, [gene])
        for name, on in network.as_bits({gene: then[gene]}).items():
            allowed &= values[name] if on else bits.not_(values[name])
    return allowed


class Orderings(NamedTuple):
    """The schedules of a group of genes that meet its constraints."""

    moments: list[int] | None  # None if they were not counted
    before: frozenset[tuple[str, str]]  # (a, b) if a can update strictly before b
    together: frozenset[tuple[str, str]]
