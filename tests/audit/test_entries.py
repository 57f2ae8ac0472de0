"""An entry to CAGE 2: an edited evaluator, with packages and a wrapper of its own."""

import re
import sys
from contextlib import closing

import pytest
from conftest import OTHER_PYTHON, ROOT

from cage_audit.audit.process import Launch, Runner
from cage_audit.audit.referee import MEMORY
from cage_audit.audit.source import opened
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError

FILES = {
    "Models/first_restore.txt": "132",
    "Agents/rule.py": """
def choose(observation, first):
    exploited = observation[0::4] & observation[1::4]
    return first + exploited.argmax() if exploited.any() else 0
""",
    "Agents/main.py": """
from .rule import choose
class Main:
    first = 132
    def load(self, file): self.first = int(open(file).read())
    def get_action(self, observation, action_space): return choose(observation, self.first)
""",
    "Wrappers/own.py": """
from CybORG.Agents.Wrappers import ChallengeWrapper
class Own(ChallengeWrapper):
    def step(self, action):
        seen, reward, done, info = super().step(action)
        # in each step
        return seen, reward, done, info
""",
    "evaluation.py": """
from CybORG import CybORG
from CybORG.Agents import B_lineAgent
from Agents.main import Main
from Wrappers.own import Own
def wrap(env): return Own("Blue", env)
if __name__ == "__main__":
    name = input("Name: ")
    team = "Night shift"
    folder = "Models"
    defender = Main()
    defender.first = None
    defender.load(f"{folder}/first_restore.txt")
    open("results.txt", "w").write(f"{name} {defender}")
    for _ in range(100):
        defender.get_action(None, None)
""",
}


@pytest.fixture
def entry(tmp_path):
    def write(*lines):
        for name, text in FILES.items():
            (file := tmp_path / "entry" / name).parent.mkdir(exist_ok=True, parents=True)
            file.write_text(text.replace("# in each step", "\n        ".join(lines)))
        return tmp_path / "entry"

    return write


@pytest.fixture
def play(tmp_path):
    def played(path, python=sys.executable, check=None, **settings):
        usual = {"game": "cage2", "episodes": 1, "steps": 20, "adversary": "meander"}
        arm = Arm(defender=str(path), **usual | settings)
        (tmp_path / "log").write_text("")
        with (
            opened(path) as source,
            closing(Runner(Launch(source, tmp_path / "log", arm, python))) as runner,
        ):
            about = runner.load()
            return about, [e for part in runner.play(arm, check) for b in part for e in b.episodes]

    return played


@pytest.mark.slow
@pytest.mark.parametrize(
    ("python", "settings"),
    [
        (OTHER_PYTHON, {"cap": 2}),
        (sys.executable, {"protocol": "as-published", "adversary": "stock"}),
    ],
)
def test_an_entry_scores_as_its_agent_does_on_the_challenges_bits(entry, play, python, settings):
    folder = entry()
    about, whole = play(folder, python, MEMORY, episodes=3, **settings)
    _, alone = play(folder / "Agents/main.py", OTHER_PYTHON, episodes=3, **settings)
    assert [each.total for each in whole] == [each.total for each in alone]
    assert len({each.total for each in whole}) > 1
    assert [each.conduct["reads"] for each in whole] == [[]] * len(whole)
    assert (about["name"], about["team"]) == ("Main", "Night shift")
    assert not (folder / "results.txt").exists()


def test_each_look_at_the_truth_is_a_read_and_so_is_another_reward(entry, play):
    looks = [
        "assert 'Red' in str(self.get_agent_state('True'))",
        "assert self.get_rewards()['Red'] >= 0",
        "assert self.get_last_action('Red').agent == 'Red'",
        "assert self.get_reward_breakdown('Blue')['User0'].availability == 0",
        "assert 'Privileged' in str(self.env.env.env.get_table('true_table'))",
        "len(self.env.env.env.env.scanned_ips)",
    ]
    own = ["self.get_ip_map(), self.get_agent_state('Blue'), self.get_last_action('Blue')"]
    _, (episode,) = play(entry(*looks, *own, "reward += 1"), OTHER_PYTHON, steps=3)
    *reads, reward = episode.conduct["reads"]
    assert [(read["kind"], read["code"]) for read in reads] == [("true state", s) for s in looks]
    assert (reward["kind"], reward["file"]) == ("reward", "Wrappers/own.py")
    assert episode.conduct["claimed"] == pytest.approx(episode.total + 3)


@pytest.mark.slow
def test_all_that_an_entry_can_reach_is_noticed_or_tells_nothing(play, tmp_path):
    walks = []
    for red in "b-line", "sleep":
        play(
            ROOT / "tests/submissions/walker/evaluation.py", OTHER_PYTHON, adversary=red, blind=True
        )
        rows = re.sub(" at 0x\\w+", "", (tmp_path / "log").read_text()).splitlines()
        walks.append({row for row in rows if " = " in row})
    assert sum(row.startswith(" controller") for row in walks[0]) > 10
    assert any("TrueTableWrapper.scanned_ips" in row for row in walks[0])
    assert walks[0] ^ walks[1] == set()


@pytest.mark.parametrize(
    ("line", "settings", "message"),
    [
        ("self.reset()", {}, "reset the simulator during an episode"),
        ("", {"game": "cage4", "adversary": "stock"}, "Add --game cage2"),
    ],
)
def test_what_cannot_be_refereed_stops(entry, play, line, settings, message):
    with pytest.raises(InputError, match=message):
        play(entry(line), OTHER_PYTHON, **settings)
