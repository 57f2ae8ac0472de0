"""CAGE 2's networks, in CybORG's own scenario format. `docs/cage2.md` describes it."""

from collections.abc import Mapping
from functools import cache, lru_cache
from os import PathLike
from os.path import isfile
from pathlib import Path
from typing import Any, TypeAlias

from cage_audit.core.errors import InputError
from cage_audit.core.settings_files import read_text
from cage_audit.games.cage2.network.fields import Field
from cage_audit.games.cage2.network.image_files import Images, images_in
from cage_audit.games.cage2.network.model import Network
from cage_audit.games.cage2.network.outline import Outline
from cage_audit.games.cage2.network.reading import read_network
from cage_audit.games.cage2.network.stock import SCENARIOS

__all__ = [
    "Network",
    "NetworkLike",
    "Outline",
    "as_network",
    "facts_of",
    "network_from",
    "outline_of",
    "stock_network",
    "stock_scenario",
]

NetworkLike: TypeAlias = Network | Mapping[str, Any] | str | PathLike[str] | None


def stock_scenario(name: str = "Scenario2") -> dict[str, Any]:
    """What CybORG's file of that name holds, to edit or to save."""
    return SCENARIOS[name]()


@cache
def stock_network(name: str = "Scenario2") -> Network:
    return read_network(Field(stock_scenario(name)), name, images_in(None))


def as_network(given: NetworkLike, images: Path | None = None) -> Network:
    """From a name, a file, or what a file holds. A file's images are in `images/` beside it."""
    if isinstance(given, Network):
        return given
    if given is None:
        return stock_network()
    if isinstance(given, Mapping):
        return read_network(Field(given), "network", images_in(images))
    if not isinstance(given, str | PathLike):
        raise InputError(f"A network is a scenario file or a dict, not {given!r:.80}.")
    for name in SCENARIOS:
        if given == name or given == name.lower():
            return stock_network(name)
    path = Path(given)
    if not isfile(path):  # noqa: PTH113, since Path raises on a name that is too long
        raise InputError(
            f"The network {path!s:.200} does not exist. Name a scenario file of CybORG's, or one "
            f"of: {', '.join(SCENARIOS)}."
        )
    folder = images or path.parent / "images"
    others = sorted(folder.glob("*.yaml")) if (folder / "images.yaml").is_file() else []
    return _read_file(path, folder, *map(read_text, [path, *others]))


@lru_cache(maxsize=64)
def _read_file(path: Path, images: Path, *_texts: str) -> Network:
    """Each batch of episodes asks again, and YAML is slow."""
    return read_network(Field.of_file(path), path.stem, images_in(images))


def network_from(documents: Mapping[str, Any]) -> Network:
    """The inverse of `Network.documents`."""
    parts = Field(documents).parts(["scenario"], ["images"])
    return read_network(parts["scenario"], "network", Images(parts["images"].entries()))


def facts_of(network: Network) -> dict[str, Any]:
    """What a trace's header says of it, beside the names of its hosts and subnets."""
    outline = network.outline
    numbering = {"host_subnets": [*outline.host_subnets], "blue_actions": [*outline.blue_actions]}
    return {"name": network.name, **numbering}


def outline_of(header: Mapping[str, Any]) -> Outline:
    if not (facts := header.get("network")):
        return stock_network().outline
    parts = header["host_names"], header["subnet_names"], facts["host_subnets"]
    return Outline(*map(tuple, (*parts, facts["blue_actions"])))
