#ifndef KEEPSAKE_ENGINE_PLANNED_READER_HPP
#define KEEPSAKE_ENGINE_PLANNED_READER_HPP

#include <keepsake/base/polymorphic_base.hpp>
#include <keepsake/engine/plan_cache.hpp>
#include <keepsake/engine/reporter.hpp>
#include <keepsake/schema/value/unknown_fields.hpp>

namespace keepsake::detail {

/// Whether `load_into` goes into the type's parts, and does not replace it as a whole.
inline bool updates_in_place(const read_ops& type) noexcept { return type.is_product() || type.of == form::array; }
inline bool can_replace(const read_ops& type) noexcept {
    return type.life.construct != nullptr && type.move_over != nullptr;
}

/// A blank that is moved over `target` when `stack` commits.
inline void* stage_replacement(staging& stack, const read_ops& type, void* target) {
    staging::entry& entry = type.life.make(stack, target);
    entry.commit = type.move_over;
    entry.target = target;
    return entry.source;
}

/// Has valid bytes of a fixed-size type read when `stack` commits.
void stage_fixed(staging& stack, const read_ops& type, const std::byte* at, void* target);

/// A `read_function` that changes nothing until the reader's stack commits.
const std::byte* stage_value(reader& in, const std::byte* at, void* target, int depth, const read_ops& self);

/// For a payload of the type's own schema and without tables. After false, the planned reader has to look.
KEEPSAKE_DETAIL_INLINE bool read_exact(byte_view data, read_function read, const read_ops& type, void* target,
                                       const limits& allowed) {
    staging stack;
    reader in{data.data() + data.size(), memory_budget(allowed, data.size()), &stack};
    if (read(in, data.data(), target, allowed.max_depth, type) != in.end) return false;
    stack.commit();
    return true;
}

/// The objects that one load has made. The objects layer implements it, and starts one at the first pointer.
/// Destroying it releases them all, unless `commit` was called.
class object_resolver : public polymorphic_base {
public:
    /// Reports what only the whole load shows.
    virtual void conclude(planned_reader& in) = 0;
    virtual void commit() = 0;
};

/// Unknown fields of a struct that has no member for them, with the names that lead to it.
struct leftover {
    std::vector<std::string_view> path;
    unknown_fields fields;
};

/// Runs plans. It alone makes errors and reports, and it hands whatever is unchanged to `read_ops::read`.
///
/// When `staged`, nothing in the target changes until `stack` commits. Otherwise the target is a fresh object, which
/// the caller discards after a failure.
class planned_reader : public walker {
public:
    planned_reader(const payload& source, const load_options& given, plan_cache& plans)
        : walker(source, given.limits.max_memory), options(given), cache(plans),
          report(*this, given, plans.next_load()) {
        in.stack = &stack;
    }

    const load_options& options;
    plan_cache& cache;
    reporter report;
    std::vector<leftover> leftovers;
    std::unique_ptr<object_resolver> objects;
    staging stack;

    outcome read(plan& job, void* target, int depth, bool staged);

    /// Reads the current payload and its objects, in this order: fill, check, commit.
    /// `size` is that of the document or the record.
    bool read_root(plan& job, void* target, bool staged, std::size_t size);

    static outcome done(bool ok) noexcept { return ok ? outcome::ok : outcome::failed; }

private:
    outcome read_by_plan(plan& job, void* target, int depth, bool staged);

    outcome read_unspoiled(plan& job, void* target, int depth, bool staged);
    bool read_compiled(plan& job, void* target, int depth);
    outcome refuse_value(plan& job);
    outcome lose_name(plan& job, std::size_t match, std::string_view name);
    bool pass_over(const plan& job, const std::byte* start, int depth);

    outcome read_number(plan& job, void* target);
    outcome read_enum(plan& job, void* target);
    outcome read_text(plan& job, void* target);
    outcome read_bits(plan& job, void* target);

    outcome read_collection(plan& job, void* target, int depth);
    outcome read_element(plan& job, void* target, int depth, bool like_the_last);
    outcome read_array(plan& job, void* target, int depth, bool staged);
    outcome read_optional(plan& job, void* target, int depth, bool staged);
    outcome read_variant(plan& job, void* target, int depth);
    /// With `set`, `target` is the owner of a property.
    outcome read_converted(plan& job, void* target, int depth, bool staged, commit_function set = nullptr);
    void note_dropped(plan& job);

    outcome read_product(plan& job, void* target, int depth, bool staged);
    KEEPSAKE_DETAIL_INLINE bool read_simply(const product_plan& fields, void* target, int depth);
    outcome read_field(plan& job, const field_step& field, void* owner, int depth, bool staged);
    outcome read_through_setter(const field_step& field, void* owner, int depth, bool staged);
    bool keep_fields(const plan& job, const product_plan& fields, bytes& kept, void* target, bool staged);

    /// Set while the planned reader retraces a value that the compiled one refused.
    bool retracing_ = false;
};

} // namespace keepsake::detail

#endif
