"""Simulated series with a known network. The methods' settings were chosen on these.

In `levels`, genes follow Hill kinetics, through a protein, with intrinsic and measurement noise.
"""

import numpy as np
import pandas as pd

import basinet
from basinet.model.rules.algebra import Bits

DESIGNS = ("pulse", "relax", "driven", "log-ratio")


def wiring(rng, genes, evenness):
    """Signs by target and regulator, about two a gene, with hub regulators if `evenness` < 1."""
    appeal = rng.gamma(evenness, size=genes) + 0.01
    signs = np.zeros((genes, genes), int)
    for target in range(genes):
        chances = np.where(np.arange(genes) == target, 0, appeal)
        count = min(rng.choice(6, p=[0.1, 0.38, 0.28, 0.14, 0.07, 0.03]), genes - 1)
        chosen = rng.choice(genes, count, replace=False, p=chances / chances.sum())
        signs[target, chosen] = rng.choice([-1, 1], count)
    return signs


def levels(seed, genes, design, *, series, samples, evenness=0.4):
    """Arrays by sample and gene, one for each series, and the true signs.

    pulse: some genes are pushed for a while. relax: all start away from rest.
    driven: slow random inputs act throughout. log-ratio: the same, reported as logarithms.
    """
    rng = np.random.default_rng(seed)
    signs = wiring(rng, genes, evenness)
    targets, regulators = np.nonzero(signs)
    half, hill = rng.uniform(0.1, 0.8, len(targets)), rng.uniform(1, 4, len(targets))
    effects = np.zeros((len(targets), genes))
    effects[np.arange(len(targets)), targets] = signs[targets, regulators] * rng.uniform(
        2, 5, len(targets)
    )
    rest = rng.normal(0, 0.7, genes) - effects.sum(axis=0) / 2
    decay, turnover = np.log(2) / rng.uniform(5, 50, (2, genes))
    interval = rng.choice([25, 50, 75])

    def advance(rna, protein, push, minutes):
        for _ in range(minutes):
            bound = 1 / (1 + (half / np.maximum(protein[:, regulators], 1e-6)) ** hill)
            rate = np.clip(1 / (1 + np.exp(-rest - bound @ effects)) + push, 0, 1)
            jitter = 0.05 * np.sqrt(decay * (rate + rna)) * rng.normal(size=rna.shape)
            rna = np.maximum(rna + decay * (rate - rna) + jitter, 0)
            protein = protein + turnover * (rna - protein)
        return rna, protein

    shape = (series, genes)
    rna, protein = advance(np.full(shape, 0.5), np.full(shape, 0.5), 0, 400)
    if design == "relax":
        rna = protein = np.where(rng.random(shape) < 0.5, rng.random(shape), rna)
    push = rng.uniform(-1, 1, shape) * (rng.random(shape) < 0.3) * (design == "pulse")
    released, measured = rng.integers(samples // 3, 2 * samples // 3, (series, 1)), []
    for sample in range(samples):
        measured.append(rna * rng.lognormal(0, 0.08, shape) + rng.normal(0, 0.02, shape))
        if design == "pulse":
            push = push * (sample < released)
        elif design != "relax":
            push = 0.8 * push + rng.normal(0, 0.1, shape)
        rna, protein = advance(rna, protein, push, interval)
    result = np.maximum(np.stack(measured, axis=1), 0)
    if design == "log-ratio":
        result = np.log2((result + 0.05) / (result.mean(axis=(0, 1)) + 0.05))
    return list(result), signs


def restricted_network(rng, genes):
    """Weights of -1, 0 and 1, with kept ties. A third of the genes inhibit themselves."""
    weights = wiring(rng, genes, evenness=20) - np.diag(rng.random(genes) < 1 / 3)
    names = [f"g{gene}" for gene in range(genes)]
    rules = (
        basinet.ThresholdRule(dict(zip(names, row, strict=True)), 0, "keep") for row in weights
    )
    return basinet.Network(dict(zip(names, rules, strict=True)))


def trajectories(rng, network, *, series, samples, flips):
    """0/1 series from random states, as DataFrames, with a share of the bits flipped."""
    frames = []
    for _ in range(series):
        values = {gene: int(rng.integers(2)) for gene in network.genes}
        states = []
        for _ in range(samples):
            states.append(list(values.values()))
            network.update(Bits(), values, network.genes)
        wrong = rng.random((samples, len(values))) < flips
        frames.append(pd.DataFrame(np.array(states) ^ wrong, columns=network.genes))
    return frames


def cell_cycle(rng, genes, samples, noise):
    """One period of sine waves at random phases, with normal noise, cut at zero."""
    waves = np.sin(2 * np.pi * (np.arange(samples)[:, None] / samples + rng.random(genes)))
    return frame(waves + noise * rng.normal(size=waves.shape) > 0)


def frame(values):
    return pd.DataFrame(values, columns=[f"g{gene}" for gene in range(values.shape[1])])
