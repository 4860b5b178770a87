#ifndef KEEPSAKE_SCHEMA_VALUE_VALUE_READER_HPP
#define KEEPSAKE_SCHEMA_VALUE_VALUE_READER_HPP

#include <keepsake/schema/value/value_body.hpp>
#include <keepsake/schema/walker.hpp>

namespace keepsake::detail {

/// What a value of this type counts towards `limits::max_memory`, apart from its items and its text.
inline std::size_t value_cost(const schema_node& node) noexcept {
    std::size_t cost = is_number(node.of) ? 0 : sizeof(value_body);
    for (std::size_t i = 0; node.of == kind::record && i < node.members.size(); ++i)
        cost += sizeof(std::string) + node.members[i].name.size();
    return cost;
}

/// Of one name in a list of flags.
inline std::size_t flag_cost(std::string_view name) noexcept {
    return sizeof(value) + sizeof(value_body) + name.size();
}

/// Decodes a payload into a `value`.
template <class = void>
class value_reader {
public:
    explicit value_reader(walker& source) noexcept : in_(source) {}

    /// A value that remembers all of its type, wrappers included.
    bool read_root(const schema_node& type, value& out, int depth) {
        if (!read(type, out, depth)) return false;
        if (type.id >= first_node_id && type.unmarked().of != kind::any) value_access::body(out).origin = share(type);
        return true;
    }

private:
    bool read(const schema_node& type, value& out, int depth) {
        const schema_node& node = type.unmarked();
        opened head;
        if (!in_.spend(value_cost(node), 1) || !in_.open(node, depth, head)) return false;
        if (node.of == kind::any) return read_root(*head.other, out, head.depth);
        if (node.of == kind::optional && (head.count == 0 || !nullable(node.child()))) {
            out = value();
            return head.count == 0 || read(node.child(), out, head.depth);
        }
        out = value_access::make(node.of, node.of == kind::variant ? head.number
                                          : node.of == kind::flags ? 0
                                                                   : head.scalar.bits);
        if (is_number(node.of)) return true;
        value_body& body = value_access::body(out);
        if (node.of != kind::string) body.origin = share(node);
        switch (node.of) {
        case kind::string:
        case kind::unknown: return set_text(body, as_text(head.block));
        case kind::enumeration: return set_text(body, node.enumerator(head.scalar.bits)->name);
        case kind::flags:
            for (std::uint64_t left = head.scalar.bits; left != 0; left &= left - 1) {
                body.items.emplace_back(node.enumerator(left & (0 - left))->name);
                if (!in_.spend(flag_cost(body.items.back().text()), 1)) return false;
            }
            return true;
        case kind::bitset:
            if (!make_items(body, node.length)) return false;
            for (std::size_t i = 0; i < node.length; ++i) body.items[i] = bit_at(head.block.data(), i);
            return true;
        case kind::pointer:
            if (head.number != 0) body.object = in_.context().object(head.number - 1);
            return true;
        default: return read_parts(head, body);
        }
    }

    bool read_parts(const opened& head, value_body& body) {
        const bool named = head.node->of == kind::record;
        if (!make_items(body, head.count) || (head.other != nullptr && !in_.spend(value_cost(*head.other), 1)))
            return false;
        if (named) body.names.resize(head.count);
        if (head.other != nullptr) body.kept = share(*head.other);
        return in_.each_part(head, [&](const part& inner) {
            const std::size_t i = inner.index + (inner.kept ? head.node->children.size() : 0);
            if (named) body.names[i] = inner.owner.members[inner.index].name;
            return read(inner.type, body.items[i], head.depth);
        });
    }

    bool set_text(value_body& body, std::string_view text) {
        if (!in_.spend(text.size(), 1)) return false;
        body.text = text;
        return true;
    }

    bool make_items(value_body& body, std::uint64_t count) {
        if (!in_.spend(count, sizeof(value))) return false;
        body.items.resize(to_size(count));
        return true;
    }

    walker& in_;
};

/// The value of a whole payload.
KEEPSAKE_DETAIL_LAZY result<value> decode_payload(const payload& source, const schema_node& type,
                                                  const limits& allowed) {
    walker in(source, memory_budget(allowed, source.origin + source.data.size()));
    value decoded;
    if (!value_reader(in).read_root(type, decoded, allowed.max_depth) || !in.at_end()) return in.take_failure();
    return decoded;
}

/// Kept fields as a struct. There must be some.
KEEPSAKE_DETAIL_LAZY result<value> decode_kept(const unknown_fields& fields, const limits& allowed) {
    const kept_block& kept = *internals::of(fields);
    return decode_payload({kept.payload, 0, &kept.context}, kept.type->root(), allowed);
}

} // namespace keepsake::detail

#endif
