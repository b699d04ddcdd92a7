"""A sparse run holds the very bits and bands of a dense one, however the work is split."""

import re

import h5py
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from harness import assert_same_labels, cmg, label, read_labels, refusal, write_h5
from lists import entry_rows, formation_templates, pair_gaps
from mjcf_files import free, model, mujoco_major, write_recording

EVERYTHING = ["--touches", "--contacts", "--candidates"]
ROWS = 150


def random_poses(random, count):
    turns = Rotation.random(count, random.integers(1 << 30)).as_quat()
    return np.hstack([random.uniform(-0.08, 0.08, (count, 3)), turns])


def random_shape(random):
    half = random.uniform(0.02, 0.06, 3).tolist()
    shapes = [
        {"type": "box", "half_extents": half},
        {"type": "ellipsoid", "half_extents": half},
        {"type": "rectangle", "half_extents": half[:2]},
        {"type": "sphere", "radius": half[0]},
        {"type": "capsule", "radius": half[0] / 2, "half_length": half[1]},
        {"type": "cylinder", "radius": half[0], "half_length": half[1]},
        {"type": "convex", "vertices": random.uniform(-0.06, 0.06, (12, 3)).tolist()},
    ]
    return shapes[random.integers(len(shapes))]


def wandering(random, bodies):
    """[ROWS, bodies, 7]: poses that drift through each other, with a few invalid rows."""
    pose = random_poses(random, bodies) * [2, 2, 1, 1, 1, 1, 1]
    pose = pose + np.cumsum(random.normal(0, 0.01, (ROWS, bodies, 7)), axis=0)
    pose[..., 3:] /= np.linalg.norm(pose[..., 3:], axis=2, keepdims=True)
    pose[random.integers(ROWS, size=2), 0, 0] = np.nan
    return pose


def random_dataset(path, seed):
    """The names do not sort in the scene's order, so a sparse run turns some pairs round."""
    random = np.random.default_rng(seed)
    names = random.permutation([*"abc"])
    bodies = [{"name": name, "shape": random_shape(random)} for name in names]
    for name in "ZA":
        offsets = random_poses(random, 6).tolist()
        bodies.append({"name": name,
                       "shapes": [{**random_shape(random), "offset": pose} for pose in offsets]})
    floor = {"name": "floor", "shape": {"type": "plane"}, "pose": [0, 0, -0.12, 1, 0, 0, 0]}
    pose = wandering(random, len(bodies))
    episodes = {f"e{i}/pose": rows for i, rows in enumerate(np.split(pose, [1, 1, 70]))}
    return write_h5(path, episodes, {"bodies": [*bodies, floor]})


def bands_by_name(labels):
    """Each row's templates, as unordered pairs of (body, feature)."""
    bodies = labels["body"][labels["pair_body"][labels["template_pair"]]]
    names = [frozenset(zip(*sides)) for sides in zip(bodies, labels["template_feature"])]
    members = [{names[i] for i in templates} for templates in formation_templates(labels)]
    return [members[formation] if formation >= 0 else None for formation in labels["formation"]]


def touches_by_name(labels):
    """The touches' datasets in an order, and with a direction, that only the names decide."""
    shapes = labels["shape"][labels["touch_shape"]].astype(str)
    rows = entry_rows(labels["touch_offset"])
    values = {name: labels[f"touch_{name}"] for name in ("gap", "point", "slip", "mode")}
    values["normal"] = labels["touch_normal"] * np.where(shapes[:, :1] < shapes[:, 1:], 1, -1)
    values.update(row=rows, shapes=np.sort(shapes, axis=1))
    order = np.lexsort([*values["shapes"].T, rows])
    return {name: column[order] for name, column in values.items()}


def assert_holds(sparse, dense, rows=slice(None), max_gap=0.005):
    near = {bodies: gap[rows] for bodies, gap in pair_gaps(sparse).items()}
    listed = 0
    for bodies, gap in pair_gaps(dense).items():
        expected = np.where(gap.astype(float) < max_gap, gap, np.float32(np.inf))
        assert near.pop(bodies, np.full_like(gap, np.inf)).tobytes() == expected.tobytes(), bodies
        listed += np.isfinite(expected).sum()
    assert listed > 20 and all(np.isinf(gap).all() for gap in near.values())
    same_bands = bands_by_name(sparse)[rows] == bands_by_name(dense)
    assert same_bands and np.array_equal(sparse["status"][rows], dense["status"])


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("seed", range(8))
def test_random_scenes(tmp_path, seed):
    source = random_dataset(tmp_path / "a.h5", seed)
    max_gap = [0.005, 0.05][seed % 2]
    options = [*EVERYTHING, *(["--epsilon-pen", 0.01] if seed % 4 == 3 else [])]
    dense = label(source, *options)
    sparse = label(source, "--sparse", "--max-gap", max_gap, *options)
    assert_holds(sparse, dense, max_gap=max_gap)
    touches, expected = touches_by_name(sparse), touches_by_name(dense)
    assert len(expected["gap"]) > 20
    # A point is found in the frame of one body, and the storages may order the two differently.
    np.testing.assert_allclose(touches.pop("point"), expected.pop("point"), rtol=0, atol=1e-6)
    np.testing.assert_equal(touches, expected)
    for table in "body", "pair", "template", "shape":
        assert sparse[table].tolist() == sorted(sparse[table], key=str.encode)
    assert not {"gap", "band", "contact", "formation_band"} & set(sparse)
    assert "identical" in cmg("verify", tmp_path / "out.cmg.h5").stdout


