stepwell_add_tests(contact LINK stepwell_engine glm::glm SOURCES ../library/allocations.cpp)
