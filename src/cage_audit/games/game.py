"""What a game gives the general code. `docs/architecture.md` builds a small one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from numpy.typing import NDArray

from cage_audit.core.errors import InputError
from cage_audit.core.game import Batch, Cell, Episode, GameSettings, Layout
from cage_audit.games.recorder import Recorder
from cage_audit.games.simulator import Simulator
from cage_audit.games.story import Story


class Game(ABC):
    """It loads quickly: whatever needs Numba is imported by the method that uses it."""

    title: ClassVar[str]
    verbs: ClassVar[Sequence[str]]  # the kinds of action, as a trace numbers them
    priced_verbs: ClassVar[Mapping[str, int]]  # those of them that cost something under a cap
    prices: ClassVar[Path | None] = None  # with no file, each costs 1
    revisions: ClassVar[Mapping[str, str]] = {"latest": ""}  # the original's commit for each
    options: ClassVar[Sequence[str]] = ()  # the fields of an arm that not every game takes
    # What its environments take, with the defaults: some of `GameSettings`, and of its features.
    environment: ClassVar[Mapping[str, Any]] = {"adversary": "stock", "steps": None}
    feature_options: ClassVar[Sequence[str]] = ()
    usual_features: ClassVar[Mapping[str, bool]] = {}  # those that our PPO trains on
    red_agents: ClassVar[int] = 1
    red_feature_options: ClassVar[Sequence[str]] = ()

    # Setting up.

    @abstractmethod
    def load_adversary(self, name_or_path: str) -> Any:
        """A dataclass that defines it, or an `InputError`."""

    def panel(self, settings: GameSettings) -> list[str]:
        """The strongest adversaries that we have found, which every audit plays."""
        return []

    @abstractmethod
    def usual_steps(self, scenario: str) -> int | None:
        """The length of an arm that gives none. None is each length that its score has."""

    def scenario_changes(self, settings: GameSettings) -> dict[str, Any]:
        """Where the scenario differs from the original's, or an `InputError`."""
        if settings.scenario not in (None, "default"):
            raise InputError(f"{self.title} has no scenario {settings.scenario!r}. Leave it out.")
        return {}

    def cells(self, settings: GameSettings) -> list[Cell]:
        """Those whose means its score adds, or an `InputError` for a length it cannot play."""
        assert settings.steps
        return [Cell(settings.adversary, settings.steps)]

    @abstractmethod
    def layout(self, settings: GameSettings) -> Layout: ...

    def header_facts(self, settings: GameSettings) -> dict[str, Any]:
        """What `story` and `counts` need of the scenario, beyond the usual keys of a header."""
        return {}

    # Playing.

    @abstractmethod
    def simulator(self, seeds: Sequence[int | None], settings: GameSettings) -> Simulator: ...

    def recorder(self, simulator: Any, steps: int) -> Recorder:
        return Recorder(simulator, steps)

    def evaluator(
        self, build: Callable[[Cell], Any], cells: Sequence[Cell], episodes: int, resets: int
    ) -> Iterator[tuple[Cell, Simulator, int]]:
        """The episodes of the challenge's own evaluator, which is seeded once.

        Each comes with what is added to the defender's seed. `resets` lie between two.
        """
        for cell in cells:
            yield from [(cell, build(cell), 0)] * episodes

    # Reading a trace.

    def executed_scores(self, steps: Any) -> NDArray:
        """[episode]: the score that charges only for what really happened."""
        return (steps.reward * steps.scored).sum(axis=1)

    @abstractmethod
    def story(self, header: Mapping[str, Any], episode: Episode, steps: Any) -> Story:
        """For the viewer. `steps` are those of this one episode."""

    def counts(self, header: Mapping[str, Any], batch: Batch) -> Mapping[str, Any]:
        """The columns of a summary that follow `score`."""
        steps = batch.steps
        return {
            "executed_score": self.executed_scores(steps),
            "actions_over_cap": (steps.sent != steps.proposed).sum(axis=(1, 2)),
            **{
                f"started_{name}": (steps.started == verb).sum(axis=(1, 2))
                for name, verb in self.priced_verbs.items()
            },
        }
