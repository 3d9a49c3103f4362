"""The attractors of every deterministic update schedule."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from basinet.errors import InputError, LowMemoryError, TooLargeError, check_seed, explaining_memory
from basinet.model.intervention import Settings, clamp, split_names
from basinet.model.network import Network
from basinet.runtime.deadline import Deadline
from basinet.runtime.farm import Farm, Folder
from basinet.runtime.workers import OutOfTimeError
from basinet.schedules.census.exact.cost_plan import CensusBudget
from basinet.schedules.census.exact.pipeline import ExactPipeline
from basinet.schedules.census.exact.result import Census
from basinet.schedules.census.sampled.pipeline import SampledPipeline
from basinet.schedules.census.sampled.result import SampledCensus
from basinet.schedules.random_schedules import check_schedule_count


@explaining_memory()
def census(
    network: Network,
    *,
    fix: Settings | None = None,
    inputs: int | None = None,
    markers: str | Iterable[str] = (),
    exact: bool = False,
    samples: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    timeout: float | None = None,
    cluster: str | None = None,
    client: Any = None,
    checkpoint: Folder | None = None,
    progress: bool = False,
) -> Census | SampledCensus:
    """Count the attractors of every schedule, and ask whether the parallel cycles survive.

    A model that is too large for that gets a uniform sample of schedules. `exact` insists on all
    of them, and `samples` on so many. `markers` are genes that should switch on in the given
    order. After `timeout` seconds, what is solved so far is a partial result.

    >>> from basinet import load
    >>> cycle = census(load("mammalian")).survival[0]
    >>> cycle.identical.schedules, cycle.same_genes.schedules
    (1076, 102247563)
    """
    network = clamp(network, fix, inputs)
    marker_genes = read_markers(network, markers)
    check_seed(seed)
    check_schedule_count(samples)
    if exact and samples:
        raise InputError("a census is either --exact or from --samples, not both")
    with Farm(jobs, timeout, cluster, client, checkpoint) as farm:
        farm.open("census", network.digest, {"markers": marker_genes, "samples": samples}, seed)
        run = (
            _exact_run(network, marker_genes, seed, farm, exact, progress) if not samples else None
        )
        if not isinstance(run, ExactPipeline):
            run = SampledPipeline(network, marker_genes, samples, run, seed, farm)
            with suppress(OutOfTimeError):
                run.count(progress=progress)
    return run.result(progress=progress) if isinstance(run, ExactPipeline) else run.result()


def is_within(network: Network, core_seconds: float) -> bool:
    """Whether an exact census is estimated to take no longer. It depends on the model alone."""
    with suppress(TooLargeError), Farm(jobs=1) as farm:
        ExactPipeline(network, (), 0, farm, CensusBudget(False, False, core_seconds)).split()
        return True
    return False


def _exact_run(
    network: Network, markers: tuple[str, ...], seed: int, farm: Farm, exact: bool, progress: bool
) -> ExactPipeline | str:
    """The exact census as far as time allows, or the reason why it is out of reach."""
    budget = CensusBudget(forced=exact, holds_maps=not farm.is_remote)
    try:
        with Deadline().in_force():  # Sizing is quick, and picks the kind of result.
            run = ExactPipeline(network, markers, seed, farm, budget)
        with suppress(OutOfTimeError):
            run.count(progress=progress)
    except TooLargeError as error:
        if exact or isinstance(error, LowMemoryError):  # That depends on the machine.
            raise
        return str(error)
    return run


def read_markers(network: Network, markers: str | Iterable[str]) -> tuple[str, ...]:
    genes = tuple(network.check_gene(name) for name in split_names(markers))
    for gene in genes:
        if genes.count(gene) > 1:
            raise InputError(f"the markers name {gene} more than once")
        if gene in network.fixed:
            raise InputError(f"the marker {gene} is clamped, so it can never switch on")
    return genes
