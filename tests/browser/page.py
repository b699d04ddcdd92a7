"""A report in a browser, opened from a file and used as a reader would use it."""

import csv
import json

from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By

from harness import cmg

# Firefox's driver gives no log, and its scripts see only the window's properties. So the page
# itself keeps what goes wrong, and puts its constants there.
PROBE = """<script>window.errors = [];
addEventListener("error", (event) => errors.push(event.message));
addEventListener("securitypolicyviolation", (event) => errors.push(event.blockedURI));
addEventListener("load", () => window.start && Object.assign(window, {report, state, viewer}));
</script>"""


def segments_in(path):
    with open(path, newline="") as stream:
        return [
            (row["episode"], int(row["start"]), int(row["stop"]), int(row["formation"]))
            for row in csv.DictReader(stream)
        ]


def longest(segments):
    return max(segments, key=lambda segment: segment[2] - segment[1])


class Page:
    def __init__(self, browser):
        self.browser = browser
        self.run = browser.execute_script

    def open(self, labels, *options):
        """Returns what analyze says with the same options."""
        path = labels.with_suffix(".html")
        result = cmg("report", labels, "-o", path, "--json", *options)
        self.open_file(path)
        return json.loads(result.stdout)

    def open_file(self, path):
        assert self.errors() == []
        text = path.read_text(encoding="utf-8")
        path.write_text(text.replace("<style>", PROBE + "<style>", 1), encoding="utf-8")
        self.visit(path.as_uri())

    def visit(self, address):
        """Loads the page afresh, which another fragment alone would not."""
        if self.browser.current_url.split("#")[0] == address.split("#")[0]:
            self.browser.get("about:blank")
        self.browser.get(address)

    def errors(self):
        return self.run("return window.errors ? errors.splice(0) : []")

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.run(script, selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def saying(self, selector, text):
        return self.all(selector)[[text in other for other in self.texts(selector)].index(True)]

    def box(self, element):
        return self.run("return arguments[0].getBoundingClientRect().toJSON()", element)

    def is_in_view(self, element):
        box = self.box(element)
        return 0 <= box["top"] < box["bottom"] <= self.run("return innerHeight")

    def point(self, x, y):
        """Actions that start with the pointer at that place in the window."""
        actions = ActionChains(self.browser, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(round(x), round(y))
        return actions

    def point_at(self, element, share=0.5):
        self.run('arguments[0].scrollIntoView({block: "center"})', element)
        box = self.box(element)
        return self.point(box["left"] + share * box["width"], box["top"] + box["height"] / 2)

    def point_at_row(self, track, row):
        """On the track of that name."""
        element = self.one(f'[data-track="{track}"]')
        x, y = self.run(
            """const [track, row] = arguments;
            scrollBy(0, track.getBoundingClientRect().top - innerHeight / 2);
            const chart = track.closest(".chart").getBoundingClientRect();
            const x = chartFrame(state.timeline, chart.width).xOf(row + 0.5);
            return [chart.left + x, track.getBoundingClientRect().bottom - 12]""",
            element,
            row,
        )
        return self.point(x, y)

    def drag_across(self, track, row):
        self.point_at_row(track, row).click_and_hold().move_by_offset(80, 0).release().perform()

    def tracks(self):
        return [element.get_attribute("data-track") for element in self.all("[data-track]")]

    def value(self, track):
        return self.text(f'[data-track="{track}"] .value')

    def pixels(self, canvas, test):
        """The [x, y] of those whose r, g and b pass the test, as shares of the canvas."""
        return self.run(
            """const {width, height} = arguments[0];
            const {data} = arguments[0].getContext("2d").getImageData(0, 0, width, height);
            const found = [];
            for (let i = 0; i < data.length / 4; i += 3) {
              const [r, g, b] = [data[4 * i], data[4 * i + 1], data[4 * i + 2]];
              if (%s) found.push([(i %% width) / width, i / width / height]);
            }
            return found""" % test,
            canvas,
        )

    def red_pixels(self, canvas):
        return self.pixels(canvas, "r > 200 && g < 60")

    def assert_shows(self, episode, start, stop, formation):
        rows = f"rows {start}–{stop - 1}" if stop > start + 1 else f"row {start}"
        assert self.text("#episode-title") == f"Episode {episode}"
        assert self.text("#selection").startswith(f"#{formation} {rows} ")
