#ifndef KEEPSAKE_ENGINE_PENDING_VALUES_HPP
#define KEEPSAKE_ENGINE_PENDING_VALUES_HPP

// A migration step is given its struct as a `value` whose parts are decoded only when it looks at them.

#include <keepsake/base/stable_list.hpp>
#include <keepsake/engine/anchors.hpp>
#include <keepsake/schema/value/value_reader.hpp>

namespace keepsake::detail {

/// To find a field's end is to go over it. This remembers enough ends that the migrations inside need not do so again.
template <class = void>
class end_memory final : public known_ends {
public:
    KEEPSAKE_DETAIL_LEAN bool skip(walker& in, const schema_node& node, int depth) override {
        const key start{in.at, &node};
        if (const auto known = ends_.find(start); known != ends_.end()) {
            in.at = known->second;
            spared_ += static_cast<std::size_t>(in.at - start.first) - look_up_cost;
            return true;
        }
        const std::size_t before = spared_;
        if (!in.skip_parts(node, depth)) return false;
        const auto size = static_cast<std::size_t>(in.at - start.first);
        if (size - (spared_ - before) >= worth_it) remember(start, in.at, before + size - look_up_cost);
        return true;
    }

    [[nodiscard]] std::size_t size() const noexcept { return order_.size(); }

    /// Their bytes may be on their way out.
    void forget_from(std::size_t count) noexcept {
        for (; order_.size() > count; order_.pop_back()) ends_.erase(order_.back());
    }

private:
    using key = std::pair<const std::byte*, const schema_node*>;

    struct key_hash {
        std::size_t operator()(const key& of) const noexcept { return std::hash<const void*>()(of.first); }
    };

    // In bytes to go over.
    static constexpr std::size_t worth_it = 128;
    static constexpr std::size_t look_up_cost = 16;

    KEEPSAKE_DETAIL_NOINLINE void remember(const key& start, const std::byte* end, std::size_t spared) {
        order_.push_back(start);
        ends_.emplace(start, end);
        spared_ = spared;
    }

    std::unordered_map<key, const std::byte*, key_hash> ends_;
    std::vector<key> order_;
    std::size_t spared_ = 0;
};

/// The pending parts of one struct at a time, from `open` to `close`.
template <class = void>
class pending_values final : public value_source, public deferring_reader {
public:
    end_memory<> ends;
    /// Whether a part could not be decoded for want of memory. A step has then seen it as null.
    bool exhausted = false;

    /// Moves past the struct.
    bool open(walker& in, const schema_node& type, value& whole, int depth) {
        context_ = &in.context();
        exhausted = false;
        overdraft_ = overdraft;
        const std::size_t memory = in.in.memory;
        in.ends = &ends;
        const bool good = value_reader(in, this).read_root(type, whole, depth);
        in.ends = nullptr;
        memory_ = std::exchange(in.in.memory, memory);
        return good;
    }

    /// Whatever a step has taken away for itself is decoded now, while there are bytes to do it from.
    void close() noexcept {
        for (pending_value& stored : all_) {
            if (KEEPSAKE_DETAIL_RARELY(stored.holder != nullptr)) decode(stored);
        }
        all_.clear();
    }

    bool defer_parts(walker& in, const opened& head, value* items) override {
        return in.each_part(head, [&](const part& inner) {
            return defer(in, inner.type, items[position_of(inner, head)], head.depth);
        });
    }

    void decode(pending_value& stored) noexcept override {
        while (busy_.exchange(true, std::memory_order_acquire)) {
        } // a step may share its value among threads
        if (stored.holder != nullptr) {
            ++decoded;
            value made;
            if (!try_to_decode(stored, made)) {
                exhausted = true;
                made = value();
            }
            value_access::complete(*std::exchange(stored.holder, nullptr), made);
        }
        busy_.store(false, std::memory_order_release);
    }

private:
    /// What structs and strings may take beyond the budget, since a step is less ready for those to be null than lists.
    static constexpr std::size_t overdraft = 1 << 20;

    KEEPSAKE_DETAIL_INLINE void add(value& out, kind of, const schema_node& type, byte_view data, int depth) {
        value_access::assign(out, of, 0,
                             &all_.emplace_back(value_part{true}, pending_value::passage::none, depth, this, &out,
                                                &type, data, nullptr));
    }

    KEEPSAKE_DETAIL_INLINE bool defer(walker& in, const schema_node& type, value& out, int depth) {
        const schema_node& node = type.unmarked();
        const std::byte* start = in.at;
        if (node.of == kind::optional || node.of == kind::any) return defer_wrapped(in, node, out, depth);
        number stored;
        if (!(is_scalar(node.of) ? in.read_scalar(node, stored) : in.skip(node, depth))) return false;
        if (is_number(node.of)) value_access::assign(out, node.of, stored.bits, nullptr);
        else add(out, node.of, node, {start, in.at}, depth);
        return true;
    }

    KEEPSAKE_DETAIL_NOINLINE bool defer_wrapped(walker& in, const schema_node& node, value& out, int depth) {
        const std::byte* start = in.at;
        if (node.of == kind::optional && nullable(node.child())) return value_reader(in, this).read(node, out, depth);
        if (std::size_t present = 0; node.of == kind::optional)
            return in.has_depth(depth) && in.read_index(present, 2, "optional flag") &&
                   (present == 0 || defer(in, node.child(), out, depth - 1));
        opened head;
        if (!in.open(node, depth, head)) return false;
        const schema_node& inner = head.other->unmarked();
        if (head.elsewhere != nullptr && inner.of != kind::any) {
            add(out, inner.of, inner, head.elsewhere->data, depth);
            return true;
        }
        if (head.elsewhere != nullptr)
            return in.each_part(head, [&](const part& /*any*/) { return defer(in, inner, out, depth); });
        in.at = start;
        if (is_number(inner.of) || nullable(inner)) return value_reader(in, this).read(node, out, depth);
        if (!in.skip(node, depth)) return false;
        add(out, inner.of, node, {start, in.at}, depth);
        return true;
    }

    bool decode_level(const pending_value& stored, value& made) {
        const bool is_long = is_list(stored.holder->type()) || stored.holder->type() == kind::bitset;
        const std::size_t allowed =
            exhausted && is_long ? 0 : memory_ + (is_long ? 0 : (std::min)(overdraft_, SIZE_MAX - memory_));
        walker in({stored.data, 0, context_, true}, allowed);
        in.ends = &ends;
        if (!value_reader(in, this).read(*stored.type, made, stored.depth)) return false;
        const std::size_t used = allowed - in.in.memory;
        exhausted = exhausted || used > memory_;
        overdraft_ -= used - (std::min)(used, memory_);
        memory_ -= (std::min)(used, memory_);
        if (stored.anchor != nullptr) anchors<>::set(made, *static_cast<const place_node*>(stored.anchor));
        return true;
    }

    /// The functions of a `value` that only look are `noexcept`.
    bool try_to_decode(const pending_value& stored, value& made) noexcept {
#if KEEPSAKE_HAS_EXCEPTIONS
        try {
            return decode_level(stored, made);
        } catch (const std::bad_alloc&) {
            return false;
        }
#else
        return decode_level(stored, made);
#endif
    }

    stable_list<pending_value> all_;
    const tables* context_ = nullptr;
    std::size_t memory_ = 0;
    std::size_t overdraft_ = overdraft;
    std::atomic<bool> busy_{false};
};

} // namespace keepsake::detail

#endif
