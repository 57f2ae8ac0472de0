"""What a CAGE 2 trace counts for each episode."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.game import Batch
from cage_audit.games.cage2.columns import Steps
from cage_audit.games.cage2.scenario import UNITS
from cage_audit.games.cage2.spec import (
    SUBNET_NAMES,
    SUBNET_OF,
    VERB_OF,
    Access,
    Effect,
    Outcome,
    RedVerb,
    Verb,
)

# Sleep and Monitor do nothing, and are free.
PRICED_VERBS = {verb.name.lower(): verb for verb in Verb if verb > Verb.MONITOR}


def executed_scores(steps: Steps) -> NDArray[np.float64]:
    """Every action that CAGE 2 charges for does run, so this is the official score."""
    return np.rint(steps.reward * UNITS).sum(axis=1) / UNITS + 0.0


def counts(batch: Batch) -> dict[str, Any]:
    steps = batch.steps
    verbs, evicted = VERB_OF[steps.sent], steps.effect == Effect.EVICTED
    exploits = steps.red_verb == RedVerb.EXPLOIT
    by_step = {
        **{
            f"{name.lower()}_loss": steps.access_loss[..., subnet == SUBNET_OF].sum(axis=2)
            for subnet, name in enumerate(SUBNET_NAMES)
        },
        "impact_loss": steps.impact_loss,
        "restore_loss": steps.restore_loss,
        **{f"started_{name}": verbs == verb for name, verb in PRICED_VERBS.items()},
        "idle_steps": VERB_OF[steps.proposed] <= Verb.MONITOR,
        "actions_over_cap": steps.sent != steps.proposed,
        "malware_found": steps.effect == Effect.FOUND_MALWARE,
        "decoys_placed": steps.effect == Effect.STARTED_DECOY,
        "removes_evicting": evicted & (verbs == Verb.REMOVE),
        "restores_evicting": evicted & (verbs == Verb.RESTORE),
        "exploits": exploits,
        "exploits_worked": exploits & (steps.red_outcome == Outcome.WORKED),
        "exploits_decoyed": steps.red_outcome == Outcome.HIT_DECOY,
        "compromised_host_steps": (steps.access > Access.NONE).sum(axis=2) - 1,  # without User0
        "steps_down": steps.service_is_down,
    }
    sums = {name: values.sum(axis=1) for name, values in by_step.items()}
    scores, cells = executed_scores(steps), [episode.cell for episode in batch.episodes]
    # A summary adds up each seed's episodes, so these keep the cells apart.
    by_cell = {
        score_column(cell): np.where(np.array(cells) == cell, scores, 0.0)
        for cell in dict.fromkeys(cells)
    }
    return {"executed_score": scores, **sums, **by_cell}


def score_column(cell: str) -> str:
    """Such as `score_b_line_30`."""
    return "score_" + cell.replace("-", "_").replace("/", "_")
