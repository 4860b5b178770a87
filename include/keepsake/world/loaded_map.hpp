#ifndef KEEPSAKE_WORLD_LOADED_MAP_HPP
#define KEEPSAKE_WORLD_LOADED_MAP_HPP

#include <keepsake/world/actor_pipeline.hpp>
#include <keepsake/world/capture.hpp>
#include <keepsake/world/map_link.hpp>
#include <keepsake/world/restore.hpp>

#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace keepsake {

/// What a save says of an actor that is beginning play.
enum class actor_fate : std::uint8_t {
    authored,   ///< Nothing: it stays as the level made it.
    restored,   ///< It has been given its fields.
    destroyed,  ///< The engine should destroy it.
    moved_away, ///< It is in another map now, so the engine should destroy this copy.
};

template <class Transform = transform>
struct restored_actor {
    actor_fate fate = actor_fate::authored;
    std::optional<Transform> transform{};
};

/// One visit to a map: keep it for as long as the level is loaded. Once the map is entered again, or the world is
/// loaded or reset, its functions fail with `errc::stale`, so that a late callback cannot write into the new state.
template <actor_id Id = guid, class Transform = transform>
class loaded_map {
    using capture_type = map_capture<Id, Transform>;

public:
    loaded_map() = default;
    /// For `saved_world`.
    explicit loaded_map(detail::map_link<Id, Transform> link) noexcept : link_(std::move(link)) {}
    loaded_map(loaded_map&&) noexcept = default;
    loaded_map& operator=(loaded_map&& other) noexcept {
        if (this != &other) leave(), link_ = std::move(other.link_);
        return *this;
    }
    ~loaded_map() { leave(); }

    [[nodiscard]] const std::string& name() const noexcept { return link_.name; }
    explicit operator bool() const noexcept { return link_.lock() != nullptr; }

    /// Ends the visit. It does not capture.
    void leave() noexcept {
        if (const auto world = link_.lock()) world->maps[link_.number].end_visit();
    }

    /// Applies the save to a freshly loaded level: destroys, spawns, sets fields and transforms, links, notifies. A
    /// record that fails is in the report and does not stop the others. A null or repeated id is an error, and changes
    /// nothing.
    template <class Engine>
        requires restoring_engine<std::remove_reference_t<Engine>, Id, Transform>
    result<restore_report> restore(Engine&& engine) {
        const auto world = link_.lock();
        if (!world) return link_.stale();
        const detail::map_link<Id, Transform> link = link_; // a hook may replace this handle
        return detail::map_restore<Id, Transform, std::remove_reference_t<Engine>>(link, *world, engine).run();
    }

    /// Restores one actor as it begins play, or after a deferred spawn. After an error its record is kept as it is.
    template <class Actor>
    result<restored_actor<Transform>> restore_actor(const Id& id, Actor&& actor,
                                                    const record_load_options& options = {}) {
        static_assert(!std::is_const_v<std::remove_reference_t<Actor>> ||
                          std::is_same_v<std::remove_cvref_t<Actor>, saveable>,
                      "keepsake: a const actor cannot be restored");
        if (options.report != nullptr) options.report->entries.clear();
        return with_slot<restored_actor<Transform>>(
            id, [&](auto& world, auto& map, std::uint32_t slot) -> result<restored_actor<Transform>> {
                const detail::presence state = map.state(slot);
                map.visit->restoring = true;
                if (state == detail::presence::unsaved) map.visit->statuses[slot].live = true;
                if (!has_record(state)) {
                    return restored_actor<Transform>{is_destroyed(state)                     ? actor_fate::destroyed
                                                     : state == detail::presence::moved_away ? actor_fate::moved_away
                                                                                             : actor_fate::authored};
                }
                ++map.visit->pass;
                if (const result<void> loaded = detail::record_applier(world, link_.number, options.report)
                                                    .apply(slot, detail::state_of_actor(actor));
                    !loaded)
                    return loaded.error();
                const Transform* place = saved_actor<Id, Transform>(world, {link_.number, slot}).transform();
                return restored_actor<Transform>{actor_fate::restored,
                                                 place != nullptr ? std::optional(*place) : std::nullopt};
            });
    }

    /// Replaces the map's record with the engine's actors. One that was live and is not among them is destroyed.
    template <class Engine>
        requires level_engine<std::remove_reference_t<Engine>, Id, Transform>
    result<capture_report> capture(Engine&& engine) {
        capture_type all = begin_capture();
        auto&& actors = engine.actors();
        if constexpr (requires { std::size(actors); }) all.reserve(detail::to_size(std::size(actors)));
        return finish(all, engine, actors);
    }

