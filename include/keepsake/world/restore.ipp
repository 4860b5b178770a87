#ifndef KEEPSAKE_WORLD_RESTORE_IPP
#define KEEPSAKE_WORLD_RESTORE_IPP

#include <keepsake/world/record_applier.hpp>
#include <keepsake/world/restore.hpp>

namespace keepsake {

KEEPSAKE_DETAIL_ONCE std::string restore_report::text() const {
    std::string lines;
    for (const error& problem : problems) lines += problem.message() + '\n';
    return lines + changes.text();
}

namespace detail {

/// The phases of a restore. The engine's functions may call back into the world, so each step looks at the map afresh.
template <class = void>
class map_restore {
public:
    map_restore(const map_link& link, world_state<>& world, level_bridge& level)
        : link_(link), world_(world), map_(*world.maps[link.number]), level_(level), saving_(world.settings->saving()) {
    }

    result<restore_report> run() {
        if (const result<void> listed = list_actors(); !listed) return listed.error();
        for (std::size_t i = 0; i < listed_.size() && current(); ++i) destroy_if_gone(listed_[i]);
        for (std::uint32_t slot = 0; slot < found_.size() && current(); ++slot) {
            if (!found_[slot] && pending(slot)) spawn(slot);
        }
        record_applier<> applier(world_, link_.number, &report_.changes);
        for (std::size_t i = 0; i < listed_.size() && current(); ++i) apply(listed_[i], applier);
        for (std::size_t i = 0; level_.links && i < restored_.size() && current(); ++i) level_.link(restored_[i]);
        for (std::size_t i = 0; level_.notifies && i < restored_.size() && current(); ++i)
            level_.restored(restored_[i]);
        if (!current()) return link_.stale();
        merge_report(report_.changes, std::exchange(map_.changes, {}));
        return std::move(report_);
    }

private:
    struct member {
        std::size_t actor;
        std::uint32_t slot;
        bool spawned = false;
    };

    [[nodiscard]] bool current() const noexcept {
        return !world_.replaced && map_.visit && map_.visit->serial == link_.serial;
    }
    [[nodiscard]] bool pending(std::uint32_t slot) const noexcept {
        return has_record(map_.state(slot)) && !map_.live(slot);
    }

    void problem(std::uint32_t slot, errc code, std::string reason) {
        report_.problems.emplace_back(code, std::move(reason), world_.where({link_.number, slot}));
    }

    /// Changes nothing in the level, so that a bad id leaves it as it was.
    result<void> list_actors() {
        const std::uint32_t pass = ++map_.visit->pass;
        map_.visit->restoring = true;
        listed_.reserve(map_.index->ids.size());
        actors_ = level_.list(map_.index->ids.size());
        std::uint32_t slot = 0;
        std::optional<error> fatal;
        for (std::size_t actor = 0; actor < actors_ && !fatal && current(); ++actor) {
            level_.describe(actor, [&](const actor_facts& info) {
                if (!world_.holds(map_, slot, info.id) && !world_.claim_slot(link_.number, info.id, slot, fatal)) {
                    if (fatal->code() != errc::duplicate_id) return;
                    if (!info.spawned) world_.contest(link_.number, info.id);
                    return report_.problems.push_back(*std::exchange(fatal, std::nullopt));
                }
                slot_status& status = map_.visit->statuses[slot];
                if (std::exchange(status.pass, pass) != pass) {
                    status.position = static_cast<std::uint32_t>(actor);
                    return listed_.push_back({actor, slot++});
                }
                level_.describe(status.position, [&](const actor_facts& first) {
                    fatal.emplace(errc::duplicate_id,
                                  join({"two of the level's actors have this id: ", first.label, " (", first.class_name,
                                        ") and ", info.label, " (", info.class_name, ")"}),
                                  world_.where({link_.number, slot}));
                });
            });
        }
        if (fatal) return std::move(*fatal);
        found_.resize(map_.index->ids.size());
        for (const member& one : listed_) found_[one.slot] = true;
        return {};
    }

    void destroy_if_gone(const member& one) {
        const presence state = map_.state(one.slot);
        // A hook may have made the world forget the actor, which then has no slot here until it is captured.
        if (state == presence::unsaved &&
            world_.find(map_.index->ids.at(one.slot)) == actor_place{link_.number, one.slot})
            map_.visit->statuses[one.slot].live = true;
        if (!is_destroyed(state) && state != presence::moved_away) return;
        level_.destroy(one.actor);
        ++report_.destroyed;
    }

    void spawn(std::uint32_t slot) {
        const actor_place record{link_.number, slot};
        if (map_.state(slot) == presence::placed) {
            return problem(slot, errc::not_found,
                           join({"the level no longer has this placed \"", class_of(world_, record),
                                 "\" under this id; if it was spawned, set actor_info::spawned"}));
        }
        if (level_.defers && level_.defer(world_, record)) return static_cast<void>(++report_.deferred);
        if (level_.defers && (!current() || !pending(slot))) return;
        if (level_.spawn(world_, record)) return listed_.push_back({actors_++, slot, true});
        const bool known = current() && has_record(map_.state(slot));
        problem(slot, errc::not_found,
                join({"the engine could not spawn a \"", known ? class_of(world_, record) : "", "\""}));
    }

    void apply(const member& one, record_applier<>& applier) {
        if (pending(one.slot)) {
            const result<void> loaded = level_.load(
                one.actor, saving_, [&](const saveable& state) { return applier.apply(one.slot, state, one.spawned); });
            if (!loaded) {
                // If it was applied to a copy, the actor must not be captured over its record.
                const bool to_copy = current() && std::exchange(map_.visit->statuses[one.slot].live, false);
                report_.problems.push_back(to_copy ? loaded.error().within(world_.where({link_.number, one.slot}))
                                                   : loaded.error());
                if (one.spawned) level_.destroy(one.actor);
                return;
            }
        } else if (!one.spawned) {
            return;
        }

        if (const void* place = transform_in(map_, one.slot); place != nullptr && !level_.move(one.actor, place))
            problem(one.slot, errc::not_found, "the record has a transform, but the engine has no move()");
        if (level_.links || level_.notifies) restored_.push_back(one.actor);
        ++report_.restored;
        if (!one.spawned) return;
        ++report_.spawned;
        if (!level_.has_id(one.actor, map_.index->ids.at(one.slot)))
            problem(one.slot, errc::invalid_value,
                    "the spawned actor has another id, so references to it will break; give it record.id()");
    }

    const map_link& link_;
    world_state<>& world_;
    map_data& map_;
    level_bridge& level_;
    save_options saving_;
    std::size_t actors_ = 0;
    std::vector<member> listed_;
    std::vector<std::size_t> restored_;
    std::vector<bool> found_;
    restore_report report_;
};

KEEPSAKE_DETAIL_DEFINE result<restore_report>
restore_map(map_link link, level_bridge& level) { // NOLINT(performance-unnecessary-value-param)
    const world_pointer world = link.lock();
    if (!world) return link.stale();
    return map_restore<>(link, world_state<>::of(*world), level).run();
}

} // namespace detail

} // namespace keepsake

#endif
