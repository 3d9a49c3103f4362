"""What a screen measures in each mutant, and the genes that merely report it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from basinet.errors import InputError
from basinet.model.condition import Condition, Phenotypes, read_phenotypes
from basinet.model.network import Network
from basinet.model.outputs import named_phenotypes
from basinet.mutants.score import Score, Scores, read_scores


class Readouts(NamedTuple):
    """Phenotypes and scores, and for each its read-out `genes`. All are by name."""

    phenotypes: Mapping[str, Condition]
    scores: Mapping[str, Score]
    genes: Mapping[str, frozenset[str]]

    def span(self, name: str) -> float:
        """How far a phenotype or a score can shift."""
        return self.scores[name].span if name in self.scores else 1


def read_readouts(network: Network, phenotype: Phenotypes, score: Scores) -> Readouts:
    """Those that are given, or else the file's outputs."""
    phenotypes, scores = read_phenotypes(network, phenotype), read_scores(network, score)
    if both := sorted(phenotypes.keys() & scores.keys()):
        raise InputError(f"a phenotype and a score are both called {both[0]}")
    if not (phenotypes or scores):
        phenotypes = named_phenotypes(network)
    genes = {name: readout_genes(network, one.rule.regulators) for name, one in phenotypes.items()}
    genes |= {name: readout_genes(network, one.weights) for name, one in scores.items()}
    return Readouts(phenotypes, scores, genes)


def readout_genes(network: Network, named: Iterable[str]) -> frozenset[str]:
    """The genes that a phenotype names, and any that one of them copies and nothing else reads.

    To clamp one is to set the phenotype, and says nothing about what drives it.
    """
    rules, genes = network.rules, frozenset(named)
    readers = Counter(gene for rule in rules.values() for gene in rule.regulators)
    regulators = (rules[gene].regulators for gene in genes if gene in rules)
    copied = (each[0] for each in regulators if len(each) == 1)
    return genes.union(gene for gene in copied if readers[gene] == 1 and gene in rules)
