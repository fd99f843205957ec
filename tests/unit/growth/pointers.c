#include "core/stream/stream.h"
#include "unit/growth/growth.h"

static struct pointer_cache *host_cache(void)
{
    return stream_pointers(open_devices[ANYDSL_HOST]->default_stream);
}

static const void *find_start(const void *pointer)
{
    const struct memory *memory = NULL;
    assert_ok(pointer_cache_find(host_cache(), pointer, &memory));
    return memory ? memory->pointer : NULL;
}

START_TEST(all_buffers_in_use_are_kept_until_their_release)
{
    enum { BUFFERS = 500, ROUNDS = 4 };
    assert_ok(anydsl_set_pool_limit(ANYDSL_HOST, MIB));
    void *buffers[BUFFERS];
    for (int i = 0; i < BUFFERS; i++)
        buffers[i] = anydsl_alloc(ANYDSL_HOST, 1);
    for (int i = 0; i < ROUNDS * BUFFERS; i++)
        ck_assert_ptr_eq(find_start(buffers[i % BUFFERS]), buffers[i % BUFFERS]);
    ck_assert_uint_eq(host_cache()->used, BUFFERS);

    for (int i = 0; i < BUFFERS; i++) {
        const struct memory *memory = NULL;
        anydsl_release(ANYDSL_HOST, buffers[i]);
        ck_assert_int_eq(pointer_cache_find(host_cache(), buffers[i], &memory),
                         ANYDSL_INVALID_ARGUMENT);
    }
}
END_TEST

START_TEST(ever_new_pointers_take_bounded_memory)
{
    enum { POINTERS = 30000 };
    const char *buffer = anydsl_alloc(ANYDSL_HOST, POINTERS);
    int wrong = 0;
    for (int i = 0; i < POINTERS; i++) {
        const struct memory *memory = NULL;
        wrong += pointer_cache_find(host_cache(), buffer + i, &memory) != ANYDSL_OK ||
                 memory->pointer != buffer;
    }
    ck_assert_int_eq(wrong, 0);
    ck_assert_uint_eq(sizeof(struct known_pointer) << host_cache()->bits, 512 * KIB);
    ck_assert_ptr_null(find_start(&wrong));
}
END_TEST

START_TEST(released_buffers_do_not_make_it_grow)
{
    enum { BUFFERS = 300 };
    void *buffers[BUFFERS];
    for (int i = 0; i < BUFFERS; i++)
        buffers[i] = anydsl_alloc(ANYDSL_HOST, 1);
    for (int i = 0; i < BUFFERS; i++) {
        ck_assert_ptr_eq(find_start(buffers[i]), buffers[i]);
        anydsl_release(ANYDSL_HOST, buffers[i]);
    }
    ck_assert_uint_eq(host_cache()->bits, POINTER_CACHE_FIRST_BITS);
}
END_TEST

void add_pointer_tests(TCase *topic)
{
    tcase_add_test(topic, all_buffers_in_use_are_kept_until_their_release);
    tcase_add_test(topic, ever_new_pointers_take_bounded_memory);
    tcase_add_test(topic, released_buffers_do_not_make_it_grow);
}
