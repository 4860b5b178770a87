#ifndef KEEPSAKE_WORLD_MAP_RESTORE_HPP
#define KEEPSAKE_WORLD_MAP_RESTORE_HPP

#include <keepsake/world/record_applier.hpp>
#include <keepsake/world/restore.hpp>

namespace keepsake::detail {

/// The phases of a restore. The engine's functions may call back into the world, so each looks at the map afresh. One
/// call is a single step.
template <class = void>
class map_restore final : public stepper<restore_report> {
public:
    /// `owned` is `level`, or null.
    map_restore(map_link link, level_bridge& level, std::unique_ptr<level_bridge> owned)
        : link_(std::move(link)), held_(link_.lock()), level_(level), owned_(std::move(owned)) {
        if (!held_) return;
        world_ = &world_state<>::of(*held_);
        map_ = world_->maps[link_.number].get();
        slots_in_use_.emplace(*map_);
    }

    std::optional<result<restore_report>> step(std::size_t actors) override {
        if (!current()) return link_.stale();
        if (!resumed_) {
            serial_ = ++map_->visit->restores;
            map_->visit->released.reset();
        }
        if (serial_ != map_->visit->restores)
            return error(errc::stale, "another restore of the map has begun", link_.name);
        budget_ = step_budget(actors);
        saving_ = world_->settings->saving();
        const bool edited = map_->visit->pass != last_pass_;
        if (edited) put_applier_away();
        if (phase_ == listing) {
            if (const result<void> listed = list_actors(edited); !listed) return listed.error();
        }
        for (sure_ = checked_ = 0; budget_ && phase_ != listing && phase_ != over && current();) {
            if (next_ < phase_size()) advance(next_++);
            else next_phase();
        }
        if (!current()) return link_.stale();
        if (phase_ != over) {
            if (!std::exchange(resumed_, true)) map_->visit->released.emplace();
            last_pass_ = ++map_->visit->pass;
            return std::nullopt;
        }
        map_->visit->released.reset();
        put_applier_away();
        merge_report(report_.changes, std::exchange(map_->changes, {}));
        return std::move(report_);
    }

    [[nodiscard]] float progress() const noexcept override {
        constexpr float starts[]{0, 0.1F, 0.12F, 0.3F, 0.9F, 0.95F, 1, 1};
        const float part = static_cast<float>(next_) / static_cast<float>(phase_size() + 1);
        return starts[phase_] + part * (starts[phase_ + 1] - starts[phase_]);
    }

    void cancel() noexcept override { cancelled_ = true; }

private:
    enum phase : std::uint8_t { listing, destroying, spawning, applying, linking, notifying, over };

    struct member {
        std::size_t actor;
        std::uint32_t slot;
        bool spawned = false;
    };

    [[nodiscard]] std::size_t phase_size() const noexcept {
        if (phase_ == listing) return actors_;
        if (phase_ == spawning) return found_.size();
        if (phase_ == destroying || phase_ == applying) return listed_.size();
        return (phase_ == linking ? level_.links : level_.notifies) ? restored_.size() : 0;
    }

    void next_phase() noexcept {
        phase_ = static_cast<phase>(phase_ + 1);
        next_ = sure_ = checked_ = 0;
    }

    KEEPSAKE_DETAIL_INLINE void advance(std::size_t i) {
        budget_.spend_slot();
        if (phase_ == destroying) return destroy_if_gone(listed_[i]);
        if (phase_ == spawning) {
            const auto slot = static_cast<std::uint32_t>(i);
            if (!found_[slot] && pending(slot)) spawn(slot);
            return;
        }
        budget_.spend_actors();
        if (phase_ == applying) return apply(listed_[i]);
        if (!reach(restored_[i])) return;
        if (phase_ == linking) level_.link(restored_[i].actor);
        else level_.restored(restored_[i].actor);
    }

