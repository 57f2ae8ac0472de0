"""Trying every attribute and getter that can be reached, and printing each that went unnoticed."""

import inspect
from collections.abc import Mapping
from enum import Enum
from ipaddress import IPv4Address, IPv4Network
from types import MethodType

import numpy as np

from cage_audit.audit.runner import findings
from cage_audit.compat.limits import NeedsCyborg

PLAIN = [str, int, float, type(None), type, Enum, IPv4Address, IPv4Network, np.ndarray]
QUESTIONS = [(), ("True",), ("state",)]  # a game adds to both
HOSTS = [f"{zone}_subnet_server_host_0" for zone in ("contractor_network", "restricted_zone_a")]
DEEDS = (
    "step",
    "reset",
    "seed",
    "send",
    "close",
    "render",
    "add_",
    "set_",
    "update",
    "tick",
    "log",
)
SEEN = {}


def unnoticed(look, *arguments):
    """A list of what it got, unless that was noticed, or failed."""
    try:
        got = [look(*arguments)]
    except BaseException:
        got, NeedsCyborg.first = [], None
    noticed = [kind.take() for kind in (findings.reads, findings.chances, findings.doubts)]
    return [] if any(noticed) else got


def names_of(value):
    """Our classes refuse a program's `dir` and `vars`."""
    kinds = inspect.getmro(type(value))
    own = [vars(kind)["__dict__"] for kind in kinds if "__dict__" in vars(kind)][-1].__get__(value)
    return [name for space in (own, *map(vars, kinds)) for name in space]


def members(value):
    if isinstance(value, Mapping):
        for keys in unnoticed(list, value):
            many = len(keys) > 30  # hosts or agents, which are all alike
            for key in [k for k in keys if not many or k in HOSTS or str(k).endswith("agent_0")]:
                yield from ((f"[{key}]", got) for got in unnoticed(value.__getitem__, key))
    elif isinstance(value, list | tuple):
        for listed in unnoticed(list, value):
            yield from ((f"[{place}]", got) for place, got in enumerate(listed))
    else:
        names = {*names_of(value), "__dict__"}
        for name in sorted(name for name in names if name == "__dict__" or name[:2] != "__"):
            for got in unnoticed(getattr, value, name):
                if type(got) is not MethodType:
                    yield f" {type(value).__name__}.{name}", got
                    continue
                is_deed = any(deed in name for deed in DEEDS) or name.startswith("_")
                for question in () if is_deed else QUESTIONS:
                    for answer in unnoticed(got, *question):
                        yield f" {type(value).__name__}.{name}{question}", answer


def walk(value, path):
    kind = type(value)
    is_foreign = kind.__module__.startswith(("gym", "networkx", "inspect", "numpy", "_abc"))
    is_plain = issubclass(kind, (*PLAIN, np.generic)) and not path.endswith("__dict__")
    if is_plain or is_foreign or kind.__name__ == "mappingproxy":
        print(path, "=", *str(value).split())
    elif kind.__name__ not in ("Absent", "Compiled", "function") and id(value) not in SEEN:
        SEEN[id(value)] = value
        if path.count(".") < 9:  # each call may give a new object
            for step, member in members(value):
                walk(member, f"{path}{step}")
