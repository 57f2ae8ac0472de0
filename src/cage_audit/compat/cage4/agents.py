"""Blue's agents, which run here, and the users', which are settings that the engine reads."""

from inspect import signature
from ipaddress import IPv4Address
from typing import Any

import numpy as np

from cage_audit.compat import agents
from cage_audit.compat.cage4 import actions
from cage_audit.compat.cage4.actions import Action, Sleep
from cage_audit.compat.guards import Compiled, Guarded, Partial


class BaseAgent(agents.BaseAgent):
    def __init__(self, name: str | None, np_random: Any = None) -> None:
        self.name = name
        self.np_random = np.random.default_rng() if np_random is None else np_random

    def __str__(self) -> str:
        return type(self).__name__

    __repr__ = __str__


class Untrained(agents.Untrained, BaseAgent):
    pass


class ConstantAgent(Untrained):
    def __init__(self, action: Action, name: str | None = None) -> None:
        super().__init__(name)
        self.action = action

    def get_action(self, observation: Any, action_space: Any) -> Any:
        return self.action


_REPEAT = ConstantAgent.get_action


def is_asleep(agent: Any) -> bool:
    repeats = getattr(agent.get_action, "__func__", None) is _REPEAT
    return repeats and type(agent.action) is Sleep and agent.action.duration == 1


class SleepAgent(ConstantAgent):
    def __init__(self, name: str | None = None, **ignored: Any) -> None:
        super().__init__(Sleep(), name)


class MonitorAgent(ConstantAgent):
    def __init__(self) -> None:
        super().__init__(actions.Monitor(0, "Blue"))


class RandomAgent(Untrained):
    def __init__(
        self,
        name: str | None = None,
        test_action: Any = None,
        epsilon: float = 1.0,
        np_random: Any = None,
    ) -> None:
        super().__init__(name, np_random)
        self.test_action, self.epsilon = test_action, epsilon
        self.action_params: Any = None
        self.excluded_actions: list[type] = []

    def set_initial_values(self, action_space: Any, observation: Any) -> None:
        if isinstance(action_space, dict):
            self.action_params = {k: signature(k).parameters for k in action_space["action"]}

    def get_action(self, observation: Any, action_space: Any) -> Any:
        if self.np_random.random() >= self.epsilon and self.test_action is not None:
            return self.test_action
        if not isinstance(action_space, dict):
            return action_space.sample()
        kinds = [k for k in allowed(action_space["action"]) if k not in self.excluded_actions]
        while kinds:
            kind, arguments = self._pick(kinds), {}
            for name in self.action_params[kind]:
                if not (values := allowed(action_space[name])):
                    break
                arguments[name] = self.np_random.choice(values)
            else:
                return kind(**arguments)
            kinds.remove(kind)
        return Sleep()

    def _pick(self, kinds: list[Any]) -> Any:
        return kinds[self.np_random.choice(len(kinds))]


def allowed(options: dict[Any, bool]) -> list[Any]:
    return [option for option, is_allowed in options.items() if is_allowed]


class cc4BlueRandomAgent(RandomAgent):  # noqa: N801
    def __init__(self, name: str | None = None, np_random: Any = None) -> None:
        super().__init__(name, np_random=np_random)
        self.excluded_actions = [actions.BlockTrafficZone, actions.AllowTrafficZone]


class EnterpriseGreenAgent(Partial, Untrained, metaclass=Guarded):
    get_action: Any = Compiled()

    def __init__(
        self,
        name: str,
        own_ip: IPv4Address | None,
        np_random: Any = None,
        fp_detection_rate: float = 0.01,
        phishing_error_rate: float = 0.01,
    ) -> None:
        super().__init__(name, np_random)
        self.own_ip = own_ip
        self.fp_detection_rate, self.phishing_error_rate = fp_detection_rate, phishing_error_rate
