#ifndef KEEPSAKE_ENGINE_SECTION_WRITER_HPP
#define KEEPSAKE_ENGINE_SECTION_WRITER_HPP

#include <keepsake/engine/sections.hpp>

namespace keepsake::detail {

/// How to write one object.
struct object_source {
    byte_view schema;
    const write_ops* type = nullptr;
    const void* object = nullptr;
    /// What a load will spend on making it.
    std::size_t cost = 0;
    /// Keeps the object, and so its address, until the save ends. Null for an object with one owner.
    std::shared_ptr<const void> holder{};
    std::shared_ptr<live_object> live{};
    /// Whether loading it twice gives one object, as the host's hooks do.
    bool repeatable = false;
};

/// An object's address and type, or a store's address and an index. Null where sharing is impossible.
struct object_key {
    const void* address = nullptr;
    std::size_t detail = 0;
    friend bool operator==(const object_key&, const object_key&) = default;
};

struct object_type;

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

/// Numbers schemas by their content.
template <class = void>
class schema_numbers {
public:
    /// For bytes that only decide an order, which must not depend on what was numbered before.
    bool by_checksum = false;

    std::size_t number(byte_view data) {
        if (by_checksum) return crc32c(data);
        if (const auto found = numbers_.find(as_text(data)); found != numbers_.end()) return found->second;
        append(data);
        return all_.size() - 1;
    }

    /// Gives `data` the next number, even if it has one.
    void append(byte_view data) {
        cost_ += schema_cost(data.size());
        all_.emplace_back(as_text(data));
        numbers_.emplace(all_.back(), all_.size() - 1);
    }

    [[nodiscard]] const std::deque<std::string>& all() const noexcept { return all_; }
    /// Towards `limits::max_schema_size`.
    [[nodiscard]] std::size_t cost() const noexcept { return cost_; }

private:
    std::deque<std::string> all_;
    std::unordered_map<std::string_view, std::size_t> numbers_;
    std::size_t cost_ = 0;
};

/// Collects the run-time schemas and the objects that a payload refers to. Both are numbered in order of first use.
template <class = void>
class section_writer final : public section_output {
public:
    static section_writer& of(save_state& state) {
        if (!state.tables) {
            auto made = std::make_shared<section_writer>();
            made->schemas.by_checksum = state.sorting;
            state.tables = std::move(made);
        }
        return static_cast<section_writer&>(*state.tables);
    }

    schema_numbers<> schemas;
    plan_cache own_cache;
    plan_cache* cache = &own_cache;
    /// Set while a migration's value is written back: its pointers are then listed here, not followed.
    std::vector<object_ref>* borrowed = nullptr;
    /// Set while a step's result becomes a value: its shared objects are then held as they are, not written.
    bool pins_objects = false;
    /// Bounds the work on stored objects that are written once for each pointer to them.
    std::uint64_t copied = 0;

    /// Writes a pointer. An object is written when an owning pointer first reaches it, so that depth is the length of
    /// a chain of owners; one that only weak pointers reach is written at the end.
    std::byte* write_pointer(writer& out, std::byte* at, object_key key, object_source source, bool weak, int depth) {
        if (out.state.sorting) return out.varint(at, 1);
        std::size_t index = objects_.size();
        if (key.address != nullptr) index = numbers_.emplace(key, index).first->second;
        if (index == objects_.size()) {
            if (!earlier_.empty() && earlier_.contains(key)) {
                return out.fail(at, errc::shared_object,
                                "another actor's record reaches this object too, so a restore would split it; make it "
                                "an actor and hold an actor_ref, or keep it in a global");
            }
            if (source.holder && !claim(out, source)) {
                return out.fail(at, errc::shared_object,
                                "this pointer leads into the root or into another saved object, or holds that object "
                                "as another type, so a load would split them");
            }
            // A placeholder, with the schema of a bool.
            if (source.live) source = {.schema = as_bytes({"\1\0", 2}), .live = std::move(source.live)};
            objects_.push_back({std::move(source)});
        }
        if (!weak) {
            if (!objects_[index].started && !write_object(out, index, depth)) return nullptr;
            // A chain is as deep to destroy however it was reached.
            if (objects_[index].height > depth) return out.too_deep(at);
            lowest_ = (std::min)(lowest_, depth - objects_[index].height);
        }
        return out.varint(at, index + 1);
    }

