#ifndef KEEPSAKE_BINARY_READ_CONTAINERS_HPP
#define KEEPSAKE_BINARY_READ_CONTAINERS_HPP

#include <keepsake/binary/planned_reader.hpp>
#include <keepsake/binary/read_dispatch.hpp>
#include <keepsake/binary/read_products.hpp>

#include <cstddef>

// The planned reader for collections, arrays, optionals, variants and converted types.
namespace keepsake::detail {

inline void planned_reader::note_dropped(plan& job) {
    if (report.wants(job.event_noted, change::dropped)) report.add(change::dropped, {});
}

/// Adds one element. It is `missing` if the container has its key already. `like_the_last` says that an earlier element
/// has been read, and so has made the report's entries for a simple struct.
KEEPSAKE_DETAIL_INLINE outcome planned_reader::read_element(plan& job, void* target, int depth, bool like_the_last) {
    plan& element = *job.inner.front();
    if (job.ops->part != nullptr) {
        void* item = job.ops->part(target, 0);
        if (like_the_last && !element.compiled && element.plain && read_simply(*element.plain, item, depth - 1))
            return outcome::ok;
        const outcome result = read(element, item, depth, false);
        if (result == outcome::missing) job.ops->pop(target);
        return result;
    }
    const staging::scope temporary(stack);
    staging::entry& entry = stack.add(element.ops->size, element.ops->align);
    element.ops->construct(entry.source, nullptr);
    entry.destroy = element.ops->destroy;
    const outcome result = read(element, entry.source, depth, false);
    return result != outcome::ok || job.ops->insert(target, entry.source) ? result : outcome::missing;
}

inline outcome planned_reader::read_collection(plan& job, void* target, int depth) {
    std::size_t count = 0;
    if (!read_length(*job.stored, count) || !spend(count, job.ops->cost)) return outcome::failed;
    if (job.ops->cannot_take != nullptr && job.ops->cannot_take(target, count)) {
        return done(fail(errc::null_reference,
                         "the container's comparator or hasher is null; give it one in the member's "
                         "initializer, or load_into a container that has one"));
    }
    job.ops->start(target, count);
    bool dropped = false;
    for (step element(*this); element.index < count; ++element.index) {
        const std::byte* start = at;
        prefetch(at, 1024);
        const outcome result = read_element(job, target, depth, element.index != 0);
        if (result == outcome::ok) continue;
        if (result != outcome::missing || job.mode.in_key) return result;
        if (!pass_over(*job.inner.front(), start, depth)) return outcome::failed;
        dropped = true;
    }
    job.ops->finish(target);
    if (dropped) note_dropped(job);
    return outcome::ok;
}

/// Elements keep their positions: one that the save lacks, or that cannot be read, stays as it is.
inline outcome planned_reader::read_array(plan& job, void* target, int depth, bool staged) {
    std::size_t count = 0;
    if (!read_length(*job.stored, count)) return outcome::failed;
    plan& inner = *job.inner.front();
    bool dropped = false;
    for (step element(*this); element.index < count; ++element.index) {
        const std::byte* start = at;
        const outcome result = element.index < job.own->length
                                   ? read_unspoiled(inner, job.ops->part(target, element.index), depth, staged)
                                   : outcome::missing;
        if (result == outcome::ok) continue;
        if (result != outcome::missing || job.mode.in_key) return result;
        if (!pass_over(inner, start, depth)) return outcome::failed;
        dropped = true;
    }
    if (dropped) note_dropped(job);
    if (count < job.own->length && report.wants(job.event_noted, change::defaulted)) {
        report.add(change::defaulted,
                   join({"the save has ", decimal(count), " of ", decimal(job.own->length), " elements"}), "[]");
    }
    return outcome::ok;
}

inline outcome planned_reader::read_optional(plan& job, void* target, int depth, bool staged) {
    std::size_t present = 1;
    if (job.does != action::wrap && !read_index(present, 2, "optional flag")) return outcome::failed;
    if (job.does == action::unwrap)
        return present == 0 ? outcome::missing : read(*job.inner.front(), target, depth, staged);
    const outcome result =
        present == 0 ? outcome::ok : read(*job.inner.front(), job.ops->part(target, 0), depth, false);
    if (present == 0 || result != outcome::ok) job.ops->start(target, 0);
    return result;
}

inline outcome planned_reader::read_variant(plan& job, void* target, int depth) {
    std::size_t index = 0;
    if (!read_index(index, job.matches.size(), "variant index")) return outcome::failed;
    if (job.inner[index] == nullptr) return lose_name(job, job.matches[index], describe(*job.stored->children[index]));
    plan& chosen = *job.inner[index];
    const outcome result = read(chosen, job.ops->part(target, job.matches[index]), depth, false);
    // Enums have no stored name, so a changed one may be another enum that shares an enumerator.
    const bool guessed = !chosen.compiled && (chosen.own->of == kind::enumeration || chosen.own->of == kind::flags);
    if (guessed && report.wants(job.event_noted, change::converted))
        report.add(change::converted, "matched by a shared enumerator");
    return result;
}

inline outcome planned_reader::read_converted(plan& job, void* target, int depth, bool staged, commit_function set) {
    plan& inner = *job.inner.front();
    staging::scope temporaries(stack);
    staging::entry& saved = stack.add(inner.ops->size, inner.ops->align);
    inner.ops->construct(saved.source, nullptr);
    saved.destroy = inner.ops->destroy;
    const std::byte* start = at;
    if (const outcome result = read(inner, saved.source, depth, false); result != outcome::ok) return result;

    if (const result<void> made = job.ops->restore(stack, saved.source, set, target); !made) {
        at = start;
        return done(fail(made.error()));
    }
    if (staged) temporaries.keep();
    else temporaries.commit();
    return outcome::ok;
}

} // namespace keepsake::detail

#endif
