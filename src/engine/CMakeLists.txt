# The block kernels, once for each instruction set. These files must never be compiled as one.
add_library(stepwell_simd OBJECT interpreter/simd/portable.cpp)
target_link_libraries(stepwell_simd PUBLIC stepwell_settings PkgConfig::sleef)
# Without traps, both sides of a condition may be computed, which lets its loop be vectorised. No value changes.
target_compile_options(stepwell_simd PRIVATE -O3 -fno-trapping-math)
set_target_properties(stepwell_simd PROPERTIES UNITY_BUILD OFF)
string(REGEX MATCH "^(x86_64|AMD64|amd64)$" x86_64 "${CMAKE_SYSTEM_PROCESSOR}")
if(x86_64)
    target_sources(stepwell_simd PRIVATE interpreter/simd/sse2.cpp interpreter/simd/avx2.cpp interpreter/simd/avx512.cpp)
    set_source_files_properties(interpreter/simd/avx2.cpp PROPERTIES COMPILE_OPTIONS -mavx2 SKIP_UNITY_BUILD_INCLUSION ON)
    set_source_files_properties(interpreter/simd/avx512.cpp PROPERTIES COMPILE_OPTIONS -mavx512f SKIP_UNITY_BUILD_INCLUSION ON)
endif()

stepwell_add_module(engine
    EXCLUDE /simd/
    SOURCES $<TARGET_OBJECTS:stepwell_simd>
    LINK stepwell_model stepwell::implicit fmt::fmt PkgConfig::sleef)
target_compile_definitions(stepwell_engine PRIVATE STEPWELL_X86_64=$<BOOL:${x86_64}>)
