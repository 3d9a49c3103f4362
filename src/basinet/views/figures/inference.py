"""Figures of what time series say about each connection."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import PercentFormatter

from basinet.inference.methods.gene_findings import GeneFindings
from basinet.inference.prior_knowledge import ACTIVATE, INHIBIT, VALUES
from basinet.inference.result import Connection, Inference
from basinet.inference.suggest import Suggestions
from basinet.runtime.arrays import F64, Flags
from basinet.views.figures import grid
from basinet.views.figures.catalog import NothingToDrawError
from basinet.views.figures.drawing import (
    BLUE,
    GREEN,
    GREY,
    INK,
    PALE,
    PURPLE,
    VERMILION,
    Drawing,
    short,
    swatch,
)
from basinet.views.figures.graph import SIGN_COLOURS, Link, Pen, draw_graph
from basinet.views.text.infer import EFFECTS, ESTIMATES
from basinet.views.text.words import only_if, whole_percent

_COLOURS = (VERMILION, PALE, BLUE)
_MOST_TARGETS, _MOST_REGULATORS, _MOST_LINKS = 24, 36, 150
_BAR = (0.15, 0.3)
_SURE = 0.9


class _ConnectionGrid(NamedTuple):
    """The frequencies by target and regulator, in the file's order. NaN stands for unknown."""

    targets: list[str]
    regulators: list[str]
    shares: F64  # and by value
    determined: Flags

    @property
    def leaning(self) -> F64:
        return self.shares[..., ACTIVATE] - self.shares[..., INHIBIT]

    def strongest(self, targets: int, regulators: int) -> tuple["_ConnectionGrid", str]:
        """The rows and columns with the most evidence, and a note if any are left out."""
        evidence = np.nan_to_num(self.leaning) ** 2
        rows = grid.strongest(evidence.sum(axis=1) - np.isnan(self.leaning[:, 0]), targets)
        columns = grid.strongest(evidence[rows].sum(axis=0), regulators)
        note = (
            f"The {len(rows)} of {len(self.targets):,} targets and {len(columns)} of "
            f"{len(self.regulators):,} regulators with the most evidence. "
        )
        cells = np.ix_(rows, columns)
        names = [self.targets[row] for row in rows], [self.regulators[at] for at in columns]
        table = _ConnectionGrid(*names, self.shares[cells], self.determined[cells])
        return table, only_if(table.determined.size < self.determined.size, note)


def _table(result: Inference) -> _ConnectionGrid:
    place = {gene: at for at, gene in enumerate(result.problem.genes)}
    targets = [gene for gene in result.genes if place[gene] in result.findings]
    if len(result.unsolved) > grid.MOST_NAMED:  # They could only crowd out the solved.
        targets = [gene for gene in targets if not result.findings[place[gene]].unsolved]
    findings = [result.findings[place[target]] for target in targets]
    if not any(found.frequencies for found in findings):
        raise NothingToDrawError("no gene has any frequencies")
    return _table_of(result, dict(zip(targets, findings, strict=True)))


def _table_of(result: Inference, rows: Mapping[str, GeneFindings]) -> _ConnectionGrid:
    columns = np.argsort(np.argsort(result.genes))  # The problem's genes are sorted by name.
    shares = np.full((len(rows), len(columns), len(VALUES)), np.nan)
    determined = np.zeros(shares.shape[:2], np.bool_)
    for row, found in enumerate(rows.values()):
        if found.frequencies:
            shares[row] = found.frequencies.shares.take(columns, axis=0)
        determined[row] = np.isin(columns, found.forced)
    return _ConnectionGrid(list(rows), list(result.genes), shares, determined)


def _method(result: Inference) -> str:
    if result.method == "exact":
        return "By the exact method."
    return f"By the {result.method} method: {ESTIMATES}."


def _marks(table: _ConnectionGrid) -> list[Artist]:
    keys: list[Artist] = [grid.mark_key("determined")] if table.determined.any() else []
    if np.isnan(table.shares).any():
        keys.append(swatch(GREY, "no row, or unsolved"))
    return keys


def matrix(result: Inference) -> Drawing:
    """The sign that each connection leans to."""
    table, note = _table(result).strongest(grid.MOST_NAMED, grid.MOST_NAMED)
    drawing = grid.leaning_matrix(table.targets, table.regulators, table.leaning, table.determined)
    return drawing.finish(result.certainty, note + _method(result), _marks(table))


def bars(result: Inference) -> Drawing:
    """The frequencies of each connection, as stacked bars."""
    whole = _table(result)
    solved = int((~np.isnan(whole.leaning[:, 0])).sum())
    table, note = whole.strongest(min(solved, _MOST_TARGETS), _MOST_REGULATORS)
    drawing, axes = _stacks(table, _BAR if len(table.targets) > 3 else (_BAR[0], 0.6))
    grid.name_sides(axes, table.targets, table.regulators)
    if solved < len(whole.targets):
        note += f"{len(whole.targets) - solved:,} have no frequencies. "
    note += f"Each bar shares out a connection's frequencies. {_method(result)}"
    return drawing.finish(result.certainty, note, _bar_keys(table))


def _bar_keys(table: _ConnectionGrid) -> list[Artist]:
    return [*list(map(swatch, _COLOURS, EFFECTS.values()))[::-1], *_marks(table)]


