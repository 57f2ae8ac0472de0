"""Reading an adversary from a file, in any game. A game reads the keys of its own scripts."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Generic, TypeVar

from yaml import MappingNode, Node, ScalarNode

from cage_audit.core.attacker import AttackerFile
from cage_audit.core.errors import InputError
from cage_audit.core.settings_files import read_yaml
from cage_audit.core.versions import check_version
from cage_audit.games.red import LearnedAttacker

FORMAT_VERSION = 1

Script = TypeVar("Script")


class LineError(Exception):
    def __init__(self, node: Node, message: str) -> None:
        super().__init__(f"line {node.start_mark.line + 1}: {message}")


@dataclass
class AdversaryFiles(Generic[Script]):
    game: str
    keys: Collection[str]  # of a script
    read_script: Callable[[Mapping[str, Node]], Script]
    folder: Path  # of the panel: the strongest scripts that we found, which every audit plays

    @cached_property
    def panel(self) -> dict[str, Path]:
        return {path.stem: path for path in sorted(self.folder.glob("*.yaml"))}

    def load(
        self, given: object, names: Collection[str]
    ) -> Script | AttackerFile | LearnedAttacker:
        """From a file, or a name on the panel. `names` are the game's others. It runs no code."""
        text = str(given) if isinstance(given, str | PathLike) else ""
        path = self.panel.get(text.lower(), Path(text))
        if path.suffix.lower() == ".py":
            return AttackerFile(path)
        if path.suffix.lower() not in (".yaml", ".yml"):
            raise InputError(
                f"Unknown adversary {given!r}. Name a .yaml or .py file that defines one, or one "
                f"of: {', '.join([*names, *self.panel])}."
            )
        if (root := read_yaml(path)) is None:
            raise InputError(f"{path} is empty. docs/attacks.md shows an adversary file.")
        try:
            # This comes first, since a newer format may have keys that we do not know.
            check_version(_version(root), FORMAT_VERSION, path, "adversary")
            return self._read(root, path)
        except LineError as error:
            raise InputError(f"{path}, {error}") from None

    def _read(self, root: Node, path: Path) -> Script | LearnedAttacker:
        given = entries(root, ("version", *self.keys, "learned"), "the file")
        if "learned" not in given:
            return self.read_script(given)
        for key in given.keys() & set(self.keys):
            raise LineError(given[key], f"a learned attacker has no {key}. Remove one of the two.")
        return LearnedAttacker(path.parent / text_of(given["learned"]), self.game)


def _version(root: Node) -> str:
    for key, value in root.value if isinstance(root, MappingNode) else ():
        if text_of(key).lower() == "version":
            return text_of(value)
    raise LineError(root, f"the version is missing. Begin with `version: {FORMAT_VERSION}`.")


def entries(node: Node, keys: Collection[str], place: str) -> dict[str, Node]:
    if not isinstance(node, MappingNode):
        raise LineError(node, f"{place} must hold `key: value` pairs for: {', '.join(keys)}.")
    return {one_of(key, keys, f"a key of {place}"): value for key, value in node.value}


def numbers(node: Node, keys: Collection[str], place: str) -> dict[str, float]:
    return {key: number(value, key) for key, value in entries(node, keys, place).items()}


def one_of(node: Node, names: Collection[str], what: str) -> str:
    for name in names:
        if name.lower() == text_of(node).lower():
            return name
    raise LineError(node, f"{what} cannot be {text_of(node)!r}. Use one of: {', '.join(names)}.")


def number(node: Node, what: str) -> float:
    try:
        value = float(text_of(node))
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1e9:
        fix = "Use a number such as 1 or 0.25."
        raise LineError(node, f"{what} cannot be {text_of(node)!r}. {fix}")
    return value


def text_of(node: Node) -> str:
    if isinstance(node, ScalarNode):
        return node.value.strip()
    return "a mapping" if isinstance(node, MappingNode) else "a sequence"
