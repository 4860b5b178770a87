// Worlds in slots: paging and background saves. CI also runs this file under TSan.

#include "support/level.hpp"
#include "support/slots.hpp"

#include <keepsake/thread_executor.hpp>

#include <thread>

namespace test::background_test {
namespace {

void set_health(World& world, int map, int health) {
    Visit visit(world, "Map" + std::to_string(map), {map + 1});
    visit.find(map + 1)->state.health = health;
    visit.capture().value();
}

int health_in(World& world, int map) {
    return Visit(world, "Map" + std::to_string(map), {map + 1}).find(map + 1)->state.health;
}

class Paging : public testing::Test {
protected:
    keepsake::memory_storage store;
    keepsake::memory_storage scratch;
    Slots slots{store, {.scratch = &scratch}};
    World world;
};

TEST_F(Paging, ALaterReleasesSectionForAMapIsNotTakenForDamage) {
    set_health(world, 0, 5);
    ASSERT_TRUE(slots.save({.id = "a"}, world));
    const keepsake::slot_options options;
    keepsake::detail::slot_reader<> file(store.open("u0_a.0.sav").value(), options);
    ASSERT_TRUE(file.read_header());
    ASSERT_TRUE(file.read_index());
    forge_slot(store, "u0_b.0.sav", options, [&](auto& out) {
        out.copy_from(file, true).value();
        for (const char* name : {"map/0/nav", "map/01/index", "map//records"}) out.add(name, {raw({1}), 0, 1}).value();
    });
    ASSERT_TRUE(succeeds(slots.load_into("b", world)));
    EXPECT_EQ(health_in(world, 0), 5);
}

TEST_F(Paging, WhatAMapsTransformsLoseIsReportedAndPinsTheOriginal) {
    namespace detail = keepsake::detail;
    forge_slot(store, "u0_a.0.sav", {}, [](auto& out) {
        const auto add = [&](const char* name, const auto& part) {
            out.add(name, detail::unpacked(saved(part)).value()).value();
        };
        const bytes stats = payload_of(saved(Stats{5}));
        add("world", detail::stored_head<float>());
        add("map/0/index", detail::stored_index<int>{{"Map0"}, {1}, {detail::presence::placed}});
        add("map/0/records",
            detail::stored_content<double>{{schema_bytes<Stats>()}, {"npc"}, {{0, 4, 0, 0, true}}, {0.1}, stats});
    });
    ASSERT_TRUE(succeeds(slots.load_into("a", world)));
    EXPECT_EQ(summary(Visit(world, "Map0", {1}).report.changes),
              (lines{"converted transforms[]", "rounded transforms[]"}));
    ASSERT_TRUE(slots.save({.id = "a"}, world));
    EXPECT_EQ(slots.peek("a")->pinned_count, 1U);
}

TEST_F(Paging, AForgottenMapLeavesNoGapInTheSlot) {
    for (const int map : {0, 1, 2}) set_health(world, map, map);
    ASSERT_TRUE(slots.page_out(world));
    ASSERT_TRUE(world.forget_map("Map1"));
    ASSERT_TRUE(slots.save({.id = "a"}, world));
    ASSERT_TRUE(slots.load_into("a", world));
    EXPECT_EQ(world.map_names(), (lines{"Map0", "Map2"}));
    EXPECT_EQ(std::pair(health_in(world, 1), health_in(world, 2)), std::pair(100, 2));
}

TEST_F(Paging, ALossInAWorldInsideAStructPinsTheOriginal) {
    Box<World> game;
    float narrow = 0;
    ASSERT_TRUE(game.item.set_global("score", 0.1));
    ASSERT_TRUE(slots.save({.id = "a"}, game));
    ASSERT_TRUE(slots.load_into("a", game));
    ASSERT_TRUE(slots.save({.id = "a"}, game));
    EXPECT_EQ(slots.peek("a")->pinned_count, 0U);
    ASSERT_TRUE(game.item.get_global("score", narrow));
    ASSERT_TRUE(slots.save({.id = "a"}, game));
    EXPECT_EQ(slots.peek("a")->pinned_count, 1U);
}

TEST_F(Paging, MapsThatThePlayerLeftGoToScratchAndComeBack) {
    for (int map = 0; map < 3; ++map) set_health(world, map, map);
    const bytes resident = saved(world);
    const auto current = world.enter("Map0").value();
    EXPECT_EQ(slots.page_out(world).value(), 2U);
    EXPECT_EQ(scratch.list()->size(), 2U);
    EXPECT_EQ(store.list().value(), lines{}) << "scratch never changes a slot";
    EXPECT_EQ(saved(world), resident);

    for (const std::string& page : scratch.list().value()) flip(scratch, page, 40);
    EXPECT_EQ(world.locate(3).map, "Map2") << "the directory opens no map";
    EXPECT_TRUE(fails(world.enter("Map2"), errc::checksum_mismatch, "Map2: "));
    EXPECT_TRUE(fails(slots.save({.id = "a"}, world), errc::checksum_mismatch, "scratch"));
    EXPECT_EQ(store.list().value(), lines{});
    for (const std::string& page : scratch.list().value()) flip(scratch, page, 40);
    EXPECT_EQ(health_in(world, 2), 2);
    world.reset();
    EXPECT_EQ(scratch.list().value(), lines{});
}

TEST_F(Paging, RemovingTheSlotThatTheGameCameFromLosesNothing) {
    for (int map = 0; map < 3; ++map) set_health(world, map, map);
    world.set_current("Map1", 2.F);
    ASSERT_TRUE(world.set_global("stats", Stats{8}));
    ASSERT_TRUE(slots.save({.id = "a"}, world));
    ASSERT_TRUE(slots.load_into("a", world));
    ASSERT_TRUE(slots.remove("a"));
    ASSERT_TRUE(world.destroy_actor(1));
    ASSERT_TRUE(slots.save({.id = "b"}, world));

    World loaded;
    Stats stats;
    ASSERT_TRUE(Slots(store).load_into("b", loaded));
    ASSERT_TRUE(loaded.get_global("stats", stats));
    EXPECT_EQ(std::tuple(health_in(loaded, 2), stats.health, loaded.current_map(), loaded.locate(1).status),
              std::tuple(2, 8, "Map1", actor_status::destroyed));
    EXPECT_TRUE(fails(slots.load_into("b", stats), errc::wrong_type, "holds a world"));
}

TEST_F(Paging, WhatACrashLeftIsRemovedButARunningGamesPagesAreNot) {
    set_health(world, 0, 5);
    ASSERT_TRUE(slots.page_out(world));
    ASSERT_TRUE(scratch.write_blob("page-ended.3", raw({1})));
    ASSERT_TRUE(scratch.write_blob("other", raw({1})));
    World second;
    ASSERT_TRUE(Slots(store, {.scratch = &scratch}).page_out(second));
    EXPECT_EQ(scratch.list()->size(), 2U);
    EXPECT_EQ(health_in(world, 0), 5);
}

struct Stamina {
    SAVEGAME(health) int health = 0;
    SAVEGAME(stamina) double stamina = 0.1;
};
struct RoughStamina {
    SAVEGAME(health) int health = 0;
    SAVEGAME(stamina) float stamina = 0;
};

TEST_F(Paging, ALossyRestoreAfterTheLoadPinsTheOriginalToo) {
    ASSERT_TRUE(Visit<Stamina>(world, "Town", {1}).capture());
    ASSERT_TRUE(slots.save({.id = "a"}, world));
    ASSERT_TRUE(slots.load_into("a", world));
    ASSERT_TRUE(slots.save({.id = "a"}, world));
    EXPECT_EQ(slots.peek("a")->pinned_count, 0U);
    ASSERT_TRUE(Visit<RoughStamina>(world, "Town", {1}).capture());
    ASSERT_TRUE(slots.save({.id = "a"}, world));
    ASSERT_TRUE(slots.save({.id = "a"}, world));
    EXPECT_EQ(slots.peek("a")->pinned_count, 1U);
}

TEST(Background, ASaveHoldsTheStateAtItsCallWhateverChangesAfterwards) {
    keepsake::memory_storage store;
    std::vector<std::function<void()>> tasks;
    Slots slots(store, {.background = [&](std::function<void()> task) { tasks.push_back(std::move(task)); }});
    World world;
    set_health(world, 0, 1);
    const keepsake::save_ticket ticket = slots.save_async({.id = "a"}, world);
    set_health(world, 0, 2);
    world.destroy_actor(1).value();
    EXPECT_EQ(ticket.progress(), 0);
    EXPECT_TRUE(fails(ticket.outcome(), errc::pending));
    tasks.at(0)();
    EXPECT_EQ(ticket.progress(), 1);
    ASSERT_TRUE(slots.load_into("a", world));
    EXPECT_EQ(health_in(world, 0), 1);
}

TEST(Background, SavesLandInOrderAndReportOnTheCallersThreadWhilePlayGoesOn) {
    keepsake::memory_storage store;
    keepsake::memory_storage scratch;
    World world;
    std::vector<int> finished;
    {
        Slots slots(store, {.scratch = &scratch, .background = keepsake::thread_executor()});
        const std::thread::id game_thread = std::this_thread::get_id();
        for (int frame = 0; frame < 100; ++frame) {
            set_health(world, frame % 4, frame);
            ASSERT_TRUE(world.set_global("frame", frame));
            ASSERT_TRUE((frame % 3 != 0 || slots.page_out(world)));
            slots.save_async({.id = "a"}, world, {.on_done = [&, frame](const auto& outcome) {
                                 EXPECT_TRUE(succeeds(outcome));
                                 EXPECT_EQ(std::this_thread::get_id(), game_thread);
                                 finished.push_back(frame);
                             }});
            EXPECT_TRUE(slots.update().empty());
        }
        slots.save_async({.id = ""}, world);
        EXPECT_EQ(slots.flush().at(0).code(), errc::invalid_value) << "an error without a callback is returned";
        set_health(world, 0, 500);
        slots.save_async({.id = "a"}, world);
    }
    EXPECT_EQ(finished.size(), 100U);
    EXPECT_TRUE(std::is_sorted(finished.begin(), finished.end()));
    ASSERT_TRUE(Slots(store).load_into("a", world));
    EXPECT_EQ(std::pair(health_in(world, 0), health_in(world, 3)), std::pair(500, 99));
}

} // namespace
} // namespace test::background_test
