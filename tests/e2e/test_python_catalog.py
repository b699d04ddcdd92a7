"""cmg_labels.Catalog and broadphase, against known values and the commands' bits."""

import ctypes
import importlib
import json
import locale
import pickle
import re
import subprocess
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
import pytest

from harness import ROOT, cmg, read_labels, step_qpos, write_h5
from mjcf_files import corners, free, model, mujoco_major, write_mesh
from python_package import Catalog, Labels, package, same_bits
from robot_files import BASE, JOINTS, ROWS, arm, still, write_urdf
from scenarios import box, every_shape, flickering_boxes, floor, labelled

binding = importlib.import_module("cmg_labels._library")
STEP = Catalog("step")
POSES = STEP.pose(step_qpos(600))
GAPS = STEP.gap(POSES)

PENDULUM = model(
    """<body name="arm" pos="0 0 .3"><joint name="swing" axis="0 1 0"/>
         <geom type="capsule" fromto="0 0 0 0 0 -.2" size=".02"/>
         <body name="bob" pos="0 0 -.25"><joint name="wrist" type="ball"/>
           <geom type="mesh" mesh="lump"/></body></body>
       <body name="paddle" mocap="true"><geom type="box" size=".1 .1 .01"/></body>"""
    + free("cube", '<geom type="box" size=".05 .05 .05"/>'),
    before='<asset><mesh name="lump" file="lump.stl"/></asset>',
)


def assert_labels_as_the_command(catalog, pose, source, *options):
    path = labelled(source, "--contacts", "--touches", *options)
    raw = read_labels(path)
    assert catalog.templates == raw["template"].tolist() and catalog.pairs == raw["pair"].tolist()
    assert catalog.bodies == raw["body"].tolist() and raw["band"].any()
    same_bits(catalog.template_pair, raw["template_pair"])
    for name in ("gap", "band", "status", "formation"):
        same_bits(getattr(catalog, name)(pose), raw[name])
    same_bits(catalog.contacts(pose), np.array([*raw["contact_name"], None])[raw["contact"]])
    touches = catalog.touches(pose, raw.get("time"))
    with Labels(path) as labels:
        stored = labels.episode(0).touches()
    for name in stored.dtype.names:
        same_bits(touches[name], stored[name])


def test_the_known_gaps_of_the_step_scene():
    lines = (ROOT / "tests" / "data" / "step_gaps.txt").read_text().splitlines()
    cases = [line.split() for line in lines if not line.startswith("#")]
    assert len(cases) == 9
    for _, *words in cases:
        pose = STEP.pose([float(word) for word in words[:5]])
        np.testing.assert_allclose(STEP.gap(pose), np.float64(words[7:]), 0, float(words[5]))
        assert "".join(str(int(flag)) for flag in STEP.band(pose)) == words[6]


def test_the_step_scene_has_the_commands_bits(tmp_path):
    qpos = step_qpos(300)
    qpos[17, 2] = np.nan
    source = write_h5(tmp_path / "step.h5", {"qpos": qpos})
    assert STEP.joints == ["B.x", "B.z", "B.angle", "M.x", "M.z"] and STEP.moving == ["M", "B"]
    assert_labels_as_the_command(STEP, STEP.pose(qpos), source, "--scene", "step")


@pytest.mark.parametrize("form", ["file", "text", "dict"])
def test_a_json_scene_has_the_commands_bits(tmp_path, form):
    with h5py.File(every_shape(tmp_path / "shapes.h5")) as file:
        text, pose = file.attrs["scene"], file["pose"][()]
    (tmp_path / "scene.json").write_text(text)
    scene = {"file": tmp_path / "scene.json", "text": text, "dict": json.loads(text)}[form]
    catalog = Catalog(scene)
    assert_labels_as_the_command(catalog, pose, tmp_path / "shapes.h5")
    same_bits(catalog.gap(catalog.pose(given=pose)), catalog.gap(pose))


def test_options_are_the_commands(tmp_path):
    with h5py.File(flickering_boxes(tmp_path / "boxes.h5", [400], seed=1)) as file:
        scene, pose = file.attrs["scene"], file["run_0/pose"][()]
    catalog = Catalog(scene, epsilon_on=0.002, epsilon_pen=0.0011, max_gap=0.004, threads=2,
                      min_contact_length=0.02, pairs=["floor,*", ("A", "B")], no_pairs="C,*")
    assert_labels_as_the_command(
        pickle.loads(pickle.dumps(catalog)), pose, tmp_path / "boxes.h5", "--epsilon-on", 0.002,
        "--epsilon-pen", 0.0011, "--max-gap", 0.004, "--min-contact-length", 0.02, "--pair",
        "floor,*", "--pair", "A,B", "--no-pair", "C,*")


