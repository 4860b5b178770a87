#ifndef KEEPSAKE_ENGINE_OBJECT_TABLE_HPP
#define KEEPSAKE_ENGINE_OBJECT_TABLE_HPP

// The objects that a save has met, and what is known of each before it has a number.

#include <keepsake/engine/places.hpp>
#include <keepsake/engine/visit_ops.hpp>

namespace keepsake::detail {

struct object_type;

/// How to write one object.
struct object_source {
    /// Empty where the pointer only observes.
    byte_view schema{};
    const write_ops* type = nullptr;
    const void* object = nullptr;
    /// What a load will spend on making it.
    std::size_t cost = 0;
    /// Keeps the object, and so its address, until the save ends. Null for an object with one owner.
    std::shared_ptr<const void> holder{};
    std::shared_ptr<live_object> live{};
    /// Null unless it is a C++ object that lasts as long as the save.
    const object_type* lasting = nullptr;
    /// The kind of shared pointer that holds it. Null for the standard one.
    const type_id* family = nullptr;
    /// Whether loading it twice gives one object, as the host's hooks do.
    bool repeatable = false;
    /// Whether a load reads it where it meets it, although it is shared.
    bool nested = false;
};

inline bool same_type(const type_id* a, const type_id* b) noexcept {
    return a == b || (a != nullptr && b != nullptr && *a == *b);
}

/// An object's address and type, or a store's address and an index. Null where sharing is impossible.
struct object_key {
    const void* address = nullptr;
    std::size_t detail = 0;
    const type_id* type = nullptr;

    /// For the shared pointers to this address, once it is known to be part of something else.
    [[nodiscard]] object_key as_alias() const noexcept { return {address, ~detail, type}; }

    friend bool operator==(const object_key& a, const object_key& b) noexcept {
        return a.address == b.address && a.detail == b.detail && same_type(a.type, b.type);
    }
    struct hash {
        std::size_t operator()(const object_key& key) const noexcept {
            return std::hash<const void*>()(key.address) + key.detail;
        }
    };
};

/// A C++ object that a migration step returned. Without a type, it is a script object's cell.
struct pinned_object {
    const object_type* type = nullptr;
    std::shared_ptr<void> owner;
};

struct live_object : public polymorphic_base {
    /// False once the object is gone.
    virtual bool describe(object_key& key, object_source& source) const = 0;
    [[nodiscard]] virtual pinned_object pin() const = 0;
};

/// The `index`th pointer that is not null in an entry's object. Entries count from 1, and 0 is the root.
struct pointer_site {
    std::size_t entry = 0;
    std::size_t index = 0;
};

/// A place to be written.
struct place_source {
    place_state state = place_state::exact;
    /// Null for the root.
    object_key owner{};
    std::size_t count = 0;
    /// Each as a block.
    bytes steps{};
    /// The steps that a load may not have met before.
    std::size_t new_steps = 0;
};

struct object_entry {
    object_key key;
    object_source source{};
    std::unique_ptr<place_source> place{};
    /// The first owning pointer to it, or else the first of the game's.
    pointer_site site{};
    /// Its number in the document, from 1; and that of its schema.
    std::size_t number = 0;
    std::size_t schema = 0;
    /// Its bytes, and the numbers that are missing from them.
    std::size_t data = 0;
    std::size_t data_end = 0;
    std::size_t gaps = 0;
    std::size_t gaps_end = 0;
    bool owned = false;
    bool unique = false;
    /// Whether a pointer of the game's, and not only a kept one, needs it to be found; and whether a weak one does.
    bool needed = false;
    bool needs_owner = false;
    bool written = false;
    bool started = false;

    [[nodiscard]] bool is_object() const noexcept { return !source.schema.empty(); }
};

/// An error, and the pointer that it is about.
struct pointer_fault {
    pointer_site site;
    std::string_view reason;
};

template <class = void>
struct object_table {
    std::deque<object_entry> entries;
    std::unordered_map<object_key, std::size_t, object_key::hash> by_key;
    /// The keys of shared pointers that lead into something else. They outlast an attempt to write the payload.
    std::unordered_set<object_key, object_key::hash> aliases;
    /// Whether this attempt has found more of them, and so has to be made again.
    bool new_aliases = false;
    /// The first mistake in ownership. Finding an alias may explain it away.
    std::optional<pointer_fault> fault;

    object_entry& at(std::size_t entry) noexcept { return entries[entry - 1]; }

    /// 0 if there is none.
    [[nodiscard]] std::size_t find(const object_key& key) const {
        const auto found = by_key.find(key);
        return found != by_key.end() ? found->second : 0;
    }

    std::size_t find_or_add(const object_key& key) {
        const std::size_t next = entries.size() + 1;
        const std::size_t entry = key.address != nullptr ? by_key.try_emplace(key, next).first->second : next;
        if (entry == next) entries.push_back({key});
        return entry;
    }

    void add_alias(const object_key& key) { new_aliases = aliases.insert(key).second || new_aliases; }
    void add_fault(pointer_site site, std::string_view reason) { fault = fault.value_or(pointer_fault{site, reason}); }
};

inline constexpr std::string_view two_owners =
    "this pointer owns an object that something else in the save owns too; mark all but one keepsake::observes";

} // namespace keepsake::detail

#endif
