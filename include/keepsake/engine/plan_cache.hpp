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

    KEEPSAKE_DETAIL_NOINLINE plan& find(const schema_node& stored, const schema_node& own, const read_ops& ops,
                                        const plan_mode& mode) {
        if (plan* known = known_plan({&stored, &ops, mode})) return *known;
        auto made = std::make_unique<plan>(plan{&stored, &own, &ops, mode, stored.owner->shared_from_this()});
        if (ops.described != nullptr) made->described = *ops.described;
        if (ops.described != nullptr && plans_.size() >= 2 * swept_size_) sweep();
        return *plans_.emplace(key{&stored, &ops, mode}, std::move(made)).first->second;
    }

    KEEPSAKE_DETAIL_NOINLINE plan& find(const schema_node& stored, const loadable& type, plan_mode mode) {
        if (mode.visit == nullptr && type.schema->graph != nullptr) mode.visit = type.schema->graph->visit;
        if (plan* known = known_plan({&stored, type.ops, mode})) return *known;
        return find(stored, own_type(*type.schema), *type.ops, mode);
    }

    const schema_node& own_type(const static_schema& type) {
        if (last_own_ == nullptr || as_text(last_own_->stored_bytes()) != as_text(type.bytes))
            last_own_ = intern(type.bytes).get();
        return last_own_->root();
    }

    [[nodiscard]] std::size_t plan_count() const noexcept { return plans_.size(); }
    [[nodiscard]] std::size_t schema_count() const noexcept { return schemas_.size(); }

    /// A number that no earlier load through this cache had.
    std::uint64_t next_load() noexcept { return ++loads_; }

private:
    /// Drops the plans of run-time types that are gone.
    KEEPSAKE_DETAIL_COLD void sweep() {
        std::erase_if(plans_,
                      [](const auto& entry) { return entry.second->described && entry.second->described->expired(); });
        swept_size_ = plans_.size();
        recent_ = {};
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

    using plan_table = std::unordered_map<key, std::unique_ptr<plan>, key_hash>;

    /// Each object behind a pointer asks for its plan, so the last few answers are at hand.
    KEEPSAKE_DETAIL_INLINE plan* known_plan(const key& wanted) {
        const plan_table::value_type*& recent = recent_[(key_hash()(wanted) * 0x9E3779B9 >> 16) % recent_.size()];
        if (recent != nullptr && recent->first == wanted) return recent->second.get();
        const auto found = plans_.find(wanted);
        return found != plans_.end() ? (recent = &*found)->second.get() : nullptr;
    }

    std::unordered_map<std::string_view, std::shared_ptr<const schema>> schemas_;
    plan_table plans_;
    std::array<const plan_table::value_type*, 32> recent_{};
    const schema* last_own_ = nullptr;
    std::size_t swept_size_ = 0;
    std::uint64_t loads_ = 0;
};

} // namespace keepsake::detail

#endif