def _stacks(table: _ConnectionGrid, cell: tuple[float, float]) -> tuple[Drawing, Axes]:
    """A bar in each cell: inhibition from the bottom, and activation from the top."""
    drawing = Drawing()
    axes = grid.bare(drawing, 0, cell, table.determined.shape)
    unknown = np.isnan(table.shares[..., :1])
    heights = np.concatenate([np.nan_to_num(table.shares), unknown], axis=2)
    tops = heights.cumsum(axis=2)
    for value, colour in enumerate([*_COLOURS, GREY]):
        rows, columns = np.nonzero(heights[..., value] > 0.004)
        high = rows + 0.94 - 0.88 * tops[rows, columns, value]
        low = high + 0.88 * heights[rows, columns, value]
        corners = [(columns + x, y) for x, y in ((0.1, low), (0.9, low), (0.9, high), (0.1, high))]
        boxes = Path.make_compound_path_from_polys(np.transpose(corners, (2, 0, 1)))
        axes.add_artist(PathPatch(boxes, facecolor=colour, lw=0, in_layout=False))
    grid.mark(axes, table.determined)
    return drawing, axes


def graph(result: Inference) -> Drawing:
    """The connections that are narrowed down, or more likely than not."""
    if result.method == "exact":
        edges = (c for c in (*result.determined(), *result.narrowed()) if any(c.possible or ()))
        links = list(map(_narrowed, edges))
        names, note = ("determined", "partial"), "A partial connection has this sign or is absent"
        note += ", or with a dot has either sign." if any(not k.sign for k in links) else "."
    else:
        links = list(map(_weighed, result.likely()))
        names = (f"probability over {_SURE}", "over 0.5")
        note = _method(result)
    if not links:
        raise NothingToDrawError("no connection is narrowed down, or more likely than not")
    if len(links) > _MOST_LINKS:
        note += f" The {_MOST_LINKS} firmest of {len(links):,}."
        links = links[:_MOST_LINKS]
    keys = [Pen(INK, 1.9).key(names[0]), Pen(INK, 0.6).key(names[1])]
    keys += [Pen(BLUE).key("activates", 1), Pen(VERMILION).key("inhibits", -1)]
    return draw_graph(result.genes, links).finish(result.certainty, note, keys)


def _narrowed(connection: Connection) -> Link:
    sign, bold = sum(connection.possible or ()), connection.status == "determined"
    return Link(*connection[:2], sign, Pen(SIGN_COLOURS[sign], 1.9 if bold else 0.6))


def _weighed(connection: Connection) -> Link:
    sign = connection.leaning
    sure = 1 - (connection.none or 0) > _SURE
    return Link(*connection[:2], sign, Pen(SIGN_COLOURS[sign], 1.9 if sure else 0.6))


def truth(result: Inference) -> Drawing:
    """The true-positive rate along the ranking, against chance."""
    _table(result)  # It refuses a ranking of nothing.
    scores = {kind: one for kind, one in (result.scores or {}).items() if one.true_positive_rate}
    if not scores:
        raise NothingToDrawError("it needs --truth, and at least five connections to rank")
    drawing, keys = Drawing(), []
    axes = drawing.panel(0, 0, 2.7, 1.6)
    for (kind, score), colour, marker in zip(scores.items(), (GREEN, PURPLE), "os", strict=False):
        tops, rates = zip(*score.true_positive_rate.items(), strict=True)
        keys += axes.plot(tops, rates, marker=marker, color=colour, label=kind, clip_on=False)
        keys.append(axes.axhline(score.chance, color=colour, ls="--", lw=0.8, label="its chance"))
    axes.set(xticks=sorted({top for one in scores.values() for top in one.true_positive_rate}))
    axes.set(ylim=(0, 1), xlabel="Connections taken from the top of the ranking")
    axes.set_title("True-positive rate")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return drawing.finish(result.certainty, f"{_method(result)} Signs are not scored.", keys)


def outcomes(result: Suggestions, regulator: str = "", target: str = "") -> Drawing:
    """A target's frequencies before and after each outcome of a test.

    The test is the first suggestion, or the first with this regulator or target.
    """
    fitting = (
        one
        for one in result.best_first()
        if regulator in ("", one.regulator) and target in ("", one.target)
    )
    if (tested := next(fitting, None)) is None:
        raise NothingToDrawError("there is no such suggestion")
    inference, genes = result.inference, result.inference.problem.genes
    rows = {"now": inference.findings[genes.index(tested.target)]}
    # Each outcome solves the target again, for which a partial result has no time.
    followed = () if result.certainty == "partial" else tested.outcomes
    for value, probability, _ in followed:
        name = f"if {EFFECTS[value]} ({whole_percent(probability)})"
        rows[name] = inference.given(tested.regulator, tested.target, value)
    table, _ = _table_of(inference, rows).strongest(len(rows), _MOST_REGULATORS)
    drawing, axes = _stacks(table, (_BAR[0], 0.5))
    grid.name_rows(axes, table.targets)
    grid.name_columns(axes, table.regulators)
    grid.heading(axes, f"Regulators of {short(tested.target)}")
    if tested.regulator in table.regulators:
        axes.axvspan(at := table.regulators.index(tested.regulator), at + 1, fill=False, lw=0.8)
    when = "Before and after each outcome of" if followed else "Before"
    note = f"{when} testing {short(tested.regulator)}, which is framed."
    if len(table.regulators) < len(genes):
        note += f" The {len(table.regulators)} regulators with the most evidence."
    return drawing.finish(result.certainty, f"{note} {_method(inference)}", _bar_keys(table))
