#ifndef KEEPSAKE_WORLD_ACTOR_PIPELINE_HPP
#define KEEPSAKE_WORLD_ACTOR_PIPELINE_HPP

#include <keepsake/world/capture.hpp>

namespace keepsake::detail {

template <class T>
KEEPSAKE_DETAIL_INLINE void prefetch_buffers(const T& object) noexcept;

template <class T, class... Fields>
KEEPSAKE_DETAIL_INLINE void prefetch_fields([[maybe_unused]] const T& object,
                                            type_list<Fields...> /*fields*/) noexcept {
    if constexpr ((Fields::direct && ...)) (prefetch_buffers(Fields::ref(object)), ...);
}

template <class T>
KEEPSAKE_DETAIL_INLINE void prefetch_buffers([[maybe_unused]] const T& object) noexcept {
    if constexpr (product<T>) {
        if constexpr (!layout_of<T>.fixed) prefetch_fields(object, fields_of<T>{});
    } else if constexpr (!user_adapted<T> && requires {
                             std_adapter<T>::stored_as;
                             object.data();
                         }) {
        prefetch(object.data(), 0);
        prefetch(object.data(), 48);
    }
}

/// Hands an engine's actors to a capture, each a few actors after its memory was asked for. Actors lie all over the
/// heap, and this way the waits for them overlap.
template <class Id, class Transform, class Engine>
class actor_pipeline {
public:
    using handle = engine_handle<Engine>;

    actor_pipeline(map_capture<Id, Transform>& target, Engine& engine) noexcept : target_(target), engine_(engine) {}

    KEEPSAKE_DETAIL_INLINE void add(std::optional<handle> actor) {
        if constexpr (requires { sizeof **actor; }) {
            if (actor) prefetch_lines(*actor, 0, sizeof **actor + 63);
        }
        if (const std::optional<handle>& nearer = ring_[(next_ + size / 2) % size]) {
            if constexpr (saves_own_fields<Engine>) prefetch_buffers(**nearer);
            if (const world_core* world = internals::of(target_).searching)
                world->prefetch_entry(engine_.info(*nearer).id);
        }
        if (const std::optional<handle> due = std::exchange(ring_[next_++ % size], actor)) add_now(*due);
    }

    KEEPSAKE_DETAIL_INLINE void add_now(handle actor) {
        with_state(engine_, actor, [&](const saveable& state) { target_.add(engine_.info(actor), state); });
    }

    KEEPSAKE_DETAIL_NOINLINE void flush() {
        for (std::size_t i = 0; i < size; ++i) add(std::nullopt);
    }

private:
    static constexpr std::size_t size = 16;

    map_capture<Id, Transform>& target_;
    Engine& engine_;
    std::optional<handle> ring_[size]{};
    std::size_t next_ = 0;
};

} // namespace keepsake::detail

#endif
