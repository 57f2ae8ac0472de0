"""Features, objects and team-mates: each plays under `evaluate` as it does in an environment."""

import inspect
import json
from itertools import product

import numpy as np
import pytest
import torch

import cage_audit
from cage_audit import api
from cage_audit.core.errors import InputError
from cage_audit.report.card import read_card
from cage_audit.report.card_text import card_table
from cage_audit.report.compare import unlike

SHORT = {"steps": 60, "episodes": 3, "first_seed": 4}
GAMES = {"cage4": {}, "cage2": {"adversary": "meander"}}
FEATURES = [
    *(
        ("cage4", {"aligned": a, "memory": m, "graph": a == m})
        for a, m in product([0, 1], repeat=2)
    ),
    *(("cage2", {"memory": m, "graph": not m}) for m in (0, 1)),
]


def scores_in(game, features, act):
    """Of `act(observations, infos)`."""
    agents = 5 if game == "cage4" else 1
    env = cage_audit.vector_env(3 * agents, game, 4, steps=60, **GAMES[game], **features)
    (observations, infos), totals, is_over = env.reset(), 0, [False]
    while not is_over[0]:
        actions = np.where(infos["free"], act(observations, infos), env.sleep_actions)
        observations, rewards, _, is_over, infos = env.step(actions)
        totals += rewards[::agents]
    return pytest.approx(totals.tolist())


def choose(observations, masks, graph):
    """It hangs on every feature, on the mask, and on any graph."""
    total = observations.astype(int) @ np.arange(1, 1 + observations.shape[1])
    if graph:
        total += np.bincount(graph.batch, graph.x.round().sum(1)).astype(int)
    return (masks.cumsum(1) > (total * 31 % masks.sum(1))[:, None]).argmax(1)


def act_batch(agent, observations, info):
    actions = choose(observations, info["action_mask"], info.get("graph"))
    return np.where(info["free"], actions, info["view"].action("Sleep"))


def act(agent, observation, info):
    lifted = {"action_mask": info["action_mask"][None], "free": [info["free"]]}
    return int(act_batch(agent, observation[None], info | lifted)[0])


def played_in_env(game, features):
    return scores_in(game, features, lambda o, i: choose(o, i["action_mask"], i.get("graph")))


@pytest.mark.parametrize(("game", "features"), FEATURES)
def test_a_policy_scores_as_in_the_vector_environment(game, features):
    expected, options = played_in_env(game, features), SHORT | GAMES[game]
    for function in (act, act_batch):
        assert api.evaluate(function, features=features, game=game, **options).scores == expected


def rows_of(card):
    return [tuple(row) for row in card_table(card).rows]


def test_a_policy_file_does_too_and_its_card_names_its_features(tmp_path):
    features, file = {"aligned": True, "memory": True, "graph": True}, tmp_path / "mine.py"
    sources = map(inspect.getsource, (choose, act_batch))
    file.write_text("\n".join(["import numpy as np", f"FEATURES = {features}", *sources]))
    found = api.evaluate(file, trace=tmp_path / "t.parquet", workers=1, **SHORT)
    assert found.scores == played_in_env("cage4", features)
    said = "those of vector_env, with aligned, graph and memory"
    assert ("Features", said) in rows_of(read_card(found.trace))


class Recurrent(torch.nn.Module):
    FEATURES = {"aligned": True}

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.cell, self.head = torch.nn.GRUCell(210, 8), torch.nn.Linear(8, 248, bias=False)

    def initial_state(self, rows):
        return torch.zeros(rows, 8)

    def forward(self, observations, state):
        state = self.cell(observations, state)
        return self.head(state), state[:, 0], state


def test_a_recurrent_module_keeps_a_state_for_each_agent_and_episode():
    network = Recurrent()
    states = [network.initial_state(15)]

    def greedily(observations, infos):
        logits, _, states[0] = network(torch.tensor(observations).float(), states[0])
        return np.where(infos["action_mask"], logits.detach(), -np.inf).argmax(1)

    before = torch.get_rng_state()
    found = api.evaluate(network, greedy=True, **SHORT).scores
    assert found == scores_in("cage4", network.FEATURES, greedily)
    assert network.training and torch.equal(before, torch.get_rng_state())


