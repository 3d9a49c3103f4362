"""What a screen finds, as frozen data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from basinet.dynamics.attractors_result import CycleWithBasin
from basinet.json_values import Json
from basinet.model.attractor import Cycle
from basinet.model.condition import HOLDS, Holds
from basinet.model.intervention import settings_text
from basinet.model.update_scheme import Schedule
from basinet.result import ModelResult, states_cell
from basinet.statistics import Share

_REACHES = {
    "always": "can reach {}",
    "sometimes": "reaches {} only for part of a cycle",
    "never": "never reaches {}",
}
_HOLDS = {"always": "with {}", "sometimes": "with {} for part of a cycle", "never": "without {}"}
_MOST_SETTINGS_NAMED = 2


class PhenotypeShares(NamedTuple):
    """How a phenotype holds on the attractors, and the `shares` of states for each of `HOLDS`."""

    possible: tuple[Holds, ...]
    shares: tuple[Share, ...] | None

    @property
    def always(self) -> float | None:
        return self.shares[0].share if self.shares else None

    @property
    def sometimes(self) -> float | None:
        return self.shares[1].share if self.shares else None

    @property
    def never(self) -> float | None:
        return self.shares[2].share if self.shares else None

    @property
    def sampled(self) -> bool:
        return any(share.low < share.high for share in self.shares or ())

    def to_dict(self) -> Json:
        ends = zip(HOLDS, self.shares or (), strict=False)
        return {
            **{holds: getattr(self, holds) for holds in HOLDS},
            "intervals": {holds: list(share[1:]) for holds, share in ends}
            if self.sampled
            else None,
            "possible": list(self.possible),
        }


@dataclass(frozen=True)
class Fate(Cycle):
    """The attractor that the start reaches, and how each phenotype holds on it."""

    phenotypes: Mapping[str, Holds]

    def to_dict(self) -> Json:
        return {**super().to_dict(), "phenotypes": dict(self.phenotypes)}

    @property
    def prediction(self) -> str:
        """As much of the fate as another schedule could share, in words."""
        if ends := [_HOLDS[holds].format(name) for name, holds in self.phenotypes.items()]:
            return f"the start ends {' and '.join(ends)}"
        if self.length > 1:
            return "the start ends on a limit cycle"
        return f"the start ends in the fixed point {self.states[0]}"


class Agreement(NamedTuple):
    """Of the schedules `tried`, a call could be `decided` under some, and so many `agree`."""

    agree: int
    decided: int
    tried: int

    @property
    def survives(self) -> bool | None:
        return False if self.agree < self.decided else True if self.agree == self.tried else None

    def to_dict(self) -> Json:
        share = Share.of(self.agree, self.decided)._asdict() if self.decided else {}
        if share and self.decided < self.tried:  # The undecided may all agree, or none of them.
            share |= {"low": Share.of(self.agree, self.tried).low, "high": 1.0}
        return {"survives": self.survives, **self._asdict(), **share}


@dataclass(frozen=True, kw_only=True)
class _AttractorChanges:
    """`lost` are the wild type's attractors. Either list is None where a search was incomplete."""

    attractors: tuple[CycleWithBasin, ...]
    lost: tuple[CycleWithBasin, ...] | None
    gained: tuple[CycleWithBasin, ...] | None
    phenotypes: Mapping[str, PhenotypeShares]

    def to_dict(self) -> Json:
        lists = {"attractors": self.attractors, "lost": self.lost, "gained": self.gained}
        return {
            **{
                k: None if part is None else [a.to_dict() for a in part]
                for k, part in lists.items()
            },
            "phenotypes": {name: reach.to_dict() for name, reach in self.phenotypes.items()},
        }


@dataclass(frozen=True, kw_only=True)
class InputCase(_AttractorChanges):
    """Under one setting of the inputs that are not clamped."""

    inputs: Mapping[str, int]

    def to_dict(self) -> Json:
        return {"inputs": dict(self.inputs), **super().to_dict()}


@dataclass(frozen=True, kw_only=True)
class Mutant(_AttractorChanges):
    """Over all settings of the inputs. `cut_by` names the limit, if attractors may be missing."""

    fix: Mapping[str, int]
    by_inputs: tuple[InputCase, ...]
    fate: Fate | None
    cut_by: str | None
    unsettled: int = 0  # the random states that took too long to settle
    robustness: Mapping[str, Agreement] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return settings_text(self.fix) or "wild type"

    @cached_property
    def predictions(self) -> dict[str, dict[str, str]]:
        """What is predicted, in words that mean the same under any schedule.

        They are by name, and then by setting of the inputs. The fate's is under the setting "".
        Those that an incomplete search leaves unknown are left out.
        """
        found: dict[str, dict[str, str]] = {}
        for outcome in self.by_inputs if self.cut_by is None else ():
            for name, words in _predictions(outcome):
                found.setdefault(name, {})[settings_text(outcome.inputs)] = words
        if self.fate:
            found["fate"] = {"": self.fate.prediction}
        return found

    def prediction(self, name: str) -> str:
        """One of the `predictions` over all settings of the inputs, such as "never reaches X"."""
        by_setting, groups = self.predictions[name], dict[str, list[str]]()
        for setting, words in by_setting.items():
            groups.setdefault(words, []).append(setting)
        if len(groups) == 1:
            return next(iter(groups))
        return ", but ".join(
            f"{words} at {' or '.join(settings)}"
            if len(settings) <= _MOST_SETTINGS_NAMED
            else f"{words} at {len(settings):,} of {len(by_setting):,} input settings"
            for words, settings in groups.items()
        )

    def to_dict(self) -> Json:
        return {
            "fix": dict(self.fix),
            **super().to_dict(),
            "by_inputs": [outcome.to_dict() for outcome in self.by_inputs],
            "fate": self.fate and self.fate.to_dict(),
            "cut_by": self.cut_by,
            "unsettled": self.unsettled,
            "robustness": {
                call: {"predicted": self.prediction(call), **one.to_dict()}
                for call, one in self.robustness.items()
            },
        }


