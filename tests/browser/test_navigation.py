"""Getting about the page: what a click, a key and the address lead to, and what stays in view."""

import re
import shlex

import pytest
from selenium.webdriver import Keys

from harness import cmg
from page import longest, segments_in
from scenarios import hopping_ball, labelled, restless_balls, scripted_balls


def go_to(page, address):
    page.visit(page.browser.current_url.split("#")[0] + address)


@pytest.mark.parametrize(
    "rows, value", [(2000, "row 1471: 1.084 mm"), (4000, "rows 1470–1471: 0.854 to 1.084 mm")]
)
def test_a_value_is_the_row_s_own_or_says_whose(page, tmp_path, rows, value):
    gaps = [0] * 1470 + [0.000854, 0.001084] + [0.01] * (rows - 1472)
    page.open(labelled(hopping_ball(tmp_path / "ball.h5", {"a": gaps})))
    go_to(page, "#episode=0&row=1460&zoom=1450-1490")
    page.point_at_row("ball-floor", 1471).click().perform()
    assert page.value("ball-floor") == value


def test_the_details_of_a_low_card_are_beside_it(page, tmp_path):
    page.open(labelled(restless_balls(tmp_path / "balls.h5", [500]), "--pair", "ball[0-3],floor"))
    card = max(page.all(".node"), key=lambda node: node.location["y"])
    page.point_at(card).click().perform()
    assert page.run("return scrollY") > 400
    assert page.text("#details h2") == f"Formation #{card.get_attribute('data-formation')}"
    assert all(map(page.is_in_view, [card, page.one("#picture"), page.one("#details h2")]))


def test_a_search_finds_any_episode_and_enter_opens_it(page, tmp_path):
    episodes = [{"ball": "..##"}] + [{"ball": "...."}] * 12
    page.open(labelled(scripted_balls(tmp_path / "balls.h5", episodes)))
    page.point_at(page.one(".edge .head")).click().perform()
    assert page.texts(".timeline") == ["/run_0"]
    page.one("#search").send_keys("RUN_1 ")
    assert page.texts(".timeline") == ["/run_1", "/run_10", "/run_11", "/run_12"]
    page.one("#search").send_keys(Keys.ENTER)
    assert page.text("#episode-title") == "Episode /run_1"


def test_a_formation_opens_at_its_longest_segment_with_next_and_previous(page, tmp_path):
    episodes = [{"ball": ".#..#####.."}, {"ball": "..##......."}]
    page.open(labelled(scripted_balls(tmp_path / "balls.h5", episodes)))
    page.one('[data-formation="1"]').click()
    page.assert_shows("/run_0", 4, 9, 1)
    assert "2 of 3, the longest" in page.text("#stepper")
    page.saying("#stepper button", "Next").click()
    page.assert_shows("/run_1", 2, 4, 1)
    page.saying("#stepper button", "Previous").click()
    page.browser.switch_to.active_element.send_keys(Keys.ENTER)
    page.assert_shows("/run_0", 1, 2, 1)


def test_the_value_under_the_pointer_is_in_view(page, tmp_path):
    page.open(labelled(restless_balls(tmp_path / "balls.h5", [40])))
    tracks = page.tracks()
    assert len(tracks) > 8
    for track, row in ((tracks[1], 30), (tracks[-1], 7)):
        page.point_at_row(track, row).perform()
        assert re.fullmatch(f"row {row}: [−0-9.]+ mm", page.value(track))
        assert page.is_in_view(page.one(f'[data-track="{track}"] .name'))


