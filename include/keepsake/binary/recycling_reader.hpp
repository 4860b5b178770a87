#ifndef KEEPSAKE_BINARY_RECYCLING_READER_HPP
#define KEEPSAKE_BINARY_RECYCLING_READER_HPP

#include <keepsake/binary/compiled_reader.hpp>
#include <keepsake/binary/staging.hpp>

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

// `load_into` a vector that already has elements, without freeing their buffers only to allocate them again. The first
// pass validates, and builds aside each element that would need more room than the old one has. So the second pass,
// which makes the other elements anew around their old buffers, can neither fail nor throw.
namespace keepsake::detail {

/// A standard string or vector whose memory any other of its type can take over.
template <class T>
concept standard_buffer = !user_adapted<T> && requires(const T& buffer) {
    buffer.capacity();
    std_adapter<T>::stored_as;
    requires std::allocator_traits<typename T::allocator_type>::is_always_equal::value;
};

template <class T>
concept plain_data = layout_of<T>.fixed && default_made<T> && std::is_trivially_copyable_v<T> &&
                     std::is_nothrow_default_constructible_v<T>;

template <class T>
constexpr bool recyclable();

template <class... Fields>
constexpr bool fields_recyclable(type_list<Fields...> /*fields*/) {
    return ((Fields::direct && recyclable<typename Fields::type>()) && ...);
}

/// The old element is destroyed without its buffers, which a destructor of the user's would notice. An aggregate that
/// declares one has no move constructor, and copying a buffer can throw.
template <class... Classes>
constexpr bool none_has_a_destructor(type_list<Classes...> /*classes*/) {
    return ((std::is_aggregate_v<Classes> && std::is_nothrow_move_constructible_v<Classes> &&
             front_end_of<Classes> != front_end::adapter) &&
            ...);
}

/// Whether reading it runs no user code, and allocates only for buffers that are too small.
template <class T>
constexpr bool recyclable() {
    constexpr form of = form_of<T>;
    if constexpr (layout_of<T>.fixed) return true;
    else if constexpr (of == form::tuple) return fields_recyclable(fields_of<T>{});
    else if constexpr (of == form::record)
        return !keeps_unknown<T> && none_has_a_destructor(typename record<T>::classes{}) &&
               fields_recyclable(fields_of<T>{});
    else if constexpr (of == form::optional) return !user_adapted<T> && plain_data<child_of<T>>;
    else if constexpr (!standard_buffer<T>) return false;
    else if constexpr (of == form::string) return sizeof(typename T::value_type) == 1;
    else return collection<T>::contiguous && plain_data<child_of<T>>;
}

template <class T>
concept recycles_elements = form_of<T> == form::collection && standard_buffer<T> && !layout_of<child_of<T>>.fixed &&
                            default_made<child_of<T>> && std::is_nothrow_default_constructible_v<child_of<T>> &&
                            std::is_nothrow_move_constructible_v<child_of<T>> && recyclable<child_of<T>>();

/// Validates one value. Null if it is invalid, or if `old` has too little room for it.
template <class T>
KEEPSAKE_DETAIL_INLINE const std::byte* try_fit(reader& in, const std::byte* at, const T& old, int depth);

template <class T, std::size_t Begin>
KEEPSAKE_DETAIL_INLINE bool run_fits(reader& in, const std::byte*& at, const T& old, [[maybe_unused]] int depth) {
    constexpr field_place place = places_of<T>.fields[Begin];
    if constexpr (place.shape.fixed) {
        constexpr std::size_t size = places_of<T>.span(Begin, place.run_end);
        if (!run_is_valid<T, Begin>(in, at)) return false;
        at += size;
        return true;
    } else {
        at = try_fit(in, at, field_at<T, Begin>::ref(old), depth);
        return at != nullptr;
    }
}

template <class T, std::size_t... Run>
KEEPSAKE_DETAIL_INLINE const std::byte* runs_fit(reader& in, const std::byte* at, const T& old, int depth,
                                                 std::index_sequence<Run...> /*runs*/) {
    return (run_fits<T, places_of<T>.run_starts[Run]>(in, at, old, depth) && ...) ? at : nullptr;
}

template <class T>
KEEPSAKE_DETAIL_INLINE const std::byte* try_fit(reader& in, const std::byte* at, [[maybe_unused]] const T& old,
                                                [[maybe_unused]] int depth) {
    std::size_t count = 0;
    if constexpr (product<T>) {
        if (KEEPSAKE_DETAIL_RARELY(depth < layout_of<T>.depth)) return nullptr;
        return runs_fit(in, at, old, depth - 1, std::make_index_sequence<places_of<T>.runs>{});
    } else if constexpr (form_of<T> == form::string) {
        at = in.count<1, 1>(at, count);
        return at != nullptr && count <= old.capacity() ? at + count : nullptr;
    } else {
        using element = child_of<T>;
        constexpr std::size_t size = layout_of<element>.size;
        if constexpr (form_of<T> == form::optional) {
            at = in.count<size, 0>(at, count);
            if (count > 1) return nullptr;
        } else {
            at = in.count<size, element_cost<T>>(at, count);
            if (count > old.capacity()) return nullptr;
        }
        const bool valid =
            at != nullptr && depth > layout_of<element>.depth && valid_elements<element, false>(at, count);
        return valid ? at + count * size : nullptr;
    }
}

/// Calls `work()` while the buffers of `object`, from its field `First` on, are held elsewhere.
template <std::size_t First = 0, class T, class Work>
KEEPSAKE_DETAIL_INLINE void without_buffers([[maybe_unused]] T& object, const Work& work) noexcept {
    if constexpr (standard_buffer<T>) {
        T held(std::move(object));
        work();
        object = std::move(held);
    } else if constexpr (!product<T> || layout_of<T>.fixed) {
        work();
    } else if constexpr (First == fields_of<T>::size) {
        work();
    } else {
        without_buffers(field_at<T, First>::ref(object), [&] { without_buffers<First + 1>(object, work); });
    }
}

template <class T>
class recycled_elements {
public:
    using element = child_of<T>;

