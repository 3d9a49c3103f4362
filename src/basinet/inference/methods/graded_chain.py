"""A Markov chain over the whole network: each gene's regulators, and what all genes share."""

from copy import copy
from math import lgamma
from typing import NamedTuple

import numpy as np

from basinet.inference.methods import graded_kernels as kernels
from basinet.inference.methods.graded_kernels import TILE, Design, Prior, Scratch, State
from basinet.inference.methods.lane_kernels import aligned_zeros
from basinet.inference.methods.soft_evidence import TRUSTS, trust_chances, trusted
from basinet.rows.posterior_kernels import EMPTY
from basinet.runtime.arrays import F32, F64, I64, Flags
from basinet.runtime.deadline import check_cancelled

SLOTS = 10
EXPECTED_REGULATORS, _USUAL_HUB = 1.5, 1.5
_USUAL_LOGS = np.array([0, -1.5, -2, -3])  # See `State.parameters`.
_BETWEEN_GENES, _BETWEEN_TABLES = np.array([0.7, 1, 1, 1]), 1.5
_JUMPS = np.array([0.4, 0.5, 0.9, 1.2])
_STIMULUS_PRIOR = (1, 10)
_CELLS_PER_CALL = 20_000_000


class Constraints(NamedTuple):
    """Prior knowledge, as the chain takes it. Arrays go by target and regulator."""

    signs: Flags  # and by sign: whether it is allowed
    required: Flags
    caps: I64  # by target alone
    support: F32 | None = None  # and by sign: the soft evidence

    @property
    def even(self) -> F32:
        """By target, regulator and sign: an edge's odds of 1, shared between its allowed signs."""
        counts = np.maximum(self.signs.sum(axis=2, keepdims=True), 1)
        return np.asarray(self.signs / counts, np.float32)


