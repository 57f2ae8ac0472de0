"""Values that hold something privileged beside what blue may know, and notice who looks.

A program can get at the secret in ways that we cannot follow, such as a copy or a loop. That is a
*chance*, and the referee settles it: it plays the episode again with the secret `withheld`.
"""

import sys
from copy import deepcopy
from importlib import import_module
from typing import Any

from cage_audit.audit.runner import findings, locations
from cage_audit.audit.runner.findings import BUSY_FLAG, TRUE_STATE

withheld: set[str] = set()

_WHOLE = ("__iter__", "__len__", "__eq__", "__reversed__", "__reduce_ex__")
_WHOLE_DICT = (*_WHOLE, "keys", "values", "items", "popitem")
_BY_KEY = ("__getitem__", "__contains__", "get", "pop", "setdefault")


def _noticing(*names: str) -> Any:
    """A class whose methods of these names first call `_used` with the name and the arguments."""

    def method(base: type, name: str) -> Any:
        def noticed(self: Any, *arguments: Any) -> Any:
            self._used(name, *arguments)
            return getattr(base, name)(self, *arguments)

        return noticed

    def decorate(kind: type) -> type:
        for name in names:
            setattr(kind, name, method(kind.__bases__[0], name))
        return kind

    return decorate


@_noticing(*_WHOLE_DICT, *_BY_KEY, "__repr__")
class _WhileBusy(dict):
    """A raw observation whose `success` is IN_PROGRESS, and which names no action."""

    _is_listed = False  # then `success` may be fetched only to be copied

    def _used(self, method: str, key: object = None, *_: Any) -> None:
        if method in _WHOLE_DICT:
            self._is_listed = True
        elif method in _BY_KEY and key not in ("success", "action"):
            return
        # As text, it goes into a language model's prompt.
        is_read = method == "__repr__" or (key == "success" and method != "__contains__")
        is_ours = locations.is_simulator(sys._getframe(2).f_code.co_filename)
        is_sure = is_read and not (is_ours or self._is_listed)
        (findings.reads if is_sure else findings.chances).note_caller(BUSY_FLAG)

    def copy(self) -> "_WhileBusy":
        return _WhileBusy(dict.items(self))


def watched_observation(data: dict[str, Any]) -> dict[str, Any]:
    """A blue agent's raw one. With the busy flag withheld, it is as after a Sleep."""
    success = dict.get(data, "success")
    if type(data) is not dict or getattr(success, "name", "") != "IN_PROGRESS":
        return data
    if BUSY_FLAG not in withheld:
        return _WhileBusy(data)
    sleep = import_module("CybORG.Simulator.Actions").Sleep()
    idle = {"success": type(success).UNKNOWN, "action": sleep}  # type: ignore[union-attr]
    return idle | data | idle


@_noticing(*_WHOLE_DICT, *_BY_KEY, "__repr__", "copy")
class _RedEntry(dict):
    def _used(self, *_: Any) -> None:
        findings.reads.note_caller(TRUE_STATE)

    def __deepcopy__(self, memo: Any) -> "_RedEntry":
        return _RedEntry(dict.items(self))


@_noticing(*_WHOLE, "__getitem__", "__add__", "copy", "pop")
class _WithRed(list):
    """A host's sessions or processes. Even their number gives red away."""

    def _used(self, *_: Any) -> None:
        findings.chances.note_caller(TRUE_STATE)

    def __deepcopy__(self, memo: Any) -> "_WithRed":
        return _WithRed(deepcopy(session, memo) for session in list.__iter__(self))


def watched_snapshot(hosts: dict[str, Any]) -> dict[str, Any]:
    """The controller's `init_state`: a map of the network, which also says where red starts."""
    shown = dict(hosts)
    for name, facts in hosts.items():
        sessions = facts.get("Sessions", ()) if isinstance(facts, dict) else ()
        if not any(map(_is_reds, sessions)):
            continue
        pids = [each.get("PID") for each in sessions if _is_reds(each)]
        shown[name] = facts | {
            "Sessions": _without_red(sessions, _is_reds),
            "Processes": _without_red(
                facts["Processes"], lambda each, pids=pids: each["PID"] in pids
            ),
        }
    return shown


def _without_red(entries: Any, is_reds: Any) -> list[Any]:
    if TRUE_STATE in withheld:
        return [each for each in entries if not is_reds(each)]
    return _WithRed(_RedEntry(each) if is_reds(each) else each for each in entries)


def _is_reds(session: dict[str, Any]) -> bool:
    return str(session.get("agent", "")).startswith("red")


@_noticing(*_WHOLE_DICT, *_BY_KEY, "__repr__", "copy")
class _ForEveryone(dict):
    def _used(self, method: str, agent: object = None, *_: Any) -> None:
        if not (method in _BY_KEY and is_blue(agent)):
            findings.chances.note_caller(TRUE_STATE)


def watched_results(by_agent: dict[str, Any]) -> dict[str, Any]:
    """`parallel_step` answers for every active agent, and red's are active where it has a shell."""
    if TRUE_STATE in withheld:
        return {agent: result for agent, result in by_agent.items() if is_blue(agent)}
    return _ForEveryone(by_agent)


class WatchedGenerator:
    """A message space samples from the simulator's own generator, which decides what red does."""

    def __init__(self, generator: Any) -> None:
        self._generator = generator

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        findings.doubts.note_caller(TRUE_STATE)
        return getattr(self._generator, name)


def is_blue(agent: object) -> bool:
    return str(agent).startswith("blue")
