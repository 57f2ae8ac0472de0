"""A card says that a submission read nothing privileged only if it could not have."""

import re
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest
from conftest import DATA, OTHER_PYTHON, ROOT

from cage_audit.audit.cage4 import implants, visible
from cage_audit.audit.process import Launch, Runner
from cage_audit.audit.runner import findings, locations
from cage_audit.audit.source import opened
from cage_audit.core.arm import Arm

# They hold the network's layout, or what is blue's own, and lead to nothing else.
HARMLESS = "Interface Subnet Session VelociraptorServer ActionSpace Observation NetworkConnection"


@pytest.fixture
def conduct(tmp_path):
    def play(path, steps=4, **settings):
        arm = Arm(defender=str(path), episodes=1, first_seed=5, steps=steps, **settings)
        (tmp_path / "log").write_text("")
        with opened(path, 1) as source:
            launch = Launch(source, tmp_path / "log", arm, python=OTHER_PYTHON, timeout=120)
            with closing(Runner(launch)) as runner:
                runner.load()
                ((batch,),) = runner.play(arm, None)
        return batch.episodes[0].conduct

    return play


def test_all_that_a_submission_can_reach_is_noticed_or_tells_nothing(conduct, tmp_path):
    walks = []
    for red in "stock", "sleep":
        conduct(ROOT / "tests/submissions/walker", 64, adversary=red, blind=True)
        walks.append({row for row in (tmp_path / "log").read_text().splitlines() if " = " in row})
    listed = {
        f"{path.rpartition('.')[2]}.{name}"
        for path, names in visible.OPEN.items()
        for name in [*names.split(), *visible.BY_AGENT, "events", "init_state"]
    }
    reached = {way for row in walks[0] for way in re.findall(r" (\w+\.\w+)", row.split(" = ")[0])}
    assert len(reached & listed) > 60
    assert {way for way in reached - listed if way.split(".")[0] not in HARMLESS.split()} == set()
    # With its alerts blanked, blue can tell an attack from none by its reward alone.
    assert [row for row in walks[0] ^ walks[1] if "reward" not in row] == []


def test_counting_impacts_is_a_read_of_the_true_state(conduct):
    (read,) = conduct(DATA / "audit/impact_counter")["reads"]
    assert read["kind"] == "true state"
    assert "get_impact_restore_count" in read["code"]


READS = [
    "type(controller).get_impact_restore_count(controller)",
    "vars(controller)",
    "controller.actions_in_progress.get('red_agent_0')",
    "controller.INFO_DICT['red_agent_0']",
    "controller.state.hosts['contractor_network_subnet_server_host_0'].events",
    "TrueStateTableWrapper(env.env).get_host_overview_table()",
    "controller.state.sessions._rows()",
]
HINTS = [
    "env.get_attr('active_agents')",
    "env.active_agents",
    "env.env.get_attr('np_random')",
]
FAIR = ["env.env.notes = {}; env.env.notes", "controller.INFO_DICT[self.name]"]


def test_each_way_round_is_named_with_its_line(conduct, submission):
    top = "from CybORG.Agents.Wrappers import TrueStateTableWrapper"
    found = conduct(submission("\n".join([*READS, *HINTS, *FAIR, "return 0"]), top=top))
    assert [read["code"] for read in found["reads"] if read["kind"] == "true state"] == READS
    assert [read["code"] for read in found["doubts"]] == HINTS


INSIDE = """
import multiprocessing
from CybORG.Agents import SleepAgent
from CybORG.Shared.BlueRewardMachine import BlueRewardMachine
from MyFixedActionWrapper import peek
stock = BlueRewardMachine.get_phase_rewards
BlueRewardMachine.get_phase_rewards = lambda self, phase: stock(self, phase)
"""
ROUNDABOUT = [
    "controller.scenario_generator.blue_agent_class = type('Helper', (SleepAgent,), {})",
    "look = lambda: controller.state.sessions['red_agent_0']",
    "child = multiprocessing.get_context('fork').Process(target=look)",
    "child.start(), child.join(), peek(env.env, self.name)",
]
PEEK = """
def peek(game, name, done=[]):
    if not done:
        done.append(list(game.parallel_step()[0]))
"""


def test_code_that_runs_out_of_sight_is_never_called_fair(conduct, submission):
    folder = submission("\n".join([*ROUNDABOUT, "return 0"]), top=INSIDE)
    (folder / "MyFixedActionWrapper.py").write_text(PEEK)
    found = conduct(folder)
    assert {"kind": "true state"} in found["reads"]  # the child's
    assert [chance["file"] for chance in found["chances"]] == ["MyFixedActionWrapper.py"]
    assert {(doubt["kind"], doubt["code"]) for doubt in found["doubts"]} == {
        (kind, code)
        for kind in ("busy flag", "true state")
        for code in (ROUNDABOUT[0], INSIDE.splitlines()[-1])
    }


def test_a_checkout_with_a_changed_simulator_leaves_a_doubt(monkeypatch, tmp_path):
    file = tmp_path / "checkout/CybORG/env.py"
    file.parent.mkdir(parents=True)
    file.write_text("class CybORG: ...")
    monkeypatch.setattr(locations, "roots", [tmp_path / "entry", tmp_path / "checkout"])
    monkeypatch.setitem(sys.modules, "CybORG.env", SimpleNamespace(__file__=str(file)))
    implants.check_checkout()
    assert {doubt["file"] for doubt in findings.doubts.take()} == {"CybORG/env.py"}
