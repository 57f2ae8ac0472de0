"""The class `CybORG`."""

from importlib.util import find_spec
from typing import Any

from cage_audit.compat import importer
from cage_audit.compat.cage4.controller import SimulationController
from cage_audit.compat.cage4.episode import Episode
from cage_audit.compat.cage4.link import Link
from cage_audit.compat.cage4.observation import Observation
from cage_audit.compat.guards import Extensible
from cage_audit.compat.limits import stop
from cage_audit.compat.results import Results

CYBORG_VERSION = "4.0"


class _FirstResults(Results):
    """Its observation is the whole network, which most programs never look at."""

    def __init__(self, episode: Episode) -> None:
        object.__getattribute__(self, "__dict__").update(vars(Results(episode)))

    def __getattribute__(self, name: str) -> Any:
        object.__setattr__(self, "__class__", Results)
        if type(self.observation) is Episode:
            self.observation = self.observation.init_state
        return getattr(self, name)


_FirstResults.__name__ = _FirstResults.__qualname__ = "Results"


class CybORG(Extensible):
    def __init__(
        self, scenario_generator: Any, agents: Any = None, seed: Any = None, **more: Any
    ) -> None:
        importer.check_modules()
        link: Link | None = more.pop("_link", None)
        if more:
            stop(f"CybORG({', '.join(more)}=...) in CAGE 4. For CAGE 2, add --game cage2")
        if link is None:
            if not find_spec("numba"):
                stop("a simulator of the program's own, in a Python without Numba")
            from cage_audit.compat.cage4.engine import Engine

            link = Engine()
        self.scenario_generator = scenario_generator
        self.environment_controller = SimulationController(scenario_generator, agents, seed, link)

    @property
    def np_random(self) -> Any:
        return self.environment_controller.np_random

    @np_random.setter
    def np_random(self, generator: Any) -> None:
        stop("a replacement for CybORG.np_random. Call set_seed or reset(seed=...)")

    @property
    def agents(self) -> list[str]:
        return list(self.environment_controller.play.episode.agents)

    @property
    def active_agents(self) -> list[str]:
        return self.environment_controller.get_active_agents()

    @property
    def unwrapped(self) -> "CybORG":
        return self

    def reset(self, agent: str | None = None, seed: int | None = None) -> Results:
        controller = self.environment_controller
        if seed is not None:
            controller.play.reseed(seed)
        controller.play.reset()
        if agent is None:
            return _FirstResults(controller.play.episode)
        space = controller.get_action_space(agent)
        return Results(controller.get_last_observation(agent).data, action_space=space)

    def set_seed(self, seed: int) -> None:
        self.environment_controller.play.reseed(seed)

    def step(
        self,
        agent: str | None = None,
        action: Any = None,
        messages: Any = None,
        skip_valid_action_check: bool = False,
    ) -> Results:
        controller = self.environment_controller
        space_is_known = agent is not None and controller.get_action_space(agent)
        is_given = space_is_known and action is not None
        controller.step({agent: action} if is_given else {}, skip_valid_action_check)
        controller.send_messages(messages)
        if agent is None:
            return Results(Observation().data)
        return Results(
            self.get_observation(agent),
            controller.done,
            round(sum(controller.get_reward(agent).values()), 1),
            action_space=controller.get_action_space(agent),
            action=controller.get_last_action(agent),
        )

    def parallel_step(
        self, actions: Any = None, messages: Any = None, skip_valid_action_check: bool = False
    ) -> tuple[dict[str, Any], dict[str, Any], dict[str, bool], dict[str, Any]]:
        controller = self.environment_controller
        controller.step(actions, skip_valid_action_check)
        controller.send_messages(messages)
        listed = {*self.active_agents, *(actions or ())}
        agents = [agent for agent in controller.play.episode.agents if agent in listed]
        rewards = {team.lower(): reward for team, reward in controller.reward.items()}
        return (
            {agent: self.get_observation(agent) for agent in agents},
            {agent: rewards[agent.partition("_")[0]] for agent in agents},
            dict.fromkeys(agents, controller.done),
            {},
        )

    def start(self, steps: int, log_file: None = None, verbose: bool = False) -> bool:
        return self.environment_controller.start(steps, log_file, verbose)

    def get_observation(self, agent: str) -> dict[str, Any]:
        return self.environment_controller.get_last_observation(agent).data

    def get_true_state(self, info: dict[str, Any]) -> dict[str, Any]:
        return self.environment_controller.get_true_state(info).data

    def get_agent_state(self, agent_name: str) -> dict[str, Any]:
        return self.environment_controller.get_agent_state(agent_name).data

    def get_action_space(self, agent: str) -> dict[str, Any]:
        return self.environment_controller.get_action_space(agent)

    def get_observation_space(self, agent: str) -> Any:
        return self.environment_controller.get_observation_space(agent)

    def get_message_space(self, agent: str) -> Any:
        return self.environment_controller.get_message_space(agent)

    def get_last_action(self, agent: str) -> Any:
        return self.environment_controller.get_last_action(agent)

    def get_ip_map(self) -> dict[str, Any]:
        return self.environment_controller.hostname_ip_map

    def get_cidr_map(self) -> dict[str, Any]:
        return self.environment_controller.subnet_cidr_map

    def get_rewards(self) -> dict[str, Any]:
        return self.environment_controller.reward

    def get_agent_ids(self) -> list[str]:
        return self.agents

    def get_attr(self, attribute: str) -> Any:
        return getattr(self, attribute, None)

    def render(self, mode: str = "human") -> None:
        """CybORG draws nothing either."""

    def close(self, **ignored: Any) -> None:
        """There is nothing to release."""
