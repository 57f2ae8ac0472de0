"""Games and defenders by name. It is the one way by which a lower layer reaches a higher."""

from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from cage_audit.core.errors import InputError
from cage_audit.parts import STOCK_GAMES, Parts

if TYPE_CHECKING:
    from cage_audit.defenders.built_in import BuiltIn
    from cage_audit.games.game import Game

GAME_POINTS, DEFENDER_POINTS = "cage_audit.games", "cage_audit.defenders"  # groups of entry points


def game_names() -> list[str]:
    return [*STOCK_GAMES, *entry_points(group=GAME_POINTS).names]


@cache
def parts_of(game: str) -> Parts:
    if game in STOCK_GAMES:
        return STOCK_GAMES[game]
    for entry in entry_points(group=GAME_POINTS, name=game):
        return Parts(entry.load)
    raise InputError(f"The game {game!r} is unknown. Choose from: {', '.join(game_names())}.")


def game_named(game: str) -> "Game":
    return parts_of(game).game


def defenders_of(game: str) -> "dict[str, BuiltIn]":
    return parts_of(game).defenders()


def built_in(defender: str, game: str) -> "BuiltIn | None":
    return defenders_of(game).get(defender)


@cache
def _installed() -> dict[str, str]:
    return {entry.name.lower(): entry.module for entry in entry_points(group=DEFENDER_POINTS)}


def is_object(defender: str) -> bool:
    """An object that is handed to the API goes by `<its name>`."""
    return defender.startswith("<") and defender.endswith(">")


def program_of(defender: str, game: str) -> Path | None:
    """The policy file or submission that `defender` names, or None if it is no file."""
    if built_in(defender, game) or is_object(defender):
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
    for other in STOCK_GAMES:
        if built_in(defender.lower(), other):
            raise InputError(f"{defender} defends {game_named(other).title}. Add --game {other}.")
    raise InputError(
        f"The defender {defender!r} is unknown, and no such file exists. Name a policy file, a "
        f"submission, or one of: {', '.join([*defenders_of(game), *_installed()])}."
    )


def defender_named(text: str, game: str) -> str:
    """A name in any letter case, or a path as typed. A name wins: write ./keep for a folder."""
    is_name = built_in(text.lower(), game) or text.lower() in _installed()
    return text.lower() if is_name else text
