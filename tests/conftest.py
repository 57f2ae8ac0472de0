import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DATA = Path(__file__).parent / "data"

# The toy game is as good as installed, here and in the processes that tests start.
sys.path.append(toy := str(Path(__file__).parent / "toy"))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), toy]))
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
    _go_without(f"set {variable} to a folder of {what}")


def _go_without(reason):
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


@pytest.fixture(scope="module")
def browser():
    """Chromium, or Firefox at CAGE_AUDIT_FIREFOX. Its event loop must not outlive a module.

    Firefox 153 can be driven by Playwright 1.58, and not by 1.66.
    """
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        if firefox := os.environ.get("CAGE_AUDIT_FIREFOX"):
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=firefox)
        else:
            chromium = shutil.which("chromium") or _go_without("put chromium on PATH")
            yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(params=[390, 1280])
def width(request):
    """A phone's, and a laptop's."""
    return request.param


@pytest.fixture
def open_page(browser):
    """Open a file with no network. Any error, dialog or request for what is not a page fails."""
    unemulated = ("color_scheme", "contrast", "forced_colors", "reduced_motion")  # by Firefox
    context, faults = browser.new_context(offline=True, **dict.fromkeys(unemulated, "null")), []
    context.set_default_timeout(60_000)

    def opened(path, width=1280, address=""):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda sent: sent.is_navigation_request() or faults.append(sent))
        page.goto(path.as_uri() + address)
        return page

    yield opened
    context.close()
    assert not faults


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
    for home in [name for name in sys.modules if name.startswith("cage_audit.compat.")]:
        for kind in vars(sys.modules[home]).values():  # or they could no longer be pickled
            if issubclass(type(kind), type) and kind.__module__.startswith("CybORG"):
                type.__setattr__(kind, "__module__", home)
