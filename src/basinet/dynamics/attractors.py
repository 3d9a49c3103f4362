"""Every attractor of one schedule, with its basin where that can be counted or estimated."""

import numpy as np

from basinet.api import public
from basinet.dynamics.asynchronous.aeon import AsyncAttractors, search_async
from basinet.dynamics.attractor_search import (
    SearchResult,
    can_count,
    count_basins,
    find_attractors,
    limits_for,
)
from basinet.dynamics.attractors_result import Attractors
from basinet.dynamics.basin_sampling import check_samples, hits_of, sample_ends
from basinet.dynamics.circuit.core import core_for_basins
from basinet.dynamics.circuit.packed_cycles import PackedCycles
from basinet.dynamics.circuit.simulator import CircuitSimulator
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.dynamics.limits import SearchLimits
from basinet.errors import (
    InputError,
    TooLargeError,
    check_at_least,
    check_choice,
)
from basinet.model.intervention import Settings, clamp
from basinet.model.network import Network
from basinet.model.update_scheme import ScheduleLike, read_schedule
from basinet.runtime.progress import Progress
from basinet.runtime.run import Run

METHODS = ("auto", "exhaustive", "sat")


@public
def attractors(
    network: Network,
    *,
    schedule: ScheduleLike = "parallel",
    fix: Settings | None = None,
    inputs: int | None = None,
    method: str = "auto",
    samples: int | None = None,
    limit: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    timeout: float | None = None,
    progress: bool = False,
) -> Attractors | AsyncAttractors:
    """Find all attractors, sorted by length and then by first state, but list at most `limit`.

    The `exhaustive` method counts basins. Beyond its reach, `sat` finds the attractors alone, and
    `samples` random states estimate their basins. `schedule="async"` needs the extra `async`.

    >>> from basinet import load
    >>> [(a.length, a.basin) for a in attractors(load("mammalian")).attractors]
    [(1, 512), (7, 512)]
    """
    network = clamp(network, fix, inputs)
    _check(method, samples, limit)
    run = Run(seed=seed, jobs=jobs, timeout=timeout, progress=progress)
    if isinstance(schedule, str) and schedule.strip().lower() in ("async", "asynchronous"):
        if method != "auto" or samples:
            raise InputError("--method and --samples are for deterministic schedules, not async")
        return search_async(network, limit, run)
    order = read_schedule(network, schedule)
    found = SearchResult("sat", PackedCycles.joined([], len(network.free)), "time")
    ends, held = None, 0
    with run:
        step = StepCircuit.of(network, order)
        held = len(step.held)
        counted = None
        if method != "sat":
            found = found._replace(method="exhaustive")
            counted = _count(step, method, limits_for(step, limit, counting=True))
        if counted is None:
            found = found._replace(method="sat")
            if samples:  # First, so that a search that runs out of time still has them.
                with Progress(f"Following {samples:,} random states"):
                    random = np.random.default_rng(seed)
                    ends = sample_ends(CircuitSimulator(step), samples, random)
        found = counted or find_attractors(step, limits_for(step, limit))
    return Attractors(
        network=network,
        certainty="partial" if found.cut_by else "exact" if ends is None else "sampled",
        options={"schedule": str(order), "method": method, "samples": samples, "limit": limit},
        seed=None if ends is None else seed,
        schedule=order,
        found=found,
        at_least=max(found.total or found.cycles.number, 1 << held),
        samples=None if ends is None else samples,
        hits=None if ends is None else hits_of(found.cycles, ends),
        unsettled=0 if ends is None else (samples or 0) - ends.total(),
    )


def _check(method: str, samples: int | None, limit: int | None) -> None:
    check_choice(method, "a method", METHODS)
    check_at_least("limit", limit, 1)
    check_samples(samples)


def _count(step: StepCircuit, method: str, limits: SearchLimits) -> SearchResult | None:
    """Visit every state, or leave the step to the other method."""
    core = core_for_basins(step)
    try:
        if not can_count(core):
            raise TooLargeError(
                f"{core.step.variables:,} genes, {len(core.step.held)} of them "
                "inputs, feed the network's loops. That is too many states or attractors to visit "
                "them all. Clamp some genes with --fix or --inputs, or use --method sat"
            )
        return count_basins(step, core, limits)
    except TooLargeError:
        if method == "exhaustive":
            raise
        return None
