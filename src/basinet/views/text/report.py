"""How `report` reads in a terminal. `views/html` makes the page."""

from collections.abc import Iterator

from basinet.errors import listing
from basinet.reporting.report import Report
from basinet.views.text.finding_and_tables import Page
from basinet.views.text.plain_answers import Finding, findings_of, topic_of
from basinet.views.text.words import only_if


def describe(result: Report) -> Page:
    """The findings, and what was left out."""
    answers = (
        f"{finding.question} {finding.answer} [{finding.certainty}]" for finding in findings(result)
    )
    cut = only_if(result.certainty == "partial", "Partial: some parts were cut short or failed. ")
    return Page(f"{cut}A report on {title(result)}.", [*answers, *omissions(result)])


def findings(result: Report) -> list[Finding]:
    return [one for name, part in result.parts.items() for one in findings_of(name, part)]


def title(result: Report) -> str:
    return listing(one.name for one in result.subjects)


def omissions(result: Report) -> Iterator[str]:
    """Sentences on what was cut down, was left out or failed."""
    yield from result.remarks
    for verb, reasons in (("left out", result.left_out), ("failed", result.failed)):
        yield from (f"{topic_of(name).title}: {verb}, as {why}." for name, why in reasons.items())
