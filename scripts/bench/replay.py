"""robosuite's Stack recording, beside a replay through MuJoCo's Python bindings."""

import itertools
import os
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import h5py
import numpy as np

import rows
from rows import Array
from running import Bench, Run, in_turn, label, labels_of, least_cpu, on_cores, read, require, timed
from table import rate

RECORDINGS = Path(os.environ["CMG_RECORDINGS"])
STACK, MESHES = RECORDINGS / "robosuite-stack", RECORDINGS / "robosuite-assets"
MAX_GAP, TOLERANCE = 0.01, 2e-5
ACROSS_THE_ROOM = 10.0  # above any gap in the recording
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

    def distances(self, limit: float) -> list[list[float]]:
        model, data, qpos, geoms = self.model, self.data, self.data.qpos, list(self.pair_of)
        kinematics, distance = self.mujoco.mj_kinematics, self.mujoco.mj_geomDistance
        found = []
        for row in self.positions:
            qpos[:] = row
            kinematics(model, data)
            found.append([distance(model, data, i, j, limit, None) for i, j in geoms])
        return found

    def check(self, least: Array, limit: float) -> None:
        """`least` is our least gap for each row and pair."""
        theirs = np.full(least.shape, np.inf)
        for pair, column in zip(self.pair_of.values(), np.transpose(self.distances(limit))):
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


def race(
    bench: Bench, copies: int, max_gap: float | None, targets: dict[str, str], replays: int
) -> None:
    """Labels so many copies of the episode, beside each of MuJoCo's functions in `targets`."""
    text = (STACK / "models" / "model_1.xml").read_text()
    states = read(STACK / "demo.hdf5", "data/demo_1/states")
    once = write_episode(bench.folder / "once.h5", text, states, 1)
    tiled = write_episode(bench.folder / "tiled.h5", text, states, 1 + copies)
    options = ("--mesh-dir", MESHES, "--strict", *(("--max-gap", max_gap) if max_gap else ()))
    limit = max_gap or ACROSS_THE_ROOM
    with on_cores(1):
        label(once, *options)
        peer = Replay(text, least_gaps(labels_of(once), slice(1))[0], states)
        ways = {
            "mj_collision": timed(peer.collide),
            "mj_geomDistance": timed(partial(peer.distances, limit)),
        }

        def best_replay(name: str) -> Run:
            return min(ways[name]() for _ in range(replays))

        short, long, *theirs = in_turn(
            bench.repeats(7),
            lambda: label(once, *options),
            lambda: label(tiled, *options),
            *(partial(best_replay, name) for name in targets),
        )
    peer.check(least_gaps(labels_of(tiled), slice(-len(states), None))[1], limit)
    # The short run's time is that of starting and of loading the model.
    ours = rate(copies * len(states), least_cpu(long) - least_cpu(short))
    clipping = f"`--max-gap {max_gap}`" if max_gap else "no `--max-gap`"
    for (name, target), runs in zip(targets.items(), theirs):
        peer_rate = rate(len(states), least_cpu(runs))
        bench.table.compare(
            f"Stack recording, {clipping}, one core", ours, f"`{name}`", peer_rate, target
        )


def replay(bench: Bench) -> None:
    if not (STACK.is_dir() and MESHES.is_dir()):
        bench.table.notes.append("Skipped the MuJoCo replay: set CMG_RECORDINGS to the recordings.")
        return
    race(bench, bench.size(500), MAX_GAP, {"mj_collision": "≥ 2", "mj_geomDistance": "≥ 6"}, 10)
    race(bench, bench.size(100), None, {"mj_geomDistance": ""}, 2)
