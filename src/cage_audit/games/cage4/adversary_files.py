"""Reading an adversary from a YAML or a Python file. `docs/cage4.md` gives both formats."""

import math
from collections.abc import Collection
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from yaml import MappingNode, Node, ScalarNode

from cage_audit.core.attacker import AttackerFile
from cage_audit.core.errors import InputError
from cage_audit.core.settings_files import read_yaml
from cage_audit.core.versions import check_version
from cage_audit.games.cage4.engine.adversaries import ADVERSARIES, MOVES_AT, Adversary
from cage_audit.games.cage4.scenario import ANSWERS

FORMAT_VERSION = 1
_KEYS = ("version", "base", "odds", "priorities", "prefers_servers")
_ODDS_TOLERANCE = 1e-8  # numpy's, so that CybORG accepts what we accept


AnyAdversary: TypeAlias = Adversary | AttackerFile | str | PathLike[str]


class _LineError(Exception):
    def __init__(self, node: Node, message: str) -> None:
        super().__init__(f"line {node.start_mark.line + 1}: {message}")


def as_adversary(given: AnyAdversary) -> Adversary | AttackerFile:
    """From a name or a file. It runs no code."""
    if isinstance(given, Adversary | AttackerFile):
        return given
    path = Path(given if isinstance(given, str | PathLike) else "")
    if path.suffix.lower() in (".yaml", ".yml"):
        return read_adversary(path)
    if path.suffix.lower() == ".py":
        return AttackerFile(path)
    if not isinstance(given, str) or given.lower() not in ADVERSARIES:
        raise InputError(
            f"Unknown adversary {given!r}. Name a .yaml or .py file that defines one, or one of: "
            f"{', '.join(ADVERSARIES)}."
        )
    return ADVERSARIES[given.lower()]


def read_adversary(path: Path) -> Adversary:
    root = read_yaml(path)
    if root is None:
        raise InputError(f"{path} is empty. docs/cage4.md shows an adversary file.")
    try:
        # This comes first, since a newer format may have keys that we do not know.
        check_version(_version(root), FORMAT_VERSION, path, "adversary")
        return _adversary(root)
    except _LineError as error:
        raise InputError(f"{path}, {error}") from None


def _adversary(root: Node) -> Adversary:
    given = _entries(root, _KEYS, "the file")
    adversary = ADVERSARIES["stock"]
    if "base" in given:
        bases = [name for name, each in ADVERSARIES.items() if each.odds and not each.style]
        adversary = ADVERSARIES[_one_of(given["base"], bases, "base")]
    if "odds" in given:
        rows = _entries(given["odds"], MOVES_AT, "odds")
        odds = {foothold: _odds(row, foothold) for foothold, row in rows.items()}
        adversary = replace(adversary, odds={**adversary.odds, **odds})
    if "priorities" in given:
        adversary = replace(adversary, priorities=_priorities(given["priorities"]))
    if "prefers_servers" in given:
        answer = _one_of(given["prefers_servers"], ANSWERS, "prefers_servers")
        adversary = replace(adversary, prefers_servers=ANSWERS[answer])
    return adversary


def _version(root: Node) -> str:
    for key, value in root.value if isinstance(root, MappingNode) else ():
        if _text(key).lower() == "version":
            return _text(value)
    raise _LineError(root, f"the version is missing. Begin with `version: {FORMAT_VERSION}`.")


def _odds(row: Node, foothold: str) -> dict[str, float]:
    moves = _entries(row, MOVES_AT[foothold], f"the odds of {foothold}")
    odds = {move: _number(node, move) for move, node in moves.items()}
    total = sum(odds.values())
    if abs(total - 1) > _ODDS_TOLERANCE:
        raise _LineError(row, f"the odds of {foothold} add up to {total:.9g}. Make that 1.")
    return odds


def _priorities(node: Node) -> tuple[float, ...] | None:
    if isinstance(node, ScalarNode) and _text(node).lower() in ("none", "null", "~"):
        return None
    given = _entries(node, MOVES_AT, "priorities")
    if missing := [foothold for foothold in MOVES_AT if foothold not in given]:
        raise _LineError(node, f"priorities lacks {', '.join(missing)}. Weigh every foothold.")
    return tuple(_number(given[foothold], foothold) for foothold in MOVES_AT)


def _entries(node: Node, keys: Collection[str], place: str) -> dict[str, Node]:
    if not isinstance(node, MappingNode):
        raise _LineError(node, f"{place} must hold `key: value` pairs for: {', '.join(keys)}.")
    return {_one_of(key, keys, f"a key of {place}"): value for key, value in node.value}


def _one_of(node: Node, names: Collection[str], what: str) -> str:
    for name in names:
        if name.lower() == _text(node).lower():
            return name
    raise _LineError(node, f"{what} cannot be {_text(node)!r}. Use one of: {', '.join(names)}.")


def _number(node: Node, what: str) -> float:
    try:
        number = float(_text(node))
    except ValueError:
        number = math.nan
    if not 0 <= number <= 1e9:
        raise _LineError(node, f"{what} cannot be {_text(node)!r}. Use a number such as 1 or 0.25.")
    return number


def _text(node: Node) -> str:
    if isinstance(node, ScalarNode):
        return node.value.strip()
    return "a mapping" if isinstance(node, MappingNode) else "a sequence"
