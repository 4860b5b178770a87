#ifndef KEEPSAKE_WORLD_MAP_EDIT_HPP
#define KEEPSAKE_WORLD_MAP_EDIT_HPP

#include <keepsake/world/world_state.hpp>

namespace keepsake::detail {

/// New records for one resident map, held aside until `apply`. It allocates before it changes anything.
template <class = void>
class map_edit {
public:
    struct entry {
        std::uint32_t slot = 0;
        presence state = presence::unsaved;
        actor_record record{};
    };

    /// It goes on from the tables of `base`. That is null if every record will be replaced or destroyed.
    map_edit(world_state<>& world, bytes buffer, const map_content* base)
        : data_(std::move(buffer)), out(world.settings->saving(), world.settings->cache, data_,
                                        base != nullptr ? base->schemas : std::span<const bytes>()),
          world_(world) {
        if (base == nullptr) return;
        for (const std::string& name : base->classes) add_class(name);
    }

private:
    bytes data_;

public:
    record_writer<> out;
    std::vector<entry> entries;

    /// The record's `place` is for the caller to write.
    KEEPSAKE_DETAIL_INLINE record_place& add(std::uint32_t slot, presence state, std::string_view class_name,
                                             const void* transform) {
        if (KEEPSAKE_DETAIL_RARELY(last_class_.data() == nullptr || !same_text(class_name, last_class_)))
            find_class(class_name);
        // The first few records tell how large the buffer will get.
        if (KEEPSAKE_DETAIL_RARELY(entries.size() == 64)) out.expect(entries.capacity() / 56 + 1);
        if (transform != nullptr) {
            if (transforms_.size() == 0) transforms_ = world_.types->transforms();
            transforms_.push_back(transform);
        }
        entry& added = entries.emplace_back();
        added.slot = slot;
        added.state = state;
        added.record.class_index = last_class_index_;
        added.record.has_transform = transform != nullptr;
        return added.record.place;
    }

    [[nodiscard]] const std::string& class_of(const entry& added) const { return classes_[added.record.class_index]; }

    /// Adds a record from other tables, as `slot`. `place` replaces its transform unless it is null.
    result<void> copy(std::uint32_t slot, presence state, const map_content& from, std::uint32_t from_slot,
                      const void* place = nullptr) {
        const actor_record& record = from.records[from_slot];
        if (place == nullptr && record.has_transform) place = from.transforms.at(from_slot);
        record_place& copied = add(slot, state, from.classes[record.class_index], place);
        if (copying_ != &from) in_ = std::make_unique<record_reader<>>(loading_, world_.settings->cache);
        copying_ = &from;
        return in_->with_payload(from, record.place, [&](const payload& data, const schema_node& type) {
            return out.copy(data, type, copied) ? result<void>() : out.failure();
        });
    }

    /// Keeps a record that is already in the map, byte for byte, through a `whole` edit.
    void carry(std::uint32_t slot) { carried_.push_back(slot); }

    /// A `whole` edit mentions every slot that has a record, so the old bytes can go. Returns a buffer to use again.
    result<bytes> apply(std::uint32_t number, bool whole) {
        result<std::vector<bytes>> schemas = out.finish();
        if (!schemas) return schemas.error();
        std::vector<presence>& states = world_.maps[number]->index.edit().states;
        return merge(std::move(*schemas), states, world_.edit_content(number), whole);
    }

    /// To records that are not a map's yet. `states` has to reach as far as the entries do.
    result<bytes> apply(std::vector<presence>& states, map_content& draft) {
        result<std::vector<bytes>> schemas = out.finish();
        if (!schemas) return schemas.error();
        return merge(std::move(*schemas), states, draft, false);
    }

private:
    bytes merge(std::vector<bytes> schemas, std::vector<presence>& states, map_content& content, bool whole) {
        std::vector<std::string> classes(classes_.begin(), classes_.end());
        if (content.records.size() < states.size()) content.records.resize(states.size());
        if (transforms_.size() != 0 && content.transforms.size() < states.size())
            content.transforms.resize(states.size());

        for (std::size_t i = 0; !whole && i < entries.size(); ++i) prefetch(&content.records[entries[i].slot], 0);
        std::size_t base = 0;
        if (whole) {
            std::size_t offset = data_.size();
            for (const std::uint32_t slot : carried_)
                append_bytes(data_, content.bytes_of(content.records[slot].place));
            for (const std::uint32_t slot : carried_)
                content.records[slot].place.offset =
                    std::exchange(offset, offset + content.records[slot].place.total());
            content.data.swap(data_);
        } else {
            if (content.data.capacity() - content.data.size() < data_.size()) make_room(states, content);
            base = content.data.size();
            append_bytes(content.data, data_);
        }
        content.schemas = std::move(schemas);
        content.classes = std::move(classes);
        std::size_t transform = 0;
        for (const entry& added : entries) {
            actor_record& record = content.records[added.slot];
            if (!whole && has_record(states[added.slot])) content.garbage += record.place.total();
            states[added.slot] = added.state;
            record = added.record;
            record.place.offset += base;
            if (record.has_transform) content.transforms.take(added.slot, transforms_, transform++);
        }
        if (whole) content.garbage = 0;
        return std::move(data_);
    }

