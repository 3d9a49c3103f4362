"""What a screen finds, as frozen data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from basinet.dynamics.attractor_result import Attractor
from basinet.dynamics.cycle import Cycle
from basinet.model.schedule import Schedule
from basinet.model.settings import settings_text
from basinet.mutants.phenotypes import HOLDS, Holds
from basinet.result import Json, ModelResult, states_cell
from basinet.runtime.shares import Share


class Reach(NamedTuple):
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
        return {"survives": self.survives, **self._asdict(), **share}


@dataclass(frozen=True, kw_only=True)
class _Findings:
    """`lost` are the wild type's attractors. Either list is None where a search was incomplete."""

    attractors: tuple[Attractor, ...]
    lost: tuple[Attractor, ...] | None
    gained: tuple[Attractor, ...] | None
    phenotypes: Mapping[str, Reach]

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
class Outcome(_Findings):
    """Under one setting of the inputs that are not clamped."""

    inputs: Mapping[str, int]

    def to_dict(self) -> Json:
        return {"inputs": dict(self.inputs), **super().to_dict()}


@dataclass(frozen=True, kw_only=True)
class Mutant(_Findings):
    """Over all settings of the inputs. `cut_by` names the limit, if attractors may be missing."""

    fix: Mapping[str, int]
    by_inputs: tuple[Outcome, ...]
    fate: Fate | None
    cut_by: str | None
    robustness: Mapping[str, Agreement] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return settings_text(self.fix) or "wild type"

    def to_dict(self) -> Json:
        return {
            "fix": dict(self.fix),
            **super().to_dict(),
            "by_inputs": [outcome.to_dict() for outcome in self.by_inputs],
            "fate": self.fate and self.fate.to_dict(),
            "cut_by": self.cut_by,
            "robustness": {call: one.to_dict() for call, one in self.robustness.items()},
        }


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

    def rows(self) -> Iterator[Sequence[object]]:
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
        yield "mutant", "inputs", *counts, *shares, *fates, *(f"survives_{call}" for call in calls)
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
                )

    def _fields(self) -> Json:
        return {
            "phenotypes": {name: dict(values) for name, values in self.phenotypes.items()},
            "samples": self.samples,
            "schedules": self.schedules,
            "unsolved": list(map(dict, self.unsolved)),
            "wild_type": self.wild_type and self.wild_type.to_dict(),
            "mutants": [mutant.to_dict() for mutant in self.mutants],
        }


def _cells(outcome: Outcome, numbers_per_share: int) -> Iterator[object]:
    cycles = sum(attractor.length > 1 for attractor in outcome.attractors)
    yield settings_text(outcome.inputs)
    yield from (len(outcome.attractors) - cycles, cycles)
    yield from (None if part is None else len(part) for part in (outcome.lost, outcome.gained))
    for reach in outcome.phenotypes.values():
        for share in reach.shares or [[None] * 3] * len(HOLDS):
            yield from share[:numbers_per_share]
