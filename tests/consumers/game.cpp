#include "score.hpp"

int main() { return keepsake::load<Score>(keepsake::save(Score{42}).value())->points == 42 ? 0 : 1; }
