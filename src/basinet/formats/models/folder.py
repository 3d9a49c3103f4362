"""A folder of networks, a weights file each."""

from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from types import MappingProxyType

from basinet.formats.models.weights import weights_text
from basinet.model.network import Network
from basinet.runtime.files import new_folder


def save_networks(
    networks: Iterable[Network], folder: Path, named: Mapping[str, Network] = MappingProxyType({})
) -> None:
    """Write the `named` networks, and the others by number, as weights files in a new folder."""
    numbered = ((f"network-{at:05}", network) for at, network in enumerate(networks, start=1))
    with new_folder(folder) as draft:
        for name, network in chain(named.items(), numbered):
            (draft / f"{name}.csv").write_bytes(weights_text(network).encode())
