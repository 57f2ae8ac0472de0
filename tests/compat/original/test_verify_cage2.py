"""`verify --game cage2`. A stand-in for the original's Python answers from our own engine."""

import json
import sys

import pytest

from cage_audit.compat.original.cage2.original import Original
from cage_audit.compat.original.cage2.recordings import read_recording

STAND_IN = """#!{python}
import sys
sys.path[:] = {path}
from cage_audit.core.rpc import serve_driver
from cage_audit.compat.original.cage2.recordings import FIELDS, replay

class Driver:
    def revision(self):
        return "leaderboard"

    def play(self, scenario, **episode):
        steps = list(replay(**episode, revision="leaderboard"))
        return {{field: [step[field] for step in steps] for field in FIELDS}}

serve_driver(Driver())
"""


@pytest.fixture
def against(tmp_path):
    scenario = tmp_path / "CybORG/CybORG/Shared/Scenarios/Scenario2.yaml"
    scenario.parent.mkdir(parents=True)
    scenario.touch()
    python = tmp_path / "python"
    python.write_text(STAND_IN.format(python=sys.executable, path=sys.path))
    python.chmod(0o755)
    return "verify", "--game", "cage2", "--against", tmp_path, "--cyborg-python", python


def test_the_shipped_recordings_replay(cli):
    assert "2 of 2 recordings replay exactly" in cli("verify", "--game", "cage2").stdout


def test_a_recording_names_its_game_and_a_difference_fails(cli, tmp_path):
    recording = read_recording(Original.recorded / "latest.json.gz").model_dump()
    recording["episodes"][1]["reward"][4] = 1
    (tmp_path / "altered.json").write_text(json.dumps(recording))
    result = cli("verify", tmp_path / "altered.json")
    assert result.returncode == 1 and "step 4, reward" in result.stdout


def test_a_recording_that_is_cut_off_is_named(cli, tmp_path):
    (tmp_path / "cut.json.gz").write_bytes(
        (Original.recorded / "latest.json.gz").read_bytes()[:999]
    )
    assert "cut off" in cli("verify", "--game", "cage2", tmp_path / "cut.json.gz").stdout


@pytest.mark.slow
def test_a_checkout_is_compared_on_its_own_revision_unless_another_is_named(cli, against):
    decoys = ("--defender", "random-decoys")
    result = cli(*against, *decoys, "--episodes", 1)
    assert "revision leaderboard" in result.stdout and "1 of 1 episodes" in result.stdout
    result = cli(*against, *decoys, "--revision", "latest")
    assert result.returncode == 1 and "DIFFERS" in result.stdout


def test_a_python_without_cyborg_is_named(cli, against):
    assert "ModuleNotFoundError" in cli(*against[:-1], sys.executable).stderr


@pytest.mark.parametrize(
    ("option", "message"),
    [("--scenario=repaired", "its own scenario"), ("--adversary=sleep-then-b-line", "has only")],
)
def test_what_the_original_lacks_is_refused(cli, against, option, message):
    assert message in cli(*against, "--revision=latest", option).stderr


def test_another_folder_is_refused(cli, tmp_path):
    result = cli("verify", "--game", "cage2", "--against", tmp_path)
    assert "not a checkout of CAGE 2" in result.stderr
