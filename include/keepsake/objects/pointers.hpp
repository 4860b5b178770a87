#ifndef KEEPSAKE_OBJECTS_POINTERS_HPP
#define KEEPSAKE_OBJECTS_POINTERS_HPP

#include <keepsake/objects/object_reader.hpp>
#include <keepsake/objects/registry.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <string_view>
#include <type_traits>

// `unique_ptr`, `shared_ptr` and `weak_ptr`. All three are stored alike, so one can be changed for another.
namespace keepsake::detail {

struct pointer_ops {
    ownership mode;
    const type_id* pointee;
    bool polymorphic;
    /// The declared type, if an object can be of just that type.
    const object_type* (*exact)();
    void (*assign)(void* pointer, void* pointee, const std::shared_ptr<void>& owner);
};

/// Finds the complete type of a stored object. `type` stays null if this build does not have it.
inline bool find_object_type(planned_reader& in, const pointer_ops& pointer, const schema_node& stored,
                             const object_type*& type, const registered_type*& entry) {
    const type_registry* types = in.options.types;
    const schema_class* named = stored.own_class();
    type = pointer.exact();
    if (types != nullptr && !usable(types)) return in.fail(registry_problem(types, {}));
    if (pointer.polymorphic && named != nullptr) {
        bool ambiguous = false;
        entry = types != nullptr ? internals::of(*types).types.find(*named, ambiguous) : nullptr;
        if (ambiguous)
            return in.fail(errc::ambiguous_name,
                           join({"the saved type \"", named->name, "\" matches two registered types"}));
        const schema_class* declared =
            entry == nullptr && type != nullptr ? in.cache.find(stored, *type->root, {}).own->own_class() : nullptr;
        if (entry != nullptr || declared == nullptr || !declared->shares_a_name(*named))
            type = entry != nullptr ? entry->type : nullptr;
        if (type == nullptr && types == nullptr)
            return in.fail(
                registry_problem(types, join({"loading a \"", named->name, "\" through a pointer to a base"})));
    } else if (type == nullptr) {
        return in.fail(errc::wrong_type,
                       join({"the saved object is a ", describe(stored), ", not a ", pointer.pointee->name()}));
    }
    if (entry == nullptr && type != nullptr && types != nullptr) entry = internals::of(*types).types.find(*type->id);
    if (entry != nullptr) type = entry->type;
    return true;
}

inline outcome wrong_pointee(planned_reader& in, const object_slot& slot, const pointer_ops& pointer) {
    const std::string actual =
        slot.type != nullptr ? std::string(slot.type->id->name()) : describe(slot.source.stored().type->root());
    return planned_reader::done(in.fail(
        errc::wrong_type,
        join({"the saved object is a ", actual, ", which a pointer to ", pointer.pointee->name(), " cannot hold"})));
}

/// Makes the object of a slot that no pointer has reached yet. A `unique_ptr` gets it at once.
inline outcome create_object(planned_reader& in, object_slot& slot, const pointer_ops& pointer, void* target) {
    const stored_object& stored = slot.source.stored();
    const registered_type* entry = nullptr;
    if (!find_object_type(in, pointer, stored.type->root(), slot.type, entry)) return outcome::failed;
    if (slot.type == nullptr) {
        slot.state = object_slot::stage::lost;
        return outcome::missing;
    }
    const base_link* link = slot.type->link_to(*pointer.pointee);
    if (link == nullptr) return wrong_pointee(in, slot, pointer);
    if (!in.spend(slot.type->size, 1)) return outcome::failed;
    slot.object = entry != nullptr ? entry->factory() : slot.type->create != nullptr ? slot.type->create() : nullptr;
    if (slot.object == nullptr) {
        return planned_reader::done(
            in.fail(errc::unregistered_type, join({"nothing could create a ", slot.type->id->name(),
                                                   "; register it with a factory that returns an object"})));
    }
    if (pointer.mode == ownership::unique) pointer.assign(target, link->up(slot.object), nullptr);
    else slot.owner = slot.type->share(slot.object);
    slot.state = object_slot::stage::made;
    if (pointer.mode == ownership::weak && (in.options.report != nullptr || in.options.fail_on_loss))
        slot.weak_path = in.path(false);
    return outcome::ok;
}

inline outcome read_smart_pointer(planned_reader& in, plan& job, void* target, int depth, bool /*staged*/) {
    const auto& pointer = *static_cast<const pointer_ops*>(job.ops->pointer);
    object_slot* slot = nullptr;
    if (!read_object_slot(in, job, depth, slot)) return outcome::failed;
    if (slot == nullptr) {
        job.ops->start(target, 0);
        return outcome::ok;
    }

    const stored_object& stored = slot->source.stored();
    const bool first = slot->state == object_slot::stage::unseen && !restore_pinned(*slot);
    if (first && create_object(in, *slot, pointer, target) == outcome::failed) return outcome::failed;
    if (slot->is_script_object) return wrong_pointee(in, *slot, pointer);
    if (slot->state == object_slot::stage::lost) {
        if (in.report.wants(job.event_noted, change::unknown_name))
            in.report.add(change::unknown_name, describe(stored.type->root()));
        return outcome::missing;
    }
    const base_link* link = slot->type->link_to(*pointer.pointee);
    if (link == nullptr) return wrong_pointee(in, *slot, pointer);
    if (!first && (pointer.mode == ownership::unique || !slot->owner)) {
        return planned_reader::done(in.fail(
            errc::incompatible, "several saved pointers share this object, and one of them is now a unique_ptr"));
    }
    if (pointer.mode != ownership::unique) pointer.assign(target, link->up(slot->object), slot->owner);
    if (pointer.mode == ownership::weak) return outcome::ok;
    return object_reader::of(in).visit(
        in, *slot, depth - 1, [&] { return object_reader::read_fields(in, *slot, stored.type->root(), depth - 1); });
}

/// What is known, when saving, about the type of the object behind a pointer.
struct dynamic_type {
    /// The declared type, if the object is of just that type.
    const object_type* exact = nullptr;
    const registered_type* registered = nullptr;
    std::string_view name{};
};

inline std::byte* write_smart_pointer(writer& out, std::byte* at, const pointer_ops& pointer,
                                      const dynamic_type& dynamic, const void* pointee,
                                      const std::shared_ptr<const void>& owner, int depth) {
    const type_registry* types = out.state.options.types;
    if (types != nullptr ? !usable(types) : dynamic.exact == nullptr) {
        return out.fail(
            registry_problem(types, join({"saving a ", readable_name(dynamic.name), " through a pointer to a base"})));
    }
    const object_type* type = dynamic.registered != nullptr ? dynamic.registered->type : dynamic.exact;
    if (type == nullptr)
        return out.fail(at, errc::unregistered_type,
                        join({"the object's type, ", readable_name(dynamic.name), ", is not in the registry"}));
    const base_link* link = type->link_to(*pointer.pointee);
    const void* object = link != nullptr ? link->down(pointee) : nullptr;
    if (object == nullptr) {
        return out.fail(at, errc::unregistered_type,
                        join({type->id->name(), " is not registered with the base ", pointer.pointee->name(),
                              "; use add<Type, Base>()"}));
    }
    table_writer& output = table_writer::of(out.state);
    object_source source = type->source(object, owner);
    if (owner && output.pins_objects)
        source.live =
            std::make_shared<live_shared>(*type, std::shared_ptr<void>(owner, const_cast<void*>(object)), true);
    return output.write_pointer(out, at, owner ? type->key(object) : object_key{}, std::move(source),
                                pointer.mode == ownership::weak, depth);
}

template <class T>
concept names_its_type = requires(const T& object) {
    { object.keepsake_type_name() } -> std::convertible_to<std::string_view>;
};

template <class Pointer, class Element, ownership Mode>
struct smart_pointer_traits {
    using pointee = std::remove_const_t<Element>;
    static constexpr ownership holds = Mode;
    static constexpr bool polymorphic = std::is_polymorphic_v<pointee> && !std::is_final_v<pointee>;
    using declared = list_if<!polymorphic, pointee>;

