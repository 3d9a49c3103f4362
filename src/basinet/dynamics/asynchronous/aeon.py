"""Attractors under asynchronous updating, found by AEON.

AEON holds the interpreter while it works, so it runs in a process of its own, which can be stopped.
"""

import json
import sys
from collections.abc import Generator
from contextlib import closing, suppress
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, cast

from basinet.dynamics.attractor_search import SearchResult
from basinet.dynamics.attractors_result import Attractors
from basinet.errors import BasinetError, missing_extra
from basinet.formats.models.basic_operators import plain_steps
from basinet.formats.models.booleanised import booleanised
from basinet.model.attractor import StateSet
from basinet.model.network import Network
from basinet.model.rules.parser import Token
from basinet.model.update_scheme import Asynchronous
from basinet.runtime.progress import Progress
from basinet.runtime.run import Run, current_run

MOST_STATES_SHOWN = 1000
_LIMIT, _LIMIT_IF_HOPELESS = 100_000, 100


def search_async(network: Network, limit: int | None, run: Run) -> Attractors:
    """The asynchronous attractors, or the first `limit` that are found."""
    if find_spec("biodivine_aeon") is None:
        raise missing_extra("--schedule async", "async")
    settings = network.count_states(network.free_inputs)
    most = limit or (_LIMIT if settings <= _LIMIT else _LIMIT_IF_HOPELESS)
    found: list[StateSet] = []
    with run, Progress("Searching for asynchronous attractors"), closing(_aeon(network)) as answers:
        found.extend(islice(answers, min(most + 1, sys.maxsize)))
    cut_by = "attractors" if len(found) > most else run.cut_by
    listed = sorted(found[:most], key=lambda one: (one.length, one.states or (), one.pattern))
    search = SearchResult.empty("aeon", len(network.free), cut_by)
    return Attractors(
        network=network,
        certainty="partial" if cut_by else "exact",
        options={"schedule": "async", "limit": limit},
        scheme=Asynchronous(),
        found=search._replace(total=None if cut_by else len(listed)),
        at_least=max(len(listed), settings),
        state_sets=tuple(listed),
    )


def _bit_steps(network: Network) -> dict[str, list[Token]]:
    """Each bit's rule in plain logic. In a possible state, to update a bit updates its gene."""
    if not network.max_levels:
        return {gene: plain_steps(network, gene) for gene in network.genes}
    boolean = booleanised(network, {gene: gene for gene in network.genes})
    bits = (name for gene in network.genes for name in network.bits(gene))
    bit_of, settled = dict(zip(boolean.genes, bits, strict=True)), network.fixed_bits
    boolean = boolean.fix({new: settled[name] for new, name in bit_of.items() if name in settled})
    return {
        name: [
            bit_of[step] if isinstance(step, str) else step for step in plain_steps(boolean, new)
        ]
        for new, name in bit_of.items()
    }


def _state_set(length: int, lowest: str, highest: str, states: list[str] | None) -> StateSet:
    pattern = "".join(
        low if low == high else "*" for low, high in zip(lowest, highest, strict=True)
    )
    listed = None if states is None else tuple(states)
    return StateSet(length, pattern, listed, lowest=lowest, highest=highest)


def _aeon(network: Network) -> Generator[StateSet, None, None]:
    """The attractors as AEON finds them. Closing the generator stops its process."""
    question = {
        "rules": _bit_steps(network),
        "genes": list(map(network.bits, network.genes)),
        "inputs": [
            [network.as_bits({gene: level}) for level in network.possible_levels(gene)]
            for gene in network.free_inputs
        ],
        "most_states": MOST_STATES_SHOWN,
    }
    command = [sys.executable, "-P", str(Path(__file__).with_name("aeon_process.py"))]
    with Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as process:
        stdin, stdout = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
        try:
            with suppress(BrokenPipeError):
                stdin.write(json.dumps(question).encode() + b"\n")
                stdin.flush()
            while line := current_run().call(stdout.readline):
                yield _state_set(*json.loads(line))
            if process.wait():
                raise BasinetError(
                    f"AEON stopped with status {process.returncode}, perhaps for lack of memory. "
                    "Clamp some genes with --fix or --inputs"
                )
        finally:
            process.kill()
