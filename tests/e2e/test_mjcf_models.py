"""Generated models, held to scenes and gaps that are worked out here without MuJoCo."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from harness import cmg, label, refusal, write_h5
from mjcf_files import (
    corners, free, hovering, least_gaps, model, mujoco_major, skipped_in, write_mesh
)

BALL = '<geom size="0.1"/>'


@pytest.fixture(autouse=True)
def mujoco():
    if not mujoco_major():
        pytest.skip("this build has no MuJoCo")


def inputs(folder, text, qpos):
    (folder / "model.xml").write_text(text)
    return write_h5(folder / "rows.h5", {"qpos": qpos}), "--scene", folder / "model.xml"


def assert_gaps(labels, expected):
    """One row, with exactly these pairs in this order."""
    gaps = least_gaps(labels)
    assert list(gaps) == list(expected)
    assert_allclose([gap[0] for gap in gaps.values()], list(expected.values()), rtol=0, atol=1e-5)


def pose(position, rotation):
    return np.concatenate([position, np.roll(rotation.as_quat(), 1, axis=-1)], axis=-1)


ARM = """<mujoco>
<compiler eulerseq="zyx"/>
<default><joint axis="0 1 0"/><geom type="capsule" size="0.03"/>
  <default class="part"><geom type="box" size="0.02 0.03 0.04"/>
    <default class="turned"><geom euler="30 0 45"/></default>
    <default class="look"><geom contype="0" conaffinity="0" mesh="absent"/></default>
  </default>
</default>
<worldbody><geom name="floor" type="plane" size="1 1 1"/>
  <body name="upper" pos="0 0 0.3" euler="90 0 0">
    <joint ref="20" pos="0.1 0 0"/><geom fromto="0 0 0 0.2 0 0"/>
    <body name="slider" pos="0.2 0 0" childclass="part">
      <joint type="slide" axis="1 0 0"/><geom class="turned"/><geom class="look"/>
      <body pos="0.1 0 0"><joint type="ball"/><geom type="cylinder" pos="0 0 0.05"/></body>
    </body>
  </body>
  <body name="tray" childclass="part"><freejoint/>{boxes}</body>
</worldbody></mujoco>"""


def test_joints_classes_and_angles_match_a_scene_of_poses(tmp_path):
    random, rows = np.random.default_rng(1), 40
    hinge, slide = random.uniform(-3, 3, rows), random.uniform(-0.1, 0.1, rows)
    ball, spin = Rotation.random(rows, 2), Rotation.random(rows, 3)
    tray = pose(random.uniform(-0.2, 0.3, (rows, 3)), spin)
    spots = random.uniform(-0.1, 0.1, (40, 3))
    boxes = "".join(f'<geom pos="{x} {y} {z}"/>' for x, y, z in spots)
    qpos = np.column_stack([hinge, slide, np.roll(ball.as_quat(), 1, axis=1), tray])
    labels = label(*inputs(tmp_path, ARM.format(boxes=boxes), qpos))

    mount = Rotation.from_euler("z", 90, degrees=True)
    turn = mount * Rotation.from_rotvec(np.outer(hinge - np.radians(20), [0, 1, 0]))
    upper = [0, 0, 0.3] + mount.apply([0.1, 0, 0]) - turn.apply([0.1, 0, 0])
    slider = upper + turn.apply(np.outer(0.2 + slide, [1, 0, 0]))
    tip = slider + turn.apply([0.1, 0, 0])
    poses = np.stack([pose(upper, turn), pose(slider, turn), pose(tip, turn * ball), tray], axis=1)
    box = {"type": "box", "half_extents": [0.02, 0.03, 0.04]}
    along_x = list(pose([0.1, 0, 0], Rotation.from_euler("y", 90, degrees=True)))
    turned = list(pose([0, 0, 0], Rotation.from_euler("ZYX", [30, 0, 45], degrees=True)))
    raised = [0, 0, 0.05, 1, 0, 0, 0]
    shapes = {
        "upper": [{"type": "capsule", "radius": 0.03, "half_length": 0.1, "offset": along_x}],
        "slider": [{**box, "offset": turned}],
        "body3": [{"type": "cylinder", "radius": 0.02, "half_length": 0.03, "offset": raised}],
        "tray": [{**box, "offset": [*spot, 1, 0, 0, 0]} for spot in spots],
    }
    scene = {
        "bodies": [{"name": "world", "shape": {"type": "plane"}, "pose": [0, 0, 0, 1, 0, 0, 0]}]
        + [{"name": name, "shapes": parts} for name, parts in shapes.items()],
        "pairs": [["world", name] for name in shapes] + [["upper", "body3"]]
        + [[name, "tray"] for name in [*shapes][:3]],
    }
    expected = label(write_h5(tmp_path / "poses.h5", {"pose": poses}, scene))
    assert list(labels["template"]) == list(expected["template"])
    assert_allclose(labels["gap"], expected["gap"], rtol=0, atol=1e-5)


def grow_tree(random, name, place, turn, columns, heights, depth=0):
    """A body that may lack a joint, a geom or both. Fills in its qpos and its ball's height."""
    offset, mount = random.uniform(-0.2, 0.2, 3), Rotation.random(random_state=random)
    place, turn = place + turn.apply(offset), turn * mount
    parts = []
    if random.random() < 0.4:
        columns.append(random.uniform(-3, 3, len(place)))
        turn = turn * Rotation.from_rotvec(np.outer(columns[-1], [0, 0, 1]))
        parts.append("<joint/>")
    if random.random() < 0.5:
        parts.append('<geom size="0.1" pos="0.1 0.2 0.3"/>')
        heights[name] = (place + turn.apply([0.1, 0.2, 0.3]))[:, 2] - 0.1
    for child in range(random.integers(1, 3) if depth < 5 else 0):
        parts.append(grow_tree(random, f"{name}{child}", place, turn, columns, heights, depth + 1))
    numbers = [str(number) for number in pose(offset, mount)]
    placing = f'pos="{" ".join(numbers[:3])}" quat="{" ".join(numbers[3:])}"'
    return f'<body name="{name}" {placing}>{"".join(parts)}</body>'


