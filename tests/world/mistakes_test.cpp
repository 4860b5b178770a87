// Easy mistakes with a world, each of which is harmless or loud.

#include "support/level.hpp"
#include "support/slots.hpp"

namespace test::mistakes_test {
namespace {

struct Guard {
    Stats stats;
};

/// `State` makes what `state` returns from the guard's stats.
template <class State>
struct Bridge {
    Guard& guard;
    std::vector<Guard*> actors() { return {&guard}; }
    static World::info info(Guard* /*actor*/) { return {.id = 1}; }
    static State state(Guard* actor) { return State{actor->stats}; }
    static void destroy(Guard* /*actor*/) {}
};

struct WritesBack {
    explicit WritesBack(Stats& from) : target(&from), health(from.health) {}
    WritesBack(const WritesBack&) = delete;
    WritesBack& operator=(const WritesBack&) = delete;
    ~WritesBack() { target->health = std::min(health, 40); }

    Stats* target;
    SAVEGAME(health) int health;
};

struct View {
    Stats& stats;
    [[nodiscard]] int health() const { return stats.health; }
    void set_health(int health) { stats.health = health; }
};

/// Starts a new game as it is restored.
struct Trapdoor {
    World* world;
    int open = 1;
    [[nodiscard]] int get() const { return open; }
    void set(int loaded) {
        open = loaded;
        world->reset();
    }
};

/// As a COM-style handle has it.
struct Handle {
    SAVEGAME(number) int number = 0;
    void operator&() const = delete;
    bool operator==(const Handle&) const = default;
};

TEST(Mistakes, ForgettingAMapLeavesEveryOtherActorFindable) {
    keepsake::saved_world<int> world;
    for (int half = 0; half < 2; ++half) {
        auto map = world.enter(half == 0 ? "Even" : "Odd").value();
        auto capture = map.begin_capture();
        for (int id = 2 + half; id < 4000; id += 2) capture.add({.id = id}, id);
        capture.commit().value();
    }
    ASSERT_TRUE(succeeds(world.forget_map("Even")));
    for (int id = 2; id < 4000; ++id) ASSERT_EQ(world.locate(id).map, id % 2 == 0 ? "" : "Odd") << id;
}

} // namespace
} // namespace test::mistakes_test

template <>
struct std::hash<test::mistakes_test::Handle> {
    std::size_t operator()(const test::mistakes_test::Handle& id) const { return std::hash<int>()(id.number); }
};

template <>
struct keepsake::adapter<test::mistakes_test::Trapdoor> {
    using Trapdoor = test::mistakes_test::Trapdoor;
    static constexpr auto fields() { return keepsake::fields(property("open", &Trapdoor::get, &Trapdoor::set)); }
};

template <>
struct keepsake::adapter<test::mistakes_test::View> {
    using View = test::mistakes_test::View;
    static constexpr auto fields() { return keepsake::fields(property("health", &View::health, &View::set_health)); }
};

