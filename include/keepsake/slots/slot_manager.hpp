#ifndef KEEPSAKE_SLOTS_SLOT_MANAGER_HPP
#define KEEPSAKE_SLOTS_SLOT_MANAGER_HPP

#include <keepsake/slots/save_slot.hpp>
#include <keepsake/slots/slot_content.hpp>
#include <keepsake/slots/slot_core.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace keepsake {

/// A store's save slots. After a crash at any point a slot loads as the whole old or new save, and after a reported
/// success as the new one. `data` is a `saved_world` or any saveable type.
///
/// Use it from one thread. Changes land in the order that they were asked for, and a blocking call first finishes the
/// background saves before it. Destroying the manager finishes them too, but reports nothing, so `flush` first. The
/// store has to outlive it.
template <class Meta = no_meta>
class slot_manager {
    using slot = save_slot<Meta>;

public:
    explicit slot_manager(storage& store, slot_options options = {}) : core_(store, std::move(options)) {}

    /// The header is `info`, whatever the slot had.
    template <class T>
    result<slot_id> save(const slot& info, const T& data, const slot_save_options& how = {}) {
        return core_.wait(start(info, data, how, naming::given), how);
    }

    /// Takes a snapshot of `data` now, and compresses and writes it on the executor.
    template <class T>
    save_ticket save_async(const slot& info, const T& data, const slot_save_options& how = {}) {
        return core_.in_background(start(info, data, how, naming::given), how);
    }

    /// Saves again with the display name, play time, `Meta` and thumbnail that the slot has.
    template <class T>
    result<slot_id> resave(const slot_id& id, const T& data, const slot_save_options& how = {}) {
        return core_.wait(start(new_job(id, how, naming::resave), data), how);
    }

    template <class T>
    save_ticket resave_async(const slot_id& id, const T& data, const slot_save_options& how = {}) {
        return core_.in_background(start(new_job(id, how, naming::resave), data), how);
    }

    /// Saves a new character under a new name made from `info.display_name`, such as `John0000`.
    template <class T>
    result<slot_id> create(const slot& info, const T& data) {
        return core_.wait(start(info, data, {}, naming::fresh));
    }

    /// Saves in the background to `quick_slot(info.id)`.
    template <class T>
    save_ticket quick_save(slot info, const T& data, const slot_save_options& how = {}) {
        info.id = quick_slot(info.id);
        return save_async(info, data, how);
    }

    /// `John0000 Quicksave` for `John0000`; with an empty name, `Quicksave`.
    [[nodiscard]] static slot_id quick_slot(const slot_id& id = {}) {
        return detail::side_slot(owner_slot(id), detail::quicksave_word);
    }

    /// `John0000` for itself, its quicksave and its autosaves, which together are its family.
    [[nodiscard]] static slot_id owner_slot(const slot_id& id) { return detail::owner_of(id); }

    /// Saves in the background over the oldest of `John0000 Autosave 1`, `2` and so on, where `info.id` is `John0000`.
    template <class T>
    save_ticket autosave(const slot& info, const T& data, const slot_save_options& how = {}) {
        return core_.in_background(start(info, data, how, naming::autosave), how);
    }

    /// Call it every frame. It runs the callbacks of finished saves and polls a pending commit; without an executor it
    /// also does the saving. Returns the errors of saves that had no callback.
    [[nodiscard]] std::vector<error> update() { return core_.update(false); }

    /// Finishes the background saves, unless a commit is pending, and then does an `update`.
    [[nodiscard]] std::vector<error> flush() { return core_.update(true); }

    /// Whether a save has yet to be reported by `update`.
    [[nodiscard]] bool busy() const noexcept { return core_.busy(); }

    /// The slot's header with a new `T`, as by `keepsake::load`. Otherwise it is like `load_into`.
    template <std::move_constructible T>
    result<loaded_game<T, Meta>> load(const slot_id& id, const slot_load_options& which = {}) {
        detail::temporary<T> data(&detail::make_blank<T>);
        result<loaded_slot<Meta>> loaded = load_into(id, *data, which);
        if (!loaded) return loaded.error();
        return loaded_game<T, Meta>{std::move(*loaded), std::move(*data)};
    }

