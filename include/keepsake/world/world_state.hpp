#ifndef KEEPSAKE_WORLD_WORLD_STATE_HPP
#define KEEPSAKE_WORLD_WORLD_STATE_HPP

#include <keepsake/world/actor_directory.hpp>
#include <keepsake/world/globals.hpp>
#include <keepsake/world/map_renames.hpp>
#include <keepsake/world/packing.hpp>
#include <keepsake/world/stored_world.hpp>

#include <mutex>

namespace keepsake::detail {

/// What a world keeps through New Game and through loading.
template <class = void>
struct world_settings {
    world_options options;
    map_renames<> renames;
    redirect_table<> classes;
    plan_cache cache;
    /// Whether the game has given any of these.
    bool chosen = false;

    [[nodiscard]] save_options saving() const noexcept { return save_options_like(loading(nullptr)); }
    [[nodiscard]] load_options loading(load_report* report) const noexcept {
        return {.report = report,
                .types = options.types,
                .limits = options.limits,
                .default_incompatible = options.default_incompatible,
                .fail_on_loss = options.fail_on_loss,
                .user = options.user};
    }
    [[nodiscard]] std::string normalized(std::string_view name) const {
        return options.normalize ? options.normalize(name) : std::string(name);
    }
};

/// The rest of a `world_core`, with the operations that keep its maps, their names and the directory in step.
template <class = void>
class world_state : public actor_directory<> {
public:
    using actor_directory::actor_directory;

    static constexpr std::size_t max_maps = (1 << 20) - 1;

    static world_state& of(world_core& core) noexcept { return static_cast<world_state&>(core); }

    std::shared_ptr<world_settings<>> settings;
    global_table<> globals;
    std::string current_map;
    std::uint64_t visits = 0;
    /// Whether a record has been migrated, or has lost something, since the world was loaded.
    bool altered = false;
    /// Whether it came from a save.
    bool loaded = false;
    /// The last map that was forgotten after it could not be read.
    std::shared_ptr<const map_source> lost_map;

    /// Once, until the incidents are taken.
    void note_incident(error incident) {
        if (noted_.insert(incident.message()).second) incidents_.push_back(std::move(incident));
    }

    std::vector<error> take_incidents() {
        noted_.clear();
        return std::exchange(incidents_, {});
    }

    /// Call it as the world is saved.
    void note_uncaptured() {
        const std::lock_guard guard(saving_);
        for (const std::uint32_t number : known_maps()) {
            map_data& map = *maps[number];
            if (!std::exchange(map.left_dirty, false) && (!map.visit || map.visit->dirty_count() == 0)) continue;
            note_incident({errc::not_captured,
                           "the world was saved without the changes of actors that were marked dirty; "
                           "capture them before you save, and before you leave the map",
                           map.name()});
        }
    }

    // Maps.

    /// The numbers of all that have not been forgotten, in the order that they were added.
    [[nodiscard]] std::vector<std::uint32_t> known_maps() const {
        std::vector<std::uint32_t> numbers;
        numbers.reserve(by_turn_.size());
        for (const auto& [turn, number] : by_turn_) numbers.push_back(number);
        return numbers;
    }

    /// Call it when the renames have changed.
    void retitle_maps() {
        for (const auto& [turn, number] : by_turn_) retitle(*maps[number]);
    }

    /// Call it when `former` has been renamed.
    void retitle_maps(std::string former) {
        for (const std::string& name : settings->renames.leading_to(std::move(former))) {
            for (auto at = map_numbers_.lower_bound(name); at != map_numbers_.end() && at->first.starts_with(name);
                 ++at) {
                if (is_under(at->first, name)) retitle(*maps[at->second]);
            }
        }
    }

    [[nodiscard]] std::vector<std::string> names_of(std::string_view name) const {
        return settings->renames.with_formers(settings->normalized(name));
    }

    /// `actor_place::nowhere` if no map answers to exactly this name.
    [[nodiscard]] std::uint32_t map_called(const std::string& name) const {
        const auto entry = map_numbers_.find(name);
        return entry != map_numbers_.end() ? entry->second : actor_place::nowhere;
    }

