"""How `convert` reads."""

from basinet.errors import listing
from basinet.inspection.convert import Converted
from basinet.views.text.finding_and_tables import Page, short_table
from basinet.views.text.words import count, subject

_MOST_NAMES = 40


def describe(result: Converted) -> Page:
    """What was written, and which genes were renamed."""
    renamed = result.renamed
    finding = f"Wrote {subject(result.network)} to {result.path}, as {result.written_as}."
    if result.path.suffix.lower() == ".bnd":
        finding += f" Its settings are in {result.path.with_suffix('.cfg')}."
    if renamed:
        finding += f" The format needed {count(len(renamed), 'gene')} renamed."
    if result.bits:
        bits = listing([name for its in result.bits.values() for name in its], 4)
        finding += (
            f" It has no levels, so they are booleanised, as {bits}. Other tools will also count "
            "the impossible states, in which a higher bit is on without a lower one."
        )
    table = short_table(
        "Renamed", ("Gene", "Written as"), "<<", renamed.items(), len(renamed), most=_MOST_NAMES
    )
    return Page(finding, [table])
