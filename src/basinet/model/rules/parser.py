"""Parse the text of a logical rule into postfix form, without recursion."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from basinet.errors import InputError, hint
from basinet.model.rules.levels import LevelBit, bit


class Operation(NamedTuple):
    """An operation on the last `arity` values. `limit` is the number in `sumgt` and the like."""

    name: str
    arity: int
    limit: int = 0


Token = str | Operation
"""One token of a rule in postfix form: a regulator's name, or an operation."""

operation = cache(Operation)
"""The one `Operation` with this name and arity, so that it can be told by its identity."""

TRUE, FALSE, NOT = operation("true", 0), operation("false", 0), operation("not", 1)
AND, OR, XOR = operation("and", 2), operation("or", 2), operation("xor", 2)

_NAME = r"\w[\w.\-/+:']*"
_COMPARISON = r"([<>]=?|[=!]?=)\s*([0-9]+)\b"
_NUMBER = re.compile(r"[0-9]+(\.[0-9]*)?")
_CONSTANTS = {"0": FALSE, "1": TRUE, "false": FALSE, "true": TRUE}
_COUNTING = ("sumgt", "sumlt", "sumis")
_VOTING = ("maj", *_COUNTING)
_FUNCTIONS = ("all", "any", *_VOTING)
_TEMPORAL = ("timeis", "timegt", "timelt")


class _Operator(NamedTuple):
    """An operator, which writes `between` after its left operand and `steps` after its right."""

    binding: int
    steps: tuple[Operation, ...]
    between: tuple[Operation, ...] = ()
    from_the_right: bool = False


_NOT, _AND, _OR = _Operator(9, (NOT,)), _Operator(4, (AND,)), _Operator(3, (OR,))
_UNSETTLED_XOR = _Operator(_AND.binding, (XOR,))


class Dialect(NamedTuple):
    """A syntax for rules: its tokens, its operators, and whether it has functions like `maj`."""

    token: re.Pattern[str]
    operators: Mapping[str, _Operator]
    has_functions: bool


PLAIN = Dialect(
    re.compile(rf'{_NAME}(?:\s*\()?|"(?:[^"]|"")+"|&&|\|\||(?:[<>]=?|[=!]?=)\s*[0-9]+\b|\S'),
    {
        **dict.fromkeys(["!", "~", "not"], _NOT),
        **dict.fromkeys(["&", "&&", "and"], _AND),
        **dict.fromkeys(["|", "||", "or"], _OR),
        **dict.fromkeys(["^", "xor"], _UNSETTLED_XOR),
    },
    has_functions=True,
)
AEON = Dialect(
    re.compile(r"\w+(?:\s*\()?|<=>|=>|\S"),
    {
        "!": _NOT,
        "^": _Operator(5, (XOR,)),
        "&": _AND,
        "|": _OR,
        "=>": _Operator(2, (OR,), between=(NOT,), from_the_right=True),
        "<=>": _Operator(1, (XOR, NOT)),
    },
    has_functions=False,
)


@lru_cache(1 << 12)
def is_name(text: str) -> bool:
    """Whether a rule can mention a gene of this name without quotes."""
    reserved = _NUMBER.fullmatch(text) or text.lower() in _CONSTANTS
    return not reserved and re.fullmatch(_NAME, text) is not None


def quoted(name: str) -> str:
    """The name of a gene or a bit, as any rule can mention it."""
    if isinstance(name, LevelBit):
        return f"{quoted(name.gene)}>{'' if name.is_bound else '='}{name.level - name.is_bound}"
    if is_name(name) and name.lower() not in PLAIN.operators and "+" not in name[:-1]:
        return name
    return '"' + name.replace('"', '""') + '"'


def parse(text: str, genes: Container[str] = (), dialect: Dialect = PLAIN) -> tuple[Token, ...]:
    """Turn a rule into postfix steps. A word in `genes`, such as `Not`, is a gene."""
    parser = _Parser(genes, dialect)
    parser.take_all(dialect.token.findall(text))
    return parser.finish()


def repeated_vote(steps: Sequence[Token]) -> str | None:
    """The name of a counting function that is given one argument twice, if there is one."""
    if not any(isinstance(step, Operation) and step.name in _VOTING for step in set(steps)):
        return None
    numbers: dict[object, int] = {}  # Equal expressions get one number, and `not` negates it.
    stack: list[int] = []
    for step in steps:
        first = len(stack) - (step.arity if isinstance(step, Operation) else 0)
        operands = sorted(stack[first:])
        if (
            isinstance(step, Operation)
            and step.name in _VOTING
            and len(set(operands)) < len(operands)
        ):
            return step.name
        if step == NOT:
            stack[-1] = -stack[-1]
        else:
            stack[first:] = [numbers.setdefault((step, *operands), len(numbers) + 1)]
    return None


def comparison(gene: str, relation: str, level: int) -> tuple[Token, ...]:
    """The steps that compare a gene's level with a number, by <, <=, =, ==, !=, >= or >."""
    reached = bit(gene, level) if level else TRUE
    passed = bit(gene, level + 1, is_bound=True)
    equal = (reached, passed, NOT, AND) if level else (passed, NOT)
    steps: dict[str, tuple[Token, ...]] = {
        ">=": (reached,),
        ">": (passed,),
        "<": (reached, NOT),
        "<=": (passed, NOT),
        "!=": (*equal, NOT),
    }
    return steps.get(relation, equal)


@dataclass(slots=True)
class _Bracket:
    """An open bracket, with the function that it belongs to and its arguments so far."""

    function: str = ""
    arguments: int = 1


_GROUP = _Bracket()  # any bracket that belongs to no function


