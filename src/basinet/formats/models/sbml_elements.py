"""The species and transitions of an SBML-qual file, with no element passed over unawares."""

import re
from collections.abc import Collection
from typing import NamedTuple
from xml.etree.ElementTree import Element

from basinet.errors import InputError
from basinet.formats.models.xml import XmlFile, local_name

_SBML = re.compile(r"\{http://www\.sbml\.org/sbml/level\d(/version\d(/core|/qual/version\d)?)?\}")
_OF_MODEL = (
    "QualitativeSpecies Transitions Rules Events FunctionDefinitions UnitDefinitions Compartments "
    "Species Parameters InitialAssignments Constraints Reactions"
)
_HOLDS = {
    "sbml": ["model"],
    "model": [f"listOf{name}" for name in _OF_MODEL.split()],
    "listOfQualitativeSpecies": ["qualitativeSpecies"],
    "listOfTransitions": ["transition"],
    "transition": ["listOfInputs", "listOfOutputs", "listOfFunctionTerms"],
    "listOfInputs": ["input"],
    "listOfOutputs": ["output"],
    "listOfFunctionTerms": ["functionTerm", "defaultTerm"],
    "functionTerm": ["math"],
}
REMARKS = ("notes", "annotation")
_LEVEL = re.compile(r"\s*[-+]?[0-9]{1,9}\s*")


class Part(NamedTuple):
    """An element, with its attributes and the parts within it by their plain names."""

    element: Element
    attributes: dict[str, str]
    parts: dict[str, list[Part]]

    def text(self, attribute: str) -> str:
        """An attribute, which is empty if it is missing."""
        return self.attributes.get(attribute, "")

    def level(self, attribute: str) -> int | None:
        """An attribute that is a whole number, if it is given."""
        if (text := self.attributes.get(attribute)) is None:
            return None
        if not _LEVEL.fullmatch(text):
            raise InputError(f"{attribute} is {text[:60]!r}, where a level such as 1 should be")
        if int(text) < 0:
            raise InputError(f"{attribute} is {int(text)}, a level below 0")
        return int(text)

    def choice(self, attribute: str, choices: Collection[str]) -> str:
        """An attribute that is one of these words, or empty."""
        text = self.text(attribute).strip()
        if text and text not in choices:
            raise InputError(f"{attribute} is {text[:60]!r}, and not {' or '.join(choices)}")
        return text

    def find(self, *path: str) -> list[Part]:
        """The parts at the end of a path of names."""
        found = [self]
        for name in path:
            found = [inner for part in found for inner in part.parts.get(name, ())]
        return found


def read_part(file: XmlFile, element: Element, name: str) -> Part:
    """The element of this plain name, less its remarks and other packages, such as layouts."""
    attributes = {local_name(key): value for key, value in element.items()}
    part = Part(element, attributes, {})
    fault = ""
    if len(attributes) < len(element.keys()) and name != "sbml":  # Each package has `required`.
        clashes = (key for key, value in element.items() if attributes[local_name(key)] != value)
        fault = next((f"has two values of {local_name(key)[:60]}" for key in clashes), "")
    for child in () if name == "math" else element:
        inner = local_name(child.tag)
        if inner in _HOLDS.get(name, ()):
            if inner in part.parts and not name.startswith("listOf"):
                fault = f"has <{inner}> twice"
            part.parts.setdefault(inner, []).append(read_part(file, child, inner))
        elif inner not in REMARKS and not _is_aside(child, name):
            fault = f"cannot hold <{inner[:60]}>"
    if fault:
        with file.at(element):
            raise InputError(f"this <{name}> {fault}")
    return part


def _is_aside(child: Element, holder: str) -> bool:
    """Whether it belongs to another package, or to a list of core SBML, such as compartments."""
    if holder in ("sbml", "model"):
        return "}" in child.tag and not _SBML.match(child.tag)
    return holder in _HOLDS["model"] and holder not in _HOLDS and "/qual/" not in child.tag
