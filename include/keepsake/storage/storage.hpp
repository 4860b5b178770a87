#ifndef KEEPSAKE_STORAGE_STORAGE_HPP
#define KEEPSAKE_STORAGE_STORAGE_HPP

#include <keepsake/base/bytes.hpp>
#include <keepsake/base/limits.hpp>
#include <keepsake/base/polymorphic_base.hpp>
#include <keepsake/base/result.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace keepsake {

/// A blob as it was when it was opened.
class blob_reader : public detail::polymorphic_base {
public:
    [[nodiscard]] virtual std::uint64_t size() const = 0;
    /// Fills all of `out`. The range is within `size()`.
    virtual result<void> read(std::uint64_t offset, std::span<std::byte> out) = 0;
};

/// A blob's new contents. Destroying it before `finish` abandons them.
class blob_writer : public detail::polymorphic_base {
public:
    virtual result<void> append(byte_view data) = 0;
    virtual result<void> finish() = 0;
};

/// Held for as long as it lives.
class storage_lock : public detail::polymorphic_base {
public:
    /// False if the store could not lock, and lets the caller go on regardless. Another run may then be at work.
    [[nodiscard]] virtual bool obtained() const { return true; }
};

enum class durability : std::uint8_t { durable, pending };

/// Whole named blobs, with no rename. New names are lower-case ASCII letters, digits and `._-`; `open` and `remove` are
/// also given other names that `list` gave. With background saves it is used from the executor's thread; scratch
/// storage is used from that and the game's at once.
class storage : public detail::polymorphic_base {
public:
    /// Whether a crash during a write leaves the blob as it was or as it was written, and never in between.
    [[nodiscard]] virtual bool atomic_writes() const = 0;

    /// Whether reading a part of a blob costs only that part. If not, other slots' headers are read less often.
    [[nodiscard]] virtual bool ranged_reads() const { return true; }

    /// `errc::not_found` if there is no such blob.
    virtual result<std::unique_ptr<blob_reader>> open(const std::string& name) = 0;
    virtual result<std::unique_ptr<blob_writer>> create(const std::string& name) = 0;
    /// Succeeds if there is no such blob.
    virtual result<void> remove(const std::string& name) = 0;
    virtual result<std::vector<std::string>> list() = 0;

    /// Makes every finished write and removal survive a power cut. After `pending` it is called again until it settles.
    virtual result<durability> commit() { return durability::durable; }

    /// Keeps everything else that uses the store away from `name`, or fails at once with `errc::busy`.
    virtual result<std::unique_ptr<storage_lock>> lock(const std::string& name) = 0;
};

namespace detail {

inline bool really_locked(const std::unique_ptr<storage_lock>& lock) { return !lock || lock->obtained(); }

/// Reads bytes in memory. `owner`, if there is one, keeps them alive.
class view_reader final : public blob_reader {
public:
    explicit view_reader(byte_view data, std::shared_ptr<const bytes> owner = nullptr) noexcept
        : data_(data), owner_(std::move(owner)) {}

    [[nodiscard]] std::uint64_t size() const override { return data_.size(); }

    result<void> read(std::uint64_t offset, std::span<std::byte> out) override {
        if (!out.empty()) std::memcpy(out.data(), data_.data() + offset, out.size());
        return {};
    }

private:
    byte_view data_;
    std::shared_ptr<const bytes> owner_;
};

/// A range that the caller has not checked.
inline result<bytes> read_range(blob_reader& blob, std::uint64_t offset, std::uint64_t size, std::size_t limit) {
    if (offset > blob.size() || size > blob.size() - offset)
        return error(errc::truncated, "the file ends before its data does");
    if (size > limit)
        return error(errc::limit_exceeded, join({decimal(size), " bytes are more than limits.max_memory"}));
    bytes data(to_size(size));
    if (const result<void> filled = blob.read(offset, data); !filled) return filled.error();
    return {std::move(data)};
}

/// Passes a range to `use` in pieces, so that a large one takes little memory.
template <class Use>
result<void> stream_range(blob_reader& blob, std::uint64_t offset, std::uint64_t size, const Use& use) {
    constexpr std::size_t piece = 1 << 18;
    for (std::uint64_t done = 0; done < size; done += piece) {
        const result<bytes> data = read_range(blob, offset + done, size - done < piece ? size - done : piece, piece);
        if (!data) return data.error();
        if (result<void> used = use(byte_view(*data)); !used) return used;
    }
    return {};
}

} // namespace detail

/// A whole blob, such as a plain document that is not in a slot.
inline result<bytes> read_blob(storage& store, const std::string& name, const limits& allowed = {}) {
    const auto blob = store.open(name);
    return blob ? detail::read_range(**blob, 0, (*blob)->size(), allowed.max_memory) : blob.error();
}

/// It is atomic if the store's writes are. A store with an explicit `commit` needs that next.
inline result<void> write_blob(storage& store, const std::string& name, byte_view data) {
    const auto out = store.create(name);
    if (!out) return out.error();
    const result<void> appended = (*out)->append(data);
    return appended ? (*out)->finish() : appended;
}
} // namespace keepsake

#endif
