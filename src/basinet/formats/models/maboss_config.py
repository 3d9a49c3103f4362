"""MaBoSS's `.cfg`: parameters, the starting distribution, and the settings of a run."""

import math
from collections.abc import Collection

from basinet.errors import InputError, hint
from basinet.formats.models.maboss_syntax import Words
from basinet.model.rates import Rates, StartGroup, value_of

_SETTINGS = (
    *("max_time", "time_tick", "sample_count", "discrete_time", "thread_count", "display_traj"),
    *("use_physrandgen", "use_glibcrandgen", "use_mtrandgen", "seed_pseudorandom"),
    *("statdist_traj_count", "statdist_cluster_threshold", "statdist_similarity_cache_max_size"),
)
_ATTRIBUTES = ("istate", "is_internal", "refstate", "in_graph")
_TRUTHS = {"true": 1.0, "false": 0.0}


def read_config(text: str, source: str, nodes: Collection[str]) -> Rates:
    """All of a model's `Rates` but the formulas."""
    config = _Config(Words(text, source), nodes)
    with config.words.locating():
        while config.words.peek():
            config.statement()
    return Rates(
        parameters=config.parameters,
        start=tuple(config.start),
        max_time=config.settings.pop("max_time", None),
        internal=tuple(node for node in nodes if config.marks.get((node, "is_internal"))),
        references={
            node: int(value > 0)
            for node in nodes
            if (value := config.marks.get((node, "refstate"), -1)) >= 0
        },
        settings=config.settings,
    )


class _Config:
    """What the statements so far have set. As in MaBoSS, a later value replaces an earlier one."""

    def __init__(self, words: Words, nodes: Collection[str]) -> None:
        self.words, self.nodes = words, nodes
        self.parameters: dict[str, float] = {}
        self.settings: dict[str, float] = {}
        self.marks: dict[tuple[str, str], float] = {}
        self.start: list[StartGroup] = []
        self.started: set[str] = set()

    def statement(self) -> None:
        words = self.words
        if words.skip("["):
            self._joint_start()
        elif words.peek().startswith("$"):
            parameter = words.take()
            self.parameters[parameter] = self._assigned()
        elif (name := words.name()) and words.skip("."):
            self._attribute(self._node(name), words.name().lower())
        elif name.lower() in _SETTINGS:
            self.settings[name.lower()] = self._assigned()
        else:
            raise InputError(f"{name[:60]} is not a setting of MaBoSS. {hint(name, _SETTINGS)}")
        words.expect(";")

    def _node(self, name: str) -> str:
        if name not in self.nodes:
            raise InputError(f"{name[:60]} is not a node of the .bnd. {hint(name, self.nodes)}")
        return name

    def _assigned(self) -> float:
        self.words.expect("=")
        return self._number()

    def _number(self) -> float:
        formula = self.words.formula()
        values = {
            name: _TRUTHS.get(name.lower(), self.parameters.get(name))
            for name in formula
            if isinstance(name, str)
        }
        known = {name: value for name, value in values.items() if value is not None}
        if unknown := [name for name in values if name not in known]:
            raise InputError(f"{unknown[0][:60]} has no value yet")
        if math.isnan(number := value_of(formula, known)):
            raise InputError("this value is undefined, as after a division by 0")
        return number

    def _attribute(self, node: str, attribute: str) -> None:
        if attribute not in _ATTRIBUTES:
            raise InputError(f"a node has no {attribute[:60]}. {hint(attribute, _ATTRIBUTES)}")
        value = self._assigned()
        if attribute != "istate":
            self.marks[node, attribute] = value
        elif 0 < value < 1:
            raise InputError(
                f"MaBoSS would start {node} on, and not with probability {value:g}. For that, "
                f"write [{node}].istate = {value:g} [1], {1 - value:g} [0];"
            )
        else:
            self._add((node,), {(0,): 1, (1,): 1} if value < 0 else {(int(value > 0),): 1})

    def _joint_start(self) -> None:
        words = self.words
        nodes = [self._node(words.name())]
        while words.skip(","):
            nodes.append(self._node(words.name()))
        words.expect("]")
        words.expect(".")
        if words.name().lower() != "istate":
            raise InputError("nodes in [ ] can only be given an istate")
        words.expect("=")
        weights: dict[tuple[int, ...], float] = {}
        while not weights or words.skip(","):
            weight, values = self._number(), self._values()
            if len(values) != len(nodes) or weight < 0:
                raise InputError("a start needs a weight of 0 or more, and a value for each node")
            weights[values] = weights.get(values, 0) + weight
        self._add(tuple(nodes), weights)

    def _values(self) -> tuple[int, ...]:
        self.words.expect("[")
        values = [self._number()]
        while self.words.skip(","):
            values.append(self._number())
        self.words.expect("]")
        return tuple(int(value != 0) for value in values)

    def _add(self, nodes: tuple[str, ...], weights: dict[tuple[int, ...], float]) -> None:
        for node in nodes:
            if node in self.started:
                raise InputError(f"{node} is given a second start")
            self.started.add(node)
        if not 0 < (total := sum(weights.values())) < math.inf:
            raise InputError(f"the weights of this start add up to {total:g}")
        chances = {values: weight / total for values, weight in weights.items() if weight}
        self.start.append(StartGroup(nodes, chances))
