"""Read SBML-qual, through libSBML."""

import re
import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from operator import methodcaller
from typing import Any
from xml.etree import ElementTree

import libsbml

from basinet.errors import InputError, listing
from basinet.formats.gene_names import (
    check_name,
    contradicted_signs,
    replaced_names,
    usable_name,
)
from basinet.formats.models.mathml import SpeciesNames, condition_steps
from basinet.formats.models.target_levels import (
    Terms,
    any_of,
    check_highest,
    overlaps,
    rule_from,
)
from basinet.formats.text import located
from basinet.model.network import Network, Note, Rule
from basinet.model.rules.parser import NOT, TRUE

_STACK_BYTES = 1 << 27
_PROLOGUE = re.compile(r"^\s*<\?xml[^>]*>")
_MATHML = "{http://www.w3.org/1998/Math/MathML}"
_NUMBERS = {True: re.compile(r"[-+]?\d+"), False: re.compile(r"[-+]?\d*\.?\d+([eE][-+]?\d+)?")}
_EFFECT = methodcaller("getTransitionEffect")
_SIGNS = {libsbml.INPUT_SIGN_POSITIVE: 1, libsbml.INPUT_SIGN_NEGATIVE: -1}
# libSBML drops what it cannot read, and only logs that. Real exports raise many other complaints.
_LOSSES = {
    libsbml.InvalidMathElement,
    libsbml.DisallowedMathMLSymbol,
    libsbml.BadMathML,
    libsbml.BadMathMLNodeType,
    libsbml.FailedMathMLReadOfInteger,
    libsbml.FailedMathMLReadOfDouble,
    libsbml.UnrecognizedElement,
    libsbml.QualOneListOfTransOrQS,
    libsbml.QualLOTransitiondAllowedElements,
    libsbml.QualLOQualSpeciesAllowedElements,
    libsbml.QualTransitionLOElements,
    libsbml.QualTransitionLOFuncTermElements,
    libsbml.QualFuncTermOnlyOneMath,
    libsbml.QualMaxLevelMustBeInt,
    libsbml.QualInitialLevelMustBeInt,
    libsbml.QualConstantMustBeBool,
    libsbml.QualInitalLevelNotNegative,
    libsbml.QualInputTransEffectMustBeInputEffect,
    libsbml.QualOutputTransEffectMustBeOutput,
}


def read_sbml(text: str, source: str) -> Network:
    """The network in `text`, which must have passed `xml.root_name`.

    libSBML recurses, so it gets a deep stack.
    """
    usual = threading.stack_size(_STACK_BYTES)
    try:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(_read, _PROLOGUE.sub("", text), source).result()
    finally:
        threading.stack_size(usual)


def _read(text: str, source: str) -> Network:
    document = libsbml.readSBMLFromString('<?xml version="1.0" encoding="UTF-8"?>' + text)
    model = document.getModel()
    qual = model.getPlugin("qual") if model else None
    if not qual or not qual.getNumQualitativeSpecies():
        raise InputError(
            f"{source} has no qualitative species: it is SBML, but not SBML-qual. Reactions and "
            "kinetic laws give no Boolean rules"
        )
    _refuse_losses(document, source)
    if model.getNumRules() or model.getNumEvents():
        raise InputError(f"{source} also has rules or events of core SBML, which are not supported")
    _refuse_unlogged(text, source)
    species = _species(qual, source)
    genes, notes = _gene_names(species)
    highest = _highest_levels(qual, species, source)
    unbounded = {key for key, one in species.items() if not one.isSetMaxLevel()}
    names = SpeciesNames(genes, highest, unbounded, {}, {})
    terms: dict[str, Terms | None] = {}
    signs: dict[tuple[str, str], int] = {}
    for transition in _each(qual.getListOfTransitions()):
        with located(source, transition.getLine()):
            _add_transition(transition, names, terms, signs)
    terms |= {genes[key]: {1: [[TRUE]]} for key in _fixed_on_by_boolnet(qual, species)}
    rules: dict[str, Rule | None] = {}
    for key, one in species.items():
        with located(source, one.getLine()):
            rules[genes[key]] = _rule(one, genes[key], terms.get(genes[key]), highest[key])
    notes += _starting_levels({genes[k]: one for k, one in species.items() if not rules[genes[k]]})
    max_levels = {genes[key]: level for key, level in highest.items()}
    notes += contradicted_signs(rules, signs, max_levels)
    return Network(rules, max_levels=max_levels, name=source, notes=notes)


