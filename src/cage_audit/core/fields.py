"""Checked fields that arms and training runs share."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field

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


Seed = Annotated[int, Field(ge=0, lt=2**62)]
Episodes = Annotated[int, Field(ge=1, le=MAX_EPISODES)]
Name = Annotated[str, AfterValidator(str.lower)]
NameOrFile = Annotated[str, AfterValidator(_lower_name)]
AdversaryName = Annotated[NameOrFile, AfterValidator(_known_adversary)]
PatchNames = Annotated[tuple[str, ...], AfterValidator(lambda names: tuple(sorted(set(names))))]