    /// Set if the first elements mostly had too little room. Building the whole vector aside is then quicker.
    bool gave_up = false;

    /// `at` is past the count, which `target` has the capacity for.
    const std::byte* stage(reader& in, const std::byte* at, const T& target, std::size_t count, int depth) {
        first_ = at;
        count_ = count;
        depth_ = depth;
        for (std::size_t i = 0; i < count && at != nullptr; ++i) {
            const std::size_t memory = in.memory;
            prefetch(at, 1024);
            const std::byte* next = i < target.size() ? try_fit(in, at, old_element(target, i), depth) : nullptr;
            if (KEEPSAKE_DETAIL_RARELY(next == nullptr)) {
                gave_up = spares_.size() == 64 && i < 192;
                if (gave_up) return nullptr;
                in.memory = memory;
                spare& built = spares_.emplace_back();
                built.index = i;
                next = built.end = read_any(in, at, built.item, depth);
            }
            at = next;
        }
        return end_ = at;
    }

    static void commit(void* target, void* self) {
        static_cast<recycled_elements*>(self)->apply(*static_cast<T*>(target));
    }

private:
    struct spare {
        element item = element();
        std::size_t index = 0;
        const std::byte* end = nullptr;
    };

    static const element& old_element(const T& all, std::size_t i) noexcept {
        prefetch_lines(address_of(all[i]), 2048, sizeof(element));
        return all[i];
    }

    void apply(T& target) {
        while (target.size() > count_) target.pop_back();
        while (target.size() < count_) target.emplace_back();
        reader in{end_, SIZE_MAX};
        const std::byte* at = first_;
        auto next_spare = spares_.begin();
        for (std::size_t i = 0; i < count_; ++i) {
            auto& item = const_cast<element&>(old_element(target, i));
            prefetch(at, 1024);
            if (KEEPSAKE_DETAIL_RARELY(next_spare != spares_.end() && next_spare->index == i)) {
                item.~element();
                ::new (address_of(item)) element(std::move(next_spare->item));
                at = next_spare++->end;
                continue;
            }
            // A new object, so that whatever is not saved starts afresh as in any other load.
            without_buffers(item, [&] {
                item.~element();
                ::new (address_of(item)) element();
            });
            at = read_inline<true>(in, at, item, depth_);
        }
    }

    std::vector<spare> spares_;
    const std::byte* first_ = nullptr;
    const std::byte* end_ = nullptr;
    std::size_t count_ = 0;
    int depth_ = 0;
};

} // namespace keepsake::detail

#endif
