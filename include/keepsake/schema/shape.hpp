#ifndef KEEPSAKE_SCHEMA_SHAPE_HPP
#define KEEPSAKE_SCHEMA_SHAPE_HPP

#include <keepsake/base/type_id.hpp>
#include <keepsake/reflect/construct.hpp>
#include <keepsake/reflect/form.hpp>
#include <keepsake/schema/attributes.hpp>
#include <keepsake/schema/kind.hpp>
#include <keepsake/schema/reader_limits.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>

// A C++ type's schema node as compile-time data. Children are functions, so that a type can contain itself.
namespace keepsake::detail {

struct shape;
using shape_getter = const shape& (*)();

struct shape {
    kind of = kind::none;
    const std::byte* attributes = nullptr;
    std::size_t attributes_size = 0;
    const shape_getter* children = nullptr;
    std::size_t child_count = 0;
    /// Speeds up finding a shape again. It never reaches a file.
    std::size_t hash = 0;
    /// For a lock: writes further attributes, or is null; and whether it is a wide string.
    sink_writer limits = nullptr;
    bool wide = false;
};

template <class T>
constexpr const shape& get_shape();

template <class T>
constexpr kind number_kind() {
    if constexpr (std::is_enum_v<T>) return number_kind<std::underlying_type_t<T>>();
    else if constexpr (std::is_same_v<T, bool>) return kind::boolean;
    else if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 4 ? kind::float32 : kind::float64;
    else return integer_kind(sizeof(T), std::is_signed_v<T> && !one_of<T, char, wchar_t>);
}

template <class T>
constexpr kind kind_of() {
    constexpr form of = form_of<T>;
    if constexpr (of == form::number) {
        return number_kind<T>();
    } else if constexpr (of == form::enumeration) {
        return enum_spec_of<T>.style == enum_style::flags ? kind::flags : kind::enumeration;
    } else if constexpr (of == form::collection) {
        return collection<T>::is_map ? kind::map : collection<T>::keyed ? kind::set : kind::sequence;
    } else {
        switch (of) {
        case form::time: return kind::time;
        case form::string: return kind::string;
        case form::optional: return kind::optional;
        case form::variant: return kind::variant;
        case form::tuple: return kind::tuple;
        case form::array: return kind::array;
        case form::bitset: return kind::bitset;
        case form::record: return kind::record;
        case form::converted: return kind::marked;
        case form::dynamic: return kind::any;
        case form::pointer: return kind::pointer;
        default: return kind::none;
        }
    }
}

template <class... Fields>
type_list<typename Fields::type...> types_of(type_list<Fields...>);

template <class T>
auto find_children() {
    constexpr form of = form_of<T>;
    if constexpr (product<T>) return decltype(types_of(fields_of<T>{})){};
    else if constexpr (of == form::enumeration) return type_list<std::underlying_type_t<T>>{};
    else if constexpr (of == form::time) return type_list<typename T::rep>{};
    else if constexpr (of == form::collection) return type_list<typename collection<T>::element>{};
    else if constexpr (of == form::optional) return type_list<typename adapter_of<T>::element_type>{};
    else if constexpr (of == form::variant) return typename variant_traits<T>::alternatives{};
    else if constexpr (of == form::array) return type_list<typename array_traits<T>::element>{};
    else if constexpr (of == form::converted) return type_list<saved_type<T>>{};
    else if constexpr (of == form::pointer) return typename pointer_traits<T>::declared{};
    else return type_list<>{};
}

/// The types directly inside `T`, in schema order.
template <class T>
using children_of = decltype(find_children<T>());

template <class T>
using child_of = type_at<0, children_of<T>>;

template <class T, class Children = children_of<T>>
struct KEEPSAKE_DETAIL_LOCAL shape_holder;

template <class T, class... Children>
struct KEEPSAKE_DETAIL_LOCAL shape_holder<T, type_list<Children...>> {
    static constexpr shape_getter children[] = {&get_shape<Children>..., nullptr};
    static constexpr shape value{kind_of<T>(),        attributes_of<T>.data, attributes_of<T>.size, children,
                                 sizeof...(Children), type_id_of<T>.hash,    limits_writer<T>()};
};

template <kind Kind>
inline constexpr shape builtin_shape{Kind};
inline constexpr shape wide_string_shape{.of = kind::string, .wide = true};

template <class T>
concept wide_string = form_of<T> == form::string && sizeof(typename adapter_of<T>::char_type) != 1;

template <class T>
constexpr const shape& get_shape() {
    if constexpr (form_of<T> == form::converted && !has_mark<T>) return get_shape<saved_type<T>>();
    else if constexpr (wide_string<T>) return wide_string_shape;
    else if constexpr (static_cast<std::size_t>(kind_of<T>()) < first_node_id) return builtin_shape<kind_of<T>()>;
    else return shape_holder<T>::value;
}

} // namespace keepsake::detail

#endif
