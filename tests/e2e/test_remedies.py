"""Messages that name the true cause, and a way out that works."""

import gzip
import importlib.util
import pickle
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import PROGRAM, ROOT, cmg, label, read_labels, refusal, step_qpos, write_h5, write_step
from mjcf_files import free, hovering, least_gaps, model, mujoco_major, write_recording
from robot_files import ROWS, arm, still, write_isaac_lab, write_maniskill, write_urdf

needs_mujoco = pytest.mark.skipif(not mujoco_major(), reason="this build reads no MJCF")
BALL = '<geom size=".1"/>'
CUBE = {"cube": still(ROWS, 0.3, 0, 0.02)}


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ball_scene(radius):
    ball = {"name": "ball", "shape": {"type": "sphere", "radius": radius}}
    floor = {"name": "floor", "shape": {"type": "plane"}, "pose": [0, 0, 0, 1, 0, 0, 0]}
    return {"bodies": [ball, floor]}


def facts(*arguments):
    lines = cmg("inspect", *arguments).stdout.split("\n\n")[0].splitlines()
    return {name: value.strip() for name, value in (line.split("  ", 1) for line in lines)}


def assert_both_say(source, cause):
    message = refusal(source)
    assert "holds no scene" in message and cause in message
    assert cause in cmg("inspect", source).stdout
    return message


def test_a_maniskill_file_without_its_json():
    write_maniskill("m.h5", "PickCube-v1", {0: CUBE})
    Path("m.json").write_text("{cut off")
    assert_both_say("m.h5", "m.json lies beside it")
    Path("m.json").unlink()
    assert "--write-scene" in assert_both_say("m.h5", "m.json lies beside it")


def test_a_task_that_is_not_known():
    write_maniskill("m.h5", "Juggle-v1", {0: CUBE})
    write_isaac_lab("i.h5", "Isaac-Juggle-v0", CUBE)
    assert "--write-scene" in assert_both_say("m.h5", "Juggle-v1, is not a known")
    assert "--write-scene" in assert_both_say("i.h5", "Isaac-Juggle-v0, is not a known")


@pytest.mark.parametrize("name, width, others", [
    ("qpos", 9, {}), ("run/qpos", 5, {}), ("infos/qpos", 30, {"timeouts": np.zeros(4, bool)})])
def test_joint_positions_need_their_model(name, width, others):
    write_h5("q.h5", {name: np.full((4, width), 0.1), **others})
    message = assert_both_say("q.h5", f"/{name}, need the model")
    assert "MJCF" in message and "--write-scene" not in message
    assert ("--scene step" in message) == (width == 5)


def test_inspect_tells_the_rate_the_touches_and_an_open_band(tmp_path):
    write_maniskill("m.h5", "PickCube-v1", {0: CUBE})
    arguments = "m.h5", "--robot", write_urdf(tmp_path / "arm.urdf", arm())
    told = facts(*arguments)
    assert told["rate"] == "20 rows a second, as the recorder says"
    assert told["epsilon_pen"] == "no limit"
    cmg(*arguments)
    touches = [values for name, values in read_labels("m.cmg.h5").items()
               if name.startswith("touch_") and name != "touch_offset"]
    assert f"{sum(values[0].nbytes for values in touches)} B a touch" in told["labels"]
    assert facts("m.cmg.h5")["rate"] == "20 rows a second"


def test_the_summary_counts_touches_with_any_scene():
    write_h5("b.h5", {"pose": hovering(0.1).repeat(3, axis=0)}, ball_scene(0.1))
    said = cmg("b.h5", "--touches").stdout
    assert "\nTouches: 3\n" in said and "with 1 template," in said and "1 formation," in said
    assert "Touches" not in cmg("b.h5", "--force").stdout


def test_a_recording_given_for_its_labels():
    write_step("q.h5", {"a/qpos": step_qpos(3)})
    assert "give the NAME.cmg.h5" in refusal("events", "q.h5")
    cmg("q.h5", "--in-place")
    assert refusal("events", "q.h5").endswith("give q.cmg.h5")


@pytest.mark.parametrize("storage", ["--dense", "--sparse"])
def test_a_no_pair_that_takes_nothing_out(storage):
    write_step("q.h5", {"qpos": step_qpos(3)})
    globs = {"zz*,yy": True, "B,yy": True, "B,B": True, "L,B": False, "[MB],M": False}
    said = cmg("q.h5", storage, *(word for glob in globs for word in ("--no-pair", glob))).stderr
    assert {glob: f"--no-pair {glob} matches no two" in said for glob in globs} == globs


def test_labels_of_another_version():
    folder = shutil.copytree(ROOT / "tests/data/format-1", "old")
    arguments = f"{folder}/rows.h5", "-o", f"{folder}/whole.cmg.h5"
    assert "by another version or build" in refusal(*arguments)
    cmg(*arguments, "--force")
    assert "these inputs and settings" in refusal(*arguments, "--epsilon-on", 0.002)


@pytest.mark.parametrize("height", [0.35, 0.5, 0.65])
def test_a_small_body_in_the_air_is_no_sign_of_centimetres(height):
    """At 0.5, the height in centimetres is exactly the radius."""
    write_h5("b.h5", {"pose": hovering(height).repeat(50, axis=0)}, ball_scene(0.005))
    said = cmg("b.h5").stderr
    assert "no contact" in said and "centimetres" not in said


