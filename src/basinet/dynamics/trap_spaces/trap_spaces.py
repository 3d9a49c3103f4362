"""The conclusions that hold under any updating: fixed points, and minimal trap spaces."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from basinet.api import public
from basinet.dynamics.diagrams.diagram_kernels import FREE, ON, DiagramArrays
from basinet.dynamics.diagrams.rule_diagrams import RuleDiagrams
from basinet.dynamics.trap_spaces.counting import TrapSpaceCounter
from basinet.dynamics.trap_spaces.result import FixedPoints, TrapSpaces, condition_values
from basinet.dynamics.trap_spaces.search import trap_space_batches
from basinet.errors import check_at_least
from basinet.model.condition import Phenotypes, read_phenotypes
from basinet.model.network import Network
from basinet.model.outputs import named_phenotypes
from basinet.model.settings import Cuts, Settings, clamp
from basinet.runtime.arrays import U8
from basinet.runtime.deadline import OutOfWorkError
from basinet.runtime.memory import require_memory
from basinet.runtime.progress import Progress
from basinet.runtime.run import Run, current_run

_MOST_LISTED, _FEW_LISTED = 10_000, 50
_WORK_TO_COUNT_FIRST = 1.0
# What it takes to sort and show a list, in which a row costs as much as so many more genes.
_BYTES_PER_CELL, _SECONDS_PER_CELL, _CELLS_PER_ROW = 8, 3e-8, 200


@public
def fixpoints(
    network: Network,
    *,
    phenotype: Phenotypes = (),
    limit: int = _MOST_LISTED,
    fix: Settings | None = None,
    cut: Cuts | None = None,
    inputs: int | None = None,
    timeout: float | None = None,
    progress: bool = False,
) -> FixedPoints:
    """Find the stable states, which are the same under any updating.

    Returns
    -------
    FixedPoints
        Its `count` is exact even if the list of `states` is cut, or None if time or work ran out.

    Examples
    --------
    >>> from basinet import load
    >>> fixpoints(load("mammalian")).states
    ['0100010100']
    """
    search = _Search(clamp(network, fix, inputs, cut), phenotype, limit, only_states=True)
    return FixedPoints(**search.fields(Run(timeout=timeout, progress=progress)))


@public
def trapspaces(
    network: Network,
    *,
    phenotype: Phenotypes = (),
    limit: int = _MOST_LISTED,
    fix: Settings | None = None,
    cut: Cuts | None = None,
    inputs: int | None = None,
    timeout: float | None = None,
    progress: bool = False,
) -> TrapSpaces:
    """Find the minimal subspaces that no updating can leave. Each holds an attractor.

    Returns
    -------
    TrapSpaces
        Its `count` is exact even if the list of `spaces` is cut, or None if time or work ran out.

    Examples
    --------
    >>> from basinet import load
    >>> trapspaces(load("mammalian")).spaces
    ['0100010100', '10***0****']
    """
    search = _Search(clamp(network, fix, inputs, cut), phenotype, limit, only_states=False)
    fields = search.fields(Run(timeout=timeout, progress=progress))
    return TrapSpaces(**fields, fixed_point_count=search.fixed_point_count)


class _Search:
    """A list and its counts, which keeps what it has found if the run ends early."""

    def __init__(
        self, network: Network, phenotype: Phenotypes, limit: int, only_states: bool
    ) -> None:
        check_at_least("limit", limit, 1)
        self._network, self._limit, self._only_states = network, limit, only_states
        self._phenotypes = read_phenotypes(network, phenotype) or named_phenotypes(network)
        no_rules = np.zeros(len(self._phenotypes) + 1, np.int32)
        self._rules = RuleDiagrams(
            network, (), DiagramArrays(np.zeros((2, 3), np.int32), no_rules, no_rules[1:])
        )
        self._batches: list[U8] = []
        self._counts: dict[str, int | None] = dict.fromkeys(self._phenotypes)
        self._count: int | None = None
        self.fixed_point_count: int | None = None

    def fields(self, run: Run) -> dict[str, Any]:
        """Search, and give what both kinds of result have."""
        with run, Progress("Searching"):
            self._search()
        found, network = self._found(), self._network
        is_counted = None not in (self._count, *self._counts.values())
        is_whole = self._count == len(found) <= self._limit
        cut_by = run.cut_by or (None if is_whole else "limit" if is_counted else "work")
        written = {name: condition.written for name, condition in self._phenotypes.items()}
        return {
            "network": network,
            "certainty": "partial" if cut_by else "exact",
            "options": {"phenotype": written, "limit": self._limit},
            "count": self._count,
            "at_least": self._at_least(len(found)) if self._count is None else self._count,
            "cut_by": cut_by,
            "phenotype_counts": self._counts,
            "rules": self._rules,
            "found": _in_order(found[: self._limit]),
        }

    def _at_least(self, listed: int) -> int:
        """Each setting of the inputs has a minimal trap space."""
        settings = 0 if self._only_states else self._network.count_states(self._network.free_inputs)
        return max(listed, settings, self.fixed_point_count or 0)

    def _search(self) -> None:
        conditions = [condition.rule for condition in self._phenotypes.values()]
        self._rules = RuleDiagrams.of(self._network, conditions)
        # Each try at the counts, by the length of the list at which it comes, and its work.
        tries: list[tuple[int, float | None]] = [(min(self._limit, _MOST_LISTED), None)]
        if current_run().deadline.is_chosen and self._limit > _FEW_LISTED:
            tries.append((_FEW_LISTED, _WORK_TO_COUNT_FIRST))  # Or the list might take all time.
        try:
            for listed in self._list():
                while tries and listed > tries[-1][0]:
                    self._count_unlisted(tries.pop()[1])
        except OutOfWorkError:
            if tries:
                self._count_unlisted(None)
            raise
        if len(found := self._found()) <= self._limit:
            self._count_listed(found)

    def _list(self) -> Iterator[int]:
        """Go on to one past the limit, and tell after each batch how many there are."""
        listed, most = 0, self._limit + 1
        for batch in trap_space_batches(self._rules, most, only_states=self._only_states):
            self._batches.append(batch)
            listed += len(batch)
            cells = listed * (len(self._network.genes) + _CELLS_PER_ROW)
            require_memory(_BYTES_PER_CELL * cells, "the list", "Lower --limit")
            current_run().deadline.reserved = _SECONDS_PER_CELL * cells
            yield listed

    def _count_unlisted(self, most_work: float | None) -> None:
        """Find the counts that are still missing, as far as the work goes."""
        counter = TrapSpaceCounter(self._rules, most_work)
        with suppress(OutOfWorkError):
            if self.fixed_point_count is None:
                self.fixed_point_count = counter.count(only_states=True)
            if self._count is None:
                self._count = self.fixed_point_count if self._only_states else counter.count(False)
            for at, name in enumerate(self._phenotypes):
                if self._counts[name] is None:
                    self._counts[name] = counter.count(self._count == self.fixed_point_count, at)

    def _count_listed(self, found: U8) -> None:
        self._count, self.fixed_point_count = len(found), int((found != FREE).all(axis=1).sum())
        met = (condition_values(self._rules, found) == ON).sum(axis=0).tolist()
        self._counts = dict(zip(self._phenotypes, met, strict=True))

    def _found(self) -> U8:
        return np.concatenate([np.empty((0, len(self._rules.bits)), np.uint8), *self._batches])


def _in_order(spaces: U8) -> U8:
    """Fixed points first, and then by their codes, which is by their levels."""
    keys = np.column_stack([(spaces == FREE).any(axis=1), spaces])
    return spaces[keys.view(f"S{keys.shape[1]}").ravel().argsort()]
