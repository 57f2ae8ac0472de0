"""Statistics against plain implementations, and summaries against step-by-step counts."""

import random
import re
import statistics
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.games.cage4.engine.actions import Fate, describe
from cage_audit.games.cage4.engine.layout import HOST_NAMES, defender_of
from cage_audit.games.recorder import Origin
from cage_audit.paper.analysis import statistics as ours
from cage_audit.paper.analysis.timeline import read_timeline, timeline, write_timeline
from cage_audit.paper.analysis.verdicts import Verdict, judge
from cage_audit.play.evaluate import evaluate
from cage_audit.stats.intervals import Estimate
from cage_audit.traces.reader import Trace
from cage_audit.traces.summary import read_summary, summarise, write_summary

SAMPLE = np.random.default_rng(0).integers(-200, 300, 12).tolist()


@pytest.fixture(autouse=True)
def as_if_the_paper_had_twelve_episodes(monkeypatch):
    monkeypatch.setattr(ours, "PAPER_EPISODES", len(SAMPLE))


def test_the_t_interval_of_the_papers_own_check():
    value, low, high = ours.t_interval([1, 2, 3, 4])
    assert (value, round(value - low, 4), round(high - value, 4)) == (2.5, 2.054, 2.054)


@pytest.mark.parametrize(
    ("interval", "pick"),
    [
        (ours.paired_a, lambda stream: stream.choices(SAMPLE, k=12)),
        (ours.paired_b, lambda stream: [SAMPLE[stream.randrange(12)] for _ in SAMPLE]),
    ],
)
def test_a_bootstrap_makes_pythons_own_draws(interval, pick):
    stream = random.Random(0)
    means = sorted(sum(pick(stream)) / 12 for _ in range(10_000))
    assert interval(SAMPLE) == pytest.approx((sum(SAMPLE) / 12, means[250], means[9749]))


def test_the_second_ratio_continues_the_firsts_stream():
    stream, below = random.Random(0), range(100, 112)
    for turn in (0, 1):
        picks = [[stream.randrange(12) for _ in SAMPLE] for _ in range(10_000)]
        ratios = sorted(sum(SAMPLE[i] for i in p) / sum(below[i] for i in p) for p in picks)
        assert ours.ratio_of_means(SAMPLE, below, turn)[1:] == pytest.approx(
            (ratios[250], ratios[9749])
        )


@pytest.mark.parametrize(("wins", "losses"), [(35, 64), (4, 0), (5, 5), (0, 1)])
def test_the_sign_test_leaves_out_ties(wins, losses):
    expected = stats.binomtest(wins, wins + losses).pvalue
    assert ours.sign_test([3] * wins + [0] * 7 + [-1] * losses) == pytest.approx(expected)


def test_the_sampling_share_by_hand():
    # Within: 2. Of the means: 50, of which 2 / 2 is sampling.
    assert ours.sampling_share([[0, 2], [10, 12]]).value == pytest.approx(2 / 51)
    assert ours.sampling_share([[0, 9], [9, 0]]).value == 1
    assert np.isnan(ours.sampling_share([[1], [2]]).value)


def test_the_permutation_test_counts_successive_shuffles():
    def spread(values):
        return statistics.pvariance([sum(values[start : start + 3]) for start in (0, 3, 6)])

    stream, values, hits = random.Random(0), SAMPLE[:9], 0
    observed = spread(values)
    for _ in range(10_000):
        stream.shuffle(values)
        hits += spread(values) >= observed
    assert ours.permutation_test(np.reshape(SAMPLE[:9], (3, 3))) == hits / 10_000