    /// Records only the actors marked dirty, which it gets from the engine's `find(id)`. One that is gone is destroyed.
    template <class Engine>
        requires level_engine<std::remove_reference_t<Engine>, Id, Transform> &&
                 requires(Engine& engine, const Id& id) { engine.find(id); }
    result<capture_report> capture_changes(Engine&& engine) {
        capture_type changes = begin_changes();
        std::vector<detail::engine_handle<std::remove_reference_t<Engine>>> found;
        const std::vector<Id> ids = dirty();
        found.reserve(ids.size());
        for (const Id& id : ids) {
            const auto actor = detail::found_handle<std::remove_reference_t<Engine>>(engine.find(id));
            if (actor) found.push_back(*actor);
            else changes.add_missing(id);
        }
        return finish(changes, engine, found);
    }

    /// For an engine that lists its changed actors itself, in the form that `actors()` has.
    template <class Engine, class Actors>
        requires level_engine<std::remove_reference_t<Engine>, Id, Transform>
    result<capture_report> capture_changes(Engine&& engine, Actors&& changed) {
        capture_type changes = begin_changes();
        return finish(changes, engine, changed);
    }

    /// A full capture, to which you add each actor yourself.
    capture_type begin_capture() { return capture_type(link_, true); }
    /// A capture that changes only the actors that you add.
    capture_type begin_changes() { return capture_type(link_, false); }

    /// For `capture_changes`: the actor changed, appeared or died.
    result<void> mark_dirty(const Id& id) {
        return with_slot<void>(id, [](auto& /*world*/, auto& map, std::uint32_t slot) -> result<void> {
            if (!map.visit->statuses[slot].dirty) map.visit->dirty.push_back(slot);
            map.visit->statuses[slot].dirty = true;
            return {};
        });
    }

    [[nodiscard]] std::vector<Id> dirty() const {
        std::vector<Id> ids;
        const auto world = link_.lock();
        if (!world) return ids;
        const auto& map = world->maps[link_.number];
        ids.reserve(map.visit->dirty.size());
        for (const std::uint32_t slot : map.visit->dirty) ids.push_back(map.index->ids[slot]);
        return ids;
    }

    /// Takes over an actor of another map. If it is live there, it stays live here: it walked across a boundary.
    /// If it is not, restore it next.
    result<void> adopt(const Id id) { // by value: a reference could be into a map that moves
        const auto world = link_.lock();
        if (!world) return link_.stale();
        const detail::actor_place from = world->place_of(id);
        if (!from || from.map == link_.number) return {};
        const auto& source = world->maps[from.map];
        // If this level places the actor itself, its own copy has yet to be restored.
        const bool live = source.live(from.slot) && !world->maps[link_.number].contested.contains(id);
        const detail::kept_parts kept =
            live && source.visit->kept.contains(from.slot) ? source.visit->kept.at(from.slot) : detail::kept_parts();
        const result<detail::actor_place> arrived =
            detail::move_actor<Id, Transform>(*world, id, link_.number, nullptr);
        if (!arrived) return arrived.error();
        detail::map_visit& visit = *world->maps[link_.number].visit;
        visit.statuses[arrived->slot].live = live;

        if (!kept.empty()) visit.kept[arrived->slot] = kept;
        return mark_dirty(id);
    }

    /// The actor is leaving play without being destroyed, as when it streams out alone. Its last captured record stays.
    result<void> release(const Id& id) {
        return with_slot<void>(id, [](auto& /*world*/, auto& map, std::uint32_t slot) -> result<void> {
            map.visit->statuses[slot].live = false;
            map.visit->kept.erase(slot);
            ++map.visit->pass;
            return {};
        });
    }

private:
    template <class Engine, class Actors>
    static result<capture_report> finish(capture_type& target, Engine& engine, Actors& actors) {
        detail::actor_pipeline<Id, Transform, Engine> pipeline(target, engine);
        for (const auto& element : actors) {
            // A smart pointer that the range makes as it goes may be all that keeps its actor alive.
            if constexpr (std::forward_iterator<decltype(std::begin(actors))> &&
                          (std::is_lvalue_reference_v<decltype(*std::begin(actors))> ||
                           std::is_same_v<decltype(*std::begin(actors)), detail::engine_handle<Engine>>))
                pipeline.add(detail::handle_of(element));
            else pipeline.add_now(detail::handle_of(element));
        }
        pipeline.flush();
        return target.commit();
    }

    template <class T, class Use>
    result<T> with_slot(const Id& id, const Use& use) {
        const auto world = link_.lock();
        std::uint32_t slot = UINT32_MAX;
        std::optional<error> failure;
        if (!world || !world->find_slot(link_.number, id, slot, failure))
            return failure ? std::move(*failure) : link_.stale();
        return use(*world, world->maps[link_.number], slot);
    }

    detail::map_link<Id, Transform> link_;
};

} // namespace keepsake

#endif
