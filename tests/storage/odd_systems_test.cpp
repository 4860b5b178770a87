// File systems that lock, sync and rename in their own ways. The program's own definitions stand in for glibc's.

#include <keepsake/file_storage.hpp>

#include "support/level.hpp"
#include "support/slots.hpp"

#if defined(__GLIBC__) && defined(__LP64__)

#include <sys/syscall.h>

#include <filesystem>

namespace test::odd_systems_test {
namespace {

enum class Locks : std::uint8_t { real, smb, none, exhausted, always_granted };

struct System {
    Locks locks = Locks::real;
    int folder_sync_error = 0;
    long type = 0;
};

System pretended;

int fail_with(int code) {
    errno = code;
    return -1;
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
extern "C" int flock(int file, int how) noexcept {
    if (pretended.locks == Locks::always_granted) return 0;
    if (pretended.locks == Locks::none) return fail_with(ENOSYS);
    if (pretended.locks == Locks::exhausted) return fail_with(ENOLCK);
    const auto outcome = static_cast<int>(syscall(SYS_flock, file, how));
    return outcome != 0 && pretended.locks == Locks::smb ? fail_with(EACCES) : outcome;
}

extern "C" int fsync(int file) {
    struct stat status{};
    if (pretended.folder_sync_error != 0 && fstat(file, &status) == 0 && S_ISDIR(status.st_mode))
        return fail_with(pretended.folder_sync_error);
    return static_cast<int>(syscall(SYS_fsync, file));
}

extern "C" int statfs64(const char* path, struct statfs64* volume) noexcept {
    const auto outcome = static_cast<int>(syscall(SYS_statfs, path, volume));
    if (pretended.type != 0) volume->f_type = pretended.type;
    return outcome;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace {

class OddSystem : public testing::Test {
protected:
    void TearDown() override {
        pretended = {};
        std::filesystem::remove_all(root);
    }

    std::string root = std::filesystem::temp_directory_path() / ("keepsake-" + keepsake::guid::random().text());
    keepsake::file_storage store{root};
    keepsake::file_storage scratch{root + "/scratch", {.durable = false}};
};

TEST_F(OddSystem, OneRunNeverRemovesThePagesOfAnother) {
    for (const Locks locks : {Locks::real, Locks::smb, Locks::none, Locks::exhausted, Locks::always_granted}) {
        pretended.locks = locks;
        Slots first(store, {.scratch = &scratch});
        World mine;
        World theirs;
        Visit(mine, "Town", {1}).capture().value();
        ASSERT_EQ(first.page_out(mine).value(), 1U);
        ASSERT_TRUE(succeeds(Slots(store, {.scratch = &scratch}).page_out(theirs)));
        EXPECT_TRUE(succeeds(mine.enter("Town"))) << static_cast<int>(locks);
        EXPECT_TRUE(succeeds(first.save({.id = "a"}, mine))) << static_cast<int>(locks);
    }
}

TEST_F(OddSystem, ALockThatSmbRefusesIsHeldByAnother) {
    pretended.locks = Locks::smb;
    const auto held = store.lock("a").value();
    EXPECT_TRUE(fails(store.lock("a"), errc::busy));
}

TEST_F(OddSystem, ADraftIsClearedAwayOnlyUnderARealLock) {
    Slots slots(store);
    keepsake::write_blob(store, "u0_a.0.sav.1.tmp", raw({1})).value();
    pretended.locks = Locks::none;
    put_text(slots, "a", "1").value();
    EXPECT_EQ(store.list()->size(), 2U);
    EXPECT_TRUE(succeeds(store.open("u0_a.0.sav.1.tmp")));
    pretended.locks = Locks::real;
    put_text(slots, "a", "2").value();
    EXPECT_TRUE(fails(store.open("u0_a.0.sav.1.tmp"), errc::not_found));
}

TEST_F(OddSystem, AFolderThatCannotBeSyncedStillSavesButALostWriteIsAnError) {
    Slots slots(store);
    for (const int refusal : {ENOTSUP, ENOSYS, EINVAL, EACCES}) {
        pretended.folder_sync_error = refusal;
        EXPECT_TRUE(succeeds(put_text(slots, "a", "text"))) << refusal;
    }
    pretended.folder_sync_error = EIO;
    EXPECT_TRUE(fails(put_text(slots, "a", "landed"), errc::io_error, "flush"));
    pretended.folder_sync_error = 0;
    put_text(slots, "a", "next").value();
    EXPECT_EQ(slots.peek("a")->conflicts.size(), 0U) << "a save that failed but landed is this run's own";
}

TEST_F(OddSystem, OnFatTwoGenerationsAreKept) {
    for (const long type : {0x4D44L, 0x2011BAB0L}) {
        pretended.type = type;
        Slots slots(store, {.backups = 0});
        for (const char* text : {"old", "new"}) put_text(slots, "a", text).value();
        EXPECT_EQ(text_in(slots, "a", {.back = 1}), "old");
        slots.remove("a").value();
    }
}

} // namespace
} // namespace test::odd_systems_test

#endif
