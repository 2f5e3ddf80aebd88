add_executable(library_digest library.cpp)
target_link_libraries(library_digest PRIVATE stepwell_settings stepwell::implicit stepwell::ensemble)
target_compile_options(library_digest PRIVATE -O0) # the bits are the same, and it compiles soonest

add_executable(weights_digest EXCLUDE_FROM_ALL weights.cpp) # for the lint: scripts/prove/no-extensions builds it
target_link_libraries(weights_digest PRIVATE stepwell_settings)

set(check Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/check.py" --command "${STEPWELL_COMMAND_PATH}"
    --engine $<TARGET_FILE:engine_digest> --library $<TARGET_FILE:library_digest>)
add_test(NAME digests.stored COMMAND ${check})
set_tests_properties(digests.stored PROPERTIES LABELS digests TIMEOUT 300)

# Build `digests` after a change that is meant to alter results.
add_custom_target(digests COMMAND ${check} --store DEPENDS stepwell_command)
