#ifndef KEEPSAKE_TYPES_PRODUCT_LAYOUT_HPP
#define KEEPSAKE_TYPES_PRODUCT_LAYOUT_HPP

// How the fields of a struct or a tuple group into runs of a fixed size, and how those are copied and validated.

#include <keepsake/types/traits.hpp>

namespace keepsake::detail {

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

template <class Field>
constexpr layout field_layout() {
    layout own = layout_of<typename Field::type>;
    own.flat = own.flat && !Field::outside;
    return Field::direct ? own : layout{own.size};
}

template <class... Fields>
constexpr auto find_places(type_list<Fields...> /*fields*/) {
    field_places<sizeof...(Fields)> places{{{field_layout<Fields>()}...}};
    places.whole = place_fields(places.fields, sizeof...(Fields), places.run_starts, places.runs);
    return places;
}

template <class T>
KEEPSAKE_DETAIL_LOCAL inline constexpr auto places_of = find_places(fields_of<T>{});

/// Whether the fields from `Begin` lie in memory as they do in the file.
template <class T, std::size_t Begin, std::size_t... I>
KEEPSAKE_DETAIL_INLINE bool adjacent(const T& object, std::index_sequence<I...> /*fields*/) noexcept {
    const std::byte* first = address_of(field_at<T, Begin>::ref(object));
    return ((address_of(field_at<T, Begin + I>::ref(object)) - first ==
                 std::integral_constant<std::ptrdiff_t, places_of<T>.fields[Begin + I].offset -
                                                            places_of<T>.fields[Begin].offset>::value &&
             in_order(field_at<T, Begin + I>::ref(object))) &&
            ...);
}

template <class T, std::size_t Begin, class Wire, std::size_t... I>
KEEPSAKE_DETAIL_INLINE void copy_segment(Wire* run, const T& object, std::index_sequence<I...> fields) noexcept {
    constexpr std::size_t size = places_of<T>.span(Begin, Begin + sizeof...(I));
    if (adjacent<T, Begin>(object, fields)) {
        copy_block(run + places_of<T>.fields[Begin].offset, address_of(field_at<T, Begin>::ref(object)), size);
    } else {
        (copy_fixed(run + places_of<T>.fields[Begin + I].offset, field_at<T, Begin + I>::ref(object)), ...);
    }
}

/// Copies the fields from `Begin` to `End` of the run whose stored bytes start at `run`.
template <class T, std::size_t Begin, std::size_t End, class Wire>
KEEPSAKE_DETAIL_INLINE void copy_run(Wire* run, const T& object) noexcept {
    constexpr field_place place = places_of<T>.fields[Begin];
    if constexpr (place.segment_end == Begin + 1) copy_fixed(run + place.offset, field_at<T, Begin>::ref(object));
    else copy_segment<T, Begin>(run, object, std::make_index_sequence<place.segment_end - Begin>{});
    if constexpr (place.segment_end != End) copy_run<T, place.segment_end, End>(run, object);
}

template <class T, bool OnlyEnums, std::size_t Begin, std::size_t... I>
KEEPSAKE_DETAIL_INLINE bool valid_run(const std::byte* run, std::index_sequence<I...> /*fields*/) noexcept {
    return (
        valid_fixed<typename field_at<T, Begin + I>::type, OnlyEnums>(run + places_of<T>.fields[Begin + I].offset) &&
        ...);
}

} // namespace keepsake::detail

#endif
