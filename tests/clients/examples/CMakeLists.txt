if(NOT RUNTIME_BUILD_EXAMPLES)
    return()
endif()

# Each example checks its own result.
add_runtime_test(example_quickstart COMMAND quickstart LABELS examples)
add_runtime_test(example_pipeline COMMAND pipeline LABELS examples)
add_runtime_test(example_device_context COMMAND device_context LABELS examples)
add_runtime_test(example_tridiagonal COMMAND tridiagonal LABELS examples)
set_tests_properties(example_tridiagonal PROPERTIES
    FAIL_REGULAR_EXPRESSION "substitute runs in group [^0];slope runs in group [^1]")

# This mostly exercises MPI and the compilers, so one build of the four in CI runs it.
if(RUNTIME_SANITIZE OR NOT CMAKE_C_COMPILER_ID STREQUAL GNU)
    return()
endif()
find_program(TOOL_PYTHON python3 HINTS /usr/bin)
if(NOT TARGET halo OR NOT TARGET anydsl OR NOT MPIEXEC_EXECUTABLE OR NOT TOOL_PYTHON)
    add_skipped_test(example_halo "it needs MPI, Jansson and python3" LABELS examples)
    return()
endif()

# add_halo_test(NAME TESTS ENVIRONMENT...)
function(add_halo_test name tests)
    add_runtime_test(${name} COMMAND ${TOOL_PYTHON} -B run.py test_halo.${tests}
        LABELS examples slow DIRECTORY ${PROJECT_SOURCE_DIR}/tests/clients/tool
        ENVIRONMENT ANYDSL=$<TARGET_FILE:anydsl> HALO=$<TARGET_FILE:halo>
            MPIEXEC=${MPIEXEC_EXECUTABLE} ${ARGN})
endfunction()

add_halo_test(example_halo Halo)
if(NOT CUDA_TOOLS_MISSING AND NOT SIM_MISSING)
    # Each simulated GPU has a name of its own, and so its own entries in the cache.
    add_halo_test(example_halo_cuda SimulatedCuda ${SIM_CUDA_ENVIRONMENT} SIM_CUDA_DEVICES=1)
endif()
