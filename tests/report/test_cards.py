"""Disclosure cards, and comparing two."""

import json

import numpy as np
import pytest
from conftest import DATA
from scipy import stats

from cage_audit.compat.original.base import Original
from cage_audit.core.arm import Arm
from cage_audit.core.game import Batch
from cage_audit.play.evaluate import evaluate
from cage_audit.report.card import Score, read_card
from cage_audit.report.card_text import card_table
from cage_audit.report.compare import Comparison
from cage_audit.traces.reader import Trace
from cage_audit.traces.writer import write_trace


@pytest.fixture
def trace(tmp_path):
    def play(**settings):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.parquet"
        evaluate(Arm(**{"defender": "r2", "episodes": 4} | settings), path)
        return path

    return play


def test_a_card_opens_as_it_was_made(cli, trace, tmp_path):
    draws = [trace(defender="random", draw=draw) for draw in (None, 9000)]
    made = json.loads(cli("card", *draws, "--out", tmp_path / "card", "--json").stdout)
    assert read_card(tmp_path / "card").model_dump(mode="json") == made
    scores = [evaluate(Arm(defender="random", episodes=4, draw=d)).official for d in (None, 9000)]
    interval = stats.ttest_1samp(np.mean(scores, axis=0), 0).confidence_interval()
    assert [made["score"]["low"], made["score"]["high"]] == pytest.approx(interval, rel=1e-3)
    assert "same draw" in cli("card", draws[0], draws[0]).stderr
    assert "more than their draw" in cli("card", draws[0], trace(draw=1)).stderr


@pytest.mark.parametrize(
    ("settings", "kinds"),
    [
        ({}, []),
        ({"delivery": "held"}, ["busy flag"]),
        ({"defender": "rt"}, ["true state"]),
        ({"rule": "O1"}, ["true state"]),
        ({"rule": "O2f"}, []),
    ],
)
def test_our_own_defenders_disclose_their_reads(trace, settings, kinds):
    assert read_card(trace(episodes=1, **settings)).read_kinds == kinds


def test_a_difference_is_paired_on_the_seeds_in_common(cli, trace):
    found = json.loads(
        cli("compare", trace(), trace(defender="sleep", first_seed=1), "--json").stdout
    )
    one, other = (evaluate(Arm(defender=d, first_seed=1, episodes=3)) for d in ("r2", "sleep"))
    for key, kind in [("score", "official"), ("executed_score", "executed")]:
        interval = stats.ttest_rel(getattr(one, kind), getattr(other, kind)).confidence_interval()
        assert [found[key]["low"], found[key]["high"]] == pytest.approx(interval, rel=1e-3)
    assert (found["paired_seeds"], found["incomparable"]) == (3, [])


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"adversary": "wrecker"}, "adversary: stock"),
        ({"first_seed": 50}, "seeds: 0 to 3 and 50 to 53"),
        ({"defender": "rt"}, "privileged reads: none against true state"),
        ({"cap": 10}, "none against spend capped at 10 agent-steps"),
        ({"blind": True}, "alerts blanked"),
        ({"scenario": "repaired"}, "scenario: the game's own against repaired"),
        ({"steps": 100}, "steps scored: 499 of 500 against 99 of 100"),
        ({"game": "cage2", "defender": "sleep"}, "game: CAGE 4, latest revision against CAGE 2"),
    ],
)
def test_what_makes_results_incomparable_is_named(trace, settings, named):
    (obstacle,) = Comparison(read_card(trace()), read_card(trace(**settings)), 5).obstacles
    assert named in obstacle


def test_the_episodes_named_would_settle_a_tie(trace):
    card, noise = read_card(trace()), np.random.default_rng(0)

    def scoring(scores):
        score = Score.of([scores])
        return card.model_copy(update={"score": score, "executed_score": score})

    tie = Comparison(scoring([30, -20, 25, -15]), scoring([0] * 4), margin=2)
    assert "a tie" in str(tie.table().rows)
    gap, sd = tie.official.estimate.value, tie.official.sd
    samples = noise.normal(gap, sd, (4000, tie.official.episodes_to_detect()))
    assert (stats.ttest_1samp(samples, 0, axis=1).pvalue < 0.05).mean() == pytest.approx(
        0.8, abs=0.03
    )
    assert 1.96 * sd / np.sqrt(tie.official.episodes_to_bound(2)) == pytest.approx(2, rel=0.01)
    assert "equal on every seed" in str(Comparison(card, card, 5).table().rows)


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: text[:-20], "cut off"),
        (lambda text: text.replace('"mean":-', '"mean":'), "not that of its episodes"),
        (lambda text: "[]", "not a card"),
        (lambda text: text.replace('"version":4', '"version":5'), "Upgrade"),
        (lambda text: text.replace('"episodes":4', '"episodes":5'), "do not match"),
    ],
)
def test_a_damaged_card_is_refused(cli, trace, tmp_path, damage, said):
    (tmp_path / "card.json").write_text(damage(read_card(trace()).model_dump_json()))
    assert said in cli("compare", tmp_path, tmp_path).stderr


