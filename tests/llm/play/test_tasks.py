"""The games as Inspect tasks, played by mock models."""

import hashlib
import json
import re
import subprocess
import sys
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest
from inspect_ai import eval, eval_set
from inspect_ai.model import ModelOutput
from llm.mock_logs import edited, say, scripted_model, sized
from pytest import approx

from cage_audit import cage2_env
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.games.cage2.spec import ACTION_LABELS
from cage_audit.llm.analysis import analyse
from cage_audit.llm.measures import Axis, Cap
from cage_audit.llm.tasks import cage2, cage4
from cage_audit.play.evaluate import evaluate
from cage_audit.report.card import read_card
from cage_audit.traces.reader import Trace


def act(tool, **arguments):
    return sized(ModelOutput.for_tool_call("mockllm", tool, arguments))


def play(task, folder, reply, name="defender", priced=True, **options):
    """`reply` is given the briefing and the prompt. Each reply costs $0.10 and 1,100 tokens."""
    model = scripted_model(name, lambda asked, *_: reply(asked[0].text, asked[1].text), priced)
    (log,) = eval(task, model, log_dir=str(folder), display="none", log_realtime=False, **options)
    return log, Path(log.location).with_suffix("")


def headline(log):
    (metric,) = log.results.scores[0].metrics.values()
    return metric.value


def restore_the_exploited(briefing, prompt):
    step = re.search(r"It is step (\d+)", prompt)[1]
    exploited = re.search(rf"Step {step}: (\w+): activity exploit", prompt)
    return act("restore", host=exploited[1]) if exploited else say("Sleep.")


def reward_in_the_environment(seed, steps, restores):
    env = cage2_env("b-line", steps)
    observation, total = env.reset(seed=seed)[0], 0.0
    for _ in range(steps):
        exploited = np.flatnonzero(observation.reshape(13, 4)[:, :2].all(axis=1))
        action = 132 + exploited[0] if restores and len(exploited) else 0
        observation, reward, *_ = env.step(action)
        total += reward
    return total


@pytest.fixture(scope="module")
def reactive(tmp_path_factory):
    """A model that restores what it sees exploited, and its blind control."""
    folder = tmp_path_factory.mktemp("cage2")
    tasks = (cage2("b-line", 15, episodes=3, blind=blind) for blind in (False, True))
    return folder, *(play(task, folder, restore_the_exploited) for task in tasks)


def test_a_model_scores_what_its_actions_score_in_the_environment(reactive):
    _, (log, folder), (_, blind_folder) = reactive
    wanted = [reward_in_the_environment(seed, 15, restores=True) for seed in range(3)]
    asleep = evaluate(Arm(game="cage2", defender="sleep", adversary="b-line", steps=15, episodes=3))
    assert wanted != approx(asleep.official)
    assert headline(log) == approx(np.mean(wanted))
    assert read_card(folder).score.by_draw[0] == approx(wanted)
    assert read_card(blind_folder).score.by_draw[0] == approx(asleep.official)
    assert (read_card(folder).blind, read_card(blind_folder).blind) == (False, True)
    spend = {"decisions": 15, "no_action": 0, "tokens": 15 * 1100, "dollars": 1.5}
    assert read_card(folder).spend == approx(spend)


def test_a_model_ranks_beside_a_built_in_defender_with_its_cost(reactive, cli, tmp_path):
    arm = Arm(game="cage2", defender="sleep", adversary="b-line", steps=15, episodes=3)
    evaluate(arm, tmp_path / "sleep.parquet")
    done = cli("compare", reactive[1][1], tmp_path / "sleep.parquet")
    assert done.returncode == 0, done.stderr
    assert "dollars" in done.stdout and "Not comparable" not in done.stdout


@pytest.mark.slow
def test_the_report_sets_a_run_beside_its_blind_control(reactive, cli, tmp_path):
    logs = reactive[0]
    played, asleep = (
        np.mean([reward_in_the_environment(seed, 15, restores) for seed in range(3)])
        for restores in (True, False)
    )
    (tmp_path / "prices.yaml").write_text("models:\n  defender: {input: 5, output: 50}\n")
    done = cli("costs", logs, "--prices", tmp_path / "prices.yaml", "--out", tmp_path, "--json")
    found = json.loads(done.stdout)
    seeing, blind = sorted(found["runs"], key=lambda run: run["label"])
    assert blind["label"] == "mockllm/defender, blind"
    assert [seeing["score"], blind["score"]] == approx([1 - played / asleep, 0])
    assert found["controls"][0]["difference"] == approx(seeing["score"])
    assert [seeing["game"][key] for key in ("reward", "over_sleep")] == approx(
        [played, played - asleep]
    )
    assert seeing["dollars"] == approx(45 * 0.01)
    assert seeing["notes"] == blind["notes"] == []
    card = read_card(Path(seeing["game"]["card"]))
    assert card.spend["dollars"] == approx(15 * 0.01)
    assert card.score.estimate.value == approx(seeing["game"]["reward"])


