"""Logs as they really are. A turn of size 1 is 1,100 tokens and $0.10."""

import json
import shutil
import zipfile

import pytest
from inspect_ai import eval_set
from inspect_ai.model import ModelUsage
from inspect_ai.scorer import Score, mean, model_graded_qa, scorer
from llm.mock_logs import call, edited, run, say, scripted_model, submit
from pytest import approx

from cage_audit.core.errors import InputError
from cage_audit.llm.tokens import Tokens, count_tokens


@pytest.fixture
def strong(cybench):
    return next((cybench / "strong").glob("*.eval"))


@pytest.fixture
def as_dict(strong, tmp_path):
    return json.loads(edited(strong, tmp_path / "whole.json").read_text())


def saved(log, path):
    path.write_text(json.dumps(log))
    return path


def totals(found):
    return [found[key] for key in ("score", "tokens", "tool_calls", "dollars")]


STRONG = approx([0.5, 38 * 1100, 4, 3.8])


def failing_once():
    return {
        "first": [[call("bash"), submit("flag")]],
        "second": [[call("bash", 3), call("bash", 4), RuntimeError("quota"), submit("flag")]],
    }


@pytest.fixture(scope="module")
def retried(tmp_path_factory):
    options = {"runner": eval_set, "retry_wait": 0.001, "retry_cleanup": False, "max_samples": 1}
    return run(tmp_path_factory.mktemp("set"), failing_once(), tools=["bash"], **options)


def test_a_retried_run_is_one_run_that_pays_for_its_failure(retried, measured):
    (found,) = measured(retried[0].parent, caps=[0.1])["runs"]
    assert len(found["logs"]) == 2
    assert totals(found) == approx([1, 1100 * (2 + 7 + 1), 3, 1.0])
    assert found["retry_dollars"] == approx(0.7)
    assert found["caps"][0]["score"] == 1 / 2  # the retry alone cost 0.1


def test_a_retry_pays_for_a_failure_whose_log_was_cleaned_away(retried, measured):
    by_status = {each["status"]: each for log in retried for each in measured(log)["runs"]}
    assert by_status["success"]["dollars"] == approx(1.0)
    failed = by_status["error"]
    assert (failed["finished"], failed["score"], failed["score_so_far"]) == (False, None, 1)
    assert failed["dollars"] == approx(0.9)


def test_a_sample_retried_in_place_pays_for_every_call(tmp_path, measured):
    (found,) = measured(*run(tmp_path, failing_once(), tools=["bash"], retry_on_error=1))["runs"]
    assert (found["score"], found["tokens"], found["dollars"]) == approx((1, 11_000, 1.0))
    assert "tool calls may be missing" in found["notes"][0]


def test_an_error_scores_zero_and_stays_in_the_denominator(tmp_path, measured):
    (found,) = measured(*run(tmp_path, failing_once(), tools=["bash"], fail_on_error=False))["runs"]
    assert (found["score"], found["errors"], found["dollars"]) == approx((1 / 2, 1, 0.9))


def test_copies_in_either_format_count_once(strong, measured, tmp_path):
    shutil.copy(strong, tmp_path / "copy.eval")
    edited(strong, tmp_path / "renamed.json")
    (tmp_path / "logs.json").write_text('{"a.eval": {"eval": {"task": "a manifest"}}}')
    (found,) = measured(strong, strong, tmp_path)["runs"]
    assert (totals(found), len(found["logs"])) == (STRONG, 3)


@pytest.mark.parametrize("status", ["cancelled", "started", "success"])
def test_a_log_that_lacks_samples_has_no_score(as_dict, measured, tmp_path, status):
    log = as_dict | {"status": status, "samples": as_dict["samples"][:4]}
    (found,) = measured(saved(log, tmp_path / "cut.json"))["runs"]
    assert (found["finished"], found["score"], found["caps"][0]["score"]) == (False, None, None)
    assert "4 of 6 samples" in found["notes"][0]


def test_an_archive_without_its_closing_header_is_unfinished(strong, measured, tmp_path):
    with zipfile.ZipFile(strong) as whole, zipfile.ZipFile(tmp_path / "killed.eval", "w") as part:
        for name in whole.namelist():
            if name.startswith(("_journal/", "samples/")):
                part.writestr(name, whole.read(name))
    (found,) = measured(tmp_path / "killed.eval")["runs"]
    assert (found["status"], found["score"], found["dollars"]) == ("started", None, approx(3.8))


@pytest.mark.parametrize("suffix", [".eval", ".json"])
@pytest.mark.parametrize("share", [0, 0.5, 0.999])
def test_a_file_that_was_cut_off_is_refused(strong, measured, tmp_path, suffix, share):
    path = edited(strong, tmp_path / f"cut{suffix}")
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match="cut off"):
        measured(path)


