"""Names, reruns, messages and exit statuses of the label command."""

import os
import re
import subprocess

import numpy as np
import pytest

from harness import (
    cmg, command_line, environment, read_labels, refusal, step_qpos, write_h5, write_step,
)


@pytest.fixture(autouse=True)
def dataset(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_step(tmp_path / "a.h5", {"qpos": step_qpos(300)})


@pytest.mark.parametrize(
    "arguments, output",
    [
        ("a.h5", "a.cmg.h5"),
        ("label d/b.hdf5", "d/b.cmg.h5"),
        ("d/", "d.cmg.h5"),
        ("d/.", "d.cmg.h5"),
        ("a.h5 d", "labels.cmg.h5"),
        ("@list.txt", "labels.cmg.h5"),
        ("a.h5 --part 1/4", "a.part-1-of-4.cmg.h5"),
        ("--output=d/x.h5 -- a.h5", "d/x.h5"),
    ],
)
def test_output_names(tmp_path, arguments, output):
    os.mkdir("d")
    write_step("d/b.hdf5", {"qpos": step_qpos(5)})
    (tmp_path / "list.txt").write_text("a.h5\n")
    before = set(tmp_path.rglob("*"))
    cmg(*arguments.split())
    assert set(tmp_path.rglob("*")) - before == {tmp_path / output}


def test_a_finished_command_is_up_to_date(tmp_path):
    cmg("a.h5")
    made = os.stat("a.cmg.h5").st_mtime_ns
    for again in (["a.h5", "--threads", 1, "--isa", "baseline"], ["a.h5", "a.cmg.h5"]):
        assert "a.cmg.h5 is up to date" in cmg(*again).stderr
    assert cmg(tmp_path / "a.h5", ranks=2).stderr.count("up to date") == 1
    assert os.stat("a.cmg.h5").st_mtime_ns == made
    assert "Labelled 300 rows" in cmg("a.h5", "--force").stdout


@pytest.mark.parametrize(
    "change",
    "--epsilon-on=0.002 --epsilon-pen=0.1 --max-gap=1 --no-gap --contacts --candidates --strict "
    "--pair=B,L --min-contact-length=0.02 --part=0/1 touch".split(),
)
def test_other_settings_or_inputs_need_force(change):
    cmg("a.h5")
    if change == "touch":
        os.utime("a.h5", ns=(1, 1))
    arguments = ["a.h5", "-o", "a.cmg.h5", "--quiet" if change == "touch" else change]
    assert "a.cmg.h5 exists" in refusal(*arguments)
    cmg(*arguments, "--force")
    cmg(*arguments)


@pytest.mark.parametrize(
    "arguments, says",
    [
        ("", "no file was named"),
        ("gone.h5", "gone.h5: No such file"),
        ("a.h5 --epsilon_on 1", "the nearest is --epsilon-on"),
        ("a.h5 --level body", "--level goes with show, analyze or report"),
        ("analyse a.h5", "did you mean cmg-batch analyze"),
        ("a.h5 --threads 2x", "--threads 2x: give a whole number"),
        ("a.h5 --threads", "--threads needs a value"),
        ("a.h5 --scene --force", "--scene needs a value"),
        ("a.h5 --force=no", "takes no value"),
        ("a.h5 --epsilon-on nan", "give a length in metres"),
        ("a.h5 --epsilon-on -1", "epsilon"),
        ("a.h5 --dense --sparse", "give one of them"),
        ("a.h5 --max-gap 0.0001", "give 0.001 or more"),
        ("a.h5 --quaternion zyxw", "give one of wxyz|xyzw"),
        ("a.h5 --part 4/4", "K from 0 to N-1"),
        ("a.h5 --part 0/2 --in-place", "does not go with --part"),
        ("a.h5 -o nowhere/x.h5", "make that directory"),
        ("a.h5 -o a.h5/x.h5", "Not a directory"),
        ("a.h5 -o .", "is a directory"),
        ("a.h5 -o ./a.h5 --force", "is an input"),
        ("show a.h5", "show needs a row"),
        ("verify a.h5 b.h5", "takes one file"),
        ("merge a.h5", "needs an output"),
    ],
)
def test_bad_arguments(arguments, says):
    assert says in refusal(*arguments.split())
    assert os.listdir() == ["a.h5"]


@pytest.mark.parametrize("arguments", ["a.h5 --bogus", "a.h5 -o /proc/x.h5", "verify gone.h5"])
def test_ranks_give_one_message(arguments):
    result = cmg(*arguments.split(), ranks=3, status=None)
    assert result.returncode in (1, 2) and result.stderr.count("cmg-batch: error") == 1


def test_srun_without_pmix_is_refused():
    assert "--mpi=pmix" in refusal("a.h5", env={"SLURM_STEP_NUM_TASKS": 2, "SLURM_PROCID": 0})


SPHERES = {"bodies": [{"name": n, "shape": {"type": "sphere", "radius": 1}} for n in ["p", "q"]]}


def sphere_rows(norms):
    pose = np.zeros((len(norms), 2, 7))
    pose[:, 1, 0] = 2
    pose[:, 0, 3] = 1
    pose[:, 1, 4] = norms
    return pose


def test_invalid_rows_are_marked_and_named():
    norms = [1, 0.91, 1.09, 0.89, 1.11, np.nan, 0]
    source = write_h5("b.h5", {"e1/pose": sphere_rows([1]), "e2/pose": sphere_rows(norms)}, SPHERES)
    stderr = cmg(source, ranks=2).stderr
    assert stderr.count("4 invalid rows of 8") == 1
    assert "b.h5, episode /e2, row 3, body q: its quaternion's norm is 0.89" in stderr
    assert "row 5, body q: a value is not finite" in stderr
    labels = read_labels("b.cmg.h5")
    assert labels["status"].tolist() == [0] * 4 + [1] * 4
    assert labels["formation"].tolist() == [0] * 4 + [-1] * 4
    assert labels["band"].ravel().tolist() == [True] * 4 + [False] * 4
    assert np.isnan(labels["gap"][4:]).all()

    assert "episode /e2, row 3, body q" in refusal(source, "--strict", "-o", "x.h5", ranks=2)
    assert "no row is valid" in refusal(write_h5("c.h5", {"pose": sphere_rows([0])}, SPHERES))
    assert sorted(os.listdir()) == ["a.h5", "b.cmg.h5", "b.h5", "c.h5"]


def test_control_characters_in_names_are_shown_and_not_sent():
    scene = {"bodies": [{**body, "name": body["name"] + "\x1b[2J"} for body in SPHERES["bodies"]]}
    source = write_h5("é\a.h5", {"e\r/pose": sphere_rows([1, 0])}, scene)
    done, again = cmg(source), cmg(source)
    assert r"é\x07.h5, episode /e\x0d, row 1, body q\x1b[2J" in done.stderr
    assert r"p\x1b[2J:boundary" in done.stdout and r"Wrote é\x07.cmg.h5" in done.stdout
    for text in (done.stdout, done.stderr, again.stderr, refusal(source, "--no-gap")):
        assert text.replace("\n", "").isprintable()


def test_the_summary_names_the_commonest_formation():
    stdout = cmg("a.h5", ranks=2).stdout
    counts = read_labels("a.cmg.h5")["formation_count"]
    assert stdout.count("Labelled 300 rows") == 1 and "on 2 ranks" in stdout
    assert re.search(r"([\d.]+)% +#(\d+)", stdout).groups() == (
        f"{counts.max() / 3:.1f}",
        str(counts.argmax()),
    )
    assert stdout.endswith("Wrote a.cmg.h5\n")
    quiet = cmg("a.h5", "--force", "--quiet")
    assert quiet.stdout == quiet.stderr == ""


def test_threads_are_a_share_of_the_cores(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)

    def threads(*flags, **options):
        return int(re.search(r"(\d+) thread", cmg("a.h5", "--force", *flags, **options).stdout)[1])

    cores = len(os.sched_getaffinity(0))
    assert threads() == cores
    assert threads(ranks=2) == max(cores, 2)
    assert threads(env={"OMP_NUM_THREADS": 3}) == 3
    assert threads("--threads", 5, env={"OMP_NUM_THREADS": 3}) == 5


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs a second core to leave idle")
def test_idle_cores_are_pointed_out():
    launcher = ["mpirun", "-np", "1", "--bind-to", "hwthread"]
    result = subprocess.run(
        launcher + command_line("a.h5"), env=environment(), capture_output=True, text=True
    )
    assert "cores idle" in result.stderr


def test_very_large_labels_are_announced_before_they_start():
    shape = {"type": "box", "half_extents": [1, 1, 1]}
    wall = {"shapes": [shape] * 100, "features": "faces", "pose": [0, 0, 0, 1, 0, 0, 0]}
    scene = {"bodies": [wall, {"shapes": [shape] * 10, "features": "faces"}]}
    source = write_h5("b.h5", {"pose": np.tile(np.eye(7)[3], (40000, 1))}, scene)
    small_disk = ["sh", "-c", 'ulimit -f 100000; exec "$@"', "sh"]
    result = subprocess.run(small_disk + command_line(source, "--dense"), capture_output=True,
                            text=True)
    assert "will take 7.2 GB; --sparse" in result.stderr
    assert result.returncode == 1 and "needs 7.2 GB" in result.stderr
    assert sorted(os.listdir()) == ["a.h5", "b.h5"]


def test_help_has_examples_for_every_command():
    commands = re.findall(r"^  (\w+) {2,}[A-Z]", cmg("--help").stdout, re.M)
    assert len(commands) == 11
    for command in commands:
        assert "cmg-batch" in cmg(command, "--help").stdout.split("Examples:")[1]
    assert re.search(r"instruction set: .*MPI.*HDF5 \d", cmg("--version").stdout, re.S)
