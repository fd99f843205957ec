#include "unit/growth/growth.h"

Suite *test_suite(void)
{
    Suite *suite = suite_create("growth");
    add_fusion_tests(add_case(suite, "fusion"));
    add_pointer_tests(add_case(suite, "pointers"));
    add_stream_tests(add_case(suite, "streams"));
    return suite;
}
