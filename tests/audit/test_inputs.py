"""No kept episode outlives a change to what its program read, however late it read that."""

import py_compile
import shutil
from contextlib import closing, contextmanager

import pytest
from conftest import DATA, OTHER_PYTHON

from cage_audit import api
from cage_audit.audit.process import Launch, Runner
from cage_audit.audit.runner.inputs import UNSEEN
from cage_audit.audit.source import opened
from cage_audit.core.arm import Arm

pytestmark = pytest.mark.slow

# Each is a line of `act`, and a file that is then edited or, if it begins with +, appears.
# A name is spelt with `+` so that only really reading it can count.
READS = [
    ("open(HERE + 'a' + 'a').read()", "own/aa"),
    ("open(HERE + '../away/b' + 'b').read()", "away/bb"),
    ("'models', 'm.onnx'", "own/models/m.onnx"),
    ("f'{HERE}/others/{agent}.onnx'", "own/others/m.onnx"),
    ("import late", "own/late.py"),
    ("sys.path.append(HERE + '../away'); import far", "away/far.py"),
    ("sys.path.append(HERE + '../site-packages'); import lib", "site-packages/lib/__init__.py"),
    ("open(HERE + 'c' + 'c', 'a').close(); open(HERE + 'c' + 'c').read()", "own/cc"),
    ("open(HERE + 'd' + 'd')", "+own/dd"),
    ("os.path.exists(HERE + 'e' + 'e')", "+own/ee"),
    ("os.path.getmtime(HERE + 'f' + 'f')", "own/ff"),
    ("os.listdir(HERE + 'runs')", "+own/runs/1"),
    ("import extra", "+own/extra.py"),
    ("importlib.import_module('kit.plug' + 'in')", "+own/kit/plugin.py"),
    ("open(HERE + 'link/../g' + 'g').read()", "away/gg"),
    ("open(HERE + '../site-packages/my-' + 'data/h').read()", "site-packages/my-data/h"),
    ("open(HERE + '__pycache__/i' + 'i').read()", "own/__pycache__/ii"),
    ("open(HERE + '../site-packages/a.dist-' + 'info/j').read()", "site-packages/a.dist-info/j"),
    ("[each.stat() for each in os.scandir(HERE + 'dated')]", "own/dated/1"),
]
TOP = "import contextlib, importlib, os, sys\nHERE = __file__[:-4]\ndef act(agent, *_):\n"


@contextmanager
def loaded(path):
    with opened(path) as source:
        launch = Launch(
            source, path.parents[1] / "log", Arm(game="cage2", defender="sleep"), OTHER_PYTHON
        )
        with closing(Runner(launch)) as runner:
            runner.load()
            yield runner


def inputs_of(folder, lines):
    path = folder / "own/p.py"
    path.parent.mkdir(exist_ok=True)
    guard = "    with contextlib.suppress(OSError, ImportError): "
    path.write_text(TOP + "".join(f"{guard}{line}\n" for line in lines))
    arm = Arm(defender=str(path), game="cage2", adversary="sleep", steps=2, episodes=1)
    with loaded(path) as runner:
        ((batch,),) = runner.play(arm)
    return batch.episodes[0].conduct["inputs"]


def test_each_change_shows_without_playing(tmp_path):
    for _, name in READS:
        (path := tmp_path / name.lstrip("+")).parent.mkdir(parents=True, exist_ok=True)
        if name[0] != "+":
            path.write_text("1")
    (tmp_path / "away/inner").mkdir()
    (tmp_path / "own/link").symlink_to(tmp_path / "away/inner")
    then = inputs_of(tmp_path, [line for line, _ in READS])
    assert not [name for name in then if name.startswith(UNSEEN)]
    with loaded(tmp_path / "own/p.py") as runner:
        assert runner.call("digests", names=list(then)) == then
        for line, name in READS:
            (tmp_path / name.lstrip("+")).write_text("22")
            before, then = then, runner.call("digests", names=list(then))
            assert then != before, line
        (tmp_path / "own/ff").chmod(0o700)
        assert runner.call("digests", names=list(then)) != then


def test_a_module_outside_its_folder_is_run_as_it_stands_whatever_its_bytecode(tmp_path):
    (far := tmp_path / "far.py").write_text("import os; os.getenv('OLD')")
    py_compile.compile(far, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    far.write_text("import os; os.getenv('NEW')")
    by_path = f"importlib.machinery.SourceFileLoader('a', {str(far)!r}).load_module()"
    seen = inputs_of(tmp_path, ["sys.path.append(HERE + '..'); import far", by_path])
    assert "$NEW" in seen and "$OLD" not in seen


def test_a_variable_counts_though_it_is_not_set(tmp_path):
    lines = ["os.getenv('MODEL')", "os.path.expandvars('$RUN')", "list(os.environ)"]
    assert {"$MODEL", "$RUN", "$names of variables"} <= inputs_of(tmp_path, lines).keys()


@pytest.mark.parametrize(
    "line",
    [
        "os.system('true')",
        "import sqlite3; sqlite3.connect(':memory:')",
        "import socket; socket.socket(socket.AF_UNIX).connect(HERE + 'server')",
        "import safetensors",
        "import pwd",
        "importlib.import_module('multiprocessing.util').spawnv_passfds(b'/bin/true', ['a'], [])",
        "os.open(HERE, os.O_RDONLY)",
    ],
)
def test_what_cannot_be_seen_into_is_marked(tmp_path, line):
    assert any(name.startswith(UNSEEN) for name in inputs_of(tmp_path, [line]))


def test_rules_that_are_imported_late_count(tmp_path, capsys):
    folder = shutil.copytree(DATA / "audit/late_import", tmp_path / "own")

    def card():
        options = {"game": "cage2", "episodes": 3, "score_only": True, "python": OTHER_PYTHON}
        return api.audit(folder / "mine.py", tmp_path / "out", workers=1, **options).card

    before = card()
    assert card() == before and "Going on from 3 episodes" in capsys.readouterr().err
    (folder / "rules.py").write_text((folder / "rules.py").read_text().replace("1000", "30"))
    after = card()
    assert (round(before.score.mean, 1), round(after.score.mean, 1)) == (-181.1, -1774.0)
    assert before.artifact.sha256 != after.artifact.sha256


def test_no_finished_audit_of_a_program_that_asks_a_process_is_kept(tmp_path, capsys):
    (path := tmp_path / "own/p.py").parent.mkdir()
    path.write_text("import os\nos.system('true')\nact = lambda *_: 0")
    for _ in range(2):
        options = {"game": "cage2", "episodes": 1, "score_only": True, "python": OTHER_PYTHON}
        api.audit(path, tmp_path / "out", workers=1, **options)
    assert "superseded" in capsys.readouterr().err
