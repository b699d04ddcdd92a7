"""Each faulty input is refused by two ranks with one message, and leaves nothing behind."""

import json

import h5py
import numpy as np
import pytest

from harness import cmg, label, refusal, step_qpos, write_h5
from input_files import create, matrices, model, poses, scene, states, write, write_demos
from input_files import write_growing, write_virtual

POSES = poses(100)
ROWS = states([0.1, 0.2])
SPLIT = scene({"dataset": "box"}, {"dataset": "ball"})


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.h5"


@pytest.fixture
def refused(tmp_path, path):
    """Asserts that the message has every part. The input is `path` unless others are given."""

    def check(*parts, arguments=(), inputs=(path,), ranks=2):
        folder = tmp_path / "output"
        folder.mkdir(exist_ok=True)
        message = refusal(*inputs, *arguments, "-o", folder / "out.cmg.h5", ranks=ranks)
        for part in parts:
            assert part in message
        assert list(folder.iterdir()) == []

    return check


def patch(path, offset, data):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(data)


def test_missing_file(refused):
    refused("a.h5: No such file")


def test_not_hdf5(path, refused):
    path.write_text("x,y,z\n1,2,3\n")
    refused("a.h5 is not an HDF5 file")


def test_truncated_shard_on_the_second_rank(tmp_path, path, refused):
    first = write(tmp_path / "first.h5", {"pose": POSES})
    path.write_bytes(first.read_bytes()[:-100])
    refused("a.h5 is truncated", inputs=[first, path])


def test_open_for_writing(path, refused):
    with h5py.File(write(path, {"pose": POSES}), "a"):
        refused("a.h5 is open for writing elsewhere")


def test_file_from_a_newer_hdf5(path, refused):
    patch(write(path, {"pose": POSES}), 8, b"\x09")
    refused("newer HDF5", 'libver="earliest"')


def test_dataset_from_a_newer_hdf5(path, refused):
    write(path, {"pose": POSES}, compression="gzip")
    layout_message = b"\x08\x00\x20\x00\x00\x00\x00\x00"
    patch(path, path.read_bytes().index(layout_message + b"\x03\x02") + 8, b"\x09")
    refused("/pose is from a newer HDF5", 'libver="earliest"')


@pytest.mark.parametrize("user_block", [0, 512])
def test_dataset_never_written(path, refused, user_block):
    with h5py.File(path, "w", userblock_size=user_block) as file:
        file.attrs["scene"] = "step"
        file.create_dataset("qpos", (100, 5), "f4")
    refused("a.h5: dataset /qpos was created but never written", ranks=None if user_block else 2)


def test_chunks_never_written(path, refused):
    with create(path) as file:
        file.create_dataset("pose", POSES.shape, "f4", chunks=(10, 2, 7))[:70] = POSES[:70]
    refused("/pose has 3 of its 10 chunks never written")


@pytest.mark.parametrize("filters", [{"compression": "gzip"}, {"fletcher32": True}])
def test_damaged_chunk(path, refused, filters):
    with h5py.File(write(path, {"pose": POSES}, chunks=(50, 2, 7), **filters)) as file:
        offset = file["pose"].id.get_chunk_info(1).byte_offset
    patch(path, offset + 100, b"damage")
    refused("a.h5: dataset /pose", "damaged")


def test_missing_filter(path, refused):
    with create(path) as file:
        options = {"compression": 32001, "allow_unknown_filter": True, "chunks": POSES.shape}
        dataset = file.create_dataset("pose", POSES.shape, "f4", **options)
        dataset.id.write_direct_chunk((0, 0, 0), b"packed")
    refused("filter Blosc", "hdf5-filter-plugin-blosc-serial", "HDF5_PLUGIN_PATH")


def test_raw_file_cut_short(tmp_path, path, refused):
    raw = tmp_path / "values.bin"
    raw.touch()
    write(path, {"pose": POSES}, external=[(str(raw), 0, POSES.nbytes)])
    raw.write_bytes(raw.read_bytes()[:-4])
    refused("values.bin, which is missing or too short", ranks=None)


