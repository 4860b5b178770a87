#ifndef KEEPSAKE_TESTS_BENCHMARKS_WORKLOADS_HPP
#define KEEPSAKE_TESTS_BENCHMARKS_WORKLOADS_HPP

#include <keepsake/tags.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

// The seeded data that every contender starts from and ends in.
namespace bench {

struct Id {
    SAVEGAME(high) std::uint64_t high = 0;
    SAVEGAME(low) std::uint64_t low = 0;
    bool operator==(const Id&) const = default;
};

struct Vec3 {
    SAVEGAME(x) float x = 0;
    SAVEGAME(y) float y = 0;
    SAVEGAME(z) float z = 0;
    bool operator==(const Vec3&) const = default;
};

struct Quat {
    SAVEGAME(x) float x = 0;
    SAVEGAME(y) float y = 0;
    SAVEGAME(z) float z = 0;
    SAVEGAME(w) float w = 0;
    bool operator==(const Quat&) const = default;
};

struct Transform {
    SAVEGAME(position) Vec3 position;
    SAVEGAME(rotation) Quat rotation;
    SAVEGAME(scale) Vec3 scale;
    bool operator==(const Transform&) const = default;
};

enum class Faction : std::uint8_t { neutral, guard, bandit, beast };
KEEPSAKE_ENUM(Faction, neutral, guard, bandit, beast);

struct Item {
    SAVEGAME(id) std::uint32_t id = 0;
    SAVEGAME(count) std::uint16_t count = 0;
    SAVEGAME(wear) float wear = 0;
    bool operator==(const Item&) const = default;
};

struct Actor {
    SAVEGAME(id) Id id;
    SAVEGAME(name) std::string name;
    SAVEGAME(transform) Transform transform;
    SAVEGAME(health) std::int32_t health = 0;
    SAVEGAME(stamina) float stamina = 0;
    SAVEGAME(alive) bool alive = false;
    SAVEGAME(faction) Faction faction{};
    SAVEGAME(items) std::vector<Item> items;
    SAVEGAME(target) std::optional<std::uint64_t> target;
    bool operator==(const Actor&) const = default;
};

struct Particle {
    SAVEGAME(x) float x = 0;
    SAVEGAME(y) float y = 0;
    SAVEGAME(z) float z = 0;
    SAVEGAME(color) std::uint32_t color = 0;
    SAVEGAME(age) std::uint16_t age = 0;
    SAVEGAME(type) std::uint8_t type = 0;
    bool operator==(const Particle&) const = default;
};

/// Calls `X(type, name)` for each of the player's 20 scalars, so that every contender lists the same ones.
// clang-format off
#define BENCH_PLAYER_SCALARS(X) \
    X(std::uint64_t, seed) X(std::uint64_t, experience) X(double, play_time) X(float, x) X(float, y) X(float, z) \
    X(float, yaw) X(float, health) X(float, mana) X(std::int32_t, gold) X(std::int32_t, karma) X(std::uint32_t, kills) \
    X(std::uint32_t, deaths) X(std::uint32_t, checkpoint) X(std::uint16_t, level) X(std::uint16_t, skill_points) \
    X(std::uint8_t, difficulty) X(std::uint8_t, chapter) X(bool, hardcore) X(bool, tutorial_done)
// clang-format on

struct Player {
#define BENCH_DECLARE(type, name) SAVEGAME(name) type name {};
    BENCH_PLAYER_SCALARS(BENCH_DECLARE)
    SAVEGAME(name) std::string name;
    SAVEGAME(region) std::string region;
    bool operator==(const Player&) const = default;
};

using Actors = std::vector<Actor>;
using Particles = std::vector<Particle>;

class Dice {
public:
    std::uint64_t bits() { return engine_(); }
    template <class T = std::uint32_t>
    T below(std::uint64_t bound) {
        return static_cast<T>(engine_() % bound);
    }
    float real() { return below<float>(2000000) / 1000 - 1000; }

private:
    std::mt19937_64 engine_{2024};
};

inline Actors make_actors(std::size_t count) {
    Dice dice;
    Actors actors(count);
    for (Actor& actor : actors) {
        actor.id = {dice.bits(), dice.bits()};
        actor.name.resize(8 + dice.below(17));
        for (char& letter : actor.name) letter = static_cast<char>('a' + dice.below(26));
        actor.transform = {
            {dice.real(), dice.real(), dice.real()}, {dice.real(), dice.real(), dice.real(), dice.real()}, {1, 1, 1}};
        actor.health = dice.below<std::int32_t>(1000);
        actor.stamina = dice.real();
        actor.alive = dice.below(2) == 0;
        actor.faction = dice.below<Faction>(4);
        actor.items.resize(dice.below(3) == 0 ? 0 : 1 + dice.below(8));
        for (Item& item : actor.items) item = {dice.below(100000), dice.below<std::uint16_t>(100), dice.real()};
        if (dice.below(100) < 15) actor.target = dice.bits();
    }
    return actors;
}

inline Particles make_particles(std::size_t count) {
    Dice dice;
    Particles particles(count);
    for (Particle& particle : particles) {
        particle = {dice.real(),
                    dice.real(),
                    dice.real(),
                    dice.below(1ULL << 32),
                    dice.below<std::uint16_t>(60000),
                    dice.below<std::uint8_t>(200)};
    }
    return particles;
}

inline Player make_player() {
    return {0x9E3779B97F4A7C15,
            1250000,
            360000.5,
            10.5F,
            -3.25F,
            88,
            1.5F,
            73.5F,
            12,
            45210,
            -40,
            1893,
            57,
            412,
            48,
            3,
            2,
            7,
            true,
            true,
            "Ada Wayfarer",
            "The Sunken Observatory"};
}

} // namespace bench

#endif
