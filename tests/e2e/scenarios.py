"""Datasets that the tests of analyze, report and the Python reader share."""

import numpy as np

from harness import cmg, write_h5

ODD_NAMES = ["</script><b>", "=1+1", 'a"b', "<!--<script>", "c\\N&amp;,é"]


def labelled(source, *options):
    output = source.with_suffix(".cmg.h5")
    cmg(source, "-o", output, "--force", *options)
    return output


def box(name, half, **keys):
    return {"name": name, "shape": {"type": "box", "half_extents": [half] * 3}, **keys}


def floor(name="floor"):
    return {"name": name, "shape": {"type": "plane"}, "pose": [0, 0, 0, 1, 0, 0, 0]}


def upright(positions):
    """Poses [..., 7] from positions [..., 3]."""
    positions = np.asarray(positions, float)
    return np.concatenate([positions, np.zeros_like(positions[..., :1]) + [1, 0, 0, 0]], axis=-1)


def held(random, rows, choices):
    """Random choices, each held for a few rows or, now and then, for many."""
    lengths = random.geometric(random.choice([0.5, 0.1, 0.005], rows, p=[0.6, 0.37, 0.03]))
    return np.repeat(random.choice(choices, rows), np.minimum(lengths, rows))[:rows]


def flickering_boxes(path, lengths, seed):
    """Three boxes in a line on a floor (126 templates), whose contacts come and go on their own."""
    random = np.random.default_rng(seed)
    rows = sum(lengths)
    poses = upright(np.zeros((rows, 3, 3)))
    for body in range(3):
        tilt = held(random, rows, [0, 0, 0, 0.3])
        reach = 0.05 * (np.cos(tilt) + np.sin(tilt))
        poses[:, body, 0] = 0.101 * body + held(random, rows, [-0.0012, 0, 0.0007])
        gaps = held(random, rows, [-0.02, -0.001, 0.0005, 0.0015, 0.0025, 0.01])
        poses[:, body, 2] = reach + gaps
        poses[:, body, 3], poses[:, body, 4] = np.cos(tilt / 2), np.sin(tilt / 2)
    poses[held(random, rows, np.arange(40)) == 0, 0, 0] = np.nan
    datasets, first = {}, 0
    for index, length in enumerate(lengths):
        datasets[f"run_{index}/pose"] = poses[first:first + length]
        datasets[f"run_{index}/time"] = np.cumsum(random.uniform(0.01, 0.03, length))
        first += length
    return write_h5(path, datasets, {"bodies": [floor(), *(box(name, 0.05) for name in "ABC")]})


def hopping_ball(path, episodes, radius=0.1):
    """{episode: gaps}: a ball at those heights above a floor."""
    datasets = {
        f"{name}/pose": upright([[[0, 0, radius + gap]] for gap in gaps])
        for name, gaps in episodes.items()
    }
    ball = {"name": "ball", "shape": {"type": "sphere", "radius": radius}}
    return write_h5(path, datasets, {"bodies": [ball, floor()]})


def oddly_named(directory):
    """Boxes with ODD_NAMES that land in turn, in a file and an episode named as oddly."""
    count = len(ODD_NAMES)
    positions = [
        [[0.2 * body, 0, 0.05 + 0.1 * (row // 3 < body)] for body in range(count)]
        for row in range(3 * count)
    ]
    scene = {
        "bodies": [*(box(name, 0.05) for name in ODD_NAMES), floor()],
        "pairs": [[name, "floor"] for name in ODD_NAMES],
    }
    path = directory / '=2+2,"<i>.h5'
    return write_h5(path, {'<img src=x onerror="fail()">,/pose': upright(positions)}, scene)


def every_shape(path):
    """Every shape, with a small, a large and a flat hull, landing on a plane one after another."""
    pyramid = [[x, y, -0.05] for x in (-0.05, 0.05) for y in (-0.05, 0.05)] + [[0, 0, 0.05]]
    rock = np.random.default_rng(3).normal(size=(500, 3))
    rock = [*(0.05 * rock / np.linalg.norm(rock, axis=1)[:, None]).tolist(), [0, 0, -0.05]]
    turned = [0.5**0.5, 0.5**0.5, 0, 0]
    lying = [0, 0, -0.025, *turned]
    shapes = {
        "ball": {"type": "sphere", "radius": 0.05},
        "cube": {"type": "box", "half_extents": [0.05] * 3},
        "card": {"type": "rectangle", "half_extents": [0.05, 0.05], "offset": [0, 0, 0, *turned]},
        "pill": {"type": "capsule", "radius": 0.025, "half_length": 0.04, "offset": lying},
        "can": {"type": "cylinder", "radius": 0.04, "half_length": 0.05},
        "pyramid": {"type": "convex", "vertices": pyramid + pyramid + [[0, 0, 0]]},
        "rock": {"type": "convex", "vertices": rock},
        "tile": {"type": "convex", "vertices": pyramid[:3]},
    }
    positions = [
        [[0.13 * (i % 4), 0.2 * (i // 4), 0.05 + 0.06 * (row // 4 <= i)] for i in range(8)]
        for row in range(36)
    ]
    scene = {
        "bodies": [*({"name": name, "shape": shape} for name, shape in shapes.items()), floor()],
        "pairs": [[name, "floor"] for name in shapes],
    }
    return write_h5(path, {"pose": upright(positions)}, scene)


def restless_balls(path, lengths, name="ball"):
    """Sixteen balls that touch the floor at random: nearly every row is a formation of its own."""
    random = np.random.default_rng(4)
    positions = np.zeros((sum(lengths), 16, 3), np.float32)
    positions[..., 0] = 0.3 * np.arange(16)
    positions[..., 2] = 0.1 + random.uniform(-0.002, 0.004, positions.shape[:2])
    poses = np.split(upright(positions).astype(np.float32), np.cumsum(lengths)[:-1])
    balls = [{"name": f"{name}{i}", "shape": {"type": "sphere", "radius": 0.1}} for i in range(16)]
    scene = {"bodies": [*balls, floor()], "pairs": [[ball["name"], "floor"] for ball in balls]}
    return write_h5(path, {f"run_{i}/pose": part for i, part in enumerate(poses)}, scene)


def scripted_balls(path, episodes):
    """For each episode {ball: script}, where each # of a script is a row on the floor."""
    names = list(episodes[0])
    datasets = {}
    for index, scripts in enumerate(episodes):
        lifted = np.array([[mark != "#" for mark in scripts[name]] for name in names]).T
        positions = np.zeros((*lifted.shape, 3))
        positions[..., 0] = 0.3 * np.arange(len(names))
        positions[..., 2] = 0.1 + 0.05 * lifted
        datasets[f"run_{index}/pose"] = upright(positions)
    balls = [{"name": name, "shape": {"type": "sphere", "radius": 0.1}} for name in names]
    scene = {"bodies": [*balls, floor()], "pairs": [[name, "floor"] for name in names]}
    return write_h5(path, datasets, scene)
