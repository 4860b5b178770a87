// Bases that are containers, adapted or left out on purpose.

#include "support/testing.hpp"

namespace test::bases_test {

struct Target {
    double longitude = 0;
};
struct Cache {
    SAVEGAME(hits) int hits = 0;
};
struct Ufo : Target, Cache {
    int damage = 0;
};
struct Site : Target {};

} // namespace test::bases_test

template <>
struct keepsake::adapter<test::bases_test::Target> {
    static constexpr auto fields() {
        return keepsake::fields(field("longitude", &test::bases_test::Target::longitude));
    }
};

template <>
struct keepsake::adapter<test::bases_test::Ufo> {
    static constexpr auto fields() {
        using namespace test::bases_test;
        return keepsake::fields(field("damage", &Ufo::damage), bases<Target, unsaved<Cache>>());
    }
};

/// It lists the base's member itself, which needs no warning.
template <>
struct keepsake::adapter<test::bases_test::Site> {
    static constexpr auto fields() { return keepsake::fields(field("longitude", &test::bases_test::Site::longitude)); }
};

namespace test::bases_test {
namespace {

struct FlatUfo {
    SAVEGAME(longitude) double longitude = 1.5;
    SAVEGAME(damage) int damage = 3;
};

TEST(Bases, AnAdapterSavesTheBasesThatItListsFirst) {
    EXPECT_EQ(saved(Ufo{{1.5}, {9}, 3}), saved(FlatUfo{}));
    EXPECT_EQ(reload<Ufo>(FlatUfo{}).longitude, 1.5);
    EXPECT_EQ(reload<Site>(FlatUfo{}).longitude, 1.5);
}

struct Inventory : std::vector<int> {
    KEEPSAKE_BASES(std::vector<int>);
    SAVEGAME(weight) int weight = 0;
};

struct Chest : Inventory {
    KEEPSAKE_BASES(Inventory);
};

struct FirstInventory : std::vector<int> {
    KEEPSAKE_BASES(keepsake::unsaved<std::vector<int>>);
    SAVEGAME(weight) int weight = 0;
};

struct LaterInventory {
    SAVEGAME(items, keepsake::was("(base)")) std::list<std::int64_t> items;
    SAVEGAME(weight) int weight = 0;
};

class Title : std::string {
public:
    KEEPSAKE_BASES(std::string);
    using std::string::append;
    using std::string::size;
};

TEST(Bases, AContainerIsOneFieldAndEvolvesAsAnyOther) {
    Chest chest{{{1, 2, 3}, 20}};
    EXPECT_EQ(reload<Chest>(chest).at(2), 3);
    EXPECT_EQ(reload<LaterInventory>(chest).items, (std::list<std::int64_t>{1, 2, 3}));
    ASSERT_TRUE(succeeds(keepsake::load_into(saved(LaterInventory{{7}, 1}), chest)));
    EXPECT_EQ(std::tuple(chest.size(), chest.at(0), chest.weight), std::tuple(1U, 7, 1));

    keepsake::load_report report;
    EXPECT_EQ(reload<Inventory>(FirstInventory{{1}, 5}, &report).weight, 5);
    EXPECT_EQ(summary(report), lines{"defaulted (base)"});

    Title title;
    title.append("Sir");
    EXPECT_EQ(reload<Title>(title).size(), 3U);
}

struct Burning : Cache {
    KEEPSAKE_BASES(Cache);
};
struct Frozen : Cache {};
struct Troll : Burning, Frozen {
    KEEPSAKE_BASES(Burning, keepsake::unsaved<Frozen>);
};

struct Marker {
    KEEPSAKE_TYPE("Marker");
    KEEPSAKE_BASES();
    virtual ~Marker() = default;
    int handle = 0;
};

TEST(Bases, WhatIsLeftOutOnPurposeCompilesQuietly) {
    const auto troll = reload<Troll>(Troll{{{1}}, {{2}}});
    EXPECT_EQ(std::pair(troll.Burning::hits, troll.Frozen::hits), std::pair(1, 0));
    EXPECT_EQ(keepsake::decode(saved(Marker()))->names().size(), 0U);
}

} // namespace
} // namespace test::bases_test
