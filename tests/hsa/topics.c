#include "hsa/topics.h"

void call_init_pair(struct call *call, const char *file, const char *name, void *pointer,
                    uint32_t number)
{
    call_init_single(call, file, name);
    call_add_pointer(call, pointer);
    call_add_u32(call, number);
}

anydsl_status_t launch_put(int32_t dev, void *pointer, uint32_t value)
{
    struct call call;
    call_init_pair(&call, VERSION_4, "put", pointer, value);
    return anydsl_enqueue_launch(dev, &call.launch);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("HSA");
    add_agent_tests(add_case(suite, "agents"));
    add_kernel_tests(add_case(suite, "kernels"));
    add_queue_tests(add_case(suite, "queues"));
    add_transfer_tests(add_case(suite, "transfers"));
    add_fault_tests(add_case(suite, "faults"));
    return suite;
}
