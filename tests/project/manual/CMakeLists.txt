if(RUNTIME_SANITIZE)
    return()
endif()
find_program(MANUAL_PYTHON python3 HINTS /usr/bin)
find_program(MANUAL_CXX NAMES c++ g++ clang++)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    find_program(MANUAL_CLANG NAMES clang-19 clang-20 clang-21 clang-22)
endif()
if(NOT MANUAL_PYTHON)
    add_skipped_test(manual "python3 is not installed")
    return()
endif()
add_runtime_test(manual COMMAND ${MANUAL_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_manual.py
    ENVIRONMENT CC=${CMAKE_C_COMPILER} CXX=$<$<BOOL:${MANUAL_CXX}>:${MANUAL_CXX}>)
add_runtime_test(manual.guide COMMAND ${MANUAL_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_guide.py
    LABELS slow ENVIRONMENT RUNTIME=${PROJECT_BINARY_DIR} CC=${CMAKE_C_COMPILER}
        CXX=$<$<BOOL:${MANUAL_CXX}>:${MANUAL_CXX}> CLANG=$<$<BOOL:${MANUAL_CLANG}>:${MANUAL_CLANG}>)

# add_tutorial_test(NAME CLASS [LABELS ...] [ENVIRONMENT VAR=value ...])
function(add_tutorial_test name class)
    add_runtime_test(${name}
        COMMAND ${MANUAL_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_tutorial.py ${class}
        ENVIRONMENT RUNTIME=${PROJECT_BINARY_DIR} CC=${CMAKE_C_COMPILER} CXX= CLANG= ${ARGN})
endfunction()
add_tutorial_test(tutorial.excerpts Excerpts)
if(TARGET anydsl)
    add_tutorial_test(tutorial Page LABELS slow)
else()
    add_skipped_test(tutorial "the command was not built")
endif()
if(NOT CUDA_TOOLS_MISSING AND NOT SIM_MISSING AND LIBCLC)
    add_tutorial_test(tutorial.cuda OtherPlatform LABELS cuda slow
        ENVIRONMENT PLATFORM=ANYDSL_CUDA ${SIM_CUDA_ENVIRONMENT})
endif()
if(NOT HSA_SIM_MISSING)
    add_tutorial_test(tutorial.hsa OtherPlatform LABELS hsa slow ENVIRONMENT PLATFORM=ANYDSL_HSA
        LD_LIBRARY_PATH=${HSA_SIM_DIR} CLANG=${HSA_SIM_DIR}/clang)
endif()
