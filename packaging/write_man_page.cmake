# Writes stepwell.1.gz in the current folder from the command's own --help, so that the two agree.

function(help_as_roff result)
    execute_process(COMMAND "${command}" ${ARGN} --help OUTPUT_VARIABLE text
        OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "${command}" "stepwell" text "${text}")
    string(REPLACE "\\" "\\e" text "${text}")
    string(REPLACE "-" "\\-" text "${text}")
    string(REPLACE "'" "\\(aq" text "${text}")
    string(REPLACE "\n." "\n\\&." text "${text}")
    set(${result} "${text}" PARENT_SCOPE)
endfunction()

help_as_roff(overview)
string(REGEX MATCH "([Cc]ommands|COMMANDS):(\n [^\n]*)+" listing "${overview}")
string(REGEX MATCHALL "\n  [a-z]+" names "${listing}")
if(NOT names)
    message(FATAL_ERROR "`stepwell --help` has no list of commands")
endif()

set(commands "")
foreach(name IN LISTS names)
    string(STRIP "${name}" name)
    help_as_roff(help ${name})
    string(APPEND commands ".SS ${name}\n.nf\n${help}\n.fi\n")
endforeach()
string(STRIP "${commands}" commands)

configure_file("${CMAKE_CURRENT_LIST_DIR}/stepwell.1.in" stepwell.1 @ONLY)
execute_process(COMMAND gzip -9nf stepwell.1 COMMAND_ERROR_IS_FATAL ANY)
