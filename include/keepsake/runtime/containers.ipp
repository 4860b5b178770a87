#ifndef KEEPSAKE_RUNTIME_CONTAINERS_IPP
#define KEEPSAKE_RUNTIME_CONTAINERS_IPP

// Run-time lists, maps and optionals.

#include <keepsake/runtime/product_node.hpp>

namespace keepsake::detail {

template <class = void>
class container_node : public runtime_node<> {
public:
    /// False if it can only refuse. `complete` says that the access has all its functions.
    bool start(kind of, described_pointer part, const runtime_memory* memory, bool complete) {
        parts.push_back(std::move(part));
        if (memory != nullptr) set_memory(*memory);
        wholly_saved = true;
        set_schema(of, {});
        const std::string_view name = of == kind::sequence ? "list" : kind_name(of);
        if (memory == nullptr)
            refuse(misdescribed(join({"this ", name, " has no ", name,
                                      "_access, so only a getter and a setter that take a value can reach it"})));
        else if (!complete || life.construct == nullptr || !memory->move)
            refuse(misdescribed(
                join({"this ", name, "_access lacks a function, or its memory a size, construct or move"})));
        else if (const error* inner = problem_of(*parts.front())) refuse(*inner);
        else if (parts.front()->is_keeper()) refuse(misdescribed("unknown_fields works only as a field of a struct"));
        else bind(move, memory->move);
        return !problem;
    }

protected:
    void finish(form of, read_function function, read_ops& reading, const write_ops& written) {
        set_tables(of, function, reading, written);
        reading.life = life;
        reading.move_over = move;
    }
};

template <class = void>
class collection_node final : public container_node<> {
public:
    void make_list(const list_access& access) {
        list_ = access;
        runs_ = product_node<>::of_runs(*parts.front());
        make_tables(parts.front()->writing, nullptr);
        writing_.function = &write_list;
        bind(writing_.each, [this](const void* list, const std::vector<std::size_t>*, element_use use) {
            for (std::size_t i = 0, count = list_.size(list); i != count && use(list_.at(list, i), nullptr);) ++i;
        });
        bind(reading_.start, [this](void* list, std::size_t count) {
            list_.clear(list, count);
            return true;
        });
        bind(reading_.append, access.append);
        bind(reading_.pop, access.pop);
        bind(visiting.append, [this](void* list, const user_data&) { return list_.append(list); });
        bind(visiting.clear, [this](void* list, const user_data&) { list_.clear(list, 0); });
        visiting.pop = reading_.pop;
        visiting.each = writing_.each;
    }

    void make_map(const map_access& access, const product_node<>& entry) {
        make_tables(entry.members[0].type->writing, entry.members[1].type->writing);
        if (!access.ordered) writing_.function = &write_unordered;
        bind(writing_.size, access.size);
        bind(writing_.each,
             [each = access.each](const void* map, const std::vector<std::size_t>* order, element_use use) {
                 std::vector<std::pair<const void*, const void*>> entries;
                 each(map, [&](const void* key, const void* mapped) { entries.emplace_back(key, mapped); });
                 const bool sorted = order != nullptr && order->size() == entries.size();
                 for (std::size_t i = 0; i != entries.size() && std::apply(use, entries[sorted ? (*order)[i] : i]);)
                     ++i;
             });
        bind(reading_.start, [clear = access.clear](void* map, std::size_t) {
            clear(map);
            return true;
        });
        bind(reading_.insert, [insert = access.insert, offset = entry.members[1].offset](void* map, void* made) {
            return insert(map, made, static_cast<std::byte*>(made) + offset);
        });
        bind(visiting.clear, [clear = access.clear](void* map, const user_data&) { clear(map); });
        reading_.element = entry.life;
        nodes_ = {entry.life, [](void* made) { return made; }, reading_.insert, false};
        visiting.nodes = &nodes_;
        visiting.each = writing_.each;
        visiting.unordered = access.ordered ? nullptr : &writing_;
    }

private:
    void make_tables(const write_ops* element, const write_ops* mapped) {
        finish(form::collection, &read_collection, reading_, writing_);
        writing_.function = &write_collection;
        writing_.node = this;
        writing_.element = element;
        writing_.mapped = mapped;
        // A struct need not say its size.
        writing_.cost = reading_.cost = (std::max)(parts.front()->size, parts.front()->root.ops->stored.size);
    }

