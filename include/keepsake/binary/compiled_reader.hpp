#ifndef KEEPSAKE_BINARY_COMPILED_READER_HPP
#define KEEPSAKE_BINARY_COMPILED_READER_HPP

#include <keepsake/base/unicode.hpp>
#include <keepsake/binary/decoding_iterator.hpp>
#include <keepsake/binary/fixed.hpp>
#include <keepsake/binary/layout.hpp>
#include <keepsake/reflect/construct.hpp>
#include <keepsake/reflect/setter_argument.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

// Straight-line code that reads a type from bytes written with the same schema, into an object that a failure may
// spoil. It only says yes or no: it returns the next position, or null. After a no, the planned reader goes over the
// same bytes, to name the error or to deal with what is unusual but valid, such as two keys that now compare equal.
namespace keepsake::detail {

struct reader {
    const std::byte* end = nullptr;
    /// What is left of `limits::max_memory`.
    std::size_t memory = 0;

    [[nodiscard]] KEEPSAKE_DETAIL_INLINE std::size_t left(const std::byte* at) const noexcept {
        return static_cast<std::size_t>(end - at);
    }

    /// Reads a count, and checks it against the remaining input and the memory budget before anything is allocated.
    template <std::size_t StoredSize, std::size_t Cost>
    KEEPSAKE_DETAIL_INLINE const std::byte* count(const std::byte* at, std::size_t& items) noexcept {
        constexpr std::uint64_t no_overflow = UINT64_MAX / (StoredSize > Cost ? StoredSize : Cost);
        std::uint64_t claimed = 0;
        at = get_varint(at, end, claimed);
        if (KEEPSAKE_DETAIL_RARELY(at == nullptr || claimed > no_overflow || claimed * StoredSize > left(at) ||
                                   claimed * Cost > memory))
            return nullptr;
        items = to_size(claimed);
        memory -= items * Cost;
        return at;
    }
};

template <class T>
const std::byte* read_any(reader& in, const std::byte* at, T& object, int depth);

/// `InLoop` is as for `write_inline`.
template <bool InLoop, class T>
KEEPSAKE_DETAIL_INLINE const std::byte* read_inline(reader& in, const std::byte* at, T& object, int depth);

/// Reads the saved form, and passes the `restored<T>::held` to `use`.
template <class T, class Use>
const std::byte* read_converted(reader& in, const std::byte* at, int depth, const Use& use) {
    temporary<saved_type<T>> saved([] { return make_blank<saved_type<T>>(); });
    at = read_any(in, at, *saved, depth);
    if (at == nullptr) return nullptr;
    temporary<result<typename restored<T>::held>> made([&] { return restored<T>::make(std::move(*saved)); });
    if (!*made) return nullptr;
    use(**made);
    return at;
}

template <class T, std::size_t Begin>
KEEPSAKE_DETAIL_INLINE bool run_is_valid(const reader& in, const std::byte* at) noexcept {
    constexpr std::size_t end = places_of<T>.fields[Begin].run_end;
    constexpr std::size_t size = places_of<T>.span(Begin, end);
    if (KEEPSAKE_DETAIL_RARELY(in.left(at) < size)) return false;
    if constexpr (layout_of<T>.checked) return valid_run<T, false, Begin>(at, std::make_index_sequence<end - Begin>{});
    else return true;
}

template <bool InLoop, class T, std::size_t Begin>
KEEPSAKE_DETAIL_INLINE bool read_run(reader& in, const std::byte*& at, T& object, [[maybe_unused]] int depth) {
    using field = field_at<T, Begin>;
    constexpr field_place place = places_of<T>.fields[Begin];
    if constexpr (place.shape.fixed) {
        if (!run_is_valid<T, Begin>(in, at)) return false;
        copy_run<T, Begin, place.run_end>(at, object);
        constexpr std::size_t size = places_of<T>.span(Begin, place.run_end);
        at += size;
        return true;
    } else if constexpr (field::direct) {
        if constexpr (InLoop && is_leaf<typename field::type>())
            at = read_inline<true>(in, at, field::ref(object), depth);
        else at = read_any(in, at, field::ref(object), depth);
        return at != nullptr;
    } else if constexpr (restored_directly<typename field::type>) {
        at = read_converted<typename field::type>(in, at, depth,
                                                  [&](auto& item) { field::write(object, std::move(item)); });
        return at != nullptr;
    } else {
        temporary<boxed<typename field::type>> holder([&] { return setter_argument<field>(object, false, true); });
        auto& item = (*holder).item;
        at = read_any(in, at, item, depth);
        if (at == nullptr || !fits_field<field>(object, item)) return false;
        field::write(object, std::move(item));
        return true;
    }
}

/// A null pointer, or no kept fields: all that a document without run-time tables can hold.
KEEPSAKE_DETAIL_INLINE const std::byte* read_zero(const reader& in, const std::byte* at) noexcept {
    return at != in.end && *at == std::byte{0} ? at + 1 : nullptr;
}

template <bool InLoop, class T, std::size_t... Run>
KEEPSAKE_DETAIL_INLINE const std::byte* read_product(reader& in, const std::byte* at, T& object,
                                                     [[maybe_unused]] int depth, std::index_sequence<Run...> /*runs*/) {
    if constexpr (keeps_unknown<T>) {
        at = read_zero(in, at);
        if (at == nullptr) return nullptr;
        type_at<0, typename record<T>::keepers>::ref(object).clear();
    }
    return (read_run<InLoop, T, places_of<T>.run_starts[Run]>(in, at, object, depth) && ...) ? at : nullptr;
}

/// Bulk copies. The container grows a cache-sized piece at a time, so that zeroing it first costs next to nothing.
template <class T>
KEEPSAKE_DETAIL_INLINE void read_blocks(const std::byte* at, T& object, std::size_t count) {
    using element = child_of<T>;
    constexpr std::size_t per_block = 8192 / sizeof(element) + 1;
    collection<T>::start(object, count);
    for (std::size_t done = 0; done < count; done += per_block) {
        const std::size_t now = (std::min)(count - done, per_block);
        adapter_of<T>::resize(object, done + now);
        copy_elements(at + done * layout_of<element>.size, adapter_of<T>::data(object) + done, now);
    }
}

template <class T>
KEEPSAKE_DETAIL_INLINE const std::byte* read_collection(reader& in, const std::byte* at, T& object, int depth) {
    using element = child_of<T>;
    std::size_t count = 0;
    at = in.count<layout_of<element>.size, element_cost<T>>(at, count);
    if (at == nullptr || collection<T>::cannot_take(object, count)) return nullptr;
    if constexpr (collection<T>::contiguous && layout_of<element>.fixed && default_made<element>) {
        if ((KEEPSAKE_DETAIL_RARELY(depth < layout_of<element>.depth) && count != 0) ||
            !valid_elements<element, false>(at, count))
            return nullptr;
        const std::byte* first = std::exchange(at, at + count * layout_of<element>.size);
        using iterator = decoding_iterator<element>;
        if constexpr (!layout_of<element>.flat && std::is_trivially_copyable_v<element> &&
                      std::is_copy_assignable_v<element> &&
                      requires { adapter_of<T>::assign(object, iterator{}, iterator{}); }) {
            adapter_of<T>::assign(object, iterator{first}, iterator{at});
        } else {
            read_blocks(first, object, count);
        }
    } else {
        collection<T>::start(object, count);
        for (; count != 0 && at != nullptr; --count) {
            if constexpr (collection<T>::emplaces() && collection<T>::contiguous && product<element>) {
                at = read_inline<true>(in, at, adapter_of<T>::emplace_back(object), depth);
            } else if constexpr (collection<T>::emplaces()) {
                at = read_any(in, at, adapter_of<T>::emplace_back(object), depth);
            } else {
                temporary<element> holder([] { return make_blank<element>(); });
                element& item = *holder;
                at = read_any(in, at, item, depth);
                if (at != nullptr && !collection<T>::insert(object, std::move(item))) return nullptr;
            }
        }
    }
    collection<T>::finish(object);
    return at;
}

template <class T>
KEEPSAKE_DETAIL_INLINE const std::byte* read_string(reader& in, const std::byte* at, T& object) {
    using char_type = typename adapter_of<T>::char_type;
    std::size_t size = 0;
    at = in.count<1, sizeof(char_type)>(at, size);
    if (at == nullptr) return nullptr;
    if constexpr (sizeof(char_type) == 1) {
        adapter_of<T>::assign(object, std::basic_string_view<char_type>(reinterpret_cast<const char_type*>(at), size));
    } else {
        std::basic_string<char_type> wide;
        if (!from_utf8(as_text({at, size}), wide)) return nullptr;
        adapter_of<T>::assign(object, std::basic_string_view<char_type>(wide));
    }
    return at + size;
}

template <class T, std::size_t... I>
const std::byte* read_variant(reader& in, const std::byte* at, T& object, int depth,
                              std::index_sequence<I...> /*alternatives*/) {
    std::uint64_t chosen = 0;
    at = get_varint(at, in.end, chosen);
    const bool known =
        at != nullptr &&
        ((chosen == I && (at = read_any(in, at, emplace_alternative<T, I>(object), depth)) != nullptr) || ...);
    return known ? at : nullptr;
}

constexpr bool bit_at(const std::byte* bits, std::size_t i) noexcept {
    return (bits[i / 8] >> (i % 8) & std::byte{1}) != std::byte{0};
}

/// Whether the bits past a bitset's length are all zero.
constexpr bool padding_clear(const std::byte* bits, std::uint64_t length) noexcept {
    return (length % 8 == 0 && length != 0) || (bits[length / 8] >> (length % 8)) == std::byte{0};
}

template <bool InLoop, class T>
KEEPSAKE_DETAIL_INLINE const std::byte* read_inline(reader& in, const std::byte* at, [[maybe_unused]] T& object,
                                                    int depth) {
    diagnose<T>();
    constexpr form of = form_of<T>;
    constexpr layout shape = layout_of<T>;
    if (shape.depth != 0 && KEEPSAKE_DETAIL_RARELY(depth < shape.depth)) return nullptr;
    if constexpr (shape.fixed) {
        if (KEEPSAKE_DETAIL_RARELY(in.left(at) < shape.size || !valid_fixed<T, false>(at))) return nullptr;
        copy_fixed(at, object);
        return at + shape.size;
    } else if constexpr (product<T>) {
        return read_product<InLoop>(in, at, object, depth - 1, std::make_index_sequence<places_of<T>.runs>{});
    } else if constexpr (of == form::string) {
        return read_string(in, at, object);
    } else if constexpr (of == form::collection) {
        return read_collection(in, at, object, depth - 1);
    } else if constexpr (of == form::array) {
        for (std::size_t i = 0; i < array_traits<T>::size && at != nullptr; ++i)
            at = read_any(in, at, array_traits<T>::data(object)[i], depth - 1);
        return at;
    } else if constexpr (of == form::optional) {
        if (KEEPSAKE_DETAIL_RARELY(at == in.end || *at > std::byte{1})) return nullptr;
        if (*at != std::byte{0}) return read_any(in, at + 1, adapter_of<T>::emplace(object), depth - 1);
        adapter_of<T>::reset(object);
        return at + 1;
    } else if constexpr (of == form::variant) {
        return read_variant(in, at, object, depth - 1, std::make_index_sequence<children_of<T>::size>{});
    } else if constexpr (of == form::bitset) {
        if (in.left(at) < shape.size || !padding_clear(at, object.size())) return nullptr;
        for (std::size_t i = 0; i != object.size(); ++i) object[i] = bit_at(at, i);
        return at + shape.size;
    } else if constexpr (of == form::converted) {
        return read_converted<T>(in, at, depth,
                                 [&](auto& made) { restored<T>::commit(address_of(object), address_of(made)); });
    } else if constexpr (of == form::pointer) {
        at = read_zero(in, at);
        if (at != nullptr) object = T();
        return at;
    } else {
        return nullptr;
    }
}

template <class T>
const std::byte* read_any(reader& in, const std::byte* at, T& object, int depth) {
    return read_inline<false>(in, at, object, depth);
}

template <class T>
const std::byte* read_erased(reader& in, const std::byte* at, void* object, int depth) {
    return read_any(in, at, *static_cast<T*>(object), depth);
}

} // namespace keepsake::detail

#endif
