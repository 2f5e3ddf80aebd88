stepwell_add_tests(constraint LINK stepwell_engine glm::glm SOURCES ../library/allocations.cpp)