class _Parser:
    """Dijkstra's shunting yard. Published rules nest too deeply for recursive descent."""

    def __init__(self, genes: Container[str], dialect: Dialect) -> None:
        self.genes, self.dialect, self.operators = genes, dialect, dialect.operators
        self.steps: list[Token] = []
        self.waiting: list[_Operator | _Bracket] = []
        self.wants_value = True
        self.names: dict[str, str] = {}  # by token

    def take_all(self, tokens: Iterable[str]) -> None:
        """Take each token in turn. The commonest kinds are tried first."""
        names, operators, waiting = self.names, self.operators, self.waiting
        for token in tokens:
            if self.wants_value:
                if token in names:
                    self.steps.append(names[token])
                    self.wants_value = False
                elif token == "(":
                    waiting.append(_GROUP)
                elif token == "!":
                    waiting.append(_NOT)
                elif token[-1] == "(":
                    self._word_and_bracket(token[:-1].rstrip())
                else:
                    self._value(token)
            elif token == ")":
                self._close()
            elif token in operators or token == "(":
                self._operator(token)
            elif token == ",":
                self._end_argument()
            elif token[-1] == "(":
                self._word_and_bracket(token[:-1].rstrip())
            elif found := re.fullmatch(_COMPARISON, token):
                self._compare(found[1], int(found[2][:3]))
            else:
                self._operator(token)

    def finish(self) -> tuple[Token, ...]:
        if self.wants_value:
            started = self.steps or self.waiting
            raise InputError("the rule ends too early" if started else "the rule is empty")
        if self._unwind():
            raise InputError("a '(' is never closed")
        return tuple(self.steps)

    def _word_and_bracket(self, word: str) -> None:
        function = word.lower()
        if not self.dialect.has_functions:
            raise InputError(f"the unknown function {word}() makes this a partly specified model")
        if function in _TEMPORAL:
            raise InputError(f"temporal rules, such as {word}(), are not supported")
        if self.wants_value and function in _FUNCTIONS:
            self.waiting.append(_Bracket(function))
        elif function in self.operators or word in self.genes or not self.wants_value:
            self.take_all((word, "("))
        else:
            raise InputError(f"{word}() is not a known function. {hint(word, _FUNCTIONS)}")

    def _value(self, token: str) -> None:
        if token not in self.genes and self.operators.get(token.lower()) is _NOT:
            self.waiting.append(_NOT)
        elif token.lower() in _CONSTANTS:
            self._emit(_CONSTANTS[token.lower()])
        elif token.isascii() and token.isdigit() and self._counting():
            self._emit(Operation("number", 0, int(token[:12])))
        else:
            self._emit(self.names.setdefault(token, self._name(token)))

    def _name(self, token: str) -> str:
        if len(token) > 2 and token[0] == '"':
            return token[1:-1].replace('""', '"')
        if is_name(token) and token.lower() not in self.operators:
            return token
        if token in self.genes and token[0].isalnum():
            return token
        raise InputError(f"expected a gene, 0 or 1, but found {token[:60]!r}")

    def _compare(self, relation: str, level: int) -> None:
        gene = self.steps.pop()
        if type(gene) is not str:
            raise InputError(f"{relation}{level} must follow the name of a gene")
        self.steps += comparison(gene, relation, level)

    def _counting(self) -> bool:
        bracket = self.waiting[-1] if self.waiting else None
        return isinstance(bracket, _Bracket) and bracket.function in _COUNTING

    def _emit(self, step: Token) -> None:
        self.steps.append(step)
        self.wants_value = False

    def _operator(self, token: str) -> None:
        operator = self.operators.get(token.lower())
        if token == "[":
            raise InputError("temporal rules, such as a[-2], are not supported")
        if operator is None or operator is _NOT:
            raise InputError(f"expected &, | or ^, but found {token[:60]!r}")
        steps, waiting = self.steps, self.waiting
        while waiting and (earlier := waiting[-1]) is not _GROUP:
            if isinstance(earlier, _Bracket):
                self._refuse_number()
                break
            if earlier.binding < operator.binding + operator.from_the_right:
                break
            if earlier.binding == operator.binding and earlier is not operator:
                raise InputError("tools disagree on whether & or ^ binds tighter: add brackets")
            steps += earlier.steps
            waiting.pop()
        steps += operator.between
        waiting.append(operator)
        self.wants_value = True

    def _unwind(self) -> _Bracket | None:
        """Emit the operators since the last open bracket, and return that bracket."""
        while self.waiting:
            if isinstance(last := self.waiting[-1], _Bracket):
                return last
            self.steps += last.steps
            self.waiting.pop()
        return None

    def _end_argument(self) -> None:
        if (bracket := self._unwind()) is None or not bracket.function:
            raise InputError("a ',' stands outside a function")
        self._refuse_number()
        bracket.arguments += 1
        self.wants_value = True

    def _close(self) -> None:
        if (bracket := self._unwind()) is None:
            raise InputError("a ')' has no '(' before it")
        self.waiting.pop()
        if bracket.function:
            self.steps.append(self._call(bracket))

    def _call(self, bracket: _Bracket) -> Operation:
        if bracket.function not in _COUNTING:
            return Operation(bracket.function, bracket.arguments)
        last = self.steps.pop()
        if bracket.arguments < 2 or isinstance(last, str) or last.arity:
            raise InputError(f"{bracket.function}() takes genes and then a whole number")
        return Operation(bracket.function, bracket.arguments - 1, 1 if last == TRUE else last.limit)

    def _refuse_number(self) -> None:
        last = self.steps[-1]
        if isinstance(last, Operation) and last.name == "number":
            raise InputError(f"the number {last.limit} must be the function's last argument")
