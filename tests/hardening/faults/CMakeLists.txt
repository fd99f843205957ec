# A fault changes which calls the runtime makes, but not how its threads meet.
if(RUNTIME_SANITIZE STREQUAL thread)
    return()
endif()

# test_support would bring a second copy of the library.
add_library(fault_support OBJECT ../../support/scratch.c ../../support/work.c)
target_link_libraries(fault_support PRIVATE harness)
target_compile_definitions(fault_support PRIVATE
    DEFAULT_KERNEL_DIR="${PROJECT_SOURCE_DIR}/tests/conformance/kernels")

add_test_program(overtaken_copy INTERNAL SOURCES overtaken_copy.c)
target_link_libraries(overtaken_copy PRIVATE fault_support)
target_link_options(overtaken_copy PRIVATE LINKER:--wrap=stream_wait,--wrap=wait_begin)
add_runtime_test(faults.overtaken_copy COMMAND overtaken_copy)

# A library of its own, since the linker would take libgcc's __wrap_pthread_create over a program's.
set(wrapper_files libc.c libc_programs.c)
add_library(fault_injector SHARED command.c compilers.c drivers.c inject.c ${wrapper_files})
target_include_directories(fault_injector PUBLIC
    ../.. ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(fault_injector PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

# The library's own objects, with each call that has a wrapper sent there.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${wrapper_files})
foreach(file IN LISTS wrapper_files)
    file(READ ${file} text)
    string(REGEX MATCHALL "\n(WRAP|REFUSABLE)\\([a-z0-9_]+" found "${text}")
    list(APPEND wrappers ${found})
endforeach()
list(TRANSFORM wrappers REPLACE ".*\\(" "LINKER:--wrap=")
add_library(runtime_wrapped SHARED)
target_link_libraries(runtime_wrapped PRIVATE runtime_objects PUBLIC fault_injector)
target_link_options(runtime_wrapped PRIVATE ${wrappers})
add_dependencies(runtime_wrapped runtime_tvm)
add_custom_command(TARGET runtime_wrapped POST_BUILD VERBATIM COMMAND ${CMAKE_COMMAND} -E
    create_symlink $<TARGET_FILE:runtime_tvm> $<TARGET_FILE_NAME:runtime_tvm>)

# The JIT's likewise, with a stand-in for its compilers and the program that this hands over.
add_library(jit_wrapped SHARED)
target_link_libraries(jit_wrapped PRIVATE jit_objects PUBLIC runtime_wrapped)
target_link_options(jit_wrapped PRIVATE ${wrappers})
add_library(jit_program MODULE jit/program.c)
add_executable(jit_compilers jit/compilers.c)
target_compile_definitions(jit_compilers PRIVATE PROGRAM="$<TARGET_FILE:jit_program>")
add_dependencies(jit_compilers jit_program)
foreach(target jit_program jit_compilers)
    target_compile_options(${target} PRIVATE -fno-sanitize=all)
    target_link_options(${target} PRIVATE -fno-sanitize=all)
endforeach()

find_library(CUDA_LIBNVVM libnvvm.so.4 HINTS ${CUDA_TOOLKIT} PATH_SUFFIXES lib64 lib nvvm/lib64)
add_executable(faults
    census.c device_steps.c host_steps.c jit_steps.c kernel_steps.c rare_device_steps.c
    rare_file_steps.c step.c suite.c things.c trial.c)
add_dependencies(faults jit_compilers)
target_link_libraries(faults PRIVATE harness fault_support jit_wrapped)
target_compile_definitions(faults PRIVATE
    TEST_DIR="${PROJECT_SOURCE_DIR}/tests" KERNEL_DIR="${CMAKE_CURRENT_SOURCE_DIR}/kernels"
    NVRTC="${CUDA_NVRTC}" LIBNVVM="${CUDA_LIBNVVM}" SIM_CLANG="${SIM_CLANG}"
    JIT_COMPILERS="$<TARGET_FILE:jit_compilers>" JIT_PROGRAM="$<TARGET_FILE:jit_program>")
# Each trial would otherwise bind the same symbols again.
foreach(target faults fault_injector jit_wrapped runtime_wrapped)
    target_link_options(${target} PRIVATE LINKER:-z,now)
endforeach()

set(wrapped $<TARGET_FILE:runtime_wrapped> $<TARGET_FILE:jit_wrapped>)
find_program(TOOL_PYTHON python3 HINTS /usr/bin)
if(TARGET anydsl AND TOOL_PYTHON)
    add_executable(anydsl_wrapped $<TARGET_OBJECTS:anydsl> $<TARGET_OBJECTS:anydsl_subcommands>)
    target_link_libraries(anydsl_wrapped PRIVATE runtime_wrapped runtime_support ${JANSSON_LIBRARY})
    target_link_options(anydsl_wrapped PRIVATE ${wrappers})
    list(APPEND wrapped $<TARGET_FILE:anydsl_wrapped>)
endif()

add_runtime_test(faults.reach LABELS faults COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-reach
    ${PROJECT_SOURCE_DIR}/include/anydsl_runtime.h $<TARGET_FILE:faults> ${wrapped})

# The address sanitizer makes a trial four times as slow, so the two modes share out the builds.
if(RUNTIME_SANITIZE)
    set(mode TEST_FAULT_MODE=once)
else()
    set(mode TEST_FAULT_MODE=onwards)
endif()

# add_fault_test(NAME PLATFORM WHY_MISSING [VAR=value ...])
function(add_fault_test name platform why_missing)
    if(why_missing)
        add_skipped_test(faults.${name} "${why_missing}" LABELS faults ${platform})
        return()
    endif()
    add_runtime_test(faults.${name} COMMAND faults LABELS faults slow ${platform}
        ENVIRONMENT TEST_PLATFORMS=${platform} ${mode} ${ARGN})
    # A trial that hangs ends itself.
    set_tests_properties(faults.${name} PROPERTIES TIMEOUT 7200)
endfunction()

if(NOT CUDA_TOOLS_MISSING AND NOT SIM_MISSING)
    add_dependencies(faults sim_cuda)
endif()
if(NOT HSA_SIM_MISSING)
    add_dependencies(faults sim_hsa)
endif()
add_fault_test(host host "")
add_fault_test(cuda cuda "${CUDA_TOOLS_MISSING}${SIM_MISSING}" ${SIM_CUDA_ENVIRONMENT})
add_fault_test(hsa hsa "${HSA_SIM_MISSING}"
    LD_LIBRARY_PATH=${HSA_SIM_DIR} ANYDSL_CLANG=${HSA_SIM_DIR}/clang ANYDSL_HSA_GPUS_ONLY=1)

if(TARGET anydsl_wrapped)
    # A sanitizer makes each start of the command slow, so its build takes two small steps.
    set(choice TEST_FAULT_MODE=once,full)
    if(RUNTIME_SANITIZE)
        set(choice TEST_FAULT_MODE=once TEST_USUAL_STEPS=clear,same)
    endif()
    add_runtime_test(faults.command COMMAND ${TOOL_PYTHON} -B command_steps.py LABELS faults slow
        DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        ENVIRONMENT ANYDSL=$<TARGET_FILE:anydsl_wrapped> ${choice})
    set_tests_properties(faults.command PROPERTIES TIMEOUT 7200)
else()
    add_skipped_test(faults.command "it needs Jansson and python3" LABELS faults)
endif()

# These devices have no threads, so trials can be forked from a process that has opened them.
set(pocl "POCL_DEVICES=basic basic")
add_fault_test(opencl opencl "" ${pocl})
add_fault_test(opencl.threads opencl "" TEST_STEPS=unfinished TEST_RARE=1)

# add_posed_fault_test(POSES STEPS [VAR=value ...])
function(add_posed_fault_test poses steps)
    string(REPLACE " " "_" name "${poses}")
    set(mode "")
    add_fault_test(opencl.${name} opencl "" ${pocl} "OPENCL_SHIM=${poses}" TEST_STEPS=${steps}
        LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/tests/platforms/opencl/shim ${ARGN})
endfunction()

if(OPENCL_INCLUDE_DIR AND OPENCL_LOADER AND NOT RUNTIME_SANITIZE)
    add_dependencies(faults opencl_shim)
    add_posed_fault_test("1.2 discrete" memory,mirrors)
    add_posed_fault_test(coarse memory,mirrors)
    add_posed_fault_test(2.0 memory,copies,regions)
    add_posed_fault_test(spirv spirv)
    add_posed_fault_test("spirv coarse usm listing" start,memory TEST_PLATFORMS=levelzero)
    add_posed_fault_test(amd start TEST_RARE=1)
    add_posed_fault_test(nvidia give_back TEST_RARE=1)
    add_posed_fault_test(1.2 aliases TEST_RARE=1)
    add_posed_fault_test("discrete 1.2" aliases TEST_RARE=1)
    add_posed_fault_test("2.0 coarse" aliases TEST_RARE=1)
    add_posed_fault_test(no-info sequences TEST_RARE=1)
endif()
