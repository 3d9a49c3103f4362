"""Tidy a rule's postfix steps and write them out again, without recursion."""

from collections.abc import Callable, Iterable

from basinet.model.rules.parser import FALSE, TRUE, Operation, Token, quoted

Around = tuple[str, str, str]
"""What goes before an operation's operands, between them, and after them."""

_Node = str | tuple[Around, list["_Node"]]
_SYMBOLS = {"and": " & ", "or": " | ", "xor": " ^ "}
PLAIN_NAMES = {name: name for name in ("true", "false", "not", "and", "or", "xor")} | {
    "all": "and",
    "any": "or",
}


def print_tokens(
    steps: Iterable[Token], name: Callable[[str], str], around: Callable[[Operation], Around]
) -> str:
    """Postfix tokens as text, given how to write each name and each operation."""
    pending: list[_Node] = []
    for step in steps:
        if isinstance(step, str):
            pending.append(name(step))
        else:
            first = len(pending) - step.arity
            pending[first:] = [(around(step), pending[first:])]
    pieces = []
    while pending:
        if isinstance(node := pending.pop(), str):
            pieces.append(node)
            continue
        (before, between, after), operands = node
        pieces.append(before)
        pending.append(after)
        for position, operand in enumerate(reversed(operands)):
            pending += (between, operand) if position else (operand,)
    return "".join(pieces)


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
    spans: list[tuple[int, int]] = []  # where each waiting operand starts, and where its root is
    for step in steps:
        if isinstance(step, str):
            spans.append((len(written), len(written)))
            written.append(step)
            continue
        name, first = PLAIN_NAMES[step.name], len(spans) - step.arity
        start = spans[first][0] if step.arity else len(written)
        spans[first:] = [(start, _apply(written, name, spans[first:], start))]
    return [step for step in written if step is not None]


def in_pairs(steps: list[Token]) -> tuple[Token, ...]:
    """Flattened steps as the parser gives them: a chain's operator follows each later operand."""
    after: dict[int, Operation] = {}
    ends: list[int] = []  # where each waiting operand ends
    paired = list(steps)
    for at, step in enumerate(steps):
        if not isinstance(step, str) and step.arity:
            if step.arity > 2:
                paired[at] = pair = Operation(step.name, 2)
                after.update(dict.fromkeys(ends[1 - step.arity : -1], pair))
            del ends[-step.arity :]
        ends.append(at)
    result = []
    for at, step in enumerate(paired):
        result.append(step)
        if at in after:
            result.append(after[at])
    return tuple(result)


def _apply(
    written: list[Token | None], name: str, operands: list[tuple[int, int]], start: int
) -> int:
    """Write an operation after its operands, and return where the result's root is."""
    roots = [written[root] for _, root in operands]
    if name == "not" and roots[0] in (TRUE, FALSE):
        written[operands[0][1]] = TRUE if roots[0] == FALSE else FALSE
        return operands[0][1]
    if name not in ("and", "or"):
        written.append(Operation(name, len(operands)))
        return len(written) - 1
    idle, decisive = (TRUE, FALSE) if name == "and" else (FALSE, TRUE)
    counted = [root for _, root in operands if written[root] != idle]
    if decisive in roots or not counted:
        written[start:] = [decisive if counted else idle]
        return start
    arity = len(counted)
    for _, root in operands:
        if (inner := written[root]) == idle:
            written[root] = None
        elif isinstance(inner, Operation) and inner.name == name and len(counted) > 1:
            written[root], arity = None, arity + inner.arity - 1
    if len(counted) == 1:
        return counted[0]
    written.append(Operation(name, arity))
    return len(written) - 1