@pytest.fixture
def pendulum(tmp_path):
    if not mujoco_major():
        pytest.skip("this build has no MuJoCo")
    (tmp_path / "meshes").mkdir()
    write_mesh(tmp_path / "meshes" / "lump.stl", corners(np.array([0.03, 0.04, 0.05])))
    (tmp_path / "model.xml").write_text(PENDULUM)
    return tmp_path / "model.xml"


def test_an_mjcf_model_has_the_commands_bits(pendulum):
    folder, random = pendulum.parent, np.random.default_rng(5)
    turns = [1, 0, 0, 0] + random.normal(0, 0.1, (2, 150, 4)) * [0, 1, 1, 1]
    qpos = np.hstack([random.uniform(-1, 1, (150, 1)), turns[0],
                      random.uniform(0.03, 0.1, (150, 3)), turns[1]])
    paddle = still(150, 0.1, 0, 0.1)
    source = write_h5(folder / "rows.h5", {"qpos": qpos, "mocap_pos": paddle[:, None, :3],
                                           "mocap_quat": paddle[:, None, 3:]})
    catalog = Catalog(pendulum, mesh_dirs=folder / "meshes")
    assert catalog.joints[:3] == ["swing", "wrist.qw", "wrist.qx"] and len(catalog.joints) == 12
    pose = catalog.pose(qpos, {"paddle": paddle[0]})
    assert_labels_as_the_command(catalog, pose, source, "--scene", pendulum, "--mesh-dir",
                                 folder / "meshes")
    same_bits(Catalog(PENDULUM, directory=folder / "meshes").gap(pose), catalog.gap(pose))
    with pytest.raises(ValueError, match=r"no joint places are \['paddle'\]"):
        catalog.pose(qpos)


def test_a_missing_mesh_is_refused_or_skipped(pendulum):
    with pytest.raises(ValueError, match="(?s)skip_missing labels the rest.*lump.stl.*mesh_dirs"):
        Catalog(pendulum)
    with pytest.warns(UserWarning, match="skipped:\n  bob:"):
        assert len(Catalog(pendulum, skip_missing=True).skipped) == 1


def test_the_processes_own_mujoco_is_left_as_it_was(pendulum):
    mujoco = ctypes.CDLL(binding.library()._name)  # whose dependencies are searched too
    handler = ctypes.CFUNCTYPE(None, ctypes.c_char_p)(print)
    slots = [ctypes.c_void_p.in_dll(mujoco, f"mju_user_{kind}") for kind in ("error", "warning")]
    slots[1].value = ctypes.cast(handler, ctypes.c_void_p).value
    before = [slot.value for slot in slots]
    own = pendulum.with_name("own.xml")
    own.write_text(model(free("mine", '<geom size="1"/>')))
    mujoco.mj_loadXML.restype = ctypes.c_void_p
    loaded = ctypes.c_void_p(mujoco.mj_loadXML(bytes(own), None, None, 0))
    try:
        Catalog(model(free("other", '<geom size=".123"/>')))
        assert [slot.value for slot in slots] == before
    finally:
        slots[1].value = None
    if mujoco.mj_version() >= 320:
        own.unlink()
        assert mujoco.mj_saveLastXML(bytes(own), loaded, None, 0) and "mine" in own.read_text()


def test_a_urdf_robot_has_the_commands_bits(tmp_path, monkeypatch):
    write_urdf(tmp_path / "arm.urdf", arm())
    cube = still(ROWS, 0, 0.2, 0.1)
    scene = {
        "robots": [{"model": "arm.urdf", "joints": {"dataset": "joints"}, "prefix": prefix,
                    "joint_names": "breadth-first", "base": base}
                   for prefix, base in (("a_", {"dataset": "base"}), ("b_", BASE[0].tolist()))],
        "bodies": [box("cube", 0.15, source={"dataset": "cube"}), floor()],
    }
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    base = still(ROWS, -0.55, 0.1, 0)
    source = write_h5(tmp_path / "rows.h5", {"joints": JOINTS, "base": base, "cube": cube})
    monkeypatch.chdir(tmp_path)
    sent = pickle.dumps(Catalog(scene))
    monkeypatch.chdir(ROOT)
    catalog = pickle.loads(sent)
    assert catalog.given == ["a_root", "cube"] and catalog.joints[3:5] == ["to_left", "to_right"]
    pose = catalog.pose(np.hstack([JOINTS, JOINTS]), {"cube": cube, "a_root": base})
    assert_labels_as_the_command(catalog, pose, source, "--scene", tmp_path / "scene.json")
    same_bits(catalog.pose(np.hstack([JOINTS, JOINTS]), np.stack([base, cube], axis=1)), pose)


