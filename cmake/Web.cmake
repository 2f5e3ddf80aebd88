# The page's build, under emscripten: the same modules, with src/web for a face. scripts/web runs it.

set(STEPWELL_QT OFF)
include(cmake/Options.cmake)

# Only the headers of the system's packages can be used, and the C library's beside them must stay hidden.
set(headers "${PROJECT_BINARY_DIR}/headers")
file(MAKE_DIRECTORY "${headers}")
foreach(package Eigen boost fast_float fmt nlohmann toml++ unicode)
    find_file(STEPWELL_HEADERS_${package} ${package} REQUIRED NO_CMAKE_FIND_ROOT_PATH NO_DEFAULT_PATH
        PATHS /usr/include /usr/local/include PATH_SUFFIXES eigen3)
    file(CREATE_LINK "${STEPWELL_HEADERS_${package}}" "${headers}/${package}" SYMBOLIC)
endforeach()
include_directories(SYSTEM "${headers}")
set(STEPWELL_BOOST_HEADERS "${headers}")
add_compile_definitions(FMT_HEADER_ONLY)
foreach(name Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
             ICU::uc PkgConfig::sleef TBB::tbb)
    add_library(${name} INTERFACE IMPORTED)
endforeach()

add_compile_options(-fwasm-exceptions -msimd128)
add_link_options(-fwasm-exceptions)

include(cmake/Library.cmake)
include(cmake/Targets.cmake)
include(cmake/Embed.cmake)
target_compile_options(stepwell_warnings INTERFACE -Wno-shorten-64-to-32) # size_t has 32 bits here
stepwell_add_directories(
    src/platform src/model src/engine src/analysis src/api src/draw src/report src/export src/viewer src/web)

# What needs threads, signals, ICU or a folder for pictures is left out; src/web has the page's own.
set_source_files_properties(
    src/platform/threads.cpp src/platform/process.cpp src/model/system_text.cpp src/report/files/write_figure.cpp
    TARGET_DIRECTORY stepwell_platform stepwell_model stepwell_report
    PROPERTIES HEADER_FILE_ONLY ON)
