"""Replaying a recording, to find the first step and field where we differ from it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cage_audit.compat.original.cage4.recordings import RecordedEpisode, Recording, Snapshots
from cage_audit.core.arm import Arm
from cage_audit.core.registry import built_in
from cage_audit.defenders.cage4.dice import Dice
from cage_audit.defenders.cage4.hmarl.memory import Mode
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.games.cage4.sight import Sight
from cage_audit.games.policy import NO_CHOICE, Decision, Policy
from cage_audit.jit.samplers import Method

LOG_PROBABILITY_TOLERANCE = 1e-4


class Difference(NamedTuple):
    episode: int
    step: int | None  # None for a field of the whole episode
    field: str
    recorded: Any
    ours: Any
    source: str = "recorded"

    def __str__(self) -> str:
        when = "" if self.step is None else f", step {self.step}"
        return (
            f"episode {self.episode}{when}, field {self.field}: "
            f"{self.source} {self.recorded!r}, ours {self.ours!r}"
        )


def first_difference(recording: Recording, weights: Path | None = None) -> Difference | None:
    """KEEP and H-MARL choose for themselves. Any other defender's choices are replayed."""
    defender, reads = None, set()
    if (known := built_in(recording.defender, "cage4")) and known.release:
        arm = Arm(defender=recording.defender, weights=weights)
        defender, reads = known.policy(arm), known.reads_in(arm)
        defender.dice = Dice(Method[recording.sampler.upper()], runs_on=True)  # type: ignore[attr-defined]
    simulator = Simulator([recording.seed], recording.adversary, recording.steps)
    for number, episode in enumerate(recording.episodes):
        simulator.reset(None if episode.reset_seed is None else [episode.reset_seed])
        sight = simulator.sight(reads, [recording.seed])
        for step, fields in _replay(episode, simulator, defender, sight):
            for field, ours in fields.items():
                recorded = getattr(episode, field)
                if step is not None and recorded is not None:
                    recorded = recorded[step]
                if not _agree(field, recorded, ours):
                    return Difference(number, step, field, recorded, ours)
    return None


def _agree(field: str, recorded: Any, ours: Any) -> bool:
    if field != "log_prob":
        return recorded == ours
    if recorded is None:  # it is optional
        return True
    expected = np.array(recorded, float)
    return np.allclose(expected, ours, rtol=0, atol=LOG_PROBABILITY_TOLERANCE, equal_nan=True)


def _replay(
    episode: RecordedEpisode, simulator: Simulator, defender: Policy | None, sight: Sight
) -> Iterator[tuple[int | None, dict[str, Any]]]:
    if len(episode.choice) > simulator.steps:
        raise ValueError(f"An episode has more steps than the {simulator.steps} of its header.")
    snapshots = Snapshots(simulator)
    yield None, snapshots.at_reset()
    if defender:
        defender.start(sight)
    total = 0
    for step, choices in enumerate(episode.choice):
        if defender:
            decision = defender.decide(sight)
            yield step, _chosen(defender, decision)
            simulator.step(decision.actions, decision.messages)
        elif all(type(choice) is int and abs(choice) < 2**31 for choice in choices):
            messages = np.array([episode.messages[step]], np.uint8)
            simulator.step(simulator.translate(np.array([choices])), messages)
        else:
            raise ValueError(f"The choices of step {step} are not action indices: {choices}.")
        fields = snapshots.after_step()
        total += fields["reward"]
        yield step, fields
    yield None, {"total": total}


def _chosen(defender: Policy, decision: Decision) -> dict[str, Any]:
    choices = [None if choice == NO_CHOICE else choice for choice in decision.choices[0].tolist()]
    if (memories := getattr(defender, "memories", None)) is not None:  # H-MARL's
        modes = [Mode(mode).name.lower() for mode in memories["mode"][0]]
        choices = [list(pair) for pair in zip(modes, choices, strict=True)]
    return {"choice": choices, "log_prob": decision.log_probabilities[0].tolist()}
