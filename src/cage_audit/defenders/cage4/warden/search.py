"""The search that makes Warden's settings: one setting at a time, over a grid, on training seeds.

Run it as `python -m cage_audit.defenders.cage4.warden.search OUT.json`.
"""

import json
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

from cage_audit.core.files import write_atomically
from cage_audit.defenders.cage4.warden.defender import FORMAT_VERSION, Warden
from cage_audit.defenders.cage4.warden.rules import Settings
from cage_audit.games.cage4.engine.layout import Subnet
from cage_audit.games.cage4.engine.simulator import Simulator

FIRST_SEED = 1_000_000  # no reported score uses a seed from here on
SWEEPS, BATCH = 2, 64
# Each adversary's weight and batches. The others only keep Warden from fitting the stock one alone.
ADVERSARIES = {"stock": (1.0, 8), "wrecker": (0.03, 1), "discovery": (0.03, 1)}
Grid = Mapping[str, Sequence[float]]
GRID: Grid = {  # the search starts from the first of each
    "strand_0": (3, 2, 4),
    "strand_1": (3, 4, 6),
    "strand_2": (4, 6, 99),
    "strand_operational": (1, 0.75, 1.25),
    "strand_headquarters": (1, 1.5, 2),
    "server_worth": (1, 0.5, 0.75),
    "phished_worth": (1, 1.5, 2),
    "decoys": (4, 6, 9),
    "gateway_decoys": (8,),  # these change the contractor's losses, which the search leaves out
    "doubt_weight": (8, 4, 16),
    "first_contact_weight": (4, 8, 16),
    "overdue": (30, 60, 120),
    "patience": (2, 1, 3),
}


@cache
def _simulator(adversary: str) -> Simulator:
    return Simulator(range(BATCH), adversary)


def defended_score(settings: Settings, adversary: str, seeds: range) -> float:
    """The mean score without the contractor network, which is most of its variance."""
    simulator, warden, total = _simulator(adversary), Warden(settings), 0.0
    simulator.reset(seeds)
    sight = simulator.sight((), seeds)
    warden.start(sight)
    worlds, contractor = simulator.worlds, Subnet.CONTRACTOR_NETWORK
    rewards, harms, phases = worlds["reward"], worlds["harms"][:, contractor], worlds["phase"]
    penalties = worlds["rules"]["penalty"][0, :, contractor]
    while not simulator.done:
        decision = warden.decide(sight)
        simulator.step(decision.actions, decision.messages)
        total += rewards.sum() + harms.sum(axis=0) @ penalties[phases[0]]
    return total / len(seeds)


def fitness(settings: Settings, first_seed: int) -> float:
    total = 0.0
    for adversary, (weight, batches) in ADVERSARIES.items():
        for start in range(first_seed, first_seed + batches * BATCH, BATCH):
            score = defended_score(settings, adversary, range(start, start + BATCH))
            total += weight * score / batches
    return total


def search(grid: Grid, fitness: Callable[[Settings, int], float]) -> Settings:
    """Each choice has seeds of its own, so that one lucky score does not stand for the rest."""
    best = Settings(**{name: values[0] for name, values in grid.items()})
    for number, name in enumerate([name for name in grid if len(grid[name]) > 1] * SWEEPS):
        seed = FIRST_SEED + 1000 * number
        scores = {value: fitness(replace(best, **{name: value}), seed) for value in grid[name]}
        best = replace(best, **{name: max(scores, key=scores.__getitem__)})
        print(name, *(f"{value}: {score:.1f}" for value, score in scores.items()), sep="  ")
    return best


def write_settings(settings: Settings, path: Path) -> None:
    stored = {"version": FORMAT_VERSION, "settings": asdict(settings)}
    write_atomically(path, json.dumps(stored, indent=2) + "\n")


if __name__ == "__main__":
    write_settings(search(GRID, fitness), Path(sys.argv[1]))
