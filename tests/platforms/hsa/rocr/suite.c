#include "platforms/hsa/rocr/suite.h"

Suite *test_suite(void)
{
    Suite *suite = suite_create("AMD's ROCr");
    add_copy_tests(add_case(suite, "copies"));
    add_memory_tests(add_case(suite, "memory"));
    add_barrier_tests(add_case(suite, "barriers"));
    add_module_tests(add_case(suite, "modules"));
    add_printing_tests(add_case(suite, "printing"));
    add_process_tests(add_case(suite, "process"));
    return suite;
}
