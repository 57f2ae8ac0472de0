"""The leaderboard: the built-in defenders, and their cards on two sets of seeds.

Each game has a file, with an entry on each line, and `audit.leaderboard` writes it. The workflow's
target `leaderboard` plays the same entries. This module loads quickly, and plays nothing.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from cage_audit.core.files import project_file

# Those that `evaluate` plays by default, and those of the README, on which nothing was tuned.
DEFAULT_SEEDS, FRESH_SEEDS = range(100), range(100_000, 101_000)


class Entry(NamedTuple):
    name: str  # as it is typed
    title: str
    settings: dict[str, Any]  # of its arm
    cards: list[dict[str, Any]]  # as JSON, on each set of seeds
    worst: dict[str, Any] = {}  # a card's keys of that name, from the workflow's searches


def file_of(game: str) -> Path:
    return Path(__file__).with_name(f"{game}.jsonl")


@cache
def all_entries(game: str) -> list[Entry]:
    lines = file_of(game).read_bytes().splitlines() if file_of(game).exists() else []
    return [Entry(**json.loads(line)) for line in lines]


def entries(game: str, revision: str = "latest") -> dict[str, Entry]:
    return {each.name: each for each in all_entries(game) if each.settings["revision"] == revision}


def arm_settings(entry: Entry, seeds: range) -> dict[str, Any]:
    own: dict[str, Any] = entry.settings | {"first_seed": seeds.start, "episodes": len(seeds)}
    return own | ({"weights": project_file(own["weights"])} if "weights" in own else {})
