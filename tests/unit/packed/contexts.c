// The hooks of a device context, and what they surround.
#include "packed.h"

#define HOOK(name)                                                                                 \
    static int32_t on_##name(void *journal)                                                        \
    {                                                                                              \
        return journal_add(journal, #name);                                                        \
    }
HOOK(activate)
HOOK(open)
HOOK(close)
HOOK(deactivate)

static void begin(int32_t stream, struct journal *journal)
{
    const anydsl_context_t context = {journal, on_activate, on_open, on_close, on_deactivate, NULL};
    assert_ok(anydsl_begin_context(stream, &context));
}

static void run_f_and_g(int32_t stream, struct journal *journal)
{
    begin(stream, journal);
    enqueue(stream, "f");
    enqueue(stream, "g");
    assert_ok(anydsl_end_context(stream));
}

START_TEST(hooks_surround_each_call)
{
    OPEN_STREAM(stream);
    struct journal journal = {0};
    run_f_and_g(stream, &journal);
    assert_ok(finish(stream));
    ck_assert_str_eq(journal.text, "activate open f close open g close deactivate ");
}

START_TEST(each_stream_has_its_own_context)
{
    OPEN_STREAM(first);
    const int32_t streams[] = {first, new_stream(first), new_stream(first)};
    struct journal journals[2] = {0};
    anydsl_value_t seen[4] = {[2].i = 1, [3].i = 1};
    begin(streams[0], &journals[0]);
    begin(streams[1], &journals[1]);
    for (int i = 0; i < 4; i++) {
        if (i == 3)
            assert_ok(anydsl_end_context(first));
        assert_ok(anydsl_call_packed(streams[i % 3], FUNCTIONS, "get_context", NULL, NULL, 0,
                                     &seen[i], NULL));
    }
    assert_ok(finish(platform_of(first)));
    ck_assert(seen[0].p == &journals[0] && seen[1].p == &journals[1] && !seen[2].p && !seen[3].p);
    ck_assert_str_eq(journals[0].text, "activate open close deactivate ");
    ck_assert_str_eq(journals[1].text, "activate open close ");
}

START_TEST(failures_are_reported_and_what_began_is_ended)
{
    static const struct {
        const char *failing, *message, *journal;
    } cases[] = {
        {"f", "function 'f'", "activate open f close deactivate "},
        {"open", "open hook failed with -1", "activate open deactivate "},
        {"close", "close hook", "activate open f close deactivate "},
        {"activate", "activate hook", "activate "},
        {"deactivate", "deactivate hook", "activate open f close open g close deactivate "},
    };
    OPEN_STREAM(stream);
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct journal journal = {.failing = cases[i].failing};
        run_f_and_g(stream, &journal);
        assert_fails(finish(stream), ANYDSL_KERNEL_FAILED, cases[i].message);
        ck_assert_str_eq(journal.text, cases[i].journal);
    }
}

START_TEST(nothing_runs_in_a_context_that_was_not_activated)
{
    struct journal journal = {.failing = "activate"};
    begin(ANYDSL_HOST, &journal);
    assert_fails(finish(ANYDSL_HOST), ANYDSL_KERNEL_FAILED, "activate hook");
    enqueue(ANYDSL_HOST, "f");
    assert_fails(finish(ANYDSL_HOST), ANYDSL_KERNEL_FAILED, "activate hook has failed");
    ck_assert_str_eq(journal.text, "activate ");
}

START_TEST(hooks_surround_a_cpu_launch_once)
{
    struct journal journal = {0};
    struct call call;
    call_init(&call, FUNCTIONS, "kernel");
    enqueue(ANYDSL_HOST, "get_context"); // Provides the file's imports.
    begin(ANYDSL_HOST, &journal);
    call_launch(ANYDSL_HOST, &call);
    assert_ok(finish(ANYDSL_HOST));
    journal.failing = "kernel";
    call_launch(ANYDSL_HOST, &call);
    assert_ok(anydsl_end_context(ANYDSL_HOST));
    assert_fails(finish(ANYDSL_HOST), ANYDSL_KERNEL_FAILED, "kernel 'kernel'");
    call_launch(ANYDSL_HOST, &call);
    assert_ok(finish(ANYDSL_HOST));
    ck_assert_str_eq(journal.text, "activate open kernel close open kernel close deactivate ");
}