    /// Writes the objects that are still outstanding.
    bool finish_objects(writer& out) {
        for (std::size_t i = 0; i < objects_.size(); ++i) {
            if (!objects_[i].started && !write_object(out, i, out.state.options.limits.max_depth)) {
                out.within("(weakly held object)");
                return false;
            }
        }
        if (schemas.cost() <= out.state.options.limits.max_schema_size) return true;
        out.fail(schema_too_large(schemas.cost()));
        return false;
    }

    std::byte* write_sections(writer& out, std::byte* at) override {
        if (!finish_objects(out)) return nullptr;
        bytes body;
        for (const std::string& type : schemas.all()) append_block(body, as_bytes(type));
        if (!body.empty()) at = out.block(out.varint(at, static_cast<std::uint64_t>(section::schemas)), body);
        if (objects_.empty()) return at;
        return out.block(out.varint(at, static_cast<std::uint64_t>(section::objects)), object_section());
    }

    /// The tables as a reader would have them, with each shared object still tied to its C++ object.
    [[nodiscard]] tables to_tables() const {
        auto parsed = std::make_shared<schema_list>();
        for (const std::string& type : schemas.all()) parsed->push_back(cache->intern(as_bytes(type)));
        tables made{std::move(parsed), nullptr, nullptr};
        if (objects_.empty()) return made;
        const bytes data = object_section();
        cursor in(data);
        made.store = read_objects(in, 0, made);
        for (std::size_t i = 0; i < objects_.size(); ++i) made.store->objects[i].live = objects_[i].source.live;
        return made;
    }

    [[nodiscard]] bool has_objects() const noexcept { return !objects_.empty(); }

    /// The body of the objects section.
    [[nodiscard]] bytes object_section() const {
        bytes body;
        for (const entry& object : objects_) {
            append_varint(body, object.schema);
            append_block(body, object.data);
        }
        return body;
    }

    /// Readies it for another payload, which shares the schemas and must share no object.
    void next_payload() {
        for (const auto& [key, index] : numbers_) {
            if (!objects_[index].source.repeatable) earlier_.emplace(key, objects_[index].source.holder);
        }
        objects_.clear();
        numbers_.clear();
    }

private:
    struct entry {
        object_source source;
        std::size_t schema = 0;
        bytes data{};
        /// The levels that its longest chain of owned objects takes.
        int height = 0;
        bool started = false;
    };

    struct key_hash {
        std::size_t operator()(const object_key& key) const noexcept {
            return std::hash<const void*>()(key.address) + key.detail;
        }
    };

    /// False if the shared object's memory overlaps that of another.
    bool claim(const writer& out, const object_source& source) {
        if (source.cost == 0) return true;
        const auto begin = reinterpret_cast<std::uintptr_t>(source.object);
        const auto next = claimed_.upper_bound(begin);
        const auto root = reinterpret_cast<std::uintptr_t>(out.state.root.data());
        if (root - begin < source.cost || begin - root < out.state.root.size() ||
            (next != claimed_.end() && next->second < begin + source.cost))
            return false;
        claimed_.emplace_hint(next, begin + source.cost, begin);
        return true;
    }

    bool write_object(writer& out, std::size_t index, int depth) {
        objects_[index].started = true;
        objects_[index].schema = schemas.number(objects_[index].source.schema);
        bytes data;
        writer inner(out.state, data);
        const int outer_lowest = std::exchange(lowest_, depth);
        const write_ops* type = objects_[index].source.type;
        const std::byte* end = type != nullptr
                                   ? type->write(inner, inner.start(0, 0), objects_[index].source.object, depth)
                                   : inner.varint(inner.start(0, 0), 0);
        if (end == nullptr) return false;
        data.resize(inner.offset(end));
        out.memory += inner.memory + objects_[index].source.cost;
        objects_[index].data = std::move(data);
        objects_[index].height = depth - std::exchange(lowest_, outer_lowest);
        return true;
    }

    std::vector<entry> objects_;
    /// The shared objects of earlier payloads, kept alive so that their addresses stay theirs.
    std::unordered_map<object_key, std::shared_ptr<const void>, key_hash> earlier_;
    std::unordered_map<object_key, std::size_t, key_hash> numbers_;
    /// The start of each shared object, by its end.
    std::map<std::uintptr_t, std::uintptr_t> claimed_;
    /// The least depth left at the end of any chain from the object being written.
    int lowest_ = 0;
};

} // namespace keepsake::detail

#endif
