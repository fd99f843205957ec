# Tests made of the AnyDSL compiler's output in tests/clients/programs.
include_guard(GLOBAL)

# add_compiled_program(TARGET NAME VARIANT)
# Assembles and links one variant of a program, once per TARGET.
function(add_compiled_program target name variant)
    if(TARGET ${target})
        return()
    endif()
    if(variant MATCHES "^(host|opencl)$")
        set(stem ${name})
    else()
        set(stem ${name}_${variant})
    endif()
    set(source ${PROJECT_SOURCE_DIR}/tests/clients/programs/${name}/${stem}.s)
    if(NOT EXISTS ${source})
        message(FATAL_ERROR "The program ${name} has no variant '${variant}'")
    endif()
    add_custom_command(OUTPUT ${target}.o DEPENDS ${source} VERBATIM
        COMMAND ${CMAKE_C_COMPILER} -c ${source} -o ${target}.o)
    add_executable(${target} ${CMAKE_CURRENT_BINARY_DIR}/${target}.o)
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
    target_link_libraries(${target} PRIVATE runtime m)
endfunction()

# add_compiled_program_test(NAME VARIANT [SUFFIX word] [LABELS ...] [ENVIRONMENT VAR=value ...]
#                           [LAUNCHER command ...] [NEEDS_DEVICE] [SOURCES ...] [LINK_OPTIONS ...])
# Adds the test program_NAME_VARIANT[_SUFFIX], which runs a program in its own folder and compares
# what it prints with expected.txt.
#   VARIANT        host, opencl, cuda, nvvm, amdgpu, spirv or levelzero
#   LAUNCHER       a command to run the program under
#   NEEDS_DEVICE   skips the test where the variant has no device to run on; without it, that fails
#   SOURCES        C files to link in, with LINK_OPTIONS
function(add_compiled_program_test name variant)
    cmake_parse_arguments(PARSE_ARGV 2 arg
        "NEEDS_DEVICE" "SUFFIX" "LABELS;ENVIRONMENT;LAUNCHER;SOURCES;LINK_OPTIONS")
    string(JOIN _ test program ${name} ${variant} ${arg_SUFFIX})
    if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
        add_skipped_test(${test} "the compiled programs are x86-64 assembly" LABELS ${arg_LABELS})
        return()
    endif()

    if(arg_SOURCES)
        set(target ${test})
    else()
        set(target program_${name}_${variant})
    endif()
    add_compiled_program(${target} ${name} ${variant})
    target_sources(${target} PRIVATE ${arg_SOURCES})
    target_link_options(${target} PRIVATE ${arg_LINK_OPTIONS})

    set(folder ${PROJECT_SOURCE_DIR}/tests/clients/programs)
    set(guard "")
    if(arg_NEEDS_DEVICE)
        set(guard $<TARGET_FILE:with_device> ${variant} ${test})
    endif()
    add_runtime_test(${test}
        COMMAND ${folder}/expect-output expected.txt
            ${arg_LAUNCHER} ${guard} $<TARGET_FILE:${target}>
        DIRECTORY ${folder}/${name} LABELS ${arg_LABELS} ENVIRONMENT ${arg_ENVIRONMENT})
endfunction()

# add_skipped_test(NAME REASON [LABELS ...])
# Stands in for a test that this build cannot make, so that the run says why.
function(add_skipped_test name reason)
    add_runtime_test(${name} ${ARGN}
        COMMAND sh -c "echo \"skipped $0: $1\" && exit 77" ${name} "${reason}")
endfunction()
