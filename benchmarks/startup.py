"""How long the command takes to start, warm and on its first run.

python benchmarks/startup.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BASINET = Path(sys.executable).with_name("basinet")


def seconds(command, folder):
    """The folder takes the cache, and any report."""
    started, variables = time.perf_counter(), os.environ | {"NUMBA_CACHE_DIR": folder}
    subprocess.run(command, check=True, capture_output=True, env=variables, cwd=folder)
    return time.perf_counter() - started


def main():
    commands = {
        'python -c "import numba"': (sys.executable, "-c", "import numba"),
        "basinet --help": (BASINET, "--help"),
        **{
            f"basinet {name} mammalian": (BASINET, name, "mammalian")
            for name in ("info", "attractors", "orders", "census", "report")
        },
    }
    print("| Command | Warm | First run |\n| --- | ---: | ---: |")
    for label, command in commands.items():
        with tempfile.TemporaryDirectory() as cache:
            first, *warm = (seconds(command, cache) for _ in range(8))
        print(f"| `{label}` | {min(warm):.2f} s | {first:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
