stepwell_add_tests(engine RUNS_COMMAND LINK stepwell_engine stepwell_test_support)
add_dependencies(test_engine engine_digest)
target_compile_definitions(test_engine PRIVATE STEPWELL_DIGEST_PATH="$<TARGET_FILE:engine_digest>")

# The others try only the widest machine code that the CPU has.
add_test(NAME engine.NativeWithAvx2 COMMAND test_engine --gtest_filter=Native.Gives*)
set_tests_properties(engine.NativeWithAvx2 PROPERTIES
    LABELS engine ENVIRONMENT STEPWELL_SIMD=avx2 SKIP_REGULAR_EXPRESSION "instruction sets on this CPU are")

if(CMAKE_NM AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    add_test(NAME engine.WideKernelsShareNoSymbol
        COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DOBJECTS=$<TARGET_OBJECTS:stepwell_simd>"
                -P "${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.cmake")
    set_tests_properties(engine.WideKernelsShareNoSymbol PROPERTIES LABELS engine)
endif()
