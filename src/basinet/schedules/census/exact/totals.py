"""Running totals over the shards of a census. They do not depend on the order of arrival."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basinet.dynamics.limits import refuse_long_list
from basinet.runtime.arrays import I64
from basinet.schedules.census.exact.shard_summary import ShardSummary
from basinet.schedules.census.exact.units import Counts, Limbs


class KeyedArrays[Key: Hashable]:
    """Named arrays with one row for each key, which grow as keys arrive."""

    def __init__(self) -> None:
        self.rows: dict[Key, int] = {}
        self._columns: dict[str, NDArray[Any]] = {}

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._columns.get(name, np.empty(0, np.int64))[: len(self.rows)]

    def enter(self, keys: Sequence[Key], **values: NDArray[Any]) -> tuple[I64, I64]:
        """Start a row for each new key. Return the other keys' positions, and their rows."""
        known = len(self.rows)
        rows = np.array([self.rows.setdefault(key, len(self.rows)) for key in keys], np.int64)
        is_new = rows >= known
        for name, given in values.items():
            column = self._columns.get(name, given[:0])
            if len(column) < len(self.rows):
                room = np.empty((len(self.rows), *given.shape[1:]), given.dtype)
                column = np.concatenate([column, room])
            column[known : len(self.rows)] = given[is_new]
            self._columns[name] = column
        again = np.flatnonzero(~is_new)
        return again, rows[again]


class CensusTotals:
    """The sums over the shards added so far, in the digits of `limbs`."""

    def __init__(self, limbs: Limbs) -> None:
        self._limbs = limbs
        self.attractors: KeyedArrays[bytes] = KeyedArrays()
        self.groups: defaultdict[str, KeyedArrays[int]] = defaultdict(KeyedArrays)
        self.cycle_counts_and_lengths: set[tuple[int, int]] = set()
        self._states_listed = 0

    def add(self, summary: ShardSummary) -> None:
        self._add_attractors(summary)
        self.cycle_counts_and_lengths |= summary.cycle_counts_and_lengths
        for name, groups in summary.groups.items():
            table, sums = self.groups[name], _halves(groups.sums)
            again, rows = table.enter(groups.labels, sums=sums)
            table["sums"][rows] += sums[again]

    def counts_by(self, name: str) -> dict[int, Counts]:
        """The totals of each label of one grouping, in order."""
        table = self.groups[name]
        return dict(sorted(zip(table.rows, self.counts(table["sums"]), strict=True)))

    def counts(self, sums: I64) -> list[Counts]:
        """The counts that rows of a table's sums stand for."""
        low, high = np.hsplit(sums.astype(object), 2) if len(sums) else (sums, sums)
        return self._limbs.join(low + (high << 32))

    def _add_attractors(self, summary: ShardSummary) -> None:
        table, new = self.attractors, summary.sums
        occurrences, basins = _halves(new.occurrences), _halves(new.basins)
        again, rows = table.enter(
            summary.attractors.keys(),
            occurrences=occurrences,
            basins=basins,
            least=new.least,
            greatest=new.greatest,
            example_key=new.example,
            example=summary.examples,
        )
        table["occurrences"][rows] += occurrences[again]
        table["basins"][rows] += basins[again]
        np.minimum.at(table["least"], rows, new.least[again])
        np.maximum.at(table["greatest"], rows, new.greatest[again])
        better = new.example[again] < table["example_key"][rows]
        table["example_key"][rows[better]] = new.example[again[better]]
        table["example"][rows[better]] = summary.examples[again[better]]
        lengths = summary.attractors.lengths()
        self._states_listed += int(lengths.sum() - lengths[again].sum())
        refuse_long_list(self._states_listed, len(table.rows))


def _halves(sums: I64) -> I64:
    """Each row's low halves and then its high ones, so that sums over shards cannot overflow."""
    return np.concatenate([sums & 0xFFFFFFFF, sums >> 32], axis=1)
