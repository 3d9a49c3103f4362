"""Random walks on one set of rules, and the search for candidate states that is built on them."""

from collections.abc import Iterator

import numpy as np

from basinet.dynamics.asynchronous import candidate_kernels, walk_kernels
from basinet.dynamics.asynchronous.candidate_kernels import DEPTH, SPACE, Tree
from basinet.dynamics.asynchronous.focus_kernels import FIXED_POINTS, NOTHING, Focus, find_signs
from basinet.dynamics.asynchronous.walk_kernels import STEPS, Walker
from basinet.dynamics.diagrams.diagram_kernels import FREE, OFF
from basinet.dynamics.diagrams.rule_diagrams import RuleDiagrams
from basinet.runtime.arrays import I32, U8, Flags
from basinet.runtime.budget import Budget
from basinet.runtime.deadline import check_cancelled

PATIENCE = 12
"""The sweeps for which a subspace walks without fixing a bit, before the search branches."""
SWEEPS, FIRST_DEPTH = 150, 32
_STEPS_PER_WORK, _STEPS_PER_SLICE, _BATCH = 2.5e8, 1_000_000, 64
_WORK_PER_CALL, _MOST_NODES_SIGNED = 1e-5, 1000


class Walks:
    """Walks that are the same in every run. Each moves the states that it is given."""

    def __init__(self, rules: RuleDiagrams) -> None:
        self.rules = rules
        bits, nodes = len(rules.bits), len(rules.arrays.nodes)
        self.walker = Walker(
            np.zeros(2, np.int64),
            np.zeros(bits + 1, np.int32),
            np.empty(nodes, np.int32),
            np.empty(bits, np.uint8),
            np.empty((bits, FREE), np.uint8),
            np.empty(2 * nodes, np.uint8),
            np.empty(bits, np.uint8),
            np.empty(bits, np.int32),
        )
        walk_kernels.list_targets(rules.arrays, self.walker, np.empty(bits, np.int32))

    def arcs(self) -> tuple[I32, I32]:
        """The regulator and the target of each arc between bits."""
        firsts = self.walker.firsts
        sources = np.repeat(np.arange(len(firsts) - 1, dtype=np.int32), np.diff(firsts))
        return sources, self.walker.targets[: firsts[-1]]

    def without_followers(self, needed: Flags) -> Flags:
        """The bits that are `needed`, or that feed those or a loop through several bits."""
        sources, targets = self.arcs()
        kept, count = np.ones(len(needed), np.bool_), -1
        while count != (count := int(kept.sum())):
            read = sources[kept[targets] & (sources != targets)]
            kept = needed.copy()
            kept[read] = True
        return kept

    def wander(self, space: U8, budget: Budget, sweeps: int = SWEEPS) -> U8:
        """The trap space around a subspace, after a walk."""
        walk_kernels.walk(self.rules.arrays, self.walker, space, sweeps)
        self._pay(budget)
        return self.walker.trap.copy()

    def meet(self, one: U8, other: U8, budget: Budget) -> bool:
        """Whether two states come together."""
        has_met = walk_kernels.meet(self.rules.arrays, self.walker, one, other, SWEEPS)
        self._pay(budget)
        return has_met

    def observe(self, state: U8, unseen: U8, budget: Budget) -> None:
        """Strike from the codes in `unseen` the values that the bits and conditions take."""
        walk_kernels.observe(self.rules.arrays, self.walker, state, unseen, SWEEPS)
        self._pay(budget)

    def steer(self, state: U8, aim: U8, goal: U8, budget: Budget) -> bool:
        """Whether a state that heads for another gets into the subspace `goal`."""
        is_there = walk_kernels.steer(self.rules.arrays, self.walker, state, aim, goal, SWEEPS)
        self._pay(budget)
        return is_there

    def candidates(self, budget: Budget, ignored: int = NOTHING) -> Iterator[U8]:
        """Pairs of a state and the smallest trap space around it. Every attractor holds a state.

        Those that are `ignored` may be left out: see `focus_kernels`.
        """
        tree, focus, bits = self._tree(budget), self._focus(ignored), len(self.rules.bits)
        while tree.counts[DEPTH] >= 0:
            budget.check()
            if tree.counts[DEPTH] == len(tree.branches) - 1:
                tree = tree._replace(branches=np.concatenate([tree.branches] * 2))
            out = np.empty((_BATCH, 2, bits), np.uint8)
            found = candidate_kernels.next_candidates(
                self.rules.arrays, self.walker, tree, focus, PATIENCE, out, _STEPS_PER_SLICE
            )
            self._pay(budget, found)
            yield from out[:found]

    def _tree(self, budget: Budget) -> Tree:
        bits = len(self.rules.bits)
        branches = np.zeros((FIRST_DEPTH, 3, bits), np.uint8)
        branches[0, SPACE] = FREE
        usual = np.full(bits, OFF, np.uint8)
        self.wander(usual, budget, 2 * PATIENCE)
        splits, queue = np.full((2, bits + 1), -1, np.int32)
        shares, counts = np.full((bits, 2), 0.3), np.zeros(2, np.int64)
        return Tree(branches, splits, usual, shares, queue, counts, np.empty(bits, np.uint8))

    def _focus(self, ignored: int) -> Focus:
        arrays = self.rules.arrays
        signs, codes, reached = np.ones((3, len(arrays.nodes)), np.uint8)
        if ignored == FIXED_POINTS:
            side = min(int(np.diff(arrays.bounds).max(initial=0)) + 2, _MOST_NODES_SIGNED)
            find_signs(arrays, signs, np.empty((side, side), np.uint8))
        marks = np.ones(len(arrays.roots), np.uint8)
        return Focus(ignored, marks, signs, np.empty(2 * len(marks), np.int32), codes, reached)

    def _pay(self, budget: Budget, found: int = 0) -> None:
        steps, self.walker.counts[STEPS] = int(self.walker.counts[STEPS]), 0
        budget.record(steps / _STEPS_PER_WORK + _WORK_PER_CALL * (1 + found))
        check_cancelled()
