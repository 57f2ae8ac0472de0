"""Config as people save it, its faults, and what the paper's config covers."""

import codecs
import re
import subprocess
import sys

import pytest
from conftest import DATA

from cage_audit.core.errors import InputError
from cage_audit.core.files import project_file
from cage_audit.paper.report.build import Builder
from cage_audit.paper.report.ledger.settings import arms_of
from cage_audit.paper.report.published import published_values
from cage_audit.paper.study import Study
from cage_audit.paper.study.conditions import Condition, condition_of
from cage_audit.paper.study.costs import Forecast

ARMS = """name,defender,adversary,patches,draw,rule,gap,budget,delivery,run,update
plain,keep,stock,,,,,,,,
flags,keep,wrecker,greedy keep-check-off,9000,O2f,32,77,held,,
trained,keep,stock,,,,,,,f-1,200
"""
RUNS = "name,defender,arm,seed,updates,patches\nf-1,keep,F,1,200,\n"


@pytest.fixture
def study(tmp_path):
    def load(arms=ARMS, runs=RUNS, **settings):
        for name, content in (("arms", arms), ("runs", runs)):
            settings[name] = tmp_path / f"{name}.csv"
            settings[name].write_bytes(content.encode() if isinstance(content, str) else content)
        return Study.load(overrides=settings)

    return load


def test_a_row_becomes_the_options_that_play_it(study):
    arm = study(episodes=7).arm_named["flags"]
    assert " ".join(arm.options()) == (
        "--defender keep --patch greedy --patch keep-check-off --adversary wrecker --draw 9000 "
        "--episodes 7 --rule O2f --gap 32 --budget 77 --delivery held"
    )


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(",", ";"),
        lambda text: "sep=;\n" + text.replace(",", ";"),
        lambda text: text.replace(",", " , "),
        lambda text: text.replace("\n", "\n\n,,,\n"),
        lambda text: text.replace("\n", ",,\n"),
        lambda text: "My arms, by name\n\n" + text,
        lambda text: ("Études\n" + text).encode(),
        lambda text: text.replace(",200", ",200.0").replace(",32", ",32.0"),
        str.upper,
        str.title,
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(study, saved):
    clean = study().arm_named
    assert study(saved(ARMS), saved(RUNS)).arm_named == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("adversary", "adversery", "line 1: The column 'adversery' is unknown. Did you mean 'adv"),
        ("budget", "gap", "line 1: The column 'gap' is there twice"),
        ("trained", "Plain", "line 4: The arm plain is already on line 2"),
        ("f-1,200", ",", "line 4: The arm trained repeats the one on line 2"),
        ("wrecker", "wreker", "line 3: Unknown adversary 'wreker'"),
        ("greedy", "gready", "line 3: The patch 'gready' is unknown"),
        ("9000", "9.000", "line 3: draw is '9.000', which can be read two ways"),
        (",32,", ",-1,", "line 3: gap is '-1'"),
        ("f-1", "f-2", "line 4: The run 'f-2' is unknown"),
        (",200", ",150", "line 4: update is '150', but f-1 keeps its weights every 100"),
        (",200", ",200,x", "line 4: A cell is under no column"),
        ("plain", "../plain", "line 2: name is '../plain'"),
        (ARMS, "", "has no header"),
    ],
)
def test_a_fault_in_a_sheet_is_named_with_its_line(study, old, new, message):
    with pytest.raises(InputError, match=r"arms\.csv") as fault:
        study(ARMS.replace(old, new)).arm_named  # noqa: B018
    assert message in str(fault.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "train: no\nepisods: 5\n",
            "line 2: The key 'episods' is unknown. Did you mean 'episodes'",
        ),
        ("episodes: 5\nEpisodes: 6\n", "line 2: The key 'episodes' is already set on line 1"),
        ("\nepisodes: none\n", "line 2: episodes is 'none'"),
        ("version: 2\n", "line 1: The config is in config format 2"),
        ("episodes: [", "is not valid YAML"),
        ("- episodes", "must hold lines"),
    ],
)
def test_a_fault_in_the_config_is_named_with_its_line(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=r"mine\.yaml") as fault:
        Study.load([tmp_path / "mine.yaml"])
    assert message in str(fault.value)


def test_the_config_reads_the_same_however_it_was_saved(tmp_path):
    (tmp_path / "mine.yaml").write_bytes(codecs.BOM_UTF8 + b"Episodes: 5\r\n\r\nSAMPLER: Torch\r\n")
    expected = Study.load(overrides={"episodes": 5, "sampler": "torch"})
    assert Study.load([tmp_path / "mine.yaml"]) == expected


@pytest.mark.parametrize(
    ("case", "key", "value"),
    [
        ("leading-zero", "episodes", 100),
        ("date", "label", "2026-13-45"),
        ("braces", "label", "Trial {x}"),
    ],
)
def test_a_setting_means_what_was_typed(case, key, value):
    assert getattr(Study.load([DATA / f"config/{case}.yaml"]), key) == value


@pytest.mark.parametrize("command", ["plan", "run"])
@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("thousands", "standing_seeds is '1.000', which can be read two ways"),
        ("yes", "episodes is 'yes'"),
        ("cp1251", "Save it as UTF-8"),
        ("alias", "over the limit"),
    ],
)
def test_a_setting_that_could_be_misread_is_refused(cli, command, case, message):
    assert message in cli(command, "--configfile", DATA / f"config/{case}.yaml").stderr


