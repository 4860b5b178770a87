#include "support/level.hpp"
#include "support/slots.hpp"

#include <keepsake/ext/lz4.hpp>
#include <keepsake/ext/sodium.hpp>
#include <keepsake/ext/zstd.hpp>

namespace test::codecs_test {
namespace {

std::shared_ptr<const keepsake::cipher> key(int first_byte) {
    return std::make_shared<keepsake::sodium_cipher>(
        keepsake::sodium_cipher::key_type{static_cast<std::byte>(first_byte)});
}

class Codecs : public testing::TestWithParam<bool> {
protected:
    std::shared_ptr<const keepsake::codec> codec =
        GetParam() ? std::shared_ptr<keepsake::codec>(std::make_shared<keepsake::zstd_codec>())
                   : std::make_shared<keepsake::lz4_codec>();
    keepsake::memory_storage store;
    std::string text = std::string(100000, 'x');
};

TEST_P(Codecs, ShrinkASlotAndAreNeededToReadIt) {
    Slots packed(store, {.compression = codec});
    ASSERT_TRUE(put_text(packed, "a", text));
    EXPECT_LT(store.open("u0_a.0.sav").value()->size(), 2000U);
    Slots reader(store, {.other_codecs = {codec}});
    EXPECT_TRUE(text_in(reader, "a") == text);
    EXPECT_TRUE(fails(Slots(store).load_into("a", text), errc::missing_codec, GetParam() ? "Zstandard" : "LZ4"));
    EXPECT_TRUE(fails(Slots(store, {.compression = codec, .limits = {.max_memory = 50000}}).load_into("a", text),
                      errc::section_too_large, "a.data: "));
}

TEST_P(Codecs, ASectionThatLiesAboutItsSizeIsRefused) {
    for (const std::size_t claimed : {100U, 200000U}) {
        forge_slot(store, "u0_a.0.sav", {}, [&](auto& out) {
            out.add("data", {codec->compress(saved(text)).value(), codec->id(), claimed}).value();
        });
        EXPECT_TRUE(fails(Slots(store, {.compression = codec}).load_into("a", text), errc::malformed, "stated size"));
    }
}

TEST_P(Codecs, ManySmallBombsAreRefusedLikeOneAndAreNeverWritten) {
    World world;
    for (const char last : {'a', 'b', 'c', 'd'}) ASSERT_TRUE(world.enter(std::string(400000, 'x') + last));
    ASSERT_TRUE(Slots(store, {.compression = codec, .limits = {.max_inflation = 1 << 20}}).save({.id = "a"}, world));
    Slots strict(store, {.compression = codec, .limits = {.max_inflation = 8}});
    EXPECT_TRUE(fails(strict.load_into("a", world), errc::section_too_large, "indexes together"));
    ASSERT_TRUE(succeeds(strict.save({.id = "b"}, world)));
    EXPECT_EQ(strict.load<World>("b")->data.map_names().size(), 4U);
}

TEST_P(Codecs, AWorldsUnchangedMapsPassThroughCompressedAndEncrypted) {
    keepsake::memory_storage scratch;
    Slots slots(store, {.compression = codec, .encryption = key(1), .scratch = &scratch});
    World world;
    Visit<std::string> town(world, "Town", {1});
    town.find(1)->state = text;
    ASSERT_TRUE(town.capture());
    ASSERT_TRUE(slots.save({.id = "a"}, world));
    ASSERT_TRUE(slots.load_into("a", world));
    ASSERT_TRUE(slots.save({.id = "b"}, world));
    ASSERT_TRUE(slots.rename("b", "c"));
    EXPECT_LT(scratch.open(scratch.list()->at(0)).value()->size(), 2000U);
    ASSERT_TRUE(slots.load_into("c", world));
    EXPECT_TRUE(Visit<std::string>(world, "Town", {1}).find(1)->state == text);
}

INSTANTIATE_TEST_SUITE_P(Lz4AndZstd, Codecs, testing::Bool());

TEST(Encryption, HidesTheDataAndTellsAWrongKeyFromAMissingOneAndFromDamage) {
    keepsake::memory_storage store;
    Slots slots(store, {.encryption = key(1)});
    Slots wrong(store, {.encryption = key(2)});
    ASSERT_TRUE(put_text(slots, "a", "the butler did it"));
    EXPECT_EQ(keepsake::detail::as_text(*store.read_blob("u0_a.0.sav").value()).find("butler"), std::string_view::npos);
    EXPECT_EQ(text_in(slots, "a"), "the butler did it");
    EXPECT_EQ(listed(wrong), lines{"a"});
    std::string text;
    EXPECT_TRUE(fails(put_text(wrong, "a", ""), errc::protected_save, "key"));
    EXPECT_TRUE(fails(wrong.load_into("a", text), errc::wrong_key));
    EXPECT_TRUE(fails(Slots(store).load_into("a", text), errc::missing_key));
    flip(store, "u0_a.0.sav", 60);
    EXPECT_TRUE(fails(slots.load_into("a", text), errc::checksum_mismatch));
}

TEST(Encryption, AutosavesRotatePastOneUnderAnotherKey) {
    keepsake::memory_storage store;
    Slots(store, {.encryption = key(2)}).autosave({}, 0);
    Slots slots(store, {.encryption = key(1)});
    for (int i = 0; i < 5; ++i) slots.autosave({}, i);
    EXPECT_EQ(slots.flush().size(), 0U);
    int number = 0;
    EXPECT_TRUE(fails(slots.load_into("Autosave 1", number), errc::wrong_key));
}

TEST(Encryption, AnEditedHeaderOrAPlainSlotInItsPlaceIsRefused) {
    keepsake::memory_storage store;
    Slots slots(store, {.encryption = key(1), .accept_unencrypted = false});
    Slots plain(store);
    ASSERT_TRUE(slots.save({.id = "a", .display_name = "Peasant"}, 1));
    ASSERT_TRUE(plain.save({.id = "b"}, 1));
    namespace detail = keepsake::detail;
    bytes file = *store.read_blob("u0_a.0.sav").value();
    std::byte* frame = file.data() + file.size() - 32;
    const keepsake::byte_view body(file.data() + detail::load_le<std::uint64_t>(frame + 16), frame);
    const keepsake::byte_view stored = detail::cursor(body).block();
    bytes head(stored.begin(), stored.end());
    head[detail::as_text(head).find("Peasant")] = std::byte{'F'};
    reseal(head);
    std::copy(head.begin(), head.end(), file.begin() + (stored.data() - file.data()));
    detail::write_header(frame, detail::file_kind::slot,
                         {file.size(), detail::load_le<std::uint64_t>(frame + 16), detail::crc32c(body)});
    ASSERT_TRUE(store.write_blob("u0_a.0.sav", file));

    int number = 0;
    EXPECT_TRUE(fails(slots.load_into("a", number), errc::wrong_key, "edited"));
    EXPECT_TRUE(fails(slots.load_into("b", number), errc::wrong_key, "not encrypted"));
    EXPECT_TRUE(succeeds(Slots(store, {.encryption = key(1)}).load_into("b", number)));
}

} // namespace
} // namespace test::codecs_test
