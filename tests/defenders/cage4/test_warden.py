import json
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest

from cage_audit.audit.programs import play
from cage_audit.core.arm import Arm
from cage_audit.defenders.cage4.analyst import Analyst
from cage_audit.defenders.cage4.warden import rules, search
from cage_audit.defenders.cage4.warden.defender import SETTINGS, Warden, read_settings
from cage_audit.games.cage4.engine.actions import SLEEP, Fate
from cage_audit.games.cage4.engine.layout import DEFENDER, HOSTS, SLOTS
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.play.evaluate import evaluate

SUBMISSION = Path(__file__).parents[3] / "submissions/warden"
NAMES = [f"restricted_zone_b_subnet_user_host_{number}" for number in range(6)]
DURATIONS = (1, 2, 3, 5, 2)
PLAIN = replace(read_settings(), strand_0=3, decoys=0, patience=1)


def desk_that_has_met_red():
    desk = rules.new_desk(NAMES, NAMES)
    desk.has_met_red, desk.step = True, 1
    return desk


def next_action(desk, found_root=False):
    while desk.wait > 0:
        rules.begin_step(desk, found_root and desk.wait == 1)
    return rules.choose(desk, PLAIN, 0, DURATIONS), desk.place


def test_a_source_is_restored_once_that_strands_enough_targets():
    desk = desk_that_has_met_red()
    for target, source in [(1, 0), (2, 0), (3, 0), (3, 5), (4, rules.NOBODY)]:
        rules.note_visit(desk, target, source)
    assert next_action(desk)[0] == rules.ANALYSE  # a second shell knows host 3
    rules.note_visit(desk, 4, 0)
    assert next_action(desk) == (rules.RESTORE, 0)


def test_remove_is_checked_and_given_up_once_it_loses_races():
    desk = desk_that_has_met_red()
    rules.note_shell(desk, 2)
    assert next_action(desk) == (rules.REMOVE, 2)
    assert next_action(desk) == (rules.ANALYSE, 2)
    assert next_action(desk, found_root=True) == (rules.RESTORE, 2)
    rules.note_shell(desk, 4)
    assert next_action(desk) == (rules.RESTORE, 4)


@pytest.mark.parametrize("build", [Analyst, lambda: Warden(read_settings())])
def test_a_fair_defender_counts_a_scenarios_durations(build):
    simulator = Simulator(range(4), scenario={"durations": {"analyse": 4, "restore": 9}})
    simulator.reset()
    defender, blue = build(), simulator.worlds["blue"]
    defender.start(sight := simulator.sight((), range(4)))
    while not simulator.done:
        decision = defender.decide(sight)
        simulator.step(decision.actions, decision.messages)
        assert (blue["fate"][decision.actions != SLEEP] == Fate.ACCEPTED).all()


def test_an_agent_acts_on_its_own_observation_alone():
    """A second Warden is shown only agent 4's share of each step, and agent 4 plays the same."""
    simulator, shadow = Simulator(range(3)), Simulator(range(3))
    simulator.reset()
    shadow.worlds["exists"] = simulator.worlds["exists"]
    whole, partial = Warden(read_settings()), Warden(read_settings())
    whole.start(sight := simulator.sight((), range(3)))
    partial.start(own_sight := shadow.sight((), range(3)))
    is_own = DEFENDER[np.arange(HOSTS) // SLOTS] == 4
    while not simulator.done:
        for world, shown in zip(simulator.worlds, shadow.worlds, strict=True):
            shown["step"], shown["phase"] = world["step"], world["phase"]
            shown["seen"] = world["seen"] * is_own
            for kind, host in ("connection", "seen_on"), ("alert", "host"):
                events = world[f"{kind}s"][: world[f"{kind}_count"]]
                own = events[is_own[events[host]]]
                shown[f"{kind}s"][: len(own)], shown[f"{kind}_count"] = own, len(own)
        decision = whole.decide(sight)
        assert (partial.decide(own_sight).actions[:, 4] == decision.actions[:, 4]).all()
        simulator.step(decision.actions, decision.messages)


def test_the_three_defenders_keep_their_order_and_their_scores():
    ceiling, warden, analyst = (
        np.mean(evaluate(Arm(defender=name, episodes=200)).official)
        for name in ("ceiling", "warden", "analyst")
    )
    assert ceiling > warden > -100 > analyst > -135


def test_the_shipped_settings_are_on_the_searchs_grid():
    settings = read_settings()
    assert all(getattr(settings, each.name) in search.GRID[each.name] for each in fields(settings))


def test_the_search_prefers_decoys_to_none():
    seeds, settings = range(search.FIRST_SEED, search.FIRST_SEED + search.BATCH), read_settings()
    bare = replace(settings, decoys=0, gateway_decoys=0)
    assert 0 > search.defended_score(settings, "stock", seeds) > -40
    assert search.fitness(settings, seeds.start) > search.fitness(bare, seeds.start)


def test_the_submission_holds_the_same_rules_and_settings():
    assert (SUBMISSION / "warden_rules.py").read_text() == Path(rules.__file__).read_text()
    assert json.loads((SUBMISSION / "settings.json").read_text()) == json.loads(
        SETTINGS.read_text()
    )


@pytest.mark.slow
def test_the_submission_plays_as_the_compiled_rules_do():
    submitted = evaluate(Arm(defender=str(SUBMISSION), episodes=2), play=play)
    assert submitted.official == evaluate(Arm(defender="warden", episodes=2)).official
