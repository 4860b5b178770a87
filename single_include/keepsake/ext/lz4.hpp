// Keepsake: save games that survive every patch. Generated from include/ by tools/amalgamate.py; do not edit.
// Distributed under the Boost Software License, Version 1.0: https://www.boost.org/LICENSE_1_0.txt

#include "../keepsake.hpp"

#ifndef KEEPSAKE_EXT_LZ4_HPP
#define KEEPSAKE_EXT_LZ4_HPP

// LZ4 compression for slots. Link with liblz4.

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

#include <lz4.h>

namespace keepsake {

/// Each section is one LZ4 block.
class lz4_codec final : public codec {
public:
    [[nodiscard]] std::uint32_t id() const override { return 1; }

    [[nodiscard]] result<bytes> compress(byte_view data) const override {
        if (data.size() > LZ4_MAX_INPUT_SIZE)
            return error(errc::section_too_large, "LZ4 cannot compress a section this large");
        bytes out(static_cast<std::size_t>(LZ4_compressBound(static_cast<int>(data.size()))));
        const int size =
            LZ4_compress_default(reinterpret_cast<const char*>(data.data()), reinterpret_cast<char*>(out.data()),
                                 static_cast<int>(data.size()), static_cast<int>(out.size()));
        if (size <= 0) return error(errc::io_error, "LZ4 could not compress the section");
        out.resize(static_cast<std::size_t>(size));
        return {std::move(out)};
    }

    [[nodiscard]] result<void> decompress(byte_view data, std::span<std::byte> out) const override {
        const int wanted = static_cast<int>(out.size());
        if (data.size() > INT32_MAX || out.size() > INT32_MAX ||
            LZ4_decompress_safe(reinterpret_cast<const char*>(data.data()), reinterpret_cast<char*>(out.data()),
                                static_cast<int>(data.size()), wanted) != wanted) {
            return error(errc::malformed, "the LZ4 data is invalid, or does not inflate to its stated size");
        }
        return {};
    }
};

} // namespace keepsake

#endif
// Undoes enter.hpp.

#if KEEPSAKE_DETAIL_GNU
#pragma GCC diagnostic pop
#endif

#pragma pop_macro("new")

#endif
