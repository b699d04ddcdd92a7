"""The command events: hands and objects from the model, and their stories."""

import json

import h5py
import numpy as np
import pytest

from event_files import (
    OPEN, SHUT, UPRIGHT, between, events_of, gantry, grip, labelled, planted, table_of,
)
from harness import cmg, refusal, write_h5
from mjcf_files import free, model, write_recording

HAND = "gripper0"
CUBE = '<geom type="box" size=".02 .02 .02"/>'


@pytest.fixture(scope="module")
def pick(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pick")
    cmg("demo", folder / "pick.h5", "--task", "pick", "--rows", 1600)
    return labelled(folder / "pick.h5", folder / "pick.cmg.h5")


def record(folder, bodies, qpos, velocities, *options):
    source = write_recording(folder / "demo.hdf5", [(model(bodies), qpos, velocities)])
    return labelled(source, folder / "demo.cmg.h5", *options)


def cast_of(labels, *options):
    found = json.loads(cmg("events", labels, "--json", *options).stdout)
    return [{each["name"]: set(each["bodies"]) for each in found[k]} for k in ("hands", "objects")]


def test_the_pick_demo_has_the_stories_that_were_planted(pick):
    carry = [("grasp", HAND), ("lift", "table")]
    stack = [("place", "cubeB"), ("release", HAND)]
    expected = {
        "none": carry + stack,
        "hit": carry + stack,
        "slip": carry + [("slip", HAND)] + stack,
        "drop": carry + [("release", HAND), ("drop", HAND), ("place", "table")],
    }
    found = events_of(pick)
    faults = planted(pick.parent / "pick.h5")
    assert set(faults) == set(expected)
    for fault, episodes in faults.items():
        for episode in episodes:
            assert [(kind, other) for _, kind, _, other in found[episode]] == expected[fault]
            assert {event[2] for event in found[episode]} == {"cubeA"}


def test_rows_and_times_are_the_recordings(pick):
    lines = [line for line in table_of("events", pick) if line["episode"] == "/data/demo_1"]
    assert list(lines[0]) == ["file", "episode", "row", "time", "event", "object", "other"]
    with h5py.File(lines[0]["file"]) as file:
        time, opening, height = file["data/demo_1/states"][:, [0, 6, 10]].T
    gripped, aloft = np.flatnonzero(opening < 0.021), np.flatnonzero(height > 0.021)
    rows = {line["event"]: int(line["row"]) for line in lines}
    assert (rows["grasp"], rows["lift"], rows["release"]) == (gripped[0], aloft[0], gripped[-1] + 1)
    for line in lines:
        assert float(line["time"]) == pytest.approx(time[int(line["row"])])


def test_the_words_fit_on_a_screen_and_sum_up(pick):
    text = cmg("events", pick).stdout
    assert len(text.splitlines()) <= 24 and max(map(len, text.splitlines())) <= 100
    for words in ("cubeA, at first on table", "lifted from table", "ends on cubeB", "cubeB (7)"):
        assert words in text
    (dropped,) = planted(pick.parent / "pick.h5")["drop"]
    text = cmg("events", pick, "--episodes", dropped).stdout
    assert "dropped by gripper0" in text and "lands on table" in text and "Over" not in text

    found = json.loads(cmg("events", pick, "--json").stdout)
    cube = found["summary"][0]
    assert (cube["object"], cube["events"]["grasp"], cube["events"]["drop"]) == ("cubeA", 8, 1)
    assert cube["set_on"] == [{"support": "cubeB", "count": 7}]
    held = [state["stop"] - state["start"] for episode in found["episodes"]
            for state in episode["states"] if state["hand"]]
    assert cube["held_rows"] == sum(held) and cube["held_seconds"] == pytest.approx(sum(held) / 20)


def test_sparse_labels_tell_the_same(pick, tmp_path):
    sparse = labelled(pick.parent / "pick.h5", tmp_path / "sparse.cmg.h5", "--sparse")
    assert events_of(sparse) == events_of(pick)


def test_overrides(pick):
    fingers = {f"{HAND}_leftfinger", f"{HAND}_rightfinger"}
    assert cast_of(pick) == [{HAND: fingers | {HAND}}, {"cubeA": {"cubeA"}, "cubeB": {"cubeB"}}]
    options = ["--hand", "tips=*finger", "--object", "*A"]
    assert cast_of(pick, *options) == [{"tips": fingers}, {"cubeA": {"cubeA"}}]
    assert events_of(pick, *options)["demo_0"][2][1:] == ("place", "cubeA", "cubeB")
    assert events_of(pick, "--min-rows", 150) == {}
    assert "nearest name is cubeA" in refusal("events", pick, "--object", "cubA")
    assert "nearest name is gripper0_leftfinger" in refusal("events", pick, "--hand", "h=left")
    assert "nearest name is cubeA" in refusal("select", pick, "--event", "drop:table")
    assert "matches no episode" in refusal("events", pick, "--episodes", "demo_99")


def test_labels_without_touches_and_parts_are_refused(pick, tmp_path):
    source = pick.parent / "pick.h5"
    bare = labelled(source, tmp_path / "bare.cmg.h5", "--no-touches")
    assert "--touches" in refusal("events", bare)
    assert "--touches" in refusal("select", bare, "--event", "drop")
    assert "merge" in refusal("events", labelled(source, tmp_path / "part.h5", "--part", "1/3"))


def test_two_arms_hand_a_bar_over(tmp_path):
    def key(left, right, z):
        return grip(-0.07, z, left) + grip(0.07, 0.1, right) + [0, 0, z + 0.02] + UPRIGHT

    qpos = between(key(OPEN, OPEN, 0), key(SHUT, OPEN, 0), key(SHUT, OPEN, 0.1),
                   key(SHUT, SHUT, 0.1), key(SHUT, SHUT, 0.1), key(OPEN, SHUT, 0.1))
    bodies = gantry("west") + gantry("east") + free("bar", '<geom type="box" size=".1 .02 .02"/>')
    assert events_of(record(tmp_path, bodies, qpos, 16))["demo_1"] == [
        (10, "grasp", "bar", "west"), (11, "lift", "bar", "world"),
        (30, "grasp", "bar", "east"), (41, "release", "bar", "west"),
    ]


def test_one_drawer_is_grasped_and_another_pushed(tmp_path):
    drawers = "".join(
        f'<body name="{name}" pos="0 {y} 0"><joint type="slide" axis="1 0 0"/>'
        '<geom type="box" size=".2 .15 .02" pos=".3 0 0"/>'
        f'<body name="{name}_handle">{CUBE}</body></body>'
        for name, y in (("near", 0), ("far", 0.5))
    )
    bodies = gantry("claw") + f'<body name="cabinet" pos="0 0 .03">{drawers}</body>'
    qpos = between(
        grip(0, 0, OPEN) + [0, 0], grip(0, 0, SHUT) + [0, 0], grip(-0.1, 0, SHUT) + [-0.1, 0],
        grip(-0.1, 0, OPEN) + [-0.1, 0], grip(-0.3, 0, OPEN) + [-0.1, 0],
        grip(-0.1, 0, 0.01, y=0.5) + [-0.1, 0], grip(-0.03, 0, 0.01, y=0.5) + [-0.1, 0],
        grip(0.02, 0, 0.01, y=0.5) + [-0.1, 0.05],
    )
    labels = record(tmp_path, bodies, qpos, 7)
    assert cast_of(labels)[1] == {"far": {"far", "far_handle"}, "near": {"near", "near_handle"}}
    assert events_of(labels)["demo_1"] == [
        (10, "grasp", "near", "claw"), (21, "release", "near", "claw"), (60, "push", "far", "claw"),
    ]


def test_a_hand_of_three_fingers_takes_a_ball_on_its_palm(tmp_path):
    link = '<joint axis="0 1 0"/><geom type="capsule" size=".005 .01"/>'
    fingers = "".join(f'<body name="f{i}" pos=".08 {0.03 * i} 0">{link}'
                      f'<body name="t{i}" pos="0 0 .04">{link}</body></body>' for i in range(3))
    bodies = (f'<body name="palm"><joint type="slide" axis="0 0 1"/>{fingers}'
              '<geom type="box" size=".05 .05 .01"/></body>' + free("ball", '<geom size=".02"/>'))
    heights = [(0.1, 0.23), (0.1, 0.13), (0.3, 0.33)]
    qpos = between(*([palm] + [0] * 6 + [0, 0, ball] + UPRIGHT for palm, ball in heights))
    labels = record(tmp_path, bodies, qpos, 13)
    assert cast_of(labels)[0] == {"palm": {"palm", "f0", "f1", "f2", "t0", "t1", "t2"}}
    assert events_of(labels)["demo_1"] == [(10, "grasp", "ball", "palm")]


def carried_cube():
    """Keys of (z, opening), and the cube's rows: it is lifted, and set down again."""
    rows = between((0, OPEN), (0, SHUT), (0.1, SHUT), (0, SHUT), (0, SHUT), (0, OPEN))
    cube = np.array([[0, 0, z + 0.02] + UPRIGHT for z in rows[:, 0]])
    return rows[:, :1], rows[:, 1:], cube


def assert_carried(labels, name, hand, floor, *options):
    (events,) = events_of(labels, *options).values()
    assert events == [(10, "grasp", name, hand), (11, "lift", name, floor),
                      (30, "place", name, floor), (41, "release", name, hand)]


def box(name, half, **more):
    return {"name": name, "shapes": [{"type": "box", "half_extents": half}], **more}


FLOOR = {"name": "floor", "pose": [0, 0, 0] + UPRIGHT, "shapes": [{"type": "plane"}]}


def test_without_a_model_the_hand_is_named_and_names_stay_text(tmp_path):
    name = '=cube,"1"'
    z, opening, cube = carried_cube()
    poses = np.stack([cube] * 3, axis=1)
    poses[:, 1:, 1] = (opening + 0.005) * [1, -1]
    poses[:, 1:, 2] += 0.01
    pads = [box(pad, [0.01, 0.005, 0.01]) for pad in ("pad1", "pad2")]
    scene = {"bodies": [box(name, [0.02] * 3), *pads, FLOOR]}
    source = write_h5(tmp_path / "@rows.h5", {"pose": poses}, scene)
    labels = labelled(source, tmp_path / "rows.cmg.h5", "--touches")
    assert "--hand NAME=GLOB" in refusal("events", labels)
    assert_carried(labels, "'" + name, "'+pads", "floor", "--hand", "+pads=pad*")
    assert table_of("events", labels, "--hand", "pad*", cwd=tmp_path)[0]["file"] == "./@rows.h5"
    assert table_of("select", labels, "--never", "pad*,?cube*")[0]["deepest_pair"].startswith("'=")
    assert name in cast_of(labels, "--hand", "pad*")[1]


def test_a_clock_that_starts_again_makes_no_slip_and_shortens_no_hold(tmp_path):
    z, opening, cube = carried_cube()
    # The cube creeps up the fingers at 6 mm/s, by 3 mm in all.
    cube[:, 2] += np.interp(np.arange(51), [12, 22, 29, 30], [0, 0.003, 0.003, 0])
    qpos = np.hstack([0 * z, 0 * z, z, opening, opening, cube])
    source = write_recording(tmp_path / "demo.hdf5", [(model(gantry("claw") + free("cube", CUBE)),
                                                       qpos, 11)])
    with h5py.File(source, "r+") as file:
        file["data/demo_1/states"][:, 0] = np.arange(51) % 18 / 20
    labels = labelled(source, tmp_path / "demo.cmg.h5")
    assert_carried(labels, "cube", "claw", "world")
    assert "0.25 s  released by claw after 1.55 s" in cmg("events", labels).stdout
    (summary,) = json.loads(cmg("events", labels, "--json").stdout)["summary"]
    assert summary["held_seconds"] == pytest.approx(1.55)


def test_a_urdf_gripper(tmp_path):
    def link(name, size, parent, origin, axis):
        return (f'<link name="{name}"><collision><geometry><box size="{size}"/></geometry>'
                f'</collision></link><joint name="{name}" type="prismatic">'
                f'<parent link="{parent}"/><child link="{name}"/><origin xyz="{origin}"/>'
                f'<axis xyz="{axis}"/><limit lower="0" upper="1"/></joint>')

    (tmp_path / "robot.urdf").write_text(
        '<robot name="r"><link name="base"/>'
        + link("hand", ".04 .1 .02", "base", "0 0 .08", "0 0 1")
        + link("a", ".02 .01 .06", "hand", "0 .005 -.04", "0 1 0")
        + link("b", ".02 .01 .06", "hand", "0 -.005 -.04", "0 -1 0") + "</robot>")
    scene = {"bodies": [box("cube", [0.02] * 3, source={"dataset": "cube"}), FLOOR],
             "robots": [{"model": "robot.urdf", "joints": {"dataset": "joints"}}]}
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    z, opening, cube = carried_cube()
    source = write_h5(tmp_path / "r.h5", {"joints": np.hstack([z, opening, opening]), "cube": cube})
    labels = labelled(source, tmp_path / "r.cmg.h5", "--scene", tmp_path / "scene.json")
    assert_carried(labels, "cube", "hand", "floor")
