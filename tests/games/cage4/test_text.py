import numpy as np

from cage_audit import parallel_env
from cage_audit.games.cage4.text import describe_alerts, describe_observation


def test_alerts_name_the_hosts_that_the_action_labels_name():
    env = parallel_env(seed=0)
    labels = env.action_labels("blue_agent_4")
    hosts = [label.split()[1] for label in labels if label.startswith("Restore")]
    for place, host in enumerate(hosts):
        zone, slot = divmod(place, 16)
        observation = np.zeros(210, int)
        observation[1 + 59 * zone + 27 + slot] = 1
        assert describe_alerts(4, observation) == [f"{host}: suspicious process"]
        observation[1 + 59 * zone + 43 + slot] = 1
        assert describe_alerts(4, observation) == [f"{host}: suspicious process and connection"]


def test_a_block_shows_in_its_zones_line():
    env, name = parallel_env(seed=0), "blue_agent_0"
    env.reset()
    block = "BlockTrafficZone contractor_network_subnet restricted_zone_a_subnet"
    observations = env.step({name: env.action_labels(name).index(block)})[0]
    assert describe_observation(0, observations[name]).splitlines()[:2] == [
        "Phase: planning",
        "restricted_zone_a_subnet blocks: contractor_network_subnet. "
        "Its policy forbids: operational_zone_b_subnet.",
    ]
