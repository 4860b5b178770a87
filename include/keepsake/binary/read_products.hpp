#ifndef KEEPSAKE_BINARY_READ_PRODUCTS_HPP
#define KEEPSAKE_BINARY_READ_PRODUCTS_HPP

#include <keepsake/binary/planned_reader.hpp>
#include <keepsake/binary/product_planner.hpp>
#include <keepsake/binary/read_dispatch.hpp>
#include <keepsake/binary/staged_reader.hpp>

#include <cstddef>
#include <cstring>
#include <memory>
#include <utility>

// The planned reader for structs and tuples.
namespace keepsake::detail {

inline outcome planned_reader::read_through_setter(const field_step& field, void* owner, int depth, bool staged) {
    plan& job = *field.inner;
    const setter_ops& setter = *field.field->setter;
    if (setter.stage == nullptr)
        return job.does == action::refuse ? refuse_value(job) : read_converted(job, owner, depth, staged, setter.set);
    staging::scope temporary(stack);
    void* item = setter.stage(stack, owner, staged, job.exact);
    // A copy of a struct may share the contents of its parts with the target.
    const bool aside =
        staged && (job.ops->of == form::record || job.ops->of == form::tuple || job.ops->of == form::array);
    const std::byte* start = at;
    if (const outcome result = read(job, item, depth, aside); result != outcome::ok) return result;
    if (!setter.fits(owner, item)) {
        at = start;
        number stored;
        const bool simple = is_number(field.stored->of) && read_scalar(*field.stored, stored);
        at = start;
        return done(fail(errc::out_of_range,
                         simple ? does_not_fit(stored, "the bit-field") : "the value does not fit the bit-field"));
    }
    stack.defer(setter.set, owner, item);
    if (staged) temporary.keep();
    else temporary.commit();
    return outcome::ok;
}

inline outcome planned_reader::read_field(plan& job, const field_step& field, void* owner, int depth, bool staged) {
    const step here(*this, field.name);
    const std::byte* start = at;
    outcome result = outcome::ok;
    if (field.field->setter != nullptr) {
        result = read_through_setter(field, owner, depth, staged);
    } else {
        void* target =
            field.field->stable ? static_cast<std::byte*>(owner) + field.offset : job.ops->part(owner, field.index);
        result = staged || field.inner->spoils ? read_unspoiled(*field.inner, target, depth, staged)
                                               : read(*field.inner, target, depth, false);
    }
    if (result == outcome::ok || result == outcome::failed || job.own->of == kind::tuple || job.mode.in_key)
        return result;

    if (report.wants(job.event_noted, change::defaulted)) report.add(change::defaulted, {});
    if (field.field->set_default != nullptr) field.field->set_default(owner, staged ? &stack : nullptr);
    return done(pass_over(*field.inner, start, depth));
}

KEEPSAKE_DETAIL_NOINLINE inline bool planned_reader::keep_fields(const plan& job, const product_plan& fields,
                                                                 bytes& kept, void* target, bool staged) {
    unknown_fields block;
    if (fields.kept_type) {

        block = unknown_fields(std::make_shared<const kept_block>(
            kept_block{fields.kept_type, std::move(kept), fields.kept_type->root().dynamic ? context() : tables{}}));
        if (!spend(internals::of(block)->cost(), 1)) return false;
    }
    // A retained struct's own keeper would not reach the step's result.
    if (!job.own->open || job.mode.old_struct) {
        if (!block.empty()) leftovers.push_back({field_names(), std::move(block)});
        return true;
    }
    void* keeper = job.ops->part(target, job.own->children.size());
    if (staged) stage_made<unknown_fields>(stack, &move_over<unknown_fields>, keeper, [&] { return std::move(block); });
    else *static_cast<unknown_fields*>(keeper) = std::move(block);
    return true;
}

KEEPSAKE_DETAIL_INLINE bool planned_reader::read_simply(const product_plan& fields, void* target, int depth) {
    if (fields.simple.empty() || retracing_ || depth + 1 < fields.depth) return false;
    const std::size_t memory = in.memory;
    const std::byte* next = read_simple(in, at, fields, target, depth);
    if (next == nullptr) {
        in.memory = memory;
        return false;
    }
    at = next;
    for (const field_ops* field : fields.defaults) field->set_default(target, nullptr);
    return true;
}

inline outcome planned_reader::read_product(plan& job, void* target, int depth, bool staged) {
    const schema_node* kept_type = nullptr;
    if (!read_kept_type(*job.stored, kept_type)) return outcome::failed;
    product_plan& fields = kept_type == nullptr && job.plain ? *job.plain : plan_product(cache, job, kept_type);
    if (KEEPSAKE_DETAIL_RARELY(fields.failure)) return done(fail(*fields.failure));
    if (KEEPSAKE_DETAIL_RARELY(!fields.bound)) bind_product(job, fields, target);
    report.add_all(fields.notes, fields.noted);

    if (!staged && read_simply(fields, target, depth)) {
        report.add_all(fields.simple_notes, fields.simple_noted);
        return outcome::ok;
    }
    bytes kept;
    for (const field_step& field : fields.steps) {
        if (field.does == field_step::type::read) {
            if (!staged && field.inner->compiled && field.field->setter == nullptr && field.field->stable &&
                read_compiled(*field.inner, static_cast<std::byte*>(target) + field.offset, depth))
                continue;
            if (const outcome result = read_field(job, field, target, depth, staged); result != outcome::ok)
                return result;
            continue;
        }
        const step here(*this, field.name);
        const std::byte* start = at;
        if (!skip(*field.stored, depth)) return outcome::failed;
        if (field.does == field_step::type::keep) append_bytes(kept, {start, at});
    }
    for (const field_ops* field : fields.defaults) field->set_default(target, staged ? &stack : nullptr);
    return done((!job.own->open && !fields.kept_type) || keep_fields(job, fields, kept, target, staged));
}

} // namespace keepsake::detail

#endif
