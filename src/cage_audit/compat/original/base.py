"""The simulator that a game's engine repeats: its recordings, and a user's checkout of it."""

from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from cage_audit.core.errors import InputError

if TYPE_CHECKING:
    from cage_audit.core.arm import Arm
    from cage_audit.games.game import Game

Differences = Iterator[tuple[int, object]]  # each seed, and where the engines first differ, if so


class Original:
    """As it stands, that of a game which has none."""

    recorded: ClassVar[Path | None] = None  # the folder of the recordings that we ship
    usual_episodes = 1  # for `verify --against`
    has_backend = False  # whether a checkout can play an arm in place of our engine
    release_digest = ""  # begins the source digest of the revision that our engine repeats
    _verdicts: ClassVar[dict[Hashable, bool]] = {}

    def __init__(self, game: "Game") -> None:
        self._title = game.title

    def recordings(self) -> list[Path]:
        return sorted(self.recorded.glob("*.json.gz")) if self.recorded else []

    def is_repeated(self) -> bool | None:
        """Whether the engine, as it is in this process, replays episodes of the original."""
        if not self.recorded:
            return None
        if not self._has_its_defaults():
            return False
        if (engine := self._engine()) not in self._verdicts:
            differences = [self.replay(path, None)[1] for path in self.recordings()]
            self._verdicts[engine] = bool(differences) and not any(differences)
        return self._verdicts[engine]

    def replay(self, path: Path, weights: Path | None) -> tuple[int, object]:
        """A recording's steps, and where our engine first differs from it, if it does."""
        raise InputError(f"{self._title} has no original, and so no recordings.")

    def play_beside(self, arm: "Arm", folder: Path, python: str | None) -> Differences:
        raise InputError(f"{self._title} has no original to play beside.")

    def backend(self, folder: Path, python: str | None) -> Any:
        raise InputError(
            f"{self._title} has no cyborg backend. To play its original beside our engine, use "
            "`cage-audit verify --against`."
        )

    def _has_its_defaults(self) -> bool:
        """A few recordings cannot meet every rate and cost."""
        raise NotImplementedError

    def _engine(self) -> Hashable:
        """Its machine code, which changes if a rule does."""
        raise NotImplementedError
