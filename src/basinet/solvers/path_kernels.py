"""A search with clause learning, over variables that repeat at each step of a path.

Variable v has the literals 2v and, negated, 2v + 1. A row of literals is padded with `NONE`.
"""

from typing import NamedTuple

from basinet.runtime.arrays import F64, I32, I64, U8
from basinet.runtime.jit import helper, kernel

NONE = -1
USED, WATCHED, ASSIGNED, PROPAGATED, LEVEL, QUEUED, STEPS, STATUS, COUNTERS = range(9)
OPEN, SOLVED, REFUTED, CRAMPED = range(4)
SIZE, LIFE, HEADER = range(3)
FOREVER = 1 << 30
_FIRST, _COUNT, _ROOM = range(3)
_MET, _NEEDED = 1, 2
_DECAY, _MOST_BUMP, _DEEPEST_REASON = 0.95, 1e100, 30


class Search(NamedTuple):
    """The state of a search.

    A clause is its size, the number of sweeps that it outlasts, and its literals. Each literal's
    row of `lists` says which `watches` are its own: a clause, and another literal of that.
    `queue` is a heap of variables by `activity`, whose last entry is the next increment.
    """

    clauses: I32
    watches: I32
    lists: I32
    holds: U8
    phases: U8
    marks: U8
    levels: I32
    reasons: I32
    trail: I32
    draft: I32
    marked: I32
    stack: I32
    queue: I32
    places: I32
    activity: F64
    counters: I64


@helper
def _rise(search: Search, variable: int, place: int) -> None:
    queue, activity = search.queue, search.activity
    while place and activity[queue[(place - 1) >> 1]] < activity[variable]:
        queue[place] = queue[(place - 1) >> 1]
        search.places[queue[place]] = place
        place = (place - 1) >> 1
    queue[place], search.places[variable] = variable, place


@helper
def _most_active(search: Search) -> int:
    """Take the next open variable from the queue."""
    queue, activity, counters = search.queue, search.activity, search.counters
    while counters[QUEUED]:
        counters[QUEUED] -= 1
        best, count, place = queue[0], counters[QUEUED], 0
        last = queue[count]
        while 2 * place + 1 < count:
            child = 2 * place + 1
            child += activity[queue[child + 1]] > activity[queue[child]]
            if activity[queue[child]] <= activity[last]:
                break
            queue[place], search.places[queue[child]] = queue[child], place
            place = child
        queue[place], search.places[last] = last, place
        search.places[best] = NONE
        if not search.holds[2 * best] | search.holds[2 * best + 1]:
            return int(best)
    return NONE


@helper
def _assign(search: Search, literal: int, reason: int) -> None:
    search.holds[literal] = 1
    search.levels[literal >> 1], search.reasons[literal >> 1] = search.counters[LEVEL], reason
    search.trail[search.counters[ASSIGNED]] = literal
    search.counters[ASSIGNED] += 1


@helper
def _backtrack(search: Search, level: int) -> None:
    counters, assigned = search.counters, search.counters[ASSIGNED]
    while assigned and search.levels[search.trail[assigned - 1] >> 1] > level:
        assigned -= 1
        literal = search.trail[assigned]
        search.holds[literal], search.phases[literal >> 1] = 0, literal & 1
        if search.places[literal >> 1] == NONE:
            _rise(search, literal >> 1, counters[QUEUED])
            counters[QUEUED] += 1
    counters[ASSIGNED], counters[LEVEL] = assigned, level
    counters[PROPAGATED] = min(counters[PROPAGATED], assigned)


@helper
def _watch(search: Search, literal: int, clause: int, other: int) -> None:
    """A full list moves to the end. With no room there, the search is `CRAMPED` until a sweep."""
    watches, lists, counters = search.watches, search.lists, search.counters
    first, count = lists[literal, _FIRST], lists[literal, _COUNT]
    if count == lists[literal, _ROOM]:
        end, room = counters[WATCHED], 2 * count + 4
        if end + room > len(watches):
            counters[STATUS] = counters[STATUS] or CRAMPED
            return
        for at in range(count):
            watches[end + at, 0] = watches[first + at, 0]
            watches[end + at, 1] = watches[first + at, 1]
        lists[literal, _FIRST], lists[literal, _ROOM], counters[WATCHED] = end, room, end + room
        first = end
    watches[first + count, 0], watches[first + count, 1] = clause, other
    lists[literal, _COUNT] = count + 1


