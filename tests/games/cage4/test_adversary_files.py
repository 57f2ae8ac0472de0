import re
from dataclasses import replace

import pytest
from conftest import ROOT

from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.fields import load_adversary
from cage_audit.games.cage4.engine.adversaries import ADVERSARIES
from cage_audit.play.evaluate import evaluate
from cage_audit.traces.reader import Trace

P30 = """\
version: 1
base: convonly
odds:
  R: {sweep: 0.70, impact: 0.1737, degrade: 0.1263}
priorities: {RD: 32, K: 2, KD: 2, S: 5, SD: 5, U: 11, UD: 11, R: 32}
prefers_servers: false
"""


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "Red Team.YAML"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return save


@pytest.mark.parametrize(
    "content",
    [
        P30,
        P30.upper(),
        P30.lower(),
        P30.replace("\n", "\r\n").encode("utf-8-sig"),
        P30.encode("utf-16"),
        "# Ours\n---\n\n" + P30.replace("0.70", "'7e-1'").replace("false", "No").rstrip(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(saved, content):
    assert load_adversary(saved(content)) == ADVERSARIES["p30"]


def test_a_file_plays_as_its_built_in_twin_and_stays_in_the_trace(saved, tmp_path):
    scores = evaluate(Arm(defender="r2", adversary=saved(P30), episodes=2), tmp_path / "t").official
    assert scores == evaluate(Arm(defender="r2", adversary="P30", episodes=2)).official
    assert scores != evaluate(Arm(defender="r2", adversary="convonly", episodes=2)).official
    definition = Trace(tmp_path / "t").header["adversary"]
    assert definition["odds"] == ADVERSARIES["p30"].odds
    assert definition["priorities"] == [2, 2, 5, 5, 11, 11, 32, 32]


def test_what_a_file_leaves_out_comes_from_its_base(saved):
    assert load_adversary(saved("version: 1")) == ADVERSARIES["stock"]
    text = "version: 1\nbase: wrecker\npriorities: none\nprefers_servers: true"
    assert load_adversary(saved(text)) == replace(ADVERSARIES["convonly"], prefers_servers=True)


def test_an_attacker_that_is_not_python_is_named(tmp_path):
    (tmp_path / "red.py").write_text("\ndef act(:")
    with pytest.raises(InputError, match=r"red\.py, line 2"):
        load_adversary(str(tmp_path / "red.py"))


def test_the_manuals_example_is_valid(saved):
    manual = (ROOT / "docs" / "cage4.md").read_text(encoding="utf-8")
    example, _ = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    assert load_adversary(saved(example)).odds["R"]["withdraw"] == 0.1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (b"version: 1\nbase: \xe9", "Save it as UTF-8"),
        ("- stock", "line 1: the version is missing"),
        (P30.replace("version: 1", "version: 2\nnew: key"), "is in adversary format 2"),
        (P30.replace("priorities", "priority"), "line 5: a key of the file cannot be 'priority'"),
        (P30.replace("convonly", "sleep"), "line 2: base cannot be 'sleep'"),
        (P30.replace("0.70", "0.75"), "line 4: the odds of R add up to 1.05"),
        (P30.replace("sweep", "exploit"), "line 4: .* cannot be 'exploit'. Use one of: sweep, "),
        (P30.replace("0.70", "70%"), "line 4: sweep cannot be '70%'"),
        (P30.replace("K: 2,", "K: -2,"), "line 5: K cannot be '-2'"),
        (P30.replace("K: 2,", "K: nan,"), "line 5: K cannot be 'nan'"),
        (P30.replace("K: 2,", ""), "line 5: priorities lacks K"),
        (P30 + "Base: stock", "line 7: The key 'base' is already set"),
        (P30.replace("  R:", "\tR:"), "line 4: This is not valid YAML"),
        (P30[: P30.index("degrade")], "line 4: This is not valid YAML"),
        (P30.replace("false", "[]"), "line 6: prefers_servers cannot be 'a sequence'"),
        ("version: 1\nodds: 3", "line 2: odds must hold"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(saved, content, message):
    with pytest.raises(InputError, match=f"Red Team.YAML.*{message}"):
        load_adversary(saved(content))
