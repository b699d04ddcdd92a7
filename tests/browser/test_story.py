"""The story of a recording with a hand, against what the events command tells."""

import csv

from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait

from event_files import OPEN, SHUT, between, gantry, grip
from harness import cmg
from mjcf_files import model, write_recording
from scenarios import labelled


def events_in(labels, folder):
    cmg("events", labels, "--csv", folder / "events.csv")
    with open(folder / "events.csv", newline="") as stream:
        return list(csv.DictReader(stream))


def test_the_page_opens_on_the_story(page, pick, tmp_path):
    events = events_in(pick, tmp_path)
    first = [event for event in events if event["episode"] == events[0]["episode"]]
    page.open(pick)
    assert page.is_in_view(page.one("#story .chart")) and page.is_in_view(page.one("#picture"))
    assert page.texts(".events .hint") == ["cubeA: "]
    assert page.texts(".events button") == [
        f"{event['row']} {text}" for event, text in zip(
            first, ["grasp by gripper0", "lift from table", "place on cubeB", "release"])
    ]
    grasp, lift = (next(e for e in first if e["event"] == kind) for kind in ("grasp", "lift"))
    place = [event for event in first if event["event"] == "place"][-1]
    for row, words in (
        (0, f"on {lift['other']}"),
        (int(lift["row"]) + 3, f"held by {grasp['other']}"),
        (int(place["row"]) + 3, f"on {place['other']}"),
    ):
        page.point_at_row(grasp["object"], row).perform()
        assert words in page.value(grasp["object"])
    page.saying(".events button", "lift").click()
    assert page.text("#caption").startswith(f"Row {lift['row']}: lift {lift['object']}")
    assert "sticking" in page.text("#touches")


def test_the_summary_counts_the_events_and_leads_to_a_drop(page, pick, tmp_path):
    events = events_in(pick, tmp_path)
    drops = [event for event in events if event["event"] == "drop"]
    page.open(pick)
    cells = dict(zip(page.texts("#tasks th"), page.texts("#tasks td")))
    for kind in ("grasp", "slip", "drop"):
        count = sum((e["event"], e["object"]) == (kind, cells["object"]) for e in events)
        assert int(cells[kind]) == count > 0
    assert f" {cells['mean hold']} " in cmg("events", pick).stdout.split("Mean hold")[1]
    page.all("#tasks td")[list(cells).index("drop")].find_element("tag name", "button").click()
    assert page.text("#story-title") == f"Story of {drops[0]['episode']}"
    assert page.text("#caption").startswith(f"Row {drops[0]['row']}: ")
    assert page.value(drops[0]["object"]).endswith("falling")


def test_each_file_is_a_task_and_an_untouched_drawer_counts_as_not_grasped(page, tmp_path):
    drawer = ('<body name="drawer" pos="0 0 .03"><joint type="slide" axis="1 0 0"/>'
              '<geom type="box" size=".02 .02 .02"/></body>')
    (tmp_path / "tasks").mkdir()
    for name, opening in (("pull", SHUT), ("wait", OPEN)):
        qpos = between(*(grip(0, 0, width) + [0] for width in (OPEN, opening, opening)))
        episode = (model(gantry("claw") + drawer), qpos, 6)
        write_recording(tmp_path / "tasks" / f"{name}.hdf5", [episode])
    cmg(tmp_path / "tasks", "-o", tmp_path / "all.cmg.h5")
    page.open(tmp_path / "all.cmg.h5")
    assert page.texts("#tasks .task")[1:] == ["pull.hdf5 (1 episode)", "wait.hdf5 (1 episode)"]
    assert page.texts("#tasks td:nth-child(2)") == ["1 of 2", "1 of 1"]
    assert page.text("#story-title") == "Story of pull.hdf5:/data/demo_1"
    assert page.texts("#story .id") == ["not held", "held by claw"]


def test_a_hand_with_nothing_to_handle_has_no_story(page, tmp_path):
    episode = (model(gantry("claw")), between(grip(0, 0.1, OPEN), grip(0, -0.01, OPEN)), 5)
    page.open(labelled(write_recording(tmp_path / "wipe.hdf5", [episode])))
    assert not page.one("#story").is_displayed() and page.is_in_view(page.one(".node"))
    assert "no contact" in page.text("#formations") and "aside" not in page.text("#settings")


def test_the_slider_plays_through_the_key_rows(page, pick):
    page.open(pick)
    rows = page.run("return keyFrames().map(({place}) => place.row)")
    assert {int(text) for text in page.texts(".events b")} < set(rows) and rows == sorted(rows)
    pictures, top = set(), page.box(page.one("#slider"))["top"]
    for key, row in ((Keys.HOME, 0), (Keys.END, rows[-1]), (Keys.ARROW_LEFT * 3, rows[-4])):
        page.one("#slider").send_keys(key)
        assert page.text("#caption").split(":")[0] == f"Row {row}"
        assert page.box(page.one("#slider"))["top"] == top
        pictures.add(page.run("return byId('picture').toDataURL()"))
    assert len(pictures) == 3
    page.one("#play").click()
    WebDriverWait(page.browser, 60).until(lambda _: page.text("#play") == "Play")
    assert page.text("#caption") == f"Row {rows[-1]}"


def test_nothing_shows_through_the_enlarged_picture(page, pick):
    page.open(pick)
    page.run("byId('formations').scrollIntoView()")
    page.one("#enlarge").click()
    assert page.run("""
        return [...document.querySelectorAll("button, th")].filter((element) => {
          const {x, y} = element.getBoundingClientRect();
          const top = document.elementFromPoint(x + 5, y + 5);
          return top && !top.closest("#viewer");
        }).length""") == 0
