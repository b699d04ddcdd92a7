"""The tutorial and the page on analysis run as written, and print what they quote."""

import re
import shlex
import subprocess
import sys

from harness import ROOT, cmg, environment


def test_the_commands_run_and_the_quoted_lines_are_theirs(tmp_path):
    text = "".join((ROOT / "docs" / name).read_text() for name in ("tutorial.md", "analysis.md"))
    commands = re.findall(r"^    cmg-batch (.*)", text, re.MULTILINE)
    output = "".join(cmg(*shlex.split(command), cwd=tmp_path).stdout for command in commands)
    output += (tmp_path / "segments.csv").read_text()
    quoted = "".join(re.findall(r"```text\n(.*?)```", text, re.DOTALL)).splitlines()
    assert len(quoted) > 10 and set(quoted) <= set(output.splitlines())

    programs = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    assert len(programs) == 2
    settings = environment(PYTHONPATH=ROOT / "scripts")
    for program in programs:
        assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=settings)
