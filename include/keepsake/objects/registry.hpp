#ifndef KEEPSAKE_OBJECTS_REGISTRY_HPP
#define KEEPSAKE_OBJECTS_REGISTRY_HPP

#include <keepsake/base/internals.hpp>
#include <keepsake/base/result.hpp>
#include <keepsake/objects/object_type.hpp>
#include <keepsake/objects/script_class.hpp>
#include <keepsake/schema/lock.hpp>

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#if KEEPSAKE_HAS_RTTI
#include <typeinfo>
#endif

namespace keepsake {
namespace detail {

struct registered_type {
    const object_type* type = nullptr;
    /// The stored name, then the former ones.
    std::vector<std::string> names{};
    std::function<void*()> factory{};
    /// `typeid(T).name()`, and the `type_info` itself, where there is RTTI.
    const char* runtime_name = "";
    const void* runtime_type = nullptr;
};

/// Entries by any of their names, and by C++ type.
template <class Entry>
class name_table {
public:
    name_table() = default;
    name_table(const name_table&) = delete;
    name_table(name_table&&) noexcept = default;
    name_table& operator=(const name_table&) = delete;
    name_table& operator=(name_table&&) noexcept = default;
    ~name_table() = default;

    /// Null, with `problem` set, if a name or the type is there already.
    const Entry* add(const type_id& id, Entry entry, std::optional<error>& problem) {
        for (const std::string& name : entry.names) {
            if (find(name) == nullptr && find(id) == nullptr) continue;
            problem.emplace(errc::invalid_registry,
                            join({"\"", name, "\" or its type, ", id.name(), ", is in the registry twice"}));
            return nullptr;
        }
        const Entry& added = entries_.emplace_back(std::move(entry));
        for (const std::string& name : added.names) by_name_.emplace(name, &added);
        by_hash_.emplace(id.hash, std::pair(&id, &added));
        return &added;
    }

    [[nodiscard]] const Entry* find(std::string_view name) const {
        const auto found = by_name_.find(name);
        return found != by_name_.end() ? found->second : nullptr;
    }

    [[nodiscard]] const Entry* find(const type_id& id) const {
        for (auto [at, end] = by_hash_.equal_range(id.hash); at != end; ++at) {
            if (*at->second.first == id) return at->second.second;
        }
        return nullptr;
    }

    /// By the name in a save, or by one of the former names that came with it. `ambiguous` is set if they disagree.
    [[nodiscard]] const Entry* find(const schema_name& stored, bool& ambiguous) const {
        const Entry* found = find(stored.name);
        for (const std::string_view former : stored.former) {
            const Entry* other = find(former);
            ambiguous = ambiguous || (found != nullptr && other != nullptr && other != found);
            if (found == nullptr) found = other;
        }
        return found;
    }

    [[nodiscard]] const std::deque<Entry>& entries() const noexcept { return entries_; }

private:
    std::deque<Entry> entries_;
    std::unordered_map<std::string_view, const Entry*> by_name_;
    std::unordered_multimap<std::size_t, std::pair<const type_id*, const Entry*>> by_hash_;
};

struct registry_tables {
    name_table<registered_type> types;
    name_table<script_class_entry> script_classes;
    std::unordered_multimap<std::string_view, const registered_type*> by_runtime_name;
    std::optional<error> problem;

#if KEEPSAKE_HAS_RTTI
    /// By name as well, since each shared library may have its own `type_info`; but not in an unnamed namespace
    /// or, which a leading Z says, in a function.
    [[nodiscard]] const registered_type* find(const std::type_info& dynamic) const {
        const std::string_view name = dynamic.name();
        for (auto [at, end] = by_runtime_name.equal_range(name); at != end; ++at) {
            if (*static_cast<const std::type_info*>(at->second->runtime_type) == dynamic ||
                !(in_unnamed_namespace(name) || name.starts_with('Z')))
                return at->second;
        }
        return nullptr;
    }
#endif
};

} // namespace detail

/// The types that can be behind a pointer to a base, and the classes that scripts can hold. Nothing registers itself:
/// fill one at start-up and pass it as `types` in the save and load options. Threads can share one that is not
/// changing.
class type_registry {
public:
    /// Adds a type under its `KEEPSAKE_TYPE` name and former names. Pointers can hold it as any of its saved bases, and
    /// as any of `Bases`, such as interfaces without saved fields.
    template <class T, class... Bases>
    type_registry& add() {
        return add<T, Bases...>(&detail::make_blank_object<T>);
    }

    /// With a factory, which makes the object that the saved fields are then loaded into.
    template <class T, class... Bases>
        requires(std::is_convertible_v<T*, Bases*> && ...)
    type_registry& add(std::type_identity_t<std::function<std::unique_ptr<T>()>> factory) {
        static_assert(detail::stored_name_of<T>() != nullptr,
                      "keepsake: a registered type needs a stored name; give it one with KEEPSAKE_TYPE");
        detail::registered_type entry{&detail::get_object_type<T, Bases...>()};
        const auto spec = detail::type_spec_of<T>();
        entry.names.emplace_back(spec.name != nullptr ? spec.name : "");
        detail::each_name<detail::option_kind::former>(spec.options,
                                                       [&](const char* name) { entry.names.emplace_back(name); });
        entry.factory = [make = std::move(factory)]() -> void* { return make().release(); };
#if KEEPSAKE_HAS_RTTI
        entry.runtime_name = typeid(T).name();
        entry.runtime_type = &typeid(T);
#endif
        if (const auto* added = tables_.types.add(detail::type_id_of<T>, std::move(entry), tables_.problem))
            tables_.by_runtime_name.emplace(added->runtime_name, added);
        return *this;
    }

    template <class T>
    type_registry& add(const script_class<T>& policy) {
        if (policy.entry_.mistake != nullptr)
            tables_.problem.emplace(errc::invalid_registry, policy.entry_.mistake, policy.entry_.names.front());
        tables_.script_classes.add(detail::type_id_of<T>, policy.entry_, tables_.problem);
        return *this;
    }

    /// An error if an `add` was a mistake. Every save and load that needs the registry then fails with it.
    [[nodiscard]] result<void> status() const {
        return tables_.problem ? result<void>(*tables_.problem) : result<void>();
    }

    /// Adds every registered type, and whatever script classes save, under its stored name.
    void add_to(schema_lock& lock) const {
        const auto add_type = [&](const std::string& name, const detail::object_type* type) {
            if (type != nullptr) lock.add_shape(name, type->get_shape());
        };
        for (const detail::registered_type& entry : tables_.types.entries()) add_type(entry.names.front(), entry.type);
        for (const detail::script_class_entry& entry : tables_.script_classes.entries()) {
            add_type(entry.names.front() + " (state)", entry.state);
            add_type(entry.names.front() + " (host)", entry.hooks.saved);
        }
    }

private:
    friend detail::internals;
    [[nodiscard]] const detail::registry_tables& internals() const noexcept { return tables_; }
    detail::registry_tables tables_;
};

namespace detail {

inline bool usable(const type_registry* types) noexcept { return types != nullptr && !internals::of(*types).problem; }

/// Why a registry that is not `usable` cannot serve for `what`.
inline error registry_problem(const type_registry* types, std::string_view what) {
    error missing(errc::unregistered_type,
                  join({what, " needs a type_registry; pass one as `types` in the options (for a world, in its own)"}));
    return types != nullptr ? internals::of(*types).problem.value_or(missing) : missing;
}

} // namespace detail
} // namespace keepsake

#endif
