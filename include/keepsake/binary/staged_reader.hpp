#ifndef KEEPSAKE_BINARY_STAGED_READER_HPP
#define KEEPSAKE_BINARY_STAGED_READER_HPP

#include <keepsake/binary/compiled_reader.hpp>
#include <keepsake/binary/recycling_reader.hpp>
#include <keepsake/binary/staging.hpp>

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

// The compiled path of `load_into`. It changes nothing in the target: fixed-size data is validated where it lies, the
// rest is built aside, and `staging::commit` applies both.
namespace keepsake::detail {

template <class T>
void commit_fixed(void* target, void* wire) {
    copy_fixed(static_cast<const std::byte*>(wire), *static_cast<T*>(target));
}

template <class T, std::size_t Begin>
void commit_run(void* target, void* wire) {
    copy_run<T, Begin, places_of<T>.fields[Begin].run_end>(static_cast<const std::byte*>(wire),
                                                           *static_cast<T*>(target));
}

template <class T, class Field>
void commit_setter(void* owner, void* item) {
    Field::write(*static_cast<T*>(owner), std::move(*static_cast<typename Field::type*>(item)));
}

/// Stages the object that `make()` returns, for `commit(target, object)`.
template <class T, class Make>
T& stage_made(staging& staged, commit_function commit, void* target, const Make& make) {
    staging::entry& entry = staged.add(sizeof(T), alignof(T));
    T* made = ::new (entry.source) T(make());
    if constexpr (!std::is_trivially_destructible_v<T>) entry.destroy = &destroy<T>;
    entry.commit = commit;
    entry.target = target;
    return *made;
}

template <class T>
const std::byte* stage_any(reader& in, staging& staged, const std::byte* at, T& target, int depth);

template <class T, std::size_t Begin>
KEEPSAKE_DETAIL_INLINE bool stage_run(reader& in, staging& staged, const std::byte*& at, T& target,
                                      [[maybe_unused]] int depth) {
    using field = field_at<T, Begin>;
    constexpr field_place place = places_of<T>.fields[Begin];
    if constexpr (place.shape.fixed) {
        if (!run_is_valid<T, Begin>(in, at)) return false;
        staged.defer(&commit_run<T, Begin>, address_of(target), at);
        constexpr std::size_t size = places_of<T>.span(Begin, place.run_end);
        at += size;
        return true;
    } else if constexpr (field::direct) {
        at = stage_any(in, staged, at, field::ref(target), depth);
        return at != nullptr;
    } else if constexpr (restored_directly<typename field::type>) {
        using type = typename field::type;
        at = read_converted<type>(in, at, depth, [&](type& item) {
            stage_made<type>(staged, &commit_setter<T, field>, address_of(target), [&] { return std::move(item); });
        });
        return at != nullptr;
    } else {
        using type = typename field::type;
        type& item = stage_made<boxed<type>>(staged, nullptr, nullptr, [&] {
                         return setter_argument<field>(target, true, true);
                     }).item;
        if constexpr (updated_in_place<type>) at = stage_any(in, staged, at, item, depth);
        else at = read_any(in, at, item, depth);
        staged.defer(&commit_setter<T, field>, address_of(target), address_of(item));
        return at != nullptr && fits_field<field>(target, item);
    }
}

template <class T, std::size_t... Run>
const std::byte* stage_product(reader& in, staging& staged, const std::byte* at, T& target, [[maybe_unused]] int depth,
                               std::index_sequence<Run...> /*runs*/) {
    if constexpr (keeps_unknown<T>) {
        using keeper = type_at<0, typename record<T>::keepers>;
        using kept = typename keeper::type;
        at = read_zero(in, at);
        if (at == nullptr) return nullptr;
        stage_made<kept>(staged, &move_over<kept>, &keeper::ref(target), [] { return kept(); });
    }
    return (stage_run<T, places_of<T>.run_starts[Run]>(in, staged, at, target, depth) && ...) ? at : nullptr;
}

template <class T>
const std::byte* stage_any(reader& in, staging& staged, const std::byte* at, T& target, int depth) {
    diagnose<T>();
    constexpr form of = form_of<T>;
    constexpr layout shape = layout_of<T>;
    if (shape.depth != 0 && KEEPSAKE_DETAIL_RARELY(depth < shape.depth)) return nullptr;
    if constexpr (shape.fixed) {
        if (in.left(at) < shape.size || !valid_fixed<T, false>(at)) return nullptr;
        staged.defer(&commit_fixed<T>, address_of(target), at);
        return at + shape.size;
    } else if constexpr (product<T>) {
        return stage_product(in, staged, at, target, depth - 1, std::make_index_sequence<places_of<T>.runs>{});
    } else if constexpr (of == form::array) {
        for (std::size_t i = 0; i < array_traits<T>::size && at != nullptr; ++i)
            at = stage_any(in, staged, at, array_traits<T>::data(target)[i], depth - 1);
        return at;
    } else if constexpr (of == form::converted) {
        return read_converted<T>(in, at, depth, [&]<class Held>(Held& made) {
            stage_made<Held>(staged, &restored<T>::commit, address_of(target), [&] { return std::move(made); });
        });
    } else if constexpr (of == form::invalid) {
        return nullptr;
    } else {
        if constexpr (recycles_elements<T>) {
            reader counted = in;
            std::size_t count = 0;
            const std::byte* first = counted.count<layout_of<child_of<T>>.size, element_cost<T>>(at, count);
            if (first != nullptr && count != 0 && count <= target.capacity() && count / 2 < target.size()) {
                using recycled = recycled_elements<T>;
                staging::scope attempt(staged);
                auto& elements =
                    stage_made<recycled>(staged, &recycled::commit, address_of(target), [] { return recycled(); });
                const std::byte* end = elements.stage(counted, first, target, count, depth - 1);
                if (!elements.gave_up) {
                    attempt.keep(), in = counted;
                    return end;
                }
            }
        }
        static_assert(std::is_move_assignable_v<T>,
                      "keepsake: load_into builds this field aside and then moves it into place; "
                      "make it move-assignable, or hold it in a std::unique_ptr");
        if constexpr (std::is_move_assignable_v<T>) {
            staging::entry& entry = staged.add(sizeof(T), alignof(T));
            construct_like<T>(entry.source, address_of(target));
            entry.destroy = &destroy<T>;
            entry.commit = &move_over<T>;
            entry.target = address_of(target);
            at = read_any(in, at, *static_cast<T*>(entry.source), depth);
        }
        return at;
    }
}

template <class T>
const std::byte* stage_erased(reader& in, staging& staged, const std::byte* at, void* target, int depth) {
    return stage_any(in, staged, at, *static_cast<T*>(target), depth);
}

} // namespace keepsake::detail

#endif
