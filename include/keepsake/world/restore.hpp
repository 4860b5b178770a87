#ifndef KEEPSAKE_WORLD_RESTORE_HPP
#define KEEPSAKE_WORLD_RESTORE_HPP

#include <keepsake/world/engine.hpp>
#include <keepsake/world/map_link.hpp>
#include <keepsake/world/record_reader.hpp>
#include <keepsake/world/state_check.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace keepsake {

struct restore_report {
    /// Actors that got their fields, spawned ones included.
    std::size_t restored = 0;
    std::size_t spawned = 0;
    std::size_t destroyed = 0;
    /// Spawns that the engine put off.
    std::size_t deferred = 0;
    /// One for each record that could not be restored, naming the map and the actor. Those records are kept as they
    /// are.
    std::vector<error> problems;
    /// What the records' types have changed, by class name and field.
    load_report changes;

    /// Whether any record could not be restored.
    [[nodiscard]] bool failed() const noexcept { return !problems.empty(); }

    /// One line per problem and change.
    [[nodiscard]] std::string text() const {
        std::string lines;
        for (const error& problem : problems) lines += problem.message() + '\n';
        return lines + changes.text();
    }
};

namespace detail {

/// Loads records of one map into live actors.
template <class Id, class Transform>
class record_applier {
public:
    record_applier(world_state<Id, Transform>& world, std::uint32_t number, load_report* report)
        : world_(world), number_(number), options_(world.settings->loading(report != nullptr ? report : &own_report_)),
          in_(options_, world.settings->cache) {}

    result<void> apply(std::uint32_t slot, const saveable& actor, bool disposable = false) {
        auto& map = world_.maps[number_];
        const actor_record& record = map.content->records[slot];
        kept_parts kept;
        if (result<void> loaded =
                in_.read(*map.content, record.place, actor, map.content->classes[record.class_index], kept, disposable);
            !loaded) {
            return loaded.error().within(world_.where(number_, map.index->ids[slot]));
        }
        if (options_.report->entries.size() != reported_ && alters(*options_.report)) world_.altered = true;
        reported_ = options_.report->entries.size();
        if (!kept.empty()) map.visit->kept[slot] = std::move(kept);
        map.visit->statuses[slot].live = true;
        return {};
    }

private:
    world_state<Id, Transform>& world_;
    std::uint32_t number_;
    load_report own_report_;
    std::size_t reported_ = 0;
    load_options options_;
    record_reader in_;
};

/// The phases of a restore. The engine's functions may call back into the world, so each step looks at the map afresh.
template <class Id, class Transform, class Engine>
class map_restore {
public:
    map_restore(const map_link<Id, Transform>& link, world_state<Id, Transform>& world, Engine& engine)
        : link_(link), world_(world), map_(world.maps[link.number]), engine_(engine) {}

    result<restore_report> run() {
        if (const result<void> listed = list_actors(); !listed) return listed.error();
        each(listed_, &map_restore::destroy_if_gone);
        for (std::uint32_t slot = 0; current() && slot < found_.size(); ++slot) {
            if (!found_[slot] && pending(slot)) spawn(slot);
        }
        record_applier<Id, Transform> applier(world_, link_.number, &report_.changes);
        applier_ = &applier;
        each(listed_, &map_restore::apply);
        if constexpr (has_link_hook<Engine>)
            each(restored_, [](map_restore* self, const member& one) { self->engine_.link(one.actor); });
        if constexpr (has_restored_hook<Engine>)
            each(restored_, [](map_restore* self, const member& one) { self->engine_.restored(one.actor); });
        if (!current()) return link_.stale();
        merge_report(report_.changes, std::exchange(map_.changes, {}));
        return std::move(report_);
    }

private:
    using handle = engine_handle<Engine>;

    struct member {
        handle actor;
        std::uint32_t slot;
        bool spawned = false;
    };

    [[nodiscard]] bool current() const noexcept {
        return !world_.replaced && map_.visit && map_.visit->serial == link_.serial;
    }
    [[nodiscard]] bool pending(std::uint32_t slot) const noexcept {
        return has_record(map_.state(slot)) && !map_.live(slot);
    }
    [[nodiscard]] std::string where(std::uint32_t slot) const {
        return world_.where(link_.number, map_.index->ids[slot]);
    }

    template <class Step>
    void each(const std::vector<member>& members, Step step) {
        for (std::size_t i = 0; i < members.size() && current(); ++i) std::invoke(step, this, members[i]);
    }

