"""The man page and the bash completion say what --help says."""

import re
import subprocess

import pytest

from harness import PROGRAM, ROOT, cmg

COMMANDS = "label demo show inspect broadphase merge verify analyze report".split()


def options_in_help(command):
    """Headings such as "-o, --output OUT"."""
    table = cmg(command, "--help").stdout.split("Options of")[1].split("\n\n")[0]
    return set(re.findall(r"^  ((?:-\w, )?--[\w-]+(?: \S+)?)", table, re.MULTILINE))


def options_in_man_page():
    page = (ROOT / "docs" / "cmg-batch.1").read_text().replace("\\-", "-").replace('"', "")
    options = {}
    for section in page.split(".SH COMMANDS")[1].split("\n.SH")[0].split("\n.SS ")[1:]:
        title = section.split("\n")[0]
        if title == "Options of every command":
            commands = list(options)
        elif title.startswith("Options of "):
            commands = re.split(", | and ", title[len("Options of "):])
        else:
            commands = title.split()[:1]
        headings = re.findall(r"^\.TP\n\.BI? (.*)", section, re.MULTILINE)
        for command in commands:
            options.setdefault(command, set()).update(" ".join(h.split()) for h in headings)
    return options


def complete(*words, cwd=None):
    script = """source "$1"; COMP_WORDS=("${@:2}"); COMP_CWORD=$(($# - 2))
        _cmg_batch "$2" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; printf '%s\\n' "${COMPREPLY[@]}"
    """
    completion = ROOT / "scripts" / "package" / "completion.bash"
    command = ["bash", "-c", script, "bash", completion, PROGRAM, *words]
    return set(subprocess.check_output(command, text=True, cwd=cwd).splitlines()) - {""}


def test_all_three_list_the_same_commands(tmp_path):
    listed = cmg("--help").stdout.split("Commands")[1].split("\n\n")[0]
    assert re.findall(r"^  (\w+)", listed, re.MULTILINE) == COMMANDS
    assert set(options_in_man_page()) == set(COMMANDS)
    assert complete("", cwd=tmp_path) == set(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_all_three_list_the_same_options(command):
    headings = options_in_help(command)
    assert "-h, --help" in headings
    assert options_in_man_page()[command] == headings
    names = {word.strip(",") for h in headings for word in h.split() if word.startswith("-")}
    assert complete(command, "-") == names


def test_completion_of_values(tmp_path):
    (tmp_path / "some data.h5").touch()
    (tmp_path / "shards").mkdir()
    files = {"some data.h5", "shards"}
    assert complete("s", cwd=tmp_path) == files | {"show"}
    assert complete("a.h5", "--con") == {"--contacts"}
    assert complete("a.h5", "--contacts", "s", cwd=tmp_path) == files
    assert complete("a.h5", "-o", "", cwd=tmp_path) == files
    assert complete("a.h5", "--scene", "s", cwd=tmp_path) == files | {"step"}
    assert complete("a.h5", "--mesh-dir", "", cwd=tmp_path) == {"shards"}
    assert complete("a.h5", "--threads", "", cwd=tmp_path) == set()
    assert complete("analyze", "a.h5", "--level", "b") == {"band", "body"}
    assert complete("analyze", "a.h5", "--level", "=", "c") == {"contact"}
