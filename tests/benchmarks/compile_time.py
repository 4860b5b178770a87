#!/usr/bin/env python3
"""Times compiling structs of 10 fields, each saved and loaded, with Keepsake and with cereal. Prints table rows."""

import argparse
import os
import random
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIELDS = 10
TYPES = ["std::int32_t", "float", "std::uint64_t", "bool", "std::uint16_t", "double", "std::string", "std::vector<int>"]
# The first fields of a nested struct. Each holds one of the structs before it.
NESTED = ["{}", "std::vector<{}>", "std::map<std::string, {}>", "std::optional<{}>"]
ONCE = "-DKEEPSAKE_SEPARATE_COMPILATION"

KEEPSAKE_HEAD = "#include <keepsake/keepsake.hpp>\n"
KEEPSAKE_STRUCT = """
struct {name} {{ {tagged} }};
bool save(const {name}& from, keepsake::bytes& to) {{ return keepsake::save_to(to, from).has_value(); }}
keepsake::result<{name}> load_{name}(keepsake::byte_view from) {{ return keepsake::load<{name}>(from); }}
"""
CEREAL_HEADERS = {"flat": ["string", "vector"], "nested": ["string", "vector", "map", "optional"]}
CEREAL_STRUCT = """
struct {name} {{ {plain} template <class Archive> void serialize(Archive& archive) {{ archive({names}); }} }};
void save(const {name}& from, std::ostream& to) {{ cereal::BinaryOutputArchive archive(to); archive(from); }}
{name} load_{name}(std::istream& from) {{
    {name} to; cereal::BinaryInputArchive archive(from); archive(to); return to; }}
"""


def field_types(dice: random.Random, workload: str, number: int) -> list[str]:
    """A nested struct has one of each of NESTED. They come in families of five, whose first holds only strings."""
    types = [dice.choice(TYPES) for _ in range(FIELDS)]
    earlier = [f"Struct{i}" for i in range(number - number % 5, number)] or ["std::string"]
    if workload == "nested":
        types[: len(NESTED)] = [pattern.format(dice.choice(earlier)) for pattern in NESTED]
    return types


def source(head: str, struct: str, workload: str, count: int) -> str:
    dice = random.Random(1)
    names = [f"field{i}" for i in range(FIELDS)]
    text = head
    for number in range(count):
        members = [f"{kind} {name}{{}};" for kind, name in zip(field_types(dice, workload, number), names, strict=True)]
        tagged = " ".join(f"SAVEGAME({name}) {member}" for name, member in zip(names, members, strict=True))
        text += struct.format(name=f"Struct{number}", plain=" ".join(members), tagged=tagged, names=", ".join(names))
    return text


def compile_cost(compiler: str, text: str, flags: list[str]) -> tuple[float, float]:
    """Seconds of processor time, and the peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "structs.cpp").write_text(text, encoding="utf-8")
        command = [compiler, "-std=c++20", "-O2", f"-I{ROOT / 'include'}", *flags, "-c", "structs.cpp"]
        with subprocess.Popen(command, cwd=folder) as child:
            _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"{compiler} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure(compiler: str, workload: str, count: int, repetitions: int) -> None:
    headers = ["archives/binary", *(f"types/{name}" for name in CEREAL_HEADERS[workload])]
    cereal = source("".join(f"#include <cereal/{name}.hpp>\n" for name in headers), CEREAL_STRUCT, workload, count)
    keepsake = source(KEEPSAKE_HEAD, KEEPSAKE_STRUCT, workload, count)
    builds = {"cereal": (cereal, []), "compiled once": (keepsake, [ONCE]), "header-only": (keepsake, [])}
    runs = [{name: compile_cost(compiler, *build) for name, build in builds.items()} for _ in range(repetitions)]
    for column, (what, unit) in enumerate([("time", "s"), ("memory", "MB")]):
        best = {name: min(run[name][column] for run in runs) for name in builds}
        for name, cost in best.items():
            group = f"compile {what}, {count} {workload}"
            print(f"| {group} | {name} | {cost:.2f} {unit} | {cost / best['cereal']:.3f} | cereal |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", default=os.environ.get("CXX", "g++"))
    parser.add_argument("--structs", type=int, nargs="+", default=[1, 50])
    parser.add_argument("--workloads", choices=list(CEREAL_HEADERS), nargs="+", default=list(CEREAL_HEADERS))
    parser.add_argument("--repetitions", type=int, default=3)
    options = parser.parse_args()
    for workload in options.workloads:
        for count in options.structs:
            measure(options.compiler, workload, count, options.repetitions)


if __name__ == "__main__":
    main()