def test_a_cap_scores_an_episode_as_inspects_limit_does(reactive, tmp_path):
    (whole,) = analyse([Path(reactive[1][0].location)]).runs
    play(cage2("b-line", 15, episodes=3), tmp_path, restore_the_exploited, token_limit=9000)
    (stopped,) = analyse([tmp_path]).runs
    assert 0 < stopped.score.value < whole.score.value
    for cap in (Cap(Axis.TOKENS, 9000), Cap(Axis.DOLLARS, 0.8)):
        assert whole.score_under(cap) == approx(stopped.score)
    assert stopped.score_under(Cap(Axis.TOKENS, 9000)) == stopped.score
    assert whole.curve(Axis.TOKENS).scores[[0, -1]] == approx([0, whole.score.value])


def restore_the_alerted(briefing, prompt):
    step = re.search(r"It is step (\d+)", prompt)[1]
    alert = rf"Step {step}: (?!User0)(\w+): activity (?:exploit|\w+, compromised (?:user|priv))"
    found = re.search(alert, prompt)
    return say(f"restore {found[1]}" if found else "sleep")


def test_a_run_under_a_limit_keeps_its_score_under_that_cap(tmp_path):
    play(cage2("b-line", 30, episodes=4), tmp_path, restore_the_alerted, token_limit=21_000)
    (run,) = analyse([tmp_path]).runs
    assert run.score_under(Cap(Axis.TOKENS, 21_000)).value == approx(0.874, abs=0.001)


def test_two_seeds_do_not_part_twins(tmp_path, measured):
    for name in "ab":

        def toss(briefing, prompt, salt=name):
            acts = hashlib.md5(f"{salt}0{prompt}".encode()).digest()[0] & 1
            return restore_the_alerted(briefing, prompt) if acts else say("sleep")

        play(cage2("b-line", 30), tmp_path, toss, name)
    (found,) = measured(tmp_path)["differences"]
    low, high = found["difference_interval"]
    assert found["difference"] != 0 and low < 0 < high


def test_a_cap_stops_all_five_agents_of_cage4(tmp_path):
    def waste(briefing, prompt):
        host = re.search(r"such as: remove (\w+)", briefing)[1]
        zone = host.partition("subnet")[0] + "subnet"
        if "It is step 1 " in prompt or "It is step 17 " in prompt:
            verb = "block" if "It is step 1 " in prompt else "allow"
            return act(f"{verb}_traffic_zone", source="contractor_network_subnet", zone=zone)
        return act("remove" if "zone_a" in host else "restore", host=host)

    runs = []
    for limit in (None, 13_000):
        task, folder = cage4(steps=45, episodes=1), tmp_path / str(limit)
        play(task, folder, waste, token_limit=limit)
        runs += analyse([folder]).runs
    whole, stopped = runs
    assert whole.score_under(Cap(Axis.TOKENS, 13_000)).value == approx(stopped.score.value)
    assert whole.score.value != stopped.score.value


def test_other_attackers_and_lengths_are_shown_apart(tmp_path, measured):
    tasks = {"a": cage2("meander", 3), "b": cage2("b-line", 4), "c": cage2("b-line", 4, memory=1)}
    for name, task in tasks.items():
        play(task, tmp_path, restore_the_exploited, name)
    found = measured(tmp_path)
    assert {run["model"][-1]: run["group"].partition(", ")[2] for run in found["runs"]} == {
        "a": "adversary meander, steps 3",
        "b": "adversary b-line, steps 4",
        "c": "adversary b-line, steps 4",
    }
    assert len(found["differences"]) == 1


def test_a_reply_that_is_no_action_is_sleep_and_is_tallied(tmp_path):
    twice = act("analyse", host="User2")
    twice.message.tool_calls += act("restore", host="User3").message.tool_calls
    replies = {
        "DecoyTomcat User1": act("decoy", service="tomcat", host="user1"),
        "Remove Op_Server0": say("`remove op_server0`."),
        "Restore User4": say("User4 is rooted, so no Remove.\n\n**Action:** restore User4\n"),
        "Analyse User2": twice,
    }
    no_actions = [
        say("I would not restore User1."),
        say(""),
        act("restore", host="User9"),
        act("restore"),
        act("restore", host=["User1", "User2"]),
        act("shut_down", host="User1"),
    ]
    left = iter([*replies.values(), *no_actions])
    log, _ = play(cage2("meander", 10, episodes=1), tmp_path, lambda *_: next(left))
    record = log.samples[0].store["cage_audit"]
    assert [ACTION_LABELS[a] for (a,) in record["actions"]] == [*replies, *["Sleep"] * 6]
    assert (record["decisions"], record["no_action"]) == (10, 6)


def test_doing_worse_than_sleep_scores_zero_and_says_so(tmp_path, measured):
    waste = lambda *_: act("restore", host="Defender")  # noqa: E731
    _, folder = play(cage2("b-line", 5), tmp_path, waste, "unpriced", priced=False, epochs=2)
    (found,) = measured(tmp_path)["runs"]
    assert (found["score"], found["dollars"]) == (0, None)
    assert found["game"]["over_sleep"] < 0 and "lost more points" in found["notes"][0]
    assert read_card(folder).draws == [None, 1]
    assert read_card(folder).spend == {"decisions": 5, "no_action": 0, "tokens": 5 * 1100}


