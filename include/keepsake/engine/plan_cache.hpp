#ifndef KEEPSAKE_ENGINE_PLAN_CACHE_HPP
#define KEEPSAKE_ENGINE_PLAN_CACHE_HPP

#include <keepsake/engine/document.hpp>
#include <keepsake/engine/plan.hpp>

namespace keepsake::detail {

class plan_cache {
public:
    /// The parsed schema, shared with every earlier one that has the same bytes.
    result<std::shared_ptr<const schema>> intern(byte_view data, const limits& allowed) {
        if (data.size() > allowed.max_schema_size) return schema_too_large(data.size());
        if (const auto found = schemas_.find(as_text(data)); found != schemas_.end()) return found->second;
        auto parsed = schema::parse(data, allowed);
        if (parsed) schemas_.emplace(as_text((*parsed)->stored_bytes()), *parsed);
        return parsed;
    }

    /// For bytes that the library made itself.
    std::shared_ptr<const schema> intern(byte_view data) { return *intern(data, {.max_schema_size = data.size()}); }

    plan& find(const schema_node& stored, const schema_node& own, const read_ops& ops, plan_mode mode) {
        std::unique_ptr<plan>& slot = plans_[key{&stored, &ops, mode}];
        if (slot) return *slot;
        slot = std::make_unique<plan>(plan{&stored, &own, &ops, mode, stored.owner->shared_from_this()});
        if (ops.described != nullptr) slot->described = *ops.described;
        if (ops.described != nullptr && plans_.size() > 2 * swept_size_) sweep();
        return *slot;
    }

    plan& find(const schema_node& stored, const loadable& type, plan_mode mode) {
        if (mode.visit == nullptr && type.schema->graph != nullptr) mode.visit = type.schema->graph->visit;
        const auto found = plans_.find(key{&stored, type.ops, mode});
        if (found != plans_.end() && found->second) return *found->second;
        return find(stored, intern(type.schema->bytes)->root(), *type.ops, mode);
    }

    [[nodiscard]] std::size_t plan_count() const noexcept { return plans_.size(); }
    [[nodiscard]] std::size_t schema_count() const noexcept { return schemas_.size(); }

    /// A number that no earlier load through this cache had.
    std::uint64_t next_load() noexcept { return ++loads_; }

private:
    /// Drops the plans of run-time types that are gone.
    KEEPSAKE_DETAIL_COLD void sweep() {
        std::erase_if(plans_, [](const auto& entry) {
            return entry.second && entry.second->described && entry.second->described->expired();
        });
        swept_size_ = plans_.size();
    }

    struct key {
        const schema_node* stored;
        const read_ops* ops;
        plan_mode mode;
        friend bool operator==(const key&, const key&) = default;
    };

    struct key_hash {
        std::size_t operator()(const key& of) const noexcept {
            return std::hash<const void*>()(of.stored) * 31 + std::hash<const void*>()(of.ops);
        }
    };

    std::unordered_map<std::string_view, std::shared_ptr<const schema>> schemas_;
    std::unordered_map<key, std::unique_ptr<plan>, key_hash> plans_;
    std::size_t swept_size_ = 0;
    std::uint64_t loads_ = 0;
};

} // namespace keepsake::detail

#endif
