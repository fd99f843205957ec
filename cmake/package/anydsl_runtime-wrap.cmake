# anydsl_runtime_wrap(OUT FILES file... [FRONTEND impala|artic] [NAME name] [INTERFACE path] [EMIT_C]
#                     [ARTIC_FLAGS ...] [IMPALA_FLAGS ...] [CLANG_FLAGS ...])
# Compiles the files as one program, and appends its object file to the variable OUT. The manual's
# page "Artic and Impala" has the details.
cmake_policy(VERSION 3.20)

# Sets `out` to the program of `package`: the user's choice, a target of this build, or one found.
function(_anydsl_program out package)
    string(TOLOWER ${package} name)
    set(program "${${package}_BIN}")
    if(NOT program AND TARGET ${name})
        set(program ${name})
    endif()
    if(NOT program)
        message(FATAL_ERROR "anydsl_runtime_wrap: ${name} was not found. Put it on the PATH, or set "
            "${package}_BIN to the program or ${package}_DIR to its CMake package.")
    elseif(TARGET "${program}")
        set(program $<TARGET_FILE:${program}>)
    else()
        if(NOT IS_ABSOLUTE "${program}") # The search would split a path at its spaces.
            get_filename_component(program "${program}" PROGRAM)
        endif()
        if(NOT EXISTS "${program}")
            message(FATAL_ERROR
                "anydsl_runtime_wrap: ${package}_BIN is '${${package}_BIN}', which is no program.")
        endif()
    endif()
    set(${out} "${program}" PARENT_SCOPE)
endfunction()

# Sets `out` to the compilers' options for the build type: -g to debug, and -O3 for any other name.
function(_anydsl_build_type_flags out)
    get_property(debug GLOBAL PROPERTY DEBUG_CONFIGURATIONS)
    if(NOT debug)
        set(debug Debug)
    endif()
    list(JOIN debug , debug)
    set(${out} $<$<CONFIG:${debug}>:-g> $<$<NOT:$<OR:$<CONFIG:${debug}>,$<CONFIG:>>>:-O3> PARENT_SCOPE)
endfunction()

# Adds OPT_FLAGS, which a project may have changed, to the list `flags`. A level in that list wins.
function(_anydsl_add_build_type flags)
    if(NOT DEFINED OPT_FLAGS) # The package was loaded in another scope.
        _anydsl_build_type_flags(OPT_FLAGS)
    endif()
    set(level "-O([0-3sgz]|fast)")
    set(added ${OPT_FLAGS})
    if(";${${flags}};" MATCHES ";${level};")
        list(FILTER added EXCLUDE REGEX "(^|:)${level}>?$")
    endif()
    set(${flags} ${added} ${${flags}} PARENT_SCOPE)
endfunction()

# Adds the rule that makes `output` by running COMMAND, which reads INPUTS. If that fails, the build
# prints ADVICE. PATCH is the path, less the extension, of the files that the compiler writes.
function(_anydsl_add_step output)
    cmake_parse_arguments(PARSE_ARGV 1 step "" "ADVICE;PATCH" "COMMAND;INPUTS")
    set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/anydsl_runtime-step.cmake")
    list(GET step_COMMAND 0 program)
    add_custom_command(OUTPUT "${output}" VERBATIM
        COMMAND "${CMAKE_COMMAND}" "-Dcommand=${step_COMMAND}" "-Doutput=${output}"
            "-Dadvice=${step_ADVICE}" "-Dpatch=${step_PATCH}" -P "${script}"
        DEPENDS ${step_INPUTS} "${program}" "${script}")
endfunction()

