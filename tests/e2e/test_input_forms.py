"""However the poses and the scene are stored, the labels are those of a clean file."""

import json
import os
import resource

import h5py
import numpy as np
import pytest

from harness import assert_same_labels, cmg, label, read_labels, refusal, write_h5
from input_files import assert_gaps_of, create, poses, scene, write, write_growing, write_virtual

POSES = poses()


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    labels = label(write(tmp_path_factory.mktemp("clean") / "a.h5", {"pose": POSES}))
    assert_gaps_of(labels, POSES)
    return labels


def run(folder, *inputs, **options):
    """The labels, and what the run said."""
    output = folder / "out.cmg.h5"
    result = cmg(*inputs, "-o", output, "--force", **options)
    return read_labels(output), result.stdout + result.stderr


def few_files():
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))


STORAGE = {
    **{name: {"dtype": name} for name in ["<f2", ">f2", ">f4", "<f8", ">f8", "longdouble"]},
    "automatic chunks": {"chunks": True},
    "one row a chunk": {"chunks": (1, 2, 7), "maxshape": (None, 2, 7)},
    "one column a chunk": {"chunks": (128, 1, 1), "compression": "gzip"},
    "ragged chunks": {"chunks": (37, 2, 3), "compression": "gzip", "shuffle": True},
    "chunk past the edges": {"chunks": (500, 3, 9), "maxshape": (None, None, None)},
    "shuffled halves": {"dtype": ">f2", "shuffle": True, "compression": "gzip"},
    "shuffled doubles": {"dtype": "f8", "shuffle": True, "compression": "lzf"},
    "fletcher32": {"fletcher32": True, "compression": "gzip", "chunks": (64, 1, 4)},
    "lzf": {"compression": "lzf", "dtype": "f8"},
    "lzf that does not shrink": {"compression": "lzf", "dtype": "f2", "chunks": (150, 1, 1)},
    "lzf through HDF5": {"compression": "lzf", "dtype": "f8", "fletcher32": True},
    "szip": {"compression": "szip"},
}


@pytest.mark.parametrize("storage", STORAGE)
def test_storage(tmp_path, clean, storage):
    assert_same_labels(label(write(tmp_path / "a.h5", {"pose": POSES}, **STORAGE[storage])), clean)


@pytest.mark.parametrize("options", [{"userblock_size": 1024}, {"libver": "latest"}])
@pytest.mark.parametrize("compression", [None, "gzip"])
def test_file_options(tmp_path, clean, options, compression):
    with create(tmp_path / "a.h5", **options) as file:
        file.create_dataset("poses", data=POSES.reshape(-1, 14), compression=compression)
    assert_same_labels(label(tmp_path / "a.h5"), clean)


def test_values_in_a_raw_file(tmp_path, clean):
    raw = tmp_path / "values.bin"
    raw.touch()
    write(tmp_path / "a.h5", {"pose": POSES}, external=[(str(raw), 16, h5py.h5f.UNLIMITED)])
    assert_same_labels(label(tmp_path / "a.h5"), clean)


@pytest.mark.parametrize("options", [{"chunks": (7001, 1, 2)}, {"fletcher32": True}])
def test_threads_share_chunks_across_blocks(tmp_path, options):
    many = poses(50_000)
    path = write(tmp_path / "a.h5", {"pose": many}, compression="lzf", **options)
    assert_gaps_of(label(path, "--threads", 3), many)


def test_virtual_dataset_with_more_sources_than_open_files(tmp_path, clean):
    path = write_virtual(tmp_path / "a.h5", np.split(POSES, 100))
    assert_same_labels(label(path, preexec_fn=few_files), clean)


def test_virtual_dataset_side_by_side_in_its_own_file(tmp_path, clean):
    with create(tmp_path / "a.h5") as file:
        layout = h5py.VirtualLayout(POSES.shape, "f8")
        for body in range(2):
            file.create_dataset(f"raw/{body}", data=POSES[:, body], compression="lzf")
            layout[:, body] = h5py.VirtualSource(file[f"raw/{body}"])
        file.create_virtual_dataset("pose", layout)
    assert_same_labels(label(tmp_path / "a.h5"), clean)


def test_virtual_dataset_that_grows_with_its_sources(tmp_path, clean):
    assert_same_labels(label(write_growing(tmp_path / "a.h5", POSES)), clean)


