"""Games and defenders by name. It is how the lower layers reach them, and it loads each on use."""

from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from cage_audit.core.errors import InputError
from cage_audit.core.game import BuiltIn, Game

GAMES = ("cage4", "cage2")
ENTRY_POINTS = "cage_audit.defenders"
_HOMES = {
    "policy": "audit.{}.policy",
    "referee.host": "audit.{}.host",
    "referee.referee": "audit.{}.referee",
    "scorecard": "report.scorecard.{}",
    "original.checkout": "compat.original.{}.checkout",
}


def part(game: str, name: str) -> Any:
    """A module of a game's package, such as `playing`. `core/game.py` says what each holds."""
    if game not in GAMES:
        raise InputError(f"The game {game!r} is unknown. Choose from: {', '.join(GAMES)}.")
    return import_module("cage_audit." + _HOMES.get(name, f"games.{{}}.{name}").format(game))


def game_named(game: str) -> Game:
    return part(game, "game")


def built_in(defender: str, game: str = "cage4") -> BuiltIn | None:
    return game_named(game).DEFENDERS.get(defender)


@cache
def _installed() -> dict[str, str]:
    return {entry.name.lower(): entry.module for entry in entry_points(group=ENTRY_POINTS)}


def program_of(defender: str, game: str) -> Path | None:
    """The policy file or submission that `defender` names, or None for a built-in one."""
    names = [*game_named(game).DEFENDERS, *_installed()]
    if built_in(defender, game):
        return None
    if module := _installed().get(defender):
        try:
            origin = getattr(find_spec(module), "origin", None)
        except ImportError:
            origin = None
        if not origin:
            raise InputError(f"The defender {defender} is in {module}, which cannot be found.")
        return Path(origin)
    if defender and Path(defender).exists():
        return Path(defender)
    for other in GAMES:
        if built_in(defender.lower(), other):
            raise InputError(f"{defender} defends {game_named(other).TITLE}. Add --game {other}.")
    raise InputError(
        f"The defender {defender!r} is unknown, and no such file exists. Name a policy file, a "
        f"submission, or one of: {', '.join(names)}."
    )


def defender_named(text: str, game: str) -> str:
    """A name in any letter case, or a path as typed. A name wins: write ./keep for a folder."""
    is_name = built_in(text.lower(), game) or text.lower() in _installed()
    return text.lower() if is_name else text
