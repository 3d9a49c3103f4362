"""Tables in which no gene regulates another, for the tests and benchmarks of `infer`'s calls."""

import numpy as np
import pandas as pd


def _bumps(rng, times, genes, shape):
    clock = np.arange(times)[:, None]
    onsets, widths = rng.uniform(1, times - 2, genes), rng.uniform(0.5, 2, genes)
    return 2 * rng.choice([-1, 1], genes) * shape((clock - onsets) / widths)


def _smooth(rng, times, genes):
    walk = rng.normal(size=(times, genes))
    for step in range(1, times):
        walk[step] = 0.7 * walk[step - 1] + 0.7 * walk[step]
    return walk


def _sines(rng, times, genes):
    phases = rng.uniform(0, 2 * np.pi, genes)
    return np.sin(2 * np.pi * np.arange(times)[:, None] / rng.uniform(8, 14) + phases)


SIGNALS = {
    "white noise": lambda rng, t, g: np.zeros((t, g)),
    "random walks": lambda rng, t, g: 0.5 * rng.normal(size=(t, g)).cumsum(axis=0),
    "sines": _sines,
    "switches": lambda rng, t, g: _bumps(rng, t, g, lambda x: 1 / (1 + np.exp(-2 * x))),
    "pulses": lambda rng, t, g: _bumps(rng, t, g, lambda x: np.exp(-(x**2) / 2)),
    "hidden factor": lambda rng, t, g: _smooth(rng, t, 1) * rng.normal(size=g),
    "co-expressed pairs": lambda rng, t, g: np.repeat(_smooth(rng, t, g // 2), 2, axis=1),
    "varying depth": lambda rng, t, g: np.zeros((t, g)),
    "repeated noise": lambda rng, t, g: rng.normal(size=(t, g)),
}


def null_table(kind, seed, times=24, replicates=3, genes=20):
    """Replicates of one signal, each with its own measurement noise."""
    rng = np.random.default_rng([seed, times, replicates])
    signal = SIGNALS[kind](rng, times, genes)
    levels = 8 + signal + 0.2 * rng.normal(size=(replicates, times, genes))
    if kind == "varying depth":
        depths = rng.lognormal(0, 0.3, (replicates, times, 1))
        levels = rng.poisson(depths * rng.lognormal(6, 1, genes))
    table = pd.DataFrame(levels.reshape(-1, genes), columns=[f"g{at}" for at in range(genes)])
    table.insert(0, "time", np.tile(np.arange(times), replicates))
    table.insert(0, "replicate", np.repeat(np.arange(1, replicates + 1), times))
    return table
