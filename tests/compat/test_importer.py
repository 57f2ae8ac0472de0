"""The import hook, forks, and the command."""

import os
import subprocess
import sys
from importlib import import_module

import pytest

from cage_audit.compat import forks, launch
from cage_audit.compat.limits import NeedsCyborg


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_a_name_that_is_not_offered_stops_when_it_is_used(cyborg):
    cyborg()
    from CybORG.Simulator.Actions import Action, Sleep, SSHBruteForce

    assert issubclass(SSHBruteForce, Action)
    assert not isinstance(Sleep(), SSHBruteForce)
    with pytest.raises(NeedsCyborg, match="SSHBruteForce"):
        type("Mine", (SSHBruteForce,), {})()
    assert not hasattr(import_module("CybORG"), "setUpModule")
    with pytest.raises(ModuleNotFoundError):
        import_module("CybORG.Nowhere")
    with pytest.raises(NeedsCyborg, match=r"replacement for CybORG\.Agents\.SleepAgent"):
        import_module("CybORG.Agents").SleepAgent = object


def test_a_module_does_not_hide_the_class_that_it_is_named_after(cyborg):
    cyborg()
    from CybORG.Agents.Wrappers.BlueFlatWrapper import MAX_HOSTS, BlueFlatWrapper

    assert import_module("CybORG.Agents.Wrappers").BlueFlatWrapper is BlueFlatWrapper
    assert MAX_HOSTS == 16


def test_a_forks_own_wrapper_loads_on_top_of_ours(cyborg, tmp_path):
    files = {
        "__init__.py": "from .BlueFlatWrapper import BlueFlatWrapper\nfrom .Mine import Mine",
        "Mine.py": "from . import BlueFlatWrapper\nclass Mine(BlueFlatWrapper): pass",
    }
    write(tmp_path / "CybORG/Agents/Wrappers", files)
    cyborg(folders=[tmp_path])
    from CybORG.Agents.Wrappers import Mine

    assert Mine.__base__.__module__ == "CybORG.Agents.Wrappers.BlueFlatWrapper"
    assert hasattr(Mine, "_engine_vectors")


def test_a_wrapper_that_a_fork_changed_replaces_ours(cyborg, tmp_path):
    files = {"BlueFlatWrapper.py": "class BlueFlatWrapper: is_forked = True"}
    write(tmp_path / "CybORG/Agents/Wrappers", files)
    cyborg(folders=[tmp_path])
    assert import_module("CybORG.Agents.Wrappers.BlueFlatWrapper").BlueFlatWrapper.is_forked


def test_a_fork_that_changed_the_simulator_stops(cyborg, tmp_path):
    write(tmp_path / "CybORG", {"Simulator/State.py": "class State: pass"})
    cyborg(folders=[tmp_path])
    with pytest.raises(NeedsCyborg, match=r"changed .*Simulator/State\.py"):
        import_module("CybORG")


def test_comments_and_line_endings_are_no_change(tmp_path):
    write(tmp_path, {"a.py": "rate = 1\n", "b.py": "rate = 1\n"})
    known = {name: {"digests": both} for name, both in forks.digests_of(tmp_path).items()}
    write(tmp_path, {"a.py": '"""Mine."""\r\nrate  =  1  # why\r\n', "b.py": "rate = 2\n"})
    assert forks.changed_files(tmp_path, known) == {"b.py"}


def test_a_child_that_needs_the_original_is_not_given_ours(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", "mine")
    monkeypatch.setenv("PYTHONPATH", launch.variables_for()["PYTHONPATH"])
    assert os.environ["PYTHONPATH"] != "mine"
    assert launch.unhooked()["PYTHONPATH"] == "mine"


SCRIPT = """
import multiprocessing, subprocess, sys
from CybORG import CybORG

def unoffered(_):
    from CybORG.Simulator.Actions import SSHBruteForce
    SSHBruteForce()

if __name__ == "__main__":
    print(CybORG.__module__, sys.argv[1:], flush=True)
    subprocess.run([sys.executable, "-c", "import CybORG; print(CybORG.CYBORG_VERSION)"])
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.map(unoffered, [0])
"""


@pytest.mark.slow
def test_the_command_reaches_children_and_hands_on_every_argument(tmp_path):
    write(tmp_path, {"train.py": SCRIPT, "CybORG/__init__.py": "raise SystemExit('the real one')"})
    run = "from cage_audit.cli.main import run; run()"
    command = [sys.executable, "-c", run, "python", "train.py", "--game", "x", "--help"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.stdout == "CybORG.env ['--game', 'x', '--help']\n4.0\n"
    assert done.returncode == 1
    assert "line 7: SSHBruteForce()" in done.stderr


@pytest.mark.parametrize(("first", "is_ours"), [("cage_audit", False), ("cage_audit.cyborg", True)])
def test_only_the_import_line_shadows_a_real_cyborg(tmp_path, first, is_ours):
    write(tmp_path, {"CybORG/__init__.py": "CYBORG_VERSION = 'real'"})
    command = [sys.executable, "-c", f"import {first}, CybORG; print(CybORG.CYBORG_VERSION)"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=os.environ)
    assert done.stdout == ("4.0\n" if is_ours else "real\n")
