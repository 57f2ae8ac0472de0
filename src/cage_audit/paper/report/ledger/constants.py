"""Published values that are settings and not measurements, beside the settings that we play."""

from cage_audit.games.cage4.engine.adversaries import ADVERSARIES
from cage_audit.games.cage4.game import Cage4
from cage_audit.paper.analysis.roles import LEARNED_DEFENDERS
from cage_audit.paper.report.published import Published
from cage_audit.paper.study import Study
from cage_audit.weights.releases import release_of

MOVE_TITLES = {
    "sweep": "Discover systems",
    "aggressive": "Aggressive scan",
    "stealth": "Stealth scan",
    "deception": "Discover deception",
    "exploit": "Exploit",
    "escalate": "Escalate",
    "impact": "Impact",
    "degrade": "Degrade",
}
RELEASES = {name: release_of(name) for name in LEARNED_DEFENDERS}
REVISIONS = {"cage": Cage4.revisions["latest"]} | {
    name: each.revision for name, each in RELEASES.items()
}


def _adversary_value(row: Published) -> float:
    adversary = ADVERSARIES[row.adversary.lower()]
    if row.setting == "priorities":
        priorities = adversary.priorities or ()
        return 100 * sum(priorities[-2:]) / sum(priorities)
    move = next(move for move, title in MOVE_TITLES.items() if title in row.definition)
    return adversary.odds[row.setting.removeprefix("state=")].get(move, 0)


def our_setting(row: Published, study: Study) -> tuple[float | str, str] | None:
    """Our value and where it is set, if `row` is a setting of ours too."""
    if row.result == "table-adversary":
        return _adversary_value(row), "the engine's adversaries"
    if revision := REVISIONS.get(row.id.removesuffix("-revision-identifier")):
        return revision[: len(row.value)], "our pinned revisions"
    designed = {
        "design-episodes": study.episodes,
        "design-last-environment-seed": study.episodes - 1,
    }
    return (designed[row.id], "the study's config") if row.id in designed else None
