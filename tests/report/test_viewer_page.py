"""The viewer's page, in a real browser."""

import re
from collections import Counter

import numpy as np
import pytest

from cage_audit.api import evaluate
from cage_audit.games.story import Story, Zone, losses_in
from cage_audit.report import viewer
from cage_audit.report.viewer import story_of, write_page
from cage_audit.traces.reader import Trace

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=alert(1)><!--<script>"
IN_VIEW = """node => {
    const box = node.getBoundingClientRect();
    return node.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
}"""


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    folder, cage2 = tmp_path_factory.mktemp("traces"), {"game": "cage2", "adversary": "meander"}
    arms = {
        "random": {"defender": "random", "steps": 150},
        "sleep": {"defender": "sleep", "steps": 150},
        "warden": {"defender": "warden", "first_seed": 3},
        "cage2": {"defender": "random-decoys", "steps": 100, **cage2},
        "short": {"defender": "sleep", "steps": 30, **cage2},
        "blind": {"defender": "sleep", "steps": 30, "blind": True, **cage2},
    }
    for name, arm in arms.items():
        evaluate(**arm, episodes=1, trace=folder / f"{name}.parquet")
    return {name: Trace(folder / f"{name}.parquet") for name in arms}


@pytest.fixture
def show(traces, open_page, tmp_path):
    def opened(name, *beside, width=1280, address=""):
        write_page(out := tmp_path / "page.html", traces[name], 0, *map(traces.get, beside))
        return open_page(out, width, address)

    return opened


def step_of(page):
    """On the page, step 0 is the start. So this is 1 more than the step of a story."""
    return int(page.input_value("#slider"))


def lost(points):
    return f"\N{MINUS SIGN}{points:,g}"


def points_by(story, field):
    points = Counter()
    for loss in story.losses:
        points[getattr(loss, field)] += loss.points
    return points


def is_legible(page):
    """Nothing is wider than the screen, and no text is under 11 px."""
    sizes = "all => all.map(node => parseFloat(getComputedStyle(node).fontSize))"
    fits = page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    return fits and min(page.locator("body *").evaluate_all(sizes)) >= 11


