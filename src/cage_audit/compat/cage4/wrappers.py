"""`BaseWrapper` and `BlueFixedActionWrapper`. Their private names are CybORG's, for subclasses."""

from functools import cached_property
from sys import intern
from typing import Any

import numpy as np
from gymnasium import spaces

from cage_audit.compat.cage4 import actions as blue_actions
from cage_audit.compat.cage4.actions import (
    Action,
    ControlTraffic,
    Monitor,
    Sleep,
)
from cage_audit.compat.cage4.env import CybORG
from cage_audit.compat.cage4.episode import SILENCE
from cage_audit.compat.cage4.generator import EnterpriseScenarioGenerator
from cage_audit.compat.cage4.names import BLUE, MESSAGE_LENGTH, RED, ZONES
from cage_audit.compat.cage4.play import Play
from cage_audit.compat.guards import Extensible, Hooks
from cage_audit.compat.limits import stop

SUBNET_USER_FORMAT = "{subnet}_user_host_{host}"
SUBNET_SERVER_FORMAT = "{subnet}_server_host_{host}"
SUBNET_ROUTER_FORMAT = "{subnet}_router"
NUM_MESSAGES = len(BLUE) - 1
EMPTY_MESSAGE = np.zeros(MESSAGE_LENGTH, bool)
EMPTY_MESSAGE.flags.writeable = False

Step = tuple[dict[str, Any], dict[str, Any], dict[str, bool], dict[str, bool], dict[str, Any]]
_VERBS = "Analyse Monitor Remove Restore Sleep AllowTrafficZone BlockTrafficZone DeployDecoy"
_COMMANDS = [getattr(blue_actions, verb) for verb in _VERBS.split()]  # as CybORG sorts them
_AGENTS = list(BLUE)


class Kept(dict):
    """Spaces that have been handed out. A copy of the wrapper makes its own, as in CybORG."""

    def __reduce__(self) -> Any:
        return Kept, ()


class BaseWrapper(Extensible):
    def __init__(self, env: Any = None) -> None:
        self.env = env
        self.agents = [] if env is None else env.agents

    def step(self, agent: Any = None, action: Any = None, messages: Any = None) -> Any:
        result = self.env.step(agent, action)
        result.observation = self.observation_change(agent, result.observation)
        result.action_space = self.action_space_change(result.action_space)
        return result

    def reset(self, agent: Any = None, seed: Any = None) -> Any:
        result = self.env.reset(agent, seed)
        result.action_space = self.action_space_change(result.action_space)
        result.observation = self.observation_change(agent, result.observation)
        return result

    def observation_change(self, agent: str, observation: Any) -> Any:
        return observation

    def action_space_change(self, action_space: Any) -> Any:
        return action_space

    def get_observation(self, agent: str) -> Any:
        return self.observation_change(agent, self.env.get_observation(agent))

    def get_action_space(self, agent: str) -> Any:
        return self.action_space_change(self.env.get_action_space(agent))

    def get_last_action(self, agent: str) -> Any:
        return self.env.get_last_action(agent=agent)

    def get_message_space(self, agent: str) -> Any:
        return self.env.get_message_space(agent)

    def get_attr(self, attribute: str) -> Any:
        return (
            getattr(self, attribute) if hasattr(self, attribute) else self.env.get_attr(attribute)
        )

    def set_seed(self, seed: int) -> None:
        self.env.set_seed(seed)

    def render(self, mode: str) -> Any:
        return self.env.render(mode)

    @property
    def active_agents(self) -> list[str]:
        return self.env.active_agents

    @property
    def unwrapped(self) -> Any:
        return self.env.unwrapped


SIMULATOR_HOOKS = Hooks(CybORG, "parallel_step", "get_observation", "get_action_space")


