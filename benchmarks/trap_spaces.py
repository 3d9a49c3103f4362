"""Fixed points and minimal trap spaces beside mpbn, with the lists compared.

    python benchmarks/trap_spaces.py lists MODEL.bnet ...   # inputs free, at 0 and at 1
    python benchmarks/trap_spaces.py counts MODEL.bnet ...  # those with too many to list

Needs `pip install mpbn`. Times are CPU seconds of one warm call on a freshly read model.
"""

import argparse
import gc
import multiprocessing
import time
import warnings
from collections import defaultdict
from itertools import product
from pathlib import Path
from statistics import geometric_mean

import mpbn

import basinet
from basinet.dynamics.diagrams.rule_diagrams import RuleDiagrams
from basinet.dynamics.trap_spaces.search import minimal_trap_spaces
from basinet.model.settings import clamp

MOST_LISTED = 2000
COMMANDS = {"fixpoints": ("states", "fixedpoints"), "trapspaces": ("spaces", "attractors")}

warnings.simplefilter("ignore", basinet.ModelWarning)


def timed(function, *arguments, **options):
    started = time.process_time()
    return function(*arguments, **options), time.process_time() - started


def our_list(network, command, inputs):
    return getattr(getattr(basinet, command)(network, inputs=inputs), COMMANDS[command][0])


def peer_lists(path, genes, inputs, settings):
    """The time to read, and each list with its time. Clamping is not timed."""
    network, reading = timed(mpbn.MPBooleanNetwork, str(path))
    lists = {}
    for setting in settings:
        for gene in inputs:
            network[gene] = gene if setting is None else setting
        for command, (_, method) in COMMANDS.items():
            found, seconds = timed(lambda name: list(getattr(network, name)()), method)
            patterns = sorted("".join(str(one[gene]) for gene in genes) for one in found)
            lists[command, setting] = patterns, seconds
    return reading, lists


def is_listable(network, inputs):
    rules = RuleDiagrams.of(clamp(network, None, inputs))
    return len(minimal_trap_spaces(rules, MOST_LISTED + 1)) <= MOST_LISTED


def compare_lists(paths, limit):
    ratios, unfinished, pool = defaultdict(list), [], multiprocessing.Pool(1)
    for path in paths:
        network = basinet.load(path, bitwise=True)
        settings = (None, 0, 1) if network.inputs else (None,)
        if not (settings := [one for one in settings if is_listable(network, one)]):
            continue
        task = pool.apply_async(peer_lists, (path, network.genes, network.inputs, settings))
        try:
            their_reading, lists = task.get(limit)
        except multiprocessing.TimeoutError, RecursionError:
            pool.terminate()
            unfinished.append(path.stem)
            pool = multiprocessing.Pool(1)
            continue
        for (command, inputs), (expected, theirs) in lists.items():
            network, reading = timed(basinet.load, path, bitwise=True)
            found, ours = timed(our_list, network, command, inputs)
            assert sorted(found) == expected, (path, command, inputs)
            times = (f"{one:.4f}" for one in (ours, theirs, reading, their_reading))
            print(path.stem, command, inputs, len(found), *times, flush=True)
            ratios[command, "searching"].append(theirs / ours)
            ratios[command, "with reading"].append((theirs + their_reading) / (ours + reading))
    pool.terminate()
    for key, values in ratios.items():
        print(*key, f"{len(values)} cases: {geometric_mean(values):.1f}x, least {min(values):.1f}x")
    print(f"mpbn failed, or took over {limit} s, on:", *unfinished)


def time_counts(paths, limit):
    for path, inputs in product(paths, (None, 0, 1)):
        network = basinet.load(path)
        if (inputs is None or network.inputs) and not is_listable(network, inputs):
            for command in COMMANDS:
                analysis = getattr(basinet, command)
                result, seconds = timed(analysis, network, inputs=inputs, limit=1, timeout=limit)
                print(path.stem, command, inputs, result.count, f"{seconds:.2f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("what", choices=("lists", "counts"))
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--limit", type=float, default=10, help="seconds for a model")
    given = parser.parse_args()
    basinet.trapspaces(basinet.load("mammalian"), limit=1)
    gc.freeze()  # Or one sweep of Numba's objects, of 0.1 s, is charged to whichever case it hits.
    (compare_lists if given.what == "lists" else time_counts)(given.models, given.limit)
