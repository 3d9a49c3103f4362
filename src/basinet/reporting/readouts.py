"""What a report reads out of a model, when the user names nothing."""

from collections.abc import Mapping

from basinet.dynamics.fates.result import Fates
from basinet.model.condition import Condition
from basinet.model.network import Network
from basinet.model.outputs import find_outputs, phenotypes_of

_MOST_OUTPUTS, _MOST_STAND_INS, MOST_GOALS = 8, 3, 3


def default_phenotypes(network: Network) -> tuple[dict[str, Condition], str]:
    """A few of the model's outputs, with a remark unless they are just those of the file."""
    genes, kind = find_outputs(network)
    if not genes or (kind == "named" and len(genes) <= _MOST_OUTPUTS):
        return phenotypes_of(network, genes), ""
    if kind == "stand-ins":
        chosen = genes[:_MOST_STAND_INS]
        why = "the genes that regulate fewest others, as the model has no output"
    else:
        regulators = {gene: len(rule.regulators) for gene, rule in network.rules.items()}
        chosen = sorted(genes, key=lambda gene: -regulators.get(gene, 0))[:_MOST_OUTPUTS]
        why = "genes that regulate no other"
        if kind == "named":
            why = f"{len(chosen)} of the {len(genes):,} outputs"
    remark = f"The phenotypes are {why}: {', '.join(chosen)}. Name your own with --phenotype."
    return phenotypes_of(network, chosen), remark


def goals(phenotypes: Mapping[str, Condition], fates: Fates | None) -> dict[str, str]:
    """The conditions for `control` to force, by name: each phenotype, or its loss if it is usual.

    Of an output's levels, only the highest is taken.
    """
    shares = fates.phenotypes if fates and fates.runs else {}
    found = {}
    for name, condition in phenotypes.items():
        gene, _, level = name.rpartition(">=")
        if level.isdigit() and f"{gene}>={int(level) + 1}" in phenotypes:
            continue
        if name in shares and shares[name].share == 1:
            found[f"loss of {name}"] = condition.negation
        else:
            found[name] = str(condition)
    return found
