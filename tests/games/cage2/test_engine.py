"""The engine against recordings of the original, and what each switch of a scenario does."""

import numpy as np
import pytest

from cage_audit import cage2_batch_env
from cage_audit.compat.original.cage2.original import Original
from cage_audit.compat.original.cage2.recordings import first_difference, read_recording
from cage_audit.games.cage2.scenario import FAULTS, FIXED_IN
from cage_audit.games.cage2.spec import (
    ACTION_LABELS,
    ACTIONS,
    ENTERPRISE1,
    MAX_STEPS,
    REVISIONS,
    USER3,
    Access,
    Cause,
    Effect,
    Exploit,
    Outcome,
    RedVerb,
)

SEEDS = range(200)


def recorded(revision):
    return read_recording(Original.recorded / f"{revision}.json.gz").episodes


def play(labels=("Sleep",), seeds=SEEDS, **settings):
    """Repeat the actions named. Return each part of the truth, and the rest, as [step, world]."""
    env, steps = cage2_batch_env(seeds, **settings), []
    env.reset()
    for index in range(settings.get("steps", 100)):
        label = labels[index % len(labels)]
        seen, reward, _ = env.step(np.full(len(env), ACTION_LABELS.index(label)))
        steps.append(env.truth._asdict() | {"observation": seen, "reward": reward})
    return {name: np.array([step[name] for step in steps]) for name in steps[0]}


def outcomes(played, host, exploit):
    tried = (played["red_target"] == host) & (played["red_exploit"] == exploit)
    return set(played["red_outcome"][tried].tolist())


@pytest.mark.parametrize("revision", REVISIONS)
def test_recordings_replay_exactly_and_only_on_their_revision(revision):
    """They include a host that draws Defender's stray address, and decoys that Remove kills."""
    [other] = set(REVISIONS) - {revision}
    assert not any(first_difference(episode, revision) for episode in recorded(revision))
    assert any(first_difference(episode, other) for episode in recorded(revision))


@pytest.mark.parametrize("field", ["reward", "stream", "observation", "red", "access"])
def test_a_difference_is_named_by_step_and_field(field):
    episode = recorded("latest")[0]
    getattr(episode, field)[7] = -1
    assert f"step 7, {field}" in first_difference(episode, "latest")


def test_latest_is_the_leaderboard_with_two_faults_fixed():
    labels = ("DecoyApache User1", "Restore User3", "Sleep", "Sleep", "Restore User1", "Sleep")
    fixed = play(labels, revision="leaderboard", scenario={"fixed": FIXED_IN["latest"]})
    assert (fixed["reward"] == play(labels)["reward"]).all()


@pytest.mark.parametrize("fault", FAULTS)
def test_every_fault_has_a_switch_that_changes_play(fault):
    actions = np.random.default_rng(0).integers(ACTIONS, size=(100, len(SEEDS)))
    results = []
    for fixed in ([], [fault]):
        env = cage2_batch_env(SEEDS, revision="leaderboard", scenario={"fixed": fixed})
        env.reset()
        results.append(np.array([np.c_[env.step(each)[:2]] for each in actions]))
    assert (results[0] != results[1]).any()


def test_a_restored_server_is_safe_from_impact_until_that_is_fixed():
    labels = ("Restore Op_Server0", *["Sleep"] * 99)
    kept = play(labels)
    assert ((kept["red_verb"] == RedVerb.IMPACT) & (kept["red_outcome"] == Outcome.WORKED)).any()
    assert not kept["losses"][..., Cause.IMPACT].any()
    fixed = play(labels, scenario={"fixed": ["restore-stops-impact"]})
    assert (fixed["losses"][-1, :, Cause.IMPACT] == 10).all()


def test_fixed_services_fall_to_their_exploits():
    kept, fixed = play(), play(scenario={"fixed": ["untyped-smb", "mysql-port"]})
    assert outcomes(kept, ENTERPRISE1, Exploit.ETERNAL_BLUE) == {Outcome.FAILED}
    assert outcomes(fixed, ENTERPRISE1, Exploit.ETERNAL_BLUE) == {Outcome.WORKED}
    assert outcomes(kept, USER3, Exploit.SQL_INJECTION) == set()
    assert outcomes(fixed, USER3, Exploit.SQL_INJECTION) == {Outcome.WORKED}


def test_costs_are_the_scenarios_and_add_up_to_the_reward():
    scenario = {"access_costs": {"User0": 0.25}, "restore_cost": 3, "impact_cost": 7}
    played = play(("Restore Defender",), scenario=scenario)
    assert (played["reward"][0] == -3.25).all()
    assert set(played["losses"][..., Cause.IMPACT].flat) == {0, 7}
    np.testing.assert_allclose(played["losses"].sum(axis=2), -played["reward"])


def test_rates_are_the_scenarios():
    played = play(scenario={"detection_rate": 0, "best_exploit_rate": 1}, steps=3)
    assert set(played["red_exploit"][2]) == {
        Exploit.FTP_TRAVERSAL,
        Exploit.ETERNAL_BLUE,
        Exploit.HARAKA_RCE,
    }
    assert not played["observation"][2, :, 1::4].any()  # every shell passes for a scan


def test_an_effect_says_what_the_action_really_did():
    played = play(("Sleep", "Sleep", "Sleep", "Remove User3"), steps=4)
    had_user_shell = played["access"][2, :, USER3] == Access.USER
    evicted = played["effect"][3] == Effect.EVICTED
    assert evicted.any() and not (evicted & ~had_user_shell).any()
    assert (played["access"][3, evicted, USER3] == Access.NONE).all()


@pytest.mark.parametrize("first", ["b-line", "meander", "sleep"])
@pytest.mark.parametrize("second", ["b-line", "meander"])
def test_an_attacker_that_switches_starts_as_one_and_still_wins(first, second):
    switched = play(adversary=f"{first}-then-{second}", scenario={"switch_after": 20})
    assert (switched["red_target"][:20] == play(adversary=first, steps=20)["red_target"]).all()
    assert (switched["losses"][-1, :, Cause.IMPACT] == 10).mean() > 0.9


def test_the_longest_episode_fits_its_tables():
    played = play(("DecoyVsftpd Op_Host0",), range(2), adversary="meander", steps=MAX_STEPS)
    assert (played["effect"] == Effect.STARTED_DECOY).all()
