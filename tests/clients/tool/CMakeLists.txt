set(RUNTIME_TUNING_DATA "$ENV{RUNTIME_TUNING_DATA}" CACHE PATH
    "The folder with the autotuning community's specs, cache and schemas (see docs/internals/testing.md)")
find_program(TOOL_PYTHON python3 HINTS /usr/bin)
if(NOT TARGET anydsl OR NOT TOOL_PYTHON)
    add_skipped_test(tool "the tests of the anydsl command need Jansson and python3")
    return()
endif()

add_executable(tool_traced traced.c)
target_link_libraries(tool_traced PRIVATE runtime)

# add_tool_test(NAME TESTS ENVIRONMENT...)
function(add_tool_test name tests)
    add_runtime_test(tool.${name} COMMAND ${TOOL_PYTHON} -B run.py ${tests} LABELS ${labels}
        DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        ENVIRONMENT ANYDSL=$<TARGET_FILE:anydsl> TRACED=$<TARGET_FILE:tool_traced> ${ARGN})
endfunction()

set(labels tool)
add_tool_test(tuning test_tuning.Host)
# The command has no threads of its own.
if(NOT RUNTIME_SANITIZE STREQUAL thread)
    add_tool_test(commands test_commands)
    add_tool_test(specs test_specs)
    add_tool_test(formats test_formats)
endif()

# These mostly exercise compilers, drivers and MPI, so one build of the four in CI runs them.
if(RUNTIME_SANITIZE OR NOT CMAKE_C_COMPILER_ID STREQUAL GNU)
    return()
endif()
set(labels tool slow)
add_tool_test(public test_public TUNING_DATA=${RUNTIME_TUNING_DATA})
add_tool_test(checks test_checks.Host)
add_tool_test(checks.opencl test_checks.OpenCL)
add_tool_test(search test_search)
add_tool_test(resuming test_resuming)
add_tool_test(examples test_tuning.Examples)
add_tool_test(pocl test_tuning.Pocl)
if(NOT CUDA_TOOLS_MISSING AND NOT SIM_MISSING)
    add_tool_test(checks.cuda test_checks.SimulatedCuda ${SIM_CUDA_ENVIRONMENT})
    add_tool_test(cuda test_tuning.SimulatedCuda ${SIM_CUDA_ENVIRONMENT})
    if(LIBCLC)
        add_tool_test(opencl_c.cuda test_tuning.OpenCLCOnCuda ${SIM_CUDA_ENVIRONMENT})
    else()
        add_skipped_test(tool.opencl_c.cuda "libclc is not installed" LABELS tool)
    endif()
endif()
if(NOT HSA_SIM_MISSING)
    add_runtime_test(tool.hsa COMMAND anydsl bench --device hsa --time 0.001 LABELS tool
        ENVIRONMENT LD_LIBRARY_PATH=${HSA_SIM_DIR} ANYDSL_CLANG=${HSA_SIM_DIR}/clang
            ANYDSL_HSA_GPUS_ONLY=1)
    add_tool_test(opencl_c.hsa test_tuning.OpenCLCOnHsa LD_LIBRARY_PATH=${HSA_SIM_DIR}
        ANYDSL_CLANG=${HSA_SIM_DIR}/clang ANYDSL_HSA_GPUS_ONLY=1)
    set_tests_properties(tool.hsa PROPERTIES PASS_REGULAR_EXPRESSION "launch and wait.*on the device")
endif()
if(TARGET anydsl-mpi AND MPIEXEC_EXECUTABLE)
    add_tool_test(mpi test_tuning.Mpi MPIEXEC=${MPIEXEC_EXECUTABLE}
        OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1)
else()
    add_skipped_test(tool.mpi "MPI is not installed" LABELS tool)
endif()