class BlueFixedActionWrapper(BaseWrapper):
    def __init__(self, env: Any, pad_spaces: bool = False, *more: Any, **named: Any) -> None:
        super().__init__(env)
        self.agents = self.possible_agents = [agent for agent in env.agents if "blue" in agent]
        self._pad_spaces, self._max_act_space_size = pad_spaces, 0
        self._agent_metadata: dict[str, dict[str, list[str]]] = {}
        self._action_space: dict[str, dict[str, list[Any]]] = {}
        for agent in self.agents:
            self._create_hardcoded_metadata(agent)
            self._populate_action_space(agent)
        self._host_sanity_check()
        self._apply_padding()

    def reset(self, *arguments: Any, **named: Any) -> Any:
        infos = self._reset_and_renumber(arguments, named)
        return {agent: self.env.get_observation(agent) for agent in self.agents}, infos

    def _reset_and_renumber(self, arguments: Any, named: Any) -> dict[str, Any]:
        self.env.reset(*arguments, **named)
        self.agents = self.possible_agents
        for agent in self.agents:
            self._populate_action_space(agent)
        self._host_sanity_check()
        self._apply_padding()
        return self._mask_infos()

    def step(self, actions: Any = None, messages: Any = None, **named: Any) -> Any:  # type: ignore[override]
        if SIMULATOR_HOOKS.are_stock(self.env):  # then red and the users need no observations
            self._step_engine(actions, messages, **named)
            observe = self.env.get_observation
            return self._step_results({agent: observe(agent) for agent in BLUE})
        seen, parts, ends, _ = self.env.parallel_step(
            self._as_objects(actions), messages=self._as_bits(messages), **named
        )
        ended = {agent: is_done for agent, is_done in ends.items() if "blue" in agent}
        self.agents = [agent for agent in ended if not ended[agent]]
        rewards = {agent: sum(part.values()) for agent, part in parts.items() if "blue" in agent}
        seen = {agent: own for agent, own in seen.items() if "blue" in agent}
        return seen, rewards, ended, dict(ended), self._mask_infos()

    def _step_engine(
        self, actions: Any, messages: Any, skip_valid_action_check: bool = False
    ) -> Play:
        play = self.env.environment_controller.play
        bits = self._as_bits(messages) if messages or self.possible_agents != _AGENTS else None
        play.step(self._as_objects(actions), skip_valid_action_check)
        play.episode.skipped_reads = RED
        if bits is None:
            play.episode.messages = SILENCE
        else:
            play.send(bits)
        return play

    def _step_results(self, observations: dict[str, Any]) -> Step:
        play = self.env.environment_controller.play
        self.agents = [] if play.done else list(BLUE)
        ended = dict.fromkeys(BLUE, play.done)
        rewards = dict.fromkeys(BLUE, play.penalty + play.cost)
        return observations, rewards, ended, ended.copy(), self._mask_infos()

    def _as_objects(self, actions: Any) -> dict[str, Action]:
        tables = self._action_space
        return {
            agent: action if isinstance(action, Action) else tables[agent]["actions"][action]
            for agent, action in (actions or {}).items()
        }

    def _as_bits(self, messages: Any) -> dict[str, Any]:
        given = messages or {}
        return {a: given.get(a, EMPTY_MESSAGE).astype(bool) for a in self.possible_agents}

    def _mask_infos(self) -> dict[str, Any]:
        return {a: {"action_mask": self._action_space[a]["mask"]} for a in self.possible_agents}

    def _create_hardcoded_metadata(self, agent_name: str) -> None:
        if agent_name not in BLUE:
            stop(f"a blue wrapper around {agent_name}")
        most = (
            EnterpriseScenarioGenerator.MAX_USER_HOSTS,
            EnterpriseScenarioGenerator.MAX_SERVER_HOSTS,
        )
        self._agent_metadata[agent_name] = metadata_of(agent_name, *most)

    def _populate_action_space(self, agent_name: str) -> None:
        episode, own = (
            self.env.environment_controller.play.episode,
            self._agent_metadata[agent_name],
        )
        ranges = {
            name: f"{name} ({cidr})" for name, cidr in sorted(episode.network.subnets.items())
        }
        hosts = [host for host in own["hosts"] if "router" not in host]
        links = [(source, zone) for zone in own["subnets"] for source in ranges if source != zone]
        rows: list[tuple[Action, str, bool]] = []
        commands = _COMMANDS
        if not SIMULATOR_HOOKS.are_stock(self.env):
            commands = sorted(self.env.get_action_space(agent_name)["action"], key=str)
        for command in commands:
            verb = command.__name__
            if command is Sleep or command is Monitor:
                rows.append((Sleep() if command is Sleep else Monitor(0, agent_name), verb, True))
            elif issubclass(command, ControlTraffic):
                rows += (
                    (
                        command(0, agent_name, source, zone),
                        f"{verb} {ranges[zone]} <- {ranges[source]}",
                        True,
                    )
                    for source, zone in links
                )
            else:
                rows += (
                    (command(0, agent_name, host), f"{verb} {host}", True)
                    if episode.defenders.get(host) == agent_name
                    else (Sleep(), f"[Invalid] {verb} {host}", False)
                    for host in hosts
                )
        self._max_act_space_size = max(self._max_act_space_size, len(rows))
        columns = map(list, zip(*rows, strict=True))
        self._action_space[agent_name] = dict(
            zip(("actions", "labels", "mask"), columns, strict=True)
        )

    def _apply_padding(self) -> None:
        for agent in self.agents if self._pad_spaces else ():
            table = self._action_space[agent]
            missing = self._max_act_space_size - len(table["actions"])
            for column, filler in (
                ("actions", Sleep()),
                ("labels", "[Padding] Sleep"),
                ("mask", False),
            ):
                table[column] += [filler] * missing

    def _host_sanity_check(self) -> None:
        """CybORG's is switched off."""

    def get_action_space(self, agent: str) -> dict[str, list[Any]]:
        return self._action_space[agent]

    def hosts(self, agent_name: str) -> list[str]:
        return self._agent_metadata[agent_name]["hosts"]

    def subnets(self, agent_name: str) -> list[str]:
        return self._agent_metadata[agent_name]["subnets"]

    def actions(self, agent_name: str) -> list[Action]:
        return self._action_space[agent_name]["actions"]

    def action_labels(self, agent_name: str) -> list[str]:
        return self._action_space[agent_name]["labels"]

    def action_mask(self, agent_name: str) -> list[bool]:
        return self._action_space[agent_name]["mask"]

    @property
    def is_padded(self) -> bool:
        return self._pad_spaces

    @cached_property
    def _kept_spaces(self) -> Kept:
        return Kept()

    def action_space(self, agent_name: str) -> Any:
        kept = self._kept_spaces
        if agent_name not in kept:
            count = len(self._action_space[agent_name]["actions"])
            kept[agent_name] = spaces.Discrete(
                self._max_act_space_size if self._pad_spaces else count
            )
        return kept[agent_name]

    def action_spaces(self) -> dict[str, Any]:
        if "all" not in self._kept_spaces:
            self._kept_spaces["all"] = {agent: self.action_space(agent) for agent in self.agents}
        return self._kept_spaces["all"]


def metadata_of(agent: str, users: int, servers: int) -> dict[str, list[str]]:
    slots = [
        (SUBNET_ROUTER_FORMAT, 1),
        (SUBNET_USER_FORMAT, users),
        (SUBNET_SERVER_FORMAT, servers),
    ]
    hosts = (
        intern(form.format(subnet=zone, host=number))  # so that two lists compare at once
        for zone in ZONES[agent]
        for form, count in slots
        for number in range(count)
    )
    return {"hosts": sorted(hosts), "subnets": sorted(ZONES[agent])}
