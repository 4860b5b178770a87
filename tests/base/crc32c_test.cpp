#define KEEPSAKE_DETAIL_INTERNALS
#include <keepsake/keepsake.hpp>

#include <gtest/gtest.h>

#include <cstdint>
#include <random>

namespace test::crc32c_test {
namespace {

using namespace keepsake::detail;
using keepsake::bytes;

std::uint32_t bit_by_bit(keepsake::byte_view data) {
    std::uint32_t crc = 0xFFFFFFFF;
    for (const std::byte byte : data) {
        crc ^= static_cast<std::uint32_t>(byte);
        for (int bit = 0; bit < 8; ++bit) crc = (crc & 1) != 0 ? crc >> 1 ^ 0x82F63B78 : crc >> 1;
    }
    return ~crc;
}

struct Engine {
    const char* name;
    bool available;
    std::uint32_t (*update)(std::uint32_t, const std::byte*, std::size_t);
    friend void PrintTo(const Engine& engine, std::ostream* out) { *out << engine.name; }
};

class Crc32c : public testing::TestWithParam<Engine> {
protected:
    void SetUp() override {
        if (!GetParam().available) GTEST_SKIP() << "this processor lacks the instructions";
    }

    static std::uint32_t sum(keepsake::byte_view data) {
        return ~GetParam().update(crc_seed, data.data(), data.size());
    }
};

TEST_P(Crc32c, MatchesTheVectorsOfRfc3720) {
    bytes rising(32);
    bytes falling(32);
    for (std::size_t i = 0; i < 32; ++i) falling[31 - i] = rising[i] = static_cast<std::byte>(i);
    bytes read_command(48);
    for (const auto& [at, value] :
         {std::pair{0U, 0x01}, {1, 0xC0}, {16, 0x14}, {22, 0x04}, {27, 0x14}, {31, 0x18}, {32, 0x28}, {40, 0x02}}) {
        read_command[at] = static_cast<std::byte>(value);
    }
    EXPECT_EQ(sum(bytes(32)), 0x8A9136AA);
    EXPECT_EQ(sum(bytes(32, std::byte{0xFF})), 0x62A8AB43);
    EXPECT_EQ(sum(rising), 0x46DD794E);
    EXPECT_EQ(sum(falling), 0x113FDB5C);
    EXPECT_EQ(sum(read_command), 0xD9963A56);
}

TEST_P(Crc32c, AgreesWithTheDefinitionAtEveryAlignmentAndAroundBlockEdges) {
    std::mt19937 random(1);
    bytes data(3 * crc_block + 64);
    for (std::byte& byte : data) byte = static_cast<std::byte>(random());
    for (const std::size_t edge : {std::size_t{17}, crc_block / 2, crc_block, 3 * crc_block}) {
        for (std::size_t size = edge - 17; size <= edge + 17; ++size) {
            const keepsake::byte_view part(data.data() + size % 8, size);
            ASSERT_EQ(sum(part), bit_by_bit(part)) << size;
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Engines, Crc32c,
                         testing::Values(Engine{"table", true, crc_software},
                                         Engine{"hardware", crc_has_hardware(), crc_hardware},
                                         Engine{"folding", crc_has_folding(), crc_folding}),
                         testing::PrintToStringParamName());

} // namespace
} // namespace test::crc32c_test
