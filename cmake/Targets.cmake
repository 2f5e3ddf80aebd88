# How modules, the command and test programs are declared.

set(STEPWELL_COMMAND_PATH "${PROJECT_BINARY_DIR}/bin/stepwell")

# Link this for the project's warnings.
add_library(stepwell_warnings INTERFACE)
target_compile_options(stepwell_warnings INTERFACE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wold-style-cast -Wnon-virtual-dtor
    -Woverloaded-virtual -Wimplicit-fallthrough
    -Wno-sign-conversion
    -Wno-missing-field-initializers) # option structs are filled in part, by name
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC bug 105329: a false alarm on "text" + std::string.
    target_compile_options(stepwell_warnings INTERFACE -Wno-restrict)
endif()

# Link this for everything that code under src/ is compiled with.
add_library(stepwell_settings INTERFACE)
target_link_libraries(stepwell_settings INTERFACE stepwell::stepwell)
if(CMAKE_COMPILE_WARNING_AS_ERROR) # warnings slow the compiler, so only a build that heeds them has them
    target_link_libraries(stepwell_settings INTERFACE stepwell_warnings)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND STEPWELL_UNITY)
    target_compile_options(stepwell_settings INTERFACE
        -Wno-subobject-linkage # GCC takes each source in a unity file for a header
        --param=ggc-min-heapsize=600000) # collecting garbage from 128 MB on takes a tenth of its time
endif()
target_include_directories(stepwell_settings INTERFACE "${PROJECT_SOURCE_DIR}/src")
# A fused multiply-add would make the bits depend on the instruction set.
target_compile_options(stepwell_settings INTERFACE -ffp-contract=off -fno-math-errno)
target_compile_definitions(stepwell_settings INTERFACE
    EIGEN_NO_CPUID # or Eigen sizes its blocks from the CPU's caches, which changes the order of a large LU's sums
    QT_NO_KEYWORDS # Qt's `emit` clashes with oneTBB
    STEPWELL_VERSION="${PROJECT_VERSION}"
    STEPWELL_QT=$<BOOL:${STEPWELL_QT}>
    STEPWELL_MPI=$<BOOL:${STEPWELL_MPI}>)

function(stepwell_add_directories)
    foreach(directory IN LISTS ARGN)
        if(EXISTS "${PROJECT_SOURCE_DIR}/${directory}/CMakeLists.txt")
            add_subdirectory(${directory})
        endif()
    endforeach()
endfunction()

