import re

import numpy as np
import pytest
import yaml
from conftest import ROOT

from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.registry import parts_of
from cage_audit.defenders.cage4.keep.defender import Keep
from cage_audit.games.cage4 import scenario
from cage_audit.games.cage4.engine.actions import SLEEP, Verb, action_of
from cage_audit.games.cage4.engine.layout import FIRST_SERVER, SLOTS
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.games.cage4.metrics import counts
from cage_audit.games.cage4.metrics.losses import penalties_by_zone
from cage_audit.games.cage4.scenario import Scenario, as_scenario
from cage_audit.games.policy import INVENTORY
from cage_audit.play.evaluate import evaluate
from cage_audit.traces.reader import Trace

FILE = """\
version: 1
steps: 90
phases: [2, 1, 0]
hosts: {users: [1, 4], servers: 2}
rates: {phishing: 0.05}
costs: {analyse: 0.25, restore: 300}
durations: {restore: 2, exploit: 1}
penalties:
  contractor_network: {impact: [0, 0.5, 0]}
fixed: [dropped-actions-charged]
"""
SETTINGS = {
    "steps": 90,
    "phases": (2, 1, 0),
    "hosts": {"users": (1, 4), "servers": (2, 2)},
    "rates": {"phishing": 0.05},
    "costs": {"analyse": 0.25, "restore": 300},
    "durations": {"restore": 2, "exploit": 1},
    "penalties": {"contractor_network_subnet": {"impact": (0, 0.5, 0)}},
    "fixed": ["dropped_actions_charged"],
}
SILENCE = np.zeros((1, 5), np.uint8)


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "Our Game.yaml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return save


@pytest.mark.parametrize(
    "content",
    [FILE, FILE.upper(), FILE.replace("\n", "\r\n").encode("utf-8-sig"), FILE.encode("utf-16")],
)
def test_a_file_is_the_same_as_its_dict_however_it_was_saved(saved, content):
    assert as_scenario(saved(content)) == as_scenario(SETTINGS) != Scenario()


def test_the_manual_has_a_valid_example_and_names_every_rate_and_fault(saved):
    manual = (ROOT / "docs" / "cage4.md").read_text(encoding="utf-8")
    _, example = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    assert as_scenario(saved(example)).phase_lengths == (150, 75, 75)
    names = [*(f"rates.{rate}" for rate in Scenario().rates), *as_scenario("repaired").fixed]
    assert [name for name in names if f"`{name}`" not in manual] == []


def test_a_dict_may_be_a_files_whole_content(saved):
    assert as_scenario(yaml.safe_load(FILE)) == as_scenario(saved(FILE))
    with pytest.raises(InputError, match="scenario format 2"):
        as_scenario({"version": 2})


@pytest.mark.parametrize(
    ("table", "key", "value"),
    [
        (scenario.RATES, "phishing", 0.0),
        (scenario.RATES, "false_decoy", 0.0),
        (scenario._TABLES["penalties"]["office_network"], "impact", (3.0, 3.0, 4.0)),
    ],
)
def test_an_engine_with_an_edited_default_does_not_repeat_cyborg(monkeypatch, table, key, value):
    assert parts_of("cage4").original().is_repeated()
    monkeypatch.setitem(table, key, value)
    assert not parts_of("cage4").original().is_repeated()


def test_a_scenario_is_rebuilt_from_its_changes():
    for given in (None, "repaired", SETTINGS):
        assert as_scenario(as_scenario(given).changes()) == as_scenario(given)
    assert as_scenario({"rates": {"phishing": "0.01"}, "phases": [7, 7, 7]}).changes() == {}
    assert as_scenario({"fixed": "all"}, 30).name == "repaired"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"rates": {"phishing": 1.5}}, "rates.phishing must be a number from 0 to 1, not 1.5"),
        ({"rates": {"phishing": float("nan")}}, "rates.phishing must be a number from 0 to 1"),
        ({"rates": {"fishing": 0.5}}, "rates: The key 'fishing' is unknown. Did you mean 'phis"),
        ({"rate": {}}, "setting 'rate' is unknown. Did you mean 'rates'"),
        ({"hosts": {"users": 11}}, "hosts.users must be a whole number from 0 to 10, not 11"),
        ({"hosts": {"servers": [0, 3]}}, "hosts.servers must be a whole number from 1 to 6"),
        ({"hosts": {"users": [5, 3]}}, "hosts.users runs from 5 down to 3"),
        ({"steps": 2}, "steps must be a whole number from 3 to 100,000"),
        ({"steps": "1.000"}, "steps is '1.000', which can be read two ways"),
        ({"durations": {"restore": 0}}, "durations.restore must be a whole number from 1 to"),
        ({"costs": {"restore": -1}}, "costs.restore must be a number from 0 to"),
        ({"penalties": {"office_network": {"impact": [1, 2]}}}, "impact must be one number, or a"),
        ({"phases": [0, 0, 0]}, "phases are all 0"),
        ({"fixed": ["everything"]}, "fixed: The fault 'everything' is unknown"),
        ({"users_sleep": "maybe"}, "users_sleep must be true or false"),
        ("mended", "Unknown scenario 'mended'.*default, repaired"),
        (3, "A scenario is a name, a YAML file or a dict"),
    ],
)
def test_a_fault_names_its_key_and_limit(given, message):
    with pytest.raises(InputError, match=message):
        as_scenario(given)