@pytest.mark.parametrize(
    ("estimate", "printed", "verdict"),
    [
        (Estimate(25.34), ("25.3", "", ""), Verdict.EQUAL),
        (Estimate(25.25), ("25.3", "", ""), Verdict.EQUAL),
        (Estimate(25.34), ("25.30", "", ""), Verdict.WITHIN_ERROR),
        (Estimate(28.1), ("25.3", "", ""), Verdict.WITHIN_ERROR),
        (Estimate(28.2), ("25.3", "", ""), Verdict.DIFFERENT),
        (Estimate(25.3, 15.6, 35.4), ("25.3", "15.6", "35.2"), Verdict.WITHIN_ERROR),
        (Estimate(25.3), ("25.3", "15.6", "35.2"), Verdict.DIFFERENT),
        (Estimate(np.nan), ("0", "", ""), Verdict.DIFFERENT),
    ],
)
def test_verdicts(estimate, printed, verdict):
    assert judge(estimate, printed, lambda: 1.0)[0] == verdict


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    path = tmp_path_factory.mktemp("traces") / "mine.parquet"
    evaluate(Arm(defender="random", adversary="wrecker", rule="O1", gap=8, episodes=2), path)
    return Trace(path)


def counted_step_by_step(episode, steps, index):
    counts, latch, before = Counter(), set(), set(episode.compromised_at_reset)
    for step in range(episode.steps_run):
        for agent in range(5):
            at = index, step, agent
            sent, overridden = describe(steps.sent[at]), steps.origin[at] == Origin.SUPERVISOR
            counts["restores_sent"] += sent.startswith("Restore")
            counts["restores_dropped"] += sent.startswith("Restore") and steps.busy[at]
            counts["busy_steps"] += steps.busy[at]
            counts["overrides"] += overridden
            in_time = step + 4 < episode.steps_run
            counts["overrides_executed"] += (
                overridden and steps.fate[at] == Fate.ACCEPTED and in_time
            )
            verb, _, name = describe(steps.executed[at]).lower().partition(" ")
            if verb in ("restore", "remove"):
                host = HOST_NAMES.index(name)
                counts[f"{verb}s_executed"] += 1
                counts[f"{verb}_truth_before"] += host in before
                counts[f"{verb}_truth_after"] += steps.compromised[index, step, host]
                counts[f"{verb}_evidence"] += host in latch
                own = sorted((HOST_NAMES[h], h) for h in before if defender_of(h) == agent)
                if verb == "restore" and own:
                    counts["o1_targets"] += 1
                    counts["o1_targets_evidence"] += own[0][1] in latch
                latch.discard(host)
        latch |= set(np.flatnonzero(steps.reported[index, step]))
        before = set(np.flatnonzero(steps.compromised[index, step]))
        counts["owned_compromised_steps"] += sum(defender_of(host) >= 0 for host in before)
    return counts


def test_a_summary_equals_a_count_step_by_step(trace):
    summary = summarise(trace)
    episodes, steps = next(iter(trace))
    for index, episode in enumerate(episodes):
        counts = counted_step_by_step(episode, steps, index)
        assert counts["restores_dropped"] > 0 < counts["o1_targets_evidence"]
        assert summary.loc[index, list(counts)].to_dict() == counts
    assert summary.score.tolist() == (-summary.penalties - summary.restores_sent).tolist()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: text.rindex("\n", 0, -1) + 1], "cut off"),
        (lambda text: text[:-12], "cut off"),
        (lambda text: text[: text.index("\n") + 1], "cut off"),
        (lambda text: "", "cut off"),
        (lambda text: text.replace(",499,", ",many,"), "not a summary"),
        (lambda text: re.sub(r",\d+,2\n", ",99,2\n", text), "format 99"),
    ],
)
def test_a_damaged_or_newer_summary_is_refused_by_name(trace, tmp_path, damage, message):
    path = tmp_path / "mine.csv"
    write_summary(summarise(trace), path)
    assert read_summary(path).equals(summarise(trace))
    path.write_text(damage(path.read_text()))
    with pytest.raises(InputError, match=f"mine.csv.*{message}"):
        read_summary(path)


def test_a_timeline_shows_every_restore_and_its_charge(trace, tmp_path):
    path = tmp_path / "timeline.csv"
    write_timeline(timeline(trace), path)
    sent, first = read_timeline(path), summarise(trace).iloc[0]
    restores = sent[sent.action.str.startswith("Restore")]
    assert (restores.fate == "dropped").sum() == first.restores_dropped
    assert sent.groupby("step").team_charge.first().sum() == len(restores) == first.charge
    path.write_text(path.read_text()[:-100])
    with pytest.raises(InputError, match="cut off"):
        read_timeline(path)
