"""The SBML-qual reader, against libSBML's reading of the same files."""

import operator
import random
from functools import reduce
from itertools import pairwise

import libsbml
import pytest

import basinet
from basinet.model.rules.algebra import Bits

from strategies import random_multi_valued
from support import CASES, reference

pytestmark = pytest.mark.filterwarnings("ignore::basinet.ModelWarning")

RELATIONS = {"eq": "eq", "neq": "ne", "lt": "lt", "leq": "le", "gt": "gt", "geq": "ge"}
CONNECTIVES = {
    "and": all,
    "or": any,
    "xor": lambda values: reduce(operator.xor, map(bool, values), False),
    "not": lambda values: not values[0],
    "true": lambda _: True,
    "false": lambda _: False,
}


def each(items):
    return [items.get(at) for at in range(items.size())]


def value(node, levels):
    if node.isNumber():
        return node.getValue()
    if node.getType() == libsbml.AST_NAME:
        return levels[node.getName()]
    values = [value(node.getChild(at), levels) for at in range(node.getNumChildren())]
    if node.getName() in RELATIONS:
        return all(getattr(operator, RELATIONS[node.getName()])(*two) for two in pairwise(values))
    return CONNECTIVES[node.getName()](values)


def next_levels(qual, levels):
    following = dict(levels)
    for transition in each(qual.getListOfTransitions()):
        if default := transition.getDefaultTerm():
            inputs = each(transition.getListOfInputs())
            known = {one.getId(): one.getThresholdLevel() for one in inputs} | levels
            terms = each(transition.getListOfFunctionTerms())
            target = next((t for t in terms if value(t.getMath(), known)), default).getResultLevel()
            for output in each(transition.getListOfOutputs()):
                now = levels[key := output.getQualitativeSpecies()]
                following[key] = now + (target > now) - (target < now)
    species = each(qual.getListOfQualitativeSpecies())
    return following | {one.getId(): 0 for one in species if one.getMaxLevel() == 0}  # BoolNet's


def check_steps(path, states):
    network, document = basinet.load(path, bitwise=True), libsbml.readSBMLFromFile(str(path))
    qual, generator = document.getModel().getPlugin("qual"), random.Random(0)
    ids = [one.getId() for one in each(qual.getListOfQualitativeSpecies())]
    for _ in range(states):
        levels = {gene: generator.choice(network.possible_levels(gene)) for gene in network.genes}
        bits = network.as_bits(levels)
        network.update(Bits(), bits, network.genes)
        expected = next_levels(qual, dict(zip(ids, levels.values(), strict=True)))
        found = [sum(map(bits.get, network.bits(gene))) for gene in network.genes]
        assert found == list(expected.values()), path.name


def test_cases_and_written_files(tmp_path):
    for path in (CASES / "dialects").glob("*.sbml"):
        check_steps(path, 12)
    for seed in range(10):
        basinet.convert(random_multi_valued(seed, 4)[0], tmp_path / f"{seed}.sbml")
        check_steps(tmp_path / f"{seed}.sbml", 10)


def test_real_exports():
    for path in reference("data/exports").glob("*.sbml"):
        check_steps(path, 4)


def test_a_chain_of_comparisons_an_implication_and_a_remark(write):
    text = (CASES / "dialects" / "threshold_id.sbml").read_text()
    for math, rule in (
        ("<apply><lt/><cn>0</cn><ci>a</ci><cn>1.5</cn></apply>", "a"),
        ('<apply><gt/><ci>a</ci><cn type="rational"> 1 <sep/> 2 </cn></apply>', "a"),
        ('<apply><lt/><ci>a</ci><cn type="e-notation">10<sep/>-1</cn></apply>', "!a"),
        ("<apply><geq/><ci>a</ci><ci>x</ci><true/></apply>", "a & x"),
        ("<apply><implies/><ci>a</ci><ci>x</ci></apply>", "!a | x"),
        ("<semantics><ci>a</ci><annotation>why</annotation></semantics>", "a"),
    ):
        path = write("m.sbml", text.replace("<apply><geq/><ci>a</ci><ci>th_a</ci></apply>", math))
        expected = basinet.Network({"a": None, "x": rule})
        assert basinet.info(expected, against=path).against.same, math
