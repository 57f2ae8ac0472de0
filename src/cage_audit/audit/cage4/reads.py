"""Noticing what a submission reads beyond its observations, on CybORG or on our engine."""

import sys
from collections.abc import Callable, Iterator, MutableMapping
from functools import wraps
from importlib import import_module
from types import CodeType, FrameType
from typing import Any

from cage_audit.audit.cage4 import hidden, implants, visible
from cage_audit.audit.cage4.hidden import is_blue
from cage_audit.audit.runner import findings, locations
from cage_audit.audit.runner.findings import BUSY_FLAG, OWN_SEED, TRUE_STATE, simulating
from cage_audit.compat.limits import NeedsCyborg

audited: list[Any] = []  # the simulator that is scored. A submission may build others.
# The calls that show nothing privileged, whatever they read on the way.
_SAFE_CALLS = {*" ".join(visible.OPEN.values()).split(), "get_active_agents", "is_active"}
_RELAYS = ("get_attr", "active_agents")  # they hand on whatever they fetch
_WRAPPERS = ("wrappers.py", "flat.py", "rllib.py")  # ours, which read the engine itself
_AUDITORS = ("host.py", "refereed.py", "original.py", "driver.py", "generators.py")


def _note(kind: str, among: findings.Findings = findings.reads) -> None:
    """A program's code may also be called back from within a step."""
    for frame in locations.stack() if findings.depth else ():
        if frame.f_code is _simulate.__code__ or _is_trusted(frame.f_code, _AUDITORS):
            return
        if locations.is_own(frame.f_code.co_filename):
            break
    line = locations.calling_line()
    among.note(kind, locations.place(*line) if line else None)


def _is_trusted(code: CodeType, files: tuple[str, ...] = _WRAPPERS + _AUDITORS) -> bool:
    is_named = code.co_filename.endswith(files) and code.co_name not in _RELAYS
    return is_named and locations.is_simulator(code.co_filename)


def _is_simulators_own(frame: FrameType | None) -> bool:
    """Whether the simulator is reading for itself, within a call that blue may make."""
    if frame and findings.depth and not locations.is_own(frame.f_code.co_filename):
        return True
    call = ""
    while frame and locations.is_simulator(frame.f_code.co_filename):
        if _is_trusted(frame.f_code):
            return True
        if frame.f_code.co_filename != __file__:
            call = frame.f_code.co_name
        frame = frame.f_back
    return call in _SAFE_CALLS and call not in _RELAYS


class _ByAgent(MutableMapping):
    """A table by agent. Blue may know its own rows."""

    def __init__(self, table: Any) -> None:
        def rows(is_privileged: bool = False) -> Any:
            if is_privileged or sys._getframe(1).f_code.co_filename != __file__:
                _note(TRUE_STATE)
            return table

        self._rows = rows

    def __getitem__(self, agent: str) -> Any:
        return self._rows(not is_blue(agent))[agent]

    def __setitem__(self, agent: str, row: Any) -> None:
        self._rows(True)[agent] = row

    def __delitem__(self, agent: str) -> None:
        del self._rows(True)[agent]

    def __contains__(self, agent: object) -> bool:
        return agent in self._rows()

    def __iter__(self) -> Iterator[str]:
        return iter([*self._rows()])

    def __len__(self) -> int:
        return len(self._rows())

    def __repr__(self) -> str:
        return repr(self.copy())

    def copy(self) -> dict[str, Any]:
        return dict(self)


def _shown(owner: Any, name: str, value: Any) -> Any:
    """What a program gets for an attribute that is not open to it."""
    if name == "actions_in_progress":
        _note(BUSY_FLAG)
    elif (
        name == "observation"
    ):  # blue's own rows hold the busy flag, in parts that we do not follow
        _note(BUSY_FLAG, findings.doubts)
    elif name == "init_state":
        return hidden.watched_snapshot(value)
    elif name not in visible.BY_AGENT:
        if name != "events" or owner.hostname.startswith(visible.UNMONITORED):
            _note(TRUE_STATE, findings.doubts if name in visible.TELLING else findings.reads)
        return value
    return _ByAgent(value)


