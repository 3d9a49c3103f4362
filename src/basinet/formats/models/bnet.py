"""Logical rules, one `gene, rule` a line: `.bnet` and BoolNet's text files."""

import re
from collections.abc import Iterable, Iterator, Mapping

from basinet.errors import InputError
from basinet.formats.gene_names import check_name, check_regulators, claim_gene, likely_typos
from basinet.formats.text import content_lines, located
from basinet.model.network import Network, Note
from basinet.model.rules.parser import is_name, repeated_vote
from basinet.model.rules.rule import BooleanRule, LogicalRule

HEADER = re.compile(
    r"(target|gene|node|name)s?\s*,\s*(factor|function|rule|expression|formula|logic)s?"
    r"(\s*,\s*probabilit(y|ies))?",
    re.I,
)
_QUOTED = re.compile(r'("?)([^",]+)\1\s*,\s*"([^"]*)"')
OPERATOR = re.compile(r"[&|!~^(]|\b(and|or|not)\s", re.I)
_PROBABILITY = re.compile(r"\s*([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?\s*")


def read_bnet(text: str, source: str) -> Network:
    """The network in `text`; `source` names the file in messages."""
    return network_of(_lines(text, source), source)


def _lines(text: str, source: str) -> Iterator[tuple[int, str, str]]:
    started = False
    for number, line in content_lines(text):
        if (content := _as_typed(line)) and (started or not HEADER.fullmatch(content)):
            with located(source, number):
                gene, rule = split_rule(content)
            started = True
            yield number, gene, rule


def network_of(entries: Iterable[tuple[int, str, str]], source: str) -> Network:
    """The network with these rules, each given as its line, its gene and its text."""
    lines: dict[str, int] = {}
    texts: dict[str, str] = {}
    for number, gene, text in entries:
        with located(source, number):
            claim_gene(lines, check_name(gene), number)
        texts[gene] = text
    if not lines:
        raise InputError(f"{source} holds no rules")
    rules: dict[str, BooleanRule] = {}
    for gene, number in lines.items():
        with located(source, number):
            rules[gene] = rule = LogicalRule(texts[gene], genes=lines)
            check_regulators(rule, lines)
            if function := repeated_vote(rule.steps):
                raise InputError(
                    f"{function}() repeats an argument in the rule for {gene}. It could count "
                    "twice, or once as in BoolNet. Remove the repeat, or use & and | instead"
                )
    return Network(rules, name=source, notes=[*likely_typos(rules), *_likely_header(rules)])


def _as_typed(line: str) -> str:
    """Without the quotes and empty cells that a spreadsheet or R's `write.csv` adds."""
    line = line.rstrip(", \t") if line.count(",") > 1 or not line.strip(",") else line
    cells = _QUOTED.fullmatch(line)
    if cells and (cells[1] or OPERATOR.search(cells[3])):
        return f"{cells[2]}, {cells[3]}"
    return line


def _likely_header(rules: Mapping[str, BooleanRule]) -> Iterator[Note]:
    """A first line of two words that the rest of the file never uses."""
    (gene, rule), *others = rules.items()
    used = {name for other, its_rule in others for name in (other, *its_rule.regulators)}
    if others and is_name(str(rule)) and str(rule) != gene and used.isdisjoint({gene, str(rule)}):
        yield Note(
            f"'{gene}, {rule}' was read as a rule. If it is a header, write 'targets, factors'.",
            suspicious=True,
        )


def split_rule(line: str) -> tuple[str, str]:
    """The gene and the rule of a line, without any probability of 1."""
    gene, comma, rule = (part.strip() for part in line.partition(","))
    if HEADER.fullmatch(line):
        raise InputError("a header stands after the first rule")
    if not comma or "=" in gene:
        raise InputError(f"expected 'gene, rule', but found {line[:60]!r}")
    if not is_name(gene):
        raise InputError(f"{gene[:60]!r} cannot be a gene's name")
    before, comma, last = rule.rpartition(",")
    if not (comma and _PROBABILITY.fullmatch(last)):
        return gene, rule
    if float(last) != 1:
        raise InputError(
            f"this rule for {gene} has probability {last.strip()}, "
            "and probabilistic networks are not supported"
        )
    return gene, before
