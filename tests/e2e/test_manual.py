"""The manual, the man page and the bash completion name what the program has."""

import re
import subprocess

import h5py
import pytest

from harness import PROGRAM, ROOT, cmg, read_labels

COMMANDS = "label demo show inspect broadphase merge verify events select analyze report".split()
EVENTS = set("grasp lift slip release drop place push".split())
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]


def options_in_help(command):
    """Headings such as "-o, --output OUT"."""
    table = cmg(command, "--help").stdout.split("Options of")[1].split("\n\n")[0]
    return set(re.findall(r"^  ((?:-\w, )?--[\w-]+(?: \S+)?)", table, re.MULTILINE))


def options_in_man_page():
    page = (DOCS / "cmg-batch.1").read_text().replace("\\-", "-").replace('"', "")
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
    assert complete("s", cwd=tmp_path) == files | {"select", "show"}
    assert complete("a.h5", "--con") == {"--contacts"}
    assert complete("a.h5", "--contacts", "s", cwd=tmp_path) == files
    assert complete("a.h5", "-o", "", cwd=tmp_path) == files
    assert complete("a.h5", "--scene", "s", cwd=tmp_path) == files | {"step"}
    assert complete("a.h5", "--mesh-dir", "", cwd=tmp_path) == {"shards"}
    assert complete("a.h5", "--threads", "", cwd=tmp_path) == set()
    assert complete("analyze", "a.h5", "--level", "b") == {"band", "body"}
    assert complete("analyze", "a.h5", "--level", "=", "c") == {"contact"}
    assert complete("select", "a.h5", "--csv", "", cwd=tmp_path) == files
    assert complete("select", "a.h5", "--event", "", cwd=tmp_path) == EVENTS
    assert complete("select", "a.h5", "--no-event", "d", cwd=tmp_path) == {"drop"}


def words_in(*pages):
    """The names and options within the pages' code."""
    code = re.findall(r"`+([^`]+)`+", "".join(page.read_text() for page in pages))
    return set(re.findall(r"[\w-]+", " ".join(code)))


@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_has_every_option(command):
    pages = [DOCS / "command-line.md"] if command == "label" else DOCS.glob("*.md")
    options = {heading.split()[0].strip(",") for heading in options_in_help(command)}
    assert options - words_in(*pages) == {"-h"}


@pytest.mark.parametrize("storage", ["--dense", "--sparse"])
def test_the_manual_has_every_dataset_and_attribute(tmp_path, storage):
    cmg("demo", tmp_path / "a.h5", "--rows", 500)
    cmg(tmp_path / "a.h5", storage, "--touches", "--contacts", "--candidates")
    with h5py.File(tmp_path / "a.cmg.h5") as file:
        names = {*file.attrs, *read_labels(file.filename)}
    assert names - words_in(DOCS / "label-file.md") == set()


def test_the_manual_has_every_known_task_and_event():
    tasks = {path.stem for path in (ROOT / "io/recorders/tasks/scenes").glob("*.json")}
    assert tasks and tasks - {word.rstrip("-") for word in words_in(DOCS / "robots.md")} == set()
    listed = re.search(r"--event EVENT:GLOB +(.*) of such", cmg("select", "--help").stdout)[1]
    assert set(re.split(", | or ", listed)) == EVENTS <= words_in(DOCS / "events.md")


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    text = page.read_text()
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), (path, anchor)
    if page.name != "CHANGELOG.md":
        for path in re.findall(r"`((?:core|io|pipeline|scripts|tests)/[\w./-]*)`", text):
            assert (ROOT / path).exists(), path
