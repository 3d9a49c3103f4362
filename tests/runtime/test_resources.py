"""The limits of containers and of Slurm, and what happens when memory runs out."""

import os

import numpy as np
import pytest

import basinet
from basinet.runtime import resources
from basinet.runtime.memory import require_memory

MB = 1 << 20
VERSION_2 = {
    "proc/self/cgroup": "0::/slurm/job/step\n",
    "sys/fs/cgroup/slurm/job/step/memory.max": "max",
    "sys/fs/cgroup/slurm/job/step/memory.current": 1,
    "sys/fs/cgroup/slurm/job/step/cpu.max": "max 100000",
    "sys/fs/cgroup/slurm/job/memory.max": 500 * MB,
    "sys/fs/cgroup/slurm/job/memory.current": 400 * MB,
    "sys/fs/cgroup/slurm/job/memory.stat": f"anon 5\ninactive_file {100 * MB}\n",
    "sys/fs/cgroup/slurm/job/cpu.max": "250000 100000",
}
VERSION_1 = {  # In Docker, the container's own group is mounted as the root.
    "proc/self/cgroup": "5:memory:/docker/abc\n4:cpu,cpuacct:/docker/abc\n3:pids:/docker/abc\n",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": 300 * MB,
    "sys/fs/cgroup/memory/memory.usage_in_bytes": 100 * MB,
    "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": 300000,
    "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": 100000,
}


@pytest.fixture
def large_machine(tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "SYSTEM_ROOT", tmp_path)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)
    return tmp_path


@pytest.mark.parametrize("files", [VERSION_1, VERSION_2], ids=["v1", "v2"])
def test_a_control_group_limits_cores_and_memory(large_machine, files):
    assert resources.usable_cores() == 64
    for name, content in files.items():
        (large_machine / name).parent.mkdir(parents=True, exist_ok=True)
        (large_machine / name).write_text(str(content))
    assert (resources.usable_cores(), resources.free_memory()) == (3, 200 * MB)
    with pytest.raises(basinet.TooLargeError, match=r"0\.2 GB are free"):
        require_memory(190 * MB, "this")


@pytest.mark.parametrize("memory", [("MEM_PER_NODE", "4"), ("MEM_PER_CPU", "1")])
def test_slurm_limits_them_without_control_groups(large_machine, monkeypatch, memory):
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "4")
    monkeypatch.setenv(f"SLURM_{memory[0]}", memory[1])
    assert (resources.usable_cores(), resources.free_memory()) == (4, 0)
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "2")
    assert resources.usable_cores() == 2


@pytest.mark.parametrize("name", ["attractors", "census", "orders", "screen", "ensemble", "infer"])
def test_a_failed_allocation_is_a_refusal(mammalian, monkeypatch, name):
    subject = basinet.load_series("budding-yeast-series") if name == "infer" else mammalian
    analysis, empty = getattr(basinet, name), np.empty
    analysis(subject)  # All imports and compiling are then done.
    for allocator in ("empty", "zeros"):
        monkeypatch.setattr(np, allocator, lambda *_, **__: empty(1 << 60, np.uint8))
    with pytest.raises(basinet.TooLargeError, match="memory ran out"):
        analysis(subject)
