#ifndef KEEPSAKE_SLOTS_SAVE_JOB_HPP
#define KEEPSAKE_SLOTS_SAVE_JOB_HPP

#include <keepsake/slots/locking_job.hpp>
#include <keepsake/slots/page_recovery.hpp>
#include <keepsake/slots/slot_choice.hpp>
#include <keepsake/slots/slot_core.hpp>

namespace keepsake::detail {

/// A section that is encoded when its turn comes, so that only one is in memory at a time.
struct section_source {
    std::string name;
    /// Empty for a map that is paged out.
    std::function<result<packed_section>()> make;
    /// Where a map's records are ready as they are, or null.
    std::shared_ptr<const map_page<>> page{};
    std::string map_name{};
};

KEEPSAKE_DETAIL_LAZY section_source ready_section(std::string_view name, bytes data) {
    return {std::string(name), [data = std::move(data)]() mutable { return unpacked(std::move(data)); }};
}

template <class>
class save_job final : public locking_job<> {
public:
    using naming = slot_naming;

    slot_header head;
    std::vector<section_source> sections;
    naming name_is = naming::given;
    bool insist = false;
    /// Whether the world that is being saved has migrated or lost something since it was loaded.
    bool altered = false;
    /// The last map that the world had to forget because it was lost. The save that this one replaces may have it.
    std::shared_ptr<const void> lost_map;

    result<bool> step(job_queue<>& queue) override {
        if (written_) return tidy(queue);
        const result<std::vector<copy_name>> files = choose_slot(queue);
        if (!files) return files.error();
        slot_saves<> saves(queue.store, *files, queue.options);
        const result<slot_copy*> whole = saves.latest_whole();
        if (!whole && !needs_another_build(whole.error())) return whole.error();
        if (!line_) {
            if (const result<void> planned = plan(queue, saves, whole); !planned) return planned.error();
        }
        if (!to_pin_.empty()) return pin_next(queue, *files, saves);

        const save_line line = saves.brought_up_to_date(line_.value_or(save_line()));
        if (result<bool> safe = pin_rivals(queue, saves, line); !safe || !*safe) return safe;
        const slot_copy* parent = parent_in(saves, line, whole.value_or(nullptr));
        const bool untidy = !whole || std::any_of(files->begin(), files->end(),
                                                  [](const copy_name& name) { return name.kind == copy_kind::branch; });
        const result<void> done = write_next(queue, id, saves, {head, line, next_order(queue, saves), parent, true},
                                             [&](slot_writer<>& out) { return fill(queue, out, parent); });
        if (!done) return done.error();
        if (load_mark& mark = queue.memory[id].mark; mark == load_mark::failed) mark = load_mark::none;
        queue.memory[id].pinned_for = lost_map;
        written_ = true;
        replaces_unreadable_ = !whole;
        return !untidy;
    }

private:
    result<std::vector<copy_name>> choose_slot(job_queue<>& queue) {
        if (name_is != naming::fresh && name_is != naming::autosave) return files_of(queue, id);
        result<slot_catalog> catalog = catalog_of(queue.store);
        if (!catalog) return catalog.error();
        const bool fresh = std::exchange(name_is, naming::given) == naming::fresh;
        id = fresh ? fresh_slot(*catalog, id.user, head.display_name) : oldest_autosave(queue, *catalog, owner_of(id));
        result<std::vector<copy_name>> files = files_of(queue, id);
        if (fresh && files && !files->empty()) return error(errc::busy, "another process has just taken this name");
        if (!fresh) return files;
        for (const slot_id& member : possible_family(id, queue.options.autosaves))
            queue.memory[member] = {load_mark::none, save_line()};
        return files;
    }

    /// Decides what the save continues, and what is pinned first.
    result<void> plan(job_queue<>& queue, slot_saves<>& saves, const result<slot_copy*>& whole) {
        const slot_memory& memory = queue.memory[id];
        const slot_copy* current = whole.value_or(nullptr);
        std::optional<error> obstacle = whole ? std::nullopt : std::optional(whole.error());
        for (const slot_copy& copy : saves.copies) {
            // A load would have reported it. Without one, the file may be what this save should continue.
            const bool unheeded = copy.in_ring() && !copy.missing && !memory.line;
            if (copy.unread && (current == nullptr || unheeded) && !obstacle) obstacle = copy.problem;
        }
        if (!insist && !saves.copies.empty() && (memory.mark == load_mark::failed || obstacle)) {
            return error(errc::protected_save,
                         join({"the slot could not be loaded", obstacle ? " (" + obstacle->reason() + ")" : "",
                               "; pass `insist` to save over it and keep it as a pinned backup"}));
        }
        const save_line line = memory.line ? *memory.line : saves.line_unloaded(whole ? current : saves.latest());
        const slot_copy* parent = parent_in(saves, line, current);
        if (name_is == naming::resave) {
            if (result<void> taken = take_header(parent); !taken) return taken;
        }
        const bool changed = memory.mark == load_mark::failed || memory.mark == load_mark::altered ||
                             (memory.mark == load_mark::loaded && altered) ||
                             (lost_map && memory.pinned_for.lock() != lost_map);
        for (const slot_copy& copy : saves.copies) {
            if (current == nullptr ? copy.in_ring() && copy.file : changed && &copy == parent)
                to_pin_.push_back(copy.name.blob);
        }
        line_ = line;
        return {};
    }

