#include "score.hpp"

KEEPSAKE_INSTANTIATE(Score);
