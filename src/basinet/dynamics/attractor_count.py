"""How many attractors there are, where they are too many to list. Each count is quick."""

from collections import Counter
from contextlib import suppress
from itertools import product
from math import gcd, lcm
from typing import NamedTuple

from basinet.dynamics.asynchronous.focus_kernels import FIXED_POINTS
from basinet.dynamics.asynchronous.locating import locate
from basinet.dynamics.attractor_search import LIMITS, search_core
from basinet.dynamics.circuit.core import core_for_attractors
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.dynamics.diagrams.rule_diagrams import RuleDiagrams
from basinet.dynamics.trap_spaces.counting import TrapSpaceCounter
from basinet.model.connected_sets import connected_sets
from basinet.runtime.budget import Budget
from basinet.runtime.deadline import OutOfWorkError, work_limit

_WORK_PER_COUNT, _WORK_FOR_CYCLIC, _WORK_IF_ENOUGH = 0.5, 2.0, 0.2
_MOST_VARIABLES, _MOST_PER_MODULE, _MOST_LENGTHS = 2000, 10_000, 1000


class AttractorCount(NamedTuple):
    """A number of attractors, which is a lower bound unless it `is_exact`."""

    number: int = 0
    is_exact: bool = False


def count_lasting(rules: RuleDiagrams) -> AttractorCount:
    """A bound under any updating, as each minimal trap space holds an attractor."""
    return AttractorCount(_counted(rules, False) or _counted(rules, True) or 0)


def count_asynchronous(rules: RuleDiagrams, enough: float) -> AttractorCount:
    """The fixed points are counted, and the others located. With `enough`, it soon gives up."""
    if (number := _counted(rules, only_states=True)) is None:
        return AttractorCount()
    budget, spaces = Budget(_at_most(_WORK_FOR_CYCLIC)), _counted(rules, only_states=False) or 0
    with suppress(OutOfWorkError):
        for one in locate(rules, rules.subspace(), budget, FIXED_POINTS):
            number += one.cyclic is not None
            if max(number, spaces) > enough and budget.spent > _WORK_IF_ENOUGH:
                break
        else:
            return AttractorCount(number, is_exact=True)
    return AttractorCount(max(number, spaces))


def count_cycles(step: StepCircuit) -> AttractorCount:
    """From the cycles of the core's modules, if it has several that do not interact."""
    core = core_for_attractors(step).step
    if core.variables > _MOST_VARIABLES or len(modules := _modules(core)) < 2:
        return AttractorCount()
    work = _at_most(_WORK_PER_COUNT) / len(modules)
    limits = LIMITS._replace(attractors=_MOST_PER_MODULE, work=work)
    found = [search_core(core.restricted(module, {}), limits) for module in modules]
    lengths = Counter({1: 1})
    for one in found:
        lengths = _together(lengths, Counter(one.cycles.lengths().tolist()))
        if len(lengths) > _MOST_LENGTHS:  # Each further module has an attractor.
            return AttractorCount(lengths.total())
    return AttractorCount(lengths.total(), not any(one.cut_by for one in found))


def _together(one: Counter[int], other: Counter[int]) -> Counter[int]:
    """The cycles of two modules, by length. A pair makes one for each of its distinct phases."""
    both: Counter[int] = Counter()
    for a, b in product(one, other):
        both[lcm(a, b)] += one[a] * other[b] * gcd(a, b)
    return both


def _modules(step: StepCircuit) -> list[list[int]]:
    """The variables, in groups that read no others."""
    groups = connected_sets(read | 1 << target for target, read in enumerate(step.reads()))
    return [[at for at in range(group.bit_length()) if group >> at & 1] for group in groups]


def _counted(rules: RuleDiagrams, only_states: bool) -> int | None:
    with suppress(OutOfWorkError):
        return TrapSpaceCounter(rules, _at_most(_WORK_PER_COUNT)).count(only_states)
    return None


def _at_most(work: float) -> float:
    """A count is an extra, so a timeout does not lift its limit."""
    return min(work_limit(work), work)
