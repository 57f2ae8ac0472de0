import gzip
import json

import pytest
from conftest import DATA

SAMPLE = DATA / "random-stock-50.json.gz"


def altered(source, folder, change):
    recording = json.loads(gzip.decompress(source.read_bytes()))
    change(recording)
    path = folder / "altered.json"
    path.write_text(json.dumps(recording))
    return path


def test_our_own_recordings_replay_exactly(cli):
    files = sorted(DATA.glob("*.json.gz"))
    result = cli("verify", *files)
    assert len(files) >= 4
    assert f"{len(files)} of {len(files)} recordings replay exactly" in result.stdout
    assert result.returncode == 0


def test_every_reference_recording_replays_exactly(cli, recordings, released):
    files = sorted(recordings.glob("*.json.gz"))
    assert {"keep", "hmarl", "random"} <= {path.name.split("-")[0] for path in files}
    result = cli("verify", *files)
    assert f"{len(files)} of {len(files)} recordings replay exactly" in result.stdout


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("reward", 1),
        ("action_cost", 1),
        ("done", 1),
        ("rng", 0),
        ("observation_crc", 0),
        ("busy", "22222"),
        ("compromised", "0"),
        ("submitted", ["Nothing"] * 5),
        ("executed", ["Nothing"] * 5),
        ("red", ["Nothing"] * 6),
        ("reported", [[0]] * 5),
    ],
)
def test_the_first_differing_step_and_field_are_named(cli, tmp_path, field, value):
    def change(recording):
        steps = recording["episodes"][0][field]
        steps[17] = steps[25] = value

    result = cli("verify", SAMPLE, altered(SAMPLE, tmp_path, change))
    assert result.returncode == 1
    assert f"altered.json: episode 0, step 17, field {field}: recorded " in result.stdout
    assert "1 of 2 recordings" in result.stdout


def test_a_recording_may_leave_out_log_probabilities(cli, recordings, released, tmp_path):
    def change(recording):
        for episode in recording["episodes"]:
            del episode["log_prob"]

    source = min(recordings.glob("hmarl-*.json.gz"))
    assert cli("verify", altered(source, tmp_path, change)).returncode == 0


def test_another_seed_differs_before_the_first_step(cli, tmp_path):
    path = altered(SAMPLE, tmp_path, lambda recording: recording.update(seed=51))
    assert "episode 0, field " in cli("verify", path).stdout


def test_a_policys_probabilities_are_checked(cli, tmp_path, recordings, released):
    def change(recording):
        recording["episodes"][0]["log_prob"][0][2] += 0.001

    path = altered(recordings / "hmarl-stock-0-mkl.json.gz", tmp_path, change)
    assert "step 0, field log_prob" in cli("verify", path).stdout


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: r.update(version=2), "version"),
        (lambda r: r.update(adversary="mine.yaml"), "adversary"),
        (lambda r: r.update(episodes=[]), "episodes"),
        (lambda r: r.update(steps=3), "more steps than"),
        (lambda r: r["episodes"][0]["rng"].pop(), "rng has"),
        (lambda r: r["episodes"][0]["choice"].__setitem__(0, [999] * 5), "out of range"),
    ],
)
def test_a_malformed_recording_is_an_error_and_never_equal(cli, tmp_path, change, message):
    result = cli("verify", altered(SAMPLE, tmp_path, change))
    assert result.returncode == 1
    assert result.stdout.startswith("ERROR")
    assert message in result.stdout.partition("altered.json")[2]


def test_a_cut_off_or_missing_file_does_not_stop_the_rest(cli, tmp_path):
    (tmp_path / "cut.json.gz").write_bytes(SAMPLE.read_bytes()[:-50])
    result = cli("verify", tmp_path / "cut.json.gz", tmp_path / "none.json", SAMPLE)
    cut, missing, whole, _ = result.stdout.splitlines()
    assert "cut off" in cut
    assert missing.startswith("ERROR")
    assert whole.startswith("equal")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either recordings or --against"),
        ([SAMPLE, "--against", "."], "either recordings or --against"),
        ([SAMPLE, "--first-seed", 0], "names its own"),
    ],
)
def test_a_bad_command_names_its_cause(cli, arguments, message):
    result = cli("verify", *arguments)
    assert result.returncode == 1
    assert message in result.stderr
