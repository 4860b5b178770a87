include("${CMAKE_CURRENT_LIST_DIR}/keepsakeTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/compiled.cmake")
