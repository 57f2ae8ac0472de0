"""CAGE 4's adversaries by name or from a file. `docs/cage4.md` gives the formats."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from yaml import Node, ScalarNode

from cage_audit.core.attacker import AttackerFile
from cage_audit.games.adversary_files import (
    AdversaryFiles,
    LineError,
    entries,
    numbers,
    one_of,
    text_of,
)
from cage_audit.games.cage4.engine.adversaries import ADVERSARIES, MOVES_AT, Adversary
from cage_audit.games.cage4.scenario import ANSWERS
from cage_audit.games.red import LearnedAttacker

_ODDS_TOLERANCE = 1e-8  # numpy's, so that CybORG accepts what we accept

Loaded: TypeAlias = Adversary | AttackerFile | LearnedAttacker
AnyAdversary: TypeAlias = Loaded | str | PathLike[str]


def as_adversary(given: AnyAdversary) -> Loaded:
    if isinstance(given, Loaded):
        return given
    if isinstance(given, str) and given.lower() in ADVERSARIES:
        return ADVERSARIES[given.lower()]
    return FILES.load(given, ADVERSARIES)


def _script(given: Mapping[str, Node]) -> Adversary:
    adversary = ADVERSARIES["stock"]
    if "base" in given:
        bases = [name for name, each in ADVERSARIES.items() if each.odds and not each.style]
        adversary = ADVERSARIES[one_of(given["base"], bases, "base")]
    if "odds" in given:
        rows = entries(given["odds"], MOVES_AT, "odds")
        odds = {foothold: _odds(row, foothold) for foothold, row in rows.items()}
        adversary = replace(adversary, odds={**adversary.odds, **odds})
    if "priorities" in given:
        adversary = replace(adversary, priorities=_priorities(given["priorities"]))
    if "prefers_servers" in given:
        answer = one_of(given["prefers_servers"], ANSWERS, "prefers_servers")
        adversary = replace(adversary, prefers_servers=ANSWERS[answer])
    return adversary


def _odds(row: Node, foothold: str) -> dict[str, float]:
    odds = numbers(row, MOVES_AT[foothold], f"the odds of {foothold}")
    total = sum(odds.values())
    if abs(total - 1) > _ODDS_TOLERANCE:
        raise LineError(row, f"the odds of {foothold} add up to {total:.9g}. Make that 1.")
    return odds


def _priorities(node: Node) -> tuple[float, ...] | None:
    if isinstance(node, ScalarNode) and text_of(node).lower() in ("none", "null", "~"):
        return None
    given = numbers(node, MOVES_AT, "priorities")
    if missing := [foothold for foothold in MOVES_AT if foothold not in given]:
        raise LineError(node, f"priorities lacks {', '.join(missing)}. Weigh every foothold.")
    return tuple(given[foothold] for foothold in MOVES_AT)


_KEYS = ("base", "odds", "priorities", "prefers_servers")
FILES = AdversaryFiles("cage4", _KEYS, _script, Path(__file__).with_name("panel"))
