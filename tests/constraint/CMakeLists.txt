stepwell_add_tests(constraint OPTIMISE LINK stepwell_engine glm::glm SOURCES ../library/allocations.cpp)
