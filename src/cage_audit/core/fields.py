"""Checked fields that arms and training runs share."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from cage_audit.core.game import USUAL_GAME
from cage_audit.core.registry import game_named

MAX_EPISODES = 1_000_000


def adversary_file(name_or_path: str) -> Path | None:
    """The file that defines an adversary or a scenario, or None for a name."""
    path = Path(name_or_path)
    return path if path.suffix.lower() in (".yaml", ".yml", ".py") else None


def load_adversary(name_or_path: str, game: str = USUAL_GAME) -> Any:
    return game_named(game).load_adversary(name_or_path)


def _lower_name(name_or_path: str) -> str:
    return name_or_path if adversary_file(name_or_path) else name_or_path.lower()


def _known_adversary(name_or_path: str) -> str:
    load_adversary(name_or_path)
    return name_or_path


def _agent_numbers(given: Any) -> tuple[int, ...]:
    """From a list, or from text such as `0,2` or `blue_agent_0 blue_agent_2`."""
    is_list = isinstance(given, Iterable) and not isinstance(given, str)
    words = [*given] if is_list else re.findall(r"[^\s,;]+", str(given))
    names = (re.fullmatch(r"(?:blue_agent_)?([0-9]{1,4})", str(word).lower()) for word in words)
    numbers = [int(name[1]) for name in names if name]
    if not numbers or len(numbers) < len(words):
        raise ValueError(f"agents is {given!r}. List their numbers, such as 0,2.")
    return tuple(sorted({*numbers}))


Agents = Annotated[tuple[int, ...], BeforeValidator(_agent_numbers)]
Seed = Annotated[int, Field(ge=0, lt=2**62)]
Episodes = Annotated[int, Field(ge=1, le=MAX_EPISODES)]
Name = Annotated[str, AfterValidator(str.lower)]
NameOrFile = Annotated[str, AfterValidator(_lower_name)]
AdversaryName = Annotated[NameOrFile, AfterValidator(_known_adversary)]
PatchNames = Annotated[tuple[str, ...], AfterValidator(lambda names: tuple(sorted(set(names))))]
