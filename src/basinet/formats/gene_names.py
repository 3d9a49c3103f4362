"""Checks on gene names that hold in every model format."""

import re
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from functools import cache, lru_cache

from basinet.errors import InputError, listing
from basinet.model.network import Note, Rule
from basinet.model.rules.influence import influences
from basinet.model.rules.multi_valued import MultiValuedRule, level_influences
from basinet.model.rules.rule import BooleanRule, LogicalRule

ERROR_VALUE = re.compile(r"#(N/A|(DIV/0|NULL|NUM|REF|VALUE|SPILL|CALC)!|NAME\?)")
_UNUSABLE_NAME = re.compile(r"[,()=\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+|^\*$")
MOST_NAME_LENGTH, _MOST_ALIKE = 300, 20
_MONTH = "(jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sept?|o[ck]t|nov|de[cz])"
DATE = re.compile(  # Oct-4 and sep-1 are genes, and no spreadsheet writes a date so.
    rf"(\d{{4}}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{{4}}|\d\d?/\d\d?/\d\d)([ T][\d:]+)?"
    rf"|\d\d?(-|\. ?){_MONTH}(-\d+)?|{_MONTH}-0\d",
    re.I,
)
_DATE_SERIALS = range(36_526, 49_675)  # 2000 to 2035, as spreadsheets count days

NO_RULE = " has no rule and was read as an input."
_VERBS = {1: "activate", -1: "inhibit", 0: "both activate and inhibit"}


@lru_cache(1 << 12)  # A gene is named by many rules.
def check_name(name: str) -> str:
    """Return the name, or refuse one that no gene can have."""
    if not name:
        raise InputError("a gene has no name")
    if _UNUSABLE_NAME.search(name):
        raise InputError(f"{name[:60]!r} cannot be a gene's name, which holds none of , ( ) =")
    if DATE.fullmatch(name):
        raise InputError(
            f"{name} is a date: a spreadsheet turns genes such as SEPT2 and OCT4 into dates. "
            "Format the cell as text, and type the gene's name again"
        )
    if ERROR_VALUE.fullmatch(name):
        raise InputError(f"a spreadsheet's error, {name}, stands in place of a gene's name")
    if len(name) > MOST_NAME_LENGTH:
        raise InputError(f"the name {name[:60]!r}... is over {MOST_NAME_LENGTH} characters long")
    return name


def refuse_date_serials(genes: Collection[str]) -> None:
    """Refuse a few numbers among gene symbols, if every one is a spreadsheet's recent date.

    Any other number shows that the genes go by ids, such as Entrez's.
    """
    numbers = [gene for gene in genes if gene.isdecimal()]
    if 0 < 2 * len(numbers) <= len(genes) and all(int(one) in _DATE_SERIALS for one in numbers):
        raise InputError(
            f"{numbers[0]} looks like a date's serial number: a spreadsheet turns genes such as "
            f"SEPT2 and OCT4 into dates. Type the gene's name again as text, or ID{numbers[0]} "
            "if it is an id"
        )


def usable_name(label: str) -> str:
    """Free text as a gene's name, which is empty if nothing is left."""
    name = _UNUSABLE_NAME.sub("_", label)
    return (name if name == label else name.strip("_ "))[:MOST_NAME_LENGTH].strip()


def usable_names(labels: Iterable[str]) -> dict[str, str]:
    """The gene's name for each label, such as PI_3_4_5_P3 for PI(3,4,5)P3.

    A label with control characters is damaged, and is left for `check_name` to refuse.
    """
    label_of: dict[str, str] = {}
    for label in labels:
        name = (usable_name(label) or label) if label.isprintable() else label
        if label_of.setdefault(name, label) != label:
            raise InputError(f"{label_of[name]!r} and {label!r} would both be {name}. Rename one")
    return {label: name for name, label in label_of.items()}


def replaced_names(names: Iterable[tuple[str, str]]) -> Iterator[Note]:
    """A note on the pairs of a label and a gene's name in which the two differ."""
    if changed := [f"{label!r} as {name}" for label, name in names if label not in ("", name)]:
        yield Note(
            f"Names that repeat, or that no gene can have, were replaced: {listing(changed)}."
        )


