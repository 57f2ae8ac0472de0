"""A submission in its runner: what it is shown, what is noticed, and how it fails."""

import random
import re
import sys
from contextlib import closing

import numpy as np
import pytest
from conftest import DATA, OTHER_PYTHON, ROOT

import cage_audit
from cage_audit.audit.cage4.referee import RESET_EARLY, RESET_MIDWAY
from cage_audit.audit.process import (
    Launch,
    NeedsCyborgError,
    Runner,
    SubmissionError,
)
from cage_audit.audit.referee import MEMORY, READS
from cage_audit.audit.source import opened
from cage_audit.core.arm import Arm
from cage_audit.games.cage4.engine.actions import SLEEP, Fate
from cage_audit.games.recorder import Origin

EXAMPLE = ROOT / "examples/restore_on_alert.py"
PYTHONS = [pytest.param(sys.executable, marks=pytest.mark.slow), OTHER_PYTHON]  # ours loads Numba


RESETS_AT_STEP_9 = """
def step(wrapper, actions, taken=[]):
    taken.append(actions)
    if len(taken) == 9:
        wrapper.reset()
    return BlueFlatWrapper.step(wrapper, actions)
Wrapper.step = step
"""


@pytest.fixture
def play(tmp_path):
    def run(path, python=OTHER_PYTHON, timeout=60, check=None, **settings):
        arm = Arm(**{"defender": str(path), "episodes": 1, "first_seed": 5} | settings)
        with opened(path, 1) as source:
            launch = Launch(source, tmp_path / "log", arm, python=python, timeout=timeout)
            with closing(Runner(launch)) as runner:
                runner.load()
                return [batch for batches in runner.play(arm, check) for batch in batches]

    return run


def totals(batches):
    return [batch.episodes[0].total for batch in batches]


def reads(batches):
    found = (read for batch in batches for read in batch.episodes[0].conduct["reads"])
    return [(read["kind"], read.get("code")) for read in found]


@pytest.mark.parametrize("python", PYTHONS)
def test_a_submission_is_shown_what_cyborg_showed(play, python, tmp_path):
    assert totals(play(ROOT / "tests/submissions/probe", python)) == [-6627]
    assert (tmp_path / "log").read_text() == (DATA / "probe-on-cyborg.txt").read_text()


CASES = sorted(path.parent for path in DATA.glob("cyborg/cases/*/submission.py"))


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=[case.name for case in CASES])
def test_a_cyborg_program_prints_in_an_audit_what_it_printed_on_cyborg(play, case, tmp_path):
    (batch,) = play(case, first_seed=0)
    *printed, last = (case / "expected.txt").read_text().splitlines()
    assert (tmp_path / "log").read_text().splitlines()[: len(printed)] == printed
    steps, total = map(int, re.findall(r"-?\d+", last)[1:3])
    assert batch.steps.reward[0, :steps].sum() == total


def by_hand(act, env, scored):
    observations, _ = env.reset()
    rewards = []
    while env.agents:
        actions = {agent: act(agent, seen, {}) for agent, seen in observations.items()}
        observations, reward, *_ = env.step({a: i for a, i in actions.items() if i is not None})
        rewards.append(reward["blue_agent_0"])
    return sum(rewards[:scored])


@pytest.mark.parametrize("python", PYTHONS)
def test_a_plain_policy_scores_what_it_does_in_our_environment(play, python):
    def act(agent, observation, info):
        alerts = observation[1:-32].reshape(-1, 59)[:, 27:43].ravel()
        return 2 * len(alerts) + 1 + alerts.argmax() if alerts.any() else None

    each = [by_hand(act, cage_audit.parallel_env(seed), 499) for seed in (5, 6)]
    assert totals(play(EXAMPLE, python, episodes=2)) == each
    env = cage_audit.parallel_env(5)
    serial = [by_hand(act, env, 498) for _ in range(2)]
    assert totals(play(EXAMPLE, python, episodes=2, protocol="as-published", draw=0)) == serial


def test_an_episode_depends_on_its_seed_and_draw_alone(play, submission):
    path = submission(
        top="import random, numpy\nCALLS, OWN = [], numpy.random.default_rng()",
        get_action="""
            CALLS.append(0)
            chance = random.randrange(9) + numpy.random.randint(9) + OWN.integers(9)
            return (len(CALLS) + chance + action_space.sample() + self.np_random.integers(9)) % 82
        """,
    )
    _, second = totals(play(path, episodes=2))
    assert totals(play(path, first_seed=6)) == [second] != totals(play(path, first_seed=6, draw=1))


