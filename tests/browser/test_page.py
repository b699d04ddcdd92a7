"""The report in Chromium, opened from a file and used as a reader would use it."""

import csv
import itertools
import json

import numpy as np
import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from chromium import start_chromium
from harness import cmg, read_labels
from scenarios import ODD_NAMES, every_shape, hopping_ball, labelled, oddly_named, restless_balls


class Page:
    def __init__(self, browser):
        self.browser = browser
        self.run = browser.execute_script

    def open(self, labels, *options):
        """Returns what analyze says with the same options."""
        path = labels.with_suffix(".html")
        result = cmg("report", labels, "-o", path, "--json", *options)
        self.browser.get(path.as_uri())
        return json.loads(result.stdout)

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.run("return arguments[0].textContent", self.one(selector))

    def point_at(self, element, share=0.5):
        """Actions that start with the pointer that far along the element."""
        x, y = self.run(
            """arguments[0].scrollIntoView({block: "center"});
            const box = arguments[0].getBoundingClientRect();
            return [box.left + arguments[1] * box.width, box.top + box.height / 2]""",
            element,
            share,
        )
        actions = ActionChains(self.browser, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(round(x), round(y))
        return actions

    def red_pixels(self, canvas):
        return self.run(
            """const canvas = arguments[0];
            const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
            return data.filter((red, i) => i % 4 === 0 && red > 200 && data[i + 1] < 60).length""",
            canvas,
        )


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with start_chromium(tmp_path_factory.mktemp("profile")) as driver:
        yield driver


@pytest.fixture
def page(browser):
    yield Page(browser)
    log = browser.get_log("browser")
    assert [entry for entry in log if entry["level"] == "SEVERE"] == []


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    source = tmp_path_factory.mktemp("demo") / "demo.h5"
    cmg("demo", source, "--rows", 22000)
    return labelled(source, "--contacts")


def segments_in(path):
    with open(path, newline="") as stream:
        return [
            (row["episode"], int(row["start"]), int(row["stop"]), int(row["formation"]))
            for row in csv.DictReader(stream)
        ]


def assert_shows(page, episode, start, stop, formation):
    assert page.text("#episode-title") == f"Episode {episode}"
    assert page.text("#selection").startswith(f"#{formation} rows {start}–{stop - 1} ")


def test_a_script_error_would_be_seen(browser, tmp_path):
    (tmp_path / "bad.html").write_text("<script>missing()</script>")
    browser.get((tmp_path / "bad.html").as_uri())
    assert [entry["level"] for entry in browser.get_log("browser")] == ["SEVERE"]


def test_nodes_and_edges_lead_to_their_episodes_and_rows(page, demo, tmp_path):
    result = page.open(demo, "--level", "body", "--min-rows", 3, "--segments", tmp_path / "s.csv")
    segments = segments_in(tmp_path / "s.csv")
    assert len(page.all(".node")) == len(result["formations"]) > 4
    for formation in result["formations"]:
        node = page.one(f'[data-formation="{formation["id"]}"]')
        node.click()
        assert page.text("#panel h2") == f"Formation #{formation['id']}"
        assert all(name in page.text("#panel") for name in formation["members"])
        assert_shows(page, *next(s for s in segments if s[3] == formation["id"]))
        assert page.red_pixels(node.find_element(By.TAG_NAME, "canvas")) > 20

    assert len(page.all(".edge")) == len(result["transitions"]) > 4
    for transition in sorted(result["transitions"], key=lambda entry: -entry["episodes"]):
        ends = (transition["from"], transition["to"])
        page.point_at(page.one('[data-transition="%d %d"] .head' % ends)).click().perform()
        assert page.text("#panel h2") == "Transition #%d → #%d" % ends
        steps = zip(segments, segments[1:])
        arrivals = [b for a, b in steps if (a[0], a[3], b[3]) == (b[0], *ends)]
        episodes = list(dict.fromkeys(arrival[0] for arrival in arrivals))
        assert page.text("#timelines") == "".join(episodes[:18])
        page.all("#panel li .link")[0].click()
        assert_shows(page, *arrivals[0])


def test_timelines_zoom_search_and_turning(page, demo, tmp_path):
    page.open(demo, "--level", "contact", "--segments", tmp_path / "s.csv")
    second = [s for s in segments_in(tmp_path / "s.csv") if s[0] == "/data/demo_1"]
    longest = max(second, key=lambda segment: segment[2] - segment[1])
    middle = (longest[1] + longest[2]) / 2 / second[-1][2]
    page.point_at(page.all(".timeline svg")[1], middle).click().perform()
    assert_shows(page, *longest)
    assert page.one(".node.selected").get_attribute("data-formation") == str(longest[3])
    assert "B:zn-L:boundary" in cmg("show", demo, *page.text("#selection code").split()[3:]).stdout

    page.point_at(page.one("#chart"), 0.05).click().perform()
    assert_shows(page, *second[0])
    assert "B-L ≈" in page.text("#readout")
    whole = page.text("#chart")
    page.point_at(page.one("#chart")).click_and_hold().move_by_offset(90, 0).release().perform()
    assert page.text("#chart") != whole
    page.one("#zoom-out").click()
    assert page.text("#chart") == whole

    page.one("#later").click()
    assert page.text("#timelines").startswith("/data/demo_18/")
    page.one("#search").send_keys("demo_7")
    assert page.text("#timelines") == "/data/demo_7"

    picture = page.one("#panel canvas")
    before = page.run("return arguments[0].toDataURL()", picture)
    page.point_at(picture).click_and_hold().move_by_offset(40, 9).release().perform()
    assert page.run("return arguments[0].toDataURL()", picture) != before


def test_curves_are_the_stored_gaps(page, demo):
    page.open(demo)
    labels = read_labels(demo)
    gap = labels["gap"][:labels["episode_offset"][1]]
    expected = dict(zip(labels["template"], gap.T))
    for index, pair in enumerate(labels["pair"]):
        expected[pair] = gap[:, labels["template_pair"] == index].min(axis=1)
    curves = page.run("return plotsOf(report.timelines[0].curves).flat()")
    assert len(page.all("#chart .curve")) == len(curves) > 10
    assert len(page.all("#chart .band")) == 4
    for curve in curves:
        np.testing.assert_allclose(curve["low"], expected[curve["name"]], rtol=0.005, atol=1e-7)


def test_every_shape_is_drawn_with_its_contact_on_the_floor(page, tmp_path):
    page.open(labelled(every_shape(tmp_path / "shapes.h5"), "--contacts"), "--level", "contact")
    assert len(page.all(".node canvas")) == 9
    patches = page.run(
        """const {picture} = report.formations.find(({members}) => members.length === 8);
        return stageOf(picture).patches.map(({small, points}) => [small.shape.type, points])"""
    )
    assert [kind for kind, _ in patches] == [
        "sphere", "box", "rectangle", "capsule", "cylinder", "convex", "convex", "convex"
    ]
    for _, points in patches:
        assert np.abs(np.array(points)[:, 2]).max() < 0.0021
    # The cube's face, the card's edge, the can's end, and the pyramid's and the tile's base.
    spans = np.array([np.ptp(patches[i][1], axis=0)[:2] for i in (1, 2, 4, 5, 7)])
    expected = [[0.1, 0.1], [0.1, 0], [0.08, 0.08], [0.1, 0.1], [0.1, 0.1]]
    np.testing.assert_allclose(spans, expected, atol=1e-4)
    assert page.red_pixels(page.one('[data-formation="0"] canvas')) == 0


def test_names_stay_text(page, tmp_path):
    labels = labelled(oddly_named(tmp_path), "--contacts")
    for level in ("band", "body", "contact"):
        page.open(labels, "--level", level)
        page.all(".node")[-1].click()
        assert all(name in page.text("#formations") for name in ODD_NAMES)
        assert page.text("#episode-title") == 'Episode /<img src=x onerror="fail()">,'
        assert page.text("#title").endswith(labels.name)
        assert page.all("b, i, img") == []


def test_a_huge_input_is_legible_and_says_what_is_left_out(page, tmp_path):
    page.open(labelled(restless_balls(tmp_path / "balls.h5", [12000] + [20] * 2100)))
    assert page.one("#partial").is_displayed()
    for part in ("rarer formations", "Timelines of episodes", "1 very long timeline", "Pictures"):
        assert part in page.text("#omissions")
    Select(page.one("#node-count")).select_by_value("20")
    assert len(page.all(".node")) == 20
    page.all("#standouts .badge")[0].click()
    assert page.text("#panel h2") == f"Formation {page.text('#standouts .badge')}"
    page.point_at(page.all(".timeline svg")[0], 0.3).click().perform()


def test_cards_and_arrows_keep_clear_of_each_other(page, tmp_path):
    scenes = restless_balls(tmp_path / "balls.h5", [2000])
    page.open(labelled(scenes, "--pair", "ball[0-3],floor"))
    cards, points = page.run(
        """const box = (card) =>
            [card.offsetLeft, card.offsetTop, card.offsetWidth, card.offsetHeight];
        const along = (path) =>
            range(50).map((i) => path.getPointAtLength(i * path.getTotalLength() / 49));
        return [[...document.querySelectorAll(".node")].map(box),
                [...document.querySelectorAll(".stroke")].flatMap(along).map(({x, y}) => [x, y])]"""
    )
    low = np.array(cards)[:, :2]
    high = low + np.array(cards)[:, 2:]
    assert (len(cards), len(points)) == (16, 40 * 50)
    for a, b in itertools.combinations(range(16), 2):
        assert (low[a] > high[b]).any() or (low[b] > high[a]).any()
    points = np.array(points)[:, None]
    assert not ((points > low + 1) & (points < high - 1)).all(axis=2).any()


def test_sparse_labels_say_what_they_lack(page, tmp_path):
    gaps = [0.002] * 4 + [np.nan] * 4 + [0.5] * 4
    source = hopping_ball(tmp_path / "ball.h5", {"a": gaps})
    page.open(labelled(source, "--no-gap"))
    assert "--no-gap" in page.text("#episode") and "4 invalid rows" in page.text("#omissions")
    page.point_at(page.one("#chart"), 0.5).click().perform()
    assert "is invalid" in page.text("#selection")

    labels = labelled(source)
    source.unlink()
    page.open(labels, "--epsilon-on", 0.003)
    page.one(".node .no-picture").click()
    assert "No picture: the label file keeps no poses" in page.text("#panel")


def test_a_part_without_valid_rows(page, tmp_path):
    source = hopping_ball(tmp_path / "ball.h5", {"a": [1, np.nan]})
    for part in (0, 3):
        cmg(source, "--part", f"{part}/4")
        page.open(tmp_path / f"ball.part-{part}-of-4.cmg.h5")
        assert page.text("#graph") == "No row is valid."
        assert "one of 4" in page.text("#omissions")


def test_the_show_command_works_for_episodes_named_by_numbers(page, tmp_path):
    labels = labelled(hopping_ball(tmp_path / "ball.h5", {"1": [0, 1], "2": [1, 0]}))
    page.open(labels)
    page.all(".timeline .link")[1].click()
    assert "/2 in" in cmg("show", labels, *page.text("#selection code").split()[3:]).stdout
