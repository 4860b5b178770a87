# Plays examples/irrlicht_scene in three processes, each of which has to find what the last one left.
set(folder "${CMAKE_CURRENT_BINARY_DIR}/irrlicht-saves")
file(REMOVE_RECURSE "${folder}")
file(MAKE_DIRECTORY "${folder}")
foreach(expected "^$|Irrlicht"
        "Ada, day 1: 1 crates on the cart, the top one at x=10 y=1, lamp radius 45, no barrel, 1 steps, 2 references"
        "Ada, day 2: 2 crates on the cart, the top one at x=20 y=2, lamp radius 40, no barrel, 2 steps, 2 references")
    execute_process(COMMAND "${GAME}" "${folder}" OUTPUT_VARIABLE output RESULT_VARIABLE status)
    if(NOT status EQUAL 0 OR NOT output MATCHES "${expected}")
        message(FATAL_ERROR "Expected \"${expected}\", and got status ${status} with:\n${output}")
    endif()
endforeach()
