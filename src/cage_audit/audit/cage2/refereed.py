"""The simulator that an entry wraps. It holds only what blue may know, and asks for the rest."""

import json
import pickle
from collections.abc import Callable, Iterator, Sequence, Set
from importlib import import_module
from typing import Any, NoReturn

from cage_audit.audit.runner import findings, locations
from cage_audit.audit.runner.answers import BadAnswerError, Spend
from cage_audit.audit.runner.turns import SIMULATOR, Turns
from cage_audit.compat.cage2.actions import Action, Sleep
from cage_audit.compat.cage2.env import CybORG
from cage_audit.compat.cage2.tables import TrueTableWrapper
from cage_audit.compat.cage2.true_state import Observation, holding
from cage_audit.compat.guards import Absent, ReadOnly, ReadOnlyDict
from cage_audit.compat.limits import stop
from cage_audit.compat.results import Results

_OPEN = ("scenario", "INFO_DICT", "done")  # they are the same in every episode
_HIDDEN = ("state", "init_state", "action", "observation", "reward")
_LIVE = ("scenario", "state")  # objects, which another Python could not follow


class Link:
    """To the referee, and what the host must know of an episode."""

    def __init__(self, referee: Any, turns: Turns, labels: Sequence[str], is_near: bool) -> None:
        self._referee, self._turns, self._is_near = referee, turns, is_near
        self._numbers = {label: number for number, label in enumerate(labels)}
        self.spend = Spend()
        self.caller: locations.Place | None = None  # the entry's line that takes a step
        self.begin()

    def begin(self) -> None:
        self.total, self.is_over, self._turns.step = 0.0, False, 0

    def _ask(self, question: str, **arguments: Any) -> Any:
        """The engine may have to compile, and that is not the entry's time."""
        asker = self._turns.who
        self._turns.give(SIMULATOR)
        answer = pickle.loads(self._referee.call(question, **arguments))
        self._turns.give(asker)
        return answer

    def reset(self) -> Any:
        return self._ask("reset")

    def step(self, action: Action) -> Any:
        number = self._numbers.get(Action.__str__(action))
        if number is None:
            raise BadAnswerError("Blue", f"gave {action!s:.80}, which this network does not have")
        seen, reward, was_sent, self.is_over = self._ask(
            "step", action=number, spend=self.spend.take()
        )
        self.total += reward
        self._turns.step += 1
        if not self.caller:
            lines = [(frame.f_code.co_filename, frame.f_lineno) for frame in locations.stack()]
            self.caller = locations.blamed(reversed(lines))
        return seen, reward, was_sent

    def read(self, name: str, arguments: Any = None) -> Any:
        """Before red has acted, its action space is the same in every episode."""
        is_open = name in _OPEN or (name, arguments) == ("get_agent_state", ["Blue"])
        if not (is_open or (name == "get_action_space" and self._turns.step == 0)):
            findings.reads.note_caller(findings.TRUE_STATE)
        if name in _LIVE and not self._is_near:
            stop(f"the controller's {name} in an audit with --python. Use get_agent_state")
        if name in _LIVE:
            return self._referee.call("look", name=name)
        plain = json.loads(json.dumps(arguments, default=list))
        answer = self._ask("read", name=name, arguments=plain)
        if isinstance(answer, Exception):
            raise answer
        return answer


class _Scanned(Set[str]):
    """The addresses that red has scanned."""

    def __init__(self, read: Callable[..., Any]) -> None:
        self._now = lambda: read("get_scanned", [])

    def __contains__(self, address: object) -> bool:
        return address in self._now()

    def __iter__(self) -> Iterator[str]:
        return iter(self._now())

    def __len__(self) -> int:
        return len(self._now())

    def __repr__(self) -> str:
        return repr(self._now())


class _Controller(ReadOnly):
    """It reaches the link only through functions, which have no attributes that lead on."""

    _last: Any = None

    def __init__(self, link: Link) -> None:
        super().__init__(
            _ask_reset=lambda: link.reset(),
            _ask_step=lambda action: link.step(action),
            _read=lambda *question: link.read(*question),
        )
        self.reset("Blue")

    def __getattr__(self, name: str) -> Any:
        if name in _OPEN + _HIDDEN:
            return self._read(name)
        if name.startswith("__"):
            raise AttributeError(name)
        stop(f"SimulationController.{name} in an audit")

    def __reduce__(self) -> NoReturn:
        stop("a copy of the simulator that is being audited")

    def reset(self, agent: str | None = None) -> Results:
        seen, space, addresses, subnets = self._ask_reset()
        vars(self).update(_seen=seen, _space=space, hostname_ip_map=addresses)
        vars(self).update(subnet_cidr_map=ReadOnlyDict(subnets))
        if agent is None:
            return Results(Absent("the true state from reset() in an audit. Use get_agent_state"))
        seen = self.get_last_observation(agent).data
        return Results(seen, action_space=self.get_action_space(agent))

    def step(self, agent: Any = None, action: Any = None, _: bool = False) -> Results:
        if agent != "Blue":
            stop(f"step({agent!r}) in an audit, where a defender plays only Blue")
        action = Sleep() if action is None else action
        if not self._space._allows(action):
            raise BadAnswerError("Blue", f"gave {action!s:.80}, which is not in its action space")
        seen, reward, was_sent = self._ask_step(action)
        vars(self).update(_seen=seen, _last=action if was_sent else Sleep())
        self._space.update(seen)
        space = self._space.get_action_space()
        return Results(seen, False, reward, action_space=space, action=self._last)

    def get_last_observation(self, agent: str) -> Observation:
        return holding(self._seen) if agent == "Blue" else self._hidden("last_observation", agent)

    def get_last_action(self, agent: str) -> Any:
        return self._last if agent == "Blue" else self._hidden("last_action", agent)

    def get_action_space(self, agent: str) -> Any:
        own = self._space.get_action_space()
        return own if agent == "Blue" else self._hidden("action_space", agent)

    def get_agent_state(self, agent_name: str) -> Observation:
        return self._read("get_agent_state", [agent_name])

    def get_true_state(self, info: Any) -> Observation:
        return self._hidden("true_state", info)

    def get_reward_breakdown(self, agent: str) -> Any:
        return self._hidden("reward_breakdown", agent)

    def _hidden(self, what: str, argument: Any) -> Any:
        return self._read(f"get_{what}", [argument])


def audited_simulator(link: Link) -> CybORG:
    def set_seed(seed: int) -> NoReturn:
        stop("set_seed in an audit")

    if import_module("CybORG").CybORG is not CybORG:
        stop("a fork's own CybORG.py in an audit")
    simulator = CybORG.__new__(CybORG)
    vars(simulator).update(env="sim", environment_controller=_Controller(link), set_seed=set_seed)
    vars(simulator)["scenario_file"] = Absent("the scenario's file in an audit")
    return simulator


def spare_true_table() -> None:
    """Every table wrapper holds one, which watches red. It is a read only if that is looked at."""
    watch = TrueTableWrapper._update_scanned

    def update_scanned(wrapper: Any) -> None:
        controller = wrapper.env and wrapper.get_attr("environment_controller")
        if isinstance(controller, _Controller):
            wrapper.scanned_ips = _Scanned(controller._read)
        else:
            watch(wrapper)

    TrueTableWrapper._update_scanned = update_scanned  # type: ignore[assignment, method-assign]
