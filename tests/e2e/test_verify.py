"""The verify command."""

import os
import random
import shutil

import h5py
import numpy as np
import pytest

from harness import RECORDINGS, cmg, needs_recordings, refusal, step_qpos, write_step
from resting_models import write_models

TENSORS = ["gap", "band", "status", "candidate_count", "time", "formation", "contact",
           "candidate_pair"]


@pytest.fixture(name="sound", scope="module")
def make_sound(tmp_path_factory):
    """Several blocks, with every optional dataset."""
    folder = tmp_path_factory.mktemp("verify")
    cmg("demo", folder / "demo.h5", "--rows", 40000)
    cmg(folder / "demo.h5", "--contacts", "--candidates")
    return folder / "demo.cmg.h5"


@pytest.fixture(name="small")
def make_small(tmp_path):
    cmg("demo", tmp_path / "d.h5", "--rows", 200)
    cmg(tmp_path / "d.h5", "--contacts", "--candidates")
    return tmp_path / "d.cmg.h5"


def extents(path):
    """The offset and size of each dataset that has bytes."""
    found = {}

    def note(name, item):
        if isinstance(item, h5py.Dataset) and item.id.get_storage_size():
            found[name] = item.id.get_offset(), item.id.get_storage_size()

    with h5py.File(path) as file:
        file.visititems(note)
    return found


def flip(path, offset, mask):
    with open(path, "r+b") as file:
        file.seek(offset)
        byte = file.read(1)[0]
        file.seek(offset)
        file.write(bytes([byte ^ mask]))


def refusal_when_flipped(path, offset, mask=1, **options):
    flip(path, offset, mask)
    try:
        return refusal("verify", path, status=1, **options)
    finally:
        flip(path, offset, mask)


def test_a_sound_file_with_any_number_of_ranks(sound):
    text = cmg("verify", sound).stdout
    assert "is sound" in text and "40,000 rows" in text and "identical" in text
    assert cmg("verify", sound, ranks=5).stdout == text


@pytest.mark.parametrize("flags", [["--no-gap", "--contacts"], ["--max-gap", 0.002, "--candidates"],
                                   ["--contacts", "--epsilon-pen", 0.001], ["--part", "1/3"],
                                   ["--pair", "B,*", "--epsilon-on", 0.003]])
def test_every_kind_of_run_is_sound(tmp_path, flags):
    qpos = step_qpos(600)
    qpos[::50, 1] = np.nan
    source = write_step(tmp_path / "q.h5", {"a/qpos": qpos[:250], "b/qpos": qpos[:0],
                                            "c/qpos": qpos[250:]})
    cmg(source, "--scene", "step", "-o", tmp_path / "out.h5", *flags)
    text = cmg("verify", tmp_path / "out.h5").stdout
    assert "identical" in text and "not recomputed" not in text


def test_empty_parts_and_merged_files_are_sound(tmp_path):
    source = write_step(tmp_path / "q.h5", {"qpos": step_qpos(2)})
    parts = [tmp_path / f"q.part-{k}-of-3.cmg.h5" for k in range(3)]
    for k in range(3):
        cmg(source, "--part", f"{k}/3", "--candidates", "--contacts")
    cmg("merge", *parts, "-o", tmp_path / "all.h5")
    assert "in 0 rows" in cmg("verify", parts[0]).stdout
    assert "2 rows of 1 episode: identical" in cmg("verify", tmp_path / "all.h5").stdout


def test_a_flipped_bit_in_any_dataset_is_found(sound):
    places = extents(sound)
    assert set(TENSORS) | {"formation_band", "internal/block", "internal/seal"} < set(places)
    for name, (offset, size) in places.items():
        message = refusal_when_flipped(sound, offset + size - 1)
        assert str(sound) in message, name
        if name in TENSORS:
            assert f"damaged: {name} does not match" in message and "to 39999" in message


@pytest.mark.parametrize(
    "name, at", [("formation_band", 30), ("formation_count", 0), ("template_pair", 0),
                 ("pair_body", 0), ("contact_pair", 0), ("internal/contact_code", 0),
                 ("episode_offset", 0), ("episode_scene", 0), ("internal/block_done", 0),
                 ("internal/block", 0), ("internal/block", 64)])
