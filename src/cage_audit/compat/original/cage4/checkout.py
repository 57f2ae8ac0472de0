"""The user's CybORG checkout, and the process that runs it."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from cage_audit.compat.original.cage4.mirror import Mirror
from cage_audit.compat.original.drivers import Ask, running
from cage_audit.core.errors import InputError
from cage_audit.core.game import GameSettings
from cage_audit.games.cage4.adversary_files import as_adversary

_DRIVER = Path(__file__).with_name("driver.py")


class Checkout:
    def __init__(self, folder: Path, python: str | None) -> None:
        if not (folder / "CybORG" / "__init__.py").is_file():
            raise InputError(
                f"{folder} is not a CybORG checkout. Name the folder that holds CybORG/__init__.py."
            )
        found = python and shutil.which(python)
        if not found:
            fault = f"{python} is not a program" if python else "CybORG needs its own Python"
            raise InputError(f"{fault}. Give --cyborg-python the Python that runs {folder}.")
        self.folder, self.python = folder, found

    def about(self) -> dict[str, Any]:
        """What a trace's header says of this backend. Asking also shows that CybORG imports."""
        with self.running() as ask:
            return self.described(ask("about"))

    def described(self, versions: dict[str, Any]) -> dict[str, Any]:
        digest = hashlib.sha256()
        for source in sorted((self.folder / "CybORG").rglob("*.py")):
            digest.update(source.read_bytes().replace(b"\r\n", b"\n"))
        return {"name": "cyborg", **versions, "source_digest": digest.hexdigest()}

    def running(self) -> AbstractContextManager[Ask]:
        return running(self.python, _DRIVER, self.folder, "CAGE 4")

    @contextmanager
    def simulator(self, seed: int, settings: GameSettings) -> Iterator[Mirror]:
        with self.running() as ask:
            adversary = settings.adversary and as_adversary(settings.adversary)
            yield Mirror(ask, seed, adversary, settings.steps, settings.scenario)
