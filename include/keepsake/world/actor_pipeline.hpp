#ifndef KEEPSAKE_WORLD_ACTOR_PIPELINE_HPP
#define KEEPSAKE_WORLD_ACTOR_PIPELINE_HPP

#include <keepsake/types/fetching.hpp>
#include <keepsake/world/capture.hpp>

namespace keepsake::detail {

template <class Engine>
KEEPSAKE_DETAIL_INLINE void offer_actor(actor_sink& target, Engine& engine, engine_handle<Engine> actor) {
    with_state(engine, actor, [&](const saveable& state) {
        target.add(engine.info(actor), [&]() -> const saveable& { return state; });
    });
}

/// Hands an engine's actors to a capture, each a few actors after its memory was asked for. Actors lie all over the
/// heap, and this way the waits for them overlap.
template <class Engine>
class actor_pipeline {
public:
    using handle = engine_handle<Engine>;

    actor_pipeline(actor_sink& target, Engine& engine) : target_(target), engine_(engine) { waiting_.reserve(size); }

    KEEPSAKE_DETAIL_INLINE void add(handle actor) {
        if (waiting_.size() < ahead) prefetch_actor(actor);
        waiting_.push_back(actor);
        if (waiting_.size() == size) pass_on(size - ahead);
    }

    void flush() { pass_on(waiting_.size()); }

private:
    static constexpr std::size_t ahead = 16;
    static constexpr std::size_t size = 256;

    KEEPSAKE_DETAIL_INLINE static void prefetch_actor([[maybe_unused]] handle actor) noexcept {
        if constexpr (requires { sizeof *actor; }) prefetch_lines(actor, 0, sizeof *actor + 63);
    }

    KEEPSAKE_DETAIL_NOINLINE void pass_on(std::size_t count) {
        actor_sink& target = target_;
        const handle* end = waiting_.data() + waiting_.size();
        for (const handle *at = waiting_.data(), *last = at + count; at != last; ++at) {
            if (end - at > std::ptrdiff_t{ahead}) prefetch_actor(at[ahead]);
            if (end - at > std::ptrdiff_t{ahead / 2}) {
                if constexpr (saves_own_fields<Engine>) prefetch_buffers(*at[ahead / 2]);
                if (const world_core* world = target.searching) world->prefetch_entry(engine_.info(at[ahead / 2]).id);
            }
            offer_actor(target, engine_, *at);
        }
        waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<std::ptrdiff_t>(count));
    }

    actor_sink& target_;
    Engine& engine_;
    std::vector<handle> waiting_;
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
        else offer_actor(target, engine, handle_of(element));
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
        if (actor) offer_actor(to, engine_, *actor);
    }

private:
    Held engine_;
};

} // namespace keepsake::detail

#endif
