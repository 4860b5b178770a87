#ifndef KEEPSAKE_OBJECTS_POINTERS_IPP
#define KEEPSAKE_OBJECTS_POINTERS_IPP

#include <keepsake/objects/object_reader.hpp>
#include <keepsake/objects/pointers.hpp>
#include <keepsake/objects/registry_tables.hpp>

namespace keepsake::detail {

/// `game::Hoe` for GCC's and Clang's `N4game3HoeE`. Any other kind of name stays as it is.
KEEPSAKE_DETAIL_LAZY std::string readable_name(std::string_view mangled) {
    std::string_view rest =
        mangled.starts_with('N') && mangled.ends_with('E') ? mangled.substr(1, mangled.size() - 2) : mangled;
    std::string name;
    while (!rest.empty()) {
        std::size_t size = 0;
        for (; !rest.empty() && rest.front() >= '0' && rest.front() <= '9'; rest.remove_prefix(1))
            size = 10 * size + static_cast<std::size_t>(rest.front() - '0');
        if (size == 0 || size > rest.size()) return std::string(mangled);
        if (!rest.starts_with("_GLOBAL__N")) (name += name.empty() ? "" : "::") += rest.substr(0, size);
        rest.remove_prefix(size);
    }
    return name;
}

/// Finds the complete type of a stored object. `type` stays null if this build does not have it.
KEEPSAKE_DETAIL_LAZY bool find_object_type(planned_reader& in, const pointer_type& pointer, const schema_node& stored,
                                           const object_type*& type, const registered_type*& entry) {
    const type_registry* types = in.options.types;
    const schema_class* named = stored.own_class();
    type = pointer.exact();
    if (types != nullptr && !usable(types)) return in.fail(registry_problem(types, {}));
    if (pointer.polymorphic && named != nullptr) {
        bool ambiguous = false;
        entry = types != nullptr ? tables_of(*types).types.find(*named, ambiguous) : nullptr;
        if (ambiguous)
            return in.fail(errc::ambiguous_name,
                           join({"the saved type \"", named->name, "\" matches two registered types"}));
        const schema_class* declared =
            entry == nullptr && type != nullptr ? in.cache.find(stored, type->root, {}).own->own_class() : nullptr;
        if (entry != nullptr || declared == nullptr || !declared->shares_a_name(*named))
            type = entry != nullptr ? entry->type : nullptr;
        if (type == nullptr && types == nullptr)
            return in.fail(
                registry_problem(types, join({"loading a \"", named->name, "\" through a pointer to a base"})));
    } else if (type == nullptr) {
        return in.fail(errc::wrong_type,
                       join({"the saved object is a ", describe(stored), ", not a ", pointer.pointee->name()}));
    }
    if (entry == nullptr && type != nullptr && types != nullptr) entry = tables_of(*types).types.find(*type->id);
    if (entry != nullptr) type = entry->type;
    return true;
}

KEEPSAKE_DETAIL_LAZY outcome wrong_pointee(planned_reader& in, const object_slot& slot, const pointer_type& pointer) {
    const std::string actual =
        slot.type != nullptr ? std::string(slot.type->id->name()) : describe(slot.source.stored().type->root());
    return planned_reader::done(in.fail(
        errc::wrong_type,
        join({"the saved object is a ", actual, ", which a pointer to ", pointer.pointee->name(), " cannot hold"})));
}

/// Makes the object of a slot that no pointer has reached yet. A `unique_ptr` gets it at once.
KEEPSAKE_DETAIL_LAZY outcome create_object(planned_reader& in, object_slot& slot, const pointer_type& pointer,
                                           void* target) {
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

KEEPSAKE_DETAIL_DEFINE outcome read_smart_pointer(planned_reader& in, plan& job, void* target, int depth,
                                                  bool /*staged*/) {
    const auto& ops = job.ops->as<pointer_ops>();
    const pointer_type& pointer = *ops.pointer;
    object_slot* slot = nullptr;
    if (!read_object_slot(in, job, depth, slot)) return outcome::failed;
    if (slot == nullptr) {
        ops.reset(target);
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
    return object_reader<>::of(in).visit(
        in, *slot, depth - 1, [&] { return object_reader<>::read_fields(in, *slot, stored.type->root(), depth - 1); });
}

KEEPSAKE_DETAIL_DEFINE std::byte* write_smart_pointer(writer& out, std::byte* at, const pointer_type& pointer,
                                                      const dynamic_type& dynamic, const void* pointee,
                                                      const std::shared_ptr<const void>& owner, int depth) {
    const type_registry* types = out.state.options.types;
    if (types != nullptr ? !usable(types) : dynamic.exact == nullptr) {
        return out.fail(
            registry_problem(types, join({"saving a ", readable_name(dynamic.name), " through a pointer to a base"})));
    }
    const registered_type* registered = types == nullptr ? nullptr
                                        : dynamic.runtime_type != nullptr
                                            ? tables_of(*types).find(*dynamic.runtime_type)
                                        : pointer.polymorphic ? tables_of(*types).types.find(dynamic.name)
                                                              : tables_of(*types).types.find(*pointer.pointee);
    const object_type* type = registered != nullptr ? registered->type : dynamic.exact;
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
    section_writer<>& output = section_writer<>::of(out.state);
    object_source source = stored_as(*type, object, owner);
    if (owner && output.pins_objects)
        source.live =
            std::make_shared<live_shared<>>(*type, std::shared_ptr<void>(owner, const_cast<void*>(object)), true);
    return output.write_pointer(out, at, owner ? key_of(*type, object) : object_key{}, std::move(source),
                                pointer.mode == ownership::weak, depth);
}

} // namespace keepsake::detail

#endif
