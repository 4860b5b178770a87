#!/usr/bin/env bash
# Compiles each public header on its own, after the real windows.h where MinGW has its libraries, and links the results
# into one program. With --internal it also compiles every internal header on its own.
set -euo pipefail
cd "$(dirname "$0")/../../include"
entt=$(../tools/conda-prefix.sh)/entt-only
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
echo 'int main() {}' >"$work/main.cpp"

# The compiler and its flags, with the headers on standard input.
compile_and_link() {
    local sources=() header
    while read -r header; do
        sources+=("$work/${header//\//_}.cpp")
        printf '#ifdef _WIN32\n#include <windows.h>\n#endif\n#include <%s>\n' "$header" >"${sources[-1]}"
    done
    sources+=("$work/implementation.cpp")
    cp ../src/keepsake.cpp "${sources[-1]}"
    printf '%s\n' "${sources[@]}" | xargs -P "$(nproc)" -I {} "$@" -std=c++20 -Wall -Wextra -Wpedantic -Wshadow \
        -Wconversion -Wundef -Werror -I . -DKEEPSAKE_SEPARATE_COMPILATION -c {} -o {}.o
    "${linker[@]}" "$work/main.cpp" "${sources[@]/%/.o}" -o "$work/program"
    echo "$((${#sources[@]} - 1)) headers with $1"
}

# GNU ld takes many minutes over the unoptimized engine, so Clang links it, with LLD.
mingw=x86_64-w64-mingw32-g++-posix
linker=(clang++-19 --target=x86_64-w64-mingw32 -fuse-ld=lld-19 -pthread -L "$(dirname "$($mingw -print-libgcc-file-name)")")
printf '%s\n' keepsake/*.hpp | compile_and_link $mingw -Wa,-mbig-obj
linker=(clang++-19)
printf '%s\n' keepsake/ext/*.hpp | compile_and_link clang++-19 -isystem "$entt" -isystem /usr/include/irrlicht
if [[ ${1:-} == --internal ]]; then
    find keepsake -mindepth 2 -name '*.hpp' ! -name enter.hpp ! -name leave.hpp | compile_and_link clang++-19 -isystem "$entt" -isystem /usr/include/irrlicht
fi
