if(RUNTIME_SANITIZE)
    return()
endif()
find_program(MANUAL_PYTHON python3 HINTS /usr/bin)
find_program(MANUAL_CXX NAMES c++ g++ clang++)
if(NOT MANUAL_PYTHON)
    add_skipped_test(manual "python3 is not installed")
    return()
endif()
add_runtime_test(manual COMMAND ${MANUAL_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_manual.py
    ENVIRONMENT CC=${CMAKE_C_COMPILER} CXX=$<$<BOOL:${MANUAL_CXX}>:${MANUAL_CXX}>
        INCLUDES=${PROJECT_SOURCE_DIR}/include)
