#ifndef KEEPSAKE_SLOTS_SLOT_CORE_HPP
#define KEEPSAKE_SLOTS_SLOT_CORE_HPP

// All of `slot_manager` that does not depend on the game's types.

#include <keepsake/slots/save_slot.hpp>
#include <keepsake/slots/slot_options.hpp>
#include <keepsake/world/saved_world.hpp>

namespace keepsake::detail {

template <class = void>
class save_job;
template <class = void>
struct slot_source;
template <class = void>
class slot_state;

/// What goes into a slot's sections, or comes out of them: a plain object, or a world.
struct slot_data {
    result<void> (*take)(save_job<>& job, const slot_data& self, const slot_options& options) = nullptr;
    result<void> (*load)(const slot_source<>& from, const slot_data& self) = nullptr;
    save_source source{};
    loadable type{};
    void* target = nullptr;
    world_core* world = nullptr;
    const world_sections* sections = nullptr;
    /// Whether the target is moved after the load.
    bool moves = false;
};

KEEPSAKE_DETAIL_DECLARE result<void> take_object(save_job<>& job, const slot_data& data, const slot_options& options);
KEEPSAKE_DETAIL_DECLARE result<void> take_world(save_job<>& job, const slot_data& data, const slot_options& options);
KEEPSAKE_DETAIL_DECLARE result<void> load_object(const slot_source<>& from, const slot_data& data);
KEEPSAKE_DETAIL_DECLARE result<void> load_world(const slot_source<>& from, const slot_data& data);

template <class T>
slot_data data_to_save(const T& object) {
    return {.take = &take_object, .source = source_of(object)};
}

template <class Id, class Transform>
slot_data data_to_save(const saved_world<Id, Transform>& world) {
    return {
        .take = &take_world, .world = internals::of(world).get(), .sections = &world_code<Id, Transform>::sections()};
}

template <class T>
slot_data data_to_load(T& object) {
    const load_target to = target_of(object);
    return {.load = &load_object, .type = to.type, .target = to.object};
}

template <class Id, class Transform>
slot_data data_to_load(saved_world<Id, Transform>& world) {
    return {.load = &load_world, .target = &internals::of(world), .sections = &world_code<Id, Transform>::sections()};
}

/// Points to a `Meta`.
using any_meta = std::shared_ptr<void>;

struct meta_type {
    loadable type;
    any_meta (*make)();
};

template <class Meta>
meta_type meta_type_of() {
    return {loadable_of<Meta>(), []() -> any_meta { return std::make_shared<Meta>(); }};
}

/// `resave` is `given`, with the header and thumbnail that the slot has.
enum class slot_naming : std::uint8_t { given, resave, fresh, autosave };

struct header_source {
    std::string_view display_name;
    double play_seconds;
    save_source meta;
    byte_view thumbnail;
};

class slot_core {
public:
    KEEPSAKE_DETAIL_DECLARE slot_core(storage& store, slot_options options);
    slot_core(const slot_core&) = delete;
    slot_core& operator=(const slot_core&) = delete;

    /// Takes a snapshot, and queues the save. `head` is null for a `resave`.
    KEEPSAKE_DETAIL_DECLARE save_ticket start(const slot_id& id, slot_naming name_is, const header_source* head,
                                              const slot_data& data, bool insist);
    KEEPSAKE_DETAIL_DECLARE result<slot_id> wait(const save_ticket& ticket, const slot_save_options& how);
    KEEPSAKE_DETAIL_DECLARE save_ticket in_background(const save_ticket& ticket, const slot_save_options& how);
    KEEPSAKE_DETAIL_DECLARE std::vector<error> update(bool finish);
    KEEPSAKE_DETAIL_DECLARE [[nodiscard]] bool busy() const noexcept;

    KEEPSAKE_DETAIL_DECLARE result<loaded_slot<any_meta>> load(const slot_id& id, const slot_load_options& which,
                                                               const meta_type& meta, const slot_data& data);
    KEEPSAKE_DETAIL_DECLARE [[nodiscard]] const user_data& user() const noexcept;
    KEEPSAKE_DETAIL_DECLARE result<bytes> thumbnail(const slot_id& id, const slot_load_options& which);
    /// One user's slots, the latest first; or the `only` one, which has to exist.
    KEEPSAKE_DETAIL_DECLARE result<std::vector<slot_entry<any_meta>>> list(std::uint32_t user, const slot_id* only,
                                                                           const meta_type& meta);

    KEEPSAKE_DETAIL_DECLARE result<slot_id> transfer(slot_id from, slot_id to, std::optional<std::string> display_name,
                                                     bool move, bool whole_family);
    KEEPSAKE_DETAIL_DECLARE result<slot_id> remove(slot_id id, bool whole_family);
    KEEPSAKE_DETAIL_DECLARE result<slot_id> settle(slot_id id, branch_id chosen);

    KEEPSAKE_DETAIL_DECLARE result<std::size_t> page_out(world_core& world, const world_sections& sections);
    KEEPSAKE_DETAIL_DECLARE result<map_recovery> recover(world_core& world);

    /// The character's own slot, or with `quick` its quicksave.
    KEEPSAKE_DETAIL_DECLARE static slot_id relative_of(const slot_id& id, bool quick);

private:
    std::shared_ptr<slot_state<>> state_;
};

/// Loads a document, or a slot's file with all of its checks, that is in no store. `plain` reads the former.
KEEPSAKE_DETAIL_DECLARE result<void> load_any_file(byte_view file, const slot_options& options, load_report& report,
                                                   const slot_data& plain, const slot_data& data,
                                                   const meta_type& meta);

} // namespace keepsake::detail

#endif
