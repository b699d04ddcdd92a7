"""The broadphase command, against every pair tried in NumPy."""

import resource

import h5py
import numpy as np
import pytest
from harness import cmg, refusal, write_h5


def random_boxes(frames, shapes, seed=0):
    """Every value is a small multiple of 1/64, which all float types hold exactly."""
    random = np.random.default_rng(seed)
    lower = (random.integers(-64, 64, (frames, shapes, 3)) / 64).astype("f4")
    return {
        "geom_lower": lower,
        "geom_upper": lower + (random.integers(0, 48, lower.shape) / 64).astype("f4"),
        "geom_cutoffs": (random.integers(0, 4, shapes) / 64).astype("f4"),
        "geom_collision_group": random.choice([1, 1, 2, 0, -1, -2], shapes).astype("i4"),
        "geom_shape_world": random.choice([-1, 0, 5, 2000], shapes).astype("i4"),
        "geom_flags": random.choice([2, 2, 3, 6, 1], shapes).astype("i4"),
    }


def expected_pairs(boxes):
    lower, upper = boxes["geom_lower"], boxes["geom_upper"]
    if lower.ndim == 2:
        lower, upper = lower[None], upper[None]
    shapes = lower.shape[1]
    cutoff = boxes.get("geom_cutoffs", np.zeros(shapes, "f4"))
    group = boxes.get("geom_collision_group", np.ones(shapes))
    world = boxes.get("geom_shape_world", np.full(shapes, -1))
    collides = boxes.get("geom_flags", np.full(shapes, 2)) & 2 != 0
    i, j = np.triu_indices(shapes, 1)
    allowed = collides[i] & collides[j] & (group[i] != 0) & (group[j] != 0)
    allowed &= (world[i] == world[j]) | (world[i] == -1) | (world[j] == -1)
    allowed &= np.where(group[i] > 0, (group[i] == group[j]) | (group[j] < 0), group[i] != group[j])
    i, j = i[allowed], j[allowed]
    c = (cutoff[i] + cutoff[j])[:, None]
    meet = ((lower[:, i] <= upper[:, j] + c) & (upper[:, i] >= lower[:, j] - c)).all(axis=2)
    return np.stack([i, j], axis=1)[np.nonzero(meet)[1]], meet.sum(axis=1)


def check(source, boxes, *options, ranks=None):
    """Run the command, compare its pairs with those of `boxes`, and return the file's bytes."""
    output = source.parent / "pairs.h5"
    cmg("broadphase", source, "-o", output, "--force", *options, ranks=ranks)
    pairs, counts = expected_pairs(boxes)
    with h5py.File(output) as file:
        assert (file["candidate_pair"].dtype, file["num_candidate_pair"].dtype) == ("i4", "i8")
        assert np.array_equal(file["num_candidate_pair"][()], counts)
        assert np.array_equal(file["candidate_pair"][()], pairs)
    return output.read_bytes()


def refused(source, **options):
    before = set(source.parent.iterdir())
    message = refusal("broadphase", source, "-o", source.parent / "pairs.h5", **options)
    assert set(source.parent.iterdir()) == before
    return message


def test_methods_threads_and_ranks_give_the_same_file(tmp_path):
    boxes = random_boxes(4001, 40)
    source = write_h5(tmp_path / "boxes.h5", boxes)
    first = check(source, boxes, "--threads", 1)
    assert len(first) > 50000
    assert check(source, boxes, "--threads", 3, "--method", "sweep") == first
    assert check(source, boxes, "--method", "all-pairs", "--isa", "baseline") == first
    assert check(source, boxes, "--threads", 2, ranks=3) == first
    assert sorted(path.name for path in tmp_path.iterdir()) == ["boxes.h5", "pairs.h5"]


def test_one_frame_with_defaults_on_more_ranks_than_frames(tmp_path):
    boxes = {name: random_boxes(1, 500)[name][0] for name in ("geom_lower", "geom_upper")}
    check(write_h5(tmp_path / "boxes.h5", boxes), boxes, ranks=2)


