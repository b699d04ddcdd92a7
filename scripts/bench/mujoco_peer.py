"""MuJoCo's side of a race: a model with only what collides, its replay, and its contacts."""

import ctypes
from pathlib import Path
from typing import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import h5py
import numpy as np

from recordings import Episode
from running import call, require

# Within this of 0, either side may or may not see a contact.
TOLERANCE = 2e-5
UNNEEDED = ("texture", "material", "sensor", "actuator", "tendon", "equality", "size", "visual")
UNNEEDED_IN_BODIES = ("site", "light", "camera")
Contact = tuple[int, str, str]  # a row, and two bodies in order


def is_visual(geom: Element, classes: dict[str, dict[str, str]]) -> bool:
    attributes = {**classes.get(geom.get("class", ""), {}), **geom.attrib}
    return attributes.get("contype") == attributes.get("conaffinity") == "0"


def cut_down(episode: Episode) -> str:
    root = ElementTree.fromstring(episode.text)
    classes = {
        default.get("class", ""): geom.attrib
        for default in root.iter("default")
        for geom in default.findall("geom")
    }
    for parent in [root, *root.iter("asset"), *root.iter("worldbody"), *root.iter("body")]:
        for child in list(parent):
            child.attrib.pop("material", None)
            unneeded = child.tag in UNNEEDED + UNNEEDED_IN_BODIES
            if unneeded or (child.tag == "geom" and is_visual(child, classes)):
                parent.remove(child)
    used = {geom.get("mesh") for geom in root.iter("geom")}
    for assets in root.findall("asset"):
        for mesh in list(assets):
            if mesh.get("name") not in used:
                assets.remove(mesh)
            elif episode.meshes:
                within = mesh.attrib["file"].split("/assets/")[1]
                mesh.set("file", str(episode.meshes.resolve() / within))
    # Some bodies had all their mass from what is gone.
    ElementTree.SubElement(root, "compiler", boundmass="0.001", boundinertia="0.000001")
    return ElementTree.tostring(root, encoding="unicode")


class Replay:
    """Making one compiles the model."""

    def __init__(self, cut_text: str, episode: Episode) -> None:
        import mujoco

        self.model = mujoco.MjModel.from_xml_string(cut_text)
        self.data = mujoco.MjData(self.model)
        self.qpos = np.ascontiguousarray(episode.states[:, 1:][:, : self.model.nq])

    def play(self, rows: slice = slice(None)) -> int:
        """The loop is in C. Returns the number of contacts."""
        addresses = (ctypes.c_void_p(each._address) for each in (self.model, self.data))
        qpos = self.qpos[rows]
        return int(call("replay", "replay_rows", ctypes.c_int64, *addresses, qpos, len(qpos)))

    def contacts(self) -> Iterator[tuple[Contact, float]]:
        names = [self.model.body(body).name for body in self.model.geom_bodyid]
        for row in range(len(self.qpos)):
            self.play(slice(row, row + 1))
            for (i, j), gap in zip(self.data.contact.geom, self.data.contact.dist):
                yield (row, min(names[i], names[j]), max(names[i], names[j])), gap

    def check(self, labels: Path) -> int:
        """Against the last episode of the labels. Returns how many contacts both sides have."""
        solid = self.model.geom_contype | self.model.geom_conaffinity
        require(solid.all(), "MuJoCo's model has no visual geom left")
        ours, theirs = list(last_touches(labels, len(self.qpos))), list(self.contacts())
        for side, other, name in ((theirs, ours, "cmg-batch"), (ours, theirs, "MuJoCo")):
            missed = {contact for contact, gap in side if gap < -TOLERANCE} - set(dict(other))
            require(not missed, f"{name} also finds these contacts: {sorted(missed)[:5]}")
        shared = len(dict(ours).keys() & dict(theirs).keys())
        require(shared, "there are contacts to compare")
        return shared


def last_touches(labels: Path, rows: int) -> Iterator[tuple[Contact, float]]:
    with h5py.File(labels) as file:
        offsets = file["touch_offset"][slice(-rows - 1, None)]
        entries = slice(offsets[0], offsets[-1])
        names = file["body"].asstr()[()][file["pair_body"][()]][file["touch_pair"][entries]]
        gaps = file["touch_gap"][entries]
    for row, (a, b), gap in zip(np.repeat(np.arange(rows), np.diff(offsets)), names, gaps):
        yield (int(row), min(a, b), max(a, b)), gap
