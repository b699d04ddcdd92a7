"""The progress bar on a terminal, and the plain lines that a log gets instead.

Each run stands still part-way until its progress has been seen, so nothing depends on speed.
"""

import fcntl
import os
import re
import struct
import subprocess
import termios

import pytest

from faults import fault, wait_until
from harness import command_line, environment, step_qpos, write_step

COLUMNS = 72
LINE = r"[\d.]+ ?k? of 16(\.0)? ?k rows, [\d.]+ ?[kM]?/s, [\d.]+ (s|min|h) left"


@pytest.fixture
def terminal():
    screen, device = os.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 24, COLUMNS, 0, 0))
    os.set_blocking(screen, False)
    with open(screen, "rb", buffering=0) as reader:
        yield reader, device
    os.close(device)


def watch(folder, read, ranks, **streams):
    """All that `read` gives of a run, which goes on only once it has shown its progress."""
    source = write_step(folder / "a.h5", {"qpos": step_qpos(16000)})
    log = folder / "calls"
    log.touch()
    hold = fault(folder, "HOLD", match="pwrite *.partial", at=20, log=log)
    run = subprocess.Popen(
        command_line(source, "--threads", 1, ranks=ranks),
        env=environment(TERM="xterm", **hold),
        stdin=subprocess.DEVNULL,
        **streams,
    )
    seen = bytearray()

    def has_shown():
        seen.extend(read() or b"")
        return b" left" in seen or run.poll() is not None

    try:
        wait_until(has_shown)
    finally:
        # A rank that reaches its hold later would make the log anew, but cannot within a file.
        log.unlink()
        log.symlink_to(source / "calls")
    wait_until(lambda: has_shown() and run.poll() is not None)
    assert run.returncode == 0
    return (seen + (read() or b"")).decode()


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_terminal_gets_a_bar_that_fits_and_is_wiped(tmp_path, terminal, ranks):
    screen, device = terminal
    text = watch(tmp_path, screen.read, ranks, stdout=subprocess.DEVNULL, stderr=device)
    bars = re.findall(r"\r(\[.*?)\x1b\[K", text)
    assert bars and all(re.fullmatch(r"\[#+\.*\] " + LINE, bar) for bar in bars), text
    assert max(map(len, bars)) < COLUMNS
    assert text.endswith("\r\x1b[K")


def test_a_log_gets_plain_lines_though_results_go_to_a_terminal(tmp_path, terminal):
    with open(tmp_path / "log", "wb") as log, open(tmp_path / "log", "rb") as reader:
        text = watch(tmp_path, reader.read, 1, stdout=terminal[1], stderr=log)
    assert re.search(f"^cmg-batch: {LINE}$", text, re.M), text
    assert "\r" not in text and "\x1b" not in text
