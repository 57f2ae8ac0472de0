"""The workflow's graph, from an empty folder. `make smoke` runs its rules."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
from conftest import DATA, ROOT

from cage_audit.core.files import project_file

pytestmark = pytest.mark.slow

ARMS = """name,defender,adversary,rule,gap,run,update
sleep-stock,sleep,stock,,,,
mine,random,mine.yaml,,,,
f-1-u100,keep,stock,,,f-1,100
"""
RUNS = "name,defender,arm,seed,updates\nf-1,keep,F,1,100\n"


@pytest.fixture
def snakemake(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "snakemake", *arguments, "--cores", "1"]
        command += ["--snakefile", project_file("Snakefile")]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


def jobs(dry_run):
    assert dry_run.returncode == 0, dry_run.stderr
    counts = re.findall(r"^([\w-]+) +(\d+)$", dry_run.stdout + dry_run.stderr, re.MULTILINE)
    return {rule: int(count) for rule, count in counts}


def test_a_table_and_a_run_are_asked_for_by_name(snakemake):
    planned = jobs(snakemake("table-reproduction", "f-4104", "--dry-run", "--quiet", "rules"))
    assert (planned["evaluate"], planned["train"], planned["table"]) == (8, 4, 1)


def test_the_pairs_train_only_when_they_are_asked_for(snakemake):
    quick = ("--dry-run", "--quiet", "rules", "--config", "released_weights=optional")
    assert jobs(snakemake("pairs", *quick))["train"] == 12 * 2 * 4
    assert jobs(snakemake("pair-4105", *quick))["evaluate"] == 2 * 4
    assert jobs(snakemake("rounding", *quick))["train"] == 4 * 3 * 2
    assert jobs(snakemake("rounding-4102", *quick))["train"] == 2 * 2
    assert not re.search("pair-|rounding-", snakemake("--dry-run", *quick[3:]).stdout)


def test_origins_name_rules_of_the_workflow(snakemake):
    rules = {
        line.split()[0] for line in snakemake("--list-rules").stdout.splitlines() if line.strip()
    }
    origins = pd.read_csv(ROOT / "results/origins.csv")
    named = set(origins.rule)
    assert len(named) > 10 and named <= rules


def test_a_group_of_numbers_asks_only_for_its_five_arms(snakemake, tmp_path):
    settings = ("--configfile", DATA / "config/braces.yaml", DATA / "config/leading-zero.yaml")
    result = snakemake("text-decoys", "--dry-run", "--printshellcmds", *settings)
    planned = jobs(result)
    assert (planned["evaluate"], planned["table"], "train" in planned) == (5, 1, False)
    assert "label=Trial {x}" in result.stdout
    assert "episodes=100 " in result.stdout


def test_a_fault_in_the_config_stops_it_without_a_traceback(snakemake):
    result = snakemake("--dry-run", "--config", "standing_seeds=1.000")
    assert result.returncode == 1
    assert "can be read two ways" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.fixture
def mine(tmp_path, monkeypatch):
    """A study of the user's own, and a cage-audit that only makes the files asked of it."""
    (tmp_path / "config").mkdir()
    (tmp_path / "config/arms.csv").write_text(ARMS)
    (tmp_path / "config/runs.csv").write_text(RUNS)
    (tmp_path / "mine.yaml").write_text(json.dumps({"version": 1, "base": "wrecker"}))
    # Bash takes a function from the environment before it looks on PATH.
    function = """() {
        kind=$1
        while shift; do case ${1-} in --out | --trace) target=$2 ;; esac; done
        case $kind in
            compile) ;;
            train) echo began >> "$target/state.safetensors"; test ! -e killed ;;
            evaluate) test ! -e slow || { touch waiting; sleep 600; }; touch "$target" ;;
            *) touch "$target" ;;
        esac
    }"""
    monkeypatch.setitem(os.environ, "BASH_FUNC_cage-audit%%", function)
    return tmp_path


