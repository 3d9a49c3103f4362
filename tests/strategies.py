"""Random networks and time series, each made twice: for basinet, and for its twin."""

import random
from fractions import Fraction
from itertools import pairwise
from operator import eq, ge, gt, le, lt, ne

import pandas as pd
from hypothesis import strategies as st

from basinet import Network, ThresholdRule

from oracles import Model, Study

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


_RELATIONS = {">=": ge, ">": gt, "<": lt, "<=": le, "==": eq, "!=": ne}


def level_condition(rng, highest, depth):
    """The text and the function of a condition on levels."""
    if depth == 0 or rng.random() < 0.3:
        gene, relation = rng.choice(list(highest)), rng.choice([">=", *_RELATIONS])
        level = rng.randint(relation in (">=", "<"), highest[gene] - (relation in (">", "<=")))
        return f"{gene}{relation}{level}", lambda values: _RELATIONS[relation](values[gene], level)
    template = rng.choice(list(_OPERATIONS)[:5])
    parts = [level_condition(rng, highest, depth - 1) for _ in range(template.count("{}"))]
    text = template.format(*(text for text, _ in parts))
    return text, lambda values: _OPERATIONS[template](*(part(values) for _, part in parts))


def _level_rule(rng, highest, gene):
    if rng.random() < 0.2:
        own = {level: f"{gene}>={level}" for level in range(1, highest[gene] + 1)}
        return rng.choice((None, own)), lambda values: values[gene]
    levels = [level for level in range(1, highest[gene] + 1) if rng.random() < 0.85]
    parts = {level: level_condition(rng, highest, rng.randint(0, 2)) for level in levels}
    return (
        {level: text for level, (text, _) in parts.items()},
        lambda values: max((at for at, (_, holds) in parts.items() if holds(values)), default=0),
    )


def random_multi_valued(seed, free_genes, clamped_to_ranges=True):
    """A network with up to four levels a gene, and its twin."""
    rng = random.Random(seed)
    genes = [f"g{index}" for index in range(free_genes + rng.choice((0, 0, 1)))]
    highest = {gene: rng.choice((1, 1, 2, 2, 3)) for gene in genes} | {rng.choice(genes): 2}
    rules = {gene: _level_rule(rng, highest, gene) for gene in genes}
    fixed = {g: rng.randint(0, highest[g]) for g in rng.sample(genes, len(genes) - free_genes)}
    ends = {gene: (0, highest[gene]) for gene in genes}
    for gene in genes:
        if clamped_to_ranges and gene not in fixed and rng.random() < 0.2:
            ends[gene] = tuple(sorted(rng.sample(range(highest[gene] + 1), 2)))
    network = Network(
        {gene: rule for gene, (rule, _) in rules.items()}, max_levels=highest, fixed=ends | fixed
    )
    ranges = {gene: tuple(range(low, high + 1)) for gene, (low, high) in ends.items()}
    twins = {gene: twin for gene, (_, twin) in rules.items()}
    return network, Model(tuple(genes), twins, fixed, ranges, highest)


def multi_valued_networks(*sizes):
    return st.builds(random_multi_valued, st.integers(0, 2**32), st.sampled_from(sizes))


def random_schedule(rng, genes):
    level = {gene: rng.randrange(len(genes)) for gene in genes}
    return [[gene for gene in genes if level[gene] == at] for at in sorted(set(level.values()))]


def networks(*sizes):
    """Pairs of a network and its twin, with one of these numbers of free genes."""
    return st.builds(random_network, st.integers(0, 2**32), st.sampled_from(sizes))


def random_study(seed, genes):
    """The arguments of `infer`, and an oracle's `Study` of the same. Genes are g0, g1, ..."""
    rng = random.Random(seed)
    names = [f"g{gene}" for gene in range(genes)]
    steady, samples, steps, frames = rng.random() < 0.3, [], [], []
    for _ in range(rng.randint(1, 2)):
        run = [[rng.randint(0, 1) for _ in names]]
        for _ in range(rng.randint(1, 3)):
            run.append([bit ^ (rng.random() < 0.35) for bit in run[-1]])
        numbers = range(len(samples) + 1, len(samples) + len(run) + 1)
        steps += [*pairwise(numbers), *[(numbers[-1], numbers[-1])] * steady]
        samples += run
        frames.append(pd.DataFrame(run, columns=names))
    effects = {"required": (-1, 1), "forbidden": (0,), "activates": (1,), "may-inhibit": (-1, 0)}
    targets = rng.sample(range(genes), rng.randint(0, genes))
    known = {(rng.randrange(genes), target): rng.choice(list(effects)) for target in targets}
    cap = rng.choice([None, None, 1, 2])
    degrading = {gene for gene in range(genes) if rng.random() < 0.2}
    levels = [rng.randrange(2) if seed % 3 == 0 else 0 for _ in names]
    options = {
        "steady_end": steady,
        "prior": [(names[j], names[i], effect) for (j, i), effect in known.items()],
        "max_regulators": cap,
        "self_degrading": [names[gene] for gene in degrading],
        "schedule": [[n for n, at in zip(names, levels, strict=True) if at == b] for b in (0, 1)],
    }
    allowed = {pair: effects[effect] for pair, effect in known.items()}
    return frames, options, Study(samples, steps, allowed, cap, degrading, levels)


def studies(*sizes):
    return st.builds(random_study, st.integers(0, 2**32), st.sampled_from(sizes))
