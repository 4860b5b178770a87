#ifndef KEEPSAKE_THREAD_EXECUTOR_HPP
#define KEEPSAKE_THREAD_EXECUTOR_HPP

// A thread for background saves, for games without a job system.

#include <keepsake/base/enter.hpp>
#if KEEPSAKE_DETAIL_CXX20

#include <keepsake/keepsake.hpp>

#include <condition_variable>
#include <mutex>
#include <thread>

namespace keepsake {
namespace detail {

class worker_thread {
public:
    worker_thread() = default;
    worker_thread(const worker_thread&) = delete;
    worker_thread& operator=(const worker_thread&) = delete;

    ~worker_thread() {
        post(nullptr);
        thread_.join();
    }

    /// An empty task stops the thread.
    void post(std::function<void()> task) {
        {
            const std::lock_guard guard(mutex_);
            tasks_.push_back(std::move(task));
        }
        ready_.notify_one();
    }

private:
    std::function<void()> take() {
        std::unique_lock guard(mutex_);
        ready_.wait(guard, [&] { return !tasks_.empty(); });
        std::function<void()> task = std::move(tasks_.front());
        tasks_.pop_front();
        return task;
    }

    std::mutex mutex_;
    std::condition_variable ready_;
    std::deque<std::function<void()>> tasks_;
    std::thread thread_{[this] {
        while (const std::function<void()> task = take()) task();
    }};
};

} // namespace detail

/// Runs tasks in order on one new thread, which finishes them and ends when the last copy is destroyed.
inline executor thread_executor() {
    return [worker = std::make_shared<detail::worker_thread>()](std::function<void()> task) {
        worker->post(std::move(task));
    };
}

} // namespace keepsake

#endif
#include <keepsake/base/leave.hpp>

#endif
