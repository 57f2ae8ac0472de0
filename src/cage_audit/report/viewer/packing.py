"""A story as the little JSON that `scripts/episode.js` reads.

On the page, step 0 is the start, and step n is how things stand once n steps have been played.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.game import Episode
from cage_audit.games.story import Story, Zone


def packed(story: Story, episode: Episode, is_blind: bool) -> dict[str, Any]:
    words: dict[str, int] = {}

    def rows(items: Iterable[tuple]) -> list[list[float]]:
        """Each text becomes its place in `words`."""
        return [
            [words.setdefault(v, len(words)) if isinstance(v, str) else _short(v) for v in row]
            for row in sorted((step + 1, *rest) for step, *rest in items)
        ]

    start = story.foothold * np.isin(range(len(story.host_names)), episode.compromised_at_reset)
    zones = story.zones or [Zone("Network", dict(enumerate(story.host_names)))]
    return {
        "score": episode.total,
        "steps": len(story.access),
        "hostNames": story.host_names,
        "zones": [(zone.name, list(zone.hosts.items()), zone.note) for zone in zones],
        "blue": story.blue,
        "red": story.red,
        "phases": [(step + 1, name) for step, name in story.phases.items()],
        "access": _changes(story.access, start),
        "marks": [
            mark._asdict() | {"changes": [] if is_blind else _changes(flags)}
            for mark, flags in story.seen.items()
        ],
        "decoys": [(kind, _changes(counts)) for kind, counts in story.decoys.items()],
        "blocks": None if story.blocks is None else _changes(story.blocks),
        "actions": rows(story.actions),
        "losses": rows(story.losses),
        "words": list(words),
    }


def _short(number: float) -> float:
    return int(number) if number % 1 == 0 else round(float(number), 9)


def _changes(values: NDArray, start: NDArray | int = 0) -> list[list[int]]:
    """Step, place and new value, wherever `values` [step, ...] differs from the step before."""
    flat = np.insert(values.reshape(len(values), -1).astype(int), 0, start, axis=0)
    steps, places = np.nonzero(np.diff(flat, axis=0, prepend=0))
    return np.column_stack([steps, places, flat[steps, places]]).tolist()
