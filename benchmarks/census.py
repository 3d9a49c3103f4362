"""The census beside its baseline: one bare BoolNet call, times the number of classes.

    python benchmarks/census.py [MODEL ...]

Needs R with BoolNet. Each model runs in a process of its own, so that its peak memory is its own.
A booleanised file is read bit by bit, as BoolNet reads it.
"""

import resource
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import basinet

from peers import boolnet_seconds

BUNDLED = ("mammalian", "budding-yeast", "fission-yeast", "arabidopsis")
SECONDS_PER_MODEL = 4

warnings.simplefilter("ignore", basinet.ModelWarning)


def measure(model):
    """The census's totals, best warm time and peak memory. Reading the file is timed too."""
    basinet.census(basinet.load("mammalian"))
    times = []
    while sum(times) < SECONDS_PER_MODEL:
        started = time.perf_counter()
        result = basinet.census(basinet.load(model, bitwise=True))
        times.append(time.perf_counter() - started)
    kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return result.totals, min(times), kilobytes / 1000


def main(models):
    print(
        "| Model | Genes | Classes | Dynamics | BoolNet call | Baseline | Census | Ratio | Memory |"
    )
    print("| --- |" + " ---: |" * 8)
    for model in models:
        network = basinet.load(model, bitwise=True)
        network.require_boolean("BoolNet")
        call = boolnet_seconds(network)
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            totals, seconds, megabytes = process.submit(measure, model).result()
        baseline = call * totals.classes
        print(
            f"| {Path(model).stem} | {len(network.genes)} | {totals.classes:,} "
            f"| {totals.dynamics:,} | {call * 1e6:,.0f} µs | {baseline:,.0f} s | {seconds:.3g} s "
            f"| {baseline / seconds:,.0f} | {megabytes:,.0f} MB |",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:] or BUNDLED)