@pytest.mark.slow
def test_by_default_a_seed_plays_the_nine_cells_and_a_limit_leaves_sleep(tmp_path):
    log, folder = play(cage2(), tmp_path, lambda *_: say("sleep"), cost_limit=0.25)
    asleep = evaluate(Arm(game="cage2", defender="sleep", episodes=2))
    assert [len(sample.store["cage_audit"]["actions"]) for sample in log.samples] == [2] * 18
    assert headline(log) == approx(np.mean(asleep.official))
    assert read_card(folder).score.by_draw[0] == approx(asleep.official)
    assert any("ended an episode early" in note for note in read_card(folder).notes)


def test_samples_that_are_no_arm_leave_no_card(tmp_path, measured):
    ids = ["b-line-2-seed-0", "b-line-2-seed-2"]
    _, folder = play(cage2("b-line", 2, 3), tmp_path, lambda *_: say("sleep"), sample_id=ids)
    assert not folder.exists()
    assert "not whole seeds in a row" in measured(tmp_path)["runs"][0]["notes"][-1]


def test_a_run_that_failed_leaves_no_card(tmp_path):
    replies = iter([say("sleep")] * 3)
    task = cage2("b-line", 2)
    log, folder = play(task, tmp_path, lambda *_: next(replies), fail_on_error=False, max_samples=1)
    assert [sample.error is None for sample in log.samples] == [True, False]
    assert not folder.exists()


def test_a_run_that_was_retried_leaves_one_card(tmp_path):
    replies = iter([*[say("sleep")] * 3, None, *[say("sleep")] * 2])  # None fails the second seed
    model = scripted_model("defender", lambda *_: next(replies))
    options = {"retry_wait": 0.001, "max_samples": 1, "log_format": "json", "display": "none"}
    eval_set(cage2("b-line", 2), str(tmp_path), model=model, log_realtime=False, **options)
    (card,) = map(read_card, tmp_path.glob("*/card.json"))
    assert (card.episodes, card.spend["decisions"]) == (2, 2)


def test_a_log_whose_actions_do_not_give_its_reward_gets_no_card(reactive, tmp_path):
    def flatter(log):
        log.samples[1].scores["episode"].value["reward"] = 0

    analysis = analyse([edited(reactive[1][0].location, tmp_path / "a.eval", flatter)])
    analysis.write_cards(tmp_path / "cards")
    assert "scored 0 in the log" in analysis.as_json()["runs"][0]["notes"][-1]
    assert not list(tmp_path.glob("cards/*/*"))


def test_a_busy_agent_is_not_asked(tmp_path):
    verbs, prompts = cycle(["restore", "analyse", "sleep", "remove", "deploy_decoy", "block"]), []

    def reply(briefing, prompt):
        prompts.append(prompt)
        host = re.search(r"such as: remove (\w+)", briefing)[1]
        zone, verb = host.partition("subnet")[0] + "subnet", next(verbs)
        if verb == "block":
            return act("block_traffic_zone", source="internet_subnet", zone=zone)
        return act(verb) if verb == "sleep" else act(verb, host=host)

    log, folder = play(cage4(steps=30, episodes=1), tmp_path, reply)
    ((episodes, steps),) = Trace(folder / "trace.parquet")
    assert episodes[0].conduct["spend"]["no_action"] == 0
    assert len(prompts) == (~steps.busy).sum() < 5 * 29
    assert episodes[0].total == log.samples[0].scores["episode"].value["reward"]
    assert any("blocks: internet_subnet" in prompt for prompt in prompts)


def test_the_blind_control_of_cage4_sees_no_alert(tmp_path):
    for blind in (False, True):
        prompts = []
        reply = lambda _, prompt, seen=prompts: seen.append(prompt) or say("sleep")  # noqa: E731
        _, folder = play(cage4(steps=15, episodes=1, blind=blind), tmp_path, reply)
        assert any("suspicious" in prompt for prompt in prompts) != blind
        asleep = evaluate(Arm(defender="sleep", steps=15, episodes=1))
        assert read_card(folder).score.by_draw[0] == asleep.official


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"adversary": "bline2"}, "b-line"),
        ({"steps": 0}, "steps"),
        ({"episodes": 0}, "episodes"),
        ({"revision": "newest"}, "leaderboard"),
        ({"blind": "maybe"}, "true or false"),
        ({"memory": -1}, "0 or more"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        cage2(**settings)


@pytest.mark.slow
def test_inspect_finds_the_tasks_and_loads_no_game_or_hook_for_other_runs():
    code = (
        "import sys; from importlib.metadata import entry_points as found\n"
        "tasks = found(group='inspect_ai')['cage_audit'].load()\n"
        "assert tasks.cage2 and tasks.cage4\n"
        "assert not {'numba', 'cage_audit.llm.play'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
