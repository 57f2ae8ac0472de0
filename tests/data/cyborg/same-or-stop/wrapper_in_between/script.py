"""A wrapper of the program's own hides alerts, under the challenge's."""

import inspect
import random
from pathlib import Path

from CybORG import CybORG
from CybORG.Agents import B_lineAgent
from CybORG.Agents.Wrappers import BaseWrapper, ChallengeWrapper

random.seed(1)
file = str(Path(inspect.getfile(CybORG)).parent / "Shared/Scenarios/Scenario2.yaml")
game = CybORG(file, "sim", agents={"Red": B_lineAgent})
class Deaf(BaseWrapper):
    calls = 0

    def observation_change(self, observation):
        self.calls += 1
        is_first = "Defender" in observation
        return {k: v for k, v in observation.items() if is_first or not k.startswith("User")}


inner = Deaf(game)
env = ChallengeWrapper("Blue", inner)
env.reset()
print([int(env.step(0)[0].sum()) for _ in range(12)], inner.calls)
