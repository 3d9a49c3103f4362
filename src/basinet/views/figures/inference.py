"""Figures of what time series say about each connection."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import PercentFormatter

from basinet.inference.calls import MOST_FALSE
from basinet.inference.connection import Connection
from basinet.inference.methods.gene_findings import GeneFindings
from basinet.inference.prior_knowledge import ACTIVATE, INHIBIT, VALUES
from basinet.inference.result import Inference
from basinet.inference.suggest import Suggestions
from basinet.inference.truth_scores import Score
from basinet.runtime.arrays import F64, Flags
from basinet.views.figures import heat_map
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
_FAILS = "No row fits many of the genes, so none of this can be trusted."
_TOGETHER = Pen(GREY, 1.0, dashed=True, directed=False)


class _ConnectionGrid(NamedTuple):
    """The frequencies by target and regulator, in the file's order. NaN stands for unknown."""

    targets: list[str]
    regulators: list[str]
    shares: F64  # and by value
    determined: Flags  # or called, by the other methods

    @property
    def leaning(self) -> F64:
        return self.shares[..., ACTIVATE] - self.shares[..., INHIBIT]

    def strongest(self, targets: int, regulators: int) -> tuple[_ConnectionGrid, str]:
        """The rows and columns with the most evidence, and a note if any are left out."""
        evidence = np.nan_to_num(self.leaning) ** 2
        rows = heat_map.strongest(evidence.sum(axis=1) - np.isnan(self.leaning[:, 0]), targets)
        columns = heat_map.strongest(evidence[rows].sum(axis=0), regulators)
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
    if len(result.unsolved) > heat_map.MOST_NAMED:  # They could only crowd out the solved.
        targets = [gene for gene in targets if not result.findings[place[gene]].unsolved]
    findings = [result.findings[place[target]] for target in targets]
    if not any(found.frequencies for found in findings):
        raise NothingToDrawError("no gene has any frequencies")
    table = _table_of(result, dict(zip(targets, findings, strict=True)))
    for edge in result.called():
        table.determined[targets.index(edge.target), table.regulators.index(edge.regulator)] = True
    return table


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
        return "By the exact method." + only_if(result.model_fails, f" {_FAILS}")
    nothing = only_if(not result.called(), " No edge is called.")
    return f"By the {result.method} method: {ESTIMATES}.{nothing}"


def _marks(result: Inference, table: _ConnectionGrid) -> list[Artist]:
    name = "determined" if result.method == "exact" else "called; the rest is a shortlist"
    keys: list[Artist] = [heat_map.mark_key(name)] if table.determined.any() else []
    if np.isnan(table.shares).any():
        keys.append(swatch(GREY, "no row, or unsolved"))
    return keys


def matrix(result: Inference) -> Drawing:
    """The sign that each connection leans to."""
    table, note = _table(result).strongest(heat_map.MOST_NAMED, heat_map.MOST_NAMED)
    drawing = heat_map.leaning_matrix(
        table.targets, table.regulators, table.leaning, table.determined
    )
    return drawing.finish(result.certainty, note + _method(result), _marks(result, table))


def bars(result: Inference) -> Drawing:
    """The frequencies of each connection, as stacked bars."""
    whole = _table(result)
    solved = int((~np.isnan(whole.leaning[:, 0])).sum())
    table, note = whole.strongest(min(solved, _MOST_TARGETS), _MOST_REGULATORS)
    drawing, axes = _stacks(table, _BAR if len(table.targets) > 3 else (_BAR[0], 0.6))
    heat_map.name_sides(axes, table.targets, table.regulators)
    if solved < len(whole.targets):
        note += f"{len(whole.targets) - solved:,} have no frequencies. "
    note += f"Each bar shares out a connection's frequencies. {_method(result)}"
    return drawing.finish(result.certainty, note, _bar_keys(result, table))


def _bar_keys(result: Inference, table: _ConnectionGrid) -> list[Artist]:
    return [
        *list(map(swatch, _COLOURS, EFFECTS.values(), strict=True))[::-1],
        *_marks(result, table),
    ]


def _stacks(table: _ConnectionGrid, cell: tuple[float, float]) -> tuple[Drawing, Axes]:
    """A bar in each cell: inhibition from the bottom, and activation from the top."""
    drawing = Drawing()
    axes = heat_map.bare(drawing, 0, cell, table.determined.shape)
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
    heat_map.mark(axes, table.determined)
    return drawing, axes


