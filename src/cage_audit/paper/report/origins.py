"""`origins.csv`: each kept file's checksum, and the commit, rule and config that made it."""

import csv
import hashlib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from cage_audit.core.errors import InputError
from cage_audit.core.files import write_atomically
from cage_audit.core.versions import check_version
from cage_audit.paper.study import Study
from cage_audit.paper.study.annexes import ANNEXES
from cage_audit.paper.study.rows import located
from cage_audit.report.formats import csv_text

FORMAT_VERSION = 2
ORIGINS, UNKNOWN = "origins.csv", "unknown"
LLM_TRACES = "llm/*.parquet"
_COLUMNS = ("file", "sha256", "commit", "rule", "config", "config_sha256", "version")
_PLAYED = {  # with the rule by which the workflow makes each
    "summaries/*.csv": "summarise",
    "standing/summaries/**/*.csv.gz": "summarise_trial",
    "fresh/*/summaries/*.csv.gz": "summarise_fresh",
    **{f"{name}/summaries/**/*.csv.gz": "summarise_annex" for name in ANNEXES},
    **{f"leaderboard/attacks/*/*/*.{suffix}": "attack" for suffix in ("json", "yaml")},
    "timeline.csv": "timeline",
    "training/*.csv": "train",
    "actors/*.safetensors": "train",
    LLM_TRACES: "play_llm",
}


class Origin(NamedTuple):
    commit: str
    rule: str = UNKNOWN


def played_files(folder: Path) -> dict[Path, str]:
    """Those that the rest is built from, relative to `folder`, each with its rule."""
    found = ((path, rule) for pattern, rule in _PLAYED.items() for path in folder.glob(pattern))
    return {path.relative_to(folder): rule for path, rule in sorted(found)}


def listed_files(folder: Path) -> list[Path]:
    return [Path(name) for name in _read(folder)]


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _read(folder: Path) -> dict[str, list[str]]:
    path = folder / ORIGINS
    if not path.exists():
        return {}
    with path.open(newline="", encoding="utf-8-sig", errors="replace") as saved:
        listed = [{"rule": UNKNOWN} | row for row in csv.DictReader(saved)]  # version 1 had none
    if not listed or not all(row.get(key) for row in listed for key in _COLUMNS):
        raise InputError(f"{path} is cut off or damaged. Restore it.")
    for version in {row["version"] for row in listed}:
        check_version(version, FORMAT_VERSION, path, "origins")
    return {row["file"]: [row[key] for key in _COLUMNS] for row in listed}


def check_kept(folder: Path, but: Collection[Path] = ()) -> None:
    """Refuse a played file that is not the one whose origin is listed."""
    rows = _read(folder)
    for file in played_files(folder):
        row = rows.get(file.as_posix())
        if row and file not in but and row[1] != _checksum(folder / file):
            raise InputError(
                f"{folder / file} was altered: its checksum is not the one in {ORIGINS}. Restore "
                "it, or play it again and copy it with `cage-audit results --from`."
            )


def _config_digest(study: Study) -> str:
    sheets = (located(path).read_bytes() for path in study.files)
    return hashlib.sha256(
        f"{study.episodes} {study.sampler}".encode() + b"".join(sheets)
    ).hexdigest()


def record_origins(folder: Path, made_by: Mapping[Path, Origin], config: str, study: Study) -> None:
    """A file whose bytes are unchanged keeps its row, so that a rebuild changes nothing.

    It gets a new one only if more is now known about it.
    """
    rows, listed, digest = _read(folder), [], _config_digest(study)[:12]
    for file, origin in sorted(made_by.items(), key=lambda pair: pair[0].as_posix()):
        row = [file.as_posix(), _checksum(folder / file), *origin, config, digest]
        earlier = rows.get(row[0], [])
        if earlier[:2] == row[:2] and earlier[2:4].count(UNKNOWN) <= origin.count(UNKNOWN):
            row = earlier[:-1]
        listed.append([*row, str(FORMAT_VERSION)])
    write_atomically(folder / ORIGINS, csv_text([_COLUMNS, *listed]))
