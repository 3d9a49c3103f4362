"""Read SBML-qual."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain

from basinet.errors import InputError, listing
from basinet.formats.gene_names import (
    check_name,
    contradicted_signs,
    replaced_names,
    usable_name,
)
from basinet.formats.models.mathml import SpeciesNames, condition_steps
from basinet.formats.models.sbml_elements import REMARKS, Part, read_part
from basinet.formats.models.target_levels import (
    Terms,
    any_of,
    check_highest,
    overlaps,
    rule_from,
)
from basinet.formats.models.xml import XmlFile, local_name
from basinet.model.network import Network, Note, Rule
from basinet.model.rules.parser import NOT, TRUE
from basinet.runtime.memory import collector_paused

_SIGNS = {"positive": 1, "negative": -1}
_SPECIES = "{http://www.sbml.org/sbml/level3/version1/qual/version1}qualitativeSpecies"


@collector_paused()  # Looking for cycles in the growing tree would take a third of the time.
def read_sbml(text: str, source: str) -> Network:
    """The network in `text`; `source` names the file in messages."""
    file = XmlFile(text, source, namespaces=True)
    species, transitions = _species_and_transitions(file)
    genes, notes = _gene_names(species)
    highest = _highest_levels(species, transitions, file)
    unbounded = {key for key, one in species.items() if one.level("maxLevel") is None}
    names = SpeciesNames(genes, highest, unbounded, {}, {})
    terms: dict[str, Terms | None] = {}
    signs: dict[tuple[str, str], int] = {}
    for transition in transitions:
        with file.at(transition.element):
            _add_transition(transition, names, terms, signs)
    terms |= {genes[key]: {1: [[TRUE]]} for key in _fixed_on_by_boolnet(species, transitions)}
    rules: dict[str, Rule | None] = {}
    for key, one in species.items():
        with file.at(one.element):
            rules[genes[key]] = _rule(one, genes[key], terms.get(genes[key]), highest[key])
    notes += _starting_levels({genes[k]: one for k, one in species.items() if not rules[genes[k]]})
    max_levels = {genes[key]: level for key, level in highest.items()}
    notes += contradicted_signs(rules, signs, max_levels)
    return Network(rules, max_levels=max_levels, name=source, notes=notes)


def _species_and_transitions(file: XmlFile) -> tuple[dict[str, Part], list[Part]]:
    """The species are by their ids."""
    is_level_3 = file.root.get("level") == "3" and file.root.get("version") in ("1", "2")
    if not is_level_3 or file.root.find(f"*/*/{_SPECIES}") is None:
        raise InputError(
            f"{file.source} has no qualitative species: it is SBML, but not SBML-qual. Reactions "
            "and kinetic laws give no Boolean rules"
        )
    sbml = read_part(file, file.root, "sbml")
    core = sbml.find("model", "listOfRules") + sbml.find("model", "listOfEvents")
    if any(local_name(one.tag) not in REMARKS for part in core for one in part.element):
        raise InputError(
            f"{file.source} also has rules or events of core SBML, which are not supported"
        )
    species: dict[str, Part] = {}
    for one in sbml.find("model", "listOfQualitativeSpecies", "qualitativeSpecies"):
        with file.at(one.element):
            _is_constant(one)
            if species.setdefault(check_name(one.text("id")), one) is not one:
                raise InputError(f"two species have the id {one.text('id')}")
    return species, sbml.find("model", "listOfTransitions", "transition")


def _is_constant(species: Part) -> bool:
    return species.choice("constant", ("true", "false", "1", "0")) in ("true", "1")


def _highest_levels(
    species: Mapping[str, Part], transitions: Sequence[Part], file: XmlFile
) -> dict[str, int]:
    """By id, and at least 1. With no `maxLevel`, it is the highest that the species is given."""
    given: dict[str, list[int]] = {}
    for transition in transitions:
        with file.at(transition.element):
            levels = [term.level("resultLevel") or 0 for term in chain(*_terms(transition))]
        for one in transition.find("listOfOutputs", "output"):
            given[one.text("qualitativeSpecies")] = levels
    highest = {}
    for key, one in species.items():
        with file.at(one.element):
            start = one.level("initialLevel") or 0
            if (most := one.level("maxLevel")) is None:
                most = max([start, *given.get(key, ())])
            highest[key] = check_highest(key, max(most, 1))
            if start > highest[key]:
                raise InputError(f"{key} starts at {start}, above its maxLevel")
    return highest


def _terms(transition: Part) -> tuple[list[Part], list[Part]]:
    """Those with a condition, and the defaults."""
    find = partial(transition.find, "listOfFunctionTerms")
    return find("functionTerm"), find("defaultTerm")


def _gene_names(species: Mapping[str, Part]) -> tuple[dict[str, str], list[Note]]:
    """By id: the species' name if it has one that is unique, and otherwise the id."""
    written = {key: one.text("name").strip() for key, one in species.items()}
    genes = {key: usable_name(name) or key for key, name in written.items()}
    while len(set(genes.values())) < len(genes):
        uses = Counter(genes.values())
        genes = {key: key if uses[name] > 1 else name for key, name in genes.items()}
    return genes, list(replaced_names((written[key], genes[key]) for key in genes))


