"""A stage's digest changes with any file in its folders, and with nothing else."""

import ast

import pytest
from conftest import ROOT

from cage_audit.core import code
from cage_audit.core.code import Stage, code_digest

RULES = '"""The rules."""\nRATE = 1\n\n\ndef rate():\n    """Why."""\n    return RATE  # why\n'
PACKAGE = ROOT / "src/cage_audit"


@pytest.fixture
def changed_by(tmp_path, monkeypatch):
    """The stages whose digest changes when a file is written."""
    monkeypatch.setattr(code, "_PACKAGE", tmp_path)

    def write(name, text):
        before = {stage: code_digest.__wrapped__(stage) for stage in Stage}
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        return {stage for stage in Stage if code_digest.__wrapped__(stage) != before[stage]}

    return write


@pytest.mark.parametrize(
    "name", ["compat/cage4/flat.py", "games/odds.csv", "__init__.py", "new/report/rules.py"]
)
def test_any_file_counts_though_nothing_names_it(changed_by, name):
    assert changed_by(name, RULES) == changed_by(name, RULES.replace("1", "0")) == set(Stage)


@pytest.mark.parametrize("name", ["report/curve.py", "paper/report/page.html"])
def test_a_figure_decides_only_the_report(changed_by, name):
    assert changed_by(name, RULES) == {Stage.REPORTING}


def test_words_layout_and_clutter_repeat_no_study(changed_by):
    changed_by("games/rules.py", RULES)
    assert changed_by("games/rules.py", "RATE = (\n1)\ndef rate(): return RATE") == {Stage.PROGRAM}
    assert not changed_by("games/__pycache__/rules.pyc", "1") | changed_by("games/.rules.swp", "1")


@pytest.mark.parametrize("stage", [Stage.PLAYING, Stage.TRAINING])
def test_what_plays_and_trains_uses_no_folder_that_its_stage_leaves_out(stage):
    folders = ["core", "defenders", "games", "jit", "play", "train", "weights"]
    files = [file for folder in folders for file in (PACKAGE / folder).rglob("*.py")]
    used = {
        f"{node.module}.{alias.name}"
        for file in files
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
    left_out = tuple(f"cage_audit.{folder}." for folder in stage.value)
    # The curve is drawn from the log, and nothing reads it back.
    assert {name for name in used if name.startswith(left_out)} == {
        "cage_audit.report.curve.draw_curve"
    }
