"""The cores and memory that this process may use, within any container's or Slurm job's limits."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

SYSTEM_ROOT = Path("/")
_MEMORY_FILES = (  # of control groups, versions 2 and 1: limit, use, and the cache that can go
    ("memory.max", "memory.current", "inactive_file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def usable_cores() -> int:
    """The fewest that the machine, the process's affinity, a CPU quota or Slurm allow."""
    limits: list[float] = [os.cpu_count() or 1, *_cpu_quotas()]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    if allotted := _slurm("CPUS_PER_TASK") or _slurm("CPUS_ON_NODE"):
        limits.append(allotted)
    return math.ceil(min(limits))


def free_memory() -> int:
    """The bytes left before the machine, a control group, Slurm or `ulimit -v` says no."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    left = [psutil.virtual_memory().available, *_memory_left_in_groups()]
    if megabytes := _slurm("MEM_PER_NODE") or _slurm("MEM_PER_CPU") * _slurm("CPUS_ON_NODE"):
        left.append((megabytes << 20) - used.rss)
    if hasattr(psutil, "RLIMIT_AS") and (most := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        left.append(most - used.vms)
    return int(max(min(left), 0))


def _slurm(name: str) -> int:
    """The number that Slurm gives this job, or 0."""
    value = os.environ.get(f"SLURM_{name}", "")
    return int(value) if value.isdecimal() else 0


def _control_groups(controller: str) -> Iterator[Path]:
    """The folders of this process's Linux control group, and of each group that contains it."""
    with suppress(OSError):
        for line in (SYSTEM_ROOT / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                group = Path(path.lstrip("/"))
                for part in (group, *group.parents):
                    yield SYSTEM_ROOT / "sys/fs/cgroup" / controllers / part


def _words(path: Path) -> list[str]:
    with suppress(OSError):
        return path.read_text().split()
    return []


def _cpu_quotas() -> Iterator[float]:
    for group in _control_groups("cpu"):
        words = _words(group / "cpu.max")
        words += _words(group / "cpu.cfs_quota_us") + _words(group / "cpu.cfs_period_us")
        if len(words) == 2 and words[0].isdecimal():  # Otherwise it is "max" or -1.
            yield int(words[0]) / int(words[1])


def _memory_left_in_groups() -> Iterator[int]:
    for group in _control_groups("memory"):
        for limit_file, use_file, cache in _MEMORY_FILES:
            words = _words(group / limit_file) + _words(group / use_file)
            if len(words) == 2 and words[0].isdecimal():
                statistics = _words(group / "memory.stat")
                sizes = dict(zip(statistics[::2], statistics[1::2], strict=True))
                yield int(words[0]) - int(words[1]) + int(sizes.get(cache, 0))