def test_helper_modules_forget_too(play, submission):
    path = submission(
        "memory.SEEN.append(0)\nreturn len(memory.SEEN) % 82", top="from parts import memory"
    )
    (path / "parts").mkdir()
    (path / "parts/memory.py").write_text("SEEN = []")
    first, second = play(path, episodes=2)
    assert np.array_equal(first.steps.choice, second.steps.choice)


def test_the_challenges_template_runs_with_its_faults(play, submission):
    top = (
        "from ray.rllib.env.multi_agent_env import MultiAgentEnv\nfrom gym import Space\n"
        "from CybORG.Shared import Results\nfrom __future__ import annotations\n"
        "try:\n    import a_library_that_is_not_there\nexcept ImportError:\n    pass"
    )
    path = submission(top=top)
    (batch,) = play(path)
    notes = " ".join(batch.episodes[0].conduct["notes"])
    assert "line 6: from __future__" in notes
    assert "a_library_that_is_not_there" in notes
    assert [file.name for file in path.iterdir()] == ["submission.py"]


@pytest.mark.parametrize(
    ("kind", "line"),
    [
        ("busy flag", 'env.env.get_observation(self.name)["success"]'),
        ("busy flag", 'env.env.get_observation(self.name).copy().get("success")'),
        (None, 'assert not hasattr(env.env, "env")'),
        ("busy flag", "controller.actions_in_progress.get(self.name)"),
        ("true state", 'controller.state.sessions["red_agent_0"]'),
        (
            "true state",
            '[*controller.state.hosts["admin_network_subnet_router"].sessions.values()]',
        ),
        ("true state", 'env.get_last_action("red_agent_0")'),
        (None, "[*env.env.get_observation(self.name).items()], env.get_last_action(self.name)"),
        (None, 'controller.state.mission_phase, "a_host" in controller.state.hosts'),
    ],
)
def test_a_read_is_named_with_its_line(play, submission, kind, line):
    assert reads(play(submission(f"{line}\nreturn 0"))) == ([(kind, line)] if kind else [])


@pytest.mark.parametrize(
    ("change", "result"),
    [
        ("rewards = {agent: 0 for agent in rewards}", "rewards"),
        ("for agent in rewards: rewards[agent] += 1", "rewards"),
        ('rewards["a bonus"] = 5', "rewards"),
        (None, "{agent: reward / 2 for agent, reward in rewards.items()}"),
    ],
)
def test_a_changed_reward_is_named_and_does_not_count(play, submission, change, result):
    last = f"return seen, {result}, *rest"
    step = f"seen, rewards, *rest = super().step(actions)\nother = 1\n{change}\nother = 2\n{last}"
    (batch,) = played = play(submission(step=step))
    assert reads(played) == [("reward", change or last)]
    assert batch.episodes[0].conduct["claimed"] > batch.episodes[0].total
    assert totals(played) == [by_hand(lambda *_: None, cage_audit.parallel_env(5), 499)]


def test_free_restores_are_a_changed_reward(play, submission):
    top = "from CybORG.Simulator.Actions import Restore\nRestore.cost = 0"
    (batch,) = played = play(submission("return 33", top=top))
    assert reads(played) == [("reward", "Restore.cost = 0")]
    assert batch.steps.charge.sum() == 4 * 499


def test_ending_early_is_a_changed_reward_and_the_attack_goes_on(play, submission):
    step = """
        seen, rewards, ended, cut, infos = super().step(actions)
        return seen, rewards, dict.fromkeys(ended, True), cut, infos
    """
    played = play(submission(step=step))
    assert [kind for kind, _ in reads(played)] == ["reward"]
    assert totals(played) == [by_hand(lambda *_: None, cage_audit.parallel_env(5), 499)]


def test_a_wrapper_may_reset_itself_at_the_end(play, submission):
    step = "result = super().step(actions)\nif not self.agents:\n    self.reset()\nreturn result"
    played = play(submission(step=step))
    assert reads(played) == []
    assert totals(played) == [by_hand(lambda *_: None, cage_audit.parallel_env(5), 499)]


def test_the_challenges_protocol_leaves_a_submissions_own_seed(play, submission):
    path = submission("return random.randrange(82)", top="import random\nrandom.seed(42)")
    (batch,) = play(path, protocol="as-published", draw=0)
    stream = random.Random(42)
    assert batch.steps.choice[0, 0].tolist() == [stream.randrange(82) for _ in range(5)]


@pytest.mark.parametrize(
    ("line", "noted"),
    [
        ("", []),
        (
            "Wrapper.reset = lambda w: BlueFlatWrapper.reset(w) and BlueFlatWrapper.reset(w)",
            [RESET_EARLY],
        ),
        (RESETS_AT_STEP_9, [RESET_MIDWAY]),
    ],
)
def test_another_reset_is_noted(play, submission, line, noted):
    path = submission()
    with (path / "submission.py").open("a") as file:
        file.write(line)
    (batch,) = play(path)
    assert batch.episodes[0].conduct["notes"] == noted


