"""Prior knowledge, as the values that each connection may take."""

from collections.abc import Collection, Sequence

import numpy as np

from basinet.errors import InputError, hint
from basinet.formats.tables.edges import read_edges
from basinet.formats.tables.records import Record, Records, describe, require_records
from basinet.formats.tables.table import is_number, label_of, read_number
from basinet.runtime.arrays import Flags

INHIBIT, NONE, ACTIVATE = range(3)
"""Positions along the last axis of every array over connections."""

VALUES = np.array([-1, 0, 1])

_MEANINGS = {
    ("required", "yes", "true", "both", "+-", "?"): (INHIBIT, ACTIVATE),
    ("forbidden", "none", "no", "false", "0"): (NONE,),
    ("activates", "activate", "activation", "+", "1", "+1"): (ACTIVATE,),
    ("inhibits", "inhibit", "inhibition", "represses", "repression", "-", "-1"): (INHIBIT,),
    ("may-activate",): (NONE, ACTIVATE),
    ("may-inhibit",): (INHIBIT, NONE),
}
_EFFECTS = {word: values for words, values in _MEANINGS.items() for word in words}


def read_effect(text: str) -> tuple[int, ...]:
    """The values that a word such as `activates` allows."""
    word = text.lower().replace("_", "-").replace(" ", "-").replace("\N{MINUS SIGN}", "-")
    word = str(read_number(text, "the effect")) if is_number(text) else word
    if (values := _EFFECTS.get(word)) is None:
        raise InputError(f"{text!r} is not an effect. {hint(word, [w[0] for w in _MEANINGS])}")
    return values


class Knowledge:
    """The values that the prior and the groups leave each connection.

    `allowed` goes by target, regulator and value. Measured genes not in `genes` are skipped.
    """

    def __init__(self, genes: Sequence[str], measured: Collection[str]) -> None:
        self._genes, self._measured = genes, measured
        self.notes: list[str] = []
        self._index = {gene: index for index, gene in enumerate(genes)}
        self.allowed: Flags = np.ones((len(genes), len(genes), len(VALUES)), np.bool_)

    def add_groups(self, groups: Records, rules: Records) -> None:
        """Forbid connections between groups unless `rules` lists them. The diagonal stays free."""
        group_of: dict[str, str] = {}
        first_written: dict[str, str] = {}
        for record in require_records(groups, "gene", "group"):
            gene, group = record.values
            group = first_written.setdefault(label_of(group), group)
            with record.located():
                self._check(gene)
                if group_of.setdefault(gene, group) != group:
                    raise InputError(f"{gene} is in both {group_of[gene]} and {group}")
        names = ["", *dict.fromkeys(group_of.values())]  # The first is for genes in no group.
        permitted = np.zeros((len(names), len(names)), np.bool_)
        permitted[0] = permitted[:, 0] = True
        for record in require_records(rules, "regulator", "target", optional="allowed"):
            with record.located():
                regulator, target = (
                    _group(first_written.get(label_of(name), name), names)
                    for name in record.values[:2]
                )
                permitted[target, regulator] = _is_yes(record.values[2])
        members = [names.index(group_of.get(gene, "")) for gene in self._genes]
        open_pairs = permitted[np.ix_(members, members)] | np.eye(len(members), dtype=np.bool_)
        self.allowed[:, :, [INHIBIT, ACTIVATE]] &= open_pairs[:, :, None]

    def add_prior(self, prior: Records) -> None:
        """Restrict the connections by every line of the prior. A `*` stands for all genes."""
        edges = read_edges(prior)
        if not edges.directed or not all(record.values[2] for record in edges.records):
            raise InputError(f"{describe(prior)} needs regulator,target,effect in every row")
        if edges.is_database:
            self.notes.append(edges.skipped(self._measured))
        for record in edges.among(self._measured) if edges.is_database else edges.records:
            with record.located():
                self._restrict(record)

    def _restrict(self, record: Record) -> None:
        regulator, target, effect = record.values
        cells = self.allowed[self._select(target), self._select(regulator)]
        cells &= np.isin(np.arange(len(VALUES)), read_effect(effect))
        if not cells.any(axis=2).all():
            raise InputError(
                f"{regulator},{target},{effect} contradicts an earlier line or the groups"
            )

    def _select(self, name: str) -> slice:
        if name == "*":
            return slice(None)
        self._check(name)
        return slice(self._index[name], self._index[name] + 1) if name in self._index else slice(0)

    def _check(self, name: str) -> None:
        if name not in self._measured:
            raise InputError(
                f"{name} is not a gene of the series. {hint(name, sorted(self._measured))}"
            )


def _group(name: str, names: list[str]) -> int:
    if name not in names:
        raise InputError(f"{name} is not a group. {hint(name, names[1:])}")
    return names.index(name)


def _is_yes(text: str) -> bool:
    if text.lower() not in ("", "1", "yes", "true", "0", "no", "false"):
        raise InputError(f"allowed can be 1 or 0, not {text!r}")
    return text.lower() in ("", "1", "yes", "true")
