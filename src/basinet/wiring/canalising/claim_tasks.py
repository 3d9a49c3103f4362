"""The tasks that look for networks that keep claims. Each depends only on its arguments."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from basinet.model.claim import Claim
from basinet.model.network import Network
from basinet.model.rules.rule import LogicalRule
from basinet.model.update_scheme import Mode
from basinet.runtime.task_codec import stored_as
from basinet.wiring.canalising.choices import WRITTEN, Choices, Numbers, generator
from basinet.wiring.canalising.claim_filter import ClaimFilter

_DRAWS = 8
"""The most times that a sweep draws rules for the same genes."""
_ONE_MORE_GENE = 1 / 3
"""The chance that a step redraws another gene too. So any network can lead to any other."""


@stored_as("RuleTrials")
class Trials(NamedTuple):
    """What a task found, and how its networks or steps fared."""

    networks: list[Numbers]
    tried: int
    accepted: int
    undecided: int


@dataclass(frozen=True)
class ClaimTasks:
    """The claims, and the `genes` that both have a choice of rule and can bear on them."""

    network: Network
    claims: Sequence[Claim]
    mode: Mode
    genes: Sequence[Choices]
    seed: int

    @property
    def model(self) -> Numbers:
        return (WRITTEN,) * len(self.genes)

    def model_verdict(self, claim: int) -> bool | None:
        return ClaimFilter(self.network, [self.claims[claim]], self.mode).verdict(0)

    def sift(self, networks: Sequence[Numbers]) -> Trials:
        """Those of the networks that keep the claims."""
        claims = ClaimFilter(self.network, self.claims, self.mode)
        kept = [one for one in networks if claims.keeps(self._rules(enumerate(one)))]
        return Trials(kept, len(networks), len(kept), claims.undecided)

    def walk(self, task: tuple[Numbers, int, object]) -> Trials:
        """From a network that keeps the claims, the network after each of so many sweeps.

        What a step draws does not depend on the rules that it replaces, so it is as likely as its
        reverse, and all networks that keep the claims stay equally likely.
        """
        start, sweeps, name = task
        random, state = generator(self.seed, "walk", name), list(start)
        claims, visited = self._filter_at(start), []
        moves: list[bool] = []
        for _ in range(sweeps):
            moves += self._sweep(claims, state, random)
            visited.append(tuple(state))
        return Trials(visited, len(moves), sum(moves), claims.undecided)

    def repair(self, task: tuple[int, int]) -> Numbers | None:
        """A network that keeps all the claims, by a walk from the model that never loses one."""
        sweeps, name = task
        random, state = generator(self.seed, "repair", name), list(self.model)
        claims = self._filter_at(self.model)
        failing = {at for at in range(len(self.claims)) if not claims.verdict(at)}
        for _ in range(sweeps):
            for moved in self._sweep(claims, state, random, failing):
                if moved:
                    failing -= {at for at in failing if claims.verdict(at)}
                if not failing:
                    return tuple(state)
        return None

    def _sweep(
        self, claims: ClaimFilter, state: list[int], random: Random, excused: Container[int] = ()
    ) -> Iterator[bool]:
        """Redraw each gene once, a few at a time. It gives whether each change tried was made."""
        left = random.sample(range(len(state)), len(state))
        while left:
            block = [left.pop()]
            while left and random.random() < _ONE_MORE_GENE:
                block.append(left.pop())
            yield from self._redraw(claims, state, block, random, excused)

    def _redraw(
        self,
        claims: ClaimFilter,
        state: list[int],
        block: list[int],
        random: Random,
        excused: Container[int],
    ) -> Iterator[bool]:
        """Take the first of a few draws that keeps the claims, even if that changes nothing.

        A refusal costs little beside the proof of every claim, and a gene with few fitting rules
        would otherwise stand still, and hold up all the chains.
        """
        refused = set()
        for _ in range(_DRAWS):
            drawn = ((at, random.randrange(self.genes[at].count)) for at in block)
            changes = tuple(
                (at, number)
                for at, number in drawn
                if self.genes[at].nested(number) != self.genes[at].nested(state[at])
            )
            if not changes:
                return
            if changes in refused:
                continue
            if claims.try_move(self._rules(changes), excused):
                for at, number in changes:
                    state[at] = number
                yield True
                return
            refused.add(changes)
            yield False

    def _filter_at(self, state: Numbers) -> ClaimFilter:
        claims = ClaimFilter(self.network, self.claims, self.mode)
        claims.move(self._rules(enumerate(state)))
        return claims

    def _rules(self, numbers: Iterable[tuple[int, int]]) -> dict[str, LogicalRule]:
        return {self.genes[at].gene: self.genes[at].rule(number) for at, number in numbers}
