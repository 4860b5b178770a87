#ifndef KEEPSAKE_TYPES_INVALID_HPP
#define KEEPSAKE_TYPES_INVALID_HPP

// Types that cannot be saved, with one message for each mistake.

#include <keepsake/types/traits.hpp>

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

    static_assert(!unreachable, "keepsake: a tag must name a non-static data member; check the spelling in "
                                "SAVEGAME(name), and make a reference a pointer, since a load cannot rebind one");
    static_assert(!constant, "keepsake: a const or volatile field cannot be loaded; remove the qualifier or the tag");
    static_assert(!pointer || form_of<T> == form::pointer,
                  "keepsake: a raw pointer to void, to text or to a function cannot be saved, nor any without "
                  "<keepsake/keepsake.hpp>; use std::string, or save an id");
    static_assert(!pointer || form_of<T> != form::pointer,
                  "keepsake: a raw pointer has to say what it is; give its field keepsake::owns or keepsake::observes, "
                  "or if it points into the game's tables, give keepsake::adapter<T*> to_saved and from_saved (const "
                  "T* has an adapter of its own)");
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

template <class... Pointers>
void refuse_first(type_list<Pointers...> /*pointers*/) {
    if constexpr (sizeof...(Pointers) != 0)
        static_cast<void>(sizeof(diagnose_invalid<type_at<0, type_list<Pointers...>>>));
}

template <class T>
void refuse_raw_pointers() {
    refuse_first(raw_pointers_in<T>{});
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
