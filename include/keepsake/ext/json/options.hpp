#ifndef KEEPSAKE_EXT_JSON_OPTIONS_HPP
#define KEEPSAKE_EXT_JSON_OPTIONS_HPP

#include <keepsake/keepsake.hpp>

namespace keepsake {

struct json_options {
    /// For compressed slots. List the level that the game saves with, or the JSON has to hold each section twice.
    std::vector<std::shared_ptr<const codec>> codecs{};
    std::shared_ptr<const cipher> encryption{};
    /// `max_memory` also bounds the JSON, which takes many times the memory of the save.
    keepsake::limits limits{};
};

namespace detail::json {

inline constexpr std::uint64_t version = 1;

inline slot_options slot_options_of(const json_options& options) {
    return {.other_codecs = options.codecs, .encryption = options.encryption, .limits = options.limits};
}

/// The part of a slot's header that is not worked out from the rest of the file.
struct editable_header {
    KEEPSAKE_SAVEGAME(display_name) std::string display_name;
    KEEPSAKE_SAVEGAME(game_version) std::string game_version;
    KEEPSAKE_SAVEGAME(saved_at) std::int64_t saved_at = 0;
    KEEPSAKE_SAVEGAME(play_seconds) double play_seconds = 0;
    KEEPSAKE_SAVEGAME(generation) std::uint64_t generation = 0;
    KEEPSAKE_SAVEGAME(save_id) guid save_id;
    KEEPSAKE_SAVEGAME(encrypted) bool encrypted = false;
    KEEPSAKE_SAVEGAME(holds_world) bool holds_world = false;
};

} // namespace detail::json
} // namespace keepsake

#endif
