"""The recordings that the benchmark labels, and files that hold their episodes many times."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Iterable

import h5py
import numpy as np

import rows
from rows import Array
from running import PROGRAM, Bench, run

RECORDINGS = Path(os.environ["CMG_RECORDINGS"])
KITCHENS = "mujoco/robocasa/kitchens.hdf5"
# The file, the episode and the folder of meshes.
PUBLIC = {
    "Stack": ("robosuite-stack/demo.hdf5", "demo_1", "robosuite-assets"),
    "LIBERO bowl": ("mujoco/libero/bowl.hdf5", "demo_1", "mujoco/assets-1.4"),
    "Baxter peg": ("mujoco/baxter-peg/demo.hdf5", "demo_1", None),
    "Small kitchen": (KITCHENS, "demo_1", "mujoco/assets-1.5"),
    "U-shaped kitchen": (KITCHENS, "demo_2", "mujoco/assets-1.5"),
}
PICK = "Pick demo"


@dataclass(frozen=True)
class Episode:
    name: str
    text: str
    states: Array  # the time, qpos and qvel
    meshes: Path | None

    @property
    def options(self) -> tuple[object, ...]:
        return ("--mesh-dir", self.meshes) if self.meshes else ()


def has_public() -> bool:
    return all((RECORDINGS / file).is_file() for file, _, _ in PUBLIC.values())


def read_episode(name: str, path: Path, episode: str, meshes: Path | None) -> Episode:
    with h5py.File(path) as file:
        group = file["data"][episode]
        text, states = group.attrs["model_file"], group["states"][()]
    if not text.startswith("<"):
        text = (path.parent / "models" / text).read_text()
    return Episode(name, text, states, meshes)


def choose(bench: Bench, *names: str) -> list[Episode]:
    """The public recordings of those names, or the pick demo where they are absent."""
    if has_public():
        return [
            read_episode(name, RECORDINGS / file, episode, RECORDINGS / meshes if meshes else None)
            for name, (file, episode, meshes) in PUBLIC.items()
            if name in names
        ]
    note = "The pick demo stands in for the public recordings; set CMG_RECORDINGS to have them."
    bench.table.notes.append(note)
    path = bench.folder / "pick.h5"
    run(PROGRAM, "demo", path, "--task", "pick", "--force")
    return [read_episode(PICK, path, "demo_0", None)]


def write_episodes(path: Path, episodes: Iterable[Episode], with_texts: bool) -> Path:
    with h5py.File(path, "w") as file:
        for index, episode in enumerate(episodes):
            group = file.create_group(f"data/demo_{index}")
            group["states"] = episode.states
            if with_texts:
                group.attrs["model_file"] = episode.text
    return rows.settle(path)


def write_copies(path: Path, episode: Episode, copies: int) -> tuple[object, ...]:
    """Writes each copy as an episode of its own. Returns the options, which give the model once."""
    write_episodes(path, [episode] * copies, with_texts=False)
    model = path.with_name("model.xml")
    model.write_text(episode.text)
    return ("--scene", model, *episode.options)


def varied(episode: Episode, seed: int) -> Episode:
    """With a text of its own, as recorders give: every geom's size and body's place differ, though
    by so little that the rows still fit."""
    random = np.random.default_rng(seed)

    def shrink(match: re.Match[str]) -> str:
        factor = 1 - 1e-5 * random.random()
        return match[1] + " ".join(f"{float(word) * factor:.9g}" for word in match[2].split())

    pattern = r"""(<geom\s[^>]*?\bsize=["']|<body\s[^>]*?\bpos=["'])([^"']*)"""
    return replace(episode, text=re.sub(pattern, shrink, episode.text))
