"""The attractors of every deterministic update schedule."""

from collections.abc import Iterable
from typing import Any

from basinet.api import public
from basinet.errors import InputError, LowMemoryError, TooLargeError
from basinet.model.network import Network
from basinet.model.settings import Settings, clamp, split_names
from basinet.runtime.deadline import Deadline
from basinet.runtime.run import Folder, Run
from basinet.schedules.census.exact.cost_plan import CensusBudget
from basinet.schedules.census.exact.pipeline import ExactPipeline
from basinet.schedules.census.exact.result import Census
from basinet.schedules.census.sampled.pipeline import SampledPipeline
from basinet.schedules.census.sampled.result import SampledCensus
from basinet.schedules.random_schedules import check_schedule_count


@public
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

    Returns
    -------
    Census or SampledCensus
        Exact counts of schedules, or else shares of a sample with their 95% intervals.

    Examples
    --------
    >>> from basinet import load
    >>> cycle = census(load("mammalian")).survival[0]
    >>> cycle.identical.schedules, cycle.same_genes.schedules
    (1076, 102247563)
    """
    run = Run(
        seed=seed,
        jobs=jobs,
        timeout=timeout,
        progress=progress,
        cluster=cluster,
        client=client,
        checkpoint=checkpoint,
    )
    network = clamp(network, fix, inputs)
    marker_genes = read_markers(network, markers)
    check_schedule_count(samples)
    if exact and samples:
        raise InputError("a census is either --exact or from --samples, not both")
    pipeline: ExactPipeline | SampledPipeline
    with run:
        run.connect("census", network.digest, {"markers": marker_genes, "samples": samples})
        reason = None
        try:
            if not samples:
                budget = CensusBudget(forced=exact, holds_maps=run.cluster is None)
                with Deadline().in_force():  # Sizing is quick, and picks the kind of result.
                    pipeline = ExactPipeline(network, marker_genes, run, budget)
                pipeline.count()
        except TooLargeError as error:
            if exact or isinstance(error, LowMemoryError):  # That depends on the machine.
                raise
            reason = str(error)
        if samples or reason:
            pipeline = SampledPipeline(network, marker_genes, samples, reason, run)
            pipeline.count()
    with Run(progress=progress).as_current():  # What was found is listed even if time is up.
        return pipeline.result()


def is_within(network: Network, most_work: float) -> bool:
    """Whether an exact census is estimated to need no more work, from the model alone."""
    try:
        ExactPipeline(network, (), Run(jobs=1), CensusBudget(False, False, most_work)).split()
    except TooLargeError:
        return False
    return True


def read_markers(network: Network, markers: str | Iterable[str]) -> tuple[str, ...]:
    """The marker genes, which must be distinct, and free to leave level 0."""
    genes = tuple(network.check_gene(name) for name in split_names(markers))
    for gene in genes:
        if genes.count(gene) > 1:
            raise InputError(f"the markers name {gene} more than once")
        if gene in network.fixed_bits:
            raise InputError(f"the marker {gene} is clamped, so it can never switch on")
    return genes
