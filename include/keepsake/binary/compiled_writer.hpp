#ifndef KEEPSAKE_BINARY_COMPILED_WRITER_HPP
#define KEEPSAKE_BINARY_COMPILED_WRITER_HPP

#include <keepsake/base/unicode.hpp>
#include <keepsake/binary/fixed.hpp>
#include <keepsake/binary/layout.hpp>
#include <keepsake/binary/writer.hpp>
#include <keepsake/reflect/construct.hpp>
#include <keepsake/schema/number.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

// Straight-line code that writes one C++ type. `depth` is the levels of nesting that are left.
namespace keepsake::detail {

template <class T>
std::byte* write_any(writer& out, std::byte* at, const T& object, int depth);

/// `InLoop` also inlines the strings and flat containers of a struct. Elsewhere a call costs less than compiling them.
template <bool InLoop, class T>
KEEPSAKE_DETAIL_INLINE std::byte* write_inline(writer& out, std::byte* at, const T& object, int depth);

/// Defined for `value` and `unknown_fields` beside them, so that other types do not compile that code.
template <class T>
struct dynamic_codec;

template <class T, std::size_t I>
KEEPSAKE_DETAIL_COLD std::byte* within_field(writer& out) {
    if constexpr (form_of<T> == form::tuple) {
        return out.within(tuple_label(I, fields_of<T>::size));
    } else {
        constexpr const char* name = field_at<T, I>::source::get().name;
        return out.within(name);
    }
}

template <class T>
std::byte* blame_enum(writer& out, const std::byte* wire);

template <class T, std::size_t Begin, std::size_t... I>
KEEPSAKE_DETAIL_COLD std::byte* blame_run(writer& out, const std::byte* run, std::index_sequence<I...> /*fields*/) {
    const auto blame = [&]<std::size_t Field>(index<Field>) {
        using type = typename field_at<T, Field>::type;
        if constexpr (layout_of<type>.has_enum) {
            const std::byte* wire = run + places_of<T>.fields[Field].offset;
            if (!valid_fixed<type, true>(wire)) {
                blame_enum<type>(out, wire);
                within_field<T, Field>(out);
                return true;
            }
        }
        return false;
    };
    static_cast<void>((blame(index<Begin + I>{}) || ...));
    return nullptr;
}

/// `first` is the index of the element at `wire`.
template <class T>
KEEPSAKE_DETAIL_COLD std::byte* blame_elements(writer& out, const std::byte* wire, std::size_t first) {
    for (; valid_fixed<T, true>(wire); wire += layout_of<T>.size) ++first;
    blame_enum<T>(out, wire);
    return out.within(first);
}

/// Finds the value without a name in the bytes just written.
template <class T>
std::byte* blame_enum(writer& out, const std::byte* wire) {
    if constexpr (product<T>) {
        return blame_run<T, 0>(out, wire, std::make_index_sequence<fields_of<T>::size>{});
    } else if constexpr (form_of<T> == form::array) {
        return blame_elements<child_of<T>>(out, wire, 0);
    } else {
        const number stored{number_kind<T>(), load_bits(wire, sizeof(T))};
        return out.fail(wire, errc::invalid_value, join({"the enum has no name for the value ", stored.text()}));
    }
}

template <bool InLoop, class T, std::size_t Begin>
KEEPSAKE_DETAIL_INLINE bool write_run(writer& out, std::byte*& at, const T& object, [[maybe_unused]] int depth) {
    using field = field_at<T, Begin>;
    constexpr field_place place = places_of<T>.fields[Begin];
    if constexpr (place.shape.fixed) {
        constexpr std::size_t size = places_of<T>.span(Begin, place.run_end);
        at = out.room(at, size);
        copy_run<T, Begin, place.run_end>(at, object);
        if constexpr (layout_of<T>.has_enum) {
            constexpr std::make_index_sequence<place.run_end - Begin> fields;
            if (!valid_run<T, true, Begin>(at, fields)) {
                blame_run<T, Begin>(out, at, fields);
                return false;
            }
        }
        at += size;
        return true;
    } else {
        if constexpr (InLoop && field::direct && is_leaf<typename field::type>())
            at = write_inline<true>(out, at, field::ref(object), depth);
        else if constexpr (field::direct) at = write_any(out, at, field::ref(object), depth);
        else at = write_any<typename field::type>(out, at, field::read(object), depth);
        if (at != nullptr) return true;
        if constexpr (form_of<T> == form::tuple) {
            within_field<T, Begin>(out);
        } else {
            constexpr const char* name = field::source::get().name;
            out.within_field(name);
        }
        return false;
    }
}

template <bool InLoop, class T, std::size_t... Run>
KEEPSAKE_DETAIL_INLINE std::byte* write_product(writer& out, std::byte* at, const T& object, int depth,
                                                std::index_sequence<Run...> /*runs*/) {
    if constexpr (keeps_unknown<T>) {
        using keeper = type_at<0, typename record<T>::keepers>;
        at = dynamic_codec<typename keeper::type>::write(out, at, keeper::ref(object), depth);
        if (at == nullptr) return nullptr;
    }
    return (write_run<InLoop, T, places_of<T>.run_starts[Run]>(out, at, object, depth) && ...) ? at : nullptr;
}

/// Elements of a fixed size, for which there is room.
template <class T>
KEEPSAKE_DETAIL_INLINE std::byte* write_block(writer& out, std::byte* at, const T* items, std::size_t first,
                                              std::size_t count) {
    copy_elements(at, items + first, count);
    if constexpr (layout_of<T>.has_enum) {
        if (!valid_elements<T, true>(at, count)) return blame_elements<T>(out, at, first);
    }
    return at + count * layout_of<T>.size;
}

template <class T>
KEEPSAKE_DETAIL_NOINLINE std::byte* write_blocks(writer& out, std::byte* at, const T* items, std::size_t count) {
    constexpr std::size_t per_window = writer::window / layout_of<T>.size + 1;
    for (std::size_t done = 0; done < count && at != nullptr; done += per_window) {
        const std::size_t now = (std::min)(count - done, per_window);
        at = write_block(out, out.room(at, now * layout_of<T>.size), items, done, now);
    }
    return at;
}

/// One element of `T`, which for a map is a key and a value.
template <class T, class Item>
KEEPSAKE_DETAIL_INLINE std::byte* write_element(writer& out, std::byte* at, const Item& item, int depth) {
    if constexpr (collection<T>::is_map) {
        if (depth < 1) return out.too_deep(at);
        const auto& [key, mapped] = item;
        at = write_any<typename adapter_of<T>::key_type>(out, at, key, depth - 1);
        if (at == nullptr) return out.within("first");
        at = write_any<typename adapter_of<T>::mapped_type>(out, at, mapped, depth - 1);
        return at != nullptr ? at : out.within("second");
    } else {
        return write_any<child_of<T>>(out, at, item, depth);
    }
}

/// Sets `order` to that of the pieces of `all` that end at `ends`, by their bytes. False if two are equal.
KEEPSAKE_DETAIL_NOINLINE inline bool order_by_bytes(const bytes& all, const std::vector<std::size_t>& ends,
                                                    std::vector<std::size_t>& order) {
    order.resize(ends.size());
    for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
    const auto piece = [&](std::size_t i) { return as_text(all).substr(0, ends[i]).substr(i == 0 ? 0 : ends[i - 1]); };
    std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return piece(a) < piece(b); });
    return std::adjacent_find(order.begin(), order.end(),
                              [&](std::size_t a, std::size_t b) { return piece(a) == piece(b); }) == order.end();
}

