"""Run the peers: BoolNet, from R, and Gecode, from a few lines of C++."""

import subprocess
import tempfile
import time
from itertools import product
from pathlib import Path
from select import select
from typing import NamedTuple

import numpy as np
import pandas as pd

from basinet.model.rules.algebra import Bits


def boolnet_seconds(network):
    """The best time of one bare, exhaustive `getAttractors` call."""
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.bnet"
        rules = (f"{gene}, {_rule(network, gene)}" for gene in network.genes)
        model.write_text("\n".join(["targets, factors", *rules, ""]))
        script = Path(__file__).with_name("boolnet.R")
        return float(subprocess.check_output(["Rscript", script, model]))


def _rule(network, gene):
    """The rule as a sum of minterms. BoolNet tabulates rules on loading, so the form is free."""
    regulators = list(network.effective_regulators(gene))
    terms = []
    for bits in product((0, 1), repeat=len(regulators)):
        values = dict.fromkeys(network.genes, 0) | dict(zip(regulators, bits, strict=True))
        network.update(Bits(), values, [gene])
        if values[gene]:
            literals = (("!", "")[bit] + name for name, bit in zip(regulators, bits, strict=True))
            terms.append(" & ".join(literals))
    if regulators:
        return " | ".join(f"({term})" for term in terms)
    # Written as 0 or 1, a constant gene would be left out of BoolNet's state space.
    return f"{gene} | !{gene}" if terms else f"{gene} & !{gene}"


class Search(NamedTuple):
    """Each attractor is its basin or None, its length, and a set of up to 1,000 of its states."""

    seconds: float
    megabytes: float
    attractors: list


def boolnet_search(network, method, *, symbolic=False, limit=60):
    """None if loading or one search takes longer than `limit`, or fails. Loading is not timed."""
    with tempfile.TemporaryDirectory() as folder:
        model, listed = Path(folder) / "model.bnet", Path(folder) / "attractors.txt"
        rules = (f"{gene}, {_written_rule(network, gene, method)}" for gene in network.genes)
        model.write_text("\n".join(["targets, factors", *rules, ""]))
        script = Path(__file__).with_name("attractors.R")
        command = ["Rscript", script, model, method, str(symbolic).upper(), listed]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0
        ) as r:
            lines = []
            for seconds in (limit + 2, limit + 0.6):
                if not (select([r.stdout], [], [], seconds)[0] and (line := r.stdout.readline())):
                    r.kill()
                    return None
                lines.append(line)
        seconds, kilobytes = map(float, lines[1].split())
        rows = map(str.split, listed.read_text().splitlines())
        found = [(None if b == "NA" else int(float(b)), int(float(n)), set(s)) for b, n, *s in rows]
        return Search(seconds, kilobytes / 1000, found)


def _written_rule(network, gene, method):
    if gene in network.fixed:
        return network.fixed[gene]
    rule = network.rules.get(gene)
    if rule is not None and not rule.regulators:
        return _rule(network, gene) if method == "exhaustive" else int("|" in _rule(network, gene))
    return rule or gene


def best_fit(datasets):
    """For each dataset: by target and regulator, the share of best fits with the edge."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder) / f"{number}.csv" for number in range(len(datasets))]
        for file, frames in zip(files, datasets, strict=True):
            table = pd.concat(dict(enumerate(frames)), names=["series"]).droplevel(1)
            table.to_csv(file)
        subprocess.run(["Rscript", Path(__file__).with_name("bestfit.R"), *files], check=True)
        return [np.loadtxt(f"{file}.out") for file in files]


def gecode_rows(bits):
    """Each gene's number of consistent rows, and the seconds that enumerating them took."""
    with tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder) / "rows", Path(__file__).with_name("gecode_rows.cpp")
        libraries = [f"-lgecode{part}" for part in ("int", "search", "kernel", "support")]
        subprocess.run(["g++", "-O3", "-DNDEBUG", source, "-o", program, *libraries], check=True)
        text = " ".join(map(str, [*bits.shape, *bits.astype(int).flat]))
        started = time.perf_counter()
        counts = subprocess.check_output([program], input=text, text=True).split()
        return list(map(int, counts)), time.perf_counter() - started
