"""What a CAGE 4 trace counts for each episode."""

from typing import Any

from cage_audit.core.game import Batch
from cage_audit.games.cage4.columns import TALLIES
from cage_audit.games.cage4.metrics.actions import action_counts
from cage_audit.games.cage4.metrics.outcomes import (
    executed_scores,
    fate_counts,
    harm_counts,
    recovery_counts,
)
from cage_audit.games.cage4.metrics.precision import chance_counts, correct_recoveries

__all__ = ["counts", "executed_scores"]


def counts(batch: Batch) -> dict[str, Any]:
    steps = batch.steps
    return {
        "charge": (steps.charge * steps.scored).sum(axis=1),
        "penalties": (steps.penalties.sum(axis=2) * steps.scored).sum(axis=1),
        **action_counts(steps),
        **correct_recoveries(batch),
        **chance_counts(batch),
        "executed_score": executed_scores(steps),
        **harm_counts(steps),
        **fate_counts(steps),
        **recovery_counts(batch),
        **{
            f"flag_{name}": [each.tallies.get(name, 0) for each in batch.episodes]
            for name in TALLIES
        },
    }
