"""robosuite's Stack recording, beside a replay through MuJoCo's Python bindings."""

import itertools
import os
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import h5py
import numpy as np

import rows
from rows import Array
from running import Bench, in_turn, label, labels_of, least_cpu, on_cores, read, require, timed
from table import rate

RECORDINGS = Path(os.environ["CMG_RECORDINGS"])
STACK, MESHES = RECORDINGS / "robosuite-stack", RECORDINGS / "robosuite-assets"
MAX_GAP, TOLERANCE = 0.01, 2e-5
BodyPair = tuple[str, str]


def write_episode(path: Path, model: str, states: Array, times: int) -> Path:
    with h5py.File(path, "w") as file:
        file["data/demo_1/states"] = np.tile(states, (times, 1))
        file["data/demo_1"].attrs["model_file"] = model
    return rows.settle(path)


def cut_down(text: str, pairs: list[BodyPair]) -> str:
    """The model with only what collides, and with the body pairs that we do not label excluded."""
    root = ElementTree.fromstring(text)
    for parent in list(root.iter()):
        for child in list(parent):
            child.attrib.pop("material", None)
            is_visual = child.get("contype") == child.get("conaffinity") == "0"
            if is_visual or child.tag in ("texture", "material", "sensor", "actuator", "size"):
                parent.remove(child)
    used = {geom.get("mesh") for geom in root.iter("geom")}
    for assets in root.findall("asset"):
        for mesh in list(assets):
            mesh.set("file", str(MESHES.resolve() / mesh.attrib["file"].split("/assets/")[1]))
            if mesh.get("name") not in used:
                assets.remove(mesh)
    root.findall("compiler")[0].attrib.update(boundmass="0.001", boundinertia="0.000001")
    contact = ElementTree.SubElement(root, "contact")
    solid = [body.attrib["name"] for body in root.iter("body") if body.find("geom") is not None]
    for a, b in itertools.combinations(["world", *solid], 2):
        if (a, b) not in pairs:
            ElementTree.SubElement(contact, "exclude", body1=a, body2=b)
    return ElementTree.tostring(root, encoding="unicode")


class Replay:
    def __init__(self, text: str, pairs: list[BodyPair], states: Array) -> None:
        import mujoco

        self.mujoco = mujoco
        self.model = model = mujoco.MjModel.from_xml_string(cut_down(text, pairs))
        self.data = mujoco.MjData(model)
        self.positions = list(states[:, 1:][:, : model.nq].copy())
        owner = [model.body(body).name for body in model.geom_bodyid]
        self.pair_of = {
            (i, j): pairs.index((owner[i], owner[j]))
            for i, j in itertools.combinations(range(model.ngeom), 2)
            if (owner[i], owner[j]) in pairs
        }

    def collide(self) -> None:
        """Nothing is read back, which a real replay would have to do."""
        model, data, qpos = self.model, self.data, self.data.qpos
        kinematics, collision = self.mujoco.mj_kinematics, self.mujoco.mj_collision
        for row in self.positions:
            qpos[:] = row
            kinematics(model, data)
            collision(model, data)

    def distances(self) -> list[list[float]]:
        model, data, qpos, geoms = self.model, self.data, self.data.qpos, list(self.pair_of)
        kinematics, distance = self.mujoco.mj_kinematics, self.mujoco.mj_geomDistance
        found = []
        for row in self.positions:
            qpos[:] = row
            kinematics(model, data)
            found.append([distance(model, data, i, j, MAX_GAP, None) for i, j in geoms])
        return found

    def check(self, least: Array) -> None:
        """`least` is our least gap for each row and pair."""
        theirs = np.full(least.shape, np.inf)
        for pair, column in zip(self.pair_of.values(), np.transpose(self.distances())):
            theirs[:, pair] = np.minimum(theirs[:, pair], column)
        require(abs(theirs - least).max() < TOLERANCE, "mj_geomDistance gives our least gaps")
        touching = np.zeros(least.shape, bool)
        for index, row in enumerate(self.positions):
            self.data.qpos[:] = row
            self.mujoco.mj_kinematics(self.model, self.data)
            self.mujoco.mj_collision(self.model, self.data)
            for geoms in self.data.contact.geom:
                touching[index, self.pair_of[min(geoms), max(geoms)]] = True
        clear = abs(least) > TOLERANCE
        require((touching == (least < 0))[clear].all(), "mj_collision finds the pairs that overlap")


def least_gaps(labels: Path, part: slice) -> tuple[list[BodyPair], Array]:
    pairs: list[Any] = [tuple(pair) for pair in read(labels, "body")[read(labels, "pair_body")]]
    starts = np.searchsorted(read(labels, "template_pair"), range(len(pairs)))
    return pairs, np.minimum.reduceat(read(labels, "gap", part), starts, axis=1)


def replay(bench: Bench) -> None:
    if not (STACK.is_dir() and MESHES.is_dir()):
        bench.table.notes.append("Skipped the MuJoCo replay: set CMG_RECORDINGS to the recordings.")
        return
    text = (STACK / "models" / "model_1.xml").read_text()
    states = read(STACK / "demo.hdf5", "data/demo_1/states")
    times = bench.size(500)
    once = write_episode(bench.folder / "once.h5", text, states, 1)
    tiled = write_episode(bench.folder / "tiled.h5", text, states, 1 + times)
    options = ("--max-gap", MAX_GAP, "--mesh-dir", MESHES, "--strict")
    with on_cores(1):
        label(once, *options)
        pairs = least_gaps(labels_of(once), slice(1))[0]
        peer = Replay(text, pairs, states)
        short, long, collide, distances = in_turn(
            bench.repeats(7),
            lambda: label(once, *options),
            lambda: label(tiled, *options),
            lambda: min(timed(peer.collide)() for _ in range(10)),
            lambda: min(timed(peer.distances)() for _ in range(10)),
        )
    peer.check(least_gaps(labels_of(tiled), slice(-len(states), None))[1])
    # The short run's time is that of starting and of loading the model.
    ours = rate(times * len(states), least_cpu(long) - least_cpu(short))
    measure = f"Stack recording, `--max-gap {MAX_GAP}`, one core"
    for name, runs, target in (("collision", collide, "≥ 2"), ("geomDistance", distances, "≥ 6")):
        bench.table.compare(
            measure, ours, f"`mj_{name}`", rate(len(states), least_cpu(runs)), target
        )
