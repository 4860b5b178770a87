// Saves a hero with version 1 of a game, loads the file in version 2, and goes back again.
// Usage: quickstart [FILE]

#include <keepsake/file_storage.hpp>

#include <cstdio>
#include <string>
#include <vector>

namespace v1 {

struct Item {
    SAVEGAME(name) std::string name;
    SAVEGAME(count) int count = 1;
};

struct Hero {
    SAVEGAME(name) std::string name;
    SAVEGAME(gold) int gold = 0;
    SAVEGAME(karma) int karma = 0;
    SAVEGAME(bag) std::vector<Item> bag;
    float blink_timer = 0; // untagged: never read or written
};

} // namespace v1

// The patch reorders the fields, removes karma, and adds keys and item durability.
namespace v2 {

struct Item {
    SAVEGAME(name) std::string name;
    SAVEGAME(durability) float durability = 100;
    SAVEGAME(count) int count = 1;
};

struct Hero {
    SAVEGAME(bag) std::vector<Item> bag;
    SAVEGAME(name) std::string name;
    SAVEGAME(gold) int gold = 0;
    SAVEGAME(keys, keepsake::default_value(0)) int keys = 3; // new games get 3, old saves 0
};

} // namespace v2

namespace {

template <class Hero>
bool save(const char* path, const Hero& hero) {
    const keepsake::result<void> saved = keepsake::save_file(path, hero);
    if (!saved) std::fprintf(stderr, "cannot save: %s\n", saved.error().message().c_str());
    return saved.has_value();
}

template <class Hero>
bool load(const char* path, Hero& hero) {
    keepsake::load_report report;
    const keepsake::result<void> loaded = keepsake::load_file_into(path, hero, {.report = &report});
    if (!loaded) std::fprintf(stderr, "cannot load %s: %s\n", path, loaded.error().message().c_str());
    for (const keepsake::report_entry& entry : report.entries) std::printf("  %s\n", entry.message().c_str());
    return loaded.has_value();
}

} // namespace

int main(int argc, char** argv) {
    const char* path = argc > 1 ? argv[1] : "hero.sav";

    std::printf("Version 1 writes %s\n", path);
    if (!save(path, v1::Hero{.name = "Ada", .gold = 120, .karma = 7, .bag = {{"rope", 2}, {"torch", 5}}})) return 1;

    std::puts("Version 2 loads it:");
    v2::Hero patched;
    if (!load(path, patched)) return 1;
    std::printf("  -> %s has %d gold, %d keys and %zu items\n", patched.name.c_str(), patched.gold, patched.keys,
                patched.bag.size());

    patched.gold += 30;
    if (!save(path, patched)) return 1;

    std::puts("Version 1 loads what version 2 saved:");
    v1::Hero rolled_back;
    if (!load(path, rolled_back)) return 1;
    std::printf("  -> %s has %d gold, %d karma and %zu items\n", rolled_back.name.c_str(), rolled_back.gold,
                rolled_back.karma, rolled_back.bag.size());
    return 0;
}
