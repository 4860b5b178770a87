#ifndef KEEPSAKE_WORLD_STORED_WORLD_HPP
#define KEEPSAKE_WORLD_STORED_WORLD_HPP

#include <keepsake/reflect/class_macros.hpp>
#include <keepsake/world/stored_map.hpp>
#include <keepsake/world/world_state.hpp>

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// A world as it is saved.
namespace keepsake::detail {

template <class Id, class Transform>
struct stored_map {
    KEEPSAKE_SAVEGAME(index) map_index<Id> index;
    KEEPSAKE_SAVEGAME(content) stored_content<Transform> content;
};

/// Everything but the maps.
template <class Transform>
struct stored_head {
    KEEPSAKE_SAVEGAME(current_map) std::string current_map;
    KEEPSAKE_SAVEGAME(place) std::optional<Transform> place;
    KEEPSAKE_SAVEGAME(globals) stored_globals globals;
};

template <class Id, class Transform>
struct stored_world : stored_head<Transform> {
    KEEPSAKE_BASES(stored_head<Transform>);
    KEEPSAKE_SAVEGAME(maps) std::vector<stored_map<Id, Transform>> maps;
};

/// A play-through on its way into or out of a `saved_world`.
template <class Id, class Transform>
struct world_image {
    std::shared_ptr<world_state<Id, Transform>> state;
};

template <class Id, class Transform>
result<world_image<Id, Transform>> unpack_head(stored_head<Transform> head) {
    auto state = std::make_shared<world_state<Id, Transform>>();
    state->loaded = true;
    state->current_map = std::move(head.current_map);
    state->place = std::move(head.place);
    if (const result<void> unpacked = state->globals.unpack(std::move(head.globals)); !unpacked)
        return unpacked.error();
    return world_image<Id, Transform>{std::move(state)};
}

template <class Id, class Transform>
struct std_adapter<world_image<Id, Transform>> {
    static void note(save_state& saving, const world_image<Id, Transform>& image) noexcept {
        if (image.state->altered) saving.altered = true;
    }

    static result<stored_world<Id, Transform>> to_saved(const world_image<Id, Transform>& image) {
        image.state->note_uncaptured();
        const world_state<Id, Transform>& world = *image.state;
        stored_world<Id, Transform> stored{{world.current_map, world.place, world.globals.pack()}, {}};
        for (const auto& map : world.maps) {
            if (map.forgotten) continue;
            auto content =
                map.content ? pack_content(map.index->states, *map.content) : world.read_content(*map.source, nullptr);
            if (!content) return content.error().within(map.name());
            stored.maps.push_back({pack_index(*map.index), std::move(*content)});
        }
        return stored;
    }

    static result<world_image<Id, Transform>> from_saved(stored_world<Id, Transform>&& stored) {
        std::vector<stored_map<Id, Transform>> maps = std::move(stored.maps);
        auto image = unpack_head<Id, Transform>(std::move(stored));
        for (std::size_t i = 0; image && i < maps.size(); ++i) {
            auto content = unpack_content(maps[i].index.states, std::move(maps[i].content));
            if (!content) return content.error().within(join({"maps[", decimal(i), "]"}));
            map_data<Id, Transform> map;
            map.index = copy_on_write(std::move(maps[i].index));
            map.content = copy_on_write(std::move(*content));
            if (const result<void> added = image->state->add_map(std::move(map)); !added) return added.error();
        }
        return image;
    }
};

} // namespace keepsake::detail

#endif
