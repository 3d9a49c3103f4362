"""A folder of networks, a weights file each."""

from collections.abc import Iterable
from pathlib import Path

from basinet.formats.models.weights import weights_text
from basinet.model.network import Network
from basinet.runtime.files import new_folder


def save_networks(
    networks: Iterable[Network], folder: Path, sparsest: Network | None = None
) -> None:
    """Write the networks by number, and any `sparsest`, as weights files in a new folder."""
    with new_folder(folder) as draft:
        if sparsest:
            (draft / "sparsest.csv").write_bytes(weights_text(sparsest).encode())
        for number, network in enumerate(networks, start=1):
            (draft / f"network-{number:05}.csv").write_bytes(weights_text(network).encode())