def test_a_study_has_limits(study):
    with pytest.raises(InputError, match="1000000"):
        study(standing_seeds=10**7)
    with pytest.raises(InputError, match="10,000 rows"):
        study(ARMS + "a,sleep\n" * 10_000).rows  # noqa: B018
    with pytest.raises(InputError, match="1,000 checkpoints"):
        study(runs=RUNS.replace("200", "200000")).run_named  # noqa: B018


def test_a_row_may_name_a_game_a_scenario_a_length_or_a_policy_file(study, tmp_path):
    (tmp_path / "My Policy.py").touch()
    rows = "a,sleep,CAGE2,,30\nb,keep,,Repaired,\nc,keep,,,90\n"
    mine = study(
        f"name,defender,game,scenario,steps\n{rows}d,{tmp_path}/My Policy.py\n", sampler="torch"
    )
    assert mine.arm_named["d"].program == tmp_path / "My Policy.py"
    variants = [condition_of(mine, name).variant for name in "abc"]
    assert variants == ["game cage2, steps 30", "scenario repaired", "steps 90"]


def test_a_study_survives_the_command_line():
    smoke = Study.load(["config/smoke.yaml"])
    assert smoke.rows  # what it has read is no setting
    settings = dict(option.removeprefix("--config=").split("=", 1) for option in smoke.options())
    assert Study.load(overrides=settings) == smoke
    assert "SMOKE" in smoke.caveat
    assert smoke.output != Study.load().output
    assert Study.load().caveat == ""
    assert "5 episodes" in Study.load(overrides={"episodes": 5}).caveat


def test_other_settings_get_another_folder_and_more_updates_do_not(study):
    folder = study().run_folder("f-1")
    assert study(runs=RUNS.replace("200", "400")).run_folder("f-1") == folder
    assert study(runs=RUNS.replace("200,", "200,keep-check-off")).run_folder("f-1") != folder
    assert study(runs=RUNS.replace("F,1", "F,2")).run_folder("f-1") != folder
    assert study().arm_named["trained"].weights == folder / "update-0200.safetensors"


def test_a_runs_folder_keeps_its_name_from_release_to_release():
    """It hashes `Behaviour` as printed. If that changes, every stored run would begin again."""
    assert Study.load().run_folder("f-4101").name == "7ecfc1e0"


def test_an_arm_with_other_training_is_not_taken_for_the_papers(study):
    assert condition_of(study(), "trained") == Condition(recipe="F", run=1, update=200)
    patched = study(runs=RUNS.replace("200,", "200,distinct-envs"))
    assert condition_of(patched, "trained").variant == "distinct-envs"


def test_without_training_only_the_other_arms_are_played(study):
    assert study(train=False).playable == ["plain", "flags"]


def test_the_papers_config_has_every_arm_that_a_published_value_names():
    study = Study.load()
    have = {condition_of(study, name) for name in study.rows}
    played = [row for row in published_values().values() if "protocol=" in row.setting]
    seeded = (row for row in played if "unseeded" not in row.setting)
    named = {arm for row in seeded for side in arms_of(row) for arm in side}
    assert len(named) > 180
    assert named - have == set()


def test_a_forecast_knows_that_a_run_cannot_use_more_cores(study):
    run = study().run_named["f-1"]
    forecast = Forecast([], [("f-1", run)] * 20)
    assert forecast.is_long
    assert "about 3.1 hours on 64 cores" in forecast.told(64)
    assert not Forecast([study().arm_named["plain"]], []).is_long


def test_plan_counts_the_papers_runs(cli):
    assert "Runs to train: 17." in cli("plan").stdout
    assert "Runs to train: 0." in cli("plan", "--config", "train=false").stdout
    assert "KEY=VALUE" in cli("plan", "--config", "train").stderr


def test_reading_a_study_is_light():
    code = "import sys, cage_audit.paper.study.catalogue as c\n"
    code += "c.Study.load().rows; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"torch", "pandas", "matplotlib"}.isdisjoint(loaded)


def test_the_manuals_additions_reach_the_tables_that_it_names(tmp_path, monkeypatch):
    manual = project_file("docs/paper.md").read_text(encoding="utf-8")
    _, arm, run, scoring = re.findall(r"`([\w-]+,\S+)`", manual)
    (supervised,) = re.findall(r"```csv\n(.*?)```", manual, re.S)
    rules = project_file("docs/cage4.md").read_text(encoding="utf-8")
    adversary = re.findall(r"```yaml\n(.*?)```", rules, re.S)[0]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config").mkdir()
    (tmp_path / "config/patient.yaml").write_text(adversary)
    arms = "\n".join([arm, scoring, supervised])
    for sheet, rows in {"config/arms.csv": arms, "config/runs.csv": run}.items():
        (tmp_path / sheet).write_text(project_file(sheet).read_text() + rows)
    builder = Builder(Study.load(), tmp_path, tmp_path)
    assert builder.table("table-arms").rows[-4][4:6] == ["O1, gap 8", "held"]
    assert builder.table("table-long-training").rows[-1][:3] == ["R", "4103", "400"]
    assert builder.table("table-held-fired").rows[-1][:2] == ["KEEP", "patient"]