/// Hash order must not reach the file, so elements go in the order of their keys' bytes, and with equal keys of all.
template <class T>
std::byte* write_unordered(writer& out, std::byte* at, const T& object, int depth) {
    auto&& items = collection<T>::items(object);
    std::vector<decltype(std::begin(items))> places;
    for (auto place = std::begin(items); place != std::end(items); ++place) places.push_back(place);
    std::vector<std::size_t> order;
    for (const bool whole : {!collection<T>::is_map, true}) {
        std::vector<std::size_t> ends;
        bytes keys;
        save_state trial(out.state.options);
        trial.sorting = true;
        writer key_writer(trial, keys);
        std::byte* key_at = key_writer.start(0, 0);
        for (const auto& place : places) {
            if constexpr (collection<T>::is_map) {
                const auto& [key, mapped] = *place;
                if (!whole) key_at = write_any<typename adapter_of<T>::key_type>(key_writer, key_at, key, depth);
            }
            if (whole) key_at = write_element<T>(key_writer, key_at, *place, depth);
            if (key_at == nullptr) return trial.failure ? out.fail(trial.failure->within("[]")) : nullptr;
            ends.push_back(key_writer.offset(key_at));
        }
        if (order_by_bytes(keys, ends, order) || whole) break;
    }
    std::size_t written = 0;
    for (const std::size_t i : order) {
        at = write_element<T>(out, at, *places[i], depth);
        if (at == nullptr) return out.within(written);
        ++written;
    }
    return written == collection<T>::size(object)
               ? at
               : out.fail(at, errc::invalid_value, "the adapter's size and items disagree");
}

template <class T>
KEEPSAKE_DETAIL_INLINE std::byte* write_collection(writer& out, std::byte* at, const T& object, int depth) {
    using element = child_of<T>;
    const std::size_t count = collection<T>::size(object);
    out.memory += std::uint64_t{count} * element_cost<T>;
    if constexpr (collection<T>::contiguous && layout_of<element>.fixed) {
        if (KEEPSAKE_DETAIL_RARELY(depth < layout_of<element>.depth) && count != 0) return out.too_deep(at);
        const element* items = adapter_of<T>::data(object);
        if (count > writer::window / layout_of<element>.size)
            return write_blocks(out, out.varint(at, count), items, count);
        return write_block(out, out.varint(at, count, count * layout_of<element>.size), items, 0, count);
    } else if constexpr (!collection<T>::ordered) {
        return write_unordered(out, out.varint(at, count), object, depth);
    } else {
        at = out.varint(at, count);
        std::size_t written = 0;
        for (auto&& item : collection<T>::items(object)) {
            if constexpr (collection<T>::contiguous && product<element>) {
                prefetch_lines(address_of(item), 2048, sizeof item);
                writer::prefetch_after(at);
                at = write_inline<true>(out, at, item, depth);
            } else {
                at = write_element<T>(out, at, item, depth);
            }
            if (at == nullptr) return out.within(written);
            ++written;
        }
        return written == count ? at : out.fail(at, errc::invalid_value, "the adapter's size and items disagree");
    }
}

