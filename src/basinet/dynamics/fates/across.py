"""Random runs in each of many networks."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from basinet.dynamics.diagrams.rule_diagrams import RuleDiagrams
from basinet.dynamics.fates.chain import MarkovChain
from basinet.dynamics.fates.sampling import Counts, Grid, Sample
from basinet.dynamics.fates.settling import Tally
from basinet.dynamics.fates.starts import StartDistribution
from basinet.model.condition import Condition
from basinet.model.network import Network
from basinet.model.networks import Networks
from basinet.model.priorities import Priorities
from basinet.model.settings import Settings
from basinet.runtime.arrays import F64, I64
from basinet.runtime.deadline import work_limit
from basinet.runtime.executor import in_order
from basinet.runtime.progress import tracked
from basinet.runtime.run import current_run

_WORK_PER_NETWORK, _PILOT_NETWORKS = 1.0, 5


@dataclass(frozen=True)
class RunPlan:
    """How the runs go, in whichever network."""

    conditions: Mapping[str, Condition]
    start: Settings | None
    priorities: Priorities | None
    runs: int
    until: float | None

    def sample(self, network: Network, seed: int) -> Sample:
        rules = RuleDiagrams.of(network, [one.rule for one in self.conditions.values()])
        distribution = StartDistribution.of(rules, self.start)
        return Sample(MarkovChain.of(rules, self.priorities), distribution, seed)

    def grid(self, sample: Sample) -> Grid:
        """The times at which to record the course of a network's runs."""
        return sample.default_grid() if self.until is None else Grid.up_to(sample.chain, self.until)

    def follow(self, sample: Sample, grid: Grid, work: float) -> None:
        """Make the runs: up to `until`, or else into attractors with about so much work."""
        if self.until is None:
            sample.run_to_attractors(self.runs, work_limit(work), grid)
        else:
            sample.run_until(self.runs, grid)


class NetworkRuns(NamedTuple):
    """The runs of each network that was done.

    Their course is summed in `pooled`, and `squares` sums the square of each network's.
    """

    pooled: Counts
    tallies: tuple[Tally, ...]
    squares: F64


class RunsAcross:
    """The networks done so far. They count in order, so a deadline cannot favour quick ones."""

    def __init__(self, networks: Networks, plan: RunPlan) -> None:
        self._networks, self._plan = networks, plan
        self._tallies: list[Tally] = []
        self._sums, self._squares = Counts.empty(), np.zeros((0, 0))

    def run(self) -> None:
        plan, size = self._plan, len(self._networks)
        pilots = [plan.sample(one, current_run().seed) for one in self._networks[:_PILOT_NETWORKS]]
        grid = max(map(plan.grid, pilots), key=lambda one: one.stop)
        self._squares = np.zeros((len(grid.times), pilots[0].chain.width))
        course = self._squares.astype(np.int64)
        self._sums = Counts(pilots[0].chain.rules.bits, self._sums.tally, grid.times, course)
        task = partial(_runs_of, self._networks, plan, grid)
        results = current_run().distribute("runs", task, range(size))
        for tally, own in in_order(tracked(results, "Networks", size)):
            self._tallies.append(tally)
            course += own
            self._squares += np.square(own, dtype=float)

    def done(self) -> NetworkRuns:
        if not self._tallies:
            return NetworkRuns(Counts.empty(), (), np.zeros((0, 0)))
        columns = zip(*(vars(tally).values() for tally in self._tallies), strict=True)
        pooled = self._sums._replace(tally=Tally(*map(sum, columns)))  # type: ignore[arg-type]
        return NetworkRuns(pooled, tuple(self._tallies), self._squares)


def _runs_of(networks: Networks, plan: RunPlan, grid: Grid, number: int) -> tuple[Tally, I64]:
    """Each network has its own random numbers, so that their noise averages out."""
    (seed,) = np.random.SeedSequence([current_run().seed, number]).generate_state(1, np.uint64)
    sample = plan.sample(networks[number], int(seed))
    plan.follow(sample, grid, _WORK_PER_NETWORK)
    counts = sample.counts()
    return counts.tally, counts.course
