#ifndef KEEPSAKE_TESTS_BENCHMARKS_SLOT_GAME_HPP
#define KEEPSAKE_TESTS_BENCHMARKS_SLOT_GAME_HPP

#include "level.hpp"

#include <keepsake/file_storage.hpp>
#include <keepsake/thread_executor.hpp>

#include <filesystem>

namespace bench {

namespace fs = std::filesystem;
inline constexpr std::size_t slot_maps = 200;
inline constexpr std::size_t actors_per_map = 5000;

struct Folder {
    Folder() = default;
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder() { fs::remove_all(path); }

    fs::path path = fs::temp_directory_path() / ("keepsake-" + keepsake::guid::random().text());
    keepsake::file_storage saves{path.string(), {.durable = false}};
    keepsake::file_storage scratch{(path / "scratch").string(), {.durable = false}};
};

/// One level, which stands for each map in turn by changing its actors' ids.
struct SlotGame {
    explicit SlotGame(const Actors& actors) : level(std::span(actors).first(actors_per_map)) {}

    World::map_handle enter(std::size_t map) {
        for (Actor& actor : level.storage) actor.id.high = map;
        return world.enter("map" + std::to_string(map)).value();
    }

    void visit_and_leave(std::size_t map) {
        enter(map).capture(level).value();
        slots.page_out(world).value();
    }

    Folder folder;
    keepsake::slot_manager<> slots{folder.saves,
                                   {.scratch = &folder.scratch, .background = keepsake::thread_executor()}};
    World world;
    Level level;
};

} // namespace bench

#endif
