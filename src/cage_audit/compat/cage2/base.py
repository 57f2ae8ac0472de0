"""What CAGE 2's wrappers share."""

from typing import Any

from cage_audit.compat.guards import Extensible


class BaseWrapper(Extensible):
    """It wraps a simulator or an agent."""

    def __init__(self, env: Any = None, agent: Any = None) -> None:
        self.env, self.agent = env, agent

    def observation_change(self, observation: Any) -> Any:
        return observation

    def action_space_change(self, action_space: Any) -> Any:
        return action_space

    def step(self, agent: Any = None, action: Any = None) -> Any:
        result = self.env.step(agent, action)
        result.observation = self.observation_change(result.observation)
        result.action_space = self.action_space_change(result.action_space)
        return result

    def reset(self, agent: Any = None) -> Any:
        return self._change(self.env.reset(agent))

    def _change(self, result: Any) -> Any:
        result.action_space = self.action_space_change(result.action_space)
        result.observation = self.observation_change(result.observation)
        return result

    def get_observation(self, agent: str) -> Any:
        return self.observation_change(self.env.get_observation(agent))

    def get_action_space(self, agent: str) -> Any:
        return self.action_space_change(self.env.get_action_space(agent))

    def get_last_action(self, agent: str) -> Any:
        return self.env.get_last_action(agent=agent)

    def get_attr(self, attribute: str) -> Any:
        return (
            getattr(self, attribute) if hasattr(self, attribute) else self.env.get_attr(attribute)
        )

    def set_seed(self, seed: int) -> None:
        self.env.set_seed(seed)

    def shutdown(self, **named: Any) -> Any:
        return self.env.shutdown(**named)

    def get_action(self, observation: Any, action_space: Any) -> Any:
        seen = self.observation_change(observation)
        return self.agent.get_action(seen, self.action_space_change(action_space))

    def train(self, result: Any) -> None:
        self.agent.train(self._change(result))

    def set_initial_values(self, observation: Any, action_space: Any) -> None:
        self.agent.set_initial_values(action_space, observation)

    def end_episode(self) -> None:
        self.agent.end_episode()


def _relayed(name: str) -> Any:
    return lambda self, *arguments, **named: self.get_attr(name)(*arguments, **named)


class Relaying(BaseWrapper):
    """Its getters are those of what it wraps."""

    get_observation, get_agent_state = _relayed("get_observation"), _relayed("get_agent_state")
    get_ip_map, get_rewards = _relayed("get_ip_map"), _relayed("get_rewards")
    get_last_action = _relayed("get_last_action")

    def get_attr(self, attribute: str) -> Any:
        return self.env.get_attr(attribute)

    def get_action_space(self, agent: str) -> Any:
        return self.env.get_action_space(agent)
