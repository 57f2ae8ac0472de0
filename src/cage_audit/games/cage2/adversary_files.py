"""CAGE 2's adversaries by name or from a file. `docs/attacks.md` gives the format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from yaml import MappingNode, Node

from cage_audit.core.attacker import AttackerFile
from cage_audit.core.errors import InputError
from cage_audit.games.adversary_files import AdversaryFiles, LineError, number, numbers, text_of
from cage_audit.games.cage2.spec import ADVERSARIES, MAX_STEPS, RED_ACTIONS, RedVerb
from cage_audit.games.red import LearnedAttacker

VERBS = tuple(verb.name.lower() for verb in RedVerb if verb != RedVerb.SLEEP)
MOVES = (*VERBS, *tuple(RED_ACTIONS)[len(RedVerb) :])  # in the order of red's orders

Weights: TypeAlias = Mapping[str, float]


@dataclass(frozen=True)
class Weighted:
    """A script that draws each move by its weight. A weight that is left out is 0."""

    wait: int = 0  # the steps that it sleeps at first
    moves: Weights = field(default_factory=dict)  # on any host
    hosts: Mapping[str, Weights] = field(default_factory=dict)  # in place of those, move by move
    again: Weights = field(default_factory=dict)  # multiplies a verb that has already worked there

    def strangers(self, hosts: Sequence[str]) -> list[str]:
        """The hosts that it names, and that are not among these."""
        known = {host.lower() for host in hosts}
        return [host for host in self.hosts if host.lower() not in known]

    def table(self, hosts: Sequence[str]) -> NDArray[np.float64]:
        """[host, move]"""
        for name in self.strangers(hosts):
            raise InputError(
                f"The adversary names a host {name!r}, which this network lacks. Give the "
                f"--network that it was made for, or choose from: {', '.join(hosts)}."
            )
        own = {name.lower(): row for name, row in self.hosts.items()}
        rows = ({**self.moves, **own.get(host.lower(), {})} for host in hosts)
        return np.array([[row.get(move, 0.0) for move in MOVES] for row in rows], float)


@dataclass(frozen=True)
class Adversary:
    attackers: tuple[str, ...]  # CybORG's own. The score adds a mean against each.


Loaded: TypeAlias = Adversary | Weighted | AttackerFile | LearnedAttacker


def as_adversary(given: object) -> Loaded:
    name = given.lower() if isinstance(given, str) else ""
    if name == "stock":
        return Adversary(ADVERSARIES)
    if {*name.split("-then-", 1)} <= {*ADVERSARIES}:
        return Adversary((name,))
    return FILES.load(given, ADVERSARIES)


def _script(given: Mapping[str, Node]) -> Weighted:
    wait = number(given["wait"], "wait") if "wait" in given else 0
    if wait != int(wait) or wait > MAX_STEPS:
        raise LineError(given["wait"], f"wait must be a whole number of steps, up to {MAX_STEPS}.")
    return Weighted(
        int(wait),
        numbers(given["moves"], MOVES, "moves") if "moves" in given else {},
        _hosts(given["hosts"]) if "hosts" in given else {},
        numbers(given["again"], VERBS, "again") if "again" in given else {},
    )


def _hosts(node: Node) -> dict[str, Weights]:
    if not isinstance(node, MappingNode):
        raise LineError(node, "hosts must hold pairs such as `User1: {scan: 1, exploit: 5}`.")
    return {text_of(name): numbers(row, MOVES, text_of(name)) for name, row in node.value}


_KEYS = ("wait", "moves", "hosts", "again")
FILES = AdversaryFiles("cage2", _KEYS, _script, Path(__file__).with_name("panel"))
