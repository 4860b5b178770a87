#ifndef KEEPSAKE_SLOTS_FILES_FILE_FORMAT_HPP
#define KEEPSAKE_SLOTS_FILES_FILE_FORMAT_HPP

// What a slot's file holds, in order: a frame, the sections, their index, the header, and the frame again. The file is
// written in one pass, so the header, whose checksums cover everything before it, comes last.

#include <keepsake/fields/guid.hpp>
#include <keepsake/format/header.hpp>
#include <keepsake/tags/class_macros.hpp>
#include <keepsake/types/save_and_load.hpp>

namespace keepsake::detail {

/// Where a save stands among the others.
struct save_lineage {
    /// Higher than that of any save that the user had in the store. It is `saved_at` unless the clock was behind.
    KEEPSAKE_SAVEGAME(order) std::int64_t order = 0;
    /// The ids of the saves that this one continues, the nearest first.
    KEEPSAKE_SAVEGAME(ancestors) std::vector<std::uint64_t> ancestors;
    /// If this save only writes another again, as for a new display name: the first save that held this state.
    /// Otherwise 0.
    KEEPSAKE_SAVEGAME(origin) std::uint64_t origin = 0;
};

struct header_fields {
    /// Higher than that of any file that was in the slot's ring.
    KEEPSAKE_SAVEGAME(generation) std::uint64_t generation = 0;
    /// Ties encrypted sections to this save. Without a cipher it is null, so that equal saves have equal bytes.
    KEEPSAKE_SAVEGAME(save_id) guid save_id;
    KEEPSAKE_SAVEGAME(display_name) std::string display_name;
    KEEPSAKE_SAVEGAME(game_version) std::string game_version;
    KEEPSAKE_SAVEGAME(saved_at) std::int64_t saved_at = 0;
    KEEPSAKE_SAVEGAME(play_seconds) double play_seconds = 0;
    /// The game's `Meta`, as a document.
    KEEPSAKE_SAVEGAME(meta) bytes meta;
    KEEPSAKE_SAVEGAME(cipher) std::uint32_t cipher = 0;
    KEEPSAKE_SAVEGAME(index_offset) std::uint64_t index_offset = 0;
    KEEPSAKE_SAVEGAME(index_crc) std::uint32_t index_crc = 0;
};

struct slot_header : header_fields {
    KEEPSAKE_TYPE("keepsake.slot");
    KEEPSAKE_BASES(header_fields);
    KEEPSAKE_SAVEGAME(lineage) std::optional<save_lineage> lineage {};

    std::int64_t order() const noexcept { return lineage ? lineage->order : saved_at; }
};

/// A header without a lineage is written as this type, so that its bytes are those that version 1.0.0 writes.
struct header_without_lineage : header_fields {
    KEEPSAKE_TYPE("keepsake.slot");
    KEEPSAKE_BASES(header_fields);
};

/// A save's id, from its header's document, which has a checksum of everything else. It is never 0.
KEEPSAKE_DETAIL_LAZY std::uint64_t id_of_header(byte_view document) noexcept {
    const guid hash = guid::from_name(as_text(document));
    return (hash.high ^ hash.low) | 1;
}

/// A generation is from 1 to this, so that adding 1 never overflows.
inline constexpr std::uint64_t last_generation = INT64_MAX;

struct section_entry {
    KEEPSAKE_SAVEGAME(name) std::string name;
    KEEPSAKE_SAVEGAME(offset) std::uint64_t offset = 0;
    KEEPSAKE_SAVEGAME(size) std::uint64_t size = 0;
    KEEPSAKE_SAVEGAME(crc) std::uint32_t crc = 0;
    KEEPSAKE_SAVEGAME(codec) std::uint32_t codec = 0;
    KEEPSAKE_SAVEGAME(cipher) std::uint32_t cipher = 0;
    KEEPSAKE_SAVEGAME(raw_size) std::uint64_t raw_size = 0;
    /// A reader that does not know the section must refuse the slot.
    KEEPSAKE_SAVEGAME(required) bool required = false;
};

using section_index = std::vector<section_entry>;

inline constexpr std::string_view thumbnail_section = "thumbnail";
inline constexpr std::string_view data_section = "data";
inline constexpr std::string_view world_section = "world";

KEEPSAKE_DETAIL_LAZY bool is_slot_file(byte_view file) noexcept {
    return file.size() > 5 && load_le<std::uint32_t>(file.data()) == magic &&
           static_cast<file_kind>(file[5]) == file_kind::slot;
}

KEEPSAKE_DETAIL_LAZY std::string map_section(std::size_t number, bool records) {
    return join({"map/", decimal(number), records ? "/records" : "/index"});
}

/// Whether `map_section` can give this name.
KEEPSAKE_DETAIL_LAZY bool is_map_section(std::string_view name) noexcept {
    if (!name.starts_with("map/")) return false;
    name.remove_prefix(4);
    const std::size_t digits = (std::min)(name.find_first_not_of("0123456789"), name.size());
    const std::string_view half = name.substr(digits);
    return (digits == 1 || (digits > 1 && name.front() != '0')) && (half == "/index" || half == "/records");
}

/// A map has two sections, its index and its records. A map that lacks one of them counts too.
KEEPSAKE_DETAIL_LAZY std::size_t count_maps(const section_index& index) noexcept {
    std::size_t sections = 0;
    for (const section_entry& entry : index) sections += is_map_section(entry.name) ? 1U : 0U;
    return (sections + 1) / 2;
}

KEEPSAKE_DETAIL_LAZY bool known_section(std::string_view name) noexcept {
    return name == thumbnail_section || name == data_section || name == world_section || is_map_section(name);
}

/// What a cipher authenticates along with a section, so that the section cannot be moved to another name or save.
KEEPSAKE_DETAIL_LAZY bytes section_context(const guid& save_id, std::string_view name) {
    bytes context(16);
    store_le(context.data(), save_id.high);
    store_le(context.data() + 8, save_id.low);
    append_bytes(context, as_bytes(name));
    return context;
}

/// Whether the bytes are at fault, and not this build or the storage.
KEEPSAKE_DETAIL_LAZY bool is_damage(const error& failure) noexcept {
    const errc code = failure.code();
    return code == errc::empty_input || code == errc::not_a_save || code == errc::truncated ||
           code == errc::checksum_mismatch || code == errc::malformed;
}

/// Whether the file may be sound, but takes another release, key or limit to read.
KEEPSAKE_DETAIL_LAZY bool needs_another_build(const error& failure) noexcept {
    const errc code = failure.code();
    return code == errc::newer_format || code == errc::missing_key || code == errc::wrong_key ||
           code == errc::limit_exceeded || code == errc::too_new || code == errc::wrong_type;
}

} // namespace keepsake::detail

#endif
