// Capturing a stream's launches, copies and fills.
#include "unit/sequences/sequences.h"

static int32_t chosen_stream(int created)
{
    return created ? new_stream(device) : device;
}

START_TEST(captured_work_runs_only_when_it_is_replayed)
{
    enum { ROW_BYTES = BUFFER_BYTES / 4 };
    const int32_t stream = chosen_stream(_i);
    void *data = new_buffer(device);
    void *sevens = new_buffer(device);
    void *rows = new_buffer(device);
    uint32_t seven = 7;
    uint32_t out[ITEMS] = {0};
    anydsl_sequence_t sequence = new_sequence();
    launch_affine(stream, data, 1, 1);

    assert_ok(anydsl_begin_capture(stream, sequence));
    assert_ok(anydsl_enqueue_fill(stream, sevens, 0, BUFFER_BYTES, &seven, sizeof seven));
    launch_affine(stream, data, 2, 0);
    launch_combine(stream, data, sevens);
    // The left halves of two rows, and then the right halves.
    for (int64_t offset = 0; offset <= ROW_BYTES; offset += ROW_BYTES)
        assert_ok(
            anydsl_enqueue_copy_3d(&(anydsl_region_t){stream, data, offset, BUFFER_BYTES / 2, 0},
                                   &(anydsl_region_t){stream, rows, offset, BUFFER_BYTES / 2, 0},
                                   (int64_t[]){ROW_BYTES, 2, 1}));
    launch_affine(stream, rows, 1, 100);
    anydsl_copy_async(stream, rows, 0, device == ANYDSL_HOST ? stream : ANYDSL_HOST, out, 0,
                      BUFFER_BYTES);
    assert_ok(anydsl_end_capture(stream));
    seven = 0;
    assert_buffer(stream, data, 1, 1);
    assert_buffer(stream, sevens, 1, 0);
    assert_items(out, 0, 0);

    assert_ok(anydsl_enqueue_sequence(stream, sequence));
    anydsl_synchronize(stream);
    assert_items(out, 6, 113);
    const int32_t other = new_stream(device);
    if (stream != device)
        assert_ok(anydsl_destroy_stream(stream));
    assert_ok(anydsl_enqueue_sequence(other, sequence));
    anydsl_synchronize(other);
    assert_items(out, 36, 185);
    assert_fails(anydsl_explain_sequence(sequence, 3, NULL, NULL), ANYDSL_INVALID_ARGUMENT,
                 "in a sequence of 3");
}
END_TEST

START_TEST(a_replayed_copy_follows_the_work_at_its_other_end)
{
    const int32_t stream = new_stream(device);
    const int32_t host = new_stream(ANYDSL_HOST);
    void *source = new_buffer(ANYDSL_HOST);
    void *data = new_buffer(device);
    anydsl_sequence_t sequence = new_sequence();
    assert_ok(anydsl_begin_capture(stream, sequence));
    launch_affine(stream, data, 0, 0);
    anydsl_copy_async(host, source, 0, stream, data, 0, BUFFER_BYTES);
    assert_ok(anydsl_end_capture(stream));

    struct gate *gate = gate_close(host);
    assert_ok(anydsl_enqueue_fill(host, source, 0, BUFFER_BYTES, &(uint32_t){5}, sizeof(uint32_t)));
    assert_ok(anydsl_enqueue_sequence(stream, sequence));
    gate_open_soon(gate);
    assert_buffer(stream, data, 0, 5);

    anydsl_sequence_t other = 0;
    assert_ok(anydsl_create_sequence(host, &other));
    assert_ok(anydsl_begin_capture(host, other));
    assert_fails(anydsl_enqueue_sequence(stream, sequence), ANYDSL_INVALID_ARGUMENT, "captured");
    assert_ok(anydsl_destroy_stream(host));
    assert_fails(anydsl_enqueue_sequence(stream, sequence), ANYDSL_INVALID_HANDLE,
                 "copy or fill 0");
    assert_buffer(stream, data, 0, 5);
}
END_TEST

