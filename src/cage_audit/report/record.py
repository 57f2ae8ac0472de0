"""The folder of kept results, and its list of the commit and config that made each file."""

import csv
import hashlib
import subprocess
from collections.abc import Iterable
from pathlib import Path

from cage_audit import __version__
from cage_audit.analysis.evidence import Evidence
from cage_audit.analysis.summary import check_arm, read_summary
from cage_audit.errors import InputError
from cage_audit.files import project_file, write_atomically
from cage_audit.report.tables.formats import csv_text
from cage_audit.study import Study
from cage_audit.study.rows import located
from cage_audit.study.standing import Standing

FORMAT_VERSION = 1
_COLUMNS = ("file", "sha256", "commit", "config", "config_sha256", "version")


def this_commit() -> str:
    """Marked if the code or the config differs from it. Outside a checkout, the release."""
    root = project_file(".")

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", "-C", root, *arguments], text=True).strip()

    try:
        if (root / ".git").exists():
            changed = git("status", "--porcelain", "--", "src", "config", "patches", "checkpoints")
            return git("rev-parse", "--short=12", "HEAD") + ("-modified" if changed else "")
    except (OSError, subprocess.CalledProcessError):
        pass
    return f"release {__version__}"


def _config_digest(study: Study) -> str:
    sheets = (
        located(path).read_bytes()
        for path in (study.arms, study.runs, study.standing, study.prices)
    )
    return hashlib.sha256(
        f"{study.episodes} {study.sampler}".encode() + b"".join(sheets)
    ).hexdigest()


def copy_played(study: Study, source: Path, out: Path) -> list[Path]:
    """Copy summaries, training logs and the timeline, once all are checked. Nothing is removed."""
    evidence = Evidence(study, source)
    names = [name for name in study.rows if (source / f"summaries/{name}.csv").exists()]
    files = [f"summaries/{name}.csv" for name in names if evidence.summary(name)]
    for trial, arm in Standing(study).arms.items():
        if (path := source / f"standing/summaries/{trial}.csv.gz").exists():
            check_arm(read_summary(path), arm, path, trial)
            files.append(path.relative_to(source).as_posix())
    if not files:
        raise InputError(f"{source} holds no summary of this study. Play its arms first.")
    if (source / "timeline.csv").exists():
        files.append("timeline.csv")
    copies = {out / file: source / file for file in files}
    for run in study.run_named:
        log = source / study.run_folder(run).relative_to(study.output) / "log.csv"
        if log.exists():
            copies[out / f"training/{run}.csv"] = log
    for copy, original in copies.items():
        write_atomically(copy, original.read_bytes())
    return list(copies)


def record_origins(
    folder: Path, files: Iterable[Path], commit: str, config: str, study: Study
) -> None:
    """A file whose bytes are unchanged keeps its row, so that a rebuild changes nothing."""
    path, rows = folder / "origins.csv", {}
    if path.exists():
        with path.open(newline="", encoding="utf-8-sig") as saved:
            listed = list(csv.DictReader(saved))
        if any(row.get("version") != str(FORMAT_VERSION) for row in listed):
            raise InputError(f"{path} is cut off, or is from another release. Restore it.")
        rows = {row["file"]: [row[key] for key in _COLUMNS] for row in listed}
    made_by = [commit, config, _config_digest(study)[:12], str(FORMAT_VERSION)]
    for file in files:
        row = [file.relative_to(folder).as_posix(), hashlib.sha256(file.read_bytes()).hexdigest()]
        if rows.get(row[0], [])[:2] != row:
            rows[row[0]] = row + made_by
    kept = (row for name, row in sorted(rows.items()) if (folder / name).exists())
    write_atomically(path, csv_text([_COLUMNS, *kept]))
