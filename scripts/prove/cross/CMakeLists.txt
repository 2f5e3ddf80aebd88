# The library's tests alone, for a system that has none of Debian's binary packages.
cmake_minimum_required(VERSION 3.25)
project(stepwell_cross LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
cmake_path(SET root NORMALIZE "${PROJECT_SOURCE_DIR}/../../..")

add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL SYSTEM)

# These packages' headers suit any system, unlike the rest of /usr/include.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include")
foreach(package IN ITEMS eigen3/Eigen glm SFML xsimd)
    cmake_path(GET package FILENAME name)
    file(CREATE_LINK /usr/include/${package} "${PROJECT_BINARY_DIR}/include/${name}" SYMBOLIC)
endforeach()
include_directories(SYSTEM "${PROJECT_BINARY_DIR}/include")
include_directories("${root}/include" "${root}/tests")
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Werror
    -Wno-missing-field-initializers -Wno-dangling-else -Wno-subobject-linkage)

add_executable(library_digest "${root}/tests/digests/library.cpp")

enable_testing()
foreach(suite IN ITEMS library ensemble contact)
    add_executable(test_${suite} "${root}/tests/library/allocations.cpp")
    file(GLOB sources CONFIGURE_DEPENDS "${root}/tests/${suite}/*_test.cpp")
    foreach(source IN LISTS sources)
        file(STRINGS "${source}" needs_command REGEX "#include \"(engine|model|support|contact/scenario_run)")
        if(NOT needs_command)
            target_sources(test_${suite} PRIVATE "${source}")
        endif()
    endforeach()
    target_link_libraries(test_${suite} PRIVATE gmock gtest_main)
    add_test(NAME ${suite} COMMAND test_${suite} --gtest_brief=1)
endforeach()
set_target_properties(test_ensemble test_contact PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
target_compile_options(test_contact PRIVATE -O1) # or its crowds crawl under an emulator
target_precompile_headers(test_library PRIVATE <gmock/gmock.h> <Eigen/Core> <Eigen/LU>)
