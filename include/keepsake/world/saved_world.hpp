#ifndef KEEPSAKE_WORLD_SAVED_WORLD_HPP
#define KEEPSAKE_WORLD_SAVED_WORLD_HPP

#include <keepsake/base/internals.hpp>
#include <keepsake/world/forgetting.hpp>
#include <keepsake/world/loaded_map.hpp>
#include <keepsake/world/saved_map.hpp>
#include <keepsake/world/stored_world.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace keepsake {

enum class actor_status : std::uint8_t {
    unknown,  ///< The world has never met the id.
    live,     ///< Its level is loaded, and it is in play.
    unloaded, ///< It has a record, and is not in play now.
    destroyed,
};

struct actor_location {
    actor_status status = actor_status::unknown;
    /// Valid until the world is replaced, a map is renamed or this one is entered.
    std::string_view map{};
};

/// Everything that a play-through has changed: named globals, the current map, and each visited map's actors. It owns
/// no actors. It is itself saveable; `load_into` keeps its options and redirects. Use it from one thread at a time.
template <actor_id Id = guid, class Transform = transform>
class saved_world {
public:
    using id_type = Id;
    using transform_type = Transform;
    using actor = saved_actor<Id, Transform>;
    using info = actor_info<Id, Transform>;
    using map_handle = loaded_map<Id, Transform>;

    saved_world() : state_(std::make_shared<state_type>()) {
        state_->settings = std::make_shared<detail::world_settings>();
    }
    explicit saved_world(world_options options) : saved_world() {
        settings().options = std::move(options);
        settings().chosen = true;
    }
    /// The world that is moved from can then only be assigned to or destroyed.
    saved_world(saved_world&&) noexcept = default;
    /// Takes the other's options, renames and redirects too, unless it was loaded and has been given none.
    saved_world& operator=(saved_world other) noexcept {
        if (state_ && other.state_ && other.state_->loaded) other.succeed(*this);
        state_.swap(other.state_);
        return *this;
    }
    ~saved_world() {
        if (state_) state_->replaced = true;
    }

    /// New Game. Options and redirects stay; every `loaded_map` goes stale.
    void reset() { replace({std::make_shared<state_type>()}); }

    /// Lets saves that know a map, or a persistent world, as `former` be found under `current`.
    result<void> rename_map(std::string_view former, std::string_view current) {
        result<void> added = settings().renames.add(settings().normalized(former), settings().normalized(current));
        settings().chosen = true;
        if (added) state_->retitle_maps();
        return added;
    }

    result<void> redirect_class(std::string from, std::string to) {
        settings().chosen = true;
        return settings().classes.add(std::move(from), std::move(to));
    }

    /// Call it when a level has loaded, and keep the handle until it unloads. It ends any earlier visit to the map.
    result<map_handle> enter(std::string_view name) {
        const result<std::uint32_t> number = state_->open_map(name);
        if (!number) return number.error();
        if (const result<void> resident = state_->require_content(*number); !resident) return resident.error();
        auto visit = std::make_unique<detail::map_visit>();
        auto& map = state_->maps[*number];
        visit->serial = ++state_->visits;
        visit->statuses.resize(map.index->ids.size());
        map.end_visit();
        map.visit = std::move(visit);
        map.contested.clear();
        return map_handle({state_, *number, state_->visits, map.name()});
    }

    /// `not_found` for a map that was never entered.
    result<saved_map<Id, Transform>> map(std::string_view name) {
        const result<std::uint32_t> number = state_->find_map(state_->names_of(name));
        if (!number) return number.error();
        if (*number == detail::actor_place::nowhere) return no_such_map(name);
        if (const result<void> resident = state_->require_content(*number); !resident) return resident.error();
        return saved_map<Id, Transform>(*state_, *number);
    }

    [[nodiscard]] std::vector<std::string> map_names() const {
        std::vector<std::string> names;
        names.reserve(state_->maps.size());
        for (const auto& map : state_->maps) {
            if (!map.forgotten) names.push_back(map.name());
        }
        return names;
    }

