"""CybORG for CAGE 4, as the general code asks for it."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any

from cage_audit.compat.original import base
from cage_audit.compat.original.cage4 import compare, replay
from cage_audit.compat.original.cage4.checkout import Checkout
from cage_audit.compat.original.cage4.recordings import read_recording
from cage_audit.core.arm import Arm
from cage_audit.games.cage4.engine.step import reset_worlds, step_worlds
from cage_audit.games.cage4.scenario import Scenario

_CYBORGS_SCENARIO = "7c06079ad6ad4ff2"  # the digest of its own settings


class Original(base.Original):
    recorded = Path(__file__).with_name("recorded")
    has_backend, release_digest = True, "ce1894029e1e"

    def replay(self, path: Path, weights: Path | None) -> tuple[int, object]:
        recording = read_recording(path)
        steps = sum(len(episode.choice) for episode in recording.episodes)
        return steps, replay.first_difference(recording, weights)

    def play_beside(self, arm: Arm, folder: Path, python: str | None) -> base.Differences:
        assert arm.built_in
        checkout, defender = Checkout(folder, python), arm.built_in.policy(arm)
        return ((s, compare.first_difference(arm, defender, checkout, s)) for s in arm.seeds)

    def backend(self, folder: Path, python: str | None) -> Checkout:
        return Checkout(folder, python)

    def _has_its_defaults(self) -> bool:
        return Scenario().digest == _CYBORGS_SCENARIO

    def _engine(self) -> Hashable:
        kernels: Any = reset_worlds, step_worlds
        return tuple(kernel.dispatcher for kernel in kernels)
