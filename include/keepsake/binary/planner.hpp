#ifndef KEEPSAKE_BINARY_PLANNER_HPP
#define KEEPSAKE_BINARY_PLANNER_HPP

#include <keepsake/binary/context.hpp>
#include <keepsake/binary/plan.hpp>
#include <keepsake/schema/match.hpp>

#include <cstddef>
#include <string>
#include <utility>

// Decides what to do for one pair of a stored type and a C++ type.
namespace keepsake::detail {

KEEPSAKE_DETAIL_COLD inline plan& child_plan(plan_cache& cache, const schema_node& stored, const plan& parent,
                                             std::size_t index, plan_mode mode) {
    return cache.find(stored, *parent.own->children[index], parent.ops->children[index].type(), mode);
}

KEEPSAKE_DETAIL_COLD inline void refuse(plan& job, error why, bool tolerable) {
    job.failure = std::move(why);
    job.tolerable = tolerable;
    job.does = action::refuse;
}

KEEPSAKE_DETAIL_COLD inline error changed_kind(const schema_node& stored, const schema_node& own) {
    return {errc::incompatible,
            join({"saved as ", describe(stored), ", which cannot be converted to ", describe(own)})};
}

KEEPSAKE_DETAIL_COLD inline void note_conversion(plan& job, const schema_node& stored) {
    job.notes.push_back({change::converted, {}, join({"from ", describe(stored), " to ", describe(*job.own)})});
}

/// Checks the stored name and versions, and chooses between reading the fields and migrating first.
KEEPSAKE_DETAIL_COLD inline void plan_versions(plan& job, const schema_node& stored) {
    const schema_node& own = *job.own;
    job.does = action::product;
    if (job.mode.migrated) return;
    if (!job.mode.old_struct) {
        if (auto wrong = different_type(stored, own, job.mode.root))
            return refuse(job, std::move(*wrong), !job.mode.root);
        if (auto newer = too_new(stored, own)) return refuse(job, std::move(*newer), false);
    }
    for (std::size_t i = 0; i < own.classes.size(); ++i) {
        const schema_class& mine = own.classes[i];
        const class_ops& ops = job.ops->classes[i];
        std::uint32_t saved = job.mode.old_struct && !mine.is_base
                                  ? mine.version
                                  : stored_version(stored, own, mine, ops.first_field, ops.end_field);
        if (saved == 0 && mine.needs > 1) {
            return refuse(job,
                          {errc::migration_failed,
                           join({"a migration made this \"", mine.name,
                                 "\" without saying which version it is; use value::record(name, version)"})},
                          false);
        }
        if (saved == 0) saved = mine.version;
        if (saved < mine.oldest) return refuse(job, too_old(mine, saved), false);
        const std::string versions = join({mine.name, " from version ", decimal(saved), " to ", decimal(mine.version)});
        if (saved > mine.version) job.notes.push_back({change::newer_version, {}, versions});
        if (saved < mine.needs) {
            job.notes.push_back({change::migrated, {}, versions});
            job.does = action::custom;
        }
        if (const schema_class* named = find_class(stored, mine); named != nullptr && named->name != mine.name) {
            job.notes.push_back({change::renamed, {}, join({"type saved as \"", named->name, "\""})});
        }
        job.versions.push_back(saved);
    }
}

/// `high_resolution_clock` is the system clock in libstdc++, and the steady clock in other standard libraries.
inline bool high_resolution_times(const schema_node& stored, const schema_node& own) noexcept {
#ifdef __GLIBCXX__
    constexpr std::pair here_and_there{clock_kind::system, clock_kind::steady};
#else
    constexpr std::pair here_and_there{clock_kind::steady, clock_kind::system};
#endif
    const auto counts_as = [](const schema_node& node, clock_kind clock) {
        return node.clock == static_cast<std::uint32_t>(clock) && node.numerator == 1 &&
               node.denominator == 1'000'000'000 && node.child().of == kind::int64;
    };
    return counts_as(own, here_and_there.first) && counts_as(stored, here_and_there.second);
}

/// False if the kinds do not go together.
KEEPSAKE_DETAIL_COLD inline bool plan_by_kind(plan_cache& cache, plan& job, const schema_node& stored) {
    const schema_node& own = *job.own;
    const plan_mode nested{.in_key = job.mode.in_key};
    if (is_number(own.of) && is_number(stored.of)) {
        if (own.of != stored.of) note_conversion(job, stored);
        job.does = action::number;
    } else if (is_list(own.of) && is_list(stored.of)) {
        if (own.of != stored.of || own.length != stored.length) note_conversion(job, stored);
        // A map's entry cannot do without either half, so only its key is marked, when the entry is planned.
        job.inner = {&child_plan(cache, stored.child(), job, 0,
                                 {.in_key = nested.in_key || own.of == kind::set, .map_entry = own.of == kind::map})};
        job.does = own.of == kind::array ? action::array : action::collection;
    } else if (own.of != stored.of || (own.clock != stored.clock && !high_resolution_times(stored, own))) {
        return false;
    } else if (own.of == kind::record) {
        plan_versions(job, stored);
    } else if (own.of == kind::tuple) {
        job.does = action::product;
        return own.children.size() == stored.children.size();
    } else if (own.of == kind::enumeration || own.of == kind::flags) {
        job.matches = match_enumerators(stored, own);
        job.does = own.of == kind::flags ? action::flags : action::enumeration;
    } else if (own.of == kind::variant) {
        job.matches = match_alternatives(stored, own);
        job.inner.assign(job.matches.size(), nullptr);
        for (std::size_t i = 0; i < job.matches.size(); ++i) {
            if (job.matches[i] < many_matches)
                job.inner[i] = &child_plan(cache, *stored.children[i], job, job.matches[i], nested);
        }
        job.does = action::variant;
    } else {
        if (!identical(stored, own)) note_conversion(job, stored);
        if (own.clock != stored.clock)
            job.notes.push_back({change::rounded, {}, "the ticks are kept, but not their epoch"});
        if (own.of == kind::time) job.ratio = time_ratio(stored, own);
        job.does = own.of == kind::time ? action::time : own.of == kind::bitset ? action::bitset : action::string;
    }
    return true;
}

KEEPSAKE_DETAIL_COLD inline void make_plan(plan_cache& cache, plan& job) {
    const schema_node& own = *job.own;
    const form target = job.ops->of;
    const plan_mode nested{.in_key = job.mode.in_key};
    job.notes.clear(); // an exception may have ended an earlier attempt
    job.versions.clear();
    job.exact = identical(*job.stored, own);
    job.compiled = job.exact && !job.stored->dynamic;
    job.spoils = !job.compiled && target != form::record && target != form::number && target != form::enumeration &&
                 target != form::time;

    if (target == form::converted) {
        const schema_node& content = job.stored->of == kind::optional ? job.stored->child() : *job.stored;
        if (job.ops->marked && content.of == kind::marked && content.marked_as != own.marked_as) {
            return refuse(job, changed_kind(*job.stored, own), true);
        }
        job.inner = {&cache.find(*job.stored, job.ops->marked ? own.child() : own, job.ops->children[0].type(),
                                 {.in_key = nested.in_key, .root = job.mode.root})};
        job.does = action::converted;
        return;
    }
    if (target == form::dynamic) {
        job.does = action::custom;
        return;
    }
    const schema_node& stored = *(job.stored = &job.stored->unmarked());
    if (stored.of == kind::any) {
        job.does = action::dispatch;
    } else if (target == form::optional) {
        const bool wrapped = stored.of == kind::optional;
        if (!wrapped) note_conversion(job, stored);
        const plan_mode inside{.in_key = nested.in_key,
                               .root = job.mode.root,
                               .collect = job.mode.collect,
                               .collect_nested = job.mode.collect_nested};
        job.inner = {&child_plan(cache, wrapped ? stored.child() : stored, job, 0, inside)};
        job.does = wrapped ? action::optional : action::wrap;
    } else if (target == form::pointer &&
               (stored.of == kind::pointer || (stored.of == kind::optional && stored.child().of == kind::any))) {
        job.does = action::custom; // the second is how a migration's null is stored
    } else if (stored.of == kind::optional) {
        note_conversion(job, stored);
        job.inner = {&cache.find(stored.child(), own, *job.ops, job.mode)};
        job.does = action::unwrap;
    } else if (!plan_by_kind(cache, job, stored)) {
        error why = changed_kind(stored, own);
        const bool root = job.mode.root;
        refuse(job, root ? error(errc::wrong_type, why.reason()) : std::move(why), !root);
    }
}

} // namespace keepsake::detail

#endif
