"""Released weights. Each defender describes its own, and the registry finds them."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from cage_audit.core.registry import STOCK_GAMES, defenders_of
from cage_audit.weights.checkpoint import Tensors, WeightsError

_NAME_A_RUN = "Give --weights the folder of a finished training run, or a checkpoint."


@dataclass(frozen=True)
class Release:
    title: str
    repository: str  # on GitHub
    revision: str
    folder: str
    convert: Callable[[str, bytes], Tensors]  # of a file's name and content
    sha256: dict[str, str]  # by file in `folder`


def renamed(name: str, layers: dict[str, str]) -> str:
    """A tensor's name, with its authors' pattern for a layer replaced by ours."""
    for theirs, ours in layers.items():
        name = re.sub(rf"^(?:{theirs})(?=\.)", ours, name)
    return name


def release_of(defender: str) -> Release:
    known = (each for game in STOCK_GAMES for each in defenders_of(game).items())
    releases = {name: each.release for name, each in known if each.release}
    if defender not in releases:
        names = ", ".join(releases)
        raise WeightsError(f"{defender!r} has no released weights, as {names} have. {_NAME_A_RUN}")
    return releases[defender]
