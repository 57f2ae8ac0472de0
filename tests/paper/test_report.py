"""Tables, figures, ledger and report, on the paper's whole study with invented summaries.

The invented scores are regular enough that the right value of each quantity is known.
"""

import csv
import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.files import write_atomically
from cage_audit.paper.analysis.evidence import Evidence
from cage_audit.paper.analysis.identities import identities
from cage_audit.paper.analysis.verdicts import Verdict, judge
from cage_audit.paper.report import kept, origins, rebuild
from cage_audit.paper.report.build import Builder
from cage_audit.paper.report.findings import write_findings
from cage_audit.paper.report.ledger import entries, error
from cage_audit.paper.report.ledger.claims import CLAIMS, outcome
from cage_audit.paper.report.published import published_values
from cage_audit.paper.study import Study
from cage_audit.paper.study.catalogue import FIGURES, TABLES, TEXTS, arms_read_by
from cage_audit.paper.study.conditions import condition_of
from cage_audit.play.evaluate import evaluate
from cage_audit.report.formats import as_csv, as_latex, as_markdown
from cage_audit.report.table import Number, Table
from cage_audit.stats.intervals import Estimate
from cage_audit.traces.checksums import arm_checksum
from cage_audit.traces.reader import Trace
from cage_audit.traces.summary import read_summary, summarise, write_summary

STUDY = Study.load()
WAVE = np.tile([10, -10], 50)


def invented_score(arm):
    """Each draw adds 1 and each run 10. N and the check off cost 50, and held gains 20."""
    score = -300 + (arm.draw or 8999) - 8999 + (arm.update or 0) // 100 - 50 * (arm.recipe == "N")
    score += 10 * ((arm.run or 0) % 10) - 50 * (not arm.check) + 20 * (arm.delivery == "held")
    return score - 400 * (arm.adversary == "wrecker" and arm.defender != "rt") + WAVE


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    evaluate(Arm(defender="random", episodes=1), folder / "model.parquet")
    counts = dict.fromkeys(summarise(Trace(folder / "model.parquet")), 5)
    for name, arm in STUDY.arm_named.items():
        checksum = arm_checksum(arm.model_dump(mode="json"))
        score = invented_score(condition_of(STUDY, name))
        own = {"seed": range(100), "score": score, "arm_checksum": checksum}
        write_summary(pd.DataFrame(counts | own), folder / f"summaries/{name}.csv")
    return folder


@pytest.fixture(scope="module")
def builder(whole):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(error, "_RESAMPLES", 3)
        yield Builder(STUDY, whole, whole)


def outcomes(ledger):
    ours = {name: entry.ours for name, entry in ledger.items()}
    return [outcome(claim, ours) for claim in CLAIMS]


def some(whole, folder, *names):
    (folder / "summaries").mkdir()
    for name in names:
        shutil.copy(whole / f"summaries/{name}.csv", folder / "summaries")
    return folder


def test_with_every_arm_every_value_is_computed_or_cited(builder):
    assert len(builder.ledger) == 864
    for name, entry in builder.ledger.items():
        assert entry.verdict != Verdict.NOT_RUN, name
        if entry.rests_on in ("seeded play", "training"):
            assert entry.traces, name
    assert "not run" not in outcomes(builder.ledger)


def test_a_training_claim_fails_if_the_runs_say_otherwise(builder):
    """The invented F leads N at every update, and all its runs end above the release."""
    assert outcomes(builder.ledger)[-2:] == ["did not hold"] * 2
    claim = CLAIMS[-2]
    published = {
        name: Estimate(float(builder.ledger[name].published.value))
        for name in (*claim.values, *(case.value for case in claim.cases))
    }
    assert outcome(claim, published) == "held"


SHORT, SCORES = (-54, -81, -29), [(-187, -200, -174), (-136, -146, -126)]
COSTS = [(99, 83, 115), (146, 142, 150)]


