"""The commands, programs and outputs on the manual's pages.

As a program, with a page and how some of its commands start, it prints those commands.
"""

import re
import sys
from pathlib import Path

PIECE = re.compile(
    r"(?:`(?P<name>[\w.]+)`:\n\n)?^```(?P<kind>\w*)\n(?P<fenced>(?s:.*?))^```$"
    r"|(?<=\n\n)(?P<indented>(?:    .*\n)+)"
    r"|`(?P<inline>cmg-batch [^`A-Z]+)`",
    re.MULTILINE,
)


def steps_of(page):
    """(kind, text, the name that the page gives it), with one step for each command."""
    text = page.read_text()
    if page.suffix == ".1":
        text = "```sh\n" + text.split(".nf\n")[1].split(".fi")[0].replace("\\-", "-") + "```"
    for piece in PIECE.finditer(text):
        if piece["kind"] not in (None, "sh"):
            yield piece["kind"], piece["fenced"], piece["name"]
            continue
        script = piece["fenced"] or piece["indented"] or piece["inline"]
        for command in script.replace("\\\n", "").splitlines():
            yield "sh", command.strip(), None


def commands_of(page, start):
    """Each once, without its comment."""
    found = [text for kind, text, _ in steps_of(page) if kind == "sh" and text.startswith(start)]
    assert found, f"no command of {page} starts with {start}"
    return list(dict.fromkeys(re.sub(r"\s+# .*", "", text) for text in found))


if __name__ == "__main__":
    for beginning in sys.argv[2:]:
        print(*commands_of(Path(sys.argv[1]), beginning), sep="\n")
