"""The wrappers that give vectors. The engine fills them, unless a program has changed a hook."""

from functools import cached_property
from itertools import combinations
from typing import Any, NoReturn

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from cage_audit.compat.cage4 import names
from cage_audit.compat.cage4.episode import SILENCE
from cage_audit.compat.cage4.generator import EnterpriseScenarioGenerator
from cage_audit.compat.cage4.names import BLUE, MESSAGE_LENGTH
from cage_audit.compat.cage4.play import Play
from cage_audit.compat.cage4.wrappers import (
    EMPTY_MESSAGE,
    NUM_MESSAGES,
    SIMULATOR_HOOKS,
    BlueFixedActionWrapper,
    metadata_of,
)
from cage_audit.compat.guards import Hooks
from cage_audit.compat.limits import stop

NUM_SUBNETS, NUM_HQ_SUBNETS = len(names.SUBNETS), len(names.HQ)
MAX_USER_HOSTS = EnterpriseScenarioGenerator.MAX_USER_HOSTS
MAX_SERVER_HOSTS = EnterpriseScenarioGenerator.MAX_SERVER_HOSTS
MAX_HOSTS = MAX_USER_HOSTS + MAX_SERVER_HOSTS

_ZONE = 3 * NUM_SUBNETS + 2 * (names.MAX_USERS + names.MAX_SERVERS)
_HEARD = NUM_MESSAGES * MESSAGE_LENGTH
_MESSAGES_AT = {agent: 1 + _ZONE * len(names.ZONES[agent]) for agent in BLUE}
_PLACES = {a: (BLUE.index(a), slice(start + _HEARD)) for a, start in _MESSAGES_AT.items()}
_METADATA = {agent: metadata_of(agent, names.MAX_USERS, names.MAX_SERVERS) for agent in BLUE}
_MISSIONS = {"Preplanning": None, "MissionA": names.RESTRICTED_A, "MissionB": names.RESTRICTED_B}
_STEP, _RESET = BlueFixedActionWrapper.step, BlueFixedActionWrapper.reset


