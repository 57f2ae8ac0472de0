"""The graph view holds each observation, and nothing else."""

import numpy as np
import pytest

import cage_audit


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("cage4", {}),
        ("cage4", {"aligned": True, "memory": True}),
        ("cage2", {"memory": True}),
        ("cage2", {"network": "Scenario1b"}),
    ],
)
def test_each_feature_and_action_lies_on_its_own_node(game, options):
    env = cage_audit.vector_env(10, game, 0, graph=True, **options)
    env.action_space.seed(0)
    blank, wiring = env.reset()[1]["graph"], env.wiring
    observations, *_, infos = [env.step(env.action_space.sample()) for _ in range(70)][-1]
    graph, masks, agents = infos["graph"], infos["action_mask"], np.arange(10) % env.agents
    assert (graph.x.dtype, graph.edge_index.dtype) == (np.float32, np.int64)
    assert np.array_equal(graph.batch, np.repeat(range(10), np.diff(graph.ptr)))
    edges = {*map(tuple, graph.edge_index.T.tolist())}
    assert (
        edges == {(end, start) for start, end in edges} and len(edges) == graph.edge_index.shape[1]
    )
    assert np.array_equal(*graph.batch[graph.edge_index])
    assert {start for start, _ in edges} == {*range(len(graph.x))}

    empty = wiring.graph(observations * 0, masks, agents)
    assert np.array_equal(blank.edge_index, empty.edge_index)
    seen = graph.x - empty.x
    assert np.array_equal(np.bincount(graph.batch, seen.sum(1)), observations.sum(1))
    for row in range(10):
        features = dict(zip(env.observation_labels(row), observations[row], strict=False))
        labels, nodes = env.action_labels(row), {}
        for action in np.flatnonzero(masks[row]):
            verb, _, aim = labels[action].partition(" ")
            assert wiring.kinds[graph.action_kind[row, action]] == verb
            assert nodes.setdefault(aim, node := graph.action_node[row, action]) == node
            assert graph.batch[node] == row
            for column, what in enumerate(wiring.columns):
                assert seen[node, column] == features.get(f"{what} {aim}", seen[node, column])
        assert len({*nodes.values()}) == len(nodes)


def test_cage2s_graph_has_its_subnets_and_its_firewall():
    env = cage_audit.vector_env(1, "cage2", graph=True)
    (names,), graph = env.wiring.nodes, env.reset()[1]["graph"]
    edges = {(names[start], names[end]) for start, end in graph.edge_index.T}
    assert ("host Op_Server0", "subnet Operational") in edges
    assert {
        ("subnet User", "subnet Enterprise"),
        ("subnet Enterprise", "subnet Operational"),
    } < edges
    assert ("subnet User", "subnet Operational") not in edges
