"""Warden, in the format of CAGE Challenge 4. It needs nothing that CybORG itself does not.

Each agent reads the mission phase, and its own hosts' entries in its own raw observation.
`warden_rules.py` and `settings.json` are copies of the files that cage-audit plays.
"""

import json
from pkgutil import get_data

from CybORG.Agents import BaseAgent
from CybORG.Agents.Wrappers import BlueFlatWrapper

if __package__:  # the evaluator imports a zip as a package, and a folder as modules
    from . import warden_rules as rules
else:
    import warden_rules as rules

SETTINGS = rules.Settings(**json.loads(get_data(__name__, "settings.json"))["settings"])
VERBS = ("Sleep", "Analyse", "Remove", "Restore", "DeployDecoy")
DURATIONS = (1, 2, 3, 5, 2)


class OwnHosts(BlueFlatWrapper):
    """An episode's first observation also holds the agent's names for its hosts and actions."""

    def reset(self, *arguments, **named):
        observations, infos = super().reset(*arguments, **named)
        for agent, observation in observations.items():
            observation["names"] = self._names(agent)
            observation["labels"] = self.action_labels(agent)
        return observations, infos

    def observation_change(self, agent, observation):
        phase = int(super().observation_change(agent, observation)[0])
        entries = {name: observation[name] for name in self._names(agent) if name in observation}
        return {"phase": phase, "entries": entries}

    def _names(self, agent):
        return [name for name in self.hosts(agent) if "router" not in name]


class Warden(BaseAgent):
    def get_action(self, observation, action_space):
        if "names" in observation:
            self._begin(observation["names"], observation["labels"], observation["entries"])
        else:
            self._read(observation["entries"])
        verb = rules.choose(self._desk, SETTINGS, observation["phase"], DURATIONS)
        if verb == rules.SLEEP:
            return self._actions["Sleep"]
        return self._actions[f"{VERBS[verb]} {self._names[self._desk.place]}"]

    def _begin(self, names, labels, entries):
        self._names, self._desk = names, rules.new_desk(names, list(entries))
        self._actions = {label: index for index, label in enumerate(labels)}
        self._place_at = {
            interface["ip_address"]: names.index(name)
            for name, entry in entries.items()
            for interface in entry["Interface"]
        }

    def _read(self, entries):
        files = [file for entry in entries.values() for file in entry.get("Files", ())]
        rules.begin_step(self._desk, any(file["File Name"] == "escalate.sh" for file in files))
        for name, entry in entries.items():
            place = self._names.index(name)
            # A decoy that has just started is listed too, with its service's name.
            events = [each for each in entry.get("Processes", ()) if "service_name" not in each]
            for link in (link for event in events for link in event.get("Connections", ())):
                if "local_port" in link:
                    source = self._place_at.get(link.get("remote_address"), rules.NOBODY)
                    rules.note_visit(self._desk, place, source)
            if any("PID" in event for event in events):
                rules.note_shell(self._desk, place)


class Submission:
    NAME = "Warden"
    TEAM = "cage-audit"
    TECHNIQUE = "Rules that trace scans to their source, tuned by search"
    AGENTS = {f"blue_agent_{number}": Warden(f"blue_agent_{number}") for number in range(5)}

    @staticmethod
    def wrap(env):
        return OwnHosts(env)
