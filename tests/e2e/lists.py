"""Reading either storage's labels by the names of bodies."""

import numpy as np


def entry_rows(offset):
    """The row of each entry of a ragged dataset."""
    return np.repeat(np.arange(len(offset) - 1), np.diff(offset))


def pair_bodies(labels):
    return [frozenset(labels["body"][pair]) for pair in labels["pair_body"]]


def pair_gaps(labels):
    """{bodies: each row's least gap}; infinite where a sparse file does not list the pair."""
    least = np.full((len(labels["pair"]), len(labels["status"])), np.inf, np.float32)
    if "gap" in labels:
        np.minimum.at(least, labels["template_pair"], labels["gap"].T)
    else:
        least[labels["near_pair"], entry_rows(labels["near_offset"])] = labels["near_gap"]
    return dict(zip(pair_bodies(labels), least))


def formation_templates(labels):
    """The ids of each formation's templates."""
    if "formation_band" in labels:
        return [np.flatnonzero(band) for band in labels["formation_band"]]
    return np.split(labels["formation_template"], labels["formation_offset"][1:-1])


def pair_bands(labels):
    """{bodies: whether some template of the pair is in the band, in each row}."""
    members = formation_templates(labels)
    table = np.zeros((len(members) + 1, len(labels["pair"])), bool)
    for formation, templates in enumerate(members):
        table[formation, labels["template_pair"][templates]] = True
    return dict(zip(pair_bodies(labels), table[labels["formation"]].T))


def gap_of(labels, a, b):
    return pair_gaps(labels)[frozenset((a, b))]


def touches_of(labels, a, b):
    """The rows and the entries of the touches between two bodies."""
    chosen = np.flatnonzero(labels["touch_pair"] == pair_bodies(labels).index(frozenset((a, b))))
    return entry_rows(labels["touch_offset"])[chosen], chosen
