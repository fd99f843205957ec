#include "team.h"

#include <stdio.h>

const int pool_sizes[POOL_SIZES] = {1, 2, TEAM, 128};

void use_threads(int count)
{
    char text[16];
    snprintf(text, sizeof text, "%d", count);
    ck_assert_int_eq(setenv("ANYDSL_NUM_THREADS", text, 1), 0);
}

struct meeting {
    pthread_barrier_t barrier;
    void (*visit)(void *context, int32_t item);
    void *context;
};

static void meet(void *context, int32_t begin, int32_t end)
{
    struct meeting *meeting = context;
    for (int32_t item = begin; item < end; item++) {
        pthread_barrier_wait(&meeting->barrier);
        if (meeting->visit)
            meeting->visit(meeting->context, item);
    }
}

void meet_in_loop(int32_t threads, int32_t count, void (*visit)(void *context, int32_t item),
                  void *context)
{
    struct meeting meeting = {.visit = visit, .context = context};
    pthread_barrier_init(&meeting.barrier, NULL, (unsigned)count);
    anydsl_parallel_for(threads, 0, count, &meeting, (void *)meet);
    pthread_barrier_destroy(&meeting.barrier);
}

enum { SLOW_ITEMS = 48 };

static void note_thread(void *context, int32_t begin, int32_t end)
{
    for (int32_t item = begin; item < end; item++) {
        ((pthread_t *)context)[item] = pthread_self();
        sleep_ms(1);
    }
}

int count_participants(int32_t threads)
{
    pthread_t ran_on[SLOW_ITEMS];
    anydsl_parallel_for(threads, 0, SLOW_ITEMS, ran_on, (void *)note_thread);
    int count = 0;
    for (int item = 0; item < SLOW_ITEMS; item++) {
        int first = 0;
        while (!pthread_equal(ran_on[first], ran_on[item]))
            first++;
        count += first == item;
    }
    return count;
}

struct piece {
    int32_t begin, end;
};

struct pieces {
    pthread_mutex_t mutex;
    struct piece *list;
    size_t count, capacity;
};

static void note_piece(void *context, int32_t begin, int32_t end)
{
    struct pieces *pieces = context;
    pthread_mutex_lock(&pieces->mutex);
    if (pieces->count == pieces->capacity) {
        pieces->capacity = 2 * pieces->capacity + 1;
        pieces->list = realloc(pieces->list, pieces->capacity * sizeof *pieces->list);
        if (!pieces->list)
            abort();
    }
    pieces->list[pieces->count++] = (struct piece){begin, end};
    pthread_mutex_unlock(&pieces->mutex);
}

static int compare_pieces(const void *left, const void *right)
{
    int32_t a = ((const struct piece *)left)->begin;
    int32_t b = ((const struct piece *)right)->begin;
    return (a > b) - (a < b);
}

bool is_covered_once(int32_t threads, int32_t lower, int32_t upper)
{
    struct pieces pieces = {.mutex = PTHREAD_MUTEX_INITIALIZER};
    anydsl_parallel_for(threads, lower, upper, &pieces, (void *)note_piece);
    if (!pieces.list)
        return lower >= upper;
    qsort(pieces.list, pieces.count, sizeof *pieces.list, compare_pieces);
    bool seamless = true;
    int32_t reached = lower;
    for (size_t i = 0; i < pieces.count; i++) {
        seamless &= pieces.list[i].begin == reached && pieces.list[i].end > reached;
        reached = pieces.list[i].end;
    }
    free(pieces.list);
    return seamless && reached == upper;
}

void assert_covered_once(int32_t threads, int32_t lower, int32_t upper)
{
    ck_assert_msg(is_covered_once(threads, lower, upper),
                  "[%d, %d) on %d threads was not covered once", lower, upper, threads);
}

uint32_t random_below(uint64_t *state, uint32_t bound)
{
    // Knuth's 64-bit linear congruential generator, whose high bits are good.
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*state >> 32) % bound;
}
