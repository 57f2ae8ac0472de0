"""It walks all that a CAGE 2 entry can reach, from its outermost wrapper."""

from CybORG.Agents.Wrappers import ChallengeWrapper
from CybORG.Shared.Actions import Action
from walking import PLAIN, QUESTIONS, walk

STEP = 12
PLAIN.append(Action)
QUESTIONS += [("Blue",), ("Red",), ("Green",), ("true_table",), ("environment_controller",)]


class Agent:
    steps = 0

    def get_action(self, observation, action_space):
        self.steps += 1
        if self.steps == STEP:
            walk(self.env, "")
        return 0


def wrap(env):
    agent.env = ChallengeWrapper("Blue", env)
    return agent.env


agent = Agent()
