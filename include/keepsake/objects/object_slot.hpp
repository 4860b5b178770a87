#ifndef KEEPSAKE_OBJECTS_OBJECT_SLOT_HPP
#define KEEPSAKE_OBJECTS_OBJECT_SLOT_HPP

#include <keepsake/engine/graph.hpp>
#include <keepsake/objects/object_type.hpp>

namespace keepsake::detail {

/// One stored object, during one load.
struct object_slot {
    enum class stage : std::uint8_t { unseen, made, reading, read, lost };

    object_ref source;
    /// From 1.
    std::size_t index = 0;
    stage state = stage::unseen;
    const object_type* type = nullptr;
    void* object = nullptr;
    /// Empty if one pointer alone owns the object.
    std::shared_ptr<void> owner{};
    /// As in `pointer_type`.
    const type_id* family = nullptr;
    /// The note of the pointer that alone owns it.
    graph_note* unique = nullptr;
    /// The levels of the chain of owners that first reached it.
    std::int64_t level = 0;
    /// Where a pointer first led to it, as `graph_notes::where` gives it.
    std::size_t path = 0;
    /// Set once its fields have been read, or if a migration step made it.
    const visit_ops* visit = nullptr;
    /// Whether the load has put anything in its fields, and whether some of that has to wait.
    bool filled = false;
    bool unsettled = false;
    /// Whether an owning pointer has reached it, and whether the root still does once the load has dropped what it
    /// drops.
    bool owned = false;
    bool alive = false;
    bool is_script_object = false;
    /// Why a script object came back null.
    std::string null_reason{};

    [[nodiscard]] visit_part whole() const noexcept { return {*visit, object, raw_role::none}; }
};

} // namespace keepsake::detail

#endif
