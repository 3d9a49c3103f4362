"""How `report` reads in a terminal. `views/html` makes the page."""

import re
from collections.abc import Iterable, Iterator, Mapping

from basinet.claims.check_result import Check
from basinet.errors import listing
from basinet.model.intervention import Intervention
from basinet.options import COMMANDS, flag
from basinet.reporting import model_parts, series_parts
from basinet.reporting.report import Report
from basinet.result import Result
from basinet.views.text.finding_and_tables import Page
from basinet.views.text.opening import opening
from basinet.views.text.plain_answers import Finding, findings_of, topic_of
from basinet.views.text.reconcile import reconciled
from basinet.views.text.words import only_if


def describe(result: Report) -> Page:
    """The table of verdicts, the findings, and what was left out."""
    answers = (
        f"{one.question} {one.answer} {one.reconciled}".rstrip() + f" [{one.certainty}]"
        for one in findings(result)
    )
    cut = only_if(result.certainty == "partial", "Partial: some parts were cut short or failed. ")
    first = first_page(result)
    lead = f"{cut}A report on {title(result)}. {first.finding}".rstrip()
    return Page(lead, [*first.parts, *answers, *omissions(result)])


def first_page(result: Report) -> Page:
    """What the report opens with, which is nothing if no claim was checked."""
    checked = result.parts.get("check")
    return opening(checked) if isinstance(checked, Check) else Page("", [])


def findings(result: Report) -> Iterator[Finding]:
    """Each part's answers. The first says how they fit with the other parts'."""
    for name, part in result.parts.items():
        for number, finding in enumerate(findings_of(name, part)):
            answer = f"{finding.answer} {foreign_options(name, part, finding.answer)}".rstrip()
            finding = finding._replace(answer=answer)
            yield finding if number else finding._replace(reconciled=reconciled(name, result.parts))


def foreign_options(name: str, part: Result, text: str) -> str:
    """Where to give the options that a part's text advises, if the report has none such."""
    taken = {*COMMANDS["report"].options}
    if name in model_parts.NAMES:
        taken -= {*series_parts.OPTIONS}
    foreign = {flag(option) for option in COMMANDS[part.command].options if option not in taken}
    named = [word for word in dict.fromkeys(re.findall(r"--[a-z-]+", text)) if word in foreign]
    return only_if(named, f"For {listing(named)}, run `basinet {part.command}`.")


def phenotypes(parts: Iterable[Result]) -> dict[str, str]:
    """The condition of each phenotype that some result was asked about."""
    given = (part.options.get("phenotype") for part in parts)
    return {
        name: text if isinstance(text, str) else str(Intervention(text))
        for named in given
        if isinstance(named, Mapping) and not any(isinstance(one, int) for one in named.values())
        for name, text in named.items()
    }


def title(result: Report) -> str:
    return listing(one.name for one in result.subjects)


def omissions(result: Report) -> Iterator[str]:
    """Sentences on what was cut down, was left out or failed."""
    yield from result.remarks
    for verb, reasons in (("left out", result.left_out), ("failed", result.failed)):
        yield from (f"{topic_of(name).title}: {verb}, as {why}." for name, why in reasons.items())
