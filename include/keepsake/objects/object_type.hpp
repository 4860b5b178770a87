#ifndef KEEPSAKE_OBJECTS_OBJECT_TYPE_HPP
#define KEEPSAKE_OBJECTS_OBJECT_TYPE_HPP

#include <keepsake/types/all.hpp>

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