def _each(items: Any) -> list[Any]:
    return [items.get(index) for index in range(items.size())]


def _refuse_losses(document: Any, source: str) -> None:
    for error in map(document.getError, range(document.getNumErrors())):
        if error.isFatal() or error.getErrorId() in _LOSSES:
            cause = " ".join(error.getShortMessage().split())
            raise InputError(
                f"{source}, line {error.getLine()}: libSBML cannot read this ({cause})"
            )


def _refuse_unlogged(text: str, source: str) -> None:
    """Refuse the faults that libSBML passes over without a word."""
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:  # Such as a prefix with no namespace.
        raise InputError(f"{source} is not well-formed XML ({error})") from None
    for terms in root.iterfind(".//{*}listOfFunctionTerms"):
        if len(terms.findall("{*}defaultTerm")) > 1:
            raise InputError(f"{source} has a rule with two defaults")
    for number in root.iter(f"{_MATHML}cn"):
        cell = (number.text or "").strip()
        if not _NUMBERS[number.get("type") == "integer"].fullmatch(cell):
            raise InputError(f"{source}: the <cn> {cell[:60]!r} is not a number of this type")
    for formula in root.iter(f"{_MATHML}apply"):
        if stray := "".join([formula.text or "", *(part.tail or "" for part in formula)]).strip():
            raise InputError(f"{source}: {stray[:60]!r} is text outside any <ci> or <cn>")


def _species(qual: Any, source: str) -> dict[str, Any]:
    species: dict[str, Any] = {}
    for one in _each(qual.getListOfQualitativeSpecies()):
        with located(source, one.getLine()):
            if species.setdefault(check_name(one.getId()), one) is not one:
                raise InputError(f"two species have the id {one.getId()}")
    return species


def _highest_levels(qual: Any, species: Mapping[str, Any], source: str) -> dict[str, int]:
    """By id, and at least 1. With no `maxLevel`, it is the highest that the species is given."""
    given: dict[str, list[int]] = {}
    for transition in _each(qual.getListOfTransitions()):
        terms = [*_each(transition.getListOfFunctionTerms()), transition.getDefaultTerm()]
        levels = [t.getResultLevel() for t in terms if t is not None and t.isSetResultLevel()]
        given |= {
            one.getQualitativeSpecies(): levels for one in _each(transition.getListOfOutputs())
        }
    highest = {}
    for key, one in species.items():
        start = one.getInitialLevel() if one.isSetInitialLevel() else 0
        with located(source, one.getLine()):
            most = one.getMaxLevel() if one.isSetMaxLevel() else max([start, *given.get(key, ())])
            highest[key] = check_highest(key, max(most, 1))
            if start > highest[key]:
                raise InputError(f"{key} starts at {start}, above its maxLevel")
    return highest


def _gene_names(species: Mapping[str, Any]) -> tuple[dict[str, str], list[Note]]:
    """By id: the species' name if it has one that is unique, and otherwise the id."""
    written = {key: one.getName().strip() for key, one in species.items()}
    genes = {key: usable_name(name) or key for key, name in written.items()}
    while len(set(genes.values())) < len(genes):
        uses = Counter(genes.values())
        genes = {key: key if uses[name] > 1 else name for key, name in genes.items()}
    return genes, list(replaced_names((written[key], genes[key]) for key in genes))


