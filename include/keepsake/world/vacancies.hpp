#ifndef KEEPSAKE_WORLD_VACANCIES_HPP
#define KEEPSAKE_WORLD_VACANCIES_HPP

// A slot is left behind when its actor moves on or is forgotten. A long session would pile those up.

#include <keepsake/world/world_state.hpp>

namespace keepsake::detail {

/// Closes the gaps, once they are most of the map. The other slots keep their order, and so a save keeps its bytes.
/// It allocates before it changes anything.
KEEPSAKE_DETAIL_LAZY void drop_vacant_slots(world_state<>& world, std::uint32_t number) {
    map_data& map = *world.maps[number];
    const std::size_t count = map.index->ids.size();
    if (map.vacated <= count / 2 || map.uses != 0) return;
    std::vector<std::uint32_t> old;
    for (std::uint32_t slot = 0; slot != count; ++slot) {
        const bool marked = map.visit && map.visit->statuses[slot].dirty != 0;
        if (map.state(slot) != presence::unsaved || map.live(slot) || marked ||
            world.find(world.id_at({number, slot})) == actor_place{number, slot})
            old.push_back(slot);
    }
    map_index index{map.index->names, map.index->ids.blank(), {}};
    for (const std::uint32_t slot : old) {
        index.ids.push_back(map.index->ids.at(slot));
        index.states.push_back(map.state(slot));
    }
    copy_on_write<map_index> next(std::move(index));
    std::vector<actor_record> records;
    column transforms = world.types->transforms();
    for (std::size_t i = 0; map.content && i != old.size() && old[i] < map.content->records.size(); ++i) {
        records.push_back(map.content->records[old[i]]);
        if (old[i] < map.content->transforms.size()) transforms.push_back(map.content->transforms.at(old[i]));
    }
    map_content* content = map.content ? &map.content.edit() : nullptr; // its page has no gaps, and stays good
    world.renumber(number, old);
    map.index = std::move(next);
    map.vacated = 0;
    ++map.renumberings;
    if (map.visit) map.visit->renumber(old);
    if (content == nullptr) return;
    content->records = std::move(records);
    content->transforms = std::move(transforms);
}

} // namespace keepsake::detail

#endif
