"""Train a graph network on CAGE 2, and compare it with Sleep: python graph_network.py [UPDATES]

The graph is laid out as PyTorch Geometric's are, so its layers would fit here too.
"""

import sys

import torch
from torch import nn

import cage_audit
from cage_audit import api
from cage_audit.train.general import PPO, Recipe

updates = int(sys.argv[1]) if len(sys.argv) > 1 else 40
torch.set_num_threads(1)


class GraphNetwork(nn.Module):
    """Two rounds of messages. Each node then scores the kinds of action that can aim at it."""

    def __init__(self, columns, kinds, width=24):
        super().__init__()
        self.encode = nn.Linear(columns, width)
        self.rounds = nn.ModuleList(nn.Linear(width, width) for _ in range(2))
        self.scores, self.value = nn.Linear(width, kinds), nn.Linear(width, 1)

    def forward(self, graph):
        nodes, (senders, receivers) = self.encode(graph.x).relu(), graph.edge_index
        degrees = receivers.bincount(minlength=len(nodes))[:, None]
        for layer in self.rounds:
            heard = torch.zeros_like(nodes).index_add(0, receivers, nodes.index_select(0, senders))
            nodes = nodes + layer(heard / degrees).relu()
        logits = self.scores(nodes)[graph.action_node, graph.action_kind]
        return logits, self.value(nodes[graph.ptr[:-1]])  # a graph's first node is its agent


options = {"steps": 50, "graph": True, "memory": True}
envs = [cage_audit.vector_env(32, "cage2", adversary=a, **options) for a in ("b-line", "meander")]
torch.manual_seed(0)
network = GraphNetwork(len(envs[0].wiring.columns), len(envs[0].wiring.kinds))
learner = PPO(envs, network, Recipe(5e-3, horizon=updates, gae_lambda=0.8, minibatch=512))
for update in range(updates):
    print(f"Update {update}: {learner.update(update)['score']:.0f}")

trained, idle = (api.evaluate(each, game="cage2", episodes=20) for each in (network, "sleep"))
print(f"The graph network scores {trained.mean:.0f}, and Sleep {idle.mean:.0f}.")
