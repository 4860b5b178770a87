#!/usr/bin/env bash
# Each generated header works with only the files that the manual says it needs, and brings no more than its own part.
set -euo pipefail
single=$(cd "$(dirname "$0")/../../single_include/keepsake" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
compile=(g++ -std=c++20 -Wall -Wextra -Werror -I .)

# Leaves just the named headers in ./keepsake.
copy_only() {
    rm -rf keepsake && mkdir keepsake
    for name in "$@"; do cp "$single/$name.hpp" keepsake; done
}

cat >door.hpp <<'END'
#include <keepsake/fields.hpp>
struct Door {
    SAVEGAME(id) keepsake::guid id = keepsake::guid::random();
    SAVEGAME(guard) keepsake::actor_ref<> guard;
    SAVEGAME(sound) keepsake::asset_ref<struct Sound> sound;
    SAVEGAME(extra) keepsake::unknown_fields extra;
};
END

echo "fields.hpp links without the rest"
copy_only tags fields
cat >gameplay.cpp <<'END'
#include "door.hpp"
int main() {
    const Door door;
    const bool round_trips = keepsake::guid::parse(door.id.text()).value() == door.id;
    const bool refuses = keepsake::guid::parse("door").error().code() == keepsake::errc::invalid_value;
    return round_trips && refuses && !door.guard && door.extra.names().empty() ? 0 : 1;
}
END
"${compile[@]}" gameplay.cpp -o gameplay
./gameplay
if grep -E 'class (writer|walker|schema) ' keepsake/*; then exit 1; fi

echo "Making a saveable with only fields.hpp is one error that says what to do"
printf '#include "door.hpp"\nkeepsake::saveable state(Door& door) { return door; }\n' >state.cpp
if "${compile[@]}" -fsyntax-only state.cpp 2>errors; then exit 1; fi
[[ $(grep -c 'error:' errors) == 1 ]]
grep -q 'a file that makes a saveable needs keepsake.hpp' errors

echo "file.hpp saves and loads without keepsake.hpp"
copy_only tags fields core file
cat >file.cpp <<'END'
#include "door.hpp"
#include <keepsake/file.hpp>
int main() {
    Door door;
    door.guard = keepsake::actor_ref<>(door.id);
    keepsake::save_file("door.sav", door).value();
    return keepsake::load_file<Door>("door.sav").value().guard.id() == door.id ? 0 : 1;
}
END
"${compile[@]}" file.cpp -o file -fdump-ipa-cgraph=functions
./file
if grep -E 'class (slot_manager|saved_world|runtime_type) \{' keepsake/*; then exit 1; fi

echo "A program without migrations does not compile their code"
grep -q 'keepsake::detail::read_product' functions
if grep -oE 'detail::migrator<[^:]*>::run\(' functions; then exit 1; fi

echo "keepsake.hpp works alone, and after the lighter headers"
copy_only keepsake
printf '#include <keepsake/keepsake.hpp>\nauto file = keepsake::save(keepsake::saved_world<>());\n' >alone.cpp
"${compile[@]}" -fsyntax-only alone.cpp
copy_only tags fields core file keepsake
printf '#include <keepsake/file.hpp>\n#include "state.cpp"\n#include "alone.cpp"\n' >after.cpp
"${compile[@]}" -fsyntax-only after.cpp
"${compile[@]}" -fsyntax-only -DKEEPSAKE_SEPARATE_COMPILATION after.cpp