START_TEST(the_buffers_of_copies_are_watched)
{
    void *data = new_buffer(device);
    void *released = new_buffer(device);
    anydsl_sequence_t sequence = new_sequence();
    assert_ok(anydsl_begin_capture(device, sequence));
    launch_affine(device, data, 2, 0);
    anydsl_copy_async(device, data, 0, device, released, 0, BUFFER_BYTES);
    assert_ok(anydsl_end_capture(device));
    if (_i)
        assert_ok(anydsl_enqueue_sequence(device, sequence));
    anydsl_release(device, released);
    anydsl_synchronize(device);
    void *successor = new_buffer(device);
    assert_fails(anydsl_enqueue_sequence(device, sequence), ANYDSL_INVALID_ARGUMENT,
                 "copy or fill 0: pointer");
    assert_buffer(device, data, _i ? 2 : 1, 0);
    assert_buffer(device, successor, 1, 0);
}
END_TEST

START_TEST(the_variables_of_modules_are_watched)
{
    static const char text[] = "__device__ unsigned items[64];";
    const char *source = device == ANYDSL_CUDA ? text : strchr(text, ' ');
    anydsl_module_t module = 0;
    void *data = new_buffer(device);
    void *items = NULL;
    assert_ok(anydsl_load_module(
        device, &(anydsl_source_t){.name = own_file("items"), source, strlen(source)}, &module));
    assert_ok(anydsl_get_variable(module, "items", &items, NULL));
    anydsl_sequence_t sequence = new_sequence();
    assert_ok(anydsl_begin_capture(device, sequence));
    launch_affine(device, _i ? items : data, 1, 1);
    assert_ok(anydsl_enqueue_fill(device, _i ? data : items, 0, 1, "x", 1));
    assert_ok(anydsl_end_capture(device));
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    anydsl_synchronize(device);
    assert_ok(anydsl_unload_module(module));
    assert_fails(anydsl_enqueue_sequence(device, sequence), ANYDSL_INVALID_ARGUMENT, "released");
}
END_TEST

static void do_nothing(void *unused)
{
    (void)unused;
}

START_TEST(what_cannot_be_captured_is_refused_and_changes_nothing)
{
    static const char why[] = "is being captured";
    const int32_t stream = chosen_stream(_i);
    const int32_t other = new_stream(device);
    void *data = new_buffer(device);
    uint32_t out[ITEMS];
    const anydsl_event_t event = new_record(stream);
    anydsl_synchronize(device);
    anydsl_sequence_t sequence = new_sequence();
    struct call call;
    call_init_affine(&call, kernel_file(device), data, 1, 0);
    anydsl_timing_t timing;
    capture_errors();

    assert_ok(anydsl_begin_capture(stream, sequence));
    launch_affine(stream, data, 2, 0);
    assert_reports(anydsl_synchronize(stream), ANYDSL_INVALID_ARGUMENT, why);
    assert_reports(anydsl_synchronize(device), ANYDSL_INVALID_ARGUMENT, why);
    assert_reports(anydsl_copy(stream, data, 0, ANYDSL_HOST, out, 0, BUFFER_BYTES),
                   ANYDSL_INVALID_ARGUMENT, why);
    assert_reports(anydsl_copy_async(stream, data, 0, other, new_buffer(other), 0, BUFFER_BYTES),
                   ANYDSL_INVALID_ARGUMENT, why);
    assert_reports(anydsl_record_event(stream, event), ANYDSL_INVALID_ARGUMENT, why);
    assert_fails(anydsl_enqueue_wait(stream, event), ANYDSL_INVALID_ARGUMENT, why);
    assert_fails(anydsl_enqueue_callback(stream, do_nothing, NULL), ANYDSL_INVALID_ARGUMENT, why);
    assert_fails(anydsl_enqueue_sequence(stream, sequence), ANYDSL_INVALID_ARGUMENT, why);
    assert_fails(anydsl_benchmark_kernel(stream, &call.launch, NULL, &timing),
                 ANYDSL_INVALID_ARGUMENT, why);
    assert_fails(anydsl_begin_capture(stream, sequence), ANYDSL_INVALID_ARGUMENT, "already");
    call.launch.name = "absent";
    assert_fails(anydsl_enqueue_launch(stream, &call.launch), ANYDSL_NOT_FOUND, "absent");
    assert_fails(anydsl_enqueue_fill(stream, data, 1, BUFFER_BYTES, "x", 1),
                 ANYDSL_INVALID_ARGUMENT, "exceeds");
    launch_affine(stream, data, 1, 1);
    assert_ok(anydsl_end_capture(stream));

    assert_fails(anydsl_end_capture(stream), ANYDSL_INVALID_ARGUMENT, "not being captured");
    assert_device_works(stream);
    assert_ok(anydsl_enqueue_sequence(stream, sequence));
    assert_buffer(stream, data, 2, 1);
    ck_assert_int_eq(take_error(), ANYDSL_OK);
}
END_TEST

