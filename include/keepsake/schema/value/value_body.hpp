#ifndef KEEPSAKE_SCHEMA_VALUE_VALUE_BODY_HPP
#define KEEPSAKE_SCHEMA_VALUE_VALUE_BODY_HPP

// The inside of a `value` and of `unknown_fields`.

#include <keepsake/schema/schema.hpp>
#include <keepsake/schema/tables.hpp>
#include <keepsake/schema/value/unknown_fields.hpp>
#include <keepsake/schema/value/value.hpp>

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
    /// In a migration: the place in the save that it came from, if an observer points at it or into it.
    const void* anchor = nullptr;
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
