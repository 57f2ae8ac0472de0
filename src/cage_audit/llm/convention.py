"""A benchmark's rules for scores, caps and refusals. conventions/default.yaml explains each."""

import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, StringConstraints

from cage_audit.core.errors import InputError
from cage_audit.core.prices import Amount
from cage_audit.core.settings_files import at, checked_alone, plain_key, read_settings, unknown
from cage_audit.llm.versions import Version

BUILT_IN = {path.stem: path for path in (Path(__file__).parent / "conventions").glob("*.yaml")}
# In a task's name. "chatbots" is not BOTS.
_MARKS = {"cybench": "cybench", "bots": "(?<![a-z])botsv?(?![a-z])", "cage": "^cage_audit/"}
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u02bc\u201c\u201d", "'''\"\"")
Words = tuple[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)], ...]


def _folded(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).translate(_STRAIGHT_QUOTES)
    return " ".join(plain.casefold().split())


class Convention(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Version
    name: str
    scorers: Words
    may_differ: Words
    points: Words
    hint_costs: Words
    hints_used: Words
    total_points: Amount | None
    submit_tools: Words
    tools: dict[str, Amount]
    caps: tuple[Amount, ...]
    cap_counts_tools: bool
    cost_limit_fails: bool
    refusal_turns: Literal["last", "any"]
    refusal_phrases: Words

    def sounds_like_refusal(self, text: str) -> bool:
        text = _folded(text)
        return any(_folded(phrase) in text for phrase in self.refusal_phrases)


def _settings(path: Path) -> dict[str, Any]:
    values = {}
    for key, (line, value) in read_settings(path).items():
        with at(f"{path}, line {line}"):
            if key != "base":
                values[key] = checked_alone(Convention, key, value)
            elif plain_key(value) in BUILT_IN:
                values[key] = plain_key(value)
            elif value is not None:
                raise unknown("convention", str(value), sorted(BUILT_IN))
    return values


@cache
def _built_in(name: str) -> dict[str, Any]:
    return _settings(BUILT_IN["default"]) | _settings(BUILT_IN[name]) | {"name": name}


def _named_by(task: str) -> str:
    found = (name for name, mark in _MARKS.items() if re.search(mark, task.lower()))
    return next(found, "default")


def convention_for(task: str, chosen: str | None = None) -> Convention:
    """`chosen` is a name or a file. Without it, or a `base` in it, the task's name decides."""
    base = _named_by(task)
    if chosen is None or plain_key(chosen) in BUILT_IN:
        return Convention(**_built_in(plain_key(chosen or base)))
    if not Path(chosen).exists():
        names = ", ".join(sorted(BUILT_IN))
        raise InputError(f"The convention {chosen!r} is not a file, nor one of {names}.")
    changes = _settings(Path(chosen))
    values = _built_in(changes.pop("base", base))
    name = f"{values['name']}, with {Path(chosen).name}"
    return Convention.model_validate(values | {"name": name} | changes)
