# A project of its own, because heyoka needs conda-forge's compiler and libraries. ./configure sets it up.
cmake_minimum_required(VERSION 3.25)
project(stepwell_bench_heyoka LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # its flags are GCC's alone, and clang-tidy reads them

get_filename_component(root ../.. ABSOLUTE)
add_subdirectory("${root}" stepwell)
find_package(heyoka REQUIRED CONFIG)

add_executable(bench_heyoka rows.cpp peer.cpp orbits_by_hand.cpp ../command.cpp ../harness/harness.cpp)
set_source_files_properties(orbits_by_hand.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
target_include_directories(bench_heyoka PRIVATE ..)
target_compile_options(bench_heyoka PRIVATE -O3 -march=native -fno-math-errno
    -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
target_compile_definitions(bench_heyoka PRIVATE NDEBUG
    STEPWELL_SOURCE_DIR="${root}"
    STEPWELL_COMMAND_PATH="${root}/build/bench/bin/stepwell"
    STEPWELL_PYTHON="${CMAKE_PREFIX_PATH}/bin/python")
target_link_libraries(bench_heyoka PRIVATE stepwell::ensemble heyoka::heyoka fmt::fmt)