def test_a_urdf_on_its_own(tmp_path):
    catalog = Catalog(write_urdf(tmp_path / "arm.urdf", arm()[:3]))
    assert catalog.joints == ["to_upper", "to_fore", "to_hand"]
    hand = catalog.pose([np.pi / 2, 0, 0])[catalog.bodies.index("hand")]
    np.testing.assert_allclose(hand, [0, 0.6, 0.3, 0.5**0.5, 0, 0, 0.5**0.5], atol=1e-15)
    assert np.isnan(catalog.gap(catalog.pose([0, np.inf, 0]))).all()


def test_a_locale_with_decimal_commas_changes_nothing(tmp_path, monkeypatch):
    (tmp_path / "source").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n')
    (tmp_path / "map").write_text("CHARMAP\n<U002C> \\x2c\nEND CHARMAP\n")
    # Its status says that the other categories are missing.
    subprocess.run(["localedef", "-c", "-i", "source", "-f", "./map", "./commas"], cwd=tmp_path,
                   capture_output=True)
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    path = write_urdf(tmp_path / "arm.urdf", arm()[:3])
    before = locale.setlocale(locale.LC_NUMERIC)
    locale.setlocale(locale.LC_NUMERIC, "commas")
    try:
        pose = Catalog(path).pose([0, 0, 0])
        assert locale.localeconv()["decimal_point"] == ","
    finally:
        locale.setlocale(locale.LC_NUMERIC, before)
    same_bits(pose, Catalog(path).pose([0, 0, 0]))


def read_only(array):
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


class Tensor:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


VIEWS = {
    "plain": np.copy,
    "read-only": read_only,
    "every other row": lambda pose: np.repeat(pose, 2, axis=0)[::2],
    "beside velocities": lambda pose: np.concatenate([pose, pose[..., :6]], axis=-1)[..., :7],
    "bodies first": lambda pose: pose.transpose(1, 0, 2).copy().transpose(1, 0, 2),
    "only those that move": lambda pose: pose[:, :2],
    "a buffer": memoryview,
    "a tensor": Tensor,
}
COPIES = {
    "backwards": lambda pose: pose[::-1].copy()[::-1],
    "bodies backwards": lambda pose: pose[:, ::-1].copy()[:, ::-1],
    "Fortran": np.asfortranarray,
    "big-endian": lambda pose: pose.astype(pose.dtype.newbyteorder(">")),
    "unaligned": unaligned,
    "lists": np.ndarray.tolist,
}


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("layout", [*VIEWS, *COPIES])
def test_any_layout_gives_the_same_bits(layout, dtype):
    pose = POSES.astype(dtype)
    spelled = pose[:, :2] if layout == "only those that move" else pose
    expected, out = STEP.gap(spelled.astype("f8")), np.empty_like(GAPS)
    arranged = {**VIEWS, **COPIES}[layout](pose)
    STEP.gap(arranged)
    tracemalloc.start()
    assert STEP.gap(arranged, out) is out
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    same_bits(out, expected)
    same_bits(STEP.band(arranged), (expected < 0.001) & (expected >= np.float64(-0.01)))
    assert (peak < spelled.nbytes / 4) == (layout in VIEWS)


def test_any_leading_axes():
    qpos = step_qpos(600)
    same_bits(STEP.gap(POSES[7]), GAPS[7])
    same_bits(STEP.gap(POSES[:, :2]), GAPS)
    same_bits(STEP.pose(qpos.astype(">f8").reshape(2, 3, 100, 5)), POSES.reshape(2, 3, 100, 5, 7))
    same_bits(STEP.gap(POSES.reshape(6, 100, 5, 7)[:, 3:9]), GAPS.reshape(6, 100, 24)[:, 3:9])
    same_bits(STEP.gap(np.broadcast_to(POSES[7], (40, 5, 7))), np.tile(GAPS[7], (40, 1)))
    whole = np.array([[0, 0, 1, 1, 0, 0, 0], [1, 0, 1, 1, 0, 0, 0]])
    same_bits(STEP.gap(whole), STEP.gap(whole.astype("f2")))
    for leading in [(0,), (3, 0), (0, 3), ()]:
        pose = STEP.pose(np.ones((*leading, 5)))
        assert STEP.gap(pose).shape == STEP.band(pose).shape == (*leading, 24)
        assert STEP.formation(pose).shape == leading and STEP.contacts(pose).shape == (*leading, 4)
        assert len(STEP.touches(pose)) == 0


