"""Telling a user's files from a library's, and finding those that a source names.

The runner imports this, so it keeps to the standard library of Python 3.10.
"""

import ast
import glob
import hashlib
import os
import re
import sysconfig
from collections.abc import Iterator
from functools import cache
from pathlib import Path

OURS = Path(__file__).parents[1]
STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
LONGEST_PATH = 1000
AUDITS_LOG = "submission.log"  # every audit's folder has one

_INSTALLED = ("site-packages", "dist-packages")
_SYSTEMS = ("/etc", "/proc", "/sys", "/usr/lib", "/usr/share")
_BLANK = re.compile(r"\{[^{}]*\}|%\d*[sd]|^(?=\.\w+$)")  # the last is a bare suffix
# Python itself opens text, so a pattern need only stand for other files.
_BINARY_PATTERN = re.compile(r".*\*.*\.(?!(py|json|ya?ml|txt|log|csv|md|html|png|pdf)$)\w+")

is_file = os.path.isfile  # unlike Path's, it takes any text for no file


def installed_as(path: Path) -> Path | None:
    """The top folder or module of the installed library that holds `path`."""
    return next((each for each in (path, *path.parents) if each.parent.name in _INSTALLED), None)


@cache
def is_library(filename: str) -> bool:
    """Whether a file comes with Python, an installed package or us."""
    path = Path(filename)
    return bool(installed_as(path)) or any(map(path.is_relative_to, (STANDARD_LIBRARY, OURS)))


def absolute(file: "str | bytes | os.PathLike[str]") -> Path:
    """Links stay as they are, and so does a `..` that follows one."""
    typed = Path(os.fsdecode(file)).absolute()
    plain = Path(os.path.normpath(typed))
    return plain if plain == typed or os.path.realpath(plain) == os.path.realpath(typed) else typed


def is_systems(path: Path) -> bool:
    return any(map(path.is_relative_to, _SYSTEMS))


def is_clutter(path: Path) -> bool:
    """Whether the digest of a submission's folder leaves it out."""
    is_made = is_file(path / "pyvenv.cfg") or is_file(path / AUDITS_LOG)
    return path.name in ("__pycache__", "__MACOSX") or path.name.startswith(".") or is_made


def is_compile_cache(path: Path) -> bool:
    is_bytecode = path.parent.name == "__pycache__" and ".pyc" in path.suffixes
    return is_bytecode or path.name == "__pycache__" or path.suffix in (".nbi", ".nbc")


def file_digest(path: Path) -> str:
    status = path.stat()
    return _digest(path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@cache
def _digest(path: Path, *_stamp: int) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(2**20):
            digest.update(block)
    return digest.hexdigest()


@cache
def texts_in(source: str | bytes) -> frozenset[str]:
    """Its strings. What one leaves to be filled in, as by `format`, becomes a *."""
    texts = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.JoinedStr):
            texts.add(
                "".join(str(p.value) if isinstance(p, ast.Constant) else "{}" for p in node.values)
            )
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            texts.add(node.value)
    patterns = (_BLANK.sub("*", text) for text in texts if len(text) < LONGEST_PATH)
    return frozenset(re.sub(r"\*+", "*", each).removeprefix("*/") for each in patterns) - {""}


def files_named(texts: frozenset[str], *folders: Path) -> list[Path]:
    """Compiled libraries open files unseen by Python, so these count as opened."""
    parts = {text.strip("/") for text in texts} | texts
    return sorted({file for folder in folders for file in _named_within(folder, parts, 3)})


def _named_within(folder: Path, parts: set[str], levels: int) -> Iterator[Path]:
    """A path may be joined from several strings."""
    paths = {folder / part for part in parts if "*" not in part}
    for part in filter(_BINARY_PATTERN.fullmatch, parts):
        paths |= set(map(Path, glob.glob(os.path.join(glob.escape(str(folder)), part))))  # noqa: PTH118, PTH207
    for path in {Path(os.path.normpath(each)) for each in paths}:
        if is_file(path):
            yield path
        elif levels and path != folder and os.path.isdir(path):  # noqa: PTH112
            yield from _named_within(path, {p for p in parts if p[:1] != "/"}, levels - 1)
