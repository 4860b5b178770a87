#ifndef KEEPSAKE_ENGINE_VALUE_WRITER_HPP
#define KEEPSAKE_ENGINE_VALUE_WRITER_HPP

#include <keepsake/engine/section_writer.hpp>
#include <keepsake/engine/table_extension.hpp>
#include <keepsake/schema/value/inference.hpp>
#include <keepsake/schema/value/value_reader.hpp>

// Encodes a `value`. It counts memory exactly as `value_reader` will.
namespace keepsake::detail {

/// `item` must conform to `type`, or `type` must have been inferred from it.
KEEPSAKE_DETAIL_LAZY std::byte* write_value(writer& out, std::byte* at, const value& item, const schema_node& type,
                                            int depth);

KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE const schema& type_of(const value& item, section_writer<>& output,
                                                                    int depth) {
    const schema_node* origin = value_access::body(item).origin.get();
    if (origin != nullptr && origin == &origin->owner->root() && conforms(item, *origin, depth)) return *origin->owner;
    return *output.cache->intern(type_inference(output.extension != nullptr).schema_of(item, depth));
}

/// Writes a schema's number, plus `extra`.
KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE std::byte* write_type(writer& out, std::byte* at, const schema& type,
                                                                    int extra = 0) {
    section_writer<>& output = section_writer<>::of(out.state);
    if (output.extension == nullptr) return output.write_schema(out, at, type, extra);
    return out.varint(at, output.extension->number(type.root()) + static_cast<std::size_t>(extra));
}

/// Copies stored data, giving its schemas and objects this document's numbers.
KEEPSAKE_DETAIL_LAZY std::byte* rewrite(writer& out, std::byte* at, const payload& source, const schema_node& type,
                                        int depth) {
    const result<value> decoded = decode_payload(source, type, out.state.options.limits);
    if (!decoded) return out.fail(decoded.error());
    const std::uint64_t memory = out.memory; // it will not be loaded as a value
    at = write_value(out, at, *decoded, type, depth);
    out.memory = memory;
    return at;
}

KEEPSAKE_DETAIL_LAZY std::byte* write_stored_object(writer& out, std::byte* at, const void* object, int depth,
                                                    const write_ops& /*self*/) {
    const object_ref& ref = *static_cast<const object_ref*>(object);
    const tables context = ref.context();
    return rewrite(out, at, object_payload(ref, context), ref.stored().type->root(), depth);
}

/// What a stored object goes by in this save: the C++ object that was made from it, if there is one, or else itself.
/// `guessed` is set if only its address is known, which another object may have taken.
KEEPSAKE_DETAIL_LAZY object_key observed_key(const object_ref& ref, bool& guessed) {
    const stored_object& stored = ref.stored();
    object_key key{ref.store.get(), ref.index};
    object_source source;
    guessed = stored.address != nullptr;
    if (guessed) return {stored.address, 0, stored.made_as};
    if (stored.live) stored.live->describe(key, source);
    return key;
}

/// Writes a stored observer or alias again. The game may have changed what it leads through, so it says how far it
/// holds.
KEEPSAKE_DETAIL_LAZY std::byte* write_stored_observer(writer& out, std::byte* at, const object_ref& ref) {
    section_writer<>& output = section_writer<>::of(out.state);
    stored_place stored{place_state::exact, ref.index + 1};
    const bool direct = !is_place(*ref.stored().type);
    const tables context = ref.context();
    if (walker in(object_payload(ref, context), 0); !direct && !read_place(in, stored))
        return out.fail(in.take_failure());
    bool guessed = false;
    place_source place{stored.state, {}, stored.steps.size(), {}, stored.steps.size()};
    if (stored.owner != 0) place.owner = observed_key({ref.store, stored.owner - 1}, guessed);
    if (direct && !guessed) return output.write_pointer(out, at, place.owner, {}, ownership::observer, 0);
    const bool untouched = place.owner.address == ref.store.get() || (out.state.verbatim && stored.owner == 0);
    for (const std::string_view step : stored.steps) {
        append_block(place.steps, as_bytes(step));
        guessed = guessed || step.find_first_not_of("0123456789") == std::string_view::npos;
    }
    if (!untouched) place.state = (std::max)(place.state, guessed ? place_state::doubtful : place_state::carried);
    return output.write_place(out, at, object_key{ref.store.get(), ref.index}.as_alias(), ref.store, std::move(place));
}

KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE std::byte*
write_object_ref(writer& out, std::byte* at, const object_ref& ref, ownership holds, int depth) {
    if (!ref.store) return out.varint(at, 0);
    section_writer<>& output = section_writer<>::of(out.state);
    if (output.extension != nullptr) return out.varint(at, output.extension->number(ref) + 1);
    if (holds == ownership::observer || is_place(*ref.stored().type)) return write_stored_observer(out, at, ref);
    object_key key{ref.store.get(), ref.index};
    object_source source;
    if (holds == ownership::unique || !ref.stored().live || !ref.stored().live->describe(key, source)) {
        const auto holder =
            std::make_shared<const std::pair<write_ops, object_ref>>(write_ops{&write_stored_object<>}, ref);
        source = {ref.stored().type->stored_bytes(), nullptr, &holder->first, &holder->second, 0, holder};
    }
    const std::size_t known = output.objects.find(key);
    if (known != 0 && output.objects.mark(known).is_object &&
        (holds == ownership::unique || output.objects.mark(known).unique)) {
        key = {}; // copying its holder has copied it
        output.copied += ref.stored().size + 1024;
        if (output.copied > out.state.options.limits.max_memory)
            return out.fail(at, errc::limit_exceeded, "the kept objects need more than limits.max_memory");
    }
    return output.write_pointer(out, at, key, std::move(source), holds, depth);
}

/// Null unless the value's stored bytes are all that `type` needs.
inline const pending_value* copied_as(const value& item, const schema_node& type) noexcept {
    return type.of != kind::any && type.of != kind::optional && type.of != kind::marked ? value_access::passing(item)
                                                                                        : nullptr;
}

KEEPSAKE_DETAIL_LAZY std::byte* write_value_scalar(writer& out, std::byte* at, const value& item,
                                                   const schema_node& node) {
    std::uint64_t bits = value_access::bits(item);
    const value_body& body = value_access::body(item);
    out.memory += body.text.size();
    for (const value& name : body.items) {
        const schema_member* flag = name.type() == kind::string ? find_member(node, name.text()) : nullptr;
        if (flag == nullptr) return out.fail(at, errc::invalid_value, "flags are a list of at most 64 names");
        bits |= flag->bits;
        out.memory += flag_cost(name.text());
    }
    at = out.room(at, to_size(node.min_size));
    for (std::size_t i = 0; i < node.min_size; ++i) *at++ = static_cast<std::byte>(bits >> (8 * i));
    return at;
}

KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE std::byte* write_value_bits(writer& out, std::byte* at, const value& item,
                                                                          const schema_node& node) {
    bytes bits(to_size(node.min_size));
    for (std::size_t i = 0; i < item.items().size(); ++i) {
        if (item.items()[i].type() != kind::boolean)
            return out.fail(at, errc::invalid_value, "a bitset is a list of bools");
        bits[i / 8] |= static_cast<std::byte>(value_access::bits(item.items()[i]) << (i % 8));
    }
    return out.append(at, bits);
}

KEEPSAKE_DETAIL_LAZY std::byte* write_value_fields(writer& out, std::byte* at, std::span<const value> items,
                                                   const schema_node& node, int depth) {
    for (std::size_t i = 0, count = node.children.size(); i != count; ++i) {
        const schema_node& field = *node.children[i];
        if (is_number(field.of) && value_access::part(items[i]) == nullptr) {
            std::byte stored[8];
            store_le(stored, value_access::bits(items[i]));
            at = out.room(at, to_size(field.min_size));
            copy_number(at, stored, to_size(field.min_size));
            at += field.min_size;
        } else if (const pending_value* copied = copied_as(items[i], field)) {
            const std::byte* end = copied->data.data() + copied->data.size();
            for (; i + 1 != count; ++i) { // with the neighbours that it was saved with
                const pending_value* next = copied_as(items[i + 1], *node.children[i + 1]);
                if (next == nullptr || next->data.data() != end) break;
                end += next->data.size();
            }
            at = out.append(at, {copied->data.data(), end});
        } else if (at = write_value(out, at, items[i], field, depth); at == nullptr) {
            return node.of == kind::record ? out.within(node.members[i].name) : out.within_field(nullptr, i, count);
        }
    }
    return at;
}

KEEPSAKE_DETAIL_LAZY std::byte* write_value_product(writer& out, std::byte* at, const value& item,
                                                    const schema_node& node, int depth) {
    if (item.type() != node.of || item.items().size() < node.children.size() ||
        (!node.open && item.items().size() != node.children.size())) {
        return out.fail(at, errc::invalid_value, "a map's entry is a tuple of a key and a value");
    }
    if (const schema_node* kept = node.open ? value_access::body(item).kept.get() : nullptr) {
        out.memory += value_cost(*kept);
        at = write_type(out, at, *kept->owner, 1);
        at = write_value_fields(out, at, item.items().subspan(node.children.size()), *kept, depth);
    } else if (node.open || node.children.empty()) {
        at = out.varint(at, 0);
    }
    return at != nullptr ? write_value_fields(out, at, item.items(), node, depth) : nullptr;
}

KEEPSAKE_DETAIL_LAZY KEEPSAKE_DETAIL_NOINLINE std::byte*
write_pending(writer& out, std::byte* at, const pending_value& stored, table_extension& tables) {
    if (stored.passes == pending_value::passage::in_place)
        return out.varint(at, tables.number(*stored.type, stored.data));
    return out.append(stored.type->of == kind::any ? at : out.varint(at, tables.number(*stored.type)), stored.data);
}

/// A `kind::any`: the number of the value's schema, and the value.
KEEPSAKE_DETAIL_LAZY std::byte* write_typed_value(writer& out, std::byte* at, const value& item, int depth) {
    section_writer<>& output = section_writer<>::of(out.state);
    if (const pending_value* stored = value_access::passing(item))
        return write_pending(out, at, *stored, *output.extension);
    const schema& type = type_of(item, output, depth);
    return write_value(out, write_type(out, at, type), item, type.root(), depth);
}

template <class>
std::byte* write_value(writer& out, std::byte* at, const value& item, const schema_node& type, int depth) {
    const schema_node& node = type.unmarked();
    if (const pending_value* copied = copied_as(item, node)) return out.append(at, copied->data);
    out.memory += value_cost(node);
    if (is_scalar(node.of)) return write_value_scalar(out, at, item, node);
    if (node.of == kind::string || node.of == kind::unknown) return out.text(at, value_access::body(item).text);
    if (node.of != kind::bitset && depth-- < 1) return out.too_deep(at);
    if (node.of == kind::any) return write_typed_value(out, at, item, depth);
    if (node.of == kind::optional && item.is_null()) return out.varint(at, 0);
    if (node.of == kind::optional && !nullable(node.child()))
        return write_value(out, out.varint(at, 1), item, node.child(), depth);

    const value_body& body = value_access::body(item);
    out.memory += body.items.size() * sizeof(value);
    switch (node.of) {
    case kind::bitset: return write_value_bits(out, at, item, node);
    case kind::pointer: return write_object_ref(out, at, body.object, node.holds, depth);
    case kind::optional: return write_value(out, out.varint(at, 1), body.items.front(), node.child(), depth);
    case kind::variant: {
        const std::size_t index = node.children.size() == 1 ? 0 : to_size(value_access::bits(item));
        return write_value(out, out.varint(at, index), body.items.front(), *node.children[index], depth);
    }
    case kind::record:
    case kind::tuple: return write_value_product(out, at, item, node, depth);
    default: break;
    }
    if (node.of != kind::array || body.items.empty()) at = out.varint(at, body.items.size());
    for (std::size_t i = 0; i < body.items.size(); ++i) {
        at = write_value(out, at, body.items[i], node.child(), depth);
        if (at == nullptr) return out.within(i);
    }
    return at;
}

} // namespace keepsake::detail

#endif
