"""Random asynchronous walks of states and of whole subspaces, which prove what can reach what.

A walk sweeps over the bits, and updates some in each sweep. A subspace moves as one: a bit is only
updated where its rule is constant, so each of its states can follow. Chance decides how soon a
proof is found, and never what is true.
"""

from typing import NamedTuple

import numpy as np

from basinet.dynamics.diagrams.diagram_kernels import FREE, OFF, ON, DiagramArrays, value_at
from basinet.runtime.arrays import I32, I64, U8
from basinet.runtime.jit import helper, kernel

STEPS, LUCK = range(2)
_USUAL_RATE, _SWEEPS_PER_AIM = 160, 24
_SWEEPS_PER_VALUE, _MOST_AIMED = 4, 60
_STUCK, _MOVING, _NARROWED = range(3)


class Walker(NamedTuple):
    """What walks need. The rules that read bit b are `targets[firsts[b] : firsts[b + 1]]`.

    `values` has each rule's code where the walk stands, or 0 if that is stale. In a sweep, bit b
    moves to code c with the chance `rates[b, c]` in 255. `codes`, two a node, and `queue`
    are scratch.
    """

    counts: I64
    firsts: I32
    targets: I32
    values: U8
    rates: U8
    codes: U8
    trap: U8
    queue: I32


@kernel
def list_targets(rules: DiagramArrays, walker: Walker, last_reader: I32) -> None:
    """Fill in the zeroed `firsts` and the `targets`, by a counting sort."""
    firsts = walker.firsts
    for is_placing in range(2):
        last_reader[:] = -1
        for rule in range(len(last_reader)):
            for node in range(rules.bounds[rule], rules.bounds[rule + (rules.roots[rule] > 1)]):
                bit = rules.nodes[node, 0]
                if last_reader[bit] != rule:
                    last_reader[bit] = rule
                    firsts[bit] += 1 - 2 * is_placing
                    if is_placing:
                        walker.targets[firsts[bit]] = rule
        for bit in range(0 if is_placing else len(last_reader)):
            firsts[bit + 1] += firsts[bit]


@helper
def draw(counts: I64, choices: int) -> int:
    """A random number below `choices`, from the top of a linear congruential generator."""
    counts[LUCK] = counts[LUCK] * 6364136223846793005 + 1442695040888963407
    return int((counts[LUCK] >> 33 & 0x7FFFFFFF) * choices >> 31)


@helper
def copy(source: U8, target: U8) -> None:
    for at in range(len(source)):
        target[at] = source[at]


@helper
def holds(outer: U8, inner: U8) -> bool:
    """Whether one subspace holds another."""
    outside = 0
    for bit in range(len(outer)):
        outside |= inner[bit] & ~outer[bit]
    return not outside


@helper
def evaluate(rules: DiagramArrays, walker: Walker, rule: int, space: U8) -> int:
    """Like `values_in`, but quick where few of the rule's bits are free."""
    nodes, codes, top = rules.nodes, walker.codes, rules.roots[rule]
    while top > 1 and space[nodes[top, 0]] != FREE:
        top = nodes[top, space[nodes[top, 0]]]
    walker.counts[STEPS] += 4
    if top < 2:
        return int(top + 1)
    codes[0], codes[1] = OFF, ON
    walker.counts[STEPS] += top - rules.bounds[rule]
    for node in range(rules.bounds[rule], top + 1):
        code = space[nodes[node, 0]]
        codes[node] = codes[nodes[node, 1]] * (code & OFF) | codes[nodes[node, 2]] * (code >> 1)
    return int(codes[top])


@helper
def _set(walker: Walker, space: U8, bit: int, code: int) -> None:
    space[bit] = code
    for at in range(walker.firsts[bit], walker.firsts[bit + 1]):
        walker.values[walker.targets[at]] = 0


@helper
def _begin(walker: Walker) -> None:
    for bit in range(len(walker.values)):
        walker.values[bit] = 0
        walker.rates[bit, OFF] = walker.rates[bit, ON] = _USUAL_RATE


@helper
def _sweep(rules: DiagramArrays, walker: Walker, space: U8) -> int:
    values, outcome = walker.values, _STUCK
    walker.counts[STEPS] += 1 + len(space) // 2
    for bit in range(len(space)):
        if not values[bit]:
            values[bit] = evaluate(rules, walker, bit, space)
        if values[bit] != FREE and values[bit] != space[bit]:
            outcome = max(outcome, _NARROWED if space[bit] == FREE else _MOVING)
            if space[bit] == FREE or draw(walker.counts, 255) < walker.rates[bit, values[bit]]:
                _set(walker, space, bit, values[bit])
    return outcome


