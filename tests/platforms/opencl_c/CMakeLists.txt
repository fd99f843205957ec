# OpenCL C on the simulated CUDA and HSA drivers.
add_test_program(opencl_c_compile SOURCES compile.c)
add_test_program(opencl_c_run SOURCES run.c)
target_link_libraries(opencl_c_compile PRIVATE test_support)
target_link_libraries(opencl_c_run PRIVATE test_support)
target_compile_definitions(opencl_c_run PRIVATE SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

# A real OpenCL driver confirms what the tests expect.
add_runtime_test(opencl_c.run.opencl COMMAND $<TARGET_FILE:with_device> opencl opencl_c.run.opencl
    $<TARGET_FILE:opencl_c_run> LABELS opencl_c slow ENVIRONMENT TEST_PLATFORM=2)

set(wrapped alloc check_event copy create_event destroy_event device_check_feature_support
    launch_kernel query_us_event record_event release sync_event synchronize)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=anydsl_)

# add_opencl_c_tests(PLATFORM MISSING VAR=value...)
function(add_opencl_c_tests platform missing)
    set(labels LABELS opencl_c ${platform})
    if(missing)
        add_skipped_test(opencl_c.${platform} "${missing}" ${labels})
        return()
    endif()
    add_runtime_test(opencl_c.run.${platform} COMMAND opencl_c_run ${labels} ENVIRONMENT ${ARGN})
    if(NOT RUNTIME_SANITIZE STREQUAL thread) # It starts no thread.
        add_runtime_test(opencl_c.compile.${platform} COMMAND opencl_c_compile ${labels} slow
            ENVIRONMENT ${ARGN})
    endif()
    add_conformance_tests(opencl_c.conformance.${platform} ${platform} TOPICS launches programs
        ${labels} slow ENVIRONMENT ${ARGN} TEST_REQUIRE_DEVICES=1 TEST_OPENCL_C=1)
    foreach(name dynamic_block kernel_bool kernel_simd reduce saxpy stencil_events struct_reuse
            threaded_launch wavefront)
        add_compiled_program_test(${name} opencl SUFFIX on_${platform} ${labels}
            ENVIRONMENT ${ARGN} SOURCES retarget.c LINK_OPTIONS ${wrapped})
    endforeach()
endfunction()

find_file(LIBCLC nvptx64--nvidiacl.bc PATHS /usr/lib/clc /usr/lib64/clc /usr/share/clc)
set(missing "${CUDA_TOOLS_MISSING}")
if(NOT missing)
    set(missing "${SIM_MISSING}")
endif()
if(NOT missing AND NOT LIBCLC)
    set(missing "libclc is not installed")
endif()
add_opencl_c_tests(cuda "${missing}" TEST_PLATFORM=1 ${SIM_CUDA_ENVIRONMENT})
if(NOT HSA_SIM_MISSING)
    add_runtime_test(rocr.opencl_c COMMAND ${KFD_LAUNCHER} $<TARGET_FILE:opencl_c_run> LABELS rocr
        ENVIRONMENT TEST_PLATFORM=3 ANYDSL_HSA_GPUS_ONLY=1)
    add_dependencies(rocr_tests opencl_c_run)
endif()
add_opencl_c_tests(hsa "${HSA_SIM_MISSING}" TEST_PLATFORM=3 LD_LIBRARY_PATH=${HSA_SIM_DIR}
    ANYDSL_CLANG=${HSA_SIM_DIR}/clang ANYDSL_HSA_GPUS_ONLY=1)
