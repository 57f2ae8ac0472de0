"""A program prints what it printed on CybORG. One in `same-or-stop/` may stop with our message."""

import multiprocessing
import os
import runpy
import subprocess
import sys
from importlib import import_module

import pytest
from conftest import DATA

from cage_audit.compat import importer, launch
from cage_audit.compat.limits import NeedsCyborg

CASES = sorted(path.parent for path in DATA.glob("cyborg/same*/*/script.py"))
OF_STARTING_UP = ("evaluator_", "package_file", "print_that_flushes")
STOPPED = 7


@pytest.fixture(scope="module", autouse=True)
def loaded():
    """So that no child loads an engine again."""
    engine = import_module("cage_audit.compat.cage2.engine").Engine("Scenario2.yaml")
    engine.reset()
    engine.open_step(0, users_awake=False)
    engine.close_step(0, -1, -1, is_direct=False)
    generator = import_module("cage_audit.compat.cage4.generator").EnterpriseScenarioGenerator()
    simulator = import_module("cage_audit.compat.cage4.env").CybORG(generator)
    import_module("cage_audit.compat.cage4.flat").BlueFlatWrapper(simulator).step()


def run_here(script, output):
    os.environ.pop(launch.GAME_VARIABLE, None)
    importer.install()
    with output.open("w") as sys.stdout:
        try:
            runpy.run_path(str(script), run_name="__main__")
        except NeedsCyborg:
            sys.stdout.flush()
            os._exit(STOPPED)


@pytest.mark.parametrize("case", CASES, ids=[case.name for case in CASES])
def test_a_program_prints_the_same_or_stops(case, tmp_path):
    script, output = case / "script.py", tmp_path / "output"
    if case.name.startswith(OF_STARTING_UP):
        with output.open("w") as file:
            variables = os.environ | launch.variables_for()
            variables.pop(launch.GAME_VARIABLE, None)
            status = subprocess.call([sys.executable, script], stdout=file, env=variables)
    else:  # in a child, since it may patch the classes
        child = multiprocessing.get_context("fork").Process(target=run_here, args=(script, output))
        child.start()
        child.join()
        status = child.exitcode
    printed, expected = output.read_text(), (case / "expected.txt").read_text()
    if status == STOPPED and case.parent.name == "same-or-stop":
        assert expected.startswith(printed)
    else:
        assert (status, printed) == (0, expected)
