# Compiles or runs what README.md and docs/*.md show. markdown.py describes the conventions.

file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
set(python "${Python3_EXECUTABLE}" -B)

set(features "")
foreach(feature QT MPI)
    if(STEPWELL_${feature})
        list(APPEND features --has $<LOWER_CASE:${feature}>)
    endif()
endforeach()

# One translation unit for every page: the headers cost more than the snippets.
add_custom_command(OUTPUT snippets.cpp
    COMMAND ${python} "${CMAKE_CURRENT_SOURCE_DIR}/snippets.py" snippets.cpp ${pages}
    DEPENDS snippets.py markdown.py ${pages}
    VERBATIM)
add_executable(docs_snippets snippets.cpp)
target_link_libraries(docs_snippets PRIVATE stepwell::ensemble stepwell::implicit glm::glm sfml-system Threads::Threads)
target_compile_options(docs_snippets PRIVATE -O0 -UNDEBUG -ffp-contract=off -Wall -Wno-unused)

foreach(page IN LISTS pages)
    cmake_path(GET page STEM name)
    add_test(NAME docs.${name}
        COMMAND ${python} "${CMAKE_CURRENT_SOURCE_DIR}/check_page.py" "${page}"
            --command "${STEPWELL_COMMAND_PATH}" --snippets $<TARGET_FILE:docs_snippets> ${features})
    set_tests_properties(docs.${name} PROPERTIES LABELS docs TIMEOUT 600)
endforeach()

add_test(NAME docs.checker COMMAND ${python} -m unittest WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(docs.checker PROPERTIES LABELS docs)