def test_threads_give_the_same_bits():
    qpos, threaded = step_qpos(20_001), Catalog("step", threads=3)
    pose = STEP.pose(qpos)
    same_bits(threaded.pose(qpos), pose)
    for name in ("gap", "band", "formation"):
        same_bits(getattr(threaded, name)(pose), getattr(STEP, name)(pose))
    with ThreadPoolExecutor(4) as pool:
        for gap in pool.map(STEP.gap, [POSES] * 200):
            same_bits(gap, GAPS)
    episodes = pose[:1200].reshape(2, 3, 200, 5, 7)
    touches = threaded.touches(episodes, np.arange(200) / 8)
    for index, episode in enumerate(episodes.reshape(6, 200, 5, 7)):
        alone = STEP.touches(episode, rate=8)
        for name in ("row", "point", "slip", "mode"):
            same_bits(touches[name][touches["episode"] == index], alone[name])


def test_other_threads_run_during_a_call():
    """The rows are written in order, so a thread that sees some but not all ran meanwhile."""
    pose = np.broadcast_to(POSES[0], (500_000, 5, 7))
    out, seen = np.empty((len(pose), 24), "f4"), False
    for _ in range(50):
        out[[0, -1]] = np.nan
        worker = threading.Thread(target=STEP.gap, args=(pose, out))
        worker.start()
        while worker.is_alive():
            seen |= not np.isnan(out[0, 0]) and np.isnan(out[-1, 0])
        if seen:
            break
    assert seen


def test_a_sparse_catalog_gives_touches():
    sparse = Catalog("step", sparse=True)
    found = [{(row, frozenset(names), gap) for row, *names, gap in
              catalog.touches(POSES)[["row", "shape_a", "shape_b", "gap"]].tolist()}
             for catalog in (sparse, STEP)]
    assert found[0] == found[1] and len(found[0]) > 600
    assert list(package.to_dataframe(sparse.touches(POSES)))[-2:] == ["slip", "mode"]
    with pytest.raises(ValueError, match="sparse catalog has no templates"):
        sparse.gap(POSES)