def test_virtual_dataset_of_chosen_rows(tmp_path, clean):
    write_h5(tmp_path / "100%.h5", {"values": np.repeat(POSES, 2, axis=0)})
    source = h5py.VirtualSource("100%%.h5", "values", (600, 2, 7))
    layout = h5py.VirtualLayout(POSES.shape, "f4")
    layout[0::2] = source[0::4]
    layout[1::2] = source[2::4]
    with create(tmp_path / "a.h5") as file:
        file.create_virtual_dataset("pose", layout)
    assert_same_labels(label(tmp_path / "a.h5"), clean)


def test_a_changed_source_makes_the_labels_stale(tmp_path):
    path = write_virtual(tmp_path / "a.h5", np.split(POSES, 2))
    cmg(path)
    again = cmg(path)
    assert "up to date" in again.stdout + again.stderr
    write_h5(tmp_path / "parts" / "part_1.h5", {"values": POSES[:150]})
    cmg(path, "--force")
    assert_gaps_of(read_labels(tmp_path / "a.cmg.h5"), np.concatenate([POSES[:150]] * 2))


def test_links(tmp_path, clean):
    write_h5(tmp_path / "other.h5", {"run/pose": POSES[100:200], "values": POSES[200:]})
    with create(tmp_path / "a.h5") as file:
        file["store/values"] = POSES[:100]
        file["demo_1/pose"] = h5py.SoftLink("/store/values")
        file["demo_2"] = h5py.ExternalLink("other.h5", "/run")
        file["demo_3/pose"] = h5py.ExternalLink("other.h5", "/values")
        file["demo_3/video"] = h5py.ExternalLink("absent.h5", "/video")
    labels, said = run(tmp_path, tmp_path / "a.h5")
    assert_same_labels(labels, clean, episodes=False)
    assert labels["episode_name"].tolist() == ["/demo_1", "/demo_2", "/demo_3"]
    assert "/demo_3/video cannot be reached" in said


def test_an_episode_with_several_names_counts_once(tmp_path, clean):
    with create(tmp_path / "a.h5") as file:
        file["demo_1/pose"] = POSES[:100]
        file["demo_2/pose"] = POSES[100:]
        file["best"] = h5py.SoftLink("/demo_2")
        file["pose"] = h5py.SoftLink("/demo_1/pose")
        file["last"] = file["demo_2"]
    labels, said = run(tmp_path, tmp_path / "a.h5")
    assert_same_labels(labels, clean, episodes=False)
    assert "labelled once (and 2 more" in said


@pytest.mark.parametrize("ranks", [None, 3])
def test_nested_empty_and_one_row_episodes_in_natural_order(tmp_path, clean, ranks):
    parts = {
        "/": POSES[:10],
        "/run_2/demo_1": POSES[10:11],
        "/run_2/demo_02": np.array([]),
        "/run_2/demo_9": POSES[:0],
        "/run_2/demo_10": POSES[11:100],
        "/run_2/demo_10/cmg": POSES[100:200],
        "/run_10": POSES[200:],
    }
    write(tmp_path / "a.h5", {f"{name}/pose": values for name, values in parts.items()})
    labels = label(tmp_path / "a.h5", ranks=ranks)
    assert_same_labels(labels, clean, episodes=False)
    assert labels["episode_name"].tolist() == list(parts)
    assert labels["episode_offset"].tolist() == [0, 10, 11, 11, 11, 100, 200, 300]


@pytest.mark.parametrize("glob", ["demo_[12]", "/data/demo_[12]"])
def test_episode_globs(tmp_path, clean, glob):
    parts = {"data/demo_1/pose": POSES[:7], "data/demo_2/pose": POSES[7:], "data/demo_3/pose": [1]}
    labels = label(write(tmp_path / "a.h5", parts), "--episodes", glob)
    assert_same_labels(labels, clean, episodes=False)


def test_what_cannot_be_labelled_is_refused_or_skipped_by_name(tmp_path, clean):
    write(tmp_path / "a.h5", {"demo_1/pose": POSES[:100], "demo_2/actions": POSES})
    write(tmp_path / "b.h5", {"statistics": POSES})
    write_h5(tmp_path / "c.h5", {"pose": POSES[100:]})
    message = refusal(tmp_path, "-o", tmp_path / "out.cmg.h5", "--quiet")
    labels, said = run(tmp_path, tmp_path, "--skip-missing")
    assert_same_labels(labels, clean, episodes=False)
    for text in message, said, cmg("inspect", tmp_path / "out.cmg.h5").stdout:
        for place in "a.h5:/demo_2", "b.h5":
            assert f"{place} (it holds none of the scene's datasets)" in text
    assert "c.h5 holds no scene" in said


