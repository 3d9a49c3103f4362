"""Attractors under asynchronous updating, found by AEON.

AEON holds the interpreter while it works, so it runs in a process of its own, which can be stopped.
"""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

from basinet.errors import BasinetError, missing_extra
from basinet.formats.models.plain_logic import plain_steps
from basinet.json_values import Json
from basinet.model.network import Network
from basinet.result import ModelResult, states_cell
from basinet.runtime.progress import Progress
from basinet.runtime.run import Run, current_run

MOST_STATES_SHOWN = 1000
_LIMIT, _LIMIT_IF_HOPELESS = 100_000, 100


@dataclass(frozen=True)
class AsyncAttractor:
    """`length` states that all reach one another. `states` is sorted, and None if they are many."""

    length: int
    pattern: str
    states: tuple[str, ...] | None
    basin: None = None

    def to_dict(self) -> Json:
        return {**vars(self), "states": self.states and list(self.states)}


@dataclass(frozen=True, kw_only=True, repr=False)
class AsyncAttractors(ModelResult):
    command = "attractors"
    method = "aeon"
    attractors: tuple[AsyncAttractor, ...]
    cut_by: str | None

    @property
    def state_count(self) -> int:
        return 1 << len(self.network.free)

    @property
    def attractor_count(self) -> int | None:
        return None if self.cut_by else len(self.attractors)

    @property
    def at_least(self) -> int:
        return max(len(self.attractors), _settings(self.network))

    def table_rows(self) -> Iterator[Sequence[object]]:
        yield "length", "pattern", "states"
        for one in self.attractors:
            yield one.length, states_cell([one.pattern]), one.states and states_cell(one.states)

    def _fields(self) -> Json:
        names = ("method", "state_count", "attractor_count", "at_least", "cut_by")
        listed = [attractor.to_dict() for attractor in self.attractors]
        return {**{name: getattr(self, name) for name in names}, "attractors": listed}


def _settings(network: Network) -> int:
    return 1 << len(network.free_inputs)


def search_async(network: Network, limit: int | None, run: Run) -> AsyncAttractors:
    if find_spec("biodivine_aeon") is None:
        raise missing_extra("--schedule async", "async")
    most = limit or (_LIMIT if _settings(network) <= _LIMIT else _LIMIT_IF_HOPELESS)
    found: list[AsyncAttractor] = []
    cut_by: str | None = "time"
    with run, Progress("Searching for asynchronous attractors"), _aeon(network) as attractors:
        found.extend(islice(attractors, min(most + 1, sys.maxsize)))
        cut_by = "attractors" if len(found) > most else None
    return AsyncAttractors(
        network=network,
        certainty="partial" if cut_by else "exact",
        options={"schedule": "async", "limit": limit},
        attractors=tuple(sorted(found[:most], key=lambda a: (a.length, a.states or (), a.pattern))),
        cut_by=cut_by,
    )


@contextmanager
def _aeon(network: Network) -> Iterator[Iterator[AsyncAttractor]]:
    question = {
        "rules": [plain_steps(network, gene) for gene in network.genes],
        "genes": network.genes,
        "inputs": network.free_inputs,
        "most_states": MOST_STATES_SHOWN,
    }
    command = [sys.executable, "-P", str(Path(__file__).with_name("aeon_process.py"))]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:
        try:
            yield _answers(process, json.dumps(question).encode())
        finally:
            process.kill()


def _answers(process: "subprocess.Popen[bytes]", question: bytes) -> Iterator[AsyncAttractor]:
    if process.stdin is None or process.stdout is None:
        raise ValueError("the process has no pipes")
    with suppress(BrokenPipeError):
        process.stdin.write(question + b"\n")
        process.stdin.flush()
    while line := current_run().call(process.stdout.readline):
        length, pattern, states = json.loads(line)
        yield AsyncAttractor(length, pattern, states and tuple(states))
    if process.wait():
        raise BasinetError(
            f"AEON stopped with status {process.returncode}, perhaps for lack of memory. "
            "Clamp some genes with --fix or --inputs"
        )