def test_virtual_sources(tmp_path, path, refused):
    write_virtual(path, np.split(POSES, 2))
    source = tmp_path / "parts" / "part_1.h5"
    with h5py.File(source, "a"):
        refused("/pose is virtual", "part_1.h5 is open for writing")
    source.unlink()
    refused("/pose is virtual", "part_1.h5: No such file")
    write_h5(source, {"values": POSES[:49]})
    refused("part_1.h5: dataset /values has the shape [49, 2, 7]", ranks=None)
    write_h5(source, {"other": POSES[:50]})
    refused("part_1.h5: there is no dataset /values", ranks=None)
    with h5py.File(source, "w") as file:
        file.create_dataset("values", (50, 2, 7), "f4")
    refused("part_1.h5: dataset /values was created but never written", ranks=None)


def test_virtual_dataset_with_a_hole(path, refused):
    write_virtual(path, np.split(POSES, 2), rows=120)
    refused("no source fills all of row 100")


def test_growing_virtual_dataset_with_a_short_or_missing_source(tmp_path, path, refused):
    write_growing(path, POSES)
    write_h5(tmp_path / "1.h5", {"values": POSES[:90, 1]}, maxshape=(None, 7))
    refused("1.h5: dataset /values has the shape [90, 7]", ranks=None)
    for body in range(2):
        (tmp_path / f"{body}.h5").unlink()
    refused("0.h5: No such file", ranks=None)


def test_cycle_of_groups(path, refused):
    with create(path) as file:
        file["data/demo_1/pose"] = POSES
        file["data/demo_1/all"] = h5py.SoftLink("/data")
    refused("the link /data/demo_1/all leads back to /data")


def test_cycle_through_another_file(tmp_path, path, refused):
    with create(path) as file, h5py.File(tmp_path / "b.h5", "w") as other:
        file["there"] = h5py.ExternalLink("b.h5", "/")
        other["back"] = h5py.ExternalLink("a.h5", "/")
    refused("the link /there/back leads back to /", ranks=None)


def test_cycle_of_soft_links(path, refused):
    with create(path) as file:
        file["pose"] = h5py.SoftLink("/other")
        file["other"] = h5py.SoftLink("/pose")
    refused("/pose cannot be reached", "cycle")


def test_broken_link_late_in_a_large_group_is_why_there_is_no_scene(path, refused):
    with h5py.File(path, "w") as file:
        for index in range(100):
            file.create_group(f"a_{index}")
        file["demo"] = h5py.ExternalLink("gone.h5", "/demo")
    refused("/demo cannot be reached", "gone.h5: No such file", ranks=None)


def test_link_to_a_missing_episode(path, refused):
    with create(path) as file:
        file["demo_1/pose"] = POSES
        file["demo_2"] = h5py.ExternalLink("gone.h5", "/demo")
    refused("/demo_2 cannot be reached", "gone.h5: No such file", "--episodes")


def test_groups_nested_past_the_limit(path, refused):
    write(path, {"g/" * 65 + "pose": POSES})
    refused("more than 64 deep", ranks=None)


def test_sources_of_unequal_length(path, refused):
    write_h5(path, {"run/box": POSES[:, 0], "run/ball": POSES[1:, 1]}, SPLIT)
    refused("a.h5: episode /run: box has 100 rows, but ball has 99")


def test_group_with_only_some_sources(path, refused):
    write_h5(path, {"a/box": POSES[:, 0], "a/ball": POSES[:, 1], "b/box": POSES[:, 0]}, SPLIT)
    refused("group /b holds box but no dataset ball", "--episodes")


def test_shards_whose_scenes_differ(tmp_path, path, refused):
    larger = scene()
    larger["bodies"][1]["shape"]["radius"] *= 2
    inputs = [write(path, {"pose": POSES}), write_h5(tmp_path / "b.h5", {"pose": POSES}, larger)]
    refused("b.h5 differs from the attribute scene of", "a.h5", "--scene", inputs=inputs)


