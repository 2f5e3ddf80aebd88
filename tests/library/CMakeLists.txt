stepwell_add_tests(library OPTIMISE SANITIZE LINK stepwell::implicit glm::glm sfml-system)
# Hundreds of instantiations that each run for a moment: this is the quickest way to compile them.
target_compile_options(test_library PRIVATE -Og)
set_target_properties(test_library PROPERTIES UNITY_BUILD OFF)

add_executable(lockstep_game EXCLUDE_FROM_ALL lockstep/main.cpp) # for the lint
target_link_libraries(lockstep_game PRIVATE stepwell_settings)
add_executable(fast_math_game EXCLUDE_FROM_ALL fast_math/main.cpp) # likewise
target_link_libraries(fast_math_game PRIVATE stepwell_settings stepwell::ensemble stepwell::implicit)

foreach(compiler IN LISTS STEPWELL_TEST_COMPILERS)
    cmake_path(GET compiler FILENAME name)
    add_test(NAME library.misuse.${name}
        COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/misuse/check" "${CMAKE_CURRENT_SOURCE_DIR}/misuse/cases.cpp"
            "${compiler}" "-I${PROJECT_SOURCE_DIR}/include")
    set_tests_properties(library.misuse.${name} PROPERTIES LABELS library COST 20)
    add_test(NAME library.fast_math.${name}
        COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/fast_math/check" "${compiler}" "-I${PROJECT_SOURCE_DIR}/include"
            ${STEPWELL_TEST_INCLUDES})
    set_tests_properties(library.fast_math.${name} PROPERTIES LABELS library COST 60)
endforeach()
add_test(NAME library.lockstep
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/lockstep/check" "${PROJECT_SOURCE_DIR}/include" ${STEPWELL_TEST_COMPILERS})
set_tests_properties(library.lockstep PROPERTIES LABELS library COST 60)
