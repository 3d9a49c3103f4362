"""Run the peers: BoolNet, from R, and Gecode, from a few lines of C++."""

import subprocess
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from basinet.model.logic import Bits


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
