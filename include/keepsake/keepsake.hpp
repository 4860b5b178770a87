#ifndef KEEPSAKE_KEEPSAKE_HPP
#define KEEPSAKE_KEEPSAKE_HPP

// All of Keepsake but file_storage.hpp, thread_executor.hpp and the ext/ headers.

#include <keepsake/base/enter.hpp>
#if KEEPSAKE_DETAIL_CXX20

#include <keepsake/assets/asset_manager.hpp>
#include <keepsake/assets/data_table.hpp>
#include <keepsake/core.hpp>
#include <keepsake/objects/pointers.hpp>
#include <keepsake/objects/script_codec.hpp>
#include <keepsake/schema/lock.hpp>
#include <keepsake/slots/slot_manager.hpp>
#include <keepsake/storage/memory_storage.hpp>
#include <keepsake/storage/unlisted_storage.hpp>
#include <keepsake/world/actor_ref.hpp>
#include <keepsake/world/saved_world.hpp>

#endif
#include <keepsake/base/leave.hpp>

#endif
