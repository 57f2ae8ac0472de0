"""H-MARL's returns, held to those that RLlib 2.10 computed for one short episode.

Investigate and Recover took turns as IIRRIRII, and step t paid -2**t.
"""

import numpy as np
import pytest

from cage_audit.defenders.cage4.hmarl.training import returns_of, trend

INVESTIGATE, RECOVER = [0, 1, 4, 6, 7], [2, 3, 5]


@pytest.mark.parametrize(
    ("steps", "rllibs"),
    [
        (INVESTIGATE, [-203.71703, -204.76468, -204.81281, -190.72, -128.0]),
        (RECOVER, [-43.2832, -39.68, -32.0]),
    ],
)
def test_a_whole_episodes_returns_are_the_originals(steps, rllibs):
    twice, episodes = np.tile(steps, 2), np.repeat([0, 1], len(steps))
    np.testing.assert_allclose(returns_of(-(2.0**twice), episodes), rllibs * 2, rtol=1e-6)


def test_the_trend_takes_what_time_explains_and_leaves_what_a_choice_did():
    times, choices = np.repeat(np.arange(499), 2), np.tile([-1.0, 1.0], 499)
    by_time = -((499 - times) ** 2) / 1000
    np.testing.assert_allclose(trend(times, by_time + choices), by_time, atol=1e-6)
    assert trend(np.zeros(2, int), np.array([1.0, 3.0])) == pytest.approx([2, 2])
