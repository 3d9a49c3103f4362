"""How `convert` reads."""

from basinet.inspection.convert import Converted
from basinet.views.text.page import Page, short_table
from basinet.views.text.words import count, subject

_MOST_NAMES = 40


def describe(result: Converted) -> Page:
    """What was written, and which genes were renamed."""
    renamed = result.renamed
    finding = f"Wrote {subject(result.network)} to {result.path}, as {result.written_as}."
    if renamed:
        finding += f" The format needed {count(len(renamed), 'gene')} renamed."
    table = short_table(
        "Renamed", ("Gene", "Written as"), "<<", renamed.items(), len(renamed), most=_MOST_NAMES
    )
    return Page(finding, [table])
