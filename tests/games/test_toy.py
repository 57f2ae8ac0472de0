"""A game that only an entry point names gets all that the stock games have."""

import numpy as np
import pytest

from cage_audit import api

WATCHFUL = """
def act(agent, observation, info):
    alerted = info["view"].hosts_with(observation > 0)
    return f"Restore {alerted[0]}" if alerted else "Sleep"
"""


def test_it_is_audited_capped_and_blinded(tmp_path):
    (policy := tmp_path / "watchful.py").write_text(WATCHFUL)
    audit = api.audit(policy, tmp_path / "out", game="corridor", episodes=6, draws=2, workers=1)
    scores = {trial: summary["score"].mean() for trial, summary in audit.summaries.items()}
    asleep = api.evaluate("sleep", game="corridor", episodes=6).mean
    assert scores["stock"] > scores["cap-1"] > scores["blind"] == pytest.approx(asleep)
    assert audit.card.carries_memory is False
    assert "Restore" in (tmp_path / "out/worst-episode.html").read_text()


@pytest.mark.slow
def test_it_is_trained_on_and_viewed(cli, tmp_path):
    run, trace = tmp_path / "run", tmp_path / "trace.parquet"
    cli("train", "--game=corridor", "--defender=ppo", "--seed=0", "--updates=60", "--out", run)
    trained = api.evaluate("ppo", game="corridor", weights=run, trace=trace).scores
    assert np.mean(trained) > np.mean(api.evaluate("random", game="corridor").scores) + 10
    cli("view", trace, "--out", tmp_path / "episode.html")
    assert "Red holds a host" in (tmp_path / "episode.html").read_text()
