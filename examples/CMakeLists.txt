find_package(SFML REQUIRED COMPONENTS graphics)

add_executable(sfml_springs sfml_springs.cpp)
target_link_libraries(sfml_springs PRIVATE stepwell::stepwell stepwell_warnings
    $<IF:$<TARGET_EXISTS:SFML::Graphics>,SFML::Graphics,sfml-graphics>)
