"""Red sees only what CybORG tells its red agent."""

from copy import deepcopy

import numpy as np
import pytest

from cage_audit.games.cage2.engine.orders import order_names
from cage_audit.games.cage2.engine.simulator import Simulator as Cage2
from cage_audit.games.cage2.spec import ACTION_LABELS, USER1
from cage_audit.games.cage4.engine.layout import HOSTS, is_server, subnet_of
from cage_audit.games.cage4.engine.simulator import Simulator as Cage4
from cage_audit.games.cage4.red_features import PLACES

# What CybORG's red holds: its table of hosts, its own sessions, its last result and the clock.
TOLD = {
    Cage4: [
        *("step", "steps", "phase", "red.foothold", "red.targets", "red.target_count"),
        *("red.knows_name", "red.knows_subnet", "red.session_count", "red.sessions.is_root"),
        *("red.wait", "red.executed", "red.worked"),
    ],
    Cage2: [
        *("step", "red.known", "red.entered", "red.rooted", "red.knows_system"),
        *("red.knows_service", "red.verb", "red.target", "red.outcome", "hosts.scanned_ports"),
    ],
}


def played(game, adversary, steps):
    simulator = game(range(4), adversary)
    simulator.reset()
    for _ in range(steps):
        simulator.step(simulator.sleeps())
    return simulator


def field(worlds, path):
    for name in path.split("."):
        worlds = worlds[name]
    return worlds


def same(one, other):
    return all(map(np.array_equal, one, other))


@pytest.mark.parametrize(
    ("game", "adversary", "steps", "options"),
    [
        (Cage4, "stock", 150, {}),
        (Cage4, "stock", 150, {"grouped": True}),
        (Cage2, "meander", 25, {}),
    ],
)
def test_all_else_in_the_world_can_be_noise(game, adversary, steps, options):
    simulator = played(game, adversary, steps)
    features, truth = simulator.red_features(**options), simulator.worlds.copy()
    seen, noise = features.observe(), simulator.worlds.view(np.uint8)
    noise[:] = np.random.default_rng(0).integers(256, size=noise.shape, dtype=np.uint8)
    for path in TOLD[game]:
        field(simulator.worlds, path)[...] = field(truth, path)
    assert same(features.observe(), seen)
    assert seen[1].sum() > 4 * len(features.layout.agents)  # more than Sleep is open
    assert (seen[0] <= features.layout.highs).all()


def test_an_address_does_not_tell_a_server_from_a_desktop():
    simulator = played(Cage4, "discovery", 12)
    features, red = simulator.red_features(), simulator.worlds["red"][0, 0]
    seen, count = features.observe(), red["target_count"]
    unnamed = [host for host in red["targets"][:count] if not red["knows_name"][host]]
    server = next(host for host in unnamed if is_server(host))
    desktop = next(h for h in unnamed if not is_server(h) and subnet_of(h) == subnet_of(server))
    swapped = np.arange(HOSTS)
    swapped[[server, desktop]] = desktop, server
    red["targets"][:count], red["foothold"] = (
        swapped[red["targets"][:count]],
        red["foothold"][swapped],
    )
    assert same(features.observe(), seen)


def test_every_host_that_red_knows_has_a_place():
    counts = played(Cage4, "discovery", 499).worlds["red"]["target_count"]
    assert 16 < counts.max() <= PLACES


def ordered(simulator, order, action="Sleep"):
    simulator.order(np.array([[order_names(simulator.layout.hosts).index(order)]]))
    simulator.step(np.array([[ACTION_LABELS.index(action)]]))


@pytest.fixture
def swept():
    simulator = Cage2([0], "sleep")
    simulator.reset()
    ordered(simulator, "DiscoverRemoteSystems User0")
    return simulator


@pytest.mark.parametrize("action", ["Restore User1", "DecoyApache User1"])
def test_red_learns_of_blues_action_only_by_trying(swept, action):
    ordered(swept, "DiscoverNetworkServices User1")
    ordered(swept, "SSHBruteForce User1")
    pair = swept, deepcopy(swept)
    ordered(pair[0], "Sleep"), ordered(pair[1], "Sleep", action)
    assert same(*(each.red_features().observe() for each in pair))
    probe = "PrivilegeEscalate" if "Restore" in action else "DiscoverNetworkServices"
    for each in pair:
        ordered(each, f"{probe} User1")
    assert not same(*(each.red_features().observe() for each in pair))


def test_red_cannot_escalate_where_cyborg_would_crash(swept):
    escalate = order_names(swept.layout.hosts).index("PrivilegeEscalate User1")
    ordered(swept, "SSHBruteForce User1")
    assert swept.worlds["access"][0, USER1] and not swept.red_view().mask[0, 0, escalate]
    ordered(swept, "DiscoverNetworkServices User1")
    ordered(swept, "SSHBruteForce User1")
    assert swept.red_view().mask[0, 0, escalate]
