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

add_compiled_program_test(struct_reuse opencl SUFFIX stream NEEDS_DEVICE LABELS programs
    SOURCES on_stream.c
    LINK_OPTIONS LINKER:--wrap=anydsl_launch_kernel,--wrap=anydsl_synchronize)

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
