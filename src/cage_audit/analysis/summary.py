"""Episode summaries: one row of counts for each episode of a trace. Tables are made from these."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cage_audit.analysis.precision import correct_recoveries
from cage_audit.engine.actions import TARGETS, Fate, Verb
from cage_audit.errors import InputError
from cage_audit.files import write_atomically
from cage_audit.traces.reader import Trace
from cage_audit.traces.schema import Batch, Origin

FORMAT_VERSION = 1


def _count(flags: NDArray[np.bool_]) -> NDArray[np.int64]:
    return flags.sum(axis=(1, 2))


def _rows(batch: Batch) -> pd.DataFrame:
    steps = batch.steps
    restores = steps.sent // TARGETS == Verb.RESTORE
    return pd.DataFrame(
        {
            "seed": [episode.seed for episode in batch.episodes],
            "policy_seed": [episode.policy_seed for episode in batch.episodes],
            "score": (steps.reward * steps.scored).sum(axis=1),
            "charge": (steps.charge * steps.scored).sum(axis=1),
            "restores_sent": _count(restores),
            "restores_dropped": _count(restores & (steps.fate == Fate.DROPPED)),
            "restores_executed": _count(steps.executed // TARGETS == Verb.RESTORE),
            "removes_executed": _count(steps.executed // TARGETS == Verb.REMOVE),
            "overrides": _count(steps.origin == Origin.SUPERVISOR),
            **correct_recoveries(batch),
        }
    )


def summarise(trace: Trace) -> pd.DataFrame:
    return pd.concat([_rows(batch) for batch in trace], ignore_index=True)


def write_summary(summary: pd.DataFrame, path: Path) -> None:
    """The last two columns let a reader tell a newer format, and a file that was cut off."""
    marked = summary.assign(version=FORMAT_VERSION, episodes=len(summary))
    write_atomically(path, marked.to_csv(index=False, lineterminator="\n"))


def read_summary(path: Path) -> pd.DataFrame:
    try:
        summary = pd.read_csv(path)
        version, whole = summary["version"].max(), (summary["episodes"] == len(summary)).all()
    except (ValueError, KeyError):
        version, whole = FORMAT_VERSION, False
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} is in summary format {version}, and this release reads {FORMAT_VERSION}. "
            "Upgrade cage-audit."
        )
    if not whole or summary.empty:
        raise InputError(f"{path} is cut off, or is not a summary. Summarise its trace again.")
    return summary.drop(columns=["version", "episodes"])