def test_a_failed_job_keeps_its_state_and_a_change_reruns_only_what_it_touches(snakemake, mine):
    targets = ("sleep-stock", "mine", "f-1-u100")
    (mine / "killed").touch()
    assert snakemake("f-1").returncode == 1
    (mine / "killed").unlink()
    result = snakemake(*targets)
    assert result.returncode == 0, result.stderr
    (state,) = mine.glob("output/paper/runs/f-1/*/state.safetensors")
    assert state.read_text() == "began\nbegan\n"

    shutil.rmtree(mine / ".snakemake")  # as in a restored archive
    (mine / "config/arms.csv").write_text(ARMS.replace("sleep,stock,,", "sleep,stock,O1,8"))
    (mine / "config/runs.csv").write_text(RUNS.replace("F,1,100", "F,1,200"))
    planned = jobs(snakemake(*targets, "--dry-run", "--quiet", "rules"))
    assert planned == {"evaluate": 1, "summarise": 1, "sleep-stock": 1, "total": 3}


def test_an_edit_to_our_code_reruns_the_stages_that_it_decides(snakemake, mine, monkeypatch):
    package = shutil.copytree(ROOT / "src/cage_audit", mine / "copy/src/cage_audit")
    for name in ("config", "patches", "checkpoints"):
        (mine / "copy" / name).symlink_to(ROOT / name)
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    assert snakemake("f-1-u100").returncode == 0

    for figure in ("paper/report/figures/drop.py", "report/curve.py"):
        with (package / figure).open("a") as file:
            file.write("WIDTH = 3\n")
    with (package / "games/cage4/engine/green.py").open("a") as file:
        file.write("# A comment decides nothing.\n")
    assert jobs(snakemake("f-1-u100", "--dry-run")) == {}

    with (package / "games/cage4/engine/green.py").open("a") as file:
        file.write("PHISHING_RATE = 0\n")
    result = snakemake("f-1-u100")
    assert {"train", "evaluate", "summarise"} <= jobs(result).keys()
    assert "Other code trained f-1" in result.stderr
    states = mine.glob("output/paper/runs/f-1/*/state.safetensors")
    assert [state.read_text() for state in states] == ["began\n"] * 2


def test_after_a_kill_the_same_command_goes_on(mine):
    command = [sys.executable, "-c", "from cage_audit.cli.main import run; run()", "run"]
    command += ["sleep-stock", "--configfile", DATA / "config/date.yaml"]
    (mine / "slow").touch()
    with subprocess.Popen(command, cwd=mine, start_new_session=True) as killed:
        while not (mine / "waiting").exists():
            assert killed.poll() is None
            time.sleep(0.1)
        os.killpg(killed.pid, signal.SIGKILL)
    (mine / "slow").unlink()
    (mine / "output/paper/traces/.another.parquet.12345678.partial").touch()
    assert list(mine.glob(".snakemake/locks/*"))
    again = subprocess.run(command, cwd=mine, capture_output=True, text=True)
    assert again.returncode == 0, again.stderr
    assert "sleep-stock 3/3 jobs" in again.stderr
    assert "rule " not in again.stderr + again.stdout
    assert not list(mine.rglob("*.partial"))


PRICES = project_file("config/prices.yaml").read_text()
POLICY = """import json, pathlib
ACTION = json.loads(pathlib.Path(__file__).with_name("w.json").read_text())
def act(agent, observation, info):
    return ACTION
"""


def test_a_policy_file_is_ranked_and_played_again_when_its_weights_change(snakemake, tmp_path):
    (tmp_path / "Mine.py").write_text(POLICY)
    (tmp_path / "w.json").write_text("0")
    (tmp_path / "standing.csv").write_text("name,defender\nsleep,sleep\nmine,Mine.py\n")
    (tmp_path / "prices.yaml").write_text(re.sub(r"caps: .*", "caps: []", PRICES))
    settings = ["standing=standing.csv", "standing_seeds=2", "prices=prices.yaml"]
    settings = ["--config", *settings, "standing_adversaries=", "standing_scenarios="]
    result = snakemake("standing", *settings)
    assert result.returncode == 0, result.stderr
    assert "| Mine | none | " in (tmp_path / "output/paper/standing/scores.md").read_text()
    assert jobs(snakemake("standing", "--dry-run", *settings)) == {}
    (tmp_path / "w.json").write_text("1")
    assert jobs(snakemake("standing", "--dry-run", *settings))["evaluate_trial"] == 2
