#!/usr/bin/env python3
"""Compiles each case of cases.cpp, and checks that it gives its one message. Usage: run.py COMPILER [FLAG...]"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CASES = Path(__file__).with_name("cases.cpp")


def messages_of(compiler: list[str], case: str) -> tuple[list[str], str]:
    """The errors and warnings, and all that the compiler said."""
    command = [*compiler, "-fsyntax-only", f"-D{case}", str(CASES)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, env={**os.environ, "LC_ALL": "C"})
    messages = re.findall(r"^\S.*: (?:fatal )?(?:error|warning): .*", done.stderr, re.MULTILINE)
    return messages or ([done.stderr] if done.returncode else []), done.stderr


def main() -> int:
    pattern = r"defined\((\w+)\) +// (error|warning): ([^;\n]*)(?:; naming (\w+))?"
    cases: list[tuple[str, str, str, str]] = re.findall(pattern, CASES.read_text(encoding="utf-8"))
    cases.append(("NO_MISTAKE", "", "", ""))
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        header = Path(folder, "precompiled.hpp")
        header.write_text("#include <keepsake/core.hpp>\n", encoding="utf-8")
        # The messages come from templates, so the cases need not wait for the engine.
        compiler = [*sys.argv[1:], "-DKEEPSAKE_SEPARATE_COMPILATION"]
        subprocess.run([*compiler, "-x", "c++-header", str(header), "-o", f"{header}.gch"], check=True)
        compiler += ["-include", str(header)]
        results = list(pool.map(lambda case: messages_of(compiler, case[0]), cases))
    failed = 0
    for (name, level, expected, field), (messages, output) in zip(cases, results, strict=True):
        right = all(f"{level}: " in message and expected in message for message in messages)
        if len(messages) != (1 if level else 0) or not right or (field and f'"{field}"' not in output):
            failed += 1
            print(f"{name}: expected {expected or 'no message'!r} {field}, got:", *messages, sep="\n  ")
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed or len(cases) == 1 else 0


if __name__ == "__main__":
    sys.exit(main())