namespace test::mistakes_test {
namespace {

World with_a_hurt_guard() {
    World world;
    Guard hurt{{42}};
    world.enter("Keep")->capture(Bridge<Stats>{hurt}).value();
    return world;
}

TEST(WorldMistake, AStateThatIsACopyIsAProblemAndItsRecordIsKept) {
    World world = with_a_hurt_guard();
    Guard fresh;
    auto map = world.enter("Keep").value();
    const auto report = map.restore(Bridge<Stats>{fresh}).value();
    ASSERT_EQ(report.problems.size(), 1U);
    EXPECT_TRUE(fails(keepsake::result<void>(report.problems[0]), errc::invalid_value,
                      "Keep[1]: the bridge's state() returns a copy"));
    EXPECT_EQ(report.restored, 0U);
    EXPECT_EQ(map.capture(Bridge<Stats>{fresh})->carried, 1U);
}

template <class State>
int health_restored_through() {
    Guard fresh;
    return with_a_hurt_guard().enter("Keep")->restore(Bridge<State>{fresh})->failed() ? -1 : fresh.stats.health;
}

TEST(WorldMistake, AViewThatIsReturnedByValueIsNone) {
    EXPECT_EQ(health_restored_through<View>(), 42);
    EXPECT_EQ(health_restored_through<WritesBack>(), 40);
    EXPECT_EQ(health_restored_through<keepsake::saveable>(), 42);
}

TEST(WorldMistake, APlacedActorThatDiedInAnotherMapIsNoDestroyedSpawn) {
    for (const bool reloaded : {false, true}) {
        World world;
        Visit(world, "Village", {1}).capture().value();
        world.move_actor(1, "Crypt").value();
        world.destroy_actor(1).value();
        world.forget_destroyed_spawns();
        if (reloaded) world = reload<World>(world);
        EXPECT_EQ(world.locate(1).status, keepsake::actor_status::destroyed);
        world.forget_map("Crypt").value();
        EXPECT_EQ(Visit(world, "Village", {1}).all.size(), 1U);
    }
}

lines incidents_of(World& world) {
    lines paths;
    for (const keepsake::error& incident : world.take_incidents()) paths.push_back(incident.path());
    return paths;
}

TEST(WorldMistake, SavingMarkedActorsThatWereNeverCapturedIsAnIncident) {
    keepsake::memory_storage store;
    Slots slots(store);
    World world;
    Visit town(world, "Town", {1});
    town.map.mark_dirty(1).value();
    saved(world);
    EXPECT_EQ(incidents_of(world), lines{"Town"});
    slots.save({.id = "a"}, world).value();
    EXPECT_EQ(incidents_of(world), lines{"Town"});
    town.capture().value();
    saved(world);
    EXPECT_EQ(incidents_of(world), lines{});

    town.map.mark_dirty(1).value();
    town.map.leave();
    saved(world);
    EXPECT_EQ(incidents_of(world), lines{"Town"});
    saved(world);
    EXPECT_EQ(incidents_of(world), lines{}) << "nothing can be captured any more";
}

TEST(WorldMistake, ASetterThatResetsTheWorldStillGetsItsTransform) {
    World world;
    Trapdoor door{&world};
    auto map = world.enter("Cellar").value();
    auto capture = map.begin_capture();
    capture.add({.id = 1, .transform = 2.5F}, door);
    capture.commit().value();
    EXPECT_EQ(world.enter("Cellar")->restore_actor(1, door).value().transform, 2.5F);
    EXPECT_EQ(world.map_names(), lines{});
}

TEST(WorldMistake, AnIdNeedNotHaveAnAddressOperator) {
    keepsake::saved_world<Handle, float> world;
    auto map = world.enter("Town").value();
    auto capture = map.begin_capture();
    capture.add({.id = {4}}, Stats{7});
    capture.commit().value();
    Stats stats;
    EXPECT_TRUE(succeeds(map.restore_actor({4}, stats)));
    EXPECT_EQ(stats.health, 7);
    EXPECT_TRUE(succeeds(map.mark_dirty({4})));
    EXPECT_TRUE(succeeds(map.release({4})));
    EXPECT_TRUE(succeeds(world.forget_actor({4})));
    EXPECT_EQ(world.locate({4}).map, "");
}

TEST(WorldMistake, AssigningALoadedWorldKeepsTheRenamesOrSaysThatItHasNot) {
    World before;
    Visit(before, "Old", {1}).capture().value();
    World world;
    world.rename_map("Old", "New").value();
    world = reload<World>(before);
    ASSERT_TRUE(succeeds(world.enter("New")));
    EXPECT_EQ(world.map_names(), lines{"New"});
    EXPECT_EQ(incidents_of(world), lines{});

    auto other = reload<World>(before);
    other.redirect_class("a", "b").value();
    world = std::move(other);
    EXPECT_TRUE(fails(keepsake::result<void>(world.take_incidents().at(0)), errc::ambiguous_name, "rename_map"));

    world.rename_map("Old", "New").value();
    world = World();
    EXPECT_TRUE(succeeds(world.enter("Old"))) << "a new world still brings its own settings";
}

} // namespace
} // namespace test::mistakes_test
