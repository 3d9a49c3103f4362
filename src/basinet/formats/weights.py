"""The weights file: a row for each target and a column for each regulator."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from math import lcm

from basinet.errors import InputError, listing
from basinet.formats.checks import check_name, check_regulators, claim_gene, likely_typos
from basinet.formats.reading import Reading
from basinet.formats.table import REMARKS, File, Row, csv_lines, plain, read_number
from basinet.formats.text import located
from basinet.model.network import Network, Note
from basinet.model.rules import LogicalRule, Rule, ThresholdRule, plain_number

_TARGET = ("target", "targets")
_SETTINGS = ("threshold", "tie", "rule")
_DEFAULTS = {"threshold": "0", "tie": "off"}
GENE_COLUMN = re.compile(r"(?![#']|(?i:targets?)$)\S(.*\S)?")
"""The names that read back as they were written."""

_LIKE_THRESHOLD = re.compile(r"thr?esh|tresh|(thr?|thre|theta|θ|bia|cutoff|offset)$")


def read_weights(file: File, reading: Reading) -> Network:
    source, table = file.source, file.table(_find_header)
    if len(table) < 2:
        raise InputError(
            f"{source} is not a weights file, which has a header such as "
            "'target,A,B,threshold,tie' and then a row for each gene"
        )
    header, *rows = table
    target = next((at for at, name in enumerate(header.cells) if plain(name) in _TARGET), 0)
    lines: dict[str, int] = {}
    for row in rows:
        with located(source, row.line):
            claim_gene(lines, check_name(row.cell(target)), row.line)
    with located(source, header.line):
        columns = _Columns(header.cells, target, lines)
    rules: dict[str, Rule] = {}
    for gene, row in zip(lines, rows, strict=True):
        with located(source, row.line):
            rules[gene] = columns.rule(gene, row)
    inputs = dict.fromkeys(gene for gene in columns.regulators if gene not in rules)
    notes = [*_defaults_used(rows, columns, rules), *likely_typos(rules)]
    if inputs and "threshold" not in columns.settings:
        text = (
            f"Read as inputs, since they have a column and no row: {listing(inputs)}. "
            "If one holds the thresholds, call it threshold."
        )
        notes.append(Note(text, suspicious=True))
    return Network({**rules, **inputs}, name=source, notes=notes)


def _find_header(rows: Sequence[Row]) -> int | None:
    """The row that names `target`, or has the blank corner that R and pandas write."""
    wide = [(position, row.cells) for position, row in enumerate(rows) if any(row.cells[1:])]
    named = (position for position, cells in wide if any(c.lower() in _TARGET for c in cells))
    return next(named, next((position for position, cells in wide if not cells[0]), None))


class _Columns:
    """What each column of the file means. One that has no row of its own is an input."""

    def __init__(self, header: Sequence[str], target: int, targets: Collection[str]) -> None:
        self.targets = targets
        self.regulators: dict[str, int] = {}
        self.settings: dict[str, int] = {}
        self.named = {target, *(position for position, name in enumerate(header) if name)}
        self.unmatched = sorted(set(targets) - set(header))
        for position in sorted(self.named - {target}):
            self._add(header[position], position)
        if not self.settings and self.regulators.keys().isdisjoint(targets):
            raise InputError("no column has the name of a row, so this is no table of weights")
        self.last_weight = max(self.regulators.values(), default=0)

    def _add(self, name: str, position: int) -> None:
        word = plain(name).removesuffix("s")
        gene = name if name in self.targets else self._respelled(name)
        if word in _SETTINGS + REMARKS and (gene is None or gene in self.regulators):
            first = self.settings.setdefault(word, position)  # Tie is also a gene.
        elif gene is None and _LIKE_THRESHOLD.match(word):
            raise InputError(f"the column {name} has no row. Did you mean threshold?")
        elif gene is None and word in ("total", "sum"):
            raise InputError(f"the column {name} has no row, and looks like a sum. Remove it")
        else:
            first = self.regulators.setdefault(gene or check_name(name), position)
        if first != position:
            raise InputError(f"two columns are called {name}")

    def _respelled(self, name: str) -> str | None:
        """The row, otherwise without a column, that has this name but for case and spacing."""
        genes = [gene for gene in self.unmatched if plain(gene) == plain(name)]
        if len(genes) > 1:
            raise InputError(f"the column {name} could stand for any of {listing(genes)}")
        return genes[0] if genes else None

    def setting(self, row: Row, name: str) -> str:
        return row.cell(self.settings[name]) if name in self.settings else ""

    def rule(self, gene: str, row: Row) -> Rule:
        weights = self._weights(gene, row)
        threshold, tie, logic = (self.setting(row, name) for name in _SETTINGS)
        if plain(gene) in ("total", "sum") and gene not in self.regulators:
            raise InputError(f"the row {gene} has no column, and looks like a sum. Remove it")
        if plain(gene).removesuffix("s") in _SETTINGS and gene not in self.regulators:
            raise InputError(f"{gene} must be a column, with a value in each gene's row")
        if not (weights or threshold or tie or logic):
            raise InputError(
                f"the row for {gene} is empty. Remove it to make {gene} an input, "
                "or write 0 in it for a gene that goes off"
            )
        if not logic:
            level = read_number(threshold or _DEFAULTS["threshold"], "the threshold")
            return ThresholdRule(weights, level, tie.lower() or _DEFAULTS["tie"])
        if any(weights.values()):
            raise InputError(f"{gene} has both weights and a logical rule")
        genes = {*self.regulators, *self.targets}
        rule = LogicalRule(logic, genes=genes)
        check_regulators(rule, genes)
        return rule

    def _weights(self, gene: str, row: Row) -> dict[str, Fraction]:
        if len(row.cells) <= self.last_weight:
            raise InputError(f"the row for {gene} ends before its last weight")
        for position, cell in enumerate(row.cells):
            if cell and position not in self.named:
                raise InputError(f"{cell[:60]!r} stands in a column that has no name")
        return {
            name: read_number(row.cells[position], f"the weight of {name} on {gene}")
            for name, position in self.regulators.items()
            if row.cells[position]
        }


def _defaults_used(
    rows: Sequence[Row], columns: _Columns, rules: Mapping[str, Rule]
) -> Iterator[Note]:
    by_gene = zip(rules, rows, strict=True)
    weighed = [(gene, row) for gene, row in by_gene if isinstance(rules[gene], ThresholdRule)]
    for name, default in _DEFAULTS.items():
        if genes := [gene for gene, row in weighed if not columns.setting(row, name)]:
            yield Note(f"No {name} is given for {listing(genes)}: the default, {default}, is used.")


def weight_rows(network: Network) -> Iterator[Sequence[object]]:
    """The header and rows of a file that reads back as the same rules, in the same order."""
    yield "target", *network.genes, *_SETTINGS
    for gene in network.genes:
        if isinstance(rule := network.rule_of(gene), LogicalRule):
            yield gene, *[None] * (len(network.genes) + 2), rule.text
            continue
        numbers = rule.numbers(network.genes)
        if any(Fraction(str(plain_number(number))) != number for number in set(numbers)):
            scale = lcm(*(number.denominator for number in numbers))  # No float is a third.
            numbers = [number * scale for number in numbers]
        yield gene, *map(plain_number, numbers), rule.tie, None


def weights_text(network: Network) -> str:
    return "".join(csv_lines(weight_rows(network)))
