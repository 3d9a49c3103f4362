"""The conditions of SBML-qual's function terms, as postfix steps."""

import operator
import re
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import chain, groupby, pairwise, product
from typing import NamedTuple
from xml.etree.ElementTree import Element

from basinet.errors import InputError
from basinet.formats.models.target_levels import any_of, within_levels
from basinet.formats.models.xml import local_name
from basinet.model.rules.levels import bit
from basinet.model.rules.parser import FALSE, NOT, OR, TRUE, XOR, Operation, Token, operation

_MATHML = "{http://www.w3.org/1998/Math/MathML}"
_APPLY, _CI, _CN, _SEP, _SEMANTICS = (
    _MATHML + name for name in ("apply", "ci", "cn", "sep", "semantics")
)
_RELATIONS: dict[str, Callable[[float, float], bool]] = {
    f"{_MATHML}eq": operator.eq,
    f"{_MATHML}neq": operator.ne,
    f"{_MATHML}lt": operator.lt,
    f"{_MATHML}leq": operator.le,
    f"{_MATHML}gt": operator.gt,
    f"{_MATHML}geq": operator.ge,
}
_CHAINS = {f"{_MATHML}and": "all", f"{_MATHML}or": "any"}
_CONSTANTS = {f"{_MATHML}true": 1, f"{_MATHML}false": 0}
_INTEGER, _DECIMAL = r"[-+]?[0-9]{1,99}", r"[-+]?([0-9]{1,99}(\.[0-9]*)?|\.[0-9]+)"
_NUMBERS = {
    "integer": (_INTEGER, ""),
    "real": (rf"{_DECIMAL}([eE][-+]?[0-9]{{1,2}})?", ""),
    "e-notation": (rf"{_DECIMAL}e[-+]?[0-9]{{1,2}}", "e"),
    "rational": (rf"{_INTEGER}/[1-9][0-9]{{0,98}}", "/"),
}
"""The form of each type of number, with what its `<sep/>` stands for."""
_TAG, _TEXT, _TAIL = map(operator.attrgetter, ("tag", "text", "tail"))


class SpeciesNames(NamedTuple):
    """What ids stand for. Species that are `unbounded` do not say their highest level.

    `numbers` has the levels of a transition's inputs and outputs, and `inputs` their species.
    """

    genes: Mapping[str, str]
    highest: Mapping[str, int]
    unbounded: Collection[str]
    numbers: Mapping[str, int]
    inputs: Mapping[str, str]

    def gene(self, key: str) -> str:
        if key not in self.genes:
            raise InputError(f"{key[:60]!r} is not the id of a species")
        return self.genes[key]


def condition_steps(math: Element, names: SpeciesNames) -> list[Token]:
    """A `<math>` element in postfix form."""
    if math.tag != f"{_MATHML}math":
        raise InputError("a <math> lacks the namespace of MathML")
    if len(math) != 1:
        what = "several formulas" if len(math) else "nothing"
        raise InputError(f"a rule has {what} where one condition should stand")
    steps = _postfix(math[0], names)
    tails = {one.tail for one in math[0].iter() if one.tag != _SEP}
    texts = {math.text, *map(_TEXT, math.iter(_APPLY)), *tails}
    if stray := {text.strip() for text in texts if text} - {""}:
        raise InputError(f"{min(stray)[:60]!r} is text outside any <ci> or <cn>")
    return steps


def _postfix(formula: Element, names: SpeciesNames) -> list[Token]:
    steps: list[Token] = []
    known: dict[object, list[Token]] = {}  # A long rule repeats a few comparisons.
    pending: list[Element | Operation] = [formula]
    while pending:
        if isinstance(node := pending.pop(), Operation):
            steps.append(node)
        elif node.tag == _SEMANTICS and len(node):
            pending.append(node[0])
        elif node.tag != _APPLY or not len(node) or len(node[0]):
            steps.append(_lone_value(node, names))
        elif len(node) == 3 and (relation := node[0].tag) in _RELATIONS:
            a, b = node[1], node[2]
            key: object = relation, a.tag, a.text, a.get("type"), b.tag, b.text, b.get("type")
            if len(a) or len(b):  # Their text does not tell what they hold.
                key = node
            if key not in known:
                known[key] = _comparison(_RELATIONS[relation], (a, b), names)
            steps += known[key]
        else:
            pending += reversed(_operands_and_operations(node))
    return steps


