"""An attacker's file: what its digest covers, and its play in any batch and in a copy."""

import copy
import hashlib
import pickle
import shutil
import sys
from types import ModuleType
from typing import NamedTuple

import numpy as np
import pytest
from conftest import DATA, ROOT

import cage_audit
from cage_audit import api
from cage_audit.core.attacker import AttackerFile
from cage_audit.core.errors import InputError
from cage_audit.report.card import read_card

TOP = "import os, numpy as np\nHERE = os.path.dirname(__file__) + '/'\n"
SLEEPS = "\ndef act(view): return np.zeros(len(view.step), int)"


class View(NamedTuple):
    step: np.ndarray
    chance: np.ndarray


def views(games, steps=range(6)):
    for step in steps:
        chances = [np.random.default_rng([game, step]).random() for game in games]
        yield View(np.full(len(games), step), np.array(chances))


@pytest.fixture
def attacker(tmp_path):
    def write(text, files=None, folder="red"):
        for name, content in {"red.py": TOP + text, **(files or {})}.items():
            (tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / folder / name).write_text(content)
        return AttackerFile(tmp_path / folder / "red.py")

    return write


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("W = HERE, 'run', 'w.onnx'", "run/w.onnx"),
        ("open(HERE + chr(119)).read()", "w"),
        ("os.path.getsize(HERE + chr(119))", "w"),
        (
            "import threading as t\nT = t.Timer(0, open, [HERE + chr(119)]); T.start(); T.join()",
            "w",
        ),
        ("import first", "second.py"),
        ("def later(): import first", "second.py"),
        ("import importlib\nimportlib.import_module('sec' + 'ond')", "second.py"),
        ("from kit.inner import W", "kit/inner.py"),
        ("import sys\nsys.path.append(HERE + '../away')\nimport far", "../away/far.py"),
        ("import glob\n[open(f).read() for f in glob.glob(HERE + 'w*')]", "w1"),
    ],
)
def test_its_digest_covers_all_that_it_loads_wherever_it_lies(attacker, text, name):
    def digest(folder, content):
        files = {"first.py": "import second", name: content, "other.py": f"# {folder}"}
        return attacker(text + SLEEPS, files, f"{folder}/red").digest

    assert digest("here", "W = 1") == digest("there", "W = 1") != digest("here", "W = 2")


@pytest.mark.parametrize("text", ["os.getenv('RE' + 'D')", "def later(): os.environ['RED']"])
def test_its_digest_covers_the_variables_that_it_reads(attacker, monkeypatch, text):
    digests = {attacker(text + SLEEPS).digest}
    for value in "12":
        monkeypatch.setenv("RED", value)
        digests.add(attacker(text + SLEEPS).digest)
    assert len(digests) == 3


def test_it_stops_if_it_reads_what_its_digest_lacks(attacker):
    policy = attacker("def act(view): open(HERE + chr(119)).read()", {"w": "1"}).start()
    with pytest.raises(InputError, match=r"read \S+/w as it played"):
        policy(next(views([0])))


def test_its_modules_and_dice_are_not_the_callers(attacker, monkeypatch):
    ours = ModuleType("rules")
    ours.__spec__ = sys.modules["conftest"].__spec__
    monkeypatch.setitem(sys.modules, "rules", ours)
    before = random_state(), list(sys.path)
    text = "import rules\ndef act(view): return [rules.ORDER + np.random.randint(1)]"
    policies = [attacker(text, {"rules.py": f"ORDER = {n}"}, str(n)).start() for n in (1, 2)]
    assert [policy(next(views([0]))) for policy in policies] == [1, 2]
    assert (random_state(), sys.path) == before and sys.modules["rules"] is ours


def random_state():
    return pickle.dumps(np.random.get_state())


