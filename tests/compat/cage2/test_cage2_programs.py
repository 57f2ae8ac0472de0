"""Programs written for CAGE 2's CybORG print here what they printed there, or stop."""

import copy
import gzip
import inspect
import runpy
import sys
from pathlib import Path

import pytest

from cage_audit.compat import launch
from cage_audit.compat.limits import NeedsCyborg

DATA = Path(__file__).parents[2] / "data" / "cyborg"


@pytest.fixture(autouse=True)
def cage2(cyborg, monkeypatch):
    monkeypatch.delenv(launch.REVISION_VARIABLE, raising=False)
    cyborg("cage2")


@pytest.mark.parametrize(
    ("probe", "arguments", "revision", "recording"),
    [("probe2.py", "1 12", "latest", "1-12"), ("probe2_red.py", "5 1", "leaderboard", "red-5-1")],
)
def test_all_that_a_program_can_see_is_as_in_cyborg(
    probe, arguments, revision, recording, monkeypatch, capsys
):
    monkeypatch.setattr(sys, "argv", [probe, *arguments.split()])
    monkeypatch.setenv(launch.REVISION_VARIABLE, revision)
    runpy.run_path(str(DATA / probe))
    expected = gzip.decompress((DATA / f"probe2/{recording}.txt.gz").read_bytes()).decode()
    assert capsys.readouterr().out.splitlines() == expected.splitlines()


def test_the_state_is_live_and_cannot_be_written():
    from CybORG import CybORG
    from CybORG.Agents import B_lineAgent

    game = CybORG("Scenario2.yaml", agents={"Red": B_lineAgent})
    state = game.environment_controller.state
    held = state.sessions["Red"]
    for _ in range(8):
        game.step()
    assert len(held) > 1
    copied = copy.deepcopy(game).environment_controller.state
    for write in (
        held.clear,
        copied.sessions["Red"].clear,
        state.hosts["User0"].processes.pop,
        lambda: setattr(held[0], "username", "pi"),
        lambda: setattr(game.environment_controller, "done", True),
    ):
        with pytest.raises(NeedsCyborg, match="writing into the state"):
            write()


@pytest.mark.parametrize("case", sorted(path.name for path in (DATA / "cage2").iterdir()))
def test_a_program_prints_what_it_did_on_cyborg(case, capsys):
    runpy.run_path(str(DATA / "cage2" / case / "script.py"))
    assert capsys.readouterr().out == (DATA / "cage2" / case / "expected.txt").read_text()


def test_an_evaluator_finds_a_folder_to_write_into():
    from CybORG import CybORG

    assert Path(inspect.getfile(CybORG)[:-10], "Evaluation").is_dir()


def test_what_the_engine_does_not_play_stops(tmp_path):
    from CybORG import CybORG
    from CybORG.Agents import B_lineAgent

    (tmp_path / "Scenario2.yaml").write_text("Hosts: {}")
    for named, build in {
        "line 1.*'Agents' is missing": lambda: CybORG(tmp_path / "Scenario2.yaml"),
        "Scenario3.yaml does not exist": lambda: CybORG("Scenario3.yaml"),
        "B_lineAgent as": lambda: CybORG("Scenario2.yaml", agents={"Green": B_lineAgent}),
        "playing Green": lambda: CybORG("Scenario2.yaml").step("Green", "anything"),
    }.items():
        with pytest.raises(NeedsCyborg, match=named):
            build()


@pytest.mark.parametrize(
    ("line", "game"), [("B_lineAgent", "cage2"), ("EnterpriseScenarioGenerator", "cage4")]
)
def test_the_game_is_the_one_that_the_program_names(tmp_path, monkeypatch, line, game):
    monkeypatch.delenv(launch.GAME_VARIABLE, raising=False)
    (tmp_path / "program.py").write_text(
        f"# EnterpriseMAE, ChallengeWrapper\n{line!r}\nfound = game_of(None)"
    )
    ran = runpy.run_path(str(tmp_path / "program.py"), {"game_of": launch.game_of})
    assert ran["found"] == game
