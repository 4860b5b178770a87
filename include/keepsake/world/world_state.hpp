#ifndef KEEPSAKE_WORLD_WORLD_STATE_HPP
#define KEEPSAKE_WORLD_WORLD_STATE_HPP

#include <keepsake/base/redirects.hpp>
#include <keepsake/base/stable_list.hpp>
#include <keepsake/binary/context.hpp>
#include <keepsake/binary/load.hpp>
#include <keepsake/world/actor_id.hpp>
#include <keepsake/world/directory.hpp>
#include <keepsake/world/globals.hpp>
#include <keepsake/world/map_data.hpp>
#include <keepsake/world/map_names.hpp>
#include <keepsake/world/stored_map.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace keepsake {

struct world_options {
    const type_registry* types = nullptr;
    /// For each record, and for each map that is paged in.
    keepsake::limits limits{};
    bool default_incompatible = false;
    /// Applied to every map name that the world is given; see `strip_prefix`.
    std::function<std::string(std::string_view)> normalize{};
    /// As in `load_options`. A record that it refuses is a problem of the restore.
    bool fail_on_loss = false;
};

/// For one actor or global. Its other options are the world's.
struct record_load_options {
    load_report* report = nullptr;
};

namespace detail {

/// What a world keeps through New Game and through loading.
struct world_settings {
    world_options options;
    map_renames renames;
    redirect_table classes;
    plan_cache cache;
    /// Whether the game has given any of these.
    bool chosen = false;

    [[nodiscard]] save_options saving() const noexcept { return {.types = options.types, .limits = options.limits}; }
    [[nodiscard]] load_options loading(load_report* report) const noexcept {
        return {.report = report,
                .types = options.types,
                .limits = options.limits,
                .default_incompatible = options.default_incompatible,
                .fail_on_loss = options.fail_on_loss};
    }
    [[nodiscard]] std::string normalized(std::string_view name) const {
        return options.normalize ? options.normalize(name) : std::string(name);
    }
};

/// One play-through. Handles refer to it weakly, so they expire when it is replaced.
template <class Id, class Transform>
struct world_state {
    using map_type = map_data<Id, Transform>;

    std::shared_ptr<world_settings> settings;
    stable_list<map_type> maps;
    std::unordered_map<std::string, std::uint32_t> map_numbers;
    directory<Id> actors;
    global_table globals;
    std::string current_map;
    std::optional<Transform> place;
    std::uint64_t visits = 0;
    std::vector<error> incidents;
    /// Set when the world lets go of it, for a capture or a restore that is still holding on.
    bool replaced = false;
    /// Whether a record has been migrated, or has lost something, since the world was loaded.
    bool altered = false;
    /// Whether it came from a save.
    bool loaded = false;
    /// The last map that was forgotten after it could not be read.
    std::shared_ptr<const map_source> lost_map;
    /// Threads may save one const world at once, and a save can raise an incident.
    std::mutex saving;

    /// Once, until the incidents are taken.
    void note_incident(error incident) {
        const auto same = [&](const error& noted) { return noted.message() == incident.message(); };
        if (std::none_of(incidents.begin(), incidents.end(), same)) incidents.push_back(std::move(incident));
    }

    /// Call it as the world is saved.
    void note_uncaptured() {
        const std::lock_guard guard(saving);
        for (std::size_t i = 0; i < maps.size(); ++i) {
            map_type& map = maps[i];
            if (map.forgotten || !(std::exchange(map.left_dirty, false) || (map.visit && !map.visit->dirty.empty())))
                continue;
            note_incident({errc::not_captured,
                           "the world was saved without the changes of actors that were marked dirty; "
                           "capture them before you save, and before you leave the map",
                           map.name()});
        }
    }

    /// This build's name for a map that a save calls `name`.
    [[nodiscard]] std::string local_name(const std::string& name) const { return settings->renames.newest(name); }

    /// Call it when the renames have changed.
    void retitle_maps() {
        for (std::size_t i = 0; i < maps.size(); ++i) maps[i].title = local_name(maps[i].index->names.front());
    }

    /// `actor_place::nowhere` if there is no such map.
    [[nodiscard]] result<std::uint32_t> find_map(const std::vector<std::string>& names) const {
        std::uint32_t found = actor_place::nowhere;
        for (const std::string& name : names) {
            const auto entry = map_numbers.find(name);
            if (entry == map_numbers.end()) continue;
            if (found != actor_place::nowhere && found != entry->second) {
                return error(errc::ambiguous_name,
                             join({"the save has both \"", maps[found].index->names.front(), "\" and \"", name,
                                   "\"; give up one of them with forget_map"}),
                             names.front());
            }
            found = entry->second;
        }
        return found;
    }

