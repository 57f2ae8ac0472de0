"""Reading a scenario from YAML. `docs/cage2.md` lists the keys."""

from pathlib import Path
from typing import Any

from cage_audit.core.errors import InputError
from cage_audit.core.settings_files import at, check_one_way, plain_key, read_settings, unknown
from cage_audit.core.versions import check_version
from cage_audit.games.cage2.network import Network
from cage_audit.games.cage2.scenario import SETTINGS, Scenario

FORMAT_VERSION = 1


def read_scenario(path: Path, network: Network) -> Scenario:
    settings = {}
    for key, (line, typed) in read_settings(path).items():
        with at(f"{path}, line {line}"):
            if key == "version":
                check_version(_whole(key, typed), FORMAT_VERSION, "It", "scenario")
            elif key == "game":
                if plain_key(typed).replace("_", "") != "cage2":
                    raise InputError(f"This scenario is for {typed}. Give one for cage2.")
            elif key in ("agents", "hosts", "subnets"):
                raise InputError(
                    "This is a network of CybORG's. Give it to --network, or network=."
                )
            elif key not in SETTINGS:
                raise unknown("CAGE 2 scenario key", key, SETTINGS)
            elif typed is not None:
                settings[key] = _value(key, typed, network)
                Scenario(**{key: settings[key]}, network=network)  # to name a fault's own line
    return Scenario(**settings, network=network)


def _value(key: str, typed: Any, network: Network) -> Any:
    if key == "users":
        return plain_key(typed)
    if key == "fixed":
        faults = typed.split(",") if isinstance(typed, str) else typed
        is_list = isinstance(faults, list)
        return [plain_key(fault).replace("_", "-") for fault in faults] if is_list else typed
    if key == "access_costs":
        if not isinstance(typed, dict):
            return typed
        hosts = {plain_key(name): name for name in network.host_names}
        return {hosts.get(plain_key(host), host): _number(cost) for host, cost in typed.items()}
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
