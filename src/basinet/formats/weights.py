"""The weights file: a row for each target and a column for each regulator."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from basinet.errors import InputError, hint, listing
from basinet.formats.checks import claim_gene, likely_typos, refuse_arithmetic
from basinet.formats.table import Row, read_number, read_table
from basinet.formats.text import located
from basinet.model.network import Network, Note
from basinet.model.rules import LogicalRule, Rule, ThresholdRule

_SETTINGS = ("threshold", "tie", "rule")
_DEFAULTS = {"threshold": "0", "tie": "off"}
_UNUSABLE_NAME = re.compile(r"[,()=\x00-\x1f]|^\*$")


def read_weights(text: str, source: str) -> Network:
    """The network in `text`; `source` names the file in messages."""
    table = read_table(text, source, _find_header)
    if len(table) < 2:
        raise InputError(
            f"{source} is not a weights file, which has a header such as "
            "'target,A,B,threshold,tie' and then a row for each gene"
        )
    header, *rows = table
    lines: dict[str, int] = {}
    for row in rows:
        with located(source, row.line):
            claim_gene(lines, _check_name(row.cells[0]), row.line)
    with located(source, header.line):
        columns = _Columns(header.cells, lines)
    rules: dict[str, Rule] = {}
    for row in rows:
        with located(source, row.line):
            rules[row.cells[0]] = columns.rule(row.cells)
    inputs = dict.fromkeys(gene for gene in columns.regulators if gene not in rules)
    notes = [*_defaults_used(rows, columns, rules), *likely_typos(rules)]
    return Network({**rules, **inputs}, name=source, notes=notes)


def _find_header(rows: Sequence[Row]) -> int | None:
    """The row that starts with `target`, or with the blank corner that R and pandas write."""
    for corners in (("target", "targets"), ("",)):
        for position, row in enumerate(rows):
            if row.cells[0].lower() in corners and any(row.cells[1:]):
                return position
    return None


def _check_name(name: str) -> str:
    if not name:
        raise InputError("a row has no target in its first column")
    if _UNUSABLE_NAME.search(name):
        raise InputError(f"{name[:60]!r} cannot be a gene's name, which holds none of , ( ) =")
    return name


class _Columns:
    """What each column of the file means."""

    def __init__(self, header: Sequence[str], targets: Mapping[str, int]) -> None:
        self.targets = targets
        self.regulators: dict[str, int] = {}
        self.settings: dict[str, int] = {}
        for position, name in enumerate(header):
            if position and name:
                self._add(name, position)
        self.named = {0, *self.regulators.values(), *self.settings.values()}
        self.last_weight = max(self.regulators.values(), default=0)
        self._refuse_misspelt()

    def _add(self, name: str, position: int) -> None:
        setting = name.lower().removesuffix("s")
        is_gene = name in self.targets and name not in self.regulators  # Tie is also a gene.
        if setting in _SETTINGS and not is_gene:
            first = self.settings.setdefault(setting, position)
        else:
            first = self.regulators.setdefault(_check_name(name), position)
        if first != position:
            raise InputError(f"two columns are called {name}")

    def _refuse_misspelt(self) -> None:
        """A column with no row is an input, unless it is plainly meant as something else."""
        absent = [name for name in _SETTINGS if name not in self.settings]
        unweighed = {gene.casefold(): gene for gene in self.targets if gene not in self.regulators}
        for name in self.regulators:
            if name in self.targets:
                continue
            if row := unweighed.get(name.casefold()):
                raise InputError(f"the column {name} and the row {row} differ in letter case")
            if "threshold" in absent and re.match(r"thr?esh|tresh|theta$|θ$", name.lower()):
                raise InputError(f"the column {name} has no row. {hint('threshold', absent)}")

    def setting(self, cells: Sequence[str], name: str) -> str:
        position = self.settings.get(name, len(cells))
        return cells[position] if position < len(cells) else ""

    def rule(self, cells: Sequence[str]) -> Rule:
        weights = self._weights(cells)
        threshold, tie, logic = (self.setting(cells, name) for name in _SETTINGS)
        if not logic:
            level = read_number(threshold or _DEFAULTS["threshold"], "the threshold")
            return ThresholdRule(weights, level, tie.lower() or _DEFAULTS["tie"])
        if any(weights.values()):
            raise InputError(f"{cells[0]} has both weights and a logical rule")
        genes = {**self.regulators, **self.targets}
        rule = LogicalRule(logic, genes=genes)
        refuse_arithmetic(rule, genes)
        return rule

    def _weights(self, cells: Sequence[str]) -> dict[str, Fraction]:
        if len(cells) <= self.last_weight:
            raise InputError(f"the row for {cells[0]} ends before its last weight")
        for position, cell in enumerate(cells):
            if cell and position not in self.named:
                raise InputError(f"{cell[:60]!r} stands in a column that has no name")
        return {
            name: read_number(cells[position], f"the weight of {name} on {cells[0]}")
            for name, position in self.regulators.items()
            if cells[position] not in ("", "0")
        }


def _defaults_used(
    rows: Sequence[Row], columns: _Columns, rules: Mapping[str, Rule]
) -> Iterator[Note]:
    weighed = [row.cells for row in rows if isinstance(rules[row.cells[0]], ThresholdRule)]
    for name, default in _DEFAULTS.items():
        if genes := [cells[0] for cells in weighed if not columns.setting(cells, name)]:
            yield Note(f"No {name} is given for {listing(genes)}: the default, {default}, is used.")