    [[nodiscard]] result<std::uint32_t> find_map(const std::vector<std::string>& names) const {
        std::uint32_t found = actor_place::nowhere;
        for (const std::string& name : names) {
            const std::uint32_t number = map_called(name);
            if (number == actor_place::nowhere) continue;
            if (found != actor_place::nowhere && found != number) {
                return error(errc::ambiguous_name,
                             join({"the save has both \"", maps[found]->index->names.front(), "\" and \"", name,
                                   "\"; give up one of them with forget_map"}),
                             names.front());
            }
            found = number;
        }
        return found;
    }

    /// Finds or adds the map. It learns this build's names for it, so that older and newer builds find it too.
    result<std::uint32_t> open_map(std::string_view name) {
        std::vector<std::string> names = names_of(name);
        if (names.front().empty()) return error(errc::null_reference, "a map needs a name");
        if (const std::string newest = settings->renames.newest(names.front()); newest != names.front()) {
            return error(errc::ambiguous_name,
                         join({"this is a former name of \"", newest, "\", and cannot be used again"}), names.front());
        }
        result<std::uint32_t> number = find_map(names);
        if (!number) return number;
        if (*number == actor_place::nowhere) {
            const auto forgotten = forgotten_.find(names.front());
            if (forgotten == forgotten_.end()) {
                if (const result<void> added = add_map({names, types->ids(), {}}, empty_content(), nullptr); !added)
                    return added.error();
                return static_cast<std::uint32_t>(maps.size() - 1);
            }
            number = forgotten->second;
            give_turn(*number);
            forgotten_.erase(forgotten);
        }
        for (const std::string& known : maps[*number]->index->names) {
            if (std::find(names.begin(), names.end(), known) == names.end()) names.push_back(known);
        }
        if (names != maps[*number]->index->names)
            maps[*number]->title = (maps[*number]->index.edit().names = names).front();
        for (std::string& known : names) map_numbers_.emplace(std::move(known), *number);
        return number;
    }

    /// Checks a map that was just read, and enters its actors in the directory. It has `content` or a `source`.
    result<void> add_map(map_index given, copy_on_write<map_content> content,
                         std::shared_ptr<const map_source> source) {
        const auto number = static_cast<std::uint32_t>(maps.size());
        if (auto refusal = check_index(given.names.size(), given.ids.size(), given.states.size()))
            return std::move(*refusal);
        if (number == max_maps) return error(errc::limit_exceeded, "a world can have at most 1,048,575 maps");
        start_map(std::move(given));
        map_data& map = *maps.back();
        map.content = std::move(content);
        map.source = std::move(source);
        map.title = map.index->names.front();
        for (const std::string& name : map.index->names) {
            if (const std::optional<error> refusal = admit_name(name))
                return error(errc::malformed, refusal->reason(), name);
        }
        reserve_entries(map.index->ids.size());
        for (std::uint32_t slot = 0; slot < map.index->ids.size(); ++slot) {
            if (const std::optional<error> refusal = admit({number, slot}))
                return error(errc::malformed, refusal->reason(), where({number, slot}));
        }
        return {};
    }

    // The steps of `add_map`, for a caller that wants to hear of each name and id.

    void start_map(map_index index) {
        maps.emplace_back(std::make_shared<map_data>())->index = copy_on_write(std::move(index));
        give_turn(static_cast<std::uint32_t>(maps.size() - 1));
    }

    std::optional<error> admit_name(const std::string& name) {
        if (map_numbers_.emplace(name, static_cast<std::uint32_t>(maps.size() - 1)).second) return std::nullopt;
        return error(errc::duplicate_id, "this map name is in the save twice");
    }

    KEEPSAKE_DETAIL_INLINE std::optional<error> admit(actor_place at) {
        const any_id id = id_at(at);
        if (types->is_null(id)) return error(errc::null_reference, "an actor's id cannot be null");
        if (maps[at.map]->state(at.slot) == presence::moved_away ? !departure(at.map, id) && note_departure(at)
                                                                 : !point_to(at, false))
            return std::nullopt;
        return error(errc::duplicate_id, "this id is in the save twice");
    }

