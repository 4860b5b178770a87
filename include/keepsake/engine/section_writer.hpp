#ifndef KEEPSAKE_ENGINE_SECTION_WRITER_HPP
#define KEEPSAKE_ENGINE_SECTION_WRITER_HPP

#include <keepsake/engine/chains.hpp>
#include <keepsake/engine/object_table.hpp>
#include <keepsake/engine/schema_numbers.hpp>

namespace keepsake::detail {

/// Collects the run-time schemas and the objects that a payload refers to. Both are numbered in order of first use, as
/// if each object were written where an owner first reaches it. To spare the stack, a shared object is in fact written
/// after the one that points to it, which leaves a gap for each number until then.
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
    object_table<> objects;
    /// Finds the places that observers and aliases lead to. It is set at the first pointer of the game's.
    void (*locate)(const save_state& state, object_table<>& objects) = nullptr;
    /// What the objects layer knows of the order of observers' targets.
    std::shared_ptr<void> ranks;
    /// Set while a migration's value is written back: its pointers are then listed here, not followed.
    std::vector<object_ref>* borrowed = nullptr;
    /// Set while a step's result becomes a value: its shared objects are then held as they are, not written.
    bool pins_objects = false;
    /// Bounds the work on stored objects that are written once for each pointer to them.
    std::uint64_t copied = 0;

    /// Writes a schema's number, plus `extra`.
    std::byte* write_schema(writer& out, std::byte* at, byte_view schema, int extra = 0) {
        if (body_.entry == 0) return out.varint(at, schemas.number(schema) + static_cast<std::size_t>(extra));
        open_gaps_.push_back({out.offset(at) - body_.start, gap_schemas_.number(schema), extra, gap::type::schema});
        return at;
    }

    /// Writes a pointer that is not null. With an empty `source` it observes whatever has the `key`.
    std::byte* write_pointer(writer& out, std::byte* at, object_key key, object_source source, ownership holds,
                             int depth) {
        if (out.state.sorting) return out.varint(at, 1);
        const pointer_site site{body_.entry, body_.pointers++};
        if (probe_) return site.index != *probe_ ? at : nullptr;
        if (source.holder && key.type != nullptr && !objects.aliases.empty() && objects.aliases.contains(key)) {
            const std::size_t alias = objects.find_or_add(key.as_alias());
            if (source.family != nullptr) objects.add_fault(site, leads_inside);
            objects.at(alias).needs_owner = objects.at(alias).needs_owner || holds == ownership::weak;
            return observe(out, at, alias, site);
        }
        const std::size_t index = objects.find_or_add(key);
        if (source.schema.empty())
            return source.object != nullptr ? observe(out, at, index, site) : refer(out, at, index, false, 0);
        object_entry& entry = objects.at(index);
        const bool unique = holds == ownership::unique;
        if (!entry.is_object()) {
            if (!earlier_.empty() && earlier_.contains(key)) {
                return out.fail(at, errc::shared_object,
                                "another actor's record reaches this object too, so a restore would split it; make it "
                                "an actor and hold an actor_ref, or keep it in a global");
            }
            if (source.holder && !claim(out, source)) objects.add_fault(site, leads_inside);
            // A placeholder, with the schema of a bool.
            if (source.live) source = {.schema = as_bytes({"\1\0", 2}), .live = std::move(source.live)};
            entry.source = std::move(source);
            entry.unique = unique;
            entry.site = site;
        } else if (unique != entry.unique && key.type != nullptr) {
            objects.add_alias(key);
        } else if (unique) {
            objects.add_fault(site, two_owners);
        } else if (!same_type(source.family, entry.source.family)) {
            objects.add_fault(site, "two kinds of shared pointer hold this object, and a load could make only one");
        }
        if (holds == ownership::weak) return refer(out, at, index, false, 0);
        if (!std::exchange(entry.owned, true) && !entry.written) entry.site = site;
        if ((entry.unique || entry.source.nested) && !entry.written) {
            at = body_.entry != 0 ? write_body(out, at, index, depth) : write_apart(out, index, depth) ? at : nullptr;
            if (at == nullptr) return nullptr;
        }
        return refer(out, at, index, true,
                     (body_.entry != 0 ? body_.depth : out.state.options.limits.max_depth) - depth);
    }

