"""Attractors beside BoolNet. Every result that both tools reach is also compared.

    python benchmarks/attractors.py exhaustive MODEL ...  # takes those of up to 32 genes
    python benchmarks/attractors.py sat MODEL ...         # with every input at 0

Needs R with BoolNet. Times are warm and in process, and leave out reading the model.
"""

import random
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import geometric_mean

import basinet

from peers import boolnet_search

LIMIT = 60
TIMED_GENES, MOST_GENES = range(20, 29), 32

warnings.simplefilter("ignore", basinet.ModelWarning)


def random_network(size, regulators):
    """Kauffman's: random regulators and random truth tables."""
    rng, genes, rules = random.Random(size), [f"g{index}" for index in range(size)], {}
    for gene in genes:
        names = rng.sample(genes, regulators)
        rows = rng.sample(range(2**regulators), rng.randint(1, 2**regulators - 1))
        terms = (" & ".join("!"[row >> at & 1 :] + n for at, n in enumerate(names)) for row in rows)
        rules[gene] = " | ".join(f"({term})" for term in terms)
    return basinet.Network(rules, name=f"random, {regulators} regulators")


def permutation(size):
    """A shift register, in which all states but one lie on a single cycle."""
    a, b = f"x{size - 1}", f"x{size - 4}"
    rules = {f"x{index}": f"x{index - 1}" for index in range(1, size)}
    return basinet.Network({"x0": f"({a} & !{b}) | (!{a} & {b})", **rules}, name="permutation")


def timed(network, **options):
    times = []
    while sum(times) < 0.5 and len(times) < 5:
        started = time.perf_counter()
        result = basinet.attractors(network, timeout=LIMIT, **options)
        times.append(time.perf_counter() - started)
    return result, min(times)


def warm_up():
    for network in (random_network(20, 3), permutation(17)):
        basinet.attractors(network)
    basinet.attractors(random_network(40, 2), method="sat", timeout=20)


def kilobytes(field):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field))


def megabytes_added(network):
    """Run in a new process: the peak of one search, above the warm interpreter."""
    warm_up()
    Path("/proc/self/clear_refs").write_text("5")
    before = kilobytes("VmRSS")
    basinet.attractors(network)
    return (kilobytes("VmHWM") - before) / 1000


def agrees(result, peer):
    if result.attractor_count != len(peer.attractors):
        return False
    by_state = {state: found for found in result.attractors for state in found.states}
    pairs = [(by_state.get(min(states)), *rest, states) for *rest, states in peer.attractors]
    listed = [pair for pair in pairs if pair[0]]
    return len(listed) == len(result.attractors) and all(
        found.length == length and states <= set(found.states) and found.basin in (None, basin)
        for found, basin, length, states in listed
    )


def report(ratios, compared):
    print(f"\nGeometric mean of {len(ratios)} ratios: {geometric_mean(ratios):,.0f}")
    print(f"Least: {min(ratios):.1f}. Results agree for {sum(compared)} of {len(compared)} models")


def exhaustive(networks):
    generated = [random_network(25, 3), random_network(25, 6), permutation(20), permutation(25)]
    print(
        "| Model | Genes | Attractors | BoolNet | basinet | Ratio | BoolNet's memory | basinet's |"
    )
    print("| --- |" + " ---: |" * 7)
    ratios, compared = [], []
    for network in networks + generated:
        if (genes := len(network.genes)) > MOST_GENES:
            continue
        peer = boolnet_search(network, "exhaustive", limit=LIMIT) if genes <= 29 else None
        result, seconds = timed(network)
        compared += [agrees(result, peer)] if peer else []
        if genes < min(TIMED_GENES):
            continue
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            megabytes = process.submit(megabytes_added, network).result()
        ratio, over = (peer.seconds if peer else LIMIT) / seconds, "" if peer else "over "
        ratios += [ratio] * (genes in TIMED_GENES and network not in generated)
        theirs = f"{over}{ratio * seconds:.3g} s", f"{over}{ratio:,.0f}"
        theirs = theirs if genes <= 29 else ("", "")
        print(
            f"| {Path(network.name).stem} | {genes} | {result.attractor_count:,} | {theirs[0]} "
            f"| {seconds:.2g} s | {theirs[1]} | {f'{peer.megabytes:,.0f} MB' if peer else ''} "
            f"| {megabytes:,.0f} MB |",
            flush=True,
        )
    report(ratios, compared)


def faster_mode(network):
    first = boolnet_search(network, "sat.exhaustive", symbolic=True, limit=LIMIT)
    second = boolnet_search(network, "sat.exhaustive", limit=first.seconds if first else LIMIT)
    return min(filter(None, (first, second)), key=lambda search: search.seconds, default=None)


def sat(networks):
    print("| Model | Genes | Attractors | BoolNet | basinet | Ratio |")
    print("| --- |" + " ---: |" * 5)
    ratios, compared, solved = [], [], [0, 0]
    for network in networks:
        network = network.fix(dict.fromkeys(network.inputs, 0))
        peer, (result, seconds) = faster_mode(network), timed(network, method="sat")
        finished = result.certainty == "exact"
        solved = [solved[0] + bool(peer), solved[1] + finished]
        compared += [agrees(result, peer)] if peer else []
        if peer and peer.seconds > 0.1:
            ratios.append(peer.seconds / seconds)
        if not peer or peer.seconds > 0.1 or not compared[-1]:
            print(
                f"| {Path(network.name).stem} | {len(network.genes)} "
                f"| {'' if finished else 'at least '}{result.at_least:,} "
                f"| {f'{peer.seconds:.3g} s' if peer else 'no'} "
                f"| {f'{seconds:.2g} s' if finished else 'no'} "
                f"| {f'{peer.seconds / seconds:,.0f}' if peer else ''} |",
                flush=True,
            )
    report(ratios, compared)
    print(f"Solved in {LIMIT} s, of {len(networks)}: BoolNet {solved[0]}, basinet {solved[1]}")


if __name__ == "__main__":
    warm_up()
    models = [basinet.load(path, bitwise=True) for path in sys.argv[2:]]  # as the peers read them
    {"exhaustive": exhaustive, "sat": sat}[sys.argv[1]](models)
