"""Warden on the engine: each agent's share of an observation goes to its own desk."""

import json
from dataclasses import astuple, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.versions import check_version
from cage_audit.defenders.cage4.base import Defender
from cage_audit.defenders.cage4.warden import rules
from cage_audit.defenders.cage4.warden.rules import Desk, Host, Settings
from cage_audit.games.cage4.engine.actions import SLEEP, Verb, action_of
from cage_audit.games.cage4.engine.layout import (
    BLUE_AGENTS,
    HOST_NAMES,
    HOSTS,
    NOBODY,
    SORTED_SLOTS,
    router_of,
    zones_of,
)
from cage_audit.games.cage4.engine.state import NO_PORT, SAW_ROOT_FILE, World
from cage_audit.games.cage4.sight import Sight
from cage_audit.games.policy import Decision
from cage_audit.jit import compiled, kernel
from cage_audit.jit.records import Record, record

SETTINGS = Path(__file__).with_name("settings.json")
BULWARKS_SETTINGS = SETTINGS.with_name("bulwark.json")
FORMAT_VERSION = 1

_VERBS = np.array([Verb.SLEEP, Verb.ANALYSE, Verb.REMOVE, Verb.RESTORE, Verb.DEPLOY_DECOY])
_HOSTS_OF = [
    [router_of(zone) + slot for zone in zones_of(agent) for slot in SORTED_SLOTS]
    for agent in range(BLUE_AGENTS)
]
_PLACES = max(map(len, _HOSTS_OF))
_HOST_AT = np.array([np.resize(hosts, _PLACES) for hosts in _HOSTS_OF])  # [agent, place]
_PLACE_OF = np.array(  # [agent, host]
    [[own.index(host) if host in own else NOBODY for host in range(HOSTS)] for own in _HOSTS_OF]
)


def _record_of(kind: Any, **nested: tuple[Any, int]) -> np.dtype[np.void]:
    return record(*((each.name, *nested.get(each.name, (each.type,))) for each in fields(kind)))


_SETTINGS, _DESK = _record_of(Settings), _record_of(Desk, hosts=(_record_of(Host), _PLACES))


def _empty_desk(agent: int) -> tuple[Any, ...]:
    desk = rules.new_desk([HOST_NAMES[host] for host in _HOSTS_OF[agent]], [])
    desk.hosts += [Host()] * (_PLACES - desk.places)
    return astuple(desk)


_EMPTY_DESKS = np.array([_empty_desk(agent) for agent in range(BLUE_AGENTS)], _DESK)


def read_settings(path: Path = SETTINGS) -> Settings:
    stored = json.loads(path.read_text(encoding="utf-8"))
    check_version(stored["version"], FORMAT_VERSION, path, "settings")
    return Settings(**stored["settings"])


class Warden(Defender):
    def __init__(self, settings: Settings) -> None:
        self._settings = np.array([astuple(settings)], _SETTINGS)

    def start(self, sight: Sight) -> None:
        super().start(sight)
        self._desks = np.tile(_EMPTY_DESKS, (len(sight), 1))
        self._desks["hosts"]["is_present"] = sight.worlds["exists"][:, _HOST_AT]
        self._durations = tuple(sight.durations[_VERBS].tolist())

    def decide(self, sight: Sight) -> Decision:
        _act(sight.worlds, self._desks, self._settings, self._durations, self.decision.actions)
        return self.decision


@kernel
def _act(
    worlds: NDArray, desks: NDArray, settings: NDArray, durations: tuple[int, ...], actions: NDArray
) -> None:
    for episode in range(len(worlds)):
        for agent in range(BLUE_AGENTS):
            world, desk = worlds[episode], desks[episode, agent]
            if world.step > 0:
                _read_observation(world, agent, desk)
            verb = rules.choose(desk, settings[0], world.phase, durations)
            if verb == rules.SLEEP:
                actions[episode, agent] = SLEEP
            else:
                actions[episode, agent] = action_of(_VERBS[verb], _HOST_AT[agent, desk.place])


@compiled
def _read_observation(world: World, agent: int, desk: Record) -> None:
    places = _PLACE_OF[agent]
    rules.begin_step(desk, world.seen[_HOST_AT[agent, desk.place]] & SAW_ROOT_FILE != 0)
    for connection in world.connections[: world.connection_count]:
        if places[connection.seen_on] != NOBODY and connection.local_port != NO_PORT:
            rules.note_visit(desk, places[connection.seen_on], places[connection.remote_host])
    for alert in world.alerts[: world.alert_count]:
        if places[alert.host] != NOBODY and alert.pid != NOBODY:
            rules.note_shell(desk, places[alert.host])
