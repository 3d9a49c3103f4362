"""Follow runs until each is shown to be inside an attractor, and find their long-run shares."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from basinet.dynamics.diagrams.diagram_kernels import FREE
from basinet.dynamics.diagrams.rule_diagrams import RuleDiagrams
from basinet.dynamics.fates.attractor_kernels import enclose_each
from basinet.dynamics.fates.chain import NO_LIMIT, MarkovChain, some_of
from basinet.dynamics.fates.run_kernels import AT_REST, Runs
from basinet.dynamics.fates.small_attractors import ListedAttractor, attractor_from
from basinet.dynamics.trap_spaces.search import minimal_trap_spaces
from basinet.runtime.arrays import F64, I64, U8, Flags
from basinet.runtime.deadline import OutOfWorkError, check_cancelled
from basinet.runtime.run import current_run
from basinet.runtime.task_codec import stored_as

_STEPS_PER_WORK, _LEAST_STEPS, _MOST_STEPS = 1 << 25, 1 << 12, 1 << 20
_LEAST_LISTED, _LISTED_PER_RUN = 1 << 11, 1 << 8
_ALWAYS_SOLVED, _MOST_SOLVED, _SOLVING_PER_RUN = 256, 1024, 1 << 22
_MIXING_WAITS, _DRIFT_IN_ERRORS = 16, 4
_RUNS_PER_TASK, _MOST_TOO_HARD = 4096, 4
_WORK_PER_TRAP, _WORK_PER_STATE, _USUAL_WIDTH, _WIDE = 1.5e-4, 1.5e-7, 140, 24
_UNSETTLED, _AT_FIXED_POINT = 0, 1

End = Literal["fixed_point", "cyclic_attractor", "trap_space", "unsettled"]


@stored_as("Tally")
@dataclass
class Tally:
    """How some runs end: in what, and with which bits and then conditions `on`.

    A run in a cyclic attractor adds the share of the time that each is on there, and counts as
    `oscillating` for each that varies. So does a run in a minimal trap space, for each that the
    space leaves open. The shares of `drifting` runs were not seen to stop changing.
    """

    on: F64
    oscillating: F64
    fixed_point: int = 0
    cyclic_attractor: int = 0
    trap_space: int = 0
    unsettled: int = 0
    drifting: int = 0

    @classmethod
    def empty(cls, width: int) -> Tally:
        return cls(np.zeros(width), np.zeros(width))

    @property
    def runs(self) -> int:
        return self.fixed_point + self.cyclic_attractor + self.trap_space + self.unsettled

    @property
    def is_partial(self) -> bool:
        """Whether some runs were stopped short of the long run."""
        return bool(self.unsettled or self.drifting)


@dataclass
class _Trap:
    """The `rules` left in some trap spaces, and whether a listing has failed there."""

    rules: RuleDiagrams
    is_minimal: bool | None = None
    has_failed: bool = False


@dataclass
class Minimality:
    """What is known of one chain's trap spaces. Many differ only in genes that are at rest."""

    by_space: dict[bytes, _Trap] = field(default_factory=dict)
    by_rules: dict[Hashable, _Trap] = field(default_factory=dict)
    too_hard: int = 0


class _Region(NamedTuple):
    """What some runs are proved never to leave. Without `shares`, their own states are counted."""

    end: End
    varying: Flags
    shares: F64 | None = None