    /// Takes constant time, and opens no map.
    [[nodiscard]] KEEPSAKE_DETAIL_INLINE actor_location locate(const Id& id) const {
        const detail::actor_place place = state_->actors.find(id);
        if (!place) return {};
        const auto& map = state_->maps[place.map];
        const detail::presence state = map.state(place.slot);
        if (KEEPSAKE_DETAIL_RARELY(!has_record(state))) {
            if (is_destroyed(state)) return {actor_status::destroyed, map.name()};
            if (!map.live(place.slot)) return {};
        }
        return {map.live(place.slot) ? actor_status::live : actor_status::unloaded, map.name()};
    }

    /// Sends a captured actor to another map, whose next restore spawns it, at `place` if one is given. Its old level
    /// should remove it. It needs a class name.
    result<void> move_actor(const Id& id, std::string_view to, const std::optional<Transform>& place = std::nullopt) {
        const result<detail::actor_place> from = resident_place(id);
        if (!from) return from.error();
        if (!has_record(state_->maps[from->map].state(from->slot)) || actor(*state_, *from).class_name().empty()) {
            return error(errc::invalid_value,
                         "only an actor that was captured with a class_name, and is not destroyed, can move",
                         state_->where(from->map, id));
        }
        const result<std::uint32_t> number = state_->open_map(to);
        const auto arrived = number ? detail::move_actor<Id, Transform>(*state_, id, *number, place ? &*place : nullptr)
                                    : number.error();
        if (!arrived) return arrived.error();
        return {};
    }

    /// Records the actor as destroyed now, in whichever map it is.
    result<void> destroy_actor(const Id& id) {
        const result<detail::actor_place> place = resident_place(id);
        if (!place) return place.error();
        auto& map = state_->maps[place->map];
        const detail::presence state = map.state(place->slot);
        const bool spawned = state == detail::presence::spawned || state == detail::presence::destroyed_spawned;
        state_->clear_slot(*place, spawned ? detail::presence::destroyed_spawned : detail::presence::destroyed_placed);
        if (map.visit) map.visit->statuses[place->slot].doomed = true;
        return {};
    }

    /// Drops all that the world knows of an actor, so that a placed one is as authored again.
    result<void> forget_actor(const Id id) {
        if (state_->place_of(id)) {
            const result<detail::actor_place> place = resident_place(id);
            if (!place) return place.error();
            auto& map = state_->maps[place->map];
            const bool in_play = map.live(place->slot) && !is_destroyed(map.state(place->slot));
            state_->clear_slot(*place, detail::presence::unsaved);
            if (in_play) map.visit->statuses[place->slot].live = true;
        }
        detail::forget_departure(*state_, id);
        return {};
    }

    /// Drops all that the world knows of a map and of the actors in it, so that it is as authored again, less
    /// the actors that have moved away. Its `loaded_map` goes stale. If the save has maps under both a former and a
    /// current name, this takes the one named.
    result<void> forget_map(std::string_view name) {
        const std::vector<std::string> names = state_->names_of(name);
        const auto exact = state_->map_numbers.find(names.front());
        const result<std::uint32_t> number =
            exact != state_->map_numbers.end() ? exact->second : state_->find_map(names);
        if (!number) return number.error();
        if (*number == detail::actor_place::nowhere) return no_such_map(name);
        return detail::forget_map(*state_, *number);
    }

    /// Drops the ids of spawned actors that are destroyed. The save shrinks, and references to them become `unknown`.
    void forget_destroyed_spawns() { detail::forget_destroyed_spawns(*state_); }

    /// Fields that this build does not know are saved again. A global that fails to load is not replaced.
    template <class T>
    result<void> set_global(std::string_view name, const T& object) {
        if constexpr (detail::can_make<T> && detail::form_of<T> == detail::form::record && !detail::has_save_state<T>) {
            if (state_->globals.unread_and_unlike(name, detail::static_schema_of<T>.bytes)) {
                detail::temporary<T> blank(&detail::make_blank<T>);
                static_cast<void>(get_global(name, *blank)); // to learn what to keep
            }
        }
        return state_->globals.set(name, detail::state_of(object), settings().saving(), settings().cache);
    }

    /// Like `load_into`; `not_found` if it was never set.
    template <class T>
        requires(!std::is_const_v<T>)
    result<void> get_global(std::string_view name, T& object, const record_load_options& options = {}) {
        load_report own;
        load_report& changes = options.report != nullptr ? *options.report : own;
        result<void> loaded =
            state_->globals.get(name, detail::state_of(object), settings().loading(&changes), settings().cache);
        if (detail::alters(changes)) state_->altered = true;
        return loaded;
    }

