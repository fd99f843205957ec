#include "suite.h"

anydsl_status_t try_store(const char *file, uint32_t *value)
{
    struct call call;
    call_init_single(&call, file, "store");
    call_add_pointer(&call, value);
    const anydsl_status_t status = anydsl_enqueue_launch(ANYDSL_HOST, &call.launch);
    anydsl_synchronize(ANYDSL_HOST);
    return status;
}

uint32_t stored_by(const char *file)
{
    uint32_t value = 0;
    assert_ok(try_store(file, &value));
    return value;
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("windows");
    add_exit_tests(add_case(suite, "exit"));
    add_file_tests(add_case(suite, "files"));
    add_jit_tests(add_case(suite, "jit"));
    add_kernel_tests(add_case(suite, "kernels"));
    add_thread_tests(add_case(suite, "threads"));
    return suite;
}
