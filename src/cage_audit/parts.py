"""All that the package has for each game, in one place. Each part is imported on first use.

The defaults serve any game. A program's own Python loads this too, so it imports nothing itself.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cage_audit.attackers.space import Space
    from cage_audit.audit.referee import Referee
    from cage_audit.audit.runner.host import Host
    from cage_audit.compat.original.base import Original
    from cage_audit.defenders.built_in import BuiltIn
    from cage_audit.games.game import Game


class Parts:
    def __init__(self, load: Callable[[], type[Game]]) -> None:
        self._load = load

    @cached_property
    def game(self) -> Game:
        return self._load()()

    def defenders(self) -> dict[str, BuiltIn]:
        from cage_audit.defenders.general import DEFENDERS

        return DEFENDERS

    def attackers(self) -> type[Space]:
        """The scripts among which a search looks."""
        from cage_audit.core.errors import InputError

        raise InputError(f"{self.game.title} has no scripted attackers to search among.")

    def referee(self) -> type[Referee]:
        """Plays a user's program."""
        from cage_audit.audit.referee import Referee

        return Referee

    def host(self) -> type[Host]:
        """Loads that program, in a process of its own."""
        from cage_audit.audit.runner.host import Host

        return Host

    def original(self) -> Original:
        """The simulator that our engine repeats."""
        from cage_audit.compat.original.base import Original

        return Original(self.game)

    def raw_observation(self, simulator: Any, world: int, agent: int) -> dict[str, Any]:
        """The dictionary that the original gives an agent."""
        raise AttributeError(f"{self.game.title} has no raw observations.")


class _Cage4(Parts):
    def defenders(self) -> dict[str, BuiltIn]:
        from cage_audit.defenders.cage4.catalogue import DEFENDERS

        return DEFENDERS

    def attackers(self) -> type[Space]:
        from cage_audit.attackers.cage4 import Space

        return Space

    def referee(self) -> type[Referee]:
        from cage_audit.audit.cage4.referee import Referee

        return Referee

    def host(self) -> type[Host]:
        from cage_audit.audit.cage4.host import Host

        return Host

    def original(self) -> Original:
        from cage_audit.compat.original.cage4.original import Original

        return Original(self.game)

    def raw_observation(self, simulator: Any, world: int, agent: int) -> dict[str, Any]:
        from cage_audit.compat.cage4.raw.blue import raw_observation

        return raw_observation(simulator.worlds[world], agent)


class _Cage2(Parts):
    def defenders(self) -> dict[str, BuiltIn]:
        from cage_audit.defenders.cage2.catalogue import DEFENDERS

        return DEFENDERS

    def attackers(self) -> type[Space]:
        from cage_audit.attackers.cage2 import Space

        return Space

    def referee(self) -> type[Referee]:
        from cage_audit.audit.cage2.referee import Referee

        return Referee

    def host(self) -> type[Host]:
        from cage_audit.audit.cage2.host import Host

        return Host

    def original(self) -> Original:
        from cage_audit.compat.original.cage2.original import Original

        return Original(self.game)


def _cage4() -> type[Game]:
    from cage_audit.games.cage4.game import Cage4

    return Cage4


def _cage2() -> type[Game]:
    from cage_audit.games.cage2.game import Cage2

    return Cage2


STOCK_GAMES = {"cage4": _Cage4(_cage4), "cage2": _Cage2(_cage2)}
