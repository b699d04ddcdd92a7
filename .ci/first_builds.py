"""Copies a build's compile_commands.json with one entry for each source, and lists the sources."""

import json
import sys
from pathlib import Path

build, copy = (Path(folder) / "compile_commands.json" for folder in sys.argv[1:])
entries: dict[str, object] = {}
for entry in json.loads(build.read_text()):
    if build.parent not in Path(entry["file"]).parents:
        entries.setdefault(entry["file"], entry)
copy.write_text(json.dumps(list(entries.values())))
print(*entries, sep="\n")
