add_test_program(sequences SOURCES suite.c program.c capture.c exact.c host.c isolation.c misuse.c random.c
    replay.c rule.c sources.c trials.c types.c updates.c)
target_link_libraries(sequences PRIVATE test_support ${CMAKE_DL_LIBS})

# add_sequence_test(PLATFORM WHY_MISSING [VAR=value ...])
function(add_sequence_test platform why_missing)
    if(why_missing)
        add_skipped_test(sequences.${platform} "${why_missing}" LABELS ${platform})
        return()
    endif()
    add_runtime_test(sequences.${platform} COMMAND sequences LABELS ${platform}
        DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} ENVIRONMENT TEST_PLATFORMS=${platform} ${ARGN})
endfunction()

add_sequence_test(host "")
add_sequence_test(opencl "")
add_sequence_test(cuda "${CUDA_TOOLS_MISSING}${SIM_MISSING}"
    ${SIM_CUDA_ENVIRONMENT} TEST_SIMULATED_CUDA=1 TEST_REQUIRE_DEVICES=1)
add_sequence_test(hsa "${HSA_SIM_MISSING}" LD_LIBRARY_PATH=${HSA_SIM_DIR}
    ANYDSL_CLANG=${HSA_SIM_DIR}/clang ANYDSL_HSA_GPUS_ONLY=1 TEST_REQUIRE_DEVICES=1)
set_property(TEST sequences.opencl sequences.cuda APPEND PROPERTY LABELS slow)

# Fused kernels need the types of arguments, which many drivers tell only of a program built from
# source.
if(TARGET opencl_shim AND NOT RUNTIME_SANITIZE)
    add_runtime_test(sequences.opencl.no_info COMMAND sequences LABELS opencl slow
        DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} ENVIRONMENT TEST_PLATFORMS=opencl CK_RUN_CASE=types
            LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/tests/platforms/opencl/shim OPENCL_SHIM=no-info)
endif()

# Oclgrind finds races between the items of a fused kernel. It runs the optimized stencil kernel
# wrongly even unfused, and the kernel cache does not know of its options.
find_program(OCLGRIND oclgrind)
if(OCLGRIND AND OPENCL_INCLUDE_DIR AND NOT RUNTIME_SANITIZE)
    add_runtime_test(sequences.oclgrind LABELS opencl slow DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMAND ${PROJECT_SOURCE_DIR}/tests/conformance/under-oclgrind ${OCLGRIND} --data-races
            --build-options -cl-opt-disable $<TARGET_FILE:sequences>
        ENVIRONMENT TEST_PLATFORMS=opencl TEST_REQUIRE_DEVICES=1 ANYDSL_CACHE=0 CK_RUN_CASE=random)
endif()
