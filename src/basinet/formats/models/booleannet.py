"""BooleanNet's text: `A* = B and not C` is a rule, and `A = True` only a starting value."""

import re

from basinet.errors import InputError, listing
from basinet.formats.gene_names import check_name, check_regulators, claim_gene, likely_typos
from basinet.formats.text import content_lines, located
from basinet.model.network import Network, Note
from basinet.model.rules.parser import is_name
from basinet.model.rules.rule import LogicalRule
from basinet.model.stored import Stored

RULE = re.compile(r"(?:(\d+)\s*:\s*)?([^\s=*,]+)\s*\*\s*=(.*)", re.S)
_START = re.compile(r"true|false|random|[01]|\([-+\d\s.,eE]*\)", re.I)
_LEVELS = {"true": (1,), "1": (1,), "false": (0,), "0": (0,)}


def read_booleannet(text: str, source: str) -> Network:
    """The network in `text`; `source` names the file in messages."""
    lines: dict[str, int] = {}
    texts: dict[str, str] = {}
    started: dict[str, tuple[int, ...]] = {}
    labels = set()
    for number, line in content_lines(text):
        with located(source, number):
            if rule := RULE.fullmatch(line):
                claim_gene(lines, _gene(rule[2]), number)
                texts[rule[2]] = rule[3]
                labels.add(rule[1])
            else:
                started |= _started(line)
    rules: dict[str, LogicalRule] = {}
    named = {*lines, *started}
    for gene, number in lines.items():
        with located(source, number):
            rules[gene] = LogicalRule(texts[gene], genes=lines)
            check_regulators(rules[gene], named)
            unruled = (name.lower() for name in rules[gene].regulators if name not in lines)
            if "random" in unruled:
                raise InputError(
                    "this rule uses Random, and probabilistic networks are not supported"
                )
    known = {*rules, *(name for rule in rules.values() for name in rule.regulators)}
    notes = list(likely_typos(rules, declared=started))
    if len(labels) > 1:
        notes.append(
            Note("The numbers before the rules are not read as a schedule: use --schedule.")
        )
    if unused := [gene for gene in started if gene not in known]:
        notes.append(
            Note(f"Given a starting value, but in no rule, and left out: {listing(unused)}.")
        )
    start = {gene: levels for gene, levels in started.items() if gene in known}
    stored = Stored({"initial": start} if start else {})
    return Network(rules, name=source, notes=notes, stored=stored)


def _gene(name: str) -> str:
    if not is_name(name):
        raise InputError(f"{name[:60]!r} cannot be a gene's name")
    return check_name(name)


def _started(line: str) -> dict[str, tuple[int, ...]]:
    """`Random` leaves a gene open, as do the three numbers of a piecewise linear model."""
    *names, value = (part.strip() for part in line.split("="))
    if not names or not _START.fullmatch(value):
        raise InputError(f"expected 'gene* = rule' or 'gene = True', but found {line[:60]!r}")
    return dict.fromkeys(map(_gene, names), _LEVELS.get(value.lower(), (0, 1)))
