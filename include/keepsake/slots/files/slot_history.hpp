#ifndef KEEPSAKE_SLOTS_FILES_SLOT_HISTORY_HPP
#define KEEPSAKE_SLOTS_FILES_SLOT_HISTORY_HPP

#include <keepsake/slots/files/ancestry.hpp>
#include <keepsake/slots/files/save_time.hpp>
#include <keepsake/slots/files/slot_file.hpp>

namespace keepsake::detail {

/// Opens the files that could be a slot's current save, which is all but its pins, and works out how their saves are
/// related.
KEEPSAKE_DETAIL_LAZY class slot_history {
public:
    slot_history(storage& store, std::vector<slot_file_name> listed, const slot_options& options)
        : names(std::move(listed)) {
        for (const slot_file_name& name : names) {
            if (name.role == file_role::pinned) continue;
            std::optional<slot_file> file = open_slot_file(store, name, options);
            if (file && (name.role != file_role::stray || file->id() != 0)) files.push_back(std::move(*file));
        }
        sort_files();
        drop_damaged_strays();
    }

    /// All that the store listed for the slot, with the pins.
    std::vector<slot_file_name> names;
    /// In the order that a load tries them. A file of the ring whose header cannot be read might be the latest, and
    /// comes first. The rest go from the latest, so each save comes before its ancestors.
    std::vector<slot_file> files;

    /// A sync tool's damaged copy does not make a slot.
    bool slot_exists() const { return !files.empty() || !pinned_among(names).empty(); }

    /// The latest file whose header can be read, or null.
    slot_file* latest() {
        for (slot_file& file : files) {
            if (file.id() != 0) return &file;
        }
        return nullptr;
    }

    /// Does a section's worth of the reading that `latest_whole` needs. False if none was left.
    bool check_more() {
        for (slot_file& file : files) {
            if (file.check_more()) return true;
            if (!file.passed_over()) break;
        }
        return false;
    }

    /// The latest file that is whole, or null if all are passed over. It is an error if a later file has a problem that
    /// a load would stop at.
    result<slot_file*> latest_whole() {
        for (slot_file& file : files) {
            const result<void> intact = file.check_whole();
            if (intact) return &file;
            if (!file.passed_over()) return intact.error();
        }
        return nullptr;
    }

    /// A whole file of this save, or null.
    slot_file* find_whole(std::uint64_t id) {
        for (slot_file& file : files) {
            if (file.id() == id && file.check_whole()) return &file;
        }
        return nullptr;
    }

    /// Whether the save has an undamaged branch, which no later save replaces.
    bool has_branch(std::uint64_t id) {
        for (slot_file& file : files) {
            if (file.id() == id && file.name.role == file_role::branch && (file.check_whole() || !file.damaged()))
                return true;
        }
        return false;
    }

    ancestry ancestry_of(const slot_file& tip) const {
        return with_ancestors({{tip.id()}, tip.head().generation, tip.origin()});
    }

    /// Adds every ancestor that the files know of to `line`.
    ancestry with_ancestors(ancestry line) const {
        for (const slot_file& file : files) {
            if (file.id() == 0 || !line.has(file.id())) continue;
            ancestry past;
            if (const std::optional<save_lineage>& lineage = file.head().lineage) past.ids = lineage->ancestors;
            for (const slot_file& older : files) {
                if (!past.has(older.id()) && continues(file, older)) past.ids.push_back(older.id());
            }
            line.merge(past);
        }
        return line;
    }

    /// As `with_ancestors`, but first adds any save that only writes the tip's state again, as a new display name does.
    ancestry with_rewrites(ancestry line) const {
        for (const slot_file& file : files) {
            if (line.origin != 0 && file.origin() == line.origin) line.merge(ancestry_of(file));
        }
        return with_ancestors(std::move(line));
    }

    /// The saves that are neither in `line` nor continued by another, the latest first. Their files are read whole, and
    /// a damaged one is left out.
    std::vector<slot_file*> rivals_of(ancestry line) {
        std::vector<slot_file*> rivals;
        for (slot_file& file : files) {
            if (file.id() == 0 || line.has(file.id()) || (!file.check_whole() && file.damaged())) continue;
            rivals.push_back(&file);
            line.merge(ancestry_of(file));
        }
        return rivals;
    }

    /// One of the rivals of `line` that has no branch yet, or null.
    const slot_file* rival_without_branch(const ancestry& line) {
        for (const slot_file* rival : rivals_of(line)) {
            if (!has_branch(rival->id())) return rival;
        }
        return nullptr;
    }

    /// What a player is told of: the rivals of a save, and then any damaged or unreadable branch that none of those
    /// saves continues.
    std::vector<slot_file*> conflicts_with(const slot_file& tip) {
        ancestry line = ancestry_of(tip);
        std::vector<slot_file*> conflicts = rivals_of(line);
        for (const slot_file* rival : conflicts) line.merge(ancestry_of(*rival));
        for (slot_file& file : files) {
            if (file.name.role == file_role::branch && !line.has(file.branch())) conflicts.push_back(&file);
        }
        return conflicts;
    }

    /// What a game continues that saves here without having loaded the slot: its current save, `tip`. In a conflict
    /// that no save has met yet, the game continues nothing. So every side gets a branch, and none is replaced unseen.
    ancestry ancestry_without_a_load(const slot_file* tip) {
        if (tip == nullptr) return {};
        ancestry line = ancestry_of(*tip);
        for (const slot_file* rival : rivals_of(line)) {
            if (has_file_outside_ring(*tip) || !has_branch(rival->id())) return {};
        }
        return line;
    }

    /// The ancestors to list in the header of a save that continues `line`.
    std::vector<std::uint64_t> ancestors_from(const ancestry& line) const {
        std::vector<std::uint64_t> ids;
        for (const std::uint64_t id : line.ids) {
            const auto is_it = [&](const slot_file& file) { return file.branch() == id; };
            if (ids.size() < recent_ancestors || std::any_of(files.begin(), files.end(), is_it)) ids.push_back(id);
        }
        return ids;
    }

    /// The position in a ring of `size` files that the next save takes: that of a damaged file, an unused one, or else
    /// that of the oldest file but `keep`.
    std::uint64_t next_in_ring(const slot_file* keep, std::size_t size) const {
        std::vector<const slot_file*> ring;
        for (const slot_file& file : files) {
            if (!file.in_ring() || file.unread()) continue;
            if (file.problem) return file.name.number;
            ring.push_back(&file);
        }
        if (ring.size() >= size)
            return (ring.back() == keep && ring.size() > 1 ? ring.front() : ring.back())->name.number;
        std::uint64_t number = 0;
        const auto taken = [&](const slot_file& file) { return file.in_ring() && file.name.number == number; };
        while (std::any_of(files.begin(), files.end(), taken)) ++number;
        return number;
    }

private:
    bool has_file_outside_ring(const slot_file& save) const {
        for (const slot_file& file : files) {
            if (!file.in_ring() && file.id() == save.id()) return true;
        }
        return false;
    }

    /// A save without a lineage is judged by generation and time. The build that wrote it saw only the ring.
    bool continues(const slot_file& newer, const slot_file& older) const {
        if (newer.id() == 0 || older.id() == 0 || newer.head().generation <= older.head().generation) return false;
        if (const std::optional<save_lineage>& lineage = newer.head().lineage)
            return lists_save(lineage->ancestors, older.id());
        return newer.head().saved_at >= older.head().saved_at && !has_file_outside_ring(older) &&
               (newer.in_ring() || (newer.name.role == file_role::branch && !older.head().lineage));
    }

    /// A sync tool's copy counts only if it is sound. A copy that another save continues need not be read to find out.
    void drop_damaged_strays() {
        for (std::size_t i = 0; i < files.size();) {
            slot_file& file = files[i];
            const auto is_later = [&](const slot_file& other) { return continues(other, file); };
            if (file.name.role == file_role::stray && std::none_of(files.begin(), files.end(), is_later) &&
                !file.check_whole() && file.damaged())
                files.erase(files.begin() + static_cast<std::ptrdiff_t>(i));
            else ++i;
        }
    }

    void sort_files() {
        const auto generation = [](const slot_file& file) { return file.id() != 0 ? file.head().generation : 0; };
        std::sort(files.begin(), files.end(),
                  [&](const slot_file& a, const slot_file& b) { return generation(a) < generation(b); });
        for (slot_file& file : files) {
            if (file.id() != 0) file.order = file.head().order();
            for (const slot_file& older : files) {
                if (continues(file, older)) file.order = (std::max)(file.order, older.order);
            }
        }
        const auto rank = [&](const slot_file& file) {
            return std::tuple(file.id() == 0 && file.in_ring(), file.order, generation(file), file.id(), file.in_ring(),
                              file.name.role == file_role::branch, file.name.number);
        };
        std::sort(files.begin(), files.end(),
                  [&](const slot_file& a, const slot_file& b) { return rank(a) > rank(b); });
    }
};

/// The time of the latest save in these files, from their headers alone.
KEEPSAKE_DETAIL_LAZY save_time latest_among(storage& store, const std::vector<slot_file_name>& files,
                                            const slot_options& options) {
    save_time latest;
    for (const slot_file_name& name : files) {
        if (name.role == file_role::pinned) continue;
        const std::optional<slot_file> file = open_slot_file(store, name, options);
        if (file && file->id() != 0) latest.take_if_later({file->head().order(), file->head().saved_at});
    }
    return latest;
}

} // namespace keepsake::detail

#endif
