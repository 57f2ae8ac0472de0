"""CybORG's faults that decide a score. The engine keeps each, unless a scenario mends it."""

import numpy as np
import pytest

from cage_audit.compat.cage4.raw.blue import raw_observation
from cage_audit.games.cage4.engine.actions import INVALID, SLEEP, Fate, Verb, action_of
from cage_audit.games.cage4.engine.exploits import Exploit
from cage_audit.games.cage4.engine.layout import (
    DEFENDER,
    FIRST_SERVER,
    HOST_NAMES,
    HOSTS,
    SLOTS,
    Subnet,
)
from cage_audit.games.cage4.engine.mission import POLICY_ALLOWS, Harm
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.games.cage4.engine.state import SAW_FILE, Program

OWN_SERVER = Subnet.RESTRICTED_ZONE_A * SLOTS + FIRST_SERVER
SCAN, DECEPTION = Verb.AGGRESSIVE_SERVICE_DISCOVERY, Verb.DISCOVER_DECEPTION
EXPLOIT = Verb.EXPLOIT_REMOTE_SERVICE


def mended_or_not(fault):
    return pytest.mark.parametrize("fixed", [[], [fault]], ids=["kept", "mended"])


def started(adversary, fixed, **settings):
    simulator = Simulator([0], adversary, scenario={"fixed": fixed, **settings})
    simulator.reset()
    return simulator, simulator.worlds[0]


def send(simulator, action=SLEEP, agent=0):
    actions = np.full((1, 5), SLEEP, np.int16)
    actions[0, agent] = action
    simulator.step(actions, np.zeros((1, 5), np.uint8))
    return simulator.worlds["blue"][0, agent]


@mended_or_not("dropped-actions-charged")
def test_a_restore_sent_to_a_busy_agent_is_dropped_and_charged(fixed):
    simulator, world = started("sleep", fixed)
    restore, lost = action_of(Verb.RESTORE, OWN_SERVER), 0 if fixed else -1
    history = []
    for _ in range(5):
        blue = send(simulator, restore)
        history.append((blue["fate"], blue["executed"], world["reward"]))
    dropped = (Fate.DROPPED, SLEEP, lost)
    assert history == [(Fate.ACCEPTED, SLEEP, -1), *[dropped] * 3, (Fate.DROPPED, restore, lost)]


@mended_or_not("invalid-actions-mispriced")
def test_an_invalid_action_costs_what_the_action_sent_does(fixed):
    simulator, world = started("sleep", fixed)
    for verb, reward in [(Verb.RESTORE, -1), (Verb.ANALYSE, 0)]:
        for host in (OWN_SERVER + SLOTS, 255):
            blue = send(simulator, action_of(verb, host))
            assert (blue["fate"], blue["executed"]) == (Fate.INVALID, INVALID)
            assert world["reward"] == (-0.1 if fixed else reward)


@mended_or_not("failed-impacts-penalised")
def test_an_impact_that_fails_is_penalised(fixed):
    simulator, world = started("wrecker", fixed, users_sleep=True)
    contractor = world["harms"][Subnet.CONTRACTOR_NETWORK]  # it runs no operational service
    while not contractor[Harm.FAILED_IMPACT]:
        send(simulator)
    assert contractor[Harm.IMPACT] == 0
    assert world["reward"] == (0 if fixed else -5)


@mended_or_not("phishing-leaves-nothing")
def test_a_phished_host_shows_analyse_nothing_and_survives_remove(fixed):
    simulator, world = started("sleep", fixed)
    defended = DEFENDER[np.arange(HOSTS) // SLOTS] >= 0
    while not world["access"][defended].any():
        send(simulator)
    host = np.flatnonzero((world["access"] > 0) & defended)[0]
    agent = DEFENDER[host // SLOTS]
    for verb, steps, shows_file, still_there in [
        (Verb.ANALYSE, 2, bool(fixed), True),
        (Verb.REMOVE, 3, False, not fixed),
        (Verb.RESTORE, 5, False, False),
    ]:
        for _ in range(steps):
            blue = send(simulator, action_of(verb, host), agent)
        assert blue["executed"] == action_of(verb, host)
        assert bool(world["seen"][host] & SAW_FILE) == shows_file
        assert ("Files" in raw_observation(world, agent).get(HOST_NAMES[host], {})) == shows_file
        assert bool(world["access"][host]) == still_there


@mended_or_not("phishing-ignores-firewalls")
def test_no_firewall_stops_phishing(fixed):
    simulator, world = started("sleep", fixed, rates={"phishing": 1})
    world["blocked"][:, 0] = True
    for _ in range(30):
        send(simulator)
    assert world["access"][SLOTS : 2 * SLOTS].any()
    assert world["access"][:SLOTS].any() == (not fixed)


@mended_or_not("visits-ignore-services")
def test_a_visit_to_a_dead_server_works(fixed):
    simulator, world = started("sleep", fixed)
    world["hosts"]["services"]["reliability"] = 0
    send(simulator)
    visits = np.count_nonzero(world["green_choices"][: world["green_count"]] == 0)
    assert visits > 0
    assert world["harms"][:, Harm.ACCESS].sum() == (visits if fixed else 0)


@mended_or_not("users-ignore-policy")
def test_users_stay_away_from_servers_that_the_policy_allows(fixed):
    _, world = started("sleep", fixed)
    office = Subnet.OFFICE_NETWORK
    visited = world["reachable"][office, : world["reachable_count"][office]] // SLOTS
    assert POLICY_ALLOWS[0, office, Subnet.ADMIN_NETWORK]
    assert (Subnet.ADMIN_NETWORK in visited) == bool(fixed)


def exploits_tried(fixed, moves, *programs):
    """By a red that makes the same moves over and over, on a host that runs SSH and `programs`."""
    rates = {"decoy_spotting": 1, "false_decoy": 0}
    simulator, world = started("sleep", fixed, rates=rates, users_sleep=True)
    world["processes"]["program"][OWN_SERVER, : 1 + len(programs)] = [Program.SSHD, *programs]
    red, tried = world["red"][0], []
    for _ in range(100):
        world["hosts"]["process_count"][OWN_SERVER] = 1 + len(programs)
        world["red"]["session_count"][1] = 0
        for verb in moves:
            red["pending"], red["wait"], red["acting_id"] = action_of(verb, OWN_SERVER), 1, 0
            send(simulator)
        tried.append(red["exploit"])
    return tried


@mended_or_not("red-ignores-decoys")
def test_red_attacks_a_decoy_that_it_has_found(fixed):
    tried = exploits_tried(fixed, [SCAN, DECEPTION, EXPLOIT], Program.DECOY_TOMCAT, Program.SMTP)
    assert (Exploit.HTTPS_INCLUSION in tried) == (not fixed)


@mended_or_not("red-skips-best-exploit")
def test_red_never_picks_its_best_exploit(fixed):
    best = exploits_tried(fixed, [SCAN, EXPLOIT], Program.SMTP).count(Exploit.HARAKA)
    assert 60 < best < 90 if fixed else best == 0


@mended_or_not("red-uses-closed-sessions")
def test_red_acts_through_sessions_that_have_closed(fixed):
    simulator, world = started("stock", fixed, rates={"phishing": 0.5})
    red, closed = world["red"][1], 0
    for step in range(200):
        was_free = red["wait"] == 0 and red["session_count"] > 0
        open_ids = red["sessions"]["id"][: red["session_count"]].tolist()
        send(simulator, action_of(Verb.RESTORE, 1 + step % 3))
        closed += was_free and red["acting_id"] not in open_ids
    assert (closed == 0) == bool(fixed)
