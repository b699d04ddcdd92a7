"""Kinematics beside MuJoCo's, and a URDF robot's recording beside Pinocchio with Coal."""

import contextlib
import ctypes
import json
import shutil
from functools import partial
from pathlib import Path
from typing import Any, Iterator
from xml.etree import ElementTree

import h5py
import numpy as np

import rows
from mujoco_peer import TOLERANCE, Replay, cut_down, last_touches
from recordings import RECORDINGS, choose
from rows import Array
from running import (
    PROGRAM,
    Bench,
    call,
    in_turn,
    label,
    labels_of,
    least_cpu,
    on_cores,
    read,
    require,
    run,
    timed,
)
from table import rate

STACK_CUBE = RECORDINGS / "urdf" / "maniskill-panda-stack-cube.h5"
ROBOTS = RECORDINGS / "urdf" / "robots"
PANDA = ROBOTS / "panda" / "panda_v3.urdf"
EPSILON_ON = 0.001
ALL_PAIRS, BROAD_PHASE, DISTANCES = range(3)


def without_geoms(text: str) -> str:
    """So that mj_kinematics, like our tree, has only the bodies to place."""
    root = ElementTree.fromstring(text)
    for parent in list(root.iter()):
        for child in list(parent):
            if child.tag in ("geom", "asset", "contact"):
                parent.remove(child)
    return ElementTree.tostring(root, encoding="unicode")


def kinematics(bench: Bench) -> None:
    [episode] = choose(bench, "Stack")
    peer = Replay(without_geoms(cut_down(episode)), episode)
    model, data = (ctypes.c_void_p(each._address) for each in (peer.model, peer.data))
    count, passes = len(peer.qpos), bench.size(500)
    ours, theirs = np.zeros((2, count, peer.model.nbody, 7))
    by_tree = partial(call, "kinematics", "pose_by_tree", ctypes.c_bool, model, peer.qpos, count)
    by_mujoco = partial(call, "kinematics", "pose_by_mujoco", None, model, data, peer.qpos, count)
    with on_cores(1):
        runs = in_turn(
            bench.repeats(7),
            timed(partial(by_tree, passes, ours)),
            timed(partial(by_mujoco, passes, ctypes.c_void_p())),
        )
    by_mujoco(1, theirs)
    require(abs(ours - theirs).max() < 1e-9, "both sides give the same poses")
    our_rate, their_rate = (rate(passes * count, least_cpu(each)) for each in runs)
    measure = f"{episode.name}, the poses of {peer.model.nbody} bodies alone, one core"
    bench.table.compare(measure, our_rate, "`mj_kinematics` from C", their_rate, "≥ 4")


def write_copies(path: Path, copies: int) -> Path:
    """The first episode, so many times."""
    with h5py.File(STACK_CUBE) as source, h5py.File(path, "w") as file:
        for index in range(copies):
            source.copy("traj_0/env_states", file.create_group(f"traj_{index}"))
    shutil.copyfile(STACK_CUBE.with_suffix(".json"), path.with_suffix(".json"))
    return rows.settle(path)


def text(value: object) -> Array:
    return np.frombuffer(f"{value}\0".encode(), np.uint8)


