if(NOT HSA_MISSING)
    add_test_program(hsa_real_driver_test SOURCES real_driver.c)
    target_link_libraries(hsa_real_driver_test PRIVATE test_support ${CMAKE_DL_LIBS})
    add_runtime_test(hsa.real_driver COMMAND hsa_real_driver_test LABELS hsa)

    add_test_program(hsa_toolchain_test INTERNAL SOURCES toolchain.c ../../support/scratch.c)
    add_runtime_test(hsa.toolchain COMMAND hsa_toolchain_test LABELS hsa)
endif()

if(HSA_SIM_MISSING)
    add_skipped_test(hsa.simulated "${HSA_SIM_MISSING}" LABELS hsa)
    return()
endif()

set(simulated LD_LIBRARY_PATH=${HSA_SIM_DIR} ANYDSL_CLANG=${HSA_SIM_DIR}/clang)

# add_code_object(NAME CLANG SOURCE OPTIONS...)
function(add_code_object name clang source)
    add_custom_command(OUTPUT ${name}.hsaco DEPENDS ${source} VERBATIM
        COMMAND ${clang} --target=amdgcn-amd-amdhsa -O2 -nogpulib -w ${ARGN} -x ir ${source}
            -o ${name}.hsaco)
    target_sources(hsa_code_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.hsaco)
endfunction()

set(kernels ${CMAKE_CURRENT_SOURCE_DIR}/kernels.amdgpu)
add_custom_target(hsa_code_objects)
add_code_object(v4 ${HSA_SIM_DIR}/clang ${kernels} -mcpu=gfx906 -mcode-object-version=4)
add_code_object(v5 ${HSA_SIM_DIR}/clang ${kernels} -mcpu=gfx906 -mcode-object-version=5)
add_code_object(xnack ${SIM_CLANG} ${kernels} -mcpu=gfx906:xnack+)
add_code_object(plain ${SIM_CLANG} ${PROJECT_SOURCE_DIR}/tests/clients/programs/saxpy/saxpy_amdgpu.amdgpu
    -mcpu=gfx906)

# The simulator runs the IR that the last step starts from, so printf is expanded before that.
foreach(version 4 5)
    set(options -mcpu=gfx906 -mcode-object-version=${version})
    add_custom_command(OUTPUT opencl${version}.bc DEPENDS opencl.cl VERBATIM
        COMMAND ${SIM_CLANG} --target=amdgcn-amd-amdhsa -O2 -nogpulib -w ${options}
            -DVERSION=${version} -cl-std=CL2.0 -cl-kernel-arg-info -fvisibility=protected
            -Xclang -finclude-default-header
            -c -emit-llvm ${CMAKE_CURRENT_SOURCE_DIR}/opencl.cl -o opencl${version}.bc)
    add_code_object(opencl${version} ${HSA_SIM_DIR}/clang
        ${CMAKE_CURRENT_BINARY_DIR}/opencl${version}.bc ${options})
endforeach()

# add_simulated_test(NAME [INTERNAL] SOURCES ...)
function(add_simulated_test name)
    add_test_program(hsa_${name}_test ${ARGN})
    add_dependencies(hsa_${name}_test hsa_code_objects)
    target_link_libraries(hsa_${name}_test PRIVATE sim_hsa)
    target_compile_definitions(hsa_${name}_test PRIVATE
        CODE_OBJECT_DIR="${CMAKE_CURRENT_BINARY_DIR}" SOURCE_DIR="${PROJECT_SOURCE_DIR}/tests")
    add_runtime_test(hsa.${name} COMMAND hsa_${name}_test LABELS hsa ENVIRONMENT ${simulated})
endfunction()

add_simulated_test(rules SOURCES rules.c packet_rules.c raw.c)
if(NOT RUNTIME_SANITIZE STREQUAL thread) # It starts no thread.
    add_simulated_test(compile INTERNAL SOURCES compile.c ../../support/scratch.c)
    set_property(TEST hsa.compile APPEND PROPERTY LABELS slow)
