"""The page's parts: the graph, the timelines, the curves and what is left out."""

import itertools

import numpy as np
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from harness import cmg, read_labels
from page import longest, segments_in
from scenarios import ODD_NAMES, hopping_ball, labelled, oddly_named, restless_balls, scripted_balls


def test_a_script_error_would_be_seen(page, tmp_path):
    (tmp_path / "bad.html").write_text("<style></style><script>missing()</script>")
    page.open_file(tmp_path / "bad.html")
    assert len(page.errors()) == 1


def test_nodes_and_edges_lead_to_their_episodes_and_rows(page, demo, tmp_path):
    result = page.open(demo, "--level", "body", "--min-rows", 3, "--segments", tmp_path / "s.csv")
    segments = segments_in(tmp_path / "s.csv")
    assert len(page.all(".node")) == len(result["formations"]) > 4
    for formation in result["formations"]:
        node = page.one(f'[data-formation="{formation["id"]}"]')
        node.click()
        assert page.text("#details h2") == f"Formation #{formation['id']}"
        assert all(name in page.text("#panel") for name in formation["members"])
        page.assert_shows(*longest(s for s in segments if s[3] == formation["id"]))
        assert len(page.red_pixels(node.find_element(By.TAG_NAME, "canvas"))) > 5

    assert len(page.all(".edge")) == len(result["transitions"]) > 4
    for transition in sorted(result["transitions"], key=lambda entry: -entry["episodes"]):
        ends = (transition["from"], transition["to"])
        page.point_at(page.one('[data-transition="%d %d"] .head' % ends)).click().perform()
        assert page.text("#details h2") == "Transition #%d → #%d" % ends
        steps = zip(segments, segments[1:])
        arrivals = [b for a, b in steps if (a[0], a[3], b[3]) == (b[0], *ends)]
        episodes = list(dict.fromkeys(arrival[0] for arrival in arrivals))
        first = episodes.index(longest(arrivals)[0]) // 10 * 10
        assert page.texts(".timeline") == episodes[first:first + 10]
        page.all("#details li .link")[0].click()
        page.assert_shows(*arrivals[0])


def test_timelines_zoom_and_search(page, demo, tmp_path):
    page.open(demo, "--level", "contact", "--segments", tmp_path / "s.csv")
    assert "zn is the underside" in page.text("#details")
    second = [s for s in segments_in(tmp_path / "s.csv") if s[0] == "/data/demo_1"]
    _, start, stop, formation = longest(second)
    middle = (start + stop) / 2 / second[-1][2]
    page.point_at(page.all(".timeline svg")[1], middle).click().perform()
    page.assert_shows(*longest(second))
    assert page.one(".node.selected").get_attribute("data-formation") == str(formation)

    page.point_at_row("B-L", 5).click().perform()
    page.assert_shows(*second[0])
    whole = page.text("#episode .chart")
    page.drag_across("B-L", 2)
    assert page.text("#episode .chart") != whole
    page.one("#episode-section .zoom-out").click()
    assert page.text("#episode .chart") == whole

    page.one("#later").click()
    assert page.text(".timeline") == "/data/demo_10"
    page.one("#search").send_keys("demo_7")
    assert page.text("#timelines") == "/data/demo_7"


def test_curves_are_the_stored_gaps(page, demo):
    page.open(demo)
    labels = read_labels(demo)
    gap = labels["gap"][:labels["episode_offset"][1]]
    expected = dict(zip(labels["template"], gap.T))
    for index, pair in enumerate(labels["pair"]):
        expected[pair] = gap[:, labels["template_pair"] == index].min(axis=1)
    curves = page.run("return plottedPairs(report.timelines[0].curves).flatMap(seriesOf)")
    assert len(page.all(".chart .curve")) == len(curves) > 10
    assert len(page.all(".chart .band")) == 4
    for curve in curves:
        np.testing.assert_allclose(curve["low"], expected[curve["name"]], rtol=0.00013, atol=1e-7)
        assert ((np.array(curve["low"]) < 0.001) == (expected[curve["name"]] < 0.001)).all()


