#ifndef KEEPSAKE_TYPES_LINKED_HPP
#define KEEPSAKE_TYPES_LINKED_HPP

// `value` and pointers, which refer to the document's run-time tables, and so are always read by a plan.

#include <keepsake/engine/values.hpp>
#include <keepsake/types/traits.hpp>

namespace keepsake::detail {

template <>
struct form_traits<form::dynamic> : basic_traits<kind::any, linked_ops> {
    template <class T>
    static constexpr void fill_writing(write_ops& ops) {
        ops.function = &write_value_field;
    }

    template <class T>
    static constexpr void fill_reading(linked_ops& ops) {
        ops.function = [](reader&, const std::byte*, void*, int, const read_ops&) -> const std::byte* {
            return nullptr;
        };
        ops.read_linked = &read_value_field;
        ops.reset = [](void* object) { *static_cast<T*>(object) = T(); };
    }
};

/// The objects layer has the `pointer_traits`.
template <>
struct form_traits<form::pointer> : basic_traits<kind::pointer, pointer_ops> {
    template <class T>
    using children = typename pointer_traits<T>::declared;

    template <class T>
    static constexpr void attributes(sink& out) {
        out.number(attribute::ownership, static_cast<std::uint64_t>(pointer_traits<T>::holds));
    }

    template <class T>
    static constexpr void fill_reading(pointer_ops& ops) {
        ops.function = &read_null;
        ops.reset = [](void* object) { *static_cast<T*>(object) = T(); };
        pointer_traits<T>::fill_reading(ops);
    }

    template <class T>
    static std::byte* write(writer& out, std::byte* at, const T& object, int depth) {
        return pointer_traits<T>::write(out, at, object, depth - 1);
    }

    static const std::byte* read_null(reader& in, const std::byte* at, void* object, int depth, const read_ops& self) {
        at = depth >= 1 ? in.zero(at) : nullptr;
        if (at != nullptr) self.as<linked_ops>().reset(object);
        return at;
    }
};

} // namespace keepsake::detail

#endif
