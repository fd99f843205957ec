add_test_program(drift_test INTERNAL SOURCES drift.c)
add_runtime_test(drift COMMAND drift_test)

if(NOT JANSSON_INCLUDE_DIR OR NOT JANSSON_LIBRARY)
    add_skipped_test(trace "Jansson is not installed")
    return()
endif()
add_test_program(trace_test SOURCES trace.c)
target_include_directories(trace_test SYSTEM PRIVATE ${JANSSON_INCLUDE_DIR})
target_link_libraries(trace_test PRIVATE test_support ${JANSSON_LIBRARY})
target_compile_definitions(trace_test PRIVATE SANITIZERS="${RUNTIME_SANITIZE}")
add_runtime_test(trace COMMAND trace_test)
if(NOT SIM_MISSING AND NOT CUDA_TOOLS_MISSING)
    add_runtime_test(cuda.ranges COMMAND trace_test LABELS cuda
        ENVIRONMENT CK_RUN_CASE=ranges TEST_PLATFORMS=CUDA ${SIM_CUDA_ENVIRONMENT})
endif()
if(NOT HSA_SIM_MISSING)
    add_runtime_test(hsa.ranges COMMAND trace_test LABELS hsa
        ENVIRONMENT CK_RUN_CASE=ranges TEST_PLATFORMS=HSA
            LD_LIBRARY_PATH=${HSA_SIM_DIR} ANYDSL_CLANG=${HSA_SIM_DIR}/clang ANYDSL_HSA_GPUS_ONLY=1)
endif()