@pytest.mark.parametrize("where", ["task", "task/demo_1"])
def test_groups_whose_scenes_differ(path, refused, where):
    other = json.dumps(scene()).replace("0.04", "0.05")
    with create(path) as file:
        for name in ["task/demo_1", "good", "noted"]:
            file[f"{name}/pose"] = POSES
        file["good"].attrs["scene"] = json.dumps(scene(), indent=1)
        file["noted"].attrs["scene"] = "kitchen"
        file[where].attrs["scene"] = other
    refused(f"the scene of group /{where} in", "differs from the attribute scene")
    assert label(path, "--episodes", "*d")["episode_name"].tolist() == ["/good", "/noted"]


@pytest.mark.parametrize("virtual", [False, True])
def test_step_is_not_assumed_for_values_stored_with_another_scene(tmp_path, path, refused, virtual):
    write_h5(tmp_path / "b.h5", {"qpos": step_qpos(10)}, scene())
    with h5py.File(path, "w") as file:
        if virtual:
            layout = h5py.VirtualLayout((10, 5), "f8")
            layout[:] = h5py.VirtualSource("b.h5", "qpos", (10, 5))
            file.create_virtual_dataset("qpos", layout)
        else:
            file["qpos"] = h5py.ExternalLink("b.h5", "qpos")
    refused("a.h5 holds no scene")


def test_two_stored_scenes_or_a_name_for_one(path, refused):
    with create(path) as file:
        file["pose"] = POSES
        file["scene"] = json.dumps(scene()).replace("0.04", "0.05")
    refused("both an attribute and a dataset scene")
    with h5py.File(path, "a") as file:
        file.attrs["scene"] = "kitchen"
    refused('is "kitchen", not the text of a scene', "--scene")


def test_faulty_stored_scene(path, refused):
    with h5py.File(write(path, {"pose": POSES}), "a") as file:
        file.attrs["scene"] = json.dumps(scene()).replace('"ball"', '"box"')
    refused("the attribute scene of", '"box"')


def test_matrices_that_are_not_rotations(path, refused):
    description = scene({"matrix": "box"}, {"dataset": "ball"})
    box = matrices(POSES[:, 0])
    faults = {
        "transposed": box.transpose(0, 2, 1),
        "is scaled": box * [2, 2, 2, 1],
        "is mirrored": box * [-1, 1, 1, 1],
    }
    for fault, values in faults.items():
        write_h5(path, {"box": values, "ball": POSES[:, 1]}, description)
        refused("/box has a matrix that is not a rotation", fault, ranks=2 * ("scaled" in fault))


def test_wrong_shape(path, refused):
    write(path, {"pose": POSES.transpose(0, 2, 1)})
    refused("/pose has the shape [100, 7, 2]", "[N, 3, 7]", "[N, 2, 7]")


@pytest.mark.parametrize(
    "source, values, part",
    [
        ({"dataset": "x", "column": 1}, POSES[:, 0], "needs 7 columns from column 1"),
        ({"dataset": "x", "column": 3}, POSES, "needs 7 columns from column 3"),
        ({"position": "x"}, POSES[:, 0], 'the position of body "box" needs [N, 3]'),
        ({"matrix": "x"}, np.ones((100, 3, 4)), "needs [N, 4, 4]"),
        ({"dataset": "x"}, 1.5, "has the shape []"),
        ({"dataset": "x"}, ["a", "b"], "holds text"),
    ],
)
def test_source_that_does_not_fit(path, refused, source, values, part):
    write_h5(path, {"x": values, "ball": POSES[:, 1]}, scene(source, {"dataset": "ball"}))
    refused("a.h5: dataset /x", part, ranks=None)


def test_no_episode(path, refused):
    write(path, {"run/state": POSES})
    refused("no group holds a dataset pose or poses", "/run/state", "--dataset", ranks=None)
    write(path, {"run/pose": POSES})
    refused("--episodes demo* matches no episode", arguments=["--episodes", "demo*"], ranks=None)


