# The linker keeps one copy of an inline function. If it kept one that was compiled for AVX, an older CPU would
# crash. So such an object may define nothing for others but its table of kernels, and may run nothing at start-up.
foreach(set avx2 avx512)
    set(object ${OBJECTS})
    list(FILTER object INCLUDE REGEX "/${set}\\.cpp\\.o$")
    execute_process(COMMAND "${NM}" --demangle --defined-only "${object}"
        OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "[0-9a-f]+ [A-Zuvw] [^\n]*" shared "${symbols}")
    list(FILTER shared EXCLUDE REGEX "DW\\.ref\\.__gxx_personality_v0$") # data, the same in every object
    if(NOT shared MATCHES "^[0-9a-f]+ [DR] stepwell::engine::${set}_set$" OR symbols MATCHES "_GLOBAL__sub_I")
        message(FATAL_ERROR "${object} should define only ${set}_set, with no initialiser, but has:\n${symbols}")
    endif()
endforeach()