def test_chart_panel_and_list_follow_a_click_outside_the_zoom(page, demo, tmp_path):
    page.open(demo, "--level", "body", "--segments", tmp_path / "s.csv")
    first = [s for s in segments_in(tmp_path / "s.csv") if s[0] == "/data/demo_0"]
    go_to(page, f"#episode=0&row=5&zoom=0-50&formation={first[0][3]}")
    _, start, stop, formation = late = longest(s for s in first[3:] if s[3] != first[0][3])
    strip = page.one(".timeline.open svg")
    page.point_at(strip, (start + stop) / 2 / first[-1][2]).click().perform()
    page.assert_shows(*late)
    ticks = [int(text) for text in page.texts("#episode .middle")]
    assert start - 25 <= ticks[0] < ticks[-1] <= stop + 25 and ticks[-1] - ticks[0] < 50
    assert page.text("#details h2") == f"Formation #{formation}"
    assert "Those with" not in page.text("#filter") and len(page.all(".timeline.open .zoom")) == 1


@pytest.mark.parametrize(
    "labels, options",
    [
        ("demo", []),
        ("demo", ["--level", "contact", "--min-rows", 3]),
        ("demo", ["--no-pair", "M,*", "--episodes", "demo_1*", "--epsilon-off", 0.002]),
        ("pick", []),
    ],
)
def test_the_show_command_gives_the_same_formation(page, request, labels, options):
    page.open(request.getfixturevalue(labels), *options)
    for card in page.all(".node")[1:3]:
        card.click()
        shown = cmg(*shlex.split(page.text("#selection code"))[1:]).stdout
        number = re.findall(r"^formation +(\d+)", shown, re.MULTILINE)[-1]
        assert number == card.get_attribute("data-formation")


def test_reload_back_and_a_shared_link_keep_the_selection(page, demo):
    def view():
        return page.texts("#episode-title, #selection, #details h2, #filter, #episode .middle")

    page.open(demo, "--level", "body")
    views = [view()]
    for act in (
        lambda: page.all(".timeline .link")[3].click(),
        lambda: page.drag_across("B-L", 300),
        lambda: page.point_at(page.one(".edge .head")).click().perform(),
        lambda: page.all(".node")[2].click(),
    ):
        act()
        assert view() not in views
        views.append(view())
        page.browser.refresh()
        assert view() == views[-1]
    address = page.browser.current_url
    for earlier in views[-2::-1]:
        page.browser.back()
        assert view() == earlier
    page.visit(address)
    assert view() == views[-1]
    go_to(page, "#episode=999&row=x&zoom=9-1&formation=-1&transition=7&touch=<b>")
    assert view() == views[0]


def test_the_keyboard_keeps_its_place(page, demo):
    page.open(demo)
    page.all(".timeline .link")[2].send_keys(Keys.ENTER)
    assert page.text("#episode-title") == "Episode /data/demo_2"
    assert page.browser.switch_to.active_element.text == "/data/demo_2"
    row = page.run("return state.row")
    page.run("document.querySelector('#episode .chart').focus()")
    for step in (1, 2):
        page.point(0, 0).send_keys(Keys.ARROW_RIGHT).perform()
        assert f"--row {row + step}" in page.text("#selection")


def test_names_of_several_files_have_a_line_each(page, tmp_path):
    for task in ("open_drawer", "stack_blocks"):
        hopping_ball(tmp_path / f"{task}.h5", {f"data/demo_{i}": [0, 1] for i in range(3)})
    cmg(*sorted(tmp_path.glob("*.h5")), "-o", tmp_path / "all.cmg.h5")
    page.open(tmp_path / "all.cmg.h5")
    assert [page.box(name)["height"] < 24 for name in page.all(".timeline .link")] == [True] * 6


def test_long_names_keep_the_part_in_which_they_differ(page, tmp_path):
    for task in ("left", "right"):
        name = f"pick_up_the_bowl_on_the_{task}_and_place_it_on_the_plate.h5"
        hopping_ball(tmp_path / name, {"data/demo_0": [0, 1]})
    cmg(*sorted(tmp_path.glob("*.h5")), "-o", tmp_path / "all.cmg.h5")
    page.open(tmp_path / "all.cmg.h5")
    assert [text.split("_and")[0] for text in page.texts(".timeline")] == ["…left", "…right"]
    assert page.run("const e = document.querySelector('.timeline .link');"
                    "return e.scrollWidth <= e.clientWidth")