def test_a_directory_of_unlike_shards(tmp_path, clean):
    folder = tmp_path / "prise n° 1: été"
    folder.mkdir()
    h5py.File(folder / "part 0.h5", "w").close()
    write(folder / "part 1.h5", {"pose": POSES[:0]})
    write(folder / "part 2.hdf5", {"poses": POSES[:1]}, dtype=">f8")
    with h5py.File(folder / "part 10.H5", "w") as file:
        file.create_dataset("pose", data=POSES[1:], dtype="f2", compression="gzip")
        file.attrs["scene"] = json.dumps(scene(), indent=4, sort_keys=True)
    (folder / "._part 2.hdf5").write_bytes(b"not HDF5")
    (folder / "notes.txt").write_text("not HDF5")
    (folder / "older.h5").mkdir()
    cmg(folder, "-o", folder / "labels.h5")
    labels, _ = run(tmp_path, folder, ranks=2)
    assert_same_labels(labels, clean, episodes=False)
    names = ["part 1.h5", "part 2.hdf5", "part 10.H5"]
    assert labels["episode_file"].tolist() == [f"{folder.name}/{name}" for name in names]


def test_more_shards_than_open_files(tmp_path, clean):
    for row in range(len(POSES)):
        write(tmp_path / f"{row}.h5", {"pose": POSES[row:row + 1]}, chunks=row % 2 == 1 or None)
    labels, _ = run(tmp_path, tmp_path, preexec_fn=few_files)
    assert_same_labels(labels, clean, episodes=False)


LISTS = {
    "plain": "../z.h5\n../set/a b.h5\n".encode(),
    "Windows": '"..\\z.h5"\r\n..\\set\\a b.h5'.encode("utf-16"),
    "typed": "\ufeff# shards\n\n  ../z.h5 \t\n\n../set/\n\n".encode(),
}


@pytest.mark.parametrize("form", LISTS)
def test_lists(tmp_path, clean, form):
    for folder in ["set", "lists"]:
        (tmp_path / folder).mkdir()
    write(tmp_path / "z.h5", {"pose": POSES[:100]})
    write(tmp_path / "set" / "a b.h5", {"pose": POSES[100:]})
    (tmp_path / "lists" / "all.txt").write_bytes(LISTS[form])
    labels, _ = run(tmp_path, f"@{tmp_path}/lists/all.txt")
    assert_same_labels(labels, clean, episodes=False)


SCENE_STORAGE = {
    "variable": lambda text: text,
    "fixed": lambda text: np.array(text.encode(), "S2000"),
    "opaque": lambda text: np.void(text.encode()),
    "bytes": lambda text: np.frombuffer(text.encode(), "u1"),
    "list of one": lambda text: [text.encode()],
}


@pytest.mark.parametrize("storage", SCENE_STORAGE)
@pytest.mark.parametrize("as_attribute", [True, False])
def test_stored_scenes(tmp_path, clean, storage, as_attribute):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["pose"] = POSES
        holder = file.attrs if as_attribute else file
        holder["scene"] = SCENE_STORAGE[storage](json.dumps(scene()))
    assert_same_labels(label(tmp_path / "a.h5"), clean)


def test_a_rewritten_shard_keeps_its_first_stamp_until_it_changes(tmp_path):
    path = write(tmp_path / "a.h5", {"pose": POSES})
    first = path.stat()
    cmg(path)
    rewritten = first.st_mtime_ns + 5 * 10**9
    with h5py.File(path, "a") as file:
        file["cmg/band"] = [0]
        file["cmg/pose"] = POSES
        file["cmg"].attrs.update(
            source_size=first.st_size, source_time=first.st_mtime_ns, rewritten_time=rewritten
        )
    os.utime(path, ns=(rewritten, rewritten))
    cmg(path)
    os.utime(path, ns=(rewritten, rewritten + 10**9))
    assert "--force" in cmg(path, status=2).stderr
