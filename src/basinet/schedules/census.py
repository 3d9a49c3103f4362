"""The attractors of every deterministic update schedule."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from basinet.dynamics.attractors import search
from basinet.dynamics.basins import ScheduleSolver
from basinet.dynamics.packed import Cycles
from basinet.dynamics.space import StateSpace
from basinet.errors import InputError
from basinet.model.network import Network
from basinet.model.schedule import read_schedule
from basinet.model.settings import Settings, clamp, split_names
from basinet.runtime.progress import Progress
from basinet.runtime.workers import OutOfTimeError, Workers
from basinet.schedules import plan
from basinet.schedules.census_result import Census
from basinet.schedules.classes import Classes, Shard, fewest_blocks, most_rows
from basinet.schedules.findings import Findings
from basinet.schedules.graph import Interactions
from basinet.schedules.likeness import Labeller, labellers
from basinet.schedules.seen import SeenMaps
from basinet.schedules.size import Estimate
from basinet.schedules.summary import Summary, summarise
from basinet.schedules.tally import Tally
from basinet.schedules.units import Limbs
from basinet.schedules.weights import classes_in, schedules_in


def census(
    network: Network,
    *,
    fix: Settings | None = None,
    inputs: int | None = None,
    markers: str | Iterable[str] = (),
    exact: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    timeout: float | None = None,
    progress: bool = False,
) -> Census:
    """Count the attractors of every schedule, and ask whether the parallel cycles survive.

    `markers` are genes that should switch on in the given order. `exact` lifts the limit on
    the estimated time. `seed` picks the fingerprints that tell maps apart, and no count
    depends on it. After `timeout` seconds, the classes solved so far are a partial result.

    >>> from basinet import load
    >>> cycle = census(load("mammalian")).survival[0]
    >>> cycle.identical.schedules, cycle.same_genes.schedules
    (1076, 102247563)
    """
    network = clamp(network, fix, inputs)
    marker_genes = _read_markers(network, markers)
    if seed < 0:
        raise InputError(f"seed must be 0 or more, not {seed}")
    space = StateSpace(network)
    graph, size = plan.size_up(space, exact=exact)
    input_mask = space.mask(gene for gene in network.inputs if gene in space.bit)
    labels = labellers(input_mask, [space.bit[gene] for gene in marker_genes])
    limbs = Limbs(graph, most_rows(plan.LARGEST_SHARD))
    tally, parallel = Tally(limbs), Cycles.from_keys([])
    with suppress(OutOfTimeError), Workers(jobs, timeout) as workers:
        schedule = read_schedule(network, "parallel")
        parallel, _ = search(space, schedule, workers)
        solver = ScheduleSolver(space.step_table(schedule, workers, None), graph.read_by, seed)
        shard_size = plan.shard_size(space, graph, size, solver, jobs=workers.jobs, exact=exact)
        with Progress("Census", size.core, shown=progress) as shown:
            for summary in _summaries(graph, size, shard_size, solver, limbs, labels, workers):
                tally.add(summary)
                shown.advance(summary.rows)
    return Findings(space, graph.held, input_mask, tally).census(
        parallel, labels, marker_genes, seed
    )


def _summaries(
    graph: Interactions,
    size: Estimate,
    shard_size: int,
    solver: ScheduleSolver,
    limbs: Limbs,
    labels: Mapping[str, Labeller],
    workers: Workers,
) -> Iterator[Summary]:
    classes, seen = Classes(graph), SeenMaps(size.core)

    def solve(shard: Shard) -> Summary | None:
        fine = classes.rows(shard)
        if not len(fine):
            return None
        coarse = fewest_blocks(graph, fine)
        solved = solver.solve(fine, coarse)
        is_new_map = seen.add(solved.fingerprints)
        weights = limbs.split(schedules_in(graph, fine), classes_in(graph, fine), is_new_map)
        return summarise(shard.number, solved, weights, coarse, labels)

    return filter(None, workers.map(solve, classes.shards(shard_size)))


def _read_markers(network: Network, markers: str | Iterable[str]) -> tuple[str, ...]:
    genes = tuple(network.check_gene(name) for name in split_names(markers))
    for gene in genes:
        if genes.count(gene) > 1:
            raise InputError(f"the markers name {gene} more than once")
        if gene in network.fixed:
            raise InputError(f"the marker {gene} is clamped, so it can never switch on")
    return genes
