#ifndef KEEPSAKE_WORLD_DIRECTORY_HPP
#define KEEPSAKE_WORLD_DIRECTORY_HPP

#include <keepsake/base/bytes.hpp>
#include <keepsake/base/config.hpp>
#include <keepsake/world/id_hash.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace keepsake::detail {

struct actor_place {
    static constexpr std::uint32_t nowhere = UINT32_MAX;
    std::uint32_t map = nowhere;
    std::uint32_t slot = 0;

    explicit operator bool() const noexcept { return map != nowhere; }
    friend bool operator==(const actor_place&, const actor_place&) = default;
};

/// Finds an id's map and slot. It is an open-addressing table of 8 bytes an entry; the ids stay in their maps' arrays.
template <class Id>
class directory {
public:
    static constexpr std::size_t max_maps = (1 << 20) - 1;

    /// Call it whenever a map's array of ids moves.
    void set_ids(std::size_t map, const Id* ids) {
        if (ids_.size() <= map) ids_.resize(map + 1);
        ids_[map] = ids;
    }

    [[nodiscard]] KEEPSAKE_DETAIL_INLINE actor_place find(const Id& id) const {
        return place_of(entries_[probe(id, hash_.bits(id))]);
    }

    KEEPSAKE_DETAIL_INLINE void prefetch_entry(const Id& id) const {
        prefetch(&entries_[to_size(hash_.bits(id)) & (entries_.size() - 1)], 0);
    }

    /// Points the id that is at `place` there, whether or not it was elsewhere. `reserve` must have made room.
    void assign(actor_place place) { assign(place, ids_[place.map][place.slot]); }

    KEEPSAKE_DETAIL_INLINE void assign(actor_place place, const Id& id) {
        const std::uint64_t hash = hash_.bits(id);
        std::uint64_t& entry = entries_[probe(id, hash)];
        if (entry == 0) ++count_;
        entry = (hash & tag_mask) | std::uint64_t{place.map + 1} << 32 | place.slot;
    }

    KEEPSAKE_DETAIL_INLINE void reserve(std::size_t more) {
        if (KEEPSAKE_DETAIL_RARELY(count_ + more > room_in(entries_.size()))) grow(count_ + more);
    }

private:
    /// Up to this many entries the table is sparse and grows in large steps; beyond, its memory matters more.
    static constexpr std::size_t roomy = std::size_t{1} << 18;

    static constexpr std::size_t room_in(std::size_t size) noexcept { return size <= roomy ? size / 2 : size / 5 * 4; }

    KEEPSAKE_DETAIL_NOINLINE void grow(std::size_t count) {
        std::size_t size = entries_.size();
        while (count > room_in(size)) size *= size < roomy ? 4 : 2;
        std::vector<std::uint64_t> old = std::exchange(entries_, std::vector<std::uint64_t>(size));
        std::size_t used = 0;
        for (const std::uint64_t entry : old) {
            old[used] = entry;
            used += entry != 0 ? 1 : 0;
        }
        count_ = 0;
        for (std::size_t i = 0; i < used; ++i) {
            if (i + 16 < used) prefetch(ids_[place_of(old[i + 16]).map] + place_of(old[i + 16]).slot, 0);
            assign(place_of(old[i]));
        }
    }
    static constexpr std::uint64_t tag_mask = std::uint64_t{0xFFF} << 52;

    static actor_place place_of(std::uint64_t entry) noexcept {
        return {static_cast<std::uint32_t>((entry & ~tag_mask) >> 32) - 1, static_cast<std::uint32_t>(entry)};
    }

    [[nodiscard]] KEEPSAKE_DETAIL_INLINE std::size_t probe(const Id& id, std::uint64_t hash) const {
        const std::size_t mask = entries_.size() - 1;
        for (std::size_t at = to_size(hash) & mask;; at = (at + 1) & mask) {
            const std::uint64_t entry = entries_[at];
            if (entry == 0 ||
                (((entry ^ hash) & tag_mask) == 0 && ids_[place_of(entry).map][place_of(entry).slot] == id))
                return at;
        }
    }

    std::vector<std::uint64_t> entries_ = std::vector<std::uint64_t>(16);
    std::vector<const Id*> ids_;
    std::size_t count_ = 0;
    id_hash<Id> hash_;
};

} // namespace keepsake::detail

#endif
