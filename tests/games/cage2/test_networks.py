"""Other networks, the users awake and red's orders: in the engine, and on to traces and cards."""

from pathlib import Path

import numpy as np
import pytest
import yaml

import cage_audit
from cage_audit import api
from cage_audit.compat.original.cage2.recordings import read_recording
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.games.cage2.engine.orders import MOVES, RED_VERBS
from cage_audit.games.cage2.engine.simulator import Simulator
from cage_audit.games.cage2.engine.step import close_steps, open_steps, step_worlds
from cage_audit.games.cage2.metrics import impact_losses
from cage_audit.games.cage2.network import as_network, outline_of, stock_scenario
from cage_audit.games.cage2.network.generated import random_scenario
from cage_audit.games.cage2.scenario import as_scenario
from cage_audit.games.cage2.spec import HOSTS, USER0, USER1, Access, Outcome, RedVerb
from cage_audit.report.card import card_of
from cage_audit.report.card_text import scenario_of
from cage_audit.report.compare import unlike
from cage_audit.traces.reader import Trace
from cage_audit.traces.summary import summarise

RECORDINGS = sorted((Path(__file__).parents[2] / "data" / "networks").glob("*.json.gz"))
SCRIPTED = ("sleep", "random", "random-decoys", "react-remove", "react-restore", "restore-in-turn")


@pytest.fixture(scope="module")
def larger(tmp_path_factory):
    """20 hosts, with Sleep and the Restores in other places than usual."""
    scenario = random_scenario(20, 1)
    scenario["Agents"]["Blue"]["actions"].reverse()
    file = tmp_path_factory.mktemp("networks") / "larger.yaml"
    file.write_text(yaml.safe_dump(scenario, sort_keys=False))
    return file


def traced(path, defender, network, **options):
    options = {"adversary": "b-line", "steps": 40, "episodes": 8, "network": network} | options
    api.evaluate(defender, game="cage2", trace=path, **options)
    return Trace(path)


@pytest.mark.parametrize("path", RECORDINGS, ids=lambda path: path.name)
def test_recordings_of_cyborg_on_random_networks_replay(path):
    """Each has both attackers, with the users asleep and awake."""
    recording = read_recording(path)
    assert recording.first_difference() is None
    recording.episodes[-1].users = "asleep"
    assert recording.first_difference()


def test_no_network_needs_its_own_compile():
    for hosts in (6, 64):
        env = cage_audit.cage2_batch_env([0], network=random_scenario(hosts, 0))
        assert env.reset().shape == (1, 4 * hosts) and env.single_action_space.n == 2 + 11 * hosts
        env.step([0])
    assert len(step_worlds.dispatcher.signatures) == 1


def test_the_scripted_defenders_adapt_and_their_traces_are_read(tmp_path, larger):
    played = {name: summarise(traced(tmp_path / name, name, larger)) for name in SCRIPTED}
    assert played["sleep"].idle_steps.eq(40).all()
    assert played["react-restore"].score.mean() > played["sleep"].score.mean() / 2
    assert played["react-restore"].restores_evicting.equals(played["react-restore"].started_restore)
    assert played["restore-in-turn"].started_restore.eq(38).all()
    assert played["random-decoys"].decoys_placed.sum() > played["random"].decoys_placed.sum()
    for summary in played.values():
        np.testing.assert_allclose(summary.filter(like="_loss").sum(axis=1), -summary.score)


@pytest.mark.parametrize(
    ("defender", "settings", "message"),
    [
        ("cardiff", {"network": "Scenario1b"}, "fit only the hosts and actions of the stock"),
        ("warden", {"network": "Scenario1b"}, "only the stock network"),
        ("sleep", {"network": "Scenario1b", "game": "cage4"}, "no setting network"),
        ("sleep", {"network": "missing.yaml"}, "does not exist"),
        ("sleep", {"network": "x" * 999}, "does not exist"),
    ],
)
def test_what_does_not_fit_says_so(defender, settings, message):
    with pytest.raises(ValueError, match=message):
        Arm.model_validate({"game": "cage2", "defender": defender} | settings)


