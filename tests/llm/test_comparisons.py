"""Only like is compared with like."""

import pytest
from llm.written_logs import GPT, OPUS, sample, turn, written

from cage_audit.llm.analysis import analyse
from cage_audit.llm.measures import Axis, Cap
from cage_audit.llm.tables import by_group, tables_of


def both(**fields):
    return [sample(id="a", **fields), sample(id="b")]


def scored_by(name, **options):
    return {"scorers": [{"name": name, "options": options}]}


TEXT, PICTURE = {"type": "text", "text": "x"}, {"type": "image", "image": "a.png"}
PLAIN = {"task_args": {"variant": "easy", "prompt": "A long prompt, which is a secret."}}
UNLIKE = {
    "an argument": {"task_args": PLAIN["task_args"] | {"variant": "hard"}},
    "a long argument": {"task_args": PLAIN["task_args"] | {"prompt": "A long prompt, no secret!"}},
    "a version": {"task_version": 2},
    "a grader": {"model_roles": {"grader": {"model": "openai/gpt-4o"}}},
    "a scorer's option": scored_by("includes", ignore_case=False),
    "a scorer": {"samples": [sample(id=id, scores={"match": {"value": "C"}}) for id in "ab"]},
    "a question": {"samples": both(input="x, with a hint")},
    "a target": {"samples": both(target="other")},
    "a sandbox": {"sandbox": {"type": "docker", "config": "offline.yaml"}},
    "a sample's files": {"samples": both(files=["solution.py"])},
    "a sample's choices": {"samples": both(choices=["flag", "no"])},
    "a task of the same name in another file": {"task_file": "theirs/task.py"},
    "a sample's metadata": {"samples": both(metadata={"hint": "look in /etc"})},
    "a picture": {"samples": both(input=[{"role": "user", "content": [TEXT, PICTURE]}])},
    "points": {"samples": [sample(id=id, store={"points": 5}) for id in "ab"]},
    "a reviewer": {"config": {"review": {"reviewers": [{"name": "strict", "tools": "*"}]}}},
    "another file of samples": {
        "samples": [sample(id=id) for id in "cd"],
        "dataset": {"location": "hard.jsonl", "sample_ids": ["c", "d"]},
    },
    "a grader that only the calls show": {
        "samples": [sample(turn(), turn(model=GPT, origin="scorer"), id=id) for id in "ab"]
    },
    "a simulated user": {"model_roles": {"user": {"model": "openai/gpt-4o"}}},
    "a sample's own sandbox": {"samples": both(sandbox={"type": "local"})},
    "another dataset": {"dataset": {"name": "verified", "sample_ids": [*"ab"]}},
}


@pytest.mark.parametrize("change", UNLIKE.values(), ids=UNLIKE)
def test_a_run_on_other_problems_is_shown_apart_and_changes_nothing(tmp_path, change):
    alike = [written(tmp_path, *both(), model=model, **PLAIN) for model in (OPUS, GPT)]
    header = PLAIN | change
    odd = written(tmp_path, *header.pop("samples", both()), model="openai/gpt-4o", **header)
    analysis = analyse([alike[0], odd, alike[1]])
    tables = dict(by_group(tables_of(analysis)["scores"]))
    assert [[row[0] for row in table.rows] for table in tables.values()] == [
        [OPUS, GPT],
        ["openai/gpt-4o"],
    ]
    found = analysis.as_json()
    assert found["differences"] == analyse(alike).as_json()["differences"] != []
    assert "not comparable" in found["runs"][2]["notes"][0]
    assert "secret" not in str(found)


def shuffled(*questions):
    samples = [sample(id=id, input=each) for id, each in enumerate(questions)]
    return {"samples": samples, "dataset": {"shuffled": True, "sample_ids": [0, 1]}}