# Sets `result` to the .cpp files that `glob` (GLOB or GLOB_RECURSE) finds here, less those that match a pattern.
function(stepwell_glob_sources result glob)
    file(${glob} sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
    foreach(pattern IN LISTS ARGN)
        list(FILTER sources EXCLUDE REGEX "${pattern}")
    endforeach()
    set(${result} ${sources} PARENT_SCOPE)
endfunction()

# stepwell_add_module(NAME [OPTIMISE level] [LINK target...] [EXCLUDE regex...] [SOURCES file...])
# The static library stepwell_NAME, from the .cpp files in and below this directory but for main.cpp.
# OPTIMISE lowers the level of code in which no run spends its time, so that it compiles sooner.
function(stepwell_add_module name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "OPTIMISE" "LINK;EXCLUDE;SOURCES")
    stepwell_glob_sources(sources GLOB_RECURSE "^main\\.cpp$" ${arg_EXCLUDE})
    add_library(stepwell_${name} STATIC ${sources} ${arg_SOURCES})
    target_link_libraries(stepwell_${name} PUBLIC stepwell_settings ${arg_LINK})
    if(DEFINED arg_OPTIMISE AND EMSCRIPTEN)
        target_compile_options(stepwell_${name} PRIVATE -Os) # the page has to be downloaded
    elseif(DEFINED arg_OPTIMISE)
        target_compile_options(stepwell_${name} PRIVATE $<$<CONFIG:Release>:-O${arg_OPTIMISE}>)
    endif()
    set_target_properties(stepwell_${name} PROPERTIES UNITY_BUILD ${STEPWELL_UNITY} UNITY_BUILD_BATCH_SIZE 16)
    if(DEFINED arg_OPTIMISE) # then much of the time goes on the headers, once for each batch
        set_target_properties(stepwell_${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 48)
    endif()
endfunction()

function(stepwell_add_command)
    # The linker keeps the first copy of an inline function, so the best optimised modules come first.
    # All go in whole, as the plug-in may call what nothing else does.
    set(modules engine model analysis draw report_data api report platform viewer)
    list(TRANSFORM modules REPLACE ".+" "$<TARGET_OBJECTS:stepwell_\\0>")
    add_executable(stepwell_command ${modules} ${ARGN})
    target_link_libraries(stepwell_command PRIVATE stepwell_cli)
    set_target_properties(stepwell_command PROPERTIES
        OUTPUT_NAME stepwell
        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
        ENABLE_EXPORTS ${STEPWELL_QT})
    if(STEPWELL_QT) # see src/viewer/qt/plugin.hpp
        target_sources(stepwell_command PRIVATE src/cli/qt_loader.cpp)
        target_link_libraries(stepwell_command PRIVATE ${CMAKE_DL_LIBS})
        target_link_options(stepwell_command PRIVATE LINKER:--as-needed)
        add_library(stepwell_qt MODULE $<TARGET_OBJECTS:stepwell_draw_qt> $<TARGET_OBJECTS:stepwell_viewer_qt>)
        target_link_libraries(stepwell_qt PRIVATE Qt6::Widgets)
        target_link_options(stepwell_qt PRIVATE LINKER:-Bsymbolic-functions) # its entries are its own functions
        set_target_properties(stepwell_qt PROPERTIES
            PREFIX "" OUTPUT_NAME qt LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/stepwell")
        add_dependencies(stepwell_command stepwell_qt)
    endif()
endfunction()

# stepwell_add_tests(NAME [LINK target...] [EXCLUDE regex...] [SOURCES file...] [ENVIRONMENT NAME=VALUE]
#                    [RUNS_COMMAND] [SANITIZE] [OWN_MAIN] [OPTIMISE])
# The GoogleTest program test_NAME, from this directory's .cpp files; `ctest -L NAME` runs it.
# Its code sees the strings STEPWELL_COMMAND_PATH and STEPWELL_SOURCE_DIR.
function(stepwell_add_tests name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "RUNS_COMMAND;SANITIZE;OWN_MAIN;OPTIMISE" "ENVIRONMENT" "LINK;EXCLUDE;SOURCES")
    set(target test_${name})
    stepwell_glob_sources(sources GLOB ${arg_EXCLUDE})
    add_executable(${target} ${sources} ${arg_SOURCES})
    target_link_libraries(${target} PRIVATE
        stepwell_settings ${arg_LINK} GTest::gmock $<$<NOT:$<BOOL:${arg_OWN_MAIN}>>:GTest::gtest_main>)
    target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
    target_compile_definitions(${target} PRIVATE
        STEPWELL_COMMAND_PATH="${STEPWELL_COMMAND_PATH}"
        STEPWELL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    # Tests take far longer to compile than to run, unless the library's own loops are compiled into them.
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O$<BOOL:${arg_OPTIMISE}> -UNDEBUG>)
    target_compile_options(${target} PRIVATE -Wno-dangling-else) # an EXPECT under an `if` is safe
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${STEPWELL_UNITY} UNITY_BUILD_BATCH_SIZE 16)
    if(arg_RUNS_COMMAND AND TARGET stepwell_command)
        add_dependencies(${target} stepwell_command)
    endif()
    if(arg_SANITIZE AND STEPWELL_SANITIZE)
        target_compile_options(${target} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all
            $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>) # compiles sooner
        target_link_options(${target} PRIVATE -fsanitize=address,undefined)
    endif()
    if(arg_ENVIRONMENT)
        set(environment ENVIRONMENT "${arg_ENVIRONMENT}")
    endif()
    gtest_discover_tests(${target} TEST_PREFIX "${name}." NO_PRETTY_VALUES
        DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
        PROPERTIES LABELS ${name} TIMEOUT 300 ${environment})
endfunction()
