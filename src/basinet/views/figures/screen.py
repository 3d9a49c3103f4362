"""The mutants with the strongest effects."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from basinet.errors import printable
from basinet.model.attractor import Cycle
from basinet.mutants.result import Mutant, Screen
from basinet.views.figures import heat_map
from basinet.views.figures.catalog import NothingToDrawError
from basinet.views.figures.drawing import (
    BLUE,
    FONT,
    GREY,
    ORANGE,
    SKY,
    Drawing,
    short,
    swatch,
    width_of,
)
from basinet.views.text.screen import agreement_text, by_effect
from basinet.views.text.words import under

_MOST_MUTANTS, _MOST_PHENOTYPES, _MOST_PREDICTIONS = 40, 6, 4
_WIDTH, _GAP = 0.72, 0.27


def effects(result: Screen) -> Drawing:
    """A row for each mutant, with its attractors, phenotypes and predictions."""
    if (wild := result.wild_type) is None:
        raise NothingToDrawError("the wild type was not solved")
    notable = [mutant for mutant, _ in by_effect(result, wild, None)]
    rows, drawing = [wild, *notable[:_MOST_MUTANTS]], Drawing()
    for name in ("attractors", "lost", "gained"):
        _counts(_panel(drawing, name.capitalize(), len(rows)), [getattr(m, name) for m in rows])
    for name in list(result.phenotypes)[:_MOST_PHENOTYPES]:
        _reach(_panel(drawing, _title(name), len(rows)), rows, name)
    if result.schedules:
        questions = [f"reaches_{name}" for name in result.phenotypes] or ["oscillates"]
        _predictions(drawing, rows, questions[:_MOST_PREDICTIONS])
    heat_map.name_rows(drawing.axes[0], [mutant.name for mutant in rows], most=44)
    keys = [swatch(GREY, "fixed points", lw=0), swatch(ORANGE, "limit cycles", lw=0)]
    note = f"{len(notable):,} of {len(result.mutants):,} mutants have an effect"
    if len(notable) > _MOST_MUTANTS:
        note += f" (the {_MOST_MUTANTS} strongest are drawn)"
    note += f" under {under(result.schedule)}."
    if not any(mutant.stored_name for mutant in rows):
        highest = "a gene's highest level" if result.network.max_levels else "1"
        note += f" 0 is a knockout, and {highest} an over-expression."
    if len(result.phenotypes) > _MOST_PHENOTYPES:
        note += f" The first {_MOST_PHENOTYPES} of {len(result.phenotypes)} phenotypes are drawn."
    if result.phenotypes:
        keys += [swatch(BLUE, "holds always", lw=0), swatch(SKY, "sometimes", lw=0)]
        note += " Phenotypes are shares of all states."
    return drawing.finish(result.certainty, note, keys)


def _title(phenotype: str) -> str:
    """The name, cut short if need be, but never without its level."""
    gene, relation, level = phenotype.partition(">=")
    return short(gene, 13) + (f"\n\N{GREATER-THAN OR EQUAL TO}{level}" if relation else "")


def _panel(drawing: Drawing, title: str, rows: int, left: float = 0, width: float = _WIDTH) -> Axes:
    axes = drawing.panel(left or len(drawing.axes) * (_WIDTH + _GAP), 0, width, 0.115 * rows)
    axes.set(ylim=(rows, 0), yticks=[], title=title)
    for row in range(0, rows, 2):
        axes.axhspan(row, row + 1, color="#F3F5F7", lw=0, zorder=0)
    return axes


def _predictions(drawing: Drawing, mutants: Sequence[Mutant], questions: Sequence[str]) -> None:
    """Add a column of text for each question: the prediction, and how many schedules agree."""
    left = len(drawing.axes) * (_WIDTH + _GAP)
    for question in questions:
        lines = [
            printable(
                f"{mutant.prediction(question)}; {agreement_text(mutant.robustness[question])}"
            )
            if question in mutant.robustness
            else "not known"
            for mutant in mutants
        ]
        width = max(map(width_of, lines)) * (FONT - 1) / FONT + 0.1
        axes = _panel(drawing, "Prediction", len(mutants), left, width)
        axes.set_xticks([])
        axes.spines[:].set_visible(False)
        for row, line in enumerate(lines):
            axes.text(0, row + 0.5, line, va="center_baseline", size=FONT - 1)
        left += width + 0.1


def _stacked(
    axes: Axes, pairs: Sequence[tuple[float, float] | None], colours: Sequence[str]
) -> None:
    first, second = np.array([pair or (0, 0) for pair in pairs]).T
    for left, width, colour in zip((0 * first, first), (first, second), colours, strict=True):
        rows = np.flatnonzero(width)
        axes.barh(rows + 0.5, width[rows], 0.7, left[rows], color=colour)
    for row, pair in enumerate(pairs):
        if pair is None:
            axes.text(0, row + 0.5, " not known", va="center_baseline", size=6, color=GREY)


def _counts(axes: Axes, lists: Sequence[Sequence[Cycle] | None]) -> None:
    def kinds(attractors: Sequence[Cycle]) -> tuple[int, int]:
        fixed = sum(attractor.length == 1 for attractor in attractors)
        return fixed, len(attractors) - fixed

    _stacked(axes, [None if one is None else kinds(one) for one in lists], (GREY, ORANGE))
    axes.set_xlim(0, max(1, *(len(one or ()) for one in lists)))
    axes.xaxis.set_major_locator(MaxNLocator(2, integer=True))


def _reach(axes: Axes, mutants: Sequence[Mutant], phenotype: str) -> None:
    shares = (mutant.phenotypes[phenotype].shares for mutant in mutants)
    _stacked(axes, [(one[0].share, one[1].share) if one else None for one in shares], (BLUE, SKY))
    axes.set(xlim=(0, 1), xticks=[0, 1])
    axes.xaxis.set_major_formatter(PercentFormatter(1))
