"""Networks and series of several kinds, at any size, from a seed."""

import random

import numpy as np
import pandas as pd

import basinet


def _genes(size):
    return [f"g{index}" for index in range(size)]


def _nested(rng, regulators):
    """A nested canalysing rule, the usual kind in published models."""
    rule, *others = (rng.choice(("", "", "!")) + name for name in regulators)
    for literal in others:
        rule = f"{literal} {rng.choice('&|')} ({rule})"
    return rule


def sparse(size, rng):
    genes = _genes(size)
    return {gene: _nested(rng, rng.sample(genes, rng.randint(1, 3))) for gene in genes}


def multi_valued(size, rng):
    """Sparse, and every third gene has a level 2, which half of the rules that read it ask for."""

    def condition():
        read = rng.sample(genes, rng.randint(1, 3))
        high = [gene for gene in read if gene in genes[::3] and rng.random() < 0.5]
        return _nested(rng, [f"({gene}>=2)" if gene in high else gene for gene in read])

    genes = _genes(size)
    return {
        gene: condition() if at % 3 else {1: condition(), 2: condition()}
        for at, gene in enumerate(genes)
    }


def dense(size, rng):
    genes = _genes(size)
    return {gene: _nested(rng, rng.sample(genes, 8)) for gene in genes}


def threshold(size, rng):
    def rule():
        weights = {name: rng.choice((-2, -1, 1, 2)) for name in rng.sample(genes, 3)}
        return basinet.ThresholdRule(weights, 0, rng.choice(("off", "off", "keep")))

    genes = _genes(size)
    return {gene: rule() for gene in genes}


def many_inputs(size, rng):
    return {
        gene: rule if at % 2 else None for at, (gene, rule) in enumerate(sparse(size, rng).items())
    }


def long_cycles(size, _):
    """Twisted rings of 2, 3, 4 and more genes. Together they take their least common multiple."""
    rules = {}
    length = 1
    while len(rules) + (length := length + 1) <= size:
        ring = [f"r{length}_{at}" for at in range(length)]
        rules |= dict(zip(ring, [f"!{ring[-1]}", *ring[:-1]], strict=True))
    return rules


def many_attractors(size, _):
    """Toggle switches, each with two fixed points and a cycle."""
    return {gene: f"!g{at ^ 1}" for at, gene in enumerate(_genes(size))}


def network(kind, size, seed):
    return basinet.Network(kind(size, random.Random(seed)), name=kind.__name__)


def levels(genes, samples, seed):
    """A stable linear system with two regulators a gene, driven by noise."""
    rng = np.random.default_rng(seed)
    regulators, signs = rng.integers(genes, size=(2, genes)), rng.choice((-0.4, 0.4), (2, genes))
    rows = [rng.normal(size=genes)]
    for noise in rng.normal(scale=0.3, size=(samples - 1, genes)):
        rows.append(0.3 * rows[-1] + (signs * rows[-1][regulators]).sum(axis=0) + noise)
    return pd.DataFrame(rows, columns=_genes(genes)).rename_axis("time").round(4)


def noisy_bits(genes, samples, seed):
    flips = np.random.default_rng(seed).random((samples, genes)) < 0.1
    return ((levels(genes, samples, seed) > 0) ^ flips).astype(int)
