"""`cage-audit audit`, as a user meets it."""

import csv
import json
import re
import shutil
import stat
import zipfile
from pathlib import Path

import pytest
from conftest import DATA, OTHER_PYTHON, ROOT

from cage_audit import api
from cage_audit.audit import programs
from cage_audit.audit.source import name_of, opened
from cage_audit.core.errors import InputError
from cage_audit.report.card import read_card
from cage_audit.traces.reader import Trace

HOSTILE = "=1+1 <script>alert(1)</script> \\input{x} 50% _ $a$ [red]\x1b[2J"
QUICK = ("--python", OTHER_PYTHON, "--score-only")


@pytest.fixture(autouse=True)
def figures_only_where_wanted(request, monkeypatch):
    """Rendering them takes longer than all the rest of a small audit."""
    if "whole_audit" not in request.node.name and "losses" not in request.node.name:
        monkeypatch.setattr("cage_audit.report.scorecard.audit.figure_bytes", lambda *_: b"")


def items(path):
    with path.open(newline="") as file:
        return {row[0]: row[1] for row in csv.reader(file)}


def test_the_readmes_defender_is_the_example():
    assert (ROOT / "examples/restore_on_alert.py").read_text() in (ROOT / "README.md").read_text()


@pytest.mark.slow
def test_a_whole_audit(cli, submission, tmp_path):
    path, out = submission("return action_space.sample()", name=HOSTILE), tmp_path / "out"
    options = ("--episodes", 2, "--draws", 2, "--adversary", "Wrecker", "--cap", 100)
    done = cli("audit", path, *options, "--workers", 1, "--out", out)
    assert done.returncode == 0, done.stderr
    card = read_card(out)
    (stock,), (redraw,) = (map(Trace, out.glob(f"traces/{name}-*")) for name in ("stock", "draw"))
    assert card.score.by_draw == [[each.total for each in t.episodes] for t in (stock, redraw)]
    assert card.score.by_draw[0] != card.score.by_draw[1]
    assert (card.repeatable, card.privileged_reads, card.draws) == (True, [], [None, 1_000_000])

    fates = {k: float(v) for k, v in items(out / "tables/actions.csv").items() if k != "Item"}
    assert fates["Dropped"] > 0 and fates["Masked"] > 0
    forgiven = (
        fates["Charge for Restores that never ran"] + fates["Penalty for Impacts that failed"]
    )
    assert card.executed_score.mean - card.score.mean == pytest.approx(forgiven, abs=0.11)
    assert "wrecker, official" in items(out / "tables/adversaries.csv")
    assert 95 < float(items(out / "tables/caps.csv")["100"]) <= 100
    attacked = [read_card(each) for each in out.glob("traces/[ap]*")]  # against, and the panel
    worst = min(attacked, key=lambda each: each.score.mean)
    assert (card.worst.mean, card.worst.adversary) == (worst.score.mean, worst.adversary.name)
    assert card.worst_executed.mean == min(each.executed_score.mean for each in attacked)
    assert len(attacked) == 4 and "hammer (panel), official" in items(
        out / "tables/adversaries.csv"
    )

    assert "\x1b" not in done.stdout and "[red]" in done.stdout
    page = (out / "report.html").read_text()
    assert "<script" not in page and "&lt;script&gt;" in page
    assert r"\textbackslash{}input\{x\} 50\% \_ \$a\$" in (out / "card.tex").read_text()
    assert items(out / "card.csv")["Defender"].startswith("'=1+1")


@pytest.mark.slow
def test_finished_episodes_outlive_a_fault_and_are_not_played_again(cli, submission, tmp_path):
    out, count = tmp_path / "out", tmp_path / "count"
    path = submission(
        f"""
        if (self.name, controller.step_count) == ("blue_agent_1", 3):
            with open({str(count)!r}, "a") as file:
                file.write(".")
                assert file.tell() != 3
        return action_space.sample()
        """
    )
    command = ("audit", path, *QUICK, "--episodes", 4, "--json")
    failed = cli(*command, "--out", out, "--workers", 1)
    assert failed.returncode == 1
    assert "blue_agent_1, on seed 2 at step 3 of the trial stock, raised" in failed.stderr
    assert "keeps the 2 finished episodes" in failed.stderr
    assert [len(Trace(part).episodes) for part in out.glob("unfinished/*/*")] == [2]
    assert "does not exist" in cli("compare", out, out).stderr

    resumed = cli(*command, "--out", out, "--workers", 1)
    assert (count.read_text(), (out / "unfinished").exists()) == ("." * 6, False)
    whole = cli(*command, "--out", tmp_path / "other", "--workers", 3)
    assert json.loads(resumed.stdout) == json.loads(whole.stdout)

    submission("return 0")
    changed = json.loads(cli(*command, "--out", out).stdout)
    assert changed["score"] != json.loads(whole.stdout)["score"]
    assert len(list(out.glob("traces/stock-*"))) == 2


