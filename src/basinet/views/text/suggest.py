"""How `suggest` reads."""

from itertools import islice

from basinet.errors import listing
from basinet.inference.suggest import Suggestion, Suggestions
from basinet.views.text.finding_and_tables import Page, short_table
from basinet.views.text.infer import EFFECTS, ESTIMATES, remarks, shortening, why_partial

_MOST_SUGGESTIONS = 15
_REASONS = {
    "score": "has the outcome that would settle most",
    "information": "is the least predictable",
}


def describe(result: Suggestions) -> Page:
    """The page for suggested tests."""
    exact, best = result.inference.method == "exact", next(result.best_first(), None)
    if best is None and result.certainty == "partial":
        finding = ""
    elif best is None:
        finding = f"There is nothing to suggest for {result.subject.name} ({result.certainty})."
    else:
        why = _REASONS[result.by]
        finding = (
            f"Test whether {best.regulator} regulates {best.target}: it {why}, and is expected "
            f"to give {best.information:.2f} bits ({result.certainty})."
        )
        if not exact:
            finding += f" That rests on {ESTIMATES}."
        if result.inference.check and not result.inference.called():
            finding += " The data support no directed edge yet, so this is only a first guess."
        if result.inference.model_fails:
            finding = f"The exact model does not fit these data, so this is no guide. {finding}"
    note = "Outcomes are probabilities. The prior alone gives the last column's chance of an edge."
    shown = islice(result.best_first(), _MOST_SUGGESTIONS)
    if error := max((one.error or 0 for one in shown), default=0):
        note += f" Random draws add an error of up to {error:.2f} to those shown, at 95%."
    if exact:
        note += (
            " In brackets is the score of each: 1 for every connection of the target that would "
            "then be determined, and a half for every partial one."
        )
    header = ("Regulator", "Target", "Bits", *map(str.capitalize, EFFECTS.values()), "Prior alone")
    rows = map(_row, result.best_first())
    total = None if result.shortened else result.count
    table = short_table("Tests", header, "<<>>>>>", rows, total, most=_MOST_SUGGESTIONS, note=note)
    if result.conflicts:
        finding += f" No row fits {listing(result.conflicts)}, so nothing is suggested for them."
    early = why_partial(result.inference) if result.certainty == "partial" else ""
    said = " ".join([*remarks(result.inference), *shortening(result)])
    return Page(f"{early} {finding}".strip(), [said, table])


def _row(suggestion: Suggestion) -> tuple[str, ...]:
    cells = {
        value: f"{probability:.2f}" + ("" if score is None else f" ({score:g})")
        for value, probability, score in suggestion.outcomes
    }
    return (
        suggestion.regulator,
        suggestion.target,
        f"{suggestion.information:.2f}",
        *(cells.get(value, "-") for value in EFFECTS),
        f"{suggestion.baseline:.2f}",
    )
