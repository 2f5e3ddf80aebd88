cmake_minimum_required(VERSION 3.25)
project(stepwell
    VERSION 0.1.0
    DESCRIPTION "Integrates equations of motion and shows whether the method and step can be trusted"
    LANGUAGES CXX)

# Inside another project Stepwell is only its headers: nothing is built and nothing is required.
option(STEPWELL_COMMAND "Build the stepwell command" ${PROJECT_IS_TOP_LEVEL})
option(STEPWELL_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})

if(EMSCRIPTEN AND STEPWELL_COMMAND)
    include(cmake/Web.cmake)
    return()
endif()

include(cmake/Library.cmake)
if(STEPWELL_COMMAND)
    include(cmake/Options.cmake)
    include(cmake/Dependencies.cmake)
    include(cmake/Targets.cmake)
    include(cmake/Embed.cmake)

    stepwell_add_directories(src/platform src/model src/engine src/analysis src/api src/draw src/report src/export)
    stepwell_add_directories(src/viewer src/cli)
    if(EXISTS "${PROJECT_SOURCE_DIR}/src/cli/main.cpp")
        stepwell_add_command(src/cli/main.cpp src/platform/huge_pages.cpp)
    endif()

    # Here, as it needs no test package: scripts/prove/aarch64 builds it too.
    add_executable(engine_digest EXCLUDE_FROM_ALL tests/engine/digest/main.cpp)
    target_link_libraries(engine_digest PRIVATE stepwell_engine)
    target_include_directories(engine_digest PRIVATE tests/engine)

    if(BUILD_TESTING)
        enable_testing()
        file(GLOB suites CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" tests/*/CMakeLists.txt)
        list(TRANSFORM suites REPLACE "/CMakeLists.txt" "")
        if(NOT STEPWELL_QT)
            list(REMOVE_ITEM suites tests/draw tests/viewer)
        endif()
        stepwell_add_directories(examples ${suites})
    endif()
    if(STEPWELL_BENCHMARKS)
        add_subdirectory(bench EXCLUDE_FROM_ALL)
    endif()
endif()
if(STEPWELL_INSTALL)
    add_subdirectory(packaging)
endif()
