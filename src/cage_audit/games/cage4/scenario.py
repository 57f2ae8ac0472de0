"""What can vary in CAGE 4 with no recompile. `docs/cage4.md` describes each setting."""

import hashlib
import json
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from yaml import MappingNode

from cage_audit.core.errors import InputError
from cage_audit.core.settings_files import (
    at,
    check_one_way,
    plain_key,
    read_settings,
    read_yaml,
    unknown,
)
from cage_audit.core.versions import check_version
from cage_audit.games.cage4.engine.actions import DURATION, FIRST_RED_VERB, Verb
from cage_audit.games.cage4.engine.adversaries import MOVES
from cage_audit.games.cage4.engine.layout import MAX_SERVERS, MAX_USERS, PHASES, Subnet
from cage_audit.games.cage4.engine.mission import PENALTY, Harm
from cage_audit.games.cage4.engine.rules import FAULTS, RATES, RULES

FORMAT_VERSION = 1
EPISODE_STEPS, MAX_STEPS = 500, 100_000
MAX_POINTS = 1_000_000
ANSWERS = {"true": True, "yes": True, "false": False, "no": False}

_BLUE_VERBS = {verb.name.lower(): verb for verb in Verb if verb < FIRST_RED_VERB}
_TIMED_VERBS = {
    **{name: verb for name, verb in _BLUE_VERBS.items() if Verb.MONITOR < verb < Verb.INVALID},
    **{move: Verb(verb) for verb, move in enumerate(MOVES, FIRST_RED_VERB)},
}
_ZONES = {subnet.name.lower(): subnet for subnet in Subnet if subnet != Subnet.INTERNET}
_HARMS = {harm.name.lower(): harm for harm in Harm if harm != Harm.FAILED_IMPACT}

# CybORG's tables. A scenario replaces the entries that it names.
_TABLES: dict[str, dict[str, Any]] = {
    "hosts": {"users": (3, MAX_USERS), "servers": (1, MAX_SERVERS)},
    "rates": RATES,
    "costs": dict.fromkeys(_BLUE_VERBS, 0.0) | {"restore": 1.0, "invalid": 0.1},
    "durations": {name: int(DURATION[verb]) for name, verb in _TIMED_VERBS.items()},
    "penalties": {
        zone: {name: tuple(map(float, PENALTY[:, subnet, harm])) for name, harm in _HARMS.items()}
        for zone, subnet in _ZONES.items()
    },
}