    /// Whether the engine still has the actor, which the game may have destroyed between steps.
    KEEPSAKE_DETAIL_INLINE bool reach(const member& one) {
        if (!resumed_) return true;
        if (one.actor >= checked_ && phase_ != destroying) {
            const std::size_t count = (std::min)(budget_.actors() + 1, actors_ - one.actor);
            checked_ = one.actor + count;
            sure_ = one.actor + level_.still_listed(one.actor, count);
        }
        const any_id id = map_->index->ids.at(one.slot);
        return (one.actor < sure_ && level_.has_id(one.actor, id)) || level_.find_again(one.actor, id);
    }

    /// It knows the map's tables, which an edit replaces.
    void put_applier_away() {
        applier_.reset();
        if (report_.changes.entries.empty()) report_.changes = std::exchange(changes_, {});
        else merge_report(report_.changes, std::exchange(changes_, {}));
    }

    [[nodiscard]] bool current() const noexcept {
        return held_ && !cancelled_ && !world_->replaced && map_->visit && map_->visit->serial == link_.serial;
    }
    [[nodiscard]] bool pending(std::uint32_t slot) const noexcept {
        return has_record(map_->state(slot)) && !map_->live(slot) && !released(slot);
    }
    [[nodiscard]] bool released(std::uint32_t slot) const noexcept {
        return map_->visit && map_->visit->released && map_->visit->released->contains(slot);
    }

    void problem(std::uint32_t slot, errc code, std::string reason) {
        report_.problems.emplace_back(code, std::move(reason), world_->where({link_.number, slot}));
    }

    /// Changes nothing in the level, so that a bad id leaves it as it was. If the level has changed since the last
    /// step, it starts over and goes to the end.
    result<void> list_actors(bool edited) {
        std::size_t count = (std::min)(budget_.actors(), actors_ - next_);
        const bool shifted = resumed_ && (edited || level_.still_listed(next_, count) != count);
        if (!resumed_ || shifted) {
            start_listing();
            count = shifted ? actors_ : (std::min)(budget_.actors(), actors_);
        }
        budget_.spend_actors(count);
        const std::size_t first = next_;
        std::optional<error> fatal;
        bool doubtful = false;
        for (; next_ < first + count && !fatal && !doubtful && current(); ++next_) {
            level_.describe(next_, [&](const actor_facts& info) {
                if (!world_->holds(*map_, slot_, info.id) && !world_->claim_slot(link_.number, info.id, slot_, fatal)) {
                    if (fatal->code() != errc::duplicate_id) return;
                    if (!info.spawned) world_->contest(link_.number, info.id);
                    return report_.problems.push_back(*std::exchange(fatal, std::nullopt));
                }
                slot_status& status = map_->visit->statuses[slot_];
                if (std::exchange(status.pass, pass_) != pass_) {
                    status.position = static_cast<std::uint32_t>(next_);
                    if (slot_ >= found_.size()) found_.resize(map_->index->states.capacity());
                    found_[slot_] = true;
                    return listed_.push_back({next_, slot_++});
                }
                doubtful = status.position < first; // that one may be gone by now
                if (doubtful) return;
                level_.describe(status.position, [&](const actor_facts& other) {
                    fatal.emplace(errc::duplicate_id,
                                  join({"two of the level's actors have this id: ", other.label, " (", other.class_name,
                                        ") and ", info.label, " (", info.class_name, ")"}),
                                  world_->where({link_.number, slot_}));
                });
            });
        }
        if (fatal) return std::move(*fatal);
        if (doubtful && current()) return list_actors(true);
        if (next_ != actors_ || !current()) return {};
        found_.resize(map_->index->ids.size());
        next_phase();
        return {};
    }

    void start_listing() {
        pass_ = ++map_->visit->pass;
        map_->visit->restoring = true;
        report_.problems.clear();
        found_.clear();
        listed_.clear();
        listed_.reserve(map_->index->ids.size());
        next_ = slot_ = 0;
        actors_ = level_.list(map_->index->ids.size());
    }

