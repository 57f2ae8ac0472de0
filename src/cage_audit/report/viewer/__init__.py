"""One episode of a trace as a page that needs no other file, alone or beside another defender."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.core import registry
from cage_audit.core.errors import InputError
from cage_audit.core.files import write_atomically
from cage_audit.games.story import Story, Zone
from cage_audit.report.page import render
from cage_audit.traces.reader import Trace

RANKS = ("worst", "median", "best")
# A page names each of these settings where it is not the usual one.
_USUAL: dict[str, Any] = {
    "revision": "latest",
    "scenario": "default",
    "weights": None,
    "patches": [],
    "draw": None,
    "rule": None,
    "gap": 0,
    "budget": None,
    "delivery": "fired",
    "cap": None,
    "blind": False,
}


def write_page(out: Path, trace: Trace, episode: int, beside: Trace | None = None) -> None:
    """`episode` counts from 0. From `beside`, the episode with the same seed is shown too."""
    if not 0 <= episode < len(trace.episodes):
        raise _no_such_episode(trace, episode)
    shown = [(trace, episode)]
    if beside is not None:
        shown.append((beside, _counterpart(trace, episode, beside)))
    sides = [_side(*each) for each in shown]
    data = json.dumps(sides, separators=(",", ":")).replace("<", r"\u003c")
    game = registry.game_named(trace.game).TITLE
    seed = trace.episodes[episode].seed
    write_atomically(
        out, render(__name__, "page.html", game=game, seed=seed, sides=sides, data=data)
    )


def episode_named(trace: Trace, name: str) -> int:
    """The episode with this number, or with one of the `RANKS` of score."""
    if name.lower() in RANKS:
        ranked = np.argsort([each.total for each in trace.episodes], kind="stable")
        return int(ranked[RANKS.index(name.lower()) * (len(ranked) - 1) // 2])
    if not name.isdecimal():
        raise _no_such_episode(trace, name)
    return int(name)


def story_of(trace: Trace, episode: int) -> Story:
    entry, place = trace.episodes[episode], episode
    for episodes, steps in trace:
        if place < len(episodes):
            own = steps._make(column[place, : entry.steps_scored] for column in steps)
            return registry.part(trace.game, "story").tell(trace.header, entry, own)
        place -= len(episodes)
    raise _no_such_episode(trace, episode)


def _no_such_episode(trace: Trace, episode: object) -> InputError:
    return InputError(
        f"{trace.path} has no episode {episode}. Choose a number from 0 to "
        f"{len(trace.episodes) - 1}, or one of: {', '.join(RANKS)}."
    )


def _counterpart(trace: Trace, episode: int, other: Trace) -> int:
    """Where one seed runs on through several episodes, the one that is as far along."""
    if other.game != trace.game:
        raise InputError(f"{trace.path} and {other.path} are of different games. View each alone.")
    wanted = trace.episodes[episode]
    ours, theirs = (
        [n for n, e in enumerate(each.episodes) if (e.seed, e.cell) == (wanted.seed, wanted.cell)]
        for each in (trace, other)
    )
    if len(theirs) <= ours.index(episode):
        raise InputError(
            f"{other.path} has no counterpart of episode {episode}, whose seed is {wanted.seed}. "
            "Play both defenders with the same seeds, protocol and number of episodes."
        )
    return theirs[ours.index(episode)]


def _side(trace: Trace, episode: int) -> dict[str, Any]:
    """What `viewer.js` reads."""
    story, words = story_of(trace, episode), dict[str, int]()

    def packed(rows: Iterable[tuple]) -> list[list[float]]:
        """Each text becomes its place in `words`, which keeps the page small."""
        return [
            [words.setdefault(v, len(words)) if isinstance(v, str) else _short(v) for v in row]
            for row in rows
        ]

    entry, hosts = trace.episodes[episode], range(len(story.host_names))
    start = story.foothold * np.isin(hosts, entry.compromised_at_reset)
    nothing = np.zeros_like(story.access, int)
    marks = [] if trace.header["arm"]["blind"] else list(story.seen.values())
    agents = [*story.blue, *story.red]
    actions = [
        (a.step + 1, a.step + a.delay + 1, agents.index(a.agent), *a[2:6]) for a in story.actions
    ]
    zones = story.zones or [Zone("Network", dict(enumerate(story.host_names)))]
    return {
        "title": _defender(trace),
        "facts": _facts(trace, episode),
        "score": entry.total,
        "steps": len(story.access),
        "host_names": story.host_names,
        "zones": [(zone.name, zone.note, list(zone.hosts.items())) for zone in zones],
        "blue": story.blue,
        "red": story.red,
        "phases": [(step + 1, name) for step, name in (story.phases or {0: ""}).items()],
        "marks": list(story.seen),
        "access": _changes(story.access, start),
        "seen": _changes(np.select(marks, range(1, len(marks) + 1)) if marks else nothing),
        "decoys": _changes(sum(story.decoys.values(), nothing)),
        "blocks": _changes(nothing if story.blocks is None else story.blocks),
        "actions": packed(sorted(actions)),
        "losses": packed(sorted(loss._replace(step=loss.step + 1) for loss in story.losses)),
        "words": list(words),
    }


def _short(number: float) -> float:
    return int(number) if number % 1 == 0 else round(float(number), 9)


def _changes(values: NDArray, start: NDArray | int = 0) -> list[list[int]]:
    """Step, place and new value, wherever `values` [step, ...] changes. Step 0 is the start."""
    flat = np.insert(values.reshape(len(values), -1).astype(int), 0, start, axis=0)
    steps, places = np.nonzero(np.diff(flat, axis=0, prepend=0))
    return np.column_stack([steps, places, flat[steps, places]]).tolist()


def _defender(trace: Trace) -> str:
    name = trace.header["arm"]["defender"]
    if built_in := registry.built_in(name, trace.game):
        return built_in.title
    return trace.header.get("submission", {}).get("name") or Path(name).name


def _facts(trace: Trace, episode: int) -> list[str]:
    """Files go by their last name, since a page is passed on."""
    arm = trace.header["arm"]
    facts = [f"against {trace.episodes[episode].cell or Path(arm['adversary']).name}"]
    for setting, usual in _USUAL.items():
        if (value := arm.get(setting, usual)) != usual:
            values = [] if value is True else value if isinstance(value, list) else [value]
            facts.append(" ".join([setting, *(Path(str(each)).name for each in values)]))
    return [*facts, f"episode {episode} of {trace.path.name}"]
