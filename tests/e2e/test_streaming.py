"""events and select go through a file a block of rows, and a batch of names, at a time."""

import shutil
import subprocess

import h5py
import numpy as np
import pytest

from event_files import events_of, labelled, planted, selected, table_of
from harness import cmg, refusal, step_qpos, write_step
from mjcf_files import mujoco_major

SHARDS = {"a.h5": 1000, "b.h5": 48, "c.h5": 1100}
needs_mujoco = pytest.mark.skipif(not mujoco_major(), reason="the pick demo needs MuJoCo")


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    folder = tmp_path_factory.mktemp("many")
    rows = step_qpos(1)
    for name, count in SHARDS.items():
        write_step(folder / name, {f"data/demo_{i}/qpos": rows for i in range(count)})
    cmg(*SHARDS, "-o", "many.cmg.h5", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def pick(tmp_path_factory):
    """Labels of several blocks."""
    source = tmp_path_factory.mktemp("pick") / "pick.h5"
    cmg("demo", source, "--task", "pick", "--rows", 24000)
    with h5py.File(labelled(source, source.with_suffix(".cmg.h5"), "--sparse")) as file:
        assert len(file["internal/block_offset"]) > 6
    return source.parent


def test_thousands_of_episodes_keep_their_names_and_files(many):
    places = [f"{name}:/data/demo_{i}" for name, count in SHARDS.items() for i in range(count)]
    assert cmg("select", "many.cmg.h5", cwd=many).stdout.splitlines() == places
    some = ["--episodes", "demo_1099", "--episodes", "b.h5:/data/demo_2[34]"]
    assert cmg("select", "many.cmg.h5", *some, cwd=many).stdout.splitlines() == [
        "b.h5:/data/demo_23", "b.h5:/data/demo_24", "c.h5:/data/demo_1099"]
    assert "input" in refusal("select", "many.cmg.h5", "--csv", "c.h5", "--force", cwd=many)


@pytest.mark.parametrize("table", ["episode_name", "episode_file"])
@pytest.mark.parametrize("episode", [0, 2100])
def test_a_changed_name_is_noticed(many, tmp_path, table, episode):
    labels = shutil.copy(many / "many.cmg.h5", tmp_path)
    with h5py.File(labels, "r+") as file:
        file[table][episode] = "another"
    assert f"{table} does not match its checksum" in cmg("select", labels, status=2).stderr
    assert table in refusal("select", labels, "--csv", tmp_path / "verdicts.csv")
    assert not (tmp_path / "verdicts.csv").exists()


@needs_mujoco
def test_episodes_tell_the_same_in_a_row_and_apart(pick):
    labels, faults = pick / "pick.cmg.h5", planted(pick / "pick.h5")
    assert selected(labels, "--event", "drop") == faults["drop"]
    assert selected(labels, "--touch", "gripper*,table") == faults["hit"]
    whole, some = events_of(labels), events_of(labels, "--episodes", "demo_[1479]?")
    assert len(some) == 40 and some == {name: whole[name] for name in some}


@needs_mujoco
def test_damage_far_into_the_file_is_placed(pick, tmp_path):
    labels = shutil.copy(pick / "pick.cmg.h5", tmp_path)
    with h5py.File(labels, "r+") as file:
        first, last = file["internal/block_offset"][4:6] - [0, 1]
        file["touch_mode"][file["touch_offset"][last]] ^= np.uint8(1)
    message = cmg("events", labels, status=2).stderr
    assert "touch_mode does not match" in message and f"rows {first} to {last}" in message


@needs_mujoco
def test_compressed_labels_write_their_signals(pick, tmp_path):
    source, labels = shutil.copy2(pick / "pick.h5", tmp_path), tmp_path / "pick.cmg.h5"
    subprocess.run(["h5repack", "-f", "GZIP=1", pick / "pick.cmg.h5", labels], check=True)
    cmg("events", labels, "--write-signals")
    row = events_of(pick / "pick.cmg.h5")["demo_100"][0][0]
    with h5py.File(source) as file:
        signal = file["data/demo_100/datagen_info/subtask_term_signals/grasp_cubeA"][:]
    assert np.argmax(signal) == row


@needs_mujoco
@pytest.mark.parametrize("command", ["events", "select"])
def test_a_dash_is_standard_output(pick, tmp_path, command):
    lines = cmg(command, pick / "pick.cmg.h5", "--csv", "-", cwd=tmp_path).stdout.splitlines()
    assert len(lines) == 1 + len(table_of(command, pick / "pick.cmg.h5")) > 100
    assert not list(tmp_path.iterdir())