@pytest.mark.parametrize(
    ("place", "values", "expected"),
    [
        (0, [(-191, -203, -180), (-131, -141, -122)], "held"),
        (0, [(-191, -400, 0), (-131, -141, -122)], "inconclusive"),
        (0, [(-250, -260, -240), (-131, -141, -122)], "did not hold"),
        (1, [(25, 15, 35)] * 3 + [(5, -5, 15)], "inconclusive"),
        (3, [*COSTS, (1, -4, 6), (0, 0, 0), *SCORES], "held"),
        (3, [*COSTS, (0, -80, 80), (0, 0, 0), *SCORES], "inconclusive"),
        (3, [*COSTS, (50, 40, 60), (0, 0, 0), *SCORES], "did not hold"),
        (5, [(51, 30, 72), (49, 28, 70)], "inconclusive"),
        (6, [*SCORES, (-950, -1300, -600), (-840, -900, -780)], "inconclusive"),
        (7, [(0.01,), (0.2,)], "inconclusive"),
        (9, [SCORES[0], SHORT, (-30, -49, -10), (-44.6, -72.4, -19.3)], "did not hold"),
        (9, [SCORES[0], SHORT, SHORT, (-20, -90, 50)], "inconclusive"),
        (9, [SCORES[0], SHORT, (-2, -12, 8), SHORT], "held"),
    ],
)
def test_a_wide_interval_neither_shows_equality_nor_refutes(place, values, expected):
    ours = dict(zip(CLAIMS[place].values, (Estimate(*each) for each in values), strict=True))
    assert outcome(CLAIMS[place], ours) == expected


@pytest.mark.parametrize(
    ("update", "f_minus_n", "expected"),
    [
        (100, 1, "did not hold"),
        (100, -1, "not run"),
        (200, 1, "not run"),
        (400, 0, "did not hold"),
    ],
)
def test_one_pair_of_runs_can_refute_a_claim_about_all_but_not_prove_it(
    update, f_minus_n, expected
):
    ours = {f"f-n-4103-u{update}-difference": Estimate(f_minus_n)}
    assert outcome(CLAIMS[-2], ours) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("keep-reproduction-mean-score", -298.5),
        ("keep-wrecker-held-share-of-distance-to-rt", 20 / 420),
        ("f-4102-u200-mean-score", -278),
        ("n-4102-u200-check-off-mean-score", -378),
        ("f-n-4102-u200-wins", 100),
        ("f-all-u100-mean-score", -274),
        ("f-n-all-u400-difference", 50),
        ("f-n-all-u400-difference-sd", 0),
        ("n-f-all-u100-max-difference", -50),
        ("f-n-all-sign-test-p", 0.125),
        ("f-n-late-comparisons-excluding-zero", 12),
        ("f-4101-u800-minus-released", 18),
        ("f-4101-u2000-four-draw-mean", -268.5),
        ("f-4101-u2000-shortfall", -30),
        ("f-4101-u2000-last-step", 5.5),
        ("f-all-u2000-range", 20),
        ("f-all-u2000-best-score", -248.5),
        ("f-all-u2000-min-shortfall", -50),
        ("f-all-u2000-runs-above", 3),
        ("f-all-u2000-runs-within", 0),
        ("s-f-4101-shared-updates", 5),
        ("r-f-4101-final-difference", -16),
        ("continuation-q32-1002-three-draw-minus-released", 21),
        ("continuation-q32-between-run-sd", 10),
        ("continuation-q32-within-run-sd", 1),
        ("continuation-q32-between-run-share", (100 - 1 / 3) / (101 - 1 / 3)),
    ],
)
def test_a_value_of_the_invented_study(builder, name, expected):
    assert builder.ledger[name].ours.value == pytest.approx(expected)


def test_a_trained_value_is_allowed_the_spread_of_the_papers_runs(builder):
    published = np.std([-324.35, -221.79, -189.83], ddof=1)
    entry = builder.ledger["f-4101-u2000-mean-score"]
    assert entry.allowed == pytest.approx(1.96 * 2**0.5 * published)
    assert entry.verdict == Verdict.WITHIN_ERROR
    assert builder.ledger["keep-stock-tied-mean-score"].verdict == Verdict.DIFFERENT