def test_an_episode_without_the_datasets_is_a_part_of_the_input():
    write_step("q.h5", {"data/demo_0/qpos": step_qpos(3), "data/demo_1/actions": np.ones((3, 2))})
    message = refusal("q.h5")
    assert "1 part of the input cannot" in message and "/data/demo_1" in message


def test_the_version_names_the_libraries_that_read_files():
    names = [line.split()[0] for line in cmg("--version").stdout.splitlines()]
    assert {"HDF5", "libxml2", "libzip"} <= set(names)


def test_formats_that_are_not_read_are_named():
    Path("a.parquet").write_bytes(b"PAR1" + bytes(100) + b"PAR1")
    Path("a.pkl").write_bytes(pickle.dumps({"qpos": [1]}))
    Path("a.h5.gz").write_bytes(gzip.compress(bytes(100)))
    np.save("a.npy", step_qpos(3))
    Path("a.zarr/qpos").mkdir(parents=True)
    Path("a.zarr/qpos/.zarray").write_text("{}")
    with zipfile.ZipFile("a.zarr.zip", "w") as archive:
        archive.write("a.zarr/qpos/.zarray")
    for name, words in {"a.parquet": "Parquet is not read", "a.pkl": "pickles are never read",
                        "a.h5.gz": "unpack it", "a.npy": "numpy.savez", "a.zarr": "zarr and",
                        "a.zarr.zip": "if it is zarr"}.items():
        for command in "label", "inspect":
            message = refusal(command, name, "--scene", "step")
            assert words in message and "download" not in message
    np.savez("a.npz", qpos=np.load("a.npy"))
    assert len(label("a.npz", "--scene", "step")["status"]) == 3
    assert "download" not in refusal("verify", "a.npz")


def test_a_compiled_model():
    Path("model.mjb").write_bytes(b"\x31\xd4\0\0\xff\xfe" + bytes(100))
    message = refusal(write_h5("q.h5", {"qpos": hovering(1)}), "--scene", "model.mjb")
    assert "give the XML that it was compiled from" in message and "UTF-8" not in message


@pytest.mark.parametrize("libver", ["earliest", "latest"])
def test_a_file_that_was_never_closed(libver):
    recorder = (f"import h5py, numpy, os; file = h5py.File('q.h5', 'w', libver='{libver}');"
                "file['data/demo_0/qpos'] = numpy.ones((50000, 5)); os._exit(0)")
    subprocess.run([sys.executable, "-c", recorder], check=True)
    message = refusal("q.h5", "--scene", "step")
    assert "never closed" in message and "save it again" not in message


def test_a_filter_plugin_that_fails_to_load():
    with h5py.File("q.h5", "w") as file:
        dataset = file.create_dataset("qpos", (4, 5), "f4", chunks=(4, 5), compression=32015,
                                      allow_unknown_filter=True)
        dataset.id.write_direct_chunk((0, 0), b"packed")
    Path("plugins").mkdir()
    options = {"env": {"HDF5_PLUGIN_PATH": Path("plugins").resolve()}}
    assert "which is missing" in refusal("q.h5", "--scene", "step", **options)
    Path("plugins/libh5zstd.so").write_text("cut off")
    message = refusal("q.h5", "--scene", "step", **options)
    assert "fails to load" in message and "libh5zstd.so" in message and "missing" not in message


@pytest.mark.parametrize("jointed", [False, pytest.param(True, marks=needs_mujoco)])
def test_a_short_quaternion_is_called_short(jointed):
    rows = hovering(0.1).repeat(3, axis=0)
    rows[1, 3] = 0.5
    if jointed:
        write_recording("b.h5", [(model(free("ball", BALL)), rows, 6)])
    else:
        write_h5("b.h5", {"pose": rows}, ball_scene(0.1))
    for said in cmg("b.h5").stderr, refusal("b.h5", "--strict", "--force"):
        assert "row 1" in said and "norm is 0.5" in said and "finite" not in said


@needs_mujoco
def test_a_shape_that_is_no_mesh_gets_no_mesh_dir():
    text = model(free("ball", BALL) + free("nut", '<geom type="sdf" size=".1 .1 .1"/>'))
    message = refusal(write_recording("r.h5", [(text, hovering(1, 2), 12)]))
    assert "nut:" in message and "--skip-missing" in message and "--mesh-dir" not in message


@needs_mujoco
def test_thousands_of_includes():
    names = [f"{number}.xml" for number in range(4000)]
    for name in names:
        inside = BALL if name == names[-1] else "<site/>"
        Path(name).write_text(f"<mujocoinclude>{inside}</mujocoinclude>")
    includes = "".join(f'<include file="{name}"/>' for name in names)
    labels = label(write_recording("r.h5", [(model(free("ball", includes)), hovering(0.3), 6)]))
    assert least_gaps(labels) == {"world-ball": pytest.approx([0.2])}


@pytest.mark.skipif(not Path("/usr/bin/time").exists(), reason="needs GNU time")
@pytest.mark.parametrize("unit", ["rows", "episodes", "shards"])
def test_the_script_for_unit_costs_runs(tmp_path, monkeypatch, unit):
    monkeypatch.setattr(sys, "argv", ["unit_costs.py", str(PROGRAM)])
    spec = importlib.util.spec_from_file_location("unit_costs", ROOT / "scripts/unit_costs.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    script.REPEATS = 1
    assert getattr(script, unit)(tmp_path, 3)["label"].memory > 0
    assert len(read_labels("labels.cmg.h5")["status"]) == 3