def _add_transition(
    transition: Part,
    names: SpeciesNames,
    terms: dict[str, Terms | None],
    signs: dict[tuple[str, str], int],
) -> None:
    inputs = transition.find("listOfInputs", "input")
    outputs = transition.find("listOfOutputs", "output")
    effects = [one.choice("transitionEffect", ("none", "consumption")) for one in inputs]
    effects += [
        one.choice("transitionEffect", ("assignmentLevel", "production")) for one in outputs
    ]
    if "consumption" in effects or "production" in effects:
        raise InputError("this transition consumes or produces. Petri nets are not supported")
    if not outputs:
        raise InputError("this transition has no output")
    levels = [(one.text("id"), one.level("thresholdLevel")) for one in inputs]
    levels += [(one.text("id"), one.level("outputLevel")) for one in outputs]
    numbers = {key: level for key, level in levels if key and level is not None}
    targets = [names.gene(one.text("qualitativeSpecies")) for one in outputs]
    sources = {one.text("id"): one.text("qualitativeSpecies") for one in inputs if one.text("id")}
    its_terms = _function(transition, names._replace(numbers=numbers, inputs=sources), targets)
    regulators = [names.gene(one.text("qualitativeSpecies")) for one in inputs]
    if its_terms is None and not set(regulators) <= set(targets):
        raise InputError(f"{targets[0]} has regulators but no rule: it is partly specified")
    for target in targets:
        if terms.setdefault(target, its_terms) is not its_terms:
            raise InputError(f"{target} is the output of two transitions")
        for one, regulator in zip(inputs, regulators, strict=True):
            arc, sign = (regulator, target), _SIGNS.get(one.text("sign"), 0)
            signs[arc] = sign if signs.get(arc, sign) == sign else 0


def _function(transition: Part, names: SpeciesNames, targets: list[str]) -> Terms | None:
    """The transition's conditions by level, or None if it has no terms."""
    terms, defaults = _terms(transition)
    if not terms and not defaults:
        return None
    if len(defaults) > 1:
        raise InputError(f"the rule for {targets[0]} has two defaults")
    if not defaults or any(term.level("resultLevel") is None for term in terms + defaults):
        raise InputError(
            f"the rule for {targets[0]} lacks a default or a level: it is partly specified"
        )
    by_level: Terms = {}
    for term in terms:
        if not (maths := term.find("math")):
            raise InputError("a term has no condition, so the model is partly specified")
        steps = condition_steps(maths[0].element, names)
        by_level.setdefault(term.level("resultLevel") or 0, []).append(steps)
    for low, high in overlaps(by_level):
        raise InputError(f"{targets[0]} is given both {low} and {high} for some state")
    if otherwise := defaults[0].level("resultLevel"):
        others = [one for level, its in by_level.items() if level != otherwise for one in its]
        by_level[otherwise] = [[*any_of(others), NOT]]
    return by_level


def _fixed_on_by_boolnet(species: Mapping[str, Part], transitions: Sequence[Part]) -> list[str]:
    """BoolNet, known by how it names transitions, marks as constant only the genes it has fixed."""
    titles = [transition.text("name") for transition in transitions]
    if not titles or not all(title.startswith("Interactions targeting ") for title in titles):
        return []
    constants = {key: one for key, one in species.items() if _is_constant(one)}
    return [key for key, one in constants.items() if one.level("initialLevel") == 1]


def _starting_levels(inputs: Mapping[str, Part]) -> Iterator[Note]:
    """Cell Collective gives some inputs a level to start at, which is no part of their rule."""
    given = {gene: one.level("initialLevel") for gene, one in inputs.items()}
    if levels := [f"{gene}={level}" for gene, level in given.items() if level is not None]:
        yield Note(
            f"Inputs are free, though the file starts some at a level: {listing(levels)}. "
            "--fix holds them there."
        )


def _rule(species: Part, gene: str, terms: Terms | None, highest: int) -> Rule | None:
    if species.level("maxLevel") == 0:  # BoolNet's knockout.
        terms = {}
    return None if terms is None else rule_from(gene, terms, highest)
