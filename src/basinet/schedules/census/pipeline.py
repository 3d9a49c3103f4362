"""Choose the census that a network allows, and add what is known of it at any size."""

import math
from contextlib import suppress
from dataclasses import replace

from basinet.dynamics.diagrams.rule_diagrams import RuleDiagrams
from basinet.dynamics.every_schedule.possibilities import Possibilities, every_schedule
from basinet.errors import LowMemoryError, TooLargeError
from basinet.model.claim import Counterexample
from basinet.model.network import Network
from basinet.model.update_scheme import read_schedule
from basinet.runtime.deadline import Deadline, work_limit
from basinet.runtime.progress import Progress
from basinet.runtime.run import Run
from basinet.schedules.census.asynchronous_fate import AsynchronousVerdict, FateFinder
from basinet.schedules.census.core import Core
from basinet.schedules.census.exact.core_pipeline import CorePipeline, FixedPointPipeline
from basinet.schedules.census.exact.cost_plan import CensusBudget
from basinet.schedules.census.exact.pipeline import ExactPipeline
from basinet.schedules.census.exact.result import Census
from basinet.schedules.census.gene_levels import intricacy, with_witnesses
from basinet.schedules.census.result import UNDECIDED
from basinet.schedules.census.sampled.pipeline import SampledPipeline
from basinet.schedules.census.sampled.result import SampledCensus
from basinet.schedules.counting import MOST_GENES_COUNTED

MOST_CORE_WORK = 60
_QUICK_WORK = 2

_Stages = ExactPipeline | CorePipeline | FixedPointPipeline | SampledPipeline