template <class Char>
KEEPSAKE_DETAIL_INLINE std::byte* write_string(writer& out, std::byte* at, std::basic_string_view<Char> text) {
    if constexpr (sizeof(Char) == 1) {
        out.memory += text.size();
        return out.block(at, {reinterpret_cast<const std::byte*>(text.data()), text.size()});
    } else {
        std::string narrow;
        if (!to_utf8(text, narrow))
            return out.fail(at, errc::invalid_value, "the string has a character beyond Unicode");
        out.memory += narrow.size() * sizeof(Char);
        return out.block(at, as_bytes(narrow));
    }
}

template <class T, std::size_t... I>
std::byte* write_variant(writer& out, std::byte* at, const T& object, int depth,
                         std::index_sequence<I...> /*alternatives*/) {
    if (object.valueless_by_exception()) return out.fail(at, errc::invalid_value, "the variant holds no value");
    at = out.varint(at, object.index());
    ((at = object.index() == I ? write_any(out, at, *std::get_if<I>(&object), depth) : at), ...);
    return at;
}

template <bool InLoop, class T>
KEEPSAKE_DETAIL_INLINE std::byte* write_inline(writer& out, std::byte* at, [[maybe_unused]] const T& object,
                                               int depth) {
    diagnose<T>();
    constexpr form of = form_of<T>;
    constexpr layout shape = layout_of<T>;
    if (shape.depth != 0 && KEEPSAKE_DETAIL_RARELY(depth < shape.depth)) return out.too_deep(at);
    if constexpr (shape.fixed) {
        at = out.room(at, shape.size);
        copy_fixed(at, object);
        if constexpr (shape.has_enum) {
            if (!valid_fixed<T, true>(at)) return blame_enum<T>(out, at);
        }
        return at + shape.size;
    } else if constexpr (product<T>) {
        return write_product<InLoop>(out, at, object, depth - 1, std::make_index_sequence<places_of<T>.runs>{});
    } else if constexpr (of == form::string) {
        return write_string<typename adapter_of<T>::char_type>(out, at, adapter_of<T>::view(object));
    } else if constexpr (of == form::collection) {
        return write_collection(out, at, object, depth - 1);
    } else if constexpr (of == form::array) {
        for (std::size_t i = 0; i < array_traits<T>::size; ++i) {
            at = write_any(out, at, array_traits<T>::data(object)[i], depth - 1);
            if (at == nullptr) return out.within(i);
        }
        return at;
    } else if constexpr (of == form::optional) {
        const child_of<T>* inner = adapter_of<T>::get(object);
        at = out.varint(at, inner != nullptr ? 1 : 0);
        return inner != nullptr ? write_any(out, at, *inner, depth - 1) : at;
    } else if constexpr (of == form::variant) {
        return write_variant(out, at, object, depth - 1, std::make_index_sequence<children_of<T>::size>{});
    } else if constexpr (of == form::bitset) {
        at = out.room(at, shape.size);
        std::memset(at, 0, shape.size);
        for (std::size_t i = 0; i != object.size(); ++i)
            at[i / 8] |= static_cast<std::byte>((object[i] ? 1 : 0) << (i % 8));
        return at + shape.size;
    } else if constexpr (of == form::converted) {
        if constexpr (requires { adapter_of<T>::note(out.state, object); }) adapter_of<T>::note(out.state, object);
        const auto& saved = adapter_of<T>::to_saved(object);
        if constexpr (is_result<to_saved_result<T>>)
            return saved ? write_any(out, at, *saved, depth) : out.fail(saved.error());
        else return write_any(out, at, saved, depth);
    } else if constexpr (of == form::dynamic) {
        return dynamic_codec<T>::write(out, at, object, depth - 1);
    } else if constexpr (of == form::pointer) {
        return pointer_traits<T>::write(out, at, object, depth - 1);
    } else {
        return at;
    }
}

template <class T>
std::byte* write_any(writer& out, std::byte* at, const T& object, int depth) {
    return write_inline<false>(out, at, object, depth);
}

template <class T>
std::byte* write_erased(writer& out, std::byte* at, const void* object, int depth) {
    return write_any(out, at, *static_cast<const T*>(object), depth);
}

using write_function = std::byte* (*)(writer&, std::byte*, const void*, int);

} // namespace keepsake::detail

#endif