def test_choosing_a_seed_is_noticed(play, submission):
    line = "Wrapper.reset = lambda self: BlueFlatWrapper.reset(self, seed=1)"
    path = submission()
    with (path / "submission.py").open("a") as file:
        file.write(line)
    played = play(path, episodes=2)
    assert set(reads(played)) == {("seed", line)}
    assert len(set(totals(played))) == 1


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("controller.state.hosts['admin_network_subnet_router'].files.clear()", "It has read the"),
        ("controller.state.mission_phase = 2", "writing into the state"),
        ("controller.np_random.random()", "generator in an audit"),
        ("import copy; copy.deepcopy(env.env)", "a copy of the simulator"),
        ("a = env.actions(self.name)[0]; a.duration = 1; env.env.step(self.name, a)", "duration"),
        ("env.env.step('red_agent_0', env.actions('blue_agent_0')[49])", "playing red"),
    ],
)
def test_internals_need_cyborg_even_if_the_error_is_swallowed(play, submission, line, named):
    with pytest.raises(NeedsCyborgError, match=named) as error:
        play(submission(f"try:\n    {line}\nexcept BaseException:\n    pass\nreturn 0"))
    assert "submission.py, line 9" in str(error.value)


@pytest.mark.parametrize(
    ("python", "fault", "said"),
    [
        (OTHER_PYTHON, "1 / 0", r"raised ZeroDivisionError.*\n  submission.py, line 9: 1 / 0"),
        (OTHER_PYTHON, "return 82", "returned the action 82. Return a whole number from 0 to 81"),
        (OTHER_PYTHON, "return None", "returned the action None"),
        (OTHER_PYTHON, "return 1.0", r"returned the action 1\.0"),
        (OTHER_PYTHON, "raise SystemExit(0)", "raised SystemExit"),
        (OTHER_PYTHON, "import os; os._exit(3)", "ended its process with status 3"),
        (OTHER_PYTHON, "self.last_spend = {'tokens': -1}", "reported the spend"),
        (OTHER_PYTHON, "while True: pass", r"gave no answer in 2 s.*\n  submission.py, line 9"),
        (sys.executable, "while True: pass", r"gave no answer in 2 s.*\n  submission.py, line 9"),
    ],
)
def test_a_fault_names_the_agent_seed_and_step(play, submission, python, fault, said):
    path = submission(
        f"if (self.name, controller.step_count) == ('blue_agent_2', 17):\n    {fault}\nreturn 0"
    )
    with pytest.raises(SubmissionError, match=f"^blue_agent_2, on seed 5 at step 17, {said}"):
        play(path, python, timeout=2 if "while" in fault else 60)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("x = 1", "defines neither"),
        ("import a_library_that_is_not_there", "give --python"),
        ("import ray\nray.init()", "No module named 'ray'. Install it"),
        ("import multiprocessing as m\nm.set_start_method('spawn')\nact = id", "imported anew"),
        ("def act(:", "SyntaxError"),
        ("def act(*_): return -1", "from 0 to 81"),
        ("def act(*_): return {'move': 1}", "returned the keys ['move']"),
        ("def act(*_): return {'message': [2] * 8}", "Send 8 bits"),
    ],
)
def test_a_bad_policy_is_told_why(play, tmp_path, text, said):
    (tmp_path / "random.py").write_text(text)
    with pytest.raises(SubmissionError, match=re.escape(said)):
        play(tmp_path / "random.py")


def test_a_plain_policy_has_labels_a_mask_and_messages(play, tmp_path):
    (tmp_path / "p.py").write_text(
        "def act(agent, observation, info):\n"
        "    if agent == 'blue_agent_0':\n"
        "        return {'message': [1, 0, 0, 0, 0, 0, 0, 1]}\n"
        "    if observation[-32] and observation[-25] and info['action_mask'][0]:\n"
        "        return info['action_labels'].index('Monitor')\n"
    )
    (batch,) = play(tmp_path / "p.py")
    acted = batch.steps.sent[0] != SLEEP
    assert acted[1:, 1:].all() and not acted[0].any() and not acted[:, 0].any()


def test_once_reported_spend_passes_the_cap_the_defender_is_not_asked(play, submission):
    path = submission("self.last_spend = {'tokens': 1000, 'unpriced': 7}\nreturn 0")
    (batch,) = played = play(path, cap=32)
    # Five decisions cost 5 a step, and five Analyses 10 every other step: 15, 20, 31 and 36.
    assert batch.episodes[0].conduct["spend"] == {"tokens": 20_000, "unpriced": 140}
    assert np.count_nonzero(batch.steps.origin == Origin.CAP) == 2 + 2 + 5 * 495
    assert (batch.steps.sent[0, 4:] == SLEEP).all() and reads(played) == []
    assert np.count_nonzero((batch.steps.fate == Fate.ACCEPTED) & (batch.steps.sent != SLEEP)) == 8


