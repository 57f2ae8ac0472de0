"""Finding weights: a checkpoint of ours, or a release in a folder, the cache or its repository."""

import hashlib
import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from cage_audit.core.errors import InputError
from cage_audit.core.files import cache_folder, project_file
from cage_audit.weights.checkpoint import Checkpoint, Tensors, WeightsError, read_checkpoint
from cage_audit.weights.releases import release_of

FOLDER_VARIABLE = "CAGE_AUDIT_WEIGHTS"
MIRROR_VARIABLE = "CAGE_AUDIT_MIRROR"
LATEST_ACTORS, RUN_STATE = "actors.safetensors", "state.safetensors"  # in a training run's folder
_TIMEOUT_SECONDS = 10


class WeightsUnavailableError(WeightsError):
    """The released weights are nowhere to be had."""


def load_weights(defender: str, path: Path | None = None) -> Checkpoint:
    """`path` is a checkpoint, a training run or a folder of releases. None means the release."""
    if path is None:
        return _find_release(defender)
    if path.is_file():
        _check_shipped(path)
        return read_checkpoint(path, defender)
    if (path / LATEST_ACTORS).is_file():
        return read_checkpoint(path / LATEST_ACTORS, defender)
    if (path / RUN_STATE).is_file():
        kept = max(path.glob("update-*.safetensors"), default=path / RUN_STATE)
        raise WeightsError(f"The run in {path} has not finished. Resume it, or name {kept}.")
    if not path.exists():
        raise WeightsError(f"The weights {path} do not exist. {how_to_get(defender)}")
    return _from_folder(defender, path)


def _manifest_entry(path: Path) -> dict[str, Any]:
    """Empty, unless it is one of the project's own checkpoints."""
    manifest = project_file("checkpoints/manifest.json")
    if path.parent.resolve() != manifest.parent.resolve():
        return {}
    return json.loads(manifest.read_bytes())["checkpoints"].get(path.name, {})


def _check_shipped(path: Path) -> None:
    """Results call the project's own checkpoints ours, so each must be the one that we made."""
    entry = _manifest_entry(path)
    if entry and entry["sha256"] != hashlib.sha256(path.read_bytes()).hexdigest():
        raise WeightsError(
            f"{path} is not the file that manifest.json describes. Restore it, and keep your own "
            "weights under another name."
        )


def replaced_digests(path: Path) -> list[str]:
    """Of the weights that earlier releases shipped in this file."""
    return list(_manifest_entry(path).get("replaces", {}).values())


def how_to_get(defender: str) -> str:
    release = release_of(defender)
    return (
        f"To get {release.title}'s released weights, copy the folder {release.folder} of "
        f"https://github.com/{release.repository} (revision {release.revision[:12]}) to "
        f"DIR/{defender}/{release.folder}, and set {FOLDER_VARIABLE}=DIR."
    )


def _find_release(defender: str) -> Checkpoint:
    folder = os.environ.get(FOLDER_VARIABLE)
    if folder and (Path(folder).expanduser() / defender).is_dir():
        return _from_folder(defender, Path(folder).expanduser())
    return _from_cache(defender) or _convert(defender, _download(defender))


def _cached(defender: str) -> Path:
    revision = release_of(defender).revision
    return cache_folder() / "weights" / f"{defender}-{revision[:12]}.safetensors"


def _from_cache(defender: str) -> Checkpoint | None:
    """A damaged copy counts as none: it is made again from the originals."""
    path = _cached(defender)
    with suppress(OSError, InputError):
        return read_checkpoint(path, defender)
    return None


def _from_folder(defender: str, folder: Path) -> Checkpoint:
    release = release_of(defender)
    files = {}
    for name, expected in release.sha256.items():
        path = folder / defender / release.folder / name
        if not path.is_file():
            raise WeightsError(f"The weights file {path} is missing. {how_to_get(defender)}")
        files[name] = path.read_bytes()
        if hashlib.sha256(files[name]).hexdigest() != expected:
            raise WeightsError(
                f"{path} is cut off or was altered: its SHA-256 checksum is not {expected}. "
                + how_to_get(defender)
            )
    return _from_cache(defender) or _convert(defender, files)


def _download(defender: str) -> dict[str, bytes]:
    import pooch  # slow to import, and needed once

    release = release_of(defender)
    host = os.environ.get(MIRROR_VARIABLE, "https://raw.githubusercontent.com").rstrip("/")
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
    files = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, expected in release.sha256.items():
            url = f"{host}/{release.repository}/{release.revision}/{release.folder}/{name}"
            try:
                saved = pooch.retrieve(url, expected, path=scratch, downloader=downloader)
            except (OSError, ValueError) as error:
                failed = isinstance(error, OSError)  # as every error of requests is
                cause = type(error).__name__ if failed else "wrong SHA-256 checksum"
                raise WeightsUnavailableError(
                    f"{release.title}'s released weights are not in {FOLDER_VARIABLE} or the "
                    f"cache, and downloading {url} failed ({cause}). {how_to_get(defender)}"
                ) from None
            files[name] = Path(saved).read_bytes()
    return files


def _convert(defender: str, files: dict[str, bytes]) -> Checkpoint:
    release = release_of(defender)
    tensors: Tensors = {}
    for name, data in files.items():
        tensors |= release.convert(name, data)
    checkpoint = Checkpoint(defender, tensors, {"released": release.revision})
    with suppress(OSError):  # a read-only cache only costs time
        checkpoint.save(_cached(defender))
    return checkpoint
