"""The scenario generator and the reward table: what a program sets before it builds a simulator."""

from typing import Any

from cage_audit.compat.cage4 import names
from cage_audit.compat.cage4.names import (
    CONTRACTOR,
    HQ,
    INTERNET,
    OPERATIONAL_A,
    OPERATIONAL_B,
    RESTRICTED_A,
    RESTRICTED_B,
)
from cage_audit.compat.enums import SUBNET as SUBNET
from cage_audit.compat.guards import Guarded, Partial

_HOOKS = """__init__ __str__ __repr__ determine_done _generate_mission_phases MIN_USER_HOSTS
    MAX_USER_HOSTS MIN_SERVER_HOSTS MAX_SERVER_HOSTS MAX_ADDON_SERVICES MAX_BANDWIDTH
    MESSAGE_LENGTH"""


class ScenarioGenerator(Partial, metaclass=Guarded, hooks=_HOOKS):
    def __init__(self) -> None:
        self.update_each_step = True

    def __str__(self) -> str:
        return "BaseScenarioGenerator"


class EnterpriseScenarioGenerator(ScenarioGenerator):
    MIN_USER_HOSTS, MAX_USER_HOSTS = 3, names.MAX_USERS
    MIN_SERVER_HOSTS, MAX_SERVER_HOSTS = 1, names.MAX_SERVERS
    MAX_ADDON_SERVICES, MAX_BANDWIDTH, MESSAGE_LENGTH = 10, 100, names.MESSAGE_LENGTH

    def __init__(
        self,
        blue_agent_class: Any = None,
        red_agent_class: Any = None,
        green_agent_class: Any = None,
        steps: int = 100,
    ) -> None:
        super().__init__()
        self.blue_agent_class, self.red_agent_class = blue_agent_class, red_agent_class
        self.green_agent_class, self.steps = green_agent_class, steps

    def _generate_mission_phases(self, steps: int) -> tuple[int, int, int]:
        return (steps + 2) // 3, (steps + 1) // 3, steps // 3

    def determine_done(self, env_controller: Any) -> bool:
        return env_controller.step_count >= self.steps - 1


# By phase, the points lost for failed local work, a failed visit and an Impact.
_LOSSES = {
    **dict.fromkeys(HQ, ((1, 1, 3),) * 3),
    CONTRACTOR: ((0, 5, 5), (0, 0, 0), (0, 0, 0)),
    RESTRICTED_A: ((1, 3, 1), (2, 1, 3), (1, 3, 3)),
    OPERATIONAL_A: ((1, 1, 1), (10, 0, 10), (1, 1, 1)),
    RESTRICTED_B: ((1, 3, 1), (1, 1, 1), (2, 1, 3)),
    OPERATIONAL_B: ((1, 1, 1), (1, 1, 1), (10, 0, 10)),
    INTERNET: ((0, 0, 1), (0, 0, 0), (0, 0, 0)),
}


class RewardCalculator(Partial, metaclass=Guarded):
    def __init__(self, agent_name: str) -> None:
        self.agent_name = agent_name


class BlueRewardMachine(RewardCalculator, hooks="get_phase_rewards"):
    def get_phase_rewards(self, cur_mission_phase: int) -> dict[str, dict[str, Any]]:
        return {
            subnet: {"LWF": -work, "ASF": -visit, "RIA": -impact}
            for subnet, losses in _LOSSES.items()
            for work, visit, impact in [losses[cur_mission_phase]]
        }
