#ifndef KEEPSAKE_BINARY_VALUE_READER_HPP
#define KEEPSAKE_BINARY_VALUE_READER_HPP

#include <keepsake/binary/walker.hpp>
#include <keepsake/schema/unknown_fields.hpp>
#include <keepsake/schema/value.hpp>

#include <cstddef>
#include <cstdint>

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
        if (!in_.spend(value_cost(node), 1)) return false;
        out = value_access::make(node.of);
        if (is_scalar(node.of)) return read_scalar(node, out);
        if (node.of == kind::any) {
            const schema_node* actual = nullptr;
            return in_.has_depth(depth) && in_.read_type(actual) && read_root(*actual, out, depth - 1);
        }
        value_body& body = value_access::body(out);
        if (node.of != kind::string) body.origin = share(node);
        if (node.of == kind::string || node.of == kind::unknown) {
            byte_view text;
            if (!in_.read_block(text) || !in_.spend(text.size(), 1)) return false;
            body.text = as_text(text);
            return true;
        }
        if (node.of == kind::bitset) return read_bitset(node, body);
        return in_.has_depth(depth) && read_nested(node, out, depth - 1);
    }

    bool read_scalar(const schema_node& node, value& out) {
        number stored;
        if (!in_.read_scalar(node, stored)) return false;
        out = value_access::make(node.of, node.of == kind::flags ? 0 : stored.bits);
        if (is_number(node.of)) return true;
        value_body& body = value_access::body(out);
        body.origin = share(node);
        if (node.of == kind::enumeration) body.text = node.enumerator(stored.bits)->name;
        for (std::uint64_t left = node.of == kind::flags ? stored.bits : 0; left != 0; left &= left - 1) {
            body.items.emplace_back(node.enumerator(left & (0 - left))->name);
            if (!in_.spend(flag_cost(body.items.back().text()), 1)) return false;
        }
        return in_.spend(body.text.size(), 1);
    }

    bool read_bitset(const schema_node& node, value_body& body) {
        const std::byte* bits = nullptr;
        if (!in_.read_bitset(node, bits) || !in_.spend(node.length, sizeof(value))) return false;
        body.items.reserve(to_size(node.length));
        for (std::size_t i = 0; i < node.length; ++i) body.items.emplace_back(bit_at(bits, i));
        return true;
    }

    bool read_fields(const schema_node& node, std::size_t first, value_body& body, int depth) {
        for (std::size_t i = 0; i < node.children.size(); ++i) {
            const walker::step field(in_, node, i);
            if (node.of == kind::record) body.names[first + i] = node.members[i].name;
            if (!read(*node.children[i], body.items[first + i], depth)) return false;
        }
        return true;
    }

    bool make_items(value_body& body, std::size_t count) {
        if (!in_.spend(count, sizeof(value))) return false;
        body.items.resize(count);
        return true;
    }

    bool read_nested(const schema_node& node, value& out, int depth) {
        value_body& body = value_access::body(out);
        std::size_t index = 0;
        if (node.of == kind::pointer) {
            if (!in_.read_pointer(index)) return false;
            if (index != 0) body.object = in_.context().object(index - 1);
            return true;
        }
        if (node.of == kind::optional) {
            if (!in_.read_index(index, 2, "optional flag")) return false;
            if (index == 0) {
                out = value();
                return true;
            }
            return nullable(node.child()) ? make_items(body, 1) && read(node.child(), body.items[0], depth)
                                          : read(node.child(), out, depth);
        }
        if (node.of == kind::variant) {
            if (!in_.read_index(index, node.children.size(), "variant index") || !make_items(body, 1)) return false;
            value_access::set_bits(out, index);
            return read(*node.children[index], body.items[0], depth);
        }
        if (is_list(node.of)) {
            if (!in_.read_length(node, index) || !make_items(body, index)) return false;
            for (walker::step element(in_); element.index < index; ++element.index) {
                if (!read(node.child(), body.items[element.index], depth)) return false;
            }
            return true;
        }
        const schema_node* kept = nullptr;
        if (!in_.read_kept_type(node, kept) ||
            !make_items(body, node.children.size() + (kept != nullptr ? kept->children.size() : 0)))
            return false;
        if (node.of == kind::record) body.names.resize(body.items.size());
        if (kept != nullptr) {
            body.kept = share(*kept);
            if (!in_.spend(value_cost(*kept), 1) || !read_fields(*kept, node.children.size(), body, depth))
                return false;
        }
        return read_fields(node, 0, body, depth);
    }

    walker& in_;
};

/// The value of a whole payload.
inline result<value> decode_payload(const payload& source, const schema_node& type, const limits& allowed) {
    walker in(source, memory_budget(allowed, source.origin + source.data.size()));
    value decoded;
    if (!value_reader(in).read_root(type, decoded, allowed.max_depth) || !in.at_end()) return in.take_failure();
    return decoded;
}

/// Kept fields as a struct. There must be some.
inline result<value> decode_kept(const unknown_fields& fields, const limits& allowed) {
    const kept_block& kept = *internals::of(fields);
    return decode_payload({kept.payload, 0, &kept.context}, kept.type->root(), allowed);
}

} // namespace keepsake::detail

#endif
