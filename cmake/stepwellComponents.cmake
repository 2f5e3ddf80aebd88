# Shared by the source tree and the installed package, so that both offer the same targets.

# Defines stepwell::ensemble (the core and xsimd) or stepwell::implicit (the core and Eigen) if that
# package is present.
function(stepwell_find_component name)
    if(name STREQUAL "ensemble")
        # Debian's xsimd links xtl without looking for it.
        find_package(xtl CONFIG QUIET GLOBAL)
        find_package(xsimd CONFIG QUIET GLOBAL)
        set(dependency xsimd)
    elseif(name STREQUAL "implicit")
        find_package(Eigen3 CONFIG QUIET GLOBAL)
        set(dependency Eigen3::Eigen)
    else()
        return()
    endif()
    if(TARGET ${dependency} AND NOT TARGET stepwell::${name})
        add_library(stepwell::${name} INTERFACE IMPORTED GLOBAL)
        target_link_libraries(stepwell::${name} INTERFACE stepwell::stepwell ${dependency})
    endif()
endfunction()
