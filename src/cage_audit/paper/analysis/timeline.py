"""One episode's blue actions, in a file small enough to keep when its trace is not."""

from pathlib import Path

import numpy as np
import pandas as pd

from cage_audit.core.errors import InputError
from cage_audit.core.files import write_atomically
from cage_audit.games.cage4.engine.actions import DURATION, TARGETS, Fate, Verb, describe
from cage_audit.games.recorder import Origin
from cage_audit.traces.reader import Trace

FORMAT_VERSION = 1


def timeline(trace: Trace) -> pd.DataFrame:
    """What was sent, but for Sleep and Monitor, in an early episode that drops a Restore."""
    episodes, steps = next(iter(trace))
    verbs = steps.sent // TARGETS
    episode = ((verbs == Verb.RESTORE) & (steps.fate == Fate.DROPPED)).any(axis=(1, 2)).argmax()
    step, agent = np.nonzero(verbs[episode] > Verb.MONITOR)
    at = episode, step, agent
    return pd.DataFrame(
        {
            "arm": trace.path.stem,
            "seed": episodes[episode].seed,
            "step": step,
            "agent": agent,
            "action": [describe(int(action)) for action in steps.sent[at]],
            "duration": DURATION[verbs[at]],
            "origin": [Origin(origin).name.lower() for origin in steps.origin[at]],
            "fate": [Fate(fate).name.lower() for fate in steps.fate[at]],
            "team_charge": steps.charge[episode, step],
        }
    )


def write_timeline(sent: pd.DataFrame, path: Path) -> None:
    marked = sent.assign(version=FORMAT_VERSION, rows=len(sent))
    write_atomically(path, marked.to_csv(index=False, lineterminator="\n"))


def read_timeline(path: Path) -> pd.DataFrame:
    try:
        sent = pd.read_csv(path)
        if (sent["version"] == FORMAT_VERSION).all() and (sent["rows"] == len(sent)).all():
            return sent
    except (ValueError, KeyError):
        pass
    raise InputError(
        f"{path} is cut off, or is from another release. Make it again from its trace."
    )
