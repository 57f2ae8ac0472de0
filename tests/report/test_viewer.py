"""`cage-audit view`: the story that it tells, and the episodes that it chooses."""

import json
import re
import shutil
from collections import Counter, defaultdict

import numpy as np
import pytest
from conftest import DATA, ROOT

from cage_audit.api import evaluate
from cage_audit.games.cage2.spec import Exploit, Outcome
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.games.cage4.engine.state import Program
from cage_audit.games.story import NO_HOST
from cage_audit.report.viewer import story_of, write_page
from cage_audit.traces.reader import Trace

STORED = DATA / "stored" / "41a9e9e"


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("traces")
    (folder / "own.yaml").write_text("fixed: all\nsteps: 200\ncosts: {analyse: 0.25}\n")
    arms = {
        "random": {"defender": "random", "adversary": "wrecker"},
        "sleep": {"defender": "sleep", "adversary": "wrecker"},
        "changed": {"defender": "random", "scenario": folder / "own.yaml"},
        "capped": {"defender": "r2", "cap": 20, "first_seed": 50},
        "cage2": {"defender": "random", "game": "cage2"},
        "b-line": {"defender": "sleep", "game": "cage2", "adversary": "b-line", "steps": 50},
        "wander": {"defender": "sleep", "game": "cage2", "adversary": "meander"},
        "serial": {"defender": "random", "game": "cage2", "protocol": "as-published"},
    }
    for name, arm in arms.items():
        evaluate(**arm, episodes=2, trace=folder / f"{name}.parquet")
    paths = {name: folder / f"{name}.parquet" for name in arms}
    return paths | {name: STORED / f"{name}.parquet" for name in ("r2", "hmarl")}


@pytest.mark.parametrize("name", ["random", "changed", "capped", "cage2", "r2", "hmarl"])
def test_every_point_lost_has_a_step_and_a_cause(traces, name):
    trace = Trace(traces[name])
    for number, episode in enumerate(trace.episodes):
        losses = story_of(trace, number).losses
        assert sum(loss.points for loss in losses) == pytest.approx(-episode.total)
        if traces[name].parent != STORED:
            assert NO_HOST not in {loss.host for loss in losses}