static void *use_device(void *unused)
{
    assert_device_works(device);
    anydsl_synchronize(device);
    return unused;
}

START_TEST(other_threads_go_on_using_the_device)
{
    const int32_t stream = new_stream(device);
    void *data = new_buffer(device);
    launch_affine(stream, data, 3, 0);
    assert_ok(anydsl_begin_capture(stream, new_sequence()));
    launch_affine(stream, data, 2, 0);
    pthread_join(start_thread(use_device, NULL), NULL);
    assert_ok(anydsl_end_capture(stream));
    assert_buffer(stream, data, 3, 0);
}
END_TEST

START_TEST(a_capture_outlives_neither_its_sequence_nor_its_stream)
{
    const int32_t stream = new_stream(device);
    void *data = new_buffer(device);
    struct call call;
    call_init_affine(&call, kernel_file(device), data, 2, 0);
    anydsl_sequence_t sequence = new_sequence();
    assert_ok(anydsl_begin_capture(stream, sequence));
    assert_ok(anydsl_destroy_sequence(sequence));
    assert_fails(anydsl_enqueue_launch(stream, &call.launch), ANYDSL_INVALID_HANDLE, "capturing");
    assert_fails(anydsl_end_capture(stream), ANYDSL_INVALID_HANDLE, "has ended");
    assert_fails(anydsl_begin_capture(stream, sequence), ANYDSL_INVALID_HANDLE, "destroyed");
    assert_device_works(stream);

    sequence = new_sequence();
    if (device != ANYDSL_HOST)
        assert_fails(anydsl_begin_capture(ANYDSL_HOST, sequence), ANYDSL_INVALID_ARGUMENT,
                     "belongs");
    assert_ok(anydsl_begin_capture(stream, sequence));
    assert_ok(anydsl_enqueue_launch(stream, &call.launch));
    assert_ok(anydsl_destroy_stream(stream));
    anydsl_synchronize(device);
    const int32_t successor = new_stream(device);
    assert_ok(anydsl_enqueue_sequence(successor, sequence));
    assert_buffer(successor, data, 2, 0);
}
END_TEST

START_TEST(captured_launches_fuse_once_they_have_accesses)
{
    const anydsl_access_t access = own_access(0, ANYDSL_READ | ANYDSL_WRITE);
    void *data = new_buffer(device);
    anydsl_sequence_t sequence = new_sequence();
    assert_ok(anydsl_begin_capture(device, sequence));
    launch_affine(device, data, 2, 1);
    launch_affine(device, data, 3, 0);
    assert_ok(anydsl_enqueue_fill(device, data, 0, 0, "x", 1));
    launch_affine(device, data, 1, 1);
    assert_ok(anydsl_end_capture(device));
    assert_group(sequence, 1, 1, "no access");

    for (uint32_t i = 0; i < 3; i++)
        assert_ok(anydsl_set_sequence_accesses(sequence, i, ANYDSL_K_PARALLEL, &access, 1));
    assert_fails(anydsl_set_sequence_accesses(sequence, 1, ANYDSL_K_PARALLEL,
                                              &(anydsl_access_t){.arg = 1, .mode = ANYDSL_READ}, 1),
                 ANYDSL_INVALID_ARGUMENT, "not a pointer");
    assert_group(sequence, 1, 0, NULL);
    assert_group(sequence, 2, 1, "a copy or a fill");
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    assert_buffer(device, data, 6, 4);
}
END_TEST

void add_capture_tests(TCase *topic)
{
    tcase_add_loop_test(topic, captured_work_runs_only_when_it_is_replayed, 0, 2);
    tcase_add_test(topic, a_replayed_copy_follows_the_work_at_its_other_end);
    tcase_add_loop_test(topic, the_buffers_of_copies_are_watched, 0, 2);
    tcase_add_loop_test(topic, what_cannot_be_captured_is_refused_and_changes_nothing, 0, 2);
    tcase_add_test(topic, other_threads_go_on_using_the_device);
    tcase_add_test(topic, a_capture_outlives_neither_its_sequence_nor_its_stream);
    if (device == ANYDSL_HOST || device == ANYDSL_CUDA)
        tcase_add_loop_test(topic, the_variables_of_modules_are_watched, 0, 2);
    if (device != ANYDSL_HSA)
        tcase_add_test(topic, captured_launches_fuse_once_they_have_accesses);
}
