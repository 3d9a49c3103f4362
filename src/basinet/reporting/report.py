"""Everything that applies to a model, to time series, or to both."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from basinet.api import public
from basinet.errors import InputError
from basinet.formats.command_line import as_arguments
from basinet.formats.tables.records import path_of
from basinet.inference.series_input import Data, tables_of
from basinet.json_values import Json
from basinet.model.condition import Phenotypes
from basinet.model.experiment import Series
from basinet.model.intervention import Settings, clamp, settings_text
from basinet.model.network import Network
from basinet.model.update_scheme import ScheduleLike
from basinet.reporting import model_parts, series_parts
from basinet.reporting.model_parts import ModelQuestion
from basinet.reporting.parts import ReportParts
from basinet.reporting.series_parts import SeriesQuestion
from basinet.result import Result
from basinet.runtime.run import Certainty, Run

_ORDER = (*model_parts.NAMES, *series_parts.NAMES)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Report(Result):
    """`parts` are results by name. Those `left_out` did not fit, and those that `failed` broke."""

    command = "report"
    subjects: tuple[Network | Series, ...]
    parts: Mapping[str, Result]
    left_out: Mapping[str, str]
    failed: Mapping[str, str]
    remarks: tuple[str, ...]
    command_line: str

    @property
    def subject(self) -> Network | Series:
        return self.subjects[0]

    def table_rows(self) -> Iterator[Sequence[object]]:
        yield "part", "outcome", "reason"
        yield from ((name, part.certainty, None) for name, part in self.parts.items())
        yield from ((name, "left out", reason) for name, reason in self.left_out.items())
        yield from ((name, "failed", reason) for name, reason in self.failed.items())

    def _fields(self) -> Json:
        return {
            "command_line": self.command_line,
            "remarks": list(self.remarks),
            "left_out": dict(self.left_out),
            "failed": dict(self.failed),
            "parts": {name: part.to_dict() for name, part in self.parts.items()},
        }


@public
def report(
    network: Network | None = None,
    *,
    series: "Data | None" = None,
    fix: Settings | None = None,
    inputs: int | None = None,
    schedule: ScheduleLike = "parallel",
    markers: str | Iterable[str] = (),
    phenotype: Phenotypes = (),
    start: Settings | None = None,
    seed: int = 0,
    jobs: int | None = None,
    timeout: float | None = None,
    progress: bool = False,
    **for_series: Any,
) -> Report:
    """Run every analysis that fits. `save("FILE.html")` then writes the page.

    `for_series` are options of `infer`, such as `segments` and `truth`. Each part has a minute,
    unless `timeout` is given, which they share.

    >>> from basinet import load
    >>> report(load("budding-yeast")).left_out["orders"]
    'there is no limit cycle, and every schedule keeps a fixed point'
    """
    Run(seed=seed, jobs=jobs, timeout=timeout)  # It refuses bad values.
    for_model = fix or inputs is not None or markers or phenotype or start
    _check(network, series, bool(for_model), for_series)
    model = None
    if network is not None:
        model = ModelQuestion(
            clamp(network, fix, inputs), schedule, markers, phenotype, start, seed
        )
    for_series |= {} if model or schedule == "parallel" else {"schedule": schedule}
    data = None if series is None else SeriesQuestion(tables_of(series), for_series, seed)
    questions: list[ModelQuestion | SeriesQuestion] = [one for one in (model, data) if one]
    options = {name: value for one in questions for name, value in one.arguments().items()}
    expected = len(model_parts.NAMES) * bool(model) + len(series_parts.NAMES) * bool(data)
    parts = ReportParts(expected, timeout, {"jobs": jobs, "progress": progress})
    for question in reversed(questions):  # Only the series' parts can still refuse.
        question.answer(parts)
    files = (path_of(for_series.get(name)) for name in series_parts.FILES)
    return Report(
        certainty=_certainty(parts),
        options=options,
        seed=seed,
        subjects=tuple(one.subject for one in questions),
        parts={name: parts.results[name] for name in _ORDER if name in parts.results},
        left_out=parts.left_out,
        failed=parts.failed,
        remarks=tuple(parts.remarks),
        command_line=_command_line(model, data, {**options, "seed": seed, "timeout": timeout}),
        other_sources=(*filter(None, files), *(data.subject.sources if data else ())),
    )


def _check(network: object, series: object, for_model: bool, for_series: Iterable[str]) -> None:
    if network is None and series is None:
        raise InputError("give a model, or time series with --series, or both")
    if network is None and for_model:
        raise InputError("--fix, --inputs, --markers, --phenotype and --start need a model")
    for name in for_series:
        if name not in series_parts.OPTIONS:
            raise TypeError(f"report() got an unexpected keyword argument {name!r}")
        if series is None:
            raise InputError(f"--{name.replace('_', '-')} is about time series: it needs --series")


def _certainty(parts: ReportParts) -> Certainty:
    found = {part.certainty for part in parts.results.values()}
    if parts.failed or "partial" in found:
        return "partial"
    return "sampled" if "sampled" in found else "exact"


def _command_line(
    model: ModelQuestion | None, data: SeriesQuestion | None, options: dict[str, Any]
) -> str:
    """MODEL and SERIES stand for what was made in Python."""
    words = ["basinet", "report", *(model.network.origin or ["MODEL"] if model else [])]
    origins = [table.origin or ("SERIES",) for table in data.tables] if data else []
    names = [name for name, *_ in origins]
    for number, name in enumerate(names, start=1):  # Files of one name go in numbered folders.
        words += "--series", name if names.count(name) == 1 else f"{number}/{name}"
    words += [word for _, *reading in origins[:1] for word in reading]
    for name, values in options.pop("phenotype", {}).items():
        words += "--phenotype", f"{name}:{settings_text(values)}"
    return shlex.join([*words, *as_arguments(options)])