    /// Updates `data`, as by `keepsake::load_into`. A damaged save falls back to the one before it, and says so. After
    /// any other failure the slot is protected: saving over it takes `insist`.
    template <class T>
        requires(!std::is_const_v<T>)
    result<loaded_slot<Meta>> load_into(const slot_id& id, T& data, const slot_load_options& which = {}) {
        loaded_slot<Meta> loaded;
        const auto scratch = [&] { return core_.scratch().value_or(nullptr); };
        auto found = core_.load(id, which, loaded.changes, [&](detail::slot_reader& file) -> result<void> {
            load_report meta_changes;
            result<bytes> image = file.read_thumbnail();
            result<void> step = image ? describe(id, file.head, loaded, &meta_changes) : image.error();
            loaded.changes = {};
            if (step) step = detail::load_content(file, data, core_.options(), loaded.changes, scratch);
            if (!step) return step;
            loaded.thumbnail = std::move(*image);
            detail::merge_report(loaded.changes, meta_changes, "meta");
            return {};
        });
        if (!found) return found.error();
        loaded.fallbacks = std::move(found->fallbacks);
        loaded.branch = found->branch;
        loaded.conflicts = conflicts_of(id, *found);
        return loaded;
    }

    /// Empty if the save has none.
    result<bytes> thumbnail(const slot_id& id, const slot_load_options& which = {}) {
        return core_.thumbnail(id, which);
    }

    /// One user's slots, the last saved first, whatever the clock said. Files that are not slots are ignored.
    result<std::vector<slot_entry<Meta>>> list(std::uint32_t user = 0) { return entries(user, nullptr); }

    /// One slot's header, such as its game version, without loading it.
    result<slot_entry<Meta>> peek(const slot_id& id) {
        auto found = entries(id.user, &id);
        if (!found) return found.error();
        if (found->empty()) return detail::no_such_slot(id);
        return std::move(found->front());
    }

    /// Ends the slot's conflicts: `keep` becomes its current save, and the other sides ordinary pinned backups.
    result<slot_id> settle(slot_id id, branch_id keep) { return core_.settle(std::move(id), keep); }

    /// Copies the current save. `to` must be free.
    result<slot_id> copy(slot_id from, slot_id to, std::optional<std::string> display_name = std::nullopt) {
        return core_.transfer(std::move(from), std::move(to), std::move(display_name), false, false);
    }

    /// `to` must be free, or be `from` to change only the display name. Pinned backups and conflicts go along; other
    /// backups do not. After a crash there may be both slots.
    result<slot_id> rename(slot_id from, slot_id to, std::optional<std::string> display_name = std::nullopt) {
        return core_.transfer(std::move(from), std::move(to), std::move(display_name), true, false);
    }

    /// Renames a character's slot together with its quicksave and autosaves. `to` must have none of those.
    result<slot_id> rename_family(slot_id from, slot_id to, std::optional<std::string> display_name = std::nullopt) {
        return core_.transfer(std::move(from), std::move(to), std::move(display_name), true, true);
    }

    /// Removes the slot with all its backups and conflicts. Succeeds if there is none.
    result<slot_id> remove(slot_id id) { return core_.remove(std::move(id), false); }

    /// Removes a character's slot together with its quicksave and autosaves.
    result<slot_id> remove_family(slot_id id) { return core_.remove(std::move(id), true); }

    /// Moves the records of every map that is not entered to scratch storage, and returns how many maps that was. They
    /// come back when they are needed. After an error the remaining maps stay in memory.
    template <class Id, class Transform>
    result<std::size_t> page_out(saved_world<Id, Transform>& world) {
        if (core_.options().scratch == nullptr) return error(errc::not_found, "paging needs slot_options::scratch");
        const auto session = core_.scratch();
        return session ? detail::page_out_maps(*detail::internals::of(world), *session, core_.options().limits)
                       : session.error();
    }