@pytest.mark.parametrize("storage", ["--dense", "--sparse"])
def test_lists_keep_their_bits_however_the_work_is_split(tmp_path, storage):
    source = random_dataset(tmp_path / "a.h5", 100)
    options = [storage, *EVERYTHING]
    whole = label(source, *options, "--threads", 1)
    assert_same_labels(label(source, *options, "--threads", 2, ranks=3), whole)
    for isa in re.search(r"processor runs (.*)\)", cmg("--version").stdout)[1].split():
        assert_same_labels(label(source, *options, "--isa", isa), whole)
    for part in range(7):
        cmg(source, *options, "--part", f"{part}/7")
    cmg("merge", *tmp_path.glob("a.part-*"), "-o", tmp_path / "a.cmg.h5", ranks=2)
    assert_same_labels(read_labels(tmp_path / "a.cmg.h5"), whole)
    assert "up to date" in cmg(source, *options).stderr


def random_episode(random, names):
    geoms = [
        '<geom type="{}" size="{} {} {}"/>'.format(
            random.choice(["box", "sphere", "capsule", "cylinder", "ellipsoid"]),
            *random.uniform(0.03, 0.07, 3))
        for _ in names
    ]
    text = model("".join(map(free, names, geoms)))
    return text, wandering(random, len(names)).reshape(ROWS, -1), 6 * len(names)


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.skipif(not mujoco_major(), reason="this build has no MuJoCo")
@pytest.mark.parametrize("seed", range(2))
def test_episodes_that_differ_are_their_own_dense_runs(tmp_path, seed):
    random = np.random.default_rng(seed)
    casts = [random.permutation(["mug", "can", "bowl", "Pan", "é"])[:count] for count in (3, 5, 2)]
    source = write_recording(tmp_path / "a.h5", [random_episode(random, cast) for cast in casts])
    said = cmg(source, ranks=2)
    assert "sparse" in said.stdout + said.stderr
    whole = read_labels(tmp_path / "a.cmg.h5")
    for index in range(len(casts)):
        dense = label(source, "--episodes", f"demo_{index + 1}")
        assert_holds(whole, dense, slice(index * ROWS, (index + 1) * ROWS))
    for part in range(4):
        cmg(source, "--part", f"{part}/4")
    cmg("merge", *tmp_path.glob("a.part-*"), "-o", tmp_path / "merged.h5")
    assert_same_labels(read_labels(tmp_path / "merged.h5"), whole)
    assert "same templates in every episode" in refusal(source, "--dense", "--force")


def test_a_catalog_past_the_dense_limit(tmp_path):
    """300 boxes have 1.6 million templates. They stand in a row, and each touches the next."""
    pose = np.tile(np.eye(7)[3], (2, 300, 1))
    pose[..., 0] = 2 * np.arange(300)
    box = {"shape": {"type": "box", "half_extents": [1, 1, 1]}}
    labels = label(write_h5(tmp_path / "a.h5", {"pose": pose}, {"bodies": [box] * 300}))
    assert labels["near_offset"].tolist() == [0, 299, 598] and not labels["near_gap"].any()
    with h5py.File(tmp_path / "out.cmg.h5") as file:
        assert (file.attrs["storage"], file.attrs["max_gap"]) == ("sparse", pytest.approx(0.005))


@pytest.mark.parametrize("storage", ["--dense", "--sparse"])
def test_pairs_are_taken_out(tmp_path, storage):
    source = random_dataset(tmp_path / "a.h5", 0)
    every = set(pair_gaps(label(source, storage)))
    kept = set(pair_gaps(label(source, storage, "--no-pair", "*,f*", "--no-pair", "Z,A")))
    assert kept == {pair for pair in every if "floor" not in pair and pair != {*"ZA"}} != every
