#ifndef KEEPSAKE_TESTS_SUPPORT_CREW_HPP
#define KEEPSAKE_TESTS_SUPPORT_CREW_HPP

#include "support/counted.hpp"
#include "support/testing.hpp"

// A game in the older style.
namespace test::crew {

struct Soldier {
    KEEPSAKE_TYPE("Soldier");
    SAVEGAME(health) int health = 0;
    SAVEGAME(buddy, keepsake::observes) Soldier* buddy = nullptr;
    Counted counted;

    explicit Soldier(int points = 0) : health(points) {}
    Soldier(const Soldier&) = delete;
    Soldier& operator=(const Soldier&) = delete;
    virtual ~Soldier() = default;
    [[nodiscard]] virtual std::string_view keepsake_type_name() const { return "Soldier"; }
};

struct Healer {
    int potions = 3;
};

struct Medic : Healer, Soldier {
    KEEPSAKE_TYPE("Medic");
    KEEPSAKE_BASES(Soldier, keepsake::unsaved<Healer>);
    SAVEGAME(kits) int kits = 0;
    [[nodiscard]] std::string_view keepsake_type_name() const override { return "Medic"; }
};

inline keepsake::type_registry with_medics() {
    keepsake::type_registry types;
    types.add<Medic, Healer>();
    return types;
}

struct Room {
    SAVEGAME(size) int size = 0;
    SAVEGAME(name) std::string name;
};

/// Deletes its soldiers, and cannot be copied.
struct Barracks {
    SAVEGAME(crew, keepsake::owns) std::vector<Soldier*> crew;

    Barracks() = default;
    Barracks(const Barracks&) = delete;
    Barracks& operator=(const Barracks&) = delete;
    ~Barracks() {
        for (const Soldier* soldier : crew) delete soldier;
    }
};

struct Base : Barracks {
    KEEPSAKE_BASES(Barracks);
    SAVEGAME(leader, keepsake::observes) Soldier* leader = nullptr;
    SAVEGAME(here, keepsake::observes) Room* here = nullptr;
    SAVEGAME(rooms) std::vector<Room> rooms;
    SAVEGAME(funds) int funds = 0;
};

/// The leader is the second of three soldiers, and `here` the last of three rooms.
inline void staff(Base& base) {
    base.crew = {new Soldier(10), new Soldier(20), new Soldier(30)};
    base.crew[0]->buddy = base.crew[2];
    base.crew[2]->buddy = base.crew[0];
    base.leader = base.crew[1];
    base.rooms = {{1, "lift"}, {2, "lab"}, {3, "store"}};
    base.here = &base.rooms[2];
    base.funds = 70000;
}

inline bytes staffed_base() {
    Base base;
    staff(base);
    return saved(base);
}

inline void expect_staffed(const Base& base) {
    ASSERT_EQ(base.crew.size(), 3U);
    ASSERT_EQ(base.rooms.size(), 3U);
    EXPECT_EQ(base.crew[1]->health, 20);
    EXPECT_EQ(base.leader, base.crew[1]);
    EXPECT_EQ(base.crew[0]->buddy, base.crew[2]);
    EXPECT_EQ(base.crew[2]->buddy, base.crew[0]);
    EXPECT_EQ(base.here, &base.rooms[2]);
}

/// Fails a test that leaves anything `Counted` behind.
struct Leakless : testing::Test {
    int before = Counted::alive;
    void TearDown() override { EXPECT_EQ(Counted::alive, before); }
    [[nodiscard]] int alive() const { return Counted::alive - before; }
};

} // namespace test::crew

#endif
