#ifndef KEEPSAKE_ENGINE_PLANNED_PRODUCTS_IPP
#define KEEPSAKE_ENGINE_PLANNED_PRODUCTS_IPP

// The planned reader for structs and tuples.

#include <keepsake/engine/planned_reader.ipp>

namespace keepsake::detail {

KEEPSAKE_DETAIL_NOINLINE inline outcome planned_reader::read_through_setter(const field_step& field,
                                                                            const visit_field* visited, void* owner,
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

KEEPSAKE_DETAIL_NOINLINE inline void planned_reader::set_default(const plan& job, std::size_t field, void* owner,
                                                                 bool staged) {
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

KEEPSAKE_DETAIL_NOINLINE inline outcome planned_reader::do_without(plan& job, const field_step& field, void* owner,
                                                                   const std::byte* start, int depth, bool staged) {
    if (report.wants(job.event_noted, change::defaulted)) report.add(change::defaulted, {});
    set_default(job, field.index, owner, staged);
    return done(pass_over(*field.inner, start, depth));
}

KEEPSAKE_DETAIL_INLINE outcome planned_reader::read_field(plan& job, const field_step& field, void* owner, int depth,
                                                          bool staged) {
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
    return do_without(job, field, owner, start, depth, staged);
}

KEEPSAKE_DETAIL_NOINLINE inline bool planned_reader::pass_field(const field_step& field, int depth) {
    const std::byte* start = at;
    leave_out();
    if (!skip(*field.stored, depth)) return false;
    if (field.does == field_step::type::keep) kept_.append(start, static_cast<std::size_t>(at - start));
    return true;
}

KEEPSAKE_DETAIL_NOINLINE inline void start_chunk(std::shared_ptr<kept_chunk>& chunk,
                                                 const std::shared_ptr<const schema>& type, tables context,
                                                 std::size_t size) {
    constexpr std::size_t most_bytes = 4096;
    const std::size_t count =
        chunk ? std::clamp(most_bytes / (size + sizeof(kept_block)), std::size_t{1}, 2 * chunk->blocks.size()) : 1;
    auto made = std::make_shared<kept_chunk>(kept_chunk{type, std::move(context)});
    made->blocks.resize(count);
    made->data.resize(count * size);
    chunk = std::move(made);
}

KEEPSAKE_DETAIL_INLINE unknown_fields add_block(const std::shared_ptr<kept_chunk>& chunk, byte_view kept) {
    std::byte* room = chunk->data.data() + std::exchange(chunk->used, chunk->used + kept.size());
    copy_short(room, kept.data(), kept.size());
    return unknown_fields(
        {chunk, &(chunk->blocks[chunk->count++] = {chunk->type.get(), &chunk->context, {room, kept.size()}})});
}

/// For fields whose bytes refer to the load's tables. Empty after a failure.
KEEPSAKE_DETAIL_NOINLINE inline unknown_fields keep_with_tables(walker& in, const std::shared_ptr<const schema>& type,
                                                                byte_view kept, int depth) {
    if (in.context().added) {
        const walker::detour inside(in, in.beside(kept));
        in.keeping = true;
        const bool copied = in.skip(type->root(), depth);
        in.keeping = false;
        if (!copied) return {};
    }
    in.context().hold();
    std::shared_ptr<kept_chunk> own;
    start_chunk(own, type, in.context(), kept.size());
    return add_block(own, kept);
}

KEEPSAKE_DETAIL_NOINLINE inline bool planned_reader::keep_fields(const plan& job, product_plan& fields,
                                                                 std::size_t start, void* target, bool staged) {
    const byte_view kept = kept_.from(start);
    kept_.size = start;
    // A retained struct's own keeper would not reach the step's result.
    if (job.mode.old_struct) {
        if (fields.kept_type) *old_rest = {&fields.kept_type->root(), kept, &context()};
        return true;
    }
    unknown_fields block;
    if (fields.kept_type && fields.kept_type->root().dynamic) {
        block = keep_with_tables(*this, fields.kept_type, kept, options.limits.max_depth);
        if (block.empty()) return false;
    } else if (fields.kept_type) {
        const kept_chunk* open = fields.chunk.get();
        if (open == nullptr || open->count == open->blocks.size() || open->data.size() - open->used < kept.size())
            start_chunk(fields.chunk, fields.kept_type, {}, kept.size());
        block = add_block(fields.chunk, kept);
    }
    if (!block.empty() && !spend(internals::of(block)->cost(), 1)) return false;
    if (!job.own->open) {
        leftovers.push_back({field_names(), std::move(block)});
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
                                                   void* object, int depth, kept_bytes& kept) {
    const std::byte* const end = in.end;
    for (const simple_step& step : fields.simple) {
        std::byte* target = static_cast<std::byte*>(object) + step.offset;
        std::size_t size = step.size;
        if (KEEPSAKE_DETAIL_RARELY(static_cast<std::size_t>(end - at) < size)) return nullptr;
        if ((step.does & simple_step::copy) != 0) {
            copy_short(target, at, size);
        } else if ((step.does & simple_step::bounded) != 0) {
            if (KEEPSAKE_DETAIL_RARELY(static_cast<std::uint64_t>(*at) > step.bits)) return nullptr;
            *target = *at;
        } else if ((step.does & simple_step::widen) != 0) {
            store_native(target, (load_bits(at, size) ^ step.bits) - step.bits, step.own_size);
        } else if (step.does != simple_step::skip) {
            if ((step.does & simple_step::pass) != 0) {
                const std::byte* next = glance_past(*step.stored, at, end, depth);
                if (KEEPSAKE_DETAIL_RARELY(next == nullptr)) return nullptr;
                size = static_cast<std::size_t>(next - at);
            }
            if ((step.does & simple_step::keep) != 0) kept.append(at, size);
        }
        at += size;
        if (step.compiled == nullptr) continue;
        at = step.compiled->read(in, at, static_cast<std::byte*>(object) + step.compiled_offset, depth);
        if (KEEPSAKE_DETAIL_RARELY(at == nullptr)) return nullptr;
    }
    return at;
}

/// After false, either the load has failed or the struct needs the general reader.
KEEPSAKE_DETAIL_INLINE bool planned_reader::read_simply(const plan& job, product_plan& fields, void* target,
                                                        int depth) {
    const std::size_t memory = in.memory;
    const std::size_t kept = kept_.size;
    const std::byte* next = read_steps(in, at, fields, target, depth, kept_);
    if (KEEPSAKE_DETAIL_RARELY(next == nullptr)) {
        in.memory = memory;
        kept_.size = kept;
        return false;
    }
    at = next;
    for (const std::size_t field : fields.defaults) job.ops->children[field].set_default(target, nullptr);
    return (!job.own->open && !fields.kept_type) || keep_fields(job, fields, kept, target, false);
}

KEEPSAKE_DETAIL_NOINLINE inline bool planned_reader::read_one_simply(const plan& job, product_plan& fields,
                                                                     void* target, int depth) {
    if (!read_simply(job, fields, target, depth)) return false;
    report.add_all(fields.simple_notes, fields.simple_noted);
    return true;
}

/// Appends elements like the one that was just read, which has made the report's entries for them. Returns one that it
/// has appended and could not read, or null.
KEEPSAKE_DETAIL_NOINLINE inline void* planned_reader::append_simply(plan& job, void* target, int depth,
                                                                    std::size_t& index, std::size_t count) {
    const plan& element = *job.inner.front();
    const auto append = job.ops->as<collection_ops>().append;
    for (product_plan& fields = *element.plain; index != count; ++index) {
        prefetch(at, 1024);
        void* item = append(target);
        prefetch_lines(item, 1024, element.ops->life.size);
        if (!read_simply(element, fields, item, depth - 1)) return item;
    }
    return nullptr;
}

/// Null after a failure.
KEEPSAKE_DETAIL_NOINLINE inline product_plan* planned_reader::start_product(plan& job, void* target) {
    const schema_node* kept_type = nullptr;
    std::size_t kept_number = 0;
    if (!read_kept_type(*job.stored, kept_type, kept_number)) return nullptr;
    product_plan& fields = kept_type == nullptr && job.plain ? *job.plain : plan_product(cache, job, kept_type);
    if (KEEPSAKE_DETAIL_RARELY(fields.failure)) {
        fail(*fields.failure);
        return nullptr;
    }
    if (KEEPSAKE_DETAIL_RARELY(!fields.bound)) bind_product(job, fields, target);
    report.add_all(fields.notes, fields.noted);
    return &fields;
}

KEEPSAKE_DETAIL_NOINLINE inline outcome planned_reader::read_product(plan& job, void* target, int depth, bool staged) {
    product_plan* fields = start_product(job, target);
    if (fields == nullptr) return outcome::failed;
    if (!staged && is_simple(*fields, depth) && (read_one_simply(job, *fields, target, depth) || failure))
        return done(!failure);
    const std::size_t kept = kept_.size;
    for (const field_step& field : fields->steps) {
        const place_step along(*this, job, field);
        const bool reads = field.does == field_step::type::read;
        if (reads && !staged && place == nullptr && field.inner->compiled && field.field->property == nullptr &&
            field.field->stable && read_compiled(*field.inner, static_cast<std::byte*>(target) + field.offset, depth))
            continue;
        const step here(*this, field.name);
        if (const outcome result =
                reads ? read_field(job, field, target, depth, staged) : done(pass_field(field, depth));
            result != outcome::ok) {
            kept_.size = kept;
            return result;
        }
    }
    for (const std::size_t field : fields->defaults) set_default(job, field, target, staged);
    return done((!job.own->open && !fields->kept_type) || keep_fields(job, *fields, kept, target, staged));
}

} // namespace keepsake::detail

#endif