def _predictions(outcome: InputCase) -> Iterator[tuple[str, str]]:
    yield "loses", "loses an attractor" if outcome.lost else "loses no attractor"
    if outcome.gained is not None:
        yield "gains", "gains an attractor" if outcome.gained else "gains no attractor"
    cycles = outcome.attractors[-1].length > 1
    yield "oscillates", "has a limit cycle" if cycles else "has no limit cycle"
    for name, reach in outcome.phenotypes.items():
        yield f"reaches_{name}", _REACHES[reach.possible[0]].format(name)


@dataclass(frozen=True, kw_only=True, repr=False)
class Screen(ModelResult):
    """`unsolved` are those that time did not reach. Calls were made again under `schedules`."""

    command = "screen"
    schedule: Schedule
    phenotypes: Mapping[str, Mapping[str, int]]
    wild_type: Mutant | None
    mutants: tuple[Mutant, ...]
    unsolved: tuple[Mapping[str, int], ...]
    samples: int | None
    schedules: int

    def mutant(self, values: Mapping[str, int] | None = None, /, **more: int) -> Mutant:
        """The one with these clamps: `mutant(Rb=0)`."""
        wanted = dict(self.network.check_values({**(values or {}), **more}))
        for mutant in self.mutants:
            if mutant.fix == wanted:
                return mutant
        raise KeyError(wanted)

    def table_rows(self) -> Iterator[Sequence[object]]:
        """One for each mutant and setting of the inputs."""
        everyone = [*filter(None, [self.wild_type]), *self.mutants]
        calls = list(dict.fromkeys(call for mutant in everyone for call in mutant.robustness))
        ends = ("", "_low", "_high") if self.samples else ("",)
        shares = [
            f"{name}_{holds}{end}" for name in self.phenotypes for holds in HOLDS for end in ends
        ]
        fates = ["fate", *(f"fate_{name}" for name in self.phenotypes)] * bool(
            self.options["start"]
        )
        no_fate: Sequence[object] = [None] * len(fates)
        counts = ("fixed_points", "limit_cycles", "lost", "gained")
        checks = [f"survives_{call}" for call in calls]
        checks += [f"{part}_{call}" for call in calls for part in ("predicted", "agree", "decided")]
        yield "mutant", "inputs", *counts, *shares, *fates, *checks
        for mutant in everyone:
            fate = mutant.fate and [
                states_cell(mutant.fate.states),
                *mutant.fate.phenotypes.values(),
            ]
            survives = [getattr(mutant.robustness.get(call), "survives", None) for call in calls]
            for outcome in mutant.by_inputs:
                yield (
                    mutant.name,
                    *_cells(outcome, len(ends)),
                    *(fate or no_fate),
                    *survives,
                    *(cell for call in calls for cell in _checked(mutant, outcome, call)),
                )

    def _fields(self) -> Json:
        return {
            "phenotypes": {name: dict(values) for name, values in self.phenotypes.items()},
            "samples": self.samples,
            "schedules": self.schedules,
            "unsolved": list(map(dict, self.unsolved)),
            "wild_type": self.wild_type and self.wild_type.to_dict(),
            "mutants": (mutant.to_dict() for mutant in self.mutants),
        }


def _checked(mutant: Mutant, outcome: InputCase, call: str) -> Sequence[object]:
    """The prediction at this setting, and the schedules that agree at every setting."""
    if (agreement := mutant.robustness.get(call)) is None:
        return None, None, None
    setting = "" if call == "fate" else settings_text(outcome.inputs)
    return mutant.predictions[call][setting], agreement.agree, agreement.decided


def _cells(outcome: InputCase, numbers_per_share: int) -> Iterator[object]:
    cycles = sum(attractor.length > 1 for attractor in outcome.attractors)
    yield settings_text(outcome.inputs)
    yield from (len(outcome.attractors) - cycles, cycles)
    yield from (None if part is None else len(part) for part in (outcome.lost, outcome.gained))
    for reach in outcome.phenotypes.values():
        for share in reach.shares or [[None] * 3] * len(HOLDS):
            yield from share[:numbers_per_share]
