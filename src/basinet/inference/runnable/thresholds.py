"""Threshold networks, put together from the rows that the exact method drew."""

from collections.abc import Mapping, Sequence

import numpy as np

from basinet.errors import InputError, listing
from basinet.inference.methods.gene_findings import GeneFindings
from basinet.inference.prior_knowledge import VALUES
from basinet.inference.problem import Problem
from basinet.model.networks import ThresholdNetworks


def threshold_networks(
    genes: Sequence[str], problem: Problem, findings: Mapping[int, GeneFindings]
) -> ThresholdNetworks:
    """The networks, with their genes in this order."""
    draws = {problem.genes[at]: one.draws for at, one in findings.items() if one.draws is not None}
    if missing := [gene for gene in genes if gene not in draws]:
        raise InputError(
            f"no row was drawn for {listing(missing)}. The networks of --samples need a "
            "consistent row for every gene, and neither --pool nor --target"
        )
    ties = zip(problem.genes, problem.degrading, strict=True)
    return ThresholdNetworks(
        genes=tuple(genes),
        targets=tuple(genes),
        regulators=problem.genes,
        weights=VALUES.astype(np.int8)[np.stack([draws[gene] for gene in genes], axis=1)],
        ties={gene: "off" if degrades else "keep" for gene, degrades in ties},
    )
