#ifndef KEEPSAKE_SCHEMA_READER_LIMITS_HPP
#define KEEPSAKE_SCHEMA_READER_LIMITS_HPP

#include <keepsake/reflect/setter_argument.hpp>
#include <keepsake/schema/sink.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

// What a type refuses or drops beyond what its schema says. A schema lock records it, and a save does not.
namespace keepsake::detail {

/// The language does not tell a bit-field's width, so values are tried in it. An enum's counts as far as its names
/// need.
template <class Field, class Owner>
std::uint32_t bit_field_width(Owner& object) {
    using type = typename Field::type;
    std::uint32_t width = 1;
    if constexpr (form_of<type> == form::enumeration) {
        bool all_fit = true;
        for (const enumerator<type>& item : enum_spec_of<type>.items) {
            const auto needed = static_cast<std::uint32_t>(std::bit_width(enum_bits(item.value)));
            if (!fits_field<Field>(object, item.value)) all_fit = false;
            else if (needed > width) width = needed;
        }
        return all_fit ? 0 : width;
    } else if constexpr (std::is_same_v<type, bool>) {
        return 0;
    } else {
        constexpr std::uint32_t sign = static_cast<type>(-1) < type() ? 1 : 0;
        while (width < 8 * sizeof(type) &&
               fits_field<Field>(object, static_cast<type>(std::uint64_t{1} << (width - sign))))
            ++width;
        return width < 8 * sizeof(type) ? width : 0;
    }
}

template <class T, class Field>
void write_bit_field([[maybe_unused]] sink& out, [[maybe_unused]] std::size_t member) {
    if constexpr (Field::bit_field) {
        std::uint32_t width = 1; // without an object to try, the narrowest
        if constexpr (can_make<T>) {
            temporary<T> sample(&make_blank<T>);
            width = bit_field_width<Field>(*sample);
        }
        if (width != 0) out.bit_field(member, width);
    }
}

template <class T, class... Fields>
constexpr sink_writer bit_field_writer(type_list<Fields...> /*fields*/) {
    if constexpr (!(Fields::bit_field || ...)) {
        return nullptr;
    } else {
        return [](sink& out) {
            std::size_t member = 0;
            (write_bit_field<T, Fields>(out, member++), ...);
        };
    }
}

inline void write_repeats(sink& out) { out.begin(attribute::repeats, 0); }

/// Null if there is nothing to say.
template <class T>
constexpr sink_writer limits_writer() {
    if constexpr (form_of<T> == form::record) return bit_field_writer<T>(fields_of<T>{});
    else if constexpr (requires { requires adapter_of<T>::keepsake_repeats; }) return &write_repeats;
    else return nullptr;
}

} // namespace keepsake::detail

#endif
