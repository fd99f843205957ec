if(NOT CUDA_MISSING)
    add_test_program(cuda_libcuda SOURCES libcuda.c)
    target_include_directories(cuda_libcuda PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_include_directories(cuda_libcuda SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
    target_link_libraries(cuda_libcuda PRIVATE test_support ${CMAKE_DL_LIBS})
    add_runtime_test(cuda.libcuda COMMAND cuda_libcuda LABELS cuda)
endif()

if(CUDA_TOOLS_MISSING)
    add_skipped_test(cuda "${CUDA_TOOLS_MISSING}" LABELS cuda)
    return()
endif()

# ---- Without a driver ----------------------------------------------------------------------------

if(NOT RUNTIME_SANITIZE STREQUAL thread) # It starts no thread.
    add_test_program(cuda_compilers INTERNAL SOURCES compilers.c ../../support/scratch.c)
    add_runtime_test(cuda.compilers COMMAND cuda_compilers
        DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} LABELS cuda)
endif()

find_file(CUDA_STUB libcuda.so PATHS ${CUDA_TOOLKIT} PATH_SUFFIXES lib64/stubs lib/stubs
    NO_DEFAULT_PATH)
if(CUDA_STUB)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stub)
    file(CREATE_LINK ${CUDA_STUB} ${CMAKE_CURRENT_BINARY_DIR}/stub/libcuda.so.1 SYMBOLIC)
    add_test_program(cuda_stub SOURCES stub.c)
    target_link_libraries(cuda_stub PRIVATE test_support)
    add_runtime_test(cuda.stub COMMAND cuda_stub
        LABELS cuda ENVIRONMENT LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/stub)
else()
    add_skipped_test(cuda.stub "the CUDA toolkit has no link stub" LABELS cuda)
endif()

# ---- On the simulated driver; scripts/test-gpu runs the same programs on a real one ---------------

if(SIM_MISSING)
    add_skipped_test(cuda.simulated "${SIM_MISSING}" LABELS cuda)
    return()
endif()
set(simulated ${SIM_CUDA_ENVIRONMENT})

foreach(architecture 80 90)
    set(cubin ${CMAKE_CURRENT_BINARY_DIR}/plain_${architecture}.cubin)
    set(ptx ${CMAKE_CURRENT_SOURCE_DIR}/kernels/plain.ptx)
    add_custom_command(OUTPUT ${cubin} DEPENDS ${ptx} VERBATIM
        COMMAND ${CUDA_PTXAS} -lineinfo -arch sm_${architecture} ${ptx} -o ${cubin})
    list(APPEND cubins ${cubin})
endforeach()

# add_driver_test(NAME SOURCES...)
function(add_driver_test name)
    add_test_program(cuda_${name} SOURCES support.c ${ARGN})
    target_include_directories(cuda_${name} SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
    # Not linked as a target, whose folder would go into the run path and hide a real driver.
    target_link_libraries(cuda_${name} PRIVATE test_support -l:libcuda.so.1 ${CMAKE_DL_LIBS})
    target_link_options(cuda_${name} PRIVATE -L${SIM_CUDA_DIR})
    add_dependencies(cuda_${name} sim_cuda)
    add_runtime_test(cuda.${name} COMMAND cuda_${name} DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        LABELS cuda ENVIRONMENT ${simulated} TEST_CUBIN_DIR=${CMAKE_CURRENT_BINARY_DIR})
endfunction()
add_driver_test(driver_facts driver_facts.c)
add_driver_test(simulator_rules simulator_rules.c)
add_driver_test(platform platform.c arithmetic.c devices.c interop.c kernels.c null_stream.c
    printing.c ${cubins})
add_driver_test(source source.c names.c)
set_property(TEST cuda.source APPEND PROPERTY LABELS slow)

set(conformance LABELS cuda ENVIRONMENT ${simulated} TEST_REQUIRE_DEVICES=1)
add_conformance_tests(cuda.conformance cuda ${conformance})
add_conformance_tests(cuda.conformance.lazy cuda TOPICS waits programs
    ${conformance} SIM_SCHEDULE=lazy)

foreach(name dynamic_block kernel_bool kernel_simd reduce saxpy stencil_events struct_reuse
        threaded_launch wavefront)
    add_compiled_program_test(${name} nvvm LABELS cuda ENVIRONMENT ${simulated})
    # The AnyDSL compiler writes invalid CUDA for this one.
    if(NOT name STREQUAL kernel_simd)
        add_compiled_program_test(${name} cuda LABELS cuda ENVIRONMENT ${simulated})
    endif()
endforeach()

if(TARGET bench)
    add_runtime_test(cuda.bench
        COMMAND bench --smoke cuda/launch cuda/record cuda/allocate cuda/upload cuda/download
        LABELS cuda ENVIRONMENT ${simulated})
endif()

# Sanitizers' libraries are not packed, and one compiler's build shows all there is to see.
if(TARGET bench AND TARGET anydsl AND NOT RUNTIME_SANITIZE AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    add_runtime_test(cuda.test_gpu_script
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-test-gpu ${PROJECT_BINARY_DIR} ${RUNTIME_TEST_CACHE}
        LABELS cuda slow ENVIRONMENT ${simulated})
endif()
