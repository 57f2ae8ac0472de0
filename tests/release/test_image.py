"""The real docker SDK, against a stand-in for the engine."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import standins
from conftest import ROOT

from cage_audit.core.errors import InputError
from cage_audit.paper.study import Study
from cage_audit.release.container import why_native


@pytest.fixture
def engine(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    monkeypatch.setenv("CAGE_AUDIT_CONTAINER", "auto")
    for variable in ("DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH"):
        monkeypatch.delenv(variable, raising=False)
    with standins.serving(standins.Engine()) as engine:
        monkeypatch.setenv("DOCKER_HOST", engine.address.replace("http", "tcp"))
        yield engine


@pytest.fixture
def record(cli, engine, tmp_path):
    assert cli("image", "build", "--out", "image.json", "--log", "build.log").returncode == 0
    return tmp_path / "image.json"


def test_a_build_keeps_its_log_and_id(record, engine, tmp_path):
    assert json.loads(record.read_text())["id"] == standins.IMAGE_ID
    assert (tmp_path / "build.log").read_text() == "Step 1/1 : FROM base\n"
    assert {"Dockerfile", "locks/pip.txt", "src/cage_audit/core/files.py"} <= set(engine.context)
    assert not [name for name in engine.context if name.startswith((".git", "tests", "output"))]
    assert not [name for name in engine.context if name.endswith(".pyc")]


@pytest.mark.parametrize(
    ("ending", "message"),
    [([{"errorDetail": {"message": "hashes differ"}}], "hashes differ"), ([], "log ended")],
)
def test_a_failed_build_leaves_no_record(cli, engine, tmp_path, ending, message):
    engine.build_log = [{"stream": "Step 1/9\n"}, *ending]
    done = cli("image", "build", "--out", "image.json")
    assert done.returncode == 1
    assert done.stderr.startswith("Step 1/9\n")
    assert message in done.stderr
    assert not (tmp_path / "image.json").exists()


def test_a_job_runs_as_the_user_on_the_same_paths(cli, engine, record, tmp_path, monkeypatch):
    monkeypatch.setenv("ZENODO_TOKEN", "secret")
    monkeypatch.setattr(os, "getuid", lambda: 1234)
    done = cli("image", "exec", "--record", record, "--", "patches")
    assert (done.returncode, done.stdout) == (0, cli("patches").stdout)
    (job,) = engine.containers
    assert (job["User"], job["removed"]) == (f"1234:{os.getgid()}", True)
    read_only = {each["Target"]: each["ReadOnly"] for each in job["HostConfig"]["Mounts"]}
    assert (read_only[str(tmp_path)], read_only[str(ROOT)]) == (False, True)
    assert "secret" not in repr(job["Env"])


def test_a_failed_job_passes_on_its_error(cli, engine, record):
    engine.security = ["name=seccomp", "name=rootless"]
    done = cli("image", "exec", "--record", record, "--", "no-such-command")
    assert (done.returncode, done.stdout) == (2, "")
    assert "No such command" in done.stderr
    (job,) = engine.containers
    assert (job["User"], job["removed"]) == ("0:0", True)


def test_a_pruned_image_is_forgotten(cli, engine, record):
    engine.images.clear()
    assert "Run again" in cli("image", "exec", "--record", record, "--", "patches").stderr
    assert not record.exists()


def test_the_setting_forces_either_way(engine, monkeypatch, tmp_path):
    assert why_native() is None
    assert "cluster" in why_native(on_cluster=True)
    monkeypatch.setenv("CAGE_AUDIT_CONTAINER", "Never")
    assert "never" in why_native()
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    monkeypatch.setenv("CAGE_AUDIT_CONTAINER", "auto")
    assert why_native() == "no container engine answers"
    for choice, message in [("always", "but no container engine"), ("yes", "one of auto")]:
        monkeypatch.setenv("CAGE_AUDIT_CONTAINER", choice)
        with pytest.raises(InputError, match=message):
            why_native()


def snakemake(*arguments):
    command = [sys.executable, "-m", "snakemake", *arguments, "--cores", "2"]
    command += ["--snakefile", ROOT / "Snakefile", "--configfile", ROOT / "config/smoke.yaml"]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


@pytest.mark.slow
def test_a_build_that_was_asked_for_must_succeed_before_any_job(engine, tmp_path, monkeypatch):
    monkeypatch.setenv("CAGE_AUDIT_CONTAINER", "always")
    engine.build_log = [{"stream": "Step 1/9\n"}, {"error": "hashes differ"}]
    done = snakemake("all")
    assert done.returncode == 1
    assert "Step 1/9\nError: The image did not build: hashes differ" in done.stdout
    assert [path.name for path in (tmp_path / "output/smoke/logs").iterdir()] == ["image.log"]


@pytest.mark.slow
def test_a_failed_automatic_build_says_so_and_goes_on_natively(engine, released, tmp_path):
    engine.build_log = [{"error": "no match for platform"}]
    done = snakemake("all", "--until", "image", "weights")
    assert done.returncode == 0, done.stdout
    assert "Running natively. The image did not build: no match for platform" in done.stdout
    assert (tmp_path / "output/smoke/weights/keep.sha256").exists()
    (run,) = json.loads((tmp_path / "output/smoke/provenance.json").read_text())["runs"]
    assert (run["image"], engine.containers) == (None, [])
    assert "numpy" in run["native"]["packages"]


@pytest.mark.slow
def test_the_workflow_s_jobs_run_in_the_image_and_say_so(engine, released, tmp_path):
    out = tmp_path / "it's here"
    done = snakemake("image", out / "weights/keep.sha256", "--config", f"output={out}")
    assert done.returncode == 0, done.stdout
    assert [job["Cmd"][:2] for job in engine.containers] == [["weights", "keep"]]
    (run,) = json.loads((out / "provenance.json").read_text())["runs"]
    assert (run["image"]["id"], run["files"]) == (standins.IMAGE_ID, ["weights/keep.sha256"])


@pytest.mark.slow
def test_a_job_sees_each_sheet_wherever_it_is(engine, tmp_path_factory):
    copies = {
        key: shutil.copy(ROOT / path, tmp_path_factory.mktemp(key))
        for key, path in Study.load([ROOT / "config/smoke.yaml"])
        if key in ("arms", "runs", "standing", "fresh", "prices")
    }
    settings = [f"{key}={path}" for key, path in copies.items()]
    done = snakemake("image", "output/smoke/compiled/engine", "--config", *settings)
    assert done.returncode == 0, done.stdout
    (job,) = engine.containers
    mounted = {each["Target"] for each in job["HostConfig"]["Mounts"]}
    assert len({str(Path(copy).parent) for copy in copies.values()} & mounted) == 5


@pytest.mark.slow
def test_the_audit_stays_native(engine):
    done = snakemake("audit", "--dry-run")
    assert done.returncode == 0
    assert "rule image" not in done.stdout


APPTAINER = """#!/bin/sh
[ "$1" = --version ] && exec echo apptainer version 1.4.0
echo "$@" >> calls.txt
while [ "$1" != study.sif ]; do shift; done
shift
exec "$@"
"""
# A function, because the workflow puts its own Python's programs first on the path.
INSPECT = """inspect() {
    while [ "$1" != --log-dir ]; do shift; done
    mkdir -p "$2/run" && echo played > "$2/run/trace.parquet"
}"""


@pytest.mark.slow
def test_apptainer_gets_each_job_but_the_language_model(engine, released, tmp_path, monkeypatch):
    (tmp_path / "apptainer").write_text(APPTAINER)
    (tmp_path / "apptainer").chmod(0o755)
    (tmp_path / "inspect.sh").write_text(INSPECT)
    monkeypatch.setenv("BASH_ENV", str(tmp_path / "inspect.sh"))
    (tmp_path / "study.sif").write_text("image")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("CAGE_AUDIT_SIF", "study.sif")
    done = snakemake("output/smoke/weights/keep.sha256", "llm", "--sdm", "apptainer")
    assert done.returncode == 0, done.stdout
    calls = (tmp_path / "calls.txt").read_text()
    assert "cage-audit weights keep" in calls
    assert "inspect eval" not in calls
    runs = json.loads((tmp_path / "output/smoke/provenance.json").read_text())["runs"]
    place = {name: run["image"] for run in runs for name in run["files"]}
    assert place["weights/keep.sha256"]["sha256"] == hashlib.sha256(b"image").hexdigest()
    assert place["llm/smollm2.parquet"] is None
    assert not list((tmp_path / "output/smoke/.under-way").iterdir())
    assert not engine.containers


@pytest.mark.slow
def test_under_apptainer_the_archive_is_packed_where_the_source_is(engine):
    listing = "print({r.name: r.container_img for r in workflow.rules})\n"
    Path("Snakefile").write_text(f"include: {str(ROOT / 'Snakefile')!r}\n{listing}")
    command = [sys.executable, "-m", "snakemake", "--list-target-rules", "--sdm", "apptainer"]
    printed = subprocess.run(command, capture_output=True, text=True).stdout
    assert "'evaluate': 'cage-audit.sif'" in printed
    assert "'archive': None" in printed
