#!/usr/bin/env bash
# Compiles each public header on its own, after the real windows.h where MinGW has its libraries, and links the results
# into one object. With --internal it also compiles every internal header on its own.
set -euo pipefail
cd "$(dirname "$0")/../../include"
entt=$(../tools/conda-prefix.sh)/entt-only
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The compiler and its flags, with the headers on standard input.
compile_and_link() {
    local sources=() header
    while read -r header; do
        sources+=("$work/${header//\//_}.cpp")
        printf '#ifdef _WIN32\n#include <windows.h>\n#endif\n#include <%s>\n' "$header" >"${sources[-1]}"
    done
    printf '%s\n' "${sources[@]}" | xargs -P "$(nproc)" -I {} "$@" -std=c++20 -Wall -Wextra -Wpedantic -Wshadow \
        -Wconversion -Wundef -Werror -I . -DKEEPSAKE_SEPARATE_COMPILATION -c {} -o {}.o
    "$1" -r -nostdlib "${sources[@]/%/.o}" -o "$work/all.o"
    echo "${#sources[@]} headers with $1"
}

printf '%s\n' keepsake/*.hpp | compile_and_link x86_64-w64-mingw32-g++-posix
printf '%s\n' keepsake/ext/*.hpp | compile_and_link clang++-19 -isystem "$entt" -isystem /usr/include/irrlicht
if [[ ${1:-} == --internal ]]; then
    find keepsake -mindepth 2 -name '*.hpp' ! -name enter.hpp ! -name leave.hpp | compile_and_link clang++-19 -isystem "$entt" -isystem /usr/include/irrlicht
fi

# Hosts define these as nothing, and `items(slots)` would then compile to something else.
if grep -rn '' keepsake | sed -E 's,//.*|"[^"]*"|<keepsake/.*>,,g' | grep -E '^[^:]*:[0-9]+:.*\<(slots|emit|near|far)\>'; then exit 1; fi
