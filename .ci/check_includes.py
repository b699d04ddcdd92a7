"""Checks that includes run one way, and that HDF5 and MPI stay where they belong.

A module is a header with the source of the same name, and a room is a folder two levels down, such
as io/store. Neither modules nor rooms may include one another in a circle.
"""

import graphlib
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

LAYERS = ("core", "io", "pipeline")
HDF5_FOLDERS = ("io/store/hdf5/", "io/labels/", "io/write_back/", "io/demo/")
HDF5_FILES = ("io/boxes/pair_file",)

Includes = dict[str, list[str]]


def module(path: str) -> str:
    return path.rsplit(".", 1)[0]


def room(path: str) -> str:
    """A file that lies directly in its layer is a room by itself."""
    return "/".join(module(path).split("/")[:2])


def circles(includes: Includes, group: Callable[[str], str]) -> Iterator[str]:
    graph: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for path, headers in includes.items():
        graph.add(group(path), *({group(header) for header in headers} - {group(path)}))
    try:
        graph.prepare()
    except graphlib.CycleError as error:
        yield "includes run in a circle: " + " -> ".join(reversed(error.args[1]))


def trespasses(path: str, text: str, headers: list[str]) -> Iterator[str]:
    layer = LAYERS.index(path.split("/")[0])
    for header in headers:
        if header.startswith(LAYERS[layer + 1:]):
            yield f"{path} includes {header}, from a layer above it"
    if re.search(r"\bhid_t\b", text) and not path.startswith(HDF5_FOLDERS + HDF5_FILES):
        yield f"{path} uses hid_t, but is neither the HDF5 store nor a writer of HDF5"
    if re.search(r"<mpi\.h>", text) and not path.startswith("pipeline/"):
        yield f"{path} includes mpi.h, outside pipeline/"


def main() -> int:
    texts = {
        str(path): path.read_text()
        for layer in LAYERS
        for path in sorted(Path(layer).rglob("*.[ch]"))
    }
    includes = {path: re.findall(r'#include "(.*/.*)"', text) for path, text in texts.items()}
    faults = [fault for path in texts for fault in trespasses(path, texts[path], includes[path])]
    faults += [*circles(includes, module), *circles(includes, room)]
    print("\n".join(faults) or f"the includes of {len(texts)} files run one way")
    return len(faults) > 0


if __name__ == "__main__":
    sys.exit(main())
