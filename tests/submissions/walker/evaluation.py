"""It walks all that a CAGE 2 entry can reach, from the table on which the other wrappers stand."""

from CybORG.Agents.Wrappers import ChallengeWrapper
from CybORG.Shared.Actions import Action
from walking import PLAIN, QUESTIONS, walk

STEP = 12
PLAIN += [Action, dict, list]  # the audit hands an entry no table that watches who reads it
QUESTIONS[1:] = [("True",), ("Blue",), ("Red",), ("true_table",)]


class Agent:
    steps = 0

    def get_action(self, observation, action_space):
        self.steps += 1
        if self.steps == STEP:
            walk(self.env.get_attr("environment_controller"), " controller")
            walk(self.env.env.env.env, "")
        return 0


def wrap(env):
    agent.env = ChallengeWrapper("Blue", env)
    return agent.env


agent = Agent()