def _operands_and_operations(apply: Element) -> list[Element | Operation]:
    """An `<apply>` in postfix order. A chain such as a < b < c becomes a < b and b < c."""
    head, *operands = apply[:]
    if head.tag in _CHAINS:
        return [*operands, operation(_CHAINS[head.tag], len(operands))]
    if head.tag == f"{_MATHML}not" and len(operands) == 1:
        return [*operands, NOT]
    if head.tag == f"{_MATHML}xor":
        return [*operands, *[XOR] * (len(operands) - 1)] if operands else [FALSE]
    if head.tag == f"{_MATHML}implies" and len(operands) == 2:
        return [operands[0], NOT, operands[1], OR]
    if head.tag not in _RELATIONS or len(operands) < 2:
        raise _misplaced(apply)
    links = [Element(_APPLY) for _ in operands[1:]]
    for link, pair in zip(links, pairwise(operands), strict=True):
        link.extend((head, *pair))
    return [*links, operation("all", len(links))]


def _lone_value(node: Element, names: SpeciesNames) -> Token:
    """A name or a constant that stands as a whole condition."""
    level = _level(node, names)
    if key := _transition_id(node, names):
        return _active_input(key, names)
    if isinstance(level, str):
        return names.gene(level)
    if level not in (0, 1):
        raise InputError(f"the number {level} stands where a condition should")
    return TRUE if level else FALSE


def _transition_id(node: Element, names: SpeciesNames) -> str | None:
    """The id that the node names, if it is that of an input or an output and not a species."""
    key = (node.text or "").strip() if node.tag == _CI else None
    is_known = key in names.inputs or key in names.numbers
    return key if is_known and key not in names.genes else None


def _active_input(key: str, names: SpeciesNames) -> str:
    """As a whole condition, an input's id means that its species has reached the threshold."""
    threshold = names.numbers.get(key, 1)
    if key not in names.inputs or threshold < 1:
        raise InputError(f"{key} is the level {threshold}, and stands where a condition should")
    gene = names.gene(names.inputs[key])
    if threshold > (most := names.highest[names.inputs[key]]):
        raise InputError(f"{key} has the threshold {threshold}, but {gene} stops at {most}")
    return bit(gene, threshold)


def _level(node: Element, names: SpeciesNames) -> str | float:
    """A species' id, or a number."""
    if node.tag == _CN:
        return _number(node)
    if len(node) or (node.tag != _CI and node.tag not in _CONSTANTS):
        raise _misplaced(node)
    if node.tag in _CONSTANTS:
        return _CONSTANTS[node.tag]
    key = (node.text or "").strip()
    return names.numbers[key] if key in names.numbers and key not in names.genes else key


def _number(node: Element) -> float:
    form, separator = _NUMBERS.get(node.get("type", "real"), ("(?!)", ""))
    text = separator.join((part or "").strip() for part in (node.text, *map(_TAIL, node)))
    if [*map(_TAG, node)] != [_SEP] * len(separator) or not re.fullmatch(form, text):
        raise InputError(f"the <cn> {text[:60]!r} is not a number of this type")
    return float(Fraction(text))


def _misplaced(node: Element) -> InputError:
    what = local_name(node[0].tag if node.tag == _APPLY and len(node) else node.tag)
    return InputError(f"a rule has {what[:60]!r} where a species or a level should stand")


def _comparison(
    relation: Callable[[float, float], bool], nodes: tuple[Element, Element], names: SpeciesNames
) -> list[Token]:
    """The cases, of the one or two species, in which the relation holds."""
    sides = [_level(node, names) for node in nodes]
    keys = list(dict.fromkeys(side for side in sides if isinstance(side, str)))
    if not keys and (ids := [key for node in nodes if (key := _transition_id(node, names))]):
        raise InputError(
            f"{ids[0]} is compared with a number, so it could mean a threshold or a species. "
            "Write the species' id"
        )
    genes = list(map(names.gene, keys))
    highest = [names.highest[key] for key in keys]
    number = max((side for side in sides if not isinstance(side, str)), default=0)
    if keys and keys[0] in names.unbounded and number > highest[0]:
        raise InputError(f"{genes[0]} is compared with {number:g}: give it a maxLevel")
    if len(keys) == 1:
        a, b = (None if isinstance(side, str) else side for side in sides)
        runs = _runs(relation, a, b, highest[0])
        return any_of([within_levels(genes[0], low, high, highest[0]) for low, high in runs])
    if not keys:
        return [TRUE if relation(*map(float, sides)) else FALSE]
    cases = [case for case in product(*(range(most + 1) for most in highest)) if relation(*case)]
    parts = (map(within_levels, genes, case, case, highest, strict=True) for case in cases)
    return any_of([[*chain(*part), Operation("all", 2)] for part in parts])


@lru_cache
def _runs(
    relation: Callable[[float, float], bool], a: float | None, b: float | None, highest: int
) -> list[tuple[int, int]]:
    """The ranges of a species' levels in which a relation holds. None stands for the species."""

    def holds(level: int) -> bool:
        return relation(level if a is None else a, level if b is None else b)

    runs = (list(run) for true, run in groupby(range(highest + 1), holds) if true)
    return [(run[0], run[-1]) for run in runs]
