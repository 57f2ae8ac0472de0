"""The leaderboard's arms. A trial's name is its game, its condition and its entry."""

from typing import Any

from cage_audit.core.arm import Arm
from cage_audit.games.cage4.engine.adversaries import ADVERSARIES
from cage_audit.paper.study.config import Study
from cage_audit.paper.study.searches import Search
from cage_audit.report.leaderboard import FRESH_SEEDS, arm_settings, entries

TABLES: tuple[str, ...] = ("cage4", "adversaries", "cage2", "order")
FIGURES: tuple[str, ...] = ()
TRAINS = False

CONDITIONS: dict[str, dict[str, dict[str, str]]] = {
    "cage4": {"stock": {}, "repaired": {"scenario": "repaired"}},
    "cage2": {
        "leaderboard": {"revision": "leaderboard"},
        "latest": {},
        "all-fixed": {"scenario": "all-fixed"},
    },
}
OBJECTIVES = {"cage4": ("official", "executed"), "cage2": ("official",)}  # CAGE 2's two are one
RIVALS = ("warden", "hmarl", "keep")
OTHER_ADVERSARIES = ("wrecker", "discovery", *(a for a in ADVERSARIES if a.startswith("trident")))


def arms(study: Study) -> dict[str, Arm]:
    if not (count := study.leaderboard_seeds):
        return {}

    def arm(game: str, name: str, episodes: int, **changes: Any) -> Arm:
        seeds = range(FRESH_SEEDS.start, FRESH_SEEDS.start + episodes)
        return Arm(**arm_settings(entries(game)[name], seeds) | changes)

    return {
        f"{game}/{condition}/{name}": arm(game, name, count, **changes)
        for game, conditions in CONDITIONS.items()
        for condition, changes in conditions.items()
        for name in entries(game)
    } | {
        f"cage4/{red}/{name}": arm("cage4", name, max(count // 10, 2), adversary=red)
        for red in OTHER_ADVERSARIES
        for name in RIVALS
    }


def search_sizes(study: Study) -> tuple[int, int]:
    """Every defender's budget, and its fresh seeds. They are small, since KEEP is slow."""
    return max(study.leaderboard_seeds * 3 // 10, 1), max(study.leaderboard_seeds // 25, 2)


def searches(study: Study) -> dict[str, Search]:
    budget, fresh = search_sizes(study)
    seeds = range(FRESH_SEEDS.start, FRESH_SEEDS.start + fresh)
    return {
        f"{game}/{objective}/{name}": Search(Arm(**arm_settings(entry, seeds)), objective, budget)
        for game, objectives in OBJECTIVES.items()
        for objective in objectives
        for name, entry in entries(game).items()
        if study.leaderboard_seeds
    }
