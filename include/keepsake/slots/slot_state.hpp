#ifndef KEEPSAKE_SLOTS_SLOT_STATE_HPP
#define KEEPSAKE_SLOTS_SLOT_STATE_HPP

#include <keepsake/slots/save_job.hpp>
#include <keepsake/slots/slot_search.hpp>

#include <ctime>

namespace keepsake::detail {

/// One file that is being loaded.
template <class>
struct slot_source {
    const slot_reader<>& file;
    const slot_options& options;
    load_report& report;
    /// Null if there is no scratch storage that works.
    function_ref<std::shared_ptr<scratch_session<>>()> scratch;
};

/// What a `slot_core` holds.
template <class>
class slot_state {
public:
    slot_state(storage& store, slot_options options)
        : background(std::exchange(options.background, nullptr)),
          queue(std::make_shared<job_queue<>>(store, std::move(options))) {}
    slot_state(const slot_state&) = delete;
    slot_state& operator=(const slot_state&) = delete;

    ~slot_state() {
        const auto lock = drained();
        queue->abandon();
    }

    executor background;
    std::shared_ptr<job_queue<>> queue;
    std::deque<std::pair<save_ticket, std::function<void(const result<slot_id>&)>>> waiting;

    /// Null without scratch storage.
    result<std::shared_ptr<scratch_session<>>> scratch() {
        if (scratch_ || queue->options.scratch == nullptr) return scratch_;
        auto started = scratch_session<>::start(*queue->options.scratch);
        if (started) scratch_ = *started;
        return started;
    }

    [[nodiscard]] std::unique_lock<std::mutex> drained() {
        std::unique_lock lock(queue->work);
        queue->drain();
        return lock;
    }

    void kick() {
        background([jobs = queue] {
            const std::lock_guard lock(jobs->work);
            jobs->drain();
        });
    }

    save_ticket push(std::unique_ptr<slot_job> job) {
        save_ticket ticket(job->status);
        queue->push(std::move(job));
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
        for (const slot_id& id : possible_family(owner_of(loaded), queue->options.autosaves)) {
            slot_memory& memory = queue->memory[id];
            if (memory.line || !queue->store.ranged_reads()) continue;
            slot_saves<> saves(queue->store, files_among(blobs, id), queue->options);
            const auto unknown = [](const slot_copy& copy) { return copy.id() == 0 && !copy.damaged(); };
            if (std::any_of(saves.copies.begin(), saves.copies.end(), unknown)) continue;
            memory.line = saves.line_unloaded(saves.latest());
            memory.provisional = true;
        }
    }

    void note_made(std::uint32_t user, const latest_save& made) {
        if (const auto known = queue->latest.find(user); known != queue->latest.end()) known->second.note(made);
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
        const std::int64_t reading = queue->options.clock ? queue->options.clock() : system_time();
        const bool set_back = reading < std::exchange(last_reading_, reading);
        last_time_ = set_back || last_time_ == INT64_MAX ? reading : (std::max)(reading, last_time_ + 1);
        return last_time_;
    }

private:
    std::shared_ptr<scratch_session<>> scratch_;
    std::int64_t last_reading_ = INT64_MIN;
    std::int64_t last_time_ = INT64_MIN;
};

} // namespace keepsake::detail

#endif