endif()
add_simulated_test(platform SOURCES
    topics.c agents.c barriers.c faults.c kernels.c launches.c modules.c printing.c queues.c
    transfers.c raw.c)
target_link_libraries(hsa_rules_test PRIVATE test_support)
target_link_libraries(hsa_platform_test PRIVATE test_support)

# Only the simulator finds races, runs lazily and works under every sanitizer. A GPU comes first,
# so that no index can be assumed.
set(conformance LABELS hsa
    ENVIRONMENT ${simulated} TEST_REQUIRE_DEVICES=1 SIM_HSA_AGENTS=gfx906,cpu,gfx1030)
add_conformance_tests(hsa.conformance hsa ${conformance})
add_conformance_tests(hsa.conformance.lazy hsa TOPICS waits programs
    ${conformance} SIM_SCHEDULE=lazy)

if(CUDA_TOOLS_MISSING)
    add_skipped_test(hsa.all_platforms "${CUDA_TOOLS_MISSING}" LABELS hsa)
else()
    add_test_program(hsa_all_platforms_test SOURCES all_platforms.c)
    target_link_libraries(hsa_all_platforms_test PRIVATE test_support)
    add_runtime_test(hsa.all_platforms COMMAND hsa_all_platforms_test LABELS hsa ENVIRONMENT
        ${SIM_CUDA_ENVIRONMENT}:${HSA_SIM_DIR} ANYDSL_CLANG=${HSA_SIM_DIR}/clang)
    add_conformance_tests(hsa.all_platforms cuda,opencl,hsa TOPICS regions LABELS hsa slow
        ENVIRONMENT ${SIM_CUDA_ENVIRONMENT}:${HSA_SIM_DIR} ANYDSL_CLANG=${HSA_SIM_DIR}/clang
        SIM_CUDA_DEVICES=1 SIM_HSA_AGENTS=gfx906,cpu POCL_DEVICES=pthread)
endif()

# On AMD's own ROCr. scripts/test-drivers builds rocr_tests and runs these, which are else skipped.
add_test_program(hsa_rocr_test SOURCES
    rocr/suite.c rocr/copies.c rocr/memory.c rocr/process.c
    barriers.c launches.c modules.c printing.c raw.c)
# The simulator only lends its name to the link: the launcher's library path comes first.
target_link_libraries(hsa_rocr_test PRIVATE sim_hsa test_support)
target_link_options(hsa_rocr_test PRIVATE LINKER:--enable-new-dtags)
target_compile_definitions(hsa_rocr_test PRIVATE CODE_OBJECT_DIR="${CMAKE_CURRENT_BINARY_DIR}")
add_custom_target(rocr_tests)
add_dependencies(rocr_tests conformance hsa_code_objects hsa_rocr_test sequences sim_kfd)

add_conformance_tests(rocr.conformance hsa LAUNCHER ${KFD_LAUNCHER} LABELS rocr
    ENVIRONMENT TEST_REQUIRE_DEVICES=1)
add_runtime_test(rocr.sequences COMMAND ${KFD_LAUNCHER} $<TARGET_FILE:sequences> LABELS rocr
    DIRECTORY ${PROJECT_SOURCE_DIR}/tests/unit/sequences
    ENVIRONMENT TEST_PLATFORMS=hsa TEST_REQUIRE_DEVICES=1 ANYDSL_HSA_GPUS_ONLY=1)
add_runtime_test(rocr.platform COMMAND ${KFD_LAUNCHER} $<TARGET_FILE:hsa_rocr_test> LABELS rocr)

# The compiler's programs ask for index 0, which ROCr gives to the CPU.
foreach(name saxpy stencil_events struct_reuse kernel_bool threaded_launch wavefront
             dynamic_block kernel_simd reduce)
    add_compiled_program_test(${name} amdgpu LABELS rocr LAUNCHER ${KFD_LAUNCHER}
        ENVIRONMENT ANYDSL_HSA_GPUS_ONLY=1)
    add_dependencies(rocr_tests program_${name}_amdgpu)
endforeach()
