"""How random runs from a start end, in each mutant of one network."""

from collections.abc import Mapping

from basinet.dynamics.diagrams.rule_diagrams import RuleDiagrams
from basinet.dynamics.fates.chain import MarkovChain
from basinet.dynamics.fates.sampling import end_fates
from basinet.dynamics.fates.settling import Tally
from basinet.dynamics.fates.starts import StartDistribution
from basinet.model.intervention import Clamp
from basinet.model.priorities import Priorities
from basinet.model.settings import Settings
from basinet.model.update_scheme import Asynchronous
from basinet.runtime.budget import Budget
from basinet.runtime.deadline import work_limit
from basinet.runtime.run import current_run

_MOST_WORK, _WORK_IF_SHARED = 1.0, 5.0
"""For one mutant's runs that do not settle. A share of the usual work is taken of the second."""


class MutantRuns:
    """One Markov chain for all mutants. Its `rules` must leave free each gene that they clamp.

    With no `start`, runs begin as a MaBoSS file says.
    """

    def __init__(
        self, rules: RuleDiagrams, scheme: Asynchronous | Priorities, start: Settings | None
    ) -> None:
        self._chain = MarkovChain.of(rules, scheme if isinstance(scheme, Priorities) else None)
        self.start = StartDistribution.of(rules, start)

    def tally(self, clamps: Mapping[str, Clamp], runs: int, budget: Budget) -> Tally:
        """How so many runs end under these clamps. `on` has each bit, and then each condition."""
        chain = self._chain.clamped(self._chain.rules.subspace(clamps))
        work = min(work_limit(_WORK_IF_SHARED), _MOST_WORK)
        return end_fates(chain, self.start, runs, current_run().seed, work, budget)