    [[nodiscard]] std::vector<std::string> names_of(std::string_view name) const {
        return settings->renames.with_formers(settings->normalized(name));
    }

    /// Finds or adds the map. It learns this build's names for it, so that older and newer builds find it too.
    result<std::uint32_t> open_map(std::string_view name) {
        std::vector<std::string> names = names_of(name);
        if (names.front().empty()) return error(errc::null_reference, "a map needs a name");
        if (const std::string newest = local_name(names.front()); newest != names.front()) {
            return error(errc::ambiguous_name,
                         join({"this is a former name of \"", newest, "\", and cannot be used again"}), names.front());
        }
        result<std::uint32_t> number = find_map(names);
        if (!number) return number;
        if (*number == actor_place::nowhere) {
            map_type added;
            added.index.edit().names = names;
            added.content = copy_on_write(map_content<Transform>());
            if (const result<void> adopted = add_map(std::move(added)); !adopted) return adopted.error();
            return static_cast<std::uint32_t>(maps.size() - 1);
        }
        for (const std::string& known : maps[*number].index->names) {
            if (std::find(names.begin(), names.end(), known) == names.end()) names.push_back(known);
        }
        if (names != maps[*number].index->names) maps[*number].title = (edit_index(*number).names = names).front();
        for (std::string& known : names) map_numbers.emplace(std::move(known), *number);
        return number;
    }

    /// Like `actors.find`, but passes over what a forgotten map has left in the directory.
    [[nodiscard]] actor_place place_of(const Id& id) const {
        const actor_place found = actors.find(id);
        return found && !maps[found.map].forgotten ? found : actor_place();
    }

    /// Checks a map that was just read, and enters its actors in the directory.
    result<void> add_map(map_type added) {
        const auto number = static_cast<std::uint32_t>(maps.size());
        const map_index<Id>& index = *added.index;
        if (index.names.empty() || index.ids.size() != index.states.size())
            return error(errc::malformed, "a map's index is inconsistent");
        if (number == directory<Id>::max_maps)
            return error(errc::limit_exceeded, "a world can have at most 1,048,575 maps");
        added.title = index.names.front();
        map_type& map = maps.add(std::move(added));
        for (const std::string& name : index.names) {
            if (!map_numbers.emplace(name, number).second)
                return error(errc::malformed, "this map name is in the save twice", name);
        }
        actors.set_ids(number, index.ids.data());
        actors.reserve(index.ids.size());
        for (std::uint32_t slot = 0; slot < index.ids.size(); ++slot) {
            const Id& id = index.ids[slot];
            const bool away = index.states[slot] == presence::moved_away;
            if (id == Id() || (away ? !map.departed.emplace(id, slot).second : static_cast<bool>(actors.find(id)))) {
                return error(errc::malformed, "this id is null, or is in the save twice", where(number, id));
            }
            if (!away) actors.assign({number, slot});
        }
        return {};
    }

    /// Pages the map in if need be.
    result<void> require_content(std::uint32_t number) {
        map_type& map = maps[number];
        if (map.content) return {};
        result<stored_content<Transform>> packed = read_content(*map.source, &map.changes);
        auto content = packed ? unpack_content(map.index->states, std::move(*packed)) : packed.error();
        if (!content) return content.error().within(map.name());
        map.content = copy_on_write(std::move(*content));
        if (alters(map.changes)) altered = true;
        return {};
    }

    result<stored_content<Transform>> read_content(const map_source& source, load_report* report) const {
        const result<bytes> file = source.read(settings->options.limits);
        if (!file) return file.error();
        return load<stored_content<Transform>>(
            *file,
            {.report = report, .limits = settings->options.limits, .fail_on_loss = settings->options.fail_on_loss});
    }

    map_index<Id>& edit_index(std::uint32_t number) {
        map_index<Id>& index = maps[number].index.edit();
        actors.set_ids(number, index.ids.data());
        return index;
    }

    void shrink_index(std::uint32_t number) {
        map_index<Id>& index = edit_index(number);
        index.states.shrink_to_fit();
        index.ids.shrink_to_fit();
        actors.set_ids(number, index.ids.data());
    }

