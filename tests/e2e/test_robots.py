"""Robots in JSON scenes: URDF's kinematics, shapes and pairs, and what is refused."""

import json
import struct

import h5py
import numpy as np
import pytest

from harness import assert_same_labels, cmg, label, refusal, write_h5
from lists import gap_of, pair_gaps
from mjcf_files import corners, write_mesh
from robot_files import (ARM_CENTRES, BASE, IDENTITY, JOINTS, RADIUS, ROWS, Joint, arm, centres,
                         collision, joint_order, link, urdf, write_urdf)

FAR = 5
HALF = np.sqrt(0.5)
# A point's gaps to these are its coordinates, plus FAR.
WALLS = [{"name": name, "shape": {"type": "plane"}, "pose": pose} for name, pose in {
    "x": [-FAR, 0, 0, HALF, 0, HALF, 0],
    "y": [0, -FAR, 0, HALF, -HALF, 0, 0],
    "z": [0, 0, -FAR, 1, 0, 0, 0],
}.items()]


def reach(labels, body):
    """The least x, y and z of the body in each row."""
    return np.stack([gap_of(labels, body, wall) for wall in "xyz"], axis=1) - FAR


def scene_with(folder, *robots, **keys):
    (folder / "scene.json").write_text(json.dumps({"robots": robots, "bodies": WALLS, **keys}))
    return "--scene", folder / "scene.json"


def entry(**keys):
    return {"model": "r.urdf", "joints": {"dataset": "q"}, **keys}


def random_joints(random, count=14):
    joints = []
    for i in range(count):
        parent = ["root", *(joint.name for joint in joints)][random.integers(max(i - 3, 0), i + 1)]
        kind = ["revolute", "continuous", "prismatic", "fixed"][i % 4]
        mimic = '<mimic joint="to_link0" multiplier="2"/>' if i % 5 == 4 else ""
        xyz, axis, centre = random.uniform(-0.3, 0.3, (3, 3))
        joints.append(Joint(f"link{i}", parent, kind, xyz, random.uniform(-4, 4, 3), axis,
                            centre=centre, extra=mimic))
    return [joints[i] for i in random.permutation(count)]


@pytest.mark.parametrize("order", ["breadth-first", "depth-first", "file"])
@pytest.mark.parametrize("seed", [1, 2])
def test_random_robots_match_numpy_in_each_order(tmp_path, order, seed):
    random = np.random.default_rng(seed)
    joints = random_joints(random)
    names = joint_order(joints, order)
    write_urdf(tmp_path / "r.urdf", joints)
    q = random.uniform(-1, 1, (21, len(names))) * [0.3 if int(n[4:]) % 4 == 2 else 3 for n in names]
    base = random.normal(0, 0.3, (21, 7))
    base[:, 3:] /= np.linalg.norm(base[:, 3:], axis=1, keepdims=True)
    source = write_h5(tmp_path / "in.h5", {"q": q, "base": base})
    placed = entry(base={"dataset": "base"})

    labels = label(source, *scene_with(tmp_path, {**placed, "joint_names": order}))
    for name, expected in centres(joints, dict(zip(names, q.T)), base).items():
        np.testing.assert_allclose(reach(labels, name) + RADIUS, expected, atol=3e-6)
    listed = {**placed, "joint_names": [f"to_{name}" for name in names]}
    assert label(source, *scene_with(tmp_path, listed))["gap"].tobytes() == labels["gap"].tobytes()
    assert "order of its joints is not known" in refusal(source, *scene_with(tmp_path, placed))


def test_two_robots_and_a_placed_link(tmp_path):
    write_urdf(tmp_path / "r.urdf", arm())
    source = write_h5(tmp_path / "in.h5", {"q": np.hstack([JOINTS, JOINTS[::-1]]), "base": BASE})
    first = entry(prefix="a_", joint_names="breadth-first", base=BASE[0].tolist())
    second = {**first, "prefix": "b_", "joints": {"dataset": "q", "column": 7},
              "base": {"dataset": "base"}, "place": {"upper": [0, 0, 0.8, 1, 0, 0, 0]}}
    labels = label(source, *scene_with(tmp_path, first, second))
    a, b = ARM_CENTRES["left_tip"], ARM_CENTRES["upper"][::-1] + [0, 0, 0.5]
    np.testing.assert_allclose(gap_of(labels, "a_left_tip", "b_upper"),
                               np.linalg.norm(a - b, axis=1) - 2 * RADIUS, atol=1e-6)
    assert frozenset(("a_upper", "b_fore")) in pair_gaps(labels)
    assert "only robot" in refusal(source, "--scene", tmp_path / "scene.json", "--robot", "r.urdf")


