"""What the folder of kept results takes from a study: all that is small and dear to make again."""

from pathlib import Path

import pandas as pd

from cage_audit.analysis.checksums import check_arm
from cage_audit.analysis.summary import read_summary
from cage_audit.arm import Arm
from cage_audit.errors import InputError
from cage_audit.files import write_atomically
from cage_audit.study import Study
from cage_audit.study.fresh import Fresh
from cage_audit.study.standing import Standing
from cage_audit.train.folder import RunFolder

_PLAYED = (
    *("summaries/*.csv", "standing/summaries/*/*.csv.gz", "fresh/*/summaries/*.csv.gz"),
    *("timeline.csv", "training/*.csv", "actors/*.safetensors"),
)


def played_files(folder: Path) -> list[Path]:
    """Those that the rest is built from."""
    return [path for pattern in _PLAYED for path in sorted(folder.glob(pattern))]


def _summarised_arms(study: Study) -> dict[Path, Arm]:
    """By the file of each one's summary."""
    return (
        {study.summary_file(name): arm for name, arm in study.arm_named.items()}
        | {Standing.summary_file(name): arm for name, arm in Standing(study).arms.items()}
        | {Fresh.summary_file(*key): arm for key, arm in Fresh(study).arms.items()}
    )


def _training_files(study: Study, source: Path) -> dict[Path, Path]:
    """Every run's log, and the final actors of arm F. The originals, by where they are kept."""
    files = {}
    for name, run in study.run_named.items():
        folder = RunFolder(source / study.run_folder(name).relative_to(study.output))
        files[Path(f"training/{name}.csv")] = folder.log
        if run.recipe == "F" and not run.release:
            files[Path(f"actors/{name}.safetensors")] = folder.checkpoint(run.kept[-1])
    return files


def _is_shorter_log(original: Path, kept: Path) -> bool:
    """A run that has just begun again must not cut the log behind the kept summaries."""
    if kept.parent.name != "training" or not kept.exists():
        return False
    return original.read_bytes().count(b"\n") < kept.read_bytes().count(b"\n")


def copy_played(study: Study, source: Path, out: Path) -> None:
    """Nothing is copied until every summary has been checked, and nothing is removed."""
    arms = {file: arm for file, arm in _summarised_arms(study).items() if (source / file).exists()}
    if not arms:
        raise InputError(f"{source} holds no summary of this study. Play its arms first.")
    for file, arm in arms.items():
        check_arm(read_summary(source / file), arm, source / file)
    originals = {file: source / file for file in (*arms, Path("timeline.csv"))}
    for file, original in (originals | _training_files(study, source)).items():
        if original.exists() and not _is_shorter_log(original, out / file):
            write_atomically(out / file, original.read_bytes())


def training_so_far(study: Study, folder: Path) -> str:
    """How far the kept logs have come, and what that cost."""
    finished, updates, seconds = 0, 0, 0.0
    for name, run in study.run_named.items():
        if (path := folder / f"training/{name}.csv").exists():
            log = pd.read_csv(path).head(run.kept[-1])
            finished += len(log) == run.kept[-1]
            updates, seconds = updates + len(log), seconds + log.core_seconds.sum()
    planned = sum(run.kept[-1] for run in study.run_named.values())
    return (
        f"Training: {finished} of {len(study.run_named)} runs finished, {updates:,} of {planned:,} "
        f"updates, {seconds / 3600:.1f} core-hours."
    )
