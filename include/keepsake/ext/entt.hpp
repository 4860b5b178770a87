#ifndef KEEPSAKE_EXT_ENTT_HPP
#define KEEPSAKE_EXT_ENTT_HPP

// Saves and restores an EnTT registry as one map of a world.

#include <keepsake/base/enter.hpp>
#if KEEPSAKE_DETAIL_CXX20

#include <keepsake/keepsake.hpp>

#include <entt/entity/registry.hpp>

namespace keepsake {

/// The component that makes an entity part of the save.
struct entt_identity {
    guid id;
    bool spawned = false;
};

/// An entity's saved components, as one struct with an optional field for each, called by its `KEEPSAKE_TYPE` name.
template <class... Components>
struct entt_components {
    entt::registry* registry;
    entt::entity entity;
};

namespace detail {

/// An optional that points into the registry when saving, so that nothing is copied.
template <class Component>
struct entt_slot {
    const Component* borrowed = nullptr;
    std::optional<Component> loaded{};
};

template <class Component>
struct std_adapter<entt_slot<Component>> {
    static constexpr container stored_as = container::optional;
    using element_type = Component;
    static const Component* get(const entt_slot<Component>& slot) {
        return slot.loaded ? &*slot.loaded : slot.borrowed;
    }
    static void reset(entt_slot<Component>& slot) { slot.loaded.reset(); }
    static Component& emplace(entt_slot<Component>& slot) {
        return std_adapter<std::optional<Component>>::emplace(slot.loaded);
    }
};

template <class Component, class Entity>
entt_slot<Component> get_component(const Entity& view) {
    if (!view.registry->template all_of<Component>(view.entity)) return {};
    if constexpr (std::is_empty_v<Component>) return {nullptr, Component()}; // EnTT stores no object for a tag
    else return {&view.registry->template get<Component>(view.entity)};
}

template <class Component, class Entity>
void set_component(Entity& view, entt_slot<Component> slot) {
    if (!slot.loaded) view.registry->template remove<Component>(view.entity);
    else if constexpr (std::is_empty_v<Component>) view.registry->template emplace_or_replace<Component>(view.entity);
    else view.registry->template emplace_or_replace<Component>(view.entity, std::move(*slot.loaded));
}

template <class Component, class Entity>
constexpr auto component_field() {
    static_assert(stored_name_of<Component>() != nullptr,
                  "keepsake: a saved component needs a stored name; give it one with KEEPSAKE_TYPE");
    return make_field(stored_name_of<Component>(),
                      property("", &get_component<Component, Entity>, &set_component<Component, Entity>).access,
                      former_names_of<Component>());
}

/// A view that iterates from its oldest entity, so that a restore creates them in the order that the game did.
template <class View>
struct oldest_first : View {
    explicit oldest_first(const View& view) noexcept : View(view) {}
    [[nodiscard]] auto begin() const noexcept { return View::rbegin(); }
    [[nodiscard]] auto end() const noexcept { return View::rend(); }
};

} // namespace detail

template <class... Components>
struct adapter<entt_components<Components...>> {
    static constexpr auto type() { return keepsake::type("keepsake.entity"); }
    static constexpr auto fields() {
        return keepsake::fields(detail::component_field<Components, entt_components<Components...>>()...);
    }
};

/// The engine for `loaded_map::capture` and `restore`, over the entities that have an `entt_identity`. A restore builds
/// components fresh, and removes those that the entity did not have. Derive from it to add `link` or `restored`.
template <class... Components>
class entt_level {
public:
    explicit entt_level(entt::registry& entities) noexcept : registry(entities) {}

    entt::registry& registry;

    [[nodiscard]] auto actors() const { return detail::oldest_first(registry.view<entt_identity>()); }

    [[nodiscard]] actor_info<> info(entt::entity entity) const {
        const auto& identity = registry.get<entt_identity>(entity);
        return {.id = identity.id, .class_name = "entity", .spawned = identity.spawned};
    }

    [[nodiscard]] entt_components<Components...> state(entt::entity entity) const { return {&registry, entity}; }

    std::optional<entt::entity> spawn(const saved_actor<>& record) {
        const entt::entity entity = registry.create();
        registry.emplace<entt_identity>(entity, record.id(), true);
        return entity;
    }

    void destroy(entt::entity entity) { registry.destroy(entity); }

    /// Takes constant time if the entity is there, and one pass over the entities if it is new to this object or gone.
    std::optional<entt::entity> find(const guid& id) {
        if (const auto known = cached(id)) return known;
        by_id_.clear();
        for (const entt::entity entity : actors()) by_id_.emplace(registry.get<entt_identity>(entity).id, entity);
        return cached(id);
    }

private:
    [[nodiscard]] std::optional<entt::entity> cached(const guid& id) const {
        const auto known = by_id_.find(id);
        const entt_identity* identity = known != by_id_.end() && registry.valid(known->second)
                                            ? registry.try_get<entt_identity>(known->second)
                                            : nullptr;
        return identity != nullptr && identity->id == id ? std::optional(known->second) : std::nullopt;
    }

    std::unordered_map<guid, entt::entity> by_id_;
};

} // namespace keepsake

#endif
#include <keepsake/base/leave.hpp>

#endif