@pytest.mark.parametrize("seed", range(3))
def test_bodies_without_joints_or_geoms_still_place_their_children(tmp_path, seed):
    random, columns, heights = np.random.default_rng(seed), [], {}
    origin, upright = np.zeros((5, 3)), Rotation.identity()
    marker = '<body mocap="true" pos="1 2 3"/>'
    trees = "".join(grow_tree(random, name, origin, upright, columns, heights) for name in "abc")
    labels = label(*inputs(tmp_path, model(marker + trees), np.column_stack(columns)))
    gaps = least_gaps(labels)
    moving = {name: height for name, height in heights.items() if np.ptp(height) > 0}
    assert len(moving) > 10
    for name, height in moving.items():
        assert_allclose(gaps[f"world-{name}"], height, rtol=0, atol=2e-6)


def test_every_form_of_mesh_is_its_hull(tmp_path):
    points = np.random.default_rng(2).normal(0.02, 0.05, (60, 3))
    for name in ["A.STL", "b.obj", "sub/c.msh"]:
        write_mesh(tmp_path / "meshes" / name, points)
    assets = f"""<compiler meshdir="meshes"/>
        <default><default class="big"><mesh scale="2 1 -3"/></default></default>
        <asset><mesh file="A.STL"/><mesh file="b.obj" class="big"/>
        <mesh file="sub\\c.msh" scale="0.5 0.5 0.5" class="big"/>
        <mesh name="d" vertex="{' '.join(map(str, points.flat))}"/></asset>"""
    scales = {"A": 1, "b": [2, 1, -3], "c": 0.5, "d": 1}
    geom = '<geom type="mesh" mesh="{}" pos="0.1 0 0" euler="90 0 0"/>'
    text = model("".join(free(name, geom.format(name)) for name in scales), assets)
    spin = Rotation.random(20, 4)
    qpos = np.tile(pose(np.tile([0, 0, 0.2], (20, 1)), spin), len(scales))
    gaps = least_gaps(label(*inputs(tmp_path, text, qpos), "--strict"))
    for name, scale in scales.items():
        local = Rotation.from_euler("x", 90, degrees=True).apply(points * scale) + [0.1, 0, 0]
        lowest = 0.2 + (spin.as_matrix()[:, 2] @ local.T).min(axis=1)
        assert_allclose(gaps[f"world-{name}"], lowest, rtol=0, atol=1e-5)


def test_a_primitive_is_fitted_to_its_mesh(tmp_path):
    write_mesh(tmp_path / "m.obj", corners([0.1, 0.2, 0.3]) + [0, 0, 0.05])
    assets = '<asset><mesh file="m.obj"/></asset>'
    text = model(free("a", '<geom type="box" mesh="m" fitscale="2"/>'), assets)
    labels = label(*inputs(tmp_path, text, hovering(1)))
    assert_gaps(labels, {"world-a": 0.45})
    assert len(labels["template"]) == 6


def test_the_longest_tail_wins_and_one_file_is_not_two_meshes(tmp_path):
    write_mesh(tmp_path / "near/part.stl", corners(0.1))
    write_mesh(tmp_path / "far/mug/part.stl", corners(0.2))
    files = {"mug": r"C:\Users\a b\mug\part.stl", "can": "/x/can/part.stl", "pan": "/pan/part.stl"}
    assets = "".join(f'<mesh name="{name}" file="{path}"/>' for name, path in files.items())
    bodies = "".join(free(name, f'<geom type="mesh" mesh="{name}"/>') for name in files)
    arguments = inputs(tmp_path, model(bodies, f"<asset>{assets}</asset>"), hovering(1, 2, 3))
    folders = "--mesh-dir", tmp_path / "near", "--mesh-dir", tmp_path / "far"
    labels = label(*arguments, *folders, "--skip-missing")
    assert_gaps(labels, {"world-mug": 0.8})
    skipped = skipped_in(tmp_path / "out.cmg.h5")
    assert [line.split()[0] for line in skipped] == ["can:shape0", "pan:shape0"]


