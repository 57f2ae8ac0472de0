"""Quantities of an arm on its own."""

from collections.abc import Callable

from cage_audit.games.cage4.engine.layout import BLUE_AGENTS, ZONES
from cage_audit.paper.analysis.question import Question
from cage_audit.paper.analysis.statistics import t_interval
from cage_audit.stats.intervals import Estimate, ratio

Quantity = Callable[[Question], float | Estimate]


def _per_episode(column: str) -> Quantity:
    return lambda q: q.mean(column)


def _pooled(above: str, below: str, scale: int = 1) -> Quantity:
    return lambda q: ratio(scale * q.column(above).sum(axis=1), q.column(below).sum(axis=1))


def _mean_score(q: Question) -> Estimate:
    """Its interval is over the arms, as the paper's is, or over the episodes of a single one."""
    return t_interval(q.means if len(q.arms) > 1 else q.scores[:, 0])


def own_restores_sent(q: Question) -> float:
    return q.mean("restores_chosen") - q.mean("restores_replaced")


def _busy_share(q: Question) -> float:
    return q.total("executed_busy_steps") / (BLUE_AGENTS * q.total("steps"))


def _recoveries(q: Question) -> tuple[float, float]:
    """Those whose host was compromised, and all."""
    right = q.total("restore_truth_before", "remove_truth_before")
    return right, q.total("restores_executed", "removes_executed")


def _pooled_truth_percent(q: Question) -> float:
    right, executed = _recoveries(q)
    return 100 * right / executed


def _own_counter_percent(q: Question) -> float:
    """H-MARL's counter rounds its means for an episode and a zone before it divides them."""
    right, executed = _recoveries(q)
    right -= q.total("remove_privileged")
    true, false = (round(n / len(q.scores) / len(ZONES), 2) for n in (right, executed - right))
    return 100 * true / (true + false)


def _chance(compromised: str, hosts: str) -> Quantity:
    """As in the paper, every episode is taken to have as many hosts as the first."""
    return lambda q: q.total(compromised) / q.total("steps") / q.column(hosts)[0, 0]


def _flagged(q: Question) -> float:
    return q.total("flag_true_positives", "flag_false_positives")


def _compromised(q: Question) -> float:
    return q.total("flag_true_positives", "flag_misses")


def _flag_precision(q: Question) -> float:
    return q.total("flag_true_positives") / _flagged(q)


QUANTITIES: dict[str, Quantity] = {
    "mean-score": _mean_score,
    "episode-sd": lambda q: q.scores.std(axis=0, ddof=1).mean(),
    "executed-score": _per_episode("executed_score"),
    "best-episode": lambda q: q.scores.max(),
    "restores-sent": _per_episode("restores_sent"),
    "restores-to-busy": _per_episode("restores_dropped"),
    "restores-executed": _per_episode("restores_executed"),
    "removes-executed": _per_episode("removes_executed"),
    "own-restores-chosen": _per_episode("restores_chosen"),
    "own-restores-replaced": _per_episode("restores_replaced"),
    "own-restores-sent": own_restores_sent,
    "decoys-chosen": _per_episode("decoys_chosen"),
    "decoys-executed": _per_episode("decoys_executed"),
    "sent-charge-share": lambda q: q.mean("restores_sent") / -q.mean(),
    "executed-charge-share": lambda q: q.mean("restores_executed") / -q.mean(),
    "busy-steps": _per_episode("busy_steps"),
    "actions-to-busy": _per_episode("actions_to_busy"),
    "busy-share": _busy_share,
    "chance-executed-share": lambda q: 1 - _busy_share(q),
    "transitions": lambda q: q.mean("steps") - q.mean("busy_steps") / BLUE_AGENTS,
    # The supervisor's overrides.
    "overrides-sent": _per_episode("overrides"),
    "overrides-executed": _per_episode("overrides_executed"),
    "overrides-lost": lambda q: q.mean("overrides") - q.mean("overrides_executed"),
    "overrides-sent-total": lambda q: q.total("overrides"),
    "overrides-executed-total": lambda q: q.total("overrides_executed"),
    "executed-share": _pooled("overrides_executed", "overrides"),
    "override-share": _pooled("overrides_executed", "restores_executed"),
    "passed-through-share": _pooled("own_restores_executed", "restores_executed"),
    # Recovery precision.
    "restore-truth-percent": _pooled("restore_truth_before", "restores_executed", 100),
    "remove-truth-percent": _pooled("remove_truth_before", "removes_executed", 100),
    "restore-evidence-percent": _pooled("restore_evidence", "restores_executed", 100),
    "remove-evidence-percent": _pooled("remove_evidence", "removes_executed", 100),
    "o1-target-evidence-percent": _pooled("o1_targets_evidence", "o1_targets", 100),
    "o1-target-steps": lambda q: q.total("o1_targets"),
    "pooled-truth-percent": _pooled_truth_percent,
    "own-counter-percent": _own_counter_percent,
    "chance-all-hosts": _chance("compromised_steps", "hosts"),
    "chance-owned-hosts": _chance("owned_compromised_steps", "owned_hosts"),
    # O2f's flags.
    "flagged-share": lambda q: _flagged(q) / q.total("flag_owned"),
    "compromised-share": lambda q: _compromised(q) / q.total("flag_owned"),
    "precision": _flag_precision,
    "recall": lambda q: q.total("flag_true_positives") / _compromised(q),
    "lift": lambda q: _flag_precision(q) * q.total("flag_owned") / _compromised(q),
}
