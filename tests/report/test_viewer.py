"""`cage-audit view`: the story that it tells, and its page in a real browser."""

import json
import re
from collections import Counter

import numpy as np
import pytest
from conftest import DATA

from cage_audit.api import evaluate
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.games.cage4.engine.state import Program
from cage_audit.games.story import NO_HOST
from cage_audit.report.viewer import story_of, write_page
from cage_audit.traces.reader import Trace

STORED = DATA / "stored" / "41a9e9e"
MARKUP = "<img src=x onerror=alert(1)><!--<script>"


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
    shown = re.search(r'"facts":(\[.*?\])', page.read_text(encoding="utf-8"))[1]
    assert json.loads(shown)[1:-1] == facts


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["random", "--episode", "2"], "no episode 2. Choose a number from 0 to 1"),
        (["random", "--episode", "-1"], "no episode -1"),
        (["random", "--episode", "last"], "worst, median, best"),
        (["random", "capped"], "no counterpart of episode 0, whose seed is 0"),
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


@pytest.fixture
def show(open_page, tmp_path):
    def opened(trace, episode=0, beside=None, width=1400, address=""):
        write_page(out := tmp_path / "page.html", trace, episode, beside)
        return open_page(out, width, address)

    return opened


def step_of(page):
    return int(page.input_value("#slider"))


@pytest.mark.slow
@pytest.mark.parametrize("width", [1400, 360])
@pytest.mark.parametrize(("name", "episode"), [("random", 0), ("cage2", 1), ("r2", 2)])
def test_the_page_moves_through_time(traces, show, name, episode, width):
    trace = Trace(traces[name])
    story, page = story_of(trace, episode), show(trace, episode, width=width)
    hosts = [host for zone in story.zones for host in zone.hosts]
    for key in ("ArrowLeft", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    assert step_of(page) == 2
    for step in (25, len(story.access)):
        page.fill("#slider", str(step))
        glyphs = np.select(list(story.seen.values()), [mark.glyph for mark in story.seen], "")
        truth, seen = (page.locator(f".tile .half:nth-child({n})") for n in (1, 2))
        assert truth.all_text_contents() == [
            ["", "u", "R"][n] for n in story.access[step - 1, hosts]
        ]
        assert seen.all_text_contents() == glyphs[step - 1, hosts].tolist()
    assert page.text_content(".score b") == f"\N{MINUS SIGN}{-trace.episodes[episode].total:,g}"
    assert page.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.slow
def test_a_click_on_a_penalty_goes_to_its_step_and_host(traces, show):
    trace = Trace(traces["random"])
    story, page = story_of(trace, 0), show(trace)
    points = Counter()
    for loss in story.losses:
        points[loss.host] += loss.points
    ((costliest, _),) = points.most_common(1)
    page.click(".tile")
    assert story.host_names[costliest] not in page.text_content(".history h3")
    for step in sorted({loss.step for loss in story.losses if loss.host == costliest})[:2]:
        page.click(".places button")
        assert step_of(page) == step + 1
    chosen = page.locator(".tile[aria-pressed=true]")
    assert chosen.get_attribute("title").startswith(f"{story.host_names[costliest]}:")
    assert story.host_names[costliest] in page.text_content(".history h3")

    page.click("#curve", position={"x": 900, "y": 120})
    step = step_of(page)
    hosts = [story.host_names[loss.host] for loss in story.losses if loss.step == step - 1]
    assert 330 < step < 380 and chosen.get_attribute("title").split(":")[0] in hosts


@pytest.mark.slow
def test_two_defenders_stand_side_by_side_at_the_step_in_the_address(traces, show):
    trace = Trace(traces["random"])
    story = story_of(trace, 1)
    dropped = next(each for each in story.actions if each.is_dropped and each.step > 200)
    page = show(trace, 1, Trace(traces["sleep"]), address=f"#step={dropped.step + 1}")
    left, right = page.locator("article").all()
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    assert page.locator("h2").all_text_contents() == ["Random", "Sleep"]
    assert left.locator(".dropped").first.text_content().startswith(dropped.verb)
    assert left.locator(".blocking").count() == story.blocks[dropped.step].any(axis=1).sum() > 0
    decoys = left.locator(".decoys:not(:empty)").all_text_contents()
    assert sum(map(int, decoys)) == story.decoys[""][dropped.step].sum() > 0
    assert right.locator(".dropped, .blocking, .decoys:not(:empty)").count() == 0


@pytest.mark.slow
def test_a_name_stays_text(traces, show):
    trace = Trace(traces["sleep"])
    trace.header["arm"]["defender"] = "submission"
    trace.header["submission"] = {"name": f"</script>{MARKUP}"}
    page = show(trace)
    assert page.text_content("h2") == f"</script>{MARKUP}"
    assert page.locator("img").count() == 0 < page.locator(".tile").count()


@pytest.mark.slow
def test_states_differ_in_lightness_and_their_glyphs_can_be_read(traces, show):
    def lightness(colour):  # relative luminance, as WCAG defines it
        channels = np.array(colour.strip("rgb()").split(","), float) / 255
        return ((channels + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722] + 0.05

    read = "all => all.map(getComputedStyle).map(style => [style.backgroundColor, style.color])"
    swatches = show(Trace(traces["r2"])).locator("#legend .half").evaluate_all(read)[:6]
    fills, inks = np.vectorize(lightness)(swatches).T
    assert (np.maximum(fills / inks, inks / fills) > 4.5).all()
    for scale in (fills[:3], fills[[5, 3, 4]]):  # the truth, and what blue has seen
        assert (scale[:-1] / scale[1:] > 1.4).all()
