"""Every kind of interval that `costs` prints holds the truth 95% of the time, from two samples up.

Each case is a population. Samples are drawn from it, and its own mean is the truth.
"""

from functools import cache

import numpy as np
import pytest
from pytest import approx
from scipy.stats import binomtest

from cage_audit.core.arm import Arm
from cage_audit.llm.intervals import bounded_share
from cage_audit.llm.play.result import seed_means
from cage_audit.play.evaluate import evaluate

DRAWS, POPULATION = 400, 1000
LEAST = 0.95 - 2 * np.sqrt(0.95 * 0.05 / DRAWS)
sizes = pytest.mark.parametrize("size", [2, 5, 39])


def coverage(interval, columns, truth, size):
    drawn = np.random.default_rng(0).integers(0, POPULATION, (DRAWS, size))
    found = (interval(*(column[units] for column in columns)) for units in drawn)
    return np.mean([each.low <= truth <= each.high for each in found])


def share_coverage(earned, points, lowest, size):
    truth = earned.sum() / points.sum()
    return coverage(lambda *drawn: bounded_share(*drawn, lowest), (earned, points), truth, size)


@sizes
@pytest.mark.parametrize("weights", [[1], [50, 100, 100, 500, 1000]], ids=["solves", "points"])
def test_scores_headroom_and_differences(weights, size):
    random = np.random.default_rng(1)
    points = random.choice(weights, POPULATION).astype(float)
    # The samples that are worth more are harder.
    ease = random.random(POPULATION) * (points / points.mean()) ** 0.3
    rare, usual, sure = (points * (ease < odds) for odds in (0.05, 0.5, 0.95))
    three_epochs, twin = points * random.binomial(3, 0.3, POPULATION) / 3, usual[::-1] > 0
    for earned in (rare, usual, sure, three_epochs):  # headroom is as a rare solve
        assert share_coverage(earned, points, 0, size) >= LEAST
    for gap in (usual - points * twin, -rare, sure - three_epochs):
        assert share_coverage(gap, points, -1, size) >= LEAST


@cache
def rewards(defender, adversary):
    arm = Arm(game="cage2", defender=defender, adversary=adversary, steps=30, episodes=POPULATION)
    return np.array(evaluate(arm).official)


@sizes
@pytest.mark.parametrize("adversary", ["b-line", "meander"])
def test_a_games_scores_rewards_and_differences(adversary, size):
    """Restoring loses one episode in ten badly, and a t interval holds its mean 2 times in 3."""
    asleep, good, poor = (rewards(each, adversary) for each in ("sleep", "react-restore", "random"))
    for own in (good, poor, 1.5 * poor):  # the last is worse than Sleep
        assert share_coverage(own - asleep, -asleep, -1, size) >= LEAST
        for kind, truth in enumerate([own.mean(), (own - asleep).mean()]):
            interval = lambda *drawn, kind=kind: seed_means(*drawn)[kind]  # noqa: E731
            assert coverage(interval, (own, own - asleep), truth, size) >= LEAST
    headroom = (good - poor) * (good < np.quantile(good, 0.1))  # of a cap that seldom binds
    for gap in (good - poor, headroom):
        assert share_coverage(gap, -asleep, -1, size) >= LEAST


@pytest.mark.parametrize("solved", [0, 1, 20, 39])
def test_for_solves_it_is_the_exact_interval_and_no_wider(solved):
    found = bounded_share(1.0 * (np.arange(39) < solved), np.ones(39))
    assert found[1:] == approx(tuple(binomtest(solved, 39).proportion_ci()))


def test_six_samples_can_part_two_models_and_one_has_no_interval():
    assert [bounded_share(np.ones(n), np.ones(n), -1).sign for n in (5, 6)] == [0, 1]
    assert np.isnan(bounded_share(np.ones(1), np.ones(1)).low)
