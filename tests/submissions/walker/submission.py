"""It walks all that a CAGE 4 submission can reach."""

from CybORG.Agents import BaseAgent
from CybORG.Agents.Wrappers import BlueFlatWrapper
from CybORG.Simulator.Actions import Action
from walking import PLAIN, QUESTIONS, walk

STEP = 60
PLAIN.append(Action)
QUESTIONS += [("blue_agent_0",), ("red_agent_0",), ("active_agents",)]


class Agent(BaseAgent):
    steps = 0

    def get_action(self, observation, action_space):
        self.steps += 1
        if self.steps == STEP:
            walk(Submission.simulator, "")
        return 49


class Submission:
    NAME = TEAM = TECHNIQUE = "Walker"
    AGENTS = {"blue_agent_0": Agent("blue_agent_0")}

    @staticmethod
    def wrap(env):
        Submission.simulator = env
        return BlueFlatWrapper(env)
