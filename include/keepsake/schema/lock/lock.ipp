#ifndef KEEPSAKE_SCHEMA_LOCK_LOCK_IPP
#define KEEPSAKE_SCHEMA_LOCK_LOCK_IPP

#include <keepsake/schema/lock/comparison.hpp>
#include <keepsake/schema/lock/lock.hpp>
#include <keepsake/schema/lock/lock_reader.hpp>
#include <keepsake/schema/lock/lock_writer.hpp>

namespace keepsake {

KEEPSAKE_DETAIL_ONCE std::string schema_change::message() const {
    return detail::join({path, path.empty() ? "" : ": ", what, " [forward: ", severity_name(forward),
                         ", backward: ", severity_name(backward), "]", fix.empty() ? "" : " Fix: ", fix});
}

KEEPSAKE_DETAIL_ONCE std::string schema_diff::text() const {
    std::string lines;
    for (const schema_change& item : changes) lines += item.message() + '\n';
    return lines;
}

KEEPSAKE_DETAIL_ONCE std::string schema_lock::text() const {
    std::string out = content_.has_limits ? "keepsake-lock 2\n" : "keepsake-lock 1\n";
    for (const auto& [name, type] : content_.types) detail::lock_writer(out += '\n').write_root(name, type->root());
    return out;
}

KEEPSAKE_DETAIL_ONCE result<schema_lock> schema_lock::parse(std::string_view text) {
    if (text.empty()) return error(errc::empty_input, "the schema lock is empty, or its file is missing");
    detail::lock_reader in(text);
    in.expect("keepsake-lock");
    const std::uint64_t version = in.number();
    if (version > 2 && !in.failure) return error(errc::newer_format, "the schema lock needs a newer Keepsake");
    schema_lock lock;
    lock.content_.has_limits = in.has_limits = version == 2;
    while (!in.done()) {
        const std::string_view name = in.name();
        if (lock.content_.types.contains(name))
            in.fail(detail::join({"only one type called ", detail::in_quotes(name)}));
        const bytes data = in.root();
        if (in.failure) break;
        auto type = detail::schema::parse(data, {}, lock.content_.has_limits);
        if (!type) return type.error().within(name);
        lock.content_.types.emplace(name, std::move(*type));
    }
    if (in.failure) return *in.failure;
    return lock;
}

KEEPSAKE_DETAIL_DEFINE void schema_lock::add_shape(std::string_view name, const detail::shape& root) {
    const bytes data =
        detail::written_by([&](detail::sink& out) { detail::shape_table(root, content_.has_limits).write(out); });
    const auto [entry, is_new] = content_.types.emplace(
        name, *detail::schema::parse(data, {.max_schema_size = data.size()}, content_.has_limits));
    if (!is_new && detail::as_text(entry->second->stored_bytes()) != detail::as_text(data))
        content_.clashes.emplace_back(name);
}

KEEPSAKE_DETAIL_ONCE schema_diff compare(const schema_lock& released, const schema_lock& today) {
    schema_diff diff;
    for (const schema_lock* lock : {&released, &today}) {
        for (const std::string& name : detail::internals::of(*lock).clashes) {
            diff.changes.push_back({name, "two types were added under this name, and only the first is checked",
                                    severity::breaking, severity::breaking, "give each its own name"});
        }
    }
    const detail::named_schemas& current = detail::internals::of(today).types;
    detail::named_schemas added = current;
    for (const auto& [name, before] : detail::internals::of(released).types) {
        auto after = current.find(name);
        const detail::schema_class* stored = before->root().own_class();
        for (auto other = current.begin(); after == current.end() && other != current.end(); ++other) {
            const detail::schema_class* candidate = other->second->root().own_class();
            if (stored != nullptr && candidate != nullptr && candidate->shares_a_name(*stored)) after = other;
        }
        if (after == current.end()) {
            diff.changes.push_back(
                {name, "type removed", severity::breaking, severity::safe,
                 "if it was renamed, add keepsake::was; if it is gone for good, remove it from the released lock"});
            continue;
        }
        added.erase(after->first);
        detail::schema_comparison(diff).run(before->root(), after->second->root(), after->first);
    }
    for (const auto& [name, type] : added)
        diff.changes.push_back({name, "type added", severity::safe, severity::lossy, {}});
    return diff;
}

} // namespace keepsake

#endif
