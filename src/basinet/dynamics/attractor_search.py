"""The attractors of one step, by whichever method reaches them."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from basinet.dynamics.circuit.core import Core, core_for_attractors
from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.dynamics.circuit.simulator import CircuitSimulator
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.dynamics.exhaustive.one_schedule import MOST_VARIABLES, visit_all
from basinet.dynamics.limits import MOST_STATES_LISTED, SearchLimitError, SearchLimits
from basinet.dynamics.sat.attractor_collector import AttractorCollector
from basinet.dynamics.sat.unrolling import find_all
from basinet.runtime.arrays import I64, U32, U64
from basinet.runtime.deadline import OutOfTimeError, OutOfWorkError
from basinet.runtime.progress import Progress
from basinet.runtime.run import current_run
from basinet.runtime.task_codec import stored_as

Method = Literal["exhaustive", "sat", "symbolic"]

_QUICKER_THAN_SAT = 20
_MOST_GATE_STATES = 1 << 43
_MOST_COUNTED, _MOST_IF_HOPELESS, _MOST_DIGITS = 1_000_000, 1000, 1 << 29
LIMITS = SearchLimits(attractors=100_000, states=MOST_STATES_LISTED)


@stored_as("Found")
class SearchResult(NamedTuple):
    """Attractors in the order of every result. `cut_by` names the limit, if some may be missing.

    Attractor a has a basin of `basins[a] << doublings` states. `total` counts unlisted ones too.
    """

    method: Method
    cycles: PackedCycles
    cut_by: str | None = None
    total: int | None = None
    basins: I64 | None = None
    doublings: int = 0
    work: float = 0

    @classmethod
    def empty(cls, method: Method, bits: int, cut_by: str | None = "time") -> SearchResult:
        """The result of a search that has no cycle to show."""
        return cls(method, PackedCycles.joined([], bits), cut_by)

    def take(self, indices: I64) -> SearchResult:
        """The result with only these attractors listed."""
        basins = None if self.basins is None else self.basins[indices]
        return self._replace(cycles=self.cycles.take(indices), basins=basins)

    def basin_sizes(self) -> list[int] | list[None]:
        """The number of states in each basin, or None for each if they were not counted."""
        if self.basins is None:
            return [None] * self.cycles.number
        return [basin << self.doublings for basin in self.basins.tolist()]


def limits_for(step: StepCircuit, limit: int | None, *, counting: bool = False) -> SearchLimits:
    """The limits on a search. Where the inputs alone make a list too long, a short one serves."""
    most = _MOST_COUNTED if counting else LIMITS.attractors
    most = limit or (most if step.settings <= most else _MOST_IF_HOPELESS)
    return SearchLimits(most, min(LIMITS.states, _MOST_DIGITS // (step.variables + 1)))


def can_count(core: Core) -> bool:
    """Whether visiting every state is in reach. It depends on the model alone."""
    step = core.step
    return (
        step.settings <= LIMITS.states
        and step.variables <= MOST_VARIABLES
        and len(step.gates) << step.variables <= _MOST_GATE_STATES
    )


def _visit_possible(core: StepCircuit) -> tuple[PackedCycles, U32 | U64]:
    """The attractors, and the number of possible states in the basin of each."""
    if not core.ladders:
        return visit_all(CircuitSimulator(core))
    step, sink = core.with_sink()
    cycles, basins = visit_all(CircuitSimulator(step))
    at_sink = cycles.bounds.searchsorted(np.flatnonzero(cycles.states == sink), "right") - 1
    others = np.delete(np.arange(cycles.number), at_sink)
    return cycles.take(others), basins[others]


def count_basins(core: StepCircuit, limits: SearchLimits) -> SearchResult:
    """Attractors with their basins: all, or the largest of them that the limits allow."""
    cycles, basins = _visit_possible(core)
    total, sizes = cycles.number, basins.astype(np.int64)
    lengths = cycles.lengths()
    if total <= limits.attractors and len(cycles.states) <= limits.states and lengths.all():
        return SearchResult("exhaustive", cycles, None, total, sizes)
    order = np.argsort(-sizes, kind="stable")
    order = order[(lengths[order] > 0) & (lengths[order] <= limits.states)][: limits.attractors]
    order = order[lengths[order].cumsum() <= limits.states]
    cut_by = "attractors" if len(order) == limits.attractors else "states"
    return SearchResult("exhaustive", cycles, cut_by, total, sizes).take(order)


def find_attractors(step: StepCircuit, limits: SearchLimits) -> SearchResult:
    """The attractors without basins, at any size. If time runs out, those found so far."""
    try:
        core = core_for_attractors(step)
    except OutOfTimeError:
        return SearchResult.empty("sat", step.variables)
    return extended(step, core, search_core(core.step, limits))


def search_core(step: StepCircuit, limits: SearchLimits) -> SearchResult:
    """The attractors, in no order, of a step that has no constants."""
    if step.variables > _QUICKER_THAN_SAT:
        return collected(step, limits, find_all)
    try:
        return count_basins(step, limits)._replace(method="sat", basins=None)
    except OutOfTimeError:
        return SearchResult.empty("sat", step.variables)


def collected(
    step: StepCircuit, limits: SearchLimits, search: Callable[[AttractorCollector], None]
) -> SearchResult:
    """The attractors, in no order, that a search collects before it ends or meets a limit."""
    collector: AttractorCollector | None = None
    cut_by = None
    try:
        collector = AttractorCollector(step, limits)
        with Progress(partial(_status, collector)):
            current_run().call(partial(search, collector))
    except SearchLimitError as error:
        cut_by = str(error)
    except OutOfWorkError:
        cut_by = "conflicts"
    except OutOfTimeError:
        cut_by = "time"
    if collector is None:
        return SearchResult.empty("sat", step.variables, cut_by)
    cycles = PackedCycles.joined(list(collector.found), step.variables)
    total = None if cut_by else cycles.number
    return SearchResult("sat", cycles, cut_by, total, work=collector.budget.spent)


def _status(collector: AttractorCollector) -> str:
    return f"Found {collector.count:,} attractors, and searching for more (see --timeout)"


def extended(
    step: StepCircuit, core: Core, found: SearchResult, simulator: CircuitSimulator | None = None
) -> SearchResult:
    """A core's attractors as those of the whole step, whose `simulator` may be at hand."""
    states = found.cycles.states
    if core.kept != tuple(range(step.variables)):
        places = {**core.constants, **{at: 2 * new for new, at in enumerate(core.kept, start=1)}}
        outputs = tuple(places.get(at, 0) for at in range(step.variables))
        states = CircuitSimulator(StepCircuit(len(core.kept), (), outputs)).advance(states)
    if core.depth or len(step.outputs) < step.variables:
        states = (simulator or CircuitSimulator(step)).advance(states, core.depth)
    cycles, order = PackedCycles(states, found.cycles.bounds).canonical()
    if found.basins is None:
        return found._replace(cycles=cycles)
    doublings = step.variables - len(core.kept) - len(core.constants)
    return found._replace(cycles=cycles, basins=found.basins[order], doublings=doublings)
