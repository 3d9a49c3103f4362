"""Parse the text of a logical rule into postfix form, without recursion."""

import re
from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

from basinet.errors import InputError, hint


class Call(NamedTuple):
    """An operation on the last `arity` values. `limit` is the number in `sumgt` and its kin."""

    name: str
    arity: int
    limit: int = 0


Step = str | Call
"""One step of a postfix program: a regulator's name, or an operation."""

TRUE, FALSE = Call("true", 0), Call("false", 0)
NOT, AND, OR, XOR = Call("not", 1), Call("and", 2), Call("or", 2), Call("xor", 2)

_NAME = r"\w[\w.\-/+:']*"
_TOKEN = re.compile(rf"{_NAME}(?:\s*\()?|&&|\|\||\S")
_NUMBER = re.compile(r"[0-9]+(\.[0-9]*)?")
_CONSTANTS = {"0": FALSE, "1": TRUE, "false": FALSE, "true": TRUE}
_OPERATORS = {
    **dict.fromkeys(["!", "~", "not"], NOT),
    **dict.fromkeys(["&", "&&", "and"], AND),
    **dict.fromkeys(["|", "||", "or"], OR),
    **dict.fromkeys(["^", "xor"], XOR),
}
_BINDING = {NOT: 3, AND: 2, XOR: 2, OR: 1}
_COUNTING = ("sumgt", "sumlt", "sumis")
_FUNCTIONS = ("all", "any", "maj", *_COUNTING)
_TEMPORAL = ("timeis", "timegt", "timelt")


def is_name(text: str) -> bool:
    """Whether a rule can mention a gene of this name."""
    reserved = _NUMBER.fullmatch(text) or text.lower() in _CONSTANTS
    return not reserved and re.fullmatch(_NAME, text) is not None


def parse(text: str, genes: Container[str] = ()) -> tuple[Step, ...]:
    """Turn a rule into postfix steps. A word in `genes`, such as `Not`, is a gene."""
    if "[" in text:
        raise InputError("temporal rules, such as a[-2], are not supported")
    parser = _Parser(genes)
    for token in _TOKEN.findall(text):
        parser.take(token)
    return parser.finish()


@dataclass(slots=True)
class _Bracket:
    function: str = ""
    arguments: int = 1


class _Parser:
    """Dijkstra's shunting yard. Published rules nest too deeply for recursive descent."""

    def __init__(self, genes: Container[str]) -> None:
        self.genes = genes
        self.steps: list[Step] = []
        self.waiting: list[Call | _Bracket] = []
        self.wants_value = True
        self.names: set[str] = set()

    def take(self, token: str) -> None:
        if len(token) > 1 and token[-1] == "(":
            self._word_and_bracket(token[:-1].rstrip())
        elif self.wants_value:
            self._value(token)
        elif token in ",)":
            self._end_argument(closes=token == ")")
        else:
            self._operator(token)

    def finish(self) -> tuple[Step, ...]:
        if self.wants_value:
            started = self.steps or self.waiting
            raise InputError("the rule ends too early" if started else "the rule is empty")
        if self._unwind():
            raise InputError("a '(' is never closed")
        return tuple(self.steps)

    def _word_and_bracket(self, word: str) -> None:
        function = word.lower()
        if function in _TEMPORAL:
            raise InputError(f"temporal rules, such as {word}(), are not supported")
        if self.wants_value and function in _FUNCTIONS:
            self.waiting.append(_Bracket(function))
        elif function in _OPERATORS or word in self.genes or not self.wants_value:
            self.take(word)
            self.take("(")
        else:
            raise InputError(f"{word}() is not a known function. {hint(word, _FUNCTIONS)}")

    def _value(self, token: str) -> None:
        if token == "(":
            self.waiting.append(_Bracket())
        elif token in self.names:
            self._emit(token)
        elif token not in self.genes and _OPERATORS.get(token.lower()) == NOT:
            self.waiting.append(NOT)
        elif token.lower() in _CONSTANTS:
            self._emit(_CONSTANTS[token.lower()])
        elif token.isascii() and token.isdigit() and self._counting():
            self._emit(Call("number", 0, int(token[:12])))
        elif is_name(token) and (token in self.genes or token.lower() not in _OPERATORS):
            self.names.add(token)
            self._emit(token)
        else:
            raise InputError(f"expected a gene, 0 or 1, but found {token!r}")

    def _counting(self) -> bool:
        bracket = self.waiting[-1] if self.waiting else None
        return isinstance(bracket, _Bracket) and bracket.function in _COUNTING

    def _emit(self, step: Step) -> None:
        self.steps.append(step)
        self.wants_value = False

    def _operator(self, token: str) -> None:
        operator = _OPERATORS.get(token.lower())
        if operator is None or operator == NOT:
            raise InputError(f"expected &, | or ^, but found {token!r}")
        self._refuse_number()
        while self.waiting and isinstance(earlier := self.waiting[-1], Call):
            if _BINDING[earlier] < _BINDING[operator]:
                break
            if {earlier, operator} == {AND, XOR}:
                raise InputError("tools disagree on whether & or ^ binds tighter: add brackets")
            self.steps.append(earlier)
            self.waiting.pop()
        self.waiting.append(operator)
        self.wants_value = True

    def _unwind(self) -> _Bracket | None:
        """Emit the operators since the last open bracket, and return that bracket."""
        while self.waiting:
            if isinstance(last := self.waiting[-1], _Bracket):
                return last
            self.steps.append(last)
            self.waiting.pop()
        return None

    def _end_argument(self, *, closes: bool) -> None:
        bracket = self._unwind()
        if not closes:
            if bracket is None or not bracket.function:
                raise InputError("a ',' stands outside a function")
            self._refuse_number()
            bracket.arguments += 1
            self.wants_value = True
            return
        if bracket is None:
            raise InputError("a ')' has no '(' before it")
        self.waiting.pop()
        if bracket.function:
            self.steps.append(self._call(bracket))

    def _call(self, bracket: _Bracket) -> Call:
        if bracket.function not in _COUNTING:
            return Call(bracket.function, bracket.arguments)
        last = self.steps.pop()
        if bracket.arguments < 2 or isinstance(last, str) or last.arity:
            raise InputError(f"{bracket.function}() takes genes and then a whole number")
        return Call(bracket.function, bracket.arguments - 1, 1 if last == TRUE else last.limit)

    def _refuse_number(self) -> None:
        last = self.steps[-1]
        if isinstance(last, Call) and last.name == "number":
            raise InputError(f"the number {last.limit} must be the function's last argument")
