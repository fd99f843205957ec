if(NOT DLPACK_INCLUDE_DIR)
    add_skipped_test(packed "DLPack's header was not found (install libdlpack-dev)" LABELS packed)
    return()
endif()

add_library(packed_functions MODULE functions.c)
target_include_directories(packed_functions PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(packed_functions SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})

add_test_program(packed SOURCES arguments.c backend.c contexts.c suite.c)
add_dependencies(packed packed_functions)
target_link_libraries(packed PRIVATE test_support)
target_include_directories(packed SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
target_compile_definitions(packed PRIVATE FUNCTIONS="$<TARGET_FILE:packed_functions>")
add_runtime_test(packed COMMAND packed LABELS packed)

# Python cannot load a library with sanitizers, and one compiler's build shows all there is to see.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT RUNTIME_SANITIZE)
    add_runtime_test(packed_tvm LABELS packed slow
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-real-tvm ${RUNTIME_TEST_CACHE}/tvm $<TARGET_FILE:runtime>)
endif()
