"""A small scene whose gaps are easy to work out, and files that hold its poses."""

import json

import h5py
import numpy as np
from scipy.spatial.transform import Rotation

from harness import write_h5

HALF = np.array([0.05, 0.03, 0.02])
RADIUS = 0.04


def scene(box=None, ball=None):
    """A box and a ball over a floor, each with the source given."""
    bodies = [
        {"name": "box", "shape": {"type": "box", "half_extents": HALF.tolist()}},
        {"name": "ball", "shape": {"type": "sphere", "radius": RADIUS}},
        {"name": "floor", "shape": {"type": "plane"}, "pose": [0, 0, 0, 1, 0, 0, 0]},
    ]
    for body, source in zip(bodies, [box, ball]):
        if source:
            body["source"] = source
    return {"bodies": bodies}


def poses(rows=300, seed=0):
    """[rows, 2, 7] float32, with values that float16 holds exactly."""
    random = np.random.default_rng(seed)
    position = random.uniform([-0.2, -0.2, 0.05], [0.2, 0.2, 0.12], (rows, 2, 3))
    quaternion = random.normal(size=(rows, 2, 4))
    quaternion /= np.linalg.norm(quaternion, axis=2, keepdims=True)
    return np.concatenate([position, quaternion], axis=2).astype("f2").astype("f4")


def xyzw(pose):
    return pose[..., [0, 1, 2, 4, 5, 6, 3]]


def matrices(pose):
    result = np.tile(np.eye(4), (len(pose), 1, 1))
    result[:, :3, :3] = Rotation.from_quat(xyzw(pose)[:, 3:]).as_matrix()
    result[:, :3, 3] = pose[:, :3]
    return result


def least_gap(labels, pair):
    index = labels["pair"].tolist().index(pair)
    return labels["gap"][:, labels["template_pair"] == index].min(axis=1)


def assert_gaps_of(labels, pose, floor=0):
    """The gaps to the floor are those of these poses, row by row."""
    reach = np.abs(matrices(pose[:, 0])[:, 2, :3]) @ HALF
    expected = {"box-floor": pose[:, 0, 2] - reach, "ball-floor": pose[:, 1, 2] - RADIUS}
    for pair, gap in expected.items():
        np.testing.assert_allclose(least_gap(labels, pair), gap - floor, rtol=0, atol=2e-6)


def write(path, datasets, **options):
    return write_h5(path, datasets, scene(), **options)


def create(path, description=None, **options):
    """An open file with the scene at its root."""
    file = h5py.File(path, "w", **options)
    file.attrs["scene"] = json.dumps(description or scene())
    return file


def write_virtual(path, parts, rows=None, **options):
    """`pose` as a virtual dataset over one file part_I.h5 for each part, in a folder parts."""
    (path.parent / "parts").mkdir()
    layout = h5py.VirtualLayout((rows or sum(map(len, parts)), 2, 7), "f4")
    start = 0
    for index, part in enumerate(parts):
        name = f"parts/part_{index}.h5"
        write_h5(path.parent / name, {"values": part}, **options)
        layout[start:start + len(part)] = h5py.VirtualSource(name, "values", part.shape)
        start += len(part)
    with create(path) as file:
        file.create_virtual_dataset("pose", layout)
    return path


def write_growing(path, pose):
    """`pose` as a virtual dataset that grows with one file for each body: 0.h5 and 1.h5."""
    layout = h5py.VirtualLayout((1, 2, 7), "f4", maxshape=(None, 2, 7))
    rows = slice(0, h5py.h5s.UNLIMITED)
    for body in range(2):
        write_h5(path.parent / f"{body}.h5", {"values": pose[:, body]}, maxshape=(None, 7))
        source = h5py.VirtualSource(f"{body}.h5", "values", (1, 7), maxshape=(None, 7))
        layout[rows, body] = source[rows]
    with create(path) as file:
        file.create_virtual_dataset("pose", layout)
    return path


def model(half=0.02, name="cube", extra=""):
    """MJCF of a free cube over a floor: 7 positions and 6 velocities."""
    return f"""<mujoco><worldbody>
      <body name="ground"><geom name="plane" type="plane" size="1 1 1"/></body>
      <body name="{name}"><freejoint/>
        <geom name="solid" type="box" size="{half} {half} {half}"/>{extra}
      </body>
    </worldbody></mujoco>"""


def states(heights):
    """Rows of time, qpos and qvel with the cube upright at these heights."""
    rows = np.zeros((len(heights), 14))
    rows[:, 0] = 0.05 * np.arange(len(heights))
    rows[:, 3] = heights
    rows[:, 4] = 1
    return rows


def write_demos(path, demos, **options):
    """A robosuite file from pairs of model_file and states; either may be None."""
    with h5py.File(path, "w") as file:
        for index, (text, rows) in enumerate(demos):
            group = file.create_group(f"data/demo_{index}")
            if text is not None:
                group.attrs["model_file"] = text
            if rows is not None:
                group.create_dataset("states", data=rows, **options)
    return path
