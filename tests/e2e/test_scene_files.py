"""Scenes as people save them give the same labels, and faulty ones one message."""

import json
import resource

import h5py
import numpy as np
import pytest

from harness import label, refusal, write_h5

BALL = {"type": "sphere", "radius": 1.0}
FLOOR = {"name": "地板", "shape": {"type": "plane"}, "pose": [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0]}
SCENE = {"bodies": [{"name": "würfel 🎲", "shape": BALL, "features": "boundary"}, FLOOR]}
TEXT = json.dumps(SCENE, indent=1, ensure_ascii=False)

FORMS = {
    "plain": TEXT.encode(),
    "escapes": json.dumps(SCENE).encode(),
    "bom": TEXT.encode("utf-8-sig"),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "utf-16": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": ("\ufeff" + TEXT).encode("utf-16-be"),
    "utf-16-unmarked": TEXT.encode("utf-16-le"),
    "integers": TEXT.replace(".0", "").encode(),
    "case": TEXT.replace("sphere", "Sphere").replace("plane", "PLANE").encode(),
}
STORES = {
    "variable": TEXT,
    "bytes": TEXT.encode("utf-8-sig"),
    "fixed": np.array(TEXT.encode(), "S1000"),
    "fixed-utf-16": np.array(FORMS["utf-16"]),
    "uint8": np.frombuffer(TEXT.encode(), np.uint8),
    "opaque": np.void(TEXT.encode()),
}


def rows(folder):
    return write_h5(folder / "a.h5", {"pose": [[[0, 0, z, 1, 0, 0, 0]] for z in (1.0, 1.5)]})


def assert_right(labels):
    assert list(labels["template"]) == ["würfel 🎲:boundary-地板:boundary"]
    assert labels["gap"].tolist() == [[0], [0.5]]


@pytest.mark.parametrize("form", FORMS)
def test_a_scene_file_in_any_form(tmp_path, form):
    (tmp_path / "scène 1.json").write_bytes(FORMS[form])
    assert_right(label(rows(tmp_path), "--scene", tmp_path / "scène 1.json"))


@pytest.mark.parametrize("store", STORES)
@pytest.mark.parametrize("as_attribute", [True, False])
def test_a_stored_scene_in_any_form(tmp_path, store, as_attribute):
    with h5py.File(rows(tmp_path), "a") as file:
        (file.attrs if as_attribute else file)["scene"] = STORES[store]
    assert_right(label(tmp_path / "a.h5"))


def with_radius(text):
    return TEXT.replace('"radius": 1.0', f'"radius": {text}').encode()


FAULTS = {
    "duplicate object key": with_radius('1, "radius": 2'),
    'two bodies are named "地板"': TEXT.replace("würfel 🎲", "地板").encode(),
    "radius is 0": with_radius("0"),
    "radius is -1": with_radius("-1"),
    "give a finite number": with_radius("NaN"),
    "fill it in": with_radius("null"),
    'the nearest is "radius"': TEXT.replace("radius", "raduis").encode(),
    "line 4: this is not UTF-8": TEXT.encode("cp1252", "replace"),
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_faulty_scene_is_refused(tmp_path, words):
    (tmp_path / "s.json").write_bytes(FAULTS[words])
    message = refusal(rows(tmp_path), "--scene", tmp_path / "s.json", ranks=2)
    assert words in message and "s.json" in message
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.h5", "s.json"]


def bodies(count, **keys):
    return json.dumps({"bodies": [keys] * count})


BOX = {"type": "box", "half_extents": [1, 1, 1]}
LIMITS = {
    "at most 4096": lambda: bodies(4097, shape=BALL),
    "at most 65536 shapes": lambda: bodies(3000, shapes=[{"type": "plane"}] * 22),
    "at most 1048576 templates": lambda: bodies(300, shape=BOX),
    "at most 4194304 shape pairs": lambda: bodies(2, shapes=[BALL] * 2100),
    "at most 100000": lambda: bodies(1, shape={"type": "convex", "vertices": [[0, 0, 0]] * 100001}),
    "the limit of 32": lambda: "[" * 100000,
    "the limit of 67,108,864 bytes": lambda: "",
}


def limit_memory():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


@pytest.mark.parametrize("words", LIMITS)
def test_limits_are_refused_in_little_memory(tmp_path, words):
    with open(tmp_path / "s.json", "w") as file:
        if not file.write(LIMITS[words]()):
            file.truncate(4 << 30)
    count = 300 if "templates" in words else 2
    source = write_h5(tmp_path / "a.h5", {"pose": np.tile(np.eye(7)[3], (1, count, 1))})
    message = refusal(source, "--scene", tmp_path / "s.json", "--dense", preexec_fn=limit_memory)
    assert words in message and "s.json" in message
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.h5", "s.json"]
