"""How an inference's scores against known edges read."""

import numpy as np

from basinet.errors import listing
from basinet.inference.result import Inference
from basinet.inference.truth_scores import SIGNIFICANT, Score
from basinet.views.text.finding_and_tables import Table


def verdict(result: Inference) -> str:
    """The sentence that says whether the ranking finds the known edges better than chance."""
    score = next(iter((result.scores or {}).values()), None)
    if score is None or score.p_value is None or np.isnan(result.presence).all():
        return ""
    outcome = "beats" if score.p_value <= SIGNIFICANT else "does not beat"
    plain = ""
    if score.correlation:
        plain = f" and plain correlation {score.correlation.average_precision:.2f}"
    return (
        f"Against the known edges, the ranking {outcome} chance (p = {score.p_value:.2g}): its "
        f"average precision is {score.average_precision:.2f}, where chance gives "
        f"{score.chance:.2f}{plain}."
    )


def _measures(score: Score) -> dict[str, float]:
    values = {f"True in top {top}": rate for top, rate in score.true_positive_rate.items()}
    values["Average precision"] = score.average_precision
    return values if score.auroc is None else values | {"AUROC": score.auroc}


def scores_table(result: Inference) -> Table:
    """Each measure of the rankings, beside plain correlation and chance."""
    scores = result.scores or {}
    measures: dict[str, list[str]] = {}
    for score in scores.values():
        ours, plain = _measures(score), _measures(score.correlation or score)
        for name in measures or ours:
            chance = 0.5 if name == "AUROC" else score.chance
            values = (ours[name], plain[name], chance) if name in ours else ()
            measures.setdefault(name, []).extend(f"{value:.2f}" for value in values)
    if scores:
        p_values = ((f"{one.p_value:.2g}", "", "") for one in scores.values())
        measures["p, by shuffling genes"] = [cell for cells in p_values for cell in cells]
    header = (
        "",
        *(name for kind in scores for name in (kind.capitalize(), "Correlation", "Chance")),
    )
    rows = [
        (name, *cells, *[""] * (len(header) - 1 - len(cells))) for name, cells in measures.items()
    ]
    unscored = result.truth.unscored if result.truth else ()
    note = f"Not scored: {listing(map(' and '.join, unscored), 4)}." if unscored else ""
    return Table("Against the known edges", header, "<" + ">" * (len(header) - 1), rows, note)
