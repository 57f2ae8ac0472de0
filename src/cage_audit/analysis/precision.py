"""Recovery precision: was an executed Restore or Remove aimed at the right host?

"Right" has three readings, and they give very different numbers.
"""

import numpy as np
from numpy.typing import NDArray

from cage_audit.engine.actions import TARGETS, Verb
from cage_audit.traces.schema import Batch, Steps

CRITERIA = ("truth_before", "truth_after", "evidence")
RECOVERIES = (Verb.RESTORE, Verb.REMOVE)


def executed_on(steps: Steps, verb: Verb) -> NDArray[np.bool_]:
    """[episode, step, host]: `verb` completed on the host."""
    episode, step, agent = np.nonzero(steps.executed // TARGETS == verb)
    aimed = np.zeros_like(steps.compromised)
    aimed[episode, step, steps.executed[episode, step, agent] % TARGETS] = True
    return aimed


def compromised_before(batch: Batch) -> NDArray[np.bool_]:
    """[episode, step, host]: the truth as each step begins."""
    before = np.roll(batch.steps.compromised, 1, axis=1)
    before[:, 0] = False
    for index, episode in enumerate(batch.episodes):
        before[index, 0, episode.compromised_at_reset] = True
    return before


def latched_before(steps: Steps) -> NDArray[np.bool_]:
    """[episode, step, host]: reported at or after its last recovery, as each step begins."""
    recovered = executed_on(steps, Verb.RESTORE) | executed_on(steps, Verb.REMOVE)
    latched = np.zeros_like(recovered)
    for step in range(latched.shape[1] - 1):
        latched[:, step + 1] = latched[:, step] & ~recovered[:, step] | steps.reported[:, step]
    return latched


def correct_recoveries(batch: Batch) -> dict[str, NDArray[np.int64]]:
    """Counts for each episode, under names such as `restore_truth_before`."""
    rights = compromised_before(batch), batch.steps.compromised, latched_before(batch.steps)
    counts = {}
    for verb in RECOVERIES:
        aimed = executed_on(batch.steps, verb)
        for criterion, right in zip(CRITERIA, rights, strict=True):
            counts[f"{verb.name.lower()}_{criterion}"] = (aimed & right).sum(axis=(1, 2))
    return counts
