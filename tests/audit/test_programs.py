"""A user's program wherever a built-in defender goes, in both games."""

import sys
from contextlib import closing

import numpy as np
import pytest
from conftest import OTHER_PYTHON, ROOT

import cage_audit
from cage_audit import api
from cage_audit.audit import programs
from cage_audit.audit.process import Launch, Runner
from cage_audit.audit.referee import MEMORY
from cage_audit.audit.source import opened
from cage_audit.core import registry
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.traces.reader import Trace

PLAIN, BATCHED = (ROOT / f"examples/restore_{name}.py" for name in ("on_alert", "in_batches"))
CAGE2 = {
    "plain": """
def act(agent, observation, info):
    hosts = info["view"].hosts_with(info["view"].exploited)
    return f"Restore {hosts[0]}" if hosts else None
""",
    "batched": """
import numpy as np
def act_batch(agent, observations, info):
    view = info["view"]
    return np.where(view.exploited.any(1), view.actions("Restore")[view.exploited.argmax(1)], 0)
""",
    "agent": """
from CybORG.Agents import BaseAgent
class Base(BaseAgent):
    def get_action(self, observation, action_space): raise NotImplementedError
class Mine(Base):
    def get_action(self, observation, action_space):
        seen = observation[0::4] & observation[1::4]
        return action_space - 13 + seen.argmax() if seen.any() else 0
    def end_episode(self): pass
""",
}


@pytest.fixture
def policy(tmp_path):
    def write(text, name="p.py"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def played(path, python=sys.executable, check=None, **settings):
    arm = Arm(defender=str(path), **settings)
    with opened(path) as source:
        launch = Launch(source, path.with_suffix(".log"), arm, python)
        with closing(Runner(launch)) as runner:
            runner.load()
            return [e for part in runner.play(arm, check) for b in part for e in b.episodes]


@pytest.mark.slow
def test_a_batched_policy_scores_as_its_plain_twin(policy):
    plain = api.evaluate(PLAIN, episodes=3, steps=200, workers=2).scores
    assert api.evaluate(BATCHED, episodes=3, steps=200).scores == plain
    elsewhere = played(policy(BATCHED.read_text()), OTHER_PYTHON, episodes=3, steps=200)
    assert [episode.total for episode in elsewhere] == plain


@pytest.mark.slow
def test_no_score_of_a_batch_depends_on_workers_or_batch_size(policy):
    path = policy(
        "import numpy\ndef act_batch(a, o, i): return numpy.random.randint(0, 82, len(o))"
    )
    one, other = (
        api.evaluate(path, episodes=102, steps=10, **how).scores
        for how in ({}, {"workers": 2, "batch_size": 7})
    )
    assert one == other


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ("[0]", r"seeds 0 to 1 at step 0, returned the shape \(1,\)"),
        ("['Sleep', 'Restore nowhere']", "returned the action 'Restore nowhere'"),
        ("o[:, 0] - 1", "returned the action -1"),
        ("1 / 0", "raised ZeroDivisionError.*\n  p.py, line 1"),
    ],
)
def test_a_bad_batch_is_told_why(policy, answer, said):
    with pytest.raises(InputError, match=said):
        played(policy(f"def act_batch(a, o, i): return {answer}"), OTHER_PYTHON, episodes=2)


@pytest.mark.parametrize("form", CAGE2)
def test_a_cage2_program_scores_what_it_does_in_the_environment(policy, form):
    def by_hand(seed, cell):
        adversary, steps = cell.split("/")
        env = cage_audit.cage2_env(adversary, int(steps))
        (observation, _), total = env.reset(seed=seed), 0
        for _ in range(int(steps)):
            hosts = np.flatnonzero(observation[0::4] * observation[1::4])
            observation, reward, *_ = env.step(132 + hosts[0] if len(hosts) else 0)
            total += reward
        return total

    episodes = played(policy(CAGE2[form]), OTHER_PYTHON, game="cage2", episodes=3)
    assert len({(each.seed, each.cell) for each in episodes}) == len(episodes) == 27
    assert [e.total for e in episodes] == pytest.approx([by_hand(e.seed, e.cell) for e in episodes])


@pytest.mark.parametrize(("ending", "carries"), [("pass", True), ("self.steps = 0", False)])
def test_a_cage2_agent_that_forgets_at_the_end_carries_no_memory(policy, ending, carries):
    path = policy(
        "class Agent:\n    steps = 0\n    def get_action(self, *_):\n        self.steps += 1\n"
        f"        return self.steps % 145\n    def end_episode(self): {ending}"
    )
    episode, *_ = played(path, OTHER_PYTHON, MEMORY, game="cage2", episodes=1)
    assert episode.conduct["carries_memory"] is carries


@pytest.mark.slow
def test_a_package_adds_a_defender_by_entry_point(tmp_path, monkeypatch):
    package = tmp_path / "site-packages/theirs"
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "choice.py").write_text("ACTION = 'Sleep'")
    (package / "guard.py").write_text("from .choice import ACTION\ndef act(*_): return ACTION")
    monkeypatch.syspath_prepend(package.parent)
    monkeypatch.setattr(registry, "_installed", lambda: {"guard": "theirs.guard"})
    trace = tmp_path / "t.parquet"
    found = api.evaluate("guard", episodes=1, steps=50, trace=trace)
    assert found.scores == api.evaluate("sleep", episodes=1, steps=50).scores
    assert programs.is_current(Trace(trace))
    (package / "choice.py").write_text("ACTION = 'Monitor'")
    assert not programs.is_current(Trace(trace))
