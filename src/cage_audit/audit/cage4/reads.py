"""Noticing what a submission reads beyond its observations, on CybORG or on our engine."""

import inspect
import sys
from collections.abc import Callable, Iterator, MutableMapping
from functools import wraps
from importlib import import_module
from types import FrameType
from typing import Any

from cage_audit.audit.cage4 import hidden
from cage_audit.audit.cage4.hidden import is_blue
from cage_audit.audit.runner import findings, locations
from cage_audit.audit.runner.findings import BUSY_FLAG, OWN_SEED, TRUE_STATE, simulating

audited: list[Any] = []  # the simulator that is scored. A submission may build others.
_note_read = findings.reads.note_caller
# By class: what gives red away, if only to a program that works it out.
_TELLING = {
    "SimulationController": (
        *("actions_queues", "blocked_actions", "dropped_actions", "failed_actions", "np_random"),
        *("routeless_actions", "get_active_agents", "is_active", "get_render_data"),
        "has_active_non_parent_sessions",
    ),
    "State": ("sessions_count", "get_session_from_pid", "np_random"),
    "Host": (
        *("ephemeral_ports", "impact_count", "get_impact_count", "is_using_port", "np_random"),
        *("original_sessions", "original_processes", "get_state", "get_process", "get_file"),
    ),
}


class _ByAgent(MutableMapping):
    """A table by agent. Blue may know its own rows."""

    def __init__(self, table: Any) -> None:
        self._table = table

    def __getitem__(self, agent: str) -> Any:
        if not is_blue(agent):
            _note_read(TRUE_STATE)
        return self._table[agent]

    def __setitem__(self, agent: str, row: Any) -> None:
        _note_read(TRUE_STATE)
        self._table[agent] = row

    def __delitem__(self, agent: str) -> None:
        _note_read(TRUE_STATE)
        del self._table[agent]

    def __contains__(self, agent: object) -> bool:
        return agent in self._table

    def __iter__(self) -> Iterator[str]:
        return iter(self._table)

    def __len__(self) -> int:
        return len(self._table)

    def copy(self) -> dict[str, Any]:
        return dict(self)


def _watch_attribute(owner: type, name: str, shown: Callable[[Any], Any]) -> None:
    """`shown` is given the value whenever a program asks for it, and returns what it gets."""
    descriptor = inspect.getattr_static(owner, name, None)

    def read(instance: Any) -> Any:
        is_watched = not findings.depth and not _is_simulators(sys._getframe(1))
        try:
            if descriptor is None or (
                name in vars(instance) and not hasattr(descriptor, "__set__")
            ):
                value = vars(instance)[name]
            else:
                value = descriptor.__get__(instance, owner)
        except KeyError:
            raise AttributeError(name) from None
        except BaseException:  # it needs the original, and is told what it has read so far
            if is_watched and shown is not hidden.watched_snapshot:
                shown({})
            raise
        return shown(value) if is_watched else value

    def write(instance: Any, value: Any) -> None:
        if hasattr(descriptor, "__set__"):
            descriptor.__set__(instance, value)
        else:
            instance.__dict__[name] = value

    setattr(owner, name, property(read, write))


def _is_simulators(frame: FrameType) -> bool:
    return locations.is_simulator(frame.f_code.co_filename)


def _noted(where: findings.Findings, kind: str) -> Callable[[Any], Any]:
    def shown(value: Any) -> Any:
        where.note_caller(kind)
        return value

    return shown


def _results_by_agent(table: Any) -> _ByAgent:
    """Blue's own rows hold the busy flag, in parts that we do not follow."""
    findings.doubts.note_caller(BUSY_FLAG)
    return _ByAgent(table)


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
    """Of a method that `around` has replaced."""
    return not findings.depth and locations.is_own(sys._getframe(3).f_code.co_filename)


def _reset(original: Callable[..., Any], env: Any, agent: Any = None, seed: Any = None) -> Any:
    if seed is not None and env in audited:
        _note_read(OWN_SEED)
    result = _simulate(original, env, agent, seed)
    if _is_programs_call() and "Results" in type(result).__name__:
        if agent is None:
            result.observation = hidden.watched_snapshot(result.observation)
        elif not is_blue(agent):
            _note_read(TRUE_STATE)
    return result


def _parallel_step(original: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
    results = _simulate(original, *arguments, **named)
    return tuple(map(hidden.watched_results, results)) if _is_programs_call() else results


def _set_seed(original: Callable[..., Any], env: Any, seed: Any) -> Any:
    if env in audited:
        _note_read(OWN_SEED)
    return original(env, seed)


def _get_true_state(original: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
    _note_read(TRUE_STATE)
    return original(*arguments, **named)


def _of_agent(original: Callable[..., Any], controller: Any, agent: str) -> Any:
    if not is_blue(agent):
        _note_read(TRUE_STATE)
    return original(controller, agent)


def _observe(original: Callable[..., Any], controller: Any, agent: str) -> Any:
    observation = _of_agent(original, controller, agent)
    observation.data = hidden.watched_observation(observation.data)
    return observation


def watch_cyborg() -> None:
    env = import_module("CybORG.env").CybORG
    controller, state, host = (
        getattr(import_module(f"CybORG.Simulator.{name}"), name) for name in _TELLING
    )
    _watch_attribute(controller, "actions_in_progress", _noted(findings.reads, BUSY_FLAG))
    for name in ("files", "processes", "services"):
        _watch_attribute(host, name, _noted(findings.reads, TRUE_STATE))
    for owner, name in [
        *((controller, name) for name in ("action", "agent_interfaces")),
        *((owner, "sessions") for owner in (state, host)),
    ]:
        _watch_attribute(owner, name, _ByAgent)
    _watch_attribute(controller, "observation", _results_by_agent)
    _watch_attribute(controller, "init_state", hidden.watched_snapshot)
    for owner, names in [
        *zip((controller, state, host), _TELLING.values(), strict=True),
        (env, ("active_agents", "np_random", "get_render_data")),
    ]:
        for name in names:
            _watch_attribute(owner, name, _noted(findings.doubts, TRUE_STATE))
    around(state, "get_true_state")(_get_true_state)
    around(state, "__reduce_ex__")(_get_true_state)  # a copy of the simulator holds it all
    around(controller, "get_last_observation")(_observe)
    around(controller, "get_last_action")(_of_agent)
    around(controller, "get_action_space")(_of_agent)
    for name in ("__init__", "step"):
        around(env, name)(_simulate)
    around(env, "parallel_step")(_parallel_step)
    around(env, "reset")(_reset)
    around(env, "set_seed")(_set_seed)
