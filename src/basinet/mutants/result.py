"""What a screen finds, as frozen data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from basinet.dynamics.attractors_result import CycleWithBasin
from basinet.formats.tables.mutants import read_clamps_and_cuts
from basinet.json_values import Json, as_json, attributes_as_json
from basinet.model.attractor import Cycle, StateSet
from basinet.model.claim import Counterexample
from basinet.model.condition import HOLDS, Holds
from basinet.model.intervention import Clamp, Intervention, cut_levels
from basinet.model.settings import Settings
from basinet.model.update_scheme import Schedule, UpdateScheme
from basinet.mutants.choice import mutation_of
from basinet.mutants.mutation import Mutation
from basinet.mutants.readouts import Readouts
from basinet.mutants.table import screen_rows
from basinet.result import ModelResult
from basinet.statistics import Share

MutantAttractor = CycleWithBasin | StateSet
Predictions = Mapping[str, Mapping[str, str]]
"""Words by the prediction's name, and then by setting of the inputs, or by "" if it is for all."""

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


class ScoreRange(NamedTuple):
    """Bounds on a score over the attractors, and its `mean` over all states if that is known."""

    mean: float | None
    lowest: float
    highest: float


class Mean(NamedTuple):
    """An estimated mean, and the ends of an interval of at least 95%."""

    mean: float
    low: float
    high: float


class RandomFates(NamedTuple):
    """How random runs from the start end. So many were `stopped_short` of the long run."""

    phenotypes: Mapping[str, Share]
    scores: Mapping[str, Mean]
    genes_on: Mapping[str, Share]
    stopped_short: int


@dataclass(frozen=True)
class Fate(Cycle):
    """The cycle that the start reaches, how each phenotype holds on it, and each score's mean."""

    phenotypes: Mapping[str, Holds]
    scores: Mapping[str, float]

    def to_dict(self) -> Json:
        return super().to_dict() | attributes_as_json(self, ("phenotypes", "scores"))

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


class Proof(NamedTuple):
    """Whether what is `predicted` at each setting of the inputs `survives` under every schedule.

    That is None if it is undecided. Any counterexample is at these `inputs`.
    """

    predicted: Mapping[str, str]
    survives: bool | None
    counterexample: Counterexample | None = None
    inputs: Intervention = Intervention()

    def to_dict(self) -> Json:
        return attributes_as_json(self, ("survives", "counterexample", "inputs"))


class Effect(NamedTuple):
    """How far a mutant `shifts` each read-out but its `own_readouts`, whose genes it mutates.

    A pair whose singles were tried has its `excess` over them, and `excess_attractors` that it
    alone loses or gains. `strength` and `synergy` are what mutants and pairs are ranked by.
    """

    shifts: Mapping[str, float] = {}
    own_readouts: tuple[str, ...] = ()
    excess: Mapping[str, float] | None = None
    excess_attractors: int | None = None
    strength: tuple[float, ...] = ()
    synergy: tuple[float, ...] = ()

    @property
    def rank(self) -> tuple[object, ...]:
        """What is greatest for the mutant that is shown first."""
        return self.excess is None, self.synergy, self.strength

    def to_dict(self) -> Json:
        return attributes_as_json(self, ("shifts", "own_readouts", "excess", "excess_attractors"))


@dataclass(frozen=True, kw_only=True)
class AttractorChanges:
    """A mutant's attractors, with those of the wild type that it has `lost` and those `gained`.

    Either is None where a search was incomplete, and then so are the `scores`.
    """

    attractors: tuple[MutantAttractor, ...]
    lost: tuple[MutantAttractor, ...] | None
    gained: tuple[MutantAttractor, ...] | None
    phenotypes: Mapping[str, PhenotypeShares]
    scores: Mapping[str, ScoreRange | None]

    @property
    def changes(self) -> int:
        """The number of attractors that are known to be lost or gained."""
        return len(self.lost or ()) + len(self.gained or ())

    def to_dict(self) -> Json:
        return attributes_as_json(self, ("attractors", "lost", "gained", "phenotypes", "scores"))


@dataclass(frozen=True, kw_only=True)
class InputCase(AttractorChanges):
    """A mutant under one setting of the inputs that are not clamped."""

    inputs: Intervention

    def to_dict(self) -> Json:
        return {"inputs": dict(self.inputs.items()), **super().to_dict()}


