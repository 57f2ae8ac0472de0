"""Typed files mean what they say."""

import pytest
from conftest import DATA

from cage_audit.core.errors import InputError
from cage_audit.core.settings_files import read_settings, read_sheet
from cage_audit.paper.study import Study


@pytest.mark.parametrize(
    ("case", "key", "value"),
    [
        ("leading-zero", "episodes", 100),
        ("date", "label", "2026-13-45"),
        ("braces", "label", "Trial {x}"),
    ],
)
def test_a_value_is_read_as_typed(case, key, value):
    assert getattr(Study.load([DATA / f"config/{case}.yaml"]), key) == value


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("thousands", "line 1: standing_seeds is '1.000', which can be read two ways"),
        ("yes", "line 1: episodes is 'yes'"),
        ("cp1251", "line 1: The encoding is not Unicode. Save it as UTF-8"),
        ("alias", "over the limit of 20,000 values"),
    ],
)
def test_an_unclear_value_is_refused(case, message):
    with pytest.raises(InputError, match=message):
        Study.load([DATA / f"config/{case}.yaml"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: " + "[" * 5000, "nested over the limit of 16"),
        ("a: &a [*a]", "over the limit of 20,000 values"),
        ("a: " + "x" * 2**20, "over the limit of 1 MB"),
        ("a: !!python/object/apply:print [1]", "Tags"),
        ("a: {{x}}", "A key must be a word"),
        ("a:\n  b:\n    c: 1\n    C: 2", "line 4: The key 'c' is already set on line 3"),
        ("a: \x00\x01 b", "Save it as UTF-8"),
    ],
    ids=lambda text: text[:20],
)
def test_a_file_past_a_limit_is_refused(tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_settings(tmp_path / "a.yaml")


def test_modest_aliases_and_merges_are_read(tmp_path):
    (tmp_path / "a.yaml").write_text("a: &a {x: 01, y: no}\nb: {<<: *a, z: }\n")
    assert read_settings(tmp_path / "a.yaml")["b"] == (2, {"x": "01", "y": "no", "z": None})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_unicode_gives_the_text_as_typed(tmp_path, encoding):
    (tmp_path / "a.csv").write_text("name\nПроба\n", encoding)  # noqa: RUF001
    assert read_sheet(tmp_path / "a.csv", ["name"])[0].cells == {"name": "Проба"}
