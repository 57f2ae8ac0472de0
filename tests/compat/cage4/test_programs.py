"""Programs written for CybORG print here what they printed there."""

import gzip
import runpy
import sys
from pathlib import Path

import pytest

from cage_audit.compat.cage4.generator import BlueRewardMachine

DATA = Path(__file__).parents[2] / "data" / "cyborg"
CASES = sorted(path.parent.name for path in DATA.glob("cases/*/expected.txt"))
PROBES = sorted(str(path.relative_to(DATA)) for path in DATA.glob("probe[4_]*/*.txt.gz"))


@pytest.fixture
def printed(cyborg, monkeypatch, capsys):
    def run(script, *arguments):
        cyborg()
        monkeypatch.setattr(sys, "argv", [str(script), *map(str, arguments)])
        runpy.run_path(str(script))
        return capsys.readouterr().out

    # A case replaces it.
    monkeypatch.setattr(BlueRewardMachine, "get_phase_rewards", BlueRewardMachine.get_phase_rewards)
    return run


@pytest.mark.parametrize("case", CASES)
def test_a_case_prints_what_cyborg_printed(printed, case):
    folder = DATA / "cases" / case
    assert printed(DATA / "cases/play.py", folder) == (folder / "expected.txt").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("probe", PROBES)
def test_all_that_a_program_can_see_is_as_in_cyborg(printed, probe):
    expected = gzip.decompress((DATA / probe).read_bytes()).decode()
    script, arguments = probe.removesuffix(".txt.gz").split("/")
    lines = printed(DATA / f"{script}.py", *arguments.split("-")).splitlines()
    assert lines == expected.splitlines()
