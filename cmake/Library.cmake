# The header-only library. The core needs only a compiler; two headers need one package each.

include(GNUInstallDirs)

add_library(stepwell INTERFACE)
add_library(stepwell::stepwell ALIAS stepwell)
target_compile_features(stepwell INTERFACE cxx_std_20)
target_include_directories(stepwell INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
    "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")

include("${CMAKE_CURRENT_LIST_DIR}/stepwellComponents.cmake")
stepwell_find_component(ensemble)
stepwell_find_component(implicit)
