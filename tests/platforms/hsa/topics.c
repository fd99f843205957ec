#include "platforms/hsa/topics.h"

Suite *test_suite(void)
{
    Suite *suite = suite_create("HSA");
    add_agent_tests(add_case(suite, "agents"));
    add_kernel_tests(add_case(suite, "kernels"));
    add_barrier_tests(add_case(suite, "barriers"));
    add_module_tests(add_case(suite, "modules"));
    add_printing_tests(add_case(suite, "printing"));
    add_queue_tests(add_case(suite, "queues"));
    add_transfer_tests(add_case(suite, "transfers"));
    add_fault_tests(add_case(suite, "faults"));
    return suite;
}