def test_which_links_are_pairs(tmp_path):
    joints = [Joint("a", "root"), Joint("a2", "a", "fixed"), Joint("b", "a2"),
              Joint("b2", "b", "fixed"), Joint("c", "b2"), Joint("d", "c")]
    write_urdf(tmp_path / "r.urdf", joints, link("root", collision('<sphere radius="1"/>')))
    (tmp_path / "r.srdf").write_text(urdf('<disable_collisions link1="d" link2="a2"/>'
                                          '<disable_collisions link1="d" link2="other"/>'))
    source = write_h5(tmp_path / "in.h5", {"q": np.zeros((3, 4))})
    pairs = label(source, *scene_with(tmp_path, entry(), bodies=[]))["pair"]
    assert set(pairs) == {"root-b", "root-b2", "root-c", "root-d", "a-c", "a2-c", "a-d", "b-d",
                          "b2-d"}
    labels = label(source, *scene_with(tmp_path, entry(), pairs=[["a", "b"]]))
    assert list(labels["pair"]) == ["a-b"]


def write_dae(path, points, unit):
    path.write_text(f"""<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="{unit}"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh><source id="p">
<float_array id="a" count="24">{" ".join(map(str, points.ravel() / unit))}</float_array>
<technique_common><accessor source="#a" count="8" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="3"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2 3 4 5 5 6 7</p>
</triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node id="n"><instance_geometry url="#g"/></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene>
</COLLADA>""")


def write_glb(path, points):
    """The points are stored shifted, in a node that shifts them back."""
    stored = (points[[0, 1, 2, 3, 4, 5, 5, 6, 7]] - 1).astype("<f4")
    text = json.dumps({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "translation": [1, 1, 1]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 9, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 108}], "buffers": [{"byteLength": 108}],
    }).encode().ljust(600)
    path.write_bytes(struct.pack("<4sIII4s", b"glTF", 2, 736, 600, b"JSON") + text
                     + struct.pack("<I4s", 108, b"BIN\0") + stored.tobytes())


def lone_link(folder, *collisions, model="r.urdf"):
    """The arguments that label a link which hangs from a slide along z."""
    path = folder / model
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(urdf(link("root") + link("part", "".join(collisions)) + """
      <joint name="j" type="prismatic"><parent link="root"/><child link="part"/></joint>"""))
    source = write_h5(folder / "in.h5", {"q": np.zeros((2, 1))})
    return source, *scene_with(folder, entry(model=model))


BOX = np.array(corners([0.1, 0.2, 0.3])) + [0.01, 0.02, 0.03]


@pytest.mark.parametrize("name", ["m.stl", "m.obj", "m.DAE", "m.glb"])
def test_a_mesh_of_each_format_keeps_its_axes_and_takes_its_scale(tmp_path, name):
    writers = {"DAE": lambda path, points: write_dae(path, points, 0.001), "glb": write_glb}
    writers.get(name[2:], write_mesh)(tmp_path / name, BOX)
    labels = label(*lone_link(tmp_path, collision(f'<mesh filename="{name}" scale="2 -1 0.5"/>')))
    np.testing.assert_allclose(reach(labels, "part")[0], (BOX * [2, -1, 0.5]).min(0), atol=2e-6)

    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:7])
    assert name in refusal(tmp_path / "in.h5", "--scene", tmp_path / "scene.json")


