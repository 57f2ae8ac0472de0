import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DATA = Path(__file__).parent / "data"


def _outside_folder(variable, what):
    folder = os.environ.get(variable)
    if folder and Path(folder).is_dir():
        return Path(folder).resolve()
    reason = f"set {variable} to a folder of {what}"
    if os.environ.get("CAGE_AUDIT_REQUIRE_DATA"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def released():
    return _outside_folder("CAGE_AUDIT_WEIGHTS", "the released weights")


@pytest.fixture(scope="session")
def recordings():
    return _outside_folder("CAGE_AUDIT_RECORDINGS", "episodes recorded from CybORG")


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """No test downloads anything: the mirror is not even an address."""
    monkeypatch.setenv("CAGE_AUDIT_MIRROR", "offline://nowhere")


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run `cage-audit` in this process."""
    from cage_audit.cli.main import run

    def call(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["cage-audit", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            run()
        out, err = capsys.readouterr()
        code = stop.value.code
        if isinstance(code, str):
            code, err = 1, err + code
        return subprocess.CompletedProcess(arguments, code or 0, out, err)

    return call
