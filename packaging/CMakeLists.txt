# Install rules, the man page and the Debian package.

include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_DATADIR}/cmake/stepwell")
write_basic_package_version_file(stepwellConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(DIRECTORY ../include/stepwell TYPE INCLUDE)
install(TARGETS stepwell EXPORT stepwellTargets)
install(EXPORT stepwellTargets NAMESPACE stepwell:: DESTINATION "${package_folder}")
install(FILES stepwellConfig.cmake ../cmake/stepwellComponents.cmake
    "${CMAKE_CURRENT_BINARY_DIR}/stepwellConfigVersion.cmake" DESTINATION "${package_folder}")
install(FILES ../LICENSE TYPE DOC RENAME copyright)

if(NOT TARGET stepwell_command)
    return()
endif()

# Libraries from outside the system's folders, as in a conda environment, must still be found.
set_target_properties(stepwell_command PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS stepwell_command)
install(FILES ../README.md TYPE DOC OPTIONAL)
install(DIRECTORY ../docs TYPE DOC)
if(STEPWELL_QT)
    set_target_properties(stepwell_qt PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    cmake_path(SET plugin_folder NORMALIZE "${CMAKE_INSTALL_BINDIR}/../lib/stepwell")
    install(TARGETS stepwell_qt DESTINATION "${plugin_folder}")
    install(FILES LICENSE.font TYPE DOC)
endif()
include(notices.cmake)

add_custom_command(OUTPUT stepwell.1.gz
    COMMAND "${CMAKE_COMMAND}" "-Dcommand=$<TARGET_FILE:stepwell_command>" "-Dversion=${PROJECT_VERSION}"
        -P "${CMAKE_CURRENT_SOURCE_DIR}/write_man_page.cmake"
    DEPENDS stepwell_command write_man_page.cmake stepwell.1.in
    VERBATIM)
add_custom_target(stepwell_man_page ALL DEPENDS stepwell.1.gz)
# Optional, because scripts/run builds only the command.
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/stepwell.1.gz" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" OPTIONAL)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Stepwell authors" CACHE STRING "The .deb's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "integrate equations of motion and judge the method and step")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"The stepwell command runs scenario files with units, compares integration
methods and sweeps parameters. The header-only C++20 library is included.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libeigen3-dev, libxsimd-dev, xtl-dev")
if(STEPWELL_QT)
    # Qt loads its platform plug-ins at run time, where dpkg-shlibdeps cannot see them.
    set(CPACK_DEBIAN_PACKAGE_DEPENDS qt6-qpa-plugins)
endif()
include(CPack)
