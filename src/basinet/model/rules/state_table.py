"""Truth tables over just the possible states of some genes."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import accumulate, chain, product
from operator import mul

from basinet.model.rules.algebra import Bits, Logic, level_columns
from basinet.model.rules.levels import gene_of, level_of
from basinet.runtime.deadline import check_cancelled

_MOST_STATES = 1 << 20
_STATES_AT_ONCE = 1 << 15  # A long rule holds thousands of values at a time.

Function = Callable[[Logic[int], Mapping[str, int]], int]


class StateTable:
    """The states that these bits can tell apart. A gene with four has 5 states, and not 16.

    Use it only if it `is_small`.
    """

    def __init__(self, bits: Iterable[str]) -> None:
        by_gene: dict[str, list[str]] = {}
        for name in dict.fromkeys(bits):
            by_gene.setdefault(gene_of(name), []).append(name)
        self._ladders = [sorted(ladder, key=level_of) for ladder in by_gene.values()]
        self._strides = list(accumulate((len(one) + 1 for one in self._ladders), mul, initial=1))
        self.is_small = self._strides[-1] <= _MOST_STATES

    def of(self, function: Function) -> int:
        """The function's value in every state, as the bits of one number."""
        count = bisect_right(self._strides, _STATES_AT_ONCE) - 1
        width, values = self._strides[count], self._columns(count)
        logic, others, table = Bits(width), self._ladders[count:][::-1], 0
        for at, levels in enumerate(product(*(range(len(ladder) + 1) for ladder in others))):
            check_cancelled()
            for ladder, level in zip(others, levels, strict=True):
                values |= {name: logic.true * (rung < level) for rung, name in enumerate(ladder)}
            table |= function(logic, values) << at * width
        return table

    def signs(self, table: int) -> Iterator[tuple[str, int]]:
        """Each gene with 1 if its rise can switch a function on, and with -1 if off."""
        columns = self._columns(len(self._ladders))
        for (lowest, *_), stride in zip(self._ladders, self._strides, strict=False):
            changed = (table << stride ^ table) & columns[lowest]
            if changed & table:
                yield gene_of(lowest), 1
            if changed & ~table:
                yield gene_of(lowest), -1

    def _columns(self, genes: int) -> dict[str, int]:
        ladders = self._ladders[:genes]
        return dict(zip(chain(*ladders), level_columns(tuple(map(len, ladders))), strict=True))