def test_a_damaged_table_is_named(small, name, at):
    assert name in refusal_when_flipped(small, extents(small)[name][0] + at)


@pytest.mark.parametrize(
    "text, named",
    [(b"M:boundary-B:yp", "template"), (b"B:zn-L:face", "contact_name"), (b"cmg-batch", ""),
     (b"/data/demo_0", "episode_name"), (b"half_extents", "scene_text"), (b"\x89HDF", "metadata"),
     (b"first_episode_row", ""), (np.float64(0.01).tobytes(), "")])
def test_damaged_texts_and_attributes(small, text, named):
    assert named in refusal_when_flipped(small, small.read_bytes().index(text) + 2)


def test_a_flipped_byte_in_the_metadata_is_found(small):
    outside = np.ones(small.stat().st_size, bool)
    for offset, size in extents(small).values():
        outside[offset:offset + size] = False
    used = np.flatnonzero(outside & (np.fromfile(small, np.uint8) != 0))
    for offset in random.Random(1).sample(list(used), 40):
        assert str(small) in refusal_when_flipped(small, offset, 0xFF)


def test_any_rank_s_finding_is_told_once(sound):
    offset, size = extents(sound)["band"]
    assert "band does not match" in refusal_when_flipped(sound, offset + size - 9, ranks=2)


def test_a_file_cut_short_or_added_to(small):
    size = small.stat().st_size
    os.truncate(small, size + 1)
    refusal("verify", small, status=1)
    os.truncate(small, size - 100)
    assert "truncated" in refusal("verify", small, status=1)


def test_what_never_was_a_label_file_is_a_bad_argument(small):
    folder = small.parent
    (folder / "notes.txt").write_text("not HDF5")
    assert "No such file" in refusal("verify", folder / "absent.h5")
    assert "not a label file" in refusal("verify", folder / "d.h5")
    assert "not an HDF5 file" in refusal("verify", folder / "notes.txt")
    assert "directory" in refusal("verify", folder)
    assert "unfinished" in refusal("verify", shutil.copy(small, f"{small}.partial"))
    cmg(folder / "d.h5", "--in-place", "--force")
    assert "not a label file" in refusal("verify", folder / "d.h5")


def test_inputs_that_are_gone_or_changed_are_said_to_be(small):
    source = small.parent / "d.h5"
    os.utime(source, (1, 1))
    text = cmg("verify", small).stdout
    assert "not recomputed" in text and "has changed" in text and "identical" not in text
    source.unlink()
    text = cmg("verify", small).stdout
    assert "not recomputed" in text and "No such file" in text


@pytest.mark.parametrize("dataset, place, change, found",
                         [("pose", (3, 1, 2), 0.01, "gap in row 3 "),
                          ("time", 199, 1, "time in row 199 "), ("pose", (3, 1, 2), 1e-6, None)])
def test_an_input_that_changed_unseen(small, dataset, place, change, found):
    source = small.parent / "d.h5"
    before = source.stat()
    with h5py.File(source, "r+") as file:
        file["data/demo_0"][dataset][place] += change
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    if found:
        assert found in refusal("verify", small, status=1)
    else:
        assert "within rounding" in cmg("verify", small).stdout


def test_each_episode_is_recomputed_with_its_own_model(tmp_path):
    cmg(write_models(tmp_path / "r.h5", [0.02, 0.03]), "--contacts")
    assert "60 rows of 2 episodes: identical" in cmg("verify", tmp_path / "r.cmg.h5").stdout


@needs_recordings
def test_a_recording_with_models(tmp_path):
    assets = shutil.copytree(RECORDINGS / "robosuite-assets", tmp_path / "assets")
    labels = tmp_path / "lift.h5"
    cmg(RECORDINGS / "robosuite-lift.hdf5", "--mesh-dir", assets, "--max-gap", 0.01, "-o", labels)
    assert "3 episodes: identical" in cmg("verify", labels).stdout
    assets.rename(tmp_path / "elsewhere")
    assert "not recomputed" in cmg("verify", labels).stdout
