"""Time BoolNet on a basinet network."""

import subprocess
import tempfile
from itertools import product
from pathlib import Path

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
