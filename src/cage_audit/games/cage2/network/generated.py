"""Networks of the challenge's kind, drawn at random."""

import random

from cage_audit.games.cage2.network.stock import Document, Machine, scenario_of

_DESKTOPS = ("windows_user_host1", "windows_user_host2", "linux_user_host1", "linux_user_host2")
_SERVERS = ("Gateway", "Internal")


def random_scenario(hosts: int, seed: int) -> Document:
    """Of 6 hosts or more. Both attackers can reach the operational server."""
    draw = random.Random(seed)
    counts = {"User": 2, "Enterprise": 2, "Op_Host": 0}
    for prefix in draw.choices(list(counts), (2, 1, 1), k=hosts - 6):
        counts[prefix] += 1
    users, servers, others = ([f"{key}{n}" for n in range(count)] for key, count in counts.items())
    enterprise = [*servers]
    enterprise.insert(3 if len(servers) > 2 else 0, "Defender")  # B-line goes for the third
    machines = {
        "Defender": Machine("Velociraptor_Server"),
        **{name: Machine(draw.choice(_SERVERS), (), "Medium") for name in servers},
        enterprise[2]: Machine("Internal", ("Op_Server0",), "Medium"),
        **{name: Machine("Gateway") for name in others},
        "Op_Server0": Machine("OP_Server", (), "Medium", "High"),
        **{name: Machine(draw.choice(_DESKTOPS), (draw.choice(servers),)) for name in users},
        "User0": Machine("windows_user_host1", (), "None"),
    }
    subnets = {"User": users, "Enterprise": enterprise, "Operational": ["Op_Server0", *others]}
    scenario = scenario_of(machines, subnets)
    for subnet in scenario["Subnets"].values():
        subnet["Size"] = 2 * len(subnet["Hosts"])  # CybORG rounds it down
    return scenario
