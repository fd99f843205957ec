# Work for devices, and scratch files and processes, for the tests that link `test_support`.
add_library(test_support STATIC work.c)
if(NOT WIN32)
    target_sources(test_support PRIVATE scratch.c)
endif()
target_include_directories(test_support PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(test_support PRIVATE
    DEFAULT_KERNEL_DIR="${PROJECT_SOURCE_DIR}/tests/conformance/kernels")
target_link_libraries(test_support PUBLIC PkgConfig::CHECK runtime m)
target_compile_options(test_support PRIVATE $<TARGET_PROPERTY:harness,INTERFACE_COMPILE_OPTIONS>)
