// Keepsake: save games that survive every patch. Generated from include/ by tools/amalgamate.py; do not edit.
// Distributed under the Boost Software License, Version 1.0: https://www.boost.org/LICENSE_1_0.txt

// All of Keepsake but file_storage.hpp, thread_executor.hpp, fixtures.hpp and the ext/ headers. It has no guard of its
// own, so that KEEPSAKE_IMPLEMENTATION also works after a precompiled header.

// Starts each public header, and leave.hpp ends it. Neither has an include guard. Both are valid C++11.

#ifndef KEEPSAKE_BASE_CONFIG_HPP
#define KEEPSAKE_BASE_CONFIG_HPP

#define KEEPSAKE_VERSION_MAJOR 1
#define KEEPSAKE_VERSION_MINOR 0
#define KEEPSAKE_VERSION_PATCH 0

#if __cplusplus > 201703L || (defined(_MSVC_LANG) && _MSVC_LANG > 201703L)
#define KEEPSAKE_DETAIL_CXX20 1
#else
#define KEEPSAKE_DETAIL_CXX20 0
#endif

#if defined(__GNUC__) || defined(__clang__)
#define KEEPSAKE_DETAIL_GNU 1
#define KEEPSAKE_DETAIL_NOINLINE [[gnu::noinline]]
#define KEEPSAKE_DETAIL_COLD [[gnu::cold]]
#define KEEPSAKE_DETAIL_RARELY(...) __builtin_expect(static_cast<bool>(__VA_ARGS__), 0)
#define KEEPSAKE_DETAIL_SIGNATURE __PRETTY_FUNCTION__
#else

#define KEEPSAKE_DETAIL_GNU 0
#define KEEPSAKE_DETAIL_NOINLINE
#define KEEPSAKE_DETAIL_COLD
#define KEEPSAKE_DETAIL_RARELY(...) static_cast<bool>(__VA_ARGS__)
#ifdef _MSC_VER
#define KEEPSAKE_DETAIL_SIGNATURE __FUNCSIG__
#else
#define KEEPSAKE_DETAIL_SIGNATURE __func__
#endif
#endif

// For data that describes a type of the game's. GCC would otherwise have the loader keep one copy for the whole process
// under the type's name, and give it to a rebuilt library, or to another plug-in, whose type of that name is different.
#if KEEPSAKE_DETAIL_GNU && !defined(_WIN32) && !defined(__CYGWIN__)
#define KEEPSAKE_DETAIL_LOCAL [[gnu::visibility("hidden")]]
#else
#define KEEPSAKE_DETAIL_LOCAL
#endif

// Forced inlining only bloats the stack frames of an unoptimized build.
#if KEEPSAKE_DETAIL_GNU && defined(__OPTIMIZE__)
#define KEEPSAKE_DETAIL_INLINE [[gnu::always_inline]] inline
#else
#define KEEPSAKE_DETAIL_INLINE inline
#endif

// How a function is defined in an .ipp file. Compilers instantiate whatever an inline function uses, even if nothing
// calls it. So in header-only mode, a function that many programs do without is a template: it is declared with DECLARE
// and defined with DEFINE, and its helpers are LAZY, or classes with one unused parameter. A public function is never
// one of those, since a template cannot be passed to an algorithm.
#ifdef KEEPSAKE_SEPARATE_COMPILATION
#define KEEPSAKE_DETAIL_ONCE
#define KEEPSAKE_DETAIL_DECLARE
#define KEEPSAKE_DETAIL_DEFINE
#else
#define KEEPSAKE_DETAIL_ONCE inline
#define KEEPSAKE_DETAIL_DECLARE template <class = void>
#define KEEPSAKE_DETAIL_DEFINE template <class>
#endif
#define KEEPSAKE_DETAIL_LAZY template <class = void>

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define KEEPSAKE_HAS_EXCEPTIONS 1
#else
#define KEEPSAKE_HAS_EXCEPTIONS 0
#endif

#if defined(__cpp_rtti) || defined(_CPPRTTI)
#define KEEPSAKE_HAS_RTTI 1
#else
#define KEEPSAKE_HAS_RTTI 0
#endif

#if defined(__cpp_impl_reflection) && __has_include(<meta>)
#define KEEPSAKE_HAS_ANNOTATIONS 1
#else
#define KEEPSAKE_HAS_ANNOTATIONS 0
#endif

#if !defined(KEEPSAKE_NO_BOOST) && __has_include(<boost/version.hpp>)
#include <boost/version.hpp>
#endif

// Before 1.78, Describe cannot say whether a type is described.
#if !defined(KEEPSAKE_NO_BOOST) && __has_include(<boost/describe/members.hpp>) && (!defined(BOOST_VERSION) || BOOST_VERSION >= 107800)
#define KEEPSAKE_HAS_DESCRIBE 1
#else
#define KEEPSAKE_HAS_DESCRIBE 0
#endif

#if !defined(KEEPSAKE_NO_BOOST) && __has_include(<boost/pfr/core.hpp>)
#define KEEPSAKE_HAS_PFR 1
#else
#define KEEPSAKE_HAS_PFR 0
#endif

#endif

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

#ifndef KEEPSAKE_ASSETS_ASSET_MANAGER_HPP
#define KEEPSAKE_ASSETS_ASSET_MANAGER_HPP

#ifndef KEEPSAKE_ASSETS_ASSET_LIST_HPP
#define KEEPSAKE_ASSETS_ASSET_LIST_HPP

#ifndef KEEPSAKE_BASE_BYTES_HPP
#define KEEPSAKE_BASE_BYTES_HPP

#ifndef KEEPSAKE_BASE_STANDARD_HPP
#define KEEPSAKE_BASE_STANDARD_HPP

// The standard headers of everything but tags.hpp. They are the same in both modes, so that a program which leans on
// one of them can change modes.

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <cfloat>
#include <charconv>
#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <exception>
#include <forward_list>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <new>
#include <numeric>
#include <optional>
#include <queue>
#include <set>
#include <span>
#include <stack>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

// Checks Keepsake's own invariants, and never its input.
#ifndef KEEPSAKE_ASSERT
#ifndef assert // the header would replace an engine's own
#include <cassert>
#endif
#define KEEPSAKE_ASSERT(...) assert((__VA_ARGS__))
#endif

#endif

namespace keepsake {

using bytes = std::vector<std::byte>;
using byte_view = std::span<const std::byte>;

namespace detail {

inline constexpr bool little_endian = std::endian::native == std::endian::little;
inline constexpr std::size_t max_varint_size = 10;

/// Copies a number between host and file order. It goes through memory, so a signalling NaN keeps its bits.
KEEPSAKE_DETAIL_INLINE void copy_le(void* to, const void* from, std::size_t size) noexcept {
    if constexpr (little_endian) {
        std::memcpy(to, from, size);
    } else {
        for (std::size_t i = 0; i < size; ++i) {
            static_cast<std::byte*>(to)[i] = static_cast<const std::byte*>(from)[size - 1 - i];
        }
    }
}

template <class T>
KEEPSAKE_DETAIL_INLINE T load_le(const std::byte* from) noexcept {
    T number;
    copy_le(&number, from, sizeof number);
    return number;
}

template <class T>
KEEPSAKE_DETAIL_INLINE void store_le(std::byte* to, T number) noexcept {
    copy_le(to, &number, sizeof number);
}

/// A hint only: the address may be past the end of the object.
KEEPSAKE_DETAIL_INLINE void prefetch([[maybe_unused]] const void* base, [[maybe_unused]] std::size_t offset) noexcept {
#if KEEPSAKE_DETAIL_GNU
    // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave the object
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(base) + offset));
#endif
}

/// The cache lines of `size` bytes from `offset` on, and at most four.
KEEPSAKE_DETAIL_INLINE void prefetch_lines(const void* base, std::size_t offset, std::size_t size) noexcept {
    prefetch(base, offset);
    if (size > 64) prefetch(base, offset + 64);
    if (size > 128) prefetch(base, offset + 128);
    if (size > 192) prefetch(base, offset + 192);
}

/// Overlapping moves beat a call to `memcpy` at the lengths that names and runs of fields have.
KEEPSAKE_DETAIL_INLINE void copy_short(std::byte* to, const std::byte* from, std::size_t size) noexcept {
    if (size - 8 <= 16) {
        std::memcpy(to, from, 8);
        std::memcpy(to + size / 2 - 4, from + size / 2 - 4, 8);
        std::memcpy(to + size - 8, from + size - 8, 8);
    } else if (size == 4) {
        std::memcpy(to, from, 4);
    } else if (size != 0) {
        std::memcpy(to, from, size);
    }
}

/// The `size` bytes at `from` as an unsigned number.
KEEPSAKE_DETAIL_INLINE std::uint64_t load_bits(const std::byte* from, std::size_t size) noexcept {
    switch (size) {
    case 1: return load_le<std::uint8_t>(from);
    case 2: return load_le<std::uint16_t>(from);
    case 4: return load_le<std::uint32_t>(from);
    default: return load_le<std::uint64_t>(from);
    }
}

/// `size` is 1, 2, 4 or 8.
KEEPSAKE_DETAIL_INLINE void copy_number(void* to, const void* from, std::size_t size) noexcept {
    if (size == 4) std::memcpy(to, from, 4);
    else if (size == 8) std::memcpy(to, from, 8);
    else if (size == 1) std::memcpy(to, from, 1);
    else std::memcpy(to, from, 2);
}

/// Writes the low `size` bytes of `bits` into a host object of that size.
inline void store_native(void* to, std::uint64_t bits, std::size_t size) noexcept {
    copy_number(to, reinterpret_cast<const std::byte*>(&bits) + (little_endian ? 0 : sizeof bits - size), size);
}

template <class T>
KEEPSAKE_DETAIL_INLINE std::byte* address_of(const T& object) noexcept {
    return const_cast<std::byte*>(reinterpret_cast<const std::byte*>(std::addressof(object)));
}

constexpr std::size_t varint_size(std::uint64_t number) noexcept {
    std::size_t size = 1;
    for (; number >= 0x80; number >>= 7) ++size;
    return size;
}

constexpr std::byte* put_varint(std::byte* to, std::uint64_t number) noexcept {
    for (; number >= 0x80; number >>= 7) *to++ = static_cast<std::byte>(number | 0x80);
    *to++ = static_cast<std::byte>(number);
    return to;
}

KEEPSAKE_DETAIL_NOINLINE inline const std::byte* get_long_varint(const std::byte* from, const std::byte* end,
                                                                 std::uint64_t& number) noexcept {
    number = 0;
    for (unsigned shift = 0; from != end && shift < 64; shift += 7) {
        const auto digit = static_cast<std::uint64_t>(*from++);
        number |= (digit & 0x7F) << shift;
        if (digit < 0x80) return (digit == 0 && shift != 0) || (shift == 63 && digit > 1) ? nullptr : from;
    }
    return nullptr;
}

/// Null if the number is cut short, too large, or not in its shortest form.
KEEPSAKE_DETAIL_INLINE const std::byte* get_varint(const std::byte* from, const std::byte* end,
                                                   std::uint64_t& number) noexcept {
    if (KEEPSAKE_DETAIL_RARELY(from == end || static_cast<unsigned>(*from) >= 0x80)) {
        std::uint64_t spilled = 0; // keeps `number` in a register on the usual path
        from = get_long_varint(from, end, spilled);
        number = spilled;
        return from;
    }
    number = static_cast<std::uint64_t>(*from);
    return from + 1;
}

/// For a number already known to fit. A template, so that no platform sees a useless cast.
template <class Number>
constexpr std::size_t to_size(Number number) noexcept {
    return static_cast<std::size_t>(number);
}

inline std::string_view as_text(byte_view data) noexcept {
    return {reinterpret_cast<const char*>(data.data()), data.size()};
}

inline byte_view as_bytes(std::string_view text) noexcept {
    return {reinterpret_cast<const std::byte*>(text.data()), text.size()};
}

void append_bytes(bytes& out, byte_view data);
void append_varint(bytes& out, std::uint64_t number);
/// Appends a length and then the bytes.
void append_block(bytes& out, byte_view data);

} // namespace detail
} // namespace keepsake

#endif
#ifndef KEEPSAKE_BASE_RESULT_HPP
#define KEEPSAKE_BASE_RESULT_HPP

#ifndef KEEPSAKE_BASE_ERROR_HPP
#define KEEPSAKE_BASE_ERROR_HPP

#ifndef KEEPSAKE_BASE_TEXT_HPP
#define KEEPSAKE_BASE_TEXT_HPP

namespace keepsake::detail {

/// Concatenates. One call per message keeps string code out of the functions that can fail.
KEEPSAKE_DETAIL_COLD std::string join(std::initializer_list<std::string_view> parts);
KEEPSAKE_DETAIL_COLD std::string decimal(std::uint64_t number);
void append_hex(std::string& out, unsigned char byte);

/// 16 for anything but a hexadecimal digit of either case.
constexpr unsigned hex_value(char digit) noexcept {
    const std::size_t found = std::string_view("0123456789abcdef0123456789ABCDEF").find(digit);
    return found != std::string_view::npos ? static_cast<unsigned>(found % 16) : 16;
}

/// Extends a field path such as `loot[3].count` by a field name, an `[index]`, or another path.
void extend_path(std::string& path, std::string_view step);

} // namespace keepsake::detail

#endif

namespace keepsake {

/// Why an operation failed. Later releases may add codes.
enum class errc : std::uint8_t {
    empty_input = 1,   ///< There are no bytes at all.
    not_a_save,        ///< The bytes are some other kind of file.
    truncated,         ///< The file is shorter than its header says.
    checksum_mismatch, ///< The bytes changed after they were written.
    newer_format,      ///< The file needs a newer Keepsake.
    malformed,         ///< The checksum holds, but the bytes break the format.
    limit_exceeded,    ///< See `limits`.
    invalid_value,     ///< A value has no stored form, or an adapter refused it.
    wrong_type,        ///< The save holds another struct.
    incompatible,      ///< A field changed to a kind that it cannot be converted to.
    out_of_range,      ///< A stored value does not fit the field's type.
    ambiguous_name,    ///< Former names match one stored name to two of today's, or the reverse.
    too_new,           ///< A migration that this build lacks lies between it and the save.
    too_old,           ///< The save is below the type's `oldest_version`.
    migration_failed,  ///< A migration step returned an error.
    unregistered_type, ///< An object's type is not in the `type_registry`, or nothing can create it.
    invalid_registry,  ///< The `type_registry` was filled wrongly.
    shared_object,     ///< An object is shared in a way that a load could not bring back.
    null_reference,    ///< A reference or an id is null.
    not_found,         ///< What was named does not exist.
    duplicate_id,      ///< An id or a name is taken.
    stale,             ///< A map handle or a capture belongs to a state that has since been replaced.
    abandoned,         ///< A capture was dropped without a commit.
    protected_save,    ///< Something that failed to load would be overwritten.
    io_error,          ///< The storage failed.
    storage_full,      ///< The disk or a quota is full.
    access_denied,     ///< The storage is read-only, or not this user's.
    busy,              ///< Another process is changing the slot.
    pending,           ///< The change is not durable yet.
    missing_codec,     ///< A section is compressed with a codec that was not given.
    missing_key,       ///< The slot is encrypted, and no cipher was given.
    wrong_key,         ///< The key is not the slot's, or the slot was edited.
    section_too_large, ///< A section inflates past `limits::max_memory` or `max_inflation`.
    not_captured,      ///< A world was saved while actors that were marked dirty had not been captured.
    data_lost,         ///< With `fail_on_loss`: the load would have lost something.
};

/// A failure: its cause, the field where it happened, and the place in the file.
class error {
public:
    KEEPSAKE_DETAIL_COLD error(errc code, std::string reason, std::string path = {}, std::size_t offset = 0);

    // Out of line, because every function that returns a `result` would otherwise compile them again.
    KEEPSAKE_DETAIL_COLD error(const error&);
    KEEPSAKE_DETAIL_COLD error(error&&) noexcept;
    KEEPSAKE_DETAIL_COLD error& operator=(const error&);
    KEEPSAKE_DETAIL_COLD error& operator=(error&&) noexcept;
    KEEPSAKE_DETAIL_COLD ~error();

    [[nodiscard]] errc code() const noexcept { return code_; }
    /// Such as `loot[3].count`; empty for the root or the file as a whole.
    [[nodiscard]] const std::string& path() const noexcept { return path_; }
    /// Bytes from the start of the document.
    [[nodiscard]] std::size_t offset() const noexcept { return offset_; }
    /// The message without the path.
    [[nodiscard]] const std::string& reason() const noexcept { return reason_; }
    /// Such as `loot[3].count: 70000 does not fit uint16`.
    [[nodiscard]] std::string message() const;

    /// The same error, seen from one level further out.
    [[nodiscard]] KEEPSAKE_DETAIL_COLD error within(std::string_view outer) const;

private:
    errc code_;
    std::size_t offset_;
    std::string path_;
    std::string reason_;
};

} // namespace keepsake

#endif

namespace keepsake {

/// Thrown on reading the value of a failed `result`. Without exceptions the message is printed and the program aborts.
class bad_result_access : public std::exception {
public:
    explicit bad_result_access(std::string message) : message_(std::move(message)) {}
    [[nodiscard]] const char* what() const noexcept override { return message_.c_str(); }

private:
    std::string message_;
};

namespace detail {

[[noreturn]] KEEPSAKE_DETAIL_COLD inline void misused_result(const std::optional<error>& failure) {
    std::string message = failure ? failure->message() : "error() of a result that succeeded";
#if KEEPSAKE_HAS_EXCEPTIONS
    throw bad_result_access(std::move(message));
#else
    std::fprintf(stderr, "keepsake: %s\n", message.c_str());
    std::abort();
#endif
}

/// The half of a `result` that does not depend on the value's type.
class result_base {
public:
    [[nodiscard]] bool has_value() const noexcept { return !error_.has_value(); }
    explicit operator bool() const noexcept { return has_value(); }

    [[nodiscard]] const keepsake::error& error() const {
        if (!error_) misused_result(error_);
        return *error_;
    }

protected:
    result_base() noexcept {} // NOLINT(modernize-use-equals-default): `{}` would zero the unused error
    explicit result_base(keepsake::error&& failure) noexcept : error_(std::move(failure)) {}

    void require_value() const {
        if (error_) misused_result(error_);
    }

    std::optional<keepsake::error> error_;
};

struct fill_in_place {};

template <class T>
void destroy(void* object) noexcept {
    static_cast<T*>(object)->~T();
}

} // namespace detail

/// A `T` or an `error`, read like `std::expected`. Every access is checked: see `bad_result_access`.
template <class T>
class [[nodiscard]] result : public detail::result_base {
    using moved = std::conditional_t<std::is_move_constructible_v<T>, T, T&&>;

public:
    using value_type = T;
    using error_type = keepsake::error;

    result(const T& item)
        requires std::is_copy_constructible_v<T>
        : value_(item) {}
    result(T&& item)
        requires std::is_move_constructible_v<T>
        : value_(std::move(item)) {}
    result(keepsake::error failure) noexcept : result_base(std::move(failure)) {}

    /// Lets `load` build a `T` where it will stay, so that it need not be movable.
    template <class Fill>
    result(detail::fill_in_place /*tag*/, T (*make)(), const Fill& fill) : result(detail::fill_in_place{}, make) {
        fill(address(), error_);
        if (error_) value_.~T();
    }

    result(const result& other)
        requires std::is_copy_constructible_v<T>
        : result_base(other) {
        if (has_value()) ::new (address()) T(other.value_);
    }
    result(result&& other) noexcept(std::is_nothrow_move_constructible_v<T>)
        requires std::is_move_constructible_v<T>
        : result_base(std::move(static_cast<result_base&>(other))) {
        if (has_value()) ::new (address()) T(std::move(other.value_));
    }
    result& operator=(result other)
        requires std::is_move_constructible_v<T>
    {
        if (has_value()) {
            error_.emplace(errc::invalid_value, std::string()); // holds if the move below throws
            value_.~T();
        }
        if (other.has_value()) ::new (address()) T(std::move(other.value_));
        error_ = std::move(other.error_);
        return *this;
    }
    ~result() {
        if (has_value()) value_.~T();
    }

    T& value() & {
        require_value();
        return value_;
    }
    const T& value() const& {
        require_value();
        return value_;
    }
    /// By value where it can be, so that `for (auto& item : *load<List>(file))` does not dangle.
    moved value() && { return std::move(value()); }
    T& operator*() & { return value(); }
    const T& operator*() const& { return value(); }
    moved operator*() && { return std::move(value()); }
    T* operator->() { return std::addressof(value()); }
    const T* operator->() const { return std::addressof(value()); }

    template <class U = T>
    [[nodiscard]] T value_or(U&& fallback) const& {
        return has_value() ? value_ : static_cast<T>(std::forward<U>(fallback));
    }
    template <class U = T>
    [[nodiscard]] T value_or(U&& fallback) && {
        return has_value() ? std::move(value_) : static_cast<T>(std::forward<U>(fallback));
    }

private:
    result(detail::fill_in_place /*tag*/, T (*make)()) : value_(make()) {}

    void* address() noexcept { return static_cast<void*>(std::addressof(value_)); }

    union {
        T value_;
    };
};

/// Success or an `error`.
template <>
class [[nodiscard]] result<void> : public detail::result_base {
public:
    using value_type = void;
    using error_type = keepsake::error;

    result() noexcept {} // NOLINT(modernize-use-equals-default): as for result_base
    result(keepsake::error failure) noexcept : result_base(std::move(failure)) {}

    void value() const { require_value(); }
};

namespace detail {

template <class T>
inline constexpr bool is_result = false;
template <class T>
inline constexpr bool is_result<result<T>> = true;

/// The value of a function that may or may not return a `result`.
template <class T>
struct unwrapped {
    using type = T;
};
template <class T>
struct unwrapped<result<T>> {
    using type = T;
};

} // namespace detail
} // namespace keepsake

#endif
#ifndef KEEPSAKE_ENGINE_OPTIONS_HPP
#define KEEPSAKE_ENGINE_OPTIONS_HPP

#ifndef KEEPSAKE_BASE_LIMITS_HPP
#define KEEPSAKE_BASE_LIMITS_HPP

namespace keepsake {

/// What one document may cost. Passing a limit is `errc::limit_exceeded`, when saving as well as when loading.
struct limits {
    /// Levels of nesting. Each struct, tuple, container, optional, variant and pointer is one level.
    int max_depth = 512;
    /// Bytes that a load may ask for: the elements of containers, strings, objects and values.
    std::size_t max_memory = std::size_t{1} << 31;
    /// Bytes in a document's schema, and again in all of its run-time schemas together.
    std::size_t max_schema_size = std::size_t{1} << 22;
    /// How many times its size a file may grow: in memory, beyond the first 128 MiB; and when a section is
    /// decompressed, beyond the first 1 MiB.
    std::size_t max_inflation = 1024;
};

namespace detail {

/// What a file of any size may allocate, if `max_memory` allows.
inline constexpr std::size_t always_affordable = std::size_t{1} << 27;

/// What loading `size` bytes may allocate.
KEEPSAKE_DETAIL_INLINE constexpr std::size_t memory_budget(const limits& allowed, std::size_t size) noexcept {

    if (allowed.max_memory <= always_affordable) return allowed.max_memory;
    const std::size_t rest = allowed.max_memory - always_affordable;
    // Two factors of half a word cannot overflow, which spares small files a division.
    const bool small_factors = (size | allowed.max_inflation) >> (4 * sizeof size) == 0;
    const bool unbound =
        small_factors ? size * allowed.max_inflation > rest : size != 0 && allowed.max_inflation > rest / size;
    return unbound ? allowed.max_memory : always_affordable + size * allowed.max_inflation;
}

} // namespace detail

} // namespace keepsake

#endif
#ifndef KEEPSAKE_ENGINE_REPORT_HPP
#define KEEPSAKE_ENGINE_REPORT_HPP

namespace keepsake {

/// Something that a load had to do because the save's types are not the reader's. The losses come last.
enum class change : std::uint8_t {
    defaulted,     ///< The save has no value for the field.
    kept,          ///< The reader has no such field, and will write it back.
    renamed,       ///< Matched through a former name.
    converted,     ///< Stored as another type, and converted.
    migrated,      ///< Migration steps ran.
    newer_version, ///< Saved at a later type version that needs no migration.
    skipped,       ///< Lost: the reader has no such field.
    retired,       ///< Lost: the reader has retired the field.
    rounded,       ///< Lost: precision.
    dropped,       ///< Lost: elements of a container.
    unknown_name,  ///< Lost: an enumerator, flag, alternative or object type that the reader lacks.
    incompatible,  ///< Lost: a value of another kind, under `load_options::default_incompatible`.
};

constexpr std::string_view change_name(change what) noexcept {
    constexpr std::string_view names[] = {"defaulted", "kept",          "renamed",      "converted",
                                          "migrated",  "newer version", "skipped",      "retired",
                                          "rounded",   "dropped",       "unknown name", "incompatible"};
    return names[static_cast<std::size_t>(what)];
}

struct report_entry {
    change what{};
    /// With `[]` for any element, as in `loot[].count`.
    std::string path;
    /// About the first time that it happened; may be empty.
    std::string note;

    /// Whether saving again would lose something that the save held.
    [[nodiscard]] bool lost() const noexcept { return what >= change::skipped; }

    [[nodiscard]] std::string message() const;
};

/// What a load changed, once per kind of change and field path. A load replaces it; a failed load leaves it empty.
struct load_report {
    std::vector<report_entry> entries;

    [[nodiscard]] bool empty() const noexcept { return entries.empty(); }

    /// Whether saving again would lose something that the save held.
    [[nodiscard]] bool lossy() const noexcept {
        for (const report_entry& entry : entries) {
            if (entry.lost()) return true;
        }
        return false;
    }

    [[nodiscard]] bool has(change what, std::string_view path) const noexcept {
        for (const report_entry& entry : entries) {
            if (entry.what == what && entry.path == path) return true;
        }
        return false;
    }

    /// One line per entry.
    [[nodiscard]] std::string text() const;
};

namespace detail {

/// Adds what `to` lacks, with `prefix` before each path.
void merge_report(load_report& to, const load_report& from, std::string_view prefix = {});

/// Whether saving again would not give back what was loaded.
inline bool alters(const load_report& report) noexcept {
    for (const report_entry& entry : report.entries) {
        if (entry.lost() || entry.what == change::migrated) return true;
    }
    return false;
}

} // namespace detail
} // namespace keepsake

#endif

namespace keepsake {

class context;
class type_registry;

struct save_options {
    /// Needed for pointers to a polymorphic base, and for script objects.
    const type_registry* types = nullptr;
    /// A save fails if a load under these limits would refuse it.
    keepsake::limits limits{};
};

struct load_options {
    load_report* report = nullptr;
    const type_registry* types = nullptr;
    keepsake::limits limits{};
    /// Keeps the plans for saves of other versions between loads. Without one, each load makes its own.
    keepsake::context* context = nullptr;
    /// Gives a field whose kind changed its default and a report entry, in place of `errc::incompatible`.
    bool default_incompatible = false;
    /// For debug builds and tests: any loss but that of a retired field is `errc::data_lost`. So is keeping an unknown
    /// field of a struct while defaulting another, as a forgotten `was` does.
    bool fail_on_loss = false;
};

/// For the functions that read a save without the game's types.
struct decode_options {
    keepsake::limits limits{};
};

namespace detail {

inline save_options save_options_like(const load_options& options) noexcept {
    return {.types = options.types, .limits = options.limits};
}

} // namespace detail
} // namespace keepsake

#endif

namespace keepsake {

struct asset_use {
    /// Empty for a null reference.
    std::string path;
    bool is_class = false;
    /// The first field that refers to it.
    std::string field;
};

/// The assets that a document refers to, kept fields and objects included. It needs none of the game's types.
result<std::vector<asset_use>> list_assets(byte_view file, const decode_options& options = {});

} // namespace keepsake

#endif
#ifndef KEEPSAKE_ASSETS_ASSET_LOADER_HPP
#define KEEPSAKE_ASSETS_ASSET_LOADER_HPP

#ifndef KEEPSAKE_BASE_POLYMORPHIC_BASE_HPP
#define KEEPSAKE_BASE_POLYMORPHIC_BASE_HPP

namespace keepsake::detail {

/// For an interface: it is destroyed through a pointer, and never copied.
class polymorphic_base {
public:
    polymorphic_base() = default;
    polymorphic_base(const polymorphic_base&) = delete;
    polymorphic_base& operator=(const polymorphic_base&) = delete;
    virtual ~polymorphic_base() = default;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_BASE_TYPE_ID_HPP
#define KEEPSAKE_BASE_TYPE_ID_HPP

namespace keepsake::detail {

constexpr std::size_t hash_tail(std::string_view text) {
    std::size_t hash = text.size();
    for (std::size_t i = text.size() > 32 ? text.size() - 32 : 0; i < text.size(); ++i)
        hash = hash * 31 + static_cast<unsigned char>(text[i]);
    return hash;
}

template <class T>
constexpr std::string_view type_signature() {
    return KEEPSAKE_DETAIL_SIGNATURE;
}

/// Each shared library has its own.
KEEPSAKE_DETAIL_LOCAL inline char this_module = 0;

/// Whether a type's name, mangled or not, says that it is in an unnamed namespace, as GCC, Clang or MSVC spell that.
constexpr bool in_unnamed_namespace(std::string_view name) noexcept {
    for (const std::string_view spelling :
         {"{anonymous}", "anonymous namespace", "anonymous-namespace", "_GLOBAL__N"}) {
        if (name.find(spelling) != std::string_view::npos) return true;
    }
    return false;
}

/// Tells C++ types apart without RTTI, also across shared libraries that hide their symbols. It never reaches a file.
struct type_id {
    std::string_view signature;
    std::size_t hash;
    const void* library;

    /// The type's name, as near as the compiler gives it.
    [[nodiscard]] std::string_view name() const noexcept {
        const std::size_t start = signature.find("T = ");
        if (start == std::string_view::npos) return signature;
        const std::string_view rest = signature.substr(start + 4);
        return rest.substr(0, rest.find(';') != std::string_view::npos ? rest.find(';') : rest.size() - 1);
    }

    /// Within a library the address decides, since Clang gives local classes no more than their own names.
    friend bool operator==(const type_id& a, const type_id& b) noexcept {
        if (a.library == b.library) return &a == &b;
        return a.hash == b.hash && a.signature == b.signature && !in_unnamed_namespace(a.signature);
    }
};

template <class T>
KEEPSAKE_DETAIL_LOCAL inline constexpr type_id type_id_of{type_signature<T>(), hash_tail(type_signature<T>()),
                                                          &this_module};

/// Whether the object is known to be of a class derived from `T`. That takes RTTI.
template <class T>
bool is_slice([[maybe_unused]] const T& object) noexcept {
#if KEEPSAKE_HAS_RTTI
    if constexpr (std::is_polymorphic_v<T>) return typeid(object) != typeid(T);
#endif
    return false;
}

} // namespace keepsake::detail

#endif

namespace keepsake {

namespace detail {
template <class = void>
class asset_cache;
} // namespace detail

/// A loaded asset of any type. Make it from a pointer to the type that references name.
class any_asset {
public:
    template <class T>
        requires(!std::is_const_v<T>)
    any_asset(std::shared_ptr<T> object) noexcept : object_(std::move(object)), type_(&detail::type_id_of<T>) {}

private:
    friend class asset_manager;
    friend detail::asset_cache<>;
    any_asset(std::shared_ptr<void> object, const detail::type_id* type) noexcept
        : object_(std::move(object)), type_(type) {}

    std::shared_ptr<void> object_;
    const detail::type_id* type_;
};

/// What the engine implements. It is asked for a path only while that asset is neither resident nor on its way.
class asset_loader : public detail::polymorphic_base {
public:
    using completion = std::function<void(result<any_asset>)>;

    [[nodiscard]] virtual bool exists(const std::string& path) const = 0;

    /// Blocks. A missing asset is `errc::not_found`.
    virtual result<any_asset> load(const std::string& path) = 0;

    /// Calls `done` on the thread that uses the `asset_manager`, now or later. A call after `cancel`, or after the
    /// manager is gone, is ignored.
    // NOLINTNEXTLINE(performance-unnecessary-value-param): an override keeps `done`
    virtual void load_async(const std::string& path, completion done) { done(load(path)); }

    /// Nobody waits for this `load_async` any more.
    virtual void cancel(const std::string& /*path*/) {}
};

} // namespace keepsake

#endif
#ifndef KEEPSAKE_ASSETS_ASSET_REF_HPP
#define KEEPSAKE_ASSETS_ASSET_REF_HPP

#ifndef KEEPSAKE_REFLECT_STD_ADAPTERS_HPP
#define KEEPSAKE_REFLECT_STD_ADAPTERS_HPP

#ifndef KEEPSAKE_REFLECT_ADAPTER_HPP
#define KEEPSAKE_REFLECT_ADAPTER_HPP

#include <cstdint>

namespace keepsake {

/// The customization point: specialize it to save a type that you cannot or do not want to tag. It wins over every
/// front end. A specialization gives one of
///
/// - `fields()`, a list of members, bit-fields and accessor pairs;
/// - `to_saved` and `from_saved`, a conversion to and from another saveable type;
/// - `stored_as`, with the functions that the `container` needs.
///
/// Beside any of them, or alone, it may give `type()`, the stored name and version of a struct, and `make()`, which
/// stands in for a missing default constructor. docs/adapters.md has each signature.
template <class T>
struct adapter {};

/// The values of `adapter<T>::stored_as`.
enum class container : std::uint8_t { string, sequence, set, map, optional };

/// A struct is written and read from tables, which are quick to compile, unless it has a fixed size, or is an actor or
/// an element of a vector. Specialize this as true to give it code of its own everywhere. The bytes are the same.

template <class T>
inline constexpr bool straight_line = false;

class value;
class unknown_fields;

} // namespace keepsake

#endif
#ifndef KEEPSAKE_REFLECT_FIELD_HPP
#define KEEPSAKE_REFLECT_FIELD_HPP

#ifndef KEEPSAKE_REFLECT_OPTIONS_HPP
#define KEEPSAKE_REFLECT_OPTIONS_HPP

#include <cstddef>
#include <cstdint>
#include <type_traits>

#if KEEPSAKE_HAS_ANNOTATIONS
#include <meta>
#include <string_view>
// An annotation cannot point to a string literal, so names are copied to static storage.
#define KEEPSAKE_DETAIL_NAMING consteval
#define KEEPSAKE_DETAIL_STATIC_NAME(name) ::std::define_static_string(::std::string_view(name))
#else
#define KEEPSAKE_DETAIL_NAMING constexpr
#define KEEPSAKE_DETAIL_STATIC_NAME(name) name
#endif

namespace keepsake {
namespace detail {

enum class option_kind : std::uint8_t {
    none,
    former,
    retired,
    fallback,
    version,
    oldest,
    migration,
    name,
    marker,
    bases
};

template <option_kind Kind, std::size_t N>
struct names_option {
    static constexpr option_kind kind = Kind;
    const char* names[N];
};

template <option_kind Kind>
struct number_option {
    static constexpr option_kind kind = Kind;
    std::uint32_t number;
};

template <class T>
struct default_option {
    static constexpr option_kind kind = option_kind::fallback;
    T source;
};

template <class Function>
struct migration_option {
    static constexpr option_kind kind = option_kind::migration;
    std::uint32_t from;
    Function step;
};

template <class T>
inline constexpr option_kind option_kind_of = option_kind::none;
template <class T>
    requires std::is_same_v<decltype(T::kind), const option_kind>
inline constexpr option_kind option_kind_of<T> = T::kind;

/// A tuple of options that costs less to compile than `std::tuple`.
template <class... Options>
struct option_list {
    static constexpr int count(option_kind /*kind*/) { return 0; }
    static constexpr int size = 0;
    template <class Visit>
    constexpr void each(Visit&& /*visit*/) const {}
};

template <class First, class... Rest>
struct option_list<First, Rest...> {
    constexpr explicit option_list(First head, Rest... tail)
        : first(static_cast<First&&>(head)), rest(static_cast<Rest&&>(tail)...) {}

    static constexpr int count(option_kind kind) {
        return (option_kind_of<First> == kind ? 1 : 0) + option_list<Rest...>::count(kind);
    }
    static constexpr int size = 1 + sizeof...(Rest);

    template <class Visit>
    constexpr void each(Visit&& visit) const {
        visit(first);
        rest.each(visit);
    }

    First first;
    option_list<Rest...> rest;
};

template <class... Options>
constexpr option_list<Options...> options(Options... each) {
    return option_list<Options...>(static_cast<Options&&>(each)...);
}

} // namespace detail

/// Former names of a field, an enumerator or a stored type. Saves carry them, so older builds match the new name too.
template <class... More>
KEEPSAKE_DETAIL_NAMING auto was(const char* name, const More*... more) {
    return detail::names_option<detail::option_kind::former, 1 + sizeof...(More)>{
        {KEEPSAKE_DETAIL_STATIC_NAME(name), KEEPSAKE_DETAIL_STATIC_NAME(more)...}};
}

/// Names of fields that a type has given up for good. They are never kept as unknown data, and cannot be used again.
template <class... More>
KEEPSAKE_DETAIL_NAMING auto retired(const char* name, const More*... more) {
    return detail::names_option<detail::option_kind::retired, 1 + sizeof...(More)>{
        {KEEPSAKE_DETAIL_STATIC_NAME(name), KEEPSAKE_DETAIL_STATIC_NAME(more)...}};
}

/// What a field gets when a save lacks it: a constant, or a function without arguments that makes the value.
template <class T>
constexpr detail::default_option<T> default_value(T source) {
    return {static_cast<T&&>(source)};
}

template <class Char, std::size_t N>
constexpr detail::default_option<Char[N]> default_value(const Char (&text)[N]) {
    detail::default_option<Char[N]> option{};
    for (std::size_t i = 0; i < N; ++i) option.source[i] = text[i];
    return option;
}

/// A type's version. A type that declares none is at version 1.
constexpr detail::number_option<detail::option_kind::version> version(std::uint32_t number) { return {number}; }

/// The oldest version that a type still loads. Older saves are `errc::too_old`.
constexpr detail::number_option<detail::option_kind::oldest> oldest_version(std::uint32_t number) { return {number}; }

/// The step from version `from` to the next: a function, or a lambda without captures, that either edits a `value&`
/// or takes a retained old struct and returns a newer one. Either kind may return a `result` to refuse the save.
template <class Step>
constexpr auto migrate_from(std::uint32_t from, Step step) {
    return detail::migration_option<decltype(+step)>{from, +step};
}

} // namespace keepsake

#endif

#include <cstddef>
#include <type_traits>

namespace keepsake {
namespace detail {

template <class... T>
struct type_list {
    static constexpr std::size_t size = sizeof...(T);
};

template <std::size_t N>
struct index {
    static constexpr std::size_t value = N;
};

/// A field reached through a getter and a setter. A bit-field is one whose setter may cut the value.
template <class Get, class Set, bool BitField>
struct accessors {
    static constexpr bool bit_field = BitField;
    Get get;
    Set set;
};

template <class Get, class Set>
constexpr accessors<Get, Set, true> bit_accessors(Get get, Set set) {
    return {get, set};
}

/// What every front end yields for one field.
template <class Access, class Options>
struct field_spec {
    using access_type = Access;
    using options_type = Options;
    const char* name;
    Access access;
    Options options;
};

template <class Access, class Options>
constexpr field_spec<Access, Options> make_field(const char* name, Access access, Options options) {
    return {name, access, static_cast<Options&&>(options)};
}

/// What every front end yields for a class as a whole.
template <class Options>
struct type_spec {
    using options_type = Options;
    static constexpr option_kind kind = option_kind::name;
    const char* name;
    Options options;
};

template <class... Bases>
struct base_list {
    static constexpr option_kind kind = option_kind::bases;
};

} // namespace detail

/// Says that leaving something out of the save is meant. List `unsaved<Base>` among a class's bases; for a comparator
/// or a hasher with state, derive its `adapter` from `unsaved<Comparator>`.
template <class T>
struct unsaved {};

/// For `adapter<T>::fields()`: what `KEEPSAKE_BASES` is to a tagged class.
template <class... Bases>
constexpr detail::base_list<Bases...> bases() {
    return {};
}

/// For `adapter<T>::fields()`: a data member. Takes `was` and `default_value`.
template <class Class, class Member, class... Options>
    requires(!std::is_function_v<Member>)
constexpr auto field(const char* name, Member Class::* member, Options... options) {
    return detail::make_field(name, member, detail::options(static_cast<Options&&>(options)...));
}

/// For `adapter<T>::fields()`: a getter and a setter, as member functions or as functions that take the object first.
template <class Get, class Set, class... Options>
constexpr auto property(const char* name, Get get, Set set, Options... options) {
    return detail::make_field(name, detail::accessors<Get, Set, false>{get, set},
                              detail::options(static_cast<Options&&>(options)...));
}

/// The list that `adapter<T>::fields()` returns.
template <class... Fields>
constexpr auto fields(Fields... each) {
    return detail::options(static_cast<Fields&&>(each)...);
}

/// A stored name with its options: `was`, `retired`, `version`, `oldest_version` and `migrate_from`.
/// It is what `adapter<T>::type()` returns, and a class's annotation in C++26.
template <class... Options>
KEEPSAKE_DETAIL_NAMING auto type(const char* name, Options... options) {
    return detail::type_spec<detail::option_list<Options...>>{KEEPSAKE_DETAIL_STATIC_NAME(name),
                                                              detail::options(options...)};
}

} // namespace keepsake

// The width is unknown, so a load checks that the value reads back. An integer is shifted in a bit at a time, because
// GCC's -Wconversion flags every plain assignment to a bit-field, and a macro cannot reliably silence it.
#define KEEPSAKE_DETAIL_SET_BITS(target, bits)                                                  \
    if constexpr (::std::is_enum_v<decltype(bits)> || ::std::is_same_v<decltype(bits), bool>) { \
        (target) = bits;                                                                        \
    } else {                                                                                    \
        (target) = 0;                                                                           \
        for (int keepsake_bit = 8 * sizeof(bits); keepsake_bit-- != 0;) {                       \
            (target) <<= 1;                                                                     \
            if (((bits) >> keepsake_bit & 1) != 0) ++(target);                                  \
        }                                                                                       \
    }

#define KEEPSAKE_DETAIL_BIT_ACCESS(name)                                                              \
    ::keepsake::detail::bit_accessors(                                                                \
        [](const auto& keepsake_self) -> decltype(keepsake_self.name) { return keepsake_self.name; }, \
        [](auto& keepsake_self, auto keepsake_bits) { KEEPSAKE_DETAIL_SET_BITS(keepsake_self.name, keepsake_bits) })

/// For `adapter<T>::fields()`: a public bit-field. A stored value that is too wide for it is an error.
#define KEEPSAKE_BIT_FIELD(name, ...) \
    ::keepsake::detail::make_field(#name, KEEPSAKE_DETAIL_BIT_ACCESS(name), ::keepsake::detail::options(__VA_ARGS__))

#endif

// The standard library's containers, through the protocol that `adapter` offers to any other. They are matched exactly,
// not by their members: a class derived from one may have state of its own.
namespace keepsake::detail {

template <class T>
struct std_adapter {};

/// A container's comparator, or its hasher and equality.
template <class T>
auto find_functors() {
    if constexpr (requires { typename T::key_compare; }) return type_list<typename T::key_compare>{};
    else if constexpr (requires { typename T::hasher; }) return type_list<typename T::hasher, typename T::key_equal>{};
    else if constexpr (requires { typename T::value_compare; }) return type_list<typename T::value_compare>{};
    else return type_list<>{};
}

template <class... Functors>
constexpr bool all_empty(type_list<Functors...> /*functors*/) {
    return (std::is_empty_v<Functors> && ...);
}

/// A function pointer or a `std::function` that has not been given a target.
template <class Functor>
bool is_null([[maybe_unused]] const Functor& functor) {
    if constexpr (std::is_pointer_v<Functor> || requires { functor.template target<void>(); }) return !functor;
    else return false;
}

template <class T>
struct std_container {
    using functors = decltype(find_functors<T>());
    /// Whether one empty container is like any other.
    static constexpr bool stateless =
        all_empty(functors{}) && std::allocator_traits<typename T::allocator_type>::is_always_equal::value;

    /// Whether that many elements would call a comparator or a hasher that is null.
    static bool cannot_take(const T& items, std::size_t count)
        requires(!all_empty(functors{}))
    {
        if constexpr (requires { items.key_comp(); }) return count > 1 && is_null(items.key_comp());
        else return count != 0 && (is_null(items.hash_function()) || is_null(items.key_eq()));
    }

    static T make_like(const T& other) {
        if constexpr (requires { other.key_comp(); }) return T(other.key_comp(), other.get_allocator());
        else if constexpr (requires { other.key_eq(); })
            return T(0, other.hash_function(), other.key_eq(), other.get_allocator());
        else return T(other.get_allocator());
    }
    static std::size_t size(const T& items) { return items.size(); }
    static void clear(T& items) { items.clear(); }
    static void reserve(T& items, std::size_t count)
        requires requires { items.reserve(count); }
    {
        items.reserve(count);
    }
};

template <class Char, class Traits, class Allocator>
struct std_adapter<std::basic_string<Char, Traits, Allocator>>
    : std_container<std::basic_string<Char, Traits, Allocator>> {
    using string = std::basic_string<Char, Traits, Allocator>;
    static constexpr container stored_as = container::string;
    using char_type = Char;

    static std::basic_string_view<Char> view(const string& text) noexcept { return {text.data(), text.size()}; }
    static void assign(string& text, std::basic_string_view<Char> from) {
        text.clear(); // append is the cheapest way into an empty string
        text.append(from.data(), from.size());
    }
};

template <class T>
struct std_sequence : std_container<T> {
    static constexpr container stored_as = container::sequence;
    using element_type = typename T::value_type;
    static constexpr bool has_references = std::is_reference_v<typename T::reference>;

    static void insert(T& items, element_type&& item) { items.push_back(std::move(item)); }
    static element_type& emplace_back(T& items)
        requires has_references
    {
        return items.emplace_back();
    }
    static void pop_back(T& items) { items.pop_back(); }
};

template <class Element, class Allocator>
struct std_adapter<std::vector<Element, Allocator>> : std_sequence<std::vector<Element, Allocator>> {
    using vector = std::vector<Element, Allocator>;
    static const Element* data(const vector& items)
        requires(!std::is_same_v<Element, bool>)
    {
        return items.data();
    }
    static void resize(vector& items, std::size_t count) { items.resize(count); }
    template <class Iterator>
    static void assign(vector& items, Iterator first, Iterator last) {
        items.assign(first, last);
    }
};

template <class... A>
struct std_adapter<std::deque<A...>> : std_sequence<std::deque<A...>> {};
template <class... A>
struct std_adapter<std::list<A...>> : std_sequence<std::list<A...>> {};

template <class Element, class Allocator>
struct std_adapter<std::forward_list<Element, Allocator>> : std_container<std::forward_list<Element, Allocator>> {
    using list = std::forward_list<Element, Allocator>;
    static constexpr container stored_as = container::sequence;
    using element_type = Element;

    static std::size_t size(const list& items) {
        return static_cast<std::size_t>(std::distance(items.begin(), items.end()));
    }
    static void insert(list& items, Element&& item) { items.push_front(std::move(item)); }
    static void finish(list& items) { items.reverse(); }
};

template <class T, container Kind>
struct std_keyed : std_container<T> {
    static constexpr container stored_as = Kind;
    static constexpr bool ordered = requires { typename T::key_compare; };
    static constexpr bool keepsake_repeats = !requires { typename T::insert_return_type; };

    template <class... Parts>
    static bool insert(T& items, Parts&&... parts) {
        const std::size_t before = items.size();
        items.emplace_hint(items.end(), std::forward<Parts>(parts)...);
        return items.size() != before;
    }
};

template <class T>
struct std_set : std_keyed<T, container::set> {
    using element_type = typename T::key_type;
};

template <class T>
struct std_map : std_keyed<T, container::map> {
    using key_type = typename T::key_type;
    using mapped_type = typename T::mapped_type;
};

template <class... A>
struct std_adapter<std::set<A...>> : std_set<std::set<A...>> {};
template <class... A>
struct std_adapter<std::multiset<A...>> : std_set<std::multiset<A...>> {};
template <class... A>
struct std_adapter<std::unordered_set<A...>> : std_set<std::unordered_set<A...>> {};
template <class... A>
struct std_adapter<std::unordered_multiset<A...>> : std_set<std::unordered_multiset<A...>> {};
template <class... A>
struct std_adapter<std::map<A...>> : std_map<std::map<A...>> {};
template <class... A>
struct std_adapter<std::multimap<A...>> : std_map<std::multimap<A...>> {};
template <class... A>
struct std_adapter<std::unordered_map<A...>> : std_map<std::unordered_map<A...>> {};
template <class... A>
struct std_adapter<std::unordered_multimap<A...>> : std_map<std::unordered_multimap<A...>> {};

/// A stack or queue is stored as the container inside it.
template <class T>
struct std_wrapper {
    static constexpr container stored_as = container::sequence;
    using element_type = typename T::value_type;
    using inner = typename T::container_type;
    using functors = decltype(find_functors<T>());
    static constexpr bool stateless = all_empty(functors{}) && requires { requires std_adapter<inner>::stateless; };

    struct opened : T {
        static constexpr inner T::* member = &opened::c;
        static T like(const T& other) {
            if constexpr (!requires { (other.*member).get_allocator(); }) return T();
            else if constexpr (requires { typename T::value_compare; })
                return T(other.*&opened::comp, (other.*member).get_allocator());
            else return T((other.*member).get_allocator());
        }
        static bool lacks_order(const T& items) { return is_null(items.*&opened::comp); }
        static void restore_heap(T& items) {
            inner& heap = items.*member;
            const auto& order = items.*&opened::comp;
            // Left alone if it can be, so that equal priorities come out in the order they would have.
            if (!std::is_heap(heap.begin(), heap.end(), order)) std::make_heap(heap.begin(), heap.end(), order);
        }
    };

    static T make_like(const T& other) { return opened::like(other); }
    static bool cannot_take(const T& items, std::size_t count)
        requires(!all_empty(functors{}))
    {
        return count > 1 && opened::lacks_order(items);
    }
    static const inner& items(const T& wrapper) { return wrapper.*opened::member; }
    static std::size_t size(const T& wrapper) { return wrapper.size(); }
    static void clear(T& wrapper) { (wrapper.*opened::member).clear(); }
    static void insert(T& wrapper, element_type&& item) { (wrapper.*opened::member).push_back(std::move(item)); }
    static void finish(T& wrapper)
        requires requires { typename T::value_compare; }
    {
        opened::restore_heap(wrapper);
    }
};

template <class... A>
struct std_adapter<std::stack<A...>> : std_wrapper<std::stack<A...>> {};
template <class... A>
struct std_adapter<std::queue<A...>> : std_wrapper<std::queue<A...>> {};
template <class... A>
struct std_adapter<std::priority_queue<A...>> : std_wrapper<std::priority_queue<A...>> {};

template <class T>
T make_blank();

template <class Element>
struct std_adapter<std::optional<Element>> {
    static constexpr container stored_as = container::optional;
    using element_type = Element;

    static const Element* get(const std::optional<Element>& item) { return item ? std::addressof(*item) : nullptr; }
    static void reset(std::optional<Element>& item) { item.reset(); }
    static Element& emplace(std::optional<Element>& item) {
        if constexpr (requires { adapter<Element>::make(); } || !std::is_default_constructible_v<Element>) {
            return item.emplace(make_blank<Element>());
        } else {
            return item.emplace();
        }
    }
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SCHEMA_KIND_HPP
#define KEEPSAKE_SCHEMA_KIND_HPP

namespace keepsake {

/// What a schema node stores. The numbers are part of the format.
enum class kind : std::uint8_t {
    none = 0,
    boolean = 1,
    uint8 = 2,
    uint16 = 3,
    uint32 = 4,
    uint64 = 5,
    int8 = 6,
    int16 = 7,
    int32 = 8,
    int64 = 9,
    float32 = 10,
    float64 = 11,
    string = 12,
    any = 13, ///< A `value`: its type is chosen at run time.
    record = 16,
    tuple = 17,
    array = 18,
    sequence = 19,
    set = 20,
    map = 21,
    optional = 22,
    variant = 23,
    enumeration = 24,
    flags = 25,
    bitset = 26,
    time = 27,
    pointer = 28,
    marked = 29,  ///< Another type, with a `mark` that says what it means.
    unknown = 30, ///< Any kind that a later Keepsake adds.
};

namespace detail {

/// What a `kind::marked` node holds. The numbers are part of the format.
enum class mark : std::uint8_t { none = 0, asset = 1, class_path = 2, actor = 3 };

/// How a `kind::pointer` holds its object. The numbers are part of the format.
enum class ownership : std::uint8_t { shared = 0, weak = 1, unique = 2 };

/// What a `kind::time` counts from. The numbers are part of the format.
enum class clock_kind : std::uint8_t { none, system, steady, other };

/// A type id below this is a kind that needs no node. The rest number a schema's nodes.
inline constexpr std::size_t first_node_id = 16;
/// Only in a schema lock: a string of wide characters, which loads only UTF-8.
inline constexpr std::size_t wide_string_id = 14;

/// A reader must refuse an odd tag that it does not know, and skips an even one.
enum class attribute : std::uint8_t {
    names = 1,
    retired = 2,
    values = 3,
    mark = 4,
    length = 5,
    ownership = 6,
    unit = 7,
    stored_class = 9,
    former = 11,
    open = 13,
    // Only a schema lock has these. They are what a reader of the type refuses or drops, which a save need not say.
    repeats = 124,
    bit_field = 126,
};

constexpr bool is_unsigned(kind of) noexcept { return of >= kind::uint8 && of <= kind::uint64; }
constexpr bool is_signed(kind of) noexcept { return of >= kind::int8 && of <= kind::int64; }
constexpr bool is_integer(kind of) noexcept { return of >= kind::uint8 && of <= kind::int64; }
constexpr bool is_float(kind of) noexcept { return of == kind::float32 || of == kind::float64; }
constexpr bool is_number(kind of) noexcept { return of >= kind::boolean && of <= kind::float64; }
constexpr bool is_scalar(kind of) noexcept {
    return is_number(of) || of == kind::enumeration || of == kind::flags || of == kind::time;
}
constexpr bool is_list(kind of) noexcept { return of >= kind::array && of <= kind::map; }

constexpr std::size_t number_size(kind of) noexcept {
    constexpr std::uint8_t sizes[] = {0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8};
    return is_number(of) ? sizes[static_cast<std::size_t>(of)] : 0;
}

constexpr kind integer_kind(std::size_t size, bool has_sign) noexcept {
    return static_cast<kind>((has_sign ? 6 : 2) + (size == 1 ? 0 : size == 2 ? 1 : size == 4 ? 2 : 3));
}

} // namespace detail

/// Such as "uint16" or "struct".
constexpr std::string_view kind_name(kind of) noexcept {
    constexpr std::string_view names[] = {
        "null",  "bool",     "uint8",     "uint16",      "uint32",   "uint64",  "int8", "int16",  "int32",
        "int64", "float32",  "float64",   "string",      "value",    "",        "",     "struct", "tuple",
        "array", "sequence", "set",       "map",         "optional", "variant", "enum", "flags",  "bitset",
        "time",  "pointer",  "reference", "unknown kind"};
    return names[static_cast<std::size_t>(of < kind::unknown ? of : kind::unknown)];
}

} // namespace keepsake

#endif

namespace keepsake {

/// The asset behind a `class_ref`: something that makes objects, such as a prefab or a blueprint.
template <class Base>
struct asset_class {
    std::function<std::unique_ptr<Base>()> create;
};

/// The path of an asset of type `T`, which may be incomplete. Saving and loading one never touches the asset.
template <class T>
class asset_ref {
public:
    /// Null.
    asset_ref() = default;
    explicit asset_ref(std::string path) noexcept : path_(std::move(path)) {}

    [[nodiscard]] const std::string& path() const noexcept { return path_; }
    explicit operator bool() const noexcept { return !path_.empty(); }
    friend auto operator<=>(const asset_ref&, const asset_ref&) = default;

private:
    std::string path_;
};

/// The path of a class whose objects derive from `Base`.
template <class Base>
using class_ref = asset_ref<asset_class<Base>>;

namespace detail {

template <class T>
inline constexpr mark asset_mark = mark::asset;
template <class Base>
inline constexpr mark asset_mark<asset_class<Base>> = mark::class_path;

template <class T>
struct std_adapter<asset_ref<T>> {
    static constexpr mark marked_as = asset_mark<T>;
    static const std::string& to_saved(const asset_ref<T>& ref) noexcept { return ref.path(); }
    static asset_ref<T> from_saved(std::string&& path) noexcept { return asset_ref<T>(std::move(path)); }
};

} // namespace detail
} // namespace keepsake

#endif

namespace keepsake {

/// Keeps an asset resident.
template <class T>
using asset_handle = std::shared_ptr<T>;

/// An object made from a class asset, and the handle that keeps the class resident.
template <class Base>
struct spawned {
    asset_handle<asset_class<Base>> source;
    std::unique_ptr<Base> object;
};

namespace detail {

struct asset_waiter {
    asset_loader::completion done;
    /// Tells the manager that this waiter has gone.
    std::function<void()> withdraw;
};

/// All of `asset_manager` that does not depend on the assets' types. A `path` has been redirected already.
class asset_core : public polymorphic_base {
public:
    virtual result<void> redirect(std::string from, std::string to) = 0;
    [[nodiscard]] virtual std::string follow(const std::string& name) const = 0;
    virtual result<any_asset> resolve(const std::string& path) = 0;
    virtual std::weak_ptr<asset_waiter> request(const std::string& path, asset_loader::completion done) = 0;
    [[nodiscard]] virtual std::vector<std::string> resident() const = 0;
    [[nodiscard]] virtual std::vector<error> audit(std::span<const asset_use> uses) const = 0;
};

KEEPSAKE_DETAIL_DECLARE std::shared_ptr<asset_core> new_asset_core(asset_loader& loader);

inline error null_asset() { return {errc::null_reference, "the asset reference is null"}; }

} // namespace detail

/// An asynchronous request. Destroying it cancels it, so that a callback never outlives what it captured.
class [[nodiscard]] asset_request {
public:
    asset_request() = default;
    asset_request(asset_request&&) noexcept = default;
    asset_request& operator=(asset_request&& other) noexcept {
        if (this == &other) return *this;
        cancel();
        waiter_ = std::move(other.waiter_);
        return *this;
    }
    ~asset_request() { cancel(); }

    [[nodiscard]] bool pending() const noexcept {
        const auto waiter = waiter_.lock();
        return waiter && waiter->done;
    }

    /// The callback will not run. The load itself is cancelled if nobody else waits for it.
    void cancel() noexcept {
        if (const auto waiter = std::exchange(waiter_, {}).lock(); waiter && std::exchange(waiter->done, nullptr))
            waiter->withdraw();
    }

    /// Lets the request finish without this object.
    void detach() noexcept { waiter_.reset(); }

private:
    friend class asset_manager;
    std::weak_ptr<detail::asset_waiter> waiter_;
};

/// Resolves references through the engine's loader, which must outlive it. An asset stays resident while a handle to it
/// exists. Use it from one thread. Destroying it cancels what is pending.
class asset_manager {
public:
    KEEPSAKE_DETAIL_LAZY explicit asset_manager(asset_loader& loader) : core_(detail::new_asset_core(loader)) {}
    asset_manager(const asset_manager&) = delete;
    asset_manager& operator=(const asset_manager&) = delete;

    /// For a moved asset. Redirects chain; one that would close a circle is an error.
    result<void> redirect(std::string from, std::string to) { return core_->redirect(std::move(from), std::move(to)); }

    /// Blocks unless the asset is resident. Pending requests for it complete too.
    template <class T>
    result<asset_handle<T>> resolve(const asset_ref<T>& ref) {
        if (!ref) return detail::null_asset();
        const std::string path = core_->follow(ref.path());
        return typed<T>(path, core_->resolve(path));
    }

    /// Calls `done` with the asset or the error: at once if the asset is resident or the reference null. Requests for
    /// one asset share one load.
    template <class T>
    asset_request resolve_async(const asset_ref<T>& ref,
                                std::type_identity_t<std::function<void(result<asset_handle<T>>)>> done) {
        asset_request ticket;
        if (!ref) {
            done(detail::null_asset());
            return ticket;
        }
        const std::string path = core_->follow(ref.path());
        ticket.waiter_ = core_->request(
            path, [path, done = std::move(done)](const result<any_asset>& loaded) { done(typed<T>(path, loaded)); });
        return ticket;
    }

    /// Makes an object of the class once that has loaded.
    template <class Base>
    asset_request spawn_async(const class_ref<Base>& ref,
                              std::type_identity_t<std::function<void(result<spawned<Base>>)>> done) {
        return resolve_async(
            ref, [path = ref.path(), done = std::move(done)](const result<asset_handle<asset_class<Base>>>& loaded) {
                if (!loaded) return done(loaded.error());
                spawned<Base> made{*loaded, (*loaded)->create ? (*loaded)->create() : nullptr};
                if (!made.object) return done(error(errc::invalid_value, "the class made no object", path));
                done(std::move(made));
            });
    }

    /// The paths of the assets that some handle keeps, sorted.
    [[nodiscard]] std::vector<std::string> resident() const { return core_->resident(); }

    /// An error, with the field's path, for each reference that is null or leads nowhere. It loads nothing.
    [[nodiscard]] std::vector<error> audit(std::span<const asset_use> uses) const { return core_->audit(uses); }

private:
    template <class T>
    static result<asset_handle<T>> typed(const std::string& path, const result<any_asset>& loaded) {
        const detail::type_id& wanted = detail::type_id_of<std::remove_const_t<T>>;
        if (!loaded) return loaded.error().within(path);
        if (!loaded->object_) return error(errc::not_found, "the loader gave no asset", path);
        if (*loaded->type_ == wanted) return std::static_pointer_cast<T>(loaded->object_);
        return error(errc::wrong_type,
                     detail::join({"the asset is a ", loaded->type_->name(), ", not a ", wanted.name()}), path);
    }

    std::shared_ptr<detail::asset_core> core_;
};

} // namespace keepsake

#endif
#ifndef KEEPSAKE_ASSETS_DATA_TABLE_HPP
#define KEEPSAKE_ASSETS_DATA_TABLE_HPP

#ifndef KEEPSAKE_REFLECT_CLASS_MACROS_HPP
#define KEEPSAKE_REFLECT_CLASS_MACROS_HPP

#include <cstddef>
#include <type_traits>

namespace keepsake::detail {

inline constexpr std::size_t max_tags = 256;

/// Each tag adds an overload for the next rank, and finds its own number by asking which earlier overload wins.
template <std::size_t N>
struct rank : rank<N - 1> {};
template <>
struct rank<0> {};
using top_rank = rank<max_tags + 1>*;

/// Makes each tag's declarations differ, even in a class template, without taking part in the ranking.
template <class Tag>
struct any_tag {
    constexpr any_tag(const void* /*tag*/) noexcept {}
};

/// The friend through which the library reads what a macro declared. One per macro, as GCC warns of repeated friends.
template <class Key>
struct access;
struct type_key {};
struct bases_key {};

// A class that forgets KEEPSAKE_BASES would lose its base's fields, so tagged bases have to be found. GCC lists bases.
// Elsewhere each tagged class declares one hidden friend, which argument-dependent lookup finds from any derived class.
#if defined(__GNUC__) && !defined(__clang__)
#define KEEPSAKE_DETAIL_LISTS_BASES 1
#define KEEPSAKE_DETAIL_ANNOUNCE(name)
#else
#define KEEPSAKE_DETAIL_LISTS_BASES 0

template <class Marker>
struct owner_slot {
    friend auto keepsake_owner_of(owner_slot);
};

/// A macro cannot name its class. Instantiating this ties the class to a marker type, which the macro can name.
template <class Marker, class This>
struct record_owner {
    using type = void;
    friend auto keepsake_owner_of(owner_slot<Marker>) { return This{}; }
};

template <class This>
struct record_owner<void, This> {
    using type = void;
};

/// Only a class's first tag is announced: thousands of friends with one name make compile time quadratic.
template <class Index, class Marker>
using first_marker = std::conditional_t<Index::value == 0, Marker, void>;

template <class Search, class Marker>
using if_wanted = std::enable_if_t<Search::template wants<Marker>(), Marker*>;

#define KEEPSAKE_DETAIL_ANNOUNCE(name)                                                                           \
    using keepsake_marker_##name = ::keepsake::detail::first_marker<keepsake_index_##name, keepsake_tag_##name>; \
    [[maybe_unused]] auto keepsake_announce(keepsake_index_##name) const ->                                      \
        typename ::keepsake::detail::record_owner<keepsake_marker_##name, decltype(this)>::type {}               \
    template <class KeepsakeSearch>                                                                              \
    friend ::keepsake::detail::if_wanted<KeepsakeSearch, keepsake_marker_##name> keepsake_find_tagged(           \
        KeepsakeSearch, const volatile void*);
#endif

} // namespace keepsake::detail

/// Saves the data member declared next: `SAVEGAME(gold, keepsake::was("coins")) int gold = 10;`
/// Takes `was` and `default_value`. It adds no data to the class.
#define KEEPSAKE_SAVEGAME(name, ...) \
    KEEPSAKE_DETAIL_CHOOSE(KEEPSAKE_write_the_name_without_quotes_##name, KEEPSAKE_DETAIL_TAG)(#name, name, __VA_ARGS__)

// A string cannot be pasted. The error quotes the advice, which is then left as a macro that chooses to declare
// nothing.
#define KEEPSAKE_write_the_name_without_quotes_ ~, KEEPSAKE_DETAIL_NOTHING,
#define KEEPSAKE_DETAIL_NOTHING(...)
#define KEEPSAKE_DETAIL_SECOND(first, second, ...) second
#define KEEPSAKE_DETAIL_CHOOSE(...) KEEPSAKE_DETAIL_SECOND(__VA_ARGS__, ~)

#define KEEPSAKE_DETAIL_TAG(text, name, ...)                                                                  \
    struct keepsake_tag_##name;                                                                               \
    [[maybe_unused]] static ::keepsake::detail::index<0> keepsake_count(                                      \
        ::keepsake::detail::rank<0>*, ::keepsake::detail::any_tag<keepsake_tag_##name>) {                     \
        return {};                                                                                            \
    }                                                                                                         \
    using keepsake_index_##name =                                                                             \
        decltype(keepsake_count(::keepsake::detail::top_rank{}, static_cast<keepsake_tag_##name*>(nullptr))); \
    static_assert(keepsake_index_##name::value < ::keepsake::detail::max_tags,                                \
                  "keepsake: a class can have at most 256 tags; group some fields in a nested struct");       \
    [[maybe_unused]] static ::keepsake::detail::index<keepsake_index_##name::value + 1> keepsake_count(       \
        ::keepsake::detail::rank<keepsake_index_##name::value + 1>*, ::keepsake::detail::any_tag<void>) {     \
        return {};                                                                                            \
    }                                                                                                         \
    [[maybe_unused]] void keepsake_tagged(keepsake_index_##name) const {}                                     \
    KEEPSAKE_DETAIL_ANNOUNCE(name)                                                                            \
    friend struct ::keepsake::detail::access<keepsake_index_##name>;                                          \
    template <class KeepsakeSelf>                                                                             \
    static constexpr auto keepsake_field(keepsake_index_##name) {                                             \
        if constexpr (requires { &KeepsakeSelf::name; }) {                                                    \
            return ::keepsake::detail::make_field(text, &KeepsakeSelf::name,                                  \
                                                  ::keepsake::detail::options(__VA_ARGS__));                  \
        } else if constexpr (requires { requires !::std::is_reference_v<decltype(KeepsakeSelf::name)>; }) {   \
            return KEEPSAKE_BIT_FIELD(name, __VA_ARGS__);                                                     \
        } else {                                                                                              \
            return ::keepsake::detail::make_field(text, nullptr, ::keepsake::detail::options());              \
        }                                                                                                     \
    }

/// Gives the class a stored name, then any of `was`, `retired`, `version`, `oldest_version` and `migrate_from`.
/// Derived classes do not inherit it.
#define KEEPSAKE_TYPE(...)                                                      \
    friend struct ::keepsake::detail::access<::keepsake::detail::type_key>;     \
    template <class = void>                                                     \
    static constexpr auto keepsake_type() {                                     \
        return ::keepsake::type(__VA_ARGS__);                                   \
    }                                                                           \
    [[maybe_unused]] void keepsake_typed(::keepsake::detail::type_key) const {} \
    static_assert(true)

/// Lists the direct bases that are saved, before the class's own fields, and as `keepsake::unsaved<B>` any that is not.
/// With no bases it says that a class which has a stored name and no tags has nothing to save.
#define KEEPSAKE_BASES(...)                                                        \
    friend struct ::keepsake::detail::access<::keepsake::detail::bases_key>;       \
    using keepsake_bases = ::keepsake::detail::type_list<__VA_ARGS__>;             \
    [[maybe_unused]] void keepsake_derived(::keepsake::detail::bases_key) const {} \
    static_assert(true)

#ifndef KEEPSAKE_NO_SHORT_MACROS
#define SAVEGAME KEEPSAKE_SAVEGAME
#endif

#endif

namespace keepsake {

/// Rows by stable id. Rows hold `asset_ref`s, so a table of any size loads no asset; a save holds just a row's id.
/// The table can itself be saved. It iterates as (id, row) pairs, sorted by id.
template <class Row>
class data_table {
public:
    /// An error if the id is empty or taken.
    result<void> add(std::string id, Row row) {
        if (id.empty()) return error(errc::null_reference, "a row needs an id");
        if (rows.contains(id))
            return error(errc::duplicate_id, detail::join({"the table already has a row \"", id, "\""}));
        rows.emplace(std::move(id), std::move(row));
        return {};
    }

    /// Null if there is no such row. Rows do not move.
    [[nodiscard]] const Row* find(std::string_view id) const {
        const auto found = rows.find(id);
        return found != rows.end() ? &found->second : nullptr;
    }

    [[nodiscard]] std::size_t size() const noexcept { return rows.size(); }
    [[nodiscard]] auto begin() const noexcept { return rows.begin(); }
    [[nodiscard]] auto end() const noexcept { return rows.end(); }

private:
    KEEPSAKE_SAVEGAME(rows) std::map<std::string, Row, std::less<>> rows;
};

} // namespace keepsake

#endif
#ifndef KEEPSAKE_BASE_MODES_HPP
#define KEEPSAKE_BASE_MODES_HPP

// Makes a mistake in the choice of mode a link error with a telling name.

namespace keepsake::detail {

#if defined(_MSC_VER) && defined(KEEPSAKE_SEPARATE_COMPILATION)
#pragma detect_mismatch("KEEPSAKE_SEPARATE_COMPILATION", "defined")
#elif defined(_MSC_VER)
#pragma detect_mismatch("KEEPSAKE_SEPARATE_COMPILATION", "undefined")
#endif

#if defined(KEEPSAKE_SEPARATE_COMPILATION) && KEEPSAKE_DETAIL_GNU
extern const char define_KEEPSAKE_IMPLEMENTATION_in_one_file;
[[gnu::used]] static const char* const implementation_needed = &define_KEEPSAKE_IMPLEMENTATION_in_one_file;
#endif

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_OBJECTS_POINTERS_HPP
#define KEEPSAKE_OBJECTS_POINTERS_HPP

#ifndef KEEPSAKE_OBJECTS_REGISTRY_HPP
#define KEEPSAKE_OBJECTS_REGISTRY_HPP

#ifndef KEEPSAKE_OBJECTS_SCRIPT_CLASS_HPP
#define KEEPSAKE_OBJECTS_SCRIPT_CLASS_HPP

#ifndef KEEPSAKE_OBJECTS_OBJECT_TYPE_HPP
#define KEEPSAKE_OBJECTS_OBJECT_TYPE_HPP

#ifndef KEEPSAKE_TYPES_ALL_HPP
#define KEEPSAKE_TYPES_ALL_HPP

// Every form, and the functions that save and load a type of any of them.

#ifndef KEEPSAKE_TYPES_ARRAY_HPP
#define KEEPSAKE_TYPES_ARRAY_HPP

// C arrays and `std::array`, and the runs of fixed-size elements that vectors have too.

#ifndef KEEPSAKE_TYPES_TRAITS_HPP
#define KEEPSAKE_TYPES_TRAITS_HPP

// What the library asks of each form of C++ type. The other files of this folder each answer for one, and all.hpp lists
// them. The checks are in classes, which a compiler instantiates once, and outside constant evaluation, where a failure
// would set off further errors.

#ifndef KEEPSAKE_ENGINE_DOCUMENT_HPP
#define KEEPSAKE_ENGINE_DOCUMENT_HPP

// Whole documents, from and into objects that are known by their tables.

#ifndef KEEPSAKE_ENGINE_CONTEXT_HPP
#define KEEPSAKE_ENGINE_CONTEXT_HPP

#ifndef KEEPSAKE_BASE_INTERNALS_HPP
#define KEEPSAKE_BASE_INTERNALS_HPP

namespace keepsake::detail {

/// The friend through which one part of the library reaches what another keeps from users.
struct internals {
    template <class Owner>
    static decltype(auto) of(Owner& owner) noexcept {
        return owner.internals();
    }
};

} // namespace keepsake::detail

#endif

namespace keepsake {
namespace detail {

class plan_cache;
} // namespace detail

/// Keeps parsed schemas and read plans between loads; see `load_options::context`. One thread may use it at a time.
/// It points into the code that it has loaded for, so clear it before you unload a shared library that used it.
class context {
public:
    context() = default;
    context(context&&) noexcept = default;
    context& operator=(context&&) noexcept = default;

    /// How many pairs of a stored type and a C++ type it has met.
    [[nodiscard]] std::size_t plan_count() const noexcept;
    void clear() { cache_.reset(); }

private:
    friend detail::internals;
    std::shared_ptr<detail::plan_cache>& internals() noexcept { return cache_; }

    /// Made by the first load that needs it.
    std::shared_ptr<detail::plan_cache> cache_;
};

} // namespace keepsake

#endif
#ifndef KEEPSAKE_ENGINE_TYPE_OPS_HPP
#define KEEPSAKE_ENGINE_TYPE_OPS_HPP

// The tables through which the engine handles C++ objects. Each file of types/ fills in those of its kind. Writing and
// reading have a table each, so that a type which is only saved need not be loadable.

#ifndef KEEPSAKE_BASE_FUNCTION_REF_HPP
#define KEEPSAKE_BASE_FUNCTION_REF_HPP

namespace keepsake::detail {

template <class Signature>
class function_ref;

/// Calls something that outlives it. Unlike `std::function` it never allocates, and costs little to compile.
template <class Result, class... Arguments>
class function_ref<Result(Arguments...)> {
public:
    template <class Function>
    function_ref(const Function& function) noexcept : state_(&function), call_(&call<Function>) {}

    Result operator()(Arguments... arguments) const { return call_(state_, static_cast<Arguments&&>(arguments)...); }

private:
    template <class Function>
    static Result call(const void* state, Arguments... arguments) {
        return (*static_cast<const Function*>(state))(static_cast<Arguments&&>(arguments)...);
    }

    const void* state_;
    Result (*call_)(const void*, Arguments...);
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_BASE_READER_HPP
#define KEEPSAKE_BASE_READER_HPP

namespace keepsake::detail {

class staging;

/// The bounds of one load. The position is passed and returned, so that it stays in a register; null means failure.
struct reader {
    const std::byte* end = nullptr;
    /// What is left of `limits::max_memory`.
    std::size_t memory = 0;
    /// For temporaries, and for what `load_into` has yet to apply.
    staging* stack = nullptr;

    [[nodiscard]] KEEPSAKE_DETAIL_INLINE std::size_t left(const std::byte* at) const noexcept {
        return static_cast<std::size_t>(end - at);
    }

    /// Reads a count, and checks it against the remaining input and the memory budget before anything is allocated.
    KEEPSAKE_DETAIL_INLINE const std::byte* count(const std::byte* at, std::size_t& items, std::size_t stored_size,
                                                  std::size_t cost) noexcept {
        const std::uint64_t no_overflow = UINT64_MAX / (stored_size > cost ? stored_size : cost);
        std::uint64_t claimed = 0;
        at = get_varint(at, end, claimed);
        if (KEEPSAKE_DETAIL_RARELY(at == nullptr || claimed > no_overflow || claimed * stored_size > left(at) ||
                                   claimed * cost > memory))
            return nullptr;
        items = to_size(claimed);
        memory -= items * cost;
        return at;
    }

    /// An empty struct, a null pointer, or no kept fields: all that a document without run-time tables can hold.
    [[nodiscard]] KEEPSAKE_DETAIL_INLINE const std::byte* zero(const std::byte* at) const noexcept {
        return at != end && *at == std::byte{0} ? at + 1 : nullptr;
    }
};

constexpr bool bit_at(const std::byte* bits, std::size_t i) noexcept {
    return (bits[i / 8] >> (i % 8) & std::byte{1}) != std::byte{0};
}

/// Whether the bits past a bitset's length are all zero.
constexpr bool padding_clear(const std::byte* bits, std::uint64_t length) noexcept {
    return (length % 8 == 0 && length != 0) || (bits[length / 8] >> (length % 8)) == std::byte{0};
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_ENGINE_STAGING_HPP
#define KEEPSAKE_ENGINE_STAGING_HPP

namespace keepsake::detail {

using commit_function = void (*)(void* target, void* source);

/// Holds what a load has read until all of it is known to be good, and then applies it in order. It is a stack: the
/// planned reader also keeps its temporaries here.
class staging {
public:
    struct entry {
        void* source = nullptr;
        /// Set once `source` holds an object.
        void (*destroy)(void*) = nullptr;
        commit_function commit = nullptr;
        void* target = nullptr;
        entry* previous = nullptr;
        entry* next = nullptr;
    };

private:
    struct chunk {
        chunk* next;
        std::byte* begin;
        std::byte* end;
    };

    struct position {
        entry* last;
        chunk* current;
        std::byte* at;
    };

public:
    /// Discards, when it ends, whatever was added since it began.
    class scope {
    public:
        explicit scope(staging& stack) noexcept : stack_(&stack), start_(stack.top_) {}
        scope(const scope&) = delete;
        scope& operator=(const scope&) = delete;
        ~scope() {
            if (stack_ != nullptr) stack_->unwind(start_);
        }

        /// Applies the additions now.
        void commit() const { commit_after(start_.last); }
        /// Leaves the additions to an outer scope.
        void keep() noexcept { stack_ = nullptr; }

    private:
        staging* stack_;
        position start_;
    };

    staging() noexcept {} // NOLINT(modernize-use-equals-default): `{}` would zero the storage
    staging(const staging&) = delete;
    staging& operator=(const staging&) = delete;
    ~staging() {
        unwind({&head_, &first_, storage_});
        for (chunk* block = first_.next; block != nullptr;) {
            chunk* next = block->next;
            ::operator delete(block);
            block = next;
        }
    }

    /// An entry whose `source` is uninitialized storage.
    entry& add(std::size_t size, std::size_t align) {
        constexpr std::size_t word = alignof(entry);
        const std::size_t needed = sizeof(entry) + (align > word ? align : 0) + (size + word - 1) / word * word;
        if (KEEPSAKE_DETAIL_RARELY(static_cast<std::size_t>(top_.current->end - top_.at) < needed)) next_chunk(needed);
        std::byte* source = top_.at + sizeof(entry);
        if (align > word) source += (0 - reinterpret_cast<std::uintptr_t>(source)) % align;
        auto* added = ::new (top_.at) entry{.source = source, .previous = top_.last};
        top_.last = top_.last->next = added;
        top_.at += needed;
        return *added;
    }

    /// Has `apply(target, source)` called at commit. `source` must live until then.
    void defer(commit_function apply, void* target, const void* source) {
        entry& added = add(0, 1);
        added.source = const_cast<void*>(source);
        added.commit = apply;
        added.target = target;
    }

    /// Stages the object that `make()` returns, for `apply(target, object)` if that is not null.
    template <class T, class Make>
    T& add(commit_function apply, void* target, const Make& make) {
        entry& added = add(sizeof(T), alignof(T));
        T* made = ::new (added.source) T(make());
        if constexpr (!std::is_trivially_destructible_v<T>) added.destroy = &destroy<T>;
        added.commit = apply;
        added.target = target;
        return *made;
    }

    void commit() const { commit_after(&head_); }

private:
    static void commit_after(const entry* before) {
        for (const entry* item = before->next; item != nullptr; item = item->next) {
            if (item->commit != nullptr) item->commit(item->target, item->source);
        }
    }

    void unwind(const position& to) noexcept {
        for (const entry* item = top_.last; item != to.last; item = item->previous) {
            if (item->destroy != nullptr) item->destroy(item->source);
        }
        top_ = to;
        top_.last->next = nullptr;
    }

    KEEPSAKE_DETAIL_NOINLINE void next_chunk(std::size_t needed) {
        chunk* current = top_.current;
        if (current->next == nullptr || static_cast<std::size_t>(current->next->end - current->next->begin) < needed) {
            const std::size_t size = (std::max)(needed, std::size_t{16384});
            auto* memory = static_cast<std::byte*>(::operator new(sizeof(chunk) + size));
            current->next = ::new (memory) chunk{current->next, memory + sizeof(chunk), memory + sizeof(chunk) + size};
        }
        top_.current = current->next;
        top_.at = top_.current->begin;
    }

    alignas(entry) std::byte storage_[1024];
    entry head_;
    chunk first_{nullptr, storage_, storage_ + sizeof storage_};
    position top_{&head_, &first_, storage_};
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_ENGINE_WRITER_HPP
#define KEEPSAKE_ENGINE_WRITER_HPP

#ifndef KEEPSAKE_BASE_CRC32C_HPP
#define KEEPSAKE_BASE_CRC32C_HPP

// The functions here work on the raw register: start from `crc_seed`, and invert the result.
namespace keepsake::detail {

inline constexpr std::uint32_t crc_seed = 0xFFFFFFFF;
inline constexpr std::size_t crc_lane = 1024;
/// Input in multiples of this size runs at full speed.
inline constexpr std::size_t crc_block = 6 * crc_lane;
/// Summing a long input fetches this far ahead.
inline constexpr std::size_t crc_lookahead = 2 * crc_block;

constexpr std::uint32_t crc_times_x(std::uint32_t crc) noexcept {
    return (crc >> 1) ^ ((crc & 1) != 0 ? 0x82F63B78 : 0);
}

struct crc_tables {
    /// `slice[k][b]`: byte `b` followed by `k` zero bytes.
    std::uint32_t slice[4][256]{};
    /// `skip[k][n]`: nibble `k` of a register, holding `n`, followed by `crc_lane` zero bytes.
    std::uint32_t skip[8][16]{};

    constexpr crc_tables() noexcept {
        for (std::uint32_t byte = 0; byte < 256; ++byte) {
            std::uint32_t crc = byte;
            for (int bit = 0; bit < 8; ++bit) crc = crc_times_x(crc);
            slice[0][byte] = crc;
        }
        for (int k = 1; k < 4; ++k) {
            for (int byte = 0; byte < 256; ++byte) slice[k][byte] = zero_byte(slice[k - 1][byte]);
        }
        std::uint32_t power = 0x80000000;
        for (std::size_t i = 0; i < crc_lane; ++i) power = zero_byte(power);
        for (int bit = 31; bit >= 0; --bit, power = crc_times_x(power)) {
            for (int nibble = 0; nibble < 16; ++nibble) {
                if ((nibble >> (bit % 4) & 1) != 0) skip[bit / 4][nibble] ^= power;
            }
        }
    }

    [[nodiscard]] constexpr std::uint32_t zero_byte(std::uint32_t crc) const noexcept {
        return slice[0][crc & 0xFF] ^ (crc >> 8);
    }
};

inline constexpr crc_tables crc_table;

constexpr std::uint32_t crc_software(std::uint32_t crc, const std::byte* at, std::size_t size) noexcept {
    for (; size >= 4; size -= 4, at += 4) {
        crc = crc_table.slice[3][(crc ^ static_cast<std::uint32_t>(at[0])) & 0xFF] ^
              crc_table.slice[2][(crc >> 8 ^ static_cast<std::uint32_t>(at[1])) & 0xFF] ^
              crc_table.slice[1][(crc >> 16 ^ static_cast<std::uint32_t>(at[2])) & 0xFF] ^
              crc_table.slice[0][crc >> 24 ^ static_cast<std::uint32_t>(at[3])];
    }
    for (; size != 0; --size) crc = crc_table.zero_byte(crc ^ static_cast<std::uint32_t>(*at++));
    return crc;
}

/// With the processor's own instructions, where it has any.
std::uint32_t crc_update(std::uint32_t crc, byte_view data) noexcept;

/// The finished checksum, as RFC 3720 defines it.
inline std::uint32_t crc32c(byte_view data) noexcept { return ~crc_update(crc_seed, data); }

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

class writer;

/// The run-time schemas and objects of a save. Only types that can need them bring in the implementation.
class section_output : public polymorphic_base {
public:
    /// Appends the sections that follow the payload.
    virtual std::byte* write_sections(writer& out, std::byte* at) = 0;
};

/// What the writers of one save share: the root's, and those of objects and sort keys.
struct save_state {
    explicit save_state(const save_options& given) noexcept : options(given) {}

    const save_options& options;
    /// The object being saved, which no saved pointer may lead back to.
    byte_view root;
    /// The bytes only decide an order, so pointers are not followed.
    bool sorting = false;
    /// Whether a world inside the object has migrated or lost something since it was loaded.
    bool altered = false;
    std::optional<error> failure;
    std::shared_ptr<section_output> tables;
};

/// Appends to a buffer. The position is passed and returned, so that it stays in a register; null means failure.
///
/// It hands out the buffer one window at a time. At the end of each it checksums what is still in the cache, and a
/// buffer that has to grow is zeroed one window at a time too.
class writer {
public:
    static constexpr std::size_t window = crc_lookahead;

    writer(save_state& shared, bytes& buffer) noexcept
        : state(shared), buffer_(buffer), limit_(buffer.data() + (std::min)(buffer.size(), window)) {}

    save_state& state;
    /// What a load of the bytes so far will count towards `limits::max_memory`.
    std::uint64_t memory = 0;

    /// The position at `offset`, with room for `size` bytes.
    std::byte* start(std::size_t offset, std::size_t size) {
        const bool fits = offset + size <= static_cast<std::size_t>(limit_ - buffer_.data());
        return fits && size != 0 ? buffer_.data() + offset : extend(offset, size);
    }

    /// Gives the buffer a capacity of `size`, and returns where `at` is now.
    std::byte* reserve(const std::byte* at, std::size_t size);

    /// Checksums everything from `at` on, continuing from `crc`.
    void sum_from(const std::byte* at, std::uint32_t crc) noexcept {
        summed_ = offset(at);
        crc_ = crc;
    }

    std::uint32_t finish_sum(const std::byte* at) const noexcept {
        return ~crc_update(crc_, {buffer_.data() + summed_, at});
    }

    [[nodiscard]] std::size_t offset(const std::byte* at) const noexcept {
        return static_cast<std::size_t>(at - buffer_.data());
    }

    KEEPSAKE_DETAIL_INLINE std::byte* room(std::byte* at, std::size_t size) {
        return KEEPSAKE_DETAIL_RARELY(static_cast<std::size_t>(limit_ - at) < size) ? extend(offset(at), size) : at;
    }

    /// Asks for the cache lines that the next few elements will be written to.
    KEEPSAKE_DETAIL_INLINE static void prefetch_after(const std::byte* at) noexcept { prefetch_lines(at, 1024, 128); }

    /// Writes a count and makes room for `size` more bytes.
    KEEPSAKE_DETAIL_INLINE std::byte* varint(std::byte* at, std::uint64_t number, std::size_t size = 0) {
        if (KEEPSAKE_DETAIL_RARELY(number >= 0x80 || static_cast<std::size_t>(limit_ - at) <= size))
            return long_varint(at, number, size);
        *at = static_cast<std::byte>(number);
        return at + 1;
    }

    std::byte* append(std::byte* at, byte_view data);

    /// A length and the bytes.
    KEEPSAKE_DETAIL_INLINE std::byte* block(std::byte* at, byte_view data) {
        if (KEEPSAKE_DETAIL_RARELY(data.size() >= 0x80 || static_cast<std::size_t>(limit_ - at) <= data.size())) {
            return append(long_varint(at, data.size(), 0), data);
        }
        *at = static_cast<std::byte>(data.size());
        copy_short(at + 1, data.data(), data.size());
        return at + 1 + data.size();
    }

    /// A string whose characters take `char_size` bytes each once it is loaded.
    KEEPSAKE_DETAIL_INLINE std::byte* text(std::byte* at, std::string_view characters, std::size_t char_size = 1) {
        memory += characters.size() * char_size;
        return block(at, as_bytes(characters));
    }

    KEEPSAKE_DETAIL_COLD std::byte* fail(const std::byte* at, errc code, std::string_view reason);
    KEEPSAKE_DETAIL_COLD std::byte* fail(const error& cause);
    KEEPSAKE_DETAIL_COLD std::byte* too_deep(const std::byte* at);
    /// For an enum of this kind of number, whose bytes are at `at`.
    KEEPSAKE_DETAIL_COLD std::byte* unnamed(const std::byte* at, kind of);
    KEEPSAKE_DETAIL_COLD std::byte* miscounted(const std::byte* at);

    /// These add a step to the failure's path on the way out. `names` is as in `product_write_ops`.
    KEEPSAKE_DETAIL_COLD std::byte* within(std::string_view step);
    KEEPSAKE_DETAIL_COLD std::byte* within(std::size_t index);
    KEEPSAKE_DETAIL_COLD std::byte* within_field(const std::byte* names, std::size_t index, std::size_t count);

    /// Passes `at` through if a load could afford what was written from the offset `start` on.
    KEEPSAKE_DETAIL_INLINE std::byte* affordable(std::byte* at, std::size_t start) {
        const limits& allowed = state.options.limits;
        if (memory <= always_affordable && memory <= allowed.max_memory) return at;
        if (at == nullptr || memory <= memory_budget(allowed, offset(at) - start)) return at;
        return fail(at, errc::limit_exceeded,
                    "loading this save would need more than limits.max_memory or max_inflation allows");
    }

private:
    std::byte* long_varint(std::byte* at, std::uint64_t number, std::size_t size);
    std::byte* extend(std::size_t used, std::size_t size);

    bytes& buffer_;
    std::byte* limit_;
    std::size_t summed_ = ~std::size_t{0};
    std::uint32_t crc_ = crc_seed;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_REFLECT_FORM_HPP
#define KEEPSAKE_REFLECT_FORM_HPP

#ifndef KEEPSAKE_REFLECT_ENUMS_HPP
#define KEEPSAKE_REFLECT_ENUMS_HPP

#ifndef KEEPSAKE_REFLECT_ENUM_MACROS_HPP
#define KEEPSAKE_REFLECT_ENUM_MACROS_HPP

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace keepsake::detail {

enum class enum_style : std::uint8_t { named, flags, by_value };

inline constexpr std::size_t max_former_enumerators = 8;

template <class E>
struct enumerator {
    constexpr enumerator() = default;
    constexpr enumerator(E item) : value(item) {}

    E value{};
    const char* name = nullptr;
    std::size_t name_size = 0;
    const char* former[max_former_enumerators]{};
};

/// `furious | keepsake::was("angry")` in the list of an enum macro.
template <class E, std::size_t N>
    requires std::is_enum_v<E>
constexpr enumerator<E> operator|(E item, const names_option<option_kind::former, N>& was) {
    static_assert(N <= max_former_enumerators, "keepsake: an enumerator can have at most 8 former names");
    enumerator<E> renamed = item;
    for (std::size_t i = 0; i < N; ++i) renamed.former[i] = was.names[i];
    return renamed;
}

/// What every front end yields for an enum.
template <class E, std::size_t N>
struct enum_spec {
    static constexpr std::size_t size = N;
    enum_style style = enum_style::named;
    enumerator<E> items[N == 0 ? 1 : N]{};
};

/// Takes each name from the stringized argument list, leaving out any qualifier and `| was(...)`.
template <class E, std::size_t N>
constexpr enum_spec<E, N> name_enumerators(enum_style style, const char* text, const enumerator<E> (&items)[N]) {
    enum_spec<E, N> spec{style};
    for (std::size_t i = 0; i < N; ++i) {
        while (*text == ',' || *text == ' ') ++text;
        const char* name = text;
        for (; *text != ',' && *text != '|' && *text != ' ' && *text != '\0'; ++text) {
            if (*text == ':') name = text + 1;
        }
        spec.items[i] = items[i];
        spec.items[i].name = name;
        spec.items[i].name_size = static_cast<std::size_t>(text - name);
        for (int open = 0; *text != '\0' && (*text != ',' || open != 0); ++text) {
            open += *text == '(' ? 1 : *text == ')' ? -1 : 0;
        }
    }
    return spec;
}

template <class E>
struct enum_key {};

} // namespace keepsake::detail

#define KEEPSAKE_DETAIL_ENUM(style, E, text, ...)                                                                   \
    [[maybe_unused]] constexpr auto keepsake_enum(::keepsake::detail::enum_key<E>) {                                \
        using enum E;                                                                                               \
        return ::keepsake::detail::name_enumerators<E>(::keepsake::detail::enum_style::style, text, {__VA_ARGS__}); \
    }                                                                                                               \
    static_assert(true)

/// Stores an enum by name. Goes in the enum's namespace: `KEEPSAKE_ENUM(Mood, calm, furious | keepsake::was("angry"));`
#define KEEPSAKE_ENUM(E, ...) KEEPSAKE_DETAIL_ENUM(named, E, #__VA_ARGS__, __VA_ARGS__)

/// As `KEEPSAKE_ENUM`, for an enum whose values are any combination of the named bits.
#define KEEPSAKE_FLAGS(E, ...) KEEPSAKE_DETAIL_ENUM(flags, E, #__VA_ARGS__, __VA_ARGS__)

/// Stores an enum as its number, for ids and for enums whose values never change.
#define KEEPSAKE_ENUM_BY_VALUE(E)                                                             \
    [[maybe_unused]] constexpr auto keepsake_enum(::keepsake::detail::enum_key<E>) {          \
        return ::keepsake::detail::enum_spec<E, 0>{::keepsake::detail::enum_style::by_value}; \
    }                                                                                         \
    static_assert(true)

// `using enum` refuses an enum in a class template, so the in-class forms qualify each name. Up to 256 names.
#define KEEPSAKE_DETAIL_SCAN1(...) __VA_ARGS__
#define KEEPSAKE_DETAIL_SCAN4(...) \
    KEEPSAKE_DETAIL_SCAN1(KEEPSAKE_DETAIL_SCAN1(KEEPSAKE_DETAIL_SCAN1(KEEPSAKE_DETAIL_SCAN1(__VA_ARGS__))))
#define KEEPSAKE_DETAIL_SCAN16(...) \
    KEEPSAKE_DETAIL_SCAN4(KEEPSAKE_DETAIL_SCAN4(KEEPSAKE_DETAIL_SCAN4(KEEPSAKE_DETAIL_SCAN4(__VA_ARGS__))))
#define KEEPSAKE_DETAIL_SCAN64(...) \
    KEEPSAKE_DETAIL_SCAN16(KEEPSAKE_DETAIL_SCAN16(KEEPSAKE_DETAIL_SCAN16(KEEPSAKE_DETAIL_SCAN16(__VA_ARGS__))))
#define KEEPSAKE_DETAIL_SCAN(...) KEEPSAKE_DETAIL_SCAN64(KEEPSAKE_DETAIL_SCAN64(KEEPSAKE_DETAIL_SCAN64(__VA_ARGS__)))
#define KEEPSAKE_DETAIL_PARENS ()
#define KEEPSAKE_DETAIL_QUALIFY_NEXT() KEEPSAKE_DETAIL_QUALIFY
#define KEEPSAKE_DETAIL_QUALIFY(E, first, ...) \
    E::first __VA_OPT__(, KEEPSAKE_DETAIL_QUALIFY_NEXT KEEPSAKE_DETAIL_PARENS(E, __VA_ARGS__))

#define KEEPSAKE_DETAIL_NESTED_ENUM(style, E, text, ...)                                    \
    [[maybe_unused]] friend constexpr auto keepsake_enum(::keepsake::detail::enum_key<E>) { \
        return ::keepsake::detail::name_enumerators<E>(                                     \
            ::keepsake::detail::enum_style::style, text,                                    \
            {KEEPSAKE_DETAIL_SCAN(KEEPSAKE_DETAIL_QUALIFY(E, __VA_ARGS__))});               \
    }                                                                                       \
    static_assert(true)

/// The forms for use inside a class, where the enum may be private or the class a template.
#define KEEPSAKE_NESTED_ENUM(E, ...) KEEPSAKE_DETAIL_NESTED_ENUM(named, E, #__VA_ARGS__, __VA_ARGS__)
#define KEEPSAKE_NESTED_FLAGS(E, ...) KEEPSAKE_DETAIL_NESTED_ENUM(flags, E, #__VA_ARGS__, __VA_ARGS__)
#define KEEPSAKE_NESTED_ENUM_BY_VALUE(E)                                                      \
    [[maybe_unused]] friend constexpr auto keepsake_enum(::keepsake::detail::enum_key<E>) {   \
        return ::keepsake::detail::enum_spec<E, 0>{::keepsake::detail::enum_style::by_value}; \
    }                                                                                         \
    static_assert(true)

#endif
#ifndef KEEPSAKE_REFLECT_FRONT_ANNOTATIONS_HPP
#define KEEPSAKE_REFLECT_FRONT_ANNOTATIONS_HPP

#ifndef KEEPSAKE_REFLECT_ANNOTATIONS_HPP
#define KEEPSAKE_REFLECT_ANNOTATIONS_HPP

#include <cstdint>

namespace keepsake {
namespace detail {

enum class marker : std::uint8_t { save_game, flags, by_value };

template <marker Which>
struct marker_option {
    static constexpr option_kind kind = option_kind::marker;
};

} // namespace detail

/// C++26: `[[=keepsake::save_game]]` saves a field. On an enum it stores every enumerator by name. On a class it says
/// that only annotated fields are saved, even when there are none.
inline constexpr detail::marker_option<detail::marker::save_game> save_game;

/// C++26: `enum class [[=keepsake::enum_flags]] Access { ... };` is `KEEPSAKE_FLAGS` with every enumerator.
inline constexpr detail::marker_option<detail::marker::flags> enum_flags;

/// C++26: `enum class [[=keepsake::enum_by_value]] ItemId : int {};` is `KEEPSAKE_ENUM_BY_VALUE`.
inline constexpr detail::marker_option<detail::marker::by_value> enum_by_value;

} // namespace keepsake

#endif
#ifndef KEEPSAKE_REFLECT_FRONT_TAGS_HPP
#define KEEPSAKE_REFLECT_FRONT_TAGS_HPP

// Reads what SAVEGAME, KEEPSAKE_TYPE and KEEPSAKE_BASES declared. A derived class inherits those declarations, so each
// comes with a member function whose pointer type tells which class declared it.
namespace keepsake::detail {

template <class Key, class Class>
Class* declarer(void (Class::*)(Key) const);

template <std::size_t I>
struct access<index<I>> {
    template <class T>
    static constexpr bool declared =
        requires { requires std::is_same_v<decltype(declarer<index<0>>(&T::keepsake_tagged)), T*>; };
    template <class T>
    static constexpr std::size_t count = decltype(T::keepsake_count(top_rank{}, nullptr))::value;

    template <class T>
    struct source {
        static constexpr auto get() { return T::template keepsake_field<T>(index<I>{}); }
    };
};

template <>
struct access<type_key> {
    template <class T>
    static auto test(int) -> std::is_same<decltype(declarer<type_key>(&T::keepsake_typed)), T*>;
    template <class T>
    static std::false_type test(...);

    template <class T>
    static constexpr auto get() {
        return T::template keepsake_type<>();
    }
};

template <>
struct access<bases_key> {
    template <class T>
    static auto test(int) -> std::is_same<decltype(declarer<bases_key>(&T::keepsake_derived)), T*>;
    template <class T>
    static std::false_type test(...);

    template <class T>
    static auto get() -> typename T::keepsake_bases;
};

template <class T>
concept has_tags = access<index<0>>::declared<T>;
template <class T>
concept has_type_tag = decltype(access<type_key>::test<T>(0))::value;
template <class T>
concept has_bases_tag = decltype(access<bases_key>::test<T>(0))::value;

template <class T, class... List>
inline constexpr bool one_of = (std::is_same_v<T, List> || ...);

/// Whether a listed class stands for `Base`. An `unsaved` one does for its own bases too.
template <class Base, class Listed>
inline constexpr bool covers = std::is_same_v<Base, Listed>;
template <class Base, class Listed>
inline constexpr bool covers<Base, unsaved<Listed>> = std::is_base_of_v<Base, Listed>;

template <class Base, class... Listed>
inline constexpr bool covered = (covers<Base, Listed> || ...);

#if KEEPSAKE_DETAIL_LISTS_BASES

template <class T>
struct all_bases {
    using type = type_list<__bases(T)...>;
};

/// Whether a class has fields that were declared for saving, by any front end.
template <class T>
constexpr bool declares_fields();

template <class... Bases, class... Listed>
constexpr bool any_tagged_outside(type_list<Bases...> /*bases*/, type_list<Listed...> /*listed*/) {
    return ((declares_fields<Bases>() && !covered<Bases, Listed...>) || ...);
}

/// Whether `T` has a tagged base, direct or not, that is not in the `type_list` of its saved classes.
template <class T, class Listed>
inline constexpr bool omits_tagged_base = any_tagged_outside(typename all_bases<T>::type{}, Listed{});

#else

template <class T, class Listed>
struct base_search;

template <class T, class... Listed>
struct base_search<T, type_list<Listed...>> {
    template <class Marker>
    static constexpr bool wants() {
        if constexpr (std::is_void_v<Marker>) {
            return false;
        } else {
            // Lookup also reaches enclosing classes and template arguments, which are no bases.
            using owner = std::remove_cv_t<std::remove_pointer_t<decltype(keepsake_owner_of(owner_slot<Marker>{}))>>;
            return std::is_base_of_v<owner, T> && !covered<owner, Listed...>;
        }
    }
};

void keepsake_find_tagged(...);

// Two omitted bases make the call ambiguous, which fails the test as one does.
template <class T, class Listed>
inline constexpr bool omits_tagged_base =
    !requires(T* object) { requires std::is_void_v<decltype(keepsake_find_tagged(base_search<T, Listed>{}, object))>; };

#endif

} // namespace keepsake::detail

#endif

#if KEEPSAKE_HAS_ANNOTATIONS
#include <meta>
#endif

namespace keepsake::detail {

template <class T>
struct annotation_front;

#if KEEPSAKE_HAS_ANNOTATIONS

using reflections = std::vector<std::meta::info>;

consteval std::meta::info annotation_type(std::meta::info annotation) {
    return std::meta::remove_cv(std::meta::type_of(annotation));
}

consteval option_kind annotation_kind(std::meta::info annotation) {
    return std::meta::extract<option_kind>(std::meta::substitute(^^option_kind_of, {
                                                                                       annotation_type(annotation)}));
}

template <marker Which>
consteval bool marked(std::meta::info item) {
    for (const std::meta::info annotation : std::meta::annotations_of(item)) {
        if (annotation_type(annotation) == (^^marker_option<Which>)) return true;
    }
    return false;
}

/// Keepsake's annotations on `item`, markers aside.
consteval reflections option_annotations(std::meta::info item) {
    reflections found;
    for (const std::meta::info annotation : std::meta::annotations_of(item)) {
        const option_kind kind = annotation_kind(annotation);
        if (kind != option_kind::none && kind != option_kind::marker) found.push_back(annotation);
    }
    return found;
}

/// An option implies `save_game`: a field that has one was meant to be saved.
consteval reflections annotated_members(std::meta::info type) {
    reflections found;
    for (const std::meta::info member :
         std::meta::nonstatic_data_members_of(type, std::meta::access_context::unchecked())) {
        if (marked<marker::save_game>(member) || !option_annotations(member).empty()) found.push_back(member);
    }
    return found;
}

consteval reflections direct_bases(std::meta::info type) {
    reflections found;
    for (const std::meta::info base : std::meta::bases_of(type, std::meta::access_context::unchecked())) {
        found.push_back(std::meta::type_of(base));
    }
    return found;
}

/// Whether the class or a base has a Keepsake annotation that selects fields.
consteval bool annotated_class(std::meta::info type) {
    if (marked<marker::save_game>(type) || !annotated_members(type).empty()) return true;
    for (const std::meta::info base : direct_bases(type)) {
        if (annotated_class(base)) return true;
    }
    return false;
}

template <class T>
concept annotated = std::is_class_v<T> && annotated_class(std::meta::dealias(^^T));
template <class T>
concept has_type_annotation = !option_annotations(std::meta::dealias(^^T)).empty();
template <class E>
concept annotated_enum =
    marked<marker::save_game>(std::meta::dealias(^^E)) || marked<marker::flags>(std::meta::dealias(^^E)) ||
    marked<marker::by_value>(std::meta::dealias(^^E));

template <std::meta::info Item, std::size_t I>
inline constexpr auto annotation_at =
    std::meta::extract<typename[:annotation_type(option_annotations(Item)[I]):]>(option_annotations(Item)[I]);

template <std::meta::info Item>
constexpr auto annotated_options() {
    return []<std::size_t... I>(std::index_sequence<I...>) {
        return options(annotation_at<Item, I>...);
    }(std::make_index_sequence<option_annotations(Item).size()>{});
}

template <std::meta::info Member>
struct annotated_source {
    static constexpr const char* name = std::define_static_string(std::meta::identifier_of(Member));

    static constexpr auto get() {
        using member = typename[:std::meta::type_of(Member):];
        if constexpr (std::is_reference_v<member>) {
            return make_field(name, nullptr, options());
        } else if constexpr (std::meta::is_bit_field(Member)) {
            return make_field(
                name,
                bit_accessors([](const auto& self) -> member { return self.[:Member:]; },
                              [](auto& self, auto bits) { KEEPSAKE_DETAIL_SET_BITS(self.[:Member:], bits) }),
                annotated_options<Member>());
        } else {
            return make_field(name, &[:Member:], annotated_options<Member>());
        }
    }
};

template <class... Done>
constexpr auto prepend_options(option_list<> /*left*/, Done... done) {
    return options(done...);
}

template <class First, class... Rest, class... Done>
constexpr auto prepend_options(option_list<First, Rest...> left, Done... done) {
    return prepend_options(left.rest, done..., left.first);
}

/// Merges `type("Name", options...)` with the options that are annotations of their own.
template <class Done>
constexpr type_spec<Done> merge_type_options(const char* name, option_list<> /*left*/, Done done) {
    return {name, done};
}

template <class First, class... Rest, class Done>
constexpr auto merge_type_options(const char* name, option_list<First, Rest...> left, Done done) {
    if constexpr (option_kind_of<First> != option_kind::name) {
        return merge_type_options(name, left.rest, prepend_options(done, left.first));
    } else {
        const auto merged = merge_type_options(name, left.first.options, done);
        return merge_type_options(left.first.name, left.rest, merged.options);
    }
}

template <class T>
    requires std::is_class_v<T>
struct annotation_front<T> {
    static constexpr std::meta::info self = std::meta::dealias(^^T);

    template <std::size_t... I>
    static type_list<annotated_source<annotated_members(self)[I]>...> list(std::index_sequence<I...>);

    using sources = decltype(list(std::make_index_sequence<annotated_members(self).size()>{}));
    /// Every direct base, saved or not.
    using bases = typename[:std::meta::substitute(^^type_list, direct_bases(self)):];

    static constexpr auto type() { return merge_type_options(nullptr, annotated_options<self>(), options()); }
};

template <class E>
    requires std::is_enum_v<E>
struct annotation_front<E> {
    static constexpr std::meta::info self = std::meta::dealias(^^E);

    static consteval auto get() {
        if constexpr (marked<marker::by_value>(self)) {
            return enum_spec<E, 0>{enum_style::by_value};
        } else {
            static constexpr auto items = std::define_static_array(std::meta::enumerators_of(self));
            enum_spec<E, items.size()> spec{marked<marker::flags>(self) ? enum_style::flags : enum_style::named};
            enumerator<E>* next = spec.items;
            template for (constexpr std::meta::info item : items) {
                next->value = [:item:];
                next->name = std::define_static_string(std::meta::identifier_of(item));
                next->name_size = std::meta::identifier_of(item).size();
                std::size_t count = 0;
                annotated_options<item>().each([&]<class Option>(const Option& option) {
                    static_assert(option_kind_of<Option> == option_kind::former,
                                  "keepsake: the only option that an enumerator takes is was");
                    for (const char* former : option.names) next->former[count++] = former;
                });
                ++next;
            }
            return spec;
        }
    }
};

#else

template <class T>
concept annotated = false;
template <class T>
concept has_type_annotation = false;
template <class E>
concept annotated_enum = false;

#endif

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_REFLECT_FRONT_DESCRIBE_HPP
#define KEEPSAKE_REFLECT_FRONT_DESCRIBE_HPP

#ifndef KEEPSAKE_REFLECT_BOOST_HPP
#define KEEPSAKE_REFLECT_BOOST_HPP

// Boost uses as identifiers some words that Unreal and Apple's headers define as macros.
#pragma push_macro("check")
#pragma push_macro("verify")
#undef check
#undef verify

#if KEEPSAKE_HAS_DESCRIBE
#include <boost/describe/bases.hpp>
#include <boost/describe/enumerators.hpp>
#include <boost/describe/members.hpp>
#endif

#if KEEPSAKE_HAS_PFR
#include <boost/pfr/core.hpp>
#if !KEEPSAKE_DETAIL_GNU && __has_include(<boost/pfr/core_name.hpp>)
#include <boost/pfr/core_name.hpp>
#endif
#endif

#pragma pop_macro("verify")
#pragma pop_macro("check")

#endif

namespace keepsake::detail {

template <class T>
struct describe_front;

#if KEEPSAKE_HAS_DESCRIBE

template <class T>
concept described = boost::describe::has_describe_members<T>::value;
template <class E>
concept described_enum = boost::describe::has_describe_enumerators<E>::value;

template <class Member>
struct described_source {
    static constexpr auto get() { return make_field(Member::name, Member::pointer, options()); }
};

template <template <class...> class List, class... Members>
type_list<described_source<Members>...> described_sources(List<Members...>);
template <template <class...> class List, class... Bases>
type_list<typename Bases::type...> described_bases(List<Bases...>);

template <class T>
    requires described<T>
struct describe_front<T> {
    using sources =
        decltype(described_sources(boost::describe::describe_members<T, boost::describe::mod_any_access>{}));
    using bases = decltype(described_bases(boost::describe::describe_bases<T, boost::describe::mod_any_access>{}));
};

template <class E>
    requires described_enum<E>
struct describe_front<E> {
    static constexpr auto get() { return collect(boost::describe::describe_enumerators<E>{}); }

    template <template <class...> class List, class... Items>
    static constexpr auto collect(List<Items...> /*items*/) {
        enum_spec<E, sizeof...(Items)> spec;
        enumerator<E>* item = spec.items;
        ((item->value = Items::value, item->name = Items::name,
          item++->name_size = std::string_view(Items::name).size()),
         ...);
        return spec;
    }
};

#else

template <class T>
concept described = false;
template <class E>
concept described_enum = false;

#endif

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

template <class E>
concept tagged_enum = requires { keepsake_enum(enum_key<E>{}); };

template <class E>
concept reflected_enum = tagged_enum<E> || annotated_enum<E> || described_enum<E>;

template <class E>
constexpr auto find_enum_spec() {
    if constexpr (tagged_enum<E>) return keepsake_enum(enum_key<E>{});
    else if constexpr (annotated_enum<E>) return annotation_front<E>::get();
    else return describe_front<E>::get();
}

template <class E>
KEEPSAKE_DETAIL_LOCAL inline constexpr auto enum_spec_of = find_enum_spec<E>();

/// The value as it is stored: the bits of its own width, without sign extension.
template <class E>
constexpr std::uint64_t enum_bits(E item) noexcept {
    return static_cast<std::uint64_t>(item) & (~std::uint64_t{0} >> (64 - 8 * sizeof(E)));
}

constexpr bool single_bit(std::uint64_t bits) noexcept { return bits != 0 && (bits & (bits - 1)) == 0; }

struct enum_facts {
    /// For flags: the bits that have a name of their own, and those that any name covers.
    std::uint64_t named_bits = 0;
    std::uint64_t used_bits = 0;
    /// Whether the values are exactly `first` and the `count - 1` after it.
    bool dense = true;
    std::uint64_t first = 0;
    std::uint64_t count = 0;
};

template <class E>
KEEPSAKE_DETAIL_LOCAL inline constexpr enum_facts enum_facts_of = [] {
    enum_facts facts;
    facts.first = enum_bits(enum_spec_of<E>.items[0].value);
    for (std::size_t i = 0; i != enum_spec_of<E>.size; ++i) {
        const std::uint64_t bits = enum_bits(enum_spec_of<E>.items[i].value);
        facts.used_bits |= bits;
        if (single_bit(bits)) facts.named_bits |= bits;
        if (bits - facts.first == facts.count) ++facts.count;
        else if (bits - facts.first > facts.count) facts.dense = false;
    }
    return facts;
}();

/// A sorted copy of the values, for enums with gaps.
template <class E>
struct sorted_enum {
    static constexpr std::size_t size = enum_spec_of<E>.size;
    std::uint64_t values[size + 1]{};

    constexpr sorted_enum() {
        for (std::size_t i = 0; i != size; ++i) values[i] = enum_bits(enum_spec_of<E>.items[i].value);
        for (std::size_t gap = size / 2; gap != 0; gap /= 2) { // Shell sort: few steps for the constant evaluator
            for (std::size_t i = gap; i < size; ++i) {
                const std::uint64_t moved = values[i];
                std::size_t to = i;
                for (; to >= gap && values[to - gap] > moved; to -= gap) values[to] = values[to - gap];
                values[to] = moved;
            }
        }
    }
};

template <class E>
KEEPSAKE_DETAIL_LOCAL inline constexpr sorted_enum<E> sorted_enum_of;

template <class E>
KEEPSAKE_DETAIL_INLINE bool has_name(std::uint64_t bits) noexcept {
    constexpr enum_facts facts = enum_facts_of<E>;
    if constexpr (enum_spec_of<E>.style == enum_style::flags) {
        return (bits & ~facts.named_bits) == 0;
    } else if constexpr (facts.count == 0) {
        return false;
    } else if constexpr (facts.dense) {
        return bits - facts.first < facts.count;
    } else {
        const std::uint64_t* at = sorted_enum_of<E>.values;
        for (std::size_t left = sorted_enum<E>::size; left > 1; left -= left / 2) {
            if (at[left / 2] <= bits) at += left / 2;
        }
        return *at == bits;
    }
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_REFLECT_RECORD_HPP
#define KEEPSAKE_REFLECT_RECORD_HPP

#ifndef KEEPSAKE_REFLECT_FRONT_PFR_HPP
#define KEEPSAKE_REFLECT_FRONT_PFR_HPP

namespace keepsake::detail {

template <class T>
struct pfr_front;

template <std::size_t>
struct any_member {
    template <class Member>
    operator Member() const;
};

#if KEEPSAKE_HAS_PFR

// PFR stops with its own errors at what it cannot read, so each such thing is looked for first.
template <class T>
struct any_base {
    template <class Base>
        requires(std::is_base_of_v<Base, T> && !std::is_same_v<Base, T>)
    operator Base() const;
};

template <class T, class Before, class After>
inline constexpr bool array_between = false;
/// `{}` is accepted after `Before`, but stands for more than one of PFR's fields.
template <class T, std::size_t... Before, std::size_t... After>
inline constexpr bool array_between<T, std::index_sequence<Before...>, std::index_sequence<After...>> = !requires {
    T{any_member<Before>{}..., {}, any_member<After>{}...};
} && requires { T{any_member<Before>{}..., {}}; };

template <class T, std::size_t... I>
constexpr bool has_array_member(std::index_sequence<I...> /*fields*/) {
    return (array_between<T, std::make_index_sequence<I>, std::make_index_sequence<sizeof...(I) - 1 - I>> || ...);
}

template <class T>
concept bare_union = std::is_union_v<T> && !requires(const T& item) { adapter<T>::to_saved(item); } &&
                     !requires { adapter<T>::stored_as; };

template <std::size_t>
struct any_but_a_union {
    template <class Member>
        requires(!bare_union<Member>)
    operator Member() const;

private: // Clang would pass over a deleted one, and initialize the union's first member
    template <bare_union Member>
    operator Member() const;
};

template <class T, class... Members>
concept made_of = requires { T{Members{}...}; };

template <class T>
concept starts_with_a_union = made_of<T, any_member<0>> && !made_of<T, any_but_a_union<0>>;

template <class T, std::size_t... I>
constexpr bool has_union_member(std::index_sequence<I...> /*fields*/) {
    // With GCC, PFR stops counting at an anonymous union.
    if constexpr (made_of<T, any_member<I>..., any_member<0>>) return true;
    else return made_of<T, any_member<I>...> && !made_of<T, any_but_a_union<I>...>;
}

/// How many fields PFR can take depends on its version. Past that, the overload that refuses returns nothing.
template <class T, std::size_t Count = boost::pfr::tuple_size_v<T>>
concept too_many_fields = Count > 100 && requires(T& object) {
    { boost::pfr::detail::tie_as_tuple(object, boost::pfr::detail::size_t_<Count>{}) } -> std::same_as<void>;
};

/// Structured bindings go by `get` once a type has a `tuple_size`. It has to give the fields themselves.
// NOLINTBEGIN(modernize-type-traits): tuple_size_v is an error where there is no tuple_size
template <class T>
concept binds_otherwise = requires { std::tuple_size<T>::value; } &&
                          !(std::tuple_size<T>::value == boost::pfr::tuple_size_v<T> &&
                            (requires(const T& object) { requires std::is_lvalue_reference_v<decltype(object.template get<0>())>; } ||
                             requires(const T& object) { requires std::is_lvalue_reference_v<decltype(get<0>(object))>; }));
// NOLINTEND(modernize-type-traits)

template <class T>
using pfr_indices = std::make_index_sequence<boost::pfr::tuple_size_v<T>>;

template <class T, class Indices = pfr_indices<T>>
inline constexpr bool has_packed_field = false;
template <class T, std::size_t... I>
inline constexpr bool has_packed_field<T, std::index_sequence<I...>> =
    ((alignof(boost::pfr::tuple_element_t<I, T>) > alignof(T)) || ...);

template <class T, std::size_t I>
struct pfr_access {
    using member = boost::pfr::tuple_element_t<I, T>;
    static constexpr const member& get(const T& object) noexcept {
        // To reach one field, PFR binds a reference to each.
        if constexpr (KEEPSAKE_DETAIL_GNU != 0 && has_packed_field<T>) {
            if (!std::is_constant_evaluated()) return *static_cast<const member*>(of(object));
        }
        return boost::pfr::get<I>(object);
    }
    /// Its address, without binding a reference to it.
    static const void* of(const T& object) noexcept;
};

#if KEEPSAKE_DETAIL_GNU

// PFR has names only from Boost 1.84, and not for types without linkage. The compiler prints the name when a pointer to
// the field is a template argument; the object need not be alive.
template <class T>
union unborn {
    constexpr unborn() : nothing() {}
    constexpr ~unborn() {} // NOLINT(modernize-use-equals-default): would be deleted
    char nothing;
    T object;
};

template <class T>
KEEPSAKE_DETAIL_LOCAL inline constexpr unborn<T> unborn_object;

template <class Member>
struct member_address {
    const Member* pointer;
};

template <auto>
struct constant;

/// Not so for a bit-field, a reference or a field with the packed attribute.
template <class T, std::size_t I>
concept addressable = requires {
    typename constant<member_address<void>{__builtin_addressof(boost::pfr::get<I>(unborn_object<T>.object))}>;
};

template <class T, std::size_t I>
const void* pfr_access<T, I>::of(const T& object) noexcept {
    constexpr const void* sample = __builtin_addressof(get(unborn_object<T>.object));
    const auto offset = static_cast<const std::byte*>(sample) - reinterpret_cast<const std::byte*>(&unborn_object<T>);
    return reinterpret_cast<const std::byte*>(__builtin_addressof(object)) + offset;
}

template <auto Address>
constexpr const char* print_address() {
    return KEEPSAKE_DETAIL_SIGNATURE;
}

constexpr std::string_view last_identifier(std::string_view text) {
    const std::size_t end = text.find_last_not_of(")}] ") + 1;
    const std::size_t begin = text.find_last_of(".:>", end) + 1;
    return text.substr(begin, end - begin);
}

template <class T, std::size_t I>
constexpr std::string_view pfr_name() {
    using access = pfr_access<T, I>;
    return last_identifier(print_address<member_address<typename access::member>{
                               __builtin_addressof(access::get(unborn_object<T>.object))}>());
}

#else

template <class T, std::size_t I>
concept addressable = true;

template <class T, std::size_t I>
const void* pfr_access<T, I>::of(const T& object) noexcept {
    return std::addressof(get(object));
}

template <class T, std::size_t I>
constexpr std::string_view pfr_name() {
    return boost::pfr::get_name<I, T>();
}

#endif

template <class T, std::size_t... I>
constexpr bool all_addressable(std::index_sequence<I...> /*fields*/) {
    return (addressable<T, I> && ...);
}

template <class T>
concept pfr_readable = std::is_aggregate_v<T> && !requires { T{any_base<T>{}}; } && !starts_with_a_union<T> &&
                       !has_array_member<T>(pfr_indices<T>{}) && !has_union_member<T>(pfr_indices<T>{}) &&
                       !binds_otherwise<T> && !too_many_fields<T> && all_addressable<T>(pfr_indices<T>{});

template <std::size_t N>
struct terminated_name {
    constexpr explicit terminated_name(std::string_view name) {
        for (std::size_t i = 0; i < N; ++i) text[i] = name[i];
    }
    char text[N + 1]{};
};

template <class T, std::size_t I>
struct pfr_source {
    KEEPSAKE_DETAIL_LOCAL static constexpr terminated_name<pfr_name<T, I>().size()> name{pfr_name<T, I>()};
    static constexpr auto get() { return make_field(name.text, pfr_access<T, I>{}, options()); }
};

template <class T>
struct pfr_front {
    template <std::size_t... I>
    static type_list<pfr_source<T, I>...> list(std::index_sequence<I...>);
    using sources = decltype(list(pfr_indices<T>{}));
};

#else

template <class T>
concept pfr_readable = false;

#endif

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_REFLECT_RECORD_FIELD_HPP
#define KEEPSAKE_REFLECT_RECORD_FIELD_HPP

// One field of a struct, whichever front end found it. Its `Source::get()` gives the `field_spec`.
// A `direct` field has `ref(object)`; any other has `read(object)` and `write(object, value)`.
// `ref` drops const so that one instantiation serves the writer and the reader.
namespace keepsake::detail {

/// The type of a field that a tag could not reach.
struct unreachable_field {};

template <class Owner, class Source>
struct field_base {
    using owner = Owner;
    using source = Source;
    using options = typename decltype(Source::get())::options_type;
    /// The virtual base nearest to the field, if there is one. Its offset then depends on the complete object.
    using virtual_base = void;
    static constexpr bool direct = true;
    static constexpr bool bit_field = false;
};

template <class Access>
concept has_member = requires { typename Access::member; };

template <class Member>
concept data_member = !std::is_function_v<Member>;

template <class Owner, class Source, class Access = typename decltype(Source::get())::access_type>
struct own_field : field_base<Owner, Source> {
    using type = unreachable_field;
    static type& ref(const Owner& object) noexcept;
};

template <class Owner, class Source, class Member, class Class>
    requires data_member<Member>
struct own_field<Owner, Source, Member Class::*> : field_base<Owner, Source> {
    using type = Member;
    using virtual_base = std::conditional_t<std::is_convertible_v<Member Class::*, Member Owner::*>, void, Class>;
    KEEPSAKE_DETAIL_INLINE static type& ref(const Owner& object) noexcept {
        constexpr Member Class::* member = Source::get().access;
        return const_cast<Owner&>(object).*member;
    }
};

template <class Owner, class Source, class Access>
    requires has_member<Access>
struct own_field<Owner, Source, Access> : field_base<Owner, Source> {
    using type = typename Access::member;
    KEEPSAKE_DETAIL_INLINE static type& ref(const Owner& object) noexcept {
        return const_cast<type&>(Access::get(object));
    }
};

/// Lets a C array be made and returned as any other value is.
template <class T>
struct boxed {
    T item;
    operator const T&() const noexcept { return item; }
};

/// A member of a packed struct, to which no reference may be bound.
template <class Member, class Owner>
concept misaligned_in = alignof(Member) > alignof(Owner) && std::is_trivially_copyable_v<Member> &&
                        !std::is_const_v<Member> && !std::is_volatile_v<Member>;

/// It is copied out and in, as if by a getter and a setter. `Place::of(object)` is its address.
template <class Owner, class Source, class Member, class Place>
struct packed_field : field_base<Owner, Source> {
    using type = Member;
    static constexpr bool direct = false;

    static boxed<Member> read(const Owner& object) noexcept {
        boxed<std::byte[sizeof(Member)]> copy;
        std::memcpy(copy.item, Place::of(object), sizeof copy);
        return std::bit_cast<boxed<Member>>(copy);
    }
    static void write(Owner& object, Member&& item) noexcept {
        std::memcpy(const_cast<void*>(Place::of(object)), std::addressof(item), sizeof(Member));
    }
};

template <class Owner, class Source>
struct member_place {
    static const void* of(const Owner& object) noexcept { return &(object.*Source::get().access); }
};

template <class Owner, class Source, class Member, class Class>
    requires data_member<Member> && misaligned_in<Member, Owner>
struct own_field<Owner, Source, Member Class::*> : packed_field<Owner, Source, Member, member_place<Owner, Source>> {};

template <class Owner, class Source, class Access>
    requires has_member<Access> && misaligned_in<typename Access::member, Owner>
struct own_field<Owner, Source, Access> : packed_field<Owner, Source, typename Access::member, Access> {};

template <class Function, class Object, class... Arguments>
decltype(auto) call_on(Function function, Object& object, Arguments&&... arguments) {
    if constexpr (std::is_member_function_pointer_v<Function>) {
        return (object.*function)(std::forward<Arguments>(arguments)...);
    } else {
        return function(object, std::forward<Arguments>(arguments)...);
    }
}

template <class Owner, class Source, class Get, class Set, bool BitField>
struct own_field<Owner, Source, accessors<Get, Set, BitField>> : field_base<Owner, Source> {
    /// Not a constant: the address of a function in a DLL is none.
    static accessors<Get, Set, BitField> access() { return Source::get().access; }
    using type = std::remove_cvref_t<decltype(call_on(std::declval<Get>(), std::declval<const Owner&>()))>;
    static constexpr bool direct = false;
    static constexpr bool bit_field = BitField;

    static decltype(auto) read(const Owner& object) { return call_on(access().get, object); }
    static void write(Owner& object, type&& item) {
        using answer = decltype(call_on(access().set, object, std::move(item)));
        static_assert(!is_result<answer> && !std::is_same_v<answer, bool>,
                      "keepsake: a setter runs once the load has succeeded, so it cannot refuse; have it return void, "
                      "and check the value in an adapter's from_saved");
        call_on(access().set, object, std::move(item));
    }
};

#if KEEPSAKE_DETAIL_GNU
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wold-style-cast"
#endif
// Only a C cast reaches a private base.
template <class Base, class Derived>
KEEPSAKE_DETAIL_INLINE Base& as_base(const Derived& object) noexcept {
    static_assert(std::is_base_of_v<Base, Derived>, "keepsake: KEEPSAKE_BASES lists a class that is not a base");
    return (Base&)const_cast<Derived&>(object);
}

template <class Base, class Derived>
concept virtual_base_of = !requires(Base* base) { (Derived*)base; };
#if KEEPSAKE_DETAIL_GNU
#pragma GCC diagnostic pop
#endif

template <class Derived, class Base, class Field>
struct inherited_field : Field {
    using virtual_base =
        std::conditional_t<std::is_void_v<typename Field::virtual_base> && virtual_base_of<Base, Derived>, Base,
                           typename Field::virtual_base>;

    KEEPSAKE_DETAIL_INLINE static typename Field::type& ref(const Derived& object) noexcept {
        return Field::ref(as_base<Base>(object));
    }
    static decltype(auto) read(const Derived& object) { return Field::read(as_base<Base>(object)); }
    static void write(Derived& object, typename Field::type&& item) {
        Field::write(as_base<Base>(object), std::move(item));
    }
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_REFLECT_TYPE_LIST_HPP
#define KEEPSAKE_REFLECT_TYPE_LIST_HPP

namespace keepsake::detail {

template <class... A, class... B>
type_list<A..., B...> operator+(type_list<A...>, type_list<B...>);

template <class... Lists>
using concat = decltype((type_list<>{} + ... + Lists{}));

template <bool Keep, class T>
using list_if = std::conditional_t<Keep, type_list<T>, type_list<>>;

template <class T, class List>
inline constexpr bool contains = false;
template <class T, class... List>
inline constexpr bool contains<T, type_list<List...>> = (std::is_same_v<T, List> || ...);

template <std::size_t I, class T>
struct numbered {
    using type = T;
};

template <class List, class = std::make_index_sequence<List::size>>
struct numbered_list;
template <class... T, std::size_t... I>
struct numbered_list<type_list<T...>, std::index_sequence<I...>> : numbered<I, T>... {};

template <std::size_t I, class T>
numbered<I, T> pick(const numbered<I, T>*);

template <std::size_t I, class List>
using type_at = typename decltype(pick<I>(static_cast<numbered_list<List>*>(nullptr)))::type;

} // namespace keepsake::detail

#endif

// Chooses a front end for a class, and flattens it and its bases into one field list.
namespace keepsake::detail {

template <class T>
concept has_adapter_type = requires { adapter<T>::type(); };

/// The class's own stored name and options. The name is null if it declares none.
template <class T>
constexpr auto type_spec_of() {
    if constexpr (has_adapter_type<T>) return adapter<T>::type();
    else if constexpr (has_type_tag<T>) return access<type_key>::get<T>();
    else if constexpr (has_type_annotation<T>) return annotation_front<T>::type();
    else return type_spec<option_list<>>{nullptr, {}};
}

template <class T>
concept has_type_spec = has_adapter_type<T> || has_type_tag<T> || has_type_annotation<T>;

template <class T>
constexpr bool declares_fields() {
    return requires { adapter<T>::fields(); } || has_tags<T> || annotated<T> || described<T>;
}

enum class front_end : std::uint8_t { none, adapter, tags, annotations, describe, pfr, fieldless };

template <class T>
constexpr front_end find_front_end() {
    if constexpr (!std::is_class_v<T>) return front_end::none;
    else if constexpr (requires { adapter<T>::fields(); }) return front_end::adapter;
    else if constexpr (has_tags<T>) return front_end::tags;
    else if constexpr (annotated<T>) return front_end::annotations;
    else if constexpr (described<T>) return front_end::describe;
    else if constexpr (has_bases_tag<T>) return front_end::fieldless;
    else if constexpr (std::is_aggregate_v<T> ? std::is_empty_v<T> : has_type_spec<T>) return front_end::fieldless;
    else if constexpr (omits_tagged_base<T, type_list<T>>) return front_end::fieldless; // for its diagnostic
    else if constexpr (pfr_readable<T>) return front_end::pfr;
    else return front_end::none;
}

template <class T>
inline constexpr front_end front_end_of = find_front_end<T>();

template <std::size_t I, class List>
constexpr auto option_at(List&& list) {
    if constexpr (I == 0) return std::move(list.first);
    else return option_at<I - 1>(std::move(list.rest));
}

template <class T, std::size_t I>
struct adapter_source {
    static constexpr auto get() { return option_at<I>(adapter<T>::fields()); }
};

template <class T, class... Entries, std::size_t... I>
concat<list_if<option_kind_of<Entries> != option_kind::bases, adapter_source<T, I>>...>
    adapter_sources(option_list<Entries...>, std::index_sequence<I...>);

type_list<> bases_in(const void*);
template <class... Bases>
type_list<Bases...> bases_in(const base_list<Bases...>*);
template <class... Entries>
concat<decltype(bases_in(static_cast<const Entries*>(nullptr)))...> adapter_bases(option_list<Entries...>);

/// Whether a class that is no struct can be saved, such as a container.
template <class T>
constexpr bool saved_as_a_whole();

/// Such a class, when it is a base, is one field.
template <class T>
struct whole_source {
    struct itself {
        using member = T;
        static constexpr const T& get(const T& object) noexcept { return object; } // NOLINT(bugprone-return-*)
    };
    static constexpr auto get() { return make_field("(base)", itself{}, options()); }
};

template <class T, std::size_t... I>
type_list<typename access<index<I>>::template source<T>...> tag_sources(std::index_sequence<I...>);

template <class T>
auto own_sources() {
    constexpr front_end front = front_end_of<T>;
    if constexpr (front == front_end::adapter) {
        using entries = decltype(adapter<T>::fields());
        return decltype(adapter_sources<T>(std::declval<entries>(), std::make_index_sequence<entries::size>{})){};
    } else if constexpr (front == front_end::tags) {
        return decltype(tag_sources<T>(std::make_index_sequence<access<index<0>>::count<T>>{})){};
    } else if constexpr (front == front_end::annotations) {
        return typename annotation_front<T>::sources{};
    } else if constexpr (front == front_end::describe) {
        return typename describe_front<T>::sources{};
    } else if constexpr (front == front_end::pfr) {
        return typename pfr_front<T>::sources{};
    } else if constexpr (front == front_end::none) {
        return list_if<saved_as_a_whole<T>(), whole_source<T>>{};
    } else {
        return type_list<>{};
    }
}

/// Of the bases that reflection finds, those that opted in. A plain aggregate base stays unsaved.
template <class T>
concept opted_in = declares_fields<T>() || has_bases_tag<T> || has_type_spec<T>;

template <class... Bases>
concat<list_if<opted_in<Bases>, Bases>...> opted_in_bases(type_list<Bases...>);

template <class T>
auto listed_bases() {
    constexpr front_end front = front_end_of<T>;
    if constexpr (front == front_end::adapter) {
        return decltype(adapter_bases(adapter<T>::fields())){};
    } else if constexpr (front == front_end::none) {
        return type_list<>{};
    } else if constexpr (has_bases_tag<T>) {
        return decltype(access<bases_key>::get<T>()){};
    } else if constexpr (front == front_end::annotations) {
        return decltype(opted_in_bases(typename annotation_front<T>::bases{})){};
    } else if constexpr (front == front_end::describe) {
        return typename describe_front<T>::bases{};
    } else {
        return type_list<>{};
    }
}

template <class T>
inline constexpr bool is_unsaved = false;
template <class T>
inline constexpr bool is_unsaved<unsaved<T>> = true;

template <bool Unsaved, class... Bases>
concat<list_if<is_unsaved<Bases> == Unsaved, Bases>...> select_bases(type_list<Bases...>);

/// `all_fields`: bases first, in declaration order. `classes`: the class itself, then its saved bases, depth first.
template <class T, class Sources = decltype(own_sources<T>()),
          class Bases = decltype(select_bases<false>(listed_bases<T>()))>
struct hierarchy;

template <class Field, class... Earlier>
inline constexpr bool shared_virtually =
    !std::is_void_v<typename Field::virtual_base> &&
    ((std::is_same_v<typename Field::source, typename Earlier::source> &&
      std::is_same_v<typename Field::virtual_base, typename Earlier::virtual_base>) ||
     ...);

/// Appends a base's fields. Those of a virtual base that an earlier base shares are there already.
template <class... Earlier, class... Fields>
concat<type_list<Earlier...>, list_if<!shared_virtually<Fields, Earlier...>, Fields>...>
operator|(type_list<Earlier...>, type_list<Fields...>);

/// Appends a base's classes. One that is there already moves to the end, behind everything derived from it.
template <class... Earlier, class... Classes>
concat<list_if<!one_of<Earlier, Classes...>, Earlier>..., type_list<Classes...>> operator&(type_list<Earlier...>,
                                                                                           type_list<Classes...>);

template <class Derived, class Base, class... Fields>
type_list<inherited_field<Derived, Base, Fields>...> inherit(type_list<Fields...>);

template <class T, class... Sources, class... Bases>
struct hierarchy<T, type_list<Sources...>, type_list<Bases...>> {
    using all_fields = decltype((type_list<>{} | ... | inherit<T, Bases>(typename hierarchy<Bases>::all_fields{})) +
                                type_list<own_field<T, Sources>...>{});
    using classes = decltype((type_list<T>{} & ... & typename hierarchy<Bases>::classes{}));
};

template <class Field>
inline constexpr bool is_keeper = std::is_same_v<typename Field::type, unknown_fields>;

/// A struct as it is stored. An `unknown_fields` member is a `keeper`, not one of the `fields`.
template <class T, class Fields = typename hierarchy<T>::all_fields>
struct record;

template <class T, class... Fields>
struct record<T, type_list<Fields...>> {
    using classes = typename hierarchy<T>::classes;
    using fields = type_list<Fields...>;
    using keepers = type_list<>;
};

template <class T, class... Fields>
    requires(std::is_same_v<typename Fields::type, unknown_fields> || ...)
struct record<T, type_list<Fields...>> {
    using classes = typename hierarchy<T>::classes;
    using fields = concat<list_if<!is_keeper<Fields>, Fields>...>;
    using keepers = concat<list_if<is_keeper<Fields>, Fields>...>;
};

/// The numbers that a class's options come to.
struct version_facts {
    std::uint32_t version = 1;
    std::uint32_t oldest = 1;
    /// The lowest version that can read what this one writes: the target of its last migration.
    std::uint32_t needs = 1;
    bool consistent = true;
};

template <class T>
constexpr version_facts version_of() {
    version_facts facts;
    const auto spec = type_spec_of<T>();
    spec.options.each([&]<class Option>([[maybe_unused]] const Option& option) {
        if constexpr (option_kind_of<Option> == option_kind::version) facts.version = option.number;
        if constexpr (option_kind_of<Option> == option_kind::oldest) facts.needs = facts.oldest = option.number;
    });
    spec.options.each([&]<class Option>([[maybe_unused]] const Option& option) {
        if constexpr (option_kind_of<Option> == option_kind::migration) {
            int twins = 0;
            spec.options.each([&]<class Other>([[maybe_unused]] const Other& other) {
                if constexpr (option_kind_of<Other> == option_kind::migration) twins += other.from == option.from;
            });
            if (twins != 1 || option.from < facts.oldest || option.from >= facts.version) facts.consistent = false;
            if (option.from >= facts.needs) facts.needs = option.from + 1;
        }
    });
    if (facts.oldest == 0 || facts.oldest > facts.version) facts.consistent = false;
    return facts;
}

} // namespace keepsake::detail

#endif

// Sorts every C++ type into one of a few forms, each with a uniform way in.
namespace keepsake::detail {

enum class form : std::uint8_t {
    invalid,
    number,      // arithmetic, std::byte, and enums stored by value
    enumeration, // named values or flags
    time,
    string,
    collection,
    optional,
    variant,
    tuple,
    array,
    bitset,
    record,
    converted,
    dynamic, // keepsake::value
    pointer,
};

template <class T>
concept user_adapted = requires { adapter<T>::stored_as; } || requires { &adapter<T>::to_saved; } ||
                       requires(const T& item) { adapter<T>::to_saved(item); };

template <class T>
using adapter_of = std::conditional_t<user_adapted<T>, adapter<T>, std_adapter<T>>;

template <class T>
concept converted = requires(const T& item) { adapter_of<T>::to_saved(item); };

template <class T>
using to_saved_result = std::remove_cvref_t<decltype(adapter_of<T>::to_saved(std::declval<const T&>()))>;

template <class T>
using saved_type = typename unwrapped<to_saved_result<T>>::type;

/// Specialized by the objects layer.
template <class T>
struct pointer_traits;

template <class T>
concept object_pointer = requires { typename pointer_traits<T>::pointee; };

template <class T>
struct array_traits;
template <class Element, std::size_t N>
struct array_traits<Element[N]> {
    using element = Element;
    static constexpr std::size_t size = N;
    static Element* data(const Element (&items)[N]) noexcept { return const_cast<Element*>(items); }
};
template <class Element, std::size_t N>
struct array_traits<std::array<Element, N>> {
    using element = Element;
    static constexpr std::size_t size = N;
    static Element* data(const std::array<Element, N>& items) noexcept { return const_cast<Element*>(items.data()); }
};

template <class Tuple, std::size_t I>
struct tuple_field {
    using type = std::tuple_element_t<I, Tuple>;
    using virtual_base = void;
    using options = option_list<>;
    static constexpr bool direct = true;
    static constexpr bool bit_field = false;
    static type& ref(const Tuple& tuple) noexcept { return std::get<I>(const_cast<Tuple&>(tuple)); }
};

/// Gives a tuple the `fields` of a struct.
template <class T>
struct tuple_traits;
template <class First, class Second>
struct tuple_traits<std::pair<First, Second>> {
    using fields = type_list<tuple_field<std::pair<First, Second>, 0>, tuple_field<std::pair<First, Second>, 1>>;
    using keepers = type_list<>;
};
template <class... Elements>
struct tuple_traits<std::tuple<Elements...>> {
    template <std::size_t... I>
    static type_list<tuple_field<std::tuple<Elements...>, I>...> list(std::index_sequence<I...>);
    using fields = decltype(list(std::index_sequence_for<Elements...>{}));
    using keepers = type_list<>;
};
template <>
struct tuple_traits<std::monostate> {
    using fields = type_list<>;
    using keepers = type_list<>;
};

template <class T>
struct variant_traits;
template <class... Alternatives>
struct variant_traits<std::variant<Alternatives...>> {
    using alternatives = type_list<Alternatives...>;
};

template <class T>
struct bitset_traits;
template <std::size_t N>
struct bitset_traits<std::bitset<N>> {
    static constexpr std::size_t size = N;
};

// Recognized by their members, because <chrono> would bring in <format>.
template <class T>
concept duration_like = requires(T span) {
    T::period::num;
    T::period::den;
    T::zero();
    requires std::is_same_v<decltype(span.count()), typename T::rep> && sizeof(T) == sizeof(typename T::rep);
};

template <class T>
concept time_point_like =
    duration_like<typename T::duration> && sizeof(T) == sizeof(typename T::duration) && requires(T point) {
        typename T::clock;
        point.time_since_epoch();
    };

template <class T>
concept plain_number = (std::is_integral_v<T> && sizeof(T) <= 8) || std::is_same_v<T, std::byte> ||
                       std::is_same_v<T, float> || std::is_same_v<T, double>;

template <class T>
constexpr form find_form() {
    if constexpr (std::is_const_v<T> || std::is_volatile_v<T> || std::is_reference_v<T> ||
                  std::is_same_v<T, unreachable_field>) {
        return form::invalid;
    } else if constexpr (plain_number<T>) {
        return form::number;
    } else if constexpr (converted<T>) {
        return form::converted;
    } else if constexpr (requires { adapter_of<T>::stored_as; }) {
        constexpr container kind = adapter_of<T>::stored_as;
        return kind == container::string     ? form::string
               : kind == container::optional ? form::optional
                                             : form::collection;
    } else if constexpr (std::is_enum_v<T>) {
        if constexpr (!reflected_enum<T>) return form::invalid;
        else return enum_spec_of<T>.style == enum_style::by_value ? form::number : form::enumeration;
    } else if constexpr (std::is_same_v<T, value>) {
        return form::dynamic;
    } else if constexpr (object_pointer<T>) {
        return form::pointer;
    } else if constexpr (requires { array_traits<T>::size; }) {
        return form::array;
    } else if constexpr (requires { typename tuple_traits<T>::fields; }) {
        return form::tuple;
    } else if constexpr (requires { typename variant_traits<T>::alternatives; }) {
        return form::variant;
    } else if constexpr (requires { bitset_traits<T>::size; }) {
        return form::bitset;
    } else if constexpr (duration_like<T> || time_point_like<T>) {
        return plain_number<typename T::rep> ? form::time : form::invalid;
    } else {
        return front_end_of<T> == front_end::none ? form::invalid : form::record;
    }
}

template <class T>
inline constexpr form form_of = find_form<T>();

template <class T>
constexpr bool saved_as_a_whole() {
    return form_of<T> != form::invalid && form_of<T> != form::record && !std::is_empty_v<T>;
}

/// A struct or a tuple.
template <class T>
concept product = form_of<T> == form::record || form_of<T> == form::tuple;

template <class T>
using product_traits = std::conditional_t<form_of<T> == form::record, record<T>, tuple_traits<T>>;

template <class T>
using fields_of = typename product_traits<T>::fields;

template <class T, std::size_t I>
using field_at = type_at<I, fields_of<T>>;

template <class T>
concept keeps_unknown = product_traits<T>::keepers::size != 0;

static_assert(std::numeric_limits<float>::is_iec559 && std::numeric_limits<double>::is_iec559 && sizeof(bool) == 1);

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SCHEMA_SHAPE_HPP
#define KEEPSAKE_SCHEMA_SHAPE_HPP

// Schema nodes as compile-time data, and how they are numbered and joined into a type's schema.

#ifndef KEEPSAKE_SCHEMA_SINK_HPP
#define KEEPSAKE_SCHEMA_SINK_HPP

namespace keepsake::detail {

/// Writes schema bytes, at compile time or at run time. Without a buffer it only measures them.
class sink {
public:
    constexpr sink() = default;
    constexpr explicit sink(std::byte* buffer) : out_(buffer), writing_(true) {}

    [[nodiscard]] constexpr std::size_t size() const { return size_; }

    constexpr void varint(std::uint64_t number) {
        if (writing_) put_varint(out_ + size_, number);
        size_ += varint_size(number);
    }

    template <class Byte>
    constexpr void raw(const Byte* data, std::size_t count) {
        if (writing_) {
            std::byte* to = out_ + size_;
            for (const Byte* end = data + count; data != end;) *to++ = static_cast<std::byte>(*data++);
        }
        size_ += count;
    }

    constexpr void text(std::string_view name) {
        varint(name.size());
        raw(name.data(), name.size());
    }

    static constexpr std::size_t text_size(std::string_view name) { return varint_size(name.size()) + name.size(); }

    /// Starts an attribute whose body will take `body_size` bytes.
    constexpr void begin(attribute tag, std::size_t body_size) {
        varint(static_cast<std::uint64_t>(tag));
        varint(body_size);
    }

    constexpr void number(attribute tag, std::uint64_t number) {
        begin(tag, varint_size(number));
        varint(number);
    }

    constexpr void former(std::size_t member, std::string_view name) {
        begin(attribute::former, varint_size(member) + text_size(name));
        varint(member);
        text(name);
    }

    constexpr void bit_field(std::size_t member, std::uint32_t width) {
        begin(attribute::bit_field, varint_size(member) + varint_size(width));
        varint(member);
        varint(width);
    }

    constexpr void retired(std::string_view name) {
        begin(attribute::retired, text_size(name));
        text(name);
    }

    constexpr void unit(std::uint64_t numerator, std::uint64_t denominator, std::uint64_t clock) {
        begin(attribute::unit, varint_size(numerator) + varint_size(denominator) + varint_size(clock));
        for (const std::uint64_t part : {numerator, denominator, clock}) varint(part);
    }

    /// `versions` are the version, the one that it needs, and the oldest.
    template <class Write>
    constexpr void stored_class(bool is_base, std::string_view name, std::initializer_list<std::uint32_t> versions,
                                const Write& write_formers) {
        nest(attribute::stored_class, [&](sink& body) {
            body.varint(is_base ? 1 : 0);
            body.text(name);
            for (const std::uint32_t part : versions) body.varint(part);
            write_formers(body);
        });
    }

    /// An attribute whose body `write(sink&)` produces.
    template <class Write>
    constexpr void nest(attribute tag, const Write& write) {
        sink measure;
        write(measure);
        begin(tag, measure.size());
        if (writing_) write(*this);
        else size_ += measure.size();
    }

private:
    std::byte* out_ = nullptr;
    std::size_t size_ = 0;
    bool writing_ = false;
};

template <std::size_t N>
struct static_bytes {
    std::byte data[N + 1]{};
    static constexpr std::size_t size = N;
};

using sink_writer = void (*)(sink&);

constexpr std::size_t measure(sink_writer write) {
    sink counter;
    write(counter);
    return counter.size();
}

template <std::size_t N>
constexpr static_bytes<N> materialize(sink_writer write) {
    static_bytes<N> result;
    sink out(result.data);
    write(out);
    return result;
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

struct shape;
using shape_getter = const shape& (*)();

/// Children are functions, so that a type can contain itself.
struct shape {
    kind of = kind::none;
    const std::byte* attributes = nullptr;
    std::size_t attributes_size = 0;
    const shape_getter* children = nullptr;
    std::size_t child_count = 0;
    /// Speeds up finding a shape again. It never reaches a file.
    std::size_t hash = 0;
    /// For a lock: writes further attributes, or is null; and whether it is a wide string.
    sink_writer limits = nullptr;
    bool wide = false;
};

template <class T>
constexpr kind number_kind() {
    if constexpr (std::is_enum_v<T>) return number_kind<std::underlying_type_t<T>>();
    else if constexpr (std::is_same_v<T, bool>) return kind::boolean;
    else if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 4 ? kind::float32 : kind::float64;
    else return integer_kind(sizeof(T), std::is_signed_v<T> && !one_of<T, char, wchar_t>);
}

constexpr bool same_shape(const shape& a, const shape& b) {
#if KEEPSAKE_DETAIL_GNU && !defined(__clang__)
    // With sanitizers GCC cannot always fold a comparison of two different addresses, but it can fold equal ones.
    return (!std::is_constant_evaluated() || __builtin_constant_p(&a == &b)) && &a == &b;
#else
    return &a == &b;
#endif
}

/// The nodes of one schema, in breadth-first order from the root.
class shape_table {
public:
    constexpr explicit shape_table(const shape& root, bool for_lock = false) : for_lock_(for_lock), root_(id_of(root)) {
        for (std::size_t i = 0; i < count_; ++i) {
            const shape& node = *entries_[i].node;
            for (std::size_t child = 0; child < node.child_count; ++child) id_of(node.children[child]());
        }
    }
    shape_table(const shape_table&) = delete;
    shape_table& operator=(const shape_table&) = delete;
    constexpr ~shape_table() { delete[] entries_; }

    constexpr void write(sink& out) {
        out.varint(root_);
        out.varint(count_);
        for (std::size_t i = 0; i < count_; ++i) {
            const shape& node = *entries_[i].node;
            std::size_t size = 1 + varint_size(node.child_count) + node.attributes_size;
            if (for_lock_ && node.limits != nullptr) size += measure(node.limits);
            for (std::size_t child = 0; child < node.child_count; ++child)
                size += varint_size(id_of(node.children[child]()));
            out.varint(size);
            out.varint(static_cast<std::uint64_t>(node.of));
            out.varint(node.child_count);
            for (std::size_t child = 0; child < node.child_count; ++child) out.varint(id_of(node.children[child]()));
            out.raw(node.attributes, node.attributes_size);
            if (for_lock_ && node.limits != nullptr) node.limits(out);
        }
    }

private:
    struct entry {
        const shape* node = nullptr;
        std::size_t next = 0;
    };

    constexpr std::size_t id_of(const shape& node) {
        if (for_lock_ && node.wide) return wide_string_id;
        if (static_cast<std::size_t>(node.of) < first_node_id) return static_cast<std::size_t>(node.of);
        std::size_t& bucket = buckets_[node.hash % bucket_count];
        for (std::size_t at = bucket; at != 0; at = entries_[at - 1].next) {
            if (same_shape(*entries_[at - 1].node, node)) return first_node_id + at - 1;
        }
        if (count_ == capacity_) {
            auto* larger = new entry[capacity_ *= 4];
            for (std::size_t i = 0; i < count_; ++i) larger[i] = entries_[i];
            delete[] entries_;
            entries_ = larger;
        }
        entries_[count_] = {&node, bucket};
        bucket = ++count_;
        return first_node_id + count_ - 1;
    }

    static constexpr std::size_t bucket_count = 127;
    std::size_t buckets_[bucket_count]{};
    std::size_t count_ = 0;
    std::size_t capacity_ = 8;
    entry* entries_ = new entry[8];
    bool for_lock_;
    std::size_t root_;
};

constexpr std::size_t measure_schema(const shape& root) {
    sink counter;
    shape_table(root).write(counter);
    return counter.size();
}

/// The schema after its length, as a document holds it.
template <std::size_t Size>
constexpr auto materialize_schema(const shape& root) {
    static_bytes<varint_size(Size) + Size> result;
    sink out(result.data);
    out.varint(Size);
    shape_table(root).write(out);
    return result;
}

/// A type's schema in static storage.
struct static_schema {
    /// The length and the schema, as they start a document's body.
    byte_view block;
    byte_view bytes;
    /// The checksum register after `block`.
    std::uint32_t crc;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

struct layout {
    /// The fewest stored bytes. If `fixed`, every value takes as many.
    std::size_t size = 1;
    bool fixed = false;
    /// The levels of nesting that are certain to be needed.
    int depth = 0;
    /// Whether the object's memory is its stored form, provided that its fields lie in order.
    bool flat = false;
    /// Whether some stored patterns are invalid, and whether an object can produce one.
    bool checked = false;
    bool has_enum = false;
    std::size_t align = 1;
};

inline constexpr layout empty_layout{.size = 1, .fixed = true, .depth = 1, .checked = true};

/// Passes on the addresses of a struct's or a tuple's fields, and then that of its keeper. A property has its owner's.
using parts_function = void (*)(const void* object, function_ref<void(void* const* parts)> use);

// `depth` is always the levels of nesting that are left.

struct write_ops {
    std::byte* (*function)(writer& out, std::byte* at, const void* object, int depth, const write_ops& self) = nullptr;
    /// The size of a number whose memory is its stored form, or else 0.
    std::size_t plain = 0;

    KEEPSAKE_DETAIL_INLINE std::byte* write(writer& out, std::byte* at, const void* object, int depth) const {
        return function(out, at, object, depth, *this);
    }
};

struct product_write_ops : write_ops {
    parts_function with_parts = nullptr;
    const write_ops* const* fields = nullptr;
    std::size_t count = 0;
    const write_ops* keeper = nullptr;
    /// A struct's attributes, which start with its fields' names. Null for a tuple.
    const std::byte* names = nullptr;
};

struct array_write_ops : write_ops {
    const write_ops* element = nullptr;
    std::size_t stride = 0;
    std::size_t length = 0;
};

/// Is given an element, or a key and its value. False stops the iteration.
using element_use = function_ref<bool(const void* element, const void* mapped)>;

struct collection_write_ops : write_ops {
    const write_ops* element = nullptr;
    /// For a map, whose `element` is the key.
    const write_ops* mapped = nullptr;
    std::size_t (*size)(const void* object) = nullptr;
    /// Goes through the container. An unordered one can be given the positions to take, in order.
    void (*each)(const void* object, const std::vector<std::size_t>* order, element_use use) = nullptr;
    bool ordered = true;
    /// Of one element, towards `limits::max_memory`.
    std::size_t cost = 0;
};

struct plan;
struct read_ops;
class planned_reader;
class migration_run;

/// Reads bytes of the type's own schema into an object that a failure may spoil. It only says yes or no: it returns the
/// next position, or null. After a no the planned reader goes over the same bytes, to name the error or to deal with
/// what is unusual but valid, such as two keys that now compare equal.
using read_function = const std::byte* (*)(reader& in, const std::byte* at, void* object, int depth,
                                           const read_ops& self);

/// How reading one value ended. `missing` is a value that the reader's type cannot hold, such as an unknown enumerator:
/// the nearest field or element does without. `mismatch` is a tolerated change of kind, which only a field can absorb.
enum class outcome : std::uint8_t { ok, missing, mismatch, failed };

using custom_read = outcome (*)(planned_reader&, plan&, void* target, int depth, bool staged);

/// How to make a temporary. `construct` is null where the type does not allow it, or where nothing needs it.
struct lifetime {
    std::size_t size = 0;
    std::size_t align = 1;
    void (*construct)(void* where, const void* like) = nullptr;
    void (*destroy)(void*) = nullptr;

    /// A blank, with the allocator and the comparator of `like` if that is not null.
    staging::entry& make(staging& stack, const void* like = nullptr) const {
        KEEPSAKE_ASSERT(construct != nullptr);
        staging::entry& entry = stack.add(size, align);
        construct(entry.source, like);
        entry.destroy = destroy;
        return entry;
    }
};

/// A field with a getter and a setter.
struct property_ops {
    /// Is given the owner.
    read_function read;
    /// Stages a `setter_argument`. Null if the field is `restored_directly`.
    void* (*stage)(staging& stack, const void* owner, bool live, bool exact);
    bool (*fits)(void* owner, const void* item);
    commit_function set;
    lifetime blank;
};

struct field_ops {
    const read_ops* type = nullptr;
    const property_ops* property = nullptr;
    /// Applies the `default_value`, through `staged` unless that is null.
    void (*set_default)(void* owner, staging* staged) = nullptr;
    /// Whether the field is at the same offset in every object.
    bool stable = true;
};

/// Names are not here: the planner reads those from the type's own schema, whose children are in the same order.
struct read_ops {
    read_function function = nullptr;
    form of = form::invalid;
    layout stored{};
    /// Fields, alternatives, or the one type inside.
    const field_ops* children = nullptr;
    /// For a type that `load_into` replaces as a whole.
    lifetime life{};
    commit_function move_over = nullptr;

    KEEPSAKE_DETAIL_INLINE const std::byte* read(reader& in, const std::byte* at, void* object, int depth) const {
        return function(in, at, object, depth, *this);
    }

    [[nodiscard]] const read_ops& child(std::size_t i = 0) const noexcept { return *children[i].type; }
    [[nodiscard]] bool is_product() const noexcept { return of == form::record || of == form::tuple; }

    template <class Table>
    [[nodiscard]] const Table& as() const noexcept {
        KEEPSAKE_ASSERT(Table::is_for(of));
        return static_cast<const Table&>(*this);
    }
};

template <form... Forms>
struct ops_for : read_ops {
    static constexpr bool is_for(form of) noexcept { return ((of == Forms) || ...); }
};

struct string_ops : ops_for<form::string> {
    std::size_t char_size = 1;
};

struct migration_step {
    std::uint32_t from = 0;
    result<void> (*run)(migration_run&) = nullptr;
};

/// One class with a stored name, in the order of `schema_node::classes`.
struct class_ops {
    std::span<const migration_step> steps;
    /// The fields that it and its bases declare.
    std::size_t first_field = 0;
    std::size_t end_field = 0;
};

struct product_ops : ops_for<form::record, form::tuple> {
    parts_function with_parts = nullptr;
    std::size_t count = 0;
    bool has_keeper = false;
    const class_ops* classes = nullptr;
    custom_read migrate = nullptr;

    [[nodiscard]] void* part(const void* object, std::size_t i) const {
        void* found = nullptr;
        with_parts(object, [&](void* const* parts) { found = parts[i]; });
        return found;
    }
};

struct array_ops : ops_for<form::array> {
    std::size_t length = 0;

    [[nodiscard]] void* element(void* array, std::size_t i) const noexcept {
        return static_cast<std::byte*>(array) + i * child().life.size;
    }
};

/// An element is either made in place by `append`, or made aside and given to `insert`.
struct collection_ops : ops_for<form::collection> {
    /// Of one element, towards `limits::max_memory`.
    std::size_t cost = 0;
    /// Empties it. False if that many elements would call a comparator or a hasher that is null.
    bool (*start)(void* object, std::size_t count) = nullptr;
    void* (*append)(void* object) = nullptr;
    void (*pop)(void* object) = nullptr;
    lifetime element{};
    /// False if it has the key already.
    bool (*insert)(void* object, void* element) = nullptr;
    /// May be null.
    void (*finish)(void* object) = nullptr;
};

struct optional_ops : ops_for<form::optional> {
    void* (*emplace)(void* object) = nullptr;
    void (*reset)(void* object) = nullptr;
};

struct variant_ops : ops_for<form::variant> {
    std::size_t count = 0;
    void* (*emplace)(void* object, std::size_t index) = nullptr;
};

struct bitset_ops : ops_for<form::bitset> {
    /// Takes the first `count` stored bits, and clears any others.
    void (*assign)(void* object, const std::byte* bits, std::size_t count) = nullptr;
};

struct converted_ops : ops_for<form::converted> {
    lifetime saved{};
    /// Whether it has a schema node of its own, around that of the saved form.
    bool marked = false;
    /// Stages what the saved form gives, for `commit(target, ...)`, or if that is null to replace `target`.
    result<void> (*restore)(staging& stack, void* saved, commit_function commit, void* target) = nullptr;
};

/// A type that needs the document's run-time tables.
struct linked_ops : ops_for<form::dynamic, form::pointer> {
    custom_read read_linked = nullptr;
    void (*reset)(void* object) = nullptr;
};

struct pointer_type;

struct pointer_ops : linked_ops {
    /// Null for a script object.
    const pointer_type* pointer = nullptr;
};

// The table-driven writer and reader, for the kinds whose code need not be made for each type.

std::byte* write_product(writer& out, std::byte* at, const void* object, int depth, const write_ops& self);
std::byte* write_array(writer& out, std::byte* at, const void* object, int depth, const write_ops& self);
std::byte* write_collection(writer& out, std::byte* at, const void* object, int depth, const write_ops& self);
const std::byte* read_product(reader& in, const std::byte* at, void* object, int depth, const read_ops& self);
const std::byte* read_array(reader& in, const std::byte* at, void* object, int depth, const read_ops& self);
const std::byte* read_collection(reader& in, const std::byte* at, void* object, int depth, const read_ops& self);
const std::byte* read_optional(reader& in, const std::byte* at, void* object, int depth, const read_ops& self);
const std::byte* read_variant(reader& in, const std::byte* at, void* object, int depth, const read_ops& self);

// Straight-line code that has met an enum without a name goes over the same fields or elements with these, which say
// where it is.

std::byte* write_fields(writer& out, std::byte* at, const void* object, int depth, const product_write_ops& type,
                        std::size_t first);
std::byte* write_elements(writer& out, std::byte* at, const void* items, int depth, const array_write_ops& type,
                          std::size_t first);

} // namespace keepsake::detail

#endif

namespace keepsake {

/// The newest format that this release reads, and the one that it writes.
inline constexpr std::uint8_t format_version = 1;

namespace detail {

/// An object to save.
struct save_source {
    const static_schema* schema;
    const write_ops* ops;
    byte_view memory;
    /// Whether it is known to be of a derived class.
    bool sliced = false;
};

/// A type that a load can start from.
struct loadable {
    const static_schema* schema;
    const read_ops* ops;
};

/// `altered` receives `save_state::altered`.
result<void> write_document(bytes& buffer, const save_source& source, const save_options& options,
                            bool* altered = nullptr);
result<bytes> write_document(const save_source& source, const save_options& options);

/// Unless it is `staged`, a failure may spoil `target`.
result<void> load_document(byte_view file, const loadable& type, void* target, bool staged,
                           const load_options& options);

/// Fills the object of a `result`. It is the same for every type, so that each compiles as little as it can.
struct fresh_load {
    byte_view file;
    loadable type;
    const load_options& options;

    void operator()(void* object, std::optional<error>& failure) const;
};

} // namespace detail

} // namespace keepsake

#endif
#ifndef KEEPSAKE_REFLECT_SETTER_ARGUMENT_HPP
#define KEEPSAKE_REFLECT_SETTER_ARGUMENT_HPP

#ifndef KEEPSAKE_REFLECT_CONSTRUCT_HPP
#define KEEPSAKE_REFLECT_CONSTRUCT_HPP

// How a load makes, fills and replaces objects.
namespace keepsake::detail {

template <class T>
concept has_maker = requires { adapter<T>::make(); };

template <class T>
inline constexpr bool can_make = has_maker<T> || std::is_default_constructible_v<T>;
template <class First, class Second>
inline constexpr bool can_make<std::pair<First, Second>> = can_make<First> && can_make<Second>;
template <class... Elements>
inline constexpr bool can_make<std::tuple<Elements...>> = (can_make<Elements> && ...);
template <class First, class... Rest>
inline constexpr bool can_make<std::variant<First, Rest...>> = can_make<First>;

template <class Element, std::size_t N>
inline constexpr bool can_make<std::array<Element, N>> = can_make<Element>;

template <class T>
struct blank {
    static T make() { return T(); }
};
template <class Element, std::size_t N>
    requires(!std::is_default_constructible_v<Element>)
struct blank<std::array<Element, N>> {
    static std::array<Element, N> make() {
        return []<std::size_t... I>(std::index_sequence<I...>) {
            return std::array<Element, N>{(static_cast<void>(I), make_blank<Element>())...};
        }(std::make_index_sequence<N>{});
    }
};
template <class First, class Second>
    requires(has_maker<First> || has_maker<Second> || !std::is_default_constructible_v<std::pair<First, Second>>)
struct blank<std::pair<First, Second>> {
    static std::pair<First, Second> make() { return {make_blank<First>(), make_blank<Second>()}; }
};
template <class... Elements>
    requires((has_maker<Elements> || !std::is_default_constructible_v<Elements>) || ...)
struct blank<std::tuple<Elements...>> {
    static std::tuple<Elements...> make() { return std::tuple<Elements...>(make_blank<Elements>()...); }
};
template <class First, class... Rest>
    requires(!std::is_default_constructible_v<First>)
struct blank<std::variant<First, Rest...>> {
    static std::variant<First, Rest...> make() {
        return std::variant<First, Rest...>(std::in_place_index<0>, make_blank<First>());
    }
};

/// The object that a load starts from.
template <class T>
T make_blank() {
    static_assert(can_make<T>, "keepsake: a load has to create this type, which has no default constructor; "
                               "add one, or give keepsake::adapter<T> a static T make()");
    if constexpr (has_maker<T>) return adapter<T>::make();
    else if constexpr (can_make<T>) return blank<T>::make();
    else std::abort();
}

template <class T>
concept default_made = !has_maker<T> && std::is_default_constructible_v<T>;

/// A local object. A large one lives on the heap, so that the depth limit bounds the stack whatever the types are.
template <class T>
class temporary {
public:
    template <class Make>
    explicit temporary(const Make& make) : object_(make()) {}
    T& operator*() noexcept { return object_; }

private:
    T object_;
};

template <class T>
    requires(sizeof(T) > 256)
class temporary<T> {
public:
    template <class Make>
    explicit temporary(const Make& make) : object_(new T(make())) {}
    T& operator*() noexcept { return *object_; }

private:
    std::unique_ptr<T> object_;
};

/// Constructs at `where` a blank that can later be moved over `like`: it has the same allocator and comparator.
template <class T>
void construct_like(void* where, [[maybe_unused]] const void* like) {
    if constexpr (requires(const T& other) { adapter_of<T>::make_like(other); }) {
        if constexpr (can_make<T>) {
            if (like == nullptr) return static_cast<void>(::new (where) T(make_blank<T>()));
        }
        ::new (where) T(adapter_of<T>::make_like(*static_cast<const T*>(like)));
    } else {
        ::new (where) T(make_blank<T>());
    }
}

template <class T>
concept can_construct = can_make<T> || requires(const T& other) { adapter_of<T>::make_like(other); };

template <class T>
void move_over(void* target, void* source) {
    *static_cast<T*>(target) = std::move(*static_cast<T*>(source));
}

/// Gives sequences, sets and maps one interface. A map's element is a pair.
template <class T, class Adapter = adapter_of<T>>
struct collection {
    static constexpr bool is_map = Adapter::stored_as == container::map;
    static constexpr bool keyed = Adapter::stored_as != container::sequence;

    static auto element_identity() {
        if constexpr (is_map)
            return std::type_identity<std::pair<typename Adapter::key_type, typename Adapter::mapped_type>>{};
        else return std::type_identity<typename Adapter::element_type>{};
    }
    using element = typename decltype(element_identity())::type;

    /// Unless the adapter says otherwise, a set or a map is taken to iterate in hash order.
    static constexpr bool ordered = !keyed || requires { requires Adapter::ordered; };
    static constexpr bool contiguous = requires(T& items) { Adapter::data(items); };

    /// A function, because the element may be incomplete when the class is instantiated.
    static constexpr bool emplaces() {
        return default_made<element> && requires(T& items) {
            Adapter::emplace_back(items);
            Adapter::pop_back(items);
        };
    }

    static decltype(auto) items(const T& all) {
        if constexpr (requires { Adapter::items(all); }) return Adapter::items(all);
        else return (all);
    }

    static std::size_t size(const T& all) { return static_cast<std::size_t>(Adapter::size(all)); }

    static bool cannot_take([[maybe_unused]] const T& all, [[maybe_unused]] std::size_t count) {
        if constexpr (!user_adapted<T> && requires { Adapter::cannot_take(all, count); })
            return Adapter::cannot_take(all, count);
        else return false;
    }

    static void start(T& all, [[maybe_unused]] std::size_t count) {
        Adapter::clear(all);
        if constexpr (requires { Adapter::reserve(all, count); }) {
            if (count != 0) Adapter::reserve(all, count);
        }
    }

    /// False if the container already has the key.
    static bool insert(T& all, element&& item) {
        if constexpr (is_map) return Adapter::insert(all, std::move(item.first), std::move(item.second));
        else if constexpr (keyed) return Adapter::insert(all, std::move(item));
        else {
            Adapter::insert(all, std::move(item));
            return true;
        }
    }

    static void finish([[maybe_unused]] T& all) {
        if constexpr (requires { Adapter::finish(all); }) Adapter::finish(all);
    }
};

} // namespace keepsake::detail

#endif

// What a load fills and then gives to a setter. The getter is asked only for what the save cannot supply: it may not
// work on a blank object, and what it returns may share its contents with the target.
namespace keepsake::detail {

template <class T, int Levels = 6>
constexpr bool surely_copyable();

template <int Levels, class... Fields>
constexpr bool fields_copyable(type_list<Fields...> /*fields*/) {
    return (surely_copyable<typename Fields::type, Levels>() && ...);
}

/// A container claims a copy constructor even when its elements have none, and so does a struct that holds it.
template <class T, int Levels>
constexpr bool surely_copyable() {
    if constexpr (std::is_array_v<T>) return surely_copyable<std::remove_extent_t<T>, Levels>();
    else if constexpr (!std::is_copy_constructible_v<T> || Levels == 0) return std::is_copy_constructible_v<T>;
    else if constexpr (form_of<T> == form::collection)
        return surely_copyable<typename collection<T>::element, Levels - 1>();
    else if constexpr (form_of<T> == form::optional)
        return surely_copyable<typename adapter_of<T>::element_type, Levels - 1>();
    else if constexpr (product<T>) return fields_copyable<Levels - 1>(fields_of<T>{});
    else return true;
}

/// Whether a load updates it part by part, rather than replaces it.
template <class T>
concept updated_in_place = product<T> || form_of<T> == form::array;

/// Whether a container has an allocator or a comparator that a new one would lack.
template <class T>
concept carries_settings =
    requires(const T& other) { adapter_of<T>::make_like(other); } && !requires { requires adapter_of<T>::stateless; };

template <class T>
constexpr bool wholly_saved();

template <class T, std::size_t... I>
constexpr bool has_just_these_members(std::index_sequence<I...> /*fields*/) {
    if constexpr (!std::is_aggregate_v<T>) return false;
    else
        return requires { T{any_member<I>{}...}; } && !requires { T{any_member<I>{}..., any_member<0>{}}; } &&
               !requires { T{any_member<I>{}..., {}}; };
}

template <class T, class... Fields>
constexpr bool fields_make_up(type_list<Fields...> /*fields*/) {
    if constexpr (!((Fields::direct && wholly_saved<typename Fields::type>()) && ...)) return false;
    else if constexpr (form_of<T> == form::tuple || (sizeof(typename Fields::type) + ... + 0) == sizeof(T)) return true;
    else return has_just_these_members<T>(std::index_sequence_for<Fields...>{});
}

/// Whether a save of its own schema is known to leave nothing of what it held before.
template <class T>
constexpr bool wholly_saved() {
    if constexpr (product<T>) return fields_make_up<T>(fields_of<T>{});
    else if constexpr (form_of<T> == form::array) return wholly_saved<typename array_traits<T>::element>();
    else return !carries_settings<T>;
}

template <class T>
void copy_array(T& to, const T& from) {
    if constexpr (!std::is_array_v<T>) to = from;
    else
        for (std::size_t i = 0; i < std::extent_v<T>; ++i) copy_array(to[i], from[i]);
}

template <class T>
boxed<T> boxed_blank() {
    if constexpr (std::is_array_v<T>) return {};
    else return {make_blank<T>()};
}

/// `live` says that `object` is the game's, and not one that the load has made. `exact` says that the save has the
/// field's own schema.
template <class Field, class Owner>
boxed<typename Field::type> setter_argument([[maybe_unused]] const Owner& object, [[maybe_unused]] bool live,
                                            [[maybe_unused]] bool exact) {
    using type = typename Field::type;
    using got = decltype(Field::read(object));
    constexpr bool makeable = std::is_array_v<type> || can_make<type>;
    if constexpr (carries_settings<type>) {
        if constexpr (makeable && user_adapted<type>) {
            if (!live) return boxed_blank<type>();
        }
        return {adapter_of<type>::make_like(Field::read(object))};
    } else if constexpr ((makeable && !updated_in_place<type>) ||
                         (std::is_reference_v<got> && !surely_copyable<type>())) {
        return boxed_blank<type>();
    } else {
        if constexpr (makeable && wholly_saved<type>()) {
            if (exact) return boxed_blank<type>();
        }
        if constexpr (std::is_same_v<got, boxed<type>>) {
            return Field::read(object);
        } else if constexpr (std::is_array_v<type>) {
            boxed<type> copy{};
            copy_array<type>(copy.item, Field::read(object));
            return copy;
        } else {
            return {Field::read(object)};
        }
    }
}

/// Whether a setter can be given what `from_saved` returns, with no blank to begin with.
template <class T>
concept restored_directly = form_of<T> == form::converted && std::is_move_constructible_v<T>;

/// Tries the value in a bit-field, and puts the old one back.
template <class Field, class Owner>
bool fits_field([[maybe_unused]] Owner& object, [[maybe_unused]] const typename Field::type& item) {
    if constexpr (Field::bit_field) {
        typename Field::type before = Field::read(object);
        Field::write(object, typename Field::type(item));
        const bool fits = Field::read(object) == item;
        Field::write(object, std::move(before));
        return fits;
    } else {
        return true;
    }
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

template <form Form>
struct form_traits;

template <class T>
using traits_of = form_traits<form_of<T>>;

/// The types directly inside `T`, in schema order.
template <class T>
using children_of = typename traits_of<T>::template children<T>;

template <class T>
using child_of = type_at<0, children_of<T>>;

template <class T>
KEEPSAKE_DETAIL_LOCAL inline constexpr layout layout_of = traits_of<T>::template find_layout<T>();

template <class T>
concept scalar = form_of<T> == form::number || form_of<T> == form::enumeration || form_of<T> == form::time;

/// It is a step removed from the assertions, because Clang adds an error for each further use of a function whose
/// instantiation failed.
template <class T>
constexpr void diagnose() noexcept {
    static_cast<void>(&traits_of<T>::template find_mistakes<T>);
}

// The schema.

template <class T>
constexpr const shape& get_shape() {
    return traits_of<T>::template find_shape<T>();
}

template <class T>
constexpr const shape& checked_shape() {
    diagnose<T>();
    return get_shape<T>();
}

template <class T>
KEEPSAKE_DETAIL_LOCAL inline constexpr auto attributes_of =
    materialize<measure(&traits_of<T>::template attributes<T>)>(&traits_of<T>::template attributes<T>);

template <class T, class Children = children_of<T>>
struct KEEPSAKE_DETAIL_LOCAL shape_holder;

template <class T, class... Children>
struct KEEPSAKE_DETAIL_LOCAL shape_holder<T, type_list<Children...>> {
    static constexpr shape_getter children[] = {&get_shape<Children>..., nullptr};
    static constexpr shape value{traits_of<T>::template stored_as<T>,
                                 attributes_of<T>.data,
                                 attributes_of<T>.size,
                                 children,
                                 sizeof...(Children),
                                 type_id_of<T>.hash,
                                 traits_of<T>::template lock_limits<T>()};
};

template <kind Kind>
inline constexpr shape builtin_shape{Kind};

template <class T>
struct KEEPSAKE_DETAIL_LOCAL schema_holder {
    static constexpr std::size_t size = measure_schema(get_shape<T>());
    static constexpr auto block = materialize_schema<size>(get_shape<T>());
    static constexpr static_schema value{{block.data, block.size},
                                         {block.data + (block.size - size), size},
                                         crc_software(crc_seed, block.data, block.size)};
};

// The tables.

/// All that is compiled for a type. Each member is made only where it is used, and `KEEPSAKE_EXTERN` says that another
/// file has made it.
template <class T>
struct KEEPSAKE_DETAIL_LOCAL type_code {
    static const static_schema schema;
    static const typename traits_of<T>::write_table writing;
    static const typename traits_of<T>::read_table reading;
};

template <class T>
void construct_blank(void* where, const void* /*like*/) {
    ::new (where) T(make_blank<T>());
}

template <class T>
constexpr lifetime lifetime_of(decltype(lifetime::construct) construct) {
    if constexpr (std::is_trivially_destructible_v<T>) return {sizeof(T), alignof(T), construct, nullptr};
    else return {sizeof(T), alignof(T), construct, &destroy<T>};
}

template <class List>
struct KEEPSAKE_DETAIL_LOCAL table_of;

template <class... Types>
struct KEEPSAKE_DETAIL_LOCAL table_of<type_list<Types...>> {
    struct writing {
        static constexpr const write_ops* each[] = {&type_code<Types>::writing..., nullptr};
    };
    struct reading {
        static constexpr field_ops each[] = {{&type_code<Types>::reading}..., {}};
    };
};

template <class T>
constexpr auto make_writing() noexcept {
    diagnose<T>(); // a struct before its fields, so that the message can name the field
    typename traits_of<T>::write_table ops{};
    traits_of<T>::template fill_writing<T>(ops);
    return ops;
}

template <class T>
constexpr auto make_reading() noexcept {
    diagnose<T>();
    typename traits_of<T>::read_table ops{};
    if constexpr (form_of<T> != form::invalid) {
        ops.of = form_of<T>;
        ops.stored = layout_of<T>;
        ops.life = {sizeof(T), alignof(T)};
        if constexpr (!updated_in_place<T>) {
            if constexpr (can_construct<T> && std::is_destructible_v<T>) ops.life = lifetime_of<T>(&construct_like<T>);
            if constexpr (std::is_move_assignable_v<T>) ops.move_over = &move_over<T>;
        }
        if constexpr (!scalar<T> && !product<T> && form_of<T> != form::pointer)
            ops.children = table_of<children_of<T>>::reading::each;
        traits_of<T>::template fill_reading<T>(ops);
    }
    return ops;
}

template <class T>
constinit const static_schema type_code<T>::schema = schema_holder<T>::value;
template <class T>
constinit const typename traits_of<T>::write_table type_code<T>::writing = make_writing<T>();
template <class T>
constinit const typename traits_of<T>::read_table type_code<T>::reading = make_reading<T>();

template <class T>
KEEPSAKE_DETAIL_INLINE save_source source_of(const T& object) noexcept {
    return {&type_code<T>::schema, &type_code<T>::writing, {address_of(object), sizeof(T)}, is_slice(object)};
}

template <class T>
constexpr loadable loadable_of() noexcept {
    return {&type_code<T>::schema, &type_code<T>::reading};
}

// Straight-line code. A type of a fixed stored size has `copy`, `valid`, `in_order` and `explain`, and any other
// `write` and `read`.

/// Copies either way: `Wire` is `std::byte` to save and `const std::byte` to load. The caller has checked the bounds.
template <class Wire, class T>
KEEPSAKE_DETAIL_INLINE void copy_fixed(Wire* wire, const T& object) noexcept {
    diagnose<T>();
    traits_of<T>::copy(wire, object);
}

template <class Wire>
KEEPSAKE_DETAIL_INLINE void copy_block(Wire* wire, std::byte* memory, std::size_t size) noexcept {
    if constexpr (std::is_const_v<Wire>) std::memcpy(memory, wire, size);
    else std::memcpy(wire, memory, size);
}

/// Whether the stored bytes are a value of `T`. The writer passes `OnlyEnums`, as nothing else can be wrong there.
template <class T, bool OnlyEnums>
KEEPSAKE_DETAIL_INLINE bool valid_fixed([[maybe_unused]] const std::byte* wire) noexcept {
    if constexpr (OnlyEnums ? layout_of<T>.has_enum : layout_of<T>.checked)
        return traits_of<T>::template valid<T, OnlyEnums>(wire);
    else return true;
}

/// Whether the object's memory is its stored form. An optimizer folds this to a constant.
template <class T>
KEEPSAKE_DETAIL_INLINE bool in_order([[maybe_unused]] const T& object) noexcept {
    if constexpr (!layout_of<T>.flat || scalar<T>) return layout_of<T>.flat;
    else return traits_of<T>::lies_in_order(object);
}

template <class T>
KEEPSAKE_DETAIL_INLINE std::byte* write_inline(writer& out, std::byte* at, const T& object, int depth) {
    diagnose<T>();
    constexpr layout stored = layout_of<T>;
    if (stored.depth != 0 && KEEPSAKE_DETAIL_RARELY(depth < stored.depth)) return out.too_deep(at);
    if constexpr (stored.fixed) {
        at = out.room(at, stored.size);
        copy_fixed(at, object);
        if constexpr (stored.has_enum) {
            if (!valid_fixed<T, true>(at)) return traits_of<T>::explain(out, at, object);
        }
        return at + stored.size;
    } else {
        return traits_of<T>::write(out, at, object, depth);
    }
}

template <class T>
KEEPSAKE_DETAIL_INLINE const std::byte* read_inline(reader& in, const std::byte* at, T& object, int depth) {
    diagnose<T>();
    constexpr layout stored = layout_of<T>;
    if (stored.depth != 0 && KEEPSAKE_DETAIL_RARELY(depth < stored.depth)) return nullptr;
    if constexpr (stored.fixed) {
        if (KEEPSAKE_DETAIL_RARELY(in.left(at) < stored.size || !valid_fixed<T, false>(at))) return nullptr;
        copy_fixed(at, object);
        return at + stored.size;
    } else {
        return traits_of<T>::read(in, at, object, depth);
    }
}

template <class T>
std::byte* write_erased(writer& out, std::byte* at, const void* object, int depth, const write_ops& /*self*/) {
    return write_inline(out, at, *static_cast<const T*>(object), depth);
}

template <class T>
const std::byte* read_erased(reader& in, const std::byte* at, void* object, int depth, const read_ops& /*self*/) {
    return read_inline(in, at, *static_cast<T*>(object), depth);
}

/// A value inside another: a scalar inline, and anything else by its table.
template <class T>
KEEPSAKE_DETAIL_INLINE std::byte* write_part(writer& out, std::byte* at, const T& object, int depth) {
    if constexpr (scalar<T>) return write_inline(out, at, object, depth);
    else return type_code<T>::writing.write(out, at, address_of(object), depth);
}

template <class T>
KEEPSAKE_DETAIL_INLINE const std::byte* read_part(reader& in, const std::byte* at, T& object, int depth) {
    if constexpr (scalar<T>) return read_inline(in, at, object, depth);
    else return type_code<T>::reading.read(in, at, address_of(object), depth);
}

/// What a form has unless it says otherwise.
template <kind Kind, class ReadTable = read_ops, class WriteTable = write_ops>
struct basic_traits {
    using write_table = WriteTable;
    using read_table = ReadTable;

    template <class T>
    static constexpr kind stored_as = Kind;
    template <class T>
    using children = type_list<>;
    /// Its names, versions, length or unit.
    template <class T>
    static constexpr void attributes(sink& /*out*/) {}
    /// Writes what it refuses or drops beyond what its schema says. A schema lock records that, and a save does not.
    template <class T>
    static constexpr sink_writer lock_limits() {
        return nullptr;
    }

    template <class T>
    static constexpr const shape& find_shape() {
        constexpr kind of = traits_of<T>::template stored_as<T>;
        if constexpr (static_cast<std::size_t>(of) < first_node_id) return builtin_shape<of>;
        else return shape_holder<T>::value;
    }

    template <class T>
    static constexpr layout find_layout() {
        return {.depth = 1};
    }
    /// Whether its code is short enough to inline into a straight-line struct.
    template <class T>
    static constexpr bool is_short() {
        return false;
    }
    template <class T>
    static void find_mistakes() {}

    template <class T>
    static constexpr void fill_writing(write_ops& ops) {
        ops.function = &write_erased<T>;
    }
    template <class T>
    static constexpr void fill_reading(read_ops& ops) {
        ops.function = &read_erased<T>;
    }
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

template <class Wire, class T>
KEEPSAKE_DETAIL_INLINE void copy_elements(Wire* wire, const T* items, std::size_t count) noexcept {
    if (count == 0) return;
    if (in_order(*items)) return copy_block(wire, address_of(*items), count * sizeof(T));
    for (const T* end = items + count; items != end; wire += layout_of<T>.size) copy_fixed(wire, *items++);
}

template <class T, bool OnlyEnums>
KEEPSAKE_DETAIL_INLINE bool valid_elements([[maybe_unused]] const std::byte* wire,
                                           [[maybe_unused]] std::size_t count) noexcept {
    if constexpr (OnlyEnums ? layout_of<T>.has_enum : layout_of<T>.checked) {
        for (; count != 0; --count, wire += layout_of<T>.size) {
            if (!valid_fixed<T, OnlyEnums>(wire)) return false;
        }
    }
    return true;
}

/// Says which of the elements from `first` to `end` has an enum without a name.
template <class T>
KEEPSAKE_DETAIL_COLD std::byte* explain_elements(writer& out, std::byte* at, const T* items, std::size_t first,
                                                 std::size_t end) {
    return write_elements(out, at, items, layout_of<T>.depth, {{}, &type_code<T>::writing, sizeof(T), end}, first);
}

template <>
struct form_traits<form::array> : basic_traits<kind::array, array_ops, array_write_ops> {
    template <class T>
    using children = type_list<typename array_traits<T>::element>;

    template <class T>
    static constexpr void attributes(sink& out) {
        out.number(attribute::length, array_traits<T>::size);
    }

    template <class T>
    static constexpr layout find_layout() {
        if (array_traits<T>::size == 0) return empty_layout;
        layout whole = layout_of<child_of<T>>;
        whole.size *= array_traits<T>::size;
        whole.depth = whole.fixed ? whole.depth + 1 : 1;
        whole.flat = whole.flat && whole.size == sizeof(T);
        return whole;
    }

    template <class T>
    static constexpr void fill_writing(array_write_ops& ops) {
        if constexpr (layout_of<T>.fixed) ops.function = &write_erased<T>;
        else ops = {{&write_array}, &type_code<child_of<T>>::writing, sizeof(child_of<T>), array_traits<T>::size};
    }

    template <class T>
    static constexpr void fill_reading(array_ops& ops) {
        if constexpr (layout_of<T>.fixed) ops.function = &read_erased<T>;
        else ops.function = &read_array;
        ops.length = array_traits<T>::size;
    }

    template <class Wire, class T>
    KEEPSAKE_DETAIL_INLINE static void copy([[maybe_unused]] Wire* wire, [[maybe_unused]] const T& object) noexcept {
        if constexpr (array_traits<T>::size != 0)
            copy_elements(wire, array_traits<T>::data(object), array_traits<T>::size);
        else if constexpr (!std::is_const_v<Wire>) *wire = std::byte{0};
    }

    template <class T, bool OnlyEnums>
    KEEPSAKE_DETAIL_INLINE static bool valid(const std::byte* wire) noexcept {
        if constexpr (array_traits<T>::size == 0) return *wire == std::byte{0};
        else return valid_elements<child_of<T>, OnlyEnums>(wire, array_traits<T>::size);
    }

    template <class T>
    KEEPSAKE_DETAIL_INLINE static bool lies_in_order(const T& object) noexcept {
        return in_order(*array_traits<T>::data(object));
    }

    template <class T>
    static std::byte* explain(writer& out, std::byte* at, const T& object) {
        return explain_elements(out, at, array_traits<T>::data(object), 0, array_traits<T>::size);
    }
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_TYPES_BITSET_HPP
#define KEEPSAKE_TYPES_BITSET_HPP

namespace keepsake::detail {

template <>
struct form_traits<form::bitset> : basic_traits<kind::bitset, bitset_ops> {
    template <class T>
    static constexpr void attributes(sink& out) {
        out.number(attribute::length, bitset_traits<T>::size);
    }

    template <class T>
    static constexpr layout find_layout() {
        return {.size = bitset_traits<T>::size == 0 ? 1 : (bitset_traits<T>::size + 7) / 8};
    }

    template <class T>
    static constexpr void fill_reading(bitset_ops& ops) {
        ops.function = &read_erased<T>;
        ops.assign = &assign<T>;
    }

    template <class T>
    static void assign(void* object, const std::byte* bits, std::size_t count) {
        T& set = *static_cast<T*>(object);
        for (std::size_t i = 0; i != set.size(); ++i) set[i] = i < count && bit_at(bits, i);
    }

    template <class T>
    static std::byte* write(writer& out, std::byte* at, const T& object, int /*depth*/) {
        at = out.room(at, layout_of<T>.size);
        std::memset(at, 0, layout_of<T>.size);
        for (std::size_t i = 0; i != object.size(); ++i)
            at[i / 8] |= static_cast<std::byte>((object[i] ? 1 : 0) << (i % 8));
        return at + layout_of<T>.size;
    }

    template <class T>
    static const std::byte* read(reader& in, const std::byte* at, T& object, int /*depth*/) {
        if (in.left(at) < layout_of<T>.size || !padding_clear(at, object.size())) return nullptr;
        assign<T>(&object, at, object.size());
        return at + layout_of<T>.size;
    }
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_TYPES_COLLECTION_HPP
#define KEEPSAKE_TYPES_COLLECTION_HPP

// Sequences, sets and maps. A contiguous one of structs or of fixed-size elements has straight-line code.

#ifndef KEEPSAKE_TYPES_DECODING_ITERATOR_HPP
#define KEEPSAKE_TYPES_DECODING_ITERATOR_HPP

#ifndef KEEPSAKE_TYPES_PRODUCT_LAYOUT_HPP
#define KEEPSAKE_TYPES_PRODUCT_LAYOUT_HPP

// How the fields of a struct or a tuple group into runs of a fixed size, and how those are copied and validated.

namespace keepsake::detail {

/// Where one field stands among its neighbours.
struct field_place {
    layout shape;
    /// From the start of its run: the adjacent fixed-size fields that share one bounds check.
    std::size_t offset = 0;
    /// One past the last field of its run, and of its segment: the fields that are likely to be adjacent in memory too.
    std::size_t run_end = 0;
    std::size_t segment_end = 0;
};

constexpr layout place_fields(field_place* fields, std::size_t count, std::size_t* run_starts, std::size_t& runs) {
    if (count == 0) return empty_layout;
    layout whole{.size = 0, .fixed = true, .depth = 1, .flat = true};
    std::size_t run = 0;
    std::size_t segment = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const layout& field = fields[i].shape;
        if (i != 0 && field.fixed && fields[i - 1].shape.fixed)
            fields[i].offset = fields[i - 1].offset + fields[i - 1].shape.size;
        else run_starts[runs++] = run = i;
        if (run == i || !field.flat || !fields[segment].shape.flat ||
            (fields[i].offset - fields[segment].offset) % field.align != 0 ||
            field.align > fields[segment].shape.align) {
            segment = i;
        }
        fields[run].run_end = fields[segment].segment_end = i + 1;
        whole.size += field.size;
        whole.fixed = whole.fixed && field.fixed;
        whole.flat = whole.flat && field.flat;
        whole.checked = whole.checked || field.checked;
        whole.has_enum = whole.has_enum || field.has_enum;
        if (field.fixed && field.depth >= whole.depth) whole.depth = field.depth + 1;
    }
    return whole;
}

template <std::size_t Count>
struct field_places {
    field_place fields[Count + 1]{};
    std::size_t run_starts[Count + 1]{};
    std::size_t runs = 0;
    layout whole{};

    [[nodiscard]] constexpr std::size_t span(std::size_t begin, std::size_t end) const {
        return fields[end - 1].offset + fields[end - 1].shape.size - fields[begin].offset;
    }
};

template <class... Fields>
constexpr auto find_places(type_list<Fields...> /*fields*/) {
    field_places<sizeof...(Fields)> places{
        {{Fields::direct ? layout_of<typename Fields::type> : layout{layout_of<typename Fields::type>.size}}...}};
    places.whole = place_fields(places.fields, sizeof...(Fields), places.run_starts, places.runs);
    return places;
}

template <class T>
KEEPSAKE_DETAIL_LOCAL inline constexpr auto places_of = find_places(fields_of<T>{});

/// Whether the fields from `Begin` lie in memory as they do in the file.
template <class T, std::size_t Begin, std::size_t... I>
KEEPSAKE_DETAIL_INLINE bool adjacent(const T& object, std::index_sequence<I...> /*fields*/) noexcept {
    const std::byte* first = address_of(field_at<T, Begin>::ref(object));
    return ((address_of(field_at<T, Begin + I>::ref(object)) - first ==
                 std::integral_constant<std::ptrdiff_t, places_of<T>.fields[Begin + I].offset -
                                                            places_of<T>.fields[Begin].offset>::value &&
             in_order(field_at<T, Begin + I>::ref(object))) &&
            ...);
}

template <class T, std::size_t Begin, class Wire, std::size_t... I>
KEEPSAKE_DETAIL_INLINE void copy_segment(Wire* run, const T& object, std::index_sequence<I...> fields) noexcept {
    constexpr std::size_t size = places_of<T>.span(Begin, Begin + sizeof...(I));
    if (adjacent<T, Begin>(object, fields)) {
        copy_block(run + places_of<T>.fields[Begin].offset, address_of(field_at<T, Begin>::ref(object)), size);
    } else {
        (copy_fixed(run + places_of<T>.fields[Begin + I].offset, field_at<T, Begin + I>::ref(object)), ...);
    }
}

/// Copies the fields from `Begin` to `End` of the run whose stored bytes start at `run`.
template <class T, std::size_t Begin, std::size_t End, class Wire>
KEEPSAKE_DETAIL_INLINE void copy_run(Wire* run, const T& object) noexcept {
    constexpr field_place place = places_of<T>.fields[Begin];
    if constexpr (place.segment_end == Begin + 1) copy_fixed(run + place.offset, field_at<T, Begin>::ref(object));
    else copy_segment<T, Begin>(run, object, std::make_index_sequence<place.segment_end - Begin>{});
    if constexpr (place.segment_end != End) copy_run<T, place.segment_end, End>(run, object);
}

template <class T, bool OnlyEnums, std::size_t Begin, std::size_t... I>
KEEPSAKE_DETAIL_INLINE bool valid_run(const std::byte* run, std::index_sequence<I...> /*fields*/) noexcept {
    return (
        valid_fixed<typename field_at<T, Begin + I>::type, OnlyEnums>(run + places_of<T>.fields[Begin + I].offset) &&
        ...);
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

template <class T>
KEEPSAKE_DETAIL_INLINE void decode_fields(const std::byte* wire, T& item) noexcept;

template <class T, std::size_t... I>
KEEPSAKE_DETAIL_INLINE void decode_each([[maybe_unused]] const std::byte* wire, [[maybe_unused]] T& item,
                                        std::index_sequence<I...> /*fields*/) noexcept {
    (decode_fields(wire + places_of<T>.fields[I].offset, field_at<T, I>::ref(item)), ...);
}

/// One field at a time, so that `item` can live in registers. A bulk copy into it would stall the copy out of it.
template <class T>
KEEPSAKE_DETAIL_INLINE void decode_fields(const std::byte* wire, T& item) noexcept {
    diagnose<T>();
    if constexpr (product<T>) decode_each(wire, item, std::make_index_sequence<fields_of<T>::size>{});
    else copy_fixed(wire, item);
}

/// Decodes validated fixed-size elements as it is read, so that a container can construct them without a blank first.
template <class T>
struct decoding_iterator {
    using iterator_category = std::random_access_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using pointer = const T*;
    using reference = T;
    static constexpr auto stride = static_cast<std::ptrdiff_t>(layout_of<T>.size);

    const std::byte* at = nullptr;

    KEEPSAKE_DETAIL_INLINE T operator*() const {
        T item = T();
        decode_fields(at, item);
        return item;
    }
    T operator[](std::ptrdiff_t i) const { return *(*this + i); }
    decoding_iterator& operator+=(std::ptrdiff_t count) noexcept {
        at += count * stride;
        return *this;
    }
    decoding_iterator& operator-=(std::ptrdiff_t count) noexcept { return *this += -count; }
    decoding_iterator& operator++() noexcept { return *this += 1; }
    decoding_iterator& operator--() noexcept { return *this += -1; }
    decoding_iterator operator++(int) noexcept { return {std::exchange(at, at + stride)}; }
    decoding_iterator operator--(int) noexcept { return {std::exchange(at, at - stride)}; }
    friend decoding_iterator operator+(decoding_iterator from, std::ptrdiff_t count) noexcept { return from += count; }
    friend decoding_iterator operator+(std::ptrdiff_t count, decoding_iterator from) noexcept { return from += count; }
    friend decoding_iterator operator-(decoding_iterator from, std::ptrdiff_t count) noexcept { return from -= count; }
    friend std::ptrdiff_t operator-(decoding_iterator to, decoding_iterator from) noexcept {
        return (to.at - from.at) / stride;
    }
    friend auto operator<=>(decoding_iterator, decoding_iterator) = default;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_TYPES_OMISSIONS_HPP
#define KEEPSAKE_TYPES_OMISSIONS_HPP

// State that would not be saved. A released program may have meant that, so each is a warning with a way to say so.
namespace keepsake::detail {

template <class T>
[[deprecated("keepsake: this class has a stored name and data, but no tags, so it saves nothing; tag its fields with "
             "SAVEGAME, or say that this is meant with KEEPSAKE_BASES();")]] constexpr void
saves_nothing() {}

template <class T>
[[deprecated(
    "keepsake: a base of this class, such as a container, holds data that is not saved; list it in KEEPSAKE_BASES or "
    "an adapter's keepsake::bases<...>(), as keepsake::unsaved<Base> if that is meant")]] constexpr void
omits_a_base() {}

template <class T, class Base>
[[deprecated("keepsake: this class has two copies of a base, and saves only one; make the base virtual or a member, or "
             "list the class that brings the other copy as keepsake::unsaved<...>")]] constexpr void
omits_a_copy_of() {}

template <class Functor>
[[deprecated(
    "keepsake: this comparator or hasher has state, which is not saved; give the container one before the load, "
    "and say so with template <> struct keepsake::adapter<F> : keepsake::unsaved<F> {};")]] constexpr void
omits_state_of() {}

template <class Member, class Class>
type_list<unsaved<Class>> reached_through(Member Class::*);
template <class Get, class Set, bool BitField>
decltype(reached_through(std::declval<Get>())) reached_through(accessors<Get, Set, BitField>);
type_list<> reached_through(...);

template <class Field>
using reached_by = decltype(reached_through(Field::source::get().access));

template <class T, class Reached>
using other_than = std::conditional_t<std::is_same_v<Reached, type_list<unsaved<T>>>, type_list<>, Reached>;

/// The classes of a struct that are saved, and as `unsaved` those that are seen to in another way: by the game's word,
/// by an adapter that lists their members, or as part of a base that is saved as a whole.
template <class T, class... Fields, class... Classes>
auto accounted_for(type_list<Fields...> /*fields*/, type_list<Classes...> /*classes*/) {
    using said =
        decltype(type_list<Classes...>{} + concat<decltype(select_bases<true>(listed_bases<Classes>()))...>{} +
                 concat<list_if<saved_as_a_whole<Classes>() && !std::is_same_v<Classes, T>, unsaved<Classes>>...>{});
    if constexpr (front_end_of<T> != front_end::adapter) return said{};
    else return decltype((said{} + ... + other_than<T, reached_by<Fields>>{})){};
}

#if KEEPSAKE_DETAIL_LISTS_BASES

template <class Base, class... Listed>
constexpr bool whole_and_outside() {
    if constexpr (covered<Base, Listed...> ||
                  (std::is_aggregate_v<Base> && !user_adapted<Base> && !requires { array_traits<Base>::size; }))
        return false;
    else return saved_as_a_whole<Base>();
}

template <class... Bases, class... Listed>
constexpr bool any_whole_outside(type_list<Bases...> /*bases*/, type_list<Listed...> /*listed*/) {
    return (whole_and_outside<Bases, Listed...>() || ...);
}

template <class T, class Listed>
inline constexpr bool omits_whole_base = any_whole_outside(typename all_bases<T>::type{}, Listed{});

#else

/// Without a list of bases, each of the standard library's templates is asked for by name.
template <template <class...> class Template, class... Listed>
struct template_base {
    template <class... A>
        requires(!covered<Template<A...>, Listed...>)
    static int find(const Template<A...>*);
    static void find(...);

    /// A private base makes the call invalid, which counts as finding it.
    template <class T>
    static constexpr bool in = !requires(T* object) { requires std::is_void_v<decltype(find(object))>; };
};

template <class T, class Listed, template <class...> class... Templates>
inline constexpr bool omits_any_of = false;
template <class T, class... Listed, template <class...> class... Templates>
inline constexpr bool omits_any_of<T, type_list<Listed...>, Templates...> =
    (template_base<Templates, Listed...>::template in<T> || ...);

template <class T, class Listed>
inline constexpr bool omits_whole_base =
    omits_any_of<T, Listed, std::basic_string, std::vector, std::deque, std::list, std::forward_list, std::set,
                 std::multiset, std::unordered_set, std::unordered_multiset, std::map, std::multimap,
                 std::unordered_map, std::unordered_multimap, std::stack, std::queue, std::priority_queue,
                 std::optional, std::variant, std::pair, std::tuple>;

#endif

template <class Class>
concept names_but_saves_nothing = front_end_of<Class> == front_end::fieldless && has_type_spec<Class> &&
                                  !has_bases_tag<Class> && !std::is_empty_v<Class> &&
                                  sizeof(Class) > (std::is_polymorphic_v<Class> ? sizeof(void*) : 0);

#if KEEPSAKE_DETAIL_GNU
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wold-style-cast"
// Also where deprecations are errors, or are turned off.
#pragma GCC diagnostic warning "-Wdeprecated-declarations"
#endif

template <class Base, class Derived>
concept repeated_base_of = !requires(Derived* object) { (Base*)object; };

template <class T, class Class, class... Listed>
void warn_about_class(type_list<Listed...> /*listed*/) {
    if constexpr (names_but_saves_nothing<Class> && !omits_whole_base<Class, type_list<Class>>) saves_nothing<Class>();
    if constexpr (!std::is_same_v<Class, T> && decltype(own_sources<Class>())::size != 0) {
        if constexpr (repeated_base_of<Class, T> && !((is_unsaved<Listed> && covers<Class, Listed>) || ...))
            omits_a_copy_of<T, Class>();
    }
}

template <class T, class Listed, class... Classes>
void warn_about_record(type_list<Classes...> /*classes*/) {
    if constexpr (omits_tagged_base<T, Listed> || omits_whole_base<T, Listed>) omits_a_base<T>();
    (warn_about_class<T, Classes>(Listed{}), ...);
}

template <class Functor>
void warn_about_functor() {
    if constexpr (!std::is_empty_v<Functor> && !std::is_base_of_v<unsaved<Functor>, adapter<Functor>>)
        omits_state_of<Functor>();
}

#if KEEPSAKE_DETAIL_GNU
#pragma GCC diagnostic pop
#endif

template <class... Functors>
void warn_about_functors(type_list<Functors...> /*functors*/) {
    (warn_about_functor<Functors>(), ...);
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// What one element counts towards `limits::max_memory`. Node-based containers add their links.
template <class T>
inline constexpr std::size_t element_cost = sizeof(child_of<T>) + (collection<T>::contiguous ? 0 : 4 * sizeof(void*));

template <class T>
constexpr bool holds_pointer_inline();

template <class... Children>
constexpr bool any_holds_pointer(type_list<Children...> /*children*/) {
    return (holds_pointer_inline<Children>() || ...);
}

template <class T>
constexpr bool holds_pointer_inline() {
    if constexpr (form_of<T> == form::pointer) return true;
    else if constexpr (form_of<T> == form::collection || form_of<T> == form::record) return false;
    else return any_holds_pointer(children_of<T>{});
}

template <class T>
struct diagnose_collection {
    static constexpr bool pointer_keyed() {
        if constexpr (collection<T>::is_map) return holds_pointer_inline<typename adapter_of<T>::key_type>();
        else return collection<T>::keyed && holds_pointer_inline<typename collection<T>::element>();
    }
    static_assert(!pointer_keyed(),
                  "keepsake: a container keyed by pointers is ordered by addresses; key it by an id, or use a vector");
};

/// Elements of a fixed size, for which there is room.
template <class T>
KEEPSAKE_DETAIL_INLINE std::byte* write_block(writer& out, std::byte* at, const T* items, std::size_t first,
                                              std::size_t count) {
    copy_elements(at, items + first, count);
    if constexpr (layout_of<T>.has_enum) {
        if (!valid_elements<T, true>(at, count)) return explain_elements(out, at, items, first, first + count);
    }
    return at + count * layout_of<T>.size;
}

template <class T>
KEEPSAKE_DETAIL_NOINLINE std::byte* write_blocks(writer& out, std::byte* at, const T* items, std::size_t count) {
    constexpr std::size_t per_window = writer::window / layout_of<T>.size + 1;
    for (std::size_t done = 0; done < count && at != nullptr; done += per_window) {
        const std::size_t now = (std::min)(count - done, per_window);
        at = write_block(out, out.room(at, now * layout_of<T>.size), items, done, now);
    }
    return at;
}

/// Bulk copies. The container grows a cache-sized piece at a time, so that zeroing it first costs next to nothing.
template <class T>
KEEPSAKE_DETAIL_INLINE void read_blocks(const std::byte* at, T& object, std::size_t count) {
    using element = child_of<T>;
    constexpr std::size_t per_block = 8192 / sizeof(element) + 1;
    collection<T>::start(object, count);
    for (std::size_t done = 0; done < count; done += per_block) {
        const std::size_t now = (std::min)(count - done, per_block);
        adapter_of<T>::resize(object, done + now);
        copy_elements(at + done * layout_of<element>.size, adapter_of<T>::data(object) + done, now);
    }
}

inline void write_repeats(sink& out) { out.begin(attribute::repeats, 0); }

template <>
struct form_traits<form::collection> : basic_traits<kind::sequence, collection_ops, collection_write_ops> {
    template <class T>
    static constexpr kind stored_as = collection<T>::is_map  ? kind::map
                                      : collection<T>::keyed ? kind::set
                                                             : kind::sequence;
    template <class T>
    using children = type_list<typename collection<T>::element>;

    template <class T>
    static constexpr sink_writer lock_limits() {
        return requires { requires adapter_of<T>::keepsake_repeats; } ? &write_repeats : nullptr;
    }

    template <class T>
    static constexpr bool is_block() {
        if constexpr (collection<T>::contiguous) return layout_of<child_of<T>>.fixed;
        else return false;
    }

    template <class T>
    static constexpr bool is_short() {
        if constexpr (is_block<T>()) return default_made<child_of<T>>;
        else return false;
    }

    template <class T>
    static constexpr bool has_structs() {
        return collection<T>::contiguous && collection<T>::ordered && product<child_of<T>>;
    }

    template <class T>
    static void find_mistakes() {
        static_cast<void>(sizeof(diagnose_collection<T>));
        if constexpr (!user_adapted<T> && requires { typename std_adapter<T>::functors; })
            static_cast<void>([] { warn_about_functors(typename std_adapter<T>::functors{}); });
    }

    template <class T, class Item>
    static bool pass_on(const Item& item, element_use use) {
        if constexpr (collection<T>::is_map) {
            const auto& [first, second] = item;
            const typename adapter_of<T>::key_type& key = first;
            const typename adapter_of<T>::mapped_type& mapped = second;
            return use(address_of(key), address_of(mapped));
        } else {
            const child_of<T>& element = item;
            return use(address_of(element), nullptr);
        }
    }

    template <class T>
    static void each(const void* object, [[maybe_unused]] const std::vector<std::size_t>* order, element_use use) {
        auto&& items = collection<T>::items(*static_cast<const T*>(object));
        if constexpr (!collection<T>::ordered) {
            if (order != nullptr) {
                std::vector<decltype(std::begin(items))> places;
                for (auto place = std::begin(items); place != std::end(items); ++place) places.push_back(place);
                for (const std::size_t i : *order) {
                    if (i >= places.size() || !pass_on<T>(*places[i], use)) return;
                }
                return;
            }
        }
        for (auto&& item : items) {
            if (!pass_on<T>(item, use)) return;
        }
    }

    template <class T>
    static constexpr void fill_writing(collection_write_ops& ops) {
        if constexpr (is_block<T>() || has_structs<T>()) {
            ops.function = &write_erased<T>;
        } else {
            ops.function = &write_collection;
            if constexpr (collection<T>::is_map) {
                ops.element = &type_code<typename adapter_of<T>::key_type>::writing;
                ops.mapped = &type_code<typename adapter_of<T>::mapped_type>::writing;
            } else {
                ops.element = &type_code<child_of<T>>::writing;
            }
            ops.size = [](const void* object) { return collection<T>::size(*static_cast<const T*>(object)); };
            ops.each = &each<T>;
            ops.ordered = collection<T>::ordered;
            ops.cost = element_cost<T>;
        }
    }

    template <class T>
    static bool start(void* object, std::size_t count) {
        if (collection<T>::cannot_take(*static_cast<T*>(object), count)) return false;
        collection<T>::start(*static_cast<T*>(object), count);
        return true;
    }

    template <class T>
    static constexpr void fill_reading(collection_ops& ops) {
        using items = collection<T>;
        if constexpr (is_short<T>() || (has_structs<T>() && items::emplaces())) ops.function = &read_erased<T>;
        else ops.function = &read_collection;
        ops.cost = element_cost<T>;
        ops.start = &start<T>;
        if constexpr (requires(T& all) { adapter_of<T>::finish(all); })
            ops.finish = [](void* object) { items::finish(*static_cast<T*>(object)); };
        if constexpr (items::emplaces()) {
            ops.append = [](void* object) -> void* {
                return address_of(adapter_of<T>::emplace_back(*static_cast<T*>(object)));
            };
            ops.pop = [](void* object) { adapter_of<T>::pop_back(*static_cast<T*>(object)); };
        } else {
            ops.element = lifetime_of<child_of<T>>(&construct_blank<child_of<T>>);
            ops.insert = [](void* object, void* item) {
                return items::insert(*static_cast<T*>(object), std::move(*static_cast<child_of<T>*>(item)));
            };
        }
    }

    template <class T>
    KEEPSAKE_DETAIL_INLINE static std::byte* write(writer& out, std::byte* at, const T& object, int depth) {
        using element = child_of<T>;
        const std::size_t count = collection<T>::size(object);
        out.memory += std::uint64_t{count} * element_cost<T>;
        if constexpr (layout_of<element>.fixed) {
            if (KEEPSAKE_DETAIL_RARELY(depth <= layout_of<element>.depth) && count != 0) return out.too_deep(at);
            const element* items = adapter_of<T>::data(object);
            if (count > writer::window / layout_of<element>.size)
                return write_blocks(out, out.varint(at, count), items, count);
            return write_block(out, out.varint(at, count, count * layout_of<element>.size), items, 0, count);
        } else {
            at = out.varint(at, count);
            std::size_t written = 0;
            for (auto&& item : collection<T>::items(object)) {
                prefetch_lines(address_of(item), 2048, sizeof item);
                writer::prefetch_after(at);
                at = write_inline<element>(out, at, item, depth - 1);
                if (at == nullptr) return out.within(written);
                ++written;
            }
            return written == count ? at : out.miscounted(at);
        }
    }

    template <class T>
    KEEPSAKE_DETAIL_INLINE static const std::byte* read(reader& in, const std::byte* at, T& object, int depth) {
        using element = child_of<T>;
        std::size_t count = 0;
        at = in.count(at, count, layout_of<element>.size, element_cost<T>);
        if (at == nullptr) return nullptr;
        if constexpr (is_short<T>()) {
            if ((KEEPSAKE_DETAIL_RARELY(depth <= layout_of<element>.depth) && count != 0) ||
                !valid_elements<element, false>(at, count))
                return nullptr;
            const std::byte* first = std::exchange(at, at + count * layout_of<element>.size);
            using iterator = decoding_iterator<element>;
            if constexpr (!layout_of<element>.flat && std::is_trivially_copyable_v<element> &&
                          std::is_copy_assignable_v<element> &&
                          requires { adapter_of<T>::assign(object, iterator{}, iterator{}); }) {
                adapter_of<T>::assign(object, iterator{first}, iterator{at});
            } else {
                read_blocks(first, object, count);
            }
        } else {
            collection<T>::start(object, count);
            for (; count != 0 && at != nullptr; --count)
                at = read_inline(in, at, adapter_of<T>::emplace_back(object), depth - 1);
        }
        collection<T>::finish(object);
        return at;
    }
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_TYPES_CONVERTED_HPP
#define KEEPSAKE_TYPES_CONVERTED_HPP

// Types that an adapter turns into a saved form and back.

namespace keepsake::detail {

/// A converted type between its `from_saved` and its place. If it cannot be moved, its saved form stands in for it.
template <class T>
struct restored {
    static constexpr bool movable = std::is_move_constructible_v<T>;
    using held = std::conditional_t<movable, T, saved_type<T>>;

    static result<held> make(saved_type<T>&& saved) {
        if constexpr (movable) {
            return adapter_of<T>::from_saved(std::move(saved));
        } else {
            if constexpr (std::is_copy_constructible_v<held>) // so that an exception comes before anything has changed
                static_cast<void>(adapter_of<T>::from_saved(held(saved)));
            return std::move(saved);
        }
    }

    static void commit(void* target, void* source) {
        if constexpr (movable && std::is_move_assignable_v<T>) move_over<T>(target, source);
        else rebuild(static_cast<T*>(target), std::move(*static_cast<held*>(source)));
    }

private:
    static void rebuild(T* target, held&& source) noexcept {
        target->~T();
        if constexpr (movable) ::new (static_cast<void*>(target)) T(std::move(source));
        else ::new (static_cast<void*>(target)) T(adapter_of<T>::from_saved(std::move(source)));
    }
};

/// Reads the saved form, and passes the `restored<T>::held` to `use`.
template <class T, class Use>
const std::byte* read_converted(reader& in, const std::byte* at, int depth, const Use& use) {
    temporary<saved_type<T>> saved([] { return make_blank<saved_type<T>>(); });
    at = read_part(in, at, *saved, depth);
    if (at == nullptr) return nullptr;
    temporary<result<typename restored<T>::held>> made([&] { return restored<T>::make(std::move(*saved)); });
    if (!*made) return nullptr;
    use(**made);
    return at;
}

template <class T>
concept has_mark = requires { adapter_of<T>::marked_as; };

template <>
struct form_traits<form::converted> : basic_traits<kind::marked, converted_ops> {
    template <class T>
    using children = type_list<saved_type<T>>;

    template <class T>
    static constexpr void attributes(sink& out) {
        out.number(attribute::mark, static_cast<std::uint64_t>(adapter_of<T>::marked_as));
    }

    template <class T>
    static constexpr const shape& find_shape() {
        if constexpr (has_mark<T>) return shape_holder<T>::value;
        else return get_shape<saved_type<T>>();
    }

    template <class T>
    static constexpr layout find_layout() {
        return {.size = layout_of<saved_type<T>>.size};
    }

    template <class T>
    static constexpr void fill_reading(converted_ops& ops) {
        ops.function = &read_erased<T>;
        ops.saved = lifetime_of<saved_type<T>>(&construct_blank<saved_type<T>>);
        ops.marked = has_mark<T>;
        ops.restore = [](staging& stack, void* saved, commit_function commit, void* target) -> result<void> {
            auto made = restored<T>::make(std::move(*static_cast<saved_type<T>*>(saved)));
            if (!made) return made.error();
            stack.add<typename restored<T>::held>(commit != nullptr ? commit : &restored<T>::commit, target,
                                                  [&] { return std::move(*made); });
            return {};
        };
    }

    template <class T>
    static std::byte* write(writer& out, std::byte* at, const T& object, int depth) {
        if constexpr (requires { adapter_of<T>::note(out.state, object); }) adapter_of<T>::note(out.state, object);
        const auto& saved = adapter_of<T>::to_saved(object);
        if constexpr (is_result<to_saved_result<T>>)
            return saved ? write_part(out, at, *saved, depth) : out.fail(saved.error());
        else return write_part(out, at, saved, depth);
    }

    template <class T>
    static const std::byte* read(reader& in, const std::byte* at, T& object, int depth) {
        return read_converted<T>(in, at, depth,
                                 [&](auto& made) { restored<T>::commit(address_of(object), address_of(made)); });
    }
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_TYPES_ENUMERATION_HPP
#define KEEPSAKE_TYPES_ENUMERATION_HPP

// Enums that are stored by name, and flags.

#ifndef KEEPSAKE_TYPES_NUMBER_HPP
#define KEEPSAKE_TYPES_NUMBER_HPP

// Numbers, and durations and time points, which are stored as their ticks.

namespace keepsake::detail {

struct scalar_traits : basic_traits<kind::none> {
    template <class T>
    static constexpr layout find_layout() {
        return {.size = sizeof(T),
                .fixed = true,
                .flat = little_endian || sizeof(T) == 1,
                .checked = form_of<T> == form::enumeration || traits_of<T>::template stored_as<T> == kind::boolean,
                .has_enum = form_of<T> == form::enumeration,
                .align = alignof(T)};
    }

    template <class T>
    static constexpr void fill_writing(write_ops& ops) {
        ops = {&write_erased<T>, layout_of<T>.flat && !layout_of<T>.has_enum ? sizeof(T) : 0};
    }

    template <class Wire, class T>
    KEEPSAKE_DETAIL_INLINE static void copy(Wire* wire, const T& object) noexcept {
        if constexpr (std::is_const_v<Wire>) copy_le(address_of(object), wire, sizeof(T));
        else copy_le(wire, address_of(object), sizeof(T));
    }
};

template <>
struct form_traits<form::number> : scalar_traits {
    template <class T>
    static constexpr kind stored_as = number_kind<T>();

    template <class T, bool OnlyEnums>
    KEEPSAKE_DETAIL_INLINE static bool valid(const std::byte* wire) noexcept {
        return *wire <= std::byte{1};
    }
};

template <class T>
constexpr clock_kind clock_of() {
    if constexpr (!time_point_like<T>) return clock_kind::none;
    else if constexpr (requires { &T::clock::to_time_t; }) return clock_kind::system;
    else if constexpr (requires { requires T::clock::is_steady; }) return clock_kind::steady;
    else return clock_kind::other;
}

template <>
struct form_traits<form::time> : scalar_traits {
    template <class T>
    static constexpr kind stored_as = kind::time;
    template <class T>
    using children = type_list<typename T::rep>;

    template <class T>
    static constexpr void attributes(sink& out) {
        out.unit(static_cast<std::uint64_t>(T::period::num), static_cast<std::uint64_t>(T::period::den),
                 static_cast<std::uint64_t>(clock_of<T>()));
    }
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

template <class E>
constexpr bool enumerator_names_clash() {
    const auto& spec = enum_spec_of<E>;
    for (const enumerator<E>& item : spec.items) {
        for (std::size_t i = 0; i < max_former_enumerators && item.former[i] != nullptr; ++i) {
            const std::string_view former = item.former[i];
            int uses = 0;
            for (const enumerator<E>& other : spec.items) {
                uses += former == std::string_view(other.name, other.name_size);
                for (std::size_t k = 0; k < max_former_enumerators && other.former[k] != nullptr; ++k)
                    uses += former == other.former[k];
            }
            if (uses != 1) return true;
        }
    }
    return false;
}

template <class E>
struct diagnose_enum {
    static_assert(!enumerator_names_clash<E>(),
                  "keepsake: a former enumerator name is empty or in use; give the new enumerator another name");
    static_assert(enum_spec_of<E>.style != enum_style::flags ||
                      enum_facts_of<E>.named_bits == enum_facts_of<E>.used_bits,
                  "keepsake: flags are stored bit by bit; give each bit of a combined flag a name of its own");
};

template <>
struct form_traits<form::enumeration> : scalar_traits {
    template <class E>
    static constexpr kind stored_as = enum_spec_of<E>.style == enum_style::flags ? kind::flags : kind::enumeration;
    template <class E>
    using children = type_list<std::underlying_type_t<E>>;

    template <class E>
    static constexpr void attributes(sink& out) {
        // Flags are stored bit by bit, so names for no bit or for several are left out.
        const auto each = [](auto visit) {
            for (std::size_t i = 0; i != enum_spec_of<E>.size; ++i) {
                const enumerator<E>& item = enum_spec_of<E>.items[i];
                if (enum_spec_of<E>.style == enum_style::named || single_bit(enum_bits(item.value))) visit(item);
            }
        };
        out.nest(attribute::names,
                 [&](sink& body) { each([&](const enumerator<E>& item) { body.text({item.name, item.name_size}); }); });
        out.nest(attribute::values,
                 [&](sink& body) { each([&](const enumerator<E>& item) { body.varint(enum_bits(item.value)); }); });
        std::size_t member = 0;
        each([&](const enumerator<E>& item) {
            for (std::size_t i = 0; i < max_former_enumerators && item.former[i] != nullptr; ++i) {
                out.former(member, item.former[i]);
            }
            ++member;
        });
    }

    template <class E>
    static void find_mistakes() {
        static_cast<void>(sizeof(diagnose_enum<E>));
    }

    template <class E, bool OnlyEnums>
    KEEPSAKE_DETAIL_INLINE static bool valid(const std::byte* wire) noexcept {
        return has_name<E>(load_bits(wire, sizeof(E)));
    }

    template <class E>
    static std::byte* explain(writer& out, std::byte* at, const E& /*item*/) {
        return out.unnamed(at, number_kind<E>());
    }
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_TYPES_LINKED_HPP
#define KEEPSAKE_TYPES_LINKED_HPP

// `value` and pointers, which refer to the document's run-time tables, and so are always read by a plan.

#ifndef KEEPSAKE_ENGINE_VALUES_HPP
#define KEEPSAKE_ENGINE_VALUES_HPP

// `value` and `unknown_fields` as saved fields, and documents as values.

#ifndef KEEPSAKE_SCHEMA_VALUE_UNKNOWN_FIELDS_HPP
#define KEEPSAKE_SCHEMA_VALUE_UNKNOWN_FIELDS_HPP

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
#ifndef KEEPSAKE_SCHEMA_VALUE_VALUE_HPP
#define KEEPSAKE_SCHEMA_VALUE_VALUE_HPP

namespace keepsake {
namespace detail {

struct value_body;
struct value_access;

template <class T>
concept value_number = plain_number<T> && std::is_arithmetic_v<T>;

} // namespace detail

/// Any saved data, without its C++ types: what a migration edits, what `decode` gives, and a field for data that is
/// made at run time. It remembers the stored type of each part, and keeps it as long as the part still fits.
///
/// An optional is its content or null. A map is a list of two-element tuples. Flags are a list of names, and a bitset a
/// list of bools. A variant has its alternative as its one item.
class value {
public:
    /// Null.
    value() noexcept;
    value(std::nullptr_t) noexcept : value() {}
    template <detail::value_number T>
    value(T number) noexcept : value() {
        kind_ = detail::number_kind<T>();
        std::byte stored[sizeof number];
        detail::store_le(stored, number);
        bits_ = detail::load_bits(stored, sizeof number);
    }
    value(std::string text);
    value(std::string_view text);
    value(const char* text) : value(std::string_view(text)) {}

    value(const value& other);
    value(value&& other) noexcept;
    value& operator=(value other) noexcept;
    ~value();

    static value list(std::vector<value> items = {});
    static value tuple(std::vector<value> items);
    static value map();
    static value record();
    /// A struct with a stored name, shaped as that type was at `version`. Its later migration steps will run.
    static value record(std::string_view stored_name, std::uint32_t version);
    static value enumerator(std::string name);
    static value flags(std::vector<value> names);
    static value alternative(value chosen);

    /// `kind::none` for null.
    [[nodiscard]] kind type() const noexcept { return kind_; }
    [[nodiscard]] bool is_null() const noexcept { return kind_ == kind::none; }

    /// A number or a time's ticks, if the value fits `T`; narrowing to `float` rounds.
    template <detail::value_number T>
    [[nodiscard]] result<T> as() const {
        const result<std::uint64_t> bits = bits_as(detail::number_kind<T>());
        if (!bits) return bits.error();
        T number{};
        detail::store_native(&number, *bits, sizeof number);
        return number;
    }

    /// A string, or an enumerator's name.
    template <std::same_as<std::string> T>
    [[nodiscard]] result<T> as() const {
        if (kind_ != kind::string && kind_ != kind::enumeration) return not_a("string");
        return std::string(text());
    }

    /// A string, or an enumerator's name. Empty for anything else.
    [[nodiscard]] std::string_view text() const noexcept;

    /// The elements, or a struct's fields. Empty for anything else.
    [[nodiscard]] std::span<value> items() noexcept;
    [[nodiscard]] std::span<const value> items() const noexcept { return const_cast<value*>(this)->items(); }
    /// A struct's field names, in the order of `items`.
    [[nodiscard]] std::span<const std::string> names() const noexcept;

    /// A struct's field, or null. Valid until a field is added to or removed from this struct.
    [[nodiscard]] value* find(std::string_view name) noexcept;
    [[nodiscard]] const value* find(std::string_view name) const noexcept {
        return const_cast<value*>(this)->find(name);
    }
    /// A struct's field, or a null value.
    const value& operator[](std::string_view name) const noexcept;

    // Each of the next three first makes a null into the kind that it needs, and is false for any other kind.

    /// Adds or replaces a struct's field.
    bool set(std::string_view name, value item);
    /// Appends to a sequence, set, array, tuple or flags.
    bool push_back(value item);
    /// Appends an entry to a map.
    bool insert(value key, value item);

    /// Removes a struct's field and returns it, or null if there is none.
    value take(std::string_view name);
    /// False, with nothing changed, unless there is a field `from` and none called `to`.
    bool rename(std::string_view from, std::string_view to);

    /// Says which version of a struct, or of one of its bases, the fields are shaped as.
    void set_version(std::string_view stored_name, std::uint32_t version);

    /// By kinds, names, order and bits: the `int32` 1 is not the `int64` 1, and a NaN equals itself.
    friend bool operator==(const value& a, const value& b) { return a.equals(b); }

private:
    friend detail::value_access;

    value(kind of, std::vector<value> items);
    detail::value_body& body();
    static const value& no_field() noexcept;
    bool become(kind of);
    [[nodiscard]] bool equals(const value& other) const;
    [[nodiscard]] result<std::uint64_t> bits_as(kind to) const;
    [[nodiscard]] error not_a(std::string_view wanted) const;

    kind kind_ = kind::none;
    /// A number, a time's ticks, an enumerator's stored value or a variant's index.
    std::uint64_t bits_ = 0;
    std::unique_ptr<detail::value_body> body_;
};

} // namespace keepsake

#endif

namespace keepsake {

namespace detail {

KEEPSAKE_DETAIL_DECLARE std::byte* write_value_field(writer& out, std::byte* at, const void* object, int depth,
                                                     const write_ops& self);
KEEPSAKE_DETAIL_DECLARE outcome read_value_field(planned_reader& in, plan& job, void* target, int depth, bool staged);
KEEPSAKE_DETAIL_DECLARE std::byte* write_kept(writer& out, std::byte* at, const void* keeper, int depth,
                                              const write_ops& self);

/// A C++ object as a value. A migration passes its `cache`, and its shared objects then stay the originals.
KEEPSAKE_DETAIL_DECLARE result<value> snapshot(const save_source& source, const save_options& options,
                                               plan_cache* cache);

/// One struct on its way through its migration steps.
class migration_run {
public:
    value data;

    /// Loads a retained old struct. The fields that it does not have stay in `data`.
    virtual result<void> take_old(const loadable& type, void* old) = 0;
    /// Joins a step's result with what the old struct left.
    virtual result<void> put_new(const save_source& made) = 0;

protected:
    ~migration_run() = default;
};

KEEPSAKE_DETAIL_DECLARE outcome read_migrated(planned_reader& in, plan& job, void* target, int depth, bool staged);

} // namespace detail

/// Any document as a `value`, without the game's types.
result<value> decode(byte_view file, const decode_options& options = {});

/// The document that a `value` describes. For an unedited result of `decode`, that is the original, byte for byte.
result<bytes> encode(const value& item, const save_options& options = {});

/// The object that a `kind::pointer` points to, as it was saved, or null.
result<value> pointee(const value& pointer, const decode_options& options = {});

} // namespace keepsake

#endif

namespace keepsake::detail {

template <>
struct form_traits<form::dynamic> : basic_traits<kind::any, linked_ops> {
    template <class T>
    static constexpr void fill_writing(write_ops& ops) {
        ops.function = &write_value_field;
    }

    template <class T>
    static constexpr void fill_reading(linked_ops& ops) {
        ops.function = [](reader&, const std::byte*, void*, int, const read_ops&) -> const std::byte* {
            return nullptr;
        };
        ops.read_linked = &read_value_field;
        ops.reset = [](void* object) { *static_cast<T*>(object) = T(); };
    }
};

/// The objects layer has the `pointer_traits`.
template <>
struct form_traits<form::pointer> : basic_traits<kind::pointer, pointer_ops> {
    template <class T>
    using children = typename pointer_traits<T>::declared;

    template <class T>
    static constexpr void attributes(sink& out) {
        out.number(attribute::ownership, static_cast<std::uint64_t>(pointer_traits<T>::holds));
    }

    template <class T>
    static constexpr void fill_reading(pointer_ops& ops) {
        ops.function = &read_null;
        ops.reset = [](void* object) { *static_cast<T*>(object) = T(); };
        pointer_traits<T>::fill_reading(ops);
    }

    template <class T>
    static std::byte* write(writer& out, std::byte* at, const T& object, int depth) {
        return pointer_traits<T>::write(out, at, object, depth - 1);
    }

    static const std::byte* read_null(reader& in, const std::byte* at, void* object, int depth, const read_ops& self) {
        at = depth >= 1 ? in.zero(at) : nullptr;
        if (at != nullptr) self.as<linked_ops>().reset(object);
        return at;
    }
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_TYPES_OPTIONAL_HPP
#define KEEPSAKE_TYPES_OPTIONAL_HPP

namespace keepsake::detail {

template <>
struct form_traits<form::optional> : basic_traits<kind::optional, optional_ops> {
    template <class T>
    using children = type_list<typename adapter_of<T>::element_type>;

    template <class T>
    static constexpr bool is_short() {
        return layout_of<child_of<T>>.fixed;
    }

    template <class T>
    static constexpr void fill_reading(optional_ops& ops) {
        if constexpr (scalar<child_of<T>>) ops.function = &read_erased<T>;
        else ops.function = &read_optional;
        ops.emplace = [](void* object) -> void* {
            return address_of(adapter_of<T>::emplace(*static_cast<T*>(object)));
        };
        ops.reset = [](void* object) { adapter_of<T>::reset(*static_cast<T*>(object)); };
    }

    template <class T>
    KEEPSAKE_DETAIL_INLINE static std::byte* write(writer& out, std::byte* at, const T& object, int depth) {
        const child_of<T>* inner = adapter_of<T>::get(object);
        at = out.varint(at, inner != nullptr ? 1 : 0);
        return inner != nullptr ? write_part(out, at, *inner, depth - 1) : at;
    }

    template <class T>
    KEEPSAKE_DETAIL_INLINE static const std::byte* read(reader& in, const std::byte* at, T& object, int depth) {
        if (KEEPSAKE_DETAIL_RARELY(at == in.end || *at > std::byte{1})) return nullptr;
        if (*at != std::byte{0}) return read_part(in, at + 1, adapter_of<T>::emplace(object), depth - 1);
        adapter_of<T>::reset(object);
        return at + 1;
    }
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_TYPES_RECORD_HPP
#define KEEPSAKE_TYPES_RECORD_HPP

// Structs: their names and versions, on top of what they share with tuples.

#ifndef KEEPSAKE_TYPES_MIGRATION_STEPS_HPP
#define KEEPSAKE_TYPES_MIGRATION_STEPS_HPP

// A class's `migrate_from` options, as functions that the engine can call.

#ifndef KEEPSAKE_REFLECT_DEFAULTS_HPP
#define KEEPSAKE_REFLECT_DEFAULTS_HPP

// A field's `default_value`.
namespace keepsake::detail {

template <class Field>
concept has_default = Field::options::count(option_kind::fallback) != 0;

template <class First, class... Rest>
constexpr const auto& default_source(const option_list<First, Rest...>& list) {
    if constexpr (option_kind_of<First> == option_kind::fallback) return list.first.source;
    else return default_source(list.rest);
}

template <class T>
struct without_optional {
    using type = T;
};
template <class T>
    requires std::is_integral_v<T>
struct without_optional<std::optional<T>> {
    using type = T;
};

template <class Field>
constexpr bool default_fits() {
    using type = typename Field::type;
    using number_type = typename without_optional<type>::type;
    using source = std::remove_cvref_t<decltype(default_source(Field::source::get().options))>;
    if constexpr (std::is_array_v<type>) {
        return std::is_array_v<source> && sizeof(source) <= sizeof(type);
    } else if constexpr (std::is_invocable_v<const source&>) {
        return std::is_convertible_v<std::invoke_result_t<const source&>, type>;
    } else if constexpr (std::is_integral_v<number_type> && std::is_arithmetic_v<source>) {
        const source number = default_source(Field::source::get().options);
        return static_cast<source>(static_cast<number_type>(number)) == number &&
               (number > source()) == (static_cast<number_type>(number) > number_type());
    } else {
        return std::is_convertible_v<const source&, type>;
    }
}

/// A field's `default_value`. C arrays take theirs from `fill_default`.
template <class Field>
typename Field::type make_default() {
    const auto spec = Field::source::get();
    const auto& source = default_source(spec.options);
    if constexpr (std::is_invocable_v<decltype(source)>) return static_cast<typename Field::type>(source());
    else return static_cast<typename Field::type>(source);
}

template <class Field>
void fill_default(typename Field::type& target) {
    const auto spec = Field::source::get();
    const auto& source = default_source(spec.options);
    std::fill(std::copy(std::begin(source), std::end(source), target), std::end(target),
              std::remove_extent_t<typename Field::type>());
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

template <class... Fields>
constexpr bool any_default(type_list<Fields...> /*fields*/) {
    return (has_default<Fields> || ...);
}

template <class Step>
struct step_traits {
    static constexpr bool valid = false;
};

template <class Result, class Argument, bool Noexcept>
struct step_traits<Result (*)(Argument) noexcept(Noexcept)> {
    using input = std::remove_cvref_t<Argument>;
    using output = typename unwrapped<Result>::type;
    static constexpr bool edits = std::is_same_v<Argument, value&> && std::is_void_v<output>;

    static constexpr bool converts() {
        if constexpr (std::is_void_v<output>) return false;
        else return form_of<input> == form::record && form_of<output> == form::record;
    }
    static constexpr bool valid = edits || converts();

    static result<void> run(Result (*step)(Argument), migration_run& migration) {
        if constexpr (edits && std::is_void_v<Result>) {
            step(migration.data);
            return result<void>();
        } else if constexpr (edits) {
            return step(migration.data);
        } else {
            static_assert(!any_default(fields_of<output>{}),
                          "keepsake: a step's result counts as saved, so its default_value would never apply; return a "
                          "struct with just the fields that the step sets");
            temporary<input> holder(&make_blank<input>);
            input& old = *holder;
            if (result<void> taken = migration.take_old(loadable_of<input>(), address_of(old)); !taken) return taken;
            const Result made = step(static_cast<Argument&&>(old));
            if constexpr (is_result<Result>) {
                if (!made) return made.error();
                return migration.put_new(source_of<output>(*made));
            } else {
                return migration.put_new(source_of<output>(made));
            }
        }
    }
};

/// Runs the `I`th option of `Class`, which is a migration.
template <class Class, std::size_t I>
result<void> run_step([[maybe_unused]] migration_run& migration) {
    const auto step = option_at<I>(type_spec_of<Class>().options).step;
    using traits = step_traits<std::remove_const_t<decltype(step)>>;
    static_assert(traits::valid,
                  "keepsake: a migration step takes a keepsake::value& and returns void, or takes an old "
                  "struct and returns a newer one; either may return a keepsake::result");
    if constexpr (traits::valid) return traits::run(step, migration);
    else return {};
}

template <class Class>
struct KEEPSAKE_DETAIL_LOCAL migration_table {
    using listed = typename decltype(type_spec_of<Class>())::options_type;

    template <std::size_t... I>
    static constexpr auto collect(std::index_sequence<I...> /*options*/) {
        std::array<migration_step, static_cast<std::size_t>(listed::count(option_kind::migration))> all{};
        std::size_t count = 0;
        [[maybe_unused]] const auto add = [&]<std::size_t Option>(index<Option>) {
            const auto option = option_at<Option>(type_spec_of<Class>().options);
            if constexpr (option_kind_of<std::remove_const_t<decltype(option)>> == option_kind::migration)
                all[count++] = {option.from, &run_step<Class, Option>};
        };
        (add(index<I>{}), ...);
        return all;
    }

    static constexpr auto steps = collect(std::make_index_sequence<listed::size>{});
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_TYPES_PRODUCT_HPP
#define KEEPSAKE_TYPES_PRODUCT_HPP

// Tuples, and all that structs share with them.

#ifndef KEEPSAKE_TYPES_PROPERTY_HPP
#define KEEPSAKE_TYPES_PROPERTY_HPP

// Fields that have a getter and a setter, or a default.

namespace keepsake::detail {

template <class T, class Field>
void commit_setter(void* owner, void* item) {
    Field::write(*static_cast<T*>(owner), std::move(*static_cast<typename Field::type*>(item)));
}

template <class T, class Field>
std::byte* write_property(writer& out, std::byte* at, const void* owner, int depth, const write_ops& /*self*/) {
    return write_part<typename Field::type>(out, at, Field::read(*static_cast<const T*>(owner)), depth);
}

template <class T, class Field>
const std::byte* read_property(reader& in, const std::byte* at, void* owner, int depth, const read_ops& /*self*/) {
    T& object = *static_cast<T*>(owner);
    if constexpr (restored_directly<typename Field::type>) {
        return read_converted<typename Field::type>(in, at, depth,
                                                    [&](auto& item) { Field::write(object, std::move(item)); });
    } else {
        temporary<boxed<typename Field::type>> holder([&] { return setter_argument<Field>(object, false, true); });
        auto& item = (*holder).item;
        at = read_part(in, at, item, depth);
        if (at == nullptr || !fits_field<Field>(object, item)) return nullptr;
        Field::write(object, std::move(item));
        return at;
    }
}

template <class T, class Field>
KEEPSAKE_DETAIL_LOCAL inline constexpr write_ops property_writing{&write_property<T, Field>};

template <class T, class Field>
constexpr property_ops make_property() {
    using type = typename Field::type;
    property_ops ops{&read_property<T, Field>,
                     nullptr,
                     [](void* owner, const void* item) {
                         return fits_field<Field>(*static_cast<T*>(owner), *static_cast<const type*>(item));
                     },
                     &commit_setter<T, Field>,
                     {}};
    if constexpr (!restored_directly<type>) {
        ops.stage = [](staging& stack, const void* owner, bool live, bool exact) -> void* {
            const auto make = [&] { return setter_argument<Field>(*static_cast<const T*>(owner), live, exact); };
            return address_of(stack.add<boxed<type>>(nullptr, nullptr, make).item);
        };
    }
    if constexpr (!std::is_array_v<type> && can_make<type>) ops.blank = lifetime_of<type>(&construct_blank<type>);
    return ops;
}

template <class T, class Field>
KEEPSAKE_DETAIL_LOCAL inline constexpr property_ops property_reading = make_property<T, Field>();

template <class T, class Field>
void set_default(void* owner, staging* staged) {
    using type = typename Field::type;
    T& object = *static_cast<T*>(owner);
    if constexpr (!default_fits<Field>()) {
        static_cast<void>(object), static_cast<void>(staged); // diagnosed with the struct
    } else if constexpr (std::is_array_v<type>) {
        if (staged != nullptr) {
            staged->defer([](void* target, void*) { set_default<T, Field>(target, nullptr); }, owner, nullptr);
        } else if constexpr (Field::direct) {
            fill_default<Field>(Field::ref(object));
        } else {
            boxed<type> filled{};
            fill_default<Field>(filled.item);
            Field::write(object, std::move(filled.item));
        }
    } else if constexpr (Field::direct) {
        if (staged == nullptr) Field::ref(object) = make_default<Field>();
        else staged->add<type>(&move_over<type>, address_of(Field::ref(object)), &make_default<Field>);
    } else {
        if (staged == nullptr) Field::write(object, make_default<Field>());
        else staged->add<type>(&commit_setter<T, Field>, owner, &make_default<Field>);
    }
}

/// The language does not tell a bit-field's width, so values are tried in it. An enum's counts as far as its names
/// need.
template <class Field, class Owner>
std::uint32_t bit_field_width(Owner& object) {
    using type = typename Field::type;
    std::uint32_t width = 1;
    if constexpr (form_of<type> == form::enumeration) {
        bool all_fit = true;
        for (const enumerator<type>& item : enum_spec_of<type>.items) {
            const auto needed = static_cast<std::uint32_t>(std::bit_width(enum_bits(item.value)));
            if (!fits_field<Field>(object, item.value)) all_fit = false;
            else if (needed > width) width = needed;
        }
        return all_fit ? 0 : width;
    } else if constexpr (std::is_same_v<type, bool>) {
        return 0;
    } else {
        constexpr std::uint32_t sign = is_signed(number_kind<type>()) ? 1 : 0;
        while (width < 8 * sizeof(type) &&
               fits_field<Field>(object, static_cast<type>(std::uint64_t{1} << (width - sign))))
            ++width;
        return width < 8 * sizeof(type) ? width : 0;
    }
}

template <class T, class Field>
void write_bit_field([[maybe_unused]] sink& out, [[maybe_unused]] std::size_t member) {
    if constexpr (Field::bit_field) {
        std::uint32_t width = 1; // without an object to try, the narrowest
        if constexpr (can_make<T>) {
            temporary<T> sample(&make_blank<T>);
            width = bit_field_width<Field>(*sample);
        }
        if (width != 0) out.bit_field(member, width);
    }
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

template <class T, class Fields = fields_of<T>, class Keepers = typename product_traits<T>::keepers>
struct KEEPSAKE_DETAIL_LOCAL field_table;

template <class T, class... Fields, class... Keepers>
struct KEEPSAKE_DETAIL_LOCAL field_table<T, type_list<Fields...>, type_list<Keepers...>> {
    static constexpr bool direct = (Fields::direct && ...);

    template <class Field>
    static void* address(const T& object) {
        if constexpr (Field::direct) return address_of(Field::ref(object));
        else return address_of(object);
    }

    static void with_parts(const void* owner, function_ref<void(void* const*)> use) {
        [[maybe_unused]] const T& object = *static_cast<const T*>(owner);
        if constexpr (direct) {
            void* const all[] = {address_of(Fields::ref(object))..., address_of(Keepers::ref(object))..., nullptr};
            use(all);
        } else {
            void* const all[] = {address<Fields>(object)..., address<Keepers>(object)..., nullptr};
            use(all);
        }
    }

    template <class Field>
    static constexpr const write_ops* writing_of() {
        if constexpr (Field::direct) return &type_code<typename Field::type>::writing;
        else return &property_writing<T, Field>;
    }

    template <class Field>
    static constexpr field_ops reading_of() {
        field_ops ops{&type_code<typename Field::type>::reading, nullptr, nullptr,
                      std::is_void_v<typename Field::virtual_base>};
        if constexpr (!Field::direct) ops.property = &property_reading<T, Field>;
        if constexpr (has_default<Field>) ops.set_default = &set_default<T, Field>;
        return ops;
    }

    // Most structs share the tables of their fields' types, which are quicker to make.
    struct writing {
        static constexpr const write_ops* each[] = {writing_of<Fields>()..., nullptr};
    };
    struct reading {
        static constexpr field_ops each[] = {reading_of<Fields>()..., {}};
    };
    using shared = table_of<type_list<typename Fields::type...>>;
    using write_source = std::conditional_t<direct, shared, field_table>;
    using read_source =
        std::conditional_t<direct && ((!has_default<Fields> && std::is_void_v<typename Fields::virtual_base>) && ...),
                           shared, field_table>;
};

/// As in `product_write_ops`.
template <class T>
constexpr const std::byte* names_of() noexcept {
    if constexpr (form_of<T> == form::record) return attributes_of<T>.data;
    else return nullptr;
}

template <class T, std::size_t Begin>
KEEPSAKE_DETAIL_INLINE bool write_run(writer& out, std::byte*& at, const T& object, int depth) {
    using field = field_at<T, Begin>;
    using type = typename field::type;
    constexpr field_place place = places_of<T>.fields[Begin];
    if constexpr (place.shape.fixed) {
        constexpr std::size_t size = places_of<T>.span(Begin, place.run_end);
        at = out.room(at, size);
        copy_run<T, Begin, place.run_end>(at, object);
        if constexpr (layout_of<T>.has_enum) {
            if (!valid_run<T, true, Begin>(at, std::make_index_sequence<place.run_end - Begin>{})) {
                write_fields(out, at, address_of(object), depth, type_code<T>::writing, Begin);
                return false;
            }
        }
        at += size;
        return true;
    } else {
        if constexpr (!field::direct) at = write_part<type>(out, at, field::read(object), depth);
        else if constexpr (traits_of<type>::template is_short<type>())
            at = write_inline(out, at, field::ref(object), depth);
        else at = write_part(out, at, field::ref(object), depth);
        if (at != nullptr) return true;
        out.within_field(names_of<T>(), Begin, fields_of<T>::size);
        return false;
    }
}

template <class T, std::size_t Begin>
KEEPSAKE_DETAIL_INLINE bool read_run(reader& in, const std::byte*& at, T& object, [[maybe_unused]] int depth) {
    using field = field_at<T, Begin>;
    using type = typename field::type;
    constexpr field_place place = places_of<T>.fields[Begin];
    if constexpr (place.shape.fixed) {
        constexpr std::size_t size = places_of<T>.span(Begin, place.run_end);
        if (KEEPSAKE_DETAIL_RARELY(in.left(at) < size)) return false;
        if constexpr (layout_of<T>.checked) {
            if (!valid_run<T, false, Begin>(at, std::make_index_sequence<place.run_end - Begin>{})) return false;
        }
        copy_run<T, Begin, place.run_end>(at, object);
        at += size;
        return true;
    } else {
        if constexpr (!field::direct)
            at = read_property<T, field>(in, at, address_of(object), depth, type_code<type>::reading);
        else if constexpr (traits_of<type>::template is_short<type>())
            at = read_inline(in, at, field::ref(object), depth);
        else at = read_part(in, at, field::ref(object), depth);
        return at != nullptr;
    }
}

template <class... Fields>
type_list<typename Fields::type...> types_of(type_list<Fields...>);

template <class T>
std::byte* write_keeper(writer& out, std::byte* at, const void* keeper, int depth, const write_ops& self) {
    return write_kept(out, at, keeper, depth, self);
}

template <class Keeper>
KEEPSAKE_DETAIL_LOCAL inline constexpr write_ops keeper_writing{&write_keeper<Keeper>};

template <kind Kind>
struct product_form : basic_traits<Kind, product_ops, product_write_ops> {
    template <class T>
    using children = decltype(types_of(fields_of<T>{}));
    template <class T>
    using each_field = std::make_index_sequence<fields_of<T>::size>;
    template <class T>
    using keeper_of = type_at<0, typename product_traits<T>::keepers>;

    template <class T>
    static constexpr layout find_layout() {
        layout whole = places_of<T>.whole;
        if constexpr (keeps_unknown<T>) {
            whole.size = fields_of<T>::size == 0 ? 1 : whole.size + 1;
            whole.fixed = false;
        }
        whole.flat = whole.fixed && whole.flat && whole.size == sizeof(T) && std::is_trivially_copyable_v<T>;
        whole.align = alignof(T);
        return whole;
    }

    template <class T>
    static constexpr void fill_writing(product_write_ops& ops) {
        ops = {{&write_product},
               &field_table<T>::with_parts,
               field_table<T>::write_source::writing::each,
               fields_of<T>::size,
               nullptr,
               names_of<T>()};
        if constexpr (straight_line<T> || layout_of<T>.fixed) ops.function = &write_erased<T>;
        if constexpr (keeps_unknown<T>) ops.keeper = &keeper_writing<typename keeper_of<T>::type>;
    }

    template <class T>
    static constexpr void fill_reading(product_ops& ops) {
        if constexpr (straight_line<T> || layout_of<T>.fixed) ops.function = &read_erased<T>;
        else ops.function = &read_product;
        ops.children = field_table<T>::read_source::reading::each;
        ops.with_parts = &field_table<T>::with_parts;
        ops.count = fields_of<T>::size;
        ops.has_keeper = keeps_unknown<T>;
    }

    template <class Wire, class T>
    KEEPSAKE_DETAIL_INLINE static void copy([[maybe_unused]] Wire* wire, [[maybe_unused]] const T& object) noexcept {
        if constexpr (fields_of<T>::size != 0) copy_run<T, 0, fields_of<T>::size>(wire, object);
        else if constexpr (!std::is_const_v<Wire>) *wire = std::byte{0};
    }

    template <class T, bool OnlyEnums>
    KEEPSAKE_DETAIL_INLINE static bool valid(const std::byte* wire) noexcept {
        if constexpr (fields_of<T>::size == 0) return *wire == std::byte{0};
        else return valid_run<T, OnlyEnums, 0>(wire, each_field<T>{});
    }

    template <class T>
    KEEPSAKE_DETAIL_INLINE static bool lies_in_order(const T& object) noexcept {
        return adjacent<T, 0>(object, each_field<T>{});
    }

    template <class T>
    static std::byte* explain(writer& out, std::byte* at, const T& object) {
        return write_fields(out, at, address_of(object), layout_of<T>.depth, type_code<T>::writing, 0);
    }

    template <class T>
    KEEPSAKE_DETAIL_INLINE static std::byte* write(writer& out, std::byte* at, const T& object, int depth) {
        if constexpr (keeps_unknown<T>) {
            at = keeper_writing<typename keeper_of<T>::type>.write(out, at, &keeper_of<T>::ref(object), depth - 1);
            if (at == nullptr) return nullptr;
        }
        return write_runs(out, at, object, depth - 1, std::make_index_sequence<places_of<T>.runs>{});
    }

    template <class T, std::size_t... Run>
    KEEPSAKE_DETAIL_INLINE static std::byte* write_runs([[maybe_unused]] writer& out, std::byte* at,
                                                        [[maybe_unused]] const T& object, [[maybe_unused]] int depth,
                                                        std::index_sequence<Run...> /*runs*/) {
        return (write_run<T, places_of<T>.run_starts[Run]>(out, at, object, depth) && ...) ? at : nullptr;
    }

    template <class T>
    KEEPSAKE_DETAIL_INLINE static const std::byte* read(reader& in, const std::byte* at, T& object, int depth) {
        if constexpr (keeps_unknown<T>) {
            at = in.zero(at);
            if (at == nullptr) return nullptr;
            keeper_of<T>::ref(object).clear();
        }
        return read_runs(in, at, object, depth - 1, std::make_index_sequence<places_of<T>.runs>{});
    }

    template <class T, std::size_t... Run>
    KEEPSAKE_DETAIL_INLINE static const std::byte* read_runs([[maybe_unused]] reader& in, const std::byte* at,
                                                             [[maybe_unused]] T& object, [[maybe_unused]] int depth,
                                                             std::index_sequence<Run...> /*runs*/) {
        return (read_run<T, places_of<T>.run_starts[Run]>(in, at, object, depth) && ...) ? at : nullptr;
    }
};

template <>
struct form_traits<form::tuple> : product_form<kind::tuple> {};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_TYPES_RECORD_MISTAKES_HPP
#define KEEPSAKE_TYPES_RECORD_MISTAKES_HPP

// Every mistake in a struct that would lose data, as one compile-time message each.

#ifndef KEEPSAKE_REFLECT_NAMES_HPP
#define KEEPSAKE_REFLECT_NAMES_HPP

// The stored and former names of types and fields.

namespace keepsake::detail {

/// Calls `visit(name)` for each name in the options of the given kind.
template <option_kind Kind, class Options, class Visit>
constexpr void each_name(const Options& list, Visit visit) {
    list.each([&]<class Option>([[maybe_unused]] const Option& option) {
        if constexpr (option_kind_of<Option> == Kind) {
            for (const char* name : option.names) visit(name);
        }
    });
}

template <class T>
constexpr const char* stored_name_of() {
    if constexpr (form_of<T> == form::converted) return stored_name_of<saved_type<T>>();
    else if constexpr (form_of<T> == form::record) return type_spec_of<T>().name;
    else return nullptr;
}

/// A struct's former stored names, as an option for a field that is called after it.
template <class T>
constexpr auto former_names_of() {
    constexpr std::size_t count = [] {
        std::size_t names = 0;
        each_name<option_kind::former>(type_spec_of<T>().options, [&](const char* /*name*/) { ++names; });
        return names;
    }();
    if constexpr (count == 0) {
        return options();
    } else {
        names_option<option_kind::former, count> all{};
        std::size_t next = 0;
        each_name<option_kind::former>(type_spec_of<T>().options, [&](const char* name) { all.names[next++] = name; });
        return options(all);
    }
}

template <class Field>
concept renamed = Field::options::count(option_kind::former) != 0;

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_TYPES_INVALID_HPP
#define KEEPSAKE_TYPES_INVALID_HPP

// Types that cannot be saved, with one message for each mistake.

namespace keepsake::detail {

template <class T>
inline constexpr bool is_view = false;
template <class Char, class Traits>
inline constexpr bool is_view<std::basic_string_view<Char, Traits>> = true;
template <class Element, std::size_t N>
inline constexpr bool is_view<std::span<Element, N>> = true;

template <class T>
struct diagnose_invalid {
    static constexpr bool unreachable = std::is_same_v<T, unreachable_field>;
    static constexpr bool constant = std::is_const_v<T> || std::is_volatile_v<T>;
    static constexpr bool pointer = !constant && (std::is_pointer_v<T> || std::is_reference_v<T>);
    static constexpr bool long_double = std::is_same_v<T, long double>;
    static constexpr bool enumeration = !constant && std::is_enum_v<T>;
    static constexpr bool keeper = std::is_same_v<T, unknown_fields>;
    static constexpr bool aggregate = !constant && std::is_class_v<T> && std::is_aggregate_v<T> && !unreachable;

    static_assert(!unreachable, "keepsake: a tag must name a non-static data member that is not a reference; "
                                "check the spelling in SAVEGAME(name)");
    static_assert(!constant, "keepsake: a const or volatile field cannot be loaded; remove the qualifier or the tag");
    static_assert(!pointer, "keepsake: a raw pointer cannot be saved; use a smart pointer, or save an id");
    static_assert(!is_view<T>, "keepsake: a view does not own its data; use std::string or std::vector");
    static_assert(!long_double, "keepsake: long double differs between platforms; use double");
    static_assert(!enumeration, "keepsake: this enum has no stored names; list them with KEEPSAKE_ENUM or "
                                "KEEPSAKE_FLAGS, or store its number with KEEPSAKE_ENUM_BY_VALUE");
    static_assert(!keeper, "keepsake: unknown_fields works only as a saved member of a struct");
    static_assert(!aggregate || KEEPSAKE_HAS_PFR,
                  "keepsake: this struct has no tags, and Boost.PFR was not found; tag its fields with SAVEGAME, "
                  "or put Boost 1.81 or later on the include path");
    static_assert(
        !aggregate || !KEEPSAKE_HAS_PFR,
        "keepsake: Boost.PFR cannot read a struct with a base, a C array, a bit-field, a packed field, a union, a "
        "reference, its own tuple_size or so many fields; tag its fields with SAVEGAME, and list a base in "
        "KEEPSAKE_BASES");
    static_assert(unreachable || constant || pointer || is_view<T> || long_double || enumeration || keeper || aggregate,
                  "keepsake: this type cannot be saved; tag its fields with SAVEGAME, or specialize keepsake::adapter "
                  "(for a smart pointer, include <keepsake/keepsake.hpp>; for an actor's base, give it save_state)");
};

template <>
struct form_traits<form::invalid> : basic_traits<kind::none> {
    template <class T>
    static void find_mistakes() {
        static_cast<void>(sizeof(diagnose_invalid<T>));
    }
    template <class T>
    static constexpr void fill_writing(write_ops& /*ops*/) {}
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Collects the names in one scope, and notices one that is there twice.
template <std::size_t Capacity>
struct name_set {
    std::string_view names[Capacity + 1]{};
    std::size_t count = 0;
    bool clash = false;

    constexpr void add(std::string_view name) {
        if (name.empty()) clash = true;
        for (std::size_t i = 0; i < count; ++i) {
            if (names[i].size() == name.size() && names[i] == name) clash = true;
        }
        names[count++] = name;
    }
};

template <class Option>
inline constexpr std::size_t names_in = 0;
template <option_kind Kind, std::size_t N>
inline constexpr std::size_t names_in<names_option<Kind, N>> = N;

template <class... Options>
constexpr std::size_t name_count(option_list<Options...>* /*list*/) {
    return (names_in<Options> + ... + 0);
}

template <class... Fields, class... Classes>
constexpr bool field_names_clash(type_list<Fields...> /*fields*/, type_list<Classes...> /*classes*/) {
    name_set<((1 + name_count(static_cast<typename Fields::options*>(nullptr))) + ... + 0) +
             (name_count(static_cast<typename decltype(type_spec_of<Classes>())::options_type*>(nullptr)) + ...)>
        seen;
    (seen.add(Fields::source::get().name), ...);
    if constexpr ((renamed<Fields> || ...) || (has_type_spec<Classes> || ...)) {
        const auto add = [&](const char* name) { seen.add(name); };
        (each_name<option_kind::former>(Fields::source::get().options, add), ...);
        (each_name<option_kind::retired>(type_spec_of<Classes>().options, add), ...);
    }
    return seen.clash;
}

template <class... Classes>
constexpr bool class_names_clash(type_list<Classes...> /*classes*/) {
    name_set<((1 + name_count(static_cast<typename decltype(type_spec_of<Classes>())::options_type*>(nullptr))) + ...)>
        seen;
    const auto add = [&](const char* name) {
        if (name != nullptr) seen.add(name);
    };
    ((add(type_spec_of<Classes>().name), each_name<option_kind::former>(type_spec_of<Classes>().options, add)), ...);
    return seen.clash;
}

template <class Options>
inline constexpr bool field_options_fit =
    Options::count(option_kind::former) + (Options::count(option_kind::fallback) != 0 ? 1 : 0) == Options::size;

template <class Field>
inline constexpr bool default_usable = true;
template <has_default Field>
inline constexpr bool default_usable<Field> = default_fits<Field>();

template <class T>
struct diagnose_class {
    using listed = typename decltype(type_spec_of<T>())::options_type;
    static_assert(listed::count(option_kind::none) + listed::count(option_kind::fallback) == 0 &&
                      listed::count(option_kind::version) <= 1 && listed::count(option_kind::oldest) <= 1,
                  "keepsake: a type takes was, retired, migrate_from, and one version and oldest_version");
    static_assert(type_spec_of<T>().name != nullptr || listed::count(option_kind::retired) == listed::size,
                  "keepsake: a versioned or renamed type needs a stored name; give it one with keepsake::type");
    static_assert(version_of<T>().consistent,
                  "keepsake: versions start at 1, and each migrate_from needs its own version, from oldest_version "
                  "up to one below version");
    static_assert(front_end_of<T> != front_end::none || std::is_empty_v<T> || saved_as_a_whole<T>(),
                  "keepsake: a listed base has no saved fields; tag them with SAVEGAME or give it an adapter, or list "
                  "it as keepsake::unsaved<Base>");
};

/// The first type in a field, or in its containers, that cannot be saved; or an empty list.
template <class T>
auto find_invalid();
template <class... Children>
concat<decltype(find_invalid<Children>())...> invalid_among(type_list<Children...>);

template <class T>
auto find_invalid() {
    constexpr form of = form_of<T>;
    if constexpr (of == form::invalid) return type_list<T>{};
    else if constexpr (user_adapted<T> || of == form::record || of == form::pointer || of == form::converted)
        return type_list<>{};
    else return decltype(invalid_among(children_of<T>{})){};
}

template <std::size_t N>
struct field_name {
    char text[N]{};
};

/// Puts the field's name in the compiler's account of how it came to the message.
template <class Struct, field_name Name, class Invalid>
struct cannot_save_the_field : diagnose_invalid<Invalid> {};

template <class Field>
constexpr auto name_of() {
    field_name<std::string_view(Field::source::get().name).size() + 1> name;
    for (std::size_t i = 0; i + 1 < sizeof name.text; ++i) name.text[i] = Field::source::get().name[i];
    return name;
}

template <class Struct, class Field, class Invalid = decltype(find_invalid<typename Field::type>())>
struct diagnose_field {};
template <class Struct, class Field, class Invalid, class... More>
struct diagnose_field<Struct, Field, type_list<Invalid, More...>>
    : cannot_save_the_field<Struct, name_of<Field>(), Invalid> {};

template <class T, class Fields = fields_of<T>, class Classes = typename record<T>::classes>
struct diagnose_record;

template <class T, class... Fields, class... Classes>
struct diagnose_record<T, type_list<Fields...>, type_list<Classes...>> : diagnose_class<Classes>... {
    using each_field = std::index_sequence<sizeof(diagnose_field<T, Fields>)...>;
    using listed_classes = decltype(accounted_for<T>(type_list<Fields...>{}, type_list<Classes...>{}));
    static constexpr bool bases_listed = front_end_of<T> == front_end::adapter || !omits_tagged_base<T, listed_classes>;
    static constexpr bool names_differ = !field_names_clash(type_list<Fields...>{}, type_list<Classes...>{});

    static void look_further() {
        if constexpr (bases_listed && names_differ) warn_about_record<T, listed_classes>(type_list<Classes...>{});
    }

    static_assert(bases_listed,
                  "keepsake: a base class has tagged fields that would not be saved; list it in KEEPSAKE_BASES");
    static_assert(names_differ,
                  "keepsake: a name is empty or used twice among this type's current, former and retired fields, "
                  "bases included; give the new field a name that was never used");
    static_assert(!class_names_clash(type_list<Classes...>{}),
                  "keepsake: a stored type name is empty or used twice in this class and its bases; give each its own");
    static_assert((field_options_fit<typename Fields::options> && ...),
                  "keepsake: a field takes was and one default_value; put other options in KEEPSAKE_TYPE");
    static_assert((default_usable<Fields> && ...),
                  "keepsake: a default_value does not fit its field; give a value of the field's type");
    static_assert(record<T>::keepers::size <= 1,
                  "keepsake: a struct and its bases can save only one unknown_fields member; remove the others");
};

/// What `load_into` needs of the parts of a type.
template <class T>
void diagnose_update();

template <class... Fields>
void diagnose_updates(type_list<Fields...> /*fields*/) {
    (diagnose_update<
         std::conditional_t<Fields::direct || updated_in_place<typename Fields::type>, typename Fields::type, bool>>(),
     ...);
}

template <class T>
void diagnose_update() {
    if constexpr (product<T>) {
        diagnose_updates(fields_of<T>{});
    } else if constexpr (form_of<T> == form::array) {
        diagnose_update<child_of<T>>();
    } else if constexpr (!scalar<T> && form_of<T> != form::converted && form_of<T> != form::invalid) {
        static_assert(std::is_move_assignable_v<T>,
                      "keepsake: load_into builds this field aside and then moves it into place; "
                      "make it move-assignable, or hold it in a std::unique_ptr");
        static_cast<void>(&construct_like<T>);
    }
}

template <class T>
constexpr loadable updatable_of() noexcept {
    static_cast<void>(&diagnose_update<T>);
    return loadable_of<T>();
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

constexpr void write_names(sink& out, const char* const* names, std::size_t count) {
    std::size_t size = 0;
    for (std::size_t i = 0; i < count; ++i) size += sink::text_size(names[i]);
    out.begin(attribute::names, size);
    for (std::size_t i = 0; i < count; ++i) out.text(names[i]);
}

template <class Field>
constexpr void write_former_names(sink& out, std::size_t member) {
    each_name<option_kind::former>(Field::source::get().options, [&](const char* name) { out.former(member, name); });
}

template <class Class>
constexpr void write_class([[maybe_unused]] sink& out, [[maybe_unused]] bool is_base) {
    [[maybe_unused]] const auto spec = type_spec_of<Class>();
    if constexpr (type_spec_of<Class>().name != nullptr) {
        const version_facts facts = version_of<Class>();
        out.stored_class(is_base, spec.name, {facts.version, facts.needs, facts.oldest}, [&](sink& body) {
            each_name<option_kind::former>(spec.options, [&](const char* name) { body.text(name); });
        });
    }
}

template <class T, class... Fields, class... Classes>
constexpr void write_record(sink& out, type_list<Fields...> /*fields*/, type_list<Classes...> /*classes*/) {
    const char* const names[] = {Fields::source::get().name..., ""};
    write_names(out, names, sizeof...(Fields));
    if constexpr ((renamed<Fields> || ...)) {
        std::size_t member = 0;
        (write_former_names<Fields>(out, member++), ...);
    }
    if constexpr ((has_type_spec<Classes> || ...)) {
        (write_class<Classes>(out, !std::is_same_v<Classes, T>), ...);
        const auto retire = [&](const char* name) { out.retired(name); };
        (each_name<option_kind::retired>(type_spec_of<Classes>().options, retire), ...);
    }
    if constexpr (keeps_unknown<T>) out.begin(attribute::open, 0);
}

template <class T, class... Fields>
constexpr sink_writer bit_field_writer(type_list<Fields...> /*fields*/) {
    if constexpr (!(Fields::bit_field || ...)) {
        return nullptr;
    } else {
        return [](sink& out) {
            std::size_t member = 0;
            (write_bit_field<T, Fields>(out, member++), ...);
        };
    }
}

template <class Class>
concept has_migration = decltype(type_spec_of<Class>())::options_type::count(option_kind::migration) != 0;

template <class T, class Classes = typename record<T>::classes>
struct KEEPSAKE_DETAIL_LOCAL class_table;

template <class T, class... Classes>
struct KEEPSAKE_DETAIL_LOCAL class_table<T, type_list<Classes...>> {
    template <class Class, class... Fields>
    static constexpr class_ops describe_class(type_list<Fields...> /*fields*/) {
        class_ops ops;
        if constexpr (has_migration<Class>) ops.steps = migration_table<Class>::steps;
        const bool declared[] = {std::is_base_of_v<typename Fields::owner, Class>..., false};
        for (std::size_t i = 0; i != sizeof...(Fields); ++i) {
            if (!declared[i]) continue;
            if (ops.end_field == 0) ops.first_field = i;
            ops.end_field = i + 1;
        }
        return ops;
    }

    struct table {
        class_ops items[sizeof...(Classes)];
    };

    static constexpr table value = [] {
        table all{};
        std::size_t count = 0;
        const auto add = [&](const char* name, class_ops ops) {
            if (name != nullptr) all.items[count++] = ops;
        };
        (add(type_spec_of<Classes>().name, describe_class<Classes>(fields_of<T>{})), ...);

        return all;
    }();

    static constexpr custom_read migrate() {
        if constexpr ((has_migration<Classes> || ...)) return &read_migrated;
        else return nullptr;
    }
};

template <class... Classes>
constexpr bool any_type_spec(type_list<Classes...> /*classes*/) {
    return (has_type_spec<Classes> || ...);
}

template <>
struct form_traits<form::record> : product_form<kind::record> {
    template <class T>
    static constexpr void attributes(sink& out) {
        write_record<T>(out, fields_of<T>{}, typename record<T>::classes{});
    }
    template <class T>
    static constexpr sink_writer lock_limits() {
        return bit_field_writer<T>(fields_of<T>{});
    }
    template <class T>
    static void find_mistakes() {
        static_cast<void>(&diagnose_record<T>::look_further);
    }

    template <class T>
    static constexpr void fill_reading(product_ops& ops) {
        product_form::fill_reading<T>(ops);
        if constexpr (any_type_spec(typename record<T>::classes{})) {
            ops.classes = class_table<T>::value.items;
            ops.migrate = class_table<T>::migrate();
        }
    }
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_TYPES_STRING_HPP
#define KEEPSAKE_TYPES_STRING_HPP

// Strings. Wide ones are stored as UTF-8.

#ifndef KEEPSAKE_BASE_UNICODE_HPP
#define KEEPSAKE_BASE_UNICODE_HPP

// Wide strings are stored as UTF-8. A lone surrogate, which Windows file names may hold, is encoded like any other
// code point, so that it comes back unchanged.
namespace keepsake::detail {

inline constexpr char32_t last_code_point = 0x10FFFF;

inline void append_utf8(std::string& out, char32_t point) {
    const int trailing = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    constexpr char32_t lead[] = {0x00, 0xC0, 0xE0, 0xF0};
    out += static_cast<char>(lead[trailing] | point >> (6 * trailing));
    for (int i = trailing - 1; i >= 0; --i) out += static_cast<char>(0x80 | (point >> (6 * i) & 0x3F));
}

/// Takes one code point off the front of `text`, which is not empty. Gives more than `last_code_point` if it is
/// invalid.
inline char32_t take_utf8(std::string_view& text) noexcept {
    constexpr char32_t invalid = last_code_point + 1;
    constexpr char32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const char32_t lead = static_cast<unsigned char>(text.front());
    text.remove_prefix(1);
    if (lead < 0x80) return lead;
    const std::size_t trailing = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
    if (lead < 0xC0 || lead > 0xF4 || text.size() < trailing) return invalid;
    char32_t point = lead & (0x3FU >> trailing);
    for (std::size_t i = 0; i < trailing; ++i) {
        const char32_t next = static_cast<unsigned char>(text[i]);
        if ((next & 0xC0) != 0x80) return invalid;
        point = point << 6 | (next & 0x3F);
    }
    if (point < smallest[trailing]) return invalid;
    text.remove_prefix(trailing);
    return point;
}

constexpr bool is_character(char32_t point) noexcept { return point <= last_code_point && (point & ~0x7FFU) != 0xD800; }

/// False also for what a terminal would obey and not show: controls, and marks that reorder or break a line.
constexpr bool is_printable(char32_t point) noexcept {
    return is_character(point) && point >= 0x20 && (point < 0x7F || point > 0x9F) &&
           (point < 0x2028 || point > 0x202E) && (point < 0x2066 || point > 0x2069);
}

/// The text with `escape` and two hexadecimal digits for each byte that is not printable or is in `also`.
inline std::string escaped(std::string_view text, std::string_view escape, std::string_view also = {}) {
    std::string out;
    while (!text.empty()) {
        const std::string_view before = text;
        const bool plain = is_printable(take_utf8(text)) && also.find(before.front()) == std::string_view::npos;
        for (const char unit : before.substr(0, before.size() - text.size())) {
            if (plain) out += unit;
            else append_hex(out += escape, static_cast<unsigned char>(unit));
        }
    }
    return out;
}

/// False if a character is beyond Unicode.
template <class Char>
bool to_utf8(std::basic_string_view<Char> wide, std::string& out) {
    for (std::size_t i = 0; i < wide.size(); ++i) {
        auto point = static_cast<char32_t>(wide[i]);
        if (sizeof(Char) == 2 && (point & 0xFC00) == 0xD800 && i + 1 < wide.size()) {
            const auto low = static_cast<char32_t>(wide[i + 1]);
            if ((low & 0xFC00) == 0xDC00) {
                point = 0x10000 + ((point & 0x3FF) << 10 | (low & 0x3FF));
                ++i;
            }
        }
        if (point > last_code_point) return false;
        append_utf8(out, point);
    }
    return true;
}

/// False if `text` is not UTF-8.
template <class Char>
bool from_utf8(std::string_view text, std::basic_string<Char>& out) {
    while (!text.empty()) {
        char32_t point = take_utf8(text);
        if (point > last_code_point) return false;
        if (sizeof(Char) == 2 && point >= 0x10000) {
            out += static_cast<Char>(0xD800 | (point - 0x10000) >> 10);
            point = 0xDC00 | (point & 0x3FF);
        }
        out += static_cast<Char>(point);
    }
    return true;
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

inline constexpr shape wide_string_shape{.of = kind::string, .wide = true};

template <>
struct form_traits<form::string> : basic_traits<kind::string, string_ops> {
    template <class T>
    using char_of = typename adapter_of<T>::char_type;

    template <class T>
    static constexpr const shape& find_shape() {
        return sizeof(char_of<T>) == 1 ? builtin_shape<kind::string> : wide_string_shape;
    }
    template <class T>
    static constexpr layout find_layout() {
        return {};
    }
    template <class T>
    static constexpr bool is_short() {
        return true;
    }

    template <class T>
    static constexpr void fill_reading(string_ops& ops) {
        ops.function = &read_erased<T>;
        ops.char_size = sizeof(char_of<T>);
    }

    template <class T>
    KEEPSAKE_DETAIL_INLINE static std::byte* write(writer& out, std::byte* at, const T& object, int /*depth*/) {
        return write_view<char_of<T>>(out, at, adapter_of<T>::view(object));
    }

    template <class Char>
    KEEPSAKE_DETAIL_INLINE static std::byte* write_view(writer& out, std::byte* at, std::basic_string_view<Char> text) {
        if constexpr (sizeof(Char) == 1) {
            return out.text(at, {reinterpret_cast<const char*>(text.data()), text.size()});
        } else {
            std::string narrow;
            return to_utf8(text, narrow)
                       ? out.text(at, narrow, sizeof(Char))
                       : out.fail(at, errc::invalid_value, "the string has a character beyond Unicode");
        }
    }

    template <class T>
    KEEPSAKE_DETAIL_INLINE static const std::byte* read(reader& in, const std::byte* at, T& object, int /*depth*/) {
        using char_type = char_of<T>;
        std::size_t size = 0;
        at = in.count(at, size, 1, sizeof(char_type));
        if (at == nullptr) return nullptr;
        if constexpr (sizeof(char_type) == 1) {
            adapter_of<T>::assign(object,
                                  std::basic_string_view<char_type>(reinterpret_cast<const char_type*>(at), size));
        } else {
            std::basic_string<char_type> wide;
            if (!from_utf8(as_text({at, size}), wide)) return nullptr;
            adapter_of<T>::assign(object, std::basic_string_view<char_type>(wide));
        }
        return at + size;
    }
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_TYPES_VARIANT_HPP
#define KEEPSAKE_TYPES_VARIANT_HPP

namespace keepsake::detail {

/// Whether a save could not tell two alternatives apart.
constexpr bool look_alike(const shape& a, const shape& b, int depth = 8) {
    if (a.of != b.of || a.child_count != b.child_count || a.attributes_size != b.attributes_size) return false;
    for (std::size_t i = 0; i < a.attributes_size; ++i) {
        if (a.attributes[i] != b.attributes[i]) return false;
    }
    for (std::size_t i = 0; depth > 0 && i < a.child_count; ++i) {
        if (!look_alike(a.children[i](), b.children[i](), depth - 1)) return false;
    }
    return true;
}

template <class... Alternatives>
constexpr bool alternatives_clash() {
    const shape* const shapes[] = {&get_shape<Alternatives>()...};
    const char* const names[] = {stored_name_of<Alternatives>()...};
    for (std::size_t i = 0; i < sizeof...(Alternatives); ++i) {
        for (std::size_t k = 0; k < i; ++k) {
            const bool named = shapes[i]->of == kind::record && shapes[k]->of == kind::record;
            if (named && (names[i] == nullptr || names[k] == nullptr)) continue;
            if (named ? std::string_view(names[i]) == names[k] : look_alike(*shapes[i], *shapes[k])) return true;
        }
    }
    return false;
}

template <class Alternatives>
struct diagnose_variant;

template <class... Alternatives>
struct diagnose_variant<type_list<Alternatives...>> {
    static_assert(((get_shape<Alternatives>().of != kind::record || stored_name_of<Alternatives>() != nullptr) && ...),
                  "keepsake: a struct in a variant is matched by its stored name; give it one with KEEPSAKE_TYPE");
    static_assert(!alternatives_clash<Alternatives...>(),
                  "keepsake: two alternatives of this variant are stored alike; wrap each in a struct with its own "
                  "KEEPSAKE_TYPE name");
};

template <class T, std::size_t I>
std::variant_alternative_t<I, T>& emplace_alternative(T& variant) {
    using alternative = std::variant_alternative_t<I, T>;
    if constexpr (default_made<alternative>) return variant.template emplace<I>();
    else return variant.template emplace<I>(make_blank<alternative>());
}

template <>
struct form_traits<form::variant> : basic_traits<kind::variant, variant_ops> {
    template <class T>
    using children = typename variant_traits<T>::alternatives;

    template <class T>
    static void find_mistakes() {
        static_cast<void>(sizeof(diagnose_variant<children_of<T>>));
    }

    template <class T>
    static constexpr void fill_reading(variant_ops& ops) {
        ops.function = &read_variant;
        ops.count = children_of<T>::size;
        ops.emplace = [](void* object, std::size_t index) {
            return emplace(*static_cast<T*>(object), index, std::make_index_sequence<children_of<T>::size>{});
        };
    }

    template <class T, std::size_t... I>
    static void* emplace(T& variant, std::size_t index, std::index_sequence<I...> /*alternatives*/) {
        void* chosen = nullptr;
        static_cast<void>(
            ((index == I && (chosen = address_of(emplace_alternative<T, I>(variant))) != nullptr) || ...));
        return chosen;
    }

    template <class T>
    static std::byte* write(writer& out, std::byte* at, const T& object, int depth) {
        if (object.valueless_by_exception()) return out.fail(at, errc::invalid_value, "the variant holds no value");
        const void* chosen = std::visit([](const auto& item) -> const void* { return address_of(item); }, object);
        return table_of<children_of<T>>::writing::each[object.index()]->write(out, out.varint(at, object.index()),
                                                                              chosen, depth - 1);
    }
};

} // namespace keepsake::detail

#endif

namespace keepsake {

/// Replaces the contents of `buffer` with a document and keeps its capacity. After a failure the buffer is empty.
/// The buffer must not be part of `object`.
template <class T>
result<void> save_to(bytes& buffer, const T& object, const save_options& options = {}) {
    return detail::write_document(buffer, detail::source_of(object), options);
}

/// A document that holds `object` and its schema.
template <class T>
result<bytes> save(const T& object, const save_options& options = {}) {
    return detail::write_document(detail::source_of(object), options);
}

/// A new `T` from a document. Fields that the save lacks get their `default_value`, or else their member initializer.
template <class T>
result<T> load(byte_view file, const load_options& options = {}) {
    return result<T>(detail::fill_in_place{}, &detail::make_blank<T>,
                     detail::fresh_load{file, detail::loadable_of<T>(), options});
}

/// Updates `target`, or after a failure leaves it as it was. Fields that the save lacks get their `default_value`, or
/// else keep their value. Structs, tuples and fixed arrays are updated in place; everything else is built fresh.
/// `file` must not be part of `target`.
template <class T>
    requires(!std::is_const_v<T>)
result<void> load_into(byte_view file, T& target, const load_options& options = {}) {
    return detail::load_document(file, detail::updatable_of<T>(), detail::address_of(target), true, options);
}

/// What `decode(save(object))` would give.
template <class T>
result<value> to_value(const T& object, const save_options& options = {}) {
    return detail::snapshot(detail::source_of(object), options, nullptr);
}

/// What `load<T>(encode(item))` gives, with every conversion and migration.
template <class T>
result<T> from_value(const value& item, const load_options& options = {}) {
    const result<bytes> file = encode(item, detail::save_options_like(options));
    if (!file) return file.error();
    return load<T>(*file, options);
}

} // namespace keepsake

/// At global scope, after the type: says that one file compiles its code, with `KEEPSAKE_INSTANTIATE`, for all the
/// others.
#define KEEPSAKE_EXTERN(...) extern template struct keepsake::detail::type_code<__VA_ARGS__>
#define KEEPSAKE_INSTANTIATE(...) template struct keepsake::detail::type_code<__VA_ARGS__>

#endif

// What the library needs to know about the complete type of an object behind a pointer.
namespace keepsake::detail {

struct base_link {
    const type_id* base;
    void* (*up)(void* object);
    const void* (*down)(const void* base);
};

template <class T, class Base>
KEEPSAKE_DETAIL_LOCAL inline constexpr base_link base_link_of{
    &type_id_of<Base>, [](void* object) -> void* { return static_cast<Base*>(static_cast<T*>(object)); },
    [](const void* base) -> const void* {
        if constexpr (!virtual_base_of<Base, T>) return static_cast<const T*>(static_cast<const Base*>(base));
        else if constexpr (std::is_polymorphic_v<Base> && (KEEPSAKE_HAS_RTTI || KEEPSAKE_DETAIL_GNU))
            return dynamic_cast<const void*>(static_cast<const Base*>(base));
        else return nullptr;
    }};

struct object_type {
    const type_id* id;
    loadable root;
    const write_ops* writing;
    std::size_t size;
    /// Null if the type needs a factory.
    void* (*create)();
    void (*release)(void* object);
    /// Takes ownership.
    std::shared_ptr<void> (*share)(void* object);
    /// The type itself, and the bases that a pointer can hold it as.
    std::span<const base_link> bases;
    shape_getter get_shape;

    [[nodiscard]] const base_link* link_to(const type_id& base) const noexcept {
        for (const base_link& link : bases) {
            if (*link.base == base) return &link;
        }
        return nullptr;
    }
};

template <class T>
std::unique_ptr<T> make_blank_object() {
    return std::unique_ptr<T>(new T(make_blank<T>())); // NOLINT(modernize-make-unique): T need not be movable
}

template <class T, class Bases>
struct KEEPSAKE_DETAIL_LOCAL object_type_holder;

template <class T, class... Bases>
struct KEEPSAKE_DETAIL_LOCAL object_type_holder<T, type_list<Bases...>> {
    static constexpr base_link links[] = {base_link_of<T, Bases>...};

    static constexpr auto creator() -> void* (*)() {
        if constexpr (can_make<T>) return []() -> void* { return make_blank_object<T>().release(); };
        else return nullptr;
    }

    static constexpr object_type value{
        &type_id_of<T>,
        loadable_of<T>(),
        &type_code<T>::writing,
        sizeof(T),
        creator(),
        [](void* object) { std::default_delete<T>()(static_cast<T*>(object)); },
        [](void* object) { return std::shared_ptr<void>(std::shared_ptr<T>(static_cast<T*>(object))); },
        links,
        &get_shape<T>};
};

template <class T, class... Classes>
concat<list_if<std::is_convertible_v<T*, Classes*>, Classes>...> reachable_bases(type_list<Classes...>);

template <class T>
auto saved_classes() {
    if constexpr (form_of<T> == form::record) return decltype(reachable_bases<T>(typename record<T>::classes{})){};
    else return type_list<T>{};
}

/// `Extra` are bases beyond the ones whose fields are saved.
template <class T, class... Extra>
const object_type& get_object_type() {
    return object_type_holder<T, concat<decltype(saved_classes<T>()), type_list<Extra...>>>::value;
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_OBJECTS_SCRIPT_OBJECT_HPP
#define KEEPSAKE_OBJECTS_SCRIPT_OBJECT_HPP

namespace keepsake {

enum class owner : std::uint8_t { nobody, script, host };

namespace detail {

template <class T>
concept points_elsewhere = std::is_pointer_v<T> || requires(T& pointer) {
    { pointer.get() } -> std::same_as<typename T::element_type*>;
};

struct script_cell {
    script_cell(const type_id& of, void* held) noexcept : type(&of), object(held) {}
    script_cell(const script_cell&) = delete;
    script_cell& operator=(const script_cell&) = delete;
    ~script_cell() {
        if (release != nullptr) release(object);
    }

    const type_id* type;
    void* object;
    /// Set while the script owns the object.
    void (*release)(void*) = nullptr;
};

} // namespace detail

/// A script's handle on a native object, which either the script or the host owns. Copies share the object and its
/// ownership. The last copy destroys an object that the script owns; no copy ever destroys the host's.
class script_object {
public:
    /// Null.
    script_object() = default;
    explicit script_object(std::shared_ptr<detail::script_cell> cell) noexcept : cell_(std::move(cell)) {}

    template <class T>
    static script_object script_owned(std::unique_ptr<T> object) {
        if (!object) return {};
        script_object handle = host_owned(*object);
        static_cast<void>(handle.give_to_script(object));
        return handle;
    }

    /// The host calls `invalidate` before it destroys the object. Make one handle for an object, and copy it.
    template <class T>
    static script_object host_owned(T& object) {
        static_assert(!detail::points_elsewhere<T>,
                      "keepsake: pass the object itself, as in *object, not a pointer to it");
        return script_object(std::make_shared<detail::script_cell>(detail::type_id_of<T>, std::addressof(object)));
    }

    explicit operator bool() const noexcept { return cell_ && cell_->object != nullptr; }

    [[nodiscard]] keepsake::owner owner() const noexcept {
        return !*this                      ? keepsake::owner::nobody
               : cell_->release != nullptr ? keepsake::owner::script
                                           : keepsake::owner::host;
    }

    /// Null unless the handle was made with exactly this type.
    template <class T>
    [[nodiscard]] T* get() const noexcept {
        return *this && *cell_->type == detail::type_id_of<std::remove_const_t<T>> ? static_cast<T*>(cell_->object)
                                                                                   : nullptr;
    }

    /// Hands a script's object to the host. The handles stay valid. Null if the script does not own a `T`.
    template <class T>
    [[nodiscard]] std::unique_ptr<T> give_to_host() noexcept {
        return std::unique_ptr<T>(get<T>() != nullptr && std::exchange(cell_->release, nullptr) != nullptr ? get<T>()
                                                                                                           : nullptr);
    }

    /// Hands the host's object to the script, and empties `object`. False, with nothing changed, if it is another one.
    template <class T>
    [[nodiscard]] bool give_to_script(std::unique_ptr<T>& object) noexcept {
        if (!object || object.get() != get<T>() || owner() != keepsake::owner::host) return false;
        cell_->release = [](void* held) { std::default_delete<T>()(static_cast<T*>(held)); };
        cell_->object = object.release();
        return true;
    }

    /// Makes every copy null, and destroys the object if the script owns it.
    void invalidate() noexcept {
        if (!cell_) return;
        const std::shared_ptr<detail::script_cell> cell = cell_; // this handle may live inside the object
        void* object = std::exchange(cell->object, nullptr);
        if (const auto release = std::exchange(cell->release, nullptr)) release(object);
    }

    friend bool operator==(const script_object& a, const script_object& b) noexcept {
        return (a ? a.cell_->object : nullptr) == (b ? b.cell_->object : nullptr);
    }

private:
    friend detail::internals;
    [[nodiscard]] const std::shared_ptr<detail::script_cell>& internals() const noexcept { return cell_; }
    std::shared_ptr<detail::script_cell> cell_;
};

} // namespace keepsake

#endif

namespace keepsake {

/// How the host saves and restores the objects of a class that it owns. `Saved` is any saveable type: an id, or a
/// struct with an id and some state. Only `save` is required.
template <class T, class Saved>
struct host_hooks {
    std::function<Saved(const T&)> save{};
    /// The existing object, or null. It must change nothing: the load can still fail.
    std::function<T*(const Saved&)> find{};
    /// Makes the object when `find` has none. It needs `destroy`, which undoes it if the load fails.
    std::function<T*(const Saved&)> create{};
    std::function<void(T&)> destroy{};
    /// Applies the saved state to a found or created object, once the whole load has succeeded.
    std::function<void(T&, const Saved&)> update{};
    /// Then gives the host the object's new handle, which it needs to `invalidate` when it destroys the object.
    std::function<void(T&, const script_object&)> attach{};
};

/// Says how objects of a script-visible class come back. With neither `by_state` nor `by_pointer` they are not
/// restorable, and come back null; with both, it depends on who owned each when it was saved.
template <class T>
class script_class;

namespace detail {

KEEPSAKE_DETAIL_DECLARE std::byte* write_script_object(writer& out, std::byte* at, const script_object& handle,
                                                       int depth);
KEEPSAKE_DETAIL_DECLARE outcome read_script_object(planned_reader& in, plan& job, void* target, int depth, bool staged);

template <std::same_as<script_object> T>
struct pointer_traits<T> {
    using pointee = void;
    using declared = type_list<>;
    static constexpr ownership holds = ownership::shared;

    static std::byte* write(writer& out, std::byte* at, const T& handle, int depth) {
        return write_script_object(out, at, handle, depth);
    }
    static constexpr void fill_reading(pointer_ops& ops) { ops.read_linked = &read_script_object; }
};

struct erased_hooks {
    const object_type* saved = nullptr;
    std::function<std::shared_ptr<void>(const void*)> save;
    std::function<void*(const void*)> find;
    std::function<void*(const void*)> create;
    std::function<void(void*)> destroy;
    std::function<void(void*, const void*, const script_object&)> update;
};

struct script_class_entry {
    const type_id* id = nullptr;
    std::vector<std::string> names;
    /// Null unless it is saved by state.
    const object_type* state = nullptr;
    std::function<void*()> factory{};
    bool (*is_slice)(const void*) = nullptr;
    erased_hooks hooks{};
    const char* mistake = nullptr;
};

} // namespace detail

template <class T>
class script_class {
public:
    explicit script_class(std::string stored_name) : entry_{&detail::type_id_of<T>, {std::move(stored_name)}} {}

    script_class& was(std::string former_name) {
        entry_.names.push_back(std::move(former_name));
        return *this;
    }

    /// An object that the script owns is saved by its tagged fields, and the library creates it.
    script_class& by_state() { return by_state(&detail::make_blank_object<T>); }

    script_class& by_state(std::function<std::unique_ptr<T>()> factory) {
        entry_.state = &detail::get_object_type<T>();
        entry_.is_slice = [](const void* object) { return detail::is_slice(*static_cast<const T*>(object)); };
        entry_.factory = [make = std::move(factory)]() -> void* { return make().release(); };
        return *this;
    }

    /// An object that the host owns is saved and restored by the host's hooks.
    template <class Saved>
    script_class& by_pointer(host_hooks<T, Saved> hooks) {
        static_assert(detail::can_make<Saved>, "keepsake: the type that host hooks save needs a default constructor");
        if (!hooks.save || (hooks.create && !hooks.destroy))
            entry_.mistake = "host hooks need save, and with create also destroy";
        const auto typed = std::make_shared<const host_hooks<T, Saved>>(std::move(hooks));
        detail::erased_hooks& erased = entry_.hooks;
        erased.saved = &detail::get_object_type<Saved>();
        erased.save = [typed](const void* object) {
            return std::make_shared<Saved>(typed->save(*static_cast<const T*>(object)));
        };
        erased.find = [typed](const void* saved) {
            return typed->find ? typed->find(*static_cast<const Saved*>(saved)) : nullptr;
        };
        erased.create = [typed](const void* saved) {
            return typed->create ? typed->create(*static_cast<const Saved*>(saved)) : nullptr;
        };
        erased.destroy = [typed](void* object) { typed->destroy(*static_cast<T*>(object)); };
        erased.update = [typed](void* object, const void* saved, const script_object& handle) {
            if (typed->update) typed->update(*static_cast<T*>(object), *static_cast<const Saved*>(saved));
            if (typed->attach) typed->attach(*static_cast<T*>(object), handle);
        };
        return *this;
    }

private:
    friend type_registry;
    detail::script_class_entry entry_;
};

} // namespace keepsake

#endif
#ifndef KEEPSAKE_SCHEMA_LOCK_LOCK_HPP
#define KEEPSAKE_SCHEMA_LOCK_LOCK_HPP

#ifndef KEEPSAKE_SCHEMA_LOCK_SCHEMA_DIFF_HPP
#define KEEPSAKE_SCHEMA_LOCK_SCHEMA_DIFF_HPP

namespace keepsake {

enum class severity : std::uint8_t {
    safe,     ///< Everything loads.
    lossy,    ///< It loads, and the report lists what was lost.
    breaking, ///< A load can fail, or saved data is abandoned or misread without the code saying that it should be.
};

constexpr std::string_view severity_name(severity level) noexcept {
    return level == severity::safe ? "safe" : level == severity::lossy ? "lossy" : "breaking";
}

struct schema_change {
    /// The first place where the changed type appears.
    std::string path;
    std::string what;
    /// For the new build reading old saves, and for the old build reading new ones.
    severity forward = severity::safe;
    severity backward = severity::safe;
    /// Empty if there is nothing to do.
    std::string fix;

    [[nodiscard]] std::string message() const;
};

struct schema_diff {
    std::vector<schema_change> changes;

    [[nodiscard]] bool empty() const noexcept { return changes.empty(); }
    /// The worst change for the new build reading old saves.
    [[nodiscard]] severity forward() const noexcept { return worst(&schema_change::forward); }
    /// The worst change for the old build reading new saves.
    [[nodiscard]] severity backward() const noexcept { return worst(&schema_change::backward); }

    /// One line per change.
    [[nodiscard]] std::string text() const;

private:
    [[nodiscard]] severity worst(severity schema_change::* direction) const noexcept {
        severity level = severity::safe;
        for (const schema_change& item : changes) level = (std::max)(level, item.*direction);
        return level;
    }
};

} // namespace keepsake

#endif

namespace keepsake {

namespace detail {

class schema;

using named_schemas = std::map<std::string, std::shared_ptr<const schema>, std::less<>>;

struct lock_content {
    named_schemas types;
    std::vector<std::string> clashes;
    /// Version 1 of the text has only what saves say.
    bool has_limits = true;
};

/// Defined with the kinds of type.
template <class T>
constexpr const shape& checked_shape();

} // namespace detail

/// The schemas of a game's saved types, by name. Commit its `text()` with each release, and have a test `compare` that
/// with today's types.
class schema_lock {
public:
    /// Adds a root type with everything inside it. If another has the name, `compare` says so.
    template <class T>
    schema_lock& add(std::string_view name) {
        add_shape(name, detail::checked_shape<T>());
        return *this;
    }

    [[nodiscard]] std::string text() const;

    /// An error names the line.
    static result<schema_lock> parse(std::string_view text);

private:
    friend detail::internals;
    friend class type_registry;
    [[nodiscard]] const detail::lock_content& internals() const noexcept { return content_; }
    KEEPSAKE_DETAIL_DECLARE void add_shape(std::string_view name, const detail::shape& root);

    detail::lock_content content_;
};

/// Every change from a released lock to today's. Types are paired by their names in the lock, or else by stored name.
schema_diff compare(const schema_lock& released, const schema_lock& today);

} // namespace keepsake

#endif

namespace keepsake {
namespace detail {

struct registered_type {
    const object_type* type = nullptr;
    /// The stored name, then the former ones.
    std::vector<std::string> names{};
    std::function<void*()> factory{};
    /// Null without RTTI.
    const std::type_info* runtime_type = nullptr;
};

template <class = void>
struct registry_tables;

} // namespace detail

/// The types that can be behind a pointer to a base, and the classes that scripts can hold. Nothing registers itself:
/// fill one at start-up and pass it as `types` in the save and load options. Threads can share one that is not
/// changing.
class type_registry {
public:
    type_registry() = default;
    type_registry(type_registry&&) noexcept = default;
    type_registry& operator=(type_registry&&) noexcept = default;

    /// Adds a type under its `KEEPSAKE_TYPE` name and former names. Pointers can hold it as any of its saved bases, and
    /// as any of `Bases`, such as interfaces without saved fields.
    template <class T, class... Bases>
    type_registry& add() {
        return add<T, Bases...>(&detail::make_blank_object<T>);
    }

    /// With a factory, which makes the object that the saved fields are then loaded into.
    template <class T, class... Bases>
        requires(std::is_convertible_v<T*, Bases*> && ...)
    type_registry& add(std::type_identity_t<std::function<std::unique_ptr<T>()>> factory) {
        static_assert(detail::stored_name_of<T>() != nullptr,
                      "keepsake: a registered type needs a stored name; give it one with KEEPSAKE_TYPE");
        detail::registered_type entry{&detail::get_object_type<T, Bases...>()};
        const auto spec = detail::type_spec_of<T>();
        entry.names.emplace_back(spec.name != nullptr ? spec.name : "");
        detail::each_name<detail::option_kind::former>(spec.options,
                                                       [&](const char* name) { entry.names.emplace_back(name); });
        entry.factory = [make = std::move(factory)]() -> void* { return make().release(); };
#if KEEPSAKE_HAS_RTTI

        entry.runtime_type = &typeid(T);
#endif
        add_type(std::move(entry));

        return *this;
    }

    template <class T>
    type_registry& add(const script_class<T>& policy) {
        add_script_class(policy.entry_);

        return *this;
    }

    /// An error if an `add` was a mistake. Every save and load that needs the registry then fails with it.
    [[nodiscard]] result<void> status() const;

    /// Adds every registered type, and whatever script classes save, under its stored name.
    void add_to(schema_lock& lock) const;

private:
    friend detail::internals;
    [[nodiscard]] const detail::registry_tables<>* internals() const noexcept { return tables_.get(); }
    KEEPSAKE_DETAIL_DECLARE void add_type(detail::registered_type entry);
    KEEPSAKE_DETAIL_DECLARE void add_script_class(const detail::script_class_entry& entry);

    /// Null while it is empty.
    std::shared_ptr<detail::registry_tables<>> tables_;
};

} // namespace keepsake

#endif

// `unique_ptr`, `shared_ptr` and `weak_ptr`. All three are stored alike, so one can be changed for another.
namespace keepsake::detail {

struct pointer_type {
    ownership mode;
    const type_id* pointee;
    bool polymorphic;
    /// The declared type, if an object can be of just that type.
    const object_type* (*exact)();
    void (*assign)(void* pointer, void* pointee, const std::shared_ptr<void>& owner);
};

/// What is known, when saving, about the type of the object behind a pointer.
struct dynamic_type {
    /// The declared type, if the object is of just that type.
    const object_type* exact = nullptr;
    /// Null without RTTI.
    const std::type_info* runtime_type = nullptr;
    std::string_view name{};
};

KEEPSAKE_DETAIL_DECLARE std::byte* write_smart_pointer(writer& out, std::byte* at, const pointer_type& pointer,
                                                       const dynamic_type& dynamic, const void* pointee,
                                                       const std::shared_ptr<const void>& owner, int depth);
KEEPSAKE_DETAIL_DECLARE outcome read_smart_pointer(planned_reader& in, plan& job, void* target, int depth, bool staged);

template <class T>
concept names_its_type = requires(const T& object) {
    { object.keepsake_type_name() } -> std::convertible_to<std::string_view>;
};

template <class Pointer, class Element, ownership Mode>
struct smart_pointer_traits {
    using pointee = std::remove_const_t<Element>;
    static constexpr ownership holds = Mode;
    static constexpr bool polymorphic = std::is_polymorphic_v<pointee> && !std::is_final_v<pointee>;
    using declared = list_if<!polymorphic, pointee>;

    static const object_type* exact() {
        if constexpr (polymorphic && (std::is_abstract_v<pointee> || form_of<pointee> == form::invalid)) return nullptr;
        else if constexpr (form_of<pointee> == form::invalid) {
            diagnose<pointee>();
            return nullptr;
        } else return &get_object_type<pointee>();
    }

    static void assign(void* target, void* object, [[maybe_unused]] const std::shared_ptr<void>& owner) {
        if constexpr (Mode == ownership::unique) static_cast<Pointer*>(target)->reset(static_cast<pointee*>(object));
        else *static_cast<Pointer*>(target) = std::shared_ptr<Element>(owner, static_cast<pointee*>(object));
    }

    KEEPSAKE_DETAIL_LOCAL static constexpr pointer_type operations{Mode, &type_id_of<pointee>, polymorphic, &exact,
                                                                   &assign};

    static constexpr void fill_reading(pointer_ops& ops) {
        ops.pointer = &operations;
        ops.read_linked = &read_smart_pointer;
    }

    static dynamic_type type_of([[maybe_unused]] const pointee& object) {
        static_assert(
            !polymorphic || KEEPSAKE_HAS_RTTI || names_its_type<pointee>,
            "keepsake: without RTTI a polymorphic base needs `virtual std::string_view keepsake_type_name() const`, "
            "which each class overrides to return its stored name");
        if constexpr (!polymorphic) {
            return {exact()};
        } else {
#if KEEPSAKE_HAS_RTTI
            const std::type_info& actual = typeid(object);
            return {actual == typeid(pointee) ? exact() : nullptr, &actual, actual.name()};
#else
            std::string_view name;
            if constexpr (names_its_type<pointee>) name = object.keepsake_type_name();
            constexpr std::string_view own = stored_name_of<pointee>() != nullptr ? stored_name_of<pointee>() : "";
            return {!own.empty() && name == own ? exact() : nullptr, nullptr, name};
#endif
        }
    }

    static std::byte* write(writer& out, std::byte* at, const Pointer& pointer, int depth) {
        std::shared_ptr<const pointee> owner;
        const pointee* object = nullptr;
        if constexpr (Mode == ownership::unique) object = pointer.get();
        else if constexpr (Mode == ownership::weak) object = (owner = pointer.lock()).get();
        else object = (owner = pointer).get();
        if (object == nullptr) return out.varint(at, 0);
        return write_smart_pointer(out, at, operations, type_of(*object), object, owner, depth);
    }
};

template <class T>
concept single_object = std::is_object_v<T> && !std::is_array_v<T>;

template <single_object T>
struct pointer_traits<std::unique_ptr<T>> : smart_pointer_traits<std::unique_ptr<T>, T, ownership::unique> {};
template <single_object T>
struct pointer_traits<std::shared_ptr<T>> : smart_pointer_traits<std::shared_ptr<T>, T, ownership::shared> {};
template <single_object T>
struct pointer_traits<std::weak_ptr<T>> : smart_pointer_traits<std::weak_ptr<T>, T, ownership::weak> {};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SLOTS_SLOT_MANAGER_HPP
#define KEEPSAKE_SLOTS_SLOT_MANAGER_HPP

#ifndef KEEPSAKE_SLOTS_SLOT_CORE_HPP
#define KEEPSAKE_SLOTS_SLOT_CORE_HPP

// All of `slot_manager` that does not depend on the game's types.

#ifndef KEEPSAKE_SLOTS_SAVE_SLOT_HPP
#define KEEPSAKE_SLOTS_SAVE_SLOT_HPP

#include <atomic>

namespace keepsake {

/// Addresses a slot. The name is any text of 1 to 64 bytes, and case matters.
struct slot_id {
    slot_id() = default;
    slot_id(std::string slot_name, std::uint32_t user_index = 0) : name(std::move(slot_name)), user(user_index) {}
    slot_id(const char* slot_name, std::uint32_t user_index = 0) : name(slot_name), user(user_index) {}
    /// A slot has a name, not a number: 0 would be taken for a null string.
    slot_id(int, std::uint32_t = 0) = delete;
    slot_id(std::nullptr_t, std::uint32_t = 0) = delete;

    std::string name;
    std::uint32_t user = 0;
    friend auto operator<=>(const slot_id&, const slot_id&) = default;
};

/// Names one of the saves that are in conflict in a slot. It is the same on every machine.
enum class branch_id : std::uint64_t { current = 0 };

struct no_meta {};

/// What a slot says about the game that is saved in it. `Meta` is your own saveable type, for the load menu; keep it
/// small, because a listing reads it.
template <class Meta = no_meta>
struct save_slot {
    slot_id id{};
    /// Any text. If it is empty, the slot is listed under its id's name.
    std::string display_name{};
    double play_seconds = 0;
    Meta meta{};
    /// An image in any format. A listing leaves it empty; see `slot_manager::thumbnail`.
    bytes thumbnail{};

    /// These two are set by a save, whatever they hold. The time is in milliseconds since 1970.
    std::string game_version{};
    std::int64_t saved_at = 0;
};

/// A save in a slot that its current save does not continue, such as one from another machine.
template <class Meta = no_meta>
struct slot_conflict : save_slot<Meta> {
    /// For `slot_load_options::branch` and `slot_manager::settle`.
    branch_id branch{};
    /// Why it cannot be loaded. Whatever could be read is filled in.
    std::optional<error> problem{};
};

/// A slot as a listing finds it. Only headers are read, so damage in a section shows when it is loaded.
template <class Meta = no_meta>
struct slot_entry : save_slot<Meta> {
    /// Why it cannot be loaded: it is damaged, or it or its `Meta` is too new. Whatever could be read is filled in.
    std::optional<error> problem{};
    /// Whether one of its files is damaged or will not read. Without a `problem`, another of them is listed and will
    /// load.
    bool damaged = false;
    std::size_t pinned_count = 0;
    /// Names the save that this entry describes.
    branch_id branch{};
    /// The other sides of a conflict, the latest first. They stay until `slot_manager::settle`.
    std::vector<slot_conflict<Meta>> conflicts{};
};

template <class Meta = no_meta>
struct loaded_slot : save_slot<Meta> {
    /// The damaged or unreadable files that were passed over. If there are any, this may be a backup.
    std::vector<error> fallbacks{};
    /// What the load changed, with the paths in `Meta` under `meta`. A world reports on its actors as it restores.
    load_report changes{};
    /// As in `slot_entry`.
    branch_id branch{};
    std::vector<slot_conflict<Meta>> conflicts{};
};

template <class T, class Meta = no_meta>
struct loaded_game : loaded_slot<Meta> {
    T data;
};

struct slot_load_options {
    /// Which of the slot's saves to load: 0 is the current one, 1 the backup before it, and so on.
    unsigned back = 0;
    /// Counts the pinned backups instead, from the latest, and after them the pinned sides of conflicts.
    bool pinned = false;
    /// Loads that side of a conflict, whatever the two above say.
    branch_id branch = branch_id::current;
};

struct slot_save_options {
    /// Saves over a slot that could not be loaded, and keeps that as a pinned backup.
    bool insist = false;
    /// Called from `slot_manager::update`, with the slot's id or the error.
    std::function<void(const result<slot_id>&)> on_done{};
};

struct map_recovery {
    std::size_t recovered = 0;
    /// The maps that no slot has as they were. The world saves again once you `forget_map` each.
    std::vector<std::string> lost{};
};

namespace detail {

/// What a job shares with its ticket. `outcome` may be read once `done` is set.
struct job_status {
    std::atomic<float> progress{0};
    std::atomic<bool> done{false};
    result<slot_id> outcome = slot_id();
};

} // namespace detail

/// Follows a background save. Dropping it does not stop the save.
class save_ticket {
public:
    /// Follows no save: it is `done`, and its outcome is `errc::null_reference`.
    save_ticket() = default;
    explicit save_ticket(std::shared_ptr<const detail::job_status> status) noexcept : status_(std::move(status)) {}

    /// From 0 to 1.
    [[nodiscard]] float progress() const noexcept { return status_ ? status_->progress.load() : 1; }
    [[nodiscard]] bool done() const noexcept { return !status_ || status_->done.load(std::memory_order_acquire); }

    /// The slot's id once the save is durable; `errc::pending` until it is `done`.
    [[nodiscard]] result<slot_id> outcome() const {
        if (!status_) return error(errc::null_reference, "the ticket follows no save");
        return done() ? status_->outcome
                      : error(errc::pending, "the save is not durable yet; keep calling slot_manager::update");
    }

private:
    std::shared_ptr<const detail::job_status> status_;
};

} // namespace keepsake

#endif
#ifndef KEEPSAKE_SLOTS_SLOT_OPTIONS_HPP
#define KEEPSAKE_SLOTS_SLOT_OPTIONS_HPP

#ifndef KEEPSAKE_SLOTS_CODEC_HPP
#define KEEPSAKE_SLOTS_CODEC_HPP

#ifndef KEEPSAKE_STORAGE_STORAGE_HPP
#define KEEPSAKE_STORAGE_STORAGE_HPP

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

/// A whole blob, such as a plain document that is not in a slot.
result<bytes> read_blob(storage& store, const std::string& name, const limits& allowed = {});

/// It is atomic if the store's writes are. A store with an explicit `commit` needs that next.
result<void> write_blob(storage& store, const std::string& name, byte_view data);

} // namespace keepsake

#endif

namespace keepsake {

/// Compresses a slot's sections. It may be called from two threads at once.
class codec : public detail::polymorphic_base {
public:
    /// Stored in the file. 1 is LZ4 and 2 is Zstandard; yours start at 128.
    [[nodiscard]] virtual std::uint32_t id() const = 0;
    /// Not stored. JSON notes it, so that an unedited slot is compressed again as it was.
    [[nodiscard]] virtual int level() const { return 0; }
    [[nodiscard]] virtual result<bytes> compress(byte_view data) const = 0;
    /// Has to fill `out` exactly, and never write past it.
    [[nodiscard]] virtual result<void> decompress(byte_view data, std::span<std::byte> out) const = 0;
};

/// Authenticated encryption for a slot's sections. It may be called from two threads at once.
class cipher : public detail::polymorphic_base {
public:
    /// Stored in the file. 1 is XChaCha20-Poly1305; yours start at 128.
    [[nodiscard]] virtual std::uint32_t id() const = 0;
    /// `context` is authenticated, but not stored.
    [[nodiscard]] virtual result<bytes> seal(byte_view data, byte_view context) const = 0;
    /// `errc::wrong_key` unless `sealed` was made with this key and `context`.
    [[nodiscard]] virtual result<bytes> open(byte_view sealed, byte_view context) const = 0;
};

} // namespace keepsake

#endif

namespace keepsake {

/// Runs a task once, on any thread, sooner or later.
using executor = std::function<void(std::function<void()>)>;

struct slot_options {
    /// Written into each slot's header.
    std::string game_version{};
    /// Earlier saves kept for each slot. A store without atomic writes always keeps one.
    unsigned backups = 1;
    /// Copies kept for each slot from before a migrated, lossy or failed load was saved over: the first, and the
    /// latest. Less than 2 counts as 2.
    unsigned pinned_backups = 4;
    unsigned autosaves = 3;

    std::shared_ptr<const codec> compression{};
    /// Codecs that older saves used.
    std::vector<std::shared_ptr<const codec>> other_codecs{};
    std::shared_ptr<const cipher> encryption{};
    /// With `encryption`: whether slots saved without it still load.
    bool accept_unencrypted = true;

    /// Where maps are paged out to. It has to outlive the manager and every world that was loaded or paged with it.
    storage* scratch = nullptr;
    /// Runs background saves. Without one, `slot_manager::update` does.
    executor background{};

    /// These two are for a plain struct and for `Meta`, as in `load_options`. A world has its own.
    const type_registry* types = nullptr;
    bool default_incompatible = false;
    /// For each section.
    keepsake::limits limits{};
    /// Milliseconds since 1970, in place of the system's clock.
    std::function<std::int64_t()> clock{};
    /// As in `load_options`, for a plain struct and for `Meta`.
    bool fail_on_loss = false;
};

namespace detail {

inline load_options load_options_of(const slot_options& options, load_report* report) noexcept {
    return {.report = report,
            .types = options.types,
            .limits = options.limits,
            .default_incompatible = options.default_incompatible,
            .fail_on_loss = options.fail_on_loss};
}

} // namespace detail
} // namespace keepsake

#endif
#ifndef KEEPSAKE_WORLD_SAVED_WORLD_HPP
#define KEEPSAKE_WORLD_SAVED_WORLD_HPP

#ifndef KEEPSAKE_WORLD_LOADED_MAP_HPP
#define KEEPSAKE_WORLD_LOADED_MAP_HPP

#ifndef KEEPSAKE_WORLD_ACTOR_PIPELINE_HPP
#define KEEPSAKE_WORLD_ACTOR_PIPELINE_HPP

#ifndef KEEPSAKE_WORLD_CAPTURE_HPP
#define KEEPSAKE_WORLD_CAPTURE_HPP

#ifndef KEEPSAKE_WORLD_CORE_HPP
#define KEEPSAKE_WORLD_CORE_HPP

// A world for code that does not know the game's ids and transforms. The public templates are a thin face over it. Only
// what a look-up reads is here; the rest is in `world_state`.

#ifndef KEEPSAKE_WORLD_ACTOR_ID_HPP
#define KEEPSAKE_WORLD_ACTOR_ID_HPP

#ifndef KEEPSAKE_WORLD_GUID_HPP
#define KEEPSAKE_WORLD_GUID_HPP

#include <random>

namespace keepsake {

/// A 128-bit id. All zeros is null.
struct guid {
    KEEPSAKE_SAVEGAME(high) std::uint64_t high = 0;
    KEEPSAKE_SAVEGAME(low) std::uint64_t low = 0;

    /// A version 4 UUID from the system's entropy. For many ids, the other overload is much faster.
    static guid random();

    /// From your own generator, which must not be seeded alike in two sessions of one play-through.
    template <std::uniform_random_bit_generator Generator>
    static guid random(Generator& generator) {
        std::uniform_int_distribution<std::uint64_t> bits;
        return {(bits(generator) & ~std::uint64_t{0xF000}) | 0x4000, bits(generator) >> 2 | std::uint64_t{1} << 63};
    }

    /// The same id for the same name, on every platform and in every release: the name's 128-bit FNV-1a hash.
    static constexpr guid from_name(std::string_view name) noexcept {
        guid id{0x6C62272E07BB0142, 0x62B821756295C58D};
        for (const char letter : name) id.absorb(static_cast<unsigned char>(letter));
        return id;
    }

    /// An id within this one, such as a prefab's child within an instance of the prefab.
    [[nodiscard]] constexpr guid child(std::string_view name) const noexcept {
        guid id = *this;
        id.absorb(0xFF); // in no UTF-8 name, so that "a" then "b" is not "ab"
        for (const char letter : name) id.absorb(static_cast<unsigned char>(letter));
        return id;
    }

    /// 32 hexadecimal digits in either case, with or without hyphens and braces.
    static result<guid> parse(std::string_view text);

    /// Such as `123e4567-e89b-42d3-a456-426614174000`.
    [[nodiscard]] std::string text() const;

    constexpr explicit operator bool() const noexcept { return (high | low) != 0; }
    friend constexpr auto operator<=>(const guid&, const guid&) = default;

private:
    /// Multiplies by the FNV prime, 2^88 + 0x13B.
    constexpr void absorb(unsigned char byte) noexcept {
        low ^= byte;
        const std::uint64_t carry = ((low >> 32) * 0x13B + ((low & 0xFFFFFFFF) * 0x13B >> 32)) >> 32;
        high = high * 0x13B + carry + (low << 24);
        low *= 0x13B;
    }
};

} // namespace keepsake

template <>
struct std::hash<keepsake::guid> {
    std::size_t operator()(const keepsake::guid& id) const noexcept {
        const std::uint64_t mixed = id.high ^ id.low * 0x9E3779B97F4A7C15;
        return static_cast<std::size_t>(mixed ^ mixed >> 32);
    }
};

#endif

namespace keepsake {

/// What can identify an actor: `guid`, a string, an integer, or your own saveable type with `==` and `std::hash`.
/// The default value is null. A `text()` member, if there is one, names the actor in messages.
template <class Id>
concept actor_id = std::regular<Id> && requires(const Id& id) {
    { std::hash<Id>()(id) } -> std::convertible_to<std::size_t>;
};

namespace detail {

/// Points to the game's id, for code that does not know its type.
using any_id = const void*;

constexpr std::uint64_t mix(std::uint64_t number) noexcept {
    number *= 0x9E3779B97F4A7C15;
    return number ^ number >> 32;
}

/// Mixes well enough for counters, and with a seed, so that a file cannot be made of ids that collide.
template <class Id>
KEEPSAKE_DETAIL_INLINE std::uint64_t id_hash(const Id& id, std::uint64_t seed) {
    if constexpr (std::is_same_v<Id, guid>) {
        return mix(mix(id.high ^ seed) ^ id.low ^ id.low >> 32);
    } else if constexpr (std::is_integral_v<Id>) {
        return mix(mix(static_cast<std::uint64_t>(id) ^ seed));
    } else if constexpr (std::is_same_v<Id, std::string>) {
        std::uint64_t hash = seed;
        for (const char letter : id) hash = mix(hash ^ static_cast<unsigned char>(letter));
        return mix(hash);
    } else {
        return mix(mix(std::hash<Id>()(id) ^ seed));
    }
}

template <class Id>
std::string id_text(const Id& id) {
    if constexpr (requires { id.text(); }) return std::string(id.text());
    else if constexpr (std::is_convertible_v<const Id&, std::string_view>) return std::string(std::string_view(id));
    else if constexpr (std::is_integral_v<Id>) return std::to_string(id);
    else return "#" + decimal(std::hash<Id>()(id));
}

} // namespace detail
} // namespace keepsake

#endif
#ifndef KEEPSAKE_WORLD_MAP_DATA_HPP
#define KEEPSAKE_WORLD_MAP_DATA_HPP

// One map in memory. Each id that it has met has a slot, which keeps its number for as long as the world is loaded.

#ifndef KEEPSAKE_WORLD_COLUMN_HPP
#define KEEPSAKE_WORLD_COLUMN_HPP

namespace keepsake::detail {

/// A `std::vector` of the game's ids or transforms, for code that does not know their type.
class column {
public:
    column() = default;

    template <class T>
    explicit column(std::vector<T> items)
        : store_(new store_of<T>(std::move(items))), stride_(sizeof(T)), now_(store_->resize(keep)) {}

    column(const column& other) : column(other, true) {}
    column(column&& other) noexcept { swap(other); }
    column& operator=(column other) noexcept {
        swap(other);
        return *this;
    }
    ~column() { delete store_; }

    /// An empty one of the same type.
    [[nodiscard]] column blank() const { return {*this, false}; }

    [[nodiscard]] std::size_t size() const noexcept { return now_.size; }
    [[nodiscard]] const void* at(std::size_t i) const noexcept { return now_.data + i * stride_; }

    template <class T>
    [[nodiscard]] const T& get(std::size_t i) const noexcept {
        return reinterpret_cast<const T*>(now_.data)[i];
    }

    template <class T>
    std::vector<T> release() && {
        return std::move(static_cast<store_of<T>*>(store_)->items);
    }

    void push_back(const void* item) { now_ = store_->push_back(item); }
    void resize(std::size_t count) { now_ = store_->resize(count); }
    /// 0 gives back the memory that is not in use.
    void reserve(std::size_t count) { now_ = store_->reserve(count); }
    /// Moves an item of `other` over one of these.
    void take(std::size_t i, column& other, std::size_t from) { store_->move(i, other.now_.data + from * stride_); }

private:
    static constexpr std::size_t keep = SIZE_MAX;

    struct extent {
        std::byte* data;
        std::size_t size;
    };

    struct store : polymorphic_base {
        [[nodiscard]] virtual store* copy(bool with_items) const = 0;
        virtual extent push_back(const void* item) = 0;
        virtual extent resize(std::size_t count) = 0;
        virtual extent reserve(std::size_t count) = 0;
        virtual void move(std::size_t i, void* from) = 0;
    };

    template <class T>
    struct store_of final : store {
        explicit store_of(std::vector<T> given) noexcept : items(std::move(given)) {}

        [[nodiscard]] store* copy(bool with_items) const override {
            return new store_of(with_items ? items : std::vector<T>());
        }

        extent push_back(const void* item) override {
            items.push_back(*static_cast<const T*>(item));
            return now();
        }

        extent resize(std::size_t count) override {
            if (count != keep) items.resize(count);
            return now();
        }

        extent reserve(std::size_t count) override {
            if (count == 0) items.shrink_to_fit();
            else items.reserve(count);
            return now();
        }

        void move(std::size_t i, void* from) override { items[i] = std::move(*static_cast<T*>(from)); }
        extent now() noexcept { return {reinterpret_cast<std::byte*>(items.data()), items.size()}; }

        std::vector<T> items;
    };

    column(const column& other, bool with_items)
        : store_(other.store_->copy(with_items)), stride_(other.stride_), now_(store_->resize(keep)) {}

    void swap(column& other) noexcept {
        std::swap(store_, other.store_);
        std::swap(stride_, other.stride_);
        std::swap(now_, other.now_);
    }

    store* store_ = nullptr;
    std::size_t stride_ = 0;
    extent now_{};
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_WORLD_RECORD_HPP
#define KEEPSAKE_WORLD_RECORD_HPP

namespace keepsake::detail {

/// Where one actor's or global's bytes are: a payload, and then the body of its own objects section.
struct record_place {
    std::size_t offset = 0;
    std::uint32_t size = 0;
    std::uint32_t objects_size = 0;
    /// An index into the schemas that it shares with its neighbours, as are the numbers inside it.
    std::uint32_t schema = 0;

    [[nodiscard]] std::size_t total() const noexcept { return std::size_t{size} + objects_size; }
};

struct record_store {
    std::vector<bytes> schemas;
    bytes data;

    [[nodiscard]] byte_view bytes_of(const record_place& place) const noexcept {
        return byte_view(data).subspan(place.offset, place.total());
    }
};

/// Fields that a live object's type does not have, with the names that lead to their struct.
struct kept_part {
    std::vector<std::string> path;
    unknown_fields fields;
};

using kept_parts = std::vector<kept_part>;

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// `unsaved` is a slot without anything to save: the actor is as authored. `moved_away` is left where a placed actor
/// was authored; in its new map it counts as `spawned`. Back home it is `returned`: spawned if the level does not have
/// it.
enum class presence : std::uint8_t {
    unsaved,
    placed,
    spawned,
    returned,
    destroyed_placed,
    destroyed_spawned,
    moved_away
};
KEEPSAKE_ENUM(presence, unsaved, placed, spawned, returned, destroyed_placed, destroyed_spawned, moved_away);

constexpr bool has_record(presence state) noexcept { return state >= presence::placed && state <= presence::returned; }
constexpr bool is_destroyed(presence state) noexcept {
    return state == presence::destroyed_placed || state == presence::destroyed_spawned;
}

/// The part that is always resident.
struct map_index {
    /// The newest name, then the former ones.
    std::vector<std::string> names;
    column ids;
    std::vector<presence> states;
};

struct actor_record {
    record_place place;
    std::uint32_t class_index = 0;
    bool has_transform = false;
};

/// The part that can be paged out. Its arrays go by slot, and reach as far as the last slot that needs them.
struct map_content : record_store {
    std::vector<std::string> classes;
    std::vector<actor_record> records;
    column transforms;
    /// Bytes of `data` that no record uses any more.
    std::size_t garbage = 0;
};

struct packed_content;

/// Where an unchanged map's records can be read again. It never changes, so threads can share it.
class map_source : public polymorphic_base {
public:
    [[nodiscard]] virtual result<packed_content> read(const load_options& options) const = 0;
    /// Whether the last attempt to read it failed.
    [[nodiscard]] virtual bool has_failed() const = 0;
};

/// Copies its object before the first change after `share`. A flag decides, not the use count, which another thread
/// may be changing.
template <class T>
class copy_on_write {
public:
    copy_on_write() = default;
    explicit copy_on_write(T object) : object_(std::make_shared<T>(std::move(object))) {}

    explicit operator bool() const noexcept { return object_ != nullptr; }
    const T& operator*() const noexcept { return *object_; }
    const T* operator->() const noexcept { return object_.get(); }

    T& edit() {
        if (shared_) object_ = std::make_shared<T>(*object_);
        shared_ = false;
        return *object_;
    }

    std::shared_ptr<const T> share() {
        shared_ = object_ != nullptr;
        return object_;
    }

private:
    std::shared_ptr<T> object_;
    bool shared_ = false;
};

struct slot_status {
    /// The last pass that met this actor, and where in that pass.
    std::uint32_t pass = 0;
    std::uint32_t position = 0;
    /// The level has an actor that stands for this slot, so its absence from a full capture means that it is destroyed.
    bool live = false;
    bool dirty = false;
    /// Destroyed by name during this visit, so it stays destroyed while it is dying.
    bool doomed = false;
    /// Adopted before it had a record. The level that placed it is another, so here it counts as spawned.
    bool immigrant = false;
};

/// What is known only while a map's level is loaded.
template <class = void>
class map_visit {
public:
    map_visit(std::uint64_t number, std::size_t slots) : serial(number), statuses(slots) {}

    const std::uint64_t serial;
    /// Changes with every capture, restore and edit, so that a capture notices one that overlaps it.
    std::uint32_t pass = 0;
    /// Whether the engine has begun to restore the level.
    bool restoring = false;
    std::vector<slot_status> statuses;
    /// What the last capture left over, for the next to write into.
    bytes spare;

    /// In the order of their marks.
    [[nodiscard]] const std::vector<std::uint32_t>& dirty() const noexcept { return dirty_; }

    void mark_dirty(std::uint32_t slot) {
        if (!statuses[slot].dirty) dirty_.push_back(slot);
        statuses[slot].dirty = true;
    }

    /// Null if the actor has no fields that its type lacks.
    [[nodiscard]] kept_parts* kept(std::uint32_t slot) noexcept {
        return slot < kept_.size() && !kept_[slot].empty() ? &kept_[slot] : nullptr;
    }

    void bring_to_life(std::uint32_t slot, kept_parts&& parts) {
        if (!parts.empty()) {
            if (slot >= kept_.size()) kept_.resize(statuses.size());
            kept_[slot] = std::move(parts);
        }
        statuses[slot].live = true;
    }

    void drop_kept(std::uint32_t slot) noexcept {
        if (slot < kept_.size()) kept_[slot].clear();
    }

    /// The actor leaves play, and its marks stay.
    void release(std::uint32_t slot) noexcept {
        statuses[slot].live = false;
        drop_kept(slot);
        ++pass;
    }

    /// The slot no longer stands for what it did.
    void clear(std::uint32_t slot) noexcept {
        if (std::exchange(statuses[slot], {}).dirty) std::erase(dirty_, slot);
        release(slot);
    }

    /// Takes the marks off the actors that this pass has met, or off `all`.
    void end_capture(bool all) noexcept {
        std::erase_if(
            dirty_, [&](std::uint32_t slot) { return !(statuses[slot].dirty = !all && statuses[slot].pass != pass); });
        ++pass;
    }

private:
    std::vector<std::uint32_t> dirty_;
    std::vector<kept_parts> kept_;
};

struct map_data {
    copy_on_write<map_index> index;
    /// At least one of these two is set.
    copy_on_write<map_content> content;
    std::shared_ptr<const map_source> source;
    std::shared_ptr<map_visit<>> visit;
    /// What paging it in has changed, such as in the game's transforms, for the next restore to report.
    load_report changes;
    /// It has been emptied and has lost its names, and stays only so that the other maps keep their numbers.
    bool forgotten = false;
    /// A visit has ended with marked actors that it never captured, and no save has said so yet.
    bool left_dirty = false;
    /// This build's name for it.
    std::string title;

    [[nodiscard]] const std::string& name() const noexcept { return title; }
    [[nodiscard]] presence state(std::uint32_t slot) const noexcept { return index->states[slot]; }
    KEEPSAKE_DETAIL_LAZY void end_visit() noexcept {
        if (visit && !visit->dirty().empty()) left_dirty = true;
        visit.reset();
    }

    [[nodiscard]] bool live(std::uint32_t slot) const noexcept { return visit && visit->statuses[slot].live; }
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_WORLD_SAVEABLE_HPP
#define KEEPSAKE_WORLD_SAVEABLE_HPP

namespace keepsake {

namespace detail {

/// An actor has straight-line code, since there are many.
struct record_type {
    loadable root;
    const write_ops* writing;
    read_function read;
    std::size_t size;
};

template <class T>
KEEPSAKE_DETAIL_LOCAL inline constexpr write_ops straight_writing{&write_erased<T>};

template <class T>
constexpr record_type make_record_type() {
    if constexpr (product<T>) return {updatable_of<T>(), &straight_writing<T>, &read_erased<T>, sizeof(T)};
    else return {updatable_of<T>(), &type_code<T>::writing, nullptr, sizeof(T)};
}

template <class T>
KEEPSAKE_DETAIL_LOCAL inline constexpr record_type record_type_of = make_record_type<T>();

struct erased_object {
    const record_type* type;
    void* object;
    bool sliced = false;

    [[nodiscard]] save_source source() const noexcept {
        return {type->root.schema, type->writing, {static_cast<const std::byte*>(object), type->size}};
    }
};

} // namespace detail

/// A reference to an object of any saveable type. It is what a virtual save interface returns:
/// `keepsake::saveable save_state() override { return *this; }`
class saveable {
public:
    /// With RTTI, an object of a class derived from `T` is an error when it is used, not a slice.
    template <class T>
        requires(!std::is_const_v<T> && !detail::one_of<T, saveable, detail::erased_object>)
    saveable(T& object) noexcept : saveable(as<T>(object)) {
        object_.sliced = detail::is_slice(object);
    }

    /// Just the fields of `T`, for a family of classes that save nothing more than their base does.
    template <class T>
    static saveable as(std::type_identity_t<T>& object) noexcept {
        return saveable(detail::erased_object{&detail::record_type_of<T>, detail::address_of(object)});
    }

private:
    friend detail::internals;
    [[nodiscard]] const detail::erased_object& internals() const noexcept { return object_; }
    explicit saveable(const detail::erased_object& object) noexcept : object_(object) {}

    detail::erased_object object_;
};

namespace detail {

template <class T>
concept has_save_state = requires(T& object) {
    { object.save_state() } -> std::same_as<saveable>;
};

/// An object's `save_state()` if it has one, or else its tagged fields.
template <class T>
saveable state_of(T& object) {
    using bare = std::remove_const_t<T>;
    if constexpr (std::is_same_v<bare, saveable>) return object;
    else if constexpr (has_save_state<bare>) return const_cast<bare&>(object).save_state();
    else return saveable(const_cast<bare&>(object));
}

/// A pointer would be saved as one, and a restore would replace the actor that it points to.
template <class Actor>
saveable state_of_actor(Actor& actor) {
    static_assert(form_of<std::remove_const_t<Actor>> != form::pointer,
                  "keepsake: pass the actor itself, as in *actor, not a pointer to it");
    return state_of(actor);
}

} // namespace detail

} // namespace keepsake

#endif

namespace keepsake {

struct world_options {
    const type_registry* types = nullptr;
    /// For each record, and for each map that is paged in.
    keepsake::limits limits{};
    bool default_incompatible = false;
    /// Applied to every map name that the world is given; see `strip_prefix`.
    std::function<std::string(std::string_view)> normalize{};
    /// As in `load_options`. A record that it refuses is a problem of the restore.
    bool fail_on_loss = false;
};

/// For one actor or global. Its other options are the world's.
struct record_load_options {
    load_report* report = nullptr;
};

struct capture_report {
    std::size_t recorded = 0;
    /// Dying, or missing from a full capture.
    std::size_t destroyed = 0;
    /// Records that no live actor has had applied, and that stay as they were.
    std::size_t carried = 0;
    /// Offered actors that were left out: they have yet to be restored, or are already destroyed or in another map.
    std::size_t ignored = 0;
};

struct restore_report {
    /// Actors that got their fields, spawned ones included.
    std::size_t restored = 0;
    std::size_t spawned = 0;
    std::size_t destroyed = 0;
    /// Spawns that the engine put off.
    std::size_t deferred = 0;
    /// One for each record that could not be restored, naming the map and the actor. Those records are kept as they
    /// are.
    std::vector<error> problems;
    /// What the records' types have changed, by class name and field.
    load_report changes;

    /// Whether any record could not be restored.
    [[nodiscard]] bool failed() const noexcept { return !problems.empty(); }

    /// One line per problem and change.
    [[nodiscard]] std::string text() const;
};

/// What a save says of an actor that is beginning play.
enum class actor_fate : std::uint8_t {
    authored,   ///< Nothing: it stays as the level made it.
    restored,   ///< It has been given its fields.
    destroyed,  ///< The engine should destroy it.
    moved_away, ///< It is in another map now, so the engine should destroy this copy.
};

namespace detail {

struct world_types {
    std::uint64_t (*hash)(any_id id, std::uint64_t seed);
    bool (*equal)(any_id a, any_id b);
    bool (*is_null)(any_id id);
    std::string (*text)(any_id id);
    column (*ids)();
    column (*transforms)();
    /// A `std::optional<Transform>`, which is a copy of `from` unless that is null.
    std::shared_ptr<void> (*place)(const void* from);
};

template <class Id, class Transform>
KEEPSAKE_DETAIL_LOCAL inline constexpr world_types world_types_of{
    [](any_id id, std::uint64_t seed) { return id_hash(*static_cast<const Id*>(id), seed); },
    [](any_id a, any_id b) -> bool { return *static_cast<const Id*>(a) == *static_cast<const Id*>(b); },
    // NOLINTNEXTLINE(readability-container-size-empty): an id need not be a string
    [](any_id id) -> bool { return *static_cast<const Id*>(id) == Id(); },
    [](any_id id) { return id_text(*static_cast<const Id*>(id)); }, [] { return column(std::vector<Id>()); },
    [] { return column(std::vector<Transform>()); },
    [](const void* from) -> std::shared_ptr<void> {
        using place = std::optional<Transform>;
        return std::make_shared<place>(from != nullptr ? *static_cast<const place*>(from) : place());
    }};

struct actor_place {
    static constexpr std::uint32_t nowhere = UINT32_MAX;
    std::uint32_t map = nowhere;
    std::uint32_t slot = 0;

    explicit operator bool() const noexcept { return map != nowhere; }
    friend bool operator==(const actor_place&, const actor_place&) = default;
};

/// One play-through. Handles refer to it weakly, so they expire when it is replaced.
struct world_core {
    const world_types* types;
    std::uint64_t seed;
    /// Finds an id's map and slot: an open-addressing table of 8 bytes an entry. The ids stay in their maps.
    std::vector<std::uint64_t> directory;
    std::vector<std::shared_ptr<map_data>> maps;
    std::shared_ptr<void> place;
    /// Set when the world lets go of it, for a capture or a restore that is still holding on.
    bool replaced;

    static constexpr std::uint64_t tag_mask = std::uint64_t{0xFFF} << 52;

    static actor_place place_in(std::uint64_t entry) noexcept {
        return {static_cast<std::uint32_t>((entry & ~tag_mask) >> 32) - 1, static_cast<std::uint32_t>(entry)};
    }

    /// The entry whose id `is_it(ids, slot)`, or else the empty one where it would go.
    template <class Test>
    [[nodiscard]] KEEPSAKE_DETAIL_INLINE std::size_t probe(std::uint64_t hash, const Test& is_it) const {
        const std::size_t mask = directory.size() - 1;
        for (std::size_t at = to_size(hash) & mask;; at = (at + 1) & mask) {
            const std::uint64_t entry = directory[at];
            if (entry == 0 || (((entry ^ hash) & tag_mask) == 0 &&
                               is_it(maps[place_in(entry).map]->index->ids, place_in(entry).slot)))
                return at;
        }
    }

    template <class Id>
    [[nodiscard]] KEEPSAKE_DETAIL_INLINE actor_place look_up(const Id& id) const {
        const auto is_it = [&](const column& ids, std::uint32_t slot) { return ids.get<Id>(slot) == id; };
        return place_in(directory[probe(id_hash(id, seed), is_it)]);
    }

    template <class Id>
    KEEPSAKE_DETAIL_INLINE void prefetch_entry(const Id& id) const {
        prefetch(&directory[to_size(id_hash(id, seed)) & (directory.size() - 1)], 0);
    }
};

using world_pointer = std::shared_ptr<world_core>;

// What `saved_world` and its views do.

KEEPSAKE_DETAIL_DECLARE world_pointer new_world(const world_types& types);
KEEPSAKE_DETAIL_DECLARE void set_options(world_core& world, world_options options);
/// Gives `loaded` the options and redirects of `own`, and puts it in its place.
KEEPSAKE_DETAIL_DECLARE void replace_world(world_pointer& own, world_pointer loaded);
/// For a world that is about to be assigned over `old`, whose renames its maps may need.
KEEPSAKE_DETAIL_DECLARE void succeed(world_core& world, const world_core& old);
KEEPSAKE_DETAIL_DECLARE result<void> rename_map(world_core& world, std::string_view former, std::string_view current);
KEEPSAKE_DETAIL_DECLARE result<void> redirect_class(world_core& world, std::string from, std::string to);
KEEPSAKE_DETAIL_DECLARE result<std::uint32_t> resident_map(world_core& world, std::string_view name);
KEEPSAKE_DETAIL_DECLARE std::vector<std::string> map_names(world_core& world);
KEEPSAKE_DETAIL_DECLARE result<void> forget_map(world_core& world, std::string_view name);
KEEPSAKE_DETAIL_DECLARE result<void> send_actor(world_core& world, any_id id, std::string_view to,
                                                const void* transform);
KEEPSAKE_DETAIL_DECLARE result<void> destroy_actor(world_core& world, any_id id);
KEEPSAKE_DETAIL_DECLARE result<void> forget_actor(world_core& world, any_id id);
KEEPSAKE_DETAIL_DECLARE void forget_destroyed_spawns(world_core& world);
KEEPSAKE_DETAIL_DECLARE bool global_unread_and_unlike(world_core& world, std::string_view name, byte_view type);
KEEPSAKE_DETAIL_DECLARE result<void> set_global(world_core& world, std::string_view name, const saveable& object);
KEEPSAKE_DETAIL_DECLARE result<void> get_global(world_core& world, std::string_view name, const saveable& object,
                                                load_report* report);
KEEPSAKE_DETAIL_DECLARE std::vector<std::string> global_names(world_core& world);
KEEPSAKE_DETAIL_DECLARE bool has_global(world_core& world, std::string_view name, bool erase);
KEEPSAKE_DETAIL_DECLARE void set_current_map(world_core& world, std::string_view name);
KEEPSAKE_DETAIL_DECLARE std::string current_map(world_core& world);
/// Of one map, or with `actor_place::nowhere` of the whole world.
KEEPSAKE_DETAIL_DECLARE result<std::vector<asset_use>> list_assets(world_core& world, std::uint32_t number);
KEEPSAKE_DETAIL_DECLARE std::vector<error> take_incidents(world_core& world);
KEEPSAKE_DETAIL_DECLARE std::string_view class_of(world_core& world, actor_place place);
KEEPSAKE_DETAIL_DECLARE result<value> fields_in(world_core& world, actor_place place);

/// One visit to one map of one play-through.
struct map_link {
    std::weak_ptr<world_core> world;
    std::uint32_t number = 0;
    std::uint64_t serial = 0;
    std::string name;

    /// Null once the visit is over, however it ended.
    KEEPSAKE_DETAIL_DECLARE [[nodiscard]] world_pointer lock() const noexcept;
    KEEPSAKE_DETAIL_DECLARE [[nodiscard]] error stale() const;
    KEEPSAKE_DETAIL_DECLARE void leave() const noexcept;
};

struct restored_record {
    actor_fate fate;
    const void* transform;
};

// What `loaded_map` does.

KEEPSAKE_DETAIL_DECLARE result<map_link> enter_map(const world_pointer& world, std::string_view name);
KEEPSAKE_DETAIL_DECLARE result<restored_record> restore_actor(const map_link& link, any_id id,
                                                              function_ref<saveable()> actor, load_report* report);
KEEPSAKE_DETAIL_DECLARE result<void> mark_dirty(const map_link& link, any_id id);
KEEPSAKE_DETAIL_DECLARE result<void> adopt(const map_link& link, any_id id);
KEEPSAKE_DETAIL_DECLARE result<void> release(const map_link& link, any_id id);

} // namespace detail

} // namespace keepsake

#endif
#ifndef KEEPSAKE_WORLD_ENGINE_HPP
#define KEEPSAKE_WORLD_ENGINE_HPP

#ifndef KEEPSAKE_WORLD_TRANSFORM_HPP
#define KEEPSAKE_WORLD_TRANSFORM_HPP

namespace keepsake {

struct vec3 {
    KEEPSAKE_SAVEGAME(x) float x = 0;
    KEEPSAKE_SAVEGAME(y) float y = 0;
    KEEPSAKE_SAVEGAME(z) float z = 0;
    friend bool operator==(const vec3&, const vec3&) = default;
};

struct quat {
    KEEPSAKE_SAVEGAME(x) float x = 0;
    KEEPSAKE_SAVEGAME(y) float y = 0;
    KEEPSAKE_SAVEGAME(z) float z = 0;
    KEEPSAKE_SAVEGAME(w) float w = 1;
    friend bool operator==(const quat&, const quat&) = default;
};

/// The default place of an actor. It is only data; a world can use your engine's own type instead.
struct transform {
    KEEPSAKE_SAVEGAME(position) vec3 position {};
    KEEPSAKE_SAVEGAME(rotation) quat rotation {};
    KEEPSAKE_SAVEGAME(scale) vec3 scale { 1, 1, 1 };
    friend bool operator==(const transform&, const transform&) = default;
};

} // namespace keepsake

#endif

namespace keepsake {

/// A `std::string_view` that cannot be made from a temporary string, which would be gone before it is read.
struct text_view : std::string_view {
    constexpr text_view() noexcept = default;
    template <std::convertible_to<std::string_view> Text>
        requires(!std::is_same_v<std::remove_cvref_t<Text>, text_view>)
    constexpr text_view(Text&& text) : std::string_view(text) {
        static_assert(std::is_lvalue_reference_v<Text> || std::is_trivially_destructible_v<Text>,
                      "keepsake: this string is a temporary; keep it in the actor or the bridge, and pass that");
    }
};

/// What an engine says of one actor, beside its fields. The text has to outlive the call that made the `actor_info`.
template <actor_id Id = guid, class Transform = keepsake::transform>
struct actor_info {
    Id id{};
    /// What to spawn. Needed for an actor that is spawned, or that may move to another map.
    text_view class_name{};
    /// Leave it out, and the actor stays wherever the level puts it.
    std::optional<Transform> transform{};
    /// False for an actor that is placed in the level.
    bool spawned = false;
    /// It counts as destroyed.
    bool dying = false;
    /// Names it in errors. It is not saved.
    text_view label{};
};

namespace detail {

/// An `actor_info` that is still alive, for code that does not know its types.
struct actor_facts {
    template <class Id, class Transform>
    actor_facts(const actor_info<Id, Transform>& info) noexcept
        : id(std::addressof(info.id)), class_name(info.class_name),
          transform(info.transform ? std::addressof(*info.transform) : nullptr), spawned(info.spawned),
          dying(info.dying), label(info.label) {}

    any_id id;
    std::string_view class_name;
    const void* transform;
    bool spawned;
    bool dying;
    std::string_view label;
};

/// A raw pointer for any kind of pointer; otherwise the element itself, such as an ECS's entity.
template <class Element>
auto handle_of(const Element& element) {
    if constexpr (requires { *element; }) {
        return std::addressof(*element);
    } else {
        static_assert(std::is_trivially_copyable_v<Element> && sizeof(Element) <= 2 * sizeof(void*),
                      "keepsake: actors() must list pointers to actors, or small handles such as entity ids");
        return element;
    }
}

template <class Engine>
using engine_handle = decltype(handle_of(
    *std::begin(std::declval<std::add_lvalue_reference_t<decltype(std::declval<Engine&>().actors())>>())));

/// The handle in what `spawn` or `find` returned: a pointer that may be null, or an optional.
template <class Engine, class Found>
std::optional<engine_handle<Engine>> found_handle(const Found& found) {
    using handle = engine_handle<Engine>;
    if constexpr (std::is_pointer_v<Found>) {
        return found != nullptr ? std::optional<handle>(found) : std::nullopt;
    } else if constexpr (std::is_convertible_v<Found, std::optional<handle>>) {
        return found;
    } else {
        static_assert(sizeof(Found) == 0, "keepsake: spawn and find return a raw pointer to an actor that the engine "
                                          "owns, or an optional of what actors() lists");
        return std::nullopt;
    }
}

/// A hook with the right name and the wrong parameters is called all the same, so that it fails to compile and is not
/// passed over in silence.
template <class Pointer>
concept names_a_function =
    std::is_member_function_pointer_v<Pointer> || std::is_function_v<std::remove_pointer_t<Pointer>>;

template <class Engine>
concept has_state_hook = names_a_function<decltype(&Engine::state)> ||
                         requires(Engine& engine, engine_handle<Engine> actor) { engine.state(actor); };

/// Whether what `with_state` gives is the very object that the handle points to.
template <class Engine, class Actor = std::remove_pointer_t<engine_handle<Engine>>>
concept saves_own_fields = std::is_pointer_v<engine_handle<Engine>> && !has_state_hook<Engine> &&
                           !has_save_state<Actor> && !std::is_const_v<Actor>;

template <class Engine>
concept has_link_hook = names_a_function<decltype(&Engine::link)> ||
                        requires(Engine& engine, engine_handle<Engine> actor) { engine.link(actor); };

template <class Engine>
concept has_restored_hook = names_a_function<decltype(&Engine::restored)> ||
                            requires(Engine& engine, engine_handle<Engine> actor) { engine.restored(actor); };

/// Returns `use(saveable)` for the actor's fields, which may be a temporary view that `state` returned.
template <class Engine, class Use>
decltype(auto) with_state(Engine& engine, engine_handle<Engine> actor, const Use& use) {
    if constexpr (has_state_hook<Engine>) {
        auto&& state = engine.state(actor);
        return use(state_of(state));
    } else {
        return use(state_of(*actor));
    }
}

} // namespace detail

/// The bridge between a loaded level and the library; docs/world.md describes each function.
template <class Engine, class Id, class Transform>
concept level_engine = requires(Engine& engine, detail::engine_handle<Engine> actor) {
    { engine.info(actor) } -> std::same_as<actor_info<Id, Transform>>;
};

template <class Engine, class Id, class Transform>
concept restoring_engine = level_engine<Engine, Id, Transform> &&
                           requires(Engine& engine, detail::engine_handle<Engine> actor) { engine.destroy(actor); };

} // namespace keepsake

#endif

namespace keepsake {

namespace detail {

class capture_core : public polymorphic_base {
public:
    /// Set while actors are not where they are guessed to be.
    const world_core* searching = nullptr;

    virtual void reserve(std::size_t count) = 0;
    virtual void add(const actor_facts& facts, function_ref<saveable()> state) = 0;
    virtual void add_missing(any_id id) = 0;
    virtual result<capture_report> commit() = 0;
};

KEEPSAKE_DETAIL_DECLARE std::shared_ptr<capture_core> start_capture(const map_link& link, bool full);

} // namespace detail

/// Takes a map's actors one at a time, and changes the map at `commit`, all or nothing. The first error sticks. Without
/// a `commit`, the map keeps its previous record, and the world notes an incident.
template <actor_id Id = guid, class Transform = transform>
class [[nodiscard]] map_capture {
public:
    /// For `loaded_map`.
    map_capture(const detail::map_link& link, bool full) : core_(detail::start_capture(link, full)) {}
    map_capture(const map_capture&) = delete;
    map_capture& operator=(const map_capture&) = delete;

    /// Optional: how many actors are coming.
    void reserve(std::size_t count) { core_->reserve(count); }

    /// `actor` is a tagged object, one with a `save_state()`, or a `saveable`.
    template <class Actor>
    void add(const actor_info<Id, Transform>& info, Actor&& actor) {
        core_->add(info, [&] { return detail::state_of_actor(actor); });
    }

    /// For an actor that the engine no longer has. If it was live it is destroyed, as in a full capture.
    void add_missing(const Id& id) { core_->add_missing(std::addressof(id)); }

    /// After an error the map is as it was. The error names the map and the actor.
    result<capture_report> commit() { return core_->commit(); }

private:
    friend detail::internals;
    [[nodiscard]] const detail::capture_core& internals() const noexcept { return *core_; }

    std::shared_ptr<detail::capture_core> core_;
};

} // namespace keepsake

#endif

namespace keepsake::detail {

template <class T>
KEEPSAKE_DETAIL_INLINE void prefetch_buffers(const T& object) noexcept;

template <class T, class... Fields>
KEEPSAKE_DETAIL_INLINE void prefetch_fields([[maybe_unused]] const T& object,
                                            type_list<Fields...> /*fields*/) noexcept {
    if constexpr ((Fields::direct && ...)) (prefetch_buffers(Fields::ref(object)), ...);
}

template <class T>
KEEPSAKE_DETAIL_INLINE void prefetch_buffers([[maybe_unused]] const T& object) noexcept {
    if constexpr (product<T>) {
        if constexpr (!layout_of<T>.fixed) prefetch_fields(object, fields_of<T>{});
    } else if constexpr (!user_adapted<T> && requires {
                             std_adapter<T>::stored_as;
                             object.data();
                         }) {
        prefetch(object.data(), 0);
        prefetch(object.data(), 48);
    }
}

/// Hands an engine's actors to a capture, each a few actors after its memory was asked for. Actors lie all over the
/// heap, and this way the waits for them overlap.
template <class Id, class Transform, class Engine>
class actor_pipeline {
public:
    using handle = engine_handle<Engine>;

    actor_pipeline(map_capture<Id, Transform>& target, Engine& engine) noexcept : target_(target), engine_(engine) {}

    KEEPSAKE_DETAIL_INLINE void add(std::optional<handle> actor) {
        if constexpr (requires { sizeof **actor; }) {
            if (actor) prefetch_lines(*actor, 0, sizeof **actor + 63);
        }
        if (const std::optional<handle>& nearer = ring_[(next_ + size / 2) % size]) {
            if constexpr (saves_own_fields<Engine>) prefetch_buffers(**nearer);
            if (const world_core* world = internals::of(target_).searching)
                world->prefetch_entry(engine_.info(*nearer).id);
        }
        if (const std::optional<handle> due = std::exchange(ring_[next_++ % size], actor)) add_now(*due);
    }

    KEEPSAKE_DETAIL_INLINE void add_now(handle actor) {
        with_state(engine_, actor, [&](const saveable& state) { target_.add(engine_.info(actor), state); });
    }

    KEEPSAKE_DETAIL_NOINLINE void flush() {
        for (std::size_t i = 0; i < size; ++i) add(std::nullopt);
    }

private:
    static constexpr std::size_t size = 16;

    map_capture<Id, Transform>& target_;
    Engine& engine_;
    std::optional<handle> ring_[size]{};
    std::size_t next_ = 0;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_WORLD_RESTORE_HPP
#define KEEPSAKE_WORLD_RESTORE_HPP

#ifndef KEEPSAKE_WORLD_SAVED_MAP_HPP
#define KEEPSAKE_WORLD_SAVED_MAP_HPP

namespace keepsake {

template <actor_id Id, class Transform>
class saved_world;

/// One actor's record. It is a view: valid until its map is next captured, changed or paged out.
template <actor_id Id = guid, class Transform = keepsake::transform>
class saved_actor {
public:
    saved_actor(detail::world_core& world, detail::actor_place place) noexcept : world_(&world), place_(place) {}

    [[nodiscard]] const Id& id() const noexcept { return map().index->ids.template get<Id>(place_.slot); }
    [[nodiscard]] const std::string& map_name() const noexcept { return map().name(); }
    /// Whether a restore makes it if its level does not have it.
    [[nodiscard]] bool spawned() const noexcept { return map().state(place_.slot) != detail::presence::placed; }
    /// After the world's class redirects.
    [[nodiscard]] std::string_view class_name() const { return detail::class_of(*world_, place_); }
    /// Null if it saved none.
    [[nodiscard]] const Transform* transform() const noexcept {
        return record().has_transform ? std::addressof(map().content->transforms.template get<Transform>(place_.slot))
                                      : nullptr;
    }
    /// The stored bytes of its fields and objects.
    [[nodiscard]] byte_view data() const noexcept { return map().content->bytes_of(record().place); }

    /// Its fields, without its C++ type.
    [[nodiscard]] result<value> fields() const { return detail::fields_in(*world_, place_); }

private:
    [[nodiscard]] const detail::map_data& map() const noexcept { return *world_->maps[place_.map]; }
    [[nodiscard]] const detail::actor_record& record() const noexcept { return map().content->records[place_.slot]; }

    detail::world_core* world_;
    detail::actor_place place_;
};

/// What a world has recorded of one map. It is a view: valid until the map is paged out or the world is replaced.
template <actor_id Id = guid, class Transform = transform>
class saved_map {
    using actor = saved_actor<Id, Transform>;

public:
    saved_map(detail::world_core& world, std::uint32_t number) noexcept : world_(&world), number_(number) {}

    [[nodiscard]] const std::string& name() const noexcept { return map().name(); }

    [[nodiscard]] std::optional<actor> find(const Id& id) const {
        const detail::actor_place place = world_->look_up(id);
        if (place.map != number_ || !has_record(map().state(place.slot))) return std::nullopt;
        return actor(*world_, place);
    }

    /// In the order that the map first met them.
    [[nodiscard]] std::vector<actor> actors() const {
        std::vector<actor> all;
        for (std::uint32_t slot = 0; slot < map().index->ids.size(); ++slot) {
            if (has_record(map().state(slot))) all.emplace_back(*world_, detail::actor_place{number_, slot});
        }
        return all;
    }

    [[nodiscard]] std::vector<Id> destroyed() const {
        std::vector<Id> all;
        for (std::uint32_t slot = 0; slot < map().index->ids.size(); ++slot) {
            if (is_destroyed(map().state(slot))) all.push_back(map().index->ids.template get<Id>(slot));
        }
        return all;
    }

    /// The classes that a restore would spawn, and the assets that the records refer to.
    [[nodiscard]] result<std::vector<asset_use>> list_assets() const { return detail::list_assets(*world_, number_); }

private:
    friend detail::internals;
    [[nodiscard]] const detail::map_data& internals() const noexcept { return map(); }

    [[nodiscard]] const detail::map_data& map() const noexcept { return *world_->maps[number_]; }

    detail::world_core* world_;
    std::uint32_t number_;
};

} // namespace keepsake

#endif
#ifndef KEEPSAKE_WORLD_STATE_CHECK_HPP
#define KEEPSAKE_WORLD_STATE_CHECK_HPP

// A bridge's `state` may return a view by value. One that returns a copy by mistake looks the same to the compiler.
namespace keepsake::detail {

/// Empty if it cannot be saved.
KEEPSAKE_DETAIL_LAZY bytes bytes_of_state(const saveable& state, const save_options& options) {
    return write_document(internals::of(state).source(), options).value_or(bytes());
}

/// A type with a destructor that is neither made nor assigned as values are is taken to write itself back.
template <class State>
concept could_be_a_copy = !std::is_reference_v<State> && !std::is_same_v<State, saveable> &&
                          (std::is_trivially_destructible_v<State> || std::semiregular<std::remove_const_t<State>>);

template <class Engine>
concept may_return_a_copy = has_state_hook<Engine> && requires(Engine& engine, engine_handle<Engine> actor) {
    requires could_be_a_copy<decltype(engine.state(actor))>;
};

/// Returns `load(saveable)`, or an error if what it loaded has gone with a temporary. A view leaves its own bytes as
/// they are, and costs nothing more. For anything else the actor is asked again.
template <class Engine, class Load>
result<void> load_state(Engine& engine, engine_handle<Engine> actor, const save_options& options, const Load& load) {
    if constexpr (!may_return_a_copy<Engine>) {
        return with_state(engine, actor, load);
    } else {
        bytes loaded;
        {
            auto&& state = engine.state(actor);
            const byte_view own(static_cast<const std::byte*>(address_of(state)),
                                std::is_empty_v<std::remove_cvref_t<decltype(state)>> ? 0 : sizeof state);
            const bytes before(own.begin(), own.end());
            result<void> outcome = load(state_of(state));
            if (!outcome || std::equal(before.begin(), before.end(), own.begin())) return outcome;
            loaded = bytes_of_state(state_of(state), options);
        }
        if (with_state(engine, actor, [&](const saveable& now) { return bytes_of_state(now, options); }) == loaded)
            return {};
        return error(errc::invalid_value, "the bridge's state() returns a copy, so the actor did not get its fields; "
                                          "return a reference, as in `auto& state(...)`");
    }
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// A loaded level, for code that does not know the engine. Its actors go by number, in the order that they were listed
/// and spawned.
class level_bridge {
public:
    /// Whether the engine has these hooks.
    bool defers = false;
    bool links = false;
    bool notifies = false;

    /// Returns how many actors there are.
    virtual std::size_t list(std::size_t expected) = 0;
    virtual void describe(std::size_t actor, function_ref<void(const actor_facts&)> use) = 0;
    virtual bool has_id(std::size_t actor, any_id id) = 0;
    virtual void destroy(std::size_t actor) = 0;
    virtual bool defer(world_core& world, actor_place record) = 0;
    virtual bool spawn(world_core& world, actor_place record) = 0;
    virtual result<void> load(std::size_t actor, const save_options& options,
                              function_ref<result<void>(const saveable&)> apply) = 0;
    /// False if the engine has no way to.
    virtual bool move(std::size_t actor, const void* transform) = 0;
    virtual void link(std::size_t actor) = 0;
    virtual void restored(std::size_t actor) = 0;

protected:
    ~level_bridge() = default;
};

/// By value: a hook may replace the handle that `link` is from.
KEEPSAKE_DETAIL_DECLARE result<restore_report> restore_map(map_link link, level_bridge& level);

template <class Id, class Transform, class Engine>
class engine_bridge final : public level_bridge {
    using record = saved_actor<Id, Transform>;
    static constexpr bool has_defer = requires { &Engine::defer_spawn; } ||
                                      requires(Engine& engine, const record& saved) { engine.defer_spawn(saved); };

public:
    explicit engine_bridge(Engine& engine) noexcept : engine_(engine) {
        defers = has_defer;
        links = has_link_hook<Engine>;
        notifies = has_restored_hook<Engine>;
    }

    std::size_t list(std::size_t expected) override {
        actors_.reserve(expected);
        for (const auto& element : engine_.actors()) actors_.push_back(handle_of(element));
        return actors_.size();
    }

    void describe(std::size_t actor, function_ref<void(const actor_facts&)> use) override {
        use(engine_.info(at(actor)));
    }
    bool has_id(std::size_t actor, any_id id) override {
        return engine_.info(at(actor)).id == *static_cast<const Id*>(id);
    }
    void destroy(std::size_t actor) override { engine_.destroy(at(actor)); }

    bool defer(world_core& world, actor_place place) override {
        [[maybe_unused]] const record saved(world, place);
        if constexpr (has_defer) return static_cast<bool>(engine_.defer_spawn(saved));
        else return false;
    }

    bool spawn(world_core& world, actor_place place) override {
        [[maybe_unused]] const record saved(world, place);
        std::optional<engine_handle<Engine>> actor;
        if constexpr (requires { &Engine::spawn; } || requires { engine_.spawn(saved); })
            actor = found_handle<Engine>(engine_.spawn(saved));
        if (actor) actors_.push_back(*actor);
        return actor.has_value();
    }

    result<void> load(std::size_t actor, const save_options& options,
                      function_ref<result<void>(const saveable&)> apply) override {
        return load_state(engine_, at(actor), options, apply);
    }

    bool move([[maybe_unused]] std::size_t actor, const void* transform) override {
        [[maybe_unused]] const Transform& place = *static_cast<const Transform*>(transform);
        constexpr bool can = requires { &Engine::move; } || requires { engine_.move(at(actor), place); };
        if constexpr (can) engine_.move(at(actor), Transform(place));
        return can;
    }

    void link([[maybe_unused]] std::size_t actor) override {
        if constexpr (has_link_hook<Engine>) engine_.link(at(actor));
    }

    void restored([[maybe_unused]] std::size_t actor) override {
        if constexpr (has_restored_hook<Engine>) engine_.restored(at(actor));
    }

private:
    [[nodiscard]] const engine_handle<Engine>& at(std::size_t actor) const noexcept { return actors_[actor]; }

    Engine& engine_;
    std::vector<engine_handle<Engine>> actors_;
};

} // namespace keepsake::detail

#endif

namespace keepsake {

template <class Transform = transform>
struct restored_actor {
    actor_fate fate = actor_fate::authored;
    std::optional<Transform> transform{};
};

/// One visit to a map: keep it for as long as the level is loaded. Once the map is entered again, or the world is
/// loaded or reset, its functions fail with `errc::stale`, so that a late callback cannot write into the new state.
template <actor_id Id = guid, class Transform = transform>
class loaded_map {
    using capture_type = map_capture<Id, Transform>;

public:
    loaded_map() = default;
    /// For `saved_world`.
    explicit loaded_map(detail::map_link link) noexcept : link_(std::move(link)) {}
    loaded_map(loaded_map&&) noexcept = default;
    loaded_map& operator=(loaded_map&& other) noexcept {
        if (this == &other) return *this;
        leave();
        link_ = std::move(other.link_);
        return *this;
    }
    ~loaded_map() { leave(); }

    [[nodiscard]] const std::string& name() const noexcept { return link_.name; }
    explicit operator bool() const noexcept { return link_.lock() != nullptr; }

    /// Ends the visit. It does not capture.
    void leave() noexcept { link_.leave(); }

    /// Applies the save to a freshly loaded level: destroys, spawns, sets fields and transforms, links, notifies. A
    /// record that fails is in the report and does not stop the others. A null or repeated id is an error, and changes
    /// nothing.
    template <class Engine>
        requires restoring_engine<std::remove_reference_t<Engine>, Id, Transform>
    result<restore_report> restore(Engine&& engine) {
        detail::engine_bridge<Id, Transform, std::remove_reference_t<Engine>> level(engine);
        return detail::restore_map(link_, level);
    }

    /// Restores one actor as it begins play, or after a deferred spawn. After an error its record is kept as it is.
    template <class Actor>
    result<restored_actor<Transform>> restore_actor(const Id& id, Actor&& actor,
                                                    const record_load_options& options = {}) {
        static_assert(!std::is_const_v<std::remove_reference_t<Actor>> ||
                          std::is_same_v<std::remove_cvref_t<Actor>, saveable>,
                      "keepsake: a const actor cannot be restored");
        const detail::world_pointer world = link_.lock(); // a setter may replace it, and the transform is in it
        const auto record = detail::restore_actor(
            link_, std::addressof(id), [&] { return detail::state_of_actor(actor); }, options.report);
        if (!record) return record.error();
        const auto* place = static_cast<const Transform*>(record->transform);
        return restored_actor<Transform>{record->fate, place != nullptr ? std::optional(*place) : std::nullopt};
    }

    /// Replaces the map's record with the engine's actors. One that was live and is not among them is destroyed.
    template <class Engine>
        requires level_engine<std::remove_reference_t<Engine>, Id, Transform>
    result<capture_report> capture(Engine&& engine) {
        capture_type all = begin_capture();
        auto&& actors = engine.actors();
        if constexpr (requires { std::size(actors); }) all.reserve(detail::to_size(std::size(actors)));
        return finish(all, engine, actors);
    }

    /// Records only the actors marked dirty, which it gets from the engine's `find(id)`. One that is gone is destroyed.
    template <class Engine>
        requires level_engine<std::remove_reference_t<Engine>, Id, Transform> &&
                 requires(Engine& engine, const Id& id) { engine.find(id); }
    result<capture_report> capture_changes(Engine&& engine) {
        capture_type changes = begin_changes();
        std::vector<detail::engine_handle<std::remove_reference_t<Engine>>> found;
        const std::vector<Id> ids = dirty();
        found.reserve(ids.size());
        for (const Id& id : ids) {
            const auto actor = detail::found_handle<std::remove_reference_t<Engine>>(engine.find(id));
            if (actor) found.push_back(*actor);
            else changes.add_missing(id);
        }
        return finish(changes, engine, found);
    }

    /// For an engine that lists its changed actors itself, in the form that `actors()` has.
    template <class Engine, class Actors>
        requires level_engine<std::remove_reference_t<Engine>, Id, Transform>
    result<capture_report> capture_changes(Engine&& engine, Actors&& changed) {
        capture_type changes = begin_changes();
        return finish(changes, engine, changed);
    }

    /// A full capture, to which you add each actor yourself.
    capture_type begin_capture() { return capture_type(link_, true); }
    /// A capture that changes only the actors that you add.
    capture_type begin_changes() { return capture_type(link_, false); }

    /// For `capture_changes`: the actor changed, appeared or died.
    result<void> mark_dirty(const Id& id) { return detail::mark_dirty(link_, std::addressof(id)); }

    [[nodiscard]] std::vector<Id> dirty() const {
        std::vector<Id> ids;
        const auto world = link_.lock();
        if (!world) return ids;
        const detail::map_data& map = *world->maps[link_.number];
        ids.reserve(map.visit->dirty().size());
        for (const std::uint32_t slot : map.visit->dirty()) ids.push_back(map.index->ids.get<Id>(slot));
        return ids;
    }

    /// Takes over an actor of another map. If it is live there, it stays live here: it walked across a boundary.
    /// If it is not, restore it next.
    result<void> adopt(const Id id) { // by value: a reference could be into a map that moves
        return detail::adopt(link_, std::addressof(id));
    }

    /// The actor is leaving play without being destroyed, as when it streams out alone. Its last captured record stays.
    result<void> release(const Id& id) { return detail::release(link_, std::addressof(id)); }

private:
    template <class Engine, class Actors>
    static result<capture_report> finish(capture_type& target, Engine& engine, Actors& actors) {
        detail::actor_pipeline<Id, Transform, Engine> pipeline(target, engine);
        for (const auto& element : actors) {
            // A smart pointer that the range makes as it goes may be all that keeps its actor alive.
            if constexpr (std::forward_iterator<decltype(std::begin(actors))> &&
                          (std::is_lvalue_reference_v<decltype(*std::begin(actors))> ||
                           std::is_same_v<decltype(*std::begin(actors)), detail::engine_handle<Engine>>))
                pipeline.add(detail::handle_of(element));
            else pipeline.add_now(detail::handle_of(element));
        }
        pipeline.flush();
        return target.commit();
    }

    detail::map_link link_;
};

} // namespace keepsake

#endif
#ifndef KEEPSAKE_WORLD_MAP_NAMES_HPP
#define KEEPSAKE_WORLD_MAP_NAMES_HPP

namespace keepsake {

/// The map name of a sub-level under a persistent world, such as `Overworld/Cave#2`. Each has its own state.
std::string sub_level(std::string_view persistent, std::string_view name, std::string_view instance = {});

/// For `world_options::normalize`: removes a prefix from each part of a name. In it, `*` stands for any digits, so
/// `"UEDPIE_*_"` undoes what Unreal's editor adds.
std::function<std::string(std::string_view)> strip_prefix(std::string pattern);

} // namespace keepsake

#endif
#ifndef KEEPSAKE_WORLD_STORED_WORLD_HPP
#define KEEPSAKE_WORLD_STORED_WORLD_HPP

// A world as it is saved: in each map only the slots that have something to say, in order, with no gaps in the data.
// Each `stored_` template has a twin for code that does not know the game's types.

namespace keepsake::detail {

struct stored_global {
    KEEPSAKE_SAVEGAME(schemas) std::vector<bytes> schemas;
    KEEPSAKE_SAVEGAME(schema) std::uint32_t schema = 0;
    KEEPSAKE_SAVEGAME(objects_size) std::uint32_t objects_size = 0;
    KEEPSAKE_SAVEGAME(data) bytes data;
};

using stored_globals = std::map<std::string, stored_global>;

struct stored_record {
    KEEPSAKE_SAVEGAME(schema) std::uint32_t schema = 0;
    KEEPSAKE_SAVEGAME(size) std::uint32_t size = 0;
    KEEPSAKE_SAVEGAME(objects_size) std::uint32_t objects_size = 0;
    KEEPSAKE_SAVEGAME(class_index) std::uint32_t class_index = 0;
    KEEPSAKE_SAVEGAME(has_transform) bool has_transform = false;
};

struct packed_content {
    std::vector<bytes> schemas;
    std::vector<std::string> classes;
    std::vector<stored_record> records;
    column transforms;
    bytes data;
};

struct packed_head {
    std::string current_map;
    std::shared_ptr<void> place;
    stored_globals globals;
};

struct packed_world {
    packed_head head;
    std::vector<std::pair<map_index, packed_content>> maps;
};

KEEPSAKE_DETAIL_DECLARE result<packed_world> pack_world(world_core& world);
KEEPSAKE_DETAIL_DECLARE result<world_pointer> unpack_world(packed_world packed, const world_types& types);
KEEPSAKE_DETAIL_DECLARE bool is_altered(world_core& world) noexcept;

template <class Id>
struct stored_index {
    KEEPSAKE_TYPE("keepsake.map_index");
    KEEPSAKE_SAVEGAME(names) std::vector<std::string> names;
    KEEPSAKE_SAVEGAME(ids) std::vector<Id> ids;
    KEEPSAKE_SAVEGAME(states) std::vector<presence> states;

    static stored_index from(map_index&& index) {
        return {std::move(index.names), std::move(index.ids).release<Id>(), std::move(index.states)};
    }
    map_index packed() && { return {std::move(names), column(std::move(ids)), std::move(states)}; }
};

template <class Transform>
struct stored_content {
    KEEPSAKE_TYPE("keepsake.map_records");
    KEEPSAKE_SAVEGAME(schemas) std::vector<bytes> schemas;
    KEEPSAKE_SAVEGAME(classes) std::vector<std::string> classes;
    /// One for each placed or spawned slot of the index, and a transform for each that has one.
    KEEPSAKE_SAVEGAME(records) std::vector<stored_record> records;
    KEEPSAKE_SAVEGAME(transforms) std::vector<Transform> transforms;
    KEEPSAKE_SAVEGAME(data) bytes data;

    static stored_content from(packed_content&& content) {
        return {std::move(content.schemas), std::move(content.classes), std::move(content.records),
                std::move(content.transforms).release<Transform>(), std::move(content.data)};
    }

    packed_content packed() && {
        return {std::move(schemas), std::move(classes), std::move(records), column(std::move(transforms)),
                std::move(data)};
    }
};

template <class Id, class Transform>
struct stored_map {
    KEEPSAKE_SAVEGAME(index) stored_index<Id> index;
    KEEPSAKE_SAVEGAME(content) stored_content<Transform> content;
};

/// Everything but the maps.
template <class Transform>
struct stored_head {
    KEEPSAKE_SAVEGAME(current_map) std::string current_map;
    KEEPSAKE_SAVEGAME(place) std::optional<Transform> place;
    KEEPSAKE_SAVEGAME(globals) stored_globals globals;

    static stored_head from(packed_head&& head) {
        return {std::move(head.current_map), *static_cast<const std::optional<Transform>*>(head.place.get()),
                std::move(head.globals)};
    }

    packed_head packed() && {
        return {std::move(current_map), std::make_shared<std::optional<Transform>>(std::move(place)),
                std::move(globals)};
    }
};

template <class Id, class Transform>
struct stored_world : stored_head<Transform> {
    KEEPSAKE_BASES(stored_head<Transform>);
    KEEPSAKE_SAVEGAME(maps) std::vector<stored_map<Id, Transform>> maps;
};

/// How a slot's sections are written and read.
template <class Packed>
struct section_type {
    result<bytes> (*save)(Packed&& part, const save_options& options);
    result<Packed> (*load)(byte_view file, const load_options& options);
};

struct world_sections {
    section_type<packed_head> head;
    section_type<map_index> index;
    section_type<packed_content> content;
};

template <class Stored, class Packed>
constexpr section_type<Packed> section_type_of() {
    return {[](Packed&& part, const save_options& options) { return save(Stored::from(std::move(part)), options); },
            [](byte_view file, const load_options& options) -> result<Packed> {
                result<Stored> loaded = load<Stored>(file, options);
                if (!loaded) return loaded.error();
                return std::move(*loaded).packed();
            }};
}

/// A play-through on its way into or out of a `saved_world`.
template <class Id, class Transform>
struct world_image {
    world_pointer state;
};

/// All the code that a world needs for its own types.
template <class Id, class Transform>
struct world_code {
    static const world_types& types();
    static const world_sections& sections();
};

template <class Id, class Transform>
const world_types& world_code<Id, Transform>::types() {
    return world_types_of<Id, Transform>;
}

template <class Id, class Transform>
KEEPSAKE_DETAIL_LOCAL inline constexpr world_sections world_sections_of{
    section_type_of<stored_head<Transform>, packed_head>(), section_type_of<stored_index<Id>, map_index>(),
    section_type_of<stored_content<Transform>, packed_content>()};

template <class Id, class Transform>
const world_sections& world_code<Id, Transform>::sections() {
    return world_sections_of<Id, Transform>;
}

#ifdef KEEPSAKE_SEPARATE_COMPILATION
extern template struct world_code<guid, transform>;
#endif

template <class Id, class Transform>
struct std_adapter<world_image<Id, Transform>> {
    static void note(save_state& saving, const world_image<Id, Transform>& image) noexcept {
        if (is_altered(*image.state)) saving.altered = true;
    }

    static result<stored_world<Id, Transform>> to_saved(const world_image<Id, Transform>& image) {
        result<packed_world> packed = pack_world(*image.state);
        if (!packed) return packed.error();
        stored_world<Id, Transform> stored{stored_head<Transform>::from(std::move(packed->head)), {}};
        for (auto& [index, content] : packed->maps)
            stored.maps.push_back(
                {stored_index<Id>::from(std::move(index)), stored_content<Transform>::from(std::move(content))});
        return stored;
    }

    static result<world_image<Id, Transform>> from_saved(stored_world<Id, Transform>&& stored) {
        packed_world packed{std::move(static_cast<stored_head<Transform>&>(stored)).packed(), {}};
        for (stored_map<Id, Transform>& map : stored.maps)
            packed.maps.emplace_back(std::move(map.index).packed(), std::move(map.content).packed());
        result<world_pointer> state = unpack_world(std::move(packed), world_code<Id, Transform>::types());
        if (!state) return state.error();
        return world_image<Id, Transform>{std::move(*state)};
    }
};

} // namespace keepsake::detail

#endif

namespace keepsake {

enum class actor_status : std::uint8_t {
    unknown,  ///< The world has never met the id.
    live,     ///< Its level is loaded, and it is in play.
    unloaded, ///< It has a record, and is not in play now.
    destroyed,
};

struct actor_location {
    actor_status status = actor_status::unknown;
    /// Valid until the world is replaced, a map is renamed or this one is entered.
    std::string_view map{};
};

/// Everything that a play-through has changed: named globals, the current map, and each visited map's actors. It owns
/// no actors. It is itself saveable; `load_into` keeps its options and redirects. Use it from one thread at a time.
template <actor_id Id = guid, class Transform = transform>
class saved_world {
public:
    using id_type = Id;
    using transform_type = Transform;
    using actor = saved_actor<Id, Transform>;
    using info = actor_info<Id, Transform>;
    using map_handle = loaded_map<Id, Transform>;

    saved_world() : state_(detail::new_world(detail::world_code<Id, Transform>::types())) {}
    explicit saved_world(world_options options) : saved_world() { detail::set_options(*state_, std::move(options)); }

    /// The world that is moved from can then only be assigned to or destroyed.
    saved_world(saved_world&&) noexcept = default;
    /// Takes the other's options, renames and redirects too, unless it was loaded and has been given none.
    saved_world& operator=(saved_world other) noexcept {
        if (state_ && other.state_) detail::succeed(*other.state_, *state_);
        state_.swap(other.state_);
        return *this;
    }
    ~saved_world() {
        if (state_) state_->replaced = true;
    }

    /// New Game. Options and redirects stay; every `loaded_map` goes stale.
    void reset() { replace({detail::new_world(*state_->types)}); }

    /// Lets saves that know a map, or a persistent world, as `former` be found under `current`.
    result<void> rename_map(std::string_view former, std::string_view current) {
        return detail::rename_map(*state_, former, current);
    }

    result<void> redirect_class(std::string from, std::string to) {
        return detail::redirect_class(*state_, std::move(from), std::move(to));
    }

    /// Call it when a level has loaded, and keep the handle until it unloads. It ends any earlier visit to the map.
    result<map_handle> enter(std::string_view name) {
        result<detail::map_link> link = detail::enter_map(state_, name);
        if (!link) return link.error();
        return map_handle(std::move(*link));
    }

    /// `not_found` for a map that was never entered.
    result<saved_map<Id, Transform>> map(std::string_view name) {
        const result<std::uint32_t> number = detail::resident_map(*state_, name);
        if (!number) return number.error();
        return saved_map<Id, Transform>(*state_, *number);
    }

    [[nodiscard]] std::vector<std::string> map_names() const { return detail::map_names(*state_); }

    /// Takes constant time, and opens no map.
    [[nodiscard]] KEEPSAKE_DETAIL_INLINE actor_location locate(const Id& id) const {
        const detail::actor_place place = state_->look_up(id);
        if (!place) return {};
        const detail::map_data& map = *state_->maps[place.map];
        const detail::presence state = map.state(place.slot);
        if (KEEPSAKE_DETAIL_RARELY(!has_record(state))) {
            if (is_destroyed(state)) return {actor_status::destroyed, map.name()};
            if (!map.live(place.slot)) return {};
        }
        return {map.live(place.slot) ? actor_status::live : actor_status::unloaded, map.name()};
    }

    /// Sends a captured actor to another map, whose next restore spawns it, at `place` if one is given. Its old level
    /// should remove it. It needs a class name.
    result<void> move_actor(const Id& id, std::string_view to, const std::optional<Transform>& place = std::nullopt) {
        const Id own = id; // `id` could be in a map that moves
        return detail::send_actor(*state_, std::addressof(own), to, place ? std::addressof(*place) : nullptr);
    }

    /// Records the actor as destroyed now, in whichever map it is.
    result<void> destroy_actor(const Id& id) {
        const Id own = id;
        return detail::destroy_actor(*state_, std::addressof(own));
    }

    /// Drops all that the world knows of an actor, so that a placed one is as authored again.
    result<void> forget_actor(const Id id) { return detail::forget_actor(*state_, std::addressof(id)); }

    /// Drops all that the world knows of a map and of the actors in it, so that it is as authored again, less
    /// the actors that have moved away. Its `loaded_map` goes stale. If the save has maps under both a former and a
    /// current name, this takes the one named.
    result<void> forget_map(std::string_view name) { return detail::forget_map(*state_, name); }

    /// Drops the ids of spawned actors that are destroyed. The save shrinks, and references to them become `unknown`.
    void forget_destroyed_spawns() { detail::forget_destroyed_spawns(*state_); }

    /// Fields that this build does not know are saved again. A global that fails to load is not replaced.
    template <class T>
    result<void> set_global(std::string_view name, const T& object) {
        if constexpr (detail::can_make<T> && detail::form_of<T> == detail::form::record && !detail::has_save_state<T>) {
            if (detail::global_unread_and_unlike(*state_, name, detail::type_code<T>::schema.bytes)) {
                detail::temporary<T> blank(&detail::make_blank<T>);
                static_cast<void>(get_global(name, *blank)); // to learn what to keep
            }
        }
        return detail::set_global(*state_, name, detail::state_of(object));
    }

    /// Like `load_into`; `not_found` if it was never set.
    template <class T>
        requires(!std::is_const_v<T>)
    result<void> get_global(std::string_view name, T& object, const record_load_options& options = {}) {
        return detail::get_global(*state_, name, detail::state_of(object), options.report);
    }

    [[nodiscard]] std::vector<std::string> global_names() const { return detail::global_names(*state_); }

    [[nodiscard]] bool has_global(std::string_view name) const { return detail::has_global(*state_, name, false); }
    bool erase_global(std::string_view name) { return detail::has_global(*state_, name, true); }

    /// Where the game continues after a load.
    void set_current(std::string_view map, std::optional<Transform> place = std::nullopt) {
        detail::set_current_map(*state_, map);
        own_place() = std::move(place);
    }

    /// By this build's name for it; empty if it was never set.
    [[nodiscard]] std::string current_map() const { return detail::current_map(*state_); }
    [[nodiscard]] const std::optional<Transform>& current_place() const noexcept { return own_place(); }

    /// The assets that the globals and every map refer to. It pages every map in.
    result<std::vector<asset_use>> list_assets() { return detail::list_assets(*state_, detail::actor_place::nowhere); }

    /// What went wrong where nothing could return an error: a capture that was abandoned, or made before any restore;
    /// a save with marked actors that were never captured; an assignment that lost renames.
    std::vector<error> take_incidents() { return detail::take_incidents(*state_); }

private:
    friend detail::internals;
    friend adapter<saved_world>;

    [[nodiscard]] const detail::world_pointer& internals() const noexcept { return state_; }
    [[nodiscard]] detail::world_pointer& internals() noexcept { return state_; }
    [[nodiscard]] detail::world_image<Id, Transform> image() const noexcept { return {state_}; }
    void replace(detail::world_image<Id, Transform> loaded) { detail::replace_world(state_, std::move(loaded.state)); }

    [[nodiscard]] std::optional<Transform>& own_place() const noexcept {
        return *static_cast<std::optional<Transform>*>(state_->place.get());
    }

    detail::world_pointer state_;
};

template <class Id, class Transform>
struct adapter<saved_world<Id, Transform>> {
    using world = saved_world<Id, Transform>;
    static constexpr auto type() { return keepsake::type("keepsake.world"); }
    static constexpr auto fields() { return keepsake::fields(property("state", &world::image, &world::replace)); }
};

} // namespace keepsake

#endif

namespace keepsake::detail {

template <class = void>
class save_job;
template <class = void>
struct slot_source;
template <class = void>
class slot_state;

/// What goes into a slot's sections, or comes out of them: a plain object, or a world.
struct slot_data {
    result<void> (*take)(save_job<>& job, const slot_data& self, const slot_options& options) = nullptr;
    result<void> (*load)(const slot_source<>& from, const slot_data& self) = nullptr;
    save_source source{};
    loadable type{};
    void* target = nullptr;
    world_core* world = nullptr;
    const world_sections* sections = nullptr;
};

KEEPSAKE_DETAIL_DECLARE result<void> take_object(save_job<>& job, const slot_data& data, const slot_options& options);
KEEPSAKE_DETAIL_DECLARE result<void> take_world(save_job<>& job, const slot_data& data, const slot_options& options);
KEEPSAKE_DETAIL_DECLARE result<void> load_object(const slot_source<>& from, const slot_data& data);
KEEPSAKE_DETAIL_DECLARE result<void> load_world(const slot_source<>& from, const slot_data& data);

template <class T>
slot_data data_to_save(const T& object) {
    return {.take = &take_object, .source = source_of(object)};
}

template <class Id, class Transform>
slot_data data_to_save(const saved_world<Id, Transform>& world) {
    return {
        .take = &take_world, .world = internals::of(world).get(), .sections = &world_code<Id, Transform>::sections()};
}

template <class T>
slot_data data_to_load(T& object) {
    return {.load = &load_object, .type = updatable_of<T>(), .target = address_of(object)};
}

template <class Id, class Transform>
slot_data data_to_load(saved_world<Id, Transform>& world) {
    return {.load = &load_world, .target = &internals::of(world), .sections = &world_code<Id, Transform>::sections()};
}

/// Points to a `Meta`.
using any_meta = std::shared_ptr<void>;

struct meta_type {
    loadable type;
    any_meta (*make)();
};

template <class Meta>
meta_type meta_type_of() {
    return {loadable_of<Meta>(), []() -> any_meta { return std::make_shared<Meta>(); }};
}

/// `resave` is `given`, with the header and thumbnail that the slot has.
enum class slot_naming : std::uint8_t { given, resave, fresh, autosave };

struct header_source {
    std::string_view display_name;
    double play_seconds;
    save_source meta;
    byte_view thumbnail;
};

class slot_core {
public:
    KEEPSAKE_DETAIL_DECLARE slot_core(storage& store, slot_options options);
    slot_core(const slot_core&) = delete;
    slot_core& operator=(const slot_core&) = delete;

    /// Takes a snapshot, and queues the save. `head` is null for a `resave`.
    KEEPSAKE_DETAIL_DECLARE save_ticket start(const slot_id& id, slot_naming name_is, const header_source* head,
                                              const slot_data& data, bool insist);
    KEEPSAKE_DETAIL_DECLARE result<slot_id> wait(const save_ticket& ticket, const slot_save_options& how);
    KEEPSAKE_DETAIL_DECLARE save_ticket in_background(const save_ticket& ticket, const slot_save_options& how);
    KEEPSAKE_DETAIL_DECLARE std::vector<error> update(bool finish);
    KEEPSAKE_DETAIL_DECLARE [[nodiscard]] bool busy() const noexcept;

    KEEPSAKE_DETAIL_DECLARE result<loaded_slot<any_meta>> load(const slot_id& id, const slot_load_options& which,
                                                               const meta_type& meta, const slot_data& data);
    KEEPSAKE_DETAIL_DECLARE result<bytes> thumbnail(const slot_id& id, const slot_load_options& which);
    /// One user's slots, the latest first; or the `only` one, which has to exist.
    KEEPSAKE_DETAIL_DECLARE result<std::vector<slot_entry<any_meta>>> list(std::uint32_t user, const slot_id* only,
                                                                           const meta_type& meta);

    KEEPSAKE_DETAIL_DECLARE result<slot_id> transfer(slot_id from, slot_id to, std::optional<std::string> display_name,
                                                     bool move, bool whole_family);
    KEEPSAKE_DETAIL_DECLARE result<slot_id> remove(slot_id id, bool whole_family);
    KEEPSAKE_DETAIL_DECLARE result<slot_id> settle(slot_id id, branch_id chosen);

    KEEPSAKE_DETAIL_DECLARE result<std::size_t> page_out(world_core& world, const world_sections& sections);
    KEEPSAKE_DETAIL_DECLARE result<map_recovery> recover(world_core& world);

    /// The character's own slot, or with `quick` its quicksave.
    KEEPSAKE_DETAIL_DECLARE static slot_id relative_of(const slot_id& id, bool quick);

private:
    std::shared_ptr<slot_state<>> state_;
};

/// Loads a document, or a slot's file with all of its checks, that is in no store. `plain` reads the former.
KEEPSAKE_DETAIL_DECLARE result<void> load_any_file(byte_view file, const slot_options& options, load_report& report,
                                                   const slot_data& plain, const slot_data& data,
                                                   const meta_type& meta);

} // namespace keepsake::detail

#endif

namespace keepsake {

/// A store's save slots. After a crash at any point a slot loads as the whole old or new save, and after a reported
/// success as the new one. `data` is a `saved_world` or any saveable type.
///
/// Use it from one thread. Changes land in the order that they were asked for, and a blocking call first finishes the
/// background saves before it. Destroying the manager finishes them too, but reports nothing, so `flush` first. The
/// store has to outlive it.
template <class Meta = no_meta>
class slot_manager {
    using slot = save_slot<Meta>;

public:
    explicit slot_manager(storage& store, slot_options options = {}) : core_(store, std::move(options)) {}

    /// The header is `info`, whatever the slot had.
    template <class T>
    result<slot_id> save(const slot& info, const T& data, const slot_save_options& how = {}) {
        return core_.wait(start(info, data, how, naming::given), how);
    }

    /// Takes a snapshot of `data` now, and compresses and writes it on the executor.
    template <class T>
    save_ticket save_async(const slot& info, const T& data, const slot_save_options& how = {}) {
        return core_.in_background(start(info, data, how, naming::given), how);
    }

    /// Saves again with the display name, play time, `Meta` and thumbnail that the slot has.
    template <class T>
    result<slot_id> resave(const slot_id& id, const T& data, const slot_save_options& how = {}) {
        return core_.wait(core_.start(id, naming::resave, nullptr, detail::data_to_save(data), how.insist), how);
    }

    template <class T>
    save_ticket resave_async(const slot_id& id, const T& data, const slot_save_options& how = {}) {
        return core_.in_background(core_.start(id, naming::resave, nullptr, detail::data_to_save(data), how.insist),
                                   how);
    }

    /// Saves a new character under a new name made from `info.display_name`, such as `John0000`.
    template <class T>
    result<slot_id> create(const slot& info, const T& data) {
        return core_.wait(start(info, data, {}, naming::fresh), {});
    }

    /// Saves in the background to `quick_slot(info.id)`.
    template <class T>
    save_ticket quick_save(slot info, const T& data, const slot_save_options& how = {}) {
        info.id = quick_slot(info.id);
        return save_async(info, data, how);
    }

    /// `John0000 Quicksave` for `John0000`; with an empty name, `Quicksave`.
    [[nodiscard]] static slot_id quick_slot(const slot_id& id = {}) { return detail::slot_core::relative_of(id, true); }

    /// `John0000` for itself, its quicksave and its autosaves, which together are its family.
    [[nodiscard]] static slot_id owner_slot(const slot_id& id) { return detail::slot_core::relative_of(id, false); }

    /// Saves in the background over the oldest of `John0000 Autosave 1`, `2` and so on, where `info.id` is `John0000`.
    template <class T>
    save_ticket autosave(const slot& info, const T& data, const slot_save_options& how = {}) {
        return core_.in_background(start(info, data, how, naming::autosave), how);
    }

    /// Call it every frame. It runs the callbacks of finished saves and polls a pending commit; without an executor it
    /// also does the saving. Returns the errors of saves that had no callback.
    [[nodiscard]] std::vector<error> update() { return core_.update(false); }

    /// Finishes the background saves, unless a commit is pending, and then does an `update`.
    [[nodiscard]] std::vector<error> flush() { return core_.update(true); }

    /// Whether a save has yet to be reported by `update`.
    [[nodiscard]] bool busy() const noexcept { return core_.busy(); }

    /// The slot's header with a new `T`, as by `keepsake::load`. Otherwise it is like `load_into`.
    template <std::move_constructible T>
    result<loaded_game<T, Meta>> load(const slot_id& id, const slot_load_options& which = {}) {
        detail::temporary<T> data(&detail::make_blank<T>);
        result<loaded_slot<Meta>> loaded = load_into(id, *data, which);
        if (!loaded) return loaded.error();
        return loaded_game<T, Meta>{std::move(*loaded), std::move(*data)};
    }

    /// Updates `data`, as by `keepsake::load_into`. A damaged save falls back to the one before it, and says so. After
    /// any other failure the slot is protected: saving over it takes `insist`.
    template <class T>
        requires(!std::is_const_v<T>)
    result<loaded_slot<Meta>> load_into(const slot_id& id, T& data, const slot_load_options& which = {}) {
        auto loaded = core_.load(id, which, detail::meta_type_of<Meta>(), detail::data_to_load(data));
        if (!loaded) return loaded.error();
        return loaded_slot<Meta>{typed(*loaded), std::move(loaded->fallbacks), std::move(loaded->changes),
                                 loaded->branch, typed(loaded->conflicts)};
    }

    /// Empty if the save has none.
    result<bytes> thumbnail(const slot_id& id, const slot_load_options& which = {}) {
        return core_.thumbnail(id, which);
    }

    /// One user's slots, the last saved first, whatever the clock said. Files that are not slots are ignored.
    result<std::vector<slot_entry<Meta>>> list(std::uint32_t user = 0) { return entries(user, nullptr); }

    /// One slot's header, such as its game version, without loading it.
    result<slot_entry<Meta>> peek(const slot_id& id) {
        auto found = entries(id.user, &id);
        if (!found) return found.error();

        return std::move(found->front());
    }

    /// Ends the slot's conflicts: `keep` becomes its current save, and the other sides ordinary pinned backups.
    result<slot_id> settle(slot_id id, branch_id keep) { return core_.settle(std::move(id), keep); }

    /// Copies the current save. `to` must be free.
    result<slot_id> copy(slot_id from, slot_id to, std::optional<std::string> display_name = std::nullopt) {
        return core_.transfer(std::move(from), std::move(to), std::move(display_name), false, false);
    }

    /// `to` must be free, or be `from` to change only the display name. Pinned backups and conflicts go along; other
    /// backups do not. After a crash there may be both slots.
    result<slot_id> rename(slot_id from, slot_id to, std::optional<std::string> display_name = std::nullopt) {
        return core_.transfer(std::move(from), std::move(to), std::move(display_name), true, false);
    }

    /// Renames a character's slot together with its quicksave and autosaves. `to` must have none of those.
    result<slot_id> rename_family(slot_id from, slot_id to, std::optional<std::string> display_name = std::nullopt) {
        return core_.transfer(std::move(from), std::move(to), std::move(display_name), true, true);
    }

    /// Removes the slot with all its backups and conflicts. Succeeds if there is none.
    result<slot_id> remove(slot_id id) { return core_.remove(std::move(id), false); }

    /// Removes a character's slot together with its quicksave and autosaves.
    result<slot_id> remove_family(slot_id id) { return core_.remove(std::move(id), true); }

    /// Moves the records of every map that is not entered to scratch storage, and returns how many maps that was. They
    /// come back when they are needed. After an error the remaining maps stay in memory.
    template <class Id, class Transform>
    result<std::size_t> page_out(saved_world<Id, Transform>& world) {
        return core_.page_out(*detail::internals::of(world), detail::world_code<Id, Transform>::sections());
    }

    /// For when scratch storage has lost pages. It takes each map back from any slot that has it unchanged.
    template <class Id, class Transform>
    result<map_recovery> recover_maps(saved_world<Id, Transform>& world) {
        return core_.recover(*detail::internals::of(world));
    }

private:
    using naming = detail::slot_naming;

    template <class T>
    save_ticket start(const slot& info, const T& data, const slot_save_options& how, naming name_is) {
        const detail::header_source head{info.display_name, info.play_seconds, detail::source_of(info.meta),
                                         info.thumbnail};
        return core_.start(info.id, name_is, &head, detail::data_to_save(data), how.insist);
    }

    static slot typed(save_slot<detail::any_meta>& info) {
        return {std::move(info.id),
                std::move(info.display_name),
                info.play_seconds,
                std::move(*static_cast<Meta*>(info.meta.get())),
                std::move(info.thumbnail),
                std::move(info.game_version),
                info.saved_at};
    }

    static std::vector<slot_conflict<Meta>> typed(std::vector<slot_conflict<detail::any_meta>>& others) {
        std::vector<slot_conflict<Meta>> conflicts;
        conflicts.reserve(others.size());
        for (auto& other : others) conflicts.push_back({typed(other), other.branch, std::move(other.problem)});
        return conflicts;
    }

    result<std::vector<slot_entry<Meta>>> entries(std::uint32_t user, const slot_id* only) {
        auto found = core_.list(user, only, detail::meta_type_of<Meta>());
        if (!found) return found.error();
        std::vector<slot_entry<Meta>> all;
        all.reserve(found->size());
        for (auto& entry : *found)
            all.push_back({typed(entry), std::move(entry.problem), entry.damaged, entry.pinned_count, entry.branch,
                           typed(entry.conflicts)});
        return all;
    }

    detail::slot_core core_;
};

} // namespace keepsake

#endif
#ifndef KEEPSAKE_STORAGE_MEMORY_STORAGE_HPP
#define KEEPSAKE_STORAGE_MEMORY_STORAGE_HPP

#ifndef KEEPSAKE_STORAGE_WHOLE_BLOB_STORAGE_HPP
#define KEEPSAKE_STORAGE_WHOLE_BLOB_STORAGE_HPP

#include <mutex>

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

    KEEPSAKE_DETAIL_ONCE result<std::unique_ptr<blob_reader>> open(const std::string& name) final;
    KEEPSAKE_DETAIL_ONCE result<std::unique_ptr<blob_writer>> create(const std::string& name) final;
    /// Among the users of this object.
    KEEPSAKE_DETAIL_ONCE result<std::unique_ptr<storage_lock>> lock(const std::string& name) override;

private:
    class held;
    class writer;

    std::mutex locks_mutex_;
    std::vector<std::string> locked_;
};

} // namespace keepsake

#endif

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
#ifndef KEEPSAKE_STORAGE_UNLISTED_STORAGE_HPP
#define KEEPSAKE_STORAGE_UNLISTED_STORAGE_HPP

#include <mutex>

namespace keepsake {

/// The base for a store of whole blobs that cannot list them, such as Unreal's. It keeps their names in two more blobs,
/// each a copy of the other. Implement `read_blob`, `remove` and the two functions below.
class unlisted_storage : public whole_blob_storage {
public:
    virtual result<bool> contains(const std::string& name) = 0;
    /// Your store's own write, which `write_blob` calls once it has noted the name.
    virtual result<void> put_blob(const std::string& name, bytes data) = 0;

    /// The name is noted first, so that a crash cannot leave a blob that is never listed.
    KEEPSAKE_DETAIL_ONCE result<void> write_blob(const std::string& name, bytes data) final;
    KEEPSAKE_DETAIL_ONCE result<std::vector<std::string>> list() final;

private:
    struct catalog;

    result<catalog> read_catalog();
    result<void> write_catalog(const catalog& known);

    std::mutex catalog_mutex_;
};

} // namespace keepsake

#endif
#ifndef KEEPSAKE_TAGS_HPP
#define KEEPSAKE_TAGS_HPP

// Just the tags, light enough for every gameplay header. Saving and loading need <keepsake/keepsake.hpp>.
// Before C++20 the tags do nothing, so that only the files that save need it.

#if KEEPSAKE_DETAIL_CXX20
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

// Undoes enter.hpp.

#if KEEPSAKE_DETAIL_GNU
#pragma GCC diagnostic pop
#endif

#pragma pop_macro("new")
#else
#ifndef KEEPSAKE_REFLECT_IDLE_MACROS_HPP
#define KEEPSAKE_REFLECT_IDLE_MACROS_HPP

// The tags for C++11 to C++17. They add no data in C++20 either, so a class has one layout in both.

#define KEEPSAKE_SAVEGAME(...)
#define KEEPSAKE_TYPE(...) static_assert(true, "")
#define KEEPSAKE_BASES(...) static_assert(true, "")
#define KEEPSAKE_ENUM(...) static_assert(true, "")
#define KEEPSAKE_FLAGS(...) static_assert(true, "")
#define KEEPSAKE_ENUM_BY_VALUE(...) static_assert(true, "")
#define KEEPSAKE_NESTED_ENUM(...) static_assert(true, "")
#define KEEPSAKE_NESTED_FLAGS(...) static_assert(true, "")
#define KEEPSAKE_NESTED_ENUM_BY_VALUE(...) static_assert(true, "")

#ifndef KEEPSAKE_NO_SHORT_MACROS
#define SAVEGAME KEEPSAKE_SAVEGAME
#endif

#endif
#endif

#endif
#ifndef KEEPSAKE_WORLD_ACTOR_REF_HPP
#define KEEPSAKE_WORLD_ACTOR_REF_HPP

namespace keepsake {

/// A saved reference to an actor in any map. It holds only the id: ask the world where the actor is, and the engine for
/// the actor itself.
template <actor_id Id = guid>
class actor_ref {
public:
    /// Null.
    actor_ref() = default;
    explicit actor_ref(Id id) : id_(std::move(id)) {}

    [[nodiscard]] const Id& id() const noexcept { return id_; }
    explicit operator bool() const { return id_ != Id(); }

    template <class Transform>
    [[nodiscard]] actor_status status(const saved_world<Id, Transform>& world) const {
        return world.locate(id_).status;
    }

    friend auto operator<=>(const actor_ref&, const actor_ref&) = default;

private:
    Id id_{};
};

template <class Id>
struct detail::std_adapter<actor_ref<Id>> {
    static constexpr detail::mark marked_as = detail::mark::actor;
    static const Id& to_saved(const actor_ref<Id>& ref) noexcept { return ref.id(); }
    static actor_ref<Id> from_saved(Id&& id) { return actor_ref<Id>(std::move(id)); }
};

} // namespace keepsake

#endif

#include <ctime>

// What ext/json.hpp builds on.
#if !defined(KEEPSAKE_SEPARATE_COMPILATION) || defined(KEEPSAKE_IMPLEMENTATION) || defined(KEEPSAKE_DETAIL_INTERNALS)
#ifndef KEEPSAKE_BASE_CRC_HARDWARE_HPP
#define KEEPSAKE_BASE_CRC_HARDWARE_HPP

// The checksum by the processor's own instructions.

#if KEEPSAKE_DETAIL_GNU && (defined(__x86_64__) || defined(__i386__))
#define KEEPSAKE_DETAIL_CRC_X86_GNU
#elif defined(_MSC_VER) && defined(_M_X64)
#define KEEPSAKE_DETAIL_CRC_X86_MSVC
#include <intrin.h>
#elif KEEPSAKE_DETAIL_GNU && defined(__aarch64__) && (defined(__ARM_FEATURE_CRC32) || defined(__linux__))
#define KEEPSAKE_DETAIL_CRC_ARM
#endif

namespace keepsake::detail {

// Assembly in place of intrinsics, which would need a -march flag or a function that cannot be inlined.
#if defined(KEEPSAKE_DETAIL_CRC_X86_GNU)

#ifdef _MSC_VER
/// clang-cl does not link the library that `__builtin_cpu_supports` needs.
inline bool crc_has_hardware() noexcept {
    static const bool found = [] {
        std::uint32_t leaf = 1;
        std::uint32_t unused[2];
        std::uint32_t features = 0;
        __asm__("cpuid" : "+a"(leaf), "=b"(unused[0]), "+c"(features), "=d"(unused[1]));
        return (features >> 20 & 1) != 0;
    }();
    return found;
}
#else
inline bool crc_has_hardware() noexcept { return static_cast<bool>(__builtin_cpu_supports("sse4.2")); }
#endif

KEEPSAKE_DETAIL_INLINE std::uint64_t crc_step8(std::uint64_t crc, const std::byte* at) noexcept {
#ifdef __x86_64__
    __asm__("crc32{q %1, %0| %0, %1}" : "+r"(crc) : "r"(load_le<std::uint64_t>(at)));
    return crc;
#else
    auto low = static_cast<std::uint32_t>(crc);
    __asm__("crc32{l %1, %0| %0, %1}" : "+r"(low) : "r"(load_le<std::uint32_t>(at)));
    __asm__("crc32{l %1, %0| %0, %1}" : "+r"(low) : "r"(load_le<std::uint32_t>(at + 4)));
    return low;
#endif
}

KEEPSAKE_DETAIL_INLINE std::uint32_t crc_step1(std::uint32_t crc, std::byte byte) noexcept {
    __asm__("crc32{b %1, %0| %0, %1}" : "+r"(crc) : "q"(static_cast<std::uint8_t>(byte)));
    return crc;
}

#elif defined(KEEPSAKE_DETAIL_CRC_X86_MSVC)

inline bool crc_has_hardware() noexcept {
    static const bool found = [] {
        int registers[4];
        __cpuid(registers, 1);
        return (registers[2] & (1 << 20)) != 0;
    }();
    return found;
}

inline std::uint64_t crc_step8(std::uint64_t crc, const std::byte* at) noexcept {
    return _mm_crc32_u64(crc, load_le<std::uint64_t>(at));
}

inline std::uint32_t crc_step1(std::uint32_t crc, std::byte byte) noexcept {
    return _mm_crc32_u8(crc, static_cast<unsigned char>(byte));
}

#elif defined(KEEPSAKE_DETAIL_CRC_ARM)

#ifdef __ARM_FEATURE_CRC32
inline bool crc_has_hardware() noexcept { return true; }
#else
// The C library's getauxval, under another name so that no OS header is needed and none conflicts.
unsigned long auxiliary_value(unsigned long key) noexcept __asm__("getauxval");

inline bool crc_has_hardware() noexcept {
    constexpr unsigned long at_hwcap = 16;
    constexpr unsigned long hwcap_crc32 = 1 << 7;
    return (auxiliary_value(at_hwcap) & hwcap_crc32) != 0;
}
#endif

KEEPSAKE_DETAIL_INLINE std::uint64_t crc_step8(std::uint64_t crc, const std::byte* at) noexcept {
    __asm__(".arch_extension crc\n\tcrc32cx %w0, %w0, %x1" : "+r"(crc) : "r"(load_le<std::uint64_t>(at)));
    return crc;
}

KEEPSAKE_DETAIL_INLINE std::uint32_t crc_step1(std::uint32_t crc, std::byte byte) noexcept {
    __asm__(".arch_extension crc\n\tcrc32cb %w0, %w0, %w1" : "+r"(crc) : "r"(static_cast<std::uint32_t>(byte)));
    return crc;
}

#else

inline bool crc_has_hardware() noexcept { return false; }

inline std::uint64_t crc_step8(std::uint64_t crc, const std::byte* at) noexcept {
    return crc_software(static_cast<std::uint32_t>(crc), at, 8);
}

inline std::uint32_t crc_step1(std::uint32_t crc, std::byte byte) noexcept { return crc_software(crc, &byte, 1); }

#endif

inline std::uint64_t crc_skip_lane(std::uint64_t crc) noexcept {
    std::uint32_t skipped = 0;
    for (int k = 0; k < 8; ++k) skipped ^= crc_table.skip[k][crc >> (4 * k) & 15];
    return skipped;
}

/// Three adjacent lanes, summed side by side to hide the instruction's latency of three cycles.
struct crc_lanes {
    std::uint64_t first = 0;
    std::uint64_t second = 0;
    std::uint64_t third = 0;

    KEEPSAKE_DETAIL_INLINE void add16(const std::byte* at) noexcept {
        first = crc_step8(crc_step8(first, at), at + 8);
        second = crc_step8(crc_step8(second, at + crc_lane), at + crc_lane + 8);
        third = crc_step8(crc_step8(third, at + 2 * crc_lane), at + 2 * crc_lane + 8);
    }

    /// The register after all three lanes, given the one before them.
    [[nodiscard]] std::uint64_t after(std::uint64_t crc) const noexcept {
        return crc_skip_lane(crc_skip_lane(crc_skip_lane(crc) ^ first) ^ second) ^ third;
    }
};

/// Needs `crc_has_hardware()`.
inline std::uint32_t crc_hardware(std::uint32_t seed, const std::byte* at, std::size_t size) noexcept {
    std::uint64_t crc = seed;
    for (; size >= 3 * crc_lane; size -= 3 * crc_lane, at += 3 * crc_lane) {

        crc_lanes lanes;
        for (std::size_t i = 0; i < crc_lane; i += 16) {
            prefetch(at, crc_lookahead + 3 * i);
            lanes.add16(at + i);
        }
        crc = lanes.after(crc);
    }
    for (; size >= 8; size -= 8, at += 8) crc = crc_step8(crc, at);
    seed = static_cast<std::uint32_t>(crc);
    for (; size != 0; --size) seed = crc_step1(seed, *at++);
    return seed;
}

// GCC does not align the stack for 256-bit vectors on Windows.
#if defined(KEEPSAKE_DETAIL_CRC_X86_GNU) && defined(__x86_64__) && !defined(_WIN32) && !defined(_MSC_VER)

inline bool crc_has_folding() noexcept {
    return crc_has_hardware() && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("vpclmulqdq");
}

constexpr std::uint64_t crc_x_to_the(int power) noexcept {
    std::uint32_t crc = 0x80000000;
    for (; power != 0; --power) crc = crc_times_x(crc);
    return crc;
}

/// Needs `crc_has_folding()`. Half of each block goes through the carry-less multiplier while the other half goes
/// through the CRC unit, which doubles the rate.
[[gnu::target("avx2")]] inline std::uint32_t crc_folding(std::uint32_t seed, const std::byte* at,
                                                         std::size_t size) noexcept {
    using vector [[gnu::vector_size(32)]] = std::uint64_t;
    constexpr std::size_t stride = 3 * sizeof(vector);
    constexpr std::uint64_t low = crc_x_to_the(8 * stride + 31);
    constexpr std::uint64_t high = crc_x_to_the(8 * stride - 33);
    const bool from_memory = size > 4 * crc_lookahead; // a writer sums what it has just written
    const vector shift = {low, high, low, high};
    std::uint64_t crc = seed;
    for (; size >= crc_block; size -= crc_block, at += crc_block) {

        crc_lanes lanes;
        vector sums[3] = {};
        vector start = {crc, 0, 0, 0};
        for (std::size_t i = 0; i < crc_lane; i += sizeof(vector)) {
#pragma GCC unroll 3
            for (std::size_t k = 0; k < 3; ++k) {
                if (from_memory) prefetch(at, crc_lookahead + 6 * i + 64 * k);
                vector data;
                vector from_low;
                vector from_high;
                std::memcpy(&data, at + 3 * i + k * sizeof(vector), sizeof data);
                __asm__("vpclmulqdq {$0x00, %2, %1, %0|%0, %1, %2, 0x00}" : "=x"(from_low) : "x"(sums[k]), "x"(shift));
                __asm__("vpclmulqdq {$0x11, %2, %1, %0|%0, %1, %2, 0x11}" : "=x"(from_high) : "x"(sums[k]), "x"(shift));
                sums[k] = from_low ^ from_high ^ (k == 0 ? data ^ start : data);
            }
            start = vector{};
            lanes.add16(at + 3 * crc_lane + i);
            lanes.add16(at + 3 * crc_lane + i + 16);
        }
        // The sums now stand for the whole first half, as if they were its last bytes and zeros came before.
        const vector folded[3] = {sums[0], sums[1], sums[2]};
        crc = 0;
        for (std::size_t i = 0; i < stride; i += 8)
            crc = crc_step8(crc, reinterpret_cast<const std::byte*>(folded) + i);
        crc = lanes.after(crc);
    }
    return crc_hardware(static_cast<std::uint32_t>(crc), at, size);
}

#else

inline bool crc_has_folding() noexcept { return false; }

inline std::uint32_t crc_folding(std::uint32_t seed, const std::byte* at, std::size_t size) noexcept {
    return crc_hardware(seed, at, size);
}

#endif

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SCHEMA_LOCK_COMPARISON_HPP
#define KEEPSAKE_SCHEMA_LOCK_COMPARISON_HPP

#ifndef KEEPSAKE_SCHEMA_CONVERSION_HPP
#define KEEPSAKE_SCHEMA_CONVERSION_HPP

// The one rule for which stored types load as which. The planner follows it, and the schema lock judges it.

#ifndef KEEPSAKE_SCHEMA_MATCH_HPP
#define KEEPSAKE_SCHEMA_MATCH_HPP

#ifndef KEEPSAKE_SCHEMA_NODE_HPP
#define KEEPSAKE_SCHEMA_NODE_HPP

namespace keepsake::detail {

class schema;

/// A stored name with its former names.
struct schema_name {
    std::string_view name;
    std::vector<std::string_view> former;

    [[nodiscard]] bool answers_to(std::string_view other) const noexcept {
        if (name == other) return true;
        for (const std::string_view old : former) {
            if (old == other) return true;
        }
        return false;
    }

    [[nodiscard]] bool shares_a_name(const schema_name& other) const noexcept {
        if (other.answers_to(name)) return true;
        for (const std::string_view old : former) {
            if (other.answers_to(old)) return true;
        }
        return false;
    }
};

/// A field, an enumerator or a flag.
struct schema_member : schema_name {
    /// An enumerator's or a flag's bits.
    std::uint64_t bits = 0;
    /// In a lock: the width of a bit-field, or 0.
    std::uint32_t width = 0;
};

/// A struct, or one of its bases, that declares a stored name.
struct schema_class : schema_name {
    bool is_base = false;
    std::uint32_t version = 1;
    /// The lowest version that can read this one.
    std::uint32_t needs = 1;
    /// The lowest version that this one can read.
    std::uint32_t oldest = 1;
};

/// One type in a `schema`, which owns it and everything it points to.
struct schema_node {
    kind of = kind::none;
    /// Fields, tuple elements, alternatives, or the one type inside anything else.
    std::vector<const schema_node*> children;
    std::vector<schema_member> members;
    std::vector<schema_class> classes;
    std::vector<std::string_view> retired;
    /// Of an array or a bitset.
    std::uint64_t length = 0;
    /// A tick of a `kind::time` is `numerator / denominator` seconds. `clock` is 0 for a duration.
    std::uint64_t numerator = 0;
    std::uint64_t denominator = 0;
    std::uint32_t clock = 0;
    mark marked_as = mark::none;
    /// A struct that keeps unknown fields.
    bool open = false;
    ownership holds = ownership::shared;
    /// In a lock: whether a set or a map takes a key more than once.
    bool repeats = false;

    /// The fewest bytes that a value takes, which is at least 1. If `fixed`, every value takes as many.
    std::uint64_t min_size = 1;
    bool fixed = false;
    /// If `fixed`: whether some byte patterns are invalid, and the levels of nesting.
    bool checked = false;
    int depth = 0;
    /// Whether a value can refer to the document's run-time tables.
    bool dynamic = false;

    const schema* owner = nullptr;
    std::size_t id = 0;
    /// The stored kind, which differs from `of` for `kind::unknown`.
    std::uint64_t stored_kind = 0;
    byte_view attributes;
    /// Indices into `members`, by ascending bits and then in order of declaration.
    std::vector<std::uint32_t> by_bits;
    std::uint64_t all_bits = 0;

    [[nodiscard]] const schema_node& child() const noexcept { return *children.front(); }

    /// The type that a `kind::marked` node wraps, or this one.
    [[nodiscard]] const schema_node& unmarked() const noexcept { return of == kind::marked ? child() : *this; }

    /// The struct's own stored name and version, or null.
    [[nodiscard]] const schema_class* own_class() const noexcept {
        return classes.empty() || classes.front().is_base ? nullptr : &classes.front();
    }

    /// The first enumerator declared with these bits, or null.
    [[nodiscard]] const schema_member* enumerator(std::uint64_t bits) const noexcept {
        const auto found = std::partition_point(by_bits.begin(), by_bits.end(),
                                                [&](std::uint32_t i) { return members[i].bits < bits; });
        return found != by_bits.end() && members[*found].bits == bits ? &members[*found] : nullptr;
    }

    [[nodiscard]] bool has_retired(const schema_name& field) const noexcept {
        for (const std::string_view name : retired) {
            if (field.answers_to(name)) return true;
        }
        return false;
    }
};

/// A short description for messages, such as `sequence<Item>`.
KEEPSAKE_DETAIL_COLD inline std::string describe(const schema_node& node, int levels = 3) {
    std::string text(kind_name(node.of));
    if (const schema_class* named = node.own_class()) return std::string(named->name.substr(0, 128));
    if (node.of == kind::marked) {
        constexpr std::string_view marks[] = {"reference", "asset_ref", "class_ref", "actor_ref"};
        return std::string(marks[node.marked_as <= mark::actor ? static_cast<std::size_t>(node.marked_as) : 0]);
    }
    if (node.of == kind::bitset) return join({"bitset<", decimal(node.length), ">"});
    if (node.of == kind::time) {
        constexpr std::string_view clocks[] = {"duration<", "system_time<", "steady_time<", "time_point<"};
        return join({clocks[node.clock < 3 ? node.clock : 3], kind_name(node.child().of), ", ", decimal(node.numerator),
                     "/", decimal(node.denominator), " s>"});
    }
    if (!node.members.empty() || node.children.empty() || levels == 0) return text;
    const auto& inner = node.of == kind::map ? node.child().children : node.children;
    for (std::size_t i = 0; i < inner.size() && i < 8; ++i)
        text += (i == 0 ? "<" : ", ") + describe(*inner[i], levels - 1);
    if (inner.size() > 8) text += ", ...";
    if (node.of == kind::array) text += ", " + decimal(node.length);
    return text + ">";
}

/// How the `i`th element of a tuple appears in a path. Any tuple of two reads like a pair.
KEEPSAKE_DETAIL_COLD inline std::string tuple_label(std::size_t i, std::size_t count) {
    return count == 2 ? (i == 0 ? "first" : "second") : join({"[", decimal(i), "]"});
}

} // namespace keepsake::detail

#endif

// Which parts of a stored type correspond to which parts of the reader's. The planner and the schema lock both ask
// here.
namespace keepsake::detail {

inline constexpr std::size_t no_match = ~std::size_t{0};
inline constexpr std::size_t many_matches = no_match - 1;

/// As a class's `oldest`: a migration step made the struct, so only the versions that the step gave are known.
inline constexpr std::uint32_t made_by_migration = 0;

/// Whether two nodes refuse and drop the same values, as far as a lock records it.
inline bool same_limits(const schema_node& a, const schema_node& b) noexcept {
    const auto same_width = [](const schema_member& x, const schema_member& y) { return x.width == y.width; };
    return (a.id == wide_string_id) == (b.id == wide_string_id) && a.repeats == b.repeats &&
           std::equal(a.members.begin(), a.members.end(), b.members.begin(), b.members.end(), same_width);
}

/// Whether bytes written as one type are, as they stand, a value of the other.
KEEPSAKE_DETAIL_COLD inline bool identical(const schema_node& stored, const schema_node& own,
                                           bool with_limits = false) {
    if (stored.id < first_node_id || own.id < first_node_id)
        return stored.stored_kind == own.stored_kind && (!with_limits || same_limits(stored, own));
    std::vector<std::pair<const schema_node*, const schema_node*>> pending{{&stored, &own}};
    std::unordered_set<std::uint64_t> seen;
    while (!pending.empty()) {
        const auto [a, b] = pending.back();
        pending.pop_back();
        if (a->stored_kind != b->stored_kind || a->children.size() != b->children.size()) return false;
        if (with_limits && !same_limits(*a, *b)) return false;
        if (a->id < first_node_id || !seen.insert(std::uint64_t{a->id} << 32 | b->id).second) continue;
        if (as_text(a->attributes) != as_text(b->attributes)) return false;
        for (std::size_t i = 0; i < a->children.size(); ++i) pending.emplace_back(a->children[i], b->children[i]);
    }
    return true;
}

/// Finds the reader's fields or enumerators by any of their names.
class member_index {
public:
    KEEPSAKE_DETAIL_COLD explicit member_index(const schema_node& own) : own_(own) {
        for (std::size_t i = 0; i < own.members.size(); ++i) {
            by_name_.emplace(own.members[i].name, i);
            for (const std::string_view former : own.members[i].former) by_name_.emplace(former, i);
        }
    }

    /// An index into the members, `no_match` or `many_matches`.
    [[nodiscard]] KEEPSAKE_DETAIL_COLD std::size_t find(const schema_name& stored) const {
        std::size_t found = no_match;
        for (std::size_t i = 0; i <= stored.former.size(); ++i) {
            const auto entry = by_name_.find(i == 0 ? stored.name : stored.former[i - 1]);
            if (entry == by_name_.end()) continue;
            if (found != no_match && !same_member(found, entry->second)) return many_matches;
            found = entry->second;
        }
        return found;
    }

private:
    [[nodiscard]] bool same_member(std::size_t a, std::size_t b) const {
        return own_.of == kind::record ? a == b : own_.members[a].bits == own_.members[b].bits;
    }

    const schema_node& own_;
    std::unordered_map<std::string_view, std::size_t> by_name_;
};

KEEPSAKE_DETAIL_COLD inline bool shares_a_member(const schema_node& stored, const schema_node& own) {
    const member_index index(own);
    for (const schema_member& member : stored.members) {
        if (index.find(member) != no_match) return true;
    }
    return false;
}

/// For each stored enumerator or flag, the reader's. Of several names for one stored value only the first counts: the
/// others are often markers such as `last`, whose meaning moves.
KEEPSAKE_DETAIL_COLD inline std::vector<std::size_t> match_enumerators(const schema_node& stored,
                                                                       const schema_node& own) {
    const member_index index(own);
    std::vector<std::size_t> matches(stored.members.size(), no_match);
    std::vector<std::size_t> claimed_by(own.members.size(), no_match);
    for (std::size_t i = 0; i < matches.size(); ++i) {
        if (stored.enumerator(stored.members[i].bits) != &stored.members[i]) continue;
        const std::size_t found = matches[i] = index.find(stored.members[i]);
        if (found >= many_matches) continue;
        if (claimed_by[found] != no_match) matches[i] = matches[claimed_by[found]] = many_matches;
        claimed_by[found] = i;
    }
    return matches;
}

/// Whether one could be the other after a patch. Structs with stored names are related by those alone.
KEEPSAKE_DETAIL_COLD inline bool related(const schema_node& stored, const schema_node& own, int levels = 4) {
    const schema_node& a = stored.unmarked();
    const schema_node& b = own.unmarked();
    if (stored.marked_as != own.marked_as) return false;
    if (a.of == kind::any) return true;
    if (is_number(a.of) && is_number(b.of))
        return is_integer(a.of) == is_integer(b.of) && is_float(a.of) == is_float(b.of);
    if (a.of != b.of && !(is_list(a.of) && is_list(b.of))) return false;
    if (a.own_class() != nullptr && b.own_class() != nullptr) return b.own_class()->shares_a_name(*a.own_class());
    if (!a.members.empty() || !b.members.empty()) return shares_a_member(a, b);
    if (a.clock != b.clock || a.children.size() != b.children.size()) return false;
    for (std::size_t i = 0; levels > 0 && a.of != kind::time && i < a.children.size(); ++i) {
        if (!related(*a.children[i], *b.children[i], levels - 1)) return false;
    }
    return true;
}

/// For each stored alternative, the reader's: an identical one, or else the one related alternative that is left.
KEEPSAKE_DETAIL_COLD inline std::vector<std::size_t> match_alternatives(const schema_node& stored,
                                                                        const schema_node& own) {
    std::vector<std::size_t> matches(stored.children.size(), no_match);
    std::vector<bool> taken(own.children.size());
    std::vector<std::size_t> claimed_by(own.children.size(), no_match);
    for (std::size_t i = 0; i < matches.size(); ++i) {
        for (std::size_t k = 0; k < taken.size() && matches[i] == no_match; ++k) {
            if (taken[k] || !identical(*stored.children[i], *own.children[k])) continue;
            matches[i] = k;
            taken[k] = true;
        }
    }
    for (std::size_t i = 0; i < matches.size(); ++i) {
        if (matches[i] != no_match) continue;
        for (std::size_t k = 0; k < taken.size(); ++k) {
            if (taken[k] || !related(*stored.children[i], *own.children[k])) continue;
            matches[i] = matches[i] == no_match ? k : many_matches;
            if (claimed_by[k] != no_match) matches[i] = matches[claimed_by[k]] = many_matches;
            claimed_by[k] = i;
        }
    }
    return matches;
}

KEEPSAKE_DETAIL_COLD inline const schema_class* find_class(const schema_node& node,
                                                           const schema_name& wanted) noexcept {
    for (const schema_class& candidate : node.classes) {
        if (candidate.shares_a_name(wanted)) return &candidate;
    }
    return nullptr;
}

/// Refuses a struct that is another type altogether. Only a root is judged by its fields.
KEEPSAKE_DETAIL_COLD inline std::optional<error> different_type(const schema_node& stored, const schema_node& own,
                                                                bool is_root) {
    const schema_class* from = stored.own_class();
    const schema_class* to = own.own_class();
    if (from != nullptr && to != nullptr && !from->name.empty()) {
        if (to->shares_a_name(*from)) return std::nullopt;
        return error(errc::wrong_type, join({"the save holds a \"", from->name, "\", not a \"", to->name, "\""}));
    }
    // A migration may replace every field of a struct that had no name yet.
    const bool migrates = (to != nullptr && to->needs > 1) || (from != nullptr && from->needs > 1);
    if (!is_root || migrates || stored.members.empty() || own.members.empty() || shares_a_member(stored, own))
        return std::nullopt;
    return error(errc::wrong_type,
                 join({"the save holds another struct: it has none of this one's fields, and starts with \"",
                       stored.members.front().name, "\""}));
}

/// Refuses a struct that a migration unknown to the reader has changed.
KEEPSAKE_DETAIL_COLD inline std::optional<error> too_new(const schema_node& stored, const schema_node& own) {
    for (const schema_class& saved : stored.classes) {
        const schema_class* mine = find_class(own, saved);
        const std::uint32_t version = mine != nullptr ? mine->version : 1;
        if (saved.needs <= version || (mine == nullptr && own.has_retired(saved))) continue;
        return error(errc::too_new, join({"\"", saved.name, "\" is from a later build: it was saved at version ",
                                          decimal(saved.version), ", after a migration to ", decimal(saved.needs),
                                          ", and this build has version ", decimal(version)}));
    }
    return std::nullopt;
}

/// The version at which the save holds one of the reader's classes. A class that the save does not name is at version
/// 1, unless it is a base that the save has no trace of. 0 means that a migration made the struct and gave no version.
KEEPSAKE_DETAIL_COLD inline std::uint32_t stored_version(const schema_node& stored, const schema_node& own,
                                                         const schema_class& mine, std::size_t first_field,
                                                         std::size_t end_field) {
    if (const schema_class* saved = find_class(stored, mine)) return saved->version;
    if (stored.own_class() != nullptr && stored.own_class()->oldest == made_by_migration) return 0;
    if (!mine.is_base) return 1;
    const member_index index(own);
    for (const schema_member& field : stored.members) {
        const std::size_t found = index.find(field);
        if ((found >= many_matches && !own.has_retired(field)) || (found >= first_field && found < end_field)) return 1;
    }
    return mine.version;
}

KEEPSAKE_DETAIL_COLD inline error too_old(const schema_class& mine, std::uint32_t saved) {
    return {errc::too_old, join({"\"", mine.name, "\" was saved at version ", decimal(saved),
                                 "; this build reads from version ", decimal(mine.oldest)})};
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// How a value of one type becomes one of another, apart from the values inside it.
enum class route : std::uint8_t {
    refused,
    to_value,   // anything into a `value`
    from_value, // the payload names the stored type
    optional,
    wrap,   // T into optional<T>
    unwrap, // optional<T> into T
    number,
    time,
    foreign_time, // the same clock as another standard library has it
    names,        // an enum, or flags
    string,
    bitset,
    list,
    record,
    tuple,
    variant,
    pointer,
};

/// `high_resolution_clock` is the system clock in libstdc++, and the steady clock in other standard libraries.
inline bool high_resolution_times(const schema_node& stored, const schema_node& own) noexcept {
#ifdef __GLIBCXX__
    constexpr std::pair here_and_there{clock_kind::system, clock_kind::steady};
#else
    constexpr std::pair here_and_there{clock_kind::steady, clock_kind::system};
#endif
    const auto counts_as = [](const schema_node& node, clock_kind clock) {
        return node.clock == static_cast<std::uint32_t>(clock) && node.numerator == 1 &&
               node.denominator == 1'000'000'000 && node.child().of == kind::int64;
    };
    return counts_as(own, here_and_there.first) && counts_as(stored, here_and_there.second);
}

KEEPSAKE_DETAIL_COLD inline route route_between(const schema_node& from, const schema_node& to) noexcept {
    const schema_node& content = from.of == kind::optional ? from.child() : from;
    if (to.of == kind::marked && content.of == kind::marked && content.marked_as != to.marked_as) return route::refused;
    const schema_node& stored = from.unmarked();
    const schema_node& own = to.unmarked();
    if (own.of == kind::any) return route::to_value;
    if (stored.of == kind::any) return route::from_value;
    if (own.of == kind::optional) return stored.of == kind::optional ? route::optional : route::wrap;
    if (stored.of == kind::optional) return route::unwrap;
    if (is_number(own.of) && is_number(stored.of)) return route::number;
    if (is_list(own.of) && is_list(stored.of)) return route::list;
    if (own.of != stored.of) return route::refused;
    switch (own.of) {
    case kind::time:
        if (own.clock == stored.clock) return route::time;
        return high_resolution_times(stored, own) ? route::foreign_time : route::refused;
    case kind::enumeration:
    case kind::flags: return route::names;
    case kind::bitset: return route::bitset;
    case kind::record: return route::record;
    case kind::tuple: return own.children.size() == stored.children.size() ? route::tuple : route::refused;
    case kind::variant: return route::variant;
    case kind::pointer: return route::pointer;
    default: return route::string; // which is also how an unknown kind is stored
    }
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SCHEMA_LOCK_RISK_HPP
#define KEEPSAKE_SCHEMA_LOCK_RISK_HPP

#ifndef KEEPSAKE_SCHEMA_NUMBER_HPP
#define KEEPSAKE_SCHEMA_NUMBER_HPP

// Conversions between the number kinds, and between time units. Each says whether it was exact.
namespace keepsake::detail {

/// A number as it is stored: the bits of its own width.
struct number {
    kind of = kind::none;
    std::uint64_t bits = 0;

    /// For a signed kind: the bits extended to 64.
    [[nodiscard]] std::uint64_t extended() const noexcept {
        const std::uint64_t sign = std::uint64_t{1} << (8 * number_size(of) - 1);
        return is_signed(of) ? (bits ^ sign) - sign : bits;
    }
    [[nodiscard]] bool negative() const noexcept { return is_signed(of) && extended() >> 63 != 0; }
    [[nodiscard]] std::uint64_t magnitude() const noexcept { return negative() ? 0 - extended() : bits; }

    [[nodiscard]] double real() const noexcept {
        if (of == kind::float64) return std::bit_cast<double>(bits);
        if (of == kind::float32) return static_cast<double>(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
        return negative() ? -static_cast<double>(magnitude()) : static_cast<double>(bits);
    }

    /// Judged by the bits, which -ffast-math leaves alone.
    [[nodiscard]] bool finite() const noexcept {
        const std::uint64_t exponent = of == kind::float32 ? 0x7F800000 : 0x7FF0000000000000;
        return !is_float(of) || (bits & exponent) != exponent;
    }

    [[nodiscard]] std::string text() const {
        if (!is_float(of)) return (negative() ? "-" : "") + decimal(magnitude());
        char digits[32];
        std::snprintf(digits, sizeof digits, "%.*g", of == kind::float32 ? 9 : 15, real());
        return digits;
    }
};

enum class fit : std::uint8_t { exact, rounded, out_of_range };

struct conversion {
    fit result = fit::out_of_range;
    std::uint64_t bits = 0;
};

inline bool same_real(double a, double b) noexcept { return !(a < b) && !(b < a); }

inline conversion from_real(double real, kind to) noexcept;

inline conversion from_integer(bool negative, std::uint64_t magnitude, kind to) noexcept {
    if (is_float(to)) {
        const int span = 64 - std::countl_zero(magnitude) - std::countr_zero(magnitude);
        if (span > (to == kind::float32 ? FLT_MANT_DIG : DBL_MANT_DIG)) return {};
        return from_real(negative ? -static_cast<double>(magnitude) : static_cast<double>(magnitude), to);
    }
    const std::uint64_t mask = to == kind::boolean ? 1 : ~std::uint64_t{0} >> (64 - 8 * number_size(to));
    const std::uint64_t largest = is_signed(to) ? mask / 2 + (negative ? 1 : 0) : negative ? 0 : mask;
    if (magnitude > largest) return {};
    return {fit::exact, (negative ? 0 - magnitude : magnitude) & mask};
}

inline conversion from_real(double real, kind to) noexcept {
    const number wide{kind::float64, std::bit_cast<std::uint64_t>(real)};
    const double size = real < 0 ? -real : real;
    if (to == kind::float64) return {fit::exact, wide.bits};
    if (to == kind::float32) {
        if (wide.finite() && size > static_cast<double>(FLT_MAX)) return {};
        const number narrow{to, std::bit_cast<std::uint32_t>(static_cast<float>(real))};
        return {!wide.finite() || same_real(narrow.real(), real) ? fit::exact : fit::rounded, narrow.bits};
    }
    if (!wide.finite() || size >= 0x1p64) return {};
    const auto magnitude = static_cast<std::uint64_t>(size);
    return same_real(static_cast<double>(magnitude), size) ? from_integer(real < 0, magnitude, to) : conversion{};
}

inline conversion convert_number(number from, kind to) noexcept {
    if (from.of == to) return {fit::exact, from.bits};
    return is_float(from.of) ? from_real(from.real(), to) : from_integer(from.negative(), from.magnitude(), to);
}

/// False on overflow.
inline bool multiply(std::uint64_t a, std::uint64_t b, std::uint64_t& product) noexcept {
    product = a * b;
    return a == 0 || product / a == b;
}

/// The factor from one time unit to another, in lowest terms.
struct time_ratio {
    std::uint64_t numerator = 1;
    std::uint64_t denominator = 1;
    bool valid = true;
    /// Whether both are units in which some standard library's clocks count.
    bool between_clocks = false;

    time_ratio() = default;
    time_ratio(const schema_node& from, const schema_node& to) noexcept {
        between_clocks =
            from.numerator == 1 && to.numerator == 1 && (std::min)(from.denominator, to.denominator) >= 1'000'000;
        const std::uint64_t top = std::gcd(from.numerator, to.numerator);
        const std::uint64_t bottom = std::gcd(from.denominator, to.denominator);
        valid = multiply(from.numerator / top, to.denominator / bottom, numerator) &&
                multiply(from.denominator / bottom, to.numerator / top, denominator);
    }
};

/// Rounds to the nearest tick, halves away from zero.
inline conversion convert_time(number from, time_ratio ratio, kind to) noexcept {
    if (!ratio.valid) return {};
    if (ratio.numerator == ratio.denominator) return convert_number(from, to);
    // `max()` and `min()` mean never and always, whatever the library's tick.
    if (ratio.between_clocks && from.of == kind::int64 && to == kind::int64 &&
        from.bits - std::uint64_t{INT64_MAX} <= 1)
        return {fit::exact, from.bits};
    conversion converted;
    bool exact = true;
    if (is_float(from.of) || is_float(to)) {
        const auto up = static_cast<double>(ratio.numerator);
        const auto down = static_cast<double>(ratio.denominator);
        double ticks = from.real() * up / down;
        const number scaled{kind::float64, std::bit_cast<std::uint64_t>(ticks)};
        if (from.finite() && !scaled.finite()) return {};
        if (!is_float(to) && scaled.finite() && ticks > -0x1p52 && ticks < 0x1p52) {
            ticks = static_cast<double>(static_cast<std::int64_t>(ticks + (ticks < 0 ? -0.5 : 0.5)));
        }
        exact = same_real(ticks * down / up, from.real()) && convert_number(from, kind::float64).result == fit::exact;
        converted = from_real(ticks, to);
    } else {
        std::uint64_t whole = 0;
        std::uint64_t part = 0;
        if (!multiply(from.magnitude() / ratio.denominator, ratio.numerator, whole) ||
            !multiply(from.magnitude() % ratio.denominator, ratio.numerator, part)) {
            return {};
        }
        const std::uint64_t left = part % ratio.denominator;
        const std::uint64_t ticks = whole + part / ratio.denominator + (left >= ratio.denominator - left ? 1 : 0);
        if (ticks < whole) return {};
        exact = left == 0;
        converted = from_integer(from.negative(), ticks, to);
    }
    if (converted.result == fit::exact && !exact) converted.result = fit::rounded;
    return converted;
}

inline std::string does_not_fit(number from, std::string_view to) { return join({from.text(), " does not fit ", to}); }

} // namespace keepsake::detail

#endif

// The worst that a load can make of any value of one type, as another.
namespace keepsake::detail {

inline severity number_risk(kind from, kind to) noexcept {
    if (is_float(from)) return is_float(to) && from <= to ? severity::safe : severity::breaking;
    const std::uint64_t all = from == kind::boolean ? 1 : ~std::uint64_t{0} >> (64 - 8 * number_size(from));
    for (const std::uint64_t extreme : {all, all / 2, all / 2 + 1}) {
        if (convert_number({from, extreme}, to).result != fit::exact) return severity::breaking;
    }
    return severity::safe;
}

/// For a node and another of a kind that it converts to, apart from what is inside them.
inline severity conversion_risk(const schema_node& from, const schema_node& to) noexcept {
    if (is_number(from.of)) return number_risk(from.of, to.of);
    if (from.of == kind::time) {
        const time_ratio ratio(from, to);
        const kind ticks = from.child().of;
        if (ratio.numerator == ratio.denominator && ratio.valid) return number_risk(ticks, to.child().of);
        if (is_float(ticks) && !is_float(to.child().of)) return severity::breaking;
        // The largest values short of those that stand for never and always.
        const std::uint64_t all = ~std::uint64_t{0} >> (64 - 8 * number_size(ticks));
        const std::uint64_t largest = ticks == kind::float32   ? std::bit_cast<std::uint32_t>(FLT_MAX)
                                      : ticks == kind::float64 ? std::bit_cast<std::uint64_t>(DBL_MAX)
                                      : is_signed(ticks)       ? all / 2 - 1
                                                               : all;
        for (const std::uint64_t extreme : {largest, is_signed(ticks) ? largest + 3 : 0}) {
            if (convert_time({ticks, extreme}, ratio, to.child().of).result == fit::out_of_range)
                return severity::breaking;
        }
        return ratio.denominator != 1 || is_float(to.child().of) ? severity::lossy : severity::safe;
    }
    const bool shorter =
        (to.of == kind::array || to.of == kind::bitset) && (from.of != to.of || from.length > to.length);
    const bool merges_keys =
        (to.of == kind::set || to.of == kind::map) && !to.repeats && (from.of != to.of || from.repeats);
    return shorter || merges_keys ? severity::lossy : severity::safe;
}

/// Whether every value of a field fits another that may be a bit-field. A width of 0 is the type's own.
inline severity width_risk(const schema_node& from, std::uint32_t from_width, const schema_node& to,
                           std::uint32_t to_width) noexcept {
    if (to_width == 0) return severity::safe;
    if (!is_integer(to.of) || (!is_integer(from.of) && from.of != kind::boolean)) return severity::breaking;
    const std::size_t width = from_width != 0 ? from_width : from.of == kind::boolean ? 1 : 8 * number_size(from.of);
    const bool fits = is_signed(from.of) == is_signed(to.of) ? width <= to_width : is_signed(to.of) && width < to_width;
    return fits ? severity::safe : severity::breaking;
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SCHEMA_SCHEMA_HPP
#define KEEPSAKE_SCHEMA_SCHEMA_HPP

#ifndef KEEPSAKE_BASE_CURSOR_HPP
#define KEEPSAKE_BASE_CURSOR_HPP

namespace keepsake::detail {

/// Reads tables and other cold data. The first failure sticks, and every later read gives zero or nothing.
class cursor {
public:
    explicit cursor(byte_view data) noexcept : at_(data.data()), end_(data.data() + data.size()) {}

    [[nodiscard]] bool ok() const noexcept { return ok_; }
    [[nodiscard]] bool done() const noexcept { return at_ == end_; }
    [[nodiscard]] byte_view rest() const noexcept { return {at_, end_}; }

    void fail() noexcept {
        ok_ = false;
        at_ = end_;
    }

    std::uint64_t varint() noexcept {
        std::uint64_t number = 0;
        const std::byte* next = get_long_varint(at_, end_, number);
        if (next == nullptr) {
            fail();
            return 0;
        }
        at_ = next;
        return number;
    }

    std::uint32_t varint32() noexcept {
        const std::uint64_t number = varint();
        if (number > UINT32_MAX) {
            fail();
            return 0;
        }
        return static_cast<std::uint32_t>(number);
    }

    /// A number of items that each take at least one of the remaining bytes.
    std::size_t count() noexcept {
        const std::uint64_t number = varint();
        if (number > rest().size()) {
            fail();
            return 0;
        }
        return to_size(number);
    }

    byte_view block() noexcept {
        const std::size_t size = count();
        at_ += size;
        return {at_ - size, size};
    }

    std::string_view text() noexcept { return as_text(block()); }

private:
    const std::byte* at_;
    const std::byte* end_;
    bool ok_ = true;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

KEEPSAKE_DETAIL_COLD inline error schema_too_large(std::size_t size) {
    return {errc::limit_exceeded, join({decimal(size), " bytes of schema are more than limits.max_schema_size"})};
}

/// A type's description, parsed and validated. It never changes, so threads can share it.
class schema : public std::enable_shared_from_this<schema> {
    struct key {};

public:
    /// Fails with `malformed`, `newer_format` or `limit_exceeded`.
    KEEPSAKE_DETAIL_COLD static result<std::shared_ptr<const schema>> parse(byte_view data, const limits& allowed = {},
                                                                            bool of_lock = false) {
        if (data.size() > allowed.max_schema_size) return schema_too_large(data.size());
        auto parsed = std::make_shared<schema>(key{}, data);
        parsed->of_lock_ = of_lock;
        const char* problem = parsed->read_nodes();
        if (problem == nullptr) problem = parsed->measure_nodes();
        if (problem == nullptr) return std::shared_ptr<const schema>(std::move(parsed));
        if (parsed->too_new_) return error(errc::newer_format, problem);
        return error(errc::malformed, join({"invalid schema: ", problem}));
    }

    schema(key /*only parse*/, byte_view data) : bytes_(data.begin(), data.end()) {}
    schema(const schema&) = delete;
    schema& operator=(const schema&) = delete;
    ~schema() = default;

    [[nodiscard]] const schema_node& root() const noexcept { return *root_; }
    /// By id. The first few stand for the built-in kinds.
    [[nodiscard]] std::span<const schema_node> nodes() const noexcept { return nodes_; }
    [[nodiscard]] byte_view stored_bytes() const noexcept { return bytes_; }

    /// Whether it says all that its types refuse or drop, as only one in a lock can.
    [[nodiscard]] bool has_limits() const noexcept { return of_lock_; }
    /// Roughly the memory that it holds.
    [[nodiscard]] std::size_t footprint() const noexcept {
        return nodes_.size() * sizeof(schema_node) + bytes_.size() * sizeof(std::string_view);
    }

private:
    static constexpr std::uint64_t huge = std::uint64_t{1} << 62;

    const schema_node* find(std::uint64_t id) const noexcept {
        const bool exists =
            id != 0 && id < nodes_.size() &&
            (id >= first_node_id || (of_lock_ && id == wide_string_id) || id <= static_cast<std::uint64_t>(kind::any));
        return exists ? &nodes_[to_size(id)] : nullptr;
    }

    KEEPSAKE_DETAIL_COLD const char* read_nodes() {
        cursor in(bytes_);
        const std::uint64_t root_id = in.varint();
        const std::size_t count = in.count();
        if (count > in.rest().size() / 3) return "it is cut short";
        nodes_.resize(first_node_id + count);
        for (std::size_t id = 0; id < nodes_.size(); ++id) {
            schema_node& node = nodes_[id];
            node.owner = this;
            node.id = id;
            node.stored_kind = id == wide_string_id ? static_cast<std::uint64_t>(kind::string) : id;
            if (id < first_node_id) node.of = static_cast<kind>(node.stored_kind);
            else if (const char* problem = read_node(node, cursor(in.block()))) return problem;
        }
        root_ = find(root_id);
        if (!in.ok() || !in.done()) return "its length is wrong";
        if (root_ == nullptr) return "its root does not exist";
        for (const schema_node& node : nodes().subspan(first_node_id)) {
            if (!well_formed(node)) return "a node's children or attributes do not suit its kind";
        }
        return nullptr;
    }

    KEEPSAKE_DETAIL_COLD const char* read_node(schema_node& node, cursor in) {
        node.stored_kind = in.varint();
        if (node.stored_kind < first_node_id) return "a node has no valid kind";
        node.of = static_cast<kind>((std::min)(node.stored_kind, static_cast<std::uint64_t>(kind::unknown)));
        node.children.resize(in.count());
        for (const schema_node*& child : node.children) {
            child = find(in.varint());
            if (child == nullptr) return "a node refers to a type that does not exist";
        }
        node.attributes = in.rest();
        while (node.of != kind::unknown && !in.done()) {
            const std::byte* start = in.rest().data();
            const std::uint64_t tag = in.varint();
            cursor body(in.block());
            if (!in.ok()) break;
            const bool is_limit = tag >= static_cast<std::uint64_t>(attribute::repeats);
            if (tag < 0x80 && (of_lock_ || !is_limit) && read_attribute(node, static_cast<attribute>(tag), body)) {
                if (is_limit && start < node.attributes.data() + node.attributes.size())
                    node.attributes = {node.attributes.data(), start};
                if (!body.ok() || !body.done()) return "an attribute is invalid";
            } else if (tag % 2 == 1) {
                too_new_ = true;
                return "the schema uses a feature that needs a newer Keepsake";
            }
        }
        return in.ok() ? nullptr : "a node is cut short";
    }

    /// False if the tag is unknown.
    KEEPSAKE_DETAIL_COLD static bool read_attribute(schema_node& node, attribute tag, cursor& in) {
        switch (tag) {
        case attribute::names:
            if (!node.members.empty()) in.fail();
            while (!in.done()) node.members.emplace_back().name = in.text();
            return true;
        case attribute::values:
            if (!node.by_bits.empty()) in.fail();
            for (std::size_t i = 0; i < node.members.size() && in.ok(); ++i) {
                node.all_bits |= node.members[i].bits = in.varint();
                node.by_bits.push_back(static_cast<std::uint32_t>(i));
            }
            std::sort(node.by_bits.begin(), node.by_bits.end(), [&](std::uint32_t a, std::uint32_t b) {
                return node.members[a].bits != node.members[b].bits ? node.members[a].bits < node.members[b].bits
                                                                    : a < b;
            });
            return true;
        case attribute::former:
            if (const std::size_t member = in.varint32(); member < node.members.size())
                node.members[member].former.push_back(in.text());
            else in.fail();
            return true;
        case attribute::stored_class: read_class(node, in); return true;
        case attribute::retired: node.retired.push_back(in.text()); return true;
        case attribute::length: node.length = in.varint(); return true;
        case attribute::mark:
            node.marked_as = static_cast<mark>((std::min)(in.varint(), std::uint64_t{0xFF}));
            return true;
        case attribute::repeats: node.repeats = true; return true;
        case attribute::bit_field:
            if (const std::size_t member = in.varint32(); member < node.members.size())
                node.members[member].width = in.varint32();
            else in.fail();
            return true;
        case attribute::open: node.open = true; return true;
        case attribute::ownership:
            if (const std::uint64_t mode = in.varint(); mode <= 2) node.holds = static_cast<ownership>(mode);
            else in.fail();
            return true;
        case attribute::unit:
            node.numerator = in.varint();
            node.denominator = in.varint();
            node.clock = in.varint32();
            return true;
        }
        return false;
    }

    KEEPSAKE_DETAIL_COLD static void read_class(schema_node& node, cursor& in) {
        schema_class& stored = node.classes.emplace_back();
        const std::uint64_t role = in.varint();
        if (role > 1) in.fail();
        stored.is_base = role == 1;
        stored.name = in.text();
        stored.version = in.varint32();
        stored.needs = in.varint32();
        stored.oldest = in.varint32();
        while (!in.done()) stored.former.push_back(in.text());
        if (!stored.is_base && node.classes.size() != 1) in.fail();
    }

    KEEPSAKE_DETAIL_COLD static bool well_formed(const schema_node& node) {
        const std::size_t count = node.children.size();
        const bool named = node.of == kind::enumeration || node.of == kind::flags;
        if (node.of != kind::record && (node.open || !node.classes.empty() || (!named && !node.members.empty())))
            return false;
        if (named) {
            if (count != 1 || node.by_bits.size() != node.members.size()) return false;
            const kind number = node.child().of;
            if (!is_integer(number) && number != kind::boolean) return false;
            for (const schema_member& member : node.members) {
                if (node.of == kind::flags && !std::has_single_bit(member.bits)) return false;
            }
            return node.all_bits >> (8 * number_size(number) - 1) <= 1;
        }
        switch (node.of) {
        case kind::record: return node.members.size() == count;
        case kind::map: return count == 1 && node.child().of == kind::tuple && node.child().children.size() == 2;
        case kind::variant: return count != 0;
        case kind::bitset: return count == 0 && node.length < huge;
        case kind::time:
            return count == 1 && is_number(node.child().of) && node.numerator != 0 && node.denominator != 0;
        case kind::marked: return count == 1 && node.child().of != kind::marked;
        case kind::pointer: return count <= 1;
        case kind::tuple:
        case kind::unknown: return true;
        default: return count == 1;
        }
    }

    static bool holds_children_inline(const schema_node& node) noexcept {
        return node.of == kind::record || node.of == kind::tuple || node.of == kind::array || node.of == kind::marked;
    }

    /// Works from the leaves up, without recursion: a stored schema can be nested as deep as it is long.
    KEEPSAKE_DETAIL_COLD const char* measure_nodes() {
        std::vector<std::vector<std::size_t>> parents(nodes_.size());
        std::vector<std::size_t> waiting(nodes_.size());
        std::vector<std::size_t> ready;
        std::vector<std::size_t> dynamic;
        for (const schema_node& node : nodes_) {
            for (const schema_node* child : node.children) parents[child->id].push_back(node.id);
            if (holds_children_inline(node)) waiting[node.id] = node.children.size();
            if (waiting[node.id] == 0) ready.push_back(node.id);
            if (node.open || node.of == kind::any || node.of == kind::pointer) dynamic.push_back(node.id);
        }
        for (std::size_t i = 0; i < ready.size(); ++i) {
            measure(nodes_[ready[i]]);
            for (const std::size_t parent : parents[ready[i]]) {
                if (waiting[parent] == 0) continue;
                if (--waiting[parent] == 0) ready.push_back(parent);
            }
        }
        while (!dynamic.empty()) {
            schema_node& node = nodes_[dynamic.back()];
            dynamic.pop_back();
            if (std::exchange(node.dynamic, true)) continue;
            for (const std::size_t parent : parents[node.id]) dynamic.push_back(parent);
        }
        return ready.size() == nodes_.size() ? nullptr : "a type contains itself";
    }

    KEEPSAKE_DETAIL_COLD static void measure(schema_node& node) noexcept {
        if (holds_children_inline(node)) {
            std::uint64_t size = node.open ? 1 : 0;
            node.fixed = !node.open;
            for (const schema_node* child : node.children) {
                size = (std::min)(size + child->min_size, huge);
                node.fixed = node.fixed && child->fixed;
                node.checked = node.checked || child->checked;
                node.depth = (std::max)(node.depth, child->depth);
            }
            if (node.of == kind::array) size = node.length > huge / size ? huge : size * node.length;
            if (node.of != kind::marked) ++node.depth;
            if (size == 0) { // stored as one zero byte
                node.fixed = node.checked = true;
                node.depth = 1;
            }
            node.min_size = (std::max)(size, std::uint64_t{1});
        } else if (node.of == kind::bitset) {
            node.fixed = node.checked = true;
            node.min_size = (std::max)((node.length + 7) / 8, std::uint64_t{1});
        } else if (is_scalar(node.of)) {
            const kind number = node.children.empty() ? node.of : node.child().of;
            node.fixed = true;
            node.checked = number == kind::boolean || node.of == kind::enumeration || node.of == kind::flags;
            node.min_size = number_size(number);
        }
    }

    bytes bytes_;
    std::vector<schema_node> nodes_;
    const schema_node* root_ = nullptr;
    bool too_new_ = false;
    bool of_lock_ = false;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Walks two types side by side.
template <class = void>
class schema_comparison {
public:
    explicit schema_comparison(schema_diff& diff) noexcept : diff_(diff) {}

    void run(const schema_node& before, const schema_node& after, const std::string& path) {
        with_limits_ = before.owner->has_limits() && after.owner->has_limits();
        pending_.push_back({&before, &after, path, false, true});
        for (; !pending_.empty(); pending_.pop_front()) {
            here_ = pending_.front();
            const bool has_parts = here_.before->id >= first_node_id && here_.before->of == here_.after->of &&
                                   !here_.before->members.empty();
            if (!identical(*here_.before, *here_.after, with_limits_) &&
                (!has_parts || seen_.emplace(here_.before, here_.after).second) && !on_cycle())
                compare();
        }
    }

private:
    struct place {
        const schema_node* before = nullptr;
        const schema_node* after = nullptr;
        std::string path;
        /// Whether a migration that old saves go through can have dealt with a change here.
        bool migrated = false;
        bool root = false;
        /// Levels since the last struct, which is where repeats are noticed.
        int levels = 0;
        /// Whether a field or an element around it can do without a value that the reader's type lacks.
        bool dispensable = false;
    };

    bool on_cycle() { return here_.levels > 8 && !seen_.emplace(here_.before, here_.after).second; }

    [[nodiscard]] std::string path_to(std::string_view step) const {
        std::string path = here_.path;
        extend_path(path, step);
        return path;
    }

    void descend(const schema_node& before, const schema_node& after, std::string_view step) {
        const bool through_optional = here_.before->of == kind::optional || here_.after->of == kind::optional;
        const int levels = here_.before->of == kind::record ? 0 : here_.levels + 1;
        pending_.push_back({&before, &after, path_to(step), here_.migrated, here_.root && through_optional, levels,
                            here_.dispensable || here_.before->of == kind::record || is_list(here_.before->of)});
    }

    void add(std::string_view step, std::string what, severity forward, severity backward, std::string fix = {}) {
        if (here_.migrated && forward != severity::safe) {
            what += ", which is left to the migration";
            forward = severity::safe;
            fix.clear();
        }
        diff_.changes.push_back({path_to(step), std::move(what), forward, backward, std::move(fix)});
    }

    /// For a value that the reader's type lacks.
    [[nodiscard]] severity missing() const noexcept { return here_.dispensable ? severity::lossy : severity::breaking; }

    void compare() {
        const schema_node& before = here_.before->unmarked();
        const schema_node& after = here_.after->unmarked();
        const std::string changed = join({"changed from ", describe(*here_.before), " to ", describe(*here_.after)});
        const char* migrate = "bump the struct's version and convert the field with keepsake::migrate_from";
        const route way = route_between(*here_.before, *here_.after);
        switch (way) {
        case route::to_value:
            if (before.of != kind::any) add({}, changed, severity::safe, severity::breaking);
            return;
        case route::from_value: return add({}, changed, severity::breaking, severity::safe, migrate);
        case route::wrap: add({}, changed, severity::safe, missing()); return descend(before, after.child(), {});
        case route::unwrap:
            add({}, changed, missing(), severity::safe, "give the field a default_value for saves where it was empty");
            return descend(before.child(), after, {});
        case route::refused:
        case route::foreign_time: return add({}, changed, severity::breaking, severity::breaking, migrate);
        case route::record: return compare_records(before, after);
        case route::names:
        case route::variant: return compare_names(before, after);
        case route::pointer: compare_ownership(before.holds, after.holds); break;
        default: break;
        }
        if (with_limits_) compare_limits(before, after);
        if (before.of != after.of || before.length != after.length ||
            (way == route::time && !identical(before, after))) {
            const severity forward = conversion_risk(before, after);
            add({}, changed, forward, conversion_risk(after, before), forward == severity::safe ? "" : migrate);
        }
        for (std::size_t i = 0; way != route::time && i < before.children.size() && i < after.children.size(); ++i) {
            descend(*before.children[i], *after.children[i],
                    way == route::tuple  ? tuple_label(i, before.children.size())
                    : way == route::list ? "[]"
                                         : "");
        }
    }

    void compare_ownership(ownership before, ownership after) {
        const auto risk = [](ownership to) {
            return to == ownership::shared ? severity::safe
                   : to == ownership::weak ? severity::lossy
                                           : severity::breaking;
        };
        if (before == after) return;
        add({}, "changed to another kind of pointer", risk(after), risk(before),
            after == ownership::shared
                ? ""
                : "keep the old kind, unless no saved object was shared or owned through it alone");
    }

    void compare_limits(const schema_node& before, const schema_node& after) {
        if (before.of == kind::string && before.id != after.id) {
            const bool widened = after.id == wide_string_id;
            add({}, widened ? "changed to a wide string, which takes only UTF-8" : "changed to a narrow string",
                widened ? severity::breaking : severity::safe, widened ? severity::safe : severity::breaking,
                widened ? "keep it narrow, unless every saved one is UTF-8" : "");
        } else if (before.of == after.of && before.repeats != after.repeats) {
            add({}, after.repeats ? "now takes a key more than once" : "now takes each key only once",
                conversion_risk(before, after), conversion_risk(after, before),
                after.repeats ? "" : "merge the entries with keepsake::migrate_from");
        }
    }

    void compare_widths(const schema_member& before, const schema_node& old_type, const schema_member& after,
                        const schema_node& new_type) {
        if (!with_limits_ || (before.width == after.width && (before.width == 0 || identical(old_type, new_type))))
            return;
        const auto text = [](std::uint32_t width) { return width == 0 ? "its full width" : decimal(width) + " bits"; };
        const severity forward = width_risk(old_type, before.width, new_type, after.width);
        add(after.name, join({"changed from ", text(before.width), " to ", text(after.width)}), forward,
            width_risk(new_type, after.width, old_type, before.width),
            forward == severity::safe
                ? ""
                : "widen the bit-field, or bring the value into range with keepsake::migrate_from");
    }

    void compare_versions(const schema_node& before, const schema_node& after) {
        const severity backward = too_new(after, before) ? severity::breaking : severity::safe;
        if (const auto refused = too_new(before, after)) {
            add({}, refused->reason(), severity::breaking, backward,
                "restore the version; if a base is gone, list its stored name in keepsake::retired");
        }
        bool migrates = false;
        for (const schema_class& mine : after.classes) {
            const schema_class* saved = find_class(before, mine);
            const std::uint32_t version = saved != nullptr ? saved->version : 1;
            const std::string what =
                join({"\"", mine.name, "\" went from version ", decimal(version), " to ", decimal(mine.version)});
            if (saved != nullptr) compare_former_names({}, *saved, mine);
            if (saved != nullptr && mine.oldest > saved->oldest && version >= mine.oldest) {
                add({}, join({"saves of \"", mine.name, "\" below version ", decimal(mine.oldest), " are now refused"}),
                    severity::lossy, severity::safe);
            }
            if (version < mine.oldest)
                add({}, what + ", and the old one is refused", severity::breaking, backward,
                    "lower oldest_version and keep the steps");
            else if (version < mine.needs) add({}, what + " with a migration", severity::safe, backward);
            else if (saved != nullptr && mine.needs < saved->needs)
                add({}, join({"a migration of \"", mine.name, "\" is gone"}), severity::breaking, backward,
                    "restore it, or declare keepsake::oldest_version");
            else if (version != mine.version) add({}, what, severity::safe, backward);
            migrates = migrates || version < mine.needs;
        }
        here_.migrated = here_.migrated || migrates;
    }

    void compare_former_names(std::string_view step, const schema_name& before, const schema_name& after) {
        if (before.name != after.name)
            add(step, join({"\"", before.name, "\" renamed to \"", after.name, "\""}), severity::safe, severity::safe);
        for (const std::string_view former : before.former) {
            if (after.answers_to(former)) continue;
            add(step, join({"the former name \"", former, "\" is forgotten"}), severity::breaking, severity::safe,
                join({"keep keepsake::was(\"", former, "\"): older saves still use it"}));
        }
    }

    void compare_records(const schema_node& before, const schema_node& after) {
        if (before.own_class() != nullptr || after.own_class() != nullptr)
            here_.migrated = here_.migrated && before.own_class() == nullptr;
        if (const auto other = different_type(before, after, here_.root)) {
            const schema_class* named = before.own_class();
            return add({}, other->reason(), severity::breaking, severity::breaking,
                       named != nullptr ? join({"add keepsake::was(\"", named->name, "\") to the type"})
                                        : "add keepsake::was to the renamed fields");
        }
        compare_versions(before, after);
        if (before.open != after.open)
            add({}, after.open ? "now keeps unknown fields" : "no longer keeps unknown fields",
                after.open ? severity::safe : severity::lossy, severity::safe);

        const member_index index(after);
        std::vector<std::size_t> matches;
        std::vector<int> sources(after.members.size());
        for (const schema_member& field : before.members) {
            if (matches.emplace_back(index.find(field)) < many_matches) ++sources[matches.back()];
        }
        for (std::size_t i = 0; i < matches.size(); ++i) {
            const schema_member& field = before.members[i];
            if (matches[i] == no_match) {
                removed_field(field, *before.children[i], after, sources);
            } else if (matches[i] == many_matches || sources[matches[i]] > 1) {
                add(field.name, "matches ambiguously: a name is used again", severity::breaking, severity::breaking,
                    "give the new field a name that was never used");
            } else {
                compare_former_names(after.members[matches[i]].name, field, after.members[matches[i]]);
                compare_widths(field, *before.children[i], after.members[matches[i]], *after.children[matches[i]]);
                descend(*before.children[i], *after.children[matches[i]], after.members[matches[i]].name);
            }
        }
        for (std::size_t i = 0; i < sources.size(); ++i) {
            const schema_member& field = after.members[i];
            if (before.has_retired(field))
                add(field.name, "uses a retired name, so older saves would fill it", severity::breaking,
                    severity::lossy, "give the field a name that was never used");
            else if (sources[i] == 0)
                add(field.name, "field added", severity::safe, before.open ? severity::safe : severity::lossy);
        }
        for (const std::string_view name : before.retired) {
            if (after.has_retired({name, {}}) || index.find({name, {}}) != no_match) continue;
            add(name, "is no longer retired, so the name could be used again", severity::lossy, severity::safe,
                join({"keep keepsake::retired(\"", name, "\")"}));
        }
    }

    void removed_field(const schema_member& field, const schema_node& type, const schema_node& after,
                       const std::vector<int>& sources) {
        if (after.has_retired(field)) return add(field.name, "field retired", severity::lossy, severity::safe);
        std::string fix = "if it lost its tag, tag it (once one field has a tag, untagged ones are not saved)";
        for (std::size_t i = 0; i < sources.size(); ++i) {
            if (sources[i] == 0 && related(type, *after.children[i]))
                fix = join(
                    {"if it is now \"", after.members[i].name, "\", add keepsake::was(\"", field.name, "\") there"});
        }
        add(field.name, "field is no longer saved", severity::breaking, severity::safe,
            join({fix, "; if it is gone for good, list it in keepsake::retired"}));
    }

    void compare_names(const schema_node& before, const schema_node& after) {
        const bool variant = before.of == kind::variant;
        const auto match = variant ? match_alternatives : match_enumerators;
        const auto label = [&](const schema_node& node, std::size_t i) {
            return variant ? describe(*node.children[i]) : std::string(node.members[i].name);
        };
        const auto counts = [&](const schema_node& node, std::size_t i) {
            return variant || node.enumerator(node.members[i].bits) == &node.members[i];
        };
        const std::vector<std::size_t> forward = match(before, after);
        const std::vector<std::size_t> backward = match(after, before);
        const severity lost = before.of == kind::flags ? severity::lossy : missing();
        bool gained = false;
        for (std::size_t i = 0; i < backward.size(); ++i) {
            if (backward[i] != no_match || !counts(after, i)) continue;
            add({}, join({"\"", label(after, i), "\" added"}), severity::safe, lost);
            gained = true;
        }
        for (std::size_t i = 0; i < forward.size(); ++i) {
            const std::string name = label(before, i);
            if (!counts(before, i)) continue;
            if (forward[i] == many_matches) {
                add({}, join({"\"", name, "\" matches ambiguously"}), severity::breaking, severity::breaking,
                    "give each a name that was never used");
            } else if (forward[i] == no_match) {
                // Next to an addition, a removal is likely to be a rename.
                add({}, join({"\"", name, "\" removed"}), gained ? severity::breaking : lost, severity::safe,
                    join({"if it was renamed, add keepsake::was(\"", name, "\")"}));
            } else if (variant) {
                descend(*before.children[i], *after.children[forward[i]], {});
            } else {
                compare_former_names({}, before.members[i], after.members[forward[i]]);
            }
        }
    }

    schema_diff& diff_;
    std::deque<place> pending_;
    place here_;
    bool with_limits_ = false;
    std::set<std::pair<const schema_node*, const schema_node*>> seen_;
};

/// Every change from one type to another that a load would notice.
KEEPSAKE_DETAIL_LAZY schema_diff compare_types(const schema_node& before, const schema_node& after,
                                               const std::string& path) {
    schema_diff diff;
    schema_comparison(diff).run(before, after, path);
    return diff;
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SCHEMA_LOCK_LOCK_READER_HPP
#define KEEPSAKE_SCHEMA_LOCK_LOCK_READER_HPP

#ifndef KEEPSAKE_SCHEMA_BUILDER_HPP
#define KEEPSAKE_SCHEMA_BUILDER_HPP

namespace keepsake::detail {

/// The bytes that `write(sink&)` produces.
template <class Write>
bytes written_by(const Write& write) {
    sink counter;
    write(counter);
    bytes data(counter.size());
    sink out(data.data());
    write(out);
    return data;
}

/// The attributes of a node that was filled in by hand.
KEEPSAKE_DETAIL_COLD inline void write_attributes_of(sink& out, const schema_node& node) {
    const bool named = node.of == kind::enumeration || node.of == kind::flags;
    if (named || node.of == kind::record) {
        out.nest(attribute::names, [&](sink& body) {
            for (const schema_member& member : node.members) body.text(member.name);
        });
    }
    if (named) {
        out.nest(attribute::values, [&](sink& body) {
            for (const schema_member& member : node.members) body.varint(member.bits);
        });
    }
    for (std::size_t i = 0; i < node.members.size(); ++i) {
        for (const std::string_view former : node.members[i].former) out.former(i, former);
    }
    for (const schema_class& stored : node.classes) {
        out.stored_class(stored.is_base, stored.name, {stored.version, stored.needs, stored.oldest}, [&](sink& body) {
            for (const std::string_view former : stored.former) body.text(former);
        });
    }
    for (const std::string_view name : node.retired) out.retired(name);
    if (node.open) out.begin(attribute::open, 0);
    if (node.of == kind::pointer) out.number(attribute::ownership, static_cast<std::uint64_t>(node.holds));
    if (node.of == kind::array || node.of == kind::bitset) out.number(attribute::length, node.length);
    if (node.of == kind::time) out.unit(node.numerator, node.denominator, node.clock);
    if (node.of == kind::marked) out.number(attribute::mark, static_cast<std::uint64_t>(node.marked_as));
    if (node.repeats) out.begin(attribute::repeats, 0);
    for (std::size_t i = 0; i < node.members.size(); ++i) {
        if (node.members[i].width != 0) out.bit_field(i, node.members[i].width);
    }
}

/// Makes a schema at run time, from new nodes and from nodes of other schemas, which must outlive it.
class schema_builder {
public:
    /// An id for a node that `define` will describe, so that the node can contain itself.
    std::size_t reserve() {
        nodes_.emplace_back();
        return first_node_id + nodes_.size() - 1;
    }

    void define(std::size_t id, const schema_node& node, std::vector<std::size_t> children) {
        nodes_[id - first_node_id] = draft_of(node, std::move(children));
    }

    KEEPSAKE_DETAIL_COLD std::size_t add(kind of, std::vector<std::size_t> children) {
        schema_node node;
        node.of = of;
        return add(node, std::move(children));
    }

    /// The id of a node with the kind and attributes of `node`. Equal nodes get the same id.
    KEEPSAKE_DETAIL_COLD std::size_t add(const schema_node& node, std::vector<std::size_t> children) {
        draft added = draft_of(node, std::move(children));
        const auto [entry, is_new] = by_content_.emplace(as_text(encode(added)), first_node_id + nodes_.size());
        if (is_new) nodes_.push_back(std::move(added));
        return entry->second;
    }

    /// The id of a copy of `root` and of everything that it reaches.
    KEEPSAKE_DETAIL_COLD std::size_t copy(const schema_node& root) {
        std::vector<const schema_node*> pending;
        const auto id_of = [&](const schema_node& node) {
            if (node.id < first_node_id) return node.id;
            const auto [entry, is_new] = copies_.emplace(&node, first_node_id + nodes_.size());
            if (is_new) {
                nodes_.push_back({node.stored_kind, {}, bytes(node.attributes.begin(), node.attributes.end())});
                pending.push_back(&node);
            }
            return entry->second;
        };
        const std::size_t id = id_of(root);
        while (!pending.empty()) {
            const schema_node& node = *pending.back();
            pending.pop_back();
            std::vector<std::size_t> children;
            children.reserve(node.children.size());
            for (const schema_node* child : node.children) children.push_back(id_of(*child));
            nodes_[id_of(node) - first_node_id].children = std::move(children);
        }
        return id;
    }

    /// The schema of `root`, without the nodes that it does not reach, numbered as a compile-time schema is.
    [[nodiscard]] KEEPSAKE_DETAIL_COLD bytes finish(std::size_t root) const {
        std::vector<std::size_t> order;
        std::vector<std::size_t> new_ids(nodes_.size());
        const auto renumber = [&](std::size_t id) {
            if (id < first_node_id) return id;
            std::size_t& new_id = new_ids[id - first_node_id];
            if (new_id == 0) {
                new_id = first_node_id + order.size();
                order.push_back(id - first_node_id);
            }
            return new_id;
        };
        bytes schema_bytes;
        bytes body;
        append_varint(schema_bytes, renumber(root));
        for (std::size_t i = 0; i < order.size(); ++i) { // NOLINT(modernize-loop-convert): the list grows
            draft node = nodes_[order[i]];
            for (std::size_t& child : node.children) child = renumber(child);
            append_block(body, encode(node));
        }
        append_varint(schema_bytes, order.size());
        append_bytes(schema_bytes, body);
        return schema_bytes;
    }

private:
    struct draft {
        std::uint64_t of;
        std::vector<std::size_t> children;
        bytes attributes;
    };

    static draft draft_of(const schema_node& node, std::vector<std::size_t> children) {
        return {static_cast<std::uint64_t>(node.of), std::move(children),
                written_by([&](sink& out) { write_attributes_of(out, node); })};
    }

    static bytes encode(const draft& node) {
        return written_by([&](sink& out) {
            out.varint(node.of);
            out.varint(node.children.size());
            for (const std::size_t child : node.children) out.varint(child);
            out.raw(node.attributes.data(), node.attributes.size());
        });
    }

    std::vector<draft> nodes_;
    std::unordered_map<std::string, std::size_t> by_content_;
    std::unordered_map<const schema_node*, std::size_t> copies_;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SCHEMA_LOCK_LOCK_WRITER_HPP
#define KEEPSAKE_SCHEMA_LOCK_LOCK_WRITER_HPP

// The text form of a schema. Types are named by the path where they first appear, not by number, so that a small
// change makes a small diff.
namespace keepsake::detail {

KEEPSAKE_DETAIL_LAZY std::string in_quotes(std::string_view text, char quote = '"') {
    return quote + escaped(text, "\\", std::string{quote, '\\'}) + quote;
}

template <class = void>
class lock_writer {
public:
    /// `exact` also labels every type that is used twice, so that the text parses to the same nodes, and is in
    /// proportion to them whatever they are.
    explicit lock_writer(std::string& out, bool exact = false, char quote = '"') noexcept
        : out_(out), exact_(exact), quote_(quote) {}

    /// False, with nothing written, if the types are nested deeper than a lock can be.
    bool write_root(std::string_view name, const schema_node& root) {
        if (!find_repeats(root, limits().max_depth)) return false;
        out_ += name_text(name);
        write(root, std::string(name), 0);
        out_ += '\n';
        return true;
    }

private:
    bool find_repeats(const schema_node& node, int depth) {
        if (const auto [entry, is_new] = on_path_.emplace(&node, true); !is_new) {
            if (entry->second || (exact_ && node.id >= first_node_id)) repeated_.insert(&node);
            return true;
        }
        for (const schema_node* child : node.children) {
            if (depth <= 1 || !find_repeats(*child, depth - 1)) return false;
        }
        on_path_[&node] = false;
        return true;
    }

    [[nodiscard]] std::string name_text(std::string_view text) const { return in_quotes(text, quote_); }

    void word(std::string_view text) { (out_ += ' ') += text; }
    void line(std::size_t indent, std::string_view text) { ((out_ += '\n').append(2 * indent, ' ')) += text; }

    void formers(const schema_name& named) {
        for (const std::string_view former : named.former) word("was " + name_text(former));
    }

    void write(const schema_node& node, const std::string& path, std::size_t indent) {
        if (const auto known = labels_.find(&node); known != labels_.end())
            return word("same_as " + name_text(known->second));
        if (node.id == wide_string_id) word("wide");
        word(node.of == kind::unknown ? "unknown" : kind_name(node.of));
        if (!node.members.empty() || !node.classes.empty() || repeated_.contains(&node)) {
            std::string label = path.substr(0, longest_label);
            while (const std::size_t uses = used_[label]++) label += "#" + decimal(uses + 1);
            word("as " + name_text(labels_[&node] = label));
        }
        if (node.of == kind::array || node.of == kind::bitset) word(decimal(node.length));
        if (node.of == kind::time)
            word(join({decimal(node.numerator), " ", decimal(node.denominator), " ", decimal(node.clock)}));
        if (node.of == kind::marked) word(decimal(static_cast<std::uint64_t>(node.marked_as)));
        if (node.repeats) word("repeats");
        if (node.holds != ownership::shared) word(node.holds == ownership::weak ? "weak" : "unique");

        if (node.of == kind::record) return write_record(node, path, indent);
        const bool listed = node.of == kind::tuple || node.of == kind::variant || node.of == kind::pointer;
        if (listed) word("{");
        for (std::size_t i = 0; node.of != kind::unknown && i < node.children.size(); ++i)
            write(*node.children[i], path, indent);
        if (listed) word("}");
        if (node.of != kind::enumeration && node.of != kind::flags) return;
        word("{");
        for (const schema_member& member : node.members) {
            line(indent + 1, name_text(member.name));
            formers(member);
            word(decimal(member.bits));
        }
        line(indent, "}");
    }

    void write_record(const schema_node& node, const std::string& path, std::size_t indent) {
        word("{");
        for (const schema_class& named : node.classes) {
            line(indent + 1, (named.is_base ? "base " : "class ") + name_text(named.name));
            formers(named);
            word(join({"version ", decimal(named.version), " needs ", decimal(named.needs), " oldest ",
                       decimal(named.oldest)}));
        }
        for (const std::string_view name : node.retired) line(indent + 1, "retired " + name_text(name));
        if (node.open) line(indent + 1, "keeps_unknown");
        for (std::size_t i = 0; i < node.members.size(); ++i) {
            line(indent + 1, name_text(node.members[i].name));
            formers(node.members[i]);
            if (node.members[i].width != 0) word("bits " + decimal(node.members[i].width));
            write(*node.children[i], join({path, ".", node.members[i].name}).substr(0, longest_label), indent + 1);
        }
        line(indent, "}");
    }

    static constexpr std::size_t longest_label = 200;

    std::string& out_;
    bool exact_;
    char quote_;
    std::unordered_map<const schema_node*, bool> on_path_;
    std::unordered_set<const schema_node*> repeated_;
    std::unordered_map<const schema_node*, std::string> labels_;
    std::unordered_map<std::string, std::size_t> used_;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Parses what `lock_writer` wrote. White space is free, and `#` starts a comment. The first error sticks.
template <class = void>
class lock_reader {
public:
    explicit lock_reader(std::string_view text) : text_(text) {
        if (text_.starts_with("\xEF\xBB\xBF")) at_ = 3;
        if (text_.substr(0, 4).find('\0') != std::string_view::npos) fail("UTF-8 text; this looks like UTF-16");
        advance();
    }

    std::optional<error> failure;
    /// Whether the words of version 2 are allowed.
    bool has_limits = false;

    [[nodiscard]] bool done() const noexcept { return failure.has_value() || token_.empty(); }

    void expect(std::string_view word) {
        if (!accept(word)) fail(word);
    }

    template <class Number = std::uint64_t>
    Number number() {
        Number parsed = 0;
        const char* begin = token_.data();
        const char* end = begin + token_.size();
        const std::from_chars_result read = std::from_chars(begin, end, parsed);
        if (read.ec != std::errc() || read.ptr != end) fail("a number");
        advance();
        return parsed;
    }

    std::string_view name() {
        if (token_.size() < 2 || !is_quote(token_.front()) || token_.back() != token_.front()) {
            fail("a name in quotes");
            return std::string_view();
        }
        std::string& text = names_.emplace_back();
        for (std::size_t i = 1; i + 1 < token_.size(); ++i) {
            unsigned char code = 0;
            const char* digits = token_.data() + i + 1;
            if (token_[i] != '\\') text += token_[i];
            else if (i + 3 < token_.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2) {
                text += static_cast<char>(code);
                i += 2;
            } else {
                fail("two hexadecimal digits after a backslash");
                return std::string_view();
            }
        }
        advance();
        return text;
    }

    /// The bytes of one root's schema.
    bytes root() {
        builder_ = schema_builder();
        labels_.clear();
        const std::size_t id = type(limits().max_depth);
        return failure ? bytes() : builder_.finish(id);
    }

    void fail(std::string_view expected) {
        if (failure) return;
        const std::string_view before = text_.substr(0, at_);
        const auto line = static_cast<std::uint64_t>(std::count(before.begin(), before.end(), '\n')) + 1;
        failure.emplace(errc::malformed,
                        join({"line ", decimal(line), " of the schema lock: expected ", expected, ", found ",
                              token_.empty() ? "the end" : in_quotes(token_.substr(0, 40))}),
                        "", at_);
    }

private:
    static bool is_quote(char letter) noexcept { return letter == '"' || letter == '\''; }

    void advance() {
        constexpr std::string_view space = " \t\r\n";
        const auto bounded = [&](std::size_t position) { return (std::min)(position, text_.size()); };
        at_ = bounded(text_.find_first_not_of(space, at_ + token_.size()));
        while (text_.substr(at_).starts_with('#'))
            at_ = bounded(text_.find_first_not_of(space, bounded(text_.find_first_of("\r\n", at_))));
        const bool is_name = at_ < text_.size() && is_quote(text_[at_]);
        const std::size_t end = is_name ? bounded(text_.find_first_of(text_[at_] == '"' ? "\"\n" : "'\n", at_ + 1)) + 1
                                        : text_.find_first_of(space, at_);
        token_ = text_.substr(at_, bounded(end) - at_);
    }

    bool accept(std::string_view word) {
        if (failure || token_ != word) return false;
        advance();
        return true;
    }

    /// True once the closing brace, or an error, is reached.
    bool closed() {
        if (accept("}")) return true;
        if (done()) fail("}");
        return done();
    }

    schema_name named() {
        schema_name read{name(), {}};
        while (accept("was")) read.former.push_back(name());
        return read;
    }

    std::size_t type(int depth) {
        if (accept("same_as")) {
            const auto found = labels_.find(name());
            if (found != labels_.end()) return found->second;
            fail("same_as to name an earlier type");
            return 0;
        }
        if (has_limits && accept("wide")) {
            expect("string");
            return wide_string_id;
        }
        kind of = accept("unknown") ? kind::unknown : kind::none;
        for (std::uint8_t code = 1; of == kind::none && code < static_cast<std::uint8_t>(kind::unknown); ++code) {
            if (!token_.empty() && accept(kind_name(static_cast<kind>(code)))) of = static_cast<kind>(code);
        }
        if (of == kind::none || depth == 0) {
            fail(depth == 0 ? "less nesting" : "a type");
            return 0;
        }
        if (static_cast<std::size_t>(of) < first_node_id) return static_cast<std::size_t>(of);

        const std::size_t id = builder_.reserve();
        if (accept("as")) labels_[name()] = id;
        schema_node node;
        std::vector<std::size_t> children;
        node.of = of;
        read_parts(node, children, depth - 1);
        builder_.define(id, node, std::move(children));
        return id;
    }

    void read_parts(schema_node& node, std::vector<std::size_t>& children, int depth) {
        const kind of = node.of;
        if (of == kind::array || of == kind::bitset) node.length = number();
        if (of == kind::set || of == kind::map) node.repeats = has_limits && accept("repeats");
        if (of == kind::marked) node.marked_as = static_cast<mark>(number<std::uint8_t>());
        if (of == kind::time) {
            node.numerator = number();
            node.denominator = number();
            node.clock = number<std::uint32_t>();
        }
        if (of == kind::pointer)
            node.holds = accept("weak") ? ownership::weak : accept("unique") ? ownership::unique : ownership::shared;
        if (of == kind::record) {
            for (expect("{"); !closed();) read_record_line(node, children, depth);
        } else if (of == kind::tuple || of == kind::variant || of == kind::pointer) {
            for (expect("{"); !closed();) children.push_back(type(depth));
        } else if (of != kind::bitset && of != kind::unknown) {
            children.push_back(type(depth));
        }
        if (of != kind::enumeration && of != kind::flags) return;
        for (expect("{"); !closed();) node.members.push_back({named(), number()});
    }

    void read_record_line(schema_node& node, std::vector<std::size_t>& children, int depth) {
        if (const bool is_base = accept("base"); is_base || accept("class")) {
            const auto keyed = [&](std::string_view key) {
                expect(key);
                return number<std::uint32_t>();
            };
            node.classes.push_back({named(), is_base, keyed("version"), keyed("needs"), keyed("oldest")});
        } else if (accept("retired")) {
            node.retired.push_back(name());
        } else if (accept("keeps_unknown")) {
            node.open = true;
        } else {
            node.members.push_back({named()});
            if (has_limits && accept("bits")) node.members.back().width = number<std::uint8_t>();
            children.push_back(type(depth));
        }
    }

    std::string_view text_;
    std::size_t at_ = 0;
    std::string_view token_;
    std::deque<std::string> names_;
    schema_builder builder_;
    std::unordered_map<std::string_view, std::size_t> labels_;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SLOTS_SLOT_NAME_HPP
#define KEEPSAKE_SLOTS_SLOT_NAME_HPP

namespace keepsake::detail {

inline constexpr std::size_t max_slot_name = 64;

constexpr bool is_lower(char letter) noexcept { return letter >= 'a' && letter <= 'z'; }
constexpr bool is_upper(char letter) noexcept { return letter >= 'A' && letter <= 'Z'; }
constexpr bool is_digit(char letter) noexcept { return letter >= '0' && letter <= '9'; }

KEEPSAKE_DETAIL_LAZY result<void> validate(const slot_id& id) {
    if (!id.name.empty() && id.name.size() <= max_slot_name) return {};
    if (id.name.empty()) return error(errc::invalid_value, "the slot has no name; set its id, or call create");
    return error(errc::invalid_value, "a slot's name is 1 to 64 bytes; put a longer one in display_name", id.name);
}

/// What a slot's blobs start with. A capital is `-` and its small letter, and any other odd byte `_` and two
/// hexadecimal digits, so that stores which ignore case, and names such as `CON` or `../x`, are no trouble.
KEEPSAKE_DETAIL_LAZY std::string slot_key(const slot_id& id) {
    std::string key = join({"u", decimal(id.user), "_"});
    for (const char letter : id.name) {
        const auto code = static_cast<unsigned char>(letter);
        if (is_lower(letter) || is_digit(letter)) key += letter;
        else if (is_upper(letter)) key += {'-', static_cast<char>(code | 0x20)};
        else append_hex(key += '_', code);
    }
    return key;
}

/// Undoes `slot_key`. Empty for any text that it cannot give.
KEEPSAKE_DETAIL_LAZY std::optional<slot_id> parse_key(std::string_view key) {
    const std::size_t split = key.find('_');
    if (!key.starts_with('u') || split == std::string_view::npos) return std::nullopt;
    slot_id id;
    std::from_chars(key.data() + 1, key.data() + split, id.user);
    for (std::size_t at = split + 1; at < key.size(); ++at) {
        auto code = static_cast<unsigned char>(key[at]);
        if (key[at] == '-' && at + 1 < key.size()) {
            code = static_cast<unsigned char>(key[++at] & ~0x20);
        } else if (key[at] == '_' && at + 2 < key.size()) {
            std::from_chars(key.data() + at + 1, key.data() + at + 3, code, 16);
            at += 2;
        }
        id.name += static_cast<char>(code);
    }
    return validate(id) && slot_key(id) == key ? std::optional(std::move(id)) : std::nullopt;
}

enum class copy_kind : std::uint8_t {
    ring,   ///< `key.0.sav`
    branch, ///< `key.branch-<the save's id>.sav`: the other side of a conflict
    pinned, ///< `key.pin0.sav`
    stray,  ///< One of those under a sync tool's name, such as `key.0 (1).sav`
};

/// One of a slot's files.
struct copy_name {
    slot_id id;
    copy_kind kind = copy_kind::ring;
    std::uint64_t number = 0;
    std::string blob;

    KEEPSAKE_DETAIL_LAZY static copy_name of(const slot_id& id, copy_kind kind, std::uint64_t number) {
        std::string mark = kind == copy_kind::pinned ? "pin" + decimal(number) : decimal(number);
        if (kind == copy_kind::branch) {
            mark = "branch-";
            for (int shift = 56; shift >= 0; shift -= 8) append_hex(mark, static_cast<unsigned char>(number >> shift));
        }
        return {id, kind, number, join({slot_key(id), ".", mark, ".sav"})};
    }

    /// Empty for any blob that is not a slot's.
    KEEPSAKE_DETAIL_LAZY static std::optional<copy_name> parse(const std::string& blob) {
        const std::size_t key_size = blob.find_first_of(". ");
        const std::size_t extension = blob.rfind(".sav");
        std::optional<slot_id> id = parse_key(std::string_view(blob).substr(0, key_size));
        if (!id || extension == std::string::npos || extension == key_size) return std::nullopt;
        const std::string_view after = std::string_view(blob).substr(extension + 4);
        if (!after.empty() && !after.starts_with(" (") && !after.starts_with(".sync-conflict-")) return std::nullopt;

        const std::string_view mark = std::string_view(blob).substr(key_size + 1, extension - key_size - 1);
        const copy_kind kind = mark.starts_with("pin")       ? copy_kind::pinned
                               : mark.starts_with("branch-") ? copy_kind::branch
                                                             : copy_kind::ring;
        std::uint64_t number = 0;
        std::uint32_t place = 0;
        const char* end = mark.data() + mark.size();
        if (kind == copy_kind::branch) std::from_chars(mark.data() + 7, end, number, 16);
        else std::from_chars(mark.data() + (kind == copy_kind::pinned ? 3 : 0), end, place);
        copy_name ours = of(*id, kind, number + place);
        if (ours.blob == blob) return ours;
        return copy_name{std::move(*id), copy_kind::stray, 0, blob};
    }
};

inline constexpr std::string_view quicksave_word = "Quicksave";
inline constexpr std::string_view autosave_word = "Autosave ";

/// Such as `John0000 Autosave 2`.
KEEPSAKE_DETAIL_LAZY slot_id side_slot(const slot_id& owner, std::string_view word, std::string_view number = {}) {
    return {join({owner.name, owner.name.empty() ? "" : " ", word, number}), owner.user};
}

/// Undoes `side_slot`, and leaves any other id as it is.
KEEPSAKE_DETAIL_LAZY slot_id owner_of(const slot_id& id) {
    std::string_view name = id.name;
    while (!name.empty() && is_digit(name.back())) name.remove_suffix(1);
    const std::string_view word = name.size() == id.name.size() ? quicksave_word : autosave_word;
    if (!name.ends_with(word)) return id;
    name.remove_suffix(word.size());
    if (name.empty()) return {"", id.user};
    return name.ends_with(' ') ? slot_id(std::string(name.substr(0, name.size() - 1)), id.user) : id;
}

/// A character's own slot, its quicksave and its autosaves.
KEEPSAKE_DETAIL_LAZY std::vector<slot_id> possible_family(const slot_id& owner, unsigned autosaves) {
    std::vector<slot_id> family{owner, side_slot(owner, quicksave_word)};
    for (unsigned i = 0; i == 0 || i < autosaves; ++i)
        family.push_back(side_slot(owner, autosave_word, decimal(i + 1)));
    return family;
}

/// What `member` of a character's slots is called if `owner` is the character's own.
KEEPSAKE_DETAIL_LAZY slot_id counterpart(const slot_id& member, const slot_id& owner) {
    std::string_view word = std::string_view(member.name).substr(owner_of(member).name.size());
    if (word.starts_with(' ')) word.remove_prefix(1);
    return word.empty() ? owner : side_slot(owner, word);
}

/// The letters and digits of what a player typed, for the start of a new slot's name.
KEEPSAKE_DETAIL_LAZY std::string name_stem(std::string_view typed) {
    std::string stem;
    for (const char letter : typed) {
        if (stem.size() < 24 && (is_lower(letter) || is_upper(letter) || is_digit(letter))) stem += letter;
    }
    return stem.empty() ? "Save" : stem;
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SLOTS_SLOT_READER_HPP
#define KEEPSAKE_SLOTS_SLOT_READER_HPP

#ifndef KEEPSAKE_SLOTS_SLOT_FILE_HPP
#define KEEPSAKE_SLOTS_SLOT_FILE_HPP

#ifndef KEEPSAKE_ENGINE_HEADER_HPP
#define KEEPSAKE_ENGINE_HEADER_HPP

// The 32 bytes that start every file. They have their own checksum, so that damage is never taken for a newer format
// or for a file cut short.
namespace keepsake::detail {

inline constexpr std::size_t header_size = 32;
inline constexpr std::uint32_t magic = 0x56534B89; // 0x89 'K' 'S' 'V'

enum class file_kind : std::uint8_t { document = 0, slot = 1 };

struct header {
    std::uint64_t size = 0;
    /// In a document: where the payload ends and the sections begin.
    std::uint64_t split = 0;
    std::uint32_t body_crc = 0;
};

constexpr std::uint64_t header_lead(file_kind of) noexcept {
    return magic | std::uint64_t{format_version} << 32 | std::uint64_t{static_cast<std::uint8_t>(of)} << 40;
}

inline void write_header(std::byte* to, file_kind of, const header& fields) noexcept {
    store_le(to, header_lead(of));
    store_le(to + 8, fields.size);
    store_le(to + 16, fields.split);
    store_le(to + 24, fields.body_crc);
    store_le(to + 28, crc32c({to, 28}));
}

/// False unless `file` starts with an intact header of this format version and kind.
inline bool read_header(byte_view file, file_kind of, header& fields) noexcept {
    if (file.size() < header_size) return false;
    const std::byte* from = file.data();
    fields = {load_le<std::uint64_t>(from + 8), load_le<std::uint64_t>(from + 16), load_le<std::uint32_t>(from + 24)};
    return load_le<std::uint64_t>(from) == header_lead(of) && load_le<std::uint32_t>(from + 28) == crc32c({from, 28});
}

/// Why `read_header` refused.
KEEPSAKE_DETAIL_COLD inline error header_error(byte_view file, file_kind of) {
    if (file.empty()) return {errc::empty_input, "the save is empty"};
    std::byte head[header_size]{};
    std::memcpy(head, file.data(), (std::min)(file.size(), header_size));
    store_le(head, magic);
    const bool has_magic = std::memcmp(head, file.data(), (std::min)(file.size(), sizeof magic)) == 0;
    const bool intact = file.size() >= header_size && load_le<std::uint32_t>(head + 28) == crc32c({head, 28});
    if (!has_magic && !intact) return {errc::not_a_save, "this is not a Keepsake save: it starts with other bytes"};
    if (file.size() < header_size) {
        return {errc::truncated,
                join({"the save is cut short: only ", decimal(file.size()), " bytes of its header are there"}),
                {},
                file.size()};
    }
    if (!has_magic || !intact) return {errc::checksum_mismatch, "the save is damaged: its header fails its checksum"};
    const auto version = static_cast<std::uint8_t>(head[4]);
    const auto stored = static_cast<file_kind>(head[5]);
    if (version > format_version) {
        return {errc::newer_format,
                join({"the save has format version ", decimal(version), ", and this build reads up to ",
                      decimal(format_version)}),
                {},
                4};
    }
    if (version == 0) return {errc::malformed, "there is no format version 0", {}, 4};
    if (stored != of && stored <= file_kind::slot) {
        return {errc::not_a_save,
                of == file_kind::slot ? "this is a plain document, not a slot"
                                      : "this is a slot file, not a plain document",
                {},
                5};
    }
    return {errc::newer_format, "the save uses a feature that needs a newer Keepsake", {}, 5};
}

KEEPSAKE_DETAIL_COLD inline error size_error(std::uint64_t actual, std::uint64_t expected) {
    if (actual < expected) {
        return {errc::truncated,
                join({"the save is cut short: it has ", decimal(actual), " of its ", decimal(expected), " bytes"}),
                {},
                to_size(actual)};
    }
    return {errc::malformed, join({decimal(actual - expected), " extra bytes follow the save"}), {}, to_size(expected)};
}

} // namespace keepsake::detail

#endif

// What a slot file holds. It is written in one pass, so its header, which binds everything before it, comes last.
namespace keepsake::detail {

/// Where a save stands among the others.
struct save_lineage {
    /// Higher than that of any save that the user had in the store. It is `saved_at` unless the clock was behind.
    KEEPSAKE_SAVEGAME(order) std::int64_t order = 0;
    /// The ids of the saves that this one continues, the nearest first.
    KEEPSAKE_SAVEGAME(ancestors) std::vector<std::uint64_t> ancestors;
    /// If it only writes another save again, as a new display name does: the first that held this state. Otherwise 0.
    KEEPSAKE_SAVEGAME(origin) std::uint64_t origin = 0;
};

struct header_fields {
    /// Higher than that of any file that was in the slot's ring.
    KEEPSAKE_SAVEGAME(generation) std::uint64_t generation = 0;
    /// Ties encrypted sections to this save. Without a cipher it is null, so that equal saves have equal bytes.
    KEEPSAKE_SAVEGAME(save_id) guid save_id;
    KEEPSAKE_SAVEGAME(display_name) std::string display_name;
    KEEPSAKE_SAVEGAME(game_version) std::string game_version;
    KEEPSAKE_SAVEGAME(saved_at) std::int64_t saved_at = 0;
    KEEPSAKE_SAVEGAME(play_seconds) double play_seconds = 0;
    /// A document.
    KEEPSAKE_SAVEGAME(meta) bytes meta;
    KEEPSAKE_SAVEGAME(cipher) std::uint32_t cipher = 0;
    KEEPSAKE_SAVEGAME(index_offset) std::uint64_t index_offset = 0;
    KEEPSAKE_SAVEGAME(index_crc) std::uint32_t index_crc = 0;
};

struct slot_header : header_fields {
    KEEPSAKE_TYPE("keepsake.slot");
    KEEPSAKE_BASES(header_fields);
    KEEPSAKE_SAVEGAME(lineage) std::optional<save_lineage> lineage {};

    [[nodiscard]] std::int64_t order() const noexcept { return lineage ? lineage->order : saved_at; }
};

/// How a header without a lineage is written, which is as the first release writes it.
struct untraced_header : header_fields {
    KEEPSAKE_TYPE("keepsake.slot");
    KEEPSAKE_BASES(header_fields);
};

/// A save's id, from its header's document, which has a checksum of everything else. It is never 0.
KEEPSAKE_DETAIL_LAZY std::uint64_t id_of_header(byte_view document) noexcept {
    const guid hash = guid::from_name(as_text(document));
    return (hash.high ^ hash.low) | 1;
}

/// A generation is from 1 to this, so that the next one can always be told.
inline constexpr std::uint64_t last_generation = INT64_MAX;

struct section_entry {
    KEEPSAKE_SAVEGAME(name) std::string name;
    KEEPSAKE_SAVEGAME(offset) std::uint64_t offset = 0;
    KEEPSAKE_SAVEGAME(size) std::uint64_t size = 0;
    KEEPSAKE_SAVEGAME(crc) std::uint32_t crc = 0;
    KEEPSAKE_SAVEGAME(codec) std::uint32_t codec = 0;
    KEEPSAKE_SAVEGAME(cipher) std::uint32_t cipher = 0;
    KEEPSAKE_SAVEGAME(raw_size) std::uint64_t raw_size = 0;
    /// A reader that does not know the section must refuse the slot.
    KEEPSAKE_SAVEGAME(required) bool required = false;
};

using section_index = std::vector<section_entry>;

inline constexpr std::string_view thumbnail_section = "thumbnail";
inline constexpr std::string_view data_section = "data";
inline constexpr std::string_view world_section = "world";

KEEPSAKE_DETAIL_LAZY bool is_slot_file(byte_view file) noexcept {
    return file.size() > 5 && load_le<std::uint32_t>(file.data()) == magic &&
           static_cast<file_kind>(file[5]) == file_kind::slot;
}

KEEPSAKE_DETAIL_LAZY std::string map_section(std::size_t number, bool records) {
    return join({"map/", decimal(number), records ? "/records" : "/index"});
}

/// Whether `map_section` can give this name.
KEEPSAKE_DETAIL_LAZY bool is_map_section(std::string_view name) noexcept {
    if (!name.starts_with("map/")) return false;
    name.remove_prefix(4);
    const std::size_t digits = (std::min)(name.find_first_not_of("0123456789"), name.size());
    const std::string_view half = name.substr(digits);
    return (digits == 1 || (digits > 1 && name.front() != '0')) && (half == "/index" || half == "/records");
}

/// A map that lacks one of its two sections counts too.
KEEPSAKE_DETAIL_LAZY std::size_t count_maps(const section_index& index) noexcept {
    std::size_t sections = 0;
    for (const section_entry& entry : index) sections += is_map_section(entry.name) ? 1U : 0U;
    return (sections + 1) / 2;
}

KEEPSAKE_DETAIL_LAZY bool known_section(std::string_view name) noexcept {
    return name == thumbnail_section || name == data_section || name == world_section || is_map_section(name);
}

KEEPSAKE_DETAIL_LAZY bytes section_context(const guid& save_id, std::string_view name) {
    bytes context(16);
    store_le(context.data(), save_id.high);
    store_le(context.data() + 8, save_id.low);
    append_bytes(context, as_bytes(name));
    return context;
}

/// A section, compressed but not encrypted.
struct packed_section {
    bytes data;
    std::uint32_t codec = 0;
    std::uint64_t raw_size = 0;
};

KEEPSAKE_DETAIL_LAZY result<packed_section> unpacked(result<bytes> data) {
    if (!data) return data.error();
    const std::size_t size = data->size();
    return packed_section{std::move(*data), 0, size};
}

KEEPSAKE_DETAIL_LAZY bool inflates_too_far(std::uint64_t size, std::uint64_t raw_size, const limits& allowed) noexcept {
    constexpr std::uint64_t always_allowed = 1 << 20;
    return raw_size > always_allowed && (size == 0 || (raw_size - always_allowed) / size > allowed.max_inflation);
}

/// A load keeps every map's index in memory, so together they may inflate only as far as one section may.
class index_inflation {
public:
    [[nodiscard]] bool allows(const section_entry& entry, const limits& allowed) const noexcept {
        return !counts(entry) || (entry.raw_size <= UINT64_MAX - raw_size_ &&
                                  !inflates_too_far(size_ + entry.size, raw_size_ + entry.raw_size, allowed));
    }

    /// An error unless it `allows` the section.
    result<void> add(const section_entry& entry, const limits& allowed) {
        if (!allows(entry, allowed)) {
            return error(errc::section_too_large,
                         "the maps' indexes together inflate further than limits.max_inflation allows", entry.name);
        }
        if (counts(entry)) {
            size_ += entry.size;
            raw_size_ += entry.raw_size;
        }
        return {};
    }

private:
    static bool counts(const section_entry& entry) noexcept {
        return entry.codec != 0 && entry.name.ends_with("/index") && is_map_section(entry.name);
    }

    std::uint64_t size_ = 0;
    std::uint64_t raw_size_ = 0;
};

/// The codec that a section needs, which is null if it needs none; or why it cannot be inflated.
KEEPSAKE_DETAIL_LAZY result<std::shared_ptr<const codec>> codec_for(const section_entry& entry,
                                                                    const slot_options& options) {
    if (entry.raw_size > options.limits.max_memory) {
        return error(
            errc::section_too_large,
            join({"the section inflates to ", decimal(entry.raw_size), " bytes, which is more than limits.max_memory"}),
            entry.name);
    }
    if (entry.codec == 0) return std::shared_ptr<const codec>();
    if (inflates_too_far(entry.size, entry.raw_size, options.limits)) {
        return error(errc::section_too_large,
                     join({decimal(entry.size), " bytes inflate to ", decimal(entry.raw_size),
                           ", which is more than limits.max_inflation allows"}),
                     entry.name);
    }
    if (options.compression && options.compression->id() == entry.codec) return options.compression;
    for (const auto& other : options.other_codecs) {
        if (other && other->id() == entry.codec) return other;
    }
    const std::string name = entry.codec == 1   ? "LZ4"
                             : entry.codec == 2 ? "Zstandard"
                                                : "codec " + decimal(entry.codec);
    return error(errc::missing_codec,
                 join({"the section is compressed with ", name, "; add it to slot_options::other_codecs"}), entry.name);
}

KEEPSAKE_DETAIL_LAZY result<bytes> inflate(packed_section packed, const codec* with) {
    if (with == nullptr) return {std::move(packed.data)};
    bytes raw(to_size(packed.raw_size));
    if (const result<void> filled = with->decompress(packed.data, raw); !filled) return filled.error();
    return {std::move(raw)};
}

/// Whether the bytes are at fault, and not this build or the storage.
KEEPSAKE_DETAIL_LAZY bool is_damage(const error& failure) noexcept {
    const errc code = failure.code();
    return code == errc::empty_input || code == errc::not_a_save || code == errc::truncated ||
           code == errc::checksum_mismatch || code == errc::malformed;
}

/// Whether the file may be sound, but takes another release, key or limit to read.
KEEPSAKE_DETAIL_LAZY bool needs_another_build(const error& failure) noexcept {
    const errc code = failure.code();
    return code == errc::newer_format || code == errc::missing_key || code == errc::wrong_key ||
           code == errc::limit_exceeded || code == errc::too_new || code == errc::wrong_type;
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_STORAGE_RANGES_HPP
#define KEEPSAKE_STORAGE_RANGES_HPP

// Reading parts of blobs.

namespace keepsake::detail {

KEEPSAKE_DETAIL_LAZY bool really_locked(const std::unique_ptr<storage_lock>& lock) { return !lock || lock->obtained(); }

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
KEEPSAKE_DETAIL_LAZY result<bytes> read_range(blob_reader& blob, std::uint64_t offset, std::uint64_t size,
                                              std::size_t limit) {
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

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// One slot file. `read_header` is all that a listing needs; `read_index` comes before any section.
template <class = void>
class slot_reader {
public:
    slot_reader(std::unique_ptr<blob_reader> blob, const slot_options& options) noexcept
        : blob_(std::move(blob)), options_(&options) {}

    slot_header head;
    /// 0 until the header has been read.
    std::uint64_t id = 0;
    section_index index;

    [[nodiscard]] blob_reader& blob() const noexcept { return *blob_; }

    result<void> read_header() {
        const std::uint64_t size = blob_->size();
        header frame;
        const result<bytes> lead = read(0, (std::min)(size, std::uint64_t{header_size}));
        if (!lead) return lead.error();
        if (!detail::read_header(*lead, file_kind::slot, frame)) return header_error(*lead, file_kind::slot);
        const result<bytes> tail = read(size - header_size, header_size);
        if (!tail) return tail.error();
        if (size < 2 * header_size || !detail::read_header(*tail, file_kind::slot, frame) || frame.size != size ||
            frame.split > size - header_size) {
            return error(errc::truncated, "the slot is cut short, or its end is damaged");
        }
        result<bytes> body = read(frame.split, size - header_size - frame.split);
        if (!body) return body.error();
        if (crc32c(*body) != frame.body_crc)
            return error(errc::checksum_mismatch, "the slot's header fails its checksum");
        body_ = std::move(*body);
        split_ = frame.split;
        cursor parts(body_);
        const byte_view document = parts.block();
        if (result<void> loaded = load_part(document, head); !loaded) return loaded;
        if (head.cipher == 0 && !parts.done()) return error(errc::malformed, "extra bytes follow the slot's header");
        if (head.generation == 0 || head.generation > last_generation)
            return error(errc::malformed, "the slot's generation is out of range");
        id = id_of_header(document);
        return {};
    }

    /// Checks the index against the header, and both against the key.
    result<void> read_index() {
        const result<bytes> data = read(head.index_offset, split_ - (std::min)(split_, head.index_offset));
        if (!data) return data.error();
        if (crc32c(*data) != head.index_crc)
            return error(errc::checksum_mismatch, "the slot's index fails its checksum");
        if (result<void> sealed = authenticate(*data); !sealed) return sealed;
        if (result<void> loaded = load_part(*data, index); !loaded) return loaded;
        std::uint64_t end = header_size;
        by_name_.clear();
        for (const section_entry& entry : index) {
            if (entry.offset < end || entry.offset > head.index_offset ||
                entry.size > head.index_offset - entry.offset || !by_name_.emplace(entry.name, &entry).second) {
                return error(errc::malformed, "the section overlaps another, or is there twice", entry.name);
            }
            if (entry.required && !known_section(entry.name))
                return error(errc::newer_format, "the section needs a newer Keepsake", entry.name);
            end = entry.offset + entry.size;
        }
        return {};
    }

    [[nodiscard]] const section_entry* find(std::string_view name) const {
        const auto found = by_name_.find(name);
        return found != by_name_.end() ? found->second : nullptr;
    }

    /// Checks a section without holding it in memory.
    result<void> check_section(const section_entry& entry) const {
        std::uint32_t crc = crc_seed;
        const result<void> streamed = stream_range(*blob_, entry.offset, entry.size, [&](byte_view piece) {
            crc = crc_update(crc, piece);
            return result<void>();
        });
        return !streamed || ~crc == entry.crc ? streamed : damaged(entry);
    }

    /// Whether the maps' indexes together inflate no further than one section may.
    [[nodiscard]] result<void> check_inflation() const {
        index_inflation indexes;
        result<void> fits;
        for (std::size_t i = 0; fits && i < index.size(); ++i) fits = indexes.add(index[i], options_->limits);
        return fits;
    }

    result<void> check_size(const section_entry& entry) const {
        if ((std::max)(entry.size, entry.raw_size) <= options_->limits.max_memory) return {};
        return error(errc::limit_exceeded, "the section is larger than limits.max_memory", entry.name);
    }

    result<void> check_copyable(const section_entry& entry) const {
        if (result<void> fits = check_size(entry); !fits) return fits;
        const result<packed_section> opened = entry.cipher != 0 ? read_packed(entry) : packed_section();
        return opened ? result<void>() : opened.error();
    }

    [[nodiscard]] result<packed_section> read_packed(const section_entry& entry) const {
        result<bytes> data = read(entry.offset, entry.size);
        if (data && crc32c(*data) != entry.crc) return damaged(entry);
        if (data && entry.cipher != 0)
            data = usable(entry.cipher) ? options_->encryption->open(*data, section_context(head.save_id, entry.name))
                                        : missing_key();
        if (!data) return data.error().within(entry.name);
        return packed_section{std::move(*data), entry.codec, entry.raw_size};
    }

    [[nodiscard]] result<bytes> read_section(std::string_view name) const {
        const section_entry* entry = find(name);
        if (entry == nullptr) return missing_section(name);
        const auto with = codec_for(*entry, *options_);
        if (!with) return with.error();
        result<packed_section> packed = read_packed(*entry);
        if (!packed) return packed.error();
        result<bytes> raw = inflate(std::move(*packed), with->get());
        if (!raw) return raw.error().within(name);
        return raw;
    }

    /// Empty if there is none.
    [[nodiscard]] result<bytes> read_thumbnail() const {
        return find(thumbnail_section) != nullptr ? read_section(thumbnail_section) : bytes();
    }

    static error missing_section(std::string_view name) {
        return {errc::malformed, "the slot lacks this section", std::string(name)};
    }

private:
    [[nodiscard]] result<bytes> read(std::uint64_t offset, std::uint64_t size) const {
        return read_range(*blob_, offset, size, options_->limits.max_memory);
    }
    /// These types are the format's own, so one that does not fit is damage, which a save can replace.
    template <class T>
    [[nodiscard]] result<void> load_part(byte_view file, T& part) const {
        result<void> loaded = load_document(file, loadable_of<T>(), &part, false, {.limits = options_->limits});
        if (!loaded) part = T();
        if (loaded || is_damage(loaded.error()) || needs_another_build(loaded.error())) return loaded;
        return error(errc::malformed, join({"the slot's header or index is invalid: ", loaded.error().message()}));
    }

    [[nodiscard]] bool usable(std::uint32_t cipher_id) const {
        return options_->encryption && options_->encryption->id() == cipher_id;
    }
    static error damaged(const section_entry& entry) {
        return {errc::checksum_mismatch, "the section fails its checksum", entry.name, to_size(entry.offset)};
    }
    static error missing_key() {
        return {errc::missing_key, "the slot is encrypted; set slot_options::encryption to its cipher and key"};
    }

    result<void> authenticate(byte_view index_bytes) const {
        if (head.cipher == 0) {
            return !options_->encryption || options_->accept_unencrypted
                       ? result<void>()
                       : error(errc::wrong_key, "the slot is not encrypted, and accept_unencrypted is off");
        }
        if (!usable(head.cipher)) return missing_key();
        cursor in(body_);
        bytes context;
        append_bytes(context, in.block());
        append_bytes(context, index_bytes);
        const result<bytes> opened = options_->encryption->open(in.rest(), context);
        return opened ? result<void>() : opened.error();
    }

    std::unique_ptr<blob_reader> blob_;
    const slot_options* options_;
    bytes body_;
    std::uint64_t split_ = 0;
    std::unordered_map<std::string_view, const section_entry*> by_name_;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SLOTS_SLOT_WRITER_HPP
#define KEEPSAKE_SLOTS_SLOT_WRITER_HPP

namespace keepsake::detail {

/// Writes one slot file, a section at a time.
template <class = void>
class slot_writer {
public:
    slot_writer(blob_writer& blob, slot_header head, const slot_options& options) noexcept
        : blob_(blob), head_(std::move(head)), options_(options) {
        head_.cipher = options.encryption ? options.encryption->id() : 0;
    }

    result<void> start() { return append_frame({}); }

    /// Compresses it unless it is compressed already, would not shrink, or would shrink further than a load allows.
    result<void> add(std::string name, packed_section section, bool compress = true) {
        section_entry entry{std::move(name), offset_, 0, 0, section.codec, head_.cipher, section.raw_size};
        if (compress && section.codec == 0 && options_.compression) {
            result<bytes> smaller = options_.compression->compress(section.data);
            if (!smaller) return smaller.error().within(entry.name);
            const section_entry packed{entry.name,    0, smaller->size(), 0, options_.compression->id(), 0,
                                       entry.raw_size};
            if (packed.size < packed.raw_size && !inflates_too_far(packed.size, packed.raw_size, options_.limits) &&
                indexes_.allows(packed, options_.limits)) {
                section.data = std::move(*smaller);
                entry.codec = packed.codec;
            }
        }
        const result<bytes> stored =
            options_.encryption ? options_.encryption->seal(section.data, section_context(head_.save_id, entry.name))
                                : std::move(section.data);
        if (!stored) return stored.error().within(entry.name);
        if ((std::max)(entry.raw_size, std::uint64_t{stored->size()}) > options_.limits.max_memory) {
            return error(errc::section_too_large, "loading the section would need more than limits.max_memory",
                         entry.name);
        }
        entry.size = stored->size();
        entry.crc = crc32c(*stored);
        if (result<void> counted = indexes_.add(entry, options_.limits); !counted) return counted;
        index_.push_back(std::move(entry));
        return append(*stored);
    }

    /// Copies sections without inflating them: all, or only those that this release does not know.
    result<void> copy_from(const slot_reader<>& source, bool all) {
        for (const section_entry& entry : source.index) {
            if (!all && known_section(entry.name)) continue;
            result<packed_section> section = source.read_packed(entry);
            if (result<void> added = section ? add(entry.name, std::move(*section), false) : section.error(); !added)
                return added;
        }
        return {};
    }

    /// Writes the index and the header. The blob is still to be finished.
    result<void> end() {
        const result<bytes> index = save(index_, {.limits = options_.limits});
        if (!index) return index.error();
        head_.index_offset = offset_;
        head_.index_crc = crc32c(*index);
        result<bytes> head = head_.lineage ? save(head_, {.limits = options_.limits})
                                           : save(untraced_header{head_}, {.limits = options_.limits});
        if (!head) return head.error();
        id_ = id_of_header(*head);
        bytes body;
        append_block(body, *head);
        if (options_.encryption) {
            append_bytes(*head, *index);
            const result<bytes> seal = options_.encryption->seal({}, *head);
            if (!seal) return seal.error();
            append_bytes(body, *seal);
        }
        const std::uint64_t split = offset_ + index->size();
        result<void> written = append(*index);
        if (written) written = append(body);
        return written ? append_frame({offset_ + header_size, split, crc32c(body)}) : written;
    }

    /// The save's id, after `end`.
    [[nodiscard]] std::uint64_t id() const noexcept { return id_; }

private:
    result<void> append(byte_view data) {
        offset_ += data.size();
        return blob_.append(data);
    }

    result<void> append_frame(const header& fields) {
        std::byte frame[header_size];
        write_header(frame, file_kind::slot, fields);
        return append(frame);
    }

    blob_writer& blob_;
    slot_header head_;
    const slot_options& options_;
    section_index index_;
    index_inflation indexes_;
    std::uint64_t offset_ = 0;
    std::uint64_t id_ = 0;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_WORLD_WORLD_STATE_HPP
#define KEEPSAKE_WORLD_WORLD_STATE_HPP

#ifndef KEEPSAKE_WORLD_GLOBALS_HPP
#define KEEPSAKE_WORLD_GLOBALS_HPP

#ifndef KEEPSAKE_WORLD_PACKING_HPP
#define KEEPSAKE_WORLD_PACKING_HPP

// Packs records for saving, and checks and unpacks those that were saved.

namespace keepsake::detail {

KEEPSAKE_DETAIL_LAZY std::optional<error> check_index(std::size_t names, std::size_t ids, std::size_t states) {
    if (names != 0 && ids == states) return std::nullopt;
    return error(errc::malformed, "a map's index is inconsistent");
}

/// Whether a map's records are those of its index, and fit its tables and its data.
KEEPSAKE_DETAIL_LAZY std::optional<error> check_records(const std::vector<presence>& states,
                                                        const std::vector<stored_record>& records, std::size_t schemas,
                                                        std::size_t classes, std::size_t transforms,
                                                        std::uint64_t size) {
    bool fits = records.size() == to_size(std::count_if(states.begin(), states.end(), has_record));
    for (const stored_record& record : records) {
        const std::uint64_t total = std::uint64_t{record.size} + record.objects_size;
        fits = fits && record.schema < schemas && record.class_index < classes && total <= size &&
               (!record.has_transform || transforms-- != 0);
        size -= total;
    }
    if (fits && transforms == 0 && size == 0) return std::nullopt;
    return error(errc::malformed, "the map's records do not fit its index, tables or data");
}

KEEPSAKE_DETAIL_LAZY result<record_place> place_of_global(std::uint32_t schema, std::size_t schemas,
                                                          std::uint32_t objects_size, std::size_t size) {
    if (schema >= schemas || objects_size > size || size >= UINT32_MAX)
        return error(errc::malformed, "the global does not fit its tables or data");
    return record_place{0, static_cast<std::uint32_t>(size - objects_size), objects_size, schema};
}

KEEPSAKE_DETAIL_LAZY map_index pack_index(const map_index& index) {
    if (std::find(index.states.begin(), index.states.end(), presence::unsaved) == index.states.end()) return index;
    map_index packed{index.names, index.ids.blank(), {}};
    for (std::size_t slot = 0; slot < index.ids.size(); ++slot) {
        if (index.states[slot] == presence::unsaved) continue;
        packed.ids.push_back(index.ids.at(slot));
        packed.states.push_back(index.states[slot]);
    }
    return packed;
}

KEEPSAKE_DETAIL_LAZY packed_content pack_content(const std::vector<presence>& states, const map_content& content) {
    packed_content packed{content.schemas, content.classes, {}, content.transforms.blank(), {}};
    packed.data.reserve(content.data.size() - content.garbage);
    for (std::size_t slot = 0; slot < states.size(); ++slot) {
        if (!has_record(states[slot])) continue;
        const actor_record& record = content.records[slot];
        packed.records.push_back({record.place.schema, record.place.size, record.place.objects_size, record.class_index,
                                  record.has_transform});
        if (record.has_transform) packed.transforms.push_back(content.transforms.at(slot));
        append_bytes(packed.data, content.bytes_of(record.place));
    }
    return packed;
}

KEEPSAKE_DETAIL_LAZY result<map_content> unpack_content(const std::vector<presence>& states, packed_content packed) {
    if (auto refusal = check_records(states, packed.records, packed.schemas.size(), packed.classes.size(),
                                     packed.transforms.size(), packed.data.size()))
        return std::move(*refusal);
    map_content content{{std::move(packed.schemas), std::move(packed.data)},
                        std::move(packed.classes),
                        std::vector<actor_record>(states.size()),
                        packed.transforms.blank()};
    if (packed.transforms.size() != 0) content.transforms.resize(states.size());
    const stored_record* record = packed.records.data();
    std::size_t transforms = 0;
    std::size_t offset = 0;
    for (std::size_t slot = 0; slot < states.size(); ++slot) {
        if (!has_record(states[slot])) continue;
        content.records[slot] = {
            {offset, record->size, record->objects_size, record->schema}, record->class_index, record->has_transform};
        if (record++->has_transform) content.transforms.take(slot, packed.transforms, transforms++);
        offset += content.records[slot].place.total();
    }
    return content;
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_WORLD_RECORD_READER_HPP
#define KEEPSAKE_WORLD_RECORD_READER_HPP

#ifndef KEEPSAKE_ENGINE_PLANNED_READER_HPP
#define KEEPSAKE_ENGINE_PLANNED_READER_HPP

#ifndef KEEPSAKE_ENGINE_PLAN_CACHE_HPP
#define KEEPSAKE_ENGINE_PLAN_CACHE_HPP

#ifndef KEEPSAKE_ENGINE_PLAN_HPP
#define KEEPSAKE_ENGINE_PLAN_HPP

// How to read one stored type into one C++ type. Plans are worked out when the data first reaches them.
namespace keepsake::detail {

/// Where a value stands, as far as that changes its plan.
struct plan_mode {
    /// Part of a set's element or a map's key, where a default could collide.
    bool in_key = false;
    bool map_entry = false;
    /// The document's root, which must be the same struct.
    bool root = false;
    /// The result of migration steps, or the input of one: its own class needs no more checks.
    bool migrated = false;
    bool old_struct = false;
    /// Unknown fields go to `planned_reader::leftovers`: this struct's, or also those of structs in its fields and
    /// optionals.
    bool collect = false;
    bool collect_nested = false;

    friend bool operator==(const plan_mode&, const plan_mode&) = default;
};

enum class action : std::uint8_t {
    unplanned,
    refuse,
    follow,    // the plan's route
    converted, // through an adapter's saved form
    migrate,
};

/// A report entry that a plan makes every time it runs. `name` extends the path.
struct plan_note {
    change what;
    std::string name;
    std::string text;
    /// A kept field beside one that the save lacks, which is what a forgotten `was` looks like.
    bool suspect = false;
};

/// One stored field of a struct or a tuple.
struct field_step {
    enum class type : std::uint8_t { read, skip, keep };

    type does = type::read;
    const schema_node* stored = nullptr;
    std::string_view name;
    plan* inner = nullptr;
    const field_ops* field = nullptr;
    std::size_t index = 0;
    /// In the object, once a first object has shown it.
    std::ptrdiff_t offset = 0;
};

/// One or more adjacent stored fields, for `read_simply`.
struct simple_step {
    enum class type : std::uint8_t { compiled, copy, bounded, widen, skip };

    type does = type::skip;
    std::uint8_t own_size = 0;
    std::ptrdiff_t offset = 0;
    /// In the file.
    std::size_t size = 0;
    /// The largest valid byte of a `bounded`, or the sign bit of a `widen`.
    std::uint64_t bits = 0;
    const read_ops* compiled = nullptr;
};

struct product_plan {
    std::vector<field_step> steps;
    /// The same as `steps`, merged; empty unless all of them are simple.
    std::vector<simple_step> simple;
    /// What the simple steps would have reported one by one.
    std::vector<plan_note> simple_notes;
    std::uint64_t simple_noted = 0;
    bool bound = false;
    /// The levels that the simple steps need.
    int depth = 1;
    /// The reader's fields that the save lacks and that have a `default_value`.
    std::vector<const field_ops*> defaults;
    std::vector<plan_note> notes;
    std::uint64_t noted = 0;
    std::optional<error> failure;
    /// Of the fields to keep, if there are any.
    std::shared_ptr<const schema> kept_type;
    /// The schema of the save's kept fields, which `steps` point into.
    std::shared_ptr<const schema> kept_source;
    std::vector<std::string> labels;
};

struct plan {
    const schema_node* stored;
    const schema_node* own;
    const read_ops* ops;
    plan_mode mode;
    std::shared_ptr<const schema> stored_schema;

    action does = action::unplanned;
    route way = route::refused;
    /// Whether the two types are identical.
    bool exact = false;
    /// Whether the compiled reader can take the value.
    bool compiled = false;
    /// Whether a `missing` outcome can leave the target half written.
    bool spoils = false;
    /// For `refuse`; `tolerable` if `default_incompatible` applies.
    std::optional<error> failure{};
    bool tolerable = false;

    /// The element's plan, or each stored alternative's.
    std::vector<plan*> inner{};
    /// For each stored enumerator, flag or alternative, the reader's.
    std::vector<std::size_t> matches{};
    time_ratio ratio{};
    /// For a struct to migrate: the stored version of each of the reader's classes.
    std::vector<std::uint32_t> versions{};
    /// For a struct without kept fields, and by the type of the kept fields.
    std::unique_ptr<product_plan> plain{};
    std::unordered_map<const schema_node*, product_plan> with_kept{};

    std::vector<plan_note> notes{};
    /// The path at which the notes, and an event that depends on the data, were last reported.
    std::uint64_t noted = 0;
    std::uint64_t event_noted = 0;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

class plan_cache {
public:
    /// The parsed schema, shared with every earlier one that has the same bytes.
    result<std::shared_ptr<const schema>> intern(byte_view data, const limits& allowed) {
        if (data.size() > allowed.max_schema_size) return schema_too_large(data.size());
        if (const auto found = schemas_.find(as_text(data)); found != schemas_.end()) return found->second;
        auto parsed = schema::parse(data, allowed);
        if (parsed) schemas_.emplace(as_text((*parsed)->stored_bytes()), *parsed);
        return parsed;
    }

    /// For bytes that the library made itself.
    std::shared_ptr<const schema> intern(byte_view data) { return *intern(data, {.max_schema_size = data.size()}); }

    plan& find(const schema_node& stored, const schema_node& own, const read_ops& ops, plan_mode mode) {
        std::unique_ptr<plan>& slot = plans_[key{&stored, &ops, mode}];
        if (!slot) slot = std::make_unique<plan>(plan{&stored, &own, &ops, mode, stored.owner->shared_from_this()});
        return *slot;
    }

    plan& find(const schema_node& stored, const loadable& type, plan_mode mode) {
        const auto found = plans_.find(key{&stored, type.ops, mode});
        if (found != plans_.end() && found->second) return *found->second;
        return find(stored, intern(type.schema->bytes)->root(), *type.ops, mode);
    }

    [[nodiscard]] std::size_t plan_count() const noexcept { return plans_.size(); }
    [[nodiscard]] std::size_t schema_count() const noexcept { return schemas_.size(); }

    /// A number that no earlier load through this cache had.
    std::uint64_t next_load() noexcept { return ++loads_; }

private:
    struct key {
        const schema_node* stored;
        const read_ops* ops;
        plan_mode mode;
        friend bool operator==(const key&, const key&) = default;
    };

    struct key_hash {
        std::size_t operator()(const key& of) const noexcept {
            return std::hash<const void*>()(of.stored) * 31 + std::hash<const void*>()(of.ops);
        }
    };

    std::unordered_map<std::string_view, std::shared_ptr<const schema>> schemas_;
    std::unordered_map<key, std::unique_ptr<plan>, key_hash> plans_;
    std::uint64_t loads_ = 0;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_ENGINE_REPORTER_HPP
#define KEEPSAKE_ENGINE_REPORTER_HPP

#ifndef KEEPSAKE_SCHEMA_WALKER_HPP
#define KEEPSAKE_SCHEMA_WALKER_HPP

#ifndef KEEPSAKE_SCHEMA_TABLES_HPP
#define KEEPSAKE_SCHEMA_TABLES_HPP

// What the numbers in a payload refer to: run-time schemas and objects. Values and kept fields hold on to these.
namespace keepsake::detail {

using schema_list = std::vector<std::shared_ptr<const schema>>;

struct object_store;
struct stored_object;
struct tables;

struct object_ref {
    std::shared_ptr<object_store> store;
    std::size_t index = 0;

    [[nodiscard]] stored_object& stored() const noexcept;
    /// What the numbers in the object refer to.
    [[nodiscard]] tables context() const noexcept;
};

/// The C++ object that a load made from a stored one. The objects layer defines it.
struct live_object;

struct stored_object {
    const schema* type = nullptr;
    std::size_t offset = 0;
    std::size_t size = 0;
    /// Lets kept data go on sharing the object with the fields that the reader knows.
    std::shared_ptr<live_object> live;
    /// Whether the load that made the store has read it.
    bool read = false;
};

struct object_store {
    std::shared_ptr<const schema_list> schemas;
    bytes data;
    /// Where `data` was in its document.
    std::size_t origin = 0;
    std::vector<stored_object> objects;
};

struct tables {
    std::shared_ptr<const schema_list> schemas;
    std::shared_ptr<object_store> store;
    /// In place of `store`, for a payload made from a `value`, whose pointers can lead to several stores.
    std::shared_ptr<const std::vector<object_ref>> borrowed;

    [[nodiscard]] const schema* find_schema(std::uint64_t index) const noexcept {
        return schemas && index < schemas->size() ? (*schemas)[to_size(index)].get() : nullptr;
    }

    [[nodiscard]] std::size_t object_count() const noexcept {
        return borrowed ? borrowed->size() : store ? store->objects.size() : 0;
    }
    [[nodiscard]] object_ref object(std::size_t index) const {
        return borrowed ? (*borrowed)[index] : object_ref{store, index};
    }
};

inline stored_object& object_ref::stored() const noexcept { return store->objects[index]; }
inline tables object_ref::context() const noexcept { return {store->schemas, store, nullptr}; }

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Bytes to read, and what their numbers refer to.
struct payload {
    byte_view data;
    /// Where `data` is in its document. If it is `synthetic`, where the data that it was made from is.
    std::size_t origin = 0;
    const tables* context = nullptr;
    bool synthetic = false;
};

inline payload object_payload(const object_ref& object, const tables& context) noexcept {
    const stored_object& stored = object.stored();
    return {byte_view(object.store->data).subspan(stored.offset, stored.size), object.store->origin + stored.offset,
            &context};
}

/// The start of one value.
struct opened {
    /// Without any mark.
    const schema_node* node = nullptr;
    /// The levels of nesting that are left for the values inside, and how many of them there are.
    int depth = 0;
    std::size_t count = 0;
    detail::number scalar{};
    /// A string's or a bitset's bytes.
    byte_view block{};
    /// A variant's index, a pointer's number, or the schema number of `other`.
    std::size_t number = 0;
    /// The type in a `kind::any`, or that of a struct's kept fields.
    const schema_node* other = nullptr;
};

/// A value inside another.
struct part {
    const schema_node& type;
    const schema_node& owner;
    std::size_t index;
    /// Whether `owner` lists kept fields, which come before the struct's own.
    bool kept = false;
};

class walker;

/// Is shown the bytes of each marked value that a walker skips.
class mark_visitor {
public:
    virtual void visit(const walker& in, const schema_node& node, byte_view stored) = 0;

protected:
    ~mark_visitor() = default;
};

/// Moves through a payload by its schema alone: validates, skips, and knows the path that it is at.
class walker {
public:
    walker(const payload& source, std::size_t memory) noexcept
        : at(source.data.data()), in{source.data.data() + source.data.size(), memory}, source_(source) {}
    walker(const walker&) = delete;
    walker& operator=(const walker&) = delete;
    ~walker() = default;

    const std::byte* at;
    reader in;
    std::optional<error> failure;
    mark_visitor* marks = nullptr;

    // GCC sees a step's address being stored, and not always that its destructor takes it back.
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif
    /// One step of the current path, for as long as it lives.
    class step {
    public:
        /// A field. `name` must outlive the load.
        step(walker& owner, std::string_view name) noexcept : step(owner, name, false) {}
        /// An element; set `index` as it changes.
        explicit step(walker& owner) noexcept : step(owner, {}, true) {}
        /// The `i`th part of a stored struct or tuple.
        step(walker& owner, const schema_node& node, std::size_t i) noexcept
            : step(owner,
                   node.of == kind::record ? node.members[i].name
                   : i == 0                ? "first"
                                           : "second",
                   node.of != kind::record && node.children.size() != 2) {
            index = i;
        }
        step(const step&) = delete;
        step& operator=(const step&) = delete;
        ~step() { owner_.path_ = parent_; }

        std::size_t index = 0;

    private:
        friend walker;
        step(walker& owner, std::string_view name, bool element) noexcept
            : owner_(owner), parent_(owner.path_), name_(name), element_(element) {
            owner.path_ = this;
        }

        walker& owner_;
        const step* parent_;
        std::string_view name_;
        bool element_;
    };

#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12
#pragma GCC diagnostic pop
#endif

    /// Reads other bytes, such as an object's, for as long as it lives.
    class detour {
    public:
        detour(walker& owner, const payload& source) noexcept : owner_(owner), at_(owner.at), source_(owner.source_) {
            owner.enter(source, source.data.data());
        }
        detour(const detour&) = delete;
        detour& operator=(const detour&) = delete;
        ~detour() { owner_.enter(source_, at_); }

    private:
        walker& owner_;
        const std::byte* at_;
        payload source_;
    };

    [[nodiscard]] const tables& context() const noexcept { return *source_.context; }
    [[nodiscard]] bool synthetic() const noexcept { return source_.synthetic; }
    [[nodiscard]] std::size_t offset() const noexcept {
        return source_.origin + (source_.synthetic ? 0 : static_cast<std::size_t>(at - source_.data.data()));
    }

    /// With indices, as errors give it. Or without, as reports do: then a recursive type's repeats are left out too.
    [[nodiscard]] KEEPSAKE_DETAIL_COLD std::string path(bool indices) const {
        std::vector<const step*> steps;
        for (const step* item = path_; item != nullptr; item = item->parent_) {
            for (std::size_t i = 0; !indices && !item->element_ && i < steps.size(); ++i) {
                if (steps[i]->name_.data() != item->name_.data()) continue;
                steps.resize(i);
            }
            steps.push_back(item);
        }
        std::string text;
        for (std::size_t i = steps.size(); i-- != 0;) {
            if (steps[i]->element_) text += indices ? join({"[", decimal(steps[i]->index), "]"}) : "[]";
            else extend_path(text, steps[i]->name_);
        }
        return text;
    }

    [[nodiscard]] std::vector<std::string_view> field_names() const {
        std::vector<std::string_view> names;
        for (const step* item = path_; item != nullptr; item = item->parent_) names.insert(names.begin(), item->name_);
        return names;
    }

    /// Tells paths apart without spelling them out.
    [[nodiscard]] std::uint64_t path_hash(std::uint64_t hash) const noexcept {
        for (const step* item = path_; item != nullptr; item = item->parent_) {
            hash = (hash ^ hash >> 29) * 0x9E3779B97F4A7C15 + reinterpret_cast<std::uintptr_t>(item->name_.data()) + 1;
        }
        return hash;
    }

    KEEPSAKE_DETAIL_COLD bool fail(errc code, std::string_view reason) {
        failure.emplace(code, std::string(reason), path(true), offset());
        return false;
    }

    KEEPSAKE_DETAIL_COLD bool fail(const error& cause) {
        failure = error(cause.code(), cause.reason(), cause.path(), offset()).within(path(true));
        return false;
    }

    error take_failure() {
        return failure ? std::move(*failure) : error(errc::malformed, "the save could not be read");
    }

    bool has_depth(int depth, int needed = 1) {
        return depth >= needed || fail(errc::limit_exceeded, "the data is nested deeper than limits.max_depth");
    }

    bool has_bytes(std::uint64_t size) {
        return in.left(at) >= size || fail(errc::malformed, "the data ends before the value does");
    }

    bool at_end() { return at == in.end || fail(errc::malformed, "data follows the last value"); }

    bool over_budget() {
        return fail(errc::limit_exceeded, "the load needs more than limits.max_memory or max_inflation allows");
    }

    bool spend(std::uint64_t count, std::size_t cost) {
        if (count > in.memory / cost) return over_budget();
        in.memory -= to_size(count) * cost;
        return true;
    }

    /// A varint below `bound`, such as a variant's index.
    bool read_index(std::size_t& index, std::size_t bound, std::string_view what) {
        std::uint64_t stored = 0;
        const std::byte* next = get_varint(at, in.end, stored);
        if (next == nullptr || stored >= bound) return bad_index(next, stored, what);
        at = next;
        index = to_size(stored);
        return true;
    }

    /// A count of items that each take at least `size` of the remaining bytes.
    bool read_count(std::size_t& count, std::uint64_t size) {
        std::uint64_t claimed = 0;
        const std::byte* next = get_varint(at, in.end, claimed);
        if (next == nullptr || claimed > in.left(next) / size) return bad_count(next, claimed);
        at = next;
        count = to_size(claimed);
        return true;
    }

    /// The length of an array, sequence, set or map, positioned at its first element.
    bool read_length(const schema_node& list, std::size_t& count) {
        if (list.of != kind::array) return read_count(count, list.child().min_size);
        count = to_size(list.length);
        return has_bytes(list.min_size) && (count != 0 || read_nothing());
    }

    bool read_block(byte_view& block) {
        std::size_t size = 0;
        if (!read_count(size, 1)) return false;
        block = {at, size};
        at += size;
        return true;
    }

    /// The zero byte that stands for an empty struct, tuple or array.
    bool read_nothing() {
        std::size_t zero = 0;
        return read_index(zero, 1, "empty value");
    }

    /// A number, an enum, flags or a time, validated.
    bool read_scalar(const schema_node& node, number& stored) {
        if (!has_bytes(node.min_size)) return false;
        stored = {node.children.empty() ? node.of : node.child().of, load_bits(at, to_size(node.min_size))};
        if (node.checked && !valid_scalar(node, stored)) return false;
        at += node.min_size;
        return true;
    }

    bool read_bitset(const schema_node& node, byte_view& bits) {
        if (!has_bytes(node.min_size)) return false;
        if (!padding_clear(at, node.length)) return fail(errc::malformed, "a bitset has bits past its length");
        bits = {std::exchange(at, at + node.min_size), to_size(node.min_size)};
        return true;
    }

    /// The type of a `kind::any`.
    bool read_type(const schema_node*& type, std::size_t& index) {
        if (!read_index(index, schema_count(), "schema number")) return false;
        type = &context().find_schema(index)->root();
        return true;
    }

    /// The struct that lists an open struct's kept fields, or null if it has none.
    bool read_kept_type(const schema_node& node, const schema_node*& kept, std::size_t& number) {
        kept = nullptr;
        if (!node.open) return node.children.empty() ? read_nothing() : true;
        if (!read_index(number, schema_count() + 1, "schema number")) return false;
        if (number == 0) return true;
        kept = &context().find_schema(--number)->root();
        return (kept->of == kind::record && !kept->open && !kept->children.empty()) ||
               fail(errc::malformed, "kept fields are not a plain struct");
    }

    /// 0 for null, or one more than the object's index.
    bool read_pointer(std::size_t& number) { return read_index(number, context().object_count() + 1, "object number"); }

    /// Reads and validates all of a value that comes before the values inside it. This and `each_part` are the grammar
    /// of a payload, for everything that reads one by its schema alone.
    bool open(const schema_node& type, int depth, opened& head) {
        const schema_node& node = type.unmarked();
        head = {.node = &node, .depth = depth - 1};
        if (is_scalar(node.of)) return read_scalar(node, head.scalar);
        if (node.of == kind::string || node.of == kind::unknown) return read_block(head.block);
        if (node.of == kind::bitset) return read_bitset(node, head.block);
        if (!has_depth(depth)) return false;
        if (is_list(node.of)) return read_length(node, head.count);
        switch (node.of) {
        case kind::pointer: return read_pointer(head.number);
        case kind::optional: return read_index(head.count, 2, "optional flag");
        case kind::variant: head.count = 1; return read_index(head.number, node.children.size(), "variant index");
        case kind::any: head.count = 1; return read_type(head.other, head.number);
        default:
            if (!read_kept_type(node, head.other, head.number)) return false;
            head.count = node.children.size() + (head.other != nullptr ? head.other->children.size() : 0);
            return true;
        }
    }

    /// Has `read(part)` move past each value inside the one that was just opened, with the path leading to it.
    template <class Read>
    bool each_part(const opened& head, const Read& read) {
        const schema_node& node = *head.node;
        if (is_list(node.of)) {
            for (step element(*this); element.index < head.count; ++element.index) {
                if (!read(part{node.child(), node, element.index})) return false;
            }
        } else if (node.of == kind::record || node.of == kind::tuple) {
            for (const schema_node* owner : {head.other, &node}) {
                for (std::size_t i = 0; owner != nullptr && i < owner->children.size(); ++i) {
                    const step field(*this, *owner, i);
                    if (!read(part{*owner->children[i], *owner, i, owner == head.other})) return false;
                }
            }
        } else if (head.count != 0) {
            return read(part{node.of == kind::any ? *head.other : *node.children[head.number], node, 0});
        }
        return true;
    }

    /// Validates one value and moves past it.
    bool skip(const schema_node& node, int depth) { return skip_plain(node, 1, depth) || skip_parts(node, depth); }

    /// Validates the objects that no known pointer led to. Kept fields may still refer to them.
    bool skip_unread_objects(int depth) {
        const tables& own = context();
        const step section(*this, "(objects)");
        for (step element(*this); own.store && element.index < own.store->objects.size(); ++element.index) {
            const object_ref object{own.store, element.index};
            if (object.stored().read) continue;
            const detour inside(*this, object_payload(object, own));
            if (!skip(object.stored().type->root(), depth) || !at_end()) return false;
        }
        return true;
    }

private:
    void enter(const payload& source, const std::byte* position) noexcept {
        source_ = source;
        at = position;
        in.end = source.data.data() + source.data.size();
    }

    [[nodiscard]] std::size_t schema_count() const noexcept {
        return context().schemas ? context().schemas->size() : 0;
    }

    KEEPSAKE_DETAIL_COLD bool bad_index(const std::byte* next, std::uint64_t stored, std::string_view what) {
        return fail(errc::malformed, next == nullptr ? join({"the ", what, " is cut short or badly encoded"})
                                                     : join({decimal(stored), " is not a valid ", what}));
    }

    KEEPSAKE_DETAIL_COLD bool bad_count(const std::byte* next, std::uint64_t claimed) {
        if (next == nullptr) return bad_index(next, claimed, "length");
        return fail(errc::malformed, join({"a length of ", decimal(claimed), " does not fit the ",
                                           decimal(in.left(next)), " bytes that remain"}));
    }

    bool valid_scalar(const schema_node& node, number stored) {
        const bool valid = node.of == kind::enumeration ? node.enumerator(stored.bits) != nullptr
                           : node.of == kind::flags     ? (stored.bits & ~node.all_bits) == 0
                                                        : stored.bits <= 1;
        return valid || fail(errc::malformed, join({stored.text(), " is not a valid ", kind_name(node.of)}));
    }

    /// For values in which any bytes are valid.
    bool skip_plain(const schema_node& node, std::size_t count, int depth) noexcept {
        if (!node.fixed || node.checked || depth < node.depth || in.left(at) < count * node.min_size) return false;
        at += count * node.min_size;
        return true;
    }

    bool skip_parts(const schema_node& node, int depth) {
        const std::byte* start = at;
        opened head;
        if (!open(node, depth, head)) return false;
        if (!(is_list(head.node->of) && skip_plain(head.node->child(), head.count, head.depth)) &&
            !each_part(head, [&](const part& inner) { return skip(inner.type, head.depth); }))
            return false;
        if (marks != nullptr && node.of == kind::marked) marks->visit(*this, node, {start, at});
        return true;
    }

    payload source_;
    const step* path_ = nullptr;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Adds each change to a `load_report` once per path. A repeat at the same place costs a hash, not a string.
class reporter {
public:
    reporter(const walker& place, const load_options& options, std::uint64_t load) noexcept
        : place_(place), report_(options.report == nullptr && options.fail_on_loss ? &unread_ : options.report),
          load_(load), strict_(options.fail_on_loss) {}
    reporter(const reporter&) = delete;
    reporter& operator=(const reporter&) = delete;

    /// The first thing that `fail_on_loss` refuses.
    std::optional<error> loss;

    /// Whether `what` has yet to be reported from here. `site` remembers the answer.
    bool wants(std::uint64_t& site, change what) const noexcept {
        if (report_ == nullptr) return false;
        const std::uint64_t here = place_.path_hash(load_ << 8 | static_cast<std::uint64_t>(what));
        return std::exchange(site, here) != here;
    }

    void add_all(const std::vector<plan_note>& notes, std::uint64_t& site) {
        if (report_ == nullptr || notes.empty() || !wants(site, change::defaulted)) return;
        for (const plan_note& note : notes) {
            // The types that a migration's value is written with are nobody's choice.
            if (note.what != change::converted || !place_.synthetic())
                add(note.what, note.text, note.name, note.suspect);
        }
    }

    KEEPSAKE_DETAIL_COLD void add(change what, std::string_view text, std::string_view name = {},
                                  bool suspect = false) {
        if (report_ == nullptr) return;
        std::string path = place_.path(false);
        extend_path(path, name);
        report_entry entry{what, std::move(path), std::string(text)};
        if (strict_ && !loss && (suspect || (entry.lost() && what != change::retired))) {
            const bool unmatched = suspect || what == change::skipped;
            loss.emplace(errc::data_lost,
                         join({"fail_on_loss refuses this: ", change_name(what), text.empty() ? "" : ", ", text,
                               unmatched ? "; if the field was renamed add keepsake::was, and if it is gone list it in "
                                           "keepsake::retired"
                                         : ""}),
                         entry.path, place_.offset());
        }
        if (seen_.insert(key_of(entry)).second) report_->entries.push_back(std::move(entry));
    }

    /// Takes back the entries from `count` on, which a record that then failed had added.
    void forget_from(std::size_t count) {
        for (; report_ != nullptr && report_->entries.size() > count; report_->entries.pop_back())
            seen_.erase(key_of(report_->entries.back()));
        loss.reset();
        load_ += std::uint64_t{1} << 32;
    }

private:
    static std::string key_of(const report_entry& entry) {
        // A struct and its bases migrate at one path.
        const std::string_view which =
            std::string_view(entry.note).substr(0, entry.what == change::migrated ? entry.note.rfind(" from ") : 0);
        return join({change_name(entry.what), ":", which, ":", entry.path});
    }
    const walker& place_;
    load_report unread_;
    load_report* report_;
    std::uint64_t load_;
    bool strict_;
    std::unordered_set<std::string> seen_;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Whether `load_into` goes into the type's parts, and does not replace it as a whole.
inline bool updates_in_place(const read_ops& type) noexcept { return type.is_product() || type.of == form::array; }
inline bool can_replace(const read_ops& type) noexcept {
    return type.life.construct != nullptr && type.move_over != nullptr;
}

/// A blank that is moved over `target` when `stack` commits.
inline void* stage_replacement(staging& stack, const read_ops& type, void* target) {
    staging::entry& entry = type.life.make(stack, target);
    entry.commit = type.move_over;
    entry.target = target;
    return entry.source;
}

/// Has valid bytes of a fixed-size type read when `stack` commits.
void stage_fixed(staging& stack, const read_ops& type, const std::byte* at, void* target);

/// A `read_function` that changes nothing until the reader's stack commits.
const std::byte* stage_value(reader& in, const std::byte* at, void* target, int depth, const read_ops& self);

/// For a payload of the type's own schema and without tables. After false, the planned reader has to look.
KEEPSAKE_DETAIL_INLINE bool read_exact(byte_view data, read_function read, const read_ops& type, void* target,
                                       const limits& allowed) {
    staging stack;
    reader in{data.data() + data.size(), memory_budget(allowed, data.size()), &stack};
    if (read(in, data.data(), target, allowed.max_depth, type) != in.end) return false;
    stack.commit();
    return true;
}

/// The objects that one load has made. The objects layer implements it, and starts one at the first pointer.
/// Destroying it releases them all, unless `commit` was called.
class object_resolver : public polymorphic_base {
public:
    /// Reports what only the whole load shows.
    virtual void conclude(planned_reader& in) = 0;
    virtual void commit() = 0;
};

/// Unknown fields of a struct that has no member for them, with the names that lead to it.
struct leftover {
    std::vector<std::string_view> path;
    unknown_fields fields;
};

/// Runs plans. It alone makes errors and reports, and it hands whatever is unchanged to `read_ops::read`.
///
/// When `staged`, nothing in the target changes until `stack` commits. Otherwise the target is a fresh object, which
/// the caller discards after a failure.
class planned_reader : public walker {
public:
    planned_reader(const payload& source, const load_options& given, plan_cache& plans)
        : walker(source, given.limits.max_memory), options(given), cache(plans),
          report(*this, given, plans.next_load()) {
        in.stack = &stack;
    }

    const load_options& options;
    plan_cache& cache;
    reporter report;
    std::vector<leftover> leftovers;
    std::unique_ptr<object_resolver> objects;
    staging stack;

    outcome read(plan& job, void* target, int depth, bool staged);

    /// Reads the current payload and its objects, in this order: fill, check, commit.
    /// `size` is that of the document or the record.
    bool read_root(plan& job, void* target, bool staged, std::size_t size);

    static outcome done(bool ok) noexcept { return ok ? outcome::ok : outcome::failed; }

private:
    outcome read_by_plan(plan& job, void* target, int depth, bool staged);

    outcome read_unspoiled(plan& job, void* target, int depth, bool staged);
    bool read_compiled(plan& job, void* target, int depth);
    outcome refuse_value(plan& job);
    outcome lose_name(plan& job, std::size_t match, std::string_view name);
    bool pass_over(const plan& job, const std::byte* start, int depth);

    outcome read_number(plan& job, void* target);
    outcome read_enum(plan& job, void* target);
    outcome read_text(plan& job, void* target);
    outcome read_bits(plan& job, void* target);

    outcome read_collection(plan& job, void* target, int depth);
    outcome read_element(plan& job, void* target, int depth, bool like_the_last);
    outcome read_array(plan& job, void* target, int depth, bool staged);
    outcome read_optional(plan& job, void* target, int depth, bool staged);
    outcome read_variant(plan& job, void* target, int depth);
    /// With `set`, `target` is the owner of a property.
    outcome read_converted(plan& job, void* target, int depth, bool staged, commit_function set = nullptr);
    void note_dropped(plan& job);

    outcome read_product(plan& job, void* target, int depth, bool staged);
    KEEPSAKE_DETAIL_INLINE bool read_simply(const product_plan& fields, void* target, int depth);
    outcome read_field(plan& job, const field_step& field, void* owner, int depth, bool staged);
    outcome read_through_setter(const field_step& field, void* owner, int depth, bool staged);
    bool keep_fields(const plan& job, const product_plan& fields, bytes& kept, void* target, bool staged);

    /// Set while the planned reader retraces a value that the compiled one refused.
    bool retracing_ = false;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_WORLD_RECORD_WRITER_HPP
#define KEEPSAKE_WORLD_RECORD_WRITER_HPP

#ifndef KEEPSAKE_ENGINE_FRAME_HPP
#define KEEPSAKE_ENGINE_FRAME_HPP

// A document's frame: header, schema, payload, sections.

#ifndef KEEPSAKE_ENGINE_SECTIONS_HPP
#define KEEPSAKE_ENGINE_SECTIONS_HPP

// Reads the sections that follow a payload.
namespace keepsake::detail {

/// A reader must refuse an odd tag that it does not know, and skips an even one.
enum class section : std::uint8_t { schemas = 1, objects = 3 };

/// What one run-time schema counts towards `limits::max_schema_size`: even the smallest takes memory once parsed.
constexpr std::size_t schema_cost(std::size_t size) noexcept { return (std::max)(size, std::size_t{64}); }

KEEPSAKE_DETAIL_COLD inline std::optional<error> read_schemas(cursor& in, const limits& allowed, plan_cache& cache,
                                                              schema_list& schemas) {
    std::size_t cost = 0;
    while (!in.done()) {
        const byte_view data = in.block();
        if (!in.ok()) break;
        cost += schema_cost(data.size());
        if (cost > allowed.max_schema_size) return schema_too_large(cost);
        auto parsed = cache.intern(data, allowed);
        if (!parsed) return parsed.error();
        schemas.push_back(std::move(*parsed));
    }
    return std::nullopt;
}

KEEPSAKE_DETAIL_COLD inline std::shared_ptr<object_store> read_objects(cursor& in, std::size_t origin,
                                                                       const tables& known) {
    auto store = std::make_shared<object_store>();
    const byte_view all = in.rest();
    store->schemas = known.schemas;
    store->data.assign(all.begin(), all.end());
    store->origin = origin;
    while (!in.done()) {
        const schema* type = known.find_schema(in.varint());
        const byte_view data = in.block();
        if (type == nullptr || data.empty()) in.fail();
        else store->objects.push_back({type, static_cast<std::size_t>(data.data() - all.data()), data.size(), nullptr});
    }
    return store;
}

/// Adds to `found`, which may already have the schemas. `origin` is where `data` is in its document.
KEEPSAKE_DETAIL_COLD inline std::optional<error>
read_sections(byte_view data, std::size_t origin, const limits& allowed, plan_cache& cache, tables& found) {
    for (cursor in(data); !in.done();) {
        const std::size_t offset = origin + (data.size() - in.rest().size());
        const std::uint64_t tag = in.varint();
        cursor body(in.block());
        if (in.ok() && tag == static_cast<std::uint64_t>(section::schemas) && !found.schemas) {
            auto schemas = std::make_shared<schema_list>();
            if (auto failure = read_schemas(body, allowed, cache, *schemas))
                return error(failure->code(), failure->reason(), {}, offset);
            found.schemas = std::move(schemas);
        } else if (in.ok() && tag == static_cast<std::uint64_t>(section::objects) && !found.store) {
            found.store =
                read_objects(body, origin + static_cast<std::size_t>(body.rest().data() - data.data()), found);
        } else if (tag % 2 == 1) {
            if (in.ok() && tag > static_cast<std::uint64_t>(section::objects)) {
                return error(errc::newer_format, "the save has a section that needs a newer Keepsake", {}, offset);
            }
            in.fail();
        }
        if (!in.ok() || !body.ok())
            return error(errc::malformed, "a section is invalid, repeated or cut short", {}, offset);
    }
    return std::nullopt;
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// A document whose checksums hold.
struct document {
    byte_view schema_bytes;
    byte_view payload;
    byte_view sections;
    /// Of the payload, from the start of the file.
    std::size_t origin = 0;
    /// Whether the schema is the one that the reader passed.
    bool expected_schema = false;

    [[nodiscard]] std::size_t size() const noexcept { return origin + payload.size() + sections.size(); }
};

/// `expected` may be null. If the document has that schema, its part of the checksum is already known.
inline result<void> open_document(byte_view file, const static_schema* expected, const limits& allowed,
                                  document& opened) {
    header head;
    if (!read_header(file, file_kind::document, head)) return header_error(file, file_kind::document);
    if (head.size != file.size()) return size_error(file.size(), head.size);

    const byte_view body = file.subspan(header_size);
    opened.expected_schema = expected != nullptr && body.size() >= expected->block.size() &&
                             std::memcmp(body.data(), expected->block.data(), expected->block.size()) == 0;
    const std::uint32_t crc =
        opened.expected_schema ? ~crc_update(expected->crc, body.subspan(expected->block.size())) : crc32c(body);
    if (crc != head.body_crc)
        return error(errc::checksum_mismatch, "the save is damaged: its contents fail their checksum", {}, header_size);

    if (opened.expected_schema) {
        opened.schema_bytes = expected->bytes;
        opened.origin = header_size + expected->block.size();
    } else {
        cursor in(body);
        opened.schema_bytes = in.block();
        opened.origin = file.size() - in.rest().size();
    }
    if (head.split <= opened.origin || head.split > file.size()) {
        return error(errc::malformed, "the schema and the payload do not fit the document", {}, header_size);
    }
    if (opened.schema_bytes.size() > allowed.max_schema_size) return schema_too_large(opened.schema_bytes.size());
    opened.payload = file.subspan(opened.origin, to_size(head.split) - opened.origin);
    opened.sections = file.subspan(to_size(head.split));
    return {};
}

/// A document's schema and tables.
struct parsed_document {
    std::shared_ptr<const schema> type;
    tables context;
    document frame;

    [[nodiscard]] payload root() const noexcept { return {frame.payload, frame.origin, &context}; }
};

inline result<parsed_document> parse_document(const document& opened, const limits& allowed, plan_cache& cache) {
    auto type = cache.intern(opened.schema_bytes, allowed);
    if (!type) return error(type.error().code(), type.error().reason(), {}, header_size);
    parsed_document parsed{std::move(*type), {}, opened};
    if (auto failure =
            read_sections(opened.sections, opened.origin + opened.payload.size(), allowed, cache, parsed.context))
        return std::move(*failure);
    return parsed;
}

KEEPSAKE_DETAIL_LAZY result<parsed_document> open_and_parse(byte_view file, const limits& allowed) {
    document opened;
    if (const result<void> valid = open_document(file, nullptr, allowed, opened); !valid) return valid.error();
    plan_cache cache;
    return parse_document(opened, allowed, cache);
}

inline error save_failure(const save_state& state) {
    return state.failure.value_or(error(errc::invalid_value, "the value could not be saved"));
}

inline error sliced_root() {
    return {errc::unregistered_type, "the object is of a derived class, whose own fields would be left out; "
                                     "save it as that class, or through a smart pointer"};
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_WORLD_KEPT_SPLICE_HPP
#define KEEPSAKE_WORLD_KEPT_SPLICE_HPP

#ifndef KEEPSAKE_ENGINE_VALUE_WRITER_HPP
#define KEEPSAKE_ENGINE_VALUE_WRITER_HPP

#ifndef KEEPSAKE_ENGINE_SECTION_WRITER_HPP
#define KEEPSAKE_ENGINE_SECTION_WRITER_HPP

namespace keepsake::detail {

/// How to write one object.
struct object_source {
    byte_view schema;
    const write_ops* type = nullptr;
    const void* object = nullptr;
    /// What a load will spend on making it.
    std::size_t cost = 0;
    /// Keeps the object, and so its address, until the save ends. Null for an object with one owner.
    std::shared_ptr<const void> holder{};
    std::shared_ptr<live_object> live{};
    /// Whether loading it twice gives one object, as the host's hooks do.
    bool repeatable = false;
};

/// An object's address and type, or a store's address and an index. Null where sharing is impossible.
struct object_key {
    const void* address = nullptr;
    std::size_t detail = 0;
    friend bool operator==(const object_key&, const object_key&) = default;
};

struct object_type;

/// A C++ object that a migration step returned. Without a type, it is a script object's cell.
struct pinned_object {
    const object_type* type = nullptr;
    std::shared_ptr<void> owner;
};

struct live_object : public polymorphic_base {
    /// False once the object is gone.
    virtual bool describe(object_key& key, object_source& source) const = 0;
    [[nodiscard]] virtual pinned_object pin() const = 0;
};

/// Numbers schemas by their content.
template <class = void>
class schema_numbers {
public:
    /// For bytes that only decide an order, which must not depend on what was numbered before.
    bool by_checksum = false;

    std::size_t number(byte_view data) {
        if (by_checksum) return crc32c(data);
        if (const auto found = numbers_.find(as_text(data)); found != numbers_.end()) return found->second;
        append(data);
        return all_.size() - 1;
    }

    /// Gives `data` the next number, even if it has one.
    void append(byte_view data) {
        cost_ += schema_cost(data.size());
        all_.emplace_back(as_text(data));
        numbers_.emplace(all_.back(), all_.size() - 1);
    }

    [[nodiscard]] const std::deque<std::string>& all() const noexcept { return all_; }
    /// Towards `limits::max_schema_size`.
    [[nodiscard]] std::size_t cost() const noexcept { return cost_; }

private:
    std::deque<std::string> all_;
    std::unordered_map<std::string_view, std::size_t> numbers_;
    std::size_t cost_ = 0;
};

/// Collects the run-time schemas and the objects that a payload refers to. Both are numbered in order of first use.
template <class = void>
class section_writer final : public section_output {
public:
    static section_writer& of(save_state& state) {
        if (!state.tables) {
            auto made = std::make_shared<section_writer>();
            made->schemas.by_checksum = state.sorting;
            state.tables = std::move(made);
        }
        return static_cast<section_writer&>(*state.tables);
    }

    schema_numbers<> schemas;
    plan_cache own_cache;
    plan_cache* cache = &own_cache;
    /// Set while a migration's value is written back: its pointers are then listed here, not followed.
    std::vector<object_ref>* borrowed = nullptr;
    /// Set while a step's result becomes a value: its shared objects are then held as they are, not written.
    bool pins_objects = false;
    /// Bounds the work on stored objects that are written once for each pointer to them.
    std::uint64_t copied = 0;

    /// Writes a pointer. An object is written when an owning pointer first reaches it, so that depth is the length of
    /// a chain of owners; one that only weak pointers reach is written at the end.
    std::byte* write_pointer(writer& out, std::byte* at, object_key key, object_source source, bool weak, int depth) {
        if (out.state.sorting) return out.varint(at, 1);
        std::size_t index = objects_.size();
        if (key.address != nullptr) index = numbers_.emplace(key, index).first->second;
        if (index == objects_.size()) {
            if (!earlier_.empty() && earlier_.contains(key)) {
                return out.fail(at, errc::shared_object,
                                "another actor's record reaches this object too, so a restore would split it; make it "
                                "an actor and hold an actor_ref, or keep it in a global");
            }
            if (source.holder && !claim(out, source)) {
                return out.fail(at, errc::shared_object,
                                "this pointer leads into the root or into another saved object, or holds that object "
                                "as another type, so a load would split them");
            }
            // A placeholder, with the schema of a bool.
            if (source.live) source = {.schema = as_bytes({"\1\0", 2}), .live = std::move(source.live)};
            objects_.push_back({std::move(source)});
        }
        if (!weak) {
            if (!objects_[index].started && !write_object(out, index, depth)) return nullptr;
            // A chain is as deep to destroy however it was reached.
            if (objects_[index].height > depth) return out.too_deep(at);
            lowest_ = (std::min)(lowest_, depth - objects_[index].height);
        }
        return out.varint(at, index + 1);
    }

    /// Writes the objects that are still outstanding.
    bool finish_objects(writer& out) {
        for (std::size_t i = 0; i < objects_.size(); ++i) {
            if (!objects_[i].started && !write_object(out, i, out.state.options.limits.max_depth)) {
                out.within("(weakly held object)");
                return false;
            }
        }
        if (schemas.cost() <= out.state.options.limits.max_schema_size) return true;
        out.fail(schema_too_large(schemas.cost()));
        return false;
    }

    std::byte* write_sections(writer& out, std::byte* at) override {
        if (!finish_objects(out)) return nullptr;
        bytes body;
        for (const std::string& type : schemas.all()) append_block(body, as_bytes(type));
        if (!body.empty()) at = out.block(out.varint(at, static_cast<std::uint64_t>(section::schemas)), body);
        if (objects_.empty()) return at;
        return out.block(out.varint(at, static_cast<std::uint64_t>(section::objects)), object_section());
    }

    /// The tables as a reader would have them, with each shared object still tied to its C++ object.
    [[nodiscard]] tables to_tables() const {
        auto parsed = std::make_shared<schema_list>();
        for (const std::string& type : schemas.all()) parsed->push_back(cache->intern(as_bytes(type)));
        tables made{std::move(parsed), nullptr, nullptr};
        if (objects_.empty()) return made;
        const bytes data = object_section();
        cursor in(data);
        made.store = read_objects(in, 0, made);
        for (std::size_t i = 0; i < objects_.size(); ++i) made.store->objects[i].live = objects_[i].source.live;
        return made;
    }

    [[nodiscard]] bool has_objects() const noexcept { return !objects_.empty(); }

    /// The body of the objects section.
    [[nodiscard]] bytes object_section() const {
        bytes body;
        for (const entry& object : objects_) {
            append_varint(body, object.schema);
            append_block(body, object.data);
        }
        return body;
    }

    /// Readies it for another payload, which shares the schemas and must share no object.
    void next_payload() {
        for (const auto& [key, index] : numbers_) {
            if (!objects_[index].source.repeatable) earlier_.emplace(key, objects_[index].source.holder);
        }
        objects_.clear();
        numbers_.clear();
    }

private:
    struct entry {
        object_source source;
        std::size_t schema = 0;
        bytes data{};
        /// The levels that its longest chain of owned objects takes.
        int height = 0;
        bool started = false;
    };

    struct key_hash {
        std::size_t operator()(const object_key& key) const noexcept {
            return std::hash<const void*>()(key.address) + key.detail;
        }
    };

    /// False if the shared object's memory overlaps that of another.
    bool claim(const writer& out, const object_source& source) {
        if (source.cost == 0) return true;
        const auto begin = reinterpret_cast<std::uintptr_t>(source.object);
        const auto next = claimed_.upper_bound(begin);
        const auto root = reinterpret_cast<std::uintptr_t>(out.state.root.data());
        if (root - begin < source.cost || begin - root < out.state.root.size() ||
            (next != claimed_.end() && next->second < begin + source.cost))
            return false;
        claimed_.emplace_hint(next, begin + source.cost, begin);
        return true;
    }

    bool write_object(writer& out, std::size_t index, int depth) {
        objects_[index].started = true;
        objects_[index].schema = schemas.number(objects_[index].source.schema);
        bytes data;
        writer inner(out.state, data);
        const int outer_lowest = std::exchange(lowest_, depth);
        const write_ops* type = objects_[index].source.type;
        const std::byte* end = type != nullptr
                                   ? type->write(inner, inner.start(0, 0), objects_[index].source.object, depth)
                                   : inner.varint(inner.start(0, 0), 0);
        if (end == nullptr) return false;
        data.resize(inner.offset(end));
        out.memory += inner.memory + objects_[index].source.cost;
        objects_[index].data = std::move(data);
        objects_[index].height = depth - std::exchange(lowest_, outer_lowest);
        return true;
    }

    std::vector<entry> objects_;
    /// The shared objects of earlier payloads, kept alive so that their addresses stay theirs.
    std::unordered_map<object_key, std::shared_ptr<const void>, key_hash> earlier_;
    std::unordered_map<object_key, std::size_t, key_hash> numbers_;
    /// The start of each shared object, by its end.
    std::map<std::uintptr_t, std::uintptr_t> claimed_;
    /// The least depth left at the end of any chain from the object being written.
    int lowest_ = 0;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SCHEMA_VALUE_INFERENCE_HPP
#define KEEPSAKE_SCHEMA_VALUE_INFERENCE_HPP

#ifndef KEEPSAKE_SCHEMA_VALUE_VALUE_BODY_HPP
#define KEEPSAKE_SCHEMA_VALUE_VALUE_BODY_HPP

// The inside of a `value` and of `unknown_fields`.

namespace keepsake::detail {

/// Fields as they were stored, with a struct schema that lists just them.
struct kept_block {
    std::shared_ptr<const schema> type;
    bytes payload;
    tables context;

    /// Towards `limits::max_memory`.
    [[nodiscard]] std::size_t cost() const noexcept { return payload.size() + sizeof *this; }
};

using shared_node = std::shared_ptr<const schema_node>;

inline shared_node share(const schema_node& node) { return {node.owner->shared_from_this(), &node}; }

/// Whether a value of this type can itself be null. An optional of such a type is a `kind::optional` with one item.
inline bool nullable(const schema_node& node) noexcept {
    return node.unmarked().of == kind::optional || node.unmarked().of == kind::any;
}

/// The type without the wrappers that a value does not show.
inline const schema_node& core_of(const schema_node& node) noexcept {
    const schema_node& bare = node.unmarked();
    return bare.of == kind::optional && !nullable(bare.child()) ? bare.child().unmarked() : bare;
}

struct value_class {
    std::string name;
    std::uint32_t version = 1;
    bool is_base = false;
};

struct value_body {
    std::string text;
    std::vector<value> items;
    std::vector<std::string> names;
    /// The type that it was decoded from, and for a struct that of the kept fields, which follow its own.
    shared_node origin;
    shared_node kept;
    /// In place of the origin's.
    std::vector<value_class> classes;
    object_ref object;
    /// Whether it was the root of a document of type `value`, as `save` writes and `encode` does not.
    bool saved_as_value = false;
};

struct value_access {
    static value make(kind of, std::uint64_t bits = 0) noexcept {
        value made;
        made.kind_ = of;
        made.bits_ = bits;
        return made;
    }
    static std::uint64_t bits(const value& item) noexcept { return item.bits_; }
    static value_body& body(value& item) { return item.body(); }
    static const value_body& body(const value& item) noexcept {
        static const value_body none;
        return item.body_ ? *item.body_ : none;
    }
};

} // namespace keepsake::detail

#endif

// Finds a stored type for a `value`: the one that it came with where it still fits, and otherwise one made to measure.
namespace keepsake::detail {

inline const schema_member* find_member(const schema_node& node, std::string_view name) noexcept {
    for (const schema_member& member : node.members) {
        if (member.name == name) return &member;
    }
    return nullptr;
}

inline bool conforms(const value& item, const schema_node& type, int depth);

inline bool fields_conform(const value& item, std::size_t first, const schema_node& type, int depth) {
    for (std::size_t i = 0; i < type.children.size(); ++i) {
        if (type.of == kind::record && item.names()[first + i] != type.members[i].name) return false;
        if (!conforms(item.items()[first + i], *type.children[i], depth)) return false;
    }
    return true;
}

/// Whether `item` can be written as `type` and mean what it does now.
inline bool conforms(const value& item, const schema_node& type, int depth) {
    const schema_node& node = type.unmarked();
    const value_body& body = value_access::body(item);
    const auto all = [&](auto test) { return std::all_of(body.items.begin(), body.items.end(), test); };
    if (depth < 0) return false;
    if (node.of == kind::any) return true;
    if (node.of == kind::optional && !nullable(node.child()))
        return item.is_null() || conforms(item, node.child(), depth - 1);
    if (node.of == kind::optional && item.is_null()) return true;
    if (node.of != item.type()) return false;
    if (node.id < first_node_id) return true;
    if (node.of == kind::tuple)
        return body.items.size() == node.children.size() && fields_conform(item, 0, node, depth - 1);
    if (node.of == kind::optional || is_list(node.of)) {
        return (node.of != kind::array || body.items.size() == node.length) &&
               all([&](const value& inner) { return conforms(inner, node.child(), depth - 1); });
    }
    // The other kinds take their meaning from their node's attributes.
    if (!body.origin || &core_of(*body.origin) != &node) return false;
    switch (node.of) {
    case kind::record:
        return body.classes.empty() && (node.open || !body.kept) &&
               body.items.size() == node.children.size() + (body.kept ? body.kept->children.size() : 0) &&
               fields_conform(item, 0, node, depth - 1) &&
               (!body.kept || fields_conform(item, node.children.size(), *body.kept, depth - 1));
    case kind::variant:
        return conforms(body.items.front(), *node.children[to_size(value_access::bits(item))], depth - 1);
    case kind::flags: return all([&](const value& name) { return find_member(node, name.text()) != nullptr; });
    default: return true;
    }
}

/// Adds the fields of `rest` to a struct. They keep their former names and types.
KEEPSAKE_DETAIL_LAZY void graft(value& record, value rest) {
    value_body& body = value_access::body(record);
    for (std::size_t i = 0; i < rest.names().size(); ++i) {
        if (record.find(rest.names()[i]) == nullptr) record.set(rest.names()[i], std::move(rest.items()[i]));
    }
    if (!rest.names().empty()) body.kept = value_access::body(rest).origin;
}

template <class = void>
class type_inference {
public:
    /// `migrating` marks the structs that a step made, so that the planner does not take them for version 1.
    explicit type_inference(bool migrating) noexcept : migrating_(migrating) {}

    bytes schema_of(const value& item, int depth) { return builder_.finish(infer(item, nullptr, depth)); }

private:
    static constexpr auto any_id = static_cast<std::size_t>(kind::any);

    /// `hint` is the type that the item's place had.
    std::size_t infer(const value& item, const schema_node* hint, int depth) {
        const value_body& body = value_access::body(item);
        if (depth < 0) return any_id; // the writer refuses it
        for (const schema_node* known : {hint, body.origin.get()}) {
            if (known != nullptr && conforms(item, *known, depth)) return builder_.copy(*known);
        }
        const schema_node* origin =
            body.origin && core_of(*body.origin).of == item.type() ? &core_of(*body.origin) : nullptr;
        switch (item.type()) {
        case kind::none:
        case kind::optional: return builder_.add(kind::optional, {any_id});
        case kind::record: return infer_record(item, origin, depth - 1);
        case kind::enumeration: return infer_names(item.type(), {&item, 1});
        case kind::flags: return infer_names(item.type(), item.items());
        case kind::map: return infer_map(item, origin, depth - 1);
        case kind::array:
        case kind::sequence:
        case kind::set: {
            const std::size_t element = common_type(item, origin != nullptr ? &origin->child() : nullptr, depth - 1,
                                                    [](const value& whole) { return &whole; });
            return builder_.add(item.type() == kind::set ? kind::set : kind::sequence, {element});
        }
        case kind::tuple:
        case kind::variant: {
            std::vector<std::size_t> children;
            for (const value& inner : item.items()) children.push_back(infer(inner, nullptr, depth - 1));
            return builder_.add(item.type(), std::move(children));
        }
        default: return origin != nullptr ? builder_.copy(*origin) : static_cast<std::size_t>(item.type());
        }
    }

    /// The one type of `part(element)` for every element, or else `any`.
    template <class Part>
    std::size_t common_type(const value& list, const schema_node* hint, int depth, Part part) {
        std::size_t common = 0;
        for (const value& element : list.items()) {
            const value* inner = part(element);
            const std::size_t id = inner != nullptr ? infer(*inner, hint, depth) : any_id;
            if (common != 0 && id != common) return any_id;
            common = id;
        }
        return common != 0 ? common : any_id;
    }

    std::size_t infer_map(const value& item, const schema_node* origin, int depth) {
        std::vector<std::size_t> halves;
        for (const std::size_t half : {0U, 1U}) {
            const auto part = [half](const value& entry) {
                return entry.items().size() == 2 ? &entry.items()[half] : nullptr;
            };
            halves.push_back(
                common_type(item, origin != nullptr ? origin->child().children[half] : nullptr, depth - 1, part));
        }
        return builder_.add(kind::map, {builder_.add(kind::tuple, std::move(halves))});
    }

    std::size_t infer_names(kind of, std::span<const value> listed) {
        schema_node node;
        node.of = of;
        for (const value& name : listed) {
            if (node.members.size() == 64 || find_member(node, name.text()) != nullptr) continue;
            node.members.push_back(
                {{name.text(), {}}, of == kind::flags ? std::uint64_t{1} << node.members.size() : 0});
        }
        return builder_.add(node, {static_cast<std::size_t>(of == kind::flags ? kind::uint64 : kind::uint8)});
    }

    std::size_t infer_record(const value& item, const schema_node* origin, int depth) {
        const value_body& body = value_access::body(item);
        schema_node node;
        node.of = kind::record;
        std::vector<std::size_t> children;
        for (std::size_t i = 0; i < body.items.size(); ++i) {
            const schema_node* hint = nullptr;
            node.members.emplace_back().name = body.names[i];
            for (const schema_node* source : {body.kept.get(), origin}) {
                const schema_member* member = source != nullptr ? find_member(*source, body.names[i]) : nullptr;
                if (member == nullptr) continue;
                hint = source->children[static_cast<std::size_t>(member - source->members.data())];
                node.members.back().former = member->former;
            }
            children.push_back(infer(body.items[i], hint, depth));
        }
        if (origin != nullptr && body.classes.empty()) node.classes = origin->classes;
        for (const value_class& stated : body.classes)
            node.classes.push_back({{stated.name, {}}, stated.is_base, stated.version});
        if (migrating_ && origin == nullptr) {
            if (node.classes.empty()) node.classes.emplace_back();
            node.classes.front().oldest = made_by_migration;
        }
        return builder_.add(node, std::move(children));
    }

    schema_builder builder_;
    bool migrating_;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SCHEMA_VALUE_VALUE_READER_HPP
#define KEEPSAKE_SCHEMA_VALUE_VALUE_READER_HPP

namespace keepsake::detail {

/// What a value of this type counts towards `limits::max_memory`, apart from its items and its text.
inline std::size_t value_cost(const schema_node& node) noexcept {
    std::size_t cost = is_number(node.of) ? 0 : sizeof(value_body);
    for (std::size_t i = 0; node.of == kind::record && i < node.members.size(); ++i)
        cost += sizeof(std::string) + node.members[i].name.size();
    return cost;
}

/// Of one name in a list of flags.
inline std::size_t flag_cost(std::string_view name) noexcept {
    return sizeof(value) + sizeof(value_body) + name.size();
}

/// Decodes a payload into a `value`.
template <class = void>
class value_reader {
public:
    explicit value_reader(walker& source) noexcept : in_(source) {}

    /// A value that remembers all of its type, wrappers included.
    bool read_root(const schema_node& type, value& out, int depth) {
        if (!read(type, out, depth)) return false;
        if (type.id >= first_node_id && type.unmarked().of != kind::any) value_access::body(out).origin = share(type);
        return true;
    }

private:
    bool read(const schema_node& type, value& out, int depth) {
        const schema_node& node = type.unmarked();
        opened head;
        if (!in_.spend(value_cost(node), 1) || !in_.open(node, depth, head)) return false;
        if (node.of == kind::any) return read_root(*head.other, out, head.depth);
        if (node.of == kind::optional && (head.count == 0 || !nullable(node.child()))) {
            out = value();
            return head.count == 0 || read(node.child(), out, head.depth);
        }
        out = value_access::make(node.of, node.of == kind::variant ? head.number
                                          : node.of == kind::flags ? 0
                                                                   : head.scalar.bits);
        if (is_number(node.of)) return true;
        value_body& body = value_access::body(out);
        if (node.of != kind::string) body.origin = share(node);
        switch (node.of) {
        case kind::string:
        case kind::unknown: return set_text(body, as_text(head.block));
        case kind::enumeration: return set_text(body, node.enumerator(head.scalar.bits)->name);
        case kind::flags:
            for (std::uint64_t left = head.scalar.bits; left != 0; left &= left - 1) {
                body.items.emplace_back(node.enumerator(left & (0 - left))->name);
                if (!in_.spend(flag_cost(body.items.back().text()), 1)) return false;
            }
            return true;
        case kind::bitset:
            if (!make_items(body, node.length)) return false;
            for (std::size_t i = 0; i < node.length; ++i) body.items[i] = bit_at(head.block.data(), i);
            return true;
        case kind::pointer:
            if (head.number != 0) body.object = in_.context().object(head.number - 1);
            return true;
        default: return read_parts(head, body);
        }
    }

    bool read_parts(const opened& head, value_body& body) {
        const bool named = head.node->of == kind::record;
        if (!make_items(body, head.count) || (head.other != nullptr && !in_.spend(value_cost(*head.other), 1)))
            return false;
        if (named) body.names.resize(head.count);
        if (head.other != nullptr) body.kept = share(*head.other);
        return in_.each_part(head, [&](const part& inner) {
            const std::size_t i = inner.index + (inner.kept ? head.node->children.size() : 0);
            if (named) body.names[i] = inner.owner.members[inner.index].name;
            return read(inner.type, body.items[i], head.depth);
        });
    }

    bool set_text(value_body& body, std::string_view text) {
        if (!in_.spend(text.size(), 1)) return false;
        body.text = text;
        return true;
    }

    bool make_items(value_body& body, std::uint64_t count) {
        if (!in_.spend(count, sizeof(value))) return false;
        body.items.resize(to_size(count));
        return true;
    }

    walker& in_;
};

/// The value of a whole payload.
KEEPSAKE_DETAIL_LAZY result<value> decode_payload(const payload& source, const schema_node& type,
                                                  const limits& allowed) {
    walker in(source, memory_budget(allowed, source.origin + source.data.size()));
    value decoded;
    if (!value_reader(in).read_root(type, decoded, allowed.max_depth) || !in.at_end()) return in.take_failure();
    return decoded;
}

/// Kept fields as a struct. There must be some.
KEEPSAKE_DETAIL_LAZY result<value> decode_kept(const unknown_fields& fields, const limits& allowed) {
    const kept_block& kept = *internals::of(fields);
    return decode_payload({kept.payload, 0, &kept.context}, kept.type->root(), allowed);
}

} // namespace keepsake::detail

#endif

// Encodes a `value`. It counts memory exactly as `value_reader` will.
namespace keepsake::detail {

/// `item` must conform to `type`, or `type` must have been inferred from it.
KEEPSAKE_DETAIL_LAZY std::byte* write_value(writer& out, std::byte* at, const value& item, const schema_node& type,
                                            int depth);

KEEPSAKE_DETAIL_LAZY const schema& type_of(const value& item, section_writer<>& output, int depth) {
    const schema_node* origin = value_access::body(item).origin.get();
    if (origin != nullptr && origin == &origin->owner->root() && conforms(item, *origin, depth)) return *origin->owner;
    return *output.cache->intern(type_inference(output.borrowed != nullptr).schema_of(item, depth));
}

/// Copies stored data, giving its schemas and objects this document's numbers.
KEEPSAKE_DETAIL_LAZY std::byte* rewrite(writer& out, std::byte* at, const payload& source, const schema_node& type,
                                        int depth) {
    const result<value> decoded = decode_payload(source, type, out.state.options.limits);
    if (!decoded) return out.fail(decoded.error());
    const std::uint64_t memory = out.memory; // it will not be loaded as a value
    at = write_value(out, at, *decoded, type, depth);
    out.memory = memory;
    return at;
}

KEEPSAKE_DETAIL_LAZY std::byte* write_stored_object(writer& out, std::byte* at, const void* object, int depth,
                                                    const write_ops& /*self*/) {
    const object_ref& ref = *static_cast<const object_ref*>(object);
    const tables context = ref.context();
    return rewrite(out, at, object_payload(ref, context), ref.stored().type->root(), depth);
}

KEEPSAKE_DETAIL_LAZY std::byte* write_object_ref(writer& out, std::byte* at, const object_ref& ref, ownership holds,
                                                 int depth) {
    if (!ref.store) return out.varint(at, 0);
    section_writer<>& output = section_writer<>::of(out.state);
    if (output.borrowed != nullptr) {
        output.borrowed->push_back(ref);
        return out.varint(at, output.borrowed->size());
    }
    object_key key{ref.store.get(), ref.index};
    object_source source;
    if (holds == ownership::unique || !ref.stored().live || !ref.stored().live->describe(key, source)) {
        const auto holder =
            std::make_shared<const std::pair<write_ops, object_ref>>(write_ops{&write_stored_object<>}, ref);
        source = {ref.stored().type->stored_bytes(), &holder->first, &holder->second, 0, holder};
    }
    if (holds == ownership::unique) { // copying its holder has copied it
        key = {};
        output.copied += ref.stored().size + 1024;
        if (output.copied > out.state.options.limits.max_memory)
            return out.fail(at, errc::limit_exceeded, "the kept objects need more than limits.max_memory");
    }
    return output.write_pointer(out, at, key, std::move(source), holds == ownership::weak, depth);
}

KEEPSAKE_DETAIL_LAZY std::byte* write_value_scalar(writer& out, std::byte* at, const value& item,
                                                   const schema_node& node) {
    std::uint64_t bits = value_access::bits(item);
    out.memory += item.text().size();
    for (const value& name : item.items()) {
        const schema_member* flag = name.type() == kind::string ? find_member(node, name.text()) : nullptr;
        if (flag == nullptr) return out.fail(at, errc::invalid_value, "flags are a list of at most 64 names");
        bits |= flag->bits;
        out.memory += flag_cost(name.text());
    }
    at = out.room(at, to_size(node.min_size));
    for (std::size_t i = 0; i < node.min_size; ++i) *at++ = static_cast<std::byte>(bits >> (8 * i));
    return at;
}

KEEPSAKE_DETAIL_LAZY std::byte* write_value_bits(writer& out, std::byte* at, const value& item,
                                                 const schema_node& node) {
    bytes bits(to_size(node.min_size));
    for (std::size_t i = 0; i < item.items().size(); ++i) {
        if (item.items()[i].type() != kind::boolean)
            return out.fail(at, errc::invalid_value, "a bitset is a list of bools");
        bits[i / 8] |= static_cast<std::byte>(value_access::bits(item.items()[i]) << (i % 8));
    }
    return out.append(at, bits);
}

KEEPSAKE_DETAIL_LAZY std::byte* write_value_fields(writer& out, std::byte* at, std::span<const value> items,
                                                   const schema_node& node, int depth) {
    for (std::size_t i = 0; i < node.children.size(); ++i) {
        at = write_value(out, at, items[i], *node.children[i], depth);
        if (at == nullptr)
            return node.of == kind::record ? out.within(node.members[i].name)
                                           : out.within(tuple_label(i, node.children.size()));
    }
    return at;
}

KEEPSAKE_DETAIL_LAZY std::byte* write_value_product(writer& out, std::byte* at, const value& item,
                                                    const schema_node& node, int depth) {
    if (item.type() != node.of || item.items().size() < node.children.size() ||
        (!node.open && item.items().size() != node.children.size())) {
        return out.fail(at, errc::invalid_value, "a map's entry is a tuple of a key and a value");
    }
    if (const schema_node* kept = node.open ? value_access::body(item).kept.get() : nullptr) {
        out.memory += value_cost(*kept);
        at = out.varint(at, section_writer<>::of(out.state).schemas.number(kept->owner->stored_bytes()) + 1);
        at = write_value_fields(out, at, item.items().subspan(node.children.size()), *kept, depth);
    } else if (node.open || node.children.empty()) {
        at = out.varint(at, 0);
    }
    return at != nullptr ? write_value_fields(out, at, item.items(), node, depth) : nullptr;
}

/// A `kind::any`: the number of the value's schema, and the value.
KEEPSAKE_DETAIL_LAZY std::byte* write_typed_value(writer& out, std::byte* at, const value& item, int depth) {
    section_writer<>& output = section_writer<>::of(out.state);
    const schema& type = type_of(item, output, depth);
    return write_value(out, out.varint(at, output.schemas.number(type.stored_bytes())), item, type.root(), depth);
}

template <class>
std::byte* write_value(writer& out, std::byte* at, const value& item, const schema_node& type, int depth) {
    const schema_node& node = type.unmarked();
    const value_body& body = value_access::body(item);
    out.memory += value_cost(node);
    if (is_scalar(node.of)) return write_value_scalar(out, at, item, node);
    if (node.of == kind::string || node.of == kind::unknown) return out.text(at, body.text);
    if (node.of != kind::bitset && depth-- < 1) return out.too_deep(at);
    if (node.of == kind::any) return write_typed_value(out, at, item, depth);
    if (node.of == kind::optional && item.is_null()) return out.varint(at, 0);
    if (node.of == kind::optional && !nullable(node.child()))
        return write_value(out, out.varint(at, 1), item, node.child(), depth);

    out.memory += body.items.size() * sizeof(value);
    switch (node.of) {
    case kind::bitset: return write_value_bits(out, at, item, node);
    case kind::pointer: return write_object_ref(out, at, body.object, node.holds, depth);
    case kind::optional: return write_value(out, out.varint(at, 1), body.items.front(), node.child(), depth);
    case kind::variant: {
        const std::size_t index = node.children.size() == 1 ? 0 : to_size(value_access::bits(item));
        return write_value(out, out.varint(at, index), body.items.front(), *node.children[index], depth);
    }
    case kind::record:
    case kind::tuple: return write_value_product(out, at, item, node, depth);
    default: break;
    }
    if (node.of != kind::array || body.items.empty()) at = out.varint(at, body.items.size());
    for (std::size_t i = 0; i < body.items.size(); ++i) {
        at = write_value(out, at, body.items[i], node.child(), depth);
        if (at == nullptr) return out.within(i);
    }
    return at;
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Puts kept fields back into a freshly written record, as if each of their structs had an `unknown_fields` member.
template <class = void>
class kept_splice {
public:
    /// Parts for which `root` has no struct, or whose names it now uses, are left out: the object is of another type.
    kept_splice(const schema_node& root, const kept_parts& parts) : root_(root) {
        for (const kept_part& part : parts) {

            const schema_node* node = &content_of(root);
            for (const std::string& name : part.path) {
                const schema_member* field =
                    node != nullptr && node->of == kind::record ? find_member(*node, name) : nullptr;
                node = field != nullptr
                           ? &content_of(*node->children[static_cast<std::size_t>(field - node->members.data())])
                           : nullptr;
            }
            if (node == nullptr || node->of != kind::record || node->open) continue;
            const auto& names = internals::of(part.fields)->type->root().members;
            if (std::none_of(names.begin(), names.end(),
                             [&](const schema_member& kept) { return find_member(*node, kept.name) != nullptr; }))
                parts_.push_back(&part);
        }
    }

    /// Equal for splices that give `root` the same schema.
    [[nodiscard]] std::string key() const {
        std::string text;
        for (const kept_part* part : parts_) {
            for (const std::string& name : part->path) (text += name) += '\0';
            text += '\1';
        }
        return text;
    }

    [[nodiscard]] bytes schema_bytes() const {
        schema_builder builder;
        return builder.finish(open_up(builder, root_, parts_, 0));
    }

    std::byte* write(writer& out, std::byte* at, walker& in, int depth) {
        return copy(out, at, in, root_, parts_, 0, depth);
    }

    /// The parts that `write` left out, because an optional on their path was empty.
    [[nodiscard]] const std::vector<const kept_part*>& emptied() const noexcept { return emptied_; }

private:
    using part_list = std::vector<const kept_part*>;

    static const schema_node& content_of(const schema_node& node) noexcept {
        const schema_node* inner = &node;
        for (int level = 0; inner->of == kind::optional && level < limits().max_depth; ++level) inner = &inner->child();
        return *inner;
    }

    static const kept_part* ending_at(const part_list& parts, std::size_t level) {
        const auto found =
            std::find_if(parts.begin(), parts.end(), [&](const kept_part* part) { return part->path.size() == level; });
        return found != parts.end() ? *found : nullptr;
    }

    static part_list below(const part_list& parts, std::size_t level, std::string_view name) {
        part_list found;
        for (const kept_part* part : parts) {
            if (part->path.size() > level && part->path[level] == name) found.push_back(part);
        }
        return found;
    }

    static std::size_t open_up(schema_builder& builder, const schema_node& node, const part_list& parts,
                               std::size_t level) {
        if (parts.empty()) return builder.copy(node);
        if (node.of == kind::optional) return builder.add(node, {open_up(builder, node.child(), parts, level)});
        schema_node opened = node;
        opened.open = node.open || ending_at(parts, level) != nullptr;
        std::vector<std::size_t> children;
        children.reserve(node.children.size());
        for (std::size_t i = 0; i < node.children.size(); ++i)
            children.push_back(
                open_up(builder, *node.children[i], below(parts, level, node.members[i].name), level + 1));
        return builder.add(opened, std::move(children));
    }

    std::byte* copy(writer& out, std::byte* at, walker& in, const schema_node& node, const part_list& parts,
                    std::size_t level, int depth) {
        const std::byte* start = in.at;
        const auto passed = [&](bool ok) { return ok ? out.append(at, {start, in.at}) : out.fail(in.take_failure()); };
        if (parts.empty()) return passed(in.skip(node, depth));
        if (node.of == kind::optional) {
            std::size_t present = 0;
            at = passed(in.read_index(present, 2, "optional flag"));
            if (at == nullptr) return nullptr;
            if (present != 0) return copy(out, at, in, node.child(), parts, level, depth - 1);
            emptied_.insert(emptied_.end(), parts.begin(), parts.end());
            return at;
        }
        const schema_node* own_kept = nullptr;
        std::size_t number = 0;
        const bool ok = in.read_kept_type(node, own_kept, number) && (own_kept == nullptr || in.skip(*own_kept, depth));
        const kept_part* here = ending_at(parts, level);
        at = ok && here != nullptr ? write_kept(out, at, &here->fields, depth - 1, {}) : passed(ok);
        for (std::size_t i = 0; i < node.children.size() && at != nullptr; ++i) {
            at = copy(out, at, in, *node.children[i], below(parts, level, node.members[i].name), level + 1, depth - 1);
        }
        return at;
    }

    const schema_node& root_;
    part_list parts_;
    part_list emptied_;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

KEEPSAKE_DETAIL_COLD inline error sliced_error() {
    return {errc::unregistered_type, "the object is of a derived class, whose own fields would be left out; override "
                                     "save_state() there, or use saveable::as<Base>"};
}

/// Appends records to a buffer. Unless a record has objects or kept fields, it allocates only as the buffer grows.
/// After a failure it must not be used again.
template <class = void>
class record_writer {
public:
    /// The records can use the numbers of the `inherited` schemas.
    record_writer(const save_options& options, plan_cache& cache, bytes& buffer, std::span<const bytes> inherited)
        : options_(options), state_(options_), tables_(section_writer<>::of(state_)), buffer_(buffer),
          out_(state_, buffer), at_(out_.start(0, 0)) {
        tables_.cache = &cache;
        for (const bytes& type : inherited) tables_.schemas.append(type);
    }

    /// `kept` may be null.
    KEEPSAKE_DETAIL_INLINE bool write(const saveable& state, kept_parts* kept, record_place& place) {
        const erased_object& object = internals::of(state);
        if (KEEPSAKE_DETAIL_RARELY(object.sliced)) {
            out_.fail(sliced_error());
            return false;
        }
        begin(place);
        state_.root = object.source().memory;
        if (KEEPSAKE_DETAIL_RARELY(kept != nullptr)) return write_with_kept(object, *kept, place);
        place.schema = number_of(*object.type->root.schema);
        at_ = object.type->writing->write(out_, at_, object.object, options_.limits.max_depth);
        return end(place);
    }

    /// A record of another store, which has other schema numbers.
    bool copy(const payload& source, const schema_node& type, record_place& place) {
        begin(place);
        place.schema = static_cast<std::uint32_t>(tables_.schemas.number(type.owner->stored_bytes()));
        at_ =
            type.dynamic ? rewrite(out_, at_, source, type, options_.limits.max_depth) : out_.append(at_, source.data);
        return end(place);
    }

    /// Reserves memory for `times` as many bytes as there are so far.
    KEEPSAKE_DETAIL_NOINLINE void expect(std::size_t times) {
        constexpr std::uint64_t most = 1 << 26;
        at_ = out_.reserve(at_, to_size((std::min)(std::uint64_t{times} * out_.offset(at_), most)));
    }

    [[nodiscard]] error failure() const { return save_failure(state_); }

    /// Cuts the buffer to size, and gives the schemas that the records use.
    result<std::vector<bytes>> finish() {
        if (tables_.schemas.cost() > options_.limits.max_schema_size) return schema_too_large(tables_.schemas.cost());
        buffer_.resize(out_.offset(at_));
        std::vector<bytes> schemas;
        for (const std::string& type : tables_.schemas.all()) append_bytes(schemas.emplace_back(), as_bytes(type));
        return schemas;
    }

    /// Call it once the records have taken effect. Kept fields behind an optional that was empty go, since what fills
    /// that again is another object.
    void drop_emptied_parts() const noexcept {
        for (const auto& [parts, path] : emptied_)
            std::erase_if(*parts, [gone = &path](const kept_part& part) { return part.path == *gone; });
    }

private:
    void begin(record_place& place) noexcept {
        place.offset = out_.offset(at_);
        out_.memory = 0;
        writer::prefetch_after(at_);
    }

    KEEPSAKE_DETAIL_INLINE bool end(record_place& place) {
        if (at_ == nullptr) return false;
        const std::size_t size = out_.offset(at_) - place.offset;
        if (KEEPSAKE_DETAIL_RARELY(tables_.has_objects()) && !write_objects()) return false;
        const std::size_t total = out_.offset(at_) - place.offset;
        if (KEEPSAKE_DETAIL_RARELY(total >= UINT32_MAX)) {
            out_.fail(at_, errc::limit_exceeded, "one record must be under 4 GiB");
            return false;
        }
        place.size = static_cast<std::uint32_t>(size);
        place.objects_size = static_cast<std::uint32_t>(total - size);
        return out_.affordable(at_, place.offset) != nullptr;
    }

    KEEPSAKE_DETAIL_NOINLINE bool write_objects() {
        if (!tables_.finish_objects(out_)) return false;
        at_ = out_.append(at_, tables_.object_section());
        tables_.next_payload();
        return true;
    }

    KEEPSAKE_DETAIL_INLINE std::uint32_t number_of(const static_schema& type) {
        if (KEEPSAKE_DETAIL_RARELY(last_type_ != &type)) look_up(type);
        return last_number_;
    }

    KEEPSAKE_DETAIL_NOINLINE void look_up(const static_schema& type) {
        auto known = numbers_.find(&type);
        if (known == numbers_.end())
            known = numbers_.emplace(&type, static_cast<std::uint32_t>(tables_.schemas.number(type.bytes))).first;
        last_type_ = &type;
        last_number_ = known->second;
    }

    KEEPSAKE_DETAIL_NOINLINE bool write_with_kept(const erased_object& object, kept_parts& kept, record_place& place) {
        const static_schema& own = *object.type->root.schema;
        const schema_node& root = tables_.cache->intern(own.bytes)->root();
        kept_splice<> splice(root, kept);
        auto known = spliced_.find({&own, splice.key()});
        if (known == spliced_.end())
            known = spliced_
                        .emplace(std::pair(&own, splice.key()),
                                 static_cast<std::uint32_t>(tables_.schemas.number(splice.schema_bytes())))
                        .first;
        place.schema = known->second;

        writer plain(state_, plain_);
        const std::byte* plain_end =
            object.type->writing->write(plain, plain.start(0, 0), object.object, options_.limits.max_depth);
        if (plain_end == nullptr || !tables_.finish_objects(plain)) return false;
        out_.memory += plain.memory;
        const tables context = root.dynamic ? tables_.to_tables() : tables();
        walker in({{plain_.data(), plain_end}, 0, &context}, 0);
        at_ = splice.write(out_, at_, in, options_.limits.max_depth);
        for (const kept_part* part : splice.emptied()) emptied_.emplace_back(&kept, part->path);
        return end(place);
    }

    save_options options_;
    save_state state_;
    section_writer<>& tables_;
    bytes& buffer_;
    writer out_;
    std::byte* at_;
    const static_schema* last_type_ = nullptr;
    std::uint32_t last_number_ = 0;
    std::unordered_map<const static_schema*, std::uint32_t> numbers_;
    std::map<std::pair<const static_schema*, std::string>, std::uint32_t> spliced_;
    bytes plain_;
    std::vector<std::pair<kept_parts*, std::vector<std::string>>> emptied_;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Reads records. Schemas are parsed at most once, and only if some record needs more than the compiled path.
template <class = void>
class record_reader {
public:
    /// `options` has to outlive it. The `store` of each call must have the same schemas, or more.
    record_reader(const load_options& options, plan_cache& cache) : in_({{}, 0, &none_}, options, cache) {}

    /// Like `load_into`. `label` starts the paths in the report, and must outlive the reader. A `disposable` object
    /// is destroyed after a failure, so it needs no staging.
    result<void> read(const record_store& store, const record_place& place, const saveable& state,
                      std::string_view label, kept_parts& kept, bool disposable = false) {
        const erased_object& object = internals::of(state);
        if (object.sliced) return sliced_error();
        const loadable& own = object.type->root;
        const read_function fast = !disposable                    ? &stage_value
                                   : object.type->read != nullptr ? object.type->read
                                                                  : own.ops->function;
        if (place.objects_size == 0 && same_schema(store, place.schema, *own.schema) &&
            read_exact(store.bytes_of(place), fast, *own.ops, object.object, in_.options.limits))

            return {};
        return with_payload(store, place, [&](const payload& source, const schema_node& type) -> result<void> {
            const walker::detour inside(in_, source);
            const walker::step named(in_, label);
            const std::size_t reported = in_.options.report != nullptr ? in_.options.report->entries.size() : 0;
            in_.leftovers.clear();
            in_.failure.reset();
            if (!in_.read_root(in_.cache.find(type, own, {.root = true, .collect = true, .collect_nested = true}),
                               object.object, true, place.total())) {
                in_.report.forget_from(reported);
                return in_.take_failure();
            }
            for (leftover& rest : in_.leftovers)
                kept.push_back({{rest.path.begin() + 1, rest.path.end()}, std::move(rest.fields)});
            return {};
        });
    }

    /// Returns `use(payload, type)`, or the error in the record's tables.
    template <class Use>
    auto with_payload(const record_store& store, const record_place& place, const Use& use)
        -> decltype(use(payload(), schema_node())) {
        if (!schemas_ || schemas_->size() != store.schemas.size()) {
            auto parsed = std::make_shared<schema_list>();
            for (const bytes& data : store.schemas) {
                auto type = in_.cache.intern(data, in_.options.limits);
                if (!type) return type.error();
                parsed->push_back(std::move(*type));
            }
            schemas_ = std::move(parsed);
        }
        const byte_view data = store.bytes_of(place);
        tables context{schemas_, nullptr, nullptr};
        if (place.objects_size != 0) {
            cursor objects(data.subspan(place.size));
            context.store = read_objects(objects, place.size, context);
            if (!objects.ok()) return error(errc::malformed, "the record's objects are invalid or cut short");
        }
        return use(payload{data.first(place.size), 0, &context}, (*schemas_)[place.schema]->root());
    }

private:
    bool same_schema(const record_store& store, std::size_t number, const static_schema& own) {
        if (matches_.size() <= number) matches_.resize(store.schemas.size());
        if (matches_[number] != &own && as_text(store.schemas[number]) == as_text(own.bytes)) matches_[number] = &own;
        return matches_[number] == &own;
    }

    tables none_;
    planned_reader in_;
    std::shared_ptr<const schema_list> schemas_;
    std::vector<const static_schema*> matches_;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Named records that belong to no map.
template <class = void>
class global_table {
public:
    struct entry {
        /// Never changes, so that a background save can share it.
        std::shared_ptr<const record_store> store;
        record_place place;
        kept_parts kept{};
        bool failed = false;
        bool unread = false;
    };

    std::map<std::string, entry, std::less<>> entries;

    /// Whether the save's global may have fields that `type` lacks. One with objects is left alone: reading it would
    /// run the host's hooks.
    [[nodiscard]] bool unread_and_unlike(std::string_view name, byte_view type) const {
        const auto known = entries.find(name);
        return known != entries.end() && known->second.unread && known->second.place.objects_size == 0 &&
               as_text(known->second.store->schemas[known->second.place.schema]) != as_text(type);
    }

    result<void> set(std::string_view name, const saveable& object, const save_options& options, plan_cache& cache) {
        const auto known = entries.find(name);
        if (known != entries.end() && known->second.failed) {
            return error(errc::protected_save,
                         "this global failed to load, so it is kept as it is; erase it to start afresh",
                         std::string(name));
        }
        record_store store;
        record_place place;
        record_writer<> out(options, cache, store.data, {});
        kept_parts* kept = known != entries.end() && !known->second.kept.empty() ? &known->second.kept : nullptr;
        auto schemas = out.write(object, kept, place) ? out.finish() : out.failure();
        if (!schemas) return schemas.error().within(name);
        store.schemas = std::move(*schemas);
        auto shared = std::make_shared<const record_store>(std::move(store));
        entry& target = entries[std::string(name)];
        target.store = std::move(shared);
        target.place = place;
        target.unread = false;
        out.drop_emptied_parts();
        return {};
    }

    result<void> get(std::string_view name, const saveable& object, const load_options& options, plan_cache& cache) {
        if (options.report != nullptr) options.report->entries.clear();
        const auto known = entries.find(name);
        if (known == entries.end()) return error(errc::not_found, "there is no such global", std::string(name));
        entry& found = known->second;
        kept_parts kept;
        result<void> loaded =
            record_reader<>(options, cache).read(*found.store, found.place, object, known->first, kept);
        found.failed = !loaded;
        found.unread = false;
        if (loaded) found.kept = std::move(kept);
        return loaded;
    }

    [[nodiscard]] stored_globals pack() const {
        stored_globals packed;
        for (const auto& [name, item] : entries)
            packed[name] = {item.store->schemas, item.place.schema, item.place.objects_size, item.store->data};
        return packed;
    }

    result<void> unpack(stored_globals packed) {
        for (auto& [name, item] : packed) {
            const result<record_place> place =
                place_of_global(item.schema, item.schemas.size(), item.objects_size, item.data.size());
            if (!place) return place.error().within(name);

            entries[name] = {
                std::make_shared<const record_store>(record_store{std::move(item.schemas), std::move(item.data)}),
                *place,
                {},
                false,
                true};
        }
        return {};
    }
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_WORLD_MAP_RENAMES_HPP
#define KEEPSAKE_WORLD_MAP_RENAMES_HPP

#ifndef KEEPSAKE_BASE_REDIRECTS_HPP
#define KEEPSAKE_BASE_REDIRECTS_HPP

namespace keepsake::detail {

inline error already_leads(std::string_view from, std::string_view to) {
    return {errc::duplicate_id, join({"\"", from, "\" already leads to \"", to, "\""})};
}

inline error cannot_lead(std::string_view from, std::string_view to) {
    return {errc::invalid_value,
            join({"\"", from, "\" cannot lead to \"", to, "\": a name is empty, or they form a circle"})};
}

/// Old names that lead to new ones, possibly in several steps.
template <class = void>
class redirect_table {
public:
    result<void> add(std::string from, std::string to) {
        if (const auto known = targets_.find(from); known != targets_.end()) {
            if (known->second == to) return {};
            return already_leads(from, known->second);
        }
        if (from.empty() || to.empty() || follow(to) == from) return cannot_lead(from, to);
        targets_.emplace(std::move(from), std::move(to));
        return {};
    }

    [[nodiscard]] std::string_view follow(std::string_view name) const {
        for (auto next = targets_.find(name); next != targets_.end(); next = targets_.find(name)) name = next->second;
        return name;
    }

    [[nodiscard]] bool includes(const redirect_table& other) const {
        return std::includes(targets_.begin(), targets_.end(), other.targets_.begin(), other.targets_.end());
    }

private:
    std::map<std::string, std::string, std::less<>> targets_;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Renaming a persistent world or a sub-level also renames what is under it.
template <class = void>
class map_renames {
public:
    result<void> add(std::string former, std::string current) {
        for (const auto& [from, to] : renames_) {
            if (from != former) continue;
            if (to == current) return {};
            return already_leads(from, to);
        }
        if (former.empty() || current.empty() || newest(current) == former) return cannot_lead(former, current);
        renames_.emplace_back(std::move(former), std::move(current));
        return {};
    }

    /// The name, then every former one.
    [[nodiscard]] std::vector<std::string> with_formers(std::string name) const {
        constexpr std::size_t most = 64; // a map renamed to what it is a part of would go on for ever
        std::vector<std::string> names{std::move(name)};
        for (std::size_t i = 0; i < names.size() && names.size() < most; ++i) {
            for (const auto& [former, current] : renames_) {
                if (!is_under(names[i], current)) continue;
                std::string other = former + names[i].substr(current.size());
                if (newest(other) == names.front() && std::find(names.begin(), names.end(), other) == names.end())
                    names.push_back(std::move(other));
            }
        }
        return names;
    }

    /// Follows the most specific rename each time, and each rename once.
    [[nodiscard]] std::string newest(std::string name) const {
        for (std::vector<bool> used(renames_.size());;) {
            std::size_t best = used.size();
            for (std::size_t i = 0; i < used.size(); ++i) {
                const auto& [former, current] = renames_[i];
                if (used[i] || !is_under(name, former) || (is_under(current, former) && is_under(name, current)))
                    continue;
                if (best == used.size() || former.size() > renames_[best].first.size()) best = i;
            }
            if (best == used.size()) return name;
            used[best] = true;
            name = renames_[best].second + name.substr(renames_[best].first.size());
        }
    }

    [[nodiscard]] bool includes(const map_renames& other) const {
        return std::all_of(other.renames_.begin(), other.renames_.end(), [&](const auto& rename) {
            return std::find(renames_.begin(), renames_.end(), rename) != renames_.end();
        });
    }

private:
    static bool is_under(std::string_view name, std::string_view outer) noexcept {
        return name.starts_with(outer) &&
               (name.size() == outer.size() || name[outer.size()] == '/' || name[outer.size()] == '#');
    }

    std::vector<std::pair<std::string, std::string>> renames_;
};

} // namespace keepsake::detail

#endif

#include <mutex>

namespace keepsake::detail {

/// What a world keeps through New Game and through loading.
template <class = void>
struct world_settings {
    world_options options;
    map_renames<> renames;
    redirect_table<> classes;
    plan_cache cache;
    /// Whether the game has given any of these.
    bool chosen = false;

    [[nodiscard]] save_options saving() const noexcept { return {.types = options.types, .limits = options.limits}; }
    [[nodiscard]] load_options loading(load_report* report) const noexcept {
        return {.report = report,
                .types = options.types,
                .limits = options.limits,
                .default_incompatible = options.default_incompatible,
                .fail_on_loss = options.fail_on_loss};
    }
    [[nodiscard]] std::string normalized(std::string_view name) const {
        return options.normalize ? options.normalize(name) : std::string(name);
    }
};

/// The rest of a `world_core`, with the operations that keep its maps, their names and the directory in step.
template <class = void>
class world_state : public world_core {
public:
    static constexpr std::size_t max_maps = (1 << 20) - 1;

    explicit world_state(const world_types& of)
        : world_core{
              &of,  reinterpret_cast<std::uintptr_t>(this), std::vector<std::uint64_t>(16), {}, of.place(nullptr),
              false} {}

    static world_state& of(world_core& core) noexcept { return static_cast<world_state&>(core); }

    std::shared_ptr<world_settings<>> settings;
    global_table<> globals;
    std::string current_map;
    std::uint64_t visits = 0;
    /// Whether a record has been migrated, or has lost something, since the world was loaded.
    bool altered = false;
    /// Whether it came from a save.
    bool loaded = false;
    /// The last map that was forgotten after it could not be read.
    std::shared_ptr<const map_source> lost_map;

    /// Once, until the incidents are taken.
    void note_incident(error incident) {
        const auto same = [&](const error& noted) { return noted.message() == incident.message(); };
        if (std::none_of(incidents_.begin(), incidents_.end(), same)) incidents_.push_back(std::move(incident));
    }

    std::vector<error> take_incidents() { return std::exchange(incidents_, {}); }

    /// Call it as the world is saved.
    void note_uncaptured() {
        const std::lock_guard guard(saving_);
        for (const std::uint32_t number : known_maps()) {
            map_data& map = *maps[number];
            if (!std::exchange(map.left_dirty, false) && (!map.visit || map.visit->dirty().empty())) continue;
            note_incident({errc::not_captured,
                           "the world was saved without the changes of actors that were marked dirty; "
                           "capture them before you save, and before you leave the map",
                           map.name()});
        }
    }

    // Maps.

    /// The numbers of all that have not been forgotten.
    [[nodiscard]] std::vector<std::uint32_t> known_maps() const {
        std::vector<std::uint32_t> numbers;
        for (std::uint32_t number = 0; number < maps.size(); ++number) {
            if (!maps[number]->forgotten) numbers.push_back(number);
        }
        return numbers;
    }

    /// Call it when the renames have changed.
    void retitle_maps() {
        for (const auto& map : maps) map->title = settings->renames.newest(map->index->names.front());
    }

    [[nodiscard]] std::vector<std::string> names_of(std::string_view name) const {
        return settings->renames.with_formers(settings->normalized(name));
    }

    /// `actor_place::nowhere` if no map answers to exactly this name.
    [[nodiscard]] std::uint32_t map_called(const std::string& name) const {
        const auto entry = map_numbers_.find(name);
        return entry != map_numbers_.end() ? entry->second : actor_place::nowhere;
    }

    [[nodiscard]] result<std::uint32_t> find_map(const std::vector<std::string>& names) const {
        std::uint32_t found = actor_place::nowhere;
        for (const std::string& name : names) {
            const std::uint32_t number = map_called(name);
            if (number == actor_place::nowhere) continue;
            if (found != actor_place::nowhere && found != number) {
                return error(errc::ambiguous_name,
                             join({"the save has both \"", maps[found]->index->names.front(), "\" and \"", name,
                                   "\"; give up one of them with forget_map"}),
                             names.front());
            }
            found = number;
        }
        return found;
    }

    /// Finds or adds the map. It learns this build's names for it, so that older and newer builds find it too.
    result<std::uint32_t> open_map(std::string_view name) {
        std::vector<std::string> names = names_of(name);
        if (names.front().empty()) return error(errc::null_reference, "a map needs a name");
        if (const std::string newest = settings->renames.newest(names.front()); newest != names.front()) {
            return error(errc::ambiguous_name,
                         join({"this is a former name of \"", newest, "\", and cannot be used again"}), names.front());
        }
        result<std::uint32_t> number = find_map(names);
        if (!number) return number;
        if (*number == actor_place::nowhere) {
            if (const result<void> added = add_map({names, types->ids(), {}}, empty_content(), nullptr); !added)
                return added.error();

            return static_cast<std::uint32_t>(maps.size() - 1);
        }
        for (const std::string& known : maps[*number]->index->names) {
            if (std::find(names.begin(), names.end(), known) == names.end()) names.push_back(known);
        }
        if (names != maps[*number]->index->names)
            maps[*number]->title = (maps[*number]->index.edit().names = names).front();
        for (std::string& known : names) map_numbers_.emplace(std::move(known), *number);
        return number;
    }

    /// Checks a map that was just read, and enters its actors in the directory. It has `content` or a `source`.
    result<void> add_map(map_index given, copy_on_write<map_content> content,
                         std::shared_ptr<const map_source> source) {
        const auto number = static_cast<std::uint32_t>(maps.size());
        if (auto refusal = check_index(given.names.size(), given.ids.size(), given.states.size()))
            return std::move(*refusal);
        if (number == max_maps) return error(errc::limit_exceeded, "a world can have at most 1,048,575 maps");
        start_map(std::move(given));
        map_data& map = *maps.back();
        map.content = std::move(content);
        map.source = std::move(source);
        map.title = map.index->names.front();
        for (const std::string& name : map.index->names) {
            if (const std::optional<error> refusal = admit_name(name))
                return error(errc::malformed, refusal->reason(), name);
        }
        reserve_entries(map.index->ids.size());
        for (std::uint32_t slot = 0; slot < map.index->ids.size(); ++slot) {
            if (const std::optional<error> refusal = admit({number, slot}))
                return error(errc::malformed, refusal->reason(), where({number, slot}));
        }
        return {};
    }

    // The steps of `add_map`, for a caller that wants to hear of each name and id.

    void start_map(map_index index) {
        maps.emplace_back(std::make_shared<map_data>())->index = copy_on_write(std::move(index));
    }

    std::optional<error> admit_name(const std::string& name) {
        if (map_numbers_.emplace(name, static_cast<std::uint32_t>(maps.size() - 1)).second) return std::nullopt;
        return error(errc::duplicate_id, "this map name is in the save twice");
    }

    KEEPSAKE_DETAIL_INLINE std::optional<error> admit(actor_place at) {
        const any_id id = id_at(at);
        if (types->is_null(id)) return error(errc::null_reference, "an actor's id cannot be null");
        if (maps[at.map]->state(at.slot) == presence::moved_away ? !departure(at.map, id) && note_departure(at)
                                                                 : !point_to(at, false))
            return std::nullopt;
        return error(errc::duplicate_id, "this id is in the save twice");
    }

    /// Ends any visit, and frees the map's names and its actors' ids. It need not be resident, or even readable.
    /// Returns the slots of the actors that had moved away.
    std::vector<std::uint32_t> empty_map(std::uint32_t number) {
        map_data& map = *maps[number];
        std::vector<presence>& states = map.index.edit().states;
        map.content = empty_content();
        std::vector<std::uint32_t> away;
        for (std::uint32_t slot = 0; slot < states.size(); ++slot) {
            const any_id id = id_at({number, slot});
            if (std::exchange(states[slot], presence::unsaved) == presence::moved_away) {
                away.push_back(slot);
                drop_departure({number, slot});
            } else if (find(id) == actor_place{number, slot}) {
                forget_departures(id);
                erase_entry(entry_of(id, hash_of(id)));
            }
        }
        for (const std::string& name : map.index->names) map_numbers_.erase(name);
        if (map.source && map.source->has_failed()) lost_map = map.source;
        map.source.reset();
        map.visit.reset();
        map.forgotten = true;
        return away;
    }

    /// Pages the map in if need be.
    result<void> require_content(std::uint32_t number) {
        map_data& map = *maps[number];
        if (map.content) return {};
        result<packed_content> packed = read_content(map, &map.changes);
        auto content = packed ? unpack_content(map.index->states, std::move(*packed)) : packed.error();
        if (!content) return content.error().within(map.name());
        map.content = copy_on_write(std::move(*content));
        if (alters(map.changes)) altered = true;
        return {};
    }

    result<packed_content> read_content(const map_data& map, load_report* report) const {
        return map.source->read(
            {.report = report, .limits = settings->options.limits, .fail_on_loss = settings->options.fail_on_loss});
    }

    /// The map must be resident.
    map_content& edit_content(std::uint32_t number) {
        map_content& content = maps[number]->content.edit();
        maps[number]->source.reset();
        return content;
    }

    // Actors.

    [[nodiscard]] any_id id_at(actor_place at) const noexcept { return maps[at.map]->index->ids.at(at.slot); }
    [[nodiscard]] actor_place find(any_id id) const { return place_in(directory[entry_of(id, hash_of(id))]); }

    /// How errors name an actor.
    [[nodiscard]] std::string where(std::uint32_t number, any_id id) const {
        return join({maps[number]->name(), "[", types->text(id), "]"});
    }
    [[nodiscard]] std::string where(actor_place at) const { return where(at.map, id_at(at)); }

    /// Whether `slot`, which may be any number, has this id's record. Actors tend to come in the order that they came
    /// in before.
    [[nodiscard]] KEEPSAKE_DETAIL_INLINE bool holds(const map_data& map, std::uint32_t slot, any_id id) const {
        return slot < map.index->ids.size() && has_record(map.state(slot)) && types->equal(map.index->ids.at(slot), id);
    }

    /// The id's slot in this map, which is added if it is new. An error if the id is null or belongs to another map.
    KEEPSAKE_DETAIL_NOINLINE bool claim_slot(std::uint32_t number, any_id id, std::uint32_t& slot,
                                             std::optional<error>& failure) {
        const std::uint64_t hash = hash_of(id);
        const std::size_t entry = entry_of(id, hash);
        const actor_place known = place_in(directory[entry]);
        if (const actor_place own = known.map == number ? known : departure(number, id)) {
            slot = own.slot;
            return true;
        }
        if (types->is_null(id)) {
            failure.emplace(errc::null_reference, "the actor's id is null", where(number, id));
            return false;
        }
        const presence state = known ? maps[known.map]->state(known.slot) : presence::unsaved;
        if (known && (maps[known.map]->live(known.slot) ||
                      (state != presence::unsaved && state != presence::destroyed_spawned))) {
            failure.emplace(errc::duplicate_id,
                            join({"an actor of \"", maps[known.map]->name(),
                                  "\" has this id too; if it is the same actor, move or adopt it first"}),
                            where(number, id));
            return false;
        }
        slot = append_slot(number, id,
                           state); // a destroyed spawn's id is free again, but stays destroyed until it is captured
        set_entry(entry, hash, {number, slot});
        if (known) clear_slot(known, presence::unsaved);
        reserve_entries(0);
        return true;
    }

    /// Makes room for the map to have `count` slots.
    void reserve_slots(std::uint32_t number, std::size_t count) {
        if (count <= maps[number]->index->states.capacity()) return;
        map_index& index = maps[number]->index.edit();
        count = (std::max)(count, index.ids.size() * 3 / 2);
        index.states.reserve(count);
        index.ids.reserve(count);
        reserve_entries(count - index.ids.size());
        maps[number]->visit->statuses.reserve(count);
    }

    /// Leaves the directory's entries alone.
    KEEPSAKE_DETAIL_INLINE std::uint32_t append_slot(std::uint32_t number, any_id id, presence state) {
        map_index& index = maps[number]->index.edit();
        const auto slot = static_cast<std::uint32_t>(index.ids.size());
        if (map_visit<>* visit = maps[number]->visit.get(); visit != nullptr && visit->statuses.size() == slot)
            visit->statuses.emplace_back();
        if (index.states.capacity() == slot) index.states.reserve(std::size_t{2} * slot + 16);
        index.ids.push_back(id);
        index.states.push_back(state);
        return slot;
    }

    /// Ends whatever the slot held. The map must be resident if it held a record.
    void clear_slot(actor_place at, presence now) {
        map_data& map = *maps[at.map];
        map_index& index = map.index.edit();
        if (has_record(map.state(at.slot))) edit_content(at.map).garbage += map.content->records[at.slot].place.total();
        index.states[at.slot] = now;
        if (map.visit) map.visit->clear(at.slot);
    }

    /// Has the directory lead to the id that is at `at`, unless it leads elsewhere and may not `move`. Returns where it
    /// led.
    KEEPSAKE_DETAIL_INLINE actor_place point_to(actor_place at, bool move = true) {
        reserve_entries(1);
        const std::uint64_t hash = hash_of(id_at(at));
        const std::size_t entry = entry_of(id_at(at), hash);
        const actor_place before = place_in(directory[entry]);
        if (move || !before) set_entry(entry, hash, at);
        return before;
    }

    // The `moved_away` slots, to which the directory does not lead.

    /// In this map, or with `actor_place::nowhere` in any.
    [[nodiscard]] KEEPSAKE_DETAIL_INLINE actor_place departure(std::uint32_t number, any_id id) const {
        if (departures_.empty()) return {};
        for (auto [at, end] = departures_.equal_range(hash_of(id)); at != end; ++at) {
            if ((number == actor_place::nowhere || at->second.map == number) && types->equal(id_at(at->second), id))
                return at->second;
        }
        return {};
    }

    bool note_departure(actor_place at) { return departures_.emplace(hash_of(id_at(at)), at) != departures_.end(); }

    void drop_departure(actor_place at) {
        const auto [first, end] = departures_.equal_range(hash_of(id_at(at)));
        const auto found = std::find_if(first, end, [&](const auto& entry) { return entry.second == at; });
        if (found != end) departures_.erase(found);
    }

    /// Lets the level that placed the actor have it back.
    void forget_departures(any_id id) {
        while (const actor_place left = departure(actor_place::nowhere, id)) {
            drop_departure(left);
            clear_slot(left, presence::unsaved);
        }
    }

    // Ids that a map's level places, but that another map has.

    void contest(std::uint32_t number, any_id id) {
        if (!contested(number, id))
            contests_.emplace(std::pair(number, hash_of(id)), types->ids())->second.push_back(id);
    }

    bool contested(std::uint32_t number, any_id id, bool settle = false) {
        for (auto [at, end] = contests_.equal_range({number, hash_of(id)}); at != end; ++at) {
            if (at->second.size() == 0 || !types->equal(at->second.at(0), id)) continue;
            if (settle) contests_.erase(at);
            return true;
        }
        return false;
    }

    void drop_contests(std::uint32_t number) {
        contests_.erase(contests_.lower_bound({number, 0}), contests_.lower_bound({number + 1, 0}));
    }

private:
    [[nodiscard]] copy_on_write<map_content> empty_content() const {
        return copy_on_write(map_content{{}, {}, {}, types->transforms()});
    }

    [[nodiscard]] std::uint64_t hash_of(any_id id) const { return types->hash(id, seed); }

    [[nodiscard]] KEEPSAKE_DETAIL_INLINE std::size_t entry_of(any_id id, std::uint64_t hash) const {
        return probe(hash, [&](const column& ids, std::uint32_t slot) { return types->equal(ids.at(slot), id); });
    }

    KEEPSAKE_DETAIL_INLINE void set_entry(std::size_t entry, std::uint64_t hash, actor_place at) noexcept {
        if (directory[entry] == 0) ++entries_;
        KEEPSAKE_ASSERT(entries_ < directory.size());
        directory[entry] = (hash & tag_mask) | std::uint64_t{at.map + 1} << 32 | at.slot;
    }

    /// Closes the gap with the entries behind it that would no longer be found.
    void erase_entry(std::size_t gap) {
        const std::size_t mask = directory.size() - 1;
        for (std::size_t at = (gap + 1) & mask; directory[at] != 0; at = (at + 1) & mask) {
            const std::size_t home = to_size(hash_of(id_at(place_in(directory[at])))) & mask;
            if (((at - home) & mask) >= ((at - gap) & mask)) directory[std::exchange(gap, at)] = directory[at];
        }
        directory[gap] = 0;
        --entries_;
    }

    /// Up to this many entries the table is sparse and grows in large steps; beyond, its memory matters more.
    static constexpr std::size_t roomy = std::size_t{1} << 18;

    static constexpr std::size_t room_in(std::size_t size) noexcept { return size <= roomy ? size / 2 : size / 5 * 4; }

    KEEPSAKE_DETAIL_INLINE void reserve_entries(std::size_t more) {
        if (KEEPSAKE_DETAIL_RARELY(entries_ + more > room_in(directory.size()))) grow(entries_ + more);
    }

    KEEPSAKE_DETAIL_NOINLINE void grow(std::size_t count) {
        std::size_t size = directory.size();
        while (count > room_in(size)) size *= size < roomy ? 4 : 2;
        std::vector<std::uint64_t> old = std::exchange(directory, std::vector<std::uint64_t>(size));
        std::size_t used = 0;
        for (const std::uint64_t entry : old) {
            old[used] = entry;
            used += entry != 0 ? 1 : 0;
        }
        for (std::size_t i = 0; i < used; ++i) {
            if (i + 16 < used) prefetch(id_at(place_in(old[i + 16])), 0);
            std::size_t at = to_size(hash_of(id_at(place_in(old[i])))) & (size - 1);
            while (directory[at] != 0) at = (at + 1) & (size - 1);
            directory[at] = old[i];
        }
    }

    std::size_t entries_ = 0;
    std::map<std::string, std::uint32_t> map_numbers_;
    std::multimap<std::uint64_t, actor_place> departures_;
    std::multimap<std::pair<std::uint32_t, std::uint64_t>, column> contests_;
    std::vector<error> incidents_;
    /// Threads may save one const world at once, and a save can raise an incident.
    std::mutex saving_;
};

} // namespace keepsake::detail

#endif
#endif

#if !defined(KEEPSAKE_SEPARATE_COMPILATION) || defined(KEEPSAKE_IMPLEMENTATION)
#ifndef KEEPSAKE_ASSETS_ASSETS_IPP
#define KEEPSAKE_ASSETS_ASSETS_IPP

#ifndef KEEPSAKE_ASSETS_ASSET_COLLECTOR_HPP
#define KEEPSAKE_ASSETS_ASSET_COLLECTOR_HPP

namespace keepsake::detail {

/// Gathers each asset once, and each field that has a null reference once.
template <class = void>
class asset_collector final : public mark_visitor {
public:
    std::vector<asset_use> uses;
    /// Goes before each field's path.
    std::string prefix;

    /// For a class that an actor's record names.
    void add_class(std::string_view path) {
        if (!path.empty() && paths_.emplace(path).second) add(path, true, {});
    }

    void visit(const walker& in, const schema_node& node, byte_view stored) override {
        if ((node.marked_as != mark::asset && node.marked_as != mark::class_path) || node.child().of != kind::string)
            return;
        const std::string_view path = cursor(stored).text();
        if (path.empty() ? null_fields_.insert(in.path(false)).second : paths_.emplace(path).second)
            add(path, node.marked_as == mark::class_path, in.path(true));
    }

    result<void> scan(const payload& source, const schema_node& type, const limits& allowed) {
        walker in(source, 0);
        in.marks = this;
        if (in.skip(type, allowed.max_depth) && in.at_end() && in.skip_unread_objects(allowed.max_depth)) return {};
        return in.take_failure().within(prefix);
    }

private:
    void add(std::string_view path, bool is_class, std::string_view field) {
        std::string place = prefix;
        extend_path(place, field);
        uses.push_back({std::string(path), is_class, std::move(place)});
    }

    std::unordered_set<std::string> paths_;
    std::unordered_set<std::string> null_fields_;
};

} // namespace keepsake::detail

#endif

namespace keepsake {

namespace detail {

template <class>
class asset_cache final : public asset_core {
public:
    explicit asset_cache(asset_loader& loader) : state_(std::make_shared<state>(loader)) {}

    ~asset_cache() override {
        for (const auto& [path, load] : std::exchange(state_->pending, {})) {
            for (const auto& waiter : *load) waiter->done = nullptr;
            state_->loader.cancel(path);
        }
    }

    result<void> redirect(std::string from, std::string to) override {
        return redirects_.add(std::move(from), std::move(to));
    }
    [[nodiscard]] std::string follow(const std::string& name) const override {
        return std::string(redirects_.follow(name));
    }

    result<any_asset> resolve(const std::string& path) override {
        if (std::optional<any_asset> known = find(path)) return *known;
        const std::shared_ptr<state> shared = state_;
        if (const auto load = shared->pending.find(path); load != shared->pending.end()) {
            load->second =
                std::make_shared<waiters>(std::move(*load->second)); // whatever the cancelled load says is ignored
            shared->loader.cancel(path);
        }
        result<any_asset> loaded = shared->loader.load(path);
        shared->complete(path, loaded);
        return loaded;
    }

    std::weak_ptr<asset_waiter> request(const std::string& path, asset_loader::completion done) override {
        if (std::optional<any_asset> known = find(path)) {
            done(*known);
            return {};
        }
        const std::weak_ptr<state> weak = state_;
        std::shared_ptr<waiters>& load = state_->pending[path];
        const bool first = !load;
        if (first) load = std::make_shared<waiters>();
        std::weak_ptr<asset_waiter> ticket =
            load->emplace_back(std::make_shared<asset_waiter>(asset_waiter{std::move(done), [weak, path] {
                                                                               if (const auto shared = weak.lock())
                                                                                   shared->drop_if_unwanted(path);
                                                                           }}));
        if (!first) return ticket;
        state_->loader.load_async(path, [weak, path, mine = std::weak_ptr(load)](const result<any_asset>& loaded) {
            if (const auto shared = weak.lock(); shared && !mine.expired()) shared->complete(std::string(path), loaded);
        });
        return ticket;
    }

    [[nodiscard]] std::vector<std::string> resident() const override {
        std::vector<std::string> paths;
        for (const auto& [path, entry] : state_->resident) {
            if (!entry.object.expired()) paths.push_back(path);
        }
        return paths;
    }

    [[nodiscard]] std::vector<error> audit(std::span<const asset_use> uses) const override {
        std::vector<error> problems;
        for (const asset_use& use : uses) {
            const std::string path(redirects_.follow(use.path));
            if (use.path.empty()) problems.push_back(null_asset().within(use.field));
            else if (!state_->loader.exists(path))
                problems.emplace_back(errc::not_found, join({"there is no asset \"", path, "\""}), use.field);
        }
        return problems;
    }

private:
    using waiters = std::vector<std::shared_ptr<asset_waiter>>;

    struct resident_asset {
        std::weak_ptr<void> object;
        const type_id* type;
    };

    /// Shared, because a callback may destroy the manager and a loader may answer after it is gone.
    struct state {
        explicit state(asset_loader& given) noexcept : loader(given) {}

        asset_loader& loader;
        std::map<std::string, resident_asset, std::less<>> resident;
        std::map<std::string, std::shared_ptr<waiters>, std::less<>> pending;

        void complete(const std::string& path, const result<any_asset>& loaded) {
            if (loaded) resident.insert_or_assign(path, resident_asset{loaded->object_, loaded->type_});
            const auto load = pending.extract(path);
            if (load.empty()) return;
            for (const auto& waiter : *load.mapped()) {
                if (const asset_loader::completion done = std::exchange(waiter->done, nullptr)) done(loaded);
            }
        }

        void drop_if_unwanted(const std::string& path) {
            const auto load = pending.find(path);
            if (load == pending.end() || std::any_of(load->second->begin(), load->second->end(),
                                                     [](const auto& waiter) { return waiter->done != nullptr; }))
                return;
            pending.erase(load);
            loader.cancel(path);
        }
    };

    [[nodiscard]] std::optional<any_asset> find(const std::string& path) const {
        const auto entry = state_->resident.find(path);
        std::shared_ptr<void> object = entry != state_->resident.end() ? entry->second.object.lock() : nullptr;
        return object ? std::optional(any_asset(std::move(object), entry->second.type)) : std::nullopt;
    }

    std::shared_ptr<state> state_;
    redirect_table<> redirects_;
};

KEEPSAKE_DETAIL_DEFINE std::shared_ptr<asset_core> new_asset_core(asset_loader& loader) {
    return std::make_shared<asset_cache<>>(loader);
}

} // namespace detail

KEEPSAKE_DETAIL_ONCE result<std::vector<asset_use>> list_assets(byte_view file, const decode_options& options) {
    const limits& allowed = options.limits;
    const result<detail::parsed_document> parsed = detail::open_and_parse(file, allowed);
    if (!parsed) return parsed.error();
    detail::asset_collector<> collector;
    if (const result<void> scanned = collector.scan(parsed->root(), parsed->type->root(), allowed); !scanned)
        return scanned.error();
    return std::move(collector.uses);
}

} // namespace keepsake

#endif
#ifndef KEEPSAKE_BASE_BASE_IPP
#define KEEPSAKE_BASE_BASE_IPP

namespace keepsake {

KEEPSAKE_DETAIL_ONCE error::error(errc code, std::string reason, std::string path, std::size_t offset)
    : code_(code), offset_(offset), path_(std::move(path)), reason_(std::move(reason)) {}
KEEPSAKE_DETAIL_ONCE error::error(const error&) = default;
KEEPSAKE_DETAIL_ONCE error::error(error&&) noexcept = default;
KEEPSAKE_DETAIL_ONCE error& error::operator=(const error&) = default;
KEEPSAKE_DETAIL_ONCE error& error::operator=(error&&) noexcept = default;
KEEPSAKE_DETAIL_ONCE error::~error() = default;

KEEPSAKE_DETAIL_ONCE std::string error::message() const {
    return detail::join({path_, path_.empty() ? "" : ": ", reason_});
}

KEEPSAKE_DETAIL_ONCE error error::within(std::string_view outer) const {
    std::string path(outer);
    detail::extend_path(path, path_);
    return {code_, reason_, std::move(path), offset_};
}

namespace detail {

KEEPSAKE_DETAIL_NOINLINE KEEPSAKE_DETAIL_ONCE std::string join(std::initializer_list<std::string_view> parts) {
    std::string text;
    for (const std::string_view part : parts) text += part;
    return text;
}

KEEPSAKE_DETAIL_NOINLINE KEEPSAKE_DETAIL_ONCE std::string decimal(std::uint64_t number) {
    return std::to_string(number);
}

KEEPSAKE_DETAIL_ONCE void append_hex(std::string& out, unsigned char byte) {
    out += "0123456789abcdef"[byte >> 4];
    out += "0123456789abcdef"[byte & 15];
}

KEEPSAKE_DETAIL_ONCE void extend_path(std::string& path, std::string_view step) {
    if (!path.empty() && !step.empty() && step.front() != '[') path += '.';
    path += step;
}

KEEPSAKE_DETAIL_ONCE void append_bytes(bytes& out, byte_view data) {
    const std::size_t size = out.size();
    out.resize(size + data.size());
    if (!data.empty()) std::memcpy(out.data() + size, data.data(), data.size());
}

KEEPSAKE_DETAIL_ONCE void append_varint(bytes& out, std::uint64_t number) {
    std::byte digits[max_varint_size];
    append_bytes(out, {digits, put_varint(digits, number)});
}

KEEPSAKE_DETAIL_ONCE void append_block(bytes& out, byte_view data) {
    append_varint(out, data.size());
    append_bytes(out, data);
}

KEEPSAKE_DETAIL_NOINLINE KEEPSAKE_DETAIL_ONCE std::uint32_t crc_update(std::uint32_t crc, byte_view data) noexcept {
    if (data.size() >= crc_block && crc_has_folding()) return crc_folding(crc, data.data(), data.size());
    return crc_has_hardware() ? crc_hardware(crc, data.data(), data.size())
                              : crc_software(crc, data.data(), data.size());
}

} // namespace detail

} // namespace keepsake

#endif
#ifndef KEEPSAKE_BASE_MODES_IPP
#define KEEPSAKE_BASE_MODES_IPP

namespace keepsake::detail {

#if defined(KEEPSAKE_SEPARATE_COMPILATION) && KEEPSAKE_DETAIL_GNU
const char define_KEEPSAKE_IMPLEMENTATION_in_one_file = 0;
#endif

// Elsewhere the linker prefers the compiled functions to the inline ones, so that mixing the modes works.
#if defined(_WIN32) && KEEPSAKE_DETAIL_GNU
[[gnu::used]] KEEPSAKE_DETAIL_ONCE void define_KEEPSAKE_SEPARATE_COMPILATION_in_every_file_or_in_none() {}
#endif

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_ENGINE_DOCUMENT_IPP
#define KEEPSAKE_ENGINE_DOCUMENT_IPP

namespace keepsake {

KEEPSAKE_DETAIL_ONCE std::string report_entry::message() const {
    return detail::join(
        {path, path.empty() ? "" : ": ", change_name(what), note.empty() ? "" : " (", note, note.empty() ? "" : ")"});
}

KEEPSAKE_DETAIL_ONCE std::string load_report::text() const {
    std::string lines;
    for (const report_entry& entry : entries) lines += entry.message() + '\n';
    return lines;
}

KEEPSAKE_DETAIL_ONCE std::size_t context::plan_count() const noexcept { return cache_ ? cache_->plan_count() : 0; }

namespace detail {

KEEPSAKE_DETAIL_ONCE void merge_report(load_report& to, const load_report& from, std::string_view prefix) {
    for (const report_entry& entry : from.entries) {
        std::string path(prefix);
        extend_path(path, entry.path);
        if (!to.has(entry.what, path)) to.entries.push_back({entry.what, std::move(path), entry.note});
    }
}

/// Empties a buffer unless the save finishes, so that half a document is never taken for a whole one.
class unfinished_buffer {
public:
    explicit unfinished_buffer(bytes& buffer) noexcept : buffer_(&buffer) {}
    unfinished_buffer(const unfinished_buffer&) = delete;
    unfinished_buffer& operator=(const unfinished_buffer&) = delete;
    ~unfinished_buffer() {
        if (buffer_ != nullptr) buffer_->clear();
    }

    void finish(std::size_t size) { std::exchange(buffer_, nullptr)->resize(size); }

private:
    bytes* buffer_;
};

KEEPSAKE_DETAIL_ONCE result<void> write_document(bytes& buffer, const save_source& source, const save_options& options,
                                                 bool* altered) {
    const static_schema& type = *source.schema;
    unfinished_buffer guard(buffer);
    if (source.sliced) return sliced_root();
    if (type.bytes.size() > options.limits.max_schema_size) return schema_too_large(type.bytes.size());
    save_state state(options);
    state.root = source.memory;
    writer out(state, buffer);
    std::byte* at = out.start(0, header_size + type.block.size()) + header_size;
    std::memcpy(at, type.block.data(), type.block.size());
    at += type.block.size();
    out.sum_from(at, type.crc);
    at = source.ops->write(out, at, source.memory.data(), options.limits.max_depth);
    const std::size_t split = at != nullptr ? out.offset(at) : 0;
    if (at != nullptr && state.tables) at = state.tables->write_sections(out, at);
    if (out.affordable(at, 0) == nullptr) return save_failure(state);
    write_header(buffer.data(), file_kind::document, {out.offset(at), split, out.finish_sum(at)});
    guard.finish(out.offset(at));
    if (altered != nullptr) *altered = state.altered;
    return {};
}

KEEPSAKE_DETAIL_ONCE result<bytes> write_document(const save_source& source, const save_options& options) {
    bytes buffer;
    if (const result<void> saved = write_document(buffer, source, options); !saved) return saved.error();
    return {std::move(buffer)};
}

KEEPSAKE_DETAIL_NOINLINE inline result<void> load_by_plan(const document& opened, const loadable& type, void* target,
                                                          bool staged, const load_options& options) {
    plan_cache own_cache;
    if (options.context != nullptr && !internals::of(*options.context))
        internals::of(*options.context) = std::make_shared<plan_cache>();
    plan_cache& cache = options.context != nullptr ? *internals::of(*options.context) : own_cache;
    const result<parsed_document> parsed = parse_document(opened, options.limits, cache);
    if (!parsed) return parsed.error();
    planned_reader in(parsed->root(), options, cache);
    if (in.read_root(cache.find(parsed->type->root(), type, {.root = true}), target, staged, opened.size())) return {};
    if (options.report != nullptr) options.report->entries.clear();
    return in.take_failure();
}

KEEPSAKE_DETAIL_ONCE result<void> load_document(byte_view file, const loadable& type, void* target, bool staged,
                                                const load_options& options) {
    if (options.report != nullptr) options.report->entries.clear();
    document opened;
    if (result<void> valid = open_document(file, type.schema, options.limits, opened); !valid) return valid;
    if (opened.expected_schema && opened.sections.empty() &&
        read_exact(opened.payload, staged ? &stage_value : type.ops->function, *type.ops, target, options.limits))
        return {};
    return load_by_plan(opened, type, target, staged, options);
}

KEEPSAKE_DETAIL_NOINLINE KEEPSAKE_DETAIL_ONCE void fresh_load::operator()(void* object,
                                                                          std::optional<error>& failure) const {
    if (const result<void> loaded = load_document(file, type, object, false, options); !loaded)
        failure = loaded.error();
}

} // namespace detail

} // namespace keepsake

#endif
#ifndef KEEPSAKE_ENGINE_MIGRATION_IPP
#define KEEPSAKE_ENGINE_MIGRATION_IPP

// A struct that needs migration is decoded to a `value`, edited by the steps, encoded again, and then read by a plan
// like any other save. So whatever a step leaves alone still evolves by the usual rules.

namespace keepsake::detail {

/// The steps for one object.
template <class = void>
class migrator final : public migration_run {
public:
    migrator(planned_reader& in, const plan& job, int depth)
        : in_(in), job_(job), depth_(depth), offset_(in.offset()), versions_(job.versions) {}

    /// The struct's own steps, then each base's.
    bool run_steps() {
        for (current_ = 0; current_ < versions_.size(); ++current_) {
            while (const migration_step* step = next_step()) {
                versions_[current_] = from_ = step->from;
                if (const result<void> stepped = step->run(*this); !stepped)
                    return in_.failure ? false : fail(stepped.error());
                versions_[current_] = (std::max)(versions_[current_], from_ + 1);
            }
        }
        return true;
    }

    /// Reads `data` as `own`.
    outcome read_data(const schema_node& own, const read_ops& ops, plan_mode mode, void* target, bool staged) {
        const save_options options = save_options_like(in_.options);
        save_state state(options);
        auto borrowed = std::make_shared<std::vector<object_ref>>();
        section_writer<>& output = section_writer<>::of(state);
        output.cache = &in_.cache;
        output.borrowed = borrowed.get();

        staging::scope temporary(in_.stack);
        staging& stack = in_.stack;
        auto& buffer = stack.add<bytes>(nullptr, nullptr, [] { return bytes(); }); // staged copies point into it
        writer out(state, buffer);
        const std::size_t schemas_before = in_.cache.schema_count();
        const schema& type = type_of(data, output, depth_);
        const std::byte* end = write_value(out, out.start(0, 0), data, type.root(), depth_);
        if (end == nullptr) return planned_reader::done(in_.fail(save_failure(state)));
        tables context = output.to_tables();
        context.borrowed = std::move(borrowed);
        if (!in_.spend(in_.cache.schema_count() - schemas_before, type.footprint())) return outcome::failed;

        const walker::detour inside(in_, {{buffer.data(), end}, offset_, &context, true});
        const outcome result = in_.read(in_.cache.find(type.root(), own, ops, mode), target, depth_, staged);
        if (staged) temporary.keep();
        return result;
    }

    result<void> take_old(const loadable& type, void* old) override {
        std::vector<value_class>& classes = value_access::body(data).classes;
        classes.clear();
        for (std::size_t i = 0; i < versions_.size(); ++i)
            classes.push_back({std::string(job_.own->classes[i].name), versions_[i], job_.own->classes[i].is_base});

        const std::size_t before = in_.leftovers.size();
        const schema_node& old_type = in_.cache.intern(type.schema->bytes)->root();
        if (read_data(old_type, *type.ops, {.old_struct = true, .collect = true}, old, false) != outcome::ok) {
            return error(errc::incompatible, "the old struct cannot hold the saved data");
        }
        for (std::size_t i = 0; i < versions_.size(); ++i) { // the bases that it inherits were migrated on the way in
            const schema_class* inherited = find_class(old_type, job_.own->classes[i]);
            if (inherited != nullptr && inherited->is_base) versions_[i] = (std::max)(versions_[i], inherited->version);
        }
        data = value::record();
        if (in_.leftovers.size() == before) return {};
        const unknown_fields rest = std::move(in_.leftovers.back().fields);
        in_.leftovers.pop_back();
        in_.in.memory += internals::of(rest)->cost();
        result<value> decoded = decode_kept(rest, in_.options.limits);
        if (!decoded) return decoded.error();
        data = std::move(*decoded);
        return {};
    }

    result<void> put_new(const save_source& source) override {
        result<value> made = snapshot(source, save_options_like(in_.options), &in_.cache);
        if (!made) return made.error();
        for (const std::string& name : data.names()) {
            if (made->find(name) == nullptr) continue;
            return error(errc::migration_failed,
                         "the step's result would overwrite this saved field, which its old struct does not have; add "
                         "the field to the old struct",
                         name);
        }
        const schema_node& shaped = core_of(*value_access::body(*made).origin);
        for (std::size_t i = 0; i < versions_.size(); ++i) {
            const schema_class* stated = find_class(shaped, job_.own->classes[i]);
            if (stated == nullptr) continue;
            if (i != current_ && versions_[i] < stated->needs) {
                return error(errc::migration_failed,
                             join({"the step's result has the base \"", stated->name,
                                   "\", whose own steps have not run; derive the old struct from that base too"}));
            }
            versions_[i] = stated->version;
        }
        graft(*made, std::move(data));
        data = std::move(*made);
        return {};
    }

private:
    [[nodiscard]] const migration_step* next_step() const noexcept {
        const migration_step* next = nullptr;
        const read_ops& ops = *job_.ops;
        for (const migration_step& step : ops.as<product_ops>().classes[current_].steps) {
            if (step.from >= versions_[current_] && (next == nullptr || step.from < next->from)) next = &step;
        }
        return next;
    }

    bool fail(const error& cause) {
        return in_.fail(error(errc::migration_failed,
                              join({"migrating \"", job_.own->classes[current_].name, "\" from version ",
                                    decimal(from_), ": ", cause.reason()}),
                              cause.path()));
    }

    planned_reader& in_;
    const plan& job_;
    int depth_;
    std::size_t offset_;
    std::vector<std::uint32_t> versions_;
    std::size_t current_ = 0;
    std::uint32_t from_ = 0;
};

/// A field that a step made and that the struct lacks is from no later build, so keeping it would only hide a slip.
KEEPSAKE_DETAIL_LAZY void drop_strays(planned_reader& in, const schema_node& own,
                                      const std::vector<std::string>& saved_names, value& data) {
    const std::unordered_set<std::string_view> saved(saved_names.begin(), saved_names.end());
    for (std::size_t i = data.names().size(); i-- != 0;) {
        const std::string name = data.names()[i];
        const auto answers = [&](const schema_member& field) { return field.answers_to(name); };
        if (saved.contains(name) || own.has_retired({name, {}}) ||
            std::any_of(own.members.begin(), own.members.end(), answers))
            continue;
        in.report.add(change::skipped, "a migration step made it", name);
        data.take(name);
    }
}

KEEPSAKE_DETAIL_DEFINE outcome read_migrated(planned_reader& in, plan& job, void* target, int depth, bool staged) {
    migrator<> run(in, job, depth);
    const std::size_t memory = in.in.memory;
    if (!value_reader(in).read_root(*job.stored, run.data, depth)) return outcome::failed;
    const std::size_t temporary = memory - in.in.memory;
    std::vector<std::string> saved_names;
    const bool keeps = job.own->open || job.mode.collect;
    if (keeps) saved_names.assign(run.data.names().begin(), run.data.names().end());
    if (!run.run_steps()) return outcome::failed;
    if (keeps) drop_strays(in, *job.own, saved_names, run.data);
    plan_mode mode = job.mode;
    mode.migrated = true;
    const outcome result = run.read_data(*job.own, *job.ops, mode, target, staged);
    in.in.memory += temporary;
    return result;
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_ENGINE_PLANNED_READER_IPP
#define KEEPSAKE_ENGINE_PLANNED_READER_IPP

// The planned reader's choice of path for one value, and its reading of structs and tuples.

#ifndef KEEPSAKE_ENGINE_PRODUCT_PLANNER_HPP
#define KEEPSAKE_ENGINE_PRODUCT_PLANNER_HPP

#ifndef KEEPSAKE_ENGINE_PLANNER_HPP
#define KEEPSAKE_ENGINE_PLANNER_HPP

// Decides what to do for one pair of a stored type and a C++ type.
namespace keepsake::detail {

KEEPSAKE_DETAIL_COLD inline plan& child_plan(plan_cache& cache, const schema_node& stored, const plan& parent,
                                             std::size_t index, plan_mode mode) {
    return cache.find(stored, *parent.own->children[index], parent.ops->child(index), mode);
}

KEEPSAKE_DETAIL_COLD inline void refuse(plan& job, error why, bool tolerable) {
    job.failure = std::move(why);
    job.tolerable = tolerable;
    job.does = action::refuse;
}

KEEPSAKE_DETAIL_COLD inline error changed_kind(const schema_node& stored, const schema_node& own) {
    return {errc::incompatible,
            join({"saved as ", describe(stored), ", which cannot be converted to ", describe(own)})};
}

/// Checks the stored name and versions, and chooses between reading the fields and migrating first.
KEEPSAKE_DETAIL_COLD inline void plan_versions(plan& job, const schema_node& stored) {
    const schema_node& own = *job.own;
    job.does = action::follow;
    if (job.mode.migrated) return;
    if (!job.mode.old_struct) {
        if (auto wrong = different_type(stored, own, job.mode.root))
            return refuse(job, std::move(*wrong), !job.mode.root);
        if (auto newer = too_new(stored, own)) return refuse(job, std::move(*newer), false);
    }
    for (std::size_t i = 0; i < own.classes.size(); ++i) {
        const schema_class& mine = own.classes[i];
        const class_ops& ops = job.ops->as<product_ops>().classes[i];
        std::uint32_t saved = job.mode.old_struct && !mine.is_base
                                  ? mine.version
                                  : stored_version(stored, own, mine, ops.first_field, ops.end_field);
        if (saved == 0 && mine.needs > 1) {
            return refuse(job,
                          {errc::migration_failed,
                           join({"a migration made this \"", mine.name,
                                 "\" without saying which version it is; use value::record(name, version)"})},
                          false);
        }
        if (saved == 0) saved = mine.version;
        if (saved < mine.oldest) return refuse(job, too_old(mine, saved), false);
        const std::string versions = join({mine.name, " from version ", decimal(saved), " to ", decimal(mine.version)});
        if (saved > mine.version) job.notes.push_back({change::newer_version, {}, versions});
        if (saved < mine.needs) {
            job.notes.push_back({change::migrated, {}, versions});
            job.does = action::migrate;
        }
        if (const schema_class* named = find_class(stored, mine); named != nullptr && named->name != mine.name) {
            job.notes.push_back({change::renamed, {}, join({"type saved as \"", named->name, "\""})});
        }
        job.versions.push_back(saved);
    }
}

KEEPSAKE_DETAIL_COLD inline void plan_variant(plan_cache& cache, plan& job) {
    job.matches = match_alternatives(*job.stored, *job.own);
    job.inner.assign(job.matches.size(), nullptr);
    for (std::size_t i = 0; i < job.matches.size(); ++i) {
        if (job.matches[i] < many_matches)
            job.inner[i] =
                &child_plan(cache, *job.stored->children[i], job, job.matches[i], {.in_key = job.mode.in_key});
    }
}

KEEPSAKE_DETAIL_COLD inline void make_plan(plan_cache& cache, plan& job) {
    const schema_node& own = *job.own;
    const form target = job.ops->of;
    const bool in_key = job.mode.in_key;
    job.notes.clear(); // an exception may have ended an earlier attempt
    job.versions.clear();
    job.exact = identical(*job.stored, own);
    job.compiled = job.exact && !job.stored->dynamic;
    job.spoils = !job.compiled && target != form::record && target != form::number && target != form::enumeration &&
                 target != form::time;
    route way = route_between(*job.stored, own);
    if (target == form::converted) {
        const schema_node& content = job.stored->of == kind::optional ? job.stored->child() : *job.stored;
        const bool marked = job.ops->as<converted_ops>().marked;
        if (marked && way == route::refused && content.of == kind::marked)
            return refuse(job, changed_kind(*job.stored, own), true);
        job.inner.assign(1, &cache.find(*job.stored, marked ? own.child() : own, job.ops->child(),
                                        {.in_key = in_key, .root = job.mode.root}));
        job.does = action::converted;
        return;
    }
    if (way != route::to_value) job.stored = &job.stored->unmarked();
    const schema_node& stored = *job.stored;
    // This is how a migration's null is stored.
    if (target == form::pointer && way == route::unwrap && stored.child().of == kind::any) way = route::pointer;
    const bool is_leaf = way >= route::number && way <= route::bitset && way != route::names;
    if (way == route::wrap || way == route::unwrap || (is_leaf && !identical(stored, own)) ||
        (way == route::list && (own.of != stored.of || own.length != stored.length)))
        job.notes.push_back({change::converted, {}, join({"from ", describe(stored), " to ", describe(own)})});
    job.way = way;
    switch (way) {
    case route::refused: {
        const error why = changed_kind(stored, own);
        return refuse(job, job.mode.root ? error(errc::wrong_type, why.reason()) : why, !job.mode.root);
    }
    case route::optional:
    case route::wrap: {
        const plan_mode inside{.in_key = in_key,
                               .root = job.mode.root,
                               .collect = job.mode.collect,
                               .collect_nested = job.mode.collect_nested};
        job.inner.assign(1, &child_plan(cache, way == route::wrap ? stored : stored.child(), job, 0, inside));
        break;
    }
    case route::unwrap: job.inner.assign(1, &cache.find(stored.child(), own, *job.ops, job.mode)); break;
    case route::foreign_time:
        job.notes.push_back({change::rounded, {}, "the ticks are kept, but not their epoch"});
        [[fallthrough]];
    case route::time: job.ratio = time_ratio(stored, own); break;
    case route::names: job.matches = match_enumerators(stored, own); break;
    case route::list:
        // A map's entry cannot do without either half, so only its key is marked, when the entry is planned.
        job.inner.assign(1, &child_plan(cache, stored.child(), job, 0,
                                        {.in_key = in_key || own.of == kind::set, .map_entry = own.of == kind::map}));
        break;
    case route::record: return plan_versions(job, stored);
    case route::variant: plan_variant(cache, job); break;
    default: break;
    }
    job.does = action::follow;
}

} // namespace keepsake::detail

#endif

// Lines up the stored fields of a struct or a tuple with the reader's.
namespace keepsake::detail {

KEEPSAKE_DETAIL_COLD inline void plan_tuple(plan_cache& cache, const plan& job, product_plan& fields) {
    const std::size_t count = job.own->children.size();
    for (std::size_t i = 0; i < count; ++i) fields.labels.push_back(tuple_label(i, count));
    for (std::size_t i = 0; i < count; ++i) {
        const schema_node& stored = *job.stored->children[i];
        plan& inner = child_plan(cache, stored, job, i, {.in_key = job.mode.in_key || (job.mode.map_entry && i == 0)});
        fields.steps.push_back(
            {.stored = &stored, .name = fields.labels[i], .inner = &inner, .field = job.ops->children + i, .index = i});
    }
}

/// The schema of a struct that has just the `keep` steps.
KEEPSAKE_DETAIL_COLD inline bytes kept_schema(const std::vector<field_step>& steps, const schema_node& names) {
    schema_builder builder;
    std::vector<std::size_t> children;
    for (const field_step& step : steps) {
        if (step.does == field_step::type::keep) children.push_back(builder.copy(*step.stored));
    }
    return builder.finish(builder.add(names, std::move(children)));
}

/// `kept` lists the fields that an older build kept for this object. They come first in the payload.
KEEPSAKE_DETAIL_COLD inline void plan_record(plan_cache& cache, const plan& job, const schema_node* kept,
                                             product_plan& fields) {
    const schema_node& own = *job.own;
    const member_index index(own);
    const bool keeps = own.open || job.mode.collect;
    const plan_mode nested{
        .in_key = job.mode.in_key, .collect = job.mode.collect_nested, .collect_nested = job.mode.collect_nested};
    std::vector<const schema_member*> sources(own.members.size());
    schema_node kept_names;
    kept_names.of = kind::record;

    for (const schema_node* part : {kept, job.stored}) {
        for (std::size_t i = 0; part != nullptr && i < part->members.size(); ++i) {
            const schema_member& member = part->members[i];
            field_step step{.stored = part->children[i], .name = member.name, .index = index.find(member)};
            if (step.index == many_matches || (step.index != no_match && sources[step.index] != nullptr)) {
                fields.failure.emplace(
                    errc::ambiguous_name,
                    step.index == many_matches ? "this saved field matches two fields through their former names"
                                               : join({"the saved fields \"", sources[step.index]->name, "\" and \"",
                                                       member.name, "\" both match this field"}),
                    std::string(step.index == many_matches ? member.name : own.members[step.index].name));
                return;
            }
            if (step.index != no_match) {
                sources[step.index] = &member;
                step.name = own.members[step.index].name;
                step.field = job.ops->children + step.index;
                step.inner = &child_plan(cache, *step.stored, job, step.index, nested);
                if (step.name != member.name)
                    fields.notes.push_back(
                        {change::renamed, std::string(step.name), join({"saved as \"", member.name, "\""})});
            } else {
                const change what = own.has_retired(member) ? change::retired : keeps ? change::kept : change::skipped;
                step.does = what == change::kept ? field_step::type::keep : field_step::type::skip;
                if (what == change::kept) kept_names.members.push_back(member);
                // What an old struct leaves is reported when the migrated value is read.
                if (!job.mode.old_struct || what != change::kept)
                    fields.notes.push_back({what, std::string(member.name), {}});
            }
            fields.steps.push_back(step);
        }
    }
    for (std::size_t i = 0; i < sources.size(); ++i) {
        if (sources[i] != nullptr) continue;
        for (plan_note& note : fields.notes) note.suspect = note.what == change::kept;
        fields.notes.push_back({change::defaulted, std::string(own.members[i].name), {}});
        if (job.ops->children[i].set_default != nullptr) fields.defaults.push_back(job.ops->children + i);
    }
    if (!kept_names.members.empty()) fields.kept_type = cache.intern(kept_schema(fields.steps, kept_names));
    if (kept != nullptr) fields.kept_source = kept->owner->shared_from_this();
}

KEEPSAKE_DETAIL_COLD inline product_plan& plan_product(plan_cache& cache, plan& job, const schema_node* kept) {
    if (kept != nullptr) {
        if (const auto found = job.with_kept.find(kept); found != job.with_kept.end()) return found->second;
    }
    product_plan fields;
    if (job.own->of == kind::tuple) plan_tuple(cache, job, fields);
    else plan_record(cache, job, kept, fields);
    for (const field_step& step : fields.steps) {
        if (step.inner != nullptr && step.inner->does == action::unplanned) make_plan(cache, *step.inner);
    }
    if (kept != nullptr) return job.with_kept.emplace(kept, std::move(fields)).first->second;
    job.plain = std::make_unique<product_plan>(std::move(fields));
    return *job.plain;
}

/// The largest valid value of a one-byte type whose values run from 0 without a gap.
KEEPSAKE_DETAIL_COLD inline std::optional<std::uint64_t> byte_bound(const schema_node& node) {
    if (node.of == kind::boolean) return 1;
    if (node.of != kind::enumeration || node.min_size != 1 || node.members.empty()) return std::nullopt;
    for (std::uint64_t bits = 0; bits < node.members.size(); ++bits) {
        if (node.enumerator(bits) == nullptr) return std::nullopt;
    }
    return node.members.size() - 1;
}

/// Whether `to` holds every value of the integer kind `from`.
constexpr bool widens(kind from, kind to) noexcept {
    return is_integer(from) && is_integer(to) && number_size(to) > number_size(from) &&
           (is_unsigned(from) || is_signed(to));
}

/// Whether a flat object's memory is its stored form.
KEEPSAKE_DETAIL_COLD inline bool lies_in_order(const read_ops& type, const void* object) {
    bool in_order = type.stored.flat;
    if (in_order && type.of == form::array) return lies_in_order(type.child(), object);
    if (!in_order || !type.is_product()) return in_order;
    type.as<product_ops>().with_parts(object, [&](void* const* parts) {
        const auto* next = static_cast<const std::byte*>(object);
        for (std::size_t i = 0; in_order && i != type.as<product_ops>().count; next += type.child(i++).stored.size)
            in_order = parts[i] == next && lies_in_order(type.child(i), next);
    });
    return in_order;
}

/// Empty if the field needs the general reader. `address` is that of the field in some object.
KEEPSAKE_DETAIL_COLD inline std::optional<simple_step> simplify(const field_step& step, const void* address) {
    using type = simple_step::type;
    const schema_node& stored = *step.stored;
    const bool plain = stored.fixed && !stored.checked && stored.min_size <= UINT32_MAX;
    const std::size_t size = to_size(stored.min_size);
    if (step.does == field_step::type::skip && plain) return simple_step{.size = size};
    if (address == nullptr) return std::nullopt;
    const plan& job = *step.inner;
    if (job.does == action::follow && job.way == route::number && widens(stored.of, job.own->of)) {
        const std::uint64_t sign = is_signed(stored.of) ? std::uint64_t{1} << (8 * size - 1) : 0;
        return simple_step{type::widen, static_cast<std::uint8_t>(job.ops->life.size), step.offset, size, sign};
    }
    if (!job.compiled) return std::nullopt;
    if (lies_in_order(*job.ops, address)) {
        if (plain) return simple_step{type::copy, 0, step.offset, size};
        if (const auto bound = byte_bound(stored)) return simple_step{type::bounded, 0, step.offset, size, *bound};
    }
    return simple_step{.does = type::compiled, .offset = step.offset, .compiled = job.ops};
}

/// Merges fields that lie alike in the file and in memory.
KEEPSAKE_DETAIL_COLD inline void append_simple(std::vector<simple_step>& steps, const simple_step& next) {
    simple_step* last = steps.empty() || steps.back().does != next.does ? nullptr : &steps.back();
    if (last != nullptr && next.does == simple_step::type::copy &&
        last->offset + static_cast<std::ptrdiff_t>(last->size) == next.offset)
        last->size += next.size;
    else steps.push_back(next);
}

/// Takes the fields' offsets from a real object.
KEEPSAKE_DETAIL_COLD inline void bind_product(const plan& job, product_plan& fields, void* object) {
    std::vector<simple_step> simple;
    std::vector<plan_note> notes;
    bool all_simple = !job.own->open && !job.stored->open;
    for (field_step& step : fields.steps) {
        void* address = nullptr;
        if (step.does == field_step::type::read && step.field->property == nullptr && step.field->stable) {
            address = job.ops->as<product_ops>().part(object, step.index);
            step.offset = static_cast<std::byte*>(address) - static_cast<std::byte*>(object);
        }
        const std::optional<simple_step> next = all_simple ? simplify(step, address) : std::nullopt;
        all_simple = next.has_value();
        if (!next) continue;
        append_simple(simple, *next);
        if (step.stored->fixed) fields.depth = (std::max)(fields.depth, step.stored->depth + 1);
        if (next->does == simple_step::type::widen)
            notes.push_back({change::converted, std::string(step.name), step.inner->notes.front().text});
    }
    if (all_simple) {
        fields.simple = std::move(simple);
        fields.simple_notes = std::move(notes);
    }
    fields.bound = true;
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Whether a staged read goes into the target's parts. Anything else is built aside and moved over the target.
inline bool reads_in_place(const plan& job) noexcept {
    return job.does == action::refuse || job.does == action::converted || updates_in_place(*job.ops) ||
           job.way == route::from_value || job.way == route::unwrap;
}

KEEPSAKE_DETAIL_INLINE bool planned_reader::read_compiled(plan& job, void* target, int depth) {
    const std::size_t memory = in.memory;
    const std::byte* next = retracing_ ? nullptr : job.ops->read(in, at, target, depth);
    if (next != nullptr) at = next;
    else in.memory = memory;
    return next != nullptr;
}

KEEPSAKE_DETAIL_ONCE outcome planned_reader::read(plan& job, void* target, int depth, bool staged) {
    if (KEEPSAKE_DETAIL_RARELY(job.does == action::unplanned)) make_plan(cache, job);
    if (staged) {
        if (job.compiled && job.ops->stored.fixed) {
            stage_fixed(stack, *job.ops, at, target);
            return done(skip(*job.stored, depth));
        }
        if (reads_in_place(job)) return read_by_plan(job, target, depth, true);
        if (!can_replace(*job.ops))
            return done(
                fail(errc::incompatible, "the field changed, and cannot be moved into place; make it move-assignable"));
        target = stage_replacement(stack, *job.ops, target);
    }
    if (!job.compiled) return read_by_plan(job, target, depth, false);
    if (read_compiled(job, target, depth)) return outcome::ok;
    const bool before = std::exchange(retracing_, true);
    const outcome retraced = read_by_plan(job, target, depth, false);
    retracing_ = before;
    return retraced;
}

KEEPSAKE_DETAIL_ONCE bool planned_reader::read_root(plan& job, void* target, bool staged, std::size_t size) {
    const int depth = options.limits.max_depth;
    bool good = false;
    in.memory = memory_budget(options.limits, size);
    {
        const staging::scope changes(stack);
        const outcome result = read(job, target, depth, staged);
        if (result != outcome::ok && result != outcome::failed) {
            fail(errc::incompatible, join({"the saved ", describe(*job.stored), " holds a value that this build's ",
                                           describe(*job.own), " cannot"}));
        }
        good = result == outcome::ok && at_end() && skip_unread_objects(depth);
        if (good && objects) objects->conclude(*this);
        if (good && report.loss) failure = report.loss;
        good = good && !report.loss;
        if (good && objects) objects->commit();
        if (good) changes.commit();
    }
    objects.reset();
    return good;
}

inline outcome planned_reader::read_by_plan(plan& job, void* target, int depth, bool staged) {
    if (job.does == action::refuse) return refuse_value(job);
    report.add_all(job.notes, job.noted);
    if (job.does == action::converted) return read_converted(job, target, depth, staged);
    if (job.does == action::migrate) return job.ops->as<product_ops>().migrate(*this, job, target, depth, staged);
    switch (job.way) {
    case route::number:
    case route::time:
    case route::foreign_time: return read_number(job, target);
    case route::names: return read_enum(job, target);
    case route::string: return read_text(job, target);
    case route::bitset: return read_bits(job, target);
    case route::wrap: return read_optional(job, target, depth, staged);
    case route::to_value:
    case route::pointer: return job.ops->as<linked_ops>().read_linked(*this, job, target, depth, staged);
    default: break;
    }
    if (!has_depth(depth--)) return outcome::failed;
    switch (job.way) {
    case route::record:
    case route::tuple: return read_product(job, target, depth, staged);
    case route::list:
        return job.own->of == kind::array ? read_array(job, target, depth, staged)
                                          : read_collection(job, target, depth);
    case route::variant: return read_variant(job, target, depth);
    case route::from_value: {
        const schema_node* type = nullptr;
        std::size_t index = 0;
        return read_type(type, index) ? read(cache.find(*type, *job.own, *job.ops, job.mode), target, depth, staged)
                                      : outcome::failed;
    }
    default: return read_optional(job, target, depth, staged);
    }
}

/// Leaves the target as it was unless the outcome is `ok`.
inline outcome planned_reader::read_unspoiled(plan& job, void* target, int depth, bool staged) {
    if (job.does == action::unplanned) make_plan(cache, job);
    const read_ops& type = *job.ops;
    const bool can_stage = reads_in_place(job) || can_replace(type);
    // Only a tolerated change of kind stops a container half way.
    const bool container = type.of == form::collection || type.of == form::array;
    if (!staged && (!job.spoils || !can_stage || (container && !options.default_incompatible)))
        return read(job, target, depth, false);
    staging::scope attempt(stack);
    const outcome result = read(job, target, depth, true);
    if (result == outcome::ok && staged) attempt.keep();
    else if (result == outcome::ok) attempt.commit();
    return result;
}

inline outcome planned_reader::refuse_value(plan& job) {
    if (!job.failure) return outcome::failed;
    if (!job.tolerable || !options.default_incompatible) return done(fail(*job.failure));
    if (report.wants(job.event_noted, change::incompatible)) report.add(change::incompatible, job.failure->reason());
    return outcome::mismatch;
}

/// For an enumerator or an alternative without exactly one match.
KEEPSAKE_DETAIL_COLD inline outcome planned_reader::lose_name(plan& job, std::size_t match, std::string_view name) {
    if (match == many_matches) {
        return done(fail(errc::ambiguous_name,
                         join({"the saved \"", name, "\" does not have exactly one counterpart in this build"})));
    }
    if (report.wants(job.event_noted, change::unknown_name)) report.add(change::unknown_name, name);
    return outcome::missing;
}

/// Moves past a value that was given up part way.
inline bool planned_reader::pass_over(const plan& job, const std::byte* start, int depth) {
    at = start;
    return skip(*job.stored, depth);
}

inline outcome planned_reader::read_through_setter(const field_step& field, void* owner, int depth, bool staged) {
    plan& job = *field.inner;
    const property_ops& setter = *field.field->property;
    if (setter.stage == nullptr)
        return job.does == action::refuse ? refuse_value(job) : read_converted(job, owner, depth, staged, setter.set);
    staging::scope temporary(stack);
    void* item = setter.stage(stack, owner, staged, job.exact);
    // A copy of a struct may share the contents of its parts with the target.
    const bool aside = staged && updates_in_place(*job.ops);
    const std::byte* start = at;
    if (const outcome result = read(job, item, depth, aside); result != outcome::ok) return result;
    if (!setter.fits(owner, item)) {
        at = start;
        number stored;
        const bool simple = is_number(field.stored->of) && read_scalar(*field.stored, stored);
        at = start;
        return done(fail(errc::out_of_range,
                         simple ? does_not_fit(stored, "the bit-field") : "the value does not fit the bit-field"));
    }
    stack.defer(setter.set, owner, item);
    if (staged) temporary.keep();
    else temporary.commit();
    return outcome::ok;
}

inline outcome planned_reader::read_field(plan& job, const field_step& field, void* owner, int depth, bool staged) {
    const step here(*this, field.name);
    const std::byte* start = at;
    outcome result = outcome::ok;
    if (field.field->property != nullptr) {
        result = read_through_setter(field, owner, depth, staged);
    } else {
        void* target = field.field->stable ? static_cast<std::byte*>(owner) + field.offset
                                           : job.ops->as<product_ops>().part(owner, field.index);
        result = staged || field.inner->spoils ? read_unspoiled(*field.inner, target, depth, staged)
                                               : read(*field.inner, target, depth, false);
    }
    if (result == outcome::ok || result == outcome::failed || job.own->of == kind::tuple || job.mode.in_key)
        return result;

    if (report.wants(job.event_noted, change::defaulted)) report.add(change::defaulted, {});
    if (field.field->set_default != nullptr) field.field->set_default(owner, staged ? &stack : nullptr);
    return done(pass_over(*field.inner, start, depth));
}

KEEPSAKE_DETAIL_NOINLINE inline bool planned_reader::keep_fields(const plan& job, const product_plan& fields,
                                                                 bytes& kept, void* target, bool staged) {
    unknown_fields block;
    if (fields.kept_type) {

        block = unknown_fields(std::make_shared<const kept_block>(
            kept_block{fields.kept_type, std::move(kept), fields.kept_type->root().dynamic ? context() : tables{}}));
        if (!spend(internals::of(block)->cost(), 1)) return false;
    }
    // A retained struct's own keeper would not reach the step's result.
    if (!job.own->open || job.mode.old_struct) {
        if (!block.empty()) leftovers.push_back({field_names(), std::move(block)});
        return true;
    }
    void* keeper = job.ops->as<product_ops>().part(target, job.own->children.size());
    if (staged) stack.add<unknown_fields>(&move_over<unknown_fields>, keeper, [&] { return std::move(block); });
    else *static_cast<unknown_fields*>(keeper) = std::move(block);
    return true;
}

/// The usual patch only adds, removes, reorders and widens fields. Such a struct is read by one flat loop, which tracks
/// no path and only says yes or no.
KEEPSAKE_DETAIL_INLINE const std::byte* read_steps(reader& in, const std::byte* at, const product_plan& fields,
                                                   void* object, int depth) {
    for (const simple_step& step : fields.simple) {
        std::byte* target = static_cast<std::byte*>(object) + step.offset;
        if (step.does == simple_step::type::compiled) {
            at = step.compiled->read(in, at, target, depth);
            if (KEEPSAKE_DETAIL_RARELY(at == nullptr)) return nullptr;
            continue;
        }
        if (KEEPSAKE_DETAIL_RARELY(in.left(at) < step.size)) return nullptr;
        if (step.does == simple_step::type::copy) {
            copy_short(target, at, step.size);
        } else if (step.does == simple_step::type::bounded) {
            if (KEEPSAKE_DETAIL_RARELY(static_cast<std::uint64_t>(*at) > step.bits)) return nullptr;
            *target = *at;
        } else if (step.does == simple_step::type::widen) {
            store_native(target, (load_bits(at, step.size) ^ step.bits) - step.bits, step.own_size);
        }
        at += step.size;
    }
    return at;
}

KEEPSAKE_DETAIL_INLINE bool planned_reader::read_simply(const product_plan& fields, void* target, int depth) {
    if (fields.simple.empty() || retracing_ || depth + 1 < fields.depth) return false;
    const std::size_t memory = in.memory;
    const std::byte* next = read_steps(in, at, fields, target, depth);
    if (next == nullptr) {
        in.memory = memory;
        return false;
    }
    at = next;
    for (const field_ops* field : fields.defaults) field->set_default(target, nullptr);
    return true;
}

inline outcome planned_reader::read_product(plan& job, void* target, int depth, bool staged) {
    const schema_node* kept_type = nullptr;
    std::size_t kept_number = 0;
    if (!read_kept_type(*job.stored, kept_type, kept_number)) return outcome::failed;
    product_plan& fields = kept_type == nullptr && job.plain ? *job.plain : plan_product(cache, job, kept_type);
    if (KEEPSAKE_DETAIL_RARELY(fields.failure)) return done(fail(*fields.failure));
    if (KEEPSAKE_DETAIL_RARELY(!fields.bound)) bind_product(job, fields, target);
    report.add_all(fields.notes, fields.noted);

    if (!staged && read_simply(fields, target, depth)) {
        report.add_all(fields.simple_notes, fields.simple_noted);
        return outcome::ok;
    }
    bytes kept;
    for (const field_step& field : fields.steps) {
        if (field.does == field_step::type::read) {
            if (!staged && field.inner->compiled && field.field->property == nullptr && field.field->stable &&
                read_compiled(*field.inner, static_cast<std::byte*>(target) + field.offset, depth))
                continue;
            if (const outcome result = read_field(job, field, target, depth, staged); result != outcome::ok)
                return result;
            continue;
        }
        const step here(*this, field.name);
        const std::byte* start = at;
        if (!skip(*field.stored, depth)) return outcome::failed;
        if (field.does == field_step::type::keep) append_bytes(kept, {start, at});
    }
    for (const field_ops* field : fields.defaults) field->set_default(target, staged ? &stack : nullptr);
    return done((!job.own->open && !fields.kept_type) || keep_fields(job, fields, kept, target, staged));
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_ENGINE_PLANNED_VALUES_IPP
#define KEEPSAKE_ENGINE_PLANNED_VALUES_IPP

// The planned reader for every kind but structs and tuples.

namespace keepsake::detail {

inline outcome planned_reader::read_number(plan& job, void* target) {
    const std::byte* start = at;
    number stored;
    if (!read_scalar(*job.stored, stored)) return outcome::failed;
    const conversion converted = job.way != route::number ? convert_time(stored, job.ratio, job.own->child().of)
                                                          : convert_number(stored, job.own->of);
    if (converted.result == fit::out_of_range) {
        at = start;
        return done(fail(errc::out_of_range, does_not_fit(stored, describe(*job.own))));
    }
    if (converted.result == fit::rounded && report.wants(job.event_noted, change::rounded)) {
        report.add(change::rounded, join({stored.text(), " to ", describe(*job.own)}));
    }
    store_native(target, converted.bits, job.ops->life.size);
    return outcome::ok;
}

inline outcome planned_reader::read_enum(plan& job, void* target) {
    const schema_node& type = *job.stored;
    number stored;
    if (!read_scalar(type, stored)) return outcome::failed;
    std::uint64_t bits = 0;
    // An enum has one name to translate; flags have one for each bit.
    for (std::uint64_t left = stored.bits, first = 1; type.of == kind::flags ? left != 0 : first != 0;
         left &= left - 1, first = 0) {
        const schema_member& member = *type.enumerator(type.of == kind::flags ? left & (0 - left) : left);
        const std::size_t match = job.matches[static_cast<std::size_t>(&member - type.members.data())];
        if (match >= many_matches) {
            const outcome lost = lose_name(job, match, member.name);
            if (lost == outcome::failed || type.of != kind::flags || job.mode.in_key) return lost;
            continue;
        }
        const schema_member& mine = job.own->members[match];
        if (!mine.former.empty() || !member.former.empty()) {
            if (mine.name != member.name && report.wants(job.event_noted, change::renamed)) {
                report.add(change::renamed, join({"\"", mine.name, "\" saved as \"", member.name, "\""}));
            }
        }
        bits |= mine.bits;
    }
    store_native(target, bits, job.ops->life.size);
    return outcome::ok;
}

inline outcome planned_reader::read_text(plan& job, void* target) {
    const std::byte* start = at;
    if (const std::byte* next = job.ops->read(in, at, target, 0)) {
        at = next;
        return outcome::ok;
    }
    byte_view text;
    if (!read_block(text)) return outcome::failed;
    std::u32string wide;
    at = start;
    if (job.ops->as<string_ops>().char_size > 1 && !from_utf8(as_text(text), wide)) {
        return done(fail(errc::out_of_range, "the saved string is not UTF-8, so it does not fit a wide string"));
    }
    return done(over_budget());
}

inline outcome planned_reader::read_bits(plan& job, void* target) {
    byte_view bits;
    if (!read_bitset(*job.stored, bits)) return outcome::failed;
    job.ops->as<bitset_ops>().assign(target, bits.data(), to_size((std::min)(job.stored->length, job.own->length)));
    for (std::uint64_t i = job.own->length; i < job.stored->length; ++i) {
        if (bit_at(bits.data(), to_size(i))) note_dropped(job);
    }

    return outcome::ok;
}

inline void planned_reader::note_dropped(plan& job) {
    if (report.wants(job.event_noted, change::dropped)) report.add(change::dropped, {});
}

/// Adds one element. It is `missing` if the container has its key already. `like_the_last` says that an earlier element
/// has been read, and so has made the report's entries for a simple struct.
KEEPSAKE_DETAIL_INLINE outcome planned_reader::read_element(plan& job, void* target, int depth, bool like_the_last) {
    plan& element = *job.inner.front();
    const auto& type = job.ops->as<collection_ops>();
    if (type.append != nullptr) {
        void* item = type.append(target);
        if (like_the_last && !element.compiled && element.plain && read_simply(*element.plain, item, depth - 1))
            return outcome::ok;
        const outcome result = read(element, item, depth, false);
        if (result == outcome::missing) type.pop(target);
        return result;
    }
    const staging::scope temporary(stack);
    void* item = type.element.make(stack).source;
    const outcome result = read(element, item, depth, false);
    return result != outcome::ok || type.insert(target, item) ? result : outcome::missing;
}

inline outcome planned_reader::read_collection(plan& job, void* target, int depth) {
    const auto& type = job.ops->as<collection_ops>();
    std::size_t count = 0;
    if (!read_length(*job.stored, count) || !spend(count, type.cost)) return outcome::failed;
    if (!type.start(target, count)) {
        return done(fail(errc::null_reference,
                         "the container's comparator or hasher is null; give it one in the member's "
                         "initializer, or load_into a container that has one"));
    }
    bool dropped = false;
    for (step element(*this); element.index < count; ++element.index) {
        const std::byte* start = at;
        prefetch(at, 1024);
        const outcome result = read_element(job, target, depth, element.index != 0);
        if (result == outcome::ok) continue;
        if (result != outcome::missing || job.mode.in_key) return result;
        if (!pass_over(*job.inner.front(), start, depth)) return outcome::failed;
        dropped = true;
    }
    if (type.finish != nullptr) type.finish(target);
    if (dropped) note_dropped(job);
    return outcome::ok;
}

/// Elements keep their positions: one that the save lacks, or that cannot be read, stays as it is.
inline outcome planned_reader::read_array(plan& job, void* target, int depth, bool staged) {
    std::size_t count = 0;
    if (!read_length(*job.stored, count)) return outcome::failed;
    plan& inner = *job.inner.front();
    bool dropped = false;
    for (step element(*this); element.index < count; ++element.index) {
        const std::byte* start = at;
        const outcome result =
            element.index < job.own->length
                ? read_unspoiled(inner, job.ops->as<array_ops>().element(target, element.index), depth, staged)
                : outcome::missing;
        if (result == outcome::ok) continue;
        if (result != outcome::missing || job.mode.in_key) return result;
        if (!pass_over(inner, start, depth)) return outcome::failed;
        dropped = true;
    }
    if (dropped) note_dropped(job);
    if (count < job.own->length && report.wants(job.event_noted, change::defaulted)) {
        report.add(change::defaulted,
                   join({"the save has ", decimal(count), " of ", decimal(job.own->length), " elements"}), "[]");
    }
    return outcome::ok;
}

inline outcome planned_reader::read_optional(plan& job, void* target, int depth, bool staged) {
    std::size_t present = 1;
    if (job.way != route::wrap && !read_index(present, 2, "optional flag")) return outcome::failed;
    if (job.way == route::unwrap)
        return present == 0 ? outcome::missing : read(*job.inner.front(), target, depth, staged);
    const auto& type = job.ops->as<optional_ops>();
    const outcome result = present == 0 ? outcome::ok : read(*job.inner.front(), type.emplace(target), depth, false);
    if (present == 0 || result != outcome::ok) type.reset(target);
    return result;
}

inline outcome planned_reader::read_variant(plan& job, void* target, int depth) {
    std::size_t index = 0;
    if (!read_index(index, job.matches.size(), "variant index")) return outcome::failed;
    if (job.inner[index] == nullptr) return lose_name(job, job.matches[index], describe(*job.stored->children[index]));
    plan& chosen = *job.inner[index];
    const outcome result = read(chosen, job.ops->as<variant_ops>().emplace(target, job.matches[index]), depth, false);
    // Enums have no stored name, so a changed one may be another enum that shares an enumerator.
    const bool guessed = !chosen.compiled && (chosen.own->of == kind::enumeration || chosen.own->of == kind::flags);
    if (guessed && report.wants(job.event_noted, change::converted))
        report.add(change::converted, "matched by a shared enumerator");
    return result;
}

inline outcome planned_reader::read_converted(plan& job, void* target, int depth, bool staged, commit_function set) {
    plan& inner = *job.inner.front();
    staging::scope temporaries(stack);
    const auto& type = job.ops->as<converted_ops>();
    void* saved = type.saved.make(stack).source;
    const std::byte* start = at;
    if (const outcome result = read(inner, saved, depth, false); result != outcome::ok) return result;

    if (const result<void> made = type.restore(stack, saved, set, target); !made) {
        at = start;
        return done(fail(made.error()));
    }
    if (staged) temporaries.keep();
    else temporaries.commit();
    return outcome::ok;
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_ENGINE_TABLE_READER_IPP
#define KEEPSAKE_ENGINE_TABLE_READER_IPP

// Reads bytes of a type's own schema by its tables: into a fresh object, or staged for `load_into`.

namespace keepsake::detail {

/// A number whose memory is its stored form, and for which any bytes will do.
KEEPSAKE_DETAIL_INLINE bool is_plain(const read_ops& type) noexcept {
    return type.of == form::number && type.stored.flat && !type.stored.checked;
}

KEEPSAKE_DETAIL_ONCE const std::byte* read_product(reader& in, const std::byte* at, void* object, int depth,
                                                   const read_ops& self) {
    const auto& type = self.as<product_ops>();
    if (type.has_keeper || type.count == 0) at = in.zero(at);
    if (depth-- < 1 || at == nullptr) return nullptr;
    type.with_parts(object, [&](void* const* parts) {
        const std::byte* next = at;
        if (type.has_keeper) static_cast<unknown_fields*>(parts[type.count])->clear();
        for (std::size_t i = 0; i != type.count && next != nullptr; ++i) {
            const read_ops& field = type.child(i);
            if (const property_ops* property = type.children[i].property) {
                next = property->read(in, next, parts[i], depth, field);
            } else if (is_plain(field) && in.left(next) >= field.stored.size) {
                copy_number(parts[i], next, field.stored.size);
                next += field.stored.size;
            } else {
                next = field.read(in, next, parts[i], depth);
            }
        }
        at = next;
    });
    return at;
}

KEEPSAKE_DETAIL_ONCE const std::byte* read_array(reader& in, const std::byte* at, void* object, int depth,
                                                 const read_ops& self) {
    const auto& type = self.as<array_ops>();
    if (depth < 1) return nullptr;
    for (std::size_t i = 0; i != type.length && at != nullptr; ++i)
        at = type.child().read(in, at, type.element(object, i), depth - 1);
    return at;
}

KEEPSAKE_DETAIL_ONCE const std::byte* read_collection(reader& in, const std::byte* at, void* object, int depth,
                                                      const read_ops& self) {
    const auto& type = self.as<collection_ops>();
    const read_ops& element = type.child();
    std::size_t count = 0;
    at = in.count(at, count, element.stored.size, type.cost);
    if (depth < 1 || at == nullptr || !type.start(object, count)) return nullptr;
    for (; count != 0 && at != nullptr; --count) {
        if (type.append != nullptr) {
            at = element.read(in, at, type.append(object), depth - 1);
            continue;
        }
        const staging::scope temporary(*in.stack);
        void* item = type.element.make(*in.stack).source;
        at = element.read(in, at, item, depth - 1);
        if (at != nullptr && !type.insert(object, item)) return nullptr;
    }
    if (type.finish != nullptr) type.finish(object);
    return at;
}

KEEPSAKE_DETAIL_ONCE const std::byte* read_optional(reader& in, const std::byte* at, void* object, int depth,
                                                    const read_ops& self) {
    const auto& type = self.as<optional_ops>();
    if (depth < 1 || at == in.end || *at > std::byte{1}) return nullptr;
    if (*at != std::byte{0}) return type.child().read(in, at + 1, type.emplace(object), depth - 1);
    type.reset(object);
    return at + 1;
}

KEEPSAKE_DETAIL_ONCE const std::byte* read_variant(reader& in, const std::byte* at, void* object, int depth,
                                                   const read_ops& self) {
    const auto& type = self.as<variant_ops>();
    std::uint64_t chosen = 0;
    at = get_varint(at, in.end, chosen);
    if (depth < 1 || at == nullptr || chosen >= type.count) return nullptr;
    return type.child(to_size(chosen)).read(in, at, type.emplace(object, to_size(chosen)), depth - 1);
}

/// Whether the bytes of a fixed-size type are a value of it.
inline bool is_valid(const read_ops& type, const std::byte* at) {
    if (!type.stored.checked) return true;
    if (!updates_in_place(type)) {
        reader in{at + type.stored.size};
        std::uint64_t scalar = 0;
        return type.read(in, at, &scalar, 0) != nullptr;
    }
    const std::size_t count = type.is_product() ? type.as<product_ops>().count : type.as<array_ops>().length;
    for (std::size_t i = 0; i != count; ++i) {
        const read_ops& inner = type.child(type.is_product() ? i : 0);
        if (!is_valid(inner, std::exchange(at, at + inner.stored.size))) return false;
    }
    return count != 0 || *at == std::byte{0};
}

KEEPSAKE_DETAIL_ONCE void stage_fixed(staging& stack, const read_ops& type, const std::byte* at, void* target) {
    struct source {
        const read_ops* type;
        const std::byte* at;
    };
    const commit_function apply = [](void* object, void* staged) {
        const source& from = *static_cast<const source*>(staged);
        reader in{from.at + from.type->stored.size};
        from.type->read(in, from.at, object, from.type->stored.depth);
    };
    stack.add<source>(apply, target, [&] { return source{&type, at}; });
}

inline const std::byte* stage_converted(reader& in, const std::byte* at, void* target, int depth,
                                        const converted_ops& type, commit_function set) {
    void* saved = type.saved.make(*in.stack).source;
    at = type.child().read(in, at, saved, depth);
    return at != nullptr && type.restore(*in.stack, saved, set, target) ? at : nullptr;
}

inline const std::byte* stage_field(reader& in, const std::byte* at, void* target, int depth, const field_ops& field) {
    const read_ops& type = *field.type;
    const property_ops* property = field.property;
    if (property == nullptr) return stage_value(in, at, target, depth, type);
    if (property->stage == nullptr)
        return stage_converted(in, at, target, depth, type.as<converted_ops>(), property->set);
    void* item = property->stage(*in.stack, target, true, true);
    at = updates_in_place(type) ? stage_value(in, at, item, depth, type) : type.read(in, at, item, depth);
    in.stack->defer(property->set, target, item);
    return at != nullptr && property->fits(target, item) ? at : nullptr;
}

KEEPSAKE_DETAIL_ONCE const std::byte* stage_value(reader& in, const std::byte* at, void* target, int depth,
                                                  const read_ops& self) {
    if (depth < self.stored.depth) return nullptr;
    if (self.stored.fixed) {
        if (in.left(at) < self.stored.size || !is_valid(self, at)) return nullptr;
        stage_fixed(*in.stack, self, at, target);
        return at + self.stored.size;
    }
    if (self.is_product()) {
        const auto& type = self.as<product_ops>();
        type.with_parts(target, [&](void* const* parts) {
            const commit_function clear = [](void* keeper, void*) { static_cast<unknown_fields*>(keeper)->clear(); };
            if (type.has_keeper) {
                at = in.zero(at);
                in.stack->defer(clear, parts[type.count], nullptr);
            }
            for (std::size_t i = 0; i != type.count && at != nullptr; ++i)
                at = stage_field(in, at, parts[i], depth - 1, type.children[i]);
        });
        return at;
    }
    if (self.of == form::array) {
        const auto& type = self.as<array_ops>();
        for (std::size_t i = 0; i != type.length && at != nullptr; ++i)
            at = stage_value(in, at, type.element(target, i), depth - 1, type.child());
        return at;
    }
    if (self.of == form::converted) return stage_converted(in, at, target, depth, self.as<converted_ops>(), nullptr);
    return can_replace(self) ? self.read(in, at, stage_replacement(*in.stack, self, target), depth) : nullptr;
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_ENGINE_TABLE_WRITER_IPP
#define KEEPSAKE_ENGINE_TABLE_WRITER_IPP

// Writes any C++ object by its tables.

namespace keepsake::detail {

KEEPSAKE_DETAIL_ONCE std::byte* writer::reserve(const std::byte* at, std::size_t size) {
    const std::size_t used = offset(at);
    buffer_.reserve(size);
    return extend(used, 0);
}

KEEPSAKE_DETAIL_NOINLINE KEEPSAKE_DETAIL_ONCE std::byte* writer::append(std::byte* at, byte_view data) {
    for (std::size_t done = 0; done != data.size();) {
        const std::size_t size = (std::min)(data.size() - done, window);
        at = room(at, size);
        std::memcpy(at, data.data() + done, size);
        at += size;
        done += size;
    }
    return at;
}

KEEPSAKE_DETAIL_NOINLINE KEEPSAKE_DETAIL_ONCE std::byte* writer::long_varint(std::byte* at, std::uint64_t number,
                                                                             std::size_t size) {
    return put_varint(room(at, varint_size(number) + size), number);
}

KEEPSAKE_DETAIL_NOINLINE KEEPSAKE_DETAIL_ONCE std::byte* writer::extend(std::size_t used, std::size_t size) {
    if (summed_ < used) {
        const std::size_t whole_blocks = (used - summed_) / crc_block * crc_block;
        crc_ = crc_update(crc_, {buffer_.data() + summed_, whole_blocks});
        summed_ += whole_blocks;
    }
    const std::size_t needed = used + size;
    std::size_t wanted = (std::max)(needed, used + std::clamp(used, std::size_t{128}, window));
    if (needed <= buffer_.capacity() && buffer_.capacity() != 0) wanted = (std::min)(wanted, buffer_.capacity());
    if (buffer_.size() < wanted) buffer_.resize(wanted);
    limit_ = buffer_.data() + wanted;
    return buffer_.data() + used;
}

KEEPSAKE_DETAIL_ONCE std::byte* writer::fail(const std::byte* at, errc code, std::string_view reason) {
    return fail({code, std::string(reason), {}, offset(at)});
}

KEEPSAKE_DETAIL_ONCE std::byte* writer::fail(const error& cause) {
    state.failure = cause;
    return nullptr;
}

KEEPSAKE_DETAIL_ONCE std::byte* writer::too_deep(const std::byte* at) {
    return fail(at, errc::limit_exceeded, "the data is nested deeper than limits.max_depth");
}

KEEPSAKE_DETAIL_ONCE std::byte* writer::unnamed(const std::byte* at, kind of) {
    const number stored{of, load_bits(at, number_size(of))};
    return fail(at, errc::invalid_value, join({"the enum has no name for the value ", stored.text()}));
}

KEEPSAKE_DETAIL_ONCE std::byte* writer::miscounted(const std::byte* at) {
    return fail(at, errc::invalid_value, "the adapter's size and items disagree");
}

KEEPSAKE_DETAIL_ONCE std::byte* writer::within(std::string_view step) {
    return state.failure ? fail(state.failure->within(step)) : nullptr;
}
KEEPSAKE_DETAIL_ONCE std::byte* writer::within(std::size_t index) { return within(join({"[", decimal(index), "]"})); }

KEEPSAKE_DETAIL_ONCE std::byte* writer::within_field(const std::byte* names, std::size_t index, std::size_t count) {
    if (names == nullptr) return within(tuple_label(index, count));
    std::uint64_t size = 0;
    names = get_varint(names + 1, names + 1 + max_varint_size, size);
    cursor in({names, to_size(size)});
    for (; index != 0; --index) in.text();
    return within(in.text());
}

KEEPSAKE_DETAIL_ONCE std::byte* write_fields(writer& out, std::byte* at, const void* object, int depth,
                                             const product_write_ops& type, std::size_t first) {
    type.with_parts(object, [&](void* const* parts) {
        std::byte* next = at;
        for (std::size_t i = first; i != type.count && next != nullptr; ++i) {
            const write_ops& field = *type.fields[i];
            if (field.plain != 0) {
                next = out.room(next, field.plain);
                copy_number(next, parts[i], field.plain);
                next += field.plain;
            } else {
                next = field.write(out, next, parts[i], depth);
                if (next == nullptr) out.within_field(type.names, i, type.count);
            }
        }
        at = next;
    });
    return at;
}

KEEPSAKE_DETAIL_ONCE std::byte* write_product(writer& out, std::byte* at, const void* object, int depth,
                                              const write_ops& self) {
    const auto& type = static_cast<const product_write_ops&>(self);
    if (depth < 1) return out.too_deep(at);
    if (type.keeper != nullptr)
        type.with_parts(object,
                        [&](void* const* parts) { at = type.keeper->write(out, at, parts[type.count], depth - 1); });
    else if (type.count == 0) at = out.varint(at, 0);
    return write_fields(out, at, object, depth - 1, type, 0);
}

KEEPSAKE_DETAIL_ONCE std::byte* write_elements(writer& out, std::byte* at, const void* items, int depth,
                                               const array_write_ops& type, std::size_t first) {
    for (std::size_t i = first; i != type.length; ++i) {
        at = type.element->write(out, at, static_cast<const std::byte*>(items) + i * type.stride, depth);
        if (at == nullptr) return out.within(i);
    }
    return at;
}

KEEPSAKE_DETAIL_ONCE std::byte* write_array(writer& out, std::byte* at, const void* object, int depth,
                                            const write_ops& self) {
    if (depth < 1) return out.too_deep(at);
    return write_elements(out, at, object, depth - 1, static_cast<const array_write_ops&>(self), 0);
}

inline std::byte* write_entry(writer& out, std::byte* at, const collection_write_ops& type, const void* element,
                              const void* mapped, int depth) {
    if (type.mapped == nullptr) return type.element->write(out, at, element, depth);
    if (depth < 1) return out.too_deep(at);
    at = type.element->write(out, at, element, depth - 1);
    if (at == nullptr) return out.within("first");
    at = type.mapped->write(out, at, mapped, depth - 1);
    return at != nullptr ? at : out.within("second");
}

/// Hash order must not reach the file, so elements go in the order of their keys' bytes, and with equal keys of all.
KEEPSAKE_DETAIL_NOINLINE inline bool order_by_bytes(writer& out, const collection_write_ops& type, const void* object,
                                                    int depth, std::vector<std::size_t>& order) {
    for (bool whole = type.mapped == nullptr;; whole = true) {
        std::vector<std::size_t> ends{0};
        bytes keys;
        save_state trial(out.state.options);
        trial.sorting = true;
        writer key_writer(trial, keys);
        std::byte* at = key_writer.start(0, 0);
        type.each(object, nullptr, [&](const void* element, const void* mapped) {
            at = whole ? write_entry(key_writer, at, type, element, mapped, depth)
                       : type.element->write(key_writer, at, element, depth);
            if (at != nullptr) ends.push_back(key_writer.offset(at));
            return at != nullptr;
        });
        if (trial.failure) out.fail(trial.failure->within("[]"));
        if (at == nullptr) return false;
        order.resize(ends.size() - 1);
        std::iota(order.begin(), order.end(), std::size_t{0});
        const auto key = [&](std::size_t i) { return as_text({keys.data() + ends[i], ends[i + 1] - ends[i]}); };
        std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return key(a) < key(b); });
        const auto equal = [&](std::size_t a, std::size_t b) { return key(a) == key(b); };
        if (whole || std::adjacent_find(order.begin(), order.end(), equal) == order.end()) return true;
    }
}

KEEPSAKE_DETAIL_ONCE std::byte* write_collection(writer& out, std::byte* at, const void* object, int depth,
                                                 const write_ops& self) {
    const auto& type = static_cast<const collection_write_ops&>(self);
    if (depth-- < 1) return out.too_deep(at);
    const std::size_t count = type.size(object);
    out.memory += std::uint64_t{count} * type.cost;
    at = out.varint(at, count);
    std::vector<std::size_t> order;
    if (!type.ordered && !order_by_bytes(out, type, object, depth, order)) return nullptr;
    std::size_t written = 0;
    type.each(object, &order, [&](const void* element, const void* mapped) {
        at = write_entry(out, at, type, element, mapped, depth);
        if (at == nullptr) out.within(written);
        ++written;
        return at != nullptr;
    });
    return at == nullptr || written == count ? at : out.miscounted(at);
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_ENGINE_VALUES_IPP
#define KEEPSAKE_ENGINE_VALUES_IPP

namespace keepsake {

namespace detail {

KEEPSAKE_DETAIL_DEFINE std::byte* write_value_field(writer& out, std::byte* at, const void* object, int depth,
                                                    const write_ops& /*self*/) {
    if (depth < 1) return out.too_deep(at);
    out.memory += sizeof(value_body); // as the reader counts the `any` itself
    return write_typed_value(out, at, *static_cast<const value*>(object), depth - 1);
}

KEEPSAKE_DETAIL_DEFINE outcome read_value_field(planned_reader& in, plan& job, void* target, int depth,
                                                bool /*staged*/) {
    return planned_reader::done(value_reader(in).read_root(*job.stored, *static_cast<value*>(target), depth));
}

KEEPSAKE_DETAIL_DEFINE std::byte* write_kept(writer& out, std::byte* at, const void* keeper, int depth,
                                             const write_ops& /*self*/) {
    const kept_block* kept = internals::of(*static_cast<const unknown_fields*>(keeper)).get();
    if (kept == nullptr) return out.varint(at, 0);
    const schema_node& type = kept->type->root();
    at = out.varint(at, section_writer<>::of(out.state).schemas.number(kept->type->stored_bytes()) + 1);
    out.memory += kept->cost();
    const payload source{kept->payload, 0, &kept->context};
    if (type.dynamic) return rewrite(out, at, source, type, depth + 1);
    walker nesting(source, 0); // the object may have moved deeper since it was loaded
    return nesting.skip(type, depth + 1) ? out.append(at, kept->payload) : out.fail(nesting.take_failure());
}

KEEPSAKE_DETAIL_DEFINE result<value> snapshot(const save_source& source, const save_options& options,
                                              plan_cache* cache) {
    if (source.sliced) return sliced_root();
    save_state state(options);
    section_writer<>& output = section_writer<>::of(state);
    if (cache != nullptr) output.cache = cache;
    output.pins_objects = cache != nullptr;
    bytes data;
    writer out(state, data);
    const std::byte* end = source.ops->write(out, out.start(0, 0), source.memory.data(), options.limits.max_depth);
    if (end == nullptr || !output.finish_objects(out)) return save_failure(state);
    const tables context = output.to_tables();
    return decode_payload({{data.data(), end}, 0, &context, true}, output.cache->intern(source.schema->bytes)->root(),
                          options.limits);
}

KEEPSAKE_DETAIL_LAZY std::byte* write_typed(writer& out, std::byte* at, const void* object, int depth,
                                            const write_ops& /*self*/) {
    const auto [item, type] = *static_cast<const std::pair<const value*, const schema_node*>*>(object);
    return write_value(out, at, *item, *type, depth);
}

} // namespace detail

KEEPSAKE_DETAIL_ONCE result<value> decode(byte_view file, const decode_options& options) {
    const limits& allowed = options.limits;
    const result<detail::parsed_document> parsed = detail::open_and_parse(file, allowed);
    if (!parsed) return parsed.error();
    const detail::payload source = parsed->root();
    if (detail::walker in(source, 0); !in.skip_unread_objects(allowed.max_depth)) return in.take_failure();
    result<value> decoded = detail::decode_payload(source, parsed->type->root(), allowed);
    if (decoded && parsed->type->root().unmarked().of == kind::any)
        detail::value_access::body(*decoded).saved_as_value = true;
    return decoded;
}

KEEPSAKE_DETAIL_ONCE result<bytes> encode(const value& item, const save_options& options) {
    using namespace detail;
    section_writer<> types;
    const bool wrapped = value_access::body(item).saved_as_value;
    const schema& type = wrapped ? *types.cache->intern(schema_builder().finish(static_cast<std::size_t>(kind::any)))
                                 : type_of(item, types, options.limits.max_depth);
    bytes block;
    append_block(block, type.stored_bytes());
    const static_schema stored{block, type.stored_bytes(), crc_update(crc_seed, block)};
    const std::pair root(&item, &type.root());
    const write_ops ops{&write_typed<>};
    return write_document({&stored, &ops, {address_of(root), sizeof root}}, options);
}

KEEPSAKE_DETAIL_ONCE result<value> pointee(const value& pointer, const decode_options& options) {
    if (pointer.type() != kind::pointer)
        return error(errc::incompatible, detail::join({"expected pointer, found ", kind_name(pointer.type())}));
    const detail::object_ref& ref = detail::value_access::body(pointer).object;
    if (!ref.store) return value();
    const detail::tables context = ref.context();
    return detail::decode_payload(detail::object_payload(ref, context), ref.stored().type->root(), options.limits);
}

} // namespace keepsake

#endif
#ifndef KEEPSAKE_OBJECTS_POINTERS_IPP
#define KEEPSAKE_OBJECTS_POINTERS_IPP

#ifndef KEEPSAKE_OBJECTS_OBJECT_READER_HPP
#define KEEPSAKE_OBJECTS_OBJECT_READER_HPP

namespace keepsake::detail {

KEEPSAKE_DETAIL_LAZY object_key key_of(const object_type& type, const void* object) noexcept {
    return {object, type.id->hash};
}

KEEPSAKE_DETAIL_LAZY object_source stored_as(const object_type& type, const void* object,
                                             std::shared_ptr<const void> holder) noexcept {
    return {type.root.schema->bytes, type.writing, object, type.size, std::move(holder)};
}

/// Ties a stored object to a shared C++ object. It owns that only while a migration's result waits to be read.
template <class = void>
struct live_shared final : live_object {
    live_shared(const object_type& of, const std::shared_ptr<void>& shared, bool owns)
        : type(of), object(shared), pinned(owns ? shared : nullptr) {}

    bool describe(object_key& key, object_source& source) const override {
        const std::shared_ptr<void> shared = object.lock();
        if (!shared) return false;
        key = key_of(type, shared.get());
        source = stored_as(type, shared.get(), shared);
        return true;
    }

    [[nodiscard]] pinned_object pin() const override { return {&type, pinned}; }

    const object_type& type;
    std::weak_ptr<void> object;
    std::shared_ptr<void> pinned;
};

/// Empties every saved pointer that an object holds, so that cycles among the objects of a failed load come apart.
KEEPSAKE_DETAIL_LAZY void clear_pointers(staging& stack, const schema_node& type, const read_ops& ops, void* object) {
    const auto replace = [&](const lifetime& blank, commit_function commit, void* target) {
        const staging::scope temporary(stack);
        if (blank.construct != nullptr && commit != nullptr) commit(target, blank.make(stack).source);
    };
    if (!type.dynamic) return;
    if (ops.is_product()) {
        for (std::size_t i = 0; i < type.children.size(); ++i) {
            const property_ops* property = ops.children[i].property;
            if (property == nullptr)
                clear_pointers(stack, *type.children[i], ops.child(i), ops.as<product_ops>().part(object, i));
            else if (type.children[i]->dynamic) replace(property->blank, property->set, object);
        }
    } else if (ops.of == form::array) {
        for (std::size_t i = 0; i < type.length; ++i)
            clear_pointers(stack, type.child(), ops.child(), ops.as<array_ops>().element(object, i));
    } else if (ops.of == form::collection) {
        ops.as<collection_ops>().start(object, 0);
    } else if (ops.of == form::optional) {
        ops.as<optional_ops>().reset(object);
    } else {
        replace(ops.life, ops.move_over, object);
    }
}

/// One stored object, during one load.
struct object_slot {
    enum class stage : std::uint8_t { unseen, made, reading, read, lost };

    object_ref source;
    stage state = stage::unseen;
    const object_type* type = nullptr;
    void* object = nullptr;
    /// Empty if a `unique_ptr` has the object.
    std::shared_ptr<void> owner{};
    /// Set once the object's fields may hold pointers.
    const plan* job = nullptr;
    /// The levels that its longest chain of owned objects takes.
    int height = 0;
    bool is_script_object = false;
    /// Where a weak pointer first led to it.
    std::string weak_path{};
    /// Why a script object came back null.
    std::string null_reason{};
};

/// Fills the slot of an object that a migration step passed on as it is. False for any other.
KEEPSAKE_DETAIL_LAZY bool restore_pinned(object_slot& slot) {
    const std::shared_ptr<live_object>& live = slot.source.stored().live;
    pinned_object pinned = live ? live->pin() : pinned_object();
    if (!pinned.owner) return false;
    slot.state = object_slot::stage::read;
    slot.type = pinned.type;
    slot.is_script_object = pinned.type == nullptr;
    slot.object = pinned.owner.get();
    slot.owner = std::move(pinned.owner);
    return true;
}

template <class = void>
class object_reader final : public object_resolver {
public:
    static object_reader& of(planned_reader& in) {
        if (!in.objects) in.objects = std::make_unique<object_reader>();
        return static_cast<object_reader&>(*in.objects);
    }

    object_reader() = default;
    object_reader(const object_reader&) = delete;
    object_reader& operator=(const object_reader&) = delete;

    ~object_reader() override {
        if (committed_) return;
        staging stack;
        for (const object_slot& slot : slots_) {
            if (slot.owner && slot.job != nullptr)
                swallow([&] { clear_pointers(stack, *slot.job->own, *slot.job->ops, slot.object); });
        }
        slots_.clear();
        for (auto undo = on_failure.rbegin(); undo != on_failure.rend(); ++undo) swallow(*undo);
    }

    std::vector<std::function<void()>> on_commit;
    std::vector<std::function<void()>> on_failure;

    object_slot& slot(const object_ref& source) {
        object_slot*& found = by_source_[&source.stored()];
        if (found == nullptr) found = &slots_.emplace_back(object_slot{source});
        return *found;
    }

    /// Runs `read()` over the object's bytes the first time that an owner reaches it, and checks the chain's depth.
    template <class Read>
    outcome visit(planned_reader& in, object_slot& slot, int depth, const Read& read) {
        if (slot.state == object_slot::stage::unseen || slot.state == object_slot::stage::made) {
            const tables context = slot.source.context();
            const walker::detour inside(in, object_payload(slot.source, context));
            const int outer_lowest = std::exchange(lowest_, depth);
            slot.state = object_slot::stage::reading;
            const outcome result = read();
            slot.height = depth - std::exchange(lowest_, outer_lowest);
            slot.state = result == outcome::ok ? object_slot::stage::read : object_slot::stage::lost;
            if (result != outcome::ok) return result;
            if (!in.at_end()) return outcome::failed;
            slot.source.stored().read = true;
        }
        if (slot.state == object_slot::stage::lost) return outcome::missing;
        // A chain is as deep to destroy however it was reached.
        lowest_ = (std::min)(lowest_, depth - slot.height);
        return planned_reader::done(in.has_depth(depth, slot.height));
    }

    /// Reads `stored` into the slot's object.
    static outcome read_fields(planned_reader& in, object_slot& slot, const schema_node& stored, int depth) {
        plan& job = in.cache.find(stored, slot.type->root, {});
        slot.job = &job;
        return in.read(job, slot.object, depth, false);
    }

    void conclude(planned_reader& in) override {
        for (const object_slot& slot : slots_) {
            if (slot.state == object_slot::stage::made)
                in.report.add(change::dropped, "no saved pointer owns the object, so the weak pointer is expired",
                              slot.weak_path);
        }
    }

    void commit() override {
        for (const object_slot& slot : slots_) {

            if (slot.owner && slot.job != nullptr && !slot.is_script_object)
                slot.source.stored().live = std::make_shared<live_shared<>>(*slot.type, slot.owner, false);
        }
        committed_ = true;
        for (const std::function<void()>& apply : on_commit) apply();
    }

private:
    /// Clean-up runs user code, possibly while another exception is on its way out.
    template <class Work>
    static void swallow(const Work& work) noexcept {
#if KEEPSAKE_HAS_EXCEPTIONS
        try {
            work();
        } catch (...) { // NOLINT(bugprone-empty-catch): the load's own failure is the one to report
        }
#else
        work();
#endif
    }

    std::deque<object_slot> slots_;
    std::unordered_map<const stored_object*, object_slot*> by_source_;
    int lowest_ = 0;
    bool committed_ = false;
};

/// Reads a pointer's number. `slot` is null for a null pointer.
KEEPSAKE_DETAIL_LAZY bool read_object_slot(planned_reader& in, const plan& job, int depth, object_slot*& slot) {
    std::size_t number = 0;
    slot = nullptr;
    if (!in.has_depth(depth)) return false;
    if (job.stored->of != kind::pointer) return in.read_index(number, 1, "null pointer");
    if (!in.read_pointer(number)) return false;
    if (number != 0) slot = &object_reader<>::of(in).slot(in.context().object(number - 1));
    return true;
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_OBJECTS_REGISTRY_TABLES_HPP
#define KEEPSAKE_OBJECTS_REGISTRY_TABLES_HPP

namespace keepsake::detail {

/// Entries by any of their names, and by C++ type.
template <class Entry>
class name_table {
public:
    name_table() = default;
    name_table(const name_table&) = delete;
    name_table(name_table&&) noexcept = default;
    name_table& operator=(const name_table&) = delete;
    name_table& operator=(name_table&&) noexcept = default;
    ~name_table() = default;

    /// Null, with `problem` set, if a name or the type is there already.
    const Entry* add(const type_id& id, Entry entry, std::optional<error>& problem) {
        for (const std::string& name : entry.names) {
            if (find(name) == nullptr && find(id) == nullptr) continue;
            problem.emplace(errc::invalid_registry,
                            join({"\"", name, "\" or its type, ", id.name(), ", is in the registry twice"}));
            return nullptr;
        }
        const Entry& added = entries_.emplace_back(std::move(entry));
        for (const std::string& name : added.names) by_name_.emplace(name, &added);
        by_hash_.emplace(id.hash, std::pair(&id, &added));
        return &added;
    }

    [[nodiscard]] const Entry* find(std::string_view name) const {
        const auto found = by_name_.find(name);
        return found != by_name_.end() ? found->second : nullptr;
    }

    [[nodiscard]] const Entry* find(const type_id& id) const {
        for (auto [at, end] = by_hash_.equal_range(id.hash); at != end; ++at) {
            if (*at->second.first == id) return at->second.second;
        }
        return nullptr;
    }

    /// By the name in a save, or by one of the former names that came with it. `ambiguous` is set if they disagree.
    [[nodiscard]] const Entry* find(const schema_name& stored, bool& ambiguous) const {
        const Entry* found = find(stored.name);
        for (const std::string_view former : stored.former) {
            const Entry* other = find(former);
            ambiguous = ambiguous || (found != nullptr && other != nullptr && other != found);
            if (found == nullptr) found = other;
        }
        return found;
    }

    [[nodiscard]] const std::deque<Entry>& entries() const noexcept { return entries_; }

private:
    std::deque<Entry> entries_;
    std::unordered_map<std::string_view, const Entry*> by_name_;
    std::unordered_multimap<std::size_t, std::pair<const type_id*, const Entry*>> by_hash_;
};

template <class>
struct registry_tables {
    name_table<registered_type> types;
    name_table<script_class_entry> script_classes;
    std::unordered_multimap<std::string_view, const registered_type*> by_runtime_name;
    std::optional<error> problem;

    /// By name as well, since each shared library may have its own `type_info`; but not in an unnamed namespace
    /// or, which a leading Z says, in a function.
    [[nodiscard]] const registered_type* find(const std::type_info& dynamic) const {
        const std::string_view name = dynamic.name();
        for (auto [at, end] = by_runtime_name.equal_range(name); at != end; ++at) {
            if (*at->second->runtime_type == dynamic || !(in_unnamed_namespace(name) || name.starts_with('Z')))
                return at->second;
        }
        return nullptr;
    }
};

KEEPSAKE_DETAIL_LAZY const registry_tables<>& tables_of(const type_registry& types) {
    static const registry_tables<> none;
    return internals::of(types) != nullptr ? *internals::of(types) : none;
}

KEEPSAKE_DETAIL_LAZY bool usable(const type_registry* types) noexcept {
    return types != nullptr && !tables_of(*types).problem;
}

/// Why a registry that is not `usable` cannot serve for `what`.
KEEPSAKE_DETAIL_LAZY error registry_problem(const type_registry* types, std::string_view what) {
    error missing(errc::unregistered_type,
                  join({what, " needs a type_registry; pass one as `types` in the options (for a world, in its own)"}));
    return types != nullptr ? tables_of(*types).problem.value_or(missing) : missing;
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// `game::Hoe` for GCC's and Clang's `N4game3HoeE`. Any other kind of name stays as it is.
KEEPSAKE_DETAIL_LAZY std::string readable_name(std::string_view mangled) {
    std::string_view rest =
        mangled.starts_with('N') && mangled.ends_with('E') ? mangled.substr(1, mangled.size() - 2) : mangled;
    std::string name;
    while (!rest.empty()) {
        std::size_t size = 0;
        for (; !rest.empty() && rest.front() >= '0' && rest.front() <= '9'; rest.remove_prefix(1))
            size = 10 * size + static_cast<std::size_t>(rest.front() - '0');
        if (size == 0 || size > rest.size()) return std::string(mangled);
        if (!rest.starts_with("_GLOBAL__N")) (name += name.empty() ? "" : "::") += rest.substr(0, size);
        rest.remove_prefix(size);
    }
    return name;
}

/// Finds the complete type of a stored object. `type` stays null if this build does not have it.
KEEPSAKE_DETAIL_LAZY bool find_object_type(planned_reader& in, const pointer_type& pointer, const schema_node& stored,
                                           const object_type*& type, const registered_type*& entry) {
    const type_registry* types = in.options.types;
    const schema_class* named = stored.own_class();
    type = pointer.exact();
    if (types != nullptr && !usable(types)) return in.fail(registry_problem(types, {}));
    if (pointer.polymorphic && named != nullptr) {
        bool ambiguous = false;
        entry = types != nullptr ? tables_of(*types).types.find(*named, ambiguous) : nullptr;
        if (ambiguous)
            return in.fail(errc::ambiguous_name,
                           join({"the saved type \"", named->name, "\" matches two registered types"}));
        const schema_class* declared =
            entry == nullptr && type != nullptr ? in.cache.find(stored, type->root, {}).own->own_class() : nullptr;
        if (entry != nullptr || declared == nullptr || !declared->shares_a_name(*named))
            type = entry != nullptr ? entry->type : nullptr;
        if (type == nullptr && types == nullptr)
            return in.fail(
                registry_problem(types, join({"loading a \"", named->name, "\" through a pointer to a base"})));
    } else if (type == nullptr) {
        return in.fail(errc::wrong_type,
                       join({"the saved object is a ", describe(stored), ", not a ", pointer.pointee->name()}));
    }
    if (entry == nullptr && type != nullptr && types != nullptr) entry = tables_of(*types).types.find(*type->id);
    if (entry != nullptr) type = entry->type;
    return true;
}

KEEPSAKE_DETAIL_LAZY outcome wrong_pointee(planned_reader& in, const object_slot& slot, const pointer_type& pointer) {
    const std::string actual =
        slot.type != nullptr ? std::string(slot.type->id->name()) : describe(slot.source.stored().type->root());
    return planned_reader::done(in.fail(
        errc::wrong_type,
        join({"the saved object is a ", actual, ", which a pointer to ", pointer.pointee->name(), " cannot hold"})));
}

/// Makes the object of a slot that no pointer has reached yet. A `unique_ptr` gets it at once.
KEEPSAKE_DETAIL_LAZY outcome create_object(planned_reader& in, object_slot& slot, const pointer_type& pointer,
                                           void* target) {
    const stored_object& stored = slot.source.stored();
    const registered_type* entry = nullptr;
    if (!find_object_type(in, pointer, stored.type->root(), slot.type, entry)) return outcome::failed;
    if (slot.type == nullptr) {
        slot.state = object_slot::stage::lost;
        return outcome::missing;
    }
    const base_link* link = slot.type->link_to(*pointer.pointee);
    if (link == nullptr) return wrong_pointee(in, slot, pointer);
    if (!in.spend(slot.type->size, 1)) return outcome::failed;
    slot.object = entry != nullptr ? entry->factory() : slot.type->create != nullptr ? slot.type->create() : nullptr;
    if (slot.object == nullptr) {
        return planned_reader::done(
            in.fail(errc::unregistered_type, join({"nothing could create a ", slot.type->id->name(),
                                                   "; register it with a factory that returns an object"})));
    }
    if (pointer.mode == ownership::unique) pointer.assign(target, link->up(slot.object), nullptr);
    else slot.owner = slot.type->share(slot.object);
    slot.state = object_slot::stage::made;
    if (pointer.mode == ownership::weak && (in.options.report != nullptr || in.options.fail_on_loss))
        slot.weak_path = in.path(false);
    return outcome::ok;
}

KEEPSAKE_DETAIL_DEFINE outcome read_smart_pointer(planned_reader& in, plan& job, void* target, int depth,
                                                  bool /*staged*/) {
    const auto& ops = job.ops->as<pointer_ops>();
    const pointer_type& pointer = *ops.pointer;
    object_slot* slot = nullptr;
    if (!read_object_slot(in, job, depth, slot)) return outcome::failed;
    if (slot == nullptr) {
        ops.reset(target);
        return outcome::ok;
    }

    const stored_object& stored = slot->source.stored();
    const bool first = slot->state == object_slot::stage::unseen && !restore_pinned(*slot);
    if (first && create_object(in, *slot, pointer, target) == outcome::failed) return outcome::failed;
    if (slot->is_script_object) return wrong_pointee(in, *slot, pointer);
    if (slot->state == object_slot::stage::lost) {
        if (in.report.wants(job.event_noted, change::unknown_name))
            in.report.add(change::unknown_name, describe(stored.type->root()));
        return outcome::missing;
    }
    const base_link* link = slot->type->link_to(*pointer.pointee);
    if (link == nullptr) return wrong_pointee(in, *slot, pointer);
    if (!first && (pointer.mode == ownership::unique || !slot->owner)) {
        return planned_reader::done(in.fail(
            errc::incompatible, "several saved pointers share this object, and one of them is now a unique_ptr"));
    }
    if (pointer.mode != ownership::unique) pointer.assign(target, link->up(slot->object), slot->owner);
    if (pointer.mode == ownership::weak) return outcome::ok;
    return object_reader<>::of(in).visit(
        in, *slot, depth - 1, [&] { return object_reader<>::read_fields(in, *slot, stored.type->root(), depth - 1); });
}

KEEPSAKE_DETAIL_DEFINE std::byte* write_smart_pointer(writer& out, std::byte* at, const pointer_type& pointer,
                                                      const dynamic_type& dynamic, const void* pointee,
                                                      const std::shared_ptr<const void>& owner, int depth) {
    const type_registry* types = out.state.options.types;
    if (types != nullptr ? !usable(types) : dynamic.exact == nullptr) {
        return out.fail(
            registry_problem(types, join({"saving a ", readable_name(dynamic.name), " through a pointer to a base"})));
    }
    const registered_type* registered = types == nullptr ? nullptr
                                        : dynamic.runtime_type != nullptr
                                            ? tables_of(*types).find(*dynamic.runtime_type)
                                        : pointer.polymorphic ? tables_of(*types).types.find(dynamic.name)
                                                              : tables_of(*types).types.find(*pointer.pointee);
    const object_type* type = registered != nullptr ? registered->type : dynamic.exact;
    if (type == nullptr)
        return out.fail(at, errc::unregistered_type,
                        join({"the object's type, ", readable_name(dynamic.name), ", is not in the registry"}));
    const base_link* link = type->link_to(*pointer.pointee);
    const void* object = link != nullptr ? link->down(pointee) : nullptr;
    if (object == nullptr) {
        return out.fail(at, errc::unregistered_type,
                        join({type->id->name(), " is not registered with the base ", pointer.pointee->name(),
                              "; use add<Type, Base>()"}));
    }
    section_writer<>& output = section_writer<>::of(out.state);
    object_source source = stored_as(*type, object, owner);
    if (owner && output.pins_objects)
        source.live =
            std::make_shared<live_shared<>>(*type, std::shared_ptr<void>(owner, const_cast<void*>(object)), true);
    return output.write_pointer(out, at, owner ? key_of(*type, object) : object_key{}, std::move(source),
                                pointer.mode == ownership::weak, depth);
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_OBJECTS_REGISTRY_IPP
#define KEEPSAKE_OBJECTS_REGISTRY_IPP

namespace keepsake {

KEEPSAKE_DETAIL_DEFINE void type_registry::add_type(detail::registered_type entry) {
    if (!tables_) tables_ = std::make_shared<detail::registry_tables<>>();
    const detail::type_id& id = *entry.type->id;
    const detail::registered_type* added = tables_->types.add(id, std::move(entry), tables_->problem);
    if (added != nullptr && added->runtime_type != nullptr)
        tables_->by_runtime_name.emplace(added->runtime_type->name(), added);
}

KEEPSAKE_DETAIL_DEFINE void type_registry::add_script_class(const detail::script_class_entry& entry) {
    if (!tables_) tables_ = std::make_shared<detail::registry_tables<>>();
    if (entry.mistake != nullptr) tables_->problem.emplace(errc::invalid_registry, entry.mistake, entry.names.front());
    tables_->script_classes.add(*entry.id, entry, tables_->problem);
}

KEEPSAKE_DETAIL_ONCE result<void> type_registry::status() const {
    return detail::usable(this) ? result<void>() : detail::registry_problem(this, {});
}

KEEPSAKE_DETAIL_ONCE void type_registry::add_to(schema_lock& lock) const {
    const auto add_named = [&](const std::string& name, const detail::object_type* type) {
        if (type != nullptr) lock.add_shape(name, type->get_shape());
    };
    for (const detail::registered_type& entry : detail::tables_of(*this).types.entries())
        add_named(entry.names.front(), entry.type);
    for (const detail::script_class_entry& entry : detail::tables_of(*this).script_classes.entries()) {
        add_named(entry.names.front() + " (state)", entry.state);
        add_named(entry.names.front() + " (host)", entry.hooks.saved);
    }
}

} // namespace keepsake

#endif
#ifndef KEEPSAKE_OBJECTS_SCRIPT_OBJECT_IPP
#define KEEPSAKE_OBJECTS_SCRIPT_OBJECT_IPP

// A `script_object` is stored as a pointer to a `script_record`.

namespace keepsake::detail {

/// Only its schema is used: `data` is written from the object itself or from what the host's hook saved.
struct script_record {
    KEEPSAKE_TYPE("keepsake.script_object");
    /// The class's stored name, then its former ones.
    KEEPSAKE_SAVEGAME(names) std::vector<std::string> names;
    KEEPSAKE_SAVEGAME(host_owned) bool host_owned = false;
    KEEPSAKE_SAVEGAME(data) value data;
};

template <class = void>
struct script_source {
    std::shared_ptr<script_cell> cell;
    const script_class_entry* entry;
    write_ops ops{&write};

    static std::byte* write(writer& out, std::byte* at, const void* self, int depth, const write_ops& /*ops*/) {
        [[maybe_unused]] const auto& [cell, entry, ops] = *static_cast<const script_source*>(self);
        if (depth < 2) return out.too_deep(at);
        const bool host_owned = cell->release == nullptr;
        const object_type* type = host_owned ? entry->hooks.saved : entry->state;
        if (type == nullptr && (entry->state != nullptr || entry->hooks.saved != nullptr)) {
            return out.fail(at, errc::invalid_value,
                            join({"the ", host_owned ? "host" : "script", " owns this \"", entry->names.front(),
                                  "\", but its class is not registered ", host_owned ? "by_pointer" : "by_state"}));
        }
        if (!host_owned && type != nullptr && entry->is_slice(cell->object)) {
            return out.fail(at, errc::unregistered_type,
                            join({"this \"", entry->names.front(),
                                  "\" is of a derived class, whose own fields would be left out; register that "
                                  "class, and make the handle from it"}));
        }
        at = out.varint(at, entry->names.size());
        for (const std::string& name : entry->names) at = out.block(at, as_bytes(name));
        at = out.varint(at, host_owned ? 1 : 0);

        schema_numbers<>& schemas = section_writer<>::of(out.state).schemas;
        if (type == nullptr)
            return out.varint(out.varint(at, schemas.number(type_code<std::monostate>::schema.bytes)), 0);
        at = out.varint(at, schemas.number(type->root.schema->bytes));
        out.memory += type->size;
        const std::shared_ptr<void> saved = host_owned ? entry->hooks.save(cell->object) : nullptr;
        return type->writing->write(out, at, host_owned ? saved.get() : cell->object, depth - 2);
    }
};

/// Carries a handle through a migration step.
template <class = void>
struct live_script final : live_object {
    explicit live_script(std::shared_ptr<script_cell> held) noexcept : cell(std::move(held)) {}
    bool describe(object_key& /*key*/, object_source& /*source*/) const override { return false; }
    [[nodiscard]] pinned_object pin() const override { return {nullptr, cell}; }
    std::shared_ptr<script_cell> cell;
};

KEEPSAKE_DETAIL_DEFINE std::byte* write_script_object(writer& out, std::byte* at, const script_object& handle,
                                                      int depth) {
    if (!handle) return out.varint(at, 0);
    const type_registry* types = out.state.options.types;
    if (!usable(types)) return out.fail(registry_problem(types, "saving a script_object"));
    const script_cell& cell = *internals::of(handle);
    const script_class_entry* entry = tables_of(*types).script_classes.find(*cell.type);
    if (entry == nullptr)
        return out.fail(at, errc::unregistered_type,
                        join({"the script class ", cell.type->name(), " is not in the registry"}));

    section_writer<>& output = section_writer<>::of(out.state);
    const auto holder = std::make_shared<const script_source<>>(script_source<>{internals::of(handle), entry});
    object_source source{type_code<script_record>::schema.bytes, &holder->ops, holder.get(), 0, holder};
    source.repeatable = cell.release == nullptr;
    if (output.pins_objects) source.live = std::make_shared<live_script<>>(internals::of(handle));
    return output.write_pointer(out, at, {cell.object, ~cell.type->hash}, std::move(source), false, depth);
}

/// Reads the objects that script handles point to.
template <class = void>
class script_reader {
public:
    script_reader(planned_reader& in, object_slot& slot, int depth) noexcept : in_(in), slot_(slot), depth_(depth) {}

    /// Leaves the slot without an owner if the object comes back null.
    outcome read() {
        schema_name stored;
        std::size_t count = 0;
        std::size_t host_owned = 0;
        const schema_node* data = nullptr;
        if (!in_.has_depth(depth_, 2) || !in_.read_count(count, 1)) return outcome::failed;
        for (std::size_t i = 0; i < count; ++i) {
            byte_view name;
            if (!in_.read_block(name)) return outcome::failed;
            (i == 0 ? stored.name : stored.former.emplace_back()) = as_text(name);
        }
        if (!in_.read_index(host_owned, 2, "bool") || !in_.read_type(data, count)) return outcome::failed;

        bool ambiguous = false;
        const script_class_entry* entry = tables_of(*in_.options.types).script_classes.find(stored, ambiguous);
        if (ambiguous)
            return planned_reader::done(in_.fail(
                errc::ambiguous_name, join({"the saved class \"", stored.name, "\" matches two script classes"})));
        const object_type* type = entry == nullptr ? nullptr : host_owned != 0 ? entry->hooks.saved : entry->state;
        if (type == nullptr ||
            (data->of == kind::tuple && data->children.empty() && type->id != &type_id_of<std::monostate>)) {
            slot_.null_reason =
                join({"\"", stored.name,
                      entry == nullptr ? "\" is not a script class in this build" : "\" is not restorable"});
            return planned_reader::done(in_.skip(*data, depth_ - 2));
        }
        if (!in_.spend(type->size, 1)) return outcome::failed;
        return host_owned != 0 ? read_hosted(*entry, *data) : read_state(*entry, *data);
    }

private:
    outcome read_state(const script_class_entry& entry, const schema_node& data) {
        const auto cell = std::make_shared<script_cell>(*entry.id, nullptr);
        slot_.type = entry.state;
        slot_.object = cell->object = entry.factory();
        if (slot_.object == nullptr)
            return planned_reader::done(in_.fail(errc::unregistered_type,
                                                 join({"the factory of \"", entry.names.front(), "\" returned null"})));
        cell->release = entry.state->release;
        slot_.owner = cell;
        return object_reader<>::read_fields(in_, slot_, data, depth_ - 2);
    }

    outcome read_hosted(const script_class_entry& entry, const schema_node& data) {
        const erased_hooks& hooks = entry.hooks;
        const std::shared_ptr<void> saved = hooks.saved->share(hooks.saved->create());
        const auto cell = std::make_shared<script_cell>(*entry.id, nullptr);
        slot_.owner = cell; // what the hook saved may lead back to this handle
        if (const outcome result =
                in_.read(in_.cache.find(data, hooks.saved->root, {}), saved.get(), depth_ - 2, false);
            result != outcome::ok)
            return result;

        object_reader<>& objects = object_reader<>::of(in_);
        cell->object = hooks.find(saved.get());
        if (cell->object == nullptr) {
            objects.on_failure.emplace_back([cell, &hooks] {
                if (void* made = std::exchange(cell->object, nullptr)) hooks.destroy(made);
            });
            cell->object = hooks.create(saved.get());
        }
        if (cell->object == nullptr)
            slot_.null_reason = join({"the host no longer has this \"", entry.names.front(), "\""});
        else
            objects.on_commit.emplace_back(
                [cell, saved, &hooks] { hooks.update(cell->object, saved.get(), script_object(cell)); });
        return outcome::ok;
    }

    planned_reader& in_;
    object_slot& slot_;
    int depth_;
};

KEEPSAKE_DETAIL_DEFINE outcome read_script_object(planned_reader& in, plan& job, void* target, int depth,
                                                  bool /*staged*/) {
    auto& handle = *static_cast<script_object*>(target);
    object_slot* slot = nullptr;
    if (!read_object_slot(in, job, depth, slot)) return outcome::failed;
    if (slot == nullptr) {
        handle = script_object();
        return outcome::ok;
    }
    if (!usable(in.options.types))
        return planned_reader::done(in.fail(registry_problem(in.options.types, "loading a script_object")));

    const schema& stored = *slot->source.stored().type;
    if (slot->state == object_slot::stage::unseen && !restore_pinned(*slot)) {
        slot->is_script_object = as_text(stored.stored_bytes()) == as_text(type_code<script_record>::schema.bytes);
    }
    if (!slot->is_script_object)
        return planned_reader::done(in.fail(
            errc::wrong_type, join({"the saved object is a ", describe(stored.root()), ", not a script object"})));
    const outcome result =
        object_reader<>::of(in).visit(in, *slot, depth - 1, [&] { return script_reader(in, *slot, depth - 1).read(); });
    if (result != outcome::ok) return result;
    if (!slot->null_reason.empty() && in.report.wants(job.event_noted, change::dropped))
        in.report.add(change::dropped, slot->null_reason);
    handle = script_object(std::static_pointer_cast<script_cell>(slot->owner));
    return outcome::ok;
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SCHEMA_LOCK_LOCK_IPP
#define KEEPSAKE_SCHEMA_LOCK_LOCK_IPP

namespace keepsake {

KEEPSAKE_DETAIL_ONCE std::string schema_change::message() const {
    return detail::join({path, path.empty() ? "" : ": ", what, " [forward: ", severity_name(forward),
                         ", backward: ", severity_name(backward), "]", fix.empty() ? "" : " Fix: ", fix});
}

KEEPSAKE_DETAIL_ONCE std::string schema_diff::text() const {
    std::string lines;
    for (const schema_change& item : changes) lines += item.message() + '\n';
    return lines;
}

KEEPSAKE_DETAIL_ONCE std::string schema_lock::text() const {
    std::string out = content_.has_limits ? "keepsake-lock 2\n" : "keepsake-lock 1\n";
    for (const auto& [name, type] : content_.types) detail::lock_writer(out += '\n').write_root(name, type->root());
    return out;
}

KEEPSAKE_DETAIL_ONCE result<schema_lock> schema_lock::parse(std::string_view text) {
    if (text.empty()) return error(errc::empty_input, "the schema lock is empty, or its file is missing");
    detail::lock_reader in(text);
    in.expect("keepsake-lock");
    const std::uint64_t version = in.number();
    if (version > 2 && !in.failure) return error(errc::newer_format, "the schema lock needs a newer Keepsake");
    schema_lock lock;
    lock.content_.has_limits = in.has_limits = version == 2;
    while (!in.done()) {
        const std::string_view name = in.name();
        if (lock.content_.types.contains(name))
            in.fail(detail::join({"only one type called ", detail::in_quotes(name)}));
        const bytes data = in.root();
        if (in.failure) break;
        auto type = detail::schema::parse(data, {}, lock.content_.has_limits);
        if (!type) return type.error().within(name);
        lock.content_.types.emplace(name, std::move(*type));
    }
    if (in.failure) return *in.failure;
    return lock;
}

KEEPSAKE_DETAIL_DEFINE void schema_lock::add_shape(std::string_view name, const detail::shape& root) {
    const bytes data =
        detail::written_by([&](detail::sink& out) { detail::shape_table(root, content_.has_limits).write(out); });
    const auto [entry, is_new] = content_.types.emplace(
        name, *detail::schema::parse(data, {.max_schema_size = data.size()}, content_.has_limits));
    if (!is_new && detail::as_text(entry->second->stored_bytes()) != detail::as_text(data))
        content_.clashes.emplace_back(name);
}

KEEPSAKE_DETAIL_ONCE schema_diff compare(const schema_lock& released, const schema_lock& today) {
    schema_diff diff;
    for (const schema_lock* lock : {&released, &today}) {
        for (const std::string& name : detail::internals::of(*lock).clashes) {
            diff.changes.push_back({name, "two types were added under this name, and only the first is checked",
                                    severity::breaking, severity::breaking, "give each its own name"});
        }
    }
    const detail::named_schemas& current = detail::internals::of(today).types;
    detail::named_schemas added = current;
    for (const auto& [name, before] : detail::internals::of(released).types) {
        auto after = current.find(name);
        const detail::schema_class* stored = before->root().own_class();
        for (auto other = current.begin(); after == current.end() && other != current.end(); ++other) {
            const detail::schema_class* candidate = other->second->root().own_class();
            if (stored != nullptr && candidate != nullptr && candidate->shares_a_name(*stored)) after = other;
        }
        if (after == current.end()) {
            diff.changes.push_back(
                {name, "type removed", severity::breaking, severity::safe,
                 "if it was renamed, add keepsake::was; if it is gone for good, remove it from the released lock"});
            continue;
        }
        added.erase(after->first);
        detail::schema_comparison(diff).run(before->root(), after->second->root(), after->first);
    }
    for (const auto& [name, type] : added)
        diff.changes.push_back({name, "type added", severity::safe, severity::lossy, {}});
    return diff;
}

} // namespace keepsake

#endif
#ifndef KEEPSAKE_SCHEMA_VALUE_VALUE_IPP
#define KEEPSAKE_SCHEMA_VALUE_VALUE_IPP

namespace keepsake {

KEEPSAKE_DETAIL_ONCE value::value() noexcept = default;
KEEPSAKE_DETAIL_ONCE value::~value() = default;

KEEPSAKE_DETAIL_ONCE value::value(std::string text) : kind_(kind::string) { body().text = std::move(text); }
KEEPSAKE_DETAIL_ONCE value::value(std::string_view text) : value(std::string(text)) {}
KEEPSAKE_DETAIL_ONCE value::value(kind of, std::vector<value> items) : kind_(of) { body().items = std::move(items); }

KEEPSAKE_DETAIL_ONCE value::value(const value& other)
    : kind_(other.kind_), bits_(other.bits_),
      body_(other.body_ ? std::make_unique<detail::value_body>(*other.body_) : nullptr) {}

KEEPSAKE_DETAIL_ONCE value::value(value&& other) noexcept
    : kind_(std::exchange(other.kind_, kind::none)), bits_(std::exchange(other.bits_, 0)),
      body_(std::move(other.body_)) {}

KEEPSAKE_DETAIL_ONCE value& value::operator=(value other) noexcept {
    kind_ = other.kind_;
    bits_ = other.bits_;
    body_.swap(other.body_);
    return *this;
}

KEEPSAKE_DETAIL_ONCE value value::list(std::vector<value> items) { return {kind::sequence, std::move(items)}; }
KEEPSAKE_DETAIL_ONCE value value::tuple(std::vector<value> items) { return {kind::tuple, std::move(items)}; }
KEEPSAKE_DETAIL_ONCE value value::flags(std::vector<value> names) { return {kind::flags, std::move(names)}; }
KEEPSAKE_DETAIL_ONCE value value::map() { return {kind::map, {}}; }
KEEPSAKE_DETAIL_ONCE value value::record() { return {kind::record, {}}; }

KEEPSAKE_DETAIL_ONCE value value::record(std::string_view stored_name, std::uint32_t version) {
    value made = record();
    made.set_version(stored_name, version);
    return made;
}

KEEPSAKE_DETAIL_ONCE value value::enumerator(std::string name) {
    value made(std::move(name));
    made.kind_ = kind::enumeration;
    return made;
}

KEEPSAKE_DETAIL_ONCE value value::alternative(value chosen) {
    value made(kind::variant, {});
    made.body().items.push_back(std::move(chosen));
    return made;
}

KEEPSAKE_DETAIL_ONCE detail::value_body& value::body() {
    if (!body_) body_ = std::make_unique<detail::value_body>();
    return *body_;
}

KEEPSAKE_DETAIL_ONCE bool value::become(kind of) {
    if (is_null()) *this = value(of, {});
    return kind_ == of;
}

KEEPSAKE_DETAIL_ONCE std::string_view value::text() const noexcept {
    return body_ && kind_ != kind::unknown ? std::string_view(body_->text) : std::string_view();
}
KEEPSAKE_DETAIL_ONCE std::span<value> value::items() noexcept {
    return body_ ? std::span(body_->items) : std::span<value>();
}
KEEPSAKE_DETAIL_ONCE std::span<const std::string> value::names() const noexcept {
    return detail::value_access::body(*this).names;
}

KEEPSAKE_DETAIL_ONCE value* value::find(std::string_view name) noexcept {
    for (std::size_t i = 0; i < names().size(); ++i) {
        if (body_->names[i] == name) return &body_->items[i];
    }
    return nullptr;
}

KEEPSAKE_DETAIL_ONCE const value& value::no_field() noexcept {
    static const value null;
    return null;
}

KEEPSAKE_DETAIL_ONCE const value& value::operator[](std::string_view name) const noexcept {
    const value* found = find(name);
    return found != nullptr ? *found : no_field();
}

KEEPSAKE_DETAIL_ONCE bool value::set(std::string_view name, value item) {
    if (!become(kind::record)) return false;
    if (value* found = find(name)) {
        *found = std::move(item);
    } else {
        std::string copy(name);
        body().items.resize(names().size() + 1); // so that the two lists stay in step if either cannot grow
        body_->items.pop_back();
        body_->names.push_back(std::move(copy));
        body_->items.push_back(std::move(item));
    }
    return true;
}

KEEPSAKE_DETAIL_ONCE bool value::push_back(value item) {
    if (!become(kind::sequence) && kind_ != kind::set && kind_ != kind::array && kind_ != kind::tuple &&
        kind_ != kind::flags)
        return false;
    body().items.push_back(std::move(item));
    return true;
}

KEEPSAKE_DETAIL_ONCE bool value::insert(value key, value item) {
    if (!become(kind::map)) return false;
    value entry = tuple({});
    entry.push_back(std::move(key));
    entry.push_back(std::move(item));
    body().items.push_back(std::move(entry));
    return true;
}

KEEPSAKE_DETAIL_ONCE value value::take(std::string_view name) {
    value* found = find(name);
    if (found == nullptr) return {};
    value taken = std::move(*found);
    const std::ptrdiff_t at = found - body_->items.data();
    body_->items.erase(body_->items.begin() + at);
    body_->names.erase(body_->names.begin() + at);
    return taken;
}

KEEPSAKE_DETAIL_ONCE bool value::rename(std::string_view from, std::string_view to) {
    const value* found = find(from);
    if (found == nullptr || find(to) != nullptr) return false;
    body_->names[static_cast<std::size_t>(found - body_->items.data())] = to;
    return true;
}

KEEPSAKE_DETAIL_ONCE void value::set_version(std::string_view stored_name, std::uint32_t version) {
    detail::value_body& own = body();
    if (own.classes.empty() && own.origin) {
        for (const detail::schema_class& stored : detail::core_of(*own.origin).classes)
            own.classes.push_back({std::string(stored.name), stored.version, stored.is_base});
    }
    for (detail::value_class& known : own.classes) {
        if (known.name == stored_name) return static_cast<void>(known.version = version);
    }
    own.classes.push_back({std::string(stored_name), version, !own.classes.empty()});
}

KEEPSAKE_DETAIL_ONCE bool value::equals(const value& other) const {
    const detail::value_body& a = detail::value_access::body(*this);
    const detail::value_body& b = detail::value_access::body(other);
    const bool named = kind_ == kind::enumeration || kind_ == kind::variant;
    return kind_ == other.kind_ && (named || bits_ == other.bits_) && a.text == b.text && a.names == b.names &&
           a.items == b.items && a.object.store == b.object.store && a.object.index == b.object.index;
}

KEEPSAKE_DETAIL_ONCE result<std::uint64_t> value::bits_as(kind to) const {
    const detail::number stored{kind_ == kind::time ? detail::core_of(*body_->origin).child().of : kind_, bits_};
    if (!detail::is_number(stored.of)) return not_a(kind_name(to));
    const detail::conversion converted = detail::convert_number(stored, to);
    if (converted.result == detail::fit::out_of_range)
        return error(errc::out_of_range, detail::does_not_fit(stored, kind_name(to)));
    return converted.bits;
}

KEEPSAKE_DETAIL_ONCE error value::not_a(std::string_view wanted) const {
    return {errc::incompatible, detail::join({"expected ", wanted, ", found ",
                                              this == &no_field() ? "no field of that name" : kind_name(kind_)})};
}

KEEPSAKE_DETAIL_ONCE std::vector<std::string_view> unknown_fields::names() const {
    std::vector<std::string_view> all;
    if (!block_) return all;
    for (const detail::schema_member& field : block_->type->root().members) all.push_back(field.name);
    return all;
}

} // namespace keepsake

#endif
#ifndef KEEPSAKE_SLOTS_SLOT_CONTENT_IPP
#define KEEPSAKE_SLOTS_SLOT_CONTENT_IPP

// How a plain struct or a world becomes a slot's sections, and comes back.

#ifndef KEEPSAKE_SLOTS_SLOT_STATE_HPP
#define KEEPSAKE_SLOTS_SLOT_STATE_HPP

#ifndef KEEPSAKE_SLOTS_SAVE_JOB_HPP
#define KEEPSAKE_SLOTS_SAVE_JOB_HPP

#ifndef KEEPSAKE_SLOTS_LOCKING_JOB_HPP
#define KEEPSAKE_SLOTS_LOCKING_JOB_HPP

#ifndef KEEPSAKE_SLOTS_JOB_QUEUE_HPP
#define KEEPSAKE_SLOTS_JOB_QUEUE_HPP

#ifndef KEEPSAKE_SLOTS_SAVE_LINE_HPP
#define KEEPSAKE_SLOTS_SAVE_LINE_HPP

// What a save continues, and what it comes after.

namespace keepsake::detail {

/// How many ancestors a save records, apart from older ones that are still in the store.
inline constexpr std::size_t recent_ancestors = 64;

/// A save and those that it is known to continue. It is empty for a game that continues none.
struct save_line {
    /// The save itself, then the nearest first.
    std::vector<std::uint64_t> ids;
    std::uint64_t generation = 0;
    /// The first save that held the state at its tip.
    std::uint64_t origin = 0;

    [[nodiscard]] bool has(std::uint64_t id) const { return std::find(ids.begin(), ids.end(), id) != ids.end(); }

    /// Takes from the two in turn, so that the recent part of each stays near the front.
    KEEPSAKE_DETAIL_LAZY void merge(const save_line& other) {
        std::vector<std::uint64_t> sorted = ids;
        std::sort(sorted.begin(), sorted.end());
        std::vector<std::uint64_t> both;
        for (std::size_t i = 0; i < ids.size() || i < other.ids.size(); ++i) {
            if (i < ids.size()) both.push_back(ids[i]);
            if (i < other.ids.size() && !std::binary_search(sorted.begin(), sorted.end(), other.ids[i]))
                both.push_back(other.ids[i]);
        }
        ids.swap(both);
        generation = (std::max)(generation, other.generation);
    }
};

/// The last of a user's saves.
struct latest_save {
    std::int64_t order = INT64_MIN;
    std::int64_t saved_at = 0;

    void note(const latest_save& other) noexcept {
        if (other.order > order) *this = other;
    }

    /// The order of a save that is made next, when the clock reads `now`. While the clock is behind, the order moves at
    /// half its pace: so the clock catches up, and two machines' saves from then on still compare by their times.
    [[nodiscard]] std::int64_t next_order(std::int64_t now) const noexcept {
        if (now > order) return now;
        const std::int64_t step = now > saved_at ? (std::max)(now / 2 - saved_at / 2, std::int64_t{1}) : 1;
        return order > INT64_MAX - step ? INT64_MAX : order + step;
    }
};

} // namespace keepsake::detail

#endif

#include <mutex>

namespace keepsake::detail {

enum class load_mark : std::uint8_t { none, loaded, altered, failed };

/// What this run of the game has learned about a slot.
struct slot_memory {
    load_mark mark = load_mark::none;
    /// What its next save there continues. Without one, that is whatever the slot holds by then.
    std::optional<save_line> line{};
    /// The game is not known to be playing `line`: it was only seen there, or two sides of a conflict were loaded.
    bool provisional = false;
    /// The lost map for which it was last pinned.
    std::weak_ptr<const void> pinned_for{};
};

template <class = void>
class job_queue;

/// A change to the store, made in steps. Each step is durable before the next starts.
class slot_job : public polymorphic_base {
public:
    /// True once the last step is made.
    virtual result<bool> step(job_queue<>& queue) = 0;

    slot_id id;
    std::shared_ptr<job_status> status = std::make_shared<job_status>();
    bool complete = false;
};

/// Runs jobs in order, on whichever thread calls `drain`. So a thread that needs them finished runs them itself, and
/// never waits for an executor to get round to it.
template <class>
class job_queue {
public:
    job_queue(storage& target, slot_options given) : store(target), options(std::move(given)) {}

    storage& store;
    const slot_options options;
    /// Held while a job runs or a slot is read. It guards the two maps.
    std::mutex work;
    std::map<slot_id, slot_memory> memory;
    /// By user, once all of that user's headers have been read.
    std::map<std::uint32_t, latest_save> latest;

    void push(std::unique_ptr<slot_job> job) {
        const std::lock_guard guard(list_);
        jobs_.push_back(std::move(job));
    }

    /// Whether jobs are waiting for a pending commit. Asking clears it.
    bool take_parked() noexcept { return parked_.exchange(false); }

    [[nodiscard]] bool idle() { return front() == nullptr; }

    /// Call it with `work` held. It stops early if a commit is pending.
    void drain() {
        while (slot_job* job = front()) {
            const result<bool> finished = guarded(*job);
            if (finished && !*finished) return parked_.store(true);
            const std::shared_ptr<job_status> status = job->status;
            status->outcome = finished ? result<slot_id>(job->id) : finished.error().within(job->id.name);
            pop(); // releases its locks and its snapshot first
            status->progress = 1;
            status->done.store(true, std::memory_order_release);
        }
    }

    /// For a manager that is going away while a commit is pending.
    void abandon() {
        while (slot_job* job = front()) {
            job->status->outcome =
                error(errc::pending, "the manager was destroyed before the store had committed", job->id.name);
            job->status->done.store(true, std::memory_order_release);
            pop();
        }
    }

private:
    slot_job* front() {
        const std::lock_guard guard(list_);
        return jobs_.empty() ? nullptr : jobs_.front().get();
    }

    void pop() {
        std::unique_ptr<slot_job> job; // destroyed outside the lock
        const std::lock_guard guard(list_);
        job = std::move(jobs_.front());
        jobs_.pop_front();
    }

    /// False if a commit is pending.
    result<bool> advance(slot_job& job) {
        while (true) {
            if (uncommitted_) {
                const result<durability> committed = store.commit();
                if (!committed) return committed.error();
                if (*committed == durability::pending) return false;
                uncommitted_ = false;
            }
            if (job.complete) return true;
            uncommitted_ = true;
            const result<bool> last = job.step(*this);
            if (!last) return last;
            job.complete = *last;
        }
    }

    /// An exception must not escape into an executor.
    result<bool> guarded(slot_job& job) {
#if KEEPSAKE_HAS_EXCEPTIONS
        try {
            return advance(job);
        } catch (const std::exception& thrown) {
            return error(errc::io_error, join({"an exception stopped the save: ", thrown.what()}));
        } catch (...) {
            return error(errc::io_error, "an exception stopped the save");
        }
#else
        return advance(job);
#endif
    }

    std::mutex list_;
    std::deque<std::unique_ptr<slot_job>> jobs_;
    std::atomic<bool> parked_{false};
    bool uncommitted_ = false;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SLOTS_SLOT_SAVES_HPP
#define KEEPSAKE_SLOTS_SLOT_SAVES_HPP

#ifndef KEEPSAKE_SLOTS_SLOT_COPY_HPP
#define KEEPSAKE_SLOTS_SLOT_COPY_HPP

// Finding and opening a slot's files, one at a time.
namespace keepsake::detail {

using slot_catalog = std::map<slot_id, std::vector<copy_name>>;

KEEPSAKE_DETAIL_LAZY slot_catalog catalog_of(const std::vector<std::string>& blobs) {
    slot_catalog catalog;
    for (const std::string& blob : blobs) {
        if (const std::optional<copy_name> name = copy_name::parse(blob)) catalog[name->id].push_back(*name);
    }
    return catalog;
}

KEEPSAKE_DETAIL_LAZY result<slot_catalog> catalog_of(storage& store) {
    const auto blobs = store.list();
    if (!blobs) return blobs.error();
    return catalog_of(*blobs);
}

/// One slot's files, without parsing the other names.
KEEPSAKE_DETAIL_LAZY std::vector<copy_name> files_among(const std::vector<std::string>& blobs, const slot_id& id) {
    const std::string key = slot_key(id);
    std::vector<copy_name> files;
    for (const std::string& blob : blobs) {
        std::optional<copy_name> name = blob.starts_with(key) ? copy_name::parse(blob) : std::nullopt;
        if (name && name->id == id) files.push_back(std::move(*name));
    }
    return files;
}

struct slot_copy {
    copy_name name;
    /// Null if it could not be opened.
    std::unique_ptr<slot_reader<>> file{};
    std::optional<error> problem{};
    /// The store lists it but cannot read it, or does not even find it. It may well be sound, so nothing replaces it.
    bool unread = false;
    bool missing = false;
    bool checked = false;
    /// Its own order, or that of a save that it continues if that is higher.
    std::int64_t order = INT64_MIN;

    /// 0 if its header cannot be read.
    [[nodiscard]] std::uint64_t id() const noexcept { return file ? file->id : 0; }
    /// Its id, which a branch has in its name even if it cannot be read.
    [[nodiscard]] std::uint64_t branch() const noexcept {
        return id() == 0 && name.kind == copy_kind::branch ? name.number : id();
    }
    [[nodiscard]] const slot_header& head() const noexcept { return file->head; }
    [[nodiscard]] std::uint64_t origin() const noexcept {
        return id() != 0 && head().lineage && head().lineage->origin != 0 ? head().lineage->origin : id();
    }
    [[nodiscard]] bool in_ring() const noexcept { return name.kind == copy_kind::ring; }
    [[nodiscard]] bool damaged() const noexcept { return problem && is_damage(*problem); }
    /// Whether a load goes on to the next file.
    [[nodiscard]] bool passed_over() const noexcept { return unread || damaged(); }

    /// Reads all of it, and checks that the next save could take over its unknown sections.
    KEEPSAKE_DETAIL_LAZY result<void> check_whole() {
        if (problem) return *problem;
        if (std::exchange(checked, true)) return {};
        result<void> intact = file->read_index();
        for (std::size_t i = 0; intact && i < file->index.size(); ++i) {
            intact = file->check_section(file->index[i]);
            if (intact && !known_section(file->index[i].name)) intact = file->check_copyable(file->index[i]);
        }
        if (!intact) problem = intact.error();
        return intact;
    }

    /// Copies it as it is, damaged or not.
    KEEPSAKE_DETAIL_LAZY result<void> copy_to(storage& store, const copy_name& target) const {
        if (!file) return problem.value_or(error(errc::io_error, "the file is not open", name.blob));
        const auto out = store.create(target.blob);
        if (!out) return out.error();
        const result<void> streamed =
            stream_range(file->blob(), 0, file->blob().size(), [&](byte_view piece) { return (*out)->append(piece); });
        return streamed ? (*out)->finish() : streamed;
    }
};

KEEPSAKE_DETAIL_LAZY slot_copy read_header_of(storage& store, const copy_name& name, const slot_options& options) {
    slot_copy copy{name};
    auto blob = store.open(name.blob);
    if (blob) copy.file = std::make_unique<slot_reader<>>(std::move(*blob), options);
    if (const result<void> read = blob ? copy.file->read_header() : blob.error(); !read) {
        const errc code = read.error().code();
        copy.problem = read.error();
        copy.missing = code == errc::not_found;
        copy.unread = copy.missing || code == errc::io_error || code == errc::access_denied;
    }
    return copy;
}

/// Empty if the file has been removed since it was listed. A file is `unread` only if it fails twice.
KEEPSAKE_DETAIL_LAZY std::optional<slot_copy> open_copy(storage& store, const copy_name& name,
                                                        const slot_options& options) {
    slot_copy copy = read_header_of(store, name, options);
    if (copy.unread) copy = read_header_of(store, name, options);
    if (!copy.missing) return copy;
    const auto blobs = store.list();
    if (blobs && std::find(blobs->begin(), blobs->end(), name.blob) == blobs->end()) return std::nullopt;
    copy.problem =
        error(errc::io_error, join({"the store lists ", name.blob, " but cannot read it: ", copy.problem->reason()}));
    return copy;
}

/// What `slot_load_options::pinned` counts: the numbered backups from the latest, and then the branches.
KEEPSAKE_DETAIL_LAZY std::vector<copy_name> pinned_among(std::vector<copy_name> files) {
    std::erase_if(files,
                  [](const copy_name& name) { return name.kind == copy_kind::ring || name.kind == copy_kind::stray; });
    std::sort(files.begin(), files.end(), [](const copy_name& a, const copy_name& b) {
        return a.kind != b.kind ? a.kind == copy_kind::pinned : a.number > b.number;
    });
    return files;
}

KEEPSAKE_DETAIL_LAZY error no_such_slot(const slot_id& id) {
    return {errc::not_found, "there is no such slot", id.name};
}
KEEPSAKE_DETAIL_LAZY error no_such_branch() {
    return {errc::not_found, "the slot no longer has this branch; list it again"};
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// The files that could be a slot's current save, which is all but its numbered pins, and how they are related.
template <class = void>
class slot_saves {
public:
    slot_saves(storage& store, const std::vector<copy_name>& names, const slot_options& options) {
        for (const copy_name& name : names) {
            std::optional<slot_copy> copy =
                name.kind != copy_kind::pinned ? open_copy(store, name, options) : std::nullopt;
            if (copy && (name.kind != copy_kind::stray || copy->id() != 0)) copies.push_back(std::move(*copy));
        }
        arrange();
        drop_damaged_strays();
    }

    /// In the order that a load tries them. A file of the ring whose header cannot be read might be the latest, and
    /// comes first. The rest go from the latest, so each comes before those that it continues.
    std::vector<slot_copy> copies;

    /// The latest whose header can be read, or null.
    [[nodiscard]] slot_copy* latest() {
        const auto known =
            std::find_if(copies.begin(), copies.end(), [](const slot_copy& one) { return one.id() != 0; });
        return known != copies.end() ? &*known : nullptr;
    }

    /// The latest that is whole, or null if all are passed over. Any other trouble with a later one is the error.
    result<slot_copy*> latest_whole() {
        for (slot_copy& copy : copies) {
            const result<void> intact = copy.check_whole();
            if (intact) return &copy;
            if (!copy.passed_over()) return intact.error();
        }
        return static_cast<slot_copy*>(nullptr);
    }

    /// A whole file of this save, or null.
    slot_copy* find_whole(std::uint64_t id) {
        for (slot_copy& copy : copies) {
            if (copy.id() == id && copy.check_whole()) return &copy;
        }
        return nullptr;
    }

    /// Whether the save has a file of its own outside the ring, which no rotation touches.
    bool has_branch(std::uint64_t id) {
        return std::any_of(copies.begin(), copies.end(), [&](slot_copy& copy) {
            return copy.id() == id && copy.name.kind == copy_kind::branch && (copy.check_whole() || !copy.damaged());
        });
    }

    [[nodiscard]] save_line line_of(const slot_copy& tip) const {
        return widened({{tip.id()}, tip.head().generation, tip.origin()});
    }

    /// Adds all that the files say of the line's past.
    [[nodiscard]] save_line widened(save_line line) const {
        for (const slot_copy& copy : copies) {
            if (copy.id() == 0 || !line.has(copy.id())) continue;
            save_line past;
            if (const std::optional<save_lineage>& lineage = copy.head().lineage) past.ids = lineage->ancestors;
            for (const slot_copy& older : copies) {
                if (!past.has(older.id()) && continues(copy, older)) past.ids.push_back(older.id());
            }
            line.merge(past);
        }
        return line;
    }

    /// Also takes in any save that only writes the line's own state again.
    [[nodiscard]] save_line brought_up_to_date(save_line line) const {
        for (const slot_copy& copy : copies) {
            if (line.origin != 0 && copy.origin() == line.origin) line.merge(line_of(copy));
        }
        return widened(std::move(line));
    }

    /// The saves that are neither in `line` nor continued by another, the latest first. It reads them whole, and leaves
    /// out any that is damaged.
    std::vector<slot_copy*> rivals_of(save_line line) {
        std::vector<slot_copy*> rivals;
        for (slot_copy& copy : copies) {
            if (copy.id() == 0 || line.has(copy.id()) || (!copy.check_whole() && copy.damaged())) continue;
            rivals.push_back(&copy);
            line.merge(line_of(copy));
        }
        return rivals;
    }

    /// What a player is told of: the rivals of a save, and then any branch that cannot be read and is needed.
    std::vector<slot_copy*> conflicts_with(const slot_copy& tip) {
        save_line line = line_of(tip);
        std::vector<slot_copy*> conflicts = rivals_of(line);
        for (const slot_copy* rival : conflicts) line.merge(line_of(*rival));
        for (slot_copy& copy : copies) {
            if (copy.name.kind == copy_kind::branch && !line.has(copy.branch())) conflicts.push_back(&copy);
        }
        return conflicts;
    }

    /// What a game continues that saves here without having loaded the slot: its current save, `tip`. In a conflict
    /// that no save has met yet it is nothing, so that no side is rotated away unseen.
    save_line line_unloaded(const slot_copy* tip) {
        if (tip == nullptr) return {};
        save_line line = line_of(*tip);
        const std::vector<slot_copy*> rivals = rivals_of(line);
        const auto is_pinned = [&](const slot_copy* rival) { return has_branch(rival->id()); };
        if (!rivals.empty() && (set_aside(*tip) || !std::all_of(rivals.begin(), rivals.end(), is_pinned))) return {};
        return line;
    }

    /// The ancestors that a save which continues `line` records.
    [[nodiscard]] std::vector<std::uint64_t> ancestors_from(const save_line& line) const {
        std::vector<std::uint64_t> ids;
        for (const std::uint64_t id : line.ids) {
            const auto is_it = [&](const slot_copy& copy) { return copy.branch() == id; };
            if (ids.size() < recent_ancestors || std::any_of(copies.begin(), copies.end(), is_it)) ids.push_back(id);
        }
        return ids;
    }

    /// The place in the ring that the next save takes: a damaged one, an unused one, or else the oldest but `keep`.
    [[nodiscard]] std::uint64_t next_in_ring(const slot_copy* keep, std::size_t size) const {
        std::vector<const slot_copy*> ring;
        for (const slot_copy& copy : copies) {
            if (!copy.in_ring() || copy.unread) continue;
            if (copy.problem) return copy.name.number;
            ring.push_back(&copy);
        }
        if (ring.size() >= size)
            return (ring.back() == keep && ring.size() > 1 ? ring.front() : ring.back())->name.number;
        std::uint64_t number = 0;
        const auto taken = [&](const slot_copy& copy) { return copy.in_ring() && copy.name.number == number; };
        while (std::any_of(copies.begin(), copies.end(), taken)) ++number;
        return number;
    }

private:
    [[nodiscard]] bool set_aside(const slot_copy& save) const {
        return std::any_of(copies.begin(), copies.end(),
                           [&](const slot_copy& copy) { return !copy.in_ring() && copy.id() == save.id(); });
    }

    /// A save without a lineage is judged by generation and time. The first release, which wrote it, saw only the ring.
    [[nodiscard]] bool continues(const slot_copy& newer, const slot_copy& older) const {
        if (newer.id() == 0 || older.id() == 0 || newer.head().generation <= older.head().generation) return false;
        if (const std::optional<save_lineage>& lineage = newer.head().lineage)
            return std::find(lineage->ancestors.begin(), lineage->ancestors.end(), older.id()) !=
                   lineage->ancestors.end();
        return newer.head().saved_at >= older.head().saved_at && !set_aside(older) &&
               (newer.in_ring() || (newer.name.kind == copy_kind::branch && !older.head().lineage));
    }

    /// A sync tool's copy counts only if it is sound. One that another save continues need not be read to find out.
    void drop_damaged_strays() {
        for (std::size_t i = 0; i < copies.size();) {
            slot_copy& copy = copies[i];
            const auto is_later = [&](const slot_copy& other) { return continues(other, copy); };
            if (copy.name.kind == copy_kind::stray && std::none_of(copies.begin(), copies.end(), is_later) &&
                !copy.check_whole() && copy.damaged())
                copies.erase(copies.begin() + static_cast<std::ptrdiff_t>(i));
            else ++i;
        }
    }

    void arrange() {
        const auto generation = [](const slot_copy& copy) { return copy.id() != 0 ? copy.head().generation : 0; };
        std::sort(copies.begin(), copies.end(),
                  [&](const slot_copy& a, const slot_copy& b) { return generation(a) < generation(b); });
        for (slot_copy& copy : copies) {
            if (copy.id() != 0) copy.order = copy.head().order();
            for (const slot_copy& older : copies) {
                if (continues(copy, older)) copy.order = (std::max)(copy.order, older.order);
            }
        }
        const auto rank = [&](const slot_copy& copy) {
            return std::tuple(copy.id() == 0 && copy.in_ring(), copy.order, generation(copy), copy.id(), copy.in_ring(),
                              copy.name.kind == copy_kind::branch, copy.name.number);
        };
        std::sort(copies.begin(), copies.end(),
                  [&](const slot_copy& a, const slot_copy& b) { return rank(a) > rank(b); });
    }
};

/// From the headers alone.
KEEPSAKE_DETAIL_LAZY latest_save latest_among(storage& store, const std::vector<copy_name>& files,
                                              const slot_options& options) {
    latest_save latest;
    for (const copy_name& name : files) {
        const std::optional<slot_copy> copy =
            name.kind != copy_kind::pinned ? open_copy(store, name, options) : std::nullopt;
        if (copy && copy->id() != 0) latest.note({copy->head().order(), copy->head().saved_at});
    }
    return latest;
}

} // namespace keepsake::detail

#endif

// A slot is a ring of files. A save replaces the least valuable one and never the latest good one, so there is no
// rename, and the same logic is safe with and without atomic writes. A step writes one file at most, and the steps come
// in an order that leaves a whole save after a crash at any point.
namespace keepsake::detail {

/// The next file of a slot's ring.
struct next_save {
    slot_header head;
    save_line continues{};
    std::int64_t order = 0;
    /// The file that must stay whole meanwhile, or null.
    const slot_copy* keep = nullptr;
    /// Whether the running game goes on from it.
    bool played_on = false;
    /// Whether it needs a lineage even as the first in its slot.
    bool has_rivals = false;
    /// See `save_lineage`.
    std::uint64_t origin = 0;
};

template <class = void>
class locking_job : public slot_job {
protected:
    /// Locks the slot until the job ends, clears away what a crash left of it, and lists its files.
    result<std::vector<copy_name>> files_of(job_queue<>& queue, const slot_id& slot) {
        if (const result<void> valid = validate(slot); !valid)
            return error(valid.error().code(), valid.error().reason());
        const std::string key = slot_key(slot);
        if (!locks_.contains(slot)) {
            auto lock = queue.store.lock(key);
            if (!lock) return lock.error();
            locks_.emplace(slot, std::move(*lock));
        }
        const auto blobs = queue.store.list();
        if (!blobs) return blobs.error();
        const bool alone = really_locked(locks_[slot]);
        for (const std::string& blob : *blobs) {
            if (alone && blob.ends_with(".tmp") && blob.starts_with(key + "."))
                static_cast<void>(queue.store.remove(blob));
        }
        return files_among(*blobs, slot);
    }

    /// `fill` adds the sections. It closes `saves`, because Windows does not replace a file that is open.
    static result<void> write_next(job_queue<>& queue, const slot_id& slot, slot_saves<>& saves, next_save next,
                                   function_ref<result<void>(slot_writer<>&)> fill) {
        const std::size_t ring =
            std::size_t{1} + (std::max)(queue.options.backups, queue.store.atomic_writes() ? 0U : 1U);
        slot_header& head = next.head;
        head.generation = next.continues.generation + 1;
        head.save_id = queue.options.encryption ? guid::random() : guid();
        for (const slot_copy& copy : saves.copies) {
            if (copy.id() != 0 && copy.in_ring())
                head.generation = (std::max)(head.generation, copy.head().generation + 1);
        }
        if (head.generation > last_generation)
            return error(errc::limit_exceeded, "the slot has run out of generations; copy it to another name");
        save_line line{saves.ancestors_from(next.continues), head.generation, next.continues.origin};
        head.lineage.reset();
        if (head.generation != 1 || next.order != head.saved_at || next.has_rivals)
            head.lineage = {next.order, line.ids, next.origin};

        const auto blob =
            queue.store.create(copy_name::of(slot, copy_kind::ring, saves.next_in_ring(next.keep, ring)).blob);
        if (!blob) return blob.error();
        slot_writer<> out(**blob, std::move(head), queue.options);
        result<void> written = out.start();
        if (written) written = fill(out);
        if (written) written = out.end();
        if (!written) return written;
        // A write that reports failure may have landed, and must not then look like another machine's.
        line.ids.insert(line.ids.begin(), out.id());
        slot_memory unused;
        slot_memory& memory = next.played_on ? queue.memory[slot] : unused;
        save_line& playing = memory.line.emplace(std::move(line));
        memory.provisional = false;
        saves.copies.clear();
        written = (*blob)->finish();
        if (written) playing.origin = next.origin != 0 ? next.origin : out.id();
        return written;
    }

    /// Copies a file to the slot's next numbered pin. With `make_room` it first removes pins, but never the earliest.
    static result<void> pin(job_queue<>& queue, const std::vector<copy_name>& files, const slot_copy& copy,
                            bool make_room) {
        std::vector<copy_name> pins = pinned_among(files);
        std::erase_if(pins, [](const copy_name& name) { return name.kind != copy_kind::pinned; });
        const std::uint64_t number = pins.empty() ? 0 : pins.front().number + 1;
        for (; make_room && pins.size() > 1 && pins.size() >= queue.options.pinned_backups;
             pins.erase(pins.end() - 2)) {
            if (result<void> removed = queue.store.remove(pins[pins.size() - 2].blob); !removed) return removed;
        }
        return copy.copy_to(queue.store, copy_name::of(copy.name.id, copy_kind::pinned, number));
    }

    /// Gives one of the saves that `line` does not continue a file outside the ring. True once all have one.
    result<bool> pin_rivals(job_queue<>& queue, slot_saves<>& saves, const save_line& line) {
        for (const slot_copy* rival : saves.rivals_of(line)) {
            if (saves.has_branch(rival->id())) continue;
            const copy_name name = copy_name::of(rival->name.id, copy_kind::branch, rival->id());
            if (!branched_.insert(name.blob).second)
                return error(errc::io_error,
                             join({"the store has not kept ", name.blob, ", which holds a conflicting save"}));
            // Windows does not replace a damaged one while it is open.
            for (slot_copy& copy : saves.copies) {
                if (copy.name.blob == name.blob && &copy != rival) copy.file.reset();
            }
            if (const result<void> copied = rival->copy_to(queue.store, name); !copied) return copied.error();
            return false;
        }
        return true;
    }

    /// Removes the least valuable of a slot's files, so that what is left always loads as its latest save. True once
    /// none is left.
    result<bool> remove_one(job_queue<>& queue, const slot_id& slot) {
        const auto files = files_of(queue, slot);
        if (!files) return files.error();
        std::vector<std::string> victims;
        for (const copy_name& name : *files) {
            if (name.kind == copy_kind::pinned) victims.push_back(name.blob);
        }
        {
            const slot_saves<> saves(queue.store, *files, queue.options);
            for (const slot_copy& copy : saves.copies) {
                if (copy.damaged()) victims.push_back(copy.name.blob);
            }
            for (auto copy = saves.copies.rbegin(); copy != saves.copies.rend(); ++copy) {
                if (!copy->damaged()) victims.push_back(copy->name.blob);
            }
        }
        std::erase_if(victims, [&](const std::string& blob) { return removed_.contains(blob); }); // yet still listed
        if (!victims.empty()) {
            removed_.insert(victims.front());
            if (const result<void> removed = queue.store.remove(victims.front()); !removed) return removed.error();
        }
        if (victims.size() <= 1) queue.memory[slot] = {load_mark::none, save_line()};
        return victims.size() <= 1;
    }

    /// A sync tool's damaged copy does not make a slot.
    static bool exists(job_queue<>& queue, const std::vector<copy_name>& files) {
        return !pinned_among(files).empty() || !slot_saves<>(queue.store, files, queue.options).copies.empty();
    }

    /// Those of a character's slot, quicksave and autosaves that have files, with its own slot last.
    static result<std::vector<slot_id>> family_of(job_queue<>& queue, const slot_id& member) {
        const result<slot_catalog> catalog = catalog_of(queue.store);
        if (!catalog) return catalog.error();
        std::vector<slot_id> family;
        for (auto entry = catalog->rbegin(); entry != catalog->rend(); ++entry) {
            if (owner_of(entry->first) == owner_of(member) && exists(queue, entry->second))
                family.push_back(entry->first);
        }
        return family;
    }

private:
    std::map<slot_id, std::unique_ptr<storage_lock>> locks_;
    std::set<std::string> branched_;
    std::set<std::string> removed_;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SLOTS_PAGE_RECOVERY_HPP
#define KEEPSAKE_SLOTS_PAGE_RECOVERY_HPP

#ifndef KEEPSAKE_SLOTS_PAGING_HPP
#define KEEPSAKE_SLOTS_PAGING_HPP

#include <mutex>

namespace keepsake::detail {

/// One run's pages in the scratch storage. Its lock tells other runs that they are in use.
template <class = void>
class scratch_session {
public:
    static constexpr std::string_view prefix = "page-";

    /// Also removes the pages of every run that has ended.
    static result<std::shared_ptr<scratch_session>> start(storage& store) {
        auto session = std::make_shared<scratch_session>(store);
        auto lock = store.lock(session->name_);
        const auto blobs = lock ? store.list() : lock.error();
        if (!blobs) return blobs.error();
        session->lock_ = std::move(*lock);
        // Where a lock can be taken twice, as in a browser, getting one says nothing about its last holder.
        const auto again = store.lock(session->name_);
        if (again || again.error().code() != errc::busy) return session;
        for (const std::string& blob : *blobs) {
            if (!blob.starts_with(prefix) || blob.starts_with(session->name_)) continue;
            const auto ended = store.lock(blob.substr(0, blob.find('.')));
            if (ended && really_locked(*ended) && !blob.ends_with(".lock")) static_cast<void>(store.remove(blob));
        }
        return session;
    }

    explicit scratch_session(storage& scratch) : store(scratch), name_(std::string(prefix) + guid::random().text()) {}

    storage& store;
    std::string next_name() { return join({name_, ".", decimal(pages_++)}); }

private:
    std::string name_;
    std::unique_ptr<storage_lock> lock_;
    std::uint64_t pages_ = 0;
};

/// A map's records as a slot holds them, in scratch storage or else in memory. It is the only kind of `map_source`.
/// It never points into a slot, so that saving over or removing one takes nothing from a running game.
template <class = void>
class map_page final : public map_source {
public:
    /// It starts in memory.
    map_page(packed_section section, std::shared_ptr<const codec> with,
             const section_type<packed_content>& type) noexcept
        : section_(std::move(section)), codec_(std::move(with)), type_(type) {}

    ~map_page() override {
        if (scratch_) static_cast<void>(scratch_->store.remove(name_));
    }

    /// Call it before the page is shared. After an error it stays in memory.
    result<void> move_to(const std::shared_ptr<scratch_session<>>& scratch) {
        scratch_ = scratch;
        name_ = scratch->next_name();
        crc_ = crc32c(section_.data);
        result<void> written = write_blob(scratch->store, name_, section_.data);
        if (written) section_.data = bytes();
        in_memory_ = !written;
        return written;
    }

    [[nodiscard]] result<packed_section> packed(const limits& allowed) const {
        const std::lock_guard guard(mutex_);
        if (in_memory_) return section_;
        result<bytes> data = read_blob(scratch_->store, name_, allowed);
        failed_ = !data || crc32c(*data) != crc_;
        if (!data) return data.error();
        if (failed_) return error(errc::checksum_mismatch, "the map was damaged in scratch storage");
        return packed_section{std::move(*data), section_.codec, section_.raw_size};
    }

    [[nodiscard]] result<packed_content> read(const load_options& options) const override {
        result<packed_section> section = packed(options.limits);
        const result<bytes> file = section ? inflate(std::move(*section), codec_.get()) : section.error();
        return file ? type_.load(*file, options) : file.error();
    }

    [[nodiscard]] bool has_failed() const override {
        const std::lock_guard guard(mutex_);
        return failed_;
    }

    [[nodiscard]] std::uint64_t raw_size() const noexcept { return section_.raw_size; }

    /// Whether this is what was moved to scratch storage.
    [[nodiscard]] bool matches(const packed_section& other) const noexcept {
        return other.codec == section_.codec && other.raw_size == section_.raw_size && crc32c(other.data) == crc_;
    }

    /// Takes bytes that it `matches` in place of those that scratch storage has lost.
    void put_back(const bytes& data) const {
        const std::lock_guard guard(mutex_);
        in_memory_ = !write_blob(scratch_->store, name_, data);
        if (in_memory_) section_.data = data;
        failed_ = false;
    }

    /// The same records in a new page in scratch storage; null if they are there already.
    [[nodiscard]] result<std::shared_ptr<const map_page>>
    paged_out(const std::shared_ptr<scratch_session<>>& scratch) const {
        const std::lock_guard guard(mutex_);
        if (!in_memory_) return std::shared_ptr<const map_page>();
        const auto page = std::make_shared<map_page>(section_, codec_, type_);
        if (const result<void> moved = page->move_to(scratch); !moved) return moved.error();
        return std::shared_ptr<const map_page>(page);
    }

private:
    /// Guards where the bytes are, which a save on another thread may change.
    mutable std::mutex mutex_;
    mutable bool in_memory_ = true;
    mutable bool failed_ = false;
    mutable packed_section section_;
    std::shared_ptr<const codec> codec_;
    section_type<packed_content> type_;
    std::shared_ptr<scratch_session<>> scratch_;
    std::string name_;
    std::uint32_t crc_ = 0;
};

KEEPSAKE_DETAIL_LAZY std::shared_ptr<const map_page<>>
page_of(const std::shared_ptr<const map_source>& source) noexcept {
    return std::static_pointer_cast<const map_page<>>(source);
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Whether a page is gone for good, rather than out of reach just now.
KEEPSAKE_DETAIL_LAZY bool is_lost(const error& failure) noexcept {
    return failure.code() == errc::not_found || is_damage(failure);
}

/// Finds the records of lost pages again in the slots, by their size and checksum.
template <class = void>
class page_recovery {
public:
    /// It looks in `likeliest` first.
    page_recovery(storage& store, const slot_options& options, slot_id likeliest = {})
        : store_(store), options_(options), likeliest_(std::move(likeliest)) {}

    /// What the page holds. If it had to be found, the page has it again afterwards.
    result<packed_section> fetch(const map_page<>& page) {
        result<packed_section> section = page.packed(options_.limits);
        if (section) return section;
        if (!std::exchange(indexed_, true)) index_slots();
        for (auto [match, end] = by_size_.equal_range(page.raw_size()); match != end; ++match) {
            std::optional<packed_section> found = read(match->second, page);
            if (!found) continue;
            page.put_back(found->data);
            return std::move(*found);
        }
        return obstacle_ ? *obstacle_ : section.error();
    }

private:
    using location = std::pair<copy_name, section_entry>;

    void index_slots() {
        result<slot_catalog> catalog = catalog_of(store_);
        if (!succeeded(catalog)) return;
        for (const copy_name& name : std::exchange((*catalog)[likeliest_], {})) index_file(name);
        for (const auto& [id, files] : *catalog) {
            for (const copy_name& name : files) index_file(name);
        }
    }

    void index_file(const copy_name& name) {
        if (!open(name) || !succeeded(file_->read_index())) return;
        for (const section_entry& entry : file_->index) {
            if (is_map_section(entry.name) && entry.name.ends_with("/records"))
                by_size_.emplace(entry.raw_size, location(name, entry));
        }
    }

    /// One file is open at a time, since a store may hold all of it in memory.
    bool open(const copy_name& name) {
        if (file_ && open_ == name.blob) return true;
        file_.reset();
        std::optional<slot_copy> copy = open_copy(store_, name, options_);
        if (!copy || copy->problem) return false;
        file_ = std::move(copy->file);
        open_ = name.blob;
        return true;
    }

    std::optional<packed_section> read(const location& where, const map_page<>& page) {
        if (!open(where.first)) return std::nullopt;
        result<packed_section> packed = file_->read_packed(where.second);
        if (!succeeded(packed)) return std::nullopt;
        if (page.matches(*packed)) return std::move(*packed);
        // A save may have compressed it since.
        const auto with = codec_for(where.second, options_);
        result<packed_section> raw = with ? unpacked(inflate(std::move(*packed), with->get())) : with.error();
        return raw && page.matches(*raw) ? std::optional(std::move(*raw)) : std::nullopt;
    }

    template <class T>
    bool succeeded(const result<T>& step) {
        if (!step && !is_lost(step.error()) && !needs_another_build(step.error())) obstacle_ = step.error();
        return step.has_value();
    }

    storage& store_;
    const slot_options& options_;
    slot_id likeliest_;
    bool indexed_ = false;
    std::multimap<std::uint64_t, location> by_size_;
    std::unique_ptr<slot_reader<>> file_;
    std::string open_;
    std::optional<error> obstacle_;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SLOTS_SLOT_CHOICE_HPP
#define KEEPSAKE_SLOTS_SLOT_CHOICE_HPP

// Where a save goes that names no slot of its own.
namespace keepsake::detail {

/// A name that no slot, quicksave or autosave has. It is unique even where case is ignored, so that a game can use it
/// as a file name of its own.
KEEPSAKE_DETAIL_LAZY slot_id fresh_slot(const slot_catalog& catalog, std::uint32_t user,
                                        std::string_view display_name) {
    const auto folded = [](std::string name) {
        for (char& letter : name) letter = is_upper(letter) ? static_cast<char>(letter | 0x20) : letter;
        return name;
    };
    std::set<std::string> taken;
    for (const auto& [id, files] : catalog) {
        if (id.user == user) taken.insert(folded(owner_of(id).name));
    }
    for (std::uint32_t number = 0;; ++number) {
        const std::string digits = decimal(number);
        const std::string name =
            join({name_stem(display_name), std::string(digits.size() < 4 ? 4 - digits.size() : 0, '0'), digits});
        if (!taken.contains(folded(name))) return {name, user};
    }
}

/// The oldest in a character's rotation, passing over any that this build could not load.
KEEPSAKE_DETAIL_LAZY slot_id oldest_autosave(job_queue<>& queue, slot_catalog& catalog, const slot_id& owner) {
    slot_id chosen = side_slot(owner, autosave_word, "1");
    std::optional<std::int64_t> oldest;
    for (unsigned i = 0; i < (std::max)(queue.options.autosaves, 1U); ++i) {
        const slot_id candidate = side_slot(owner, autosave_word, decimal(i + 1));
        std::int64_t order = INT64_MIN;
        bool usable = queue.memory[candidate].mark != load_mark::failed;
        const slot_saves<> saves(queue.store, catalog[candidate], queue.options);
        for (const slot_copy& copy : saves.copies) {
            const result<void> readable = copy.problem ? *copy.problem : copy.file->read_index();
            if (readable) order = (std::max)(order, copy.order);
            else if (copy.in_ring()) usable = usable && is_damage(readable.error());
        }
        if (!usable || (oldest && order >= *oldest)) continue;
        chosen = candidate;
        oldest = order;
    }
    return chosen;
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// A section that is encoded when its turn comes, so that only one is in memory at a time.
struct section_source {
    std::string name;
    /// Empty for a map that is paged out.
    std::function<result<packed_section>()> make;
    /// Where a map's records are ready as they are, or null.
    std::shared_ptr<const map_page<>> page{};
    std::string map_name{};
};

KEEPSAKE_DETAIL_LAZY section_source ready_section(std::string_view name, bytes data) {
    return {std::string(name), [data = std::move(data)]() mutable { return unpacked(std::move(data)); }};
}

template <class>
class save_job final : public locking_job<> {
public:
    using naming = slot_naming;

    slot_header head;
    std::vector<section_source> sections;
    naming name_is = naming::given;
    bool insist = false;
    /// Whether the world that is being saved has migrated or lost something since it was loaded.
    bool altered = false;
    /// The last map that the world had to forget because it was lost. The save that this one replaces may have it.
    std::shared_ptr<const void> lost_map;

    result<bool> step(job_queue<>& queue) override {
        if (written_) return tidy(queue);
        const result<std::vector<copy_name>> files = choose_slot(queue);
        if (!files) return files.error();
        slot_saves<> saves(queue.store, *files, queue.options);
        const result<slot_copy*> whole = saves.latest_whole();
        if (!whole && !needs_another_build(whole.error())) return whole.error();
        if (!line_) {
            if (const result<void> planned = plan(queue, saves, whole); !planned) return planned.error();
        }
        if (!to_pin_.empty()) return pin_next(queue, *files, saves);

        const save_line line = saves.brought_up_to_date(line_.value_or(save_line()));
        if (result<bool> safe = pin_rivals(queue, saves, line); !safe || !*safe) return safe;
        const slot_copy* parent = parent_in(saves, line, whole.value_or(nullptr));
        const bool untidy = !whole || std::any_of(files->begin(), files->end(),
                                                  [](const copy_name& name) { return name.kind == copy_kind::branch; });
        const result<void> done = write_next(queue, id, saves, {head, line, next_order(queue, saves), parent, true},
                                             [&](slot_writer<>& out) { return fill(queue, out, parent); });
        if (!done) return done.error();
        if (load_mark& mark = queue.memory[id].mark; mark == load_mark::failed) mark = load_mark::none;
        queue.memory[id].pinned_for = lost_map;
        written_ = true;
        replaces_unreadable_ = !whole;
        return !untidy;
    }

private:
    result<std::vector<copy_name>> choose_slot(job_queue<>& queue) {
        if (name_is != naming::fresh && name_is != naming::autosave) return files_of(queue, id);
        result<slot_catalog> catalog = catalog_of(queue.store);
        if (!catalog) return catalog.error();
        const bool fresh = std::exchange(name_is, naming::given) == naming::fresh;
        id = fresh ? fresh_slot(*catalog, id.user, head.display_name) : oldest_autosave(queue, *catalog, owner_of(id));
        result<std::vector<copy_name>> files = files_of(queue, id);
        if (fresh && files && !files->empty()) return error(errc::busy, "another process has just taken this name");
        if (!fresh) return files;
        for (const slot_id& member : possible_family(id, queue.options.autosaves))
            queue.memory[member] = {load_mark::none, save_line()};
        return files;
    }

    /// Decides what the save continues, and what is pinned first.
    result<void> plan(job_queue<>& queue, slot_saves<>& saves, const result<slot_copy*>& whole) {
        const slot_memory& memory = queue.memory[id];
        const slot_copy* current = whole.value_or(nullptr);
        std::optional<error> obstacle = whole ? std::nullopt : std::optional(whole.error());
        for (const slot_copy& copy : saves.copies) {
            // A load would have reported it. Without one, the file may be what this save should continue.
            const bool unheeded = copy.in_ring() && !copy.missing && !memory.line;
            if (copy.unread && (current == nullptr || unheeded) && !obstacle) obstacle = copy.problem;
        }
        if (!insist && !saves.copies.empty() && (memory.mark == load_mark::failed || obstacle)) {
            return error(errc::protected_save,
                         join({"the slot could not be loaded", obstacle ? " (" + obstacle->reason() + ")" : "",
                               "; pass `insist` to save over it and keep it as a pinned backup"}));
        }
        const save_line line = memory.line ? *memory.line : saves.line_unloaded(whole ? current : saves.latest());
        const slot_copy* parent = parent_in(saves, line, current);
        if (name_is == naming::resave) {
            if (result<void> taken = take_header(parent); !taken) return taken;
        }
        const bool changed = memory.mark == load_mark::failed || memory.mark == load_mark::altered ||
                             (memory.mark == load_mark::loaded && altered) ||
                             (lost_map && memory.pinned_for.lock() != lost_map);
        for (const slot_copy& copy : saves.copies) {
            if (current == nullptr ? copy.in_ring() && copy.file : changed && &copy == parent)
                to_pin_.push_back(copy.name.blob);
        }
        line_ = line;
        return {};
    }

    /// The save that this one takes the place of: the latest of its own line that is still there, or else `current`.
    static const slot_copy* parent_in(slot_saves<>& saves, const save_line& line, const slot_copy* current) {
        for (slot_copy& copy : saves.copies) {
            if (current != nullptr && line.has(copy.id()) && copy.check_whole()) return &copy;
        }
        return current;
    }

    result<void> take_header(const slot_copy* parent) {
        if (parent == nullptr) return error(errc::not_found, "the slot has no save whose header could be kept");
        head.display_name = parent->head().display_name;
        head.play_seconds = parent->head().play_seconds;
        head.meta = parent->head().meta;
        result<bytes> image = parent->file->read_thumbnail();
        if (!image) return image.error();
        if (!image->empty()) sections.insert(sections.begin(), ready_section(thumbnail_section, std::move(*image)));
        return {};
    }

    result<bool> pin_next(job_queue<>& queue, const std::vector<copy_name>& files, const slot_saves<>& saves) {
        for (const slot_copy& copy : saves.copies) {
            if (copy.name.blob != to_pin_.back()) continue;
            if (const result<void> aside = pin(queue, files, copy, !std::exchange(made_room_, true)); !aside)
                return aside.error();
        }
        to_pin_.pop_back();
        if (load_mark& mark = queue.memory[id].mark; to_pin_.empty() && mark != load_mark::failed)
            mark = load_mark::none;
        return false;
    }

    /// After every save of this user's. Where a header costs a whole blob, the other slots are read only once.
    std::int64_t next_order(job_queue<>& queue, const slot_saves<>& saves) const {
        const auto unread = [](const slot_copy& copy) { return copy.unread; };
        if (queue.store.ranged_reads() && std::none_of(saves.copies.begin(), saves.copies.end(), unread))
            queue.latest.erase(id.user);
        latest_save unsurveyed;
        const auto catalog = queue.latest.contains(id.user) ? slot_catalog() : catalog_of(queue.store);
        latest_save& latest = catalog ? queue.latest[id.user] : unsurveyed;
        for (const auto& [other, files] : catalog.value_or(slot_catalog())) {
            if (other.user == id.user && other != id) latest.note(latest_among(queue.store, files, queue.options));
        }
        for (const slot_copy& copy : saves.copies) {
            if (copy.id() != 0) latest.note({copy.order, copy.head().saved_at});
        }
        latest = {latest.next_order(head.saved_at), head.saved_at};
        return latest.order;
    }

    result<void> fill(job_queue<>& queue, slot_writer<>& out, const slot_copy* parent) {
        page_recovery<> recovery(queue.store, queue.options, id);
        for (std::size_t i = 0; i < sections.size(); ++i) {
            const section_source& source = sections[i];
            result<packed_section> section = source.page ? source.page->packed(queue.options.limits) : source.make();
            if (!section && source.page) section = source.make ? source.make() : recovery.fetch(*source.page);
            if (!section && !source.make && is_lost(section.error())) return lost_maps(recovery, section.error(), i);
            if (!section) return section.error().within(source.name);
            if (result<void> added = out.add(source.name, std::move(*section), source.name != thumbnail_section);
                !added)
                return added;
            status->progress = static_cast<float>(i + 1) / static_cast<float>(sections.size() + 1);
        }
        return parent != nullptr ? out.copy_from(*parent->file, false) : result<void>();
    }

    error lost_maps(page_recovery<>& recovery, const error& cause, std::size_t first) const {
        std::string names;
        for (std::size_t i = first; i < sections.size(); ++i) {
            const result<packed_section> found =
                sections[i].make ? packed_section() : recovery.fetch(*sections[i].page);
            if (!found && is_lost(found.error()))
                names += join({names.empty() ? "\"" : ", \"", sections[i].map_name, "\""});
        }
        return {cause.code(),
                join({"scratch storage has lost maps that no slot has in that state: ", names, " (", cause.reason(),
                      "); to save the rest, forget_map each of them; recover_maps lists them"})};
    }

    /// Removes the branches that another save continues. A file of a newer format would hide the new save, and is
    /// pinned by now, so it goes too.
    result<bool> tidy(job_queue<>& queue) {
        const auto files = files_of(queue, id);
        if (!files) return replaces_unreadable_ ? result<bool>(files.error()) : true;
        slot_saves<> saves(queue.store, *files, queue.options);
        save_line continued = queue.memory[id].line.value_or(save_line());
        save_line tips;
        for (const slot_copy* rival : saves.rivals_of(continued)) {
            tips.ids.push_back(rival->id());
            if (!rival->problem) continued.merge(saves.line_of(*rival));
        }
        for (const slot_copy& copy : saves.copies) {
            if (copy.name.kind == copy_kind::branch && continued.has(copy.branch()) && !tips.has(copy.branch()))
                static_cast<void>(queue.store.remove(copy.name.blob)); // the next save tries again
            if (!replaces_unreadable_ || !copy.in_ring() || copy.id() != 0 || !copy.problem || copy.passed_over())
                continue;
            const result<void> removed =
                needs_another_build(*copy.problem) ? queue.store.remove(copy.name.blob) : *copy.problem;
            if (!removed) return removed.error();
        }
        return true;
    }

    std::optional<save_line> line_;
    /// The last is pinned first.
    std::vector<std::string> to_pin_;
    bool made_room_ = false;
    bool written_ = false;
    bool replaces_unreadable_ = false;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SLOTS_SLOT_SEARCH_HPP
#define KEEPSAKE_SLOTS_SLOT_SEARCH_HPP

// Which of a slot's files a listing shows, and which a load takes.
namespace keepsake::detail {

struct found_conflict {
    std::optional<slot_header> head;
    branch_id branch{};
    std::optional<error> problem;
};

struct found_save {
    branch_id branch{};
    latest_save made;
    std::vector<found_conflict> conflicts;
    /// Why files were passed over.
    std::vector<error> fallbacks;
    /// For a listing, why the slot cannot be loaded.
    std::optional<error> problem;
    /// For a load, what the game's next save to the slot continues.
    save_line line;
    /// Whether the load took the current save or another side of a conflict, or else a backup.
    bool is_backup = false;
};

using header_use = function_ref<result<void>(const slot_header&)>;
using file_use = function_ref<result<void>(slot_reader<>&)>;

KEEPSAKE_DETAIL_LAZY std::vector<found_conflict> conflicts_in(slot_saves<>& saves, const slot_copy& tip) {
    std::vector<found_conflict> conflicts;
    for (const slot_copy* other : saves.conflicts_with(tip)) {
        conflicts.push_back({other->id() != 0 ? std::optional(other->head()) : std::nullopt, branch_id{other->branch()},
                             other->problem});
    }
    return conflicts;
}

/// Calls `use` on the latest header, and on older ones for as long as it meets damage. Empty if there is no such slot.
KEEPSAKE_DETAIL_LAZY std::optional<found_save> find_header(storage& store, const std::vector<copy_name>& files,
                                                           const slot_options& options, const header_use& use) {
    slot_saves<> saves(store, files, options);
    if (saves.copies.empty()) return std::nullopt;
    found_save found;
    const slot_copy* shown = nullptr;
    for (slot_copy& copy : saves.copies) {
        const result<void> used = copy.id() != 0 ? use(copy.head()) : result<void>();
        if (!used) copy.problem = used.error();
        if (copy.id() != 0) shown = &copy;
        found.problem = copy.problem;
        if (!copy.problem || !copy.passed_over()) break;
        found.fallbacks.push_back(*copy.problem);
    }
    if (shown == nullptr) return found;
    found.branch = branch_id{shown->id()};
    found.made = {shown->order, shown->head().saved_at};
    found.conflicts = conflicts_in(saves, *shown);
    return found;
}

/// The files that a load tries in turn. Going `back` follows the current save's own line first.
KEEPSAKE_DETAIL_LAZY std::vector<slot_copy*> ring_candidates(slot_saves<>& saves, const slot_load_options& which) {
    const save_line line = which.back != 0 && saves.latest() != nullptr ? saves.line_of(*saves.latest()) : save_line();
    std::vector<slot_copy*> candidates;
    std::vector<slot_copy*> others;
    save_line met;
    for (slot_copy& copy : saves.copies) {
        if (which.branch != branch_id::current) {
            if (branch_id{copy.branch()} == which.branch) candidates.push_back(&copy);
        } else if (which.back == 0 || (copy.id() == 0 && copy.in_ring())) {
            candidates.push_back(&copy);
        } else if (!met.has(copy.branch())) {
            (line.has(copy.id()) ? candidates : others).push_back(&copy);
            met.ids.push_back(copy.branch());
        }
    }
    candidates.insert(candidates.end(), others.begin(), others.end());
    return candidates;
}

/// Calls `use` on the chosen file, and on older ones for as long as it meets damage.
KEEPSAKE_DETAIL_LAZY result<found_save> find_file(storage& store, const slot_id& id,
                                                  const std::vector<copy_name>& files, const slot_options& options,
                                                  const slot_load_options& which, const file_use& use) {
    const bool by_branch = which.branch != branch_id::current;
    const bool pinned = which.pinned && !by_branch;
    slot_saves<> saves(store, files, options);
    const std::vector<copy_name> pins = pinned_among(files);
    const std::vector<slot_copy*> candidates = ring_candidates(saves, which);
    found_save found;
    for (std::size_t i = by_branch ? 0 : which.back; i < (pinned ? pins.size() : candidates.size()); ++i) {
        std::optional<slot_copy> pin = pinned ? open_copy(store, pins[i], options) : std::nullopt;
        if (pinned && !pin) continue;
        slot_copy& copy = pin ? *pin : *candidates[i];
        // What only stops a save from copying the file does not stop a load.
        result<void> used = copy.problem && copy.id() == 0 ? result<void>(*copy.problem) : copy.file->read_index();
        if (used) used = use(*copy.file);
        if (!used) {
            copy.problem = used.error();
            if (!copy.passed_over()) return used.error().within(id.name);
            found.fallbacks.push_back(used.error().within(id.name));
            continue;
        }
        const bool is_backup = !by_branch && (pinned ? copy.name.kind != copy_kind::branch : which.back != 0);
        found.is_backup = is_backup;
        const slot_copy* tip = is_backup ? saves.latest() : &copy;
        found.branch = branch_id{copy.id()};
        found.line = is_backup ? saves.line_unloaded(tip) : saves.line_of(copy);
        if (tip == nullptr) return found;
        found.made = {tip->order, tip->head().saved_at};
        found.conflicts = conflicts_in(saves, *tip);
        return found;
    }
    if (found.fallbacks.empty()) return by_branch ? no_such_branch().within(id.name) : no_such_slot(id);
    const error& damage = found.fallbacks.front();
    if (pinned || pins.empty()) return damage;
    return error(damage.code(), damage.reason() + "; the slot also has a pinned backup", damage.path(),
                 damage.offset());
}

} // namespace keepsake::detail

#endif

#include <ctime>

namespace keepsake::detail {

/// One file that is being loaded.
template <class>
struct slot_source {
    const slot_reader<>& file;
    const slot_options& options;
    load_report& report;
    /// Null if there is no scratch storage that works.
    function_ref<std::shared_ptr<scratch_session<>>()> scratch;
};

/// What a `slot_core` holds.
template <class>
class slot_state {
public:
    slot_state(storage& store, slot_options options)
        : background(std::exchange(options.background, nullptr)),
          queue(std::make_shared<job_queue<>>(store, std::move(options))) {}
    slot_state(const slot_state&) = delete;
    slot_state& operator=(const slot_state&) = delete;

    ~slot_state() {
        const auto lock = drained();
        queue->abandon();
    }

    executor background;
    std::shared_ptr<job_queue<>> queue;
    std::deque<std::pair<save_ticket, std::function<void(const result<slot_id>&)>>> waiting;

    /// Null without scratch storage.
    result<std::shared_ptr<scratch_session<>>> scratch() {
        if (scratch_ || queue->options.scratch == nullptr) return scratch_;
        auto started = scratch_session<>::start(*queue->options.scratch);
        if (started) scratch_ = *started;
        return started;
    }

    [[nodiscard]] std::unique_lock<std::mutex> drained() {
        std::unique_lock lock(queue->work);
        queue->drain();
        return lock;
    }

    void kick() {
        background([jobs = queue] {
            const std::lock_guard lock(jobs->work);
            jobs->drain();
        });
    }

    save_ticket push(std::unique_ptr<slot_job> job) {
        save_ticket ticket(job->status);
        queue->push(std::move(job));
        return ticket;
    }

    /// A game that has loaded two sides of a conflict may play either, so it continues only what they share.
    static void note_line(slot_memory& memory, const found_save& found, bool current) {
        if (current || !memory.line) {
            memory.line = found.line;
            memory.provisional = found.is_backup;
        } else if (!found.is_backup) {
            save_line& line = *memory.line;
            memory.provisional = std::erase_if(line.ids, [&](std::uint64_t id) { return !found.line.has(id); }) != 0 ||
                                 memory.provisional;
            if (memory.provisional) line.origin = 0;
            else line = found.line;
        }
    }

    /// A game that continues from an autosave will save to the character's other slots too. What is written there
    /// after this run has first seen them is another run's.
    void note_family(const slot_id& loaded, const std::vector<std::string>& blobs) {
        for (const slot_id& id : possible_family(owner_of(loaded), queue->options.autosaves)) {
            slot_memory& memory = queue->memory[id];
            if (memory.line || !queue->store.ranged_reads()) continue;
            slot_saves<> saves(queue->store, files_among(blobs, id), queue->options);
            const auto unknown = [](const slot_copy& copy) { return copy.id() == 0 && !copy.damaged(); };
            if (std::any_of(saves.copies.begin(), saves.copies.end(), unknown)) continue;
            memory.line = saves.line_unloaded(saves.latest());
            memory.provisional = true;
        }
    }

    void note_made(std::uint32_t user, const latest_save& made) {
        if (const auto known = queue->latest.find(user); known != queue->latest.end()) known->second.note(made);
    }

    /// Not <chrono>, which would bring in <format>. Android has TIME_UTC before it has the function.
    static std::int64_t system_time() noexcept {
#if defined(TIME_UTC) && !(defined(__ANDROID_API__) && __ANDROID_API__ < 29)
        if (::timespec time{}; ::timespec_get(&time, TIME_UTC) != 0)
            return std::int64_t{time.tv_sec} * 1000 + time.tv_nsec / 1000000;
#endif
        return std::int64_t{std::time(nullptr)} * 1000;
    }

    /// Saves that are made in one tick of the clock get different times.
    std::int64_t now() {
        const std::int64_t reading = queue->options.clock ? queue->options.clock() : system_time();
        const bool set_back = reading < std::exchange(last_reading_, reading);
        last_time_ = set_back || last_time_ == INT64_MAX ? reading : (std::max)(reading, last_time_ + 1);
        return last_time_;
    }

private:
    std::shared_ptr<scratch_session<>> scratch_;
    std::int64_t last_reading_ = INT64_MIN;
    std::int64_t last_time_ = INT64_MIN;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

inline error other_content(bool wanted_world) {
    return {errc::wrong_type,
            wanted_world ? "the slot holds a plain struct, not a world" : "the slot holds a world, not a plain struct"};
}

KEEPSAKE_DETAIL_DEFINE result<void> take_object(save_job<>& job, const slot_data& data, const slot_options& options) {
    bytes file;
    result<void> written =
        write_document(file, data.source, {.types = options.types, .limits = options.limits}, &job.altered);
    if (written) job.sections.push_back(ready_section(data_section, std::move(file)));
    return written;
}

/// Shares the world's data and copies none of it: the world copies whatever it changes afterwards.
KEEPSAKE_DETAIL_DEFINE result<void> take_world(save_job<>& job, const slot_data& data, const slot_options& options) {
    world_state<>& world = world_state<>::of(*data.world);
    const world_sections* as = data.sections;
    const save_options saving{.limits = options.limits};
    job.altered = world.altered;
    job.lost_map = world.lost_map;
    world.note_uncaptured();
    job.sections.reserve(job.sections.size() + 1 + 2 * world.maps.size());
    const auto head = [as, saving, map = world.current_map, place = world.types->place(world.place.get()),
                       globals = world.globals] {
        return unpacked(as->head.save({map, place, globals.pack()}, saving));
    };
    job.sections.push_back({std::string(world_section), head});
    std::size_t i = 0;
    for (const std::uint32_t number : world.known_maps()) {
        map_data& map = *world.maps[number];
        const auto index = map.index.share();
        job.sections.push_back({map_section(i, false),
                                [as, saving, index] { return unpacked(as->index.save(pack_index(*index), saving)); }});
        section_source records{map_section(i++, true), nullptr, page_of(map.source), map.name()};
        if (map.content) {
            records.make = [as, saving, index, content = map.content.share()] {
                return unpacked(as->content.save(pack_content(index->states, *content), saving));
            };
        }
        job.sections.push_back(std::move(records));
    }
    return {};
}

KEEPSAKE_DETAIL_DEFINE result<void> load_object(const slot_source<>& from, const slot_data& data) {
    if (from.file.find(world_section) != nullptr) return other_content(false);
    const result<bytes> section = from.file.read_section(data_section);
    return section ? load_document(*section, data.type, data.target, true, load_options_of(from.options, &from.report))
                   : section.error();
}

template <class Packed>
result<Packed> load_section(const slot_source<>& from, std::string_view name, const section_type<Packed>& type) {
    const result<bytes> section = from.file.read_section(name);
    if (!section) return section.error();
    load_report changes;
    result<Packed> loaded = type.load(
        *section, {.report = &changes, .limits = from.options.limits, .fail_on_loss = from.options.fail_on_loss});
    merge_report(from.report, changes);
    if (!loaded) return loaded.error().within(name);
    return loaded;
}

/// Each map's records are checked and set aside as they are, and decoded when the map is first needed.
KEEPSAKE_DETAIL_DEFINE result<void> load_world(const slot_source<>& from, const slot_data& data) {
    const slot_reader<>& file = from.file;
    world_pointer& target = *static_cast<world_pointer*>(data.target);
    if (file.find(data_section) != nullptr) return other_content(true);
    std::shared_ptr<scratch_session<>> session = from.scratch();
    result<packed_head> head = load_section(from, world_section, data.sections->head);
    const result<world_pointer> world = head ? unpack_world({std::move(*head), {}}, *target->types) : head.error();
    if (!world) return world.error();
    if (result<void> fits = file.check_inflation(); !fits) return fits;
    for (std::size_t i = 0, count = count_maps(file.index); i < count; ++i) {
        const section_entry* records = file.find(map_section(i, true));
        if (records == nullptr) return slot_reader<>::missing_section(map_section(i, true));
        result<map_index> index = load_section(from, map_section(i, false), data.sections->index);
        auto with = index ? codec_for(*records, from.options) : index.error();
        auto packed = with ? file.read_packed(*records) : with.error();
        if (!packed) return packed.error();
        auto page = std::make_shared<map_page<>>(std::move(*packed), std::move(*with), data.sections->content);
        if (session && !page->move_to(session)) session.reset(); // this map and the rest stay in memory
        if (result<void> added = world_state<>::of(**world).add_map(std::move(*index), {}, std::move(page)); !added)
            return added;
    }
    replace_world(target, *world);
    return {};
}

KEEPSAKE_DETAIL_DEFINE result<std::size_t> slot_core::page_out(world_core& world, const world_sections& sections) {
    const limits& allowed = state_->queue->options.limits;
    if (state_->queue->options.scratch == nullptr) return error(errc::not_found, "paging needs slot_options::scratch");
    const result<std::shared_ptr<scratch_session<>>> scratch = state_->scratch();
    if (!scratch) return scratch.error();
    std::size_t count = 0;
    for (const std::uint32_t number : world_state<>::of(world).known_maps()) {
        map_data& map = *world.maps[number];
        if (map.visit) continue;
        // What is in memory may be the only copy by now.
        if (map.content && (!map.source || !page_of(map.source)->packed(allowed))) {
            auto packed =
                unpacked(sections.content.save(pack_content(map.index->states, *map.content), {.limits = allowed}));
            if (!packed) return packed.error().within(map.name());
            auto page = std::make_shared<map_page<>>(std::move(*packed), nullptr, sections.content);
            if (const result<void> moved = page->move_to(*scratch); !moved) return moved.error().within(map.name());
            map.source = std::move(page);
            map.index.edit().states.shrink_to_fit();
            map.index.edit().ids.reserve(0);
        }
        const auto moved = page_of(map.source)->paged_out(*scratch);
        if (!moved) return moved.error().within(map.name());
        if (*moved) map.source = *moved;
        if (*moved || map.content) ++count;
        map.content = {};
    }
    return count;
}

KEEPSAKE_DETAIL_DEFINE result<map_recovery> slot_core::recover(world_core& world) {
    const auto lock = state_->drained();
    page_recovery<> recovery(state_->queue->store, state_->queue->options);
    map_recovery outcome;
    for (const std::uint32_t number : world_state<>::of(world).known_maps()) {
        const map_data& map = *world.maps[number];
        if (map.content || page_of(map.source)->packed(state_->queue->options.limits)) continue;
        const result<packed_section> found = recovery.fetch(*page_of(map.source));
        if (found) ++outcome.recovered;
        else if (is_lost(found.error())) outcome.lost.push_back(map.name());
        else return found.error().within(map.name());
    }
    return outcome;
}

KEEPSAKE_DETAIL_DEFINE result<void> load_any_file(byte_view file, const slot_options& options, load_report& report,
                                                  const slot_data& plain, const slot_data& data,
                                                  const meta_type& meta) {
    if (!is_slot_file(file))
        return load_document(file, plain.type, plain.target, true, load_options_of(options, &report));
    slot_reader<> slot(std::make_unique<view_reader>(file), options);
    result<void> step = slot.read_header();
    if (step) step = slot.read_index();
    for (std::size_t i = 0; step && i < slot.index.size(); ++i) step = slot.check_section(slot.index[i]);
    if (step) step = data.load({slot, options, report, [] { return std::shared_ptr<scratch_session<>>(); }}, data);
    if (!step) return step;
    load_report changes;
    step = load_document(slot.head.meta, meta.type, meta.make().get(), false, load_options_of(options, &changes));
    merge_report(report, changes, "meta");
    return step ? step : step.error().within("meta");
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SLOTS_SLOT_CORE_IPP
#define KEEPSAKE_SLOTS_SLOT_CORE_IPP

#ifndef KEEPSAKE_SLOTS_COPY_JOB_HPP
#define KEEPSAKE_SLOTS_COPY_JOB_HPP

namespace keepsake::detail {

/// Copies a slot's current save to `id`. To `move`, it then copies the pinned files and the other sides of any
/// conflict, and removes the original. Nothing is removed before all of a family has been copied.
template <class = void>
class copy_job final : public locking_job<> {
public:
    slot_id from;
    std::optional<std::string> display_name;
    bool move = false;
    bool whole_family = false;

    result<bool> step(job_queue<>& queue) override {
        if (pairs_.empty()) {
            if (const result<void> planned = plan(queue); !planned) return planned.error();
        }
        if (copied_ < pairs_.size() || !extras_.empty()) {
            const result<void> done = !extras_.empty() ? copy_extra(queue) : copy_current(queue, pairs_[copied_]);
            if (!done) return done.error();
            return copied_ == pairs_.size() && extras_.empty() && (!move || from == id);
        }
        result<bool> gone = remove_one(queue, pairs_[emptied_].first);
        if (!gone || !*gone) return gone;
        return ++emptied_ == pairs_.size();
    }

private:
    using slot_pair = std::pair<slot_id, slot_id>;

    /// Finds all that would stop it, before anything is written.
    result<void> plan(job_queue<>& queue) {
        std::vector<slot_id> sources{from};
        std::vector<slot_id> targets{id};
        if (whole_family) {
            if (owner_of(id) != id) return error(errc::invalid_value, "this is the name of a quicksave or an autosave");
            from = owner_of(from);
            auto family = family_of(queue, from);
            auto occupied = family ? family_of(queue, id) : family.error();
            if (!occupied) return occupied.error();
            if (family->empty()) return no_such_slot(from);
            sources = std::move(*family);
            targets = std::move(*occupied);
        }
        for (const slot_id& source : sources) {
            pairs_.emplace_back(source, whole_family ? counterpart(source, id) : id);
            targets.push_back(pairs_.back().second);
        }
        for (const slot_id& target : targets) {
            const auto files = files_of(queue, target);
            if (!files) return files.error();
            if (exists(queue, *files) && (from != id || !move))
                return error(errc::duplicate_id, join({"there is a slot called \"", target.name, "\" already"}));
        }
        for (std::size_t i = 1; i < sources.size(); ++i) { // the first is checked as it is copied
            const auto files = files_of(queue, sources[i]);
            if (!files) return files.error();
            slot_saves<> saves(queue.store, *files, queue.options);
            if (const result<slot_copy*> current = current_of(saves, sources[i]); !current) return current.error();
        }
        return {};
    }

    result<slot_copy*> current_of(slot_saves<>& saves, const slot_id& source) const {
        result<slot_copy*> whole = saves.latest_whole();
        if (!whole) return whole.error().within(source.name);
        for (const slot_copy& copy : saves.copies) {
            // A move would remove a file that cannot be read just now.
            if (copy.problem && (*whole == nullptr || (move && from != id && copy.unread)))
                return copy.problem->within(source.name);
        }
        return *whole != nullptr ? whole : no_such_slot(source);
    }

    result<void> copy_current(job_queue<>& queue, const slot_pair& pair) {
        const auto& [source, target] = pair;
        const auto files = files_of(queue, source);
        if (!files) return files.error();
        slot_saves<> saves(queue.store, *files, queue.options);
        const result<slot_copy*> found = current_of(saves, source);
        if (!found) return found.error();
        const slot_copy& current = **found;

        next_save next{.head = current.head(), .order = current.order};
        next.head.display_name = display_name.value_or(next.head.display_name);
        slot_saves<> none(queue.store, {}, queue.options);
        if (source == target) {
            next.continues = saves.line_of(current);
            const result<bool> safe = pin_rivals(queue, saves, next.continues);
            if (!safe || !*safe) return safe ? result<void>() : safe.error();
            next.keep = &current;
            next.origin = current.origin();
        } else {
            const slot_memory before = move ? queue.memory[source] : slot_memory();
            // Unless the game was playing this save, its next one there continues nothing.
            queue.memory[target] = {before.mark, before.line ? std::optional(save_line()) : std::nullopt};
            next.played_on = before.line && saves.brought_up_to_date(*before.line).has(current.id());
            if (move) list_extras(*files, saves, current, target, next);
        }
        ++copied_;
        return write_next(queue, target, source == target ? saves : none, std::move(next),
                          [&](slot_writer<>& out) { return out.copy_from(*current.file, true); });
    }

    void list_extras(const std::vector<copy_name>& files, slot_saves<>& saves, const slot_copy& current,
                     const slot_id& target, next_save& next) {
        for (const copy_name& name : files) {
            if (name.kind == copy_kind::pinned)
                extras_.emplace_back(name, copy_name::of(target, name.kind, name.number));
        }
        for (const slot_copy* rival : saves.conflicts_with(current)) {
            extras_.emplace_back(rival->name, copy_name::of(target, copy_kind::branch, rival->branch()));
            next.has_rivals = true;
            // The copy starts again at generation 1, so it would lose a tie.
            if (rival->order == next.order && next.order != INT64_MAX) ++next.order;
        }
    }

    result<void> copy_extra(job_queue<>& queue) {
        const auto [source, target] = std::move(extras_.back());
        extras_.pop_back();
        const std::optional<slot_copy> copy = open_copy(queue.store, source, queue.options);
        return copy ? copy->copy_to(queue.store, target) : result<void>();
    }

    std::vector<slot_pair> pairs_;
    std::vector<std::pair<copy_name, copy_name>> extras_;
    std::size_t copied_ = 0;
    std::size_t emptied_ = 0;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SLOTS_REMOVE_JOB_HPP
#define KEEPSAKE_SLOTS_REMOVE_JOB_HPP

namespace keepsake::detail {

template <class = void>
class remove_job final : public locking_job<> {
public:
    bool whole_family = false;

    result<bool> step(job_queue<>& queue) override {
        if (doomed_.empty()) {
            auto found = whole_family ? family_of(queue, id) : std::vector<slot_id>{id};
            if (!found) return found.error();
            doomed_ = std::move(*found);
            if (doomed_.empty()) return true;
        }
        result<bool> gone = remove_one(queue, doomed_[emptied_]);
        if (!gone || !*gone) return gone;
        return ++emptied_ == doomed_.size();
    }

private:
    std::vector<slot_id> doomed_;
    std::size_t emptied_ = 0;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SLOTS_SETTLE_JOB_HPP
#define KEEPSAKE_SLOTS_SETTLE_JOB_HPP

namespace keepsake::detail {

/// Ends a slot's conflicts. The other sides become numbered pins, and the chosen save is written again as the one that
/// continues them all, so that other machines learn of the choice when it reaches them.
template <class = void>
class settle_job final : public locking_job<> {
public:
    branch_id chosen = branch_id::current;

    result<bool> step(job_queue<>& queue) override {
        if (written_) return remove_leftovers(queue);
        const auto files = files_of(queue, id);
        if (!files) return files.error();
        slot_saves<> saves(queue.store, *files, queue.options);
        const result<slot_copy*> found = find_chosen(saves);
        if (!found) return found.error();
        const slot_copy& kept = **found;
        chosen = branch_id{kept.id()};

        next_save next{.head = kept.head(),
                       .continues = saves.line_of(kept),
                       .order = kept.order,
                       .keep = &kept,
                       .played_on = queue.memory[id].provisional,
                       .origin = kept.origin()};
        const std::vector<slot_copy*> losers = saves.conflicts_with(kept);
        for (auto loser = losers.rbegin(); loser != losers.rend(); ++loser) {
            const slot_copy& copy = **loser;
            if (copy.unread) continue;
            if (!pinned_.has(copy.branch()) && !copy.damaged()) {
                pinned_.ids.push_back(copy.branch());
                if (const result<void> aside = pin(queue, *files, copy, pinned_.ids.size() == 1); !aside)
                    return aside.error();
                return false;
            }
            if (!copy.damaged())
                next.continues.merge(copy.id() != 0 ? saves.line_of(copy) : save_line{{copy.branch()}});
            next.order = (std::max)(next.order, copy.order);
        }
        for (const slot_copy& copy : saves.copies) {
            if (!copy.in_ring() && !copy.unread) leftovers_.push_back(copy.name.blob);
        }
        written_ = true;
        if (losers.empty() && kept.in_ring()) return leftovers_.empty();
        const result<void> done = write_next(queue, id, saves, std::move(next),
                                             [&](slot_writer<>& out) { return out.copy_from(*kept.file, true); });
        if (!done) return done.error();
        return leftovers_.empty();
    }

private:
    result<slot_copy*> find_chosen(slot_saves<>& saves) const {
        result<slot_copy*> whole = saves.latest_whole();
        if (saves.copies.empty()) return error(errc::not_found, "there is no such slot");
        if (!whole) return whole; // a file that this build cannot judge must not be replaced
        const auto wanted = static_cast<std::uint64_t>(chosen);
        if (slot_copy* copy = chosen == branch_id::current ? *whole : saves.find_whole(wanted)) return copy;
        for (const slot_copy& copy : saves.copies) {
            if (copy.problem && (chosen == branch_id::current || copy.branch() == wanted)) return *copy.problem;
        }
        return no_such_branch();
    }

    result<bool> remove_leftovers(job_queue<>& queue) const {
        for (const std::string& blob : leftovers_) {
            if (const result<void> removed = queue.store.remove(blob); !removed) return removed.error();
        }
        return true;
    }

    save_line pinned_;
    std::vector<std::string> leftovers_;
    bool written_ = false;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

KEEPSAKE_DETAIL_DEFINE slot_core::slot_core(storage& store, slot_options options)
    : state_(std::make_shared<slot_state<>>(store, std::move(options))) {}

KEEPSAKE_DETAIL_DEFINE bool slot_core::busy() const noexcept { return !state_->waiting.empty(); }

KEEPSAKE_DETAIL_DEFINE slot_id slot_core::relative_of(const slot_id& id, bool quick) {
    return quick ? side_slot(owner_of(id), quicksave_word) : owner_of(id);
}

KEEPSAKE_DETAIL_LAZY result<void> take_header(save_job<>& job, const header_source& head, const slot_options& options) {
    job.head.display_name = head.display_name;
    job.head.play_seconds = head.play_seconds;
    if (!head.thumbnail.empty())
        job.sections.push_back(ready_section(thumbnail_section, {head.thumbnail.begin(), head.thumbnail.end()}));
    const result<void> written =
        write_document(job.head.meta, head.meta, {.types = options.types, .limits = options.limits});
    return written ? written : written.error().within("meta");
}

KEEPSAKE_DETAIL_DEFINE save_ticket slot_core::start(const slot_id& id, slot_naming name_is, const header_source* head,
                                                    const slot_data& data, bool insist) {
    const slot_options& options = state_->queue->options;
    auto job = std::make_unique<save_job<>>();
    job->id = id;
    job->name_is = name_is;
    job->insist = insist;
    result<void> taken = head != nullptr ? take_header(*job, *head, options) : result<void>();
    if (taken) taken = data.take(*job, data, options);
    if (!taken) {
        job->status->outcome = taken.error().within(job->id.name);
        job->status->done = true;
        return save_ticket(job->status);
    }
    job->head.game_version = options.game_version;
    job->head.saved_at = state_->now();
    return state_->push(std::move(job));
}

KEEPSAKE_DETAIL_DEFINE result<slot_id> slot_core::wait(const save_ticket& ticket, const slot_save_options& how) {
    static_cast<void>(state_->drained());
    result<slot_id> outcome = ticket.outcome();
    if (how.on_done || (!outcome && outcome.error().code() == errc::pending))
        state_->waiting.emplace_back(ticket, how.on_done);
    return outcome;
}

KEEPSAKE_DETAIL_DEFINE save_ticket slot_core::in_background(const save_ticket& ticket, const slot_save_options& how) {
    state_->waiting.emplace_back(ticket, how.on_done);
    if (state_->background) state_->kick();
    return ticket;
}

KEEPSAKE_DETAIL_DEFINE std::vector<error> slot_core::update(bool finish) {
    if (finish || !state_->background) static_cast<void>(state_->drained());
    if (state_->background && state_->queue->take_parked()) state_->kick();
    std::vector<error> failures;
    while (!state_->waiting.empty() && state_->waiting.front().first.done()) {
        const auto [ticket, on_done] = std::move(state_->waiting.front());
        state_->waiting.pop_front();
        const result<slot_id> outcome = ticket.outcome();
        if (on_done) on_done(outcome);
        else if (!outcome) failures.push_back(outcome.error());
    }
    return failures;
}

KEEPSAKE_DETAIL_DEFINE result<bytes> slot_core::thumbnail(const slot_id& id, const slot_load_options& which) {
    const auto lock = state_->drained();
    const auto blobs = state_->queue->store.list();
    if (!blobs) return blobs.error();
    result<bytes> image = bytes();
    const auto found = find_file(state_->queue->store, id, files_among(*blobs, id), state_->queue->options, which,
                                 [&](slot_reader<>& file) {
                                     image = file.read_thumbnail();
                                     return image ? result<void>() : image.error();
                                 });
    return found ? image : found.error();
}

KEEPSAKE_DETAIL_DEFINE result<slot_id>
slot_core::transfer(slot_id from, slot_id to, std::optional<std::string> display_name, bool move, bool whole_family) {
    auto job = std::make_unique<copy_job<>>();
    job->from = std::move(from);
    job->id = std::move(to);
    job->display_name = std::move(display_name);
    job->move = move;
    job->whole_family = whole_family;
    return wait(state_->push(std::move(job)), {});
}

KEEPSAKE_DETAIL_DEFINE result<slot_id> slot_core::remove(slot_id id, bool whole_family) {
    auto job = std::make_unique<remove_job<>>();
    job->id = std::move(id);
    job->whole_family = whole_family;
    return wait(state_->push(std::move(job)), {});
}

KEEPSAKE_DETAIL_DEFINE result<slot_id> slot_core::settle(slot_id id, branch_id chosen) {
    auto job = std::make_unique<settle_job<>>();
    job->id = std::move(id);
    job->chosen = chosen;
    return wait(state_->push(std::move(job)), {});
}

/// Fills in all that can be read of a header, which may be null.
KEEPSAKE_DETAIL_LAZY result<void> describe_slot(save_slot<any_meta>& info, const slot_id& id, const slot_header* head,
                                                const meta_type& meta, const load_options& options) {
    info = {.id = id, .display_name = id.name, .meta = meta.make()};
    if (head == nullptr) return {};
    if (!head->display_name.empty()) info.display_name = head->display_name;
    info.play_seconds = head->play_seconds;
    info.game_version = head->game_version;
    info.saved_at = head->saved_at;
    const result<void> loaded = load_document(head->meta, meta.type, info.meta.get(), false, options);
    if (!loaded) info.meta = meta.make();
    return loaded ? loaded : loaded.error().within("meta");
}

KEEPSAKE_DETAIL_LAZY std::vector<slot_conflict<any_meta>>
conflicts_of(const slot_id& id, const found_save& found, const meta_type& meta, const load_options& options) {
    std::vector<slot_conflict<any_meta>> conflicts;
    for (const found_conflict& other : found.conflicts) {
        slot_conflict<any_meta>& conflict = conflicts.emplace_back();
        const result<void> described = describe_slot(conflict, id, other.head ? &*other.head : nullptr, meta, options);
        conflict.branch = other.branch;
        conflict.problem = described ? other.problem : described.error();
    }
    return conflicts;
}

KEEPSAKE_DETAIL_DEFINE result<loaded_slot<any_meta>> slot_core::load(const slot_id& id, const slot_load_options& which,
                                                                     const meta_type& meta, const slot_data& data) {
    job_queue<>& queue = *state_->queue;
    const auto lock = state_->drained();
    if (!queue.idle())
        return error(errc::pending, "earlier changes are waiting for the store to commit; keep calling update",
                     id.name);
    loaded_slot<any_meta> loaded;
    const auto use = [&](slot_reader<>& file) -> result<void> {
        load_report meta_changes;
        result<bytes> image = file.read_thumbnail();
        result<void> step =
            image ? describe_slot(loaded, id, &file.head, meta, load_options_of(queue.options, &meta_changes))
                  : image.error();
        loaded.changes = {};
        if (step)
            step = data.load({file, queue.options, loaded.changes, [&] { return state_->scratch().value_or(nullptr); }},
                             data);
        if (!step) return step;
        loaded.thumbnail = std::move(*image);
        merge_report(loaded.changes, meta_changes, "meta");
        return {};
    };
    const bool current = which.branch == branch_id::current && !which.pinned && which.back == 0;
    const auto blobs = queue.store.list();
    result<found_save> found =
        blobs ? find_file(queue.store, id, files_among(*blobs, id), queue.options, which, use) : blobs.error();
    slot_memory& memory = queue.memory[id];
    if (!found) {
        if (current && found.error().code() != errc::not_found) memory = {load_mark::failed, std::nullopt};
        return found.error();
    }
    if (current || memory.mark != load_mark::failed)
        memory.mark = alters(loaded.changes) ? load_mark::altered : load_mark::loaded;
    state_->note_line(memory, *found, current);
    if (!found->is_backup) state_->note_family(id, *blobs);
    state_->note_made(id.user, found->made);
    loaded.fallbacks = std::move(found->fallbacks);
    loaded.branch = found->branch;
    loaded.conflicts = conflicts_of(id, *found, meta, load_options_of(queue.options, nullptr));
    return loaded;
}

KEEPSAKE_DETAIL_DEFINE result<std::vector<slot_entry<any_meta>>>
slot_core::list(std::uint32_t user, const slot_id* only, const meta_type& meta) {
    job_queue<>& queue = *state_->queue;
    const load_options options = load_options_of(queue.options, nullptr);
    const auto lock = state_->drained();
    const auto blobs = queue.store.list();
    if (!blobs) return blobs.error();
    const slot_catalog catalog =
        only != nullptr ? slot_catalog{{*only, files_among(*blobs, *only)}} : catalog_of(*blobs);
    std::multimap<std::int64_t, slot_entry<any_meta>, std::greater<>> ranked;
    for (const auto& slot : catalog) {
        const slot_id& id = slot.first;
        if (id.user != user) continue;
        slot_entry<any_meta> entry;
        const auto show = [&](const slot_header& head) { return describe_slot(entry, id, &head, meta, options); };
        const std::optional<found_save> found = find_header(queue.store, slot.second, queue.options, show);
        if (!found) continue;
        if (!entry.meta) static_cast<void>(describe_slot(entry, id, nullptr, meta, options));
        state_->note_made(user, found->made);
        entry.problem = found->problem;
        entry.damaged = !found->fallbacks.empty();
        entry.pinned_count = pinned_among(slot.second).size();
        entry.branch = found->branch;
        entry.conflicts = conflicts_of(id, *found, meta, options);
        ranked.emplace(found->made.order, std::move(entry));
    }
    if (only != nullptr && ranked.empty()) return no_such_slot(*only);
    std::vector<slot_entry<any_meta>> entries;
    entries.reserve(ranked.size());
    for (auto& [order, entry] : ranked) entries.push_back(std::move(entry));
    return entries;
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_STORAGE_STORAGE_IPP
#define KEEPSAKE_STORAGE_STORAGE_IPP

namespace keepsake {

KEEPSAKE_DETAIL_ONCE result<bytes> read_blob(storage& store, const std::string& name, const limits& allowed) {
    const auto blob = store.open(name);
    return blob ? detail::read_range(**blob, 0, (*blob)->size(), allowed.max_memory) : blob.error();
}

KEEPSAKE_DETAIL_ONCE result<void> write_blob(storage& store, const std::string& name, byte_view data) {
    const auto out = store.create(name);
    if (!out) return out.error();
    const result<void> appended = (*out)->append(data);
    return appended ? (*out)->finish() : appended;
}

class whole_blob_storage::held final : public storage_lock {
public:
    held(whole_blob_storage& store, std::string name) : store_(store), name_(std::move(name)) {
        store.locked_.push_back(name_);
    }

    ~held() override {
        const std::lock_guard guard(store_.locks_mutex_);
        std::erase(store_.locked_, name_);
    }

private:
    whole_blob_storage& store_;
    std::string name_;
};

class whole_blob_storage::writer final : public blob_writer {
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

KEEPSAKE_DETAIL_ONCE result<std::unique_ptr<blob_reader>> whole_blob_storage::open(const std::string& name) {
    auto data = read_blob(name);
    if (!data) return data.error();
    return {std::make_unique<detail::view_reader>(**data, *data)};
}

KEEPSAKE_DETAIL_ONCE result<std::unique_ptr<blob_writer>> whole_blob_storage::create(const std::string& name) {
    return {std::make_unique<writer>(*this, name)};
}

KEEPSAKE_DETAIL_ONCE result<std::unique_ptr<storage_lock>> whole_blob_storage::lock(const std::string& name) {
    const std::lock_guard guard(locks_mutex_);
    if (std::find(locked_.begin(), locked_.end(), name) != locked_.end())
        return error(errc::busy, "something else is using it", name);
    return {std::make_unique<held>(*this, name)};
}

KEEPSAKE_DETAIL_ONCE result<std::shared_ptr<const bytes>> memory_storage::read_blob(const std::string& name) {
    const std::lock_guard guard(mutex_);
    const auto found = blobs_.find(name);
    if (found == blobs_.end()) return error(errc::not_found, "there is no such blob", name);
    return found->second;
}

KEEPSAKE_DETAIL_ONCE result<void> memory_storage::write_blob(const std::string& name, bytes data) {
    auto shared = std::make_shared<const bytes>(std::move(data));
    const std::lock_guard guard(mutex_);
    blobs_[name] = std::move(shared);
    return {};
}

KEEPSAKE_DETAIL_ONCE result<void> memory_storage::remove(const std::string& name) {
    const std::lock_guard guard(mutex_);
    blobs_.erase(name);
    return {};
}

KEEPSAKE_DETAIL_ONCE result<std::vector<std::string>> memory_storage::list() {
    const std::lock_guard guard(mutex_);
    std::vector<std::string> names;
    names.reserve(blobs_.size());
    for (const auto& [name, data] : blobs_) names.push_back(name);
    return names;
}

/// Each half is a checksum and a line for each name.
struct unlisted_storage::catalog {
    static constexpr std::size_t lead = 4;
    static std::string half(std::uint64_t parity) { return parity == 0 ? "catalog.0" : "catalog.1"; }

    /// The half to write first: a damaged one, so that the last sound one is never at risk.
    std::uint64_t first = 0;
    std::set<std::string> names;

    bool take_half(byte_view data) {
        if (data.size() < lead || detail::load_le<std::uint32_t>(data.data()) != detail::crc32c(data.subspan(4)))
            return false;
        std::string_view lines = detail::as_text(data.subspan(lead));
        for (std::size_t end = 0; (end = lines.find('\n')) != std::string_view::npos; lines.remove_prefix(end + 1))
            names.emplace(lines.substr(0, end));
        return true;
    }
};

/// The names in either half that the store still has.
KEEPSAKE_DETAIL_ONCE result<unlisted_storage::catalog> unlisted_storage::read_catalog() {
    catalog known;
    int torn = 0;
    for (const std::uint64_t parity : {0U, 1U}) {
        const result<bool> present = contains(catalog::half(parity));
        if (!present) return present.error();
        if (!*present) continue;
        const auto data = read_blob(catalog::half(parity));
        if (!data) return error(errc::io_error, data.error().reason(), catalog::half(parity));
        if (known.take_half(**data)) continue;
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

KEEPSAKE_DETAIL_ONCE result<void> unlisted_storage::write_catalog(const catalog& known) {
    bytes data(catalog::lead);
    for (const std::string& name : known.names) detail::append_bytes(data, detail::as_bytes(name + '\n'));
    detail::store_le(data.data(), detail::crc32c(byte_view(data).subspan(4)));
    if (result<void> written = put_blob(catalog::half(known.first), data); !written) return written;
    if (const result<durability> committed = commit(); !committed) return committed.error();
    return put_blob(catalog::half(1 - known.first), std::move(data));
}

KEEPSAKE_DETAIL_ONCE result<void> unlisted_storage::write_blob(const std::string& name, bytes data) {
    const std::lock_guard guard(catalog_mutex_);
    result<catalog> known = read_catalog();
    if (!known) return known.error();
    if (!known->names.contains(name)) {
        const result<bool> overlooked = contains(name);
        if (!overlooked) return overlooked.error();
        known->names.insert(name);
        if (result<void> noted = write_catalog(*known); !noted) return noted;
        if (*overlooked) {
            return error(errc::busy, "the store's catalog had lost this blob, and now lists it again; try once more",
                         name);
        }
    }
    return put_blob(name, std::move(data));
}

KEEPSAKE_DETAIL_ONCE result<std::vector<std::string>> unlisted_storage::list() {
    const std::lock_guard guard(catalog_mutex_);
    const result<catalog> known = read_catalog();
    if (!known) return known.error();
    return std::vector<std::string>(known->names.begin(), known->names.end());
}

} // namespace keepsake

#endif
#ifndef KEEPSAKE_WORLD_CAPTURE_IPP
#define KEEPSAKE_WORLD_CAPTURE_IPP

#ifndef KEEPSAKE_WORLD_MAP_EDIT_HPP
#define KEEPSAKE_WORLD_MAP_EDIT_HPP

namespace keepsake::detail {

/// New records for one resident map, held aside until `apply`. It allocates before it changes anything.
template <class = void>
class map_edit {
public:
    struct entry {
        std::uint32_t slot = 0;
        presence state = presence::unsaved;
        actor_record record{};
    };

    /// With `replaces_all`, every record that the map has will be replaced or destroyed, so its tables start afresh.
    map_edit(world_state<>& world, std::uint32_t number, bytes buffer, bool replaces_all)
        : data_(std::move(buffer)), out(world.settings->saving(), world.settings->cache, data_,
                                        replaces_all ? std::span<const bytes>() : world.maps[number]->content->schemas),
          world_(world), number_(number) {
        if (replaces_all) return;
        for (const std::string& name : world.maps[number]->content->classes) add_class(name);
    }

private:
    bytes data_;

public:
    record_writer<> out;
    std::vector<entry> entries;

    /// The record's `place` is for the caller to write.
    KEEPSAKE_DETAIL_INLINE record_place& add(std::uint32_t slot, presence state, std::string_view class_name,
                                             const void* transform) {
        if (KEEPSAKE_DETAIL_RARELY(last_class_.data() == nullptr || !same_text(class_name, last_class_)))
            find_class(class_name);
        // The first few records tell how large the buffer will get.
        if (KEEPSAKE_DETAIL_RARELY(entries.size() == 64)) out.expect(entries.capacity() / 56 + 1);
        if (transform != nullptr) {
            if (transforms_.size() == 0) transforms_ = world_.types->transforms();
            transforms_.push_back(transform);
        }
        entry& added = entries.emplace_back();
        added.slot = slot;
        added.state = state;
        added.record.class_index = last_class_index_;
        added.record.has_transform = transform != nullptr;
        return added.record.place;
    }

    [[nodiscard]] const std::string& class_of(const entry& added) const { return classes_[added.record.class_index]; }

    /// Keeps a record that is already in the map, byte for byte, through a `whole` edit.
    void carry(std::uint32_t slot) { carried_.push_back(slot); }

    /// A `whole` edit mentions every slot that has a record, so the old bytes can go. Returns a buffer to use again.
    result<bytes> apply(bool whole) {
        result<std::vector<bytes>> schemas = out.finish();
        if (!schemas) return schemas.error();
        std::vector<std::string> classes(classes_.begin(), classes_.end());
        std::vector<presence>& states = world_.maps[number_]->index.edit().states;
        map_content& content = world_.edit_content(number_);
        content.records.resize(states.size());
        if (transforms_.size() != 0) content.transforms.resize(states.size());

        for (std::size_t i = 0; !whole && i < entries.size(); ++i) prefetch(&content.records[entries[i].slot], 0);
        std::size_t base = 0;
        if (whole) {
            std::size_t offset = data_.size();
            for (const std::uint32_t slot : carried_)
                append_bytes(data_, content.bytes_of(content.records[slot].place));
            for (const std::uint32_t slot : carried_)
                content.records[slot].place.offset =
                    std::exchange(offset, offset + content.records[slot].place.total());
            content.data.swap(data_);
        } else {
            if (content.data.capacity() - content.data.size() < data_.size()) make_room(states, content);
            base = content.data.size();
            append_bytes(content.data, data_);
        }
        content.schemas = std::move(*schemas);
        content.classes = std::move(classes);
        std::size_t transform = 0;
        for (const entry& added : entries) {
            actor_record& record = content.records[added.slot];
            if (has_record(states[added.slot])) content.garbage += record.place.total();
            states[added.slot] = added.state;
            record = added.record;
            record.place.offset += base;
            if (record.has_transform) content.transforms.take(added.slot, transforms_, transform++);
        }
        if (whole) content.garbage = 0;
        return std::move(data_);
    }

private:
    /// Class names are short, and this is quicker than a call to `memcmp`.
    KEEPSAKE_DETAIL_INLINE static bool same_text(std::string_view a, std::string_view b) noexcept {
        const auto word = [](std::string_view text, std::size_t at) {
            return load_le<std::uint32_t>(&as_bytes(text)[at]);
        };
        if (a.size() != b.size() || a.size() < 4) return a == b;
        std::uint32_t differs = word(a, a.size() - 4) ^ word(b, a.size() - 4);
        for (std::size_t at = 0; at + 4 < a.size(); at += 4) differs |= word(a, at) ^ word(b, at);
        return differs == 0;
    }

    std::uint32_t add_class(std::string_view name) {
        const auto index = static_cast<std::uint32_t>(classes_.size());
        class_numbers_.emplace(classes_.emplace_back(name), index);
        return index;
    }

    KEEPSAKE_DETAIL_NOINLINE void find_class(std::string_view name) {
        const auto known = class_numbers_.find(name);
        last_class_index_ = known != class_numbers_.end() ? known->second : add_class(name);
        last_class_ = classes_[last_class_index_];
    }

    /// Moves to a larger buffer, and leaves the garbage behind on the way.
    void make_room(const std::vector<presence>& states, map_content& content) const {
        bytes larger;
        larger.reserve(2 * (content.data.size() - content.garbage + data_.size()));
        for (std::size_t slot = 0; slot < states.size(); ++slot) {
            if (!has_record(states[slot])) continue;
            record_place& place = content.records[slot].place;
            append_bytes(larger, content.bytes_of(place));
            place.offset = larger.size() - place.total();
        }
        content.data.swap(larger);
        content.garbage = 0;
    }

    world_state<>& world_;
    std::uint32_t number_;
    column transforms_;
    std::vector<std::uint32_t> carried_;
    std::deque<std::string> classes_;
    std::unordered_map<std::string_view, std::uint32_t> class_numbers_;
    std::string_view last_class_;
    std::uint32_t last_class_index_ = 0;
};

/// Moves an actor's record to another map. `place` replaces its transform unless it is null. `id` must not point into a
/// map.
KEEPSAKE_DETAIL_LAZY result<actor_place> move_actor(world_state<>& world, any_id id, std::uint32_t to,
                                                    const void* place) {
    const actor_place from = world.find(id);
    if (!from) return error(errc::not_found, "the world does not know this actor", world.where(to, id));
    for (const std::uint32_t number : {from.map, to}) {
        if (const result<void> resident = world.require_content(number); !resident) return resident.error();
    }
    const map_data& source = *world.maps[from.map];
    const map_data& target = *world.maps[to];
    const presence state = source.state(from.slot);
    // A patch has placed it in the target, and so no longer where it was.
    const bool replaced = world.contested(to, id);
    const bool was_placed =
        state == presence::placed || state == presence::returned || state == presence::destroyed_placed ||
        (state == presence::unsaved && source.live(from.slot) && !source.visit->statuses[from.slot].immigrant);
    const actor_place home = world.departure(to, id);
    const bool returns = static_cast<bool>(home);
    const bool is_home = from.map == to ? was_placed : returns || replaced;
    const presence arriving = from.map == to ? state
                              : replaced     ? presence::placed
                              : returns      ? presence::returned
                                             : presence::spawned;

    map_edit<> edit(world, to, {}, false);
    if (has_record(state)) {
        const map_content& content = *source.content;
        const actor_record& record = content.records[from.slot];
        if (place == nullptr && record.has_transform) place = content.transforms.at(from.slot);
        record_place& copied = edit.add(0, arriving, content.classes[record.class_index], place);
        const load_options options = world.settings->loading(nullptr);
        const result<void> written =
            record_reader<>(options, world.settings->cache)
                .with_payload(content, record.place, [&](const payload& data, const schema_node& type) {
                    return edit.out.copy(data, type, copied) ? result<void>() : edit.out.failure();
                });
        if (!written) return written.error().within(world.where(from.map, id));
    } else {
        const presence gone = is_home ? presence::destroyed_placed : presence::destroyed_spawned;
        edit.entries.push_back({0, is_destroyed(state) ? gone : presence::unsaved, {}});
    }

    const actor_place arrived{to, from.map == to ? from.slot
                                  : returns      ? home.slot
                                                 : world.append_slot(to, id, presence::unsaved)};
    edit.entries.front().slot = arrived.slot;
    if (const result<bytes> applied = edit.apply(false); !applied) return applied.error();
    if (target.visit) ++target.visit->pass;
    if (from.map == to) return arrived;
    if (target.visit) target.visit->statuses[arrived.slot].immigrant = !is_home;
    if (returns) world.drop_departure(home);
    world.contested(to, id, true);
    if (was_placed && !replaced) world.note_departure(from);
    world.clear_slot(from, was_placed && !replaced ? presence::moved_away : presence::unsaved);
    world.point_to(arrived);
    return arrived;
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

template <class = void>
class capture_run final : public capture_core {
public:
    capture_run(map_link link, bool full)
        : link_(std::move(link)), world_(std::static_pointer_cast<world_state<>>(link_.lock())), full_(full) {
        if (!world_) {
            failure_ = link_.stale();
            return;
        }
        map_ = world_->maps[link_.number].get();
        pass_ = ++map_->visit->pass;
        bool replaces_all = full;
        for (std::uint32_t slot = 0; replaces_all && slot < map_->index->states.size(); ++slot)
            replaces_all = !has_record(map_->state(slot)) || map_->live(slot);
        edit_.emplace(*world_, link_.number, std::move(map_->visit->spare), replaces_all);
        edit_->entries.reserve(full ? map_->index->ids.size() : map_->visit->dirty().size());
    }

    ~capture_run() override {
        if (world_ && !finished_)
            world_->note_incident(
                {errc::abandoned, "a capture was abandoned, so the map keeps its previous record", link_.name});
    }
    void reserve(std::size_t count) override {
        if (failure_ || !current()) return;
        world_->reserve_slots(link_.number, count);
        edit_->entries.reserve(count);
    }
    void add(const actor_facts& info, function_ref<saveable()> state) override {
        if (failure_ || !current()) return;
        if (!full_) guess_from_dirty();
        searching = world_->holds(*map_, slot_, info.id) ? nullptr : world_.get();
        if (searching != nullptr && !world_->claim_slot(link_.number, info.id, slot_, failure_)) {
            if (failure_ && !(info.label.empty() && info.class_name.empty()))
                failure_ =
                    error(failure_->code(), describe(info.label, info.class_name, offered_) + ": " + failure_->reason(),
                          failure_->path());
            return;
        }
        const std::uint32_t slot = slot_++;
        map_visit<>& visit = *map_->visit;
        slot_status& status = visit.statuses[slot];
        if (KEEPSAKE_DETAIL_RARELY(status.pass == pass_)) return duplicate(info, slot);
        status.pass = pass_;
        status.position = offered_++;
        if (!info.label.empty()) remember_label(status.position, info.label);

        const presence before = map_->state(slot);
        const bool free_id = before == presence::unsaved || (before == presence::destroyed_spawned && !status.doomed);
        if (KEEPSAKE_DETAIL_RARELY(!status.live && !free_id)) return static_cast<void>(++report_.ignored);
        const bool spawned = free_id ? info.spawned || status.immigrant : before == presence::spawned;
        if (KEEPSAKE_DETAIL_RARELY(info.dying)) return mark_destroyed(slot, spawned);

        std::string_view class_name = info.class_name;
        if ((spawned || before == presence::returned) && class_name.empty()) {
            if (!has_record(before)) return fail(info.id, {errc::invalid_value, "a spawned actor needs a class_name"});
            class_name = map_->content->classes[map_->content->records[slot].class_index];
        }

        interrupted_ = true; // until the actor's own code has returned
        const presence now = has_record(before) ? before : spawned ? presence::spawned : presence::placed;
        record_place& place = edit_->add(slot, now, class_name, info.transform);
        kept_parts* kept = visit.kept(slot);
        if (!edit_->out.write(state(), kept, place)) fail(info.id, edit_->out.failure());
        interrupted_ = false;
        ++report_.recorded;
    }
    void add_missing(any_id id) override {
        if (failure_ || !current() || !world_->claim_slot(link_.number, id, slot_, failure_)) return;
        slot_status& status = map_->visit->statuses[slot_];
        if (std::exchange(status.pass, pass_) == pass_ || !status.live || is_destroyed(map_->state(slot_))) return;
        mark_destroyed(slot_, map_->state(slot_) == presence::spawned);
    }
    result<capture_report> commit() override {
        if (std::exchange(finished_, true) && !failure_)
            failure_.emplace(errc::stale, "the capture is already committed", link_.name);
        if (failure_ || !current()) return failure();
        map_visit<>& visit = *map_->visit;
        if (full_) account_for_the_rest();
        result<bytes> spare = edit_->apply(full_);
        if (!spare) return spare.error().within(link_.name);
        visit.spare = std::move(*spare);
        edit_->out.drop_emptied_parts();

        for (const auto& added : edit_->entries) {
            visit.statuses[added.slot].live = true;
            if (!has_record(added.state)) visit.drop_kept(added.slot);
        }
        visit.end_capture(full_);
        if (report_.ignored != 0 && !visit.restoring)
            world_->note_incident(
                {errc::protected_save,
                 "the map was captured without having been restored, so its saved actors were left as they were",
                 link_.name});
        return report_;
    }

private:
    [[nodiscard]] error failure() const { return failure_.value_or(link_.stale()); }

    KEEPSAKE_DETAIL_INLINE bool current() {
        const map_visit<>* visit = map_->visit.get();
        if (!KEEPSAKE_DETAIL_RARELY(interrupted_ || world_->replaced || visit == nullptr ||
                                    visit->serial != link_.serial || visit->pass != pass_))
            return true;
        failure_.emplace(errc::stale,
                         interrupted_ ? "an exception interrupted the capture"
                                      : "the map or the world changed during the capture",
                         link_.name);
        return false;
    }

    /// Marked actors tend to come in the order of their marks, less those that are accounted for.
    KEEPSAKE_DETAIL_INLINE void guess_from_dirty() {
        const map_visit<>& visit = *map_->visit;
        while (next_dirty_ < visit.dirty().size() && visit.statuses[visit.dirty()[next_dirty_]].pass == pass_)
            ++next_dirty_;
        if (next_dirty_ < visit.dirty().size()) slot_ = visit.dirty()[next_dirty_++];
    }

    void mark_destroyed(std::uint32_t slot, bool spawned) {
        edit_->entries.push_back({slot, spawned ? presence::destroyed_spawned : presence::destroyed_placed, {}});
        ++report_.destroyed;
    }

    void account_for_the_rest() {
        for (std::uint32_t slot = 0; slot < map_->index->ids.size(); ++slot) {
            const slot_status& status = map_->visit->statuses[slot];
            const presence state = map_->state(slot);
            if (!status.live && has_record(state)) {
                edit_->carry(slot);
                ++report_.carried;
            } else if (status.live && status.pass != pass_ && !is_destroyed(state)) {
                mark_destroyed(slot, state == presence::spawned);
            }
        }
    }

    void remember_label(std::uint32_t position, std::string_view label) {
        label_ends_.resize(position, labels_.size());
        label_ends_.push_back((labels_ += label).size());
    }

    static std::string describe(std::string_view label, std::string_view class_name, std::uint32_t position) {
        return join({label, label.empty() ? "" : " ", "(", class_name, class_name.empty() ? "" : ", ", "actor ",
                     decimal(position + std::uint64_t{1}), " of the capture)"});
    }

    KEEPSAKE_DETAIL_COLD void duplicate(const actor_facts& info, std::uint32_t slot) {
        const std::uint32_t first = map_->visit->statuses[slot].position;
        const std::string_view label = first < label_ends_.size() ? std::string_view(labels_)
                                                                        .substr(0, label_ends_[first])
                                                                        .substr(first == 0 ? 0 : label_ends_[first - 1])
                                                                  : "";
        std::string_view class_name;
        for (const auto& added : edit_->entries) {
            if (added.slot == slot && has_record(added.state)) class_name = edit_->class_of(added);
        }
        fail(info.id,
             {errc::duplicate_id, join({describe(label, class_name, first), " and ",
                                        describe(info.label, info.class_name, offered_), " have the same id"})});
    }

    KEEPSAKE_DETAIL_COLD void fail(any_id id, const error& cause) {
        failure_ = cause.within(world_->where(link_.number, id));
    }

    map_link link_;
    std::shared_ptr<world_state<>> world_;
    map_data* map_ = nullptr;
    std::optional<map_edit<>> edit_;
    std::optional<error> failure_;
    capture_report report_;
    std::string labels_;
    std::vector<std::size_t> label_ends_;
    std::uint32_t pass_ = 0;
    std::uint32_t slot_ = 0;
    std::uint32_t offered_ = 0;
    std::size_t next_dirty_ = 0;
    bool full_;

    bool interrupted_ = false;
    bool finished_ = false;
};

KEEPSAKE_DETAIL_DEFINE std::shared_ptr<capture_core> start_capture(const map_link& link, bool full) {
    return std::make_shared<capture_run<>>(link, full);
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_WORLD_EDITING_IPP
#define KEEPSAKE_WORLD_EDITING_IPP

// Finding maps, and moving, destroying and forgetting what is in them, whether or not they are entered.

namespace keepsake::detail {

inline error no_such_map(std::string_view name) {
    return {errc::not_found, "the world has no such map", std::string(name)};
}

KEEPSAKE_DETAIL_DEFINE result<std::uint32_t> resident_map(world_core& world, std::string_view name) {
    world_state<>& state = world_state<>::of(world);
    result<std::uint32_t> number = state.find_map(state.names_of(name));
    if (!number) return number;
    const result<void> resident = *number != actor_place::nowhere ? state.require_content(*number) : no_such_map(name);
    return resident ? number : resident.error();
}

KEEPSAKE_DETAIL_DEFINE std::vector<std::string> map_names(world_core& world) {
    std::vector<std::string> names;
    for (const std::uint32_t number : world_state<>::of(world).known_maps())
        names.push_back(world.maps[number]->name());
    return names;
}

KEEPSAKE_DETAIL_LAZY result<actor_place> resident_place(world_state<>& world, any_id id) {
    const actor_place place = world.find(id);
    if (!place) return error(errc::not_found, "the world does not know this actor", world.types->text(id));
    if (const result<void> resident = world.require_content(place.map); !resident) return resident.error();
    return place;
}

KEEPSAKE_DETAIL_DEFINE result<void> send_actor(world_core& world, any_id id, std::string_view to,
                                               const void* transform) {
    world_state<>& state = world_state<>::of(world);
    const result<actor_place> from = resident_place(state, id);
    if (!from) return from.error();
    if (!has_record(state.maps[from->map]->state(from->slot)) || class_of(world, *from).empty())
        return error(errc::invalid_value,
                     "only an actor that was captured with a class_name, and is not destroyed, can move",
                     state.where(*from));
    const result<std::uint32_t> number = state.open_map(to);
    const result<actor_place> arrived = number ? move_actor(state, id, *number, transform) : number.error();
    return arrived ? result<void>() : arrived.error();
}

KEEPSAKE_DETAIL_DEFINE result<void> destroy_actor(world_core& world, any_id id) {
    const result<actor_place> place = resident_place(world_state<>::of(world), id);
    if (!place) return place.error();
    const map_data& map = *world.maps[place->map];
    const bool spawned =
        map.state(place->slot) == presence::spawned || map.state(place->slot) == presence::destroyed_spawned;
    world_state<>::of(world).clear_slot(*place, spawned ? presence::destroyed_spawned : presence::destroyed_placed);
    if (map.visit) map.visit->statuses[place->slot].doomed = true;
    return {};
}

KEEPSAKE_DETAIL_DEFINE result<void> forget_actor(world_core& world, any_id id) {
    world_state<>& state = world_state<>::of(world);
    if (state.find(id)) {
        const result<actor_place> place = resident_place(state, id);
        if (!place) return place.error();
        const map_data& map = *state.maps[place->map];
        const bool in_play = map.live(place->slot) && !is_destroyed(map.state(place->slot));
        state.clear_slot(*place, presence::unsaved);
        if (in_play) map.visit->statuses[place->slot].live = true;
    }
    state.forget_departures(id);
    return {};
}

/// A placed actor counts as spawned once it has left its map, but that map still has it as departed.
KEEPSAKE_DETAIL_DEFINE void forget_destroyed_spawns(world_core& world) {
    world_state<>& state = world_state<>::of(world);
    for (const std::uint32_t number : state.known_maps()) {
        const map_data& map = *state.maps[number];
        for (std::uint32_t slot = 0; slot < map.index->ids.size(); ++slot) {
            if (map.state(slot) == presence::destroyed_spawned && !(map.visit && map.visit->statuses[slot].doomed) &&
                !state.departure(actor_place::nowhere, map.index->ids.at(slot)))
                state.clear_slot({number, slot}, presence::unsaved);
        }
    }
}

KEEPSAKE_DETAIL_DEFINE result<void> forget_map(world_core& world, std::string_view name) {
    world_state<>& state = world_state<>::of(world);
    const std::vector<std::string> names = state.names_of(name);
    const std::uint32_t exact = state.map_called(names.front());
    const result<std::uint32_t> number = exact != actor_place::nowhere ? exact : state.find_map(names);
    if (!number) return number.error();
    if (*number == actor_place::nowhere) return no_such_map(name);
    const std::vector<std::uint32_t> away = state.empty_map(*number);
    if (away.empty()) return {};
    // They have also left the map that now answers to its name, which is added if there is none.
    const std::string title = state.maps[*number]->name();
    result<std::uint32_t> heir = actor_place::nowhere;
    for (const std::string& known : state.settings->renames.with_formers(title)) {
        if (state.map_called(known) != actor_place::nowhere) heir = state.map_called(known);
    }
    if (*heir == actor_place::nowhere) heir = state.open_map(title);
    if (!heir) return heir.error();
    for (const std::uint32_t slot : away) {
        const any_id id = state.id_at({*number, slot});
        if (state.find(id).map != *heir && !state.departure(*heir, id))
            state.note_departure({*heir, state.append_slot(*heir, id, presence::moved_away)});
    }
    return {};
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_WORLD_NAMES_IPP
#define KEEPSAKE_WORLD_NAMES_IPP

// Ids and map names as text.

namespace keepsake {

KEEPSAKE_DETAIL_ONCE guid guid::random() {
    std::random_device entropy;
    return random(entropy);
}

KEEPSAKE_DETAIL_ONCE result<guid> guid::parse(std::string_view text) {
    const bool braced = text.starts_with('{') && text.ends_with('}');
    guid id;
    int count = 0;
    for (const char letter : braced ? text.substr(1, text.size() - 2) : text) {
        const unsigned digit = detail::hex_value(letter);
        if (letter != '-') count += digit < 16 ? 1 : 33;
        if (letter != '-') id = {id.high << 4 | id.low >> 60, id.low << 4 | digit % 16};
        if (count > 32) break;
    }
    if (count == 32) return id;
    return error(errc::invalid_value, detail::join({"\"", text, "\" is not an id of 32 hexadecimal digits"}));
}

KEEPSAKE_DETAIL_ONCE std::string guid::text() const {
    std::string out;
    for (int i = 0; i < 16; ++i) {
        if (i == 4 || i == 6 || i == 8 || i == 10) out += '-';
        detail::append_hex(out, static_cast<unsigned char>((i < 8 ? high : low) >> (56 - 8 * (i % 8))));
    }
    return out;
}

KEEPSAKE_DETAIL_ONCE std::string sub_level(std::string_view persistent, std::string_view name,
                                           std::string_view instance) {
    return detail::join({persistent, "/", name, instance.empty() ? "" : "#", instance});
}

KEEPSAKE_DETAIL_ONCE std::function<std::string(std::string_view)> strip_prefix(std::string pattern) {
    return [pattern = std::move(pattern)](std::string_view name) {
        std::string out;
        while (!name.empty()) {
            std::string_view rest = name;
            const bool matches = std::all_of(pattern.begin(), pattern.end(), [&](char wanted) {
                const std::size_t size = wanted == '*' ? (std::min)(rest.find_first_not_of("0123456789"), rest.size())
                                         : rest.starts_with(wanted) ? 1
                                                                    : 0;
                rest.remove_prefix(size);
                return size != 0;
            });
            if (matches) name = rest;
            const std::size_t part = (std::min)(name.find('/'), name.size() - 1) + 1;
            out += name.substr(0, part);
            name.remove_prefix((std::min)(part, name.size()));
        }
        return out;
    };
}

} // namespace keepsake

#endif
#ifndef KEEPSAKE_WORLD_RESTORE_IPP
#define KEEPSAKE_WORLD_RESTORE_IPP

#ifndef KEEPSAKE_WORLD_RECORD_APPLIER_HPP
#define KEEPSAKE_WORLD_RECORD_APPLIER_HPP

namespace keepsake::detail {

/// Loads records of one map into live actors.
template <class = void>
class record_applier {
public:
    record_applier(world_state<>& world, std::uint32_t number, load_report* report)
        : world_(world), number_(number), options_(world.settings->loading(report != nullptr ? report : &own_report_)),
          in_(options_, world.settings->cache) {}

    result<void> apply(std::uint32_t slot, const saveable& actor, bool disposable = false) {
        const map_data& map = *world_.maps[number_];
        const actor_record& record = map.content->records[slot];
        kept_parts kept;
        if (result<void> loaded =
                in_.read(*map.content, record.place, actor, map.content->classes[record.class_index], kept, disposable);
            !loaded) {
            return loaded.error().within(world_.where({number_, slot}));
        }
        if (options_.report->entries.size() != reported_ && alters(*options_.report)) world_.altered = true;
        reported_ = options_.report->entries.size();
        map.visit->bring_to_life(slot, std::move(kept));
        return {};
    }

private:
    world_state<>& world_;
    std::uint32_t number_;
    load_report own_report_;
    std::size_t reported_ = 0;
    load_options options_;
    record_reader<> in_;
};

KEEPSAKE_DETAIL_LAZY const void* transform_in(const map_data& map, std::uint32_t slot) noexcept {
    return map.content->records[slot].has_transform ? map.content->transforms.at(slot) : nullptr;
}

} // namespace keepsake::detail

#endif

namespace keepsake {

KEEPSAKE_DETAIL_ONCE std::string restore_report::text() const {
    std::string lines;
    for (const error& problem : problems) lines += problem.message() + '\n';
    return lines + changes.text();
}

namespace detail {

/// The phases of a restore. The engine's functions may call back into the world, so each step looks at the map afresh.
template <class = void>
class map_restore {
public:
    map_restore(const map_link& link, world_state<>& world, level_bridge& level)
        : link_(link), world_(world), map_(*world.maps[link.number]), level_(level), saving_(world.settings->saving()) {
    }

    result<restore_report> run() {
        if (const result<void> listed = list_actors(); !listed) return listed.error();
        for (std::size_t i = 0; i < listed_.size() && current(); ++i) destroy_if_gone(listed_[i]);
        for (std::uint32_t slot = 0; slot < found_.size() && current(); ++slot) {
            if (!found_[slot] && pending(slot)) spawn(slot);
        }
        record_applier<> applier(world_, link_.number, &report_.changes);
        for (std::size_t i = 0; i < listed_.size() && current(); ++i) apply(listed_[i], applier);
        for (std::size_t i = 0; level_.links && i < restored_.size() && current(); ++i) level_.link(restored_[i]);
        for (std::size_t i = 0; level_.notifies && i < restored_.size() && current(); ++i)
            level_.restored(restored_[i]);
        if (!current()) return link_.stale();
        merge_report(report_.changes, std::exchange(map_.changes, {}));
        return std::move(report_);
    }

private:
    struct member {
        std::size_t actor;
        std::uint32_t slot;
        bool spawned = false;
    };

    [[nodiscard]] bool current() const noexcept {
        return !world_.replaced && map_.visit && map_.visit->serial == link_.serial;
    }
    [[nodiscard]] bool pending(std::uint32_t slot) const noexcept {
        return has_record(map_.state(slot)) && !map_.live(slot);
    }

    void problem(std::uint32_t slot, errc code, std::string reason) {
        report_.problems.emplace_back(code, std::move(reason), world_.where({link_.number, slot}));
    }

    /// Changes nothing in the level, so that a bad id leaves it as it was.
    result<void> list_actors() {
        const std::uint32_t pass = ++map_.visit->pass;
        map_.visit->restoring = true;
        listed_.reserve(map_.index->ids.size());
        actors_ = level_.list(map_.index->ids.size());
        std::uint32_t slot = 0;
        std::optional<error> fatal;
        for (std::size_t actor = 0; actor < actors_ && !fatal && current(); ++actor) {
            level_.describe(actor, [&](const actor_facts& info) {
                if (!world_.holds(map_, slot, info.id) && !world_.claim_slot(link_.number, info.id, slot, fatal)) {
                    if (fatal->code() != errc::duplicate_id) return;
                    if (!info.spawned) world_.contest(link_.number, info.id);
                    return report_.problems.push_back(*std::exchange(fatal, std::nullopt));
                }
                slot_status& status = map_.visit->statuses[slot];
                if (std::exchange(status.pass, pass) != pass) {
                    status.position = static_cast<std::uint32_t>(actor);
                    return listed_.push_back({actor, slot++});
                }
                level_.describe(status.position, [&](const actor_facts& first) {
                    fatal.emplace(errc::duplicate_id,
                                  join({"two of the level's actors have this id: ", first.label, " (", first.class_name,
                                        ") and ", info.label, " (", info.class_name, ")"}),
                                  world_.where({link_.number, slot}));
                });
            });
        }
        if (fatal) return std::move(*fatal);
        found_.resize(map_.index->ids.size());
        for (const member& one : listed_) found_[one.slot] = true;
        return {};
    }

    void destroy_if_gone(const member& one) {
        const presence state = map_.state(one.slot);
        // A hook may have made the world forget the actor, which then has no slot here until it is captured.
        if (state == presence::unsaved &&
            world_.find(map_.index->ids.at(one.slot)) == actor_place{link_.number, one.slot})
            map_.visit->statuses[one.slot].live = true;
        if (!is_destroyed(state) && state != presence::moved_away) return;
        level_.destroy(one.actor);
        ++report_.destroyed;
    }

    void spawn(std::uint32_t slot) {
        const actor_place record{link_.number, slot};
        if (map_.state(slot) == presence::placed) {
            return problem(slot, errc::not_found,
                           join({"the level no longer has this placed \"", class_of(world_, record),
                                 "\" under this id; if it was spawned, set actor_info::spawned"}));
        }
        if (level_.defers && level_.defer(world_, record)) return static_cast<void>(++report_.deferred);
        if (level_.defers && (!current() || !pending(slot))) return;
        if (level_.spawn(world_, record)) return listed_.push_back({actors_++, slot, true});
        const bool known = current() && has_record(map_.state(slot));
        problem(slot, errc::not_found,
                join({"the engine could not spawn a \"", known ? class_of(world_, record) : "", "\""}));
    }

    void apply(const member& one, record_applier<>& applier) {
        if (pending(one.slot)) {
            const result<void> loaded = level_.load(
                one.actor, saving_, [&](const saveable& state) { return applier.apply(one.slot, state, one.spawned); });
            if (!loaded) {
                // If it was applied to a copy, the actor must not be captured over its record.
                const bool to_copy = current() && std::exchange(map_.visit->statuses[one.slot].live, false);
                report_.problems.push_back(to_copy ? loaded.error().within(world_.where({link_.number, one.slot}))
                                                   : loaded.error());
                if (one.spawned) level_.destroy(one.actor);
                return;
            }
        } else if (!one.spawned) {
            return;
        }

        if (const void* place = transform_in(map_, one.slot); place != nullptr && !level_.move(one.actor, place))
            problem(one.slot, errc::not_found, "the record has a transform, but the engine has no move()");
        if (level_.links || level_.notifies) restored_.push_back(one.actor);
        ++report_.restored;
        if (!one.spawned) return;
        ++report_.spawned;
        if (!level_.has_id(one.actor, map_.index->ids.at(one.slot)))
            problem(one.slot, errc::invalid_value,
                    "the spawned actor has another id, so references to it will break; give it record.id()");
    }

    const map_link& link_;
    world_state<>& world_;
    map_data& map_;
    level_bridge& level_;
    save_options saving_;
    std::size_t actors_ = 0;
    std::vector<member> listed_;
    std::vector<std::size_t> restored_;
    std::vector<bool> found_;
    restore_report report_;
};

KEEPSAKE_DETAIL_DEFINE result<restore_report>
restore_map(map_link link, level_bridge& level) { // NOLINT(performance-unnecessary-value-param)
    const world_pointer world = link.lock();
    if (!world) return link.stale();
    return map_restore<>(link, world_state<>::of(*world), level).run();
}

} // namespace detail

} // namespace keepsake

#endif
#ifndef KEEPSAKE_WORLD_VISIT_IPP
#define KEEPSAKE_WORLD_VISIT_IPP

// Entering a map, and what is done to single actors during the visit.

namespace keepsake::detail {

KEEPSAKE_DETAIL_DEFINE world_pointer map_link::lock() const noexcept {
    world_pointer state = world.lock();
    return state && state->maps[number]->visit && state->maps[number]->visit->serial == serial ? state : nullptr;
}

KEEPSAKE_DETAIL_DEFINE error map_link::stale() const {
    return {errc::stale,
            "this handle is from an earlier visit to the map, or from before the world was loaded or reset", name};
}

KEEPSAKE_DETAIL_DEFINE void map_link::leave() const noexcept {
    if (const world_pointer state = lock()) state->maps[number]->end_visit();
}

KEEPSAKE_DETAIL_DEFINE result<map_link> enter_map(const world_pointer& world, std::string_view name) {
    world_state<>& state = world_state<>::of(*world);
    const result<std::uint32_t> number = state.open_map(name);
    if (!number) return number.error();
    if (const result<void> resident = state.require_content(*number); !resident) return resident.error();
    map_data& map = *state.maps[*number];
    auto visit = std::make_shared<map_visit<>>(++state.visits, map.index->ids.size());
    map.end_visit();
    map.visit = std::move(visit);
    state.drop_contests(*number);
    return map_link{world, *number, state.visits, map.name()};
}

/// Returns `use(world, slot)` for the id's slot in the map, which is added if need be.
template <class T, class Use>
result<T> with_slot(const map_link& link, any_id id, const Use& use) {
    const world_pointer world = link.lock();
    std::uint32_t slot = 0;
    std::optional<error> failure;
    if (!world || !world_state<>::of(*world).claim_slot(link.number, id, slot, failure))
        return failure ? std::move(*failure) : link.stale();
    return use(world_state<>::of(*world), *world->maps[link.number], slot);
}

KEEPSAKE_DETAIL_DEFINE result<restored_record> restore_actor(const map_link& link, any_id id,
                                                             function_ref<saveable()> actor, load_report* report) {
    if (report != nullptr) report->entries.clear();
    return with_slot<restored_record>(
        link, id, [&](world_state<>& world, map_data& map, std::uint32_t slot) -> result<restored_record> {
            const presence state = map.state(slot);
            map.visit->restoring = true;
            if (state == presence::unsaved) map.visit->statuses[slot].live = true;
            if (!has_record(state)) {
                return restored_record{is_destroyed(state)             ? actor_fate::destroyed
                                       : state == presence::moved_away ? actor_fate::moved_away
                                                                       : actor_fate::authored,
                                       nullptr};
            }
            ++map.visit->pass;
            if (const result<void> loaded = record_applier<>(world, link.number, report).apply(slot, actor()); !loaded)
                return loaded.error();
            return restored_record{actor_fate::restored, transform_in(map, slot)};
        });
}

KEEPSAKE_DETAIL_DEFINE result<void> mark_dirty(const map_link& link, any_id id) {
    return with_slot<void>(link, id, [](world_state<>& /*world*/, map_data& map, std::uint32_t slot) {
        map.visit->mark_dirty(slot);
        return result<void>();
    });
}

KEEPSAKE_DETAIL_DEFINE result<void> release(const map_link& link, any_id id) {
    return with_slot<void>(link, id, [](world_state<>& /*world*/, map_data& map, std::uint32_t slot) {
        map.visit->release(slot);
        return result<void>();
    });
}

KEEPSAKE_DETAIL_DEFINE result<void> adopt(const map_link& link, any_id id) {
    const world_pointer locked = link.lock();
    if (!locked) return link.stale();
    world_state<>& world = world_state<>::of(*locked);
    const actor_place from = world.find(id);
    if (!from || from.map == link.number) return {};
    const map_data& source = *world.maps[from.map];
    // If this level places the actor itself, its own copy has yet to be restored.
    const bool live = source.live(from.slot) && !world.contested(link.number, id);
    const kept_parts* known = live ? source.visit->kept(from.slot) : nullptr;
    kept_parts kept = known != nullptr ? *known : kept_parts();
    const result<actor_place> arrived = move_actor(world, id, link.number, nullptr);
    if (!arrived) return arrived.error();
    map_visit<>& visit = *world.maps[link.number]->visit;
    visit.statuses[arrived->slot].live = false;
    if (live) visit.bring_to_life(arrived->slot, std::move(kept));
    return mark_dirty(link, id);
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_WORLD_WORLD_IPP
#define KEEPSAKE_WORLD_WORLD_IPP

// A world as a whole: its settings, its globals, and its way into and out of a save.

namespace keepsake::detail {

#ifdef KEEPSAKE_SEPARATE_COMPILATION
template struct world_code<guid, transform>;
#endif

KEEPSAKE_DETAIL_DEFINE world_pointer new_world(const world_types& types) {
    auto world = std::make_shared<world_state<>>(types);
    world->settings = std::make_shared<world_settings<>>();
    return world;
}

/// For the game to change.
KEEPSAKE_DETAIL_LAZY world_settings<>& chosen_settings(world_core& world) noexcept {
    world_settings<>& settings = *world_state<>::of(world).settings;
    settings.chosen = true;
    return settings;
}

KEEPSAKE_DETAIL_DEFINE void set_options(world_core& world, world_options options) {
    chosen_settings(world).options = std::move(options);
}

KEEPSAKE_DETAIL_DEFINE result<void> rename_map(world_core& world, std::string_view former, std::string_view current) {
    world_settings<>& settings = chosen_settings(world);
    result<void> added = settings.renames.add(settings.normalized(former), settings.normalized(current));
    if (added) world_state<>::of(world).retitle_maps();
    return added;
}

KEEPSAKE_DETAIL_DEFINE result<void> redirect_class(world_core& world, std::string from, std::string to) {
    return chosen_settings(world).classes.add(std::move(from), std::move(to));
}

KEEPSAKE_DETAIL_DEFINE void replace_world(world_pointer& own, world_pointer loaded) {
    if (loaded == own) return;
    world_state<>::of(*loaded).settings = world_state<>::of(*own).settings;
    world_state<>::of(*loaded).retitle_maps();
    std::exchange(own, std::move(loaded))->replaced = true;
}

KEEPSAKE_DETAIL_DEFINE void succeed(world_core& world, const world_core& old) {
    world_state<>& state = world_state<>::of(world);
    const std::shared_ptr<world_settings<>>& before = static_cast<const world_state<>&>(old).settings;
    if (!state.loaded) return;
    if (!state.settings->chosen && before->chosen) {
        state.settings = before;
        state.retitle_maps();
    } else if (!state.settings->renames.includes(before->renames) ||
               !state.settings->classes.includes(before->classes)) {
        state.note_incident({errc::ambiguous_name, "assigning a loaded world has dropped calls of rename_map or "
                                                   "redirect_class; make them again, or use load_into"});
    }
}

KEEPSAKE_DETAIL_DEFINE std::vector<error> take_incidents(world_core& world) {
    return world_state<>::of(world).take_incidents();
}
KEEPSAKE_DETAIL_DEFINE bool is_altered(world_core& world) noexcept { return world_state<>::of(world).altered; }

KEEPSAKE_DETAIL_DEFINE bool global_unread_and_unlike(world_core& world, std::string_view name, byte_view type) {
    return world_state<>::of(world).globals.unread_and_unlike(name, type);
}

KEEPSAKE_DETAIL_DEFINE result<void> set_global(world_core& world, std::string_view name, const saveable& object) {
    world_state<>& state = world_state<>::of(world);
    return state.globals.set(name, object, state.settings->saving(), state.settings->cache);
}

KEEPSAKE_DETAIL_DEFINE result<void> get_global(world_core& world, std::string_view name, const saveable& object,
                                               load_report* report) {
    world_state<>& state = world_state<>::of(world);
    load_report own;
    load_report& changes = report != nullptr ? *report : own;
    result<void> loaded = state.globals.get(name, object, state.settings->loading(&changes), state.settings->cache);
    if (alters(changes)) state.altered = true;
    return loaded;
}

KEEPSAKE_DETAIL_DEFINE std::vector<std::string> global_names(world_core& world) {
    std::vector<std::string> names;
    for (const auto& [name, global] : world_state<>::of(world).globals.entries) names.push_back(name);
    return names;
}

KEEPSAKE_DETAIL_DEFINE bool has_global(world_core& world, std::string_view name, bool erase) {
    auto& entries = world_state<>::of(world).globals.entries;
    return erase ? entries.erase(std::string(name)) != 0 : entries.contains(name);
}

KEEPSAKE_DETAIL_DEFINE void set_current_map(world_core& world, std::string_view name) {
    // A build from before a rename knows only the former name, and a later one follows it forward.
    world_state<>::of(world).current_map = world_state<>::of(world).names_of(name).back();
}

KEEPSAKE_DETAIL_DEFINE std::string current_map(world_core& world) {
    return world_state<>::of(world).settings->renames.newest(world_state<>::of(world).current_map);
}

KEEPSAKE_DETAIL_DEFINE std::string_view class_of(world_core& world, actor_place place) {
    const map_content& content = *world.maps[place.map]->content;
    return world_state<>::of(world).settings->classes.follow(content.classes[content.records[place.slot].class_index]);
}

KEEPSAKE_DETAIL_DEFINE result<value> fields_in(world_core& world, actor_place place) {
    world_settings<>& settings = *world_state<>::of(world).settings;
    const map_content& content = *world.maps[place.map]->content;
    const load_options options = settings.loading(nullptr);
    const auto decode = [&](const payload& source, const schema_node& type) {
        return decode_payload(source, type, options.limits);
    };
    return record_reader<>(options, settings.cache).with_payload(content, content.records[place.slot].place, decode);
}

KEEPSAKE_DETAIL_DEFINE result<std::vector<asset_use>> list_assets(world_core& world, std::uint32_t number) {
    world_state<>& state = world_state<>::of(world);
    const bool whole = number == actor_place::nowhere;
    const load_options options = state.settings->loading(nullptr);
    asset_collector<> collector;
    const auto scan = [&](const payload& source, const schema_node& type) {
        return collector.scan(source, type, options.limits);
    };
    for (const auto& [name, global] : state.globals.entries) {
        collector.prefix = name;
        const result<void> scanned =
            whole ? record_reader<>(options, state.settings->cache).with_payload(*global.store, global.place, scan)
                  : result<void>();
        if (!scanned) return scanned.error();
    }
    for (const std::uint32_t each : whole ? state.known_maps() : std::vector{number}) {
        const map_data& map = *state.maps[each];
        record_reader<> in(options, state.settings->cache);
        result<void> scanned = state.require_content(each);
        for (std::uint32_t slot = 0; scanned && slot < map.index->ids.size(); ++slot) {
            if (!has_record(map.state(slot))) continue;
            collector.prefix = state.where({each, slot});
            if (map.state(slot) != presence::placed) collector.add_class(class_of(world, {each, slot}));
            scanned = in.with_payload(*map.content, map.content->records[slot].place, scan);
        }
        if (!scanned) return scanned.error();
    }
    return std::move(collector.uses);
}

KEEPSAKE_DETAIL_DEFINE result<packed_world> pack_world(world_core& world) {
    world_state<>& state = world_state<>::of(world);
    state.note_uncaptured();
    packed_world packed{{state.current_map, state.place, state.globals.pack()}, {}};
    for (const std::uint32_t number : state.known_maps()) {
        const map_data& map = *state.maps[number];
        result<packed_content> content =
            map.content ? pack_content(map.index->states, *map.content) : state.read_content(map, nullptr);
        if (!content) return content.error().within(map.name());
        packed.maps.emplace_back(pack_index(*map.index), std::move(*content));
    }
    return packed;
}

KEEPSAKE_DETAIL_DEFINE result<world_pointer> unpack_world(packed_world packed, const world_types& types) {
    const auto state = std::make_shared<world_state<>>(types);
    state->loaded = true;
    state->current_map = std::move(packed.head.current_map);
    state->place = std::move(packed.head.place);
    if (const result<void> unpacked = state->globals.unpack(std::move(packed.head.globals)); !unpacked)
        return unpacked.error();
    for (auto& [index, stored] : packed.maps) {
        result<map_content> content = unpack_content(index.states, std::move(stored));
        if (!content) return content.error().within(join({"maps[", decimal(state->maps.size()), "]"}));
        if (const result<void> added = state->add_map(std::move(index), copy_on_write(std::move(*content)), nullptr);
            !added)
            return added.error();
    }
    return world_pointer(state);
}

} // namespace keepsake::detail

#endif
#endif

#endif
// Undoes enter.hpp.

#if KEEPSAKE_DETAIL_GNU
#pragma GCC diagnostic pop
#endif

#pragma pop_macro("new")
