"""Conditions on genes, and how they fare on an attractor. A phenotype is a named condition."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, cast, get_args

from basinet.errors import InputError, TooLargeError
from basinet.model.attractor import Attractor
from basinet.model.intervention import Clamp, Intervention
from basinet.model.network import Network
from basinet.model.rules.algebra import Bits
from basinet.model.rules.levels import gene_of, level_of
from basinet.model.rules.parser import AND, NOT, TRUE, Token
from basinet.model.rules.rule import LogicalRule
from basinet.model.settings import SETTING, Settings, read_settings, split_names

Holds = Literal["always", "sometimes", "never"]
HOLDS: tuple[Holds, ...] = get_args(Holds)

Phenotypes = str | Iterable[str] | Mapping[str, Settings]
"""Text such as `Apoptosis:CASP3=1,NFkB=0`, several of those, or conditions by name."""

_OPERATOR = re.compile(r"[&|^!~<>=\"(]|\b(?:and|or|not|xor)\s", re.IGNORECASE)
_PIECE = re.compile(r'"[^"]*"|[(),]|[^"(),]+|"')


class Condition:
    """A rule over a network's genes, such as `Rb>=1 & !CycB`. Commas join parts that all hold.

    It is `written` as levels by gene if it says no more than that, and otherwise as its text.
    """

    def __init__(self, network: Network, given: Settings) -> None:
        self.written: Mapping[str, int] | str
        rules: list[str] = []
        if isinstance(given, str):
            settings, rules = _parts(network, given)
            levels = read_settings(network, ",".join(settings))
        else:
            levels = read_settings(network, given)
        if rules or not all(isinstance(level, int) for level in levels.values()):
            self.written = given.strip() if isinstance(given, str) else str(Intervention(levels))
        else:
            self.written = cast(dict[str, int], levels)
        self._rules = [_rule(network, text) for text in rules]
        self._spans = [(network.place(gene), *_digits(level)) for gene, level in levels.items()]
        self._bits = {
            name: (network.place(gene_of(name)), str(level_of(name)))
            for rule in self._rules
            for name in rule.bits
        }
        steps: list[Token] = [TRUE]
        for name, value in network.as_bits(levels).items():
            steps += (name, AND) if value else (name, NOT, AND)
        for rule in self._rules:
            steps += *rule.steps, AND
        self.rule = LogicalRule.derived(steps)
        """The whole condition as one rule. Its `regulators` are the genes that it names."""

    def __str__(self) -> str:
        return self.written if isinstance(self.written, str) else str(Intervention(self.written))

    @property
    def negation(self) -> str:
        """The text of the opposite condition."""
        return LogicalRule.from_steps([*self.rule.steps, NOT]).text

    def holds_in(self, state: str) -> bool:
        """Whether the state meets the condition."""
        met = all(low <= state[place] <= high for place, low, high in self._spans)
        if not (met and self._rules):
            return met
        values = {name: int(state[place] >= digit) for name, (place, digit) in self._bits.items()}
        return all(rule.evaluate(Bits(), values, 0) for rule in self._rules)

    def holds_on(self, attractor: Attractor) -> Holds:
        """Whether all, some or none of the attractor's states meet the condition."""
        if attractor.states is None:
            raise TooLargeError("this attractor has too many states to test a condition on each")
        met = sum(map(self.holds_in, attractor.states))
        if met == attractor.length:
            return "always"
        return "sometimes" if met else "never"


def _digits(level: Clamp) -> tuple[str, str]:
    low, high = level if isinstance(level, tuple) else (level, level)
    return str(low), str(high)


def _parts(network: Network, text: str) -> tuple[list[str], list[str]]:
    """The parts between commas: those of the form GENE=LEVEL, and the rules."""
    settings: list[str] = []
    rules: list[str] = []
    for part in split_names(_between_commas(text)):
        found = SETTING.fullmatch(part)
        is_setting = found and (found[1] in network.genes or not _OPERATOR.search(found[1]))
        (settings if is_setting else rules).append(part)
    return settings, rules


def _between_commas(text: str) -> Iterator[str]:
    """Commas within brackets or quotes belong to a rule."""
    part, depth = "", 0
    for piece in _PIECE.findall(text):
        depth += (piece == "(") - (piece == ")")
        if piece == "," and not depth:
            yield part
            part = ""
        else:
            part += piece
    yield part


def _rule(network: Network, text: str) -> LogicalRule:
    try:
        rule = LogicalRule(text, genes=network.genes)
        for gene in rule.regulators:
            network.check_gene(gene)
        return rule.within(network.max_levels)
    except InputError as error:
        raise InputError(f"in the condition {text[:60]!r}, {error}") from None


def read_phenotypes(network: Network, given: Phenotypes) -> dict[str, Condition]:
    """Each phenotype's condition, by name."""
    if isinstance(given, str):
        given = [given]
    phenotypes = {}
    for name, settings in given.items() if isinstance(given, Mapping) else map(_split, given):
        if name in phenotypes:
            raise InputError(f"two phenotypes are called {name}")
        phenotypes[name] = Condition(network, settings)
        if not phenotypes[name].written:
            raise InputError(f"the phenotype {name} names no gene")
    return phenotypes


def read_phenotype(network: Network, given: Settings) -> tuple[str, Condition]:
    """One phenotype's name and condition. The name may be left out, and is then empty."""
    name = ""
    if isinstance(given, str) and ":" in given:
        has_colon = (gene for gene in network.genes if ":" in gene)
        if not any(gene in given[: given.index(":") + len(gene)] for gene in has_colon):
            name, given = _split(given)
    if not (condition := Condition(network, given)).written:
        raise InputError("the phenotype names no gene")
    return name, condition


def _split(text: str) -> tuple[str, str]:
    name, colon, settings = text.partition(":")
    if not (colon and name.strip()) or "=" in name:
        raise InputError(f"{text!r} is not a phenotype, which is written as NAME:A=1,B=0")
    return name.strip(), settings
