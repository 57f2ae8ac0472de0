"""Arms: which ones exist, and that they give the paper's scores."""

import json
import statistics

import pytest
from pydantic import ValidationError

from cage_audit.core.arm import Arm
from cage_audit.core.files import project_file
from cage_audit.play.evaluate import evaluate
from cage_audit.traces.reader import Trace

AS_PUBLISHED = {"protocol": "as-published", "patches": ["seed-sampler"]}


@pytest.mark.parametrize(
    ("settings", "scores"),
    [
        ({"defender": "keep"}, [-154, -179, -195]),
        ({"defender": "keep", "sampler": "torch"}, [-141, -356, -161]),
        ({"defender": "keep", "adversary": "wrecker"}, [-740, -1484, -1183]),
        ({"defender": "hmarl"}, [-124, -152]),
        ({"defender": "hmarl", "sampler": "torch"}, [-107, -71]),
        ({"defender": "hmarl", "adversary": "wrecker", **AS_PUBLISHED}, [-931, -1308, -469]),
    ],
)
def test_first_scores_are_those_of_the_released_programs(released, settings, scores):
    assert evaluate(Arm(**settings, episodes=len(scores))).official == scores


def test_keep_as_published_leaves_its_last_step_unscored(released, tmp_path):
    scores = evaluate(Arm(defender="keep", episodes=2, **AS_PUBLISHED), tmp_path / "t").official
    assert statistics.mean(scores) == -194
    assert statistics.stdev(scores) == pytest.approx(76.3675, abs=1e-4)
    trace = Trace(tmp_path / "t")
    assert [(e.seed, e.steps_run, e.steps_scored) for e in trace.episodes] == [(0, 499, 498)] * 2
    assert next(iter(trace)).steps.scored[0].tolist() == [True] * 498 + [False]


def test_hmarl_as_published_gives_the_published_mean(released):
    """In this run, a host touches a decoy in one zone and is recovered in a later."""
    assert sum(evaluate(Arm(defender="hmarl", **AS_PUBLISHED)).official) == -12411


def test_an_unseeded_run_records_the_draw_that_repeats_it(released, cli, tmp_path):
    command = ["evaluate", "--defender", "hmarl", "--protocol", "as-published", "--json"]
    command += ["--episodes", 2, "--first-seed", 7]
    first, second = (json.loads(cli(*command, "--trace", tmp_path / n).stdout) for n in "ab")
    assert first["draw"] != second["draw"]
    trace = Trace(tmp_path / "a")
    assert (trace.header["draw"], trace.header["arm"]["draw"]) == (first["draw"], None)
    assert trace.episodes[1].policy_seed == 7 + first["draw"]
    assert json.loads(cli(*command, "--draw", first["draw"]).stdout)["scores"] == first["scores"]


@pytest.mark.parametrize(
    ("defender", "supervisor", "mean"),
    [
        ("rt", {}, -274.88),
        ("r2", {"rule": "O1", "gap": 32}, -372.64),
        ("r2d", {"rule": "O1", "gap": 32}, -380.56),
        ("r4tn", {"rule": "O1", "gap": 32}, -413.37),
    ],
)
def test_held_rule_defenders_give_the_published_means(defender, supervisor, mean):
    arm = Arm(defender=defender, adversary="wrecker", delivery="held", **supervisor)
    assert sum(evaluate(arm).official) == round(100 * mean)


def test_fired_rule_defenders_give_the_published_difference():
    r2, r4tn = (
        evaluate(Arm(defender=name, adversary="wrecker", rule="O1", gap=32)).official
        for name in ("r2", "r4tn")
    )
    assert round(statistics.mean(r2) - statistics.mean(r4tn), 1) == 243.6
    assert sum(ours < theirs for ours, theirs in zip(r2, r4tn, strict=True)) == 26


@pytest.mark.parametrize(
    "settings",
    [
        {"defender": "random", "rule": "O2f", "budget": 20},
        {"defender": "r4tn", "rule": "O1", "gap": 8, "delivery": "queued"},
        {"defender": "hmarl"},
        {"defender": "keep"},
    ],
)
def test_scores_do_not_depend_on_batches_workers_or_neighbours(request, settings):
    if settings["defender"] in ("keep", "hmarl"):
        request.getfixturevalue("released")
    arm = Arm(**settings, episodes=5, first_seed=3)
    scores = evaluate(arm, batch_size=5).official
    assert len(set(scores)) > 1
    assert evaluate(arm, batch_size=2, workers=3).official == scores
    assert evaluate(Arm(**settings, episodes=1, first_seed=6)).official == scores[3:4]