def test_a_fault_in_a_file_names_its_line(saved):
    with pytest.raises(InputError, match=r"Our Game.yaml, line 5: rates.phishing must be"):
        as_scenario(saved(FILE.replace("0.05", "5%")))
    with pytest.raises(InputError, match="scenario format 2"):
        as_scenario(saved(FILE.replace("version: 1", "version: 2\nnew: key")))


def test_a_scenario_reaches_the_trace_and_its_counts(saved, tmp_path):
    arm = Arm(defender="random", scenario=saved(FILE), steps=90, episodes=3)
    scores = evaluate(arm, tmp_path / "trace")
    trace = Trace(tmp_path / "trace")
    assert as_scenario(trace.header["scenario"], 90) == as_scenario(SETTINGS)
    (batch,) = trace
    steps, counted = batch.steps, counts(batch)
    assert steps.phase[0].tolist() == [0] * 60 + [1] * 29
    assert all(8 * 4 + 1 <= len(episode.hosts) <= 8 * 7 + 1 for episode in batch.episodes)
    analyses, restores = counted["started_analyse"], counted["started_restore"]
    assert np.array_equal(counted["charge"], 0.25 * analyses + 300 * restores)
    assert np.array_equal(scores.official, -counted["charge"] - counted["penalties"])
    by_zone = penalties_by_zone(steps, trace.header["scenario"])
    assert np.array_equal(by_zone.sum(axis=(1, 2)), steps.penalties.sum(axis=1))
    ran = steps.executed // 256
    assert np.array_equal(
        steps.executed_charge, (0.25 * (ran == Verb.ANALYSE) + 300 * (ran == Verb.RESTORE)).sum(2)
    )
    lasting_two = np.isin(ran, [Verb.ANALYSE, Verb.RESTORE, Verb.DEPLOY_DECOY])
    busy_steps = (lasting_two + 2 * (ran == Verb.REMOVE)).sum(axis=(1, 2))
    assert np.array_equal(counted["executed_busy_steps"], busy_steps)


def test_sleeping_users_neither_fail_nor_are_phished():
    simulator = Simulator([0], "sleep", 200, {"users_sleep": True, "rates": {"phishing": 1}})
    simulator.reset()
    for _ in range(200):
        simulator.step(np.full((1, 5), SLEEP, np.int16), SILENCE)
    assert np.count_nonzero(simulator.worlds["access"]) == 1


@pytest.mark.parametrize("steps", [512, pytest.param(2048, marks=pytest.mark.slow)])
@pytest.mark.parametrize("verb", [Verb.DEPLOY_DECOY, Verb.RESTORE, Verb.REMOVE, Verb.SLEEP])
def test_the_busiest_scenario_fits_the_engines_tables(steps, verb):
    usual = Scenario()
    busiest = {
        "hosts": {"users": 10, "servers": 6},
        "rates": dict.fromkeys(usual.rates, 1),
        "durations": dict.fromkeys(usual.durations, 1),
        "fixed": ["phishing-leaves-nothing", "red-uses-closed-sessions"],
    }
    simulator = Simulator([0], "stock", steps, busiest)
    simulator.reset()
    hosts = np.array([[0, 1, 2, 3, 5]]) * SLOTS + (FIRST_SERVER if verb == Verb.DEPLOY_DECOY else 1)
    for _ in range(steps):
        simulator.step(action_of(verb, hosts).astype(np.int16), SILENCE)
    assert simulator.steps_played == steps
    most = simulator.worlds["hosts"]["process_count"].max()
    assert (most > steps) == (verb == Verb.DEPLOY_DECOY)


@pytest.mark.slow
def test_keep_plays_on_past_the_length_that_its_tables_hold():
    simulator, keep = Simulator([0], "stock", 512), Keep(None)
    simulator.reset()
    sight = simulator.sight([INVENTORY], [0])
    keep.start(sight)
    for _ in range(512):
        decision = keep.decide(sight)
        simulator.step(decision.actions, decision.messages)
    assert np.isfinite(decision.log_probabilities).all()
    with pytest.raises(InputError, match="trains on episodes of at most 500 steps"):
        keep.rows(0, 0)
