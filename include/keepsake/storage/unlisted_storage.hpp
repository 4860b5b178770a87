#ifndef KEEPSAKE_STORAGE_UNLISTED_STORAGE_HPP
#define KEEPSAKE_STORAGE_UNLISTED_STORAGE_HPP

#include <keepsake/base/crc32c.hpp>
#include <keepsake/storage/whole_blob_storage.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keepsake {

/// The base for a store of whole blobs that cannot list them, such as Unreal's. It keeps their names in two more blobs,
/// each a copy of the other. Implement `read_blob`, `remove` and the two functions below.
class unlisted_storage : public whole_blob_storage {
public:
    virtual result<bool> contains(const std::string& name) = 0;
    /// Your store's own write, which `write_blob` calls once it has noted the name.
    virtual result<void> put_blob(const std::string& name, bytes data) = 0;

    /// The name is noted first, so that a crash cannot leave a blob that is never listed.
    result<void> write_blob(const std::string& name, bytes data) final {
        const std::lock_guard guard(catalog_mutex_);
        result<catalog> known = read_catalog();
        if (!known) return known.error();
        if (!known->names.contains(name)) {
            const result<bool> overlooked = contains(name);
            if (!overlooked) return overlooked.error();
            known->names.insert(name);
            if (result<void> noted = write_catalog(*known); !noted) return noted;
            if (*overlooked) {
                return error(errc::busy,
                             "the store's catalog had lost this blob, and now lists it again; try once more", name);
            }
        }
        return put_blob(name, std::move(data));
    }

    result<std::vector<std::string>> list() final {
        const std::lock_guard guard(catalog_mutex_);
        const result<catalog> known = read_catalog();
        if (!known) return known.error();
        return std::vector<std::string>(known->names.begin(), known->names.end());
    }

private:
    /// Each half is a checksum and a line for each name.
    static constexpr std::size_t lead = 4;
    static std::string half(std::uint64_t parity) { return parity == 0 ? "catalog.0" : "catalog.1"; }

    struct catalog {
        /// The half to write first: a damaged one, so that the last sound one is never at risk.
        std::uint64_t first = 0;
        std::set<std::string> names;
    };

    /// The names in either half that the store still has.
    result<catalog> read_catalog() {
        catalog known;
        int torn = 0;
        for (const std::uint64_t parity : {0U, 1U}) {
            const result<bool> present = contains(half(parity));
            if (!present) return present.error();
            if (!*present) continue;
            const auto data = read_blob(half(parity));
            if (!data) return error(errc::io_error, data.error().reason(), half(parity));
            if (take_half(**data, known)) continue;
            known.first = parity;
            ++torn;
        }
        if (torn == 2)
            return error(errc::checksum_mismatch,
                         "the blobs catalog.0 and catalog.1 are both damaged; remove them to start a new catalog");
        for (auto name = known.names.begin(); name != known.names.end();) {
            const result<bool> present = contains(*name);
            if (!present) return present.error();
            name = *present ? std::next(name) : known.names.erase(name);
        }
        return known;
    }

    static bool take_half(byte_view data, catalog& known) {
        if (data.size() < lead || detail::load_le<std::uint32_t>(data.data()) != detail::crc32c(data.subspan(4)))
            return false;
        std::string_view lines = detail::as_text(data.subspan(lead));
        for (std::size_t end = 0; (end = lines.find('\n')) != std::string_view::npos; lines.remove_prefix(end + 1))
            known.names.emplace(lines.substr(0, end));
        return true;
    }

    result<void> write_catalog(const catalog& known) {
        bytes data(lead);
        for (const std::string& name : known.names) detail::append_bytes(data, detail::as_bytes(name + '\n'));
        detail::store_le(data.data(), detail::crc32c(byte_view(data).subspan(4)));
        if (result<void> written = put_blob(half(known.first), data); !written) return written;
        if (const result<durability> committed = commit(); !committed) return committed.error();
        return put_blob(half(1 - known.first), std::move(data));
    }

    std::mutex catalog_mutex_;
};

} // namespace keepsake

#endif
