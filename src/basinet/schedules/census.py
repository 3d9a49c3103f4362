"""The attractors of every deterministic update schedule."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

from basinet.dynamics.attractors import search
from basinet.dynamics.basins import ScheduleSolver
from basinet.dynamics.packed import Cycles
from basinet.dynamics.space import StateSpace
from basinet.errors import InputError, check_seed
from basinet.model.network import Network
from basinet.model.schedule import read_schedule
from basinet.model.settings import Settings, clamp, split_names
from basinet.runtime.memory import collector_paused
from basinet.runtime.progress import Progress
from basinet.runtime.workers import OutOfTimeError, Workers
from basinet.schedules import plan
from basinet.schedules.census_result import Census
from basinet.schedules.classes import Classes, Shard, fewest_blocks, most_rows
from basinet.schedules.findings import Findings
from basinet.schedules.likeness import labellers
from basinet.schedules.seen import SeenMaps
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
    check_seed(seed)
    workers = Workers(jobs, timeout)
    run = _Run(StateSpace(network), marker_genes, exact=exact)
    with suppress(OutOfTimeError), workers:
        run.count(workers, seed, progress=progress)
    with collector_paused():
        findings = Findings(run.space, run.graph.held, run.tally, progress=progress)
        return findings.census(run.parallel, run.labels, marker_genes, seed)


class _Run:
    """One census. `parallel` and `tally` hold what is known, even if `count` is cut short."""

    def __init__(self, space: StateSpace, markers: Sequence[str], *, exact: bool) -> None:
        self.space, self._exact = space, exact
        self.graph, self._size = plan.size_up(space, exact=exact)
        self.labels = labellers(space.inputs, [space.bit[gene] for gene in markers])
        self.tally = Tally(Limbs(self.graph, most_rows(plan.LARGEST_SHARD)))
        self.parallel = Cycles.from_keys([])

    def count(self, workers: Workers, seed: int, *, progress: bool) -> None:
        space, graph = self.space, self.graph
        schedule = read_schedule(space.network, "parallel")
        self.parallel, _ = search(space, schedule, workers)
        solver = ScheduleSolver(space.step_table(schedule, workers, None), graph.read_by, seed)
        shard_size = workers.call(
            lambda: plan.shard_size(
                space, graph, self._size, solver, workers.jobs, exact=self._exact
            )
        )
        classes = workers.call(partial(Classes, graph))
        solve = partial(self._solve, classes, solver, SeenMaps(self._size.core))
        with Progress("Census", self._size.core, shown=progress) as shown:
            for summary in filter(None, workers.map(solve, classes.shards(shard_size))):
                self.tally.add(summary)
                shown.advance(summary.rows)

    def _solve(
        self, classes: Classes, solver: ScheduleSolver, seen: SeenMaps, shard: Shard
    ) -> Summary | None:
        graph, fine = self.graph, classes.rows(shard)
        if not len(fine):
            return None
        coarse = fewest_blocks(graph, fine)
        solved = solver.solve(fine, coarse)
        is_new_map = seen.add(solved.fingerprints)
        weights = self.tally.limbs.split(
            schedules_in(graph, fine), classes_in(graph, fine), is_new_map
        )
        return summarise(shard.number, solved, weights, coarse, self.labels)


def _read_markers(network: Network, markers: str | Iterable[str]) -> tuple[str, ...]:
    genes = tuple(network.check_gene(name) for name in split_names(markers))
    for gene in genes:
        if genes.count(gene) > 1:
            raise InputError(f"the markers name {gene} more than once")
        if gene in network.fixed:
            raise InputError(f"the marker {gene} is clamped, so it can never switch on")
    return genes
