"""Tidy a rule's postfix steps and write them out again, without recursion."""

from collections.abc import Callable, Iterable

from basinet.model.rules.parser import FALSE, NOT, TRUE, XOR, Operation, Token, operation, quoted

Around = tuple[str, str, str]
"""What goes before an operation's operands, between them, and after them."""

_SYMBOLS = {"and": " & ", "or": " | ", "xor": " ^ "}
PLAIN_NAMES = {name: name for name in ("true", "false", "not", "and", "or", "xor")} | {
    "all": "and",
    "any": "or",
}
_EMPTY = {"true": TRUE, "and": TRUE, "false": FALSE, "or": FALSE}  # with no operand


def print_tokens(
    steps: Iterable[Token], name: Callable[[str], str], around: Callable[[Operation], Around]
) -> str:
    """Postfix tokens as text, given how to write each name and each operation."""
    backwards = list(steps)[::-1]
    names: dict[int, str] = {}  # by identity, since one bit may be written as A>1 and as A>=2
    marks = {step: around(step) for step in set(backwards) if not isinstance(step, str)}
    pieces = []  # The text is written from its end.
    pending: list[tuple[str, bool]] = []  # what precedes each operand, and whether it is a first
    for step in backwards:
        if isinstance(step, str):
            pieces.append(names.get(id(step)) or names.setdefault(id(step), name(step)))
        else:
            before, between, after = marks[step]
            pieces.append(after)
            if step.arity:
                pending.append((before, True))
                pending += [(between, False)] * (step.arity - 1)
                continue
            pieces.append(before)
        is_whole = True
        while is_whole and pending:
            text, is_whole = pending.pop()
            pieces.append(text)
    return "".join(reversed(pieces))


def infix(
    steps: Iterable[Token],
    name: Callable[[str], str] = quoted,
    constants: tuple[str, str] = ("0", "1"),
) -> str:
    """The rule with `!`, `&`, `|` and `^`, and brackets wherever tools differ."""

    def around(call: Operation) -> Around:
        if not call.arity:
            return constants[call == TRUE], "", ""
        if call.name not in ("not", *_SYMBOLS):
            return f"{call.name}(", ", ", f", {call.limit})" if call.name.startswith("sum") else ")"
        return ("!", "", "") if call.name == "not" else ("(", _SYMBOLS[call.name], ")")

    text = print_tokens(steps, name, around)
    return text[1:-1] if text.startswith("(") else text


def flattened(steps: Iterable[Token]) -> list[Token]:
    """Plain steps with constants folded, and each chain of `and` or `or` joined."""
    written: list[Token | None] = []
    starts: list[int] = []  # where each waiting operand starts
    roots: list[int] = []  # and where its last operation is
    for step in steps:
        at = len(written)
        if isinstance(step, str) or not step.arity:
            starts.append(at)
            roots.append(at)
            written.append(step if isinstance(step, str) else _EMPTY[PLAIN_NAMES[step.name]])
        elif (name := PLAIN_NAMES[step.name]) in ("and", "or"):
            first = len(roots) - step.arity
            roots[first:] = [_join(written, name, roots[first:], starts[first])]
            del starts[first + 1 :]
        elif name == "xor":
            roots[-2:] = [at]
            starts.pop()
            written.append(XOR)
        elif (inner := written[roots[-1]]) is TRUE or inner is FALSE:
            written[roots[-1]] = FALSE if inner is TRUE else TRUE
        else:
            roots[-1] = at
            written.append(NOT)
    return [step for step in written if step is not None]


def in_pairs(steps: list[Token]) -> tuple[Token, ...]:
    """Flattened steps as the parser gives them: a chain's operator follows each later operand."""
    paired: list[Token] = []
    pending: list[Operation | None] = [None]  # what follows each operand, from the last one back
    for step in reversed(steps):
        if follows := pending.pop():
            paired.append(follows)
        if isinstance(step, str):
            paired.append(step)
        elif step.arity > 1:
            pending.append(None)
            pending += [operation(step.name, 2)] * (step.arity - 1)
        else:
            paired.append(step)
            pending += [None] * step.arity
    return tuple(reversed(paired))


def _join(written: list[Token | None], name: str, roots: list[int], start: int) -> int:
    """Write `and` or `or` after its operands, and return where the result's root is."""
    idle, arity, last = _EMPTY[name], 0, start
    for root in roots:
        if not isinstance(inner := written[root], Operation):
            arity, last = arity + 1, root
        elif inner is idle or inner.name == name:
            written[root], arity = None, arity + inner.arity
        elif inner.arity:
            arity, last = arity + 1, root
        else:  # The other constant decides.
            written[start:] = [inner]
            return start
    if arity == 1:
        return last
    written.append(operation(name, arity) if arity else idle)
    return len(written) - 1
