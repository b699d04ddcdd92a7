"""Writing MJCF models, their meshes and recordings in robosuite's layout."""

import functools
import itertools
import re
import struct

import h5py
import numpy as np
from scipy.spatial import ConvexHull

from harness import cmg

FLOOR = '<geom name="floor" type="plane" size="1 1 1"/>'


@functools.lru_cache(maxsize=None)
def mujoco_major():
    """The major version of the program's MuJoCo, or 0 in a build without it."""
    found = re.search(r"MuJoCo:? (\d+)\.", cmg("--version").stdout)
    return int(found[1]) if found else 0


def model(bodies, before="", after=""):
    return f"<mujoco>{before}\n<worldbody>{FLOOR}\n{bodies}\n</worldbody>{after}</mujoco>"


def free(name, geoms):
    return f'<body name="{name}"><freejoint/>{geoms}</body>'


def hovering(*heights):
    """One row of qpos, with each free body upright above the origin."""
    return np.array([[value for z in heights for value in (0, 0, z, 1, 0, 0, 0)]], float)


def write_recording(path, episodes):
    """Write [(model_file, qpos, nv)] as data/demo_N, with a row every 0.05 s."""
    with h5py.File(path, "w") as file:
        for number, (text, qpos, nv) in enumerate(episodes, 1):
            group = file.create_group(f"data/demo_{number}")
            group.attrs["model_file"] = text
            time = 0.05 * np.arange(len(qpos))[:, None]
            group["states"] = np.hstack([time, qpos, np.full((len(qpos), nv), 7.0)])
    return path


def corners(half):
    return np.array(list(itertools.product((-1, 1), repeat=3))) * half


def write_mesh(path, points):
    """The hull of `points`, in the format of the path's extension."""
    hull = ConvexHull(points)
    faces = hull.simplices.copy()
    for face, plane in zip(faces, hull.equations):
        a, b, c = points[face]
        if np.cross(b - a, c - a) @ plane[:3] < 0:
            face[:] = face[::-1].copy()
    single = points.astype("<f4")
    if path.suffix.lower() == ".stl":
        data = bytes(80) + struct.pack("<i", len(faces))
        data += b"".join(bytes(12) + single[face].tobytes() + bytes(2) for face in faces)
    elif path.suffix == ".msh":
        data = struct.pack("<4i", len(points), 0, 0, len(faces))
        data += single.tobytes() + faces.astype("<i4").tobytes()
    else:
        lines = [f"v {x} {y} {z}" for x, y, z in points]
        lines += [f"f {a} {b} {c}" for a, b, c in faces + 1]
        data = "\n".join(["mtllib absent.mtl", *lines, ""]).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def least_gaps(labels):
    """{pair: its least gap in each row}, in the catalog's order."""
    return {
        name: labels["gap"][:, labels["template_pair"] == index].min(axis=1)
        for index, name in enumerate(labels["pair"])
    }


def skipped_in(path):
    with h5py.File(path, "r") as file:
        return [str(line) for line in np.atleast_1d(file.attrs["skipped"])]
