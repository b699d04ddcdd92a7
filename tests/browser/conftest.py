"""One browser of each kind serves all tests. They make files as the end-to-end ones do."""

import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))

from browsers import BROWSERS  # noqa: E402
from harness import cmg  # noqa: E402
from page import Page  # noqa: E402
from scenarios import labelled  # noqa: E402


@pytest.fixture(scope="session", params=BROWSERS)
def browser(request, tmp_path_factory):
    with BROWSERS[request.param](tmp_path_factory.mktemp("profile")) as driver:
        driver.set_window_size(1280, 800)
        yield driver


@pytest.fixture
def page(browser):
    opened = Page(browser)
    yield opened
    assert opened.errors() == []


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    source = tmp_path_factory.mktemp("demo") / "demo.h5"
    cmg("demo", source, "--rows", 12000)
    return labelled(source, "--contacts")


@pytest.fixture(scope="session")
def pick(tmp_path_factory):
    source = tmp_path_factory.mktemp("pick") / "pick.h5"
    cmg("demo", source, "--task", "pick", "--rows", 1600)
    return labelled(source)
