"""CybORG's defenders. Its users' agent only names a script that the engine plays."""

from typing import Any

from cage_audit.compat.agents import BaseAgent as BaseAgent
from cage_audit.compat.agents import Untrained
from cage_audit.compat.cage2.actions import Action, Monitor, Remove, Restore, Sleep
from cage_audit.compat.guards import Compiled, Guarded, Partial


class SleepAgent(Untrained, metaclass=Guarded):
    def get_action(self, observation: Any, action_space: Any) -> Action:
        return Sleep()


class GreenAgent(Partial, Untrained, metaclass=Guarded):
    get_action: Any = Compiled()


class BlueMonitorAgent(Untrained):
    def get_action(self, observation: Any, action_space: Any) -> Action:
        return Monitor(0, "Blue")


class _Reacting(Untrained):
    """After a Monitor, it answers each host that showed a pid, one a step. User0 is left alone."""

    _answer: Any

    def __init__(self) -> None:
        self.host_list: list[str] = []
        self.last_action: str | None = None

    end_episode = __init__

    def get_action(self, observation: Any, action_space: Any) -> Action:
        for host, entry in observation.items() if self.last_action == "Monitor" else ():
            is_new = host not in ("success", "User0", *self.host_list)
            if is_new and any("PID" in process for process in entry.get("Processes", ())):
                self.host_list.append(host)
        action = (
            self._answer(0, "Blue", self.host_list.pop(0)) if self.host_list else Monitor(0, "Blue")
        )
        self.last_action = type(action).__name__
        return action


class BlueReactRemoveAgent(_Reacting):
    _answer = Remove


class BlueReactRestoreAgent(_Reacting):
    _answer = Restore


class BlueLoadAgent(Untrained):
    """A PPO of Stable-Baselines3. With no file it is untrained, and has Scenario 1b's actions."""

    def __init__(self, model_file: str | None = None) -> None:
        from gymnasium import Env, spaces
        from stable_baselines3 import PPO

        blank: Any = Env()
        blank.observation_space, blank.action_space = spaces.Box(-1, 1, (52,)), spaces.Discrete(54)
        self.model = PPO("MlpPolicy", blank) if model_file is None else PPO.load(model_file)

    def get_action(self, observation: Any, action_space: Any) -> Any:
        return self.model.predict(observation)[0]
