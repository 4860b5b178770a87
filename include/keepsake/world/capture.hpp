#ifndef KEEPSAKE_WORLD_CAPTURE_HPP
#define KEEPSAKE_WORLD_CAPTURE_HPP

#include <keepsake/world/engine.hpp>
#include <keepsake/world/map_edit.hpp>
#include <keepsake/world/map_link.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace keepsake {

namespace detail {

template <class Id, class Transform, class Engine>
class actor_pipeline;

} // namespace detail

struct capture_report {
    std::size_t recorded = 0;
    /// Dying, or missing from a full capture.
    std::size_t destroyed = 0;
    /// Records that no live actor has had applied, and that stay as they were.
    std::size_t carried = 0;
    /// Offered actors that were left out: they have yet to be restored, or are already destroyed or in another map.
    std::size_t ignored = 0;
};

/// Takes a map's actors one at a time, and changes the map at `commit`, all or nothing. The first error sticks.
template <actor_id Id = guid, class Transform = transform>
class [[nodiscard]] map_capture {
public:
    /// For `loaded_map`.
    map_capture(detail::map_link<Id, Transform> link, bool full)
        : link_(std::move(link)), world_(link_.lock()), full_(full) {
        if (!world_) {
            failure_ = link_.stale();
            return;
        }
        map_ = &world_->maps[link_.number];
        pass_ = ++map_->visit->pass;
        bool replaces_all = full;
        for (std::uint32_t slot = 0; replaces_all && slot < map_->index->states.size(); ++slot)
            replaces_all = !has_record(map_->state(slot)) || map_->live(slot);
        edit_.emplace(*world_, link_.number, std::move(map_->visit->spare), replaces_all);
        edit_->entries.reserve(full ? map_->index->ids.size() : map_->visit->dirty.size());
    }

    map_capture(const map_capture&) = delete;
    map_capture& operator=(const map_capture&) = delete;

    /// Without a `commit`, the map keeps its previous record, and the world notes an incident.
    ~map_capture() {
        if (world_ && !finished_)
            world_->note_incident(
                {errc::abandoned, "a capture was abandoned, so the map keeps its previous record", link_.name});
    }

    /// Optional: how many actors are coming.
    void reserve(std::size_t count) {
        if (failure_ || !current()) return;
        world_->reserve_slots(link_.number, count);
        edit_->entries.reserve(count);
    }

    /// `actor` is a tagged object, one with a `save_state()`, or a `saveable`.
    template <class Actor>
    void add(const actor_info<Id, Transform>& info, Actor&& actor) {
        if (failure_ || !current()) return;
        if (!full_) guess_from_dirty();
        looks_up_ = !map_->holds(slot_, info.id);
        if (looks_up_ && !world_->claim_slot(link_.number, info.id, slot_, failure_)) {
            if (failure_ && !(info.label.empty() && info.class_name.empty()))
                failure_ =
                    error(failure_->code(), describe(info.label, info.class_name, offered_) + ": " + failure_->reason(),
                          failure_->path());
            return;
        }
        const std::uint32_t slot = slot_++;
        detail::slot_status& status = map_->visit->statuses[slot];
        if (KEEPSAKE_DETAIL_RARELY(status.pass == pass_)) return duplicate(info, slot);
        status.pass = pass_;
        status.position = offered_++;
        if (!info.label.empty()) remember_label(status.position, info.label);

        const detail::presence before = map_->state(slot);
        const bool free_id =
            before == detail::presence::unsaved || (before == detail::presence::destroyed_spawned && !status.doomed);
        if (KEEPSAKE_DETAIL_RARELY(!status.live && !free_id)) return static_cast<void>(++report_.ignored);
        const bool spawned = free_id ? info.spawned || status.immigrant : before == detail::presence::spawned;
        if (KEEPSAKE_DETAIL_RARELY(info.dying)) return mark_destroyed(slot, spawned);

        std::string_view class_name = info.class_name;
        if ((spawned || before == detail::presence::returned) && class_name.empty()) {
            if (!has_record(before)) return fail(info.id, {errc::invalid_value, "a spawned actor needs a class_name"});
            class_name = map_->content->classes[map_->content->records[slot].class_index];
        }
        const auto& all_kept = map_->visit->kept;
        const auto kept = all_kept.empty() ? all_kept.end() : all_kept.find(slot);
        interrupted_ = true; // until the actor's own code has returned
        const detail::presence now = has_record(before) ? before
                                     : spawned          ? detail::presence::spawned
                                                        : detail::presence::placed;
        detail::record_place& place = edit_->add(slot, now, class_name, info.transform ? &*info.transform : nullptr);
        if (!edit_->out.write(detail::state_of_actor(actor), kept != all_kept.end() ? &kept->second : nullptr, place))
            fail(info.id, edit_->out.failure());
        interrupted_ = false;
        ++report_.recorded;
    }

    /// For an actor that the engine no longer has. If it was live it is destroyed, as in a full capture.
    void add_missing(const Id& id) {
        if (failure_ || !current() || !world_->find_slot(link_.number, id, slot_, failure_)) return;
        detail::slot_status& status = map_->visit->statuses[slot_];
        if (std::exchange(status.pass, pass_) == pass_ || !status.live || is_destroyed(map_->state(slot_))) return;
        mark_destroyed(slot_, map_->state(slot_) == detail::presence::spawned);
    }

