"""CAGE 2 as the general code sees it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from cage_audit.core.files import project_file
from cage_audit.core.game import Batch, Cell, Episode, GameSettings, Layout
from cage_audit.games.cage2 import metrics, story
from cage_audit.games.cage2.adversary_files import FILES, Adversary, Loaded, Weighted, as_adversary
from cage_audit.games.cage2.network import as_network, facts_of, outline_of, stock_network
from cage_audit.games.cage2.scenario import as_scenario, check_whole
from cage_audit.games.cage2.spec import LENGTHS, MAX_STEPS, REVISIONS, Verb
from cage_audit.games.game import Game
from cage_audit.games.story import Story

if TYPE_CHECKING:
    from cage_audit.games.cage2.engine.simulator import Simulator
    from cage_audit.games.cage2.recorder import Recorder


def cell_of(adversary: str, steps: int) -> Cell:
    return Cell(adversary, steps, f"{Path(adversary).stem}/{steps}")


class Cage2(Game):
    title = "CAGE 2"
    verbs, priced_verbs = [verb.name.capitalize() for verb in Verb], metrics.PRICED_VERBS
    prices = project_file("config/cage2-prices.yaml")
    revisions = REVISIONS
    options = ("network",)
    environment = {"adversary": "b-line", "steps": 100, "revision": "latest"}
    environment |= {"scenario": None, "network": None}
    feature_options = ("memory",)
    usual_features = {"memory": True}

    def load_adversary(self, name_or_path: str) -> Loaded:
        return as_adversary(name_or_path)

    def panel(self, settings: GameSettings) -> list[str]:
        """Those that name no host that the network lacks."""
        hosts = self.layout(settings).hosts
        scripts: Any = {name: as_adversary(name) for name in FILES.panel}
        return [name for name, script in scripts.items() if not script.strangers(hosts)]

    def usual_steps(self, scenario: str) -> None:
        return None

    def scenario_changes(self, settings: GameSettings) -> dict[str, Any]:
        return as_scenario(settings.scenario, settings.network).changes()

    def cells(self, settings: GameSettings) -> list[Cell]:
        """In the order of the challenge's evaluator."""
        if settings.steps is not None:
            check_whole("steps", settings.steps, 1, MAX_STEPS)
        red = as_adversary(settings.adversary)
        attackers = red.attackers if isinstance(red, Adversary) else (str(settings.adversary),)
        if isinstance(red, Weighted):
            red.table(self.layout(settings).hosts)
        if isinstance(red, Adversary) and settings.network is not None:  # it may not fit
            for attacker in attackers:
                as_scenario(None, settings.network).rules(attacker, settings.revision)
        lengths = [settings.steps] if settings.steps else LENGTHS
        return [cell_of(attacker, steps) for steps in lengths for attacker in attackers]

    def layout(self, settings: GameSettings) -> Layout:
        return as_network(settings.network).outline.layout

    def header_facts(self, settings: GameSettings) -> dict[str, Any]:
        network = as_network(settings.network)
        return {} if network == stock_network() else {"network": facts_of(network)}

    def simulator(self, seeds: Sequence[int | None], settings: GameSettings) -> "Simulator":
        from cage_audit.games.cage2.engine.simulator import Simulator

        scenario = as_scenario(settings.scenario, settings.network)
        scenario = replace(scenario, fixed=(*scenario.fixed, *settings.mended))
        return Simulator(seeds, settings.adversary, settings.steps, settings.revision, scenario)

    def recorder(self, simulator: "Simulator", steps: int) -> "Recorder":
        from cage_audit.games.cage2.recorder import Recorder

        return Recorder(simulator, steps)

    def evaluator(
        self, build: Callable[[Cell], Any], cells: Sequence[Cell], episodes: int, resets: int
    ) -> Iterator[tuple[Cell, "Simulator", int]]:
        """After one `random.seed`, one stream runs through every cell."""
        stream = None
        for number, cell in enumerate(cells):
            simulator: Simulator = build(cell)
            if stream is not None:
                simulator.worlds["stream"] = stream
            stream = simulator.worlds["stream"]
            _draw_networks(simulator, 2)  # to build CybORG, and to wrap it
            for episode in range(episodes):
                _draw_networks(simulator, resets - 1)
                yield cell, simulator, number * episodes + episode
            _draw_networks(simulator, resets)  # it resets after the last, too

    def executed_scores(self, steps: Any) -> NDArray:
        return metrics.executed_scores(steps)

    def story(self, header: Mapping[str, Any], episode: Episode, steps: Any) -> Story:
        return story.tell(header, episode, steps)

    def counts(self, header: Mapping[str, Any], batch: Batch) -> Mapping[str, Any]:
        return metrics.counts(batch, outline_of(header))


def _draw_networks(simulator: "Simulator", count: int) -> None:
    for _ in range(count):
        simulator.reset()
