"""While a first report compiles its early parts, spare cores compile its late ones."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from numba.core import event

from basinet.runtime.compiler import Kernel
from basinet.runtime.resources import free_memory, usable_cores

ANALYSES: dict[str, dict[str, Any]] = {
    "ensemble": {"size": 2},
    "orders": {},
    "census": {},
    "screen": {"genes": "Rb"},
    "fates": {"start": "*", "runs": 10},
    "check": {},
}
"""From the report's last to its first. Run on a small model, they leave their kernels cached."""
_MOST_PROCESSES, _BYTES_PER_PROCESS = 3, 1 << 30
SCRIPT = f"""
import basinet, gc, sys
gc.set_threshold(100_000)
for name in sys.argv[1:]:
    getattr(basinet, name)(basinet.load("mammalian"), jobs=1, **{ANALYSES}[name])
"""


@contextmanager
def compiling_ahead(jobs: int | None) -> Iterator[None]:
    """Rehearse in other processes, if a kernel turns out not to be cached."""
    starter = _Starter(jobs)
    try:
        with event.install_listener("numba:compile", starter):
            yield
    finally:
        for process in starter.processes:
            process.kill()
            process.wait()


class _Starter(event.Listener):  # type: ignore[misc]
    has_started = False

    def __init__(self, jobs: int | None) -> None:
        self.jobs = jobs
        self.processes: list[subprocess.Popen[bytes]] = []

    def on_start(self, started: Any) -> None:
        compiled = started.data["dispatcher"]
        if _Starter.has_started or not (isinstance(compiled, Kernel) and compiled.stats.cache_path):
            return
        _Starter.has_started, names = True, [*ANALYSES]
        cores = min(usable_cores(), self.jobs or sys.maxsize)
        count = min(cores - 1, _MOST_PROCESSES, free_memory() // _BYTES_PER_PROCESS)
        quiet: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        for first in range(count):
            command = [sys.executable, "-P", "-c", SCRIPT, *names[first::count]]
            with suppress(OSError):
                self.processes.append(subprocess.Popen(command, **quiet))

    def on_end(self, ended: Any) -> None:
        """Numba requires this method."""
