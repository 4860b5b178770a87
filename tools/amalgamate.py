#!/usr/bin/env python3
"""Generates single_include/ from include/, and checks that each layer includes only those before it."""

import argparse
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "include" / "keepsake"
TARGET = ROOT / "single_include" / "keepsake"
LAYERS = [
    "base",
    "reflect",
    "schema",
    "engine",
    "types",
    "objects",
    "runtime",
    "assets",
    "world",
    "storage",
    "slots",
    "ext",
]
# These two work when copied alone. The other public headers lean on keepsake.hpp, so that nothing is there twice.
STANDALONE = ["keepsake.hpp", "tags.hpp"]
# Each public header has its own copy of these.
REPEATED = ["base/enter.hpp", "base/leave.hpp"]
INTERNALS = "#define KEEPSAKE_DETAIL_INTERNALS\n"
INCLUDE = re.compile(r"#include <keepsake/(.+)>\n")
BANNER = """\
// Keepsake: save games that survive every patch. Generated from include/ by tools/amalgamate.py; do not edit.
// Distributed under the Boost Software License, Version 1.0: https://www.boost.org/LICENSE_1_0.txt

"""


def expand(name: str, seen: set[str]) -> str:
    """The header with each Keepsake header that is not in `seen` written in place, include guards and all."""
    if name in seen and name not in REPEATED:
        return ""
    seen.add(name)
    return INCLUDE.sub(lambda found: expand(found[1], seen), (SOURCE / name).read_text(encoding="utf-8"))


def generate() -> dict[str, str]:
    # A header that only definitions include is not always seen, so another public header cannot count on it.
    whole = {path.relative_to(SOURCE).as_posix() for path in SOURCE.rglob("*.ipp")}
    expand("keepsake.hpp", whole)
    files = {}
    for path in sorted([*SOURCE.glob("*.hpp"), *SOURCE.glob("ext/*.hpp")]):
        name = path.relative_to(SOURCE).as_posix()
        if name in STANDALONE:
            text = expand(name, set())
        else:
            text = expand(name, set(whole))
            core = f'#include "{"../" * name.count("/")}keepsake.hpp"\n\n'
            text = (INTERNALS if INTERNALS in text else "") + core + text
        files[name] = BANNER + re.sub(r"\n{3,}", "\n\n", text).rstrip() + "\n"
    return files


def layering_faults() -> list[str]:
    faults = []
    for path in sorted(SOURCE.glob("*/**/*.[hi]pp")):
        layer = path.relative_to(SOURCE).parts[0]
        allowed = LAYERS[: LAYERS.index(layer) + 1]
        for name in INCLUDE.findall(path.read_text(encoding="utf-8")):
            if name.split("/")[0] not in allowed and layer != "ext":
                faults.append(f"{path.relative_to(ROOT)} includes {name}, which is in a later layer")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if single_include/ is stale")
    check: bool = parser.parse_args().check
    files = generate()
    present = {path.relative_to(TARGET).as_posix(): path.read_text(encoding="utf-8") for path in TARGET.rglob("*.hpp")}
    faults = layering_faults()
    for name in sorted(files.keys() | present.keys()):
        if files.get(name) == present.get(name):
            continue
        if check:
            faults.append(f"single_include/keepsake/{name} is stale; run tools/amalgamate.py")
        elif name in files:
            (TARGET / name).parent.mkdir(parents=True, exist_ok=True)
            (TARGET / name).write_text(files[name], encoding="utf-8", newline="\n")
        else:
            (TARGET / name).unlink()
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