    /// Changes nothing in the level, so that a bad id leaves it as it was.
    result<void> list_actors() {
        const std::uint32_t pass = ++map_.visit->pass;
        map_.visit->restoring = true;
        std::uint32_t slot = 0;
        listed_.reserve(map_.index->ids.size());
        for (const auto& element : engine_.actors()) {
            const handle actor = handle_of(element);
            const actor_info<Id, Transform> info = engine_.info(actor);
            std::optional<error> failure;
            if (!world_.find_slot(link_.number, info.id, slot, failure) && failure) {
                if (failure->code() != errc::duplicate_id) return std::move(*failure);
                if (!info.spawned) map_.contested.insert(info.id);
                report_.problems.push_back(std::move(*failure));
                continue;
            }
            slot_status& status = map_.visit->statuses[slot];
            if (status.pass == pass) {
                const actor_info<Id, Transform> first = engine_.info(listed_[status.position].actor);
                return error(errc::duplicate_id,
                             join({"two of the level's actors have this id: ", first.label, " (", first.class_name,
                                   ") and ", info.label, " (", info.class_name, ")"}),
                             where(slot));
            }
            status.pass = pass;
            status.position = static_cast<std::uint32_t>(listed_.size());
            listed_.push_back({actor, slot++});
        }
        found_.resize(map_.index->ids.size());
        for (const member& one : listed_) found_[one.slot] = true;
        return {};
    }

    void destroy_if_gone(const member& one) {
        const presence state = map_.state(one.slot);
        // A hook may have made the world forget the actor, which then has no slot here until it is captured.
        if (state == presence::unsaved &&
            world_.actors.find(map_.index->ids[one.slot]) == actor_place{link_.number, one.slot})
            map_.visit->statuses[one.slot].live = true;
        if (!is_destroyed(state) && state != presence::moved_away) return;
        engine_.destroy(one.actor);
        ++report_.destroyed;
    }

    void spawn(std::uint32_t slot) {
        const saved_actor<Id, Transform> record(world_, {link_.number, slot});
        if (!record.spawned())
            return static_cast<void>(
                report_.problems.emplace_back(errc::not_found,
                                              join({"the level no longer has this placed \"", record.class_name(),
                                                    "\" under this id; if it was spawned, set actor_info::spawned"}),
                                              where(slot)));
        if constexpr (requires { &Engine::defer_spawn; } || requires { engine_.defer_spawn(record); }) {
            if (engine_.defer_spawn(record)) return static_cast<void>(++report_.deferred);
            if (!current() || !pending(slot)) return;
        }
        const std::string class_name(record.class_name());
        std::optional<handle> actor;
        if constexpr (requires { &Engine::spawn; } || requires { engine_.spawn(record); })
            actor = found_handle<Engine>(engine_.spawn(record));
        if (actor) listed_.push_back({*actor, slot, true});
        else
            report_.problems.emplace_back(errc::not_found, join({"the engine could not spawn a \"", class_name, "\""}),
                                          where(slot));
    }

    void apply(const member& one) {
        if (pending(one.slot)) {
            const result<void> loaded =
                load_state(engine_, one.actor, world_.settings->saving(),
                           [&](const saveable& state) { return applier_->apply(one.slot, state, one.spawned); });
            if (!loaded) {
                // If it was applied to a copy, the actor must not be captured over its record.
                const bool to_copy = current() && std::exchange(map_.visit->statuses[one.slot].live, false);
                report_.problems.push_back(to_copy ? loaded.error().within(where(one.slot)) : loaded.error());
                if (one.spawned) engine_.destroy(one.actor);
                return;
            }
        } else if (!one.spawned) {
            return;
        }
        if (const Transform* place = saved_actor<Id, Transform>(world_, {link_.number, one.slot}).transform()) {
            if constexpr (requires { &Engine::move; } || requires { engine_.move(one.actor, *place); })
                engine_.move(one.actor, Transform(*place));
            else
                report_.problems.emplace_back(
                    errc::not_found, "the record has a transform, but the engine has no move()", where(one.slot));
        }
        restored_.push_back(one);
        ++report_.restored;
        if (!one.spawned) return;
        ++report_.spawned;
        if (engine_.info(one.actor).id != map_.index->ids[one.slot]) {
            report_.problems.emplace_back(errc::invalid_value,
                                          "the spawned actor has another id, so references to it will break; give it "
                                          "record.id()",
                                          where(one.slot));
        }
    }

    const map_link<Id, Transform>& link_;
    world_state<Id, Transform>& world_;
    map_data<Id, Transform>& map_;
    Engine& engine_;
    record_applier<Id, Transform>* applier_ = nullptr;
    std::vector<member> listed_;
    std::vector<member> restored_;
    std::vector<bool> found_;
    restore_report report_;
};

} // namespace detail
} // namespace keepsake

#endif