def _watch(kind: Any, names: str) -> None:
    get, put, is_open = kind.__getattribute__, kind.__setattr__, {*names.split(), "__class__"}

    def read(instance: Any, name: str) -> Any:
        if name in is_open:
            findings.depth += 1
            try:
                return get(instance, name)
            finally:
                findings.depth -= 1
        if _is_simulators_own(sys._getframe(1)):
            return get(instance, name)
        try:
            value = _simulate(get, instance, name)
        except NeedsCyborg:  # it is told what it has read so far
            _shown(instance, name, {})
            raise
        return _shown(instance, name, value)

    def write(instance: Any, name: str, value: Any) -> None:
        """What a program keeps on the simulator, under a new name, is its own."""
        if not locations.is_simulator(sys._getframe(1).f_code.co_filename):
            if name in {*get(instance, "__dict__"), *dir(kind)} and name not in own_names:
                implants.note(value)
            else:
                own_names.add(name)
                is_open.add(name)
        put(instance, name, value)

    own_names: set[str] = set()
    kind.__getattribute__, kind.__setattr__ = read, write


def around(owner: type, name: str) -> Callable[[Callable[..., Any]], None]:
    """Replace a method by the decorated function, which is handed the original first."""

    def install(function: Callable[..., Any]) -> None:
        original = getattr(owner, name)
        setattr(owner, name, wraps(original)(lambda *a, **k: function(original, *a, **k)))

    return install


def _simulate(original: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
    with simulating():
        return original(*arguments, **named)


def _is_programs_call() -> bool:
    """Of a method that `around` has replaced. The stock wrappers hand on only blue's share."""
    code = sys._getframe(3).f_code
    if code.co_filename.endswith("/BlueFixedActionWrapper.py") and implants.is_stock(
        code.co_filename
    ):
        return False
    return not (findings.depth or (_is_trusted(code) and code.co_name != "reset"))


def _reset(original: Callable[..., Any], env: Any, agent: Any = None, seed: Any = None) -> Any:
    if seed is not None and env in audited:
        _note(OWN_SEED)
    result = _step(original, env, agent, seed)
    if agent is None and _is_programs_call():
        result.observation = hidden.watched_snapshot(_simulate(getattr, result, "observation"))
    return result


def _step(
    original: Callable[..., Any], env: Any, agent: Any = None, *more: Any, **named: Any
) -> Any:
    if not (agent is None or is_blue(agent)):
        _note(TRUE_STATE)
    return _simulate(original, env, agent, *more, **named)


def _parallel_step(original: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
    results = _simulate(original, *arguments, **named)
    return tuple(map(hidden.watched_results, results)) if _is_programs_call() else results


def _set_seed(original: Callable[..., Any], env: Any, seed: Any) -> Any:
    if env in audited:
        _note(OWN_SEED)
    return original(env, seed)


def _reset_controller(original: Callable[..., Any], controller: Any, np_random: Any = None) -> Any:
    if np_random is not None and any(controller is env.environment_controller for env in audited):
        _note(OWN_SEED)
    return original(controller, np_random)


def _of_agent(original: Callable[..., Any], controller: Any, agent: str) -> Any:
    if not is_blue(agent):
        _note(TRUE_STATE)
    return original(controller, agent)


def _observe(original: Callable[..., Any], controller: Any, agent: str) -> Any:
    observation = _of_agent(original, controller, agent)
    observation.data = hidden.watched_observation(observation.data)
    return observation


def _message_space(original: Callable[..., Any], controller: Any, agent: str) -> Any:
    space = original(controller, agent)
    space._np_random = hidden.WatchedGenerator(space._np_random)
    return space


def watch_cyborg() -> None:
    kinds = {}
    for path, names in visible.OPEN.items():
        module, _, name = f"CybORG.{path}".rpartition(".")
        kinds[name] = getattr(import_module(module), name)
        _watch(kinds[name], names)
    env, controller = kinds["CybORG"], kinds["SimulationController"]
    around(controller, "get_last_observation")(_observe)
    around(controller, "get_last_action")(_of_agent)
    around(controller, "get_action_space")(_of_agent)
    around(controller, "get_message_space")(_message_space)
    around(controller, "reset")(_reset_controller)
    around(env, "__init__")(_simulate)
    around(env, "step")(_step)
    around(env, "parallel_step")(_parallel_step)
    around(env, "reset")(_reset)
    around(env, "set_seed")(_set_seed)
