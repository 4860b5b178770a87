// All of Keepsake that is not a template, for a project that defines KEEPSAKE_SEPARATE_COMPILATION.

#define KEEPSAKE_IMPLEMENTATION
#include <keepsake/keepsake.hpp>
