"""The pictures: what they draw, and how the large one moves."""

import numpy as np
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

from event_files import OPEN, SHUT, UPRIGHT, between, gantry, grip
from harness import cmg, write_h5
from mjcf_files import free, model, write_recording
from scenarios import every_shape, labelled, restless_balls, scripted_balls, upright

TERRAIN = """<mujoco><asset><hfield name="h" nrow="3" ncol="3" size="1 1 0.2 0.1"/></asset>
<worldbody><geom name="ground" type="hfield" hfield="h"/>
<body name="egg"><freejoint/><geom type="ellipsoid" size="0.1 0.05 0.03"/></body>
</worldbody></mujoco>"""


def red_centre(page, share=(0, 1)):
    """Of the contacts in that share of the picture's width, in the window's pixels."""
    picture = page.one("#picture")
    box, red = page.box(picture), np.array(page.red_pixels(picture))
    centre = red[(share[0] <= red[:, 0]) & (red[:, 0] < share[1])].mean(axis=0)
    return centre * [box["width"], box["height"]] + [box["left"], box["top"]]


def test_every_shape_is_drawn_with_its_contact_on_the_floor(page, tmp_path):
    page.open(labelled(every_shape(tmp_path / "shapes.h5"), "--contacts"), "--level", "contact")
    assert len(page.all(".node canvas")) == 9
    patches = page.run(
        """const {picture} = report.formations.find(({members}) => members.length === 8);
        return stageOf(picture).touches.flatMap(({patches}) => patches)
            .map(({small, points}) => [small.shape.type, points])"""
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
    assert page.red_pixels(page.one('[data-formation="0"] canvas')) == []


def test_an_ellipsoid_on_a_height_field_has_its_point_and_normal(page, tmp_path):
    (tmp_path / "model.xml").write_text(TERRAIN)
    source = write_h5(tmp_path / "egg.h5", {"qpos": upright([[0.3, 0.1, 0.2], [0.3, 0.1, 0.03]])})
    page.open(labelled(source, "--scene", tmp_path / "model.xml"))
    page.saying(".node", "egg").click()
    sizes, (touch,) = page.run(
        """const {solids, touches} = stageOf(viewer.picture);
        return [solids.map((solid) => pointsOf([solid])), touches[0].points]"""
    )
    np.testing.assert_allclose([np.ptp(s, axis=0) for s in sizes], [[2, 2, 0], [0.2, 0.1, 0.06]])
    np.testing.assert_allclose(touch["point"], [0.3, 0.1, 0], atol=1e-4)
    np.testing.assert_allclose(np.abs(touch["normal"]), [0, 0, 1], atol=1e-3)
    arrow = np.array(page.pixels(page.one("#picture"), "r === 16 && g === 23 && b === 31"))
    assert np.ptp(arrow[:, 1]) > 0.08 > 2 * np.ptp(arrow[:, 0])
    assert len(page.red_pixels(page.one("#picture"))) > 5


def test_it_zooms_toward_the_pointer_pans_turns_and_resets(page, tmp_path):
    page.open(labelled(scripted_balls(tmp_path / "b.h5", [{"a": "#", "b": "#"}])))
    assert page.box(page.one("#picture"))["width"] > 400 and "pans" in page.text("#viewer")
    left, right = red_centre(page, (0, 0.5)), red_centre(page, (0.5, 1))
    for _ in range(3):
        origin = ScrollOrigin.from_viewport(*map(round, left))
        page.point(*left).scroll_from_origin(origin, 0, -120).perform()
    assert page.run("return viewer.view.zoom") > 1.5
    np.testing.assert_allclose(red_centre(page, (0, 0.5)), left, atol=4)

    panning = page.point(*left).key_down(Keys.SHIFT).click_and_hold().move_by_offset(15, -40)
    panning.release().key_up(Keys.SHIFT).perform()
    np.testing.assert_allclose(red_centre(page, (0, 0.5)), left + [15, -40], atol=4)
    page.one("#reset").click()
    np.testing.assert_allclose(red_centre(page, (0.5, 1)), right, atol=2)
    page.point(*left).click_and_hold().move_by_offset(0, 60).release().perform()
    assert np.abs(red_centre(page, (0.5, 1)) - right).max() > 5

    page.one("#enlarge").click()
    assert page.box(page.one("#picture"))["width"] > 1100


def test_it_frames_the_chosen_touch(page, tmp_path):
    page.open(labelled(scripted_balls(tmp_path / "b.h5", [{"a": "#", "b": "#", "c": "#"}])))
    page.saying("#touches button", "c-floor").click()
    page.browser.refresh()
    np.testing.assert_allclose(page.run("return viewer.focus.centre"), [0.6, 0, 0], atol=0.003)
    red = np.array(page.red_pixels(page.one("#picture")))
    np.testing.assert_allclose(red.mean(axis=0), 0.5, atol=0.05)


def test_a_grasp_is_seen_from_the_side_in_either_storage(page, tmp_path):
    cmg("demo", tmp_path / "pick.h5", "--task", "pick", "--rows", 1600)
    for storage in ("--dense", "--sparse"):
        page.open(labelled(tmp_path / "pick.h5", storage))
        normals = page.run("return viewer.picture.contacts.map(({points}) => points[0].normal)")
        assert np.abs(np.dot(normals, page.run("return viewerCamera().toward"))).max() < 0.6


def test_no_two_bodies_share_a_colour(page, tmp_path):
    page.open(labelled(restless_balls(tmp_path / "balls.h5", [30])))
    colours = np.array(page.run("return bodyColours(viewer.picture.bodies)"))
    distances = np.linalg.norm(colours[:, None] - colours, axis=2) + 99 * np.eye(17)
    assert distances.min() > 20
    crowd = page.run("return bodyColours(range(500).map(() => ({})))")
    assert len(set(map(tuple, crowd))) == 500


def test_a_body_keeps_its_colour_where_its_size_and_company_change(page, tmp_path):
    for size, first in ((0.05, 1), (0.06, 0)):
        bodies = free("a", '<geom size=".1"/>') + free("b", f'<geom size="{size}"/>')
        qpos = upright([[0, 0, 0.1 + first], [1, 0, size]]).reshape(1, 14).repeat(3, axis=0)
        write_recording(tmp_path / f"{size}.hdf5", [(model(bodies), qpos, 12)])
    cmg(*sorted(tmp_path.glob("*.hdf5")), "-o", tmp_path / "all.cmg.h5")
    page.open(tmp_path / "all.cmg.h5", "--standing", "keep")
    one, other = page.run(
        "return [...new Set(report.pictures.map(({bodies}) => bodies))].map(bodyColours)")
    assert one == other


def test_the_frame_stays_with_the_hand_while_something_falls_far_away(page, tmp_path):
    def key(opening, z):
        return grip(0, 0, opening) + [0, 0, 0.02] + UPRIGHT + [3, 0, z] + UPRIGHT

    cube = '<geom type="box" size=".02 .02 .02"/>'
    bodies = gantry("claw") + free("near", cube) + free("far", cube)
    qpos = between(key(OPEN, 1), key(SHUT, 0.02), key(SHUT, 0.02))
    page.open(labelled(write_recording(tmp_path / "demo.hdf5", [(model(bodies), qpos, 17)])))
    assert page.tracks()[:2] == ["near", "far"] and "world-far" in page.text("#touches")
    assert page.run("return viewer.focus.radius") < 0.1
