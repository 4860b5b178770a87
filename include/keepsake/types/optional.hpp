#ifndef KEEPSAKE_TYPES_OPTIONAL_HPP
#define KEEPSAKE_TYPES_OPTIONAL_HPP

#include <keepsake/types/traits.hpp>

namespace keepsake::detail {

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
        if constexpr (scalar<child_of<T>>) ops.function = &read_erased<T>;
        else ops.function = &read_optional;
        ops.emplace = [](void* object) -> void* {
            return address_of(adapter_of<T>::emplace(*static_cast<T*>(object)));
        };
        ops.reset = [](void* object) { adapter_of<T>::reset(*static_cast<T*>(object)); };
    }

    template <class T>
    KEEPSAKE_DETAIL_INLINE static std::byte* write(writer& out, std::byte* at, const T& object, int depth) {
        const child_of<T>* inner = adapter_of<T>::get(object);
        at = out.varint(at, inner != nullptr ? 1 : 0);
        return inner != nullptr ? write_part(out, at, *inner, depth - 1) : at;
    }

    template <class T>
    KEEPSAKE_DETAIL_INLINE static const std::byte* read(reader& in, const std::byte* at, T& object, int depth) {
        if (KEEPSAKE_DETAIL_RARELY(at == in.end || *at > std::byte{1})) return nullptr;
        if (*at != std::byte{0}) return read_part(in, at + 1, adapter_of<T>::emplace(object), depth - 1);
        adapter_of<T>::reset(object);
        return at + 1;
    }
};

} // namespace keepsake::detail

#endif
