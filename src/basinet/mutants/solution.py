"""What the solvers of a screen have in common."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from basinet.mutants.mutation import Mutation
from basinet.mutants.result import Fate, MutantAttractor, RandomFates

SHORT_LIST = 100


class Solution(NamedTuple):
    """One mutant's attractors, with the states that end in each if those `are_counted` or sampled.

    Of the sampled states, the `unsettled` were not followed to any.
    """

    attractors: tuple[MutantAttractor, ...]
    cut_by: str | None
    sizes: Sequence[int] | None = None
    are_counted: bool = False
    unsettled: int = 0
    fate: Fate | None = None
    fates: RandomFates | None = None


class Stored(Protocol):
    """A solution in the compact form that workers send and checkpoints keep."""

    @property
    def cut_by(self) -> str | None: ...
    @property
    def work(self) -> float: ...


class Solver[Solved: Stored](Protocol):
    """Solves mutants, so many to a task, with basins from any number of `samples`."""

    per_task: int
    samples: int

    def solve_all(self, mutations: Sequence[Mutation], work: float) -> list[Solved]: ...
    def with_short_lists(self) -> Solver[Solved]: ...
    def solution(self, solved: Solved) -> Solution: ...
