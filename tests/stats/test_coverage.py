"""Each kind of interval covers the truth about 95 times in 100, from the smallest size on."""

import numpy as np
import pytest
from conftest import ROOT
from scipy import stats

from cage_audit.paper.analysis import statistics as paper
from cage_audit.paper.report.fresh import Resampled
from cage_audit.stats import methods, ranking
from cage_audit.stats.intervals import ratio, t_interval, unpaired_difference
from cage_audit.stats.variance import FEWEST_SEEDS, sampling_share
from cage_audit.traces.summary import read_summary

KEEP, WARDEN = (
    read_summary(ROOT / f"results/standing/summaries/{name}/stock.csv.gz")
    for name in ("keep", "warden")
)


def coverage(estimate, truth, times=1000):
    """Among the intervals that have ends. `estimate` is given a generator."""
    noise = np.random.default_rng(0)
    _, low, high = np.transpose([estimate(noise) for _ in range(times)])
    shown = ~np.isnan(low)
    assert shown.mean() > 0.5
    return np.mean(((low <= truth) & (truth <= high))[shown])


def about_95(found, most=0.98):
    return 0.915 <= found <= most


@pytest.mark.parametrize("seeds", [2, 3, 100])
@pytest.mark.parametrize(
    "scores", [WARDEN.score, KEEP.score, WARDEN.score - KEEP.score], ids=["even", "skewed", "lead"]
)
def test_a_mean_of_real_scores(scores, seeds):
    scores = scores.to_numpy()
    assert about_95(coverage(lambda noise: t_interval(noise.choice(scores, seeds)), scores.mean()))


@pytest.mark.parametrize(("one", "other"), [(2, 2), (2, 10), (2, 100), (3, 10), (100, 100)])
def test_a_difference_with_no_pairs(one, other):
    def estimate(noise):
        return unpaired_difference(noise.normal(size=one), noise.normal(size=other))

    assert about_95(coverage(estimate, 0), most=1 if one == 2 else 0.99)


@pytest.mark.parametrize("seeds", [2, 3, 100])
def test_a_ratio_of_real_counts(seeds):
    counts = KEEP[["restore_evidence", "restores_executed"]].to_numpy()
    truth = np.divide(*counts.sum(axis=0))
    assert about_95(coverage(lambda noise: ratio(*noise.choice(counts, seeds).T), truth))


def test_a_ratio_has_no_ends_unless_its_divisor_is_clearly_not_zero():
    assert np.isnan(ratio([1, 2, 3], [5, -4, 1]).low)
    assert ratio([1, 2, 4], [2, 2, 2]) == pytest.approx(t_interval([0.5, 1, 2]))


def crossed(noise, seeds, draws, share):
    return noise.normal(0, (1 - share) ** 0.5, (seeds, 1)) + noise.normal(
        0, share**0.5, (seeds, draws)
    )


@pytest.mark.parametrize(("draws", "share"), [(2, 0.5), (4, 0.5), (4, 0.9)])
def test_a_sampling_share(draws, share):
    def estimate(noise, seeds=FEWEST_SEEDS):
        return sampling_share(crossed(noise, seeds, draws, share))

    assert about_95(coverage(estimate, share))
    assert np.isnan(estimate(np.random.default_rng(0), FEWEST_SEEDS - 1).low)


@pytest.mark.parametrize("seeds", [2, 30])
@pytest.mark.parametrize("place", [1, 3])
def test_a_rank_among_close_defenders(seeds, place):
    def estimate(noise):
        return ranking.ranks(noise.normal(-0.01 * np.arange(5), 1, (seeds, 5)))[place - 1]

    assert coverage(estimate, place, 200) >= 0.93


@pytest.mark.parametrize("episodes", [2, 100])
def test_the_papers_bootstraps(episodes):
    times = 200 if episodes == 100 else 1000
    assert about_95(coverage(lambda noise: paper.paired_a(noise.normal(size=episodes)), 0, times))

    def shares(noise):
        return paper.ratio_of_means(*noise.normal([[50], [100]], 4, (2, episodes)))

    assert about_95(coverage(shares, 0.5, times))


def test_the_papers_sampling_share_and_the_fresh_seeds_bootstrap():
    def fresh(noise):
        scores = noise.normal(size=100)
        return Resampled(scores.mean(), noise.choice(scores, (300, 100)).mean(axis=1)).estimate

    assert about_95(coverage(fresh, 0, 400))
    assert coverage(lambda noise: paper.sampling_share(crossed(noise, 100, 2, 0.5)), 0.5, 60) > 0.9


@pytest.mark.parametrize("runs", [3, 5, 10])
@pytest.mark.parametrize(("between_runs", "between_seeds"), [(15, 25), (3, 25), (0, 40)])
def test_a_methods_table_counts_runs_and_episodes(runs, between_runs, between_seeds):
    def played(noise, means=(0,)):
        networks = noise.normal(0, between_seeds, 40)
        return [
            noise.normal(mean, between_runs, (runs, 1))
            + noise.normal(networks, 10)
            + noise.normal(0, 45, (runs, 40))
            for mean in means
        ]

    for estimate in (methods.mean, methods.interquartile_mean):
        assert about_95(coverage(lambda noise, f=estimate: f(*played(noise)), 0, 400), most=0.99)
    assert about_95(coverage(lambda noise: methods.lead(*played(noise, (5, 0))), 5, 400), 0.995)
    chance = stats.norm.cdf(5 / np.sqrt(2 * (between_runs**2 + 45**2 / 40)))
    assert (
        coverage(lambda noise: methods.chance_to_beat(*played(noise, (5, 0))), chance, 200) > 0.93
    )


def test_a_methods_estimates_are_rliables():
    one, other = np.random.default_rng(0).normal(size=(2, 9, 20))
    means = one.mean(axis=1), other.mean(axis=1)
    assert methods.interquartile_mean(one).value == pytest.approx(stats.trim_mean(means[0], 0.25))
    wins = stats.mannwhitneyu(*means).statistic
    assert methods.chance_to_beat(one, other).value == pytest.approx(wins / 81)
    assert methods.mean(one[:1]) == pytest.approx(t_interval(one[0]))
