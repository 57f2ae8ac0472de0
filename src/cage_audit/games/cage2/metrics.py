"""What a CAGE 2 trace counts for each episode."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.game import Batch
from cage_audit.games.cage2.columns import Steps
from cage_audit.games.cage2.network import Outline
from cage_audit.games.cage2.spec import NOBODY, UNITS, Access, Effect, Outcome, RedVerb, Verb

# Sleep and Monitor do nothing, and are free.
PRICED_VERBS = {verb.name.lower(): verb for verb in Verb if verb > Verb.MONITOR}


def executed_scores(steps: Steps) -> NDArray[np.float64]:
    """Every action that CAGE 2 charges for does run, so this is the official score."""
    return np.rint(steps.reward * UNITS).sum(axis=1) / UNITS + 0.0


def counts(batch: Batch, outline: Outline) -> dict[str, Any]:
    steps = batch.steps
    verbs, evicted = outline.verb_of[steps.sent], steps.effect == Effect.EVICTED
    exploits = steps.red_verb == RedVerb.EXPLOIT
    by_step = {
        **{
            column: steps.access_loss[..., subnet == outline.subnet_of].sum(axis=2)
            for subnet, column in enumerate(_loss_columns(outline))
        },
        "impact_loss": steps.impact_loss,
        "restore_loss": steps.restore_loss,
        **{f"started_{name}": verbs == verb for name, verb in PRICED_VERBS.items()},
        "idle_steps": outline.verb_of[steps.proposed] <= Verb.MONITOR,
        "actions_over_cap": steps.sent != steps.proposed,
        "malware_found": steps.effect == Effect.FOUND_MALWARE,
        "decoys_placed": steps.effect == Effect.STARTED_DECOY,
        "removes_evicting": evicted & (verbs == Verb.REMOVE),
        "restores_evicting": evicted & (verbs == Verb.RESTORE),
        "exploits": exploits,
        "exploits_worked": exploits & (steps.red_outcome == Outcome.WORKED),
        "exploits_decoyed": steps.red_outcome == Outcome.HIT_DECOY,
        "compromised_host_steps": (steps.access > Access.NONE).sum(axis=2) - 1,  # but red's first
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


def _loss_columns(outline: Outline) -> list[str]:
    """Such as `user_loss`. Subnets go by number if their names would not keep the columns apart."""
    names = [name.lower() for name in outline.subnet_names]
    are_distinct = len({*names, "impact", "restore"}) == len(names) + 2
    return [f"{name if are_distinct else f'subnet_{n}'}_loss" for n, name in enumerate(names)]


def impact_losses(steps: Steps, outline: Outline) -> NDArray[np.float64]:
    """[..., step, host]: the loss of stopped services, laid at each one's host."""
    hosts = np.arange(len(outline.host_names))
    restored = np.where(outline.verb_of == Verb.RESTORE, outline.host_of, NOBODY)[steps.sent]
    worked = (steps.red_verb == RedVerb.IMPACT) & (steps.red_outcome == Outcome.WORKED)
    changed = np.where(worked, steps.red_target, restored)
    losses, totals = np.zeros_like(steps.access_loss), np.rint(steps.impact_loss * UNITS)
    now = losses[..., 0, :]
    for step in range(totals.shape[-1]):
        now = now * (restored[..., step, None] != hosts)
        now += (totals[..., step] - now.sum(-1))[..., None] * (changed[..., step, None] == hosts)
        losses[..., step, :] = now
    return losses / UNITS


def score_column(cell: str) -> str:
    """Such as `score_b_line_30`."""
    return "score_" + cell.replace("-", "_").replace("/", "_")
