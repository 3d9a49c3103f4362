"""Decide, from the model alone, whether a census can finish and how to split it."""

import math
from collections.abc import Sequence
from decimal import Decimal
from statistics import median
from typing import NamedTuple

import numpy as np

from basinet.dynamics import limits
from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.dynamics.exhaustive.many_schedules_kernels import FEWEST_TO_POOL, MOST_BLOCKS_UNPOOLED
from basinet.errors import TooLargeError
from basinet.model.rules.influence import MOST_TABULATED
from basinet.model.state_space import StateSpace
from basinet.runtime.memory import require_memory
from basinet.runtime.progress import duration
from basinet.schedules.census.exact.class_count_estimate import (
    MOST_GENES_ESTIMATED,
    estimate_classes,
)
from basinet.schedules.census.exact.class_sizes import counting_work
from basinet.schedules.census.exact.class_solver import ClassSolver
from basinet.schedules.census.exact.fingerprints import bytes_for
from basinet.schedules.interaction_graph import InteractionGraph

MOST_GENES = 22
"""A multi-valued gene counts once for each of its bits, since the tables are indexed by bits."""

MOST_WORK, MOST_BYTES = 1800, 8e9
_ADVICE = "Clamp some genes with --fix or --inputs, or lift the limit with --exact"

# Rough costs, in units of work. Being fixed, they give every machine the same verdict.
_PER_CLASS, _PER_IMAGE_STATE, _PER_TERM, _PER_LABELLING = 4e-7, 1.2e-8, 1e-9, 1e-8
_PER_ATTRACTOR = 3e-8

_BYTES_PER_IMAGE_STATE, _BYTES_PER_STATE = 24, 80
_SHORTEST_SHARD, _LONGEST_SHARD = 0.02, 0.25
_FEWEST_SHARDS, _SMALLEST_SHARE = 16, 4096
_LONGEST_TASK, _FEWEST_TASKS = 0.5, 128
LARGEST_SHARD = 16_000


class CensusBudget(NamedTuple):
    """What an exact census may cost.

    A `forced` census has no limit on work or maps. On a cluster the workers hold the maps, and
    a core needs none.
    """

    forced: bool
    holds_maps: bool
    most_work: float = math.inf  # a tighter limit than the usual one


class Sharding(NamedTuple):
    """How the classes are split into shards, and the shards into tasks."""

    shard_size: int
    shards_per_task: int
    work: float = 0  # estimated, for the whole census


