"""Figures of what happens under every schedule."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from basinet.schedules.census.exact.result import Census, Survival
from basinet.schedules.census.exact.units import Counts
from basinet.schedules.census.sampled.result import SampledCensus, SampledSurvival
from basinet.statistics import Share
from basinet.views.figures import heat_map
from basinet.views.figures.catalog import NothingToDrawError
from basinet.views.figures.drawing import BLUE, FONT, GREEN, INK, ORANGE, Drawing, swatch
from basinet.views.text.asynchronous_fate import artefacts
from basinet.views.text.words import count, kind, only_if, percent, percent_interval, whole_percent

_UNITS = dict(zip(Counts._fields, (BLUE, ORANGE, GREEN), strict=True))
_STRENGTHS = {"identical": "Identical", "same_genes": "Same genes", "same_order": "Same order"}
_MOST_LENGTHS, _MOST_CYCLES, _HEIGHT = 24, 16, 1.1


def lengths(result: Census | SampledCensus) -> Drawing:
    """Bars for the share of schedules with a cycle of each length, and for its mean basin.

    In SVG, the ids of each unit's bars start with `unit-` and its name.
    """
    if not result.by_cycle_length:
        raise NothingToDrawError("no schedule was found to have a limit cycle")
    if isinstance(result, SampledCensus):
        return _sampled_lengths(result)
    rows = result.by_cycle_length
    shown, note = _commonest({length: row.counts.schedules for length, row in rows.items()})
    drawing = Drawing()
    above = _by_length(drawing, 0, shown, "With a cycle of this length")
    below = _by_length(drawing, _HEIGHT + 0.55, shown, "Its mean basin, of all states")
    for at, (unit, colour) in enumerate(_UNITS.items()):
        shares = [rows[length].counts[at] / result.totals[at] for length in shown]
        basins = [rows[length].mean_basin[at] / result.state_count for length in shown]
        for name, axes, values in (("share", above, shares), ("basin", below, basins)):
            bars = axes.bar(np.arange(len(shown)) + (at - 1) * 0.27, values, 0.25, color=colour)
            for length, bar in zip(shown, bars, strict=True):
                bar.set_gid(f"unit-{unit}-{name}-{length}")
    below.set_xlabel("Length of the limit cycle")
    return drawing.finish(result.certainty, note, _unit_keys())


def _commonest(weights: Mapping[int, float]) -> tuple[list[int], str]:
    shown = sorted(sorted(weights, key=lambda length: -weights[length])[:_MOST_LENGTHS])
    note = f"The {len(shown)} commonest of {len(weights):,} lengths. "
    return shown, only_if(len(shown) < len(weights), note)


def _by_length(drawing: Drawing, top: float, shown: Sequence[int], title: str) -> Axes:
    step = 0.24 if max(shown) < 1000 else 0.4
    axes = drawing.panel(0, top, max(2.7, step * len(shown)), _HEIGHT)
    axes.set_xticks(range(len(shown)), [str(length) for length in shown])
    spare = max(4 - len(shown), 0) / 2
    axes.set(title=title, xlim=(-0.6 - spare, len(shown) - 0.4 + spare))
    axes.yaxis.set(
        major_locator=MaxNLocator(4, steps=[1, 2, 5, 10]), major_formatter=PercentFormatter(1)
    )
    return axes


def _is_bound(share: Share) -> bool:
    return share.share < share.high == 1


def _errors(axis: str, shares: Sequence[Share]) -> dict[str, Any]:
    """A lower bound has no whisker above it."""
    ends = [(one.share - one.low, 0 if _is_bound(one) else one.high - one.share) for one in shares]
    return {f"{axis}err": np.array(ends).T.clip(0), "error_kw": {"lw": 0.7, "ecolor": INK}}


def _sampled_note(result: SampledCensus) -> str:
    return f"Shares of {count(result.samples, 'random schedule')}, with 95% intervals."


def _sampled_lengths(result: SampledCensus) -> Drawing:
    shown, note = _commonest({length: one.share for length, one in result.by_cycle_length.items()})
    drawing, shares = Drawing(), [result.by_cycle_length[length] for length in shown]
    axes = _by_length(drawing, 0, shown, "With a cycle of this length")
    heights = [one.share for one in shares]
    axes.bar(range(len(shown)), heights, 0.6, color=BLUE, **_errors("y", shares))
    axes.set_xlabel("Length of the limit cycle")
    if bounds := [at for at, one in enumerate(shares) if _is_bound(one)]:
        axes.plot(bounds, [heights[at] for at in bounds], "^", color=INK, clip_on=False)
        note += "A triangle means at least so much, as some searches were incomplete. "
    return drawing.finish(result.certainty, note + _sampled_note(result))


def survival(result: Census | SampledCensus) -> Drawing:
    """Bars for how often each parallel cycle survives, at each strength."""
    if not result.survival or not result.by_cycle_count:
        raise NothingToDrawError("parallel updating has no limit cycle, or no schedule was solved")
    every: list[Survival | SampledSurvival] = [*result.survival]
    cycles = sorted(every, key=_fragility)[:_MOST_CYCLES]
    drawing, row_height = Drawing(), 0.34 if isinstance(result, Census) else 0.15
    for field, title in list(_STRENGTHS.items())[: 3 if result.markers else 2]:
        axes = drawing.panel(1.4 * len(drawing.axes), 0, 0.7, row_height * len(cycles))
        axes.set(xlim=(0, 1), ylim=(len(cycles), 0), yticks=[], xticks=[0, 1], title=title)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        for row, kept in enumerate(getattr(cycle, field) for cycle in cycles):
            if isinstance(result, Census):
                _unit_bars(axes, row, kept, result.totals, f"{field}-{row}")
            elif np.isnan(kept.share):
                _beside(axes, 0, row + 0.5, percent_interval(kept))
            else:
                axes.barh(row + 0.5, kept.share, 0.6, color=BLUE, **_errors("x", [kept]))
                if _is_bound(kept):
                    _beside(axes, kept.share, row + 0.5, percent_interval(kept))
                else:
                    _beside(axes, kept.high, row + 0.5, whole_percent(kept.share))
    names = (f"{kind(cycle)} of {count(cycle.pattern.count('*'), 'gene')}" for cycle in cycles)
    heat_map.name_rows(drawing.axes[0], list(names))
    note = f"{artefacts(result)}How often each parallel cycle survives. "
    if len(cycles) < len(every):
        note += f"The {len(cycles)} most robust of {len(every):,}. "
    if isinstance(result, SampledCensus):
        return drawing.finish(result.certainty, note + _sampled_note(result))
    return drawing.finish(result.certainty, note, _unit_keys())


def _fragility(cycle: Survival | SampledSurvival) -> float:
    return -(cycle.same_genes.schedules if isinstance(cycle, Survival) else cycle.same_genes.low)


def _unit_keys() -> list[Patch]:
    return [swatch(colour, unit, lw=0) for unit, colour in _UNITS.items()]


def _beside(axes: Axes, x: float, y: float, text: str, gid: str | None = None) -> None:
    axes.text(x + 0.04, y, text, va="center_baseline", size=FONT - 1, gid=gid)


def _unit_bars(axes: Axes, row: int, counts: Counts, totals: Counts, name: str) -> None:
    for at, (unit, colour) in enumerate(_UNITS.items()):
        y, share = row + 0.22 + 0.28 * at, counts[at] / totals[at]
        axes.barh(y, share, 0.25, color=colour, gid=f"unit-{unit}-bar-{name}")
        _beside(axes, share, y, percent(counts[at], totals[at]), f"unit-{unit}-label-{name}")