@dataclass(frozen=True, kw_only=True)
class Mutant(AttractorChanges):
    """A mutant over all settings of the inputs.

    A start has one `fate` under a schedule, and otherwise `fates`. If attractors may be missing,
    `cut_by` says why. The model's file may give the mutant a `stored_name`.
    """

    mutation: Mutation
    by_inputs: tuple[InputCase, ...]
    fate: Fate | None
    fates: RandomFates | None
    cut_by: str | None
    stored_name: str | None = None
    unsettled: int = 0  # the random states that took too long to settle
    robustness: Mapping[str, Agreement | Proof] = field(default_factory=dict)
    effect: Effect = field(default_factory=Effect)

    @property
    def fix(self) -> Intervention:
        """The level or the range of each gene that it clamps."""
        return self.mutation.fix

    @property
    def cut(self) -> Intervention:
        """The level of each arc that it cuts, by the name `A:B`."""
        return cut_levels(self.mutation.cuts)

    @property
    def name(self) -> str:
        return self.stored_name or str(self.mutation) or "wild type"

    @cached_property
    def predictions(self) -> Predictions:
        """What is predicted, in words that mean the same under any schedule.

        Those that an incomplete search leaves unknown are left out.
        """
        found: dict[str, dict[str, str]] = {}
        for case in self.by_inputs if self.cut_by is None else ():
            for name, words in _predictions(case):
                found.setdefault(name, {})[str(case.inputs)] = words
        for name, shares in self.phenotypes.items():
            if shares.possible == ("always",) and self.cut_by is None:
                found[f"only_{name}"] = {"": f"always ends with {name}"}
        if self.fate:
            found["fate"] = {"": self.fate.prediction}
        return found

    def predicted(self, name: str) -> Mapping[str, str]:
        """One prediction by setting of the inputs, in the words in which it was tested."""
        tested = self.robustness.get(name)
        return tested.predicted if isinstance(tested, Proof) else self.predictions[name]

    def prediction(self, name: str) -> str:
        """One of the `predictions` over all settings of the inputs, such as "never reaches X"."""
        by_setting = self.predicted(name)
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
            name: {"predicted": self.prediction(name), **tested.to_dict()}
            for name, tested in self.robustness.items()
        }
        rest = ("by_inputs", "fate", "fates", "cut_by", "unsettled", "stored_name")
        return {
            "fix": as_json(self.fix),
            "cut": as_json(self.cut),
            **super().to_dict(),
            **attributes_as_json(self, rest),
            **self.effect.to_dict(),
            "robustness": robustness,
        }


def _predictions(case: InputCase) -> Iterator[tuple[str, str]]:
    yield "loses", "loses an attractor" if case.lost else "loses no attractor"
    if case.gained is not None:
        yield "gains", "gains an attractor" if case.gained else "gains no attractor"
    cycles = case.attractors[-1].length != 1
    yield "oscillates", "has a limit cycle" if cycles else "has no limit cycle"
    for name, shares in case.phenotypes.items():
        yield f"reaches_{name}", _REACHES[shares.possible[0]].format(name)


@dataclass(frozen=True, kw_only=True, repr=False)
class Screen(ModelResult):
    """The mutants of a network beside its wild type.

    A limit left some `unsolved`. Predictions were made again under so many `schedules`, or
    decided under `all`. A stored start may leave genes open, which a schedule has `assumed_off`.
    """

    command = "screen"
    json_fields = (
        *("phenotypes", "scores", "samples", "runs", "schedules", "unsolved", "assumed_off"),
        *("ranking", "pair_ranking", "wild_type"),
    )
    long_json_fields = ("mutants",)
    schedule: UpdateScheme
    readouts: Readouts = field(compare=False)
    wild_type: Mutant | None
    mutants: tuple[Mutant, ...]
    unsolved: tuple[Intervention, ...]
    samples: int | None
    runs: int | None
    schedules: int | Literal["all"]
    assumed_off: tuple[str, ...] = ()

    @property
    def is_asynchronous(self) -> bool:
        """Whether the scheme is `async` or priority classes, whose attractors are sets."""
        return not isinstance(self.schedule, Schedule)

    @property
    def has_start(self) -> bool:
        """Whether mutants have fates, by which they are then ranked."""
        return bool(self.runs or self.options["start"])

    @property
    def phenotypes(self) -> dict[str, Mapping[str, int] | str]:
        """Each phenotype's condition, as levels by gene or else as text."""
        return {name: one.written for name, one in self.readouts.phenotypes.items()}

    @property
    def scores(self) -> dict[str, str]:
        """Each score's sum, as text."""
        return {name: one.written for name, one in self.readouts.scores.items()}

    @cached_property
    def with_effect(self) -> list[Mutant]:
        """The mutants that lose or gain an attractor or shift a read-out, the strongest first.

        Pairs whose singles were tried come last, by their excess over those.
        """
        notable = (mutant for mutant in self.mutants if any(mutant.effect.strength))
        return sorted(notable, key=lambda mutant: mutant.effect.rank, reverse=True)

    @cached_property
    def synergies(self) -> list[Mutant]:
        """The pairs that do more than either of their singles, the greatest excess first."""
        return [mutant for mutant in self.with_effect if any(mutant.effect.synergy)]

    @property
    def ranking(self) -> list[str]:
        """The names of the mutants `with_effect`, but for pairs whose singles were tried."""
        return [mutant.name for mutant in self.with_effect if mutant.effect.excess is None]

    @property
    def pair_ranking(self) -> list[str]:
        """The names of the `synergies`."""
        return [mutant.name for mutant in self.synergies]

    def mutant(self, values: Settings | None = None, /, **more: Clamp) -> Mutant:
        """The one with these clamps, as in `mutant(Rb=0)`, this cut `"A:B=0"`, or a stored name."""
        clamps, cuts = read_clamps_and_cuts(self.network, values or {})
        return self.by_mutation[mutation_of(self.network, clamps | more, cuts)]

    @cached_property
    def by_mutation(self) -> dict[Mutation, Mutant]:
        return {mutant.mutation: mutant for mutant in self.mutants}

    def table_rows(self) -> Iterator[Sequence[object]]:
        """One for each mutant and setting of the inputs."""
        return screen_rows(self)
