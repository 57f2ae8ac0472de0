"""Episode summaries: one row of counts for each episode of a trace. Tables are made from these."""

import gzip
import zlib
from pathlib import Path

import pandas as pd

from cage_audit.core.errors import InputError
from cage_audit.core.files import write_atomically
from cage_audit.core.game import Batch
from cage_audit.core.registry import game_named
from cage_audit.core.versions import check_version
from cage_audit.traces.cells import DECIMALS
from cage_audit.traces.checksums import checksums
from cage_audit.traces.reader import Trace

FORMAT_VERSION, OLDEST_VERSION = 3, 2
REPORTED = "reported_"  # begins the name of each kind of spend that a submission reports
READ, MAYBE_READ = "read_", "maybe_read_"


def _rows(batch: Batch, trace: Trace) -> pd.DataFrame:
    steps, episodes = batch.steps, batch.episodes
    return pd.DataFrame(
        {
            "seed": [episode.seed for episode in episodes],
            "policy_seed": [episode.policy_seed for episode in episodes],
            "steps": [episode.steps_run for episode in episodes],
            "score": (steps.reward * steps.scored).sum(axis=1),
            **game_named(trace.game).counts(trace.header, batch),
        }
    )


def _reads(trace: Trace) -> pd.DataFrame:
    """Columns such as `read_busy_flag`, for the kinds that a program read or may have."""
    flags = [
        {
            prefix + read["kind"].replace(" ", "_"): 1
            for prefix, keys in ((READ, ["reads"]), (MAYBE_READ, ["chances", "doubts"]))
            for key in keys
            for read in episode.conduct.get(key, ())
        }
        for episode in trace.episodes
    ]
    return pd.DataFrame(flags).sort_index(axis=1).fillna(0).astype(int)


def summarise(trace: Trace) -> pd.DataFrame:
    """A row for each episode or, where a score has several cells, the sum for each seed."""
    rows = pd.concat([_rows(batch, trace) for batch in trace], ignore_index=True)
    spend = pd.DataFrame([episode.conduct.get("spend", {}) for episode in trace.episodes])
    rows = rows.join(spend.sort_index(axis=1).fillna(0).astype(float).add_prefix(REPORTED))
    rows = rows.join(_reads(trace))
    cells = pd.Series([episode.cell for episode in trace.episodes])
    if cells.nunique() > 1:
        seeds = dict.fromkeys(("seed", "policy_seed"), "first")
        rows = rows.groupby(cells.groupby(cells).cumcount()).agg(dict.fromkeys(rows, "sum") | seeds)
    return rows.round(DECIMALS).assign(**checksums(trace.header))


def write_summary(summary: pd.DataFrame, path: Path) -> None:
    """The last two columns let a reader tell a newer format, and a file that was cut off."""
    marked = summary.assign(version=FORMAT_VERSION, episodes=len(summary))
    text = marked.to_csv(index=False, lineterminator="\n").encode()
    write_atomically(path, gzip.compress(text, mtime=0) if path.suffix == ".gz" else text)


def read_summary(path: Path) -> pd.DataFrame:
    try:
        summary = pd.read_csv(path)
        version = pd.to_numeric(summary["version"]).max()
        are_numbers = all(kind.kind in "if" for kind in summary.dtypes)
        whole = are_numbers and summary.notna().all(axis=None)
        whole = whole and (summary["episodes"] == len(summary)).all()
    except (ValueError, KeyError, EOFError, gzip.BadGzipFile, zlib.error):
        version, whole = FORMAT_VERSION, False
    if pd.notna(version):
        check_version(version, FORMAT_VERSION, path, "summary", OLDEST_VERSION)
    if not whole or summary.empty:
        raise InputError(f"{path} is cut off, or is not a summary. Summarise its trace again.")
    return summary.drop(columns=["version", "episodes"])