def test_a_stable_baselines_model_is_shown_the_features_that_it_was_built_for():
    contrib = pytest.importorskip("sb3_contrib")
    env = cage_audit.sb3_env(1, "cage2", memory=True)
    model = contrib.MaskablePPO("MlpPolicy", env, seed=0, device="cpu")
    expected = scores_in(
        "cage2", {"memory": True}, lambda o, _: model.predict(o, None, None, True)[0]
    )
    assert (
        api.evaluate(model, greedy=True, game="cage2", **SHORT, **GAMES["cage2"]).scores == expected
    )
    with pytest.raises(InputError, match=r"shape \(183,\).*no features of CAGE 4"):
        api.evaluate(model, **SHORT)


def test_an_objects_audit_uses_nothing_kept_and_says_what_it_cannot_tell(tmp_path, monkeypatch):
    monkeypatch.setattr("cage_audit.report.scorecard.audit.figure_bytes", lambda *_: b"")
    options = {"game": "cage2", "adversary": "sleep", "steps": 5, "episodes": 2, "score_only": True}
    cards = [
        api.audit(lambda *_, label=label: label, tmp_path, name="Mine", **options).card
        for label in ("Sleep", "Restore User1")
    ]
    assert [card.score.mean for card in cards] == [0, -5]
    rows = dict(rows_of(cards[1]))
    assert (rows["Defender"], rows["Read the true state"]) == ("Mine", "cannot tell")
    assert "what code it ran" in rows["Note"] and cards[1].artifact.sha256 is None


@pytest.mark.parametrize("name", ["warden", "random"])
def test_a_defender_is_the_same_as_its_own_team_mate(name):
    alone = api.evaluate(name, **SHORT | {"steps": 150})
    team = api.evaluate(name, agents="0, 2", teammates=name, **SHORT | {"steps": 150})
    assert alone.scores == team.scores and min(alone.scores) < 0


def test_team_mates_play_the_other_agents_and_the_card_says_so(tmp_path):
    asked = set()

    def restore(agent, observation, info):
        asked.add(agent)
        return int(np.flatnonzero(info["action_mask"])[-1])

    env = cage_audit.vector_env(15, seed=4, steps=60)
    ceiling, (_, infos) = cage_audit.defender("ceiling", env), env.reset()
    last = 241 - infos["action_mask"][:, ::-1].argmax(1)
    is_own = np.isin(np.arange(15) % 5, [0, 2])
    expected = sum(env.step(np.where(is_own, last, ceiling.act()))[1] for _ in range(59))[::5]
    team = api.evaluate(
        restore, agents=[2, 0], teammates="ceiling", trace=tmp_path / "team.parquet", **SHORT
    )
    assert team.scores == expected.tolist() and asked == {"blue_agent_0", "blue_agent_2"}
    card = read_card(team.trace)
    assert ("Conditions", "it played agents 0 and 2, and ceiling the rest") in rows_of(card)
    assert card.read_kinds == ["busy flag", "true state"]
    alone = read_card(api.evaluate("sleep", trace=tmp_path / "alone.parquet", **SHORT).trace)
    assert [why.partition(":")[0] for why in unlike(card, alone)] == ["team-mates"]


def test_a_submission_has_team_mates_too(submission, cli):
    options = ["--agents", "1", "--teammates", "warden", "--steps", 150, "--episodes", 1, "--json"]
    found, expected = (
        json.loads(cli("evaluate", "--defender", each, *options).stdout)["scores"]
        for each in (submission("return 49"), "sleep")
    )
    assert found == expected != api.evaluate("sleep", steps=150, episodes=1).scores


@pytest.mark.parametrize(
    ("defender", "options", "said"),
    [
        (act, {"features": {"memmory": True}}, "'memmory' is unknown. Did you mean 'memory'"),
        (act, {"features": {"aligned": True}, "game": "cage2"}, "CAGE 2 feature 'aligned'"),
        (torch.nn.Linear(210, 7), {}, r"logits of shape \(3, 7\).*need \(3, 242\)"),
        (torch.nn.Linear(9, 242), {}, r"failed on observations of shape \(3, 210\)"),
        (7, {}, "7 is no defender"),
        ("<Mine>", {}, "was an object"),
        ("sleep", {"features": {}}, "Only an object takes features"),
        ("sleep", {"agents": [0]}, "go together"),
        ("sleep", {"agents": "0-2", "teammates": "warden"}, "List their numbers"),
        ("sleep", {"agents": [5], "teammates": "warden"}, "no agent 5"),
        ("sleep", {"agents": 1, "teammates": "ppo"}, "cannot be a team-mate"),
        ("sleep", {"agents": [0], "teammates": "warden", "game": "cage2"}, "one defending agent"),
    ],
)
def test_a_fault_is_named(defender, options, said):
    with pytest.raises(InputError, match=said):
        api.evaluate(defender, **SHORT, **options)