class BlueFlatWrapper(BlueFixedActionWrapper):
    def __init__(self, env: Any, *arguments: Any, **named: Any) -> None:
        super().__init__(env, *arguments, **named)
        self._short_obs_space, self._long_obs_space = self._get_init_obs_spaces()

    def reset(self, *arguments: Any, **named: Any) -> Any:
        vars(self).pop("comms_policies", None)
        if self._is_all_stock(super().reset, _RESET):
            infos = self._reset_and_renumber(arguments, named)
            return self._engine_vectors(self.env.environment_controller.play), infos
        seen, infos = super().reset(*arguments, **named)
        return {agent: self.observation_change(agent, seen[agent]) for agent in self.agents}, infos

    def step(self, actions: Any = None, messages: Any = None, **named: Any) -> Any:  # type: ignore[override]
        if self._is_all_stock(super().step, _STEP):
            play = self._step_engine(actions, messages, **named)
            play.episode.skipped_reads += BLUE
            return self._step_results(self._engine_vectors(play))
        seen, *rest = super().step(actions=actions, messages=messages, **named)
        blue = sorted(agent for agent in seen if "blue" in agent)
        return {agent: self.observation_change(agent, seen[agent]) for agent in blue}, *rest

    def _is_all_stock(self, inherited: Any, ours: Any) -> bool:
        return (
            getattr(inherited, "__func__", None) is ours
            and _CHANGE_HOOK.are_stock(self)
            and SIMULATOR_HOOKS.are_stock(self.env)
            and self._reads_as_stock()
            and len(self.possible_agents) == len(BLUE)
        )

    def _reads_as_stock(self) -> bool:
        episode = self.env.environment_controller.play.episode
        return (
            _VECTOR_HOOKS.are_stock(self)
            and self._agent_metadata == _METADATA
            and not (episode.added_events or any(episode.waiting_events.values()))
        )

    def _engine_vectors(self, play: Play) -> dict[str, NDArray[np.int64]]:
        flat, sent = play.link.flat(), play.episode.messages
        if sent is not None and sent is not SILENCE:
            for row, (agent, start) in enumerate(_MESSAGES_AT.items()):
                heard = [message for sender, message in sent.items() if sender != agent]
                flat[row, start : start + _HEARD] = np.concatenate(heard)
        if self.is_padded and self._long_obs_space.shape[0] == flat.shape[1]:
            return dict(zip(BLUE, flat, strict=True))
        vectors = {agent: flat[place] for agent, place in _PLACES.items()}
        return (
            {a: self._padded_to_long(v) for a, v in vectors.items()} if self.is_padded else vectors
        )

    def _padded_to_long(self, vector: NDArray[Any]) -> NDArray[Any]:
        return np.pad(vector, (0, self._long_obs_space.shape[0] - len(vector)))

    def observation_change(self, agent_name: str, observation: Any) -> NDArray[Any]:
        if agent_name in BLUE and self._reads_as_stock():
            flat = self.env.environment_controller.play.link.flat()
            head = flat[BLUE.index(agent_name), : _MESSAGES_AT[agent_name]]
        else:
            head = np.array(self._through_hooks(agent_name), np.int64)
        heard = observation.get("message", [EMPTY_MESSAGE] * NUM_MESSAGES)
        assert len(heard) == NUM_MESSAGES and sum(map(len, heard)) == _HEARD
        vector = np.concatenate([head, *heard])
        return self._padded_to_long(vector) if self.is_padded else vector

    def _through_hooks(self, agent: str) -> list[int]:
        state = self.env.environment_controller.state
        subnets, policy = sorted(names.SUBNETS), self.comms_policies[state.mission_phase]
        bits = [state.mission_phase]
        for zone in self.subnets(agent):
            hosts = [host for host in self.hosts(agent) if zone in host and "router" not in host]
            bits += (subnet == zone for subnet in subnets)
            bits += (subnet in state.blocks.get(zone, ()) for subnet in subnets)
            bits += (not policy.has_edge(zone, subnet) for subnet in subnets)
            for events_on in self._get_procesess, self._get_connections:
                bits += (host in state.hosts and len(events_on(state, host)) > 0 for host in hosts)
        return bits

    def _get_procesess(self, state: Any, hostname: str) -> list[Any]:
        events = state.hosts[hostname].events
        return events.old_process_creation + events.process_creation

    def _get_connections(self, state: Any, hostname: str) -> list[Any]:
        events = state.hosts[hostname].events
        return events.old_network_connections + events.network_connections

    @cached_property
    def comms_policies(self) -> dict[int, Any]:
        return self._build_comms_policy()

    @cached_property
    def policy(self) -> Any:
        return _Policies(self)

    def _build_comms_policy(self) -> dict[int, Any]:
        return dict(enumerate(map(self._build_comms_policy_network, _MISSIONS)))

    def _build_comms_policy_network(self, mission: str) -> Any:
        import networkx

        outer = [names.CONTRACTOR, names.RESTRICTED_A, names.RESTRICTED_B]
        graph = networkx.Graph(
            combinations([names.INTERNET, *names.HQ[1:], names.HQ[0], *outer], 2)
        )
        graph.add_edge(names.RESTRICTED_A, names.OPERATIONAL_A)
        graph.add_edge(names.RESTRICTED_B, names.OPERATIONAL_B)
        if zone := _MISSIONS.get(mission):
            graph.remove_edges_from(
                [(zone, other) for other in graph[zone] if other not in names.HQ]
            )
        return graph

    def _get_init_obs_spaces(self) -> tuple[Any, Any]:
        short, long = (
            spaces.MultiDiscrete(
                [len(_MISSIONS)] + [2] * (zones * (3 * NUM_SUBNETS + 2 * MAX_HOSTS) + _HEARD)
            )
            for zones in (1, NUM_HQ_SUBNETS)
        )
        self._observation_space = {
            agent: long if self.is_padded or agent == BLUE[-1] else short for agent in self.agents
        }
        return short, long

    def observation_space(self, agent_name: str) -> Any:
        return self._observation_space[agent_name]

    def observation_spaces(self) -> dict[str, Any]:
        return {agent: self.observation_space(agent) for agent in self.possible_agents}


class _Policies(dict):
    """Each agent's graph of the policy in force, which is built only if it is asked for."""

    def __init__(self, wrapper: BlueFlatWrapper) -> None:
        self._wrapper = wrapper

    def __missing__(self, agent: str) -> Any:
        return self._wrapper.comms_policies[
            self._wrapper.env.environment_controller.state.mission_phase
        ]

    def _list(self, *arguments: Any) -> NoReturn:
        stop("a listing of the wrapper's policy. Ask it for one agent's")

    __contains__ = __iter__ = __len__ = __repr__ = get = items = keys = values = _list

    def __reduce__(self) -> Any:
        return _Policies, (self._wrapper,)


_CHANGE_HOOK = Hooks(BlueFlatWrapper, "observation_change")
_VECTOR_HOOKS = Hooks(
    BlueFlatWrapper,
    *("hosts", "subnets", "_get_procesess", "_get_connections"),
    *("comms_policies", "_build_comms_policy", "_build_comms_policy_network"),
)


class BlueEnterpriseWrapper(BlueFlatWrapper):
    def step(self, actions: Any = None, messages: Any = None) -> Any:  # type: ignore[override]
        if actions and "actions" in actions:
            actions, messages = actions["actions"], actions.get("messages", messages)
        return super().step(actions or {}, messages=messages)

    def reset(self, agent: Any = None, seed: Any = None, *more: Any, **named: Any) -> Any:
        return super().reset(agent=agent, seed=seed)

    @property
    def long_observation_space(self) -> Any:
        return self._long_obs_space

    @property
    def short_observation_space(self) -> Any:
        return self._short_obs_space