class Pinocchio:
    """The scene is the known task's, as the program writes it out. The robot stands upright."""

    def __init__(self, handle: ctypes.c_void_p, scene: Any, pairs: Array) -> None:
        self.handle, self.pairs = handle, pairs
        robot = read(STACK_CUBE, f"traj_0/{scene['robots'][0]['base']['dataset']}")
        require(abs(robot[:, 4:7]).max() < 1e-7, "the robot's base is not turned")
        self.joints = np.array(np.split(robot[:, 13:], 2, axis=1)[0], np.float64, order="C")
        self.boxes = np.zeros((len(robot), len(scene["bodies"]), 7))
        for index, body in enumerate(scene["bodies"]):
            pose, shape = self.boxes[:, index], body["shape"]
            pose[:] = read(STACK_CUBE, f"traj_0/{body['source']['dataset']}")[:, :7]
            turn = np.array(rows.rotation(*pose[:, 3:].T))
            offset = shape.get("offset", [0, 0, 0])[:3]
            pose[:, :3] += np.einsum("ijr,j->ri", turn, offset) - robot[:, :3]
            self.call("add_box", text(body["name"]), np.array(shape["half_extents"], np.float64))
        for a, b in pairs:
            self.call("add_pair", text(a), text(b))

    def call(self, name: str, *arguments: Any) -> None:
        call("pinocchio", name, None, self.handle, *arguments)

    def play(self, way: int, passes: int, least: Any = ctypes.c_void_p()) -> None:
        """Nothing is read back, unless there is an array for it."""
        joints, boxes = np.tile(self.joints, (passes, 1)), np.tile(self.boxes, (passes, 1, 1))
        self.call("replay_rows", way, np.array([EPSILON_ON]), joints, boxes, len(joints), least)

    def least_gaps(self, way: int) -> Array:
        least = np.full((len(self.joints), len(self.pairs)), np.inf)
        self.play(way, 1, least)
        return least

    def check_contacts(self, way: int, labels: Path) -> None:
        theirs = self.least_gaps(way)
        ours = np.full(theirs.shape, np.inf)
        column = {frozenset(pair): index for index, pair in enumerate(self.pairs)}
        for (row, *pair), gap in last_touches(labels, len(ours)):
            at = row, column[frozenset(pair)]
            ours[at] = min(ours[at], gap)
        either = np.minimum(ours, theirs) < EPSILON_ON - TOLERANCE
        require(either.any(), "there are contacts to compare")
        require(abs(ours[either] - theirs[either]).max() < TOLERANCE, "Coal finds our contacts")

    def check_distances(self, labels: Path) -> None:
        starts = np.searchsorted(read(labels, "template_pair"), range(len(self.pairs)))
        gaps = read(labels, "gap", slice(-len(self.joints), None))
        error = np.minimum.reduceat(gaps, starts, axis=1) - self.least_gaps(DISTANCES)
        require(abs(error).max() < TOLERANCE, "Coal's distances are our least gaps")


@contextlib.contextmanager
def pinocchio_for(source: Path) -> Iterator[Pinocchio]:
    scene = source.with_name("scene.json")
    run(PROGRAM, "inspect", source, "--mesh-dir", ROBOTS, "--write-scene", scene)
    label(source, "--mesh-dir", ROBOTS)
    pairs = read(labels_of(source), "body")[read(labels_of(source), "pair_body")]
    address = call("pinocchio", "open_robot", ctypes.c_void_p, text(PANDA), text(PANDA.parent))
    handle = ctypes.c_void_p(address)
    try:
        yield Pinocchio(handle, json.loads(scene.read_text()), pairs)
    finally:
        call("pinocchio", "close_robot", None, handle)


def race(bench: Bench, peer: Pinocchio, copies: int, ways: list[int], *options: str) -> list[Any]:
    """Our rate less the command's start, and that of the peer's fastest way."""
    files = [write_copies(bench.folder / f"{each}.h5", 1 + each) for each in (0, copies)]
    passes = max(copies // 10, 1)
    with on_cores(1):
        short, long, *theirs = in_turn(
            bench.repeats(3),
            *(partial(label, file, "--mesh-dir", ROBOTS, *options) for file in files),
            *(timed(partial(peer.play, way, passes)) for way in ways),
        )
    count = len(peer.joints)
    return [
        rate(copies * count, bench.beyond(least_cpu(long), least_cpu(short))),
        rate(passes * count, min(map(least_cpu, theirs))),
        labels_of(files[1]),
    ]


def maniskill(bench: Bench) -> None:
    if not STACK_CUBE.is_file():
        bench.table.notes.append("Skipped ManiSkill: set CMG_RECORDINGS to the recordings.")
        return
    with pinocchio_for(write_copies(bench.folder / "first.h5", 1)) as peer:
        ways = [ALL_PAIRS, BROAD_PHASE]
        ours, theirs, labels = race(bench, peer, bench.size(2000), ways, "--sparse")
        for way in ways:
            peer.check_contacts(way, labels)
        measure = "ManiSkill StackCube, `--sparse` with touches, one core"
        bench.table.compare(measure, ours, "Pinocchio's `computeCollisions`", theirs, "≥ 10")

        ours, theirs, labels = race(bench, peer, bench.size(300), [DISTANCES])
        peer.check_distances(labels)
        measure = "ManiSkill StackCube, every gap with touches, one core"
        bench.table.compare(measure, ours, "Pinocchio's `computeDistances`", theirs, "≥ 10")
