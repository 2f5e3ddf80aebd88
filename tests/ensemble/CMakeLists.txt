stepwell_add_tests(ensemble SANITIZE LINK stepwell::ensemble stepwell::implicit glm::glm)
