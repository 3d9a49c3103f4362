"""How `binarize` reads."""

from basinet.errors import listing
from basinet.inference.binarize import Binarized
from basinet.views.text.page import Page, short_table
from basinet.views.text.words import count

_MOST_GENES, _MOST_SAMPLES = 40, 60


def describe(result: Binarized) -> Page:
    data = result.levels
    how = (
        "were 0 and 1 already"
        if data.is_binary
        else f"are split at each gene's {result.method} cut-off"
    )
    doubt = (
        f"{count(len(result.flagged), 'gene shows', 'genes show')} no real two levels: "
        f"{listing(result.flagged)}."
        if result.flagged
        else "Every gene shows two levels."
    )
    flagged = set(result.flagged)
    rows = (
        (
            gene,
            f"{result.cutoffs[gene]:.4g}",
            "no" if gene in flagged else "yes",
            _course(result, column),
        )
        for column, gene in enumerate(result.genes)
    )
    header = ("Gene", "Cut-off", "Two levels", "Over time")
    table = short_table("Genes", header, "<><<", rows, len(result.genes), most=_MOST_GENES)
    finding = f"The levels of {data.name} ({data.summary()}) {how} (exact). {doubt}"
    return Page(finding, [table, *(note.text for note in data.notes)])


def _course(result: Binarized, column: int) -> str:
    course = " ".join("".join(state[column] for state in states) for states in result.series)
    return course if len(course) <= _MOST_SAMPLES else course[:_MOST_SAMPLES] + "..."
