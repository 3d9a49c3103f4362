"""From results to the page's template. Jinja escapes every string but the figures."""

import hashlib
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from itertools import islice
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from basinet.dynamics.attractors_result import Attractors
from basinet.errors import printable
from basinet.json_values import Json
from basinet.reporting.parts import reason_for
from basinet.reporting.report import Report
from basinet.result import Result
from basinet.runtime.deadline import OutOfTimeError
from basinet.schedules.census.exact.result import Census
from basinet.schedules.census.exact.units import Counts
from basinet.version import __version__
from basinet.views.figures.catalog import FIGURES, NothingToDrawError, draw
from basinet.views.html.downloads import Download, archive, file_name, table_file
from basinet.views.html.svg import inline
from basinet.views.html.tables import PageTable, for_the_page
from basinet.views.serializer import Serializer
from basinet.views.text import census, report
from basinet.views.text.glossary import Glossary
from basinet.views.text.methods import method_of
from basinet.views.text.plain_answers import topic_of, unmarked
from basinet.views.text.words import label, percent

_MOST_STEPPED, _MOST_STEPS = 50, 200
_ALL_UNITS = "all"


class _Picture(NamedTuple):
    """A figure, ready for the page. If it names `units`, it is shown only in those."""

    name: str
    title: str
    svg: Markup
    inches: float
    units: Sequence[str] = ()


class _Telling(NamedTuple):
    """A result's finding, tables and paragraphs. A census has one for each `unit`."""

    lead: str
    parts: list[PageTable | str]
    unit: str = _ALL_UNITS

    def texts(self) -> Iterator[str]:
        yield self.lead
        for part in self.parts:
            if isinstance(part, str):
                yield part
            else:
                yield from (part.shown.title, *part.shown.header, part.shown.note)
                yield from map(" ".join, part.shown.rows)


@dataclass
class _Section:
    """What the page shows of one result."""

    name: str
    title: str
    result: Result
    tellings: list[_Telling]
    pictures: list[_Picture]
    download: Download | None

    def texts(self) -> Iterable[str]:
        return [*self.tellings[0].texts(), *(one.title for one in self.pictures)]


def page_text(result: Result, serializer: Serializer | None = None) -> str:
    """The page. Figures that would pass the serializer's deadline are left out, and named."""
    whole = result if isinstance(result, Report) else None
    parts = whole.parts if whole else {result.command: result}
    notes = list(report.omissions(whole)) if whole else []
    sections = list(_sections(parts, notes, serializer or Serializer()))
    for section in sections if whole else ():
        for telling in section.tellings:
            text = " ".join(telling.texts())
            if advice := report.foreign_options(section.name, section.result, text):
                telling.parts.append(advice)
    script = _asset("page.js")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(_asset("page.html")).render(
        title=printable(report.title(whole) if whole else result.subject.name),
        version=__version__,
        report=whole,
        opening=_Telling(*for_the_page(partial(report.first_page, whole))) if whole else None,
        findings=report.findings(whole) if whole else (),
        glossary=Glossary(report.phenotypes(parts.values())),
        notes=notes,
        sections=sections,
        stepper=_stepper(parts.get("attractors")),
        methods=" ".join(dict.fromkeys(filter(None, map(method_of, parts.values())))),
        seed=result.seed,
        subjects=whole.subjects if whole else [result.subject],
        table_file=table_file,
        file_name=file_name,
        style=Markup(_asset("page.css")),
        script=Markup(script),
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _sections(
    parts: Mapping[str, Result], notes: list[str], serializer: Serializer
) -> Iterator[_Section]:
    """A section for each result. Whatever cannot be shown is added to the `notes`."""
    with_network = [name for name in parts if "network" in FIGURES.get(parts[name].command, ())]
    owner = "attractors" if "attractors" in parts else next(iter(with_network), None)
    for name, result in parts.items():
        figures = [
            one for one in FIGURES.get(result.command, ()) if one != "network" or name == owner
        ]
        title = topic_of(name, result).title
        try:
            tellings = list(_tellings(result))
            tables = [part for part in tellings[0].parts if isinstance(part, PageTable)]
            pictures = list(_pictures(name, result, figures, notes, serializer))
            download = archive(name, result, tables, serializer.deadline)
        except Exception as error:
            notes.append(f"{title}: not shown, because of {reason_for(error)}.")
        else:
            yield _Section(name, title, result, tellings, pictures, download)


def _tellings(result: Result) -> Iterator[_Telling]:
    pages = {_ALL_UNITS: partial(type(result).page, result)}
    if isinstance(result, Census) and census.has_units(result):
        pages |= {unit: partial(census.describe, result, unit) for unit in Counts._fields}
    for unit, describe in pages.items():
        finding, parts = for_the_page(describe)
        yield _Telling(unmarked(finding, result.certainty), parts, unit)


def _pictures(
    part: str, result: Result, names: Sequence[str], notes: list[str], serializer: Serializer
) -> Iterator[_Picture]:
    for name in names:
        title = FIGURES[result.command][name].title
        try:
            with serializer.in_time():
                pictures = list(_drawn(part, result, name))
        except NothingToDrawError:
            continue
        except OutOfTimeError:
            notes.append(f"{title}: not drawn, because time ran out.")
        except Exception as error:
            notes.append(f"{title}: not drawn, because of {reason_for(error)}.")
        else:
            yield from pictures


def _drawn(part: str, result: Result, name: str) -> Iterator[_Picture]:
    """The figure, or one for each unit if it can show only one at a time."""
    _, title, by_unit = FIGURES[result.command][name]
    if not (by_unit and census.has_units(result)):
        drawing = draw(result, name)
        yield _Picture(
            name, title, inline(drawing, f"{part}-{name}-", title), drawing.get_figwidth()
        )
        return
    for unit in Counts._fields:
        drawing = draw(result, name, unit=unit)
        svg = inline(drawing, f"{part}-{name}-{unit}-", title)
        units = (unit, _ALL_UNITS) if unit == Counts._fields[0] else (unit,)
        yield _Picture(name, title, svg, drawing.get_figwidth(), units)


def _stepper(result: Result | None) -> Json | None:
    if not isinstance(result, Attractors) or not (shown := result.largest(_MOST_STEPPED)):
        return None
    attractors = [
        {
            "label": f"{number}. {label(result.network, one)}"
            + (f", basin {percent(one.basin, result.start_count)}" if one.basin else ""),
            "length": one.length,
            "states": list(islice(one.states, _MOST_STEPS)),
        }
        for number, one in enumerate(shown, start=1)
    ]
    first = next((at for at, one in enumerate(shown) if one.length > 1), 0)
    total = result.found.cycles.number
    highest = list(map(result.network.max_level, result.genes))
    return {
        "genes": result.genes,
        "highest": highest,
        "attractors": attractors,
        "first": first,
        "total": total,
    }