def test_the_story_is_what_happened_in_the_engine(traces):
    trace = Trace(traces["random"])
    story, sent = story_of(trace, 1), next(iter(trace)).steps.sent[1]
    simulator = Simulator([1], "wrecker")
    simulator.reset()
    world, agents = simulator.worlds[0], [*story.blue, *story.red]
    subnets = [min(zone.hosts) // 17 if zone.hosts else 8 for zone in story.zones]
    penalties, ends = np.zeros((len(sent) + 1, 9)), Counter()
    for loss in story.losses:
        penalties[loss.step, loss.host // 17] += loss.points * ("Charge" not in loss.cause)
    ends.update((a.step + a.delay, a.agent) for a in story.actions if not a.is_dropped)
    for step in range(len(story.access)):
        simulator.step(sent[None, step].copy(), np.zeros((1, 5), np.uint8))
        assert np.array_equal(story.access[step], world["access"])
        assert np.array_equal(story.blocks[step], world["blocked"][np.ix_(subnets, subnets)].T)
        assert np.array_equal(penalties[step], simulator.penalties()[0].sum(axis=1))
        ran = [*world["blue"]["executed"], *world["red"]["executed"]]
        assert [ends[step, agent] for agent in agents] == [int(each > 0) for each in ran]
    counts = world["hosts"]["process_count"]
    programs = [each[:n] for each, n in zip(world["processes"]["program"], counts, strict=True)]
    decoys = [((each >= Program.DECOY_APACHE) & (each < Program.SHELL)).sum() for each in programs]
    assert story.decoys[""][-1].tolist() == decoys and sum(decoys) > 0
    assert not any(
        flags[:, 68:85].any() for flags in story.seen.values()
    )  # nobody watches the contractor


def test_a_decoy_is_named_as_the_manual_and_the_engine_have_it(tmp_path):
    """Whenever the engine says that an exploit hit a decoy, the one that stops it is running."""
    rows = re.findall(
        r"^\| (\w+) \| \d+.* \| (Linux|Windows|Both) \| (\w+)",
        (ROOT / "docs/cage2.md").read_text(encoding="utf-8"),
        re.MULTILINE,
    )
    stops = {decoy: exploit for decoy, _, exploit in rows}
    windows = {"Enterprise1", "Enterprise2", "User0", "User1", "User2"}
    arm = {"game": "cage2", "adversary": "meander", "steps": 25, "episodes": 3000}
    trace = Trace(evaluate("random", **arm, trace=tmp_path / "trace.parquet").trace)
    exploits = np.concatenate(
        [np.where(s.red_outcome == Outcome.HIT_DECOY, s.red_exploit, -1) for _, s in trace]
    )
    hits, systems, among_several = set(), defaultdict(set), 0
    for number in {n for e in Exploit for n in np.flatnonzero((exploits == e).any(axis=1))[:4]}:
        story = story_of(trace, number)
        for decoy, counts in story.decoys.items():
            hosts = np.compress(counts.any(axis=0), story.host_names)
            systems[decoy] |= {"Windows" if host in windows else "Linux" for host in hosts}
        for hit in story.actions:
            if hit.agent == "Red" and exploits[number, hit.step] >= 0:
                exploit, named = re.fullmatch(r"(\w+), hit the (\w+) decoy", hit.note).groups()
                running = [kind for kind, n in story.decoys.items() if n[hit.step, hit.host]]
                assert named in running and stops[named] == exploit
                hits.add((named, exploit))
                among_several += len(running) > 1
    assert hits == set(stops.items()) and len(hits) == 8 and among_several
    assert systems == {d: {"Linux", "Windows"} if on == "Both" else {on} for d, on, _ in rows}


def test_actions_that_never_ran_say_why(traces):
    def notes(name):
        return {a.note for a in story_of(Trace(traces[name]), 0).actions if a.is_dropped}

    assert notes("random") == {"dropped: the agent was busy"}
    assert "refused: over the cap" in notes("capped")


def test_the_command_writes_a_small_page_for_the_worst_episode(traces, cli, tmp_path):
    out = tmp_path / "new" / "page.html"
    done = cli("view", traces["random"], traces["sleep"], "--episode", "Worst", "--out", out)
    worst = min(Trace(traces["random"]).episodes, key=lambda episode: episode.total)
    assert f"seed {worst.seed}, score {worst.total:,}" in done.stdout
    assert 100_000 < out.stat().st_size < 2_000_000
    assert str(traces["random"].parent) not in out.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("settings", "facts"),
    [
        ({"defender": "r2", "delivery": "held", "cap": 0}, ["delivery held", "cap 0.0"]),
        ({"defender": "random", "rule": "O2", "budget": 0}, ["rule O2", "budget 0"]),
        (
            {"defender": "sleep", "game": "cage2", "revision": "leaderboard"},
            ["revision leaderboard"],
        ),
    ],
)
def test_a_page_names_each_setting_that_moves_a_score(tmp_path, settings, facts):
    played = evaluate(**settings, steps=10, episodes=1, trace=tmp_path / "trace.parquet")
    write_page(page := tmp_path / "page.html", Trace(played.trace), 0)
    _, length, protocol, *others, _ = sides_of(page)[0]["facts"]
    assert re.match(r"(9|10) steps", length)
    assert (protocol, others) == ("protocol per-episode", facts)


def sides_of(page):
    return json.loads(re.search(r'json">(.*)</script>', page.read_text(encoding="utf-8"))[1])


@pytest.fixture
def view(traces, cli, tmp_path):
    """The page that the command writes."""

    def run(*arguments):
        done = cli("view", *(traces.get(a, a) for a in arguments), "--out", tmp_path / "page.html")
        assert done.returncode == 0, done.stderr
        return tmp_path / "page.html"

    return run


def test_an_episode_played_as_published_is_not_titled_with_its_runs_seed(traces, view):
    page = view("serial", "--cell", "meander/50", "--episode", "1")
    seed = Trace(traces["serial"]).episodes[0].seed
    assert f"<small>CAGE 2, episode 1 of a run from seed {seed}<" in page.read_text("utf-8")
    assert sides_of(page)[0]["facts"][:3] == [
        "against meander",
        "50 steps",
        "protocol as-published",
    ]


@pytest.mark.parametrize(
    ("typed", "cells"),
    [
        ("b-line/50", ["b-line/50"]),
        ("B_line, 50", ["b-line/50"]),
        ("30 Meander", ["meander/30"]),
        ("meander", ["meander/30", "meander/50", "meander/100"]),
        ("30", ["b-line/30", "meander/30", "sleep/30"]),
    ],
)
def test_a_cell_is_chosen_by_name(traces, view, typed, cells):
    episodes = [each for each in Trace(traces["cage2"]).episodes if each.cell in cells]
    (side,) = sides_of(view("cage2", "--cell", typed, "--episode", "worst"))
    assert side["score"] == min(each.total for each in episodes)
    (side,) = sides_of(view("cage2", "--cell", typed, "--seed", "1"))
    assert side["score"] == next(each.total for each in episodes if each.seed == 1)


@pytest.mark.parametrize(
    ("arguments", "facts"),
    [
        (["b-line", "wander"], ["against meander", "50 steps"]),
        (["wander", "b-line"], ["against b-line", "50 steps"]),
        (["b-line", "cage2"], ["against b-line", "50 steps"]),
        (["random", "changed"], ["against stock", "199 steps"]),
    ],
)
def test_another_attacker_or_length_can_be_shown_beside(traces, view, arguments, facts):
    _, beside = sides_of(view(*arguments, "--seed", "1"))
    number = int(beside["facts"][-1].split()[1])
    assert beside["facts"][:2] == facts and Trace(traces[arguments[1]]).episodes[number].seed == 1


def test_an_audits_folder_is_searched_over_all_its_draws(traces, view, tmp_path):
    (folder := tmp_path / "audit/traces").mkdir(parents=True)
    for trial, name in {"stock": "capped", "draw-1000000": "changed", "blind": "sleep"}.items():
        shutil.copy(traces[name], folder / f"{trial}.parquet")
    scores = [each.total for name in ("capped", "changed") for each in Trace(traces[name]).episodes]
    for path, rank, pick in [(folder.parent, "worst", min), (folder, "best", max)]:
        sides = sides_of(view(path, path, "--episode", rank))
        assert [side["score"] for side in sides] == [pick(scores)] * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["random", "--episode", "2"], "no episode 2. Choose a number from 0 to 1"),
        (["random", "--episode", "-1"], "no episode -1"),
        (["random", "--episode", "last"], "worst, median, best"),
        (["random", "capped"], "no episode on seed 0, only on seeds 50 to 51"),
        (["random", "--seed", "7"], "no episode on seed 7"),
        (["random", "--cell", "100"], "Leave out --cell"),
        (["cage2", "--cell", "meander/40"], "Choose from: b-line/30, meander/30"),
        (["cage2", "--cell", "sleep/30", "--episode", "2"], "from 0 to 1"),
        (["serial", "cage2", "--episode", "1"], "same --protocol"),
        (["."], "not an audit's. It holds no trace"),
        ([STORED], "Name one of its traces, such as"),
        (["random", "cage2"], "different games"),
        (["random", "--out", "sleep"], "must end in .html"),
        (["missing.parquet"], "does not exist"),
    ],
)
def test_a_bad_request_is_named(traces, cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    done = cli("view", *(traces.get(each, each) for each in arguments))
    assert done.returncode == 1 and message in done.stderr
    assert not list(tmp_path.iterdir())
