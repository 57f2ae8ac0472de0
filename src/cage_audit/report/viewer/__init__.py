"""One episode of a trace as a page that needs no other file, alone or beside another."""

import json
from pathlib import Path

from cage_audit.core import registry
from cage_audit.core.files import write_atomically
from cage_audit.games.story import Story
from cage_audit.report.page import render
from cage_audit.report.viewer import heading
from cage_audit.report.viewer.choice import Choice, counterpart, no_such_episode
from cage_audit.report.viewer.packing import packed
from cage_audit.traces.reader import Trace

__all__ = ["story_of", "write_page"]


def write_page(out: Path, trace: Trace, episode: int, *beside: Trace) -> None:
    """`episode` counts from 0. The closest to it among those of `beside` is shown too."""
    shown = [Choice(trace, episode)]
    stories = [story_of(trace, episode)]
    if beside:
        shown.append(counterpart(shown[0], beside))
        stories.append(story_of(*shown[1]))
    sides = [
        packed(story, choice.episode, choice.trace.header["arm"]["blind"])
        | {"title": heading.defender(choice.trace), "facts": heading.facts(choice)}
        for choice, story in zip(shown, stories, strict=True)
    ]
    page = render(
        __name__,
        "page.html",
        occasion=f"{registry.game_named(trace.game).title}, {heading.start(shown[0])}",
        sides=sides,
        data=json.dumps(sides, separators=(",", ":")).replace("<", r"\u003c"),
    )
    write_atomically(out, page)


def story_of(trace: Trace, episode: int) -> Story:
    place = episode
    for episodes, steps in trace:
        if 0 <= place < len(episodes):
            entry = episodes[place]
            own = steps._make(column[place, : entry.steps_scored] for column in steps)
            return registry.game_named(trace.game).story(trace.header, entry, own)
        place -= len(episodes)
    raise no_such_episode(trace.path, episode, len(trace.episodes))
