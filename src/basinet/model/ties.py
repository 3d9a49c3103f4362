"""Tie rules: the value that a gene takes when its weighted sum equals its threshold."""

from collections.abc import Iterable, Mapping

from basinet.errors import check_choice
from basinet.model.network import Network
from basinet.model.rules.rule import TIES, ThresholdRule

AS_IN_MODEL = "model"


def ties_of(network: Network) -> dict[str, str]:
    """The tie rule of each gene that has weights."""
    return {
        gene: rule.tie for gene, rule in network.rules.items() if isinstance(rule, ThresholdRule)
    }


def choose_ties(genes: Iterable[str], in_model: Mapping[str, str], tie: str) -> dict[str, str]:
    """Each gene's tie rule: the one asked for, or else its own in the model.

    A gene that has none takes the model's commonest, which is `off` if no gene has one.
    """
    check_choice(tie, "a tie rule", (AS_IN_MODEL, *TIES))
    if tie != AS_IN_MODEL:
        return dict.fromkeys(genes, tie)
    commonest = max(TIES, key=list(in_model.values()).count)
    return {gene: in_model.get(gene, commonest) for gene in genes}
