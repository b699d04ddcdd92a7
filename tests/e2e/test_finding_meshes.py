"""Meshes and models that the environment supplies, and what is said when it does not."""

import json
import shutil

import h5py
import numpy as np
import pytest

from harness import assert_same_labels, cmg, label, read_labels, refusal
from mjcf_files import corners, free, hovering, model, mujoco_major, write_mesh, write_recording
from robot_files import (ROWS, arm, collision, link, still, write_isaac_lab, write_maniskill,
                         write_urdf)

needs_mujoco = pytest.mark.skipif(not mujoco_major(), reason="this build reads no MJCF")
TAIL = "robosuite/models/assets/cube.stl"


@pytest.fixture(autouse=True)
def bare_environment(monkeypatch, tmp_path):
    for name in "VIRTUAL_ENV", "CONDA_PREFIX", "CMG_MESH_PATH", "MS_ASSET_DIR":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)


def recording(path, *meshes):
    """An episode for each mesh, in which it rests on the floor if its half extent is 0.1."""
    body = free("cube", '<geom type="mesh" mesh="m"/>')
    return write_recording(path, [
        (model(body, f'<asset><mesh name="m" file="/home/recorder/{mesh}"/></asset>'),
         np.tile(hovering(0.1), (6, 1)), 6) for mesh in meshes or [TAIL]])


def site_packages(folder):
    path = folder / "env/lib/python3.11/site-packages"
    path.mkdir(parents=True)
    return path


def assert_recalled(labels):
    assert "identical" in cmg("verify", labels).stdout
    assert "not recomputed" not in cmg("verify", labels).stdout
    assert "left out" not in cmg("show", labels, "--row", 0).stderr
    assert "pictures" not in cmg("report", labels, "-o", "page.html", "--force").stderr


@needs_mujoco
@pytest.mark.parametrize("variable", ["VIRTUAL_ENV", "CONDA_PREFIX", "CMG_MESH_PATH"])
def test_later_commands_need_no_environment(tmp_path, variable):
    is_path = variable == "CMG_MESH_PATH"
    write_mesh((tmp_path / "env" if is_path else site_packages(tmp_path)) / TAIL, corners(0.1))
    (tmp_path / "data").mkdir()
    cmg(recording(tmp_path / "data/r.h5"), env={variable: "env"})
    (tmp_path / "deep").mkdir()
    assert_recalled(shutil.move(tmp_path / "data", tmp_path / "deep/moved") / "r.cmg.h5")


@needs_mujoco
def test_a_merged_file_has_the_folders_of_all_its_parts(tmp_path):
    for name in "ab":
        write_mesh(tmp_path / name / f"{name}.stl", corners(0.1))
    source = recording(tmp_path / "r.h5", "a.stl", "b.stl", "b.stl", "a.stl")
    for part in range(4):
        cmg(source, "--part", f"{part}/4", env={"CMG_MESH_PATH": "a:b"})
    cmg("merge", *tmp_path.glob("r.part-*"), "-o", "all.h5")
    assert_recalled("all.h5")


@needs_mujoco
def test_meshes_that_are_gone_get_a_remedy_that_these_commands_take(tmp_path):
    write_mesh(tmp_path / "first" / TAIL, corners(0.1))
    cmg(recording(tmp_path / "r.h5"), env={"CMG_MESH_PATH": "first"})
    (tmp_path / "first").rename("second")
    for command in ["verify"], ["show", "--row", 0], ["report", "-o", "page.html", "--force"]:
        result = cmg(*command, "r.cmg.h5")
        said = result.stdout + result.stderr
        assert "cube.stl is missing" in said and "CMG_MESH_PATH" in said
        assert "--mesh-dir" not in said and "--skip-missing" not in said and "\\x0a" not in said
        result = cmg(*command, "r.cmg.h5", env={"CMG_MESH_PATH": "second"})
        assert "missing" not in result.stdout + result.stderr


@needs_mujoco
@pytest.mark.parametrize("record", ["easy-install.pth", "__editable__.robosuite-1.5.pth",
                                    "robosuite-1.5.dist-info/direct_url.json"])
