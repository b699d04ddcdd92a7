"""The segments of a task tell its story."""

import csv
import itertools
import json

import h5py
import numpy as np

from harness import RECORDINGS, cmg, needs_recordings
from scenarios import labelled, upright

STACK_STORY = ["on the table", "grasped", "lifted", "held on cubeB", "on cubeB"]

STACK_MODEL = """<mujoco><worldbody>
  <body name="table" pos="0 0 0.775"><geom type="box" size="0.4 0.4 0.025"/></body>
  <body name="gripper0_hand"><freejoint/><geom type="sphere" size="0.01" pos="0 0 0.1"/>
    <body name="gripper0_leftfinger"><joint type="slide" axis="0 1 0"/>
      <geom type="box" size="0.008 0.004 0.02" pos="0 0.024 0.01"/></body>
    <body name="gripper0_rightfinger"><joint type="slide" axis="0 -1 0"/>
      <geom type="box" size="0.008 0.004 0.02" pos="0 -0.024 0.01"/></body>
  </body>
  <body name="cubeA"><freejoint/><geom type="box" size="0.02 0.02 0.02"/></body>
  <body name="cubeB"><freejoint/><geom type="box" size="0.025 0.025 0.025"/></body>
</worldbody></mujoco>"""


def episodes_of(labels, *options):
    """For each episode, (start, members) of each segment."""
    table = cmg("analyze", labels, "--segments", "/dev/stdout", *options).stdout.splitlines()
    return [
        [(int(row["start"]), set(json.loads(row["members"]))) for row in rows]
        for _, rows in itertools.groupby(csv.DictReader(table), lambda row: row["episode"])
    ]


def stack_story(labels, min_rows=3):
    """Each stage of cubeA's story with its first row, in order."""
    (segments,) = episodes_of(labels, "--level", "body", "--min-rows", min_rows)
    stages = {
        (True, False, False): "on the table",
        (True, True, False): "grasped",
        (False, True, False): "lifted",
        (False, True, True): "held on cubeB",
        (False, False, True): "on cubeB",
    }
    story = []
    for start, members in segments:
        assert "table-cubeB" in members
        held = {"gripper0_leftfinger-cubeA", "gripper0_rightfinger-cubeA"} <= members
        stage = stages.get(("table-cubeA" in members, held, "cubeA-cubeB" in members), "astray")
        if not story or story[-1][0] != stage:
            story.append((stage, start))
    return story


@needs_recordings
def test_the_stack_recording(tmp_path):
    source, meshes = RECORDINGS / "robosuite-stack" / "demo.hdf5", RECORDINGS / "robosuite-assets"
    cmg(source, "--mesh-dir", meshes, "-o", tmp_path / "stack.cmg.h5")
    story = stack_story(tmp_path / "stack.cmg.h5")
    # The operator sets the cube down, lifts it by a centimetre and sets it down again.
    assert [stage for stage, _ in story] == STACK_STORY[:4] + STACK_STORY[2:]
    assert story[2] == ("lifted", 187)


def test_a_generated_stack(tmp_path):
    rows = np.arange(60)
    keys = [0, 19, 20, 30, 39, 40, 59]
    x = np.interp(rows, keys, [0, 0, 0, 0, 0.1, 0.1, 0.1])
    z = np.interp(rows, keys, [0.82, 0.82, 0.83, 0.9, 0.9, 0.87, 0.87]) - 0.0002
    opening = np.where((rows >= 10) & (rows < 50), -0.0005, 0.01)
    opening[[5, 25, 26]] = [0, 0.002, 0.002]
    cube = upright(np.stack([x, 0 * x, z], axis=1))
    other = upright([[0.1, 0, 0.8248]] * len(rows))
    states = np.column_stack([0.05 * rows, cube, opening, opening, cube, other, np.zeros((60, 20))])
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "model_1.xml").write_text(STACK_MODEL)
    with h5py.File(tmp_path / "demo.hdf5", "w") as file:
        file["data/demo_1/states"] = states
        file["data/demo_1"].attrs["model_file"] = "model_1.xml"
    labels = labelled(tmp_path / "demo.hdf5")
    assert stack_story(labels) == list(zip(STACK_STORY, [0, 10, 20, 40, 50]))
    assert len(stack_story(labels, min_rows=1)) == len(STACK_STORY) + 4


def test_the_demo(tmp_path):
    cmg("demo", tmp_path / "demo.h5", "--rows", 10000)
    labels = labelled(tmp_path / "demo.h5", "--contacts")
    approach = {"B:zn-L:face"}
    push = approach | {"M:boundary-B:xn"}
    at_the_riser = push | {"B:xp-S:face", "B:xp-P:xn"}
    pivot = {"M:boundary-B:xn", "B:xp-S:xp", "B:xp-P:xn"}
    on_the_platform = {"B:xp-P:face"}
    story = [approach, push, at_the_riser, pivot, on_the_platform]
    episodes = episodes_of(labels, "--level", "contact", "--min-rows", 3)
    assert len(episodes) == 10
    for segments in episodes:
        formations = [members for _, members in segments]
        firsts = [formations.index(stage) for stage in story]
        assert firsts == sorted(firsts) and (firsts[0], firsts[-1]) == (0, len(formations) - 1)