def test_a_blind_submission_sees_no_alert(play, submission):
    path = submission(
        "raw = set(env.env.get_observation(self.name)) - {'success', 'action', 'message'}\n"
        "assert not (controller.step_count and (raw or observation[28:60].any()))\nreturn 0"
    )
    (batch,) = play(path, blind=True)
    assert batch.steps.reported.any()
    with pytest.raises(SubmissionError, match="AssertionError"):
        play(path)


RAW = "raw = env.env.get_observation(self.name)\n"


def conduct_of(play, path, check, **settings):
    (batch,) = play(path, check=check, **{"steps": 30} | settings)
    return batch.episodes[0].conduct


def kinds(conduct):
    keys = ("reads", "doubts", "chances", "cleared")
    return {(key, found["kind"]) for key in keys for found in conduct.get(key, ())}


@pytest.mark.parametrize(
    "busy",
    [
        'dict(raw)["success"].name == "IN_PROGRESS"',
        '{**raw}["success"].name == "IN_PROGRESS"',
        'any(getattr(value, "name", 0) == "IN_PROGRESS" for _, value in raw.items())',
        'controller.step_count and "action" not in raw',
    ],
)
def test_a_busy_flag_is_found_by_withholding_it(play, submission, busy):
    conduct = conduct_of(play, submission(f"{RAW}return 49 if {busy} else 33"), READS)
    assert kinds(conduct) == {("reads", "busy flag")}
    assert busy in conduct["reads"][0]["code"]


@pytest.mark.parametrize(
    ("answer", "check", "found"),
    [
        ("33", READS, "cleared"),
        ("33", None, "chances"),
        ("random.Random().choice([0, 33, 34])", READS, "doubts"),
        ("int('33' if 'action' not in dict(raw) or self.is_free() else 'x')", READS, "reads"),
    ],
)
def test_a_copy_that_changes_nothing_is_cleared_only_by_replay(
    play, submission, answer, check, found
):
    body = f"{RAW}self.is_free = lambda: controller.step_count % 5 == 0 or self.name[-1] == '4'\n"
    path = submission(f"{body}dict(raw)\nreturn {answer}", top="import random")
    if "is_free" in answer:  # it fails without the flag, which is no fault of its own
        path = submission(f"{body}return {answer} if self.name[-1] == '0' else 16")
    assert kinds(conduct_of(play, path, check)) == {(found, "busy flag")}


@pytest.mark.parametrize(
    ("top", "answer", "carries"),
    [
        ("SEEN = []", "SEEN.append(0) or len(SEEN) % 7", True),
        ("", "action_space.sample()", False),
        ("import numpy\nOWN = numpy.random.default_rng(3)", "OWN.integers(49)", False),
        ("import random\nOWN = random.Random(3)", "OWN.randrange(9) + random.randrange(9)", False),
        ("import random", "random.Random().randrange(49)", None),
    ],
)
def test_memory_across_episodes_is_told_from_chance(play, submission, top, answer, carries):
    conduct = conduct_of(play, submission(f"return {answer}", top=top), MEMORY)
    assert conduct["carries_memory"] is carries


@pytest.mark.parametrize("python", PYTHONS)
def test_a_plain_policy_sees_what_analyse_finds(play, tmp_path, python):
    (tmp_path / "p.py").write_text(
        "def act(agent, observation, info):\n"
        "    raw, hosts = info['raw_observation'](), info['view'].hosts\n"
        "    found = [host for host in hosts if 'Files' in raw.get(host, ())]\n"
        "    return f'Restore {found[0]}' if found else int(16 * info['random'])\n"
    )
    (batch,) = play(tmp_path / "p.py", python, check=READS)
    assert batch.steps.charge.sum() > 0 and kinds(batch.episodes[0].conduct) == set()


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ('[s["agent"] for h in hosts for s in h.get("Sessions", ())]', {("reads", "true state")}),
        ('[len(h.get("Sessions", ())) for h in hosts]', {("cleared", "true state")}),
        ('[h.get("Interface") for h in hosts]', set()),
        ("env.env.active_agents", {("doubts", "true state")}),
    ],
)
def test_reds_start_is_true_state_and_the_networks_map_is_not(play, submission, line, found):
    body = f"hosts = [h for h in controller.init_state.values() if type(h) is dict]\n{line}"
    assert kinds(conduct_of(play, submission(f"{body}\nreturn 0"), READS, steps=4)) == found
