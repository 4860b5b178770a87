#ifndef KEEPSAKE_SLOTS_JOB_QUEUE_HPP
#define KEEPSAKE_SLOTS_JOB_QUEUE_HPP

#include <keepsake/base/standard.hpp>
#include <keepsake/slots/save_line.hpp>
#include <keepsake/slots/slot_name.hpp>
#include <keepsake/slots/slot_options.hpp>
#include <keepsake/storage/storage.hpp>

#include <mutex>

namespace keepsake::detail {

enum class load_mark : std::uint8_t { none, loaded, altered, failed };

/// What this run of the game has learned about a slot.
struct slot_memory {
    load_mark mark = load_mark::none;
    /// What its next save there continues. Without one, that is whatever the slot holds by then.
    std::optional<save_line> line{};
    /// The game is not known to be playing `line`: it was only seen there, or two sides of a conflict were loaded.
    bool provisional = false;
    /// The lost map for which it was last pinned.
    std::weak_ptr<const void> pinned_for{};
};

template <class = void>
class job_queue;

/// A change to the store, made in steps. Each step is durable before the next starts.
class slot_job : public polymorphic_base {
public:
    /// True once the last step is made.
    virtual result<bool> step(job_queue<>& queue) = 0;

    slot_id id;
    std::shared_ptr<job_status> status = std::make_shared<job_status>();
    bool complete = false;
};

/// Runs jobs in order, on whichever thread calls `drain`. So a thread that needs them finished runs them itself, and
/// never waits for an executor to get round to it.
template <class>
class job_queue {
public:
    job_queue(storage& target, slot_options given) : store(target), options(std::move(given)) {}

    storage& store;
    const slot_options options;
    /// Held while a job runs or a slot is read. It guards the two maps.
    std::mutex work;
    std::map<slot_id, slot_memory> memory;
    /// By user, once all of that user's headers have been read.
    std::map<std::uint32_t, latest_save> latest;

    void push(std::unique_ptr<slot_job> job) {
        const std::lock_guard guard(list_);
        jobs_.push_back(std::move(job));
    }

    /// Whether jobs are waiting for a pending commit. Asking clears it.
    bool take_parked() noexcept { return parked_.exchange(false); }

    [[nodiscard]] bool idle() { return front() == nullptr; }

    /// Call it with `work` held. It stops early if a commit is pending.
    void drain() {
        while (slot_job* job = front()) {
            const result<bool> finished = guarded(*job);
            if (finished && !*finished) return parked_.store(true);
            const std::shared_ptr<job_status> status = job->status;
            status->outcome = finished ? result<slot_id>(job->id) : finished.error().within(job->id.name);
            pop(); // releases its locks and its snapshot first
            status->progress = 1;
            status->done.store(true, std::memory_order_release);
        }
    }

    /// For a manager that is going away while a commit is pending.
    void abandon() {
        while (slot_job* job = front()) {
            job->status->outcome =
                error(errc::pending, "the manager was destroyed before the store had committed", job->id.name);
            job->status->done.store(true, std::memory_order_release);
            pop();
        }
    }

private:
    slot_job* front() {
        const std::lock_guard guard(list_);
        return jobs_.empty() ? nullptr : jobs_.front().get();
    }

    void pop() {
        std::unique_ptr<slot_job> job; // destroyed outside the lock
        const std::lock_guard guard(list_);
        job = std::move(jobs_.front());
        jobs_.pop_front();
    }

    /// False if a commit is pending.
    result<bool> advance(slot_job& job) {
        while (true) {
            if (uncommitted_) {
                const result<durability> committed = store.commit();
                if (!committed) return committed.error();
                if (*committed == durability::pending) return false;
                uncommitted_ = false;
            }
            if (job.complete) return true;
            uncommitted_ = true;
            const result<bool> last = job.step(*this);
            if (!last) return last;
            job.complete = *last;
        }
    }

    /// An exception must not escape into an executor.
    result<bool> guarded(slot_job& job) {
#if KEEPSAKE_HAS_EXCEPTIONS
        try {
            return advance(job);
        } catch (const std::exception& thrown) {
            return error(errc::io_error, join({"an exception stopped the save: ", thrown.what()}));
        } catch (...) {
            return error(errc::io_error, "an exception stopped the save");
        }
#else
        return advance(job);
#endif
    }

    std::mutex list_;
    std::deque<std::unique_ptr<slot_job>> jobs_;
    std::atomic<bool> parked_{false};
    bool uncommitted_ = false;
};

} // namespace keepsake::detail

#endif