@kernel
def store(search: Search, size: int, life: int) -> int:
    """Keep the draft as a clause, and give its place. One of a single literal needs none."""
    clauses, draft, clause = search.clauses, search.draft, search.counters[USED]
    if size == 1:
        _assign(search, draft[0], 0)
        return 0
    clauses[clause + SIZE], clauses[clause + LIFE] = size, life
    for at in range(size):
        clauses[clause + HEADER + at] = draft[at]
    for at in range(2):
        _watch(search, draft[at], clause, draft[1 - at])
    search.counters[USED] += HEADER + size
    return int(clause)


@kernel
def add(search: Search, literals: I32, shift: int, life: int) -> None:
    """Require one of the literals, each moved by `shift`. No guess may be in force."""
    size = 0
    for literal in literals:
        if literal == NONE:
            break
        if search.holds[literal + shift]:
            return
        search.draft[size] = literal + shift
        size += 1 - search.holds[literal + shift ^ 1]
    search.counters[STEPS] += size >> 1
    if size:
        store(search, size, life)
    else:
        search.counters[STATUS] = REFUTED


@kernel
def add_rows(search: Search, rows: I32, stride: int, copies: int, longest_kept: int) -> None:
    """Require a row where it is, or so many copies `stride` apart from the first frame on."""
    for number in range(len(rows)):
        row, size, lowest, highest = rows[number], 0, len(search.holds), 0
        while size < len(row) and row[size] != NONE:
            lowest, highest = min(lowest, row[size]), max(highest, row[size])
            size += 1
        first = lowest % stride - lowest if copies > 1 else 0
        for shift in range(
            first, min(first + copies * stride, len(search.holds) - highest), stride
        ):
            add(search, row, shift, FOREVER if size <= longest_kept else 1)


@kernel
def sweep(search: Search, old: I32) -> None:
    """Add the clauses of an earlier store, but for those whose life is over."""
    clause = 1
    while clause < len(old):
        end = clause + HEADER + old[clause + SIZE]
        if old[clause + LIFE]:
            add(search, old[clause + HEADER : end], 0, old[clause + LIFE] - 1)
        clause = end


@helper
def _propagate(search: Search) -> int:
    """Assign what the clauses force, and give one that fails, or 0."""
    clauses, watches, holds = search.clauses, search.watches, search.holds
    counters, conflict, steps = search.counters, 0, 0
    while counters[PROPAGATED] < counters[ASSIGNED] and not conflict:
        failed = search.trail[counters[PROPAGATED]] ^ 1
        counters[PROPAGATED] += 1
        start, count = search.lists[failed, _FIRST], search.lists[failed, _COUNT]
        own, kept = watches[start : start + count], 0
        steps += 1 + (count >> 2)
        for at in range(count):
            clause, other = own[at, 0], own[at, 1]
            if not holds[other] and not conflict:
                steps += 1
                literals = clauses[clause + HEADER : clause + HEADER + clauses[clause + SIZE]]
                other = literals[0] ^ literals[1] ^ failed
                if not holds[other]:
                    spare = 2
                    while spare < len(literals) and holds[literals[spare] ^ 1]:
                        spare += 1
                    if spare < len(literals):
                        literals[0], literals[1], literals[spare] = other, literals[spare], failed
                        _watch(search, literals[1], clause, other)
                        continue
                    if holds[other ^ 1]:
                        conflict = clause
                    else:
                        _assign(search, other, clause)
            own[kept, 0], own[kept, 1] = clause, other
            kept += 1
        search.lists[failed, _COUNT] = kept
    counters[STEPS] += steps
    return conflict


