// Keepsake: save games that survive every patch. Generated from include/ by tools/amalgamate.py; do not edit.
// Distributed under the Boost Software License, Version 1.0: https://www.boost.org/LICENSE_1_0.txt

// Tags, `save` and `load` with all of schema evolution, but without pointers, assets, worlds or slots. It has no guard
// of its own, so that KEEPSAKE_IMPLEMENTATION also works after a precompiled header.

// Starts each public header, and leave.hpp ends it. Neither has an include guard. Both are valid C++11.

#ifndef KEEPSAKE_SETUP_CONFIG_HPP
#define KEEPSAKE_SETUP_CONFIG_HPP

// This folder adapts Keepsake to the compiler and to the way that it is built. This file has the version, and every
// macro that depends on those. It is valid C++11.

#define KEEPSAKE_VERSION_MAJOR 2
#define KEEPSAKE_VERSION_MINOR 0
#define KEEPSAKE_VERSION_PATCH 0

#if __cplusplus > 201703L || (defined(_MSVC_LANG) && _MSVC_LANG > 201703L)
#define KEEPSAKE_DETAIL_CXX20 1
#else
#define KEEPSAKE_DETAIL_CXX20 0
#endif

#if defined(__GNUC__) || defined(__clang__)
#define KEEPSAKE_DETAIL_GNU 1
#define KEEPSAKE_DETAIL_NOINLINE [[gnu::noinline]] KEEPSAKE_DETAIL_LEAN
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

// Saving and loading recurse through functions that are marked INLINE, NOINLINE or LEAN. Unoptimized, their frames
// would overflow a fiber's stack at the default max_depth. Only GCC can be asked to optimize single functions.
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12 && !defined(__OPTIMIZE__)
#define KEEPSAKE_DETAIL_LEAN [[gnu::optimize("O1", "optimize-sibling-calls")]]
#else
#define KEEPSAKE_DETAIL_LEAN
#endif

// Forced inlining only bloats the stack frames of an unoptimized build.
#if KEEPSAKE_DETAIL_GNU && defined(__OPTIMIZE__)
#define KEEPSAKE_DETAIL_INLINE [[gnu::always_inline]] inline
#else
#define KEEPSAKE_DETAIL_INLINE KEEPSAKE_DETAIL_LEAN inline
#endif

// How a function is defined in an .ipp file:
//
// - ONCE is the usual way. It is `inline` in header-only mode, and nothing when Keepsake is compiled once.
// - Compilers instantiate the templates that an inline function uses, even if nothing calls that function. So a
// function that many programs do without is a template itself in header-only mode. It is declared with DECLARE and
// defined with DEFINE.
// - The functions and classes that only such a function uses are LAZY, which makes them templates for the same reason.
// A LAZY class is named with `<>`.
//
// This more than halves the time to parse keepsake.hpp. A public function is never made a template for it, since a
// template cannot be passed to an algorithm. value/value_documents.hpp shows what to do there.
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

// An engine's leak tracker may redefine `new`.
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

#include "tags.hpp"

#ifndef KEEPSAKE_SETUP_MODES_HPP
#define KEEPSAKE_SETUP_MODES_HPP

// Keepsake is either header-only or compiled once. A program that gets this wrong has a link error whose name says what
// to do.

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
#ifndef KEEPSAKE_TYPES_SAVE_AND_LOAD_HPP
#define KEEPSAKE_TYPES_SAVE_AND_LOAD_HPP

// Every form, and the functions that save and load a type of any of them.

#ifndef KEEPSAKE_TYPES_ARRAY_HPP
#define KEEPSAKE_TYPES_ARRAY_HPP

// C arrays and `std::array`, and the runs of fixed-size elements that vectors have too.

#ifndef KEEPSAKE_TYPES_TRAITS_HPP
#define KEEPSAKE_TYPES_TRAITS_HPP

// types/ turns what reflect/ knows about a C++ type into constants and code. Each form has a file that specializes
// `form_traits`, and save_and_load.hpp includes them all. For a type, its traits give:
//
// - its shape: its node in a schema;
// - its layout: its least stored size, whether that size is fixed, and whether its memory can be copied as it is;
// - its ops: the functions through which write/, read/ and pointers/ handle it without knowing its type;
// - its straight-line code: `write` and `read` with the fields inlined, for types where speed is worth compile time.
//
// Straight-line code and the loops over ops give the same bytes. A `read` here takes only bytes of the type's own
// schema, and returns null at anything unusual, after which the planned reader goes over the same bytes.
//
// The checks for mistakes are in classes, which a compiler instantiates once, and outside constant evaluation, where a
// failure would set off further errors.

#ifndef KEEPSAKE_TYPES_STRAIGHT_LINE_HPP
#define KEEPSAKE_TYPES_STRAIGHT_LINE_HPP

// The ways into straight-line code. The traits of a type with a fixed stored size have `copy`, `valid`, `lies_in_order`
// and `explain`, which names the enum that `valid` refused. Those of any other type have `write` and `read`.

#ifndef KEEPSAKE_TYPES_TYPE_CODE_HPP
#define KEEPSAKE_TYPES_TYPE_CODE_HPP

// A type's ops for writing, reading and visiting, as constants.

#ifndef KEEPSAKE_TYPES_OVERWRITING_HPP
#define KEEPSAKE_TYPES_OVERWRITING_HPP

// Which types a load can write over where they stand. read/overwrite_plan.hpp does that.

#ifndef KEEPSAKE_REFLECT_SETTER_ARGUMENT_HPP
#define KEEPSAKE_REFLECT_SETTER_ARGUMENT_HPP

#ifndef KEEPSAKE_REFLECT_CONSTRUCT_HPP
#define KEEPSAKE_REFLECT_CONSTRUCT_HPP

#ifndef KEEPSAKE_BASE_RESULT_HPP
#define KEEPSAKE_BASE_RESULT_HPP

// This folder has what is not particular to saving games. This file is its centre: every failure is an `error` in a
// `result`, and Keepsake itself throws only for a failed `result` that is read.

#ifndef KEEPSAKE_BASE_ERROR_HPP
#define KEEPSAKE_BASE_ERROR_HPP

#ifndef KEEPSAKE_BASE_TEXT_HPP
#define KEEPSAKE_BASE_TEXT_HPP

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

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
    empty_input = 1,     ///< There are no bytes at all.
    not_a_save,          ///< The bytes are some other kind of file.
    truncated,           ///< The file is shorter than its header says.
    checksum_mismatch,   ///< The bytes changed after they were written.
    newer_format,        ///< The file needs a newer Keepsake.
    malformed,           ///< The checksum holds, but the bytes break the format.
    limit_exceeded,      ///< See `limits`.
    invalid_value,       ///< A value has no stored form, or an adapter refused it.
    wrong_type,          ///< The save holds another struct.
    incompatible,        ///< A field changed to a kind that it cannot be converted to.
    out_of_range,        ///< A stored value does not fit the field's type.
    ambiguous_name,      ///< Former names match one stored name to two of today's, or the reverse.
    too_new,             ///< A migration that this build lacks lies between it and the save.
    too_old,             ///< The save is below the type's `oldest_version`.
    migration_failed,    ///< A migration step returned an error.
    unregistered_type,   ///< An object's type is not in the `type_registry`, or nothing can create it.
    invalid_registry,    ///< The `type_registry` was filled wrongly.
    shared_object,       ///< An object is shared in a way that a load could not bring back.
    null_reference,      ///< A reference or an id is null.
    not_found,           ///< What was named does not exist.
    duplicate_id,        ///< An id or a name is taken.
    stale,               ///< A map handle or a capture belongs to a state that has since been replaced.
    abandoned,           ///< A capture was dropped without a commit.
    protected_save,      ///< Something that failed to load would be overwritten.
    io_error,            ///< The storage failed.
    storage_full,        ///< The disk or a quota is full.
    access_denied,       ///< The storage is read-only, or not this user's.
    busy,                ///< Another process is changing the slot, or a load is about to replace what is being saved.
    pending,             ///< The work is not finished, or the change not durable, yet.
    missing_codec,       ///< A section is compressed with a codec that was not given.
    missing_key,         ///< The slot is encrypted, and no cipher was given.
    wrong_key,           ///< The key is not the slot's, or the slot was edited.
    section_too_large,   ///< A section inflates past `limits::max_memory` or `max_inflation`.
    not_captured,        ///< A world was saved while actors that were marked dirty had not been captured.
    data_lost,           ///< With `fail_on_loss`: the load would have lost something.
    unknown_name,        ///< See `unknown`.
    wrong_user,          ///< A function takes the options' `user`, which is missing or of another type.
    invalid_description, ///< A run-time type was described wrongly.
    cancelled,           ///< The work was called off, and has changed nothing.
};

/// A failure: its cause, the field where it happened, and its position in the file.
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

/// For `from_saved` to return if the game no longer has what the save names. As with an unknown enumerator, the field
/// is then missing or the element dropped, and the report says so.
inline error unknown(std::string_view name) { return {errc::unknown_name, std::string(name)}; }

} // namespace keepsake

#endif
#ifndef KEEPSAKE_BASE_EXCEPTIONS_HPP
#define KEEPSAKE_BASE_EXCEPTIONS_HPP

#include <utility>

// Any allocation, and any call into the game, may throw. `attempt` keeps that from ending the program, and
// `unless_finished` from leaving a change half made.
namespace keepsake::detail {

/// Runs `work` where nothing may throw, as in a destructor. False if it threw, and the exception is then dropped.
template <class Work>
bool attempt(const Work& work) noexcept {
#if KEEPSAKE_HAS_EXCEPTIONS
    try {
        work();
    } catch (...) {
        return false;
    }
#else
    work();
#endif
    return true;
}

/// Calls `undo` as its scope ends, unless `finish` has been called.
template <class Undo>
class unless_finished {
public:
    explicit unless_finished(Undo undo) noexcept : undo_(std::move(undo)) {}
    unless_finished(unless_finished&&) = delete;
    ~unless_finished() {
        if (!finished_) attempt(undo_);
    }

    void finish() noexcept { finished_ = true; }

private:
    Undo undo_;
    bool finished_ = false;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_BASE_LATE_HOOKS_HPP
#define KEEPSAKE_BASE_LATE_HOOKS_HPP

#ifndef KEEPSAKE_BASE_USER_DATA_HPP
#define KEEPSAKE_BASE_USER_DATA_HPP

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
#ifndef KEEPSAKE_BASE_TYPE_ID_HPP
#define KEEPSAKE_BASE_TYPE_ID_HPP

#include <cstddef>
#include <initializer_list>
#include <string_view>

namespace keepsake::detail {

/// A hash of the end of a signature, which is where the type's name is.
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

/// Its address identifies a shared library, since each has its own copy.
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
    std::string_view name() const noexcept {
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

} // namespace keepsake::detail

#endif

namespace keepsake {

class user_data;

namespace detail {

class actor_references;

/// What a function of the game's takes as `user`.
struct user_need {
    const type_id* type;
    bool is_const;
};

template <class User>
KEEPSAKE_DETAIL_LOCAL inline constexpr user_need user_need_of{&type_id_of<std::remove_const_t<User>>,
                                                              std::is_const_v<User>};

KEEPSAKE_DETAIL_COLD error wrong_user(const user_need& need, const user_data& given);

} // namespace detail

/// A pointer to anything of the game's, for `user` in the options. It remembers the type, and owns nothing.
class user_data {
public:
    user_data() = default;
    user_data(std::nullptr_t) noexcept {}
    /// `.user = 0` is a mistake: a player's number is `slot_id::user`.
    user_data(int) = delete;

    template <class T>
        requires std::is_object_v<T>
    user_data(T* object) noexcept
        : object_(const_cast<std::remove_const_t<T>*>(object)),
          type_(object != nullptr ? &detail::type_id_of<std::remove_const_t<T>> : nullptr),
          is_const_(std::is_const_v<T>) {}

    /// Null unless it was made from a pointer to exactly `T`, which may add const.
    template <class T>
    [[nodiscard]] T* get() const noexcept {
        return meets(detail::user_need_of<T>) ? static_cast<T*>(object_) : nullptr;
    }

    [[nodiscard]] bool meets(const detail::user_need& need) const noexcept {
        return type_ != nullptr && *type_ == *need.type && (need.is_const || !is_const_);
    }

private:
    friend error detail::wrong_user(const detail::user_need& need, const user_data& given);

    friend detail::internals;
    /// Not null while a world saves or loads an actor with a bridge at hand.
    [[nodiscard]] detail::actor_references* internals() const noexcept { return references_; }
    [[nodiscard]] detail::actor_references*& internals() noexcept { return references_; }

    detail::actor_references* references_ = nullptr;
    void* object_ = nullptr;
    const detail::type_id* type_ = nullptr;
    bool is_const_ = false;
};

} // namespace keepsake

#endif

#include <cstddef>
#include <exception>
#include <utility>

namespace keepsake {
class type_registry;
} // namespace keepsake

namespace keepsake::detail {

struct visit_ops;

/// Runs `keepsake_loaded` for an object and for all that it alone owns.
using notify_function = void (*)(const visit_ops& type, void* object, const type_registry* types,
                                 const user_data& user);

/// The `keepsake_loaded` hooks of a new object, while it may still be moved to its final address.
///
/// `load<T>` takes one as a defaulted argument, which lasts to the end of the caller's statement. The hooks run when
/// the object is first looked at, when it or its `result` is moved, or else when that statement ends.
class late_hooks {
public:
    late_hooks() = default;
    late_hooks(const late_hooks&) = delete;
    late_hooks& operator=(const late_hooks&) = delete;
    ~late_hooks() noexcept(false) {
        if (holder_ != nullptr && !run_without_throwing(value_))
            discard_(result_); // after a throw here Clang would not destroy the result
        if (thrown_ && std::uncaught_exceptions() == exceptions_) std::rethrow_exception(thrown_);
    }

    /// Takes over the hooks of a new `object`. `notify` will be given its final address.
    void take(notify_function notify, const visit_ops& type, void* object, const type_registry* types,
              const user_data& user) noexcept {
        notify_ = notify;
        type_ = &type;
        types_ = types;
        user_ = user;
        object_ = object;
        exceptions_ = std::uncaught_exceptions();
    }

    /// Ties the hooks, if there are any, to a `result`, whose `holder` then points here. The result's `value` is the
    /// object, or has it as a member. `discard` destroys the value.
    void enter(late_hooks*& holder, void* value, void* result, void (*discard)(void* result)) noexcept {
        if (notify_ == nullptr) return;
        offset_ = static_cast<std::byte*>(object_) - static_cast<std::byte*>(value);
        holder_ = &holder;
        holder = this;
        value_ = value;
        result_ = result;
        discard_ = discard;
    }

    /// `value` is where the result's value is now.
    void run(void* value) {
        *holder_ = nullptr;
        holder_ = nullptr;
        notify_(*type_, static_cast<std::byte*>(value) + offset_, types_, user_);
    }

    /// As `run`, for a destructor. False if a hook threw. The exception is thrown again at the end of the statement.
    bool run_without_throwing(void* value) noexcept {
#if KEEPSAKE_HAS_EXCEPTIONS
        try {
            run(value);
        } catch (...) {
            thrown_ = std::current_exception();
        }
#else
        run(value);
#endif
        return !thrown_;
    }

private:
    notify_function notify_ = nullptr;
    const visit_ops* type_ = nullptr;
    const type_registry* types_ = nullptr;
    user_data user_;
    void* object_ = nullptr;
    /// The pointer to this in the `result` that has the object. Null once the hooks have run.
    late_hooks** holder_ = nullptr;
    void* value_ = nullptr;
    void* result_ = nullptr;
    void (*discard_)(void*) = nullptr;
    std::ptrdiff_t offset_ = 0;
    std::exception_ptr thrown_;
    int exceptions_ = 0;
};

/// Whether returning a `T` could leave behind an address that its `keepsake_loaded` has stored.
template <class T>
inline constexpr bool loses_its_address = false;

} // namespace keepsake::detail

#endif

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <new>
#include <optional>
#include <type_traits>
#include <utility>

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
    template <class Make, class Fill>
    result(detail::fill_in_place /*tag*/, const Make& make, const Fill& fill, detail::late_hooks& hooks)
        : result(detail::fill_in_place{}, make) {
        fill(address(), error_);
        if (error_) value_.~T();
        else hooks.enter(hooks_, address(), this, [](void* self) { static_cast<result*>(self)->discard(); });
    }

    result(const result& other)
        requires std::is_copy_constructible_v<T>
        : result_base(other) {
        if (has_value()) ::new (address()) T(other.value());
    }

    result(result&& other) noexcept(std::is_nothrow_move_constructible_v<T>)
        requires std::is_move_constructible_v<T>
        : result_base(std::move(static_cast<result_base&>(other))) {
        if (has_value()) take_value(other);
    }

    result& operator=(result other)
        requires std::is_move_constructible_v<T>
    {
        if (has_value()) discard(); // so that this holds an error if the move below throws
        if (other.has_value()) take_value(other);
        error_ = std::move(other.error_);
        return *this;
    }

    ~result() {
        if (has_value()) destroy_value();
    }

    T& value() & {
        require_value();
        if (hooks_ != nullptr) hooks_->run(address());
        return value_;
    }
    const T& value() const& { return const_cast<result&>(*this).value(); }
    /// By value, so that `for (auto& item : *load<List>(file))` does not dangle.
    T value() &&
        requires std::is_move_constructible_v<T>
    {
        static_assert(!detail::loses_its_address<T>,
                      "keepsake: returning a trivially copyable type may copy it, so its keepsake_loaded would see an "
                      "address that does not last; use load_into, or name the result and leave the object in it");
        require_value();
        T taken(std::move(value_)); // `taken` is built directly in the caller's variable
        if (hooks_ != nullptr) hooks_->run(static_cast<void*>(std::addressof(taken)));
        return taken;
    }
    T&& value() && requires(!std::is_move_constructible_v<T>) { return std::move(value()); }

        T& operator*() & {
        return value();
    }
    const T& operator*() const& { return value(); }
    std::conditional_t<std::is_move_constructible_v<T>, T, T&&> operator*() && { return std::move(*this).value(); }
    T* operator->() { return std::addressof(value()); }
    const T* operator->() const { return std::addressof(value()); }

    template <class U = T>
    [[nodiscard]] T value_or(U&& other) const& {
        return has_value() ? value() : static_cast<T>(std::forward<U>(other));
    }
    template <class U = T>
    [[nodiscard]] T value_or(U&& other) && {
        if (has_value()) return std::move(*this).value();
        return static_cast<T>(std::forward<U>(other));
    }

private:
    template <class Make>
    result(detail::fill_in_place /*tag*/, const Make& make) : value_(make()) {}

    void* address() noexcept { return static_cast<void*>(std::addressof(value_)); }

    /// Moves the value in and runs its hooks, since another thread may be about to see this result. An exception from a
    /// hook waits for the end of the statement.
    void take_value(result& other) {
        ::new (address()) T(std::move(other.value_));
        if (other.hooks_ != nullptr) other.hooks_->run_without_throwing(address());
    }

    KEEPSAKE_DETAIL_COLD void discard() noexcept {
        destroy_value();
        error_.emplace(errc::invalid_value, std::string());
    }

    void destroy_value() noexcept {
        if (hooks_ != nullptr) hooks_->run_without_throwing(address());
        value_.~T();
    }

    /// Not null while the value's `keepsake_loaded` has yet to run.
    detail::late_hooks* hooks_ = nullptr;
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
#ifndef KEEPSAKE_REFLECT_FORM_HPP
#define KEEPSAKE_REFLECT_FORM_HPP

#ifndef KEEPSAKE_REFLECT_ADAPTER_SHAPES_HPP
#define KEEPSAKE_REFLECT_ADAPTER_SHAPES_HPP

#ifndef KEEPSAKE_REFLECT_MEMBER_NAMES_HPP
#define KEEPSAKE_REFLECT_MEMBER_NAMES_HPP

#ifndef KEEPSAKE_SETUP_STANDARD_HEADERS_HPP
#define KEEPSAKE_SETUP_STANDARD_HEADERS_HPP

// The standard headers of everything but tags.hpp and fields.hpp. They are the same whether or not Keepsake is compiled
// once, so that a program which relies on one of them can switch.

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
#ifndef assert // <cassert> would replace an engine's own macro
#include <cassert>
#endif
#define KEEPSAKE_ASSERT(...) assert((__VA_ARGS__))
#endif

#endif

// Whether a class has a member of some name, however wrong, private or overloaded it is. The test derives from
// both the class and `known_names`: the name is ambiguous there if the class has it too.
namespace keepsake::detail {

struct known_names {
    int fields, to_saved, from_saved, stored_as, points_as, type, make;
    int items, finish, ordered, make_like;
    int keepsake_check, keepsake_loaded, keepsake_frees_itself;
};

template <class T>
struct with_known_names : T, known_names {};

/// A virtual destructor may be private or final, which would make deriving an error.
template <class T>
concept can_be_probed = std::is_class_v<T> && !std::is_final_v<T> && !std::is_polymorphic_v<T>;

} // namespace keepsake::detail

#define KEEPSAKE_DETAIL_HAS_MEMBER(Class, name)                                         \
    requires {                                                                          \
        requires ::keepsake::detail::can_be_probed<Class> &&                            \
                     !requires { &::keepsake::detail::with_known_names<Class>::name; }; \
    }

#endif
#ifndef KEEPSAKE_REFLECT_STD_ADAPTERS_HPP
#define KEEPSAKE_REFLECT_STD_ADAPTERS_HPP

#ifndef KEEPSAKE_BASE_WITH_USER_HPP
#define KEEPSAKE_BASE_WITH_USER_HPP

// Calls a function of the game's that takes the options' `user` as its last parameter.

namespace keepsake::detail {

template <class Result, class User>
User* last_reference(Result (*)(User&));
template <class Result, class First, class User>
User* last_reference(Result (*)(First, User&));
template <class Result, class Class, class User>
User* last_reference(Result (Class::*)(User&));
template <class Result, class Class, class User>
User* last_reference(Result (Class::*)(User&) const);

/// What a function takes as its last parameter.
template <class Function>
using user_of = std::remove_pointer_t<decltype(last_reference(std::declval<Function>()))>;

/// What `call(user)` returns, as a `result`; or the error if `given` is no `User`.
template <class User, class Call>
auto with_user(const user_data& given, const Call& call)
    -> result<typename unwrapped<std::remove_cvref_t<decltype(call(*given.get<User>()))>>::type> {
    User* user = nullptr;
    if constexpr (std::is_same_v<User, const user_data>) user = &given; // for Keepsake's own adapters
    else user = given.get<User>();
    if (user == nullptr) return wrong_user(user_need_of<User>, given);
    if constexpr (std::is_void_v<decltype(call(*user))>) {
        call(*user);
        return {};
    } else {
        return call(*user);
    }
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_REFLECT_FRONT_TAGS_HPP
#define KEEPSAKE_REFLECT_FRONT_TAGS_HPP

// Reads what SAVEGAME, KEEPSAKE_TYPE and KEEPSAKE_BASES declared. A derived class inherits those declarations, so each
// comes with a member function whose pointer type tells which class declared it.
namespace keepsake::detail {

template <class Key, class Class>
Class* declarer(void (Class::*)(Key) const);

// Each `access` has these members, so that any of the macros lets a class keep its hooks private. The two `_as_base`
// functions call the base's own hook, even if it is virtual and overridden.
#define KEEPSAKE_DETAIL_HOOK_ACCESS                                                                            \
    template <class T>                                                                                         \
    static constexpr auto check_hook() {                                                                       \
        if constexpr (requires { &T::keepsake_check; }) return &T::keepsake_check;                             \
        else return nullptr;                                                                                   \
    }                                                                                                          \
    template <class T>                                                                                         \
    static constexpr auto loaded_hook() {                                                                      \
        if constexpr (requires { &T::keepsake_loaded; }) return &T::keepsake_loaded;                           \
        else return nullptr;                                                                                   \
    }                                                                                                          \
    template <class T>                                                                                         \
    static constexpr bool frees_hook() {                                                                       \
        return requires { requires T::keepsake_frees_itself; };                                                \
    }                                                                                                          \
    template <class T>                                                                                         \
    static constexpr bool frees_hook_is_constant =                                                             \
        requires { typename std::bool_constant<T::keepsake_frees_itself>; };                                   \
    template <class T, class... User>                                                                          \
    static constexpr bool can_check = requires(T& object, User... user) { object.keepsake_check(user...); };   \
    template <class T, class... User>                                                                          \
    static constexpr bool can_notify = requires(T& object, User... user) { object.keepsake_loaded(user...); }; \
    template <class KeepsakeBase, class... User>                                                               \
    static auto check_as_base(KeepsakeBase& object, User&... user) {                                           \
        return object.KeepsakeBase::keepsake_check(user...);                                                   \
    }                                                                                                          \
    template <class KeepsakeBase, class... User>                                                               \
    static void notify_as_base(KeepsakeBase& object, User&... user) {                                          \
        object.KeepsakeBase::keepsake_loaded(user...);                                                         \
    }

template <std::size_t I>
struct access<index_constant<I>> {
    KEEPSAKE_DETAIL_HOOK_ACCESS

    template <class T>
    static constexpr bool declared =
        requires { requires std::is_same_v<decltype(declarer<index_constant<0>>(&T::keepsake_tagged)), T*>; };
    template <class T>
    static constexpr std::size_t count = decltype(T::keepsake_count(top_rank{}, nullptr))::value;

    template <class T>
    struct source {
        static constexpr auto get() { return T::template keepsake_field<T>(index_constant<I>{}); }
    };
};

template <>
struct access<type_key> {
    KEEPSAKE_DETAIL_HOOK_ACCESS

    template <class T>
    static constexpr bool declared =
        requires { requires std::is_same_v<decltype(declarer<type_key>(&T::keepsake_typed)), T*>; };

    template <class T>
    static constexpr auto get() {
        return T::template keepsake_type<>();
    }
};

template <>
struct access<bases_key> {
    KEEPSAKE_DETAIL_HOOK_ACCESS

    template <class T>
    static constexpr bool declared =
        requires { requires std::is_same_v<decltype(declarer<bases_key>(&T::keepsake_derived)), T*>; };

    template <class T>
    static auto get() -> typename T::keepsake_bases;
};

#undef KEEPSAKE_DETAIL_HOOK_ACCESS

template <class T>
concept has_tags = access<index_constant<0>>::declared<T>;
template <class T>
concept has_type_tag = access<type_key>::declared<T>;
template <class T>
concept has_bases_tag = access<bases_key>::declared<T>;

template <class T, class... List>
inline constexpr bool one_of = (std::is_same_v<T, List> || ...);

/// Whether a listed class stands for `Base`. A class that is listed as `unsaved` also stands for its bases.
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
            using owner = std::remove_cv_t<std::remove_pointer_t<decltype(keepsake_owner_of(owner_key<Marker>{}))>>;
            return std::is_base_of_v<owner, T> && !covered<owner, Listed...>;
        }
    }
};

void keepsake_find_tagged(...);

// Two omitted bases make the call ambiguous, which counts as finding one.
template <class T, class Listed>
inline constexpr bool omits_tagged_base =
    !requires(T* object) { requires std::is_void_v<decltype(keepsake_find_tagged(base_search<T, Listed>{}, object))>; };

#endif

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_TAGS_OWN_ADAPTERS_HPP
#define KEEPSAKE_TAGS_OWN_ADAPTERS_HPP

#include <cstdint>

namespace keepsake::detail {

/// Keepsake's own adapters, for the standard library's types and for its field types. A game's `adapter` wins over
/// them.
template <class T>
struct std_adapter {};

/// What one of Keepsake's own adapters says about its saved form, as `marked_as`. The numbers are part of the format.
enum class mark : std::uint8_t { none = 0, asset = 1, class_path = 2, actor = 3, minstd_rand0 = 4 };

} // namespace keepsake::detail

#endif

// The standard library's containers, through the protocol that `adapter` offers to any other. They are matched exactly,
// not by their members: a class derived from one may have state of its own.
namespace keepsake::detail {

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

    /// Whether `count` elements would call a comparator or a hasher that is null.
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
    static element_type& last(T& items)
        requires has_references
    {
        return items.back();
    }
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
    static Element& emplace_back(list& items) { return items.emplace_front(); }
    static void pop_back(list& items) { items.pop_front(); }
    static Element& last(list& items) { return items.front(); }
    static void finish(list& items) { items.reverse(); }
};

template <class Key>
inline constexpr bool is_address = std::is_pointer_v<Key> || requires { adapter<Key>::points_as; };
template <class T>
inline constexpr bool is_address<std::unique_ptr<T>> = true;
template <class T>
inline constexpr bool is_address<std::shared_ptr<T>> = true;
template <class T>
inline constexpr bool is_address<std::weak_ptr<T>> = true;
template <class First, class Second>
inline constexpr bool is_address<std::pair<First, Second>> = is_address<First> || is_address<Second>;
template <class... Parts>
inline constexpr bool is_address<std::tuple<Parts...>> = (is_address<Parts> || ...);

/// Whether a set or a map is in the order of its keys' addresses, which differs from run to run.
template <class T, class Key = typename T::key_type>
concept sorted_by_address = is_address<Key> && requires { typename T::insert_return_type; } &&
                            one_of<typename T::key_compare, std::less<Key>, std::less<>, std::greater<Key>,
                                   std::greater<>, std::owner_less<Key>, std::owner_less<>>;

template <class T, container Kind>
struct std_keyed : std_container<T> {
    static constexpr container stored_as = Kind;
    static constexpr bool ordered = requires { typename T::key_compare; } && !sorted_by_address<T>;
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
            // A valid heap is left alone, so that equal priorities come out in the order they would have.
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

    /// False for a heap, which moves its elements.
    static constexpr bool elements_stay =
        functors::size == 0 && requires(inner& items) { std_adapter<inner>::last(items); };
    static void reserve([[maybe_unused]] T& wrapper, [[maybe_unused]] std::size_t count) {
        if constexpr (requires(inner& items) { items.reserve(count); }) (wrapper.*opened::member).reserve(count);
    }
    static element_type& last(T& wrapper)
        requires elements_stay
    {
        return (wrapper.*opened::member).back();
    }
    static void pop_back(T& wrapper) { (wrapper.*opened::member).pop_back(); }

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

template <class Element>
struct std_adapter<std::optional<Element>> {
    static constexpr container stored_as = container::optional;
    using element_type = Element;

    static const Element* get(const std::optional<Element>& item) { return item ? std::addressof(*item) : nullptr; }
    static void reset(std::optional<Element>& item) { item.reset(); }
    static Element& emplace(std::optional<Element>& item) { return item.emplace(); }
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_REFLECT_STD_ENGINES_HPP
#define KEEPSAKE_REFLECT_STD_ENGINES_HPP

// The standard random engines, as the numbers that the standard calls their state. The libraries differ in what they
// keep, and in what they print. They are recognized as in std_values.hpp.

#ifndef KEEPSAKE_REFLECT_STD_VALUES_HPP
#define KEEPSAKE_REFLECT_STD_VALUES_HPP

// The standard library's other value types. They are recognized by their names, so that a file which does not use them
// need not include their headers.

#ifndef KEEPSAKE_REFLECT_STRUCT_FIELDS_HPP
#define KEEPSAKE_REFLECT_STRUCT_FIELDS_HPP

#ifndef KEEPSAKE_REFLECT_FRONT_ANNOTATIONS_HPP
#define KEEPSAKE_REFLECT_FRONT_ANNOTATIONS_HPP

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
                annotated_options<item>().each([&]<class Option>([[maybe_unused]] const Option& option) {
                    static_assert(option_kind_of<Option> == option_kind::former ||
                                      option_kind_of<Option> == option_kind::fallback,
                                  "keepsake: the options that an enumerator takes are was and fallback");
                    if constexpr (option_kind_of<Option> == option_kind::former) {
                        for (const char* former : option.names) next->former[next->former_count++] = former;
                    } else {
                        next->is_fallback = true;
                    }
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
        return enum_spec<E, sizeof...(Items)>{enum_style::named,
                                              {{Items::value, Items::name, std::string_view(Items::name).size()}...}};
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
#ifndef KEEPSAKE_REFLECT_FRONT_PFR_HPP
#define KEEPSAKE_REFLECT_FRONT_PFR_HPP

namespace keepsake::detail {

template <class T>
struct pfr_front;

/// Initializes a member of any type, in a test of how an aggregate can be initialized. Such conversions never run. They
/// have bodies because a constexpr constructor, such as `std::optional`'s, counts as using them, and Clang refuses a
/// used function without one if its type has no linkage.
template <std::size_t>
struct any_member {
    template <class Member>
    operator Member() const {
        std::abort();
    }
};

#if KEEPSAKE_HAS_PFR

// PFR stops with its own errors at what it cannot read, so `pfr_readable` first looks for each such thing.
template <class T>
struct any_base {
    template <class Base>
        requires(std::is_base_of_v<Base, T> && !std::is_same_v<Base, T>)
    operator Base() const {
        std::abort();
    }
};

template <class T, class Before, class After>
inline constexpr bool array_between = false;
/// Whether a C array follows the fields `Before`: a `{}` in that position stands for more than one of PFR's fields.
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
    operator Member() const {
        std::abort();
    }

private: // Clang would pass over a deleted conversion, and initialize the union's first member
    template <bare_union Member>
    operator Member() const {
        std::abort();
    }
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

/// Once a type has a `tuple_size`, structured bindings, and so PFR, call its `get`, which may not give the fields.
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
    /// The field's address, without binding a reference to it.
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

/// A function, since EDG crashes if the same expression stands in the concept below.
template <class T, std::size_t I>
constexpr member_address<void> unborn_address() {
    return {static_cast<const void*>(__builtin_addressof(boost::pfr::get<I>(unborn_object<T>.object)))};
}

/// Whether the field's address is a constant. That of a bit-field, a reference or a packed field is not.
template <class T, std::size_t I>
concept addressable = requires { typename constant<unborn_address<T, I>()>; };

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
#ifdef __NVCC__
    // EDG prints an address as an object and an offset, so the first field has no name. nvcc only checks the code with
    // EDG: the host's compiler then compiles it, and finds the real names.
    if (begin == end) return "(first)";
#endif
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
#ifndef KEEPSAKE_REFLECT_STRUCT_FIELD_HPP
#define KEEPSAKE_REFLECT_STRUCT_FIELD_HPP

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
    /// Whether the field is reached through a getter and a setter of the game's.
    static constexpr bool accessed = false;
    /// Whether the field lies outside the object's own memory, as a global does.
    static constexpr bool outside = false;
};

/// As `std::string_view(text)`, in a quarter of the steps of constant evaluation.
constexpr std::string_view whole_text(const char* text) {
    std::size_t size = 0;
    while (text[size] != '\0') ++size;
    return {text, size};
}

/// The first option of a kind.
template <option_kind Kind, class First, class... Rest>
constexpr const auto& option_of(const option_list<First, Rest...>& list) {
    if constexpr (option_kind_of<First> == Kind) return list.first;
    else return option_of<Kind>(list.rest);
}

/// The name that a field is saved under. It is a constant for each field, since compilers limit the steps of one
/// evaluation, and a struct can have many fields.
template <class Field>
KEEPSAKE_DETAIL_LOCAL inline constexpr std::string_view name_of = whole_text(Field::source::get().name);

template <class Field>
    requires(Field::options::count(option_kind::stored_name) != 0)
KEEPSAKE_DETAIL_LOCAL inline constexpr std::string_view name_of<Field> =
    whole_text(option_of<option_kind::stored_name>(Field::source::get().options).names[0]);

template <class Options>
inline constexpr raw_role role_in = raw_role::none;
template <class First, class... Rest>
inline constexpr raw_role role_in<option_list<First, Rest...>> = role_in<option_list<Rest...>>;
template <raw_role Role, class... Rest>
inline constexpr raw_role role_in<option_list<role_option<Role>, Rest...>> = Role;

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

template <class Owner, class Source, class Global>
struct own_field<Owner, Source, Global*> : field_base<Owner, Source> {
    using type = Global;
    static constexpr bool outside = true;
    static type& ref(const Owner& /*object*/) noexcept { return *Source::get().access; }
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

/// A misaligned member is copied out and in, as if by a getter and a setter. `Locator::of(object)` is its address.
template <class Owner, class Source, class Member, class Locator>
struct packed_field : field_base<Owner, Source> {
    using type = Member;
    static constexpr bool direct = false;

    static boxed<Member> read(const Owner& object) noexcept {
        boxed<std::byte[sizeof(Member)]> copy;
        std::memcpy(copy.item, Locator::of(object), sizeof copy);
        return std::bit_cast<boxed<Member>>(copy);
    }
    static void write(Owner& object, Member&& item) noexcept {
        std::memcpy(const_cast<void*>(Locator::of(object)), std::addressof(item), sizeof(Member));
    }
};

template <class Owner, class Source>
struct member_locator {
    static const void* of(const Owner& object) noexcept { return &(object.*Source::get().access); }
};

template <class Owner, class Source, class Member, class Class>
    requires data_member<Member> && misaligned_in<Member, Owner>
struct own_field<Owner, Source, Member Class::*> : packed_field<Owner, Source, Member, member_locator<Owner, Source>> {
};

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
    static constexpr bool accessed = !BitField;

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

template <class Base, class Derived>
concept repeated_base_of = !requires(Derived* object) { (Base*)object; };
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

/// Calls `visit(option)` for each option of the given kind.
template <option_kind Kind, class Options, class Visit>
constexpr void each_option(const Options& list, Visit visit) {
    list.each([&]<class Option>([[maybe_unused]] const Option& option) {
        if constexpr (option_kind_of<Option> == Kind) visit(option);
    });
}

/// Calls `visit(name)` for each name in the options of the given kind.
template <option_kind Kind, class Options, class Visit>
constexpr void each_name(const Options& list, Visit visit) {
    each_option<Kind>(list, [&](const auto& option) {
        for (const char* name : option.names) visit(name);
    });
}

template <class T>
using type_options = typename decltype(type_spec_of<T>())::options_type;

template <class Class>
concept lists_roles =
    has_type_spec<Class> &&
    type_options<Class>::count(option_kind::owned) + type_options<Class>::count(option_kind::observed) != 0;

/// The role that a class gives a field by name, with `owns("field")` or `observes("field")`, or else `role`.
template <class Class, class Field>
constexpr raw_role listed_role(raw_role role) {
    const auto spec = type_spec_of<Class>();
    each_name<option_kind::observed>(spec.options, [&](const char* name) {
        if (name_of<Field> == name) role = raw_role::observes;
    });
    each_name<option_kind::owned>(spec.options, [&](const char* name) {
        if (name_of<Field> == name) role = raw_role::owns;
    });
    return role;
}

template <class Field>
inline constexpr raw_role role_of = role_in<typename Field::options>;
template <class Field>
    requires lists_roles<typename Field::owner>
inline constexpr raw_role role_of<Field> = listed_role<typename Field::owner, Field>(role_in<typename Field::options>);

/// A base that cannot say what its pointers are, such as a container, leaves that to the class that derives from it.
template <class Derived, class Base, class Field>
inline constexpr raw_role role_of<inherited_field<Derived, Base, Field>> =
    role_of<Field> != raw_role::none ? role_of<Field> : listed_role<Derived, Field>(raw_role::none);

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

/// A base that is saved as a whole is one field.
template <class T>
struct whole_source {
    struct itself {
        using member = T;
        static constexpr const T& get(const T& object) noexcept { return object; } // NOLINT(bugprone-return-*)
    };
    static constexpr auto get() { return make_field("(base)", itself{}, options()); }
};

template <class T, std::size_t... I>
type_list<typename access<index_constant<I>>::template source<T>...> tag_sources(std::index_sequence<I...>);

template <class T>
auto own_sources() {
    constexpr front_end front = front_end_of<T>;
    if constexpr (front == front_end::adapter) {
        using entries = decltype(adapter<T>::fields());
        return decltype(adapter_sources<T>(std::declval<entries>(), std::make_index_sequence<entries::size>{})){};
    } else if constexpr (front == front_end::tags) {
        return decltype(tag_sources<T>(std::make_index_sequence<access<index_constant<0>>::count<T>>{})){};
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
/// `bases_first`: the same classes in the order of their constructors.
template <class T, class Sources = decltype(own_sources<T>()),
          class Bases = decltype(select_bases<false>(listed_bases<T>()))>
struct hierarchy;

template <class Field, class... Earlier>
inline constexpr bool shared_virtually =
    !std::is_void_v<typename Field::virtual_base> &&
    ((std::is_same_v<typename Field::source, typename Earlier::source> &&
      std::is_same_v<typename Field::virtual_base, typename Earlier::virtual_base>) ||
     ...);

/// Appends a base's fields. The fields of a virtual base that an earlier base shares are there already.
template <class... Earlier, class... Fields>
concat<type_list<Earlier...>, list_if<!shared_virtually<Fields, Earlier...>, Fields>...>
operator|(type_list<Earlier...>, type_list<Fields...>);

/// Appends a base's classes. A class that is there already moves to the end, behind everything derived from it.
template <class... Earlier, class... Classes>
concat<list_if<!one_of<Earlier, Classes...>, Earlier>..., type_list<Classes...>> operator&(type_list<Earlier...>,
                                                                                           type_list<Classes...>);

/// Appends the classes that are not there yet.
template <class... Earlier, class... Classes>
concat<type_list<Earlier...>, list_if<!one_of<Classes, Earlier...>, Classes>...> operator^(type_list<Earlier...>,
                                                                                           type_list<Classes...>);

template <class Derived, class Base, class... Fields>
type_list<inherited_field<Derived, Base, Fields>...> inherit(type_list<Fields...>);

template <class T, class... Sources, class... Bases>
struct hierarchy<T, type_list<Sources...>, type_list<Bases...>> {
    using all_fields = decltype((type_list<>{} | ... | inherit<T, Bases>(typename hierarchy<Bases>::all_fields{})) +
                                type_list<own_field<T, Sources>...>{});
    using classes = decltype((type_list<T>{} & ... & typename hierarchy<Bases>::classes{}));
    using bases_first = decltype((type_list<>{} ^ ... ^ typename hierarchy<Bases>::bases_first{}) + type_list<T>{});
};

template <class Field>
inline constexpr bool is_keeper = std::is_same_v<typename Field::type, unknown_fields>;

/// Sets any `unknown_fields` members apart from the other fields.
template <class Fields>
struct fields_and_keepers {
    using fields = Fields;
    using keepers = type_list<>;
};

template <class... Fields>
    requires(std::is_same_v<typename Fields::type, unknown_fields> || ...)
struct fields_and_keepers<type_list<Fields...>> {
    using fields = concat<list_if<!is_keeper<Fields>, Fields>...>;
    using keepers = concat<list_if<is_keeper<Fields>, Fields>...>;
};

/// A struct as it is stored.
template <class T>
struct struct_traits : hierarchy<T>, fields_and_keepers<typename hierarchy<T>::all_fields> {};

/// The versions that a class's options declare or imply.
struct version_facts {
    std::uint32_t version = 1;
    std::uint32_t oldest = 1;
    /// The lowest version that can read what this one writes: the target of its last migration.
    std::uint32_t needs = 1;
    bool consistent = true;
};

template <class Options>
constexpr version_facts version_in(const Options& list) {
    version_facts facts;
    each_option<option_kind::version>(list, [&](auto option) { facts.version = option.number; });
    each_option<option_kind::oldest>(list, [&](auto option) { facts.oldest = option.number; });
    facts.needs = facts.oldest;
    facts.consistent = facts.oldest != 0 && facts.oldest <= facts.version;
    each_option<option_kind::migration>(list, [&](auto step) {
        int twins = 0;
        each_option<option_kind::migration>(list, [&](auto other) { twins += other.from == step.from; });
        if (twins != 1 || step.from < facts.oldest || step.from >= facts.version) facts.consistent = false;
        if (step.from >= facts.needs) facts.needs = step.from + 1;
    });
    return facts;
}

/// The version of the base called `base` that one of the `Classes` has derived from it since, or 0 if none says.
template <class... Classes>
constexpr std::uint32_t derived_since(const char* base) {
    std::uint32_t since = 0;
    const auto look_at = [&](since_option option) {
        if (base != nullptr && whole_text(option.base) == base) since = (std::max)(since, option.version);
    };
    (each_option<option_kind::since>(type_spec_of<Classes>().options, look_at), ...);
    return since;
}

template <class T>
constexpr version_facts version_of() {
    return version_in(type_spec_of<T>().options);
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Whether a `type_signature` is that of the class or template `name` in `std`, or in a namespace inside `std`.
constexpr bool names_standard(std::string_view signature, std::string_view name) {
    // GCC and Clang print `[T = std::atomic<int>]`, and MSVC `type_signature<struct std::atomic<int>>(void)`.
    for (const std::string_view before : {"T = ", "type_signature<class ", "type_signature<struct "}) {
        const std::size_t start = signature.find(before);
        if (start == std::string_view::npos) continue;
        std::string_view own = signature.substr(start + before.size());
        own = own.substr(0, own.find_first_of("<;]>"));
        return own.starts_with("std::") && own.substr(own.rfind(':') + 1) == name;
    }
    return false;
}

/// False for a class that is derived from the standard's.
template <class T>
constexpr bool is_standard(std::string_view name) {
    return names_standard(type_signature<T>(), name);
}

/// False if the game's own adapter lists the type's fields, which then wins over the adapters here.
template <class T>
concept unadapted = !requires { adapter<T>::fields(); };

template <class T>
    requires requires { T::is_always_lock_free; } && (is_standard<T>("atomic")) && unadapted<T>
struct std_adapter<T> {
    static typename T::value_type to_saved(const T& item) { return item.load(); }
    static T from_saved(typename T::value_type saved) { return T(saved); }
    static void move_over(void* target, void* source) {
        static_cast<T*>(target)->store(static_cast<T*>(source)->load());
    }
};

template <class T>
    requires requires(const T& item) { item.imag(); } && (is_standard<T>("complex")) && unadapted<T>
struct std_adapter<T> {
    using parts = std::pair<typename T::value_type, typename T::value_type>;
    static parts to_saved(const T& item) { return {item.real(), item.imag()}; }
    static T from_saved(const parts& saved) { return {saved.first, saved.second}; }
};

template <class T>
    requires requires(const T& item) { item.cshift(0); } && (is_standard<T>("valarray")) && unadapted<T>
struct std_adapter<T> {
    using list = std::vector<typename T::value_type>;
    static list to_saved(const T& items) { return list(begin(items), end(items)); }

    static T from_saved(const list& saved) {
        T items(saved.size());
        std::copy(saved.begin(), saved.end(), begin(items));
        return items;
    }
};

/// A path is stored with `/` between its parts, so that it means the same on every system.
template <class T>
    requires requires { T::preferred_separator; } && (is_standard<T>("path")) && unadapted<T>
struct std_adapter<T> {
    static typename T::string_type to_saved(const T& path) {
        typename T::string_type text = path.native();
        std::replace(text.begin(), text.end(), T::preferred_separator, typename T::value_type{'/'});
        return text;
    }

    static T from_saved(typename T::string_type&& saved) { return T(std::move(saved)); }
};

} // namespace keepsake::detail

#endif

#include <iosfwd>

namespace keepsake::detail {

using engine_state = std::vector<std::uint64_t>;

inline error unfit_state() { return {errc::invalid_value, "this is not a state of this random engine"}; }

template <class Engine>
struct engine_mark {};

/// `default_random_engine` is `minstd_rand0` in libstdc++ and `minstd_rand` in libc++, and their states look alike.
template <class Engine>
    requires(Engine::multiplier == 16807 && Engine::modulus == 2147483647)
struct engine_mark<Engine> {
    static constexpr mark marked_as = mark::minstd_rand0;
};

template <class Engine>
    requires requires { Engine::multiplier; } &&
             (is_standard<Engine>("linear_congruential_engine")) && unadapted<Engine>
struct std_adapter<Engine> : engine_mark<Engine> {
    using word = typename Engine::result_type;

    static engine_state to_saved(const Engine& from) { return {std::bit_cast<word>(from)}; }

    static result<Engine> from_saved(const engine_state& state) {
        if (state.size() != 1 || state[0] < (Engine::min)() || state[0] > (Engine::max)()) return unfit_state();
        return Engine(static_cast<word>(state[0]));
    }
};

template <class Engine>
    requires requires { Engine::xor_mask; } && (is_standard<Engine>("mersenne_twister_engine")) && unadapted<Engine>
struct std_adapter<Engine> {
    static constexpr std::size_t width = Engine::word_size;
    static constexpr std::size_t count = Engine::state_size;
    static constexpr std::uint64_t all = (Engine::max)();
    static constexpr std::uint64_t low = (std::uint64_t{1} << Engine::mask_bits) - 1;

    /// The engine's next numbers, untempered, are the next words of its state. Running the recurrence backwards from
    /// them gives the present words.
    static engine_state to_saved(Engine copy) {
        engine_state words(2 * count);
        for (std::size_t i = count; i != 2 * count; ++i) {
            const auto undo = [&](auto step) {
                const std::uint64_t tempered = words[i];
                for (std::size_t round = 0; round != width; ++round) words[i] = tempered ^ step(words[i]);
            };
            words[i] = copy();
            undo([](std::uint64_t x) { return x >> Engine::tempering_l; });
            undo([](std::uint64_t x) { return x << Engine::tempering_t & Engine::tempering_c; });
            undo([](std::uint64_t x) { return x << Engine::tempering_s & Engine::tempering_b; });
            undo([](std::uint64_t x) { return x >> Engine::tempering_u & Engine::tempering_d; });
        }
        const auto joined = [&](std::size_t i) { // the high bits of word i, and the low ones of the next
            const std::uint64_t twisted = words[i + count] ^ words[i + Engine::shift_size];
            return (twisted >> (width - 1) != 0 ? (twisted ^ Engine::xor_mask) << 1 | 1 : twisted << 1) & all;
        };
        for (std::size_t i = count; i-- != 0;) words[i] = (joined(i) & ~low) | (i != 0 ? joined(i - 1) & low : 0);
        words.resize(count);
        return words;
    }

    struct sequence {
        using result_type = std::uint32_t;
        const engine_state& words;

        template <class Iterator>
        void generate(Iterator next, Iterator /*end*/) const {
            for (const std::uint64_t word : words) {
                for (std::size_t bit = 0; bit < width; bit += 32) *next++ = static_cast<result_type>(word >> bit);
            }
        }
    };

    static result<Engine> from_saved(const engine_state& state) {
        const std::uint64_t most = state.size() == count ? *std::max_element(state.begin(), state.end()) : 0;
        if (most == 0 || most > all) return unfit_state();
        sequence seeds{state};
        return Engine(seeds);
    }
};

/// An engine that shows its state, `Count` numbers, only as text. If the engine subtracts with carry, the state starts
/// with `Lag` words and the carry.
template <class Engine, std::size_t Count, std::size_t Lag = 0>
struct printed_engine {
    template <class Char>
    using stream = std::basic_stringstream<std::conditional_t<Count != 0, Char, void>>;
    static_assert(requires { sizeof(stream<char>); }, "keepsake: saving this random engine needs #include <sstream>");

    static engine_state printed(const Engine& from) {
        stream<char> text = plain_stream();
        text << from;
        engine_state state;
        for (std::uint64_t number = 0; text >> number;) state.push_back(number);
        return state;
    }

    /// libstdc++ prints its ring as it lies, and after the carry the position of the oldest word. Until late 2021, MSVC
    /// printed each word of more than 32 bits as two halves, the low half first.
    static engine_state to_saved(const Engine& from) {
        engine_state state = printed(from);
        if (state.size() == Count + 1) {
            std::rotate(state.data(), state.data() + state[Lag + 1], state.data() + Lag);
            state.erase(state.begin() + Lag + 1);
        } else if (state.size() != Count) {
            for (std::size_t i = 0; i != Lag; ++i) state[i] = state[2 * i] | state[2 * i + 1] << 32;
            state.erase(state.begin() + Lag, state.begin() + 2 * Lag);
        }
        return state;
    }

    static result<Engine> from_saved(const engine_state& state) {
        if (state.size() != Count || !is_valid(state)) return unfit_state();
        Engine made;
        const std::size_t extra = printed(made).size() - Count;
        stream<char> text = plain_stream();
        for (std::size_t i = 0; i != Count; ++i) {
            if (extra == Lag && i < extra) text << (state[i] & 0xFFFFFFFF) << ' ' << (state[i] >> 32) << ' ';
            else text << state[i] << (extra == 1 && i == Lag ? " 0 " : " ");
        }
        if (!(text >> made)) return unfit_state();
        return made;
    }

private:
    /// The game's locale may group digits.
    static stream<char> plain_stream() {
        stream<char> text;
        text.imbue(decltype(text.getloc())::classic());
        return text;
    }

    /// An engine that subtracts with carry never leaves a state of all zeros or of all ones, and never comes to one.
    static bool is_valid(const engine_state& state) {
        constexpr std::size_t words = Lag != 0 ? Lag : Count;
        const auto [least, most] = std::minmax_element(state.data(), state.data() + words);
        if (*least < (Engine::min)() || *most > (Engine::max)()) return false;
        if constexpr (requires { Engine::used_block; }) {
            if (state.back() > Engine::used_block) return false;
        }
        if constexpr (Lag == 0) return true;
        else return state[Lag] == 0 ? *most != 0 : state[Lag] == 1 && *least != (Engine::max)();
    }
};

template <class Engine>
using base_engine = std::remove_cvref_t<decltype(std::declval<const Engine&>().base())>;

template <class Engine>
    requires requires { Engine::long_lag; } && (is_standard<Engine>("subtract_with_carry_engine")) && unadapted<Engine>
struct std_adapter<Engine> : printed_engine<Engine, Engine::long_lag + 1, Engine::long_lag> {};

template <class Engine>
    requires requires {
        Engine::used_block;
        base_engine<Engine>::long_lag;
    } && (is_standard<Engine>("discard_block_engine")) && unadapted<Engine>
struct std_adapter<Engine> : printed_engine<Engine, base_engine<Engine>::long_lag + 2, base_engine<Engine>::long_lag> {
};

template <class Engine>
    requires requires {
        Engine::table_size;
        base_engine<Engine>::modulus;
    } && (is_standard<Engine>("shuffle_order_engine")) && unadapted<Engine>
struct std_adapter<Engine> : printed_engine<Engine, Engine::table_size + 2> {};

} // namespace keepsake::detail

#endif

// What an adapter offers, and whether it has a member that is nearly right, which would be passed over in silence.
namespace keepsake::detail {

template <class T>
concept user_adapted = requires { adapter<T>::stored_as; } || requires { &adapter<T>::to_saved; } ||
                       requires(const T& item) { adapter<T>::to_saved(item); };

template <class T>
using adapter_of = std::conditional_t<user_adapted<T>, adapter<T>, std_adapter<T>>;

template <class T>
concept saves_alone = requires(const T& item) { adapter_of<T>::to_saved(item); };

template <class T>
concept converted = saves_alone<T> || requires(const T& item, user_of<decltype(&adapter_of<T>::to_saved)>& user) {
    adapter_of<T>::to_saved(item, user);
};

template <class T>
decltype(auto) call_to_saved(const T& item, [[maybe_unused]] const user_data& given) {
    if constexpr (saves_alone<T>) return adapter_of<T>::to_saved(item);
    else
        return with_user<user_of<decltype(&adapter_of<T>::to_saved)>>(
            given, [&](auto& user) { return adapter_of<T>::to_saved(item, user); });
}

template <class T>
auto to_saved_identity() {
    if constexpr (saves_alone<T>)
        return std::type_identity<decltype(adapter_of<T>::to_saved(std::declval<const T&>()))>{};
    else return std::type_identity<decltype(call_to_saved(std::declval<const T&>(), {}))>{};
}

template <class T>
using to_saved_result = std::remove_cvref_t<typename decltype(to_saved_identity<T>())::type>;

template <class T>
using saved_type = typename unwrapped<to_saved_result<T>>::type;

template <class T>
concept makes_with_user =
    !requires { adapter<T>::make(); } && requires { typename user_of<decltype(&adapter<T>::make)>; };

template <class T>
concept has_maker = requires { adapter<T>::make(); } || makes_with_user<T>;

enum class adapter_mistake : std::uint8_t {
    none,
    on_a_number,
    two_shapes,
    fields,
    to_saved,
    from_saved,
    kind,
    container,
    type,
    make,
    hook,
    hook_on_a_scalar,
    nothing_known
};

template <class T>
concept has_adapter = !requires { requires std::is_same_v<typename adapter<T>::keepsake_unspecialized, T>; };

/// Whether a function that returns `Answer` gives a `T`, alone or in a `result`.
template <class Answer, class T, class Bare = typename unwrapped<std::remove_cvref_t<Answer>>::type>
concept gives = std::is_same_v<Bare, T> || std::is_convertible_v<Bare, T>;

template <class T, class Adapter = adapter_of<T>>
concept has_from_saved = requires(saved_type<T>&& saved) {
    { Adapter::from_saved(std::move(saved)) } -> gives<T>;
} || requires(saved_type<T>&& saved, user_of<decltype(&Adapter::from_saved)>& user) {
    { Adapter::from_saved(std::move(saved), user) } -> gives<T>;
};

template <class Member>
void as_static(Member*);
template <class Member, class Class>
void as_member(Member Class::*);
template <class... Options>
void as_field_list(const option_list<Options...>&);
template <class Options>
void as_type_spec(const type_spec<Options>&);

/// For the optional members of a container's adapter whose absence changes what is saved or loaded. A function
/// that a generic adapter has turned off with a constraint is no mistake.
template <class T, class Adapter = adapter<T>>
constexpr bool has_unusable_container_member() {
    return requires { requires !std::is_invocable_v<decltype(&Adapter::items), const T&>; } ||
           requires { requires !std::is_invocable_v<decltype(&Adapter::finish), T&>; } ||
           requires { requires !std::is_invocable_v<decltype(&Adapter::make_like), const T&>; } ||
           (KEEPSAKE_DETAIL_HAS_MEMBER(Adapter, ordered) && !requires {
               requires !requires { as_member(&Adapter::ordered); };
               typename std::bool_constant<Adapter::ordered>;
           });
}

template <class T, class Adapter = adapter<T>>
constexpr adapter_mistake find_adapter_mistake() {
    constexpr bool lists = KEEPSAKE_DETAIL_HAS_MEMBER(Adapter, fields);
    constexpr bool converts =
        KEEPSAKE_DETAIL_HAS_MEMBER(Adapter, to_saved) || KEEPSAKE_DETAIL_HAS_MEMBER(Adapter, from_saved);
    constexpr bool contains = KEEPSAKE_DETAIL_HAS_MEMBER(Adapter, stored_as);
    constexpr bool points = KEEPSAKE_DETAIL_HAS_MEMBER(Adapter, points_as);
    constexpr bool names = KEEPSAKE_DETAIL_HAS_MEMBER(Adapter, type) && !requires { typename Adapter::type; };
    constexpr bool makes = KEEPSAKE_DETAIL_HAS_MEMBER(Adapter, make);
    constexpr bool checks = KEEPSAKE_DETAIL_HAS_MEMBER(Adapter, keepsake_check);
    constexpr bool notifies = KEEPSAKE_DETAIL_HAS_MEMBER(Adapter, keepsake_loaded);
    constexpr bool frees = KEEPSAKE_DETAIL_HAS_MEMBER(Adapter, keepsake_frees_itself);
    constexpr int shapes = int{lists} + int{converts} + int{contains} + int{points};

    if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double> || (std::is_integral_v<T> && sizeof(T) <= 8))
        return adapter_mistake::on_a_number;
    else if constexpr (shapes > 1) return adapter_mistake::two_shapes;
    else if constexpr (lists && !requires {
                           as_field_list(Adapter::fields());
                           typename index_constant<(static_cast<void>(Adapter::fields()), 0)>;
                       })
        return adapter_mistake::fields;
    else if constexpr (converts &&
                       !requires { requires user_adapted<T> && converted<T> && !std::is_void_v<saved_type<T>>; })
        return adapter_mistake::to_saved;
    else if constexpr (KEEPSAKE_DETAIL_HAS_MEMBER(Adapter, from_saved) &&
                       !requires { requires user_adapted<T> && converted<T> && has_from_saved<T>; })
        return adapter_mistake::from_saved;
    else if constexpr ((contains && !requires {
                           as_static(&Adapter::stored_as);
                           typename std::integral_constant<container, Adapter::stored_as>;
                       }) || (points && !requires {
                           as_static(&Adapter::points_as);
                           typename std::integral_constant<pointer_kind, Adapter::points_as>;
                       }))
        return adapter_mistake::kind;
    else if constexpr (requires {
                           requires KEEPSAKE_DETAIL_HAS_MEMBER(Adapter, stored_as) &&
                                        has_unusable_container_member<T>();
                       })
        return adapter_mistake::container;
    else if constexpr (names && !requires {
                           as_type_spec(Adapter::type());
                           typename index_constant<(static_cast<void>(Adapter::type()), 0)>;
                       })
        return adapter_mistake::type;
    else if constexpr (requires { requires !std::is_invocable_r_v<T, decltype(&Adapter::make)>; } && !has_maker<T>)
        return adapter_mistake::make;
    else if constexpr ((checks && !requires { &Adapter::keepsake_check; }) ||
                       (notifies && !requires { &Adapter::keepsake_loaded; }) || (frees && !requires {
                           requires !requires { as_member(&Adapter::keepsake_frees_itself); };
                           typename std::bool_constant<Adapter::keepsake_frees_itself>;
                       }))
        return adapter_mistake::hook;
    else if constexpr ((checks || notifies) && shapes == 0 && (std::is_enum_v<T> || requires { T::period::den; }))
        return adapter_mistake::hook_on_a_scalar;
    else if constexpr (shapes == 0 && !names && !makes && !checks && !notifies && !frees && can_be_probed<Adapter> &&
                       !std::is_base_of_v<unsaved<T>, Adapter>)
        return adapter_mistake::nothing_known;
    else return adapter_mistake::none;
}

template <class T>
inline constexpr adapter_mistake adapter_mistake_of = adapter_mistake::none;
template <has_adapter T>
inline constexpr adapter_mistake adapter_mistake_of<T> = find_adapter_mistake<T>();

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_REFLECT_ENUMS_HPP
#define KEEPSAKE_REFLECT_ENUMS_HPP

#ifndef KEEPSAKE_REFLECT_UNLISTED_ENUMS_HPP
#define KEEPSAKE_REFLECT_UNLISTED_ENUMS_HPP

// The enumerators of an enum whose macro has no list. C++26 reflection and Boost.Describe give them all. Without those
// they are searched for: a compiler prints a value's name, if it has one, where the value is a template argument.
// Each way gives the first name of each value, by rising value, so that the bytes do not depend on the compiler.

namespace keepsake::detail {

/// The value as it is stored: the bits of its own width, without sign extension.
template <class E>
constexpr std::uint64_t enum_bits(E item) noexcept {
    return static_cast<std::uint64_t>(item) & (~std::uint64_t{0} >> (64 - 8 * sizeof(E)));
}

// An enum without a fixed type has only the values that the bits of its enumerators span. Clang 16 to 19 answer any
// other with a warning that counts as an error, and that `is_a_value` cannot see.
#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wenum-constexpr-conversion"
#endif

template <class E, auto Number>
concept is_a_value =
    requires { typename std::integral_constant<E, static_cast<E>(static_cast<std::underlying_type_t<E>>(Number))>; };

/// How many of the `Numbers` the enum can hold.
template <class E, auto... Numbers>
inline constexpr int values_among = (int{is_a_value<E, Numbers>} + ...);

/// The values to ask the compiler about, by rising position: each single bit of flags, or else the range from -128 to
/// 511.
template <class E, enum_style Style>
struct enum_candidates {
    using number = std::underlying_type_t<E>;

    static constexpr int first =
        std::is_signed_v<number> ? -((1 << values_among<E, -1, -2, -4, -8, -16, -32, -64, -128>) / 2) : 0;
    static constexpr int end =
        (std::min)(1 << values_among<E, 1, 3, 7, 15, 31, 63, 127, 255, 511>, sizeof(E) == 1 ? first + 256 : 512);

    static constexpr std::size_t count() {
        if constexpr (std::is_same_v<number, bool>) return Style == enum_style::flags ? 1 : 2;
        else if constexpr (Style == enum_style::flags) return count_bits(std::make_index_sequence<8 * sizeof(E)>{});
        else return static_cast<std::size_t>(end - first);
    }

    template <std::size_t... Bit>
    static constexpr std::size_t count_bits(std::index_sequence<Bit...> /*bits*/) {
        return static_cast<std::size_t>(values_among<E, std::uint64_t{1} << Bit...>);
    }

    static constexpr E at(std::size_t position) {
        if (Style == enum_style::flags) return std::bit_cast<E>(static_cast<number>(std::uint64_t{1} << position));
        return std::bit_cast<E>(static_cast<number>(first + static_cast<int>(position)));
    }
};

/// The signature ends with the values, such as `Mood::calm, (Mood)1`.
template <auto... Values>
constexpr auto print_values() {
    return std::string_view(KEEPSAKE_DETAIL_SIGNATURE, sizeof KEEPSAKE_DETAIL_SIGNATURE - 1);
}

constexpr bool is_in_a_name_or_number(char letter) {
    return (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           letter == '_' || letter == '-' || letter == '$' || static_cast<unsigned char>(letter) >= 0x80;
}

/// The names of up to `size` candidates. Each batch is one constant evaluation, since compilers limit the steps of
/// each.
struct name_batch {
    static constexpr std::size_t size = 128;
    /// Null for a value without a name.
    const char* names[size]{};
    std::size_t sizes[size]{};
    std::size_t found = 0;
};

/// Reads the last `count` values of a signature, from its end.
constexpr name_batch read_printed_names(std::string_view signature, std::size_t count) {
    if (signature.ends_with("(void)")) signature.remove_suffix(6); // MSVC
    name_batch batch;
    const char* at = signature.data() + signature.size();
    // Every value without a name has the same cast before it, so that is measured only once.
    std::ptrdiff_t cast_size = 0;
    while (count-- != 0) {
        while (!is_in_a_name_or_number(at[-1])) --at;
        const char* end = at;
        while (is_in_a_name_or_number(at[-1])) --at;
        const bool is_named = at[-1] != ')' && *at != '-' && (*at < '0' || *at > '9');
        if (is_named) {
            batch.names[count] = at;
            batch.sizes[count] = static_cast<std::size_t>(end - at);
            ++batch.found;
        }
        if (at[-1] == '(') --at; // EDG puts a negative number in brackets
        if (!is_named && cast_size != 0) {
            at -= cast_size;
            continue;
        }
        const char* start = at;
        for (int open = 0; count != 0 && ((at[-1] != ',' && at[-1] != ';') || open != 0); --at) {
            if (at[-1] == '>' || at[-1] == ')') ++open;
            if (at[-1] == '<' || at[-1] == '(') --open;
        }
        if (!is_named) cast_size = start - at;
    }
    return batch;
}

template <class Candidates, std::size_t First, std::size_t... I>
constexpr name_batch print_and_read(std::index_sequence<I...> /*positions*/) {
    return read_printed_names(print_values<Candidates::at(First + I)...>(), sizeof...(I));
}

#if defined(__clang__)
#pragma clang diagnostic pop
#endif

template <class Candidates, std::size_t Batch>
KEEPSAKE_DETAIL_LOCAL inline constexpr name_batch name_batch_of = print_and_read<Candidates, Batch * name_batch::size>(
    std::make_index_sequence<(std::min)(name_batch::size, Candidates::count() - Batch * name_batch::size)>{});

template <class E, enum_style Style, std::size_t... Batch>
constexpr auto search_enumerators(std::index_sequence<Batch...> /*batches*/) {
    using candidates = enum_candidates<E, Style>;
    enum_spec<E, (name_batch_of<candidates, Batch>.found + ...)> spec{Style};
    enumerator<E>* next = spec.items;
    std::size_t position = 0;
    for (const name_batch* batch : {&name_batch_of<candidates, Batch>...}) {
        for (std::size_t i = 0; batch->found != 0 && i != name_batch::size; ++i) {
            if (batch->names[i] != nullptr) *next++ = {candidates::at(position + i), batch->names[i], batch->sizes[i]};
        }
        position += name_batch::size;
    }
    return spec;
}

/// All the enumerators that reflection or Boost.Describe lists.
template <class E>
KEEPSAKE_DETAIL_LOCAL inline constexpr auto declared_enumerators =
    std::conditional_t<KEEPSAKE_HAS_ANNOTATIONS, annotation_front<E>, describe_front<E>>::get();

/// The positions of the declared enumerators that a search would find, in the order that it would.
template <class E, enum_style Style>
struct searchable_enumerators {
    std::size_t positions[declared_enumerators<E>.size + 1]{};
    std::size_t count = 0;

    constexpr searchable_enumerators() {
        const auto number_at = [](std::size_t position) {
            const auto number = static_cast<std::underlying_type_t<E>>(declared_enumerators<E>.items[position].value);
            if constexpr (Style == enum_style::flags) return enum_bits(number);
            else return number;
        };
        for (std::size_t i = 0; i != declared_enumerators<E>.size; ++i) {
            std::size_t to = count;
            while (to != 0 && number_at(positions[to - 1]) > number_at(i)) --to;
            if (to != 0 && number_at(positions[to - 1]) == number_at(i)) continue;
            if (Style == enum_style::flags && !std::has_single_bit(enum_bits(number_at(i)))) continue;
            for (std::size_t k = count++; k != to; --k) positions[k] = positions[k - 1];
            positions[to] = i;
        }
    }
};

template <class E, enum_style Style>
constexpr auto find_unlisted_enumerators() {
    if constexpr (KEEPSAKE_HAS_ANNOTATIONS || described_enum<E>) {
        constexpr searchable_enumerators<E, Style> found;
        enum_spec<E, found.count> spec{Style};
        for (std::size_t i = 0; i != found.count; ++i)
            spec.items[i] = declared_enumerators<E>.items[found.positions[i]];
        return spec;
    } else {
        // An enum in a class template may get its enumerators only once a name is looked up in it.
        static_assert(!requires { E::keepsake_enumerator; });
        constexpr std::size_t batches = (enum_candidates<E, Style>::count() - 1) / name_batch::size + 1;
        return search_enumerators<E, Style>(std::make_index_sequence<batches>{});
    }
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

template <class E>
concept tagged_enum = requires { keepsake_enum(enum_key<E>{}); };

template <class E>
concept has_no_list = std::is_same_v<decltype(keepsake_enum(enum_key<E>{})), unlisted_enum>;

template <class E>
concept reflected_enum = tagged_enum<E> || annotated_enum<E> || described_enum<E>;

template <class E>
constexpr auto find_enum_spec() {
    if constexpr (has_no_list<E>) return find_unlisted_enumerators<E, keepsake_enum(enum_key<E>{}).style>();
    else if constexpr (tagged_enum<E>) return keepsake_enum(enum_key<E>{});
    else if constexpr (annotated_enum<E>) return annotation_front<E>::get();
    else return describe_front<E>::get();
}

template <class E>
KEEPSAKE_DETAIL_LOCAL inline constexpr auto enum_spec_of = find_enum_spec<E>();

constexpr bool single_bit(std::uint64_t bits) noexcept { return bits != 0 && (bits & (bits - 1)) == 0; }

struct enum_facts {
    /// For flags: the bits that have a name of their own, and those that any name covers.
    std::uint64_t named_bits = 0;
    std::uint64_t used_bits = 0;
    /// Whether the values are exactly `first` and the `count - 1` after it.
    bool dense = true;
    std::uint64_t first = 0;
    std::uint64_t count = 0;
    std::size_t former_names = 0;
    int fallbacks = 0;
};

template <class E>
KEEPSAKE_DETAIL_LOCAL inline constexpr enum_facts enum_facts_of = [] {
    enum_facts facts;
    facts.first = enum_bits(enum_spec_of<E>.items[0].value);
    for (std::size_t i = 0; i != enum_spec_of<E>.size; ++i) {
        const enumerator<E>& item = enum_spec_of<E>.items[i];
        facts.former_names += item.former_count;
        if (item.is_fallback) ++facts.fallbacks;
        const std::uint64_t bits = enum_bits(item.value);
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

// reflect/ finds out, at compile time, what a C++ type holds. This file sorts every type into a form.
//
// - A form is one way to be saved: as a number, a collection, a struct and so on. types/ has the code for each.
// - A front end is one way to learn a struct's fields: an adapter, tags, annotations, Boost.Describe or Boost.PFR.
//   Each yields a source for each field: a class whose `get()` returns the `field_spec`.
// - A product is a struct or a tuple. A keeper is a struct's `unknown_fields` member, which is not one of its fields.
// - A blank is a newly made object that a load then fills.
//
// Asking for a type's form is never an error: a type that cannot be saved is `form::invalid`, and types/mistakes/ says
// why.
namespace keepsake::detail {

/// The order matters: a form up to `string` has no parts, and one from `string` to `bitset` may be a standard type.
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
    structure,
    converted,
    dynamic, // keepsake::value
    view,    // keepsake::runtime_object
    pointer,
};

/// Specialized in pointers/.
template <class T>
struct pointer_traits;

template <class T>
concept object_pointer = requires { typename pointer_traits<T>::pointee; };

template <class T>
concept only_declared = std::is_class_v<T> && !requires { sizeof(T); };

/// Whether `T` is a pointer to a class whose definition has not been included.
template <class T>
inline constexpr bool points_to_a_declaration = requires {
    adapter<T>::points_as;
    requires only_declared<typename adapter<T>::element_type>;
};
template <class T>
inline constexpr bool points_to_a_declaration<T*> = only_declared<T>;
template <class T>
inline constexpr bool points_to_a_declaration<std::unique_ptr<T>> = only_declared<T>;
template <class T>
inline constexpr bool points_to_a_declaration<std::shared_ptr<T>> = only_declared<T>;
template <class T>
inline constexpr bool points_to_a_declaration<std::weak_ptr<T>> = only_declared<T>;

template <class T>
struct array_traits;
template <class Element, std::size_t N>
struct array_traits<Element[N]> {
    using element = Element;
    static constexpr std::size_t size = N;
};
template <class Element, std::size_t N>
struct array_traits<std::array<Element, N>> {
    using element = Element;
    static constexpr std::size_t size = N;
};

/// An element of a tuple, with the members of a struct's field (see struct_field.hpp).
template <class Tuple, std::size_t I>
struct tuple_field {
    static constexpr bool outside = std::is_lvalue_reference_v<std::tuple_element_t<I, Tuple>>;
    using type = std::conditional_t<outside, std::remove_reference_t<std::tuple_element_t<I, Tuple>>,
                                    std::tuple_element_t<I, Tuple>>;
    using virtual_base = void;
    using options = option_list<>;
    static constexpr bool direct = true;
    static constexpr bool bit_field = false;
    static constexpr bool accessed = false;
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
struct tuple_traits<std::monostate> : tuple_traits<std::tuple<>> {};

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

/// Each standard library counts file times from another year, and a save does not say which.
template <class T>
concept file_time = time_point_like<T> && (is_standard<typename T::clock>("__file_clock") ||
                                           is_standard<typename T::clock>("_FilesystemClock") ||
                                           is_standard<typename T::clock>("_File_time_clock"));

template <class T>
concept plain_number = (std::is_integral_v<T> && sizeof(T) <= 8) || std::is_same_v<T, std::byte> ||
                       std::is_same_v<T, float> || std::is_same_v<T, double>;

template <class T>
constexpr form find_form() {
    if constexpr (std::is_const_v<T> || std::is_volatile_v<T> || std::is_reference_v<T> ||
                  std::is_same_v<T, unreachable_field>) {
        return form::invalid;
    } else if constexpr (plain_number<T>) {
        return std::is_same_v<T, std::byte> || !has_adapter<T> ? form::number : form::invalid;
    } else if constexpr (adapter_mistake_of<T> != adapter_mistake::none) {
        return form::invalid;
    } else if constexpr (converted<T>) {
        return form::converted;
    } else if constexpr (requires { adapter_of<T>::stored_as; }) {
        constexpr container kind = adapter_of<T>::stored_as;
        if (kind == container::string) return form::string;
        return kind == container::optional ? form::optional : form::collection;
    } else if constexpr (std::is_enum_v<T>) {
        if constexpr (!reflected_enum<T>) return form::invalid;
        else return enum_spec_of<T>.style == enum_style::by_value ? form::number : form::enumeration;
    } else if constexpr (std::is_same_v<T, value>) {
        return form::dynamic;
    } else if constexpr (std::is_same_v<T, runtime_object>) {
        return form::view;
    } else if constexpr (points_to_a_declaration<T>) {
        return form::invalid;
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
        return plain_number<typename T::rep> && !file_time<T> ? form::time : form::invalid;
    } else {
        return front_end_of<T> == front_end::none ? form::invalid : form::structure;
    }
}

template <class T>
inline constexpr form form_of = find_form<T>();

template <class T>
constexpr bool saved_as_a_whole() {
    return form_of<T> != form::invalid && form_of<T> != form::structure && !std::is_empty_v<T>;
}

/// A struct or a tuple.
template <class T>
concept product = form_of<T> == form::structure || form_of<T> == form::tuple;

template <class T>
using product_traits = std::conditional_t<form_of<T> == form::structure, struct_traits<T>, tuple_traits<T>>;

template <class T>
using fields_of = typename product_traits<T>::fields;

template <class... Fields>
type_list<typename Fields::type...> types_of(type_list<Fields...>);

template <class T>
using field_types = decltype(types_of(fields_of<T>{}));

template <class T, std::size_t I>
using field_at = type_at<I, fields_of<T>>;

template <class T>
concept keeps_unknown = product_traits<T>::keepers::size != 0;

static_assert(std::numeric_limits<float>::is_iec559 && std::numeric_limits<double>::is_iec559 && sizeof(bool) == 1);

} // namespace keepsake::detail

#endif

// How a load makes, fills and replaces objects.
namespace keepsake::detail {

template <class T>
T make_blank(const user_data& user);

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

/// Makes a type without an adapter's `make`: by its default constructor, or else from blanks of its parts.
template <class T>
struct blank {
    static T make([[maybe_unused]] const user_data& user) { return T(); }
};
template <class Element, std::size_t N>
    requires(!std::is_default_constructible_v<Element>)
struct blank<std::array<Element, N>> {
    static std::array<Element, N> make([[maybe_unused]] const user_data& user) {
        return [&]<std::size_t... I>(std::index_sequence<I...>) {
            return std::array<Element, N>{(static_cast<void>(I), make_blank<Element>(user))...};
        }(std::make_index_sequence<N>{});
    }
};
template <class First, class Second>
    requires(has_maker<First> || has_maker<Second> || !std::is_default_constructible_v<std::pair<First, Second>>)
struct blank<std::pair<First, Second>> {
    static std::pair<First, Second> make([[maybe_unused]] const user_data& user) {
        return {make_blank<First>(user), make_blank<Second>(user)};
    }
};
template <class... Elements>
    requires((has_maker<Elements> || !std::is_default_constructible_v<Elements>) || ...)
struct blank<std::tuple<Elements...>> {
    static std::tuple<Elements...> make([[maybe_unused]] const user_data& user) {
        return std::tuple<Elements...>(make_blank<Elements>(user)...);
    }
};
template <class First, class... Rest>
    requires(!std::is_default_constructible_v<First>)
struct blank<std::variant<First, Rest...>> {
    static std::variant<First, Rest...> make([[maybe_unused]] const user_data& user) {
        return std::variant<First, Rest...>(std::in_place_index<0>, make_blank<First>(user));
    }
};

/// The object that a load starts from. The load has checked that `user` is what any `make` takes.
template <class T>
T make_blank([[maybe_unused]] const user_data& user) {
    static_assert(can_make<T>, "keepsake: a load has to create this type, which has no default constructor; "
                               "add one, or give keepsake::adapter<T> a static T make()");
    if constexpr (makes_with_user<T>) return adapter<T>::make(*user.get<user_of<decltype(&adapter<T>::make)>>());
    else if constexpr (has_maker<T>) return adapter<T>::make();
    else if constexpr (can_make<T>) return blank<T>::make(user);
    else std::abort();
}

/// Whether `make_blank` may need a `user`.
template <class T>
constexpr bool has_user_maker() {
    return makes_with_user<T> || !std::is_default_constructible_v<T> || requires { sizeof(std::tuple_size<T>); };
}

template <class T>
struct blank_maker {
    const user_data& user;
    T operator()() const { return make_blank<T>(user); }
};

template <class T>
concept default_made = !has_maker<T> && std::is_default_constructible_v<T>;

/// A local object. A large object lives on the heap, so that the depth limit bounds the stack whatever the types are.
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
void construct_like(void* where, [[maybe_unused]] const void* like, [[maybe_unused]] const user_data& user) {
    if constexpr (requires(const T& other) { adapter_of<T>::make_like(other); }) {
        if constexpr (can_make<T>) {
            if (like == nullptr) {
                ::new (where) T(make_blank<T>(user));
                return;
            }
        }
        ::new (where) T(adapter_of<T>::make_like(*static_cast<const T*>(like)));
    } else {
        ::new (where) T(make_blank<T>(user));
    }
}

template <class T>
concept can_construct = can_make<T> || requires(const T& other) { adapter_of<T>::make_like(other); };

template <class T>
void move_over(void* target, void* source) {
    *static_cast<T*>(target) = std::move(*static_cast<T*>(source));
}

template <class T>
struct has_no_items {
    static_assert(sizeof(T) == 0, "keepsake: this container has no begin and end; give its adapter a static "
                                  "items(const C&) that returns a range, such as a std::span");
};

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
        if constexpr (requires { Adapter::items(all); }) {
            return Adapter::items(all);
        } else if constexpr (requires { all.begin(); } || requires { begin(all); }) {
            return (all);
        } else {
            static_cast<void>(sizeof(has_no_items<T>));
            return std::span<const element>();
        }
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
constexpr bool looks_copyable();

template <int Levels, class... Types>
constexpr bool all_look_copyable(type_list<Types...> /*types*/) {
    return (looks_copyable<Types, Levels>() && ...);
}

/// Whether nothing that is saved of `T` rules out a copy. The standard's trait is not enough: a container claims a copy
/// constructor even when its elements have none, and so does a struct that holds the container.
template <class T, int Levels>
constexpr bool looks_copyable() {
    if constexpr (std::is_array_v<T>) return looks_copyable<std::remove_extent_t<T>, Levels>();
    else if constexpr (!std::is_copy_constructible_v<T> || Levels == 0) return std::is_copy_constructible_v<T>;
    else if constexpr (form_of<T> == form::collection)
        return looks_copyable<typename collection<T>::element, Levels - 1>();
    else if constexpr (form_of<T> == form::optional)
        return looks_copyable<typename adapter_of<T>::element_type, Levels - 1>();
    else if constexpr (product<T>) return all_look_copyable<Levels - 1>(field_types<T>{});
    else return true;
}

/// Whether a load updates a `T` part by part, rather than replaces it.
template <class T>
concept updated_in_place = product<T> || form_of<T> == form::array;

/// Whether `T` is an optional that stands for an object of the game's. See `lending_ops`.
template <class T>
concept lends_content = form_of<T> == form::optional && requires(const T& item) { adapter_of<T>::keepsake_lent(item); };

/// Whether a container has an allocator or a comparator that a new one would lack.
template <class T>
concept carries_settings =
    requires(const T& other) { adapter_of<T>::make_like(other); } && !requires { requires adapter_of<T>::stateless; };

template <class T>
constexpr bool wholly_saved();

/// Initializes a base of an aggregate, as `any_member` does a member.
template <class Base>
struct just_the_base {
    operator Base() const { std::abort(); }
};

template <class T, class... Parts>
constexpr bool has_just_these_parts() {
    return requires { T{Parts{}...}; } && !requires { T{Parts{}..., any_member<0>{}}; } &&
           !requires { T{Parts{}..., {}}; };
}

/// Whether the aggregate `T` consists of bases that are wholly saved, and as many members as there are indexes.
template <class T, class... Bases, std::size_t... I>
constexpr bool consists_of(type_list<Bases...> /*bases*/, std::index_sequence<I...> /*members*/) {
    if constexpr (!((std::is_empty_v<Bases> || wholly_saved<Bases>()) && ...)) return false;
    else return has_just_these_parts<T, just_the_base<Bases>..., any_member<I>...>();
}

template <class T, class... Fields>
constexpr bool fields_make_up(type_list<Fields...> /*fields*/) {
    if constexpr (!((Fields::direct && wholly_saved<typename Fields::type>()) && ...)) return false;
    else if constexpr (form_of<T> == form::tuple || (sizeof(typename Fields::type) + ... + 0) == sizeof(T)) return true;
    else if constexpr (!std::is_aggregate_v<T>) return false;
    else {
        constexpr std::size_t own =
            ((std::is_same_v<typename Fields::owner, T> && !Fields::outside ? 1U : 0U) + ... + 0U);
        return consists_of<T>(decltype(select_bases<false>(listed_bases<T>())){}, std::make_index_sequence<own>{});
    }
}

/// Whether loading a save of the same schema is known to overwrite all of a `T`.
template <class T>
constexpr bool wholly_saved() {
    if constexpr (product<T>) return fields_make_up<T>(fields_of<T>{});
    else if constexpr (form_of<T> == form::array) return wholly_saved<typename array_traits<T>::element>();
    else return !carries_settings<T> && form_of<T> != form::view;
}

template <class T, int Levels = 6>
constexpr bool certainly_copyable();

template <int Levels, class... Types>
constexpr bool all_copyable(type_list<Types...> /*types*/) {
    return (certainly_copyable<Types, Levels>() && ...);
}

/// Stricter than `looks_copyable`: false for a type with anything that reflection cannot see, such as an untagged
/// member.
template <class T, int Levels>
constexpr bool certainly_copyable() {
    constexpr form of = form_of<T>;
    if constexpr (!std::is_copy_constructible_v<T> || Levels == 0) return false;
    else if constexpr (std::is_trivially_copyable_v<T> || of == form::string || of == form::pointer ||
                       of == form::dynamic)
        return true;
    else if constexpr (of == form::collection) return certainly_copyable<typename collection<T>::element, Levels - 1>();
    else if constexpr (of == form::optional)
        return certainly_copyable<typename adapter_of<T>::element_type, Levels - 1>();
    else if constexpr (of == form::variant) return all_copyable<Levels - 1>(typename variant_traits<T>::alternatives{});
    else if constexpr (!product<T>) return false;
    else return wholly_saved<T>() && all_copyable<Levels - 1>(field_types<T>{});
}

template <class T>
void copy_array(T& to, const T& from) {
    if constexpr (!std::is_array_v<T>) to = from;
    else
        for (std::size_t i = 0; i < std::extent_v<T>; ++i) copy_array(to[i], from[i]);
}

template <class T>
boxed<T> boxed_blank([[maybe_unused]] const user_data& user) {
    if constexpr (std::is_array_v<T>) return {};
    else return {make_blank<T>(user)};
}

/// `live` says that `object` is the game's, and not one that the load has made. `exact` says that the save has the
/// field's own schema.
template <class Field, class Owner>
boxed<typename Field::type> setter_argument([[maybe_unused]] const Owner& object, [[maybe_unused]] bool live,
                                            [[maybe_unused]] bool exact, [[maybe_unused]] const user_data& user) {
    using type = typename Field::type;
    using got = decltype(Field::read(object));
    constexpr bool makeable = std::is_array_v<type> || can_make<type>;
    if constexpr (carries_settings<type>) {
        if constexpr (makeable && user_adapted<type>) {
            if (!live) return boxed_blank<type>(user);
        }
        return {adapter_of<type>::make_like(Field::read(object))};
    } else if constexpr ((makeable && !updated_in_place<type> && form_of<type> != form::view) ||
                         (std::is_reference_v<got> && !looks_copyable<type>())) {
        return boxed_blank<type>(user);
    } else {
        if constexpr (makeable && wholly_saved<type>()) {
            if (exact) return boxed_blank<type>(user);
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
#ifndef KEEPSAKE_TYPES_TYPE_SHAPE_HPP
#define KEEPSAKE_TYPES_TYPE_SHAPE_HPP

// A type's shape, and the whole schema of a type that is saved, as constants.

#ifndef KEEPSAKE_TYPES_TRAITS_OF_HPP
#define KEEPSAKE_TYPES_TRAITS_OF_HPP

// How the rest of the folder finds the `form_traits` of a type. traits.hpp says what they hold.

#ifndef KEEPSAKE_OPS_ROOTS_HPP
#define KEEPSAKE_OPS_ROOTS_HPP

// The object that a save or a load starts from, and what is known of its type.

#ifndef KEEPSAKE_FORMAT_VERSION_HPP
#define KEEPSAKE_FORMAT_VERSION_HPP

#include <cstdint>

namespace keepsake {

/// The newest format that this release reads, and the one that it writes.
inline constexpr std::uint8_t format_version = 1;

} // namespace keepsake

#endif
#ifndef KEEPSAKE_OPS_BLANK_OPS_HPP
#define KEEPSAKE_OPS_BLANK_OPS_HPP

// The ops through which `load_into` learns what a save lacks. A *blank* is an object as `load` would start from it:
// its members have their initializers. Only the target of `load_into`, and the structs, tuples and arrays that lie in
// it, have these ops.

#ifndef KEEPSAKE_OPS_TYPE_OPS_HPP
#define KEEPSAKE_OPS_TYPE_OPS_HPP

// This folder has the interfaces between the code that depends on the game's types and the code that does not.
//
// A type's *ops* are tables of functions and sizes, through which the library handles its objects as `void*`. types/
// fills them in at compile time, and runtime/ at run time. Writing and reading have a table each, so that a type which
// is only saved need not be loadable. `visit_ops` and `blank_ops` exist only for the types that need them.
//
// - A *product* is a struct or a tuple. A *property* is a field with a getter and a setter.
// - A *keeper* is a struct's `unknown_fields` member. It is not counted among the fields.
// - `depth` is always the number of levels of nesting that are left.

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

    KEEPSAKE_DETAIL_INLINE Result operator()(Arguments... arguments) const {
        return call_(state_, static_cast<Arguments&&>(arguments)...);
    }

private:
    template <class Function>
    KEEPSAKE_DETAIL_LEAN static Result call(const void* state, Arguments... arguments) {
        return (*static_cast<const Function*>(state))(static_cast<Arguments&&>(arguments)...);
    }

    const void* state_;
    Result (*call_)(const void*, Arguments...);
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_FORMAT_READER_HPP
#define KEEPSAKE_FORMAT_READER_HPP

#ifndef KEEPSAKE_BASE_BYTES_HPP
#define KEEPSAKE_BASE_BYTES_HPP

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

/// Asks the processor for the memory at `base + offset`. It is only a hint, so the address may be past the end of the
/// object.
KEEPSAKE_DETAIL_INLINE void prefetch([[maybe_unused]] const void* base, [[maybe_unused]] std::size_t offset) noexcept {
#if KEEPSAKE_DETAIL_GNU
    // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave the object
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(base) + offset));
#endif
}

/// Prefetches `size` bytes from `offset` on, but at most four cache lines.
KEEPSAKE_DETAIL_INLINE void prefetch_lines(const void* base, std::size_t offset, std::size_t size) noexcept {
    prefetch(base, offset);
    if (size > 64) prefetch(base, offset + 64);
    if (size > 128) prefetch(base, offset + 128);
    if (size > 192) prefetch(base, offset + 192);
}

/// As `memcpy`. At the lengths that names and runs of fields have, overlapping moves are quicker than that call.
KEEPSAKE_DETAIL_INLINE void copy_short(std::byte* to, const std::byte* from, std::size_t size) noexcept {
    if (size - 8 <= 16) {
        std::memcpy(to, from, 8);
        std::memcpy(to + size / 2 - 4, from + size / 2 - 4, 8);
        std::memcpy(to + size - 8, from + size - 8, 8);
    } else if (size - 25 < 24) {
        std::memcpy(to, from, 16);
        std::memcpy(to + size / 2 - 8, from + size / 2 - 8, 16);
        std::memcpy(to + size - 16, from + size - 16, 16);
    } else if (size - 4 < 4) {
        std::memcpy(to, from, 4);
        std::memcpy(to + size - 4, from + size - 4, 4);
    } else if (size - 1 < 3) {
        to[0] = from[0];
        to[size / 2] = from[size / 2];
        to[size - 1] = from[size - 1];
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

/// As `memcpy`, for a `size` of 1, 2, 4 or 8.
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

/// For input that is empty, or whose first byte is not the last of the number.
KEEPSAKE_DETAIL_NOINLINE inline const std::byte* get_long_varint(const std::byte* from, const std::byte* end,
                                                                 std::uint64_t& number) noexcept {
    if (end - from >= 3) { // the lengths that the numbers of objects have
        const auto digit = [from](int i) { return static_cast<std::uint64_t>(from[i]); };
        number = (digit(0) & 0x7F) | (digit(1) & 0x7F) << 7;
        if (digit(1) - 1 < 0x7F) return from + 2;
        number |= digit(2) << 14;
        if (digit(1) >= 0x80 && digit(2) - 1 < 0x7F) return from + 3;
    }
    std::uint64_t sum = 0;
    for (unsigned shift = 0; from != end && shift < 64; shift += 7) {
        const auto digit = static_cast<std::uint64_t>(*from++);
        sum |= (digit & 0x7F) << shift;
        if (digit >= 0x80) continue;
        number = sum;
        return (digit == 0 && shift != 0) || (shift == 63 && digit > 1) ? nullptr : from;
    }
    return nullptr;
}

/// Reads a varint, and gives its end. Null if the number is cut short, too large, or not in its shortest form.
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

/// `a == b`. For names, which are short, this is quicker than a call to `memcmp`.
KEEPSAKE_DETAIL_INLINE bool same_text(std::string_view a, std::string_view b) noexcept {
    const auto word = [](std::string_view text, std::size_t at) { return load_le<std::uint32_t>(&as_bytes(text)[at]); };
    const std::size_t size = a.size();
    if (size != b.size()) return false;
    if (size < 4) return size == 0 || (a[0] == b[0] && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1]);
    std::uint32_t differs = word(a, size - 4) ^ word(b, size - 4);
    for (std::size_t at = 0; at + 4 < size; at += 4) differs |= word(a, at) ^ word(b, at);
    return differs == 0;
}

void append_bytes(bytes& out, byte_view data);
void append_varint(bytes& out, std::uint64_t number);
/// Appends a length and then the bytes.
void append_block(bytes& out, byte_view data);

} // namespace detail
} // namespace keepsake

#endif

namespace keepsake::detail {

class staging;

/// The bounds of one load. Functions that read take the position and return the next, so that it stays in a register.
/// They return null for a failure.
struct reader {
    const std::byte* end = nullptr;
    /// What is left of `limits::max_memory`.
    std::size_t memory = 0;
    /// For temporaries, and for what `load_into` has yet to apply.
    staging* stack = nullptr;
    user_data user{};
    /// Whether something in the document has hooks, which only the planned reader runs on a temporary.
    bool has_hooks = false;
    /// Whether something staged so far runs the game's code when it is committed, which may resize any vector.
    bool has_staged_setters = false;

    KEEPSAKE_DETAIL_INLINE std::size_t left(const std::byte* at) const noexcept { return to_size(end - at); }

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

    /// Moves past a zero, which stands for an empty struct, a null pointer or no kept fields. Without tables a document
    /// can hold nothing else there.
    KEEPSAKE_DETAIL_INLINE const std::byte* zero(const std::byte* at) const noexcept {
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
#ifndef KEEPSAKE_OPS_STAGING_HPP
#define KEEPSAKE_OPS_STAGING_HPP

#ifndef KEEPSAKE_BASE_TABLE_FUNCTION_HPP
#define KEEPSAKE_BASE_TABLE_FUNCTION_HPP

namespace keepsake::detail {

template <class Signature>
class table_function;

/// An entry of a type's ops: a plain function for a C++ type, or a closure that a run-time type keeps alive.
template <class Result, class... Arguments>
class table_function<Result(Arguments...)> {
public:
    using plain = Result (*)(Arguments...);

    struct closure {
        Result (*call)(const closure& self, Arguments... arguments);
    };

    template <class Function>
    struct closure_of : closure {
        explicit closure_of(Function given)
            : closure{[](const closure& self, Arguments... arguments) -> Result {
                  return static_cast<const closure_of&>(self).function(static_cast<Arguments&&>(arguments)...);
              }},
              function(std::move(given)) {}

        Function function;
    };

    constexpr table_function() noexcept = default;
    constexpr table_function(std::nullptr_t) noexcept {}
    constexpr table_function(plain function) noexcept : plain_(function) {}
    template <class Lambda>
        requires std::is_empty_v<Lambda>
    constexpr table_function(Lambda lambda) noexcept : plain_(lambda) {}
    explicit table_function(const closure& bound) noexcept : closure_(&bound) {}

    KEEPSAKE_DETAIL_INLINE Result operator()(Arguments... arguments) const {
        return plain_ != nullptr ? plain_(static_cast<Arguments&&>(arguments)...)
                                 : closure_->call(*closure_, static_cast<Arguments&&>(arguments)...);
    }

    KEEPSAKE_DETAIL_INLINE bool operator==(std::nullptr_t) const noexcept {
        return plain_ == nullptr && closure_ == nullptr;
    }

private:
    plain plain_ = nullptr;
    const closure* closure_ = nullptr;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

using commit_function = table_function<void(void* target, void* source)>;

/// Holds what a load has read until all of it is known to be good, and then applies it in order. It is a stack: the
/// planned reader also keeps its temporaries here.
class staging {
public:
    struct entry {
        void* source = nullptr;
        /// Set once `source` holds an object.
        table_function<void(void*)> destroy{};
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
        scope(scope&&) = delete;
        KEEPSAKE_DETAIL_INLINE ~scope() {
            if (stack_ != nullptr && stack_->top_.last != start_.last) stack_->unwind(start_);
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
    staging(staging&&) = delete;
    ~staging() {
        clear();
        for (chunk* block = first_.next; block != nullptr;) {
            chunk* next = block->next;
            ::operator delete(block);
            block = next;
        }
    }

    /// Adds an entry whose `source` is uninitialized storage.
    KEEPSAKE_DETAIL_INLINE entry& add(std::size_t size, std::size_t align) {
        constexpr std::size_t word = alignof(entry);
        const std::size_t needed = sizeof(entry) + (align > word ? align : 0) + (size + word - 1) / word * word;
        if (KEEPSAKE_DETAIL_RARELY(to_size(top_.current->end - top_.at) < needed)) next_chunk(needed);
        std::byte* source = top_.at + sizeof(entry);
        if (align > word) source += (0 - reinterpret_cast<std::uintptr_t>(source)) % align;
        auto* added = ::new (top_.at) entry{.source = source, .previous = top_.last};
        top_.last->next = added;
        top_.last = added;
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

    /// Like `defer`, but after everything that is staged before the commit begins.
    KEEPSAKE_DETAIL_NOINLINE void defer_to_end(commit_function apply, void* target, const void* source) {
        struct call {
            staging* stack;
            commit_function apply;
            const void* source;
        };
        const commit_function requeue = [](void* to, void* staged) {
            const call& later = *static_cast<const call*>(staged);
            later.stack->defer(later.apply, to, later.source);
        };
        add<call>(requeue, target, [&] { return call{this, apply, source}; });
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

    /// A copy of `first` followed by `second`, which lasts as long as its entry.
    KEEPSAKE_DETAIL_INLINE byte_view copy(byte_view first, byte_view second = {}) {
        auto* room = static_cast<std::byte*>(add(first.size() + second.size(), 1).source);
        copy_short(room, first.data(), first.size());
        copy_short(room + first.size(), second.data(), second.size());
        return {room, first.size() + second.size()};
    }

    bool empty() const noexcept { return top_.last == &head_; }
    void commit() const { commit_after(&head_); }
    void clear() noexcept { unwind({&head_, &first_, storage_}); }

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
        if (current->next == nullptr || to_size(current->next->end - current->next->begin) < needed) {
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
#ifndef KEEPSAKE_OPS_WRITER_HPP
#define KEEPSAKE_OPS_WRITER_HPP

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

    constexpr std::uint32_t zero_byte(std::uint32_t crc) const noexcept { return slice[0][crc & 0xFF] ^ (crc >> 8); }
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

/// Adds `data` to the register, with the processor's own instructions where it has any.
std::uint32_t crc_update(std::uint32_t crc, byte_view data) noexcept;

/// The finished checksum, as RFC 3720 defines it.
inline std::uint32_t crc32c(byte_view data) noexcept { return ~crc_update(crc_seed, data); }

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_BASE_POLYMORPHIC_BASE_HPP
#define KEEPSAKE_BASE_POLYMORPHIC_BASE_HPP

namespace keepsake::detail {

/// For an interface: it is destroyed through a pointer, and never copied.
class polymorphic_base {
public:
    polymorphic_base() = default;
    polymorphic_base(polymorphic_base&&) = delete;
    virtual ~polymorphic_base() = default;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_OPS_OPTIONS_HPP
#define KEEPSAKE_OPS_OPTIONS_HPP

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
    // The product of two factors of half a word cannot overflow, which spares small files a division.
    const bool small_factors = (size | allowed.max_inflation) >> (4 * sizeof size) == 0;
    const bool passes_max_memory =
        small_factors ? size * allowed.max_inflation > rest : size != 0 && allowed.max_inflation > rest / size;
    return passes_max_memory ? allowed.max_memory : always_affordable + size * allowed.max_inflation;
}

} // namespace detail

} // namespace keepsake

#endif
#ifndef KEEPSAKE_OPS_REPORT_HPP
#define KEEPSAKE_OPS_REPORT_HPP

namespace keepsake {

/// Something that a load had to do because the save's types are not the reader's. The losses come last.
enum class change : std::uint8_t {
    defaulted,     ///< The save has no value for the field.
    no_default,    ///< The same, and the load could not learn a default, so the field has kept its value.
    kept,          ///< The reader has no such field, and will write it back.
    renamed,       ///< Matched through a former name.
    converted,     ///< Stored as another type, and converted.
    migrated,      ///< Migration steps ran.
    newer_version, ///< Saved at a later type version that needs no migration.
    skipped,       ///< Lost: the reader has no such field, and does not keep it or has defaulted another.
    retired,       ///< Lost: the reader has retired the field.
    rounded,       ///< Lost: precision.
    dropped,       ///< Lost: elements of a container.
    unknown_name,  ///< Lost: an enumerator, flag, alternative or object type that the reader lacks.
    incompatible,  ///< Lost: a value of another kind, under `load_options::default_incompatible`.
};

constexpr std::string_view change_name(change what) noexcept {
    constexpr std::string_view names[] = {"defaulted", "no default",    "kept",        "renamed", "converted",
                                          "migrated",  "newer version", "skipped",     "retired", "rounded",
                                          "dropped",   "unknown name",  "incompatible"};
    return names[static_cast<std::size_t>(what)];
}

struct report_entry {
    change what{};
    /// With `[]` for any element, as in `loot[].count`.
    std::string path;
    /// Details of the first time that it happened; may be empty.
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
    /// For functions of the game's that take it as their last parameter.
    user_data user{};
};

struct load_options {
    load_report* report = nullptr;
    const type_registry* types = nullptr;
    keepsake::limits limits{};
    /// Keeps the plans for saves of other versions between loads. Without one, each load makes its own.
    keepsake::context* context = nullptr;
    /// Gives a field whose kind changed its default and a report entry, in place of `errc::incompatible`.
    bool default_incompatible = false;
    /// For debug builds and tests: any loss but that of a retired field is `errc::data_lost`.
    bool fail_on_loss = false;
    /// For functions of the game's that take it as their last parameter.
    user_data user{};
    /// For `load_into`: a field that the save lacks, and that has no `default_value`, stays as it is.
    bool overlay = false;
};

/// For the functions that read a save without the game's types.
struct decode_options {
    keepsake::limits limits{};
};

namespace detail {

inline save_options save_options_like(const load_options& options) noexcept {
    return {.types = options.types, .limits = options.limits, .user = options.user};
}

} // namespace detail
} // namespace keepsake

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

/// How a `kind::pointer` holds its object. The numbers are part of the format, in which an observer is weak, and
/// has `attribute::observes`.
enum class ownership : std::uint8_t { shared = 0, weak = 1, unique = 2, observer = 3 };

constexpr bool is_owning(ownership holds) noexcept { return holds == ownership::shared || holds == ownership::unique; }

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
    observes = 15,
    // Only a schema lock has these. They are what a reader of the type does, which a save need not say.
    step = 120,
    since = 122,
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

/// Whether a value is a length and that many bytes. Every kind after `marked` is, so that any build can carry it.
constexpr bool is_block(kind of) noexcept { return of == kind::string || of > kind::marked; }

constexpr std::size_t number_size(kind of) noexcept {
    constexpr std::uint8_t sizes[] = {0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8};
    return is_number(of) ? sizes[static_cast<std::size_t>(of)] : 0;
}

constexpr kind integer_kind(std::size_t size, bool has_sign) noexcept {
    return static_cast<kind>(static_cast<int>(has_sign ? kind::int8 : kind::uint8) + std::countr_zero(size));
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

namespace keepsake::detail {

class schema_cache;
class writer;
struct blank_objects;
struct tables;
struct save_state;
struct visit_ops;
struct write_ops;

/// The run-time schemas and objects of a save. The implementation is compiled only for types that can need them.
class section_output : public polymorphic_base {
public:
    /// Appends the sections that follow the payload.
    virtual std::byte* write_sections(writer& out, std::byte* at) = 0;
    /// After a failed attempt: whether it has learnt something, such as an alias, that calls for writing the payload
    /// again.
    virtual bool try_again(save_state& state) = 0;
    /// For a part of a blank, in place of sections: the tables through which a load can read it. False after a failure.
    virtual bool tables_of_blank(writer& out, schema_cache& parsed, std::shared_ptr<blank_objects>& earlier,
                                 tables& made) = 0;
};

class loss_mark;
class open_view;

/// What the writers of one save share: the root's, and those of objects and sort keys.
struct save_state {
    explicit save_state(const save_options& given) noexcept : options(given) {}

    const save_options& options;
    /// The object being saved. `root_type` is null unless it has pointers or hooks.
    byte_view root;
    const write_ops* root_writing = nullptr;
    const visit_ops* root_type = nullptr;
    /// Whether the bytes only decide the order of a hash container, so that pointers are not followed.
    bool sorting = false;
    /// While sorting: whether an owning pointer is written as its object's bytes; and the real save, which knows the
    /// order of observers' targets.
    bool by_contents = false;
    save_state* ranks = nullptr;
    /// The role of the raw pointers in the field that is being written.
    raw_role role = raw_role::none;
    /// Whether the value that is being written is part of a temporary, whose address identifies nothing.
    bool transient = false;
    /// Whether the payload is a stored one that the game has not touched, so that its trails still hold.
    bool verbatim = false;
    /// Whether the payload is one of a world's records, which share their schemas.
    bool is_record = false;
    /// The innermost `runtime_object` field that is being written.
    const open_view* views = nullptr;
    /// Null unless a world inside the object has migrated or lost something since it was loaded.
    loss_mark* altered = nullptr;
    std::optional<error> failure;
    std::shared_ptr<section_output> tables;
    /// With a `root_type`: the order in which each unordered container was written, for the trails into it.
    std::shared_ptr<std::map<const void*, std::vector<std::size_t>>> orders;
};

/// Marks what is written, for as long as it lives, as part of a temporary.
class transient_scope {
public:
    explicit transient_scope(save_state& state, bool is = true) noexcept
        : state_(state), outer_(std::exchange(state.transient, state.transient || is)) {}
    transient_scope(transient_scope&&) = delete;
    ~transient_scope() { state_.transient = outer_; }

private:
    save_state& state_;
    bool outer_;
};

/// Memory of the game's to write into. `grow` keeps its contents, and gives all of it, which may be less than `needed`.
struct foreign_buffer {
    void* object;
    std::span<std::byte> (*grow)(void* object, std::size_t needed);
};

inline foreign_buffer fixed_buffer(std::span<std::byte>& memory) noexcept {
    return {&memory, [](void* object, std::size_t) { return *static_cast<std::span<std::byte>*>(object); }};
}

/// Appends to a buffer. Functions that write take the position and return the next, so that it stays in a register.
/// They return null for a failure.
///
/// It hands out the buffer one window at a time. At the end of each it checksums what is still in the cache, and a
/// buffer that has to grow is zeroed one window at a time too.
class writer {
public:
    static constexpr std::size_t window = crc_lookahead;

    /// With `foreign`, the bytes go there. `buffer` is then empty, and takes over only if the foreign memory runs out.
    writer(save_state& shared, bytes& buffer, const foreign_buffer* foreign = nullptr) noexcept
        : state(shared), buffer_(buffer), foreign_(foreign), base_(buffer.data()),
          limit_(base_ + (std::min)(buffer.size(), window)) {}

    save_state& state;
    /// What a load of the bytes so far will count towards `limits::max_memory`.
    std::uint64_t memory = 0;

    /// The position at `offset`, with room for `size` bytes.
    std::byte* start(std::size_t offset, std::size_t size) {
        const bool fits = offset + size <= to_size(limit_ - base_);
        return fits && size != 0 ? base_ + offset : extend(offset, size);
    }

    /// Gives the buffer a capacity of `size`, and returns where `at` is now.
    std::byte* reserve(const std::byte* at, std::size_t size);

    /// Checksums everything from `at` on, continuing from `crc`.
    void sum_from(const std::byte* at, std::uint32_t crc) noexcept {
        summed_ = offset(at);
        crc_ = crc;
    }

    std::uint32_t finish_sum(const std::byte* at) const noexcept { return ~crc_update(crc_, {base_ + summed_, at}); }

    std::byte* base() const noexcept { return base_; }

    std::size_t offset(const std::byte* at) const noexcept { return to_size(at - base_); }

    /// Makes room for `size` bytes at `at`, and returns where that position is now.
    KEEPSAKE_DETAIL_INLINE std::byte* room(std::byte* at, std::size_t size) {
        return KEEPSAKE_DETAIL_RARELY(to_size(limit_ - at) < size) ? extend(offset(at), size) : at;
    }

    /// Asks for the cache lines that the next few elements will be written to.
    KEEPSAKE_DETAIL_INLINE static void prefetch_after(const std::byte* at) noexcept { prefetch_lines(at, 1024, 128); }

    /// Writes a count and makes room for `size` more bytes.
    KEEPSAKE_DETAIL_INLINE std::byte* varint(std::byte* at, std::uint64_t number, std::size_t size = 0) {
        if (KEEPSAKE_DETAIL_RARELY(number >= 0x80 || to_size(limit_ - at) <= size))
            return long_varint(at, number, size);
        *at = static_cast<std::byte>(number);
        return at + 1;
    }

    KEEPSAKE_DETAIL_INLINE std::byte* append(std::byte* at, byte_view data) {
        if (to_size(limit_ - at) < data.size()) return append_long(at, data);
        copy_short(at, data.data(), data.size());
        return at + data.size();
    }

    /// A length and the bytes.
    KEEPSAKE_DETAIL_INLINE std::byte* block(std::byte* at, byte_view data) {
        if (KEEPSAKE_DETAIL_RARELY(data.size() >= 0x80 || to_size(limit_ - at) <= data.size())) {
            return append_long(long_varint(at, data.size(), 0), data);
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
    /// Fails for an enum whose value has no name. Its bytes are at `at`, and `of` is its underlying type.
    KEEPSAKE_DETAIL_COLD std::byte* unnamed(const std::byte* at, kind of);
    KEEPSAKE_DETAIL_COLD std::byte* miscounted(const std::byte* at);

    /// These add a step to the failure's path on the way out. `names` is as in `product_write_ops`.
    KEEPSAKE_DETAIL_COLD std::byte* within(std::string_view step);
    KEEPSAKE_DETAIL_COLD std::byte* within(std::size_t index);
    KEEPSAKE_DETAIL_COLD std::byte* within_field(const std::byte* names, std::size_t index, std::size_t count);

    /// Returns `at` if a load could afford the memory for what was written from the offset `start` on, and else fails.
    KEEPSAKE_DETAIL_INLINE std::byte* affordable(std::byte* at, std::size_t start) {
        const limits& allowed = state.options.limits;
        if (memory <= always_affordable && memory <= allowed.max_memory) return at;
        if (at == nullptr || memory <= memory_budget(allowed, offset(at) - start)) return at;
        return fail(at, errc::limit_exceeded,
                    "loading this save would need more than limits.max_memory or max_inflation allows");
    }

private:
    std::byte* long_varint(std::byte* at, std::uint64_t number, std::size_t size);
    std::byte* append_long(std::byte* at, byte_view data);
    std::byte* extend(std::size_t used, std::size_t size);

    bytes& buffer_;
    const foreign_buffer* foreign_;
    std::span<std::byte> foreign_room_;
    std::byte* base_;
    std::byte* limit_;
    std::size_t summed_ = ~std::size_t{0};
    std::uint32_t crc_ = crc_seed;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SCHEMA_SHAPE_HPP
#define KEEPSAKE_SCHEMA_SHAPE_HPP

// Schema nodes as compile-time data, and how they are numbered and joined into a type's schema.

#ifndef KEEPSAKE_SCHEMA_SINK_HPP
#define KEEPSAKE_SCHEMA_SINK_HPP

namespace keepsake::detail {

/// Writes schema bytes, at compile time or at run time. Without a buffer the sink only measures them.
class sink {
public:
    constexpr sink() = default;
    constexpr explicit sink(std::byte* buffer) : out_(buffer), writing_(true) {}

    constexpr std::size_t size() const { return size_; }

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

    constexpr void holds(ownership mode) {
        number(attribute::ownership, static_cast<std::uint64_t>(mode == ownership::observer ? ownership::weak : mode));
        if (mode == ownership::observer) begin(attribute::observes, 0);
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

    /// `versions` are the class's version, the lowest version that can read it, and the oldest version that it reads.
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

    /// `position` is that of the class among the struct's classes.
    constexpr void since(std::size_t position, std::uint32_t version) {
        begin(attribute::since, varint_size(position) + varint_size(version));
        varint(position);
        varint(version);
    }

    template <class Write>
    constexpr void step(std::size_t position, std::uint32_t from, bool edits, const Write& write_fields) {
        nest(attribute::step, [&](sink& body) {
            body.varint(position);
            body.varint(from);
            body.varint(edits ? 1 : 0);
            write_fields(body);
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

/// `N` is what `measure` gave. The two are separate evaluations, each with the compiler's full allowance of steps.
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

/// What a type, or anything that it leads to, asks of a load beyond being filled.
struct reach {
    static constexpr unsigned pointers = 1;
    /// Raw pointers that own or observe.
    static constexpr unsigned raw = 2;
    static constexpr unsigned engine_pointers = 4;
    /// A hook that can refuse the load, and one that cannot.
    static constexpr unsigned checks = 8;
    static constexpr unsigned notices = 16;
    /// Globals and references.
    static constexpr unsigned outside = 32;
    /// An adapter's `make` that takes a `user`, which `maker` describes; and two such that take different types.
    static constexpr unsigned maker_user = 64;
    static constexpr unsigned two_users = 128;
    /// The declared class of a polymorphic pointer, which is no part of the schema.
    static constexpr unsigned hidden = 256;

    /// A `keepsake_loaded` that takes `user`, which has to be looked at while the load can still fail.
    static constexpr unsigned notice_user = 512;

    /// Raw pointers that own.
    static constexpr unsigned owners = 1024;
    static constexpr unsigned hooks = checks | notices;
    /// With any of these, a load fills the objects at their final addresses, and undoes that if it fails.
    static constexpr unsigned in_place = raw | checks | notice_user;

    unsigned flags = 0;
    const user_need* maker = nullptr;
    std::size_t maker_hash = 0;

    constexpr bool has(unsigned any) const noexcept { return (flags & any) != 0; }

    constexpr void add(const reach& more) noexcept {
        if (more.has(maker_user) && has(maker_user) && maker_hash != more.maker_hash) flags |= two_users;
        else if (more.has(maker_user) && !(has(maker_user) && more.maker->is_const))
            *this = {flags, more.maker, more.maker_hash};
        flags |= more.flags;
    }
};

/// A schema node. A shape of `kind::none` with a child is no node of its own: it stands for the child, and adds its own
/// `reaches`. Children are given as functions, so that a type can contain itself.
struct shape {
    kind of = kind::none;
    const std::byte* attributes = nullptr;
    std::size_t attributes_size = 0;
    const shape_getter* children = nullptr;
    std::size_t child_count = 0;
    /// Speeds up finding the shape in a `shape_table`. The hash never reaches a file.
    std::size_t hash = 0;
    /// Writes the attributes that only a schema lock records. May be null.
    sink_writer limits = nullptr;
    /// Whether the shape is that of a wide string, which only a lock tells from a narrow one.
    bool wide = false;
    reach reaches{};
    /// See `reach::hidden`.
    shape_getter hidden = nullptr;
    /// In place of `children`, for a run-time type.
    const shape* const* made_children = nullptr;

    constexpr const shape& child(std::size_t i) const {
        return made_children != nullptr ? *made_children[i] : children[i]();
    }
};

/// The node that a shape stands for.
constexpr const shape& node_of(const shape& type) {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): shapes are never temporaries
    return type.of == kind::none && type.child_count != 0 ? node_of(type.children[0]()) : type;
}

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

/// Whether a type is the same only as itself, whatever its parts are.
constexpr bool is_nominal(const shape& node) {
    return node.of == kind::record || node.of == kind::enumeration || node.of == kind::flags;
}

/// Whether a container or a pointer that was described at run time is the same type as another, as two C++ types would
/// be.
constexpr bool same_container(const shape& first, const shape& second) {
    const shape& a = node_of(first);
    const shape& b = node_of(second);
    if (same_shape(a, b)) return true;
    if (a.of != b.of || is_nominal(a) || a.child_count != b.child_count) return false;
    if (to_size(a.of) < first_node_id) return a.wide == b.wide;
    bool same =
        (a.made_children != nullptr || b.made_children != nullptr) && a.limits == b.limits &&
        std::equal(a.attributes, a.attributes + a.attributes_size, b.attributes, b.attributes + b.attributes_size);
    if (a.child_count == 0) return same && a.hash == b.hash; // pointers to a base, whose name is in the hash
    for (std::size_t i = 0; same && i != a.child_count; ++i) same = same_container(a.child(i), b.child(i));
    return same;
}

/// A hash that is the same for any two types that `same_container` takes for one.
constexpr std::size_t container_hash(const shape& type, int levels = 3) {
    const shape& node = node_of(type);
    std::size_t hash = is_nominal(node) ? node.hash : to_size(node.of);
    for (std::size_t i = 0; levels != 0 && !is_nominal(node) && i != node.child_count; ++i)
        hash = hash * 31 + container_hash(node.child(i), levels - 1);
    return hash;
}

/// The nodes of one schema, in breadth-first order from the root.
class shape_table {
public:
    constexpr explicit shape_table(const shape& root, bool for_lock = false)
        : for_lock_(for_lock), is_described_(root.made_children != nullptr), root_(id_of(root)) {
        for (std::size_t i = 0; i < count_; ++i) {
            const shape& node = *entries_[i].node;
            for (std::size_t child = 0; child < node.child_count; ++child) id_of(node.child(child));
        }
    }
    shape_table(shape_table&&) = delete;
    constexpr ~shape_table() { delete[] entries_; }

    /// The `reach` flags of every type that the root leads to, also through the declared classes of polymorphic
    /// pointers. Those classes join the table, though they are not in the schema, so call this after `write`.
    constexpr reach explore() {
        for (std::size_t i = 0; found_.has(reach::hidden) && i < count_; ++i) {
            const shape& node = *entries_[i].node;
            if (node.reaches.has(reach::hidden)) id_of(node.hidden());
            for (std::size_t child = 0; child < node.child_count; ++child) id_of(node.child(child));
        }
        return found_;
    }

    constexpr void write(sink& out) {
        out.varint(root_);
        out.varint(count_);
        for (std::size_t i = 0; i < count_; ++i) {
            const shape& node = *entries_[i].node;
            // With so few nodes every id takes one byte. Not looking the ids up saves steps of constant evaluation.
            const bool short_ids = first_node_id + count_ <= 0x80 && !for_lock_;
            std::size_t size = 1 + varint_size(node.child_count) + node.child_count + node.attributes_size;
            if (for_lock_ && node.limits != nullptr) size += measure(node.limits);
            for (std::size_t child = 0; !short_ids && child < node.child_count; ++child)
                size += varint_size(id_of(node.child(child))) - 1;
            out.varint(size);
            out.varint(static_cast<std::uint64_t>(node.of));
            out.varint(node.child_count);
            for (std::size_t child = 0; child < node.child_count; ++child) out.varint(id_of(node.child(child)));
            out.raw(node.attributes, node.attributes_size);
            if (for_lock_ && node.limits != nullptr) node.limits(out);
        }
    }

private:
    struct entry {
        const shape* node = nullptr;
        /// The next entry in the same bucket. As in `buckets_`, it is an index plus 1, and 0 is none.
        std::size_t next = 0;
    };

    /// Adds the node if it is new.
    constexpr std::size_t id_of(const shape& node) {
        if (node.reaches.flags != 0) found_.add(node.reaches);
        if (node.of == kind::none && node.child_count != 0) return id_of(node.children[0]());
        if (for_lock_ && node.wide) return wide_string_id;
        if (to_size(node.of) < first_node_id) return to_size(node.of);
        std::size_t& bucket = buckets_[(is_described_ ? container_hash(node) : node.hash) % bucket_count];
        std::size_t earliest = 0;
        for (std::size_t at = bucket; at != 0; at = entries_[at - 1].next) {
            if (is_described_ ? same_container(*entries_[at - 1].node, node) : same_shape(*entries_[at - 1].node, node))
                earliest = at;
        }
        if (earliest != 0) return first_node_id + earliest - 1;
        if (count_ == capacity_) {
            capacity_ *= 4;
            auto* larger = new entry[capacity_];
            for (std::size_t i = 0; i < count_; ++i) larger[i] = entries_[i];
            delete[] entries_;
            entries_ = larger;
        }
        entries_[count_] = {&node, bucket};
        ++count_;
        bucket = count_;
        return first_node_id + count_ - 1;
    }

    static constexpr std::size_t bucket_count = 127;
    std::size_t buckets_[bucket_count]{};
    std::size_t count_ = 0;
    std::size_t capacity_ = 8;
    entry* entries_ = new entry[8];
    reach found_{};
    bool for_lock_;
    /// Whether the root is a run-time type.
    bool is_described_;
    std::size_t root_;
};

struct schema_facts {
    std::size_t size;
    reach reaches;
};

constexpr schema_facts measure_schema(const shape& root) {
    sink counter;
    shape_table table(root);
    table.write(counter);
    return {counter.size(), table.explore()};
}

struct graph_code;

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
    reach reaches{};
    /// Null unless the type reaches pointers or hooks.
    const graph_code* graph = nullptr;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// What is known of a type's stored bytes without looking at an object.
struct layout {
    /// The fewest stored bytes. If `fixed`, every value takes as many.
    std::size_t size = 1;
    bool fixed = false;
    /// The levels of nesting that are certain to be needed.
    int depth = 0;
    /// Whether the object's memory is its stored form, provided that its fields lie in order.
    bool flat = false;
    /// Whether some stored patterns are invalid; and whether an object can produce one, as an enum without a name for
    /// its value does.
    bool checked = false;
    bool has_enum = false;
    std::size_t align = 1;
};

inline constexpr layout empty_layout{.size = 1, .fixed = true, .depth = 1, .checked = true};

/// Calls `use` with the addresses of a product's fields, followed by that of its keeper. For a property the address is
/// that of the product itself.
using parts_function = table_function<void(const void* object, function_ref<void(void* const* parts)> use)>;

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
    /// From `many` elements on it pays to ask for memory that is this `distance` ahead.
    static constexpr std::size_t many = 4096;
    static constexpr std::size_t distance = 16;
    const write_ops* element = nullptr;
    /// For a map, whose `element` is the key.
    const write_ops* mapped = nullptr;
    table_function<std::size_t(const void* object)> size{};
    /// Goes through the container. For an unordered one, `order` may list the positions in the order to take them.
    table_function<void(const void* object, const std::vector<std::size_t>* order, element_use use)> each{};
    /// For a vector of pointers: prefetches what later elements lead to. `element` has to have `distance` more after
    /// it.
    void (*look_ahead)(writer& out, const void* element) noexcept = nullptr;
    /// Whether its elements are numbers, strings and the like, whose bytes refer to nothing.
    bool self_contained = false;
    /// What one element counts towards `limits::max_memory`.
    std::size_t cost = 0;
};

struct blank_ops;
struct blank_part;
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

struct product_plan;

/// Hands the unknown fields that have been gathered from `start` on to the struct at `target`. False after a failure.
using keep_function = bool (*)(planned_reader& load, const plan& job, product_plan& fields, std::size_t start,
                               void* target, bool staged);
KEEPSAKE_DETAIL_DECLARE bool keep_fields(planned_reader& load, const plan& job, product_plan& fields, std::size_t start,
                                         void* target, bool staged);

/// How to make a temporary. `construct` is null where the type does not allow it, or where nothing needs it.
struct lifetime {
    std::size_t size = 0;
    std::size_t align = 1;
    table_function<void(void* where, const void* like, const user_data& user)> construct{};
    table_function<void(void*)> destroy{};

    /// Makes a new object on `stack`, with the allocator and the comparator of `like` if that is not null.
    staging::entry& make(staging& stack, const user_data& user, const void* like = nullptr) const {
        KEEPSAKE_ASSERT(construct != nullptr);
        staging::entry& entry = stack.add(size, align);
        construct(entry.source, like, user);
        entry.destroy = destroy;
        return entry;
    }
};

/// A field with a getter and a setter.
struct property_ops {
    /// Reads the value and sets it. It is given the field's owner as the object, and the field's type as `self`.
    table_function<std::remove_pointer_t<read_function>> read{};
    /// Stages a `setter_argument`. Null if the field is `restored_directly`.
    table_function<void*(staging& stack, const void* owner, bool live, bool exact, const user_data& user)> stage{};
    /// False if the field is a bit-field that would cut the value.
    table_function<bool(void* owner, const void* item)> fits{};
    commit_function set;
    /// Whether its type has `lending_ops`. The setter then runs last, since it may move what other fields have lent.
    bool lends = false;

    void set_at_commit(staging& stack, void* owner, const void* item) const {
        if (lends) stack.defer_to_end(set, owner, item);
        else stack.defer(set, owner, item);
    }
};

struct field_ops {
    const read_ops* type = nullptr;
    const property_ops* property = nullptr;
    /// Applies the `default_value`, through `staged` unless that is null. False if it does not fit a bit-field.
    table_function<bool(void* owner, staging* staged)> set_default{};
    /// Whether the field is at the same offset in every object.
    bool stable = true;
    /// Null unless the field is a global or a reference, which holds the running game's value even under `load`.
    const blank_part* outside = nullptr;
    /// For a member whose memory is its stored form, and for which any bytes will do: its size. Otherwise 0.
    std::size_t plain = 0;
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
    /// For a standard string, vector or optional of fixed-size values: how many it can be given without an allocation
    /// or anything else that could throw. Null for other types.
    std::size_t (*room)(const void* object) = nullptr;
    /// Null unless it is a run-time type. While a copy of this weak pointer exists, no other ops can take the address
    /// of these.
    const std::weak_ptr<const void>* described = nullptr;

    KEEPSAKE_DETAIL_INLINE const std::byte* read(reader& in, const std::byte* at, void* object, int depth) const {
        return function(in, at, object, depth, *this);
    }

    const read_ops& child(std::size_t i = 0) const noexcept { return *children[i].type; }
    bool is_product() const noexcept { return of == form::structure || of == form::tuple; }

    template <class Table>
    const Table& as() const noexcept {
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

struct enumeration_ops : ops_for<form::enumeration> {
    /// The value that a sequence's element gets for an unknown name. Outside a sequence it is used only if it
    /// `is_fallback`.
    std::uint64_t stand_in = 0;
    bool is_fallback = false;
};

struct migration_step {
    std::uint32_t from = 0;
    table_function<result<void>(migration_run&)> run{};
};

/// One class with a stored name, in the order of `schema_node::classes`.
struct class_ops {
    std::span<const migration_step> steps;
    /// The fields that it and its bases declare.
    std::size_t first_field = 0;
    std::size_t end_field = 0;
    /// For a base: the version from `derives_since`, or 0.
    std::uint32_t since = 0;
};

struct migration_ops {
    custom_read read;
    /// Appends the elements of a sequence from `index` on, with no pointers or hooks among them. It stops at the last,
    /// or at the first whose outcome is not `ok`, which it takes off again. `start` is set to where that element
    /// begins.
    outcome (*append)(planned_reader&, plan& sequence, void* target, int depth, std::size_t& index, std::size_t count,
                      const std::byte*& start);
};

struct product_ops : ops_for<form::structure, form::tuple> {
    parts_function with_parts = nullptr;
    std::size_t count = 0;
    /// Null unless the struct has an `unknown_fields`.
    keep_function keep = nullptr;
    /// Whether any field has a `property`, and whether any of those calls a setter of the game's.
    bool has_properties = false;
    bool has_setters = false;
    const class_ops* classes = nullptr;
    /// Null unless the struct has migration steps.
    const migration_ops* migrate = nullptr;

    KEEPSAKE_DETAIL_NOINLINE void* part(const void* object, std::size_t i) const {
        void* found = nullptr;
        with_parts(object, [&](void* const* parts) { found = parts[i]; });
        return found;
    }
};

struct array_ops : ops_for<form::array> {
    std::size_t length = 0;

    void* element(void* array, std::size_t i) const noexcept {
        return static_cast<std::byte*>(array) + i * child().life.size;
    }
};

/// An element is either made in place by `append`, or made aside and given to `insert`.
struct collection_ops : ops_for<form::collection> {
    /// What one element counts towards `limits::max_memory`.
    std::size_t cost = 0;
    /// Empties the container, which is about to get `count` elements. False if that many elements would call a
    /// comparator or a hasher that is null.
    table_function<bool(void* object, std::size_t count)> start{};
    table_function<void*(void* object)> append{};
    table_function<void(void* object)> pop{};
    lifetime element{};
    /// Null unless `element` makes one of the container's nodes, for an element that cannot move. Finds the element in
    /// it.
    void* (*inside)(void* node) = nullptr;
    /// False if the container has the key already.
    table_function<bool(void* object, void* element)> insert{};
    /// Called after the last element. May be null.
    void (*finish)(void* object) = nullptr;
    /// Null unless it is an engine's container with a `swap`, which may be all that it has in place of moving.
    void (*swap)(void* first, void* second) = nullptr;
    /// For a vector of structs that are as good as new once they are overwritten: the memory of its elements. Otherwise
    /// null. If such a vector has enough elements, `read` overwrites them.
    std::span<std::byte> (*reusable)(void* object) = nullptr;

    void* element_in(void* made) const { return inside != nullptr ? inside(made) : made; }
};

/// For an optional that stands for an object of the game's, such as an entity's component. A load updates that object
/// where it stands, as `load_into` would.
struct lending_ops {
    /// Null if the game has no such object.
    void* (*content)(const void* optional);
    const blank_ops* blank;
};

struct optional_ops : ops_for<form::optional> {
    table_function<void*(void* object, const user_data& user)> emplace{};
    table_function<void(void* object)> reset{};
    const lending_ops* lending = nullptr;

    void* lent(const void* object) const { return lending != nullptr ? lending->content(object) : nullptr; }
};

struct variant_ops : ops_for<form::variant> {
    std::size_t count = 0;
    void* (*emplace)(void* object, std::size_t index, const user_data& user) = nullptr;
};

struct bitset_ops : ops_for<form::bitset> {
    /// Takes the first `count` stored bits, and clears any others.
    void (*assign)(void* object, const std::byte* bits, std::size_t count) = nullptr;
};

struct converted_ops : ops_for<form::converted> {
    lifetime saved{};
    /// For a type that cannot be made from nothing: makes an object by moving from `like`.
    lifetime taken{};
    /// Whether it has a schema node of its own, around that of the saved form.
    bool marked = false;
    /// Turns the saved form into a value, and stages that. At the commit the value replaces `target`, or is passed to
    /// `commit(target, value)` if that is not null.
    result<void> (*restore)(staging& stack, void* saved, commit_function commit, void* target,
                            const user_data& user) = nullptr;
};

/// A type that needs the document's run-time tables.
struct linked_ops : ops_for<form::dynamic, form::view, form::pointer> {
    custom_read read_linked = nullptr;
    table_function<void(void* object)> reset{};
    /// For a `runtime_object` that the save lacks: gives its object's fields their defaults.
    custom_read fill_viewed = nullptr;
};

struct pointer_type;

struct pointer_ops : linked_ops {
    /// Null for a script object.
    const pointer_type* pointer = nullptr;
    /// Null for a kind of pointer that cannot tell.
    table_function<bool(const void* object)> is_null{};
};

// These write and read by the ops alone, for the types that have no straight-line code of their own.

std::byte* write_product(writer& out, std::byte* at, const void* object, int depth, const write_ops& self);
std::byte* write_array(writer& out, std::byte* at, const void* object, int depth, const write_ops& self);
std::byte* write_collection(writer& out, std::byte* at, const void* object, int depth, const write_ops& self);
KEEPSAKE_DETAIL_DECLARE std::byte* write_unordered(writer& out, std::byte* at, const void* object, int depth,
                                                   const write_ops& self);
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

namespace keepsake::detail {

/// A field of a struct or a tuple, or the element of an array.
struct blank_part {
    /// Null unless the part is a struct, a tuple or an array itself.
    const blank_ops* type = nullptr;
    /// Saves a part of any other type. For a property it is given the property's owner.
    const write_ops* writing = nullptr;
    /// For a property of a trivially copyable type: stages what the getter gives.
    void* (*copy)(staging& stack, const void* owner) = nullptr;
    bool has_default_value = false;
    /// Whether it is a global or a reference, of which a blank has no copy of its own.
    bool outside = false;
    /// Whether the game's own getter reads it.
    bool has_getter = false;
};

struct blank_ops {
    /// `construct` is null if there is no way to make a blank.
    lifetime life{};
    const blank_part* parts = nullptr;
    /// For a type that may be a handle on something else: whether this blank has nothing for its getters to read.
    bool (*is_null_handle)(const void* blank) = nullptr;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_OPS_VISIT_OPS_HPP
#define KEEPSAKE_OPS_VISIT_OPS_HPP

// The ops for walking through live objects: to find what observers point at, to free what is owned, and to run hooks.
// Only a type with pointers or hooks has them, and so do the types inside it.

#ifndef KEEPSAKE_REFLECT_HOOKS_HPP
#define KEEPSAKE_REFLECT_HOOKS_HPP

// Finds and calls `keepsake_check` and `keepsake_loaded`.

namespace keepsake::detail {

enum class hook : std::uint8_t { check, notify };

template <class T>
using friend_of = access<
    std::conditional_t<has_tags<T>, index_constant<0>, std::conditional_t<has_type_tag<T>, type_key, bases_key>>>;

/// The adapter's function, or else the member, or else null.
template <class T, hook Which>
constexpr auto find_hook() {
    if constexpr (Which == hook::check) {
        if constexpr (requires { &adapter<T>::keepsake_check; }) return &adapter<T>::keepsake_check;
        else return friend_of<T>::template check_hook<T>();
    } else {
        if constexpr (requires { &adapter<T>::keepsake_loaded; }) return &adapter<T>::keepsake_loaded;
        else return friend_of<T>::template loaded_hook<T>();
    }
}

template <class T>
concept frees_itself =
    requires { requires adapter<T>::keepsake_frees_itself; } || friend_of<T>::template frees_hook<T>();

template <class T, hook Which>
using hook_type = decltype(find_hook<T, Which>());

/// Converts to any reference, so that a hook can be called whatever it takes.
struct any_user {
    template <class User>
    operator User&() const {
        std::abort();
    } // has a body as `any_member` has
};

/// Whether `T` has a hook that can be called, but whose address `find_hook` cannot take. A name that is ambiguous
/// between two bases cannot be called, and is no mistake: each base's hook is found through that base.
template <class T>
concept has_overloaded_hook =
    (std::is_null_pointer_v<hook_type<T, hook::check>> &&
     (friend_of<T>::template can_check<T> || friend_of<T>::template can_check<T, any_user>)) ||
    (std::is_null_pointer_v<hook_type<T, hook::notify>> &&
     (friend_of<T>::template can_notify<T> || friend_of<T>::template can_notify<T, any_user>));

/// The `hierarchy` of a type that is no struct. The standard's strings, containers and tuples have no hooks unless an
/// adapter gives them some, so none are looked for.
template <class T>
struct without_bases {
    using classes = type_list<T>;
    using bases_first = list_if<has_adapter<T> || (form_of<T> < form::string) || (form_of<T> > form::bitset), T>;
};

template <class T>
using hierarchy_of = std::conditional_t<form_of<T> == form::structure, struct_traits<T>, without_bases<T>>;

/// The type itself, then its saved bases.
template <class T>
using classes_of = typename hierarchy_of<T>::classes;

/// Whether `T` has a hook other than one that it inherits from a saved base.
template <class T, class Function>
inline constexpr bool is_own_hook = !std::is_null_pointer_v<Function>;
template <class T, class Member, class Class>
inline constexpr bool is_own_hook<T, Member Class::*> = std::is_same_v<T, Class> || !contains<Class, classes_of<T>>;

template <hook Which, class... Classes>
concat<list_if<is_own_hook<Classes, hook_type<Classes, Which>>, Classes>...> with_hook(type_list<Classes...>);

template <class Derived, class Base>
concept strictly_derived = std::is_base_of_v<Base, Derived> && !std::is_same_v<Base, Derived>;

/// Whether `Derived` and `Base` have the same hook, which both inherit from an unsaved base, for example.
template <hook Which, class Derived, class Base>
constexpr bool shares_hook() {
    using function = hook_type<Base, Which>;
    if constexpr (!strictly_derived<Derived, Base> || !std::is_same_v<function, hook_type<Derived, Which>>)
        return false;
    else if constexpr (std::is_member_pointer_v<function>) return true;
    else return find_hook<Base, Which>() == find_hook<Derived, Which>();
}

template <hook Which, class Class, class... All>
inline constexpr bool runs_as_another = (shares_hook<Which, All, Class>() || ...);
template <hook Which, class... Classes>
concat<list_if<!runs_as_another<Which, Classes, Classes...>, Classes>...> each_hook_once(type_list<Classes...>);

/// The classes whose hook runs for a `T`, in the order that they run.
template <class T, hook Which>
using hooked_classes =
    decltype(each_hook_once<Which>(decltype(with_hook<Which>(typename hierarchy_of<T>::bases_first{})){}));

constexpr auto brackets_in(std::string_view text) { return std::count(text.begin(), text.end(), '<'); }

/// Whether `T` has a member with a hook's name, although no hook runs for it. An instance of a template is let off,
/// since a constraint may have turned the hook off.
template <class T>
concept has_unreachable_hook =
    ((hooked_classes<T, hook::check>::size == 0 && KEEPSAKE_DETAIL_HAS_MEMBER(T, keepsake_check)) ||
     (hooked_classes<T, hook::notify>::size == 0 && KEEPSAKE_DETAIL_HAS_MEMBER(T, keepsake_loaded))) &&
    brackets_in(type_signature<T>()) == brackets_in(type_signature<int>());

template <class... Classes>
constexpr bool frees_hook_is_readable(type_list<Classes...> /*classes*/) {
    return (friend_of<Classes>::template frees_hook_is_constant<Classes> || ...);
}

template <class T, hook Which>
concept hook_takes_user = !std::is_invocable_v<hook_type<T, Which>, T&>;

template <class T, hook Which>
constexpr bool hook_fits() {
    using function = hook_type<T, Which>;
    using answer = std::conditional_t<Which == hook::check, result<void>, void>;
    if constexpr (!hook_takes_user<T, Which>) return std::is_same_v<std::invoke_result_t<function, T&>, answer>;
    else return requires { requires std::is_same_v<std::invoke_result_t<function, T&, user_of<function>&>, answer>; };
}

/// Calls the hook of one class. If `run` is false, `keepsake_loaded` is not called, and the result only says whether
/// `user` suits it. `Hidden` means that a derived class's hook runs as well, which a virtual call would run twice.
template <class T, hook Which, bool Hidden>
result<void> call_hook([[maybe_unused]] T& object, [[maybe_unused]] const user_data& user, [[maybe_unused]] bool run) {
    static_assert(hook_fits<T, Which>(),
                  "keepsake: the hooks are `keepsake::result<void> keepsake_check() const` and `void "
                  "keepsake_loaded()`; either may take the options' `user` as a reference");
    [[maybe_unused]] const auto call = [&](auto&... given) -> result<void> {
        constexpr bool exactly = Hidden && std::is_member_pointer_v<hook_type<T, Which>>;
        if constexpr (Which == hook::check && exactly) return friend_of<T>::check_as_base(object, given...);
        else if constexpr (Which == hook::check) return call_on(find_hook<T, Which>(), object, given...);
        else if (!run) return {};
        else if constexpr (exactly) friend_of<T>::notify_as_base(object, given...);
        else call_on(find_hook<T, Which>(), object, given...);
        return {};
    };
    if constexpr (!hook_fits<T, Which>()) return {};
    else if constexpr (hook_takes_user<T, Which>) return with_user<user_of<hook_type<T, Which>>>(user, call);
    else return call();
}

template <hook Which, class T, class... Classes>
result<void> call_hooks([[maybe_unused]] T& object, [[maybe_unused]] const user_data& user, [[maybe_unused]] bool run,
                        type_list<Classes...> /*classes*/) {
    result<void> outcome;
    [[maybe_unused]] const auto call = [&]<class Class>(Class*) {
        if constexpr (std::is_same_v<Class, T>) outcome = call_hook<T, Which, false>(object, user, run);
        else
            outcome =
                call_hook<Class, Which, (strictly_derived<Classes, Class> || ...)>(as_base<Class>(object), user, run);
        return outcome.has_value();
    };
    static_cast<void>((call(static_cast<Classes*>(nullptr)) && ...));
    return outcome;
}

/// The check also makes sure that `user` suits each `keepsake_loaded`, which runs too late to fail the load.
template <class T>
result<void> run_hook(void* address, hook which, const user_data& user) {
    T& object = *static_cast<T*>(address);
    const result<void> notified =
        call_hooks<hook::notify>(object, user, which == hook::notify, hooked_classes<T, hook::notify>{});
    return notified && which == hook::check
               ? call_hooks<hook::check>(object, user, true, hooked_classes<T, hook::check>{})
               : notified;
}

template <class... Classes>
constexpr bool any_notice_takes_user(type_list<Classes...> /*classes*/) {
    return (hook_takes_user<Classes, hook::notify> || ...);
}

template <class T>
constexpr bool has_loaded_hook_inside();

template <class... Fields>
constexpr bool any_field_has_loaded_hook(type_list<Fields...> /*fields*/) {
    return (
        has_loaded_hook_inside<std::conditional_t<Fields::direct && !Fields::outside, typename Fields::type, bool>>() ||
        ...);
}

/// Whether a `keepsake_loaded` runs for the object, or for a saved part that moves when it does.
template <class T>
constexpr bool has_loaded_hook_inside() {
    if constexpr (!std::is_class_v<T> && !std::is_array_v<T>) return false;
    else if constexpr (hooked_classes<T, hook::notify>::size != 0) return true;
    else if constexpr (product<T>) return any_field_has_loaded_hook(fields_of<T>{});
    else if constexpr (form_of<T> == form::array) return has_loaded_hook_inside<typename array_traits<T>::element>();
    else if constexpr (form_of<T> == form::optional)
        return has_loaded_hook_inside<typename adapter_of<T>::element_type>();
    else if constexpr (form_of<T> == form::variant)
        return []<class... Each>(type_list<Each...>) {
            return (has_loaded_hook_inside<Each>() || ...);
        }(typename variant_traits<T>::alternatives{});
    else return false;
}

/// The language may return a trivially copyable type in registers or through a copy, so its hook would see an address
/// that does not last. A type with less than a pointer's alignment has nowhere to keep an address, and is let off.
template <class T>
    requires(std::is_class_v<T> && std::is_trivially_copyable_v<T> && alignof(T) >= alignof(void*) &&
             has_loaded_hook_inside<T>())
inline constexpr bool loses_its_address<T> = true;

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Converts between the address of an object and that of one of its bases.
struct base_link {
    const type_id* base;
    void* (*up)(void* object);
    const void* (*down)(const void* base);
};

/// Null if no link is to `base`.
KEEPSAKE_DETAIL_INLINE const base_link* find_link(std::span<const base_link> bases, const type_id& base) noexcept {
    for (const base_link& link : bases) {
        if (*link.base == base) return &link;
    }
    return nullptr;
}

/// A field, or the type of an element or an alternative.
struct visit_field {
    const visit_ops* type = nullptr;
    raw_role role = raw_role::none;
    bool property = false;
    /// As in `property_ops`.
    bool lends = false;
    /// For a property whose getter leads to the objects themselves, and not to copies: passes on what it gives.
    table_function<void(const void* owner, function_ref<void(void* item)> use)> view{};
    /// For a property whose type allows it: has the property's value put back unless `stack` commits.
    table_function<void(staging& stack, void* owner)> keep{};
    /// For a property whose type allows it: sets the property to a blank.
    table_function<void(void* owner, const user_data& user)> clear{};
};

/// The object behind a pointer, as its complete type.
struct visit_target {
    const visit_ops* type = nullptr;
    void* object = nullptr;
    std::span<const base_link> bases{};
};

/// An element that is made apart from its container.
struct node_ops {
    lifetime life;
    void* (*element)(void* node);
    table_function<bool(void* container, void* node)> insert{};
    /// Whether the element already has the address that it will have in the container.
    bool stays;
};

struct visit_ops {
    form of = form::invalid;
    std::size_t size = 0;
    /// The type itself, and its saved bases.
    std::span<const base_link> bases{};
    /// In schema order. `count` is that of a struct's fields, or an array's length.
    const visit_field* children = nullptr;
    std::size_t count = 0;
    /// Empties a container, an optional, a pointer or a converted type, and frees no raw pointer. May be null.
    table_function<void(void* object, const user_data& user)> clear{};
    table_function<result<void>(void* object, hook which, const user_data& user)> run_hook{};

    // A struct or a tuple. `names` is as in `product_write_ops`.
    parts_function with_parts = nullptr;
    const std::byte* names = nullptr;
    bool frees_itself = false;

    // A container. `append` makes an element at its final address. Where that cannot be done it is null, and there are
    // `nodes`.
    table_function<void(const void* object, const std::vector<std::size_t>* order, element_use use)> each{};
    /// Set for an unordered container, whose elements these ops put in order.
    const write_ops* unordered = nullptr;
    table_function<void*(void* object, const user_data& user)> append{};
    table_function<void(void* object)> pop{};
    const node_ops* nodes = nullptr;

    /// An optional's or a variant's content, or null; and in `index`, which child that is.
    table_function<void*(const void* object, std::size_t& index)> content{};

    /// What a `runtime_object` stands for.
    visit_target (*viewed)(const void* view) = nullptr;

    // A pointer. `release` deletes the object of a raw pointer, and is null for any other. `target` is null for a weak
    // pointer and a script object. `share` gives what keeps the object of a shared pointer alive.
    ownership holds = ownership::weak;
    table_function<visit_target(const void* pointer, const type_registry* types)> target{};
    void (*release)(void* pointer) = nullptr;
    table_function<std::shared_ptr<const void>(const void* pointer)> share{};

    /// Whether it is a container whose elements move as it is loaded, so that nothing can point into them.
    bool moves_elements() const noexcept {
        return of == form::collection && append == nullptr && (nodes == nullptr || !nodes->stays);
    }
};

class load_graph;
struct static_schema;

/// What a load of a type with pointers or hooks needs. Only such a type refers to this code, so no other compiles it.
struct graph_code {
    const visit_ops* visit;
    load_graph* (*start)(planned_reader& in, const static_schema& type, void* root);
    notify_function notify;
    /// Null without pointers.
    unsigned (*registry_flags)(const type_registry& types);
};

/// The caller owns the result. Without a `root`, the graph serves only the old structs of migrations.
KEEPSAKE_DETAIL_DECLARE load_graph* start_graph(planned_reader& in, const static_schema& type, void* root);
/// The `reach` flags of all the types in a registry. pointers/registry.ipp defines it.
KEEPSAKE_DETAIL_DECLARE unsigned registry_flags(const type_registry& types);
/// Runs `keepsake_loaded` for an object and for all that it alone owns.
KEEPSAKE_DETAIL_DECLARE void notify_all(const visit_ops& type, void* object, const type_registry* types,
                                        const user_data& user);

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// An object to save.
struct save_source {
    const static_schema* schema;
    const write_ops* ops;
    byte_view memory;
    /// Whether the object is known to be of a derived class, whose own fields would be left out.
    bool sliced = false;

    /// Whether a buffer is a member of the object, so that writing to it could change what is being saved.
    bool contains(const void* buffer) const noexcept {
        return reinterpret_cast<std::uintptr_t>(buffer) - reinterpret_cast<std::uintptr_t>(memory.data()) <
               memory.size();
    }

    void make_root_of(save_state& state) const noexcept {
        state.root = memory;
        state.root_writing = ops;
        state.root_type = schema->graph != nullptr ? schema->graph->visit : nullptr;
    }
};

/// A type that a load can start from.
struct loadable {
    const static_schema* schema;
    const read_ops* ops;
    /// Null unless `load_into` goes into its parts.
    const blank_ops* blank = nullptr;
};

/// All that is needed to save an object of a type and to update it.
struct struct_tables {
    loadable root;
    const write_ops* writing;
    /// Straight-line code, or null.
    read_function read;
    std::size_t size;
    /// The types that a pointer to such an object can be held as.
    std::span<const base_link> bases{};
};

/// An object to load into.
struct load_target {
    loadable type;
    void* object;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_READ_LOAD_DOCUMENT_HPP
#define KEEPSAKE_READ_LOAD_DOCUMENT_HPP

// Loads a whole document into an object that is known only by its ops.

#ifndef KEEPSAKE_OPS_CONTEXT_HPP
#define KEEPSAKE_OPS_CONTEXT_HPP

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

namespace keepsake::detail {

/// What kind of object a load goes into.
struct load_kind {
    /// Whether a failure has to leave the target as it was.
    bool staged = false;
    /// Whether the target may be moved afterwards, so that nothing can point into it.
    bool moves = false;
    /// Whether the target has just been made, and so has its defaults already.
    bool is_blank = false;
    /// If it is not null, it may take over the target's `keepsake_loaded`, to run that at the target's final address.
    late_hooks* hooks = nullptr;
};

/// The error if a `make` in the type takes something that `user` is not.
KEEPSAKE_DETAIL_COLD std::optional<error> check_makers(const reach& reaches, const user_data& user);

/// Loads by the exact reader if the schema is the type's own and there are no sections. Otherwise, or after that has
/// said no, it loads by a plan.
result<void> load_document(byte_view file, const loadable& type, void* target, load_kind how,
                           const load_options& options);

/// Fills the object of a `result`. It is the same for every type, so that each compiles as little as it can.
struct fresh_load {
    byte_view file;
    loadable type;
    const load_options& options;
    bool moves;
    late_hooks& hooks;

    void operator()(void* object, std::optional<error>& failure) const;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_REFLECT_NAMES_HPP
#define KEEPSAKE_REFLECT_NAMES_HPP

// The stored and former names of types and fields.

namespace keepsake::detail {

/// Collects up to `Capacity` names of one scope at compile time. It is hashed, since comparing every pair of 256 names
/// takes more steps than compilers allow.
template <std::size_t Capacity>
struct name_set {
    std::uint32_t hashes[2 * Capacity + 1]{};
    std::string_view names[2 * Capacity + 1]{};
    /// Whether a name was empty, or was added twice.
    bool clash = false;

    constexpr void add(std::string_view name) {
        std::uint32_t hash = 0;
        for (const char letter : name) hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619;
        std::size_t at = hash % std::size(names);
        for (; !names[at].empty(); at = (at + 1) % std::size(names)) {
            if (hashes[at] == hash && names[at] == name) clash = true;
        }
        if (name.empty()) clash = true;
        hashes[at] = hash;
        names[at] = name;
    }
};

/// How many names of the given kind a list of options has.
template <option_kind Kind, class Options>
inline constexpr std::size_t name_count = 0;
template <option_kind Kind, std::size_t N>
inline constexpr std::size_t name_count<Kind, names_option<Kind, N>> = N;
template <option_kind Kind, class... Options>
inline constexpr std::size_t name_count<Kind, option_list<Options...>> = (name_count<Kind, Options> + ... + 0);

template <class T>
constexpr const char* stored_name_of() {
    if constexpr (form_of<T> == form::converted) return stored_name_of<saved_type<T>>();
    else if constexpr (form_of<T> == form::structure) return type_spec_of<T>().name;
    else return nullptr;
}

/// A struct's former stored names, as an option for a field that is called after it.
template <class T>
constexpr auto former_names_of() {
    constexpr std::size_t count = name_count<option_kind::former, type_options<T>>;
    if constexpr (count == 0) {
        return options();
    } else {
        names_option<option_kind::former, count> all{};
        std::size_t next = 0;
        each_name<option_kind::former>(type_spec_of<T>().options, [&](const char* name) { all.names[next++] = name; });
        return options(all);
    }
}

template <class T>
concept names_its_type = requires(const T& object) {
    { object.keepsake_type_name() } -> std::convertible_to<std::string_view>;
};

/// Whether a reference to a `T` can be told from one to a class that is derived from it.
template <class T>
concept tells_its_type =
    !std::is_polymorphic_v<T> || std::is_final_v<T> || bool{KEEPSAKE_HAS_RTTI} || names_its_type<T>;

/// Whether the object is known to be of a class derived from `T`.
template <class T>
bool is_slice([[maybe_unused]] const T& object) noexcept {
#if KEEPSAKE_HAS_RTTI
    if constexpr (std::is_polymorphic_v<T>) return typeid(object) != typeid(T);
#else
    if constexpr (std::is_polymorphic_v<T> && names_its_type<T>) {
        const auto& named = object.keepsake_type_name();
        const std::string_view name = named;
        bool is_own = stored_name_of<T>() == nullptr || name == stored_name_of<T>();
        each_name<option_kind::former>(type_spec_of<T>().options,
                                       [&](const char* former) { is_own = is_own || name == former; });
        return !is_own;
    }
#endif
    return false;
}

template <class Field>
concept renamed = Field::options::count(option_kind::former) != 0;

/// Gets the field's spec only if it has former names: an adapter builds its whole list of fields to give one.
template <class Field, class Visit>
constexpr void each_former_name([[maybe_unused]] const Visit& visit) {
    if constexpr (renamed<Field>) each_name<option_kind::former>(Field::source::get().options, visit);
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_REFLECT_RAW_POINTERS_HPP
#define KEEPSAKE_REFLECT_RAW_POINTERS_HPP

// The raw pointers that `owns` and `observes` apply to.

namespace keepsake::detail {

/// The raw pointer types that are directly in a type, or in its containers, optionals, variants, arrays and tuples. A
/// container can hold itself, so the search has a limit.
template <class T, int Levels = 12>
auto find_raw();

template <int Levels, class... Types>
concat<decltype(find_raw<Types, Levels>())...> raw_among(type_list<Types...>);

template <class T, int Levels>
auto find_raw() {
    constexpr form of = Levels == 0 ? form::invalid : form_of<T>;
    if constexpr (of == form::pointer) return list_if<std::is_pointer_v<T>, T>{};
    else if constexpr (of == form::collection) return find_raw<typename collection<T>::element, Levels - 1>();
    else if constexpr (of == form::optional) return find_raw<typename adapter_of<T>::element_type, Levels - 1>();
    else if constexpr (of == form::array) return find_raw<typename array_traits<T>::element, Levels - 1>();
    else if constexpr (of == form::tuple) return decltype(raw_among<Levels - 1>(field_types<T>{})){};
    else if constexpr (of == form::variant)
        return decltype(raw_among<Levels - 1>(typename variant_traits<T>::alternatives{})){};
    else return type_list<>{};
}

template <class T>
using raw_pointers_in = decltype(find_raw<T>());

/// Stands in a schema for a type whose raw pointers have a role.
template <class T, raw_role Role>
struct in_role {};

template <class T, raw_role Role>
auto role_identity() {
    if constexpr (Role == raw_role::none) return std::type_identity<T>{};
    else return std::type_identity<std::conditional_t<raw_pointers_in<T>::size != 0, in_role<T, Role>, T>>{};
}

template <class T, raw_role Role>
using with_role = typename decltype(role_identity<T, Role>())::type;

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_WRITE_WRITE_DOCUMENT_HPP
#define KEEPSAKE_WRITE_WRITE_DOCUMENT_HPP

// This folder turns objects into bytes, and knows them only by their ops. A document is a header, the root's schema,
// the payload, which is the root's value, and sections with the run-time schemas and objects that the payload refers
// to.
//
// A function that writes is given the position `at`, and returns the next one. It returns null after a failure, which
// is in the `save_state`, and each caller adds its step to the failure's path. A save that finds an alias writes its
// payload again. The bytes depend on the values alone, never on addresses or on hash order.

namespace keepsake::detail {

/// `altered` receives `save_state::altered`.
result<void> write_document(bytes& buffer, const save_source& source, const save_options& options,
                            loss_mark** altered = nullptr);
/// Gives the size. If `buffer` cannot take that many bytes, the rest of the document has been lost.
result<std::size_t> write_document(const foreign_buffer& buffer, const save_source& source,
                                   const save_options& options);
result<std::size_t> write_to_span(std::span<std::byte> buffer, const save_source& source, const save_options& options);
result<bytes> write_document(const save_source& source, const save_options& options);

inline error save_failure(const save_state& state) {
    return state.failure.value_or(error(errc::invalid_value, "the value could not be saved"));
}

inline error sliced_root() {
    return {errc::unregistered_type, "the object is of a derived class, whose own fields would be left out; "
                                     "save it as that class, or through a smart pointer"};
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

/// Instantiates the checks for `T`. They are not in this function itself, because Clang adds an error for each further
/// use of a function whose instantiation failed.
template <class T>
constexpr void diagnose() noexcept {
    static_cast<void>(&traits_of<T>::template find_mistakes<T>);
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

template <class T>
struct KEEPSAKE_DETAIL_LOCAL role_shape;

template <class T>
inline constexpr bool is_in_role = false;
template <class T, raw_role Role>
inline constexpr bool is_in_role<in_role<T, Role>> = true;

template <class T>
constexpr const shape& get_shape() {
    if constexpr (is_in_role<T>) return role_shape<T>::value;
    else return traits_of<T>::template find_shape<T>();
}

/// What the type asks of a load, apart from the types in it.
template <class T>
constexpr reach find_reach() {
    reach own{traits_of<T>::template reaches<T>()};
    if constexpr (!scalar<T>) {
        if constexpr (hooked_classes<T, hook::check>::size != 0) own.flags |= reach::checks;
        if constexpr (hooked_classes<T, hook::notify>::size != 0)
            own.flags |=
                reach::notices | (any_notice_takes_user(hooked_classes<T, hook::notify>{}) ? reach::notice_user : 0);
    }
    if constexpr (makes_with_user<T>) {
        using user = user_of<decltype(&adapter<T>::make)>;
        own.add({reach::maker_user, &user_need_of<user>, type_id_of<std::remove_const_t<user>>.hash});
    }
    return own;
}

template <class T>
KEEPSAKE_DETAIL_LOCAL inline constexpr reach reach_of = find_reach<T>();

/// Refuses any raw pointer in a `T` that is not a struct's field, since only a field can say `owns` or `observes`.
template <class T>
void refuse_raw_pointers();

template <class T>
constexpr const shape& checked_shape() {
    diagnose<T>();
    static_cast<void>(&refuse_raw_pointers<T>);
    return get_shape<T>();
}

/// Hashes the end of the type's name. Unlike `type_id_of`, this does not go over all of a name that may be long.
template <class T>
constexpr unsigned shape_hash() {
    const auto& name = KEEPSAKE_DETAIL_SIGNATURE;
    unsigned hash = sizeof name;
    for (std::size_t i = sizeof name - 10; i != sizeof name; ++i)
        hash = hash * 31 + static_cast<unsigned char>(name[i]);
    return hash;
}

template <class T>
KEEPSAKE_DETAIL_LOCAL inline constexpr auto attributes_of =
    materialize<measure(&traits_of<T>::template attributes<T>)>(&traits_of<T>::template attributes<T>);

template <class T, class Children = typename traits_of<T>::template stored_children<T>>
struct KEEPSAKE_DETAIL_LOCAL shape_holder;

template <class T, class... Children>
struct KEEPSAKE_DETAIL_LOCAL shape_holder<T, type_list<Children...>> {
    static constexpr shape_getter children[] = {&get_shape<Children>..., nullptr};
    static constexpr shape value{traits_of<T>::template stored_as<T>,
                                 attributes_of<T>.data,
                                 attributes_of<T>.size,
                                 children,
                                 sizeof...(Children),
                                 shape_hash<T>(),
                                 traits_of<T>::template lock_limits<T>(),
                                 false,
                                 reach_of<T>,
                                 traits_of<T>::template hidden_shape<T>()};
};

template <raw_role Role, class... Children>
type_list<with_role<Children, Role>...> all_in_role(type_list<Children...>);

template <class T, raw_role Role>
struct KEEPSAKE_DETAIL_LOCAL role_shape<in_role<T, Role>>
    : shape_holder<T, decltype(all_in_role<Role>(children_of<T>{}))> {};

/// For a type that is stored as `Stored` is, with no node of its own.
template <class T, shape_getter Stored>
struct KEEPSAKE_DETAIL_LOCAL borrowed_shape {
    static constexpr shape_getter child = Stored;
    static constexpr shape value{.children = &child, .child_count = 1, .reaches = reach_of<T>};
};

template <kind Kind>
inline constexpr shape builtin_shape{Kind};

/// The ops for going through a live object.
template <class T>
struct KEEPSAKE_DETAIL_LOCAL visit_code {
    static const visit_ops table;
};

template <class T, bool HasPointers>
KEEPSAKE_DETAIL_LOCAL inline constexpr graph_code graph_code_of = [] {
    graph_code code{&visit_code<T>::table, &start_graph, &notify_all, nullptr};
    if constexpr (HasPointers) code.registry_flags = &registry_flags;
    return code;
}();

/// Measuring the schema, writing it and summing it are three evaluations, since compilers limit the steps of each.
template <class T>
struct KEEPSAKE_DETAIL_LOCAL schema_holder {
    static constexpr schema_facts facts = measure_schema(get_shape<T>());
    static constexpr auto block = materialize_schema<facts.size>(get_shape<T>());

    static constexpr static_schema make() noexcept {
        static_cast<void>(&refuse_raw_pointers<T>);
        static_schema made{{block.data, block.size},
                           {block.data + (block.size - facts.size), facts.size},
                           crc_software(crc_seed, block.data, block.size),
                           facts.reaches};
        if constexpr (facts.reaches.has(reach::pointers | reach::hooks))
            made.graph = &graph_code_of<T, facts.reaches.has(reach::pointers)>;
        return made;
    }
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Whether a load can make a `T` in memory that it already has, without throwing and without anything to destroy.
template <class T>
constexpr bool is_plain_element() {
    if constexpr (!std::is_trivially_copyable_v<T> || !std::is_nothrow_default_constructible_v<T>) return false;
    else return layout_of<T>.fixed && default_made<T>;
}

/// See `read_ops::room`.
template <class T>
constexpr bool has_room() {
    constexpr form of = form_of<T>;
    if constexpr (of != form::string && of != form::collection && of != form::optional) return false;
    else if constexpr (user_adapted<T> || carries_settings<T> || lends_content<T>) return false;
    else if constexpr (of == form::string)
        return sizeof(typename adapter_of<T>::char_type) == 1 && requires(const T& text) { text.capacity(); };
    else if constexpr (of == form::optional) return is_plain_element<child_of<T>>();
    else if constexpr (collection<T>::contiguous) return is_plain_element<child_of<T>>();
    else return false;
}

template <class T>
std::size_t room_in([[maybe_unused]] const void* object) {
    if constexpr (form_of<T> == form::optional) return 1;
    else return static_cast<const T*>(object)->capacity();
}

template <class T>
constexpr bool is_reusable();

template <class T, class... Fields>
constexpr bool all_reusable(type_list<Fields...> /*fields*/) {
    return ((Fields::direct && !Fields::outside && std::is_same_v<typename Fields::owner, T> &&
             is_reusable<typename Fields::type>()) &&
            ...);
}

/// Whether a `T` that a load has overwritten cannot be told from one that it has made. That takes a struct of nothing
/// but saved fields, which runs no code of the game's as it comes and goes.
template <class T>
constexpr bool is_reusable() {
    if constexpr (form_of<T> == form::array) return layout_of<T>.fixed && is_reusable<child_of<T>>();
    else if constexpr (form_of<T> != form::structure) return scalar<T> || has_room<T>();
    else if constexpr (!all_reusable<T>(fields_of<T>{}) || keeps_unknown<T> || has_adapter<T>) return false;
    else if constexpr (std::is_trivially_copyable_v<T>) return wholly_saved<T>();
    // An aggregate with a destructor of its own has no move constructor, so moving it is copying.
    else
        return std::is_aggregate_v<T> && std::is_nothrow_move_constructible_v<T> &&
               !std::is_nothrow_copy_constructible_v<T> && wholly_saved<T>();
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// All that is compiled for a type. Each member is instantiated only where it is used, and `KEEPSAKE_EXTERN` says that
/// another file has instantiated them.
template <class T>
struct KEEPSAKE_DETAIL_LOCAL type_code {
    static const static_schema schema;
    static const typename traits_of<T>::write_ops_type writing;
    static const typename traits_of<T>::read_ops_type reading;
    static const blank_ops blank;
};

template <class T>
void construct_blank(void* where, const void* /*like*/, const user_data& user) {
    ::new (where) T(make_blank<T>(user));
}

template <class T>
constexpr lifetime lifetime_of(decltype(lifetime::construct)::plain construct) {
    if constexpr (std::is_trivially_destructible_v<T>) return {sizeof(T), alignof(T), construct, nullptr};
    else return {sizeof(T), alignof(T), construct, &destroy<T>};
}

/// See `field_ops::plain`.
template <class T>
inline constexpr std::size_t plain_size = 0;
template <plain_number T>
    requires(little_endian && form_of<T> == form::number && number_kind<T>() != kind::boolean)
inline constexpr std::size_t plain_size<T> = sizeof(T);

/// The ops of each of a list of types. Each array is in a class of its own, so that only those in use are instantiated.
template <class List>
struct KEEPSAKE_DETAIL_LOCAL child_code;

template <class... Types>
struct KEEPSAKE_DETAIL_LOCAL child_code<type_list<Types...>> {
    struct writing {
        static constexpr const write_ops* each[] = {&type_code<Types>::writing..., nullptr};
    };
    struct reading {
        static constexpr field_ops each[] = {{.type = &type_code<Types>::reading, .plain = plain_size<Types>}..., {}};
    };
    struct visiting {
        static constexpr visit_field each[] = {{&visit_code<Types>::table}..., {}};
    };
};

template <class T>
constexpr auto make_writing() noexcept {
    diagnose<T>(); // a struct before its fields, so that the message can name the field
    typename traits_of<T>::write_ops_type ops{};
    traits_of<T>::template fill_writing<T>(ops);
    return ops;
}

template <class T>
constexpr auto make_reading() noexcept {
    diagnose<T>();
    typename traits_of<T>::read_ops_type ops{};
    if constexpr (form_of<T> != form::invalid) {
        ops.of = form_of<T>;
        ops.stored = layout_of<T>;
        ops.life = {sizeof(T), alignof(T)};
        if constexpr (!updated_in_place<T>) {
            if constexpr (can_construct<T> && std::is_destructible_v<T>) ops.life = lifetime_of<T>(&construct_like<T>);
            if constexpr (std::is_move_assignable_v<T>) ops.move_over = &move_over<T>;
            else if constexpr (requires { &std_adapter<T>::move_over; }) ops.move_over = &std_adapter<T>::move_over;
        }
        if constexpr (!scalar<T> && !product<T> && form_of<T> != form::pointer)
            ops.children = child_code<children_of<T>>::reading::each;
        if constexpr (has_room<T>()) ops.room = &room_in<T>;
        traits_of<T>::template fill_reading<T>(ops);
    }
    return ops;
}

// NOLINTBEGIN(bugprone-multi-level-implicit-pointer-conversion): `T` may be a pointer
template <class T, class Base>
KEEPSAKE_DETAIL_LOCAL inline constexpr base_link base_link_of{
    &type_id_of<Base>, [](void* object) -> void* { return static_cast<Base*>(static_cast<T*>(object)); },
    [](const void* base) -> const void* {
        if constexpr (!virtual_base_of<Base, T>) return static_cast<const T*>(static_cast<const Base*>(base));
        else if constexpr (std::is_polymorphic_v<Base> && (KEEPSAKE_HAS_RTTI || KEEPSAKE_DETAIL_GNU))
            return dynamic_cast<const void*>(static_cast<const Base*>(base));
        else return nullptr;
    }};
// NOLINTEND(bugprone-multi-level-implicit-pointer-conversion)

template <class T, class... Classes>
concat<list_if<std::is_convertible_v<T*, Classes*>, Classes>...> reachable_bases(type_list<Classes...>);

/// What a pointer to a `T` can be held as, unless the registry knows more.
template <class T>
using pointer_bases = decltype(reachable_bases<T>(classes_of<T>{}));

template <class T, class Bases>
struct KEEPSAKE_DETAIL_LOCAL link_table;
template <class T, class... Bases>
struct KEEPSAKE_DETAIL_LOCAL link_table<T, type_list<Bases...>> {
    static constexpr base_link links[sizeof...(Bases)] = {base_link_of<T, Bases>...};
};

template <class T>
constexpr visit_ops make_visiting() noexcept {
    visit_ops ops;
    if constexpr (form_of<T> != form::invalid) {
        ops = {form_of<T>, sizeof(T), link_table<T, pointer_bases<T>>::links};
        if constexpr (reach_of<T>.has(reach::hooks)) ops.run_hook = &run_hook<T>;
        if constexpr (!scalar<T> && form_of<T> != form::structure && form_of<T> != form::pointer)
            ops.children = child_code<children_of<T>>::visiting::each;
        traits_of<T>::template fill_visiting<T>(ops);
    }
    return ops;
}

template <class T>
constinit const visit_ops visit_code<T>::table = make_visiting<T>();
template <class T>
constinit const static_schema type_code<T>::schema = schema_holder<T>::make();
template <class T>
constinit const typename traits_of<T>::write_ops_type type_code<T>::writing = make_writing<T>();
template <class T>
constinit const typename traits_of<T>::read_ops_type type_code<T>::reading = make_reading<T>();

template <class T>
KEEPSAKE_DETAIL_INLINE save_source source_of(const T& object) noexcept {
    if constexpr (form_of<T> == form::view) return traits_of<T>::source(object);
    else return {&type_code<T>::schema, &type_code<T>::writing, {address_of(object), sizeof(T)}, is_slice(object)};
}

template <class T>
constexpr loadable loadable_of() noexcept {
    return {&type_code<T>::schema, &type_code<T>::reading};
}

/// The error if `make_blank` needs another `user`.
template <class T>
std::optional<error> cannot_make([[maybe_unused]] const user_data& user) {
    if constexpr (has_user_maker<T>()) return check_makers(type_code<T>::schema.reaches, user);
    else return std::nullopt;
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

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
KEEPSAKE_DETAIL_LEAN std::byte* write_erased(writer& out, std::byte* at, const void* object, int depth,
                                             const write_ops& /*self*/) {
    return write_inline(out, at, *static_cast<const T*>(object), depth);
}

template <class T>
const std::byte* read_erased(reader& in, const std::byte* at, void* object, int depth, const read_ops& /*self*/) {
    return read_inline(in, at, *static_cast<T*>(object), depth);
}

/// A value inside another: a scalar inline, and anything else through its ops.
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

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// The base of each `form_traits`: what a form has unless it says otherwise.
template <kind Kind, class ReadOps = read_ops, class WriteOps = write_ops>
struct basic_traits {
    using write_ops_type = WriteOps;
    using read_ops_type = ReadOps;

    template <class T>
    static constexpr kind stored_as = Kind;
    template <class T>
    using children = type_list<>;
    /// The children as the schema has them, which for a struct is with their roles.
    template <class T>
    using stored_children = children_of<T>;

    /// The type's own `reach` flags, apart from hooks and makers.
    template <class T>
    static constexpr unsigned reaches() {
        return 0;
    }

    /// See `reach::hidden`.
    template <class T>
    static constexpr shape_getter hidden_shape() {
        return nullptr;
    }

    /// Writes the type's names, versions, length or unit.
    template <class T>
    static constexpr void attributes(sink& /*out*/) {}
    /// Writes what the type refuses or drops beyond what its schema says. A schema lock records that, and a save does
    /// not.
    template <class T>
    static constexpr sink_writer lock_limits() {
        return nullptr;
    }

    template <class T>
    static constexpr const shape& find_shape() {
        constexpr kind of = traits_of<T>::template stored_as<T>;
        if constexpr (to_size(of) < first_node_id) return builtin_shape<of>;
        else return shape_holder<T>::value;
    }

    template <class T>
    static constexpr layout find_layout() {
        return {.depth = 1};
    }
    /// Whether the type's code is short enough to inline into a struct's straight-line code.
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

    template <class T>
    static constexpr void fill_visiting(visit_ops& /*ops*/) {}
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

template <class Wire, class T>
KEEPSAKE_DETAIL_INLINE void copy_elements(Wire* wire, const T* items, std::size_t count) noexcept {
    if (count == 0) return;
    if (in_order(*items)) {
        copy_block(wire, address_of(*items), count * sizeof(T));
    } else {
        for (const T* end = items + count; items != end; wire += layout_of<T>.size) copy_fixed(wire, *items++);
    }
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

    template <class T>
    static constexpr void fill_visiting(visit_ops& ops) {
        ops.count = array_traits<T>::size;
    }

    template <class Wire, class T>
    KEEPSAKE_DETAIL_INLINE static void copy([[maybe_unused]] Wire* wire, [[maybe_unused]] const T& object) noexcept {
        if constexpr (array_traits<T>::size != 0) copy_elements(wire, std::data(object), array_traits<T>::size);
        else if constexpr (!std::is_const_v<Wire>) *wire = std::byte{0};
    }

    template <class T, bool OnlyEnums>
    KEEPSAKE_DETAIL_INLINE static bool valid(const std::byte* wire) noexcept {
        if constexpr (array_traits<T>::size == 0) return *wire == std::byte{0};
        else return valid_elements<child_of<T>, OnlyEnums>(wire, array_traits<T>::size);
    }

    template <class T>
    KEEPSAKE_DETAIL_INLINE static bool lies_in_order(const T& object) noexcept {
        return in_order(*std::data(object));
    }

    template <class T>
    static std::byte* explain(writer& out, std::byte* at, const T& object) {
        return explain_elements(out, at, std::data(object), 0, array_traits<T>::size);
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

// Sequences, sets and maps. A contiguous container of structs or of fixed-size elements has straight-line code.

#ifndef KEEPSAKE_TYPES_DECODING_ITERATOR_HPP
#define KEEPSAKE_TYPES_DECODING_ITERATOR_HPP

#ifndef KEEPSAKE_TYPES_PRODUCT_LAYOUT_HPP
#define KEEPSAKE_TYPES_PRODUCT_LAYOUT_HPP

// How the fields of a struct or a tuple are grouped, copied and validated. A run is the adjacent fixed-size fields that
// share one bounds check, or else one field whose size varies. A segment is a part of a run whose fields are likely to
// be adjacent in memory too, so that one memcpy does for all of them.

namespace keepsake::detail {

/// Where one field stands among its neighbours.
struct field_position {
    layout stored;
    /// In stored bytes, from the start of the field's run.
    std::size_t offset = 0;
    /// One past the last field of the run, and of the segment, that this field starts. Otherwise 0.
    std::size_t run_end = 0;
    std::size_t segment_end = 0;
};

/// Fills in the offsets, runs and segments, and gives the layout of the whole.
constexpr layout position_fields(field_position* fields, std::size_t count, std::size_t* run_starts,
                                 std::size_t& runs) {
    if (count == 0) return empty_layout;
    layout whole{.size = 0, .fixed = true, .depth = 1, .flat = true};
    std::size_t run = 0;
    std::size_t segment = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const layout& field = fields[i].stored;
        if (i != 0 && field.fixed && fields[i - 1].stored.fixed) {
            fields[i].offset = fields[i - 1].offset + fields[i - 1].stored.size;
        } else {
            run = i;
            run_starts[runs++] = i;
        }
        if (run == i || !field.flat || !fields[segment].stored.flat ||
            (fields[i].offset - fields[segment].offset) % field.align != 0 ||
            field.align > fields[segment].stored.align) {
            segment = i;
        }
        fields[run].run_end = i + 1;
        fields[segment].segment_end = i + 1;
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
struct field_positions {
    field_position fields[Count + 1]{};
    std::size_t run_starts[Count + 1]{};
    std::size_t runs = 0;
    layout whole{};

    constexpr std::size_t span(std::size_t begin, std::size_t end) const {
        return fields[end - 1].offset + fields[end - 1].stored.size - fields[begin].offset;
    }
};

template <class Field>
constexpr layout field_layout() {
    layout own = layout_of<typename Field::type>;
    own.flat = own.flat && !Field::outside;
    return Field::direct ? own : layout{own.size};
}

template <class... Fields>
constexpr auto find_positions(type_list<Fields...> /*fields*/) {
    field_positions<sizeof...(Fields)> positions{{{field_layout<Fields>()}...}};
    positions.whole = position_fields(positions.fields, sizeof...(Fields), positions.run_starts, positions.runs);
    return positions;
}

template <class T>
KEEPSAKE_DETAIL_LOCAL inline constexpr auto positions_of = find_positions(fields_of<T>{});

/// Whether the fields from `Begin` lie in memory as they do in the file.
template <class T, std::size_t Begin, std::size_t... I>
KEEPSAKE_DETAIL_INLINE bool adjacent(const T& object, std::index_sequence<I...> /*fields*/) noexcept {
    const std::byte* first = address_of(field_at<T, Begin>::ref(object));
    return ((address_of(field_at<T, Begin + I>::ref(object)) - first ==
                 std::integral_constant<std::ptrdiff_t, positions_of<T>.fields[Begin + I].offset -
                                                            positions_of<T>.fields[Begin].offset>::value &&
             in_order(field_at<T, Begin + I>::ref(object))) &&
            ...);
}

template <class T, std::size_t Begin, class Wire, std::size_t... I>
KEEPSAKE_DETAIL_INLINE void copy_segment(Wire* run, const T& object, std::index_sequence<I...> fields) noexcept {
    constexpr std::size_t size = positions_of<T>.span(Begin, Begin + sizeof...(I));
    if (adjacent<T, Begin>(object, fields)) {
        copy_block(run + positions_of<T>.fields[Begin].offset, address_of(field_at<T, Begin>::ref(object)), size);
    } else {
        (copy_fixed(run + positions_of<T>.fields[Begin + I].offset, field_at<T, Begin + I>::ref(object)), ...);
    }
}

/// Copies the fields from `Begin` to `End` of the run whose stored bytes start at `run`.
template <class T, std::size_t Begin, std::size_t End, class Wire>
KEEPSAKE_DETAIL_INLINE void copy_run(Wire* run, const T& object) noexcept {
    constexpr field_position position = positions_of<T>.fields[Begin];
    if constexpr (position.segment_end == Begin + 1) copy_fixed(run + position.offset, field_at<T, Begin>::ref(object));
    else copy_segment<T, Begin>(run, object, std::make_index_sequence<position.segment_end - Begin>{});
    if constexpr (position.segment_end != End) copy_run<T, position.segment_end, End>(run, object);
}

template <class T, bool OnlyEnums, std::size_t Begin, std::size_t... I>
KEEPSAKE_DETAIL_INLINE bool valid_run(const std::byte* run, std::index_sequence<I...> /*fields*/) noexcept {
    return (
        valid_fixed<typename field_at<T, Begin + I>::type, OnlyEnums>(run + positions_of<T>.fields[Begin + I].offset) &&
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
    (decode_fields(wire + positions_of<T>.fields[I].offset, field_at<T, I>::ref(item)), ...);
}

/// As `copy_fixed`, but one field at a time, so that `item` can live in registers. A bulk copy into it would stall the
/// copy out of it.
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
    decoding_iterator operator++(int) noexcept { return ++*this - 1; }
    decoding_iterator operator--(int) noexcept { return --*this + 1; }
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
#ifndef KEEPSAKE_TYPES_ELEMENT_NODES_HPP
#define KEEPSAKE_TYPES_ELEMENT_NODES_HPP

// How a load with pointers makes a container's elements: at their final addresses if it can, and without showing a
// comparator or a hasher any of them before the pointers are linked.

namespace keepsake::detail {

/// Serves as a comparator, an equality or a hasher for a container of one element.
template <bool Noexcept>
struct indifferent {
    template <class Key>
    std::size_t operator()(const Key& /*key*/) const noexcept(Noexcept) {
        return 0;
    }
    template <class Key, class Other>
    bool operator()(const Key& /*a*/, const Other& /*b*/) const noexcept {
        return false;
    }
};

template <class T, bool Noexcept>
auto scratch_identity() {
    using key = typename T::key_type;
    using any = indifferent<Noexcept>;
    using allocator = typename T::allocator_type;
    constexpr bool hashed = requires { typename T::hasher; };
    if constexpr (collection<T>::is_map && hashed)
        return std::type_identity<std::unordered_map<key, typename T::mapped_type, any, any, allocator>>{};
    else if constexpr (collection<T>::is_map)
        return std::type_identity<std::map<key, typename T::mapped_type, any, allocator>>{};
    else if constexpr (hashed) return std::type_identity<std::unordered_set<key, any, any, allocator>>{};
    else return std::type_identity<std::set<key, any, allocator>>{};
}

/// A standard set's or map's node. It is made in a scratch container whose comparator or hasher ignores the key, and
/// then extracted.
template <class T>
struct KEEPSAKE_DETAIL_LOCAL standard_node {
    using node = typename T::node_type;
    // libstdc++ has two kinds of node, and chooses by the hasher.
    using first_choice = typename decltype(scratch_identity<T, true>())::type;
    using scratch =
        typename decltype(scratch_identity<T, std::is_same_v<typename first_choice::node_type, node>>())::type;

    static void construct(void* where, const void* container, [[maybe_unused]] const user_data& user) {
        scratch one(static_cast<const T*>(container)->get_allocator());
        if constexpr (!collection<T>::is_map) {
            if constexpr (default_made<child_of<T>>) one.emplace();
            else one.emplace(make_blank<child_of<T>>(user));
        } else if constexpr (default_made<typename T::mapped_type>) {
            one.try_emplace(make_blank<typename T::key_type>(user));
        } else {
            one.try_emplace(make_blank<typename T::key_type>(user), make_blank<typename T::mapped_type>(user));
        }
        ::new (where) node(one.extract(one.begin()));
    }

    /// A map's entry starts with its key.
    static void* element(void* made) {
        if constexpr (collection<T>::is_map) return address_of(static_cast<node*>(made)->key());
        else return address_of(static_cast<node*>(made)->value());
    }

    static bool insert(void* container, void* made) {
        T& all = *static_cast<T*>(container);
        node& one = *static_cast<node*>(made);
        if constexpr (std_adapter<T>::keepsake_repeats || requires { typename T::key_compare; })
            all.insert(all.end(), std::move(one));
        else one = all.insert(std::move(one)).node; // which is empty unless it was refused
        return one.empty(); // NOLINT(bugprone-use-after-move): an insertion that refuses the node leaves it
    }

    static constexpr node_ops ops{lifetime_of<node>(&construct), &element, &insert, true};
};

template <class T>
bool insert_element(void* container, void* made) {
    return collection<T>::insert(*static_cast<T*>(container), std::move(*static_cast<child_of<T>*>(made)));
}

/// For an element that is made aside, and later moved into its container.
template <class T>
KEEPSAKE_DETAIL_LOCAL inline constexpr node_ops loose_node{lifetime_of<child_of<T>>(&construct_blank<child_of<T>>),
                                                           [](void* made) { return made; }, &insert_element<T>, false};

/// Whether a standard set's or map's elements cannot move, and so have to be made as its nodes.
template <class T>
concept needs_nodes = !user_adapted<T> && collection<T>::keyed && !std::is_move_constructible_v<child_of<T>>;

/// Whether a load can make the container's elements. One that cannot move has to be made where it stays.
template <class T>
constexpr bool can_fill() {
    if constexpr (std::is_move_constructible_v<child_of<T>>) return true;
    else if constexpr (!needs_nodes<T>)
        return collection<T>::emplaces() && (user_adapted<T> || !collection<T>::contiguous);
    else if constexpr (!collection<T>::is_map) return default_made<child_of<T>>;
    else return std::is_move_constructible_v<typename T::key_type> && default_made<typename T::mapped_type>;
}

/// Takes the place of `collection_ops::start` for a container that a load cannot fill.
template <class T>
bool refuse_to_fill(void* /*object*/, std::size_t /*count*/) {
    static_assert(can_fill<T>(),
                  "keepsake: a load would have to move this container's elements, which cannot move; hold each in a "
                  "std::unique_ptr, or give them a default constructor and use a deque, a list or a map's values");
    return false;
}

/// Chooses how the elements are made: appended in place, as the standard's nodes, or aside.
template <class T>
constexpr void fill_elements([[maybe_unused]] visit_ops& ops) {
    using items = adapter_of<T>;
    using element = child_of<T>;
    constexpr bool movable = can_make<element> && std::is_move_constructible_v<element>;
    constexpr bool inserts = movable && (collection<T>::keyed ? requires(T& all) {
                                 items::clear(all);
                             } : requires(T& all, element&& item) { items::insert(all, std::move(item)); });
    constexpr bool stays =
        !user_adapted<T> || !inserts ||
        (requires(T& all) { items::reserve(all, std::size_t{1}); } && !requires(T& all) { items::finish(all); });
    if constexpr (!can_fill<T>()) {
        // Only a load needs any of these, and `refuse_to_fill` gives the message.
    } else if constexpr (stays &&
                         (collection<T>::emplaces() || (movable && requires(T& all) { std_adapter<T>::last(all); }))) {
        ops.append = [](void* object, [[maybe_unused]] const user_data& user) -> void* {
            T& all = *static_cast<T*>(object);
            if constexpr (collection<T>::emplaces()) {
                return address_of(items::emplace_back(all));
            } else {
                items::insert(all, make_blank<element>(user));
                return address_of(items::last(all));
            }
        };
        ops.pop = [](void* object) { items::pop_back(*static_cast<T*>(object)); };
    } else if constexpr (!user_adapted<T> && collection<T>::keyed && can_make<element>) {
        ops.nodes = &standard_node<T>::ops;
    } else if constexpr (inserts) {
        ops.nodes = &loose_node<T>;
    }
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_TYPES_FETCHING_HPP
#define KEEPSAKE_TYPES_FETCHING_HPP

// A large save spends most of its time waiting for memory. The functions here prefetch it, so that the waits
// overlap. They change no result.

namespace keepsake::detail {

template <class T, class... Fields, class Use>
KEEPSAKE_DETAIL_INLINE void each_direct_field([[maybe_unused]] const T& object, type_list<Fields...> /*fields*/,
                                              [[maybe_unused]] const Use& use) noexcept {
    if constexpr ((Fields::direct && ...)) (use(Fields::ref(object)), ...);
}

/// Prefetches what an object's strings and vectors hold.
template <class T>
KEEPSAKE_DETAIL_INLINE void prefetch_buffers([[maybe_unused]] const T& object) noexcept {
    if constexpr (product<T>) {
        if constexpr (!layout_of<T>.fixed)
            each_direct_field(object, fields_of<T>{}, [](const auto& field) { prefetch_buffers(field); });
    } else if constexpr (!user_adapted<T> && requires {
                             std_adapter<T>::stored_as;
                             object.data();
                         }) {
        prefetch(object.data(), 0);
        prefetch(object.data(), 48);
    }
}

template <class T>
concept expectable =
    form_of<T> == form::pointer && requires(writer& out, const T& pointer) { pointer_traits<T>::expect(out, pointer); };

/// Serves as `collection_write_ops::look_ahead`. For a pointer far ahead it prefetches the object, and for a nearer one
/// whatever the object's own pointers lead to.
template <expectable Pointer>
void expect_further(writer& out, const void* element) noexcept {
    using traits = pointer_traits<Pointer>;
    const auto* from = static_cast<const Pointer*>(element);
    traits::expect(out, from[collection_write_ops::distance]);
    if constexpr (traits::holds != ownership::weak) {
        if (std::is_pointer_v<Pointer> && out.state.role == raw_role::observes) return;
        prefetch_lines(traits::get(from[collection_write_ops::distance]), 0, sizeof(typename traits::pointee) + 63);
        if constexpr (traits::has_exact() && product<typename traits::pointee>) {
            const auto* nearer = traits::get(from[collection_write_ops::distance / 2]);
            if (nearer == nullptr) return;
            each_direct_field(*nearer, fields_of<typename traits::pointee>{}, [&]<class Field>(const Field& field) {
                if constexpr (expectable<Field>) pointer_traits<Field>::expect(out, field);
            });
        }
    }
}

template <class Table>
concept chained_table = !user_adapted<Table> && requires(const Table& table) { table.begin(table.bucket_count()); };

/// The addresses of a hash table's elements, in the order of its iteration. Iteration follows one linked list, where
/// each node has to arrive before the next can be asked for. So this function follows several stretches of the list in
/// turn.
template <chained_table Table>
std::vector<const void*> addresses_in(const Table& table) {
    constexpr std::size_t most = 16;
    struct stretch {
        typename Table::const_iterator at;
        std::vector<const void*> met;
        /// The stretch that this one runs into.
        std::size_t next = most;
    };
    stretch stretches[most];
    const void* starts[most]{};
    const auto started_by = [&](typename Table::const_iterator at) {
        return to_size(std::find(starts, starts + most, address_of(*at)) - starts);
    };
    const auto start = [&](std::size_t i, typename Table::const_iterator at) {
        stretches[i].at = at != table.end() && started_by(at) == most ? at : table.end();
        if (stretches[i].at != table.end()) starts[i] = address_of(*at);
    };
    start(0, table.begin());
    for (std::size_t i = 1, bucket = 0; i != most; ++i, ++bucket) {
        bucket = (std::max)(bucket, table.bucket_count() / most * i);
        while (bucket < table.bucket_count() && table.begin(bucket) == table.end(bucket)) ++bucket;
        if (bucket >= table.bucket_count()) start(i, table.end());
        else if constexpr (collection<Table>::is_map) start(i, table.find(table.begin(bucket)->first));
        else start(i, table.find(*table.begin(bucket)));
    }
    for (bool any = true; any;) {
        any = false;
        for (stretch& one : stretches) {
            if (one.at == table.end()) continue;
            one.met.push_back(address_of(*one.at));
            if (++one.at == table.end()) continue;
            prefetch(address_of(*one.at), 0 - sizeof(void*)); // the link lies before the element
            one.next = started_by(one.at);
            if (one.next != most) one.at = table.end();
            any = true;
        }
    }
    std::vector<const void*> all;
    all.reserve(table.size());
    for (std::size_t i = 0; i != most; i = stretches[i].next)
        all.insert(all.end(), stretches[i].met.begin(), stretches[i].met.end());
    return all;
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_TYPES_MISTAKES_OMISSIONS_HPP
#define KEEPSAKE_TYPES_MISTAKES_OMISSIONS_HPP

// State that would not be saved. Each omission is a compile error, which the game can lift by saying that it is meant.
namespace keepsake::detail {

template <class Member, class Class>
type_list<unsaved<Class>> reached_through(Member Class::*);
template <class Get, class Set, bool BitField>
decltype(reached_through(std::declval<Get>())) reached_through(accessors<Get, Set, BitField>);
type_list<> reached_through(...);

template <class Field>
using reached_by = decltype(reached_through(Field::source::get().access));

template <class T, class Reached>
using other_than = std::conditional_t<std::is_same_v<Reached, type_list<unsaved<T>>>, type_list<>, Reached>;

/// Lists the classes of a struct that are saved. It adds as `unsaved` each class that is no omission either: the game
/// has listed it as `unsaved`, an adapter lists its members, or it is part of a base that is saved as a whole.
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

template <class T, class Class, class... Listed>
constexpr bool omits_a_copy_of(type_list<Listed...> /*listed*/) {
    if constexpr (std::is_same_v<Class, T> || decltype(own_sources<Class>())::size == 0) return false;
    else return repeated_base_of<Class, T> && !((is_unsaved<Listed> && covers<Class, Listed>) || ...);
}

template <class T, class Listed, class Class>
struct diagnose_omitted_class {
    static_assert(!names_but_saves_nothing<Class> || omits_whole_base<Class, type_list<Class>>,
                  "keepsake: this class has a stored name and data, but no tags, so it saves nothing; tag its fields "
                  "with SAVEGAME, or say that this is meant with KEEPSAKE_BASES();");
    static_assert(!omits_a_copy_of<T, Class>(Listed{}),
                  "keepsake: this class has two copies of a base, and saves only one; make the base virtual or a "
                  "member, or list the class that brings the other copy as keepsake::unsaved<...>");
};

template <class T, class Listed, class... Classes>
struct diagnose_omissions : diagnose_omitted_class<T, Listed, Classes>... {
    static_assert(!omits_tagged_base<T, Listed> && !omits_whole_base<T, Listed>,
                  "keepsake: a base of this class, such as a container, holds data that is not saved; list it in "
                  "KEEPSAKE_BASES or an adapter's keepsake::bases<...>(), as keepsake::unsaved<Base> if that is meant");
};

template <class Functors>
struct diagnose_functors;

template <class... Functors>
struct diagnose_functors<type_list<Functors...>> {
    static_assert(((std::is_empty_v<Functors> || std::is_base_of_v<unsaved<Functors>, adapter<Functors>>) && ...),
                  "keepsake: this comparator or hasher has state, which is not saved; give the container one before "
                  "the load, and say so with template <> struct keepsake::adapter<F> : keepsake::unsaved<F> {};");
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// What one element counts towards `limits::max_memory`. Node-based containers add their links.
template <class T>
inline constexpr std::size_t element_cost = sizeof(child_of<T>) + (collection<T>::contiguous ? 0 : 4 * sizeof(void*));

/// Writes elements of a fixed size, for which the caller has made room.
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

/// See `collection_write_ops::self_contained`.
template <class T>
constexpr bool is_self_contained() {
    if constexpr (form_of<T> == form::tuple)
        return
            []<class... Parts>(type_list<Parts...>) { return (is_self_contained<Parts>() && ...); }(children_of<T>{});
    else return form_of<T> == form::string || layout_of<T>.fixed;
}

inline void write_repeats(sink& out) { out.begin(attribute::repeats, 0); }

template <>
struct form_traits<form::collection> : basic_traits<kind::sequence, collection_ops, collection_write_ops> {
    template <class T>
    static constexpr kind keyed_kind = collection<T>::is_map ? kind::map : kind::set;

    template <class T>
    static constexpr kind stored_as = collection<T>::keyed ? keyed_kind<T> : kind::sequence;

    template <class T>
    using children = type_list<typename collection<T>::element>;

    template <class T>
    static constexpr sink_writer lock_limits() {
        return requires { requires adapter_of<T>::keepsake_repeats; } ? &write_repeats : nullptr;
    }

    /// Whether the elements are contiguous and of a fixed size, so that they are copied in bulk.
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

    /// See `collection_ops::reusable`.
    template <class T>
    static constexpr bool reuses_elements() {
        if constexpr (!has_structs<T>() || user_adapted<T> || is_block<T>() || !collection<T>::emplaces()) return false;
        else if constexpr (reach_of<T>.flags != 0) return false;
        else return is_reusable<child_of<T>>();
    }

    template <class T>
    static void find_mistakes() {
        if constexpr (!user_adapted<T> && requires { typename std_adapter<T>::functors; })
            static_cast<void>(sizeof(diagnose_functors<typename std_adapter<T>::functors>));
    }

    template <class T, class Item>
    KEEPSAKE_DETAIL_LEAN static bool pass_on(const Item& item, element_use use) {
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
                std::vector<decltype(std::begin(items))> positions;
                for (auto position = std::begin(items); position != std::end(items); ++position)
                    positions.push_back(position);
                for (const std::size_t i : *order) {
                    if (i >= positions.size() || !pass_on<T>(*positions[i], use)) return;
                }
                return;
            }
        }
        for (auto&& item : items) {
            if (!pass_on<T>(item, use)) return;
        }
    }

    template <class T>
    static constexpr bool fetches() {
        if constexpr (chained_table<T>) return is_self_contained<child_of<T>>();
        else return false;
    }

    /// As `each`, but quicker for a large hash table. It is only for saves: it calls the hasher, which a load may not
    /// do while the keys' pointers are unlinked.
    template <chained_table T>
    static void each_fetched(const void* object, const std::vector<std::size_t>* order, element_use use) {
        const T& table = *static_cast<const T*>(object);
        if (order != nullptr || table.size() < collection_write_ops::many) {
            each<T>(object, order, use);
            return;
        }
        constexpr std::size_t distance = collection_write_ops::distance;
        const std::vector<const void*> all = addresses_in(table);
        const auto item = [&](std::size_t i) -> auto& { return *static_cast<const typename T::value_type*>(all[i]); };
        for (std::size_t i = 0; i != all.size(); ++i) {
            if (i + distance < all.size()) {
                prefetch_lines(all[i + distance], 0, sizeof(typename T::value_type) + 63);
                if constexpr (collection<T>::is_map) {
                    prefetch_buffers(item(i + distance / 2).first);
                    prefetch_buffers(item(i + distance / 2).second);
                } else {
                    prefetch_buffers(item(i + distance / 2));
                }
            }
            if (!pass_on<T>(item(i), use)) return;
        }
    }

    template <class T>
    static constexpr void fill_writing(collection_write_ops& ops) {
        if constexpr (is_block<T>() || has_structs<T>()) {
            ops.function = &write_erased<T>;
        } else {
            if constexpr (collection<T>::ordered) {
                ops.function = &write_collection;
            } else {
                ops.function = &write_unordered;
                ops.self_contained = is_self_contained<child_of<T>>();
            }
            if constexpr (collection<T>::is_map) {
                ops.element = &type_code<typename adapter_of<T>::key_type>::writing;
                ops.mapped = &type_code<typename adapter_of<T>::mapped_type>::writing;
            } else {
                ops.element = &type_code<child_of<T>>::writing;
            }
            ops.size = [](const void* object) { return collection<T>::size(*static_cast<const T*>(object)); };
            if constexpr (fetches<T>()) ops.each = &each_fetched<T>;
            else ops.each = &each<T>;
            if constexpr (collection<T>::contiguous && !user_adapted<T> && expectable<child_of<T>>)
                ops.look_ahead = &expect_further<child_of<T>>;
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
        requires(!can_fill<T>())
    static constexpr void fill_reading(collection_ops& ops) {
        ops.start = &refuse_to_fill<T>;
    }

    template <class T>
    static constexpr void fill_reading(collection_ops& ops) {
        using items = collection<T>;
        if constexpr (is_short<T>() || (has_structs<T>() && items::emplaces())) ops.function = &read_erased<T>;
        else ops.function = &read_collection;
        ops.cost = element_cost<T>;
        ops.start = &start<T>;
        if constexpr (reuses_elements<T>()) {
            ops.reusable = [](void* object) {
                T& all = *static_cast<T*>(object);
                return std::span<std::byte>(reinterpret_cast<std::byte*>(all.data()), all.size() * sizeof all[0]);
            };
        }
        if constexpr (requires(T& all) { adapter_of<T>::finish(all); })
            ops.finish = [](void* object) { items::finish(*static_cast<T*>(object)); };
        if constexpr (user_adapted<T> && requires(T& all) { all.swap(all); })
            ops.swap = [](void* first, void* second) { static_cast<T*>(first)->swap(*static_cast<T*>(second)); };
        if constexpr (items::emplaces()) {
            ops.append = [](void* object) -> void* {
                return address_of(adapter_of<T>::emplace_back(*static_cast<T*>(object)));
            };
            ops.pop = [](void* object) { adapter_of<T>::pop_back(*static_cast<T*>(object)); };
        } else if constexpr (needs_nodes<T>) {
            ops.element = standard_node<T>::ops.life;
            ops.inside = &standard_node<T>::element;
            ops.insert = &standard_node<T>::insert;
        } else {
            ops.element = lifetime_of<child_of<T>>(&construct_blank<child_of<T>>);
            ops.insert = &insert_element<T>;
        }
    }

    template <class T>
    static constexpr void fill_visiting(visit_ops& ops) {
        ops.each = &each<T>;
        if constexpr (!collection<T>::ordered) ops.unordered = &type_code<T>::writing;
        if constexpr (requires(T& all) { adapter_of<T>::clear(all); })
            ops.clear = [](void* object, const user_data&) { adapter_of<T>::clear(*static_cast<T*>(object)); };
        fill_elements<T>(ops);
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
            element* reused = nullptr;
            if constexpr (reuses_elements<T>()) {
                while (object.size() > count) object.pop_back();
                if (object.size() == count) reused = object.data();
            }
            if (reused == nullptr) collection<T>::start(object, count);
            for (; count != 0 && at != nullptr; --count) {
                element& item = reused != nullptr ? *reused++ : adapter_of<T>::emplace_back(object);
                prefetch_lines(address_of(item), 1024, sizeof item);
                prefetch(at, 1024);
                at = read_inline(in, at, item, depth - 1);
            }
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

/// Makes a converted type with `from_saved`, and later moves it to its target. In between it is `held`. A type that
/// cannot be moved is held as its saved form, and converted at the target.
template <class T>
struct restored {
    static constexpr bool movable = std::is_move_constructible_v<T>;
    using held = std::conditional_t<movable, T, saved_type<T>>;

    static constexpr bool alone = requires(saved_type<T>&& saved) { adapter_of<T>::from_saved(std::move(saved)); };
    static constexpr bool loads = alone || has_from_saved<T>;

    static result<held> make(saved_type<T>&& saved, [[maybe_unused]] const user_data& given) {
        static_assert(loads, "keepsake: to load this type, give its adapter `static T from_saved(const Saved&)`");
        static_assert(!loads || alone || movable,
                      "keepsake: from_saved can take `user` only for a type that can be moved");
        if constexpr (!loads) {
            std::abort();
        } else if constexpr (!alone) {
            return with_user<user_of<decltype(&adapter_of<T>::from_saved)>>(
                given, [&](auto& user) -> result<held> { return adapter_of<T>::from_saved(std::move(saved), user); });
        } else if constexpr (movable) {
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
    if (form_of<saved_type<T>> > form::string && in.has_hooks) return nullptr;
    temporary<saved_type<T>> saved(blank_maker<saved_type<T>>{in.user});
    at = read_part(in, at, *saved, depth);
    if (at == nullptr) return nullptr;
    temporary<result<typename restored<T>::held>> made([&] { return restored<T>::make(std::move(*saved), in.user); });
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
        else if constexpr (reach_of<T>.flags != 0) return borrowed_shape<T, &get_shape<saved_type<T>>>::value;
        else return get_shape<saved_type<T>>();
    }

    template <class T>
    static void find_mistakes() {
        refuse_raw_pointers<saved_type<T>>();
    }

    template <class T>
    static constexpr void fill_visiting(visit_ops& ops) {
        if constexpr (can_make<T> && std::is_move_assignable_v<T>)
            ops.clear = [](void* object, const user_data& user) { *static_cast<T*>(object) = make_blank<T>(user); };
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
        if constexpr (!can_construct<T> && std::is_move_constructible_v<T> && std::is_move_assignable_v<T>) {
            ops.taken = lifetime_of<T>([](void* where, const void* like, const user_data&) {
                ::new (where) T(std::move(*const_cast<T*>(static_cast<const T*>(like))));
            });
        }
        ops.restore = [](staging& stack, void* saved, commit_function commit, void* target,
                         const user_data& user) -> result<void> {
            auto made = restored<T>::make(std::move(*static_cast<saved_type<T>*>(saved)), user);
            if (!made) return made.error();
            stack.add<typename restored<T>::held>(commit != nullptr ? commit : &restored<T>::commit, target,
                                                  [&] { return std::move(*made); });
            return {};
        };
    }

    template <class T>
    static std::byte* write(writer& out, std::byte* at, const T& object, int depth) {
        if constexpr (requires { adapter_of<T>::note(out.state, object); }) adapter_of<T>::note(out.state, object);
        const auto& saved = call_to_saved(object, out.state.options.user);
        const transient_scope temporary(out.state, !std::is_reference_v<decltype(call_to_saved(object, {}))>);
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
constexpr bool former_names_clash() {
    if (enum_facts_of<E>.former_names == 0) return false;
    name_set<std::size(enum_spec_of<E>.items) + enum_facts_of<E>.former_names> seen;
    for (const enumerator<E>& item : enum_spec_of<E>.items) seen.add(std::string_view(item.name, item.name_size));
    seen.clash = false; // only the former names are judged
    for (const enumerator<E>& item : enum_spec_of<E>.items) {
        for (std::size_t i = 0; i != item.former_count; ++i) seen.add(whole_text(item.former[i]));
    }
    return seen.clash;
}

template <class E>
struct diagnose_enum {
    static_assert(!has_no_list<E> || enum_spec_of<E>.size != 0,
                  "keepsake: this enum has no name for any value from -128 to 511, or for any single flag; list its "
                  "names, or store its number with KEEPSAKE_ENUM_BY_VALUE");
    static_assert(enum_facts_of<E>.fallbacks <= (enum_spec_of<E>.style == enum_style::flags ? 0 : 1),
                  "keepsake: an enum can have one fallback, and flags none; remove the others");
    static_assert(!former_names_clash<E>(),
                  "keepsake: a former enumerator name is empty or in use; give the new enumerator another name");
    static_assert(enum_spec_of<E>.style != enum_style::flags ||
                      enum_facts_of<E>.named_bits == enum_facts_of<E>.used_bits,
                  "keepsake: flags are stored bit by bit; give each bit of a combined flag a name of its own");
};

template <>
struct form_traits<form::enumeration> : scalar_traits {
    using read_ops_type = enumeration_ops;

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
        out.nest(attribute::names, [&](sink& body) {
            each([&](const enumerator<E>& item) { body.text(std::string_view(item.name, item.name_size)); });
        });
        out.nest(attribute::values,
                 [&](sink& body) { each([&](const enumerator<E>& item) { body.varint(enum_bits(item.value)); }); });
        std::size_t member = 0;
        each([&](const enumerator<E>& item) {
            for (std::size_t i = 0; i != item.former_count; ++i) out.former(member, whole_text(item.former[i]));
            ++member;
        });
    }

    /// The stand-in for an unknown name is the fallback, or else zero. If zero has no name, and so could not be saved
    /// again, the stand-in is the first enumerator.
    template <class E>
    static constexpr void fill_reading(enumeration_ops& ops) {
        ops.function = &read_erased<E>;
        ops.stand_in = enum_bits(enum_spec_of<E>.items[0].value);
        for (const enumerator<E>& item : enum_spec_of<E>.items) {
            if (ops.is_fallback || !(item.is_fallback || enum_bits(item.value) == 0)) continue;
            ops.stand_in = enum_bits(item.value);
            ops.is_fallback = item.is_fallback;
        }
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
#ifndef KEEPSAKE_TYPES_LOAD_TARGET_HPP
#define KEEPSAKE_TYPES_LOAD_TARGET_HPP

// The object of a `load_into`.

#ifndef KEEPSAKE_TYPES_BLANKS_HPP
#define KEEPSAKE_TYPES_BLANKS_HPP

// The `blank_ops` of C++ types, with which `load_into` learns the initializer of a field that the save lacks.

#ifndef KEEPSAKE_TYPES_PROPERTY_HPP
#define KEEPSAKE_TYPES_PROPERTY_HPP

// Properties, which are the fields that are reached through a getter and a setter, and fields with a `default_value`.

#ifndef KEEPSAKE_REFLECT_DEFAULTS_HPP
#define KEEPSAKE_REFLECT_DEFAULTS_HPP

// A field's `default_value`.
namespace keepsake::detail {

template <class Field>
concept has_default = Field::options::count(option_kind::default_value) != 0;

template <class Options>
constexpr const auto& default_source(const Options& list) {
    return option_of<option_kind::default_value>(list).source;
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

/// Whether the `default_value` converts to the field's type, and for an integer without changing.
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

template <class T, class Field>
void commit_setter(void* owner, void* item) {
    Field::write(*static_cast<T*>(owner), std::move(*static_cast<typename Field::type*>(item)));
}

/// Whether a copy of the field would hold objects that its setter frees.
template <class Field>
constexpr bool has_raw_owners() {
    if constexpr (form_of<typename Field::type> <= form::string) return false;
    else return measure_schema(get_shape<with_role<typename Field::type, role_of<Field>>>()).reaches.has(reach::owners);
}

template <class Field, class Owner>
boxed<typename Field::type> argument_for(const Owner& object, bool live, bool exact, const user_data& user) {
    using type = typename Field::type;
    if constexpr (updated_in_place<type> && (std::is_array_v<type> || can_make<type>) && has_raw_owners<Field>())
        return boxed_blank<type>(user);
    else return setter_argument<Field>(object, live, exact, user);
}

/// Whether a getter leads to the objects themselves, and not to copies.
template <class T, class Field>
concept views_itself = std::is_reference_v<decltype(Field::read(std::declval<const T&>()))> ||
                       role_of<Field> == raw_role::owns || form_of<typename Field::type> == form::view;

template <class T, class Field>
std::byte* write_property(writer& out, std::byte* at, const void* owner, int depth, const write_ops& /*self*/) {
    const transient_scope temporary(out.state, form_of<typename Field::type> > form::string && !views_itself<T, Field>);
    return write_part<typename Field::type>(out, at, Field::read(*static_cast<const T*>(owner)), depth);
}

template <class T, class Field>
const std::byte* read_property(reader& in, const std::byte* at, void* owner, int depth, const read_ops& /*self*/) {
    T& object = *static_cast<T*>(owner);
    if constexpr (restored_directly<typename Field::type>) {
        return read_converted<typename Field::type>(in, at, depth,
                                                    [&](auto& item) { Field::write(object, std::move(item)); });
    } else {
        if (form_of<typename Field::type> > form::string && in.has_hooks) return nullptr;
        temporary<boxed<typename Field::type>> holder(
            [&] { return argument_for<Field>(object, false, true, in.user); });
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
    property_ops ops{&read_property<T, Field>, nullptr,
                     [](void* owner, const void* item) {
                         return fits_field<Field>(*static_cast<T*>(owner), *static_cast<const type*>(item));
                     },
                     &commit_setter<T, Field>, lends_content<type>};
    if constexpr (!restored_directly<type>) {
        ops.stage = [](staging& stack, const void* owner, bool live, bool exact, const user_data& user) -> void* {
            const auto make = [&] { return argument_for<Field>(*static_cast<const T*>(owner), live, exact, user); };
            return address_of(stack.add<boxed<type>>(nullptr, nullptr, make).item);
        };
    }

    return ops;
}

template <class T, class Field>
KEEPSAKE_DETAIL_LOCAL inline constexpr property_ops property_reading = make_property<T, Field>();

/// Gives a property its old value back on destruction, unless `commit` has said that the load succeeded.
template <class T, class Field>
struct property_undo {
    T* owner;
    typename Field::type old;

    static void commit(void* /*target*/, void* self) { static_cast<property_undo*>(self)->owner = nullptr; }
    ~property_undo() {
        if (owner != nullptr) attempt([&] { Field::write(*owner, std::move(old)); });
    }
};

template <class T, class Field>
constexpr void fill_property(visit_field& field) {
    using type = typename Field::type;
    field.property = true;
    field.lends = lends_content<type>;
    if constexpr (views_itself<T, Field> || lends_content<type>) {
        field.view = [](const void* owner, function_ref<void(void*)> use) {
            const auto& got = Field::read(*static_cast<const T*>(owner));
            use(address_of(static_cast<const type&>(got)));
        };
    }
    // An owner's old value cannot be kept for an undo, since its setter may free the old pointers.
    if constexpr (!std::is_array_v<type> && role_of<Field> != raw_role::owns && form_of<type> != form::view &&
                  !lends_content<type>) {
        constexpr bool copies = !std::is_same_v<decltype(Field::read(std::declval<const T&>())), type>;
        if constexpr ((!copies || certainly_copyable<type>()) && std::is_move_constructible_v<type> &&
                      !has_raw_owners<Field>()) {
            field.keep = [](staging& stack, void* owner) {
                using undo = property_undo<T, Field>;
                stack.add<undo>(&undo::commit, nullptr, [&] {
                    return undo{static_cast<T*>(owner), static_cast<type>(Field::read(*static_cast<T*>(owner)))};
                });
            };
        }
        if constexpr (can_make<type> && std::is_move_constructible_v<type>)
            field.clear = [](void* owner, const user_data& user) {
                Field::write(*static_cast<T*>(owner), make_blank<type>(user));
            };
    }
}

template <class T, class Field>
bool set_default(void* owner, [[maybe_unused]] staging* staged) {
    using type = typename Field::type;
    [[maybe_unused]] T& object = *static_cast<T*>(owner);
    if constexpr (!default_fits<Field>()) {
        // `diagnose_struct` gives the message.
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
        if constexpr (Field::bit_field) {
            if (!fits_field<Field>(object, make_default<Field>())) return false;
        }
        if (staged == nullptr) Field::write(object, make_default<Field>());
        else staged->add<type>(&commit_setter<T, Field>, owner, &make_default<Field>);
    }
    return true;
}

/// The language does not tell a bit-field's width, so values are tried in it. For an enum, the width is that of
/// the widest enumerator that fits. 0 means that every value fits.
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
        if constexpr (can_make<T> && !makes_with_user<T>) {
            temporary<T> sample(blank_maker<T>{{}});
            width = bit_field_width<Field>(*sample);
        }
        if (width != 0) out.bit_field(member, width);
    }
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

template <class T>
constexpr const blank_ops* blank_ops_of() noexcept {
    if constexpr (updated_in_place<T>) return &type_code<T>::blank;
    else return nullptr;
}

template <class T>
constexpr blank_part blank_part_of() noexcept {
    if constexpr (updated_in_place<T>) return {&type_code<T>::blank};
    else return {nullptr, &type_code<T>::writing};
}

template <class T, class Field>
constexpr blank_part blank_field() noexcept {
    using type = typename Field::type;
    blank_part part = blank_part_of<type>();
    part.has_default_value = has_default<Field>;
    part.outside = Field::outside;
    if constexpr (!Field::direct && !updated_in_place<type>) {
        part.writing = &property_writing<T, Field>;
        if constexpr (std::is_trivially_copyable_v<type> && std::is_copy_constructible_v<type> &&
                      form_of<type> != form::pointer) {
            part.copy = [](staging& stack, const void* owner) -> void* {
                return address_of(stack.add<type>(
                    nullptr, nullptr, [&]() -> type { return Field::read(*static_cast<const T*>(owner)); }));
            };
        }
    }
    part.has_getter = Field::accessed;
    return part;
}

template <class T, class Field>
KEEPSAKE_DETAIL_LOCAL inline constexpr blank_part blank_field_of = blank_field<T, Field>();

struct any_pointer {
    template <class Pointee>
    operator Pointee*() const {
        std::abort();
    } // has a body as `any_member` has
};

/// Whether one of an aggregate's first few members is a raw pointer.
template <class T, std::size_t... Before>
constexpr bool starts_with_a_pointer() {
    if constexpr (!std::is_aggregate_v<T> || sizeof...(Before) == 3) return false;
    else if constexpr (requires { T{any_member<Before>{}..., any_pointer{}}; }) return true;
    else return starts_with_a_pointer<T, Before..., sizeof...(Before)>();
}

template <class T, class Fields>
struct KEEPSAKE_DETAIL_LOCAL blank_fields;
template <class T, class... Fields>
struct KEEPSAKE_DETAIL_LOCAL blank_fields<T, type_list<Fields...>> {
    static constexpr blank_part each[] = {blank_field<T, Fields>()..., {}};

    /// Gives the test for a blank that is a handle on nothing. Its getters read through a pointer or read globals, and
    /// so have no initializers to give.
    static constexpr auto null_test() -> bool (*)(const void*) {
        if constexpr (!(Fields::accessed || ...)) return nullptr;
        else if constexpr (std::is_empty_v<T> || (!(Fields::direct || ...) && starts_with_a_pointer<T>()))
            return [](const void*) { return true; };
        else if constexpr (std::is_constructible_v<bool, const T&> && !std::is_convertible_v<const T&, bool>)
            return [](const void* blank) { return !static_cast<bool>(*static_cast<const T*>(blank)); };
        else return nullptr;
    }
};

template <class T>
KEEPSAKE_DETAIL_LOCAL inline constexpr blank_part blank_element_of = blank_part_of<child_of<T>>();

template <class T>
constexpr blank_ops make_blank_ops() noexcept {
    blank_ops ops;
    if constexpr (product<T>) {
        ops.parts = blank_fields<T, fields_of<T>>::each;
        ops.is_null_handle = blank_fields<T, fields_of<T>>::null_test();
    } else if constexpr (form_of<T> == form::array) {
        ops.parts = &blank_element_of<T>;
    }
    if constexpr (updated_in_place<T> && can_make<T> && std::is_destructible_v<T>) {
        ops.life = lifetime_of<boxed<T>>(
            [](void* where, const void*, const user_data& user) { ::new (where) boxed<T>(boxed_blank<T>(user)); });
    }
    return ops;
}

template <class T>
constinit const blank_ops type_code<T>::blank = make_blank_ops<T>();

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Checks that `load_into` can replace each part of a type that it does not update in place.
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
    return {&type_code<T>::schema, &type_code<T>::reading, blank_ops_of<T>()};
}

template <class T>
KEEPSAKE_DETAIL_INLINE load_target target_of(T& object) noexcept {
    if constexpr (form_of<T> == form::view) return traits_of<T>::target(object);
    else return {updatable_of<T>(), address_of(object)};
}

/// Whether a `T` refers to other objects, so that a load into a temporary `T` is not lost.
template <class T>
inline constexpr bool refers_elsewhere = form_of<T> == form::view;
template <class... T>
inline constexpr bool refers_elsewhere<std::tuple<T&...>> = true;

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_TYPES_OPTIONAL_HPP
#define KEEPSAKE_TYPES_OPTIONAL_HPP

namespace keepsake::detail {

template <class T>
KEEPSAKE_DETAIL_LOCAL inline constexpr lending_ops lending_of{
    [](const void* optional) -> void* { return adapter_of<T>::keepsake_lent(*static_cast<const T*>(optional)); },
    blank_ops_of<typename adapter_of<T>::element_type>()};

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
        if constexpr (scalar<child_of<T>> && !lends_content<T>) ops.function = &read_erased<T>;
        else ops.function = &read_optional;
        if constexpr (lends_content<T>) ops.lending = &lending_of<T>;
        ops.emplace = [](void* object, const user_data& user) -> void* {
            return address_of(emplace(*static_cast<T*>(object), user));
        };
        ops.reset = [](void* object) { adapter_of<T>::reset(*static_cast<T*>(object)); };
    }

    template <class T>
    static constexpr void fill_visiting(visit_ops& ops) {
        ops.content = [](const void* object, std::size_t& /*index*/) -> void* {
            const child_of<T>* inner = adapter_of<T>::get(*static_cast<const T*>(object));
            return inner != nullptr ? address_of(*inner) : nullptr;
        };
        if constexpr (requires(T& object) { adapter_of<T>::reset(object); })
            ops.clear = [](void* object, const user_data&) { adapter_of<T>::reset(*static_cast<T*>(object)); };
    }

    template <class T>
    KEEPSAKE_DETAIL_INLINE static child_of<T>& emplace(T& object, [[maybe_unused]] const user_data& user) {
        if constexpr (user_adapted<T> || default_made<child_of<T>>) return adapter_of<T>::emplace(object);
        else return object.emplace(make_blank<child_of<T>>(user));
    }

    template <class T>
    KEEPSAKE_DETAIL_INLINE static std::byte* write(writer& out, std::byte* at, const T& object, int depth) {
        const child_of<T>* inner = adapter_of<T>::get(object);
        if (user_adapted<T> && inner != nullptr && is_slice(*inner)) {
            return out.fail(at, errc::unregistered_type,
                            "the object is of a derived class, whose own fields would be left out; have the adapter "
                            "describe a pointer, with points_as");
        }
        at = out.varint(at, inner != nullptr ? 1 : 0);
        return inner != nullptr ? write_part(out, at, *inner, depth - 1) : at;
    }

    template <class T>
    KEEPSAKE_DETAIL_INLINE static const std::byte* read(reader& in, const std::byte* at, T& object, int depth) {
        if (KEEPSAKE_DETAIL_RARELY(at == in.end || *at > std::byte{1})) return nullptr;
        if (*at != std::byte{0}) return read_part(in, at + 1, emplace(object, in.user), depth - 1);
        adapter_of<T>::reset(object);
        return at + 1;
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

template <class Text>
void append_utf8(Text& out, char32_t point) {
    const int trailing = int{point >= 0x80} + int{point >= 0x800} + int{point >= 0x10000};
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
    const std::size_t trailing = 1 + std::size_t{lead >= 0xE0} + std::size_t{lead >= 0xF0};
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

/// False for what is no character, and for what a terminal would obey and not show: controls, and marks that reorder or
/// break a line.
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
            if (plain) {
                out += unit;
            } else {
                out += escape;
                append_hex(out, static_cast<unsigned char>(unit));
            }
        }
    }
    return out;
}

/// False if a character is beyond Unicode.
template <class Char, class Text>
bool to_utf8(std::basic_string_view<Char> wide, Text& out) {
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

/// Takes UTF-8 into memory that has room for it, or only counts it if `start` is null.
struct narrow_text {
    std::byte* start = nullptr;
    std::size_t size = 0;

    void operator+=(char unit) noexcept {
        if (start != nullptr) start[size] = static_cast<std::byte>(unit);
        ++size;
    }
};

inline constexpr shape wide_string_shape{.of = kind::string, .wide = true};

template <>
struct form_traits<form::string> : basic_traits<kind::string, string_ops> {
    template <class T>
    using char_of = typename adapter_of<T>::char_type;

    template <class T>
    static constexpr const shape& find_shape() {
        if constexpr (reach_of<T>.flags != 0)
            return borrowed_shape<T, &get_shape<std::basic_string<char_of<T>>>>::value;
        else return sizeof(char_of<T>) == 1 ? builtin_shape<kind::string> : wide_string_shape;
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
            narrow_text counted;
            if (!to_utf8(text, counted))
                return out.fail(at, errc::invalid_value, "the string has a character beyond Unicode");
            narrow_text written{out.varint(at, counted.size, counted.size)};
            to_utf8(text, written);
            out.memory += counted.size * sizeof(Char);
            return written.start + written.size;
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
#ifndef KEEPSAKE_TYPES_STRUCTURE_HPP
#define KEEPSAKE_TYPES_STRUCTURE_HPP

// Structs: their names and versions, on top of what they share with tuples.

#ifndef KEEPSAKE_TYPES_MIGRATION_STEPS_HPP
#define KEEPSAKE_TYPES_MIGRATION_STEPS_HPP

// A class's `migrate_from` options, as functions that migrate/ can call.

#ifndef KEEPSAKE_MIGRATE_MIGRATION_RUN_HPP
#define KEEPSAKE_MIGRATE_MIGRATION_RUN_HPP

#ifndef KEEPSAKE_VALUE_VALUE_HPP
#define KEEPSAKE_VALUE_VALUE_HPP

// `value`: saved data without its C++ types. The terms of this folder:
// - A value's *body* has its text, field names, items and stored type. A null or a plain number needs none.
// - Its *origin* is the stored type that it was decoded from. A value *conforms* to a type if it can be written as that
//   type and still mean the same. For a value that has been edited until it does not, a type is *inferred*.
// - A struct's *kept* fields are those that an `unknown_fields` member held. They follow its own among the items.
// - A *pending* value is a part of a migrating struct that is still only stored bytes. Looking inside decodes it.
// A file decides how deep a value is, so reading, writing, copying, comparing and destroying one do not recurse.

#include <atomic>

namespace keepsake {
namespace detail {

struct value_part;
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
    value() noexcept = default;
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
    ~value() {
        if (has_part()) destroy_part();
    }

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
        std::uint64_t bits = 0;
        if (!has_part() && kind_ == detail::number_kind<T>()) bits = bits_;
        else if (const result<std::uint64_t> converted = bits_as(detail::number_kind<T>())) bits = *converted;
        else return converted.error();
        T number{};
        detail::store_native(&number, bits, sizeof number);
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

    /// A struct's stored name. Empty for one without, and for anything else.
    [[nodiscard]] std::string_view type_name() const noexcept;

    /// The elements, or a struct's fields. Empty for anything else.
    [[nodiscard]] std::span<value> items() noexcept;
    [[nodiscard]] std::span<const value> items() const noexcept { return const_cast<value*>(this)->items(); }
    /// A struct's field names, in the order of `items`.
    [[nodiscard]] std::span<const std::string> names() const noexcept;

    /// In a migration step: the object of an owning pointer, to read or to edit. Null for anything else, and at any
    /// other time. The functions that take a field's name, `type_name` and `set_version` go through such a pointer by
    /// themselves.
    [[nodiscard]] value* object() noexcept;
    [[nodiscard]] const value* object() const noexcept { return const_cast<value*>(this)->object(); }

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
    using value_access = detail::value_access;
    using value_body = detail::value_body;
    friend value_access;

    value(kind of, std::vector<value> items);

    [[nodiscard]] bool has_part() const noexcept { return part_.load(std::memory_order_acquire) != nullptr; }
    void destroy_part() noexcept;
    value_body& body();
    /// This value must have no body. `other` becomes null.
    void take_over(value& other) noexcept;
    /// The null that `operator[]` gives for a missing field. An error message tells it from other nulls by its address.
    static const value& no_field() noexcept;
    /// The struct that an owning pointer leads to, or else this value.
    [[nodiscard]] value& as_struct() const noexcept;
    /// Makes a null into an empty value of this kind. False if the value has another kind.
    bool become(kind of);
    [[nodiscard]] bool equals(const value& other) const;
    [[nodiscard]] result<std::uint64_t> bits_as(kind to) const;
    [[nodiscard]] error not_a(std::string_view wanted) const;

    kind kind_ = kind::none;
    /// A number, a time's ticks, an enumerator's stored value or a variant's index.
    std::uint64_t bits_ = 0;
    /// Null, a body that this value owns, or a `pending_value`. It is atomic because several threads may read one
    /// value, and the first to look inside replaces the `pending_value` with a body.
    std::atomic<detail::value_part*> part_{nullptr};
};

} // namespace keepsake

#endif

namespace keepsake::detail {

/// What a step returns once the load has failed, and has its own error.
inline error load_has_failed() { return {errc::incompatible, "the step cannot have the saved data"}; }

/// One struct on its way through its migration steps, as a step sees it. migration.ipp defines the terms.
class migration_run {
public:
    user_data user;

    /// The struct, for a step to edit. Null after a failure.
    virtual value* edit() = 0;

    /// Loads the old struct that a step takes into `old`. The saved fields that `old` does not have become the rest.
    virtual result<void> take_old(const loadable& type, void* old) = 0;
    /// Makes the step's result, joined with the rest, the struct that the next step starts from.
    virtual result<void> put_new(const save_source& made) = 0;

protected:
    ~migration_run() = default;
};

KEEPSAKE_DETAIL_DECLARE outcome read_migrated(planned_reader& in, plan& job, void* target, int depth, bool staged);
KEEPSAKE_DETAIL_DECLARE outcome append_migrated(planned_reader& in, plan& sequence, void* target, int depth,
                                                std::size_t& index, std::size_t count, const std::byte*& start);

/// A template, so that a program without migrations compiles neither function. Its type has to be a parameter too, or
/// GCC takes both functions as used.
template <class Lazy, class Ops = migration_ops>
KEEPSAKE_DETAIL_LOCAL inline constexpr Ops migrating{&read_migrated, &append_migrated};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_VALUE_VALUE_DOCUMENTS_HPP
#define KEEPSAKE_VALUE_VALUE_DOCUMENTS_HPP

// `value` and `unknown_fields` as saved fields, and documents as values.

#ifndef KEEPSAKE_FIELDS_UNKNOWN_FIELDS_HPP
#define KEEPSAKE_FIELDS_UNKNOWN_FIELDS_HPP

#include <memory>
#include <string_view>
#include <vector>

namespace keepsake {
namespace detail {

/// The part of a `kept_block` that a file can use without parsing the rest of the library.
struct kept_names {
    std::vector<std::string_view> (*list)(const kept_names& block);
};

} // namespace detail

/// Save one of these in a struct, and the fields that this build does not know survive a load and a save:
/// `SAVEGAME(extra) keepsake::unknown_fields extra;`. They travel with the object. Copies share the data.
class unknown_fields {
public:
    unknown_fields() = default;
    explicit unknown_fields(std::shared_ptr<const detail::kept_names> kept) noexcept : block_(std::move(kept)) {}

    [[nodiscard]] bool empty() const noexcept { return !block_; }
    void clear() noexcept { block_.reset(); }

    /// Valid while this object holds them.
    [[nodiscard]] std::vector<std::string_view> names() const {
        return block_ ? block_->list(*block_) : std::vector<std::string_view>();
    }

    /// Always true, so that a defaulted `==` compares only what the build knows.
    friend bool operator==(const unknown_fields& /*a*/, const unknown_fields& /*b*/) noexcept { return true; }

private:
    friend detail::internals;
    [[nodiscard]] const auto& internals() const noexcept { return block_; }
    std::shared_ptr<const detail::kept_names> block_;
};

} // namespace keepsake

#endif

namespace keepsake {

namespace detail {

KEEPSAKE_DETAIL_DECLARE std::byte* write_value_field(writer& out, std::byte* at, const void* object, int depth,
                                                     const write_ops& self);
KEEPSAKE_DETAIL_DECLARE outcome read_value_field(planned_reader& in, plan& job, void* target, int depth, bool staged);
/// Writes the fields that `keeper`, an `unknown_fields`, holds.
KEEPSAKE_DETAIL_DECLARE std::byte* write_kept(writer& out, std::byte* at, const void* keeper, int depth,
                                              const write_ops& self);

/// A C++ object as a value. Only a migration passes a `cache`. The value's pointers then lead to the object's own
/// shared objects, and not to copies.
KEEPSAKE_DETAIL_DECLARE result<value> snapshot(const save_source& source, const save_options& options,
                                               schema_cache* cache);

KEEPSAKE_DETAIL_DECLARE result<value> decode_document(byte_view file, const limits& allowed);
KEEPSAKE_DETAIL_DECLARE result<bytes> encode_document(const value& item, const save_options& options);
KEEPSAKE_DETAIL_DECLARE result<value> decode_pointee(const value& pointer, const limits& allowed);

} // namespace detail

/// Any document as a `value`, without the game's types.
result<value> decode(byte_view file, const decode_options& options = {});

/// The document that a `value` describes. For an unedited result of `decode`, that is the original, byte for byte.
result<bytes> encode(const value& item, const save_options& options = {});

/// The object that a `kind::pointer` points to, as it was saved, or null.
result<value> pointee(const value& pointer, const decode_options& options = {});

// Defines the three functions above. A friend that is defined in a class template is an ordinary function, which can be
// passed to an algorithm, but it is compiled only if something uses it. An inline function would make every program
// compile the value reader and writer. The class has to be in the functions' namespace, and to be instantiated.
KEEPSAKE_DETAIL_LAZY class detail_lazy_documents {
    friend result<value> decode(byte_view file, const decode_options& options) {
        return detail::decode_document(file, options.limits);
    }
    friend result<bytes> encode(const value& item, const save_options& options) {
        return detail::encode_document(item, options);
    }
    friend result<value> pointee(const value& pointer, const decode_options& options) {
        return detail::decode_pointee(pointer, options.limits);
    }
};
static_assert(std::is_empty_v<detail_lazy_documents<>>);

} // namespace keepsake

#endif

namespace keepsake::detail {

template <class... Fields>
constexpr bool any_default(type_list<Fields...> /*fields*/) {
    return (has_default<Fields> || ...);
}

template <class Step>
struct step_traits {
    static constexpr bool is_valid() { return false; }
};

template <class Result, class Argument, class... User, bool Noexcept>
    requires(sizeof...(User) <= 1)
struct step_traits<Result (*)(Argument, User&...) noexcept(Noexcept)> {
    using input = std::remove_cvref_t<Argument>;
    using output = typename unwrapped<Result>::type;
    static constexpr bool edits = std::is_same_v<Argument, value&> && std::is_void_v<output>;

    static constexpr bool converts() {
        if constexpr (std::is_void_v<output>) return false;
        else return form_of<input> == form::structure && form_of<output> == form::structure;
    }
    static constexpr bool is_valid() {
        if constexpr (edits) return true;
        else return converts();
    }

    static result<void> run(Result (*function)(Argument, User&...), migration_run& migration) {
        for (const user_need* need : std::initializer_list<const user_need*>{&user_need_of<User>...}) {
            if (!migration.user.meets(*need)) return wrong_user(*need, migration.user);
        }
        const auto step = [&](Argument&& argument) -> Result {
            return function(static_cast<Argument&&>(argument), *migration.user.get<User>()...);
        };
        if constexpr (edits) {
            value* data = migration.edit();
            if (data == nullptr) return load_has_failed();
            if constexpr (std::is_void_v<Result>) {
                step(*data);
                return result<void>();
            } else {
                return step(*data);
            }
        } else {
            static_assert(!any_default(fields_of<output>{}),
                          "keepsake: a step's result counts as saved, so its default_value would never apply; return a "
                          "struct with just the fields that the step sets");
            constexpr unsigned flags =
                schema_holder<input>::facts.reaches.flags | schema_holder<output>::facts.reaches.flags;
            static_assert((flags & (reach::raw | reach::engine_pointers)) == 0,
                          "keepsake: a step's structs cannot have raw or engine pointers; leave those fields out, and "
                          "they are carried over");
            if constexpr ((flags & (reach::maker_user | reach::two_users)) != 0) {
                if (auto refusal = check_makers(type_code<input>::schema.reaches, migration.user))
                    return std::move(*refusal);
            }
            temporary<input> holder(blank_maker<input>{migration.user});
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
    static_assert(traits::is_valid(),
                  "keepsake: a migration step takes a keepsake::value& and returns void, or takes an old "
                  "struct and returns a newer one; either may return a keepsake::result, and neither can be a template "
                  "or have captures");
    if constexpr (traits::is_valid()) return traits::run(step, migration);
    else return {};
}

template <class... Classes>
constexpr bool any_has_steps(type_list<Classes...> /*classes*/) {
    return ((type_options<Classes>::count(option_kind::migration) != 0) || ...);
}

/// Whether a step changes only the fields of its two structs. The steps of an old struct's own bases may change others.
template <class Step, class Traits = step_traits<Step>>
concept changes_known_fields =
    !Traits::edits && !only_declared<typename Traits::input> && !only_declared<typename Traits::output> &&
    Traits::converts() && !any_has_steps(classes_of<typename Traits::input>{});

template <class... Fields>
void write_field_names([[maybe_unused]] sink& out, type_list<Fields...> /*fields*/) {
    ((out.text(name_of<Fields>), each_former_name<Fields>([&](const char* name) { out.text(name); })), ...);
}

/// Tells a schema lock what the steps of the class at `position` can change, if that is known of any.
template <class Class>
void write_steps(sink& out, std::size_t position) {
    bool any_is_known = false;
    each_option<option_kind::migration>(type_spec_of<Class>().options,
                                        [&]<class Step>(migration_option<Step> /*option*/) {
                                            any_is_known = any_is_known || changes_known_fields<Step>;
                                        });
    each_option<option_kind::migration>(type_spec_of<Class>().options, [&]<class Step>(migration_option<Step> option) {
        if (!any_is_known) return;
        out.step(position, option.from, !changes_known_fields<Step>, []([[maybe_unused]] sink& body) {
            if constexpr (changes_known_fields<Step>) {
                write_field_names(body, fields_of<typename step_traits<Step>::input>{});
                write_field_names(body, fields_of<typename step_traits<Step>::output>{});
            }
        });
    });
}

template <class Class>
struct KEEPSAKE_DETAIL_LOCAL migration_code {
    using listed = type_options<Class>;

    template <std::size_t... I>
    static constexpr auto collect(std::index_sequence<I...> /*options*/) {
        std::array<migration_step, to_size(listed::count(option_kind::migration))> all{};
        std::size_t count = 0;
        [[maybe_unused]] const auto add = [&]<std::size_t Option>(index_constant<Option>) {
            const auto option = option_at<Option>(type_spec_of<Class>().options);
            if constexpr (option_kind_of<std::remove_const_t<decltype(option)>> == option_kind::migration)
                all[count++] = {option.from, &run_step<Class, Option>};
        };
        (add(index_constant<I>{}), ...);
        return all;
    }

    static constexpr auto steps = collect(std::make_index_sequence<listed::size>{});
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_TYPES_MISTAKES_STRUCT_MISTAKES_HPP
#define KEEPSAKE_TYPES_MISTAKES_STRUCT_MISTAKES_HPP

// Every mistake in a struct that would lose data, as one compile-time message each.

#ifndef KEEPSAKE_TYPES_MISTAKES_INVALID_HPP
#define KEEPSAKE_TYPES_MISTAKES_INVALID_HPP

// Types that cannot be saved, with one message for each mistake.

namespace keepsake::detail {

template <class T>
inline constexpr bool is_view = false;
template <class Char, class Traits>
inline constexpr bool is_view<std::basic_string_view<Char, Traits>> = true;
template <class Element, std::size_t N>
inline constexpr bool is_view<std::span<Element, N>> = true;

template <class T, adapter_mistake Mistake = adapter_mistake_of<T>>
struct diagnose_invalid {
    static_assert(Mistake != adapter_mistake::on_a_number,
                  "keepsake: a plain number cannot have an adapter; wrap it in a struct or an enum, and adapt that");
    static_assert(Mistake != adapter_mistake::two_shapes,
                  "keepsake: an adapter has one of fields, to_saved, stored_as and points_as; remove the others");
    static_assert(
        Mistake != adapter_mistake::fields,
        "keepsake: an adapter's field list is `static constexpr auto fields()`, which returns keepsake::fields(...)");
    static_assert(Mistake != adapter_mistake::to_saved,
                  "keepsake: this adapter needs a public `static Saved to_saved(const T&)`, which may also take the "
                  "options' `user` as a reference");
    static_assert(Mistake != adapter_mistake::from_saved,
                  "keepsake: this adapter needs a public `static T from_saved(const Saved&)`, which may return a "
                  "result and may also take the options' `user` as a reference");
    static_assert(Mistake != adapter_mistake::kind,
                  "keepsake: stored_as is a public `static constexpr keepsake::container`, and points_as a `static "
                  "constexpr keepsake::pointer_kind`");
    static_assert(Mistake != adapter_mistake::container,
                  "keepsake: a container's adapter has a member that cannot be used; they are `static` items(const "
                  "C&), finish(C&), make_like(const C&) and `static constexpr bool ordered`");
    static_assert(
        Mistake != adapter_mistake::type,
        "keepsake: an adapter's stored name is `static constexpr auto type()`, which returns keepsake::type(...)");
    static_assert(Mistake != adapter_mistake::make,
                  "keepsake: an adapter's make is a public `static T make()`, which may take the options' `user` as a "
                  "reference; give any other function another name");
    static_assert(Mistake != adapter_mistake::hook,
                  "keepsake: an adapter's hooks are public, and neither overloaded nor templates, and its "
                  "keepsake_frees_itself is a `static constexpr bool`");
    static_assert(Mistake != adapter_mistake::hook_on_a_scalar,
                  "keepsake: hooks do not run for an enum or a time; put them on the struct around it, or check the "
                  "value in from_saved");
    static_assert(Mistake != adapter_mistake::nothing_known,
                  "keepsake: this adapter has no member that Keepsake knows; check the spelling of fields, to_saved, "
                  "from_saved, stored_as or points_as");
};

template <class T>
struct diagnose_invalid<T, adapter_mistake::none> {
    static constexpr bool unreachable = std::is_same_v<T, unreachable_field>;
    static constexpr bool constant = std::is_const_v<T> || std::is_volatile_v<T>;
    static constexpr bool undefined = points_to_a_declaration<T>;
    static constexpr bool pointer = !constant && !undefined && (std::is_pointer_v<T> || std::is_reference_v<T>);
    static constexpr bool long_double = std::is_same_v<T, long double>;
    static constexpr bool enumeration = !constant && std::is_enum_v<T>;
    static constexpr bool keeper = std::is_same_v<T, unknown_fields>;
    static constexpr bool aggregate =
        !constant && !undefined && std::is_class_v<T> && std::is_aggregate_v<T> && !unreachable;

    static_assert(!unreachable, "keepsake: a tag must name a non-static data member; check the spelling in "
                                "SAVEGAME(name), and make a reference a pointer, since a load cannot rebind one");
    static_assert(!constant, "keepsake: a const or volatile field cannot be loaded; remove the qualifier or the tag");
    static_assert(!pointer || form_of<T> == form::pointer,
                  "keepsake: a raw pointer to void, to text or to a function cannot be saved, nor any without "
                  "<keepsake/keepsake.hpp>; use std::string, or save an id");
    static_assert(!pointer || form_of<T> != form::pointer,
                  "keepsake: a raw pointer has to say what it is; give its field keepsake::owns or keepsake::observes "
                  "(for a base, put keepsake::owns(\"(base)\") or the like in KEEPSAKE_TYPE), "
                  "or if it points into the game's tables, give keepsake::adapter<T*> to_saved and from_saved (const "
                  "T* has an adapter of its own)");
    static_assert(!undefined, "keepsake: the class that this pointer leads to is only declared here; include its "
                              "definition in the file that saves or loads");
    static_assert(!is_view<T>, "keepsake: a view does not own its data; use std::string or std::vector");
    static_assert(!file_time<T>,
                  "keepsake: each platform counts a file_clock time from another year; save it as a system_clock time");
    static_assert(!long_double, "keepsake: long double differs between platforms; use double");
    static_assert(!enumeration, "keepsake: this enum has no stored names; give it KEEPSAKE_ENUM or "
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
    static_assert(unreachable || constant || undefined || pointer || is_view<T> || long_double || file_time<T> ||
                      enumeration || keeper || aggregate,
                  "keepsake: this type cannot be saved; tag its fields with SAVEGAME, or specialize keepsake::adapter "
                  "(for a smart pointer, include <keepsake/keepsake.hpp>; for an actor's base, give it save_state)");
};

template <class T>
void refuse_raw_pointers() {
    if constexpr (raw_pointers_in<T>::size != 0)
        static_cast<void>(sizeof(diagnose_invalid<type_at<0, raw_pointers_in<T>>>));
}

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

template <class... Fields, class... Classes>
constexpr bool field_names_clash(type_list<Fields...> /*fields*/, type_list<Classes...> /*classes*/) {
    constexpr std::size_t others = (name_count<option_kind::former, typename Fields::options> + ... + 0) +
                                   (name_count<option_kind::retired, type_options<Classes>> + ...);
    name_set<sizeof...(Fields) + others> seen;
    (seen.add(name_of<Fields>), ...);
    if constexpr (others != 0) {
        const auto add = [&](const char* name) { seen.add(whole_text(name)); };
        (each_former_name<Fields>(add), ...);
        (each_name<option_kind::retired>(type_spec_of<Classes>().options, add), ...);
    }
    return seen.clash;
}

template <class... Classes>
constexpr bool class_names_clash(type_list<Classes...> /*classes*/) {
    name_set<((1 + name_count<option_kind::former, type_options<Classes>>)+...)> seen;
    if constexpr ((has_type_spec<Classes> || ...)) {
        const auto add = [&](const char* name) {
            if (name != nullptr) seen.add(name);
        };
        ((add(type_spec_of<Classes>().name), each_name<option_kind::former>(type_spec_of<Classes>().options, add)),
         ...);
    }
    return seen.clash;
}

template <class Options>
inline constexpr bool field_options_fit =
    Options::count(option_kind::former) + (Options::count(option_kind::default_value) != 0 ? 1 : 0) +
        (Options::count(option_kind::stored_name) != 0 ? 1 : 0) + (Options::count(option_kind::role) != 0 ? 1 : 0) ==
    Options::size;

template <class Field>
inline constexpr bool default_usable = true;
template <has_default Field>
inline constexpr bool default_usable<Field> = default_fits<Field>();

/// Whether each `derives_since` of the class names one of its bases, and a version that the base has reached.
template <class T, class... Bases>
constexpr bool derives_from_real_versions(type_list<T, Bases...> /*classes*/) {
    bool real = true;
    each_option<option_kind::since>(type_spec_of<T>().options, [&](since_option option) {
        [[maybe_unused]] const auto fits = [&](const char* name, version_facts facts) {
            return name != nullptr && whole_text(name) == option.base && option.version - 1 < facts.version;
        };
        real = real && (fits(type_spec_of<Bases>().name, version_of<Bases>()) || ...);
    });
    return real;
}

template <class T>
concept derives_consistently =
    type_options<T>::count(option_kind::since) == 0 || derives_from_real_versions(classes_of<T>{});

template <class T>
struct diagnose_class {
    using listed = type_options<T>;
    static_assert(
        listed::count(option_kind::none) + listed::count(option_kind::fallback) +
                    listed::count(option_kind::default_value) + listed::count(option_kind::role) +
                    listed::count(option_kind::stored_name) ==
                0 &&
            listed::count(option_kind::version) <= 1 && listed::count(option_kind::oldest) <= 1,
        "keepsake: a type takes was, retired, migrate_from, derives_since, one version and oldest_version, and owns or "
        "observes with names");
    static_assert(type_spec_of<T>().name != nullptr || listed::count(option_kind::retired) == listed::size,
                  "keepsake: a versioned or renamed type needs a stored name; give it one with keepsake::type");
    static_assert(!has_overloaded_hook<T>,
                  "keepsake: keepsake_check and keepsake_loaded cannot be overloaded or templates; keep one of each");
    static_assert(has_overloaded_hook<T> || !has_unreachable_hook<T>,
                  "keepsake: this class has a keepsake_check or keepsake_loaded that cannot be called; make it a "
                  "public member of the class itself, or give the class a tag, which lets it be private");
    static_assert(!KEEPSAKE_DETAIL_HAS_MEMBER(T, keepsake_frees_itself) || frees_hook_is_readable(classes_of<T>{}),
                  "keepsake: keepsake_frees_itself is a `static constexpr bool`");
    static_assert(version_of<T>().consistent,
                  "keepsake: versions start at 1, and each migrate_from needs its own version, from oldest_version "
                  "up to one below version");
    static_assert(
        derives_consistently<T>,
        "keepsake: derives_since takes the stored name of a saved base, and a version from 1 up to that base's");
    static_assert(front_end_of<T> != front_end::none || std::is_empty_v<T> || saved_as_a_whole<T>(),
                  "keepsake: a listed base has no saved fields; tag them with SAVEGAME or give it an adapter, or list "
                  "it as keepsake::unsaved<Base>");
};

/// The types in a field, or in its containers, that cannot be saved.
template <class T>
auto find_invalid();
template <class... Children>
concat<decltype(find_invalid<Children>())...> invalid_among(type_list<Children...>);

template <class T>
auto find_invalid() {
    constexpr form of = form_of<T>;
    if constexpr (of == form::invalid) return type_list<T>{};
    else if constexpr (user_adapted<T> || of == form::structure || of == form::pointer || of == form::converted)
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
constexpr auto quoted_name() {
    field_name<name_of<Field>.size() + 1> name;
    name_of<Field>.copy(name.text, name_of<Field>.size());
    return name;
}

template <class Struct, field_name Name>
struct has_a_needless_role {
    static_assert(sizeof(Struct) == 0, "keepsake: owns and observes are for raw pointers in a field or in its "
                                       "containers, and this field has none that lacks an adapter; remove the option");
};

template <class Field>
using invalid_in = decltype(find_invalid<typename Field::type>() +
                            std::conditional_t<role_of<Field> == raw_role::none, raw_pointers_in<typename Field::type>,
                                               type_list<>>{});

template <class Struct, class Field, class Invalid = invalid_in<Field>>
struct diagnose_field {};
template <class Struct, class Field>
    requires(role_of<Field> != raw_role::none && raw_pointers_in<typename Field::type>::size == 0)
struct diagnose_field<Struct, Field, type_list<>> : has_a_needless_role<Struct, quoted_name<Field>()> {};
template <class Struct, class Field, class Invalid, class... More>
struct diagnose_field<Struct, Field, type_list<Invalid, More...>>
    : cannot_save_the_field<Struct, quoted_name<Field>(), Invalid> {};

template <class T, class Fields = fields_of<T>, class Classes = classes_of<T>>
struct diagnose_struct;

template <class T, class... Fields, class... Classes>
struct diagnose_struct<T, type_list<Fields...>, type_list<Classes...>> : diagnose_class<Classes>... {
    using each_field = std::index_sequence<sizeof(diagnose_field<T, Fields>)...>;
    using listed_classes = decltype(accounted_for<T>(type_list<Fields...>{}, type_list<Classes...>{}));
    static constexpr bool bases_listed = front_end_of<T> == front_end::adapter || !omits_tagged_base<T, listed_classes>;
    static constexpr bool names_differ = !field_names_clash(type_list<Fields...>{}, type_list<Classes...>{});

    /// Omissions are looked for last, so that one mistake gives one message.
    static void look_further() {
        if constexpr (bases_listed && names_differ)
            static_cast<void>(sizeof(diagnose_omissions<T, listed_classes, Classes...>));
    }

    static_assert(bases_listed,
                  "keepsake: a base class has tagged fields that would not be saved; list it in KEEPSAKE_BASES");
    static_assert(names_differ,
                  "keepsake: a name is empty or used twice among this type's current, former and retired fields, "
                  "bases included; give the new field a name that was never used, with keepsake::named if need be");
    static_assert(!class_names_clash(type_list<Classes...>{}),
                  "keepsake: a stored type name is empty or used twice in this class and its bases; give each its own");
    static_assert((field_options_fit<typename Fields::options> && ...),
                  "keepsake: a field takes was, one named, one default_value, and owns or observes; put other options "
                  "in KEEPSAKE_TYPE");
    static_assert((default_usable<Fields> && ...),
                  "keepsake: a default_value does not fit its field; give a value of the field's type");
    static_assert(struct_traits<T>::keepers::size <= 1,
                  "keepsake: a struct and its bases can save only one unknown_fields member; remove the others");
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_TYPES_PRODUCT_HPP
#define KEEPSAKE_TYPES_PRODUCT_HPP

// Tuples, and all that structs share with them.

namespace keepsake::detail {

template <class T, class Field>
constexpr const write_ops* plain_writing() {
    if constexpr (Field::direct) return &type_code<typename Field::type>::writing;
    else return &property_writing<T, Field>;
}

template <class T, class Field>
std::byte* write_in_role(writer& out, std::byte* at, const void* object, int depth, const write_ops& /*self*/) {
    const auto outer = std::exchange(out.state.role, role_of<Field>);
    at = plain_writing<T, Field>()->write(out, at, object, depth);
    out.state.role = outer;
    return at;
}

template <class T, class Field>
KEEPSAKE_DETAIL_LOCAL inline constexpr write_ops role_writing{&write_in_role<T, Field>};

/// The ops of a product's fields.
template <class T, class Fields = fields_of<T>, class Keepers = typename product_traits<T>::keepers>
struct KEEPSAKE_DETAIL_LOCAL field_code;

template <class T, class... Fields, class... Keepers>
struct KEEPSAKE_DETAIL_LOCAL field_code<T, type_list<Fields...>, type_list<Keepers...>> {
    static constexpr bool direct = (Fields::direct && ...);
    static constexpr bool has_setters = (Fields::accessed || ...);

    template <class Field>
    static void* address(const T& object) {
        if constexpr (Field::direct) return address_of(Field::ref(object));
        else return address_of(object);
    }

    static void with_parts(const void* owner, function_ref<void(void* const*)> use) {
        [[maybe_unused]] const T& object = *static_cast<const T*>(owner);
        if constexpr (direct) { // the same, without a function for each field to compile
            void* const all[] = {address_of(Fields::ref(object))..., address_of(Keepers::ref(object))..., nullptr};
            use(all);
        } else {
            void* const all[] = {address<Fields>(object)..., address<Keepers>(object)..., nullptr};
            use(all);
        }
    }

    template <class Field>
    static constexpr const write_ops* writing_of() {
        if constexpr (role_of<Field> != raw_role::none) return &role_writing<T, Field>;
        else return plain_writing<T, Field>();
    }

    template <class Field>
    static constexpr visit_field visiting_of() {
        visit_field field{&visit_code<typename Field::type>::table, role_of<Field>};
        if constexpr (!Field::direct) fill_property<T, Field>(field);
        return field;
    }

    template <class Field>
    static constexpr field_ops reading_of() {
        field_ops ops{&type_code<typename Field::type>::reading, nullptr, nullptr,
                      std::is_void_v<typename Field::virtual_base> && !Field::outside};
        if constexpr (Field::direct) ops.plain = plain_size<typename Field::type>;
        else ops.property = &property_reading<T, Field>;
        if constexpr (has_default<Field>) ops.set_default = &set_default<T, Field>;
        if constexpr (Field::outside) ops.outside = &blank_field_of<T, Field>;
        return ops;
    }

    // Most structs need none of these three, but share the arrays that `child_code` has for their fields' types. Those
    // are quicker to compile.
    struct writing {
        static constexpr const write_ops* each[] = {writing_of<Fields>()..., nullptr};
    };
    struct reading {
        static constexpr field_ops each[] = {reading_of<Fields>()..., {}};
    };
    struct visiting {
        static constexpr visit_field each[] = {visiting_of<Fields>()..., {}};
    };
    using shared = child_code<type_list<typename Fields::type...>>;
    using write_source = std::conditional_t<direct && ((role_of<Fields> == raw_role::none) && ...), shared, field_code>;
    using read_source = std::conditional_t<
        direct && ((!has_default<Fields> && !Fields::outside && std::is_void_v<typename Fields::virtual_base>) && ...),
        shared, field_code>;
};

/// See `product_write_ops::names`.
template <class T>
constexpr const std::byte* names_of() noexcept {
    if constexpr (form_of<T> == form::structure) return attributes_of<T>.data;
    else return nullptr;
}

/// Writes the run that starts with the field `Begin`, and advances `at`. False after a failure.
template <class T, std::size_t Begin>
KEEPSAKE_DETAIL_INLINE bool write_run(writer& out, std::byte*& at, const T& object, int depth) {
    using field = field_at<T, Begin>;
    using type = typename field::type;
    constexpr field_position position = positions_of<T>.fields[Begin];
    if constexpr (position.stored.fixed) {
        constexpr std::size_t size = positions_of<T>.span(Begin, position.run_end);
        at = out.room(at, size);
        copy_run<T, Begin, position.run_end>(at, object);
        if constexpr (layout_of<T>.has_enum) {
            if (!valid_run<T, true, Begin>(at, std::make_index_sequence<position.run_end - Begin>{})) {
                write_fields(out, at, address_of(object), depth, type_code<T>::writing, Begin);
                return false;
            }
        }
        at += size;
        return true;
    } else {
        if constexpr (role_of<field> != raw_role::none)
            at = role_writing<T, field>.write(out, at, field_code<T>::template address<field>(object), depth);
        else if constexpr (!field::direct) at = write_property<T, field>(out, at, address_of(object), depth, {});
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
    constexpr field_position position = positions_of<T>.fields[Begin];
    if constexpr (position.stored.fixed) {
        constexpr std::size_t size = positions_of<T>.span(Begin, position.run_end);
        if (KEEPSAKE_DETAIL_RARELY(in.left(at) < size)) return false;
        if constexpr (layout_of<T>.checked) {
            if (!valid_run<T, false, Begin>(at, std::make_index_sequence<position.run_end - Begin>{})) return false;
        }
        copy_run<T, Begin, position.run_end>(at, object);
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
type_list<with_role<typename Fields::type, role_of<Fields>>...> types_with_roles(type_list<Fields...>);

template <class... Fields>
constexpr bool any_outside(type_list<Fields...> /*fields*/) {
    return ((Fields::outside || lends_content<typename Fields::type>) || ...);
}

/// A template, so that a program without keepers does not compile `write_kept`.
template <class T>
std::byte* write_keeper(writer& out, std::byte* at, const void* keeper, int depth, const write_ops& self) {
    return write_kept(out, at, keeper, depth, self);
}

template <class Keeper>
KEEPSAKE_DETAIL_LOCAL inline constexpr write_ops keeper_writing{&write_keeper<Keeper>};

template <kind Kind>
struct product_form : basic_traits<Kind, product_ops, product_write_ops> {
    template <class T>
    using children = field_types<T>;
    template <class T>
    using stored_children = decltype(types_with_roles(fields_of<T>{}));
    template <class T>
    using each_field = std::make_index_sequence<fields_of<T>::size>;
    template <class T>
    using keeper_of = type_at<0, typename product_traits<T>::keepers>;

    template <class T>
    static constexpr layout find_layout() {
        layout whole = positions_of<T>.whole;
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
               &field_code<T>::with_parts,
               field_code<T>::write_source::writing::each,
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
        ops.children = field_code<T>::read_source::reading::each;
        ops.with_parts = &field_code<T>::with_parts;
        ops.count = fields_of<T>::size;
        if constexpr (keeps_unknown<T>) ops.keep = &keep_fields;
        ops.has_properties = !field_code<T>::direct;
        ops.has_setters = field_code<T>::has_setters;
    }

    template <class T>
    static constexpr unsigned reaches() {
        return any_outside(fields_of<T>{}) ? reach::outside : 0;
    }

    template <class T>
    static constexpr void fill_visiting(visit_ops& ops) {
        if constexpr (Kind == kind::record) ops.children = field_code<T>::visiting::each;
        ops.count = fields_of<T>::size;
        ops.with_parts = &field_code<T>::with_parts;
        ops.names = names_of<T>();
        ops.frees_itself = frees_itself<T>;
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
        return write_runs(out, at, object, depth - 1, std::make_index_sequence<positions_of<T>.runs>{});
    }

    template <class T, std::size_t... Run>
    KEEPSAKE_DETAIL_INLINE static std::byte* write_runs([[maybe_unused]] writer& out, std::byte* at,
                                                        [[maybe_unused]] const T& object, [[maybe_unused]] int depth,
                                                        std::index_sequence<Run...> /*runs*/) {
        return (write_run<T, positions_of<T>.run_starts[Run]>(out, at, object, depth) && ...) ? at : nullptr;
    }

    template <class T>
    KEEPSAKE_DETAIL_INLINE static const std::byte* read(reader& in, const std::byte* at, T& object, int depth) {
        if constexpr (keeps_unknown<T>) {
            at = in.zero(at);
            if (at == nullptr) return nullptr;
            keeper_of<T>::ref(object).clear();
        }
        return read_runs(in, at, object, depth - 1, std::make_index_sequence<positions_of<T>.runs>{});
    }

    template <class T, std::size_t... Run>
    KEEPSAKE_DETAIL_INLINE static const std::byte* read_runs([[maybe_unused]] reader& in, const std::byte* at,
                                                             [[maybe_unused]] T& object, [[maybe_unused]] int depth,
                                                             std::index_sequence<Run...> /*runs*/) {
        return (read_run<T, positions_of<T>.run_starts[Run]>(in, at, object, depth) && ...) ? at : nullptr;
    }
};

template <>
struct form_traits<form::tuple> : product_form<kind::tuple> {};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

constexpr void write_names(sink& out, std::initializer_list<std::string_view> names) {
    std::size_t size = 0;
    for (const std::string_view name : names) size += sink::text_size(name);
    out.begin(attribute::names, size);
    for (const std::string_view name : names) out.text(name);
}

template <class Class>
constexpr void write_class([[maybe_unused]] sink& out, [[maybe_unused]] bool is_base) {
    if constexpr (type_spec_of<Class>().name != nullptr) {
        const auto spec = type_spec_of<Class>();
        const version_facts facts = version_in(spec.options);
        out.stored_class(is_base, spec.name, {facts.version, facts.needs, facts.oldest}, [&](sink& body) {
            each_name<option_kind::former>(spec.options, [&](const char* name) { body.text(name); });
        });
    }
}

template <class T, class... Fields, class... Classes>
constexpr void write_struct(sink& out, type_list<Fields...> /*fields*/, type_list<Classes...> /*classes*/) {
    write_names(out, {name_of<Fields>...});
    if constexpr ((renamed<Fields> || ...)) {
        std::size_t member = 0;
        const auto add = [&](const char* name) { out.former(member, whole_text(name)); };
        ((each_former_name<Fields>(add), ++member), ...);
    }
    if constexpr ((has_type_spec<Classes> || ...)) {
        (write_class<Classes>(out, !std::is_same_v<Classes, T>), ...);
        const auto retire = [&](const char* name) { out.retired(name); };
        (each_name<option_kind::retired>(type_spec_of<Classes>().options, retire), ...);
    }
    if constexpr (keeps_unknown<T>) out.begin(attribute::open, 0);
}

template <class Class>
concept has_migration = type_options<Class>::count(option_kind::migration) != 0;

/// Writes what only a lock records of a struct: its bit-fields, each `derives_since`, and what its steps can change.
template <class T, class... Fields, class... Classes>
constexpr sink_writer lock_notes_writer(type_list<Fields...> /*fields*/, type_list<Classes...> /*classes*/) {
    if constexpr (!(Fields::bit_field || ...) &&
                  !((has_migration<Classes> || type_options<Classes>::count(option_kind::since) != 0) || ...)) {
        return nullptr;
    } else {
        return [](sink& out) {
            std::size_t position = 0;
            const auto write_class_notes = [&]<class Class>(Class*) {
                if (type_spec_of<Class>().name == nullptr) return;
                if (const std::uint32_t since = derived_since<Classes...>(type_spec_of<Class>().name))
                    out.since(position, since);
                write_steps<Class>(out, position++);
            };
            (write_class_notes(static_cast<Classes*>(nullptr)), ...);
            [[maybe_unused]] std::size_t member = 0;
            (write_bit_field<T, Fields>(out, member++), ...);
        };
    }
}

/// The `class_ops` of those of a struct's classes that have a stored name.
template <class T, class Classes = classes_of<T>>
struct KEEPSAKE_DETAIL_LOCAL class_code;

template <class T, class... Classes>
struct KEEPSAKE_DETAIL_LOCAL class_code<T, type_list<Classes...>> {
    template <class Class, class... Fields>
    static constexpr class_ops describe_class(type_list<Fields...> /*fields*/) {
        class_ops ops;
        if constexpr (has_migration<Class>) ops.steps = migration_code<Class>::steps;
        if constexpr (((type_options<Classes>::count(option_kind::since) != 0) || ...))
            ops.since = derived_since<Classes...>(type_spec_of<Class>().name);
        const bool declared[] = {std::is_base_of_v<typename Fields::owner, Class>..., false};
        for (std::size_t i = 0; i != sizeof...(Fields); ++i) {
            if (!declared[i]) continue;
            if (ops.end_field == 0) ops.first_field = i;
            ops.end_field = i + 1;
        }
        return ops;
    }

    static constexpr auto value = [] {
        std::array<class_ops, sizeof...(Classes)> all{};
        std::size_t count = 0;
        const auto add = [&](const char* name, class_ops ops) {
            if (name != nullptr) all[count++] = ops;
        };
        (add(type_spec_of<Classes>().name, describe_class<Classes>(fields_of<T>{})), ...);

        return all;
    }();

    static constexpr bool migrates = (has_migration<Classes> || ...);
};

template <class... Classes>
constexpr bool any_type_spec(type_list<Classes...> /*classes*/) {
    return (has_type_spec<Classes> || ...);
}

template <>
struct form_traits<form::structure> : product_form<kind::record> {
    template <class T>
    static constexpr void attributes(sink& out) {
        write_struct<T>(out, fields_of<T>{}, classes_of<T>{});
    }
    template <class T>
    static constexpr sink_writer lock_limits() {
        return lock_notes_writer<T>(fields_of<T>{}, classes_of<T>{});
    }
    template <class T>
    static void find_mistakes() {
        static_cast<void>(&diagnose_struct<T>::look_further);
    }

    template <class T>
    static constexpr void fill_reading(product_ops& ops) {
        product_form::fill_reading<T>(ops);
        if constexpr (any_type_spec(classes_of<T>{})) {
            ops.classes = class_code<T>::value.data();
            if constexpr (class_code<T>::migrates) ops.migrate = &migrating<T>;
        }
    }
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_TYPES_VALUE_AND_POINTER_HPP
#define KEEPSAKE_TYPES_VALUE_AND_POINTER_HPP

// `value` and pointers, which refer to the document's run-time tables, and so are always read by a plan.

namespace keepsake::detail {

inline const std::byte* read_never(reader& /*in*/, const std::byte* /*at*/, void* /*object*/, int /*depth*/,
                                   const read_ops& /*self*/) {
    return nullptr;
}

template <class T>
void reset_to_default(void* object) {
    *static_cast<T*>(object) = T();
}

template <>
struct form_traits<form::dynamic> : basic_traits<kind::any, linked_ops> {
    template <class T>
    static constexpr void fill_writing(write_ops& ops) {
        ops.function = &write_value_field;
    }

    template <class T>
    static constexpr void fill_reading(linked_ops& ops) {
        ops.function = &read_never;
        ops.read_linked = &read_value_field;
        ops.reset = &reset_to_default<T>;
    }
};

/// The `pointer_traits` are in pointers/.
template <>
struct form_traits<form::pointer> : basic_traits<kind::pointer, pointer_ops> {
    template <class T>
    using children = typename pointer_traits<T>::declared;

    template <class T>
    static constexpr void attributes(sink& out) {
        out.holds(pointer_traits<T>::holds);
    }

    template <class T>
    static constexpr shape_getter hidden_shape() {
        return pointer_traits<T>::undeclared();
    }

    template <class T>
    static constexpr unsigned reaches() {
        return reach::pointers | pointer_traits<T>::reaches | (pointer_traits<T>::may_hide() ? reach::hidden : 0);
    }

    template <class T>
    static constexpr void fill_visiting(visit_ops& ops) {
        ops.holds = pointer_traits<T>::holds;
        ops.clear = [](void* object, const user_data&) { *static_cast<T*>(object) = T(); };
        pointer_traits<T>::fill_visiting(ops);
    }

    template <class T>
    static constexpr void fill_reading(pointer_ops& ops) {
        ops.function = &read_null;
        ops.reset = &reset_to_default<T>;
        pointer_traits<T>::fill_reading(ops);
    }

    template <class T>
    KEEPSAKE_DETAIL_LEAN static std::byte* write(writer& out, std::byte* at, const T& object, int depth) {
        return pointer_traits<T>::write(out, at, object, depth - 1);
    }

    static const std::byte* read_null(reader& in, const std::byte* at, void* object, int depth, const read_ops& self) {
        at = depth >= 1 ? in.zero(at) : nullptr;
        if (at != nullptr) self.as<linked_ops>().reset(object);
        return at;
    }
};

inline constexpr auto observer_attributes = materialize<5>([](sink& out) { out.holds(ownership::observer); });

/// An observer says nothing of what it points to, which is described where it is stored.
template <class T>
struct KEEPSAKE_DETAIL_LOCAL role_shape<in_role<T*, raw_role::observes>> {
    static constexpr shape value{.of = kind::pointer,
                                 .attributes = observer_attributes.data,
                                 .attributes_size = observer_attributes.size,
                                 .hash = shape_hash<T*>(),
                                 .reaches = {reach::pointers | reach::raw}};
};

template <class T>
struct KEEPSAKE_DETAIL_LOCAL role_shape<in_role<T*, raw_role::owns>> : shape_holder<T*> {
    static_assert((static_cast<void>(&pointer_traits<T*>::check_owner), true));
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
        if (!look_alike(node_of(a.children[i]()), node_of(b.children[i]()), depth - 1)) return false;
    }
    return true;
}

template <class... Alternatives>
constexpr bool alternatives_clash() {
    const shape* const shapes[] = {&node_of(get_shape<Alternatives>())...};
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
    static_assert(
        ((node_of(get_shape<Alternatives>()).of != kind::record || stored_name_of<Alternatives>() != nullptr) && ...),
        "keepsake: a struct in a variant is matched by its stored name; give it one with KEEPSAKE_TYPE");
    static_assert(!alternatives_clash<Alternatives...>(),
                  "keepsake: two alternatives of this variant are stored alike; wrap each in a struct with its own "
                  "KEEPSAKE_TYPE name");
};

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
        ops.emplace = [](void* object, std::size_t index, const user_data& user) {
            return emplace(*static_cast<T*>(object), index, user, std::make_index_sequence<children_of<T>::size>{});
        };
    }

    template <class T>
    static constexpr void fill_visiting(visit_ops& ops) {
        ops.count = children_of<T>::size;
        ops.content = [](const void* object, std::size_t& index) -> void* {
            const T& variant = *static_cast<const T*>(object);
            index = variant.index();
            return variant.valueless_by_exception() ? nullptr : chosen(variant);
        };
    }

    template <class T>
    static void* chosen(const T& variant) {
        return std::visit([](const auto& item) -> void* { return address_of(item); }, variant);
    }

    template <class T, std::size_t... I>
    static void* emplace(T& variant, std::size_t index, [[maybe_unused]] const user_data& user,
                         std::index_sequence<I...> /*alternatives*/) {
        void* made = nullptr;
        const auto make = [&]<std::size_t Alternative>(index_constant<Alternative>) {
            using type = std::variant_alternative_t<Alternative, T>;
            if (index != Alternative) return;
            if constexpr (default_made<type>) made = address_of(variant.template emplace<Alternative>());
            else made = address_of(variant.template emplace<Alternative>(make_blank<type>(user)));
        };
        (make(index_constant<I>{}), ...);
        return made;
    }

    template <class T>
    static std::byte* write(writer& out, std::byte* at, const T& object, int depth) {
        if (object.valueless_by_exception()) return out.fail(at, errc::invalid_value, "the variant holds no value");
        return child_code<children_of<T>>::writing::each[object.index()]->write(out, out.varint(at, object.index()),
                                                                                chosen(object), depth - 1);
    }
};

} // namespace keepsake::detail

#endif

namespace keepsake {
namespace detail {

template <class Array>
concept byte_array = requires(Array& array) {
    requires sizeof(*adapter_of<Array>::data(array)) == 1;
    adapter_of<Array>::resize(array, std::size_t{1});
};

template <class Array>
std::span<std::byte> grow_array(void* object, std::size_t needed) {
    Array& array = *static_cast<Array*>(object);
    std::size_t room = collection<Array>::size(array);
    if constexpr (requires { array.capacity(); }) room = to_size(array.capacity());
    if (room < needed) room = 2 * needed;
    adapter_of<Array>::resize(array, room);
    return {address_of(*adapter_of<Array>::data(array)), room};
}

} // namespace detail

/// Replaces the contents of `buffer` with a document and keeps its capacity. After a failure the buffer is empty.

template <class T>
result<void> save_to(bytes& buffer, const T& object, const save_options& options = {}) {
    return detail::write_document(buffer, detail::source_of(object), options);
}

/// The same into an engine's array of bytes, which an adapter describes with `data` and `resize`.
template <class T, detail::byte_array Array>
result<void> save_to(Array& buffer, const T& object, const save_options& options = {}) {
    const result<std::size_t> size = detail::write_document({detail::address_of(buffer), &detail::grow_array<Array>},
                                                            detail::source_of(object), options);
    detail::adapter_of<Array>::resize(buffer, size.value_or(std::size_t{0}));
    return size ? result<void>() : size.error();
}

/// Writes a document at the start of `buffer`, and gives its size. If it does not fit, that is `errc::storage_full`.
template <class T>
result<std::size_t> save_to(std::span<std::byte> buffer, const T& object, const save_options& options = {}) {
    return detail::write_to_span(buffer, detail::source_of(object), options);
}

/// The size of the document, which takes as long to learn as to save it.
template <class T>
result<std::size_t> saved_size(const T& object, const save_options& options = {}) {
    std::span<std::byte> none;
    return detail::write_document(detail::fixed_buffer(none), detail::source_of(object), options);
}

/// A document that holds `object` and its schema.
///
/// Equal state gives equal bytes, except where an order rests on addresses: that of your own comparator, or of owning
/// pointers to equal objects in a set or under equal keys of an `unordered_multimap`. They are equal across platforms
/// too, unless a type's width or unit is the platform's (`long`, `wchar_t`, an enum without a fixed base, a clock's
/// period) or its layout is the standard library's (`priority_queue`). Those still load anywhere.
template <class T>
result<bytes> save(const T& object, const save_options& options = {}) {
    return detail::write_document(detail::source_of(object), options);
}

/// A new `T` from a document. Fields that the save lacks get their `default_value`, or else their member initializer.
template <class T>
result<T> load(byte_view file, const load_options& options = {}, detail::late_hooks&& hooks = {}) {
    static_assert(detail::form_of<T> != detail::form::view,
                  "keepsake: a load cannot make the object of a run-time type; use load_into");
    if (auto refusal = detail::cannot_make<T>(options.user)) return std::move(*refusal);
    return result<T>(
        detail::fill_in_place{}, detail::blank_maker<T>{options.user},
        detail::fresh_load{file, detail::loadable_of<T>(), options, std::is_move_constructible_v<T>, hooks}, hooks);
}

/// Gives each saved field of `target` what `load` would give it, or after a failure leaves `target` as it was. Structs,
/// tuples and fixed arrays are updated in place, so their other members stay; everything else is built fresh. If the
/// save lacks a field, one more `T` is made to learn its initializer. `file` must not be part of `target`.
template <class T>
    requires(!std::is_const_v<T>)
result<void> load_into(byte_view file, T& target, const load_options& options = {}) {
    const detail::load_target to = detail::target_of(target);
    return detail::load_document(file, to.type, to.object, {.staged = true}, options);
}

/// For a temporary `std::tie` or `runtime_object`.
template <class T>
    requires detail::refers_elsewhere<T>
result<void> load_into(byte_view file, T&& target, const load_options& options = {}) { // NOLINT(*-missing-std-forward)
    return keepsake::load_into(file, target, options);
}

/// A `runtime_object` is a handle, so a const handle will do.
template <std::same_as<runtime_object> T>
result<void> load_into(byte_view file, const T& target, const load_options& options = {}) {
    return keepsake::load_into(file, T(target), options);
}

/// What `decode(save(object))` would give.
template <class T>
result<value> to_value(const T& object, const save_options& options = {}) {
    return detail::snapshot(detail::source_of(object), options, nullptr);
}

/// What `load<T>(encode(item))` gives, with every conversion and migration.
template <class T>
result<T> from_value(const value& item, const load_options& options = {}, detail::late_hooks&& hooks = {}) {
    const result<bytes> file = encode(item, detail::save_options_like(options));
    if (!file) return file.error();
    return load<T>(*file, options, std::move(hooks));
}

} // namespace keepsake

/// At global scope, after the type: says that one file compiles its code, with `KEEPSAKE_INSTANTIATE`, for all the
/// others.
#define KEEPSAKE_EXTERN(...) extern template struct keepsake::detail::type_code<__VA_ARGS__>
#define KEEPSAKE_INSTANTIATE(...) template struct keepsake::detail::type_code<__VA_ARGS__>

#endif

#if !defined(KEEPSAKE_SEPARATE_COMPILATION) || defined(KEEPSAKE_IMPLEMENTATION)
#ifndef KEEPSAKE_BASE_BYTES_IPP
#define KEEPSAKE_BASE_BYTES_IPP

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
    std::uint64_t after(std::uint64_t crc) const noexcept {
        return crc_skip_lane(crc_skip_lane(crc_skip_lane(crc) ^ first) ^ second) ^ third;
    }
};

/// Adds bytes to the checksum register `seed`, and returns the register. Needs `crc_has_hardware()`.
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
    for (; size >= 24; size -= 24, at += 24) crc = crc_step8(crc_step8(crc_step8(crc, at), at + 8), at + 16);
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

namespace keepsake::detail {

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

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_BASE_ERROR_IPP
#define KEEPSAKE_BASE_ERROR_IPP

// Errors, and the text of their messages.

namespace keepsake {

KEEPSAKE_DETAIL_ONCE error::error(errc code, std::string reason, std::string path, std::size_t offset)
    : code_(code), offset_(offset), path_(std::move(path)), reason_(std::move(reason)) {
    constexpr std::size_t half = 120;
    if (path_.size() <= 2 * half + 60) return;
    // A long path loses its middle. It is cut at the starts of steps, so that no character is cut in two.
    const std::size_t from = path_.find_last_of(".[", half);
    const std::size_t to = path_.find_first_of(".[", path_.size() - half);
    if (from < to && to != std::string::npos) path_.replace(from, to - from, " ... ");
}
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

KEEPSAKE_DETAIL_ONCE error wrong_user(const user_need& need, const user_data& given) {
    const bool is_const = given.type_ != nullptr && *given.type_ == *need.type;
    return {errc::wrong_user,
            join({"a function of the game's takes a ", need.type->name(), "&, but `user` in the options ",
                  given.type_ == nullptr ? "is null (a world takes it from its own world_options)"
                  : is_const             ? "points to a const "
                                         : "points to a ",
                  given.type_ != nullptr ? given.type_->name() : ""})};
}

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

} // namespace detail

} // namespace keepsake

#endif
#ifndef KEEPSAKE_MIGRATE_MIGRATION_IPP
#define KEEPSAKE_MIGRATE_MIGRATION_IPP

// A struct goes through its migration steps as bytes with a stored type. Each step gives it other bytes and another
// type, and a plan then reads those like any other save. So whatever a step leaves alone is copied undecoded, or left
// where it is, and still evolves by the usual rules.
//
// A step either *edits* the struct as a `value`, or takes an *old struct* of the game's and returns a new one. The
// saved fields that the old struct does not have are the *rest*, which is joined to what the step returns.
//
// The `Lazy` parameter is passed on so that a program without migrations instantiates next to nothing here.

#ifndef KEEPSAKE_FORMAT_FRAME_HPP
#define KEEPSAKE_FORMAT_FRAME_HPP

// This folder knows how a file is laid out, as docs/format.md describes it, and nothing of C++ types.
//
// - A *document* is a header, a schema, a payload and sections. All but the payload is its *frame*.
// - A *payload* is the bytes of one value. Only its schema says where each part ends.
// - The sections hold the *tables*: the run-time schemas and the objects that a payload refers to by number.
//
// Nothing here trusts a file: each length is checked against what is left before anything is allocated.

#ifndef KEEPSAKE_FORMAT_HEADER_HPP
#define KEEPSAKE_FORMAT_HEADER_HPP

// The 32 bytes that start every file. They have their own checksum, so that damage is never taken for a newer format
// or for a file cut short.
namespace keepsake::detail {

inline constexpr std::size_t header_size = 32;
inline constexpr std::uint32_t magic = 0x56534B89; // 0x89 'K' 'S' 'V'

enum class file_kind : std::uint8_t { document = 0, slot = 1 };

struct header {
    std::uint64_t size = 0;
    /// In a document: where the payload ends and the sections begin. In a slot: where the index ends.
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
#ifndef KEEPSAKE_FORMAT_SECTIONS_HPP
#define KEEPSAKE_FORMAT_SECTIONS_HPP

#ifndef KEEPSAKE_BASE_SHARE_NEW_HPP
#define KEEPSAKE_BASE_SHARE_NEW_HPP

namespace keepsake::detail {

/// For the library's own types, in place of `std::make_shared`, which instantiates four times as many functions.
template <class T>
std::shared_ptr<T> share_new(T&& item) {
    return std::shared_ptr<T>(new T(std::forward<T>(item))); // NOLINT(modernize-make-shared)
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_FORMAT_PAYLOAD_TABLES_HPP
#define KEEPSAKE_FORMAT_PAYLOAD_TABLES_HPP

#ifndef KEEPSAKE_SCHEMA_SCHEMA_HPP
#define KEEPSAKE_SCHEMA_SCHEMA_HPP

#ifndef KEEPSAKE_BASE_CURSOR_HPP
#define KEEPSAKE_BASE_CURSOR_HPP

namespace keepsake::detail {

/// Reads varints and blocks where speed does not matter, as in a schema. The first failure sticks, and every later read
/// gives zero or nothing.
class cursor {
public:
    explicit cursor(byte_view data) noexcept : at_(data.data()), end_(data.data() + data.size()) {}

    bool ok() const noexcept { return ok_; }
    bool done() const noexcept { return at_ == end_; }
    byte_view rest() const noexcept { return {at_, end_}; }

    void fail() noexcept {
        ok_ = false;
        at_ = end_;
    }

    std::uint64_t varint() noexcept {
        std::uint64_t number = 0;
        const std::byte* next = get_varint(at_, end_, number);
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
#ifndef KEEPSAKE_SCHEMA_NODE_HPP
#define KEEPSAKE_SCHEMA_NODE_HPP

// This folder describes types as data.
//
// - A *schema* is the description of one type and of all the types in it. Every save holds its own.
// - A *node* is one type in a parsed schema. A *shape* is the same at compile time, from which the schema's bytes are
//   made.
// - A *member* is a field, an enumerator or a flag. A *class* is a struct or a base that declares a stored name.
// - Where two nodes are compared, `stored` is the save's, and `own` is that of the *reader*, the build that loads it.
//
// A parsed schema has been validated, so code that uses one need not check its shape. It may be nested to any depth.

namespace keepsake::detail {

class schema;

/// A stored name with its former names.
struct schema_name {
    std::string_view name;
    std::vector<std::string_view> former;

    bool answers_to(std::string_view other) const noexcept {
        if (name == other) return true;
        for (const std::string_view old : former) {
            if (old == other) return true;
        }
        return false;
    }

    bool shares_a_name(const schema_name& other) const noexcept {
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

/// What a lock knows of a migration step.
struct schema_step {
    std::uint32_t from = 0;
    /// Whether it may change any field. Otherwise it changes only the `fields` of its two structs.
    bool edits = true;
    std::vector<std::string_view> fields;
};

/// A struct, or one of its bases, that declares a stored name.
struct schema_class : schema_name {
    bool is_base = false;
    std::uint32_t version = 1;
    /// The lowest version that can read this one.
    std::uint32_t needs = 1;
    /// The lowest version that this one can read.
    std::uint32_t oldest = 1;
    /// In a lock: for a base, the version from `derives_since`, or 0; and the steps, unless they all edit a `value`.
    std::uint32_t since = 0;
    std::vector<schema_step> steps{};
};

/// How `glance_past` finds the end of a value without going through its parts: not at all, by a fixed size, by a count
/// of elements, or by an optional's flag.
enum class glance : std::uint8_t { none, plain, counted, optional };

/// One type in a `schema`, which owns it and everything it points to.
struct schema_node {
    kind of = kind::none;
    /// Fields, tuple elements, alternatives, or the one type inside anything else.
    std::vector<const schema_node*> children;
    std::vector<schema_member> members;
    std::vector<schema_class> classes;
    std::vector<std::string_view> retired;
    /// The length of an array or a bitset.
    std::uint64_t length = 0;
    /// A tick of a `kind::time` is `numerator / denominator` seconds. `clock` is 0 for a duration.
    std::uint64_t numerator = 0;
    std::uint64_t denominator = 0;
    std::uint32_t clock = 0;
    mark marked_as = mark::none;
    /// Whether it is a struct that keeps unknown fields.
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
    /// Whether a value can nest to any depth, short of what pointers lead to.
    bool nests = true;
    /// For `glance_past`: the way, the size of each element, and the levels of nesting.
    detail::glance glance = detail::glance::none;
    std::uint32_t glance_size = 0;
    int glance_depth = 0;

    const schema* owner = nullptr;
    std::size_t id = 0;
    /// The stored kind, which differs from `of` for `kind::unknown`.
    std::uint64_t stored_kind = 0;
    byte_view attributes;
    /// Indices into `members`, by ascending bits and then in order of declaration.
    std::vector<std::size_t> by_bits;
    /// The bits of all the members together.
    std::uint64_t all_bits = 0;
    /// The total length of the members' names.
    std::size_t names_size = 0;

    const schema_node& child() const noexcept { return *children.front(); }

    /// The type that a `kind::marked` node wraps, or this one.
    const schema_node& unmarked() const noexcept { return of == kind::marked ? child() : *this; }

    /// The struct's own stored name and version, or null.
    const schema_class* own_class() const noexcept {
        return classes.empty() || classes.front().is_base ? nullptr : &classes.front();
    }

    /// The first enumerator declared with these bits, or null.
    const schema_member* enumerator(std::uint64_t bits) const noexcept {
        // Most enums count up from 0.
        if (bits < by_bits.size() && members[by_bits[to_size(bits)]].bits == bits &&
            (bits == 0 || members[by_bits[to_size(bits) - 1]].bits != bits))
            return &members[by_bits[to_size(bits)]];
        const std::size_t* end = by_bits.data() + by_bits.size();
        const std::size_t* found =
            std::partition_point(by_bits.data(), end, [&](std::size_t i) { return members[i].bits < bits; });
        return found != end && members[*found].bits == bits ? &members[*found] : nullptr;
    }

    bool has_retired(const schema_name& field) const noexcept {
        for (const std::string_view name : retired) {
            if (field.answers_to(name)) return true;
        }
        return false;
    }
};

/// The field, enumerator or flag that has this as its current name, or null.
inline const schema_member* find_member(const schema_node& node, std::string_view name) noexcept {
    for (const schema_member& member : node.members) {
        if (member.name == name) return &member;
    }
    return nullptr;
}

/// A short description for messages, such as `sequence<Item>`.
KEEPSAKE_DETAIL_COLD inline std::string describe(const schema_node& node, int levels = 3) {
    std::string text(kind_name(node.of));
    if (const schema_class* named = node.own_class()) return std::string(named->name.substr(0, 128));
    if (node.of == kind::marked) {
        constexpr std::string_view marks[] = {"reference", "asset_ref", "class_ref", "actor_ref", "minstd_rand0"};
        return std::string(marks[node.marked_as <= mark::minstd_rand0 ? to_size(node.marked_as) : 0]);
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
        text += join({i == 0 ? "<" : ", ", describe(*inner[i], levels - 1)});
    if (inner.size() > 8) text += ", ...";
    if (node.of == kind::array) text += join({", ", decimal(node.length)});
    return join({text, ">"});
}

/// A tuple of two has the names of a pair in paths.
constexpr std::string_view pair_label(std::size_t i) noexcept { return i == 0 ? "first" : "second"; }

/// How the `i`th of a tuple's `count` elements appears in a path.
KEEPSAKE_DETAIL_COLD inline std::string tuple_label(std::size_t i, std::size_t count) {
    return count == 2 ? std::string(pair_label(i)) : join({"[", decimal(i), "]"});
}

/// How a path names a part of a struct, a tuple or a list.
inline std::string part_label(const schema_node& node, std::size_t index) {
    if (node.of == kind::record) return std::string(node.members[index].name);
    return node.of == kind::tuple ? tuple_label(index, node.children.size()) : "[]";
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

KEEPSAKE_DETAIL_COLD inline error schema_too_large(std::size_t size) {
    return {errc::limit_exceeded, join({decimal(size), " bytes of schema are more than limits.max_schema_size"})};
}

/// A type's description, parsed and validated. It never changes, so threads can share it.
class schema : public std::enable_shared_from_this<schema> {
public:
    /// Fails with `malformed`, `newer_format` or `limit_exceeded`.
    KEEPSAKE_DETAIL_COLD static result<std::shared_ptr<const schema>> parse(byte_view data, const limits& allowed = {},
                                                                            bool of_lock = false) {
        if (data.size() > allowed.max_schema_size) return schema_too_large(data.size());
        auto* parsed = new schema(data, of_lock);
        std::shared_ptr<const schema> owner(parsed);
        const char* problem = parsed->read_nodes();
        if (problem == nullptr) problem = parsed->measure_nodes();
        if (problem == nullptr) return {std::move(owner)};
        if (parsed->too_new_) return error(errc::newer_format, problem);
        return error(errc::malformed, join({"invalid schema: ", problem}));
    }

    schema(schema&&) = delete;
    ~schema() = default;

    const schema_node& root() const noexcept { return *root_; }
    /// The nodes by their ids. The first few stand for the built-in kinds.
    std::span<const schema_node> nodes() const noexcept { return nodes_; }
    byte_view stored_bytes() const noexcept { return bytes_; }
    bool has_observers() const noexcept {
        for (const schema_node& node : nodes_) {
            if (node.holds == ownership::observer) return true;
        }
        return false;
    }

    /// Whether it is from a lock, and so also says what its types refuse or drop, such as the widths of bit-fields.
    bool has_limits() const noexcept { return of_lock_; }
    /// Roughly the memory that it holds.
    std::size_t footprint() const noexcept {
        return nodes_.size() * sizeof(schema_node) + bytes_.size() * sizeof(std::string_view);
    }

private:
    /// Sizes stop growing here, so that they cannot overflow.
    static constexpr std::uint64_t huge = std::uint64_t{1} << 62;

    schema(byte_view data, bool of_lock) : of_lock_(of_lock) { append_bytes(bytes_, data); }

    const schema_node* find(std::uint64_t id) const noexcept {
        const bool exists =
            id != 0 && id < nodes_.size() &&
            (id >= first_node_id || (of_lock_ && id == wide_string_id) || id <= static_cast<std::uint64_t>(kind::any));
        return exists ? &nodes_[to_size(id)] : nullptr;
    }

    // The functions that return text give the fault that they have found, or null.

    KEEPSAKE_DETAIL_COLD const char* read_nodes() {
        cursor in(bytes_);
        const std::uint64_t root_id = in.varint();
        const std::size_t count = in.count();
        if (count > in.rest().size() / 3) return "it is cut short";
        nodes_ = std::vector<schema_node>(first_node_id + count);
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
        const std::size_t count = in.count();
        node.children.reserve(count);
        for (std::size_t i = 0; i != count; ++i) {
            const schema_node* child = find(in.varint());
            if (child == nullptr) return "a node refers to a type that does not exist";
            node.children.push_back(child);
        }
        node.attributes = in.rest();
        while (node.of != kind::unknown && !in.done()) {
            const std::byte* start = in.rest().data();
            const std::uint64_t tag = in.varint();
            cursor body(in.block());
            if (!in.ok()) break;
            const bool is_limit = tag >= static_cast<std::uint64_t>(attribute::step);
            if (tag < 0x80 && (of_lock_ || !is_limit) && read_attribute(node, static_cast<attribute>(tag), body)) {
                // The attributes that only a lock has come last, and two types are identical without them.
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

    /// Reads the body of one attribute. False if the tag is unknown.
    KEEPSAKE_DETAIL_COLD static bool read_attribute(schema_node& node, attribute tag, cursor& in) {
        switch (tag) {
        case attribute::names:
            if (!node.members.empty()) in.fail();
            while (!in.done()) {
                const std::string_view name = in.text();
                node.members.emplace_back().name = name;
                node.names_size += name.size();
            }
            return true;
        case attribute::values:
            if (!node.by_bits.empty()) in.fail();
            for (std::size_t i = 0; i < node.members.size() && in.ok(); ++i) {
                node.members[i].bits = in.varint();
                node.all_bits |= node.members[i].bits;
                node.by_bits.push_back(i);
            }
            std::sort(
                node.by_bits.data(), node.by_bits.data() + node.by_bits.size(), [&](std::size_t a, std::size_t b) {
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
        case attribute::step:
        case attribute::since: read_class_note(node, tag, in); return true;
        case attribute::repeats: node.repeats = true; return true;
        case attribute::bit_field:
            if (const std::size_t member = in.varint32(); member < node.members.size())
                node.members[member].width = in.varint32();
            else in.fail();
            return true;
        case attribute::observes:
            if (node.holds != ownership::weak || node.of != kind::pointer) in.fail();
            node.holds = ownership::observer;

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

    KEEPSAKE_DETAIL_COLD static void read_class_note(schema_node& node, attribute tag, cursor& in) {
        const std::size_t position = in.varint32();
        const std::uint32_t version = in.varint32();
        if (position >= node.classes.size()) {
            in.fail();
        } else if (tag == attribute::since) {
            node.classes[position].since = version;
        } else {
            schema_step& step = node.classes[position].steps.emplace_back();
            step.from = version;
            step.edits = in.varint() != 0;
            while (!in.done()) step.fields.push_back(in.text());
        }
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
        case kind::tuple: return true;
        default: return count == 1 || is_block(node.of);
        }
    }

    static bool holds_children_inline(const schema_node& node) noexcept {
        return node.of == kind::record || node.of == kind::tuple || node.of == kind::array || node.of == kind::marked;
    }

    /// The nodes that have each node as a child. Those of node `id` start at `parents[first[id]]`.
    struct parent_lists {
        std::vector<std::size_t> first;
        std::vector<std::size_t> parents;
    };

    KEEPSAKE_DETAIL_COLD parent_lists find_parents() const {
        parent_lists found{std::vector<std::size_t>(nodes_.size() + 1), {}};
        for (const schema_node& node : nodes_) {
            for (const schema_node* child : node.children) ++found.first[child->id];
        }
        for (std::size_t id = 1; id != found.first.size(); ++id) found.first[id] += found.first[id - 1];
        found.parents = std::vector<std::size_t>(found.first.back());
        for (const schema_node& node : nodes_) {
            for (const schema_node* child : node.children) found.parents[--found.first[child->id]] = node.id;
        }
        return found;
    }

    /// Visits each node once `waits_for(node)` of its children have been visited, and gives the number visited. It does
    /// not recurse, since a stored schema can be nested as deep as it is long.
    KEEPSAKE_DETAIL_COLD std::size_t from_leaves_up(const parent_lists& above,
                                                    std::size_t (*waits_for)(const schema_node&),
                                                    void (*visit)(schema_node&)) {
        std::vector<std::size_t> waiting(nodes_.size());
        std::vector<std::size_t> ready;
        for (const schema_node& node : nodes_) {
            waiting[node.id] = waits_for(node);
            if (waiting[node.id] == 0) ready.push_back(node.id);
        }
        for (std::size_t i = 0; i != ready.size(); ++i) {
            visit(nodes_[ready[i]]);
            for (std::size_t k = above.first[ready[i]]; k != above.first[ready[i] + 1]; ++k) {
                const std::size_t parent = above.parents[k];
                if (waiting[parent] == 1) ready.push_back(parent);
                if (waiting[parent] != 0) --waiting[parent];
            }
        }
        return ready.size();
    }

    KEEPSAKE_DETAIL_COLD const char* measure_nodes() {
        const parent_lists above = find_parents();
        const auto inline_children = [](const schema_node& node) {
            return holds_children_inline(node) ? node.children.size() : 0;
        };
        if (from_leaves_up(above, inline_children, &measure) != nodes_.size()) return "a type contains itself";

        // One dynamic child makes a node dynamic.
        const auto one_child = [](const schema_node& node) -> std::size_t {
            return node.open || node.of == kind::any || node.of == kind::pointer ? 0 : 1;
        };
        from_leaves_up(above, one_child, [](schema_node& node) { node.dynamic = true; });

        // A node nests unless all its children have an end. A `value` never has one, and a pointer always does.
        const auto all_children = [](const schema_node& node) -> std::size_t {
            if (node.of == kind::any) return 1;
            return node.of == kind::pointer ? 0 : node.children.size();
        };
        from_leaves_up(above, all_children, [](schema_node& node) { node.nests = false; });
        for (schema_node& node : nodes_) find_glance(node);
        return nullptr;
    }

    KEEPSAKE_DETAIL_COLD static void find_glance(schema_node& node) noexcept {
        const bool holds = node.of == kind::optional || (is_list(node.of) && node.of != kind::array);
        const schema_node& element = holds ? node.child() : node;
        if (node.of != kind::string && (!element.fixed || element.checked || element.min_size > UINT32_MAX)) return;
        if (node.fixed) node.glance = glance::plain;
        else node.glance = node.of == kind::optional ? glance::optional : glance::counted;
        node.glance_size = static_cast<std::uint32_t>(element.min_size);
        node.glance_depth = element.depth + (holds ? 1 : 0);
    }

    /// Works out a node's size and depth from those of its children.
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
                node.fixed = true;
                node.checked = true;
                node.depth = 1;
            }
            node.min_size = (std::max)(size, std::uint64_t{1});
        } else if (node.of == kind::bitset) {
            node.fixed = true;
            node.checked = true;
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

// What the numbers in a payload refer to: run-time schemas and objects. Values and kept fields hold on to these.
namespace keepsake::detail {

using schema_list = std::vector<std::shared_ptr<const schema>>;

struct object_store;
struct stored_object;
struct tables;

struct object_ref {
    std::shared_ptr<object_store> store;
    std::size_t index = 0;

    stored_object& stored() const noexcept;
    /// What the numbers in the object refer to.
    tables context() const noexcept;
};

/// The C++ object that a load made from a stored one. pointers/ defines it.
struct live_object;

/// What a migration step has made of an object. Its pointers have the numbers of the object's store, and its schemas
/// are its own.
struct edited_object {
    bytes data;
    std::shared_ptr<const schema_list> schemas;
};

class object_editor;

struct stored_object {
    const schema* type = nullptr;
    std::size_t offset = 0;
    std::size_t size = 0;
    /// Lets kept data go on sharing the object with the fields that the reader knows.
    std::shared_ptr<live_object> live;
    /// For the load that made the store: whether an owning pointer has reached the object; whether the load has read it
    /// as a plain value; and whether it has read it to its end.
    bool begun = false;
    bool unboxed = false;
    bool read = false;
    /// Takes the place of the stored bytes, unless it is null. `type` is then that of the edit.
    const edited_object* edit = nullptr;
    /// For kept observers: where the load put an object that `live` cannot follow, and its type.
    const void* address = nullptr;
    const type_id* made_as = nullptr;
};

/// A document's objects section.
struct object_store {
    std::shared_ptr<const schema_list> schemas;
    bytes data;
    /// Where `data` was in its document.
    std::size_t origin = 0;
    std::vector<stored_object> objects;
    /// Whether a `value` or kept fields refer to the store, so that it may outlast its load.
    bool held = false;
    /// Whether the store was saved from a blank, so that leaving an object of it out loses nothing of the player's.
    bool of_blank = false;
    /// Set while migration steps run that have met a pointer into the store.
    object_editor* editor = nullptr;
    /// Keeps alive each `stored_object::edit`.
    std::vector<std::shared_ptr<const void>> edits;
};

/// The shared objects of blanks that a load has saved so far, by their address and type.
struct blank_objects : std::map<std::pair<const void*, const void*>, object_ref> {};

/// A value that stays where it is while the struct around it is migrated. A `kind::any` stands for it.
struct value_in_place {
    byte_view data;
    /// A copy of the bytes, which `data` then points to, if kept fields need them after the load.
    bytes copy{};
};

struct added_tables;

struct tables {
    std::shared_ptr<const schema_list> schemas;
    std::shared_ptr<object_store> store;
    /// In place of `schemas` and `store`, for a payload that a migration has written.
    std::shared_ptr<added_tables> added;

    std::size_t type_count() const noexcept;
    std::size_t object_count() const noexcept;
    const schema_node& type(std::size_t index) const noexcept;
    /// Null unless the type stands for a value in place.
    value_in_place* in_place(std::size_t index) const noexcept;
    /// The store that has the object `index`. It changes `index` to the object's position in that store.
    const std::shared_ptr<object_store>& store_of(std::size_t& index) const noexcept;

    object_ref object(std::size_t index) const {
        const std::shared_ptr<object_store>& found = store_of(index);
        return {found, index};
    }

    /// Notes that something which refers to the tables is going to outlast the load.
    void hold() const noexcept;
};

/// The schemas and objects that a migration has added. They go on from the numbers of the `earlier` tables, so that
/// what a migration leaves alone is copied as it is.
struct added_tables {
    struct added_type {
        std::shared_ptr<const schema_node> node;
        std::optional<value_in_place> value;
    };

    tables earlier;
    std::size_t first_type = 0;
    std::size_t first_object = 0;
    std::vector<added_type> types{};
    std::vector<object_ref> objects{};
};

inline std::size_t tables::type_count() const noexcept {
    if (added) return added->first_type + added->types.size();
    return schemas ? schemas->size() : 0;
}

inline std::size_t tables::object_count() const noexcept {
    if (added) return added->first_object + added->objects.size();
    return store ? store->objects.size() : 0;
}

/// The tables, among `last` and those before it, that have the type or the object `index`. `first` says which of the
/// two it is.
inline const tables& source_of_number(const tables& last, std::size_t index,
                                      std::size_t added_tables::* first) noexcept {
    const tables* source = &last;
    while (source->added && index < (*source->added).*first) source = &source->added->earlier;
    return *source;
}

inline const schema_node& tables::type(std::size_t index) const noexcept {
    const tables& source = source_of_number(*this, index, &added_tables::first_type);
    return source.added ? *source.added->types[index - source.added->first_type].node
                        : (*source.schemas)[index]->root();
}

inline value_in_place* tables::in_place(std::size_t index) const noexcept {
    const tables& source = source_of_number(*this, index, &added_tables::first_type);
    if (!source.added) return nullptr;
    std::optional<value_in_place>& value = source.added->types[index - source.added->first_type].value;
    return value ? &*value : nullptr;
}

inline const std::shared_ptr<object_store>& tables::store_of(std::size_t& index) const noexcept {
    const tables& source = source_of_number(*this, index, &added_tables::first_object);
    if (!source.added) return source.store;
    const object_ref& found = source.added->objects[index - source.added->first_object];
    index = found.index;
    return found.store;
}

inline void tables::hold() const noexcept {
    const tables* source = this;
    while (source->added) source = &source->added->earlier;
    if (source->store && !source->store->held) source->store->held = true; // once it is held, threads may share it
}

inline stored_object& object_ref::stored() const noexcept { return store->objects[index]; }
inline tables object_ref::context() const noexcept {
    return {stored().edit != nullptr ? stored().edit->schemas : store->schemas, store, nullptr};
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_FORMAT_SCHEMA_CACHE_HPP
#define KEEPSAKE_FORMAT_SCHEMA_CACHE_HPP

#ifndef KEEPSAKE_BASE_HASH_INDEX_HPP
#define KEEPSAKE_BASE_HASH_INDEX_HPP

namespace keepsake::detail {

/// Finds items of a list by their hashes. It serves every kind of key, so that a compiler instantiates one hash table
/// and not one for each.
class hash_index {
public:
    static constexpr std::size_t none = SIZE_MAX;

    void add(std::uint64_t hash, std::size_t position) { positions_.emplace(hash, position); }

    /// The position of an item with this hash for which `matches(position)` holds, or `none`.
    template <class Matches>
    std::size_t find(std::uint64_t hash, const Matches& matches) const {
        for (auto at = positions_.find(hash); at != positions_.end() && at->first == hash; ++at) {
            if (matches(at->second)) return at->second;
        }
        return none;
    }

    void remove(std::uint64_t hash, std::size_t position) noexcept {
        auto at = positions_.find(hash);
        while (at->second != position) ++at;
        positions_.erase(at);
    }

    bool contains(std::uint64_t hash) const { return positions_.find(hash) != positions_.end(); }
    void clear() noexcept { positions_.clear(); }

private:
    std::unordered_multimap<std::uint64_t, std::size_t> positions_;
};

inline std::uint64_t text_hash(std::string_view text) noexcept { return std::hash<std::string_view>()(text); }

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Parses each schema once. What it has parsed lasts at least as long as it does.
class schema_cache {
public:
    /// The parsed schema, shared with every earlier one that has the same bytes.
    result<std::shared_ptr<const schema>> intern(byte_view data, const limits& allowed) {
        if (data.size() > allowed.max_schema_size) return schema_too_large(data.size());
        const std::uint64_t hash = text_hash(as_text(data));
        const std::size_t found =
            index_.find(hash, [&](std::size_t i) { return as_text(schemas_[i]->stored_bytes()) == as_text(data); });
        if (found != hash_index::none) return schemas_[found];
        auto parsed = schema::parse(data, allowed);
        if (!parsed) return parsed;
        schemas_.push_back(std::shared_ptr<const schema>(*parsed));
        index_.add(hash, schemas_.size() - 1);
        return parsed;
    }

    /// For bytes that the library made itself, which are valid.
    std::shared_ptr<const schema> intern(byte_view data) { return *intern(data, {.max_schema_size = data.size()}); }

    std::size_t size() const noexcept { return schemas_.size(); }

private:
    schema_list schemas_;
    hash_index index_;
};

} // namespace keepsake::detail

#endif

// Reads the sections that follow a payload.
namespace keepsake::detail {

/// A reader must refuse an odd tag that it does not know, and skips an even one.
enum class section : std::uint8_t { schemas = 1, objects = 3 };

/// What one run-time schema counts towards `limits::max_schema_size`: even the smallest takes memory once parsed.
constexpr std::size_t schema_cost(std::size_t size) noexcept { return (std::max)(size, std::size_t{64}); }

KEEPSAKE_DETAIL_COLD inline std::optional<error> read_schemas(cursor& in, const limits& allowed, schema_cache& cache,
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

KEEPSAKE_DETAIL_NOINLINE inline std::shared_ptr<object_store> read_objects(cursor& in, std::size_t origin,
                                                                           const tables& known) {
    auto store = share_new(object_store());
    const byte_view all = in.rest();
    store->schemas = known.schemas;
    append_bytes(store->data, all);
    store->origin = origin;
    std::size_t count = 0;
    for (; !in.done(); ++count) {
        if (in.varint() >= known.type_count() || in.block().empty()) in.fail();
    }
    store->objects = std::vector<stored_object>(in.ok() ? count : 0);
    cursor again(all);
    for (stored_object& object : store->objects) {
        object.type = (*known.schemas)[to_size(again.varint())].get();
        const byte_view data = again.block();
        object.offset = to_size(data.data() - all.data());
        object.size = data.size();
    }
    return store;
}

/// Reads the sections into `found`, which may already have the schemas. `origin` is where `data` is in its document.
KEEPSAKE_DETAIL_COLD inline std::optional<error>
read_sections(byte_view data, std::size_t origin, const limits& allowed, schema_cache& cache, tables& found) {
    for (cursor in(data); !in.done();) {
        const std::size_t offset = origin + (data.size() - in.rest().size());
        const std::uint64_t tag = in.varint();
        cursor body(in.block());
        if (in.ok() && tag == static_cast<std::uint64_t>(section::schemas) && !found.schemas) {
            schema_list schemas;
            if (auto failure = read_schemas(body, allowed, cache, schemas))
                return error(failure->code(), failure->reason(), {}, offset);
            found.schemas = share_new(std::move(schemas));
        } else if (in.ok() && tag == static_cast<std::uint64_t>(section::objects) && !found.store) {
            found.store = read_objects(body, origin + to_size(body.rest().data() - data.data()), found);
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
#ifndef KEEPSAKE_FORMAT_WALKER_HPP
#define KEEPSAKE_FORMAT_WALKER_HPP

#ifndef KEEPSAKE_BASE_PINNED_STACK_HPP
#define KEEPSAKE_BASE_PINNED_STACK_HPP

namespace keepsake::detail {

/// A stack whose items never move, in place of recursion. The first few need no allocation.
template <class T>
class pinned_stack {
public:
    pinned_stack() noexcept {} // NOLINT(modernize-use-equals-default): `{}` would zero the storage
    pinned_stack(pinned_stack&&) = delete;
    ~pinned_stack() {
        while (top_ != nullptr) pop();
    }

    /// Null if the stack is empty.
    T* top() const noexcept { return top_; }

    /// Pushes what `make()` returns.
    template <class Make>
    KEEPSAKE_DETAIL_INLINE void push(const Make& make) {
        if (KEEPSAKE_DETAIL_RARELY(size_ == few + more_.size())) more_.emplace_back(sizeof(T));
        top_ = ::new (room(size_)) T(make());
        ++size_;
    }

    KEEPSAKE_DETAIL_INLINE void pop() noexcept {
        top_->~T();
        --size_;
        top_ = size_ != 0 ? std::launder(static_cast<T*>(room(size_ - 1))) : nullptr;
    }

private:
    struct cell {
        alignas(T) std::byte bytes[sizeof(T)];
    };

    static constexpr std::size_t few = 8;

    void* room(std::size_t index) noexcept {
        return index < few ? &few_[index] : static_cast<void*>(more_[index - few].data());
    }

    cell few_[few];
    /// One buffer for each further item.
    std::vector<bytes> more_;
    std::size_t size_ = 0;
    T* top_ = nullptr;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SCHEMA_NUMBER_HPP
#define KEEPSAKE_SCHEMA_NUMBER_HPP

// Conversions between the number kinds, and between time units. Each says whether it was exact.
namespace keepsake::detail {

/// A number as it is stored: the bits of its own width.
struct number {
    kind of = kind::none;
    std::uint64_t bits = 0;

    /// For a signed kind: the bits extended to 64.
    std::uint64_t extended() const noexcept {
        const std::uint64_t sign = std::uint64_t{1} << (8 * number_size(of) - 1);
        return is_signed(of) ? (bits ^ sign) - sign : bits;
    }
    bool negative() const noexcept { return is_signed(of) && extended() >> 63 != 0; }
    std::uint64_t magnitude() const noexcept { return negative() ? 0 - extended() : bits; }

    double real() const noexcept {
        if (of == kind::float64) return std::bit_cast<double>(bits);
        if (of == kind::float32) return static_cast<double>(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
        return negative() ? -static_cast<double>(magnitude()) : static_cast<double>(bits);
    }

    /// It looks at the bits, since -ffast-math takes every number for finite.
    bool finite() const noexcept {
        const std::uint64_t exponent = of == kind::float32 ? 0x7F800000 : 0x7FF0000000000000;
        return !is_float(of) || (bits & exponent) != exponent;
    }

    std::string text() const {
        if (!is_float(of)) return join({negative() ? "-" : "", decimal(magnitude())});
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
    std::uint64_t largest = negative ? 0 : mask;
    if (is_signed(to)) largest = mask / 2 + (negative ? 1 : 0);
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

/// Converts a count of ticks to another unit. It rounds to the nearest tick, and halves away from zero.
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

namespace keepsake::detail {

/// Bytes to read, and what their numbers refer to.
struct payload {
    byte_view data;
    /// Where `data` is in its document. For `synthetic` bytes, which a migration or a blank has made, it is where the
    /// original data is.
    std::size_t origin = 0;
    const tables* context = nullptr;
    bool synthetic = false;
};

/// The bytes of a stored object. `context` has to be what `object_ref::context` gives.
inline payload object_payload(const stored_object& stored, const tables& context) noexcept {
    if (KEEPSAKE_DETAIL_RARELY(stored.edit != nullptr))
        return {stored.edit->data, context.store->origin + stored.offset, &context, true};
    return {{context.store->data.data() + stored.offset, stored.size}, context.store->origin + stored.offset, &context};
}

inline payload object_payload(const object_ref& object, const tables& context) noexcept {
    return object_payload(object.stored(), context);
}

/// The end of a value that can be validated at a glance: a plain one, a string, or a list or an optional of plain ones.
/// Null for any other, and for one that is invalid.
KEEPSAKE_DETAIL_INLINE const std::byte* glance_past(const schema_node& node, const std::byte* at, const std::byte* end,
                                                    int depth) noexcept {
    if (node.glance == glance::none || depth < node.glance_depth) return nullptr;
    std::uint64_t count = 1;
    if (node.glance != glance::plain) {
        at = get_varint(at, end, count);
        if (at == nullptr || count > (node.glance == glance::optional ? 1 : UINT32_MAX)) return nullptr;
    }
    const std::uint64_t size = count * node.glance_size;
    return size <= to_size(end - at) ? at + size : nullptr;
}

/// What `walker::open` has read: all of a value that comes before the values inside it.
struct opened {
    /// The value's type, without any mark.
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
    /// Set if a `kind::any` stands for a value that a migration has left where it was.
    value_in_place* elsewhere = nullptr;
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

/// Remembers where large values end, so that nested migrations do not each go over what is inside them.
class known_ends {
public:
    /// How many bytes a walker has not had to go over, so far.
    std::size_t spared = 0;

    /// The end of the value at `start`, or null if that is not known.
    virtual const std::byte* find(const schema_node& node, const std::byte* start) = 0;
    /// Is shown a value that has been gone over, and what `spared` was at its start.
    virtual void note(const schema_node& node, byte_view stored, std::size_t spared_before) = 0;

protected:
    ~known_ends() = default;
};

/// Moves through a payload by its schema alone: validates, skips, and knows the path that it is at.
class walker {
public:
    walker(const payload& source, std::size_t memory) noexcept
        : at(source.data.data()), in{source.data.data() + source.data.size(), memory}, source_(source) {}
    walker(walker&&) = delete;
    ~walker() = default;

    /// The next byte to read.
    const std::byte* at;
    reader in;
    /// Set by each function that returns false.
    std::optional<error> failure;
    /// These three may be null.
    mark_visitor* marks = nullptr;
    known_ends* ends = nullptr;
    object_editor* editor = nullptr;
    /// Whether what is skipped has to outlast the load, so that each `value_in_place` in it is copied.
    bool keeping = false;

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
        step(walker& owner, const schema_node& node, std::size_t i) noexcept : step(owner) { lead_to(node, i); }
        step(step&&) = delete;
        ~step() { owner_.path_ = parent_; }

        std::size_t index = 0;

        const step* outer() const noexcept { return parent_; }
        std::string_view name() const noexcept { return name_; }

    private:
        friend walker;
        step(walker& owner, std::string_view name, bool element) noexcept
            : owner_(owner), parent_(owner.path_), name_(name), element_(element) {
            owner.path_ = this;
        }

        void lead_to(const schema_node& node, std::size_t i) noexcept {
            name_ = node.of == kind::record ? node.members[i].name : pair_label(i);
            element_ = node.of != kind::record && node.children.size() != 2;
            index = i;
        }

        walker& owner_;
        const step* parent_;
        std::string_view name_;
        bool element_;
    };

#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12
#pragma GCC diagnostic pop
#endif

    /// Has the walker read other bytes, such as an object's, for as long as it lives.
    class detour {
    public:
        detour(walker& owner, const payload& source) noexcept : owner_(owner), at_(owner.at), source_(owner.source_) {
            owner.enter(source, source.data.data());
        }
        detour(detour&&) = delete;
        ~detour() { owner_.enter(source_, at_); }

    private:
        walker& owner_;
        const std::byte* at_;
        payload source_;
    };

    /// Goes through the values inside one that was just opened, with the path leading to each. This and `open` are the
    /// grammar of a payload, for everything that reads one by its schema alone.
    class parts {
    public:
        parts(walker& owner, const opened& head) noexcept
            : node(*head.node), depth(head.depth), count_(head.count), other_(head.other), step_(owner) {
            if (is_list(node.of) || node.of == kind::record || node.of == kind::tuple) return;
            owner.path_ = step_.parent_; // an optional, a variant or a `value` is no step of a path
            if (node.of == kind::any) only_ = head.other;
            else if (count_ != 0) only_ = node.children[head.number];
            if (head.elsewhere != nullptr) elsewhere_.emplace(owner, owner.beside(head.elsewhere->data));
        }

        const schema_node& node;
        /// The levels of nesting that are left for each part.
        const int depth;

        bool done() const noexcept { return taken_ == count_; }

        /// The next part. The caller has to move past it before asking for another.
        KEEPSAKE_DETAIL_INLINE part next() noexcept {
            const std::size_t number = taken_++;
            if (only_ != nullptr) return {*only_, node, 0};
            if (is_list(node.of)) {
                step_.index = number;
                return {node.child(), node, number};
            }
            const std::size_t kept = other_ != nullptr ? other_->children.size() : 0;
            const schema_node& owner = number < kept ? *other_ : node;
            step_.lead_to(owner, number < kept ? number : number - kept);
            return {*owner.children[step_.index], owner, step_.index, number < kept};
        }

    private:
        std::size_t count_;
        std::size_t taken_ = 0;
        const schema_node* other_;
        const schema_node* only_ = nullptr;
        step step_;
        std::optional<detour> elsewhere_;
    };

    const tables& context() const noexcept { return *source_.context; }
    /// A payload for bytes that a migration has made, and that use the current tables.
    payload beside(byte_view data) const noexcept { return {data, offset(), source_.context, true}; }
    bool synthetic() const noexcept { return source_.synthetic; }
    std::size_t offset() const noexcept {
        return source_.origin + (source_.synthetic ? 0 : to_size(at - source_.data.data()));
    }

    const step* last_step() const noexcept { return path_; }

    /// The current path, from the step `below` on. Errors give it with `indices`. Reports give it without, and then the
    /// repeats of a recursive type are left out too.
    KEEPSAKE_DETAIL_COLD std::string path(bool indices, const step* below = nullptr) const {
        // The steps from the innermost outwards. A field has no index.
        constexpr std::size_t no_index = SIZE_MAX;
        std::vector<std::string_view> names;
        std::vector<std::size_t> numbers;
        for (const step* item = path_; item != below; item = item->parent_) {
            for (std::size_t i = 0; !indices && !item->element_ && i < names.size(); ++i) {
                if (names[i].data() != item->name_.data()) continue;
                // The same field is further in too, so the steps between the two are a repeat.
                while (names.size() != i) {
                    names.pop_back();
                    numbers.pop_back();
                }
            }
            const std::size_t number = item->element_ ? item->index : no_index;
            names.push_back(item->name_);
            numbers.push_back(number);
        }
        std::string text;
        for (std::size_t i = names.size(); i-- != 0;) {
            if (numbers[i] == no_index) extend_path(text, names[i]);
            else text += indices ? join({"[", decimal(numbers[i]), "]"}) : "[]";
        }
        return text;
    }

    /// Adds the current path to `hash`, which is cheaper than spelling the path out.
    std::uint64_t path_hash(std::uint64_t hash) const noexcept {
        for (const step* item = path_; item != nullptr; item = item->parent_) {
            hash = (hash ^ hash >> 29) * 0x9E3779B97F4A7C15 + reinterpret_cast<std::uintptr_t>(item->name_.data()) + 1;
        }
        return hash;
    }

    KEEPSAKE_DETAIL_COLD KEEPSAKE_DETAIL_NOINLINE bool fail(errc code, std::string_view reason) {
        failure.emplace(error(code, std::string(reason), path(true), offset()));
        return false;
    }

    KEEPSAKE_DETAIL_COLD KEEPSAKE_DETAIL_NOINLINE bool fail(const error& cause) {
        failure.emplace(error(cause.code(), cause.reason(), cause.path(), offset()).within(path(true)));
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

    /// Takes `count` times `cost` bytes from the load's memory budget.
    KEEPSAKE_DETAIL_INLINE bool spend(std::uint64_t count, std::size_t cost) {
        if (count > in.memory / cost) return over_budget();
        in.memory -= to_size(count) * cost;
        return true;
    }

    /// Reads a varint that has to be below `bound`, such as a variant's index.
    KEEPSAKE_DETAIL_INLINE bool read_index(std::size_t& index, std::size_t bound, std::string_view what) {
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
    KEEPSAKE_DETAIL_INLINE bool read_scalar(const schema_node& node, number& stored) {
        if (!has_bytes(node.min_size)) return false;
        stored = {node.children.empty() ? node.of : node.child().of, load_bits(at, to_size(node.min_size))};
        if (node.checked && !valid_scalar(node, stored)) return false;
        at += node.min_size;
        return true;
    }

    bool read_bitset(const schema_node& node, byte_view& bits) {
        if (!has_bytes(node.min_size)) return false;
        if (!padding_clear(at, node.length)) return fail(errc::malformed, "a bitset has bits past its length");
        bits = {at, to_size(node.min_size)};
        at += node.min_size;
        return true;
    }

    /// Reads which type a `kind::any` has.
    bool read_type(const schema_node*& type, std::size_t& index) {
        if (!read_index(index, context().type_count(), "schema number")) return false;
        type = &context().type(index);
        return true;
    }

    /// Reads what comes before a struct's fields. `kept` is set to the struct that lists its kept fields, or to null if
    /// it has none.
    bool read_kept_type(const schema_node& node, const schema_node*& kept, std::size_t& number) {
        kept = nullptr;
        if (!node.open) return node.children.empty() ? read_nothing() : true;
        if (!read_index(number, context().type_count() + 1, "schema number")) return false;
        if (number == 0) return true;
        --number;
        kept = &context().type(number);
        return (kept->of == kind::record && !kept->open && !kept->children.empty()) ||
               fail(errc::malformed, "kept fields are not a plain struct");
    }

    /// Reads a pointer, which is 0 for null, or one more than the object's index.
    KEEPSAKE_DETAIL_INLINE bool read_pointer(std::size_t& number) {
        return read_index(number, context().object_count() + 1, "object number");
    }

    /// Reads and validates all of a value that comes before the values inside it.
    KEEPSAKE_DETAIL_NOINLINE bool open(const schema_node& type, int depth, opened& head) {
        const schema_node& node = type.unmarked();
        head = {.node = &node, .depth = depth - 1};
        if (is_scalar(node.of)) return read_scalar(node, head.scalar);
        if (is_block(node.of)) return read_block(head.block);
        if (node.of == kind::bitset) return read_bitset(node, head.block);
        if (!has_depth(depth)) return false;
        if (is_list(node.of)) return read_length(node, head.count);
        switch (node.of) {
        case kind::pointer: return read_pointer(head.number);
        case kind::optional: return read_index(head.count, 2, "optional flag");
        case kind::variant: head.count = 1; return read_index(head.number, node.children.size(), "variant index");
        case kind::any:
            head.count = 1;
            if (!read_type(head.other, head.number)) return false;
            head.elsewhere = context().in_place(head.number);
            if (head.elsewhere != nullptr) head.depth = depth;
            return true;
        default:
            if (!read_kept_type(node, head.other, head.number)) return false;
            head.count = node.children.size() + (head.other != nullptr ? head.other->children.size() : 0);
            return true;
        }
    }

    /// Has `read(part)` move past each value inside the one that was just opened, with the path leading to it.
    template <class Read>
    KEEPSAKE_DETAIL_INLINE bool each_part(const opened& head, const Read& read) {
        for (parts inside(*this, head); !inside.done();) {
            if (!read(inside.next())) return false;
        }
        return true;
    }

    /// Validates one value and moves past it. It takes no more stack for a deep value than for a flat one.
    KEEPSAKE_DETAIL_INLINE bool skip(const schema_node& node, int depth) {
        return skip_at_a_glance(node, depth) || skip_parts(node, depth);
    }

private:
    /// A value that `skip` is inside of.
    struct unfinished {
        parts inside;
        const schema_node& type;
        const std::byte* start;
        std::size_t spared;
    };

    KEEPSAKE_DETAIL_INLINE bool skip_at_a_glance(const schema_node& node, int depth) noexcept {
        const std::byte* next = glance_past(node, at, in.end, depth);
        if (next != nullptr) at = next;
        return next != nullptr;
    }

    KEEPSAKE_DETAIL_NOINLINE bool skip_parts(const schema_node& node, int depth) {
        pinned_stack<unfinished> values;
        if (!start_skipping(values, node, depth)) return false;
        while (unfinished* value = values.top()) {
            if (value->inside.done()) {
                const schema_node& type = value->type;
                const std::byte* start = value->start;
                const std::size_t spared = value->spared;
                values.pop();
                finish_skipping(type, start, spared);
            } else if (const schema_node& type = value->inside.next().type;
                       !skip_at_a_glance(type, value->inside.depth) &&
                       !start_skipping(values, type, value->inside.depth)) {
                return false;
            }
        }
        return true;
    }

    bool remembers(const schema_node& node) const noexcept { return ends != nullptr && node.nests && !keeping; }

    bool start_skipping(pinned_stack<unfinished>& values, const schema_node& node, int depth) {
        const std::byte* start = at;
        if (const std::byte* known = remembers(node) ? ends->find(node, start) : nullptr) {
            at = known;
            return true;
        }
        opened head;
        if (!open(node, depth, head)) return false;
        if (head.elsewhere != nullptr && !keeping) return true; // it has been validated
        if (head.elsewhere != nullptr && !take_copy(*head.elsewhere)) return false;
        const std::size_t spared = ends != nullptr ? ends->spared : 0;
        if (head.count == 0) finish_skipping(node, start, spared);
        else values.push([&] { return unfinished{{*this, head}, node, start, spared}; });
        return true;
    }

    void finish_skipping(const schema_node& node, const std::byte* start, std::size_t spared) {
        if (marks != nullptr && node.of == kind::marked) marks->visit(*this, node, {start, at});
        if (remembers(node)) ends->note(node, {start, at}, spared);
    }

    void enter(const payload& source, const std::byte* position) noexcept {
        source_ = source;
        at = position;
        in.end = source.data.data() + source.data.size();
    }

    KEEPSAKE_DETAIL_COLD KEEPSAKE_DETAIL_NOINLINE bool bad_index(const std::byte* next, std::uint64_t stored,
                                                                 std::string_view what) {
        return fail(errc::malformed, next == nullptr ? join({"the ", what, " is cut short or badly encoded"})
                                                     : join({decimal(stored), " is not a valid ", what}));
    }

    KEEPSAKE_DETAIL_COLD KEEPSAKE_DETAIL_NOINLINE bool bad_count(const std::byte* next, std::uint64_t claimed) {
        if (next == nullptr) return bad_index(next, claimed, "length");
        return fail(errc::malformed, join({"a length of ", decimal(claimed), " does not fit the ",
                                           decimal(in.left(next)), " bytes that remain"}));
    }

    KEEPSAKE_DETAIL_NOINLINE bool valid_scalar(const schema_node& node, number stored) {
        bool valid = stored.bits <= 1;
        if (node.of == kind::enumeration) valid = node.enumerator(stored.bits) != nullptr;
        else if (node.of == kind::flags) valid = (stored.bits & ~node.all_bits) == 0;
        return valid || bad_scalar(node, stored);
    }

    KEEPSAKE_DETAIL_COLD KEEPSAKE_DETAIL_NOINLINE bool bad_scalar(const schema_node& node, number stored) {
        return fail(errc::malformed, join({stored.text(), " is not a valid ", kind_name(node.of)}));
    }

    KEEPSAKE_DETAIL_COLD bool take_copy(value_in_place& value) {
        if (!value.copy.empty()) return true;
        if (!spend(value.data.size(), 1)) return false;
        append_bytes(value.copy, value.data);
        value.data = value.copy;
        return true;
    }

    payload source_;
    const step* path_ = nullptr;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// A document whose checksums hold.
struct document {
    byte_view schema_bytes;
    byte_view payload;
    byte_view sections;
    /// Where the payload starts in the file.
    std::size_t origin = 0;
    /// Whether the schema is the one that the reader passed.
    bool expected_schema = false;

    std::size_t size() const noexcept { return origin + payload.size() + sections.size(); }
};

/// Checks the header and the checksum, and finds the parts. `expected` is the reader's schema, or null. If the document
/// has that schema, the checksum of that part is already known.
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

    payload root() const noexcept { return {frame.payload, frame.origin, &context}; }
};

inline result<parsed_document> parse_document(const document& opened, const limits& allowed, schema_cache& cache) {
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
    schema_cache cache;
    return parse_document(opened, allowed, cache);
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_MIGRATE_MIGRATION_ROUTE_HPP
#define KEEPSAKE_MIGRATE_MIGRATION_ROUTE_HPP

// A save tends to have many structs of one type, and each goes through its steps as the last one did.

#ifndef KEEPSAKE_MIGRATE_MIGRATION_TOOLS_HPP
#define KEEPSAKE_MIGRATE_MIGRATION_TOOLS_HPP

#ifndef KEEPSAKE_MIGRATE_MIGRATED_TYPES_HPP
#define KEEPSAKE_MIGRATE_MIGRATED_TYPES_HPP

// The stored types of what migration steps make. One struct tends to come out as the last did, so each type is
// remembered under a *key*: a few bytes that say all that the type depends on.

#ifndef KEEPSAKE_VALUE_INFERENCE_HPP
#define KEEPSAKE_VALUE_INFERENCE_HPP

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

/// Writes the attributes of a node that was filled in by code, and not parsed.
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
    if (node.of == kind::pointer) out.holds(node.holds);
    if (node.of == kind::array || node.of == kind::bitset) out.number(attribute::length, node.length);
    if (node.of == kind::time) out.unit(node.numerator, node.denominator, node.clock);
    if (node.of == kind::marked) out.number(attribute::mark, static_cast<std::uint64_t>(node.marked_as));
    for (std::size_t i = 0; i < node.classes.size(); ++i) {
        if (node.classes[i].since != 0) out.since(i, node.classes[i].since);
        for (const schema_step& step : node.classes[i].steps) {
            out.step(i, step.from, step.edits, [&](sink& body) {
                for (const std::string_view name : step.fields) body.text(name);
            });
        }
    }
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
    KEEPSAKE_DETAIL_COLD bytes finish(std::size_t root) const {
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
#ifndef KEEPSAKE_SCHEMA_MATCH_HPP
#define KEEPSAKE_SCHEMA_MATCH_HPP

// Which parts of a stored type correspond to which parts of the reader's. The planner and the schema lock both ask
// here.
namespace keepsake::detail {

inline constexpr std::size_t no_match = ~std::size_t{0};
inline constexpr std::size_t many_matches = no_match - 1;

/// The field that a world adds to an actor's struct for the id of its parent. No C++ type has it, and no load reports
/// it.
inline constexpr std::string_view parent_field = "(parent)";

/// As a class's `oldest`: a migration step made the struct, so only the versions that the step gave are known.
inline constexpr std::uint32_t made_by_migration = 0;

/// Whether two nodes refuse and drop the same values, as far as a lock records it.
inline bool same_limits(const schema_node& a, const schema_node& b) noexcept {
    bool same = (a.id == wide_string_id) == (b.id == wide_string_id) && a.repeats == b.repeats &&
                a.members.size() == b.members.size();
    for (std::size_t i = 0; same && i != a.members.size(); ++i) same = a.members[i].width == b.members[i].width;
    return same;
}

/// Whether bytes written as one type are, as they stand, a value of the other.
KEEPSAKE_DETAIL_COLD inline bool identical(const schema_node& stored, const schema_node& own,
                                           bool with_limits = false) {
    if (stored.id < first_node_id || own.id < first_node_id)
        return stored.stored_kind == own.stored_kind && (!with_limits || same_limits(stored, own));
    // Pairs of nodes that have yet to be compared, each pair as two items.
    std::vector<const schema_node*> pending;
    const auto compare_later = [&pending](const schema_node* a, const schema_node* b) {
        pending.push_back(a);
        pending.push_back(b);
    };
    hash_index seen;
    compare_later(&stored, &own);
    while (!pending.empty()) {
        const schema_node& b = *pending.back();
        pending.pop_back();
        const schema_node& a = *pending.back();
        pending.pop_back();
        if (a.stored_kind != b.stored_kind || a.children.size() != b.children.size()) return false;
        if (with_limits && !same_limits(a, b)) return false;
        const std::uint64_t pair = std::uint64_t{a.id} << 32 | b.id;
        if (a.id < first_node_id || seen.contains(pair)) continue;
        seen.add(pair, 0);
        if (as_text(a.attributes) != as_text(b.attributes)) return false;
        for (std::size_t i = 0; i < a.children.size(); ++i) compare_later(a.children[i], b.children[i]);
    }
    return true;
}

/// Finds the reader's fields or enumerators by any of their names.
class member_index {
public:
    KEEPSAKE_DETAIL_COLD explicit member_index(const schema_node& own) : own_(own) {
        for (std::size_t i = 0; i < own.members.size(); ++i) {
            add(own.members[i].name, i);
            for (const std::string_view former : own.members[i].former) add(former, i);
        }
    }

    /// An index into the members, `no_match` or `many_matches`.
    KEEPSAKE_DETAIL_COLD std::size_t find(const schema_name& stored) const {
        std::size_t found = find_name(stored.name);
        // An enumerator that another was merged into is still itself, for a reader that has both.
        if (found != no_match && own_.of != kind::record && own_.members[found].name == stored.name) return found;
        for (const std::string_view former : stored.former) {
            const std::size_t match = find_name(former);
            if (match == no_match) continue;
            if (found != no_match && !same_member(found, match)) return many_matches;
            found = match;
        }
        return found;
    }

private:
    /// Of several members with one name, which only a file can have, the first counts.
    void add(std::string_view name, std::size_t member) {
        if (find_name(name) != no_match) return;
        names_.push_back(name);
        members_.push_back(member);
        by_name_.add(text_hash(name), names_.size() - 1);
    }

    std::size_t find_name(std::string_view name) const {
        const std::size_t found = by_name_.find(text_hash(name), [&](std::size_t i) { return names_[i] == name; });
        return found != hash_index::none ? members_[found] : no_match;
    }

    bool same_member(std::size_t a, std::size_t b) const {
        return own_.of == kind::record ? a == b : own_.members[a].bits == own_.members[b].bits;
    }

    const schema_node& own_;
    /// Each current and former name, and the member that has it.
    std::vector<std::string_view> names_;
    std::vector<std::size_t> members_;
    hash_index by_name_;
};

KEEPSAKE_DETAIL_COLD inline bool shares_a_member(const schema_node& stored, const schema_node& own) {
    const member_index index(own);
    for (const schema_member& member : stored.members) {
        if (index.find(member) != no_match) return true;
    }
    return false;
}

/// Notes that the stored part `claimant` matches a part of the reader's, whose last claimant was `earlier`. Two that
/// match the same part are both ambiguous.
inline void claim(std::vector<std::size_t>& matches, std::size_t& earlier, std::size_t claimant) noexcept {
    if (earlier != no_match) {
        matches[earlier] = many_matches;
        matches[claimant] = many_matches;
    }
    earlier = claimant;
}

/// For each stored enumerator or flag: the index of the reader's, `no_match` or `many_matches`. Of several names for
/// one stored value only the first counts: the others are often markers such as `last`, whose meaning moves. Two
/// stored ones may merge into one.
KEEPSAKE_DETAIL_COLD inline std::vector<std::size_t> match_enumerators(const schema_node& stored,
                                                                       const schema_node& own) {
    const member_index index(own);
    std::vector<std::size_t> matches(stored.members.size(), no_match);
    for (std::size_t i = 0; i < matches.size(); ++i) {
        if (stored.enumerator(stored.members[i].bits) == &stored.members[i]) matches[i] = index.find(stored.members[i]);
    }
    return matches;
}

/// Whether a patch could have turned the stored type into the reader's. Two structs with stored names are judged by
/// their names alone.
KEEPSAKE_DETAIL_COLD inline bool related(const schema_node& stored, const schema_node& own, int levels = 4) {
    const schema_node& a = stored.unmarked();
    const schema_node& b = own.unmarked();
    if (stored.marked_as != own.marked_as && (own.marked_as != mark::minstd_rand0 || stored.of == kind::marked))
        return false;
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
    std::vector<std::size_t> identical_to(own.children.size(), no_match);
    std::vector<std::size_t> claimed_by(own.children.size(), no_match);
    for (std::size_t i = 0; i < matches.size(); ++i) {
        for (std::size_t k = 0; k < own.children.size() && matches[i] == no_match; ++k) {
            if (identical_to[k] != no_match || !identical(*stored.children[i], *own.children[k])) continue;
            matches[i] = k;
            identical_to[k] = i;
        }
    }
    for (std::size_t i = 0; i < matches.size(); ++i) {
        if (matches[i] != no_match) continue;
        for (std::size_t k = 0; k < own.children.size(); ++k) {
            if (identical_to[k] != no_match || !related(*stored.children[i], *own.children[k])) continue;
            matches[i] = matches[i] == no_match ? k : many_matches;
            claim(matches, claimed_by[k], i);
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

/// The error if the stored struct is another type altogether. Stored names decide. Without them a root has to share a
/// field, and any other struct passes.
KEEPSAKE_DETAIL_COLD inline std::optional<error> different_type(const schema_node& stored, const schema_node& own,
                                                                bool is_root) {
    const schema_class* from = stored.own_class();
    const schema_class* to = own.own_class();
    if (from != nullptr && to != nullptr && !from->name.empty()) {
        if (to->shares_a_name(*from)) return std::nullopt;
        return error(errc::wrong_type, join({"the save holds a \"", from->name, "\", not a \"", to->name, "\""}));
    }
    // A migration may replace every field of a struct that had no name yet.
    const bool has_steps = (to != nullptr && to->needs > 1) || (from != nullptr && from->needs > 1);
    const bool has_fields = !stored.members.empty() && stored.members.front().name != parent_field;
    if (!is_root || has_steps || !has_fields || own.members.empty() || shares_a_member(stored, own))
        return std::nullopt;
    return error(errc::wrong_type,
                 join({"the save holds another struct: it has none of this one's fields, and starts with \"",
                       stored.members.front().name, "\""}));
}

/// The error if a migration that the reader does not know has changed the stored struct.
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

/// The version at which the save holds one of the reader's classes. A base that the save has no trace of is at today's.
/// One that it has fields of, but does not name, is at `since`, from `derives_since`; or else it had no name yet, and
/// is at 1. 0 means that a migration made the struct and gave no version.
KEEPSAKE_DETAIL_COLD inline std::uint32_t stored_version(const schema_node& stored, const schema_node& own,
                                                         const schema_class& mine, std::size_t first_field,
                                                         std::size_t end_field, std::uint32_t since) {
    if (const schema_class* saved = find_class(stored, mine)) return saved->version;
    if (stored.own_class() != nullptr && stored.own_class()->oldest == made_by_migration) return 0;
    if (!mine.is_base) return 1;
    const member_index index(own);
    for (const schema_member& field : stored.members) {
        const std::size_t found = index.find(field);
        if ((found >= many_matches && !own.has_retired(field)) || (found >= first_field && found < end_field))
            return since != 0 ? since : 1;
    }
    return mine.version;
}

/// Whether a migration step runs, which may supply any field or take it away.
inline bool migrates(const schema_node& stored, const schema_node& own) {
    for (const schema_class& mine : own.classes) {
        const schema_class* saved = find_class(stored, mine);
        if ((saved != nullptr ? saved->version : 1) < mine.needs) return true;
    }
    return false;
}

/// The stored type of the reader's field or element `index`, or null if the save has nothing for it.
inline const schema_node* stored_part(const schema_node& stored, const schema_node& own, std::size_t index) {
    if (own.of != kind::record) return index < stored.children.size() ? stored.children[index] : nullptr;
    for (std::size_t i = 0; i != stored.members.size(); ++i) {
        if (own.members[index].shares_a_name(stored.members[i])) return stored.children[i];
    }
    return nullptr;
}

/// Whether a load may leave a field of its target as it finds it, for want of a value. `name` gets that of the
/// outermost field concerned, if there is one.
inline bool lacks_a_field(const schema_node& stored, const schema_node& own, std::string_view& name, int levels = 32) {
    const bool in_place =
        own.of == kind::record || own.of == kind::tuple || own.of == kind::array || own.of == kind::optional;
    if (own.of != kind::optional && stored.of == kind::optional) return true;
    if (!in_place || identical(stored, own)) return false;
    if (levels == 0 || stored.of != own.of || stored.length < own.length || migrates(stored, own)) return true;
    for (std::size_t i = 0; i != own.children.size(); ++i) {
        const schema_node* saved = stored_part(stored, own, i);
        if (saved != nullptr && !lacks_a_field(*saved, *own.children[i], name, levels - 1)) continue;
        if (own.of == kind::record) name = own.members[i].name;
        return true;
    }
    return false;
}

KEEPSAKE_DETAIL_COLD inline error too_old(const schema_class& mine, std::uint32_t saved) {
    return {errc::too_old, join({"\"", mine.name, "\" was saved at version ", decimal(saved),
                                 "; this build reads from version ", decimal(mine.oldest)})};
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_VALUE_VALUE_BODY_HPP
#define KEEPSAKE_VALUE_VALUE_BODY_HPP

// The inside of a `value`. value.hpp defines the terms.

#ifndef KEEPSAKE_FORMAT_KEPT_BLOCK_HPP
#define KEEPSAKE_FORMAT_KEPT_BLOCK_HPP

// The inside of an `unknown_fields`.

namespace keepsake::detail {

/// Fields as they were stored, with a struct schema that lists just them.
struct kept_block : kept_names {
    kept_block() noexcept : kept_names{&names_of} {}

    const schema* type = nullptr;
    const tables* context = nullptr;
    byte_view payload;

    /// What it counts towards `limits::max_memory`.
    std::size_t cost() const noexcept { return payload.size() + sizeof *this - sizeof(kept_names); }

private:
    static std::vector<std::string_view> names_of(const kept_names& block) {
        std::vector<std::string_view> all;
        for (const schema_member& field : static_cast<const kept_block&>(block).type->root().members)
            all.push_back(field.name);
        return all;
    }
};

/// Null if it is empty.
inline const kept_block* block_of(const unknown_fields& fields) noexcept {
    return static_cast<const kept_block*>(internals::of(fields).get());
}

/// The kept fields of a few neighbouring objects, which share one allocation. `blocks` and `data` never move.
struct kept_chunk {
    std::shared_ptr<const schema> type;
    tables context;
    std::vector<kept_block> blocks{};
    bytes data{};
    /// How many of the `blocks` are taken, and how much of the `data`.
    std::size_t count = 0;
    std::size_t used = 0;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

struct trail_node;

/// A node that keeps its schema alive.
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

/// The stored name and version of a struct, or of one of its bases.
struct value_class {
    std::string name;
    std::uint32_t version = 1;
    bool is_base = false;
};

/// What a `value` points to: a `pending_value` if `pending` is set, and otherwise a `value_body`.
struct value_part {
    bool pending = false;
};

struct pending_value;

/// Decodes pending values. A migration implements it.
class value_source {
public:
    /// How many values have been decoded so far.
    std::size_t decoded = 0;
    /// Gives `stored.holder` its body, whose items may be pending in their turn.
    virtual void decode(pending_value& stored) noexcept = 0;

protected:
    ~value_source() = default;
};

/// Lets migration steps reach the objects of owning pointers.
class object_editor {
public:
    /// Becomes the `editor` of a store that a decoded pointer leads into.
    virtual void watch(const std::shared_ptr<object_store>& store) = 0;
    /// The object as a value, whose changes the load will see. Null if it cannot be had.
    virtual value* open(const object_ref& object) noexcept = 0;
    /// Puts any such changes in the object's store now, for code that is about to read it there.
    virtual void store(const object_ref& object) = 0;

protected:
    ~object_editor() = default;
};

/// A part of a migration's value that no step has looked at, and that is still only its stored bytes.
struct pending_value : value_part {
    /// How the value goes into the steps' result: its bytes are copied, or stay in place and are referred to by number.
    /// It is `none` until the steps are over.
    enum class passage : std::uint8_t { none, copied, in_place };

    passage passes;
    int depth;
    value_source* source;
    /// The `value` that points here. Null once that value is decoded or destroyed.
    value* holder;
    const schema_node* type;
    byte_view data;
    /// Becomes the `anchor` of the body.
    trail_node* anchor;
};

/// A body without its items, which is the part that can be copied without recursion.
struct value_details : value_part {
    std::string text;
    std::vector<std::string> names;
    /// The type that the value was decoded from, and the type of a struct's kept fields.
    shared_node origin;
    shared_node kept;
    /// Unless this is empty, it replaces the classes of `origin`.
    std::vector<value_class> classes;
    /// What a `kind::pointer` points to.
    object_ref object;
    union {
        /// In a migration: where the save's trails reached this value, if an observer points at it or into it.
        trail_node* anchor = nullptr;
        /// While a value is being destroyed: the next body to delete.
        value_body* next_doomed;
    };
    /// Whether `names` are still those of the origin's fields, and no others.
    bool has_origin_names = false;
    /// Whether the value was the root of a document whose C++ type was `value`. `encode` then writes that type too.
    bool saved_as_value = false;
};

struct value_body : value_details {
    std::vector<value> items{};
};

/// The items of one value, with their types. A stack of these goes through a value without recursion.
struct typed_items {
    std::span<const value> items;
    /// The type of the value that has the items. A struct or a tuple has a child for each item, and any other type has
    /// one child for all of them.
    const schema_node& whole;
    int depth = 0;
    std::size_t taken = 0;

    bool is_product() const noexcept { return whole.of == kind::record || whole.of == kind::tuple; }
    const schema_node& next_type() const noexcept { return *whole.children[is_product() ? taken : 0]; }
};

/// Two bodies whose items have yet to be copied or compared.
struct body_pair {
    const value_body* first;
    value_body* second;
};

/// The library's way into a `value`.
struct value_access {
    static value make(kind of, std::uint64_t bits = 0) noexcept {
        value made;
        made.kind_ = of;
        made.bits_ = bits;
        return made;
    }
    /// The body of `item`, or null if it needs none. A pending value is decoded first.
    KEEPSAKE_DETAIL_INLINE static value_body* decoded(const value& item) noexcept {
        if (pending_value* stored = pending(item); KEEPSAKE_DETAIL_RARELY(stored != nullptr))
            stored->source->decode(*stored);
        return static_cast<value_body*>(part(item));
    }
    static std::uint64_t bits(const value& item) noexcept {
        static_cast<void>(decoded(item));
        return item.bits_;
    }
    static value_body& body(value& item) { return item.body(); }
    static const value_body& body(const value& item) noexcept {
        static const value_body none{};
        const value_body* own = decoded(item);
        return own != nullptr ? *own : none;
    }

    // The functions from here on decode nothing.

    /// For a number that has no part.
    static std::uint64_t number_bits(const value& item) noexcept { return item.bits_; }
    /// Makes `item` null.
    KEEPSAKE_DETAIL_INLINE static void reset(value& item) noexcept {
        if (value_part* own = part(item); own != nullptr && !own->pending) item.destroy_part();
        else release(item);
        item.kind_ = kind::none;
        item.bits_ = 0;
    }
    static value_part* part(const value& item) noexcept { return item.part_.load(std::memory_order_acquire); }
    static pending_value* pending(const value& item) noexcept {
        value_part* own = part(item);
        return own != nullptr && own->pending ? static_cast<pending_value*>(own) : nullptr;
    }
    /// Null unless `item` is pending, and is going into a migration's result undecoded.
    static const pending_value* passing(const value& item) noexcept {
        const pending_value* stored = pending(item);
        return stored != nullptr && stored->passes != pending_value::passage::none ? stored : nullptr;
    }
    /// Hands the body of `item`, if it has one, to the caller, and leaves `item` with nothing to destroy.
    static value_body* release(value& item) noexcept {
        value_part* own = item.part_.load(std::memory_order_relaxed);
        if (own == nullptr) return nullptr;
        item.part_.store(nullptr, std::memory_order_relaxed);
        if (!own->pending) return static_cast<value_body*>(own);
        static_cast<pending_value*>(own)->holder = nullptr;
        return nullptr;
    }
    /// `item` must have no body.
    static void assign(value& item, kind of, std::uint64_t bits, value_part* part) noexcept {
        item.kind_ = of;
        item.bits_ = bits;
        item.part_.store(part, std::memory_order_relaxed);
    }
    /// Gives the pending `item` what has been decoded for it. Other threads may be reading its kind, so that is written
    /// only if the value turns out to be null.
    static void complete(value& item, value& decoded) noexcept {
        if (decoded.is_null()) item.kind_ = kind::none;
        item.bits_ = decoded.bits_;
        value_part* made = decoded.part_.exchange(nullptr);
        item.part_.store(made, std::memory_order_release);
    }
};

} // namespace keepsake::detail

#endif

// Finds a stored type for a `value`: the one that it came with where it still fits, and otherwise one made to measure.
namespace keepsake::detail {

/// Whether a struct's fields are still those that it was decoded with, its own and then any that it keeps.
KEEPSAKE_DETAIL_LAZY bool has_fields_of(const value_body& body, const schema_node& node) {
    const auto same = [](const schema_member& field, const std::string& name) { return field.name == name; };
    const auto starts_at = [&](std::size_t first, const schema_node& part) {
        return std::equal(part.members.begin(), part.members.end(), body.names.data() + first, same);
    };
    const std::size_t own = node.members.size();
    return body.classes.empty() && (node.open || !body.kept) &&
           body.items.size() == own + (body.kept ? body.kept->members.size() : 0) && starts_at(0, node) &&
           (!body.kept || starts_at(own, *body.kept));
}

/// Whether the outermost level of a value conforms. Its items, which the caller has yet to check, go onto `unseen`.
KEEPSAKE_DETAIL_LAZY bool level_conforms(const value& whole, const schema_node& type,
                                         pinned_stack<typed_items>& unseen) {
    const auto look_at = [&](std::span<const value> items, const schema_node& node) {
        unseen.push([&] { return typed_items{items, node}; });
        return true;
    };
    const value* item = &whole;
    for (const schema_node* outer = &type;;) { // through variants
        const schema_node& node = core_of(*outer);
        if (node.of == kind::any || (outer->unmarked().of == kind::optional && item->is_null())) return true;
        if (node.of != item->type()) return false;
        if (const pending_value* stored = value_access::passing(*item))
            return stored->passes == pending_value::passage::copied &&
                   (&node == stored->type || (node.id < first_node_id && node.of == stored->type->of));
        if (node.id < first_node_id) return true;
        const value_body& body = value_access::body(*item);
        if (node.of == kind::tuple) return body.items.size() == node.children.size() && look_at(body.items, node);
        if (node.of == kind::optional || is_list(node.of))
            return (node.of != kind::array || body.items.size() == node.length) && look_at(body.items, node);

        // The other kinds take their meaning from their node's attributes.
        if (!body.origin || &core_of(*body.origin) != &node) return false;
        if (node.of == kind::flags)
            return std::all_of(body.items.begin(), body.items.end(),
                               [&](const value& name) { return find_member(node, name.text()) != nullptr; });
        if (node.of == kind::record) {
            const std::size_t own = node.children.size();
            return has_fields_of(body, node) && look_at(std::span(body.items).first(own), node) &&
                   (!body.kept || look_at(std::span(body.items).subspan(own), *body.kept));
        }
        if (node.of != kind::variant) return true;
        outer = node.children[to_size(value_access::bits(*item))];
        item = &body.items.front();
    }
}

/// Whether `item` can be written as `type` and mean what it does now.
KEEPSAKE_DETAIL_LAZY bool conforms(const value& item, const schema_node& type) {
    pinned_stack<typed_items> unseen;
    if (!level_conforms(item, type, unseen)) return false;
    while (typed_items* rest = unseen.top()) {
        if (rest->taken == rest->items.size()) {
            unseen.pop();
            continue;
        }
        const schema_node& next = rest->next_type();
        const value& inner = rest->items[rest->taken++];
        if (!level_conforms(inner, next, unseen)) return false;
    }
    return true;
}

/// Builds the schema of one value. Its functions return the ids of the nodes that they add, and recurse at most `depth`
/// levels.
KEEPSAKE_DETAIL_LAZY class type_inference {
public:
    /// `migrating` marks the structs that a step made, so that the planner does not take them for version 1.
    explicit type_inference(bool migrating) noexcept : migrating_(migrating) {}

    bytes schema_of(const value& item, int depth) { return builder_.finish(infer(item, nullptr, depth)); }

private:
    static constexpr auto any_id = to_size(kind::any);

    /// `hint` is the stored type of the field or element that `item` now fills, or null.
    std::size_t infer(const value& item, const schema_node* hint, int depth) {
        if (depth < 0) return any_id; // the writer refuses it
        if (const pending_value* stored = value_access::passing(item)) {
            if (stored->passes == pending_value::passage::in_place) return any_id;
            return builder_.copy(hint != nullptr && conforms(item, *hint) ? *hint : *stored->type);
        }
        const value_body& body = value_access::body(item);
        for (const schema_node* known : {hint, body.origin.get()}) {
            if (known != nullptr && conforms(item, *known)) return builder_.copy(*known);
        }
        const schema_node* origin =
            body.origin && core_of(*body.origin).of == item.type() ? &core_of(*body.origin) : nullptr;
        switch (item.type()) {
        case kind::none:
        case kind::optional: return builder_.add(kind::optional, {any_id});
        case kind::record: return infer_struct(item, origin, depth - 1);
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
        default: return origin != nullptr ? builder_.copy(*origin) : to_size(item.type());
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

    /// An enumeration or flags with just the `listed` names. `has_real_numbers` recognizes the numbers as invented.
    std::size_t infer_names(kind of, std::span<const value> listed) {
        schema_node node;
        node.of = of;
        for (const value& name : listed) {
            if (node.members.size() == 64 || find_member(node, name.text()) != nullptr) continue;
            for (schema_member& earlier : node.members) earlier.bits >>= 1;
            node.members.push_back({{name.text(), {}}, of == kind::flags ? std::uint64_t{1} << 63 : 0});
        }
        return builder_.add(node, {to_size(of == kind::flags ? kind::uint64 : kind::uint8)});
    }

    std::size_t infer_struct(const value& item, const schema_node* origin, int depth) {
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
                hint = source->children[to_size(member - source->members.data())];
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

namespace keepsake::detail {

/// Each function gives null once `in` has failed.
KEEPSAKE_DETAIL_LAZY class migrated_types {
public:
    migrated_types(walker& in, schema_cache& cache) noexcept : in_(in), cache_(cache) {}

    /// The type of an edited value. This also sets the `passes` of each part that is pending in `source`.
    const schema_node* of_value(const value& item, const value_source& source, int depth) {
        start_key('v');
        source_ = &source;
        describe(item, true, deepest_key);
        return known_or([&] {
            const std::size_t decoded = source.decoded;
            bytes made = type_inference(true).schema_of(item, depth);
            is_general_ = is_general_ && source.decoded == decoded;
            return made;
        });
    }

    /// A struct with the fields of `made` and then those of `rest`. Null if both have a field of one name, which
    /// `clash` is then set to.
    const schema_node* joined(const schema_node& made, const schema_node& rest, std::string_view& clash) {
        if (last_join_.made == &made && last_join_.rest == &rest) return last_join_.both;
        start_key('j', &made, &rest);
        const schema_node* both = known_or([&] {
            schema_node whole = made;
            for (const schema_member& field : rest.members) {
                if (clash.empty() && find_member(made, field.name) != nullptr) clash = field.name;
                whole.members.push_back(field);
            }
            for (const schema_node* child : rest.children) whole.children.push_back(child);
            return clash.empty() ? schema_of(whole) : bytes();
        });
        if (both != nullptr) last_join_ = {&made, &rest, both};
        return both;
    }

    /// `type`, with the classes of `own` at these versions.
    const schema_node* at_versions(const schema_node& type, const schema_node& own,
                                   std::span<const std::uint32_t> versions) {
        start_key('c', &type, &own);
        for (const std::uint32_t version : versions) add(version);
        return known_or([&] {
            schema_node whole = type;
            whole.classes.clear();
            for (std::size_t i = 0; i != versions.size(); ++i)
                whole.classes.push_back({{own.classes[i].name, {}}, own.classes[i].is_base, versions[i]});
            if (!type.classes.empty() && type.classes.front().oldest == made_by_migration)
                whole.classes.front().oldest = made_by_migration;
            return schema_of(whole);
        });
    }

private:
    static constexpr std::size_t most_keys = 1024;
    static constexpr std::size_t longest_key = 4096;
    /// Describing recurses, and a file decides how deep a value is.
    static constexpr int deepest_key = 16;
    /// In bytes. A smaller value is copied, even if it nests.
    static constexpr std::size_t least_in_place = 128;

    /// What a key has beside the kinds of values.
    enum class tag : std::uint8_t { in_place = 0x80, copied, body, end, cut_short };

    struct known_type {
        const schema_node* type;
        /// Keeps alive the nodes whose addresses are in the key, so that no other node takes one of those addresses.
        std::vector<shared_node> sources;
    };

    /// The schema whose root is `whole`, a node that belongs to no schema yet.
    static bytes schema_of(const schema_node& whole) {
        schema_builder builder;
        std::vector<std::size_t> children;
        children.reserve(whole.children.size());
        for (const schema_node* child : whole.children) children.push_back(builder.copy(*child));
        return builder.finish(builder.add(whole, std::move(children)));
    }

    KEEPSAKE_DETAIL_INLINE void start_key(char use, const schema_node* first = nullptr,
                                          const schema_node* second = nullptr) {
        size_ = 0;
        is_general_ = true;
        sources_.clear();
        add(use);
        add_node(first);
        add_node(second);
    }

    KEEPSAKE_DETAIL_INLINE void add_bytes(const void* data, std::size_t size) {
        if (KEEPSAKE_DETAIL_RARELY(key_.size() - size_ < size)) key_.resize(2 * (size_ + size));
        std::memcpy(key_.data() + size_, data, size);
        size_ += size;
    }

    template <class T>
    KEEPSAKE_DETAIL_INLINE void add(T item) {
        add_bytes(&item, sizeof item);
    }

    void add_text(std::string_view text) {
        add(text.size());
        if (!text.empty()) add_bytes(text.data(), text.size());
    }

    KEEPSAKE_DETAIL_INLINE void add_node(const schema_node* node) {
        add(reinterpret_cast<std::uintptr_t>(node));
        if (node != nullptr) sources_.push_back(node);
    }

    /// Adds to the key all that `type_inference` could ask of the value. `stay` is whether a pending part may stay in
    /// place. Inside a variant none may, since an alternative is matched by its type.
    KEEPSAKE_DETAIL_INLINE void describe(const value& item, bool stay, int depth) {
        if (value_access::part(item) == nullptr) {
            add(item.type());
            return;
        }
        pending_value* stored = value_access::pending(item);
        if (stored != nullptr && stored->source == source_ && (stay || stored->type->of != kind::any)) {
            stay = stay && stored->passes != pending_value::passage::copied && stored->type->nests &&
                   stored->data.size() >= least_in_place;
            stored->passes = stay ? pending_value::passage::in_place : pending_value::passage::copied;
            add(stay ? tag::in_place : tag::copied);
            if (stored->type->of == kind::any) add(item.type());
            add_node(stored->type);
            return;
        }
        add(tag::body);
        add(item.type());
        if (depth >= 0) {
            describe_body(item, stay && item.type() != kind::variant, depth - 1);
        } else {
            add(tag::cut_short);
            is_general_ = false;
        }
    }

    KEEPSAKE_DETAIL_NOINLINE void describe_body(const value& item, bool stay, int depth) {
        const value_body& body = value_access::body(item);
        const kind of = item.type();
        const bool counted = of != kind::sequence && of != kind::set && of != kind::map;
        add_node(body.origin.get());
        add_node(body.kept.get());
        add(counted ? body.items.size() : 0);
        add(of == kind::variant ? value_access::bits(item) : body.classes.size());
        if (of == kind::enumeration && !body.origin) add_text(body.text);
        for (const value_class& stated : body.classes) {
            add_text(stated.name);
            add(std::uint64_t{stated.version} << 1 | (stated.is_base ? 1 : 0));
        }
        const schema_node* named = of == kind::record && body.origin ? &core_of(*body.origin) : nullptr;
        add(body.has_origin_names);
        for (std::size_t i = 0; !body.has_origin_names && i != body.names.size(); ++i) {
            const bool as_saved =
                named != nullptr && i < named->members.size() && named->members[i].name == body.names[i];
            add(as_saved);
            if (!as_saved) add_text(body.names[i]);
        }
        // The type of a list does not depend on its length, so an element that is like the one before it adds nothing.
        std::size_t previous = size_;
        for (const value& inner : body.items) {
            const std::size_t start = size_;
            const std::size_t sources = sources_.size();
            if (of == kind::map) static_cast<void>(inner.items()); // its keys have a type of their own
            describe(inner, stay, depth);
            if (of == kind::flags) add_text(inner.text());
            if (!counted && key().substr(previous, start - previous) == key().substr(start)) {
                size_ = start;
                sources_.resize(sources);
            } else {
                previous = start;
            }
        }
        add(tag::end);
    }

    std::string_view key() const noexcept { return {key_.data(), size_}; }

    /// The type that is remembered under the key, or else the schema that `make()` gives. Null if that schema is empty.
    template <class Make>
    const schema_node* known_or(const Make& make) {
        if (last_ != nullptr && last_->first == key()) return last_->second.type;
        const auto known = known_.find(key());
        if (known == known_.end()) return remember(make());
        last_ = &*known;
        return known->second.type;
    }

    KEEPSAKE_DETAIL_NOINLINE const schema_node* remember(const bytes& made) {
        if (made.empty()) return nullptr;
        const std::size_t before = cache_.size();
        const schema& type = *cache_.intern(made);
        if (!in_.spend(cache_.size() - before, type.footprint())) return nullptr;
        if (size_ > longest_key || !is_general_) return &type.root();
        last_ = nullptr;
        if (known_.size() == most_keys) known_.clear();
        known_type known{&type.root(), {}};
        for (const schema_node* source : sources_) known.sources.push_back(share(*source));
        known_.emplace(key(), std::move(known));
        return &type.root();
    }

    walker& in_;
    schema_cache& cache_;
    const value_source* source_ = nullptr;
    /// The arguments and the result of the last `joined`. The cache keeps all three alive.
    struct {
        const schema_node* made;
        const schema_node* rest;
        const schema_node* both;
    } last_join_{};
    /// The key is the first `size_` bytes.
    std::string key_;
    std::size_t size_ = 0;
    /// False if the type has come to depend on something that is not in its key, so that it must not be remembered.
    bool is_general_ = true;
    std::vector<const schema_node*> sources_;
    std::map<std::string, known_type, std::less<>> known_;
    const std::pair<const std::string, known_type>* last_ = nullptr;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_MIGRATE_PENDING_VALUES_HPP
#define KEEPSAKE_MIGRATE_PENDING_VALUES_HPP

// A migration step is given its struct as a `value` whose parts are decoded only when it looks at them.

#ifndef KEEPSAKE_BASE_STABLE_LIST_HPP
#define KEEPSAKE_BASE_STABLE_LIST_HPP

namespace keepsake::detail {

/// A list whose items never move, and need no more than the default alignment. A `std::deque` of large items would
/// allocate for every one or two of them, and is slower to compile.
template <class T>
class stable_list {
public:
    struct iterator {
        const stable_list& list;
        std::size_t index;

        T& operator*() const noexcept { return list[index]; }
        void operator++() noexcept { ++index; }
        /// A loop also meets the items that are added during it.
        bool operator!=(std::default_sentinel_t /*end*/) const noexcept { return index != list.size_; }
    };

    stable_list() = default;
    stable_list(stable_list&&) = delete;
    ~stable_list() {
        clear();
        for (void* chunk : chunks_) ::operator delete(chunk);
    }

    std::size_t size() const noexcept { return size_; }
    T& operator[](std::size_t i) const noexcept { return static_cast<T*>(chunks_[i / per_chunk])[i % per_chunk]; }

    iterator begin() const noexcept { return {*this, 0}; }
    static std::default_sentinel_t end() noexcept { return {}; }

    template <class... Arguments>
    KEEPSAKE_DETAIL_INLINE T& emplace_back(Arguments&&... arguments) {
        if (KEEPSAKE_DETAIL_RARELY(size_ == chunks_.size() * per_chunk)) grow();
        T* added = ::new (static_cast<void*>(&(*this)[size_])) T{std::forward<Arguments>(arguments)...};
        ++size_;
        return *added;
    }

    /// Destroys the items from the first to the last, and keeps the memory.
    void clear() noexcept {
        for (T& item : *this) item.~T();
        size_ = 0;
    }

private:
    static constexpr std::size_t per_chunk = 64;

    KEEPSAKE_DETAIL_NOINLINE void grow() {
        if (chunks_.size() == chunks_.capacity()) chunks_.reserve(2 * chunks_.size() + 4);
        chunks_.push_back(::operator new(per_chunk * sizeof(T)));
    }

    std::vector<void*> chunks_;
    std::size_t size_ = 0;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_MIGRATE_ANCHORS_HPP
#define KEEPSAKE_MIGRATE_ANCHORS_HPP

#ifndef KEEPSAKE_POINTERS_GRAPH_TRAIL_TREE_HPP
#define KEEPSAKE_POINTERS_GRAPH_TRAIL_TREE_HPP

#ifndef KEEPSAKE_FORMAT_TRAILS_HPP
#define KEEPSAKE_FORMAT_TRAILS_HPP

// An observer of anything but a whole object is stored as a pointer to a trail: an object that names the steps to the
// target. The format and its error messages call a trail a "place".

namespace keepsake::detail {

/// How far a trail can be trusted. The numbers are part of the format.
enum class trail_state : std::uint8_t {
    exact = 0,
    carried = 1,  // saved again by a build that did not know the observer, and may have removed the target
    doubtful = 2, // carried, and something else may have taken the target's position
    lost = 3,
};

/// A trail to another actor has two steps: this one, and the actor's id. Its state is `lost`, since the target is not
/// in the observer's own record.
inline constexpr std::string_view actor_step = "(actor)";

struct stored_trail {
    trail_state state = trail_state::lost;
    /// The number of the object that the steps start from, or 0 for the root.
    std::size_t owner = 0;
    /// Stored names of fields, and positions as digits.
    std::vector<std::string_view> steps{};

    bool leads_to_an_actor() const noexcept {
        return state == trail_state::lost && steps.size() == 2 && steps[0] == actor_step;
    }
};

/// What one step of a trail counts towards `limits::max_memory`, unless an earlier trail has that step.
inline constexpr std::size_t trail_step_cost = 160;
inline constexpr std::string_view trail_class = "keepsake.place";

KEEPSAKE_DETAIL_LAZY bytes trail_schema() {
    schema_node observer;
    observer.of = kind::pointer;
    observer.holds = ownership::observer;
    schema_node trail;
    trail.of = kind::record;
    trail.classes.emplace_back().name = trail_class;
    for (const char* name : {"state", "owner", "steps"}) trail.members.emplace_back().name = name;
    schema_builder builder;
    return builder.finish(builder.add(trail, {to_size(kind::uint8), builder.add(observer, {}),
                                              builder.add(kind::sequence, {to_size(kind::string)})}));
}

inline bool is_trail(const schema& type) noexcept {
    const schema_node& root = type.root();
    return root.of == kind::record && root.children.size() == 3 && root.children[1]->holds == ownership::observer &&
           root.own_class() != nullptr && root.own_class()->name == trail_class && !root.open &&
           root.children[0]->of == kind::uint8 && root.children[2]->of == kind::sequence &&
           root.children[2]->child().of == kind::string;
}

inline bool read_trail_state(walker& in, trail_state& state) {
    std::size_t stored = 0;
    if (!in.read_index(stored, to_size(trail_state::lost) + 1, "state of a place")) return false;
    state = static_cast<trail_state>(stored);
    return true;
}

/// Reads the whole of an object that `is_trail`.
KEEPSAKE_DETAIL_LAZY bool read_trail(walker& in, stored_trail& trail) {
    std::size_t count = 0;
    if (!read_trail_state(in, trail.state) || !in.read_pointer(trail.owner) || !in.read_count(count, 1)) return false;
    trail.steps.clear();
    for (byte_view name; count != 0; --count) {
        if (!in.read_block(name)) return false;
        trail.steps.push_back(as_text(name));
    }
    return in.at_end();
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_READ_LOAD_GRAPH_HPP
#define KEEPSAKE_READ_LOAD_GRAPH_HPP

// What a load with pointers or hooks does beyond filling fields. The planned reader knows only these interfaces, so
// that a program without either compiles none of it.

#ifndef KEEPSAKE_READ_PLAN_HPP
#define KEEPSAKE_READ_PLAN_HPP

// How to read one stored type into one C++ type. A plan is worked out when the data first reaches it.

#ifndef KEEPSAKE_SCHEMA_CONVERSION_HPP
#define KEEPSAKE_SCHEMA_CONVERSION_HPP

// The one rule for which stored types load as which. The planner follows it, and the schema lock judges it.

namespace keepsake::detail {

/// How a value of one type becomes one of another, apart from the values inside it.
enum class route : std::uint8_t {
    refused,
    to_value,   // anything into a `value`
    from_value, // the payload names the stored type
    optional,
    wrap,     // T into optional<T>
    unwrap,   // optional<T> into T
    box,      // T into an owning pointer to T
    unbox,    // an owning pointer to T into T
    number,   // also an enum or flags into an integer
    by_value, // an integer into an enum or flags
    time,
    foreign_time, // the same clock as another standard library has it
    names,        // an enum, or flags
    string,
    bitset,
    list,
    structure,
    tuple,
    pair, // a pair into a struct, or a struct into a pair
    variant,
    pointer,
};

/// Whether both are times of `high_resolution_clock`, which is the system clock in libstdc++, and the steady clock in
/// other standard libraries.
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

/// Whether the save has the state of a `minstd_rand0`, and the reader a plain list of numbers, which is how every other
/// random engine is stored.
inline bool is_other_engine(const schema_node& stored, const schema_node& own) noexcept {
    return stored.marked_as == mark::minstd_rand0 && own.of == kind::sequence;
}

/// Whether the numbers of an enum or flags are the game's. A `value` that was made from names alone has invented ones:
/// a single enumerator, or flags that end at the highest bit.
inline bool has_real_numbers(const schema_node& node) noexcept {
    if (node.of == kind::enumeration) return node.members.size() > 1 || node.all_bits != 0;
    return node.of == kind::flags && (node.all_bits == 0 || (node.all_bits | (node.all_bits - 1)) != ~std::uint64_t{0});
}

/// Whether a value can be the object of a pointer. A polymorphic pointer, which has no child, holds only structs
/// that have a stored name.
inline bool can_be_owned_by(const schema_node& value, const schema_node& pointer) noexcept {
    return is_owning(pointer.holds) && (value.own_class() != nullptr || !pointer.children.empty());
}

/// The position of a struct's field that stands for one half of a pair, or the number of fields if none does. The
/// fields are those that answer to "first" and "second", or else the only two.
inline std::size_t field_for_half(const schema_node& record, std::size_t half) noexcept {
    const std::size_t count = record.members.size();
    std::size_t found[2] = {count, count};
    for (std::size_t i = 0; i != count; ++i) {
        if (record.members[i].answers_to(pair_label(0))) found[0] = i;
        else if (record.members[i].answers_to(pair_label(1))) found[1] = i;
    }
    if (found[0] != count && found[1] != count) return found[half];
    if (count != 2) return count;
    return found[0] == 1 || found[1] == 0 ? 1 - half : half;
}

/// Whether a struct and a tuple convert as a pair. After a migration step, the fields may not mean what the halves did.
inline bool is_like_a_pair(const schema_node& record, const schema_node& tuple) noexcept {
    if (record.of != kind::record || tuple.of != kind::tuple || tuple.children.size() != 2) return false;
    for (const schema_class& stored : record.classes) {
        if (stored.needs > 1) return false;
    }
    return field_for_half(record, 0) != record.members.size();
}

/// For two types of different kinds, neither of which is an optional or a `value`.
inline route route_between_kinds(const schema_node& stored, const schema_node& own) noexcept {
    if (own.of == kind::pointer) return can_be_owned_by(stored, own) ? route::box : route::refused;
    if (stored.of == kind::pointer) return can_be_owned_by(own, stored) ? route::unbox : route::refused;
    if (is_number(own.of) && is_number(stored.of)) return route::number;
    if (is_list(own.of) && is_list(stored.of)) return route::list;
    if (is_integer(own.of) && has_real_numbers(stored)) return route::number;
    if (is_integer(stored.of) && (own.of == kind::enumeration || own.of == kind::flags)) return route::by_value;
    return is_like_a_pair(stored, own) || is_like_a_pair(own, stored) ? route::pair : route::refused;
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
    if (own.of != stored.of) return route_between_kinds(stored, own);
    if (is_number(own.of)) return route::number;
    if (is_list(own.of)) return route::list;
    switch (own.of) {
    case kind::time:
        if (own.clock == stored.clock) return route::time;
        return high_resolution_times(stored, own) ? route::foreign_time : route::refused;
    case kind::enumeration:
    case kind::flags: return route::names;
    case kind::bitset: return route::bitset;
    case kind::record: return route::structure;
    case kind::tuple: return own.children.size() == stored.children.size() ? route::tuple : route::refused;
    case kind::variant: return route::variant;
    case kind::pointer: return route::pointer;
    default: return route::string; // which is also how an unknown kind is stored
    }
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Where a value stands, as far as that changes its plan.
struct plan_mode {
    /// In a set's element or a map's key, where a default could collide with another key.
    bool in_key = false;
    bool map_entry = false;
    /// An element of a sequence. The sequence may be a grid, and so keeps its length where it can.
    bool in_sequence = false;
    /// In a field with a `default_value`, which comes before an enum's `fallback`.
    bool has_default_value = false;
    /// The document's root, which must be the same struct.
    bool root = false;
    /// The old struct that a migration step takes.
    bool old_struct = false;
    /// Whether this struct's unknown fields go to `planned_reader::collect`; and whether those of the structs in its
    /// fields and optionals do too.
    bool collect = false;
    bool collect_nested = false;
    /// In an element that moves as its container is loaded.
    bool moves = false;
    raw_role role = raw_role::none;
    /// Null unless the root has pointers or hooks.
    const visit_ops* visit = nullptr;
    /// Set for the result of migration steps, whose versions need no more checks: the type that the save had, and that
    /// of its kept fields.
    const schema_node* migrated_from = nullptr;
    const schema_node* migrated_kept = nullptr;
    /// Set for an object that was saved with kept fields: their type. Such a plan has only its `fields`.
    const schema_node* kept = nullptr;

    friend bool operator==(const plan_mode&, const plan_mode&) = default;
};

enum class action : std::uint8_t {
    unplanned,
    refuse,
    follow,    // the plan's route
    converted, // read an adapter's saved form
    migrate,
    view, // read into what a `runtime_object` stands for
};

/// The report entries that a plan makes every time it runs. Their paths start at the plan's value.
using plan_notes = std::vector<report_entry>;

KEEPSAKE_DETAIL_COLD KEEPSAKE_DETAIL_NOINLINE inline void add_note(plan_notes& notes, change what,
                                                                   std::string_view path, std::string_view note = {}) {
    notes.push_back({what, std::string(path), std::string(note)});
}

/// One thing to do for a struct or a tuple.
struct field_step {
    enum class type : std::uint8_t {
        read,
        skip,
        keep,
        fill, // gives its default to a field that the save lacks
        mark, // notes where a stored field starts, and skips it; without `stored`, notes the end of the struct
        seek, // goes to the mark with the number `index`
    };

    type does = type::read;
    /// For a `fill`: whether a fresh object has all that it needs already, so that only a live one has work to do.
    bool idle = false;
    const schema_node* stored = nullptr;
    /// The field as paths name it, and its name or number in the save.
    std::string_view name;
    std::string_view saved_as{};
    /// The stored field of a struct, with its former names.
    const schema_member* member = nullptr;
    plan* inner = nullptr;
    /// The field of the C++ type, its number there, and its offset in an object.
    const field_ops* field = nullptr;
    std::size_t index = 0;
    std::ptrdiff_t offset = 0;
};

/// What to do with one or more adjacent stored fields. See simple_steps.hpp.
struct simple_step {
    // The values of `does`. They are bits because a compiler would otherwise jump by a table, which is predicted less
    // well.
    static constexpr unsigned skip = 0;
    static constexpr unsigned copy = 1;
    /// Copies a byte that may be at most `bits`.
    static constexpr unsigned bounded = 2;
    /// Makes an integer `own_size` bytes wide. `bits` is its sign bit, or 0.
    static constexpr unsigned widen = 4;
    static constexpr unsigned keep = 8;
    /// Skips or keeps a value of the type `stored`, which has no fixed size.
    static constexpr unsigned pass = 16;

    unsigned does = skip;
    std::uint8_t own_size = 0;
    /// Where the fields are in the object, and how many bytes they take in the file.
    std::ptrdiff_t offset = 0;
    std::size_t size = 0;
    std::uint64_t bits = 0;
    const schema_node* stored = nullptr;
    /// An unchanged field that follows them, for the exact reader; or null.
    const read_ops* compiled = nullptr;
    std::ptrdiff_t compiled_offset = 0;
};

struct kept_chunk;

/// The part of a plan that is about the fields of a struct or a tuple.
struct product_plan {
    bool ready = false;
    std::vector<field_step> steps;
    plan_notes notes;
    /// The text that the steps of a tuple name their fields by.
    std::string labels;

    /// The same work as `steps`, merged. Empty unless every step has a simple form.
    std::vector<simple_step> simple;
    /// For the simple steps: what `steps` would have reported one by one, the levels of nesting that they need, and the
    /// missing fields that have a `default_value`.
    plan_notes simple_notes;
    int depth = 1;
    std::vector<std::size_t> defaults;

    /// Null unless the struct keeps unknown fields. `kept_type` is the struct that lists them, if the save has any.
    keep_function keep = nullptr;
    std::shared_ptr<const schema> kept_type;
    /// Where the next object's kept fields go, unless they need the load's tables.
    std::shared_ptr<kept_chunk> chunk;

    /// For `reporter::add_all`.
    std::uint64_t noted = 0;
    std::uint64_t simple_noted = 0;

    void clear() noexcept {
        steps.clear();
        notes.clear();
        labels.clear();
        simple.clear();
        simple_notes.clear();
        defaults.clear();
    }
};

struct plan {
    plan(const schema_node& stored_type, const schema_node& own_type, const read_ops& type,
         const plan_mode& where) noexcept
        : asked_for(&stored_type), stored(&stored_type), own(&own_type), ops(&type), mode(where) {}

    /// The stored type by which the cache knows the plan. `stored` is the same without any mark.
    const schema_node* asked_for;
    const schema_node* stored;
    const schema_node* own;
    const read_ops* ops;
    plan_mode mode;

    action does = action::unplanned;
    route way = route::refused;
    /// Whether the two types are identical, and whether the exact reader can also take the value.
    bool exact = false;
    bool compiled = false;
    /// Whether a `missing` outcome can leave the target half written.
    bool spoils = false;
    /// The error for `action::refuse`. It is `tolerable` if `default_incompatible` applies to it.
    bool tolerable = false;
    std::optional<error> failure;

    /// The element's plan, or each stored alternative's.
    std::vector<plan*> inner;
    /// For each stored enumerator, flag or alternative, that of the C++ type.
    std::vector<std::size_t> matches;
    time_ratio ratio;
    /// For a struct to migrate: the stored version of each of `own->classes`.
    std::vector<std::size_t> versions;
    /// For such a struct: its `migration_route`, or null.
    std::shared_ptr<void> steps_taken;
    plan_notes notes;
    product_plan fields;

    /// For `reporter::wants`: where the notes, an event that depends on the data, and a missing default were last
    /// reported.
    std::uint64_t noted = 0;
    std::uint64_t event_noted = 0;
    std::uint64_t no_default_noted = 0;
    /// For the load's graph: the hash of the last path that had this plan, and the number that it gave that path.
    std::uint64_t path_noted = 0;
    std::size_t path_number = 0;

    /// Keeps alive the schemas that the plan points into, which may be from an earlier load's cache.
    schema_list schemas;
    /// For a run-time type, `read_ops::described`.
    bool is_described = false;
    std::weak_ptr<const void> described;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// A step of the paths that observers point along.
struct trail_node {
    std::map<std::string_view, trail_node*> children{};
    /// The node that stands for this one, after a migration or a change of name.
    trail_node* original = nullptr;
    /// The note that last found something here, plus 1.
    std::size_t found = 0;

    /// Null if no path goes there.
    trail_node* child(std::string_view name) const {
        const auto known = children.find(name);
        return known != children.end() ? known->second : nullptr;
    }

    trail_node& resolved() noexcept {
        trail_node* node = this;
        while (node->original != nullptr) node = node->original;
        return *node;
    }
};

KEEPSAKE_DETAIL_LAZY class trail_tree;

/// How far a load has got, so that what it notes from here on can be told apart.
struct graph_mark {
    std::size_t notes = 0;
    /// The pointers so far that are not linked yet, or that lead to something which is not complete.
    std::size_t unsettled = 0;
};

/// A temporary on its way to a setter or to `from_saved`.
struct handover {
    /// The mark from before `load_graph::hold` was called for it.
    graph_mark since;
    const plan& job;
    void* item;
    /// Whether `keepsake_loaded` can wait for the end of the load.
    bool notified_later = false;
    /// Whether its raw pointers stay the load's until that commits.
    bool staged = false;
};

/// Notes what has to wait until every object is filled, and then does it. pointers/graph/ implements it.
class load_graph : public polymorphic_base {
public:
    /// Whether a staged read goes straight into its target, whose old value is set aside to be put back.
    bool in_place = false;
    bool has_hooks = false;
    bool has_checks = false;
    bool has_pointers = false;
    /// Whether the load has left anything out, so that an observer may lead nowhere.
    bool incomplete = false;
    /// Whether a migration step has seen shared objects, and so may hold on to any.
    bool lent = false;
    /// For temporaries that may have to wait until pointers are linked.
    staging kept;
    graph_mark mark;

    void prepare_for(reach more) noexcept {
        in_place = in_place || more.has(reach::in_place);
        has_hooks = has_hooks || more.has(reach::hooks);
        has_checks = has_checks || more.has(reach::checks);
        has_pointers = has_pointers || more.has(reach::pointers);
    }

    virtual trail_tree<>& trails() noexcept = 0;
    virtual void found(trail_node& trail, std::span<const base_link> bases, void* object) = 0;
    /// The paths into a field, by its name in the save or by any that it has in this build.
    virtual trail_node* into_field(trail_node& from, std::string_view saved_as, const schema_name* own) = 0;
    /// The paths into a stored object that is read as a plain value, where the observers of the object then end.
    virtual trail_node* into_object(const stored_object& object) = 0;
    /// A value that was begun at `since` is given up. Unless it is null, `object` is about to be destroyed.
    virtual void abandon(graph_mark since, const plan& job, void* object) = 0;
    /// Moves the value out of `target`, which can then be read into. The old value is freed if the reader's stack
    /// commits, and put back if not.
    virtual void set_aside(const read_ops& type, const visit_ops& visit, raw_role role, void* target) = 0;
    /// Makes the observers null in a value that the save lacks: what they point at may be on its way out.
    /// For a property, `target` is its owner.
    virtual void forget(const visit_field& field, void* target, bool staged) = 0;
    /// Takes charge of the raw pointers in a temporary, before that is read. The temporary has to be in `kept`.
    virtual void hold(const plan& job, void* item) = 0;
    /// Reads an element apart from its container, and inserts it once its key is complete. `waiting` is set when an
    /// element has to wait for that, and the later ones then wait too.
    virtual outcome insert(plan& job, void* container, int depth, bool& waiting) = 0;
    /// Calls `use` once the temporary is complete. The argument of `use` says whether that is only after linking.
    virtual outcome hand_over(const handover& what, std::function<outcome(bool late)> use) = 0;
    /// For a temporary that the game's code needs now: inserts the elements in it that are waiting. It fails if the
    /// temporary has an observer.
    virtual bool settle(graph_mark since) = 0;
    virtual void after_linking(std::function<bool()> work) = 0;
    /// Links the pointers, inserts the elements that are waiting, and runs `keepsake_check`.
    virtual bool conclude() = 0;
    virtual void commit() = 0;
    /// Frees what the load has replaced, once the reader's stack has committed.
    virtual void release() = 0;
    /// Runs `keepsake_loaded` for the shared objects, and `with_root` for all the others.
    virtual void notify(bool with_root) = 0;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// The trails of a document, as one tree of steps for the root and one for each object. A load follows the trees as it
/// reads, and notes the values that it finds on them.
template <class>
class trail_tree {
public:
    /// Where a trail leads.
    struct end {
        trail_node* node = nullptr;
        trail_state state = trail_state::exact;
        /// For a trail to another actor, which has no node: that actor's id.
        byte_view actor{};
    };

    bool empty() const noexcept { return ends_.empty(); }

    /// Reads every trail among the objects of the payload.
    bool read(walker& in) {
        const tables& own = in.context();
        const auto are_trails = [](const std::shared_ptr<const schema>& type) { return is_trail(*type); };
        if (!own.schemas || std::none_of(own.schemas->begin(), own.schemas->end(), are_trails)) return true;
        const walker::step section(in, "(objects)");
        stored_trail trail;
        for (walker::step element(in); own.store && element.index != own.store->objects.size(); ++element.index) {
            stored_object& stored = own.store->objects[element.index];
            if (!is_trail(*stored.type)) continue;
            const walker::detour inside(in, object_payload({own.store, element.index}, own));
            const std::size_t before = nodes_.size();
            if (!read_trail(in, trail)) return false;
            stored.read = true;
            if (trail.leads_to_an_actor()) {
                ends_[&stored] = {nullptr, trail.state, as_bytes(trail.steps[1])};
                continue;
            }
            trail_node* node = made(starts_[trail.owner != 0 ? &own.store->objects[trail.owner - 1] : nullptr].node);
            for (const std::string_view name : trail.steps) node = made(node->children[name]);
            if (!in.spend(nodes_.size() - before, trail_step_cost)) return false;
            ends_[&stored] = {node, trail.state};
            if (trail.state != trail_state::exact) carried_ = true;
        }
        return true;
    }

    /// Where the trails into a stored object start, or with null the trails into the root. Null if there are none.
    trail_node* start_of(const stored_object* object) const {
        if (starts_.empty()) return nullptr;
        const auto found = starts_.find(object);
        return found != starts_.end() ? found->second.node : nullptr;
    }

    /// Has the trails into an object start elsewhere, after a migration step has edited it.
    void restart(const stored_object& object, trail_node* start) { starts_[&object].node = start; }

    /// See `load_graph::into_object`.
    trail_node* into_object(const stored_object& object) {
        trail_node* start = made(starts_[&object].node);
        ends_[&object] = {start};
        return start;
    }

    /// Null for a trail of another document.
    const end* end_of(const stored_object& trail) const {
        const auto found = ends_.find(&trail);
        return found != ends_.end() ? &found->second : nullptr;
    }

    /// See `load_graph::into_field`. A trail that an older build has carried still has the names of the build that made
    /// the trail, so the steps for all of a field's names are merged.
    trail_node* into_field(trail_node& from, std::string_view saved_as, const schema_name* own) {
        trail_node* next = from.child(saved_as);
        if (!carried_ || own == nullptr) return next;
        const auto add = [&](std::string_view name) {
            if (trail_node* other = from.child(name); next == nullptr) next = other;
            else if (other != nullptr && other != next) merge(*next, *other);
        };
        add(own->name);
        for (const std::string_view name : own->former) add(name);
        return next;
    }

    trail_node& new_node() { return nodes_.emplace_back(); }
    std::string_view keep_name(std::string_view name) { return names_.emplace_back(name); }

private:
    trail_node* made(trail_node*& node) {
        if (node == nullptr) node = &new_node();
        return node;
    }

    /// Makes the tree at `first` stand for the tree at `second` too.
    static void merge(trail_node& first, trail_node& second) {
        struct merging {
            trail_node* into;
            trail_node* from;
        };
        std::vector<merging> left{{&first, &second}};
        while (!left.empty()) {
            const auto [into, from] = left.back();
            left.pop_back();
            if (&into->resolved() == &from->resolved()) continue;
            from->resolved().original = &into->resolved();
            for (const auto& [name, child] : from->children) {
                if (const auto [known, added] = into->children.emplace(name, child); !added)
                    left.push_back({known->second, child});
            }
        }
    }

    stable_list<trail_node> nodes_;
    std::deque<std::string> names_;
    /// By the object that a tree starts from, and by the trail.
    std::unordered_map<const stored_object*, end> starts_;
    std::unordered_map<const stored_object*, end> ends_;
    /// Whether any trail is not `exact`.
    bool carried_ = false;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Follows observers' targets through migration steps, which may move them anywhere in the struct. Before the steps,
/// each value that a trail reaches is given that trail's node as its *anchor*. After them, the anchors show where the
/// values have gone.
KEEPSAKE_DETAIL_LAZY class anchors {
public:
    explicit anchors(trail_tree<>& trails) noexcept : trails_(trails) {}

    /// Anchors `item`, and the values inside it that the trails below `trail` reach.
    static void set(value& item, trail_node& trail) {
        if (pending_value* stored = value_access::pending(item)) {
            stored->anchor = &trail;
            return;
        }
        value_access::body(item).anchor = &trail;
        each_step(item, [&](value& inner, std::string_view name) {
            if (trail_node* next = name.empty() ? &trail : trail.child(name)) set(inner, *next);
        });
    }

    /// The trails through what the steps have made of `item`. `before` has the trails as they were. A field that has
    /// lost its anchor, because a step replaced it, takes the trail of its name.
    trail_node* follow(value& item, trail_node& before) {

        note_survivors(item);
        value_access::body(item).anchor = nullptr;
        return trails_through(item, &before);
    }

    /// The trails through a struct whose first `count` fields a step has replaced. Those fields are matched by name.
    trail_node* replace(trail_node& before, const schema_node& type, std::size_t count, int depth) {
        trail_node& made = trails_.new_node();
        made.original = &before;
        for (std::size_t i = 0; depth > 0 && type.of == kind::record && i != type.members.size(); ++i) {
            trail_node* next = before.child(type.members[i].name);
            if (next != nullptr && i < count) next = replace(*next, core_of(*type.children[i]), SIZE_MAX, depth - 1);
            if (next != nullptr) made.children.emplace(trails_.keep_name(type.members[i].name), next);
        }
        return &made;
    }

private:
    /// Calls `use(inner, name)` for each item, with the name that a trail has for it. The item of an optional or a
    /// variant has none.
    template <class Use>
    static void each_step(value& item, const Use& use) {
        const bool unnamed = item.type() == kind::optional || item.type() == kind::variant;
        for (std::size_t i = 0; i < item.items().size(); ++i) {
            if (item.type() == kind::record) use(item.items()[i], item.names()[i]);
            else use(item.items()[i], unnamed ? "" : decimal(i));
        }
    }

    static trail_node* anchor_of(const value& item) noexcept {
        const pending_value* stored = value_access::pending(item);
        return stored != nullptr ? stored->anchor : value_access::body(item).anchor;
    }

    void note_survivors(const value& item) {
        if (anchor_of(item) != nullptr) surviving_.insert(anchor_of(item));
        if (value_access::pending(item) != nullptr) return;
        for (const value& inner : item.items()) note_survivors(inner);
    }

    /// The trails through `item`, or null if none reaches it. `namesake` is the trail that a field of its name had.
    trail_node* trails_through(value& item, trail_node* namesake) {
        trail_node* original = anchor_of(item) != nullptr ? anchor_of(item) : namesake;
        if (value_access::pending(item) != nullptr && original == anchor_of(item)) return original;
        trail_node* made = nullptr;
        if (original != nullptr) {
            made = &trails_.new_node();
            made->original = original;
        }
        each_step(item, [&](value& inner, std::string_view name) {
            trail_node* same = item.type() == kind::record && original != nullptr ? original->child(name) : nullptr;
            trail_node* next = trails_through(inner, surviving_.contains(same) ? nullptr : same);
            if (next == nullptr) return;
            if (name.empty()) {
                made = next;
            } else {
                if (made == nullptr) made = &trails_.new_node();
                made->children.emplace(trails_.keep_name(name), next);
            }
        });
        return made;
    }

    trail_tree<>& trails_;
    /// The anchors that some value still has after the steps.
    std::unordered_set<const void*> surviving_;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_MIGRATE_EDITED_OBJECTS_HPP
#define KEEPSAKE_MIGRATE_EDITED_OBJECTS_HPP

// A step reaches the object of an owning pointer as a `value`. Once the steps are over, that value replaces the stored
// object's bytes for the rest of the load. The object keeps its number, so every pointer to it stays as it is.

#ifndef KEEPSAKE_READ_PLANNED_READER_HPP
#define KEEPSAKE_READ_PLANNED_READER_HPP

// This folder reads bytes into objects. If the stored schema is the C++ type's own, exact_reader.hpp does it.
// Otherwise, or after that has said no, the planned reader does, and it alone makes errors and reports.
//
// - A *plan* says how one stored type becomes one C++ type. Functions call theirs `job`.
// - `own` is the schema of the C++ type, and `stored` that of the save.
// - `depth` is the number of levels of nesting that are left.
// - A read is `staged` if its target must not change until `stack` commits. Otherwise the target is a *fresh* object,
// which the caller discards after a failure.
// - A load that *works in place* (see `load_graph::in_place`) stages the other way round: it changes the target at
// once, and `stack` holds the way back.
// - A *blank* is an object as `load` would start from it. It supplies what the save lacks.
//
// The functions through which a load recurses keep their frames small, and end in tail calls where they can.

#ifndef KEEPSAKE_READ_EXACT_READER_HPP
#define KEEPSAKE_READ_EXACT_READER_HPP

// The fast path of a load, for bytes that have the schema of the C++ type itself. It only says yes or no.

namespace keepsake::detail {

/// Whether `load_into` goes into the type's parts, and does not replace it as a whole.
inline bool updates_in_place(const read_ops& type) noexcept { return type.is_product() || type.of == form::array; }

inline bool can_replace(const read_ops& type) noexcept {
    return type.life.construct != nullptr && type.move_over != nullptr;
}

/// Makes a new object, which is moved over `target` when the reader's stack commits.
inline void* stage_replacement(const reader& in, const read_ops& type, void* target) {
    staging::entry& entry = type.life.make(*in.stack, in.user, target);
    entry.commit = type.move_over;
    entry.target = target;
    return entry.source;
}

/// Empties an `unknown_fields`: when `staged` commits, or at once if that is null.
inline void clear_keeper(void* keeper, staging* staged) {
    const commit_function clear = [](void* target, void*) { static_cast<unknown_fields*>(target)->clear(); };
    if (staged != nullptr) staged->defer(clear, keeper, nullptr);
    else clear(keeper, nullptr);
}

/// Whether the bytes of a fixed-size type are a value of it.
bool is_valid(const read_ops& type, const std::byte* at);

/// Has `stored` read into `target` when `stack` commits. The caller has made sure that this cannot fail.
void stage_checked(staging& stack, const read_ops& type, byte_view stored, void* target);

/// A `read_function` that changes nothing until the reader's stack commits.
const std::byte* stage_value(reader& in, const std::byte* at, void* target, int depth, const read_ops& self);

/// The same for a field. `target` is its owner if it is a property.
const std::byte* stage_field(reader& in, const std::byte* at, void* target, int depth, const field_ops& field);

/// Reads a whole payload that has no tables. After false, the planned reader has to go over it. `stack` has to be
/// empty, and the caller clears it. `notifies` says whether to run the `keepsake_loaded` hooks. `read` is called as a
/// `read_function` is.
template <class Read>
KEEPSAKE_DETAIL_INLINE bool read_exact(byte_view data, const Read& read, const loadable& type, void* target,
                                       const load_options& options, staging& stack, bool notifies = true) {
    const reach& reaches = type.schema->reaches;
    if (reaches.has(reach::in_place)) return false;
    reader in{data.data() + data.size(), memory_budget(options.limits, data.size()), &stack, options.user,
              reaches.has(reach::hooks)};
    if (read(in, data.data(), target, options.limits.max_depth, *type.ops) != in.end) return false;
    stack.commit();
    if (in.has_hooks && notifies)
        type.schema->graph->notify(*type.schema->graph->visit, target, options.types, options.user);
    return true;
}

KEEPSAKE_DETAIL_INLINE bool read_exact(byte_view data, read_function read, const loadable& type, void* target,
                                       const load_options& options, bool notifies = true) {
    staging stack;
    return read_exact(data, read, type, target, options, stack, notifies);
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_READ_PLAN_CACHE_HPP
#define KEEPSAKE_READ_PLAN_CACHE_HPP

namespace keepsake::detail {

/// The plans and the schemas that loads have met so far.
class plan_cache {
public:
    plan_cache() = default;
    plan_cache(plan_cache&&) = delete;

    ~plan_cache() {
        for (const plan* owned : plans_) delete owned;
    }

    schema_cache schemas;

    /// A plan that is new is `unplanned`.
    KEEPSAKE_DETAIL_NOINLINE plan& find(const schema_node& stored, const schema_node& own, const read_ops& ops,
                                        const plan_mode& mode) {
        plan* known = known_plan(stored, ops, mode);
        return known != nullptr ? *known : add(stored, own, ops, mode);
    }

    KEEPSAKE_DETAIL_NOINLINE plan& find(const schema_node& stored, const loadable& type, plan_mode mode) {
        if (mode.visit == nullptr && type.schema->graph != nullptr) mode.visit = type.schema->graph->visit;
        plan* known = known_plan(stored, *type.ops, mode);
        return known != nullptr ? *known : add(stored, own_type(*type.schema), *type.ops, mode);
    }

    /// The plan for the fields of an object that `job` is for, and that was saved with `kept` fields.
    KEEPSAKE_DETAIL_NOINLINE plan& find_with_kept(const plan& job, const schema_node& kept) {
        plan_mode mode = job.mode;
        mode.kept = &kept;
        return find(*job.stored, *job.own, *job.ops, mode);
    }

    /// The parsed schema of a C++ type.
    const schema_node& own_type(const static_schema& type) {
        if (last_own_ == nullptr || as_text(last_own_->stored_bytes()) != as_text(type.bytes))
            last_own_ = schemas.intern(type.bytes).get();
        return last_own_->root();
    }

    std::size_t plan_count() const noexcept {
        std::size_t count = 0;
        for (const plan* one : plans_) count += one->mode.kept == nullptr ? 1 : 0;
        return count;
    }

    /// A number that no earlier load through this cache had.
    std::uint64_t next_load() noexcept { return ++loads_; }

private:
    static std::uint64_t hash_of(const schema_node* stored, const read_ops* ops, const plan_mode& mode) noexcept {
        const auto number = [](const void* address) {
            return std::uint64_t{reinterpret_cast<std::uintptr_t>(address)};
        };
        return number(stored) * 31 + number(ops) + number(mode.kept) * 61;
    }

    /// Each object behind a pointer asks for its plan, so the last few answers are at hand.
    KEEPSAKE_DETAIL_INLINE plan* known_plan(const schema_node& stored, const read_ops& ops, const plan_mode& mode) {
        const auto matches = [&](const plan& one) {
            return one.asked_for == &stored && one.ops == &ops && one.mode == mode;
        };
        const std::uint64_t hash = hash_of(&stored, &ops, mode);
        plan*& recent = recent_[(hash * 0x9E3779B9 >> 16) % std::size(recent_)];
        if (recent != nullptr && matches(*recent)) return recent;
        const std::size_t found = index_.find(hash, [&](std::size_t i) { return matches(*plans_[i]); });
        if (found == hash_index::none) return nullptr;
        recent = plans_[found];
        return recent;
    }

    KEEPSAKE_DETAIL_COLD KEEPSAKE_DETAIL_NOINLINE plan& add(const schema_node& stored, const schema_node& own,
                                                            const read_ops& ops, const plan_mode& mode) {
        if (ops.described != nullptr && plans_.size() >= 2 * swept_size_) sweep();
        auto* made = new plan(stored, own, ops, mode);
        unless_finished undo([made] { delete made; });
        for (const schema_node* source : {&stored, mode.kept, mode.migrated_from, mode.migrated_kept}) {
            if (source != nullptr) made->schemas.push_back(source->owner->shared_from_this());
        }
        made->is_described = ops.described != nullptr;
        if (made->is_described) made->described = *ops.described;
        plans_.push_back(made);
        undo.finish();
        index_.add(hash_of(&stored, &ops, mode), plans_.size() - 1);
        return *made;
    }

    /// Drops the plans of run-time types that are gone. If memory runs out, some other plans are just made again.
    KEEPSAKE_DETAIL_COLD void sweep() {
        index_.clear();
        for (plan*& recent : recent_) recent = nullptr;
        swept_size_ = 0;
        for (plan* one : plans_) {
            if (one->is_described && one->described.expired()) delete one;
            else plans_[swept_size_++] = one;
        }
        while (plans_.size() != swept_size_) plans_.pop_back();
        for (std::size_t i = 0; i != swept_size_; ++i)
            index_.add(hash_of(plans_[i]->asked_for, plans_[i]->ops, plans_[i]->mode), i);
    }

    /// It owns them. A list of smart pointers would be one more type for every program to compile.
    std::vector<plan*> plans_;
    hash_index index_;
    plan* recent_[32]{};
    const schema* last_own_ = nullptr;
    std::size_t swept_size_ = 0;
    std::uint64_t loads_ = 0;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_READ_REPORTER_HPP
#define KEEPSAKE_READ_REPORTER_HPP

namespace keepsake::detail {

/// Adds each change to a `load_report` once per path.
class reporter {
public:
    /// `position` gives the current path. `load` is a number that no earlier load with the same plans had.
    reporter(const walker& position, const load_options& options, std::uint64_t load) noexcept
        : position_(position), report_(options.report == nullptr && options.fail_on_loss ? &unread_ : options.report),
          load_(load), strict_(options.fail_on_loss) {}

    reporter(reporter&&) = delete;

    /// The error for the first loss that `fail_on_loss` refuses.
    std::optional<error> loss;

    /// Whether `what` may not have been reported at the current path yet. `last` is the caller's, and holds a hash of
    /// the last such question, so that a repeat costs no string.
    bool wants(std::uint64_t& last, change what) const noexcept {
        if (report_ == nullptr) return false;
        const std::uint64_t here = position_.path_hash(load_ << 8 | static_cast<std::uint64_t>(what));
        const bool is_new = last != here;
        last = here;
        return is_new;
    }

    KEEPSAKE_DETAIL_INLINE void add_all(const plan_notes& notes, std::uint64_t& last) {
        if (!notes.empty() && wants(last, change::defaulted)) add_notes(notes);
    }

    /// Reports a change at the current path, or at its field `name`.
    KEEPSAKE_DETAIL_COLD KEEPSAKE_DETAIL_NOINLINE void add(change what, std::string_view text,
                                                           std::string_view name = {}) {
        if (report_ == nullptr) return;
        report_entry entry{what, position_.path(false), std::string(text)};
        extend_path(entry.path, name);
        if (strict_ && !loss && entry.lost() && what != change::retired) {
            const bool unmatched = what == change::skipped;
            loss.emplace(
                error(errc::data_lost,
                      join({"fail_on_loss refuses this: ", change_name(what), text.empty() ? "" : ", ", text,
                            unmatched ? "; if the field was renamed add keepsake::was, and if it is gone list it in "
                                        "keepsake::retired"
                                      : ""}),
                      entry.path, position_.offset()));
        }
        if (find(entry) != hash_index::none) return;
        add_note(seen_, what, entry.path, entry.note);
        index_.add(text_hash(entry.path), seen_.size() - 1);
        report_->entries.push_back(std::move(entry));
    }

    /// Says that the value at the current path was not `defaulted` after all.
    KEEPSAKE_DETAIL_COLD KEEPSAKE_DETAIL_NOINLINE void add_no_default() {
        const std::string path = position_.path(false);
        plan_notes& entries = report_->entries;
        for (std::size_t i = entries.size(); i-- != 0;) {
            if (entries[i].what == change::defaulted && entries[i].path == path)
                entries.erase(entries.begin() + static_cast<std::ptrdiff_t>(i));
        }
        add(change::no_default, "it keeps its value; give it a default_value");
    }

    std::size_t size() const noexcept { return report_ != nullptr ? report_->entries.size() : 0; }

    /// Takes back the entries from `count` on, which were added for a record that then failed.
    void forget_from(std::size_t count) noexcept {
        while (size() > count) {
            const std::size_t seen = find(report_->entries.back());
            if (seen != hash_index::none) index_.remove(text_hash(seen_[seen].path), seen);
            report_->entries.pop_back();
        }
        loss.reset();
        load_ += std::uint64_t{1} << 32;
    }

private:
    KEEPSAKE_DETAIL_COLD KEEPSAKE_DETAIL_NOINLINE void add_notes(const plan_notes& notes) {
        for (const report_entry& note : notes) {
            // The types that a migration's value is written with are nobody's choice, so converting them is no news.
            if (note.what != change::converted || !position_.synthetic()) add(note.what, note.note, note.path);
        }
    }

    /// A struct and its bases migrate at one path, so there the name of the class tells entries apart.
    static std::string_view migrated_class(const report_entry& entry) noexcept {
        return std::string_view(entry.note).substr(0, entry.what == change::migrated ? entry.note.rfind(" from ") : 0);
    }

    std::size_t find(const report_entry& entry) const noexcept {
        return index_.find(text_hash(entry.path), [&](std::size_t i) {
            return seen_[i].what == entry.what && seen_[i].path == entry.path &&
                   migrated_class(seen_[i]) == migrated_class(entry);
        });
    }

    const walker& position_;
    /// Stands in for the report where only `fail_on_loss` needs one.
    load_report unread_;
    load_report* report_;
    std::uint64_t load_;
    bool strict_;
    /// The entries that have been added, whether or not the report still has them.
    plan_notes seen_;
    hash_index index_;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

inline outcome outcome_of(bool ok) noexcept { return ok ? outcome::ok : outcome::failed; }

/// The bytes of the unknown fields that are being kept, for each struct that is being read, the outermost first.
class kept_bytes {
public:
    std::size_t size = 0;

    KEEPSAKE_DETAIL_INLINE void append(const std::byte* from, std::size_t count) {
        if (KEEPSAKE_DETAIL_RARELY(data_.size() - size < count)) data_.resize(size + count);
        copy_short(data_.data() + size, from, count);
        size += count;
    }

    byte_view from(std::size_t start) const noexcept { return {data_.data() + start, size - start}; }

private:
    bytes data_;
};

class live_part;
class open_view;
struct kept_rest;
struct leftover;

/// The state of one load by plans. The other files of this folder have the functions that read each kind of value.
class planned_reader : public walker {
public:
    planned_reader(const payload& source, const load_options& given, plan_cache& plans)
        : walker(source, given.limits.max_memory), options(given), cache(plans),
          report(*this, given, plans.next_load()) {
        in.stack = &stack;
        in.user = given.user;
    }

    const load_options& options;
    plan_cache& cache;
    reporter report;

    // The root.

    /// Whether the root may be moved once it is loaded, so that nothing may point into it.
    bool root_moves = false;
    /// Whether a failure has to leave the root as it was.
    bool root_is_live = false;
    /// The last step of the path to the root. For an actor's record it names the actor.
    const step* root_step = nullptr;

    // The value that is being read.

    /// Where the value is on the observers' trails, or null if none leads through it.
    trail_node* trail = nullptr;
    /// The part of the game's object that is being read, if what the save lacks there has to come from a blank.
    live_part* live = nullptr;
    /// The innermost `runtime_object` field that is being read.
    const open_view* views = nullptr;
    /// Whether the game's code is about to see the value, so that its shared objects have to be read now.
    bool insists = false;
    /// Whether the running `from_saved` was called for this value, so that the current path is its path.
    bool is_converting = false;
    /// Whether the value is being read again by its plan, because the exact reader refused it.
    bool retracing = false;
    /// Whether the value is part of a fresh object, and staged only until it has been read to its end.
    bool provisional = false;
    /// Whether some part of the value had no default and was left as it was, which the report has yet to say.
    bool lacked_default = false;
    /// Whether the last object that could not be made is of a retired class.
    bool met_retired = false;
    /// Where the stored fields start, for each struct that is being read in another order than it was saved in.
    std::vector<const std::byte*> field_starts;

    // Unknown fields. See kept_fields.hpp.

    kept_bytes kept;
    /// Takes them where a plan has `plan_mode::collect`. They go to `old_rest` for a migration's old struct, or else to
    /// `leftovers`.
    keep_function collect = nullptr;
    kept_rest* old_rest = nullptr;
    std::vector<leftover>* leftovers = nullptr;

    // What has to last as long as the load. It is destroyed from the last member up.

    /// The run-time types of fields, which a setter or a hook might replace before the load is done with them.
    std::vector<std::shared_ptr<const void>> viewed;
    /// Null unless the root has pointers or hooks.
    std::shared_ptr<load_graph> graph;
    /// Null before the first migration.
    std::shared_ptr<void> migrations;
    /// The blanks, and the bytes that were saved from them.
    staging blanks;
    staging stack;
    /// Null unless a blank has shared objects.
    std::shared_ptr<blank_objects> objects_of_blanks;

    /// Reads the current payload and its objects, in this order: fill the fields, link the pointers, put keys in order,
    /// run the checks, commit, notify. `size` is that of the document or the record.
    bool read_root(plan& job, const loadable& type, void* target, load_kind how, std::size_t size);

    outcome read(plan& job, void* target, int depth, bool staged);

    /// Reads a temporary that the game's code is about to see.
    outcome read_whole(plan& job, void* target, int depth, bool staged = false) {
        const bool outer = insists;
        insists = true;
        const outcome result = read(job, target, depth, staged);
        insists = outer;
        return result;
    }

    /// Gives its defaults to a value that the save lacks. `own` is the value's `own_plan`. Without `part` the value is
    /// in a fresh object, or under an overlay, and so gets only the `default_value`s inside it.
    outcome fill(plan& own, live_part* part, void* target, int depth, bool staged);

    /// Notes that the load leaves the current value out, or that no observer can follow it.
    void leave_out() noexcept {
        trail = nullptr;
        if (graph) graph->incomplete = true;
    }

    /// Whether the report has yet to say `what` about the current path.
    bool reports(plan& job, change what) const noexcept { return report.wants(job.event_noted, what); }

    void note_dropped(plan& job) {
        if (reports(job, change::dropped)) report.add(change::dropped, {});
    }

    /// Whether an element that was missing is a loss of its own. A pointer to an object of a retired class is not.
    bool is_lost(const plan& element) noexcept {
        return element.ops->of != form::pointer || !std::exchange(met_retired, false);
    }

    /// For an object that cannot become a plain value. False unless `default_incompatible` lets the load go on.
    KEEPSAKE_DETAIL_COLD bool refuse_to_unbox() {
        constexpr std::string_view reason = "the saved object is shared, or is an alias, a script's or an earlier "
                                            "step's, so it cannot be held by value; keep the pointer";
        if (!options.default_incompatible) return fail(errc::incompatible, reason);
        report.add(change::incompatible, reason);
        return true;
    }

    /// Null for a plan that has no `visit_ops`, such as that of a `value`'s content.
    load_graph* graph_for(const plan& job) const noexcept { return job.mode.visit != nullptr ? graph.get() : nullptr; }
    bool works_in_place(const plan& job) const noexcept { return graph_for(job) != nullptr && graph->in_place; }
    graph_mark mark() const noexcept { return graph ? graph->mark : graph_mark(); }
};

/// Follows the observers' trails into a field or an element, for as long as it lives.
class trail_step {
public:
    trail_step(planned_reader& load, const plan& job, const field_step& field) : load_(load), outer_(load.trail) {
        if (outer_ == nullptr) return;
        const bool named = field.does == field_step::type::read && job.own->of == kind::record;
        load.trail = load.graph->into_field(*outer_, field.saved_as, named ? &job.own->members[field.index] : nullptr);
    }

    trail_step(planned_reader& load, std::size_t index) : load_(load), outer_(load.trail) {
        if (outer_ != nullptr) load.trail = element_of(*outer_, index);
    }

    trail_step(trail_step&&) = delete;
    ~trail_step() { load_.trail = outer_; }

private:
    KEEPSAKE_DETAIL_NOINLINE static trail_node* element_of(const trail_node& list, std::size_t index) {
        return list.children.empty() ? nullptr : list.child(decimal(index));
    }

    planned_reader& load_;
    trail_node* outer_;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_VALUE_VALUE_READER_HPP
#define KEEPSAKE_VALUE_VALUE_READER_HPP

namespace keepsake::detail {

/// What a value of this type counts towards `limits::max_memory`, apart from its items and its text.
inline std::size_t value_cost(const schema_node& node) noexcept {
    if (is_number(node.of)) return 0;
    return sizeof(value_body) +
           (node.of == kind::record ? node.members.size() * sizeof(std::string) + node.names_size : 0);
}

/// What one name in a list of flags counts towards `limits::max_memory`.
inline std::size_t flag_cost(std::string_view name) noexcept {
    return sizeof(value) + sizeof(value_body) + name.size();
}

/// The index of `inner` among the items of a value of the type `whole`. A struct's own fields come before its kept
/// ones.
inline std::size_t position_of(const part& inner, const schema_node& whole) noexcept {
    return inner.index + (inner.kept ? whole.children.size() : 0);
}

/// Lets a migration leave the items of a value pending.
class deferring_reader {
public:
    /// Moves past a value, and leaves it pending unless it is as quick to decode. False after a failure. Empty, with
    /// nothing done, if the value's outermost level has to be decoded now.
    virtual std::optional<bool> defer(walker& in, const schema_node& type, value& out, int depth) = 0;

protected:
    ~deferring_reader() = default;
};

/// Decodes a payload into a `value`, without recursion. With `later` it decodes only the outermost level, and hands
/// each item to `later`.
KEEPSAKE_DETAIL_LAZY class value_reader {
public:
    explicit value_reader(walker& source, deferring_reader* later = nullptr) noexcept : in_(source), later_(later) {}

    /// Reads a value whose origin is all of `type`, with any optional or mark around it.
    bool read_root(const schema_node& type, value& out, int depth) { return read(type, out, depth, true); }

    /// If `out` holds a struct already, its memory is used again.
    KEEPSAKE_DETAIL_NOINLINE bool read(const schema_node& type, value& out, int depth, bool is_root = false) {
        pinned_stack<unfinished> values;
        if (!enter(values, type, out, depth, is_root)) return false;
        while (unfinished* whole = values.top()) {
            if (whole->inside.done()) {
                values.pop();
                continue;
            }
            const part inner = whole->inside.next();
            value& item = whole->items[position_of(inner, whole->inside.node)];
            const bool is_typed = whole->inside.node.of == kind::any;
            const std::optional<bool> deferred = later_ != nullptr && !is_typed
                                                     ? later_->defer(in_, inner.type, item, whole->inside.depth)
                                                     : std::nullopt;
            if (!(deferred ? *deferred : enter(values, inner.type, item, whole->inside.depth, is_typed))) return false;
        }
        return true;
    }

    /// Gives `out` the fields of a struct type that keeps no unknown ones, all null.
    bool start_struct(const schema_node& type, value& out) {
        return in_.spend(value_cost(type), 1) && start({.node = &type, .count = type.children.size()}, out);
    }

private:
    /// A value whose items are being read. For a `kind::any`, the only item is the value itself.
    struct unfinished {
        walker::parts inside;
        value* items;
    };

    static void set_origin(shared_node& origin, const schema_node& node) {
        if (origin.get() != &node) origin = share(node);
    }

    /// Reads a value up to its items, and leaves those on `values`.
    bool enter(pinned_stack<unfinished>& values, const schema_node& type, value& out, int depth, bool is_root) {
        opened head;
        const auto open = [&](const schema_node& node, int levels) {
            return in_.spend(value_cost(node.unmarked()), 1) && in_.open(node, levels, head);
        };
        if (!open(type, depth)) return false;
        if (head.node->of == kind::optional && head.count != 0 && !nullable(head.node->child()) &&
            !open(head.node->child(), head.depth))
            return false;
        const bool is_typed = head.node->of == kind::any;
        if (!is_typed && !start(head, out)) return false;
        if (!is_typed && is_root && type.id >= first_node_id) set_origin(value_access::body(out).origin, type);
        if (head.count != 0)
            values.push(
                [&] { return unfinished{{in_, head}, is_typed ? &out : value_access::body(out).items.data()}; });
        return true;
    }

    /// Makes `out` the value that `head` opens, with a null for each item that has yet to be read.
    bool start(const opened& head, value& out) {
        const schema_node& node = *head.node;
        const bool null = node.of == kind::optional && head.count == 0;
        if (node.of != kind::record || out.type() != kind::record) {
            const std::uint64_t bits = node.of == kind::variant ? head.number : head.scalar.bits;
            out = value_access::make(null ? kind::none : node.of, node.of == kind::flags ? 0 : bits);
        }
        if (null || is_number(node.of)) return true;
        value_body& body = value_access::body(out);
        if (node.of != kind::string && body.origin.get() != &node) {
            set_origin(body.origin, node);
            body.has_origin_names = false;
        }
        if (is_block(node.of)) return set_text(body, as_text(head.block));
        switch (node.of) {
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
            if (head.number == 0) return true;
            body.object = in_.context().object(head.number - 1);
            body.object.context().hold();
            if (in_.editor != nullptr) in_.editor->watch(body.object.store);
            return true;
        default: return make_items(body, head.count) && (node.of != kind::record || name_fields(head, body));
        }
    }

    /// Gives a struct the names of its own fields, and of its kept fields, whose type is `head.other`.
    bool name_fields(const opened& head, value_body& body) {
        if (head.other != nullptr) {
            if (!in_.spend(value_cost(*head.other), 1)) return false;
            set_origin(body.kept, *head.other);
        } else {
            body.kept.reset();
            if (body.has_origin_names) return true;
        }
        body.has_origin_names = false;
        body.names.resize(head.count);
        std::string* name = body.names.data();
        for (const schema_node* owner : {head.node, head.other}) {
            for (std::size_t i = 0; owner != nullptr && i != owner->members.size(); ++i, ++name) {
                if (*name != owner->members[i].name) *name = owner->members[i].name;
            }
        }
        body.has_origin_names = head.other == nullptr;
        return true;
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
    deferring_reader* later_;
};

/// The value of a whole payload.
KEEPSAKE_DETAIL_LAZY result<value> decode_payload(const payload& source, const schema_node& type,
                                                  const limits& allowed) {
    walker in(source, memory_budget(allowed, source.origin + source.data.size()));
    value decoded;
    if (!value_reader(in).read_root(type, decoded, allowed.max_depth) || !in.at_end()) return in.take_failure();
    return decoded;
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_VALUE_VALUE_WRITER_HPP
#define KEEPSAKE_VALUE_VALUE_WRITER_HPP

#ifndef KEEPSAKE_VALUE_TABLE_EXTENSION_HPP
#define KEEPSAKE_VALUE_TABLE_EXTENSION_HPP

namespace keepsake::detail {

/// Numbers the types and the objects of a payload that a migration writes, after those of the payload that it read.
class table_extension {
public:
    KEEPSAKE_DETAIL_LAZY explicit table_extension(const tables& earlier) noexcept : earlier_(earlier) {}

    /// Set while an object of this store is written again. Its pointers then keep the store's own numbers.
    const object_store* home = nullptr;
    /// Whether one of those pointers leads into another store, and so has no such number.
    bool leaves_home = false;
    /// Null if the earlier tables will do.
    std::shared_ptr<added_tables> added;

    KEEPSAKE_DETAIL_LAZY std::size_t number(const schema_node& type) {
        const auto [known, is_new] = numbers_.try_emplace(&type);
        if (is_new) known->second = append(type);
        return known->second;
    }

    /// The number of a type that also stands for `value`, whose bytes stay in place.
    KEEPSAKE_DETAIL_LAZY std::size_t number(const schema_node& type, byte_view value) {
        const std::size_t index = append(type);
        added->types.back().value.emplace(value_in_place{value});
        return index;
    }

    KEEPSAKE_DETAIL_LAZY std::size_t number(const object_ref& object) {
        if (home != nullptr) {
            leaves_home = leaves_home || object.store.get() != home;
            return object.index;
        }
        own().objects.push_back(object);
        return added->first_object + added->objects.size() - 1;
    }

private:
    KEEPSAKE_DETAIL_LAZY std::size_t append(const schema_node& type) {
        own().types.emplace_back().node = share(type);
        return added->first_type + added->types.size() - 1;
    }

    KEEPSAKE_DETAIL_LAZY added_tables& own() {
        if (!added)
            added =
                std::make_shared<added_tables>(added_tables{earlier_, earlier_.type_count(), earlier_.object_count()});
        return *added;
    }

    const tables& earlier_;
    std::map<const schema_node*, std::size_t> numbers_;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_WRITE_SECTION_WRITER_HPP
#define KEEPSAKE_WRITE_SECTION_WRITER_HPP

#ifndef KEEPSAKE_POINTERS_GRAPH_OBJECT_WRITER_HPP
#define KEEPSAKE_POINTERS_GRAPH_OBJECT_WRITER_HPP

// Objects and schemas are numbered in order of first use, as if each object were written where an owner first reaches
// it. To spare the stack, a shared object is in fact written after the object that points to it. So an object's body
// has a gap for each number that is not known yet, and a loop fills the gaps in the order that recursion would have.

#ifndef KEEPSAKE_POINTERS_GRAPH_OWNERSHIP_CHAINS_HPP
#define KEEPSAKE_POINTERS_GRAPH_OWNERSHIP_CHAINS_HPP

// Destroying an object destroys what it owns, recursively. So each object needs some chain of owners, from the root,
// that is within `limits::max_depth`. Saving and loading both check this.

namespace keepsake::detail {

/// An owning pointer. Objects count from 1, and 0 is the root.
struct chain_link {
    std::size_t from;
    std::size_t to;
    /// From the top of `from` to the top of `to`.
    int levels;
};

/// The owning pointers of one document, by the object that they are in. An instance answers one question.
KEEPSAKE_DETAIL_LAZY class ownership_chains {
public:
    ownership_chains(const std::vector<chain_link>& links, std::size_t objects)
        : links_(links), first_(objects + 1), next_(links.size()), reached_(objects + 1) {
        for (std::size_t i = links.size(); i != 0; --i) {
            std::size_t& first = first_[links[i - 1].from];
            next_[i - 1] = first;
            first = i;
        }
    }

    /// The nearest object whose shortest chain is longer than `most` levels, or 0. This is Dijkstra's algorithm.
    std::size_t first_too_deep(int most) {
        std::multimap<std::size_t, std::size_t> by_level{{0, 0}};
        for (; !by_level.empty(); by_level.erase(by_level.begin())) {
            const auto [level, object] = *by_level.begin();
            if (reached_[object]) continue;
            if (level > to_size(most)) return object;
            reached_[object] = true;
            while (const chain_link* link = take_link(object)) {
                if (!reached_[link->to]) by_level.emplace(level + to_size(link->levels), link->to);
            }
        }
        return 0;
    }

    /// The objects that the root leads to, each after the objects that it owns, as far as cycles allow.
    std::vector<std::size_t> parts_first() {
        std::vector<std::size_t> order;
        std::vector<std::size_t> open{0};
        while (!open.empty()) {
            const chain_link* link = take_link(open.back());
            if (link == nullptr) {
                if (open.back() != 0) order.push_back(open.back());
                open.pop_back();
            } else if (!reached_[link->to]) {
                reached_[link->to] = true;
                open.push_back(link->to);
            }
        }
        return order;
    }

private:
    /// Removes the first link from an object's list. Null if the list is empty.
    const chain_link* take_link(std::size_t object) noexcept {
        const std::size_t link = first_[object];
        if (link == 0) return nullptr;
        first_[object] = next_[link - 1];
        return &links_[link - 1];
    }

    const std::vector<chain_link>& links_;
    /// A linked list for each object: its first link, and each link's successor. Links count from 1, and 0 ends a list.
    std::vector<std::size_t> first_;
    std::vector<std::size_t> next_;
    std::vector<bool> reached_;
};

inline constexpr std::string_view chain_too_long =
    "the data is nested deeper than limits.max_depth; for a long chain of pointers, have a container own the objects";

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_POINTERS_GRAPH_POINTER_TRACER_HPP
#define KEEPSAKE_POINTERS_GRAPH_POINTER_TRACER_HPP

#ifndef KEEPSAKE_POINTERS_GRAPH_OBJECT_BODIES_HPP
#define KEEPSAKE_POINTERS_GRAPH_OBJECT_BODIES_HPP

#ifndef KEEPSAKE_FORMAT_SCHEMA_NUMBERS_HPP
#define KEEPSAKE_FORMAT_SCHEMA_NUMBERS_HPP

namespace keepsake::detail {

/// Numbers the run-time schemas of a save from 0, in order of first use. Schemas with equal bytes share a number.
KEEPSAKE_DETAIL_LAZY class schema_numbers {
public:
    /// Whether a schema's checksum serves as its number. That is for sort keys, which must not depend on what was
    /// numbered before.
    bool by_checksum = false;

    KEEPSAKE_DETAIL_NOINLINE std::size_t number(byte_view data) {
        if (by_checksum) return crc32c(data);
        if (as_text(data) == last_) return last_number_;
        if (!numbers_.contains(as_text(data))) append(data);
        const auto known = numbers_.find(as_text(data));
        last_ = known->first;
        last_number_ = known->second;
        return last_number_;
    }

    KEEPSAKE_DETAIL_INLINE std::size_t number(const schema& type) {
        if (KEEPSAKE_DETAIL_RARELY(last_parsed_.get() != &type)) {
            last_parsed_number_ = number(type.stored_bytes());
            last_parsed_ = type.shared_from_this();
        }
        return last_parsed_number_;
    }

    /// Gives `data` the next number, even if it has one.
    void append(byte_view data) {
        cost_ += schema_cost(data.size());
        all_.emplace_back(as_text(data));
        numbers_.emplace(all_.back(), all_.size() - 1);
    }

    const std::deque<std::string>& all() const noexcept { return all_; }
    /// What the schemas count towards `limits::max_schema_size`.
    std::size_t cost() const noexcept { return cost_; }

private:
    std::deque<std::string> all_;
    std::unordered_map<std::string_view, std::size_t> numbers_;
    /// The last answer of each `number`, since one schema tends to be asked for many times in a row.
    std::string_view last_;
    std::size_t last_number_ = 0;
    std::shared_ptr<const schema> last_parsed_;
    std::size_t last_parsed_number_ = 0;
    std::size_t cost_ = 0;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_POINTERS_GRAPH_OBJECT_TABLE_HPP
#define KEEPSAKE_POINTERS_GRAPH_OBJECT_TABLE_HPP

// What the pointers of one payload lead to. Each target has an entry, which is an object once a pointer that can own
// has reached it. Any other entry is written as a trail. Entries count from 1, and 0 stands for the root.

#ifndef KEEPSAKE_POINTERS_GRAPH_MEMORY_CLAIMS_HPP
#define KEEPSAKE_POINTERS_GRAPH_MEMORY_CLAIMS_HPP

namespace keepsake::detail {

/// The memory of a save's shared objects. No object may overlap the root or another, since a load makes each apart.
KEEPSAKE_DETAIL_LAZY class memory_claims {
public:
    /// `entry` is the object's in the `object_table`.
    void add(const void* object, std::size_t size, std::size_t entry) {
        const auto begin = reinterpret_cast<std::uintptr_t>(object);
        claims_.push_back({begin, begin + size, entry});
    }

    /// The first entry that overlaps the root, an earlier entry or an earlier payload's object; or `SIZE_MAX`.
    /// Objects of `one_type` cannot overlap each other, so they need no sorting.
    std::size_t first_overlap(byte_view root, bool one_type) {
        const auto by_address = [](const claim& a, const claim& b) { return a.begin < b.begin; };
        if (!one_type) std::sort(claims_.begin(), claims_.end(), by_address);
        const auto root_begin = reinterpret_cast<std::uintptr_t>(root.data());
        std::size_t first = SIZE_MAX;
        claim furthest{};
        for (const claim& one : claims_) {
            const auto next = earlier_.upper_bound(one.begin);
            if (root_begin - one.begin < one.end - one.begin || one.begin - root_begin < root.size() ||
                (next != earlier_.end() && next->second < one.end))
                first = (std::min)(first, one.entry);
            if (!one_type && one.begin < furthest.end) first = (std::min)(first, (std::max)(one.entry, furthest.entry));
            if (one.end > furthest.end) furthest = one;
        }
        return first;
    }

    /// Keeps the claims, to be checked against those of later payloads.
    void remember() {
        for (const claim& one : claims_) earlier_.emplace(one.end, one.begin);
    }

    void clear() noexcept { claims_.clear(); }

private:
    struct claim {
        std::uintptr_t begin;
        std::uintptr_t end;
        std::size_t entry;
    };

    std::vector<claim> claims_;
    /// The start of each object of the earlier payloads, by its end.
    std::map<std::uintptr_t, std::uintptr_t> earlier_;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_POINTERS_GRAPH_OBJECT_SOURCE_HPP
#define KEEPSAKE_POINTERS_GRAPH_OBJECT_SOURCE_HPP

// How a pointer describes its target to the `object_writer`.

namespace keepsake::detail {

struct object_type;

/// How to write one object.
struct object_source {
    /// Empty where the pointer only observes.
    byte_view schema{};
    /// As in `pointer_type`: the kind of shared pointer that holds the object, or null for the standard one.
    const type_id* family = nullptr;
    const write_ops* type = nullptr;
    const void* object = nullptr;
    /// What a load will spend on making the object. It is the size of a C++ object, and 0 for any other.
    std::size_t cost = 0;
    /// Keeps the object, and so its address, until the save ends. Null for an object with one owner.
    std::shared_ptr<const void> holder{};
    /// Set if the object is passed on as it is, and not written. See `section_writer::pins_objects`.
    std::shared_ptr<live_object> live{};
    /// Null unless the object is a C++ object that lasts as long as the save.
    const object_type* lasting = nullptr;
    /// Whether loading the object twice gives one object, as the hooks of a script's host do.
    bool repeatable = false;
    /// Whether a load reads the object inside the first pointer to it, although it is shared.
    bool nested = false;
    /// Set for an object with one owner that comes from a file: the levels that are left for it. The file decides how
    /// long a chain of such objects is, so each is written after its owner, as a shared object is.
    std::optional<int> stored_depth{};
};

inline bool same_type(const type_id* a, const type_id* b) noexcept {
    return a == b || (a != nullptr && b != nullptr && *a == *b);
}

/// The identity of an object. A key without an address is never found again, so its object cannot be shared.
struct object_key {
    /// Of a C++ object, or of the `object_store` that has a stored one.
    const void* address = nullptr;
    /// Tells apart what has one address and no `type`, such as the objects of a store.
    std::size_t detail = 0;
    const type_id* type = nullptr;

    /// The key for shared pointers to this address, once the address is known to be inside something else.
    object_key as_alias() const noexcept { return {address, ~detail, type}; }

    friend bool operator==(const object_key& a, const object_key& b) noexcept {
        return a.address == b.address && a.detail == b.detail && same_type(a.type, b.type);
    }
    struct hash {
        std::size_t operator()(const object_key& key) const noexcept {
            return std::hash<const void*>()(key.address) + key.detail;
        }
    };
};

using object_set = std::unordered_set<object_key, object_key::hash>;

/// A C++ object that a migration step returned. Without a type, the owner holds a `script_cell`.
struct pinned_object {
    const object_type* type = nullptr;
    std::shared_ptr<void> owner;
};

/// The C++ object that a stored object stands for.
struct live_object : public polymorphic_base {
    /// Fills in how to save the object. False once it is gone.
    virtual bool describe(object_key& key, object_source& source) const = 0;
    /// Has no owner unless the object comes from a migration step.
    virtual pinned_object pin() const = 0;
};

/// A trail to be written.
struct trail_source {
    trail_state state = trail_state::exact;
    /// The object that the steps start from. It has no address for the root.
    object_key owner{};
    std::size_t count = 0;
    /// The `count` steps, each as a block.
    bytes steps{};
    /// How many of the steps a load may not have met in an earlier trail.
    std::size_t new_steps = 0;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Names a pointer: the `index`th one that is not null in the object of an `entry`.
struct pointer_site {
    std::size_t entry = 0;
    std::size_t index = 0;
};

/// The part of an entry that every further pointer to it needs. Such pointers lead anywhere, so the marks are small and
/// lie together.
struct object_mark {
    object_key key;
    /// The entry's number in the document, from 1. It is 0 until the entry is numbered.
    std::uint32_t number = 0;
    bool is_object = false;
    /// Whether one pointer alone owns the object.
    bool unique = false;
    /// Whether `object_source::family` is set.
    bool has_family = false;
    /// Whether an observer or an alias of the game's leads here, and not only a kept one, so that the target has to be
    /// found.
    bool needed = false;
};

struct object_entry {
    object_entry() noexcept {} // NOLINT(modernize-use-equals-default): `{}` would zero it twice
    object_source source{};
    /// For an entry that is no object. Null until the way to the target is known.
    trail_source* trail = nullptr;
    /// The first owning pointer to the entry, or else the first pointer of the game's. Errors name it.
    pointer_site site{};
    /// Where `object_bodies` has the entry's bytes and gaps.
    std::size_t data = 0;
    std::size_t data_end = 0;
    std::size_t gaps = 0;
    std::size_t gaps_end = 0;
    std::uint32_t schema = 0;
    /// Whether a pointer that owns has reached the object, and not only a weak one.
    bool owned = false;
    /// Whether an aliasing weak pointer leads here, so that the target has to be inside a shared object.
    bool needs_owner = false;
    /// Whether the writing of the object's body has begun, and whether the filling of its gaps has.
    bool written = false;
    bool started = false;
};

inline constexpr std::string_view leads_inside =
    "this pointer leads into the root or into another saved object, or holds that object as another type, in a way "
    "that a load could not bring back";

inline constexpr std::string_view two_owners =
    "this pointer owns an object that something else in the save owns too; mark all but one keepsake::observes";

/// Where one pointer leads. Without an `entry` there is nothing to write, and the save has failed unless `owns` is set.
struct meeting {
    std::size_t entry = 0;
    bool owns = false;
};

KEEPSAKE_DETAIL_LAZY class object_table {
public:
    /// How many entries are no objects.
    std::size_t trails = 0;
    /// The C++ types of the objects that last as long as the save.
    std::vector<const object_type*> types;
    /// The keys of shared pointers that lead into something else. They outlast an attempt to write the payload.
    object_set aliases;
    /// Whether this attempt has found more aliases, and so has to be made again.
    bool new_aliases = false;
    /// The first mistake in ownership, or empty; and the pointer that it is about. A new alias may explain it away.
    std::string_view fault;
    pointer_site fault_site;

    std::size_t size() const noexcept { return marks_.size(); }
    object_entry& at(std::size_t entry) noexcept { return entries_[entry - 1]; }
    /// Valid until an entry is added.
    object_mark& mark(std::size_t entry) noexcept { return marks_[entry - 1]; }

    /// The entry with this key, or 0.
    std::size_t find(const object_key& key) const noexcept {
        return index_.empty() ? 0 : to_size(index_[probe(key, hash_of(key))] & entry_mask);
    }

    KEEPSAKE_DETAIL_INLINE std::size_t find_or_add(const object_key& key) {
        if (KEEPSAKE_DETAIL_RARELY(2 * size() >= index_.size())) grow();
        const std::uint64_t hash = hash_of(key);
        std::uint64_t& found = index_[probe(key, hash)];
        if (found != 0) return to_size(found & entry_mask);
        entries_.emplace_back();
        marks_.emplace_back().key = key;
        ++trails;
        if (key.address != nullptr) found = hash | size();
        return size();
    }

    /// A hint that `meet` will soon be asked for this address. It prefetches the address's cell of the index, and the
    /// mark for an earlier hint, whose cell has arrived by now.
    void expect(const void* address) noexcept {
        if (index_.empty() || address == nullptr) return;
        const std::uint64_t hash = hash_of({address});
        prefetch(&index_[to_size(hash >> shift_)], 0);
        const std::uint64_t earlier = std::exchange(expected_[hints_++ % std::size(expected_)], hash);
        std::size_t i = to_size(earlier >> shift_);
        while (index_[i] != 0 && (index_[i] & ~entry_mask) != earlier) i = next_cell(i);
        if (index_[i] != 0) prefetch(&mark(to_size(index_[i] & entry_mask)), 0);
    }

    void add_alias(const object_key& key) {
        if (aliases.insert(key).second) new_aliases = true;
    }

    void add_fault(pointer_site site, std::string_view reason) {
        if (!fault.empty()) return;
        fault = reason;
        fault_site = site;
    }

    void set_trail(object_entry& entry, trail_source trail) {
        if (entry.trail == nullptr) entry.trail = &trail_sources_.emplace_back();
        *entry.trail = std::move(trail);
    }

    /// Enters a pointer that is not null, and may move from `source`. A source without a schema observes whatever has
    /// the `key`. Gives no entry if an earlier payload has the object.
    KEEPSAKE_DETAIL_INLINE meeting meet(const object_key& key, object_source& source, ownership holds,
                                        pointer_site site) {
        if (KEEPSAKE_DETAIL_RARELY(!aliases.empty()) && source.holder && key.type != nullptr && aliases.contains(key))
            return meet_alias(key, source, holds, site);
        const std::size_t index = find_or_add(key);
        if (source.schema.empty()) return source.object != nullptr ? observe(index, site) : meeting{index};
        object_mark& known = mark(index);
        const bool unique = holds == ownership::unique;
        if (!known.is_object) {
            if (KEEPSAKE_DETAIL_RARELY(!earlier_.empty()) && earlier_.contains(key)) return {};
            // An object that is passed on as it is gets a stand-in, with the schema of a bool.
            if (source.live) source = {.schema = as_bytes({"\1\0", 2}), .live = std::move(source.live)};
            if (source.lasting != nullptr && (types.empty() || types.back() != source.lasting))
                note_type(source.lasting);
            if (source.holder && source.cost != 0) claims_.add(source.object, source.cost, index);
            known.is_object = true;
            known.unique = unique;
            known.has_family = source.family != nullptr;
            at(index).source = std::move(source);
            at(index).site = site;
            --trails;
        } else if (unique != known.unique && key.type != nullptr) {
            add_alias(key);
        } else if (unique) {
            add_fault(site, two_owners);
        } else if (!same_type(source.family, known.has_family ? at(index).source.family : nullptr)) {
            add_fault(site, "two kinds of shared pointer hold this object, and a load could make only one");
        } else if (known.has_family && as_text(source.schema) != as_text(at(index).source.schema)) {
            add_fault(site,
                      "two pointers hold this object as different run-time types; describe both with derived_from");
        }
        if (holds == ownership::weak) return {index};
        object_entry& entry = at(index);
        if (!entry.owned && !entry.written) entry.site = site;
        entry.owned = true;
        return {index, true};
    }

    /// Adds a fault if a shared object's memory overlaps the root's, or another's.
    void check_overlaps(byte_view root) {
        const std::size_t first = claims_.first_overlap(root, types.size() == 1);
        if (first != SIZE_MAX) add_fault(at(first).site, leads_inside);
    }

    /// Calls `use(key, source)` for each object that a second payload must not have too.
    template <class Use>
    void each_shared(const Use& use) {
        for (std::size_t i = 1; i <= size(); ++i) {
            const object_source& source = at(i).source;
            if (mark(i).is_object && !mark(i).unique && source.holder && !source.repeatable) use(mark(i).key, source);
        }
    }

    /// Makes later payloads fail if they share an object with this one.
    void remember_shared() {
        each_shared([&](const object_key& key, const object_source& source) {
            earlier_holders_.push_back(source.holder);
            earlier_.insert(key);
        });
        claims_.remember();
        aliases.clear();
    }

    /// Keeps the aliases, and what is known of earlier payloads.
    void clear() noexcept {
        entries_.clear();
        marks_.clear();
        trail_sources_.clear();
        index_.clear();
        claims_.clear();
        types.clear();
        fault = {};
        trails = 0;
    }

private:
    static constexpr std::uint64_t entry_mask = UINT32_MAX;

    /// Neighbours in memory, which tend to be met together, are neighbours in the index.
    static std::uint64_t hash_of(const object_key& key) noexcept {
        const std::uint64_t address{reinterpret_cast<std::uintptr_t>(key.address)};
        const std::uint64_t mixed = ((address >> 8) + key.detail) * 0x9E3779B97F4A7C15;
        return ((mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15 ^ (address & 0xFF) << 30) & ~entry_mask;
    }

    std::size_t next_cell(std::size_t i) const noexcept { return (i + 1) & (index_.size() - 1); }

    /// The cell of the index that has the key, or else the empty one where the key would go.
    KEEPSAKE_DETAIL_INLINE std::size_t probe(const object_key& key, std::uint64_t hash) const noexcept {
        for (std::size_t i = to_size(hash >> shift_);; i = next_cell(i)) {
            const std::uint64_t known = index_[i];
            if (known == 0 || ((known & ~entry_mask) == hash && marks_[to_size(known & entry_mask) - 1].key == key))
                return i;
        }
    }

    KEEPSAKE_DETAIL_NOINLINE void grow() {
        if (index_.empty()) {
            shift_ = 64 - 4;
            index_.resize(16);
            return;
        }
        std::vector<std::uint64_t> old(4 * index_.size());
        old.swap(index_);
        shift_ -= 2;
        marks_.reserve(index_.size() / 2);
        for (const std::uint64_t known : old) {
            if (known == 0) continue;
            std::size_t i = to_size(known >> shift_);
            while (index_[i] != 0) i = next_cell(i);
            index_[i] = known;
        }
    }

    meeting observe(std::size_t index, pointer_site site) noexcept {
        object_mark& known = mark(index);
        if (!known.needed && !known.is_object) at(index).site = site;
        known.needed = true;
        return {index};
    }

    KEEPSAKE_DETAIL_COLD meeting meet_alias(const object_key& key, const object_source& source, ownership holds,
                                            pointer_site site) {
        const std::size_t alias = find_or_add(key.as_alias());
        if (source.family != nullptr) add_fault(site, leads_inside);
        if (holds == ownership::weak) at(alias).needs_owner = true;
        return observe(alias, site);
    }

    KEEPSAKE_DETAIL_NOINLINE void note_type(const object_type* type) {
        if (std::find(types.begin(), types.end(), type) == types.end()) types.push_back(type);
    }

    stable_list<object_entry> entries_;
    std::vector<object_mark> marks_;
    stable_list<trail_source> trail_sources_;
    /// An open-addressing table. A cell is 0, or has the high half of a key's hash above the key's entry.
    std::vector<std::uint64_t> index_;
    /// Turns a hash into its first cell.
    int shift_ = 0;
    /// A ring with the hashes of the last hints.
    std::uint64_t expected_[8]{};
    std::size_t hints_ = 0;
    memory_claims<> claims_;
    /// The shared objects of earlier payloads. They are kept alive so that no other object takes their addresses.
    object_set earlier_;
    std::vector<std::shared_ptr<const void>> earlier_holders_;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// A number that is missing from a body: that of an entry, or of a schema.
struct body_gap {
    /// From the start of the body.
    std::size_t offset = 0;
    /// 0 in the gap for a schema.
    std::size_t entry = 0;
    /// Whether the pointer owns the entry's object, and its levels below the top of the body.
    bool owns = false;
    int levels = 0;
    /// An index into `object_bodies::gap_schemas`.
    std::size_t schema = 0;
    /// What goes into the gap. Filling the gap adds the entry's or the schema's number to this.
    std::size_t number = 0;
};

/// The body that is being written.
struct open_body {
    /// 0 while the root is written, which has no gaps.
    std::size_t entry = 0;
    /// The body's offset in the scratch buffer.
    std::size_t start = 0;
    /// How many pointers that are not null the body has so far.
    std::size_t pointers = 0;
    /// The levels that were left at the top of the body.
    int depth = 0;
};

/// The bytes of each entry, which are its body. A body is written to a scratch buffer, after the unfinished bodies of
/// its owners, and is moved out of there once it is complete.
KEEPSAKE_DETAIL_LAZY class object_bodies {
public:
    open_body current;
    /// Those of all the complete bodies.
    std::vector<body_gap> gaps;
    /// The schemas that gaps are waiting for.
    schema_numbers<> gap_schemas;

    /// Leaves a gap at `at` in the current body.
    KEEPSAKE_DETAIL_INLINE body_gap& add_gap(const writer& out, const std::byte* at) {
        open_gaps_.push_back({out.offset(at) - current.start});
        return open_gaps_.back();
    }

    /// Writes a body while no other is open.
    KEEPSAKE_DETAIL_NOINLINE bool write_outermost(writer& out, object_entry& entry, std::size_t index, int depth) {
        writer apart(out.state, scratch_);
        const bool written = write(apart, apart.start(0, 1), entry, index, depth) != nullptr;
        out.memory += apart.memory;
        return written;
    }

    /// Writes a body from `at` on, which is in the scratch buffer. Returns that position again, or null.
    KEEPSAKE_DETAIL_INLINE std::byte* write(writer& out, std::byte* at, object_entry& entry, std::size_t index,
                                            int depth) {
        const std::size_t start = out.offset(at);
        const std::size_t first_gap = open_gaps_.size();
        const open_body outer = std::exchange(current, {index, start, 0, depth});
        const bool transient = out.state.transient;
        if (entry.source.holder) out.state.transient = false;
        entry.written = true;
        const std::byte* end = entry.source.type != nullptr
                                   ? entry.source.type->write(out, at, entry.source.object, depth)
                                   : out.varint(at, 0);
        out.state.transient = transient;
        current = outer;
        return end != nullptr ? finish(out, entry, start, end, first_gap) : nullptr;
    }

    /// `owner` is the number of the object that the trail starts from, or 0 for the root.
    void write_trail(object_entry& entry, const trail_source& trail, std::size_t owner) {
        entry.data = data_.size();
        append_varint(data_, static_cast<std::uint64_t>(trail.state));
        append_varint(data_, owner);
        append_varint(data_, trail.count);
        append_bytes(data_, trail.steps);
        entry.data_end = data_.size();
    }

    /// Puts the bodies of the entries in `order` together, with their gaps filled.
    bytes section(object_table<>& table, const std::vector<std::size_t>& order, std::size_t schemas) const {
        const std::size_t widest =
            varint_size(data_.size() + gaps.size() * max_varint_size + order.size() + schemas + 1);
        bytes all(data_.size() + (gaps.size() + 2 * order.size()) * widest);
        std::byte* at = all.data();
        for (const std::size_t index : order) {
            const object_entry& entry = table.at(index);
            std::size_t size = entry.data_end - entry.data;
            for (std::size_t i = entry.gaps; i != entry.gaps_end; ++i) size += varint_size(gaps[i].number);
            at = put_varint(put_varint(at, entry.schema), size);
            const std::byte* from = data_.data() + entry.data;
            for (std::size_t i = entry.gaps; i != entry.gaps_end; ++i) {
                const std::byte* gap = data_.data() + entry.data + gaps[i].offset;
                at = put_varint(std::copy(from, gap, at), gaps[i].number);
                from = gap;
            }
            at = std::copy(from, data_.data() + entry.data_end, at);
        }
        all.resize(to_size(at - all.data()));
        return all;
    }

    void clear() noexcept {
        data_.clear();
        gaps.clear();
        current = {};
    }

private:
    KEEPSAKE_DETAIL_NOINLINE std::byte* finish(writer& out, object_entry& entry, std::size_t start,
                                               const std::byte* end, std::size_t first_gap) {
        out.memory += entry.source.cost;
        entry.data = data_.size();
        data_.insert(data_.end(), std::as_const(scratch_).data() + start, end);
        entry.data_end = data_.size();
        entry.gaps = gaps.size();
        for (std::size_t i = first_gap; i != open_gaps_.size(); ++i) gaps.push_back(open_gaps_[i]);
        entry.gaps_end = gaps.size();
        while (open_gaps_.size() != first_gap) open_gaps_.pop_back();
        return scratch_.data() + start;
    }

    /// The complete bodies.
    bytes data_;
    /// The unfinished bodies, and their gaps.
    bytes scratch_;
    std::vector<body_gap> open_gaps_;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Finds the path to a pointer for an error message. A save keeps no paths, so the tracer writes each object between
/// the root and the pointer again, and has the write fail at the pointer that leads on. Each failure adds its steps.
KEEPSAKE_DETAIL_LAZY class pointer_tracer {
public:
    /// The `pointer_site::index` at which the write has to fail.
    std::size_t stop_at = SIZE_MAX;

    bool is_tracing() const noexcept { return stop_at != SIZE_MAX; }

    /// Puts the way from the entry `top` to `site` before the path of the save's failure. Returns false.
    KEEPSAKE_DETAIL_COLD bool trace(save_state& state, object_table<>& table, open_body& current, pointer_site site,
                                    std::size_t top) {
        // Of a long way, only this many objects at each end are shown.
        constexpr std::size_t shown = 64;
        std::size_t left = 0;
        for (std::size_t entry = site.entry; entry != top && entry != 0; entry = table.at(entry).site.entry) ++left;
        const object_source root{.type = state.root_writing, .object = state.root.data()};
        bytes scratch;
        for (std::size_t done = 0;; ++done, --left) {
            const object_source& source = site.entry != 0 ? table.at(site.entry).source : root;
            const bool exists = site.entry == 0 || source.holder || source.lasting != nullptr;
            if ((done <= shown || left < shown) && exists && source.type != nullptr) {
                writer again(state, scratch);
                stop_at = site.index;
                current = {};
                source.type->write(again, again.start(0, 0), source.object, state.options.limits.max_depth);
            }
            if (left == 0) return false;
            site = table.at(site.entry).site;
        }
    }
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

inline constexpr std::string_view shared_between_records =
    "another actor's record reaches this object too, so a restore would split it; make it an actor and hold an "
    "actor_ref, or keep it in a global";

/// Writes the pointers of one payload, and the objects and trails that they lead to.
KEEPSAKE_DETAIL_LAZY class object_writer {
public:
    explicit object_writer(schema_numbers<>& schemas) : schemas_(schemas) {}

    object_table<> table;
    object_bodies<> bodies;
    /// The entries in the document's order.
    std::vector<std::size_t> order;
    /// Finds the trails of observers and aliases. The first pointer of the game's sets it, so that a program without
    /// one does not compile it.
    void (*locate)(const save_state& state, object_table<>& table) = nullptr;
    /// The `target_ranks`, which are made when a container of pointers first needs sorting.
    std::shared_ptr<void> ranks;

    /// The first half of `write_pointer`, which does not recurse, and so spares the stack.
    KEEPSAKE_DETAIL_INLINE meeting meet(writer& out, const std::byte* at, const object_key& key, object_source& source,
                                        ownership holds) {
        const pointer_site site{bodies.current.entry, bodies.current.pointers++};
        if (KEEPSAKE_DETAIL_RARELY(tracer_.is_tracing())) return {0, site.index != tracer_.stop_at};
        const meeting met = table.meet(key, source, holds, site);
        if (KEEPSAKE_DETAIL_RARELY(met.entry == 0)) {
            out.fail(at, errc::shared_object, shared_between_records);
        }
        return met;
    }

    /// The second half. It writes the body of an object that a load will read inside this pointer, and then the number.
    KEEPSAKE_DETAIL_NOINLINE std::byte* write_met(writer& out, std::byte* at, meeting met, int depth) {
        if (met.entry == 0) return met.owns ? at : nullptr;
        if (!met.owns) return refer(out, at, met.entry, false, 0);
        object_entry& entry = table.at(met.entry);
        if ((table.mark(met.entry).unique || entry.source.nested) && !entry.source.stored_depth && !entry.written) {
            if (bodies.current.entry != 0) at = bodies.write(out, at, entry, met.entry, depth);
            else if (!bodies.write_outermost(out, entry, met.entry, depth)) return nullptr;
            if (at == nullptr) return nullptr;
        }
        const int top = bodies.current.entry != 0 ? bodies.current.depth : out.state.options.limits.max_depth;
        return refer(out, at, met.entry, true, top - depth);
    }

    /// Writes a pointer that is not null. With an empty `source` it observes whatever has the `key`.
    KEEPSAKE_DETAIL_NOINLINE std::byte* write_pointer(writer& out, std::byte* at, const object_key& key,
                                                      object_source source, ownership holds, int depth) {
        return out.state.sorting ? out.varint(at, 1) : write_met(out, at, meet(out, at, key, source, holds), depth);
    }

    /// Writes a pointer to a trail that comes from an earlier save. `holder` keeps the key's address taken.
    std::byte* write_trail(writer& out, std::byte* at, object_key key, std::shared_ptr<const void> holder,
                           trail_source trail) {
        if (!out.state.sorting && !tracer_.is_tracing()) {
            object_entry& entry = table.at(table.find_or_add(key));
            table.set_trail(entry, std::move(trail));
            entry.source.holder = std::move(holder);
        }
        return write_pointer(out, at, key, {}, ownership::observer, 0);
    }

    /// Writes the objects that only weak pointers have reached. Doing so may add to `order`.
    bool write_outstanding(writer& out) {
        for (std::size_t i = 0; started_ + table.trails != table.size() && i < order.size(); ++i) {
            if (!table.mark(order[i]).is_object || table.at(order[i]).started || start_all(out, order[i], 0)) continue;
            out.within("(weakly held object)");
            return false;
        }
        return true;
    }

    /// Call it after the payload. False after a failure, or if the table has `new_aliases`.
    bool finish(writer& out) {
        if (!write_outstanding(out)) return false;
        table.check_overlaps(out.state.root);
        if (locate != nullptr) locate(out.state, table);
        locate = nullptr;
        if (table.new_aliases) return false;
        if (!table.fault.empty()) return fail_at(out, table.fault_site, errc::shared_object, table.fault);
        const std::size_t too_deep =
            deep_ ? ownership_chains<>(links_, table.size()).first_too_deep(out.state.options.limits.max_depth) : 0;
        if (too_deep != 0) return fail_at(out, table.at(too_deep).site, errc::limit_exceeded, chain_too_long);
        for (std::size_t i = 1; table.trails != 0 && i <= table.size(); ++i) {
            if (!table.mark(i).is_object) write_trail_body(out, table.at(i));
        }
        return true;
    }

    /// The contents of the objects section, after `finish`.
    bytes section() { return bodies.section(table, order, schemas_.all().size()); }

    /// Makes ready for another attempt at the payload.
    void clear() {
        table.clear();
        bodies.clear();
        order.clear();
        ranks.reset();
        links_.clear();
        started_ = 0;
        deep_ = false;
    }

    /// Makes ready for another payload, which shares the schemas and must share no object.
    void next_payload() {
        table.remember_shared();
        clear();
    }

private:
    /// An object whose gaps are being filled.
    struct unfilled {
        std::size_t entry;
        std::size_t next_gap;
        /// Of the object, below the root.
        std::int64_t level;
    };

    /// Writes an entry's number, or leaves a gap for it. `levels` is as in `body_gap`.
    KEEPSAKE_DETAIL_NOINLINE std::byte* refer(writer& out, std::byte* at, std::size_t index, bool owns, int levels) {
        if (bodies.current.entry != 0 && (owns || table.mark(index).number == 0)) {
            body_gap& gap = bodies.add_gap(out, at);
            gap.entry = index;
            gap.owns = owns;
            gap.levels = levels;
            return at;
        }
        const std::size_t number = number_of(index);
        if (owns) links_.push_back({0, index, levels});
        return !owns || table.at(index).started || start_all(out, index, levels) ? out.varint(at, number) : nullptr;
    }

    std::size_t number_of(std::size_t index) {
        object_mark& known = table.mark(index);
        if (known.number == 0) {
            order.push_back(index);
            known.number = static_cast<std::uint32_t>(order.size());
        }
        return known.number;
    }

    /// Writes an object that is `level` levels below the root unless it is written already, and queues its gaps.
    KEEPSAKE_DETAIL_INLINE bool start(writer& out, std::size_t index, std::int64_t level) {
        const int most = out.state.options.limits.max_depth;
        object_entry& entry = table.at(index);
        entry.started = true;
        ++started_;
        entry.schema = static_cast<std::uint32_t>(schemas_.number(entry.source.schema));
        if (level > most) deep_ = true;
        if (!entry.written && !bodies.write_outermost(out, entry, index, entry.source.stored_depth.value_or(most)))
            return false;
        if (entry.gaps != entry.gaps_end) unfilled_.push_back({index, entry.gaps, level});
        return true;
    }

    /// Writes and numbers an object and all that it owns, depth first.
    bool start_all(writer& out, std::size_t first, std::int64_t level) {
        if (!start(out, first, level)) return false;
        while (!unfilled_.empty()) {
            unfilled& top = unfilled_.back();
            if (top.next_gap == table.at(top.entry).gaps_end) {
                unfilled_.pop_back();
                continue;
            }
            body_gap& gap = bodies.gaps[top.next_gap++];
            const std::size_t index = gap.entry;
            gap.number +=
                index != 0 ? number_of(index) : schemas_.number(as_bytes(bodies.gap_schemas.all()[gap.schema]));
            if (!gap.owns) continue;
            links_.push_back({top.entry, index, gap.levels});
            if (!table.at(index).started && !start(out, index, top.level + gap.levels))
                return tracer_.trace(out.state, table, bodies.current, table.at(index).site, first);
        }
        return true;
    }

    /// Writes the trail of an entry that no pointer owns. It is `lost` if there is no trail or its owner was not saved,
    /// as can happen to an observer that `unknown_fields` holds.
    void write_trail_body(writer& out, object_entry& entry) {
        if (trail_schema_.empty()) trail_schema_ = trail_schema();
        entry.schema = static_cast<std::uint32_t>(schemas_.number(trail_schema_));
        const std::size_t owner = entry.trail != nullptr ? table.find(entry.trail->owner) : 0;
        const bool has_owner = owner != 0 && table.mark(owner).is_object;
        if (entry.trail == nullptr || (entry.trail->owner.address != nullptr && !has_owner))
            table.set_trail(entry, {trail_state::lost});
        bodies.write_trail(entry, *entry.trail, has_owner ? table.mark(owner).number : 0);
        out.memory += (entry.trail->new_steps + 1) * trail_step_cost;
    }

    bool fail_at(writer& out, pointer_site site, errc code, std::string_view reason) {
        out.fail(error(code, std::string(reason)));
        return tracer_.trace(out.state, table, bodies.current, site, 0);
    }

    schema_numbers<>& schemas_;
    bytes trail_schema_;
    pointer_tracer<> tracer_;
    std::vector<unfilled> unfilled_;
    /// How many entries are `started`.
    std::size_t started_ = 0;
    std::vector<chain_link> links_;
    /// Whether the chain of owners that first reached some object was too long. A shorter chain may exist.
    bool deep_ = false;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

class table_extension;

/// Collects the run-time schemas and the objects that a payload refers to, and writes them as the sections after it.
KEEPSAKE_DETAIL_LAZY class section_writer final : public section_output {
public:
    /// The save's section writer, which is made at first use.
    static section_writer& of(save_state& state) {
        if (KEEPSAKE_DETAIL_RARELY(!state.tables)) add_to(state);
        return static_cast<section_writer&>(*state.tables);
    }

    schema_numbers<> schemas;
    object_writer<> objects{schemas};
    schema_cache own_cache;
    /// Parses schemas. A load or a world puts its own cache here.
    schema_cache* cache = &own_cache;
    /// Set while a migration's value is written back. The value's types and pointers are then numbered by the
    /// extension.
    table_extension* extension = nullptr;
    /// Set while a migration step's result becomes a value. Its shared objects are then held as they are, not written.
    bool pins_objects = false;
    /// The cost so far of the stored objects that are written once for each pointer to them. `max_memory` bounds it.
    std::uint64_t copied = 0;
    /// For each object of a `runtime_object` field: the root of the first record that has it.
    std::unordered_map<const void*, const void*> viewed_by;

    /// Writes a schema's number, plus `extra`. Inside an object, it leaves a gap for the number.
    KEEPSAKE_DETAIL_NOINLINE std::byte* write_schema(writer& out, std::byte* at, byte_view schema, int extra = 0) {
        if (objects.bodies.current.entry == 0) return out.varint(at, schemas.number(schema) + to_size(extra));
        body_gap& gap = objects.bodies.add_gap(out, at);
        gap.schema = objects.bodies.gap_schemas.number(schema);
        gap.number = to_size(extra);
        return at;
    }

    KEEPSAKE_DETAIL_INLINE std::byte* write_schema(writer& out, std::byte* at, const schema& type, int extra) {
        return objects.bodies.current.entry == 0 ? out.varint(at, schemas.number(type) + to_size(extra))
                                                 : write_schema(out, at, type.stored_bytes(), extra);
    }

    bool has_objects() const noexcept { return !objects.order.empty(); }

    /// Call it after the payload. After false, ask `try_again` whether the save has failed.
    bool finish_objects(writer& out) {
        if (!objects.finish(out)) return false;
        if (schemas.cost() <= out.state.options.limits.max_schema_size) return true;
        out.fail(schema_too_large(schemas.cost()));
        return false;
    }

    std::byte* write_sections(writer& out, std::byte* at) override {
        if (!finish_objects(out)) return nullptr;
        bytes body;
        for (const std::string& type : schemas.all()) append_block(body, as_bytes(type));
        if (!body.empty()) at = out.block(out.varint(at, static_cast<std::uint64_t>(section::schemas)), body);
        if (!has_objects()) return at;
        return out.block(out.varint(at, static_cast<std::uint64_t>(section::objects)), objects.section());
    }

    bool try_again(save_state& state) override {
        if (state.failure || !objects.table.new_aliases) return false;
        objects.table.new_aliases = false;
        objects.clear();
        if (!state.is_record) schemas = {};
        return true;
    }

    /// Enough of the tables to go over the payload, but not behind its pointers.
    tables outline() const {
        auto parsed = std::make_shared<schema_list>();
        for (const std::string& type : schemas.all()) parsed->push_back(cache->intern(as_bytes(type)));
        tables made{std::move(parsed), has_objects() ? std::make_shared<object_store>() : nullptr, nullptr};
        if (made.store) made.store->objects.resize(objects.order.size());
        return made;
    }

    /// The tables as a reader would have them, with each shared object still tied to its C++ object.
    tables to_tables() {
        tables made = outline();
        if (!has_objects()) return made;
        const bytes data = objects.section();
        cursor in(data);
        made.store = read_objects(in, 0, made);
        for (std::size_t i = 0; i != objects.order.size(); ++i)
            made.store->objects[i].live = objects.table.at(objects.order[i]).source.live;
        return made;
    }

    /// An object that an earlier part of the blank shares is taken from that part, so that the load makes it once.
    bool tables_of_blank(writer& out, schema_cache& parsed, std::shared_ptr<blank_objects>& earlier,
                         tables& made) override {
        if (!earlier) earlier = std::make_shared<blank_objects>();
        cache = &parsed;
        if (!finish_objects(out)) return false;
        const tables own = to_tables();
        if (own.store) own.store->of_blank = true;
        made.added = std::make_shared<added_tables>(added_tables{{own.schemas, nullptr, nullptr}, own.type_count(), 0});
        for (std::size_t i = 0; i != objects.order.size(); ++i) {
            const object_source& source = objects.table.at(objects.order[i]).source;
            object_ref object{own.store, i};
            if (source.holder && source.lasting != nullptr)
                object = earlier->try_emplace({source.object, source.lasting}, object).first->second;
            made.added->objects.push_back(std::move(object));
        }
        return true;
    }

private:
    KEEPSAKE_DETAIL_NOINLINE static void add_to(save_state& state) {
        auto made = std::make_shared<section_writer>();
        made->schemas.by_checksum = state.sorting;
        state.tables = std::move(made);
    }
};

} // namespace keepsake::detail

#endif

// Encodes a `value`. It counts memory exactly as `value_reader` will.
namespace keepsake::detail {

/// `item` must conform to `type`, or `type` must have been inferred from it.
KEEPSAKE_DETAIL_LAZY std::byte* write_value(writer& out, std::byte* at, const value& item, const schema_node& type,
                                            int depth);

/// The schema that `item` was decoded with, if it still conforms, or else an inferred one.
KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE const schema& type_of(const value& item, section_writer<>& output,
                                                                    int depth) {
    const schema_node* origin = value_access::body(item).origin.get();
    if (origin != nullptr && origin == &origin->owner->root() && conforms(item, *origin)) return *origin->owner;
    return *output.cache->intern(type_inference(output.extension != nullptr).schema_of(item, depth));
}

/// Writes a schema's number, plus `extra`. Kept fields add 1, since their 0 says that there are none.
KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE std::byte* write_type(writer& out, std::byte* at, const schema& type,
                                                                    int extra = 0) {
    section_writer<>& output = section_writer<>::of(out.state);
    if (output.extension == nullptr) return output.write_schema(out, at, type, extra);
    return out.varint(at, output.extension->number(type.root()) + to_size(extra));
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

/// The key of a stored object in this save: that of the C++ object that was made from it, or else its own. `guessed` is
/// set if only the C++ object's address is known, which another object may have taken since.
KEEPSAKE_DETAIL_LAZY object_key observed_key(const object_ref& ref, bool& guessed) {
    const stored_object& stored = ref.stored();
    object_key key{ref.store.get(), ref.index};
    object_source source;
    guessed = stored.address != nullptr;
    if (guessed) return {stored.address, 0, stored.made_as};
    if (stored.live) stored.live->describe(key, source);
    return key;
}

/// Writes a stored observer or alias again. The game may have changed the objects along its trail, so the new trail's
/// state says how far it can be trusted.
KEEPSAKE_DETAIL_LAZY std::byte* write_stored_observer(writer& out, std::byte* at, const object_ref& ref) {
    section_writer<>& output = section_writer<>::of(out.state);
    stored_trail stored{trail_state::exact, ref.index + 1};
    const bool direct = !is_trail(*ref.stored().type);
    const tables context = ref.context();
    if (walker in(object_payload(ref, context), 0); !direct && !read_trail(in, stored))
        return out.fail(in.take_failure());
    bool guessed = false;
    trail_source trail{stored.state, {}, stored.steps.size(), {}, stored.steps.size()};
    if (stored.owner != 0) trail.owner = observed_key({ref.store, stored.owner - 1}, guessed);
    if (direct && !guessed) return output.objects.write_pointer(out, at, trail.owner, {}, ownership::observer, 0);
    const bool is_edited = stored.owner != 0 && ref.store->objects[stored.owner - 1].edit != nullptr;
    const bool untouched =
        (trail.owner.address == ref.store.get() && !is_edited) || (out.state.verbatim && stored.owner == 0);
    for (const std::string_view step : stored.steps) {
        append_block(trail.steps, as_bytes(step));
        guessed = guessed || step.find_first_not_of("0123456789") == std::string_view::npos;
    }
    if (!untouched) trail.state = (std::max)(trail.state, guessed ? trail_state::doubtful : trail_state::carried);
    return output.objects.write_trail(out, at, object_key{ref.store.get(), ref.index}.as_alias(), ref.store,
                                      std::move(trail));
}

/// Writes a `kind::pointer`, and has its object saved.
KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE std::byte*
write_object_ref(writer& out, std::byte* at, const object_ref& ref, ownership holds, int depth) {
    if (!ref.store) return out.varint(at, 0);
    section_writer<>& output = section_writer<>::of(out.state);
    if (output.extension != nullptr) return out.varint(at, output.extension->number(ref) + 1);
    if (ref.store->editor != nullptr) ref.store->editor->store(ref);
    if (holds == ownership::observer || is_trail(*ref.stored().type)) return write_stored_observer(out, at, ref);
    object_key key{ref.store.get(), ref.index};
    object_source source;
    if (holds == ownership::unique || !ref.stored().live || !ref.stored().live->describe(key, source)) {
        struct held_object {
            write_ops ops;
            object_ref ref;
        };
        const auto holder = std::make_shared<held_object>(held_object{{&write_stored_object<>}, ref});
        source = {ref.stored().type->stored_bytes(), nullptr, &holder->ops, &holder->ref, 0, holder};
        if (holds == ownership::unique) source.stored_depth = depth;
    }
    auto& table = output.objects.table;
    const std::size_t known = table.find(key);
    if (known != 0 && table.mark(known).is_object && (holds == ownership::unique || table.mark(known).unique)) {
        key = {}; // an object cannot have a unique owner and another, so this owner gets a copy
        output.copied += ref.stored().size + 1024;
        if (output.copied > out.state.options.limits.max_memory)
            return out.fail(at, errc::limit_exceeded, "the kept objects need more than limits.max_memory");
    }
    return output.objects.write_pointer(out, at, key, std::move(source), holds, depth);
}

/// Null unless the value's stored bytes are all that `type` needs.
inline const pending_value* copied_as(const value& item, const schema_node& type) noexcept {
    return type.of != kind::any && type.of != kind::optional && type.of != kind::marked ? value_access::passing(item)
                                                                                        : nullptr;
}

KEEPSAKE_DETAIL_LAZY std::byte* write_value_scalar(writer& out, std::byte* at, const value& item,
                                                   const schema_node& node) {
    std::uint64_t bits = value_access::bits(item);
    const value_body& body = value_access::body(item);
    out.memory += body.text.size();
    for (const value& name : body.items) {
        const schema_member* flag = name.type() == kind::string ? find_member(node, name.text()) : nullptr;
        if (flag == nullptr) return out.fail(at, errc::invalid_value, "flags are a list of at most 64 names");
        bits |= flag->bits;
        out.memory += flag_cost(name.text());
    }
    at = out.room(at, to_size(node.min_size));
    for (std::size_t i = 0; i < node.min_size; ++i) *at++ = static_cast<std::byte>(bits >> (8 * i));
    return at;
}

KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE std::byte*
write_value_bits(writer& out, std::byte* at, std::span<const value> items, const schema_node& node) {
    bytes bits(to_size(node.min_size));
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (items[i].type() != kind::boolean) return out.fail(at, errc::invalid_value, "a bitset is a list of bools");
        bits[i / 8] |= static_cast<std::byte>(value_access::bits(items[i]) << (i % 8));
    }
    return out.append(at, bits);
}

/// Starts a `kind::any` with the number of the value's schema. Gives the type that the value then has to be written as,
/// or null if it was still pending, and so is written already.
KEEPSAKE_DETAIL_LAZY const schema_node* start_typed_value(writer& out, std::byte*& at, const value& item, int depth) {
    section_writer<>& output = section_writer<>::of(out.state);
    const pending_value* stored = value_access::passing(item);
    if (stored == nullptr) {
        const schema& type = type_of(item, output, depth);
        at = write_type(out, at, type);
        return &type.root();
    }
    if (stored->passes == pending_value::passage::in_place) {
        at = out.varint(at, output.extension->number(*stored->type, stored->data));
    } else {
        if (stored->type->of != kind::any) at = out.varint(at, output.extension->number(*stored->type));
        at = out.append(at, stored->data);
    }
    return nullptr;
}

/// Writes one value, without recursion. After a failure it adds each unfinished value to the path of the error.
KEEPSAKE_DETAIL_LAZY class value_writer {
public:
    explicit value_writer(writer& out) noexcept : out_(out) {}

    std::byte* write(std::byte* at, const value& item, const schema_node& type, int depth) {
        at = enter(at, item, type, depth);
        while (typed_items* rest = unwritten_.top()) {
            if (at == nullptr && rest->taken != 0) add_to_path(rest->whole, rest->taken - 1);
            if (at == nullptr || rest->taken == rest->items.size()) unwritten_.pop();
            else at = write_next(at, *rest);
        }
        return at;
    }

private:
    void add_to_path(const schema_node& whole, std::size_t index) {
        if (whole.of == kind::record) out_.within(whole.members[index].name);
        else if (whole.of == kind::tuple) out_.within_field(nullptr, index, whole.children.size());
        else out_.within(index);
    }

    void write_later(std::span<const value> items, const schema_node& whole, int depth) {
        unwritten_.push([&] { return typed_items{items, whole, depth}; });
    }

    KEEPSAKE_DETAIL_INLINE std::byte* write_next(std::byte* at, typed_items& rest) {
        const schema_node& type = rest.next_type();
        const value& item = rest.items[rest.taken++];
        if (is_number(type.of) && value_access::part(item) == nullptr) {
            std::byte stored[8];
            store_le(stored, value_access::bits(item));
            at = out_.room(at, to_size(type.min_size));
            copy_number(at, stored, to_size(type.min_size));
            return at + type.min_size;
        }
        const pending_value* copied = copied_as(item, type);
        if (copied == nullptr) return enter(at, item, type, rest.depth);
        const std::byte* end = copied->data.data() + copied->data.size();
        for (; rest.taken != rest.items.size(); ++rest.taken) { // with the neighbours that it was saved with
            const pending_value* next = copied_as(rest.items[rest.taken], rest.next_type());
            if (next == nullptr || next->data.data() != end) break;
            end += next->data.size();
        }
        return out_.append(at, {copied->data.data(), end});
    }

    /// Writes a value up to its items, going through any optionals, variants and `kind::any`s around it.
    std::byte* enter(std::byte* at, const value& whole, const schema_node& type, int depth) {
        const value* item = &whole;
        for (const schema_node* next = &type;;) {
            const schema_node& node = next->unmarked();
            if (const pending_value* copied = copied_as(*item, node)) return out_.append(at, copied->data);
            out_.memory += value_cost(node);
            if (is_scalar(node.of)) return write_value_scalar(out_, at, *item, node);
            if (is_block(node.of)) return out_.text(at, value_access::body(*item).text);
            if (node.of != kind::bitset && depth < 1) return out_.too_deep(at);
            --depth;
            if (node.of == kind::any) {
                next = start_typed_value(out_, at, *item, depth);
                if (next == nullptr) return at;
                continue;
            }
            if (node.of == kind::optional && item->is_null()) return out_.varint(at, 0);
            if (node.of != kind::optional && node.of != kind::variant) return enter_items(at, *item, node, depth);

            const std::size_t index = node.children.size() == 1 ? 0 : to_size(value_access::bits(*item));
            at = out_.varint(at, node.of == kind::optional ? 1 : index);
            next = node.children[index];
            if (node.of == kind::optional && !nullable(*next)) continue;
            out_.memory += sizeof(value);
            item = &item->items().front();
        }
    }

    std::byte* enter_items(std::byte* at, const value& item, const schema_node& node, int depth) {
        const value_body& body = value_access::body(item);
        const std::span<const value> items = body.items;
        out_.memory += items.size() * sizeof(value);
        if (node.of == kind::bitset) return write_value_bits(out_, at, items, node);
        if (node.of == kind::pointer) return write_object_ref(out_, at, body.object, node.holds, depth);
        if (is_list(node.of)) {
            write_later(items, node, depth);
            return node.of != kind::array || items.empty() ? out_.varint(at, items.size()) : at;
        }
        const std::size_t own = node.children.size();
        if (item.type() != node.of || items.size() < own || (!node.open && items.size() != own))
            return out_.fail(at, errc::invalid_value, "a map's entry is a tuple of a key and a value");
        write_later(items.first(own), node, depth);
        if (!node.open || !body.kept) return node.open || own == 0 ? out_.varint(at, 0) : at;
        out_.memory += value_cost(*body.kept);
        write_later(items.subspan(own), *body.kept, depth); // the top of the stack is written first
        return write_type(out_, at, *body.kept->owner, 1);
    }

    writer& out_;
    pinned_stack<typed_items> unwritten_;
};

template <class>
std::byte* write_value(writer& out, std::byte* at, const value& item, const schema_node& type, int depth) {
    return value_writer(out).write(at, item, type, depth);
}

/// A `kind::any`: the number of the value's schema, and the value.
KEEPSAKE_DETAIL_LAZY std::byte* write_typed_value(writer& out, std::byte* at, const value& item, int depth) {
    const schema_node* type = start_typed_value(out, at, item, depth);
    return type != nullptr ? write_value(out, at, item, *type, depth) : at;
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Holds a flag for as long as it lives. A step may share its value among threads, and looking into that decodes it.
class spin_lock {
public:
    explicit spin_lock(std::atomic<bool>& busy) noexcept : busy_(busy) {
        while (busy_.exchange(true, std::memory_order_acquire)) {
        }
    }
    spin_lock(spin_lock&&) = delete;
    ~spin_lock() { busy_.store(false, std::memory_order_release); }

private:
    std::atomic<bool>& busy_;
};

/// The objects that the steps of one struct have opened, from `start` to `close`.
template <class Lazy = void>
class edited_objects final : public object_editor {
public:
    /// `busy` is held whenever `watch` is called.
    explicit edited_objects(std::atomic<bool>& busy) noexcept : busy_(busy) {}

    void start(planned_reader& in) noexcept {
        in_ = &in;
        memory_ = in.in.memory;
    }

    void watch(const std::shared_ptr<object_store>& store) override {
        if (store->editor == this) return;
        stores_.push_back(store);
        store->editor = this;
    }

    value* open(const object_ref& object) noexcept override {
        const spin_lock held(busy_);
        value* found = nullptr;
        if (!attempt([&] { found = find_or_decode(object); })) is_out_of_memory_ = true;
        return found;
    }

    void store(const object_ref& object) override {
        const auto known = by_address_.find(&object.stored());
        if (known != by_address_.end() && known->second != nullptr) store(*known->second);
    }

    /// False, with the load failed, if an object could not be opened or stored.
    bool is_sound() { return failure_ ? in_->fail(*failure_) : !is_out_of_memory_ || in_->over_budget(); }

    /// Puts what the steps have made of each object in its store, and then calls `is_sound`.
    bool store_all() {
        for (opened_object& one : opened_) store(one);
        return is_sound();
    }

    void close() noexcept {
        if (stores_.empty()) return;
        for (const std::shared_ptr<object_store>& store : stores_) store->editor = nullptr;
        stores_.clear();
        opened_.clear();
        by_address_.clear();
        failure_.reset();
        is_out_of_memory_ = false;
    }

private:
    struct opened_object {
        object_ref object;
        value item{};
    };

    /// Null unless the save has trails.
    trail_tree<>* trails() const noexcept {
        return in_->graph && !in_->graph->trails().empty() ? &in_->graph->trails() : nullptr;
    }

    bool decode(const object_ref& object, value& item) {
        const tables context = object.context();
        walker in(object_payload(object, context), memory_);
        in.editor = this;
        const bool good =
            value_reader(in).read_root(object.stored().type->root(), item, in_->options.limits.max_depth) &&
            in.at_end();
        memory_ = in.in.memory;
        if (!good) failure_ = in.take_failure();
        return good;
    }

    value* find_or_decode(const object_ref& object) {
        const stored_object& stored = object.stored();
        if (stored.live)
            failure_.emplace(errc::migration_failed,
                             "an earlier step has passed this shared object on as a C++ object; read or edit it there");
        if (is_trail(*stored.type) || failure_) return nullptr; // a trail is an alias
        opened_object*& known = by_address_[&stored];
        if (known != nullptr) return &known->item;
        opened_object& added = opened_.emplace_back(object);
        value& item = added.item;
        if (!decode(object, item)) return nullptr;
        if (trail_node* start = trails() != nullptr ? trails()->start_of(&stored) : nullptr)
            anchors<Lazy>::set(item, *start);
        known = &added;
        return &item;
    }

    KEEPSAKE_DETAIL_NOINLINE void store(opened_object& one) {
        if (failure_) return;
        if (!one.object.stored().begun && !one.object.stored().unboxed) {
            write(one);
        } else if (value before; decode(one.object, before) && before != one.item) {
            failure_.emplace(errc::migration_failed, "a step has edited a shared object that was already loaded "
                                                     "through another pointer; give the object's own class the step");
        }
    }

    void write(opened_object& one) {
        stored_object& stored = one.object.stored();
        if (trail_tree<>* tree = trails()) {
            trail_node* before = tree->start_of(&stored);
            tree->restart(stored,
                          anchors<Lazy>(*tree).follow(one.item, before != nullptr ? *before : tree->new_node()));
        }

        const tables none;
        table_extension extension(none);
        extension.home = one.object.store.get();
        const save_options options = save_options_like(in_->options);
        save_state state(options);
        section_writer<>& output = section_writer<>::of(state);
        output.cache = &in_->cache.schemas;
        output.extension = &extension;
        const std::size_t known_schemas = output.cache->size();
        const int depth = in_->options.limits.max_depth;
        const schema& type = type_of(one.item, output, depth);
        const auto edit = std::make_shared<edited_object>();
        writer out(state, edit->data);
        const std::byte* end = write_value(out, out.start(0, 1), one.item, type.root(), depth);
        if (end == nullptr) failure_ = save_failure(state);
        else if (extension.leaves_home)
            failure_.emplace(errc::migration_failed,
                             "a step has given an object a pointer that is not from the same save; give it the value");
        if (failure_) return;
        edit->data.resize(out.offset(end));
        edit->data.shrink_to_fit();

        auto schemas = std::make_shared<schema_list>();
        for (std::size_t i = 0; extension.added && i != extension.added->types.size(); ++i)
            schemas->push_back(extension.added->types[i].node->owner->shared_from_this());
        schemas->push_back(type.shared_from_this());
        edit->schemas = std::move(schemas);
        one.object.store->edits.push_back(edit);
        stored.edit = edit.get();
        stored.type = &type;
        if (!in_->spend(edit->data.size(), 1) || !in_->spend(output.cache->size() - known_schemas, type.footprint()))
            is_out_of_memory_ = true;
    }

    std::atomic<bool>& busy_;
    planned_reader* in_ = nullptr;
    /// What is left of the budget for decoding.
    std::size_t memory_ = 0;
    std::vector<std::shared_ptr<object_store>> stores_;
    stable_list<opened_object> opened_;
    std::unordered_map<const stored_object*, opened_object*> by_address_;
    std::optional<error> failure_;
    bool is_out_of_memory_ = false;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Finding where a stored value ends means walking over all of it. This remembers the ends of large values, so that the
/// migrations of the structs inside do not walk over the same bytes again.
KEEPSAKE_DETAIL_LAZY class end_memory final : public known_ends {
public:
    const std::byte* find(const schema_node& node, const std::byte* start) override {
        const auto known = ends_.find({start, &node});
        if (known == ends_.end()) return nullptr;
        spared += to_size(known->second - start) - look_up_cost;
        return known->second;
    }

    void note(const schema_node& node, byte_view stored, std::size_t spared_before) override {
        if (stored.size() - (spared - spared_before) < worth_it) return;
        order_.push_back({stored.data(), &node});
        ends_.emplace(order_.back(), stored.data() + stored.size());
        spared = spared_before + stored.size() - look_up_cost;
    }

    std::size_t size() const noexcept { return order_.size(); }

    /// Forgets all but the first `count` ends, since the bytes that the others point into are about to be freed.
    void forget_from(std::size_t count) noexcept {
        for (; order_.size() > count; order_.pop_back()) ends_.erase(order_.back());
    }

private:
    struct key {
        const std::byte* start;
        const schema_node* node;
        bool operator==(const key&) const = default;
    };
    struct key_hash {
        std::size_t operator()(const key& of) const noexcept { return std::hash<const void*>()(of.start); }
    };

    // Both are in bytes to walk over.
    static constexpr std::size_t worth_it = 128;
    static constexpr std::size_t look_up_cost = 16;

    std::unordered_map<key, const std::byte*, key_hash> ends_;
    std::vector<key> order_;
};

/// The pending parts of one struct at a time, from `open` to `close`.
template <class Lazy = void>
class pending_values final : public value_source, public deferring_reader {
    /// Held while anything is decoded.
    std::atomic<bool> busy_{false};

public:
    end_memory<Lazy> ends;
    edited_objects<Lazy> objects{busy_};
    /// Whether a part could not be decoded for want of memory. A step has then seen it as null.
    bool exhausted = false;

    /// Decodes the outermost level of the struct into `whole`, and moves past the struct.
    bool open(planned_reader& in, const schema_node& type, value& whole, int depth) {
        objects.start(in);
        context_ = &in.context();
        exhausted = false;
        overdraft_ = overdraft;
        const std::size_t memory = in.in.memory;
        in.ends = &ends;
        in.editor = &objects;
        const bool is_plain = type.of == kind::record && !type.open && !type.children.empty() && depth > 0;
        const bool good =
            is_plain ? open_struct(in, type, whole, depth - 1) : value_reader(in, this).read_root(type, whole, depth);
        in.ends = nullptr;
        in.editor = nullptr;
        memory_ = in.in.memory;
        in.in.memory = memory; // the value is gone before the load goes on
        return good;
    }

    /// Decodes any pending value that a step has kept for itself, while its bytes are still there.
    void close() noexcept {
        for (pending_value& stored : all_) {
            if (KEEPSAKE_DETAIL_RARELY(stored.holder != nullptr)) decode(stored);
        }
        all_.clear();
        objects.close();
    }

    std::optional<bool> defer(walker& in, const schema_node& type, value& out, int depth) override {
        const schema_node& node = type.unmarked();
        if (node.of == kind::any) return defer_any(in, node, out, depth);
        if (node.of != kind::optional) return defer_plain(in, node, out, depth);
        if (nullable(node.child())) return std::nullopt;
        std::size_t present = 0;
        return in.has_depth(depth) && in.read_index(present, 2, "optional flag") &&
               (present == 0 || defer_plain(in, node.child().unmarked(), out, depth - 1));
    }

    void decode(pending_value& stored) noexcept override {
        const spin_lock held(busy_);
        if (stored.holder != nullptr) {
            ++decoded;
            value made;
            if (!try_to_decode(stored, made)) {
                exhausted = true;
                made = value();
            }
            value* holder = std::exchange(stored.holder, nullptr);
            value_access::complete(*holder, made);
        }
    }

private:
    /// The memory that structs and strings may take beyond the budget. A step is likely to cope with a list that turns
    /// out null, but not with a struct or a string that does.
    static constexpr std::size_t overdraft = 1 << 20;

    KEEPSAKE_DETAIL_INLINE void add(value& out, kind of, const schema_node& type, byte_view data, int depth) {
        value_access::assign(out, of, 0,
                             &all_.emplace_back(value_part{true}, pending_value::passage::none, depth, this, &out,
                                                &type, data, nullptr));
    }

    /// What `value_reader` would do, in one flat loop. `depth` is what is left for the fields.
    KEEPSAKE_DETAIL_INLINE bool open_struct(walker& in, const schema_node& type, value& whole, int depth) {
        auto* body = whole.type() == kind::record ? static_cast<value_body*>(value_access::part(whole)) : nullptr;
        if (body != nullptr && body->origin.get() == &type && body->has_origin_names) {
            if (!in.spend(value_cost(type) + type.children.size() * sizeof(value), 1)) return false;
        } else {
            if (!value_reader(in).start_struct(type, whole)) return false;
            body = &value_access::body(whole);
        }
        value* item = body->items.data();
        for (const schema_node* field : type.children) {
            if (!take_at_a_glance(in, *field, *item, depth) && !take_slowly(in, type, *body, *item, depth))
                return false;
            ++item;
        }
        return true;
    }

    /// `defer` for the usual kinds of field. False, with nothing done, for any other and for invalid bytes.
    KEEPSAKE_DETAIL_INLINE bool take_at_a_glance(walker& in, const schema_node& type, value& out, int depth) {
        const std::byte* start = in.at;
        const std::byte* end = nullptr;
        if (is_number(type.of) || type.of == kind::enumeration) {
            if (in.in.left(start) < type.min_size) return false;
            const std::uint64_t bits = load_bits(start, to_size(type.min_size));
            if (type.checked && (type.of == kind::boolean ? bits > 1 : type.enumerator(bits) == nullptr)) return false;
            end = start + type.min_size;
            if (type.of != kind::enumeration) value_access::assign(out, type.of, bits, nullptr);
        } else if (type.of == kind::optional) {
            end = depth > 0 && !nullable(type.child()) ? in.in.zero(start) : nullptr;
        } else if (type.of != kind::marked) {
            end = glance_past(type, start, in.in.end, depth);
        }
        if (end == nullptr) return false;
        if (!is_number(type.of) && type.of != kind::optional) add(out, type.of, type, {start, end}, depth);
        in.at = end;
        return true;
    }

    KEEPSAKE_DETAIL_NOINLINE bool take_slowly(walker& in, const schema_node& owner, const value_body& body, value& out,
                                              int depth) {
        const std::size_t index = to_size(&out - body.items.data());
        const walker::step field(in, owner, index);
        const std::optional<bool> deferred = defer(in, *owner.children[index], out, depth);
        return deferred ? *deferred : value_reader(in, this).read(*owner.children[index], out, depth);
    }

    KEEPSAKE_DETAIL_INLINE bool defer_plain(walker& in, const schema_node& node, value& out, int depth) {
        const std::byte* start = in.at;
        number stored;
        if (!(is_scalar(node.of) ? in.read_scalar(node, stored) : in.skip(node, depth))) return false;
        if (is_number(node.of)) value_access::assign(out, node.of, stored.bits, nullptr);
        else add(out, node.of, node, {start, in.at}, depth);
        return true;
    }

    KEEPSAKE_DETAIL_NOINLINE std::optional<bool> defer_any(walker& in, const schema_node& node, value& out, int depth) {
        const std::byte* start = in.at;
        opened head;
        if (!in.open(node, depth, head)) return false;
        const schema_node& inner = head.other->unmarked();
        if (head.elsewhere != nullptr && inner.of != kind::any) {
            add(out, inner.of, inner, head.elsewhere->data, depth);
            return true;
        }
        if (head.elsewhere != nullptr) { // only a migration makes these, so no file can nest them
            return in.each_part(head, [&](const part& /*any*/) {
                const std::optional<bool> deferred = defer_any(in, inner, out, depth);
                return deferred ? *deferred : value_reader(in, this).read(inner, out, depth);
            });
        }
        in.at = start;
        if (is_number(inner.of) || nullable(inner)) return std::nullopt;
        if (!in.skip(node, depth)) return false;
        add(out, inner.of, node, {start, in.at}, depth);
        return true;
    }

    bool decode_level(const pending_value& stored, value& made) {
        const bool is_long = is_list(stored.holder->type()) || stored.holder->type() == kind::bitset;
        std::size_t allowed = exhausted && is_long ? 0 : memory_;
        if (!is_long) allowed += (std::min)(overdraft_, SIZE_MAX - memory_);
        walker in({stored.data, 0, context_, true}, allowed);
        in.ends = &ends;
        in.editor = &objects;
        if (!value_reader(in, this).read(*stored.type, made, stored.depth)) return false;
        const std::size_t used = allowed - in.in.memory;
        exhausted = exhausted || used > memory_;
        overdraft_ -= used - (std::min)(used, memory_);
        memory_ -= (std::min)(used, memory_);
        if (stored.anchor != nullptr) anchors<Lazy>::set(made, *stored.anchor);
        return true;
    }

    /// Running out of memory is a failure like any other here, since the functions that look into a `value` are
    /// `noexcept`.
    bool try_to_decode(const pending_value& stored, value& made) noexcept {
#if KEEPSAKE_HAS_EXCEPTIONS
        try {
            return decode_level(stored, made);
        } catch (const std::bad_alloc&) {
            return false;
        }
#else
        return decode_level(stored, made);
#endif
    }

    stable_list<pending_value> all_;
    const tables* context_ = nullptr;
    /// What is left of the budget, and of the overdraft.
    std::size_t memory_ = 0;
    std::size_t overdraft_ = overdraft;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// What the migrations of one load share. No other migration runs while one is editing or writing.
template <class Lazy = void>
struct migration_tools {
    explicit migration_tools(planned_reader& in)
        : options(save_options_like(in.options)), state(options), types(in, in.cache.schemas) {
        section_writer<>::of(state).cache = &in.cache.schemas;
    }

    static migration_tools& of(planned_reader& in) {
        if (KEEPSAKE_DETAIL_RARELY(!in.migrations)) in.migrations = std::make_shared<migration_tools>(in);
        return *static_cast<migration_tools*>(in.migrations.get());
    }

    /// Ends what `pending.open` began.
    void stop_editing() noexcept {
        value_part* part = value_access::part(data);
        if (data.type() != kind::record || part == nullptr || part->pending) {
            data = value();
        } else {
            value_body& body = *static_cast<value_body*>(part);
            for (value& item : body.items) value_access::reset(item);
            body.classes.clear();
            body.anchor = nullptr;
            body.saved_as_value = false;
        }
        pending.close();
    }

    error take_write_failure() {
        error failure = save_failure(state);
        state.failure.reset();
        return failure;
    }

    save_options options;
    save_state state;
    bytes buffer;
    pending_values<Lazy> pending;
    migrated_types<Lazy> types;
    /// The value that steps edit. Between structs its items are null, and it keeps its memory for the next one.
    value data;
};

/// One of a struct's steps, and the position of its class in the struct's `classes`.
struct class_step {
    const migration_step* step;
    std::size_t owner;
};

KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_COLD KEEPSAKE_DETAIL_NOINLINE void
fail_step(planned_reader& in, const plan& job, class_step failed, const error& cause) {
    in.fail(error(errc::migration_failed,
                  join({"migrating \"", job.own->classes[failed.owner].name, "\" from version ",
                        decimal(failed.step->from), ": ", cause.reason()}),
                  cause.path()));
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_READ_SIMPLE_STEPS_HPP
#define KEEPSAKE_READ_SIMPLE_STEPS_HPP

// The usual patch only adds, removes, reorders and widens fields. A struct with no other change is read by one flat
// loop over `simple_step`s, which tracks no path and only says yes or no.

namespace keepsake::detail {

/// The largest valid value of a one-byte type whose values run from 0 without a gap, or 0 for any other type.
KEEPSAKE_DETAIL_COLD inline std::uint64_t byte_bound(const schema_node& node) {
    if (node.of == kind::boolean) return 1;
    if (node.of != kind::enumeration || node.min_size != 1 || node.members.empty()) return 0;
    for (std::uint64_t bits = 0; bits < node.members.size(); ++bits) {
        if (node.enumerator(bits) == nullptr) return 0;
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
        for (std::size_t i = 0; in_order && i != type.as<product_ops>().count; ++i) {
            in_order = parts[i] == next && lies_in_order(type.child(i), next);
            next += type.child(i).stored.size;
        }
    });
    return in_order;
}

/// False if the field has no simple step. `address` is that of the field in some object, or null if it is not read at a
/// fixed offset. A kept field need not be validated if it is `read_later`.
KEEPSAKE_DETAIL_COLD inline bool simplify(const field_step& step, const void* address, bool read_later,
                                          simple_step& made) {
    const schema_node& stored = *step.stored;
    const bool sized = stored.fixed && stored.min_size <= UINT32_MAX;
    const bool plain = sized && !stored.checked;
    const std::size_t size = to_size(stored.min_size);
    if (step.does != field_step::type::read) {
        const unsigned keeps = step.does == field_step::type::keep ? simple_step::keep : simple_step::skip;
        const bool copies = plain || (sized && read_later && keeps != 0);
        made = copies ? simple_step{.does = keeps, .size = size}
                      : simple_step{.does = simple_step::pass | keeps, .stored = &stored};
        return copies || stored.glance != glance::none;
    }
    if (address == nullptr) return false;
    const plan& job = *step.inner;
    if (job.does == action::follow && job.way == route::number && widens(stored.of, job.own->of)) {
        const std::uint64_t sign = is_signed(stored.of) ? std::uint64_t{1} << (8 * size - 1) : 0;
        made = {simple_step::widen, static_cast<std::uint8_t>(job.ops->life.size), step.offset, size, sign};
        return true;
    }
    if (!job.compiled) return false;
    const std::uint64_t bound = byte_bound(stored);
    if ((plain || bound != 0) && lies_in_order(*job.ops, address))
        made = {plain ? simple_step::copy : simple_step::bounded, 0, step.offset, size, bound};
    else made = {.compiled = job.ops, .compiled_offset = step.offset};
    return true;
}

/// Adds a step, or merges it into the last one if the two fields lie alike in the file and in memory.
KEEPSAKE_DETAIL_COLD inline void append_simple(std::vector<simple_step>& steps, const simple_step& next) {
    simple_step* last = steps.empty() || steps.back().compiled != nullptr ? nullptr : &steps.back();
    const bool adjoins =
        last != nullptr && last->does == next.does &&
        (next.does == simple_step::copy ? last->offset + static_cast<std::ptrdiff_t>(last->size) == next.offset
                                        : next.does == simple_step::skip || next.does == simple_step::keep);
    if (adjoins || (last != nullptr && next.compiled != nullptr)) {
        last->size += next.size;
        last->compiled = next.compiled;
        last->compiled_offset = next.compiled_offset;
    } else {
        steps.push_back(next);
    }
}

/// Finishes a plan with what only a real `object` shows: the fields' offsets, and so the simple steps. `collect` is the
/// reader's.
KEEPSAKE_DETAIL_COLD inline void bind_product(const plan& job, product_plan& fields, void* object,
                                              keep_function collect) {
    const auto& type = job.ops->as<product_ops>();
    fields.keep = type.keep;
    bool all_simple = true;
    for (field_step& step : fields.steps) {
        if (step.does == field_step::type::keep && fields.keep == nullptr) fields.keep = collect;
        if (step.does == field_step::type::mark || step.does == field_step::type::seek) all_simple = false;
        if (step.does == field_step::type::fill) {
            if (step.field->set_default != nullptr && step.field->property == nullptr)
                fields.defaults.push_back(step.index);
            else if (!step.idle) all_simple = false;
            continue;
        }
        void* address = nullptr;
        if (step.does == field_step::type::read && step.field->property == nullptr && step.field->stable) {
            address = type.part(object, step.index);
            step.offset = static_cast<std::byte*>(address) - static_cast<std::byte*>(object);
        }
        simple_step next;
        all_simple = all_simple && simplify(step, address, job.mode.old_struct, next);
        if (!all_simple) continue;
        append_simple(fields.simple, next);
        if (step.stored->fixed) fields.depth = (std::max)(fields.depth, step.stored->depth + 1);
        if (next.does == simple_step::widen)
            add_note(fields.simple_notes, change::converted, step.name, step.inner->notes.front().note);
    }
    if (!all_simple) fields.simple.clear();
    fields.ready = true;
}

/// Gives the end of the struct, or null if its bytes are not valid.
KEEPSAKE_DETAIL_INLINE const std::byte* run_simple_steps(reader& in, const std::byte* at, const product_plan& fields,
                                                         void* object, int depth, kept_bytes& kept) {
    const std::byte* const end = in.end;
    for (const simple_step& step : fields.simple) {
        std::byte* target = static_cast<std::byte*>(object) + step.offset;
        std::size_t size = step.size;
        if (KEEPSAKE_DETAIL_RARELY(to_size(end - at) < size)) return nullptr;
        if ((step.does & simple_step::copy) != 0) {
            copy_short(target, at, size);
        } else if ((step.does & simple_step::bounded) != 0) {
            if (KEEPSAKE_DETAIL_RARELY(static_cast<std::uint64_t>(*at) > step.bits)) return nullptr;
            *target = *at;
        } else if ((step.does & simple_step::widen) != 0) {
            store_native(target, (load_bits(at, size) ^ step.bits) - step.bits, step.own_size);
        } else if (step.does != simple_step::skip) {
            if ((step.does & simple_step::pass) != 0) {
                const std::byte* next = glance_past(*step.stored, at, end, depth);
                if (KEEPSAKE_DETAIL_RARELY(next == nullptr)) return nullptr;
                size = to_size(next - at);
            }
            if ((step.does & simple_step::keep) != 0) kept.append(at, size);
        }
        at += size;
        if (step.compiled == nullptr) continue;
        at = step.compiled->read(in, at, static_cast<std::byte*>(object) + step.compiled_offset, depth);
        if (KEEPSAKE_DETAIL_RARELY(at == nullptr)) return nullptr;
    }
    return at;
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// What the migration of one struct has worked out, for the next struct with the same plan. It is kept for a stored
/// type that needs no tables and does not contain itself, and whose steps either all edit or are one that takes an old
/// struct.
KEEPSAKE_DETAIL_LAZY class migration_route {
public:
    /// Null if the plan's type can have none.
    static migration_route* of(plan& job) {
        const schema_node& stored = *job.stored;
        if (!job.steps_taken && !stored.dynamic && !stored.nests && !stored.children.empty() && !job.mode.old_struct)
            job.steps_taken = std::make_shared<migration_route>();
        return static_cast<migration_route*>(job.steps_taken.get());
    }

    std::vector<class_step> steps;
    /// The plan for the old struct, or null if the steps edit.
    const plan* old_struct = nullptr;
    /// The plan for the outcome of the steps. It is null unless the route can be followed.
    plan* outcome = nullptr;
    /// For `reporter::wants`. The first struct at a path does not follow the route, and makes the report's entries.
    std::uint64_t noted = 0;

    /// Is told the `type` that was found for an edited struct. Only a type that comes twice in a row is learnt, so that
    /// steps whose outcome keeps changing pay nothing.
    void note_edited(const value& item, const schema_node& stored, const schema_node& type) {
        const bool is_repeat = std::exchange(edited_type_, &type) == &type;
        if (!is_repeat) fields_.clear();
        if (!is_repeat || !fields_.empty() || type.dynamic) return;
        const value_body* body = edited_in_place(item, stored);
        if (body == nullptr || body->items.size() != type.children.size()) return;
        std::vector<field> found;
        for (std::size_t i = 0; i != body->items.size(); ++i) {
            const schema_node* source = source_of(body->items[i], body->names[i], stored, *type.children[i]);
            if (source == nullptr) return;
            found.push_back({&core_of(*source), &core_of(*source) != &source->unmarked()});
        }
        names_ = body->names;
        has_stored_names_ = body->has_origin_names;
        fields_ = std::move(found);
    }

    /// Ends a migration that did not follow the route, and whose outcome `next` reads.
    void conclude(plan& next) noexcept {
        const bool reads_old_quickly = old_struct != nullptr && old_struct->mode.visit == nullptr &&
                                       (old_struct->compiled || !old_struct->fields.simple.empty());
        const bool is_known = old_struct != nullptr ? steps.size() == 1 && reads_old_quickly : !fields_.empty();
        outcome = is_known && !next.asked_for->dynamic ? &next : nullptr;
    }

    /// Writes an edited struct as the type that has been learnt. Null unless that is the type that would be found for
    /// it.
    KEEPSAKE_DETAIL_INLINE std::byte* write_edited(writer& out, std::byte* at, const value& item,
                                                   const schema_node& stored, const value_source& source) const {
        const value_body* body = edited_in_place(item, stored);
        if (body == nullptr || !((has_stored_names_ && body->has_origin_names) || body->names == names_))
            return nullptr;
        const value* next = body->items.data();
        for (const field& expected : fields_) {
            const value& given = *next++;
            const value_part* part = value_access::part(given);
            if (expected.is_optional) {
                at = out.varint(at, given.is_null() ? 0 : 1);
                if (given.is_null()) continue;
            }
            if (given.type() != expected.core->of) return nullptr;
            if (part == nullptr && is_number(given.type())) {
                at = out.room(at, sizeof(std::uint64_t));
                store_le(at, value_access::number_bits(given));
                at += expected.core->min_size;
            } else if (part != nullptr && part->pending) {
                const auto& unread = *static_cast<const pending_value*>(part);
                if (unread.type != expected.core || unread.source != &source) return nullptr;
                at = out.append(at, unread.data);
            } else {
                at = write_decoded(out, at, given, *expected.core);
                if (at == nullptr) return nullptr;
            }
        }
        return at;
    }

private:
    /// A field of the outcome: its type without any optional or mark, and whether it is an optional.
    struct field {
        const schema_node* core;
        bool is_optional;
    };

    /// Null if the steps have replaced the struct, or have given it other versions.
    KEEPSAKE_DETAIL_INLINE static const value_body* edited_in_place(const value& item, const schema_node& stored) {
        const value_body* body = item.type() == kind::record ? value_access::decoded(item) : nullptr;
        return body != nullptr && body->origin.get() == &stored && !body->kept && body->classes.empty() ? body
                                                                                                        : nullptr;
    }

    /// The node by which a later item can be known to have the type `found`, which `type_inference` has given `item`.
    /// Null if there is none.
    static const schema_node* source_of(const value& item, std::string_view name, const schema_node& stored,
                                        const schema_node& found) {
        if (const schema_member* saved = find_member(stored, name)) {
            const schema_node* own = stored.children[to_size(saved - stored.members.data())];
            if (identical(*own, found)) return core_of(*own).of != kind::optional ? own : nullptr;
        }
        if (is_number(found.of) || found.of == kind::string) return &found;
        const pending_value* renamed = value_access::passing(item);
        return renamed != nullptr ? renamed->type : nullptr;
    }

    KEEPSAKE_DETAIL_NOINLINE static std::byte* write_decoded(writer& out, std::byte* at, const value& item,
                                                             const schema_node& type) {
        const bool fits = (is_scalar(type.of) || type.of == kind::string) && conforms(item, type);
        return fits ? write_value(out, at, item, type, 1) : nullptr;
    }

    const schema_node* edited_type_ = nullptr;
    /// Empty until the `edited_type_` has been learnt.
    std::vector<field> fields_;
    std::vector<std::string> names_;
    bool has_stored_names_ = false;
};

/// Takes structs along a route, one at a time. That needs no look-up and no allocation.
template <class Lazy = void>
class route_follower final : public migration_run {
public:
    /// How `run` has ended. After `declined` nothing has happened. After `edited` the steps have run, and the caller
    /// has to write the tools' `data` and stop the editing.
    enum class ending : std::uint8_t { written, declined, edited, failed };

    route_follower(planned_reader& in, const plan& job, const migration_route<Lazy>& route, int depth)
        : in_(in), tools_(migration_tools<Lazy>::of(in)), job_(job), route_(route), depth_(depth) {
        user = in.options.user;
        in.leave_out();
    }
    route_follower(route_follower&&) = delete;

    KEEPSAKE_DETAIL_INLINE ~route_follower() {
        if (is_editing_) tools_.stop_editing();
    }

    /// The outcome's bytes, in the tools' buffer.
    byte_view written;

    plan& outcome_plan() const noexcept { return *route_.outcome; }

    KEEPSAKE_DETAIL_INLINE ending run() {
        for (const class_step& next : route_.steps) {
            const result<void> stepped = next.step->run(*this);
            if (KEEPSAKE_DETAIL_RARELY(std::exchange(declined_, false))) return ending::declined;
            if (KEEPSAKE_DETAIL_RARELY(is_editing_ && tools_.pending.exhausted)) in_.over_budget();
            if (KEEPSAKE_DETAIL_RARELY(!stepped) && !in_.failure) fail_step(in_, job_, next, stepped.error());
            if (KEEPSAKE_DETAIL_RARELY(in_.failure)) return ending::failed;
        }
        if (route_.old_struct != nullptr) return ending::written;
        if (!is_editing_ && edit() == nullptr) return ending::failed;
        writer out(tools_.state, tools_.buffer);
        const std::byte* end = route_.write_edited(out, out.start(0, 1), tools_.data, *job_.stored, tools_.pending);
        is_editing_ = false;
        if (KEEPSAKE_DETAIL_RARELY(end == nullptr)) return ending::edited;
        written = {out.base(), end};
        tools_.stop_editing();
        return !tools_.pending.exhausted || in_.over_budget() ? ending::written : ending::failed;
    }

    value* edit() override {
        return std::exchange(is_editing_, true) || tools_.pending.open(in_, *job_.stored, tools_.data, depth_)
                   ? &tools_.data
                   : nullptr;
    }

    result<void> take_old(const loadable& /*type*/, void* old) override {
        const plan& job = *route_.old_struct;
        reader in = in_.in; // the old struct's memory is not counted
        const std::size_t start = in_.kept.size;
        const std::byte* end = nullptr;
        if (job.compiled) end = job.ops->read(in, in_.at, old, depth_);
        else if (depth_ >= job.fields.depth) end = run_simple_steps(in, in_.at, job.fields, old, depth_ - 1, in_.kept);
        rest_ = in_.kept.from(start);
        in_.kept.size = start;
        declined_ = end == nullptr;
        if (KEEPSAKE_DETAIL_RARELY(declined_)) return load_has_failed();
        for (const std::size_t field : job.fields.defaults) job.ops->children[field].set_default(old, nullptr);
        in_.at = end;
        return {};
    }

    result<void> put_new(const save_source& made) override {
        if (made.sliced) return sliced_root();
        writer out(tools_.state, tools_.buffer);
        std::byte* at = made.ops->write(out, out.start(0, 1), made.memory.data(), tools_.options.limits.max_depth);
        if (at == nullptr) return tools_.take_write_failure();
        at = out.append(at, rest_);
        written = {out.base(), at};
        return {};
    }

private:
    planned_reader& in_;
    migration_tools<Lazy>& tools_;
    const plan& job_;
    const migration_route<Lazy>& route_;
    int depth_;
    byte_view rest_;
    bool is_editing_ = false;
    bool declined_ = false;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_READ_KEPT_FIELDS_HPP
#define KEEPSAKE_READ_KEPT_FIELDS_HPP

// Unknown fields that a load keeps for the next save. Only a program that can keep any compiles the code for it.

namespace keepsake::detail {

/// The unknown fields of a struct that has no member for them, with the names of the fields that lead to that struct.
struct leftover {
    std::vector<std::string_view> path;
    unknown_fields fields;
};

/// The fields that a migration's old struct does not have. The bytes last until the reader next reads.
struct kept_rest {
    /// Null if there are none.
    const schema_node* type = nullptr;
    byte_view data{};
    const tables* context = nullptr;
};

/// Keeps fields whose bytes may refer to the tables of the payload that `in` is reading. Empty after a failure.
KEEPSAKE_DETAIL_DECLARE unknown_fields keep_with_tables(walker& in, const std::shared_ptr<const schema>& type,
                                                        byte_view kept, int depth);

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_READ_STRUCT_READER_HPP
#define KEEPSAKE_READ_STRUCT_READER_HPP

// The planned reader for structs and tuples.

#ifndef KEEPSAKE_READ_DEFAULTS_HPP
#define KEEPSAKE_READ_DEFAULTS_HPP

// The planned reader for what a save lacks. Such a value gets, in this order of preference:
//
// 1. its field's `default_value`;
// 2. what the same part of a blank has, with the `default_value`s inside it applied;
// 3. nothing, which the report calls `no_default`.
//
// A fresh object is its own blank. A live one gets plain values copied from a blank, and anything else saved from the
// blank and read back, so that it holds nothing that points into the blank.

#ifndef KEEPSAKE_READ_HANDED_VALUES_HPP
#define KEEPSAKE_READ_HANDED_VALUES_HPP

// The planned reader for values that it hands to the game's code: an adapter's saved form for `from_saved`, and a
// property's value for its setter. Each is read into a temporary first.

#ifndef KEEPSAKE_READ_PARTIAL_READS_HPP
#define KEEPSAKE_READ_PARTIAL_READS_HPP

// Reading a value that may turn out half way to be one that the C++ type cannot hold, such as a tuple with an unknown
// enumerator.

#ifndef KEEPSAKE_READ_PLANNER_HPP
#define KEEPSAKE_READ_PLANNER_HPP

// Decides what to do for one pair of a stored type and a C++ type.
namespace keepsake::detail {

/// The plan for the field, element or alternative `index` of the C++ type that `parent` is for.
KEEPSAKE_DETAIL_COLD inline plan& child_plan(plan_cache& cache, const schema_node& stored, const plan& parent,
                                             std::size_t index, plan_mode mode) {
    if (const visit_ops* whole = parent.mode.visit) {
        mode.visit = whole->children[index].type;
        mode.role = whole->of == form::structure ? whole->children[index].role : parent.mode.role;
        mode.moves = parent.mode.moves || whole->moves_elements();
    }
    return cache.find(stored, *parent.own->children[index], parent.ops->child(index), mode);
}

/// Whether some field inside the type has a `default_value`, which applies when the save lacks the whole value.
inline bool has_default_values(const read_ops& type) noexcept {
    if (type.of == form::array) return has_default_values(type.child());
    for (std::size_t i = 0; type.is_product() && i != type.as<product_ops>().count; ++i) {
        if (type.children[i].set_default != nullptr || has_default_values(type.child(i))) return true;
    }
    return type.of == form::view;
}

KEEPSAKE_DETAIL_COLD inline action refuse(plan& job, error why, bool tolerable) {
    job.failure.emplace(std::move(why));
    job.tolerable = tolerable;
    return action::refuse;
}

KEEPSAKE_DETAIL_COLD inline error changed_kind(const schema_node& stored, const schema_node& own) {
    return {errc::incompatible,
            join({"saved as ", describe(stored), ", which cannot be converted to ", describe(own)})};
}

/// Checks the stored name and versions, and chooses between reading the fields and migrating first.
KEEPSAKE_DETAIL_COLD inline action plan_versions(plan& job, const schema_node& stored) {
    const schema_node& own = *job.own;
    action does = action::follow;
    if (job.mode.migrated_from != nullptr) return does;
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
                                  : stored_version(stored, own, mine, ops.first_field, ops.end_field, ops.since);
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
        if (saved > mine.version) add_note(job.notes, change::newer_version, {}, versions);
        if (saved < mine.needs) {
            add_note(job.notes, change::migrated, {}, versions);
            does = action::migrate;
        }
        if (const schema_class* named = find_class(stored, mine); named != nullptr && named->name != mine.name) {
            add_note(job.notes, change::renamed, {}, join({"type saved as \"", named->name, "\""}));
        }
        job.versions.push_back(saved);
    }
    return does;
}

KEEPSAKE_DETAIL_COLD inline void plan_variant(plan_cache& cache, plan& job) {
    job.matches = match_alternatives(*job.stored, *job.own);
    const plan_mode inside{.in_key = job.mode.in_key, .has_default_value = job.mode.has_default_value};
    for (std::size_t i = 0; i < job.matches.size(); ++i) {
        const std::size_t match = job.matches[i];
        job.inner.push_back(match < many_matches ? &child_plan(cache, *job.stored->children[i], job, match, inside)
                                                 : nullptr);
    }
}

/// For a type that an adapter turns into a saved form.
KEEPSAKE_DETAIL_COLD inline action plan_converted(plan_cache& cache, plan& job) {
    const schema_node& own = *job.own;
    const schema_node& content = job.stored->of == kind::optional ? job.stored->child() : *job.stored;
    const bool marked = job.ops->as<converted_ops>().marked;
    const bool has_other_mark =
        marked && content.of == kind::marked && route_between(*job.stored, own) == route::refused;
    if (has_other_mark || is_other_engine(content, own)) return refuse(job, changed_kind(*job.stored, own), true);
    if (own.marked_as == mark::minstd_rand0 && content.of == kind::sequence)
        add_note(job.notes, change::converted, {},
                 "the save does not say which engine it has; it is taken for a minstd_rand0");
    const plan_mode inside{.in_key = job.mode.in_key,
                           .in_sequence = job.mode.in_sequence,
                           .has_default_value = job.mode.has_default_value,
                           .root = job.mode.root,
                           .visit = job.mode.visit != nullptr ? job.mode.visit->children->type : nullptr};
    job.inner.push_back(&cache.find(*job.stored, marked ? own.child() : own, job.ops->child(), inside));
    return action::converted;
}

KEEPSAKE_DETAIL_COLD inline action plan_route(plan_cache& cache, plan& job) {
    const schema_node& own = *job.own;
    const bool in_key = job.mode.in_key;
    route way = route_between(*job.stored, own);
    if (way != route::to_value) job.stored = &job.stored->unmarked();
    const schema_node& stored = *job.stored;
    if (way == route::box && job.ops->as<pointer_ops>().pointer == nullptr) way = route::refused; // a script object
    job.way = way;

    const bool is_leaf = way >= route::number && way <= route::bitset && way != route::names;
    if ((way >= route::wrap && way <= route::unbox) || way == route::pair || (is_leaf && !identical(stored, own)) ||
        (way == route::list && (own.of != stored.of || own.length != stored.length)))
        add_note(job.notes, change::converted, {}, join({"from ", describe(stored), " to ", describe(own)}));

    switch (way) {
    case route::refused: {
        const error why = changed_kind(stored, own);
        return refuse(job, job.mode.root ? error(errc::wrong_type, why.reason()) : why, !job.mode.root);
    }
    case route::optional:
    case route::wrap: {
        const plan_mode inside{.in_key = in_key,
                               .has_default_value = job.mode.has_default_value,
                               .root = job.mode.root,
                               .collect = job.mode.collect,
                               .collect_nested = job.mode.collect_nested};
        job.inner.push_back(&child_plan(cache, way == route::wrap ? stored : stored.child(), job, 0, inside));
        break;
    }
    case route::unwrap: job.inner.push_back(&cache.find(stored.child(), own, *job.ops, job.mode)); break;
    case route::foreign_time:
        add_note(job.notes, change::rounded, {}, "the ticks are kept, but not their epoch");
        [[fallthrough]];
    case route::time: job.ratio = time_ratio(stored, own); break;
    case route::names: job.matches = match_enumerators(stored, own); break;
    case route::list:
        // Only the first half of a map's entry is a key. `plan_tuple` marks that half.
        job.inner.push_back(
            &child_plan(cache, stored.child(), job, 0,
                        {.in_key = in_key || own.of == kind::set,
                         .map_entry = own.of == kind::map,
                         .in_sequence = own.of == kind::sequence && !in_key && !job.ops->child().is_product()}));
        break;
    case route::structure: return plan_versions(job, stored);
    case route::variant: plan_variant(cache, job); break;
    default: break;
    }
    return action::follow;
}

KEEPSAKE_DETAIL_COLD KEEPSAKE_DETAIL_NOINLINE inline void make_plan(plan_cache& cache, plan& job) {
    const form target = job.ops->of;
    job.notes.clear(); // an exception may have ended an earlier attempt
    job.versions.clear();
    job.inner.clear();
    job.exact = identical(*job.stored, *job.own);
    job.compiled = job.exact && !job.stored->dynamic;
    job.spoils = !job.compiled && target != form::structure && target != form::number && target != form::enumeration &&
                 target != form::time;
    if (target == form::view) job.does = action::view;
    else job.does = target == form::converted ? plan_converted(cache, job) : plan_route(cache, job);
}

/// The plan for the part `index` of `whole`, from bytes that have that part's own schema.
inline plan& own_plan(plan_cache& cache, const plan& whole, std::size_t index) {
    plan& part = child_plan(cache, *whole.own->children[index], whole, index, {});
    if (part.does == action::unplanned) make_plan(cache, part);
    return part;
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Whether a staged read goes into the target's parts. Anything else is built aside and moved over the target.
inline bool reads_in_place(const plan& job) noexcept {
    return job.does == action::refuse || job.does == action::converted || job.does == action::view ||
           updates_in_place(*job.ops) || job.way == route::from_value || job.way == route::unbox ||
           (job.way == route::unwrap && job.ops->of != form::pointer);
}

/// Has the exact reader try the value. After false nothing has been consumed.
KEEPSAKE_DETAIL_INLINE bool read_compiled(planned_reader& load, plan& job, void* target, int depth) {
    const std::size_t memory = load.in.memory;
    const std::byte* next = load.retracing ? nullptr : job.ops->read(load.in, load.at, target, depth);
    if (next != nullptr) load.at = next;
    else load.in.memory = memory;
    return next != nullptr;
}

/// Moves past a value that begins at `start`, and that was given up part way.
KEEPSAKE_DETAIL_NOINLINE inline bool pass_over(planned_reader& load, const plan& job, const std::byte* start,
                                               int depth) {
    load.at = start;
    load.leave_out();
    return load.skip(*job.stored, depth);
}

/// A pointer that is null has no value to lose, so it is read where it is and made null again if need be.
KEEPSAKE_DETAIL_NOINLINE inline outcome read_over_null(planned_reader& load, plan& job, void* pointer, int depth) {
    const graph_mark since = load.mark();
    const outcome result = load.read(job, pointer, depth, false);
    if (result == outcome::ok || result == outcome::failed) return result;
    load.graph->abandon(since, job, pointer);
    job.ops->as<pointer_ops>().reset(pointer);
    return result;
}

/// Takes back what the read has staged and noted unless it ends well. With `guards`, a fresh target is staged too.
KEEPSAKE_DETAIL_NOINLINE inline outcome read_or_take_back(planned_reader& load, plan& job, void* target, int depth,
                                                          bool staged, bool guards) {
    const graph_mark since = load.mark();
    staging::scope changes(load.stack);
    outcome result = outcome::ok;
    if (!staged && guards && load.graph_for(job) != nullptr && (job.own->dynamic || load.trail != nullptr)) {
        // Pointers need the value at its final address.
        const bool was_in_place = std::exchange(load.graph->in_place, true);
        const bool was_provisional = std::exchange(load.provisional, true);
        result = load.read(job, target, depth, true);
        load.graph->in_place = was_in_place;
        load.provisional = was_provisional;
    } else {
        result = load.read(job, target, depth, staged || guards);
    }
    if (result == outcome::ok && staged) changes.keep();
    else if (result == outcome::ok) changes.commit();
    else if (load.graph) load.graph->abandon(since, job, nullptr);
    return result;
}

/// Leaves the target as it was unless the outcome is `ok`.
KEEPSAKE_DETAIL_INLINE outcome read_unspoiled(planned_reader& load, plan& job, void* target, int depth, bool staged) {
    if (job.does == action::unplanned) make_plan(load.cache, job);
    const read_ops& type = *job.ops;
    if (!staged && type.of == form::pointer && load.graph_for(job) != nullptr) {
        const auto is_null = type.as<pointer_ops>().is_null;
        if (is_null != nullptr && is_null(target)) return read_over_null(load, job, target, depth);
    }
    // Only a tolerated change of kind stops a container half way.
    const bool always_ends =
        (type.of == form::collection || type.of == form::array) && !load.options.default_incompatible;
    // A constructor may have given an owning pointer something that has to be freed.
    const bool guards =
        job.mode.role == raw_role::owns || (job.spoils && !always_ends && (reads_in_place(job) || can_replace(type)));
    if (!guards && !staged && !load.graph) return load.read(job, target, depth, false);
    return read_or_take_back(load, job, target, depth, staged, guards);
}

/// For a plan whose action is `refuse`.
KEEPSAKE_DETAIL_NOINLINE inline outcome refuse_value(planned_reader& load, plan& job) {
    if (!job.failure) return outcome::failed;
    if (!job.tolerable || !load.options.default_incompatible) return outcome_of(load.fail(*job.failure));
    if (load.reports(job, change::incompatible)) load.report.add(change::incompatible, job.failure->reason());
    return outcome::mismatch;
}

/// For a stored enumerator or alternative that does not have exactly one match.
KEEPSAKE_DETAIL_COLD inline outcome lose_name(planned_reader& load, plan& job, std::size_t match,
                                              std::string_view name) {
    if (match == many_matches) {
        return outcome_of(
            load.fail(errc::ambiguous_name,
                      join({"the saved \"", name, "\" does not have exactly one counterpart in this build"})));
    }
    if (load.reports(job, change::unknown_name)) load.report.add(change::unknown_name, name);
    return outcome::missing;
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Where the temporary goes. One with pointers may have to wait until they are linked.
inline staging& temporaries_for(planned_reader& load, const plan& job) noexcept {
    return load.graph_for(job) != nullptr && job.own->dynamic ? load.graph->kept : load.stack;
}

/// With `set`, the converted value is that of a property, and `target` is the property's owner.
KEEPSAKE_DETAIL_NOINLINE inline outcome read_converted(planned_reader& load, plan& job, void* target, int depth,
                                                       bool staged, commit_function set = nullptr) {
    plan& inner = *job.inner.front();
    const auto& type = job.ops->as<converted_ops>();
    load_graph* graph = load.graph_for(job);
    if (load.trail != nullptr) load.leave_out();
    const graph_mark since = load.mark();
    staging::scope temporaries(load.stack);
    void* saved = type.saved.make(temporaries_for(load, job), load.in.user).source;
    if (graph != nullptr && job.own->dynamic) graph->hold(inner, saved);
    const std::byte* start = load.at;
    if (const outcome result = load.read_whole(inner, saved, depth); result != outcome::ok) {
        if (graph != nullptr) graph->abandon(since, inner, nullptr);
        return result;
    }
    const auto restore = [&load, &job, &type, saved, set, target, staged, provisional = load.provisional](bool late) {
        staging::scope made(load.stack);
        load.is_converting = true;
        const result<void> restored = type.restore(load.stack, saved, set, target, load.in.user);
        load.is_converting = false;
        if (!restored) {
            if (restored.error().code() != errc::unknown_name) return outcome_of(load.fail(restored.error()));
            return lose_name(load, job, no_match, restored.error().reason());
        }
        // By the time of linking, a provisional value has been committed.
        if (staged && !(late && provisional)) made.keep();
        else made.commit();
        return outcome::ok;
    };
    const std::byte* end = load.at;
    load.at = start; // an error from the game has the value's offset
    const outcome result = graph != nullptr ? graph->hand_over({since, inner, saved}, restore) : restore(false);
    load.at = end;
    if (staged && result == outcome::ok) temporaries.keep();
    return result;
}

/// `start` is where the value that the bit-field refused begins.
KEEPSAKE_DETAIL_COLD KEEPSAKE_DETAIL_NOINLINE inline outcome
refuse_bit_field(planned_reader& load, const schema_node& type, const std::byte* start) {
    load.at = start;
    number stored;
    const bool has_number = is_number(type.of) && load.read_scalar(type, stored);
    load.at = start;
    return outcome_of(load.fail(errc::out_of_range, has_number ? does_not_fit(stored, "the bit-field")
                                                               : "the value does not fit the bit-field"));
}

/// `whole` is the plan of the property's owner. A `field` without a stored type is one that the save lacks.
KEEPSAKE_DETAIL_NOINLINE inline outcome read_through_setter(planned_reader& load, const plan& whole,
                                                            const field_step& field, void* owner, int depth,
                                                            bool staged) {
    plan& job = *field.inner;
    const property_ops& setter = *field.field->property;
    load_graph* graph = load.graph_for(job);
    if (load.trail != nullptr) load.leave_out();
    if (setter.stage == nullptr)
        return job.does == action::refuse ? refuse_value(load, job)
                                          : read_converted(load, job, owner, depth, staged, setter.set);

    const graph_mark since = load.mark();
    staging::scope temporary(load.stack);
    void* item =
        setter.stage(temporaries_for(load, job), owner, staged, job.exact && field.stored != nullptr, load.in.user);
    const bool is_lent = setter.lends && job.ops->as<optional_ops>().lent(item) != nullptr;
    if (graph != nullptr && job.own->dynamic) graph->hold(job, is_lent ? nullptr : item);
    // A copy of a struct may share the contents of its parts with the target, and a view shares them all.
    const bool stages_item = staged && (updates_in_place(*job.ops) || job.ops->of == form::view);
    const std::byte* start = load.at;
    outcome result = field.stored != nullptr ? load.read_whole(job, item, depth, stages_item)
                                             : load.fill(job, load.live, item, depth, stages_item);
    if (result != outcome::ok) {
        if (graph != nullptr) graph->abandon(since, job, nullptr);
        return result;
    }
    if (field.stored != nullptr && !setter.fits(owner, item)) return refuse_bit_field(load, *field.stored, start);

    const auto apply = [&load, &setter, owner, item, staged, provisional = load.provisional](bool late) {
        if (staged && !(late && provisional)) setter.set_at_commit(load.stack, owner, item);
        else setter.set(owner, item);
        return outcome::ok;
    };
    if (!staged) temporary.commit();
    if (graph == nullptr) result = apply(false);
    else
        result = graph->hand_over(
            {since, job, item, whole.mode.visit->children[field.index].view != nullptr, staged && !load.provisional},
            apply);
    if (staged) temporary.keep();
    return result;
}

/// Whether a property's setter runs now. In a load that works in place it does, so that checks see its value, provided
/// that the old value can be put back.
inline bool sets_at_once(const planned_reader& load, const plan& job, std::size_t index, bool staged) noexcept {
    return !staged ||
           (load.works_in_place(job) && !load.provisional && job.mode.visit->children[index].keep != nullptr);
}

/// A setter that runs at once runs again at the commit if an earlier setter of the struct has to wait until then.
KEEPSAKE_DETAIL_NOINLINE inline outcome read_property(planned_reader& load, const plan& job, const field_step& field,
                                                      void* owner, int depth, bool staged) {
    const bool at_once = sets_at_once(load, job, field.index, staged);
    // An object can be read as a plain value only once.
    const bool can_repeat = field.field->type->of <= form::string && field.inner->way != route::unbox;
    bool runs_again = false;
    for (std::size_t i = 0; staged && at_once && can_repeat && i != field.index; ++i) {
        const visit_field& earlier = job.mode.visit->children[i];
        runs_again = runs_again || (earlier.property && earlier.keep == nullptr);
    }
    if (runs_again) {
        const std::byte* start = load.at;
        if (const outcome result = read_through_setter(load, job, field, owner, depth, true); result != outcome::ok)
            return result;
        load.at = start;
    }
    return read_through_setter(load, job, field, owner, depth, !at_once);
}

/// In a load that works in place, has the struct's properties put back if the load fails. A setter may change other
/// fields too, or depend on them, so all are noted before any is set, and they come back in their declared order.
KEEPSAKE_DETAIL_NOINLINE inline void keep_old_values(planned_reader& load, const plan& job, void* owner) {
    if (!load.works_in_place(job) || load.provisional) return;
    const auto& type = job.ops->as<product_ops>();
    for (std::size_t i = type.count; i-- != 0;) {
        const visit_field& field = job.mode.visit->children[i];
        if (field.keep != nullptr) field.keep(load.stack, owner);
        else if (type.has_setters && !field.property && type.child(i).stored.flat)
            load.graph->set_aside(type.child(i), *field.type, field.role, type.part(owner, i));
    }
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_READ_LIVE_PART_HPP
#define KEEPSAKE_READ_LIVE_PART_HPP

namespace keepsake::detail {

/// A part of the game's object that `load_into` has reached, for as long as that part is being read. It finds the same
/// part in a blank. The blank is one of the outermost object that can be made, since that object's constructor decides
/// what `load` would give.
class live_part {
public:
    /// The root of a load, or what a `runtime_object` stands for. `type` may be null.
    live_part(planned_reader& load, const plan& job, const blank_ops* type) noexcept
        : ops{type}, load_(load), job_(job), previous_(load.live), is_root_(true) {
        load.live = type != nullptr ? this : nullptr;
    }

    /// A field of the struct that is being read. Outside a live struct, only a global or a reference is live.
    live_part(planned_reader& load, const plan& job, const field_ops& field, std::size_t index) noexcept
        : live_part(load, job, load.live != nullptr ? load.live->ops.type->parts + index : outside_part(load, field),
                    load.live, index) {}

    /// An element of the array that is being read.
    live_part(planned_reader& load, const plan& job, std::size_t index) noexcept
        : live_part(load, job, load.live != nullptr ? load.live->ops.type->parts : nullptr, load.live, index) {}

    live_part(live_part&&) = delete;
    ~live_part() { load_.live = previous_; }

    const blank_part ops;

    /// Null if the part is in a fresh object.
    live_part* if_live() noexcept { return is_live_ ? this : nullptr; }

    /// The same part of a blank, or null if there is none. For a property without parts it is the property's owner.
    /// The `second` is in another blank, which shows whether each blank has a value of its own there.
    void* blank(bool second = false) {
        found_blank& known = second ? second_ : first_;
        if (!known.searched) known = {find_blank(second), true};
        return known.address;
    }

private:
    struct found_blank {
        void* address = nullptr;
        bool searched = false;
    };

    /// Frees what a blank's raw pointers own, before the blank's destructor runs.
    struct blank_owner {
        planned_reader& load;
        const plan& job;
        void* object;

        ~blank_owner() {
            attempt([&] { load.graph->abandon(load.graph->mark, job, object); });
        }
    };

    live_part(planned_reader& load, const plan& job, const blank_part* part, live_part* outer,
              std::size_t index) noexcept
        : ops(part != nullptr ? *part : blank_part()), load_(load), job_(job), outer_(ops.outside ? nullptr : outer),
          index_(index), previous_(load.live), is_live_(part != nullptr) {
        load.live = ops.type != nullptr ? this : nullptr;
    }

    static const blank_part* outside_part(const planned_reader& load, const field_ops& field) noexcept {
        return load.options.overlay ? nullptr : field.outside;
    }

    void* find_blank(bool second) {
        void* whole = outer_ != nullptr ? outer_->blank(second) : nullptr;
        if (whole == nullptr) return make_blank();
        const read_ops& owner = *outer_->job_.ops;
        if (owner.of == form::array) return owner.as<array_ops>().element(whole, index_);
        const property_ops* property = owner.children[index_].property;
        if (property == nullptr) return owner.as<product_ops>().part(whole, index_);
        const auto is_null_handle = outer_->ops.type->is_null_handle;
        if (ops.has_getter && is_null_handle != nullptr && is_null_handle(whole)) return make_blank();
        return ops.type != nullptr ? property->stage(load_.blanks, whole, false, false, load_.in.user) : whole;
    }

    /// An array or a tuple has no initializers of its own, so zeros would be a guess anywhere but at the root.
    void* make_blank() {
        if (ops.type == nullptr || ops.type->life.construct == nullptr ||
            (job_.ops->of != form::structure && !is_root_))
            return nullptr;
        void* made = ops.type->life.make(load_.blanks, load_.in.user).source;
        if (load_.graph_for(job_) != nullptr && job_.own->dynamic) {
            load_.blanks.add<blank_owner>(nullptr, nullptr, [&] { return blank_owner{load_, job_, made}; });
            load_.graph->forget({job_.mode.visit, job_.mode.role}, made, false);
        }
        return made;
    }

    planned_reader& load_;
    const plan& job_;
    live_part* outer_ = nullptr;
    std::size_t index_ = 0;
    live_part* previous_;
    found_blank first_;
    found_blank second_;
    bool is_live_ = true;
    bool is_root_ = false;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Whether `target` can be changed now: it is fresh, or this call has set its old value aside.
inline bool make_way(planned_reader& load, const plan& own, void* target, bool staged) {
    if (!staged) return true;
    if (!load.works_in_place(own) || !(can_replace(*own.ops) || own.ops->stored.flat)) return false;
    load.graph->set_aside(*own.ops, *own.mode.visit, own.mode.role, target);
    return true;
}

/// Makes the observers null in a value that stays, since what they point at may be on its way out. For a `property`,
/// `target` is the owner.
inline void forget_observers(planned_reader& load, const plan& own, const visit_field* property, void* target,
                             bool staged) {
    if (load.graph_for(own) == nullptr || !own.own->dynamic || !(staged || load.graph->in_place)) return;
    load.graph->forget(property != nullptr ? *property : visit_field{own.mode.visit, own.mode.role}, target, staged);
}

/// Saves `source`, which is part of a blank, and has `read_it` read those bytes. The outcome is `missing` if the part
/// cannot be saved.
inline outcome reload(planned_reader& load, const plan& own, const write_ops& writing, const void* source,
                      function_ref<outcome()> read_it) {
    struct saved_part {
        bytes data;
        tables context;
    };
    auto& saved = load.blanks.add<saved_part>(nullptr, nullptr, [] { return saved_part(); });
    const save_options saving = save_options_like(load.options);
    save_state state(saving);
    state.role = own.mode.role;
    writer out(state, saved.data);
    const std::byte* end = writing.write(out, out.start(0, 1), source, saving.limits.max_depth);
    if (end == nullptr) return outcome::missing;
    if (state.tables && !state.tables->tables_of_blank(out, load.cache.schemas, load.objects_of_blanks, saved.context))
        return outcome::missing;

    const walker::detour inside(load, {{out.base(), end}, load.offset(), &saved.context, true});
    trail_node* outer = std::exchange(load.trail, nullptr);
    const outcome result = read_it();
    load.trail = outer;
    return result;
}

/// Whether a blank's value refers to nothing that dies with the blank. Such a value is moved, and not saved and read
/// back: an adapter need not be able to save a null handle, and a pointer to something that outlives the blank has to
/// go on pointing at it.
inline bool can_be_moved_out(const read_ops& type, live_part& part) {
    if (type.move_over == nullptr) return false;
    const bool owns_what_it_has = type.of == form::converted && type.life.destroy != nullptr;
    if (type.of < form::string || owns_what_it_has) return true;
    if (type.of != form::converted && type.of != form::pointer) return false;
    // A handle can be moved if it is null, or the same in a second blank.
    const std::string_view handle(static_cast<const char*>(part.blank()), type.life.size);
    return handle.find_first_not_of('\0') == std::string_view::npos ||
           std::memcmp(handle.data(), part.blank(true), handle.size()) == 0;
}

inline outcome take_from_blank(planned_reader& load, plan& own, live_part& part, void* target, int depth, bool staged) {
    const read_ops& type = *own.ops;
    void* blank = part.blank();
    outcome result = outcome::ok;
    if (blank == nullptr) {
        result = outcome::missing;
    } else if (type.stored.flat) {
        byte_view source(static_cast<const std::byte*>(blank), type.stored.size);
        const commit_function copy = [](void* to, void* from) {
            const byte_view data = *static_cast<const byte_view*>(from);
            std::memcpy(to, data.data(), data.size());
        };
        if (make_way(load, own, target, staged)) copy(target, &source);
        else load.stack.add<byte_view>(copy, target, [&] { return source; });
    } else if (can_be_moved_out(type, part)) {
        if (make_way(load, own, target, staged)) type.move_over(target, blank);
        else load.stack.defer(type.move_over, target, blank);
    } else {
        result = reload(load, own, *part.ops.writing, blank,
                        [&] { return read_unspoiled(load, own, target, depth, staged); });
    }
    if (result == outcome::ok || result == outcome::failed) return result;
    load.lacked_default = true;
    forget_observers(load, own, nullptr, target, staged);
    return outcome::ok;
}

inline outcome fill_property(planned_reader& load, const plan& job, field_step field, live_part* part, void* owner,
                             int depth, bool staged) {
    plan& own = *field.inner;
    void* blank = part != nullptr ? part->blank() : nullptr;
    outcome result = outcome::missing;
    if (has_default_values(*own.ops) || (blank != nullptr && updates_in_place(*own.ops))) {
        result = read_through_setter(load, job, field, owner, depth, !sets_at_once(load, job, field.index, staged));
    } else if (blank != nullptr && part->ops.copy != nullptr) {
        void* item = part->ops.copy(load.blanks, blank);
        if (sets_at_once(load, job, field.index, staged)) field.field->property->set(owner, item);
        else load.stack.defer(field.field->property->set, owner, item);
        result = outcome::ok;
    } else if (blank != nullptr) {
        field.stored = own.stored;
        result = reload(load, own, *part->ops.writing, blank,
                        [&] { return read_property(load, job, field, owner, depth, staged); });
    }
    if (result == outcome::ok || result == outcome::failed) return result;
    if (part != nullptr) load.lacked_default = true;
    if (job.mode.visit != nullptr) forget_observers(load, own, job.mode.visit->children + field.index, owner, staged);
    return outcome::ok;
}

/// Fills the field `index` of a struct or a tuple, whose plan is `job`.
inline outcome fill_field(planned_reader& load, const plan& job, std::size_t index, void* owner, int depth,
                          bool staged) {
    const field_ops& field = job.ops->children[index];
    plan& own = own_plan(load.cache, job, index);
    void* target = field.property == nullptr ? job.ops->as<product_ops>().part(owner, index) : nullptr;
    if (field.set_default != nullptr) {
        const bool at_once =
            target == nullptr ? sets_at_once(load, job, index, staged) : make_way(load, own, target, staged);
        return outcome_of(field.set_default(owner, at_once ? nullptr : &load.stack) ||
                          load.fail(errc::out_of_range, "the default_value does not fit the bit-field"));
    }
    live_part part(load, own, field, index);
    if (target != nullptr) return load.fill(own, part.if_live(), target, depth, staged);
    return fill_property(load, job, {.name = {}, .inner = &own, .field = &field, .index = index}, part.if_live(), owner,
                         depth, staged);
}

/// Fills the elements of an array from `first` up to `end`.
inline bool fill_elements(planned_reader& load, const plan& job, void* array, std::size_t first, std::size_t end,
                          int depth, bool staged) {
    plan& own = own_plan(load.cache, job, 0);
    for (std::size_t i = first; i != end; ++i) {
        live_part part(load, own, i);
        if (load.fill(own, part.if_live(), job.ops->as<array_ops>().element(array, i), depth, staged) != outcome::ok)
            return false;
    }
    return true;
}

/// Reports at the current path that a fill has left something as it was, if one has.
inline void report_lack_of_default(planned_reader& load, plan& job) {
    if (load.lacked_default && load.report.wants(job.no_default_noted, change::no_default))
        load.report.add_no_default();
    load.lacked_default = false;
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_READ_PRODUCT_PLANNER_HPP
#define KEEPSAKE_READ_PRODUCT_PLANNER_HPP

// Lines up the stored fields of a struct or a tuple with those of the C++ type.

namespace keepsake::detail {

KEEPSAKE_DETAIL_COLD inline void plan_tuple(plan_cache& cache, const plan& job, product_plan& fields) {
    const std::size_t count = job.own->children.size();
    for (std::size_t i = 0; i < count; ++i) fields.labels += join({"[", decimal(i), "]"});
    std::string_view labels = fields.labels;
    for (std::size_t i = 0; i < count; ++i) {
        const std::string_view label = labels.substr(0, labels.find(']') + 1);
        labels.remove_prefix(label.size());
        const schema_node& stored = *job.stored->children[i];
        plan& inner = child_plan(cache, stored, job, i, {.in_key = job.mode.in_key || (job.mode.map_entry && i == 0)});
        fields.steps.push_back({.stored = &stored,
                                .name = count == 2 ? pair_label(i) : label,
                                .saved_as = label.substr(1, label.size() - 2),
                                .inner = &inner,
                                .field = job.ops->children + i,
                                .index = i});
    }
}

/// Whether a migration step made a field that the save did not have. If the struct lacks it too, it is from no later
/// build, so keeping it would only hide a slip in the step.
KEEPSAKE_DETAIL_COLD inline bool is_stray(const plan_mode& mode, std::string_view name) {
    const auto has_it = [name](const schema_node* saved) {
        return saved != nullptr && find_member(*saved, name) != nullptr;
    };
    return mode.migrated_from != nullptr && !has_it(mode.migrated_from) && !has_it(mode.migrated_kept);
}

/// Decides whether a stored field that the C++ type lacks is kept or skipped.
KEEPSAKE_DETAIL_COLD inline field_step::type plan_unknown_field(const plan& job, const schema_member& member,
                                                                product_plan& fields) {
    if (job.mode.collect && member.name == parent_field) return field_step::type::skip;
    const bool keeps = job.own->open || job.mode.collect;
    if (job.own->has_retired(member)) {
        add_note(fields.notes, change::retired, member.name);
    } else if (!keeps || is_stray(job.mode, member.name)) {
        add_note(fields.notes, change::skipped, member.name, keeps ? "a migration step made it" : "");
    } else {
        // What an old struct leaves is reported when the migrated value is read.
        if (!job.mode.old_struct) add_note(fields.notes, change::kept, member.name);
        return field_step::type::keep;
    }
    return field_step::type::skip;
}

/// Adds a step for each field that the save lacks. `sources` has the step that reads each field, or `no_match`.
KEEPSAKE_DETAIL_COLD inline void plan_missing_fields(const plan& job, const std::vector<std::size_t>& sources,
                                                     product_plan& fields) {
    const std::size_t first_note = fields.notes.size();
    for (std::size_t i = 0; i < sources.size(); ++i) {
        if (sources[i] != no_match) continue;
        const field_ops& field = job.ops->children[i];
        const bool may_observe = job.mode.visit != nullptr && job.own->children[i]->dynamic;
        const bool idle = field.set_default == nullptr && field.outside == nullptr &&
                          !has_default_values(*field.type) && !may_observe;
        add_note(fields.notes, change::defaulted, job.own->members[i].name);
        fields.steps.push_back({.does = field_step::type::fill,
                                .idle = idle,
                                .name = job.own->members[i].name,
                                .field = &field,
                                .index = i});
    }
    // Beside a missing field, a kept one is most likely the same field without its `was`. The game is about to play on
    // without its value, so that counts as a loss.
    for (std::size_t i = 0; fields.notes.size() != first_note && i != first_note; ++i) {
        report_entry& note = fields.notes[i];
        if (note.what != change::kept || find_member(*job.stored, note.path) == nullptr) continue;
        note.what = change::skipped;
        note.note = "another field is defaulted; its bytes are kept, so a keepsake::was can still recover it";
    }
}

/// A setter may depend on the fields that are declared before it. If the save has them in another order, one pass marks
/// where each starts, and a second reads them. `count` is the number of declared fields.
KEEPSAKE_DETAIL_COLD inline void put_in_declared_order(product_plan& fields, std::size_t count) {
    using type = field_step::type;
    std::vector<std::size_t> step_of(count);
    std::size_t seen = 0;
    bool in_order = true;
    for (std::size_t i = 0; i != fields.steps.size(); ++i) {
        if (fields.steps[i].field == nullptr) continue;
        step_of[fields.steps[i].index] = i;
        in_order = in_order && fields.steps[i].index == seen;
        ++seen;
    }
    if (in_order) return;

    const std::vector<field_step> as_saved = std::move(fields.steps);
    fields.steps.clear();
    std::vector<std::size_t> mark_of(count);
    std::size_t marks = 0;
    for (const field_step& step : as_saved) {
        if (step.field == nullptr) fields.steps.push_back(step);
        if (step.does != type::read) continue;
        fields.steps.push_back({.does = type::mark, .stored = step.stored, .name = step.name});
        mark_of[step.index] = marks++;
    }
    fields.steps.push_back({.does = type::mark, .name = {}});
    for (std::size_t i = 0; i != count; ++i) {
        if (as_saved[step_of[i]].does == type::read)
            fields.steps.push_back({.does = type::seek, .name = {}, .index = mark_of[i]});
        fields.steps.push_back(as_saved[step_of[i]]);
    }
    fields.steps.push_back({.does = type::seek, .name = {}, .index = marks});
}

/// For a pair that is read as a struct.
KEEPSAKE_DETAIL_COLD inline void plan_struct_from_pair(plan_cache& cache, const plan& job, product_plan& fields) {
    std::vector<std::size_t> sources(job.own->members.size(), no_match);
    for (std::size_t half = 0; half != 2; ++half) {
        const std::size_t index = field_for_half(*job.own, half);
        const schema_node& stored = *job.stored->children[half];
        const field_ops& field = job.ops->children[index];
        const plan_mode inside{.in_key = job.mode.in_key, .has_default_value = field.set_default != nullptr};
        sources[index] = half;
        fields.steps.push_back({.stored = &stored,
                                .name = job.own->members[index].name,
                                .saved_as = half == 0 ? "0" : "1",
                                .inner = &child_plan(cache, stored, job, index, inside),
                                .field = &field,
                                .index = index});
    }
    plan_missing_fields(job, sources, fields);
    if (job.ops->as<product_ops>().has_setters) put_in_declared_order(fields, sources.size());
}

/// For a struct that is read as a pair, which has no place for any further field. `kept` is as for `plan_struct`.
KEEPSAKE_DETAIL_COLD inline void plan_pair_from_struct(plan_cache& cache, const plan& job, const schema_node* kept,
                                                       product_plan& fields) {
    const std::size_t halves[] = {field_for_half(*job.stored, 0), field_for_half(*job.stored, 1)};
    for (const schema_node* part : {kept, job.stored}) {
        for (std::size_t i = 0; part != nullptr && i != part->members.size(); ++i) {
            const std::string_view name = part->members[i].name;
            field_step step{.stored = part->children[i], .name = name, .saved_as = name};
            if (part == job.stored && (i == halves[0] || i == halves[1])) {
                step.index = i == halves[0] ? 0 : 1;
                step.name = pair_label(step.index);
                step.field = job.ops->children + step.index;
                const bool in_key = job.mode.in_key || (job.mode.map_entry && step.index == 0);
                step.inner = &child_plan(cache, *step.stored, job, step.index, {.in_key = in_key});
            } else {
                step.does = field_step::type::skip;
                add_note(fields.notes, change::skipped, name);
            }
            fields.steps.push_back(step);
        }
    }
}

/// `kept` lists the fields that an older build kept for this object, or is null. They come first in the payload.
KEEPSAKE_DETAIL_COLD inline std::optional<error> plan_struct(plan_cache& cache, const plan& job,
                                                             const schema_node* kept, product_plan& fields) {
    const schema_node& own = *job.own;
    const member_index index(own);
    plan_mode nested{
        .in_key = job.mode.in_key, .collect = job.mode.collect_nested, .collect_nested = job.mode.collect_nested};
    std::vector<std::size_t> sources(own.members.size(), no_match);
    const std::size_t kept_count = kept != nullptr ? kept->members.size() : 0;
    for (std::size_t i = 0; i != kept_count + job.stored->members.size(); ++i) {
        const schema_node& part = i < kept_count ? *kept : *job.stored;
        const std::size_t position = i < kept_count ? i : i - kept_count;
        const schema_member& member = part.members[position];
        field_step step{.stored = part.children[position],
                        .name = member.name,
                        .saved_as = member.name,
                        .member = &member,
                        .index = index.find(member)};
        if (step.index == many_matches)
            return error(errc::ambiguous_name, "this saved field matches two fields through their former names",
                         std::string(member.name));
        if (step.index == no_match) {
            step.does = plan_unknown_field(job, member, fields);
        } else if (sources[step.index] == no_match) {
            sources[step.index] = i;
            step.name = own.members[step.index].name;
            step.field = job.ops->children + step.index;
            nested.has_default_value = step.field->set_default != nullptr;
            step.inner = &child_plan(cache, *step.stored, job, step.index, nested);
            if (step.name != member.name)
                add_note(fields.notes, change::renamed, step.name, join({"saved as \"", member.name, "\""}));
        } else {
            const std::string_view rival = fields.steps[sources[step.index]].saved_as;
            if (i < kept_count || kept == nullptr || find_member(*kept, rival) == nullptr) {
                return error(errc::ambiguous_name,
                             join({"the saved fields \"", rival, "\" and \"", member.name, "\" both match this field"}),
                             std::string(own.members[step.index].name));
            }
            // A build that had forgotten a `was` has kept the field under its old name, and started the new one afresh.
            step.does = field_step::type::skip;
            add_note(fields.notes, change::skipped, member.name,
                     join({"the value that was kept as \"", rival, "\" takes its place"}));
        }
        fields.steps.push_back(step);
    }
    plan_missing_fields(job, sources, fields);
    if (job.ops->as<product_ops>().has_setters) put_in_declared_order(fields, sources.size());
    return std::nullopt;
}

/// Fills in the steps and notes of `fields`, or gives the error that the struct has to fail with.
KEEPSAKE_DETAIL_COLD inline std::optional<error> plan_product(plan_cache& cache, const plan& job,
                                                              const schema_node* kept, product_plan& fields) {
    fields.clear(); // an exception or an error may have ended an earlier attempt
    if (job.own->of == kind::tuple && job.stored->of == kind::tuple) plan_tuple(cache, job, fields);
    else if (job.own->of == kind::tuple) plan_pair_from_struct(cache, job, kept, fields);
    else if (job.stored->of == kind::tuple) plan_struct_from_pair(cache, job, fields);
    else if (std::optional<error> failure = plan_struct(cache, job, kept, fields)) return failure;
    for (const field_step& step : fields.steps) {
        if (step.inner != nullptr && step.inner->does == action::unplanned) make_plan(cache, *step.inner);
    }
    return std::nullopt;
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Whether `read_simply` can take the struct. `depth` is what is left for its fields.
inline bool is_simple(const planned_reader& load, const product_plan& fields, int depth) noexcept {
    return !fields.simple.empty() && !load.retracing && load.trail == nullptr && load.live == nullptr &&
           depth + 1 >= fields.depth;
}

/// Reads a fresh struct by its simple steps. After false, either the load has failed or the struct needs `read_fields`.
KEEPSAKE_DETAIL_INLINE bool read_simply(planned_reader& load, const plan& job, product_plan& fields, void* target,
                                        int depth) {
    const std::size_t memory = load.in.memory;
    const std::size_t kept = load.kept.size;
    const std::byte* next = run_simple_steps(load.in, load.at, fields, target, depth, load.kept);
    if (KEEPSAKE_DETAIL_RARELY(next == nullptr)) {
        load.in.memory = memory;
        load.kept.size = kept;
        return false;
    }
    load.at = next;
    for (const std::size_t field : fields.defaults) job.ops->children[field].set_default(target, nullptr);
    return fields.keep == nullptr || fields.keep(load, job, fields, kept, target, false);
}

KEEPSAKE_DETAIL_NOINLINE inline bool read_one_simply(planned_reader& load, const plan& job, product_plan& fields,
                                                     void* target, int depth) {
    if (!read_simply(load, job, fields, target, depth)) return false;
    load.report.add_all(fields.simple_notes, fields.simple_noted);
    return true;
}

KEEPSAKE_DETAIL_INLINE outcome read_field(planned_reader& load, plan& job, const field_step& field, void* owner,
                                          int depth, bool staged) {
    if (field.field->property != nullptr) return read_property(load, job, field, owner, depth, staged);
    void* target = field.field->stable ? static_cast<std::byte*>(owner) + field.offset
                                       : job.ops->as<product_ops>().part(owner, field.index);
    if (staged || field.inner->spoils || field.inner->mode.role == raw_role::owns)
        return read_unspoiled(load, *field.inner, target, depth, staged);
    return load.read(*field.inner, target, depth, false);
}

KEEPSAKE_DETAIL_NOINLINE inline outcome read_live_field(planned_reader& load, plan& job, const field_step& field,
                                                        void* owner, int depth, bool staged) {
    const live_part part(load, *field.inner, *field.field, field.index);
    return read_field(load, job, field, owner, depth, staged);
}

KEEPSAKE_DETAIL_NOINLINE inline outcome fill_and_report(planned_reader& load, plan& job, std::size_t index, void* owner,
                                                        int depth, bool staged) {
    const outcome result = fill_field(load, job, index, owner, depth, staged);
    report_lack_of_default(load, job);
    return result;
}

/// Gives its default to a field whose stored value, which begins at `start`, it cannot hold.
KEEPSAKE_DETAIL_NOINLINE inline outcome do_without(planned_reader& load, plan& job, const field_step& field,
                                                   void* owner, const std::byte* start, int depth, bool staged) {
    if (load.reports(job, change::defaulted)) load.report.add(change::defaulted, {});
    if (!pass_over(load, *field.inner, start, depth)) return outcome::failed;
    return fill_and_report(load, job, field.index, owner, depth, staged);
}

/// Takes any step but a `read`. The struct's own `field_starts` begin at `first_start`.
KEEPSAKE_DETAIL_NOINLINE inline outcome take_step(planned_reader& load, plan& job, const field_step& field, void* owner,
                                                  int depth, bool staged, std::size_t first_start) {
    const std::byte* start = load.at;
    switch (field.does) {
    case field_step::type::fill:
        return field.idle && load.live == nullptr ? outcome::ok
                                                  : fill_and_report(load, job, field.index, owner, depth, staged);
    case field_step::type::mark:
        load.field_starts.push_back(start);
        return outcome_of(field.stored == nullptr || load.skip(*field.stored, depth));
    case field_step::type::seek: load.at = load.field_starts[first_start + field.index]; return outcome::ok;
    default:
        load.leave_out();
        if (!load.skip(*field.stored, depth)) return outcome::failed;
        if (field.does == field_step::type::keep) load.kept.append(start, to_size(load.at - start));
        return outcome::ok;
    }
}

/// Reads what comes before a struct's fields, and gives the steps for those. Null after a failure.
KEEPSAKE_DETAIL_NOINLINE inline product_plan* start_struct(planned_reader& load, plan& job, void* target, bool staged) {
    const schema_node* kept_type = nullptr;
    std::size_t kept_number = 0;
    if (!load.read_kept_type(*job.stored, kept_type, kept_number)) return nullptr;
    product_plan& fields = kept_type == nullptr ? job.fields : load.cache.find_with_kept(job, *kept_type).fields;
    if (KEEPSAKE_DETAIL_RARELY(!fields.ready)) {
        if (std::optional<error> failure = plan_product(load.cache, job, kept_type, fields)) {
            load.fail(*failure);
            return nullptr;
        }
        bind_product(job, fields, target, load.collect);
    }
    load.report.add_all(fields.notes, fields.noted);
    if (staged && job.ops->as<product_ops>().has_properties) keep_old_values(load, job, target);
    return &fields;
}

/// Reads a struct or a tuple. `depth` is what is left for its fields.
KEEPSAKE_DETAIL_NOINLINE inline outcome read_fields(planned_reader& load, plan& job, void* target, int depth,
                                                    bool staged) {
    product_plan* fields = start_struct(load, job, target, staged);
    if (fields == nullptr) return outcome::failed;
    if (!staged && is_simple(load, *fields, depth)) {
        if (read_one_simply(load, job, *fields, target, depth)) return outcome::ok;
        if (load.failure) return outcome::failed;
    }

    const std::size_t kept = load.kept.size;
    const std::size_t first_start = load.field_starts.size();
    outcome result = outcome::ok;
    for (const field_step& field : fields->steps) {
        const trail_step along(load, job, field);
        const bool reads = field.does == field_step::type::read;
        const bool is_unchanged = reads && !staged && load.trail == nullptr && field.inner->compiled &&
                                  field.field->property == nullptr && field.field->stable;
        if (is_unchanged && read_compiled(load, *field.inner, static_cast<std::byte*>(target) + field.offset, depth))
            continue;

        const walker::step here(load, field.name);
        const std::byte* start = load.at;
        if (!reads) result = take_step(load, job, field, target, depth, staged, first_start);
        else if (load.live != nullptr || field.field->outside != nullptr)
            result = read_live_field(load, job, field, target, depth, staged);
        else result = read_field(load, job, field, target, depth, staged);
        if (result == outcome::ok) continue;
        if (result != outcome::failed && job.own->of != kind::tuple && !job.mode.in_key)
            result = do_without(load, job, field, target, start, depth, staged);
        if (result != outcome::ok) break;
    }
    while (load.field_starts.size() > first_start) load.field_starts.pop_back();
    if (result == outcome::ok && fields->keep != nullptr)
        return outcome_of(fields->keep(load, job, *fields, kept, target, staged));
    load.kept.size = kept;
    return result;
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Runs the steps for one object. The migrator and the bytes that it makes are on the reader's staging stack.
template <class Lazy = void>
class migrator final : public migration_run {
public:
    /// `route` may be null. It is told what the migration works out.
    migrator(planned_reader& in, const plan& job, int depth, std::span<std::uint32_t> versions,
             migration_route<Lazy>* route)
        : in_(in), tools_(migration_tools<Lazy>::of(in)), job_(job), route_(route), depth_(depth), versions_(versions),
          type_(job.stored), saved_(in.beside({in.at, in.in.end})), trail_(in.trail),
          known_ends_(tools_.pending.ends.size()) {
        user = in.options.user;
        if (trail_ != nullptr && trail_->children.empty()) trail_ = nullptr;
    }
    migrator(migrator&&) = delete;

    ~migrator() {
        stop_editing();
        forget_ends();
    }

    /// Runs the struct's own steps, then each base's, and moves past the saved struct. Gives the plan that reads the
    /// outcome, or null after a failure.
    plan* run(const schema_node* saved_kept) {
        if (route_ != nullptr) route_->steps.clear();
        for (current_ = 0; current_ < versions_.size(); ++current_) {
            while (const migration_step* step = next_step()) {
                if (route_ != nullptr) route_->steps.push_back({step, current_});
                versions_[current_] = step->from;
                const result<void> stepped = step->run(*this);
                if (state_ == state::editing && tools_.pending.exhausted) in_.over_budget();
                if (state_ == state::editing && !in_.failure) tools_.pending.objects.is_sound();
                if (!stepped && !in_.failure) fail_step(in_, job_, {step, current_}, stepped.error());
                if (in_.failure) return nullptr;
                versions_[current_] = (std::max)(versions_[current_], step->from + 1);
            }
        }
        return state_ != state::unread || edit() != nullptr ? finish(saved_kept) : nullptr;
    }

    /// In place of `run`, for a struct that a `route_follower` has edited.
    plan* take_over() {
        state_ = state::editing;
        return finish(nullptr);
    }

    const payload& outcome_of_steps() const noexcept { return saved_; }
    void forget_ends() const noexcept { tools_.pending.ends.forget_from(known_ends_); }

    value* edit() override {
        const state before = std::exchange(state_, state::editing);
        if (before == state::editing) return &tools_.data;
        const auto open = [&] { return tools_.pending.open(in_, *type_, tools_.data, depth_); };
        if (!(before == state::unread ? open() : read_saved(open))) return nullptr;
        if (trail_ != nullptr) anchors<Lazy>::set(tools_.data, *trail_);
        return &tools_.data;
    }

    result<void> take_old(const loadable& type, void* old) override {
        // Editing leaves the fields that nest in place, where the old struct's leftovers would be a copy.
        if ((state_ == state::unread && type_->nests && edit() == nullptr) || !write_edits()) return load_has_failed();
        const graph_code* graph = type.schema->graph;
        const plan_mode mode{.old_struct = true, .collect = true, .visit = graph != nullptr ? graph->visit : nullptr};
        plan* job = &in_.cache.find(*type_, type, mode);
        const schema_node& old_type = *job->own;
        if (!old_type.classes.empty() && type_->of == kind::record) {
            const schema_node* versioned = tools_.types.at_versions(*type_, *job_.own, versions_);
            if (versioned == nullptr) return load_has_failed();
            job = &in_.cache.find(*versioned, type, mode);
        }
        if (graph != nullptr && !in_.graph) in_.graph.reset(graph->start(in_, *type.schema, nullptr));
        const graph_mark since = graph != nullptr ? in_.graph->mark : graph_mark();
        const std::size_t memory = in_.in.memory;
        rest_ = {};
        in_.collect = &keep_fields;
        kept_rest* outer = std::exchange(in_.old_rest, &rest_);
        live_part* target = std::exchange(in_.live, nullptr);
        bool good = read_saved([&] { return in_.read_whole(*job, old, depth_) == outcome::ok; });
        in_.old_rest = outer;
        in_.live = target;
        if (graph != nullptr) {
            good = good && in_.graph->settle(since);
            in_.graph->abandon(since, job_, nullptr);
            in_.graph->lent = true;
        }
        if (!good) return error(errc::incompatible, "the old struct cannot hold the saved data");
        if (!type.schema->reaches.has(reach::pointers)) in_.in.memory = memory;
        rest_changed_ = job->does == action::migrate;
        if (route_ != nullptr) route_->old_struct = job;
        for (std::size_t i = 0; i < versions_.size(); ++i) { // the bases that it inherits were migrated on the way in
            const schema_class* inherited = find_class(old_type, job_.own->classes[i]);
            if (inherited != nullptr && inherited->is_base) versions_[i] = (std::max)(versions_[i], inherited->version);
        }
        return {};
    }

    result<void> put_new(const save_source& source) override {
        if (source.sliced) return sliced_root();
        const schema_node& made = in_.cache.own_type(*source.schema);
        for (std::size_t i = 0; !made.classes.empty() && i < versions_.size(); ++i) {
            const schema_class* stated = find_class(made, job_.own->classes[i]);
            if (stated == nullptr) continue;
            if (i != current_ && versions_[i] < stated->needs) {
                return error(errc::migration_failed,
                             join({"the step's result has the base \"", stated->name,
                                   "\", whose own steps have not run; derive the old struct from that base too"}));
            }
            versions_[i] = stated->version;
        }
        if (rest_.type != nullptr) saved_.context = rest_.context;
        type_ = &made;
        if (made.dynamic || made.children.empty()) route_ = nullptr; // its bytes cannot just be followed by the rest
        if (result<void> written = made.dynamic ? write_as_value(source) : write_result(source); !written)
            return written;
        const std::size_t replaced = rest_changed_ ? SIZE_MAX : type_->members.size();
        if (result<void> added = add_rest(); !added) return added;
        if (trail_ != nullptr) trail_ = anchors<Lazy>(in_.graph->trails()).replace(*trail_, *type_, replaced, depth_);
        return {};
    }

private:
    /// Where the struct is.
    enum class state : std::uint8_t {
        unread,  ///< In the save, where the reader has yet to move past it. `saved_` goes on to the end of the payload.
        stored,  ///< In `saved_`.
        editing, ///< In `tools_.data`.
    };

    const migration_step* next_step() const noexcept {
        const migration_step* next = nullptr;
        const read_ops& ops = *job_.ops;
        for (const migration_step& step : ops.as<product_ops>().classes[current_].steps) {
            if (step.from >= versions_[current_] && (next == nullptr || step.from < next->from)) next = &step;
        }
        return next;
    }

    plan* finish(const schema_node* saved_kept) {
        if (state_ == state::editing && type_->nests) keep_stored_types();
        if (!write_edits()) return nullptr;
        in_.trail = trail_;
        plan_mode mode = job_.mode;
        mode.migrated_from = job_.stored;
        mode.migrated_kept = saved_kept;
        plan& next = in_.cache.find(*type_, *job_.own, *job_.ops, mode);
        if (route_ != nullptr) route_->conclude(next);
        return &next;
    }

    /// Runs `read()` over the struct's bytes as they are now.
    template <class Read>
    bool read_saved(const Read& read) {
        const std::byte* end = nullptr;
        {
            const walker::detour inside(in_, saved_);
            if (read()) end = in_.at;
        }
        if (state_ == state::unread) {
            state_ = state::stored;
            if (end != nullptr) in_.at = end;
        }
        return end != nullptr;
    }

    void stop_editing() noexcept {
        if (state_ != state::editing) return;
        state_ = state::stored;
        tools_.stop_editing();
    }

    /// Has `write(out, at)` give the struct its next bytes. They are in the shared buffer, so the caller has to copy
    /// them. A failure is left in `tools_.state`.
    template <class Write>
    bool rewrite_saved(const Write& write) {
        writer out(tools_.state, tools_.buffer);
        const std::byte* end = write(out, out.start(0, 1));
        if (end != nullptr) saved_.data = {out.base(), end};
        return end != nullptr;
    }

    /// Makes `item` the struct's next type and bytes. A failure is left in `in_` or in `tools_.state`.
    bool write_value_of(const value& item) {
        type_ = tools_.types.of_value(item, tools_.pending, depth_);
        if (type_ == nullptr) return false;
        table_extension extension(*saved_.context);
        section_writer<>::of(tools_.state).extension = &extension;
        const std::size_t schemas = in_.cache.schemas.size();
        if (!rewrite_saved([&](writer& out, std::byte* at) { return write_value(out, at, item, *type_, depth_); }))
            return false;
        if (extension.added)
            saved_.context =
                &in_.stack.add<tables>(nullptr, nullptr, [&] { return tables{{}, {}, std::move(extension.added)}; });
        return in_.cache.schemas.size() == schemas ||
               in_.spend(in_.cache.schemas.size() - schemas, type_->owner->footprint());
    }

    /// Marks for copying each pending field that is going to be kept, or loaded as a `value`. Leaving such a field in
    /// place would turn its stored type into a `kind::any`.
    void keep_stored_types() {
        const schema_node& own = *job_.own;
        for (std::size_t i = 0; i != tools_.data.names().size(); ++i) {
            pending_value* stored = value_access::pending(tools_.data.items()[i]);
            if (stored == nullptr || stored->source != &tools_.pending || !stored->type->nests) continue;
            const auto takes_it = [&](const schema_member& field) { return field.answers_to(tools_.data.names()[i]); };
            const auto field =
                to_size(std::find_if(own.members.begin(), own.members.end(), takes_it) - own.members.begin());
            if (field == own.members.size() ? !job_.mode.old_struct && (own.open || job_.mode.collect)
                                            : job_.ops->child(field).of == form::dynamic)
                stored->passes = pending_value::passage::copied;
        }
    }

    /// If the struct is being edited, turns it back into a type and bytes.
    bool write_edits() {
        if (state_ != state::editing) return true;
        static_cast<void>(tools_.data.items()); // a step may have replaced the struct with a pending part of it
        if (trail_ != nullptr) trail_ = anchors<Lazy>(in_.graph->trails()).follow(tools_.data, *trail_);

        const bool written = tools_.pending.objects.store_all() && write_value_of(tools_.data);
        if (written) saved_.data = in_.stack.copy(saved_.data);
        if (written && route_ != nullptr) route_->note_edited(tools_.data, *job_.stored, *type_);
        stop_editing();
        if (tools_.pending.exhausted) return in_.over_budget();
        return written || (!in_.failure && in_.fail(tools_.take_write_failure()));
    }

    result<void> write_result(const save_source& source) {
        const auto write = [&](writer& out, std::byte* at) {
            return source.ops->write(out, at, source.memory.data(), tools_.options.limits.max_depth);
        };
        return rewrite_saved(write) ? result<void>() : tools_.take_write_failure();
    }

    /// For a result with pointers, values or kept fields, whose numbers have to follow those of the rest.
    KEEPSAKE_DETAIL_NOINLINE result<void> write_as_value(const save_source& source) {
        result<value> made = snapshot(source, tools_.options, &in_.cache.schemas);
        if (!made) return made.error();
        value_body& body = value_access::body(*made);
        if (type_->open) { // it gets a type of its own, in which kept fields are like the others
            for (const schema_class& stated : type_->classes)
                body.classes.push_back({std::string(stated.name), stated.version, stated.is_base});
            if (body.classes.empty()) body.classes.emplace_back();
        }
        return write_value_of(*made) ? result<void>() : tools_.take_write_failure();
    }

    /// Joins a step's result with the rest.
    result<void> add_rest() {
        saved_.data =
            in_.stack.copy(rest_.type != nullptr && type_->children.empty() ? byte_view() : saved_.data, rest_.data);
        if (rest_.type == nullptr) return {};
        std::string_view clash;
        type_ = tools_.types.joined(*type_, *rest_.type, clash);
        if (type_ == nullptr) {
            return error(errc::migration_failed,
                         "the step's result would overwrite this saved field, which its old struct does not have; add "
                         "the field to the old struct",
                         std::string(clash));
        }

        return {};
    }

    planned_reader& in_;
    migration_tools<Lazy>& tools_;
    const plan& job_;
    migration_route<Lazy>* route_;
    int depth_;
    /// The version that the struct and each of its bases have reached.
    std::span<std::uint32_t> versions_;
    /// The type and the bytes of the struct as the steps so far have left it. `state_` says whether they are current.
    const schema_node* type_;
    payload saved_;
    state state_ = state::unread;
    /// The rest, and whether the steps of the old struct's bases may have changed it.
    kept_rest rest_;
    bool rest_changed_ = false;
    /// The observers' trails into the struct, or null.
    trail_node* trail_;
    /// How many ends `tools_` knew before this migration.
    std::size_t known_ends_;
    /// The class whose step is running, as an index into `versions_`.
    std::size_t current_ = 0;
};

/// What the steps have made of a struct.
struct migrated_struct {
    /// The plan that reads it. Null after a failure, and if it `is_read` already.
    plan* next = nullptr;
    const payload* data = nullptr;
    const migrator<>* steps = nullptr;
    bool is_read = false;
};

/// Migrates a struct without a route, or finishes one that `is_edited` already and has left its route.
KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE migrated_struct run_migrator(planned_reader& in, plan& job, int depth,
                                                                           bool is_edited) {
    // Steps that have run are ended here if an exception comes before the migrator has them.
    unless_finished abandoned([&] {
        if (is_edited) migration_tools<>::of(in).stop_editing();
    });
    migration_route<>* route = migration_route<>::of(job);
    if (route != nullptr) route->outcome = nullptr;
    const std::byte* start = in.at;
    const schema_node* kept = nullptr;
    std::size_t number = 0;
    if (!in.read_kept_type(*job.stored, kept, number)) return {};
    in.at = start;
    auto* versions = static_cast<std::uint32_t*>(in.stack.add(4 * job.versions.size(), 4).source);
    for (std::size_t i = 0; i != job.versions.size(); ++i)
        ::new (versions + i) auto(static_cast<std::uint32_t>(job.versions[i]));
    auto& steps = in.stack.add<migrator<>>(
        nullptr, nullptr, [&] { return migrator<>(in, job, depth, {versions, job.versions.size()}, route); });
    abandoned.finish();
    in.leave_out();
    return {is_edited ? steps.take_over() : steps.run(kept), &steps.outcome_of_steps(), &steps};
}

/// The plan's route, or null if it cannot be followed here.
KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_INLINE migration_route<>* known_route(const planned_reader& in, plan& job) {
    migration_route<>* route = migration_route<>::of(job);
    const bool is_known =
        route != nullptr && !in.report.wants(route->noted, change::migrated) && route->outcome != nullptr;
    return is_known && in.trail == nullptr ? route : nullptr;
}

/// Runs the steps for one struct, and also reads the outcome if that is simple.
KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_INLINE migrated_struct follow_route(planned_reader& in, plan& job,
                                                                         route_follower<>& steps, void* target,
                                                                         int depth, bool staged) {
    using ending = typename route_follower<>::ending;
    const ending ended = steps.run();
    if (KEEPSAKE_DETAIL_RARELY(ended != ending::written))
        return ended != ending::failed ? run_migrator(in, job, depth, ended == ending::edited) : migrated_struct();
    plan& next = steps.outcome_plan();
    if (!staged && is_simple(in, next.fields, depth - 1)) {
        const walker::detour inside(in, in.beside(steps.written));
        if (read_simply(in, next, next.fields, target, depth - 1)) return {.is_read = true};
        if (in.failure) return {};
    }
    const byte_view copy = in.stack.copy(steps.written);
    return {&next, &in.stack.add<payload>(nullptr, nullptr, [&] { return in.beside(copy); })};
}

/// It is a function of its own so that its frame is off the stack while the outcome is read.
KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE migrated_struct run_migration(planned_reader& in, plan& job, void* target,
                                                                            int depth, bool staged) {
    const migration_route<>* route = known_route(in, job);
    if (route == nullptr) return run_migrator(in, job, depth, false);
    route_follower<> steps(in, job, *route, depth);
    return follow_route(in, job, steps, target, depth, staged);
}

KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_INLINE outcome read_outcome(planned_reader& in, const migrated_struct& made,
                                                                 void* target, int depth, bool staged) {
    outcome result = made.is_read ? outcome::ok : outcome::failed;
    if (made.next != nullptr) {
        const walker::detour inside(in, *made.data);
        result = in.read(*made.next, target, depth, staged);
    }
    if (made.steps != nullptr) made.steps->forget_ends();
    return result;
}

KEEPSAKE_DETAIL_DEFINE outcome read_migrated(planned_reader& in, plan& job, void* target, int depth, bool staged) {
    staging::scope temporaries(in.stack);
    trail_node* trail = in.trail;
    const outcome result = read_outcome(in, run_migration(in, job, target, depth, staged), target, depth, staged);
    in.trail = trail;
    if (result == outcome::ok && (staged || job.mode.old_struct))
        temporaries.keep(); // staged values and an old struct's rest point into the temporaries
    return result;
}

/// Appends elements for as long as `route` is known. The last one that it has appended is the one at `index`.
KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE outcome append_by_route(planned_reader& in, plan& sequence,
                                                                      const migration_route<>& route, void* target,
                                                                      int depth, std::size_t& index, std::size_t count,
                                                                      const std::byte*& start) {
    plan& job = *sequence.inner.front();
    const auto append = sequence.ops->as<collection_ops>().append;
    route_follower<> steps(in, job, route, depth);
    for (;; ++index) {
        const staging::scope temporaries(in.stack);
        start = in.at;
        prefetch(start, 1024);
        void* item = append(target);
        prefetch(item, 1024);
        const outcome result = read_outcome(in, follow_route(in, job, steps, item, depth, false), item, depth, false);
        if (result != outcome::ok || index + 1 == count || route.outcome == nullptr) return result;
    }
}

KEEPSAKE_DETAIL_DEFINE outcome append_migrated(planned_reader& in, plan& sequence, void* target, int depth,
                                               std::size_t& index, std::size_t count, const std::byte*& start) {
    const auto& type = sequence.ops->as<collection_ops>();
    plan& job = *sequence.inner.front();
    const migration_route<>* route = known_route(in, job);
    const outcome result = route != nullptr ? append_by_route(in, sequence, *route, target, depth, index, count, start)
                                            : in.read(job, type.append(target), depth, false);
    if (result == outcome::missing) type.pop(target);
    return result;
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_POINTERS_GRAPH_GRAPH_LOADER_IPP
#define KEEPSAKE_POINTERS_GRAPH_GRAPH_LOADER_IPP

#ifndef KEEPSAKE_POINTERS_GRAPH_GRAPH_LOADER_HPP
#define KEEPSAKE_POINTERS_GRAPH_GRAPH_LOADER_HPP

// This folder has what values, kept fields and hooks need of pointers, and so is part of core.hpp. It knows no C++
// pointer type. A save starts at `object_writer`, and a load at `graph_loader`. pointers/pointers.hpp gives the terms.

#ifndef KEEPSAKE_POINTERS_GRAPH_HANDOVERS_HPP
#define KEEPSAKE_POINTERS_GRAPH_HANDOVERS_HPP

#ifndef KEEPSAKE_POINTERS_GRAPH_DISCARDING_HPP
#define KEEPSAKE_POINTERS_GRAPH_DISCARDING_HPP

#ifndef KEEPSAKE_OPS_VISITING_HPP
#define KEEPSAKE_OPS_VISITING_HPP

// Walks through live objects by their `visit_ops`.

namespace keepsake::detail {

/// The step of an error's path for one of `count` fields. `names` is as in `product_write_ops`.
KEEPSAKE_DETAIL_COLD inline std::string field_label(const std::byte* names, std::size_t index, std::size_t count) {
    if (names == nullptr) return tuple_label(index, count);
    std::uint64_t size = 0;
    names = get_varint(names + 1, names + 1 + max_varint_size, size);
    cursor in({names, to_size(size)});
    for (; index != 0; --index) in.text();
    return std::string(in.text());
}

/// A value directly inside another.
struct visit_part {
    const visit_ops& type;
    void* object;
    raw_role role;
    /// The position of the field or the element. A map's entry comes as two parts, whose `half` is 0 and 1.
    std::size_t index = 0;
    int half = -1;
};

using part_use = function_ref<void(const visit_part&)>;

// The cases of `each_part`.

KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE void use_part(const part_use& use, const visit_ops& type,
                                                            const void* object, raw_role role, std::size_t index = 0,
                                                            int half = -1) {
    use({type, const_cast<void*>(object), role, index, half});
}

KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE void use_view(const part_use& use, const visit_field& field, void* owner,
                                                            raw_role role, std::size_t index) {
    field.view(owner, [&](void* item) { use_part(use, *field.type, item, role, index); });
}

KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE void each_field(const visit_part& whole, bool views,
                                                              const part_use& use) {
    whole.type.with_parts(whole.object, [&](void* const* parts) {
        for (std::size_t i = 0; i != whole.type.count; ++i) {
            const visit_field& field = whole.type.children[i];
            const raw_role role = whole.type.of == form::structure ? field.role : whole.role;
            if (!field.property) use_part(use, *field.type, parts[i], role, i);
            else if (views && field.view != nullptr) use_view(use, field, whole.object, role, i);
        }
    });
}

KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE void each_element(const visit_part& whole, const part_use& use,
                                                                const std::vector<std::size_t>* order) {
    std::size_t index = 0;
    whole.type.each(whole.object, order, [&](const void* first, const void* mapped) {
        const visit_ops& element = *whole.type.children->type;
        if (mapped == nullptr) {
            use_part(use, element, first, whole.role, index);
        } else {
            use_part(use, *element.children[0].type, first, whole.role, index, 0);
            use_part(use, *element.children[1].type, mapped, whole.role, index, 1);
        }
        ++index;
        return true;
    });
}

KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE void each_content(const visit_part& whole, const part_use& use) {
    const visit_ops& type = whole.type;
    std::size_t index = 0;
    if (type.of == form::array) {
        const visit_ops& element = *type.children->type;
        for (; index != type.count; ++index)
            use_part(use, element, static_cast<std::byte*>(whole.object) + index * element.size, whole.role, index);
    } else if (type.viewed != nullptr) {
        if (const visit_target viewed = type.viewed(whole.object); viewed.type != nullptr)
            use_part(use, *viewed.type, viewed.object, raw_role::none);
    } else if (void* content = type.content != nullptr ? type.content(whole.object, index) : nullptr) {
        use_part(use, *type.children[index].type, content, whole.role);
    }
}

/// Calls `use` for each value directly inside `whole`. It goes behind no pointer and into no saved form, and calls a
/// getter only if `views` is set. `order` is as in `collection_write_ops::each`. Callers recurse through it, so each
/// case has a small frame of its own.
KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_INLINE void each_part(const visit_part& whole, bool views, const part_use& use,
                                                           const std::vector<std::size_t>* order = nullptr) {
    if (whole.type.with_parts != nullptr) each_field(whole, views, use);
    else if (whole.type.of != form::array && whole.type.each != nullptr) each_element(whole, use, order);
    else each_content(whole, use);
}

/// Whether an address is inside the memory of an object of this type.
inline bool lies_in(const void* address, const void* object, const visit_ops& type) noexcept {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(object) < type.size;
}

/// Whether the content of a type, such as an optional, has no name or number in a path.
inline bool takes_no_step(const visit_ops& type) noexcept { return type.content != nullptr || type.viewed != nullptr; }

using type_test = function_ref<bool(const visit_ops&)>;

/// A type whose children are being searched, so that one which contains itself is searched once.
struct open_type {
    const visit_ops* type;
    const open_type* outer;
};

/// False if no type inside this one, short of what pointers lead to, is `wanted`.
KEEPSAKE_DETAIL_LAZY bool may_contain(const visit_ops& type, type_test wanted, const open_type* outer = nullptr) {
    if (type.children == nullptr || type.of == form::view) return type.of == form::view;
    for (const open_type* open = outer; open != nullptr; open = open->outer) {
        if (open->type == &type) return false;
    }
    const open_type here{&type, outer};
    const bool counted = type.with_parts != nullptr || type.of == form::variant;
    for (const visit_field* child = type.children; child->type != nullptr && (counted || child == type.children);
         ++child) {
        if (wanted(*child->type) || may_contain(*child->type, wanted, &here)) return true;
    }
    return false;
}

KEEPSAKE_DETAIL_LAZY bool is_or_contains(const visit_ops& type, type_test wanted) {
    return wanted(type) || may_contain(type, wanted);
}

/// Whether the type is a list that a search can pass over, such as one of numbers.
KEEPSAKE_DETAIL_LAZY bool has_nothing(const visit_ops& type, type_test wanted) {
    return (type.of == form::collection || type.of == form::array) && !may_contain(type, wanted);
}

inline constexpr auto is_pointer = [](const visit_ops& type) { return type.of == form::pointer; };
inline constexpr auto may_have_hooks = [](const visit_ops& type) {
    return type.run_hook != nullptr || type.of == form::pointer;
};

/// How a pointer holds its object. For a raw pointer, the field's role decides.
inline ownership held_as(const visit_part& pointer) noexcept {
    if (pointer.type.release == nullptr) return pointer.type.holds;
    return pointer.role == raw_role::owns ? ownership::unique : ownership::observer;
}

/// The object that a pointer owns or shares, if there is one.
inline visit_target held_by(const visit_part& pointer, const type_registry* types) {
    return pointer.type.target != nullptr && is_owning(held_as(pointer)) ? pointer.type.target(pointer.object, types)
                                                                         : visit_target();
}

/// The object that a pointer alone owns, if there is one.
inline visit_target owned_by(const visit_part& pointer, const load_options& options) {
    return held_as(pointer) == ownership::unique ? pointer.type.target(pointer.object, options.types) : visit_target();
}

/// Implements `run_hooks`. The error is a member, so that it is in no frame of the functions that recurse.
KEEPSAKE_DETAIL_LAZY class hook_runner {
public:
    hook_runner(hook which, const load_options& options) noexcept : which_(which), options_(options) {}

    result<void> outcome;

    KEEPSAKE_DETAIL_NOINLINE void visit(const visit_part& whole) {
        const visit_ops& type = whole.type;
        if (type.of == form::pointer) {
            visit_owned(whole);
        } else if (!has_nothing(type, may_have_hooks)) {
            each_part(whole, which_ == hook::notify, [&](const visit_part& part) {
                if (!outcome || part.type.of < form::string) return;
                visit(part);
                if (!outcome) add_step(type, part);
            });
        }
        if (outcome && type.run_hook != nullptr) run(whole);
    }

private:
    KEEPSAKE_DETAIL_NOINLINE void visit_owned(const visit_part& pointer) {
        const visit_target owned = owned_by(pointer, options_);
        if (owned.type != nullptr) visit({*owned.type, owned.object, raw_role::none});
    }

    KEEPSAKE_DETAIL_NOINLINE void run(const visit_part& whole) {
        if (result<void> ran = whole.type.run_hook(whole.object, which_, options_.user); !ran) outcome = std::move(ran);
    }

    KEEPSAKE_DETAIL_COLD KEEPSAKE_DETAIL_NOINLINE void add_step(const visit_ops& type, const visit_part& part) {
        if (part.half >= 0) outcome = outcome.error().within(part.half == 0 ? "first" : "second");
        std::string step;
        if (type.with_parts != nullptr) step = field_label(type.names, part.index, type.count);
        else if (!takes_no_step(type)) step = join({"[", decimal(part.index), "]"});
        outcome = outcome.error().within(step);
    }

    hook which_;
    const load_options& options_;
};

/// Runs one kind of hook on the object and on all that it alone owns, the parts first. Checks leave out properties,
/// which were checked on their way to the setter.
KEEPSAKE_DETAIL_LAZY result<void> run_hooks(const visit_part& whole, hook which, const load_options& options) {
    hook_runner<> runner(which, options);
    runner.visit(whole);
    return std::move(runner.outcome);
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Whether a value of this type may have a raw pointer that observes, short of what its pointers lead to.
KEEPSAKE_DETAIL_LAZY bool may_observe(const visit_ops& type, raw_role role) {
    const auto observes = [](const visit_ops& one) {
        for (std::size_t i = 0; one.of == form::structure && i != one.count; ++i) {
            if (one.children[i].role == raw_role::observes) return true;
        }
        return false;
    };
    return role == raw_role::observes || (type.of != form::view && is_or_contains(type, observes));
}

/// What `discarding` makes null. Each mode includes those before it.
enum class discard_mode : std::uint8_t {
    observers,
    raw,        // raw pointers that own
    everything, // smart pointers too, so that cycles come apart
};

/// Frees what objects' raw pointers own, and leaves them null, so that the objects can be destroyed whether or not
/// their destructors would have freed them. A container of such pointers is left empty.
///
/// It runs after a load has committed, and in destructors. So without memory for its lists it goes on without them.
KEEPSAKE_DETAIL_LAZY class discarding {
public:
    /// `live` says that the objects were the game's, and not made by a load. Then two pointers may own one object, and
    /// the observers behind shared pointers, setters and saved forms matter too.
    static void run(std::span<const visit_part> all, const load_options& options, discard_mode how, bool live) {
        discarding work(options, live);
        // No destructor may follow an observer to what has gone before it, so nothing goes until they are all null.
        for (const visit_part& whole : all) work.visit(whole, discard_mode::observers, true);
        for (const shared_object& shared : work.shared_)
            work.visit(shared.whole, discard_mode::observers, true); // the list grows
        for (const emptying& next : work.to_empty_) work.empty(next);
        work.shared_.clear();
        for (std::size_t i = 0; how != discard_mode::observers && i != all.size(); ++i) work.visit(all[i], how, true);
    }

private:
    struct shared_object {
        visit_part whole;
        std::shared_ptr<const void> alive;
    };

    /// A container whose observers are null, or a value that may have `hidden` ones. `frees` is as for `visit`.
    struct emptying {
        visit_part whole;
        bool frees;
        bool hidden;
    };

    discarding(const load_options& options, bool live) noexcept : options_(options), live_(live) {}

    /// Returns whether the value holds pointers that are now null, and not inside a struct. `frees` is false inside an
    /// object that leaves freeing to its destructor.
    bool visit(const visit_part& whole, discard_mode how, bool frees) {
        const visit_ops& type = whole.type;
        if (type.of == form::pointer) return visit_pointer(whole, how, frees);
        if (type.of <= form::string || type.of == form::view || has_nothing(type, is_pointer)) return false;
        bool nulls = false;
        each_part(whole, false, [&](const visit_part& part) {
            const std::size_t before = cleared_;
            const bool is_key = type.nodes != nullptr && part.half != 1;
            if (visit(part, how, frees && !type.frees_itself) || (is_key && cleared_ != before)) nulls = true;
        });
        const bool empties = nulls && type.clear != nullptr;
        if (how == discard_mode::observers) {
            empty_later(whole, empties, frees);
        } else {
            if (empties) type.clear(whole.object, options_.user);
            if (how == discard_mode::everything) clear_hidden(whole, how);
        }
        return nulls && type.of != form::structure;
    }

    bool visit_pointer(const visit_part& pointer, discard_mode how, bool frees) {
        const bool raw = pointer.type.release != nullptr;
        const bool owns = raw && pointer.role == raw_role::owns;
        if (how == discard_mode::observers && owns_nothing(pointer)) {
            pointer.type.clear(pointer.object, options_.user);
            ++cleared_;
            return false;
        }
        const void* address = nullptr;
        if (owns) std::memcpy(static_cast<void*>(&address), pointer.object, sizeof address);
        if (address == nullptr || !freed_.contains(address)) {
            const visit_target owned = owned_by(pointer, options_);
            if (owned.type != nullptr) visit({*owned.type, owned.object, raw_role::none}, how, frees);
            if (live_ && how == discard_mode::observers && held_as(pointer) == ownership::shared) follow_later(pointer);
            const bool stays =
                owns ? how == discard_mode::observers || !frees : !raw && how != discard_mode::everything;
            if (stays) return false;
            if (address != nullptr && live_) attempt([&] { freed_.insert(address); });
            if (owns) pointer.type.release(pointer.object);
        }
        pointer.type.clear(pointer.object, options_.user);
        ++cleared_;
        return true;
    }

    /// Whether the pointer is an aliasing `shared_ptr` without an owner, which is an observer in all but its type.
    KEEPSAKE_DETAIL_NOINLINE static bool owns_nothing(const visit_part& pointer) {
        if (pointer.type.share == nullptr) return false;
        const std::shared_ptr<const void> held = pointer.type.share(pointer.object);
        return held != nullptr && held.use_count() == 0;
    }

    /// An object and its first member have one address, so the type is part of the key.
    static object_key identity(const visit_part& whole) noexcept {
        return {whole.object, reinterpret_cast<std::uintptr_t>(&whole.type)};
    }

    /// Lists a shared object, to have its observers made null.
    void follow_later(const visit_part& pointer) {
        const visit_target held = held_by(pointer, options_.types);
        if (held.type == nullptr) return;
        const visit_part whole{*held.type, held.object, raw_role::none};
        const auto list_it = [&] {
            if (reached_.insert(identity(whole)).second)
                shared_.emplace_back(whole, pointer.type.share(pointer.object));
        };
        if (attempt(list_it) || following_) return;
        // Without memory it goes only one object deep, since there may be a cycle.
        following_ = true;
        visit(whole, discard_mode::observers, true);
        following_ = false;
    }

    /// Lists a value to be emptied once all observers are null. An alias can lead to the value twice; it is listed the
    /// first time, so that it comes before whatever contains it.
    KEEPSAKE_DETAIL_NOINLINE void empty_later(const visit_part& whole, bool has_nulls, bool frees) {
        bool hidden = false;
        if (live_) each_hidden(whole.type, discard_mode::observers, [&](const auto& /*clear*/) { hidden = true; });
        const auto list_it = [&] {
            if (!live_ || listed_.insert(identity(whole)).second) to_empty_.emplace_back(whole, frees, hidden);
        };
        if ((has_nulls || hidden) && !attempt(list_it)) empty({whole, frees, hidden});
    }

    void empty(const emptying& next) {
        if (next.hidden) {
            clear_hidden(next.whole, discard_mode::observers);
        } else {
            visit(next.whole, discard_mode::raw, next.frees); // what else its elements own
            next.whole.type.clear(next.whole.object, options_.user);
        }
    }

    void clear_hidden(const visit_part& whole, discard_mode how) const {
        each_hidden(whole.type, how, [&](const auto& clear) { clear(whole.object, options_.user); });
    }

    /// Pointers behind a setter or in a saved form are hidden: they go only if the whole value goes. This passes `use`
    /// the function that clears each such value.
    template <class Use>
    static void each_hidden(const visit_ops& type, discard_mode how, const Use& use) {
        const auto matters = [&](const visit_ops& inner, raw_role role) {
            return how == discard_mode::everything ? is_or_contains(inner, is_pointer) : may_observe(inner, role);
        };
        if (type.of == form::converted && type.clear != nullptr && matters(type, raw_role::none)) use(type.clear);
        for (std::size_t i = 0; type.of == form::structure && i != type.count; ++i) {
            const visit_field& field = type.children[i];
            if (field.clear != nullptr && matters(*field.type, field.role)) use(field.clear);
        }
    }

    const load_options& options_;
    bool live_;
    bool following_ = false;
    /// How many pointers have been made null.
    std::size_t cleared_ = 0;
    std::unordered_set<const void*> freed_;
    /// What `shared_` and `to_empty_` have already.
    object_set reached_;
    object_set listed_;
    stable_list<shared_object> shared_;
    stable_list<emptying> to_empty_;
};

KEEPSAKE_DETAIL_LAZY void discard(const visit_part& whole, const load_options& options,
                                  discard_mode how = discard_mode::raw, bool live = false) {
    discarding<>::run({&whole, 1}, options, how, live);
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_POINTERS_GRAPH_GRAPH_NOTES_HPP
#define KEEPSAKE_POINTERS_GRAPH_GRAPH_NOTES_HPP

// A load with pointers or hooks cannot finish each value as it reads it. It keeps a log of notes on what it has done
// and what it has put off. A note's holder is the shared object that was being read, or null for the root. So the notes
// of one value are those of its holder between two `graph_mark`s, and giving the value up marks them dead.

namespace keepsake::detail {

struct graph_note;
struct loaded_object;

enum class note_kind : std::uint8_t {
    target,    // a value is on a trail
    unique,    // a pointer alone owns a loaded object
    shared,    // a pointer shares a loaded object
    observer,  // an observer or an alias is null until the load links it
    setter,    // work after linking, which is done before any key is put in order
    work,      // any other work after linking
    temporary, // a temporary has raw pointers
};

struct target_note {
    void* object;
    const base_link* bases;
    std::size_t base_count;
    /// The note of the target before this one on the same trail, plus 1.
    std::size_t previous;
};

struct shared_note {
    loaded_object* object;
    /// Of the pointer, below the top of the holder.
    int levels;
};

struct observer_note {
    /// The whole object or the trail that the pointer leads to.
    loaded_object* target;
    void* pointer;
    const plan* job;
    /// As `graph_notes::where` gives it.
    std::size_t path;

    // What the linker has found.
    /// Null if there is nothing to point at.
    void* address;
    /// The note of the trail's target, or of the pointer that alone owns the whole object. May be null.
    graph_note* found;
    trail_state state;
};

/// Who has to free what a temporary's raw pointers own.
enum class freed_by : std::uint8_t { load, game_after_commit, game };

struct temporary_note {
    /// Null if the temporary only stands for an object of the game's.
    void* object;
    const plan* job;
    freed_by owner;
};

struct graph_note {
    graph_note(note_kind is, loaded_object* in) noexcept : kind(is), holder(in) {}

    note_kind kind;
    /// Whether the value that the note is about has been given up, or the work done.
    bool dead = false;
    /// Whether other pointers may lead into the value, so that it cannot be dropped any more.
    bool used = false;
    loaded_object* holder;
    /// The member that `kind` names. A `setter` has `work`, and a `unique` has none.
    union {
        target_note target;
        shared_note shared;
        observer_note observer;
        temporary_note temporary;
        const std::function<bool()>* work;
    };
};

/// The log of one load.
KEEPSAKE_DETAIL_LAZY class graph_notes {
public:
    graph_notes(planned_reader& in, load_graph& graph) : in_(in), graph_(graph) {}

    stable_list<graph_note> all;
    /// The holder of the notes that are added now.
    loaded_object* holder = nullptr;
    bool has_observers = false;

    KEEPSAKE_DETAIL_INLINE graph_note& add(note_kind kind) {
        ++graph_.mark.notes;
        return all.emplace_back(kind, holder);
    }

    /// A number for the report's path to the current value. The values of one field share a number.
    KEEPSAKE_DETAIL_INLINE std::size_t where(plan& job) {
        if (const std::uint64_t here = in_.path_hash(serial_); job.path_noted != here) note_path(job, here);
        return job.path_number;
    }

    const std::string& path(std::size_t number) const noexcept { return texts_[number]; }

    /// Keeps a text until the load ends.
    const std::string& keep(std::string text) { return texts_.emplace_back(std::move(text)); }

    /// Marks the notes from `since` to `until` dead, if they have this holder.
    void give_up(std::size_t since, std::size_t until, const loaded_object* within) {
        graph_.incomplete = true;
        for (std::size_t i = since; i != until; ++i) {
            if (all[i].holder == within) all[i].dead = true;
        }
    }

    /// Whether the current holder has made a note of this kind from `since` on, which is not dead.
    bool has_own(graph_mark since, note_kind kind) const {
        for (std::size_t i = since.notes; i != all.size(); ++i) {
            if (all[i].kind == kind && !all[i].dead && all[i].holder == holder) return true;
        }
        return false;
    }

    void add_work(note_kind kind, std::function<bool()> work) {
        const std::function<bool()>& kept = work_.emplace_back(std::move(work));
        add(kind).work = &kept;
    }

    bool has_work() const noexcept { return work_.size() != 0; }

    /// Does the work that was noted from `since` on: that of `any_holder`, or only of the current one.
    bool do_work(std::size_t since, bool any_holder) {
        for (const note_kind kind : {note_kind::setter, note_kind::work}) {
            for (std::size_t i = since; has_work() && i != all.size(); ++i) {
                graph_note& note = all[i];
                if (note.kind != kind || note.dead || (!any_holder && note.holder != holder)) continue;
                note.dead = true;
                if (!(*note.work)()) return false;
            }
        }
        return true;
    }

private:
    KEEPSAKE_DETAIL_NOINLINE void note_path(plan& job, std::uint64_t here) {
        keep(in_.path(false, in_.root_step));
        job.path_number = texts_.size() - 1;
        job.path_noted = here;
    }

    planned_reader& in_;
    load_graph& graph_;
    stable_list<std::function<bool()>> work_;
    /// Path 0 is empty.
    std::deque<std::string> texts_{1};
    /// Seeds the hashes of paths, since plans outlast a load.
    std::uint64_t serial_ = in_.cache.next_load() << 8;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Hands the temporaries of a load over to the game: elements to their containers, and values to setters and to
/// `from_saved`. A temporary waits until pointers are linked if the game's code could otherwise see it incomplete.
/// `load_graph` describes `hold`, `insert`, `hand_over` and `abandon`.
KEEPSAKE_DETAIL_LAZY class handovers {
public:
    /// An element that is waiting to be inserted, and the notes that were made in it.
    struct waiting_element {
        std::size_t since;
        std::size_t until;
        const loaded_object* holder;
        std::size_t path;
    };

    handovers(planned_reader& in, load_graph& graph, graph_notes<>& notes) noexcept
        : in_(in), graph_(graph), notes_(notes) {}

    stable_list<waiting_element> elements;

    temporary_note& hold(const plan& job, void* item) {
        graph_note& note = notes_.add(note_kind::temporary);
        note.temporary = {item, &job, freed_by::load};
        holds_any_ = true;
        return note.temporary;
    }

    void abandon(graph_mark since, const plan& job, void* object) {
        notes_.give_up(since.notes, graph_.mark.notes, notes_.holder);
        free_owned(job, object);
    }

    outcome insert(plan& job, void* container, int depth, bool& waiting) {
        plan& element = *job.inner.front();
        const node_ops& nodes = *job.mode.visit->nodes;
        void* node = nodes.life.make(graph_.kept, in_.in.user, container).source;
        const graph_mark since = graph_.mark;
        temporary_note& held = hold(element, nodes.element(node));
        if (!nodes.stays && in_.trail != nullptr) in_.leave_out();
        outcome result = in_.read(element, held.object, depth, false);
        const auto add_it = [&nodes, container, node, &held] {
            const bool added = nodes.insert(container, node);
            if (added) held.owner = freed_by::game;
            return added;
        };
        // Where a node stays at its address, only its key has to be complete.
        const bool may_wait = !nodes.stays || job.own->of != kind::map || element.own->child().dynamic;
        if (may_wait && graph_.mark.unsettled != since.unsettled) waiting = true;
        if (result == outcome::ok && !waiting && !add_it()) result = outcome::missing;
        if (result != outcome::ok) {
            abandon(since, element, nullptr);
        } else if (waiting) {
            notes_.add_work(note_kind::work,
                            [this, add_it, index = elements.size()] { return add_it() || drop_twin(elements[index]); });
            elements.emplace_back(since.notes, graph_.mark.notes, notes_.holder, notes_.where(job));
        }
        return result;
    }

    outcome hand_over(const handover& what, std::function<outcome(bool late)> use) {
        const visit_part whole{*what.job.mode.visit, what.item, what.job.mode.role};
        const bool hooked = graph_.has_hooks && is_or_contains(whole.type, may_have_hooks);
        temporary_note* held = what.job.own->dynamic ? &notes_.all[what.since.notes].temporary : nullptr;
        const auto finish = [this, whole, held, hooked, use = std::move(use), staged = what.staged,
                             notifies = hooked && !what.notified_later](bool late) {
            result<void> ran = hooked ? run_hooks(whole, hook::check, in_.options) : result<void>();
            if (ran && notifies) ran = run_hooks(whole, hook::notify, in_.options);
            const outcome result = ran ? use(late) : outcome_of(in_.fail(ran.error()));
            if (result == outcome::ok && held != nullptr)
                held->owner = staged ? freed_by::game_after_commit : freed_by::game;
            return result;
        };
        const bool unsettled = graph_.mark.unsettled != what.since.unsettled;
        const bool has_keys = unsettled && notes_.has_own(what.since, note_kind::work);
        const auto has_hook = [](const visit_ops& type) { return type.run_hook != nullptr; };
        const bool waits = unsettled && (has_keys || notes_.has_own(what.since, note_kind::observer) ||
                                         notes_.has_own(what.since, note_kind::setter) ||
                                         (hooked && is_or_contains(whole.type, has_hook)));
        if (!waits) {
            const outcome result = finish(false);
            if (result != outcome::ok) abandon(what.since, what.job, nullptr);
            return result;
        }
        const std::string& path = notes_.keep(in_.path(true, in_.root_step));
        notes_.add_work(has_keys ? note_kind::work : note_kind::setter, [this, finish, &path] {
            const walker::step here(in_, path);
            const outcome result = finish(true);
            if (result == outcome::ok || result == outcome::failed) return result == outcome::ok;
            return in_.fail(errc::incompatible, "a saved form that has to wait for its pointers cannot be left out");
        });
        return outcome::ok;
    }

    /// As the load ends, frees what is owned by the temporaries that the game has not taken over.
    void free_the_rest(bool committed) {
        for (std::size_t i = 0; holds_any_ && i != notes_.all.size(); ++i) {
            if (notes_.all[i].kind != note_kind::temporary) continue;
            const temporary_note& held = notes_.all[i].temporary;
            if (held.owner == freed_by::load || (held.owner == freed_by::game_after_commit && !committed))
                free_owned(*held.job, held.object);
        }
    }

private:
    void free_owned(const plan& job, void* object) const {
        if (object != nullptr && job.own->dynamic) discard({*job.mode.visit, object, job.mode.role}, in_.options);
    }

    /// Drops an element whose key turns out to be that of another. That fails if a pointer leads into the element.
    bool drop_twin(const waiting_element& element) {
        const std::string& path = notes_.path(element.path);
        in_.report.add(change::dropped, {}, path);
        for (std::size_t i = element.since; i != element.until; ++i) {
            if (notes_.all[i].used)
                return in_.fail(
                    error(errc::incompatible,
                          "two keys are now equal, and an observer points into the one that would be dropped", path));
        }
        return true;
    }

    planned_reader& in_;
    load_graph& graph_;
    graph_notes<>& notes_;
    bool holds_any_ = false;
};

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_POINTERS_GRAPH_REPLACED_VALUES_HPP
#define KEEPSAKE_POINTERS_GRAPH_REPLACED_VALUES_HPP

#ifndef KEEPSAKE_POINTERS_GRAPH_RELOCATION_HPP
#define KEEPSAKE_POINTERS_GRAPH_RELOCATION_HPP

namespace keepsake::detail {

/// Moves a value so that what its saved containers and pointers hold stays at its address, and keeps one owner.
///
/// A plain move does that, unless the move is really a copy, as for a class that declares a destructor. Then the copy's
/// containers and pointers are swapped with the original's. A relocation works even without memory, since undoing a
/// load uses it.
KEEPSAKE_DETAIL_LAZY class relocation {
public:
    static void run(const read_ops& type, const visit_part& from, void* to, const user_data& user) {
        if (type.of != form::optional && type.of != form::variant) {
            move(type, to, from.object);
            return;
        }
        const std::size_t before = fingerprint(type, from.type, from.object);
        type.move_over(to, from.object);
        if (before == 0) return;
        if (fingerprint(type, from.type, to) != before) {
            each_handle(type, from.type, from.object, to, [&](const handle& original, const handle& made) {
                if (original.content != nullptr && original.content != made.content) exchange(original, made, user);
            });
        }
        leave_one_owner(from, {from.type, to, from.role}, user);
    }

private:
    /// A container or a pointer.
    struct handle {
        const read_ops* type;
        void* object;
        /// The container's first element, or the pointer's object. Null unless there is one on the heap.
        const void* content;
    };

    static const void* first_word(const void* pointer) noexcept {
        const void* address = nullptr;
        std::memcpy(static_cast<void*>(&address), pointer, sizeof address);
        return address;
    }

    /// An engine's container may have a `swap` in place of a move.
    static void move(const read_ops& type, void* to, void* from) {
        if (type.of == form::collection && type.as<collection_ops>().swap != nullptr)
            type.as<collection_ops>().swap(to, from);
        else type.move_over(to, from);
    }

    static void exchange(const handle& first, const handle& second, const user_data& user) {
        staging memory;
        void* spare = first.type->life.make(memory, user, first.object).source;
        move(*first.type, spare, first.object);
        move(*first.type, first.object, second.object);
        move(*first.type, second.object, spare);
    }

    /// A hash of where the contents of a value's handles are. It is 0 if they have none.
    static std::size_t fingerprint(const read_ops& type, const visit_ops& visit, void* object) {
        std::size_t sum = 0;
        each_handle(type, visit, object, object, [&](const handle& one, const handle& /*same*/) {
            if (one.content != nullptr) sum = (31 * sum + reinterpret_cast<std::uintptr_t>(one.content)) | 1;
        });
        return sum;
    }

    /// Passes on the handles of two values side by side, as far as the values are alike.
    static void each_handle(const read_ops& type, const visit_ops& visit, void* first, void* second,
                            function_ref<void(const handle&, const handle&)> use) {
        if (type.is_product()) {
            const auto& product = type.as<product_ops>();
            for (std::size_t i = 0; i != product.count; ++i) {
                if (type.children[i].property == nullptr && type.children[i].outside == nullptr)
                    each_handle(type.child(i), *visit.children[i].type, product.part(first, i), product.part(second, i),
                                use);
            }
        } else if (type.of == form::array) {
            const auto& array = type.as<array_ops>();
            for (std::size_t i = 0; !type.stored.fixed && i != array.length; ++i)
                each_handle(type.child(), *visit.children->type, array.element(first, i), array.element(second, i),
                            use);
        } else if (type.of == form::optional || type.of == form::variant) {
            std::size_t index = 0;
            std::size_t other_index = 0;
            void* content = visit.content(first, index);
            void* other = visit.content(second, other_index);
            if (content != nullptr && other != nullptr && index == other_index)
                each_handle(type.child(index), *visit.children[index].type, content, other, use);
        } else if ((type.of == form::pointer || type.of == form::collection) && can_replace(type)) {
            use({&type, first, content_of(visit, first)}, {&type, second, content_of(visit, second)});
        }
    }

    static const void* content_of(const visit_ops& visit, const void* object) {
        if (visit.of == form::pointer) return visit.size >= sizeof(void*) ? first_word(object) : nullptr;
        const void* first = nullptr;
        visit.each(object, nullptr, [&](const void* element, const void* /*mapped*/) {
            first = element;
            return first == nullptr;
        });
        return lies_in(first, object, visit) ? nullptr : first;
    }

    /// A copy that is made member by member has the same raw pointers, which a destructor may delete. This makes them
    /// null in the original.
    static void leave_one_owner(const visit_part& from, const visit_part& to, const user_data& user) {
        std::unordered_set<const void*> owned;
        const bool indexed = attempt(
            [&] { each_raw_owner(to, [&](const visit_part& pointer) { owned.insert(first_word(pointer.object)); }); });
        each_raw_owner(from, [&](const visit_part& pointer) {
            const void* address = first_word(pointer.object);
            bool is_taken = owned.contains(address);
            if (!indexed)
                each_raw_owner(
                    to, [&](const visit_part& other) { is_taken = is_taken || first_word(other.object) == address; });
            if (is_taken) pointer.type.clear(pointer.object, user);
        });
    }

    static void each_raw_owner(const visit_part& whole, const part_use& use) {
        if (!is_pointer(whole.type)) {
            if (!has_nothing(whole.type, is_pointer))
                each_part(whole, false, [&](const visit_part& part) { each_raw_owner(part, use); });
        } else if (whole.type.release != nullptr && whole.role == raw_role::owns) {
            use(whole);
        }
    }
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Lets a load read straight into the game's values, and still be undone. It sets each old value aside, and puts it
/// back unless the reader's stack commits. The value that loses, which is the old one or the new one, is freed by
/// `release`, when no setter can look at it any more.
KEEPSAKE_DETAIL_LAZY class replaced_values {
public:
    replaced_values(planned_reader& in, const load_graph& graph) noexcept : in_(in), graph_(graph) {}

    /// See `load_graph::set_aside`.
    void set_aside(const read_ops& type, const visit_ops& visit, raw_role role, void* target) {
        // A flat value is copied. Any other is moved out for a blank; or if it has no blank, `taken` moves from it.
        const bool flat = type.stored.flat;
        const bool blanks = !flat && can_replace(type);
        const bool provisional = in_.provisional;
        staging& stack = provisional ? in_.stack : aside_;
        const lifetime& life = blanks || flat ? type.life : type.as<converted_ops>().taken;
        void* old = flat ? std::memcpy(stack.add(visit.size, 1).source, target, visit.size)
                         : life.make(stack, in_.in.user, target).source;
        if (!flat && !provisional) ++most_losers_;
        if (losers_.capacity() < most_losers_) losers_.reserve(2 * most_losers_); // undoing must not allocate
        void* blank = blanks ? life.make(stack, in_.in.user, target).source : nullptr;
        undo& entry = in_.stack.add<undo>(
            &undo::commit, nullptr, [&] { return undo{*this, type, {visit, old, role}, nullptr, blank, provisional}; });
        if (blanks) entry.move(old, target);
        entry.target = target;
        if (blanks) entry.move(target, blank);
    }

    /// Frees the losers. They are the game's old values if the load has `committed`.
    void release(bool committed) {
        discarding<>::run(losers_, in_.options, discard_mode::raw, committed);
        losers_.clear();
        aside_.clear();
    }

private:
    /// Stands on the reader's stack for one value. Its destructor puts the old value back, unless `commit` came first.
    struct undo {
        replaced_values& values;
        const read_ops& type;
        visit_part old;
        /// Null while there is nothing to put back.
        void* target;
        /// What was the blank, and can take the new value. Null for a type without one.
        void* spare;
        /// Whether the value is part of a fresh object, so that the loser is freed at once.
        bool provisional;

        void move(void* to, void* from) const {
            if (values.graph_.has_pointers) relocation<>::run(type, {old.type, from, old.role}, to, values.in_.in.user);
            else type.move_over(to, from);
        }

        void give_up(void* loser) const {
            if (type.stored.flat || loser == nullptr) return;
            if (provisional) discard({old.type, loser, old.role}, values.in_.options);
            else values.losers_.push_back({old.type, loser, old.role});
        }

        static void commit(void* /*target*/, void* self) {
            undo& entry = *static_cast<undo*>(self);
            entry.target = nullptr;
            entry.give_up(entry.old.object);
        }

        /// Only the game's own copying can throw here.
        ~undo() {
            if (target == nullptr) return;
            attempt([&] {
                if (spare != nullptr) move(spare, target);
                if (type.stored.flat) std::memcpy(target, old.object, old.type.size);
                else move(target, old.object);
                give_up(spare);
            });
        }
    };

    planned_reader& in_;
    const load_graph& graph_;
    /// Has the old values and the blanks, which have to outlast the reader's stack.
    staging aside_;
    std::vector<visit_part> losers_;
    std::size_t most_losers_ = 0;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// The objects that one load has made. `object_reader` implements it, and starts at the load's first pointer.
/// Destroying it releases all the objects, unless `commit` was called.
class object_resolver : public polymorphic_base {
public:
    /// Points observers at their targets, and reports what only the whole load shows.
    virtual bool link() = 0;
    /// For each shared object, with all that it alone owns.
    virtual result<void> run_hooks(hook which) = 0;
    virtual void commit() = 0;
};

/// The `load_graph` of one load.
KEEPSAKE_DETAIL_LAZY class graph_loader final : public load_graph {
public:
    /// Without a `root` it serves only the old structs of migrations.
    graph_loader(planned_reader& in, const visit_ops& type, void* root)
        : notes(in, *this), temporaries(in, *this, notes), replaced_(in, *this), in_(in),
          root_{type, root, raw_role::none} {}

    ~graph_loader() override {
        attempt([&] {
            replaced_.release(committed_);
            if (!committed_ && root_.object != nullptr && in_place && !in_.root_is_live) discard(root_, in_.options);
            temporaries.free_the_rest(committed_);
        });
        objects.reset();
    }

    static graph_loader& of(planned_reader& in) noexcept { return static_cast<graph_loader&>(*in.graph); }

    graph_notes<> notes;
    handovers<> temporaries;
    /// Null until the first pointer that is not null.
    std::unique_ptr<object_resolver> objects;

    bool in_root(const void* object) const noexcept { return lies_in(object, root_.object, root_.type); }

    trail_tree<>& trails() noexcept override { return trails_; }

    void found(trail_node& trail, std::span<const base_link> bases, void* object) override {
        std::size_t& last = trail.resolved().found;
        notes.add(note_kind::target).target = {object, bases.data(), bases.size(), last};
        last = mark.notes;
    }

    trail_node* into_field(trail_node& from, std::string_view saved_as, const schema_name* own) override {
        return trails_.into_field(from, saved_as, own);
    }

    trail_node* into_object(const stored_object& object) override { return trails_.into_object(object); }

    void set_aside(const read_ops& type, const visit_ops& visit, raw_role role, void* target) override {
        replaced_.set_aside(type, visit, role, target);
    }

    void forget(const visit_field& field, void* target, bool staged) override {
        const forgetting job{field, in_.options, staged && !in_.provisional};
        const commit_function run = [](void* object, void* later) { static_cast<forgetting*>(later)->run(object); };
        if (staged) in_.stack.add<forgetting>(run, target, [&] { return job; });
        else if (!field.property) job.run(target);
    }

    void hold(const plan& job, void* item) override { temporaries.hold(job, item); }
    void abandon(graph_mark since, const plan& job, void* object) override { temporaries.abandon(since, job, object); }

    outcome insert(plan& job, void* container, int depth, bool& waiting) override {
        return temporaries.insert(job, container, depth, waiting);
    }

    outcome hand_over(const handover& what, std::function<outcome(bool late)> use) override {
        return temporaries.hand_over(what, std::move(use));
    }

    void after_linking(std::function<bool()> work) override { notes.add_work(note_kind::work, std::move(work)); }

    bool settle(graph_mark since) override {
        if (notes.has_own(since, note_kind::observer))
            return in_.fail(errc::incompatible,
                            "this is needed before the load links pointers, so it cannot have an observer or an alias");
        return notes.do_work(since.notes, false);
    }

    bool conclude() override {
        if ((objects && !objects->link()) || !notes.do_work(0, true)) return false;
        const result<void> checked = run_all(hook::check, true);
        return checked || in_.fail(checked.error());
    }

    void commit() override {
        committed_ = true;
        if (objects) objects->commit();
    }

    void release() override { replaced_.release(committed_); }
    void notify(bool with_root) override { static_cast<void>(run_all(hook::notify, with_root)); }

private:
    /// Makes the observers in one field null.
    struct forgetting {
        visit_field field;
        const load_options& options;
        /// As for `discarding::run`.
        bool live;

        /// For a property, `target` is its owner.
        void run(void* target) const {
            const auto forget_in = [this](void* item) {
                discard({*field.type, item, field.role}, options, discard_mode::observers, live);
            };
            if (!field.property) forget_in(target);
            else if (field.lends) field.view(target, forget_in);
            else if (field.clear != nullptr && may_observe(*field.type, field.role)) field.clear(target, options.user);
        }
    };

    result<void> run_all(hook which, bool with_root) {
        if (!has_hooks || root_.object == nullptr) return {};
        const result<void> ran = objects ? objects->run_hooks(which) : result<void>();
        return ran && with_root ? run_hooks(root_, which, in_.options) : ran;
    }

    replaced_values<> replaced_;
    planned_reader& in_;
    visit_part root_;
    trail_tree<> trails_;
    bool committed_ = false;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

KEEPSAKE_DETAIL_DEFINE load_graph* start_graph(planned_reader& in, const static_schema& type, void* root) {
    auto graph = std::make_unique<graph_loader<>>(in, *type.graph->visit, root);
    if (root == nullptr) return graph.release();
    const bool registered = type.reaches.has(reach::pointers) && in.options.types != nullptr;
    const reach all{type.reaches.flags | (registered ? type.graph->registry_flags(*in.options.types) : 0)};
    if (type.reaches.has(reach::pointers) && graph->trails().read(in)) in.trail = graph->trails().start_of(nullptr);
    graph->in_place = !graph->trails().empty();
    graph->prepare_for(all);
    in.in.has_hooks = graph->has_hooks;
    return graph.release();
}

KEEPSAKE_DETAIL_DEFINE void notify_all(const visit_ops& type, void* object, const type_registry* types,
                                       const user_data& user) {
    static_cast<void>(run_hooks({type, object, raw_role::none}, hook::notify, {.types = types, .user = user}));
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_READ_EXACT_READER_IPP
#define KEEPSAKE_READ_EXACT_READER_IPP

// Reads bytes of a type's own schema by its ops: into a fresh object, or staged for `load_into`.

#ifndef KEEPSAKE_READ_OVERWRITE_PLAN_HPP
#define KEEPSAKE_READ_OVERWRITE_PLAN_HPP

namespace keepsake::detail {

/// How to update the objects of one struct type where they stand, from bytes of that type's own schema.
///
/// `prepare` goes over the bytes first, and changes nothing. It stages whatever needs memory: a string or a vector that
/// is too small, and each field that is *set aside* because it cannot be overwritten, such as a map. Once that has been
/// committed, `write` cannot fail. So a load is still all or nothing, and most objects need no allocation.
class overwrite_plan {
public:
    /// `sample` is any object of the type. `straight` is the type's straight-line code, or null.
    KEEPSAKE_DETAIL_COLD overwrite_plan(const read_ops& type, void* sample, read_function straight)
        : type_(type), straight_(straight) {
        usable_ = has_plain_fields(type) && !runs_setters(type);
        if (usable_) add_fields(type, sample, sample, 1);
    }

    bool usable() const noexcept { return usable_; }

    /// How many strings and vectors have been too small so far.
    std::size_t misfits = 0;

    /// Gives the end of the struct, or null if the planned reader has to go over it.
    KEEPSAKE_DETAIL_INLINE const std::byte* prepare(reader& in, const std::byte* at, void* object, int depth) {
        if (depth < depth_) return nullptr;
        ends_.clear();
        for (const step& field : checks_) {
            if (KEEPSAKE_DETAIL_RARELY(in.left(at) <= field.lead)) return nullptr;
            at += field.lead;
            if (static_cast<unsigned>(*at) < field.valid_below) {
                ++at;
                continue;
            }
            void* target = static_cast<std::byte*>(object) + field.offset;
            const std::byte* end = field.room != nullptr ? past_fitting(in, at, field, target) : nullptr;
            at = KEEPSAKE_DETAIL_RARELY(end == nullptr) ? prepare_slowly(in, at, field, target, depth) : end;
            if (KEEPSAKE_DETAIL_RARELY(at == nullptr)) return nullptr;
        }
        return in.left(at) >= lead_ ? at + lead_ : nullptr;
    }

    /// Updates `object` from all the bytes that are left, or gives null and changes nothing.
    KEEPSAKE_DETAIL_INLINE const std::byte* update(reader& in, const std::byte* at, void* object, int depth) {
        if (prepare(in, at, object, depth) != in.end) return nullptr;
        if (!in.stack->empty()) {
            in.stack->commit();
            in.stack->clear();
        }
        in.memory = SIZE_MAX; // `prepare` has counted it
        return straight_ != nullptr ? straight_(in, at, object, depth, type_) : write(in, at, object, depth);
    }

private:
    /// A field, or a part of a nested struct. `level` is how many structs are around it.
    struct step {
        /// How many bytes come before it that need no check.
        std::size_t lead = 0;
        /// For a bool or an enum of one byte: a bound below which every value is valid.
        unsigned valid_below = 0;
        int level = 0;
        std::ptrdiff_t offset = 0;
        /// For a string, a vector or an optional that can be overwritten: its type's `room`; what each element takes in
        /// the file and counts as memory; and the type of the elements if some bytes are no value of it.
        decltype(read_ops::room) room = nullptr;
        std::size_t element_size = 1;
        std::size_t element_cost = 1;
        const read_ops* checked = nullptr;
        const field_ops* ops = nullptr;
        bool is_set_aside = false;
    };

    /// Whether it is a struct or a tuple with fields, each at the same offset in every object, and nothing before them.
    static bool has_plain_fields(const read_ops& type) noexcept {
        if (!type.is_product() || type.as<product_ops>().keep != nullptr) return false;
        for (std::size_t i = 0; i != type.as<product_ops>().count; ++i) {
            if (!type.children[i].stable) return false;
        }
        return type.as<product_ops>().count != 0;
    }

    /// A setter may look at the fields before its own, which `write` would not have written yet.
    static bool runs_setters(const read_ops& type) noexcept {
        if (!type.is_product()) return type.of == form::array && runs_setters(type.child());
        for (std::size_t i = 0; i != type.as<product_ops>().count; ++i) {
            if (runs_setters(type.child(i))) return true;
        }
        return type.as<product_ops>().has_setters;
    }

    KEEPSAKE_DETAIL_COLD void add_fields(const read_ops& type, void* sample, void* owner, int level) {
        for (std::size_t i = 0; i != type.as<product_ops>().count; ++i) {
            const field_ops& field = type.children[i];
            const layout& stored = field.type->stored;
            void* address = type.as<product_ops>().part(owner, i);
            if (field.property == nullptr && has_plain_fields(*field.type) && (!stored.fixed || stored.checked))
                add_fields(*field.type, sample, address, level + 1);
            else add_field(field, static_cast<std::byte*>(address) - static_cast<std::byte*>(sample), level);
        }
    }

    KEEPSAKE_DETAIL_COLD void add_field(const field_ops& field, std::ptrdiff_t offset, int level) {
        const read_ops& type = *field.type;
        step added{.lead = lead_, .level = level, .offset = offset, .ops = &field};
        added.is_set_aside = field.property != nullptr || (!type.stored.fixed && type.room == nullptr);
        depth_ = (std::max)(depth_, level + type.stored.depth);
        if (added.is_set_aside) {
            straight_ = nullptr;
        } else if (type.stored.fixed) {
            for (std::byte tried{0};
                 type.stored.checked && type.stored.size == 1 && added.valid_below < 256 && is_valid(type, &tried);)
                tried = static_cast<std::byte>(++added.valid_below);
        } else {
            added.room = type.room;
            if (type.of != form::string) {
                const read_ops& element = type.child();
                added.element_size = element.stored.size;
                added.element_cost = type.of == form::collection ? type.as<collection_ops>().cost : 0;
                added.checked = element.stored.checked ? &element : nullptr;
                depth_ = (std::max)(depth_, level + 1 + element.stored.depth);
            }
        }
        fields_.push_back(added);
        const bool any_bytes_will_do = !added.is_set_aside && type.stored.fixed && !type.stored.checked;
        lead_ = any_bytes_will_do ? lead_ + type.stored.size : 0;
        if (!any_bytes_will_do) checks_.push_back(added);
    }

    /// The end of a string, a vector or an optional, if it is valid and `target` has the room for it. Otherwise null.
    KEEPSAKE_DETAIL_INLINE static const std::byte* past_fitting(reader& in, const std::byte* at, const step& field,
                                                                const void* target) {
        std::uint64_t count = 0;
        at = get_varint(at, in.end, count);
        if (at == nullptr || count > field.room(target)) return nullptr;
        if (count * field.element_size > in.left(at) || count * field.element_cost > in.memory) return nullptr;
        const std::byte* end = at + to_size(count) * field.element_size;
        for (; KEEPSAKE_DETAIL_RARELY(field.checked != nullptr) && at != end; at += field.element_size) {
            if (!is_valid(*field.checked, at)) return nullptr;
        }
        in.memory -= to_size(count) * field.element_cost;
        return end;
    }

    KEEPSAKE_DETAIL_NOINLINE const std::byte* prepare_slowly(reader& in, const std::byte* at, const step& field,
                                                             void* target, int depth) {
        const read_ops& type = *field.ops->type;
        if (!field.is_set_aside && type.stored.fixed)
            return in.left(at) >= type.stored.size && is_valid(type, at) ? at + type.stored.size : nullptr;
        at = stage_field(in, at, target, depth - field.level, *field.ops);
        if (field.is_set_aside) ends_.push_back(at);
        else ++misfits;
        return at;
    }

    KEEPSAKE_DETAIL_NOINLINE const std::byte* write(reader& in, const std::byte* at, void* object, int depth) const {
        const std::byte* const* next_end = ends_.data();
        for (const step& field : fields_) {
            if (field.is_set_aside) at = *next_end++;
            else at = field.ops->type->read(in, at, static_cast<std::byte*>(object) + field.offset, depth);
        }
        return at;
    }

    const read_ops& type_;
    /// Null once a field is set aside.
    read_function straight_;
    bool usable_ = false;
    std::vector<step> fields_;
    /// Those of the `fields_` that need a check, and how many bytes follow the last of them.
    std::vector<step> checks_;
    std::size_t lead_ = 0;
    /// The levels of nesting that the fields can need, apart from what is inside those that are set aside.
    int depth_ = 1;
    /// From the last `prepare`: where each field that is set aside ends.
    std::vector<const std::byte*> ends_;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Moves past the zero that starts a struct which has no fields, or which could keep fields and has kept none. Null if
/// the zero is missing.
KEEPSAKE_DETAIL_INLINE const std::byte* past_lead(const reader& in, const std::byte* at,
                                                  const product_ops& type) noexcept {
    return type.keep != nullptr || type.count == 0 ? in.zero(at) : at;
}

KEEPSAKE_DETAIL_ONCE const std::byte* read_product(reader& in, const std::byte* at, void* object, int depth,
                                                   const read_ops& self) {
    const auto& type = self.as<product_ops>();
    at = past_lead(in, at, type);
    if (depth < 1 || at == nullptr) return nullptr;
    --depth;
    type.with_parts(object, [&](void* const* parts) {
        const std::byte* next = at;
        if (type.keep != nullptr) clear_keeper(parts[type.count], nullptr);
        const field_ops* const end = type.children + type.count;
        for (const field_ops* field = type.children; field != end && next != nullptr;) {
            auto* target = static_cast<std::byte*>(*parts);
            if (field->plain == 0) {
                if (field->property != nullptr) next = field->property->read(in, next, target, depth, *field->type);
                else next = field->type->read(in, next, target, depth);
                ++field;
                ++parts;
                continue;
            }
            // Plain numbers that are neighbours in memory too are copied together. The field after the last is not
            // plain.
            const std::byte* run_end = target;
            do run_end += field++->plain;
            while (*++parts == run_end && field->plain != 0);
            const std::size_t size = to_size(run_end - target);
            if (in.left(next) >= size) copy_short(target, next, size);
            next = in.left(next) >= size ? next + size : nullptr;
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
        void* item = type.element.make(*in.stack, in.user, object).source;
        at = element.read(in, at, type.element_in(item), depth - 1);
        if (at != nullptr && !type.insert(object, item)) return nullptr;
    }
    if (type.finish != nullptr) type.finish(object);
    return at;
}

KEEPSAKE_DETAIL_ONCE const std::byte* read_optional(reader& in, const std::byte* at, void* object, int depth,
                                                    const read_ops& self) {
    const auto& type = self.as<optional_ops>();
    if (depth < 1 || at == in.end || *at > std::byte{1}) return nullptr;
    if (*at == std::byte{0}) {
        type.reset(object);
        return at + 1;
    }
    if (void* lent = type.lent(object))
        return in.has_hooks ? nullptr : stage_value(in, at + 1, lent, depth - 1, type.child());
    return type.child().read(in, at + 1, type.emplace(object, in.user), depth - 1);
}

KEEPSAKE_DETAIL_ONCE const std::byte* read_variant(reader& in, const std::byte* at, void* object, int depth,
                                                   const read_ops& self) {
    const auto& type = self.as<variant_ops>();
    std::uint64_t chosen = 0;
    at = get_varint(at, in.end, chosen);
    if (depth < 1 || at == nullptr || chosen >= type.count) return nullptr;
    return type.child(to_size(chosen)).read(in, at, type.emplace(object, to_size(chosen), in.user), depth - 1);
}

KEEPSAKE_DETAIL_ONCE bool is_valid(const read_ops& type, const std::byte* at) {
    if (!type.stored.checked) return true;
    if (!updates_in_place(type)) {
        reader in{at + type.stored.size};
        std::uint64_t scalar = 0;
        return type.read(in, at, &scalar, 0) != nullptr;
    }
    const std::size_t count = type.is_product() ? type.as<product_ops>().count : type.as<array_ops>().length;
    for (std::size_t i = 0; i != count; ++i) {
        const read_ops& inner = type.child(type.is_product() ? i : 0);
        if (!is_valid(inner, at)) return false;
        at += inner.stored.size;
    }
    return count != 0 || *at == std::byte{0};
}

KEEPSAKE_DETAIL_ONCE void stage_checked(staging& stack, const read_ops& type, byte_view stored, void* target) {
    struct source {
        const read_ops* type;
        byte_view stored;
    };
    const commit_function apply = [](void* object, void* staged) {
        const source& from = *static_cast<const source*>(staged);
        reader in{from.stored.data() + from.stored.size(), SIZE_MAX};
        from.type->read(in, from.stored.data(), object, (std::numeric_limits<int>::max)());
    };
    stack.add<source>(apply, target, [&] { return source{&type, stored}; });
}

/// Stages a vector that keeps its elements, and has them overwritten. Null, with nothing staged, unless it has as many
/// as the save, there are enough to be worth a plan, and most of the first ones have room for what they are to hold.
KEEPSAKE_DETAIL_NOINLINE inline const std::byte* stage_over_elements(reader& in, const std::byte* start, void* target,
                                                                     int depth, const collection_ops& type) {
    constexpr std::size_t least = 16;
    constexpr std::size_t sample = 256;
    const read_ops& element = type.child();
    const std::span<std::byte> elements = type.reusable(target);
    reader trial = in;
    std::size_t count = 0;
    const std::byte* at = trial.count(start, count, element.stored.size, type.cost);
    if (at == nullptr || count < least || count > elements.size() / element.life.size) return nullptr;
    overwrite_plan plan(element, elements.data(), nullptr);
    staging::scope staged(*in.stack);
    for (std::size_t i = 0; i != count; ++i) {
        std::byte* item = elements.data() + i * element.life.size;
        prefetch_lines(item, 2048, element.life.size);
        prefetch_lines(at, 2048, 128);
        at = plan.prepare(trial, at, item, depth - 1);
        if (at == nullptr || (i == sample && plan.misfits > sample / 3)) return nullptr;
    }
    stage_checked(*in.stack, type, {start, at}, target);
    staged.keep();
    in = trial;
    return at;
}

inline const std::byte* stage_converted(reader& in, const std::byte* at, void* target, int depth,
                                        const converted_ops& type, commit_function set) {
    if (in.has_hooks && type.child().of > form::string) return nullptr;
    in.has_staged_setters = true;
    void* saved = type.saved.make(*in.stack, in.user).source;
    at = type.child().read(in, at, saved, depth);
    return at != nullptr && type.restore(*in.stack, saved, set, target, in.user) ? at : nullptr;
}

KEEPSAKE_DETAIL_ONCE const std::byte* stage_field(reader& in, const std::byte* at, void* target, int depth,
                                                  const field_ops& field) {
    const read_ops& type = *field.type;
    const property_ops* property = field.property;
    if (property == nullptr) return stage_value(in, at, target, depth, type);
    if (property->stage == nullptr)
        return stage_converted(in, at, target, depth, type.as<converted_ops>(), property->set);
    if (in.has_hooks && type.of > form::string) return nullptr;
    in.has_staged_setters = true;
    void* item = property->stage(*in.stack, target, true, true, in.user);
    at = updates_in_place(type) ? stage_value(in, at, item, depth, type) : type.read(in, at, item, depth);
    property->set_at_commit(*in.stack, target, item);
    return at != nullptr && property->fits(target, item) ? at : nullptr;
}

KEEPSAKE_DETAIL_ONCE const std::byte* stage_value(reader& in, const std::byte* at, void* target, int depth,
                                                  const read_ops& self) {
    if (depth < self.stored.depth) return nullptr;
    if (self.stored.fixed) {
        if (in.left(at) < self.stored.size || !is_valid(self, at)) return nullptr;
        stage_checked(*in.stack, self, {at, self.stored.size}, target);
        return at + self.stored.size;
    }
    if (self.is_product()) {
        const auto& type = self.as<product_ops>();
        at = past_lead(in, at, type);
        type.with_parts(target, [&](void* const* parts) {
            if (type.keep != nullptr) clear_keeper(parts[type.count], in.stack);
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
    if (self.of == form::collection && self.as<collection_ops>().reusable != nullptr && !in.has_staged_setters) {
        if (const std::byte* end = stage_over_elements(in, at, target, depth, self.as<collection_ops>())) return end;
    }
    return can_replace(self) ? self.read(in, at, stage_replacement(in, self, target), depth) : nullptr;
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_READ_KEPT_FIELDS_IPP
#define KEEPSAKE_READ_KEPT_FIELDS_IPP

namespace keepsake::detail {

/// Starts a chunk with room for blocks of `size` bytes: one at first, and then twice as many as the last chunk had.
KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE void start_chunk(std::shared_ptr<kept_chunk>& chunk,
                                                               const std::shared_ptr<const schema>& type,
                                                               tables context, std::size_t size) {
    constexpr std::size_t most_bytes = 4096;
    const std::size_t count =
        chunk ? std::clamp(most_bytes / (size + sizeof(kept_block)), std::size_t{1}, 2 * chunk->blocks.size()) : 1;
    chunk = std::make_shared<kept_chunk>(
        kept_chunk{type, std::move(context), std::vector<kept_block>(count), bytes(count * size)});
}

KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_INLINE unknown_fields add_block(const std::shared_ptr<kept_chunk>& chunk,
                                                                     byte_view kept) {
    std::byte* room = chunk->data.data() + chunk->used;
    copy_short(room, kept.data(), kept.size());
    chunk->used += kept.size();
    kept_block& block = chunk->blocks[chunk->count++];
    block.type = chunk->type.get();
    block.context = &chunk->context;
    block.payload = {room, kept.size()};
    return unknown_fields({chunk, &block});
}

KEEPSAKE_DETAIL_DEFINE unknown_fields keep_with_tables(walker& in, const std::shared_ptr<const schema>& type,
                                                       byte_view kept, int depth) {
    if (in.context().added) {
        // A migration has left some values in the file, which the kept fields will outlive.
        const walker::detour inside(in, in.beside(kept));
        in.keeping = true;
        const bool copied = in.skip(type->root(), depth);
        in.keeping = false;
        if (!copied) return {};
    }
    in.context().hold();
    std::shared_ptr<kept_chunk> own;
    start_chunk(own, type, in.context(), kept.size());
    return add_block(own, kept);
}

/// The schema of a struct that has just the fields to keep.
KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_COLD KEEPSAKE_DETAIL_NOINLINE std::shared_ptr<const schema>
kept_schema(schema_cache& schemas, const product_plan& fields) {
    schema_builder builder;
    schema_node kept;
    kept.of = kind::record;
    std::vector<std::size_t> children;
    for (const field_step& step : fields.steps) {
        if (step.does != field_step::type::keep) continue;
        kept.members.push_back(*step.member);
        children.push_back(builder.copy(*step.stored));
    }
    return schemas.intern(builder.finish(builder.add(kept, std::move(children))));
}

KEEPSAKE_DETAIL_DEFINE bool keep_fields(planned_reader& load, const plan& job, product_plan& fields, std::size_t start,
                                        void* target, bool staged) {
    const byte_view kept = load.kept.from(start);
    load.kept.size = start;
    if (KEEPSAKE_DETAIL_RARELY(!fields.kept_type && !kept.empty()))
        fields.kept_type = kept_schema(load.cache.schemas, fields);
    // An old struct's own `unknown_fields` would not reach the step's result.
    if (job.mode.old_struct) {
        if (fields.kept_type) *load.old_rest = {&fields.kept_type->root(), kept, &load.context()};
        return true;
    }
    unknown_fields block;
    if (fields.kept_type && fields.kept_type->root().dynamic) {
        block = keep_with_tables(load, fields.kept_type, kept, load.options.limits.max_depth);
        if (block.empty()) return false;
    } else if (fields.kept_type) {
        const kept_chunk* open = fields.chunk.get();
        if (open == nullptr || open->count == open->blocks.size() || open->data.size() - open->used < kept.size())
            start_chunk(fields.chunk, fields.kept_type, {}, kept.size());
        block = add_block(fields.chunk, kept);
    }
    if (!block.empty() && !load.spend(block_of(block)->cost(), 1)) return false;
    if (!job.own->open) {
        leftover& rest = load.leftovers->emplace_back(leftover{{}, std::move(block)});
        for (const walker::step* item = load.last_step(); item != nullptr; item = item->outer())
            rest.path.insert(rest.path.begin(), item->name());
        return true;
    }
    void* keeper = job.ops->as<product_ops>().part(target, job.own->children.size());
    if (staged) load.stack.add<unknown_fields>(&move_over<unknown_fields>, keeper, [&] { return std::move(block); });
    else *static_cast<unknown_fields*>(keeper) = std::move(block);
    return true;
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_READ_LOAD_DOCUMENT_IPP
#define KEEPSAKE_READ_LOAD_DOCUMENT_IPP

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

KEEPSAKE_DETAIL_ONCE std::optional<error> check_makers(const reach& reaches, const user_data& user) {
    if (reaches.has(reach::two_users))
        return error(errc::wrong_user, "two adapters' make functions take different types as `user`");
    if (reaches.has(reach::maker_user) && !user.meets(*reaches.maker)) return wrong_user(*reaches.maker, user);
    return std::nullopt;
}

KEEPSAKE_DETAIL_NOINLINE inline result<void> load_by_plan(const document& opened, const loadable& type, void* target,
                                                          load_kind how, const load_options& options) {
    plan_cache own_cache;
    if (options.context != nullptr && !internals::of(*options.context))
        internals::of(*options.context) = std::shared_ptr<plan_cache>(new plan_cache()); // NOLINT(*-make-shared)
    plan_cache& cache = options.context != nullptr ? *internals::of(*options.context) : own_cache;
    const result<parsed_document> parsed = parse_document(opened, options.limits, cache.schemas);
    if (!parsed) return parsed.error();
    planned_reader in(parsed->root(), options, cache);

    if (in.read_root(cache.find(parsed->type->root(), type, {.root = true}), type, target, how, opened.size()))
        return {};
    return in.take_failure();
}

/// Gives `hooks` if they take over the root's `keepsake_loaded`, or else null.
inline late_hooks* defer_hooks(late_hooks& hooks, const static_schema& type, void* root, bool moves,
                               const load_options& options) {
    // A hook of a `runtime_object` may replace its type, which only the load keeps alive.
    if (!moves || !type.reaches.has(reach::notices) || type.reaches.has(reach::outside)) return nullptr;
    hooks.take(type.graph->notify, *type.graph->visit, root, options.types, options.user);
    return &hooks;
}

KEEPSAKE_DETAIL_ONCE result<void> load_document(byte_view file, const loadable& type, void* target, load_kind how,
                                                const load_options& options) {
    if (options.report != nullptr) options.report->entries.clear();
    const reach& reaches = type.schema->reaches;
    if (reaches.has(reach::maker_user)) {
        if (auto refusal = check_makers(reaches, options.user)) return std::move(*refusal);
    }
    // Globals and references are live even when the target is new.
    const bool staged = how.staged || reaches.has(reach::outside);
    document opened;
    if (result<void> valid = open_document(file, type.schema, options.limits, opened); !valid) return valid;
    if (how.hooks != nullptr) how.hooks = defer_hooks(*how.hooks, *type.schema, target, how.moves, options);
    if (opened.expected_schema && opened.sections.empty() &&
        read_exact(opened.payload, staged ? &stage_value : type.ops->function, type, target, options,
                   /*notifies=*/how.hooks == nullptr))
        return {};
    return load_by_plan(opened, type, target, how, options);
}

KEEPSAKE_DETAIL_NOINLINE KEEPSAKE_DETAIL_ONCE void fresh_load::operator()(void* object,
                                                                          std::optional<error>& failure) const {
    if (const result<void> loaded =
            load_document(file, type, object, {.moves = moves, .is_blank = true, .hooks = &hooks}, options);
        !loaded)
        failure.emplace(error(loaded.error()));
}

} // namespace detail

} // namespace keepsake

#endif
#ifndef KEEPSAKE_READ_PLANNED_READER_IPP
#define KEEPSAKE_READ_PLANNED_READER_IPP

// Chooses the way to read one value, and takes a load through its phases.

#ifndef KEEPSAKE_FORMAT_UNREAD_OBJECTS_HPP
#define KEEPSAKE_FORMAT_UNREAD_OBJECTS_HPP

// Validates objects that are not loaded. Whatever passes must be fit to save again.

namespace keepsake::detail {

/// At the start of an object, checks what its schema cannot say, which is whether a trail's state is valid. It does not
/// move the walker.
inline bool check_beyond_schema(walker& in, const schema& type) {
    const std::byte* start = in.at;
    trail_state state{};
    const bool valid = !is_trail(type) || read_trail_state(in, state);
    in.at = start;
    return valid;
}

/// Validates the objects that no known pointer led to. Kept fields may still refer to them.
inline bool skip_unread_objects(walker& in, int depth) {
    const tables& own = in.context();
    const walker::step section(in, "(objects)");
    for (walker::step element(in); own.store && element.index != own.store->objects.size(); ++element.index) {
        const stored_object& object = own.store->objects[element.index];
        if (object.read || object.edit != nullptr) continue;
        const walker::detour inside(in, object_payload(object, own));
        if (!check_beyond_schema(in, *object.type) || !in.skip(object.type->root(), depth) || !in.at_end())
            return false;
    }
    return true;
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_READ_CONTAINER_READERS_HPP
#define KEEPSAKE_READ_CONTAINER_READERS_HPP

// The planned reader for sequences, sets, maps, arrays, optionals and variants. Their `depth` is what is left for the
// values inside.

namespace keepsake::detail {

/// For a container that takes only finished elements. The outcome is `missing` if it has the key already.
KEEPSAKE_DETAIL_NOINLINE inline outcome insert_element(planned_reader& load, plan& job, void* target, int depth) {
    const auto& type = job.ops->as<collection_ops>();
    if (load.trail != nullptr) load.leave_out();
    const staging::scope temporary(load.stack);
    void* item = type.element.make(load.stack, load.in.user, target).source;
    const outcome result = load.read(*job.inner.front(), type.element_in(item), depth, false);
    return result != outcome::ok || type.insert(target, item) ? result : outcome::missing;
}

/// Reads one element: into `item` if that has been appended already, or else into a new one. `waiting` is as in
/// `load_graph::insert`.
KEEPSAKE_DETAIL_INLINE outcome read_element(planned_reader& load, plan& job, void* target, void* item, int depth,
                                            bool& waiting) {
    plan& element = *job.inner.front();
    const auto& type = job.ops->as<collection_ops>();
    const visit_ops* visit = job.mode.visit;
    if (visit != nullptr && visit->nodes != nullptr &&
        (element.own->dynamic || element.stored->dynamic || load.trail != nullptr || waiting))
        return load.graph->insert(job, target, depth, waiting);
    if (type.append == nullptr && (visit == nullptr || visit->append == nullptr))
        return insert_element(load, job, target, depth);

    const graph_mark since = load.mark();
    if (item == nullptr) item = type.append != nullptr ? type.append(target) : visit->append(target, load.in.user);
    const outcome result = load.read(element, item, depth, false);
    if (result != outcome::missing) return result;
    if (visit != nullptr) load.graph->abandon(since, element, item);
    (type.append != nullptr ? type.pop : visit->pop)(target);
    return result;
}

/// Appends structs by their simple steps, from `index` on. The first element has made the report's entries for them
/// all. Returns an element that it has appended and could not read, or null.
KEEPSAKE_DETAIL_NOINLINE inline void* append_simply(planned_reader& load, plan& job, void* target, int depth,
                                                    std::size_t& index, std::size_t count) {
    plan& element = *job.inner.front();
    const auto append = job.ops->as<collection_ops>().append;
    for (; index != count; ++index) {
        prefetch(load.at, 1024);
        void* item = append(target);
        prefetch_lines(item, 1024, element.ops->life.size);
        if (!read_simply(load, element, element.fields, item, depth - 1)) return item;
    }
    return nullptr;
}

KEEPSAKE_DETAIL_NOINLINE inline bool start_collection(planned_reader& load, plan& job, void* target,
                                                      std::size_t& count) {
    const auto& type = job.ops->as<collection_ops>();
    if (!load.read_length(*job.stored, count) || !load.spend(count, type.cost)) return false;
    return type.start(target, count) ||
           load.fail(errc::null_reference, "the container's comparator or hasher is null; give it one in the member's "
                                           "initializer, or load_into a container that has one");
}

KEEPSAKE_DETAIL_NOINLINE inline void finish_collection(planned_reader& load, plan& job, void* target, bool waiting,
                                                       bool dropped) {
    const auto finish = job.ops->as<collection_ops>().finish;
    if (finish != nullptr && waiting) {
        load.graph->after_linking([finish, target] {
            finish(target);
            return true;
        });
    } else if (finish != nullptr) {
        finish(target);
    }
    if (dropped) load.note_dropped(job);
}

/// An element that cannot be read is dropped.
KEEPSAKE_DETAIL_NOINLINE inline outcome read_elements(planned_reader& load, plan& job, void* target, int depth) {
    std::size_t count = 0;
    if (!start_collection(load, job, target, count)) return outcome::failed;
    const plan& each = *job.inner.front();
    const bool appends = job.ops->as<collection_ops>().append != nullptr &&
                         (job.mode.visit == nullptr || job.mode.visit->nodes == nullptr);
    bool dropped = false;
    bool waiting = false;
    for (walker::step element(load); element.index != count; ++element.index) {
        void* item = nullptr;
        if (element.index != 0 && appends && !each.compiled && !each.stored->open &&
            is_simple(load, each.fields, depth - 1)) {
            item = append_simply(load, job, target, depth, element.index, count);
            if (load.failure) return outcome::failed;
            if (item == nullptr) break;
        }
        const std::byte* start = load.at;
        prefetch(start, 1024);
        const trail_step along(load, element.index);
        const bool migrates_more = element.index != 0 && each.does == action::migrate && appends &&
                                   job.mode.visit == nullptr && item == nullptr;
        const outcome result = migrates_more ? each.ops->as<product_ops>().migrate->append(load, job, target, depth,
                                                                                           element.index, count, start)
                                             : read_element(load, job, target, item, depth, waiting);
        if (result == outcome::ok) continue;
        if (result != outcome::missing || job.mode.in_key) return result;
        if (!pass_over(load, each, start, depth)) return outcome::failed;
        if (load.is_lost(each)) dropped = true;
    }
    finish_collection(load, job, target, waiting, dropped);
    return outcome::ok;
}

KEEPSAKE_DETAIL_NOINLINE inline outcome read_element_at(planned_reader& load, plan& job, void* array, std::size_t index,
                                                        int depth, bool staged) {
    plan& inner = *job.inner.front();
    const live_part part(load, inner, index);
    return read_unspoiled(load, inner, job.ops->as<array_ops>().element(array, index), depth, staged);
}

/// Fills the end of an array that has grown since the save, which has `count` elements.
KEEPSAKE_DETAIL_NOINLINE inline outcome finish_array(planned_reader& load, plan& job, void* array, std::size_t count,
                                                     int depth, bool staged) {
    if (!fill_elements(load, job, array, count, to_size(job.own->length), depth, staged)) return outcome::failed;
    const change what = load.lacked_default ? change::no_default : change::defaulted;
    load.lacked_default = false;
    if (load.reports(job, what))
        load.report.add(what, join({"the save has ", decimal(count), " of ", decimal(job.own->length), " elements"}),
                        "[]");
    return outcome::ok;
}

/// Elements keep their positions: one that the save lacks, or that cannot be read, gets its default.
KEEPSAKE_DETAIL_NOINLINE inline outcome read_array_elements(planned_reader& load, plan& job, void* target, int depth,
                                                            bool staged) {
    std::size_t count = 0;
    if (!load.read_length(*job.stored, count)) return outcome::failed;
    bool dropped = false;
    for (walker::step element(load); element.index != count; ++element.index) {
        const std::byte* start = load.at;
        const trail_step along(load, element.index);
        const bool fits = job.own->length > element.index;
        const outcome result =
            fits ? read_element_at(load, job, target, element.index, depth, staged) : outcome::missing;
        if (result == outcome::ok) continue;
        if (result != outcome::missing || job.mode.in_key) return result;
        if (!pass_over(load, *job.inner.front(), start, depth)) return outcome::failed;
        if (fits && !fill_elements(load, job, target, element.index, element.index + 1, depth, staged))
            return outcome::failed;
        report_lack_of_default(load, job);
        if (!fits || load.is_lost(*job.inner.front())) dropped = true;
    }
    if (dropped) load.note_dropped(job);
    return count < job.own->length ? finish_array(load, job, target, count, depth, staged) : outcome::ok;
}

/// Updates the object of the game's that an optional stands for. See `lending_ops`.
KEEPSAKE_DETAIL_NOINLINE inline outcome read_lent(planned_reader& load, plan& optional, void* content, int depth) {
    plan& job = *optional.inner.front();
    const live_part root(load, job, load.options.overlay ? nullptr : optional.ops->as<optional_ops>().lending->blank);
    return read_unspoiled(load, job, content, depth, true);
}

/// Moves past a stored pointer if it is null, and the optional of `job` holds the object and not the pointer.
KEEPSAKE_DETAIL_NOINLINE inline bool is_null_as_content(planned_reader& load, const plan& job) {
    const std::byte* next =
        route_between(*job.stored, job.own->child()) == route::unbox ? load.in.zero(load.at) : nullptr;
    if (next != nullptr) load.at = next;
    return next != nullptr;
}

/// In a sequence, an optional whose content cannot be read is left empty, so that the sequence keeps its length.
KEEPSAKE_DETAIL_NOINLINE inline outcome read_content(planned_reader& load, plan& job, void* target, int depth) {
    const std::byte* start = load.at;
    std::size_t present = 1;
    if (job.way != route::wrap && !load.read_index(present, 2, "optional flag")) return outcome::failed;
    if (job.stored->of == kind::pointer && is_null_as_content(load, job)) present = 0;
    const auto& type = job.ops->as<optional_ops>();
    if (present == 0) {
        type.reset(target);
        return outcome::ok;
    }
    if (void* lent = type.lent(target)) return read_lent(load, job, lent, depth);

    const graph_mark since = load.mark();
    void* content = type.emplace(target, load.in.user);
    const outcome result = load.read(*job.inner.front(), content, depth, false);
    if (result == outcome::ok) return result;
    if (load.graph_for(job) != nullptr) load.graph->abandon(since, *job.inner.front(), content);
    type.reset(target);
    if (result != outcome::missing || !job.mode.in_sequence) return result;
    return outcome_of(pass_over(load, job, start, job.way == route::wrap ? depth : depth + 1));
}

KEEPSAKE_DETAIL_COLD KEEPSAKE_DETAIL_NOINLINE inline outcome lose_alternative(planned_reader& load, plan& job,
                                                                              std::size_t index) {
    return lose_name(load, job, job.matches[index], describe(*job.stored->children[index]));
}

/// A variant that starts with `monostate` can be left empty, as an optional can.
KEEPSAKE_DETAIL_NOINLINE inline outcome read_alternative(planned_reader& load, plan& job, void* target, int depth) {
    const std::byte* start = load.at;
    std::size_t index = 0;
    if (!load.read_index(index, job.matches.size(), "variant index")) return outcome::failed;
    const auto& type = job.ops->as<variant_ops>();
    const graph_mark since = load.mark();
    plan* chosen = job.inner[index];
    void* content = chosen != nullptr ? type.emplace(target, job.matches[index], load.in.user) : nullptr;
    const outcome result =
        chosen != nullptr ? load.read(*chosen, content, depth, false) : lose_alternative(load, job, index);
    // Enums have no stored name, so a changed one may be another enum that shares an enumerator.
    const bool guessed = chosen != nullptr && !chosen->compiled &&
                         (chosen->own->of == kind::enumeration || chosen->own->of == kind::flags);
    if (guessed && load.reports(job, change::converted))
        load.report.add(change::converted, "matched by a shared enumerator");

    const schema_node& first = job.own->child();
    if (result != outcome::missing || !job.mode.in_sequence || first.of != kind::tuple || !first.children.empty())
        return result;
    if (chosen != nullptr && load.graph_for(job) != nullptr) load.graph->abandon(since, *chosen, content);
    type.emplace(target, 0, load.in.user);
    return outcome_of(pass_over(load, job, start, depth + 1));
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_READ_SCALAR_READERS_HPP
#define KEEPSAKE_READ_SCALAR_READERS_HPP

// The planned reader for numbers, times, enums, flags, strings and bitsets.

namespace keepsake::detail {

KEEPSAKE_DETAIL_NOINLINE inline outcome read_number(planned_reader& load, plan& job, void* target) {
    const std::byte* start = load.at;
    number stored;
    if (!load.read_scalar(*job.stored, stored)) return outcome::failed;
    const conversion converted = job.way != route::number ? convert_time(stored, job.ratio, job.own->child().of)
                                                          : convert_number(stored, job.own->of);
    if (converted.result == fit::out_of_range) {
        load.at = start;
        return outcome_of(load.fail(errc::out_of_range, does_not_fit(stored, describe(*job.own))));
    }
    if (converted.result == fit::rounded && load.reports(job, change::rounded))
        load.report.add(change::rounded, join({stored.text(), " to ", describe(*job.own)}));
    store_native(target, converted.bits, job.ops->life.size);
    return outcome::ok;
}

/// Adds to `bits` the enumerator or the single flag of this build that has the number `stored`.
inline outcome find_number(planned_reader& load, plan& job, number stored, std::uint64_t& bits) {
    const conversion converted =
        job.own->of == kind::flags ? conversion{fit::exact, stored.bits} : convert_number(stored, job.own->child().of);
    if (converted.result != fit::exact || job.own->enumerator(converted.bits) == nullptr)
        return lose_name(load, job, no_match, stored.text());
    bits |= converted.bits;
    return outcome::ok;
}

/// Adds to `bits` this build's value for the enumerator or the single flag that was stored as `stored`.
KEEPSAKE_DETAIL_INLINE outcome translate_name(planned_reader& load, plan& job, number stored, std::uint64_t& bits) {
    if (job.way == route::by_value) return find_number(load, job, stored, bits);
    const schema_member& saved = *job.stored->enumerator(stored.bits);
    const std::size_t match = job.matches[to_size(&saved - job.stored->members.data())];
    if (match >= many_matches) return lose_name(load, job, match, saved.name);
    const schema_member& own = job.own->members[match];
    const bool may_be_renamed = !own.former.empty() || !saved.former.empty();
    if (may_be_renamed && own.name != saved.name && load.reports(job, change::renamed))
        load.report.add(change::renamed, join({"\"", own.name, "\" saved as \"", saved.name, "\""}));
    bits |= own.bits;
    return outcome::ok;
}

/// An unknown flag is left out. An unknown enumerator is missing, unless the enum's stand-in applies.
KEEPSAKE_DETAIL_NOINLINE inline outcome read_enum(planned_reader& load, plan& job, void* target) {
    number stored;
    if (!load.read_scalar(*job.stored, stored)) return outcome::failed;
    std::uint64_t bits = 0;
    if (job.own->of == kind::flags) {
        for (std::uint64_t left = stored.bits; left != 0; left &= left - 1) {
            const outcome result = translate_name(load, job, {kind::uint64, left & (0 - left)}, bits);
            if (result == outcome::failed || (result != outcome::ok && job.mode.in_key)) return result;
        }
    } else if (const outcome result = translate_name(load, job, stored, bits); result != outcome::ok) {
        const auto& own = job.ops->as<enumeration_ops>();
        const bool stands_in = job.mode.in_sequence || (own.is_fallback && !job.mode.has_default_value);
        if (result == outcome::failed || job.mode.in_key || !stands_in) return result;
        bits = own.stand_in;
    }
    store_native(target, bits, job.ops->life.size);
    return outcome::ok;
}

/// Strings are all stored alike, so this only has to explain why the exact reader refuses one.
KEEPSAKE_DETAIL_NOINLINE inline outcome read_text(planned_reader& load, plan& job, void* target) {
    const std::byte* start = load.at;
    if (const std::byte* next = job.ops->read(load.in, start, target, 0)) {
        load.at = next;
        return outcome::ok;
    }
    byte_view block;
    if (!load.read_block(block)) return outcome::failed;
    load.at = start;
    for (std::string_view text = as_text(block); job.ops->as<string_ops>().char_size > 1 && !text.empty();) {
        if (take_utf8(text) > last_code_point)
            return outcome_of(
                load.fail(errc::out_of_range, "the saved string is not UTF-8, so it does not fit a wide string"));
    }
    return outcome_of(load.over_budget());
}

KEEPSAKE_DETAIL_NOINLINE inline outcome read_bits(planned_reader& load, plan& job, void* target) {
    byte_view bits;
    if (!load.read_bitset(*job.stored, bits)) return outcome::failed;
    job.ops->as<bitset_ops>().assign(target, bits.data(), to_size((std::min)(job.stored->length, job.own->length)));
    for (std::uint64_t i = job.own->length; i < job.stored->length; ++i) {
        if (bit_at(bits.data(), to_size(i))) load.note_dropped(job);
    }
    return outcome::ok;
}

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// An empty optional or a null pointer counts as missing. But a pointer can be null, and a sequence of enums keeps its
/// length.
KEEPSAKE_DETAIL_NOINLINE inline outcome stand_in_for_empty(planned_reader& load, plan& job, void* target) {
    if (job.ops->of == form::pointer) {
        job.ops->as<pointer_ops>().reset(target);
        return outcome::ok;
    }
    if (!job.mode.in_sequence || job.own->of != kind::enumeration) return outcome::missing;
    if (load.reports(job, change::defaulted)) load.report.add(change::defaulted, "an element was empty");
    store_native(target, job.ops->as<enumeration_ops>().stand_in, job.ops->life.size);
    return outcome::ok;
}

/// Goes through the stored optionals and `value`s that the C++ type does not have. It is a loop, because a file can
/// nest them to any depth around a plain number.
KEEPSAKE_DETAIL_NOINLINE inline outcome read_unwrapped(planned_reader& load, plan& job, void* target, int depth,
                                                       bool staged) {
    for (plan* outer = &job;;) {
        opened head;
        if (!load.open(*outer->stored, depth, head)) return outcome::failed;
        if (head.count == 0) return stand_in_for_empty(load, *outer, target);
        plan& inner = outer->way == route::unwrap ? *outer->inner.front()
                                                  : load.cache.find(*head.other, *outer->own, *outer->ops, outer->mode);
        if (inner.does == action::unplanned) make_plan(load.cache, inner);
        depth = head.depth;
        if (head.elsewhere != nullptr) {
            const walker::detour there(load, load.beside(head.elsewhere->data));
            return load.read(inner, target, depth, staged);
        }
        if (inner.does != action::follow || (inner.way != route::unwrap && inner.way != route::from_value))
            return load.read(inner, target, depth, staged);
        load.report.add_all(inner.notes, inner.noted);
        outer = &inner;
    }
}

/// Reads the object of a stored pointer into a value that is no pointer. The object's observers follow it there.
KEEPSAKE_DETAIL_NOINLINE inline outcome read_unboxed(planned_reader& load, plan& job, void* target, int depth,
                                                     bool staged) {
    std::size_t number = 0;
    if (!load.has_depth(depth) || !load.read_pointer(number)) return outcome::failed;
    if (number == 0) return stand_in_for_empty(load, job, target);
    const object_ref object = load.context().object(number - 1);
    stored_object& stored = object.stored();
    const schema_class* named = stored.type->root().own_class();
    const bool is_the_librarys = stored.live || (named != nullptr && named->name.starts_with("keepsake."));
    if (is_the_librarys || stored.begun || stored.unboxed)
        return load.refuse_to_unbox() ? outcome::mismatch : outcome::failed;
    stored.unboxed = true;

    const bool stays = load.works_in_place(job) && !job.mode.moves && !load.insists;
    trail_node* outer = std::exchange(load.trail, stays ? load.graph->into_object(stored) : nullptr);
    const tables context = object.context();
    const walker::detour inside(load, object_payload(stored, context));
    const outcome result =
        load.read(load.cache.find(stored.type->root(), *job.own, *job.ops, job.mode), target, depth - 1, staged);
    load.trail = outer;
    stored.read = result == outcome::ok;
    return stored.read ? outcome_of(load.at_end()) : result;
}

KEEPSAKE_DETAIL_NOINLINE inline outcome read_by_plan(planned_reader& load, plan& job, void* target, int depth,
                                                     bool staged) {
    if (job.does == action::refuse) return refuse_value(load, job);
    load.report.add_all(job.notes, job.noted);
    if (job.does == action::converted) return read_converted(load, job, target, depth, staged);
    if (job.does == action::view) return job.ops->as<linked_ops>().read_linked(load, job, target, depth, staged);
    if (job.does == action::migrate) return job.ops->as<product_ops>().migrate->read(load, job, target, depth, staged);
    switch (job.way) {
    case route::number:
    case route::time:
    case route::foreign_time: return read_number(load, job, target);
    case route::by_value:
    case route::names: return read_enum(load, job, target);
    case route::string: return read_text(load, job, target);
    case route::bitset: return read_bits(load, job, target);
    case route::wrap: return read_content(load, job, target, depth);
    case route::unwrap:
    case route::from_value: return read_unwrapped(load, job, target, depth, staged);
    case route::unbox: return read_unboxed(load, job, target, depth, staged);
    case route::to_value: load.leave_out(); [[fallthrough]];
    case route::box:
    case route::pointer: return job.ops->as<linked_ops>().read_linked(load, job, target, depth, staged);
    default: break;
    }
    // The rest are a level of nesting.
    if (!load.has_depth(depth)) return outcome::failed;
    switch (job.way) {
    case route::structure:
    case route::pair:
    case route::tuple: return read_fields(load, job, target, depth - 1, staged);
    case route::list:
        return job.own->of == kind::array ? read_array_elements(load, job, target, depth - 1, staged)
                                          : read_elements(load, job, target, depth - 1);
    case route::variant: return read_alternative(load, job, target, depth - 1);
    default: return read_content(load, job, target, depth - 1);
    }
}

/// If the exact reader refuses the value, its plan goes over the same bytes to say why, or to deal with what is
/// unusual.
KEEPSAKE_DETAIL_NOINLINE inline outcome read_or_retrace(planned_reader& load, plan& job, void* target, int depth) {
    if (load.retracing) return read_by_plan(load, job, target, depth, false);
    if (read_compiled(load, job, target, depth)) return outcome::ok;
    load.retracing = true;
    const outcome retraced = read_by_plan(load, job, target, depth, false);
    load.retracing = false;
    return retraced;
}

KEEPSAKE_DETAIL_INLINE outcome read_fresh(planned_reader& load, plan& job, void* target, int depth) {
    // The exact reader does not note observers' targets. What an optional or a variant holds is on the same trail as it
    // is.
    const bool has_targets = load.trail != nullptr && (!load.trail->children.empty() || job.ops->of == form::optional ||
                                                       job.ops->of == form::variant);
    if (!job.compiled || has_targets) return read_by_plan(load, job, target, depth, false);
    return read_or_retrace(load, job, target, depth);
}

KEEPSAKE_DETAIL_NOINLINE inline outcome read_staged(planned_reader& load, plan& job, void* target, int depth) {
    const read_ops& type = *job.ops;
    if (load.works_in_place(job)) {
        const bool can_take = type.of == form::converted && type.as<converted_ops>().taken.construct != nullptr;
        if (type.stored.flat || can_take || (!updates_in_place(type) && can_replace(type))) {
            load.graph->set_aside(type, *job.mode.visit, job.mode.role, target);
            return load.read(job, target, depth, false);
        }
    } else if (job.compiled && type.stored.fixed) {
        const std::byte* start = load.at;
        if (!load.skip(*job.stored, depth)) return outcome::failed;
        stage_checked(load.stack, type, {start, load.at}, target);
        return outcome::ok;
    }
    if (reads_in_place(job)) return read_by_plan(load, job, target, depth, true);
    if (!can_replace(type))
        return outcome_of(load.fail(errc::incompatible,
                                    "the field changed, and cannot be moved into place; make it move-assignable"));
    return read_fresh(load, job, stage_replacement(load.in, type, target), depth);
}

KEEPSAKE_DETAIL_NOINLINE KEEPSAKE_DETAIL_ONCE outcome planned_reader::read(plan& job, void* target, int depth,
                                                                           bool staged) {
    if (KEEPSAKE_DETAIL_RARELY(job.does == action::unplanned)) make_plan(cache, job);
    if (KEEPSAKE_DETAIL_RARELY(trail != nullptr)) graph->found(*trail, job.mode.visit->bases, target);
    return staged ? read_staged(*this, job, target, depth) : read_fresh(*this, job, target, depth);
}

KEEPSAKE_DETAIL_NOINLINE KEEPSAKE_DETAIL_ONCE outcome planned_reader::fill(plan& own, live_part* part, void* target,
                                                                           int depth, bool staged) {
    const read_ops& type = *own.ops;
    if (type.of == form::view) return type.as<linked_ops>().fill_viewed(*this, own, target, depth, staged);
    const bool has_values = has_default_values(type);
    if (part == nullptr && !has_values) {
        forget_observers(*this, own, nullptr, target, staged);
        return outcome::ok;
    }
    if (!updates_in_place(type) || (type.stored.flat && !has_values && part->blank() != nullptr))
        return take_from_blank(*this, own, *part, target, depth, staged);
    if (type.of == form::array)
        return outcome_of(fill_elements(*this, own, target, 0, type.as<array_ops>().length, depth, staged));

    const auto& product = type.as<product_ops>();
    if (staged && product.has_properties) keep_old_values(*this, own, target);
    for (std::size_t i = 0; i != product.count; ++i) {
        const step here(*this, *own.own, i);
        if (fill_field(*this, own, i, target, depth, staged) != outcome::ok) return outcome::failed;
    }
    if (part != nullptr && product.keep != nullptr)
        clear_keeper(product.part(target, product.count), staged ? &stack : nullptr);
    return outcome::ok;
}

/// Every phase of `read_root` but the last.
inline bool read_and_commit(planned_reader& load, plan& job, const loadable& type, void* target, load_kind how) {
    const int depth = load.options.limits.max_depth;
    const static_schema& own = *type.schema;
    load.root_is_live = how.staged || own.reaches.has(reach::outside);
    if (own.graph != nullptr) load.graph.reset(own.graph->start(load, own, target));
    if (load.failure) return false;

    const staging::scope made(load.blanks);
    const staging::scope changes(load.stack);
    live_part root(load, job, how.staged && !how.is_blank && !load.options.overlay ? type.blank : nullptr);
    // A blank's constructor may set a global that is also a field, so it has to run before that global is loaded.
    if (load.live != nullptr && own.reaches.has(reach::outside) && load.works_in_place(job) &&
        !identical(*job.stored, *job.own))
        root.blank();
    const outcome result = load.read(job, target, depth, load.root_is_live);
    load.live = nullptr;
    load.trail = nullptr;
    if (result != outcome::ok && result != outcome::failed) {
        load.fail(errc::incompatible, join({"the saved ", describe(*job.stored), " holds a value that this build's ",
                                            describe(*job.own), " cannot"}));
    }
    if (result != outcome::ok || !load.at_end() || !skip_unread_objects(load, depth)) return false;
    if (load.graph && !load.graph->conclude()) return false;
    if (load.report.loss) load.failure.emplace(error(*load.report.loss));
    if (load.failure) return false;

    if (load.graph) load.graph->commit();
    changes.commit();
    if (load.graph) load.graph->release();
    return true;
}

KEEPSAKE_DETAIL_ONCE bool planned_reader::read_root(plan& job, const loadable& type, void* target, load_kind how,
                                                    std::size_t size) {
    // A world reads many records with one reader, and an exception may have ended the last.
    const std::size_t reported = report.size();
    in.memory = memory_budget(options.limits, size);
    in.has_hooks = false;
    root_moves = how.moves;
    root_step = last_step();
    insists = false;
    is_converting = false;
    provisional = false;
    lacked_default = false;
    met_retired = false;
    field_starts.clear();
    kept.size = 0;
    viewed.clear();

    const bool good = read_and_commit(*this, job, type, target, how);
    objects_of_blanks = nullptr;
    trail = nullptr;
    const std::shared_ptr<load_graph> finished = std::move(graph);
    if (!good) report.forget_from(reported);
    else if (finished) finished->notify(how.hooks == nullptr);
    return good;
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_SETUP_MODES_IPP
#define KEEPSAKE_SETUP_MODES_IPP

namespace keepsake::detail {

#if defined(KEEPSAKE_SEPARATE_COMPILATION) && KEEPSAKE_DETAIL_GNU
const char define_KEEPSAKE_IMPLEMENTATION_in_one_file = 0;
#endif

// Only on Windows is mixing the modes an error. Elsewhere the linker prefers the compiled functions to the inline ones.
#if defined(_WIN32) && KEEPSAKE_DETAIL_GNU
[[gnu::used]] KEEPSAKE_DETAIL_ONCE void define_KEEPSAKE_SEPARATE_COMPILATION_in_every_file_or_in_none() {}
#endif

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_VALUE_VALUE_IPP
#define KEEPSAKE_VALUE_VALUE_IPP

namespace keepsake {

KEEPSAKE_DETAIL_ONCE void value::destroy_part() noexcept {
    value_body* doomed = value_access::release(*this);
    if (doomed != nullptr) doomed->next_doomed = nullptr;
    while (value_body* body = doomed) {
        doomed = body->next_doomed;
        for (value& item : body->items) {
            if (value_body* inner = value_access::release(item)) {
                inner->next_doomed = doomed;
                doomed = inner;
            }
        }
        delete body;
    }
}

KEEPSAKE_DETAIL_ONCE value::value(std::string text) : value() {
    kind_ = kind::string;
    body().text = std::move(text);
}
KEEPSAKE_DETAIL_ONCE value::value(std::string_view text) : value(std::string(text)) {}
KEEPSAKE_DETAIL_ONCE value::value(kind of, std::vector<value> items) : value() {
    kind_ = of;
    body().items = std::move(items);
}

KEEPSAKE_DETAIL_ONCE value::value(const value& other) : value() {
    std::vector<detail::body_pair> unfilled;
    const auto copy_level = [&](const value& from, value& to) {
        const value_body* body = value_access::decoded(from);
        auto* made = body != nullptr ? new value_body{static_cast<const detail::value_details&>(*body)} : nullptr;
        value_access::assign(to, from.kind_, from.bits_, made);
        if (body != nullptr && !body->items.empty()) unfilled.push_back({body, made});
    };
    copy_level(other, *this);
    while (!unfilled.empty()) {
        const auto [from, to] = unfilled.back();
        unfilled.pop_back();
        to->items.resize(from->items.size());
        for (std::size_t i = 0; i != from->items.size(); ++i) copy_level(from->items[i], to->items[i]);
    }
}

KEEPSAKE_DETAIL_ONCE value::value(value&& other) noexcept { take_over(other); }

KEEPSAKE_DETAIL_ONCE value& value::operator=(value other) noexcept {
    if (has_part()) destroy_part();
    take_over(other);
    return *this;
}

KEEPSAKE_DETAIL_ONCE void value::take_over(value& other) noexcept {
    detail::value_part* own = other.part_.load(std::memory_order_relaxed);
    value_access::assign(*this, other.kind_, other.bits_, own);
    value_access::assign(other, kind::none, 0, nullptr);
    if (own != nullptr && own->pending) static_cast<detail::pending_value*>(own)->holder = this;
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
    if (value_body* own = value_access::decoded(*this)) return *own;
    auto* made = new value_body();
    part_.store(made, std::memory_order_relaxed);
    return *made;
}

KEEPSAKE_DETAIL_ONCE bool value::become(kind of) {
    if (is_null()) *this = value(of, {});
    return kind_ == of;
}

KEEPSAKE_DETAIL_ONCE std::string_view value::text() const noexcept {
    return kind_ <= kind::marked ? std::string_view(value_access::body(*this).text) : std::string_view();
}
KEEPSAKE_DETAIL_ONCE value* value::object() noexcept {
    const value_body* own = kind_ == kind::pointer ? value_access::decoded(*this) : nullptr;
    if (own == nullptr || !own->object.store || own->object.store->editor == nullptr) return nullptr;
    return detail::is_owning(detail::core_of(*own->origin).holds) ? own->object.store->editor->open(own->object)
                                                                  : nullptr;
}

KEEPSAKE_DETAIL_ONCE value& value::as_struct() const noexcept {
    auto& self = const_cast<value&>(*this);
    value* inner = KEEPSAKE_DETAIL_RARELY(kind_ == kind::pointer) ? self.object() : nullptr;
    return inner != nullptr && inner->kind_ == kind::record ? *inner : self;
}

KEEPSAKE_DETAIL_ONCE std::string_view value::type_name() const noexcept {
    const value& whole = as_struct();
    if (whole.kind_ != kind::record) return {};
    const value_body& own = value_access::body(whole);
    if (!own.classes.empty()) return own.classes.front().is_base ? std::string_view() : own.classes.front().name;
    const detail::schema_class* stored = own.origin ? detail::core_of(*own.origin).own_class() : nullptr;
    return stored != nullptr ? stored->name : std::string_view();
}
KEEPSAKE_DETAIL_ONCE std::span<value> value::items() noexcept {
    value_body* own = value_access::decoded(*this);
    return own != nullptr ? std::span(own->items) : std::span<value>();
}
KEEPSAKE_DETAIL_ONCE std::span<const std::string> value::names() const noexcept {
    return value_access::body(*this).names;
}

KEEPSAKE_DETAIL_ONCE value* value::find(std::string_view name) noexcept {
    value_body* own = value_access::decoded(as_struct());
    if (own == nullptr) return nullptr;
    value* item = own->items.data();
    for (const std::string& field : own->names) {
        if (detail::same_text(field, name)) return item;
        ++item;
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
    if (kind_ != kind::record && !as_struct().become(kind::record)) return false;
    if (value* found = find(name)) {
        if (found->has_part()) found->destroy_part();
        found->take_over(item);
    } else {
        std::string copy(name);
        value_body& own = as_struct().body();
        own.items.resize(own.names.size() + 1); // so that the two lists stay in step if either cannot grow
        own.items.pop_back();
        own.has_origin_names = false;
        own.names.push_back(std::move(copy));
        own.items.push_back(std::move(item));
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
    value_body& own = as_struct().body();
    const std::ptrdiff_t at = found - own.items.data();
    own.items.erase(own.items.begin() + at);
    own.names.erase(own.names.begin() + at);
    own.has_origin_names = false;
    return taken;
}

KEEPSAKE_DETAIL_ONCE bool value::rename(std::string_view from, std::string_view to) {
    const value* found = find(from);
    if (found == nullptr || find(to) != nullptr) return false;
    value_body& own = as_struct().body();
    own.names[detail::to_size(found - own.items.data())] = to;
    own.has_origin_names = false;
    return true;
}

KEEPSAKE_DETAIL_ONCE void value::set_version(std::string_view stored_name, std::uint32_t version) {
    value_body& own = as_struct().body();
    if (own.classes.empty() && own.origin) {
        for (const detail::schema_class& stored : detail::core_of(*own.origin).classes)
            own.classes.push_back({std::string(stored.name), stored.version, stored.is_base});
    }
    for (detail::value_class& known : own.classes) {
        if (known.name != stored_name) continue;
        known.version = version;
        return;
    }
    own.classes.push_back({std::string(stored_name), version, !own.classes.empty()});
}

KEEPSAKE_DETAIL_ONCE bool value::equals(const value& other) const {
    std::vector<detail::body_pair> unseen;
    const auto same_level = [&](const value& left, const value& right) {
        const value_body& a = value_access::body(left);
        const value_body& b = value_access::body(right);
        if (!a.items.empty()) unseen.push_back({&a, value_access::decoded(right)});
        // An enumerator goes by its name and an alternative by its item, whatever number they were stored with.
        const bool named = left.kind_ == kind::enumeration || left.kind_ == kind::variant;
        return left.kind_ == right.kind_ && (named || left.bits_ == right.bits_) && a.text == b.text &&
               a.names == b.names && a.items.size() == b.items.size() && a.object.store == b.object.store &&
               a.object.index == b.object.index;
    };
    bool equal = same_level(*this, other);
    while (equal && !unseen.empty()) {
        const auto [a, b] = unseen.back();
        unseen.pop_back();
        equal = std::equal(a->items.begin(), a->items.end(), b->items.begin(), same_level);
    }
    return equal;
}

KEEPSAKE_DETAIL_ONCE result<std::uint64_t> value::bits_as(kind to) const {
    const value_body& own = value_access::body(*this);
    const detail::number stored{kind_ == kind::time && own.origin ? detail::core_of(*own.origin).child().of : kind_,
                                bits_};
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

} // namespace keepsake

#endif
#ifndef KEEPSAKE_VALUE_VALUE_DOCUMENTS_IPP
#define KEEPSAKE_VALUE_VALUE_DOCUMENTS_IPP

namespace keepsake::detail {

KEEPSAKE_DETAIL_DEFINE std::byte* write_value_field(writer& out, std::byte* at, const void* object, int depth,
                                                    const write_ops& /*self*/) {
    if (depth < 1) return out.too_deep(at);
    out.memory += sizeof(value_body); // as the reader counts the `any` itself
    return write_typed_value(out, at, *static_cast<const value*>(object), depth - 1);
}

KEEPSAKE_DETAIL_DEFINE outcome read_value_field(planned_reader& in, plan& job, void* target, int depth,
                                                bool /*staged*/) {
    return outcome_of(value_reader(in).read_root(*job.stored, *static_cast<value*>(target), depth));
}

/// For kept fields that cannot simply be copied: they have numbers of their old document's tables, or may be too deep.
KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE std::byte* write_kept_again(writer& out, std::byte* at,
                                                                          const kept_block& kept, int depth) {
    const schema_node& type = kept.type->root();
    const payload source{kept.payload, 0, kept.context};
    if (type.dynamic) return rewrite(out, at, source, type, depth);
    walker nesting(source, 0); // the object may have moved deeper since it was loaded
    return nesting.skip(type, depth) ? out.append(at, kept.payload) : out.fail(nesting.take_failure());
}

KEEPSAKE_DETAIL_DEFINE std::byte* write_kept(writer& out, std::byte* at, const void* keeper, int depth,
                                             const write_ops& /*self*/) {
    const kept_block* kept = block_of(*static_cast<const unknown_fields*>(keeper));
    if (kept == nullptr) return out.varint(at, 0);
    const schema_node& type = kept->type->root();
    at = section_writer<>::of(out.state).write_schema(out, at, *kept->type, 1);
    out.memory += kept->cost();
    return type.fixed && type.depth <= depth + 1 ? out.append(at, kept->payload)
                                                 : write_kept_again(out, at, *kept, depth + 1);
}

KEEPSAKE_DETAIL_DEFINE result<value> snapshot(const save_source& source, const save_options& options,
                                              schema_cache* cache) {
    if (source.sliced) return sliced_root();
    save_state state(options);
    section_writer<>& output = section_writer<>::of(state);
    if (cache != nullptr) output.cache = cache;
    output.pins_objects = cache != nullptr;
    source.make_root_of(state);
    bytes data;
    do {
        writer out(state, data);
        const std::byte* end = source.ops->write(out, out.start(0, 0), source.memory.data(), options.limits.max_depth);
        if (end == nullptr || !output.finish_objects(out)) continue;
        const tables context = output.to_tables();
        return decode_payload({{data.data(), end}, 0, &context, true},
                              output.cache->intern(source.schema->bytes)->root(), options.limits);
    } while (output.try_again(state));
    return save_failure(state);
}

KEEPSAKE_DETAIL_DEFINE result<value> decode_document(byte_view file, const limits& allowed) {
    const result<parsed_document> parsed = open_and_parse(file, allowed);
    if (!parsed) return parsed.error();
    const payload source = parsed->root();
    if (walker in(source, 0); !skip_unread_objects(in, allowed.max_depth)) return in.take_failure();
    result<value> decoded = decode_payload(source, parsed->type->root(), allowed);
    if (decoded && parsed->type->root().unmarked().of == kind::any) value_access::body(*decoded).saved_as_value = true;
    return decoded;
}

/// The root object of a document that `encode` writes.
struct typed_value {
    const value& item;
    const schema_node& type;
};

KEEPSAKE_DETAIL_LAZY std::byte* write_root_value(writer& out, std::byte* at, const void* object, int depth,
                                                 const write_ops& /*self*/) {
    const auto& root = *static_cast<const typed_value*>(object);
    out.state.verbatim = true;
    return write_value(out, at, root.item, root.type, depth);
}

KEEPSAKE_DETAIL_DEFINE result<bytes> encode_document(const value& item, const save_options& options) {
    section_writer<> types;
    const schema& type = value_access::body(item).saved_as_value
                             ? *types.cache->intern(schema_builder().finish(to_size(kind::any)))
                             : type_of(item, types, options.limits.max_depth);
    bytes block;
    append_block(block, type.stored_bytes());
    const static_schema stored{block, type.stored_bytes(), crc_update(crc_seed, block)};
    const typed_value root{item, type.root()};
    const write_ops ops{&write_root_value<>};
    return write_document({&stored, &ops, {address_of(root), sizeof root}}, options);
}

KEEPSAKE_DETAIL_DEFINE result<value> decode_pointee(const value& pointer, const limits& allowed) {
    if (pointer.type() != kind::pointer)
        return error(errc::incompatible, join({"expected pointer, found ", kind_name(pointer.type())}));
    const object_ref& ref = value_access::body(pointer).object;
    if (!ref.store) return value();
    if (ref.store->editor != nullptr) ref.store->editor->store(ref);
    const tables context = ref.context();
    return decode_payload(object_payload(ref, context), ref.stored().type->root(), allowed);
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_WRITE_WRITE_BY_OPS_IPP
#define KEEPSAKE_WRITE_WRITE_BY_OPS_IPP

// Writes structs, tuples, arrays and ordered containers by their ops.

namespace keepsake::detail {

KEEPSAKE_DETAIL_LEAN KEEPSAKE_DETAIL_ONCE std::byte* write_fields(writer& out, std::byte* at, const void* object,
                                                                  int depth, const product_write_ops& type,
                                                                  std::size_t first) {
    type.with_parts(object, [&](void* const* parts) {
        std::byte* next = at;
        const write_ops* const* const end = type.fields + type.count;
        parts += first;
        for (const write_ops* const* field = type.fields + first; field != end && next != nullptr;) {
            const auto* from = static_cast<const std::byte*>(*parts);
            if ((*field)->plain == 0) {
                next = (*field)->write(out, next, from, depth);
                if (next == nullptr) out.within_field(type.names, to_size(field - type.fields), type.count);
                ++field;
                ++parts;
                continue;
            }
            // Plain numbers that are neighbours in memory too are copied together.
            const std::byte* run_end = from;
            do run_end += (*field++)->plain;
            while (*++parts == run_end && field != end && (*field)->plain != 0);
            next = out.append(next, {from, run_end});
        }
        at = next;
    });
    return at;
}

KEEPSAKE_DETAIL_LEAN KEEPSAKE_DETAIL_ONCE std::byte* write_product(writer& out, std::byte* at, const void* object,
                                                                   int depth, const write_ops& self) {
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

/// Writes an element, or a map's key and its `mapped` value.
inline std::byte* write_entry(writer& out, std::byte* at, const collection_write_ops& type, const void* element,
                              const void* mapped, int depth) {
    if (type.mapped == nullptr) return type.element->write(out, at, element, depth);
    if (depth < 1) return out.too_deep(at);
    at = type.element->write(out, at, element, depth - 1);
    if (at == nullptr) return out.within("first");
    at = type.mapped->write(out, at, mapped, depth - 1);
    return at != nullptr ? at : out.within("second");
}

/// Adds the number of entries to `written`. `order` is as for `collection_write_ops::each`.
KEEPSAKE_DETAIL_INLINE std::byte* write_entries(writer& out, std::byte* at, const collection_write_ops& type,
                                                const void* object, int depth, const std::vector<std::size_t>* order,
                                                std::size_t& written) {
    const std::size_t count = type.look_ahead != nullptr ? type.size(object) : 0;
    type.each(object, order, [&](const void* element, const void* mapped) {
        if (count >= collection_write_ops::many && written + collection_write_ops::distance < count)
            type.look_ahead(out, element);
        at = write_entry(out, at, type, element, mapped, depth);
        if (at == nullptr) out.within(written);
        ++written;
        return at != nullptr;
    });
    return at;
}

KEEPSAKE_DETAIL_ONCE std::byte* write_collection(writer& out, std::byte* at, const void* object, int depth,
                                                 const write_ops& self) {
    const auto& type = static_cast<const collection_write_ops&>(self);
    if (depth < 1) return out.too_deep(at);
    --depth;
    const std::size_t count = type.size(object);
    out.memory += std::uint64_t{count} * type.cost;
    std::size_t written = 0;
    at = write_entries(out, out.varint(at, count), type, object, depth, nullptr, written);
    return at == nullptr || written == count ? at : out.miscounted(at);
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_WRITE_WRITE_DOCUMENT_IPP
#define KEEPSAKE_WRITE_WRITE_DOCUMENT_IPP

namespace keepsake::detail {

/// Writes the header, the schema, the payload and the sections. Gives the size, or 0 after a failure.
inline std::size_t write_frame(save_state& state, bytes& buffer, const foreign_buffer* foreign,
                               const save_source& source) {
    const static_schema& type = *source.schema;
    const limits& allowed = state.options.limits;
    if (source.sliced || type.bytes.size() > allowed.max_schema_size) {
        state.failure = source.sliced ? sliced_root() : schema_too_large(type.bytes.size());
        return 0;
    }
    source.make_root_of(state);
    do {
        if (foreign != nullptr) buffer.clear();
        writer out(state, buffer, foreign);
        std::byte* at = out.start(0, header_size + type.block.size()) + header_size;
        std::memcpy(at, type.block.data(), type.block.size());
        at += type.block.size();
        out.sum_from(at, type.crc);
        at = source.ops->write(out, at, source.memory.data(), allowed.max_depth);
        const std::size_t split = at != nullptr ? out.offset(at) : 0;
        if (at != nullptr && state.tables) at = state.tables->write_sections(out, at);
        if (out.affordable(at, 0) == nullptr) continue;
        write_header(out.base(), file_kind::document, {out.offset(at), split, out.finish_sum(at)});
        return out.offset(at);
    } while (state.tables && state.tables->try_again(state));
    return 0;
}

KEEPSAKE_DETAIL_ONCE result<void> write_document(bytes& buffer, const save_source& source, const save_options& options,
                                                 loss_mark** altered) {
    if (KEEPSAKE_DETAIL_RARELY(source.contains(&buffer))) { // the buffer is part of what is being saved
        bytes aside;
        result<void> written = write_document(aside, source, options, altered);
        buffer = std::move(aside);
        return written;
    }
    // Half a document must never be taken for a whole one.
    unless_finished guard([&] { buffer.clear(); });
    save_state state(options);
    const std::size_t size = write_frame(state, buffer, nullptr, source);
    if (size == 0) return save_failure(state);
    guard.finish();
    if (buffer.size() != size) buffer.resize(size);
    if (altered != nullptr) *altered = state.altered;
    return {};
}

KEEPSAKE_DETAIL_ONCE result<std::size_t> write_document(const foreign_buffer& buffer, const save_source& source,
                                                        const save_options& options) {
    bytes overflow;
    if (KEEPSAKE_DETAIL_RARELY(source.contains(buffer.object))) {
        if (const result<void> written = write_document(overflow, source, options, nullptr); !written)
            return written.error();
        std::memcpy(buffer.grow(buffer.object, overflow.size()).data(), overflow.data(), overflow.size());
        return overflow.size();
    }
    save_state state(options);
    const std::size_t size = write_frame(state, overflow, &buffer, source);
    if (size == 0) return save_failure(state);
    return size;
}

KEEPSAKE_DETAIL_ONCE result<std::size_t> write_to_span(std::span<std::byte> buffer, const save_source& source,
                                                       const save_options& options) {
    result<std::size_t> size = write_document(fixed_buffer(buffer), source, options);
    if (!size || *size <= buffer.size()) return size;
    return error(errc::storage_full,
                 join({"the save takes ", decimal(*size), " bytes, and the buffer has ", decimal(buffer.size())}));
}

KEEPSAKE_DETAIL_ONCE result<bytes> write_document(const save_source& source, const save_options& options) {
    bytes buffer;
    if (const result<void> saved = write_document(buffer, source, options); !saved) return saved.error();
    return {std::move(buffer)};
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_WRITE_WRITE_UNORDERED_IPP
#define KEEPSAKE_WRITE_WRITE_UNORDERED_IPP

// Hash order and addresses must not reach the file, so an unordered container is written in the order of its bytes.

#ifndef KEEPSAKE_WRITE_KEY_SORTER_HPP
#define KEEPSAKE_WRITE_KEY_SORTER_HPP

// Sorts keys by their stored bytes. The keys of a save tend to share a long start, which a comparison sort would read
// again and again.

namespace keepsake::detail {

/// A radix sort of keys that lie in one buffer. It starts at the most significant end, and compares one word of seven
/// bytes at a time. A key's position is its index in `keys`.
KEEPSAKE_DETAIL_LAZY class key_sorter {
public:
    struct extent {
        std::size_t begin;
        std::size_t end;
    };

    /// Where each key is in the buffer.
    std::vector<extent> keys;

    /// Gives the keys' positions, from the lowest key. False if two keys are equal. Eight more bytes must be readable
    /// after the last key.
    bool sort(const std::byte* data, std::vector<std::size_t>& order) {
        data_ = data;
        items_.resize(2 * keys.size());
        for (std::size_t i = 0; i != keys.size(); ++i) items_[i] = {word(i, 0), i};
        sort_or_queue({0, keys.size(), 0});
        while (!waiting_.empty()) {
            const range next = waiting_.back();
            waiting_.pop_back();
            if (next.end - next.begin > few) split(next);
            else insert_each(next);
        }
        order.resize(keys.size());
        for (std::size_t i = 0; i != order.size(); ++i) order[i] = items_[i].key;
        return distinct_;
    }

private:
    static constexpr std::size_t few = 16;
    static constexpr std::size_t stride = 7;

    struct item {
        std::uint64_t word;
        std::size_t key;
    };

    /// Items whose keys agree in their first `skipped` bytes.
    struct range {
        std::size_t begin;
        std::size_t end;
        std::size_t skipped;
    };

    /// The `stride` bytes of a key that follow the first `skipped`. The word's lowest byte says how many of them the
    /// key has, or is `stride + 1` if the key goes on.
    std::uint64_t word(std::size_t position, std::size_t skipped) const noexcept {
        const std::byte* at = data_ + keys[position].begin + skipped;
        const std::size_t left = keys[position].end - keys[position].begin - skipped;
        const auto byte = [at](int i) { return static_cast<std::uint64_t>(at[i]) << (56 - 8 * i); };
        const std::uint64_t all = byte(0) | byte(1) | byte(2) | byte(3) | byte(4) | byte(5) | byte(6) | byte(7);
        return (all & ~(~std::uint64_t{0} >> 8 * (std::min)(left, stride))) | (std::min)(left, stride + 1);
    }

    KEEPSAKE_DETAIL_INLINE void sort_or_queue(const range& part) {
        if (part.end - part.begin > few) waiting_.push_back(part);
        else if (part.end - part.begin > 1) insert_each(part);
    }

    /// Gives items whose words are equal their next words, and queues them to be sorted by those.
    void go_further(const range& part) {
        if ((items_[part.begin].word & 0xFF) <= stride) { // the keys end here
            distinct_ = false;
            return;
        }
        const std::span<item> all(items_.data() + part.begin, part.end - part.begin);
        std::size_t skipped = part.skipped + stride;
        std::uint64_t differs = 0;
        std::size_t shortest = stride;
        for (item& one : all) {
            one.word = word(one.key, skipped);
            differs |= one.word ^ all[0].word;
            shortest = (std::min)(shortest, to_size(one.word & 0xFF));
        }
        // It pays to start the words of a long list where the keys begin to differ.
        if (const std::size_t same = (std::min)(to_size(std::countl_zero(differs) / 8), shortest);
            all.size() > 256 && same != 0 && differs != 0) {
            skipped += same;
            for (item& one : all) one.word = word(one.key, skipped);
        }
        waiting_.push_back({part.begin, part.end, skipped});
    }

    /// An insertion sort, for few items.
    void insert_each(const range& part) {
        for (std::size_t i = part.begin + 1; i < part.end; ++i) {
            const item moving = items_[i];
            std::size_t to = i;
            for (; to != part.begin && moving.word < items_[to - 1].word; --to) items_[to] = items_[to - 1];
            items_[to] = moving;
        }
        for (std::size_t first = part.begin, last = first; first != part.end; first = last) {
            while (last != part.end && items_[last].word == items_[first].word) ++last;
            if (last - first > 1) go_further({first, last, part.skipped});
        }
    }

    /// Distributes items into buckets by the highest eight bits in which their words differ.
    void split(const range& part) {
        const std::span<item> all(items_.data() + part.begin, part.end - part.begin);
        std::uint64_t differs = 0;
        for (const item& one : all) differs |= one.word ^ all[0].word;
        if (differs == 0) {
            go_further(part);
            return;
        }
        const int shift = (std::max)(56 - std::countl_zero(differs), 0);
        const auto digit = [shift](const item& one) { return to_size(one.word >> shift & 0xFF); };
        std::size_t ends[256]{};
        for (const item& one : all) ++ends[digit(one)];
        std::size_t start = 0;
        for (std::size_t& end : ends) {
            const std::size_t count = end;
            end = start;
            start += count;
        }
        item* spare = items_.data() + keys.size();
        for (const item& one : all) spare[ends[digit(one)]++] = one;
        std::copy_n(spare, all.size(), all.data());
        start = part.begin;
        for (const std::size_t end : ends) {
            sort_or_queue({start, part.begin + end, part.skipped});
            start = part.begin + end;
        }
    }

    const std::byte* data_ = nullptr;

    /// The second half is scratch space for `split`.
    std::vector<item> items_;
    std::vector<range> waiting_;
    bool distinct_ = true;
};

} // namespace keepsake::detail

#endif

namespace keepsake::detail {

/// Writes each entry, or only its key, to `aside`, and adds the bytes to `sorter`. False after a failure.
KEEPSAKE_DETAIL_LAZY bool write_for_sorting(writer& aside, const collection_write_ops& type, const void* object,
                                            int depth, bool only_keys, key_sorter<>& sorter) {
    sorter.keys.reserve(type.size(object));
    std::byte* at = aside.start(0, 0);
    type.each(object, nullptr, [&](const void* element, const void* mapped) {
        const std::size_t begin = aside.offset(at);
        at = only_keys ? type.element->write(aside, at, element, depth)
                       : write_entry(aside, at, type, element, mapped, depth);
        if (at != nullptr) sorter.keys.push_back({begin, aside.offset(at)});
        return at != nullptr;
    });
    if (at != nullptr) aside.room(at, 8); // the sorter reads past the last key
    return at != nullptr;
}

/// Orders the entries in up to three rounds, until no two are equal: by their keys' bytes, by their values' bytes too,
/// and by what their pointers lead to. `ranks` is as in `save_state`. False after a failure.
KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE bool order_by_bytes(writer& out, const collection_write_ops& type,
                                                                  const void* object, int depth, save_state* ranks,
                                                                  std::vector<std::size_t>& order) {
    const int last_round = out.state.root_type != nullptr ? 2 : 1;
    for (int round = type.mapped == nullptr ? 1 : 0;; ++round) {
        key_sorter<> sorter;
        bytes keys;
        save_state trial(out.state.options);
        trial.sorting = true;
        trial.role = out.state.role;
        trial.by_contents = round == 2;
        trial.ranks = round == 2 ? ranks : nullptr;
        writer aside(trial, keys);
        const bool written = write_for_sorting(aside, type, object, depth, round == 0, sorter);
        if (trial.failure) out.fail(trial.failure->within("[]"));
        if (!written) return false;
        if (sorter.sort(keys.data(), order) || round == last_round) return true;
    }
}

/// For entries whose bytes are the same wherever they stand: writes each once, and copies the bytes in order.
/// Null, with nothing changed, if an entry cannot be written.
KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE std::byte* write_by_sorting(writer& out, std::byte* at,
                                                                          const collection_write_ops& type,
                                                                          const void* object, int depth,
                                                                          std::vector<std::size_t>& order) {
    key_sorter<> sorter;
    bytes entries;
    save_state trial(out.state.options);
    writer aside(trial, entries);
    if (!write_for_sorting(aside, type, object, depth, false, sorter)) return nullptr;
    sorter.sort(entries.data(), order); // no key is the start of another, so this is by keys first
    for (std::size_t i = 0; i != order.size(); ++i) {
        if (i + 16 < order.size()) prefetch(&sorter.keys[order[i + 16]], 0);
        if (i + 8 < order.size()) prefetch(entries.data(), sorter.keys[order[i + 8]].begin);
        const auto [first, last] = sorter.keys[order[i]];
        at = out.append(at, {entries.data() + first, last - first});
    }
    out.memory += aside.memory;
    return at;
}

/// Keeps the order of a container, for the trails into it.
KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE void note_order(save_state& state, const void* object,
                                                              std::vector<std::size_t>& order) {
    if (order.size() <= 1 || state.root_type == nullptr || state.transient) return;
    if (!state.orders) state.orders = std::make_shared<std::map<const void*, std::vector<std::size_t>>>();
    (*state.orders)[object] = std::move(order);
}

KEEPSAKE_DETAIL_DEFINE std::byte* write_unordered(writer& out, std::byte* at, const void* object, int depth,
                                                  const write_ops& self) {
    const auto& type = static_cast<const collection_write_ops&>(self);
    if (depth < 1) return out.too_deep(at);
    --depth;
    const std::size_t count = type.size(object);
    out.memory += std::uint64_t{count} * type.cost;
    at = out.varint(at, count);
    std::vector<std::size_t> order;
    std::byte* end = type.self_contained ? write_by_sorting(out, at, type, object, depth, order) : nullptr;
    std::size_t written = order.size();
    if (end == nullptr && order_by_bytes(out, type, object, depth, &out.state, order))
        end = write_entries(out, at, type, object, depth, &order, written);
    note_order(out.state, object, order);
    return end == nullptr || written == count ? end : out.miscounted(end);
}

} // namespace keepsake::detail

#endif
#ifndef KEEPSAKE_WRITE_WRITER_IPP
#define KEEPSAKE_WRITE_WRITER_IPP

// The members of `writer` that are not on the hot path: growing the buffer, and failing.

namespace keepsake::detail {

KEEPSAKE_DETAIL_ONCE std::byte* writer::reserve(const std::byte* at, std::size_t size) {
    const std::size_t used = offset(at);
    buffer_.reserve(size);
    base_ = buffer_.data();
    return extend(used, 0);
}

KEEPSAKE_DETAIL_NOINLINE KEEPSAKE_DETAIL_ONCE std::byte* writer::append_long(std::byte* at, byte_view data) {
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
        crc_ = crc_update(crc_, {base_ + summed_, whole_blocks});
        summed_ += whole_blocks;
    }
    const std::size_t needed = used + size;
    std::size_t wanted = (std::max)(needed, used + std::clamp(used, std::size_t{128}, window));
    if (foreign_ != nullptr) {
        if (foreign_room_.size() < needed) foreign_room_ = foreign_->grow(foreign_->object, needed);
        base_ = foreign_room_.data();
        limit_ = base_ + (std::min)(wanted, foreign_room_.size());
        if (needed <= foreign_room_.size()) return base_ + used;
        append_bytes(buffer_, {base_, used});
        foreign_ = nullptr;
    }
    if (needed <= buffer_.capacity() && buffer_.capacity() != 0) wanted = (std::min)(wanted, buffer_.capacity());
    if (buffer_.size() < wanted) buffer_.resize(wanted);
    base_ = buffer_.data();
    limit_ = base_ + wanted;
    return base_ + used;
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
    return fail(at, errc::invalid_value,
                join({"the enum has no name for the value ", stored.text(),
                      "; if that is an enumerator, list the names in its macro or description"}));
}

KEEPSAKE_DETAIL_ONCE std::byte* writer::miscounted(const std::byte* at) {
    return fail(at, errc::invalid_value, "the adapter's size and items disagree");
}

KEEPSAKE_DETAIL_ONCE std::byte* writer::within(std::string_view step) {
    return state.failure ? fail(state.failure->within(step)) : nullptr;
}
KEEPSAKE_DETAIL_ONCE std::byte* writer::within(std::size_t index) { return within(join({"[", decimal(index), "]"})); }

KEEPSAKE_DETAIL_ONCE std::byte* writer::within_field(const std::byte* names, std::size_t index, std::size_t count) {
    return within(field_label(names, index, count));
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
