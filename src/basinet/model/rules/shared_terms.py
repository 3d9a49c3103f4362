"""A long rule as a program that computes each of its repeated terms only once."""

from collections.abc import Callable, Mapping, Sequence

from basinet.model.rules.algebra import Logic

_NOT, _AND, _OR, _XOR = range(4)
_Term = tuple[int, int, int]
"""An operation, and the numbers of its operands."""


class SharedTerms:
    """Exported rules list case after case, so most of their terms come many times."""

    def __init__(
        self, names: Sequence[str], function: Callable[[Logic[int], Mapping[str, int]], int]
    ) -> None:
        recorder = _Recorder(len(names) + 2)
        root = function(recorder, {name: at for at, name in enumerate(names, start=2)})
        # A value may be a whole truth table, so its slot is reused after its last reader.
        slot_of = {at: at for at in range(recorder.first)}
        vacant = list(range(recorder.first + len(recorder.terms), recorder.first - 1, -1))
        self._names, self._result = names, slot_of.setdefault(root, vacant.pop())
        self._program = []
        for (kind, a, b), number in reversed(recorder.terms.items()):
            if number in slot_of:
                vacant.append(slot := slot_of.pop(number))
                for operand in (a, b):
                    if operand not in slot_of:
                        slot_of[operand] = vacant.pop()
                self._program.append((slot, kind, slot_of[a], slot_of[b]))
        self._program.reverse()

    def evaluate[T](self, logic: Logic[T], values: Mapping[str, T]) -> T:
        """The function's value in this algebra."""
        slots = [logic.false, logic.true, *(values[name] for name in self._names)]
        slots += [logic.false] * len(self._program)
        operations = (lambda a, _: logic.not_(a), logic.and_, logic.or_, logic.xor)
        for slot, kind, a, b in self._program:
            slots[slot] = operations[kind](slots[a], slots[b])
        return slots[self._result]


class _Recorder:
    """The algebra that numbers each distinct term, from `first` on. It simplifies nothing."""

    false, true = 0, 1

    def __init__(self, first: int) -> None:
        self.first = first
        self.terms: dict[_Term, int] = {}

    def not_(self, a: int) -> int:
        return self.terms.setdefault((_NOT, a, a), self.first + len(self.terms))

    def and_(self, a: int, b: int) -> int:
        return self.terms.setdefault((_AND, a, b), self.first + len(self.terms))

    def or_(self, a: int, b: int) -> int:
        return self.terms.setdefault((_OR, a, b), self.first + len(self.terms))

    def xor(self, a: int, b: int) -> int:
        return self.terms.setdefault((_XOR, a, b), self.first + len(self.terms))
