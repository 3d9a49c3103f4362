"""The parts about a model, and the sizes at which each is cut down or left out."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from basinet.claims.check import check
from basinet.claims.control import control
from basinet.dynamics.attractors import attractors
from basinet.dynamics.attractors_result import Attractors
from basinet.dynamics.fates.fates import fates
from basinet.dynamics.fates.result import Fates
from basinet.errors import InputError, listing
from basinet.formats.tables.claims import Claims, read_claims
from basinet.inspection.info import info
from basinet.model.condition import Condition, Phenotypes, read_phenotypes
from basinet.model.intervention import cut_levels
from basinet.model.network import Network
from basinet.model.settings import Settings, clamp
from basinet.model.start import ANY, read_start, read_state, start_text, within_clamps
from basinet.model.state_space import StateSpace
from basinet.model.update_scheme import ScheduleLike, read_schedule
from basinet.mutants.result import Screen
from basinet.mutants.screen import screen
from basinet.reporting.parts import ReportParts
from basinet.reporting.readouts import MOST_GOALS, default_phenotypes, goals
from basinet.result import Result
from basinet.runtime.run import Run
from basinet.schedules.census.census import is_within, read_markers, take_census
from basinet.schedules.census.exact.cost_plan import MOST_GENES
from basinet.schedules.census.sampled.result import SampledCensus
from basinet.schedules.orders.orders import orders
from basinet.wiring.canalising.result import RuleEnsemble
from basinet.wiring.ensemble.ensemble import ensemble
from basinet.wiring.thresholds.thresholds import thresholds

CONTROLS = ("control", *(f"control-{number}" for number in range(2, MOST_GOALS + 1)))
NAMES = (
    *("check", "fates", "mutants", *CONTROLS, "async", "attractors", "reached", "census"),
    *("orders", "screen", "rules", "ensemble", "thresholds", "info"),
)
"""In the order of the page."""
OPTIONS = ("claims", "fix", "cut", "inputs", "markers", "phenotype", "start")
_MOST_SETTINGS, _CENSUS_WORK = 64, 8
_MOST_CYCLES_ORDERED, _MOST_ATTRACTORS_SCREENED, _MOST_ATTRACTORS_IF_LARGE = 100, 1000, 5000
_MOST_GENES_WEIGHTED, _MOST_STATES_WEIGHTED, _MOST_GENES_PAIRED = 20, 100, 60
_BASIN_SAMPLES, _THRESHOLD_NETWORKS, _REWIRED_NETWORKS = 10_000, 1000, 100
_RUNS, _FEW_RUNS, _MOST_GENES_IF_SMALL, _MOST_GENES_REPEATED = 2000, 400, 40, 8
_MOST_GENES_AT_FULL_RUNS = 100
_SMALL_SHARE, _FAIR_SHARE = 0.05, 0.25
"""Of each analysis's own default limits on work."""


