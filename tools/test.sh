#!/usr/bin/env bash
# Installs what is missing, builds the tests and examples in build/, and runs them. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/install-packages.sh g++ cmake ninja-build pkg-config python3 libgtest-dev libboost1.81-dev liblua5.4-dev \
    libglm-dev libbox2d-dev libirrlicht-dev liblz4-dev libzstd-dev libsodium-dev nlohmann-json3-dev libcli11-dev
jobs=$(getconf _NPROCESSORS_ONLN)
cmake -S . -B build -G Ninja "$@"
cmake --build build --parallel "$jobs"
ctest --test-dir build --parallel "$jobs" --output-on-failure --no-tests=error --progress
