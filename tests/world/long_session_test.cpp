// What comes and goes in a long session leaves nothing behind.

#include "support/level.hpp"

namespace test::long_session_test {
namespace {

using ids = std::vector<int>;

const keepsake::detail::world_core& core_of(const World& world) { return *keepsake::detail::internals::of(world); }

std::size_t slots_in(const World& world) {
    std::size_t count = 0;
    for (const auto& map : core_of(world).maps) count += map->index->ids.size();
    return count;
}

/// Spawns ten actors that the next wave kills.
void next_wave(Visit<>& arena, int wave) {
    arena.all.remove_if([](const auto& actor) { return actor.id >= 1000; });
    for (int i = 0; i != 10; ++i) arena.add(1000 * wave + i).state.health = wave;
    arena.capture().value();
}

TEST(LongSession, ForgottenSpawnsGiveUpTheirSlotsAndTheRestKeepTheirOrderAndMarks) {
    World world;
    Visit arena(world, "Arena", {1, 2, 3});
    next_wave(arena, 1);
    arena.add(4).x = 44;
    arena.capture().value();
    world.move_actor(2, "Town").value();
    arena.destroy(arena.find(2));
    for (int wave = 2; wave <= 30; ++wave) {
        next_wave(arena, wave);
        arena.map.mark_dirty(4).value();
        arena.map.mark_dirty(1).value();
        world.forget_destroyed_spawns();
        EXPECT_EQ(arena.map.dirty(), (ids{4, 1}));
    }
    EXPECT_LT(slots_in(world), 40U);
    EXPECT_EQ(world.locate(29000).status, actor_status::unknown);
    EXPECT_EQ(world.locate(30009).status, actor_status::live);
    EXPECT_EQ(*world.map("Arena")->find(4)->transform(), 44);
    EXPECT_EQ(world.map("Arena")->actors().at(2).id(), 4);

    world.move_actor(2, "Arena").value();
    auto loaded = reload<World>(world);
    Visit again(loaded, "Arena", {1, 2, 3});
    EXPECT_EQ(again.report.spawned, 11U);
    EXPECT_EQ(again.report.destroyed, 0U);
    EXPECT_EQ(again.find(30005)->state.health, 30);
}

TEST(LongSession, AnActorThatWalksBackAndForthLeavesNoTrail) {
    World world;
    Visit east(world, "East");
    Visit west(world, "West");
    east.add(7).state.health = 3;
    east.capture().value();
    for (int trip = 0; trip != 50; ++trip) {
        west.map.adopt(7).value();
        east.map.adopt(7).value();
        west.capture().value();
        east.capture().value();
    }
    EXPECT_LT(slots_in(world), 5U);
    EXPECT_EQ(world.map("East")->find(7)->fields().value()["health"], 3);
}

TEST(LongSession, SlotsStayPutUnderARestoreInSteps) {
    World world;
    {
        Visit arena(world, "Arena");
        for (int wave = 1; wave <= 5; ++wave) next_wave(arena, wave);
    }
    Level<> level;
    auto arena = world.enter("Arena").value();
    auto steps = arena.restore_in_steps(level);
    while (level.all.size() < 3) steps.step(1);
    world.forget_destroyed_spawns();
    EXPECT_EQ(steps.wait()->spawned, 10U);
    for (const auto& actor : level.all) EXPECT_EQ(actor.state.health, 5);
    arena.capture(level).value();
    EXPECT_EQ(slots_in(world), 10U);
}

TEST(LongSession, APrefetchSurvivesAChangeOfSlots) {
    keepsake::memory_storage disk;
    keepsake::memory_storage scratch;
    keepsake::slot_manager<> slots(disk, {.scratch = &scratch});
    World world;
    {
        Visit arena(world, "Arena");
        for (int wave = 1; wave <= 5; ++wave) next_wave(arena, wave);
    }
    slots.page_out(world).value();
    auto paging = slots.prefetch(world, "Arena");
    world.forget_destroyed_spawns();
    ASSERT_EQ(slots_in(world), 10U);
    ASSERT_TRUE(succeeds(paging.wait()));
    EXPECT_EQ(world.map("Arena")->find(5003)->fields().value()["health"], 5);
}

TEST(LongSession, AForgottenMapIsUsedAgainAndComesLast) {
    World world;
    world.enter("Dungeon").value();
    world.enter("Town").value();
    for (int run = 1; run <= 20; ++run) {
        world.forget_map("Dungeon").value();
        Visit dungeon(world, "Dungeon");
        next_wave(dungeon, run);
    }
    EXPECT_EQ(core_of(world).maps.size(), 2U);
    EXPECT_EQ(slots_in(world), 10U);
    EXPECT_EQ(world.map_names(), (lines{"Town", "Dungeon"}));
    EXPECT_EQ(reload<World>(world).map_names(), (lines{"Town", "Dungeon"}));
}

TEST(LongSession, MarksKeepTheirOrderAsOthersAreTakenOff) {
    World world;
    Visit field(world, "Field", {1, 2, 3, 4, 5});
    field.capture().value();
    for (const int id : {5, 4, 3, 2, 1}) field.map.mark_dirty(id).value();
    world.destroy_actor(4).value();
    world.forget_actor(5).value();
    field.map.mark_dirty(5).value();
    field.map.capture_changes(field, std::vector{field.find(2)}).value();
    EXPECT_EQ(field.map.dirty(), (ids{3, 1, 5}));
}

TEST(LongSession, ARenameReachesTheMapsThatEarlierOnesLeadTo) {
    World world;
    for (const char* name : {"A/Cave", "A2", "Hut"}) world.enter(name).value();
    world.rename_map("A", "B").value();
    world.rename_map("Hut", "B/Cave/Hut").value();
    world.rename_map("B/Cave", "C").value();
    EXPECT_EQ(world.map_names(), (lines{"C", "A2", "C/Hut"}));
}

} // namespace
} // namespace test::long_session_test