def test_a_card_names_its_network_and_only_the_same_one_compares(tmp_path, larger):
    renamed = tmp_path / "renamed.yaml"
    renamed.write_text("# the same\n" + larger.read_text())
    own, same, stock = (
        card_of([traced(tmp_path / f"{number}.parquet", "sleep", network)])
        for number, network in enumerate((larger, renamed, None))
    )
    assert scenario_of(own) == f"the network larger ({as_network(larger).digest})"
    assert not unlike(own, same) and "the network larger" in unlike(own, stock)[0]


def test_a_story_needs_no_file_and_lays_each_impact_at_its_host(tmp_path):
    scenario = stock_scenario()
    scenario["Hosts"]["Op_Host1"] |= {"image": "OP_Server", "AvailabilityValue": "Medium"}
    (file := tmp_path / "two.yaml").write_text(yaml.safe_dump(scenario))
    trace = traced(tmp_path / "trace.parquet", "sleep", file)
    file.unlink()
    [(episodes, steps)] = trace
    one = steps._make(column[0] for column in steps)
    story = Arm(game="cage2", defender="sleep").rules.story(trace.header, episodes[0], one)
    assert len(story.host_names) == HOSTS
    losses = impact_losses(steps, outline_of(trace.header))
    assert (losses[..., 7] == steps.impact_loss).all() and losses.sum() == losses[..., 7].sum() > 0


def test_a_meander_with_nothing_left_stops_as_cyborgs_does():
    scenario = stock_scenario()
    for host in scenario["Hosts"].values():
        host.pop("info", None)
    env = cage_audit.cage2_env("meander", network=scenario)
    env.reset(seed=0)
    with pytest.raises(InputError, match="every host that it can find"):
        for _ in range(100):
            env.step(0)


def test_the_users_raise_alerts_that_cost_nothing():
    env = cage_audit.cage2_batch_env(range(200), "sleep", scenario={"users": "awake"})
    env.reset()
    seen, rewards, _ = env.step(np.zeros(200, int))
    assert 70 < seen.any(axis=1).sum() < 130 and not rewards.any()
    assert as_scenario({"users": "asleep"}).changes() == {}


def order(move, host):
    return np.array([[host * RED_VERBS + MOVES.index(move)]])


def test_red_is_shown_only_what_it_has_found_and_may_order_no_more():
    simulator, sleep = Simulator([0], "b-line"), np.zeros((1, 1), np.int64)
    simulator.reset()
    assert np.flatnonzero(simulator.red_view().knows_address).tolist() == [USER0]
    with pytest.raises(InputError, match="not open to red"):
        simulator.order(order("DiscoverNetworkServices", USER1))
    for move, host in [("DiscoverRemoteSystems", USER0), ("FTPDirectoryTraversal", USER1)]:
        simulator.order(order(move, host))
        simulator.step(sleep)
    view = simulator.red_view()
    assert view.worked and view.knows_name[0, 0, USER1] and not view.ports.any()
    # The shell is root, but red is not told until it escalates.
    assert (view.access[0, 0, USER1], simulator.worlds["access"][0, USER1]) == (1, Access.ROOT)


def test_orders_that_copy_a_script_play_its_episode_in_whole_or_half_steps():
    """But for B-line's own draw of a host, so both streams are set alike after it."""
    scripted, ordered = Simulator([3], "b-line"), Simulator([3], "sleep")
    scripted.reset()
    actions = np.random.default_rng(0).integers(145, size=(60, 1, 1))
    for action in actions[:2]:
        scripted.step(action)
    ordered.worlds[:], seen = scripted.worlds, set()
    for action in actions[2:]:
        scripted.step(action)
        red = scripted.worlds["red"][0]
        is_sweep, target = red["verb"] == RedVerb.SWEEP, red["target"]
        known = ordered.red_view().knows_address[0, 0]
        host = (
            np.argmax(known & (scripted.network.outline.subnet_of == target))
            if is_sweep
            else target
        )
        open_steps(ordered.worlds, ordered.rules, action)
        ordered.order(order(MOVES[red["verb"] - 1], int(host)))
        close_steps(ordered.worlds, ordered.rules)
        for part in ("reward", "observation", "stream"):
            assert (ordered.worlds[part] == scripted.worlds[part]).all()
        seen.add((red["verb"], red["outcome"]))
    assert (RedVerb.IMPACT, Outcome.WORKED) in seen
