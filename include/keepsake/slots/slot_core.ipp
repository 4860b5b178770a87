#ifndef KEEPSAKE_SLOTS_SLOT_CORE_IPP
#define KEEPSAKE_SLOTS_SLOT_CORE_IPP

#include <keepsake/slots/copy_job.hpp>
#include <keepsake/slots/remove_job.hpp>
#include <keepsake/slots/settle_job.hpp>
#include <keepsake/slots/slot_state.hpp>

namespace keepsake::detail {

KEEPSAKE_DETAIL_DEFINE slot_core::slot_core(storage& store, slot_options options)
    : state_(std::make_shared<slot_state<>>(store, std::move(options))) {}

KEEPSAKE_DETAIL_DEFINE bool slot_core::busy() const noexcept { return !state_->waiting.empty(); }

KEEPSAKE_DETAIL_DEFINE const user_data& slot_core::user() const noexcept { return state_->queue->options.user; }

KEEPSAKE_DETAIL_DEFINE slot_id slot_core::relative_of(const slot_id& id, bool quick) {
    return quick ? side_slot(owner_of(id), quicksave_word) : owner_of(id);
}

KEEPSAKE_DETAIL_LAZY result<void> take_header(save_job<>& job, const header_source& head, const slot_options& options) {
    job.head.display_name = head.display_name;
    job.head.play_seconds = head.play_seconds;
    if (!head.thumbnail.empty())
        job.sections.push_back(ready_section(thumbnail_section, {head.thumbnail.begin(), head.thumbnail.end()}));
    const result<void> written =
        write_document(job.head.meta, head.meta, save_options_like(load_options_of(options, nullptr)));
    return written ? written : written.error().within("meta");
}

KEEPSAKE_DETAIL_DEFINE save_ticket slot_core::start(const slot_id& id, slot_naming name_is, const header_source* head,
                                                    const slot_data& data, bool insist) {
    const slot_options& options = state_->queue->options;
    auto job = std::make_unique<save_job<>>();
    job->id = id;
    job->name_is = name_is;
    job->insist = insist;
    result<void> taken = head != nullptr ? take_header(*job, *head, options) : result<void>();
    if (taken) taken = data.take(*job, data, options);
    if (!taken) {
        job->status->outcome = taken.error().within(job->id.name);
        job->status->done = true;
        return save_ticket(job->status);
    }
    job->head.game_version = options.game_version;
    job->head.saved_at = state_->now();
    return state_->push(std::move(job));
}

KEEPSAKE_DETAIL_DEFINE result<slot_id> slot_core::wait(const save_ticket& ticket, const slot_save_options& how) {
    static_cast<void>(state_->drained());
    result<slot_id> outcome = ticket.outcome();
    if (how.on_done || (!outcome && outcome.error().code() == errc::pending))
        state_->waiting.emplace_back(ticket, how.on_done);
    return outcome;
}

KEEPSAKE_DETAIL_DEFINE save_ticket slot_core::in_background(const save_ticket& ticket, const slot_save_options& how) {
    state_->waiting.emplace_back(ticket, how.on_done);
    if (state_->background) state_->kick();
    return ticket;
}

KEEPSAKE_DETAIL_DEFINE std::vector<error> slot_core::update(bool finish) {
    if (finish || !state_->background) static_cast<void>(state_->drained());
    if (state_->background && state_->queue->take_parked()) state_->kick();
    std::vector<error> failures;
    while (!state_->waiting.empty() && state_->waiting.front().first.done()) {
        const auto [ticket, on_done] = std::move(state_->waiting.front());
        state_->waiting.pop_front();
        const result<slot_id> outcome = ticket.outcome();
        if (on_done) on_done(outcome);
        else if (!outcome) failures.push_back(outcome.error());
    }
    return failures;
}

KEEPSAKE_DETAIL_DEFINE result<bytes> slot_core::thumbnail(const slot_id& id, const slot_load_options& which) {
    const auto lock = state_->drained();
    const auto blobs = state_->queue->store.list();
    if (!blobs) return blobs.error();
    result<bytes> image = bytes();
    const auto found = find_file(state_->queue->store, id, files_among(*blobs, id), state_->queue->options, which,
                                 [&](slot_reader<>& file) {
                                     image = file.read_thumbnail();
                                     return image ? result<void>() : image.error();
                                 });
    return found ? image : found.error();
}

KEEPSAKE_DETAIL_DEFINE result<slot_id>
slot_core::transfer(slot_id from, slot_id to, std::optional<std::string> display_name, bool move, bool whole_family) {
    auto job = std::make_unique<copy_job<>>();
    job->from = std::move(from);
    job->id = std::move(to);
    job->display_name = std::move(display_name);
    job->move = move;
    job->whole_family = whole_family;
    return wait(state_->push(std::move(job)), {});
}

KEEPSAKE_DETAIL_DEFINE result<slot_id> slot_core::remove(slot_id id, bool whole_family) {
    auto job = std::make_unique<remove_job<>>();
    job->id = std::move(id);
    job->whole_family = whole_family;
    return wait(state_->push(std::move(job)), {});
}

KEEPSAKE_DETAIL_DEFINE result<slot_id> slot_core::settle(slot_id id, branch_id chosen) {
    auto job = std::make_unique<settle_job<>>();
    job->id = std::move(id);
    job->chosen = chosen;
    return wait(state_->push(std::move(job)), {});
}

/// Fills in all that can be read of a header, which may be null.
KEEPSAKE_DETAIL_LAZY result<void> describe_slot(save_slot<any_meta>& info, const slot_id& id, const slot_header* head,
                                                const meta_type& meta, const load_options& options) {
    info = {.id = id, .display_name = id.name, .meta = meta.make()};
    if (head == nullptr) return {};
    if (!head->display_name.empty()) info.display_name = head->display_name;
    info.play_seconds = head->play_seconds;
    info.game_version = head->game_version;
    info.saved_at = head->saved_at;
    const result<void> loaded = load_document(head->meta, meta.type, info.meta.get(), {.moves = true}, options);
    if (!loaded) info.meta = meta.make();
    return loaded ? loaded : loaded.error().within("meta");
}

KEEPSAKE_DETAIL_LAZY std::vector<slot_conflict<any_meta>>
conflicts_of(const slot_id& id, const found_save& found, const meta_type& meta, const load_options& options) {
    std::vector<slot_conflict<any_meta>> conflicts;
    for (const found_conflict& other : found.conflicts) {
        slot_conflict<any_meta>& conflict = conflicts.emplace_back();
        const result<void> described = describe_slot(conflict, id, other.head ? &*other.head : nullptr, meta, options);
        conflict.branch = other.branch;
        conflict.problem = described ? other.problem : described.error();
    }
    return conflicts;
}

KEEPSAKE_DETAIL_DEFINE result<loaded_slot<any_meta>> slot_core::load(const slot_id& id, const slot_load_options& which,
                                                                     const meta_type& meta, const slot_data& data) {
    job_queue<>& queue = *state_->queue;
    const auto lock = state_->drained();
    if (!queue.idle())
        return error(errc::pending, "earlier changes are waiting for the store to commit; keep calling update",
                     id.name);
    loaded_slot<any_meta> loaded;
    const auto use = [&](slot_reader<>& file) -> result<void> {
        load_report meta_changes;
        result<bytes> image = file.read_thumbnail();
        result<void> step =
            image ? describe_slot(loaded, id, &file.head, meta, load_options_of(queue.options, &meta_changes))
                  : image.error();
        loaded.changes = {};
        if (step)
            step = data.load({file, queue.options, loaded.changes, [&] { return state_->scratch().value_or(nullptr); }},
                             data);
        if (!step) return step;
        loaded.thumbnail = std::move(*image);
        merge_report(loaded.changes, meta_changes, "meta");
        return {};
    };
    const bool current = which.branch == branch_id::current && !which.pinned && which.back == 0;
    const auto blobs = queue.store.list();
    result<found_save> found =
        blobs ? find_file(queue.store, id, files_among(*blobs, id), queue.options, which, use) : blobs.error();
    slot_memory& memory = queue.memory[id];
    if (!found) {
        if (current && found.error().code() != errc::not_found) memory = {load_mark::failed, std::nullopt};
        return found.error();
    }
    if (current || memory.mark != load_mark::failed)
        memory.mark = alters(loaded.changes) ? load_mark::altered : load_mark::loaded;
    state_->note_line(memory, *found, current);
    if (!found->is_backup) state_->note_family(id, *blobs);
    state_->note_made(id.user, found->made);
    loaded.fallbacks = std::move(found->fallbacks);
    loaded.branch = found->branch;
    loaded.conflicts = conflicts_of(id, *found, meta, load_options_of(queue.options, nullptr));
    return loaded;
}

KEEPSAKE_DETAIL_DEFINE result<std::vector<slot_entry<any_meta>>>
slot_core::list(std::uint32_t user, const slot_id* only, const meta_type& meta) {
    job_queue<>& queue = *state_->queue;
    const load_options options = load_options_of(queue.options, nullptr);
    const auto lock = state_->drained();
    const auto blobs = queue.store.list();
    if (!blobs) return blobs.error();
    const slot_catalog catalog =
        only != nullptr ? slot_catalog{{*only, files_among(*blobs, *only)}} : catalog_of(*blobs);
    std::multimap<std::int64_t, slot_entry<any_meta>, std::greater<>> ranked;
    for (const auto& slot : catalog) {
        const slot_id& id = slot.first;
        if (id.user != user) continue;
        slot_entry<any_meta> entry;
        const auto show = [&](const slot_header& head) { return describe_slot(entry, id, &head, meta, options); };
        const std::optional<found_save> found = find_header(queue.store, slot.second, queue.options, show);
        if (!found) continue;
        if (!entry.meta) static_cast<void>(describe_slot(entry, id, nullptr, meta, options));
        state_->note_made(user, found->made);
        entry.problem = found->problem;
        entry.damaged = !found->fallbacks.empty();
        entry.pinned_count = pinned_among(slot.second).size();
        entry.branch = found->branch;
        entry.conflicts = conflicts_of(id, *found, meta, options);
        ranked.emplace(found->made.order, std::move(entry));
    }
    if (only != nullptr && ranked.empty()) return no_such_slot(*only);
    std::vector<slot_entry<any_meta>> entries;
    entries.reserve(ranked.size());
    for (auto& [order, entry] : ranked) entries.push_back(std::move(entry));
    return entries;
}

} // namespace keepsake::detail

#endif
