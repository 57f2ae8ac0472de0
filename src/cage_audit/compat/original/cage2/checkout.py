"""The user's checkout of CAGE 2, played beside our engine."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from cage_audit.compat.original.cage2.recordings import RecordedEpisode, first_difference
from cage_audit.compat.original.drivers import running
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.games.cage2.adversary_files import Adversary, as_adversary
from cage_audit.games.cage2.engine.orders import order_names
from cage_audit.games.cage2.network import as_network
from cage_audit.games.cage2.scenario import as_scenario
from cage_audit.games.cage2.spec import ADVERSARIES
from cage_audit.play.loop import play_with

_DRIVER = Path(__file__).with_name("driver.py")
_SCENARIO = Path("CybORG", "Shared", "Scenarios", "Scenario2.yaml")
_EPISODES_A_PROCESS = 18


class Checkout:
    def __init__(self, folder: Path, python: str | None) -> None:
        """`folder` is the repository, or the one within it that holds the package."""
        holders = [each for each in (folder / "CybORG", folder) if (each / _SCENARIO).is_file()]
        if not holders:
            raise InputError(f"{folder} is not a checkout of CAGE 2: it has no {_SCENARIO}.")
        found = python and shutil.which(python)
        if not found:
            fault = f"{python} is not a program" if python else "CybORG needs its own Python"
            raise InputError(f"{fault}. Give --cyborg-python the Python that runs {folder}.")
        self._folder, self._python = holders[0].resolve(), found

    def revision(self) -> str:
        return self._ask([("revision", {})])[0]

    def record(
        self, episodes: list[dict[str, Any]], network: str | None = None
    ) -> list[RecordedEpisode]:
        """Play each `adversary`, `seed`, `actions` and `users`, on a file or a named network."""
        if not (network and Path(network).is_file()):
            name = as_network(network).name
            network = str(self._folder / _SCENARIO.with_stem(name))
        file = {"scenario": str(Path(network).resolve())}
        answers = self._ask([("play", episode | file) for episode in episodes])
        return [RecordedEpisode(**a, **b) for a, b in zip(episodes, answers, strict=True)]

    def _ask(self, requests: list[tuple[str, dict[str, Any]]]) -> list[Any]:
        with running(self._python, _DRIVER, self._folder, "CAGE 2") as ask:
            return [ask(request, **arguments) for request, arguments in requests]


def differences(arm: Arm, checkout: Checkout) -> Iterator[tuple[int, str | None]]:
    """For each seed, where the engines first differ. The seeds take the arm's cells in turn.

    The defender plays on our engine, and both engines then play its actions. So does an attacker
    that CybORG lacks.
    """
    assert arm.built_in
    cells, defender = arm.cells, arm.built_in.policy(arm)
    is_ordered = not isinstance(as_adversary(arm.adversary), Adversary)
    if not is_ordered and cells[0].adversary not in ADVERSARIES:
        raise InputError(f"The original has only the adversaries {', '.join(ADVERSARIES)}.")
    scenario = as_scenario(arm.scenario, arm.network)
    users = "awake" if scenario.users_awake else "asleep"

    def planned(seed: int) -> dict[str, Any]:
        cell = cells[(seed - arm.first_seed) % len(cells)]
        changes = {"adversary": cell.adversary, "steps": cell.steps, "first_seed": seed}
        one = arm.model_copy(update=changes | {"episodes": 1})
        [batch] = play_with(one, lambda: defender)
        actions = batch.steps.sent[0].tolist()
        red: dict[str, Any] = {"adversary": cell.adversary}
        if is_ordered:
            red = {"adversary": "sleep", "orders": [*_orders(one, actions)]}
        return red | {"seed": seed, "actions": actions, "users": users}

    for start in range(0, arm.episodes, _EPISODES_A_PROCESS):
        seeds = arm.seeds[start : start + _EPISODES_A_PROCESS]
        for episode in checkout.record([planned(seed) for seed in seeds], arm.network):
            yield episode.seed, first_difference(episode, arm.revision, scenario.network)


def _orders(arm: Arm, actions: list[int]) -> Iterator[str]:
    """What the attacker of an arm's one episode does, as blue plays `actions`."""
    simulator = arm.rules.simulator(arm.seeds, arm.settings)
    simulator.reset()
    attacker, simulator.attacker = simulator.attacker, None
    assert attacker
    names = order_names(simulator.layout.hosts)
    for action in actions:
        simulator.order(orders := attacker.decide(simulator.red_view()).actions)
        simulator.step(np.array([[action]]))
        yield names[orders.item()]
