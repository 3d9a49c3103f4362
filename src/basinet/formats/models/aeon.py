"""AEON's format: signed regulations, and a `$gene: rule` for each gene."""

import re

from basinet.errors import InputError, listing
from basinet.formats.gene_names import check_name, claim_gene, contradicted_signs
from basinet.formats.text import content_lines, located
from basinet.model.network import Network
from basinet.model.rules.parser import AEON, parse
from basinet.model.rules.rule import LogicalRule

REGULATION = re.compile(r"(\w+)\s*-([>|?])\??\s*(\w+)")
RULE = re.compile(r"\$\s*(\w+)\s*:(.*)", re.S)
_SIGNS = {">": 1, "|": -1, "?": 0}


def read_aeon(text: str, source: str) -> Network:
    """The network in `text`; `source` names the file in messages."""
    lines: dict[str, int] = {}
    texts: dict[str, str] = {}
    signs: dict[tuple[str, str], int] = {}
    for number, line in content_lines(text):
        with located(source, number):
            if rule := RULE.fullmatch(line):
                claim_gene(lines, check_name(rule[1]), number)
                texts[rule[1]] = rule[2]
            elif arc := REGULATION.fullmatch(line):
                signs[check_name(arc[1]), check_name(arc[3])] = _SIGNS[arc[2]]
            else:
                raise InputError(f"expected 'a -> b' or '$b: rule', but found {line[:60]!r}")
    if open_genes := [target for _, target in signs if target not in texts]:
        raise InputError(
            f"{source} gives regulators but no rule for {listing(dict.fromkeys(open_genes))}. It "
            "is a partly specified model, which describes a family of networks and not one"
        )
    genes = dict.fromkeys([*texts, *(regulator for regulator, _ in signs)])
    rules: dict[str, LogicalRule | None] = {}
    for gene, number in lines.items():
        with located(source, number):
            rules[gene] = found = LogicalRule.from_steps(parse(texts[gene], genes, AEON))
            if unknown := [name for name in found.regulators if name not in genes]:
                raise InputError(
                    f"{listing(unknown)} is no gene, so AEON reads it as an unknown parameter. "
                    "That is a partly specified model, which describes a family of networks and "
                    "not one"
                )
    mentioned = (name for rule in rules.values() if rule for name in rule.regulators)
    rules = {gene: rules.get(gene) for gene in [*rules, *mentioned, *genes]}
    return Network(rules, name=source, notes=contradicted_signs(rules, signs))
