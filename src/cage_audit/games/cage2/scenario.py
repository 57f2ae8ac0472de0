"""What can vary in CAGE 2 with no recompile: the network, costs, rates, faults and the attacker."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from cage_audit.core.errors import InputError
from cage_audit.games.cage2.engine.routes import fit_script
from cage_audit.games.cage2.engine.tables import network_rules
from cage_audit.games.cage2.network import Network, NetworkLike, as_network, stock_network
from cage_audit.games.cage2.spec import ADVERSARIES, FAULTS, MAX_STEPS, REVISIONS, UNITS

FIXED_IN = {"leaderboard": (), "latest": ("stale-ports", "restore-patches-haraka")}
_NAMED = {  # scenarios, and the faults that each fixes
    "default": (),
    **dict.fromkeys(("repaired", "all-fixed"), tuple(FAULTS)),
    **{f"no-{fault}": (fault,) for fault in FAULTS},
}

MAX_COST = 1_000_000

USERS = ("asleep", "awake")


@dataclass(frozen=True)
class Scenario:
    """The defaults are the original's, on the network given."""

    access_costs: Mapping[str, float] = field(default_factory=dict)  # a step, where not as usual
    impact_cost: float | None = None  # for each step that an operational service is down
    restore_cost: float = 1.0
    detection_rate: float = 0.95  # of a reverse shell
    best_exploit_rate: float = 0.75  # how often red tries the best exploit that it knows
    switch_after: int = 3  # steps, for an adversary such as b-line-then-meander
    fixed: tuple[str, ...] = ()  # faults to mend, besides those that the revision has mended
    users: str | None = None  # asleep or awake, if not as the network has them
    network: Network = field(default_factory=stock_network)

    def __post_init__(self) -> None:
        if not isinstance(self.access_costs, Mapping):
            raise InputError("access_costs must give a cost for each host, as in {'User1': 0.5}.")
        for host, cost in self.access_costs.items():
            check_known("host", host, self.network.host_names)
            _check_number(f"The access cost of {host}", cost, MAX_COST)
        if self.impact_cost is not None:
            _check_number("impact_cost", self.impact_cost, MAX_COST)
        _check_number("restore_cost", self.restore_cost, MAX_COST)
        _check_number("detection_rate", self.detection_rate, 1)
        _check_number("best_exploit_rate", self.best_exploit_rate, 1)
        check_whole("switch_after", self.switch_after, 0, MAX_STEPS)
        if not isinstance(self.fixed, list | tuple):
            raise InputError(f"fixed must be a list of faults, not {self.fixed!r}.")
        for fault in self.fixed:
            check_known("fault", fault, FAULTS)
        if self.users is not None:
            check_known("state of the users", self.users, USERS)

    @property
    def users_awake(self) -> bool:
        return self.users == "awake" if self.users else self.network.users_awake

    def changes(self) -> dict[str, Any]:
        """The settings that are not the original's, in one spelling and order."""
        network, given = self.network, self.access_costs
        changes = {key: value for key in SETTINGS if (value := vars(self)[key]) != SETTINGS[key]}
        changes["access_costs"] = {
            host.name: given[host.name]
            for host in network.hosts
            if given.get(host.name, host.access_cost) != host.access_cost
        }
        changes["fixed"] = [fault for fault in FAULTS if fault in self.fixed]
        if all(self.impact_cost == host.impact_cost for host in network.servers):
            changes.pop("impact_cost", None)
        if self.users_awake == network.users_awake:
            changes.pop("users", None)
        if network != stock_network():
            changes["network"] = network.digest
        return {key: value for key, value in sorted(changes.items()) if value not in ({}, [])}

    def rules(self, adversary: str, revision: str) -> np.void:
        """The record that the engine reads."""
        check_known("revision", revision, REVISIONS)
        fixed = frozenset((*FIXED_IN[revision], *self.fixed))
        rules = network_rules(self.network, fixed).copy()
        for host, cost in self.access_costs.items():
            rules["hosts"]["access_cost"][self.network.number_of(host)] = round(cost * UNITS)
        if self.impact_cost is not None:
            rules["hosts"]["impact_cost"] = round(self.impact_cost * UNITS)
        rules["restore_cost"] = round(self.restore_cost * UNITS)
        for name in ("detection_rate", "best_exploit_rate", "switch_after", "users_awake"):
            rules[name] = getattr(self, name)
        scripts = scripts_of(adversary)
        rules["first_script"], rules["second_script"] = scripts
        for script in set(scripts):
            fit_script(rules, self.network, script)
        return rules


SETTINGS = {each.name: each.default for each in fields(Scenario) if each.name != "network"}
ScenarioLike: TypeAlias = Scenario | Mapping[str, Any] | str | PathLike[str] | None


def as_scenario(given: ScenarioLike, network: NetworkLike = None) -> Scenario:
    """From a name, a dict of settings, or a YAML file of them."""
    if isinstance(given, Scenario):
        return given if network is None else replace(given, network=as_network(network))
    network = as_network(network)
    if isinstance(given, str) and given.lower() in _NAMED:
        return Scenario(fixed=_NAMED[given.lower()], network=network)
    if isinstance(given, str | PathLike):
        from cage_audit.games.cage2.scenario_files import read_scenario  # it imports this module

        if Path(given).suffix.lower() not in (".yaml", ".yml"):
            raise InputError(
                f"CAGE 2 has no scenario {str(given)!r}. Name a .yaml file of settings, or one "
                f"of: {', '.join(_NAMED)}."
            )
        return read_scenario(Path(given), network)
    if not isinstance(given, Mapping | None):
        raise InputError(f"A scenario is a dict of settings, not {given!r}.")
    for key in given or {}:
        check_known("scenario setting", key, SETTINGS)
    return Scenario(**given or {}, network=network)


def scripts_of(adversary: str) -> tuple[int, int]:
    """Red's script before and after the switch. Only a name such as `a-then-b` has two."""
    first, then, second = str(adversary).lower().partition("-then-")
    names = first, second if then else first
    for name in names:
        check_known("adversary", name, ADVERSARIES)
    return ADVERSARIES.index(names[0]), ADVERSARIES.index(names[1])


def check_known(kind: str, name: object, known: Collection[str]) -> None:
    if not isinstance(name, str) or name not in known:
        raise InputError(f"CAGE 2 has no {kind} {name!r}. Choose from: {', '.join(known)}.")


def check_whole(name: str, number: object, least: int, most: int) -> None:
    whole = isinstance(number, Integral) and not isinstance(number, bool)
    if not (whole and least <= int(number) <= most):  # type: ignore[call-overload]
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {number!r}.")


def _check_number(name: str, number: object, most: float) -> None:
    if not isinstance(number, Real) or isinstance(number, bool) or not 0 <= float(number) <= most:
        raise InputError(f"{name} must be a number from 0 to {most:,}, not {number!r}.")
