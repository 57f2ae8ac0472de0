"""Bulwark's settings: Warden's search again, for the worst case in executed effects.

Run it as `python -m cage_audit.defenders.cage4.warden.hardening OUT.json`.
"""

import sys
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from cage_audit.defenders.cage4.warden.defender import Warden, read_settings
from cage_audit.defenders.cage4.warden.rules import Settings
from cage_audit.defenders.cage4.warden.search import search, write_settings
from cage_audit.games.cage4.adversary_files import FILES, as_adversary
from cage_audit.games.cage4.engine.simulator import Simulator

ADVERSARIES, SEEDS = (*FILES.panel, "wrecker"), 40
CHOICES = {  # besides Warden's own
    "patience": (0, 1),
    "strand_0": (1, 2),
    "strand_1": (1, 2),
    "strand_2": (1, 2),
    "strand_headquarters": (1,),
    "decoys": (2, 4),
    "overdue": (30, 120),
    "doubt_weight": (2, 30),
    "first_contact_weight": (4, 40),
}


@cache
def _simulator() -> Simulator:
    simulator = Simulator(range(SEEDS * len(ADVERSARIES)))
    scripts: Any = map(as_adversary, ADVERSARIES)
    simulator.worlds["tactics"] = np.repeat([each.tactics() for each in scripts], SEEDS)
    return simulator


def fitness(settings: Settings, first_seed: int) -> float:
    """The mean against the two worst adversaries, which is steadier than that against the worst."""
    simulator, warden = _simulator(), Warden(settings)
    simulator.reset(seeds := [*range(first_seed, first_seed + SEEDS)] * len(ADVERSARIES))
    sight, totals = simulator.sight((), seeds), np.zeros(len(seeds))
    warden.start(sight)
    while not simulator.done:
        simulator.step(warden.decide(sight).actions)
        totals += simulator.executed_rewards()
    return float(np.sort(totals.reshape(-1, SEEDS).mean(axis=1))[:2].mean())


if __name__ == "__main__":
    wardens = asdict(read_settings())
    grid = {name: (own, *CHOICES.get(name, ())) for name, own in wardens.items()}
    write_settings(search(grid, fitness), Path(sys.argv[1]))
