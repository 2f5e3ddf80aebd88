stepwell_add_tests(engine RUNS_COMMAND LINK stepwell_engine stepwell_test_support)
add_dependencies(test_engine engine_digest)
target_compile_definitions(test_engine PRIVATE STEPWELL_DIGEST_PATH="$<TARGET_FILE:engine_digest>")

if(CMAKE_NM AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    add_test(NAME engine.WideKernelsShareNoSymbol
        COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DOBJECTS=$<TARGET_OBJECTS:stepwell_simd>"
                -P "${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.cmake")
    set_tests_properties(engine.WideKernelsShareNoSymbol PROPERTIES LABELS engine)
endif()
