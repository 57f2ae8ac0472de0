"""The class `CybORG`. It loads no engine until one is built, so any Python can import it."""

import logging
import random
from importlib import import_module
from typing import Any

from cage_audit.compat.guards import AbsentClass, Extensible
from cage_audit.compat.limits import stop
from cage_audit.compat.results import Results as Results

CYBORG_VERSION = "2.1"


class CybORGLogger(Extensible):
    """The base of a fork's own `CybORG`."""

    def _log_info(self, msg: str) -> None:
        logging.getLogger("CybORGLog-Process").info("%s: %s", type(self).__name__, msg)


class CybORG(Extensible):
    def __init__(
        self,
        scenario_file: Any = None,
        environment: str = "sim",
        env_config: Any = None,
        agents: Any = None,
        **more: Any,
    ) -> None:
        file = more.pop("scenario_generator", scenario_file)  # CAGE 4's, for the message
        if (environment != "sim" or more) and file is scenario_file:
            stop(f"CybORG(environment={environment!r}, {', '.join(more)}) in CAGE 2")
        kind: Any = import_module("CybORG.Simulator.SimulationController").SimulationController
        if isinstance(kind, AbsentClass):
            stop("a simulator of the program's own, in a Python that lacks cage-audit's libraries")
        self.env, self.scenario_file = environment, scenario_file
        self.environment_controller: Any = kind(file, agents)

    def reset(self, agent: str | None = None) -> Results:
        return self.environment_controller.reset(agent)

    def step(
        self, agent: str | None = None, action: Any = None, skip_valid_action_check: bool = False
    ) -> Results:
        return self.environment_controller.step(agent, action, skip_valid_action_check)

    def get_true_state(self, info: Any) -> dict[str, Any]:
        return self.environment_controller.get_true_state(info).data

    def get_agent_state(self, agent_name: str) -> dict[str, Any]:
        return self.environment_controller.get_agent_state(agent_name).data

    def get_observation(self, agent: str) -> dict[str, Any]:
        return self.environment_controller.get_last_observation(agent).data

    def get_action_space(self, agent: str) -> dict[str, Any]:
        return self.environment_controller.get_action_space(agent)

    def get_last_action(self, agent: str) -> Any:
        return self.environment_controller.get_last_action(agent)

    def get_ip_map(self) -> dict[str, Any]:
        return self.environment_controller.hostname_ip_map

    def get_rewards(self) -> dict[str, float]:
        return self.environment_controller.reward

    def get_reward_breakdown(self, agent: str) -> dict[str, Any]:
        return self.environment_controller.get_reward_breakdown(agent)

    def get_attr(self, attribute: str) -> Any:
        return getattr(self, attribute, None)

    def set_seed(self, seed: int) -> None:
        random.seed(seed)

    def shutdown(self, **ignored: Any) -> None:
        """There is nothing to release."""