@pytest.mark.parametrize("model, mesh, address", [
    ("a/r.urdf", "a/pkg/meshes/m.stl", "package://pkg/meshes/m.stl"),
    ("pkg/urdf/r.urdf", "pkg/meshes/m.stl", "package://pkg/meshes/m.stl"),
    ("renamed/urdf/r.urdf", "renamed/meshes/m.stl", "package://pkg/meshes/m.stl"),
    ("a/r.urdf", "b/m.stl", "file://{}/b/m.stl"),
    ("a/r.urdf", "b/m.stl", "../b/m.stl"),
    ("a/r.urdf", "assets/pkg/m.stl", "package://pkg/m.stl"),
])
def test_where_meshes_are_found(tmp_path, model, mesh, address):
    for folder in (tmp_path / mesh).parent, tmp_path / "assets":
        folder.mkdir(parents=True, exist_ok=True)
    write_mesh(tmp_path / mesh, BOX)
    shape = collision(f'<mesh filename="{address.format(tmp_path)}"/>')
    labels = label(*lone_link(tmp_path, shape, model=model), "--mesh-dir", tmp_path / "assets")
    np.testing.assert_allclose(reach(labels, "part")[0], BOX.min(0), atol=2e-6)


def test_several_primitives_on_a_link(tmp_path):
    labels = label(*lone_link(
        tmp_path,
        collision('<box size="0.2 0.01 0.01"/>', (-1, 0, 0)),
        collision('<cylinder radius="0.01" length="0.4"/>', (0, -1, 0), (np.pi / 2, 0, 0)),
        collision('<capsule radius="0.05" length="0.6"/>', (0, 0, -1))))
    np.testing.assert_allclose(reach(labels, "part")[0], [-1.1, -1.2, -1.35], atol=2e-6)


def test_a_missing_mesh_is_refused_by_name_unless_it_is_skipped(tmp_path):
    arguments = lone_link(tmp_path, collision('<mesh filename="package://p/gone.stl"/>'),
                          collision('<sphere radius="0.5"/>'))
    message = refusal(*arguments)
    assert "part:shape0" in message and "gone.stl" in message and "--mesh-dir" in message
    np.testing.assert_allclose(reach(label(*arguments, "--skip-missing"), "part"), -0.5, atol=2e-6)


ROD = [Joint("a", "root"), Joint("b", "a")]
ROD_TEXT = "".join(joint.text() for joint in ROD) + link("root")


def joining(parent, child):
    links = f'<parent link="{parent}"/><child link="{child}"/>'
    return f'<joint name="extra" type="fixed">{links}</joint>'


@pytest.mark.parametrize("text, words", [
    (ROD_TEXT + joining("b", "a"), ["extra", "loop", "link a", "to_a"]),
    (ROD_TEXT + joining("b", "root"), ["loop"]),
    (ROD_TEXT + link("c") + joining("c", "c"), ["extra", "loop", "link c"]),
    (ROD_TEXT + link("stray"), ["two roots", "stray", "root"]),
    (ROD_TEXT + joining("b", "ghost"), ["extra", "ghost", "is missing"]),
    (ROD_TEXT + link("a"), ['name="a"', "same name"]),
    (ROD_TEXT + '<xacro:include filename="x"/>', ["xacro robot.urdf.xacro > robot.urdf"]),
    (ROD_TEXT.replace('radius="0.01"', 'radius="${r}"'), ["${r}", "expand"]),
    (ROD_TEXT.replace("revolute", "floating", 1), ["to_a", "floating", "place"]),
    (ROD_TEXT.replace("revolute", "revolut", 1), ["to_a", "revolut", "prismatic"]),
    (ROD_TEXT.replace("rpy=", "ryp=", 1), ["line 6", "ryp"]),
    (ROD_TEXT.replace('xyz="0.0 0.0 0.0"', 'xyz="0,0,0"', 1), ["line 6", "0,0,0"]),
    (ROD_TEXT.replace('xyz="0.0 0.0 1.0"', 'xyz="0 0 0"', 1), ["to_a", "axis"]),
    (ROD_TEXT.replace("<sphere", "<torus", 1), ["a:shape0", "torus"]),
    (ROD_TEXT[:-20], ["broken XML"]),
], ids=lambda value: value[-1] if isinstance(value, list) else "")
def test_a_faulty_urdf_is_refused_by_name(tmp_path, text, words):
    (tmp_path / "r.urdf").write_text(urdf(text))
    source = write_h5(tmp_path / "in.h5", {"q": np.zeros((2, 2))})
    message = refusal(source, *scene_with(tmp_path, entry()))
    assert all(word in message for word in words), message