@helper
def _vary_rates(walker: Walker) -> None:
    """Make some moves slow, since even rates hardly ever find a way that needs a long wait."""
    share = draw(walker.counts, 100)
    for bit in range(len(walker.values)):
        for code in range(OFF, FREE):
            walker.rates[bit, code] = 8 if draw(walker.counts, 255) < share else _USUAL_RATE


@kernel
def walk(rules: DiagramArrays, walker: Walker, space: U8, patience: int) -> None:
    """Move a subspace until so many sweeps fix no more bits. Write the `trap` space around it."""
    _begin(walker)
    idle = 0
    while idle < patience:
        outcome = _sweep(rules, walker, space)
        idle = patience if outcome == _STUCK else idle + 1 if outcome == _MOVING else 0
        if idle and idle % _SWEEPS_PER_AIM == 0:
            _vary_rates(walker)
    trap, values, changed = walker.trap, walker.values, True
    copy(space, trap)
    while changed:
        changed = False
        for bit in range(len(space)):
            if trap[bit] != FREE:
                if not values[bit]:
                    values[bit] = evaluate(rules, walker, bit, trap)
                if values[bit] != trap[bit]:
                    _set(walker, trap, bit, int(np.uint8(FREE)))
                    changed = True


@kernel
def meet(rules: DiagramArrays, walker: Walker, one: U8, other: U8, sweeps: int) -> bool:
    """Move two states towards each other, and tell whether they have met.

    Bits in which they agree move together, and are only now and then allowed to part.
    """
    parting = 0
    for sweep in range(sweeps):
        if sweep % _SWEEPS_PER_AIM == 0:
            parting = draw(walker.counts, 2) * draw(walker.counts, 100)
        walker.counts[STEPS] += 8 * len(one)
        for bit in range(len(one)):
            first, second = value_at(rules, bit, one) + 1, value_at(rules, bit, other) + 1
            if one[bit] != other[bit]:
                if first == other[bit] or second == one[bit]:
                    one[bit] = other[bit] = first if first == other[bit] else second
            elif draw(walker.counts, 255) < (_USUAL_RATE if first == second else parting):
                one[bit], other[bit] = first, second
        if holds(one, other):
            return True
    return False


@kernel
def observe(rules: DiagramArrays, walker: Walker, state: U8, unseen: U8, sweeps: int) -> None:
    """Strike from `unseen` the values that each bit and condition takes along a walk."""
    _begin(walker)
    for sweep in range(sweeps):
        missing, count = -1, 0
        for rule in range(len(unseen)):
            if unseen[rule]:
                code = state[rule] if rule < len(state) else value_at(rules, rule, state) + 1
                unseen[rule] &= FREE - code
                count += unseen[rule] != 0
                if unseen[rule] and not draw(walker.counts, count):
                    missing = rule
        if missing < 0:
            return
        if sweep >= _SWEEPS_PER_AIM and sweep % _SWEEPS_PER_VALUE == 0:
            _vary_rates(walker)
            _aim(rules, walker, state, missing, unseen[missing])
        _sweep(rules, walker, state)


@helper
def _aim(rules: DiagramArrays, walker: Walker, state: U8, rule: int, code: int) -> None:
    """Let the bits on a random path to the rule's value move only that way.

    The same goes for the rules of those that have yet to move, and so on, up to a random number.
    """
    rates, aimed, waiting = walker.rates, 0, 0
    for _ in range(1 + draw(walker.counts, _MOST_AIMED)):
        node, unwanted = rules.roots[rule], code == OFF
        while node > 1:
            bit, side = rules.nodes[node, 0], OFF + draw(walker.counts, 2)
            is_aimed = not (rates[bit, OFF] and rates[bit, ON])
            if is_aimed:
                side = OFF if rates[bit, OFF] else ON
            if rules.nodes[node, side] == unwanted:
                side = FREE - side
            if not is_aimed:
                rates[bit, side], rates[bit, FREE - side] = 255, 0
                walker.queue[waiting] = bit
                waiting += state[bit] != side
            node = rules.nodes[node, side]
        if aimed == waiting:
            break
        rule, code = walker.queue[aimed], FREE - state[walker.queue[aimed]]
        aimed += 1
    walker.counts[STEPS] += 4 * len(state) + 16 * aimed


@kernel
def steer(rules: DiagramArrays, walker: Walker, state: U8, aim: U8, goal: U8, sweeps: int) -> bool:
    """Walk a state, more or less firmly towards `aim`, and tell whether it gets into the `goal`."""
    _begin(walker)
    for sweep in range(sweeps):
        if sweep % _SWEEPS_PER_AIM == 0:
            _vary_rates(walker)
            firmness = draw(walker.counts, 6)
            for bit in range(len(state)):
                walker.rates[bit, FREE - aim[bit]] >>= firmness
        if holds(goal, state) or _sweep(rules, walker, state) == _STUCK:
            break
    return holds(goal, state)
