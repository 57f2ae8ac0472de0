"""Reading a scenario from YAML. `docs/cage2.md` lists the keys."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from cage_audit.core.errors import InputError
from cage_audit.core.settings_files import at, check_one_way, plain_key, read_settings, unknown
from cage_audit.core.versions import check_version
from cage_audit.games.cage2.scenario import Scenario
from cage_audit.games.cage2.spec import HOST_NAMES

FORMAT_VERSION = 1
_KEYS = [setting.name for setting in fields(Scenario)]
_HOSTS = {plain_key(name): name for name in HOST_NAMES}


def read_scenario(path: Path) -> Scenario:
    settings = {}
    for key, (line, typed) in read_settings(path).items():
        with at(f"{path}, line {line}"):
            if key == "version":
                check_version(_whole(key, typed), FORMAT_VERSION, "It", "scenario")
            elif key == "game":
                if plain_key(typed).replace("_", "") != "cage2":
                    raise InputError(f"This scenario is for {typed}. Give one for cage2.")
            elif key not in _KEYS:
                raise unknown("CAGE 2 scenario key", key, _KEYS)
            elif typed is not None:
                settings[key] = _value(key, typed)
                Scenario(**{key: settings[key]})  # so that a fault is named at its own line
    return Scenario(**settings)


def _value(key: str, typed: Any) -> Any:
    if key == "fixed":
        faults = typed.split(",") if isinstance(typed, str) else typed
        is_list = isinstance(faults, list)
        return [plain_key(fault).replace("_", "-") for fault in faults] if is_list else typed
    if key == "access_costs":
        if not isinstance(typed, dict):
            return typed
        return {_HOSTS.get(plain_key(host), host): _number(cost) for host, cost in typed.items()}
    return _whole(key, typed) if key == "switch_after" else _number(typed)


def _number(typed: Any) -> Any:
    """What is no number is left for `Scenario` to refuse."""
    try:
        return float(typed)
    except (TypeError, ValueError):
        return typed


def _whole(key: str, typed: Any) -> int:
    check_one_way(key, typed)
    number = _number(typed)
    if not (isinstance(number, float) and number.is_integer()):
        raise InputError(f"{key} must be a whole number, not {typed!r}.")
    return int(number)
