stepwell_add_tests(contact OPTIMISE LINK stepwell_engine glm::glm SOURCES ../library/allocations.cpp)
