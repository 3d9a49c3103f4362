"""Inference: speed beside Gecode, accuracy on known networks, and large inputs.

    python benchmarks/inference.py PART [DATA]

PART is gecode, measured, simulated or scale. The first two need DATA, a folder with
hela/{expression,binary,known_pairs}.csv, irma/{switch_on,switch_off,gold}.csv and
dream4/size{10,100}_{1,2}_{timeseries.tsv,gold.csv}. gecode also needs g++ and Gecode.
"""

import resource
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import simulated

import basinet

from peers import gecode_rows

warnings.simplefilter("ignore", basinet.ModelWarning)


def timed(*series, repeats=1, **options):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = basinet.infer(*series, **options)
        times.append(time.perf_counter() - started)
    return result, min(times)


def table(*header):
    print(f"| {' | '.join(header)} |\n| --- |{' ---: |' * (len(header) - 1)}")


def gecode(data):
    series = basinet.load_series(data / "hela" / "binary.csv")
    counts, theirs = gecode_rows(series.levels[18:31])
    result, ours = timed(series, method="exact", segments="19-31", repeats=5)
    if counts != list(result.row_counts.values()):
        raise SystemExit("The counts differ.")
    table("Data", "Gecode", "basinet", "Ratio")
    print(f"| HeLa samples 19-31 | {theirs:.0f} s | {ours:.3f} s | {theirs / ours:,.0f} |")


def measured(data):
    hela = basinet.load_series(data / "hela" / "expression.csv")
    real = [gene for gene in hela.genes if not gene.endswith("_proxy")]
    pairs = {"genes": real, "truth": data / "hela" / "known_pairs.csv"}
    irma = [data / "irma" / f"switch_{way}.csv" for way in ("on", "off")]
    cases = {
        f"DREAM4, {size} genes, network {number}": (
            data / "dream4" / f"size{size}_{number}_timeseries.tsv",
            {"truth": data / "dream4" / f"size{size}_{number}_gold.csv"},
        )
        for size in (10, 100)
        for number in (1, 2)
    } | {
        "IRMA, both series": (irma, {"truth": data / "irma" / "gold.csv"}),
        "HeLa pairs": (hela, pairs),
        "HeLa pairs, binarised": (hela, pairs | {"method": "noisy"}),
        "HeLa pairs, two cycles pooled": (
            hela,
            pairs | {"method": "exact", "segments": "6-17,19-31", "pool": True},
        ),
    }
    table("Data", "Method", "Average precision", "Top 10", "Chance", "AUROC", "Time")
    for label, (series, options) in cases.items():
        result, seconds = timed(series, repeats=2, **options)
        score = next(iter(result.scores.values()))
        print(
            f"| {label} | {result.method} | {score.average_precision:.3f} "
            f"| {score.true_positive_rate[10]:.1f} | {score.chance:.2f} | {score.auroc:.2f} "
            f"| {seconds:.2g} s |"
        )


def simulated_levels():
    table("Design", "10 genes", "60 genes")
    for design in simulated.DESIGNS:
        means = []
        for genes, series, networks in ((10, 5, 24), (60, 8, 6)):
            scores = []
            for seed in range(1000, 1000 + networks):
                evenness = (0.15, 0.5, 20)[seed % 3]
                runs, signs = simulated.levels(
                    seed, genes, design, series=series, samples=21, evenness=evenness
                )
                truth = [(f"g{j}", f"g{i}") for i, j in np.argwhere(signs)]
                result = basinet.infer(list(map(simulated.frame, runs)), truth=truth)
                scores.append(result.scores["directed"].average_precision)
            means.append(np.mean(scores))
        print(f"| {design} | {means[0]:.2f} | {means[1]:.2f} |", flush=True)


def scale():
    rng = np.random.default_rng(3)
    for method in ("exact", "noisy", "graded"):
        basinet.infer("budding-yeast-series", method=method)

    def clean(genes, series, samples, flips=0):
        network = simulated.restricted_network(rng, genes)
        return simulated.trajectories(rng, network, series=series, samples=samples, flips=flips)

    levels = simulated.levels(5, 1000, "driven", series=10, samples=20)[0]
    cases = [
        ("20 genes, 25 random transitions", simulated.frame(rng.random((26, 20)) < 0.5), "exact"),
        ("20 genes, 25 steps from random states", clean(20, 25, 2), "exact"),
        ("30 genes, 12 steps of a cycle", simulated.cell_cycle(rng, 30, 13, 0.3), "exact"),
        ("The same, twice as noisy", simulated.cell_cycle(rng, 30, 13, 0.6), "exact"),
        ("100 genes, 20 transitions", clean(100, 5, 5), "exact"),
        ("1,000 genes, 200 samples", list(map(simulated.frame, levels)), "graded"),
        ("1,000 genes, 200 samples of bits", clean(1000, 40, 5, flips=0.03), "noisy"),
    ]
    table("Data", "Method", "Certainty", "Unconverged genes", "Time", "Peak memory so far")
    for label, series, method in cases:
        result, seconds = timed(series, method=method)
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        print(
            f"| {label} | {method} | {result.certainty} | {len(result.unconverged)} "
            f"| {seconds:.1f} s | {megabytes:,.0f} MB |",
            flush=True,
        )


if __name__ == "__main__":
    parts = {"gecode": gecode, "measured": measured, "simulated": simulated_levels, "scale": scale}
    parts[sys.argv[1]](*map(Path, sys.argv[2:]))
