// Loops and graphs that nest to the end of a stack, and past it.
#include "support/scratch.h"
#include "team.h"

#include <alloca.h>
#include <limits.h>
#include <signal.h>
#include <sys/resource.h>
#include <ucontext.h>

enum { KIB = 1024, MIB = 1024 * KIB, SMALL_STACK = 128 * KIB, TINY_STACK = 16 * KIB };
enum { LOOP, LOOP_OF_ONE_THREAD, FIBERS, GRAPH, KINDS };

/// Each level starts the next, until one is refused or `goes_on` says no.
static struct {
    int kind;
    size_t frame_bytes;
    bool (*goes_on)(void);
    int32_t graph, root;
    atomic_int levels, refusals;
} nest;

static void descend(void);

static void run_items(void *unused, int32_t lower, int32_t upper)
{
    (void)unused, (void)upper;
    if (lower == 0)
        descend();
}

static void run_task(uint64_t unused)
{
    (void)unused;
    descend();
}

static void descend(void)
{
    volatile char *frame = alloca(nest.frame_bytes + 1);
    frame[0] = 0;
    nest.levels++;
    if (nest.goes_on && !nest.goes_on())
        return;
    if (nest.kind == GRAPH)
        anydsl_execute_graph(nest.graph, nest.root);
    else if (nest.kind == FIBERS)
        anydsl_fibers_spawn(0, 2, 1, NULL, (void *)run_items);
    else
        anydsl_parallel_for(nest.kind == LOOP ? 0 : 1, 0, 2, NULL, (void *)run_items);
    if (take_error() == ANYDSL_OUT_OF_MEMORY && strstr(anydsl_last_error(), "nested too deep"))
        nest.refusals++;
}

static void prepare(int kind, size_t frame_bytes, int threads)
{
    use_threads(threads);
    capture_errors();
    nest.kind = kind;
    nest.frame_bytes = frame_bytes;
    nest.graph = anydsl_create_graph();
    nest.root = anydsl_create_task(nest.graph, (Closure){run_task, 0});
}

static void *start_nest(void *unused)
{
    descend();
    return unused;
}

static void run_on_thread(size_t stack_bytes, void *(*run)(void *))
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    ck_assert_int_eq(pthread_attr_setstacksize(&attributes, stack_bytes), 0);
    ck_assert_int_eq(pthread_create(&thread, &attributes, run, NULL), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

static void nest_on_thread(size_t stack_bytes)
{
    run_on_thread(stack_bytes, start_nest);
}

START_TEST(an_endless_nest_is_refused_and_the_next_works)
{
    prepare(_i, KIB, 2);
    anydsl_parallel_for(0, 1, 3, NULL, (void *)run_items);
    for (int round = 1; round <= 2; round++) {
        nest_on_thread(SMALL_STACK);
        ck_assert_int_eq(nest.refusals, round);
    }
    assert_covered_once(0, 0, 1000);
}
END_TEST

START_TEST(the_smallest_stack_has_its_refusal)
{
    prepare(LOOP_OF_ONE_THREAD, 0, 1);
    // musl allows 2 KiB, which is too little for its own `printf`.
    nest_on_thread(PTHREAD_STACK_MIN > TINY_STACK ? PTHREAD_STACK_MIN : TINY_STACK);
    ck_assert_int_eq(nest.refusals, 1);
}
END_TEST

START_TEST(large_frames_do_not_step_over_the_end)
{
    prepare(LOOP, (size_t)(50 + 37 * _i) * KIB, 2);
    nest_on_thread((size_t)4 * MIB);
    ck_assert_int_eq(nest.refusals, 1);
}
END_TEST

static void *nest_and_catch(void *unused)
{
    anydsl_status_t status = ANYDSL_OK;
    anydsl_catch_errors(&status);
    descend();
    assert_fails(status, ANYDSL_OUT_OF_MEMORY, "nested too deep");
    return unused;
}

START_TEST(the_thread_that_started_a_nest_catches_its_refusal)
{
    prepare(_i, KIB, 1);
    anydsl_set_error_handler(NULL, NULL);
    run_on_thread(SMALL_STACK, nest_and_catch);
}
END_TEST

static _Thread_local int levels_on_this_thread;

static bool count_on_this_thread(void)
{
    levels_on_this_thread++;
    return true;
}

static void *nest_and_count(void *unused)
{
    descend();
    ck_assert_int_eq(nest.refusals, 1);
    ck_assert_int_eq(levels_on_this_thread, nest.levels);
    return unused;
}

START_TEST(the_deepest_level_has_its_threads_variables)
{
    prepare(_i, KIB, 1);
    nest.goes_on = count_on_this_thread;
    run_on_thread(SMALL_STACK, nest_and_count);
}
END_TEST

static void nest_with_default_handler(void)
{
    prepare(LOOP, KIB, 2);
    anydsl_set_error_handler(NULL, NULL);
    nest_on_thread(SMALL_STACK);
}

START_TEST(the_default_handler_has_room_to_print)
{
    struct outcome outcome;
    run_in_child(nest_with_default_handler, &outcome);
    ck_assert(WIFSIGNALED(outcome.status) && WTERMSIG(outcome.status) == SIGABRT);
    ck_assert_ptr_nonnull(
        strstr(outcome.output, "anydsl_parallel_for: loops and graphs are nested"));
}
END_TEST

static size_t wanted_bytes;

/// Adds up the levels' distances, but for a step to another stack.
static bool has_used_less_than_wanted(void)
{
    static uintptr_t previous;
    static size_t used;
    const uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    if (previous - frame < (size_t)16 * KIB)
        used += previous - frame;
    previous = frame;
    return used < wanted_bytes;
}

static bool has_used_less_than_its_stack(void)
{
    pthread_attr_t attributes;
    if (wanted_bytes == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void *lowest = NULL;
        pthread_attr_getstack(&attributes, &lowest, &(size_t){0});
        pthread_attr_destroy(&attributes);
        wanted_bytes = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest;
    }
    return has_used_less_than_wanted();
}

START_TEST(a_nest_may_use_its_whole_stack)
{
    prepare(_i, KIB, 1);
    nest.goes_on = has_used_less_than_its_stack;
    nest_on_thread(MIB);
    ck_assert_uint_gt(wanted_bytes, 0);
    ck_assert_int_eq(nest.refusals, 0);
}
END_TEST

static void set_stack_limit(rlim_t bytes)
{
    struct rlimit limit;
    ck_assert_int_eq(getrlimit(RLIMIT_STACK, &limit), 0);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    ck_assert_int_eq(setrlimit(RLIMIT_STACK, &limit), 0);
}

START_TEST(the_main_thread_follows_its_limit)
{
    prepare(LOOP, (size_t)4 * KIB, 1);
    set_stack_limit(MIB);
    descend();
    ck_assert_int_eq(nest.refusals, 1);

    set_stack_limit(_i ? RLIM_INFINITY : (rlim_t)8 * MIB);
    wanted_bytes = (size_t)6 * MIB;
    nest.goes_on = has_used_less_than_wanted;
    descend();
    ck_assert_int_eq(nest.refusals, 1);
}
END_TEST

#ifdef __GLIBC__
enum { SOME_LEVELS = 40 };

static bool has_few_levels(void)
{
    return nest.levels < SOME_LEVELS;
}

START_TEST(a_programs_own_stack_is_left_alone)
{
    static char in_data[SMALL_STACK];
    char in_thread[SMALL_STACK];
    ucontext_t caller;
    ucontext_t coroutine;
    prepare(LOOP, 0, 1);
    nest.goes_on = has_few_levels;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = _i ? in_thread : in_data, .ss_size = SMALL_STACK};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, descend, 0);
    ck_assert_int_eq(swapcontext(&caller, &coroutine), 0);
    ck_assert_int_eq(nest.levels, SOME_LEVELS);
    ck_assert_int_eq(nest.refusals, 0);
}
END_TEST
#else
START_TEST(a_programs_own_stack_is_left_alone)
{
    SKIP("musl has no makecontext");
}
END_TEST
#endif

