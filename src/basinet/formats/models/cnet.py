"""Truth tables in `.cnet`, the format of Dubrova's BNS and of CANA."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from basinet.errors import InputError, listing
from basinet.formats.gene_names import check_name, replaced_names, usable_names
from basinet.formats.text import content_lines, located, split_lines
from basinet.model.network import MOST_GENES, Network, Note
from basinet.model.rules.parser import AND, NOT, OR, Operation, Token
from basinet.model.rules.rule import LogicalRule
from basinet.model.rules.satisfying_state import can_hold

MOST_ROWS = 16_384
SIZE = re.compile(r"\.v\s+([0-9]{1,9})")
_LABEL = re.compile(r"\.l\s+([0-9]{1,9})\s+(.+)")
_NODE = re.compile(r"\.n((?:\s+[0-9]{1,9}){2,})")
_LABEL_IN_COMMENT = re.compile(r"#\s*([0-9]{1,9})\s*=\s*(\S.*)")


@dataclass
class _Table:
    """A node's regulators by number, and the patterns that give 0 and that give 1."""

    line: int
    regulators: list[int]
    rows: tuple[list[str], list[str]] = field(default_factory=lambda: ([], []))

    def add(self, line: str) -> None:
        row = "".join(line.split())
        if len(row) != len(self.regulators) + 1 or not re.fullmatch(r"[-01]*[01]", row):
            raise InputError(
                f"expected {len(self.regulators)} of 0, 1 and -, and then 0 or 1, but found "
                f"{line[:60]!r}"
            )
        self.rows[int(row[-1])].append(row[:-1])
        if sum(map(len, self.rows)) > MOST_ROWS:
            raise InputError(f"this table has more than the limit of {MOST_ROWS:,} rows")


def read_cnet(text: str, source: str) -> Network:
    """The network in `text`; `source` names the file in messages."""
    tables, labels = _tables(text, source)
    labels = _commented_labels(text, tables) | labels
    labels = {number: labels.get(number, f"x{number}") for number in sorted(tables)}
    with located(source, 0):
        usable = usable_names(labels.values())
        names = {number: check_name(usable[label]) for number, label in labels.items()}
        if len(usable) < len(labels):
            last = {label: number for number, label in labels.items()}
            repeated = next(label for number, label in labels.items() if last[label] != number)
            raise InputError(f"two nodes are called {repeated}")
    rules = {}
    for number, gene in names.items():
        with located(source, tables[number].line):
            rules[gene] = _rule(gene, tables[number], names)
    notes = list(replaced_names(usable.items()))
    if empty := [gene for number, gene in names.items() if not any(tables[number].rows)]:
        notes.append(Note(f"With no rows, and so always 0, not inputs: {listing(empty)}."))
    return Network(rules, name=source, notes=notes)


def _tables(text: str, source: str) -> tuple[dict[int, _Table], dict[int, str]]:
    tables: dict[int, _Table] = {}
    labels: dict[int, str] = {}
    size, table = 0, None
    for line, content in content_lines(text):
        with located(source, line):
            if not size:
                size = _size(content)
            elif content.split()[0] in (".e", ".end"):
                break
            elif label := _LABEL.fullmatch(content):
                if labels.setdefault(_node(label[1], size), label[2]) != label[2]:
                    raise InputError(f"node {label[1]} has two labels")
            elif node := _NODE.fullmatch(content):
                number, count, *regulators = node[1].split()
                if int(count) != len(regulators):
                    raise InputError(
                        f"{count} regulators are announced, and {len(regulators)} follow"
                    )
                table = _Table(line, [_node(one, size) for one in regulators])
                if (first := tables.setdefault(_node(number, size), table)) is not table:
                    raise InputError(
                        f"node {number} has two tables, on lines {first.line} and {line}"
                    )
            elif table is None or content.startswith("."):
                raise InputError(f"expected '.n node count regulators', but found {content[:60]!r}")
            else:
                table.add(content)
    if missing := [str(number) for number in range(1, size + 1) if number not in tables]:
        raise InputError(f"{source} has no table for node {listing(missing)}. Is it cut short?")
    return tables, labels


def _size(line: str) -> int:
    if not (size := SIZE.fullmatch(line)) or not 0 < int(size[1]) <= MOST_GENES:
        raise InputError(f"expected '.v' and 1 to {MOST_GENES:,} nodes, but found {line[:60]!r}")
    return int(size[1])


def _node(number: str, size: int) -> int:
    if not 1 <= int(number) <= size:
        raise InputError(f"there is no node {number}: they are numbered from 1 to {size}")
    return int(number)


def _commented_labels(text: str, tables: Mapping[int, _Table]) -> dict[int, str]:
    """Most published files name their nodes only in comments such as `# 1 = CycD`."""
    labels: dict[int, str] = {}
    for line in split_lines(text):
        if label := _LABEL_IN_COMMENT.fullmatch(line.strip()):
            labels.setdefault(int(label[1]), label[2])
    names_each = labels.keys() == tables.keys() and len(set(labels.values())) == len(labels)
    return labels if names_each else {}


def _rule(gene: str, table: _Table, names: Mapping[int, str]) -> LogicalRule:
    regulators = [names[number] for number in table.regulators]
    off, on = (list(_any_of(patterns, regulators)) for patterns in table.rows)
    if all(table.rows) and can_hold([*off, *on, AND]):
        raise InputError(f"the table for {gene} gives both 0 and 1 in some state")
    if table.rows[0] and not table.rows[1] and can_hold([*off, *on, OR, NOT]):
        raise InputError(
            f"the table for {gene} lists only states that give 0, so the rest could give 0 or 1. "
            "List the states that give 1"
        )
    return LogicalRule.from_steps(on)


def _any_of(patterns: Sequence[str], regulators: Sequence[str]) -> Iterator[Token]:
    for pattern in patterns:
        for regulator, value in zip(regulators, pattern, strict=True):
            yield from {"1": (regulator,), "0": (regulator, NOT), "-": ()}[value]
        yield Operation("all", len(pattern) - pattern.count("-"))
    yield Operation("any", len(patterns))