    static std::byte* write_list(writer& out, std::byte* at, const void* list, int depth, const write_ops& self) {
        const auto& type = static_cast<const with_node<collection_write_ops, collection_node>&>(self);
        const list_access& access = type.node->list_;
        if (depth < 1) return out.too_deep(at);
        const std::size_t count = access.size(list);
        out.memory += std::uint64_t{count} * type.cost;
        at = out.varint(at, count);
        for (std::size_t i = 0; i != count; ++i) {
            const void* element = access.at(list, i);
            if (type.node->runs_ != nullptr) {
                at = type.node->runs_->write_runs(out, at, element, depth - 1);
            } else {
                prefetch_lines(element, 2048, type.cost);
                writer::prefetch_after(at);
                at = type.element->write(out, at, element, depth - 1);
            }
            if (at == nullptr) return out.within(i);
        }
        return at;
    }

    list_access list_;
    const product_node<>* runs_ = nullptr;
    collection_ops reading_;
    with_node<collection_write_ops, collection_node> writing_;
    node_ops nodes_{};
};

template <class = void>
class optional_node final : public container_node<> {
public:
    void make_tables(const optional_access& access) {
        finish(form::optional, &read_optional, reading_, writing_);
        writing_.function = &write;
        writing_.node = this;
        bind(reading_.emplace,
             [emplace = access.emplace](void* optional, const user_data&) { return emplace(optional); });
        bind(reading_.reset, access.reset);
        bind(visiting.content,
             [get = access.get](const void* optional, std::size_t&) { return const_cast<void*>(get(optional)); });
        bind(visiting.clear, [reset = access.reset](void* optional, const user_data&) { reset(optional); });
    }

private:
    static std::byte* write(writer& out, std::byte* at, const void* optional, int depth, const write_ops& self) {
        const optional_node& node = *static_cast<const with_node<write_ops, optional_node>&>(self).node;
        if (depth < 1) return out.too_deep(at);
        std::size_t index = 0;
        const void* content = node.visiting.content(optional, index);
        at = out.varint(at, content != nullptr ? 1 : 0);
        return content != nullptr ? node.parts.front()->writing->write(out, at, content, depth - 1) : at;
    }

    optional_ops reading_;
    with_node<write_ops, optional_node> writing_;
};

KEEPSAKE_DETAIL_DEFINE described_pointer describe_list(described_pointer element, const list_access* access) {
    auto node = runtime_node<>::make<collection_node<>>();
    const bool complete =
        access != nullptr && access->size && access->at && access->clear && access->append && access->pop;
    if (node->start(kind::sequence, std::move(element), access != nullptr ? &access->memory : nullptr, complete))
        node->make_list(*access);
    return node;
}

KEEPSAKE_DETAIL_DEFINE described_pointer describe_map(described_pointer key, described_pointer mapped,
                                                      const map_access* access) {
    const auto entry = runtime_node<>::make<product_node<>>();
    entry->parts = {std::move(key), std::move(mapped)};
    std::optional<error> problem;
    for (const described_pointer& half : entry->parts) {
        entry->members.push_back({half});
        if (const error* inner = problem_of(*half)) problem = *inner;
        else if (half->life.construct == nullptr || half->is_keeper())
            problem = misdescribed(
                "a load has to make this map's keys and values; give their type a memory, or a default constructor");
    }
    if (!problem) pack_members(*entry);
    entry->set_schema(kind::tuple, {});
    if (problem) entry->refuse(*problem);
    else entry->make_tables(form::tuple);

    auto node = runtime_node<>::make<collection_node<>>();
    const bool complete = access != nullptr && access->size && access->each && access->clear && access->insert;
    if (node->start(kind::map, entry, access != nullptr ? &access->memory : nullptr, complete))
        node->make_map(*access, *entry);
    return node;
}

KEEPSAKE_DETAIL_DEFINE described_pointer describe_optional(described_pointer element, const optional_access* access) {
    auto node = runtime_node<>::make<optional_node<>>();
    const bool complete = access != nullptr && access->get && access->emplace && access->reset;
    if (node->start(kind::optional, std::move(element), access != nullptr ? &access->memory : nullptr, complete))
        node->make_tables(*access);
    return node;
}

} // namespace keepsake::detail

#endif
