"""Our CybORG under a submission. The referee's engine plays, in this process or in another."""

import pickle
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from cage_audit.audit.cage4.proxy import Proxy
from cage_audit.audit.runner import locations
from cage_audit.compat import importer
from cage_audit.compat.cage4.actions import (
    BLUE_ACTIONS,
    Action,
    ControlTraffic,
    InvalidAction,
    Restore,
    Sleep,
)
from cage_audit.compat.cage4.agents import (
    EnterpriseGreenAgent,
    SleepAgent,
)
from cage_audit.compat.cage4.env import CybORG
from cage_audit.compat.cage4.generator import EnterpriseScenarioGenerator
from cage_audit.compat.cage4.link import Outcome
from cage_audit.compat.cage4.names import BLUE, is_real_link
from cage_audit.compat.cage4.red_agents import FiniteStateRedAgent
from cage_audit.compat.limits import stop


class Refereed:
    """The backend. Only a fork within the submission's own folder is loaded on top."""

    about = None

    def __init__(self, proxy: Proxy, has_engine: bool) -> None:
        self._proxy, self._has_engine = proxy, has_engine
        importer.install("cage4", locations.roots[:1])

    def environment(self, view: dict[str, Any], blind: bool) -> CybORG:
        """The referee does the blinding."""
        users = SleepAgent if view["users_sleep"] else EnterpriseGreenAgent
        generator = EnterpriseScenarioGenerator(
            SleepAgent, FiniteStateRedAgent, users, view["steps"]
        )
        vars(generator)["_generate_mission_phases"] = lambda _: tuple(view["phases"])
        link = _Link(self._proxy, self._has_engine, view)
        self._simulator = CybORG(generator, _link=link)
        return self._simulator

    def sleep(self) -> None:
        self._simulator.environment_controller.step()


class _Link:
    is_refereed = True

    def __init__(self, proxy: Proxy, has_engine: bool, view: dict[str, Any]) -> None:
        self._proxy, self._has_engine, self._view = proxy, has_engine, view
        self._settings: dict[str, Any] = {}
        self._has_reset = False

    def __reduce__(self) -> NoReturn:
        stop("a copy of the simulator that is being audited")

    def _keep(self, name: str, setting: Any) -> None:
        if self._settings.setdefault(name, setting) != setting:
            stop(f"changing the {name} in an audit")

    def begin(self, scenario: dict[str, Any], generator: Any, is_first: bool) -> None:
        self._keep("scenario", scenario)
        if not is_first:
            seed = generator and generator.bit_generator._seed_seq.entropy
            self._view, self._has_reset = self._proxy.reset(seed), True

    def retune(self, tactics: Any, rates: dict[str, float]) -> None:
        self._keep("other teams", (tactics, rates))

    def step(self, blue: Sequence[Action], red: Mapping[str, Action]) -> Outcome:
        if red:
            stop("playing red in an audit")
        if not self._has_reset:
            stop("a step before the first reset, in an audit")
        sent = {agent: _as_sent(agent, action) for agent, action in zip(BLUE, blue, strict=True)}
        self._view = view = self._proxy.step(sent)
        refused = view["refused"]
        # The referee's reward has the charge for Restores in it, and the classes add that again.
        charged = (
            a for n, a in enumerate(sent.values()) if n not in refused and type(a) is Restore
        )
        return Outcome(view["reward"] + sum(1 for _ in charged), refused, view["waits"])

    def report(self, reward: float) -> None:
        self._proxy.rewards.simulator_gave(reward, self._view["reward"])

    def flat(self) -> NDArray[np.int64]:
        return self._view["observations"].astype(np.int64)

    def read(self, question: str, *arguments: Any) -> Any:
        ask = self._proxy.referee.call
        if self._has_engine:
            return ask("read", question=question, arguments=arguments)
        answer = pickle.loads(ask("read_pickled", question=question, arguments=arguments))
        if isinstance(answer, Exception):
            raise answer
        return answer

    def frozen(self) -> "_Past":
        return _Past()

    def take_stream(self, generator: Any) -> NoReturn:
        stop("a generator of the program's own, or set_seed in mid-episode, in an audit")

    give_stream = split_stream = let_users_choose = take_stream


class _Past:
    def read(self, *question: Any) -> NoReturn:
        stop("the state of an earlier episode, in an audit")


def _as_sent(agent: str, played: Any) -> Action:
    """The referee is told only an action's verb and target, and judges it by those."""
    action: Any = played.action if type(played) is InvalidAction else played
    if type(action) not in BLUE_ACTIONS:
        stop(f"an action of its own making, {action}, in an audit")
    if type(action) is not Sleep and (action.session, action.agent) != (0, agent):
        stop(f"{action} through another session than {agent}'s first, in an audit")
    if isinstance(action, ControlTraffic) and not is_real_link(action):
        stop(f"{action} on an unknown subnet, in an audit")
    if action.duration != action._duration:
        stop(f"{action} with another duration, in an audit")
    return action
