"""Contact labels: from arrays of poses, and from cmg-batch's files.

    from cmg_labels import Catalog, Labels

    catalog = Catalog("step")
    gap = catalog.gap(catalog.pose([-0.1, 0.0625, 0, -0.2, 0.0625]))  # one for each template

    with Labels("demo.cmg.h5") as labels:
        episode = labels.episode("demo_2")
        height = episode.gap("B:zn-L:boundary")  # a template's gap in each row
        touching = episode.touching("M", "B")

Units are metres, radians and seconds. A pose is x y z qw qx qy qz.
"""

from ._broadphase import broadphase
from ._catalog import Catalog
from ._episode import Episode, Segment
from ._labels import Labels
from ._records import Mode, to_dataframe
from ._tables import Tables

__all__ = [
    "Catalog", "Episode", "Labels", "Mode", "Segment", "Tables", "broadphase", "to_dataframe",
]