def test_included_files_and_loose_xml(tmp_path):
    write_mesh(tmp_path / "parts/m.stl", corners(0.1))
    (tmp_path / "parts/assets.xml").write_text('<x><asset><mesh file="m.stl"/></asset></x>')
    (tmp_path / "parts/geom.xml").write_text('<x><geom type="mesh" mesh="m"/></x>')
    body = free("é &amp; b", '<include file="geom.xml"/>')
    (tmp_path / "parts/body.xml").write_text(f"<mujocoinclude>{body}</mujocoinclude>")
    before = '<!-- ---- --><include file="parts/assets.xml"/>'
    before += '<default><default class="main"/></default>'
    text = '\n<?xml version="1.0"?>' + model('<include file="parts/body.xml"/>', before)
    assert_gaps(label(*inputs(tmp_path, text, hovering(1))), {"world-é & b": 0.9})


def test_masks_excludes_and_explicit_pairs(tmp_path):
    silent = 'contype="0" conaffinity="0"'
    bodies = (
        f'<body name="post" pos="0 0 9">{BALL}</body>'
        + free("a", BALL)
        + free("b", '<geom size="0.1" contype="2" conaffinity="0"/><geom size="0.05"/>')
        + free("c", f'<geom name="toe" size="0.1" {silent}/><geom size="0.5" {silent}/>')
    )
    contact = """<contact><exclude body1="b" body2="post"/><exclude body1="world" body2="c"/>
        <pair geom1="toe" geom2="floor" condim="3"/></contact>"""
    labels = label(*inputs(tmp_path, model(bodies, after=contact), hovering(1, 2, 3)))
    assert_gaps(
        labels, {"world-a": 0.9, "world-b": 1.95, "world-c": 2.9, "post-a": 7.8, "a-b": 0.85}
    )


def test_what_cannot_be_labelled_is_named_and_renames_nothing(tmp_path):
    lost = '<geom type="mesh" mesh="m"/>'
    bodies = (
        f'<body name="wand" mocap="true"><body name="tip">{BALL}</body></body>'
        + free("egg", lost)
        + free("cup", lost + '<geom type="box" size=".1 .1 .1"/>')
    )
    text = model(bodies, '<asset><mesh file="m.stl"/></asset>')
    arguments = inputs(tmp_path, text, hovering(1, 2))
    message = refusal(*arguments)
    assert "mocap_pos" in message and "--mesh-dir" in message
    labels = label(*arguments, "--skip-missing")
    assert list(labels["template"]) == ["world:boundary-cup:boundary"]
    assert labels["shape"][1].endswith("shape1")
    skipped = skipped_in(tmp_path / "out.cmg.h5")
    assert sorted(line.split(":")[0].split()[0] for line in skipped) == ["cup", "egg", "tip"]
    assert all(line in message for line in skipped)


def test_a_frame_is_applied_or_refused(tmp_path):
    text = model(free("a", f'<frame pos="0 0 0.5">{BALL}</frame>'))
    arguments = inputs(tmp_path, text, hovering(1))
    if mujoco_major() >= 3:
        assert_gaps(label(*arguments), {"world-a": 1.4})
    else:
        assert "<frame>: this build's MuJoCo" in refusal(*arguments)


def test_states_may_end_with_activations(tmp_path):
    body = f'<body name="a"><joint name="j" type="slide"/>{BALL}</body>'
    text = model(body, after='<actuator><general joint="j" dyntype="filter"/></actuator>')
    _, *scene = inputs(tmp_path, text, hovering(1))
    source = write_h5(tmp_path / "states.h5", {"states": [[0.0, 0.5, 7, 7]]})
    assert_gaps(label(source, *scene), {"world-a": 0.4})


MESH = '<geom type="mesh" mesh="m"/>'
FAULTS = {
    'unknown attribute "psos"; the nearest is "pos"': model(free("a", '<geom size="1" psos="1"/>')),
    "may add or move bodies": model('<attach model="m" body="b" prefix="p"/>'),
    'has the class "x"': model(free("a", '<geom class="x"/>')),
    'no mesh named "m"': model(free("a", MESH)),
    "m.stl: its size does not fit": model(free("a", MESH), '<asset><mesh file="m.stl"/></asset>'),
    "absent.xml is missing": model('<include file="absent.xml"/>'),
    "included twice": model('<include file="model.xml"/>'),
    "declares XML entities": '<!DOCTYPE m [<!ENTITY e SYSTEM "m.stl">]>' + model("&e;"),
    "nested deeper than the limit": model("<body>" * 300 + "</body>" * 300),
    "at most 4096 bodies": model("<body/>" * 5000),
    "it has no <link>": "<robot/>",
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_faulty_model_gets_one_line(tmp_path, words):
    (tmp_path / "m.stl").write_text("solid, but cut short" * 10)
    result = cmg(*inputs(tmp_path, FAULTS[words], hovering(1)), status=2, cwd=tmp_path)
    assert words in result.stderr and "model.xml" in result.stderr
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.stl", "model.xml", "rows.h5"]
