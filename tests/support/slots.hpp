#ifndef KEEPSAKE_TESTS_SUPPORT_SLOTS_HPP
#define KEEPSAKE_TESTS_SUPPORT_SLOTS_HPP

#include "support/testing.hpp"

namespace test {

struct Chapter {
    SAVEGAME(chapter) int chapter = 0;
};

using Slots = keepsake::slot_manager<Chapter>;

/// The text that a slot holds, or its error code.
inline std::string text_in(Slots& slots, const keepsake::slot_id& id, keepsake::slot_load_options which = {}) {
    std::string text;
    const auto loaded = slots.load_into(id, text, which);
    return loaded ? text : loaded.error().code() == errc::not_found ? "no slot" : loaded.error().message();
}

inline keepsake::result<keepsake::slot_id> put_text(Slots& slots, const keepsake::slot_id& id, const std::string& text,
                                                    bool insist = false) {
    return slots.save({.id = id}, text, {.insist = insist});
}

inline lines listed(Slots& slots, std::uint32_t user = 0) {
    lines names;
    for (const auto& entry : slots.list(user).value())
        names.push_back(entry.display_name + (entry.damaged ? " (damaged)" : ""));
    return names;
}

inline void flip(keepsake::memory_storage& store, const std::string& blob, std::size_t at) {
    bytes data = *store.read_blob(blob).value();
    data.at(at) ^= std::byte{0x10};
    store.write_blob(blob, data).value();
}

/// Writes a slot file with any sections.
template <class Fill>
void forge_slot(keepsake::storage& store, const std::string& blob, const keepsake::slot_options& options,
                const Fill& fill, std::uint64_t generation = 1) {
    keepsake::detail::slot_header head;
    head.generation = generation;
    head.meta = saved(Chapter{});
    const auto out = store.create(blob).value();
    keepsake::detail::slot_writer<> writer(*out, head, options);
    writer.start().value();
    fill(writer);
    writer.end().value();
    out->finish().value();
}

inline void copy_file(keepsake::storage& from, keepsake::storage& to, const std::string& name,
                      const std::string& as = {}) {
    keepsake::write_blob(to, as.empty() ? name : as, keepsake::read_blob(from, name).value()).value();
}

/// Saves as the first release does: without a lineage, and over the lower generation of two files.
template <class T>
void save_as_first_release(keepsake::storage& store, const std::string& key, const T& data, std::int64_t time) {
    namespace detail = keepsake::detail;
    const keepsake::slot_options options;
    std::uint64_t generations[2]{};
    for (const int place : {0, 1}) {
        auto blob = store.open(key + "." + std::to_string(place) + ".sav");
        if (!blob) continue;
        detail::slot_reader<> file(std::move(*blob), options);
        if (file.read_header()) generations[place] = file.head.generation;
    }
    detail::slot_header head;
    head.generation = std::max(generations[0], generations[1]) + 1;
    head.saved_at = time;
    head.meta = saved(Chapter{});
    const auto out = store.create(key + (generations[1] < generations[0] ? ".1.sav" : ".0.sav")).value();
    detail::slot_writer<> writer(*out, head, options);
    writer.start().value();
    writer.add("data", detail::unpacked(saved(data)).value()).value();
    writer.end().value();
    out->finish().value();
}

} // namespace test

#endif