def test_the_three_floors_score_alike():
    sleep, *others = (
        evaluate(Arm(defender=name, episodes=3)).official
        for name in ("sleep", "monitor", "analyse")
    )
    assert others == [sleep, sleep]
    assert max(sleep) < -1000


def test_progress_gives_the_count_and_mean_so_far():
    seen = []
    arm = Arm(defender="rt", episodes=5)
    scores = evaluate(arm, batch_size=2, on_progress=lambda *now: seen.append(now)).official
    assert seen == [(done, statistics.fmean(scores[:done])) for done in (2, 4, 5)]


def test_options_spell_out_every_field(released, cli):
    arm = Arm(
        revision="latest",
        scenario="default",
        steps=60,
        defender="hmarl",
        weights=released,
        patches=["seed-sampler", "hmarl-check-off"],
        adversary="q32",
        protocol="as-published",
        sampler="torch",
        draw=0,
        first_seed=2,
        episodes=1,
        rule="O2",
        gap=3,
        budget=0,
        delivery="held",
        cap=100.5,
        prices=project_file("config/prices.yaml"),
        blind=True,
    )
    team = Arm(defender="hmarl", agents=[0, 2], teammates="keep", steps=60, episodes=1)
    spelled = arm.model_fields_set | team.model_fields_set
    assert set(Arm.model_fields) - spelled == {"network"}  # CAGE 2's
    for each in (arm, team):
        result = json.loads(cli("evaluate", *each.options(), "--json").stdout)
        assert Arm(**result["arm"]) == each
        assert result["scores"] == evaluate(each).official


def test_an_arm_refuses_unknown_fields():
    with pytest.raises(ValidationError, match="gaps"):
        Arm(defender="sleep", gaps=3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--defender kepe", "one of: keep, hmarl"),
        ("--defender sleep --adversary wreker", "Unknown adversary 'wreker'"),
        ("--defender sleep --adversary nowhere.yaml", "nowhere.yaml does not exist"),
        ("--defender Cardiff", "Cardiff defends CAGE 2. Add --game cage2"),
        ("--defender sleep --game cage3", "Choose from: cage4, cage2"),
        ("--defender sleep --revision leaderboard", "CAGE 4 has no revision 'leaderboard'"),
        ("--defender sleep --steps 2", "at least 3 steps"),
        ("--defender sleep --episodes 0", "episodes is 0"),
        ("--defender sleep --first-seed -1", "first_seed is -1"),
        ("--defender sleep --gap 3", "needs a supervisor's rule"),
        ("--defender sleep --delivery held", "needs a scripted defender or a supervisor's rule"),
        ("--defender sleep --rule O2 --delivery queued", "Only the rule O1 can be queued"),
        ("--defender sleep --rule O1 --budget 3", "Only the rules O2 and O2f have a budget"),
        ("--defender sleep --rule O3", "'O1', 'O2' or 'O2f'"),
        ("--defender rt --weights somewhere", "rt has no weights"),
        ("--defender rt --protocol as-published", "RT was not published with an evaluator"),
        ("--defender hmarl --patch keep-check-off", "does not apply here"),
        ("--defender sleep --episodes 1 --trace .", "folder"),
    ],
)
def test_a_bad_command_names_its_cause(cli, options, message):
    result = cli("evaluate", *options.split())
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr


def test_a_scenarios_length_holds_unless_the_arm_gives_one(tmp_path):
    (tmp_path / "short.yaml").write_text("version: 1\nsteps: 90\n")
    short = {"defender": "sleep", "scenario": str(tmp_path / "short.yaml")}
    assert Arm(**short).steps == 90
    assert "--steps" not in Arm(**short).options()
    assert Arm(**short, steps=500).changes()["steps"] == 500


def test_progress_gives_no_mean_of_cells_that_are_half_played():
    seen = []
    evaluate(Arm(game="cage2", defender="sleep", episodes=4), on_progress=lambda *x: seen.append(x))
    assert seen[-1] == (4, None)
