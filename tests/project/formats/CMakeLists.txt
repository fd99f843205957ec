add_test_program(saved_artifacts SOURCES artifacts.c)
target_link_libraries(saved_artifacts PRIVATE test_support)

# add_format_test(FORMAT MISSING [LAUNCHER command ...] [ENVIRONMENT VAR=value ...])
# MISSING is empty, or why the device that the file was made for is not here.
function(add_format_test format missing)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "LAUNCHER;ENVIRONMENT")
    if(missing)
        add_skipped_test(formats.${format} "${missing}" LABELS formats)
    else()
        add_runtime_test(formats.${format} COMMAND ${arg_LAUNCHER} $<TARGET_FILE:saved_artifacts>
            DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} LABELS formats
            ENVIRONMENT TEST_FORMAT=${format} ${arg_ENVIRONMENT})
    endif()
endfunction()

set(missing "")
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    set(missing "the saved library is for x86-64")
endif()
add_format_test(so "${missing}")

# Oclgrind's binaries are LLVM bitcode, which fits every machine. PoCL's fit one build and one CPU.
find_program(OCLGRIND oclgrind)
set(missing "")
if(NOT OCLGRIND OR NOT OPENCL_INCLUDE_DIR OR RUNTIME_SANITIZE)
    set(missing "the saved clbin needs Oclgrind, and a build without sanitizers")
endif()
add_format_test(clbin "${missing}" LAUNCHER ${OCLGRIND})
add_format_test(clbin2 "${missing}" LAUNCHER ${OCLGRIND}
    ENVIRONMENT TEST_FORMAT=clbin TEST_FOLDER=clbin-2)

# The cubin and the hsaco also hold the PTX or the IR that the simulated drivers run.
set(missing "${CUDA_TOOLS_MISSING}")
if(NOT missing)
    set(missing "${SIM_MISSING}")
endif()
add_format_test(ptx "${missing}" ENVIRONMENT ${SIM_CUDA_ENVIRONMENT})
add_format_test(cubin "${missing}" ENVIRONMENT ${SIM_CUDA_ENVIRONMENT})
add_format_test(hsaco "${HSA_SIM_MISSING}"
    ENVIRONMENT LD_LIBRARY_PATH=${HSA_SIM_DIR} ANYDSL_HSA_GPUS_ONLY=1)
