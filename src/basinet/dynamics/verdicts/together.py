"""Decide claims about the same attractors together, as most of each proof is the same."""

from collections.abc import Sequence

from basinet.dynamics.diagrams.question import Answer
from basinet.dynamics.every_schedule.cycle_search import DECIDED_BY
from basinet.dynamics.every_schedule.joint_proof import ruled_out
from basinet.dynamics.verdicts.decider import Decider
from basinet.dynamics.verdicts.solving import blocks_of
from basinet.model.update_scheme import EverySchedule, Mode, Schedule
from basinet.runtime.arrays import U8
from basinet.runtime.budget import Budget


def can_join(decider: Decider, mode: Mode) -> bool:
    """Whether a joint proof can decide this claim."""
    _, expect, start = decider.question
    if start is not None or expect == "settles":
        return False
    return isinstance(mode, Schedule) or (isinstance(mode, EverySchedule) and expect != "possible")


def decide_together(
    deciders: Sequence[Decider], mode: Mode, clamps: U8, work: float
) -> list[Answer]:
    """Each claim's answer, where no witness is needed. All have the same rules of genes."""
    rules = deciders[0].rules.with_conditions_of([one.rules for one in deciders[1:]])
    rules = rules.clamped(clamps)
    rules = rules.within(rules.percolated(clamps)).upstream_of_conditions()
    blocks = blocks_of(rules, mode) if isinstance(mode, Schedule) else None
    expected = [one.question.expect for one in deciders]
    proofs = ruled_out(rules, [DECIDED_BY[one] for one in expected], blocks, Budget(work))
    return [
        Answer(expect != "possible" if is_proven else None)
        for expect, is_proven in zip(expected, proofs, strict=True)
    ]
