"""Prices, caps, the blind control, and the counts of what an episode achieved."""

import numpy as np
import pytest
from conftest import ROOT

from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.game import Batch, Episode
from cage_audit.core.prices import load_prices
from cage_audit.games.cage4.columns import Steps
from cage_audit.games.cage4.engine.layout import HOST_NAMES, HOSTS
from cage_audit.games.cage4.metrics.outcomes import recovery_counts
from cage_audit.games.recorder import Origin
from cage_audit.play.evaluate import evaluate
from cage_audit.traces.reader import Trace
from cage_audit.traces.summary import summarise

PRICES = (ROOT / "config/prices.yaml").read_text()


@pytest.fixture
def played(tmp_path):
    def play(**settings):
        evaluate(Arm(episodes=3, **settings), tmp_path / "t.parquet")
        trace = Trace(tmp_path / "t.parquet")
        return summarise(trace), next(iter(trace)).steps

    return play


def spend(summary):
    return sum(summary[f"started_{verb}"] * price for verb, price in load_prices().actions.items())


def test_the_executed_score_forgives_what_never_ran_and_nothing_else(played):
    rows, _ = played(defender="random", adversary="wrecker")
    never_ran = rows.charge - rows.restores_executed
    assert (never_ran > 0).all() and (rows.penalties_failed_impact > 0).all()
    assert (rows.executed_score == rows.score + never_ran + rows.penalties_failed_impact).all()
    causes = ("local_work", "access", "impact", "failed_impact")
    assert (rows.penalties == sum(rows[f"penalties_{cause}"] for cause in causes)).all()
    running_at_the_end = rows.actions_sent - rows.actions_executed - rows.actions_dropped
    assert running_at_the_end.between(0, 5).all()
    arm = Arm(defender="random", adversary="wrecker", episodes=3)
    assert evaluate(arm).executed == rows.executed_score.tolist()


def test_only_a_defenders_own_blocks_fail_a_users_access(played):
    assert (played(defender="random")[0].harms_access > 0).all()
    assert (played(defender="rt")[0].harms_access == 0).all()


def test_a_cap_is_never_passed_and_changes_nothing_before_it_binds(played):
    free, free_steps = played(defender="r4tn")
    capped, steps = played(defender="r4tn", cap=300)
    assert spend(capped).between(296, 300).all() and (spend(free) > 300).all()
    assert (capped.score < free.score).all() and (capped.actions_over_cap > 0).all()
    first = (steps.origin[0] == Origin.CAP).any(axis=1).argmax()
    assert first > 0 and np.array_equal(steps.sent[0, :first], free_steps.sent[0, :first])
    roomy, _ = played(defender="r4tn", cap=float(spend(free).max()))
    assert roomy.executed_checksum.equals(free.executed_checksum)


def test_a_cap_of_nothing_is_sleep(played):
    assert played(defender="rt", cap=0)[0].score.equals(played(defender="sleep")[0].score)


def test_ten_tenths_fit_a_cap_of_one(played, tmp_path):
    (tmp_path / "p.yaml").write_text(PRICES.replace("analyse: 2", "analyse: 0.1"))
    rows, _ = played(defender="analyse", cap=1, prices=tmp_path / "p.yaml")
    assert rows.started_analyse.tolist() == [10] * 3


def test_blindness_takes_away_alerts_and_nothing_else(played):
    assert played(defender="r2", blind=True)[0].score.equals(played(defender="sleep")[0].score)
    for unobserving in ("random", "rt"):
        blind, steps = played(defender=unobserving, blind=True)
        assert blind.score.equals(played(defender=unobserving)[0].score) and steps.reported.any()


@pytest.mark.parametrize("defender", ["keep", "hmarl"])
def test_a_blind_learned_defender_does_worse(defender):
    arm = Arm(defender=defender, weights=ROOT / f"checkpoints/{defender}.safetensors", episodes=2)
    blind = arm.model_copy(update={"blind": True})
    assert sum(evaluate(blind).official) < sum(evaluate(arm).official)


def test_time_to_recover_counts_compromises_that_ended():
    mine, other = 1, HOST_NAMES.index("contractor_network_subnet_user_host_0")
    compromised = np.zeros((1, 10, HOSTS), bool)
    compromised[0, [0, 1, 4, 5, 6, 8, 9], mine] = compromised[0, :3, other] = True
    steps = Steps(**dict.fromkeys(Steps._fields) | {"compromised": compromised})
    counts = recovery_counts(Batch([Episode(0, 0, [], [other], 10, 10, 0)], steps))
    assert counts == {"recoveries": 2, "recovery_steps": 5, "unrecovered": 1}


def test_prices_may_be_spelled_as_cyborg_spells_actions(tmp_path):
    text = PRICES.replace("deploy_decoy", "DeployDecoy").replace("allow_traffic_", "Allow traffic ")
    (tmp_path / "p.yaml").write_text(text.replace("[500, 1500]", "[1.5e3, '500']"))
    assert load_prices(tmp_path / "p.yaml") == load_prices()


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("restore: 5", "restor: 5", "line 5.*Did you mean 'restore'"),
        ("restore: 5", "restore: -5", "actions.restore is '-5'"),
        ("restore: 5", "restore: yes", "actions.restore is 'yes'"),
        ("restore: 5", "restore: 5\n  restore: 6", "line 9.*already set on line 8"),
        ("  restore: 5\n", "", "no price for restore"),
        ("[500, 1500]", "[500, 1,000]", "000.*Write digits alone"),
        ("caps:", "cap:", "Did you mean 'caps'"),
        ("version: 1", "version: 2", "Upgrade"),
        ("version: 1", "", "version is missing"),
    ],
)
def test_a_fault_in_the_prices_is_named(tmp_path, old, new, said):
    (tmp_path / "p.yaml").write_text(PRICES.replace(old, new))
    with pytest.raises(InputError, match=said):
        load_prices(tmp_path / "p.yaml")