def graph(result: Inference) -> Drawing:
    """The connections that are narrowed down, or else those called and the associated pairs."""
    if result.method == "exact":
        edges = (c for c in (*result.determined(), *result.narrowed()) if any(c.possible or ()))
        links = list(map(_narrowed, edges))
        keys = [Pen(INK, 1.9).key("determined"), Pen(INK, 0.6).key("partial")]
        note = "A partial connection has this sign or is absent"
        note += ", or with a dot has either sign." if any(not k.sign for k in links) else "."
        note += only_if(result.model_fails, f" {_FAILS}")
    else:
        links = [
            Link(*c[:2], c.leaning, Pen(SIGN_COLOURS[c.leaning], 1.9)) for c in result.called()
        ]
        links += [Link(*pair.genes, 0, _TOGETHER) for pair in result.associated]
        keys = [_TOGETHER.key("move together")] if result.associated else []
        note = f"Edges are called at a false-discovery rate of {MOST_FALSE:.0%}. {_method(result)}"
    if not links:
        raise NothingToDrawError("no connection is narrowed down or called, and no pair associated")
    if len(links) > _MOST_LINKS:
        note += f" The {_MOST_LINKS} firmest of {len(links):,}."
        links = links[:_MOST_LINKS]
    keys += [Pen(BLUE).key("activates", 1), Pen(VERMILION).key("inhibits", -1)]
    return draw_graph(result.genes, links).finish(result.certainty, note, keys)


def _narrowed(connection: Connection) -> Link:
    sign, bold = sum(connection.possible or ()), connection.status == "determined"
    return Link(*connection[:2], sign, Pen(SIGN_COLOURS[sign], 1.9 if bold else 0.6))


def truth(result: Inference) -> Drawing:
    """The true-positive rate along the ranking, against chance."""
    _table(result)  # It refuses a ranking of nothing.
    scores = {kind: one for kind, one in (result.scores or {}).items() if one.true_positive_rate}
    if not scores:
        raise NothingToDrawError("it needs --truth, and at least five connections to rank")
    drawing = Drawing()
    for place, (kind, score) in enumerate(scores.items()):
        axes = drawing.panel(2.8 * place, 0, 2.2, 1.6)
        keys = _rates(axes, score)
        axes.set_title(f"{kind.capitalize()}: p = {score.p_value:.2g}")
        if not place:
            axes.set_ylabel("True-positive rate")
    note = f"{_method(result)} p is for the whole ranking. Signs are not scored."
    return drawing.finish(result.certainty, note, keys)


def _rates(axes: Axes, score: Score) -> list[Artist]:
    tops, keys = list(score.true_positive_rate), list[Artist]()
    lines = ((score, "this ranking", GREEN, "o"), (score.correlation, "correlation", PURPLE, "s"))
    for one, label, colour, marker in lines:
        if one:
            rates = list(one.true_positive_rate.values())
            keys += axes.plot(tops, rates, marker=marker, color=colour, label=label, clip_on=False)
    keys.append(axes.axhline(score.chance, color=INK, ls="--", lw=0.8, label="chance"))
    if score.band:
        axes.fill_between(tops, *np.transpose(list(score.band.values())), color=PALE, lw=0)
        keys.append(swatch(PALE, "90% of shuffled rankings"))
    axes.set(xticks=tops, ylim=(0, 1), xlabel="Taken from the top of the ranking")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return keys


def experiments(result: Suggestions) -> Drawing:
    """The information in each of the best knock-downs."""
    if not result.experiments:
        raise NothingToDrawError("no knock-down was ranked, which --experiments does")
    shown, drawing = result.experiments[:_MOST_TARGETS], Drawing()
    axes = drawing.panel(0, 0, 2.4, 0.15 * len(shown))
    axes.barh(np.arange(len(shown)) + 0.5, [one.information for one in shown], 0.7, color=BLUE)
    axes.set(ylim=(len(shown), 0), yticks=[], xlabel="Bits", title="Knock down")
    axes.set_xlim(left=0)
    heat_map.name_rows(axes, [one.gene for one in shown])
    note = "How much the networks disagree about the response of all other genes."
    if len(shown) < result.count:
        note += f" The best {len(shown)} of {result.count:,}."
    if result.drawn and not result.drawn.predicts:
        note += " They are not shown to predict anything, so this is a first guess."
    return drawing.finish(result.certainty, note)


def outcomes(result: Suggestions, regulator: str = "", target: str = "") -> Drawing:
    """A target's frequencies before and after each outcome of a test.

    The test is the first suggestion between two genes, or the first with this regulator or target.
    """
    if result.experiments is not None:
        raise NothingToDrawError("--experiments ranks no connections")
    fitting = (
        one
        for one in (result.best_first() if regulator else result.between_genes())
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
    heat_map.name_rows(axes, table.targets)
    heat_map.name_columns(axes, table.regulators)
    heat_map.heading(axes, f"Regulators of {short(tested.target)}")
    if tested.regulator in table.regulators:
        axes.axvspan(at := table.regulators.index(tested.regulator), at + 1, fill=False, lw=0.8)
    when = "Before and after each outcome of" if followed else "Before"
    note = f"{when} testing {short(tested.regulator)}, which is framed."
    if len(table.regulators) < len(genes):
        note += f" The {len(table.regulators)} regulators with the most evidence."
    return drawing.finish(
        result.certainty, f"{note} {_method(inference)}", _bar_keys(inference, table)
    )
