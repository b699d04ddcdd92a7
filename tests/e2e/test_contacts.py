"""Principal contacts, as `--contacts` stores them."""

import numpy as np
from harness import (
    RECORDINGS, cmg, label, needs_recordings, read_labels, step_qpos, write_h5, write_step,
)

HALF = 0.0625
STEP_HEIGHT = 0.03125


def contacts_of(labels, pair):
    """Each row's name and type for one pair, or None."""
    column = labels["contact"][:, labels["pair"].tolist().index(pair)]
    names, types = labels["contact_name"], labels["contact_type"]
    return [(names[index], types[index]) if index >= 0 else None for index in column]


def standing(half, angle):
    return half * (np.cos(angle) + np.abs(np.sin(angle)))


def pitched(x, z, angle):
    return [x, 0, z, np.cos(angle / 2), 0, np.sin(angle / 2), 0]


def test_box_on_the_step_scene(tmp_path):
    sine = np.sin(0.3) / np.sqrt(2)
    corner_height = HALF * (np.cos(0.6) + np.sqrt(2) * np.sin(0.6))
    boxes = [
        pitched(-0.5, HALF, 0),
        pitched(-0.5, HALF - 0.005, 0),
        pitched(-0.5, standing(HALF, 0.3), 0.3),
        [-0.5, 0, corner_height, np.cos(0.3), -sine, sine, 0],
        pitched(-HALF * np.sin(0.4), STEP_HEIGHT + HALF * np.cos(0.4), -0.4),
        pitched(np.nan, HALF, 0),
    ]
    poses = np.array([[pitched(-0.9, 0.5, 0), box] for box in boxes])
    labels = label(write_h5(tmp_path / "in.h5", {"pose": poses}), "--scene", "step", "--contacts")
    assert contacts_of(labels, "B-L") == [
        ("B:zn-L:face", "face-face"),
        ("B:zn-L:face", "face-face"),
        ("B:xp.zn-L:face", "edge-face"),
        ("B:xp.yp.zn-L:face", "vertex-face"),
        None,
        None,
    ]
    assert contacts_of(labels, "B-P") == [None] * 4 + [("B:zn-P:xn", "face-edge"), None]


def test_boxes_of_any_size_stop_being_flat_together(tmp_path):
    halves = {"small": 0.02, "middle": 0.0625, "large": 0.25}
    bodies = [
        {"name": name, "shape": {"type": "box", "half_extents": [half] * 3}}
        for name, half in halves.items()
    ]
    bodies.append({"name": "floor", "shape": {"type": "plane"}, "pose": pitched(0, 0, 0)})
    scene = {"bodies": bodies, "pairs": [[name, "floor"] for name in halves]}
    angles = np.arange(0.0005, 0.2, 0.001)
    poses = [[pitched(0, standing(half, a) - 0.002, a) for half in halves.values()] for a in angles]
    source = write_h5(tmp_path / "in.h5", {"pose": poses}, scene)
    for flags, last_flat in [([], 0.1), (["--min-contact-length", 0.02], 0.05)]:
        labels = label(source, "--contacts", *flags)
        for name in halves:
            found = [contact[0] for contact in contacts_of(labels, f"{name}-floor")]
            parts = np.where(angles < last_flat, "zn", "xp.zn")
            assert found == [f"{name}:{part}-floor:face" for part in parts]


def test_rectangle_named_first(tmp_path):
    """Its edges and vertices have the highest codes."""
    sheet = {"name": "sheet", "shape": {"type": "rectangle", "half_extents": [0.1, 0.1]}}
    floor = {"name": "floor", "shape": {"type": "plane"}, "pose": pitched(0, 0, 0)}
    poses = [[pitched(0, 0.1 * abs(np.sin(angle)), angle)] for angle in (0, 0.5, -0.5)]
    source = write_h5(tmp_path / "in.h5", {"pose": poses}, {"bodies": [sheet, floor]})
    assert contacts_of(label(source, "--contacts"), "sheet-floor") == [
        ("sheet:face-floor:face", "face-face"),
        ("sheet:xp-floor:face", "edge-face"),
        ("sheet:xn-floor:face", "edge-face"),
    ]


def assert_contacts_follow_the_band(labels):
    for pair in range(len(labels["pair"])):
        least = labels["gap"][:, labels["template_pair"] == pair].min(axis=1).astype(float)
        column = labels["contact"][:, pair]
        assert np.array_equal(column >= 0, (least >= -0.01) & (least < 0.001))
        assert np.all(labels["contact_pair"][column[column >= 0]] == pair)


def test_contacts_follow_the_band_whatever_the_max_gap(tmp_path):
    source = write_step(tmp_path / "in.h5", {"qpos": step_qpos(3000)})
    labels = label(source, "--contacts")
    assert_contacts_follow_the_band(labels)
    assert len(labels["contact_name"]) > 6
    clipped = label(source, "--contacts", "--max-gap", 0.001, "--no-gap", "--threads", 2)
    assert np.array_equal(clipped["contact"], labels["contact"])
    assert clipped["contact_name"].tolist() == labels["contact_name"].tolist()


def test_mesh_finger_on_a_cube(tmp_path):
    wedge = [[0, y, 0] for y in (-0.005, 0.005)] + [[0.02, 0, z] for z in (-0.01, 0.01)]
    finger = {"name": "finger", "shape": {"type": "convex", "vertices": wedge}}
    cube = {"name": "cube", "shape": {"type": "box", "half_extents": [0.02] * 3}}
    poses = [[pitched(0.019, z, 0), pitched(0, 0, 0)] for z in (0, 0.015)]
    source = write_h5(tmp_path / "in.h5", {"pose": poses}, {"bodies": [finger, cube]})
    assert contacts_of(label(source, "--contacts"), "finger-cube") == [
        ("finger:boundary-cube:xp", "boundary-face"),
        ("finger:boundary-cube:xp.zp", "boundary-edge"),
    ]


@needs_recordings
def test_stack_recording(tmp_path):
    output = tmp_path / "out.cmg.h5"
    meshes = RECORDINGS / "robosuite-assets"
    cmg(RECORDINGS / "robosuite-stack/demo.hdf5", "-o", output, "--mesh-dir", meshes, "--contacts")
    labels = read_labels(output)
    assert_contacts_follow_the_band(labels)
    assert set(contacts_of(labels, "table-cubeB")) == {("table:zp-cubeB:zn", "face-face")}
    assert contacts_of(labels, "cubeA-cubeB")[-1] == ("cubeA:zn-cubeB:zp", "face-face")
