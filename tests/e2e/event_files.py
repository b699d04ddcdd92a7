"""Small recordings with hands, and reading what events and select say of them."""

import csv
import io

import h5py
import numpy as np

from harness import cmg

OPEN, SHUT = 0.04, 0.0195
UPRIGHT = [1, 0, 0, 0]


def table_of(*arguments, **options):
    """The lines of a command's CSV."""
    text = cmg(*arguments, "--csv", "/dev/stdout", **options).stdout
    return list(csv.DictReader(io.StringIO(text)))


def events_of(labels, *options):
    """{episode: [(row, event, object, other)]}, by the last part of each episode's name."""
    found = {}
    for line in table_of("events", labels, *options):
        event = (int(line["row"]), line["event"], line["object"], line["other"])
        found.setdefault(line["episode"].split("/")[-1], []).append(event)
    return found


def selected(labels, *options):
    return {line.split("/")[-1] for line in cmg("select", labels, *options).stdout.splitlines()}


def labelled(source, output, *options):
    cmg(source, "-o", output, "--threads", 1, *options)
    return output


def planted(path):
    """{fault: episodes} of a pick demo."""
    faults = {}
    with h5py.File(path) as file:
        for name, episode in file["data"].items():
            faults.setdefault(episode.attrs["fault"], set()).add(name)
    return faults


def between(*keys):
    """Rows that go evenly from each key to the next; key k is row 10 k."""
    keys = np.array(keys, float)
    rows = np.arange(10 * len(keys) - 9) / 10
    return np.stack([np.interp(rows, range(len(keys)), column) for column in keys.T], axis=1)


def gantry(name):
    """A gripper whose joints are x, y, z and the two fingers. At 0 it holds what is 2 cm up."""
    slides = "".join(f'<joint type="slide" axis="{axis}"/>' for axis in ("1 0 0", "0 1 0", "0 0 1"))
    fingers = "".join(
        f'<body name="{name}_{side}" pos="0 {0.005 * sign} -.04"><joint type="slide" '
        f'axis="0 {sign} 0"/><geom type="box" size=".01 .005 .03"/></body>'
        for side, sign in (("a", 1), ("b", -1))
    )
    palm = '<geom type="box" size=".02 .05 .01"/>'
    return f'<body name="{name}" pos="0 0 .08">{slides}{palm}{fingers}</body>'


def grip(x, z, opening, y=0):
    return [x, y, z, opening, opening]
