#ifndef KEEPSAKE_TYPES_ALL_HPP
#define KEEPSAKE_TYPES_ALL_HPP

// Every form, and the functions that save and load a type of any of them.

#include <keepsake/types/array.hpp>
#include <keepsake/types/bitset.hpp>
#include <keepsake/types/collection.hpp>
#include <keepsake/types/converted.hpp>
#include <keepsake/types/enumeration.hpp>
#include <keepsake/types/linked.hpp>
#include <keepsake/types/optional.hpp>
#include <keepsake/types/record.hpp>
#include <keepsake/types/string.hpp>
#include <keepsake/types/variant.hpp>

namespace keepsake {

/// Replaces the contents of `buffer` with a document and keeps its capacity. After a failure the buffer is empty.
/// The buffer must not be part of `object`.
template <class T>
result<void> save_to(bytes& buffer, const T& object, const save_options& options = {}) {
    return detail::write_document(buffer, detail::source_of(object), options);
}

/// A document that holds `object` and its schema.
template <class T>
result<bytes> save(const T& object, const save_options& options = {}) {
    return detail::write_document(detail::source_of(object), options);
}

/// A new `T` from a document. Fields that the save lacks get their `default_value`, or else their member initializer.
template <class T>
result<T> load(byte_view file, const load_options& options = {}) {
    if (auto refusal = detail::cannot_make<T>(options.user)) return std::move(*refusal);
    return result<T>(detail::fill_in_place{}, detail::blank_maker<T>{options.user},
                     detail::fresh_load{file, detail::loadable_of<T>(), options, std::is_move_constructible_v<T>});
}

/// Updates `target`, or after a failure leaves it as it was. Fields that the save lacks get their `default_value`, or
/// else keep their value. Structs, tuples and fixed arrays are updated in place; everything else is built fresh.
/// `file` must not be part of `target`.
template <class T>
    requires(!std::is_const_v<T>)
result<void> load_into(byte_view file, T& target, const load_options& options = {}) {
    return detail::load_document(file, detail::updatable_of<T>(), detail::address_of(target), {.staged = true},
                                 options);
}

/// For `load_into(file, std::tie(depth, gold))`.
template <class... T>
result<void> load_into(byte_view file, std::tuple<T&...>&& targets, const load_options& options = {}) {
    return load_into(file, targets, options);
}

/// What `decode(save(object))` would give.
template <class T>
result<value> to_value(const T& object, const save_options& options = {}) {
    return detail::snapshot(detail::source_of(object), options, nullptr);
}

/// What `load<T>(encode(item))` gives, with every conversion and migration.
template <class T>
result<T> from_value(const value& item, const load_options& options = {}) {
    const result<bytes> file = encode(item, detail::save_options_like(options));
    if (!file) return file.error();
    return load<T>(*file, options);
}

} // namespace keepsake

/// At global scope, after the type: says that one file compiles its code, with `KEEPSAKE_INSTANTIATE`, for all the
/// others.
#define KEEPSAKE_EXTERN(...) extern template struct keepsake::detail::type_code<__VA_ARGS__>
#define KEEPSAKE_INSTANTIATE(...) template struct keepsake::detail::type_code<__VA_ARGS__>

#endif
