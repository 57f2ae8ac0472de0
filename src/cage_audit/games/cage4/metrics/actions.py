"""What became of the actions of each episode. Every count is an array [episode]."""

import zlib

import numpy as np
from numpy.typing import NDArray

from cage_audit.games.cage4.columns import Steps
from cage_audit.games.cage4.engine.actions import SLEEP, TARGETS, Fate, Verb
from cage_audit.games.policy import NO_CHOICE
from cage_audit.games.recorder import Origin

Counts = dict[str, NDArray[np.int64]]


def count(flags: NDArray) -> NDArray[np.int64]:
    return flags.sum(axis=(1, 2))


def _ends_in_time(steps: Steps) -> NDArray[np.bool_]:
    """[episode, step, agent]: the action in progress runs before the episode is over."""
    return np.logical_or.accumulate((steps.executed != SLEEP)[:, ::-1], axis=1)[:, ::-1]


def action_counts(steps: Steps) -> Counts:
    chosen, sent, executed = (a // TARGETS for a in (steps.proposed, steps.sent, steps.executed))
    restores, overrides = sent == Verb.RESTORE, steps.origin == Origin.SUPERVISOR
    ends_in_time = _ends_in_time(steps)
    completes = (steps.fate == Fate.ACCEPTED) & ends_in_time
    return {
        "restores_chosen": count(chosen == Verb.RESTORE),
        "restores_replaced": count((chosen == Verb.RESTORE) & overrides),
        "restores_sent": count(restores),
        "restores_dropped": count(restores & (steps.fate == Fate.DROPPED)),
        "restores_executed": count(executed == Verb.RESTORE),
        "own_restores_executed": count(restores & ~overrides & completes),
        "removes_executed": count(executed == Verb.REMOVE),
        "decoys_chosen": count(chosen == Verb.DEPLOY_DECOY),
        "decoys_executed": count(executed == Verb.DEPLOY_DECOY),
        "overrides": count(overrides),
        "overrides_executed": count(overrides & completes),
        "busy_steps": count(steps.busy),
        "executed_busy_steps": count(steps.busy & ends_in_time),
        "actions_to_busy": count(steps.busy & (sent != Verb.SLEEP)),
        "declined": count(~steps.busy & (steps.choice == NO_CHOICE)),
        "executed_checksum": np.array(
            [zlib.crc32(episode.astype("<i2").tobytes()) for episode in steps.executed]
        ),
    }