static pthread_t owner;

static void nest_on_owner(void *unused, int32_t item)
{
    (void)unused, (void)item;
    if (pthread_equal(pthread_self(), owner))
        descend();
}

/// The worker's loop needs a second thread, and only the owner, who waits for it, is left.
static void call_owner_back(void *unused, int32_t item)
{
    (void)item;
    if (!pthread_equal(pthread_self(), owner))
        meet_in_loop(0, 2, nest_on_owner, unused);
}

static void nest_on_worker(void *unused, int32_t item)
{
    (void)unused, (void)item;
    if (!pthread_equal(pthread_self(), owner))
        descend();
}

START_TEST(a_thread_that_helps_is_judged_by_its_own_stack)
{
    prepare(LOOP_OF_ONE_THREAD, (size_t)16 * KIB, 2);
    set_stack_limit((rlim_t)8 * MIB);
    owner = pthread_self();
    meet_in_loop(0, 2, _i ? call_owner_back : nest_on_worker, NULL);
    ck_assert_int_eq(nest.refusals, 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("nesting");
    TCase *tests = add_case(suite, "nesting");
    tcase_add_loop_test(tests, an_endless_nest_is_refused_and_the_next_works, 0, KINDS);
    tcase_add_test(tests, the_smallest_stack_has_its_refusal);
    tcase_add_loop_test(tests, large_frames_do_not_step_over_the_end, 0, 5);
    tcase_add_loop_test(tests, the_thread_that_started_a_nest_catches_its_refusal, 0, KINDS);
    tcase_add_loop_test(tests, the_deepest_level_has_its_threads_variables, 0, KINDS);
    tcase_add_test(tests, the_default_handler_has_room_to_print);
    tcase_add_loop_test(tests, a_nest_may_use_its_whole_stack, 0, KINDS);
    tcase_add_loop_test(tests, the_main_thread_follows_its_limit, 0, 2);
    tcase_add_loop_test(tests, a_programs_own_stack_is_left_alone, 0, 2);
    tcase_add_loop_test(tests, a_thread_that_helps_is_judged_by_its_own_stack, 0, 2);
    return suite;
}
