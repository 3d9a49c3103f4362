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
ON_A_MODEL = "info attractors fixpoints orders screen ensemble census check report"
COMMANDS = (
    *(f"{name} mammalian" for name in ON_A_MODEL.split()),
    "attractors mammalian --schedule async",
    "fates mammalian --start *",
    "control mammalian --phenotype arrest:Rb=1",
    *(f"infer budding-yeast-series --method {name}" for name in ("exact", "noisy", "graded")),
)


def seconds(command, folder):
    """The folder takes the cache, and any report."""
    started, variables = time.perf_counter(), os.environ | {"NUMBA_CACHE_DIR": folder}
    subprocess.run(command, check=True, capture_output=True, env=variables, cwd=folder)
    return time.perf_counter() - started


def main():
    commands = {
        'python -c "import numba"': (sys.executable, "-c", "import numba"),
        "basinet --help": (BASINET, "--help"),
        **{f"basinet {words}": (BASINET, *words.split()) for words in COMMANDS},
    }
    print("| Command | Warm | First run |\n| --- | ---: | ---: |")
    for label, command in commands.items():
        with tempfile.TemporaryDirectory() as cache:
            first, *warm = (seconds(command, cache) for _ in range(4))
        print(f"| `{label}` | {min(warm):.2f} s | {first:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