    /// Writes a pointer to a place that was in a save.
    std::byte* write_place(writer& out, std::byte* at, object_key key, std::shared_ptr<const void> holder,
                           place_source place) {
        if (!out.state.sorting && !probe_) {
            object_entry& entry = objects.at(objects.find_or_add(key));
            entry.place = std::make_unique<place_source>(std::move(place));
            entry.source.holder = std::move(holder);
        }
        return write_pointer(out, at, key, {}, ownership::observer, 0);
    }

    /// Writes the objects that only weak pointers have reached.
    bool write_outstanding(writer& out) {
        for (std::size_t i = 0; i < numbered_.size(); ++i) { // NOLINT(modernize-loop-convert): the list grows
            const object_entry& entry = objects.at(numbered_[i]);
            if (!entry.is_object() || entry.started || start(out, numbered_[i], 0)) continue;
            out.within("(weakly held object)");
            return false;
        }
        return true;
    }

    /// Call it after the payload. It may fail for `try_again`.
    bool finish_objects(writer& out) {
        if (!write_outstanding(out)) return false;
        if (locate != nullptr) std::exchange(locate, nullptr)(out.state, objects);
        if (objects.new_aliases) return false;
        if (objects.fault) return fail_at(out, objects.fault->site, errc::shared_object, objects.fault->reason);
        if (std::exchange(deep_, false) && !check_chains(out)) return false;
        for (object_entry& entry : objects.entries) {
            if (!entry.is_object()) write_place_body(out, entry);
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
        if (!has_objects()) return at;
        return out.block(out.varint(at, static_cast<std::uint64_t>(section::objects)), object_section());
    }

    bool try_again(save_state& state) override {
        if (state.failure || !std::exchange(objects.new_aliases, false)) return false;
        for (const object_entry& entry : objects.entries) {
            if (entry.source.cost != 0)
                claimed_.erase(reinterpret_cast<std::uintptr_t>(entry.source.object) + entry.source.cost);
        }
        clear();
        if (!state.is_record) schemas = {};
        return true;
    }

    /// Enough of the tables to go over the payload, but not behind its pointers.
    [[nodiscard]] tables outline() const {
        auto parsed = std::make_shared<schema_list>();
        for (const std::string& type : schemas.all()) parsed->push_back(cache->intern(as_bytes(type)));
        tables made{std::move(parsed), has_objects() ? std::make_shared<object_store>() : nullptr, nullptr};
        if (made.store) made.store->objects.resize(numbered_.size());
        return made;
    }

    /// The tables as a reader would have them, with each shared object still tied to its C++ object.
    [[nodiscard]] tables to_tables() {
        tables made = outline();
        if (!has_objects()) return made;
        const bytes data = object_section();
        cursor in(data);
        made.store = read_objects(in, 0, made);
        for (const object_entry& entry : objects.entries)
            made.store->objects[entry.number - 1].live = entry.source.live;
        return made;
    }

    [[nodiscard]] bool has_objects() const noexcept { return !numbered_.empty(); }

    /// The body of the objects section.
    [[nodiscard]] bytes object_section() {
        bytes body(data_.size() +
                   (gaps_.size() + 2 * numbered_.size()) * varint_size(data_.size() + gaps_.size() * max_varint_size +
                                                                       numbered_.size() + schemas.all().size() + 1));
        std::byte* at = body.data();
        for (const std::size_t index : numbered_) {
            const object_entry& entry = objects.at(index);
            const std::span<const gap> gaps(gaps_.data() + entry.gaps, entry.gaps_end - entry.gaps);
            std::size_t size = entry.data_end - entry.data;
            for (const gap& one : gaps) size += varint_size(one.target);
            at = put_varint(put_varint(at, entry.schema), size);
            const std::byte* next = data_.data() + entry.data;
            for (const gap& one : gaps) {
                const std::byte* from = std::exchange(next, data_.data() + entry.data + one.offset);
                at = put_varint(std::copy(from, next, at), one.target);
            }
            at = std::copy(next, static_cast<const std::byte*>(data_.data() + entry.data_end), at);
        }
        body.resize(static_cast<std::size_t>(at - body.data()));
        return body;
    }

    /// Readies it for another payload, which shares the schemas and must share no object.
    void next_payload() {
        for (const object_entry& entry : objects.entries) {
            if (entry.is_object() && !entry.unique && entry.source.holder && !entry.source.repeatable)
                earlier_.emplace(entry.key, entry.source.holder);
        }
        objects.aliases.clear();
        clear();
    }

private:
    static constexpr std::string_view leads_inside =
        "this pointer leads into the root or into another saved object, or holds that object as another type, in a way "
        "that a load could not bring back";

    /// A number that is missing from an object's bytes.
    struct gap {
        enum class type : std::uint8_t { schema, owner, other };

        std::size_t offset;
        /// An entry, or one of the `gap_schemas_`; and once the object has been started, the number itself.
        std::size_t target;
        /// An owning pointer's levels below the top of the object; or what to add to a schema's number.
        int extra;
        type of;
    };

    /// The object whose bytes are being written.
    struct open_body {
        std::size_t entry = 0;
        std::size_t start = 0;
        std::size_t pointers = 0;
        int depth = 0;
    };

    void clear() {
        objects.entries.clear();
        objects.by_key.clear();
        objects.fault.reset();
        numbered_.clear();
        data_.clear();
        gaps_.clear();
        links_.clear();
        ranks.reset();
        body_ = {};
        deep_ = false;
    }

    std::byte* observe(writer& out, std::byte* at, std::size_t index, pointer_site site) {
        object_entry& entry = objects.at(index);
        if (!std::exchange(entry.needed, true) && !entry.is_object()) entry.site = site;
        return refer(out, at, index, false, 0);
    }

    std::byte* refer(writer& out, std::byte* at, std::size_t index, bool owns, int levels) {
        if (body_.entry != 0) {
            open_gaps_.push_back(
                {out.offset(at) - body_.start, index, levels, owns ? gap::type::owner : gap::type::other});
            return at;
        }
        const std::size_t number = number_of(index);
        if (owns) links_.push_back({0, index, levels});
        return !owns || objects.at(index).started || start(out, index, levels) ? out.varint(at, number) : nullptr;
    }

    std::size_t number_of(std::size_t index) {
        object_entry& entry = objects.at(index);
        if (entry.number == 0) {
            numbered_.push_back(index);
            entry.number = numbered_.size();
        }
        return entry.number;
    }

    /// Writes and numbers an object that is `level` levels below the root, and all that it owns.
    bool start(writer& out, std::size_t first, std::int64_t level) {
        const int most = out.state.options.limits.max_depth;
        for (std::size_t index = first; index != 0;) {
            object_entry& entry = objects.at(index);
            entry.started = true;
            entry.schema = schemas.number(entry.source.schema);
            deep_ = deep_ || level > most;
            if (!entry.written && !write_apart(out, index, most))
                return index != first && trace(out, entry.site, first);
            pending_.push_back({index, entry.gaps, level});
            for (index = 0; index == 0 && !pending_.empty();) {
                pending& top = pending_.back();
                if (top.gap == objects.at(top.entry).gaps_end) {
                    pending_.pop_back();
                } else if (gap& next = gaps_[top.gap++]; next.of == gap::type::schema) {
                    next.target = schemas.number(as_bytes(gap_schemas_.all()[next.target])) +
                                  static_cast<std::size_t>(next.extra);
                } else if (const std::size_t target = std::exchange(next.target, number_of(next.target));
                           next.of == gap::type::owner) {
                    links_.push_back({top.entry, target, next.extra});
                    level = top.level + next.extra;
                    if (!objects.at(target).started) index = target;
                }
            }
        }
        return true;
    }

    bool write_apart(writer& out, std::size_t index, int depth) {
        writer apart(out.state, scratch_);
        const bool written = write_body(apart, apart.start(0, 0), index, depth) != nullptr;
        out.memory += apart.memory;
        return written;
    }

    /// Uses the buffer from `at` on, and gives it back.
    std::byte* write_body(writer& out, std::byte* at, std::size_t index, int depth) {
        object_entry& entry = objects.at(index);
        const std::size_t start = out.offset(at);
        const std::size_t gaps = open_gaps_.size();
        const open_body outer = std::exchange(body_, {index, start, 0, depth});
        const bool transient = std::exchange(out.state.transient, out.state.transient && !entry.source.holder);
        entry.written = true;
        const std::byte* end = entry.source.type != nullptr
                                   ? entry.source.type->write(out, at, entry.source.object, depth)
                                   : out.varint(at, 0);
        out.state.transient = transient;
        body_ = outer;
        if (end == nullptr) return nullptr;
        out.memory += entry.source.cost;
        entry.data = data_.size();
        data_.insert(data_.end(), static_cast<const std::byte*>(scratch_.data() + start), end);
        entry.data_end = data_.size();
        entry.gaps = gaps_.size();
        for (std::size_t i = gaps; i != open_gaps_.size(); ++i) gaps_.push_back(open_gaps_[i]);
        entry.gaps_end = gaps_.size();
        open_gaps_.resize(gaps);
        return scratch_.data() + start;
    }

    /// A kept observer whose target has gone is written as a lost place.
    void write_place_body(writer& out, object_entry& entry) {
        if (place_schema_.empty()) place_schema_ = place_schema();
        const place_source lost{place_state::lost};
        const std::size_t owner = entry.place ? objects.find(entry.place->owner) : 0;
        const bool found =
            entry.place && (entry.place->owner.address == nullptr || (owner != 0 && objects.at(owner).is_object()));
        const place_source& place = found ? *entry.place : lost;
        entry.schema = schemas.number(place_schema_);
        entry.data = data_.size();
        append_varint(data_, static_cast<std::uint64_t>(place.state));
        append_varint(data_, found && owner != 0 ? objects.at(owner).number : 0);
        append_varint(data_, place.count);
        append_bytes(data_, place.steps);
        entry.data_end = data_.size();
        out.memory += (place.new_steps + 1) * place_step_cost;
    }

    bool check_chains(writer& out) {
        const chain_link* last =
            ownership_chains<>(links_, objects.entries.size()).too_long(out.state.options.limits.max_depth);
        return last == nullptr || fail_at(out, objects.at(last->to).site, errc::limit_exceeded, chain_too_long);
    }

    bool fail_at(writer& out, pointer_site site, errc code, std::string_view reason) {
        out.fail(error(code, std::string(reason)));
        return trace(out, site, 0);
    }

    /// Puts the way from the entry `top` to a pointer before the failure's path. It writes the objects on that way
    /// again, and fails at each pointer.
    KEEPSAKE_DETAIL_COLD bool trace(writer& out, pointer_site site, std::size_t top) {
        constexpr std::size_t shown = 64;
        std::vector<pointer_site> way{site};
        while (way.back().entry != top && way.back().entry != 0) way.push_back(objects.at(way.back().entry).site);
        for (std::size_t i = 0; i != way.size();
             i = i == shown && way.size() > 2 * shown ? way.size() - shown : i + 1) {
            const object_source root{.type = out.state.root_writing, .object = out.state.root.data()};
            const object_entry* entry = way[i].entry != 0 ? &objects.at(way[i].entry) : nullptr;
            const object_source& source = entry != nullptr ? entry->source : root;
            if (source.type == nullptr || (entry != nullptr && !source.holder && source.lasting == nullptr)) continue;
            writer again(out.state, scratch_);
            probe_ = way[i].index;
            body_ = {};
            source.type->write(again, again.start(0, 0), source.object, out.state.options.limits.max_depth);
        }
        return false;
    }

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

    struct pending {
        std::size_t entry;
        std::size_t gap;
        std::int64_t level;
    };

    /// The entries in the document's order.
    std::vector<std::size_t> numbered_;
    bytes data_;
    std::vector<gap> gaps_;
    schema_numbers<> gap_schemas_;
    bytes place_schema_;

    open_body body_;
    bytes scratch_;
    std::vector<gap> open_gaps_;
    std::vector<pending> pending_;
    /// The pointer at which `trace` stops.
    std::optional<std::size_t> probe_;

    std::vector<chain_link> links_;
    /// Whether the chain that first reached some object was too long.
    bool deep_ = false;
    /// The shared objects of earlier payloads, kept alive so that their addresses stay theirs.
    std::unordered_map<object_key, std::shared_ptr<const void>, object_key::hash> earlier_;
    /// The start of each shared object, by its end.
    std::map<std::uintptr_t, std::uintptr_t> claimed_;
};

} // namespace keepsake::detail

#endif
