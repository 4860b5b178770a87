#!/usr/bin/env bash
# Builds a small game outside the checkout in each way that a project can take Keepsake in.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$here" game

header_only_game() {
    cmake -S game -B "$1" -G Ninja --no-warn-unused-cli "${@:2}" >"$1.log"
    cmake --build "$1" --target header_only >>"$1.log"
    if grep keepsake_compiled "$1.log"; then exit 1; fi
    "$1/header_only"
}

echo "The single header, copied alone"
mkdir -p copied/keepsake
cp "$root/single_include/keepsake/keepsake.hpp" copied/keepsake
g++ -std=c++20 -I copied -include game/score.cpp game/game.cpp -o copied/game
copied/game

echo "CMake: find_package after install, header-only (the tutorial has it compiled once)"
cmake -S "$root" -B library -DBUILD_TESTING=OFF >/dev/null
cmake --install library --prefix prefix >/dev/null
header_only_game installed -DCMAKE_PREFIX_PATH="$work/prefix"

echo "pkg-config after that install"
read -ra flags <<<"$(PKG_CONFIG_PATH=prefix/share/pkgconfig pkg-config --cflags keepsake)"
g++ -std=c++20 "${flags[@]}" -include game/score.cpp game/game.cpp -o configured
./configured

echo "CMake: FetchContent from a git URL, which must build nothing unasked and print no message"
git init -q -b main repository
git -C "$root" ls-files -z | tar -C "$root" --null -T - -c | tar -C repository -x
git -C repository add -A
git -C repository -c user.name=test -c user.email=test@example.invalid commit -qm "The work tree"
header_only_game nested -DKEEPSAKE_URL="file://$work/repository" -DBUILD_TESTING=ON
cmake --build nested >>nested.log
nested/game
if grep -Ei 'skipping|gtest|quickstart|keepsake_tests' nested.log; then exit 1; fi

echo "Meson: subproject"
mkdir game/subprojects
ln -s "$root" game/subprojects/keepsake
meson setup --force-fallback-for=keepsake,keepsake-compiled subproject game >/dev/null
meson compile -C subproject >/dev/null
subproject/game
subproject/header_only

echo "Meson: dependency after install"
meson setup meson-library "$root" --prefix "$work/meson-prefix" --libdir lib -Dtests=disabled -Dexamples=disabled \
    -Dtool=disabled >/dev/null
meson install -C meson-library >/dev/null
meson setup --wrap-mode=nofallback --pkg-config-path "$work/meson-prefix/share/pkgconfig,$work/meson-prefix/lib/pkgconfig" \
    dependency game >/dev/null
meson compile -C dependency >/dev/null
dependency/game
dependency/header_only
