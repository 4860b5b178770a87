#ifndef KEEPSAKE_SLOTS_SLOT_CORE_HPP
#define KEEPSAKE_SLOTS_SLOT_CORE_HPP

#include <keepsake/slots/copy_job.hpp>
#include <keepsake/slots/job_queue.hpp>
#include <keepsake/slots/remove_job.hpp>
#include <keepsake/slots/save_job.hpp>
#include <keepsake/slots/save_slot.hpp>
#include <keepsake/slots/settle_job.hpp>
#include <keepsake/slots/slot_search.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace keepsake::detail {

/// Takes a listing, one slot at a time.
class slot_lister : public polymorphic_base {
public:
    virtual void begin(const slot_id& id) = 0;
    /// Called again with an older header if this one's `Meta` is damaged.
    virtual result<void> show(const slot_header& head) = 0;
    /// Not called if the slot turns out to have no saves.
    virtual void end(const found_save& found, std::size_t pinned_count) = 0;
};

/// All of `slot_manager` that does not depend on the game's types.
class slot_core {
public:
    slot_core(storage& store, slot_options options)
        : background_(std::exchange(options.background, nullptr)),
          queue_(std::make_shared<job_queue>(store, std::move(options))) {}
    slot_core(const slot_core&) = delete;
    slot_core& operator=(const slot_core&) = delete;
    ~slot_core() {
        const auto lock = drained();
        queue_->abandon();
    }

    [[nodiscard]] const slot_options& options() const noexcept { return queue_->options; }
    [[nodiscard]] bool busy() const noexcept { return !waiting_.empty(); }

    /// Queues a save whose snapshot has been `taken`.
    save_ticket start(std::unique_ptr<save_job> job, const result<void>& taken) {
        if (!taken) {
            job->status->outcome = taken.error().within(job->id.name);
            job->status->done = true;
            return save_ticket(job->status);
        }
        job->head.game_version = options().game_version;
        job->head.saved_at = now();
        return push(std::move(job));
    }

    result<slot_id> wait(const save_ticket& ticket, const slot_save_options& how = {}) {
        static_cast<void>(drained());
        result<slot_id> outcome = ticket.outcome();
        if (how.on_done || (!outcome && outcome.error().code() == errc::pending))
            waiting_.emplace_back(ticket, how.on_done);
        return outcome;
    }

    save_ticket in_background(const save_ticket& ticket, const slot_save_options& how) {
        waiting_.emplace_back(ticket, how.on_done);
        if (background_) kick();
        return ticket;
    }

    std::vector<error> update(bool finish) {
        if (finish || !background_) static_cast<void>(drained());
        if (background_ && queue_->take_parked()) kick();
        std::vector<error> failures;
        while (!waiting_.empty() && waiting_.front().first.done()) {
            const auto [ticket, on_done] = std::move(waiting_.front());
            waiting_.pop_front();
            const result<slot_id> outcome = ticket.outcome();
            if (on_done) on_done(outcome);
            else if (!outcome) failures.push_back(outcome.error());
        }
        return failures;
    }

    /// `use` loads the file, and leaves in `changes` what that changed.
    result<found_save> load(const slot_id& id, const slot_load_options& which, const load_report& changes,
                            const file_use& use) {
        const auto lock = drained();
        if (!queue_->idle())
            return error(errc::pending, "earlier changes are waiting for the store to commit; keep calling update",
                         id.name);
        const bool current = which.branch == branch_id::current && !which.pinned && which.back == 0;
        const auto blobs = queue_->store.list();
        result<found_save> found =
            blobs ? find_file(queue_->store, id, files_among(*blobs, id), options(), which, use) : blobs.error();
        slot_memory& memory = queue_->memory[id];
        if (!found) {
            if (current && found.error().code() != errc::not_found) memory = {load_mark::failed, std::nullopt};
            return found;
        }
        if (current || memory.mark != load_mark::failed)
            memory.mark = alters(changes) ? load_mark::altered : load_mark::loaded;
        note_line(memory, *found, current);
        if (!found->is_backup) note_family(id, *blobs);
        note_made(id.user, found->made);
        return found;
    }

    result<bytes> thumbnail(const slot_id& id, const slot_load_options& which) {
        const auto lock = drained();
        const auto blobs = queue_->store.list();
        if (!blobs) return blobs.error();
        result<bytes> image = bytes();
        const auto found =
            find_file(queue_->store, id, files_among(*blobs, id), options(), which, [&](slot_reader& file) {
                image = file.read_thumbnail();
                return image ? result<void>() : image.error();
            });
        return found ? image : found.error();
    }

