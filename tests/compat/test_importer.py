"""The import hook, forks, and the command."""

import os
import subprocess
import sys
from importlib import import_module

import pytest

from cage_audit.compat import forks, importer, launch
from cage_audit.compat.added_imports import added_imports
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


def test_a_fork_need_not_hold_every_file(cyborg, tmp_path):
    write(tmp_path / "CybORG/Agents", {"mine.py": ""})
    cyborg(folders=[tmp_path])
    with pytest.raises(NeedsCyborg, match="KeyboardAgent"):
        import_module("CybORG.Agents").KeyboardAgent()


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


RULE = "from random import choice\nimport os\ndef pick(xs): return choice(sorted(xs)), later\n"
OWN_FILES = {
    "Plain.py": "import math\nRATE = 1 / 3\nclass Mine:\n @property\n def p(self): print(1)",
    "Patch.py": "import random\nrandom.choice = min",
    "Seeds.py": "import random\nclass Mine:\n def f(self, _=random.seed(0)): pass",
    "Deep/__init__.py": "from ..Patch import random",
    "Deep/Inner.py": "",
}


@pytest.mark.parametrize(
    ("edited", "gained"),
    [
        ("import numpy as np, os.path as p\n" + RULE, {"np": "numpy", "p": "os.path"}),
        (RULE.replace("import choice", "import seed, choice"), {"seed": "random:seed"}),
        (RULE + "from .Plain import Mine", {"Mine": "CybORG.Plain:Mine"}),
        (RULE + "from secrets import choice", None),
        (RULE.replace("from random", "from secrets"), None),
        (RULE + "from numpy import sort as sorted", None),
        (RULE + "import math as later", None),
        (RULE + "from numpy.random import *", None),
        (RULE + "import unheard_of", None),
        (RULE + "import this", None),
        (RULE + "from . import Patch", None),
        (RULE + "from .Seeds import Mine", None),
        (RULE + "from .Deep import Inner", None),
        ("import math\n" + RULE.replace("sorted", "list"), None),
    ],
)
def test_only_an_import_that_cannot_alter_play_may_be_added(tmp_path, edited, gained):
    write(tmp_path, {"Rule.py": RULE})
    names = dict.fromkeys(("choice", "os", "pick"))
    known = {"Rule.py": {"digests": forks.digests_of(tmp_path)["Rule.py"], "names": names}}
    write(tmp_path, {"Rule.py": edited} | OWN_FILES)
    assert added_imports(tmp_path, "Rule.py", known) == gained


@pytest.mark.parametrize(
    ("game", "package"),  # whose `__init__.py` is empty in the original
    [
        ("cage4", "Simulator"),
        ("cage2", "Shared.Actions.MSFActionsFolder.MSFPrivilegeEscalationFolder"),
    ],
)
def test_a_fork_offers_what_it_imports_into_the_simulator(cyborg, tmp_path, game, package):
    imports = "from .Mine import Mine\nfrom . import Other\nfrom concurrent import futures"
    files = {"__init__.py": imports, "Mine.py": "class Mine: size = 3", "Other.py": "SIZE = 4"}
    write(tmp_path.joinpath("CybORG", *package.split(".")), files)
    (tmp_path / "CybORG/Agents").mkdir()
    cyborg(game, [tmp_path])
    found = import_module(f"CybORG.{package}")
    assert (found.Mine.size, found.Other.SIZE) == (3, 4)
    assert found.futures.__name__ == "concurrent.futures"


@pytest.mark.parametrize("game", launch.GAMES)
def test_a_package_that_hides_a_file_of_the_simulator_stops(cyborg, tmp_path, game):
    write(tmp_path / "CybORG", {"Simulator/Host/__init__.py": "class Host: pass"})
    cyborg(game, [tmp_path])
    with pytest.raises(NeedsCyborg, match=r"changed .*Simulator/Host\.py"):
        import_module("CybORG")


def test_a_patch_in_a_forks_agents_is_seen_though_the_program_imports_none(cyborg, tmp_path):
    patch = "import CybORG.Simulator.Actions as actions\nactions.Impact = actions.Sleep"
    write(tmp_path / "CybORG", {"Agents/__init__.py": patch})
    cyborg(folders=[tmp_path])
    import_module("CybORG")
    with pytest.raises(NeedsCyborg, match=r"replacement for CybORG\.Simulator\.Actions\.Impact"):
        importer.check_modules()


FRONT = """
import random
from CybORG.Shared import CybORGLogger
from CybORG.Simulator.SimulationController import SimulationController

class CybORG(CybORGLogger):
    def __init__(self, file):
        self._log_info(file)
        self.environment_controller = SimulationController(file, agents=None)

    def addresses(self, seed):
        random.seed(seed)
        self.environment_controller.reset()
        return dict(self.environment_controller.hostname_ip_map)
"""


def test_a_forks_own_front_class_drives_our_controller_in_cage_2(cyborg, tmp_path):
    write(tmp_path / "CybORG", {"CybORG.py": FRONT, "Agents/Mine.py": ""})
    cyborg("cage2", [tmp_path])
    simulator = import_module("CybORG").CybORG("Scenario2.yaml")
    assert simulator.addresses(1) == simulator.addresses(1) != simulator.addresses(2)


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
