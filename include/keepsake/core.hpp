#ifndef KEEPSAKE_CORE_HPP
#define KEEPSAKE_CORE_HPP

// Tags, `save` and `load` with all of schema evolution, but without objects, assets, worlds or slots.

#include <keepsake/base/enter.hpp>
#if KEEPSAKE_DETAIL_CXX20

#include <keepsake/binary/dynamic.hpp>
#include <keepsake/binary/load.hpp>
#include <keepsake/binary/migration.hpp>
#include <keepsake/binary/save.hpp>
#include <keepsake/tags.hpp>

#endif
#include <keepsake/base/leave.hpp>

#endif
