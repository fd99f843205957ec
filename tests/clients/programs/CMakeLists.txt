set(host_programs fibers host_events parallel prints random spawn taskgraph)
set(kernel_programs dynamic_block kernel_bool kernel_simd reduce saxpy stencil_events struct_reuse
    threaded_launch wavefront)

add_executable(with_device with_device.c)
target_link_libraries(with_device PRIVATE runtime)

foreach(program IN LISTS host_programs)
    add_compiled_program_test(${program} host LABELS programs)
endforeach()
foreach(program IN LISTS kernel_programs)
    add_compiled_program_test(${program} opencl NEEDS_DEVICE LABELS programs)
    add_compiled_program_test(${program} spirv NEEDS_DEVICE LABELS programs)
endforeach()

add_compiled_program_test(pointers levelzero NEEDS_DEVICE LABELS programs)
add_compiled_program_test(struct_reuse opencl SUFFIX stream NEEDS_DEVICE LABELS programs
    SOURCES on_stream.c
    LINK_OPTIONS LINKER:--wrap=anydsl_launch_kernel,--wrap=anydsl_synchronize)

# add_captured_tests(VARIANT ARGUMENTS...)
function(add_captured_tests variant)
    set(calls anydsl_launch_kernel anydsl_synchronize anydsl_record_event anydsl_copy)
    list(TRANSFORM calls PREPEND LINKER:--wrap=)
    foreach(program IN ITEMS stencil_events struct_reuse)
        add_compiled_program_test(${program} ${variant} SUFFIX captured
            SOURCES captured.c LINK_OPTIONS ${calls} ${ARGN})
    endforeach()
endfunction()
add_captured_tests(opencl NEEDS_DEVICE LABELS programs)
add_captured_tests(spirv NEEDS_DEVICE LABELS programs)
if(NOT CUDA_TOOLS_MISSING AND NOT SIM_MISSING)
    add_captured_tests(cuda LABELS cuda ENVIRONMENT ${SIM_CUDA_ENVIRONMENT})
    add_captured_tests(nvvm LABELS cuda ENVIRONMENT ${SIM_CUDA_ENVIRONMENT})
endif()
if(NOT HSA_SIM_MISSING)
    add_captured_tests(amdgpu LABELS hsa ENVIRONMENT
        LD_LIBRARY_PATH=${HSA_SIM_DIR} ANYDSL_CLANG=${HSA_SIM_DIR}/clang ANYDSL_HSA_GPUS_ONLY=1)
endif()

if(OPENCL_INCLUDE_DIR)
    add_test_program(test_spirv_repair INTERNAL SOURCES spirv_repair.c)
    target_include_directories(test_spirv_repair SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
    add_runtime_test(spirv_repair COMMAND test_spirv_repair LABELS programs
        DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endif()

find_program(OCLGRIND oclgrind)
if(NOT OCLGRIND)
    add_skipped_test(programs_oclgrind "Oclgrind is not installed" LABELS programs)
elseif(NOT RUNTIME_SANITIZE) # Oclgrind is preloaded, where a sanitizer's library must come first.
    foreach(program IN LISTS kernel_programs)
        add_compiled_program_test(${program} opencl SUFFIX oclgrind LABELS programs oclgrind slow
            LAUNCHER ${OCLGRIND})
    endforeach()
endif()