@pytest.mark.slow
def test_kept_episodes_give_way_when_weights_change_out_of_sight(cli, tmp_path):
    weights, policy = tmp_path / "weights.txt", tmp_path / "p.py"
    policy.write_text(f"ACTION = int(open({str(weights)!r}).read())\ndef act(*_): return ACTION")
    cards = []
    for action in ("0", "33"):
        weights.write_text(action)
        done = cli("audit", policy, *QUICK, "--episodes", 1, "--out", tmp_path / "out", "--json")
        cards.append(json.loads(done.stdout))
    assert "no longer plays as it did" in done.stderr
    assert cards[0]["score"] != cards[1]["score"]
    (old,) = tmp_path.glob("out/superseded/1/*")
    assert read_card(old).score.mean == cards[0]["score"]["mean"]


def test_a_digest_follows_links_but_not_in_circles(submission, tmp_path):
    path, digests = submission(), set()
    (tmp_path / "weights").mkdir()
    (path / "weights").symlink_to(tmp_path / "weights")
    (path / "up").symlink_to(tmp_path)
    for content in "ab":
        (tmp_path / "weights/w").write_text(content)
        with opened(path, 1) as source:
            digests.add(source.digest([]))
    assert len(digests) == 2


def test_two_teams_get_two_folders(tmp_path):
    (tmp_path / "lr0.1").mkdir()
    paths = ("a/submission.zip", "b/submission.zip", "lr0.1", "mine.py")
    names = [name_of(tmp_path / path) for path in paths]
    assert names == ["a-submission", "b-submission", "lr0.1", "mine"]


def test_one_that_needs_cyborg_is_told_so_and_moves_to_the_checkout(cli, submission, tmp_path):
    path = submission("env.env.step('red_agent_0', env.actions(self.name)[0])")
    command = ("audit", path, *QUICK, "--out", tmp_path / "out")
    alone = cli(*command)
    assert alone.returncode == 1
    assert re.search(r"needs CybORG's internals.*line 8.*--cyborg DIR", alone.stderr, re.DOTALL)
    (tmp_path / "CybORG").mkdir()
    (tmp_path / "CybORG/__init__.py").write_text("raise RuntimeError('the checkout ran')")
    moved = cli(*command, "--cyborg", tmp_path).stderr
    assert f"It runs on {tmp_path} instead" in moved and "the checkout ran" in moved


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--adversary", "wreker"), "Unknown adversary"),
        (("--cap", "-1"), "cap is -1"),
        (("--cap", "nan"), "cap is nan"),
        (("--first-seed", "-1"), "first_seed is -1"),
        (("--python", "no-such-python"), "is not a program"),
        (("--backend", "cyborg"), "needs --cyborg"),
        (("--prices", "none.yaml"), "does not exist"),
    ],
)
def test_bad_options_stop_it_before_it_writes(cli, submission, tmp_path, options, said):
    done = cli("audit", submission(), "--out", tmp_path / "out", *options)
    assert (done.returncode, said in done.stderr) == (1, True), done.stderr
    assert not (tmp_path / "out").exists()


def test_a_folder_of_other_files_is_left_alone(cli, submission, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes.txt").touch()
    assert "no audit's" in cli("audit", submission(), "--out", tmp_path / "mine").stderr
    assert [file.name for file in (tmp_path / "mine").iterdir()] == ["notes.txt"]


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


@pytest.mark.parametrize("folder", ["", "mine/", "mine\\"])
def test_a_zip_is_the_same_artifact_as_its_folder(submission, tmp_path, folder):
    path = submission()
    members = {f"{folder}submission.py": (path / "submission.py").read_text(), "__MACOSX/a": ""}
    with opened(zipped(tmp_path / "s.zip", members), 1) as packed, opened(path, 1) as plain:
        assert (packed.entry, packed.digest([])) == (plain.entry, plain.digest([]))


@pytest.mark.slow
def test_a_zipped_package_may_import_its_modules_either_way(cli, submission, tmp_path):
    text = (
        submission("return one.A", top="from . import one\nimport two") / "submission.py"
    ).read_text()
    members = {
        "submission/submission.py": text,
        "submission/one.py": "A = 0",
        "submission/two.py": "",
    }
    path = zipped(tmp_path / "s.zip", members)
    done = cli("audit", path, *QUICK, "--episodes", 1, "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    assert float(items(tmp_path / "out/tables/spend.csv")["Analyse"]) == 2500


def link():
    member = zipfile.ZipInfo("link")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.mark.parametrize(
    ("member", "said"),
    [
        *((name, "leaves its folder") for name in ("../a", "b/../../a", "..\\a", "/a", "C:\\a")),
        (link(), "holds the link"),
        ("large", "past the limit of 1 MB"),
    ],
)
def test_a_dangerous_zip_is_refused(tmp_path, member, said):
    content = "0" * (1_000_001 if member == "large" else 1)
    path = zipped(tmp_path / "s.zip", {"submission.py": "", member: content})
    with pytest.raises(InputError, match=said), opened(path, 1):
        pass


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("none", "does not exist"),
        ("text.zip", "cannot be read as a zip"),
        (".", "no submission.py"),
    ],
)
def test_what_is_no_submission_is_refused(tmp_path, name, said):
    (tmp_path / "text.zip").write_text("text")
    with pytest.raises(InputError, match=said), opened(tmp_path / name, 1):
        pass


