"""The words and formulas that MaBoSS's two files share. Nothing here recurses."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from basinet.errors import InputError
from basinet.formats.text import located, split_lines
from basinet.model.rates import Call, Formula, fold

MOST_WORDS = 1_000_000
NAME = re.compile(r"(?!(?i:node|and|or|not|xor)$)[A-Za-z_][A-Za-z0-9_]*")
_NUMBER = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_WORD = re.compile(
    r'(?P<skipped>//.*|/\*(?s:.*?)(?:\*/|\Z)|\n)|"(?:[^"\\]|\\.)*"?'
    rf"|{_NUMBER.pattern}(?!\w)|[$@]?\w+|&&|\|\||[<>=!]=|\S"
)
_SPELLINGS = {"and": "&", "&&": "&", "or": "|", "||": "|", "not": "!", "xor": "^"}
_LOOSEST_FIRST = ("?", "^", "|", "&", "== !=", "< <= > >=", "+ -", "* /", "!")
_BINDING = {name: at for at, names in enumerate(_LOOSEST_FIRST, 1) for name in names.split()}
_FUNCTIONS = ("log", "exp")
_OPEN, _ASKED = Call("(", 0), Call("?", 0)


class Words:
    """A file's words, taken one at a time. Past the end comes the empty word."""

    def __init__(self, text: str, source: str) -> None:
        self.source, self._at = source, 0
        self._words: list[str] = []
        self._lines: list[int] = []
        line = 1
        for match in _WORD.finditer("\n".join(split_lines(text))):
            if not match["skipped"]:
                self._words.append(_SPELLINGS.get(match[0].lower(), match[0]))
                self._lines.append(line)
            elif match[0].startswith("/*") and not match[0].endswith("*/"):
                raise InputError(f"{source}, line {line}: a comment is never closed")
            line += match[0].count("\n")
            if len(self._words) > MOST_WORDS:
                raise InputError(f"{source} has more than the limit of {MOST_WORDS:,} words")

    @property
    def line(self) -> int:
        """The line of the word last taken."""
        return self._lines[min(self._at, len(self._lines)) - 1] if self._at and self._lines else 0

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Put the file, and the line reached, in front of any refusal."""
        try:
            yield
        except InputError:
            with located(self.source, self.line):
                raise

    def peek(self) -> str:
        return self._words[self._at] if self._at < len(self._words) else ""

    def take(self) -> str:
        word = self.peek()
        self._at += 1
        return word

    def skip(self, word: str) -> bool:
        """Take this word if it comes next."""
        return self.peek() == word and bool(self.take())

    def expect(self, word: str) -> None:
        if (found := self.take()) != word:
            raise unexpected(repr(word), found)

    def name(self) -> str:
        if not NAME.fullmatch(found := self.take()):
            raise unexpected("a name", found)
        return found

    def formula(self) -> Formula:
        """Read on until a word cannot continue the formula, by Dijkstra's shunting yard."""
        steps: list[float | str | Call] = []
        waiting: list[Call] = []  # Operators, and the brackets and ? that are still open.
        self._operand(steps, waiting)
        while True:
            word = self.peek()
            binding = _BINDING.get(word, 0) if word != "!" else 0
            while waiting and _binding(waiting[-1]) >= max(binding, 1) + (word == "?"):
                steps.append(waiting.pop())
            if not binding and not waiting:
                return tuple(steps)
            self.take()
            if binding:
                waiting.append(_ASKED if word == "?" else Call(word, 2))
            elif _closes(word, steps, waiting):
                continue
            self._operand(steps, waiting)

    def _operand(self, steps: list[float | str | Call], waiting: list[Call]) -> None:
        while True:
            word = self.take()
            if word in ("(", "!"):
                waiting.append(_OPEN if word == "(" else Call("!", 1))
            elif word == "-":
                steps.append(0.0)
                waiting.append(_NEGATED)
            elif NAME.fullmatch(word) and self.skip("("):
                if word not in _FUNCTIONS:
                    raise InputError(f"{word[:60]}() is no function of MaBoSS, as log and exp are")
                waiting.append(Call(word, 1))
            elif word != "+":
                steps.append(_value(word))
                return


_NEGATED = Call("-", 2)
"""A leading minus. It subtracts from 0 like any other, but this very object binds tightest."""


def _binding(call: Call) -> int:
    if call is _NEGATED:
        return _BINDING["!"]
    return _BINDING.get(call.name, 0) if call.arity else 0


def _closes(word: str, steps: list[float | str | Call], waiting: list[Call]) -> bool:
    """Go on with the innermost open bracket or `?`, and say whether that completes a value."""
    opened = waiting.pop()
    if opened == _ASKED and word == ":":
        waiting.append(Call("?", 3))
    elif opened.arity == 1 and word == ",":
        waiting.append(Call(opened.name, 2))
    elif opened != _ASKED and word == ")":
        steps += [opened] if opened.arity else []
        return True
    else:
        raise unexpected("':'" if opened == _ASKED else "')'", word)
    return False


def _value(word: str) -> float | str:
    if _NUMBER.fullmatch(word) and math.isfinite(float(word)):
        return float(word)
    if NAME.fullmatch(word) or re.fullmatch(r"[$@]\w+", word, re.ASCII):
        return word
    raise unexpected("a node, a number or a $parameter", word)


def unexpected(wanted: str, found: str) -> InputError:
    return InputError(f"expected {wanted}, but {f'found {found[:60]!r}' if found else 'it ends'}")


def number_text(number: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(number)).removesuffix(".0")


def formula_text(formula: Formula) -> str:
    """A formula as MaBoSS reads it, with the brackets that it needs."""

    def read(step: float | str) -> tuple[str, int]:
        return step if isinstance(step, str) else number_text(step), len(_LOOSEST_FIRST)

    def apply(name: str, operands: Sequence[tuple[str, int]]) -> tuple[str, int]:
        if name in _FUNCTIONS:
            return f"{name}({', '.join(text for text, _ in operands)})", len(_LOOSEST_FIRST)
        binding = _BINDING[name]
        texts = [
            text if inner >= binding + (at > 0 or name == "?") else f"({text})"
            for at, (text, inner) in enumerate(operands)
        ]
        if name == "?":
            return "{} ? {} : {}".format(*texts), binding
        return "!" + texts[0] if name == "!" else f" {name} ".join(texts), binding

    return fold(formula, read, apply)[0]
