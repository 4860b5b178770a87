#ifndef KEEPSAKE_TYPES_NUMBER_HPP
#define KEEPSAKE_TYPES_NUMBER_HPP

// Numbers, and durations and time points, which are stored as their ticks.

#include <keepsake/types/traits.hpp>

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
