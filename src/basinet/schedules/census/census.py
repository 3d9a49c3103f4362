"""The attractors of every deterministic update schedule."""

from collections.abc import Iterable
from typing import Any

from basinet.api import public
from basinet.errors import InputError, TooLargeError
from basinet.model.network import Network
from basinet.model.settings import Cuts, Settings, clamp, split_names
from basinet.runtime.run import Folder, Run
from basinet.schedules.census.exact.cost_plan import CensusBudget
from basinet.schedules.census.exact.pipeline import ExactPipeline
from basinet.schedules.census.exact.result import Census
from basinet.schedules.census.pipeline import CensusPipeline
from basinet.schedules.census.sampled.result import SampledCensus
from basinet.schedules.random_schedules import check_schedule_count


@public
def census(
    network: Network,
    *,
    fix: Settings | None = None,
    cut: Cuts | None = None,
    inputs: int | None = None,
    markers: str | Iterable[str] = (),
    exact: bool = False,
    core: bool = False,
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

    Of a large model only the core is solved, without the genes that end up constant or only
    follow. If that is too large as well, the model gets a uniform sample of schedules. `exact`
    insists on all of them, and `samples` on so many. At any size, `every_schedule` in the result
    tells what is possible at all. `markers` are genes that should switch on in the given order.
    After `timeout` seconds, what is solved so far is a partial result.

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
    network = clamp(network, fix, inputs, cut)
    marker_genes = read_markers(network, markers)
    check_schedule_count(samples)
    if samples and (exact or core):
        other = "--exact" if exact else "--core"
        raise InputError(f"a census is either {other} or from --samples, not both")
    return take_census(network, marker_genes, run, samples, forced=exact, only_core=core)


def take_census(
    network: Network,
    markers: tuple[str, ...],
    run: Run,
    samples: int | None = None,
    *,
    forced: bool = False,
    only_core: bool = False,
    brief: bool = False,
) -> Census | SampledCensus:
    """The work of `census`. If `brief`, a large sample leaves out the moves of one gene."""
    pipeline = CensusPipeline(network, markers, run, samples, forced=forced, only_core=only_core)
    with run:
        run.connect("census", network.digest, {"markers": markers, "samples": samples})
        pipeline.count(brief=brief)
    with Run(progress=run.shows_progress).as_current():  # Results are listed even if time is up.
        return pipeline.result()


def is_within(network: Network, most_work: float) -> bool:
    """Whether a census of all genes is estimated to need no more work, from the model alone."""
    try:
        with Run(jobs=1) as run:
            work = ExactPipeline(network, (), run, CensusBudget(False, False, most_work)).split.work
    except TooLargeError:
        return False
    return work <= most_work


def read_markers(network: Network, markers: str | Iterable[str]) -> tuple[str, ...]:
    """The marker genes, which must be distinct, and free to leave level 0."""
    genes = tuple(network.check_gene(name) for name in split_names(markers))
    for gene in genes:
        if genes.count(gene) > 1:
            raise InputError(f"the markers name {gene} more than once")
        if gene in network.fixed_bits:
            raise InputError(f"the marker {gene} is clamped, so it can never switch on")
    return genes
