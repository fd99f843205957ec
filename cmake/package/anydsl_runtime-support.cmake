# Decides AnyDSL_runtime_HAS_*_SUPPORT for the project that loads the package. Projects build a
# vendor's variants where these are true, so they must describe the machine and not just the library.
cmake_policy(VERSION 3.20)

# Asks as the project itself will.
function(_anydsl_machine_has_CUDA out)
    find_package(CUDAToolkit QUIET)
    set(${out} "${CUDAToolkit_FOUND}" PARENT_SCOPE)
endfunction()

# A distribution's ROCr, which comes with the headers, says nothing about the machine.
function(_anydsl_machine_has_HSA out)
    set(${out} FALSE PARENT_SCOPE)
    set(signs "${CMAKE_SYSROOT}/dev/kfd")
    foreach(rocm IN ITEMS ${ROCM_PATH} $ENV{ROCM_PATH} "${CMAKE_SYSROOT}/opt/rocm")
        list(APPEND signs "${rocm}/.info/version")
        foreach(folder IN ITEMS lib lib64)
            set(library "${rocm}/${folder}/libhsa-runtime64.so")
            list(APPEND signs "${library}" "${library}.1")
        endforeach()
    endforeach()
    foreach(sign IN LISTS signs)
        if(EXISTS "${sign}")
            set(${out} TRUE PARENT_SCOPE)
        endif()
    endforeach()
endfunction()

# Sets each variable that the project has not, given the features that the library was `built` with.
# Writes an anydsl_runtime_config.h that agrees, and sets AnyDSL_runtime_INCLUDE_DIR to its folder.
function(_anydsl_decide_support built)
    set(folder config)
    foreach(feature IN ITEMS CUDA OPENCL LEVELZERO HSA PAL TBB LLVM JIT)
        set(name AnyDSL_runtime_HAS_${feature}_SUPPORT)
        if(DEFINED ${name})
            # It is the project's choice.
        elseif(NOT feature IN_LIST built)
            set(${name} FALSE)
        elseif(COMMAND _anydsl_machine_has_${feature})
            cmake_language(CALL _anydsl_machine_has_${feature} ${name})
        else()
            set(${name} TRUE)
        endif()
        if(${name})
            set(${name} TRUE PARENT_SCOPE)
            string(APPEND folder -${feature})
        else()
            set(${name} FALSE PARENT_SCOPE)
        endif()
    endforeach()

    # Each folder of a project may choose for itself.
    set(folder "${CMAKE_BINARY_DIR}/anydsl_runtime/${folder}")
    configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/anydsl_runtime_config.h.in"
        "${folder}/anydsl_runtime_config.h" NO_SOURCE_PERMISSIONS)
    set(AnyDSL_runtime_INCLUDE_DIR "${folder}" PARENT_SCOPE)
endfunction()
