# Finds what anydsl_runtime_wrap runs and reads: the compilers, and AnyDSL's standard library.
cmake_policy(VERSION 3.20)

# Caches `path` as `name`, if it exists and the user has not chosen.
function(_anydsl_default name path)
    string(REGEX REPLACE "_BIN$" _DIR folder ${name})
    if(NOT DEFINED ${name} AND NOT DEFINED ${folder} AND NOT DEFINED ENV{${folder}}
            AND EXISTS "${path}")
        set(${name} "${path}" CACHE PATH "Part of the AnyDSL toolchain")
    endif()
endfunction()

# Appends to `out` the folders that may hold the programs of `package`, whose _DIR is a prefix or a
# folder such as share/anydsl/cmake or lib/cmake/llvm.
function(_anydsl_program_folders out package)
    foreach(folder IN ITEMS ${${package}_DIR} $ENV{${package}_DIR})
        list(APPEND ${out} "${folder}/../../../bin" "${folder}/bin")
    endforeach()
    set(${out} "${${out}}" PARENT_SCOPE)
endfunction()

# Sets `out` to the build folders or prefixes of the compilers that were found.
function(_anydsl_compiler_builds out)
    set(builds "")
    foreach(program IN ITEMS "${Artic_BIN}" "${Impala_BIN}")
        if(EXISTS "${program}")
            file(REAL_PATH "${program}" binary)
            get_filename_component(build "${binary}/../.." ABSOLUTE)
            list(APPEND builds "${build}")
        endif()
    endforeach()
    set(${out} "${builds}" PARENT_SCOPE)
endfunction()

# Sets `out` to the folders that may hold the package of the compilers' own Thorin.
function(_anydsl_thorin_folders out)
    set(folders "")
    _anydsl_compiler_builds(builds)
    foreach(build IN LISTS builds)
        if(EXISTS "${build}/CMakeCache.txt")
            load_cache("${build}" READ_WITH_PREFIX compiler_ Thorin_DIR)
            list(APPEND folders ${compiler_Thorin_DIR})
        endif()
        list(APPEND folders "${build}/share/anydsl/cmake"
            "${build}/../../thorin/build/share/anydsl/cmake")
    endforeach()
    set(${out} ${folders} ${Artic_DIR} ${Impala_DIR} PARENT_SCOPE)
endfunction()

# Caches Artic_BIN, Impala_BIN, Clang_BIN and AnyDSL_runtime_PLATFORMS_DIR, where they are unset.
function(_anydsl_find_toolchain)
    foreach(package IN ITEMS Artic Impala)
        string(TOLOWER ${package} program)
        set(folders "")
        _anydsl_program_folders(folders ${package})
        find_program(${package}_BIN ${program} HINTS ${folders} PATH_SUFFIXES Release Debug
            NO_CMAKE_FIND_ROOT_PATH)
    endforeach()
    _anydsl_compiler_builds(compiler_builds)

    # No clang reads the IR of a later LLVM. The compiler's own is best, and the newest next best.
    set(folders "")
    _anydsl_program_folders(folders Clang)
    _anydsl_program_folders(folders LLVM)
    foreach(build IN LISTS compiler_builds)
        if(EXISTS "${build}/CMakeCache.txt")
            load_cache("${build}" READ_WITH_PREFIX compiler_ LLVM_DIR)
            _anydsl_program_folders(folders compiler_LLVM)
        endif()
    endforeach()
    if(NOT "$ENV{ANYDSL_CLANG}" STREQUAL "")
        find_program(Clang_BIN "$ENV{ANYDSL_CLANG}" NO_CMAKE_FIND_ROOT_PATH)
    endif()
    find_program(Clang_BIN clang HINTS ${folders} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
    set(names clang)
    foreach(version RANGE 19 30) # The versions that the runtime itself looks for.
        list(PREPEND names clang-${version})
    endforeach()
    find_program(Clang_BIN NAMES ${names} NO_CMAKE_FIND_ROOT_PATH)

    if(DEFINED AnyDSL_runtime_PLATFORMS_DIR)
        return()
    endif()
    set(found "$ENV{AnyDSL_runtime_PLATFORMS_DIR}")
    # AnyDSL's package leaves ROOT_DIR in a project's cache, and its setup script puts the runtime's
    # checkout beside those of the compilers.
    list(TRANSFORM compiler_builds APPEND /../../runtime OUTPUT_VARIABLE checkouts)
    foreach(checkout IN ITEMS ${AnyDSL_runtime_ROOT_DIR} ${checkouts})
        if(NOT found AND EXISTS "${checkout}/platforms/impala/runtime.impala")
            get_filename_component(found "${checkout}/platforms" ABSOLUTE)
        endif()
    endforeach()
    if(found)
        set(AnyDSL_runtime_PLATFORMS_DIR "${found}" CACHE PATH
            "The folder `platforms` of a checkout of AnyDSL/runtime, or OFF")
    endif()
endfunction()

# Sets `out` to the files of AnyDSL's standard library for `frontend`, or to none if it has no folder.
function(_anydsl_standard_library out frontend)
    set(${out} "" PARENT_SCOPE)
    if(NOT AnyDSL_runtime_PLATFORMS_DIR)
        return()
    endif()
    get_filename_component(root "${AnyDSL_runtime_PLATFORMS_DIR}" ABSOLUTE)
    foreach(folder IN ITEMS "${root}/${frontend}" "${root}/platforms/${frontend}")
        if(EXISTS "${folder}/runtime.impala")
            file(GLOB files "${folder}/*.impala")
            set(${out} "${files}" PARENT_SCOPE)
            return()
        endif()
    endforeach()
    message(FATAL_ERROR "AnyDSL_runtime_PLATFORMS_DIR is '${root}', which has no "
        "${frontend}/runtime.impala. Set it to the folder `platforms` of a checkout of "
        "https://github.com/AnyDSL/runtime, or to OFF to compile without AnyDSL's standard library.")
endfunction()

# Makes the toolchain that was found the JIT's default, in the programs that link the JIT. The
# library knows the paths `built_in` by itself.
function(_anydsl_tell_jit built_in)
    get_target_property(is_imported runtime_jit_artic IMPORTED)
    set(macros ANYDSL_JIT_ARTIC ANYDSL_JIT_CLANG ANYDSL_JIT_PLATFORMS_DIR)
    set(variables Artic_BIN Clang_BIN AnyDSL_runtime_PLATFORMS_DIR)
    set(definitions "")
    foreach(macro variable IN ZIP_LISTS macros variables)
        if(NOT EXISTS "${${variable}}")
            continue()
        endif()
        get_filename_component(path "${${variable}}" ABSOLUTE)
        list(APPEND definitions "$<BUILD_INTERFACE:${macro}=\"${path}\">")
        # A library that find_library gave is only a file, and brings no definitions.
        if(is_imported AND EXISTS "${Artic_BIN}" AND NOT path IN_LIST built_in)
            add_compile_definitions("${macro}=\"${path}\"")
        endif()
    endforeach()
    set_property(TARGET runtime_jit_artic PROPERTY INTERFACE_COMPILE_DEFINITIONS ${definitions})
endfunction()
