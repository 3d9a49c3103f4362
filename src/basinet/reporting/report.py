"""Everything that applies to a model, to time series, or to both."""

import inspect
import os
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from basinet.api import public
from basinet.errors import InputError
from basinet.formats.command_words import as_arguments
from basinet.formats.tables.claims import Claims
from basinet.formats.tables.named_columns import Records, path_of
from basinet.inference.series_input import Data, tables_of
from basinet.model.condition import Phenotypes
from basinet.model.experiment import Segments, Series
from basinet.model.intervention import Intervention
from basinet.model.network import Network
from basinet.model.settings import Cuts, Settings, clamp
from basinet.model.update_scheme import ScheduleLike
from basinet.options import flag
from basinet.reporting import model_parts, series_parts
from basinet.reporting.model_parts import ModelQuestion
from basinet.reporting.parts import ReportParts
from basinet.reporting.rehearsal import compiling_ahead
from basinet.reporting.series_parts import SeriesQuestion
from basinet.result import Result
from basinet.runtime.run import Certainty, Run

_ORDER = (*model_parts.NAMES, *series_parts.NAMES)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Report(Result):
    """The results of every analysis that fitted.

    `parts` has them by name. Those `left_out` did not fit, and those that `failed` broke.
    """

    command = "report"
    json_fields = ("command_line", "remarks", "left_out", "failed", "parts")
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


@public
def report(
    network: Network | None = None,
    *,
    claims: Claims | None = None,
    series: Data | None = None,
    fix: Settings | None = None,
    cut: Cuts | None = None,
    inputs: int | None = None,
    schedule: ScheduleLike = "parallel",
    markers: str | Iterable[str] = (),
    phenotype: Phenotypes = (),
    start: Settings | None = None,
    method: str = "auto",
    segments: Segments | None = None,
    genes: str | Iterable[str] = (),
    binarize: str = "mean",
    steady_end: bool = False,
    pool: bool = False,
    target: str | Iterable[str] = (),
    regulators: str | Iterable[str] | os.PathLike[str] = (),
    prior: Records | None = None,
    groups: Records | None = None,
    group_rules: Records | None = None,
    max_regulators: int | None = None,
    self_degrading: str | Iterable[str] = (),
    noise: float | None = None,
    sweeps: int | None = None,
    truth: Records | None = None,
    seed: int = 0,
    jobs: int | None = None,
    timeout: float | None = None,
    progress: bool = False,
) -> Report:
    """Run every analysis that fits a model, time series, or both.

    A model's report opens with the `claims`, or else its own conclusions, against the update order
    and the wiring. Each part has a limit on work and a minute, unless `timeout` is given, which
    they share. `schedule` is the model's if there is one, and otherwise that of the series.

    Returns
    -------
    Report
        The results by name in `parts`. Its `save("FILE.html")` writes the page.

    Examples
    --------
    >>> from basinet import load
    >>> report(load("budding-yeast")).left_out["orders"]
    'there is no limit cycle, and every schedule keeps a fixed point'
    """
    for_model = _changed_from_defaults(locals(), model_parts.OPTIONS)
    for_series = _changed_from_defaults(locals(), series_parts.OPTIONS)
    Run(seed=seed, jobs=jobs, timeout=timeout)  # It refuses bad values.
    _check(network, series, for_model, for_series)
    model = None
    if network is not None:
        claims = list(claims) if isinstance(claims, Iterator) else claims  # They are read twice.
        network = clamp(network, fix, inputs, cut)
        first = model_parts.start_as_text(network, start)
        model = ModelQuestion(network, claims, schedule, markers, phenotype, first, seed)
    if model is None and schedule != "parallel":
        for_series["schedule"] = schedule
    data = None if series is None else SeriesQuestion(tables_of(series), for_series, seed)
    questions: list[ModelQuestion | SeriesQuestion] = [one for one in (model, data) if one]
    options = {name: value for one in questions for name, value in one.arguments().items()}
    expected = sum(len(one.names) for one in questions)
    parts = ReportParts(expected, timeout, {"jobs": jobs, "progress": progress})
    with compiling_ahead(jobs if model else 1):
        for question in reversed(questions):  # Only the series' parts can still refuse.
            question.answer(parts)
    tables: list[Any] = [claims, *map(for_series.get, series_parts.FILES)]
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
        other_sources=(
            *filter(None, map(path_of, tables)),
            *(data.subject.sources if data else ()),
        ),
    )


def _changed_from_defaults(arguments: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Of the named arguments of `report`, those that the caller gave another value."""
    defaults = inspect.unwrap(report).__kwdefaults__
    return {
        name: arguments[name] for name in names if not _is_same(arguments[name], defaults[name])
    }


def _is_same(value: object, default: object) -> bool:
    if isinstance(value, str | list | tuple | dict) and not value:
        return not default
    return type(value) is type(default) and value == default


def _check(
    network: object, series: object, for_model: Iterable[str], for_series: Iterable[str]
) -> None:
    if network is None and series is None:
        raise InputError("give a model, or time series with --series, or both")
    for name in for_model:
        if network is None:
            raise InputError(f"{flag(name)} is about a model, and none is given")
    for name in for_series:
        if series is None:
            raise InputError(f"{flag(name)} is about time series: it needs --series")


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
        words += (
            "--phenotype",
            f"{name}:{values if isinstance(values, str) else Intervention(values)}",
        )
    return shlex.join([*words, *as_arguments(options)])
