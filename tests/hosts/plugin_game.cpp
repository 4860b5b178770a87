// A game's shared library. Its second build has one more field, in front.

#include <keepsake/keepsake.hpp>

#include <cstddef>
#include <cstring>

#ifndef GAME_BUILD
#define GAME_BUILD 1
#endif

enum class Mood : std::uint8_t {
#if GAME_BUILD == 2
    asleep = 9,
#endif
    calm = 1 + GAME_BUILD,
    angry = 20
};
KEEPSAKE_ENUM(Mood, calm, angry);

struct Pet {
    KEEPSAKE_TYPE("Pet", keepsake::version(2), keepsake::migrate_from(1, [](keepsake::value&) {}));
#if GAME_BUILD == 2
    SAVEGAME(age, keepsake::default_value(1)) int age = 0;
#endif
    SAVEGAME(tricks) unsigned tricks : 4 = 0;
};

struct State {
#if GAME_BUILD == 2
    SAVEGAME(mana) int mana = 7;
#endif
    SAVEGAME(health) int health = 0;
    SAVEGAME(mood) Mood mood = Mood::angry;
    SAVEGAME(pets) std::vector<std::shared_ptr<Pet>> pets;
};

extern "C" std::size_t save_game(std::byte* out) {
    State state;
    state.health = 100;
    state.mood = Mood::calm;
    state.pets.emplace_back(std::make_unique<Pet>())->tricks = 5;
    const keepsake::bytes file = keepsake::save(state).value();
    std::memcpy(out, file.data(), file.size());
    return file.size();
}

extern "C" bool load_game(const std::byte* file, std::size_t size) {
    const State state = keepsake::load<State>({file, size}).value();
    return state.health == 100 && state.mood == Mood::calm && state.pets.at(0)->tricks == 5;
}
