find_program(TOOL_PYTHON python3 HINTS /usr/bin)
if(NOT TARGET anydsl OR NOT TOOL_PYTHON)
    add_skipped_test(fuzz "the fuzz targets need Jansson and python3")
    return()
endif()
# No parser has threads.
if(RUNTIME_SANITIZE STREQUAL thread)
    return()
endif()

add_library(fuzz_library_targets OBJECT
    compilers.c elf.c formats.c fuzz.c library.c settings.c sources.c
    ${PROJECT_SOURCE_DIR}/jit/image.c)
target_include_directories(fuzz_library_targets PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(fuzz_library_targets PRIVATE
    $<TARGET_PROPERTY:runtime_objects,COMPILE_DEFINITIONS>)
target_include_directories(fuzz_library_targets SYSTEM PRIVATE ${JANSSON_INCLUDE_DIR})
if(OPENCL_INCLUDE_DIR)
    target_include_directories(fuzz_library_targets SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
endif()
target_link_libraries(fuzz_library_targets PUBLIC
    runtime_objects $<TARGET_OBJECTS:runtime_objects> ${JANSSON_LIBRARY})
target_link_options(fuzz_library_targets PUBLIC LINKER:--wrap=process_run)

add_library(fuzz_command_targets OBJECT command.c expression.c fuzz.c)
target_compile_definitions(fuzz_command_targets PRIVATE
    PYTHON="${TOOL_PYTHON}" ORACLE="${CMAKE_CURRENT_SOURCE_DIR}/oracle.py")
target_link_libraries(fuzz_command_targets PUBLIC anydsl_subcommands)
target_link_options(fuzz_command_targets PUBLIC LINKER:--wrap=quick_exit)

add_library(fuzz_engine OBJECT engine.c)
target_include_directories(fuzz_engine PRIVATE ../..)

foreach(part IN ITEMS library command)
    target_include_directories(fuzz_${part}_targets PRIVATE ../..)
    # scripts/fuzz configures such a build.
    if(RUNTIME_SANITIZE MATCHES fuzzer)
        add_executable(fuzz_${part})
        target_link_libraries(fuzz_${part} PRIVATE fuzz_engine fuzz_${part}_targets)
        target_link_options(fuzz_${part} PRIVATE -fsanitize=fuzzer)
    else()
        add_executable(replay_${part} replay.c ../../support/scratch.c)
        target_link_libraries(replay_${part} PRIVATE harness fuzz_${part}_targets)
        target_compile_definitions(replay_${part} PRIVATE
            SEED_DIR="${CMAKE_CURRENT_SOURCE_DIR}/seeds")
        add_runtime_test(fuzz.${part} COMMAND replay_${part} LABELS fuzz)
    endif()
endforeach()
