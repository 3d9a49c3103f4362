"""Deepen a path until it proves what is asked, and replay the paths that stand in the way."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from basinet.dynamics.every_schedule.lemmas import Lemmas
from basinet.dynamics.every_schedule.simulation import Simulator, Witness
from basinet.dynamics.every_schedule.unrolling import Unrolling

_FIRST_CONFLICTS, _CONFLICTS_FOR_CYCLES = 600, 2000


class Search(ABC):
    """Looks for the cycles that its simulator seeks, until no path casts doubt.

    It goes in rounds, each with a deeper path and more conflicts allowed to a question.
    """

    prepares_from = 4
    """The depth from which the question is hard enough to be worth lemmas."""
    exhausts_from: float = 9
    """The depth from which a small network's schedules are tried in full."""

    def __init__(self, unrolling: Unrolling, simulator: Simulator) -> None:
        self.unrolling, self.simulator = unrolling, simulator
        self.lemmas, self.conflicts = Lemmas(unrolling, simulator), _FIRST_CONFLICTS

    @abstractmethod
    def doubts(self) -> list[list[int]]:
        """Kinds of path, as assumptions. The search is over if none of them exists."""

    def witnesses(self) -> Iterator[Witness]:
        """The sought cycles that are met before the proof is complete."""
        return filter(None, self._attempts())

    def prepare(self) -> Iterator[Witness | None]:
        """See all that is easily seen, and prove lemmas of the rest."""
        unrolling, simulator = self.unrolling, self.simulator
        yield from simulator.sample_while_new(0.1)
        closed = unrolling.closes()  # The rare cycles that simulation misses tend to be short.
        while unrolling.solve([closed, self._anything_new()], _CONFLICTS_FOR_CYCLES):
            yield simulator.replay(unrolling.path())
        yield from self.lemmas.prove(self.conflicts)

    def _attempts(self) -> Iterator[Witness | None]:
        unrolling, simulator, budget = self.unrolling, self.simulator, self.simulator.budget
        depth = 2
        while True:
            unrolling.deepen(depth)
            if depth >= self.prepares_from:
                yield from self.prepare()
            enough = 2 * budget.spent if depth >= self.exhausts_from else 0
            while solved := self.any_doubt():
                path = unrolling.path()
                yield simulator.replay(path)
                if budget.spent + simulator.table_work > enough:
                    break
                # Transients may outlast any depth, so a small network's schedule is tried in full.
                yield simulator.exhaust(path.blocks)
                unrolling.exclude(path.blocks)
            if solved is False:
                return
            depth += max(1, depth // (2 if solved else 8))
            self.conflicts += self.conflicts // 2

    def _anything_new(self) -> int:
        return self.unrolling.any_of([*self.doubts(), [self.lemmas.any_open()]])

    def any_doubt(self) -> bool | None:
        """Whether some path casts doubt, or None if the conflicts allowed did not tell."""
        answers = (self.unrolling.solve(doubt, self.conflicts) for doubt in self.doubts())
        return next((solved for solved in answers if solved is not False), False)
