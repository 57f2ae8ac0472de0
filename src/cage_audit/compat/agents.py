"""What the agents of both games are."""

from typing import Any


class BaseAgent:
    def get_action(self, observation: Any, action_space: Any) -> Any:
        raise NotImplementedError

    def train(self, results: Any) -> None:
        raise NotImplementedError

    def end_episode(self) -> None:
        raise NotImplementedError

    def set_initial_values(self, action_space: Any, observation: Any) -> None:
        raise NotImplementedError


class Untrained(BaseAgent):
    def train(self, results: Any = None) -> None:
        pass

    def end_episode(self) -> None:
        pass

    def set_initial_values(self, action_space: Any, observation: Any) -> None:
        pass