@pytest.mark.parametrize(
    ("name", "like"),
    [
        ("s-4101-u1600-mean-score", "f-4101-u1600-mean-score"),
        ("r-4102-u400-minus-released", "f-4101-u2000-mean-score"),
        ("f-4103-u2000-lead", "f-4103-u2000-shortfall"),
    ],
)
def test_a_value_with_too_few_runs_borrows_the_spread_of_f(builder, whole, monkeypatch, name, like):
    monkeypatch.setattr(error, "_RESAMPLES", 200)
    borrowed = entries._entry(published_values()[name], Evidence(STUDY, whole)).allowed
    assert borrowed == pytest.approx(builder.ledger[like].allowed, rel=0.15)


@pytest.mark.parametrize("name", TABLES)
def test_a_table_is_given_every_arm_that_it_reads(builder, name):
    table = builder.table(name)
    assert table.rows
    for row in table.rows:
        assert len(row) == len(table.columns)
        assert Number("not run") not in row


@pytest.mark.parametrize("name", [*TABLES, *TEXTS])
def test_a_result_asks_for_just_the_arms_that_it_reads(builder, whole, monkeypatch, name):
    if name in TEXTS:
        monkeypatch.setattr(entries, "judge", lambda *_: (Verdict.EQUAL, None))
        found = entries.ledger(Evidence(STUDY, whole), name).values()
        read = {arm for entry in found for arm in entry.traces}
    else:
        builder._evidence.used.clear()
        builder.table(name)
        read = set(builder._evidence.used)
    assert set(arms_read_by(STUDY, name)) == read


@pytest.mark.parametrize(
    ("ours", "error", "verdict"),
    [
        (0.133, 0.05, Verdict.INCONCLUSIVE),
        (0.025, 0.005, Verdict.WITHIN_ERROR),
        (0.5, 0.05, Verdict.DIFFERENT),
        (0.021, 0.05, Verdict.EQUAL),
    ],
)
def test_an_allowance_larger_than_the_value_shows_nothing(ours, error, verdict):
    assert judge(Estimate(ours), ("0.021", "", ""), lambda: error)[0] == verdict


def drawn_words(source, name):
    from importlib import import_module

    from matplotlib.text import Text

    module = import_module(f"cage_audit.paper.report.figures.{name.removeprefix('figure-')}")
    figure = module.draw(Builder(STUDY, source, source)._evidence_for(name))
    return " ".join(text.get_text() for text in figure.findobj(Text))


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_says_so_when_its_arms_are_missing(whole, tmp_path, name):
    assert "Not run" not in drawn_words(whole, name)
    assert "Not run" in drawn_words(tmp_path, name)


def test_a_figure_counts_the_points_that_it_lacks(whole, tmp_path):
    source = some(whole, tmp_path, "f-4101-u100", "f-4101-u200")
    assert "Not run: 46 of 48 points" in drawn_words(source, "figure-training")


def test_a_figure_has_the_same_bytes_each_time(builder):
    first, second = (builder.figure("figure-noise", (".pdf", ".png")) for _ in range(2))
    assert first == second


def test_a_missing_arm_is_named(whole, tmp_path):
    ledger = entries.ledger(Evidence(STUDY, some(whole, tmp_path, "f-4101-u100")))
    assert ledger["f-4101-u100-mean-score"].traces == ("f-4101-u100",)
    entry = ledger["f-n-4101-u100-difference"]
    assert (entry.verdict, entry.ours) == (Verdict.NOT_RUN, None)
    assert "training run n-4101 at update 100" in entry.note
    assert set(outcomes(ledger)) == {"not run"}


