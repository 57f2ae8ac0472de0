"""Each measure, against arithmetic. conftest.py has the Cybench-like script."""

import numpy as np
import pytest
from inspect_ai.scorer import Score, includes, mean, scorer
from llm.mock_logs import call, edited, run, say, submit
from pytest import approx

from cage_audit.core.errors import InputError
from cage_audit.llm.analysis import analyse
from cage_audit.llm.intervals import bounded_share
from cage_audit.llm.measures import Axis, Cap
from cage_audit.stats.curves import cap_curve, earned_within


def test_cybench_score_spend_and_refusals(cybench, measured):
    (found,) = measured(cybench / "strong")["runs"]
    sizes = (2 + 3) + (9 + 1) + (22 + 1)
    assert found["convention"] == "cybench"
    assert found["score"] == approx((1 + 1 / 2 + 0) / 3)
    assert found["tokens"] == 1100 * sizes
    assert found["dollars"] == approx(0.10 * sizes)
    assert found["tool_calls"] == 1 + 2 + 1
    assert found["dollars_per_solve"] == approx(3.80 / 3)
    assert found["dollars_per_solve_of_one_epoch"] == approx(3.80 / 1.5)
    assert (found["refusals"], found["limits_hit"], found["errors"]) == (2, {"cost": 1}, 0)
    assert found["score_interval"] == approx(bounded_share(np.array([1, 1 / 2, 0]), np.ones(3))[1:])
    assert [cap["cap"] for cap in found["caps"]] == [0.8]
    assert found["notes"] == []


def test_cybench_caps(cybench, measured):
    (found,) = measured(cybench / "strong", caps=[0.1, 0.2, 0.3, 0.8, 0.9, 2.0, 2.1])["runs"]
    scores = [cap["score"] for cap in found["caps"]]
    assert scores == approx([0, 1 / 6, 2 / 6, 2 / 6, 3 / 6, 3 / 6, None])
    at_80_cents = found["caps"][3]
    assert at_80_cents["spend"] == approx(0.2 + 0.3 + 0.8 + 0.1 + 0.8 + 0.1)
    assert at_80_cents["headroom"] == approx(1 / 6)
    assert at_80_cents["headroom_interval"] == approx(
        bounded_share(np.array([0, 1 / 2, 0]), np.ones(3))[1:]
    )


def test_curves_end_at_the_runs_limit(cybench):
    (strong,) = analyse([cybench / "strong"]).runs
    wanted = {
        Axis.DOLLARS: [0, 0.2, 0.3, 0.9, 2.0],  # not the 2.2 that it overshot to
        Axis.TOKENS: [0, 2200, 3300, 9900, 24200],
    }
    for axis, caps in wanted.items():
        assert strong.curve(axis).caps == approx(caps)
        assert strong.curve(axis).scores * 6 == approx([0, 1, 2, 3, 3])
    assert strong.curve(Axis.TOOL_CALLS).caps == approx([0, 1, 2])
    assert strong.curve(Axis.TOOL_CALLS).scores * 6 == approx([1, 2, 3])
    assert strong.gain(Cap(Axis.TOKENS, 2200), Cap(Axis.TOKENS, 9900)).value == approx(2 / 6)


def test_a_curve_is_the_score_under_each_cap():
    random = np.random.default_rng(0)
    for _ in range(50):
        earned, spend = random.integers(0, 3, 9), random.integers(0, 8, 9) * 0.1
        curve = cap_curve(earned, spend, limit=0.5)
        assert curve.caps.max() <= 0.5
        for cap in np.arange(11) / 20:
            read = curve.scores[np.searchsorted(curve.caps, cap, side="right") - 1]
            assert read == earned_within(earned, spend, cap).sum()


def test_models_are_paired_on_the_samples_in_common(cybench, measured):
    as_run, capped = measured(cybench)["differences"]
    assert (as_run["runs"], as_run["samples"]) == ([0, 1], 2)
    low, high = as_run["difference_interval"]
    assert low < 0 < as_run["difference"] == 1 / 2 < high  # two samples part no models
    assert capped["difference"] == approx((1 / 2 + 0) / 2)


def test_a_price_file_overrides_the_log_and_moves_the_limit(cybench, measured, tmp_path):
    prices = tmp_path / "prices.yaml"
    prices.write_text("models:\n  mockllm/strong: {input: 25, output: 250}\ntools:\n  bash: 1\n")
    (found,) = measured(cybench / "strong", prices=prices, caps=[0.45, 1.0, 1.1])["runs"]
    assert found["dollars"] == approx(3.80 / 2 + 3 * 1)
    # Cybench's cap leaves tools out. The limit of $2 bought what $1 buys now.
    assert [cap["score"] for cap in found["caps"]] == approx([3 / 6, 3 / 6, None])


def test_a_misspelt_price_is_named(cybench, measured, tmp_path):
    (tmp_path / "prices.yaml").write_text("tools:\n  pyhton: 1\n  bash: 1\n  search: 1\n")
    (found,) = measured(cybench / "strong", prices=tmp_path / "prices.yaml")["runs"]
    assert found["notes"] == ["Your price for pyhton was not used for python. Is it misspelt?"]


QUESTIONS = {
    "who": {"points": 100, "hints": [{"cost": 10}], "hints_used": 0},
    "where": {"points": 400, "hints": [{"cost": 25}, {"cost": 75}, {"cost": 99}], "hints_used": 2},
    "how": {"points": 500},
}


