"""Play random networks beside CybORG, and name the first step and field that differ.

Each is played against both attackers, with the users asleep and awake, and random blue actions.
"""

import gzip
import json
import random
import sys
import tempfile
from pathlib import Path
from typing import Annotated, Any

import typer
import yaml

from cage_audit.compat.original.cage2.checkout import Checkout
from cage_audit.compat.original.cage2.recordings import Recording, replay
from cage_audit.core.errors import InputError
from cage_audit.games.cage2.network import Network, as_network
from cage_audit.games.cage2.network.generated import random_scenario
from cage_audit.games.cage2.network.stock_images import IMAGES
from cage_audit.games.cage2.spec import BLUE_ACTIONS

VALUES = ("None", "Low", "Medium", "High")
SIGHTS = (
    {"Interfaces": "All"},
    {"Interfaces": "IP Address"},
    {"Interfaces": "All", "Services": ["OTService"]},
)
ACCESS_LISTS = (
    {},
    {"all": {"in": "all"}},
    {"User": {"in": "None"}},
    {"Enterprise": {"in": "all"}},
    {"all": {"in": [{"PortRange": [22, 81]}]}},
    {"User": {"in": [{"PortRange": [21, 140]}, {"PortRange": [3389, 3391]}]}},
)


class Oddities:
    """A network of the challenge's kind, with every part of the format then disturbed at random."""

    def __init__(self, hosts: int, seed: int) -> None:
        self.draw, self.scenario = random.Random(seed), random_scenario(max(hosts, 6), seed)
        self.hosts, self.subnets, self.agents = (
            self.scenario[key] for key in ("Hosts", "Subnets", "Agents")
        )
        if hosts == 5:
            self._drop_defender()
        self._vary_hosts()
        self._vary_subnets()
        self._vary_agents()

    def _at(self, chance: float) -> bool:
        return self.draw.random() < chance

    def _shuffle(self, table: dict[str, Any]) -> None:
        for key in self.draw.sample(list(table), len(table)):
            table[key] = table.pop(key)

    def _drop_defender(self) -> None:
        del self.hosts["Defender"]
        self.subnets["Enterprise"]["Hosts"][0] = self.subnets.pop("Operational")["Hosts"][0]
        *clients, server = self.agents["Blue"]["starting_sessions"]
        kept = [client for client in clients if client["hostname"] != "Defender"]
        self.agents["Blue"]["starting_sessions"] = [*kept, server | {"hostname": "User0"}]
        for agent in self.agents.values():
            agent["INT"]["Hosts"].pop("Defender", None)
            agent["AllowedSubnets"].remove("Operational")

    def _vary_hosts(self) -> None:
        self._shuffle(self.hosts)
        for name, host in self.hosts.items():
            if name not in ("User0", "Op_Server0", "Defender") and self._at(0.3):
                host["image"] = self.draw.choice(list(IMAGES))
            for key in ("ConfidentialityValue", "AvailabilityValue")[: 2 * self._at(0.3)]:
                host[key] = self.draw.choice(VALUES)
            if self._at(0.15):
                sight = self.draw.choice(SIGHTS) | ({"System info": "All"} if self._at(0.1) else {})
                host.setdefault("info", {}).setdefault(self.draw.choice(list(self.hosts)), sight)

    def _vary_subnets(self) -> None:
        spare = [h for h in self.hosts if "Host" in h or ("User" in h and int(h[4:]) > 1)]
        for number in range(min(self.draw.randrange(5), len(spare) // 3)):
            name, moved = f"Annex{number}", [spare.pop() for _ in range(self.draw.randint(1, 3))]
            for subnet in self.subnets.values():
                subnet["Hosts"] = [host for host in subnet["Hosts"] if host not in moved]
            self.subnets[name] = {
                "Hosts": moved,
                "Size": 3,
                "NACLs": self.draw.choice(ACCESS_LISTS),
            }
            self.hosts["User1"]["info"][moved[0]] = {"Interfaces": "All"}
            for key, agent in self.agents.items():
                agent["AllowedSubnets"] += [name] * (key != "Red" or self._at(0.8))
        for subnet in self.subnets.values():
            subnet["Size"] += self.draw.choice((0, 0, 0, 10, 30, 300))
            if self._at(0.1):
                subnet["NACLs"] = self.draw.choice(ACCESS_LISTS[-2:])
        self.draw.shuffle(self.subnets["User"]["Hosts"])
        self._shuffle(self.subnets)

    def _vary_agents(self) -> None:
        draw, (blue, green, red) = self.draw, self.agents.values()
        if self._at(0.5):
            chosen = {"Sleep", *draw.sample(list(BLUE_ACTIONS), draw.randint(4, 14))}
            blue["actions"] = draw.sample(sorted(chosen), len(chosen))
        if self._at(0.3):
            sessions = blue["starting_sessions"]
            sessions[:] = [each for each in sessions if "parent" not in each or self._at(0.8)]
        draw.shuffle(blue["starting_sessions"])
        if self._at(0.1):
            red["actions"].remove("Impact")
        if self._at(0.2):
            red["INT"]["Hosts"].setdefault(draw.choice(list(self.hosts)), draw.choice(SIGHTS[:2]))
        if self._at(0.2):
            del green["INT"]["Hosts"][draw.choice(("User0", "User1", "Enterprise0"))]
        if self._at(0.3):
            self.agents["Green"] = self.agents.pop("Green")


def plans(network: Network, seed: int, steps: int, revision: str) -> list[dict[str, Any]]:
    """An `InputError` if CybORG's attackers would crash in any."""
    draw, found = random.Random(seed), []
    for adversary in ("b-line", "meander"):
        for users in ("asleep", "awake"):
            actions = draw.choices(range(len(network.outline.actions)), k=steps)
            found.append({"adversary": adversary, "seed": seed, "actions": actions, "users": users})
            list(replay(**found[-1], revision=revision, network=network))  # type: ignore[arg-type]
    return found


def main(
    cyborg: Annotated[Path, typer.Option(exists=True, help="A checkout of CAGE 2.")],
    python: Annotated[str, typer.Option(help="The Python that runs it.")],
    sizes: Annotated[list[int] | None, typer.Argument(help="By default, 25 from 5 to 64.")] = None,
    steps: int = 30,
    first_seed: int = 0,
    keep: Annotated[Path | None, typer.Option(help="A folder for the recordings.")] = None,
) -> None:
    checkout = Checkout(cyborg, python)
    revision, seed, differences = checkout.revision(), first_seed - 1, 0
    for hosts in sizes or [round(5 * 12.8 ** (place / 24)) for place in range(25)]:
        with tempfile.TemporaryDirectory() as folder:
            episodes, file = None, Path(folder, "network.yaml")
            while not episodes:
                seed += 1
                scenario = json.loads(json.dumps(Oddities(hosts, seed).scenario))  # no aliases
                file.write_text(yaml.safe_dump(scenario, sort_keys=False))
                network = as_network(file)
                try:
                    episodes = plans(network, seed, steps, revision)
                except InputError as error:
                    print(f"seed {seed}, passed over: {error}")
            played = checkout.record(episodes, str(file))
        recording = Recording(revision=revision, network=network.documents, episodes=played)
        difference = recording.first_difference()
        differences += bool(difference)
        print(
            f"seed {seed}, {hosts} hosts, {len(network.subnets)} subnets: {difference or 'equal'}",
            flush=True,
        )
        if keep:
            data = gzip.compress(recording.model_dump_json().encode(), mtime=0)
            (keep / f"{hosts}-hosts-{revision}.json.gz").write_bytes(data)
    sys.exit(bool(differences))


if __name__ == "__main__":
    typer.run(main)