def test_the_summary_of_another_arm_is_refused(whole, tmp_path):
    source = some(whole, tmp_path, "keep-stock-9000")
    (source / "summaries/keep-stock-9000.csv").rename(source / "summaries/keep-stock.csv")
    with pytest.raises(InputError, match=r"keep-stock\.csv was played with other settings"):
        Builder(STUDY, source, source).build("table-arms")


@pytest.fixture
def played(tmp_path, monkeypatch):
    """A real study of two short arms, as traces."""
    monkeypatch.chdir(tmp_path)
    arms = "name,defender,rule,gap,delivery\nf,random,O1,32,fired\nh,random,O1,32,held\n"
    (tmp_path / "arms.csv").write_text(arms)
    (tmp_path / "mine.yaml").write_text("arms: arms.csv\nepisodes: 2\nlabel: <b>&_mine\n")
    study = Study.load([tmp_path / "mine.yaml"])
    for name, arm in study.arm_named.items():
        evaluate(arm, tmp_path / f"out/traces/{name}.parquet")
    return study


def test_a_cut_off_trace_is_refused_by_name(played, tmp_path, cli):
    trace = tmp_path / "out/traces/h.parquet"
    trace.write_bytes(trace.read_bytes()[:-100])
    result = cli("build", "table-arms", "--from", "out", "--configfile", "mine.yaml")
    assert result.returncode == 1
    assert "h.parquet is cut off" in result.stderr
    assert not (tmp_path / "out/tables").exists()


def test_identities_fail_on_one_episode_even_if_the_means_agree(played, tmp_path):
    def failures():
        checked = identities(Evidence(played, tmp_path / "out"))
        assert checked[0].checked == 4
        return [(each.failed, each.where) for each in checked if each.failed]

    assert failures() == []
    summary = summarise(Trace(tmp_path / "out/traces/h.parquet"))
    summary["penalties"] += [1, -1]
    write_summary(summary, tmp_path / "out/summaries/h.csv")
    assert failures() == [(2, ("h",)), (2, ("f", "h"))]


