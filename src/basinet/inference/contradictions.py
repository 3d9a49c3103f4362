"""Where the data contradict a hard prior."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from basinet.inference.methods.dispatch import resumed
from basinet.inference.prior_knowledge import NONE, VALUES
from basinet.inference.problem import Problem
from basinet.runtime.arrays import Flags
from basinet.runtime.run import current_run

_SURE, _LEAST_EVIDENCE = 0.95, 10


class Contradiction(NamedTuple):
    """A connection whose `value` the prior rules out, and its `probability` without that line."""

    regulator: str
    target: str
    value: int
    probability: float


def contradictions(
    method: str, problem: Problem, stated: Flags, learned: Any
) -> Iterator[Contradiction]:
    """Solve again with the `stated` connections set free, and see where they go."""
    stated = stated & ~problem.allowed.all(axis=2) & ~np.eye(problem.size, dtype=np.bool_)
    if not (targets := np.flatnonzero(stated.any(axis=1)).tolist()):
        return
    solver = resumed(method, problem, problem.allowed | stated[:, :, None], learned, targets)
    for target, found in sorted(current_run().each(solver.solve, targets)):
        for regulator in np.flatnonzero(stated[target]).tolist():
            shares = found.frequencies.shares[regulator] if found.frequencies else np.zeros(3)
            value = int(shares.argmax())
            # Absence is the rule in a sparse network, so it takes evidence beyond that.
            is_news = (
                value != NONE or (1 - shares[NONE]) * _LEAST_EVIDENCE < found.baseline[regulator]
            )
            if shares[value] >= _SURE and is_news and not problem.allowed[target, regulator, value]:
                names = problem.genes[regulator], problem.genes[target]
                yield Contradiction(*names, int(VALUES[value]), float(shares[value]))
