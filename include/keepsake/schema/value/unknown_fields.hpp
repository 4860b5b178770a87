#ifndef KEEPSAKE_SCHEMA_VALUE_UNKNOWN_FIELDS_HPP
#define KEEPSAKE_SCHEMA_VALUE_UNKNOWN_FIELDS_HPP

#include <keepsake/base/internals.hpp>
#include <keepsake/base/standard.hpp>

namespace keepsake {
namespace detail {

struct kept_block;
} // namespace detail

/// Save one of these in a struct, and the fields that this build does not know survive a load and a save:
/// `SAVEGAME(extra) keepsake::unknown_fields extra;`. They travel with the object. Copies share the data.
class unknown_fields {
public:
    unknown_fields() = default;
    explicit unknown_fields(std::shared_ptr<const detail::kept_block> kept) noexcept : block_(std::move(kept)) {}

    [[nodiscard]] bool empty() const noexcept { return !block_; }
    void clear() noexcept { block_.reset(); }

    /// Valid while this object holds them.
    [[nodiscard]] std::vector<std::string_view> names() const;

    /// Always true, so that a defaulted `==` compares only what the build knows.
    friend bool operator==(const unknown_fields& /*a*/, const unknown_fields& /*b*/) noexcept { return true; }

private:
    friend detail::internals;
    [[nodiscard]] const auto& internals() const noexcept { return block_; }
    std::shared_ptr<const detail::kept_block> block_;
};

} // namespace keepsake

#endif
