"""What a screen finds, as frozen data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from basinet.dynamics.attractors_result import CycleWithBasin
from basinet.json_values import Json, as_json, attributes_as_json
from basinet.model.attractor import Cycle
from basinet.model.condition import HOLDS, Holds
from basinet.model.intervention import Clamp, Intervention
from basinet.model.settings import Settings, read_settings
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
_CHECKS = ("predicted", "agree", "decided")


class PhenotypeShares(NamedTuple):
    """How a phenotype holds on the attractors, and the `shares` of states for each of `HOLDS`."""

    possible: tuple[Holds, ...]
    shares: tuple[Share, ...] | None

    @property
    def always(self) -> float | None:
        """The share of states that end where it always holds. The next two are alike."""
        return self.shares[0].share if self.shares else None

    @property
    def sometimes(self) -> float | None:
        return self.shares[1].share if self.shares else None

    @property
    def never(self) -> float | None:
        return self.shares[2].share if self.shares else None

    @property
    def sampled(self) -> bool:
        """Whether the shares are estimates."""
        return any(share.low < share.high for share in self.shares or ())

    def to_dict(self) -> Json:
        intervals = None
        if self.shares and self.sampled:
            intervals = {how: list(one[1:]) for how, one in zip(HOLDS, self.shares, strict=True)}
        shares: Json = {how: getattr(self, how) for how in HOLDS}
        return {**shares, "intervals": intervals, "possible": list(self.possible)}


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
    """How a prediction fares under the schedules `tried`: of those `decided`, so many `agree`."""

    agree: int
    decided: int
    tried: int

    @property
    def survives(self) -> bool | None:
        """Whether every schedule agrees, or None if that rests on the undecided ones."""
        if self.agree < self.decided:
            return False
        return True if self.agree == self.tried else None

    def to_dict(self) -> Json:
        share = Share.of(self.agree, self.decided)._asdict() if self.decided else {}
        if share and self.decided < self.tried:  # The undecided may all agree, or none of them.
            share |= {"low": Share.of(self.agree, self.tried).low, "high": 1.0}
        return {"survives": self.survives, **self._asdict(), **share}


@dataclass(frozen=True, kw_only=True)
class _AttractorChanges:
    """A mutant's attractors, with those of the wild type that it has `lost` and those `gained`.

    Either is None where a search was incomplete.
    """

    attractors: tuple[CycleWithBasin, ...]
    lost: tuple[CycleWithBasin, ...] | None
    gained: tuple[CycleWithBasin, ...] | None
    phenotypes: Mapping[str, PhenotypeShares]

    def to_dict(self) -> Json:  # Written out, as `json_fields` takes half as long again.
        found: Json = {}
        for name in ("attractors", "lost", "gained"):
            part = getattr(self, name)
            found[name] = None if part is None else [one.to_dict() for one in part]
        found["phenotypes"] = {name: one.to_dict() for name, one in self.phenotypes.items()}
        return found


@dataclass(frozen=True, kw_only=True)
class InputCase(_AttractorChanges):
    """A mutant under one setting of the inputs that are not clamped."""

    inputs: Intervention

    def to_dict(self) -> Json:
        return {"inputs": dict(self.inputs.items()), **super().to_dict()}


@dataclass(frozen=True, kw_only=True)
class Mutant(_AttractorChanges):
    """A mutant over all settings of the inputs.

    If attractors may be missing, `cut_by` says why. The model's file may give it a `stored_name`.
    """

    fix: Intervention
    by_inputs: tuple[InputCase, ...]
    fate: Fate | None
    cut_by: str | None
    stored_name: str | None = None
    unsettled: int = 0  # the random states that took too long to settle
    robustness: Mapping[str, Agreement] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.stored_name or str(self.fix) or "wild type"

    @cached_property
    def predictions(self) -> dict[str, dict[str, str]]:
        """What is predicted, in words that mean the same under any schedule.

        They are by name, and then by setting of the inputs. The fate's is under the setting "".
        Those that an incomplete search leaves unknown are left out.
        """
        found: dict[str, dict[str, str]] = {}
        for case in self.by_inputs if self.cut_by is None else ():
            for name, words in _predictions(case):
                found.setdefault(name, {})[str(case.inputs)] = words
        if self.fate:
            found["fate"] = {"": self.fate.prediction}
        return found

    def prediction(self, name: str) -> str:
        """One of the `predictions` over all settings of the inputs, such as "never reaches X"."""
        by_setting = self.predictions[name]
        groups: dict[str, list[str]] = {}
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
        robustness = {
            name: {"predicted": self.prediction(name), **agreement.to_dict()}
            for name, agreement in self.robustness.items()
        }
        rest = attributes_as_json(self, ("by_inputs", "fate", "cut_by", "unsettled", "stored_name"))
        return {"fix": as_json(self.fix), **super().to_dict(), **rest, "robustness": robustness}


def _predictions(case: InputCase) -> Iterator[tuple[str, str]]:
    yield "loses", "loses an attractor" if case.lost else "loses no attractor"
    if case.gained is not None:
        yield "gains", "gains an attractor" if case.gained else "gains no attractor"
    cycles = case.attractors[-1].length > 1
    yield "oscillates", "has a limit cycle" if cycles else "has no limit cycle"
    for name, shares in case.phenotypes.items():
        yield f"reaches_{name}", _REACHES[shares.possible[0]].format(name)


@dataclass(frozen=True, kw_only=True, repr=False)
class Screen(ModelResult):
    """The mutants of a network beside its wild type.

    Time did not reach the `unsolved`. Predictions were made again under so many `schedules`.
    A stored start may leave genes open, which are `assumed_off`.
    """

    command = "screen"
    json_fields = ("phenotypes", "samples", "schedules", "unsolved", "assumed_off", "wild_type")
    long_json_fields = ("mutants",)
    schedule: Schedule
    phenotypes: Mapping[str, Mapping[str, int] | str]
    wild_type: Mutant | None
    mutants: tuple[Mutant, ...]
    unsolved: tuple[Intervention, ...]
    samples: int | None
    schedules: int
    assumed_off: tuple[str, ...] = ()

    def mutant(self, values: Settings | None = None, /, **more: Clamp) -> Mutant:
        """The one with these clamps, as in `mutant(Rb=0)`, or with this stored name."""
        wanted = dict(self.network.check_clamps(read_settings(self.network, values or {}) | more))
        for mutant in self.mutants:
            if mutant.fix == wanted:
                return mutant
        raise KeyError(wanted)

    def table_rows(self) -> Iterator[Sequence[object]]:
        """One for each mutant and setting of the inputs."""
        everyone = [*filter(None, [self.wild_type]), *self.mutants]
        checked = list(dict.fromkeys(name for mutant in everyone for name in mutant.robustness))
        ends = ("", "_low", "_high") if self.samples else ("",)
        shares = [f"{name}_{how}{end}" for name in self.phenotypes for how in HOLDS for end in ends]
        fates = []
        if self.options["start"]:
            fates = ["fate", *(f"fate_{name}" for name in self.phenotypes)]
        counts = ("fixed_points", "limit_cycles", "lost", "gained")
        checks = [f"survives_{name}" for name in checked]
        checks += [f"{part}_{name}" for name in checked for part in _CHECKS]
        yield "mutant", "inputs", *counts, *shares, *fates, *checks
        for mutant in everyone:
            fate: Sequence[object] = [None] * len(fates)
            if mutant.fate:
                fate = [states_cell(mutant.fate.states), *mutant.fate.phenotypes.values()]
            survives = [getattr(mutant.robustness.get(name), "survives", None) for name in checked]
            for case in mutant.by_inputs:
                details = [cell for name in checked for cell in _checked(mutant, case, name)]
                yield mutant.name, *_cells(case, len(ends)), *fate, *survives, *details


def _checked(mutant: Mutant, case: InputCase, name: str) -> Sequence[object]:
    """The prediction at this setting, and the schedules that agree at every setting."""
    if (agreement := mutant.robustness.get(name)) is None:
        return None, None, None
    setting = "" if name == "fate" else str(case.inputs)
    return mutant.predictions[name][setting], agreement.agree, agreement.decided


def _cells(case: InputCase, numbers_per_share: int) -> Iterator[object]:
    cycles = sum(attractor.length > 1 for attractor in case.attractors)
    yield str(case.inputs)
    yield from (len(case.attractors) - cycles, cycles)
    yield from (None if part is None else len(part) for part in (case.lost, case.gained))
    for phenotype in case.phenotypes.values():
        for share in phenotype.shares or [[None] * 3] * len(HOLDS):
            yield from share[:numbers_per_share]
