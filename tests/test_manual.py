"""The manual's links lead somewhere, its commands exist, and its first pages run as written."""

import csv
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

import pytest
from conftest import ROOT
from typer.main import get_command

from cage_audit.cli.main import app

README = ROOT / "README.md"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# Added to a command, to make it small. The last of two like options counts.
TINY = {
    "attack": "--budget 40 --episodes 2 --steps 12 --workers 1",
    "audit": "--episodes 2 --draws 1 --score-only --workers 1",
    "evaluate": "--episodes 2 --workers 1",
    "python": "--max-eps 2",
    "train": "--updates 1 --budget smoke --steps 12",
}


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def commands(script):
    lines = re.split(r"\n|&&", script.replace("\\\n", ""))
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def test_the_code_names_only_pages_that_exist():
    sources = [*(ROOT / "src").rglob("*.py"), *(ROOT / "benchmarks").glob("*.py")]
    sources += [*(ROOT / "workflow").rglob("*.smk"), *(ROOT / "config").glob("*.yaml")]
    named = {page for path in sources for page in re.findall(r"docs/\w+\.md", path.read_text())}
    assert named
    assert not [page for page in named if not (ROOT / page).exists()]


def test_every_command_has_the_options_that_the_manual_gives_it():
    scripts = (code for page in PAGES for language, code in blocks(page) if language == "sh")
    typed = [words for each in scripts for words in commands(each) if words[0] == "cage-audit"]
    assert len(typed) > 30
    for _, *words in typed:
        command = get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {name for parameter in command.params for name in parameter.opts}
        passes_on = command.context_settings.get("ignore_unknown_options")
        assert passes_on or {word for word in words if word.startswith("--")} <= known, words


def test_the_reference_is_what_the_code_says():
    made = runpy.run_path(str(ROOT / "docs/reference.py"))["page"]()
    kept = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert "| `--max-mb` | `1000` |" in made
    assert made == kept, "Run python docs/reference.py"


def test_both_games_pages_have_the_same_sections():
    cage2, cage4 = (re.findall("\n## (.*)", prose(ROOT / f"docs/cage{n}.md")) for n in (2, 4))
    assert cage2 == cage4 != []


def test_the_readmes_numbers_are_those_of_the_results():
    tables = "".join(path.read_text() for path in (ROOT / "results/leaderboard").glob("*.md"))
    scores = re.findall(r"-[\d.]+ \[.*?\]", text := " ".join(prose(README).split()))
    assert scores and [score for score in scores if score not in tables] == []
    with (ROOT / "results/ledger.csv").open(encoding="utf-8") as file:
        counts = Counter(row["verdict"] for row in csv.DictReader(file))
    told = re.search(r"It prints (.*) that differ", text)[1]
    order = ("cited only", "equal", "within sampling error", "inconclusive", "different")
    assert [*map(int, re.findall(r"\d+", told))] == [counts.total(), *map(counts.get, order)]


def test_the_answer_on_rounding_is_that_of_its_table():
    with (ROOT / "results/rounding/verdict.csv").open(encoding="utf-8") as file:
        spread, _, _, _, why, gap, p, within = (row["Update 200"] for row in csv.DictReader(file))
    answer = " ".join(re.findall(r"^> (.*)", prose(ROOT / "docs/paper.md"), re.MULTILINE))
    assert re.findall(r"\d+(?:\.\d+)?", answer) == ["200", spread, gap, f"{float(p):.2f}"]
    assert f"down to {why}." in answer
    assert within.startswith("yes") and "is within rounding's reach" in answer


def run_command(words, cli):
    """Ours are run small. CI itself installs and runs `make`, so here those are only planned."""
    match words:
        case ["cage-audit", "python", *_]:  # it replaces its process
            words = [Path(sys.executable).with_name("cage-audit"), *words[1:]]
            subprocess.run([*words, *TINY["python"].split()], check=True)
        case ["cage-audit", name, *rest]:
            done = cli(name, *rest, *TINY.get(name, "").split())
            assert done.returncode == 0, f"{words}\n{done.stderr}"
        case ["make", *_]:
            subprocess.run([*words, "--dry-run"], cwd=ROOT, check=True)
        case ["pip", "install", target]:
            project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
            extras = re.fullmatch(r"\.\[(.*)\]", target)[1].split(",")
            assert set(extras) <= project["optional-dependencies"].keys()
        case ["python3", "-m", "venv", folder]:
            subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
        case ["source", script]:
            subprocess.run(["bash", "-c", 'source "$0"', script], check=True)
        case _:
            pytest.fail(f"No test runs {words}.")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["README.md", "docs/start.md"])
def test_every_block_runs(name, cli, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for folder in ("examples", "submissions"):
        shutil.copytree(ROOT / folder, folder)
    assert blocks(ROOT / name)
    for language, code in blocks(ROOT / name):
        assert language in ("python", "sh")
        if language == "sh":
            for words in commands(code):
                run_command(words, cli)
        elif "def act(" in code:  # the README's is held to its file in examples/, which is played
            Path("mine.py").write_text(code)
        else:
            exec(code, {})
            printed = capsys.readouterr().out.splitlines()
            assert set(re.findall(r"print\(.*\)  # (-?[\d.]+)$", code, re.MULTILINE)) <= {*printed}