@pytest.mark.slow
def test_kept_results_name_their_origin_and_cannot_pass_for_the_papers(played, tmp_path, cli):
    for name in "fh":
        cli("summarise", f"out/traces/{name}.parquet", "--out", f"out/summaries/{name}.csv")
    cli("timeline", "out/traces/f.parquet", "--out", "out/timeline.csv")
    result = cli("results", "kept", "--from", "out", "--configfile", "mine.yaml", "--commit", "abc")
    assert result.returncode == 0, result.stderr
    folder = tmp_path / "kept"
    listed = pd.read_csv(folder / "origins.csv", index_col="file")
    files = {path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*.*")}
    assert set(listed.index) == files - {"origins.csv"}
    assert listed.commit["summaries/f.csv"] == "abc" != listed.commit["ledger.csv"]
    assert set(pd.read_csv(folder / "ledger.csv").query("rests_on == 'seeded play'").verdict) == {
        "not run"
    }
    assert all("2 episodes an arm" in path.read_text() for path in folder.glob("tables/*.[mt]*"))
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;&amp;_mine" in page
    assert "<b>dropped</b>" in page
    assert not re.search(r'(src|href)="(?!#|data:)', page)


@pytest.fixture
def keep_results(played, cli, monkeypatch):
    """`cage-audit results kept`, which holds f and builds one table."""
    monkeypatch.setattr(rebuild, "RESULTS", ["table-arms"])
    for name in "fh":
        cli("summarise", f"out/traces/{name}.parquet", "--out", f"out/summaries/{name}.csv")

    def call(*options):
        return cli("results", "kept", "--configfile", "mine.yaml", *options)

    return call


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_kept_result_names_the_commit_and_rule_that_made_it(keep_results, tmp_path):
    runs = [{"commit": "played", "files": ["summaries/f.csv"]}]
    (tmp_path / "out/provenance.json").write_text(json.dumps({"version": 1, "runs": runs}))
    assert keep_results("--from", "out").returncode == 0
    listed = pd.read_csv(tmp_path / "kept/origins.csv", index_col="file")[["commit", "rule"]]
    assert [*listed.loc["summaries/f.csv"]] == ["played", "summarise"]
    assert [*listed.loc["summaries/h.csv"]] == [origins.UNKNOWN] * 2
    assert listed.rule["tables/table-arms.md"] == "table"


def test_a_models_trace_is_kept_from_a_folder_without_summaries(keep_results, tmp_path):
    (tmp_path / "alone/llm").mkdir(parents=True)
    trace = Path(shutil.copy(tmp_path / "out/traces/f.parquet", tmp_path / "alone/llm"))
    runs = [{"commit": "played", "files": ["llm/f.parquet"]}]
    (tmp_path / "alone/provenance.json").write_text(json.dumps({"version": 1, "runs": runs}))
    assert keep_results("--from", "alone").returncode == 0
    assert (tmp_path / "kept/llm/f.parquet").read_bytes() == trace.read_bytes()
    listed = pd.read_csv(tmp_path / "kept/origins.csv", index_col="file")[["commit", "rule"]]
    assert [*listed.loc["llm/f.parquet"]] == ["played", "play_llm"]


def test_origins_of_version_1_keep_their_commits(keep_results, tmp_path):
    keep_results("--from", "out", "--commit", "old")
    path = tmp_path / "kept/origins.csv"
    current = pd.read_csv(path, dtype=str)
    current.drop(columns="rule").assign(version=1).to_csv(path, index=False)
    assert keep_results().returncode == 0
    assert pd.read_csv(path, dtype=str).equals(current)
    assert "old" in set(current.commit)


def test_an_edited_score_is_refused_until_it_is_played_again(keep_results, cli, tmp_path):
    keep_results("--from", "out")
    before, path = files_of(tmp_path / "kept"), tmp_path / "kept/summaries/f.csv"
    write_summary(read_summary(path).assign(score=-1), path)
    assert "f.csv was altered" in keep_results().stderr
    assert "f.csv was altered" in cli("build", "table-arms", "--from", "kept").stderr
    assert keep_results("--from", "out").returncode == 0
    assert files_of(tmp_path / "kept") == before


def test_a_rebuild_that_fails_changes_nothing(keep_results, tmp_path, monkeypatch):
    keep_results("--from", "out")
    before, path = files_of(tmp_path / "kept"), tmp_path / "out/summaries/f.csv"
    write_summary(read_summary(path).assign(score=-1), path)
    monkeypatch.setattr(rebuild, "RESULTS", ["table-arms", "no-such-table"])
    assert keep_results("--from", "out").returncode == 1
    assert files_of(tmp_path / "kept") == before


def test_a_replacement_that_was_cut_short_is_finished(tmp_path):
    write_atomically(tmp_path / "a", "old")
    write_atomically(tmp_path / ".ready/a", "new")
    write_atomically(tmp_path / ".draft/a", "unfinished")
    with kept.redrafted(tmp_path) as draft:
        assert ((tmp_path / "a").read_text(), list(draft.iterdir())) == ("new", [])


def copy_played(source, out):
    copied, left_out = kept.to_copy(STUDY, source, out)
    for file, original in copied.items():
        write_atomically(out / file, original.read_bytes())
    return left_out


def test_only_a_finished_run_of_f_has_its_actors_kept(whole, tmp_path):
    source = some(whole, tmp_path, "keep-stock")
    for run, updates in {"f-4101": 400, "f-4104": 400, "n-4101": 400}.items():
        folder = source / STUDY.run_folder(run).relative_to(STUDY.output)
        folder.mkdir(parents=True)
        (folder / "update-0400.safetensors").write_text(run)
        (folder / "log.csv").write_text("core_seconds\n" + "9\n" * updates)
    copy_played(source, tmp_path / "kept")
    assert [file.read_text() for file in tmp_path.glob("kept/actors/*")] == ["f-4104"]
    assert kept.training_so_far(STUDY, tmp_path / "kept") == (
        "Training: 2 of 17 runs finished, 1,200 of 11,280 updates, 3.0 core-hours."
    )
    (folder / "log.csv").write_text("core_seconds\n9\n")
    copy_played(source, tmp_path / "kept")
    assert "1,200 of" in kept.training_so_far(STUDY, tmp_path / "kept")


@pytest.mark.parametrize(
    ("log", "scored", "copied"),
    [
        ("-9,5\n", ["u100"], ["u100"]),  # the same run, at another speed
        ("-7,1\n", ["u100", "u200"], []),
        ("-9,1\n-7,1\n-6,1\n", ["u100"], []),
        ("-9,1\n-7,1\n", ["u100", "u200"], ["log", "u100", "u200"]),
    ],
)
def test_two_trainings_of_one_seed_are_never_mixed(whole, tmp_path, log, scored, copied):
    source, out = some(whole, tmp_path, *(f"f-4104-{each}" for each in scored)), tmp_path / "kept"
    folder = source / STUDY.run_folder("f-4104").relative_to(STUDY.output)
    write_atomically(folder / "log.csv", f"score,core_seconds\n{log}")
    files = {"log": out / "training/f-4104.csv"}
    files |= {each: out / f"summaries/f-4104-{each}.csv" for each in ("u100", "u200")}
    before = "score,core_seconds\n-9,1\n-8,1\n"
    for file in files.values():
        write_atomically(file, before)

    assert copy_played(source, out) == ([] if copied else ["f-4104"])
    assert [name for name, file in files.items() if file.read_text() != before] == copied


def test_a_users_text_stays_text():
    table = Table("T", "", ("Name", "Mean"), [["=1+a_b|<i>%\\", Number("-1.5", "-2.0", "0.5")]])
    assert list(csv.reader(io.StringIO(as_csv(table, "")))) == [
        ["Name", "Mean", "Mean, low", "Mean, high"],
        ["'=1+a_b|<i>%\\", "-1.5", "-2.0", "0.5"],
    ]
    assert r"| =1+a\_b\|\<i\>%\\ | -1.5 [-2.0, 0.5] |" in as_markdown(table, "")
    latex = r"=1+a\_b\textbar{}\textless{}i\textgreater{}\%\textbackslash{} & $-$1.5 {[}$-$2.0"
    assert latex in as_latex(table, "")


def test_findings_stand_beside_the_published_values(whole, tmp_path):
    roles = ("", "-9000", "-9001", "-9002", "-check-off", "-o1-fired", "-o1-held")
    paths = [whole / f"summaries/keep-stock{role}.csv" for role in roles]
    text = write_findings(paths, tmp_path, ["A note."])
    assert re.search(r"Score, tied draw +-300\.00 +-187\.32", text)
    assert re.search(r"held minus fired +20\.0 \[20\.0, 20\.0\] +25\.3 \[15\.6, 35\.2\]", text)
    assert "A note." in text
    assert "On average, KEEP scores -300." in " ".join(text.partition("\n\n")[0].split())
    table = pd.read_csv(tmp_path / "findings.csv", index_col="finding")
    assert table.ours["check_cost"] == 50
    assert table.published["share"] == 88.9
    assert (tmp_path / "findings.png").read_bytes().startswith(b"\x89PNG")


def test_findings_refuse_arms_that_cannot_be_paired(whole, tmp_path):
    source = some(whole, tmp_path, "keep-stock", "keep-stock-check-off", "keep-q04")
    tied, off, other = (
        source / f"summaries/keep-{n}.csv" for n in ("stock", "stock-check-off", "q04")
    )
    write_summary(read_summary(off).assign(seed=range(1, 101)), off)
    for paths, message in [
        ([tied, off], "other seeds"),
        ([off], "needed too"),
        ([other], "not an"),
    ]:
        with pytest.raises(InputError, match=message):
            write_findings(paths, tmp_path, [])
