"""What each episode achieved and used up, apart from its official score. Counts are [episode]."""

import numpy as np

from cage_audit.core.game import Batch
from cage_audit.games.cage4.columns import Steps
from cage_audit.games.cage4.engine.actions import PRICED_VERBS, SLEEP, TARGETS, Fate, Verb
from cage_audit.games.cage4.engine.layout import FIRST_ZONE, ZONE_HOSTS
from cage_audit.games.cage4.engine.mission import Harm
from cage_audit.games.cage4.metrics.actions import Counts, count
from cage_audit.games.cage4.metrics.precision import DEFENDED, compromised_before
from cage_audit.games.policy import NO_CHOICE
from cage_audit.games.recorder import Origin

# By agent: it follows Monitor and three verbs on each host. The engine's own table needs Numba.
_SLEEP_INDEX = 1 + 3 * ZONE_HOSTS * np.diff(FIRST_ZONE)


def executed_scores(steps: Steps) -> np.ndarray:
    """The score that charges only for actions that ran and Impacts that worked."""
    penalties = steps.penalties.sum(axis=2) - steps.penalties[:, :, Harm.FAILED_IMPACT]
    return -((steps.executed_charge + penalties) * steps.scored).sum(axis=1)


def harm_counts(steps: Steps) -> Counts:
    counts = {}
    for harm in Harm:
        name = harm.name.lower()
        counts[f"harms_{name}"] = (steps.harms[:, :, harm] * steps.scored).sum(axis=1)
        counts[f"penalties_{name}"] = (steps.penalties[:, :, harm] * steps.scored).sum(axis=1)
    return counts


def fate_counts(steps: Steps) -> Counts:
    """Sleep and Monitor do nothing, so they are not counted as actions."""
    proposed, sent, executed = (a // TARGETS for a in (steps.proposed, steps.sent, steps.executed))
    acts, starts = sent > Verb.MONITOR, steps.fate == Fate.ACCEPTED
    chose_another = (steps.choice != NO_CHOICE) & (steps.choice != _SLEEP_INDEX)
    return {
        "actions_sent": count(acts),
        "actions_executed": count((executed > Verb.MONITOR) & (executed != Verb.INVALID)),
        "actions_dropped": count(acts & (steps.fate == Fate.DROPPED)),
        "actions_invalid": count(acts & (steps.fate == Fate.INVALID)),
        "actions_masked": count(chose_another & (steps.proposed == SLEEP)),
        "actions_over_cap": count(steps.origin == Origin.CAP),
        "idle_steps": count(
            ~steps.busy & (proposed <= Verb.MONITOR) & (steps.origin != Origin.CAP)
        ),
        **{
            f"started_{name}": count(starts & (sent == verb)) for name, verb in PRICED_VERBS.items()
        },
    }


def recovery_counts(batch: Batch) -> Counts:
    """A compromise is an unbroken run of steps after which red is on a host of blue's."""
    after = batch.steps.compromised[:, :, DEFENDED]
    before = compromised_before(batch)[:, :, DEFENDED]
    lasts_to_the_end = np.logical_and.accumulate(after[:, ::-1], axis=1)
    return {
        "recoveries": count(before & ~after),
        "recovery_steps": count(after) - count(lasts_to_the_end),
        "unrecovered": after[:, -1].sum(axis=1),
    }
