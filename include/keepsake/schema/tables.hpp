#ifndef KEEPSAKE_SCHEMA_TABLES_HPP
#define KEEPSAKE_SCHEMA_TABLES_HPP

#include <keepsake/base/bytes.hpp>
#include <keepsake/base/type_id.hpp>
#include <keepsake/schema/schema.hpp>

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
    /// For kept observers: where the load put an object that `live` cannot follow, and its type.
    const void* address = nullptr;
    const type_id* made_as = nullptr;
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
