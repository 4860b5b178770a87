#ifndef KEEPSAKE_ENGINE_DOCUMENT_HPP
#define KEEPSAKE_ENGINE_DOCUMENT_HPP

// Whole documents, from and into objects that are known by their tables.

#include <keepsake/engine/context.hpp>
#include <keepsake/engine/type_ops.hpp>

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
