#ifndef KEEPSAKE_STORAGE_MEMORY_STORAGE_HPP
#define KEEPSAKE_STORAGE_MEMORY_STORAGE_HPP

#include <keepsake/storage/whole_blob_storage.hpp>

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace keepsake {

/// Blobs in memory, for tests and for scratch. Threads can share it.
class memory_storage : public whole_blob_storage {
public:
    [[nodiscard]] bool atomic_writes() const override { return true; }
    [[nodiscard]] bool ranged_reads() const override { return true; }

    result<std::shared_ptr<const bytes>> read_blob(const std::string& name) override {
        const std::lock_guard guard(mutex_);
        const auto found = blobs_.find(name);
        if (found == blobs_.end()) return error(errc::not_found, "there is no such blob", name);
        return found->second;
    }

    result<void> write_blob(const std::string& name, bytes data) override {
        auto shared = std::make_shared<const bytes>(std::move(data));
        const std::lock_guard guard(mutex_);
        blobs_[name] = std::move(shared);
        return {};
    }

    result<void> remove(const std::string& name) override {
        const std::lock_guard guard(mutex_);
        blobs_.erase(name);
        return {};
    }

    result<std::vector<std::string>> list() override {
        const std::lock_guard guard(mutex_);
        std::vector<std::string> names;
        names.reserve(blobs_.size());
        for (const auto& [name, data] : blobs_) names.push_back(name);
        return names;
    }

private:
    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<const bytes>> blobs_;
};

} // namespace keepsake

#endif
