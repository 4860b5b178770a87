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
template <class Engine>
class actor_pipeline {
public:
    using handle = engine_handle<Engine>;

    actor_pipeline(actor_sink& target, Engine& engine) noexcept : target_(target), engine_(engine) {}

    KEEPSAKE_DETAIL_INLINE void add(std::optional<handle> actor) {
        if constexpr (requires { sizeof **actor; }) {
            if (actor) prefetch_lines(*actor, 0, sizeof **actor + 63);
        }
        if (const std::optional<handle>& nearer = ring_[(next_ + size / 2) % size]) {
            if constexpr (saves_own_fields<Engine>) prefetch_buffers(**nearer);
            if (const world_core* world = target_.searching) world->prefetch_entry(engine_.info(*nearer).id);
        }
        if (const std::optional<handle> due = std::exchange(ring_[next_++ % size], actor)) add_now(*due);
    }

    KEEPSAKE_DETAIL_INLINE void add_now(handle actor) {
        with_state(engine_, actor, [&](const saveable& state) {
            target_.add(engine_.info(actor), [&]() -> const saveable& { return state; });
        });
    }

    KEEPSAKE_DETAIL_NOINLINE void flush() {
        for (std::size_t i = 0; i < size; ++i) add(std::nullopt);
    }

private:
    static constexpr std::size_t size = 16;

    actor_sink& target_;
    Engine& engine_;
    std::optional<handle> ring_[size]{};
    std::size_t next_ = 0;
};

/// Returns how many of the `count` from `first` on there were.
template <class Engine, class Actors>
std::size_t offer_actors(actor_sink& target, Engine& engine, Actors& actors, std::size_t first = 0,
                         std::size_t count = SIZE_MAX) {
    actor_pipeline<Engine> pipeline(target, engine);
    const std::size_t offered = for_each_from(actors, first, count, [&](const auto& element) {
        // A smart pointer that the range makes as it goes may be all that keeps its actor alive.
        if constexpr (std::forward_iterator<decltype(std::begin(actors))> &&
                      (std::is_lvalue_reference_v<decltype(*std::begin(actors))> ||
                       std::is_same_v<decltype(*std::begin(actors)), engine_handle<Engine>>))
            pipeline.add(handle_of(element));
        else pipeline.add_now(handle_of(element));
    });
    pipeline.flush();
    return offered;
}

/// `Held` is an engine, or a reference to one.
template <class Id, class Held>
class engine_source final : public actor_source {
    using engine_type = std::remove_reference_t<Held>;

public:
    explicit engine_source(Held&& engine) : engine_(std::forward<Held>(engine)) {} // NOLINT(*-param-not-moved)

    std::size_t size() override {
        auto&& actors = engine_.actors();
        if constexpr (requires { std::size(actors); }) return static_cast<std::size_t>(std::size(actors));
        else return for_each_from(actors, 0, SIZE_MAX, [](const auto& /*actor*/) {});
    }

    std::size_t offer(actor_sink& to, std::size_t first, std::size_t count) override {
        auto&& actors = engine_.actors();
        return offer_actors(to, engine_, actors, first, count);
    }

    void offer(actor_sink& to, any_id id) override {
        const Id own = *static_cast<const Id*>(id);
        const auto actor = found_handle<engine_type>(engine_.find(own));
        if (actor) actor_pipeline<engine_type>(to, engine_).add_now(*actor);
    }

private:
    Held engine_;
};

} // namespace keepsake::detail

#endif
