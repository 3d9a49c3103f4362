"""Checks on gene names that hold in every model format."""

import re
from collections.abc import Container, Iterator, Mapping

from basinet.errors import InputError
from basinet.model.network import Note
from basinet.model.rules import Rule

_UNUSABLE_NAME = re.compile(r"[,()=\x00-\x1f]|^\*$")


def check_name(name: str) -> str:
    if not name:
        raise InputError("a gene has no name")
    if _UNUSABLE_NAME.search(name):
        raise InputError(f"{name[:60]!r} cannot be a gene's name, which holds none of , ( ) =")
    return name


def claim_gene(lines: dict[str, int], gene: str, line: int) -> None:
    """Record the line of a gene's rule, refusing a second one."""
    if lines.setdefault(gene, line) != line:
        raise InputError(f"{gene} has two rules, on lines {lines[gene]} and {line}")


def refuse_arithmetic(rule: Rule, genes: Container[str]) -> None:
    """`A+B` is a legal name, but when A or B is a gene it probably means `A | B`."""
    for name in rule.regulators:
        parts = name.split("+")
        if name not in genes and all(parts) and any(part in genes for part in parts):
            raise InputError(
                f"{name} could be one input or several genes. Write | for 'or', "
                f"or give {name} a rule of its own"
            )


def likely_typos(rules: Mapping[str, Rule]) -> Iterator[Note]:
    """Regulators with no rule whose name is one edit, or letter case, away from another gene's."""
    named = (name for rule in rules.values() for name in rule.regulators)
    unruled = [name for name in dict.fromkeys(named) if name not in rules]
    if not unruled:
        return
    spelled_like: dict[str, list[str]] = {}
    for gene in [*rules, *unruled]:
        for pattern in _patterns(gene):
            spelled_like.setdefault(pattern, []).append(gene)
    reported: set[str] = set()
    by_case = {gene.casefold() for gene in rules}
    for name in sorted(unruled, key=lambda name: name.casefold() not in by_case):  # Surest first.
        reported.add(name)
        near = [g for key in _patterns(name) for g in spelled_like[key] if g not in reported]
        if near:
            nearest = min(
                near, key=lambda gene: (gene.casefold() != name.casefold(), gene not in rules)
            )
            yield Note(
                f"{name} has no rule and was read as an input. Is it a typo for {nearest}?",
                suspicious=True,
            )


def _patterns(name: str) -> Iterator[str]:
    """Keys that two names share when one edit, or letter case, separates them."""
    yield name.casefold()
    for place in range(len(name) + 1 if len(name) > 1 else 0):  # All letters are one edit apart.
        yield f"{name[:place]}\0{name[place:]}"  # a letter inserted
        yield f"{name[:place]}\0{name[place + 1 :]}"  # a letter changed
        pair = name[place : place + 2]
        yield f"{name[:place]}\1{''.join(sorted(pair))}{name[place + 2 :]}"  # two swapped
