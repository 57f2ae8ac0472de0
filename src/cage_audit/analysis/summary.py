"""Episode summaries: one row of counts for each episode of a trace. Tables are made from these."""

import gzip
import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from cage_audit.analysis.counts import action_counts
from cage_audit.analysis.outcomes import executed_scores, fate_counts, harm_counts, recovery_counts
from cage_audit.analysis.precision import chance_counts, correct_recoveries
from cage_audit.arm import Arm
from cage_audit.errors import InputError
from cage_audit.files import write_atomically
from cage_audit.traces.reader import Trace
from cage_audit.traces.schema import TALLIES, Batch

FORMAT_VERSION = 2  # version 1 lacks the columns of `outcomes`, and reported spend
REPORTED = "reported_"  # begins the name of each kind of spend that a submission reports
_ARM_SETTINGS = (
    *("defender", "patches", "protocol", "sampler", "draw", "first_seed", "episodes"),
    *("rule", "gap", "budget", "delivery"),
)


def arm_checksum(arm: Mapping[str, Any]) -> int:
    """Of an arm as JSON. It leaves out folders, so that it is the same on every machine."""
    settings = [arm.get(key) for key in _ARM_SETTINGS]
    files = [Path(arm["adversary"]).name, arm["weights"] is None]
    if arm.get("cap") is not None or arm.get("blind"):  # other arms keep their version 1 checksum
        settings += [arm["cap"], arm["blind"], arm["prices"] is None]
    return zlib.crc32(json.dumps([settings, files]).encode())


def check_arm(summary: pd.DataFrame, arm: Arm, path: Path) -> None:
    expected = arm_checksum(arm.model_dump(mode="json"))
    if "arm_checksum" not in summary or (summary["arm_checksum"] != expected).any():
        raise InputError(
            f"{path} was played with other settings than its arm has in the study's config. "
            "Play the arm again, or give the config that made it."
        )


def _rows(batch: Batch) -> pd.DataFrame:
    steps, episodes = batch.steps, batch.episodes
    return pd.DataFrame(
        {
            "seed": [episode.seed for episode in episodes],
            "policy_seed": [episode.policy_seed for episode in episodes],
            "steps": [episode.steps_run for episode in episodes],
            "score": (steps.reward * steps.scored).sum(axis=1),
            "charge": (steps.charge * steps.scored).sum(axis=1),
            "penalties": (steps.penalties.sum(axis=2) * steps.scored).sum(axis=1),
            **action_counts(steps),
            **correct_recoveries(batch),
            **chance_counts(batch),
            "executed_score": executed_scores(steps),
            **harm_counts(steps),
            **fate_counts(steps),
            **recovery_counts(batch),
            **{
                f"flag_{name}": [episode.tallies.get(name, 0) for episode in episodes]
                for name in TALLIES
            },
        }
    )


def summarise(trace: Trace) -> pd.DataFrame:
    rows = pd.concat([_rows(batch) for batch in trace], ignore_index=True)
    spend = pd.DataFrame([episode.conduct.get("spend", {}) for episode in trace.episodes])
    rows = rows.join(spend.sort_index(axis=1).fillna(0).astype(float).add_prefix(REPORTED))
    return rows.assign(arm_checksum=arm_checksum(trace.header["arm"]))


def write_summary(summary: pd.DataFrame, path: Path) -> None:
    """The last two columns let a reader tell a newer format, and a file that was cut off."""
    marked = summary.assign(version=FORMAT_VERSION, episodes=len(summary))
    text = marked.to_csv(index=False, lineterminator="\n").encode()
    write_atomically(path, gzip.compress(text, mtime=0) if path.suffix == ".gz" else text)


def read_summary(path: Path) -> pd.DataFrame:
    try:
        summary = pd.read_csv(path)
        version = pd.to_numeric(summary["version"]).max()
        counts = all(
            kind.kind == "i" or name.startswith(REPORTED) for name, kind in summary.dtypes.items()
        )
        whole = counts and (summary["episodes"] == len(summary)).all()
    except (ValueError, KeyError, EOFError, gzip.BadGzipFile, zlib.error):
        version, whole = FORMAT_VERSION, False
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} is in summary format {version}, and this release reads {FORMAT_VERSION}. "
            "Upgrade cage-audit."
        )
    if not whole or summary.empty:
        raise InputError(f"{path} is cut off, or is not a summary. Summarise its trace again.")
    return summary.drop(columns=["version", "episodes"])