def _add_transition(
    transition: Any,
    names: SpeciesNames,
    terms: dict[str, Terms | None],
    signs: dict[tuple[str, str], int],
) -> None:
    inputs, outputs = _each(transition.getListOfInputs()), _each(transition.getListOfOutputs())
    consumes = libsbml.INPUT_TRANSITION_EFFECT_CONSUMPTION in map(_EFFECT, inputs)
    if consumes or libsbml.OUTPUT_TRANSITION_EFFECT_PRODUCTION in map(_EFFECT, outputs):
        raise InputError("this transition consumes or produces. Petri nets are not supported")
    if not outputs:
        raise InputError("this transition has no output")
    numbers = {one.getId(): one.getThresholdLevel() for one in inputs if one.isSetThresholdLevel()}
    numbers |= {one.getId(): one.getOutputLevel() for one in outputs if one.isSetOutputLevel()}
    targets = [names.gene(one.getQualitativeSpecies()) for one in outputs]
    sources = {one.getId(): one.getQualitativeSpecies() for one in inputs if one.isSetId()}
    its_terms = _function(transition, names._replace(numbers=numbers, inputs=sources), targets)
    regulators = {names.gene(one.getQualitativeSpecies()) for one in inputs}
    if its_terms is None and not regulators <= set(targets):
        raise InputError(f"{targets[0]} has regulators but no rule: it is partly specified")
    for target in targets:
        if terms.setdefault(target, its_terms) is not its_terms:
            raise InputError(f"{target} is the output of two transitions")
        for one in inputs:
            arc = names.gene(one.getQualitativeSpecies()), target
            sign = _SIGNS.get(one.getSign(), 0)
            signs[arc] = sign if signs.get(arc, sign) == sign else 0


def _function(transition: Any, names: SpeciesNames, targets: list[str]) -> Terms | None:
    """The transition's conditions by level, or None if it has no terms."""
    terms, default = _each(transition.getListOfFunctionTerms()), transition.getDefaultTerm()
    if not terms and default is None:
        return None
    if default is None or not all(term.isSetResultLevel() for term in [*terms, default]):
        raise InputError(
            f"the rule for {targets[0]} lacks a default or a level: it is partly specified"
        )
    if any(term.getResultLevel() < 0 for term in [*terms, default]):
        raise InputError(f"{targets[0]} is given a level below 0")
    by_level: Terms = {}
    for term in terms:
        steps = list(condition_steps(term.getMath(), names))
        by_level.setdefault(term.getResultLevel(), []).append(steps)
    for low, high in overlaps(by_level):
        raise InputError(f"{targets[0]} is given both {low} and {high} for some state")
    if otherwise := default.getResultLevel():
        others = [one for level, its in by_level.items() if level != otherwise for one in its]
        by_level[otherwise] = [[*any_of(others), NOT]]
    return by_level


def _fixed_on_by_boolnet(qual: Any, species: Mapping[str, Any]) -> list[str]:
    """BoolNet, known by how it names transitions, marks as constant only the genes it has fixed."""
    titles = [transition.getName() for transition in _each(qual.getListOfTransitions())]
    if not titles or not all(title.startswith("Interactions targeting ") for title in titles):
        return []
    constants = {key: one for key, one in species.items() if one.getConstant()}
    return [key for key, one in constants.items() if one.getInitialLevel() == 1]


def _starting_levels(inputs: Mapping[str, Any]) -> Iterator[Note]:
    """Cell Collective gives some inputs a level to start at, which is no part of their rule."""
    given = {gene: one.getInitialLevel() for gene, one in inputs.items() if one.isSetInitialLevel()}
    if levels := [f"{gene}={level}" for gene, level in given.items()]:
        yield Note(
            f"Inputs are free, though the file starts some at a level: {listing(levels)}. "
            "--fix holds them there."
        )


def _rule(species: Any, gene: str, terms: Terms | None, highest: int) -> Rule | None:
    if species.isSetMaxLevel() and species.getMaxLevel() == 0:  # BoolNet's knockout.
        terms = {}
    return None if terms is None else rule_from(gene, terms, highest)
