"""A CAGE 2 program in its runner: a policy, or an agent as the challenge's evaluator calls it."""

from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.audit.cage2.policy import View
from cage_audit.audit.runner import host
from cage_audit.audit.runner.answers import BadAnswerError
from cage_audit.audit.runner.policy_adapter import Policy, index_of, policy_in
from cage_audit.audit.runner.turns import LOADING
from cage_audit.compat import importer
from cage_audit.compat.limits import NeedsCyborg


class _Agent(Policy):
    """`act` is the agent. Its action space is a count, as `ChallengeWrapper` gives it."""

    def decide(self, observations: NDArray[np.int8], step: int, **_: Any) -> tuple[Any, Any, Any]:
        agent: Any = self._act
        (seat,) = self._seating.seats
        self._turns.give(seat.name)
        action = agent.get_action(observations[0, 0].astype(np.int64), len(seat.labels))
        if (spend := getattr(agent, "last_spend", None)) is not None:
            self._spend.add(seat.name, spend)
            agent.last_spend = None
        if isinstance(action, np.ndarray) and action.size == 1:  # as a model's `predict` gives
            action = action.item()
        return [[index_of(seat, action)]], [[0]], self._spend.take()

    def end(self) -> None:
        self._turns.give(self._seating.seats[0].name)
        getattr(self._act, "end_episode", lambda: None)()


class Host(host.Host):
    view = View

    def prepare(self, referee: Any, checkout: str | None, has_engine: bool) -> None:
        importer.install("cage2", [])  # for the classes that an agent is built on

    def needs_cyborg(self, error: BaseException, where: object) -> str | None:
        return f"{NeedsCyborg.first.what} ({where})" if NeedsCyborg.first else None

    def adopt(self, module: ModuleType) -> object:
        if hasattr(module, "Submission"):
            raise BadAnswerError(LOADING, "is in CAGE 4's format. Leave out --game cage2")
        self.policy = policy_in(module, self.seating, self.turns) or _Agent(
            _agent_in(module), self.seating, self.turns
        )
        return module


def _agent_in(module: ModuleType) -> Any:
    names = vars(module)
    if hasattr(names.get("agent"), "get_action") and not isinstance(names["agent"], type):
        return names["agent"]
    able = [v for v in names.values() if isinstance(v, type) and hasattr(v, "get_action")]
    own = {kind for kind in able if kind.__module__ == module.__name__}
    last = [kind for kind in own if own.isdisjoint(kind.__subclasses__())]
    chosen = [names["Agent"]] if names.get("Agent") in able and not own else last
    if len(chosen) > 1:
        listed = ", ".join(sorted(kind.__name__ for kind in chosen))
        raise BadAnswerError(LOADING, f"has the agents {listed}. Choose one with `agent = ...`")
    if not chosen:
        raise BadAnswerError(
            LOADING,
            "defines neither act(agent, observation, info), act_batch(agent, observations, info), "
            "a class with get_action(observation, action_space), nor an `agent` of such a class",
        )
    return chosen[0]()
