"""Rule out a kind of cycle for each of several conditions, by one search that shares its lemmas."""

from collections.abc import Sequence
from contextlib import suppress
from math import inf

import numpy as np

from basinet.dynamics.diagrams.diagram_kernels import OFF
from basinet.dynamics.diagrams.rule_diagrams import RuleDiagrams
from basinet.dynamics.every_schedule.arc_order import ArcOrder
from basinet.dynamics.every_schedule.cycle_search import SOUGHT, Kind, looks_like
from basinet.dynamics.every_schedule.search import Search
from basinet.dynamics.every_schedule.simulation import Simulator
from basinet.dynamics.every_schedule.unrolling import Unrolling
from basinet.errors import TooLargeError
from basinet.runtime.arrays import I32
from basinet.runtime.budget import Budget
from basinet.runtime.deadline import OutOfWorkError

_NOTHING = np.zeros_like(SOUGHT["moving"])


def ruled_out(
    rules: RuleDiagrams, kinds: Sequence[Kind], blocks: I32 | None, budget: Budget
) -> list[bool]:
    """For each condition, whether it is proven that no cycle is of its kind.

    That is under the schedule in `blocks`, or else under every one. False proves nothing.
    """
    left = dict(enumerate(kinds, start=len(rules.bits)))
    proven: set[int] = set()
    simulator = Simulator(rules, _NOTHING, rules.subspace(), blocks, budget)
    with (
        suppress(OutOfWorkError, TooLargeError),
        Unrolling(ArcOrder(rules), blocks, budget) as path,
    ):
        next(_JointSearch(path, simulator, left, proven).witnesses(), None)
    return [rule in proven for rule in range(len(rules.bits), len(rules.arrays.roots))]


class _JointSearch(Search):
    """Moves each condition that is `left` to the `proven`, once no path looks like its kind."""

    exhausts_from = inf  # The simulator seeks nothing, so its silence clears no schedule.

    def __init__(
        self, unrolling: Unrolling, simulator: Simulator, left: dict[int, Kind], proven: set[int]
    ) -> None:
        super().__init__(unrolling, simulator)
        self._left, self._proven = left, proven

    def doubts(self) -> list[list[int]]:
        """None is worth a replay, since refutations are left to each claim's own search."""
        return []

    def any_doubt(self) -> bool | None:
        unrolling, has_path = self.unrolling, None
        for rule, kind in list(self._left.items()):
            if kind == "ever_false" and self.simulator.seen[rule] & OFF:
                del self._left[rule]
            elif solved := unrolling.solve([looks_like(unrolling, kind, rule)], self.conflicts):
                has_path = True
            elif solved is False:
                self._proven.add(rule)
                del self._left[rule]
        return has_path if self._left else False
