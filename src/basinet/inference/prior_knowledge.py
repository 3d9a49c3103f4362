"""Prior knowledge, as the values that each connection may take and as soft evidence."""

import os
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from basinet.errors import InputError, hint
from basinet.formats.tables.edges import read_edges
from basinet.formats.tables.named_columns import (
    Record,
    Records,
    describe,
    read_records,
    require_records,
)
from basinet.formats.tables.table import is_number, label_of, read_number
from basinet.runtime.arrays import F32, Flags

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
    ("allowed", "possible", "optional"): (INHIBIT, NONE, ACTIVATE),
}
_EFFECTS = {word: values for words, values in _MEANINGS.items() for word in words}
_GRADES = {"a": 1, "b": 0.8, "c": 0.6, "d": 0.4, "e": 0.2, "high": 1, "medium": 0.6, "low": 0.3}
_OPEN = 3  # More specific than any line.


def read_effect(text: str) -> tuple[int, ...]:
    """The values that a word such as `activates` allows."""
    word = text.lower().replace("_", "-").replace(" ", "-").replace("\N{MINUS SIGN}", "-")
    word = str(read_number(text, "the effect")) if is_number(text) else word
    if (values := _EFFECTS.get(word)) is None:
        raise InputError(f"{text!r} is not an effect. {hint(word, [w[0] for w in _MEANINGS])}")
    return values


class Knowledge:
    """The values that the prior and the groups leave each connection.

    Arrays go by target and regulator. Measured genes not in `genes` are skipped.
    """

    def __init__(self, genes: Sequence[str], measured: Collection[str]) -> None:
        self._genes, self._measured = genes, measured
        self.notes: list[str] = []
        self._index = {gene: index for index, gene in enumerate(genes)}
        self._allowed: Flags = np.ones((len(genes), len(genes), len(VALUES)), np.bool_)
        self._closed = np.full((len(genes),) * 2, _OPEN, np.int8)  # the names in a line with a `*`
        self.stated: Flags = np.zeros((len(genes),) * 2, np.bool_)  # by a hard line of its own
        self.support: F32 | None = None  # by sign: soft evidence, from -1 (against) to 1

    @property
    def allowed(self) -> Flags:
        """By target, regulator and value, whether it is left."""
        return np.asarray(self._allowed & ((self._closed == _OPEN)[:, :, None] | (VALUES == 0)))

    def add_regulators(self, regulators: Collection[str]) -> None:
        """Let only these genes regulate others."""
        for name in sorted(regulators):
            self._check(name)
        listed = np.isin(self._genes, list(regulators))
        if not listed.any():
            raise InputError("none of the --regulators is among the genes that are analysed")
        self._keep(listed)

    def _keep(self, open_pairs: Flags) -> None:
        open_pairs = open_pairs | np.eye(len(self._genes), dtype=np.bool_)
        self._allowed[:, :, [INHIBIT, ACTIVATE]] &= open_pairs[:, :, None]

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
        self._keep(permitted[np.ix_(members, members)])

    def add_prior(self, prior: Records) -> None:
        """Take up every line of the prior. A `*` stands for all genes.

        A line with a confidence, or from a database, is soft evidence. Any other must hold.
        """
        is_table = isinstance(prior, str | os.PathLike) or hasattr(prior, "columns")
        prior = prior if is_table or isinstance(prior, Mapping) else list(prior)  # type: ignore[arg-type]
        edges, confidences = read_edges(prior), _confidences(prior, is_table=is_table)
        if edges.is_database:
            confidences = {one.line: confidences.get(one.line, 1) for one in edges.records}
        hard = [one for one in edges.records if one.line not in confidences]
        if not edges.directed or not all(one.values[2] for one in hard):
            raise InputError(
                f"{describe(prior)}: every row needs regulator,target and an effect or confidence"
            )
        for record in hard:
            with record.located():
                self._restrict(record)
        soft = edges._replace(records=[one for one in edges.records if one.line in confidences])
        names = {*self._measured, "*"}
        if len(usable := soft.among(names)) < len(soft.records):
            self.notes.append(soft.skipped(names))
        for record in usable:
            with record.located():
                self._weigh(record, confidences[record.line])
        if self.support is not None and not self.support.any():
            self.support = None

    def _restrict(self, record: Record) -> None:
        regulator, target, effect = record.values
        where, values = (self._select(target), self._select(regulator)), read_effect(effect)
        named = (regulator != "*") + (target != "*")
        cells, closed = self._allowed[where], self._closed[where]
        if values == (NONE,) and named < 2:
            closed[:] = np.where(closed == _OPEN, named, np.maximum(closed, named))
        else:
            closed[closed < named] = _OPEN
            cells &= np.isin(np.arange(len(VALUES)), values)
            self.stated[where] |= named == 2
        if not np.where(closed == _OPEN, cells.any(axis=2), cells[:, :, NONE]).all():
            raise InputError(
                f"{regulator},{target},{effect} contradicts an earlier line, the groups or the "
                "list of regulators"
            )

    def _weigh(self, record: Record, confidence: float) -> None:
        """Evidence is for the signs that a line asserts, or else against those that it denies."""
        regulator, target, effect = record.values
        values = read_effect(effect or "required")
        signs = np.array([INHIBIT in values, ACTIVATE in values]) - float(NONE in values)
        if self.support is None:
            self.support = np.zeros((*self._closed.shape, 2), np.float32)
        self.support[self._select(target), self._select(regulator)] = confidence * signs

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


def _confidences(prior: Records, *, is_table: bool) -> dict[int, float]:
    """By line, from 0 to 1. Scores that go higher are taken as shares of the highest."""
    before = ("regulator", "target") if is_table else ("regulator", "target", "effect")
    records = read_records(prior, *before, "confidence", blank=len(before) - 1) or []
    scores = {}
    for record in records:
        if text := record.values[-1]:
            with record.located():
                scores[record.line] = _GRADES.get(text.lower()) or read_number(
                    text, "the confidence"
                )
                if scores[record.line] < 0:
                    raise InputError(f"a confidence cannot be negative, as {text} is")
    highest = max([1, *scores.values()])
    return {line: float(score / highest) for line, score in scores.items()}


def _group(name: str, names: list[str]) -> int:
    if name not in names:
        raise InputError(f"{name} is not a group. {hint(name, names[1:])}")
    return names.index(name)


def _is_yes(text: str) -> bool:
    if text.lower() not in ("", "1", "yes", "true", "0", "no", "false"):
        raise InputError(f"allowed can be 1 or 0, not {text!r}")
    return text.lower() in ("", "1", "yes", "true")
