"""CybORG for CAGE 2, as the general code asks for it."""

import hashlib
from collections.abc import Hashable
from pathlib import Path
from typing import Any

from cage_audit.compat.original import base
from cage_audit.compat.original.cage2.checkout import Checkout, differences
from cage_audit.compat.original.cage2.recordings import first_difference, read_recording
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.games.cage2.engine.step import reset_worlds, step_worlds
from cage_audit.games.cage2.scenario import RULES, Scenario
from cage_audit.games.cage2.spec import REVISIONS

_CYBORGS_DEFAULTS = "17c0991c7121ac9a"  # begins their digest


class Original(base.Original):
    recorded = Path(__file__).with_name("recorded")
    usual_episodes = 9  # one in each cell

    def replay(self, path: Path, weights: Path | None) -> tuple[int, object]:
        recording = read_recording(path)
        found = (first_difference(each, recording.revision) for each in recording.episodes)
        steps = sum(len(episode.actions) for episode in recording.episodes)
        return steps, next(filter(None, found), None)

    def play_beside(self, arm: Arm, folder: Path, python: str | None) -> base.Differences:
        checkout = Checkout(folder, python)
        if arm.scenario != "default":
            raise InputError("CAGE 2's original plays only its own scenario. Leave --scenario out.")
        if "revision" not in arm.model_fields_set:
            arm = arm.model_copy(update={"revision": checkout.revision()})
        print(f"Our engine plays the revision {arm.revision}.")
        return differences(arm, checkout)

    def _has_its_defaults(self) -> bool:
        records = (Scenario().rules("b-line", revision) for revision in REVISIONS)
        values = [[rules[name].tolist() for name in RULES.names or ()] for rules in records]
        return hashlib.sha256(repr(values).encode()).hexdigest().startswith(_CYBORGS_DEFAULTS)

    def _engine(self) -> Hashable:
        kernels: Any = reset_worlds, step_worlds
        return tuple(kernel.dispatcher for kernel in kernels)