class CensusPipeline:
    """Solves all genes if it can, or else the core, or else a sample of schedules.

    Before any long work come the proofs over every schedule, so that a timeout cannot lose them.
    """

    def __init__(
        self,
        network: Network,
        markers: tuple[str, ...],
        run: Run,
        samples: int | None,
        *,
        forced: bool,
        only_core: bool,
    ) -> None:
        self._network, self._markers, self._run = network, markers, run
        self._samples, self._forced, self._only_core = samples, forced, only_core
        self._fates = FateFinder(network, run.deadline.seconds_left)
        self._proofs = UNDECIDED
        self._stages: _Stages | None = None
        self._refusal: TooLargeError | None = None
        self._stand_in: _Stages | None = None  # the core's census, should time run out on the whole

    def count(self, *, brief: bool) -> None:
        """Do the first kind of census that is within its limits. A sample may be `brief`."""
        exact = [self._count_core] if self._only_core else [self._count_whole, self._count_core]
        for attempt in () if self._samples else exact:
            try:
                return attempt()
            except TooLargeError as error:
                # Memory depends on the machine, and so may not change the kind of result.
                if isinstance(error, LowMemoryError) or (self._forced and attempt == exact[-1]):
                    raise
                self._stages, self._refusal = None, error
        self._prove()
        reason = str(self._refusal) if self._refusal else None
        self._stages = SampledPipeline(
            self._network, self._markers, self._samples, reason, self._run
        )
        return self._stages.count(brief=brief)

    def _count_whole(self) -> None:
        budget = CensusBudget(self._forced, holds_maps=self._run.cluster is None)
        with Deadline().in_force():  # Sizing is quick, and picks the kind of result.
            self._stages = whole = ExactPipeline(self._network, self._markers, self._run, budget)
        seconds = self._run.deadline.seconds_left
        # Whoever insists, or will resume, needs to be told that the whole is not done.
        may_settle = math.isfinite(seconds) and not (self._forced or self._run.checkpoint)
        if whole.split.work > _QUICK_WORK:
            self._prove()
            if may_settle:
                budget = CensusBudget(False, False, min(whole.split.work, seconds) / 2)
                with suppress(TooLargeError):
                    self._stand_in = self._core_stages(budget)
                    self._stand_in.count()
        whole.count()

    def _count_core(self) -> None:
        work = min(work_limit(MOST_CORE_WORK), self._run.deadline.seconds_left)
        self._stages = self._core_stages(CensusBudget(self._forced, False, max(work, _QUICK_WORK)))
        self._stages.count()

    def _core_stages(
        self, budget: CensusBudget
    ) -> ExactPipeline | CorePipeline | FixedPointPipeline:
        """What solves the core. Proofs that a gene cannot reach a level make that smaller."""
        network, markers, run = self._network, self._markers, self._run
        proofs = self._prove() if len(network.free) <= MOST_GENES_COUNTED else None
        rules = RuleDiagrams.of(network) if proofs else None  # Dense weights make this slow.
        with Deadline().in_force():
            if proofs and rules:
                if proofs.limit_cycle is False:
                    return FixedPointPipeline(rules, markers, run)
                core = Core.of(rules, _level_ranges(proofs), markers)
                if core.network != network:
                    return CorePipeline(core, proofs, markers, run, budget)
            if self._refusal:
                raise self._refusal  # With no smaller core, that would only be found out again.
            return ExactPipeline(network, markers, run, budget._replace(holds_maps=not run.cluster))

    def _prove(self) -> Possibilities:
        """What is possible under any schedule. It may take half of the time that is left."""
        if self._proofs is UNDECIDED:
            deadline = self._run.deadline
            half = Deadline(deadline.seconds_left / 2, deadline.is_chosen, deadline.work_share)
            with Progress("Proofs over every schedule"), half.in_force():
                self._proofs = every_schedule(self._network)
            self._verdict(self._proofs)  # Its searches are remembered.
        return self._proofs

    def _verdict(self, proofs: Possibilities) -> AsynchronousVerdict:
        example = self._fates([proofs.example.states])[0] if proofs.example else None
        if example and example.only_fixed_points is False:
            return AsynchronousVerdict(True, example)
        return AsynchronousVerdict(self._fates.cyclic_attractor, example)

    def result(self) -> Census | SampledCensus:
        """What is known, even if `count` was cut short."""
        stages = self._stages or SampledPipeline(
            self._network, self._markers, None, None, self._run
        )
        found = stages.result(self._fates)
        if self._stand_in and found.certainty == "partial":
            core = self._stand_in.result(self._fates)
            found = core if core.certainty == "exact" else found
        proofs = _with_cycles_of(found, self._proofs)
        return replace(found, every_schedule=proofs, asynchronous=self._verdict(proofs))


def _level_ranges(proofs: Possibilities) -> dict[str, tuple[int, int]]:
    """The lowest and the highest level of each gene that is not ruled out."""
    ranges = {}
    for gene, (verdicts, _) in proofs.genes.items():
        levels = [level for level, verdict in enumerate(verdicts) if verdict is not False]
        ranges[gene] = levels[0], levels[-1]
    return ranges


def _with_cycles_of(found: Census | SampledCensus, proofs: Possibilities) -> Possibilities:
    """The proofs, with what the census itself shows. One of all genes needs no solver."""
    network = found.network
    if isinstance(found, SampledCensus):
        cycles = [one.states for one in found.survival]
        example = Counterexample(cycles[0], read_schedule(network, "parallel")) if cycles else None
        return with_witnesses(proofs, network, cycles, example)
    cycles, example, exhausted = [one.states for one in found.attractors], None, None
    if found.limit_cycles:
        best = min(found.limit_cycles, key=lambda one: intricacy(one.example_schedule))
        example = Counterexample(best.states, best.example_schedule)
    has_all_points = found.fixed_point_count == len(cycles) - len(found.limit_cycles)
    if found.certainty == "exact" and has_all_points:
        moved = found.core.followers_of(found.core.genes) if found.core and example else ()
        exhausted = set(network.free).difference(moved)
    return with_witnesses(proofs, network, cycles, example, exhausted)