    /// After an error the map is as it was. The error names the map and the actor.
    result<capture_report> commit() {
        if (std::exchange(finished_, true) && !failure_)
            failure_.emplace(errc::stale, "the capture is already committed", link_.name);
        if (failure_ || !current()) return failure();
        detail::map_visit& visit = *map_->visit;
        if (full_) account_for_the_rest();
        result<bytes> spare = edit_->apply(full_);
        if (!spare) return spare.error().within(link_.name);
        visit.spare = std::move(*spare);
        edit_->out.drop_emptied_parts();

        for (const auto& added : edit_->entries) visit.statuses[added.slot].live = true;
        std::erase_if(visit.dirty, [&](std::uint32_t slot) {
            return !(visit.statuses[slot].dirty = !full_ && visit.statuses[slot].pass != pass_);
        });
        if (report_.destroyed != 0)
            std::erase_if(visit.kept, [&](const auto& kept) { return !has_record(map_->state(kept.first)); });
        ++visit.pass;
        if (report_.ignored != 0 && !visit.restoring)
            world_->note_incident(
                {errc::protected_save,
                 "the map was captured without having been restored, so its saved actors were left as they were",
                 link_.name});
        return report_;
    }

private:
    template <class, class, class>
    friend class detail::actor_pipeline;
    [[nodiscard]] error failure() const { return failure_.value_or(link_.stale()); }

    KEEPSAKE_DETAIL_INLINE bool current() {
        const detail::map_visit* visit = map_->visit.get();
        if (!KEEPSAKE_DETAIL_RARELY(interrupted_ || world_->replaced || visit == nullptr ||
                                    visit->serial != link_.serial || visit->pass != pass_))
            return true;
        failure_.emplace(errc::stale,
                         interrupted_ ? "an exception interrupted the capture"
                                      : "the map or the world changed during the capture",
                         link_.name);
        return false;
    }

    /// Marked actors tend to come in the order of their marks, less those that are accounted for.
    KEEPSAKE_DETAIL_INLINE void guess_from_dirty() {
        const detail::map_visit& visit = *map_->visit;
        while (next_dirty_ < visit.dirty.size() && visit.statuses[visit.dirty[next_dirty_]].pass == pass_)
            ++next_dirty_;
        if (next_dirty_ < visit.dirty.size()) slot_ = visit.dirty[next_dirty_++];
    }

    void mark_destroyed(std::uint32_t slot, bool spawned) {
        edit_->entries.push_back(
            {slot, spawned ? detail::presence::destroyed_spawned : detail::presence::destroyed_placed, {}});
        ++report_.destroyed;
    }

    void account_for_the_rest() {
        for (std::uint32_t slot = 0; slot < map_->index->ids.size(); ++slot) {
            const detail::slot_status& status = map_->visit->statuses[slot];
            const detail::presence state = map_->state(slot);
            if (!status.live && has_record(state)) edit_->carry(slot), ++report_.carried;
            else if (status.live && status.pass != pass_ && !is_destroyed(state))
                mark_destroyed(slot, state == detail::presence::spawned);
        }
    }

    void remember_label(std::uint32_t position, std::string_view label) {
        label_ends_.resize(position, labels_.size());
        label_ends_.push_back((labels_ += label).size());
    }

    static std::string describe(std::string_view label, std::string_view class_name, std::uint32_t position) {
        return detail::join({label, label.empty() ? "" : " ", "(", class_name, class_name.empty() ? "" : ", ", "actor ",
                             detail::decimal(position + std::uint64_t{1}), " of the capture)"});
    }

    KEEPSAKE_DETAIL_COLD void duplicate(const actor_info<Id, Transform>& info, std::uint32_t slot) {
        const std::uint32_t first = map_->visit->statuses[slot].position;
        const std::string_view label = first < label_ends_.size() ? std::string_view(labels_)
                                                                        .substr(0, label_ends_[first])
                                                                        .substr(first == 0 ? 0 : label_ends_[first - 1])
                                                                  : "";
        std::string_view class_name;
        for (const auto& added : edit_->entries) {
            if (added.slot == slot && has_record(added.state)) class_name = edit_->class_of(added);
        }
        fail(info.id, {errc::duplicate_id,
                       detail::join({describe(label, class_name, first), " and ",
                                     describe(info.label, info.class_name, offered_), " have the same id"})});
    }

    KEEPSAKE_DETAIL_COLD void fail(const Id& id, const error& cause) {
        failure_ = cause.within(world_->where(link_.number, id));
    }

    detail::map_link<Id, Transform> link_;
    std::shared_ptr<detail::world_state<Id, Transform>> world_;
    detail::map_data<Id, Transform>* map_ = nullptr;
    std::optional<detail::map_edit<Id, Transform>> edit_;
    std::optional<error> failure_;
    capture_report report_;
    std::string labels_;
    std::vector<std::size_t> label_ends_;
    std::uint32_t pass_ = 0;
    std::uint32_t slot_ = 0;
    std::uint32_t offered_ = 0;
    std::size_t next_dirty_ = 0;
    bool full_;
    /// Whether the last actor was not where it was guessed to be.
    bool looks_up_ = false;
    bool interrupted_ = false;
    bool finished_ = false;
};

} // namespace keepsake

#endif
