# Each way of installing, from a folder outside the checkout, and the headers' portability.

add_executable(install_consumer EXCLUDE_FROM_ALL consumer/main.cpp) # for the lint
target_link_libraries(install_consumer PRIVATE stepwell::stepwell stepwell_warnings)

set(ways find_package fetch_content add_subdirectory deb)
if(NOT STEPWELL_INSTALL OR NOT TARGET stepwell_command)
    set(ways fetch_content add_subdirectory)
endif()
foreach(way IN LISTS ways)
    add_test(NAME install.${way}
        COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/consume" ${way} "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
    # Installing and packaging both write the build folder's install manifest.
    set_tests_properties(install.${way} PROPERTIES RESOURCE_LOCK install_manifest
        LABELS install SKIP_RETURN_CODE 77 ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}")
endforeach()

foreach(compiler IN LISTS STEPWELL_TEST_COMPILERS)
    cmake_path(GET compiler FILENAME name)
    add_test(NAME install.headers.${name}
        COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_headers" "${PROJECT_SOURCE_DIR}/include"
            "${compiler}" "$<TARGET_PROPERTY:stepwell_warnings,INTERFACE_COMPILE_OPTIONS>" ${STEPWELL_TEST_INCLUDES}
        COMMAND_EXPAND_LISTS)
    set_tests_properties(install.headers.${name} PROPERTIES LABELS install COST 60)
endforeach()

add_test(NAME install.packages_script COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_packages_script"
    "${PROJECT_SOURCE_DIR}/scripts/packages")
set_tests_properties(install.packages_script PROPERTIES LABELS install)

add_test(NAME install.conda_notices COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_conda_notices"
    "${PROJECT_SOURCE_DIR}/packaging/notices.cmake")
set_tests_properties(install.conda_notices PROPERTIES LABELS install)