    static const object_type* exact() {
        if constexpr (polymorphic && (std::is_abstract_v<pointee> || form_of<pointee> == form::invalid)) return nullptr;
        else if constexpr (form_of<pointee> == form::invalid) {
            diagnose<pointee>();
            return nullptr;
        } else return &get_object_type<pointee>();
    }

    static void assign(void* target, void* object, [[maybe_unused]] const std::shared_ptr<void>& owner) {
        if constexpr (Mode == ownership::unique) static_cast<Pointer*>(target)->reset(static_cast<pointee*>(object));
        else *static_cast<Pointer*>(target) = std::shared_ptr<Element>(owner, static_cast<pointee*>(object));
    }

    KEEPSAKE_DETAIL_LOCAL static constexpr pointer_ops operations{Mode, &type_id_of<pointee>, polymorphic, &exact,
                                                                  &assign};

    static constexpr void add_ops(type_ops& ops) {
        ops.pointer = &operations;
        ops.custom = &read_smart_pointer;
        ops.start = [](void* target, std::size_t) { static_cast<Pointer*>(target)->reset(); };
    }

    static dynamic_type type_of([[maybe_unused]] const pointee& object, const type_registry* types) {
        static_assert(
            !polymorphic || KEEPSAKE_HAS_RTTI || names_its_type<pointee>,
            "keepsake: without RTTI a polymorphic base needs `virtual std::string_view keepsake_type_name() const`, "
            "which each class overrides to return its stored name");
        if constexpr (!polymorphic) {
            return {exact(), types != nullptr ? internals::of(*types).types.find(type_id_of<pointee>) : nullptr};
        } else {
#if KEEPSAKE_HAS_RTTI
            const std::type_info& actual = typeid(object);
            return {actual == typeid(pointee) ? exact() : nullptr,
                    types != nullptr ? internals::of(*types).find(actual) : nullptr, actual.name()};
#else
            std::string_view name;
            if constexpr (names_its_type<pointee>) name = object.keepsake_type_name();
            constexpr std::string_view own = stored_name_of<pointee>() != nullptr ? stored_name_of<pointee>() : "";
            return {!own.empty() && name == own ? exact() : nullptr,
                    types != nullptr ? internals::of(*types).types.find(name) : nullptr, name};
#endif
        }
    }

    static std::byte* write(writer& out, std::byte* at, const Pointer& pointer, int depth) {
        std::shared_ptr<const pointee> owner;
        const pointee* object = nullptr;
        if constexpr (Mode == ownership::unique) object = pointer.get();
        else if constexpr (Mode == ownership::weak) object = (owner = pointer.lock()).get();
        else object = (owner = pointer).get();
        if (object == nullptr) return out.varint(at, 0);
        return write_smart_pointer(out, at, operations, type_of(*object, out.state.options.types), object, owner,
                                   depth);
    }
};

template <class T>
concept single_object = std::is_object_v<T> && !std::is_array_v<T>;

template <single_object T>
struct pointer_traits<std::unique_ptr<T>> : smart_pointer_traits<std::unique_ptr<T>, T, ownership::unique> {};
template <single_object T>
struct pointer_traits<std::shared_ptr<T>> : smart_pointer_traits<std::shared_ptr<T>, T, ownership::shared> {};
template <single_object T>
struct pointer_traits<std::weak_ptr<T>> : smart_pointer_traits<std::weak_ptr<T>, T, ownership::weak> {};

} // namespace keepsake::detail

#endif
