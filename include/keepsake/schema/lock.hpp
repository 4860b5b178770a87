#ifndef KEEPSAKE_SCHEMA_LOCK_HPP
#define KEEPSAKE_SCHEMA_LOCK_HPP

#include <keepsake/base/internals.hpp>
#include <keepsake/base/result.hpp>
#include <keepsake/schema/compare.hpp>
#include <keepsake/schema/diagnose.hpp>
#include <keepsake/schema/lock_reader.hpp>
#include <keepsake/schema/lock_writer.hpp>
#include <keepsake/schema/static_schema.hpp>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keepsake {

namespace detail {

using named_schemas = std::map<std::string, std::shared_ptr<const schema>, std::less<>>;

} // namespace detail

/// The schemas of a game's saved types, by name. Commit its `text()` with each release, and have a test `compare` that
/// with today's types.
class schema_lock {
public:
    /// Adds a root type with everything inside it. If another has the name, `compare` says so.
    template <class T>
    schema_lock& add(std::string_view name) {
        detail::diagnose<T>();
        add_shape(name, detail::get_shape<T>());
        return *this;
    }

    [[nodiscard]] std::string text() const {
        std::string out = has_limits_ ? "keepsake-lock 2\n" : "keepsake-lock 1\n";
        for (const auto& [name, type] : types_) detail::lock_writer(out += '\n').write_root(name, type->root());
        return out;
    }

    /// An error names the line.
    static result<schema_lock> parse(std::string_view text) {
        if (text.empty()) return error(errc::empty_input, "the schema lock is empty, or its file is missing");
        detail::lock_reader in(text);
        in.expect("keepsake-lock");
        const std::uint64_t version = in.number();
        if (version > 2 && !in.failure) return error(errc::newer_format, "the schema lock needs a newer Keepsake");
        schema_lock lock;
        lock.has_limits_ = in.has_limits = version == 2;
        while (!in.done()) {
            const std::string_view name = in.name();
            if (lock.types_.contains(name)) in.fail(detail::join({"only one type called ", detail::in_quotes(name)}));
            const bytes data = in.root();
            if (in.failure) break;
            auto type = detail::schema::parse(data, {}, lock.has_limits_);
            if (!type) return type.error().within(name);
            lock.types_.emplace(name, std::move(*type));
        }
        if (in.failure) return *in.failure;
        return lock;
    }

private:
    friend detail::internals;
    friend class type_registry;
    [[nodiscard]] const detail::named_schemas& internals() const noexcept { return types_; }

    friend schema_diff compare(const schema_lock& released, const schema_lock& today);

    void add_shape(std::string_view name, const detail::shape& root) {
        const bytes data =
            detail::written_by([&](detail::sink& out) { detail::shape_table(root, has_limits_).write(out); });
        const auto [entry, is_new] =
            types_.emplace(name, *detail::schema::parse(data, {.max_schema_size = data.size()}, has_limits_));
        if (!is_new && detail::as_text(entry->second->stored_bytes()) != detail::as_text(data))
            clashes_.emplace_back(name);
    }

    detail::named_schemas types_;
    std::vector<std::string> clashes_;
    /// Version 1 of the text has only what saves say.
    bool has_limits_ = true;
};

/// Every change from a released lock to today's. Types are paired by their names in the lock, or else by stored name.
inline schema_diff compare(const schema_lock& released, const schema_lock& today) {
    schema_diff diff;
    for (const schema_lock* lock : {&released, &today}) {
        for (const std::string& name : lock->clashes_) {
            diff.changes.push_back({name, "two types were added under this name, and only the first is checked",
                                    severity::breaking, severity::breaking, "give each its own name"});
        }
    }
    const detail::named_schemas& current = detail::internals::of(today);
    detail::named_schemas added = current;
    for (const auto& [name, before] : detail::internals::of(released)) {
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
