"""Write a model for another tool, under names that the tool can read."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from basinet.formats.models import maboss_syntax
from basinet.formats.models.basic_operators import plain_rule, plain_steps
from basinet.formats.models.booleanised import is_bit_name
from basinet.formats.models.maboss_writer import unit_rate_nodes
from basinet.formats.models.weights import GENE_COLUMN, weights_text
from basinet.model.network import Network
from basinet.model.rules.levels import gene_of, level_of
from basinet.model.rules.parser import AND, FALSE, NOT, TRUE, Operation, Token
from basinet.model.rules.printer import Around, infix, print_tokens
from basinet.model.rules.rule import LogicalRule

Names = Mapping[str, str]

_R_WORDS = "if|else|repeat|while|function|for|in|next|break|null|inf|nan|na|na_\\w+_"
_RULE_WORDS = "true|false|not|and|or|xor|all|any|maj|sum(gt|lt|is)|time(gt|lt|is)|targets?|factors?"
_IDENTIFIER = re.compile(rf"(?!(?i:{_R_WORDS}|{_RULE_WORDS})$)[A-Za-z][A-Za-z0-9_]*")
_AEON_NAME = re.compile(r"(?!(?i:true|false|[0-9]+)$)[A-Za-z0-9_]+")
_SBML_ID = re.compile(r"(?!(model|cell)$)[A-Za-z][A-Za-z0-9_]*")
_GREEK = re.compile(r"GREEK \w+ LETTER (\w+)")
_SIGNS = {1: "positive", -1: "negative", 0: "dual"}


class Format(NamedTuple):
    """A format that can be written.

    `allowed` matches the names that can stand. A format that `keeps_names` labels the others.
    One that `needs_bits` takes a multi-valued model booleanised.
    """

    title: str
    write: Callable[[Network, Names], Iterator[str]]
    allowed: re.Pattern[str]
    keeps_names: bool = False
    needs_bits: bool = False


def names_for(genes: Sequence[str], allowed: re.Pattern[str]) -> dict[str, str]:
    """Each gene's own name if that is allowed, and otherwise a like one that no other has."""
    names = {gene: gene for gene in genes if allowed.fullmatch(gene)}
    taken, copies = set(names), dict[str, int]()
    for gene in genes:
        if gene not in names:
            stem = re.sub(r"[^A-Za-z0-9]+", "_", in_ascii(gene)).strip("_")[:100]
            name = stem = stem if allowed.fullmatch(stem) and stem[0].isalpha() else f"v_{stem}"
            if is_bit_name(stem):  # It could be read back as a level of another gene.
                name = stem = f"{stem}_"
            while name in taken:
                copies[stem] = copies.get(stem, 1) + 1
                name = f"{stem}_{copies[stem]}"
            taken.add(name)
            names[gene] = name
    return {gene: names[gene] for gene in genes}


def in_ascii(name: str) -> str:
    """Greek letters spelled out, and accents dropped."""

    def letter(character: str) -> str:
        greek = _GREEK.match(unicodedata.name(character, ""))
        return greek[1].lower() if greek else unicodedata.normalize("NFKD", character)[0]

    return "".join(map(letter, name))


def _bnet(network: Network, names: Names) -> Iterator[str]:
    yield "targets, factors\n"
    for gene in network.genes:
        yield f"{names[gene]}, {infix(plain_steps(network, gene, xor=False), names.__getitem__)}\n"


def _aeon(network: Network, names: Names) -> Iterator[str]:
    """AEON checks each sign, and that a regulator has an effect unless a further ? excuses it."""
    for gene in network.genes:
        steps, signs = plain_steps(network, gene), network.effective_regulators(gene)
        for name in dict.fromkeys(step for step in steps if isinstance(step, str)):
            arrow = {1: "->", -1: "-|", 0: "-?", None: "-??"}[signs.get(name)]
            yield f"{names[name]} {arrow} {names[gene]}\n"
        yield f"${names[gene]}: {infix(steps, names.__getitem__, ('false', 'true'))}\n"


def _sbml(network: Network, ids: Names) -> Iterator[str]:
    """Each gene has a transition, so that no reader has to guess what one without it does."""
    yield (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<sbml xmlns="http://www.sbml.org/sbml/level3/version1/core" level="3" version="1" '
        'xmlns:qual="http://www.sbml.org/sbml/level3/version1/qual/version1" '
        'qual:required="true">\n'
        '<model id="model">\n'
        '<listOfCompartments><compartment id="cell" constant="true"/></listOfCompartments>\n'
        "<qual:listOfQualitativeSpecies>\n"
    )
    for gene in network.genes:
        yield (
            f'<qual:qualitativeSpecies qual:id="{ids[gene]}" qual:name={quoteattr(gene)} '
            'qual:compartment="cell" qual:constant="false" '
            f'qual:maxLevel="{network.max_level(gene)}"/>\n'
        )
    yield "</qual:listOfQualitativeSpecies>\n<qual:listOfTransitions>\n"
    for gene in network.genes:
        yield from _transition(network, gene, ids)
    yield "</qual:listOfTransitions>\n</model>\n</sbml>\n"


