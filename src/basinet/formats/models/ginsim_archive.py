"""GINsim's `.zginml`: a regulatory graph, and the starts, mutants and priorities saved with it."""

from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import replace
from itertools import count
from pathlib import PureWindowsPath
from xml.etree.ElementTree import Element

from basinet.errors import InputError, listing
from basinet.formats.models.ginml import read_ginml
from basinet.formats.models.ginml_rules import level_in
from basinet.formats.models.xml import XmlFile
from basinet.formats.text import decode, unzipped
from basinet.model.intervention import ArcCut, Clamp, Intervention
from basinet.model.network import Network, Note
from basinet.model.stored import ConditionalClamp, PriorityClass, RuleMutant

MOST_ENTRIES = 10_000
_LONGEST_NAME = 300
_MOVES = {"": (1, -1), "+": (1,), "-": (-1,)}


def read_archive(data: bytes, source: str) -> Network:
    """The archive's model. What is saved beside it is left out if faulty, with a note."""
    members = {PureWindowsPath(name).name: text for name, text in unzipped(data, source).items()}
    graphs: list[str] = [name for name in ("regulatoryGraph.ginml", "ginml") if name in members]
    graphs += [name for name in members if name.endswith(".ginml") and name[0] != "."]
    if not graphs or (graphs[1:] and graphs[0] not in ("regulatoryGraph.ginml", "ginml")):
        raise InputError(f"{source} is a zip archive with no regulatory graph of GINsim in it")
    network = read_ginml(decode(members[graphs[0]], source), source)
    extras = _Extras(network, members)
    mutants = extras.read("mutant", "mutant", ["mutant"], _mutant)
    stored = replace(
        network.stored,
        starts=extras.read("initialState", "start", ["initialState", "input"], _start),
        mutants={name: m.clamps for name, m in mutants.items() if not (m.cuts or m.conditional)},
        rule_mutants={name: m for name, m in mutants.items() if m.cuts or m.conditional},
        priorities=extras.read(
            "reg2dyn_parameters", "priorities", ["priorityClassList", "parameter"], _priorities
        ),
    )
    return network.replace(stored=stored, notes=[*network.notes, *extras.notes])


class _Extras:
    """The members of an archive beside its graph, and `notes` on their faults."""

    def __init__(self, network: Network, members: Mapping[str, bytes]) -> None:
        self.network, self.members = network, members
        self.notes: list[Note] = []

    def read[T](
        self,
        member: str,
        kind: str,
        tags: Container[str],
        entry: Callable[[Element, Network], T | None],
    ) -> dict[str, T]:
        """A member's entries by name. One that lacks a name of its own is given one."""
        entries: dict[str, T] = {}
        faults: list[str] = []
        numbers = count(2)
        for element in self._elements(member, tags):
            label = " ".join(element.get("name", element.get("id", "")).split())
            name = stem = "".join(filter(str.isprintable, label))[:_LONGEST_NAME] or kind
            while name in entries:
                name = f"{stem}_{next(numbers)}"
            try:
                if (found := entry(element, self.network)) is not None:
                    entries[name] = found
            except InputError as error:
                faults.append(f"{kind} {name!r} ({str(error).partition('. ')[0]})")
        if faults:
            self.notes.append(Note(f"Stored, but faulty and left out: {listing(faults, 3)}."))
        return entries

    def _elements(self, member: str, tags: Container[str]) -> list[Element]:
        if not self.members.get(member, b"").strip():
            return []
        try:
            root = XmlFile(decode(self.members[member], member), member).root
        except InputError as error:
            self.notes.append(Note(f"A part of the archive was left out: {error}."))
            return []
        found = [element for element in root.iter() if element.tag in tags]
        if len(found) > MOST_ENTRIES:
            self.notes.append(
                Note(f"Only the first {MOST_ENTRIES:,} entries of {member} are read.")
            )
        return found[:MOST_ENTRIES]


def _start(element: Element, network: Network) -> dict[str, tuple[int, ...]]:
    """Its value is like `A;0 B;1;2`, where m is the highest level."""
    start = {}
    for gene, *written in (item.split(";") for item in element.get("value", "").split()):
        highest = str(network.max_level(_gene(gene, network)))
        if written and not {"*", "-1"} & set(written):
            levels = {level_in(highest if w in ("m", "M") else w, gene) for w in written}
            for level in levels:
                network.check_values({gene: level})
            start[gene] = tuple(sorted(levels))
    return {gene: start[gene] for gene in sorted(start, key=network.place)}


def _gene(name: str, network: Network) -> str:
    try:
        network.place(name)
    except KeyError:
        raise InputError(f"{name[:60]!r} is no gene") from None
    return name


def _mutant(element: Element, network: Network) -> RuleMutant:
    clamps: dict[str, Clamp] = {}
    cuts, conditional = [], []
    for change in element:
        if change.tag == "annotation":
            continue
        if change.tag not in ("change", "regulatorChange"):
            raise InputError(f"<{change.tag[:60]}> is no known kind of change")
        target = _gene(change.get("target", ""), network)
        if change.tag == "regulatorChange":
            regulator = _gene(change.get("regulator", ""), network)
            level = level_in(change.get("value", ""), "value")
            network.check_values({regulator: level})
            cuts.append(ArcCut(regulator, target, level))
            continue
        low, high = (level_in(change.get(end, ""), end) for end in ("min", "max"))
        network.check_clamps({target: (low, high)})
        if condition := change.get("condition", "").strip():
            conditional.append(ConditionalClamp(target, (low, high), condition))
        elif clamps.setdefault(target, (low, high)) != (low, high):
            raise InputError(f"{target} is clamped twice")
    return RuleMutant(Intervention(network.check_clamps(clamps)), tuple(cuts), tuple(conditional))


def _priorities(element: Element, network: Network) -> tuple[PriorityClass, ...] | None:
    """Older versions keep the classes within a simulation's parameters."""
    classes = [*element.iterfind("class"), *element.iterfind("priorityClass/class")]
    return tuple(_priority_class(one, network) for one in classes) or None


def _priority_class(element: Element, network: Network) -> PriorityClass:
    if (mode := element.get("mode", "")) not in ("0", "1"):
        raise InputError(f"a class has the mode {mode[:60]!r}, and not 0 or 1")
    rank = level_in(element.get("rank", ""), "rank")
    moves = tuple(_moves(element.get("content", ""), network))
    return PriorityClass(element.get("name", ""), rank, mode == "0", moves)


def _moves(content: str, network: Network) -> Iterator[tuple[str, int]]:
    for gene, _, direction in (item.partition(",") for item in content.split()):
        if direction not in _MOVES:
            raise InputError(f"{direction[:60]!r} is neither + nor -")
        yield from ((_gene(gene, network), move) for move in _MOVES[direction])
