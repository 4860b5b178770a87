#ifndef KEEPSAKE_ENGINE_PLANNED_READER_IPP
#define KEEPSAKE_ENGINE_PLANNED_READER_IPP

// The planned reader's choice of path for one value, and its reading of structs and tuples.

#include <keepsake/engine/planned_reader.hpp>
#include <keepsake/engine/product_planner.hpp>
#include <keepsake/schema/value/value_body.hpp>

namespace keepsake::detail {

inline constexpr std::string_view cannot_move =
    "the field changed, and cannot be moved into place; make it move-assignable";

/// Whether a staged read goes into the target's parts. Anything else is built aside and moved over the target.
inline bool reads_in_place(const plan& job) noexcept {
    return job.does == action::refuse || job.does == action::converted || job.does == action::view ||
           updates_in_place(*job.ops) || job.way == route::from_value || job.way == route::unwrap;
}

KEEPSAKE_DETAIL_INLINE bool planned_reader::read_compiled(plan& job, void* target, int depth) {
    const std::size_t memory = in.memory;
    const std::byte* next = retracing_ ? nullptr : job.ops->read(in, at, target, depth);
    if (next != nullptr) at = next;
    else in.memory = memory;
    return next != nullptr;
}

KEEPSAKE_DETAIL_ONCE outcome planned_reader::read(plan& job, void* target, int depth, bool staged) {
    if (KEEPSAKE_DETAIL_RARELY(job.does == action::unplanned)) make_plan(cache, job);
    if (KEEPSAKE_DETAIL_RARELY(place != nullptr)) graph->found(*place, job.mode.visit->bases, target);
    if (staged && graph_for(job) != nullptr && graph->in_place) return read_in_place(job, target, depth);
    if (staged) {
        if (job.compiled && job.ops->stored.fixed) {
            stage_fixed(stack, *job.ops, at, target);
            return done(skip(*job.stored, depth));
        }
        if (reads_in_place(job)) return read_by_plan(job, target, depth, true);
        if (!can_replace(*job.ops)) return done(fail(errc::incompatible, cannot_move));
        target = stage_replacement(in, *job.ops, target);
    }
    // What an optional or a variant holds is at the same place.
    if (!job.compiled || (place != nullptr &&
                          (!place->children.empty() || job.ops->of == form::optional || job.ops->of == form::variant)))
        return read_by_plan(job, target, depth, false);
    if (read_compiled(job, target, depth)) return outcome::ok;
    const bool before = std::exchange(retracing_, true);
    const outcome retraced = read_by_plan(job, target, depth, false);
    retracing_ = before;
    return retraced;
}

inline outcome planned_reader::read_in_place(plan& job, void* target, int depth) {
    const read_ops& type = *job.ops;
    const bool can_take = type.of == form::converted && type.as<converted_ops>().taken.construct != nullptr;
    if (!type.stored.flat && !can_take && (updates_in_place(type) || !can_replace(type))) {
        return reads_in_place(job) ? read_by_plan(job, target, depth, true)
                                   : done(fail(errc::incompatible, cannot_move));
    }
    graph->set_aside(type, *job.mode.visit, job.mode.role, target);
    return read(job, target, depth, false);
}

inline bool planned_reader::read_and_commit(plan& job, const static_schema& type, void* target, bool staged) {
    const int depth = options.limits.max_depth;
    root_is_live = staged || type.reaches.has(reach::outside);
    if (type.graph != nullptr) graph.reset(type.graph->start(*this, type, target));
    if (failure) return false;
    const staging::scope changes(stack);
    const outcome result = read(job, target, depth, root_is_live);
    place = nullptr;
    if (result != outcome::ok && result != outcome::failed) {
        fail(errc::incompatible, join({"the saved ", describe(*job.stored), " holds a value that this build's ",
                                       describe(*job.own), " cannot"}));
    }
    if (result != outcome::ok || !at_end() || !skip_unread_objects(depth)) return false;
    if (rehearsal) return true;
    if (graph && !graph->conclude()) return false;
    if (report.loss) failure = report.loss;
    if (failure) return false;
    if (graph) graph->commit();
    changes.commit();
    if (graph) graph->release();
    return true;
}

KEEPSAKE_DETAIL_ONCE bool planned_reader::read_root(plan& job, const static_schema& type, void* target, bool staged,
                                                    std::size_t size) {
    const std::size_t reported = report.size();
    in.memory = memory_budget(options.limits, size);
    root_step = last_step();
    viewed.clear();
    in.has_hooks = insists = provisional_ = false;
    const bool good = read_and_commit(job, type, target, staged);
    place = nullptr;
    const std::shared_ptr<load_graph> finished = std::move(graph);
    if (!good) report.forget_from(reported);
    else if (finished && !rehearsal) finished->notify();
    return good;
}

inline outcome planned_reader::read_by_plan(plan& job, void* target, int depth, bool staged) {
    if (job.does == action::refuse) return refuse_value(job);
    report.add_all(job.notes, job.noted);
    if (job.does == action::converted) return read_converted(job, target, depth, staged);
    if (job.does == action::view) return job.ops->as<linked_ops>().read_linked(*this, job, target, depth, staged);
    if (job.does == action::migrate) return job.ops->as<product_ops>().migrate(*this, job, target, depth, staged);
    switch (job.way) {
    case route::number:
    case route::time:
    case route::foreign_time: return read_number(job, target);
    case route::names: return read_enum(job, target);
    case route::string: return read_text(job, target);
    case route::bitset: return read_bits(job, target);
    case route::wrap: return read_optional(job, target, depth, staged);
    case route::to_value: leave_out(); [[fallthrough]];
    case route::pointer: return job.ops->as<linked_ops>().read_linked(*this, job, target, depth, staged);
    default: break;
    }
    if (!has_depth(depth--)) return outcome::failed;
    switch (job.way) {
    case route::record:
    case route::tuple: return read_product(job, target, depth, staged);
    case route::list:
        return job.own->of == kind::array ? read_array(job, target, depth, staged)
                                          : read_collection(job, target, depth);
    case route::variant: return read_variant(job, target, depth);
    case route::from_value: {
        const schema_node* type = nullptr;
        std::size_t index = 0;
        return read_type(type, index) ? read(cache.find(*type, *job.own, *job.ops, job.mode), target, depth, staged)
                                      : outcome::failed;
    }
    default: return read_optional(job, target, depth, staged);
    }
}

/// Leaves the target as it was unless the outcome is `ok`.
inline outcome planned_reader::read_unspoiled(plan& job, void* target, int depth, bool staged) {
    if (job.does == action::unplanned) make_plan(cache, job);
    const read_ops& type = *job.ops;
    const bool can_stage = reads_in_place(job) || can_replace(type);
    // Only a tolerated change of kind stops a container half way.
    const bool container = type.of == form::collection || type.of == form::array;
    // A constructor may have given an owning pointer something to free.
    const bool needless =
        job.mode.role != raw_role::owns && (!job.spoils || !can_stage || (container && !options.default_incompatible));
    const graph_mark since = mark();
    staging::scope attempt(stack);
    outcome result = outcome::ok;
    if (staged || needless) {
        result = read(job, target, depth, staged);
    } else if (graph_for(job) != nullptr && (job.own->dynamic || place != nullptr)) {
        const bool was_in_place = std::exchange(graph->in_place, true);
        const bool was_provisional = std::exchange(provisional_, true);
        result = read(job, target, depth, true);
        graph->in_place = was_in_place;
        provisional_ = was_provisional;
    } else {
        result = read(job, target, depth, true);
    }
    if (result == outcome::ok && staged) attempt.keep();
    else if (result == outcome::ok) attempt.commit();
    else if (graph) graph->abandon(since, job, nullptr);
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
    leave_out();
    return skip(*job.stored, depth);
}

inline outcome planned_reader::read_through_setter(const field_step& field, const visit_field* visited, void* owner,
                                                   int depth, bool staged) {
    plan& job = *field.inner;
    const property_ops& setter = *field.field->property;
    load_graph* notes = graph_for(job);
    if (place != nullptr) leave_out();
    if (staged && notes != nullptr && notes->in_place && !provisional_ && visited->keep != nullptr) {
        visited->keep(stack, owner); // so that a check or a comparator sees the new value
        staged = false;
    }
    if (setter.stage == nullptr)
        return job.does == action::refuse ? refuse_value(job) : read_converted(job, owner, depth, staged, setter.set);
    const graph_mark since = mark();
    staging::scope temporary(stack);
    void* item =
        setter.stage(notes != nullptr && job.own->dynamic ? notes->kept : stack, owner, staged, job.exact, in.user);
    if (notes != nullptr && job.own->dynamic) notes->hold(job, item);
    // A copy of a struct may share the contents of its parts with the target.
    const bool aside = staged && updates_in_place(*job.ops);

    const std::byte* start = at;
    if (const outcome result = read_whole(job, item, depth, aside); result != outcome::ok) {
        if (notes != nullptr) notes->abandon(since, job, nullptr);
        return result;
    }
    if (!setter.fits(owner, item)) {
        at = start;
        number stored;
        const bool simple = is_number(field.stored->of) && read_scalar(*field.stored, stored);
        at = start;
        return done(fail(errc::out_of_range,
                         simple ? does_not_fit(stored, "the bit-field") : "the value does not fit the bit-field"));
    }
    const auto apply = [this, set = setter.set, owner, item, staged, provisional = provisional_](bool late) {
        if (staged && !(late && provisional)) stack.defer(set, owner, item);
        else set(owner, item);
        return outcome::ok;
    };
    if (!staged) temporary.commit();
    const outcome result =
        notes != nullptr
            ? notes->hand_over({since, job, item, visited->view != nullptr, staged && !provisional_}, apply)
            : apply(false);
    if (staged) temporary.keep();
    return result;
}

inline void planned_reader::set_default(const plan& job, std::size_t field, void* owner, bool staged) {
    const field_ops& ops = job.ops->children[field];
    if (graph_for(job) != nullptr && graph->in_place) {
        const visit_field& visited = job.mode.visit->children[field];
        void* target = job.ops->as<product_ops>().part(owner, field);
        if (ops.set_default == nullptr) return graph->forget(visited, target, staged);
        if (staged && ops.property != nullptr && !provisional_ && visited.keep != nullptr) {
            visited.keep(stack, owner);
            staged = false;
        } else if (staged && ops.property == nullptr && (can_replace(*ops.type) || ops.type->stored.flat)) {
            graph->set_aside(*ops.type, *visited.type, visited.role, target);
            staged = false;
        }
    }
    if (ops.set_default != nullptr) ops.set_default(owner, staged ? &stack : nullptr);
}

inline outcome planned_reader::read_field(plan& job, const field_step& field, void* owner, int depth, bool staged) {
    const step here(*this, field.name);
    const std::byte* start = at;
    outcome result = outcome::ok;
    if (field.field->property != nullptr) {
        result = read_through_setter(
            field, job.mode.visit != nullptr ? job.mode.visit->children + field.index : nullptr, owner, depth, staged);
    } else {
        void* target = field.field->stable ? static_cast<std::byte*>(owner) + field.offset
                                           : job.ops->as<product_ops>().part(owner, field.index);
        result = staged || field.inner->spoils || field.inner->mode.role == raw_role::owns
                     ? read_unspoiled(*field.inner, target, depth, staged)
                     : read(*field.inner, target, depth, false);
    }
    if (result == outcome::ok || result == outcome::failed || job.own->of == kind::tuple || job.mode.in_key)
        return result;

    if (report.wants(job.event_noted, change::defaulted)) report.add(change::defaulted, {});
    set_default(job, field.index, owner, staged);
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
    void* keeper = job.ops->as<product_ops>().part(target, job.own->children.size());
    if (staged) stack.add<unknown_fields>(&move_over<unknown_fields>, keeper, [&] { return std::move(block); });
    else *static_cast<unknown_fields*>(keeper) = std::move(block);
    return true;
}

/// The usual patch only adds, removes, reorders and widens fields. Such a struct is read by one flat loop, which tracks
/// no path and only says yes or no.
KEEPSAKE_DETAIL_INLINE const std::byte* read_steps(reader& in, const std::byte* at, const product_plan& fields,
                                                   void* object, int depth) {
    for (const simple_step& step : fields.simple) {
        std::byte* target = static_cast<std::byte*>(object) + step.offset;
        if (step.does == simple_step::type::compiled) {
            at = step.compiled->read(in, at, target, depth);
            if (KEEPSAKE_DETAIL_RARELY(at == nullptr)) return nullptr;
            continue;
        }
        if (KEEPSAKE_DETAIL_RARELY(in.left(at) < step.size)) return nullptr;
        if (step.does == simple_step::type::copy) {
            copy_short(target, at, step.size);
        } else if (step.does == simple_step::type::bounded) {
            if (KEEPSAKE_DETAIL_RARELY(static_cast<std::uint64_t>(*at) > step.bits)) return nullptr;
            *target = *at;
        } else if (step.does == simple_step::type::widen) {
            store_native(target, (load_bits(at, step.size) ^ step.bits) - step.bits, step.own_size);
        }
        at += step.size;
    }
    return at;
}

KEEPSAKE_DETAIL_INLINE bool planned_reader::read_simply(const plan& job, const product_plan& fields, void* target,
                                                        int depth) {
    if (fields.simple.empty() || retracing_ || place != nullptr || depth + 1 < fields.depth) return false;
    const std::size_t memory = in.memory;
    const std::byte* next = read_steps(in, at, fields, target, depth);
    if (next == nullptr) {
        in.memory = memory;
        return false;
    }
    at = next;
    for (const std::size_t field : fields.defaults) job.ops->children[field].set_default(target, nullptr);
    return true;
}

inline outcome planned_reader::read_product(plan& job, void* target, int depth, bool staged) {
    const schema_node* kept_type = nullptr;
    std::size_t kept_number = 0;
    if (!read_kept_type(*job.stored, kept_type, kept_number)) return outcome::failed;
    product_plan& fields = kept_type == nullptr && job.plain ? *job.plain : plan_product(cache, job, kept_type);
    if (KEEPSAKE_DETAIL_RARELY(fields.failure)) return done(fail(*fields.failure));
    if (KEEPSAKE_DETAIL_RARELY(!fields.bound)) bind_product(job, fields, target);
    report.add_all(fields.notes, fields.noted);

    if (!staged && read_simply(job, fields, target, depth)) {
        report.add_all(fields.simple_notes, fields.simple_noted);
        return outcome::ok;
    }
    bytes kept;
    for (const field_step& field : fields.steps) {
        const place_step along(*this, job, field);
        if (field.does == field_step::type::read) {
            if (!staged && place == nullptr && field.inner->compiled && field.field->property == nullptr &&
                field.field->stable &&
                read_compiled(*field.inner, static_cast<std::byte*>(target) + field.offset, depth))
                continue;
            if (const outcome result = read_field(job, field, target, depth, staged); result != outcome::ok)
                return result;
            continue;
        }
        const step here(*this, field.name);
        const std::byte* start = at;
        leave_out();
        if (!skip(*field.stored, depth)) return outcome::failed;
        if (field.does == field_step::type::keep) append_bytes(kept, {start, at});
    }
    for (const std::size_t field : fields.defaults) set_default(job, field, target, staged);
    return done((!job.own->open && !fields.kept_type) || keep_fields(job, fields, kept, target, staged));
}

} // namespace keepsake::detail

#endif
