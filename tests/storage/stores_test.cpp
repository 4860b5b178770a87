// Stores of the game's own that cannot read, list or take everything.

#include "support/slots.hpp"

namespace test::stores_test {
namespace {

using keepsake::result;

struct Cloud : keepsake::memory_storage {
    std::set<std::string> unreadable;
    errc cause = errc::not_found;
    int reads = 0;

    [[nodiscard]] bool ranged_reads() const override { return false; }
    [[nodiscard]] std::uint64_t largest_blob() const override { return 2000; }
    result<std::shared_ptr<const bytes>> read_blob(const std::string& name) override {
        ++reads;
        if (unreadable.contains(name)) return keepsake::error(cause, "FileRead gave 0");
        return memory_storage::read_blob(name);
    }
};

class CloudStore : public testing::Test {
protected:
    void SetUp() override {
        for (const char* text : {"old", "new"}) put_text(slots, "a", text).value();
    }
    Cloud store;
    Slots slots{store};
};

TEST_F(CloudStore, AListedFileThatWillNotReadIsAFallbackAndComesBackAsAConflict) {
    store.unreadable = {"u0_a.1.sav"};
    const auto loaded = slots.load<std::string>("a").value();
    EXPECT_EQ(loaded.data, "old");
    ASSERT_EQ(loaded.fallbacks.size(), 1U);
    EXPECT_TRUE(fails(result<void>(loaded.fallbacks[0]), errc::io_error, "u0_a.1.sav"));
    EXPECT_EQ(listed(slots), lines{"a (damaged)"});
    EXPECT_TRUE(fails(slots.rename("a", "b"), errc::io_error));
    for (int round = 0; round < 5; ++round) ASSERT_TRUE(succeeds(put_text(slots, "a", "from old")));
    EXPECT_EQ(store.list()->size(), 3U);
    store.unreadable = {};
    EXPECT_EQ(text_in(slots, "a", {.branch = slots.peek("a")->conflicts.at(0).branch}), "new");
}

TEST_F(CloudStore, ASlotWithNoFileThatReadsIsNotTakenForAnEmptyOne) {
    store.unreadable = {"u0_a.0.sav", "u0_a.1.sav"};
    EXPECT_TRUE(fails(put_text(slots, "a", "fresh"), errc::protected_save, "cannot read"));
    EXPECT_TRUE(fails(slots.load<std::string>("a"), errc::io_error));
    EXPECT_EQ(slots.peek("a")->problem.value().code(), errc::io_error);
    ASSERT_TRUE(succeeds(put_text(slots, "a", "fresh", true)));
    store.unreadable = {};
    EXPECT_EQ(text_in(slots, "a", {.branch = slots.peek("a")->conflicts.at(0).branch}), "new");
}

TEST_F(CloudStore, AnIoErrorInABackupStopsNeitherALoadNorTheSavesAfterIt) {
    store.unreadable = {"u0_a.0.sav"};
    store.cause = errc::io_error;
    Slots run(store);
    EXPECT_TRUE(fails(put_text(run, "a", "blind"), errc::protected_save, "FileRead"));
    EXPECT_EQ(run.load<std::string>("a")->fallbacks.size(), 1U);
    ASSERT_TRUE(succeeds(put_text(run, "a", "newer")));
    EXPECT_EQ(text_in(run, "a"), "newer");
}

TEST(StaleListing, DoesNotKeepARemovalGoing) {
    struct Stale : keepsake::memory_storage {
        result<lines> list() override { return lines{"u0_a.0.sav", "u0_a.1.sav"}; }
    } store;
    EXPECT_TRUE(succeeds(Slots(store).remove("a")));
}

TEST_F(CloudStore, ASaveOverTheSizeLimitNamesItAndTouchesNothing) {
    EXPECT_TRUE(fails(put_text(slots, "a", std::string(2000, 'x')), errc::storage_full, "at most 2000 bytes"));
    EXPECT_EQ(text_in(slots, "a") + text_in(slots, "a", {.back = 1}), "newold");
}

TEST_F(CloudStore, OtherSlotsAreReadOnceARunAndStillListInOrder) {
    Slots behind(store, {.clock = [] { return 5; }});
    put_text(behind, "b", "first").value();
    store.reads = 0;
    put_text(behind, "c", "second").value();
    EXPECT_EQ(store.reads, 0);
    EXPECT_EQ(listed(slots), (lines{"c", "b", "a"}));
}

struct Unlisted : keepsake::unlisted_storage {
    keepsake::memory_storage blobs;
    /// The write with this number is torn.
    int fault = -1;

    result<bool> contains(const std::string& name) override { return blobs.read_blob(name).has_value(); }
    result<std::shared_ptr<const bytes>> read_blob(const std::string& name) override { return blobs.read_blob(name); }
    result<void> remove(const std::string& name) override { return blobs.remove(name); }
    result<void> put_blob(const std::string& name, bytes data) override {
        const bool torn = fault-- == 0;
        if (torn) data.resize(data.size() / 2);
        blobs.write_blob(name, std::move(data)).value();
        return torn ? keepsake::error(errc::io_error, "torn") : result<void>();
    }
};

TEST(UnlistedStore, ListsItsSlotsAfterAnyWriteIsTorn) {
    for (int fault = 0; fault < 3; ++fault) {
        Unlisted store;
        Slots slots(store);
        for (const char* slot : {"a", "b", "c"}) put_text(slots, slot, "old").value();
        slots.remove("b").value();
        store.fault = fault;
        EXPECT_TRUE(fails(put_text(slots, "a", "new"), errc::io_error));
        EXPECT_EQ(text_in(slots, "a") + text_in(slots, "c"), "oldold");
        ASSERT_TRUE(succeeds(put_text(slots, "a", "new")));
        EXPECT_EQ(listed(slots), (lines{"a", "c"}));
        put_text(slots, "d", "last").value();
        flip(store.blobs, fault == 0 ? "catalog.0" : "catalog.1", 5);
        EXPECT_EQ(text_in(slots, "d"), "last");
    }
}

TEST(UnlistedStore, ABlobThatTheCatalogHasLostIsNotOverwritten) {
    Unlisted store;
    Slots direct(store.blobs);
    put_text(direct, "a", "from before").value();
    Slots slots(store);
    EXPECT_TRUE(fails(put_text(slots, "a", "new"), errc::busy, "catalog"));
    EXPECT_EQ(text_in(slots, "a"), "from before");
    for (const char* half : {"catalog.0", "catalog.1"}) store.blobs.write_blob(half, raw({1})).value();
    EXPECT_TRUE(fails(slots.list(), errc::checksum_mismatch, "catalog.0"));
}

} // namespace
} // namespace test::stores_test
