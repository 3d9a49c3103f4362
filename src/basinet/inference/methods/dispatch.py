"""Choose a method by name.

Each will `learn` what all genes share, and then `solve` one target at a time. Setting `learned` to
another's stands in for `learn`. `baseline` gives the chances of edges under the prior alone, and
`estimates` what was learned that users should see.
"""

from basinet.inference.methods.exact import ExactMethod
from basinet.inference.methods.graded import GradedMethod
from basinet.inference.methods.noisy import NoisyMethod
from basinet.inference.problem import Problem

CAPS = {"graded": GradedMethod.CAP, "noisy": NoisyMethod.CAP}
Method = ExactMethod | GradedMethod | NoisyMethod


def solver_for(
    method: str, problem: Problem, targets: int = 1, draws: int = 0, noise: float | None = None
) -> Method:
    """The method of this name, set up for the problem."""
    if method == "exact":
        return ExactMethod(problem, draws, targets)
    return NoisyMethod(problem, noise) if method == "noisy" else GradedMethod(problem)