def test_revisions_are_not_comparable(trace):
    cards = [
        read_card(trace(game="cage2", defender="sleep", revision=revision))
        for revision in ("latest", "leaderboard")
    ]
    (obstacle,) = Comparison(*cards).obstacles
    assert "latest revision against CAGE 2, leaderboard revision" in obstacle


def test_a_nine_way_card_adds_its_cells(trace):
    card = read_card(trace(game="cage2", defender="react-restore"))
    scores = evaluate(Arm(game="cage2", defender="react-restore", episodes=4)).official
    assert card.score.by_draw == [pytest.approx(scores)]
    assert (len(card.cells), card.steps, card.steps_scored, card.read_kinds) == (9, None, 540, [])
    assert sum(card.cells.values()) == pytest.approx(card.score.mean)


def test_an_altered_engine_does_not_claim_to_repeat_cyborg(trace, monkeypatch):
    true = read_card(trace())
    monkeypatch.setattr(Original, "is_repeated", lambda _: False)
    altered = read_card(trace())
    assert "whose engine repeats CybORG" in str(card_table(true).rows)
    assert "does not repeat CybORG" in str(card_table(altered).rows)
    for other in (true, altered):
        assert [each[:9] for each in Comparison(altered, other).obstacles] == ["simulator"]


def test_a_first_version_card_opens_and_claims_no_more_than_it_knew(tmp_path):
    stored = DATA / "stored/41a9e9e/card"
    card = read_card(stored)
    assert (card.game, card.steps, card.scenario.changes) == ("cage4", 500, {})
    assert "was not checked against CybORG" in str(card_table(card).rows)
    values = json.loads((stored / "card.json").read_text())
    values["sampler"] = "its own, with Python's, numpy's and torch's generators seeded"
    (tmp_path / "card.json").write_text(json.dumps(values))
    assert ["Read the true state", "cannot tell"] in card_table(read_card(tmp_path)).rows


def rewritten(name, path, change, **header):
    """A stored trace, with `change` made to its one batch."""
    trace = Trace(DATA / f"stored/41a9e9e/{name}.parquet")
    with write_trace(path, trace.header | header) as append:
        append(change(*trace))
    return path


def test_five_hundred_steps_are_paired_with_499_on_the_first_499(tmp_path):
    def with_a_last_loss(batch):
        reward = batch.steps.reward - 7 * (np.arange(500) == 499)
        episodes = [each._replace(total=each.total - 7) for each in batch.episodes]
        return Batch(episodes, batch.steps._replace(reward=reward))

    longer = read_card(rewritten("hmarl", tmp_path / "t.parquet", with_a_last_loss))
    shorter = Score.of([[total + 7 for total in longer.score.by_draw[0]]])
    found = Comparison(longer, longer.model_copy(update={"score": shorter, "steps_scored": 499}))
    assert (found.obstacles, found.official.estimate.value, found.official.sd) == ([], 0, 0)


def test_a_trace_of_the_first_releases_audit_cannot_rule_out_a_read(tmp_path):
    def as_audited(batch):
        conduct = {"reads": [{"kind": "true state"}], "claimed": 0, "notes": [], "spend": {}}
        return Batch([each._replace(conduct=conduct) for each in batch.episodes], batch.steps)

    arm = Trace(DATA / "stored/41a9e9e/r2.parquet").header["arm"]
    arm |= {"defender": "submission", "delivery": "fired", "rule": None}
    submission = {"name": "Mine", "team": "", "technique": "", "sha256": "0" * 64}
    card = read_card(rewritten("r2", tmp_path / "t", as_audited, arm=arm, submission=submission))
    assert (card.read_kinds, card.possible_kinds) == (["true state"], ["busy flag"])
