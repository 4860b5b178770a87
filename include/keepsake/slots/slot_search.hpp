#ifndef KEEPSAKE_SLOTS_SLOT_SEARCH_HPP
#define KEEPSAKE_SLOTS_SLOT_SEARCH_HPP

#include <keepsake/slots/save_slot.hpp>
#include <keepsake/slots/slot_saves.hpp>

// Which of a slot's files a listing shows, and which a load takes.
namespace keepsake::detail {

struct found_conflict {
    std::optional<slot_header> head;
    branch_id branch{};
    std::optional<error> problem;
};

struct found_save {
    branch_id branch{};
    latest_save made;
    std::vector<found_conflict> conflicts;
    /// Why files were passed over.
    std::vector<error> fallbacks;
    /// For a listing, why the slot cannot be loaded.
    std::optional<error> problem;
    /// For a load, what the game's next save to the slot continues.
    save_line line;
    /// Whether the load took the current save or another side of a conflict, or else a backup.
    bool is_backup = false;
};

using header_use = function_ref<result<void>(const slot_header&)>;
using file_use = function_ref<result<void>(slot_reader<>&)>;

KEEPSAKE_DETAIL_LAZY std::vector<found_conflict> conflicts_in(slot_saves<>& saves, const slot_copy& tip) {
    std::vector<found_conflict> conflicts;
    for (const slot_copy* other : saves.conflicts_with(tip)) {
        conflicts.push_back({other->id() != 0 ? std::optional(other->head()) : std::nullopt, branch_id{other->branch()},
                             other->problem});
    }
    return conflicts;
}

/// Calls `use` on the latest header, and on older ones for as long as it meets damage. Empty if there is no such slot.
KEEPSAKE_DETAIL_LAZY std::optional<found_save> find_header(storage& store, const std::vector<copy_name>& files,
                                                           const slot_options& options, const header_use& use) {
    slot_saves<> saves(store, files, options);
    if (saves.copies.empty()) return std::nullopt;
    found_save found;
    const slot_copy* shown = nullptr;
    for (slot_copy& copy : saves.copies) {
        const result<void> used = copy.id() != 0 ? use(copy.head()) : result<void>();
        if (!used) copy.problem = used.error();
        if (copy.id() != 0) shown = &copy;
        found.problem = copy.problem;
        if (!copy.problem || !copy.passed_over()) break;
        found.fallbacks.push_back(*copy.problem);
    }
    if (shown == nullptr) return found;
    found.branch = branch_id{shown->id()};
    found.made = {shown->order, shown->head().saved_at};
    found.conflicts = conflicts_in(saves, *shown);
    return found;
}

/// The files that a load tries in turn. Going `back` follows the current save's own line first.
KEEPSAKE_DETAIL_LAZY std::vector<slot_copy*> ring_candidates(slot_saves<>& saves, const slot_load_options& which) {
    const save_line line = which.back != 0 && saves.latest() != nullptr ? saves.line_of(*saves.latest()) : save_line();
    std::vector<slot_copy*> candidates;
    std::vector<slot_copy*> others;
    save_line met;
    for (slot_copy& copy : saves.copies) {
        if (which.branch != branch_id::current) {
            if (branch_id{copy.branch()} == which.branch) candidates.push_back(&copy);
        } else if (which.back == 0 || (copy.id() == 0 && copy.in_ring())) {
            candidates.push_back(&copy);
        } else if (!met.has(copy.branch())) {
            (line.has(copy.id()) ? candidates : others).push_back(&copy);
            met.ids.push_back(copy.branch());
        }
    }
    candidates.insert(candidates.end(), others.begin(), others.end());
    return candidates;
}

/// Calls `use` on the chosen file, and on older ones for as long as it meets damage.
KEEPSAKE_DETAIL_LAZY result<found_save> find_file(storage& store, const slot_id& id,
                                                  const std::vector<copy_name>& files, const slot_options& options,
                                                  const slot_load_options& which, const file_use& use) {
    const bool by_branch = which.branch != branch_id::current;
    const bool pinned = which.pinned && !by_branch;
    slot_saves<> saves(store, files, options);
    const std::vector<copy_name> pins = pinned_among(files);
    const std::vector<slot_copy*> candidates = ring_candidates(saves, which);
    found_save found;
    for (std::size_t i = by_branch ? 0 : which.back; i < (pinned ? pins.size() : candidates.size()); ++i) {
        std::optional<slot_copy> pin = pinned ? open_copy(store, pins[i], options) : std::nullopt;
        if (pinned && !pin) continue;
        slot_copy& copy = pin ? *pin : *candidates[i];
        // What only stops a save from copying the file does not stop a load.
        result<void> used = copy.problem && copy.id() == 0 ? result<void>(*copy.problem) : copy.file->read_index();
        if (used) used = use(*copy.file);
        if (!used) {
            copy.problem = used.error();
            if (!copy.passed_over()) return used.error().within(id.name);
            found.fallbacks.push_back(used.error().within(id.name));
            continue;
        }
        const bool is_backup = !by_branch && (pinned ? copy.name.kind != copy_kind::branch : which.back != 0);
        found.is_backup = is_backup;
        const slot_copy* tip = is_backup ? saves.latest() : &copy;
        found.branch = branch_id{copy.id()};
        found.line = is_backup ? saves.line_unloaded(tip) : saves.line_of(copy);
        if (tip == nullptr) return found;
        found.made = {tip->order, tip->head().saved_at};
        found.conflicts = conflicts_in(saves, *tip);
        return found;
    }
    if (found.fallbacks.empty()) return by_branch ? no_such_branch().within(id.name) : no_such_slot(id);
    const error& damage = found.fallbacks.front();
    if (pinned || pins.empty()) return damage;
    return error(damage.code(), damage.reason() + "; the slot also has a pinned backup", damage.path(),
                 damage.offset());
}

} // namespace keepsake::detail

#endif
