"""The second backend, against a recorded conversation with CybORG and against broken checkouts."""

import ast
import gzip
import json
import shlex
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from conftest import DATA

from cage_audit.compat.original.cage4 import driver
from cage_audit.traces.reader import Trace

ARM = ["--defender", "r4tn", "--adversary", "wrecker", "--episodes", 1]  # the conversation's
FIRST_STEP = 3  # after about, build and reset


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "my checkout"
    (folder / "CybORG").mkdir(parents=True)
    (folder / "CybORG" / "__init__.py").touch()
    return folder


@pytest.fixture
def stand_in(checkout):
    """Give the options that name the stand-in, after `change` has edited its conversation."""

    def options(change=lambda turns: None):
        turns = json.loads(gzip.decompress((DATA / "cyborg-conversation.gz").read_bytes()))
        change(turns)
        (checkout / "conversation.json.gz").write_bytes(gzip.compress(json.dumps(turns).encode()))
        command = shlex.join([sys.executable, str(DATA.with_name("cyborg_stand_in.py"))])
        python = checkout / "python"
        python.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        python.chmod(0o755)
        return [checkout, "--cyborg-python", python]

    return options


def test_both_backends_write_the_same_trace(cli, stand_in, tmp_path):
    paths = tmp_path / "ours", tmp_path / "theirs"
    cli("evaluate", *ARM, "--trace", paths[0])
    cli("evaluate", *ARM, "--trace", paths[1], "--backend", "cyborg", "--cyborg", *stand_in())
    ours, theirs = map(Trace, paths)
    assert ours.header.pop("backend") == {"name": "numba"}
    assert (ours.header.pop("repeats_cyborg"), theirs.header.pop("repeats_cyborg")) == (True, None)
    backend = theirs.header.pop("backend")
    assert (backend["name"], backend["version"]) == ("cyborg", "4.0")
    assert (ours.header, ours.episodes) == (theirs.header, theirs.episodes)
    assert pq.read_table(paths[0]).equals(pq.read_table(paths[1]))


def test_verify_finds_the_engines_equal(cli, stand_in):
    result = cli("verify", *ARM, "--against", *stand_in())
    assert result.stdout.endswith("1 of 1 episodes are the same on both engines.\n")
    assert result.returncode == 0


@pytest.mark.parametrize(
    ("reply", "field"),
    [
        ({"reward": 5}, "reward"),
        ({"rng": 5}, "rng"),
        ({"access": {}}, "compromised"),
        ({"observations": ["1"] * 5}, "observation_crc"),
        ({"harms": [["office_network_subnet_user_host_0", "ACCESS"]]}, "harms"),
    ],
)
def test_verify_names_the_first_step_and_field_that_differ(cli, stand_in, reply, field):
    options = stand_in(lambda turns: turns[FIRST_STEP + 40][2].update(reply))
    result = cli("verify", *ARM, "--against", *options)
    assert f"DIFFERS  episode 0, step 40, field {field}: CybORG " in result.stdout
    assert result.returncode == 1


def test_cyborg_stopping_halfway_leaves_no_trace(cli, stand_in, tmp_path):
    options = stand_in(lambda turns: turns.__delitem__(slice(50, None)))
    trace = tmp_path / "out" / "trace"
    result = cli("evaluate", *ARM, "--trace", trace, "--backend", "cyborg", "--cyborg", *options)
    assert "CybORG stopped at 'step': the conversation has ['no more']" in result.stderr
    assert list(trace.parent.iterdir()) == []


def test_the_real_driver_reports_a_missing_dependency_and_keeps_prints_apart(cli, checkout):
    (checkout / "CybORG" / "__init__.py").write_text("print(1, flush=True)\nimport not_installed")
    result = cli("verify", "--against", checkout, "--cyborg-python", sys.executable)
    assert "No module named 'not_installed'" in result.stderr
    assert "is a Python with CybORG's dependencies" in result.stderr
    assert [path.name for path in checkout.rglob("*")] == ["CybORG", "__init__.py"]


def test_the_driver_needs_nothing_that_cyborgs_python_lacks():
    tree = ast.parse(Path(driver.__file__).read_text(), feature_version=(3, 10))
    imported = {
        (getattr(node, "module", None) or node.names[0].name).split(".")[0]
        for node in ast.walk(tree)
        if isinstance(node, ast.Import | ast.ImportFrom)
    }
    assert imported - sys.stdlib_module_names == {"numpy"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--backend cyborg", "go together"),
        ("--cyborg CHECKOUT", "go together"),
        ("--backend jax", "Unknown backend 'jax'"),
        ("--backend cyborg --cyborg nowhere", "nowhere is not a CybORG checkout"),
        ("--backend cyborg --cyborg CHECKOUT", "CybORG needs its own Python"),
        ("--backend cyborg --cyborg CHECKOUT --cyborg-python ./none", "./none is not a program"),
        ("--backend cyborg --cyborg CHECKOUT --cyborg-python true", "it gave no reason"),
        ("--backend cyborg --cyborg CHECKOUT --cyborg-python true --defender keep", "--against"),
    ],
)
def test_a_bad_command_names_its_cause(cli, checkout, options, message):
    words = [checkout if word == "CHECKOUT" else word for word in options.split()]
    result = cli("evaluate", "--defender", "sleep", *words)
    assert result.returncode == 1
    assert message in result.stderr
