"""Passing a submission's steps to the referee, whichever simulator plays them."""

from collections.abc import Callable, Mapping
from importlib import import_module
from operator import index
from typing import Any

from cage_audit.audit.cage4 import implants, reads
from cage_audit.audit.cage4.policy import AGENTS
from cage_audit.audit.cage4.rewards import RewardCheck
from cage_audit.audit.runner.answers import BadAnswerError, Spend, bad_index
from cage_audit.audit.runner.turns import SIMULATOR, Turns

_NO_CHOICE = -1


def describe(action: Any) -> str:
    """`Verb`, `Verb host` or `Verb from to`."""
    verb = type(action).__name__
    if hasattr(action, "hostname"):
        return f"{verb} {action.hostname}"
    if hasattr(action, "from_subnet"):
        return f"{verb} {action.from_subnet} {action.to_subnet}"
    return verb


class Proxy:
    def __init__(self, referee: Any, turns: Turns) -> None:
        self.referee, self._turns = referee, turns
        self.rewards, self.spend = RewardCheck(), Spend()
        self.is_over = self.is_overdrawn = False
        self._choices: dict[str, int] = {}

    def watch(self) -> None:
        """Call it once the audit's other patches are in place."""
        self._action = import_module("CybORG.Simulator.Actions").Action
        wrapper = import_module("CybORG.Agents.Wrappers").BlueFixedActionWrapper
        translator = "_as_objects" if hasattr(wrapper, "_as_objects") else "step"  # ours has one
        reads.around(wrapper, translator)(self._check_indices)
        self._namespaces = implants.Namespaces()

    def begin_episode(self) -> None:
        self.is_over = self.is_overdrawn = False
        self.rewards.begin()

    def reset(self, seed: int | None) -> Any:
        self._turns.step = 0
        return self._ask("reset", seed=seed)

    def step(self, actions: Mapping[str, Any]) -> Any:
        for agent, action in actions.items():
            if agent not in AGENTS:
                raise BadAnswerError(agent, f"sent an action for {agent!r:.80}, no blue agent")
            if not isinstance(action, self._action):
                raise BadAnswerError(agent, f"gave {action!r:.80}, which is no action")
        outcome = self._ask(
            "step",
            actions=[describe(actions[agent]) if agent in actions else "Sleep" for agent in AGENTS],
            choices=[self._choices.get(agent, _NO_CHOICE) for agent in AGENTS],
            spend=self.spend.take(),
        )
        if outcome["done"] or not self._turns.step:  # within a step, since a patch may be undone
            self._namespaces.check()
        self._choices = {}
        self._turns.step += 1
        self.is_over |= outcome["done"]  # even if the wrapper then resets itself
        self.is_overdrawn = outcome["overdrawn"]
        return outcome

    def _ask(self, name: str, **arguments: Any) -> Any:
        """The engine may have to compile, and that is not the submission's time."""
        asker = self._turns.who
        self._turns.give(SIMULATOR)
        answer = self.referee.call(name, **arguments)
        self._turns.give(asker)
        return answer

    def _check_indices(
        self, step: Callable[..., Any], wrapper: Any, actions: Any = None, *more: Any, **named: Any
    ) -> Any:
        """The wrappers turn an index into an action, and would not say whose was bad."""
        for agent, action in (actions or {}).items():
            if agent in AGENTS and not isinstance(action, self._action):
                count = len(wrapper._action_space[agent]["actions"])
                try:  # as a list does, CybORG takes a negative index from the end
                    self._choices[agent] = range(count)[index(action)]
                except (TypeError, IndexError):
                    raise bad_index(agent, action, count) from None
        return step(wrapper, actions, *more, **named)
