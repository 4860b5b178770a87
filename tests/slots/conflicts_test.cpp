// Saves that are copied about, clocks that jump, and a character's family of slots.

#include "support/slots.hpp"

namespace test::conflicts_test {
namespace {

class Synced : public testing::Test {
protected:
    std::int64_t time = 1'000'000;
    keepsake::slot_options options{.clock = [this] { return time += 1000; }};
    keepsake::memory_storage desktop;
    keepsake::memory_storage laptop;
    Slots at_desk{desktop, options};
    Slots away{laptop, options};

    static void play(Slots& slots, const lines& texts, const char* slot = "a") {
        for (const std::string& text : texts) slots.save({.id = slot, .display_name = text}, text).value();
    }

    static void sync_all(keepsake::storage& from, keepsake::storage& to) {
        for (const std::string& name : from.list().value()) copy_file(from, to, name);
    }

    /// Both go on from "2". The laptop's "50", which is later, then replaces one of the desktop's files.
    void diverge() {
        play(at_desk, {"1", "2"});
        sync_all(desktop, laptop);
        play(at_desk, {"3", "4"});
        play(away, {"50"});
        copy_file(laptop, desktop, "u0_a.0.sav");
    }

    /// The current save, then its conflicts, as a new run of the game loads them.
    lines sides(keepsake::storage& store, const char* slot = "a") const {
        Slots slots(store, options);
        lines texts{text_in(slots, slot)};
        for (const auto& conflict : slots.peek(slot).value().conflicts)
            texts.push_back(text_in(slots, slot, {.branch = conflict.branch}));
        return texts;
    }
};

TEST_F(Synced, ALoadTakesTheLaterSideAndAListingShowsBothHeaders) {
    diverge();
    const auto loaded = at_desk.load<std::string>("a").value();
    EXPECT_EQ(loaded.data, "50");
    ASSERT_EQ(loaded.conflicts.size(), 1U);
    EXPECT_EQ(loaded.conflicts[0].display_name, "4");
    const auto entry = at_desk.list().value().at(0);
    EXPECT_EQ(entry.branch, loaded.branch);
    ASSERT_EQ(entry.conflicts.size(), 1U);
    EXPECT_LT(entry.conflicts[0].saved_at, entry.saved_at);
}

TEST_F(Synced, NoRotationOfTheRingOrOfThePinsRemovesTheOtherSide) {
    diverge();
    ASSERT_EQ(text_in(at_desk, "a"), "50");
    play(at_desk, {"51"});
    for (int round = 0; round < 100; ++round) {
        ASSERT_TRUE(fails(at_desk.load<int>("a"), errc::wrong_type));
        ASSERT_TRUE(succeeds(put_text(at_desk, "a", "later", true)));
    }
    EXPECT_EQ(sides(desktop), (lines{"later", "4"}));
    EXPECT_EQ(desktop.list()->size(), 2U + 4U + 1U);
    EXPECT_EQ(text_in(at_desk, "a", {.back = 4, .pinned = true}), "4");
}

TEST_F(Synced, ASaveWithoutALoadKeepsBothSidesAndLaterRunsAddNoMore) {
    diverge();
    for (const char* text : {"x", "y", "z"}) {
        Slots run(desktop, options);
        play(run, {text});
    }
    EXPECT_EQ(sides(desktop), (lines{"z", "50", "4"}));
}

TEST_F(Synced, SettlingReachesTheOtherMachineAndKeepsTheLoserAsABackup) {
    diverge();
    ASSERT_TRUE(succeeds(at_desk.settle("a", at_desk.peek("a")->conflicts.at(0).branch)));
    EXPECT_EQ(sides(desktop), lines{"4"});
    EXPECT_EQ(text_in(at_desk, "a", {.pinned = true}), "50");
    play(at_desk, {"5"});
    EXPECT_EQ(sides(desktop), lines{"5"}) << "the game was playing the side that was kept";
    copy_file(desktop, laptop, "u0_a.1.sav");
    EXPECT_EQ(sides(laptop).size(), 1U);

    const lines before = desktop.list().value();
    EXPECT_TRUE(succeeds(at_desk.settle("a", keepsake::branch_id::latest)));
    EXPECT_EQ(desktop.list().value(), before);
    EXPECT_TRUE(fails(at_desk.settle("a", keepsake::branch_id{7}), errc::not_found, "branch"));
    EXPECT_TRUE(fails(at_desk.settle("b", keepsake::branch_id::latest), errc::not_found, "no such slot"));
}

TEST_F(Synced, PlayingOnEachMachineInTurnIsNoConflictEvenHalfSynced) {
    play(at_desk, {"1", "2"});
    sync_all(desktop, laptop);
    play(away, {"3", "4", "5", "6"});
    copy_file(laptop, desktop, "u0_a.0.sav");
    EXPECT_EQ(sides(desktop), lines{"5"});
}

TEST_F(Synced, ARestoredFileOfARemovedSlotDoesNotHideTheNewOne) {
    play(at_desk, {"1", "2", "3", "4"});
    sync_all(desktop, laptop);
    ASSERT_TRUE(succeeds(at_desk.remove("a")));
    play(at_desk, {"new"});
    copy_file(laptop, desktop, "u0_a.1.sav");
    EXPECT_EQ(sides(desktop), (lines{"new", "4"}));
}

TEST_F(Synced, TwoWindowsKeepOneLineEach) {
    play(at_desk, {"1"});
    Slots forgotten(desktop, options);
    ASSERT_EQ(text_in(forgotten, "a"), "1");
    for (int round = 0; round < 10; ++round) {
        play(at_desk, {"played"});
        play(forgotten, {"idle", "idle"});
    }
    EXPECT_EQ(sides(desktop), (lines{"idle", "played"}));
    EXPECT_EQ(desktop.list()->size(), 3U);
}

TEST_F(Synced, AWindowThatContinuedFromAnAutosaveDoesNotOverwriteTheOthersSave) {
    play(at_desk, {"1"});
    play(at_desk, {"2"}, "a Autosave 1");
    Slots forgotten(desktop, options);
    ASSERT_EQ(text_in(forgotten, "a Autosave 1"), "2");
    play(at_desk, {"50"});
    play(forgotten, {"2", "2"});
    EXPECT_EQ(sides(desktop), (lines{"2", "50"}));
}

TEST_F(Synced, LookingAtBothSidesLosesNeitherAndSettlingEndsIt) {
    for (const bool settles : {false, true}) {
        at_desk.remove("a").value();
        away.remove("a").value();
        diverge();
        const auto loaded = at_desk.load<std::string>("a").value();
        ASSERT_EQ(text_in(at_desk, "a", {.branch = loaded.conflicts.at(0).branch}), "4");
        if (settles) at_desk.settle("a", loaded.branch).value();
        play(at_desk, {"51", "52"});
        EXPECT_EQ(sides(desktop), settles ? lines{"52"} : (lines{"52", "50", "4"}));
    }
}

TEST_F(Synced, PlayingOnFromAPinnedSideKeepsTheOther) {
    diverge();
    play(at_desk, {"5"});
    Slots run(desktop, options);
    ASSERT_EQ(text_in(run, "a", {.pinned = true}), "50");
    play(run, {"51", "52"});
    EXPECT_EQ(sides(desktop), (lines{"52", "5"}));
}

TEST_F(Synced, NeitherAQuickloadNorARenameAdoptsAnotherWindowsSave) {
    ASSERT_EQ(at_desk.create({}, std::string("1"))->name, "Save0000");
    Slots other(desktop, options);
    play(other, {"theirs"}, "Save0000");
    play(other, {"their quicksave"}, "Save0000 Quicksave");
    play(at_desk, {"2", "3"}, "Save0000 Quicksave");
    ASSERT_EQ(text_in(at_desk, "Save0000 Quicksave"), "3");
    ASSERT_TRUE(succeeds(at_desk.rename_family("Save0000", "a")));
    play(at_desk, {"4", "5"});
    EXPECT_EQ(sides(desktop), (lines{"5", "theirs"}));
    EXPECT_EQ(sides(desktop, "a Quicksave"), (lines{"3", "their quicksave"}));
}

TEST_F(Synced, AMenuThatChangesTheDisplayNameMakesNoConflict) {
    for (int round = 0; round < 3; ++round) {
        play(at_desk, {"played"});
        for (const char* name : {"x", "y", "z"}) Slots(desktop, options).rename("a", "a", name).value();
    }
    EXPECT_EQ(sides(desktop), lines{"played"});
}

TEST_F(Synced, GoingBackToABackupIsNoConflictAndFollowsTheCurrentLine) {
    play(at_desk, {"1", "2"});
    ASSERT_EQ(text_in(at_desk, "a", {.back = 1}), "1");
    play(at_desk, {"3"});
    EXPECT_EQ(sides(desktop), lines{"3"});
    play(away, {"other"});
    copy_file(laptop, desktop, "u0_a.0.sav", "u0_a.0 (1).sav");
    play(at_desk, {"4"});
    EXPECT_EQ(text_in(at_desk, "a", {.back = 1}), "3");
}

TEST_F(Synced, SyncToolsCopiesAreConflictsIfTheyAreSound) {
    play(away, {"laptop"});
    play(at_desk, {"desktop"});
    for (const char* name :
         {"u0_a.0 (Ada's conflicted copy 2026-01-02).sav", "u0_a.0 (1).sav", "u0_a (1).0.sav", "u0_a.0 2.sav",
          "u0_a.0.sync-conflict-20260102-101112-ABCDEFG.sav", "u0_a.0-LAPTOP.sav", "u0_a.0.sav (1)"}) {
        copy_file(laptop, desktop, "u0_a.0.sav", name);
        EXPECT_EQ(sides(desktop), (lines{"desktop", "laptop"})) << name;
        flip(desktop, name, 40);
        EXPECT_EQ(sides(desktop), lines{"desktop"}) << name;
        EXPECT_EQ(listed(at_desk), lines{"desktop"}) << name;
        ASSERT_TRUE(succeeds(desktop.remove(name)));
    }
    for (const char* name : {"u0_a.0.sav.bak", "u0_a.0.sav.1.tmp"}) copy_file(laptop, desktop, "u0_a.0.sav", name);
    EXPECT_EQ(sides(desktop), lines{"desktop"});
}

TEST_F(Synced, ACopyOfAnEarlierSaveIsLeftAloneAndNeverBecomesAConflict) {
    play(at_desk, {"1"});
    copy_file(desktop, desktop, "u0_a.0.sav", "u0_a.0 - Copy.sav");
    play(at_desk, lines(100, "later"));
    EXPECT_EQ(sides(desktop), lines{"later"});
    EXPECT_TRUE(succeeds(desktop.open("u0_a.0 - Copy.sav")));
}

TEST_F(Synced, FirstReleaseFilesConflictOnlyWhenGenerationAndTimeDisagree) {
    save_as_first_release(desktop, "u0_a", std::string("1"), 10);
    save_as_first_release(desktop, "u0_a", std::string("2"), 20);
    EXPECT_EQ(sides(desktop), lines{"2"});
    save_as_first_release(desktop, "u0_a", std::string("3"), 15);
    EXPECT_EQ(sides(desktop), (lines{"2", "3"}));
}

TEST_F(Synced, AConflictOutlivesARollbackARenameAndDamage) {
    diverge();
    play(at_desk, {"5"});
    for (const char* text : {"6", "7"}) save_as_first_release(desktop, "u0_a", std::string(text), time += 1000);
    ASSERT_TRUE(succeeds(at_desk.rename("a", "b")));
    EXPECT_EQ(sides(desktop, "b"), (lines{"7", "50"}));
    ASSERT_EQ(desktop.list()->size(), 2U);

    flip(desktop, desktop.list()->back(), 40);
    const auto conflict = at_desk.peek("b")->conflicts.at(0);
    EXPECT_EQ(conflict.problem.value().code(), errc::checksum_mismatch);
    EXPECT_TRUE(fails(at_desk.settle("b", conflict.branch), errc::checksum_mismatch));
    ASSERT_TRUE(succeeds(at_desk.settle("b", keepsake::branch_id::latest)));
    EXPECT_EQ(sides(desktop, "b"), lines{"7"});
}

TEST_F(Synced, TheSaveMadeLastListsFirstWhicheverWayTheClockJumps) {
    constexpr std::int64_t year = 31'536'000'000;
    Slots other_window(desktop, options);
    int count = 0;
    for (const std::int64_t jump : {year, -year, std::int64_t{0}, -year, 3 * year, -2 * year, std::int64_t{0}}) {
        time += jump;
        const std::string text = std::to_string(++count);
        play(count % 2 == 0 ? at_desk : other_window, {text}, count % 2 == 0 ? "a" : "b");
        const auto first = Slots(desktop).list().value().front();
        EXPECT_EQ(first.display_name, text);
        EXPECT_EQ(first.saved_at, time) << "the date is still the clock's";
    }
}

TEST_F(Synced, AfterAFastClockTheLaterSideStillWins) {
    time += 1'000'000'000;
    play(at_desk, {"fast", "fast"});
    time -= 1'000'000'000;
    diverge();
    EXPECT_EQ(sides(desktop), (lines{"50", "4"}));
}

TEST_F(Synced, CreateSkipsANameThatStillHasAQuicksaveOrAnAutosave) {
    play(at_desk, {"his"}, "Save0000 Quicksave");
    play(at_desk, {"his"}, "save0001 Autosave 2");
    EXPECT_EQ(at_desk.create({}, 1)->name, "Save0002");
}

TEST_F(Synced, AFamilyIsRenamedAndRemovedTogether) {
    for (const char* slot : {"a", "a Quicksave", "a Autosave 7", "ab", "c Autosave 1"}) play(at_desk, {slot}, slot);
    EXPECT_TRUE(fails(at_desk.rename_family("a", "c"), errc::duplicate_id, "c Autosave 1"));
    EXPECT_TRUE(fails(at_desk.rename_family("a", std::string(60, 'x')), errc::invalid_value));
    EXPECT_TRUE(fails(at_desk.rename_family("a", "d Quicksave"), errc::invalid_value));
    EXPECT_TRUE(fails(at_desk.rename_family("a Quicksave", "b"), errc::invalid_value, "owner_slot"));
    EXPECT_TRUE(fails(at_desk.remove_family("a Autosave 7"), errc::invalid_value, "owner_slot"));
    EXPECT_EQ(at_desk.rename_family("x", "y").error().message(), "x: there is no such slot");
    EXPECT_EQ(at_desk.copy("x", "y").error().message(), "x: there is no such slot");
    EXPECT_EQ(desktop.list()->size(), 5U);
    desktop.write_blob("u0_a_20-autosave_201.0 (1).sav", raw({1})).value();
    ASSERT_TRUE(succeeds(at_desk.rename_family("a", "b")));
    lines names;
    for (const auto& entry : at_desk.list().value()) names.push_back(entry.id.name);
    EXPECT_EQ(names, (lines{"c Autosave 1", "ab", "b Autosave 7", "b Quicksave", "b"}));
    EXPECT_EQ(text_in(at_desk, "b Autosave 7"), "a Autosave 7");
    ASSERT_TRUE(succeeds(at_desk.remove_family("b")));
    EXPECT_EQ(listed(at_desk), (lines{"c Autosave 1", "ab"}));
}

TEST_F(Synced, ResaveKeepsTheHeaderAndSaveReplacesIt) {
    EXPECT_TRUE(fails(at_desk.resave("a", 1), errc::not_found, "header"));
    at_desk.save({.id = "a", .display_name = "Ada", .play_seconds = 9, .meta = {3}, .thumbnail = raw({1})}, 1).value();
    ASSERT_TRUE(succeeds(at_desk.resave("a", 2)));
    at_desk.resave_async("a", 3);
    const auto kept = at_desk.load<int>("a").value();
    EXPECT_EQ(
        std::tuple(kept.data, kept.display_name, kept.play_seconds, kept.meta.chapter, kept.thumbnail, kept.saved_at),
        std::tuple(3, "Ada", 9, 3, raw({1}), time));
    ASSERT_TRUE(succeeds(at_desk.save({.id = "a"}, 4)));
    EXPECT_EQ(at_desk.peek("a")->meta.chapter, 0);
}

} // namespace
} // namespace test::conflicts_test
