if(NOT RUNTIME_BUILD_EXAMPLES)
    return()
endif()

# Each example checks its own result.
add_runtime_test(example_quickstart COMMAND quickstart LABELS examples)
add_runtime_test(example_pipeline COMMAND pipeline LABELS examples)
add_runtime_test(example_device_context COMMAND device_context LABELS examples)
