"""The reports of public recordings, where those are at hand."""

from harness import needs_recordings
from public_labels import public_labels

pytestmark = needs_recordings
BOWL = "akita_black_bowl_1_main"


def test_libero_plots_the_bowl_on_the_plate_and_ends_there(page, tmp_path):
    page.open(public_labels("bowl", tmp_path))
    tracks = page.tracks()
    assert tracks[0] == BOWL and f"{BOWL}-plate_1_main" in tracks
    assert "table-cookies_1_main" not in tracks and "table-cookies_1_main" in page.text("#pairs")
    assert page.texts(".events button")[-2].endswith("place on plate_1_main")
    assert "plate_1_main" in page.saying(".node", "end 1×").text


def test_a_kitchen_opens_on_the_hand_at_its_drawer(page, tmp_path):
    page.open(public_labels("kitchens", tmp_path))
    drawer = "stack_4_main_group_2_inner_box"
    assert page.tracks()[0] == drawer and f"grasp {drawer}" in page.text("#caption")
    assert page.run("return viewer.focus.radius") < 0.5
    page.point_at_row(drawer, 10).perform()
    assert page.value(drawer) == "row 10: not held"
