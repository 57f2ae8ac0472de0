"""CybORG for CAGE 2, as the general code asks for it."""

import hashlib
from collections.abc import Hashable
from pathlib import Path
from typing import Any

from cage_audit.compat.original import base
from cage_audit.compat.original.cage2.checkout import Checkout, differences
from cage_audit.compat.original.cage2.recordings import read_recording
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.games.cage2.engine.step import reset_worlds, step_worlds
from cage_audit.games.cage2.scenario import Scenario
from cage_audit.games.cage2.spec import REVISIONS

_CYBORGS_DEFAULTS = "2e1cb52f1312cd58"  # begins their digest


class Original(base.Original):
    recorded = Path(__file__).with_name("recorded")
    usual_episodes = 9  # one in each cell

    def replay(self, path: Path, weights: Path | None) -> tuple[int, object]:
        recording = read_recording(path)
        steps = sum(len(episode.actions) for episode in recording.episodes)
        return steps, recording.first_difference()

    def play_beside(self, arm: Arm, folder: Path, python: str | None) -> base.Differences:
        checkout = Checkout(folder, python)
        if arm.rules.scenario_changes(arm.settings).keys() - {"network", "users"}:
            raise InputError(
                "CAGE 2's original plays only its own scenario. Set no more than users."
            )
        if "revision" not in arm.model_fields_set:
            arm = arm.model_copy(update={"revision": checkout.revision()})
        print(f"Our engine plays the revision {arm.revision}.")
        return differences(arm, checkout)

    def _has_its_defaults(self) -> bool:
        records = (Scenario().rules("b-line", revision) for revision in REVISIONS)
        values = [_listed(rules) for rules in records]
        return hashlib.sha256(repr(values).encode()).hexdigest().startswith(_CYBORGS_DEFAULTS)

    def _engine(self) -> Hashable:
        kernels: Any = reset_worlds, step_worlds
        return tuple(kernel.dispatcher for kernel in kernels)


def _listed(table: Any) -> list[Any]:
    """Its values, without the padding between its fields."""
    names = table.dtype.names
    return [_listed(table[name]) for name in names] if names else table.tolist()