    /// Ends any visit, and frees the map's names and its actors' ids. It need not be resident, or even readable.
    /// Returns the ids of the actors that had moved away.
    column empty_map(std::uint32_t number) {
        map_data& map = *maps[number];
        copy_on_write<map_index> blank({{map.name()}, types->ids(), {}});
        copy_on_write<map_content> nothing = empty_content();
        column away = types->ids();
        for (std::uint32_t slot = 0; slot < map.index->ids.size(); ++slot) {
            if (map.state(slot) == presence::moved_away) away.push_back(id_at({number, slot}));
        }
        forgotten_.insert_or_assign(map.name(), number);
        for (std::uint32_t slot = 0; slot < map.index->ids.size(); ++slot) {
            const actor_place at{number, slot};
            if (map.state(slot) == presence::moved_away) {
                drop_departure(at);
            } else if (find(id_at(at)) == at) {
                forget_departures(id_at(at));
                drop_entry(at);
            }
        }
        for (const std::string& name : map.index->names) map_numbers_.erase(name);
        if (map.source && map.source->has_failed()) lost_map = map.source;
        by_turn_.erase(std::exchange(map.turn, 0));
        drop_contests(number);
        map.index = std::move(blank);
        map.content = std::move(nothing);
        map.source.reset();
        map.visit.reset();
        map.changes = {};
        map.vacated = 0;
        map.left_dirty = false;
        return away;
    }

    /// Pages the map in if need be.
    result<void> require_content(std::uint32_t number) {
        map_data& map = *maps[number];
        if (map.content) return {};
        load_report changes;
        result<map_content> content = page_in(*map.source, map.index->states, paging_options(&changes));
        if (!content) return content.error().within(map.name());
        make_resident(map, copy_on_write(std::move(*content)), std::move(changes));
        return {};
    }

    void make_resident(map_data& map, copy_on_write<map_content> content, load_report changes) {
        map.content = std::move(content);
        map.changes = std::move(changes);
        if (alters(map.changes)) altered = true;
    }

    [[nodiscard]] load_options paging_options(load_report* report) const noexcept {
        return {.report = report, .limits = settings->options.limits, .fail_on_loss = settings->options.fail_on_loss};
    }

    /// The map must be resident.
    map_content& edit_content(std::uint32_t number) {
        map_content& content = maps[number]->content.edit();
        maps[number]->source.reset();
        return content;
    }

    // Actors.

    /// How errors name an actor.
    [[nodiscard]] std::string where(std::uint32_t number, any_id id) const {
        return join({maps[number]->name(), "[", types->text(id), "]"});
    }
    [[nodiscard]] std::string where(actor_place at) const { return where(at.map, id_at(at)); }

    /// Whether `slot`, which may be any number, has this id's record. Actors tend to come in the order that they came
    /// in before.
    [[nodiscard]] KEEPSAKE_DETAIL_INLINE bool holds(const map_data& map, std::uint32_t slot, any_id id) const {
        return slot < map.index->ids.size() && has_record(map.state(slot)) && types->equal(map.index->ids.at(slot), id);
    }

    /// The id's slot in this map, which is added if it is new. An error if the id is null or belongs to another map.
    KEEPSAKE_DETAIL_NOINLINE bool claim_slot(std::uint32_t number, any_id id, std::uint32_t& slot,
                                             std::optional<error>& failure) {
        const std::uint64_t hash = hash_of(id);
        const std::size_t entry = entry_of(id, hash);
        const actor_place known = place_in(directory[entry]);
        if (const actor_place own = known.map == number ? known : departure(number, id)) {
            slot = own.slot;
            return true;
        }
        if (types->is_null(id)) {
            failure.emplace(errc::null_reference, "the actor's id is null", where(number, id));
            return false;
        }
        const presence state = known ? maps[known.map]->state(known.slot) : presence::unsaved;
        if (known && (maps[known.map]->live(known.slot) ||
                      (state != presence::unsaved && state != presence::destroyed_spawned))) {
            failure.emplace(errc::duplicate_id,
                            join({"an actor of \"", maps[known.map]->name(),
                                  "\" has this id too; if it is the same actor, move or adopt it first"}),
                            where(number, id));
            return false;
        }
        slot = append_slot(number, id,
                           state); // a destroyed spawn's id is free again, but stays destroyed until it is captured
        set_entry(entry, hash, {number, slot});
        if (known) clear_slot(known, presence::unsaved);
        reserve_entries(0);
        return true;
    }