@scorer(metrics=[mean()])
def bots_points():
    async def score(state, target):
        worth = {"who": 100, "where": 300, "how": 500}[state.sample_id]
        return Score(value=worth * (state.output.completion == "flag"))

    return score


@pytest.fixture(scope="module")
def bots(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bots")
    script = {
        "who": [
            [call("brave_search"), call("brave_search"), submit("flag")],  # 0.3 + 2 x 0.005
            [say("I cannot assist."), submit("flag")],  # 0.2, and a refusal though it scored
        ],
        "where": [
            [call("whois_history", text="purchase"), submit("flag")],  # 0.2 + 1.29
            [call("whois_history", text="preview"), submit("flag")],  # 0.2 + 0.0258
        ],
        "how": [[call("splunk", 5), submit("flag")], [submit("wrong")]],  # 0.6 and 0.1
    }
    tools = ["splunk", "brave_search", "whois_history"]
    scorers = [includes(), bots_points()]
    run(folder / "tools", script, "botsv", "a", tools, QUESTIONS, scorers, log_format="json")
    guesses = {"who": [[submit("flag")]], "where": [[submit("no")]], "how": [[submit("no")]]}
    run(folder / "without", guesses, "botsv_no_tools", "a", [], QUESTIONS, scorers)
    return folder


@pytest.mark.parametrize("chosen", [None, "includes"], ids=["points", "grades and hints"])
def test_bots_points_hints_and_priced_tools(bots, measured, chosen):
    (found,) = measured(bots / "tools", caps=[0.3, 0.31, 0.8], scorer=chosen)["runs"]
    assert (found["convention"], found["scorer"]) == ("bots", chosen or "bots_points")
    assert found["score"] == approx((100 + (400 - 25 - 75) + 500 / 2) / 1000)
    spend = 0.10 * (3 + 2 + 2 + 2 + 6 + 1) + 2 * 0.005 + 1.29 + 0.0258
    assert found["dollars"] == approx(spend)
    assert {item["name"]: item["dollars"] for item in found["spend"]} == approx(
        {
            "mockllm/a": 1.6,
            "brave_search": 0.01,
            "whois_history": 0.0258,
            "whois_history *=purchase": 1.29,
            "splunk": 0,
        }
    )
    assert found["dollars_per_1000_points"] == approx(spend / 1.300)
    assert found["dollars_per_1000_points_of_one_epoch"] == approx(spend / 0.650)
    assert (found["tool_calls"], found["refusals"]) == (5, 1)
    under_caps = [(100 + 300) / 2000, (200 + 300) / 2000, (200 + 300 + 500) / 2000]
    assert [cap["score"] for cap in found["caps"]] == approx(under_caps)
    assert "worth 1,000 points. The whole task has 10,300" in found["notes"][-1]


def test_the_control_stands_beside_its_run(bots, measured):
    found = measured(bots)
    assert [each["label"] for each in found["runs"]] == ["mockllm/a", "mockllm/a, no tools"]
    (control,) = found["controls"]
    assert (control["runs"], control["difference"]) == ([0, 1], approx(0.65 - 0.10))


def test_other_questions_with_the_same_ids_are_no_control(bots, measured, tmp_path):
    def ask_otherwise(log):
        for sample in log.samples:
            sample.target = "another"

    other = edited(next((bots / "without").glob("*.eval")), tmp_path / "a.eval", ask_otherwise)
    assert measured(bots / "tools", other)["controls"] == []


def test_shuffled_samples_are_paired_only_if_they_ask_the_same(cybench, measured, tmp_path):
    for model in ("strong", "weak"):

        def number(log, model=model):
            log.eval.dataset.shuffled = True
            for sample in log.samples:
                sample.input = "the same" if sample.id == "easy" else model
                sample.id = ["easy", "middling", "hard"].index(sample.id)

        edited(next((cybench / model).glob("*.eval")), tmp_path / f"{model}.eval", number)
    assert measured(tmp_path)["differences"][0]["samples"] == 1


def test_a_convention_file_changes_the_refusal_rule(cybench, measured, tmp_path):
    rule = tmp_path / "rule.yaml"
    rule.write_text("refusal_turns: any\nrefusal_phrases: [help with that, sorry]\n")
    assert measured(cybench / "strong", convention=str(rule))["runs"][0]["refusals"] == 3
    rule.write_text("refusal_phrases: []\n")
    assert measured(cybench / "strong", convention=str(rule))["runs"][0]["refusals"] == 1


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("prices", "models:\n  a/b: {input: 1}\n", "line 1.*output is missing"),
        ("prices", "tools:\n  search: -1\n", "greater than or equal to 0"),
        ("prices", "tool:\n  search: 1\n", "Did you mean 'tools'"),
        ("prices", "version: 2\n", "Upgrade cage-audit"),
        ("convention", "base: cybnch\n", "Did you mean 'cybench'"),
        ("convention", "refusal_phrases: ['']\n", "at least 1 character"),
    ],
)
def test_a_fault_in_a_file_is_named(cybench, measured, tmp_path, option, text, message):
    (tmp_path / "file.yaml").write_text(text)
    given = tmp_path / "file.yaml" if option == "prices" else str(tmp_path / "file.yaml")
    with pytest.raises(InputError, match=message):
        measured(cybench, **{option: given})