@dataclass(frozen=True)
class Scenario:
    """Give only what differs from CybORG. Once built, it holds every setting, checked."""

    steps: int = EPISODE_STEPS
    phases: Sequence[int] = (1, 1, 1)  # their shares of the steps
    hosts: Mapping[str, Any] = field(default_factory=dict)
    rates: Mapping[str, float] = field(default_factory=dict)
    costs: Mapping[str, float] = field(default_factory=dict)
    durations: Mapping[str, int] = field(default_factory=dict)
    penalties: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    users_sleep: bool = False
    fixed: Sequence[str] = ()  # the faults to mend

    def __post_init__(self) -> None:
        for name, check in _CHECKS.items():
            given = getattr(self, name)
            is_table = name in _TABLES
            value = _merged(name, _TABLES[name], given, check) if is_table else check(name, given)
            object.__setattr__(self, name, value)

    def __hash__(self) -> int:
        return hash(json.dumps(self.changes()))

    @property
    def digest(self) -> str:
        """Of every setting, and not just of its changes."""
        return hashlib.sha256(json.dumps(vars(self), sort_keys=True).encode()).hexdigest()[:16]

    def changes(self) -> dict[str, Any]:
        """What differs from CybORG, as JSON holds it. Equal scenarios give equal text."""
        return json.loads(json.dumps(_differences(vars(self), vars(_named("default")))))

    @property
    def name(self) -> str:
        """`default`, `repaired` or `custom`, whatever its length."""
        settings = vars(self) | {"steps": EPISODE_STEPS}
        return next((name for name in SCENARIOS if vars(_named(name)) == settings), "custom")

    @property
    def phase_lengths(self) -> tuple[int, ...]:
        """Steps that are left over go to the earlier phases."""
        lengths = [self.steps * share // sum(self.phases) for share in self.phases]
        for phase in np.flatnonzero(self.phases)[: self.steps - sum(lengths)]:
            lengths[phase] += 1
        return tuple(lengths)

    def rules(self) -> np.void:
        """The record that the engine reads."""
        rules = np.zeros(1, RULES)[0]
        rules["rates"] = tuple(self.rates.values())
        rules["faults"] = tuple(fault.replace("_", "-") not in self.fixed for fault in FAULTS)
        rules["users_sleep"] = self.users_sleep
        rules["phase_ends"] = np.cumsum(self.phase_lengths)
        rules["users"], rules["servers"] = self.hosts["users"], self.hosts["servers"]
        rules["cost"][list(_BLUE_VERBS.values())] = list(self.costs.values())
        rules["duration"] = DURATION
        rules["duration"][list(_TIMED_VERBS.values())] = list(self.durations.values())
        penalty = rules["penalty"]
        for zone, subnet in _ZONES.items():
            for name, harm in _HARMS.items():
                penalty[:, subnet, harm] = self.penalties[zone][name]
        if rules["faults"]["failed_impacts_penalised"]:
            penalty[..., Harm.FAILED_IMPACT] = penalty[..., Harm.IMPACT]
        return rules


AnyScenario: TypeAlias = Scenario | Mapping[str, Any] | str | PathLike[str] | None
SCENARIOS: dict[str, dict[str, Any]] = {"default": {}, "repaired": {"fixed": FAULTS}}
_KEYS = tuple(setting.name for setting in fields(Scenario))


def as_scenario(given: AnyScenario, steps: int | None = None) -> Scenario:
    """From a name, a YAML file or a dict. `steps`, if given, replaces its length."""
    if isinstance(given, Scenario):
        scenario = given
    elif given is None:
        scenario = _named("default")
    elif isinstance(given, Mapping):
        settings = _entries("scenario setting", given, (*_KEYS, "version"))
        check_version(settings.pop("version", FORMAT_VERSION), FORMAT_VERSION, "This", "scenario")
        scenario = Scenario(**settings)
    elif not isinstance(given, str | PathLike):
        raise InputError(f"A scenario is a name, a YAML file or a dict, not {given!r}.")
    elif Path(given).suffix.lower() in (".yaml", ".yml"):
        scenario = read_scenario(Path(given))
    elif plain_key(given) in SCENARIOS:
        scenario = _named(plain_key(given))
    else:
        raise InputError(
            f"Unknown scenario {str(given)!r}. Name a .yaml file that defines one, or one of: "
            f"{', '.join(SCENARIOS)}."
        )
    return scenario if steps in (None, scenario.steps) else replace(scenario, steps=steps)


@cache
def _named(name: str) -> Scenario:
    return Scenario(**SCENARIOS[name])


def read_scenario(path: Path) -> Scenario:
    if not isinstance(read_yaml(path), MappingNode):
        raise InputError(f"{path} must hold lines such as `steps: 300`. See docs/cage4.md.")
    settings = read_settings(path)
    _, version = settings.pop("version", (0, FORMAT_VERSION))
    check_version(version, FORMAT_VERSION, path, "scenario")
    for key, (line, value) in settings.items():
        with at(f"{path}, line {line}"):
            as_scenario({key: value})
    return as_scenario({key: value for key, (_, value) in settings.items()})


def _differences(ours: Mapping[str, Any], usual: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: _differences(value, usual[key]) if isinstance(value, dict) else value
        for key, value in ours.items()
        if value != usual[key]
    }


def _entries(kind: str, given: Mapping[Any, Any], known: Collection[str]) -> dict[str, Any]:
    entries = {}
    for key, value in given.items():
        name = plain_key(key).removesuffix("_subnet")
        if name not in known:
            raise unknown(kind, name, known)
        if name in entries:
            raise InputError(f"The {kind} {name!r} is there twice. Keep one.")
        entries[name] = value
    return entries


def _merged(
    place: str, usual: Mapping[str, Any], given: object, check: Callable[[str, Any], Any]
) -> dict[str, Any]:
    """The `usual` table, with the entries that are `given`."""
    if not isinstance(given, Mapping | None):
        raise InputError(f"{place} must hold `key: value` pairs for: {', '.join(usual)}.")
    merged = dict(usual)
    with at(place):
        entries = _entries("key", given or {}, usual)
    for key, value in usual.items():
        if isinstance(value, dict):
            merged[key] = _merged(f"{place}.{key}", value, entries.get(key), check)
        elif key in entries:
            merged[key] = check(f"{place}.{key}", entries[key])
    return merged


def _number(key: str, given: Any, least: int, most: int, is_whole: bool = False) -> Any:
    try:
        is_number = isinstance(given, str | Real) and not isinstance(given, bool)
        number = float(given) if is_number else math.nan
    except (ValueError, OverflowError):
        number = math.nan
    if is_whole and isinstance(given, str):
        check_one_way(key, given)
    if not least <= number <= most or (is_whole and number % 1):
        kind = "a whole number" if is_whole else "a number"
        raise InputError(f"{key} must be {kind} from {least} to {most:,}, not {given!r}.")
    return int(number) if is_whole else number + 0.0  # never -0.0


def _several(key: str, given: Any, count: int, meaning: str) -> list[Any]:
    """`count` values. One alone stands for all."""
    values = list(given) if isinstance(given, list | tuple | np.ndarray) else [given] * count
    if len(values) != count:
        raise InputError(f"{key} must be one number, or a list of {count}: {meaning}.")
    return values


def _phases(key: str, given: Any) -> tuple[int, ...]:
    listed = _several(key, given, PHASES, "each phase's share of the steps")
    shares = [_number(key, share, 0, MAX_STEPS, is_whole=True) for share in listed]
    if not any(shares):
        raise InputError(f"{key} are all 0. Give at least one phase a share of the steps.")
    return tuple(share // math.gcd(*shares) for share in shares)


def _host_counts(key: str, given: Any) -> tuple[int, int]:
    limits = (0, MAX_USERS) if key == "hosts.users" else (1, MAX_SERVERS)
    listed = _several(key, given, 2, "the fewest and the most in a subnet")
    fewest, most = (_number(key, count, *limits, is_whole=True) for count in listed)
    if fewest > most:
        raise InputError(f"{key} runs from {fewest} down to {most}. Put the smaller first.")
    return fewest, most


def _penalties(key: str, given: Any) -> tuple[float, ...]:
    listed = _several(key, given, PHASES, "the points lost in each phase")
    return tuple(_number(key, points, 0, MAX_POINTS) for points in listed)


def _answer(key: str, given: Any) -> bool:
    if plain_key(given) not in ANSWERS:
        raise InputError(f"{key} must be true or false, not {given!r}.")
    return ANSWERS[plain_key(given)]


def _faults(key: str, given: Any) -> tuple[str, ...]:
    listed = given if isinstance(given, list | tuple | set) else [given] if given else []
    names = {plain_key(name).replace("_", "-") for name in listed}
    known = [fault.replace("_", "-") for fault in FAULTS]
    for name in sorted(names - {*known, "all"}):
        with at(key):
            raise unknown("fault", name, known)
    return tuple(name for name in known if name in names or "all" in names)


_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    "steps": lambda key, given: _number(key, given, PHASES, MAX_STEPS, is_whole=True),
    "phases": _phases,
    "hosts": _host_counts,
    "rates": lambda key, given: _number(key, given, 0, 1),
    "costs": lambda key, given: _number(key, given, 0, MAX_POINTS),
    "durations": lambda key, given: _number(key, given, 1, MAX_STEPS, is_whole=True),
    "penalties": _penalties,
    "users_sleep": _answer,
    "fixed": _faults,
}
