#ifndef KEEPSAKE_STORAGE_MEMORY_STORAGE_HPP
#define KEEPSAKE_STORAGE_MEMORY_STORAGE_HPP

#include <keepsake/storage/whole_blob_storage.hpp>

#include <mutex>

namespace keepsake {

/// Blobs in memory, for tests and for scratch. Threads can share it.
class memory_storage : public whole_blob_storage {
public:
    [[nodiscard]] bool atomic_writes() const override { return true; }
    [[nodiscard]] bool ranged_reads() const override { return true; }

    KEEPSAKE_DETAIL_ONCE result<std::shared_ptr<const bytes>> read_blob(const std::string& name) override;
    KEEPSAKE_DETAIL_ONCE result<void> write_blob(const std::string& name, bytes data) override;
    KEEPSAKE_DETAIL_ONCE result<void> remove(const std::string& name) override;
    KEEPSAKE_DETAIL_ONCE result<std::vector<std::string>> list() override;

private:
    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<const bytes>> blobs_;
};

} // namespace keepsake

#endif
