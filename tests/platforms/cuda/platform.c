// What is particular to CUDA, through the public API.
#include "platforms/cuda/support.h"

Suite *test_suite(void)
{
    Suite *suite = suite_create("CUDA platform");
    add_arithmetic_tests(add_case(suite, "arithmetic"));
    add_device_tests(add_case(suite, "devices"));
    add_interop_tests(add_case(suite, "interop"));
    add_kernel_tests(add_case(suite, "kernels"));
    add_null_stream_tests(add_case(suite, "null_stream"));
    add_printing_tests(add_case(suite, "printing"));
    return suite;
}
