# Exports every example, the scenarios here and some random ones with the built command,
# and compiles them all as one file.

execute_process(COMMAND "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/random_scenarios.py" random 12
    WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS random_scenarios.py)
file(GLOB scenarios CONFIGURE_DEPENDS
    "${PROJECT_SOURCE_DIR}/scenarios/*.toml" scenarios/*.toml "${CMAKE_CURRENT_BINARY_DIR}/random/*.toml")
# Export refuses algebraic states and joints.
list(FILTER scenarios EXCLUDE REGEX "/(diode|spinning-top).toml")

# Chaos magnifies a last bit without limit, so these are compared over a shorter run.
set(options_lorenz --duration 5)
set(options_double-pendulum --duration 5)
set(options_star-cluster --set N=20)
set(options_ball-pit --duration 0.4)
set(options_cloth --set N=5 --duration 0.5)
set(options_net --set N=4 --duration 0.5)
set(options_rope --duration 0.5)
set(options_tumbling --method rk4 --duration 5)
set(options_gray-scott --set N=12 --duration 50)
set(options_heat --method rodas5p)
# What the command line changes must reach the header.
set(options_every-expression --set gain=0.75 --set wind.y=-1)

set(includes "")
set(runners "")
set(entries "")
set(headers "")
foreach(scenario IN LISTS scenarios)
    cmake_path(GET scenario STEM name)
    string(MAKE_C_IDENTIFIER ${name} scope)
    add_custom_command(OUTPUT ${name}.hpp
        COMMAND stepwell_command export "${scenario}" ${options_${name}} -o ${name}.hpp
        DEPENDS stepwell_command "${scenario}"
        VERBATIM)
    list(APPEND headers ${name}.hpp)
    list(JOIN options_${name} " " options)
    string(APPEND includes "#include \"${name}.hpp\"\n")
    string(APPEND runners "RUNNER(${scope})\n")
    string(APPEND entries "        {\"${scope}\", \"${scenario}\", \"${options}\", scenario::${scope}::run_for_test},\n")
endforeach()
configure_file(exports.cpp.in exports.cpp @ONLY)

# A library of its own, as generated code keeps the user's names rather than this project's style.
add_library(exported_scenarios STATIC "${CMAKE_CURRENT_BINARY_DIR}/exports.cpp" ${headers})
target_link_libraries(exported_scenarios PRIVATE stepwell_settings stepwell_warnings stepwell::implicit)
target_include_directories(exported_scenarios PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_compile_options(exported_scenarios PRIVATE -O0 -Werror)
set_target_properties(exported_scenarios PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

stepwell_add_tests(export LINK exported_scenarios stepwell_export stepwell_test_support RUNS_COMMAND)