def test_no_pair_is_dropped_when_all_boxes_overlap(tmp_path):
    boxes = {"geom_lower": np.zeros((3, 700, 3), "f4"), "geom_upper": np.ones((3, 700, 3), "f4")}
    check(write_h5(tmp_path / "boxes.h5", boxes), boxes)


@pytest.mark.parametrize("frames, shapes", [(0, 5), (4, 0), (4, 1)])
def test_no_frames_no_shapes_and_one_shape(tmp_path, frames, shapes):
    boxes = random_boxes(frames, shapes)
    check(write_h5(tmp_path / "boxes.h5", boxes), boxes)


@pytest.mark.parametrize(
    "real, whole, storage",
    [
        ("f8", "i8", {"chunks": True}),
        (">f8", ">i2", {"compression": "gzip", "shuffle": True, "fletcher32": True}),
        ("f2", "f4", {"compression": "lzf"}),
    ],
)
def test_other_types_and_storage_read_like_clean_ones(tmp_path, real, whole, storage):
    boxes = random_boxes(1500, 30)
    stored = {name: a.astype(real if a.dtype == "f4" else whole) for name, a in boxes.items()}
    check(write_h5(tmp_path / "boxes.h5", stored, **storage), boxes)


def test_integer_bounds_and_unsigned_flags(tmp_path):
    boxes = random_boxes(5, 60)
    boxes.update({name: boxes[name] * 64 for name in ("geom_lower", "geom_upper")})
    stored = {name: values.astype("i2") for name, values in boxes.items()}
    stored["geom_cutoffs"] = boxes["geom_cutoffs"]
    stored["geom_flags"] = boxes["geom_flags"].astype("u4") | np.uint32(1 << 31)
    check(write_h5(tmp_path / "boxes.h5", stored), boxes)


@pytest.mark.parametrize("real", ["<f8", ">f8"])
def test_float64_rounds_to_the_nearest_float32(tmp_path, real):
    """The second box starts halfway between 1 and the next float32, so it rounds to touching."""
    stored = {
        "geom_lower": np.array([[0, 0, 0], [1 + 2**-24, 0, 0]], real),
        "geom_upper": np.array([[1, 1, 1], [2, 1, 1]], real),
    }
    boxes = {name: values.astype("f4") for name, values in stored.items()}
    assert len(expected_pairs(boxes)[0]) == 1
    check(write_h5(tmp_path / "boxes.h5", stored), boxes)


def test_linked_and_virtual_arrays_are_read_and_protected(tmp_path):
    boxes = random_boxes(9, 30)
    holder = write_h5(tmp_path / "holder.h5", boxes)
    source = tmp_path / "boxes.h5"
    with h5py.File(source, "w") as file:
        layout = h5py.VirtualLayout((9, 30, 3), "f4")
        layout[:] = h5py.VirtualSource("holder.h5", "geom_lower", (9, 30, 3))
        file.create_virtual_dataset("geom_lower", layout)
        for name in list(boxes)[1:]:
            file[name] = h5py.ExternalLink("holder.h5", name)
    check(source, boxes)
    assert "is an input" in refusal("broadphase", source, "-o", holder, "--force")
    (tmp_path / "pairs.h5").unlink()
    holder.unlink()
    assert "holder.h5" in refused(source)


@pytest.mark.parametrize(
    "name, index, value, words",
    [
        ("geom_lower", (2, 7, 1), np.nan, "geom_lower[2, 7, 1] is NaN"),
        ("geom_upper", (3, 0, 2), np.nan, "geom_upper[3, 0, 2] is NaN"),
        ("geom_lower", (1, 9, 0), 5, "geom_lower[1, 9, 0] is 5, above geom_upper[1, 9, 0]"),
        ("geom_cutoffs", 4, -0.25, "geom_cutoffs[4] is -0.25"),
        ("geom_shape_world", 6, -2, "geom_shape_world[6] is -2"),
        ("geom_shape_world", 6, 2**32, "geom_shape_world[6] is 4294967296"),
        ("geom_collision_group", 8, 1.5, "geom_collision_group[8] is 1.5"),
    ],
)
def test_a_bad_value_is_named_with_its_index(tmp_path, name, index, value, words):
    boxes = random_boxes(4, 10)
    boxes[name] = boxes[name].astype("f8")
    boxes[name][index] = value
    assert f"boxes.h5: {words}" in refused(write_h5(tmp_path / "boxes.h5", boxes))


