"""Many verdicts, on the run's threads or cluster: all the easy ones first, then the harder."""

import hashlib
import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from itertools import batched
from typing import NamedTuple

from basinet.dynamics.verdicts.decider import Decider
from basinet.dynamics.verdicts.together import can_join, decide_together
from basinet.model.claim import Verdict
from basinet.model.intervention import ArcCut, Intervention
from basinet.model.update_scheme import Mode
from basinet.runtime.deadline import work_limit
from basinet.runtime.progress import tracked
from basinet.runtime.run import current_run

FIRST_WORK = 0.05
LATER_WORK = (0.5, 5, math.inf)
MOST_WORK_PER_ROUND = 100
_CASES_PER_EASY_TASK, _MOST_JOINT_SHARES = 8, 5


class Case(NamedTuple):
    """A claim, by its number among the deciders, under a mode and any further clamps and cuts."""

    claim: int
    mode: Mode
    fix: Intervention = Intervention()
    cuts: tuple[ArcCut, ...] = ()


type _Decide = Callable[[Sequence[Decider], float, bool, Sequence[Case]], list[Verdict]]


def decide_all(
    deciders: Sequence[Decider],
    cases: Sequence[Case],
    *,
    explained: bool = True,
    most_work: float | None = None,
    easy_only: bool = False,
    about: object = None,
) -> Iterator[tuple[int, Verdict]]:
    """The number and verdict of each case that is decided, as it is.

    Each round gives those that are left more work, and takes as many as `most_work` allows.
    It first tries together those that ask about the same attractors.
    Cases only number their claims, so `about` must tell them from any others of the same run.
    """
    left, per_round = dict(enumerate(cases)), work_limit(most_work or MOST_WORK_PER_ROUND)

    def run(decide: _Decide, work: float, runs: list[list[int]]) -> Iterator[tuple[int, Verdict]]:
        stage = stage_name(decide.__name__.strip("_"), about, work, explained, list(left.values()))
        tasks = ([cases[at] for at in one] for one in runs)
        results = current_run().distribute(stage, partial(decide, deciders, work, explained), tasks)
        for task, verdicts in tracked(results, "Claims", len(runs)) if runs else ():
            for at, verdict in zip(runs[task], verdicts, strict=True):
                if verdict.holds is not None:
                    del left[at]
                    yield at, verdict

    def affordable[Task](tasks: list[Task], each: float) -> list[Task]:
        return tasks if per_round == math.inf else tasks[: int(per_round / each)]

    yield from run(
        _decide, FIRST_WORK, list(map(list, batched(left, _CASES_PER_EASY_TASK, strict=False)))
    )
    for work in () if easy_only else LATER_WORK:
        if work != math.inf:  # A joint search never ends if one of its claims has a witness.
            groups = affordable(_groups(deciders, left), _MOST_JOINT_SHARES * work)
            yield from run(_decide_jointly, work, groups)
        yield from run(_decide, work, affordable([[at] for at in left], work))


def _groups(deciders: Sequence[Decider], cases: Mapping[int, Case]) -> list[list[int]]:
    """The numbers of cases that ask about the same attractors, largest group first."""
    groups: dict[Hashable, list[int]] = {}
    for at, (claim, mode, fix, cuts) in cases.items():
        if can_join(decider := deciders[claim], mode):
            setting = mode, cuts, decider.wiring, bytes(decider.clamps(fix))
            groups.setdefault(setting, []).append(at)
    return sorted((one for one in groups.values() if len(one) > 1), key=len, reverse=True)


def stage_name(kind: str, *inputs: object) -> str:
    """A name for tasks that depend on earlier results, so that a checkpoint never mixes them up."""
    if getattr(current_run(), "checkpoint", None) is None:
        return kind
    return f"{kind}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]}"


def _decide(
    deciders: Sequence[Decider], work: float, explained: bool, cases: Sequence[Case]
) -> list[Verdict]:
    return [
        deciders[at]
        .with_cuts(cuts)
        .verdict(mode, deciders[at].clamps(fix), work, explained=explained)
        for at, mode, fix, cuts in cases
    ]


def _decide_jointly(
    deciders: Sequence[Decider], work: float, explained: bool, cases: Sequence[Case]
) -> list[Verdict]:
    """It takes at most half of the work that the cases would have apart."""
    _, mode, fix, cuts = cases[0]
    each = [deciders[one.claim].with_cuts(cuts) for one in cases]
    clamps = each[0].clamps(fix)
    answers = decide_together(each, mode, clamps, work * min(len(cases) / 2, _MOST_JOINT_SHARES))
    return [
        decider.verdict_from(answer, mode, clamps, explained=explained)
        for decider, answer in zip(each, answers, strict=True)
    ]
