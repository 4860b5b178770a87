#!/usr/bin/env python3
"""Follows docs/tutorial.md in an empty folder: writes its files, runs its commands, and compares what they print."""

import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def writing(listing: str) -> str:
    """The first line is a comment with the file's name, after `Add to` if the rest is to be appended."""
    title = listing.partition("\n")[0]
    return f"printf %s {shlex.quote(listing)} {'>>' if 'Add to' in title else '>'} {shlex.quote(title.split()[-1])}"


def comparing(console: str) -> str:
    runs = (run.partition("\n") for run in re.split(r"^\$ ", console, flags=re.MULTILINE)[1:])
    return "\n".join(
        f"({command}) >../printed 2>&1 || {{ cat ../printed; exit 1; }}\n"
        f"printf %s {shlex.quote(output)} | diff - ../printed"
        for command, _, output in runs
    )


def main() -> int:
    as_shell: dict[str, Callable[[str], str]] = {"sh": str, "cpp": writing, "cmake": writing, "console": comparing}
    blocks = re.findall(r"```(\w*)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), re.DOTALL)
    script = "\n".join(as_shell[language](text) for language, text in blocks)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "keepsake").symlink_to(ROOT)
        return subprocess.run(["sh", "-e", "-c", script], cwd=folder, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
