"""Train a recurrent defender on three seeds, audit it, and set it beside the published ones.

python recurrent_study.py [UPDATES] [EPISODES] [STEPS]
"""

import sys

import torch
from torch import nn

import cage_audit
from cage_audit import api
from cage_audit.train.general import PPO, Recipe

updates, episodes, steps = [*map(int, sys.argv[1:]), *[50, 100, 500][len(sys.argv) - 1 :]]
torch.set_num_threads(1)


class Gru(nn.Module):
    def __init__(self, features, actions, width=48):
        super().__init__()
        self.encode, self.cell = nn.Linear(features, width), nn.GRUCell(width, width)
        self.logits, self.value = nn.Linear(width, actions), nn.Linear(width, 1)

    def initial_state(self, rows):
        return torch.zeros(rows, self.cell.hidden_size)

    def forward(self, observations, state):
        seen = self.encode(observations).relu()
        state = self.cell(seen, state)
        return self.logits(seen + state), self.value(seen + state), state


def reward(step):
    """An agent's share of the score. It also pays when red gains on its hosts, and is repaid."""
    return step.own + (step.before["access"] - step.after["access"]) @ step.defends


def train(seed):
    env = cage_audit.vector_env(80, steps=steps, aligned=True, memory=True, reward=reward)
    torch.manual_seed(seed)
    network = Gru(env.single_observation_space.shape[0], env.single_action_space.n)
    recipe = Recipe(learning_rate=4e-3, horizon=updates, discount=0.99, gae_lambda=0.8)
    learner = PPO(env, network, recipe, seed, unroll=8)
    for update in range(updates):
        score = learner.update(update)["score"]
        if update % 10 == 0:
            print(f"Seed {seed}, update {update}: {score:.0f}")
    return network


# The first seed goes through every trial. The table needs only the others' scores.
options = {"name": "GRU", "episodes": episodes, "steps": steps}
audits = [
    api.audit(train(seed), f"output/gru/seed-{seed}", score_only=seed > 0, **options)
    for seed in range(3)
]
print(*audits[0].sentences, sep="\n")
table = api.compare("keep", "hmarl", "warden", groups={"GRU": audits}, out="output/gru/table")
print(table)
