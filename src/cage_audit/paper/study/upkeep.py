"""Readying an output folder for the workflow, after a kill or a change of code."""

import csv
import fcntl
import shutil
import tempfile
from contextlib import suppress
from itertools import islice
from pathlib import Path
from subprocess import run as run_command
from typing import IO

from cage_audit import __version__
from cage_audit.core.errors import InputError
from cage_audit.core.files import remove_abandoned, write_atomically
from cage_audit.paper.study.rows import Run

_TRAINER = "trainer.sha256"
_COMPARED = ("update", "score", "policy_loss", "value_loss", "entropy")
_SNAKEMAKES_LOCKS = Path(".snakemake/locks")


def clear_after_kill(output: Path) -> IO[bytes]:
    """Remove the locks and partial files of workflows that are dead.

    Each workflow keeps the file that this returns open. The system closes it when one dies.
    """
    output.mkdir(parents=True, exist_ok=True)
    presence = (output / ".workflows").open("a+b")
    with suppress(OSError):  # another is alive, or the file system has no locks
        fcntl.flock(presence, fcntl.LOCK_EX | fcntl.LOCK_NB)
        remove_abandoned(output.rglob(".*.partial"))
        for lock in _SNAKEMAKES_LOCKS.glob("*.lock"):
            if f"\n{output}/" in "\n" + lock.read_text(encoding="utf-8"):
                lock.unlink()
    with suppress(OSError):
        fcntl.flock(presence, fcntl.LOCK_SH)
    return presence


def ready_for(key: str, run: Run, folder: Path) -> Path | None:
    """Leave in a run's folder only what the code with this key trained, or would have.

    What other code trained is set aside, and comes back with that code. Returns where it went.
    """
    aside = None
    trained_by, release = _trainer_of(folder)
    # Within one release, other code means an edit, and that may act only late in a run.
    is_others = _has_weights(folder) and trained_by != key
    if is_others and (release == __version__ or not _begins_alike(run, folder)):
        aside = folder.rename(_aside(folder, trained_by))
    if _aside(folder, key).exists() and not _has_weights(folder):
        shutil.rmtree(folder, ignore_errors=True)
        _aside(folder, key).rename(folder)
    name_trainer(key, folder)
    return aside


def name_trainer(key: str, folder: Path) -> None:
    write_atomically(folder / _TRAINER, f"{key}\n{__version__}\n")


def _trainer_of(folder: Path) -> tuple[str, str]:
    """Its key and its release. Release 0.2 wrote no release, and 0.1 no key."""
    file = folder / _TRAINER
    key, _, release = (file.read_text("utf-8") if file.exists() else "unknown").partition("\n")
    return key, release.strip()


def _has_weights(folder: Path) -> bool:
    return any(folder.glob("*.safetensors"))


def _begins_alike(run: Run, folder: Path) -> bool:
    """Whether our trainer, begun anew, repeats the run's log to every digit.

    The second update plays and learns with the weights that the first one left.
    """
    if not (logged := _first_updates(folder)):
        return False
    with tempfile.TemporaryDirectory() as again:
        command = ["cage-audit", "train", *run.options(), f"--updates={len(logged)}"]
        done = run_command([*command, "--out", again], capture_output=True, text=True)
        if done.returncode:
            raise InputError(f"{folder} could not be checked against this release.\n{done.stderr}")
        return _first_updates(Path(again)) == logged


def _first_updates(folder: Path) -> list[list[str]]:
    if not (folder / "log.csv").exists():
        return []
    with (folder / "log.csv").open(newline="", encoding="utf-8-sig") as file:
        return [[row[key] for key in _COMPARED] for row in islice(csv.DictReader(file), 2)]


def _aside(folder: Path, key: str) -> Path:
    return folder.with_name(f"{folder.name}-{key[:8]}")
