"""What the folder of kept results takes from a study: all that is small and dear to make again."""

import filecmp
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.files import locked
from cage_audit.paper.pairs.plan import Paired
from cage_audit.paper.report.origins import LLM_TRACES, ORIGINS
from cage_audit.paper.study import Study
from cage_audit.paper.study.annexes import annexes_of
from cage_audit.paper.study.fresh import Fresh
from cage_audit.paper.study.standing import Standing
from cage_audit.traces.checksums import check_arm
from cage_audit.traces.summary import read_summary
from cage_audit.train.folder import RunFolder

_DRAFT, _READY = ".draft", ".ready"  # the next results: being built, and whole


def _summarised_arms(study: Study) -> dict[Path, Arm]:
    """By the file of each one's summary."""
    return (
        {study.summary_file(name): arm for name, arm in study.arm_named.items()}
        | {Standing.summary_file(name): arm for name, arm in Standing(study).arms.items()}
        | {Fresh.summary_file(*key): arm for key, arm in Fresh(study).arms.items()}
        | {
            file: arm
            for annex in annexes_of(study).values()
            for trial, arm in annex.arms.items()
            for file in annex.summary_files(trial)
        }
    )


def _searched(study: Study, source: Path) -> Iterator[Path]:
    """Each finished search's finding and adversary."""
    for annex in annexes_of(study).values():
        for trial, search in annex.searches.items():
            if (path := source / annex.summary_file(trial)).exists():
                search.read(path)  # which refuses another study's
                yield from (path, path.with_suffix(".yaml"))


def _files_of_run(study: Study, name: str, source: Path, with_actors: bool) -> dict[Path, Path]:
    """Its log and summaries, and in arm F its final actors. Originals, by where they are kept."""
    run = study.run_named[name]
    folder = RunFolder(source / study.run_folder(name).relative_to(study.output))
    scorings = (study.summary_file(arm) for arm, row in study.rows.items() if row.run == name)
    files = {_log_file(name): folder.log} | {file: source / file for file in scorings}
    if with_actors and run.recipe == "F" and not run.release:
        files[Path(f"actors/{name}.safetensors")] = folder.checkpoint(run.kept[-1])
    return files


def _log_file(run: str) -> Path:
    return Path(f"training/{run}.csv")


def _course(log: Path) -> list[str]:
    """Each row without its last cell, the time, which differs whenever a run is repeated."""
    rows = log.read_text(encoding="utf-8-sig").splitlines() if log.exists() else []
    return [row.rpartition(",")[0] for row in rows]


def _would_mix(files: dict[Path, Path], log: Path, out: Path) -> bool:
    """Whether this run went another way than the kept one, and cannot replace all of it."""
    new, old = _course(files[log]), _course(out / log)
    if new[: len(old)] == old[: len(new)]:
        return False
    lacks_a_file = any((out / file).exists() and not files[file].exists() for file in files)
    return lacks_a_file or len(new) < len(old)


def to_copy(study: Study, source: Path, out: Path) -> tuple[dict[Path, Path], list[str]]:
    """Originals by where they are kept, and the runs that went another way than the kept ones."""
    arms = {file: arm for file, arm in _summarised_arms(study).items() if (source / file).exists()}
    traces = [path.relative_to(source) for path in source.glob(LLM_TRACES)]
    found = [path.relative_to(source) for path in _searched(study, source)]
    if not arms and not traces and not found:
        raise InputError(f"{source} holds no summary of this study. Play its arms first.")
    for file, arm in arms.items():
        check_arm(read_summary(source / file), arm, source / file)
    originals = {file: source / file for file in (*arms, *traces, *found, Path("timeline.csv"))}
    paired, left_out = Paired.of(study), []
    for name in paired.run_named:
        files, log = _files_of_run(paired, name, source, name in study.run_named), _log_file(name)
        originals |= files
        if _would_mix(files, log, out):
            left_out.append(name)
            originals = {file: path for file, path in originals.items() if file not in files}
        elif len(_course(files[log])) < len(_course(out / log)):
            del originals[log]  # the same run, begun again
    return {file: path for file, path in originals.items() if path.exists()}, left_out


def commit_of(original: Path, source: Path, commits: Mapping[str, str]) -> str | None:
    """`commits` has the workflow's outputs. In a run's folder, those are its marks."""
    marks = sorted(original.parent.glob("update-*.reached"), key=_update_of)
    if original.suffix == ".safetensors":
        marks = [mark for mark in marks if _update_of(mark) == _update_of(original)]
    return commits.get((marks[-1] if marks else original).relative_to(source).as_posix())


def _update_of(file: Path) -> int:
    return int(file.stem.removeprefix("update-"))


@contextmanager
def redrafted(folder: Path) -> Iterator[Path]:
    """Yield an empty folder, whose files replace those of `folder` if the block finishes.

    If a kill cuts the replacing short, the next use finishes it.
    """
    with locked(folder, f"Another process is rebuilding {folder}. Wait for it."):
        _replace_with_ready(folder)
        draft = folder / _DRAFT
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            yield draft
            draft.rename(folder / _READY)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        _replace_with_ready(folder)


def _replace_with_ready(folder: Path) -> None:
    ready = folder / _READY
    for path in sorted(ready.rglob("*"), key=lambda path: path.name == ORIGINS):
        if path.is_file():
            target = folder / path.relative_to(ready)
            target.parent.mkdir(parents=True, exist_ok=True)
            if not (target.exists() and filecmp.cmp(path, target, shallow=False)):
                path.replace(target)
    shutil.rmtree(ready, ignore_errors=True)


def training_so_far(study: Study, folder: Path) -> str:
    """How far the kept logs have come, and what that cost."""
    finished, updates, seconds = 0, 0, 0.0
    for name, run in study.run_named.items():
        if (path := folder / _log_file(name)).exists():
            log = pd.read_csv(path).head(run.kept[-1])
            finished += len(log) == run.kept[-1]
            updates, seconds = updates + len(log), seconds + log.core_seconds.sum()
    planned = sum(run.kept[-1] for run in study.run_named.values())
    return (
        f"Training: {finished} of {len(study.run_named)} runs finished, {updates:,} of {planned:,} "
        f"updates, {seconds / 3600:.1f} core-hours."
    )
