"""What pytest does for every test here."""

import pytest


@pytest.fixture
def tmp_path(tmp_path_factory):
    """Messages quote paths, so a folder named after its test could supply the very word sought."""
    return tmp_path_factory.mktemp("t")
