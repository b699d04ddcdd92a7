"""Recordings from MuJoCo, beside a replay of them in C."""

from dataclasses import replace
from statistics import geometric_mean

from mujoco_peer import Replay, cut_down
from recordings import PICK, Episode, choose, has_public, varied, write_copies, write_episodes
from running import Bench, in_turn, label, labels_of, least_cpu, on_cores, timed
from table import Figure, rate

# Enough of each episode for about a second of our time.
COPIES = {
    "Stack": 500,
    "LIBERO bowl": 200,
    "Baxter peg": 500,
    "Small kitchen": 200,
    "U-shaped kitchen": 100,
    PICK: 2000,
}
PEERS_SHARE = 10  # MuJoCo gets one in so many of the episodes
U_SHAPED = "U-shaped kitchen"


def race(bench: Bench, episode: Episode) -> float:
    """Returns our rate over MuJoCo's."""
    copies = bench.size(COPIES[episode.name])
    plays = max(copies // PEERS_SHARE, 1)
    once, many = bench.folder / "once.h5", bench.folder / "many.h5"
    write_copies(once, episode, 1)
    options = ("--sparse", *write_copies(many, episode, 1 + copies))
    peer = Replay(cut_down(episode), episode)
    with on_cores(1):
        short, long, played = in_turn(
            bench.repeats(5),
            lambda: label(once, *options),
            lambda: label(many, *options),
            timed(lambda: [peer.play() for _ in range(plays)]),
        )
    agreed = peer.check(labels_of(many))
    bench.table.notes.append(f"{episode.name}: both sides have the same {agreed:,} contacts.")
    # The short run's time is that of starting and of loading the model.
    ours = rate(copies * len(episode.states), bench.beyond(least_cpu(long), least_cpu(short)))
    theirs = rate(plays * len(episode.states), least_cpu(played))
    measure = f"{episode.name}, `--sparse` with touches, one core"
    target = "≥ 3" if episode.name == U_SHAPED else "≥ 2"
    bench.table.compare(measure, ours, "MuJoCo's replay", theirs, target)
    return ours.value / theirs.value


def replay(bench: Bench) -> None:
    mean = geometric_mean([race(bench, episode) for episode in choose(bench, *COPIES)])
    bench.table.bound("The geometric mean of those", Figure(mean, "times"), "≥", Figure(5, "times"))


def race_models(bench: Bench, kinds: list[Episode], count: int, rows: int, target: str) -> None:
    kinds = [replace(kind, states=kind.states[:rows]) for kind in kinds]
    episodes = [varied(kinds[seed % len(kinds)], seed) for seed in range(count)]
    source = write_episodes(bench.folder / "models.h5", episodes, with_texts=True)
    # MuJoCo is not charged for cutting the texts down, and keeps its cache of meshes.
    shared = [(cut_down(episode), episode) for episode in episodes[::-PEERS_SHARE]]
    with on_cores(1):
        ours, theirs = in_turn(
            bench.repeats(2),
            lambda: label(source, "--sparse", *kinds[0].options),
            timed(lambda: [Replay(*each).play() for each in shared]),
        )
    Replay(*shared[0]).check(labels_of(source))
    names = " and ".join(kind.name for kind in kinds)
    bench.table.compare(
        f"{names}: {count} episodes of {rows} rows, each with its own model, loading included",
        rate(count * rows, least_cpu(ours)),
        "a replay that compiles each",
        rate(len(shared) * rows, least_cpu(theirs)),
        target,
    )


def models(bench: Bench) -> None:
    race_models(bench, choose(bench, "LIBERO bowl"), bench.size(500), 150, "≥ 5")
    if has_public():
        race_models(bench, choose(bench, "Small kitchen", U_SHAPED), bench.size(100), 160, "≥ 1")
