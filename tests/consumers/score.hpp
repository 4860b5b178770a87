#ifndef GAME_SCORE_HPP
#define GAME_SCORE_HPP

#include <keepsake/keepsake.hpp>

struct Score {
    SAVEGAME(points) int points = 0;
    SAVEGAME(names) std::vector<std::string> names{};
};

KEEPSAKE_EXTERN(Score);

#endif
