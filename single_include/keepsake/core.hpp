// Keepsake: save games that survive every patch. Generated from include/ by tools/amalgamate.py; do not edit.
// Distributed under the Boost Software License, Version 1.0: https://www.boost.org/LICENSE_1_0.txt

#include "keepsake.hpp"

// Tags, `save` and `load` with all of schema evolution, but without objects, assets, worlds or slots. It has no guard
// of its own, so that KEEPSAKE_IMPLEMENTATION also works after a precompiled header.

// Starts each public header, and leave.hpp ends it. Neither has an include guard. Both are valid C++11.

#if !KEEPSAKE_DETAIL_CXX20 && !defined(KEEPSAKE_DETAIL_REFUSED)
#define KEEPSAKE_DETAIL_REFUSED
#error "keepsake: a file that saves or loads needs C++20 (-std=c++20 or /std:c++20); elsewhere include only tags.hpp"
#endif

// An engine's leak tracker may redefine it.
#pragma push_macro("new")
#ifdef new
#undef new
#endif

#if KEEPSAKE_DETAIL_GNU
#pragma GCC diagnostic push
// A switch with a default means to cover the rest.
#pragma GCC diagnostic ignored "-Wswitch-enum"
#endif
#if KEEPSAKE_DETAIL_CXX20

#if !defined(KEEPSAKE_SEPARATE_COMPILATION) || defined(KEEPSAKE_IMPLEMENTATION)
#endif

#endif
// Undoes enter.hpp.

#if KEEPSAKE_DETAIL_GNU
#pragma GCC diagnostic pop
#endif

#pragma pop_macro("new")
