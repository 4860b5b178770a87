#ifndef KEEPSAKE_BINARY_LAYOUT_HPP
#define KEEPSAKE_BINARY_LAYOUT_HPP

#include <keepsake/base/bytes.hpp>
#include <keepsake/reflect/form.hpp>
#include <keepsake/schema/diagnose.hpp>
#include <keepsake/schema/shape.hpp>

#include <cstddef>
#include <type_traits>

// Which types have a fixed stored size, and how a struct's fields group into runs and bulk copies.
namespace keepsake::detail {

struct layout {
    /// The fewest stored bytes. If `fixed`, every value takes as many.
    std::size_t size = 1;
    bool fixed = false;
    /// The levels of nesting that are certain to be needed.
    int depth = 0;
    /// Whether the object's memory is its stored form, provided that its fields lie in order.
    bool flat = false;
    /// Whether some stored patterns are invalid, and whether an object can produce one.
    bool checked = false;
    bool has_enum = false;
    std::size_t align = 1;
};

inline constexpr layout empty_layout{.size = 1, .fixed = true, .depth = 1, .checked = true};

template <class T>
constexpr layout find_layout();

template <class T>
KEEPSAKE_DETAIL_LOCAL inline constexpr layout layout_of = find_layout<T>();

/// Where one field stands among its neighbours.
struct field_place {
    layout shape;
    /// From the start of its run: the adjacent fixed-size fields that share one bounds check.
    std::size_t offset = 0;
    /// One past the last field of its run, and of its segment: the fields that are likely to be adjacent in memory too.
    std::size_t run_end = 0;
    std::size_t segment_end = 0;
};

constexpr layout place_fields(field_place* fields, std::size_t count, std::size_t* run_starts, std::size_t& runs) {
    if (count == 0) return empty_layout;
    layout whole{.size = 0, .fixed = true, .depth = 1, .flat = true};
    std::size_t run = 0;
    std::size_t segment = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const layout& field = fields[i].shape;
        if (i != 0 && field.fixed && fields[i - 1].shape.fixed)
            fields[i].offset = fields[i - 1].offset + fields[i - 1].shape.size;
        else run_starts[runs++] = run = i;
        if (run == i || !field.flat || !fields[segment].shape.flat ||
            (fields[i].offset - fields[segment].offset) % field.align != 0 ||
            field.align > fields[segment].shape.align) {
            segment = i;
        }
        fields[run].run_end = fields[segment].segment_end = i + 1;
        whole.size += field.size;
        whole.fixed = whole.fixed && field.fixed;
        whole.flat = whole.flat && field.flat;
        whole.checked = whole.checked || field.checked;
        whole.has_enum = whole.has_enum || field.has_enum;
        if (field.fixed && field.depth >= whole.depth) whole.depth = field.depth + 1;
    }
    return whole;
}

template <std::size_t Count>
struct field_places {
    field_place fields[Count + 1]{};
    std::size_t run_starts[Count + 1]{};
    std::size_t runs = 0;
    layout whole{};

    [[nodiscard]] constexpr std::size_t span(std::size_t begin, std::size_t end) const {
        return fields[end - 1].offset + fields[end - 1].shape.size - fields[begin].offset;
    }
};

template <class... Fields>
constexpr auto find_places(type_list<Fields...> /*fields*/) {
    field_places<sizeof...(Fields)> places{
        {{Fields::direct ? layout_of<typename Fields::type> : layout{layout_of<typename Fields::type>.size}}...}};
    places.whole = place_fields(places.fields, sizeof...(Fields), places.run_starts, places.runs);
    return places;
}

template <class T>
KEEPSAKE_DETAIL_LOCAL inline constexpr auto places_of = find_places(fields_of<T>{});

template <class T>
concept scalar = form_of<T> == form::number || form_of<T> == form::enumeration || form_of<T> == form::time;

template <class T>
constexpr layout find_layout() {
    constexpr form of = form_of<T>;
    if constexpr (scalar<T>) {
        return {.size = sizeof(T),
                .fixed = true,
                .flat = little_endian || sizeof(T) == 1,
                .checked = of == form::enumeration || kind_of<T>() == kind::boolean,
                .has_enum = of == form::enumeration,
                .align = alignof(T)};
    } else if constexpr (product<T>) {
        layout whole = places_of<T>.whole;
        if constexpr (keeps_unknown<T>) {
            whole.size = fields_of<T>::size == 0 ? 1 : whole.size + 1;
            whole.fixed = false;
        }
        whole.flat = whole.fixed && whole.flat && whole.size == sizeof(T) && std::is_trivially_copyable_v<T>;
        whole.align = alignof(T);
        return whole;
    } else if constexpr (of == form::array) {
        if (array_traits<T>::size == 0) return empty_layout;
        layout whole = layout_of<child_of<T>>;
        whole.size *= array_traits<T>::size;
        whole.depth = whole.fixed ? whole.depth + 1 : 1;
        whole.flat = whole.flat && whole.size == sizeof(T);
        return whole;
    } else if constexpr (of == form::converted) {
        return {.size = layout_of<saved_type<T>>.size};
    } else if constexpr (of == form::bitset) {
        return {.size = bitset_traits<T>::size == 0 ? 1 : (bitset_traits<T>::size + 7) / 8};
    } else {
        return {.depth = of == form::string ? 0 : 1};
    }
}

/// A type whose code is short enough to inline into the struct that holds it.
template <class T>
constexpr bool is_leaf() {
    if constexpr (form_of<T> == form::optional) return layout_of<child_of<T>>.fixed;
    else if constexpr (form_of<T> == form::collection) return collection<T>::contiguous && layout_of<child_of<T>>.fixed;
    else return form_of<T> == form::string;
}

/// What one element counts towards `limits::max_memory`. Node-based containers add their links.
template <class T>
inline constexpr std::size_t element_cost = sizeof(child_of<T>) + (collection<T>::contiguous ? 0 : 4 * sizeof(void*));

} // namespace keepsake::detail

#endif
