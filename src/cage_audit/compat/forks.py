"""Finding the checkout that a program came with, and what has been changed in it."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

from cage_audit.core.meaning import meaning_of

_CHECKED = ("*.py", "*.yaml")


def checkout_among(folders: Iterable[Path]) -> Path | None:
    """The first package named CybORG. CAGE 2 keeps its own within a folder of that name."""
    for folder in folders:
        for package in folder / "CybORG" / "CybORG", folder / "CybORG":
            if any((package / part).is_dir() for part in ("Agents", "Simulator", "Tests")):
                return package
    return None


def changed_files(checkout: Path, known: Mapping[str, Any]) -> set[str]:
    present = (name for name in known if (checkout / name).is_file())
    edited = {name for name in present if not is_unchanged(checkout / name, known[name]["digests"])}
    return edited | {name for name in known if is_hidden(checkout / name)}


def is_hidden(file: Path) -> bool:
    """Python prefers a package, or a compiled module, of the same name."""
    stem = str(file).removesuffix(".py")
    return any(Path(stem + rest).is_file() for rest in ("/__init__.py", *EXTENSION_SUFFIXES))


def is_unchanged(file: Path, digests: list[str]) -> bool:
    """Comments, docstrings, layout and line endings are no change."""
    return any(digest in digests for digest in _digests(file))


def means_the_same(source: bytes, digests: list[str]) -> bool:
    return _short(meaning_of(source)) in digests


def _digests(file: Path) -> Iterator[str]:
    text = file.read_bytes().replace(b"\r\n", b"\n")
    yield _short(text)
    if file.suffix == ".py":
        try:
            yield _short(meaning_of(text))
        except (SyntaxError, ValueError):
            return


def _short(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:10]


def digests_of(checkout: Path) -> dict[str, list[str]]:
    """By file within the package: those of its text and of its meaning."""
    files = sorted(file for pattern in _CHECKED for file in checkout.rglob(pattern))
    names = (file.relative_to(checkout).as_posix() for file in files)
    return {name: [*_digests(checkout / name)] for name in names if not name.startswith("Tests/")}
