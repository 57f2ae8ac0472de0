"""What a search has played so far. A search is repeatable, so run again it asks the same."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from cage_audit.core.files import write_atomically
from cage_audit.core.versions import check_version

FORMAT_VERSION = 1

Answer = TypeVar("Answer")


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


class Journal:
    """`search` is all that decides the answers. Those of another search are dropped."""

    def __init__(self, path: Path, search: object) -> None:
        self.path, self.search = path, digest_of(search)
        self._answers: dict[str, Any] = {}
        if path.exists():
            kept = json.loads(path.read_bytes())
            check_version(kept["version"], FORMAT_VERSION, path, "journal")
            self._answers = kept["answers"] if kept["search"] == self.search else {}

    def answer(self, question: object, work_out: Callable[[], Answer]) -> Answer:
        if (key := digest_of(question)) not in self._answers:
            self._answers[key] = work_out()
            kept = {"version": FORMAT_VERSION, "search": self.search, "answers": self._answers}
            write_atomically(self.path, json.dumps(kept))
        return self._answers[key]
