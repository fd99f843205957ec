add_test_program(benchmark_test SOURCES benchmark.c)
target_link_libraries(benchmark_test PRIVATE test_support)
add_runtime_test(benchmark.host COMMAND benchmark_test)

# add_device_benchmark(NAME PLATFORM ENVIRONMENT...)
function(add_device_benchmark name platform)
    add_runtime_test(benchmark.${name} COMMAND benchmark_test LABELS ${name}
        ENVIRONMENT TEST_PLATFORM=${platform} ${ARGN})
endfunction()
add_device_benchmark(opencl 2)
if(NOT CUDA_TOOLS_MISSING AND NOT SIM_MISSING)
    add_device_benchmark(cuda 1 ${SIM_CUDA_ENVIRONMENT})
endif()
if(NOT HSA_SIM_MISSING)
    add_device_benchmark(hsa 3 LD_LIBRARY_PATH=${HSA_SIM_DIR} ANYDSL_CLANG=${HSA_SIM_DIR}/clang
        ANYDSL_HSA_GPUS_ONLY=1)
endif()
