if(NOT RUNTIME_BUILD_EXAMPLES)
    return()
endif()

# Each example checks its own result.
add_runtime_test(example_quickstart COMMAND quickstart LABELS examples)
add_runtime_test(example_pipeline COMMAND pipeline LABELS examples)
add_runtime_test(example_device_context COMMAND device_context LABELS examples)
add_runtime_test(example_tridiagonal COMMAND tridiagonal LABELS examples)
set_tests_properties(example_tridiagonal PROPERTIES
    FAIL_REGULAR_EXPRESSION "substitute runs in group [^0];slope runs in group [^1]")
