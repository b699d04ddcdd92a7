"""Compares the normals of touches with those of MuJoCo's contacts, in two public recordings.

It needs MuJoCo's Python package, which scripts/benchmark.sh installs among its peers:

    CMG_BUILD=build CMG_RECORDINGS=DIR build/bench/peers/bin/python scripts/bench/normals.py
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import h5py
import mujoco
import numpy as np

from mujoco_peer import Replay, cut_down
from recordings import PUBLIC, RECORDINGS, Episode, read_episode
from rows import Array
from running import PROGRAM, run

WITHIN = np.cos(np.radians(5))
LEAST_SHARE = 0.97
SAME_GAP = 1e-6
AGREES = "have a touch whose normal is within 5 degrees"


def read_normals(labels: Path) -> dict[tuple[int, str, str], Array]:
    """By row and two geoms: the direction in which the first parts from the second."""
    with h5py.File(labels) as file:
        geoms = [name.split(":")[1] for name in file["shape"].asstr()]
        offsets = file["touch_offset"][()]
        rows = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
        normals = {}
        for row, (a, b), normal in zip(rows, file["touch_shape"][()], file["touch_normal"][()]):
            normals[int(row), geoms[a], geoms[b]] = normal
            normals[int(row), geoms[b], geoms[a]] = -normal
    return normals


def reach(peer: Replay, geom: int, direction: Array) -> float:
    """How far a geom extends along a direction in the world."""
    model, kind = peer.model, mujoco.mjtGeom(peer.model.geom_type[geom])
    local, size = direction @ peer.data.geom_xmat[geom].reshape(3, 3), model.geom_size[geom]
    if kind == mujoco.mjtGeom.mjGEOM_BOX:
        own = np.abs(local) @ size
    elif kind == mujoco.mjtGeom.mjGEOM_MESH:
        mesh = model.geom_dataid[geom]
        own = (model.mesh_vert[model.mesh_vertadr[mesh]:][:model.mesh_vertnum[mesh]] @ local).max()
    else:
        sys.exit(f"normals differ on a geom of the type {kind.name}, which this cannot judge")
    return float(own + direction @ peer.data.geom_xpos[geom])


def judge(peer: Replay, contact: Any, ours: Array | None) -> str:
    """The true normal is the direction along which two shapes overlap least."""
    (first, second), theirs = contact.geom, contact.frame[:3]
    if ours is None:
        return "have no touch"
    if ours @ theirs >= WITHIN:
        return AGREES
    our_overlap, their_overlap = (
        reach(peer, first, normal) + reach(peer, second, -normal) for normal in (ours, theirs)
    )
    if abs(our_overlap - their_overlap) <= SAME_GAP:
        return "differ where both directions give the same overlap"
    return f"differ, with less overlap along {'ours' if our_overlap < their_overlap else 'theirs'}"


def compare(episode: Episode, labels: Path) -> Counter[str]:
    peer, normals = Replay(cut_down(episode), episode), read_normals(labels)
    verdicts: Counter[str] = Counter()
    for row, qpos in enumerate(peer.qpos):
        peer.data.qpos[:] = qpos
        mujoco.mj_kinematics(peer.model, peer.data)
        mujoco.mj_collision(peer.model, peer.data)
        for contact in peer.data.contact:
            first, second = (peer.model.geom(geom).name for geom in contact.geom)
            verdicts[judge(peer, contact, normals.get((row, second, first)))] += 1
    return verdicts


def check(name: str, labels: Path) -> bool:
    file, group, meshes = PUBLIC[name]
    episode = read_episode(name, RECORDINGS / file, group, RECORDINGS / str(meshes))
    run(PROGRAM, RECORDINGS / file, *episode.options, "-o", labels, "--force")
    verdicts = compare(episode, labels)
    print(f"{name}: of {verdicts.total():,} contacts of MuJoCo {mujoco.__version__},")
    for verdict, count in verdicts.most_common():
        print(f"  {count:,} ({count / verdicts.total():.2%}) {verdict}")
    return verdicts[AGREES] >= LEAST_SHARE * verdicts.total()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        passed = [check(name, Path(folder) / "out.cmg.h5") for name in ("Stack", "LIBERO bowl")]
    sys.exit(not all(passed))
