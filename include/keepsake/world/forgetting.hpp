#ifndef KEEPSAKE_WORLD_FORGETTING_HPP
#define KEEPSAKE_WORLD_FORGETTING_HPP

#include <keepsake/world/world_state.hpp>

#include <cstdint>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

namespace keepsake::detail {

/// Lets the level that placed the actor have it back.
template <class Id, class Transform>
void forget_departure(world_state<Id, Transform>& world, const Id& id) {
    for (std::uint32_t number = 0; number < world.maps.size(); ++number) {
        if (const auto left = world.maps[number].departed.extract(id))
            world.clear_slot({number, left.mapped()}, presence::unsaved);
    }
}

/// A placed actor counts as spawned once it has left its map, but that map still has it as departed.
template <class Id, class Transform>
void forget_destroyed_spawns(world_state<Id, Transform>& world) {
    std::unordered_set<Id, id_hash<Id>> travellers;
    for (const map_data<Id, Transform>& map : world.maps) {
        for (const auto& [id, slot] : map.departed) travellers.insert(id);
    }
    for (std::uint32_t number = 0; number < world.maps.size(); ++number) {
        const map_data<Id, Transform>& map = world.maps[number];
        for (std::uint32_t slot = 0; slot < map.index->ids.size(); ++slot) {
            if (map.state(slot) == presence::destroyed_spawned && !(map.visit && map.visit->statuses[slot].doomed) &&
                !travellers.contains(map.index->ids[slot]))
                world.clear_slot({number, slot}, presence::unsaved);
        }
    }
}

/// Notes that these actors have left the map that now answers to `name`, which is added if there is none.
template <class Id, class Transform>
result<void> pass_on_departures(world_state<Id, Transform>& world, const std::string& name,
                                const std::vector<Id>& ids) {
    result<std::uint32_t> heir = actor_place::nowhere;
    for (const std::string& known : world.settings->renames.with_formers(name)) {
        if (const auto found = world.map_numbers.find(known); found != world.map_numbers.end()) heir = found->second;
    }
    if (*heir == actor_place::nowhere) heir = world.open_map(name);
    if (!heir) return heir.error();
    auto& departed = world.maps[*heir].departed;
    for (const Id& id : ids) {
        if (world.actors.find(id).map != *heir && !departed.contains(id))
            departed.emplace(id, world.append_slot(*heir, id, presence::moved_away));
    }
    return {};
}

/// Ends any visit, and frees the map's names and its actors' ids. It need not be resident, or even readable.
template <class Id, class Transform>
result<void> forget_map(world_state<Id, Transform>& world, std::uint32_t number) {
    map_data<Id, Transform>& map = world.maps[number];
    map_index<Id>& index = world.edit_index(number);
    map.content = copy_on_write(map_content<Transform>());
    std::vector<Id> away;
    for (std::uint32_t slot = 0; slot < index.ids.size(); ++slot) {
        const Id& id = index.ids[slot];
        if (std::exchange(index.states[slot], presence::unsaved) == presence::moved_away) away.push_back(id);
        else if (world.actors.find(id) == actor_place{number, slot}) forget_departure(world, id);
    }
    for (const std::string& name : index.names) world.map_numbers.erase(name);
    if (map.source && map.source->has_failed()) world.lost_map = map.source;
    map.source.reset();
    map.visit.reset();
    map.departed.clear();
    map.forgotten = true;
    return away.empty() ? result<void>() : pass_on_departures(world, map.name(), away);
}

} // namespace keepsake::detail

#endif
