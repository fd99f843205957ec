add_test_program(cache_test SOURCES cache.c)
target_link_libraries(cache_test PRIVATE test_support)
target_compile_definitions(cache_test PRIVATE FIXTURE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
add_runtime_test(cache COMMAND cache_test)

add_test_program(targets_test SOURCES targets.c)
target_link_libraries(targets_test PRIVATE test_support)
add_runtime_test(cache.targets COMMAND targets_test)