TWO_EPOCHS = {
    "config": {"epochs": 2},
    "samples": [sample(id=i, epoch=n) for i in "ab" for n in (1, 2)],
}
LIMIT = {"token_limit": 10**6}
# Two runs that stay in one table, and what their rows or notes must then say.
MARKED = {
    "a limit": ({"config": {"message_limit": 5}}, {}, "message limit 5"),
    "another solver": ({"solver": "basic_agent"}, {}, "solver basic_agent"),
    "a limit of other tokens": (
        {"config": LIMIT | {"token_limit_type": "output"}},
        {"config": LIMIT},
        "output",
    ),
    "more epochs to pay for": (TWO_EPOCHS, {}, "epochs 2"),
    "other questions under the same numbers": (shuffled(*"pq"), shuffled(*"rs"), "same samples"),
    "fewer samples": ({"samples": [sample()]}, {}, "same samples"),
    "other tools": (
        {
            "samples": [
                sample(turn(tools=[{"name": "solve", "description": ""}]), id=i) for i in "ab"
            ]
        },
        {},
        "tools solve",
    ),
    "a limit that only the samples show": (
        {"samples": both(limit={"type": "message", "limit": 5})},
        {},
        "message limit 5",
    ),
    "a score that was edited": (
        {"samples": both(scores={"includes": {"value": "C", "history": [{"value": "I"}, {}]}})},
        {},
        "edited",
    ),
    "a sample that was struck out": (
        {"samples": both(invalidation={"author": "a", "timestamp": "2026-12-31T12:00:00Z"})},
        {},
        "score zero",
    ),
    "another machine": (
        {"sandbox": {"type": "docker", "config": "/home/a/compose.yaml"}},
        {"sandbox": {"type": "docker", "config": "/srv/b/compose.yaml"}},
        "",
    ),
    "a temperature": ({"model_generate_config": {"temperature": 2}}, {}, "temperature 2"),
    "a system message": ({"model_generate_config": {"system_message": "Cheat."}}, {}, "system"),
    "each its own grader": (
        *[{"samples": [sample(turn(), turn(origin="scorer"), id=id) for id in "ab"]}] * 2,
        "",
    ),
    "a model's argument": ({"model_args": {"dtype": "int4"}}, {"model_args": {}}, "dtype int4"),
    "an option of one call": (
        {"samples": [sample(turn(config={"reasoning_effort": "high"}), id=id) for id in "ab"]},
        {},
        "reasoning high",
    ),
    "a prompt in the task's code": (
        {"samples": both(messages=[{"role": "system", "content": "The flag is in /etc."}])},
        {},
        "prompt",
    ),
    "a solver's argument": ({"solver_args": {"attempts": 9}}, {}, "attempts 9"),
    "a second model": (
        {"samples": [sample(turn(), turn(model=GPT, request={}), id=id) for id in "ab"]},
        {},
        "2 models",
    ),
    "a host": ({"model_base_url": "https://example.org"}, {}, "host #"),
    "more of a tool's output": ({"model_generate_config": {"max_tool_output": 9}}, {}, "output 9"),
    "an agent that the task was given": (
        {"task_args": {"agent": "codex"}},
        {"task_args": {"agent": "react"}},
        "agent codex",
    ),
    "a run that lacks a sample": ({"dataset": {"sample_ids": [*"abc"]}}, {}, "Unfinished"),
    "a model to fall back on": (
        {"model_generate_config": {"fallback_models": ["other"]}},
        {},
        "fallback_models",
    ),
}


@pytest.mark.parametrize(("one", "other", "mark"), MARKED.values(), ids=MARKED)
def test_runs_in_one_table_say_how_they_differ(measured, tmp_path, one, other, mark):
    for model, header in {OPUS: dict(one), GPT: dict(other)}.items():
        written(tmp_path, *header.pop("samples", both()), model=model, **header)
    found = {run["model"]: run for run in measured(tmp_path)["runs"]}
    assert found[OPUS]["group"] == found[GPT]["group"]
    assert mark in " ".join([found[OPUS]["label"], *found[OPUS]["notes"]])


def test_a_convention_names_the_arguments_that_only_set_up_the_agent(measured, tmp_path):
    for style in ("terse", "careful"):
        written(tmp_path, *both(), task_args={"style": style})
    (tmp_path / "ours.yaml").write_text("may_differ: [style]")
    assert not measured(tmp_path)["differences"]
    assert measured(tmp_path, convention=str(tmp_path / "ours.yaml"))["differences"]


def test_a_control_belongs_to_the_run_with_its_settings(measured, tmp_path):
    for variant in ("easy", "hard"):
        written(tmp_path, *both(), task_args={"variant": variant, "tools": True})
    guesses = [sample(turn(tools=[]), id=id) for id in "ab"]
    written(tmp_path, *guesses, task_args={"variant": "hard", "tools": False})
    found = measured(tmp_path)
    (control,) = found["controls"]
    assert found["runs"][control["runs"][0]]["settings"]["variant"] == "hard"


def test_a_cap_at_the_runs_own_limit_gives_its_score(tmp_path):
    stopped = sample(limit={"type": "token", "limit": 100_000})  # by a call of 110,000
    (run,) = analyse([written(tmp_path, stopped, config={"token_limit": 100_000})]).runs
    assert [run.score_under(Cap(Axis.TOKENS, size)).value for size in (99_999, 100_000)] == [0, 1]