@pytest.mark.parametrize(
    "name, shape, words",
    [
        ("geom_upper", (3, 10, 3), "geom_upper lacks frame 3"),
        ("geom_upper", (4, 11, 3), "geom_lower lacks shape 10"),
        ("geom_upper", (10, 3), "frames in both"),
        ("geom_lower", (4, 30), "geom_lower is [4, 30]"),
        ("geom_cutoffs", (9,), "geom_cutoffs lacks shape 9"),
        ("geom_flags", (4, 10), "geom_flags is [4, 10]"),
        ("geom_shape_world", (), "geom_shape_world is []"),
    ],
)
def test_arrays_that_do_not_fit_are_named(tmp_path, name, shape, words):
    boxes = {**random_boxes(4, 10), name: np.ones(shape)}
    assert words in refused(write_h5(tmp_path / "boxes.h5", boxes))


@pytest.mark.parametrize("chunks", [None, True])
@pytest.mark.parametrize("name", ["geom_upper", "geom_collision_group"])
def test_an_array_that_was_never_written_is_refused(tmp_path, name, chunks):
    boxes = random_boxes(4, 10)
    values = boxes.pop(name)
    source = write_h5(tmp_path / "boxes.h5", boxes)
    with h5py.File(source, "a") as file:
        file.create_dataset(name, values.shape, values.dtype, chunks=chunks)
    message = refused(source)
    assert name in message and "never written" in message


@pytest.mark.parametrize("name, slip", [("cutoffs", "cutoff"), ("shape_world", "shape_worlds")])
def test_a_misspelt_array_is_not_left_to_its_default(tmp_path, name, slip):
    boxes = random_boxes(2, 5)
    boxes[f"geom_{slip}"] = boxes.pop(f"geom_{name}")
    message = refused(write_h5(tmp_path / "boxes.h5", boxes))
    assert f"has geom_{slip}, but only geom_{name} is read" in message


def test_a_file_of_something_else_is_told_what_is_needed(tmp_path):
    assert "has no dataset geom_lower" in refused(write_h5(tmp_path / "a.h5", {"pose": [1]}))


def test_ranks_and_threads_tell_the_earliest_fault(tmp_path):
    boxes = random_boxes(6000, 30)
    boxes["geom_lower"][[4000, 4200, 5999], 3, 0] = np.nan
    source = write_h5(tmp_path / "boxes.h5", boxes)
    assert "geom_lower[4000, 3, 0]" in refused(source, ranks=2, env={"OMP_NUM_THREADS": 3})


def test_flags_that_let_nothing_collide_get_a_warning(tmp_path):
    source = write_h5(tmp_path / "boxes.h5", {**random_boxes(2, 9), "geom_flags": [True] * 9})
    assert "no shape collides" in cmg("broadphase", source, "-o", tmp_path / "pairs.h5").stderr


def test_an_existing_output_needs_force_and_survives_a_failure(tmp_path):
    source = write_h5(tmp_path / "boxes.h5", random_boxes(2000, 40))
    output = tmp_path / "pairs.h5"
    output.write_text("precious")
    assert "--force" in refused(source)
    assert "is an input" in refusal("broadphase", source, "-o", source, "--force")
    pair_bytes = 8 * len(expected_pairs(random_boxes(2000, 40))[0])
    # The first limit stops the spool, and the second the file itself.
    for limit in (1000, max(pair_bytes, 8 * 2000) + 100):
        message = refusal(
            "broadphase", source, "-o", output, "--force", status=1,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        )
        assert "pairs.h5" in message
        assert sorted(path.name for path in tmp_path.iterdir()) == ["boxes.h5", "pairs.h5"]
        assert output.read_text() == "precious"
