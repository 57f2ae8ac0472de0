"""`environment_controller`: CybORG's names for what `Play` and its episode hold."""

from typing import Any

from cage_audit.compat.cage4.actions import Action, Sleep
from cage_audit.compat.cage4.episode import Episode
from cage_audit.compat.cage4.link import Link
from cage_audit.compat.cage4.names import BLUE, RED
from cage_audit.compat.cage4.observation import Observation
from cage_audit.compat.cage4.play import Play
from cage_audit.compat.guards import Absent, ReadOnly, ReadOnlyDict, ReadOnlyList


class AgentInterface(ReadOnly):
    _play: Play
    agent_name: str
    internal_only = False

    agent = property(lambda self: self._play.teams.show(self.agent_name))
    action_space = property(lambda self: self._play.episode.space(self.agent_name))
    actions = property(lambda self: ReadOnlyList(self.action_space.actions))

    @property
    def allowed_subnets(self) -> list[Any]:
        return ReadOnlyList(self._play.episode.allowed_subnets(self.agent_name))

    @property
    def active(self) -> bool:
        name = self.agent_name
        return name not in RED or self._play.episode.read("red_holders")[name]

    @property
    def last_action(self) -> Any:
        """What its own agent last chose."""
        episode, name = self._play.episode, self.agent_name
        if not episode.step_count:
            return None
        if name in episode.due:
            return self._play.teams.choices.get(
                name, Absent(f"AgentInterface.last_action of {name}")
            )
        if name in episode.users:
            return episode.last_action(name)
        task, wait = episode.read("red_task", name)
        return task if wait == task.duration - 1 else Sleep()


class SimulationController(ReadOnly):
    play: Play

    def __init__(self, generator: Any, agents: Any, seed: Any, link: Link) -> None:
        play = vars(self)["play"] = Play(self, generator, agents, seed, link)
        play.reset()

    state = property(lambda self: self.play.state)
    step_count = property(lambda self: self.play.episode.step_count)
    done = property(lambda self: self.play.done)
    np_random = property(lambda self: self.play.random)
    scenario_generator = property(lambda self: self.play.generator)
    message_length = property(lambda self: self.play.generator.MESSAGE_LENGTH)
    max_bandwidth = property(lambda self: self.play.generator.MAX_BANDWIDTH)
    init_state = property(lambda self: self.play.episode.init_state)
    hostname_ip_map = property(lambda self: self.state.hostname_ip_map)
    subnet_cidr_map = property(lambda self: self.state.subnet_name_to_cidr)
    team = team_assignments = property(lambda self: self.state.scenario.team_agents)
    observation = property(
        lambda self: self._by_agent(lambda a: Absent(f"the ObservationSet of {a}"))
    )

    def _by_agent(self, row: Any) -> dict[str, Any]:
        return ReadOnlyDict({agent: row(agent) for agent in self.play.episode.agents})

    @property
    def action(self) -> dict[str, list[Action]]:
        episode = self.play.episode
        return (
            self._by_agent(lambda agent: ReadOnlyList([episode.last_action(agent)]))
            if self.step_count
            else {}
        )

    @property
    def actions_in_progress(self) -> dict[str, Any]:
        return self._by_agent(self.play.episode.show_progress) if self.step_count else {}

    @property
    def agent_interfaces(self) -> dict[str, AgentInterface]:
        episode, own = self.play.episode, vars(self)
        if own.get("_interfaces_of") is not episode:
            listed = self._by_agent(lambda name: AgentInterface(_play=self.play, agent_name=name))
            own.update(_interfaces_of=episode, _interfaces=listed)
        return own["_interfaces"]

    @property
    def INFO_DICT(self) -> dict[str, Any]:  # noqa: N802
        return self.play.episode.questions

    @property
    def team_reward_calculators(self) -> dict[str, Any]:
        empty = ReadOnlyDict({"None": Absent("EmptyRewardCalculator")})
        blue = ReadOnlyDict({"BlueRewardMachine": self.play.reward_machine})
        return ReadOnlyDict({"Blue": blue, "Red": empty, "Green": empty})

    @property
    def reward(self) -> dict[str, dict[str, Any]]:
        return self.play.rewards()

    def get_reward(self, agent: str) -> dict[str, Any]:
        _check_name(self.play.episode, agent)
        return self.reward[agent.partition("_")[0].title()]

    def reset(self, np_random: Any = None) -> None:
        if np_random is not None:
            self.play.reseed(np_random)
        self.play.reset()

    def set_np_random(self, np_random: Any) -> None:
        self.play.reseed(np_random)

    def step(self, actions: Any = None, skip_valid_action_check: bool = False) -> None:
        self.play.step(actions or {}, skip_valid_action_check)

    def send_messages(self, messages: Any = None) -> None:
        self.play.send(messages)

    def start(self, steps: int, log_file: None = None, verbose: bool = False) -> bool:
        for step in range(steps):
            self.step()
            if verbose:
                print(step + 1)
            if step == 500:
                print(step)
            if self.done:
                print(f"Red Wins at step {step}")
                return True
        return False

    def determine_done(self) -> bool:
        return self.play.is_done()

    def get_true_state(self, info: dict[str, Any]) -> Observation:
        return self.state.get_true_state(info)

    def get_agent_state(self, agent_name: str) -> Observation:
        return self.get_true_state(self.INFO_DICT[agent_name])

    def get_last_observation(self, agent: str) -> Observation:
        episode = self.play.episode
        return episode.observe(agent) if agent in episode.agents else Observation()

    def get_last_action(self, agent: str) -> list[Action] | None:
        episode = self.play.episode
        has_acted = episode.step_count and agent in episode.agents
        return [episode.last_action(agent)] if has_acted else None

    def get_action_space(self, agent: str) -> dict[str, Any]:
        _check_name(self.play.episode, agent)
        return self.play.episode.space(agent).get_action_space()

    def get_observation_space(self, agent: str) -> Any:
        raise NotImplementedError

    def get_message_space(self, agent: str) -> Any:
        from gymnasium.spaces import MultiBinary

        space = MultiBinary(self.message_length)
        space._np_random = self.np_random
        return space

    def get_active_agents(self) -> list[str]:
        return self.play.episode.active_agents()

    def is_active(self, agent_name: str) -> bool:
        return agent_name in BLUE or agent_name in self.get_active_agents()

    def has_active_non_parent_sessions(self, agent_name: str) -> bool:
        return any(one.parent is not None for one in self.state.sessions[agent_name].values())

    def get_impact_restore_count(self) -> dict[str, dict[str, int]]:
        return {
            name: {"impact_count": host.impact_count, "restore_count": host.restore_count}
            for name, host in self.state.hosts.items()
        }


def _check_name(episode: Episode, agent: str) -> None:
    if agent not in episode.agents:
        raise ValueError(f"Agent {agent} not in agent list {list(episode.agents)}")
