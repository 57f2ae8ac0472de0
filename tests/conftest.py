import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DATA = Path(__file__).parent / "data"
# Spelled another way, our Python is taken for a submission's own, and starts without the engine.
OTHER_PYTHON = os.path.join(Path(sys.executable).parent, ".", Path(sys.executable).name)  # noqa: PTH118
SUBMISSION = """\
from CybORG.Agents import BaseAgent
from CybORG.Agents.Wrappers import BlueFlatWrapper
{top}

class Agent(BaseAgent):
    def get_action(self, observation, action_space):
        env, controller = WRAPPED[0], WRAPPED[0].env.environment_controller
{get_action}

class Wrapper(BlueFlatWrapper):
    def step(self, actions):
{step}

WRAPPED = []

class Submission:
    NAME, TEAM, TECHNIQUE = {name!r}, "A team", "A rule"
    AGENTS = {{f"blue_agent_{{n}}": Agent(f"blue_agent_{{n}}") for n in range(5)}}

    def wrap(env):
        WRAPPED.append(Wrapper(env))
        return WRAPPED[0]
"""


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
    return DATA / "recordings"


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """No test downloads anything: the mirror is not even an address."""
    monkeypatch.setenv("CAGE_AUDIT_MIRROR", "offline://nowhere")


@pytest.fixture
def submission(tmp_path):
    """Write a submission in the challenge's format, from the bodies of its two methods."""

    def write(get_action="return 16", step="return super().step(actions)", top="", name="Ours"):
        def indented(body):
            return textwrap.indent(textwrap.dedent(body).strip(), " " * 8)

        folder = tmp_path / "entry"
        folder.mkdir(exist_ok=True)
        parts = {"get_action": indented(get_action), "step": indented(step), "top": top}
        (folder / "submission.py").write_text(SUBMISSION.format(name=name, **parts))
        return folder

    return write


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


@pytest.fixture
def cyborg(monkeypatch):
    """Call it, and `import CybORG` is ours until the test ends. A fork is sought in `folders`."""
    from cage_audit.compat import importer, limits

    monkeypatch.setattr(sys, "meta_path", sys.meta_path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(limits.NeedsCyborg, "first", None)
    yield lambda game="cage4", folders=(): importer.install(game, folders)
    for name in [name for name in sys.modules if name.partition(".")[0] == "CybORG"]:
        del sys.modules[name]
