"""Which source, packages, settings and image made each file of a study."""

import hashlib
import json
import platform
import uuid
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Any

from cage_audit import __version__
from cage_audit.core.code import this_commit
from cage_audit.core.errors import InputError
from cage_audit.core.files import write_atomically
from cage_audit.core.versions import check_version
from cage_audit.release.manifest import PROVENANCE, checksum
from cage_audit.release.source import running_source

FORMAT_VERSION = 1
_UNDER_WAY = ".under-way"  # the plans of each workflow that is running, or was killed
_THIS_RUN = uuid.uuid4().hex

Run = dict[str, Any]


def begin_run(
    output: Path, files: Iterable[str], config: dict[str, Any], image: dict[str, Any] | None
) -> None:
    """Note what a run sets out to make. A file is credited to it only once it has been made.

    A workflow may call this twice: for its native jobs, and for those in an image.
    """
    settle(output)
    before = {name: _date_of(output / name) for name in files}
    for path, plan in _plans(output).items():
        left = {
            name: date
            for name, date in plan["before"].items()
            if name not in before and _date_of(output / name) == date
        }
        write_atomically(path, json.dumps(plan | {"before": left}))
        if not left:
            path.unlink()
    run = {
        "cage_audit": __version__,
        "commit": this_commit(),
        "source_sha256": _source_digest(),
        "config": json.loads(json.dumps(config, default=str)),
        **_place(image),
    }
    own = output / _UNDER_WAY / f"{_THIS_RUN}-{'native' if image is None else 'image'}.json"
    write_atomically(own, json.dumps({"run": run, "before": before}))


def record_image(output: Path, image: dict[str, Any] | None) -> None:
    """Name the image of the run under way, which is known only once it is built."""
    for path, plan in _plans(output).items():
        if plan["run"]["image"] == {}:
            write_atomically(path, json.dumps(plan | {"run": plan["run"] | _place(image)}))


def runs_of(output: Path) -> list[Run]:
    """With those that are under way, or were killed. The same results give the same list."""
    runs = _read_runs(output / PROVENANCE)
    for plan in _plans(output).values():
        before = plan["before"]
        if made := {name for name in before if _date_of(output / name) not in (None, before[name])}:
            runs = _credited(runs, plan["run"], made)
    return runs


def _credited(runs: list[Run], maker: Run, made: set[str]) -> list[Run]:
    others, own = [], set(made)
    for run in runs:
        files = set(run["files"])
        if run == maker | {"files": run["files"]}:
            own |= files
        elif files - made:
            others.append(run | {"files": sorted(files - made)})
    return [*others, maker | {"files": sorted(own)}]


def commits_of(output: Path) -> dict[str, str]:
    """The commit that made each file, where it is known."""
    runs = (run for run in runs_of(output) if "commit" in run)
    return {name: run["commit"] for run in runs for name in run["files"]}


def settle(output: Path) -> None:
    if runs := runs_of(output):
        _write_runs(output / PROVENANCE, runs)


def end_run(output: Path) -> None:
    settle(output)
    for own in (output / _UNDER_WAY).glob(f"{_THIS_RUN}-*.json"):
        own.unlink()


def _plans(output: Path) -> dict[Path, dict[str, Any]]:
    paths = sorted((output / _UNDER_WAY).glob("*.json"))
    return {path: json.loads(path.read_bytes()) for path in paths}


def _date_of(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def _place(image: dict[str, Any] | None) -> dict[str, Any]:
    return {"image": image, "native": None if image is not None else _this_environment()}


def describe_sif(name: str) -> dict[str, Any]:
    """An Apptainer image, which may be a file or an address."""
    return {"apptainer": name, "sha256": checksum(Path(name)) if Path(name).is_file() else None}


def _source_digest() -> str:
    files = sorted(running_source().items())
    listing = "".join(f"{checksum(path)}  {name}\n" for name, path in files)
    return hashlib.sha256(listing.encode()).hexdigest()


def _this_environment() -> dict[str, Any]:
    return {
        "python": platform.python_version(),
        "platform": platform.platform(),
        "packages": {each.name: each.version for each in metadata.distributions() if each.name},
    }


def _read_runs(path: Path) -> list[Run]:
    if not path.exists():
        return []
    try:
        saved = json.loads(path.read_bytes())
        version, runs = saved["version"], saved["runs"]
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged. Restore it, or delete it to start anew.") from None
    check_version(version, FORMAT_VERSION, path, "provenance")
    return runs


def _write_runs(path: Path, runs: list[Run]) -> None:
    saved = {"version": FORMAT_VERSION, "runs": runs}
    write_atomically(path, json.dumps(saved, indent=1, sort_keys=True) + "\n")