    [[nodiscard]] std::vector<std::string> global_names() const {
        std::vector<std::string> names;
        names.reserve(state_->globals.entries.size());
        for (const auto& [name, global] : state_->globals.entries) names.push_back(name);
        return names;
    }

    [[nodiscard]] bool has_global(std::string_view name) const { return state_->globals.entries.contains(name); }
    bool erase_global(std::string_view name) { return state_->globals.entries.erase(std::string(name)) != 0; }

    /// Where the game continues after a load.
    void set_current(std::string_view map, std::optional<Transform> place = std::nullopt) {
        // A build from before a rename knows only the former name, and a later one follows it forward.
        state_->current_map = state_->names_of(map).back();
        state_->place = std::move(place);
    }

    /// By this build's name for it; empty if it was never set.
    [[nodiscard]] std::string current_map() const { return state_->local_name(state_->current_map); }
    [[nodiscard]] const std::optional<Transform>& current_place() const noexcept { return state_->place; }

    /// The assets that the globals and every map refer to. It pages every map in.
    result<std::vector<asset_use>> list_assets() {
        detail::asset_collector collector;
        const load_options options = settings().loading(nullptr);
        for (const auto& [name, global] : state_->globals.entries) {
            collector.prefix = name;
            const auto scan = [&](const detail::payload& source, const detail::schema_node& type) {
                return collector.scan(source, type, options.limits);
            };
            if (const result<void> scanned =
                    detail::record_reader(options, settings().cache).with_payload(*global.store, global.place, scan);
                !scanned)
                return scanned.error();
        }
        for (std::uint32_t number = 0; number < state_->maps.size(); ++number) {
            result<void> scanned = state_->require_content(number);
            if (scanned) scanned = saved_map<Id, Transform>(*state_, number).collect_assets(collector);
            if (!scanned) return scanned.error();
        }
        return std::move(collector.uses);
    }

    /// What went wrong where nothing could return an error: a capture that was abandoned, or made before any restore;
    /// a save with marked actors that were never captured; an assignment that lost renames.
    std::vector<error> take_incidents() { return std::exchange(state_->incidents, {}); }

private:
    friend detail::internals;
    friend adapter<saved_world>;

    [[nodiscard]] const auto& internals() const noexcept { return state_; }
    [[nodiscard]] detail::world_image<Id, Transform> image() const noexcept { return {state_}; }
    void replace(detail::world_image<Id, Transform> loaded) {
        if (loaded.state == state_) return;
        loaded.state->settings = state_->settings;
        loaded.state->retitle_maps();
        std::exchange(state_, std::move(loaded.state))->replaced = true;
    }

    /// For a loaded world that is about to be assigned over `old`, whose renames its maps may need.
    void succeed(const saved_world& old) {
        if (!settings().chosen && old.settings().chosen) {
            state_->settings = old.state_->settings;
            state_->retitle_maps();
        } else if (!settings().renames.includes(old.settings().renames) ||
                   !settings().classes.includes(old.settings().classes)) {
            state_->note_incident({errc::ambiguous_name, "assigning a loaded world has dropped calls of rename_map or "
                                                         "redirect_class; make them again, or use load_into"});
        }
    }

    using state_type = detail::world_state<Id, Transform>;

    [[nodiscard]] detail::world_settings& settings() const noexcept { return *state_->settings; }

    static error no_such_map(std::string_view name) {
        return {errc::not_found, "the world has no such map", std::string(name)};
    }

    result<detail::actor_place> resident_place(const Id& id) {
        const detail::actor_place place = state_->place_of(id);
        if (!place) return error(errc::not_found, "the world does not know this actor", detail::id_text(id));
        if (const result<void> resident = state_->require_content(place.map); !resident) return resident.error();
        return place;
    }

    std::shared_ptr<state_type> state_;
};

template <class Id, class Transform>
struct adapter<saved_world<Id, Transform>> {
    using world = saved_world<Id, Transform>;
    static void replace(world& target, detail::world_image<Id, Transform> loaded) { target.replace(std::move(loaded)); }
    static constexpr auto type() { return keepsake::type("keepsake.world"); }
    static constexpr auto fields() { return keepsake::fields(property("state", &world::image, &world::replace)); }
};

} // namespace keepsake

#endif
