#include "packed.h"

void enqueue(int32_t stream, const char *name)
{
    assert_ok(anydsl_call_packed(stream, FUNCTIONS, name, NULL, NULL, 0, NULL, NULL));
}

anydsl_status_t finish(int32_t stream)
{
    capture_errors();
    anydsl_synchronize(stream);
    return take_error();
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("packed");
    add_context_tests(suite);
    add_argument_tests(suite);
    add_backend_tests(suite);
    return suite;
}