def test_both_usual_names(path, refused):
    write(path, {"pose": POSES, "poses": POSES})
    refused("holds both pose and poses", "--dataset", ranks=None)


def test_five_bodies_that_are_not_the_step_scene(tmp_path, path, refused):
    write_h5(path, {"pose": np.repeat(POSES[:, :1], 5, axis=1)})
    refused("a.h5 holds no scene", "--scene", "--write-scene")
    cmg("demo", tmp_path / "demo.h5", "--rows", 10)
    with h5py.File(tmp_path / "demo.h5") as demo:
        first = write_h5(tmp_path / "first.h5", {"pose": demo["data/demo_0/pose"][()]})
    refused("is not of the built-in scene step", inputs=[first, path], ranks=None)


def test_the_same_rows_twice(tmp_path, path, refused):
    write(path, {"pose": POSES})
    (tmp_path / "list.txt").write_text("a.h5\n\n./a.h5\n")
    refused("list.txt, line 3", "a.h5 is given twice", inputs=[f"@{tmp_path}/list.txt"])
    with create(tmp_path / "all.h5") as file:
        file["demo_1"] = h5py.ExternalLink("a.h5", "/")
    refused("all.h5 takes its rows from", "a.h5, which is an input", inputs=[tmp_path], ranks=None)


def test_lists_and_directories_without_shards(tmp_path, refused):
    listing = tmp_path / "list.txt"
    refused("holds no *.h5, *.hdf5 or *.npz file", inputs=[tmp_path], ranks=None)
    listing.write_text("# none yet\n")
    refused("list.txt lists no file", inputs=[f"@{listing}"], ranks=None)
    listing.write_text("\r\nabsent.h5\r\n")
    refused("list.txt, line 2", "absent.h5: No such file", inputs=[f"@{listing}"], ranks=None)


def test_only_a_label_file(path, refused):
    with h5py.File(path, "w") as file:
        file.attrs["format"] = "cmg-batch"
    refused("a.h5 is a label file", ranks=None)


def test_broken_model(path, refused):
    write_demos(path, [(model(), ROWS), (model()[:-12], ROWS)])
    refused("a.h5: episode /data/demo_1: model_file", "XML")


@pytest.mark.parametrize("half", [0.02, 0.03])
def test_states_that_do_not_fit_the_model(path, refused, half):
    write_demos(path, [(model(), ROWS), (model(half), ROWS[:, :-2])])
    refused("a.h5: episode /data/demo_1", "states", "12", "14")


def test_models_whose_bodies_differ(path, refused):
    write_demos(path, [(model(), ROWS), (model(name="can"), ROWS)])
    refused("a.h5", "/data/demo_1", "same templates in every episode", arguments=["--dense"])


@pytest.mark.parametrize(
    "demo, part",
    [
        ((None, ROWS), "episode /data/demo_1 has no model_file"),
        ((model(), None), "group /data/demo_1 holds model_file but no dataset states"),
        (("model_2.xml", ROWS), "models/model_2.xml is missing"),
    ],
)
def test_episode_without_its_model_or_its_states(path, refused, demo, part):
    write_demos(path, [(model(), ROWS), demo])
    refused(part, ranks=None)


def test_mesh_dir_that_is_no_directory(tmp_path, path, refused):
    write_demos(path, [(model(), ROWS)])
    for wrong in [tmp_path / "absent", path]:
        refused(f"--mesh-dir {wrong} is not a directory", arguments=["--mesh-dir", wrong])


def test_a_mesh_that_is_missing(path, refused):
    text = model(extra='<geom name="lid" type="mesh" mesh="lid"/>')
    asset = '<asset><mesh name="lid" file="lid.stl"/></asset>'
    write_demos(path, [(text.replace("<worldbody>", asset + "<worldbody>"), ROWS)])
    refused("--skip-missing", "lid.stl", "--mesh-dir", arguments=["--quiet"], ranks=None)
