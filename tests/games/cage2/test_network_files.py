"""Reading CybORG's scenario format: what is taken, and how the rest is refused."""

import pytest
import yaml

from cage_audit import cage2_env
from cage_audit.core.errors import InputError
from cage_audit.games.cage2.network import as_network, network_from, stock_network, stock_scenario
from cage_audit.games.cage2.network.generated import random_scenario
from cage_audit.games.cage2.network.writing import write_stock

GONE = object()


def edited(path, value, scenario=None):
    scenario = table = scenario or stock_scenario()
    *parents, last = (int(key) if key.isdigit() else key for key in path.split("/"))
    for key in parents:
        table = table[key]
    if value is GONE:
        del table[last]
    else:
        table[last] = value
    return scenario


def saved(folder, scenario, **style):
    (folder / "mine.yaml").write_text(yaml.safe_dump(scenario, **{"sort_keys": False} | style))
    return folder / "mine.yaml"


def test_a_network_is_its_facts_and_not_its_name_or_layout(tmp_path):
    file = saved(tmp_path, stock_scenario(), default_flow_style=True, sort_keys=True)
    assert as_network(file) == stock_network() and as_network(file).name == "mine"
    saved(tmp_path, edited("Hosts/User1/ConfidentialityValue", "High"))
    assert as_network(file).digest != stock_network().digest
    assert network_from(as_network(file).documents) == as_network(file)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("predeployed", True, "predeployed: The field 'predeployed' is unknown"),
        ("Hosts/User1/Services", {}, "The field 'Services' is unknown"),
        ("Hosts/User1/confidentialityvalue", "High", "as 'ConfidentialityValue'"),
        ("Hosts/User1/ConfidentialityValue", "Hihg", "Did you mean 'High'"),
        ("Hosts/User1/image", "Windows11", "The image 'Windows11' is unknown"),
        ("Hosts/User1/info/User1/Processes", "All", "The field 'Processes' is unknown"),
        ("Hosts/User9", {"image": "Gateway"}, "User9 is in no subnet"),
        ("Subnets/User/Hosts/1", "Enterprise0", "is in a subnet already"),
        ("Subnets/User/Size", "five", "whole number"),
        ("Subnets/User/Size", 60000, "do not fit in 10.0.0.0/16"),
        ("Subnets/User/NACLs/all/in", "None", "CybORG crashes on this"),
        ("Subnets/Operational/NACLs/Users", {"in": "all"}, "Did you mean 'User'"),
        ("Agents/Blue/actions/1", "BlockTraffic", "The action 'BlockTraffic' is unknown"),
        ("Agents/Blue/reward_calculator_type", "Baseline", "'Baseline' is unknown"),
        ("Agents/Blue/starting_sessions/0/parent", "Nobody", "The parent 'Nobody' is unknown"),
        ("Agents/Red/starting_sessions/0/username", "vagrant", "Red must start as SYSTEM"),
        ("Agents/Red/agent_type", "HeuristicRed", "'HeuristicRed' is unknown"),
    ],
)
def test_what_is_not_modelled_stops_at_its_line(tmp_path, path, value, message):
    file = saved(tmp_path, edited(path, value))
    with pytest.raises(InputError, match=message) as refusal:
        as_network(file)
    line = int(str(refusal.value).split("line ")[1].split(",")[0])
    key = path.rpartition("/")[2]
    assert (value if key.isdigit() else key) in file.read_text().splitlines()[line - 1]


def test_limits_and_gaps_name_their_fix():
    shared = stock_scenario()
    shared["Agents"]["Green"]["INT"] = shared["Agents"]["Blue"]["INT"]
    reordered = stock_scenario()
    reordered["Agents"]["Blue"] = reordered["Agents"].pop("Blue")
    for message, scenario in {
        "65 hosts, over the limit of 64": random_scenario(65, 0),
        r"14 addresses, for \d+ hosts. Write 27": edited(
            "Subnets/User/Size", 20, random_scenario(45, 0)
        ),
        "Add User3, with `Interfaces: All`": edited("Agents/Blue/INT/Hosts/User3", GONE),
        "alias of an entry under Blue": shared,
        "Put Blue first": reordered,
    }.items():
        with pytest.raises(InputError, match=message):
            as_network(scenario)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("Hosts/User3/info/Enterprise0", "info of User3 must give the address of an Enterprise"),
        ("Hosts/Enterprise2/info/Op_Server0", "third host of Enterprise, must give the address"),
        ("Hosts/Enterprise0/info", "Enterprise0 must give its own"),
    ],
)
def test_a_network_on_which_b_line_would_crash_is_left_to_meander(path, message):
    with pytest.raises(InputError, match=message):
        cage2_env("b-line", network=edited(path, GONE))
    cage2_env("meander", network=edited(path, GONE))


def test_images_beside_a_file_replace_the_stock_ones(tmp_path):
    write_stock(tmp_path)
    file, image = tmp_path / "Scenario2.yaml", tmp_path / "images/Gateway_image.yaml"
    assert as_network(file) == stock_network()
    image.write_text(image.read_text().replace("Bruteforceable: true", "Bruteforceable: false"))
    network = as_network(file)
    assert not any(user.is_guessable for user in network.hosts[1].image.users)
    assert network_from(network.documents) == network
    image.write_text(image.read_text().replace("Path:", "Decoy Type:"))
    with pytest.raises(InputError, match=r"Gateway_image.yaml, line \d+.*'Decoy Type' is unknown"):
        as_network(file)
