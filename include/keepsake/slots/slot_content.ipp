#ifndef KEEPSAKE_SLOTS_SLOT_CONTENT_IPP
#define KEEPSAKE_SLOTS_SLOT_CONTENT_IPP

// How a plain struct or a world becomes a slot's sections, and comes back.

#include <keepsake/slots/slot_state.hpp>
#include <keepsake/world/world_state.hpp>

namespace keepsake::detail {

inline error other_content(bool wanted_world) {
    return {errc::wrong_type,
            wanted_world ? "the slot holds a plain struct, not a world" : "the slot holds a world, not a plain struct"};
}

KEEPSAKE_DETAIL_DEFINE result<void> take_object(save_job<>& job, const slot_data& data, const slot_options& options) {
    bytes file;
    result<void> written =
        write_document(file, data.source, save_options_like(load_options_of(options, nullptr)), &job.altered);
    if (written) job.sections.push_back(ready_section(data_section, std::move(file)));
    return written;
}

/// Shares the world's data and copies none of it: the world copies whatever it changes afterwards.
KEEPSAKE_DETAIL_DEFINE result<void> take_world(save_job<>& job, const slot_data& data, const slot_options& options) {
    world_state<>& world = world_state<>::of(*data.world);
    const world_sections* as = data.sections;
    const save_options saving{.limits = options.limits};
    job.altered = world.altered;
    job.lost_map = world.lost_map;
    world.note_uncaptured();
    job.sections.reserve(job.sections.size() + 1 + 2 * world.maps.size());
    const auto head = [as, saving, map = world.current_map, place = world.types->place(world.place.get()),
                       globals = world.globals] {
        return unpacked(as->head.save({map, place, globals.pack()}, saving));
    };
    job.sections.push_back({std::string(world_section), head});
    std::size_t i = 0;
    for (const std::uint32_t number : world.known_maps()) {
        map_data& map = *world.maps[number];
        const auto index = map.index.share();
        job.sections.push_back({map_section(i, false),
                                [as, saving, index] { return unpacked(as->index.save(pack_index(*index), saving)); }});
        section_source records{map_section(i++, true), nullptr, page_of(map.source), map.name()};
        if (map.content) {
            records.make = [as, saving, index, content = map.content.share()] {
                return unpacked(as->content.save(pack_content(index->states, *content), saving));
            };
        }
        job.sections.push_back(std::move(records));
    }
    return {};
}

KEEPSAKE_DETAIL_DEFINE result<void> load_object(const slot_source<>& from, const slot_data& data) {
    if (from.file.find(world_section) != nullptr) return other_content(false);
    const result<bytes> section = from.file.read_section(data_section);
    return section ? load_document(*section, data.type, data.target, {.staged = true, .moves = data.moves},
                                   load_options_of(from.options, &from.report))
                   : section.error();
}

template <class Packed>
result<Packed> load_section(const slot_source<>& from, std::string_view name, const section_type<Packed>& type) {
    const result<bytes> section = from.file.read_section(name);
    if (!section) return section.error();
    load_report changes;
    result<Packed> loaded = type.load(
        *section, {.report = &changes, .limits = from.options.limits, .fail_on_loss = from.options.fail_on_loss});
    merge_report(from.report, changes);
    if (!loaded) return loaded.error().within(name);
    return loaded;
}

/// Each map's records are checked and set aside as they are, and decoded when the map is first needed.
KEEPSAKE_DETAIL_DEFINE result<void> load_world(const slot_source<>& from, const slot_data& data) {
    const slot_reader<>& file = from.file;
    world_pointer& target = *static_cast<world_pointer*>(data.target);
    if (file.find(data_section) != nullptr) return other_content(true);
    std::shared_ptr<scratch_session<>> session = from.scratch();
    result<packed_head> head = load_section(from, world_section, data.sections->head);
    const result<world_pointer> world = head ? unpack_world({std::move(*head), {}}, *target->types) : head.error();
    if (!world) return world.error();
    if (result<void> fits = file.check_inflation(); !fits) return fits;
    for (std::size_t i = 0, count = count_maps(file.index); i < count; ++i) {
        const section_entry* records = file.find(map_section(i, true));
        if (records == nullptr) return slot_reader<>::missing_section(map_section(i, true));
        result<map_index> index = load_section(from, map_section(i, false), data.sections->index);
        auto with = index ? codec_for(*records, from.options) : index.error();
        auto packed = with ? file.read_packed(*records) : with.error();
        if (!packed) return packed.error();
        auto page = std::make_shared<map_page<>>(std::move(*packed), std::move(*with), data.sections->content);
        if (session && !page->move_to(session)) session.reset(); // this map and the rest stay in memory
        if (result<void> added = world_state<>::of(**world).add_map(std::move(*index), {}, std::move(page)); !added)
            return added;
    }
    replace_world(target, *world);
    return {};
}

KEEPSAKE_DETAIL_DEFINE result<std::size_t> slot_core::page_out(world_core& world, const world_sections& sections) {
    const limits& allowed = state_->queue->options.limits;
    if (state_->queue->options.scratch == nullptr) return error(errc::not_found, "paging needs slot_options::scratch");
    const result<std::shared_ptr<scratch_session<>>> scratch = state_->scratch();
    if (!scratch) return scratch.error();
    std::size_t count = 0;
    for (const std::uint32_t number : world_state<>::of(world).known_maps()) {
        map_data& map = *world.maps[number];
        if (map.visit) continue;
        // What is in memory may be the only copy by now.
        if (map.content && (!map.source || !page_of(map.source)->packed(allowed))) {
            auto packed =
                unpacked(sections.content.save(pack_content(map.index->states, *map.content), {.limits = allowed}));
            if (!packed) return packed.error().within(map.name());
            auto page = std::make_shared<map_page<>>(std::move(*packed), nullptr, sections.content);
            if (const result<void> moved = page->move_to(*scratch); !moved) return moved.error().within(map.name());
            map.source = std::move(page);
            map.index.edit().states.shrink_to_fit();
            map.index.edit().ids.reserve(0);
        }
        const auto moved = page_of(map.source)->paged_out(*scratch);
        if (!moved) return moved.error().within(map.name());
        if (*moved) map.source = *moved;
        if (*moved || map.content) ++count;
        map.content = {};
    }
    return count;
}

KEEPSAKE_DETAIL_DEFINE result<map_recovery> slot_core::recover(world_core& world) {
    const auto lock = state_->drained();
    page_recovery<> recovery(state_->queue->store, state_->queue->options);
    map_recovery outcome;
    for (const std::uint32_t number : world_state<>::of(world).known_maps()) {
        const map_data& map = *world.maps[number];
        if (map.content || page_of(map.source)->packed(state_->queue->options.limits)) continue;
        const result<packed_section> found = recovery.fetch(*page_of(map.source));
        if (found) ++outcome.recovered;
        else if (is_lost(found.error())) outcome.lost.push_back(map.name());
        else return found.error().within(map.name());
    }
    return outcome;
}

KEEPSAKE_DETAIL_DEFINE result<void> load_any_file(byte_view file, const slot_options& options, load_report& report,
                                                  const slot_data& plain, const slot_data& data,
                                                  const meta_type& meta) {
    if (!is_slot_file(file))
        return load_document(file, plain.type, plain.target, {.staged = true}, load_options_of(options, &report));
    slot_reader<> slot(std::make_unique<view_reader>(file), options);
    result<void> step = slot.read_header();
    if (step) step = slot.read_index();
    for (std::size_t i = 0; step && i < slot.index.size(); ++i) step = slot.check_section(slot.index[i]);
    if (step) step = data.load({slot, options, report, [] { return std::shared_ptr<scratch_session<>>(); }}, data);
    if (!step) return step;
    load_report changes;
    step = load_document(slot.head.meta, meta.type, meta.make().get(), {.moves = true},
                         load_options_of(options, &changes));
    merge_report(report, changes, "meta");
    return step ? step : step.error().within("meta");
}

} // namespace keepsake::detail

#endif
