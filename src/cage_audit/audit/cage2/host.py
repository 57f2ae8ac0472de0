"""A CAGE 2 program in its runner: a policy, or an agent and perhaps a wrapper of its own."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.audit.cage2 import evaluator
from cage_audit.audit.cage2.policy import View
from cage_audit.audit.cage2.refereed import Link, audited_simulator, spare_true_table
from cage_audit.audit.runner import findings, host, locations
from cage_audit.audit.runner.answers import BadAnswerError, Spend, bad_index
from cage_audit.audit.runner.loading import EVALUATOR
from cage_audit.audit.runner.policy_adapter import Policy, index_of, policy_in
from cage_audit.audit.runner.turns import LOADING, WRAPPER
from cage_audit.compat import importer
from cage_audit.compat.limits import NeedsCyborg


class _Agent(Policy):
    """`act` is the agent. Its action space is a count, as `ChallengeWrapper` gives it."""

    def decide(self, observations: NDArray[np.int8], step: int, **_: Any) -> tuple[Any, Any, Any]:
        agent: Any = self._act
        (seat,) = self._seating.seats
        self._turns.give(seat.name)
        action = agent.get_action(observations[0, 0].astype(np.int64), len(seat.labels))
        _note_spend(agent, self._spend)
        if isinstance(action, np.ndarray) and action.size == 1:  # as a model's `predict` gives
            action = action.item()
        return [[index_of(seat, action)]], [[0]], self._spend.take()

    def end(self) -> None:
        self._turns.give(self._seating.seats[0].name)
        getattr(self._act, "end_episode", lambda: None)()


class Host(host.Host):
    view = View
    _folder: Path | None = None  # of an evaluator, which finds its models from there

    def prepare(self, referee: Any, checkout: str | None, has_engine: bool) -> None:
        """Only a fork that holds the program, or that its folder holds, is loaded on top."""
        super().prepare(referee, checkout, has_engine)
        root = locations.roots[0]
        around = [each.parent for each in root.parents if each.name == "CybORG"]
        importer.install("cage2", [root, *around])
        self._link = Link(referee, self.turns, self.layout["actions"][0], has_engine)
        self._folder = root if self._entry == EVALUATOR else None
        spare_true_table()

    @contextmanager
    def _at_home(self) -> Iterator[None]:
        """The referee may share this process, and has paths of its own."""
        before = Path.cwd()
        os.chdir(self._folder or before)
        try:
            yield
        finally:
            os.chdir(before)

    def needs_cyborg(self, error: BaseException, where: object) -> str | None:
        return f"{NeedsCyborg.first.what} ({where})" if NeedsCyborg.first else None

    def load(self, seed: int) -> object:
        with self._at_home():
            return super().load(seed)

    def adopt(self, module: ModuleType) -> object:
        NeedsCyborg.raise_if_swallowed()
        if hasattr(module, "Submission"):
            raise BadAnswerError(LOADING, "is in CAGE 4's format. Leave out --game cage2")
        self.policy = policy_in(module, self.seating, self.turns)
        if self.policy:
            return module
        self._agent = evaluator.agent_of(module) or _agent_in(module)
        self._wrap: Any = getattr(module, "wrap", None)
        if not callable(self._wrap):
            self.policy = _Agent(self._agent, self.seating, self.turns)
            return module
        return evaluator.credits_of(module, self._agent)

    def on_digests(self, names: list[str]) -> dict[str, str]:
        with self._at_home():
            return super().on_digests(names)

    def on_has_wrapper(self) -> bool:
        return self.policy is None

    def on_play(self, is_new: bool, steps: int) -> dict[str, Any]:
        """One episode, as the challenge's evaluator plays it. `is_new` is for a new simulator."""
        link, agent, claimed = self._link, self._agent, 0.0
        link.begin()
        with self._at_home():
            self.turns.give(WRAPPER)
            if is_new:
                self._env = self._wrap(audited_simulator(link))
            seen = self._env.reset()
            if is_new:
                self._space = self._env.get_action_space("Blue")
            for _ in range(steps):
                self.turns.give("Blue")
                action = agent.get_action(seen, self._space)
                _note_spend(agent, link.spend)
                self.turns.give(WRAPPER)
                seen, reward, *_ = self._step(action)
                claimed += float(reward)
                if link.is_over:
                    break
            self.turns.give("Blue")
            getattr(agent, "end_episode", lambda: None)()
        NeedsCyborg.raise_if_swallowed()
        if not (link.is_over and math.isclose(claimed, link.total, rel_tol=1e-6, abs_tol=1e-6)):
            findings.reads.note(findings.REWARD, link.caller)
        return self.on_conduct() | {"claimed": claimed if math.isfinite(claimed) else None}

    def _step(self, action: Any) -> Any:
        """The stock wrappers would not say what a bad number should have been."""
        is_numbered = isinstance(self._space, int) and isinstance(action, Integral)
        if is_numbered and not -self._space <= int(action) < self._space:
            raise bad_index("Blue", action, self._space)
        return self._env.step(action)


def _note_spend(agent: Any, spend: Spend) -> None:
    if (amounts := getattr(agent, "last_spend", None)) is not None:
        spend.add("Blue", amounts)
        agent.last_spend = None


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
