# scripts/bench builds and runs these. Each program is made of the files whose names start with its own.

# The flags of both sides, wherever the library meets a peer.
add_library(bench_native INTERFACE)
target_compile_options(bench_native INTERFACE -O3 -march=native -fno-math-errno)
target_compile_definitions(bench_native INTERFACE NDEBUG)
target_include_directories(bench_native INTERFACE .)
target_link_libraries(bench_native INTERFACE stepwell_warnings)

add_library(bench_harness STATIC harness/harness.cpp)
target_include_directories(bench_harness PUBLIC .)
target_link_libraries(bench_harness PUBLIC fmt::fmt stepwell_warnings)

# The peers never include Stepwell, so that they compile once.
file(GLOB peers CONFIGURE_DEPENDS peers/*.cpp)
add_library(bench_peers STATIC ${peers})
target_link_libraries(bench_peers PRIVATE bench_native Boost::headers GSL::gsl glm::glm Eigen3::Eigen)
# odeint copies its steppers before it fills them.
target_compile_options(bench_peers PRIVATE -Wno-uninitialized $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
set_source_files_properties(peers/loops.cpp peers/projectile_by_hand.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
set_source_files_properties(peers/kepler_by_hand.cpp PROPERTIES COMPILE_OPTIONS "-ffp-contract=off;-fno-tree-vectorize")
# Boost 1.74's uBLAS, which rosenbrock4 needs, doesn't compile as C++20.
set_source_files_properties(peers/stiff.cpp PROPERTIES COMPILE_OPTIONS "-std=c++17;-Wno-deprecated-declarations")

add_custom_target(bench)

# stepwell_add_benchmark(NAME link...): bench_NAME, from NAME*.cpp.
function(stepwell_add_benchmark name)
    file(GLOB sources CONFIGURE_DEPENDS ${name}*.cpp)
    if(NOT sources)
        return()
    endif()
    add_executable(bench_${name} ${sources})
    target_link_libraries(bench_${name} PRIVATE bench_harness bench_peers ${ARGN})
    target_compile_definitions(bench_${name} PRIVATE
        STEPWELL_COMMAND_PATH="${STEPWELL_COMMAND_PATH}"
        STEPWELL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    add_dependencies(bench bench_${name})
endfunction()

add_library(bench_plot STATIC harness/plot.cpp)
target_link_libraries(bench_plot PRIVATE bench_harness stepwell_draw)
target_compile_definitions(bench_plot PUBLIC STEPWELL_BENCH_DIR="${CMAKE_CURRENT_BINARY_DIR}")

stepwell_add_benchmark(library bench_native bench_plot stepwell::ensemble stepwell::implicit glm::glm)
set_source_files_properties(library_compile.cpp PROPERTIES COMPILE_DEFINITIONS
    "STEPWELL_COMPILER=\"${CMAKE_CXX_COMPILER}\";STEPWELL_BOOST_INCLUDE=\"${Boost_INCLUDE_DIRS}\"")

# Two programs, as packs of two widths can't share one.
function(stepwell_add_game name target)
    list(JOIN ARGN " " flags)
    add_executable(bench_${name} game.cpp)
    target_link_libraries(bench_${name} PRIVATE bench_harness stepwell::ensemble glm::glm)
    target_compile_options(bench_${name} PRIVATE ${ARGN})
    target_compile_definitions(bench_${name} PRIVATE NDEBUG GAME_FLAGS="${flags}" GAME_TARGET=${target})
    add_dependencies(bench bench_${name})
endfunction()
stepwell_add_game(game 1 -O2)
stepwell_add_game(game_native 2 -O2 -march=native)

# Row 7 compiles these itself. The targets are for editors and the lint.
foreach(side stepwell odeint)
    add_executable(one_function_${side} EXCLUDE_FROM_ALL one_function/with_${side}.cpp)
    target_link_libraries(one_function_${side} PRIVATE stepwell::stepwell Boost::headers)
endforeach()

# Only scripts/bench installs Box2D.
find_package(box2d QUIET)
foreach(name contacts rope)
    stepwell_add_benchmark(${name} bench_native stepwell::stepwell $<TARGET_NAME_IF_EXISTS:box2d::box2d>)
    target_compile_definitions(bench_${name} PRIVATE STEPWELL_BOX2D=$<TARGET_EXISTS:box2d::box2d>)
endforeach()

stepwell_add_benchmark(command stepwell_settings nlohmann_json::nlohmann_json)
if(TARGET bench_command AND TARGET stepwell_command)
    add_dependencies(bench_command stepwell_command)
endif()

stepwell_add_benchmark(lanes stepwell_engine)

if(STEPWELL_QT)
    stepwell_add_benchmark(viewer stepwell_viewer_qt)
endif()