@dataclass(frozen=True)
class ModelQuestion:
    """What a report is asked about a model."""

    names = NAMES
    network: Network
    claims: Claims | None
    schedule: ScheduleLike
    markers: str | Iterable[str]
    phenotype: Phenotypes
    start: str | None
    seed: int

    @property
    def subject(self) -> Network:
        return self.network

    def arguments(self) -> dict[str, Any]:
        """Refuse a bad option before any work, and give the others as the command takes them."""
        network, order = self.network, read_schedule(self.network, self.schedule)
        claims = None
        if self.claims is not None:
            read_claims(self.claims, network, self.start)
            claims = (
                Path(self.claims).name if isinstance(self.claims, str | os.PathLike) else "FILE"
            )
        return {
            "claims": claims,
            "fix": dict(network.clamps),
            "cut": dict(cut_levels(network.cuts)),
            "schedule": str(order) if not order.is_parallel else None,
            "markers": list(read_markers(network, self.markers)),
            "phenotype": _as_written(read_phenotypes(network, self.phenotype)),
            "start": self.start,
        }

    def answer(self, parts: ReportParts) -> None:
        phenotypes = read_phenotypes(self.network, self.phenotype)
        if not phenotypes:
            phenotypes, remark = default_phenotypes(self.network)
            parts.remarks += filter(None, [remark])
        parts.run("info", lambda **_: info(self.network))
        held = self._with_few_inputs(parts)
        lengths = self._find_attractors(parts, held, _as_written(phenotypes))
        self._check(parts, _as_written(phenotypes), _suits_weights(held, lengths))
        self._control(parts, phenotypes, self._fates(parts, _as_written(phenotypes)))
        mutants = self._screen_asynchronously(parts, held, _as_written(phenotypes))
        self._screen_in_order(parts, held, mutants, _reason_to_skip_screen(lengths))
        self._vary_the_schedule(parts, held, lengths)
        self._fit_weights(parts, held, lengths)

    def _first_state(self) -> str | None:
        """The start, if it can stand for one state, as a screen under a schedule needs."""
        if self.start is not None:
            with suppress(InputError):
                read_state(self.network, self.start)
                return self.start
        return None

    def _with_few_inputs(self, parts: ReportParts) -> Network:
        """The network for the parts that list attractors."""
        free = self.network.free_inputs
        if self.network.count_states(free) <= _MOST_SETTINGS:
            return self.network
        where = "at 0" if self.start is None else "at their lowest in the start"
        parts.remarks.append(
            f"Each setting of the {len(free):,} inputs has its own attractors, which are too many "
            f"to list. The inputs are held {where} wherever a finding says so: choose "
            "others with --fix or --inputs."
        )
        levels = within_clamps(self.network, read_start(self.network, self.start or {}))
        return clamp(self.network, {gene: levels[gene][0] for gene in free}, None)

    def _find_attractors(
        self, parts: ReportParts, network: Network, phenotypes: Phenotypes
    ) -> list[int] | None:
        """The length of each attractor under the schedule, if all are known."""
        limit = _MOST_ATTRACTORS_IF_LARGE if _is_large(network) else None
        search = partial(attractors, network, phenotype=phenotypes, limit=limit)
        scheduled = partial(search, schedule=self.schedule, seed=self.seed)
        found = parts.run(
            "attractors", partial(scheduled, samples=_BASIN_SAMPLES), share=_FAIR_SHARE
        )
        if self.start is not None:
            parts.run("reached", partial(scheduled, start=self.start), share=_SMALL_SHARE)
        parts.run("async", partial(search, schedule="async"), share=_SMALL_SHARE)
        if isinstance(found, Attractors) and not found.cut_by:
            return [int(length) for length in found.found.cycles.lengths()]
        return None

    def _check(self, parts: ReportParts, phenotypes: Phenotypes, has_weights: bool) -> None:
        """The claims, in the model and in others with its arcs and fixed points."""
        rewire = partial(
            ensemble, self.network, arcs="written", size=_REWIRED_NETWORKS, seed=self.seed
        )
        name, no_gene = "rules" if has_weights else "ensemble", _reason_to_skip(self.network)
        drawn = parts.run(name, rewire, no_gene, share=_SMALL_SHARE)
        # Where every rule is pinned, copies of the model would pass for a test of its wiring.
        others = drawn if isinstance(drawn, RuleEnsemble) and any(drawn.found.changes) else None
        order = read_schedule(self.network, self.schedule)
        decide = partial(
            check,
            others or self.network,
            self.claims,
            phenotype=phenotypes if self.claims is None else (),
            start=self.start,
            schedule=None if order.is_parallel else self.schedule,
            seed=self.seed,
        )
        parts.run("check", decide, share=_SMALL_SHARE)

    def _fates(self, parts: ReportParts, phenotypes: Phenotypes) -> Fates | None:
        start = ANY if self.start is None and self.network.stored.rates is None else self.start
        simulate = partial(fates, self.network, start=start, phenotype=phenotypes, seed=self.seed)
        return parts.run("fates", simulate, _reason_to_skip(self.network), share=_FAIR_SHARE)

    def _control(
        self, parts: ReportParts, phenotypes: Mapping[str, Condition], found: Fates | None
    ) -> None:
        wanted = list(goals(phenotypes, found).items())
        if not wanted:
            parts.left_out["control"] = "there is no phenotype to force"
        if others := [name for name, _ in wanted[MOST_GOALS:]]:
            parts.remarks.append(
                f"Interventions were sought for {MOST_GOALS} phenotypes. For {listing(others)}, "
                "use `basinet control`."
            )
        size = 2 if len(self.network.free) <= _MOST_GENES_PAIRED else 1
        force = partial(control, self.network, max_size=size, start=self.start)
        for part, (name, condition) in zip(CONTROLS, wanted, strict=False):
            parts.run(part, partial(force, phenotype={name: condition}), share=_SMALL_SHARE)

    def _screen_asynchronously(
        self, parts: ReportParts, held: Network, phenotypes: Phenotypes
    ) -> Screen | None:
        """With a start, each mutant has random runs, which need no inputs to be held."""
        network, runs = held, None
        if self.start is not None or held.stored.rates:
            network, runs = self.network, _FEW_RUNS if _is_large(held) else _RUNS
            runs //= 2 if len(held.free) > _MOST_GENES_AT_FULL_RUNS else 1
        asked: dict[str, Any] = {"start": self.start, "runs": runs, "seed": self.seed}
        mutate = partial(screen, network, phenotype=phenotypes, schedule="async", **asked)
        return parts.run("mutants", mutate, _reason_to_skip(held), share=1.5 * _SMALL_SHARE)

    def _screen_in_order(
        self, parts: ReportParts, network: Network, first: Screen | None, unless: str | None
    ) -> None:
        """Under the schedule, a large model repeats only the strongest of the `first` screen."""
        if first is None:
            parts.left_out["screen"] = _reason_to_skip(network) or "it needs the other screen"
            return
        asked: dict[str, Any] = {"schedule": self.schedule, "start": self._first_state()}
        if _is_large(network) and not unless:
            asked["samples"] = _FEW_RUNS if first.phenotypes else None
            if not network.stored.mutants:
                asked["genes"] = genes = _strongest_genes(first, network)
                parts.remarks.append(f"Under a fixed order, only {listing(genes)} were mutated.")
        mutate = partial(screen, network, phenotype=first.phenotypes, seed=self.seed, **asked)
        parts.run("screen", mutate, unless, share=_SMALL_SHARE)

    def _vary_the_schedule(
        self, parts: ReportParts, network: Network, lengths: list[int] | None
    ) -> None:
        parts.run("census", partial(self._census, network, parts), share=2 * _SMALL_SHARE)
        order = partial(orders, network, schedule=self.schedule)
        parts.run("orders", order, _reason_to_skip_orders(lengths), share=_SMALL_SHARE)

    def _census(self, network: Network, parts: ReportParts, **shared: Any) -> Result:
        markers = tuple(g for g in read_markers(self.network, self.markers) if g in network.free)
        is_large, run = not is_within(network, _CENSUS_WORK), Run(seed=self.seed, **shared)
        brief = not run.deadline.is_chosen
        found = take_census(network, markers, run, only_core=is_large, brief=brief)
        if isinstance(found, SampledCensus):
            remark = "The census is sampled, as an exact one would take too long."
        elif found.core:
            remark = "The census is of the core, as one of all genes would take too long."
        else:
            return found
        if isinstance(found, SampledCensus) or len(StateSpace(network).lowest_first) <= MOST_GENES:
            remark += " The census command does more."
        parts.remarks.append(remark)
        return found

    def _fit_weights(self, parts: ReportParts, network: Network, lengths: list[int] | None) -> None:
        """The parts about threshold networks, which are Boolean."""
        if not network.max_levels:
            parts.run("thresholds", partial(thresholds, network), share=_SMALL_SHARE)
        if _suits_weights(network, lengths):
            asked: dict[str, Any] = {"schedule": self.schedule, "seed": self.seed}
            rewire = partial(ensemble, network, size=_THRESHOLD_NETWORKS, **asked)
            parts.run("ensemble", rewire, share=_FAIR_SHARE)


