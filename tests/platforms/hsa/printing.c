// OpenCL C's printf.
#include "platforms/hsa/topics.h"
#include "support/scratch.h"

#include <stdio.h>

static void capture_output(void)
{
    enter_scratch_folder();
    ck_assert(freopen("output", "w", stdout));
}

static void assert_printed(const char *expected)
{
    char *output = read_whole_file("output", NULL);
    ck_assert_str_eq(output, expected);
    free(output);
}

static void print_lines(int32_t stream, uint32_t lines)
{
    struct call call;
    call_init_pair(&call, OPENCL_4, "print_lines", NULL, lines);
    assert_ok(anydsl_enqueue_launch(stream, &call.launch));
}

START_TEST(conversions_are_those_of_opencl_c)
{
    capture_output();
    struct call call;
    call_init_single(&call, _i ? OPENCL_5 : OPENCL_4, "print_all");
    call_add_u32(&call, 5);
    assert_ok(anydsl_enqueue_launch(GPU, &call.launch));
    anydsl_synchronize(GPU);
    assert_printed("a:b\t100%\n"
                   "-5     5|a   |-2 65531 5497558138880 f\n"
                   "2.50 5.000000e-01\n"
                   "5,-5 -1,2,5 200,5 1.0,2.0,5.0 5.0,3.0 -1.25,5.00\n"
                   "|hello|   abc|xy  |5\n"
                   "four 5 end\n"
                   "12345678 hello last\n");
}
END_TEST

START_TEST(output_is_out_after_any_wait_and_launches_do_not_block)
{
    capture_output();
    void *buffer = new_buffer(GPU);
    int32_t stream = new_stream(GPU), other = new_stream(GPU);
    uint32_t *flag = start_spinning(stream);
    print_lines(stream, 1);
    print_lines(stream, 0);
    print_lines(stream, 2);
    assert_printed("");
    stop_spinning(flag);
    if (_i == 0) {
        anydsl_synchronize(stream);
    } else if (_i == 1) {
        anydsl_sync_event(GPU, new_record(stream));
    } else if (_i == 2) {
        anydsl_copy(stream, buffer, 0, ANYDSL_HOST, &(uint32_t){0}, 0, sizeof(uint32_t));
    } else {
        assert_ok(anydsl_enqueue_wait(other, new_record(stream)));
        anydsl_synchronize(other);
    }
    assert_printed("0 of 1\n0 of 2\n1 of 2\n");
}
END_TEST

START_TEST(printing_works_without_interrupts)
{
    setenv("SIM_HSA_INTERRUPTS", "0", 1);
    capture_output();
    print_lines(GPU, 1);
    anydsl_synchronize(GPU);
    assert_printed("0 of 1\n");
}
END_TEST

static void overfill(void)
{
    ck_assert(freopen("output", "w", stdout));
    print_lines(GPU, 100000);
    print_lines(GPU, 1);
    anydsl_synchronize(GPU);
}

START_TEST(full_buffer_is_reported_and_serves_the_next_launch)
{
    enter_scratch_folder();
    static struct outcome outcome;
    run_in_child(overfill, &outcome);
    assert_clean_exit(&outcome);
    assert_output(&outcome, "output may be missing");
    char *output = read_whole_file("output", NULL);
    ck_assert(strstr(output, "\n87379 of 100000\n0 of 1\n"));
    free(output);
}
END_TEST

void add_printing_tests(TCase *topic)
{
    tcase_add_loop_test(topic, conversions_are_those_of_opencl_c, 0, 2);
    tcase_add_loop_test(topic, output_is_out_after_any_wait_and_launches_do_not_block, 0, 4);
    tcase_add_test(topic, printing_works_without_interrupts);
    tcase_add_test(topic, full_buffer_is_reported_and_serves_the_next_launch);
}
