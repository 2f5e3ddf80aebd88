# find_package(stepwell [COMPONENTS ensemble implicit])

if(CMAKE_VERSION VERSION_LESS 3.25)
    set(stepwell_FOUND FALSE)
    set(stepwell_NOT_FOUND_MESSAGE "Stepwell needs CMake 3.25 or later.")
    return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/stepwellTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/stepwellComponents.cmake")
stepwell_find_component(ensemble)
stepwell_find_component(implicit)

foreach(stepwell_component IN LISTS stepwell_FIND_COMPONENTS)
    set(stepwell_${stepwell_component}_FOUND FALSE)
    if(TARGET stepwell::${stepwell_component})
        set(stepwell_${stepwell_component}_FOUND TRUE)
    elseif(stepwell_FIND_REQUIRED_${stepwell_component})
        set(stepwell_FOUND FALSE)
        set(stepwell_NOT_FOUND_MESSAGE
            "No component '${stepwell_component}'. There are ensemble, which needs xsimd, and implicit, which needs Eigen 3.")
    endif()
endforeach()
unset(stepwell_component)
