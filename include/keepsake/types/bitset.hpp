#ifndef KEEPSAKE_TYPES_BITSET_HPP
#define KEEPSAKE_TYPES_BITSET_HPP

#include <keepsake/types/traits.hpp>

namespace keepsake::detail {

template <>
struct form_traits<form::bitset> : basic_traits<kind::bitset, bitset_ops> {
    template <class T>
    static constexpr void attributes(sink& out) {
        out.number(attribute::length, bitset_traits<T>::size);
    }

    template <class T>
    static constexpr layout find_layout() {
        return {.size = bitset_traits<T>::size == 0 ? 1 : (bitset_traits<T>::size + 7) / 8};
    }

    template <class T>
    static constexpr void fill_reading(bitset_ops& ops) {
        ops.function = &read_erased<T>;
        ops.assign = &assign<T>;
    }

    template <class T>
    static void assign(void* object, const std::byte* bits, std::size_t count) {
        T& set = *static_cast<T*>(object);
        for (std::size_t i = 0; i != set.size(); ++i) set[i] = i < count && bit_at(bits, i);
    }

    template <class T>
    static std::byte* write(writer& out, std::byte* at, const T& object, int /*depth*/) {
        at = out.room(at, layout_of<T>.size);
        std::memset(at, 0, layout_of<T>.size);
        for (std::size_t i = 0; i != object.size(); ++i)
            at[i / 8] |= static_cast<std::byte>((object[i] ? 1 : 0) << (i % 8));
        return at + layout_of<T>.size;
    }

    template <class T>
    static const std::byte* read(reader& in, const std::byte* at, T& object, int /*depth*/) {
        if (in.left(at) < layout_of<T>.size || !padding_clear(at, object.size())) return nullptr;
        assign<T>(&object, at, object.size());
        return at + layout_of<T>.size;
    }
};

} // namespace keepsake::detail

#endif
