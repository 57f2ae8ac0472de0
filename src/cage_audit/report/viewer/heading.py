"""What a page says of who played, and how. Files go by their last name, since it is passed on."""

from pathlib import Path
from typing import Any

from cage_audit.core import registry
from cage_audit.report.viewer.choice import Choice
from cage_audit.traces.reader import Trace

_SAID_ELSEWHERE = {"game", "defender", "adversary", "steps", "protocol", "first_seed", "episodes"}
# Any other setting is named, unless it has this value or none.
_USUAL: dict[str, Any] = {
    "revision": "latest",
    "scenario": "default",
    "patches": [],
    "sampler": "mkl",
    "gap": 0,
    "delivery": "fired",
    "blind": False,
}


def defender(trace: Trace) -> str:
    name = trace.header["arm"]["defender"]
    if built_in := registry.built_in(name, trace.game):
        return built_in.title
    return trace.header.get("submission", {}).get("name") or Path(name).name


def start(shown: Choice) -> str:
    """As published, a seed starts a whole run, and so it does not name an episode."""
    seed = f"seed {shown.episode.seed}"
    if shown.trace.header["arm"]["protocol"] == "as-published":
        return f"episode {shown.turn} of a run from {seed}"
    return seed


def facts(shown: Choice) -> list[str]:
    arm, episode = shown.trace.header["arm"], shown.episode
    scored = f", {episode.steps_scored} scored" * (episode.steps_scored != episode.steps_run)
    said = [
        f"against {episode.cell.partition('/')[0] or Path(arm['adversary']).name}",
        f"{episode.steps_run} step{'s' * (episode.steps_run > 1)}{scored}",
        f"protocol {arm['protocol']}",
    ]
    for setting, value in arm.items():
        if setting not in _SAID_ELSEWHERE and value not in (None, _USUAL.get(setting)):
            values = [] if value is True else value if isinstance(value, list) else [value]
            said.append(" ".join([setting, *(Path(str(each)).name for each in values)]))
    return [*said, f"episode {shown.number} of {shown.trace.path.name}"]