    /// Class names are short, and this is quicker than a call to `memcmp`.
    KEEPSAKE_DETAIL_INLINE static bool same_text(std::string_view a, std::string_view b) noexcept {
        const auto word = [](std::string_view text, std::size_t at) {
            return load_le<std::uint32_t>(&as_bytes(text)[at]);
        };
        if (a.size() != b.size() || a.size() < 4) return a == b;
        std::uint32_t differs = word(a, a.size() - 4) ^ word(b, a.size() - 4);
        for (std::size_t at = 0; at + 4 < a.size(); at += 4) differs |= word(a, at) ^ word(b, at);
        return differs == 0;
    }

    std::uint32_t add_class(std::string_view name) {
        const auto index = static_cast<std::uint32_t>(classes_.size());
        class_numbers_.emplace(classes_.emplace_back(name), index);
        return index;
    }

    KEEPSAKE_DETAIL_NOINLINE void find_class(std::string_view name) {
        const auto known = class_numbers_.find(name);
        last_class_index_ = known != class_numbers_.end() ? known->second : add_class(name);
        last_class_ = classes_[last_class_index_];
    }

    /// Moves to a larger buffer, and leaves the garbage behind on the way.
    void make_room(const std::vector<presence>& states, map_content& content) const {
        bytes larger;
        larger.reserve(2 * (content.data.size() - content.garbage + data_.size()));
        for (std::size_t slot = 0; slot < states.size(); ++slot) {
            if (!has_record(states[slot])) continue;
            record_place& place = content.records[slot].place;
            append_bytes(larger, content.bytes_of(place));
            place.offset = larger.size() - place.total();
        }
        content.data.swap(larger);
        content.garbage = 0;
    }

    world_state<>& world_;
    load_options loading_ = world_.settings->loading(nullptr);
    std::unique_ptr<record_reader<>> in_;
    const map_content* copying_ = nullptr;
    column transforms_;
    std::vector<std::uint32_t> carried_;
    std::deque<std::string> classes_;
    std::unordered_map<std::string_view, std::uint32_t> class_numbers_;
    std::string_view last_class_;
    std::uint32_t last_class_index_ = 0;
};

/// Moves an actor's record to another map. `place` replaces its transform unless it is null. `id` must not point into a
/// map.
KEEPSAKE_DETAIL_LAZY result<actor_place> move_actor(world_state<>& world, any_id id, std::uint32_t to,
                                                    const void* place) {
    const actor_place from = world.find(id);
    if (!from) return error(errc::not_found, "the world does not know this actor", world.where(to, id));
    for (const std::uint32_t number : {from.map, to}) {
        if (const result<void> resident = world.require_content(number); !resident) return resident.error();
    }
    const map_data& source = *world.maps[from.map];
    const map_data& target = *world.maps[to];
    const presence state = source.state(from.slot);
    // A patch has placed it in the target, and so no longer where it was.
    const bool replaced = world.contested(to, id);
    const bool was_placed =
        state == presence::placed || state == presence::returned || state == presence::destroyed_placed ||
        (state == presence::unsaved && source.live(from.slot) && !source.visit->statuses[from.slot].immigrant);
    const actor_place home = world.departure(to, id);
    const bool returns = static_cast<bool>(home);
    const bool is_home = from.map == to ? was_placed : returns || replaced;
    const presence arriving = from.map == to ? state
                              : replaced     ? presence::placed
                              : returns      ? presence::returned
                                             : presence::spawned;

    map_edit<> edit(world, {}, &*target.content);
    if (has_record(state)) {
        const result<void> written = edit.copy(0, arriving, *source.content, from.slot, place);
        if (!written) return written.error().within(world.where(from.map, id));
    } else {
        const presence gone = is_home ? presence::destroyed_placed : presence::destroyed_spawned;
        edit.entries.push_back({0, is_destroyed(state) ? gone : presence::unsaved, {}});
    }

    const actor_place arrived{to, from.map == to ? from.slot
                                  : returns      ? home.slot
                                                 : world.append_slot(to, id, presence::unsaved)};
    edit.entries.front().slot = arrived.slot;
    if (const result<bytes> applied = edit.apply(to, false); !applied) return applied.error();
    if (target.visit) target.visit->note_edit(arrived.slot);
    if (from.map == to) return arrived;
    if (target.visit) target.visit->statuses[arrived.slot].immigrant = !is_home;
    if (returns) world.drop_departure(home);
    world.contested(to, id, true);
    if (was_placed && !replaced) world.note_departure(from);
    world.clear_slot(from, was_placed && !replaced ? presence::moved_away : presence::unsaved);
    world.point_to(arrived);
    return arrived;
}

} // namespace keepsake::detail

#endif
