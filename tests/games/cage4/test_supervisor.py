"""Each rule, restated plainly and held against every step of a trace."""

import numpy as np
import pytest

from cage_audit.core.arm import Arm
from cage_audit.defenders.cage4.set_order import text_hash, union_order
from cage_audit.games.cage4.engine.actions import SLEEP, Fate, Verb, action_of, target_of, verb_of
from cage_audit.games.cage4.engine.layout import DEFENDER, HOST_NAMES, HOSTS, SLOTS
from cage_audit.games.recorder import Origin
from cage_audit.play.evaluate import evaluate
from cage_audit.traces.reader import Trace

ZONE = DEFENDER[np.arange(HOSTS) // SLOTS] == np.arange(5)[:, None]  # [agent, host]


@pytest.fixture
def play(tmp_path):
    def play(defender="random", **settings):
        evaluate(
            Arm(defender=defender, adversary="wrecker", episodes=2, **settings), tmp_path / "t"
        )
        (batch,) = Trace(tmp_path / "t")
        return batch

    return play


def truth_before(steps):
    """Nothing that blue defends is compromised at reset."""
    return np.concatenate([np.zeros_like(steps.compromised[:, :1]), steps.compromised[:, :-1]], 1)


def expected_sent(steps, episode, rule, gap=0, budget=None, delivery="fired"):
    sent, truth = steps.proposed[episode].copy(), truth_before(steps)[episode]
    last, stored, spent = [-10_000] * 5, [None] * 5, 0
    for step, agent in np.ndindex(sent.shape):
        hosts = np.flatnonzero(truth[step] & ZONE[agent]).tolist()
        verb, target = verb_of(sent[step, agent]), target_of(sent[step, agent])
        agrees = rule == "O2" and verb in (Verb.RESTORE, Verb.REMOVE) and target in hosts
        wanted = hosts and not agrees and step - last[agent] >= gap and spent != budget
        if wanted and stored[agent] is None:
            stored[agent] = hosts[0]
        if delivery == "fired" or not steps.busy[episode, step, agent]:
            if stored[agent] is not None:
                sent[step, agent] = action_of(Verb.RESTORE, stored[agent])
                last[agent], spent = step, spent + 1
        elif delivery == "queued":
            continue
        stored[agent] = None
    return sent, spent


@pytest.mark.parametrize(
    "settings",
    [
        {"rule": "O1", "gap": 32},
        {"rule": "O1", "gap": 32, "delivery": "held"},
        {"rule": "O1", "gap": 6, "delivery": "queued"},
        {"rule": "O1", "delivery": "queued"},
        {"rule": "O2", "budget": 77},
        {"rule": "O2", "budget": 15, "gap": 9, "delivery": "held"},
        {"rule": "O2", "gap": 3},
    ],
)
@pytest.mark.parametrize("defender", ["random", "r2"])
def test_truth_rules_send_what_their_definition_says(play, defender, settings):
    steps = play(defender, **settings).steps
    for episode in range(2):
        sent, overrides = expected_sent(steps, episode, **settings)
        assert np.array_equal(steps.sent[episode], sent)
        assert (steps.origin[episode] == Origin.SUPERVISOR).sum() == overrides > 0


def test_with_no_gap_fired_and_held_differ_by_the_charge_alone(play):
    fired, held = (play("sleep", rule="O1", delivery=how).steps for how in ("fired", "held"))
    assert np.array_equal(fired.executed, held.executed)
    dropped = ((fired.origin == Origin.SUPERVISOR) & (fired.fate == Fate.DROPPED)).sum(axis=2)
    assert dropped.any()
    assert np.array_equal(held.reward - fired.reward, dropped)
    assert not (held.busy & (held.origin == Origin.SUPERVISOR)).any()


@pytest.mark.parametrize("budget", [0, 40, None])
def test_o2f_restores_its_oldest_flag_and_tallies_flags_against_truth(play, budget):
    episodes, steps = play(rule="O2f", budget=budget)
    episode, truth = episodes[0], truth_before(steps)[0]
    owned = [host for host in episode.hosts if host % SLOTS and ZONE[:, host].any()]
    flags, spent, counts = {}, 0, np.zeros((2, 2), int)
    for step, agent in np.ndindex(steps.sent.shape[1:]):
        mine = [host for host in owned if ZONE[agent, host]]
        last = steps.sent[0, step - 1, agent]
        echo = target_of(last) if Verb.ANALYSE <= verb_of(last) <= Verb.DEPLOY_DECOY else None
        for host in mine:
            entry, dense = steps.reported[0, step - 1, host], steps.dense_file[0, step - 1, host]
            if step and entry and (dense or host != echo):
                flags.setdefault(host, step)
            counts[int(host in flags), int(truth[step, host])] += 1
        flagged = {host: flags[host] for host in mine if host in flags}
        proposed, sent = steps.proposed[0, step, agent], steps.sent[0, step, agent]
        agrees = verb_of(proposed) in (Verb.RESTORE, Verb.REMOVE) and target_of(proposed) in flagged
        overrides = bool(flagged) and not agrees and spent != budget
        assert (steps.origin[0, step, agent] == Origin.SUPERVISOR) == overrides
        if overrides:
            assert verb_of(sent) == Verb.RESTORE
            assert flagged[target_of(sent)] == min(flagged.values())
        if overrides or agrees:
            del flags[target_of(sent)]
        spent += overrides
    assert episode.tallies == {
        "true_positives": counts[1, 1],
        "false_positives": counts[1, 0],
        "misses": counts[0, 1],
        "owned": len(owned) * 499,
    }


def test_other_rules_keep_no_tallies(play):
    assert [episode.tallies for episode in play(rule="O2").episodes] == [{}, {}]


def test_a_held_rule_defender_sleeps_while_busy_and_a_fired_one_does_not(play):
    fired, held = (play("r4tn", delivery=how).steps for how in ("fired", "held"))
    assert (held.sent[held.busy] == SLEEP).all()
    assert (fired.sent[fired.busy] != SLEEP).any()
    assert (held.origin == Origin.SCRIPTED).all()


def test_names_hash_and_fall_in_order_as_on_python_3_10():
    """The expected values were printed by Python 3.10 with PYTHONHASHSEED=0."""
    assert text_hash(HOST_NAMES[1]) == -5124171900439953581
    assert text_hash("8 bytes.") == 4023891521968836662
    assert union_order([90, 120], range(103, 115)) == [
        109,
        112,
        113,
        114,
        104,
        103,
        120,
        108,
        107,
        90,
        106,
        110,
        105,
        111,
    ]