    /// The map must be resident.
    map_content<Transform>& edit_content(std::uint32_t number) {
        map_content<Transform>& content = maps[number].content.edit();
        maps[number].source.reset();
        return content;
    }

    /// The id's slot in this map, which is added if it is new. An error if the id is null or belongs to another map.
    /// `guess` is tried first: actors tend to come in the order that they came in before.
    KEEPSAKE_DETAIL_INLINE bool find_slot(std::uint32_t number, const Id& id, std::uint32_t& guess,
                                          std::optional<error>& failure) {
        return maps[number].holds(guess, id) || claim_slot(number, id, guess, failure);
    }

    /// Makes room for the map to have `count` slots.
    void reserve_slots(std::uint32_t number, std::size_t count) {
        if (count <= maps[number].index->ids.capacity()) return;
        count = (std::max)(count, maps[number].index->ids.size() * 3 / 2);
        map_index<Id>& index = edit_index(number);
        index.states.reserve(count);
        index.ids.reserve(count);
        actors.set_ids(number, index.ids.data());
        actors.reserve(count - index.ids.size());
        maps[number].visit->statuses.reserve(count);
    }

    /// Adds an `unsaved` slot, and points the directory at it.
    KEEPSAKE_DETAIL_INLINE std::uint32_t add_slot(std::uint32_t number, const Id& id) {
        actors.reserve(1);
        const std::uint32_t slot = append_slot(number, id, presence::unsaved);
        actors.assign({number, slot}, id);
        return slot;
    }

    /// Leaves the directory's entries alone.
    KEEPSAKE_DETAIL_INLINE std::uint32_t append_slot(std::uint32_t number, const Id& id, presence state) {
        map_index<Id>& index = edit_index(number);
        const auto slot = static_cast<std::uint32_t>(index.ids.size());
        if (map_visit* visit = maps[number].visit.get(); visit != nullptr && visit->statuses.size() == slot)
            visit->statuses.emplace_back();
        if (index.states.capacity() == slot) index.states.reserve(std::size_t{2} * slot + 16);
        index.ids.push_back(id);
        index.states.push_back(state);
        actors.set_ids(number, index.ids.data());
        return slot;
    }

    /// Ends whatever the slot held. The map must be resident if it held a record.
    void clear_slot(actor_place at, presence now) {
        map_type& map = maps[at.map];
        map_index<Id>& index = edit_index(at.map);
        if (has_record(map.state(at.slot))) edit_content(at.map).garbage += map.content->records[at.slot].place.total();
        index.states[at.slot] = now;
        if (!map.visit) return;
        if (std::exchange(map.visit->statuses[at.slot], {}).dirty) std::erase(map.visit->dirty, at.slot);
        map.visit->kept.erase(at.slot);
        ++map.visit->pass;
    }

    /// How errors name an actor.
    [[nodiscard]] std::string where(std::uint32_t number, const Id& id) const {
        return join({maps[number].name(), "[", id_text(id), "]"});
    }

    /// `find_slot` without a guess.
    KEEPSAKE_DETAIL_NOINLINE bool claim_slot(std::uint32_t number, const Id& id, std::uint32_t& slot,
                                             std::optional<error>& failure) {
        if (id == Id()) {
            failure.emplace(errc::null_reference, "the actor's id is null", where(number, id));
            return false;
        }
        const actor_place known = actors.find(id);
        if (known.map == number) {
            slot = known.slot;
            return true;
        }
        if (const auto& departed = maps[number].departed; !departed.empty() && departed.contains(id)) {
            slot = departed.at(id);
            return true;
        }
        const presence state = known ? maps[known.map].state(known.slot) : presence::unsaved;
        if (known && (maps[known.map].live(known.slot) ||
                      (state != presence::unsaved && state != presence::destroyed_spawned))) {
            failure.emplace(errc::duplicate_id,
                            join({"an actor of \"", maps[known.map].name(),
                                  "\" has this id too; if it is the same actor, move or adopt it first"}),
                            where(number, id));
            return false;
        }
        slot = add_slot(number, id);
        if (state == presence::destroyed_spawned) { // the id is free again, but stays destroyed until it is captured
            edit_index(number).states[slot] = state;
        }
        if (known) clear_slot(known, presence::unsaved);
        return true;
    }
};

} // namespace detail
} // namespace keepsake

#endif