@helper
def _draft_lesson(search: Search, conflict: int) -> int:
    """Draft the clause of the first unique implication point, and give its size."""
    clauses, marks, activity = search.clauses, search.marks, search.activity
    size, pending, at, resolved = 1, 0, search.counters[ASSIGNED], NONE
    while pending or resolved == NONE:
        clauses[conflict + LIFE] = max(clauses[conflict + LIFE], 1)
        for place in range(conflict + HEADER, conflict + HEADER + clauses[conflict + SIZE]):
            variable = clauses[place] >> 1
            if variable != resolved and search.levels[variable] and not marks[variable]:
                marks[variable] = _MET
                activity[variable] += activity[-1]
                if search.places[variable] != NONE:
                    _rise(search, variable, search.places[variable])
                if search.levels[variable] == search.counters[LEVEL]:
                    pending += 1
                else:
                    search.draft[size], search.marked[size] = clauses[place], variable
                    size += 1
        at -= 1
        while not marks[search.trail[at] >> 1]:
            at -= 1
        resolved = search.trail[at] >> 1
        marks[resolved], conflict = 0, search.reasons[resolved]
        pending -= 1
    search.draft[0] = search.trail[at] ^ 1
    return size


@helper
def _shorten(search: Search, size: int) -> int:
    """Drop the draft's literals that the others imply, by a search back through their reasons."""
    clauses, marks, stack, draft = search.clauses, search.marks, search.stack, search.draft
    kept, marked = 1, size
    for literal in draft[1:size]:
        stack[0, 0], stack[0, 1] = literal >> 1, 0
        depth, is_needed = 0, False
        while depth >= 0:
            variable, at = stack[depth, 0], stack[depth, 1]
            reason = search.reasons[variable]
            is_needed |= not reason or depth == _DEEPEST_REASON
            if is_needed or at == clauses[reason + SIZE]:
                if depth:
                    marks[variable] = _NEEDED if is_needed else _MET
                    search.marked[marked] = variable
                    marked += 1
                depth -= 1
                continue
            stack[depth, 1] += 1
            cause = clauses[reason + HEADER + at] >> 1
            is_needed = marks[cause] == _NEEDED
            if cause != variable and search.levels[cause] and not marks[cause]:
                depth += 1
                stack[depth, 0], stack[depth, 1] = cause, 0
        draft[kept] = literal
        kept += is_needed
    for variable in search.marked[1:marked]:
        marks[variable] = 0
    return kept


@helper
def _learn(search: Search, conflict: int, lesson: I32) -> int:
    """Store the lesson of a conflict, go back to where it forces a literal, and give its size."""
    size, level = _shorten(search, _draft_lesson(search, conflict)), 0
    draft, activity = search.draft, search.activity
    for at in range(1, size):
        if search.levels[draft[at] >> 1] > level:
            level = search.levels[draft[at] >> 1]
            draft[1], draft[at] = draft[at], draft[1]
    for at in range(len(lesson)):
        lesson[at] = draft[at] if at < size <= len(lesson) else NONE
    _backtrack(search, level)
    clause = store(search, size, 1)
    if clause:
        _assign(search, draft[0], clause)
    activity[-1] /= _DECAY
    if activity[-1] > _MOST_BUMP:
        for at in range(len(activity)):
            activity[at] /= _MOST_BUMP
    return size


@kernel
def search_briefly(search: Search, lessons: I32) -> int:
    """Search until each row has had a conflict, and count those. A row keeps a lesson that fits.

    It ends with no guess in force. If it is `SOLVED`, the `phases` are the model's literals.
    """
    counters, conflicts = search.counters, 0
    room = len(search.clauses) - HEADER - len(search.trail)
    while counters[STATUS] == OPEN and conflicts < len(lessons) and counters[USED] <= room:
        conflict = _propagate(search)
        if conflict and not counters[LEVEL]:
            counters[STATUS] = REFUTED
        elif conflict:
            conflicts += 1
            if _learn(search, conflict, lessons[conflicts - 1]) == 1:
                break
        elif counters[STATUS] == OPEN:
            guess = _most_active(search)
            if guess == NONE:
                counters[STATUS] = SOLVED
            else:
                counters[LEVEL] += 1
                _assign(search, 2 * guess + search.phases[guess], 0)
    _backtrack(search, 0)
    for literal in search.trail[: counters[ASSIGNED]]:
        search.phases[literal >> 1] = literal & 1
    return conflicts
