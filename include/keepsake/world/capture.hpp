#ifndef KEEPSAKE_WORLD_CAPTURE_HPP
#define KEEPSAKE_WORLD_CAPTURE_HPP

#include <keepsake/world/core.hpp>
#include <keepsake/world/engine.hpp>
#include <keepsake/world/stepwise.hpp>

namespace keepsake {

namespace detail {

class actor_sink : public polymorphic_base {
public:
    /// Set while actors are not where they are guessed to be.
    const world_core* searching = nullptr;

    virtual void reserve(std::size_t count) = 0;
    virtual void add(const actor_facts& facts, function_ref<const saveable&()> state) = 0;
};

class capture_core {
public:
    virtual actor_sink& sink() noexcept = 0;
    virtual void add_missing(any_id id) = 0;
    virtual result<capture_report> commit() = 0;

protected:
    ~capture_core() = default;
};

/// A loaded level, for a capture in steps. It holds no actor from one call to the next.
class actor_source : public polymorphic_base {
public:
    virtual std::size_t size() = 0;
    /// Offers up to `count` actors, from that position on. Returns how many there were.
    virtual std::size_t offer(actor_sink& to, std::size_t first, std::size_t count) = 0;
    /// Offers the actor, if the level has it.
    virtual void offer(actor_sink& to, any_id id) = 0;
};

KEEPSAKE_DETAIL_DECLARE std::shared_ptr<capture_core> start_capture(const map_link& link, bool full);
KEEPSAKE_DETAIL_DECLARE std::shared_ptr<stepper<capture_report>>
start_capture_steps(const map_link& link, std::unique_ptr<actor_source> level);

} // namespace detail

/// Takes a map's actors one at a time, and changes the map at `commit`, all or nothing. The first error sticks. Without
/// a `commit`, the map keeps its previous record, and the world notes an incident.
template <actor_id Id = guid, class Transform = transform>
class [[nodiscard]] map_capture {
public:
    /// For `loaded_map`.
    map_capture(const detail::map_link& link, bool full) : core_(detail::start_capture(link, full)) {}
    map_capture(const map_capture&) = delete;
    map_capture& operator=(const map_capture&) = delete;

    /// Optional: how many actors are coming.
    void reserve(std::size_t count) { core_->sink().reserve(count); }

    /// `actor` is a tagged object, one with a `save_state()`, or a `saveable`.
    template <class Actor>
    void add(const actor_info<Id, Transform>& info, Actor&& actor) {
        std::optional<saveable> state;
        core_->sink().add(info, [&]() -> const saveable& { return state.emplace(detail::state_of_actor(actor)); });
    }

    /// For an actor that the engine no longer has. If it was live it is destroyed, as in a full capture.
    void add_missing(const Id& id) { core_->add_missing(std::addressof(id)); }

    /// After an error the map is as it was. The error names the map and the actor.
    result<capture_report> commit() { return core_->commit(); }

private:
    friend detail::internals;
    [[nodiscard]] detail::actor_sink& internals() const noexcept { return core_->sink(); }

    std::shared_ptr<detail::capture_core> core_;
};

} // namespace keepsake

#endif
