#ifndef KEEPSAKE_TESTS_SUPPORT_TESTING_HPP
#define KEEPSAKE_TESTS_SUPPORT_TESTING_HPP

#define KEEPSAKE_DETAIL_INTERNALS
#include <keepsake/keepsake.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace test {

using keepsake::bytes;
using keepsake::change;
using keepsake::errc;
using lines = std::vector<std::string>;

template <class T>
bytes saved(const T& object, const keepsake::save_options& options = {}) {
    return keepsake::save(object, options).value();
}

/// Saves one type and loads another, as two builds of a game would.
template <class To, class From>
To reload(const From& object, keepsake::load_report* report = nullptr) {
    return keepsake::load<To>(saved(object), {.report = report}).value();
}

template <class Result>
testing::AssertionResult succeeds(const Result& result) {
    if (result) return testing::AssertionSuccess();
    return testing::AssertionFailure() << result.error().message();
}

template <class Result>
testing::AssertionResult fails(const Result& result, errc code, std::string_view message_part = {}) {
    if (result) return testing::AssertionFailure() << "it succeeded";
    const keepsake::error& error = result.error();
    if (error.code() == code && error.message().find(message_part) != std::string::npos)
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << "code " << static_cast<int>(error.code()) << ": " << error.message();
}

/// The entries as sorted "change path" lines.
inline lines summary(const keepsake::load_report& report) {
    lines all;
    for (const keepsake::report_entry& entry : report.entries) {
        all.push_back(std::string(keepsake::change_name(entry.what)) + (entry.path.empty() ? "" : " ") + entry.path);
    }
    std::sort(all.begin(), all.end());
    return all;
}

inline bytes raw(std::initializer_list<int> values) {
    bytes data;
    for (const int value : values) data.push_back(static_cast<std::byte>(value));
    return data;
}

inline bytes operator+(bytes left, const bytes& right) {
    keepsake::detail::append_bytes(left, right);
    return left;
}

inline bytes block(const bytes& data) {
    bytes out;
    keepsake::detail::append_block(out, data);
    return out;
}

/// A document with valid checksums around any bytes.
inline bytes forge(const bytes& schema, const bytes& payload, const bytes& sections = {}) {
    namespace detail = keepsake::detail;
    bytes file = bytes(detail::header_size) + block(schema) + payload + sections;
    const std::uint32_t crc = detail::crc32c(keepsake::byte_view(file).subspan(detail::header_size));
    detail::write_header(file.data(), detail::file_kind::document, {file.size(), file.size() - sections.size(), crc});
    return file;
}

/// Repairs the checksums after an edit.
inline void reseal(bytes& file) {
    namespace detail = keepsake::detail;
    detail::store_le(file.data() + 24, detail::crc32c(keepsake::byte_view(file).subspan(detail::header_size)));
    detail::store_le(file.data() + 28, detail::crc32c({file.data(), 28}));
}

template <class T>
bytes schema_bytes() {
    const keepsake::byte_view data = keepsake::detail::type_code<T>::schema.bytes;
    return {data.begin(), data.end()};
}

inline bytes payload_of(const bytes& file) {
    keepsake::detail::document opened;
    keepsake::detail::open_document(file, nullptr, {}, opened).value();
    return {opened.payload.begin(), opened.payload.end()};
}

/// The same document with an empty section that readers skip. It sends a load down the planned path.
inline bytes planned(const bytes& file) {
    bytes longer = file + raw({2, 0});
    keepsake::detail::store_le<std::uint64_t>(longer.data() + 8, longer.size());
    reseal(longer);
    return longer;
}

/// One field, to put a type under test below the root.
template <class T>
struct Box {
    SAVEGAME(item) T item{};
    bool operator==(const Box&) const = default;
};

template <class T>
Box(T) -> Box<T>;

} // namespace test

#endif
