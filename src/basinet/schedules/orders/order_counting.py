"""Count the schedules that keep a cycle, with no state space."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import comb

import numpy as np

from basinet.model.rules.algebra import truth_columns
from basinet.runtime.arrays import I64, U32, U64, Flags
from basinet.runtime.memory import require_memory
from basinet.runtime.progress import tracked
from basinet.runtime.run import current_run
from basinet.schedules.counting import from_residues, lanes_needed, moduli_above, schedule_count
from basinet.schedules.interaction_graph import unions
from basinet.schedules.orders.constraints import MOST_GENES, OrderConstraint, Orderings
from basinet.schedules.orders.order_counting_kernels import count_completions, mark_used

MOST_BLOCKS = 2 * 10**10
_MOST_MOMENTS = 1 << 27
_BLOCKS_PER_CALL = 1 << 24
_WORK_PER_BLOCK, _WORK_PER_SET = 1.5e-9, 1e-8


class UncountableError(Exception):
    """A group is too large, or too loosely tied, for its schedules to be counted."""


class GroupCounter:
    """Solves one group of genes that constraints tie together, among `all_genes`."""

    def __init__(
        self, genes: Sequence[str], constraints: Sequence[OrderConstraint], all_genes: int
    ) -> None:
        size, self._lanes = len(genes), lanes_needed(len(genes), all_genes)
        if size > MOST_GENES or self._lanes << size > _MOST_MOMENTS:
            raise UncountableError
        require_memory((8 * self._lanes + 32) << size, "counting orders")
        self._genes = genes
        self._moduli = moduli_above(
            schedule_count(size) * comb(size, min(self._lanes - 1, size // 2))
        )
        self._ready, self._sets = current_run().call(partial(_ready_genes, genes, constraints))
        self._work = np.cumsum(1 << np.bitwise_count(self._ready[self._sets]).astype(np.int64))
        if self._work[-1] * self._lanes > MOST_BLOCKS:
            raise UncountableError
        blocks = int(self._work[-1]) * (self._lanes * len(self._moduli) + 1)
        self.work = _WORK_PER_BLOCK * blocks + _WORK_PER_SET * size * len(self._ready)
        self._live = np.zeros(len(self._ready), np.bool_)
        self._live[-1] = True

    def solve(self) -> Orderings:
        """Count the group's schedules, and find the orders of pairs that they allow."""
        residues = [self._moments(modulus) for modulus in self._moduli]
        reached, blocks = np.zeros((2, len(self._ready)), np.bool_)
        reached[0] = True
        for sets in self._slices(1, "Comparing orders"):
            current_run().call(partial(mark_used, sets, self._ready, self._live, reached, blocks))
        prefixes, used = np.flatnonzero(reached), np.flatnonzero(blocks)
        return Orderings(
            from_residues(residues, self._moduli).tolist(),
            self._pairs(prefixes, ~prefixes),
            self._pairs(used, used),
        )

    def _moments(self, modulus: int) -> U64:
        moments = np.zeros((self._lanes, len(self._ready)), np.uint64)
        moments[0, -1] = 1
        for sets in self._slices(-1, "Counting orders"):
            current_run().call(
                partial(count_completions, sets, self._ready, modulus, moments, self._live)
            )
        return moments[:, 0].copy()

    def _slices(self, direction: int, label: str) -> Iterator[U32]:
        """The sets, rising or falling, in runs short enough to interrupt."""
        cuts = np.searchsorted(self._work, np.arange(0, self._work[-1], _BLOCKS_PER_CALL)[1:])
        runs = np.split(self._sets, cuts)
        ordered = (run[::direction].copy() for run in runs[::direction])
        return tracked(ordered, label, len(runs))

    def _pairs(self, firsts: I64, seconds: I64) -> frozenset[tuple[str, str]]:
        """The pairs (a, b) with a in one of `firsts`, and b in the matching set of `seconds`."""
        pairs = set()
        for place, a in enumerate(self._genes):
            partners = int(np.bitwise_or.reduce(seconds[firsts >> place & 1 == 1]))
            pairs |= {(a, b) for other, b in enumerate(self._genes) if partners >> other & 1}
        return frozenset(pairs)


def _ready_genes(genes: Sequence[str], constraints: Sequence[OrderConstraint]) -> tuple[U32, U32]:
    """The table `ready`, and the incomplete sets that leave every other gene some hope."""
    sets = np.arange(1 << len(genes), dtype=np.uint32)
    ready, doomed = np.full_like(sets, sets[-1]), np.zeros_like(sets)
    for gene, regulators, allowed in constraints:
        bit = np.uint32(1 << genes.index(gene))
        picked = unions(1 << regulators.index(name) if name in regulators else 0 for name in genes)
        now = _unpack(allowed, len(regulators))
        ever = _unpack(_or_over_supersets(allowed, len(regulators)), len(regulators))
        ready ^= (~now * bit)[picked]
        doomed |= (~ever * bit)[picked]
    return ready & ~sets, sets[:-1][(doomed & ~sets)[:-1] == 0]


def _or_over_supersets(table: int, variables: int) -> int:
    for index, column in enumerate(truth_columns(variables)):
        table |= (table & column) >> (1 << index)
    return table


def _unpack(table: int, variables: int) -> Flags:
    packed = np.frombuffer(table.to_bytes((1 << variables) // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, count=1 << variables, bitorder="little").astype(np.bool_)
