#ifndef KEEPSAKE_OBJECTS_POINTERS_HPP
#define KEEPSAKE_OBJECTS_POINTERS_HPP

#include <keepsake/objects/registry.hpp>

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