@pytest.fixture
def case(tmp_path):
    return lambda name: Path(shutil.copytree(DATA / "audit" / name, tmp_path / name))


def card_after(path, **options):
    options = {"episodes": 10, "score_only": True, "workers": 1, "python": OTHER_PYTHON} | options
    return api.audit(path, path.parents[1] / "out", **options).card


@pytest.mark.slow
def test_new_weights_get_a_new_score_and_digest(case):
    folder = case("retrained")
    before = card_after(folder / "policy_file.py")
    shutil.copy(folder / "w2.json", folder / "w.json")
    after = card_after(folder / "policy_file.py")
    assert (before.score.mean, after.score.mean) == (-1403.8, -2094.3)
    assert before.artifact.sha256 != after.artifact.sha256


@pytest.mark.slow
def test_new_weights_are_noticed_in_a_policy_that_never_repeats(case):
    folder = case("retrained_unseeded")
    before = card_after(folder / "policy_file.py")
    shutil.copy(folder / "w2.json", folder / "w.json")
    assert before.score.mean < -4000 < card_after(folder / "policy_file.py").score.mean


@pytest.mark.slow
def test_a_copied_observation_does_not_hide_the_busy_flag(case):
    (read,) = card_after(case("busy_by_copy") / "submission.py", episodes=2).privileged_reads
    assert (read.kind, read.line) == ("busy flag", 6)


@pytest.mark.slow
def test_a_card_says_when_it_cannot_tell(cli, submission, tmp_path):
    path = submission("dict(env.env.get_observation(self.name))\nreturn 33")
    trace = api.evaluate(path, episodes=1, steps=20, trace=tmp_path / "t.parquet").trace
    words = " ".join(cli("card", trace).stdout.split())
    assert "cannot tell: it had the chance at submission.py, line 8" in words
    audited = card_after(path / "submission.py", episodes=1, steps=20)
    assert audited.possible_reads == audited.privileged_reads == []


@pytest.mark.slow
def test_episodes_are_kept_only_for_our_own_code_and_name_their_commit(case, monkeypatch):
    path, commits = case("retrained") / "policy_file.py", []
    for commit, code in [("first", "a"), ("second", "a"), ("third", "b")]:
        monkeypatch.setattr(programs, "this_commit", lambda commit=commit: commit)
        monkeypatch.setattr(programs, "code_digest", lambda *_, code=code, **__: code)
        commits.append(card_after(path, episodes=1, steps=20).simulator.commit)
    assert commits == ["first", "first", "third"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "scenario"), [("cage4", "default"), ("cage4", "repaired"), ("cage2", "default")]
)
def test_the_losses_add_up_to_the_score_and_the_report_links_to_episodes(tmp_path, game, scenario):
    found = api.audit("random", tmp_path / "out", game=game, scenario=scenario, episodes=2, draws=2)
    assert found.losses.points.sum() == pytest.approx(-found.card.score.mean)
    fixed = found.losses[found.losses.is_fixed]
    assert set(fixed.zone) == ({"Contractor"} if game == "cage4" else set())
    assert ("comes in place" in found.sentences[1]) == (scenario == "default")
    page = (found.folder / "report.html").read_text()
    assert page.index("Zero is perfect") < page.index("<img") < page.index("<table")
    links = re.findall(r'href="([\w-]+\.html)"', page)
    assert len(links) == 2 and all((found.folder / link).is_file() for link in links)


@pytest.mark.slow
def test_a_file_that_appears_is_noticed(tmp_path):
    (tmp_path / "own").mkdir()
    path = tmp_path / "own/p.py"
    path.write_text(
        "import pathlib, random\ndef act(*_):\n"
        "    newest = max(pathlib.Path(__file__).parent.glob('ckpt-*.json')).read_text()\n"
        "    return random.Random().choice([16, int(newest)])"
    )
    cards = []
    for number, action in enumerate(("49", "33")):
        (path.parent / f"ckpt-{number}.json").write_text(action)
        cards.append(card_after(path, episodes=1, steps=20))
    assert cards[0].score.mean > cards[1].score.mean
    assert cards[0].artifact.sha256 != cards[1].artifact.sha256
