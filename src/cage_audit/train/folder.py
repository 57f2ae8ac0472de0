"""A training run's folder. Every file is replaced whole, and the state after all that it counts."""

import csv
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cage_audit.core.errors import InputError
from cage_audit.core.files import locked, remove_partial_files, write_atomically
from cage_audit.train.recipe import Recipe
from cage_audit.weights.checkpoint import Checkpoint, read_checkpoint
from cage_audit.weights.finding import LATEST_ACTORS, RUN_STATE

LOG_COLUMNS = ("update", "score", "policy_loss", "value_loss", "entropy", "core_seconds")
LogRow = dict[str, float]
# What a saved state means where it leaves a setting out.
OMITTED_SETTINGS = {
    "game": "cage4",
    "revision": "latest",
    "scenario": "default",
    "network": None,
    "method": 1,
    **dict.fromkeys(["more_adversaries", "games", "reward", *asdict(Recipe())]),
}


def _said(value: object) -> str:
    return "left out" if value is None else repr(value)


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.state = path / RUN_STATE
        self.actors = path / LATEST_ACTORS
        self.log = path / "log.csv"
        self.curve = path / "curve.png"
        self.board = path / "tensorboard"

    def checkpoint(self, update: int) -> Path:
        return self.path / f"update-{update:04d}.safetensors"

    @contextmanager
    def locked(self) -> Iterator[None]:
        refusal = f"Another process is training in {self.path}. Wait for it, or use another --out."
        with locked(self.path, refusal):
            remove_partial_files(self.path)
            yield

    def saved_state(self, identity: dict[str, Any]) -> Checkpoint | None:
        if not self.state.exists():
            if self.actors.exists():
                raise InputError(
                    f"{self.path} holds a finished run, but no {self.state.name} to resume from. "
                    "Use another --out."
                )
            return None
        state = read_checkpoint(self.state)
        saved, identity = OMITTED_SETTINGS | state.about["settings"], OMITTED_SETTINGS | identity
        if saved["method"] != identity["method"] and saved["defender"] == identity["defender"]:
            raise InputError(
                f"{self.path} was begun by another release's trainer, with another objective. To "
                f"go on from it, use another --out, and --patch warm-start --weights {self.state}."
            )
        changes = [
            f"{key} was {_said(saved.get(key))} and is now {_said(value)}"
            for key, value in identity.items()
            if saved.get(key) != value
        ]
        if changes:
            raise InputError(
                f"{self.path} holds a run with other settings: {'; '.join(changes)}. "
                "Give the same settings to resume it, or use another --out."
            )
        return state

    def read_log(self, updates: int) -> list[LogRow]:
        """The rows up to `updates`. A later row belongs to an update whose state was lost."""
        if not self.log.exists():
            return []
        with self.log.open(newline="", encoding="utf-8-sig") as file:
            rows = [{key: float(row[key]) for key in LOG_COLUMNS} for row in csv.DictReader(file)]
        return [row for row in rows if row["update"] <= updates]

    def write_log(self, rows: list[LogRow]) -> None:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(LOG_COLUMNS)
        writer.writerows([f"{row[key]:.7g}" for key in LOG_COLUMNS] for row in rows)
        write_atomically(self.log, text.getvalue())