    /// The save that this one takes the place of: the latest of its own line that is still there, or else `current`.
    static const slot_copy* parent_in(slot_saves<>& saves, const save_line& line, const slot_copy* current) {
        for (slot_copy& copy : saves.copies) {
            if (current != nullptr && line.has(copy.id()) && copy.check_whole()) return &copy;
        }
        return current;
    }

    result<void> take_header(const slot_copy* parent) {
        if (parent == nullptr) return error(errc::not_found, "the slot has no save whose header could be kept");
        head.display_name = parent->head().display_name;
        head.play_seconds = parent->head().play_seconds;
        head.meta = parent->head().meta;
        result<bytes> image = parent->file->read_thumbnail();
        if (!image) return image.error();
        if (!image->empty()) sections.insert(sections.begin(), ready_section(thumbnail_section, std::move(*image)));
        return {};
    }

    result<bool> pin_next(job_queue<>& queue, const std::vector<copy_name>& files, const slot_saves<>& saves) {
        for (const slot_copy& copy : saves.copies) {
            if (copy.name.blob != to_pin_.back()) continue;
            if (const result<void> aside = pin(queue, files, copy, !std::exchange(made_room_, true)); !aside)
                return aside.error();
        }
        to_pin_.pop_back();
        if (load_mark& mark = queue.memory[id].mark; to_pin_.empty() && mark != load_mark::failed)
            mark = load_mark::none;
        return false;
    }

    /// After every save of this user's. Where a header costs a whole blob, the other slots are read only once.
    std::int64_t next_order(job_queue<>& queue, const slot_saves<>& saves) const {
        const auto unread = [](const slot_copy& copy) { return copy.unread; };
        if (queue.store.ranged_reads() && std::none_of(saves.copies.begin(), saves.copies.end(), unread))
            queue.latest.erase(id.user);
        latest_save unsurveyed;
        const auto catalog = queue.latest.contains(id.user) ? slot_catalog() : catalog_of(queue.store);
        latest_save& latest = catalog ? queue.latest[id.user] : unsurveyed;
        for (const auto& [other, files] : catalog.value_or(slot_catalog())) {
            if (other.user == id.user && other != id) latest.note(latest_among(queue.store, files, queue.options));
        }
        for (const slot_copy& copy : saves.copies) {
            if (copy.id() != 0) latest.note({copy.order, copy.head().saved_at});
        }
        latest = {latest.next_order(head.saved_at), head.saved_at};
        return latest.order;
    }

    result<void> fill(job_queue<>& queue, slot_writer<>& out, const slot_copy* parent) {
        page_recovery<> recovery(queue.store, queue.options, id);
        for (std::size_t i = 0; i < sections.size(); ++i) {
            const section_source& source = sections[i];
            result<packed_section> section = source.page ? source.page->packed(queue.options.limits) : source.make();
            if (!section && source.page) section = source.make ? source.make() : recovery.fetch(*source.page);
            if (!section && !source.make && is_lost(section.error())) return lost_maps(recovery, section.error(), i);
            if (!section) return section.error().within(source.name);
            if (result<void> added = out.add(source.name, std::move(*section), source.name != thumbnail_section);
                !added)
                return added;
            status->progress = static_cast<float>(i + 1) / static_cast<float>(sections.size() + 1);
        }
        return parent != nullptr ? out.copy_from(*parent->file, false) : result<void>();
    }

    error lost_maps(page_recovery<>& recovery, const error& cause, std::size_t first) const {
        std::string names;
        for (std::size_t i = first; i < sections.size(); ++i) {
            const result<packed_section> found =
                sections[i].make ? packed_section() : recovery.fetch(*sections[i].page);
            if (!found && is_lost(found.error()))
                names += join({names.empty() ? "\"" : ", \"", sections[i].map_name, "\""});
        }
        return {cause.code(),
                join({"scratch storage has lost maps that no slot has in that state: ", names, " (", cause.reason(),
                      "); to save the rest, forget_map each of them; recover_maps lists them"})};
    }

    /// Removes the branches that another save continues. A file of a newer format would hide the new save, and is
    /// pinned by now, so it goes too.
    result<bool> tidy(job_queue<>& queue) {
        const auto files = files_of(queue, id);
        if (!files) return replaces_unreadable_ ? result<bool>(files.error()) : true;
        slot_saves<> saves(queue.store, *files, queue.options);
        save_line continued = queue.memory[id].line.value_or(save_line());
        save_line tips;
        for (const slot_copy* rival : saves.rivals_of(continued)) {
            tips.ids.push_back(rival->id());
            if (!rival->problem) continued.merge(saves.line_of(*rival));
        }
        for (const slot_copy& copy : saves.copies) {
            if (copy.name.kind == copy_kind::branch && continued.has(copy.branch()) && !tips.has(copy.branch()))
                static_cast<void>(queue.store.remove(copy.name.blob)); // the next save tries again
            if (!replaces_unreadable_ || !copy.in_ring() || copy.id() != 0 || !copy.problem || copy.passed_over())
                continue;
            const result<void> removed =
                needs_another_build(*copy.problem) ? queue.store.remove(copy.name.blob) : *copy.problem;
            if (!removed) return removed.error();
        }
        return true;
    }

    std::optional<save_line> line_;
    /// The last is pinned first.
    std::vector<std::string> to_pin_;
    bool made_room_ = false;
    bool written_ = false;
    bool replaces_unreadable_ = false;
};

} // namespace keepsake::detail

#endif