def _transition(network: Network, gene: str, ids: Names) -> Iterator[str]:
    def is_on(name: str) -> str:
        relation = "geq" if gene_of(name) in network.max_levels else "eq"
        number = f'<cn type="integer">{level_of(name)}</cn>'
        return f"<apply><{relation}/><ci>{ids[gene_of(name)]}</ci>{number}</apply>"

    def around(operation: Operation) -> Around:
        if not operation.arity:
            return f"<{operation.name}/>", "", ""
        return f"<apply><{operation.name}/>", "", "</apply>"

    terms = _terms(network, gene)
    default = next((level for level, steps in terms.items() if steps == [TRUE]), 0)
    read = (step for steps in terms.values() for step in steps if isinstance(step, str))
    signs = network.effective_regulators(gene)
    yield f'<qual:transition qual:id="_to_{ids[gene]}">\n'
    if regulators := dict.fromkeys(map(gene_of, read)):
        yield "<qual:listOfInputs>\n"
        for name in regulators:
            yield (
                f'<qual:input qual:qualitativeSpecies="{ids[name]}" qual:transitionEffect="none" '
                f'qual:sign="{_SIGNS[signs[name]] if name in signs else "unknown"}"/>\n'
            )
        yield "</qual:listOfInputs>\n"
    yield (
        f'<qual:listOfOutputs><qual:output qual:qualitativeSpecies="{ids[gene]}" '
        'qual:transitionEffect="assignmentLevel"/></qual:listOfOutputs>\n<qual:listOfFunctionTerms>\n'
        f'<qual:defaultTerm qual:resultLevel="{default}"/>\n'
    )
    for level, steps in terms.items():
        if steps not in ([TRUE], [FALSE]):
            yield (
                f'<qual:functionTerm qual:resultLevel="{level}">'
                '<math xmlns="http://www.w3.org/1998/Math/MathML">'
                f"{print_tokens(steps, is_on, around)}</math></qual:functionTerm>\n"
            )
    yield "</qual:listOfFunctionTerms>\n</qual:transition>\n"


def _terms(network: Network, gene: str) -> dict[int, list[Token]]:
    """When the target is just each level. There is no xor, which BoolNet would read as and."""
    if gene not in network.max_levels:
        return {1: plain_steps(network, gene, xor=False)}
    terms = {}
    for level in range(1, network.max_level(gene) + 1):
        steps = network.target_reaches(gene, level).steps
        if level < network.max_level(gene):
            steps += (*network.target_reaches(gene, level + 1).steps, NOT, AND)
        terms[level] = plain_rule(gene, LogicalRule.derived(steps), {}, xor=False)
    return terms


def _graphml(network: Network, names: Names) -> Iterator[str]:
    yield (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
        '<key id="name" for="node" attr.name="name" attr.type="string"/>\n'
        '<key id="sign" for="edge" attr.name="sign" attr.type="int"/>\n'
        '<key id="effective" for="edge" attr.name="effective" attr.type="boolean"/>\n'
        '<graph edgedefault="directed">\n'
    )
    for gene in network.genes:
        yield f'<node id={quoteattr(names[gene])}><data key="name">{escape(gene)}</data></node>\n'
    for regulator, target, sign, written, effective in network.arcs():
        if written:
            yield (
                f"<edge source={quoteattr(names[regulator])} target={quoteattr(names[target])}>"
                f'<data key="sign">{sign}</data>'
                f'<data key="effective">{str(effective).lower()}</data></edge>\n'
            )
    yield "</graph>\n</graphml>\n"


def _dot(network: Network, names: Names) -> Iterator[str]:
    yield "digraph network {\n"
    for gene in network.genes:
        label = gene.replace("&", "&amp;").replace("\\", "\\\\").replace('"', '\\"')
        yield f'  "{names[gene]}" [label="{label}"];\n'
    for regulator, target, sign, written, effective in network.arcs():
        if written:
            head = {1: "normal", -1: "tee", 0: "diamond"}[sign]
            style = "solid" if effective else "dashed"
            arc = f'"{names[regulator]}" -> "{names[target]}"'
            yield f"  {arc} [sign={sign}, arrowhead={head}, style={style}];\n"
    yield "}\n"


def _weights(network: Network, names: Names) -> Iterator[str]:
    network.require_boolean("a weights file")
    yield weights_text(network.renamed(names))


_SBML = Format("SBML-qual", _sbml, _SBML_ID, keeps_names=True)
_DOT = Format("DOT", _dot, re.compile(r'[^"\\%]+'), keeps_names=True)
MABOSS = Format("MaBoSS", unit_rate_nodes, maboss_syntax.NAME, needs_bits=True)
FORMATS = {
    ".bnet": Format("BoolNet rules", _bnet, _IDENTIFIER, needs_bits=True),
    ".sbml": _SBML,
    ".xml": _SBML,
    ".aeon": Format("AEON rules", _aeon, _AEON_NAME, needs_bits=True),
    ".bnd": MABOSS,
    ".csv": Format("a weights file", _weights, GENE_COLUMN),
    ".graphml": Format("GraphML", _graphml, re.compile(".+"), keeps_names=True),
    ".dot": _DOT,
    ".gv": _DOT,
}