START_TEST(hooks_surround_each_launch_of_a_sequence)
{
    struct journal journal = {0};
    struct call call;
    anydsl_sequence_t sequence = 0;
    call_init(&call, FUNCTIONS, "kernel");
    enqueue(ANYDSL_HOST, "get_context"); // Provides the file's imports.
    assert_ok(anydsl_create_sequence(ANYDSL_HOST, &sequence));
    for (int i = 0; i < 2; i++)
        assert_ok(anydsl_append_launch(sequence, &call.launch, ANYDSL_K_PARALLEL, NULL, 0));
    begin(ANYDSL_HOST, &journal);
    assert_ok(anydsl_enqueue_sequence(ANYDSL_HOST, sequence));
    assert_ok(anydsl_destroy_sequence(sequence));
    assert_ok(finish(ANYDSL_HOST));
    ck_assert_str_eq(journal.text, "activate open kernel close open kernel close ");
}

START_TEST(hooks_may_be_null)
{
    struct journal journal = {0};
    assert_ok(anydsl_begin_context(ANYDSL_HOST, &(anydsl_context_t){.context = &journal}));
    enqueue(ANYDSL_HOST, "g");
    assert_ok(anydsl_end_context(ANYDSL_HOST));
    assert_ok(finish(ANYDSL_HOST));
    ck_assert_str_eq(journal.text, "g ");
}

START_TEST(destroying_a_stream_ends_its_context)
{
    struct journal journal = {.failing = "deactivate"};
    const int32_t stream = new_stream(ANYDSL_HOST);
    begin(stream, &journal);
    assert_ok(anydsl_destroy_stream(stream));
    assert_fails(finish(ANYDSL_HOST), ANYDSL_KERNEL_FAILED, "deactivate hook");
    ck_assert_str_eq(journal.text, "activate deactivate ");
    assert_fails(anydsl_end_context(stream), ANYDSL_INVALID_HANDLE, "destroyed");
    assert_fails(anydsl_end_context(new_stream(ANYDSL_HOST)), ANYDSL_INVALID_ARGUMENT,
                 "no context");
}

START_TEST(misuse_is_refused)
{
    anydsl_context_t context = {.next = &context};
    assert_fails(anydsl_end_context(0), ANYDSL_INVALID_ARGUMENT, "anydsl_begin_context");
    assert_fails(anydsl_begin_context(0, NULL), ANYDSL_INVALID_ARGUMENT, "`context` is NULL");
    assert_fails(anydsl_begin_context(0, &context), ANYDSL_INVALID_ARGUMENT, "`next`");
    context.next = NULL;
    assert_ok(anydsl_begin_context(0, &context));
    assert_fails(anydsl_begin_context(0, &context), ANYDSL_INVALID_ARGUMENT, "already");
    assert_ok(anydsl_end_context(0));
    assert_ok(finish(0));
}

START_TEST(calls_appear_in_the_trace)
{
    struct journal journal = {0};
    enter_scratch_folder();
    setenv("ANYDSL_TRACE", "trace.json", 1);
    OPEN_STREAM(stream);
    run_f_and_g(stream, &journal);
    assert_ok(finish(stream));
    char *trace = read_whole_file("trace.json", NULL);
    ck_assert(strstr(trace, "\"f\"") && strstr(trace, "\"g\"") && strstr(trace, "\"activate\""));
    free(trace);
}

void add_context_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "contexts");
    tcase_add_loop_test(tests, hooks_surround_each_call, 0, STREAM_KINDS);
    tcase_add_loop_test(tests, each_stream_has_its_own_context, 0, STREAM_KINDS);
    tcase_add_loop_test(tests, failures_are_reported_and_what_began_is_ended, 0, STREAM_KINDS);
    tcase_add_test(tests, nothing_runs_in_a_context_that_was_not_activated);
    tcase_add_test(tests, hooks_surround_a_cpu_launch_once);
    tcase_add_test(tests, hooks_surround_each_launch_of_a_sequence);
    tcase_add_test(tests, hooks_may_be_null);
    tcase_add_test(tests, destroying_a_stream_ends_its_context);
    tcase_add_test(tests, misuse_is_refused);
    tcase_add_loop_test(tests, calls_appear_in_the_trace, 0, STREAM_KINDS);
}
