"""The phenotypes that a model is read by, when the user names none."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from basinet.model.condition import Condition
from basinet.model.network import Network
from basinet.model.rules.parser import quoted

_MOST_STAND_INS = 30


class Outputs(NamedTuple):
    """Genes to read a model by: those that its file names, or else those that regulate no other.

    Failing both, the genes that regulate fewest others stand in, and come in that order.
    """

    genes: list[str]
    kind: Literal["named", "ends", "stand-ins"]


def find_outputs(network: Network) -> Outputs:
    """The model's outputs, none of which is clamped."""
    if named := [gene for gene in network.stored.outputs if gene in network.free]:
        return Outputs(named, "named")
    rules = network.rules
    targets = Counter(one for gene in rules for one in rules[gene].regulators if one != gene)
    genes = [gene for gene in network.free if gene not in network.inputs]
    if ends := [gene for gene in genes if not targets[gene]]:
        return Outputs(ends, "ends")
    genes.sort(key=lambda gene: (targets[gene], -len(rules[gene].regulators)))
    return Outputs(genes[:_MOST_STAND_INS], "stand-ins")


def phenotypes_of(network: Network, genes: Iterable[str]) -> dict[str, Condition]:
    """That each of these genes is on, or reaches each of its levels."""
    phenotypes = {}
    for gene in genes:
        if gene not in network.max_levels:
            phenotypes[gene] = Condition(network, {gene: 1})
            continue
        for level in range(1, network.max_level(gene) + 1):
            phenotypes[f"{gene}>={level}"] = Condition(network, f"{quoted(gene)}>={level}")
    return phenotypes


def named_phenotypes(network: Network) -> dict[str, Condition]:
    """Those of the outputs that the file names, if any."""
    return phenotypes_of(network, network.stored.outputs)


def output_phenotypes(network: Network) -> dict[str, Condition]:
    """Those of the model's outputs, for an analysis that cannot do without."""
    return phenotypes_of(network, find_outputs(network).genes)