class Settling:
    """Some runs, each with the region that it has been shown to be in. It can be cut at any time.

    `work` limits the steps, and `spent` is the work done so far.
    """

    def __init__(self, chain: MarkovChain, runs: Runs, work: float, minimal: Minimality) -> None:
        self.chain, self.runs, self._minimal = chain, runs, minimal
        self._work, self.spent = work, 0.0
        none = np.zeros(chain.width, bool)
        self._regions = [_Region("unsettled", none), _Region("fixed_point", none)]
        self._region_of = np.where(runs.steps_left == AT_REST, _AT_FIXED_POINT, _UNSETTLED)
        self._solved: dict[bytes, F64] = {}
        self._is_steady = False

    @property
    def is_placed(self) -> Flags:
        """Whether each run has been shown to be in a region."""
        placed: Flags = self._region_of != _UNSETTLED
        return placed

    def place(self, steps: int) -> None:
        """Look at the runs after so many steps, and twice as many each time, up to the limit."""
        taken = 0
        while len(left := np.flatnonzero(~self.is_placed)) and taken < self._most_steps(left) / 2:
            self._advance(left, steps)
            self._examine(np.flatnonzero(~self.is_placed))
            taken += steps
            steps = taken

    def mix(self, random: np.random.Generator) -> None:
        """Go on where long-run shares cannot be computed, until the runs' own stop drifting.

        Each run stops at a random time, or an oscillation could keep them all in step.
        """
        if not len(chosen := np.flatnonzero(self._is_roaming())):
            return
        varying = np.any([one.varying for one in self._regions if one.shares is None], axis=0)
        bits = varying[: len(self.chain.rules.bits)] | (not self.is_placed.all())
        span, before, is_steady = _MIXING_WAITS * self.chain.longest_wait(bits), None, False
        while not is_steady:
            until = self.runs.clocks[chosen] + span * (1 + random.random(len(chosen)))
            self._advance(chosen, self._most_steps(chosen), until)
            at_rest = self.runs.steps_left[chosen] == AT_REST
            if ((self.runs.clocks[chosen] < until) & ~at_rest).any():
                break
            after = self.chain.unpack(self.runs.states[chosen]).view(np.int8)
            is_steady = before is not None and _is_noise(after - before)
            span, before = 2 * span, after
        self._is_steady = is_steady
        self._examine(np.flatnonzero(self._is_roaming()))

    def add_to(self, tally: Tally) -> None:
        counts = np.bincount(self._region_of, minlength=len(self._regions)).tolist()
        for region, count in zip(self._regions, counts, strict=True):
            setattr(tally, region.end, getattr(tally, region.end) + count)
            tally.oscillating += count * region.varying
            if region.shares is not None:
                tally.on += count * region.shares
        roaming = self._is_roaming()
        counted = self.runs.states[roaming | (self._region_of == _AT_FIXED_POINT)]
        tally.on += self.chain.unpack(counted).sum(axis=0, dtype=np.uint32)
        if not self._is_steady:
            tally.drifting += int((roaming & self.is_placed).sum())

    def _pay(self, work: float) -> None:
        """Count work, which is greater in a large network."""
        self.spent += work * max(1, self.chain.width / _USUAL_WIDTH)

    def _most_steps(self, chosen: I64) -> int:
        """The limit for each of these runs. A few stragglers may take the steps of many."""
        per_work = _STEPS_PER_WORK // (1 + self.chain.width // 1024)
        total = max(per_work, _LEAST_STEPS * len(self.runs.clocks))
        return int(min(self._work * min(total / len(chosen), _MOST_STEPS), NO_LIMIT))

    def _is_roaming(self) -> Flags:
        roaming = [one.shares is None and one.end != "fixed_point" for one in self._regions]
        return np.array(roaming)[self._region_of]

    def _advance(self, chosen: I64, steps: int, until: F64 | None = None) -> None:
        """Tasks work on copies, since they may still be running when a deadline has passed."""

        def task(part: slice) -> Runs:
            runs = some_of(self.runs, chosen[part])
            self.chain.advance(runs, steps=steps, until=np.inf if until is None else until[part])
            return runs

        for part, runs in current_run().each(task, _parts(len(chosen))):
            # Runs do not count their steps, so take a quarter of the most that their time allows.
            most = (runs.clocks - self.runs.clocks[chosen[part]]) * self.chain.most_steps_per_time
            self._pay(float(np.minimum(most / 4, steps).sum()) / _STEPS_PER_WORK)
            for column, values in zip(self.runs, runs, strict=True):
                column[chosen[part]] = values
            self._region_of[chosen[part][runs.steps_left == AT_REST]] = _AT_FIXED_POINT

    def _examine(self, chosen: I64) -> None:
        """Prove what can be proved of these runs, taking those of one trap space together."""
        if not len(chosen):
            return
        spaces = self.chain.as_codes(self.runs.states[chosen])
        can_narrow, rules = np.empty(len(chosen), bool), self.chain.rules.arrays

        def task(part: slice) -> None:
            enclose_each(
                rules, spaces[part], np.empty(len(rules.nodes), np.uint8), can_narrow[part]
            )

        list(current_run().map(task, _parts(len(chosen))))
        if not self.chain.has_priorities:  # A bit that cannot move back has yet to move.
            chosen, spaces = chosen[~can_narrow], spaces[~can_narrow]
        by_space: dict[bytes, list[int]] = {}
        for run, space in zip(chosen.tolist(), map(bytes, spaces), strict=True):
            by_space.setdefault(space, []).append(run)
        self._pay(_WORK_PER_TRAP * len(by_space))
        for space, members in by_space.items():
            self._examine_trap(np.frombuffer(space, np.uint8).copy(), np.array(members))

    def _examine_trap(self, space: U8, members: I64) -> None:
        most, states = max(_LEAST_LISTED, _LISTED_PER_RUN * len(members)), self.runs.states
        trap = self._trap(space)
        # Where many bits oscillate, an attractor is tiny or vast, and the space places runs anyway.
        is_wide = len(trap.rules.bits) >= _WIDE and not self.chain.has_priorities
        if is_wide := is_wide and self._is_minimal(trap):
            most = _LEAST_LISTED
        while len(members):
            check_cancelled()
            found = None
            if not (is_wide and trap.has_failed):
                found = attractor_from(self.chain, states[members[0]], most)
                self._pay(_WORK_PER_STATE * (most if found is None else found.last))
            if found is None:
                trap.has_failed = True
                members = members[self._region_of[members] == _UNSETTLED]
                if len(members) and self._is_minimal(trap):
                    varying = self.chain.rules.values_in(space) == FREE
                    self._enter(members, _Region("trap_space", varying))
                return
            if (inside := found.contains(states[members])).any():
                self._enter(members[inside], self._region(found, int(inside.sum())))
            if not inside[0]:
                return
            members = members[~inside]

    def _enter(self, members: I64, region: _Region) -> None:
        self._regions.append(region)
        self._region_of[members] = len(self._regions) - 1

    def _region(self, attractor: ListedAttractor, runs: int) -> _Region:
        """A larger attractor is worth solving if more runs are in it."""
        states = attractor.states
        ever, always = np.bitwise_or.reduce(states), np.bitwise_and.reduce(states)
        name = states[np.lexsort(states.T)[0]].tobytes()
        most = min(max(_ALWAYS_SOLVED, (_SOLVING_PER_RUN * runs) ** (1 / 3)), _MOST_SOLVED)
        if name not in self._solved and len(states) <= most:
            self._solved[name] = attractor.long_run_shares()
        varying = self.chain.unpack((ever ^ always)[None])[0].astype(bool)
        return _Region("cyclic_attractor", varying, self._solved.get(name))

    def _trap(self, space: U8) -> _Trap:
        name, known = space.tobytes(), self._minimal
        if name not in known.by_space:
            inner = self.chain.rules.within(space, ())
            key = inner.bits, *map(bytes, inner.arrays)
            known.by_space[name] = known.by_rules.setdefault(key, _Trap(inner))
        return known.by_space[name]

    def _is_minimal(self, trap: _Trap) -> bool:
        """Whether that can be proved. Once a few have been too hard, no new one is tried."""
        if trap.is_minimal is None and self._minimal.too_hard < _MOST_TOO_HARD:
            try:
                trap.is_minimal = bool((minimal_trap_spaces(trap.rules, 1, 1) == FREE).all())
            except OutOfWorkError:
                trap.is_minimal = False
                self._minimal.too_hard += 1
        return bool(trap.is_minimal)


def _parts(count: int) -> list[slice]:
    size = min(_RUNS_PER_TASK, -(-count // current_run().jobs))
    return [slice(first, first + size) for first in range(0, count, size)]


def _is_noise(changes: np.typing.NDArray[np.int8]) -> bool:
    """Whether, in each column, the runs that went up about balance those that went down."""
    net, moved = changes.sum(axis=0), np.count_nonzero(changes, axis=0)
    return bool((abs(net) <= _DRIFT_IN_ERRORS * np.sqrt(moved)).all())
