add_test_program(reload INTERNAL SOURCES variables.c)
target_link_libraries(reload PRIVATE test_support)
add_runtime_test(reload COMMAND reload)
