"""What identifies our own code behind a result. Source is read and never imported."""

import ast
import hashlib
import subprocess
from enum import Enum
from functools import cache
from pathlib import Path

from cage_audit import __version__
from cage_audit.core.files import project_file

_PACKAGE = Path(__file__).parents[1]
_SHOWING = ("paper", "release", "report")


class Stage(Enum):
    """Each declares the folders that cannot decide its results. Every other file counts."""

    REPORTING = ()
    PROGRAM = _SHOWING  # playing a user's program
    SUMMARISING = (*_SHOWING, "llm")
    PLAYING = (*SUMMARISING, "stats")
    TRAINING = (*PLAYING, "audit")

    def covers(self, file: Path) -> bool:
        parts = file.relative_to(_PACKAGE).parts
        is_clutter = any(part == "__pycache__" or part[0] == "." for part in parts)
        return parts[0] not in self.value and not is_clutter


@cache
def code_digest(stage: Stage) -> str:
    """SHA-256 of the stage's folders, whole.

    Comments, docstrings and layout do not count, except for a program: it plays again in seconds.
    """
    digest = hashlib.sha256()
    for file in sorted(filter(stage.covers, filter(Path.is_file, _PACKAGE.rglob("*")))):
        content = file.read_bytes()
        if file.suffix == ".py" and stage is not Stage.PROGRAM:
            content = _meaning(content)
        digest.update(file.relative_to(_PACKAGE).as_posix().encode())
        digest.update(hashlib.sha256(content).digest())
    return digest.hexdigest()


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


@cache
def _meaning(source: bytes) -> bytes:
    return repr(_spelled(ast.parse(source))).encode()


def _spelled(value: object) -> object:
    """Unlike `ast.dump`, it leaves out docstrings, and empty fields, which each Python adds to."""
    if isinstance(value, list):
        return [_spelled(item) for item in value if not _is_docstring(item)]
    if not isinstance(value, ast.AST):
        return value
    fields = ((key, _spelled(field)) for key, field in ast.iter_fields(value))
    return type(value).__name__, [pair for pair in fields if pair[1] not in (None, [])]


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
