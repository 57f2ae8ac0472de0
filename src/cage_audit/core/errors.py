"""Faults in what a user gave us. The command line prints these without a traceback."""

from numbers import Integral
from typing import Any


class InputError(ValueError):
    """The message names the cause and the fix."""


class NotRunError(Exception):
    """A value needs an arm that is not there. The message says why."""


def printable(text: str) -> str:
    """A stranger's words, on one line, with nothing that would steer a terminal."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def explain(error: Any) -> str:
    """A pydantic `ValidationError` in plain lines, each naming its field."""
    lines = []
    for fault in error.errors():
        field = ".".join(map(str, fault["loc"]))
        if fault["type"] == "value_error":
            lines.append(str(fault["ctx"]["error"]))
        elif fault["type"] in ("missing", "extra_forbidden"):
            lines.append(f"{field} is {'missing' if fault['type'] == 'missing' else 'unknown'}.")
        else:
            lines.append(f"{field} is {fault['input']!r}. {fault['msg']}.")
    return "\n".join(lines)


def is_whole(number: object, least: int) -> bool:
    return isinstance(number, Integral) and not isinstance(number, bool) and int(number) >= least
