// Keepsake: save games that survive every patch. Generated from include/ by tools/amalgamate.py; do not edit.
// Distributed under the Boost Software License, Version 1.0: https://www.boost.org/LICENSE_1_0.txt

#include "../keepsake.hpp"

#ifndef KEEPSAKE_EXT_ZSTD_HPP
#define KEEPSAKE_EXT_ZSTD_HPP

// Zstandard compression for slots. Link with libzstd.

// Starts each public header, and leave.hpp ends it. Neither has an include guard. Both are valid C++11.

#if !KEEPSAKE_DETAIL_CXX20 && !defined(KEEPSAKE_DETAIL_REFUSED)
#define KEEPSAKE_DETAIL_REFUSED
#error "keepsake: a file that saves or loads needs C++20 (-std=c++20 or /std:c++20); elsewhere include only tags.hpp"
#endif

// An engine's leak tracker may redefine it.
#pragma push_macro("new")
#ifdef new
#undef new
#endif

#if KEEPSAKE_DETAIL_GNU
#pragma GCC diagnostic push
// A switch with a default means to cover the rest.
#pragma GCC diagnostic ignored "-Wswitch-enum"
#endif
#if KEEPSAKE_DETAIL_CXX20

#include <zstd.h>

namespace keepsake {

/// Each section is one Zstandard frame.
class zstd_codec final : public codec {
public:
    explicit zstd_codec(int level = 3) noexcept : level_(level) {}

    [[nodiscard]] std::uint32_t id() const override { return 2; }
    [[nodiscard]] int level() const override { return level_; }

    [[nodiscard]] result<bytes> compress(byte_view data) const override {
        bytes out(ZSTD_compressBound(data.size()));
        const std::size_t size = ZSTD_compress(out.data(), out.size(), data.data(), data.size(), level_);
        if (ZSTD_isError(size) != 0)
            return error(errc::io_error,
                         detail::join({"Zstandard could not compress the section: ", ZSTD_getErrorName(size)}));
        out.resize(size);
        return {std::move(out)};
    }

    [[nodiscard]] result<void> decompress(byte_view data, std::span<std::byte> out) const override {
        if (ZSTD_decompress(out.data(), out.size(), data.data(), data.size()) == out.size()) return {};
        return error(errc::malformed, "the Zstandard data is invalid, or does not inflate to its stated size");
    }

private:
    int level_;
};

} // namespace keepsake

#endif
// Undoes enter.hpp.

#if KEEPSAKE_DETAIL_GNU
#pragma GCC diagnostic pop
#endif

#pragma pop_macro("new")

#endif
