#ifndef KEEPSAKE_BINARY_READ_DISPATCH_HPP
#define KEEPSAKE_BINARY_READ_DISPATCH_HPP

#include <keepsake/binary/planned_reader.hpp>
#include <keepsake/binary/planner.hpp>

#include <cstddef>
#include <string_view>
#include <utility>

// The planned reader's choice of path for one value: compiled or table-driven, in place or aside.
namespace keepsake::detail {

/// Whether a staged read goes into the target's parts. Anything else is built aside and moved over the target.
inline bool reads_in_place(const plan& job) noexcept {
    switch (job.does) {
    case action::product:
    case action::array:
    case action::converted:
    case action::dispatch:
    case action::unwrap:
    case action::refuse: return true;
    default: return job.ops->of == form::record;
    }
}

KEEPSAKE_DETAIL_INLINE bool planned_reader::read_compiled(plan& job, void* target, int depth) {
    const std::size_t memory = in.memory;
    const std::byte* next = retracing_ ? nullptr : job.ops->read(in, at, target, depth);
    if (next != nullptr) at = next;
    else in.memory = memory;
    return next != nullptr;
}

inline outcome planned_reader::read(plan& job, void* target, int depth, bool staged) {
    if (KEEPSAKE_DETAIL_RARELY(job.does == action::unplanned)) make_plan(cache, job);
    if (staged) {
        if (job.compiled && job.ops->copy != nullptr) {
            stack.defer(job.ops->copy, target, at);
            return done(skip(*job.stored, depth));
        }
        return reads_in_place(job) ? read_by_plan(job, target, depth, true) : read_aside(job, target, depth);
    }
    if (!job.compiled) return read_by_plan(job, target, depth, false);
    if (read_compiled(job, target, depth)) return outcome::ok;
    const bool before = std::exchange(retracing_, true);
    const outcome retraced = read_by_plan(job, target, depth, false);
    retracing_ = before;
    return retraced;
}

inline bool planned_reader::read_root(plan& job, void* target, bool staged, std::size_t size) {
    const int depth = options.limits.max_depth;
    bool good = false;
    in.memory = memory_budget(options.limits, size);
    {
        const staging::scope changes(stack);
        const outcome result = read(job, target, depth, staged);
        if (result != outcome::ok && result != outcome::failed) {
            fail(errc::incompatible, join({"the saved ", describe(*job.stored), " holds a value that this build's ",
                                           describe(*job.own), " cannot"}));
        }
        good = result == outcome::ok && at_end() && skip_unread_objects(depth);
        if (good && objects) objects->conclude(*this);
        if (good && report.loss) failure = report.loss;
        good = good && !report.loss;
        if (good && objects) objects->commit();
        if (good) changes.commit();
    }
    objects.reset();
    return good;
}

inline outcome planned_reader::read_by_plan(plan& job, void* target, int depth, bool staged) {
    if (job.does == action::refuse) return refuse_value(job);
    report.add_all(job.notes, job.noted);
    switch (job.does) {
    case action::number:
    case action::time: return read_number(job, target);
    case action::enumeration:
    case action::flags: return read_enum(job, target);
    case action::string: return read_text(job, target);
    case action::bitset: return read_bits(job, target);
    case action::converted: return read_converted(job, target, depth, staged);
    case action::wrap: return read_optional(job, target, depth, staged);
    case action::custom: return job.ops->custom(*this, job, target, depth, staged);
    default: break;
    }
    if (!has_depth(depth)) return outcome::failed;
    switch (job.does) {
    case action::product: return read_product(job, target, depth - 1, staged);
    case action::collection: return read_collection(job, target, depth - 1);
    case action::array: return read_array(job, target, depth - 1, staged);
    case action::variant: return read_variant(job, target, depth - 1);
    case action::dispatch: {
        const schema_node* type = nullptr;
        return read_type(type) ? read(cache.find(*type, *job.own, *job.ops, job.mode), target, depth - 1, staged)
                               : outcome::failed;
    }
    default: return read_optional(job, target, depth - 1, staged);
    }
}

inline outcome planned_reader::read_aside(plan& job, void* target, int depth) {
    const type_ops& type = *job.ops;
    if (type.construct == nullptr || type.move_over == nullptr) {
        return done(
            fail(errc::incompatible, "the field changed, and cannot be moved into place; make it move-assignable"));
    }
    staging::entry& entry = stack.add(type.size, type.align);
    type.construct(entry.source, target);
    entry.destroy = type.destroy;
    entry.commit = type.move_over;
    entry.target = target;
    return read(job, entry.source, depth, false);
}

/// Leaves the target as it was unless the outcome is `ok`.
inline outcome planned_reader::read_unspoiled(plan& job, void* target, int depth, bool staged) {
    if (job.does == action::unplanned) make_plan(cache, job);
    const type_ops& type = *job.ops;
    const bool can_stage = reads_in_place(job) || (type.construct != nullptr && type.move_over != nullptr);
    // Only a tolerated change of kind stops a container half way.
    const bool container = type.of == form::collection || type.of == form::array;
    if (!staged && (!job.spoils || !can_stage || (container && !options.default_incompatible)))
        return read(job, target, depth, false);
    staging::scope attempt(stack);
    const outcome result = read(job, target, depth, true);
    if (result == outcome::ok && staged) attempt.keep();
    else if (result == outcome::ok) attempt.commit();
    return result;
}

inline outcome planned_reader::refuse_value(plan& job) {
    if (!job.failure) return outcome::failed;
    if (!job.tolerable || !options.default_incompatible) return done(fail(*job.failure));
    if (report.wants(job.event_noted, change::incompatible)) report.add(change::incompatible, job.failure->reason());
    return outcome::mismatch;
}

/// For an enumerator or an alternative without exactly one match.
KEEPSAKE_DETAIL_COLD inline outcome planned_reader::lose_name(plan& job, std::size_t match, std::string_view name) {
    if (match == many_matches) {
        return done(fail(errc::ambiguous_name,
                         join({"the saved \"", name, "\" does not have exactly one counterpart in this build"})));
    }
    if (report.wants(job.event_noted, change::unknown_name)) report.add(change::unknown_name, name);
    return outcome::missing;
}

/// Moves past a value that was given up part way.
inline bool planned_reader::pass_over(const plan& job, const std::byte* start, int depth) {
    at = start;
    return skip(*job.stored, depth);
}

} // namespace keepsake::detail

#endif