@pytest.mark.parametrize("columns", [1, 3, 5])
def test_a_wrong_number_of_columns_is_refused(tmp_path, columns):
    write_urdf(tmp_path / "r.urdf", ROD)
    source = write_h5(tmp_path / "in.h5", {"q": np.zeros((2, columns))})
    message = refusal(source, *scene_with(tmp_path, entry()))
    assert "dataset /q" in message and "r.urdf" in message
    assert f"has {columns} column" in message or f"[2, {columns}]" in message
    if columns > 2:
        label(source, *scene_with(tmp_path, entry(check=False)))


def test_a_wrong_order_is_caught_by_the_limits(tmp_path):
    write_urdf(tmp_path / "r.urdf", arm())
    source = write_h5(tmp_path / "in.h5", {"q": JOINTS})
    message = refusal(source, *scene_with(tmp_path, entry(joint_names="file")))
    assert "column 4 of q" in message and "to_left_tip" in message and "joint_names" in message
    names = [f"to_{joint.name}" for joint in arm()]
    assert "to_right_tip" in refusal(source, *scene_with(tmp_path, entry(joint_names=names[:-1])))


def test_an_invalid_joint_spoils_only_its_row(tmp_path):
    write_urdf(tmp_path / "r.urdf", arm())
    q = JOINTS.copy()
    q[7, 5] = np.nan
    source = write_h5(tmp_path / "in.h5", {"q": q})
    labels = label(source, *scene_with(tmp_path, entry(joint_names="breadth-first")))
    assert np.flatnonzero(labels["status"] & 1).tolist() == [7]


def test_a_model_that_is_not_found_and_one_given_apart(tmp_path):
    source = write_h5(tmp_path / "in.h5", {"q": np.zeros((ROWS, 2))})
    scene = scene_with(tmp_path, entry())
    message = refusal(source, *scene)
    assert "r.urdf is not found" in message and "--robot" in message
    elsewhere = write_urdf(tmp_path / "robots" / "r.urdf", ROD)
    assert_same_labels(label(source, *scene, "--robot", elsewhere),
                       label(source, *scene, "--mesh-dir", elsewhere.parent))
    assert "no group holds a dataset states or qpos" in refusal(source, "--scene", elsewhere)


def test_an_mjcf_robot_on_a_recorded_base(tmp_path):
    (tmp_path / "r.xml").write_text("""<mujoco><worldbody><body name="rod" pos="0 0 1">
      <joint axis="0 0 1"/><geom size="0.01" pos="0.5 0 0"/></body></worldbody></mujoco>""")
    angle = np.linspace(0, 3, ROWS)
    source = write_h5(tmp_path / "in.h5", {"q": angle[:, None], "base": BASE})
    robot = entry(model="r.xml", prefix="m_", base={"dataset": "base"})
    expected = np.stack([np.cos(angle + 0.3) / 2 - 0.6, np.sin(angle + 0.3) / 2, 1 + 0 * angle], 1)
    np.testing.assert_allclose(reach(label(source, *scene_with(tmp_path, robot)), "m_rod"),
                               expected - 0.01, atol=2e-6)


def test_sizes_that_each_episode_gives(tmp_path):
    with h5py.File(tmp_path / "in.h5", "w") as file:
        for i in range(3):
            group = file.create_group(f"demo_{i}")
            group["pose"] = np.tile(np.array(IDENTITY, float), (4, 1))
            group["size"] = [0.1, 0.2, 0.3 + i]
            group.attrs["shift"] = 0.01 * i
    shape = {"type": "ellipsoid", "half_extents": {"dataset": "size"},
             "offset": [{"attribute": "shift"}, *IDENTITY[1:]]}
    egg = {"name": "egg", "shape": shape, "source": {"dataset": "pose"}}
    scene = scene_with(tmp_path, bodies=[egg, *WALLS])
    expected = [[0.01 * i - 0.1, -0.2, -0.3 - i] for i in range(3)]
    labels = label(tmp_path / "in.h5", *scene)
    np.testing.assert_allclose(reach(labels, "egg")[::4], expected, atol=2e-6)
    cmg("verify", tmp_path / "out.cmg.h5")

    with h5py.File(tmp_path / "in.h5", "r+") as file:
        del file["demo_2"].attrs["shift"]
    message = refusal(tmp_path / "in.h5", *scene)
    assert "demo_2" in message and "shift" in message
