#!/usr/bin/env bash
# Fuzzes under ASan and UBSan, in build-fuzz/, where the corpus and any failing input stay.
# Usage: run.sh SECONDS [TARGET...]. With 0 seconds it makes a short, seeded pass.
set -euo pipefail
cd "$(dirname "$0")/../.."

seconds=${1:?usage: run.sh SECONDS [TARGET...]}
shift
(($#)) || set -- documents objects worlds slots json_import json_export
if ((seconds == 0)); then level=0 length=(-seed=1 -runs=700); else level=1 length=("-max_total_time=$seconds"); fi

mkdir -p build-fuzz
clang++-19 -std=c++20 -O$level -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -Wall -Wextra -Werror \
    -I include tests/fuzz/main.cpp -llz4 -lzstd -o build-fuzz/fuzz
for target in "$@"; do
    corpus=build-fuzz/$target
    mkdir -p "$corpus"
    build-fuzz/fuzz "--target=$target" "--seed-folder=$corpus" "${length[@]}" -max_len=8192 -timeout=20 -rss_limit_mb=1024 \
        -malloc_limit_mb=64 "-artifact_prefix=$corpus-" "$corpus" tests/fixtures/v1 2>"$corpus.log" ||
        { tail -60 "$corpus.log" && exit 1; }
    echo "$target: $(tail -1 "$corpus.log")"
done