@pytest.mark.parametrize("mistake, message", [
    (lambda: STEP.gap(np.zeros((4, 3, 7))), r"\[4, 3, 7\], but the scene needs \[..., 5, 7\]"),
    (lambda: STEP.gap(np.zeros(5)), "Catalog.pose"),
    (lambda: STEP.gap(POSES.astype(complex)), "give real numbers"),
    (lambda: STEP.gap(POSES, np.empty((600, 24))), "out must be"),
    (lambda: STEP.gap(POSES, read_only(GAPS)), "out must be"),
    (lambda: STEP.pose(np.zeros((5, 4))), r"needs \[..., 5\]"),
    (lambda: STEP.pose(np.zeros(5), POSES), r"needs \[..., 0, 7\]"),
    (lambda: STEP.touches(POSES, np.zeros(5)), r"time has the shape \[5\]"),
    (lambda: STEP.touches(POSES, rate=0), "rate is 0"),
    (lambda: Catalog("step", threads=0), "threads is 0"),
    (lambda: Catalog("step", epsilon_on=-1), "epsilon_on is -1; give a distance"),
    (lambda: Catalog("step", epsilon_on=np.nan), "epsilon_on is NaN"),
    (lambda: Catalog("step", pairs=["M"]), "has no comma"),
    (lambda: Catalog("absent.json"), "absent.json"),
    (lambda: Catalog('{"bodies": \0}'), "NUL"),
    (lambda: Catalog({"bodies": [box("A", np.float32(-1))]}), r'bodies\[0\] \("A"\)'),
])
def test_mistakes(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()


def test_broadphase_gives_the_commands_pairs(tmp_path):
    random = np.random.default_rng(6)
    lower = random.uniform(0, 1, (300, 3))
    arrays = {"lower": lower, "upper": lower + random.uniform(0, 0.6, (300, 3)),
              "cutoff": random.uniform(0, 0.02, 300), "group": random.integers(-2, 3, 300),
              "world": random.integers(-1, 3, 300), "flags": random.choice([1, 2, 2**31 + 2], 300)}
    names = ["lower", "upper", "cutoffs", "collision_group", "shape_world", "flags"]
    for count in (2, 6):
        chosen = dict(list(arrays.items())[:count])
        datasets = {f"geom_{name}": values for name, values in zip(names, chosen.values())}
        source = write_h5(tmp_path / "boxes.h5", datasets)
        cmg("broadphase", source, "-o", tmp_path / "pairs.h5", "--force")
        pairs = package.broadphase(**chosen)
        with h5py.File(tmp_path / "pairs.h5") as file:
            same_bits(pairs, file["candidate_pair"][()])
        assert len(pairs) > (8 * 300 if count == 2 else 300)


def test_broadphase_takes_any_layout_and_refuses_mistakes():
    lower = np.array([[0, 0, 0], [2, 0, 0], [1.25, 0, 0]], ">f8")
    assert package.broadphase(lower, np.asfortranarray(lower + 1)).tolist() == [[1, 2]]
    assert package.broadphase(lower, lower + 1, cutoff=0.125).tolist() == [[0, 2], [1, 2]]
    assert package.broadphase(lower[:0], lower[:0]).shape == (0, 2)
    for arguments, message in [
        ({"upper": lower - 1}, r"lower\[0, 0\] is 0, above upper"),
        ({"upper": lower[:2]}, r"give both as \[shapes, 3\]"),
        ({"world": [0, 0, 2**32]}, r"world\[2\] is 4294967296"),
        ({"world": -2}, "a world is 0 or more"),
        ({"group": [1, 1.5, 1]}, "whole numbers"),
        ({"cutoff": [0, 0]}, r"cutoff has the shape \[2\]"),
    ]:
        with pytest.raises(ValueError, match=message):
            package.broadphase(**{"lower": lower, "upper": lower + 1, **arguments})


def test_the_library_exports_its_header_and_needs_no_mpi_or_hdf5():
    path = binding.library()._name
    header = re.sub(r"(?s)/\*.*?\*/", "", (ROOT / "core" / "cmg.h").read_text())
    exported = subprocess.check_output(["nm", "-Dj", "--defined-only", path], text=True).split()
    linkers_own = {"__bss_start", "_edata", "_end"}
    assert set(exported) - linkers_own == set(re.findall(r"\b(cmg_\w+)\(", header))
    assert not re.search(r"lib(mpi|hdf5)", subprocess.check_output(["ldd", path], text=True))


def test_the_binding_mirrors_the_header(tmp_path):
    claims = [f"CMG_CONTACT_NAME_BYTES == {binding.CONTACT_NAME_BYTES}",
              f"CMG_BAD_INPUT == {binding.BAD_INPUT}", f"CMG_ROW_INVALID == {binding.ROW_INVALID}"]
    claims += [f"CMG_{mode.name.replace('UNK', 'MODE_UNK')} == {mode:d}" for mode in package.Mode]
    for name, mirror in vars(binding).items():
        if isinstance(mirror, np.dtype):
            size = mirror.itemsize
            members = {key: (at, kind.itemsize) for key, (kind, at) in mirror.fields.items()}
        elif isinstance(mirror, type) and issubclass(mirror, ctypes.Structure):
            size = ctypes.sizeof(mirror)
            members = {key: (getattr(mirror, key).offset, ctypes.sizeof(kind))
                       for key, kind in mirror._fields_}
        else:
            continue
        struct = "cmg_" + re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()
        claims.append(f"sizeof({struct}) == {size}")
        claims += [f"offsetof({struct}, {key}) == {at} && sizeof(({struct} *)0)->{key} == {length}"
                   for key, (at, length) in members.items()]
    assert len(claims) > 100
    header = (ROOT / "core" / "cmg.h").read_text()
    for name, (_, *arguments) in binding._SIGNATURES.items():
        declared = re.search(rf"cmg_{name}\(([^)]*)\);", header)[1]
        assert len(arguments) == (declared != "void") + declared.count(","), name
    program = Path(tmp_path, "claims.c")
    program.write_text(header + "".join(f'_Static_assert({claim}, "");\n' for claim in claims))
    subprocess.run(["cc", "-fsyntax-only", program], check=True)
