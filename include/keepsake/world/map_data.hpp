#ifndef KEEPSAKE_WORLD_MAP_DATA_HPP
#define KEEPSAKE_WORLD_MAP_DATA_HPP

// One map in memory. Each id that it has met has a slot, which keeps its number for as long as the world is loaded.

#include <keepsake/engine/options.hpp>
#include <keepsake/reflect/enum_macros.hpp>
#include <keepsake/world/column.hpp>
#include <keepsake/world/record.hpp>

namespace keepsake::detail {

/// `unsaved` is a slot without anything to save: the actor is as authored. `moved_away` is left where a placed actor
/// was authored; in its new map it counts as `spawned`. Back home it is `returned`: spawned if the level does not have
/// it.
enum class presence : std::uint8_t {
    unsaved,
    placed,
    spawned,
    returned,
    destroyed_placed,
    destroyed_spawned,
    moved_away
};
KEEPSAKE_ENUM(presence, unsaved, placed, spawned, returned, destroyed_placed, destroyed_spawned, moved_away);

constexpr bool has_record(presence state) noexcept { return state >= presence::placed && state <= presence::returned; }
constexpr bool is_destroyed(presence state) noexcept {
    return state == presence::destroyed_placed || state == presence::destroyed_spawned;
}

/// The part that is always resident.
struct map_index {
    /// The newest name, then the former ones.
    std::vector<std::string> names;
    column ids;
    std::vector<presence> states;
};

struct actor_record {
    record_place place;
    std::uint32_t class_index = 0;
    bool has_transform = false;
};

/// The part that can be paged out. Its arrays go by slot, and reach as far as the last slot that needs them.
struct map_content : record_store {
    std::vector<std::string> classes;
    std::vector<actor_record> records;
    column transforms;
    /// Bytes of `data` that no record uses any more.
    std::size_t garbage = 0;
};

struct packed_content;

/// Where an unchanged map's records can be read again. It never changes, so threads can share it.
class map_source : public polymorphic_base {
public:
    [[nodiscard]] virtual result<packed_content> read(const load_options& options) const = 0;
    /// Whether the last attempt to read it failed.
    [[nodiscard]] virtual bool has_failed() const = 0;
};

/// Copies its object before the first change after `share`. A flag decides, not the use count, which another thread
/// may be changing.
template <class T>
class copy_on_write {
public:
    copy_on_write() = default;
    explicit copy_on_write(T object) : object_(std::make_shared<T>(std::move(object))) {}

    explicit copy_on_write(std::shared_ptr<T> unshared) noexcept : object_(std::move(unshared)) {}

    explicit operator bool() const noexcept { return object_ != nullptr; }
    const T& operator*() const noexcept { return *object_; }
    const T* operator->() const noexcept { return object_.get(); }

    T& edit() {
        if (shared_) object_ = std::make_shared<T>(*object_);
        shared_ = false;
        return *object_;
    }

    std::shared_ptr<const T> share() {
        shared_ = object_ != nullptr;
        return object_;
    }

    /// Those that it was shared with may still be reading it.
    std::shared_ptr<T> release() && noexcept { return std::move(object_); }

private:
    std::shared_ptr<T> object_;
    bool shared_ = false;
};

struct slot_status {
    /// The last pass that met this actor, and where in that pass.
    std::uint32_t pass = 0;
    std::uint32_t position = 0;
    /// The level has an actor that stands for this slot, so its absence from a full capture means that it is destroyed.
    bool live = false;
    bool dirty = false;
    /// Destroyed by name during this visit, so it stays destroyed while it is dying.
    bool doomed = false;
    /// Adopted before it had a record. The level that placed it is another, so here it counts as spawned.
    bool immigrant = false;
};

/// What is known only while a map's level is loaded.
template <class = void>
class map_visit {
public:
    map_visit(std::uint64_t number, std::size_t count) : serial(number), statuses(count) {}

