"""Inference: speed beside Gecode, accuracy on known networks, and large inputs.

    python benchmarks/inference.py PART [DATA]
    python benchmarks/inference.py scale [METHOD]

PART is gecode, dream, real, nulls, simulated or scale. The first three need DATA, a folder with
hela/{expression,binary,known_pairs}.csv, irma/{switch_on,switch_off,gold}.csv,
dream4/size{10,100}_{1,2}_{timeseries.tsv,knockouts.csv,gold.csv} and
series/{bsubtilis,hpn_bt20,thp1}/{series,truth}.csv. gecode also needs g++ and Gecode.
"""

import resource
import sys
import time
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import simulated
from nulls import SIGNALS, null_table

import basinet
from basinet.model.experiment import joined

from peers import gecode_rows

UNEVEN = (1, 2, 3, 4, 6, 9, 13, 17, 21)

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


def precision(result, kind="directed"):
    return result.scores[kind].average_precision


def calls(result):
    """The numbers of called edges that are known, and that are not."""
    place = result.problem.genes.index
    known = [result.truth.edges[place(c.target), place(c.regulator)] for c in result.called()]
    return sum(known), len(known) - sum(known)


def dream(data):
    header = "Series", "With knockouts", "Uneven", "Uneven, taken as even", "Called: true, false"
    table("Genes, network", *header, "The same with knockouts", "CPU time")
    for size, number in ((10, 1), (10, 2), (100, 1), (100, 2)):
        series, knockouts, gold = (
            data / "dream4" / f"size{size}_{number}_{name}"
            for name in ("timeseries.tsv", "knockouts.csv", "gold.csv")
        )
        series = basinet.load_series(series)
        runs = tuple(tuple(run[at - 1] for at in UNEVEN) for run in series.runs)
        uneven = replace(series, runs=runs)
        others = [[series, knockouts], uneven, replace(uneven, times=())]
        others = [basinet.infer(one, truth=gold) for one in others]
        started = time.process_time()
        result = basinet.infer(series, truth=gold)
        cells = [f"{precision(one):.3f}" for one in (result, *others)]
        cells += ["{}, {}".format(*calls(one)) for one in (result, others[0])]
        seconds = time.process_time() - started
        print(f"| {size}, {number} | {' | '.join(cells)} | {seconds:.1f} s |", flush=True)


def real(data):
    hela = basinet.load_series(data / "hela" / "expression.csv")
    irma = [basinet.load_series(data / "irma" / f"switch_{way}.csv") for way in ("on", "off")]
    cases = {
        name: (basinet.load_series(folder / "series.csv"), folder / "truth.csv")
        for name in ("bsubtilis", "hpn_bt20", "thp1")
        for folder in [data / "series" / name]
    }
    measured = hela.select([gene for gene in hela.genes if not gene.endswith("_proxy")])
    cases["hela"] = measured, data / "hela" / "known_pairs.csv"
    cases["irma"] = joined(irma), data / "irma" / "gold.csv"
    table("Data", "Pairs", "Correlation", "Chance", "p", "Called: known, other", "Time shuffled")
    rng = np.random.default_rng(0)
    for name, (series, truth) in cases.items():
        result, levels = basinet.infer(series, truth=truth), series.levels.copy()
        for run in map(list, series.runs):
            levels[run] = levels[rng.permutation(run)]
        shuffled, score = basinet.infer(replace(series, levels=levels)), result.scores["undirected"]
        print(
            f"| {name} | {score.average_precision:.3f} | {score.correlation.average_precision:.3f} "
            f"| {score.chance:.2f} | {score.p_value:.2g} | {'{}, {}'.format(*calls(result))} "
            f"| {len(shuffled.called())} |",
            flush=True,
        )


def null_calls(seeds=3):
    table("Null", "Tables", "Mean calls", "Tables with any")
    for kind in SIGNALS:
        counts = [
            len(basinet.infer(null_table(kind, seed, times, replicates)).called())
            for seed in range(100, 100 + seeds)
            for times in (12, 24)
            for replicates in (1, 3)
        ]
        cells = f"{len(counts)} | {np.mean(counts):.2f} | {np.count_nonzero(counts)}"
        print(f"| {kind} | {cells} |", flush=True)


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


def scale(only=None):
    rng = np.random.default_rng(3)
    for method in ("exact", "noisy", "graded"):
        basinet.infer("budding-yeast-series", method=method)

    def clean(genes, series, samples, flips=0):
        network = simulated.restricted_network(rng, genes)
        return simulated.trajectories(rng, network, series=series, samples=samples, flips=flips)

    levels = simulated.levels(5, 1000, "driven", series=10, samples=20)[0]
    fewer = simulated.levels(5, 100, "driven", series=10, samples=20)[0]
    cases = [
        ("20 genes, 25 random transitions", simulated.frame(rng.random((26, 20)) < 0.5), "exact"),
        ("20 genes, 25 steps from random states", clean(20, 25, 2), "exact"),
        ("30 genes, 12 steps of a cycle", simulated.cell_cycle(rng, 30, 13, 0.3), "exact"),
        ("The same, twice as noisy", simulated.cell_cycle(rng, 30, 13, 0.6), "exact"),
        ("100 genes, 20 transitions", clean(100, 5, 5), "exact"),
        ("1,000 genes, 200 samples", list(map(simulated.frame, levels)), "graded"),
        ("1,000 genes, 200 samples of bits", clean(1000, 40, 5, flips=0.03), "noisy"),
        ("100 genes, 200 samples of bits", clean(100, 40, 5, flips=0.03), "noisy"),
        ("100 genes, 200 samples", list(map(simulated.frame, fewer)), "graded"),
    ]
    table("Data", "Method", "Certainty", "Unconverged genes", "Time", "Peak memory so far")
    for label, series, method in cases:
        if only and method != str(only):
            continue
        result, seconds = timed(series, method=method)
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        print(
            f"| {label} | {method} | {result.certainty} | {len(result.unconverged)} "
            f"| {seconds:.1f} s | {megabytes:,.0f} MB |",
            flush=True,
        )


if __name__ == "__main__":
    parts = {"gecode": gecode, "dream": dream, "real": real, "nulls": null_calls}
    parts |= {"simulated": simulated_levels, "scale": scale}
    parts[sys.argv[1]](*map(Path, sys.argv[2:]))