@pytest.mark.parametrize("name", ["random", "cage2"])
def test_the_page_moves_through_time(traces, show, name, width):
    story, page = story_of(traces[name], 0), show(name, width=width)
    hosts = [host for zone in story.zones for host in zone.hosts]
    glyphs = np.select(list(story.seen.values()), [mark.glyph for mark in story.seen], "")
    truth, seen = (page.locator(f".tile .half:nth-child({n})") for n in (1, 2))
    assert sum(map(bool, truth.all_text_contents())) == 1  # red's foothold
    for key in ("ArrowLeft", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    assert step_of(page) == 2
    for step in (25, len(story.access) - 1):
        page.fill("#slider", str(step + 1))
        assert truth.all_text_contents() == [["", "u", "R"][n] for n in story.access[step, hosts]]
        assert seen.all_text_contents() == glyphs[step, hosts].tolist()
    assert page.text_content(".score b") == lost(-traces[name].episodes[0].total)
    assert is_legible(page)


def test_every_alert_is_shown_though_malware_was_found_before(traces, show):
    story = story_of(traces["warden"], 0)
    seen = {mark.glyph: flags for mark, flags in story.seen.items()}
    later = seen["!"] & seen["f"]
    host = later.sum(axis=0).argmax()
    step = later[:, host].argmax()
    assert later[step, host]
    page = show("warden", address=f"#step={step + 1}&host={story.host_names[host]}")
    assert page.text_content(".tile[aria-pressed=true] .seen3") == "!"
    rows = page.locator(".events .row").all_text_contents()
    listed = [int(found[1]) - 1 for row in rows if (found := re.match(r"(\d+).*sees: an al", row))]
    assert listed == np.flatnonzero(seen["!"][:, host]).tolist()


def test_a_blind_defender_has_seen_nothing(show):
    sighted, blind = show("short", "blind", address="#step=30").locator("article").all()
    marks = ".tile .half:nth-child(2):not(:empty)"
    assert sighted.locator(marks).count() > 0 == blind.locator(marks).count()


def test_a_hosts_decoys_and_the_one_that_red_hit_are_named(traces, show):
    story = story_of(traces["cage2"], 0)
    hit = [each for each in story.actions if "decoy" in each.note][-1]
    running = [kind for kind, counts in story.decoys.items() if counts[hit.step, hit.host]]
    address = f"#step={hit.step + 1}&host={story.host_names[hit.host]}"
    page = show("cage2", width=390, address=address)
    assert len(running) > 1 and f"Decoys: {', '.join(running)}." in page.inner_text(".history h3")
    assert re.search(r"hit the (\w+) decoy", page.inner_text(".agents"))[1] in running


def test_the_costliest_step_is_listed_and_its_bar_reaches_its_own_level(traces, show, width):
    story, page = story_of(traces["random"], 0), show("random", width=width)
    points = points_by(story, "step")
    page.click(".steps button")
    assert points[step_of(page) - 1] == (most := max(points.values()))
    assert f"Step {step_of(page)}: {lost(most)} in all" in page.inner_text(".moves h3")
    *_, zero, top = page.locator("#curve .level").all()
    assert (zero.text_content(), top.text_content()) == ("0", f"{most:g}")
    ends = "node => [node.getBBox().y, node.getBBox().y + node.getBBox().height]"
    levels = [float(level.get_attribute("y")) for level in (top, zero)]
    assert page.locator(".bars").evaluate(ends) == pytest.approx(levels, abs=0.1)


def test_a_click_on_a_penalty_goes_to_its_step_and_host(traces, show):
    story, page = story_of(traces["random"], 0), show("random")
    ((costliest, _),) = points_by(story, "host").most_common(1)
    page.click(".tile")
    assert story.host_names[costliest] not in page.text_content(".history h3")
    for step in sorted({loss.step for loss in story.losses if loss.host == costliest})[:2]:
        page.click(".places button")
        assert step_of(page) == step + 1
    chosen = page.locator(".tile[aria-pressed=true]")
    assert chosen.get_attribute("title").startswith(f"{story.host_names[costliest]}:")
    assert story.host_names[costliest] in page.text_content(".history h3")

    page.click("#curve", position={"x": 820, "y": 135})
    step = step_of(page)
    hosts = [story.host_names[loss.host] for loss in story.losses if loss.step == step - 1]
    assert 100 < step < 115 and chosen.get_attribute("title").split(":")[0] in hosts


def test_two_defenders_stand_side_by_side_at_the_step_in_the_address(traces, show):
    story = story_of(traces["random"], 0)
    dropped = next(each for each in story.actions if each.is_dropped and each.step > 100)
    page = show("random", "sleep", address=f"#step={dropped.step + 1}")
    left, right = page.locator("article").all()
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    assert page.locator("h2").all_text_contents() == ["Random", "Sleep"]
    assert left.locator(".dropped").first.text_content().startswith(dropped.verb)
    assert left.locator(".blocking").count() == story.blocks[dropped.step].any(axis=1).sum() > 0
    decoys = left.locator(".decoys:not(:empty)").all_text_contents()
    assert sum(map(int, decoys)) == story.decoys[""][dropped.step].sum() > 0
    assert right.locator(".dropped, .blocking, .decoys:not(:empty)").count() == 0


def test_a_click_on_a_host_shows_its_history_without_hiding_it(show, width):
    page = show("random", "sleep", width=width)
    article = page.locator("article").first
    for tile in (article.locator(".tile").first, article.locator(".tile").last):
        tile.dispatch_event("click")  # with no scrolling but the page's own
        parts = [tile, article.locator(".history h3"), article.locator(".events")]
        assert [part.evaluate(IN_VIEW) for part in parts] == [True] * 3
        assert parts[1].inner_text().startswith(tile.get_attribute("title").split(":")[0])
    assert is_legible(page)
    article.locator(".undock").click()
    page.evaluate("scrollTo(0, 0)")
    assert not article.locator(".events").evaluate(IN_VIEW)


def test_a_shorter_episode_says_that_it_is_over(show, width):
    page = show("cage2", "short", width=width, address="#step=30")
    short = page.locator("article").last
    happening = short.locator(".agents button, .penalties button, .red-acts, .points:not(:empty)")
    assert happening.count() > 0 and "ended" not in short.inner_text()
    page.keyboard.press("ArrowRight")
    assert happening.count() == 0 and "ended, at step 30" in short.locator(".score").inner_text()


def test_the_address_follows_play(show):
    page = show("short")
    page.wait_for_function("() => location.hash.includes('host=')")
    page.clock.install(time=0)
    page.clock.pause_at(3600)  # so that a busy machine plays no further than an idle one
    page.dispatch_event("#play", "click")
    page.clock.run_for(1000)
    assert re.fullmatch(r"#step=[3-8]&host=\w+", page.evaluate("location.hash"))
    assert page.text_content("#play") == "Pause"


def test_a_new_address_is_followed_though_the_page_rewrites_it_at_that_moment(show):
    page = show("short", address="#step=30")
    page.evaluate("location.hash = 'step=7'; history.replaceState(null, '', '#step=30')")
    page.wait_for_selector("#now:has-text('Step 7 ')")


def test_the_focus_stays_on_a_row_after_enter(show):
    page = show("short", address="#step=30")
    for name in ("agents", "penalties", "events", "causes", "steps", "places"):
        page.fill("#slider", "30")
        page.locator(f".{name} button").last.press("Enter")
        assert page.locator(f".{name} button").last.evaluate("n => n === document.activeElement")
    page.locator(".penalties button").last.focus()
    page.evaluate("location.hash = 'step=0'")  # the rows go, since nothing is lost at the start
    page.wait_for_selector(".penalties:focus")


@pytest.mark.parametrize(("width", "sizes"), [(390, []), (1280, [24, 3, 17, 1, 12, 7])])
def test_a_bare_story_of_64_hosts_is_laid_out(show, monkeypatch, sizes, width):
    names = [f"Enterprise_Server{'_of_the_east_wing' * (n == 5)}{n}" for n in range(64)]
    hosts = np.split(np.arange(64), np.cumsum(sizes, dtype=int))[:-1]
    story = Story(
        host_names=names,
        access=np.tri(30, 64, dtype=int),
        losses=list(losses_in(np.linspace(-3, 2, 30), "A gain or a loss")),
        zones=[Zone("A subnet", {n: names[n] for n in each.tolist()}) for each in hosts],
    )
    monkeypatch.setattr(viewer, "story_of", lambda *_: story)
    page = show("short", width=width, address="#step=30")
    assert page.locator(".label").all_text_contents() == names and is_legible(page)
    spills = "all => all.filter(tile => tile.scrollWidth > tile.clientWidth).length"
    assert page.locator(".tile, .zone").evaluate_all(spills) == 0
    assert page.text_content(".score b") == "+15"


def test_a_name_stays_text(traces, show, monkeypatch):
    header = traces["short"].header
    monkeypatch.setitem(header["arm"], "defender", "submission")
    monkeypatch.setitem(header, "submission", {"name": f"</script>{MARKUP}"})
    page = show("short")
    assert page.text_content("h2") == f"</script>{MARKUP}"
    assert page.locator("img").count() == 0 < page.locator(".tile").count()


def test_states_differ_in_lightness_and_their_glyphs_can_be_read(show):
    def lightness(colour):  # relative luminance, as WCAG defines it
        channels = np.array(colour.strip("rgb()").split(","), float) / 255
        return ((channels + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722] + 0.05

    read = "all => all.map(getComputedStyle).map(style => [style.backgroundColor, style.color])"
    swatches = show("sleep").locator("#legend .half").evaluate_all(read)[:7]
    fills, inks = np.vectorize(lightness)(swatches).T
    assert (np.maximum(fills / inks, inks / fills) > 4.5).all()
    for scale in (fills[:3], fills[[6, 3, 4]]):  # the truth, and what blue has seen
        assert (scale[:-1] / scale[1:] > 1.4).all()
