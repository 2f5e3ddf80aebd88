stepwell_add_tests(ensemble OPTIMISE SANITIZE LINK stepwell::ensemble stepwell::implicit glm::glm sfml-system)
target_compile_options(test_ensemble PRIVATE -Og) # far quicker to compile under sanitizers

# The library follows its user's flags. This runs it on the widest registers here.
stepwell_add_tests(ensemble_native OPTIMISE EXCLUDE "^clock" "^controlled" "^implicit" "^stops" LINK stepwell::ensemble stepwell::implicit glm::glm sfml-system)
target_compile_options(test_ensemble_native PRIVATE -march=native
    $<$<CXX_COMPILER_ID:GNU>:-Wno-nonnull>) # a false alarm of GCC 12 on copying to an empty std::vector

# On AVX-512 xsimd's own mask converts to bool. Compiling for it needs no such CPU.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(widest -march=skylake-avx512)
endif()
add_test(NAME ensemble.misuse
    COMMAND "${PROJECT_SOURCE_DIR}/tests/library/misuse/check" "${CMAKE_CURRENT_SOURCE_DIR}/misuse/cases.cpp"
        "${CMAKE_CXX_COMPILER}" ${widest} "-I${PROJECT_SOURCE_DIR}/include" ${STEPWELL_TEST_INCLUDES})
set_tests_properties(ensemble.misuse PROPERTIES LABELS ensemble COST 20)
