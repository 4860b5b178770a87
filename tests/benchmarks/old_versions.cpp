// A save of `actors`, as other builds load it.

#include "harness.hpp"

#include <keepsake/keepsake.hpp>

#include <algorithm>

namespace bench {

/// Widens `health`, removes `stamina` and adds `level`.
struct PatchedActor {
    SAVEGAME(id) Id id;
    SAVEGAME(name) std::string name;
    SAVEGAME(transform) Transform transform;
    SAVEGAME(health) std::int64_t health = 0;
    SAVEGAME(level) std::int32_t level = 1;
    SAVEGAME(alive) bool alive = false;
    SAVEGAME(faction) Faction faction{};
    SAVEGAME(items) std::vector<Item> items;
    SAVEGAME(target) std::optional<std::uint64_t> target;
};

/// From before `stamina`, which it keeps.
struct KeepingActor {
    SAVEGAME(id) Id id;
    SAVEGAME(name) std::string name;
    SAVEGAME(transform) Transform transform;
    SAVEGAME(health) std::int32_t health = 0;
    SAVEGAME(alive) bool alive = false;
    SAVEGAME(faction) Faction faction{};
    SAVEGAME(items) std::vector<Item> items;
    SAVEGAME(target) std::optional<std::uint64_t> target;
    SAVEGAME(extra) keepsake::unknown_fields extra;
};

struct EditedActor : Actor {
    static void step(keepsake::value& actor) { actor.set("health", 2 * actor["health"].as<std::int32_t>().value()); }
    KEEPSAKE_BASES(Actor);
    KEEPSAKE_TYPE("Actor", keepsake::version(2), keepsake::migrate_from(1, step));
};

/// Its step also changes the field's type and its place.
struct ReshapedActor : Actor {
    static void step(keepsake::value& actor) {
        actor.set("health", 2 * actor.take("health").as<std::int64_t>().value());
    }
    KEEPSAKE_BASES(Actor);
    KEEPSAKE_TYPE("Actor", keepsake::version(2), keepsake::migrate_from(1, step));
};

struct Health {
    SAVEGAME(health) std::int32_t health = 0;
};

struct RetainedActor : Actor {
    static Health step(const Health& old) { return {2 * old.health}; }
    KEEPSAKE_BASES(Actor);
    KEEPSAKE_TYPE("Actor", keepsake::version(2), keepsake::migrate_from(1, step));
};

namespace {

using File = std::shared_ptr<const keepsake::bytes>;

template <class T>
void add_load(const std::string& group, const std::string& name, const File& file, const Actors& actors, int factor) {
    const auto same = [factor](const T& now, const Actor& old) {
        return Actor{now.id,    now.name,    now.transform, old.health, old.stamina,
                     now.alive, now.faction, now.items,     now.target} == old &&
               now.health == factor * old.health;
    };
    require(std::ranges::equal(keepsake::load<std::vector<T>>(*file).value(), actors, same), name + " keeps the data");
    add_timed(group, name, [file] {
        std::vector<T> loaded;
        keepsake::load_report report;
        return seconds_of([&] { loaded = keepsake::load<std::vector<T>>(*file, {.report = &report}).value(); });
    });
}

} // namespace

void add_old_versions(const Data& data) {
    const File file = std::make_shared<keepsake::bytes>(keepsake::save(data.actors).value());
    add_load<PatchedActor>("actors load", "keepsake, after a patch", file, data.actors, 1);

    const std::string group = "actors load by another build";
    add_load<EditedActor>(group, "a value migration", file, data.actors, 2);
    add_load<ReshapedActor>(group, "a value migration that reshapes", file, data.actors, 2);
    add_load<RetainedActor>(group, "a retained-struct migration", file, data.actors, 2);
    add_load<KeepingActor>(group, "a kept field", file, data.actors, 1);
    compare(group, "actors load/keepsake");

    using Keeping = std::vector<KeepingActor>;
    const auto keeping = std::make_shared<Keeping>(keepsake::load<Keeping>(*file).value());
    const auto buffer = std::make_shared<keepsake::bytes>(keepsake::save(*keeping).value());
    require(keepsake::load<Actors>(*buffer).value() == data.actors, "a kept field comes back");
    add_timed("actors save by another build", "a kept field",
              [=] { return seconds_of([&] { keepsake::save_to(*buffer, *keeping).value(); }); });
    compare("actors save by another build", "actors save/keepsake");
}

} // namespace bench