def test_any_touching_pair_can_be_plotted_and_those_that_change_come_first(page, tmp_path):
    still = {f"still{i}": "#" * 20 for i in range(3)}
    tapping = {f"tap{i}": "." * (i + 2) + "##" + "." * (16 - i) for i in range(13)}
    balls = {**still, **tapping, "lands": "." * 19 + "#"}
    page.open(labelled(scripted_balls(tmp_path / "balls.h5", [balls])), "--level", "body")
    plotted = page.tracks()
    assert plotted[1] == "lands-floor" and not any("still" in name for name in plotted)
    assert sorted(page.texts("#pairs button")) == sorted(f"{name}-floor" for name in balls)
    assert page.texts("#pairs button")[-3:] == [f"{name}-floor" for name in still]
    for name in ("still1-floor", "tap12-floor"):
        page.saying("#pairs button", name).click()
        assert page.value(name).endswith(" mm")
    page.browser.refresh()
    assert len(page.all("[data-track]")) == len(plotted) + 2


def test_the_gap_axis_fits_the_zoom(page, tmp_path):
    gaps = [0.5] * 50 + np.linspace(0.02, 0.03, 50).tolist()
    page.open(labelled(hopping_ball(tmp_path / "ball.h5", {"a": gaps})))
    page.visit(page.browser.current_url + "#episode=0&row=60&zoom=50-100")
    assert page.texts('[data-track="ball-floor"] .end') == ["20", "30"]


def test_the_gap_axis_keeps_its_signs_in_view(page, tmp_path):
    gaps = np.linspace(-0.0000043, -0.000097, 50).tolist()
    page.open(labelled(hopping_ball(tmp_path / "ball.h5", {"a": gaps})))
    page.visit(page.browser.current_url + "#episode=0&row=1&zoom=0-50")
    ticks = page.all('[data-track="ball-floor"] .end')
    assert [tick.text for tick in ticks][:2] == ["−0.097", "−0.0043"]
    edge = page.box(page.one("#episode .chart"))["left"]
    assert all(page.box(tick)["left"] >= edge for tick in ticks)


def test_the_graph_is_connected_shows_the_ending_and_fills_its_width(page, tmp_path):
    # Long stays, each reached through a flicker, and an ending of one row.
    rows = 14 * 11 + 1
    prefix = "a_very_long_name_that_all_the_bodies_share_"
    balls = {f"{prefix}{i}": ("." * 11 * i + "#" * 10).ljust(rows, ".") for i in range(14)}
    for i in range(14):
        balls[f"flicker{i}"] = ("." * (11 * i + 10) + "#").ljust(rows, ".")
    balls["ending"] = "#".rjust(rows, ".")
    result = page.open(labelled(scripted_balls(tmp_path / "b.h5", [balls])), "--level", "body")
    assert len(result["formations"]) == 29
    cards, arrows = (
        [element.get_attribute(f"data-{kind}") for element in page.all(f"[data-{kind}]")]
        for kind in ("formation", "transition")
    )
    reached = [page.saying(".node", "start 1×").get_attribute("data-formation")]
    for card in reached:
        reached += [arrow.split()[1] for arrow in arrows if arrow.split()[0] == card]
    assert sorted(reached) == sorted(cards) and len(cards) == 12
    assert "ending-floor" in page.saying(".node", "end 1×").text
    assert page.box(page.one("#graph svg"))["width"] > 0.9 * page.box(page.one("#graph"))["width"]
    assert page.run(
        """return [...document.querySelectorAll(".node, .node .line")].every(
            (e) => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight + 1)"""
    )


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
    page.open(labelled(restless_balls(tmp_path / "balls.h5", [12000] + [2] * 2100)))
    assert page.one("#partial").is_displayed()
    for part in ("rarer formations", "Timelines of episodes", "1 very long timeline", "Pictures"):
        assert part in page.text("#omissions")
    Select(page.one("#node-count")).select_by_value("20")
    assert len(page.all(".node")) == 20
    page.all("#standouts .badge")[0].click()
    assert page.text("#details h2") == f"Formation {page.text('#standouts .badge')}"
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


def test_labels_without_gaps_or_inputs_say_what_they_lack(page, tmp_path):
    gaps = [0.002] * 4 + [np.nan] * 4 + [0.5] * 4
    source = hopping_ball(tmp_path / "ball.h5", {"a": gaps})
    page.open(labelled(source, "--no-gap"))
    assert "--no-gap" in page.text("#episode") and "4 invalid rows" in page.text("#omissions")
    page.point_at(page.one("#episode .chart"), 0.5).click().perform()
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