COUNT = "sum(view.chance)"
WITH_STATE = {
    "generator": "rng = np.random.default_rng(0)\ndef act(view): return rng.random(len(view.step))",
    "unseeded": "import random\nrng = random.Random()\n"
    "def act(view): return [rng.random() for _ in view.step]",
    "numpy's": "def act(view): return np.random.random(len(view.step))",
    "local": "def act(view): return np.random.default_rng(view.step[0]).random(len(view.step))",
    "helper's": f"import tally\ndef act(view): return view.chance + tally.add({COUNT})",
    "default": f"def act(view, seen=[]): seen.append({COUNT}); return view.chance + sum(seen)",
    "class": f"class C: n = 0\ndef act(view): C.n += {COUNT}; return view.chance + C.n",
    "late": "N = np.zeros(1)\ndef act(view):\n"
    f"    N[0] += {COUNT} * (view.step[0] == 3); return view.chance + N * (view.step > 3)",
    "cached": "import functools\nseen = functools.cache(list); seen()\n"
    f"def act(view): seen().append({COUNT}); return view.chance + seen()[0] * view.step",
    "coroutine": "def sums(n=0):\n    while True: n += yield n\nS = sums(); next(S)\n"
    f"def act(view): return view.chance + S.send({COUNT})",
    "mixing": "def act(view): return view.chance - view.chance.mean() + view.chance",
}
TALLY = {"tally.py": "N = 0\ndef add(n):\n    global N\n    N += n\n    return N"}


@pytest.mark.parametrize("kind", WITH_STATE)
def test_each_game_goes_as_it_would_alone_and_a_copy_as_its_original(attacker, kind):
    def play(policy, games, steps=range(6)):
        return np.array([policy(view) for view in views(games, steps)])

    start = lambda: attacker(WITH_STATE[kind], TALLY).start()  # noqa: E731
    alone = np.hstack([play(start(), [game]) for game in range(3)])
    policy = start()
    assert np.array_equal(play(policy, range(3), range(4)), alone[:4])
    for each in (copy.deepcopy(policy), pickle.loads(pickle.dumps(policy)), policy):
        assert np.array_equal(play(each, range(3), (4, 5)), alone[4:])
    assert np.array_equal(play(policy, range(3)), alone)


@pytest.mark.parametrize(
    "top",
    [
        "W = np.ones(9)",
        "import dataclasses, enum\n@dataclasses.dataclass\nclass A: n: int = 1\n"
        "class E(enum.Enum): X = 1\nW = A(), E.X",
        pytest.param("import torch\nW = torch.nn.Linear(2, 2)", marks=pytest.mark.slow),
    ],
)
def test_one_that_remembers_nothing_is_asked_once_for_the_batch(attacker, capsys, top):
    policy = attacker(top + "\ndef act(view): print(len(view.step)); return view.chance").start()
    for view in views(range(50)):
        policy(view)
    asked = capsys.readouterr().out.split()
    assert asked[-10:] == ["50", "1"] * 5


def test_the_example_keeps_the_digest_that_traces_of_release_0_2_hold():
    path = ROOT / "examples/attacker.py"
    assert AttackerFile(path).digest == hashlib.sha256(path.read_bytes()).hexdigest()


def test_an_edit_to_a_helper_makes_another_adversary(tmp_path):
    folder = shutil.copytree(DATA / "audit/attacker_helpers", tmp_path / "red")
    path, cards = folder / "attacker.py", []
    path.write_text(path.read_text().partition("\n")[2])  # it needs no line for sys.path
    for table in ((folder / "table.py").read_text(), "LIKING = [0, 0, 0, 0, 0, 0, 0, 0, 1]"):
        (folder / "table.py").write_text(table)
        trace = tmp_path / "t.parquet"
        api.evaluate("sleep", adversary=str(path), episodes=2, steps=100, trace=trace)
        cards.append(read_card(trace))
    assert cards[0].adversary.sha256 != cards[1].adversary.sha256
    assert cards[0].score.mean < cards[1].score.mean


def test_a_generator_of_its_own_moves_no_score_and_no_copys_future():
    path = str(DATA / "audit/attacker_generator/attacker.py")
    one, four = (
        api.evaluate("sleep", adversary=path, episodes=4, steps=100, batch_size=size).scores
        for size in (1, 4)
    )
    assert one == four

    def play(env):
        for _ in range(40):
            env.step(np.full((2, 5), 16))
        return env.state()

    env = cage_audit.batch_env(range(2), path)
    env.reset()
    play(env)
    assert np.array_equal(play(copy.deepcopy(env)), play(env))
