# test_support would bring a second copy of the library.
add_test_program(growth INTERNAL SOURCES
    fusion.c pointers.c streams.c suite.c ../../support/scratch.c ../../support/work.c)
target_compile_definitions(growth PRIVATE
    DEFAULT_KERNEL_DIR="${PROJECT_SOURCE_DIR}/tests/conformance/kernels")
add_runtime_test(growth.structures COMMAND growth)
