"""Random networks, each made twice: as a basinet `Network`, and as an oracle's `Model`."""

import random
from fractions import Fraction

from hypothesis import strategies as st

from basinet import Network, ThresholdRule

from oracles import Model

_OPERATIONS = {
    "({} & {})": lambda a, b: a and b,
    "({} | {})": lambda a, b: a or b,
    "!({} and {})": lambda a, b: not (a and b),
    "({} ^ {})": lambda a, b: a != b,
    "maj({}, {}, {})": lambda *values: sum(values) >= 2,
    "sumis({}, {}, {}, 1)": lambda *values: sum(values) == 1,
    "sumlt({}, {}, 2)": lambda *values: sum(values) < 2,
}


def expression(rng, genes, depth):
    """A rule's text and its function. Repeated genes make idle regulators common."""
    if depth == 0 or rng.random() < 0.25:
        gene, negated = rng.choice(genes), rng.random() < 0.5
        return "!" * negated + gene, lambda values: values[gene] != negated
    template = rng.choice(list(_OPERATIONS))
    parts = [expression(rng, genes, depth - 1) for _ in range(template.count("{}"))]
    text = template.format(*(text for text, _ in parts))
    return text, lambda values: _OPERATIONS[template](*(part(values) for _, part in parts))


def threshold(rng, genes, gene):
    chosen = rng.sample(genes, rng.randint(0, min(4, len(genes))))
    weights = {name: Fraction(rng.randint(-6, 6), rng.choice((1, 2, 10))) for name in chosen}
    level, tie = Fraction(rng.randint(-1, 1), 2), rng.choice(("off", "on", "keep"))

    def function(values):
        total = sum(weight * values[name] for name, weight in weights.items())
        return {"off": 0, "on": 1, "keep": values[gene]}[tie] if total == level else total > level

    return ThresholdRule(weights, level, tie), function


def _rule(rng, genes, gene):
    kind = rng.choices(("logic", "copy", "threshold", "input", "constant"), (5, 4, 4, 2, 1))[0]
    if kind == "threshold":
        return threshold(rng, genes, gene)
    if kind == "input":
        return rng.choice((None, gene)), lambda values: values[gene]
    if kind == "constant":
        value = rng.randint(0, 1)
        return str(value), lambda _: value
    return expression(rng, genes, 2 if kind == "logic" else 0)


def random_network(seed, free_genes):
    rng = random.Random(seed)
    genes = [f"g{index}" for index in range(free_genes + rng.choice((0, 0, 1, 2)) or 1)]
    rng.shuffle(genes)
    rules = {gene: _rule(rng, genes, gene) for gene in genes}
    fixed = {gene: rng.randint(0, 1) for gene in rng.sample(genes, len(genes) - free_genes)}
    network = Network({gene: rule for gene, (rule, _) in rules.items()}, fixed=fixed)
    return network, Model(tuple(genes), {gene: twin for gene, (_, twin) in rules.items()}, fixed)


def random_schedule(rng, genes):
    level = {gene: rng.randrange(len(genes)) for gene in genes}
    return [[gene for gene in genes if level[gene] == at] for at in sorted(set(level.values()))]


def networks(*sizes):
    """Pairs of a network and its twin, with one of these numbers of free genes."""
    return st.builds(random_network, st.integers(0, 2**32), st.sampled_from(sizes))
