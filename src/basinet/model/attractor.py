"""Attractors: one interface, for a cycle and for a set of states."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


class Attractor(ABC):
    """States that updating never leaves, and within which each leads to every other.

    `states` is None if they are too many to list.
    """

    states: tuple[str, ...] | None

    @property
    @abstractmethod
    def lowest(self) -> str:
        """Each gene's lowest level in any of the states, as one state."""

    @property
    @abstractmethod
    def highest(self) -> str:
        """Each gene's highest level, likewise."""

    @property
    @abstractmethod
    def length(self) -> int:
        """The number of states."""

    @property
    @abstractmethod
    def pattern(self) -> str:
        """The states as one, with * for each gene that oscillates."""


@dataclass(frozen=True)
class Cycle(Attractor):
    """An attractor of a schedule: its states in the order visited, from the smallest.

    A fixed point has one.
    """

    states: tuple[str, ...]

    @property
    def length(self) -> int:
        return len(self.states)

    @property
    def pattern(self) -> str:
        columns = zip(*self.states, strict=True)
        return "".join(column[0] if len(set(column)) == 1 else "*" for column in columns)

    @property
    def lowest(self) -> str:
        return "".join(map(min, zip(*self.states, strict=True)))

    @property
    def highest(self) -> str:
        return "".join(map(max, zip(*self.states, strict=True)))

    def steps(self) -> list[tuple[str, str]]:
        """Each state with its successor."""
        return list(zip(self.states, self.states[1:] + self.states[:1], strict=True))

    def to_dict(self) -> dict[str, Any]:
        """The cycle as the JSON has it."""
        return {"length": self.length, "states": list(self.states)}


@dataclass(frozen=True)
class StateSet(Attractor):
    """An attractor of asynchronous updating. Its states are sorted, and it has no basin."""

    length: int = 1  # Only a field with a default can stand for an abstract property.
    pattern: str = ""
    states: tuple[str, ...] | None = None
    basin: None = None
    lowest: str = ""
    highest: str = ""


def from_smallest(states: Sequence[str]) -> Cycle:
    """The cycle through these states, whichever of them comes first."""
    first = states.index(min(states))
    return Cycle((*states[first:], *states[:first]))


def as_clamped(states: tuple[str, ...], clamps: Mapping[int, range]) -> tuple[str, ...]:
    """A cycle with the gene at each place brought within its levels, which may shorten it."""
    for at, levels in clamps.items():
        low, high = str(levels[0]), str(levels[-1])
        if low == high:
            states = tuple([s[:at] + low + s[at + 1 :] for s in states])
        else:
            states = tuple([s[:at] + min(max(s[at], low), high) + s[at + 1 :] for s in states])
    if len(states) == 1:
        return states
    returns = (turn for turn in range(1, len(states)) if states[turn] == states[0])
    period = next((turn for turn in returns if states[turn:] + states[:turn] == states), None)
    return from_smallest(states[:period]).states