    /// Makes room for the map to have `count` slots.
    void reserve_slots(std::uint32_t number, std::size_t count) {
        if (count <= maps[number]->index->states.capacity()) return;
        map_index& index = maps[number]->index.edit();
        count = (std::max)(count, index.ids.size() * 3 / 2);
        index.states.reserve(count);
        index.ids.reserve(count);
        reserve_entries(count - index.ids.size());
        maps[number]->visit->statuses.reserve(count);
    }

    /// Leaves the directory's entries alone.
    KEEPSAKE_DETAIL_INLINE std::uint32_t append_slot(std::uint32_t number, any_id id, presence state) {
        map_index& index = maps[number]->index.edit();
        const auto slot = static_cast<std::uint32_t>(index.ids.size());
        if (map_visit<>* visit = maps[number]->visit.get(); visit != nullptr && visit->statuses.size() == slot)
            visit->statuses.emplace_back();
        if (index.states.capacity() == slot) index.states.reserve(std::size_t{2} * slot + 16);
        index.ids.push_back(id);
        index.states.push_back(state);
        return slot;
    }

    /// Ends whatever the slot held. The map must be resident if it held a record.
    void clear_slot(actor_place at, presence now) {
        map_data& map = *maps[at.map];
        map_index& index = map.index.edit();
        if (has_record(map.state(at.slot))) edit_content(at.map).garbage += map.content->records[at.slot].place.total();
        index.states[at.slot] = now;
        if (now == presence::unsaved) ++map.vacated;
        if (map.visit) map.visit->clear(at.slot);
    }

    /// Lets the level that placed the actor have it back.
    void forget_departures(any_id id) {
        while (const actor_place left = departure(actor_place::nowhere, id)) {
            drop_departure(left);
            clear_slot(left, presence::unsaved);
        }
    }

    // Ids that a map's level places, but that another map has.

    void contest(std::uint32_t number, any_id id) {
        if (!contested(number, id))
            contests_.emplace(std::pair(number, hash_of(id)), types->ids())->second.push_back(id);
    }

    bool contested(std::uint32_t number, any_id id, bool settle = false) {
        for (auto [at, end] = contests_.equal_range({number, hash_of(id)}); at != end; ++at) {
            if (at->second.size() == 0 || !types->equal(at->second.at(0), id)) continue;
            if (settle) contests_.erase(at);
            return true;
        }
        return false;
    }

    void drop_contests(std::uint32_t number) {
        contests_.erase(contests_.lower_bound({number, 0}), contests_.lower_bound({number + 1, 0}));
    }

private:
    [[nodiscard]] copy_on_write<map_content> empty_content() const {
        return copy_on_write(map_content{{}, {}, {}, types->transforms()});
    }

    void retitle(map_data& map) const { map.title = settings->renames.newest(map.index->names.front()); }

    void give_turn(std::uint32_t number) {
        by_turn_.emplace(turns_ + 1, number);
        maps[number]->turn = ++turns_;
    }

    std::map<std::string, std::uint32_t> map_numbers_;
    std::map<std::uint64_t, std::uint32_t> by_turn_;
    std::uint64_t turns_ = 0;
    /// A map that is forgotten keeps its number and its name, for any view of it, and is used again under that name.
    std::map<std::string, std::uint32_t> forgotten_;
    std::multimap<std::pair<std::uint32_t, std::uint64_t>, column> contests_;
    std::vector<error> incidents_;
    std::set<std::string> noted_;
    /// Threads may save one const world at once, and a save can raise an incident.
    std::mutex saving_;
};

} // namespace keepsake::detail

#endif
