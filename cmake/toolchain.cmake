# Sets JIT_Artic_BIN, JIT_Clang_BIN and JIT_AnyDSL_runtime_PLATFORMS_DIR to the AnyDSL toolchain that
# was named to this build. The JIT falls back on them, in programs that do not use the package.
include(${CMAKE_CURRENT_LIST_DIR}/package/anydsl_runtime-toolchain.cmake)

function(find_named_toolchain)
    set(unnamed "")
    foreach(name IN ITEMS Artic_BIN Impala_BIN Clang_BIN AnyDSL_runtime_PLATFORMS_DIR)
        if(NOT DEFINED ${name})
            list(APPEND unnamed ${name})
        endif()
    endforeach()
    if(Artic_DIR OR Artic_BIN)
        _anydsl_find_toolchain()
    endif()
    foreach(name IN ITEMS Artic_BIN Clang_BIN AnyDSL_runtime_PLATFORMS_DIR)
        if(EXISTS "${${name}}")
            get_filename_component(path "${${name}}" ABSOLUTE)
            set(JIT_${name} "${path}" PARENT_SCOPE)
        endif()
    endforeach()
    # What was only found must follow a later change of Artic_DIR, here and in users' projects.
    foreach(name IN LISTS unnamed)
        unset(${name} CACHE)
    endforeach()
endfunction()

find_named_toolchain()