def contradicted_signs(
    rules: Mapping[str, Rule | None],
    declared: Mapping[tuple[str, str], int],
    max_levels: Mapping[str, int] | None = None,
) -> Iterator[Note]:
    """Arcs, by regulator and target, whose declared sign is not that of their effect."""

    @cache
    def written(target: str) -> dict[str, int]:
        return rule.written_signs() if (rule := rules.get(target)) else {}

    @cache
    def effective(target: str) -> dict[str, int]:
        if isinstance(rule := rules[target], MultiValuedRule):
            moves = rule.bit_rules(target, (max_levels or {}).get(target, rule.max_level))
            signs = level_influences(moves.values(), {})
            signs.pop(target, None)  # Every step depends on the level that it starts from.
            return signs
        if isinstance(rule, LogicalRule):
            return level_influences([rule], {})
        return influences(target, rule, {}) if rule else {}

    unused = [f"{a} -> {b}" for a, b in declared if rules.get(b) and a not in written(b)]
    if unused:
        yield Note(f"Declared, but not used by the target's rule: {listing(unused)}.")
    for (regulator, target), sign in declared.items():
        doubtful = sign and written(target).get(regulator, sign) != sign
        if doubtful and (real := effective(target).get(regulator, sign)) != sign:
            yield Note(
                f"{regulator} is declared to {_VERBS[sign]} {target}, but the rule lets it "
                f"{_VERBS[real]} it. The rule stands.",
                suspicious=True,
            )


def claim_gene(lines: dict[str, int], gene: str, line: int) -> None:
    """Record the line of a gene's rule, refusing a second one."""
    if lines.setdefault(gene, line) != line:
        raise InputError(f"{gene} has two rules, on lines {lines[gene]} and {line}")


def check_regulators(rule: LogicalRule, genes: Container[str]) -> None:
    """Refuse regulators' names that are unusable or ambiguous.

    `A+B` is a legal name, but when A or B is a gene it probably means `A | B`.
    """
    for name in map(check_name, rule.regulators):
        if name not in genes and (level := re.fullmatch(r"(.+):[2-9]", name)) and level[1] in genes:
            raise InputError(
                f"{name} is a level of a multi-valued gene, which rule files cannot hold. "
                "Use the model's GINML or SBML-qual, or a booleanised export"
            )
        parts = name.split("+") if "+" in name and f'"{name}"' not in rule.text else [name]
        if name not in genes and all(parts) and any(part in genes for part in parts):
            raise InputError(
                f"{name} could be one input or several genes. Write | for 'or', "
                f"or give {name} a rule of its own"
            )


def likely_typos(rules: Mapping[str, BooleanRule], declared: Container[str] = ()) -> Iterator[Note]:
    """Regulators with no rule whose name is one edit, or letter case, away from another gene's."""
    named = (name for rule in rules.values() for name in rule.regulators)
    unruled = [name for name in dict.fromkeys(named) if name not in rules and name not in declared]
    if not unruled:
        return
    suspects = _roughly_alike(unruled, [*rules, *unruled])
    unruled = [name for name in unruled if name in suspects]
    by_pattern: dict[str, list[str]] = {}
    for gene in filter(suspects.__contains__, [*rules, *unruled]):
        for pattern in _patterns(gene):
            by_pattern.setdefault(pattern, []).append(gene)
    reported: set[str] = set()
    by_case = {gene.casefold() for gene in rules}
    for name in sorted(unruled, key=lambda name: name.casefold() not in by_case):  # Surest first.
        reported.add(name)
        alike = (g for key in _patterns(name) for g in by_pattern[key][:_MOST_ALIKE])
        near = [gene for gene in alike if gene not in reported]
        if near:
            nearest = min(
                near, key=lambda gene: (gene.casefold() != name.casefold(), gene not in rules)
            )
            yield Note(
                f"{name}{NO_RULE} Is it a typo for {nearest}?",
                suspicious=True,
            )


def _roughly_alike(names: Iterable[str], genes: Iterable[str]) -> set[str]:
    """Those names that may be one edit from another gene, and such genes. It spares `_patterns`."""

    def halves(name: str, length: int) -> tuple[tuple[int, str], ...]:
        """One edit to a name of this length leaves its start or its end as it was."""
        start, end = (length - 1) // 2, length // 2
        return (length, name[:start]), (-length, name[len(name) - end :]), (0, name.casefold())

    sharing = {key: {name} for name in names for key in halves(name, len(name))}
    for gene in genes:
        for length in range(len(gene) - 1, len(gene) + 2):
            for key in filter(sharing.__contains__, halves(gene, length)):
                sharing[key].add(gene)
    return set().union(*(alike for alike in sharing.values() if len(alike) > 1))


def _patterns(name: str) -> Iterator[str]:
    """Keys that two names share when one edit, or letter case, separates them."""
    yield name.casefold()
    for place in range(len(name) + 1 if len(name) > 1 else 0):  # All letters are one edit apart.
        yield f"{name[:place]}\0{name[place:]}"  # a letter inserted
        yield f"{name[:place]}\0{name[place + 1 :]}"  # a letter changed
        pair = name[place : place + 2]
        yield f"{name[:place]}\1{''.join(sorted(pair))}{name[place + 2 :]}"  # two swapped
