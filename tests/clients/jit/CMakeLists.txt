set(here ${CMAKE_CURRENT_SOURCE_DIR})
if(NOT RUNTIME_SANITIZE)
    add_runtime_test(jit_exports LABELS jit
        COMMAND ${here}/check-exports $<TARGET_FILE:runtime_jit_artic>)
endif()

find_program(JIT_TEST_CLANG NAMES clang-19 clang-20 clang-21 clang-22)
if(NOT JIT_TEST_CLANG)
    add_skipped_test(jit "the saved output needs clang 19 or later" LABELS jit)
    return()
elseif(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
    add_skipped_test(jit "the saved output is for x86-64" LABELS jit)
    return()
endif()

add_library(jit_test_library MODULE library.c)
add_executable(jit_plugin_host plugin_host.c)
target_link_libraries(jit_plugin_host PRIVATE ${CMAKE_DL_LIBS})

add_executable(jit_debuggee debuggee.c)
target_link_libraries(jit_debuggee PRIVATE runtime_jit_artic)
set_target_properties(jit_debuggee PROPERTIES ENABLE_EXPORTS ON)

add_test_program(test_jit SOURCES
    cache.c code.c debugging.c programs.c shipping.c support.c toolchain.c)
target_link_libraries(test_jit PRIVATE test_support runtime_jit_artic ${CMAKE_DL_LIBS})
add_dependencies(test_jit jit_test_library jit_plugin_host jit_debuggee)
set_target_properties(test_jit PROPERTIES ENABLE_EXPORTS ON)
target_compile_definitions(test_jit PRIVATE
    ANYDSL_JIT_ARTIC="${here}/stand-in-artic"
    ANYDSL_JIT_CLANG="${JIT_TEST_CLANG}"
    ANYDSL_JIT_PLATFORMS_DIR=""
    PROGRAMS_DIR="${here}/programs"
    FIXTURE_DIR="${PROJECT_SOURCE_DIR}/tests/project/formats/program-1"
    DEBUGGEE_PATH="$<TARGET_FILE:jit_debuggee>"
    JIT_PATH="$<TARGET_FILE:runtime_jit_artic>"
    LIBRARY_PATH="$<TARGET_FILE:jit_test_library>"
    PLUGIN_HOST_PATH="$<TARGET_FILE:jit_plugin_host>")
if(TARGET anydsl)
    add_dependencies(test_jit anydsl)
    target_compile_definitions(test_jit PRIVATE COMMAND_PATH="$<TARGET_FILE:anydsl>")
endif()

add_runtime_test(jit COMMAND test_jit LABELS jit slow)
if(CUDA_TOOLS_MISSING OR SIM_MISSING OR HSA_SIM_MISSING)
    add_skipped_test(jit.gpus "it needs both simulated GPUs" LABELS jit)
else()
    add_dependencies(test_jit sim_cuda sim_hsa)
    add_runtime_test(jit.gpus COMMAND test_jit LABELS jit ENVIRONMENT CK_RUN_CASE=gpus
        ${SIM_CUDA_ENVIRONMENT}:${HSA_SIM_DIR} HSA_CLANG=${HSA_SIM_DIR}/clang)
endif()
if(NOT RUNTIME_SANITIZE)
    add_runtime_test(jit.debuggers COMMAND test_jit LABELS jit slow
        ENVIRONMENT CK_RUN_CASE=debuggers WITH_DEBUGGERS=1)
    add_runtime_test(jit_real_artic LABELS jit
        COMMAND ${here}/with-real-artic $<TARGET_FILE:test_jit>)
endif()
