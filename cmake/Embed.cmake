# stepwell_embed(TARGET NAME file...)
# Compiles files into TARGET. Its code includes "embedded/NAME.hpp" and calls stepwell::embedded::NAME()
# for a span of {name, bytes}, in the order given; `name` has no folder but keeps its extension.
function(stepwell_embed target name)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/generated/embedded")
    set(writer "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed/write_source.cmake")
    set(files "")
    foreach(file IN LISTS ARGN)
        cmake_path(ABSOLUTE_PATH file)
        list(APPEND files "${file}")
    endforeach()
    configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed/file.hpp.in" "${folder}/file.hpp" COPYONLY)
    configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed/files.hpp.in" "${folder}/${name}.hpp" @ONLY)
    add_custom_command(OUTPUT "${folder}/${name}.cpp"
        COMMAND "${CMAKE_COMMAND}" "-Dname=${name}" "-Dfiles=${files}" "-Doutput=${folder}/${name}.cpp" -P "${writer}"
        DEPENDS ${files} "${writer}"
        COMMENT "Embedding ${name}"
        VERBATIM)
    set_source_files_properties("${folder}/${name}.cpp" PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
    target_sources(${target} PRIVATE "${folder}/${name}.cpp")
    target_include_directories(${target} PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/generated")
endfunction()
