"""Rank millions of connections, when usually only the first few are wanted."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from basinet.json_values import Json, attributes_as_json
from basinet.result import Result
from basinet.runtime.arrays import F64

SHORT_LIST = 20_000
_BATCH = 1 << 15


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Ranked(Result):
    """A result that lists connections, best first.

    If it is `out_of_time`, its JSON and CSV stop at `SHORT_LIST` of them, to be quick to write.
    """

    out_of_time: bool = False

    @property
    @abstractmethod
    def count(self) -> int:
        """The number of connections in the whole list."""

    @property
    def shortened(self) -> bool:
        """Whether the JSON and CSV stop at `SHORT_LIST` connections."""
        return self.out_of_time and self.count > SHORT_LIST

    @property
    def cut_by(self) -> str | None:
        """The cause, `time`, if the lists are shortened."""
        return "time" if self.shortened else None

    @property
    def cut_lists(self) -> tuple[str, ...]:
        """The JSON's lists that are shortened."""
        return self.long_json_fields if self.shortened else ()

    def _cut_marks(self) -> Json:
        return attributes_as_json(self, ("cut_by", "cut_lists")) if self.shortened else {}

    @property
    def _most_listed(self) -> int | None:
        return SHORT_LIST if self.shortened else None


def descending(key: F64, *tie_breakers: F64) -> Iterator[int]:
    """Positions, from the largest key down. Ties that are left keep their order.

    The best are sorted first, and the rest only if they are asked for.
    """
    cut = np.partition(key, -_BATCH)[-_BATCH] if len(key) > _BATCH else -np.inf
    for compare in (np.greater, np.equal, np.less):
        chosen = np.flatnonzero(compare(key, cut))
        chosen = chosen[np.lexsort([-one[chosen] for one in (*tie_breakers[::-1], key)])]
        for start in range(0, len(chosen), _BATCH):
            yield from chosen[start : start + _BATCH].tolist()
