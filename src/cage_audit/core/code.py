"""What identifies our own code behind a result. Source is read and never imported."""

import hashlib
import subprocess
from enum import Enum
from functools import cache
from pathlib import Path

from cage_audit import __version__
from cage_audit.core.files import project_file
from cage_audit.core.meaning import meaning_of

_PACKAGE = Path(__file__).parents[1]
_SHOWING = ("paper", "release", "report")


class Stage(Enum):
    """Each declares the folders that cannot decide its results. Every other file counts."""

    REPORTING = ()
    PROGRAM = _SHOWING  # playing a user's program
    SUMMARISING = (*_SHOWING, "llm")
    PLAYING = (*SUMMARISING, "stats")
    TRAINING = (*PLAYING, "audit", "attackers")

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
            content = meaning_of(content)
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
