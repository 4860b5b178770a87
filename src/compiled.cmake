# keepsake::compiled is built by the project that links it, with that project's compiler and flags, and only then.
if(CMAKE_CXX_COMPILER_LOADED AND NOT TARGET keepsake_compiled)
    add_library(keepsake_compiled STATIC EXCLUDE_FROM_ALL "${CMAKE_CURRENT_LIST_DIR}/keepsake.cpp")
    add_library(keepsake::compiled ALIAS keepsake_compiled)
    target_link_libraries(keepsake_compiled PUBLIC keepsake::keepsake)
    target_compile_definitions(keepsake_compiled PUBLIC KEEPSAKE_SEPARATE_COMPILATION)
    # Unoptimized, its section names come close to all that MinGW's assembler has room for.
    target_compile_options(keepsake_compiled PRIVATE
        "$<$<AND:$<CXX_COMPILER_ID:GNU>,$<PLATFORM_ID:Windows>,$<OR:$<CONFIG:Debug>,$<CONFIG:>>>:-Og>")
    set_target_properties(keepsake_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
endif()
