"""Whole transcriptomes: scaling counts for sequencing depth, and picking the genes that vary."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from basinet.errors import InputError
from basinet.runtime.arrays import F64

LEAST_COUNTED_GENES = 1000
_LARGEST_LOGARITHM, _PSEUDOCOUNT = 100, 10


def are_counts(levels: Any) -> bool:
    """Whether the levels, which may be sparse, are whole numbers and not just 0 and 1."""
    values = levels.data if hasattr(levels, "tocsr") else levels
    known = values[~np.isnan(values)]
    return bool(known.size and known.min() >= 0 and known.max() > 1 and not (known % 1).any())


def size_factors(counts: F64) -> F64:
    """Each sample's depth: the median, over genes, of its ratio to their geometric mean.

    That is the method of DESeq (Anders and Huber 2010). Genes with a count of 0 take no part.
    """
    if (counts < 0).any():
        raise InputError("some levels are below 0, so they are no counts")
    logs = np.log(counts[:, (counts > 0).all(axis=0)])
    if not logs.size:
        raise InputError(
            "no gene is counted in every sample, so sequencing depth cannot be estimated. Leave "
            "out the samples that failed, or keep the counts as they are with --values levels"
        )
    factors: F64 = np.exp(np.median(logs - logs.mean(axis=0), axis=1))
    return factors


def most_variable(genes: Sequence[str], levels: F64, count: int) -> tuple[set[str], str]:
    """The genes of largest variance, and the scale on which that was taken.

    On a linear scale the most abundant genes would win, and with a small pseudocount the rarest.
    """
    scale = "levels"
    if np.nanmin(levels) >= 0 and np.nanmax(levels) > _LARGEST_LOGARITHM:
        levels, scale = np.log(levels + _PSEUDOCOUNT), f"log(level + {_PSEUDOCOUNT})"
    order = np.lexsort((np.array(genes), -np.nanvar(levels, axis=0).round(12)))
    return {genes[at] for at in order[:count]}, scale