function(anydsl_runtime_wrap _anydsl_out)
    # Read first, since OUT may have the name of any variable below.
    set(_anydsl_objects ${${_anydsl_out}})
    cmake_parse_arguments(arg "EMIT_C" "FRONTEND;NAME;INTERFACE"
        "ARTIC_FLAGS;IMPALA_FLAGS;CLANG_FLAGS;HLS_FLAGS;FILES" ${ARGN})
    if(DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "anydsl_runtime_wrap: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
    elseif(NOT DEFINED arg_FILES)
        message(FATAL_ERROR "anydsl_runtime_wrap: FILES names no file.")
    elseif(DEFINED arg_HLS_FLAGS)
        message(FATAL_ERROR "anydsl_runtime_wrap: HLS_FLAGS is for FPGAs, which this runtime lacks.")
    endif()
    string(TOLOWER "${arg_FRONTEND}" frontend)
    if(frontend STREQUAL "artic")
        set(package Artic)
        set(frontend_flags "${arg_ARTIC_FLAGS}")
    elseif(frontend STREQUAL "impala" OR frontend STREQUAL "")
        set(frontend impala)
        set(package Impala)
        set(frontend_flags "${arg_IMPALA_FLAGS}")
    else()
        message(FATAL_ERROR "anydsl_runtime_wrap: FRONTEND is '${arg_FRONTEND}', not artic or impala.")
    endif()

    _anydsl_find_toolchain()
    _anydsl_program(compiler ${package})
    _anydsl_program(clang Clang)

    _anydsl_standard_library(sources ${frontend})
    set(advice "")
    if(NOT sources)
        string(CONCAT advice "AnyDSL's standard library was left out. If the program uses it, set "
            "AnyDSL_runtime_PLATFORMS_DIR to the folder 'platforms' of a checkout of "
            "https://github.com/AnyDSL/runtime.")
    endif()
    if(AnyDSL_runtime_BINDINGS_DIR)
        set(folder "${AnyDSL_runtime_BINDINGS_DIR}/${frontend}")
        file(GLOB bindings "${folder}/*.art" "${folder}/*.impala")
        list(APPEND sources ${bindings})
    endif()
    foreach(file IN LISTS arg_FILES)
        get_filename_component(file "${file}" ABSOLUTE)
        list(APPEND sources "${file}")
    endforeach()
    list(REMOVE_DUPLICATES sources)

    if(NOT DEFINED arg_NAME)
        list(GET arg_FILES -1 last)
        get_filename_component(arg_NAME "${last}" NAME_WE)
    endif()
    # The program names its kernel files by this path, and so runs from any folder.
    set(stem "${CMAKE_CURRENT_BINARY_DIR}/${arg_NAME}")

    if(arg_EMIT_C)
        set(emit --emit-c)
        set(code "${stem}.c")
        set(clang_advice "")
    else()
        set(emit --emit-llvm)
        set(code "${stem}.ll")
        set(clang_advice "If it cannot read the IR, set Clang_BIN to the clang of ${frontend}'s LLVM.")
    endif()
    _anydsl_add_build_type(frontend_flags)
    if(NOT ";${frontend_flags};" MATCHES ";--?log-level;")
        list(APPEND frontend_flags --log-level $<IF:$<CONFIG:Release>,error,info>)
    endif()
    _anydsl_add_step("${code}" INPUTS ${sources} ADVICE "${advice}" PATCH "${stem}"
        COMMAND "${compiler}" ${sources} ${frontend_flags} ${emit} -o "${stem}")

    _anydsl_add_build_type(arg_CLANG_FLAGS)
    _anydsl_add_step("${stem}.o" INPUTS "${code}" ADVICE "${clang_advice}"
        COMMAND "${clang}" -fPIC ${arg_CLANG_FLAGS} -c "${code}" -o "${stem}.o")

    if(DEFINED arg_INTERFACE)
        get_filename_component(header "${arg_INTERFACE}" ABSOLUTE
            BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
        _anydsl_add_step("${header}.h" INPUTS ${sources} ADVICE "${advice}"
            COMMAND "${compiler}" ${sources} --emit-c-interface -o "${arg_INTERFACE}")
    endif()

    # The language chooses the linker of a target that has no other source.
    set(language C)
    if(CMAKE_CXX_COMPILER_LOADED)
        set(language CXX)
    endif()
    set_source_files_properties("${stem}.o" PROPERTIES EXTERNAL_OBJECT ON LANGUAGE ${language})
    set(${_anydsl_out} ${_anydsl_objects} "${stem}.o" PARENT_SCOPE)
endfunction()
