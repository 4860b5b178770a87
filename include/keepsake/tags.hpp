#ifndef KEEPSAKE_TAGS_HPP
#define KEEPSAKE_TAGS_HPP

// Just the tags, light enough for every gameplay header. Saving and loading need <keepsake/keepsake.hpp>.
// Before C++20 the tags do nothing, so that only the files that save need it.

#include <keepsake/base/config.hpp>

#if KEEPSAKE_DETAIL_CXX20
#include <keepsake/base/enter.hpp>

#include <keepsake/reflect/adapter.hpp>
#include <keepsake/reflect/annotations.hpp>
#include <keepsake/reflect/class_macros.hpp>
#include <keepsake/reflect/enum_macros.hpp>

#include <keepsake/base/leave.hpp>
#else
#include <keepsake/reflect/idle_macros.hpp>
#endif

#endif