def test_a_checkout_installed_as_editable(tmp_path, record):
    checkout = tmp_path / "my checkout"
    write_mesh(checkout / TAIL, corners(0.1))
    path = site_packages(tmp_path) / record
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"import sys\n{checkout}\n" if path.suffix == ".pth"
                    else json.dumps({"url": checkout.as_uri(), "dir_info": {"editable": True}}))
    said = cmg(recording(tmp_path / "r.h5"), env={"VIRTUAL_ENV": tmp_path / "env"}).stdout
    assert f"found under {checkout}" in said
    np.testing.assert_allclose(read_labels("r.cmg.h5")["gap"].min(axis=1), 0, atol=1e-6)


@needs_mujoco
@pytest.mark.parametrize("folder", ["robosuite/models/assets", "robocasa/models/assets",
                                    "libero/libero/assets"])
def test_a_refusal_names_the_folder_to_give(tmp_path, folder):
    source = recording(tmp_path / "r.h5", f"{folder}/objects/cube.stl")
    assert f"folder {folder} with --mesh-dir" in refusal(source)
    write_mesh(tmp_path / "checkout" / folder / "objects/cube.stl", corners(0.1))
    cmg(source, "--mesh-dir", f"checkout/{folder}")


@needs_mujoco
@pytest.mark.parametrize("stored, installed, rest", [
    ("libero-dev/chiliocosm/assets", "libero/libero/assets", "scenes/cube.stl"),
    ("robosuite/robosuite/models/assets", "robocasa/models/assets", "fixtures/cube.stl"),
    ("mimicgen_envs/mimicgen_envs/models", "mimicgen/models", "robosuite/assets/cube.stl")])
def test_assets_that_moved_after_the_recording_was_made(tmp_path, stored, installed, rest):
    write_mesh(site_packages(tmp_path) / installed / rest, corners(0.1))
    source = recording(tmp_path / "r.h5", f"{stored}/{rest}")
    assert "mimicgen" in stored or f"folder {installed} with --mesh-dir" in refusal(source)
    cmg(source, env={"VIRTUAL_ENV": "env"})
    assert_recalled("r.cmg.h5")


def test_a_robot_s_missing_mesh_names_its_package_and_where_that_is(tmp_path):
    cubes = {"object": still(ROWS, 0.5, 0, 0.021)}
    source = write_isaac_lab(tmp_path / "i.h5", "Isaac-Lift-Cube-Franka-v0", cubes)
    mesh = '<mesh filename="package://franka_description/meshes/link0.stl"/>'
    robot = write_urdf(tmp_path / "robot.urdf", arm(), link("root", collision(mesh)))
    message = refusal(source, "--robot", robot)
    assert "the package franka_description with --mesh-dir" in message and "franka_ros" in message


@pytest.mark.parametrize("variable, folder",
                         [("HOME", "home/.maniskill"), ("MS_ASSET_DIR", "home")])
def test_a_robot_that_maniskill_has_downloaded(tmp_path, variable, folder):
    actors = {"cube": still(ROWS, 0.3, 0, 0.02)}
    source = write_maniskill(tmp_path / "m.h5", "PickCube-v1", {0: actors}, "xarm6_robotiq")
    env = {variable: tmp_path / "home"}
    (tmp_path / "home").mkdir()
    assert "~/.maniskill/data/robots" in refusal(source, env=env)
    robot = write_urdf(tmp_path / folder / "data/robots/xarm6/xarm6_robotiq.urdf", arm())
    assert_same_labels(label(source, "--robot", robot), label(source, env=env))
    assert_recalled("out.cmg.h5")


@needs_mujoco
def test_a_dataset_moved_with_its_labels_and_meshes_stays_up_to_date(tmp_path):
    here = tmp_path / "here"
    write_mesh(here / "assets" / TAIL, corners(0.1))
    (here / "shards").mkdir()
    for name in "ab":
        recording(here / f"shards/{name}.h5")
    with h5py.File(here / "shards/b.h5", "r+") as file, h5py.File(here / "rows.h5", "w") as rows:
        rows["states"] = file["data/demo_1"].pop("states")[()]
        file["data/demo_1/states"] = h5py.ExternalLink("../rows.h5", "states")
    cmg(here / "shards", "--mesh-dir", here / "assets")
    there = shutil.copytree(here, tmp_path / "far/there")
    shutil.rmtree(here)
    assert "is up to date" in cmg("shards", "--mesh-dir", "assets", cwd=there).stderr
    assert_recalled(there / "shards.cmg.h5")
