add_test_program(cache_test SOURCES cache.c)
target_link_libraries(cache_test PRIVATE test_support)
target_compile_definitions(cache_test PRIVATE FIXTURE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
add_runtime_test(cache COMMAND cache_test)

add_test_program(targets_test SOURCES targets.c)
target_link_libraries(targets_test PRIVATE test_support)
add_runtime_test(cache.targets COMMAND targets_test)

# The rest is about what compilers read, and not about threads.
if(RUNTIME_SANITIZE STREQUAL thread)
    return()
endif()

add_test_program(cache_inputs SOURCES inputs.c)
target_link_libraries(cache_inputs PRIVATE test_support)
add_runtime_test(cache.inputs COMMAND cache_inputs LABELS slow)

if(OPENCL_INCLUDE_DIR)
    add_test_program(cache_opencl SOURCES opencl.c)
    target_link_libraries(cache_opencl PRIVATE test_support ${CMAKE_DL_LIBS})
    target_include_directories(cache_opencl SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
    set_target_properties(cache_opencl PROPERTIES ENABLE_EXPORTS ON)
    add_runtime_test(cache.opencl COMMAND cache_opencl LABELS slow)
endif()
