// Threads that each open the library at the given path, queue work, close it, open it again and
// check the work, many times over. The process must hold no more for it.
#include "hardening/stress/usage.h"

#include <anydsl_runtime.h>

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>

enum { THREADS = 4, ROUNDS = 100, ITEMS = 64, SLACK_KIB = 128 };

#define CALL(function) ((__typeof__(function) *)dlsym(library, #function))

static void require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "expected %s\n", what);
    abort();
}

static int32_t number_item(void *const *args, const anydsl_block_t *block)
{
    (*(uint32_t **)args[0])[block->id[0]] = block->id[0];
    return 0;
}

static void use_across_a_close(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    require(library, "the library to open");
    int32_t stream = 0;
    uint32_t items[ITEMS] = {0};
    void *buffer = CALL(anydsl_alloc)(ANYDSL_HOST, sizeof items);
    const anydsl_launch_t launch = {.file = "reopen",
                                    .name = "number_item",
                                    .grid = {ITEMS, 1, 1},
                                    .block = {1, 1, 1},
                                    .args = {.data = (void *[]){&buffer},
                                             .sizes = (uint32_t[]){sizeof buffer},
                                             .kinds = (uint8_t[]){ANYDSL_ARG_POINTER},
                                             .count = 1}};
    require(CALL(anydsl_register_kernel)(launch.file, launch.name, number_item) == ANYDSL_OK &&
                CALL(anydsl_create_stream)(ANYDSL_HOST, &stream) == ANYDSL_OK &&
                CALL(anydsl_enqueue_launch)(stream, &launch) == ANYDSL_OK,
            "a launch");
    dlclose(library);

    library = dlopen(path, RTLD_NOW);
    require(library, "the library to open again");
    CALL(anydsl_copy)(stream, buffer, 0, ANYDSL_HOST, items, 0, sizeof items);
    CALL(anydsl_release)(stream, buffer);
    require(CALL(anydsl_destroy_stream)(stream) == ANYDSL_OK, "the stream to outlast the close");
    for (uint32_t i = 0; i < ITEMS; i++)
        require(items[i] == i, "the kernel's results");
    CALL(anydsl_synchronize)(ANYDSL_HOST);
    dlclose(library);
}

static void *use_often(void *path)
{
    for (int round = 0; round < ROUNDS; round++)
        use_across_a_close(path);
    return NULL;
}

static void run_threads(char *path)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, use_often, path) == 0, "a thread");
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

int main(int count, char **arguments)
{
    require(count == 2, "the library's path");
    // A larger pool starts its workers as chance has it.
    setenv("ANYDSL_NUM_THREADS", "2", 1);
    run_threads(arguments[1]);
    const struct usage before = usage_at_rest(LONG_MAX);
    run_threads(arguments[1]);
    const struct usage after = usage_at_rest(before.threads);
    require(after.threads <= before.threads, "no more threads");
    require(after.descriptors <= before.descriptors, "no more descriptors");
    require(after.heap_kib <= before.heap_kib + SLACK_KIB, "no more memory");
    return EXIT_SUCCESS;
}