    void destroy_if_gone(const member& one) {
        const presence state = map_->state(one.slot);
        // A hook may have made the world forget the actor, which then has no slot here until it is captured.
        if (state == presence::unsaved && !released(one.slot) &&
            world_->find(map_->index->ids.at(one.slot)) == actor_place{link_.number, one.slot})
            map_->visit->statuses[one.slot].live = true;
        if (!is_destroyed(state) && state != presence::moved_away) return;
        budget_.spend_actors();
        if (!reach(one)) return;
        level_.destroy(one.actor);
        ++report_.destroyed;
    }

    void spawn(std::uint32_t slot) {
        budget_.spend_actors();
        const actor_place record{link_.number, slot};
        if (map_->state(slot) == presence::placed) {
            return problem(slot, errc::not_found,
                           join({"the level no longer has this placed \"", class_of(*world_, record),
                                 "\" under this id; if it was spawned, set actor_info::spawned"}));
        }
        if (level_.defers && level_.defer(*world_, record)) return static_cast<void>(++report_.deferred);
        if (level_.defers && (!current() || !pending(slot))) return;
        if (level_.spawn(*world_, record)) return listed_.push_back({actors_++, slot, true});
        const bool known = current() && has_record(map_->state(slot));
        problem(slot, errc::not_found,
                join({"the engine could not spawn a \"", known ? class_of(*world_, record) : "", "\""}));
    }

    void apply(const member& one) {
        // A spawn may have restored itself as it began play.
        if (!pending(one.slot) && (!one.spawned || !map_->live(one.slot) || !has_record(map_->state(one.slot)))) return;
        if (!reach(one)) {
            if (current() && pending(one.slot))
                problem(one.slot, errc::not_found,
                        "the engine no longer finds the actor under this id, so it was not restored");
            return;
        }
        if (pending(one.slot)) {
            if (!applier_) applier_ = std::make_unique<record_applier<>>(*world_, link_.number, &changes_);
            const result<void> loaded = level_.load(one.actor, saving_, [&](const saveable& state) {
                return applier_->apply(one.slot, state, one.spawned);
            });
            if (!loaded) {
                // If it was applied to a copy, the actor must not be captured over its record.
                const bool to_copy = current() && std::exchange(map_->visit->statuses[one.slot].live, false);
                report_.problems.push_back(to_copy ? loaded.error().within(world_->where({link_.number, one.slot}))
                                                   : loaded.error());
                if (one.spawned) level_.destroy(one.actor);
                return;
            }
        }

        if (const void* place = transform_in(*map_, one.slot); place != nullptr && !level_.move(one.actor, place))
            problem(one.slot, errc::not_found, "the record has a transform, but the engine has no move()");
        if (level_.links || level_.notifies) restored_.push_back(one);
        ++report_.restored;
        if (!one.spawned) return;
        ++report_.spawned;
        if (!level_.has_id(one.actor, map_->index->ids.at(one.slot)))
            problem(one.slot, errc::invalid_value,
                    "the spawned actor has another id, so references to it will break; give it record.id()");
    }

    map_link link_;
    world_pointer held_;
    world_state<>* world_ = nullptr;
    map_data* map_ = nullptr;
    std::optional<slot_use> slots_in_use_;
    level_bridge& level_;
    std::unique_ptr<level_bridge> owned_;
    save_options saving_;
    std::size_t actors_ = 0;
    std::vector<member> listed_;
    std::vector<member> restored_;
    std::vector<bool> found_;
    restore_report report_;
    load_report changes_;
    std::unique_ptr<record_applier<>> applier_;

    phase phase_ = listing;
    std::size_t next_ = 0;
    step_budget budget_;
    /// The listing's pass, and its guess at the next actor's slot.
    std::uint32_t pass_ = 0;
    std::uint32_t slot_ = 0;
    std::uint32_t serial_ = 0;
    /// The map's, when the last step ended.
    std::uint32_t last_pass_ = 0;
    /// In this step and phase, actors before `checked_` have been looked for in the engine's list, and those before
    /// `sure_` were there.
    std::size_t checked_ = 0;
    std::size_t sure_ = 0;
    bool resumed_ = false;
    bool cancelled_ = false;
};

} // namespace keepsake::detail

#endif
