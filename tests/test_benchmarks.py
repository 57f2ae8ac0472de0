"""The published speeds are those that were timed."""

import runpy
from pathlib import Path

TABLES = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks/tables.py"))


def test_the_tables_of_speeds_come_from_the_timings():
    assert TABLES["timings"]()
    for page, text in TABLES["pages"]().items():
        assert "<!-- speeds -->\n|" in text
        assert page.read_text(encoding="utf-8") == text


def test_the_readme_gives_the_lower_end():
    row = {"headline": "A", "ours": [2999.0, 9000.0], "peer": [1.0, 2.0]}
    assert TABLES["for_readme"]([row]).endswith("| A | 2,900 |\n")
