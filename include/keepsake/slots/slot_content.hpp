#ifndef KEEPSAKE_SLOTS_SLOT_CONTENT_HPP
#define KEEPSAKE_SLOTS_SLOT_CONTENT_HPP

#include <keepsake/slots/paging.hpp>
#include <keepsake/slots/save_job.hpp>
#include <keepsake/slots/save_slot.hpp>
#include <keepsake/slots/slot_reader.hpp>
#include <keepsake/world/saved_world.hpp>

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

// How a plain struct or a world becomes a slot's sections, and comes back.
namespace keepsake::detail {

inline error other_content(bool wanted_world) {
    return {errc::wrong_type,
            wanted_world ? "the slot holds a plain struct, not a world" : "the slot holds a world, not a plain struct"};
}

template <class T>
result<void> take_snapshot(save_job& job, const T& data, const slot_options& options) {
    if (is_slice(data)) return sliced_root();
    bytes file;
    if (result<void> written =
            write_document(file, static_schema_of<T>, &write_erased<T>, {address_of(data), sizeof(T)},
                           {.types = options.types, .limits = options.limits}, &job.altered);
        !written)
        return written;
    job.sections.push_back(ready_section(data_section, std::move(file)));
    return {};
}

/// Shares the world's data and copies none of it: the world copies whatever it changes afterwards.
template <class Id, class Transform>
result<void> take_snapshot(save_job& job, const saved_world<Id, Transform>& source, const slot_options& options) {
    world_state<Id, Transform>& world = *internals::of(source);
    const limits allowed = options.limits;
    job.altered = world.altered;
    job.lost_map = world.lost_map;
    world.note_uncaptured();
    job.sections.reserve(job.sections.size() + 1 + 2 * world.maps.size());
    job.sections.push_back(
        {std::string(world_section), [allowed, map = world.current_map, place = world.place, globals = world.globals] {
             return unpacked(save(stored_head<Transform>{map, place, globals.pack()}, {.limits = allowed}));
         }});
    for (std::size_t number = 0, saved = 0; number < world.maps.size(); ++number) {
        map_data<Id, Transform>& map = world.maps[number];
        if (map.forgotten) continue;
        const std::size_t i = saved++;
        const auto index = map.index.share();
        job.sections.push_back({map_section(i, false),
                                [allowed, index] { return unpacked(save(pack_index(*index), {.limits = allowed})); }});
        section_source records{map_section(i, true), nullptr, page_of(map.source), map.name()};
        if (map.content) {
            records.make = [allowed, index, content = map.content.share()] {
                return unpacked(save(pack_content(index->states, *content), {.limits = allowed}));
            };
        }
        job.sections.push_back(std::move(records));
    }
    return {};
}

/// `scratch()` gives the session, or null if there is no scratch storage that works.
template <class T, class Scratch>
result<void> load_content(const slot_reader& file, T& data, const slot_options& options, load_report& report,
                          const Scratch& /*scratch*/) {
    if (file.find(world_section) != nullptr) return other_content(false);
    const result<bytes> section = file.read_section(data_section);
    return section ? load_into(*section, data, load_options_of(options, &report)) : section.error();
}

template <class T>
result<T> load_section(const slot_reader& file, std::string_view name, const slot_options& options,
                       load_report& report) {
    const result<bytes> section = file.read_section(name);
    if (!section) return section.error();
    load_report changes;
    result<T> loaded =
        load<T>(*section, {.report = &changes, .limits = options.limits, .fail_on_loss = options.fail_on_loss});
    merge_report(report, changes);
    if (!loaded) return loaded.error().within(name);
    return loaded;
}

/// Each map's records are checked and set aside as they are, and decoded when the map is first needed.
template <class Id, class Transform, class Scratch>
result<void> load_content(const slot_reader& file, saved_world<Id, Transform>& target, const slot_options& options,
                          load_report& report, const Scratch& scratch) {
    if (file.find(data_section) != nullptr) return other_content(true);
    std::shared_ptr<scratch_session> session = scratch();
    auto head = load_section<stored_head<Transform>>(file, world_section, options, report);
    const auto image = head ? unpack_head<Id, Transform>(std::move(*head)) : head.error();
    if (!image) return image.error();

    index_inflation indexes;
    for (const section_entry& entry : file.index) {
        if (result<void> counted = indexes.add(entry, options.limits); !counted) return counted;
    }
    for (std::size_t i = 0, count = count_maps(file.index); i < count; ++i) {
        const section_entry* records = file.find(map_section(i, true));
        if (records == nullptr) return slot_reader::missing_section(map_section(i, true));
        auto index = load_section<map_index<Id>>(file, map_section(i, false), options, report);
        auto with = index ? codec_for(*records, options) : index.error();
        auto packed = with ? file.read_packed(*records) : with.error();
        if (!packed) return packed.error();
        auto page = std::make_shared<map_page>(std::move(*packed), std::move(*with));
        if (session && !page->move_to(session)) session.reset(); // this map and the rest stay in memory
        map_data<Id, Transform> map;
        map.index = copy_on_write(std::move(*index));
        map.source = std::move(page);
        if (result<void> added = image->state->add_map(std::move(map)); !added) return added;
    }
    adapter<saved_world<Id, Transform>>::replace(target, *image);
    return {};
}

template <class Id, class Transform>
result<std::size_t> page_out_maps(world_state<Id, Transform>& world, const std::shared_ptr<scratch_session>& scratch,
                                  const limits& allowed) {
    std::size_t count = 0;
    for (std::uint32_t number = 0; number < world.maps.size(); ++number) {
        map_data<Id, Transform>& map = world.maps[number];
        if (map.visit || map.forgotten) continue;
        // What is in memory may be the only copy by now.
        if (map.content && (!map.source || !page_of(map.source)->packed(allowed))) {
            auto packed = unpacked(save(pack_content(map.index->states, *map.content), {.limits = allowed}));
            if (!packed) return packed.error().within(map.name());
            auto page = std::make_shared<map_page>(std::move(*packed), nullptr);
            if (const result<void> moved = page->move_to(scratch); !moved) return moved.error().within(map.name());
            map.source = std::move(page);
            world.shrink_index(number);
        }
        const auto moved = page_of(map.source)->paged_out(scratch);
        if (!moved) return moved.error().within(map.name());
        if (*moved) map.source = *moved;
        if (*moved || map.content) ++count;
        map.content = {};
    }
    return count;
}

template <class Id, class Transform>
result<map_recovery> recover_pages(world_state<Id, Transform>& world, page_recovery& recovery, const limits& allowed) {
    map_recovery outcome;
    for (const map_data<Id, Transform>& map : world.maps) {
        if (map.content || map.forgotten || page_of(map.source)->packed(allowed)) continue;
        const result<packed_section> found = recovery.fetch(*page_of(map.source));
        if (found) ++outcome.recovered;
        else if (is_lost(found.error())) outcome.lost.push_back(map.name());
        else return found.error().within(map.name());
    }
    return outcome;
}

} // namespace keepsake::detail

#endif
