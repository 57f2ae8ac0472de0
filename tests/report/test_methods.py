"""`compare --group`: methods over their training seeds."""

import json

import numpy as np
import pandas as pd
import pytest

from cage_audit import api
from cage_audit.report.card import Read, Score
from cage_audit.report.leaderboard import entries
from cage_audit.report.leaderboard.cards import card_beside
from cage_audit.stats import methods

ANALYST = card_beside(entries("cage4")["analyst"])


def run(shift, seeds=range(20), **changes):
    """Analyst's card, as if other weights had scored `shift` more, give or take."""
    card = ANALYST.on_seeds(seeds)
    noise = np.random.default_rng(abs(shift)).integers(-9, 10, len(seeds))
    score = Score.of([(card.score.by_draw[0] + noise + shift).tolist()])
    artifact = card.artifact.model_copy(update={"sha256": f"{shift:064}"})
    return card.model_copy(update={"artifact": artifact, "score": score} | changes)


@pytest.fixture
def runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, shifts in {"gru": (-101, -104, -109), "mlp": (-1, -12, -20, -33, -300)}.items():
        for seed, shift in enumerate(shifts):
            (tmp_path / f"runs/{name}-{seed}").mkdir(parents=True)
            (tmp_path / f"runs/{name}-{seed}/card.json").write_text(run(shift).model_dump_json())


@pytest.mark.usefixtures("runs")
@pytest.mark.filterwarnings("error:Glyph")
def test_groups_and_names_make_a_table_and_a_figure(cli, tmp_path):
    groups = "--group", "50% GRU_a=runs/gru-*", "--group", "多层=runs/mlp-*"
    done = cli("compare", *groups, "hmarl", "warden", "--out", "table", "--json")
    found = json.loads(done.stdout)
    gru, mlp, hmarl, _ = found["methods"]
    assert [each["training_seeds"] for each in found["methods"]] == [3, 5, None, None]
    scores = np.array([run(shift).score.by_draw[0] for shift in (-101, -104, -109)])
    assert (gru["mean"], gru["mean_low"], gru["mean_high"]) == pytest.approx(methods.mean(scores))
    assert mlp["iqm"] == pytest.approx(np.mean(sorted(mlp["runs"])[1:-1]))
    shipped = card_beside(entries("cage4")["hmarl"]).score.cut_short[499][0]
    assert hmarl["mean"] == pytest.approx(np.mean(shipped[:20]))
    said = {(p["first"], p["second"]): (p["verdict"], p["chance"]) for p in found["pairs"]}
    assert said["50% GRU_a", "Warden"] == ("behind", 0) and len(said) == 5
    assert said["50% GRU_a", "多层"] == ("a tie", pytest.approx(0.2))
    for fact in ("CAGE 4", "adversary stock", "seeds 0 to 19", "499 steps"):
        assert fact in found["protocol"] and fact in (tmp_path / "table/methods.md").read_text()
    assert r"50\% GRU\_a & 3 & $-$" in (tmp_path / "table/methods.tex").read_text()
    table = pd.read_csv(tmp_path / "table/methods.csv", index_col=0)
    assert table.loc["多层", "IQM, low"] == pytest.approx(mlp["iqm_low"], abs=0.05)
    assert table.loc["H-MARL", "Privileged reads"] == "busy flag"
    assert (tmp_path / "table/methods.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.usefixtures("runs")
def test_the_api_takes_patterns_paths_and_results(tmp_path):
    forms = [
        ["Mine=runs/gru-*"],
        ["Mine = runs/gru-[01]", "Mine=runs/gru-2/card.json"],
        {"Mine": tmp_path / "runs/gru-*"},
        {"Mine": tmp_path.glob("runs/gru-*")},
        {"Mine": [run(-101), run(-104), run(-109)]},
    ]
    assert len({repr(api.compare("keep", groups=groups)) for groups in forms}) == 1


def test_one_training_seed_concludes_nothing():
    table = api.compare("sleep", groups={"Mine": [run(0)]})
    assert "nothing can be concluded" in table.protocol
    assert [(pair.verdict, pair.lead.sign) for pair in table.pairs] == [("not known", 0)]


def test_a_name_is_played_where_the_leaderboard_lacks_the_episodes(tmp_path):
    options = {"adversary": "wrecker", "steps": 30, "first_seed": 7, "episodes": 3}
    mine = api.evaluate("random", trace=tmp_path / "t.parquet", **options)
    frame = api.compare("sleep", groups={"Mine": [mine]}).frame()
    assert frame["mean"].tolist() == pytest.approx(
        [mine.mean, api.evaluate("sleep", **options).mean]
    )


@pytest.mark.usefixtures("runs")
@pytest.mark.parametrize(
    ("groups", "said"),
    [
        (["runs/gru-*"], "is not NAME=PATTERN"),
        (["Mine=run/gru-*"], r"run/gru-\* of the group Mine matches nothing"),
        (["Mine=run*"], "card.json does not exist"),
        ({"Mine": []}, "group Mine is empty"),
        ({"Mine": [run(1), run(2, protocol="as-published")]}, "Mine mixes protocols.*as-published"),
        ({"Mine": [run(1), run(2, range(10))]}, "mixes protocols.*0 to 19 against 0 to 9"),
        ({"Mine": [run(1), run(2, sampler="greedy")]}, "mixes protocols.*greedy"),
        ({"A": [run(1), run(2, privileged_reads=[Read(kind="busy flag")])]}, "busy flag"),
        ({"Mine": [run(1), "runs/gru-0", run(1)]}, "result 1 and result 3 are of the same"),
        ({"Mine": [run(1), run(2, artifact=run(1).artifact, draws=[9])]}, "the same defender"),
        ({"A": [run(1), run(2)], "B": [run(2), run(3)]}, "result 2 of the group A is in B too"),
        ({"A": [run(1)], "B": [run(2, blind=True)]}, "A and B cannot share a table.*blanked"),
    ],
)
def test_a_bad_group_is_named(groups, said, tmp_path):
    with pytest.raises(api.InputError, match=said):
        api.compare(groups=groups, out="table")
    assert not (tmp_path / "table").exists()