class CostPlan:
    """The estimated size and cost of a model's exact census.

    Making one refuses, before any state is visited, a model with too many genes or classes.
    Its schedules are counted among `all_genes`, which are more than its own if it is a core.
    """

    def __init__(self, space: StateSpace, all_genes: int, budget: CensusBudget) -> None:
        self._space, self._all_genes, self._budget = space, all_genes, budget
        network, genes = space.network, len(space.bit)
        # The asymptotic count is good to many digits, and needs no integer with thousands of them.
        log_schedules = math.lgamma(genes + 1) - math.log(2) - (genes + 1) * math.log(math.log(2))
        schedules = _roughly(log_schedules / math.log(10))
        self._size = f"{network.name} has {genes:,} free genes and {schedules} schedules"
        rules = network.rules.values()
        widest = max((sum(map(network.max_level, rule.regulators)) for rule in rules), default=0)
        self._check_genes(MOST_GENES if widest > MOST_TABULATED else MOST_GENES_ESTIMATED)
        self.graph = InteractionGraph(network)
        self.classes = estimate_classes(self.graph, probes=256)
        if self.classes.core > 1e6:  # Large enough to afford a closer look.
            self.classes = estimate_classes(self.graph, probes=8192)
        self._size += f", in about {_roughly(math.log10(self.classes.all))} classes"
        self._check_genes(MOST_GENES)
        self._check_cost(_PER_CLASS, 0)

    def split(self, solver: ClassSolver, jobs: int) -> Sharding:
        """Try a few schedules, refuse if the rest would cost too much, and size shards by them."""
        states, classes = self._space.network.state_count, self.classes
        require_memory(_BYTES_PER_STATE * (self._space.size + states * jobs), "the census")
        trials = (self._try(solver, pieces) for pieces in classes.typical)
        costs, image_states, cycles = zip(*trials, strict=True)
        work = float(np.mean(costs))
        thread_bytes = _BYTES_PER_IMAGE_STATE * max(image_states) + _BYTES_PER_STATE * states
        self._check_cost(work, jobs * thread_bytes)
        self._check_list(solver, cycles)
        # A shard starts from the whole state space, and should run long enough to repay that.
        target = min(max(_SHORTEST_SHARD, 20 * _PER_IMAGE_STATE * states), _LONGEST_SHARD)
        per_class = work + _PER_LABELLING * classes.all / classes.core
        even_share = max(_SMALLEST_SHARE, classes.core / _FEWEST_SHARDS)
        size = max(1, int(min(target / per_class, even_share, LARGEST_SHARD)))
        # Each task costs a cluster some messages, and a checkpoint a file.
        per_task = min(_LONGEST_TASK / per_class, classes.core / _FEWEST_TASKS)
        return Sharding(size, max(1, int(per_task / size)), per_class * classes.core)

    def _try(self, solver: ClassSolver, pieces: list[int]) -> tuple[float, int, PackedCycles]:
        """One class's cost, about how many states it holds in memory, and its limit cycles."""
        # The fork at the end of these copies measures their image.
        copies = np.array([[*pieces, 0]] * FEWEST_TO_POOL, np.uint32)
        solved = solver.solve(copies, copies)
        cycles, points = solved.cycles.take(np.arange(solved.firsts[1])), len(solved.points)
        limits.refuse_long_list(points + len(cycles.states), points + cycles.number)
        work = (
            _PER_CLASS
            + _PER_IMAGE_STATE * int(solved.image_sizes[len(pieces)])
            + _PER_TERM * counting_work(self.graph, copies, self._all_genes)
            + _PER_ATTRACTOR * (points + cycles.number)
        )
        return work, MOST_BLOCKS_UNPOOLED * int(solved.image_sizes.sum()), cycles

    def _check_list(self, solver: ClassSolver, typical: Sequence[PackedCycles]) -> None:
        """Refuse now if the cycles of a few classes show that those of all are too many to list.

        Each cycle is divided among the classes that may have it, so that it counts once. The median
        errs low, as a few classes have most states. A forced census goes on until it is sure.
        """
        classes, most = self.classes.core, limits.MOST_STATES_LISTED
        if self._budget.forced or classes * median(len(one.states) for one in typical) <= most:
            return
        shares = (float((one.lengths() / solver.most_classes_with(one)).sum()) for one in typical)
        if (states := classes * median(shares)) > most:
            raise TooLargeError(
                f"{self._size}. Their cycles would hold about {_roughly(math.log10(states))} "
                f"states, and a list is limited to {most:,}. "
                "Clamp some genes with --fix or --inputs"
            )

    def _check_genes(self, most: int) -> None:
        if (bits := len(self._space.lowest_first)) > most:
            counted = f", counting each once for every level above its lowest, which makes {bits:,}"
            raise TooLargeError(
                f"{self._size}. An exact census is limited to {MOST_GENES} free genes"
                f"{counted if self._space.ladders else ''}. "
                "Clamp some with --fix or --inputs"
            )

    def _check_cost(self, per_class: float, working_bytes: int) -> None:
        size, budget = self._size, self._budget
        work = self.classes.core * per_class + self.classes.all * _PER_LABELLING
        if work > (most := min(budget.most_work, MOST_WORK)) and not budget.forced:
            raise TooLargeError(
                f"{size}. An exact census would take roughly {duration(work)} or more on one core, "
                f"and the limit is {duration(most)}. {_ADVICE}"
            )
        if (maps := bytes_for(self.classes.core)) > MOST_BYTES and not budget.forced:
            raise TooLargeError(
                f"{size}. An exact census could need {maps / 1e9:,.0f} GB of memory, and the limit "
                f"is {MOST_BYTES / 1e9:.0f} GB. {_ADVICE}"
            )
        require_memory(
            working_bytes + (maps if budget.holds_maps else 0),
            f"{size}. Its census",
            "Clamp some genes with --fix or --inputs, or use --samples or --cluster",
        )


def _roughly(log10: float) -> str:
    rounded = Decimal(10) ** Decimal(log10)
    return f"{rounded:.1e}".replace("e+", "e") if log10 > 6 else f"{rounded:,.0f}"
