"""The method of Higa et al. 2011: every row of -1, 0 and 1 that makes all the transitions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from basinet.inference.findings import Determination, Flip, GeneFindings, mixed
from basinet.inference.knowledge import VALUES
from basinet.inference.problem import Problem, Transition, chance_of_edge, signs_allowed
from basinet.rows.chains import Frequencies, from_draws
from basinet.rows.solve import Possible, Prover, UndecidedError
from basinet.rows.survey import Survey, survey
from basinet.rows.system import System
from basinet.runtime.jit import F64

Pause = Callable[[], None]


def system_for(problem: Problem, target: int, bits: F64) -> System:
    """A gene needs a positive input to come on and a negative one to go off; a tie keeps it.

    For a self-degrading gene a tie means off.
    """
    before, after = bits[problem.starts, target], bits[problem.ends, target]
    strict = after if problem.degrading[target] else before != after
    inputs = problem.seen_by(target, bits) * (2 * after - 1)[:, None]
    allowed = problem.allowed[target]
    return System(VALUES, allowed, inputs.astype(np.int64), strict.astype(np.int64), problem.cap)


def uniform_baseline(problem: Problem, target: int) -> F64:
    signs, required = signs_allowed(problem.allowed[target])
    return chance_of_edge(signs.sum(axis=1).astype(np.float64), required, problem.cap)


class ExactGene:
    """One target's rows, in each of the `parts` that are solved apart."""

    def __init__(
        self, parts: Sequence[Problem], target: int, draws: int, seed: int, pause: Pause
    ) -> None:
        self._parts, self._target, self._draws = parts, target, draws
        self._systems = [system_for(part, target, part.levels) for part in parts]
        random = np.random.default_rng([seed, target])
        self._surveys = [survey(system, draws, random, pause) for system in self._systems]
        self._possible = _either([one.possible for one in self._surveys])

    def findings(self) -> GeneFindings:
        surveys, possible = self._surveys, self._possible
        counts = [one.count for one in surveys]
        findings = GeneFindings(
            baseline=uniform_baseline(self._parts[0], self._target),
            rows=None if None in counts else sum(filter(None, counts)),
            conflicts={
                number: part.named(one.prover.conflict(system))
                for number, (part, system, one) in enumerate(self._each())
                if one.count == 0
            },
        )
        fitted = [self._frequencies(one) for one in surveys if one.frequencies is not None]
        if not fitted:
            return findings
        determined = np.flatnonzero((possible.found | possible.undecided).sum(axis=1) == 1)
        return replace(
            findings,
            frequencies=mixed(fitted),
            possible=possible,
            determinations={j: self._explain(j) for j in determined.tolist()},
            draws=surveys[0].draws if self._draws and len(surveys) == 1 else None,
        )

    def _each(self) -> Iterator[tuple[Problem, System, Survey]]:
        return zip(self._parts, self._systems, self._surveys, strict=True)

    def _frequencies(self, one: Survey) -> Frequencies:
        assert one.frequencies is not None
        return from_draws(one.draws, len(VALUES)) if self._draws and one.count else one.frequencies

    def _explain(self, regulator: int) -> Determination:
        value = int(self._possible.found[regulator].argmax())
        transitions: list[Transition] = []
        fragile: bool | None = False
        undone_by = None
        for part, system, one in self._each():
            forcing = one.prover.conflict(system.without(regulator, value))
            transitions += part.named(forcing) if one.count != 0 else ()
            try:
                undone_by = undone_by or _undoing_flip(
                    part, self._target, regulator, value, forcing, one.prover
                )
            except UndecidedError:
                fragile = None
        return Determination(tuple(transitions), True if undone_by else fragile, undone_by)

    def induced_scores(self) -> F64:
        """By regulator and value, the paper's score if that were found; NaN where it is unknown.

        Each connection then left with one value scores 1, and each with two scores a half.
        """
        scores = np.full(self._possible.found.shape, np.nan)
        for regulator, value in np.argwhere(self._possible.found):
            left = _either(
                [
                    one.prover.possible(
                        system.only(regulator, value), one.possible.found | one.possible.undecided
                    )
                    for _, system, one in self._each()
                    if one.possible.found[regulator, value]
                ]
            )
            if not left.undecided.any() and not self._possible.undecided[regulator, value]:
                scores[regulator, value] = (3 - left.found.sum(axis=1)).sum() / 2
        return scores


def _either(parts: Sequence[Possible]) -> Possible:
    found = np.any([part.found for part in parts], axis=0)
    return Possible(found, np.any([part.undecided for part in parts], axis=0) & ~found)


def _undoing_flip(
    problem: Problem, target: int, regulator: int, value: int, forcing: list[int], prover: Prover
) -> Flip | None:
    """A bit that, if wrong, leaves a row with another value. It must be in a forcing transition."""

    def rival(bits: F64) -> System:
        return system_for(problem, target, bits).without(regulator, value)

    measured = rival(problem.levels)
    bits = problem.levels.copy()
    loosened: dict[bytes, bool] = {}
    samples = np.unique(problem.transitions[forcing, 1:]).tolist()
    # The target's own bits come last: only the others have a quick test.
    genes = sorted(range(len(problem.genes)), key=lambda gene: gene == target)
    for gene, sample in product(genes, samples):
        bits[sample, gene] = 1 - bits[sample, gene]
        flipped = rival(bits)
        bits[sample, gene] = 1 - bits[sample, gene]
        changed = (flipped.inputs != measured.inputs).any(axis=1)
        if gene != target:  # A regulator moves a sum by 1 at most, whichever gene it is.
            if (key := changed.tobytes()) not in loosened:
                easier = replace(measured, needs=measured.needs - changed)
                loosened[key] = bool(changed[forcing].any()) and prover.find(easier) is not None
            if not loosened[key]:
                continue
        if prover.find(flipped) is not None:
            return Flip(sample + 1, problem.genes[gene])
    return None