    /// For when scratch storage has lost pages. It takes each map back from any slot that has it unchanged.
    template <class Id, class Transform>
    result<map_recovery> recover_maps(saved_world<Id, Transform>& world) {
        return core_.recover([&](detail::page_recovery& recovery) {
            return detail::recover_pages(*detail::internals::of(world), recovery, core_.options().limits);
        });
    }

private:
    using naming = detail::save_job::naming;

    static std::unique_ptr<detail::save_job> new_job(const slot_id& id, const slot_save_options& how, naming name_is) {
        auto job = std::make_unique<detail::save_job>();
        job->id = id;
        job->name_is = name_is;
        job->insist = how.insist;
        return job;
    }

    template <class T>
    save_ticket start(std::unique_ptr<detail::save_job> job, const T& data) {
        const result<void> taken = detail::take_snapshot(*job, data, core_.options());
        return core_.start(std::move(job), taken);
    }

    template <class T>
    save_ticket start(const slot& info, const T& data, const slot_save_options& how, naming name_is) {
        auto job = new_job(info.id, how, name_is);
        result<bytes> meta =
            keepsake::save(info.meta, {.types = core_.options().types, .limits = core_.options().limits});
        if (!meta) return core_.start(std::move(job), meta.error().within("meta"));
        job->head.display_name = info.display_name;
        job->head.play_seconds = info.play_seconds;
        job->head.meta = std::move(*meta);
        if (!info.thumbnail.empty())
            job->sections.push_back(detail::ready_section(detail::thumbnail_section, info.thumbnail));
        return start(std::move(job), data);
    }

    result<void> describe(const slot_id& id, const detail::slot_header& head, slot& info, load_report* report) const {
        info = {id,
                head.display_name.empty() ? id.name : head.display_name,
                head.play_seconds,
                Meta(),
                {},
                head.game_version,
                head.saved_at};
        const result<void> loaded =
            keepsake::load_into(head.meta, info.meta, detail::load_options_of(core_.options(), report));
        return loaded ? loaded : loaded.error().within("meta");
    }

    std::vector<slot_conflict<Meta>> conflicts_of(const slot_id& id, const detail::found_save& found) const {
        std::vector<slot_conflict<Meta>> conflicts;
        for (const detail::found_conflict& other : found.conflicts) {
            slot_conflict<Meta>& conflict = conflicts.emplace_back();
            conflict.id = id;
            conflict.display_name = id.name;
            conflict.branch = other.branch;
            const result<void> described = other.head ? describe(id, *other.head, conflict, nullptr) : result<void>();
            conflict.problem = described ? other.problem : described.error();
        }
        return conflicts;
    }

    struct lister final : detail::slot_lister {
        explicit lister(const slot_manager& owner) noexcept : manager(owner) {}

        void begin(const slot_id& id) override {
            next = slot_entry<Meta>();
            next.id = id;
            next.display_name = id.name;
        }
        result<void> show(const detail::slot_header& head) override {
            return manager.describe(slot_id(next.id), head, next, nullptr);
        }
        void end(const detail::found_save& found, std::size_t pinned_count) override {
            next.problem = found.problem;
            next.damaged = !found.fallbacks.empty();
            next.pinned_count = pinned_count;
            next.branch = found.branch;
            next.conflicts = manager.conflicts_of(next.id, found);
            all.push_back(std::move(next));
        }

        const slot_manager& manager;
        slot_entry<Meta> next;
        std::vector<slot_entry<Meta>> all;
    };

    result<std::vector<slot_entry<Meta>>> entries(std::uint32_t user, const slot_id* only) {
        lister found(*this);
        const result<std::vector<std::size_t>> numbers = core_.list(user, only, found);
        if (!numbers) return numbers.error();
        std::vector<slot_entry<Meta>> sorted;
        sorted.reserve(numbers->size());
        for (const std::size_t number : *numbers) sorted.push_back(std::move(found.all[number]));
        return sorted;
    }

    detail::slot_core core_;
};

} // namespace keepsake

#endif
