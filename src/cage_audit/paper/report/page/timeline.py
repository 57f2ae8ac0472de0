"""What the report draws of one episode's actions."""

from typing import Any

import pandas as pd

_WINDOW = 48  # steps in view


def timeline_of(sent: pd.DataFrame | None) -> dict[str, Any] | None:
    if sent is None or sent.empty:
        return None
    sent = sent.assign(verb=sent.action.str.split().str[0])
    dropped = sent[(sent.verb == "Restore") & (sent.fate == "dropped")]
    steps, story = int((sent.step + sent.duration).max()), None
    if len(dropped):
        # The one whose agent stays busy for longest is the easiest to see.
        running = pd.merge_asof(
            dropped, sent[sent.fate == "accepted"], on="step", by="agent", suffixes=("", "_running")
        )
        story = running.loc[running.duration_running.idxmax()]
    return {
        "sent": list(sent.itertuples()),
        "charges": sent[sent.team_charge > 0].groupby("step").team_charge.first().items(),
        "restores": int((sent.verb == "Restore").sum()),
        "dropped": len(dropped),
        "story": story,
        "steps": steps,
        "window": _WINDOW,
        "start": 0 if story is None else max(min(story.step - _WINDOW // 3, steps - _WINDOW), 0),
    }
