"""The paper's identities, checked on each episode where the paper checks rounded means.

A trace records the reward, the charge, the penalties and the actions apart, so each check compares
two records and can fail.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.errors import NotRunError
from cage_audit.paper.analysis.evidence import Evidence
from cage_audit.paper.analysis.quantities import measure
from cage_audit.paper.analysis.question import Question, ask
from cage_audit.paper.analysis.roles import LEARNED_DEFENDERS
from cage_audit.paper.study.conditions import Condition

Holds = Callable[[Question], NDArray[np.bool_]]  # one flag for each episode, or for each mean


class Identity(NamedTuple):
    statement: str
    unit: str
    checked: int
    failed: int
    where: tuple[str, ...]  # the arms of the failures


def _charges_restores(q: Question) -> NDArray[np.bool_]:
    return q.column("score") == -q.column("restores_sent") - q.column("penalties")


def _splits(q: Question) -> NDArray[np.bool_]:
    charge, rest = (q.other.column(part) - q.column(part) for part in ("charge", "penalties"))
    return q.differences == charge + rest


def _differs_by_charge_alone(q: Question) -> NDArray[np.bool_]:
    same = q.column("executed_checksum") == q.other.column("executed_checksum")
    return same & (q.differences == q.other.column("restores_sent") - q.column("restores_sent"))


def _restores_have_an_origin(q: Question) -> NDArray[np.bool_]:
    own = q.column("own_restores_executed")
    return q.column("overrides_executed") + own == q.column("restores_executed")


def _precision_is_override_share(q: Question) -> NDArray[np.bool_]:
    precision, share = (
        measure(name, q).value for name in ("restore-truth-percent", "override-share")
    )
    return np.array([abs(precision - 100 * share) <= 0.31])


def _t4_matches(q: Question) -> NDArray[np.bool_]:
    means, (_, low, high) = q.means, measure("mean-score", q)
    reach = 3.182 * np.sqrt(((means - q.mean()) ** 2).sum() / 3) / 2
    return np.array([np.allclose([low, high], [q.mean() - reach, q.mean() + reach])])


def _shortfall_matches(q: Question) -> NDArray[np.bool_]:
    by_episode = q.about(q.arms[0].released).draws(3).scores - q.scores
    return np.isclose([measure("shortfall", q).value], by_episode.mean())


def _check(statement: str, unit: str, holds: Holds, questions: Iterable[Question]) -> Identity:
    checked, failed = 0, 0
    where: list[str] = []
    for question in questions:
        question.evidence.used.clear()
        try:
            flags = holds(question)
        except NotRunError:
            continue
        checked, failed = checked + flags.size, failed + int((~flags).sum())
        if not flags.all():
            where += question.evidence.used
    return Identity(statement, unit, checked, failed, tuple(dict.fromkeys(where)))


def identities(evidence: Evidence) -> list[Identity]:
    """Numbered as in the paper's list. An arm that has not been played is passed over."""

    def each(arms: Iterable[Condition]) -> list[Question]:
        return [ask(evidence, arm) for arm in arms]

    # Another game or scenario need not charge as the paper's does.
    usual = evidence.study.arm_named.items()
    evidence = evidence.only(n for n, arm in usual if not {"game", "scenario"} & {*arm.changes()})
    arms = evidence.arms()
    per_episode = each(evidence.arms(protocol="per-episode"))
    checks = [q.versus(check=True) for q in each(evidence.arms(check=False))]
    held = [q.versus(delivery="fired") for q in each(evidence.arms(delivery="held"))]
    under_wrecker = Condition(adversary="wrecker", rule="O2", gap=32, delivery="held")
    held += [
        ask(evidence, under_wrecker).versus(gap=0, budget=77),
        ask(evidence, under_wrecker.but(defender="r2", rule="O1")).versus(defender="r4tn"),
    ]
    unbounded = ask(evidence, Condition(rule="O1"))
    four = [q.but(draw=None) for q in evidence.arms(draw=9002)]
    learned = each(arm for arm in arms if arm.defender in LEARNED_DEFENDERS)
    by_episode: list[tuple[str, Holds, list[Question]]] = [
        ("A score is minus the penalties and the Restores sent", _charges_restores, per_episode),
        ("1. The busy check's cost is charge plus rest", _splits, checks),
        ("2. A difference between held or fired arms is charge plus rest", _splits, held),
        (
            "3. Supervised minus unsupervised is the rest less the extra charge",
            _splits,
            each(arm for arm in arms if arm.rule),
        ),
        (
            "4. With its check off, H-MARL executes the same actions and loses only the charge",
            _differs_by_charge_alone,
            [q for q in checks if q.arms[0].defender == "hmarl"],
        ),
        (
            "With no gap, O1 executes the same actions fired as held",
            _differs_by_charge_alone,
            [unbounded.versus(delivery="held")],
        ),
        (
            "5. Each executed Restore is an override or was passed through",
            _restores_have_an_origin,
            each(arms),
        ),
        ("No free agent declines to act", lambda q: q.column("declined") == 0, learned),
    ]
    by_mean: list[tuple[str, Holds, list[Question]]] = [
        (
            "5. With no gap, O1's precision is within 0.31 points of its share of Restores",
            _precision_is_override_share,
            [unbounded],
        ),
        ("6. A t4 interval matches its mean and sd", _t4_matches, [q.draws(3) for q in each(four)]),
        (
            "7. A shortfall is the mean of the episodes' shortfalls",
            _shortfall_matches,
            [q.draws(3) for q in each(arm for arm in four if arm.run is not None)],
        ),
    ]
    return [
        _check(statement, unit, holds, questions)
        for unit, group in (("episodes", by_episode), ("means", by_mean))
        for statement, holds, questions in group
    ]
