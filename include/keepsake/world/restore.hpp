#ifndef KEEPSAKE_WORLD_RESTORE_HPP
#define KEEPSAKE_WORLD_RESTORE_HPP

#include <keepsake/world/saved_map.hpp>
#include <keepsake/world/state_check.hpp>
#include <keepsake/world/stepwise.hpp>

namespace keepsake::detail {

/// A loaded level, for code that does not know the engine. Its actors go by number, in the order that they were listed
/// and spawned.
class level_bridge : public polymorphic_base {
public:
    /// Whether the engine has these hooks.
    bool defers = false;
    bool links = false;
    bool notifies = false;

    /// Returns how many actors there are.
    virtual std::size_t list(std::size_t expected) = 0;
    virtual void describe(std::size_t actor, function_ref<void(const actor_facts&)> use) = 0;
    virtual bool has_id(std::size_t actor, any_id id) = 0;
    virtual void destroy(std::size_t actor) = 0;
    virtual bool defer(world_core& world, actor_place record) = 0;
    virtual bool spawn(world_core& world, actor_place record) = 0;
    virtual result<void> load(std::size_t actor, const save_options& options,
                              function_ref<result<void>(const saveable&)> apply) = 0;
    /// False if the engine has no way to.
    virtual bool move(std::size_t actor, const void* transform) = 0;
    virtual void link(std::size_t actor) = 0;
    virtual void restored(std::size_t actor) = 0;

    // After the game has played on, an actor may be gone. These two find out without touching it.

    /// How many of the `count` actors from `first` on are still at those positions in the engine's list.
    virtual std::size_t still_listed(std::size_t first, std::size_t count) = 0;
    /// False if the engine no longer has it.
    virtual bool find_again(std::size_t actor, any_id id) = 0;
};

/// By value: a hook may replace the handle that `link` is from.
KEEPSAKE_DETAIL_DECLARE result<restore_report> restore_map(map_link link, level_bridge& level);
KEEPSAKE_DETAIL_DECLARE std::shared_ptr<stepper<restore_report>>
start_restore_steps(const map_link& link, std::unique_ptr<level_bridge> level);

/// `Held` is an engine, or a reference to one.
template <class Id, class Transform, class Held, bool InSteps = false>
class engine_bridge final : public level_bridge {
    using Engine = std::remove_reference_t<Held>;
    using record = saved_actor<Id, Transform>;
    static constexpr bool has_defer = requires { &Engine::defer_spawn; } ||
                                      requires(Engine& engine, const record& saved) { engine.defer_spawn(saved); };

public:
    explicit engine_bridge(Held&& engine) : engine_(std::forward<Held>(engine)) { // NOLINT(*-param-not-moved)
        defers = has_defer;
        links = has_link_hook<Engine>;
        notifies = has_restored_hook<Engine>;
    }

    std::size_t list(std::size_t expected) override {
        actors_.clear();
        actors_.reserve(expected);
        for (const auto& element : engine_.actors()) actors_.push_back(handle_of(element));
        return actors_.size();
    }

    void describe(std::size_t actor, function_ref<void(const actor_facts&)> use) override {
        use(engine_.info(at(actor)));
    }
    bool has_id(std::size_t actor, any_id id) override {
        return engine_.info(at(actor)).id == *static_cast<const Id*>(id);
    }
    void destroy(std::size_t actor) override { engine_.destroy(at(actor)); }

    bool defer(world_core& world, actor_place place) override {
        [[maybe_unused]] const record saved(world, place);
        if constexpr (has_defer) return static_cast<bool>(engine_.defer_spawn(saved));
        else return false;
    }

    bool spawn(world_core& world, actor_place place) override {
        [[maybe_unused]] const record saved(world, place);
        std::optional<engine_handle<Engine>> actor;
        if constexpr (requires { &Engine::spawn; } || requires { engine_.spawn(saved); })
            actor = found_handle<Engine>(engine_.spawn(saved));
        if (actor) actors_.push_back(*actor);
        return actor.has_value();
    }

    result<void> load(std::size_t actor, const save_options& options,
                      function_ref<result<void>(const saveable&)> apply) override {
        return load_state(engine_, at(actor), options, apply);
    }

    bool move([[maybe_unused]] std::size_t actor, const void* transform) override {
        [[maybe_unused]] const Transform& place = *static_cast<const Transform*>(transform);
        constexpr bool can = requires { &Engine::move; } || requires { engine_.move(at(actor), place); };
        if constexpr (can) engine_.move(at(actor), Transform(place));
        return can;
    }

    void link([[maybe_unused]] std::size_t actor) override {
        if constexpr (has_link_hook<Engine>) engine_.link(at(actor));
    }

    void restored([[maybe_unused]] std::size_t actor) override {
        if constexpr (has_restored_hook<Engine>) engine_.restored(at(actor));
    }

    std::size_t still_listed([[maybe_unused]] std::size_t first, [[maybe_unused]] std::size_t count) override {
        std::size_t same = 0;
        if constexpr (InSteps) {
            auto&& now = engine_.actors();
            bool shifted = false;
            for_each_from(now, first, (std::min)(count, actors_.size() - first), [&](const auto& element) {
                const engine_handle<Engine> actor = handle_of(element);
                // NOLINTNEXTLINE(bugprone-sizeof-expression, bugprone-multi-level-implicit-pointer-conversion)
                shifted = shifted || std::memcmp(std::addressof(actor), &actors_[first + same], sizeof actor) != 0;
                same += shifted ? 0U : 1U;
            });
        }
        return same;
    }

    bool find_again([[maybe_unused]] std::size_t actor, [[maybe_unused]] any_id id) override {
        std::optional<engine_handle<Engine>> found;
        if constexpr (InSteps) found = found_handle<Engine>(engine_.find(*static_cast<const Id*>(id)));
        if (found) actors_[actor] = *found;
        return found.has_value();
    }

private:
    [[nodiscard]] const engine_handle<Engine>& at(std::size_t actor) const noexcept { return actors_[actor]; }

    Held engine_;
    std::vector<engine_handle<Engine>> actors_;
};

} // namespace keepsake::detail

#endif
