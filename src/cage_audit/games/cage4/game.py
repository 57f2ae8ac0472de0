"""CAGE 4 as the general code sees it."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from cage_audit.core.errors import InputError
from cage_audit.core.files import project_file
from cage_audit.core.game import Batch, Cell, Episode, GameSettings, Layout
from cage_audit.games.cage4 import metrics, story
from cage_audit.games.cage4.adversary_files import FILES, Loaded, as_adversary
from cage_audit.games.cage4.engine.actions import PRICED_VERBS, VERB_NAMES
from cage_audit.games.cage4.engine.layout import RED_AGENTS
from cage_audit.games.cage4.scenario import EPISODE_STEPS, as_scenario
from cage_audit.games.game import Game
from cage_audit.games.story import Story

if TYPE_CHECKING:
    from cage_audit.games.cage4.engine.simulator import Simulator
    from cage_audit.games.cage4.recorder import Recorder


class Cage4(Game):
    title = "CAGE 4"
    verbs, priced_verbs = VERB_NAMES, PRICED_VERBS
    prices = project_file("config/prices.yaml")
    revisions = {"latest": "8c3c50ca54b176c2de199847944e8dcc035497e3"}
    options = ("sampler", "rule", "gap", "budget", "delivery")
    environment = {"adversary": "stock", "steps": None, "scenario": None}
    feature_options = ("aligned", "memory")
    usual_features = {"aligned": True, "memory": True}
    red_agents, red_feature_options = RED_AGENTS, ("grouped",)

    def load_adversary(self, name_or_path: str) -> Loaded:
        return as_adversary(name_or_path)

    def panel(self, settings: GameSettings) -> list[str]:
        return [*FILES.panel]

    def usual_steps(self, scenario: str) -> int:
        return as_scenario(scenario).steps

    def scenario_changes(self, settings: GameSettings) -> dict[str, Any]:
        return as_scenario(settings.scenario, EPISODE_STEPS).changes()

    def cells(self, settings: GameSettings) -> list[Cell]:
        if settings.steps is None or settings.steps < 3:
            raise InputError("An episode of CAGE 4 needs at least 3 steps, one for each phase.")
        return super().cells(settings)

    def layout(self, settings: GameSettings) -> Layout:
        from cage_audit.games.cage4.numbering import numbering

        return numbering(False, False).layout

    def simulator(self, seeds: Sequence[int | None], settings: GameSettings) -> "Simulator":
        from cage_audit.games.cage4.engine.simulator import Simulator

        return Simulator(seeds, settings.adversary, settings.steps, settings.scenario)

    def recorder(self, simulator: "Simulator", steps: int) -> "Recorder":
        from cage_audit.games.cage4.recorder import Recorder

        return Recorder(simulator, steps)

    def executed_scores(self, steps: Any) -> NDArray:
        return metrics.executed_scores(steps)

    def story(self, header: Mapping[str, Any], episode: Episode, steps: Any) -> Story:
        return story.tell(header, episode, steps)

    def counts(self, header: Mapping[str, Any], batch: Batch) -> Mapping[str, Any]:
        return metrics.counts(batch)
