"""A CAGE 4 program in its runner. A submission is turned by the challenge's evaluator's loop."""

import math
from importlib import import_module
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from cage_audit.audit.cage4 import hidden, reads
from cage_audit.audit.cage4.original import Original
from cage_audit.audit.cage4.policy import AGENTS, View
from cage_audit.audit.cage4.proxy import Proxy
from cage_audit.audit.runner import host, loading, locations
from cage_audit.audit.runner.answers import BadAnswerError
from cage_audit.audit.runner.findings import simulating
from cage_audit.audit.runner.policy_adapter import Batched, Policy
from cage_audit.audit.runner.turns import LOADING, WRAPPER
from cage_audit.compat.guards import Absent, unguarded
from cage_audit.compat.limits import NeedsCyborg


class Host(host.Host):
    view = View
    shapes = f"a class Submission, {host.Host.shapes}"

    def __getattr__(self, name: str) -> Any:
        """The backend answers the referee's other calls."""
        if not name.startswith("on_"):
            raise AttributeError(name)
        return getattr(self._backend, name)

    def prepare(self, referee: Any, checkout: str | None, has_engine: bool) -> None:
        super().prepare(referee, checkout, has_engine)
        file = locations.roots[0] / f"{loading.EVALUATOR}.py"
        if self._entry == loading.EVALUATOR and b"B_lineAgent" in file.read_bytes():
            raise BadAnswerError(LOADING, "is in CAGE 2's format. Add --game cage2")
        self._proxy, self._has_engine = Proxy(referee, self.turns), has_engine
        if checkout:
            self._backend: Any = Original(self._proxy, checkout)
            reads.watch_cyborg()
        else:
            from cage_audit.audit.cage4.refereed import Refereed
            from cage_audit.compat.cage4.wrappers import SIMULATOR_HOOKS  # it needs gymnasium

            self._backend = Refereed(self._proxy, has_engine)
            with unguarded():
                reads.watch_cyborg()
            SIMULATOR_HOOKS.accept()
        self.cyborg = self._backend.about
        self._proxy.watch()

    def adopt(self, module: ModuleType) -> object:
        NeedsCyborg.raise_if_swallowed()
        self._sources = loading.own_sources()
        if hasattr(module, "Submission"):
            self._submission = _checked(module.Submission)
            return self._submission
        super().adopt(module)
        assert self.policy
        if self.cyborg:
            self.policy.episodes_at_once = 1
        self.policy.raw_observation = self._raw_observation
        return module

    def _raw_observation(self, agent: str) -> dict[str, Any]:
        return hidden.watched_observation(self.referee.call("raw_observation", agent=agent))

    def needs_cyborg(self, error: BaseException, where: object) -> str | None:
        if first := NeedsCyborg.first:
            line = locations.blamed(first.lines)
            return f"{first.what} ({line})" if line else first.what
        return f"more of it ({where})" if f"'{Absent.__name__}'" in str(error) else None

    def on_needs_wrappers(self, has_team: bool) -> bool:
        """Whether it plays through CybORG's wrappers, and not in the referee's own loop."""
        if self.policy is None or self.cyborg:
            return True
        needs_loop = has_team or self.policy.features is not None
        return not (needs_loop or self._has_engine or isinstance(self.policy, Batched))

    def on_wrap(self, view: Any, blind: bool, steps: int) -> None:
        """Let it wrap a simulator that has just been built."""
        self._steps = steps
        if self.policy:
            self._submission = _as_submission(self.policy, self._proxy, steps)
        self.turns.give(WRAPPER)
        reads.audited[:] = [self._backend.environment(view, blind)]
        self._env = self._submission.wrap(*reads.audited)

    def simulators_generators(self) -> list[object]:
        with simulating():
            return [reads.audited[0].np_random.bit_generator] if self.cyborg else []

    def on_withhold(self, kinds: list[str]) -> None:
        hidden.withheld = set(kinds)

    def on_play(self) -> dict[str, Any] | None:
        """None if it fails for want of what is withheld."""
        try:
            return self._play()
        except Exception:
            if not hidden.withheld:
                raise
            self.on_conduct()
            return None

    def _play(self) -> dict[str, Any]:
        proxy, env = self._proxy, self._env
        self.turns.give(WRAPPER)
        observations, _ = env.reset()
        if (named := self._submission.AGENTS) and named.keys().isdisjoint(env.agents):
            raise BadAnswerError(
                LOADING,
                f"needs AGENTS with the names that its wrapper uses: {', '.join(env.agents):.200}",
            )
        proxy.begin_episode()
        for _ in range(self._steps):
            actions = self._decide(observations)
            self.turns.give(WRAPPER)
            observations, rewards, terminated, truncated, _ = env.step(actions)
            proxy.rewards.wrapper_gave(rewards)
            if proxy.is_overdrawn or all(terminated.get(a) or truncated.get(a) for a in env.agents):
                break
        was_stopped = proxy.is_overdrawn
        while not proxy.is_over:  # the attack goes on
            self._backend.sleep()
        NeedsCyborg.raise_if_swallowed()
        proxy.rewards.end(self._sources, was_stopped)
        claimed = proxy.rewards.claimed
        return self.on_conduct() | {"claimed": claimed if math.isfinite(claimed) else None}

    def _decide(self, observations: Any) -> dict[str, Any]:
        actions, env = {}, self._env
        for name, agent in self._submission.AGENTS.items():
            if name in env.agents:
                self.turns.give(name)
                actions[name] = agent.get_action(observations[name], env.action_space(name))
                if (spend := getattr(agent, "last_spend", None)) is not None:
                    self._proxy.spend.add(name, spend)
                    agent.last_spend = None
        return actions


def _checked(submission: Any) -> Any:
    agents = getattr(submission, "AGENTS", None)
    if not (isinstance(agents, dict) and agents and all(isinstance(key, str) for key in agents)):
        raise BadAnswerError(LOADING, f"needs AGENTS, a dict by name, such as {AGENTS[0]}")
    if not callable(getattr(submission, "wrap", None)):
        raise BadAnswerError(LOADING, "needs a function wrap(env) in its class Submission")
    return submission


def _as_submission(policy: Policy, proxy: Proxy, steps: int) -> Any:
    """It has no agents, since its wrapper asks the policy for the whole team."""
    flat: Any = import_module("CybORG.Agents.Wrappers").BlueFlatWrapper

    class Wrapper(flat):
        def reset(self) -> Any:
            self._seen, infos = super().reset()
            self._step, policy.raw_observation = 0, self._raw_observation
            policy.start(np.array([[infos[a]["action_mask"] for a in AGENTS]], np.int8), steps)
            return self._seen, infos

        def _raw_observation(self, agent: str) -> Any:
            """Asked from this file, what the simulator reads on the way is not the policy's."""
            return self.env.get_observation(agent)

        def step(self, _: Any) -> Any:
            seen = np.array([[self._seen[agent] for agent in AGENTS]])
            (choices,), (messages,), spend = policy.decide(seen, self._step)
            proxy.spend.add(WRAPPER, spend)
            bits = np.unpackbits(np.array(messages, np.uint8)).reshape(len(AGENTS), -1)
            self._seen, *rest = super().step(
                dict(zip(AGENTS, choices, strict=True)),
                messages=dict(zip(AGENTS, bits, strict=True)),
            )
            self._step += 1
            return self._seen, *rest

    return SimpleNamespace(AGENTS={}, wrap=lambda env: Wrapper(env, pad_spaces=True))
