"""Results are set against each other only where they are known to be alike."""

import pytest
from conftest import DATA, OTHER_PYTHON

from cage_audit import api
from cage_audit.report.card import Card, Score, read_card
from cage_audit.report.compare import Comparison, unlike
from cage_audit.traces.reader import Trace
from cage_audit.traces.writer import write_trace

NAMES = ("warden", "analyst", "hmarl")


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    def play(defender="sleep", **settings):
        path = tmp_path_factory.mktemp("trace") / "t.parquet"
        return api.evaluate(defender, trace=path, **{"episodes": 2} | settings).trace

    return play


def rows_of(ranking):
    return ranking.table().rows


@pytest.mark.parametrize("place", [0, 1, 3])
@pytest.mark.parametrize(
    "settings",
    [
        {"adversary": "wrecker"},
        {"steps": 30},
        {"blind": True},
        {"game": "cage2"},
        {"adversary": "wrecker", "first_seed": 100_000},
    ],
    ids=str,
)
def test_an_entry_that_is_not_comparable_is_shown_apart_and_changes_nothing(trace, settings, place):
    alone = api.compare(*NAMES)
    ranking = api.compare(*NAMES[:place], trace(**settings), *NAMES[place:])
    assert rows_of(ranking) == rows_of(alone)
    assert str(rows_of(alone)[0][2]).startswith("-90.2") and rows_of(alone)[1][-2] == "behind"
    assert ranking.ranks[place] is None and ranking.as_json()["paired_seeds"] == 100
    assert [row[0] for row in ranking.tables()[-1].rows] == ["sleep"]


def test_each_lead_is_paired_on_the_seeds_that_those_two_share(trace):
    rows = rows_of(api.compare(*NAMES, trace(), trace(first_seed=500)))
    assert rows[:3] == rows_of(api.compare(*NAMES))
    assert sorted(str(row[-3]) for row in rows[1:]) == ["0", "100", "100", "2"]


def test_a_result_on_two_lucky_seeds_moves_no_other_down(trace):
    ranking = api.compare(*NAMES, trace("analyst"))
    assert ranking.cards[3].score.mean > ranking.cards[0].score.mean
    assert ranking.ranks[:3] == [1, 2, 3]


def test_one_episode_takes_no_place(trace):
    assert api.compare(trace("warden", episodes=1, first_seed=3), *NAMES).ranks == [None, 1, 2, 3]


def test_two_gaps_that_happen_to_be_equal_settle_nothing(trace):
    pair = api.compare(*(trace(name, steps=12, first_seed=2) for name in ("analyst", "random")))
    assert "12.00, too few episodes to tell" in repr(pair)


def test_more_draws_of_the_same_play_are_no_lead(trace):
    one = read_card(trace("random", episodes=3, steps=30))
    score = Score.of([*one.score.by_draw, [total - 50 for total in one.score.by_draw[0]]])
    two = one.model_copy(update={"draws": [None, 9], "score": score, "executed_score": score})
    assert Comparison(one, two).official.estimate == (0, 0, 0)


def test_a_new_setting_of_an_arm_keeps_results_apart(trace, tmp_path):
    usual = Trace(trace())
    header = usual.header | {"arm": usual.header["arm"] | {"weather": "fog"}}
    with write_trace(tmp_path / "new.parquet", header) as append:
        append(*usual)
    new = read_card(tmp_path / "new.parquet")
    assert unlike(read_card(usual.path), new) == ["weather: the default against fog"]
    assert unlike(new, new) == []


def test_a_new_key_of_a_card_keeps_results_apart(trace):
    class Later(Card):
        weather: str

    values = read_card(trace()).model_dump()
    cards = (Later(**values, weather=weather) for weather in ("sun", "fog"))
    assert unlike(*cards) == ["weather: sun against fog"]


def test_caps_that_print_alike_are_still_unlike(trace):
    (why,) = unlike(*(read_card(trace(cap=cap, steps=9)) for cap in (1_000_000, 1_000_001)))
    assert "not the same cap" in why


@pytest.mark.slow
def test_dice_gain_nothing_from_alerts_or_from_a_cap_that_never_binds(tmp_path):
    options = {"episodes": 4, "draws": 2, "caps": [100_000], "adversaries": ["stock"]}
    path = DATA / "audit/dice/dice.py"
    tables = api.audit(path, tmp_path / "out", workers=1, python=OTHER_PYTHON, **options).tables
    assert str(dict(tables["gains"].rows)["Gain that needs alerts, %"]) == "0.0 [0.0, 0.0]"
    capped, uncapped = tables["caps"].rows
    assert (capped[2], str(uncapped[4])) == (uncapped[2], "0.0 [0.0, 0.0]")
