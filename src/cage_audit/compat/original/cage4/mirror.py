"""CybORG behind our simulator's interface, so that one episode loop and one recorder serve both."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.compat.original.cage4.driver import ORDERED
from cage_audit.compat.original.drivers import Ask
from cage_audit.core.errors import InputError
from cage_audit.games import simulator
from cage_audit.games.cage4.adversary_files import Loaded
from cage_audit.games.cage4.engine.actions import INVALID, Fate, Verb, action_of, describe
from cage_audit.games.cage4.engine.adversaries import ADVERSARIES, Adversary, Foothold
from cage_audit.games.cage4.engine.flat import MAX_ACTIONS, MAX_OBSERVATION
from cage_audit.games.cage4.engine.layout import (
    BLUE_AGENTS,
    HOST_NAMES,
    HOSTS,
    INTERNET_HOST,
    SLOTS,
    SUBNETS,
)
from cage_audit.games.cage4.engine.mission import Harm
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.games.cage4.engine.state import SAW_NEW_DECOY, SAW_PROCESS, SAW_SHELL_FILE, WORLD
from cage_audit.games.cage4.scenario import AnyScenario, Scenario, as_scenario

_HOST_NUMBER = {name: host for host, name in enumerate(HOST_NAMES)}
_TARGET_COUNTS = {
    **dict.fromkeys([Verb.SLEEP, Verb.MONITOR, Verb.INVALID], 1),
    **dict.fromkeys([Verb.ALLOW_TRAFFIC_ZONE, Verb.BLOCK_TRAFFIC_ZONE], SUBNETS**2),
    Verb.DISCOVER_REMOTE_SYSTEMS: SUBNETS,
}
_ACTION_NUMBER = {
    describe(action_of(verb, target)): action_of(verb, target)
    for verb in Verb
    for target in range(_TARGET_COUNTS.get(verb, HOSTS))
}
# The adversaries that a checkout defines itself. The others are its stock agent with our tables.
_CLASSES = {
    "stock": "CybORG.Agents.FiniteStateRedAgent",
    "discovery": "CybORG.Agents.SimpleAgents.FSMRedVariants.DiscoveryFSRed",
    "sleep": "CybORG.Agents.SleepAgent",
    **{  # Trident's are modules at the top of their own checkout
        name: "FSRedAgent{0}.FSRedAgent{0}".format("".join(name.title().split("-")[1:]))
        for name in ADVERSARIES
        if name.startswith("trident-")
    },
}


def action_named(description: str) -> int:
    """The inverse of `describe`. An unknown host is taken for one that nobody defends."""
    if description in _ACTION_NUMBER:
        return _ACTION_NUMBER[description]
    verb, _, _ = description.partition(" ")
    return _ACTION_NUMBER.get(f"{verb} {HOST_NAMES[INTERNET_HOST]}", INVALID)


class Mirror(Simulator):
    """One world that CybORG plays. It holds what traces, supervisors and scripted defenders read.

    It lacks the ports and processes that KEEP and H-MARL read.
    """

    def __init__(
        self,
        ask: Ask,
        seed: int,
        adversary: Loaded | None,
        steps: int | None = None,
        scenario: AnyScenario = None,
    ) -> None:
        """With no `adversary`, red plays what `follow` gives it."""
        self._ask, self._done = ask, False
        self.scenario = as_scenario(scenario, steps)
        simulator.Simulator.__init__(self, [seed], self.scenario.steps, overtime=1)
        self._blank = np.zeros(1, WORLD)
        self._blank["steps"], self._blank["rules"] = self.steps, self.scenario.rules()
        self.worlds = self._blank.copy()
        self._rewards = self.worlds["reward"]
        edits = {"changes": _edits(self.scenario)} if self.scenario.name != "default" else {}
        ask("build", seed=seed, adversary=_for_driver(adversary), steps=self.steps, **edits)

    @property
    def done(self) -> bool:
        return self._done

    def reset(self, seeds: Sequence[int | None] | None = None) -> None:
        reply = self._ask("reset", seed=seeds[0] if seeds else None)
        self.worlds[:] = self._blank
        world = self.worlds[0]
        world["exists"][[_HOST_NUMBER[name] for name in reply["hosts"]]] = True
        world["blue"]["home"] = [_HOST_NUMBER[name] for name in reply["homes"]]
        self._masks = _padded(reply["masks"], MAX_ACTIONS)
        self.steps_played, self._done = 0, False
        self._copy_state(reply)

    def follow(self, other: Simulator) -> None:
        """Give red the orders of the step that `other` has just played."""
        self._ask("order", orders=[*map(describe, other.worlds["red"]["order"][0].tolist())])

    def _step(self, actions: NDArray[np.int16], messages: NDArray[np.uint8] | None) -> None:
        messages = np.zeros(actions.shape, np.uint8) if messages is None else messages
        sent = [describe(action) for action in actions[0].tolist()]
        reply = self._ask("step", actions=sent, messages=messages[0].tolist())
        world = self.worlds[0]
        blue, was_busy = world["blue"], world["blue"]["wait"] > 0
        blue["sent"], blue["message"], blue["wait"] = actions[0], messages[0], reply["waits"]
        blue["executed"] = [action_named(action) for action in reply["executed"]]
        blue["fate"] = np.select(
            [was_busy, blue["executed"] == INVALID], [Fate.DROPPED, Fate.INVALID], Fate.ACCEPTED
        )
        world["red"]["executed"] = [action_named(action) for action in reply["red"]]
        world["red"]["worked"] = reply["red_worked"]
        world["reward"], world["charge"] = reply["reward"], reply["charge"]
        world["harms"] = world["harmed"] = world["seen"] = 0
        for host, harm in reply["harms"]:
            world["harms"][_HOST_NUMBER[host] // SLOTS, Harm[harm]] += 1
            world["harmed"][_HOST_NUMBER[host]] |= 1 << Harm[harm]
        for host, is_dense in reply["entries"].items():
            bit = SAW_NEW_DECOY if f"DeployDecoy {host}" in reply["executed"] else SAW_PROCESS
            world["seen"][_HOST_NUMBER[host]] = SAW_SHELL_FILE if is_dense else bit
        world["step"] += 1
        self._done = reply["done"]
        self._copy_state(reply)

    def _observe(self) -> NDArray[np.int8]:
        return _padded(self._observations, MAX_OBSERVATION)

    def action_masks(self) -> NDArray[np.int8]:
        return self._masks

    def _copy_state(self, reply: dict[str, Any]) -> None:
        world = self.worlds[0]
        world["phase"], world["stream"]["low"], world["access"] = reply["phase"], reply["rng"], 0
        for host, access in reply["access"].items():
            world["access"][_HOST_NUMBER[host]] = access
        self._observations = reply["observations"]
        self.raw_observations: list[str] = reply.get("raw", [])  # an audit's replies have none


def _edits(scenario: Scenario) -> dict[str, Any]:
    if scenario.fixed:
        raise InputError(
            f"CybORG cannot play a scenario that fixes {scenario.fixed[0]}. Use our engine."
        )
    return scenario.changes() | {"phases": scenario.phase_lengths}


def _for_driver(adversary: Loaded | None) -> str | dict[str, Any]:
    if adversary is None:
        return ORDERED
    if not isinstance(adversary, Adversary):
        raise InputError("CybORG cannot play a learned or a Python adversary. Use our engine.")
    for name, dotted in _CLASSES.items():
        if adversary is ADVERSARIES[name]:
            return dotted
    weights = adversary.priorities or ()
    return {
        "odds": adversary.odds,
        "priorities": {Foothold(at).name: weight for at, weight in enumerate(weights)} or None,
        "prefers_servers": adversary.prefers_servers,
    }


def _padded(rows: list[str], width: int) -> NDArray[np.int8]:
    digits = "".join(row.ljust(width, "0") for row in rows).encode()
    return (np.frombuffer(digits, np.int8) - ord("0")).reshape(1, BLUE_AGENTS, width)
