"""Plays at random, and prints a checksum of what it is shown after each step."""

import json
import random
import re
import zlib

import numpy as np
from CybORG.Agents import BaseAgent
from CybORG.Agents.Wrappers import EnterpriseMAE
from CybORG.Simulator.Actions import Analyse, Restore


def raw_part(key, value):
    if key == "message":
        return [bits.tolist() for bits in value]
    if key in ("success", "action"):
        return str(value)
    return "Processes" in value, [file["Density"] for file in value.get("Files", [])]


class Probe(EnterpriseMAE):
    def reset(self):
        self.show("built", self.tables())
        observations, infos = super().reset()
        self.show("reset", [self.tables(), self.view(observations), infos])
        return observations, infos

    def step(self, actions):
        messages = {agent: np.random.randint(0, 2, 8) for agent in actions if random.random() < 0.5}
        observations, *rest = super().step(actions, messages)
        self.show("step", [self.view(observations), rest])
        return observations, *rest

    def show(self, when, seen):
        print(when, zlib.crc32(json.dumps(seen, sort_keys=True).encode()))

    def tables(self):
        return [
            [
                [re.sub(r" \(.*?\)", "", label) for label in self.action_labels(agent)],
                [str(action) for action in self.actions(agent)],
                [self.action_mask(agent), self.hosts(agent), self.subnets(agent), self.env.agents],
                [int(self.action_space(agent).n), self.observation_space(agent).nvec.tolist()],
            ]
            for agent in self.possible_agents
        ]

    def view(self, observations):
        controller = self.env.environment_controller
        state, tasks = controller.state, controller.actions_in_progress
        agents = [
            [
                observations[agent].tolist(),
                str(observations[agent].dtype),
                [(k, raw_part(k, v)) for k, v in self.env.get_observation(agent).items()],
                str(self.get_last_action(agent)),
                tasks.get(agent) and [str(tasks[agent]["action"]), tasks[agent]["remaining_ticks"]],
            ]
            for agent in self.possible_agents
        ]
        reds = [agent for agent in state.sessions if "red" in agent]
        truth = [
            [(i, s.hostname, s.has_privileged_access()) for i, s in state.sessions[red].items()]
            for red in reds
        ]
        hosts = [[n, [sorted(h.sessions[red]) for red in reds]] for n, h in state.hosts.items()]
        return [
            agents,
            truth,
            hosts,
            state.mission_phase,
            controller.step_count,
            sorted(self.agents),
        ]


class Agent(BaseAgent):
    def get_action(self, observation, action_space):
        chance = self.np_random.random()
        hosts = [host for host in self.wrapper.hosts(self.name) if "router" not in host]
        if chance < 0.5:
            return Analyse(session=0, agent=self.name, hostname=random.choice(hosts))
        if chance < 0.55:
            return Restore(
                0, self.name, random.choice(["nowhere", hosts[0], "root_internet_host_0"])
            )
        return action_space.sample() - (action_space.n if chance < 0.6 else 0)


class Submission:
    NAME = TEAM = TECHNIQUE = "Probe"
    AGENTS = {f"blue_agent_{n}": Agent(f"blue_agent_{n}") for n in range(5)}

    def wrap(env):  # noqa: N805 - as the challenge has it
        Agent.wrapper = Probe(env, pad_spaces=True)
        return Agent.wrapper
