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

if(x86_64 AND TARGET asmjit::asmjit)
    set(assembler native/assemble_x86.cpp)
    add_library(stepwell_no_assembler OBJECT EXCLUDE_FROM_ALL native/assemble_nothing.cpp) # for the lint
    target_link_libraries(stepwell_no_assembler PRIVATE stepwell_settings)
else()
    set(assembler native/assemble_nothing.cpp)
endif()
# What makes machine code runs for microseconds.
set(makers native/function.cpp native/interpret.cpp native/kernel.cpp native/listing.cpp native/routine.cpp native/schedule.cpp native/step.cpp ${assembler})
add_library(stepwell_native OBJECT ${makers})
target_link_libraries(stepwell_native PUBLIC stepwell_settings $<TARGET_NAME_IF_EXISTS:asmjit::asmjit>)
target_compile_options(stepwell_native PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(stepwell_native PROPERTIES UNITY_BUILD ${STEPWELL_UNITY})

stepwell_add_module(engine
    EXCLUDE /simd/ ^native/
    SOURCES $<TARGET_OBJECTS:stepwell_simd> $<TARGET_OBJECTS:stepwell_native>
    LINK stepwell_model stepwell_platform stepwell::implicit fmt::fmt PkgConfig::sleef)
target_link_libraries(stepwell_engine PRIVATE $<TARGET_NAME_IF_EXISTS:asmjit::asmjit>)
target_compile_definitions(stepwell_engine PRIVATE STEPWELL_X86_64=$<BOOL:${x86_64}>)
