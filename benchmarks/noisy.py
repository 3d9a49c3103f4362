"""The noisy method beside BoolNet's best-fit, and how well its probabilities are calibrated.

    python benchmarks/noisy.py [MODEL ...]

Needs R with BoolNet. Series are simulated from random restricted networks, and from the models.
"""

import sys
import warnings

import numpy as np
from simulated import frame, restricted_network, trajectories

import basinet
from basinet.inference.truth_scores import read_truth, score

from peers import best_fit

FLIPS = (0, 0.02, 0.05, 0.1)
BINS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.01)

warnings.simplefilter("ignore", basinet.ModelWarning)


def edges(network):
    return [(arc.regulator, arc.target) for arc in basinet.info(network).arcs if arc.effective]


def compare(label, networks, rng):
    """Print a row for each flip rate, and return every prediction with its truth."""
    predictions = []
    for flips in FLIPS:
        datasets = [trajectories(rng, net, series=10, samples=6, flips=flips) for net in networks]
        ours, theirs, noises = [], [], []
        for network, frames, shares in zip(networks, datasets, best_fit(datasets), strict=True):
            result = basinet.infer(frames, truth=edges(network))
            ours.append(result.scores["directed"].average_precision)
            peer = score(shares, read_truth(edges(network), network.genes))
            theirs.append(peer["directed"].average_precision)
            noises.append(result.estimates["noise"])
            predictions += between_genes(result)
        wins = f"{np.greater(ours, theirs).sum()} of {len(ours)}"
        print(
            f"| {label} | {flips:.0%} | {np.mean(noises):.1%} | {np.mean(ours):.2f} "
            f"| {np.mean(theirs):.2f} | {wins} |",
            flush=True,
        )
    return predictions


def between_genes(result):
    others = ~np.eye(len(result.genes), dtype=bool)
    return list(zip(result.presence[others], result.truth.edges[others], strict=True))


def own_model(rng, genes=14, drivers=8, samples=40, flips=0.05):
    """Rows drawn from the method's prior, and steps from its likelihood, at its starting values.

    The regulators are independent random bits. The method must still estimate its settings.
    """
    bits = rng.integers(2, size=(samples, genes))
    edge, shape = 2 / (genes + 2), (genes - drivers, drivers)
    weights = rng.choice([-1, 0, 1], shape, p=[edge / 2, 1 - edge, edge / 2])
    basal = rng.choice([-1, 0, 1], len(weights), p=[0.05, 0.9, 0.05])
    for step in range(1, samples):
        inputs = weights @ bits[step - 1, :drivers] + basal
        bits[step, drivers:] = np.where(inputs, inputs > 0, bits[step - 1, drivers:])
        bits[step, drivers:] ^= rng.random(len(weights)) < 0.02
    data = frame(bits ^ (rng.random(bits.shape) < flips))
    sources, targets = data.columns[:drivers], data.columns[drivers:]
    prior = [(gene, "*", "forbidden") for gene in targets]
    result = basinet.infer(data, prior=[*prior, *(("*", gene, "forbidden") for gene in sources)])
    return [
        (1 - result.connection(source, target).none, weights[i, j] != 0)
        for i, target in enumerate(targets)
        for j, source in enumerate(sources)
    ]


def calibration(label, predictions):
    stated, true = np.array(predictions).T
    bins = np.digitize(stated, BINS) - 1
    members = [bins == number for number in range(len(BINS) - 1)]
    cells = (f"{stated[m].mean():.2f} → {true[m].mean():.2f} ({m.sum():,})" for m in members)
    print(f"| {label} | {' | '.join(cells)} |")


def main(models):
    rng = np.random.default_rng(2011)
    families = {"Restricted, 12 and 20 genes": [restricted_network(rng, n) for n in [12, 20] * 5]}
    if models:
        families["Published models"] = [basinet.load(model, bitwise=True) for model in models]
    print("| Networks | Flipped | Estimated | noisy | Best-fit | noisy ahead |")
    print("| --- |" + " ---: |" * 5)
    predictions = {label: compare(label, networks, rng) for label, networks in families.items()}
    own = [prediction for _ in range(600) for prediction in own_model(rng)]
    print("\n| Data | Below 0.1 | 0.1 to 0.3 | 0.3 to 0.5 | 0.5 to 0.7 | 0.7 to 0.9 | Above 0.9 |")
    print("| --- |" + " ---: |" * 6)
    for label, pairs in {"Its own model": own, **predictions}.items():
        calibration(label, pairs)


if __name__ == "__main__":
    main(sys.argv[1:])
