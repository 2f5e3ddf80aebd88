# Everything comes from the system. scripts/packages names the Debian packages.

if(NOT TARGET stepwell::ensemble OR NOT TARGET stepwell::implicit)
    message(FATAL_ERROR "The command needs xsimd and Eigen 3. For the headers alone, set STEPWELL_COMMAND=OFF.")
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(sleef REQUIRED IMPORTED_TARGET sleef)
find_package(Threads REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(asmjit CONFIG QUIET) # without it, the interpreter runs
find_package(ICU REQUIRED COMPONENTS uc)
find_path(STEPWELL_BOOST_HEADERS boost/token_functions.hpp REQUIRED DOC "Boost's headers, for its tokenizer")

if(STEPWELL_QT)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Core Gui Widgets)
    find_file(STEPWELL_FONT DejaVuSans.ttf REQUIRED
        HINTS "$ENV{CONDA_PREFIX}/fonts"
        PATHS /usr/share/fonts /usr/local/share/fonts
        PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-fonts TTF truetype
        DOC "DejaVu Sans, which is embedded in the command")
endif()

if(STEPWELL_MPI)
    set(MPI_CXX_SKIP_MPICXX ON)
    find_package(MPI REQUIRED COMPONENTS CXX)
endif()

if(BUILD_TESTING)
    include(GoogleTest)
    find_package(GTest CONFIG REQUIRED)
    find_package(SFML REQUIRED COMPONENTS system)
    if(STEPWELL_QT)
        find_package(Qt6 REQUIRED COMPONENTS Test)
    endif()
    find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

    # For tests that run a compiler themselves: this build's, and Clang as a second opinion.
    find_program(STEPWELL_CLANG NAMES clang++-19 clang++)
    set(STEPWELL_TEST_COMPILERS "${CMAKE_CXX_COMPILER}")
    if(STEPWELL_CLANG AND NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
        list(APPEND STEPWELL_TEST_COMPILERS "${STEPWELL_CLANG}")
    endif()
    get_target_property(eigen_includes Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
    set(STEPWELL_TEST_INCLUDES ${eigen_includes} ${xsimd_INCLUDE_DIRS})
    list(REMOVE_ITEM STEPWELL_TEST_INCLUDES ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
    list(TRANSFORM STEPWELL_TEST_INCLUDES PREPEND -isystem)
endif()

if(BUILD_TESTING OR STEPWELL_BENCHMARKS)
    find_package(glm CONFIG REQUIRED)
endif()

if(STEPWELL_BENCHMARKS)
    find_package(Boost CONFIG REQUIRED)
    find_package(GSL REQUIRED)
endif()