def start_as_text(network: Network, start: Settings | None) -> str | None:
    """A start as the command takes it, so that the command gives the same report again."""
    if start is None:
        return None
    levels = read_start(network, start)
    if all(isinstance(level, int) for level in levels.values()):
        return "".join(str(levels[gene]) for gene in network.genes)
    return start.strip() if isinstance(start, str) else start_text(network, levels)


def _as_written(phenotypes: Mapping[str, Condition]) -> dict[str, Settings]:
    return {name: condition.written for name, condition in phenotypes.items()}


def _is_large(network: Network) -> bool:
    return len(network.free) > _MOST_GENES_IF_SMALL


def _strongest_genes(found: Screen, network: Network) -> list[str]:
    ranked = (gene for mutant in found.with_effect for gene in mutant.fix if gene in network.free)
    return list(dict.fromkeys([*ranked, *network.free]))[:_MOST_GENES_REPEATED]


def _suits_weights(network: Network, lengths: list[int] | None) -> bool:
    """Whether threshold networks with the same attractors are quick to find."""
    if lengths is None or network.max_levels:
        return False
    return 0 < len(network.free) <= _MOST_GENES_WEIGHTED and sum(lengths) <= _MOST_STATES_WEIGHTED


def _reason_to_skip(network: Network) -> str | None:
    return None if network.free else "every gene is clamped"


def _reason_to_skip_orders(lengths: list[int] | None) -> str | None:
    if lengths is None:
        return "it needs the complete list of attractors"
    if (cycles := sum(length > 1 for length in lengths)) > _MOST_CYCLES_ORDERED:
        return f"there are {cycles:,} limit cycles, and a report takes {_MOST_CYCLES_ORDERED}"
    return None if cycles else "there is no limit cycle, and every schedule keeps a fixed point"


def _reason_to_skip_screen(lengths: list[int] | None) -> str | None:
    if lengths is None:
        return "it needs the complete list of attractors"
    if (number := len(lengths)) > _MOST_ATTRACTORS_SCREENED:
        return f"there are {number:,} attractors, and a report takes {_MOST_ATTRACTORS_SCREENED:,}"
    return None