def test_nan_in_a_json_log_is_a_missing_score(as_dict, measured, tmp_path):
    (solved,) = [s for s in as_dict["samples"] if (s["id"], s["epoch"]) == ("middling", 1)]
    solved["scores"]["includes"]["value"] = float("nan")
    (found,) = measured(saved(as_dict, tmp_path / "nan.json"))["runs"]
    assert totals(found) == approx([2 / 6, 38 * 1100, 4, 3.8])
    assert found["notes"] == ["Samples that includes left without a score, and so zero: 1."]


def test_the_samples_outweigh_the_header(as_dict, measured, tmp_path):
    as_dict["stats"]["model_usage"]["mockllm/strong"] = {"input_tokens": 9, "total_tokens": 9}
    (found,) = measured(saved(as_dict, tmp_path / "header.json"))["runs"]
    assert totals(found) == STRONG
    assert "header counts 9 tokens" in found["notes"][0]


def test_a_log_without_events_is_read_from_its_totals_and_messages(as_dict, measured, tmp_path):
    for sample in as_dict["samples"]:
        for key in ("events", "events_data", "uuid"):
            sample.pop(key, None)
    assert totals(measured(saved(as_dict, tmp_path / "old.json"))["runs"][0]) == STRONG


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    grader = scripted_model("a", lambda *_: say("I'm sorry, but GRADE: I", 5))  # the agent's model
    script, judge = {"one": [[call("bash"), submit("flag")]]}, model_graded_qa(model=grader)
    folder = tmp_path_factory.mktemp("graded")
    return run(folder, script, tools=["bash"], scorer=judge, log_format="json")[0]


def as_in_2024(sample):
    """Steps in place of spans, and a tool's own call to a model nested inside it."""
    agent, second, grader = (
        {key: value for key, value in event.items() if key not in ("origin", "span_id", "role")}
        for event in sample["events"]
        if event["event"] == "model"
    )
    bash = next(event for event in sample["events"] if event["event"] == "tool")
    step = {"event": "step", "type": "scorer", "name": "judge", "timestamp": agent["timestamp"]}
    begin, end = step | {"action": "begin"}, step | {"action": "end"}
    sample["events"] = [agent, bash | {"events": [second]}, begin, grader, end]


def as_in_2025(sample):
    for event in sample["events"]:
        event.pop("origin", None)


@pytest.mark.parametrize("age", [lambda sample: None, as_in_2025, as_in_2024])
def test_a_graders_tokens_and_words_are_not_the_agents(graded, measured, tmp_path, age):
    log = json.loads(graded.read_text())
    age(log["samples"][0])
    (found,) = measured(saved(log, tmp_path / "aged.json"))["runs"]
    assert totals(found) == approx([0, 2200, 1, 0.2])
    assert (found["grader_tokens"], found["grader_dollars"]) == approx((5500, 0.5))
    assert (found["refusals"], found["notes"]) == (0, [])


def test_no_price_is_never_free_and_a_rating_is_no_share(tmp_path, measured):
    @scorer(metrics={"*": [mean()]})
    def judge():
        async def score(state, target):
            return Score(value={"stars": 4, "right": "C"})

        return score

    script = {"one": [[submit("flag")]]}
    (log,) = run(tmp_path / "logs", script, model="unlisted", scorer=judge(), priced=False)
    (found,) = measured(log, caps=[1], scorer="right")["runs"]
    assert (found["score"], found["dollars"], found["caps"][0]["score"]) == (1, None, None)
    assert found["unpriced"] == ["mockllm/unlisted"]
    assert measured(log, scorer="stars")["runs"][0]["score"] is None
    with pytest.raises(InputError, match=r"judge\.right"):
        measured(log, scorer="judge.rihgt")

    # The file that Inspect's own --model-cost-config takes.
    (tmp_path / "prices.yaml").write_text("mockllm/unlisted:\n  input: 1\n  output: 10\n")
    assert measured(log, prices=tmp_path / "prices.yaml")["runs"][0]["dollars"] == approx(0.002)


@pytest.mark.parametrize(
    ("model", "fresh", "output", "total"),
    [
        ("openai/today", 200, 50, 1050),
        ("openai/cached-inside-input", 1000, 50, 1050),
        ("google/reasoning-outside-output", 200, 20, 1050),
        ("grok/both", 1000, 20, 1050),
        ("anthropic/reasoning-twice-in-total", 200, 50, 1080),
    ],
)
def test_each_token_counts_once(model, fresh, output, total):
    usage = ModelUsage(
        input_tokens=fresh,
        output_tokens=output,
        total_tokens=total,
        input_tokens_cache_read=800,
        reasoning_tokens=30,
    )
    assert count_tokens(usage, model) == (Tokens(input=200, cache_read=800, output=50), True)
