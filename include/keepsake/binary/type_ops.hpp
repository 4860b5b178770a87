#ifndef KEEPSAKE_BINARY_TYPE_OPS_HPP
#define KEEPSAKE_BINARY_TYPE_OPS_HPP

#include <keepsake/base/result.hpp>
#include <keepsake/binary/staging.hpp>
#include <keepsake/reflect/form.hpp>
#include <keepsake/schema/static_schema.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

// The tables through which the planned reader, which is not a template, handles C++ objects. Names are not here: the
// planner reads those from the type's own schema, whose children are in the same order.
namespace keepsake::detail {

struct reader;
struct plan;
struct type_ops;
class planned_reader;
class migration_run;

using ops_getter = const type_ops& (*)();

/// How reading one value ended. `missing` is a value that the reader's type cannot hold, such as an unknown enumerator:
/// the nearest field or element does without. `mismatch` is a tolerated change of kind, which only a field can absorb.
enum class outcome : std::uint8_t { ok, missing, mismatch, failed };

/// A field with a getter and a setter.
struct setter_ops {
    /// Stages a `setter_argument`. Null if the field is `restored_directly`.
    void* (*stage)(staging& stack, const void* owner, bool live, bool exact);
    bool (*fits)(void* owner, const void* item);
    commit_function set;
};

struct field_ops {
    ops_getter type;
    const setter_ops* setter;
    /// Applies the `default_value`, through `staged` unless that is null.
    void (*set_default)(void* owner, staging* staged);
    /// Whether the field is at the same offset in every object.
    bool stable;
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

using custom_read = outcome (*)(planned_reader&, plan&, void* target, int depth, bool staged);

struct type_ops {
    form of = form::invalid;
    std::size_t size = 0;
    std::size_t align = 1;
    const std::byte* (*read)(reader&, const std::byte*, void*, int) = nullptr;
    /// For a fixed-size type: copies validated bytes.
    commit_function copy = nullptr;
    /// For a flat type: whether its memory is its stored form.
    bool (*in_order)(const void*) = nullptr;
    /// Null where the type does not allow it, or where nothing needs it.
    void (*construct)(void* where, const void* like) = nullptr;
    void (*destroy)(void*) = nullptr;
    commit_function move_over = nullptr;

    /// Fields, alternatives, or the one type inside.
    const field_ops* children = nullptr;
    /// A field, an array's element or the keeper; or a newly made element, alternative or optional's value.
    void* (*part)(void* object, std::size_t index) = nullptr;

    /// Collections. `start` also empties an optional or a bitset, whose bits `part` sets.
    void (*start)(void* object, std::size_t count) = nullptr;
    bool (*insert)(void* object, void* element) = nullptr;
    bool (*cannot_take)(const void* object, std::size_t count) = nullptr;
    void (*pop)(void* object) = nullptr;
    void (*finish)(void* object) = nullptr;
    /// Of one element or character, towards `limits::max_memory`.
    std::size_t cost = 0;

    /// For a converted type: stages what its saved form gives, for `commit(target, ...)`, or if that is null to replace
    /// `target`.
    result<void> (*restore)(staging& stack, void* saved, commit_function commit, void* target) = nullptr;
    bool marked = false;

    const class_ops* classes = nullptr;
    /// Reads a `value`, a pointer, or a struct that has to be migrated.
    custom_read custom = nullptr;
    /// For a pointer: defined by the objects layer.
    const void* pointer = nullptr;
};

/// A type that a load can start from.
struct root_type {
    const static_schema* schema;
    ops_getter ops;
};

} // namespace keepsake::detail

#endif
