#!/usr/bin/env bash
# Guards the two promises. The released examples are built against today's headers and run, and the released build and
# today's pass one play-through back and forth.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
release=7dca359
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

if ! git -C "$root" cat-file -e "$release^{commit}"; then
    echo "This check needs commit $release; run git fetch --unshallow" >&2
    exit 1
fi
mkdir source released today
git -C "$root" archive "$release" examples include | tar -C source -x

# Usage: build released|today EXAMPLE [FLAGS...]
build() {
    local headers=$root/include
    if [[ $1 == released ]]; then headers=source/include; fi
    clang++-19 -std=c++20 -Wall -Wextra -Werror -pthread -I "$headers" "source/examples/$2.cpp" "${@:3}" -o "$1/$2"
}

# Usage: expect TEXT COMMAND...
expect() {
    local output
    output=$("${@:2}")
    if [[ $output != *"$1"* || $output == *"Using a backup"* ]]; then
        printf 'Expected "%s", and no backup, from %s:\n%s\n' "$1" "${*:2}" "$output" >&2
        exit 1
    fi
}

echo "The released examples, with today's headers"
read -ra lua <<<"$(pkg-config --cflags --libs lua5.4)"
# One is header-only, and the others share one engine, to save time.
clang++-19 -std=c++20 -DKEEPSAKE_SEPARATE_COMPILATION -I "$root/include" -c "$root/src/keepsake.cpp" -o engine.o
once=(-DKEEPSAKE_SEPARATE_COMPILATION engine.o)
build today rpg
build today script_objects "${once[@]}" "${lua[@]}"
build today entt_physics "${once[@]}" -isystem "$("$root/tools/conda-prefix.sh")/entt-only" -lbox2d
for example in quickstart world_state asset_streaming patch_history make_fixtures; do build today "$example" "${once[@]}"; done
for example in script_objects entt_physics world_state asset_streaming patch_history; do "today/$example" >/dev/null; done
expect "150 gold" today/quickstart

echo "Both builds write the same documents, worlds and first saves, and load them"
build released make_fixtures
for seed in 1 2 3; do
    for side in released today; do "$side/make_fixtures" "$side/seed$seed" "$seed" 40 >/dev/null; done
    diff -r "released/seed$seed" "today/seed$seed"
done

echo "A play-through that changes hands"
build released rpg
regions=(Harbour Mine Forest Keep)
for hands in "released today released today today released released today" "today today released today released"; do
    rm -rf saves
    day=0
    for side in $hands; do
        expect "Continuing Ada, day $day, in ${regions[day % 4]} at x=$((10 * day))" "$side/rpg" saves
        day=$((day + 3))
    done
    # One line of play has no conflict, whichever build made each save.
    if compgen -G 'saves/*.branch-*'; then exit 1; fi
done