class Chain:
    """The state of the sampler. A `sweep` redraws some targets, and `share` what they share."""

    def __init__(self, design: Design, constraints: Constraints, seed: list[int]) -> None:
        self.design, self._random = design, np.random.default_rng(seed)
        genes, kinds = len(design.levels), int(design.kinds.max(initial=0)) + 1
        self._centre, self.trust = _USUAL_LOGS.astype(np.float64), 0.0
        self._stimulus_odds = self._odds_of_stimuli(np.zeros(design.stimuli), 0)
        self.state = State(
            np.full((genes, 0), EMPTY), np.tile(self._centre, (genes, 1)), np.zeros((kinds, genes))
        )
        self._constrain(constraints, np.arange(genes))
        density = min(EXPECTED_REGULATORS * genes / max(self._reach.sum(), 1), 0.4)
        self._usual_hubs = np.log([_USUAL_HUB, density / (1 - density)])
        self._hubs = self._usual_hubs.copy()

    def _constrain(self, constraints: Constraints, targets: I64) -> None:
        """Take up these constraints, and start the targets from their required regulators."""
        self._constraints = constraints
        signs, required, caps, _ = constraints
        self._reach = signs.any(axis=2).sum(axis=0).astype(np.float64)
        self._even = constraints.even
        self._odds = trusted(self._even, constraints.support, self.trust)
        old = self.state.slots
        width = max(SLOTS + int(required.sum(axis=1).max()), int(caps.max()), old.shape[1])
        self._required = np.full((len(old), width), EMPTY)
        for target in np.flatnonzero(required.any(axis=1)):
            regulators = np.flatnonzero(required[target])
            self._required[target, : len(regulators)] = regulators
        slots = np.pad(old, ((0, 0), (0, width - old.shape[1])), constant_values=EMPTY)
        slots[targets] = self._required[targets]
        self.state = State(slots, self.state.parameters.copy(), np.zeros_like(self.state.degrees))
        np.add.at(self.state.degrees, self._edges(slots)[1:], 1)

    def _edges(self, slots: I64) -> tuple[I64, I64, I64]:
        """The target, kind and regulator of each edge."""
        genes = len(slots)
        targets, places = np.nonzero((slots >= 0) & (slots < len(self.design.kinds) * genes))
        forms, regulators = np.divmod(slots[targets, places], genes)
        return targets, self.design.kinds[forms], regulators

    def branch(self, constraints: Constraints, targets: I64, seed: list[int]) -> Chain:
        """A copy in which these targets start again under other constraints."""
        branch = copy(self)
        branch._random = np.random.default_rng(seed)
        branch._constrain(constraints, targets)
        return branch

    def scratch(self) -> Scratch:
        """Working memory for this chain's kernels."""
        design, width = self.design, self.state.slots.shape[1]
        samples, candidates = len(design.steps), len(design.stiffness)
        members, white_members = aligned_zeros((2, samples, TILE), np.float32)
        spreads, leads = np.zeros((2, candidates + TILE), np.float32)
        odds, signed = np.zeros((2, 2, candidates), np.float32)
        return Scratch(
            gains=np.zeros((samples, kernels.GAINS)),
            masks=np.zeros((2, TILE), np.float32),
            white=aligned_zeros(design.columns.shape, np.float32),
            members=members,
            actions=np.zeros(TILE, np.float32),
            stiffness=np.zeros(width + 2),
            white_members=white_members,
            gram=np.zeros((width + 2, width + 2)),
            vectors=np.zeros((width + 2, samples), np.float32),
            spans=np.zeros((width + 3, 2), np.int64),
            products=np.zeros((width + 3, candidates + TILE), np.float32),
            rows=np.zeros(width + 1, np.int64),
            factor=np.zeros((width + 2, width + 1), np.float32),
            basis=aligned_zeros((width + 1, TILE), np.float32),
            spreads=spreads,
            leads=leads,
            odds=odds,
            signed=signed,
            weights=np.zeros(candidates, np.float32),
        )

    def hub_chances(self) -> F64:
        """By regulator, the prior chance of an edge to a further target."""
        a, b = _beta_law(self._hubs)
        chances: F64 = (a + self.state.degrees[0]) / (a + b + self._reach)
        return chances

    def sweep(self, targets: I64, work: Scratch, tally: F32) -> None:
        """Redraw these targets, and add the chances of their edges to their rows of `tally`."""
        prior = Prior(
            odds=self._odds,
            required=self._required,
            caps=self._constraints.caps,
            hubs=_beta_law(self._hubs),
            reach=self._reach,
            stimuli=self._stimulus_odds,
            centre=self._centre,
            spread=_BETWEEN_GENES,
        )
        uniforms = self._random.random((len(targets), 4 + self.state.slots.shape[1]))
        jumps = self._random.standard_normal((len(targets), 4)) * _JUMPS
        size = max(_CELLS_PER_CALL // self.design.columns.size, 1)
        for start in range(0, len(targets), size):
            check_cancelled()
            part = slice(start, start + size)
            arguments = targets[part], uniforms[part], jumps[part], tally[part]
            kernels.sweep(self.design, prior, self.state, work, *arguments)

    def share(self) -> None:
        """Redraw what all genes share, given their present parameters and slots."""
        parameters, slots = self.state.parameters, self.state.slots
        precision = len(parameters) / _BETWEEN_GENES**2 + _BETWEEN_TABLES**-2
        total = parameters.sum(axis=0) / _BETWEEN_GENES**2 + _USUAL_LOGS / _BETWEEN_TABLES**2
        self._centre = total / precision + self._random.standard_normal(4) / np.sqrt(precision)
        first, kinds = len(self.design.kinds) * len(slots) + 1, self.design.stimuli
        used = np.bincount((slots[slots >= first] - first) % kinds, None, kinds)
        chances = len(slots) * (int(self.design.courses.max()) + 1)
        self._stimulus_odds = self._odds_of_stimuli(used.astype(np.float64), chances)
        if len(self.design.kinds):
            self._move_hubs()
        if self._constraints.support is not None:
            self._redraw_trust(self._constraints.support)

    def _odds_of_stimuli(self, used: F64, chances: int) -> F64:
        """By kind. Beforehand, an initial offset is as likely as all the pulses together."""
        odds = (_STIMULUS_PRIOR[0] + used.sum()) / (_STIMULUS_PRIOR[1] + chances - used.sum())
        weights = used + np.where(np.arange(len(used)), 1 / max(len(used) - 1, 1), 1)
        by_kind: F64 = odds * weights / weights.sum()
        return by_kind

    def _move_hubs(self) -> None:
        """Metropolis steps on the beta-binomial law of the regulators' numbers of targets."""
        degrees = self.state.degrees
        pairs = degrees + 1j * np.maximum(self._reach - degrees, 0)
        distinct, counts = np.unique(pairs, return_counts=True)
        cases = list(
            zip(distinct.real.tolist(), distinct.imag.tolist(), counts.tolist(), strict=True)
        )

        def log_density(logs: F64) -> float:
            a, b = _beta_law(logs).tolist()
            total = sum(
                n * (lgamma(a + k) + lgamma(b + m) - lgamma(a + b + k + m)) for k, m, n in cases
            )
            total -= degrees.size * (lgamma(a) + lgamma(b) - lgamma(a + b))
            return float(total - ((logs - self._usual_hubs) ** 2).sum() / 2)

        present = log_density(self._hubs)
        for jump in self._random.standard_normal((4, 2)) * min(0.6, 3 / np.sqrt(degrees.size)):
            proposed = log_density(self._hubs + jump)
            if -self._random.exponential() < proposed - present:
                self._hubs, present = self._hubs + jump, proposed

    def _redraw_trust(self, support: F32) -> None:
        targets, kinds, regulators = self._edges(self.state.slots)
        present = np.zeros(support.shape[:2])
        present[targets[kinds == 0], regulators[kinds == 0]] = 1
        a, b = _beta_law(self._hubs)
        others = self.state.degrees[0] - present
        odds = (a + others) / (b + np.maximum(self._reach - 1 - others, 0))
        chances = trust_chances(present, odds[:, :, None] * self._even, support)
        self.trust = float(self._random.choice(TRUSTS, p=chances))
        self._odds = trusted(self._even, support, self.trust)


def _beta_law(logs: F64) -> F64:
    """The law's two parameters, from the logs of the first and of the mean odds."""
    return np.exp([logs[0], logs[0] - logs[1]])