    const std::uint64_t serial;
    /// Changes with every capture, restore and edit, so that a capture notices one that overlaps it.
    std::uint32_t pass = 0;
    /// Whether the engine has begun to restore the level.
    bool restoring = false;
    /// Counts the restores, since a new one ends one that is between its steps.
    std::uint32_t restores = 0;
    /// While a restore is between its steps: the actors that have been released since it began.
    std::optional<std::set<std::uint32_t>> released;
    std::vector<slot_status> statuses;
    /// What the last capture left over, for the next to write into.
    bytes spare;

    /// The records that the last capture in steps replaced, for the next to write over.
    std::shared_ptr<map_content> spare_content;

    /// What happens to the map between a capture's steps.
    struct interlude {
        /// The capture's. The number before it is not used by any pass.
        std::uint32_t pass = 0;
        /// The slots to take again.
        std::vector<std::uint32_t> changed;
        /// How many times that was one that the capture had met.
        std::size_t retracted = 0;
    };
    std::optional<interlude> between;

    /// In the order of their marks.
    [[nodiscard]] const std::vector<std::uint32_t>& dirty() const noexcept { return dirty_; }

    /// False unless a capture is between its steps.
    bool note_change(std::uint32_t slot) {
        if (!between || between->pass != pass) return false;
        const std::uint32_t last = std::exchange(statuses[slot].pass, pass - 1);
        if (last != pass - 1) between->changed.push_back(slot);
        if (last == pass) ++between->retracted;
        return true;
    }

    /// A change to a record, which only a capture in steps can make up for.
    void note_edit(std::uint32_t slot) {
        if (!note_change(slot)) ++pass;
    }

    void mark_dirty(std::uint32_t slot) {
        note_change(slot);
        if (!statuses[slot].dirty) dirty_.push_back(slot);
        statuses[slot].dirty = true;
    }

    /// Null if the actor has no fields that its type lacks.
    [[nodiscard]] kept_parts* kept(std::uint32_t slot) noexcept {
        return slot < kept_.size() && !kept_[slot].empty() ? &kept_[slot] : nullptr;
    }

    void bring_to_life(std::uint32_t slot, kept_parts&& parts) {
        if (!parts.empty()) {
            if (slot >= kept_.size()) kept_.resize(statuses.size());
            kept_[slot] = std::move(parts);
        }
        statuses[slot].live = true;
    }

    void drop_kept(std::uint32_t slot) noexcept {
        if (slot < kept_.size()) kept_[slot].clear();
    }

    /// The actor leaves play, and its marks stay.
    void release(std::uint32_t slot) {
        note_edit(slot);
        statuses[slot].live = false;
        drop_kept(slot);
    }

    /// The slot no longer stands for what it did.
    void clear(std::uint32_t slot) {
        release(slot);
        if (std::exchange(statuses[slot], {.pass = statuses[slot].pass}).dirty) std::erase(dirty_, slot);
    }

    /// Takes the marks off the actors that this pass has met, or off `all`.
    void end_capture(bool all) noexcept {
        std::erase_if(
            dirty_, [&](std::uint32_t slot) { return !(statuses[slot].dirty = !all && statuses[slot].pass != pass); });
        ++pass;
    }

private:
    std::vector<std::uint32_t> dirty_;
    std::vector<kept_parts> kept_;
};

struct map_data {
    copy_on_write<map_index> index;
    /// At least one of these two is set.
    copy_on_write<map_content> content;
    std::shared_ptr<const map_source> source;
    std::shared_ptr<map_visit<>> visit;
    /// What paging it in has changed, such as in the game's transforms, for the next restore to report.
    load_report changes;
    /// It has been emptied and has lost its names, and stays only so that the other maps keep their numbers.
    bool forgotten = false;
    /// A visit has ended with marked actors that it never captured, and no save has said so yet.
    bool left_dirty = false;
    /// This build's name for it.
    std::string title;

    [[nodiscard]] const std::string& name() const noexcept { return title; }
    [[nodiscard]] presence state(std::uint32_t slot) const noexcept { return index->states[slot]; }
    KEEPSAKE_DETAIL_LAZY void end_visit() noexcept {
        if (visit && !visit->dirty().empty()) left_dirty = true;
        visit.reset();
    }

    [[nodiscard]] bool live(std::uint32_t slot) const noexcept { return visit && visit->statuses[slot].live; }
};

} // namespace keepsake::detail

#endif
