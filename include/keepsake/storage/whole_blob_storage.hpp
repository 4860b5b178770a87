#ifndef KEEPSAKE_STORAGE_WHOLE_BLOB_STORAGE_HPP
#define KEEPSAKE_STORAGE_WHOLE_BLOB_STORAGE_HPP

#include <keepsake/storage/storage.hpp>

#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>

namespace keepsake {

/// The base for a store that reads and writes only whole blobs, such as Steam Cloud or a console's.
class whole_blob_storage : public storage {
public:
    /// `errc::not_found` if there is no such blob.
    virtual result<std::shared_ptr<const bytes>> read_blob(const std::string& name) = 0;
    virtual result<void> write_blob(const std::string& name, bytes data) = 0;

    [[nodiscard]] bool atomic_writes() const override { return false; }
    [[nodiscard]] bool ranged_reads() const override { return false; }

    /// The most that `write_blob` takes. A larger save fails with `errc::storage_full`, and touches nothing.
    [[nodiscard]] virtual std::uint64_t largest_blob() const { return UINT64_MAX; }

    result<std::unique_ptr<blob_reader>> open(const std::string& name) final {
        auto data = read_blob(name);
        if (!data) return data.error();
        return {std::make_unique<detail::view_reader>(**data, *data)};
    }

    result<std::unique_ptr<blob_writer>> create(const std::string& name) final {
        return {std::make_unique<writer>(*this, name)};
    }

    /// Among the users of this object.
    result<std::unique_ptr<storage_lock>> lock(const std::string& name) override {
        const std::lock_guard guard(locks_mutex_);
        if (locked_.contains(name)) return error(errc::busy, "something else is using it", name);
        return {std::make_unique<held>(*this, name)};
    }

private:
    class held final : public storage_lock {
    public:
        held(whole_blob_storage& store, const std::string& name)
            : store_(store), entry_(store.locked_.insert(name).first) {}
        ~held() override {
            const std::lock_guard guard(store_.locks_mutex_);
            store_.locked_.erase(entry_);
        }

    private:
        whole_blob_storage& store_;
        std::set<std::string>::iterator entry_;
    };

    std::mutex locks_mutex_;
    std::set<std::string> locked_;

    class writer final : public blob_writer {
    public:
        writer(whole_blob_storage& store, std::string name) noexcept : store_(store), name_(std::move(name)) {}

        result<void> append(byte_view data) override {
            size_ += data.size();
            if (size_ > store_.largest_blob()) return too_large();
            detail::append_bytes(data_, data);
            return {};
        }

        result<void> finish() override {
            return size_ > store_.largest_blob() ? too_large() : store_.write_blob(name_, std::move(data_));
        }

    private:
        [[nodiscard]] error too_large() const {
            return {errc::storage_full,
                    detail::join({"the store takes at most ", detail::decimal(store_.largest_blob()),
                                  " bytes in one blob; compress the save, or make it smaller"}),
                    name_};
        }

        whole_blob_storage& store_;
        std::string name_;
        bytes data_;
        std::uint64_t size_ = 0;
    };
};

} // namespace keepsake

#endif