    /// One user's slots, or the `only` one. Returns their numbers in the order of their saves, the latest first.
    result<std::vector<std::size_t>> list(std::uint32_t user, const slot_id* only, slot_lister& out) {
        const auto lock = drained();
        const auto blobs = queue_->store.list();
        if (!blobs) return blobs.error();
        const slot_catalog catalog =
            only != nullptr ? slot_catalog{{*only, files_among(*blobs, *only)}} : catalog_of(*blobs);
        std::multimap<std::int64_t, std::size_t, std::greater<>> ranked;
        for (const auto& [id, files] : catalog) {
            if (id.user != user) continue;
            out.begin(id);
            const std::optional<found_save> found =
                find_header(queue_->store, files, options(), [&](const slot_header& head) { return out.show(head); });
            if (!found) continue;
            note_made(user, found->made);
            out.end(*found, pinned_among(files).size());
            ranked.emplace(found->made.order, ranked.size());
        }
        std::vector<std::size_t> numbers;
        numbers.reserve(ranked.size());
        for (const auto& [order, number] : ranked) numbers.push_back(number);
        return numbers;
    }

    result<slot_id> transfer(slot_id from, slot_id to, std::optional<std::string> display_name, bool move,
                             bool whole_family) {
        auto job = std::make_unique<copy_job>();
        job->from = std::move(from);
        job->id = std::move(to);
        job->display_name = std::move(display_name);
        job->move = move;
        job->whole_family = whole_family;
        return wait(push(std::move(job)));
    }

    result<slot_id> remove(slot_id id, bool whole_family) {
        auto job = std::make_unique<remove_job>();
        job->id = std::move(id);
        job->whole_family = whole_family;
        return wait(push(std::move(job)));
    }

    result<slot_id> settle(slot_id id, branch_id chosen) {
        auto job = std::make_unique<settle_job>();
        job->id = std::move(id);
        job->chosen = chosen;
        return wait(push(std::move(job)));
    }

    result<map_recovery> recover(const std::function<result<map_recovery>(page_recovery&)>& use) {
        const auto lock = drained();
        page_recovery recovery(queue_->store, options());
        return use(recovery);
    }

    /// Null without scratch storage.
    result<std::shared_ptr<scratch_session>> scratch() {
        if (scratch_ || options().scratch == nullptr) return scratch_;
        auto started = scratch_session::start(*options().scratch);
        if (started) scratch_ = *started;
        return started;
    }

private:
    [[nodiscard]] std::unique_lock<std::mutex> drained() {
        std::unique_lock lock(queue_->work);
        queue_->drain();
        return lock;
    }

    void kick() {
        background_([queue = queue_] {
            const std::lock_guard lock(queue->work);
            queue->drain();
        });
    }

    save_ticket push(std::unique_ptr<slot_job> job) {
        save_ticket ticket(job->status);
        queue_->push(std::move(job));
        return ticket;
    }

    /// A game that has loaded two sides of a conflict may play either, so it continues only what they share.
    static void note_line(slot_memory& memory, const found_save& found, bool current) {
        if (current || !memory.line) {
            memory.line = found.line;
            memory.provisional = found.is_backup;
        } else if (!found.is_backup) {
            save_line& line = *memory.line;
            memory.provisional = std::erase_if(line.ids, [&](std::uint64_t id) { return !found.line.has(id); }) != 0 ||
                                 memory.provisional;
            if (memory.provisional) line.origin = 0;
            else line = found.line;
        }
    }

    /// A game that continues from an autosave will save to the character's other slots too. What is written there
    /// after this run has first seen them is another run's.
    void note_family(const slot_id& loaded, const std::vector<std::string>& blobs) {
        for (const slot_id& id : possible_family(owner_of(loaded), options().autosaves)) {
            slot_memory& memory = queue_->memory[id];
            if (memory.line || !queue_->store.ranged_reads()) continue;
            slot_saves saves(queue_->store, files_among(blobs, id), options());
            const auto unknown = [](const slot_copy& copy) { return copy.id() == 0 && !copy.damaged(); };
            if (std::any_of(saves.copies.begin(), saves.copies.end(), unknown)) continue;
            memory.line = saves.line_unloaded(saves.latest());
            memory.provisional = true;
        }
    }

    void note_made(std::uint32_t user, const latest_save& made) {
        if (const auto known = queue_->latest.find(user); known != queue_->latest.end()) known->second.note(made);
    }

    /// Not <chrono>, which would bring in <format>. Android has TIME_UTC before it has the function.
    static std::int64_t system_time() noexcept {
#if defined(TIME_UTC) && !(defined(__ANDROID_API__) && __ANDROID_API__ < 29)
        if (::timespec time{}; ::timespec_get(&time, TIME_UTC) != 0)
            return std::int64_t{time.tv_sec} * 1000 + time.tv_nsec / 1000000;
#endif
        return std::int64_t{std::time(nullptr)} * 1000;
    }

    /// Saves that are made in one tick of the clock get different times.
    std::int64_t now() {
        const std::int64_t reading = options().clock ? options().clock() : system_time();
        const bool set_back = reading < std::exchange(last_reading_, reading);
        last_time_ = set_back || last_time_ == INT64_MAX ? reading : (std::max)(reading, last_time_ + 1);
        return last_time_;
    }

    executor background_;
    std::shared_ptr<job_queue> queue_;
    std::shared_ptr<scratch_session> scratch_;
    std::deque<std::pair<save_ticket, std::function<void(const result<slot_id>&)>>> waiting_;
    std::int64_t last_reading_ = INT64_MIN;
    std::int64_t last_time_ = INT64_MIN;
};

} // namespace keepsake::detail

#endif
