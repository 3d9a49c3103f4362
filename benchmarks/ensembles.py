"""Ensembles: uniform draws beside BoolNet, the paper's experiment, and a table of other models.

python benchmarks/ensembles.py             # needs R with BoolNet
python benchmarks/ensembles.py MODEL ...   # 100 networks of each model of up to 20 genes
"""

import sys
import time
import warnings
from pathlib import Path

import basinet

from peers import boolnet_seconds

BUNDLED = {"budding-yeast": "keep", "fission-yeast": "keep", "arabidopsis": "off"}
MOST_GENES = 20

warnings.simplefilter("ignore", basinet.ModelWarning)


def timed(network, **options):
    started = time.perf_counter()
    return basinet.ensemble(network, **options), time.perf_counter() - started


def rates():
    """Whole calls, so the time includes counting rows and edges, and proving."""
    network = basinet.load("mammalian")
    timed(network), timed(network, method="bees", size=1)
    call = boolnet_seconds(network)
    print(f"One BoolNet call: {call * 1e6:.0f} µs")
    for size in (100, 10_000, 100_000, 1_000_000):
        seconds = min(timed(network, size=size)[1] for _ in range(3))
        print(f"uniform, {size:,}: {seconds:.3f} s, {size / seconds * call:.1f} networks a call")
    result, seconds = timed(network, method="bees")
    print(f"bees, 100: {seconds:.1f} s, {result.bees.runs} runs")


def outcome(result):
    if result.conflicts:
        return f"none: no row for {len(result.conflicts)}"
    if result.exists is False:
        return "none: by the ban"
    return f"{result.size}, {result.guarantee}" if result.size else "none found, none ruled out"


def table(models):
    print("| Model | Genes | States | Networks | Mandatory | Undecided | Time |")
    print("| --- | ---: | ---: | --- | ---: | ---: | ---: |")
    for model in models:
        if len((network := basinet.load(model, bitwise=True)).genes) > MOST_GENES:
            continue
        start = f"| {Path(model).stem} | {len(network.genes)} |"
        try:
            result, seconds = timed(network, tie=BUNDLED.get(model, "off"))
        except basinet.TooLargeError:
            print(start, "| refused: too many states | | | |", flush=True)
            continue
        verdicts = [edge.mandatory for edge in result.edges]
        print(
            f"{start} {len(result.family.steps):,} | {outcome(result)} | {verdicts.count(True)} "
            f"| {verdicts.count(None)} | {seconds:.1f} s |",
            flush=True,
        )


if __name__ == "__main__":
    if not sys.argv[1:]:
        rates()
    table(sys.argv[1:] or BUNDLED)
